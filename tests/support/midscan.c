#include <inttypes.h>
#include <unistd.h>

#include "spoor/repo.h"
#include "support/midscan.h"
#include "support/store.h"

#define STEPS(...) \
	(steps){ (struct step[]){ __VA_ARGS__ }, COUNT(((struct step[]){ __VA_ARGS__ })), 0 }

static const int64_t start = 1767362400000; /* 14:00 UTC */

static const char *const files[][2] = {
	{ "libwire/http/chunk.c", "#include \"wire.h\"\n\n"
				  "/* Reads one chunk of a body. */\n"
				  "int read_chunk(struct conn *c, const char *line)\n{\n"
				  "\tunsigned len = hex(line);\n"
				  "\tchar *buf = malloc(len + 2);\n\n"
				  "\tmemcpy(buf, c->next, len);\n"
				  "\treturn deliver(c, buf, len);\n}\n" },
	{ "libwire/http/header.c", "void read_header(struct conn *c, struct header *h)\n{\n"
				   "\tmemcpy(h->name, c->next, read_length(c));\n"
				   "\tmemcpy(h->value, c->next, read_length(c));\n"
				   "\tc->headers[c->count++] = h;\n}\n" },
	{ "libwire/zip/entry.c", "int extract(struct entry *e, const char *to)\n{\n"
				 "\tmemcpy(e->comment, e->next, read_length(e));\n"
				 "\tinflate_into(e->window, e->size);\n"
				 "\treturn open(join(to, e->name), O_CREAT);\n}\n" },
	{ "gateway/srv.c", "void on_request(struct conn *c)\n{\n"
			   "\trecv(c->fd, c->line, sizeof(c->line), 0);\n"
			   "\troutes[c->verb](c, c->line);\n}\n" },
	{ "gateway/Makefile", "LDLIBS = -lwire\n" },
	{ "billing/api.c", "int handle(struct request *req)\n{\n"
			   "\tif (is_chunked(req))\n\t\treturn reply(411);\n"
			   "\treturn read_chunk(req->conn, req->line);\n}\n" },
	{ "batch/load.c", "void load(const char *name)\n{\n\trun(dlsym(self, name));\n}\n" },
};

static void set_minute(int minute)
{
	setenv("SPOOR_TEST_NOW", arena_printf(&test_arena, "%" PRId64, start + minute * 60000), 1);
}

static void add_repo(struct midscan *scan, int64_t run, const char *name, const char *area_names)
{
	const char *path = path_join(&test_arena, scan->folder, name);
	strings names = strings_split(&test_arena, area_names, " ");
	struct snapshot *snapshot;
	struct buf saved = { 0 };
	struct repo_spec spec;
	areas list = { 0 };

	assert_ok(repo_spec_parse(&spec, &test_arena, path));
	assert_ok(snapshot_take(&snapshot, &spec, store_vault(scan->store), NULL));
	snapshot_save(&saved, snapshot);
	assert_ok(store_repo_add(scan->store, run, name, path));
	assert_ok(store_repo_set_snapshot(
		scan->store, &(struct repository){ run, name, .snapshot_id = snapshot->id },
		buf_finish(&saved, &test_arena)));
	vec_each(area_name, &names) {
		struct area area = { .name = *area_name };

		vec_each(file, &snapshot->files)
			if (names.len == 1 || starts_with(file->path, area.name))
				vec_add(&test_arena, &area.files,
					arena_strdup(&test_arena, file->path));
		vec_add(&test_arena, &list, area);
	}
	assert_ok(store_areas_put(scan->store, run, name, &list));
	vec_each(area, &list)
		for (int i = 0; i < CLASS_COUNT; i++)
			assert_ok(store_cell_put(
				scan->store, run,
				&(struct cell){ name, area->name, attack_classes[i].name,
						same(name, "batch") ? CELL_NOT_COVERED
						: i == CLASS_FORMAT ? CELL_NOT_APPLICABLE
								    : CELL_DONE,
						.functions_read = 2, .functions_total = 2,
						.files_read = area->files,
						.engine = ENGINE_BUILT_IN }));
	snapshot_free(snapshot);
}

static struct task start_hunt(struct midscan *scan, const char *area, const char *attack_class,
			      int64_t parent)
{
	return test_start(scan->store, (struct task){ .stage = STAGE_HUNT,
						      .repo = "libwire",
						      .area = area,
						      .attack_class = attack_class,
						      .parent = parent });
}

static struct claim claim_at(const char *file, int line, const char *function,
			     enum severity severity, const char *title)
{
	struct claim claim = test_claim(title, file, line, severity);

	claim.sink = (struct step){ "libwire", file, function, .line = line };
	claim.title = title;
	claim.attacker = ATTACKER_NETWORK;
	claim.argument = "A length from the peer is used with no bound.";
	return claim;
}

static const char *add_doubt(struct midscan *scan, struct claim claim, const char *subject)
{
	struct gate gates[] = { { "flow", GATE_PASSED, "the length reaches the copy" },
				{ "bounds", GATE_UNDECIDED, "its range is not known" } };
	struct step path[] = { { "libwire", claim.sink.file, claim.sink.function, 1,
				 .note = "the peer's bytes come in" },
			       claim.sink };

	claim.path = (steps){ path, COUNT(path), 0 };
	const char *id = test_finding(scan->store, &scan->hunt, claim, STATUS_AMBIGUOUS);
	assert_ok(store_validation_put(
		scan->store, id,
		&(struct validation){ STATUS_AMBIGUOUS,
				      "The bound may be in code that is not here.",
				      { gates, COUNT(gates), 0 },
				      .missing_subject = subject,
				      .missing_question =
					      arena_printf(&test_arena, "Is %s bounded?", subject),
				      .engine = ENGINE_BUILT_IN }));
	return id;
}

static void add_findings(struct midscan *scan)
{
	struct claim chunk = claim_at("http/chunk.c", 9, "read_chunk", SEVERITY_CRITICAL,
				      "Chunk length wraps before the copy");
	struct claim entry = claim_at("zip/entry.c", 5, "extract", SEVERITY_HIGH,
				      "Entry name escapes the target folder");

	chunk.argument = "len + 2 can wrap, which leaves buf too small.";
	chunk.condition = "len > UINT_MAX - 2";
	chunk.path =
		STEPS({ "libwire", "http/chunk.c", "read_chunk", 6, .note = "`len` is parsed" },
		      { "libwire", "http/chunk.c", "read_chunk", 7, .note = "the sum wraps" },
		      chunk.sink);
	scan->chunk = test_finding(scan->store, &scan->hunt, chunk, STATUS_CONFIRMED);
	scan->entry = test_finding(scan->store, &scan->hunt, entry, STATUS_CONFIRMED);
	scan->window = test_finding(
		scan->store, &scan->hunt,
		claim_at("zip/entry.c", 4, "extract", SEVERITY_HIGH, "Inflate overruns its window"),
		STATUS_REJECTED);
	scan->name = add_doubt(
		scan,
		claim_at("http/header.c", 3, "read_header", SEVERITY_HIGH, "Header name overflows"),
		"read_length()");
	scan->value = add_doubt(scan,
				claim_at("http/header.c", 4, "read_header", SEVERITY_MEDIUM,
					 "Header value overflows"),
				"read_length()");
	scan->comment = add_doubt(
		scan,
		claim_at("zip/entry.c", 3, "extract", SEVERITY_MEDIUM, "Entry comment overflows"),
		"read_length()");
	scan->count = add_doubt(scan,
				claim_at("http/header.c", 5, "read_header", SEVERITY_LOW,
					 "Header count is unbounded"),
				"struct conn.count");
}

static void add_traces(struct midscan *scan)
{
	const struct trace chunk_traces[] = {
		{ "gateway", REACH_REACHABLE, REASON_INPUT_REACHES,
		  "A request's bytes become `line`.",
		  STEPS({ "gateway", "srv.c", "on_request", 3, .note = "read from a socket" },
			{ "gateway", "srv.c", "on_request", 4, .hop = HOP_POINTER },
			{ "libwire", "http/chunk.c", "read_chunk", .line = 9 }),
		  .attacker = ATTACKER_NETWORK, .exposure = EXPOSURE_PUBLIC,
		  .engine = ENGINE_BUILT_IN },
		{ "billing", REACH_UNREACHABLE, REASON_GUARDED, "Chunked bodies are refused first.",
		  .blockers = STEPS({ "billing", "api.c", "handle", 3, .note = "on every path" }),
		  .searched = "1 file, 1 caller", .not_searched = "plugins",
		  .flips_if = "the guard goes", .engine = ENGINE_BUILT_IN },
		{ "batch", REACH_UNCERTAIN, "computed_symbol",
		  "It calls a function by a computed name.",
		  .blockers = STEPS({ "batch", "load.c", "load", .line = 3 }),
		  .engine = ENGINE_BUILT_IN },
	};

	for (size_t i = 0; i < COUNT(chunk_traces); i++)
		assert_ok(store_trace_put(scan->store, scan->chunk, &chunk_traces[i], NULL));
	test_trace(scan->store, scan->entry, "gateway", REACH_UNREACHABLE);
	test_trace(scan->store, scan->entry, "billing", REACH_UNREACHABLE);
}

static void add_dependencies(struct midscan *scan)
{
	struct dependency edges[] = {
		{ "gateway", "libwire", "manifest", "1.4", "Makefile", "links -lwire", 1 },
		{ "billing", "libwire", "symbol", NULL, "api.c", "calls read_chunk", 5 },
		{ "batch", "gateway", "config", NULL, NULL, "the fleet's config says so", 0 },
	};

	for (size_t i = 0; i < COUNT(edges); i++)
		assert_ok(store_dependencies_put(scan->store, edges[i].consumer,
						 &(dependencies){ &edges[i], 1, 0 }));
}

static void add_gaps(struct midscan *scan, int64_t run, int64_t recon)
{
	struct gap gap = { "zip/entry.c", "extract", 1, "zlib.h is missing, so it did not parse" };
	struct wish wish = { .repo = "libwire",
			     .kind = WISH_HEADER,
			     .subject = "zlib.h",
			     .need = "zlib.h: not in the repository" };
	struct task failed = start_hunt(scan, "zip", "dos", recon);
	struct task thin = start_hunt(scan, "zip", "oob-read", recon);

	assert_ok(store_task_fail(scan->store, &failed, "the model refused", NO_RETRY));
	assert_ok(store_wish_add(scan->store, &wish, &thin));
	assert_ok(store_cell_put(scan->store, run,
				 &(struct cell){ "libwire", "zip", "oob-read", CELL_THIN,
						 .functions_total = 1, .gaps = { &gap, 1, 0 },
						 .engine = ENGINE_BUILT_IN }));
	assert_ok(store_task_finish(scan->store, &thin));
	assert_ok(store_cell_put(scan->store, run,
				 &(struct cell){ "libwire", "http", "null", CELL_SHALLOW,
						 .engine = "openai/small" }));
}

static void add_agent(struct midscan *scan, int64_t recon)
{
	struct task *agent = &scan->agent;

	*agent = start_hunt(scan, "http", "injection", recon);
	assert_ok(store_task_set_engine(scan->store, agent, "openai/small", "5e1f0c2d"));
	assert_ok(
		store_task_log(scan->store, agent->id, "model", "I will read the header parser."));
	assert_ok(store_task_log(scan->store, agent->id, "tool", "read http/header.c"));
	assert_ok(store_task_act(scan->store, agent, "read http/header.c"));
	assert_ok(store_task_spend(scan->store, agent->id, 12000, 800, 1.24));
}

struct midscan midscan_make(void)
{
	struct midscan scan = { .folder = test_folder("fleet") };
	struct run run = { .options = "", .workers = 4, .budget = 40 };
	bool owned;

	set_minute(0);
	setenv("SPOOR_ANALYST", "analyst", 1);
	for (size_t i = 0; i < COUNT(files); i++)
		test_write(scan.folder, files[i][0], files[i][1]);
	assert_ok(store_open(&scan.store, test_store_path(), STORE_CREATE));
	assert_ok(store_run_add(scan.store, &run));
	/* The screens only watch. */
	require(!store_run_take(&owned, scan.store, run.id) &&
		!store_run_keep(&owned, scan.store, run.id, INT32_MAX) && owned);
	add_repo(&scan, run.id, "libwire", "http zip");
	add_repo(&scan, run.id, "gateway", "main");
	add_repo(&scan, run.id, "billing", "main");
	add_repo(&scan, run.id, "batch", "main");
	add_dependencies(&scan);
	assert_ok(store_architecture_put(
		scan.store, run.id, "libwire", NULL,
		"# libwire\n\n## Entry points\n\n- `read_chunk`, an **exported** function"
		" at `http/chunk.c:4`\n"));

	struct task recon =
		test_start(scan.store, (struct task){ .stage = STAGE_RECON, .repo = "libwire" });
	assert_ok(store_task_finish(scan.store, &recon));
	set_minute(2);
	scan.hunt = start_hunt(&scan, "http", "oob-write", recon.id);
	assert_ok(store_task_act(scan.store, &scan.hunt, "following len"));
	add_findings(&scan);
	set_minute(8);
	add_traces(&scan);
	add_gaps(&scan, run.id, recon.id);
	add_agent(&scan, recon.id);
	assert_ok(store_enqueue(scan.store, &(struct task){ .stage = STAGE_HUNT,
							    .repo = "gateway",
							    .area = "main",
							    .attack_class = "path" }));
	assert_ok(store_leases_renew(scan.store, 3600 * 1000));
	return scan;
}

void midscan_free(struct midscan *scan)
{
	store_close(scan->store);
	unsetenv("SPOOR_TEST_NOW");
}

const char *midscan_add_finding(struct midscan *scan, const char *title, enum severity severity)
{
	return test_finding(scan->store, &scan->hunt,
			    claim_at("http/chunk.c", 10, "read_chunk", severity, title),
			    STATUS_CONFIRMED);
}

struct finding midscan_finding(const struct midscan *scan, const char *id)
{
	return test_load(scan->store, id);
}

struct terminal *midscan_open(const struct midscan *scan, int columns, int rows, const char *before,
			      const char *after)
{
	const char *script = arena_printf(&test_arena, "cd \"$1\" && exec %s \"$2\" --db \"$3\" %s",
					  before ? before : "", after ? after : "");
	struct terminal *terminal =
		terminal_of(columns, rows, "sh", "-c", script, "sh", scan->folder, test_spoor(),
			    store_path(scan->store));

	terminal_wait(terminal, "crit*confirmed");
	return terminal;
}

void midscan_close(struct terminal *terminal)
{
	terminal_type(terminal, "Q");
	if (terminal_finish(terminal))
		fail_test("the workstation ended badly:\n%s", terminal_screen(terminal));
	require(terminal_is_restored(terminal));
	terminal_free(terminal);
}
