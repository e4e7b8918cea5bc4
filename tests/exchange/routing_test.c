/* Severity, judgement and owner: from the code, CODEOWNERS, the config, the history and a model. */
#include "spoor/cvss.h"
#include "spoor/owners.h"
#include "support/command.h"
#include "support/sample.h"
#include "support/server.h"

#define FLAW(name)                                                           \
	"#include <sys/socket.h>\nvoid " name "(int fd)\n{\n\tchar to[8];\n" \
	"\tunsigned char n;\n\tif (recv(fd, &n, 1, 0) == 1)\n\t\trecv(fd, to, n, 0);\n}\n"

TEST(scores_are_those_of_the_specification)
{
	static const struct {
		const char *vector;
		int score;
	} cases[] = {
		{ "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H", 98 },
		{ "CVSS:3.0/AV:N/AC:L/PR:N/UI:R/S:C/C:L/I:L/A:N/E:U", 61 },
		{ "AV:N/AC:L/PR:L/UI:N/S:C/C:H/I:H/A:H", 99 },
		{ "av:l/ac:l/pr:n/ui:r/s:u/c:n/i:n/a:h", 55 },
		{ "AV:P/AC:H/PR:H/UI:R/S:U/C:N/I:N/A:N", 0 },
	};
	struct cvss cvss;

	for (size_t i = 0; i < COUNT(cases); i++) {
		assert_ok(cvss_parse(&cvss, cases[i].vector));
		assert_int_equal(cvss_score(&cvss), cases[i].score);
	}
	assert_fails(cvss_parse(&cvss, "AV:N/AC:L"), "lacks PR");
	assert_fails(cvss_parse(&cvss, "AV:N/AV:L"), "AV:L");
	assert_fails(cvss_parse(&cvss, "AV:/"), "AV:");
	assert_fails(cvss_parse(&cvss, "CVSS:4.0/AV:N"), "not CVSS 3");
}

static const char rules[] =
	"* @all # the rest\r\n*.js @web\r\n/build/logs/ @ops\r\ndocs/* @writers\r\n"
	"apps/ @apps\r\n**/gen/**/x\\ y.c @gen\r\n/apps/free\r\n"
	"^[Data base][2] @db\r\nschema.sql\r\n";

TEST(codeowners_are_read_as_the_forges_read_them)
{
	static const char *const cases[][2] = {
		{ "a.c", "@all" },
		{ "x/y/a.js", "@web" },
		{ "build/logs/x/a", "@ops" },
		{ "x/build/logs/a", "@all" },
		{ "docs/a.md", "@writers" },
		{ "docs/x/a.md", "@all" },
		{ "x/apps/a.c", "@apps" },
		{ "apps", "@all" },
		{ "a/gen/x y.c", "@gen" },
		{ "apps/free/a.c", "" },
		{ "db/schema.sql", "@db" },
	};
	struct codeowners codeowners = codeowners_read(
		&test_arena, SAMPLE("r", ".github/CODEOWNERS", rules, "CODEOWNERS", "* @no"));
	uint64_t seed = 5;

	for (size_t i = 0; i < COUNT(cases); i++)
		assert_string_equal(strings_join(&test_arena,
						 &codeowners_find(&codeowners, cases[i][0])->owners,
						 " "),
				    cases[i][1]);
	for (int round = 0; round < 30; round++) {
		codeowners = codeowners_read(
			&test_arena, SAMPLE("r", "CODEOWNERS",
					    TEXT("%s\n/z @last", sample_mangle(&seed, rules))));
		assert_string_equal(codeowners_find(&codeowners, "z/a")->owners.at[0], "@last");
		codeowners_find(&codeowners, "a/gen/x y.c");
	}
}

static void commit_as(const char *repo, const char *author, const char *path, const char *text)
{
	test_write(repo, path, text);
	run_git(repo, "add", "-A");
	run_git(repo, "-c", "user.name=n", "-c", "user.email=n@x.test", "commit", "-qm", "Change",
		TEXT("--author=A <%s>", author));
}

static const cJSON *routing_of(const cJSON *all, const char *function)
{
	return json_get(item_with(all, "function", function), "routing");
}

TEST(each_finding_is_judged_and_owned_or_else_goes_to_the_inbox)
{
	const char *app = sample_git("app", "sha1");
	const char *config = test_write(
		test_folder("config"), "config",
		"[team wide]\npaths = *.h, net/\n[team net]\nrepos = a*\npaths = net/in/\n"
		"[team core]\nmembers = *@core.test\n");

	test_write(app, "CODEOWNERS", "/net/ruled.c @acme/ruled @ana\n");
	test_write(app, "net/ruled.c", FLAW("ruled"));
	test_write(app, "net/in/dead.c", FLAW("dead"));
	test_write(app, "third_party/tiny/tiny.c", FLAW("tiny"));
	test_write(app, "split.c", FLAW("split"));
	test_write(app, "main.c",
		   "void ruled(int), tiny(int), split(int), told(int);\n"
		   "int main(void)\n{\n\truled(3), tiny(3), split(3), told(3);\n}\n");
	commit_as(app, "old@x.test", "told.c", FLAW("told"));
	commit_as(app, "a@core.test", "told.c", FLAW("told") "\n");
	commit_as(app, "b@core.test", "told.c", FLAW("told") "\n\n");
	commit_as(app, "new@x.test", "split.c", FLAW("split") "\n");
	command_new_store();
	spoor_says("scan", "--no-proofs", app, "--config", config);

	const cJSON *all = spoor_json("findings");
	assert_member(routing_of(all, "ruled"), "owner", "@acme/ruled");
	assert_member(routing_of(all, "ruled"), "judgement", "exploitable");
	assert_member(routing_of(all, "ruled"), "cvss_vector",
		      "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H");
	assert_member(routing_of(all, "dead"), "owner", "net");
	assert_member(routing_of(all, "dead"), "judgement", "latent");
	assert_member(routing_of(all, "tiny"), "judgement", "other_component");
	assert_member(routing_of(all, "told"), "owner_reason",
		      "core made 2 of its last 3 changes.");
	assert_member(routing_of(all, "split"), "owner", "(none)");
	assert_contains(spoor_says("inbox"), "Who owns split.c?");

	const char *paper =
		spoor_says("case", member_text(item_with(all, "function", "told"), "id"));
	assert_contains(paper, "## Routing: exploitable");
	assert_contains(paper, "- **CVSS:** 9.8, ");
	assert_contains(paper, "- **Owner:** core");

	spoor_says("assign", member_text(item_with(all, "function", "split"), "id"), "net");
	assert_int_equal(cJSON_GetArraySize(spoor_json("findings", "is:inbox")), 0);
	assert_int_equal(
		cJSON_GetArraySize(spoor_json("findings", "owner:net", "judgement:exploitable")),
		1);

	const char *report = spoor_says("export", "--format", "markdown");
	assert_contains(report, "There are 5 open findings. **3 can be exploited now**, in app.");
	assert_contains(report, "| net | 1 | 0 | 0 | 1 |");
	assert_contains(report, "| `@acme/ruled` | 1 | 0 | 0 | 0 |");
}

TEST(a_fault_in_which_input_has_no_say_is_latent_even_in_code_that_runs)
{
	const char *app = test_folder("app");

	test_write(app, "main.c",
		   "#include <stdio.h>\n#include <stdlib.h>\nint main(void)\n{\n"
		   "\treturn getchar() / (rand() % 4);\n}\n");
	command_new_store();
	spoor_says("scan", "--no-proofs", app);

	const cJSON *found = spoor_json("findings", "cwe:369", "is:reachable");
	assert_member(found, "0.status", "confirmed");
	assert_member(found, "0.routing.judgement", "latent");
}

TEST(a_shallow_clone_does_not_give_every_file_to_the_last_author)
{
	const char *app = sample_git("app", "sha1"), *clone = test_folder("clone");
	struct map authors = { 0 };

	commit_as(app, "first@x.test", "a.c", "int a;\n");
	commit_as(app, "last@x.test", "b.c", "int b;\n");
	run_git(app, "clone", "-q", "--depth", "1", TEXT("file://%s", app), clone);
	assert_ok(history_authors(&authors, &test_arena, sample_take(clone)));
	assert_null(map_get(&authors, "a.c"));
	map_free(&authors);
}

TEST(a_trace_from_the_network_raises_a_library_flaw)
{
	command_new_store();
	spoor_says("scan", "--no-proofs", "docs/example/libparcel", "docs/example/gateway");

	const cJSON *finding = item_with(spoor_json("findings"), "function", "label_store");
	assert_member(finding, "severity", "critical");
	spoor_says("overrule", member_text(finding, "id"), "uncertain", "--consumer", "gateway",
		   "--reason", "a proxy");
	spoor_says("scan", "--no-proofs");
	finding = spoor_json("findings", "is:inbox", "status:confirmed");
	assert_member(finding, "0.severity", "high");
	assert_member(finding, "0.routing.doubt", "Does outside input get to it in gateway?");
}

static void play_writer(struct said *said, const struct heard *heard, void *context UNUSED)
{
	static const char *const tries[] = {
		"'cvss':'AV:L/AC:H/PR:H/UI:R/S:U/C:N/I:N/A:L'",
		"'owner':'@nobody'",
		"'cvss':'AV:A/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H','owner':'@tls','judgement':'latent'",
	};

	say_call(said, "write_up", "{'summary':'s','impact':'i','fix':'f','reason':'LAN only',%s}",
		 tries[MIN((size_t)heard->turn, COUNT(tries) - 1)]);
}

TEST(a_model_refines_the_routing_within_the_evidence)
{
	struct server *server = server_start(&(struct server_options){ .script = play_writer });
	const char *app = test_folder("app");

	test_write(app, "CODEOWNERS", "* @all\n/tls/ @tls\n");
	test_write(app, "main.c", FLAW("take") "int main(void)\n{\n\ttake(3);\n}\n");
	command_new_store();
	spoor_says("scan", "--no-proofs", app, "--base-url", server_url(server, false), "--config",
		   test_write(test_folder("config"), "config",
			      "[models]\nreport = openai/scripted\n"));
	assert_int_equal(server_counts(server).requests % 3, 0);
	server_stop(server);

	const cJSON *finding = json_get(spoor_json("findings", "is:inbox"), "0");
	assert_member(finding, "severity", "high");
	assert_member(finding, "routing.engine", "openai/scripted");
	assert_member(finding, "routing.owner", "@tls");
	assert_member(finding, "routing.judgement", "exploitable");
	assert_contains(member_text(finding, "routing.doubt"), "Is it latent");
}

RUN_TESTS(CASE(scores_are_those_of_the_specification),
	  CASE(codeowners_are_read_as_the_forges_read_them),
	  CASE(each_finding_is_judged_and_owned_or_else_goes_to_the_inbox),
	  CASE(a_fault_in_which_input_has_no_say_is_latent_even_in_code_that_runs),
	  CASE(a_shallow_clone_does_not_give_every_file_to_the_last_author),
	  CASE(a_trace_from_the_network_raises_a_library_flaw),
	  CASE(a_model_refines_the_routing_within_the_evidence))
