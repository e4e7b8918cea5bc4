/*
 * Where input gets to. In these programs, every call of hot() must be given input and no call of
 * cold() may be; their _text forms ask about the bytes pointed to.
 */
#include "spoor/taint.h"
#include "support/code.h"

#define PRELUDE                                                            \
	"#include <stdarg.h>\n#include <stdio.h>\n#include <stdlib.h>\n"   \
	"#include <string.h>\n#include <unistd.h>\n#include <pthread.h>\n" \
	"#include <sys/socket.h>\n#include <stdint.h>\n"                   \
	"void hot(long), cold(long), hot_text(const void *), cold_text(const void *);\n"

static struct rules *rules;
static struct taint *taint;
static const struct graph *graph;

static int check_call(const struct function *function, const struct ir_stmt *stmt)
{
	const struct ir_symbol *callee = stmt->kind == IR_CALL ? ir_callee(stmt) : NULL;

	if (!callee || (!starts_with(callee->name, "hot") && !starts_with(callee->name, "cold")))
		return 0;
	enum taint_level level = ends_with(callee->name, "_text") ? TAINT_CONTENT : TAINT_VALUE;
	bool tainted = taint_of(taint, function, stmt->args[0], level);
	struct buf text = { 0 };

	ir_print_stmt(&text, ir_body(function->ir), stmt);
	const char *call = buf_finish(&text, &test_arena);

	if (tainted != starts_with(callee->name, "hot"))
		fail_test("wrong about %s in %s()", call, function->name);
	assert_int_equal(taint_path(&test_arena, taint, function, stmt->args[0], level).len > 0,
			 tainted);
	return 1;
}

static void check_code(const struct code *code)
{
	int checked = 0;

	taint_free(taint);
	if (!rules)
		assert_ok(rules_load(&rules));
	graph = CODE_GRAPH(code);
	taint = taint_build(graph, rules);
	vec_each(function, &graph->functions) {
		const struct ir_body *body = ir_body((*function)->ir);

		assert_null((*function)->ir->damage);
		for (uint32_t b = 0; b < body->block_count; b++)
			for (uint32_t s = 0; s < body->blocks[b].stmt_count; s++)
				checked += check_call(*function, &body->blocks[b].stmts[s]);
	}
	assert_true(checked > 0);
}

#define check(text) check_code(CODE("a.c", PRELUDE text))

static const struct function *named(const char *name)
{
	return graph_named(graph, name).at[0];
}

TEST(locals_follow_the_order_of_assignments)
{
	check("int main(int argc, char **argv) {\n"
	      " int n = atoi(argv[1]), m = 3; hot(n); cold(m); hot(n * 2 + m); hot(argc);\n"
	      " n = 5; cold(n); if (rand()) n = getchar(); hot(n);\n"
	      " const char *s = argv[1]; hot_text(s); s = \"x\"; cold_text(s);\n"
	      " int len = 0; while (argv[1][len]) len++; hot(len);\n"
	      " for (int i = 0; i < 4; i++) cold(i);\n"
	      " static const int table[] = { 1, 2 }; hot(table[argc]); cold(table[1]); }");
}

TEST(buffers_are_followed_through_aliases)
{
	check("int main(void) {\n"
	      " char a[9], b[9] = \"x\", c[9], d[9], *p = a + 1, *either = rand() ? a : b;\n"
	      " fgets(p, 8, stdin); hot_text(a); cold_text(b); hot_text(either); hot(strlen(a));\n"
	      " snprintf(c, 9, \"<%s>\", a); hot_text(c); strcpy(d, b); cold_text(d);\n"
	      " int n; sscanf(a, \"%d\", &n); hot(n); hot_text(strchr(a, 1)); hot_text(strdup(a));\n"
	      " char *line = 0; size_t size; getline(&line, &size, stdin); hot_text(line);\n"
	      " char *heap = malloc(9), *other = malloc(9); *heap = *a; hot_text(heap); cold_text(other);\n"
	      " hot_text((char *)(((uintptr_t)a + 7) & ~7)); hot_text(realloc(heap, 20)); }");
}

TEST(a_shared_helper_keeps_its_callers_apart)
{
	check("static int same(int n) { return n; }\n"
	      "static int twice(int n) { return same(n) + same(n); }\n"
	      "static void copy(char *to, const char *from) { while ((*to++ = *from++)); }\n"
	      "static void *take(size_t n) { return malloc(n); }\n"
	      "static void give(char **out, char *s) { *out = s; }\n"
	      "static int depth(int n, int d) { return d ? depth(n, d - 1) : n; }\n"
	      "int main(int argc, char **argv) {\n"
	      " hot(twice(argc)); cold(twice(1)); hot(depth(argc, 2)); cold(depth(1, 2));\n"
	      " char *a = take(9), *b = take(9), *c, *d; copy(a, argv[1]); copy(b, \"x\");\n"
	      " hot_text(a); cold_text(b); give(&c, a); give(&d, b); hot_text(c); cold_text(d); }");
}

TEST(fields_globals_and_unions_carry_input)
{
	check("struct req { int size, kind; char *body, name[8]; }; static int count; static char *last;\n"
	      "union word { int n; char bytes[4]; }; struct header { short length; }; struct out { int n; };\n"
	      "static void use(void *context) { struct req *r = context;\n"
	      " hot(r->size); cold(r->kind); hot_text(r->body); cold_text(r->name); hot(count); hot_text(last); }\n"
	      "int main(void) { char in[9], out[9]; struct req r = { .kind = 1, .body = in }, copy;\n"
	      " last = in; r.size = read(0, r.body, 9); count = in[0]; memcpy(&copy, &r, sizeof(r)); use(&copy);\n"
	      " union word w; w.n = count; hot(w.bytes[1]); hot(((struct header *)in)->length);\n"
	      " struct header h; read(0, &h, 2); hot(h.length);\n"
	      " struct out o = { count }; memcpy(out, &o, 4); hot_text(out); }");
}

TEST(variable_arguments_carry_input)
{
	check("static void format(char *to, const char *f, ...) {\n"
	      " va_list args; va_start(args, f); vsprintf(to, f, args); va_end(args); }\n"
	      "static int first(int n, ...) { va_list args; va_start(args, n); return va_arg(args, int); }\n"
	      "int main(int argc, char **argv) { char a[9], b[9];\n"
	      " format(a, \"%s\", argv[1]); format(b, \"%d\", 1); hot_text(a); cold_text(b);\n"
	      " hot(first(1, argc)); cold(first(1, 2)); }");
}

TEST(two_callbacks_that_share_a_helper_do_not_mix)
{
	check("typedef void (*fn)(const char *);\n"
	      "static void each(fn call, const char *s) { call(s); }\n"
	      "static void all(fn call, const char *s) { each(call, s); }\n"
	      "static void a(const char *s) { hot_text(s); } static void b(const char *s) { cold_text(s); }\n"
	      "static void *work(void *s) { hot_text(s); return 0; }\n"
	      "int main(int argc, char **argv) { pthread_t t;\n"
	      " all(a, argv[1]); all(b, \"x\"); pthread_create(&t, 0, work, argv[1]); }");
}

TEST(dead_code_does_not_taint_live_code)
{
	check("static int limit, off; static void (*hook)(void);\n"
	      "static void hooked(void) { limit = getchar(); }\n"
	      "void unused(void) { limit = getchar(); hot(limit); hook = hooked; }\n"
	      "static void disabled(void) { limit = getchar(); }\n"
	      "int main(void) { if (off) disabled(); if (hook) hook(); cold(limit); }");
	assert_true(taint_is_live(taint, named("main")));
	assert_false(taint_is_live(taint, named("unused")) ||
		     taint_is_live(taint, named("hooked")) ||
		     taint_is_live(taint, named("disabled")));
}

TEST(a_read_is_from_the_network_if_a_socket_can_get_to_it)
{
	check("static void from_peer(int fd, char *to) { read(fd, to, 8); }\n"
	      "static void peer(const char *s) { hot_text(s); } static void file(const char *s) { hot_text(s); }\n"
	      "static void user(const char *s) { hot_text(s); }\n"
	      "int main(void) { char a[9], b[9];\n"
	      " from_peer(accept(3, 0, 0), a);\n peer(a); read(0, b, 8); file(b); user(getenv(\"X\")); }");
	assert_int_equal(taint_of_param(taint, named("peer"), 0, TAINT_CONTENT), ATTACKER_NETWORK);
	assert_int_equal(taint_of_param(taint, named("file"), 0, TAINT_CONTENT), ATTACKER_FILE);
	assert_int_equal(taint_of_param(taint, named("user"), 0, TAINT_CONTENT), ATTACKER_LOCAL);
	steps path = taint_path_to_param(&test_arena, taint, named("peer"), 0, TAINT_CONTENT);

	require(path.len == 3);
	assert_string_equal(path.at[0].note, "read() reads from the network");
	assert_string_equal(path.at[1].note, "gets it from from_peer()");
	assert_string_equal(path.at[2].note, "passes it to peer()");
}

TEST(a_librarys_api_is_judged_with_sense)
{
	check_code(CODE(
		"include/wire.h",
		"struct wire; struct stream { const unsigned char *next; unsigned left; };\n"
		"void wire_feed(struct wire *, const char *, unsigned long, int flags, void *user);\n"
		"void wire_pump(struct stream *);",
		"src/wire.c",
		"#include \"wire.h\"\n" PRELUDE "struct wire { int state; };\n"
		"void wire_feed(struct wire *w, const char *data, unsigned long n, int flags, void *user)\n"
		"{ hot_text(data); hot(n); cold(flags); cold(w->state); cold_text(user); }\n"
		"void wire_pump(struct stream *s) { hot_text(s->next); hot(s->left); }\n"
		"void wire_inner(const char *s) { cold_text(s); }",
		"tests/run.c",
		"#include \"wire.h\"\nint main(int c, char **v) { wire_feed(0, v[1], 1, c, 0); }",
		"fuzz/feed.c",
		"int LLVMFuzzerTestOneInput(const char *d, unsigned long n) { return 0; }"));
	assert_int_equal(taint_entry(taint, named("wire_feed")), ENTRY_EXPORT);
	assert_int_equal(taint_entry(taint, named("wire_inner")), ENTRY_NONE);
	assert_int_equal(taint_entry(taint, named("LLVMFuzzerTestOneInput")), ENTRY_FUZZER);
	assert_true(taint_is_live(taint, named("main")) &&
		    !taint_is_deployed(taint, named("main")));
}

TEST(a_helper_in_a_public_header_gets_only_what_its_callers_pass)
{
	check_code(CODE(
		"include/hash.h",
		PRELUDE
		"static inline void mix(const char *key, size_t n) { cold_text(key); }\n"
		"static inline void hash(const char *s, size_t n) { hot_text(s); mix(\"key\", 3); }",
		"src/hash.c", "#include \"hash.h\"\nvoid hash_one(void) { hash(\"a\", 1); }"));
	assert_int_equal(taint_entry(taint, named("hash")), ENTRY_EXPORT);
	assert_int_equal(taint_entry(taint, named("mix")), ENTRY_NONE);
}

RUN_TESTS(CASE(locals_follow_the_order_of_assignments), CASE(buffers_are_followed_through_aliases),
	  CASE(a_shared_helper_keeps_its_callers_apart),
	  CASE(fields_globals_and_unions_carry_input), CASE(variable_arguments_carry_input),
	  CASE(two_callbacks_that_share_a_helper_do_not_mix),
	  CASE(dead_code_does_not_taint_live_code),
	  CASE(a_read_is_from_the_network_if_a_socket_can_get_to_it),
	  CASE(a_librarys_api_is_judged_with_sense),
	  CASE(a_helper_in_a_public_header_gets_only_what_its_callers_pass))
