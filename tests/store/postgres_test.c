/* What is particular to a store on a server: opening it, copying it, and sharing it. */
#include <poll.h>
#include <signal.h>

#include <libpq-fe.h>

#include "support/fleet.h"
#include "support/postgres.h"
#include "support/store.h"

static struct store *new_store(void)
{
	struct store *store;

	assert_ok(store_open(&store, test_database(), STORE_CREATE));
	return store;
}

TEST(what_is_not_our_store_is_refused_untouched)
{
	const char *url = test_database();
	struct store *store;

	assert_fails(store_open(&store, url, STORE_EXISTING), "there is no store at postgres://");
	test_psql(url, "CREATE SCHEMA spoor; CREATE TABLE spoor.theirs (x int)");
	assert_fails(store_open(&store, url, STORE_CREATE), "has other tables");
	assert_string_equal(
		test_psql(url, "SELECT count(*) FROM pg_tables WHERE schemaname = 'spoor'"), "1");

	test_psql(url, "DROP TABLE spoor.theirs");
	assert_ok(store_open(&store, url, STORE_CREATE));
	store_close(store);
	test_psql(url, "UPDATE spoor.store_format SET format = 1000");
	assert_fails(store_open(&store, url, STORE_CREATE), "newer spoor");
	assert_string_equal(test_psql(url, "SELECT format FROM spoor.store_format"), "1000");
}

TEST(a_password_is_never_repeated)
{
	const char *url = test_database(), *nowhere = test_folder("no-server");
	const char *bad[] = {
		arena_printf(&test_arena, "postgres://me:secret@/x?host=%s", nowhere),
		arena_printf(&test_arena, "postgres://me@/x?password=secret&host=%s", nowhere),
		arena_printf(&test_arena, "postgres://me:secret@/x?host=%s&nonsense=1", nowhere),
	};
	struct store *store;

	for (size_t i = 0; i < COUNT(bad); i++) {
		assert_fails(store_open(&store, bad[i], STORE_CREATE), "the store");
		assert_int_equal(error_kind(), ERROR_INPUT);
		assert_lacks(error_text(), "secret");
	}
	assert_ok(store_open(&store, arena_printf(&test_arena, "%s&password=secret", url),
			     STORE_CREATE));
	assert_string_equal(store_path(store), url);
	store_close(store);
}

TEST(any_bytes_come_back_as_they_went_in)
{
	static const char *const pieces[] = { "a",
					      "\xc3\xa9",
					      "\xff",
					      "\xc3",
					      "\\",
					      "\xed\xa0\x80",
					      "\xf4\x8f\xbf\xbf",
					      "\xf4\x8f\xbe\x80",
					      "\xf4\x90",
					      "\xc0\xaf" };
	struct store *store = new_store();
	uint64_t seed = 1;

	test_run_add(store);
	for (int round = 0; round < 200; round++) {
		const char *text = "", *back;

		for (uint32_t n = test_random(&seed, 6); n; n--)
			text = arena_printf(&test_arena, "%s%s", text,
					    pieces[test_random(&seed, COUNT(pieces))]);
		assert_ok(store_architecture_put(store, 0, "lib", NULL, text));
		assert_ok(store_architecture(&back, &test_arena, store, 0, "lib", NULL));
		assert_string_equal(back, text);
	}
	store_close(store);
}

TEST(a_claim_passes_over_a_locked_task_and_listeners_hear_of_work)
{
	struct store *store = new_store(), *listener;
	struct task first = { .repo = "lib", .priority = 2 }, second = { .repo = "app" }, taken;

	test_run_add(store);
	assert_ok(store_open(&listener, store_path(store), STORE_EXISTING));
	struct pollfd socket = { store_listen(listener), POLLIN, 0 };
	require(socket.fd >= 0 && !store_heard(listener));
	assert_ok(store_enqueue(store, &first) || store_enqueue(store, &second));
	assert_int_equal(poll(&socket, 1, 60000), 1);
	require(store_heard(listener));

	PGconn *outsider = PQconnectdb(store_path(store));
	PQclear(PQexec(outsider, "BEGIN; SELECT FROM spoor.tasks WHERE repo = 'lib' FOR UPDATE"));
	assert_ok(store_claim(&taken, &test_arena, store, 0));
	assert_int_equal(taken.id, second.id);
	PQfinish(outsider);
	store_close(listener);
	store_close(store);
}

/* Other hosts have their own caches, and none of our folders. */
static struct process launch_worker(struct store *store)
{
	const char *cache = arena_printf(&test_arena, "XDG_CACHE_HOME=%s", test_folder("cache"));

	return test_launch((const char *[]){ "env", cache, test_spoor(), "worker", "--jobs", "1",
					     "--db", store_path(store), NULL });
}

static void dismiss(struct process *worker)
{
	kill(worker->pid, SIGTERM);
	test_join(worker);
}

static void await_value(struct store *store, const char *sql, const char *value)
{
	int64_t deadline = clock_steady() + 300 * 1000;

	while (!same(test_psql(store_path(store), sql), value))
		require(clock_steady() < deadline && !poll(NULL, 0, 20));
}

static void await_the_end(struct store *store)
{
	await_value(store, "SELECT ended > 0 FROM spoor.runs", "t");
}

TEST(four_workers_one_killed_agree_with_one_process_on_sqlite)
{
	const char *copy = test_folder("fleet");
	struct store *store = new_store();
	struct process workers[4];

	assert_int_equal(test_run(NULL, (const char *[]){ "cp", "-r", FLEET, copy, NULL }).status,
			 0);
	struct process scan = test_launch((const char *[]){
		"env", "-C", copy, test_spoor(), "scan", "--no-proofs", "--db", store_path(store),
		"libparcel", "gateway", "sorter", "parcelsum", NULL });
	await_value(store, "SELECT count(*) FROM spoor.runs", "1");
	process_stop(&scan);
	assert_ok(folder_remove(copy));

	for (size_t i = 0; i < COUNT(workers); i++)
		workers[i] = launch_worker(store);
	fleet_await(store, fleet_done(store) + 2);
	process_stop(&workers[0]);
	await_the_end(store);
	for (size_t i = 1; i < COUNT(workers); i++)
		dismiss(&workers[i]);
	assert_string_equal(fleet_outcome(store), fleet_unbroken());
	assert_string_equal(test_stages(store, "-state:done"), "");
	store_close(store);
}

static const char *shown(const char *db, const char *id)
{
	struct ran ran = run_spoor("show", id, "--db", db);

	assert_int_equal(ran.status, 0);
	return arena_printf(&test_arena, "%s%s", ran.output,
			    run_spoor("tasks", "--json", "--db", db).output);
}

TEST(a_store_is_copied_whole_either_way)
{
	const char *file = path_join(&test_arena, test_folder("first"), "store"),
		   *url = test_database();
	const char *back = path_join(&test_arena, test_folder("back"), "store");
	struct store *store;
	strings ids;

	assert_int_equal(run_spoor("scan", "--no-proofs", "--db", file, FLEET).status, 0);
	assert_ok(store_open(&store, file, STORE_EXISTING));
	assert_ok(store_finding_ids(&ids, &test_arena, store, NULL));
	store_close(store);
	assert_int_equal(run_spoor("note", ids.at[0], "seen", "--db", file).status, 0);
	const char *original = shown(file, ids.at[0]);

	assert_int_equal(run_spoor("db", "copy", file, url).status, 0);
	assert_contains(run_spoor("db", "copy", file, url).errors, "is in use");
	assert_ok(folder_remove(path_folder(&test_arena, file)));
	assert_ok(folder_remove(home_folder(&test_arena, HOME_CACHE)));
	assert_string_equal(shown(url, ids.at[0]), original);
	assert_int_equal(run_spoor("db", "check", "--db", url).status, 0);

	assert_int_equal(run_spoor("db", "backup", back, "--db", url).status, 0);
	assert_contains(run_spoor("db", "backup", back, "--db", url).errors, "exists already");
	assert_ok(folder_remove(home_folder(&test_arena, HOME_CACHE)));
	assert_string_equal(shown(back, ids.at[0]), original);
	/* New rows follow on from the copied ones. */
	assert_int_equal(run_spoor("note", ids.at[0], "again", "--db", url).status, 0);
	assert_int_equal(run_spoor("undo", "--db", back).status, 0);
}

RUN_TESTS(CASE(what_is_not_our_store_is_refused_untouched), CASE(a_password_is_never_repeated),
	  CASE(any_bytes_come_back_as_they_went_in),
	  CASE(a_claim_passes_over_a_locked_task_and_listeners_hear_of_work),
	  CASE(four_workers_one_killed_agree_with_one_process_on_sqlite),
	  CASE(a_store_is_copied_whole_either_way))
