/*
 * queue_speed FOLDER STORE [URL]
 *
 * Times the queue in a copy of a store from large_store, and in a new store at URL or on a
 * throwaway PostgreSQL server. docs/benchmarks.md has the method.
 */
#include <stdio.h>

#include "support/bench.h"
#include "support/postgres.h"

enum { TASKS = 10000, REPOS = 128 };

static void add_fleet(struct store *store)
{
	must(store_run_add(store, &(struct run){ 0 }));
	for (int i = 0; i < REPOS; i++)
		must(store_repo_add(store, 0, arena_printf(&test_arena, "service-%03d", i),
				    "/fleet"));
}

/* As Recon does. */
static void queue_area(struct store *store, const struct repository *repo, size_t number)
{
	const char *area = arena_printf(&test_arena, "area-%zu", number);
	struct task hunts[CLASS_COUNT];

	for (int class = 0; class < CLASS_COUNT; class ++)
		hunts[class] = (struct task){ .run = repo->run,
					      .stage = STAGE_HUNT,
					      .repo = repo->name,
					      .area = area,
					      .attack_class = attack_classes[class].name,
					      .priority = stage_priority(STAGE_HUNT) + class % 3 };
	must(store_enqueue_all(store, &(tasks){ .at = hunts, .len = CLASS_COUNT }));
}

/* As src/pipeline/landing.c does, for so many workers whose tasks take no time. */
static int work(struct store *store, int64_t run, size_t workers)
{
	struct claimant claimants[BATCH_MAX];
	struct task held[BATCH_MAX];
	struct arena arena = { 0 };
	size_t count = 0;
	int done = 0;

	for (size_t i = 0; i < workers; i++)
		claimants[i] = (struct claimant){ &held[i], &arena };
	do {
		must(store_begin(store) || store_finish_all(store, held, count));
		done += (int)count;
		arena_free(&arena);
		must(store_end(store, store_claim_all(store, run, claimants, workers)));
		for (count = 0; count < workers && held[count].id; count++)
			held[count].engine = ENGINE_BUILT_IN;
	} while (count && done < TASKS);
	arena_free(&arena);
	return done;
}

/* The processor time of our connection's server process, in microseconds; 0 on another host. */
static double server_time(const struct store *store)
{
	struct buf text = { 0 };

	if (!store_on_server(store))
		return 0;
	file_read(
		&text,
		arena_printf(
			&test_arena, "/proc/%s/schedstat",
			test_psql(
				store_path(store),
				"SELECT pid FROM pg_stat_activity WHERE application_name = 'spoor'"
				" AND datname = current_database()")),
		SIZE_MAX);
	return strtod(buf_finish(&text, &test_arena), NULL) / 1000;
}

static void time_queue(const char *label, struct store *store, size_t workers)
{
	double served = server_time(store);
	int64_t began = clock_steady();
	clock_t processor = clock();
	repositories repos;

	must(store_repos(&repos, &test_arena, store, 0));
	for (size_t i = 0; i < TASKS / CLASS_COUNT; i++)
		queue_area(store, &repos.at[i % repos.len], workers * TASKS + i / repos.len);
	if (work(store, repos.at->run, workers) < TASKS)
		die("the queue has lost tasks");
	printf("%-10s %2zu at once: %5.0f tasks a second; for each, %.0f us of our processor time and %.0f of the server's\n",
	       label, workers, TASKS * 1e3 / (double)(clock_steady() - began),
	       1e6 * (double)(clock() - processor) / CLOCKS_PER_SEC / TASKS,
	       (server_time(store) - served) / TASKS);
	fflush(stdout);
}

static void time_store(const char *label, struct store *store)
{
	for (size_t workers = BATCH_MAX; workers; workers /= 4)
		time_queue(label, store, workers);
	store_close(store);
}

int main(int argc, char **argv)
{
	struct store *store;

	if (argc != 3 && argc != 4)
		die("usage: queue_speed FOLDER STORE [URL]");
	must(store_open(&store, bench_store(bench_home(argv[1]), argv[2]), STORE_EXISTING));
	time_store("SQLite", store);
	must(store_open(&store, argv[3] ? argv[3] : test_database(), STORE_CREATE));
	add_fleet(store);
	time_store("PostgreSQL", store);
	return 0;
}
