/* One flaw, from first sighting to verified closure and back, with a tracker and an ingest URL. */
#include "support/relay.h"
#include "support/tracker.h"

#define COPY "memcpy(name, bytes, len);"

static struct mock *tracker, *ingest;
static const char *config;

/* Each sees the one finding once, whatever has happened to it. */
static const struct mock_issue *the_ticket(void)
{
	assert_int_equal(mock_state(tracker)->issues.len, 1);
	assert_int_equal(mock_state(ingest)->issues.len, 1);
	return mock_state(tracker)->issues.at;
}

static void assert_finding(const char *id, const char *status, const char *life)
{
	const cJSON *shown = spoor_json("show", id);

	assert_member(shown, "status", status);
	assert_member(shown, "life", life);
}

static void start_servers(void)
{
	tracker = mock_start(MOCK_GITHUB);
	ingest = mock_start(MOCK_INGEST);
	config = test_write(test_folder("config"), "config",
			    arena_printf(&test_arena, "%s\n[tracker records]%s",
					 mock_config(tracker), strchr(mock_config(ingest), '\n')));
}

TEST(a_flaw_is_followed_from_first_sighting_to_closure_and_back)
{
	const char *repo = relay_make();

	start_servers();

	/* A check in code that spoor cannot see leaves it in doubt, and so with no ticket. */
	relay_edit(repo, "name.c", COPY, "len = board_limit(len);\n\t" COPY);
	relay_edit(repo, "name.c", "int name_store", "int board_limit(int len);\nint name_store");
	relay_scan(0, repo, "--config", config);
	const char *id = member_text(spoor_json("findings", "file:name.c class:oob-write"), "0.id");
	assert_finding(id, "ambiguous", "new");
	assert_int_equal(mock_state(tracker)->issues.len, 0);

	spoor_says("overrule", id, "confirm", "--reason", "board_limit() allows 200");
	relay_scan(0, repo, "--config", config);
	assert_finding(id, "confirmed", "routed");
	assert_contains(the_ticket()->body, "name.c");

	run_git(repo, "mv", "name.c", "peer.c");
	relay_edit(repo, "peer.c", "#include", "/*\n * The names of peers.\n */\n\n#include");
	relay_scan(0, repo, "--config", config);
	assert_finding(id, "confirmed", "routed");
	assert_contains(spoor_says("diff"), "no change");
	assert_contains(the_ticket()->body, "peer.c");

	/* A scan alone closes nothing. */
	relay_edit(repo, "peer.c", COPY, "if (len < 0 || len > 16)\n\t\treturn -1;\n\t" COPY);
	relay_scan(0, repo, "--config", config);
	assert_finding(id, "confirmed", "fix_pending");
	assert_false(the_ticket()->closed);

	spoor_exits(1, "verify", id, "--rev", "HEAD~");
	spoor_says("verify", id, "--rev", "HEAD");
	spoor_says("deliver", "--config", config);
	assert_finding(id, "resolved", "resolved");
	assert_true(the_ticket()->closed);
	assert_string_equal(the_ticket()->resolution, "completed");

	run_git(repo, "revert", "--no-edit", "HEAD");
	relay_scan(1, repo, "--config", config, "--fail-on", "life:reopened");
	assert_finding(id, "confirmed", "reopened");
	assert_false(the_ticket()->closed);
	assert_false(mock_state(ingest)->issues.at[0].closed);
	assert_contains(events_of(spoor_json("show", id)), "moved from name.c to peer.c");
	mock_stop(tracker);
	mock_stop(ingest);
}

TEST(a_fix_that_validate_accepts_leaves_the_ticket_open_until_it_is_verified)
{
	const char *repo = relay_make();

	start_servers();
	relay_scan(0, repo, "--config", config);
	const char *id = member_text(shown_in("name_store"), "id");

	relay_edit(repo, "session.c", "bytes[0] == 'N'", "bytes[0] == 'N' && len <= 16");
	relay_scan(0, repo, "--config", config);
	assert_finding(id, "rejected", "fix_pending");
	assert_false(the_ticket()->closed);
	mock_stop(tracker);
	mock_stop(ingest);
}

RUN_TESTS(CASE(a_flaw_is_followed_from_first_sighting_to_closure_and_back),
	  CASE(a_fix_that_validate_accepts_leaves_the_ticket_open_until_it_is_verified))
