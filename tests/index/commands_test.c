/* compile_commands.json. */
#include <unistd.h>

#include "support/code.h"

static const char source[] = "#include <value.h>\nint f(void) { return VALUE + sizeof(TEXT); }";

static const char *repository(void)
{
	const char *folder = test_folder("code");

	test_write(folder, "src/a.c", source);
	test_write(folder, "src/near/value.h", "#define VALUE 100");
	test_write(folder, "far away/value.h", "#define VALUE 10");
	return folder;
}

static const struct code *with_database(const char *bytes, size_t len)
{
	const char *folder = repository();

	assert_ok(file_write(path_join(&test_arena, folder, "compile_commands.json"), bytes, len));
	return code_open(folder, NULL);
}

static const char by_command[] =
	"[{\"directory\": \"/home/other/project/build\", \"file\": \"../src/a.c\",\r\n"
	" \"command\": \"cc -I '../far away' -DTEXT=\\\\\\\"ab\\\\\\\" -c ../src/a.c\"}]\r\n";

TEST(either_form_works_from_another_machine)
{
	static const char *const forms[] = {
		by_command,
		("[{\"directory\": \"file:///C:/Work\", \"file\": \"file:///c:/work/SRC/%41.C\","
		 " \"arguments\": [\"C:\\\\bin\\\\CL.exe\", \"/IFar Away\", \"/DTEXT=\\\"ab\\\"\"]}]"),
		"\xef\xbb\xbf[7, {}, {\"directory\": \"C:\\\\work\", \"file\": \"C:\\\\work\\\\src\\\\a.c\","
		" \"arguments\": [\"cc\", \"-isystem\", \"C:\\\\work\\\\far away\", \"-D\", \"TEXT=\\\"ab\\\"\", \"-I\"]}]",
	};

	for (size_t i = 0; i < COUNT(forms); i++) {
		const struct code *code = with_database(forms[i], strlen(forms[i]));

		assert_true(code->index->has_compile_db);
		assert_contains(code_ir(code, "f"), "return 13");
	}
}

TEST(it_may_be_utf16)
{
	struct buf wide = { 0 };

	buf_puts(&wide, "\xff\xfe");
	for (const char *at = by_command; *at; at++)
		buf_add(&wide, (char[]){ *at, 0 }, 2);
	assert_contains(code_ir(with_database(wide.at, wide.len), "f"), "return 13");
	buf_free(&wide);
}

TEST(a_broken_one_is_named_and_the_rest_goes_on)
{
	const struct code *code = with_database(by_command, sizeof(by_command) / 2);

	assert_false(code->index->has_compile_db);
	assert_string_equal(code->index->unread.at->path, "compile_commands.json");
	assert_contains(code->index->unread.at->reason, "line");
	assert_non_null(code_function(code, "f"));
	assert_contains(with_database("[]", 2)->index->unread.at->reason, "it lists no command");
	assert_contains(with_database("", 0)->index->unread.at->reason, "flags are inferred");
}

TEST(its_flags_read_and_write_nothing_outside)
{
	const char *outside = test_folder("outside"),
		   *written = path_join(&test_arena, outside, "written");
	const char *header =
		test_write(outside, "value.h", "#define VALUE 1000\n#define TEXT \"a\"\n");
	const char *database = arena_printf(
		&test_arena,
		"[{\"directory\": \"/p\", \"file\": \"src/a.c\", \"command\": \"cc -I%s -I/usr/include/../..%s -include %s -MD -MF %s -o %s "
		"-Xclang -load -Xclang absent.so -fplugin=absent.so @%s -DTEXT=0\"}]",
		outside, outside, header, written, written, header);

	assert_contains(code_ir(with_database(database, strlen(database)), "f"), "return 104");
	assert_int_equal(access(written, F_OK), -1);
}

TEST(an_ignored_build_folder_gives_its_database_and_headers_but_not_its_links)
{
	const char *folder = test_folder("code"),
		   *private = test_write(test_folder("outside"), "p.h", "#define TEXT 0L\n");

	run_git(folder, "init", "-q");
	test_write(folder, ".gitignore", "build/\n");
	test_write(
		folder, "a.c",
		"#include <link.h>\n#ifndef TEXT\n#define TEXT \"\"\n#endif\n#include <value.h>\nint f(void) { return VALUE + sizeof(TEXT); }");
	test_write(folder, "build/made/value.h", "#define VALUE 20");
	test_write(
		folder, "build/compile_commands.json",
		"[{\"directory\": \"/old/build\", \"file\": \"/old/a.c\", \"command\": \"cc -Imade\"}]");
	assert_ok(symlink(private, path_join(&test_arena, folder, "build/made/link.h")));
	assert_contains(code_ir(code_open(folder, NULL), "f"), "return 21");
}

RUN_TESTS(CASE(either_form_works_from_another_machine), CASE(it_may_be_utf16),
	  CASE(a_broken_one_is_named_and_the_rest_goes_on),
	  CASE(its_flags_read_and_write_nothing_outside),
	  CASE(an_ignored_build_folder_gives_its_database_and_headers_but_not_its_links))
