/* Who uses whom: links, chains, copies, versions and other languages. */
#include "rig.h"

#define USES "#include <wire.h>\n" APP_HEADERS
#define EXPOSED USES SERVE "wire_parse(in, got); }"

static const char *edges(void)
{
	dependencies all;
	strings words = { 0 };

	assert_ok(fleet_dependencies(&all, &test_arena, rig_fleet(), NULL));
	vec_each(edge, &all)
		vec_add(&test_arena, &words,
			arena_printf(&test_arena, "%s>%s:%s", edge->consumer, edge->library,
				     edge->kind));
	return strings_join(&test_arena, &words, " ");
}

static const char *consumers(const char *library)
{
	strings names;

	assert_ok(fleet_consumers(&names, &test_arena, rig_fleet(), library, NULL));
	return strings_join(&test_arena, &names, " ");
}

static const char *copiers(const char *library, const char *function)
{
	strings names = { 0 };

	assert_ok(fleet_add_copiers(&names, &test_arena, rig_fleet(), library,
				    &(strings){ &function, 1, 1 }, NULL));
	return strings_join(&test_arena, &names, " ");
}

TEST(each_edge_has_its_evidence)
{
	rig_begin();
	add_repo("app", "app.c", EXPOSED, "Makefile", "LDLIBS = -lwire\n");
	struct member *told = add_repo("told", "app.c", "int main(void) {}");

	vec_add(&test_arena, &told->uses, "wire");
	add_repo("apart", "app.c", APP_HEADERS SERVE "puts(in); }");
	assert_string_equal(edges(),
			    "app>wire:manifest app>wire:symbol app>wire:include told>wire:config");
	assert_string_equal(consumers("wire"), "app told");
	assert_string_equal(consumers("apart"), "apart");
	expect(rig_finding(), "apart", REASON_NOT_LINKED);
}

TEST(a_consumers_own_function_is_not_the_librarys)
{
	rig_begin();
	add_repo(
		"app", "app.c",
		APP_HEADERS
		"int wire_parse(const char *line, size_t n) { while (n--) putchar(*line++); return 0; }\n" SERVE
		"wire_parse(in, got); }");
	add_repo("both", "app.c",
		 USES "static int wire_store(char *s) { return puts(s); }\n" SERVE
		      "wire_version(); wire_store(in); }");
	expect(rig_function("wire", "wire_parse"), "app", REASON_NOT_LINKED);
	expect(rig_function("wire", "wire_store"), "both", REASON_NOT_CALLED);
}

TEST(chains_and_cycles_are_followed)
{
	rig_begin();
	add_repo(
		"wrap", "wrap.h", "int wrap(const char *, unsigned long);", "wrap.c",
		USES
		"#include \"wrap.h\"\nint back(const char *, size_t);\n"
		"int wrap(const char *s, size_t n) { return *s == '>' ? back(s + 1, n - 1) : wire_parse(s, n); }");
	add_repo(
		"loop", "loop.c",
		"#include <wrap.h>\nint back(const char *s, unsigned long n) { return wrap(s, n); }");
	add_repo("app", "app.c",
		 APP_HEADERS "int back(const char *, size_t);\n" SERVE "back(in, got); }");
	assert_string_equal(consumers("wire"), "wrap loop app");
	assert_string_equal(rig_path(expect(rig_finding(), "app", REASON_INPUT_REACHES)),
			    "main > back > wrap > wire_parse > wire_store");
}

TEST(an_inline_function_in_a_librarys_header_is_followed)
{
	rig_begin();
	add_repo(
		"quick", "include/quick.h",
		"#include <wire.h>\nstatic inline int quick(const char *s, size_t n) { return wire_parse(s, n); }");
	add_repo("app", "app.c", "#include <quick.h>\n" APP_HEADERS SERVE "quick(in, got); }");
	assert_string_equal(rig_path(expect(rig_finding(), "app", REASON_INPUT_REACHES)),
			    "main > quick > wire_parse > wire_store");
}

TEST(a_missing_link_in_the_chain_is_wished_for)
{
	rig_begin();
	add_repo("app", "app.c", "#include <wrap.h>\n" APP_HEADERS SERVE "wrap(in, got); }");
	struct member *told = add_repo("told", "app.c", "int main(void) {}");

	vec_add(&test_arena, &told->uses, "middle");
	assert_string_equal(consumers("wire"), "app told wire");
	expect(rig_finding(), "app", OBSTACLE_MISSING_REPOSITORY);
	assert_string_equal(rig.result.wishes.at[0].subject, "wrap.h");
	expect(rig_finding(), "told", OBSTACLE_MISSING_REPOSITORY);
}

TEST(a_copy_is_found_by_its_body_and_judged_by_it)
{
	rig_begin();
	add_repo("moved", "third/w.c", WIRE_CODE("", ""), "app.c",
		 WIRE_H APP_HEADERS SERVE "wire_parse(in, got); }");
	add_repo("prefixed", "all.c",
		 APP_HEADERS WIRE_CODE("my_", "sum++;") SERVE "my_wire_parse(in, got); }");
	add_repo("patched", "all.c",
		 APP_HEADERS WIRE_CODE("", WIRE_FIX) SERVE "wire_parse(in, got); }");
	add_repo("checked", "all.c",
		 APP_HEADERS WIRE_CODE("", "") SERVE "if (got < 9) wire_parse(in, got); }");
	add_repo("unused", "all.c", APP_HEADERS WIRE_CODE("", "") SERVE "wire_version(); }");
	struct flaw flaw = rig_finding();

	assert_contains(edges(), "prefixed>wire:vendored");
	assert_string_equal(vec_last(&expect(flaw, "moved", REASON_INPUT_REACHES)->path)->file,
			    "third/w.c");
	assert_string_equal(rig_path(expect(flaw, "prefixed", REASON_INPUT_REACHES)),
			    "main > my_wire_parse > my_wire_store");
	expect(rig_function("wire", "wire_store"), "prefixed", REASON_INPUT_REACHES);
	expect(flaw, "patched", REASON_VERSION_NOT_AFFECTED);
	expect(flaw, "checked", REASON_GUARDED);
	expect(flaw, "unused", REASON_NOT_CALLED);
}

#define QUICK                                            \
	"static inline int unused(void) { return 0; }\n" \
	"#ifdef _WIN32\n#define quick(s) wire_parse(s, 99)\n#endif\n"

TEST(a_skipped_macro_in_a_copys_header_is_no_call)
{
	rig_begin();
	add_repo("kept", "third/wire.h", WIRE_H QUICK, "third/wire.c",
		 "#include \"wire.h\"\n" WIRE_CODE("", ""), "app.c",
		 "#include \"third/wire.h\"\n" APP_HEADERS SERVE "wire_version(); }");
	add_repo("own", "third/own.h", WIRE_H QUICK, "third/wire.c",
		 "#include \"own.h\"\n" WIRE_CODE("", ""), "app.c",
		 "#include \"third/own.h\"\n" APP_HEADERS SERVE "wire_version(); }");
	expect(rig_function("wire", "wire_store"), "kept", REASON_NOT_CALLED);
	expect(rig_function("wire", "wire_store"), "own", OBSTACLE_UNPARSED_CODE);
}

TEST(a_flaw_in_a_copy_does_not_concern_the_originals_users)
{
	rig_begin();
	add_repo("copied", "all.c", APP_HEADERS WIRE_CODE("", "") SERVE "wire_parse(in, got); }");
	add_repo("app", "app.c", EXPOSED);
	assert_string_equal(consumers("wire"), "copied app");
	assert_string_equal(consumers("copied"), "copied");
	assert_string_equal(copiers("copied", "wire_store"), "");
}

#define KIT_H "int kit(int);"
#define KIT_C "#include \"kit.h\"\nint kit(int n) { return n + 1; }"

TEST(a_bundled_library_is_not_offered_to_others)
{
	rig_clear();
	add_repo("fallback", "include/kit.h", KIT_H, "kit.c", KIT_C, "Makefile",
		 "LDLIBS = -lwire\n", "src/wire.h", WIRE_H, "src/wire.c",
		 "#include \"wire.h\"\n" WIRE_CODE("", ""));
	add_repo("kept", "include/kit.h", KIT_H, "kit.c", KIT_C, "third_party/wire.h", WIRE_H,
		 "third_party/wire.c", "#include \"wire.h\"\n" WIRE_CODE("", ""));
	add_repo("app", "app.c", EXPOSED);
	require(!strstr(edges(), "app>"));
	add_repo("wire", "include/wire.h", WIRE_H, "wire.c",
		 "#include \"wire.h\"\n" WIRE_CODE("", ""));
	assert_contains(edges(), "app>wire:symbol");
	require(!strstr(edges(), "app>kept") && !strstr(edges(), "app>fallback"));
}

TEST(a_header_or_a_word_that_anyone_may_have_is_no_evidence)
{
	rig_clear();
	add_repo("kit", "include/kit.h", KIT_H, "kit.c", KIT_C, "include/kit/string.h",
		 "int kit_length(void);", "src/digest.h", "int MD5_Init(void);", "src/util.c",
		 "#include \"kit/string.h\"\n#include \"digest.h\"\n"
		 "int kit_length(void) { return 1; }\nint MD5_Init(void) { return 2; }\n"
		 "int main(void) { return 0; }");
	add_repo("app", "app.c",
		 "#include <kit.h>\n#include <string.h>\nint main(void) { kit(1); }");
	add_repo("other", "app.c",
		 "#include <string.h>\nint main(void) {\n#ifdef USE_SSL\nMD5_Init();\n#endif\n}");
	add_repo("maybe", "app.c", "int main(void) {\n#ifdef USE_KIT\nkit_length();\n#endif\n}");
	assert_string_equal(edges(), "app>kit:symbol app>kit:include maybe>kit:symbol");
	rig_clear();
	add_repo("text", "include/text/string.h", "int text(void);", "text.c",
		 "#include \"text/string.h\"\nint text(void) { return 1; }");
	add_repo("app", "app.c", "#include <string.h>\nint main(void) {}");
	assert_string_equal(edges(), "");
}

/* Three functions that every program has, and `count` more. */
static const char *with_idioms(const char *name, const char *value, int count)
{
	struct buf text = { 0 };

	buf_printf(
		&text,
		"#include \"%s.h\"\n#include <stdarg.h>\n#include <stdio.h>\n"
		"int %s_say(char *f, ...) { va_list a; int n; va_start(a, f);"
		" n = vprintf(f, a); va_end(a); return n; }\n"
		"int %s_stub(int a, int b, int c) { (void)a; (void)b; (void)c; return 0; }\n"
		"int %s_clamp(int a, int b) { if (a < 0) return 0; if (a > b) return b; return a; }\n",
		name, name, name, name);
	for (int i = 0; i < count; i++)
		buf_printf(&text, "int %s_%d(void) { return %s; }\n", name, i, value);
	return buf_finish(&text, &test_arena);
}

TEST(functions_that_look_alike_are_no_vendored_copy)
{
	rig_clear();
	add_repo("one", "one.h", "int one_say(char *, ...), one_stub(int, int, int);", "one.c",
		 with_idioms("one", "1", 12));
	add_repo("two", "two.h", "", "two.c", with_idioms("two", "2", 20));
	assert_string_equal(edges(), "");
	assert_string_equal(consumers("one"), "one");
}

#define SAY(name)                                                        \
	"int " name "(char *f, ...) { va_list a; int n; va_start(a, f);" \
	" n = vprintf(f, a); va_end(a); return n; }\n"

TEST(an_idiom_that_a_project_repeats_is_no_copy)
{
	rig_clear();
	add_repo("one", "one.h", "", "one.c", with_idioms("one", "1", 12));
	add_repo("two", "two.c",
		 "#include <stdarg.h>\n#include <stdio.h>\n" SAY("tell") SAY("shout"));
	add_repo("three", "three.c", "#include <stdarg.h>\n#include <stdio.h>\n" SAY("utter"));
	assert_string_equal(copiers("one", "one_say"), "three");
}

TEST(one_copied_function_concerns_its_holder_and_no_other_does)
{
	rig_clear();
	add_repo("big", "include/big.h", "int big_0(void);", "big.c", with_idioms("big", "1", 40),
		 "store.c", WIRE_CODE("", ""));
	add_repo("app", "app.c", APP_HEADERS WIRE_CODE("", "") SERVE "wire_parse(in, got); }",
		 "own.h", "", "own.c", with_idioms("own", "2", 40));
	assert_string_equal(edges(), "");
	assert_string_equal(copiers("big", "wire_store"), "app");
	assert_string_equal(copiers("big", "big_0"), "");
	expect(rig_function("big", "wire_store"), "app", REASON_INPUT_REACHES);
}

TEST(only_a_computed_lookup_may_mean_any_library)
{
	rig_begin();
	add_repo("app", "app.c", EXPOSED);
	add_repo("fixed", "app.c", APP_HEADERS SERVE "dlsym(0, \"gettid\"); }");
	add_repo("named", "app.c", APP_HEADERS SERVE "dlsym(0, \"wire_parse\"); }");
	add_repo("computed", "app.c", APP_HEADERS SERVE "dlsym(0, in); }");
	add_repo("damaged", "app.c", APP_HEADERS SERVE "dlsym(0, \"gettid\"); return UNKNOWN; }");
	add_repo("unread", "app.c", APP_HEADERS SERVE "dlsym(0, \"gettid\"); dlsym(0, UNKNOWN); }");
	assert_string_equal(consumers("wire"), "app named computed unread");
}

TEST(a_copy_that_moves_the_operation_is_not_cleared)
{
	rig_begin();
	add_repo(
		"helped", "all.c",
		APP_HEADERS
		"static void put(char *to, const char *from, size_t n) { memmove(to, from, n); }\n" WIRE_CODE_WITH(
			"", "", "put") SERVE "wire_parse(in, got); }");
	add_repo("hidden", "all.c",
		 APP_HEADERS
		 "void put(char *, const char *, size_t);\n" WIRE_CODE_WITH("", "", "put") SERVE
		 "wire_parse(in, got); }");
	expect(rig_finding(), "helped", REASON_INPUT_REACHES);
	expect(rig_finding(), "hidden", REASON_INPUT_REACHES);
}

TEST(a_copys_exports_are_not_the_consumers_api)
{
	rig_begin();
	add_repo(
		"kit", "wire.h", WIRE_H, "wire.c", "#include \"wire.h\"\n" WIRE_CODE("", ""),
		"api.h", "int kit(int);", "kit.c",
		"#include \"api.h\"\n#include \"wire.h\"\nint kit(int n) { return n + wire_version(); }");
	expect(rig_finding(), "kit", REASON_NOT_CALLED);
}

TEST(the_library_may_be_absent)
{
	rig_clear();
	add_repo("copied", "all.c", APP_HEADERS WIRE_CODE("", "") SERVE "wire_parse(in, got); }");
	expect(rig_function(NULL, "wire_store"), "copied", REASON_INPUT_REACHES);
	expect(rig_function(NULL, "wire_version"), "copied", REASON_NOT_CALLED);
	rig_clear();
	add_repo("linked", "app.c", WIRE_H APP_HEADERS SERVE "wire_parse(in, got); }");
	expect(rig_function(NULL, "wire_parse"), "linked", REASON_INPUT_REACHES);
}

static void release(const char *folder, const char *tag, const char *text)
{
	test_write(folder, "wire.c", arena_printf(&test_arena, "#include \"wire.h\"\n%s", text));
	run_git(folder, "add", "-A");
	run_git(folder, "commit", "-qm", tag);
	run_git(folder, "tag", tag);
}

static void add_pinned(const char *name, const char *pin)
{
	struct member *member = add_repo(name, "app.c", EXPOSED);

	vec_add(&test_arena, &member->uses, pin);
}

TEST(a_pinned_version_is_looked_up_in_the_history)
{
	const char *folder = test_folder("wire");

	run_git(folder, "init", "-q");
	test_write(folder, "wire.h", WIRE_H);
	release(folder, "v0.9", "int wire_parse(const char *data, size_t size) { return 0; }");
	release(folder, "v1.0", WIRE_CODE("", WIRE_FIX));
	release(folder, "v1.1", "\n\n" WIRE_CODE("", "sum++;"));
	release(folder, "v1.2", WIRE_CODE("", ""));
	rig_clear();
	rig_add(code_open(folder, NULL));
	add_pinned("ancient", "wire@0.9");
	add_pinned("checked", "wire@1.0");
	add_pinned("flawed", "wire@1.1");
	add_pinned("unknown", "wire@7.7");
	add_repo(
		"deployed", "app.c", EXPOSED, "bom.json",
		"{\"bomFormat\": \"CycloneDX\", \"components\": [{\"name\": \"wire\", \"version\": \"1.0\"}]}");
	struct flaw flaw = rig_finding();

	expect(flaw, "ancient", REASON_VERSION_NOT_AFFECTED);
	assert_string_equal(expect(flaw, "checked", REASON_VERSION_NOT_AFFECTED)->library_version,
			    "1.0");
	expect(flaw, "deployed", REASON_VERSION_NOT_AFFECTED);
	assert_int_equal(vec_last(&expect(flaw, "flawed", REASON_INPUT_REACHES)->path)->line,
			 flaw.claims.at[0].sink.line + 2);
	assert_contains(expect(flaw, "unknown", REASON_INPUT_REACHES)->reason, "7.7");

	flaw = rig_function("wire", "wire_store");
	vec_add(&test_arena, &flaw.affected.versions, "v1.1");
	expect(flaw, "flawed", REASON_INPUT_REACHES);
	expect(flaw, "checked", REASON_VERSION_NOT_AFFECTED);
	expect(flaw, "unknown", REASON_INPUT_REACHES);

	struct affected_range ranges[] = { { "1.1", "1.2", NULL, false },
					   { run_git(folder, "rev-parse", "v1.1"),
					     run_git(folder, "rev-parse", "v1.2"), NULL, true },
					   { "1.1", NULL, "1.1", false } };

	add_pinned("latest", "wire@1.2");
	add_pinned("by_commit", arena_printf(&test_arena, "wire@%s", ranges[1].introduced));
	for (size_t i = 0; i < COUNT(ranges); i++) {
		flaw.affected = (struct affected){ .ranges = { &ranges[i], 1, 1 } };
		expect(flaw, "checked", REASON_VERSION_NOT_AFFECTED);
		expect(flaw, "flawed", REASON_INPUT_REACHES);
		expect(flaw, "by_commit", REASON_INPUT_REACHES);
		expect(flaw, "latest", REASON_VERSION_NOT_AFFECTED);
		expect(flaw, "unknown", REASON_INPUT_REACHES);
	}
}

TEST(another_language_is_traced_by_name)
{
	rig_begin();
	add_repo(
		"script", "main.py",
		"import ctypes, sys\nwire = ctypes.CDLL(\"libwire.so\")\n"
		"def main():\n    data = sys.stdin.buffer.read()\n    wire.wire_parse(data, len(data))\nmain()\n");
	add_repo("silent", "main.py",
		 "import ctypes\nwire = ctypes.CDLL(\"libwire.so\")\nprint(wire.wire_version())\n");
	add_repo("apart", "main.py", "print(1)\n");
	struct flaw flaw = rig_finding();

	assert_string_equal(rig_path(expect(flaw, "script", REASON_INPUT_REACHES)),
			    "main .> wire_parse > wire_store");
	expect(flaw, "silent", "dynamic_call");
	expect(flaw, "apart", REASON_NOT_LINKED);
}

RUN_TESTS(CASE(each_edge_has_its_evidence), CASE(a_consumers_own_function_is_not_the_librarys),
	  CASE(chains_and_cycles_are_followed),
	  CASE(an_inline_function_in_a_librarys_header_is_followed),
	  CASE(a_missing_link_in_the_chain_is_wished_for),
	  CASE(a_copy_is_found_by_its_body_and_judged_by_it),
	  CASE(a_skipped_macro_in_a_copys_header_is_no_call),
	  CASE(a_flaw_in_a_copy_does_not_concern_the_originals_users),
	  CASE(a_bundled_library_is_not_offered_to_others),
	  CASE(a_header_or_a_word_that_anyone_may_have_is_no_evidence),
	  CASE(functions_that_look_alike_are_no_vendored_copy),
	  CASE(an_idiom_that_a_project_repeats_is_no_copy),
	  CASE(one_copied_function_concerns_its_holder_and_no_other_does),
	  CASE(only_a_computed_lookup_may_mean_any_library),
	  CASE(a_copy_that_moves_the_operation_is_not_cleared),
	  CASE(a_copys_exports_are_not_the_consumers_api), CASE(the_library_may_be_absent),
	  CASE(a_pinned_version_is_looked_up_in_the_history),
	  CASE(another_language_is_traced_by_name))
