/*
 * Repositories that are hard to read, through the whole product. Each has one plain flaw, which
 * must be found whatever lies beside it. `make awkward` runs them at full size, with the default
 * limits, and under a cap on memory and processor time.
 */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "spoor/text.h"
#include "support/command.h"
#include "support/postgres.h"
#include "support/sample.h"
#include "support/scan.h"
#include "support/terminal.h"

#define RECV "long recv(int, void *, unsigned long, int);\n"
#define FLAW(name) RECV "int " name "(void) { char a[8]; return recv(0, a, 99, 0); }\n"

enum { SHRINK = 50 };

/* It is `head`, `open` so many times, `middle`, `close` as often, and `tail`. */
struct generated {
	const char *file;
	int times;
	const char *head, *open, *middle, *close, *tail; /* % counts from 1, and ~ is one less */
	const char *gap; /* a part of its reason, if it must be one */
};

static bool at_length(void)
{
	return getenv("SPOOR_AWKWARD");
}

static void put_counted(struct buf *out, const char *text, int count)
{
	for (; text && *text; text++)
		if (*text == '%' || *text == '~')
			buf_printf(out, "%d", count - (*text == '~'));
		else
			buf_putc(out, *text);
}

/* A count of a few thousand is the point of its case. The larger ones only cost time. */
static void generate(const char *repo, const struct generated *file)
{
	int times = file->times > 2000 && !at_length() ? file->times / SHRINK : file->times;
	struct buf text = { 0 };

	put_counted(&text, file->head, 0);
	for (int i = 1; i <= times; i++)
		put_counted(&text, file->open, i);
	put_counted(&text, file->middle, times);
	for (int i = 1; file->close && i <= times; i++)
		put_counted(&text, file->close, i);
	put_counted(&text, file->tail, times);
	assert_ok(file_write(path_join(&test_arena, repo, file->file), text.at, text.len));
	buf_free(&text);
}

static double processor_seconds(void)
{
	struct rusage used;

	getrusage(RUSAGE_CHILDREN, &used);
	return (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
	       (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
}

static const cJSON *scan(const char *repo, const char *settings)
{
	const char *config = test_write(test_folder("config"), "config",
					TEXT("[scan]\n%s", at_length() ? "" : settings));
	double before = processor_seconds();

	test_write(repo, "main.c", FLAW("main"));
	command_new_store();

	const cJSON *report = spoor_json("scan", repo, "--jobs", "2", "--config", config);
	assert_member(item_with(json_get(report, "findings"), "file", "main.c"), "status",
		      "confirmed");
	if (at_length())
		print_message("# %.1f s of processor time\n", processor_seconds() - before);
	return report;
}

static void assert_gap(const cJSON *report, const char *file, const char *reason)
{
	assert_contains(member_text(item_with(json_get(report, "gaps"), "file", file), "reason"),
			reason);
}

static void scan_generated(const struct generated *files, size_t count, const char *settings)
{
	const char *repo = test_folder("repo");

	for (size_t i = 0; i < count; i++)
		generate(repo, &files[i]);

	const cJSON *report = scan(repo, settings);
	for (size_t i = 0; i < count; i++)
		if (files[i].gap)
			assert_gap(report, files[i].file, files[i].gap);
}

static void make_link(const char *repo, const char *name, const char *target)
{
	require(!symlink(target, path_join(&test_arena, repo, name)));
}

TEST(links_includes_and_large_files_lead_nowhere)
{
	const char *outside = test_folder("outside");
	const char *secret = test_write(outside, "secret.h", FLAW("kept_outside"));
	const char *repo = REPO(
		"repo", "a.h", "#include \"b.h\"\n#include \"b.h\"\n", "b.h", "#include \"a.h\"\n",
		"cycle.c", "#include \"a.h\"\n" FLAW("after_a_cycle"), "reach.c",
		TEXT("#include \"%s\"\n#include \"out/secret.h\"\n#include \"out.c\"\n"
		     "#include \"../../../../../..%s\"\n#include \"pipe.h\"\n"
		     "#include \"%s/pipe\"\nchar all[] = {\n#embed \"%s/pipe\"\n};\n",
		     secret, secret, outside, outside));
	const struct generated large = { "large.c", at_length() ? 20 << 20 : 2000, "char t[] = {",
					 "0x12,", .tail = "};" };

	make_link(repo, "out", outside);
	make_link(repo, "out.c", secret);
	make_link(repo, "self", ".");
	make_link(repo, "x.c", "y.c");
	make_link(repo, "y.c", "self/x.c");
	require(!mkfifo(TEXT("%s/pipe", outside), 0600) && !mkfifo(TEXT("%s/pipe.h", repo), 0600));
	generate(repo, &large);
	require(!truncate(TEXT("%s/large.c", repo), 100 << 20));

	const cJSON *report = scan(repo, "classes = oob-write");
	assert_gap(report, "out.c", "outside the repository");
	assert_gap(report, "x.c", "in a loop");
	assert_gap(report, "large.c", "larger than 32 MiB");
	item_with(json_get(report, "findings"), "function", "after_a_cycle");
	assert_int_equal(cJSON_GetArraySize(json_get(report, "findings")), 2);
}

TEST(an_explosion_of_macros_meets_a_limit)
{
	static const struct generated files[] = {
		{ "macros.c", 40, "#define M0 1,\n", "#define M% M~ M~\n", "int a[] = { M% };\n",
		  .gap = "parsing took more than" },
	};

	scan_generated(files, COUNT(files), "parse_seconds = 1\nclasses = oob-write");
}

TEST(deep_and_long_code_is_analysed_or_is_a_gap)
{
	static const struct generated files[] = {
		{ "brackets.c", 2000, "int a(int x) { return ", "(", "x", ")", "; }", "nesting" },
		{ "blocks.c", 2000, "void b(void) {", "{", "", "}", "}", "nesting" },
		{ "sum.c", 10000, "int c(int x) { return x", " + x", .tail = "; }" },
		{ "else.c", 2500, "int d(int x) {", "if (x == %) return %; else ",
		  .tail = "return 0; }" },
		{ "stars.c", 5000, "int ", "*", .tail = "p; int e(void) { return !p; }" },
		{ "calls.c", 5000, "int f0(char *p, int n) { return p[n]; }\n",
		  .open = "int f%(char *p, int n) { return f~(p, n) + f~(p, n + 1); }\n" },
		{ "long.c", 10000, "int g(int x, char *p) { char b[9];\n",
		  "if (x == %) b[x & 7] = p[%];\n", .tail = "return b[0]; }" },
		{ "templates.cc", 0,
		  .head = "template <int N> struct T { enum { n = T<N + 1>::n }; };\n"
			  "int h() { return T<0>::n; }\n" },
	};

	scan_generated(files, COUNT(files), "classes = oob-write");
}

TEST(so_are_other_languages_and_manifests)
{
	static const struct generated files[] = {
		{ "a.py", 100000, "x = ", "(", "", ")", .gap = "Python" },
		{ "a.js", 100000, "a", .open = "=>a" },
		{ "a.rs", 100000, "fn f() ", .open = "{" },
		{ "a.go", 100000, "package a\nfunc f() {", "a.", .tail = "b() }" },
		{ "package.json", 100000, .open = "[" },
		{ "compose.yaml", 100000, .open = "[" },
		{ "compose.b.yaml", 60, "a0: &a0 [1]\n", .open = "a%: &a% [*a~, *a~]\n" },
		{ "Cargo.toml", 100000, "a = ", .open = "[" },
		{ "pom.xml", 100000, .open = "<a>" },
		{ "CMakeLists.txt", 100000, "a", .open = "(" },
		{ "meson.build", 100000, .open = "f(" },
		{ "Makefile", 100000, "A = ", .open = "$(" },
		{ "CODEOWNERS", 200, "", "**/", "", "*a", "b @a\n", NULL },
	};

	scan_generated(files, COUNT(files), "classes = oob-write, hygiene");
}

/* Were one of them obeyed, there would be a new file, a parser that failed, or no flaw. */
TEST(compile_flags_load_nothing_and_write_nothing)
{
	static const char *const flags[] = {
		"-fplugin=%.so",
		"-fpass-plugin=%.so",
		"-Xclang -load -Xclang %.so",
		"-Xclang=-load -Xclang=%.so",
		"-Xclang -include -Xclang %.h",
		"-Xpreprocessor -include -Xpreprocessor %.h",
		"-Wp,-MD,%.d",
		"-Wp,-include,%.h",
		"-MD -MF %.d -MJ %.json -o %.o",
		"-serialize-diagnostics %.dia -ftime-trace=%.json -save-temps",
		"-fmodules -fmodules-cache-path=%.modules",
		"-include %.h -imacros %.h -include-pch %.h -include%.h --include=%.h",
		"-include ../../../../../../..%.h",
		"-include absent.h",
		"-include @%.flags",
		"-include -fplugin=%.so",
		"-ivfsoverlay %.flags --config=%.flags",
		"@%.flags @inner.flags",
		"-D @%.flags -U @%.flags -I @%.flags",
		"-D -fplugin=%.so '-std=c11 -fplugin=%.so'",
	};
	const char *outside = test_folder("outside"), *repo = test_folder("repo");
	const char *more = TEXT("-MD -MF %s/a.d -Drecv=harmless", outside);
	struct buf database = { 0 };

	test_write(outside, "a.h", "#define recv harmless\n");
	test_write(outside, "a.flags", more);
	test_write(repo, "inner.flags", more);
	for (size_t i = 0; i < COUNT(flags); i++) {
		strings pieces = strings_split(&test_arena, flags[i], "%");

		test_write(repo, TEXT("%zu.c", i), TEXT(FLAW("f%zu"), i));
		buf_printf(&database,
			   "%c{\"directory\": \"%s\", \"file\": \"%zu.c\", \"command\": \"cc %s\"}",
			   i ? ',' : '[', repo, i,
			   strings_join(&test_arena, &pieces, TEXT("%s/a", outside)));
	}
	buf_putc(&database, ']');
	test_write(repo, "compile_commands.json", buf_finish(&database, &test_arena));

	const cJSON *report = scan(repo, "classes = oob-write");
	for (size_t i = 0; i < COUNT(flags); i++)
		item_with(json_get(report, "findings"), "file", TEXT("%zu.c", i));
	assert_string_equal(test_run(outside, (const char *[]){ "ls", NULL }).output,
			    "a.flags\na.h\n");
}

/* The two differ only in a byte that is not UTF-8. */
#define ODD_FOLDER "d\xfe\033[2J\t"
#define ODD_NAME(byte) ODD_FOLDER "/=\a\r\n\"\\ %41\xe2\x80\xae\xc2\x9b" byte ".c"

static const char *harmless(const char *text)
{
	uint32_t code;
	size_t len;

	for (const char *at = text; *at; at += len)
		if (!(len = utf8_decode(&code, at, strnlen(at, 4))) ||
		    (char_is_unsafe(code) && code != '\n' && !starts_with(at, "\r\n")))
			fail_test("byte %td is not safe in %s", at - text,
				  text_escaped_lines(&test_arena, text));
	return text;
}

static void check_outputs(void)
{
	static const char *const commands[][2] = {
		{ "export", "--format=markdown" },
		{ "export", "--format=openvex" },
		{ "coverage", "--gaps" },
		{ "tasks", "--json" },
		{ "wishlist" },
	};
	const char *csv = harmless(spoor_says("export", "--format=csv"));
	const char *sarif = harmless(spoor_says("export", "--format=sarif"));
	const cJSON *found = command_parse(harmless(spoor_says("findings", "--json")));

	assert_int_equal(cJSON_GetArraySize(found), 3);
	assert_int_equal(strings_split(&test_arena, csv, "\r\n").len, 1 + 3);
	assert_contains(csv, "\\xfd.c");
	command_parse(sarif);
	assert_contains(sarif, "%FD.c");
	assert_contains(sarif, "%FF.c");
	assert_contains(harmless(spoor_says(
				"show", member_text(item_with(found, "function", "one"), "id"))),
			"return recv(0, a, 99, 0)");
	for (size_t i = 0; i < COUNT(commands); i++)
		harmless(spoor_says(commands[i][0], commands[i][1]));
}

static void check_screen(const char *store)
{
	struct terminal *terminal = terminal_of(160, 40, test_spoor(), "--db", store);

	terminal_wait(terminal, "Findings");
	terminal_type(terminal, "/function:one" ENTER);
	terminal_wait(terminal, "Findings 1/");
	terminal_type(terminal, ENTER);
	terminal_wait(terminal, "int one(void)");
	terminal_wait(terminal, "xff.c");
	assert_lacks(terminal_bytes(terminal), "\xfe");
	assert_lacks(terminal_bytes(terminal), "\xc2\x9b");
	assert_lacks(terminal_bytes(terminal), "\xe2\x80\xae");
	terminal_type(terminal, "Qy");
	assert_int_equal(terminal_finish(terminal), 0);
	terminal_free(terminal);
}

TEST(any_bytes_in_a_name_are_safe_in_every_output_and_on_postgresql)
{
	const char *repo = REPO("r\xfc\033[1m", ODD_NAME("\xff"), FLAW("one"), ODD_NAME("\xfd"),
				FLAW("two"), "main.c", "#include \"\xfb\033.h\"\n" FLAW("main"),
				ODD_FOLDER "/\xfa\033.py", "pass\n");
	const char *config =
		test_write(test_folder("config"), "config", "[scan]\nclasses = oob-write\n");

	for (int on_server = !at_length(); on_server < 2; on_server++) {
		setenv("SPOOR_TEST_STORE", on_server ? "postgres" : "", 1);

		const char *store = command_new_store();
		harmless(spoor_says("scan", repo, "--config", config));
		check_outputs();
		check_screen(store);
	}
	unsetenv("SPOOR_TEST_STORE");
}

RUN_TESTS(CASE(links_includes_and_large_files_lead_nowhere),
	  CASE(an_explosion_of_macros_meets_a_limit),
	  CASE(deep_and_long_code_is_analysed_or_is_a_gap),
	  CASE(so_are_other_languages_and_manifests),
	  CASE(compile_flags_load_nothing_and_write_nothing),
	  CASE(any_bytes_in_a_name_are_safe_in_every_output_and_on_postgresql))
