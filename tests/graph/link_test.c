/* Names to definitions, and calls through pointers to their targets. */
#include "support/code.h"

static const struct function *function_in(const struct graph *graph, const char *file,
					  const char *name)
{
	functions found = graph_named(graph, name);

	vec_each(function, &found)
		if (!file || same((*function)->file, file))
			return *function;
	fail_test("no function %s", name);
}

/* "name@file" for a direct call; one through a pointer has a *, and a callback a ^. */
static const char *callees(const struct function *function)
{
	strings names = { 0 };

	vec_each(call, &function->callees)
		strings_add_once(&test_arena, &names,
				 call->kind == CALL_DIRECT
					 ? arena_printf(&test_arena, "%s@%s", call->callee->name,
							call->callee->file)
					 : arena_printf(&test_arena, "%s%s",
							call->kind == CALL_POINTER ? "*" : "^",
							call->callee->name));
	strings_sort(&names);
	return strings_join(&test_arena, &names, " ");
}

#define assert_calls(graph, name, expected) \
	assert_string_equal(callees(function_in(graph, NULL, name)), expected)

TEST(a_static_function_is_its_own_files)
{
	const struct graph *graph = CODE_GRAPH(
		CODE("a.c", "static void step(void) {} void a(void) { step(); }", "b.c",
		     "void step(void) {}", "c.c", "void step(void); void c(void) { step(); }"));

	assert_calls(graph, "a", "step@a.c");
	assert_calls(graph, "c", "step@b.c");
}

TEST(each_program_gets_its_own_folders_definition)
{
	strings files = { 0 };

	for (int i = 0; i < 7; i++) {
		vec_add(&test_arena, &files, arena_printf(&test_arena, "p%d/main.c", i));
		vec_add(&test_arena, &files, "void work(void); int main(void) { work(); }");
		vec_add(&test_arena, &files, arena_printf(&test_arena, "p%d/work.c", i));
		vec_add(&test_arena, &files, "void say(void); void work(void) { say(); }");
	}
	vec_add(&test_arena, &files, "support/say.c");
	vec_add(&test_arena, &files, "void say(void) {}");
	vec_add(&test_arena, &files, NULL);
	const struct graph *graph = CODE_GRAPH(code_make("many", NULL, files.at));

	assert_string_equal(callees(function_in(graph, "p5/main.c", "main")), "work@p5/work.c");
	assert_int_equal(function_in(graph, NULL, "say")->callers.len, 7);
}

TEST(another_programs_file_and_a_tests_stand_in_are_not_linked)
{
	const struct graph *graph = CODE_GRAPH(CODE(
		"one.c",
		"#include <unistd.h>\nvoid help(void);\nint main(void) { char c; help(); read(0, &c, 1); }",
		"two.c", "void help(void) {} int main(void) { help(); }", "util.c",
		"void help(void) {}", "tests/mock.c",
		"#include <unistd.h>\nssize_t read(int f, void *b, size_t n) { return 0; }"));

	assert_string_equal(callees(function_in(graph, "one.c", "main")), "help@util.c");
}

TEST(versions_for_several_platforms_are_all_called)
{
	assert_calls(CODE_GRAPH(CODE("a.c", "void start(void); void a(void) { start(); }", "bsd.c",
				     "void start(void) {}", "linux.c", "void start(void) {}")),
		     "a", "start@bsd.c start@linux.c");
}

TEST(a_repository_calls_its_own_function_before_anothers)
{
	struct code *app =
		CODE_REPO("app", NULL, "app.c",
			  "void parse(void) {} void api(void); void run(void) { parse(); api(); }");
	struct code *library =
		CODE_REPO("lib", NULL, "api.c", "void parse(void); void api(void) { parse(); }",
			  "parse.c", "void parse(void) {}");
	const struct graph *graph = CODE_GRAPH(app, library);

	assert_calls(graph, "run", "api@api.c parse@app.c");
	assert_calls(graph, "api", "parse@parse.c");
	assert_ptr_equal(graph_at(graph, "lib", "parse.c", 1),
			 function_in(graph, "parse.c", "parse"));
	assert_null(graph_at(graph, NULL, "parse.c", 1));
}

TEST(a_headers_function_is_kept_once)
{
	const struct graph *graph =
		CODE_GRAPH(CODE("h.h", "static inline int twice(int n) { return 2 * n; }", "a.c",
				"#include \"h.h\"\nint a(void) { return twice(1); }", "b.c",
				"#include \"h.h\"\nint b(void) { return twice(2); }"));

	assert_int_equal(graph_named(graph, "twice").len, 1);
	assert_int_equal(function_in(graph, NULL, "twice")->callers.len, 2);
}

TEST(pointers_lead_to_what_can_flow_there)
{
	const struct graph *graph = CODE_GRAPH(CODE(
		"a.c",
		"#include <dlfcn.h>\n#include <signal.h>\n#include <stdlib.h>\n"
		"typedef void (*fn)(int);\n"
		"void f(int n) {} void g(int n) {} void h(int n) {} void k(int n) {}\n"
		"struct ops { fn open, close; };\n"
		"static const struct ops first[] = { { f, g }, { h, g } }, second[] = { { k, k } };\n"
		"void by_table(int i) { first[i].open(1); }\n"
		"void by_slot(void) { first[1].open(1); }\n"
		"void by_field(const struct ops *ops) { ops->close(1); }\n"
		"static fn chosen; void choose(void) { chosen = g; }\n"
		"void by_global(void) { chosen(1); }\n"
		"static void by_param(fn call) { call(1); } void gives(void) { by_param(f); }\n"
		"static fn pick(void) { return h; } void by_result(void) { pick()(1); }\n"
		"static void fill(fn *out) { *out = k; } void by_output(void) { fn x; fill(&x); x(1); }\n"
		"void by_void(void) { void *p = (void *)f; ((fn)p)(1); }\n"
		"void by_name(void *l) { fn x; *(void **)&x = dlsym(l, \"h\"); x(1); }\n"
		"void by_signal(void) { signal(2, f); }\n"
		"void by_action(void) { struct sigaction a = { 0 }; a.sa_handler = g; sigaction(2, &a, 0); }\n"));

	assert_calls(graph, "by_table", "*f *h");
	assert_calls(graph, "by_slot", "*h");
	assert_calls(graph, "by_field", "*g *k");
	assert_calls(graph, "by_global", "*g");
	assert_calls(graph, "by_param", "*f");
	assert_calls(graph, "by_result", "*h pick@a.c");
	assert_calls(graph, "by_output", "*k fill@a.c");
	assert_calls(graph, "by_void", "*f");
	assert_calls(graph, "by_name", "*h");
	assert_calls(graph, "by_signal", "^f");
	assert_calls(graph, "by_action", "^g");
	assert_true(function_in(graph, NULL, "f")->address_taken);
	assert_false(function_in(graph, NULL, "pick")->address_taken);
}

TEST(two_programs_do_not_share_a_field)
{
	const char *shape = "struct job { void (*run)(void); };\n"
			    "int main(void) { struct job j, *p = &j; p->run = ";
	const struct graph *graph = CODE_GRAPH(
		CODE("a/main.c",
		     arena_printf(&test_arena, "static void a(void) {} %s a; p->run(); }", shape),
		     "b/main.c",
		     arena_printf(&test_arena, "static void b(void) {} %s b; p->run(); }", shape)));

	assert_string_equal(callees(function_in(graph, "b/main.c", "main")), "*b");
}

TEST(cycles_share_a_component_and_callees_come_first)
{
	const struct graph *graph = CODE_GRAPH(CODE(
		"a.c", "void odd(int); void leaf(void) {} void even(int n) { leaf(); odd(n); }\n"
		       "void odd(int n) { even(n); } void self(void) { self(); odd(1); }"));
	const struct function *leaf = function_in(graph, NULL, "leaf"),
			      *even = function_in(graph, NULL, "even");
	const struct function *self = function_in(graph, NULL, "self");

	assert_int_equal(even->component, function_in(graph, NULL, "odd")->component);
	assert_true(leaf->component < even->component && even->component < self->component);
	assert_true(even->recursive && self->recursive && !leaf->recursive);
}

TEST(a_files_role_is_in_its_path)
{
	assert_int_equal(code_role("src/attest.c"), ROLE_PRODUCT);
	assert_int_equal(code_role("testcases/a/main.c"), ROLE_PRODUCT);
	assert_int_equal(code_role("lib/io_test.cc"), ROLE_TEST);
	assert_int_equal(code_role("Tests/io.c"), ROLE_TEST);
	assert_int_equal(code_role("testapi.c"), ROLE_TEST);
	assert_int_equal(code_role("docs/examples/get.c"), ROLE_EXAMPLE);
	assert_int_equal(code_role("tests/fuzz_parse.c"), ROLE_FUZZER);
}

RUN_TESTS(CASE(a_static_function_is_its_own_files),
	  CASE(each_program_gets_its_own_folders_definition),
	  CASE(another_programs_file_and_a_tests_stand_in_are_not_linked),
	  CASE(versions_for_several_platforms_are_all_called),
	  CASE(a_repository_calls_its_own_function_before_anothers),
	  CASE(a_headers_function_is_kept_once), CASE(pointers_lead_to_what_can_flow_there),
	  CASE(two_programs_do_not_share_a_field),
	  CASE(cycles_share_a_component_and_callees_come_first), CASE(a_files_role_is_in_its_path))
