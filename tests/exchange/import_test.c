/* Imports and outside hunters, from the command to the verdicts, and back out again. */
#include "spoor/sandbox.h"
#include "support/command.h"
#include "support/sample.h"
#include "support/scan.h"

#define HEAD "#include <sys/socket.h>\n"
#define TAKE(name, check)                                               \
	"void " name "(int fd)\n{\n\tchar to[8];\n\tunsigned char n;\n" \
	"\tif (recv(fd, &n, 1, 0) == 1" check ")\n\t\trecv(fd, to, n, 0);\n}\n"
#define MAIN "int main(void)\n{\n\ttake_name(3);\n\ttake_tag(3);\n}\n"
/* The flaw is on line 7, and its guarded twin on line 14. */
#define WIRE HEAD TAKE("take_name", "") TAKE("take_tag", " && n <= 8") MAIN

#define RESULT(rule, uri, line, text)                                                   \
	"{\"ruleId\":\"" rule "\",\"message\":{\"text\":\"" text "\"},\"locations\":[{" \
	"\"physicalLocation\":{\"artifactLocation\":{\"uri\":\"" uri                    \
	"\"},\"region\":{\"startLine\":" #line "}}}]}"
#define LOG(results)                                                                                        \
	"{\"version\":\"2.1.0\",\"runs\":[{\"tool\":{\"driver\":{\"name\":\"Peer\"}},\"results\":[" results \
	"]}]}"

static const char peer_log[] = LOG(
	RESULT("real", "file:///C:/Work/App/SRC/wire.c", 7, "Buffer overflow") "," RESULT("guarded", "/ci/src/wire.c", 14, "Buffer overflow") "," RESULT(
		"style", "src%5Cwire.c", 4,
		"Short name") "," RESULT("style", "src%5Cwire.c", 4,
					 "Short name") "," RESULT("lost", "/usr/include/wire.c", 7,
								  "Buffer overflow") "," RESULT("far",
												"./src/wire.c",
												900,
												"Buffer overflow") ",{\"kind\":\"pass\"}");

static const char *document(const char *name, const char *text)
{
	return test_write(test_folder("documents"), name, text);
}

static const char *counts(const cJSON *result)
{
	return TEXT("%jd %jd %jd %jd", json_integer(result, "read", -1),
		    json_integer(result, "added", -1), json_integer(result, "duplicates", -1),
		    json_integer(result, "skipped", -1));
}

static const cJSON *shown(const cJSON *result, int index)
{
	return spoor_json("show", member_text(result, TEXT("results.%d.finding", index)));
}

static const char *scanned_app(void)
{
	const char *app = sample_git("app", "sha1");

	sample_commit(app, "src/wire.c", WIRE);
	command_new_store();
	spoor_says("scan", "--no-proofs", app);
	return app;
}

TEST(results_are_judged_like_any_candidate_and_a_second_import_changes_nothing)
{
	const char *app = scanned_app(), *log = document("peer.sarif", peer_log);
	const char *own = member_text(spoor_json("findings", "is:open"), "0.id");
	const cJSON *result = spoor_json("import", log);

	assert_string_equal(counts(result), "7 5 1 1");
	assert_member(result, "results.0.status", "confirmed");
	assert_member(result, "results.0.merged_into", own);
	assert_member(result, "results.1.status", "rejected");
	assert_member(result, "results.2.status", "ambiguous");
	assert_member(result, "results.4.status", "candidate");
	assert_contains(member_text(shown(result, 4), "validation.reason"), "app has no file");
	assert_member(result, "results.5.status", "ambiguous");
	assert_member(spoor_json("findings", "origin:peer", "status:confirmed"), "0.origins.0.rule",
		      "real");

	spoor_says("overrule", member_text(result, "results.2.finding"), "reject", "--reason",
		   "style");
	spoor_says("scan", "--no-proofs", app);
	const char *before = spoor_says("findings", "--json", "is:merged,present");
	assert_string_equal(counts(spoor_json("import", log, "--repo", app)), "7 0 6 1");
	assert_string_equal(spoor_says("findings", "--json", "is:merged,present"), before);
}

TEST(an_import_follows_its_code_and_goes_with_it)
{
	const char *app = sample_git("app", "sha1");

	sample_commit(app, "src/wire.c", WIRE);
	command_new_store();
	const char *sheet = document("a.csv", "file,line,title\nsrc/wire.c,7,Buffer overflow\n"
					      "src/wire.c,4,Short name\n");
	const cJSON *result = spoor_json("import", sheet, "--repo", app);
	assert_member(shown(result, 0), "traces.0.verdict", "reachable");
	assert_member(shown(result, 0), "routing.judgement", "exploitable");
	assert_contains(spoor_says("export", "--format", "markdown"), "all but what was imported");

	/* The tool's next report is about code that the store has not seen. */
	sample_commit(app, "src/wire.c", "\n\n" WIRE);
	sheet = document("b.csv", "file,line,title\nsrc/wire.c,9,Buffer overflow\n");
	assert_string_equal(counts(spoor_json("import", sheet)), "1 0 1 0");
	assert_int_equal(json_integer(shown(result, 1), "line", 0), 6);

	sample_commit(app, "src/wire.c", "int main(void)\n{\n}\n");
	spoor_says("scan", "--no-proofs", app);
	require(!json_flag(shown(result, 1), "present"));
}

TEST(with_no_repository_results_wait_for_one)
{
	const char *log = document("peer.sarif", peer_log);

	command_new_store();
	const cJSON *first = spoor_json("import", log);
	assert_string_equal(counts(first), "7 5 1 1");
	assert_member(shown(first, 0), "status", "candidate");
	assert_contains(spoor_says("show", member_text(first, "results.0.finding")),
			"no repository in the store");
	assert_int_equal(cJSON_GetArraySize(json_get(spoor_json("export"), "findings")), 5);
	assert_string_equal(counts(spoor_json("import", log)), "7 0 6 1");
	spoor_says("overrule", member_text(first, "results.0.finding"), "confirm", "--reason",
		   "seen");

	spoor_says("import", log, "--repo", REPO("app", "src/wire.c", WIRE));
	assert_int_equal(cJSON_GetArraySize(spoor_json("findings", "repo:\"(unmatched)\"")), 0);
}

static const cJSON *reported(const char *text)
{
	return shown(spoor_json("import", document("report.md", text)), 0);
}

TEST(a_written_report_is_located_or_sent_to_the_inbox)
{
	scanned_app();
	const cJSON *named =
		reported("Reporter: Ana\n\n# A crash\n\ntake_name() in src/wire.c:41 crashes.\n");
	assert_int_equal(json_integer(named, "line", 0), 7);
	assert_member(named, "status", "confirmed");

	const char *reply =
		spoor_says("export", "--format", "reply", TEXT("id:%s", member_text(named, "id")));
	assert_contains(reply, "We have confirmed the flaw");
	assert_contains(reply, "same cause as another");
	require(!strstr(reply, "wire") && !strstr(reply, "take_name") && !strstr(reply, "app"));

	assert_member(reported("# Buffer overflow\n\nIn `take_tag`:\n\n    recv(fd, to, n, 0);\n"),
		      "status", "rejected");
	assert_member(reported("# Use after free in take_tag\n"), "status", "ambiguous");
	assert_contains(member_text(reported("Your site has a critical bug. Pay me.\n"),
				    "validation.reason"),
			"names no file or function");
	assert_int_equal(cJSON_GetArraySize(spoor_json("findings", "is:inbox")), 2);
}

TEST(an_advisory_is_judged_by_the_history)
{
	const char *app = sample_git("app", "sha1");
	const char *flawed = sample_commit(app, "wire.c", WIRE);
	const char *fix = sample_commit(app, "wire.c", "/* fixed */\n" WIRE);
	const char *advisory = document(
		"osv.json",
		TEXT("{\"id\":\"CVE-2031-1\",\"modified\":\"\",\"affected\":[{\"package\":{\"name\":"
		     "\"App\"},\"database_specific\":{\"functions\":[\"take_name\"]},\"ranges\":[{"
		     "\"type\":\"GIT\",\"events\":[{\"introduced\":\"0\"},{\"fixed\":\"%s\"}]}]}]}",
		     fix));

	command_new_store();
	run_git(app, "checkout", "-q", flawed);
	const cJSON *result = spoor_json("import", advisory, "--repo", app);
	assert_member(shown(result, 0), "status", "confirmed");
	assert_member(spoor_json("export", "--format", "openvex"),
		      "statements.0.vulnerability.name", "CVE-2031-1");

	run_git(app, "checkout", "-q", fix);
	spoor_says("scan", "--no-proofs", app);
	assert_contains(member_text(shown(result, 0), "validation.reason"), "has the fix");
}

TEST(exports_come_back_to_the_same_files)
{
	static const char *const formats[] = { "sarif", "json", "csv" };
	const char *file = "a b/c:d \u00e9%41.c", *app = REPO("app", file, WIRE),
		   *exports[COUNT(formats)];

	command_new_store();
	spoor_says("scan", "--no-proofs", app);
	const char *id = member_text(spoor_json("findings", "is:open"), "0.id");
	spoor_says("overrule", id, "confirm", "--reason", "=1+1, \"really\"\x1b");
	for (size_t i = 0; i < COUNT(formats); i++) {
		const char *text = spoor_says("export", "--format", formats[i], "is:open");

		exports[i] = document("export", text);
		assert_string_equal(counts(spoor_json("import", exports[i])), "1 0 1 0");
		if (same(formats[i], "csv"))
			assert_contains(text, ",\"'=1+1, \"\"really\"\"\\x1b\",");
	}
	for (size_t i = 0; i < COUNT(formats); i++) {
		command_new_store();
		const cJSON *finding = shown(spoor_json("import", exports[i], "--repo", app), 0);

		assert_member(finding, "file", file);
		assert_member(finding, "status", "confirmed");
		if (same(formats[i], "json"))
			require(same(json_text(finding, "id"), id) &&
				json_text(finding, "decision_reason"));
	}
}

static struct ran hunt_with(int status, const char *app, const char *settings)
{
	command_new_store();
	return spoor_exits(
		status, "scan", "--no-proofs", app, "--config",
		document("config",
			 TEXT("[scan]\nclasses = oob-write\n[hunter peer]\n%s\n", settings)));
}

TEST(a_command_that_writes_sarif_is_a_hunter)
{
	const char *app = REPO("app", "src/wire.c", WIRE, "peer.out", peer_log);

	setenv("SCRIPTED_TOKEN", "secret", 1);
	hunt_with(
		0, app,
		"sandbox = no\ncommand = test -z $SCRIPTED_TOKEN && cp peer.out $OUTPUT && exit 1");
	assert_member(spoor_json("findings", "status:confirmed"), "0.origins.0.tool", "Peer");
	assert_member(spoor_json("findings", "status:rejected", "origin:peer"), "0.evidence.engine",
		      "hunter/peer");
	assert_null(strstr(spoor_says("status"), "of the model's"));
	assert_contains(hunt_with(3, app, "sandbox = no\ncommand = no-such-tool").errors,
			"no-such-tool");
	if (sandbox_check())
		skip();
	hunt_with(0, app, "command = ! touch $SOURCE/x && cat peer.out");
	assert_member(spoor_json("findings", "status:confirmed"), "0.origins.0.tool", "Peer");
}

RUN_TESTS(CASE(results_are_judged_like_any_candidate_and_a_second_import_changes_nothing),
	  CASE(an_import_follows_its_code_and_goes_with_it),
	  CASE(with_no_repository_results_wait_for_one),
	  CASE(a_written_report_is_located_or_sent_to_the_inbox),
	  CASE(an_advisory_is_judged_by_the_history), CASE(exports_come_back_to_the_same_files),
	  CASE(a_command_that_writes_sarif_is_a_hunter))
