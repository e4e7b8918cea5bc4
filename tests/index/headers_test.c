/* Finding, inventing and confining headers, and choosing which files are units. */
#include <unistd.h>

#include "support/code.h"

#define RETURNS_VALUE "#include \"value.h\"\nint f(void) { return VALUE; }\n"

static const struct missing_header *missing(const struct code *code, const char *name)
{
	vec_each(header, &code->index->missing)
		if (same(header->name, name))
			return header;
	return NULL;
}

static const char *units_of(const struct code *code)
{
	strings names = { 0 };

	vec_each(unit, &code->index->units)
		vec_add(&test_arena, &names, (*unit)->file);
	return strings_join(&test_arena, &names, " ");
}

TEST(each_program_gets_its_nearest_header)
{
	const struct code *code =
		CODE("one/src/a.c", "#include <value.h>\nint one(void) { return VALUE; }",
		     "one/include/value.h", "#define VALUE 1", "two/src/a.c",
		     "#include <value.h>\nint two(void) { return VALUE; }", "two/include/value.h",
		     "#define VALUE 2", "one/win32/value.h", "#define VALUE 3");

	assert_contains(code_ir(code, "one"), "return 1");
	assert_contains(code_ir(code, "two"), "return 2");
	assert_int_equal(code->index->missing.len, 0);
}

TEST(a_repository_does_not_shadow_the_c_library)
{
	const struct code *code = CODE(
		"a.c",
		"#include <errno.h>\n#include \"value.h\"\nint f(void) { return EPERM + VALUE; }",
		"compat/errno.h", "#define EPERM 50", "compat/value.h", "#define VALUE 1");

	assert_contains(code_ir(code, "f"), "return 2");
	assert_true(strings_have(&code->index->units.at[0]->outside_headers, "errno.h"));
}

TEST(computed_names_and_links_are_followed)
{
	const char *folder = test_folder("code");

	test_write(
		folder, "src/a.c",
		"#define TEXT(x) #x\n#define NAME(x) TEXT(x.h)\n#define OTHER <lib/other.h>\n"
		"#include NAME(value)\n#include OTHER\n#include \"link.h\"\nint f(void) { return VALUE + MORE + LINKED; }");
	test_write(folder, "include/value.h", "#define VALUE 1");
	test_write(folder, "include/lib/other.h", "#define MORE 2");
	test_write(folder, "include/real.h", "#define LINKED 4");
	assert_ok(symlink("../include/real.h", path_join(&test_arena, folder, "src/link.h")));
	assert_contains(code_ir(code_open(folder, NULL), "f"), "return 7");
}

TEST(a_neighbour_supplies_its_headers_but_not_its_config)
{
	const struct code *library =
		CODE_REPO("library", NULL, "include/value.h", "#include \"../src/inner.h\"",
			  "src/inner.h", "#include <made.h>", "made.h.in", "#define VALUE 5",
			  "config.h", "#define THEIRS 1");
	struct index_options options = { 0 };

	vec_add(&test_arena, &options.neighbours, library->snapshot);

	const struct code *code =
		CODE_REPO("app", &options, "a.c",
			  "#include \"config.h\"\n#ifndef THEIRS\n" RETURNS_VALUE "#endif\n");
	assert_contains(code_ir(code, "f"), "return 5");
	assert_true(strings_have(&code->index->units.at[0]->outside_headers, "value.h"));
}

TEST(templates_are_filled_in)
{
	static const char user[] =
		"#ifdef HAVE_CONFIG_H\n#include \"config.h\"\n#endif\n"
		"#if HAVE_SYS_TIME_H && defined(HAVE_STRDUP) && !defined(HAVE_KQUEUE) && !defined(HAVE_ZLIB_H)\n"
		"LIB_UINT16_T f(void) { return SIZEOF_INT + sizeof(DATA_DIR) * 0; }\n#endif\n";
	const struct code *codes[] = {
		CODE("src/a.c", user, "config.h.in",
		     ("#undef HAVE_SYS_TIME_H\n#undef HAVE_STRDUP\n#undef HAVE_KQUEUE\n#undef HAVE_ZLIB_H\n"
		      "#undef SIZEOF_INT\n#undef LIB_UINT16_T\n#undef DATA_DIR\n#undef const\n")),
		CODE("src/a.c", user, "cmake/config.h.cmake",
		     ("#cmakedefine01 HAVE_SYS_TIME_H\r\n#cmakedefine HAVE_STRDUP 1\r\n#cmakedefine HAVE_KQUEUE\r\n"
		      "#define SIZEOF_INT @SIZEOF_INT@\r\n#define LIB_UINT16_T ${U16}\r\n#define DATA_DIR \"@DIR@\"\r\n")),
	};

	for (size_t i = 0; i < COUNT(codes); i++) {
		const struct missing_header *config = missing(codes[i], "config.h");

		assert_contains(code_ir(codes[i], "f"), "return 4");
		assert_null(code_function(codes[i], "f")->damage);
		assert_int_equal(code_function(codes[i], "f")->result->size, 2);
		require(config && config->stood_in);
	}
}

TEST(a_template_gets_inline_and_the_types_of_recv)
{
	const struct code *code = CODE(
		"a.c",
		"#include \"config.h\"\nstatic LIB_INLINE RECV_TYPE_ARG4 f(void) { return 1; }\n",
		"config.h.in", "#define LIB_INLINE @lib_inline@\n#undef RECV_TYPE_ARG4\n");

	assert_null(code_function(code, "f")->damage);
	assert_int_equal(code_function(code, "f")->result->size, 4);
}

TEST(a_real_config_is_not_second_guessed)
{
	struct buf config = { 0 };

	for (int i = 0; i < 10; i++)
		buf_printf(&config, "#define HAVE_THING_%d 1\n", i);
	assert_contains(
		code_ir(CODE("config.h", buf_finish(&config, &test_arena), "a.c",
			     "#include \"config.h\"\n#ifndef HAVE_STRDUP\nint f(void) { return 1; }\n#endif\n"),
			"f"),
		"return 1");
}

TEST(missing_headers_are_reported_unless_they_are_another_platforms)
{
	const struct code *code = CODE(
		"a.c",
		("#include <absent/api.h>\n#include \"lib_export.h\"\nLIB_EXPORT int f(struct packet *p);\n"
		 "int f(struct packet *p) { return 1; }"),
		"a.h", "struct packet *next(void);", "b.c",
		"#include <windows.h>\n#include <rasdlg.h>\n");

	require(missing(code, "absent/api.h"));
	assert_string_equal(missing(code, "absent/api.h")->files.at[0], "a.c");
	assert_null(missing(code, "windows.h"));
	assert_null(missing(code, "rasdlg.h"));
	assert_null(code_function(code, "f")->damage);
}

TEST(includes_reach_nothing_outside_the_snapshot)
{
	const char *outside = test_folder("outside"), *folder = test_folder("code");
	const char *private = test_write(outside, "private.h", "#define PRIVATE 1\n");

	test_write(
		folder, "a.c",
		arena_printf(
			&test_arena,
			"#include \"%s\"\n#include \"../../../../../../../..%s\"\n#include <../../..%s>\n#include \"link.h\"\n"
			"#ifndef PRIVATE\nint f(void) { return 1; }\n#endif\n",
			private, private, private));
	assert_ok(symlink(private, path_join(&test_arena, folder, "link.h")));

	const struct code *code = code_open(folder, NULL);
	assert_contains(code_ir(code, "f"), "return 1");
	require(missing(code, private));
}

TEST(every_function_in_a_header_is_in_some_unit)
{
	const struct code *code = CODE(
		"a.c", "#include \"used.h\"\nint f(void) { return used(); }", "b.c",
		"#include \"used.h\"\n", "used.h",
		"static inline int used(void) { return 1; }\nstatic inline int spare(void) { return 2; }",
		"single.h",
		"#ifdef SINGLE_IMPLEMENTATION\nint single(void) { return 3; }\n#endif\n", "class.h",
		"namespace n { struct S { int m() { return 4; } }; }", "plain.h", "int f(void);");

	assert_string_equal(units_of(code), "a.c b.c class.h single.h");
	assert_string_equal(code_function(code, "spare")->file, "used.h");
	assert_int_equal(code->index->units.at[1]->functions.len, 0);
	assert_contains(code_ir(code, "single"), "return 3");
	assert_contains(code_ir(code, "n::S::m"), "return 4");
}

TEST(a_source_that_another_includes_is_parsed_there)
{
	const struct code *code = CODE(
		"all.c",
		"typedef int number;\n#include \"part.c\"\n#ifdef _WIN32\n#include \"other.c\"\n#endif\n",
		"part.c", "static number f(void) { return 1; }", "other.c",
		"int g(void) { return 2; }", "lib.c", "int h(void) { return 3; }", "tests/t.c",
		"#include \"../lib.c\"\n");

	assert_string_equal(units_of(code), "all.c lib.c other.c tests/t.c");
	assert_string_equal(code_function(code, "f")->file, "part.c");
	assert_null(code_function(code, "f")->damage);
}

TEST(options_give_folders_and_defines_and_exclude_files)
{
	struct index_options options = { .build_folder = test_folder("build") };
	const char *given = test_folder("given");

	test_write(given, "value.h", "#define VALUE 1");
	test_write(options.build_folder, "config.h", "#define BUILT 2");
	vec_add(&test_arena, &options.includes, given);
	vec_add(&test_arena, &options.includes, "far/away");
	vec_add(&test_arena, &options.defines, "GIVEN=4");
	vec_add(&test_arena, &options.excludes, "vendor/");
	vec_add(&test_arena, &options.excludes, "*_gen.c");

	const struct code *code =
		CODE_REPO("code", &options, "a.c",
			  ("#include <value.h>\n#include <config.h>\n#include <two.h>\n"
			   "int f(void) { return VALUE + BUILT + GIVEN + TWO; }"),
			  "near/two.h", "#define TWO 16", "far/away/two.h", "#define TWO 8",
			  "x/vendor/b.c", "", "x/c_gen.c", "", "vendors.c", "");
	assert_contains(code_ir(code, "f"), "return 15");
	assert_string_equal(units_of(code), "a.c vendors.c");
	assert_int_equal(code->index->missing.len, 0);
}

TEST(a_binary_source_is_unread_with_a_reason)
{
	const char *folder = test_folder("code");

	assert_ok(file_write(path_join(&test_arena, folder, "a.c"),
			     "\x7f"
			     "ELF\0\0\0\1",
			     8));
	test_write(folder, "b.c", "int f(void) { return 1; }");

	const struct index *index = code_open(folder, NULL)->index;
	assert_int_equal(index->units.len, 1);
	assert_int_equal(index->unread.len, 1);
	assert_contains(index->unread.at->reason, "binary");
}

RUN_TESTS(CASE(each_program_gets_its_nearest_header),
	  CASE(a_repository_does_not_shadow_the_c_library),
	  CASE(computed_names_and_links_are_followed),
	  CASE(a_neighbour_supplies_its_headers_but_not_its_config), CASE(templates_are_filled_in),
	  CASE(a_template_gets_inline_and_the_types_of_recv),
	  CASE(a_real_config_is_not_second_guessed),
	  CASE(missing_headers_are_reported_unless_they_are_another_platforms),
	  CASE(includes_reach_nothing_outside_the_snapshot),
	  CASE(every_function_in_a_header_is_in_some_unit),
	  CASE(a_source_that_another_includes_is_parsed_there),
	  CASE(options_give_folders_and_defines_and_exclude_files),
	  CASE(a_binary_source_is_unread_with_a_reason))
