/*
 * Formats. The fixture is a store of format 1 as spoor wrote it: two scans of a small server, with
 * a rename and a fix between them, and the work of two analysts. It is never made again.
 */
#include "store/private.h"
#include "support/command.h"
#include "support/store.h"

#define FIXTURE "tests/store/fixtures/format-1.db"

/* Opening a store writes to it, so it is opened from a copy. */
static const char *restored(void)
{
	const char *folder = test_folder("old"), *db = command_new_store();

	require(!test_run(NULL,
			  (const char *[]){ "cp", "-r", FIXTURE, FIXTURE ".vault", folder, NULL })
			 .status);

	struct ran ran = run_spoor("db", "copy", path_join(&test_arena, folder, "format-1.db"), db);
	if (ran.status)
		fail_test("%s", ran.errors);
	return db;
}

static const char *id_in(const char *function)
{
	return member_text(
		spoor_json("findings", arena_printf(&test_arena, "function:%s", function)), "0.id");
}

TEST(a_store_of_format_1_opens_whole)
{
	restored();
	spoor_says("db", "check");

	const char *shown = spoor_says("show", id_in("name_store"));
	assert_contains(shown, "memcpy(name, bytes, len);");
	assert_contains(shown, "the length is the peer's");
	assert_contains(shown, "a fix is in review");
	assert_contains(shown, "reachable");
	assert_member(spoor_json("show", id_in("name_store")), "assignee", "second");
	assert_member(spoor_json("show", id_in("tag_store")), "life", "fix_pending");
	assert_contains(spoor_says("diff"), "Fixed");
	assert_contains(spoor_says("views"), "mine");
	assert_contains(spoor_says("coverage"), "relay");

	setenv("SPOOR_ANALYST", "second", true);
	assert_contains(spoor_says("undo"), "noted");
	unsetenv("SPOOR_ANALYST");
}

TEST(a_migration_is_all_or_nothing_and_older_programs_then_refuse)
{
	const char **scripts =
		arena_alloc(&test_arena, (size_t)schema_format + 2, sizeof(*scripts));
	const char *db = restored();
	struct store *store, *older;
	int64_t count;

	scripts[schema_format] = "ALTER TABLE findings ADD COLUMN remark TEXT;"
				 "CREATE TABLE remarks (id @key, n INTEGER);";
	scripts[schema_format + 1] = "UPDATE nowhere SET n = 1;";
	assert_ok(store_open(&store, db, STORE_EXISTING));
	assert_fails(schema_migrate(store, scripts, schema_format + 2), "nowhere");
	assert_ok(store_open(&older, db, STORE_EXISTING));
	store_close(older);

	assert_ok(schema_migrate(store, scripts, schema_format + 1));
	assert_ok(db_int(&count, store, "SELECT count(*) FROM findings WHERE remark IS NULL"));
	assert_int_equal(count, 4);
	assert_contains(test_keys(store, "is:decided"), "name_store");
	assert_fails(store_open(&older, db, STORE_EXISTING), "newer spoor");
	store_close(store);
}

RUN_TESTS(CASE(a_store_of_format_1_opens_whole),
	  CASE(a_migration_is_all_or_nothing_and_older_programs_then_refuse))
