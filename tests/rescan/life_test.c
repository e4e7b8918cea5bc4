/* From new to resolved and back, accepted risks, and rejections that lapse. */
#include "support/relay.h"

#define COPY "memcpy(name, bytes, len);"
#define CHECKED_COPY "if (len > 16)\n\t\treturn -1;\n\t" COPY

static void assert_stands(const char *id, const char *status, const char *life)
{
	const cJSON *shown = spoor_json("show", id);

	assert_member(shown, "status", status);
	assert_member(shown, "life", life);
}

TEST(a_flaw_that_leaves_awaits_verification_and_one_that_returns_is_reopened)
{
	const char *repo = relay_make();

	relay_scan(0, repo);

	const char *id = member_text(shown_in("name_store"), "id");
	relay_edit(repo, "name.c", COPY, CHECKED_COPY);
	relay_scan(0, repo, "--fail-on", "sev>=low");
	assert_member(spoor_json("show", id), "life", "fix_pending");
	assert_member(spoor_json("diff", "1", "2"), "fixed.0.id", id);

	spoor_says("overrule", id, "resolve", "--reason", "read the fix");
	assert_stands(id, "resolved", "resolved");
	spoor_says("undo");
	assert_member(spoor_json("show", id), "life", "fix_pending");
	spoor_says("redo");

	run_git(repo, "revert", "--no-edit", "HEAD");
	relay_scan(1, repo, "--fail-on", "life:reopened is:reachable");
	assert_stands(id, "confirmed", "reopened");
	assert_member(spoor_json("diff"), "new.0.id", id);
	assert_contains(spoor_says("diff", "1", "3"), "no change");
	assert_contains(spoor_says("runs"), "  1 fixed");
	assert_contains(spoor_refuses("diff", "1", "9"), "there is no run 9");

	/* An analyst may know of a remedy outside the code. */
	spoor_says("overrule", id, "resolve", "--reason", "the proxy cuts names short");
	relay_edit(repo, "name.c", "#include", "\n#include");
	relay_scan(0, repo);
	assert_stands(id, "resolved", "resolved");
}

TEST(an_accepted_risk_fails_no_build_until_its_day_has_passed)
{
	const char *repo = relay_make();

	setenv("SPOOR_TEST_NOW", "1800000000000", 1); /* 2027-01-15 */
	relay_scan(1, repo, "--fail-on", "sev>=low");

	const char *id = member_text(shown_in("name_store"), "id");
	assert_contains(spoor_refuses("accept", id, "--until", "2027-02-30", "--reason", "x"),
			"not a date");
	assert_contains(spoor_refuses("accept", id, "--until", "2027-01-14", "--reason", "x"),
			"has passed");
	assert_contains(spoor_refuses("accept", id, "--until", "2d"), "needs a reason");
	assert_contains(spoor_says("accept", id, "--until", "2d", "--reason", "retiring"),
			"2027-01-17");
	setenv("SPOOR_TEST_NOW", "1800200000000", 1); /* late on the 17th */
	relay_scan(0, repo, "--fail-on", "sev>=low");
	assert_stands(id, "confirmed", "risk_accepted");

	setenv("SPOOR_TEST_NOW", "1800300000000", 1);
	assert_stands(id, "confirmed", "new");
	assert_contains(events_of(shown_in("name_store")), "risk no longer accepted");
	relay_scan(1, repo, "--fail-on", "sev>=low");
	unsetenv("SPOOR_TEST_NOW");
}

static const char *in_the_inbox(void)
{
	return member_text(spoor_json("inbox"), "0.findings.0");
}

TEST(a_rejection_lapses_while_a_guard_that_it_relies_on_is_gone)
{
	const char *repo = relay_make();

	/* The engine cannot see what this check does, but the analyst knows. */
	relay_edit(repo, "session.c", "		return name_store",
		   "		return !board_fits(len) ? -1 : name_store");
	relay_edit(repo, "session.c", "int name_store", "int board_fits(int len);\nint name_store");
	relay_scan(0, repo);

	const char *id = member_text(shown_in("name_store"), "id");
	spoor_says("overrule", id, "reject", "--reason", "board_fits() allows 16 at most");
	assert_contains(spoor_says("show", id), "board_fits(len)");

	run_git(repo, "mv", "session.c", "link.c");
	relay_edit(repo, "link.c", "!board_fits(len) ?", "\n\n!  board_fits (\nlen) ?");
	relay_scan(0, repo);
	assert_stands(id, "rejected", "new");

	relay_edit(repo, "link.c", "!  board_fits (\nlen) ? -1 :", "");
	relay_scan(1, repo, "--since", "HEAD~", "--fail-on", "is:returned");
	assert_string_equal(in_the_inbox(), id);
	assert_contains(member_text(spoor_json("inbox"), "0.question"),
			"board_fits() allows 16 at most");
	assert_member(shown_in("name_store"), "decision", "rejected");
	assert_contains(member_text(shown_in("name_store"), "lapse"), "session_take() of link.c");

	spoor_says("overrule", id, "confirm", "--reason", "so it is");
	assert_stands(id, "confirmed", "new");
	spoor_says("undo");
	assert_string_equal(in_the_inbox(), id);

	run_git(repo, "revert", "--no-edit", "HEAD");
	relay_scan(0, repo);
	assert_stands(id, "rejected", "new");
}

TEST(a_rejection_relies_on_the_line_that_its_reason_points_to)
{
	const char *repo = relay_make();

	test_write(repo, "deploy/proxy.conf", "listen 80;\nmax_name 16;\n");
	relay_scan(0, repo);

	const char *id = member_text(shown_in("name_store"), "id");
	spoor_says("overrule", id, "reject", "--reason", "cut short in front (proxy.conf:2).");
	relay_edit(repo, "deploy/proxy.conf", "max_name", "# max_name");
	relay_scan(0, repo);
	assert_string_equal(in_the_inbox(), id);

	spoor_says("overrule", id, "reject", "--reason", "no longer deployed");
	relay_edit(repo, "deploy/proxy.conf", "80", "81");
	relay_scan(0, repo);
	assert_stands(id, "rejected", "new");
}

#define RUNNER                                                               \
	"#include <stdio.h>\n#include <stdlib.h>\n#include <sys/socket.h>\n" \
	"static void run(const char *s)\n{\n\tsystem(s);\n}\n"               \
	"void from_file(void)\n{\n\tchar line[99];\n"                        \
	"\tif (fgets(line, sizeof(line), stdin))\n\t\trun(line);\n}\n"
#define LISTENER                                             \
	"void from_peer(void)\n{\n\tchar line[99] = \"\";\n" \
	"\tif (recv(3, line, 98, 0) > 0)\n\t\trun(line);\n}\n"

TEST(a_rejected_or_accepted_finding_does_not_hide_a_new_caller)
{
	for (int accepted = 0; accepted < 2; accepted++) {
		const char *repo = relay_make();

		test_write(repo, "run.c", RUNNER);
		relay_scan(0, repo);
		const char *id = member_text(shown_in("run"), "id");
		if (accepted)
			spoor_says("accept", id, "--until", "90d", "--reason", "our own file");
		else
			spoor_says("overrule", id, "reject", "--reason", "our own file");
		relay_scan(0, repo, "--fail-on", "class:injection");
		test_write(repo, "run.c", RUNNER LISTENER);
		relay_scan(1, repo, "--fail-on", "class:injection");
		assert_member(spoor_json("show", id), "merged_into", "(none)");
	}
}

RUN_TESTS(CASE(a_flaw_that_leaves_awaits_verification_and_one_that_returns_is_reopened),
	  CASE(an_accepted_risk_fails_no_build_until_its_day_has_passed),
	  CASE(a_rejection_lapses_while_a_guard_that_it_relies_on_is_gone),
	  CASE(a_rejection_relies_on_the_line_that_its_reason_points_to),
	  CASE(a_rejected_or_accepted_finding_does_not_hide_a_new_caller))
