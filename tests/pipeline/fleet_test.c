/* A fleet as it is given: a folder of clones, and URLs of which some cannot be fetched. */
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/command.h"
#include "support/sample.h"

static const char flawed[] =
	"#include <string.h>\n"
	"int keep(const char *bytes, int len)\n"
	"{\n\tchar name[16];\n\tmemcpy(name, bytes, len);\n\treturn *name;\n}\n";

static const char *planned(const char *folder)
{
	return spoor_says("scan", "--dry-run", folder);
}

TEST(a_folder_of_clones_is_a_fleet_and_a_project_that_holds_a_clone_is_not)
{
	const char *origin = sample_git("origin", "sha1"), *folder = test_folder("clones");

	command_new_store();
	sample_commit(origin, "a.c", flawed);
	run_git(folder, "clone", "-q", origin, "first");
	test_write(folder, "unpacked/b.c", "int b;\n");
	assert_lacks(planned(folder), "first");
	run_git(folder, "clone", "-q", "--bare", origin, "second.git");
	assert_contains(planned(folder), "first");
	assert_contains(planned(folder), "second");
	assert_contains(planned(folder), "unpacked");
	test_write(folder, "main.c", "int main(void) { return 0; }\n");
	assert_lacks(planned(folder), "first");
}

TEST(a_missing_repository_and_a_silent_server_do_not_stop_the_rest)
{
	const char *origin = sample_git("origin", "sha1");
	int silent = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_addr = { htonl(INADDR_LOOPBACK) } };

	require(silent >= 0 && !bind(silent, (struct sockaddr *)&address, sizeof(address)) &&
		!getsockname(silent, (struct sockaddr *)&address,
			     &(socklen_t){ sizeof(address) }) &&
		!listen(silent, 16));
	command_new_store();
	sample_commit(origin, "a.c", flawed);
	setenv("GIT_HTTP_LOW_SPEED_TIME", "3", true);

	const cJSON *report =
		command_parse(spoor_exits(3, "scan", "--json", "--no-proofs", origin,
					  TEXT("file://%s/gone", origin),
					  TEXT("git://127.0.0.1:%d/mute", ntohs(address.sin_port)))
				      .output);
	const cJSON *failed = json_get(report, "failed_tasks");
	assert_int_equal(cJSON_GetArraySize(failed), 2);
	assert_contains(member_text(item_with(failed, "repo", "mute"), "error"), "silent for 3 s");
	assert_contains(member_text(item_with(failed, "repo", "gone"), "error"), "cannot fetch it");
	assert_member(report, "findings.0.repo", "origin");
	close(silent);
}

TEST(a_path_of_the_config_that_has_gone_does_not_stop_the_rest)
{
	const char *origin = sample_git("origin", "sha1");
	const char *config =
		test_write(test_folder("fleet"), "fleet.conf",
			   TEXT("[repo gone]\npath = elsewhere\n[repo old]\npath = %s@v0\n"
				"[repo here]\npath = %s\n",
				origin, origin));

	command_new_store();
	sample_commit(origin, "a.c", flawed);

	const cJSON *report = command_parse(
		spoor_exits(3, "scan", "--json", "--no-proofs", "--config", config).output);
	const cJSON *failed = json_get(report, "failed_tasks");
	assert_contains(member_text(item_with(failed, "repo", "gone"), "error"),
			"elsewhere: No such");
	assert_contains(member_text(item_with(failed, "repo", "old"), "error"), "v0");
	assert_member(report, "findings.0.repo", "here");
}

TEST(the_store_and_the_cache_are_private_whatever_the_umask)
{
	const char *origin = sample_git("origin", "sha1"), *home = test_folder("home");

	sample_commit(origin, "a.c", flawed);

	mode_t mask = umask(0);
	struct ran scan = test_run(NULL, (const char *[]){ "env", TEXT("XDG_CACHE_HOME=%s", home),
							   test_spoor(), "scan", "--no-proofs",
							   "--db", TEXT("%s/store", home),
							   TEXT("file://%s", origin), NULL });
	umask(mask);
	assert_int_equal(scan.status, 0);

	const char *modes = test_run(home, (const char *[]){ "find", "-mindepth", "1", "-maxdepth",
							     "2", "-printf", "%m %P\n", NULL })
				    .output;
	strings lines = strings_split(&test_arena, modes, "\n");
	assert_contains(modes, "700 spoor/clones");
	vec_each(line, &lines)
		assert_contains(*line, "00 ");
}

RUN_TESTS(CASE(the_store_and_the_cache_are_private_whatever_the_umask),
	  CASE(a_folder_of_clones_is_a_fleet_and_a_project_that_holds_a_clone_is_not),
	  CASE(a_path_of_the_config_that_has_gone_does_not_stop_the_rest),
	  CASE(a_missing_repository_and_a_silent_server_do_not_stop_the_rest))
