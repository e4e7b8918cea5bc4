/*
 * growth SPOOR FOLDER STORE TENFOLD
 *
 * Compares the processor time of a task in a store from large_store with that in one ten times its
 * size. docs/benchmarks.md has the method.
 */
#include <stdio.h>

#include "support/actor.h"
#include "support/bench.h"

enum { REPOS = 128, REPOS_WITH_AGENTS = 32, FUNCTIONS = 4 };

struct trial {
	const char *spoor, *home;
	const char *store, *options;
	int repos;
};

static double cost_of_a_task(struct trial trial)
{
	strings repos = bench_fleet(trial.home, (struct generated){ trial.repos, 1, FUNCTIONS });
	const char *store = bench_store(trial.home, trial.store);
	struct cost cost = bench_scan(trial.spoor, store, trial.options, &repos);
	struct run run;
	size_t count = bench_tasks(&run, store).len;

	printf("  %4d repositories into %s: %zu tasks, %.1f s of CPU, %.2f ms each, %.0f MiB\n",
	       trial.repos, path_base(trial.store), count, cost.cpu,
	       1000 * cost.cpu / (double)count, cost.memory);
	return cost.cpu / (double)count;
}

static void compare(const char *label, struct trial trial, const char *tenfold, int more_repos)
{
	printf("%s\n", label);

	double before = cost_of_a_task(trial);
	trial.store = tenfold;
	trial.repos = more_repos;
	printf("  %.2f times the cost\n", cost_of_a_task(trial) / before);
}

/* Parsing costs the same at any size, and would hide what does not. */
static void fill_cache(const char *spoor, const char *home)
{
	strings repos = bench_fleet(home, (struct generated){ 10 * REPOS, 1, FUNCTIONS });

	bench_scan(spoor, bench_store(home, NULL), "", &repos);
}

int main(int argc, char **argv)
{
	if (argc != 5)
		die("usage: growth SPOOR FOLDER STORE TENFOLD");

	struct trial trial = { argv[1], bench_home(argv[2]), argv[3], "--fresh", REPOS };
	fill_cache(trial.spoor, trial.home);
	compare("The built-in engine", trial, argv[4], 10 * REPOS);

	struct server *server = server_start(&(struct server_options){ .script = actor_play });
	trial.repos = REPOS_WITH_AGENTS;
	trial.options = arena_printf(&test_arena, "--fresh --model openai/scripted --base-url %s",
				     server_url(server, false));
	compare("With agents", trial, argv[4], REPOS_WITH_AGENTS);
	server_stop(server);
	bench_store(trial.home, NULL); /* the last copy is large */
	return 0;
}
