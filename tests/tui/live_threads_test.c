/* The screen beside other writers: results that stream in, a locked store, a second analyst. */
#include <pthread.h>

#include "support/midscan.h"
#include "support/store.h"

TEST(the_selection_follows_its_item)
{
	struct midscan scan = midscan_make();
	struct terminal *terminal = midscan_open(&scan, 120, 32, NULL, NULL);

	terminal_type(terminal, "jx");
	terminal_wait(terminal, "Reject*reason:");
	/* More than a pane holds at once, and all of them above the selection. */
	assert_ok(store_begin(scan.store));
	for (int i = 0; i < 300; i++)
		midscan_add_finding(&scan, arena_printf(&test_arena, "Newcomer %d", i),
				    SEVERITY_CRITICAL);
	assert_ok(store_end(scan.store, 0));
	terminal_wait(terminal, "Findings 307");
	terminal_wait(terminal, "▸ *Entry name escapes");
	terminal_type(terminal, "not ours" ENTER);
	terminal_wait(terminal, "▸ *rejected\\**Entry name escapes");
	assert_int_equal(midscan_finding(&scan, scan.entry).decision, STATUS_REJECTED);
	/* It keeps its row until the list is sorted again, and then takes the selection with it. */
	terminal_wait(terminal, "Header name overflows");
	terminal_type(terminal, CTRL_L);
	terminal_wait_gone(terminal, "Newcomer");
	terminal_wait(terminal, "▸ *rejected\\**Entry name escapes");
	terminal_type(terminal, "gnfirst" ENTER);
	terminal_wait(terminal, "noted. u undoes");
	assert_string_equal(test_keys(scan.store, "is:noted"),
			    "Chunk length wraps before the copy");
	midscan_close(terminal);
	midscan_free(&scan);
}

TEST(a_locked_store_holds_up_only_the_saving)
{
	struct midscan scan = midscan_make();
	struct terminal *terminal = midscan_open(&scan, 120, 32, NULL, NULL);

	assert_ok(store_begin(scan.store));
	midscan_add_finding(&scan, "Not yet committed", SEVERITY_LOW);
	terminal_type(terminal, "xa mistake" ENTER "j");
	terminal_wait(terminal, "5 *Entry name escapes");
	terminal_wait(terminal, "Saving...");
	terminal_type(terminal, "Q");
	terminal_wait_gone(terminal, "Saving...");
	assert_ok(store_end(scan.store, 0));
	assert_int_equal(terminal_finish(terminal), 0);
	assert_int_equal(midscan_finding(&scan, scan.chunk).decision, STATUS_REJECTED);
	terminal_free(terminal);
	midscan_free(&scan);
}

static void *use_nine_workers(void *store)
{
	return store_run_set_workers(store, 0, 9) ? store : NULL;
}

TEST(a_process_about_to_stop_leaves_the_store_to_others)
{
	struct midscan scan = midscan_make();
	struct terminal *terminal = midscan_open(&scan, 120, 32, NULL, NULL);
	pthread_t writer;
	void *failed;

	store_hold_writers(true);
	require(!pthread_create(&writer, NULL, use_nine_workers, scan.store));
	terminal_type(terminal, "#7" ENTER);
	terminal_wait(terminal, "report 0 *7 workers");
	store_hold_writers(false);
	require(!pthread_join(writer, &failed) && !failed);
	terminal_wait(terminal, "report 0 *9 workers");
	midscan_close(terminal);
	midscan_free(&scan);
}

TEST(analysts_see_each_other_unless_frozen)
{
	struct midscan scan = midscan_make();
	struct terminal *first = midscan_open(&scan, 120, 32, "env SPOOR_ANALYST=first", NULL);
	struct terminal *second = midscan_open(&scan, 120, 40, "env SPOOR_ANALYST=second", NULL);

	/* A pane that comes into view loads even when frozen, so the zoom is left until last. */
	terminal_wait(second, "Findings 7");
	terminal_wait(second, "Hunter's claim");
	terminal_type(second, "f");
	terminal_wait(second, "FROZEN");
	midscan_add_finding(&scan, "Late", SEVERITY_LOW);
	terminal_wait(first, "Findings 8");
	terminal_type(second, "/");
	terminal_wait(second, "Tab completes");
	assert_contains(terminal_screen(second), "Findings 7");
	terminal_type(second, ENTER "f");
	terminal_wait(second, "Findings 8");
	terminal_type(second, "5z");
	terminal_wait(second, "History");
	terminal_type(first, "nseen" ENTER);
	terminal_wait(second, "first *seen");
	midscan_close(first);
	midscan_close(second);
	midscan_free(&scan);
}

TEST(a_decision_against_another_analysts_is_asked_about)
{
	struct midscan scan = midscan_make();
	struct terminal *second = midscan_open(&scan, 120, 32, "env SPOOR_ANALYST=second", NULL);
	const char *db = store_path(scan.store);

	terminal_wait(second, "Hunter's claim");
	terminal_type(second, "xsafe");
	terminal_wait(second, "reason: safe");
	require(!run_spoor("overrule", scan.chunk, "confirm", "--reason", "I ran it", "--db", db)
			 .status);
	terminal_type(second, ENTER);
	terminal_wait(second, "has confirmed *: I ran it");
	terminal_wait(second, "Replace their decision");
	assert_int_equal(midscan_finding(&scan, scan.chunk).decision, STATUS_CONFIRMED);
	terminal_type(second, "y");
	terminal_wait(second, "rejected*undoes");
	assert_string_equal(midscan_finding(&scan, scan.chunk).decision_reason, "safe");

	struct ran ran = run_spoor("overrule", scan.chunk, "confirm", "--reason", "no", "--db", db);
	assert_int_equal(ran.status, 2);
	assert_contains(ran.errors, "second has rejected");
	require(!run_spoor("overrule", scan.chunk, "confirm", "--reason", "no", "--force", "--db",
			   db)
			 .status);
	midscan_close(second);
	midscan_free(&scan);
}

/* Under the sanitizers. Left out are the keys that quit, and those that start other programs. */
TEST(survives_any_keys_and_sizes)
{
	static const char keys[] =
		"jjjkhl\r\r\r\r\t gGJK[]123456wivdtbV?/:\\*SzfcxoasnAMUrRpEHu\022+-P#n\014\177\007\007";
	const char *chosen = getenv("SPOOR_SEED");
	uint64_t seed = chosen ? strtoull(chosen, NULL, 10) : 1;
	struct midscan scan = midscan_make();
	struct terminal *terminal = midscan_open(&scan, 120, 32, NULL, NULL);

	for (int round = 0; round < 12; round++) {
		char typed[61] = { 0 };

		for (size_t i = 0; i + 1 < sizeof(typed); i++)
			typed[i] = keys[test_random(&seed, sizeof(keys) - 1)];
		terminal_resize(terminal, 60 + (int)test_random(&seed, 120),
				15 + (int)test_random(&seed, 30));
		terminal_type(terminal, typed);
		terminal_type(terminal, arena_printf(&test_arena, "\007\007:round %d", round));
		terminal_wait(terminal, arena_printf(&test_arena, ":round %d", round));
		terminal_type(terminal, "\007");
	}
	midscan_close(terminal);
	midscan_free(&scan);
}

RUN_TESTS(CASE(survives_any_keys_and_sizes), CASE(the_selection_follows_its_item),
	  CASE(a_locked_store_holds_up_only_the_saving),
	  CASE(a_process_about_to_stop_leaves_the_store_to_others),
	  CASE(analysts_see_each_other_unless_frozen),
	  CASE(a_decision_against_another_analysts_is_asked_about))
