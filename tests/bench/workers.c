/*
 * workers SPOOR FOLDER [REPO...]
 *
 * Scans the repositories, or a generated fleet, with one process on SQLite, and again with four
 * workers on a throwaway PostgreSQL server, of which one is killed. It fails if the findings
 * differ.
 */
#include <poll.h>
#include <signal.h>
#include <stdio.h>

#include "support/bench.h"
#include "support/fleet.h"
#include "support/postgres.h"

enum { WORKERS = 4, REPOS = 128, FUNCTIONS = 4, LOOK_MS = 20 };

static struct run latest_run(struct store *store)
{
	struct run run;

	must(store_run(&run, &test_arena, store, 0));
	return run;
}

/* The scan only begins the run. Each worker has a cache of its own, as on another host. */
static void begin_run(const char *spoor, struct store *store, const strings *repos)
{
	const char *start[] = { spoor, "scan", "-q", "--db", store_path(store) };
	strings argv = { 0 };

	for (size_t i = 0; i < COUNT(start) + repos->len; i++)
		vec_add(&test_arena, &argv,
			i < COUNT(start) ? start[i] : repos->at[i - COUNT(start)]);
	vec_add(&test_arena, &argv, NULL);

	struct process scan = test_launch(argv.at);
	while (!latest_run(store).id)
		poll(NULL, 0, LOOK_MS);
	process_stop(&scan);
}

static struct process launch_worker(const char *spoor, const char *home, struct store *store, int n)
{
	const char *cache = arena_printf(&test_arena, "%s/host-%d", home, n);

	must(folder_remove(cache));
	return test_launch((const char *[]){
		"env", arena_printf(&test_arena, "XDG_CACHE_HOME=%s", cache), spoor, "worker", "-q",
		"--until-idle", "--jobs", "2", "--db", store_path(store), NULL });
}

/* It is stopped until it is seen to hold a task, so that its death costs something. */
static int kill_at_work(struct process *worker, struct store *store)
{
	const char *held = arena_printf(&test_arena,
					"SELECT count(*) FROM spoor.tasks JOIN spoor.owners o"
					" ON o.id = owner WHERE pid = %d",
					worker->pid);

	while (latest_run(store).pending) {
		kill(worker->pid, SIGSTOP);

		int count = (int)strtol(test_psql(store_path(store), held), NULL, 10);
		if (count) {
			process_stop(worker);
			return count;
		}
		kill(worker->pid, SIGCONT);
		poll(NULL, 0, LOOK_MS);
	}
	die("the run ended before a worker could be killed");
}

int main(int argc, char **argv)
{
	if (argc < 3)
		die("usage: workers SPOOR FOLDER [REPO...]");

	const char *spoor = argv[1], *home = bench_home(argv[2]), *path = bench_store(home, NULL);
	strings repos = { (const char **)argv + 3, (size_t)argc - 3, 0 };
	struct process workers[WORKERS];
	struct store *file, *server;
	size_t count;

	if (!repos.len)
		repos = bench_fleet(home, (struct generated){ REPOS, 1, FUNCTIONS });
	bench_scan(spoor, path, "--jobs 1", &repos);
	must(store_open(&file, path, STORE_EXISTING) ||
	     store_count(&count, file, FILTER_FINDINGS, NULL) ||
	     store_open(&server, test_database(), STORE_CREATE));

	begin_run(spoor, server, &repos);
	for (int i = 0; i < WORKERS; i++)
		workers[i] = launch_worker(spoor, home, server, i);
	while (fleet_done(server) < fleet_done(file) / 2)
		poll(NULL, 0, LOOK_MS);
	printf("A worker was killed halfway, with %d tasks in flight\n",
	       kill_at_work(workers, server));
	for (int i = 1; i < WORKERS; i++)
		test_join(&workers[i]);

	bool agree = same(fleet_outcome(server), fleet_outcome(file));
	printf("%zu repositories, %d tasks on SQLite and %d on PostgreSQL; the %zu findings are %s\n",
	       repos.len, fleet_done(file), fleet_done(server), count,
	       agree ? "the same" : "NOT the same");
	store_close(server);
	store_close(file);
	return agree ? 0 : 1;
}
