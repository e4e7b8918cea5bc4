/* One library, and a consumer for each way of using it. */
#include "rig.h"

#define USES "#include <wire.h>\n" APP_HEADERS
#define app(text) (rig_begin(), add_repo("app", "app.c", USES text))
#define expect_app(text, code) (app(text), expect(finding(), "app", code))

static struct flaw finding(void)
{
	static struct flaw flaw;

	if (!flaw.library)
		flaw = rig_finding();
	return flaw;
}

TEST(a_path_names_the_attacker_and_each_hop)
{
	const struct trace *trace = expect_app(
		"static int relay(const char *s, size_t n) { return wire_parse(s, n); }\n"
		"static int (*const routes[])(const char *, size_t) = { relay };\n" SERVE
		"return routes[in[0] & 0](in, got); }",
		REASON_INPUT_REACHES);

	assert_string_equal(rig_path(trace), "main ~> relay > wire_parse > wire_store");
	assert_int_equal(trace->attacker, ATTACKER_NETWORK);
	assert_int_equal(vec_last(&trace->path)->line, finding().claims.at[0].sink.line);
	assert_string_equal(strings_join(&test_arena, &rig.result.exposed, " "), "main relay");
	assert_int_equal(rig.result.rests_on.len, 2);
}

TEST(a_constant_is_told_from_request_data)
{
	const struct trace *trace = expect_app(SERVE "puts(in);\nreturn wire_parse(\"!abc\", 4); }",
					       REASON_NOT_ATTACKER_CONTROLLED);

	require(trace->blockers.len == 1);
	assert_contains(trace->blockers.at[0].note, "wire_parse(");
}

TEST(input_must_arrive_in_the_value_that_the_flaw_depends_on)
{
	expect_app(SERVE "return wire_parse(in, 8); }", REASON_NOT_ATTACKER_CONTROLLED);
	expect(rig_function("wire", "wire_store"), "app", REASON_INPUT_REACHES);
	expect_app(SERVE "return wire_parse(in, 200); }", OBSTACLE_INDIRECT_INPUT);
	expect_app(SERVE
		   "return wire_parse(\"!aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\", in[0] ? 30 : 4); }",
		   OBSTACLE_INDIRECT_INPUT);
}

TEST(a_guard_must_hold_on_every_path)
{
	const struct trace *trace = expect_app(
		SERVE "if (got > 16)\nreturn 1;\nreturn wire_parse(in, got); }", REASON_GUARDED);

	assert_true(trace->blockers.len > 0 && trace->path.len > 0);
	expect_app(SERVE "if (got > 17) return 1; return wire_parse(in, got); }",
		   REASON_INPUT_REACHES);
	expect_app(SERVE "if (got <= 16) wire_parse(in, got);\nreturn wire_parse(\"!abc\", 4); }",
		   REASON_GUARDED);
	trace = expect_app("static void careless(char *s, size_t n) { wire_parse(s, n); }\n" SERVE
			   "if (got <= 16) wire_parse(in, got);\ncareless(in, got); }",
			   REASON_INPUT_REACHES);
	assert_string_equal(rig_path(trace), "main > careless > wire_parse > wire_store");
}

static int searches, searches_allowed;

static int count_searches(struct progress *progress UNUSED, const char *action)
{
	searches += action && starts_with(action, "looking for guards");
	return searches > searches_allowed ? fail_cancelled("stopped") : 0;
}

TEST(the_search_for_guards_ends_at_an_open_path_or_when_stopped)
{
	struct progress progress = { count_searches };
	struct flaw flaw;

	app(SERVE "wire_parse(in, got);\nwire_parse(in, got);\nwire_parse(in, got); }");
	flaw = finding();
	searches_allowed = 1;
	assert_ok(fleet_trace(&rig.result, &test_arena, rig_fleet(), &flaw, "app", &progress));
	require(rig.result.trace.verdict == REACH_REACHABLE && searches == 1);
	assert_fails(fleet_trace(&rig.result, &test_arena, rig_fleet(), &flaw, "app", &progress),
		     "stopped");
}

TEST(a_tests_callback_does_not_make_the_product_lead_to_the_flaw)
{
	rig_begin();
	add_repo(
		"app", "app.c",
		USES
		"void (*hook)(const char *, size_t);\n"
		"void notify(const char *s, size_t n) { if (hook) hook(s, n); }\n" SERVE
		"notify(in, got);\n#ifdef _WIN32\nnotify(in, 1);\n#endif\nreturn wire_version(); }",
		"tests/t.c",
		USES "extern void (*hook)(const char *, size_t);\n"
		     "static void check(const char *s, size_t n) { wire_parse(s, n); }\n"
		     "int main(void) { hook = check; }");
	expect(finding(), "app", REASON_NOT_CALLED);
}

TEST(dead_code_and_tests_do_not_call)
{
	expect_app(SERVE "return wire_version(); }", REASON_NOT_CALLED);
	assert_contains(rig.result.trace.flips_if, "wire_parse()");
	expect_app("void old(char *s, size_t n) { wire_parse(s, n); }\n" SERVE "}",
		   REASON_NOT_CALLED);
	assert_string_equal(rig.result.trace.blockers.at[0].function, "old");
	rig_begin();
	add_repo("app", "app.c", USES SERVE "return wire_version(); }", "tests/t.c",
		 USES SERVE "wire_parse(in, got); }");
	expect(finding(), "app", REASON_NOT_CALLED);
}

TEST(two_callbacks_that_share_a_helper_have_no_path_between_them)
{
	expect_app(
		"static void each(void (*f)(const char *, size_t), const char *s, size_t n) { f(s, n); }\n"
		"static void show(const char *s, size_t n) { fwrite(s, 1, n, stdout); }\n"
		"static void load(const char *s, size_t n) { wire_parse(s, n); }\n" SERVE
		"each(show, in, got); each(load, \"!abc\", 4); }",
		REASON_NOT_ATTACKER_CONTROLLED);
}

TEST(a_global_or_a_closure_carries_input)
{
	const struct trace *trace =
		expect_app("static char text[256]; static size_t size;\n"
			   "static void fill(void) { size = read(0, text, 256); }\n"
			   "static void use(void) { wire_parse(text, size); }\n"
			   "int main(void) { fill();\nuse(); }",
			   REASON_INPUT_REACHES);

	assert_string_equal(rig_path(trace), "fill => main > use > wire_parse > wire_store");
	rig_begin();
	add_repo("app", "app.cc",
		 "extern \"C\" {\n#include <wire.h>\n}\n#include <functional>\n" APP_HEADERS SERVE
		 "auto later = [&] { wire_parse(in, got); }; later(); }");
	add_repo(
		"wrapped", "app.cc",
		"extern \"C\" {\n#include <wire.h>\n}\n#include <functional>\n" APP_HEADERS SERVE
		"std::function<void(char *, size_t)> f = [](char *s, size_t n) { wire_parse(s, n); }; f(in, got); }");
	expect(finding(), "app", REASON_INPUT_REACHES);
	expect(finding(), "wrapped", REASON_INPUT_REACHES);
}

TEST(a_virtual_call_and_a_string_carry_input)
{
	rig_begin();
	add_repo(
		"app", "app.cc",
		"extern \"C\" {\n#include <wire.h>\n}\n#include <iostream>\n#include <string>\n"
		"struct Sink { virtual void put(const std::string &) = 0; };\n"
		"struct Wire : Sink { void put(const std::string &s) override { wire_parse(s.data(), s.size()); } };\n"
		"int main() { Sink *sink = new Wire; std::string line; std::getline(std::cin, line); sink->put(line); }");
	assert_string_equal(rig_path(expect(finding(), "app", REASON_INPUT_REACHES)),
			    "main ~> Wire::put > wire_parse > wire_store");
}

TEST(a_look_up_resolves_if_its_name_is_constant)
{
	rig_begin();
	add_repo(
		"fixed", "app.c",
		APP_HEADERS SERVE
		"int (*f)(char *, size_t) = dlsym(dlopen(\"libwire.so\", 1), \"wire_parse\"); f(in, got); }");
	add_repo("other", "app.c",
		 APP_HEADERS SERVE
		 "int (*f)(void) = dlsym(dlopen(\"libwire.so\", 1), \"wire_version\"); f(); }");
	add_repo("computed", "app.c",
		 APP_HEADERS SERVE
		 "int (*f)(char *, size_t) = dlsym(dlopen(getenv(\"L\"), 1), in); f(in, got); }");
	add_repo("elsewhere", "app.c",
		 APP_HEADERS SERVE
		 "int (*f)(char *, size_t) = dlsym(dlopen(\"libm.so\", 1), in); f(in, got); }");
	expect(finding(), "fixed", REASON_INPUT_REACHES);
	expect(finding(), "other", REASON_NOT_CALLED);
	expect(finding(), "computed", OBSTACLE_DYNAMIC_LOOKUP);
	expect(finding(), "elsewhere", REASON_NOT_LINKED);
}

TEST(what_cannot_be_seen_is_named)
{
	expect_app("extern int (*plugin)(const char *, size_t);\n" SERVE
		   "wire_version(); plugin(in, got); }",
		   OBSTACLE_UNRESOLVED_POINTER);
	expect_app(
		"size_t radio_take(char *);\nint main(void) { char in[99]; wire_parse(in, radio_take(in)); }",
		OBSTACLE_UNKNOWN_SOURCE);
	assert_contains(rig.result.trace.reason, "radio_take()");
}

TEST(the_config_says_what_is_input)
{
	struct member *member = app(
		"size_t radio_take(char *);\nint main(void) { char in[99]; wire_parse(in, radio_take(in)); }");

	vec_add(&test_arena, &member->inputs, "radio_take");
	member->exposure = EXPOSURE_INTERNAL;
	assert_int_equal(expect(finding(), "app", REASON_INPUT_REACHES)->exposure,
			 EXPOSURE_INTERNAL);
	expect_app("char shared[99]; size_t used;\nint main(void) { wire_parse(shared, used); }",
		   OBSTACLE_NO_INPUT);
}

TEST(broken_code_matters_only_if_it_names_the_way_to_the_flaw)
{
	app(SERVE "wire_version();\nEACH(item in in) of { wire_parse(@item); }\n}");
	expect(finding(), "app", OBSTACLE_UNPARSED_CODE);
	expect_app(SERVE "wire_version();\nEACH(item in in) of { puts(@item); }\n}",
		   REASON_NOT_CALLED);
}

TEST(a_branch_that_some_build_turns_on_counts)
{
	rig_begin();
	add_repo("app", "app.c",
		 APP_HEADERS "#ifdef WITH_WIRE\n#include <wire.h>\n#endif\n" SERVE
			     "#ifdef WITH_WIRE\nwire_parse(in, got);\n#endif\n}");
	add_repo("never", "app.c",
		 USES SERVE "wire_version();\n#if 0\nwire_parse(in, got);\n#endif\n}");
	assert_contains(expect(finding(), "app", REASON_INPUT_REACHES)->build_condition,
			"WITH_WIRE");
	expect(finding(), "never", REASON_NOT_CALLED);
}

TEST(a_library_is_entered_by_its_api)
{
	rig_begin();
	add_repo(
		"wrap", "wrap.h", "int wrap(const char *, unsigned long);", "wrap.c",
		(USES
		 "#include \"wrap.h\"\nint wrap(const char *s, size_t n) { return wire_parse(s, n); }"));
	assert_int_equal(expect(finding(), "wrap", REASON_INPUT_REACHES)->attacker,
			 ATTACKER_CALLER);
	expect(finding(), "wire", REASON_INPUT_REACHES);
}

TEST(a_flaw_of_order_needs_only_that_input_decides)
{
	struct claim twice = { .sink = { "wire", "src/wire.c", "wire_version", 21, HOP_DIRECT,
					 NULL },
			       .attack_class = "lifetime",
			       .cwe = 415 };
	struct flaw flaw = { .library = "wire", .claims = { &twice, 1, 1 } };

	app(SERVE "if (in[0] == 'v')\nwire_version(); }");
	assert_string_equal(rig_path(expect(flaw, "app", REASON_INPUT_REACHES)),
			    "main > wire_version");
	app(SERVE "wire_version(); }");
	expect(flaw, "app", REASON_NOT_ATTACKER_CONTROLLED);
}

TEST(an_unknown_function_or_member_is_bad_input)
{
	struct flaw flaw = rig_function("wire", "wire_prase");

	app(SERVE "}");
	assert_fails(fleet_trace(&rig.result, &test_arena, rig_fleet(), &flaw, "app", NULL),
		     "wire has no function named wire_prase");
	assert_fails(fleet_trace(&rig.result, &test_arena, rig_fleet(), &flaw, "ap", NULL),
		     "ap is not in the fleet");
}

RUN_TESTS(CASE(a_path_names_the_attacker_and_each_hop), CASE(a_constant_is_told_from_request_data),
	  CASE(input_must_arrive_in_the_value_that_the_flaw_depends_on),
	  CASE(a_guard_must_hold_on_every_path),
	  CASE(the_search_for_guards_ends_at_an_open_path_or_when_stopped),
	  CASE(a_tests_callback_does_not_make_the_product_lead_to_the_flaw),
	  CASE(dead_code_and_tests_do_not_call),
	  CASE(two_callbacks_that_share_a_helper_have_no_path_between_them),
	  CASE(a_global_or_a_closure_carries_input), CASE(a_virtual_call_and_a_string_carry_input),
	  CASE(a_look_up_resolves_if_its_name_is_constant), CASE(what_cannot_be_seen_is_named),
	  CASE(the_config_says_what_is_input),
	  CASE(broken_code_matters_only_if_it_names_the_way_to_the_flaw),
	  CASE(a_branch_that_some_build_turns_on_counts), CASE(a_library_is_entered_by_its_api),
	  CASE(a_flaw_of_order_needs_only_that_input_decides),
	  CASE(an_unknown_function_or_member_is_bad_input))
