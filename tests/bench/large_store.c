/*
 * large_store PATH [FINDINGS [REPOSITORIES]]
 *
 * Makes the store of a fleet's finished scan, for measuring what reads one: by default 25,000
 * findings, as many wishes, and 128 repositories. It goes through the calls that the pipeline
 * makes, and the same arguments give the same records. They are invented, and have no source.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/bench.h"

enum { CONSUMERS = 3, STEP_MS = 20 };

static const char *const area_names[] = { "auth", "codec", "config", "http",
					  "net",  "store", "tls",    "zip" };
static const char *const things[] = { "chunk", "entry",	 "frame", "header",
				      "label", "record", "token" };
static const char *const verbs[] = { "copy", "decode", "parse", "read", "skip" };
static const char *const faults[] = { "is not checked before the copy",
				      "can wrap before the allocation", "is used after it is freed",
				      "indexes a table without a bound" };

static struct store *store;
static struct arena arena;
static int repo_count;
static int64_t now;

static unsigned below(size_t bound)
{
	static uint64_t state = 1;

	state = state * 6364136223846793005u + 1442695040888963407u;
	return (unsigned)((state >> 33) % bound);
}

#define ANY(array) (array)[below(COUNT(array))]

static const char *repo_name(int number)
{
	return arena_printf(&arena, "service-%03d", number % repo_count);
}

static struct task start(struct task task)
{
	store_set_clock(store, now += STEP_MS);
	must(store_requeue(store, &task) || store_claim(&task, &arena, store, 0));
	return task;
}

static void pass_through(enum stage stage, const struct task *parent, const char *id,
			 const char *consumer)
{
	struct task task = start((struct task){ .stage = stage,
						.parent = parent->id,
						.repo = parent->repo,
						.finding = id,
						.consumer = consumer });

	must(store_task_finish(store, &task));
}

static struct step invent_step(const char *repo, const char *area)
{
	const char *thing = ANY(things), *verb = ANY(verbs);

	return (struct step){ .repo = repo,
			      .file = arena_printf(&arena, "src/%s/%s.c", area, thing),
			      .function = arena_printf(&arena, "%s_%s_%s", area, verb, thing),
			      .line = 1 + (int)below(900),
			      .note = "`len` is passed on" };
}

static steps invent_path(const char *repo, const char *area)
{
	steps path = { 0 };

	for (unsigned left = 2 + below(5); left; left--)
		vec_add(&arena, &path, invent_step(repo, area));
	return path;
}

static void add_traces(const struct task *hunt, int repo, const char *id)
{
	static const struct trace kinds[] = {
		{ .verdict = REACH_REACHABLE, .reason_code = REASON_INPUT_REACHES },
		{ .verdict = REACH_UNCERTAIN, .reason_code = "unresolved_pointer" },
		{ .verdict = REACH_UNREACHABLE, .reason_code = REASON_GUARDED },
		{ .verdict = REACH_UNREACHABLE, .reason_code = REASON_NOT_CALLED },
		{ .verdict = REACH_UNREACHABLE, .reason_code = REASON_NOT_ATTACKER_CONTROLLED },
	};

	for (int i = 0; i < CONSUMERS; i++) {
		struct trace trace = ANY(kinds);

		trace.consumer = repo_name(repo + i);
		trace.reason = "Invented for a benchmark.";
		trace.path = invent_path(trace.consumer, hunt->area);
		trace.engine = ENGINE_BUILT_IN;
		must(store_trace_put(store, id, &trace, NULL));
		pass_through(STAGE_TRACE, hunt, id, trace.consumer);
	}
}

static void add_finding(const struct task *hunt, int repo, const struct attack_class *class,
			int number)
{
	static const enum status verdicts[] = { STATUS_CONFIRMED, STATUS_AMBIGUOUS, STATUS_REJECTED,
						STATUS_REJECTED };
	struct claim claim = { .attack_class = class->name,
			       .cwe = class->cwes[0],
			       .engine = ENGINE_BUILT_IN };
	struct validation validation = { .reason = "Invented for a benchmark.",
					 .engine = ENGINE_BUILT_IN };
	const char *thing = ANY(things);
	enum sighting sighting;

	claim.path = invent_path(hunt->repo, hunt->area);
	claim.sink = *vec_last(&claim.path);
	claim.severity = below(SEVERITY_COUNT);
	claim.attacker = below(ATTACKER_COUNT);
	claim.title = arena_printf(&arena, "The %s length %s", thing, ANY(faults));
	claim.argument = "Invented for a benchmark.";
	claim.key = claim.cause = arena_printf(&arena, "%d", number);
	validation.verdict = ANY(verdicts);
	if (validation.verdict == STATUS_AMBIGUOUS) {
		validation.missing_subject = arena_printf(&arena, "read_%s()", thing);
		validation.missing_question = arena_printf(&arena, "Does %s bound its result?",
							   validation.missing_subject);
	}

	const char *id = finding_id(&arena, hunt->repo, claim.key);
	must(store_claim_put(&sighting, store, hunt, &claim) ||
	     store_validation_put(store, id, &validation));
	pass_through(STAGE_VALIDATE, hunt, id, NULL);
	if (validation.verdict != STATUS_REJECTED)
		add_traces(hunt, repo, id);
}

static void add_wish(const struct task *hunt, int number)
{
	struct wish wish = { .repo = hunt->repo, .kind = WISH_HEADER };

	wish.subject = arena_printf(&arena, "%s_%d.h", ANY(things), number);
	wish.need = arena_printf(&arena, "%s: missing; wanted by %u files", wish.subject,
				 2 + below(20));
	must(store_wish_add(store, &wish, hunt));
}

static void add_repo(int repo, int first, int last)
{
	const char *name = repo_name(repo);
	int cell_count = COUNT(area_names) * CLASS_COUNT;
	areas list = { 0 };

	for (size_t i = 0; i < COUNT(area_names); i++)
		vec_add(&arena, &list, (struct area){ .name = area_names[i], .lines = 4000 });
	must(store_repo_add(store, 0, name, arena_printf(&arena, "/fleet/%s", name)) ||
	     store_areas_put(store, 0, name, &list));
	for (int n = 0; n < cell_count; n++) {
		const struct attack_class *class = &attack_classes[n % CLASS_COUNT];
		struct cell cell = { name,
				     area_names[n / CLASS_COUNT],
				     class->name,
				     .state = below(8) ? CELL_DONE : CELL_THIN,
				     .functions_total = 90,
				     .engine = ENGINE_BUILT_IN };
		struct task hunt = start((struct task){ .stage = STAGE_HUNT,
							.repo = name,
							.area = cell.area,
							.attack_class = class->name });

		for (int number = first + n; number < last; number += cell_count) {
			add_finding(&hunt, repo, class, number);
			add_wish(&hunt, number);
		}
		cell.functions_read = cell.state == CELL_DONE ? 90 : 70;
		must(store_cell_put(store, 0, &cell) || store_task_finish(store, &hunt));
	}
}

int main(int argc, char **argv)
{
	int64_t finding_count = argc > 2 ? strtol(argv[2], NULL, 10) : 25000;

	repo_count = argc > 3 ? (int)strtol(argv[3], NULL, 10) : 128;
	if (argc < 2 || argc > 4 || finding_count < 0 || repo_count < 1)
		die("usage: large_store PATH [FINDINGS [REPOSITORIES]]");
	if (!access(argv[1], F_OK))
		die("%s is already there", argv[1]);
	must(store_open(&store, argv[1], STORE_CREATE));
	must(store_set_cache(store, 512 << 20));
	store_set_clock(store, now = INT64_C(1700000000000));
	must(store_run_add(store, &(struct run){ 0 }));
	for (int repo = 0; repo < repo_count; repo++) {
		must(store_begin(store));
		add_repo(repo, (int)(finding_count * repo / repo_count),
			 (int)(finding_count * (repo + 1) / repo_count));
		must(store_end(store, 0));
		arena_free(&arena);
	}
	must(store_run_end(store, 0));
	store_close(store);
	return 0;
}
