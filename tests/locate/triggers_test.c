/* The built-in search: each kind of weakness, and each way in which a value travels. */
#include "rig.h"

static const char *first_of(struct located located)
{
	if (located.abstention)
		fail_test("it abstained: %s", located.abstention);

	const struct trigger *best = &located.triggers.at[0];
	return arena_printf(&test_arena, "%s; %s; %s", weakness_name(best->weakness), best->route,
			    best->at.source);
}

#define assert_trigger(located, expected) assert_string_equal(first_of(located), expected)

static const char *names(strings list)
{
	return strings_join(&test_arena, &list, " ");
}

TEST(follows_a_length_into_another_file_and_parses_no_more)
{
	struct located located = LOCATE(
		"Fix a crash", "buf.h",
		"void put(char *to, const char *from, int n); int other(void);", "buf.c",
		LIBC "#include \"buf.h\"\nvoid put(char *to, const char *from, int n) {\n"
		     "memcpy(to, from, n);\n}\n",
		"other.c", "int other(void) { return 1; }", "tests/t.c",
		"int t(void) { return [[1|2]]; }", "NEWS", "[[|Fixed.]]\n", "parse.c",
		"#include \"buf.h\"\nchar table[9];\nint parse(const char *p, int len, int i) {\n"
		"char name[16];\n[[|if (len > 16)\nreturn -1;\n]]other();\nput(name, p, len);\nreturn table[i];\n}\n");

	assert_trigger(located, "bounds; parse > put; memcpy(to, from, n);");
	assert_string_equal(names(located.critical_variables), "len");
	assert_string_equal(names(located.parsed), "parse.c buf.c");
	assert_string_equal(names(located.ignored), "NEWS tests/t.c");
	assert_int_equal(located.triggers.at[0].depth, 1);
	assert_int_equal(located.triggers.at[0].at.step.line, 4);
	assert_int_equal(located.triggers.at[0].checks[CHECK_BLOCKED].result, GATE_PASSED);
}

TEST(reports_a_macro_where_it_is_used)
{
	struct located located =
		LOCATE("Fix", "m.h", "#define GET(p) ((p)[0] << 8 | (p)[1])\n", "a.c",
		       "#include \"m.h\"\nint f(const char *p, const char *end) {\n"
		       "[[|if (end - p < 2) return 0;]]\nreturn 1 +\nGET(p);\n}\n");

	assert_trigger(located, "bounds; f; GET(p);");
}

TEST(sees_a_fix_that_is_only_in_a_header)
{
	assert_trigger(LOCATE("Fix", "m.h", "#define FITS(i) ((i) [[<=|<]] 8)\n", "a.c",
			      "#include \"m.h\"\nint t[8];\nint f(unsigned i) {\n"
			      "if (!FITS(i)) return 0;\nreturn t[i];\n}\n"),
		       "bounds; f; return t[i];");
}

TEST(sees_a_fix_in_code_for_another_platform)
{
	assert_trigger(
		LOCATE("Fix", "a.c",
		       "#ifdef _WIN32\nint t[8];\n#endif\n#ifdef _WIN32\nint f(unsigned i) {\n"
		       "[[|if (i > 7) return 0;\n]]return t[i];\n}\n#endif\n"),
		"bounds; f; return t[i];");
}

TEST(follows_a_field_through_an_alias_and_a_table_of_functions)
{
	assert_trigger(
		LOCATE("Fix", "s.h",
		       "struct s { int at; int cells[4]; };\nstruct ops { int (*get)(struct s *); };\n"
		       "int get_cell(struct s *);",
		       "ops.c", "#include \"s.h\"\nconst struct ops all = { get_cell };", "get.c",
		       "#include \"s.h\"\nint get_cell(struct s *other) {\nreturn other->cells[other->at];\n}",
		       "a.c",
		       "#include \"s.h\"\nint run(struct s *s, const struct ops *ops) {\n"
		       "[[|if (s->at > 3) return 0;\n]]return ops->get(s);\n}"),
		"bounds; run > get_cell; return other->cells[other->at];");
}

TEST(goes_up_to_a_caller)
{
	assert_trigger(
		LOCATE("Fix", "count.c",
		       "int count(int raw) {\nint n = [[raw|raw ? raw : 1]];\nreturn n;\n}",
		       "use.c",
		       "int count(int);\nint mean(int sum, int raw) {\nint n = count(raw);\nreturn sum / n;\n}"),
		"division; count < mean; return sum / n;");
}

TEST(takes_the_loop_that_a_variable_governs)
{
	struct located located =
		LOCATE("Fix", "a.c",
		       "void fill(char *out, int n, int room) {\n[[|if (n > room) return;\n]]"
		       "while (n--)\n*out++ = 0;\n}");

	assert_trigger(located, "bounds; fill; *out++ = 0;");
	assert_contains(located.triggers.at[0].checks[CHECK_FLOW].detail, "governs");
}

TEST(passes_over_what_the_old_test_covered)
{
	assert_trigger(LOCATE("Fix", "a.c",
			      "int f(const char *p, int left) {\nif ([[left|left >= 2]]) {\n"
			      "int a = *p++;\nint b = *p++;\nreturn a + b;\n}\nreturn 0;\n}"),
		       "bounds; f; int b = *p++;");
}

TEST(knows_each_kind_by_the_shape_of_its_fix)
{
	assert_trigger(
		LOCATE("Fix", "a.c",
		       "struct n { int v; }; struct n *find(void); int t[4];\nint f(int i) {\n"
		       "struct n *n = find();\n[[|if (!n) return 0;\n]]t[i] = 1;\nreturn n->v;\n}"),
		"null; f; return n->v;");
	assert_trigger(
		LOCATE("Fix", "a.c",
		       LIBC
		       "void *f(unsigned n, unsigned size) {\n"
		       "[[|if (n > 0xffffffffu / size) return 0;\n]]return malloc(n * size);\n}"),
		"integer; f; return malloc(n * size);");
	assert_trigger(LOCATE("Fix", "a.c",
			      LIBC "struct n { int v; };\nint f(struct n *n, int bad) {\n"
				   "if (bad) {\n[[free(n);|]]\n}\nreturn n->v;\n}"),
		       "lifetime; f; return n->v;");
	assert_trigger(LOCATE("Fix", "a.c",
			      LIBC
			      "int f(int bad) {\nchar *p = malloc(4);\nif (bad) {\n[[|free(p);]]\n"
			      "return -1;\n}\n*p = 0;\nfree(p);\nreturn 0;\n}"),
		       "leak; f; return -1;");
	assert_trigger(LOCATE("Fix", "a.c",
			      "#include <assert.h>\nstatic void use(int n) {\nassert(n < 9);\n}\n"
			      "void f(int n) {\n[[|if (n >= 9) return;\n]]use(n);\n}"),
		       "assertion; f > use; assert(n < 9);");
	assert_trigger(LOCATE("Fix", "a.c",
			      "int next(void);\nvoid f(void) {\nfor (;;) {\nint c = next();\n"
			      "[[|if (c < 0) break;\n]]if (c == 10) break;\n}\n}"),
		       "loop; f; for (;;) {");
}

TEST(passes_over_what_the_engine_proves_safe)
{
	struct located located = LOCATE("Fix", "a.c",
					"int wide[256], narrow[8];\nvoid f(unsigned char i) {\n"
					"[[|if (i > 7) return;\n]]wide[i] = 1;\nnarrow[i] = 1;\n}");

	assert_trigger(located, "bounds; f; narrow[i] = 1;");
	assert_contains(located.triggers.at[0].checks[CHECK_BLOCKED].detail, "the engine proves");
}

TEST(does_not_trust_a_proof_that_needs_a_sum_not_to_wrap)
{
	assert_trigger(LOCATE("Fix a heap overflow", "a.c",
			      LIBC "char *f(unsigned char *log, int size) {\n"
				   "if (size < -8) return 0;\n[[|if (size < 0) return 0;\n]]"
				   "char *to = malloc(size + 9);\nto[size + 8] = 0;\n"
				   "log[size] = 1;\nreturn to;\n}"),
		       "bounds; f; to[size + 8] = 0;");
}

TEST(prefers_what_always_runs_to_what_an_option_turns_on)
{
	assert_trigger(LOCATE("Fix", "a.c",
			      "int verbose, shown;\nint f(const char *p, int n) {\nint kind;\n"
			      "[[|if (n < 1) return 0;\n]]if (verbose)\nshown = *p;\nkind = *p;\n"
			      "if (kind)\nreturn 1;\nreturn 0;\n}"),
		       "bounds; f; kind = *p;");
}

TEST(takes_the_arithmetic_whose_type_the_fix_changes)
{
	assert_trigger(LOCATE("Fix an integer overflow\n\nIt led to a heap overflow.", "a.c",
			      LIBC "void *f(int n, char *from) {\n"
				   "unsigned long size = [[|(unsigned long)]]n + 1023;\n"
				   "return memcpy(malloc(size), from, size);\n}"),
		       "integer; f; unsigned long size = n + 1023;");
}

TEST(sees_an_assertion_that_the_build_leaves_out)
{
	assert_trigger(LOCATE("Fix", "a.c",
			      "#define MY_ASSERT(x)\nint t[9];\nint f(int n) {\n"
			      "[[MY_ASSERT(n < 9);|if (n >= 9) return 0;]]\nreturn t[n];\n}"),
		       "assertion; f; MY_ASSERT(n < 9);");
}

TEST(sees_a_guard_that_brings_its_own_condition)
{
	struct located located = LOCATE(
		"Fix", "a.c",
		"int t[8];\nint g(unsigned i) {\n#if SMALL\nif (i > 7) return 0;\n#endif\nreturn t[i];\n}\n"
		"int f(unsigned i) {\n[[|#if SMALL\nif (i > 7) return 0;\n#endif\n]]return t[i] + 1;\n}");

	assert_trigger(located, "bounds; f; return t[i] + 1;");
	assert_string_equal(names(located.patched_functions), "f");
}

TEST(looks_past_the_filling_of_an_allocation_that_was_too_small)
{
	assert_trigger(
		LOCATE("Fix a buffer overflow", "a.c",
		       "void *get_alloc(int);\nchar *make(int n) {\n"
		       "char *map = get_alloc([[n|256]]);\nfor (int i = 0; i < [[n|256]]; i++)\n"
		       "map[i] = 0;\nreturn map;\n}\nint use(int n, unsigned char c) {\n"
		       "char *map = make(n);\nreturn map[c];\n}"),
		"bounds; make < use; return map[c];");
}

TEST(takes_the_return_that_an_allocation_is_moved_past)
{
	assert_trigger(
		LOCATE("Fix a leak", "a.c",
		       LIBC
		       "int depth;\nvoid f(void) {\nchar *p;\n[[p = malloc(4);|]]\n"
		       "if (depth++ > 9)\nreturn;\ndepth *= 2;\n[[|p = malloc(4);]]\nfree(p);\n}"),
		"leak; f; return;");
}

TEST(slices_back_more_than_one_step)
{
	assert_trigger(LOCATE("Fix a division by zero", "a.c",
			      "int f(int raw, int sum) {\nint copy = raw;\nint last = copy;\n"
			      "[[|if (!last) return 0;\n]]return sum / raw;\n}"),
		       "division; f; return sum / raw;");
}

#define TWO_WAYS                                                                   \
	"int f(const char *p, int n, int step) {\nint sum = 0;\nwhile (n > 0) {\n" \
	"[[|if (step < 1) break;\n]]sum += p[step];\nn -= step;\n}\nreturn sum;\n}"

TEST(heeds_the_message_and_the_hint)
{
	struct locate_request hinted = { .has_hint = true };

	assert_trigger(LOCATE("Fix", "a.c", TWO_WAYS), "bounds; f; sum += p[step];");
	assert_trigger(LOCATE("Fix an infinite loop", "a.c", TWO_WAYS), "loop; f; while (n > 0) {");
	assert_ok(weakness_parse(&hinted.hint, "cwe-835"));
	assert_trigger(rig_locate(hinted, false, REPO("Fix an overread", "a.c", TWO_WAYS)),
		       "loop; f; while (n > 0) {");
	assert_fails(weakness_parse(&hinted.hint, "CWE-79"), "bounds, integer");
}

TEST(abstains_and_says_why)
{
	struct located layout =
		LOCATE("Tidy", "a.c",
		       "#include <assert.h>\nint f(int *p) {[[|\n/* first */\n]]assert(p);"
		       "[[ |\n\n]]return p[3];\n}");
	struct located harmless =
		LOCATE("Fix", "a.c", "int level;\nvoid f(int n) {\nlevel = [[n|n > 0]];\n}");

	assert_int_equal(layout.triggers.len, 0);
	assert_contains(layout.abstention, "layout");
	assert_int_equal(harmless.triggers.len, 0);
	assert_contains(harmless.abstention, "no operation that can go wrong depends on");
	assert_contains(harmless.abstention, "level");
}

static const char *relatives_of(const char *repo)
{
	struct located located = rig_locate((struct locate_request){ 0 }, true, repo);
	strings found = { 0 };

	vec_each(relative, &located.relatives)
		vec_add(&test_arena, &found,
			arena_printf(&test_arena, "%s:%s", relative->same_sink ? "path" : "sibling",
				     relative->at.step.function));
	strings_sort(&found);
	return names(found);
}

TEST(finds_other_paths_that_lack_the_guard)
{
	assert_string_equal(
		relatives_of(REPO(
			"Fix", "put.c", "int t[8];\nvoid put(int i) {\nt[i] = 1;\n}", "put.h",
			"void put(int);", "a.c",
			"#include \"put.h\"\nvoid fixed(int i) {\n[[|if (i > 7) return;\n]]put(i);\n}\n"
			"void checked(int k) {\nif (k >= 8) return;\nput(k);\n}\nvoid constant(void) {\nput(2);\n}",
			"b.c",
			"#include \"put.h\"\nvoid missed(int j) {\nput(j);\n}\n"
			"void stale(int j) {\nif (j > 7)\nreturn;\n\nj *= 2;\nput(j);\n}")),
		"path:missed path:stale");
}

TEST(leaves_out_the_fixed_place_and_one_that_is_proved_safe)
{
	assert_string_equal(
		relatives_of(REPO(
			"Fix", "a.c",
			"int t[8];\nint one(unsigned i, int n) {\nwhile ([[t[i] && i < 8|i < 8 && t[i] ]])\n"
			"i += n;\nreturn i;\n}\nint two(unsigned i, int n) {\ni &= 7;\n"
			"if (t[i] && i < 8)\ni += n;\nreturn i;\n}\nint three(unsigned i, int n) {\n"
			"while (t[i] && i < 8)\ni += n;\nreturn i;\n}")),
		"sibling:three");
}

#define READER(name, test)                                           \
	"int " name "(const char *p, int at, int n) {\nif (at " test \
	" n) return 0;\nreturn p[at];\n}\n"

TEST(finds_siblings_that_keep_the_old_test)
{
	assert_string_equal(relatives_of(REPO("Fix", "a.c",
					      READER("one", "[[>|>=]]") READER("two", ">")
						      READER("three", ">="))),
			    "sibling:two");
}

TEST(finds_the_other_ways_out_of_a_leak)
{
	assert_string_equal(
		relatives_of(REPO(
			"Fix", "a.c",
			LIBC
			"int f(int a, int b) {\nchar *p = malloc(4);\nif (!p) return -1;\n"
			"if (a) {\n[[|free(p);]]\nreturn -2;\n}\nif (b) return -3;\nfree(p);\nreturn 0;\n}")),
		"sibling:f");
}

RUN_TESTS(CASE(follows_a_length_into_another_file_and_parses_no_more),
	  CASE(reports_a_macro_where_it_is_used), CASE(sees_a_fix_that_is_only_in_a_header),
	  CASE(sees_a_fix_in_code_for_another_platform),
	  CASE(follows_a_field_through_an_alias_and_a_table_of_functions),
	  CASE(goes_up_to_a_caller), CASE(takes_the_loop_that_a_variable_governs),
	  CASE(passes_over_what_the_old_test_covered),
	  CASE(passes_over_what_the_engine_proves_safe),
	  CASE(prefers_what_always_runs_to_what_an_option_turns_on),
	  CASE(takes_the_arithmetic_whose_type_the_fix_changes),
	  CASE(sees_an_assertion_that_the_build_leaves_out),
	  CASE(sees_a_guard_that_brings_its_own_condition),
	  CASE(does_not_trust_a_proof_that_needs_a_sum_not_to_wrap),
	  CASE(slices_back_more_than_one_step),
	  CASE(looks_past_the_filling_of_an_allocation_that_was_too_small),
	  CASE(takes_the_return_that_an_allocation_is_moved_past),
	  CASE(knows_each_kind_by_the_shape_of_its_fix), CASE(heeds_the_message_and_the_hint),
	  CASE(abstains_and_says_why), CASE(finds_other_paths_that_lack_the_guard),
	  CASE(leaves_out_the_fixed_place_and_one_that_is_proved_safe),
	  CASE(finds_siblings_that_keep_the_old_test), CASE(finds_the_other_ways_out_of_a_leak))
