/* Opening and refusing stores, transactions, and what a run keeps. */
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sqlite3.h>

#include "support/store.h"

static void run_sql(const char *path, const char *sql)
{
	sqlite3 *db;

	assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
	assert_int_equal(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
	sqlite3_close(db);
}

static struct digest contents(const char *path)
{
	struct buf bytes = { 0 };

	assert_ok(file_read(&bytes, path, SIZE_MAX));
	struct digest digest = digest_of(bytes.at, bytes.len);
	buf_free(&bytes);
	return digest;
}

static const char *closed_store(void)
{
	struct store *store = test_store();
	const char *path = arena_strdup(&test_arena, store_path(store));

	store_close(store);
	return path;
}

static void assert_refused(const char *path, const char *cause)
{
	struct digest before = contents(path);
	struct store *store;

	assert_fails(store_open(&store, path, STORE_CREATE), cause);
	assert_contains(error_text(), path);
	assert_int_equal(error_kind(), ERROR_INPUT);
	require(same(before.hex, contents(path).hex));
}

TEST(what_is_not_our_store_is_refused_untouched)
{
	const char *folder = test_folder("others"),
		   *foreign = path_join(&test_arena, folder, "x.db");
	const char *newer = closed_store(), *cut = closed_store();
	struct store *store;

	assert_refused(test_write(folder, "notes", "a line of text\n"), "not a database");
	assert_refused(test_write(folder, "byte", "\n"), "not a database");
	run_sql(foreign, "PRAGMA journal_mode = WAL; CREATE TABLE t (x)");
	assert_refused(foreign, "another program's database");
	require(access(arena_printf(&test_arena, "%s-wal", foreign), F_OK));
	run_sql(newer, "PRAGMA user_version = 1000");
	assert_refused(newer, "newer spoor");
	assert_int_equal(truncate(cut, 9000), 0);
	assert_refused(cut, "damaged");
	assert_fails(store_open(&store, folder, STORE_CREATE), "a folder");
	assert_fails(store_open(&store, "", STORE_CREATE), "empty");
	assert_fails(store_open(&store, "mysql://me:secret@db/x", STORE_CREATE), "must be a file");
	assert_lacks(error_text(), "secret");
}

TEST(a_damaged_record_is_an_error_and_not_an_empty_finding)
{
	struct store *store = test_store();
	struct task hunt = test_hunt(store, "a", "dos");
	const char *id = test_finding(store, &hunt, test_claim("f", "a.c", 1, 0), STATUS_CONFIRMED);
	struct finding finding;

	assert_ok(store_check(store, NULL));
	run_sql(store_path(store), "UPDATE finding_details SET claim = '{\"sink'");
	assert_fails(store_finding(&finding, &test_arena, store, id), "damaged");
	store_close(store);
}

TEST(only_a_scan_or_the_default_path_makes_a_store)
{
	const char *path = path_join(&test_arena, test_folder("new"), "deep/store.db");
	struct store *store;
	struct stat info;

	assert_fails(store_open(&store, path, STORE_EXISTING), "there is no store at");
	require(access(path_folder(&test_arena, path), F_OK));
	mode_t mask = umask(0);
	assert_ok(store_open(&store, path, STORE_CREATE));
	test_run_add(store);
	umask(mask);
	for (const char *const *end = (const char *[]){ "", "-wal", "-shm", NULL }; *end; end++) {
		assert_int_equal(stat(arena_printf(&test_arena, "%s%s", path, *end), &info), 0);
		assert_int_equal(info.st_mode & 0777, 0600);
	}
	store_close(store);
	assert_ok(store_open(&store, NULL, STORE_EXISTING));
	assert_contains(store_path(store), "/spoor/store.db");
	store_close(store);
}

static int pending(struct store *store)
{
	int count;

	assert_ok(store_pending(&count, store, 0));
	return count;
}

TEST(transactions_nest_and_others_see_only_whole_ones)
{
	struct store *store = test_store(), *reader;
	struct revision before, after;

	assert_ok(store_open(&reader, store_path(store), STORE_EXISTING));
	assert_ok(store_revision(&before, reader));
	assert_ok(store_begin(store));
	assert_ok(store_enqueue(store, &(struct task){ .repo = "lib" }));
	assert_ok(store_begin(store));
	assert_ok(store_enqueue(store, &(struct task){ .repo = "app" }));
	assert_fails(store_end(store, fail_input("changed my mind")), "changed my mind");
	require(pending(store) == 1 && pending(reader) == 0);
	assert_ok(store_end(store, 0));
	assert_int_equal(pending(reader), 1);
	assert_ok(store_revision(&after, reader));
	require(after.any > before.any && after.tasks > before.tasks);
	require(after.findings == before.findings && after.wishes == before.wishes);
	store_close(reader);
	store_close(store);
}

TEST(a_failed_write_loses_only_its_own_transaction)
{
	struct store *store = test_store();
	struct task hunt = test_hunt(store, "a", "dos");
	char *large = memset(arena_alloc(&test_arena, 1, 12 << 20), 'x', (12 << 20) - 1);
	struct rlimit usual, small;

	getrlimit(RLIMIT_FSIZE, &usual);
	small = (struct rlimit){ 2 << 20, usual.rlim_max };
	signal(SIGXFSZ, SIG_IGN);
	assert_ok(store_begin_task(store, &hunt));
	setrlimit(RLIMIT_FSIZE, &small);
	int logged = store_task_log(store, hunt.id, "log", large);
	int finished = store_task_finish(store, &hunt); /* as by a caller that takes no notice */
	int ended = store_end(store, 0);
	setrlimit(RLIMIT_FSIZE, &usual);
	require(logged == -1 && finished == -1 && ended == -1);
	assert_int_equal(error_kind(), ERROR_SYSTEM);
	assert_ok(store_check(store, NULL));
	assert_ok(store_task_finish(store, &hunt));
	store_close(store);
}

TEST(a_run_keeps_its_areas_document_and_dependencies)
{
	struct store *store = test_store();
	struct area http = { "http", .lines = 40 }, tls = { .name = "tls" }, back;
	areas list = { 0 };
	dependencies edges = { 0 };
	const char *text;
	int64_t count;

	vec_add(&test_arena, &http.files, "http/a.c");
	vec_add(&test_arena, &list, http);
	vec_add(&test_arena, &list, tls);
	assert_ok(store_areas_put(store, 0, "lib", &list));
	assert_ok(store_architecture_put(store, 0, "lib", "tls", "TLS\n"));
	assert_ok(store_architecture_put(store, 0, "lib", "http", "HTTP"));
	assert_ok(store_architecture_put(store, 0, "lib", NULL, "Opening\n"));
	assert_ok(store_architecture(&text, &test_arena, store, 0, "lib", "tls"));
	assert_string_equal(text, "Opening\n\nTLS\n");

	struct task hunt = test_hunt(store, "tls", "dos");
	list.len = 1;
	assert_ok(store_areas_put(store, 0, "lib", &list));
	assert_fails(store_task_finish(store, &hunt), "cancelled");
	assert_ok(store_architecture(&text, &test_arena, store, 0, "lib", NULL));
	assert_string_equal(text, "Opening\n\nHTTP");
	assert_fails(store_area(&back, &test_arena, store, 0, "lib", "tls"), "use one of http");
	assert_ok(store_area(&back, &test_arena, store, 0, "lib", "http"));
	require(back.lines == 40 && strings_have(&back.files, "http/a.c"));

	vec_add(&test_arena, &edges,
		(struct dependency){ "app", "lib", "manifest", .version = "1.2" });
	assert_ok(store_dependencies_put(store, "app", &edges));
	assert_ok(store_dependencies_put(store, "app", &edges));
	assert_ok(store_dependencies(&edges, &test_arena, store, NULL, "lib"));
	require(edges.len == 1 && same(edges.at[0].version, "1.2"));
	assert_ok(store_counter_add(store, 1, "forks", 2) ||
		  store_counter_add(store, 1, "forks", 3));
	assert_ok(store_counter(&count, store, 0, "forks"));
	assert_int_equal(count, 5);
	store_close(store);
}

RUN_TESTS(CASE(what_is_not_our_store_is_refused_untouched),
	  CASE(a_damaged_record_is_an_error_and_not_an_empty_finding),
	  CASE(only_a_scan_or_the_default_path_makes_a_store),
	  CASE(transactions_nest_and_others_see_only_whole_ones),
	  CASE(a_failed_write_loses_only_its_own_transaction),
	  CASE(a_run_keeps_its_areas_document_and_dependencies))
