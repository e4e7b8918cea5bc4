/* `locate`, `variants`, `pairs` and `eval`, as an analyst runs them. */
#include "rig.h"
#include "support/command.h"
#include "support/server.h"
#include "support/terminal.h"

#define HEADER                                                                              \
	"struct reader { char *name; };\nvoid reader_keep_name(struct reader *, char *);\n" \
	"int reader_feed(struct reader *, const char *, int);\n"
#define LIBRARY(result)                                                                           \
	"#include \"reader.h\"\nstatic char table[16];\n"                                         \
	"void reader_keep_name(struct reader *r, char *name) { r->name = name; }\n"               \
	"int reader_feed(struct reader *r, const char *in, int n) {\n"                            \
	"unsigned at = (unsigned char)in[0];\nif (r->name) {\n"                                   \
	"[[|if (at >= 16) return -1; /* the fix */\n]]table[at] = 1;\n}\nreturn " result ";\n}\n" \
	"int reader_skip(struct reader *r, const char *in, int n) {\n"                            \
	"unsigned at = (unsigned char)in[0];\nif (r->name) {\ntable[at] = 1;\n}\nreturn n;\n}\n"
#define PROGRAM(setup)                                                                 \
	"#include <unistd.h>\n#include \"reader.h\"\nint main(void) {\nchar in[64];\n" \
	"struct reader r = { 0 };\n" setup "return reader_feed(&r, in, read(0, in, 64));\n}\n"

static const char *library(void)
{
	static const char *repo;

	command_new_store();
	return repo ? repo
		    : (repo = REPO("Fix a buffer overflow (CVE-2099-1234)", "reader.h", HEADER,
				   "reader.c", LIBRARY("n")));
}

static const char *program(const char *name, const char *text)
{
	const char *folder = test_folder(name);

	test_write(folder, "main.c", text);
	return folder;
}

static const char *saved(const char *name, const char *text)
{
	return test_write(test_folder("files"), name, text);
}

static const char *advisory(const char *repo)
{
	return saved(
		"osv.json",
		arena_printf(
			&test_arena,
			"{\"id\":\"OSV-1\",\"aliases\":[\"CVE-2099-7777\"],\"references\":[{\"type\":"
			"\"FIX\",\"url\":\"https://example.org/lib/commit/%s\"}]}",
			run_git(repo, "rev-parse", "HEAD")));
}

TEST(answers_in_the_form_of_the_contract)
{
	const cJSON *answer = spoor_json("locate", library(), "HEAD");
	const char *text = spoor_says("locate", library(), "HEAD~1..HEAD");

	assert_members(json_get(answer, "triggers"), "file function line depth chain gates");
	assert_member(answer, "critical_variables.0", "at");
	assert_true(cJSON_IsFalse(json_get(answer, "abstained")));
	assert_int_equal(json_integer(answer, "triggers.0.line", 0), 7);
	assert_member(answer, "triggers.0.gates.flow.result", "passed");
	assert_member(answer, "engine", "built-in");
	assert_contains(text, "Out-of-bounds write at reader.c:7 in reader_feed");
	assert_contains(text, "table[at] = 1;");
	assert_contains(text, "gate chain");
}

TEST(takes_a_patch_either_way_round_or_an_advisory)
{
	const char *repo = library(), *flawed = arena_printf(&test_arena, "%s@HEAD~1", repo);
	const char *patch = saved(
		"fix.diff", arena_printf(&test_arena, "%s\n", run_git(repo, "diff", "HEAD~1")));

	assert_int_equal(json_integer(spoor_json("locate", flawed, patch), "triggers.0.line", 0),
			 7);
	assert_int_equal(json_integer(spoor_json("locate", repo, patch), "triggers.0.line", 0), 7);
	assert_member(spoor_json("locate", repo, advisory(repo)), "reference", "CVE-2099-7777");
}

TEST(bad_input_is_named)
{
	const char *repo = REPO("Reword", "README", "[[a|b]]", "a.c", "int a;"),
		   *shallow = test_folder("shallow");
	const char *stale = "--- a/a.c\n+++ b/a.c\n@@ -1 +1 @@\n-int b;\n+int c;\n";

	command_new_store();
	assert_contains(spoor_refuses("locate", repo, "f00dfeed"), "unknown revision 'f00dfeed'");
	assert_contains(spoor_refuses("locate", repo, "HEAD~1"), "is a root commit");
	assert_contains(spoor_refuses("locate", repo, "HEAD"), "changes no C or C++, only README");
	assert_contains(spoor_refuses("locate", repo, "lost.patch"), "there is no file lost.patch");
	assert_contains(spoor_refuses("locate", repo, saved("x", "hello\n")), "no unified diff");
	assert_contains(spoor_refuses("locate", repo, saved("x", stale)), "does not fit a.c");
	assert_contains(spoor_refuses("locate", repo, saved("x", "{\"id\":\"X\"}")),
			"names no fix commit");
	assert_contains(spoor_refuses("locate", repo, "HEAD", "--cwe", "x"), "--cwe");
	assert_contains(spoor_refuses("locate", program("plain", "int a;"), "HEAD"), "no history");
	run_git(shallow, "clone", "-q", "--depth=1", arena_printf(&test_arena, "file://%s", repo),
		".");
	assert_contains(spoor_refuses("locate", shallow, "HEAD"), "shallow clone");
	run_git(repo, "checkout", "-qb", "side", "HEAD~1");
	run_git(repo, "commit", "-qm", "Side", "--allow-empty");
	run_git(repo, "merge", "-qm", "Merge", "@{-1}");
	assert_contains(spoor_refuses("locate", repo, "HEAD"), "is a merge");
}

TEST(a_consumer_that_never_turns_the_feature_on_is_not_exposed)
{
	const char *repo = library(), *plain = program("plain", PROGRAM(""));
	const char *named = program("named", PROGRAM("reader_keep_name(&r, in);\n"));
	const char *optional = program(
		"optional", PROGRAM("#ifdef HAVE_NAMES\nreader_keep_name(&r, in);\n#endif\n"));
	const cJSON *answer = spoor_json("locate", repo, "HEAD", "--trace", plain, named, optional);
	const cJSON *found = spoor_json("findings", "CVE-2099-1234");
	const cJSON *traced = json_get(found, "0.traces");

	assert_int_equal(cJSON_GetArraySize(found), 1);
	assert_member(found, "0.id", json_text(answer, "finding"));
	assert_member(found, "0.status", "confirmed");
	assert_member(item_with(traced, "consumer", "plain"), "verdict", "unreachable");
	assert_member(item_with(traced, "consumer", "named"), "verdict", "reachable");
	assert_member(item_with(traced, "consumer", "optional"), "verdict", "reachable");
	assert_int_equal(cJSON_GetArraySize(spoor_json("tasks", "stage:trace state:done")), 3);
	assert_int_equal(cJSON_GetArraySize(spoor_json("tasks", "stage:feedback state:done")), 2);
	assert_contains(spoor_says("show", json_text(found, "0.id")), "reader_keep_name");
	assert_member(spoor_json("trace", advisory(repo), "--library", repo, plain),
		      "0.reason_code", "guarded");
}

static const char *vendor(const char *name, const char *text, bool fixed)
{
	const char *folder = program(name, text);

	test_write(folder, "reader.h", HEADER);
	/* A copy is seldom quite the same. */
	test_write(folder, "reader.c", rig_side(LIBRARY("n + 1"), fixed));
	return folder;
}

TEST(a_copy_that_has_the_fix_is_not_exposed)
{
	const char *repo = library(), *text = PROGRAM("reader_keep_name(&r, in);\n");
	const cJSON *traced =
		json_get(spoor_json("locate", repo, "HEAD", "--trace", vendor("old", text, false),
				    vendor("new", text, true)),
			 "traces");

	assert_member(item_with(traced, "consumer", "old"), "verdict", "reachable");
	assert_member(item_with(traced, "consumer", "new"), "reason_code", "version_not_affected");
}

TEST(a_scanned_consumer_is_traced_and_keeps_its_scan)
{
	const char *repo = library();
	const char *app = program("app", PROGRAM("reader_keep_name(&r, in);\n"));

	test_write(app, "other.c", "char few[4];\nvoid other(void) {\nfew[4] = 0;\n}\n");
	spoor_says("scan", app, "--no-proofs", "-q");

	const char *before = spoor_says("findings", "repo:app");
	const char *covered = spoor_says("coverage", "app");
	const cJSON *answer =
		spoor_json("locate", repo, "HEAD", "--id", "CVE-2099-4321", "--trace");

	assert_member(answer, "traces.0.verdict", "reachable");
	assert_member(spoor_json("findings", "CVE-2099-4321"), "0.id",
		      json_text(answer, "finding"));
	assert_contains(before, "other.c");
	assert_string_equal(spoor_says("findings", "repo:app"), before);
	assert_string_equal(spoor_says("coverage", "app"), covered);
	assert_contains(spoor_refuses("locate", repo, "HEAD", "--id", "two words"), "--id");

	test_write(app, "main.c", PROGRAM(""));
	assert_member(spoor_json("locate", repo, "HEAD", "--trace", app), "traces.0.verdict",
		      "unreachable");
}

TEST(an_imported_advisory_finds_its_function_through_its_fix)
{
	const char *repo = library(), *clone = test_folder("clone/lib");
	const char *record = saved(
		"range.json",
		arena_printf(
			&test_arena,
			"{\"id\":\"CVE-2099-5\",\"modified\":\"\",\"affected\":[{\"package\":{\"name\":"
			"\"lib\"},\"ranges\":[{\"type\":\"GIT\",\"events\":[{\"introduced\":\"0\"},"
			"{\"fixed\":\"%s\"}]}]}]}",
			run_git(repo, "rev-parse", "HEAD")));

	run_git(clone, "clone", "-q", repo, ".");
	run_git(clone, "checkout", "-q", "HEAD~1");
	spoor_json("import", record, "--repo", clone);
	assert_member(spoor_json("findings", "CVE-2099-5"), "0.function", "reader_feed");
}

TEST(variants_go_through_validate_once)
{
	const char *repo = library();
	const cJSON *listed = spoor_json("variants", repo, "HEAD", "--dry-run");
	const cJSON *filed = spoor_json("variants", repo, "HEAD");

	assert_int_equal(cJSON_GetArraySize(json_get(listed, "variants")), 1);
	assert_member(listed, "variants.0.function", "reader_skip");
	assert_member(listed, "variants.0.status", "candidate");
	assert_member(filed, "variants.0.status", "confirmed");
	assert_member(spoor_json("variants", repo, "HEAD"), "variants.0.id",
		      json_text(filed, "variants.0.id"));
	assert_int_equal(cJSON_GetArraySize(spoor_json("findings")), 1);
}

/* It takes every operation for a flaw, and prefers the second of all that it is shown. */
static void script(struct said *said, const struct heard *heard, void *context UNUSED)
{
	if (strings_have(&heard->tools, "verdict")) {
		say_call(said, "verdict", "{'verdict':'confirmed','reason':'It looks bad.'}");
	} else if (strings_have(&heard->tools, "choose")) {
		say_call(said, "choose",
			 heard->turn ? "{'variables':['i']}" : "{'variables':['made_up']}");
	} else if (heard->turn) {
		say_call(said, "done", "{}");
	} else {
		say_call(said, "score", "{'number':1,'percent':30}");
		say_call(said, "score",
			 "{'number':2,'percent':100,'reason':'It is the shorter table.'}");
		say_call(said, "score", "{'number':99,'percent':100}");
	}
}

TEST(pairs_score_any_validator)
{
	struct server *server = server_start(&(struct server_options){ .script = script });
	const char *lines = spoor_says("pairs", library(), "HEAD"),
		   *file = saved("pairs.jsonl", lines);
	const cJSON *pair = command_parse(lines), *ours = spoor_json("eval", file);
	const cJSON *theirs = spoor_json("eval", file, "openai/scripted", "--base-url",
					 server_url(server, false));

	assert_int_equal(json_integer(pair, "flawed.line", 0), 7);
	assert_int_equal(json_integer(pair, "fixed.line", 0), 8);
	item_with(json_get(pair, "fixed.slice"), "source", "if (at >= 16) return -1;");
	assert_lacks(lines, "the fix");
	assert_int_equal(json_integer(ours, "both_right", 0), 1);
	assert_int_equal(json_integer(theirs, "true_positive_rate", -1), 1);
	assert_int_equal(json_integer(theirs, "true_negative_rate", -1), 0);
	assert_member(theirs, "engine", "openai/scripted");
	assert_contains(spoor_refuses("eval", saved("bad", "\n{\"repo\":1}\n")),
			"bad:2 is not a pair");
	server_stop(server);
}

TEST(a_model_ranks_only_what_passes_the_gates)
{
	struct server *server = server_start(&(struct server_options){ .script = script });
	const char *repo = REPO(
		"Fix", "a.c",
		"int t[64], u[8];\nstatic int get(int k) {\nreturn u[k];\n}\nint f(unsigned i) {\n"
		"[[|if (i > 7) return 0;\n]]t[i] = 0;\nu[i] = 1;\nreturn get(i);\n}");
	const cJSON *alone = spoor_json("locate", repo, "HEAD");
	const cJSON *advised = spoor_json("locate", repo, "HEAD", "--model", "openai/scripted",
					  "--base-url", server_url(server, false));

	assert_member(alone, "triggers.0.source", "t[i] = 0;");
	assert_member(advised, "triggers.0.source", "u[i] = 1;");
	assert_member(advised, "triggers.0.opinion", "It is the shorter table.");
	assert_member(advised, "engine", "openai/scripted");
	assert_int_equal(cJSON_GetArraySize(json_get(advised, "critical_variables")), 1);
	assert_int_equal(server_counts(server).requests, 6);
	server_stop(server);
}

TEST(recon_hunts_first_where_flaws_were_fixed)
{
	const char *repo = library();
	const char *config = saved("config", "[scan]\nclasses = null, oob-write\n");

	spoor_says("scan", repo, "--config", config, "--no-proofs", "-q");
	assert_contains(spoor_says("architecture", "lib"), "Fix a buffer overflow");

	const cJSON *hunts = spoor_json("tasks", "stage:hunt");
	int64_t writes = json_integer(item_with(hunts, "attack_class", "oob-write"), "priority", 0);
	int64_t nulls = json_integer(item_with(hunts, "attack_class", "null"), "priority", 0);
	assert_true(writes > nulls);
	assert_true(nulls > stage_priority(STAGE_HUNT));
}

TEST(the_workstation_locates_and_files)
{
	const char *repo = library();
	struct terminal *terminal =
		terminal_of(120, 40, test_spoor(), "--db", command_new_store(),
			    program("plain", "int main(void) { return 0; }"), "--no-proofs");

	terminal_wait(terminal, " DONE ");
	terminal_type(terminal, arena_printf(&test_arena, ":locate %s HEAD~1" ENTER, repo));
	terminal_wait(terminal, "is a root commit");
	terminal_type(terminal, arena_printf(&test_arena, ":variants %s HEAD" ENTER, repo));
	terminal_wait(terminal, "reader_feed reader.c:7*Out-of-bounds write");
	terminal_wait(terminal, "gate*flow passed");
	terminal_wait(terminal, "high confirmed*reader_skip");
	terminal_type(terminal, "Qy");
	assert_int_equal(terminal_finish(terminal), 0);
	terminal_free(terminal);
}

RUN_TESTS(CASE(answers_in_the_form_of_the_contract),
	  CASE(takes_a_patch_either_way_round_or_an_advisory), CASE(bad_input_is_named),
	  CASE(a_consumer_that_never_turns_the_feature_on_is_not_exposed),
	  CASE(a_copy_that_has_the_fix_is_not_exposed),
	  CASE(a_scanned_consumer_is_traced_and_keeps_its_scan),
	  CASE(an_imported_advisory_finds_its_function_through_its_fix),
	  CASE(variants_go_through_validate_once), CASE(pairs_score_any_validator),
	  CASE(a_model_ranks_only_what_passes_the_gates),
	  CASE(recon_hunts_first_where_flaws_were_fixed), CASE(the_workstation_locates_and_files))
