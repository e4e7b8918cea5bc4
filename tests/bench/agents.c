/*
 * agents SPOOR FOLDER REPOS FILES AGENTS REPLY_MS [STORE COMMAND...]
 *
 * Scans a generated fleet against a scripted server that takes so long for each reply, once the
 * cache in FOLDER is full. The scan goes into a copy of STORE. COMMAND runs meanwhile, with that
 * copy as a further argument, until its input ends. docs/benchmarks.md has the method.
 */
#include <stdio.h>
#include <unistd.h>

#include "spoor/hash.h"
#include "support/actor.h"
#include "support/bench.h"

enum { FUNCTIONS = 120, FIXED_ARGUMENTS = 7 };

struct script {
	int delay;
	struct map hunts; /* each request of a hunter, by its hash */
	int repeated;
};

static void play(struct said *said, const struct heard *heard, void *context)
{
	struct script *script = context;
	uint64_t hash = hash_text(0, heard->raw);

	if (actor_is(heard, "Hunt")) {
		struct map_entry *entry = map_enter(&script->hunts, &hash, sizeof(hash));

		script->repeated += entry->value != NULL;
		entry->value = script;
	}
	actor_play(said, heard, NULL);
	said->delay = script->delay;
}

static struct process start_beside(char **command, const char *store)
{
	struct process child = { 0 };
	strings argv = { 0 };

	while (*command)
		vec_add(&test_arena, &argv, *command++);
	vec_add(&test_arena, &argv, store);
	vec_add(&test_arena, &argv, NULL);
	must(process_start(&child, &(struct command){ .argv = argv.at }));
	return child;
}

static void pass_on(int from, int to)
{
	char text[4096];

	for (ssize_t len; (len = read(from, text, sizeof(text))) > 0;)
		must(write_all(to, text, (size_t)len));
}

static void finish_beside(struct process *child)
{
	fflush(stdout);
	close(child->input);
	child->input = -1;
	pass_on(child->output, STDOUT_FILENO);
	pass_on(child->errors, STDERR_FILENO);
	process_stop(child);
}

/* Whether every task was done, in one attempt, and the store knows of every reply. */
static bool audit(const char *store, const struct server_counts *counts, int repeated)
{
	struct run run;
	tasks all = bench_tasks(&run, store);
	int undone = 0, retried = 0;
	int64_t unbooked = counts->tokens_in - run.tokens_in;

	vec_each(task, &all) {
		undone += task->state != TASK_DONE;
		retried += task->attempts > 1;
	}
	printf("%zu tasks: %d not done, %d tried twice; %d hunters' requests repeated; "
	       "%jd tokens not on record\n",
	       all.len, undone, retried, repeated, unbooked);
	return all.len && !undone && !retried && !repeated && !unbooked;
}

static int number(const char *text)
{
	return (int)strtol(text, NULL, 10);
}

int main(int argc, char **argv)
{
	if (argc < FIXED_ARGUMENTS || argc == FIXED_ARGUMENTS + 1)
		die("usage: agents SPOOR FOLDER REPOS FILES AGENTS REPLY_MS [STORE COMMAND...]");

	const char *spoor = argv[1], *home = bench_home(argv[2]);
	strings repos = bench_fleet(
		home, (struct generated){ number(argv[3]), number(argv[4]), FUNCTIONS });
	int agents = number(argv[5]);
	struct script script = { .delay = number(argv[6]) };
	bench_scan(spoor, bench_store(home, NULL), "", &repos);

	const char *store = bench_store(home, argv[FIXED_ARGUMENTS]);
	struct process beside = argc > FIXED_ARGUMENTS
					? start_beside(argv + FIXED_ARGUMENTS + 1, store)
					: (struct process){ 0 };
	struct server *server =
		server_start(&(struct server_options){ .script = play, .context = &script });
	struct cost cost = bench_scan(
		spoor, store,
		arena_printf(&test_arena, "--jobs %d --model openai/scripted --base-url %s", agents,
			     server_url(server, false)),
		&repos);
	struct server_counts counts = server_counts(server);
	double rate = counts.requests / cost.wall;

	printf("%d replies in %.1f s, at most %d at once\n", counts.requests, cost.wall,
	       counts.most_in_flight);
	printf("%.1f a second, %.0f%% of the ideal\n", rate,
	       100 * rate * script.delay / 1000 / agents);
	printf("%.0f MiB at the peak; %.1f s of CPU, %.1f ms for each reply\n", cost.memory,
	       cost.cpu, 1000 * cost.cpu / counts.requests);
	if (beside.pid)
		finish_beside(&beside);
	server_stop(server);
	map_free(&script.hunts);
	return audit(store, &counts, script.repeated) ? 0 : 1;
}
