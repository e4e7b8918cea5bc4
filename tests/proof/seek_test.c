/* Steering towards a claim, with the real compiler, sanitizers and sandbox. */
#include <dirent.h>

#include "rig.h"

static struct proof seek(struct trial *trial, const char *function, int line, int cwe,
			 struct progress *progress)
{
	struct aim aim = { .time = FOREVER };
	struct step sink = step_of(function_in(trial, function));
	struct proof proof;

	sink.line = line;
	vec_add(&test_arena, &aim.claims,
		(struct claim){
			.sink = sink, .attack_class = class_of_cwe(cwe)->name, .cwe = cwe });
	trial->progress = progress;
	assert_int_equal(proof_seek(&proof, trial, &aim), progress ? -1 : 0);
	return proof;
}

#define SEEK(trial, function, line, cwe) seek(trial, function, line, cwe, NULL)

TEST(injection_is_shown_with_a_marker)
{
	struct trial *trial = trial_on(
		CODE("ping.c",
		     "#include <stdio.h>\n#include <stdlib.h>\n"
		     "int main(int argc, char **argv) {\n"
		     "	char line[200];\n"
		     "	snprintf(line, sizeof(line), \"echo '%s'\", argc > 1 ? argv[1] : \"\");\n"
		     "	return system(line);\n}\n"));
	struct proof proof = SEEK(trial, "main", 6, 78);

	require(proof.reproduced);
	assert_string_equal(proof.kind, "command-injection");
}

static const char store_c[] =
	"#include <sqlite3.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n"
	"int look_up(const char *name) {\n"
	"	char query[200];\n"
	"	sqlite3 *db;\n"
	"	sqlite3_open(\":memory:\", &db);\n"
	"	sqlite3_exec(db, sqlite3_snprintf(200, query, \"SELECT %.99Q\", name), 0, 0, 0);\n"
	"	snprintf(query, sizeof(query), \"SELECT '%s'\", name);\n"
	"	sqlite3_exec(db, query, 0, 0, 0);\n"
	"	return sqlite3_close(db);\n}\n"
	"int show(const char *line) { return execl(\"/bin/sh\", \"sh\", \"-c\", line, NULL); }\n"
	"char *copy(const char *text) {\n"
	"	char *kept = strdup(text);\n"
	"	return *text == '#' ? NULL : kept;\n}\n";

TEST(so_are_a_query_and_an_exec_and_a_leak_has_a_report)
{
	struct trial *trial = trial_on(CODE("store.c", store_c));

	/* The first query quotes the name, so it must let the marker by. */
	assert_contains(SEEK(trial, "look_up", 12, 89).summary, "query-injection");
	assert_contains(SEEK(trial, "show", 15, 78).summary, "command-injection");
	/* What the driver is given and keeps is no leak. */
	assert_string_equal(SEEK(trial, "copy", 17, 401).input, "23");
}

TEST(a_program_gets_datagrams_and_a_servers_replies)
{
	struct trial *trial = trial_on(CODE(
		"a.c",
		"#include <netinet/in.h>\n"
		"static int heard(int fd, char *byte) { return recv(fd, byte, 1, 0) == 1; }\n"
		"static int share(char byte) { return 1 / (byte - 'u'); }\n"
		"int main(void) {\n"
		"	struct sockaddr_in address = { AF_INET, 53, { htonl(INADDR_LOOPBACK) } };\n"
		"	int client = socket(AF_INET, SOCK_STREAM, 0), own = socket(AF_INET, SOCK_DGRAM, 0);\n"
		"	char reply, datagram;\n"
		"	if (connect(client, (void *)&address, sizeof(address)) || !heard(client, &reply)) return 1;\n"
		"	if (reply != 'u' || bind(own, (void *)&address, sizeof(address))) return 1;\n"
		"	return heard(own, &datagram) && share(datagram);\n}\n"));

	assert_contains(SEEK(trial, "share", 3, 369).summary, "division-by-zero");
}

TEST(the_repositorys_own_fuzz_target_gets_past_a_checksum)
{
	struct trial *trial = trial_on(CODE(
		"record.c",
		"const char *maker = PACKAGE_OS; int record(const unsigned char *at) {\n"
		"	unsigned sum = 0;\n"
		"	for (int i = 0; i < 4; i++) sum = sum * 1000003 ^ at[i];\n"
		"	if (sum != ((unsigned)at[4] << 24 | at[5] << 16 | at[6] << 8 | at[7])) return 0;\n"
		"	return 1 / (at[0] != 'r');\n}\n",
		"fuzz/target.c",
		"int record(const unsigned char *at);\n"
		"int LLVMFuzzerTestOneInput(const unsigned char *data, unsigned long size) {\n"
		"	return size >= 8 && record(data) < 0;\n}\n"));
	struct proof proof = SEEK(trial, "record", 5, 369);

	assert_contains(proof.summary, "8 bytes given to LLVMFuzzerTestOneInput()");
	assert_null(proof.driver);
}

#define PAIR_C(first, second)                                \
	"int pair(const char *bytes, unsigned long len) {\n" \
	"	int share = len ? 100 / (" first ") : 0;\n"  \
	"	return share + (len ? 100 / (" second ") : 0);\n}\n"

static const char *check_pair(struct trial *before, const struct proof *proof, const char *fixed)
{
	struct gate replay, bypass;

	assert_ok(
		proof_check_fix(&replay, &bypass, before, trial_on(CODE("a.c", fixed)), proof, 0));
	return replay.detail;
}

TEST(a_fix_is_not_blamed_for_an_old_flaw_that_it_uncovers)
{
	struct trial *before = trial_on(CODE("a.c", PAIR_C("*bytes & 1", "*bytes & 0")));
	struct proof proof = SEEK(before, "pair", 2, 369);

	assert_contains(check_pair(before, &proof, PAIR_C("1", "*bytes & 0")),
			"another flaw that was already there");
	assert_contains(check_pair(before, &proof, PAIR_C("1", "*bytes & 1")), "still gives");
}

static const char table_c[] = "#include \"table_size.h\"\n"
			      "int table[TABLE_SIZE];\n"
			      "int table_get(const unsigned char *bytes, unsigned long len) {\n"
			      "	return len ? table[bytes[0]] : 0;\n}\n";

TEST(the_repositorys_own_build_makes_what_the_parser_lacked)
{
	struct trial *trial = trial_on(
		CODE("table.c",
		     "#include \"made.h\"\n"
		     "int half(const unsigned char *bytes, unsigned long len) {\n"
		     "	return len ? 100 / bytes[0] : 0;\n}\n",
		     "configure", "#!/bin/sh\necho 'table.o: made.h' >Makefile && touch made.h\n"));
	struct proof proof = SEEK(trial, "half", 3, 369);

	require(proof.reproduced);
	assert_string_equal(proof.input, "00");
	require(!trial->wishes.len);

	const char *folder = test_folder("saved");
	assert_ok(proof_save(trial, &proof, folder));
	assert_int_equal(test_run(folder, (const char *[]){ "make", "unit1.o", NULL }).status, 0);
}

TEST(a_build_that_fails_wishes_for_what_it_lacks)
{
	struct trial *trial = trial_on(
		CODE("table.c", table_c, "Makefile",
		     "table.o: table_size.h\ntable_size.h:\n\tsize-maker | cat - /none >$@.new\n"));
	struct proof proof = SEEK(trial, "table_get", 4, 125);

	require(!proof.reproduced && trial->wishes.len == 2);
	assert_contains(proof.summary, "the header table_size.h is missing");
	require(trial->wishes.at[0].kind == WISH_TOOL && trial->wishes.at[1].kind == WISH_HEADER);
	assert_string_equal(trial->wishes.at[0].subject, "size-maker");
}

static const char unruly_c[] =
	"#include <stdio.h>\n#include <unistd.h>\n"
	"int unruly(const char *bytes, unsigned long len) {\n"
	"	static char block[1 << 20];\n"
	"	for (int i = 0; len && *bytes == 'f' && i < 100; i++) if (!fork()) pause();\n"
	"	while (len && *bytes == 'f') pause();\n"
	"	while (len && *bytes == 'o') write(1, block, sizeof(block));\n"
	"	while (len && *bytes == 'd') fwrite(block, 1, sizeof(block), ({ static FILE *f; f ? f : (f = fopen(\"x\", \"w\")); }));\n"
	"	if (len && *bytes == 'p') fputs(\"==1==ERROR: AddressSanitizer: heap-buffer-overflow\\n #0 0x1 in unruly /fleet/code/a.c:4\\n\", stderr);\n"
	"	return 0;\n}\n";

TEST(a_proof_that_runs_wild_is_stopped_and_one_that_prints_a_report_has_none)
{
	static const char *const limits[][2] = { { "f", "processes" },
						 { "o", "output" },
						 { "d", "disk" } };
	struct trial *trial = trial_on(CODE("a.c", unruly_c));
	struct program program;
	struct driver driver;
	faults got;

	assert_ok(driver_make(&driver, trial, function_in(trial, "unruly"), NULL));
	assert_ok(program_open(&program, trial, &driver, NULL));
	for (size_t i = 0; i < COUNT(limits); i++)
		assert_fails(replay_once(&got, trial, &program, (struct bytes){ limits[i][0], 1 }),
			     limits[i][1]);
	assert_ok(replay_once(&got, trial, &program, (struct bytes){ "p", 1 }));
	assert_int_equal(got.len, 0);
	program_close(&program);
}

/* The processes whose mounts name this test's cache, as only its sandboxes' do. */
static int count_sandboxed(const char *program)
{
	DIR *proc = opendir("/proc");
	int count = 0;

	require(proc);
	for (struct dirent *entry; (entry = readdir(proc));) {
		struct buf name = { 0 }, mounts = { 0 };

		file_read(&name, arena_printf(&test_arena, "/proc/%s/comm", entry->d_name), 100);
		if (starts_with(buf_text(&name), program))
			file_read(&mounts,
				  arena_printf(&test_arena, "/proc/%s/mountinfo", entry->d_name),
				  1 << 20);
		const char *home = getenv("HOME"), *own = home ? strchr(home + 1, '/') : NULL;
		require(own);
		count += strstr(buf_text(&mounts), own) != NULL;
		buf_free(&name);
		buf_free(&mounts);
	}
	closedir(proc);
	return count;
}

static int cancel_while_fuzzing(struct progress *progress UNUSED, const char *action UNUSED)
{
	static bool cancelled;

	cancelled = cancelled || count_sandboxed("fuzz");
	return cancelled ? fail_cancelled("cancelled") : 0;
}

TEST(cancelling_leaves_nothing_behind)
{
	struct trial *trial =
		trial_on(CODE("a.c", "int spin(const char *text) {\n	for (;;) continue;\n}\n"));
	int64_t deadline = clock_steady() + FOREVER;

	seek(trial, "spin", 2, 787, &(struct progress){ cancel_while_fuzzing });
	while (count_sandboxed("fuzz"))
		require(clock_steady() < deadline);
	assert_int_equal(
		sandbox_scratch_list(&test_arena, home_folder(&test_arena, HOME_CACHE), "scratch")
			.len,
		0);
}

RUN_TESTS(CASE(injection_is_shown_with_a_marker),
	  CASE(a_fix_is_not_blamed_for_an_old_flaw_that_it_uncovers),
	  CASE(so_are_a_query_and_an_exec_and_a_leak_has_a_report),
	  CASE(a_program_gets_datagrams_and_a_servers_replies),
	  CASE(the_repositorys_own_fuzz_target_gets_past_a_checksum),
	  CASE(the_repositorys_own_build_makes_what_the_parser_lacked),
	  CASE(a_build_that_fails_wishes_for_what_it_lacks),
	  CASE(a_proof_that_runs_wild_is_stopped_and_one_that_prints_a_report_has_none),
	  CASE(cancelling_leaves_nothing_behind))
