#include <netinet/in.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spoor/sandbox.h"
#include "support/test.h"

/* Where the sandbox cannot start, these tests are skipped, with the reason. */
static struct sandbox_job shell(const char *script)
{
	const char *argv[] = { "bash", "-c", script, NULL };
	struct sandbox_job job = { .argv = arena_copy(&test_arena, argv, sizeof(argv)) };

	if (sandbox_check()) {
		print_message("# %s\n", error_text());
		skip();
	}
	job.limits.time = 120000;
	assert_ok(sandbox_scratch_make(&job.scratch, &test_arena));
	return job;
}

static struct sandbox_result run(struct sandbox_job job)
{
	struct sandbox_result result;

	assert_ok(sandbox_run(&result, &test_arena, &job));
	return result;
}

TEST(it_builds_from_the_source_into_scratch)
{
	struct sandbox_job job = shell("cc /src/a.c b.c -o a && ./a; touch /src/new");

	job.source = test_folder("source");
	test_write(job.source, "a.c", "void f(void); int main(void) { f(); }");
	const char *text = "#include <stdio.h>\nvoid f(void) { puts(\"built\"); }";
	assert_ok(sandbox_scratch_write(job.scratch, "b.c", text, strlen(text)));
	struct sandbox_result result = run(job);
	assert_string_equal(result.output, "built\n");
	assert_contains(result.errors, "Read-only");
	assert_null(result.stopped);
	sandbox_scratch_remove(job.scratch);
	assert_int_not_equal(access(job.scratch, F_OK), 0);
}

TEST(it_sees_neither_our_files_nor_our_environment)
{
	const char *private = test_write(test_folder("private"), "note", "private-text");

	setenv("SPOOR_TEST_KEY", "private-text", 1);
	struct sandbox_result result = run(shell(
		arena_printf(&test_arena, "cat %s; cat /proc/*/environ | tr '\\0' ' '", private)));
	assert_contains(result.output, "HOME=/scratch");
	assert_lacks(result.output, "private-text");
}

TEST(it_cannot_reach_a_server_of_ours)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_addr = { htonl(INADDR_LOOPBACK) } };
	socklen_t size = sizeof(address);
	int server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	require(server >= 0 && !bind(server, (struct sockaddr *)&address, size));
	require(!listen(server, 4) && !getsockname(server, (struct sockaddr *)&address, &size));
	const char *script =
		arena_printf(&test_arena, "echo >/dev/tcp/127.0.0.1/%d", ntohs(address.sin_port));
	assert_int_equal(test_run(NULL, (const char *[]){ "bash", "-c", script, NULL }).status, 0);
	assert_contains(run(shell(script)).errors, "refused");
	close(server);
}

TEST(the_system_call_filter_is_on)
{
	assert_contains(run(shell("grep Seccomp: /proc/self/status")).output, "2");
	assert_contains(run(shell("fallocate -l 1000 file")).errors, "not permitted");
}

TEST(each_limit_stops_the_command)
{
	static const struct {
		const char *name, *script;
		struct sandbox_limits limits;
	} cases[] = {
		{ "time", "sleep 600", { .time = 50 } },
		{ "output", "yes", { .output = 1000 } },
		{ "disk",
		  "for f in 1 2 3; do head -c 400000 /dev/zero >$f; done; sleep 600",
		  { .disk = 1000000 } },
		{ "processes",
		  "for i in $(seq 12); do sleep 600 & done; wait",
		  { .processes = 8 } },
		{ "memory", "dd if=/dev/zero bs=64M count=1 | sleep 600", { .memory = 32 << 20 } },
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		struct sandbox_job job = shell(cases[i].script);

		job.limits = cases[i].limits;
		assert_contains(run(job).stopped, cases[i].name);
	}
}

TEST(writing_to_scratch_follows_no_link)
{
	const char *outside = test_folder("outside");
	struct sandbox_job job =
		shell(arena_printf(&test_arena, "ln -s %s d; ln -s %s/f f", outside, outside));

	assert_int_equal(run(job).status, 0);
	assert_fails(sandbox_scratch_write(job.scratch, "d/f", "x", 1), "cannot write d/f");
	assert_fails(sandbox_scratch_write(job.scratch, "../f", "x", 1), "not a name inside");
	assert_ok(sandbox_scratch_write(job.scratch, "f", "x", 1));
	assert_int_not_equal(access(path_join(&test_arena, outside, "f"), F_OK), 0);
}

/* Another process, which makes a scratch folder and stops. */
static pid_t make_elsewhere(void)
{
	const char *scratch;
	int status;
	pid_t child = fork();

	if (!child) {
		if (!sandbox_scratch_make(&scratch, &test_arena))
			raise(SIGSTOP);
		_exit(1);
	}
	require(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
	return child;
}

static void kill_outright(pid_t child)
{
	require(!kill(child, SIGKILL) && waitpid(child, NULL, 0) == child);
}

TEST(the_scratch_of_a_killed_process_is_removed_by_the_next)
{
	const char *cache = test_folder("cache"), *own;

	setenv("XDG_CACHE_HOME", cache, true);
	pid_t living = make_elsewhere();
	kill_outright(make_elsewhere());
	assert_ok(sandbox_scratch_make(&own, &test_arena));
	unsetenv("XDG_CACHE_HOME");

	strings left = folder_list(&test_arena, path_folder(&test_arena, own));
	kill_outright(living);
	assert_int_equal(left.len, 2);
	assert_contains(strings_join(&test_arena, &left, " "),
			arena_printf(&test_arena, "/%d-", living));
}

RUN_TESTS(CASE(the_scratch_of_a_killed_process_is_removed_by_the_next),
	  CASE(it_builds_from_the_source_into_scratch),
	  CASE(it_sees_neither_our_files_nor_our_environment),
	  CASE(it_cannot_reach_a_server_of_ours), CASE(the_system_call_filter_is_on),
	  CASE(each_limit_stops_the_command), CASE(writing_to_scratch_follows_no_link))
