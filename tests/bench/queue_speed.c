/*
 * queue_speed FOLDER STORE [URL]
 *
 * Times the queue in a copy of a store from large_store, and in a new store at URL or on a
 * throwaway PostgreSQL server. Each task is queued, claimed and finished in three transactions,
 * with all the others waiting.
 */
#include <stdio.h>

#include "support/bench.h"
#include "support/postgres.h"

enum { TASKS = 20000, REPOS = 128 };

static void add_fleet(struct store *store)
{
	must(store_run_add(store, &(struct run){ 0 }));
	for (int i = 0; i < REPOS; i++)
		must(store_repo_add(store, 0, arena_printf(&test_arena, "service-%03d", i),
				    "/fleet"));
}

static void time_queue(const char *label, struct store *store)
{
	int64_t began = clock_steady();
	clock_t processor = clock();
	repositories repos;

	must(store_repos(&repos, &test_arena, store, 0));
	for (int i = 0; i < TASKS; i++)
		must(store_enqueue(
			store, &(struct task){ .run = repos.at->run,
					       .stage = STAGE_HUNT,
					       .repo = repos.at[(size_t)i % repos.len].name,
					       .area = arena_printf(&test_arena, "area-%d",
								    i / REPOS / CLASS_COUNT),
					       .attack_class =
						       attack_classes[i / REPOS % CLASS_COUNT].name,
					       .priority = i % 7 }));
	for (int i = 0; i < TASKS; i++) {
		struct arena arena = { 0 };
		struct task task;

		must(store_claim(&task, &arena, store, repos.at->run) ||
		     store_task_finish(store, &task));
		arena_free(&arena);
	}
	printf("%-10s %5.0f tasks a second; %.0f us of our processor time for each\n", label,
	       TASKS * 1e3 / (double)(clock_steady() - began),
	       1e6 * (double)(clock() - processor) / CLOCKS_PER_SEC / TASKS);
	store_close(store);
}

int main(int argc, char **argv)
{
	struct store *store;

	if (argc != 3 && argc != 4)
		die("usage: queue_speed FOLDER STORE [URL]");
	must(store_open(&store, bench_store(bench_home(argv[1]), argv[2]), STORE_EXISTING));
	time_queue("SQLite", store);
	must(store_open(&store, argv[3] ? argv[3] : test_database(), STORE_CREATE));
	add_fleet(store);
	time_queue("PostgreSQL", store);
	return 0;
}
