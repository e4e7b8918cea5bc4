/* Pruning takes what only old runs needed, and nothing that an analyst or a scan would miss. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "spoor/prune.h"
#include "spoor/repo.h"
#include "support/fleet.h"
#include "support/postgres.h"
#include "support/relay.h"
#include "support/sample.h"
#include "support/store.h"

#define COPY "memcpy(name, bytes, len);"

enum { DAY_SECONDS = 24 * 60 * 60 };

TEST(findings_keep_their_history_and_source_and_later_scans_are_right)
{
	const char *repo = relay_make();

	relay_scan(0, repo);

	const char *id = member_text(shown_in("name_store"), "id");
	spoor_says("overrule", id, "confirm", "--reason", "read it");
	relay_edit(repo, "name.c", "name[16]", "name[24]");
	relay_scan(0, repo);
	relay_edit(repo, "name.c", COPY, "if (len >= 0 && len < 16) " COPY);
	relay_scan(0, repo);

	const char *shown = spoor_says("show", id), *changes = spoor_says("diff");
	assert_contains(spoor_says("db", "prune"), "0 runs, 0 tasks");

	const char *said = spoor_says("db", "prune", "--keep", "1");
	assert_contains(said, "2 runs");
	assert_contains(said, "1 snapshot and 1 source file");
	assert_string_equal(spoor_says("show", id), shown);
	assert_string_equal(spoor_says("diff"), changes);
	assert_contains(spoor_refuses("diff", "1", "3"), "there is no run 1");
	spoor_says("db", "check");

	spoor_says("undo");
	run_git(repo, "revert", "--no-edit", "HEAD");
	relay_scan(0, repo);
	assert_member(spoor_json("show", id), "life", "reopened");
}

TEST(backup_check_and_prune_leave_a_scan_as_it_would_have_been)
{
	const char *repo = relay_make(), *db = command_new_store(),
		   *folder = test_folder("backups");
	struct store *store;

	relay_scan(0, repo);
	relay_scan(0, repo);
	assert_ok(store_open(&store, db, STORE_EXISTING));

	const char *before = fleet_outcome(store);
	struct process scan = launch_spoor("scan", "--no-proofs", "--fresh", "--db", db, repo);
	for (struct run run = { 0 }; run.id < 3; usleep(1000))
		assert_ok(store_run(&run, &test_arena, store, 0));
	assert_lacks(spoor_says("db", "prune", "--keep", "1", "--days", "0"), " 0 runs");
	spoor_says("db", "backup", path_join(&test_arena, folder, "copy"));
	spoor_says("db", "check");
	test_join(&scan);
	assert_string_equal(fleet_outcome(store), before);
	store_close(store);
}

TEST(a_check_finds_a_kept_file_that_has_changed_or_gone)
{
	const char *repo = relay_make(), *db = command_new_store();
	const char *hash = run_git(repo, "rev-parse", "HEAD:name.c");
	const char *kept = vault_path(&test_arena, TEXT("%s.vault", db), hash);

	relay_scan(0, repo);
	for (int gone = 0; gone < 2; gone++) {
		if (test_on_postgres())
			test_psql(
				db,
				TEXT("%s WHERE hash = '%s'",
				     gone ? "DELETE FROM spoor.vault"
					  : "UPDATE spoor.vault SET bytes = set_byte(bytes, 0, 0)",
				     hash));
		else if (gone)
			assert_ok(unlink(kept));
		else
			assert_ok(file_write(kept, "other", 5));

		const char *said = spoor_exits(1, "db", "check").errors;
		assert_contains(said, "has lost 1 of");
		assert_contains(said, "name.c of relay");
	}
	relay_scan(0, repo);
	spoor_says("db", "check");
}

TEST(a_run_stays_until_later_ones_have_ended_and_a_reply_while_it_is_used)
{
	struct store *store = test_store();
	struct task first = test_hunt(store, "a", "dos");
	struct pruned pruned;
	const char *reply;

	assert_ok(store_reply_put(store, &first, "used", "yes") ||
		  store_reply_put(store, &first, "unused", "no") ||
		  store_task_finish(store, &first) || store_run_end(store, 1));
	test_run_add(store);

	struct task second = test_hunt(store, "a", "dos");
	assert_ok(store_reply(&reply, &test_arena, store, &second, "used"));
	assert_ok(store_prune(&pruned, store, 1, NULL));
	require(!pruned.runs && !pruned.tasks);
	assert_ok(store_task_finish(store, &second) || store_run_end(store, 2));
	assert_ok(store_prune(&pruned, store, 1, NULL));
	require(pruned.runs == 1 && pruned.tasks == 1 && pruned.replies == 1);
	assert_ok(store_reply(&reply, &test_arena, store, &second, "used"));
	require(same(reply, "yes"));
	store_close(store);
}

static const char *backdated(const char *path, int days)
{
	struct timespec then = { .tv_sec = time(NULL) - (time_t)days * DAY_SECONDS };

	require(!utimensat(AT_FDCWD, path, (struct timespec[]){ then, then }, 0));
	return path;
}

TEST(the_cache_loses_what_is_unused_and_what_was_left_behind)
{
	const char *cache = home_folder(&test_arena, HOME_CACHE);
	const char *old = backdated(test_write(cache, "units/a/old", "x"), 40);
	const char *used = backdated(test_write(cache, "proofs/objects/used.o", "x"), 40);
	const char *recent = backdated(test_write(cache, "results/recent", "x"), 3);
	const char *outside = test_write(test_folder("outside"), "file", "x");
	const char *left = path_folder(&test_arena, test_write(cache, "scratch/left/x", "x"));
	const char *live = test_write(cache, "scratch/live/x", "x");

	require(!symlink(path_folder(&test_arena, outside), path_join(&test_arena, left, "link")));
	backdated(left, 3);
	cache_touch(used);
	assert_contains(run_spoor("db", "prune").output, "2 entries");
	require(access(old, F_OK) && access(left, F_OK));
	require(!access(used, F_OK) && !access(recent, F_OK) && !access(live, F_OK) &&
		!access(outside, F_OK));
}

RUN_TESTS(CASE(findings_keep_their_history_and_source_and_later_scans_are_right),
	  CASE(backup_check_and_prune_leave_a_scan_as_it_would_have_been),
	  CASE(a_check_finds_a_kept_file_that_has_changed_or_gone),
	  CASE(a_run_stays_until_later_ones_have_ended_and_a_reply_while_it_is_used),
	  CASE(the_cache_loses_what_is_unused_and_what_was_left_behind))
