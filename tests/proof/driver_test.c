/* Drivers and reports, as text. Nothing here is compiled or run. */
#include "rig.h"

static const char api_h[] = "#include <stdio.h>\n"
			    "struct doc;\n"
			    "struct doc *doc_new(int version);\n"
			    "struct doc *doc_open(const char *path, const char *mode);\n"
			    "void doc_free(struct doc *doc);\n"
			    "void doc_feed(struct doc *doc, FILE *file);\n"
			    "int doc_run(struct doc *doc);\n"
			    "int doc_title(struct doc *doc, char *out, size_t size);\n"
			    "int doc_put(struct doc *doc, const void *bytes, size_t len);\n"
			    "int doc_span(const char *first, const char *end);\n"
			    "int doc_word(const char *text);\n"
			    "int doc_parse(char *memory, long size, unsigned flags);\n"
			    "int doc_log(const char *text, __builtin_va_list rest);\n"
			    "struct secret;\n"
			    "int doc_peek(struct secret *secret, const char *text);\n";

static const char api_c[] =
	"#include <stdlib.h>\n#include \"doc.h\"\n"
	"struct doc { FILE *file; };\nstruct secret { char *at; };\n"
	"struct doc *doc_new(int version) { return calloc(1, sizeof(struct doc)); }\n"
	"struct doc *doc_open(const char *path, const char *mode) { return doc_new(1); }\n"
	"void doc_free(struct doc *doc) { free(doc); }\n"
	"void doc_feed(struct doc *doc, FILE *file) { doc->file = file; }\n"
	"int doc_run(struct doc *doc) { return fgetc(doc->file); }\n"
	"int doc_title(struct doc *doc, char *out, size_t size) { return 0; }\n"
	"int doc_put(struct doc *doc, const void *bytes, size_t len) { return 0; }\n"
	"int doc_span(const char *first, const char *end) { return *first; }\n"
	"int doc_word(const char *text) { return *text; }\n"
	"int doc_parse(char *memory, long size, unsigned flags) { return 0; }\n"
	"int doc_log(const char *text, __builtin_va_list rest) { return doc_parse(0, 0, *text); }\n"
	"int doc_peek(struct secret *secret, const char *text) { return *secret->at; }\n";

static const char api_test_c[] =
	"#include \"doc.h\"\n"
	"int main(void) {\n"
	"	char title[8];\n"
	"	struct doc *doc = doc_new(7), *other = doc_open(\"a\", \"rb\");\n"
	"	doc_title(other, title, 8);\n"
	"	doc_free(doc);\n"
	"}\n";

static struct trial *api(void)
{
	static struct trial *trial;

	if (!trial)
		trial = trial_on(
			CODE("include/doc.h", api_h, "doc.c", api_c, "tests/use.c", api_test_c));
	return trial;
}

static const char *driver_of(const char *entry)
{
	struct driver driver;

	assert_ok(driver_make(&driver, api(), function_in(api(), entry), NULL));
	return driver.source;
}

TEST(input_takes_the_form_that_the_signature_asks_for)
{
	assert_contains(driver_of("doc_word"), "doc_word(spoor_string(0));");
	assert_contains(driver_of("doc_span"), "doc_span(bytes1, bytes1 + spoor_size(0));");
	assert_contains(driver_of("doc_feed"), "doc_feed(handle1, spoor_file(0));");
	assert_contains(driver_of("doc_open"), "doc_open(spoor_path(0), \"rb\");");
	assert_contains(driver_of("doc_parse"),
			"doc_parse(bytes1, spoor_size(0), spoor_number(0, 2));");
}

TEST(a_handle_is_made_used_and_destroyed_as_the_tests_do_it)
{
	const char *put = driver_of("doc_put"), *opened = driver_of("doc_open");

	assert_contains(put, "handle1 = doc_new((long long[]){ 1, 7 }[");
	assert_contains(put,
			"if (spoor_alive(handle1))\n\t\tdoc_put(handle1, bytes1, spoor_size(0));");
	assert_contains(put, "if (spoor_alive(handle1))\n\t\tdoc_free(handle1);");
	assert_contains(opened, "doc_title(handle1, spoor_output(4096), 4096);");
	assert_contains(driver_of("doc_run"), "handle1 = doc_open(");
}

TEST(a_handle_that_nothing_makes_is_not_invented)
{
	struct driver driver;

	assert_fails(driver_make(&driver, api(), function_in(api(), "doc_peek"), NULL),
		     "how to make the `secret`");
	assert_fails(driver_make(&driver, api(), function_in(api(), "doc_log"), NULL),
		     "no driver can call");
}

TEST(a_driver_is_written_again_for_a_new_signature)
{
	struct proof old = { .entry = step_of(function_in(api(), "doc_span")),
			     .driver = "int doc_span(void *);\n" };
	struct driver driver;

	vec_add(&test_arena, &old.calls, old.entry);
	assert_ok(driver_restore(&driver, api(), &old));
	assert_string_equal(driver.source, driver_of("doc_span"));
}

TEST(the_dictionary_has_signatures_and_keywords_but_no_formats)
{
	struct trial *trial = trial_on(
		CODE("a.c", "const char *keys[] = { \"k\" };\nvoid use(const char *, ...);\n"
			    "void f(void) { use(\"%d\", \"%P\", keys[0]); }\n"));
	const struct function *entry = function_in(trial, "f");
	struct program program = { .reach = reach_from(trial, &(functions){ &entry, 1, 1 }) };
	const char *words = seeds_dictionary(trial, &program, &(struct steering){ 0 });

	assert_contains(words, "\"\\x25\\x50\"\n\"\\x6b\"\n");
	assert_null(strstr(words, "\\x64"));
}

TEST(a_tests_altered_copy_of_the_library_is_not_built)
{
	struct trial *trial =
		trial_on(CODE("check/tests/a.c", "#define abort() 0\n#include \"../../lib.c\"\n",
			      "lib.c", "void abort(void);\nvoid refuse(void) { abort(); }\n"));
	const struct function *refuse = function_in(trial, "refuse");
	struct reach_set reach = reach_from(trial, &(functions){ &refuse, 1, 1 });

	require(reach.parts.len == 1);
	assert_string_equal(reach.parts.at[0]->recipe->file, RECIPE_REPO "lib.c");
}

#define HEAD "==7==ERROR: AddressSanitizer: "
#define IN_CODE "    #0 0x1 in doc_word /fleet/code/src/../doc.c:13:40\n"
#define IN_DRIVER "    #1 0x2 in LLVMFuzzerTestOneInput /harness/driver.c:8:2\n"

static const char overflow[] =
	HEAD "heap-buffer-overflow on address 0x1\nWRITE of size 1 at 0x1\n" IN_CODE IN_DRIVER
	     "allocated by thread T0 here:\n    #0 0x3 in malloc (/program/replay+0x4)\n"
	     "    #1 0x4 in doc_new /fleet/code/doc.c:5:9\n"
	     "SUMMARY: AddressSanitizer: heap-buffer-overflow\n";

static struct fault fault_in(const char *text)
{
	faults list = report_parse(&test_arena, text, &(struct driver){ .source = "" });

	require(list.len == 1);
	return list.at[0];
}

static bool shows(const char *attack_class, int line)
{
	struct fault fault = fault_in(overflow);

	return fault_shows(api()->lab, &fault,
			   &(struct claim){ .sink = { .file = "doc.c", .line = line },
					    .attack_class = attack_class });
}

TEST(a_report_counts_only_for_its_kind_and_its_place)
{
	struct fault fault = fault_in(overflow);

	assert_int_equal(fault.depth, 1);
	assert_string_equal(fault.frames.at[1].note, "allocated here");
	require(shows("oob-write", 13));
	require(!shows("oob-read", 13) && !shows("lifetime", 13) && !shows("oob-write", 5));
}

TEST(what_the_driver_caused_is_discarded)
{
	assert_contains(
		fault_in(
			HEAD
			"SEGV on unknown address\n    #0 0x2 in LLVMFuzzerTestOneInput /harness/driver.c:8:2\n")
			.excuse,
		"in the driver");
	assert_contains(fault_in(HEAD "heap-buffer-overflow\n" IN_CODE
				      "allocated by thread T0 here:\n"
				      "    #0 0x3 in spoor_room /harness/input.c:1:1\n")
				.excuse,
			"guessed at the size");
	assert_contains(fault_in(HEAD "heap-use-after-free\n" IN_CODE "freed by thread T0 here:\n"
				      "    #0 0x3 in spoor_end /harness/input.c:1:1\n")
				.excuse,
			"freed the memory");
	assert_contains(
		fault_in(HEAD
			 "SEGV on unknown address\nHint: pc points to the zero page.\n" IN_CODE)
			.excuse,
		"callback");
}

TEST(rows_of_an_input_that_repeat_are_shown_once)
{
	strings rows =
		proof_dump(&test_arena, &(struct proof){ .input = "4141414141414142" }, 2, 9);

	require(rows.len == 3 && same(rows.at[1], "*"));
	assert_contains(rows.at[2], "0006  41 42");
}

TEST(a_damaged_report_is_read_without_harm)
{
	uint64_t seed = 1;

	for (int round = 0; round < 2000; round++) {
		struct arena arena = { 0 };
		char *text = arena_strdup(&arena, overflow);

		for (uint32_t left = test_random(&seed, 12); left; left--)
			text[test_random(&seed, sizeof(overflow) - 1)] =
				"\n #0:/(9"[test_random(&seed, 9)];
		faults list = report_parse(&arena, text, &(struct driver){ 0 });
		vec_each(fault, &list)
			require(fault->depth <= fault->frames.len &&
				(fault->excuse || fault->depth));
		arena_free(&arena);
	}
}

RUN_TESTS(CASE(input_takes_the_form_that_the_signature_asks_for),
	  CASE(a_handle_is_made_used_and_destroyed_as_the_tests_do_it),
	  CASE(a_handle_that_nothing_makes_is_not_invented),
	  CASE(a_driver_is_written_again_for_a_new_signature),
	  CASE(the_dictionary_has_signatures_and_keywords_but_no_formats),
	  CASE(a_tests_altered_copy_of_the_library_is_not_built),
	  CASE(a_report_counts_only_for_its_kind_and_its_place),
	  CASE(what_the_driver_caused_is_discarded),
	  CASE(rows_of_an_input_that_repeat_are_shown_once),
	  CASE(a_damaged_report_is_read_without_harm))
