/* What a worker's failure costs. */
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "graph/index/job.h"
#include "support/code.h"

#define FINE "int f(void) { return 1; }"

/* It includes itself twice over, sixty deep. */
static const char *endless(void)
{
	return "#if __INCLUDE_LEVEL__ < 60\n#include \"a.c\"\n#include \"a.c\"\n#endif\n";
}

/* A few lines that expand to more tokens than fit anywhere. */
static const char *enormous(void)
{
	struct buf text = { 0 };

	buf_puts(&text, "#define M0 1,\n");
	for (int i = 1; i < 30; i++)
		buf_printf(&text, "#define M%d M%d M%d\n", i, i - 1, i - 1);
	buf_puts(&text, "int a[] = { M29 };\n");
	return buf_finish(&text, &test_arena);
}

static void assert_costs_one_file(const struct code *code, const char *reason)
{
	assert_int_equal(code->index->unread.len, 1);
	assert_string_equal(code->index->unread.at->path, "a.c");
	assert_contains(code->index->unread.at->reason, reason);
	assert_contains(code_ir(code, "f"), "return 1");
}

TEST(a_crash_costs_one_file)
{
	assert_costs_one_file(CODE("a.c",
				   "int a_longer_file_goes_first;\n#pragma clang __debug crash\n",
				   "b.c", FINE),
			      "crashed");
}

/* The length of the greeting is as a little-endian machine has it. */
TEST(a_crash_that_does_not_repeat_costs_nothing)
{
	struct index_options none = { 0 };
	const char *folder = test_folder("flaky");
	const char *program =
		test_write(folder, "spoor",
			   arena_printf(&test_arena,
					"#!/bin/sh\nmkdir %s/once || exec %s \"$1\"\n"
					"printf '\\1\\0\\0\\0+' >&0; head -c 1; kill -KILL $$\n",
					folder, test_spoor()));
	struct parser *parser = parser_open(program, 1);
	struct index *index;

	require(!chmod(program, 0700));
	vec_add(&test_arena, &none.excludes, "once.c");
	assert_ok(index_build(&index, parser, CODE_REPO("code", &none, "once.c", FINE)->snapshot,
			      NULL, NULL));
	require(index->units.len == 1 && !index->unread.len);
	index_free(index);
	parser_close(parser);
}

TEST(a_parse_without_end_costs_one_file)
{
	struct index_options options = { .limit_seconds = 1 };

	assert_costs_one_file(CODE_REPO("code", &options, "a.c", endless(), "b.c", FINE),
			      "more than 1 s");
}

TEST(a_parse_that_eats_memory_costs_one_file)
{
	struct index_options options = { .limit_megabytes = 300 };

	assert_costs_one_file(CODE_REPO("code", &options, "a.c", enormous(), "b.c", FINE),
			      "more than 300 MiB");
}

struct watcher {
	struct progress progress;
	char action[100];
};

static int stop_once_parsing(struct progress *progress, const char *action)
{
	struct watcher *watcher = (struct watcher *)progress;

	if (action)
		snprintf(watcher->action, sizeof(watcher->action), "%s", action);
	return !action && *watcher->action ? fail_cancelled("told to stop") : 0;
}

TEST(cancelling_stops_a_parse_and_leaves_the_pool_working)
{
	struct index_options none = { 0 };
	struct watcher watcher = { { stop_once_parsing }, "" };
	struct index *index;

	vec_add(&test_arena, &none.excludes, "a.c");

	const struct code *code = CODE_REPO("code", &none, "a.c", endless());
	assert_fails(index_build(&index, code_parser(), code->snapshot, NULL, &watcher.progress),
		     "told to stop");
	assert_int_equal(error_kind(), ERROR_CANCELLED);
	assert_string_equal(watcher.action, "parsing a.c (1 of 1)");
	assert_contains(code_ir(CODE("after.c", FINE), "f"), "return 1");
}

TEST(a_busy_worker_ends_when_its_parent_has_gone)
{
	const char *argv[] = { test_spoor(), PARSER_COMMAND, NULL };
	struct job job = { .file = JOB_REPO "a.c", .limit_seconds = 600, .limit_megabytes = 4096 };
	struct buf message = { 0 };
	struct process worker;
	char bytes[256];

	vec_add(&test_arena, &job.texts, (struct job_pair){ job.file, endless() });
	job_write(&message, &job);
	assert_ok(process_start(&worker, &(struct command){ .argv = argv }));
	assert_ok(job_send(worker.input, &message));
	assert_ok(shutdown(worker.input, SHUT_WR));
	while (recv(worker.input, bytes, sizeof(bytes), 0) > 0)
		continue;
	assert_int_equal(process_stop(&worker), 0);
	buf_free(&message);
}

TEST(a_parser_that_cannot_start_is_a_failure_and_not_an_empty_index)
{
	struct index_options none = { 0 };
	struct parser *parser = parser_open("false", 1);
	const char *version;
	struct index *index;

	vec_add(&test_arena, &none.excludes, "new.c");
	assert_fails(index_build(&index, parser, CODE_REPO("code", &none, "new.c", FINE)->snapshot,
				 NULL, NULL),
		     "did not start");
	assert_fails(parser_probe(&version, &test_arena, parser), "did not start");
	parser_close(parser);
	assert_ok(parser_probe(&version, &test_arena, code_parser()));
	assert_contains(version, "19.");
}

TEST(the_binary_does_not_link_libclang)
{
	struct ran ran = test_run(NULL, (const char *[]){ "ldd", test_spoor(), NULL });

	assert_contains(ran.output, "libc.so");
	assert_lacks(ran.output, "libclang-");
}

RUN_TESTS(CASE(a_crash_costs_one_file), CASE(a_crash_that_does_not_repeat_costs_nothing),
	  CASE(a_parse_without_end_costs_one_file), CASE(a_parse_that_eats_memory_costs_one_file),
	  CASE(cancelling_stops_a_parse_and_leaves_the_pool_working),
	  CASE(a_busy_worker_ends_when_its_parent_has_gone),
	  CASE(a_parser_that_cannot_start_is_a_failure_and_not_an_empty_index),
	  CASE(the_binary_does_not_link_libclang))
