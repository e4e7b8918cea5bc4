/* C to the IR. */
#include "support/code.h"

static const char *ir(const char *source)
{
	return code_ir(CODE("a.c", source), "f");
}

static const char *initialiser(const struct code *code, const char *name)
{
	struct buf text = { 0 };

	vec_each(global, &code->index->units.at[0]->globals) {
		if (!same(global->symbol->link_name, name))
			continue;
		buf_puts(&text, global->init_cut ? "cut; " : "");
		for (uint32_t i = 0; i < global->init_count; i++) {
			ir_print_stmt(&text, NULL, &global->init[i]);
			buf_puts(&text, "; ");
		}
		return buf_finish(&text, &test_arena);
	}
	fail_test("there is no global %s", name);
}

TEST(side_effects_become_statements_in_order)
{
	assert_string_equal(
		ir("int g(int); char f(char *p, char c) { c += 2; *p++ = g(c); return --c; }"),
		"f(char * p, char c)\nb0:\n"
		"  c = (char)((int)c + 2)\n"
		"  t2 = p\n  p = p + 1\n  t3 = g((int)c)\n  *t2 = (char)t3\n"
		"  c = (char)((int)c - 1)\n  return c\n");
}

TEST(conditions_become_branches)
{
	assert_string_equal(
		ir("int f(int a, int b) { if (!a || __builtin_expect(!!(b && a > b), 0)) return 1; return 0; }"),
		"f(int a, int b)\nb0:\n  if a then b1 else b4\nb1:\n  if b then b2 else b3\n"
		"b2:\n  if a > b then b4 else b3\nb3:\n  return 0\nb4:\n  return 1\n");
}

TEST(constant_conditions_leave_no_branch)
{
	assert_string_equal(
		ir("enum { ON = 1 }; static const int off = 0; void g(int);\n"
		   "void f(void) { do g(ON ? 2 : 3); while (0); if (off) g(4); while (0) g(5);\n"
		   "switch (sizeof(char)) { case 1: g(6); break; default: g(7); } }"),
		"f()\nb0:\n  g(2)\n  g(6)\n  return\n");
}

TEST(a_call_is_made_though_the_result_is_constant)
{
	assert_contains(ir("int g(void); int f(void) { return g() && 0; }"), "g()");
}

TEST(each_slot_of_a_for_is_told_apart)
{
	const struct code *code = CODE("a.c", "#define UPTO(n) for (; i < n;)\n"
					      "#define HEAD i = 0;;\n"
					      "void start(int i) { for (i = 1;;); }\n"
					      "void test(int i) { for (; i--;); }\n"
					      "void step(int i) { for (;; i++); }\n"
					      "void macro(int i) { UPTO(3) i++; }\n"
					      "void hidden(int i) { for (HEAD i++); }\n");

	assert_contains(code_ir(code, "start"), "b0:\n  i = 1\n  goto b1\nb1: loop\n  goto b1\n");
	assert_contains(code_ir(code, "test"),
			"loop\n  t1 = i\n  i = i - 1\n  if t1 then b1 else b2\n");
	assert_contains(code_ir(code, "step"), "loop\n  i = i + 1\n  goto b1\n");
	assert_contains(code_ir(code, "macro"), "loop\n  if i < 3 then");
	assert_contains(code_ir(code, "hidden"),
			"i = 0\n  goto b1\nb1: loop\n  i = i + 1\n  goto b1\n");
}

TEST(switches_keep_ranges_and_fall_through)
{
	assert_string_equal(
		ir("int f(int n) { switch (n) { case -1: n++; case 2 ... 4: return n; } return 0; }"),
		"f(int n)\nb0:\n  switch n case -1 b1 case 2..4 b2 else b3\n"
		"b1:\n  n = n + 1\n  goto b2\nb2:\n  return n\nb3:\n  return 0\n");
}

TEST(gotos_make_loops_and_computed_ones_reach_their_labels)
{
	assert_contains(ir("void f(int n) { again: if (n--) goto again; }"), "b1: loop");
	assert_contains(
		ir("int f(int n) { static void *to[] = { &&a, &&b }; goto *to[n]; a: return 1; b: return 2; }"),
		"goto b1 b2\nb1:\n  return 1\nb2:\n  return 2\n");
}

TEST(arrays_decay_but_array_parameters_are_pointers)
{
	const struct code *code =
		CODE("a.c", "void g(const char b[]);\n"
			    "void f(char p[8]) { char a[4], b[2]; a[1] = p[2]; p++; g(b); }");
	const struct ir_body *body = ir_body(code_function(code, "f"));

	assert_contains(code_ir(code, "f"), "f(char * p)");
	assert_contains(code_ir(code, "f"), "a[1] = p[2]\n  p = p + 1\n  g(&b)\n");
	assert_int_equal(body->blocks[0].stmts[2].target->op, IR_INDEX);
	assert_int_equal(body->blocks[0].stmts[2].value->op, IR_DEREF);
	assert_false(body->variables[1].address_taken);
	assert_true(body->variables[2].address_taken);
}

TEST(records_have_their_layout)
{
	const struct code *code = CODE(
		"a.c", "typedef struct { char c; unsigned n : 3; union { int i; long l; }; } box;\n"
		       "long f(const box *b) { return b->l; }");
	const struct ir_type *box = ir_body(code_function(code, "f"))->variables[0].type->target;

	assert_contains(code_ir(code, "f"), "return b->#2.l");
	assert_string_equal(box->name, "struct box");
	assert_true(box->is_const);
	assert_int_equal(box->size, 16);
	assert_int_equal(box->fields[1].bits, 3);
	assert_int_equal(box->fields[2].offset, 8);
	assert_true(box->fields[2].type->is_union);
}

TEST(members_of_a_record_that_nothing_defines_have_places_of_their_own)
{
	const struct code *code = CODE(
		"a.c", "#include <absent.h>\nvoid f(CIPHER *c) { c->width = 0; c->rounds = 1; }");
	const struct ir_body *body = ir_body(code_function(code, "f"));
	int64_t offsets[2] = { 0 };
	size_t count = 0;

	for (uint32_t b = 0; b < body->block_count; b++)
		for (uint32_t s = 0; s < body->blocks[b].stmt_count && count < 2; s++)
			if (body->blocks[b].stmts[s].kind == IR_ASSIGN &&
			    body->blocks[b].stmts[s].target->op == IR_FIELD)
				offsets[count++] = body->blocks[b].stmts[s].target->field->offset;
	assert_int_equal(count, 2);
	assert_true(offsets[0] >= 0 && offsets[1] >= 0 && offsets[0] != offsets[1]);
}

TEST(initialisers_follow_designators_and_left_out_braces)
{
	const struct code *code = CODE(
		"a.c",
		"int g(void); struct in { int a, b; }; struct out { struct in in; char s[4]; int (*fn)(void); };\n"
		"struct out all[] = { 1, 2, \"ab\", g, [2].in.b = 5, \"c\", [3] = { .fn = g } };\n"
		"int range[4] = { [1 ... 2] = 7, 8 }; char table[999] = { 1, 2 };\n"
		"struct in *literal = &(struct in){ 9 };\n"
		"void f(void) { static int n = 3; { static int n = 4; } struct in x = { .b = n }; }");

	assert_string_equal(initialiser(code, "all"),
			    "all[0].in.a = 1; all[0].in.b = 2; all[0].s = \"ab\"; all[0].fn = g; "
			    "all[2].in.b = 5; all[2].s = \"c\"; all[3].fn = g; ");
	assert_string_equal(initialiser(code, "range"),
			    "range[1] = 7; range[2] = 7; range[3] = 8; ");
	assert_string_equal(initialiser(code, "table"), "cut; ");
	assert_string_equal(initialiser(code, "literal"),
			    "literal.value.a = 9; literal = &literal.value; ");
	assert_string_equal(initialiser(code, "f.n.1"), "f.n = 4; ");
	assert_contains(code_ir(code, "f"), "x = { 0 }\n  x.b = f.n\n");
}

TEST(extensions_and_built_ins)
{
	const char *text = ir(
		"#include <stdarg.h>\n#include <stddef.h>\nstruct s { int a, b[4]; }; void done(int *);\n"
		"long f(int n, ...) { va_list ap; char v[n + 1]; va_start(ap, n);\n"
		"__attribute__((cleanup(done))) int k = va_arg(ap, int); void *p = __builtin_alloca(sizeof v);\n"
		"k = ({ n + 1; }) ?: offsetof(struct s, b[1]); __asm__(\"\" : \"=r\"(k));\n"
		"return _Generic(n, int: 5L, default: 'x') + __builtin_choose_expr(0, 1, n); }");

	assert_contains(text, "= n + 1\n  char[] v of t");
	assert_contains(text, "= va_arg(&ap)");
	assert_contains(text, "= alloca((unsigned long)t2 * 1)");
	assert_contains(text, "= 8\n");
	assert_contains(text, "opaque(k)");
	assert_contains(text, "= 5 + (long)n\n  done(&k)\n  return t");
}

TEST(calls_that_do_not_return_halt)
{
	const struct code *code = CODE(
		"a.c",
		"#include <stdlib.h>\n_Noreturn void die(void);\n"
		"struct o { __attribute__((noreturn)) void (*error)(void); };\n"
		"void a(void) { exit(1); } void b(void) { die(); } void c(struct o *o) { o->error(); }");

	assert_contains(code_ir(code, "a"), "exit(1)\n  halt\n");
	assert_contains(code_ir(code, "b"), "die()\n  halt\n");
	assert_contains(code_ir(code, "c"), "o->error()\n  halt\n");
}

TEST(strings_are_joined_and_decoded)
{
	const struct ir_body *body = ir_body(code_function(
		CODE("a.c",
		     "void g(); void f(void) { g(\"a\\n\\\"\" \"\\101\\0b\", L\"\\u00e9\\u4e2d\" L\"1\"); }"),
		"f"));
	const struct ir_expr *narrow = body->blocks[0].stmts[0].args[0]->a,
			     *wide = body->blocks[0].stmts[0].args[1]->a;

	assert_string_equal(narrow->string, "a\n\"A");
	assert_int_equal(narrow->type->count, 7);
	assert_string_equal(wide->string, "\u00e9\u4e2d1");
	assert_int_equal(wide->type->size, 16);
}

TEST(code_from_a_macro_is_placed_at_its_use)
{
	const struct code *code = CODE(
		"a.h", "#define INNER(x) g(x)\n#define OUTER(x) INNER(x)\nint g(int);\n", "a.c",
		"#include \"a.h\"\nvoid f(void)\n{\n\tOUTER(\n\t\tg(1));\n\tg(2);\n}\n");
	const struct ir_function *function = code_function(code, "f");
	const struct ir_stmt *stmts = ir_body(function)->blocks[0].stmts;

	assert_int_equal(function->first_line, 2);
	assert_int_equal(function->last_line, 7);
	assert_int_equal(stmts[0].position.line, 5);
	assert_int_equal(stmts[1].position.line, 4);
	assert_string_equal(stmts[1].macro, "OUTER");
	assert_null(stmts[2].macro);
	assert_string_equal(function->mentions[0]->header, "a.h");
}

TEST(functions_are_described)
{
	const struct code *code = CODE(
		"a.c", "#include <string.h>\n"
		       "static int a(char *s) { return strlen(s) + undeclared(); }\n"
		       "int b(char *s)\n{\n\treturn strlen(s) /* the same */ + undeclared();\n}\n"
		       "__attribute__((constructor, visibility(\"hidden\"))) void c(void) {}\n"
		       "int old(n) int n; { return n; }");
	const struct ir_function *a = code_function(code, "a"), *c = code_function(code, "c");

	assert_true(a->symbol->internal);
	assert_string_equal(a->token_hash, code_function(code, "b")->token_hash);
	assert_string_not_equal(a->token_hash, c->token_hash);
	assert_true(a->mentions[0]->system);
	assert_string_equal(a->mentions[0]->header, "string.h");
	assert_null(a->mentions[1]->header);
	assert_true(c->runs_at_start && c->hidden && !a->runs_at_start);
	assert_false(code_function(code, "old")->variadic);
}

TEST(unknown_names_lose_no_call_and_no_guard)
{
	const struct code *code =
		CODE("a.c",
		     "#include <absent.h>\n"
		     "LIB_CALL int g(handle_t *h);\n"
		     "int f(char *p, int n) { handle_t *h = open_one(); if (n > LIMIT) return 0;\n"
		     "p[h->used] = sizeof(handle_t); return g(h); }\n"
		     "int fine(void) { return 1; }");
	const char *text = code_ir(code, "f");

	assert_contains(text, "open_one()");
	assert_contains(text, "if (long)n > (long)LIMIT then");
	assert_contains(text, "p[h->used] = ?");
	assert_contains(text, "g(h)");
	assert_contains(code_function(code, "f")->damage, "handle_t");
	assert_null(code_function(code, "fine")->damage);
}

TEST(a_dropped_statement_is_opaque_and_a_hole)
{
	const struct code *code = CODE(
		"a.c",
		"int f(int n, int other)\n{\n\tint k = 0;\n\tif check(n) @ return;\n\treturn k;\n}\n");
	const struct ir_unit *unit = code->index->units.at[0];

	assert_contains(code_ir(code, "f"), "k = 0\n  opaque(n)\n  return k");
	assert_non_null(code_function(code, "f")->damage);
	assert_int_equal(unit->holes.len, 1);
	assert_int_equal(unit->holes.at->first_line, 4);
	assert_true(strings_have(&unit->holes.at->names, "check"));
}

static int depth_of(const struct ir_expr *expr)
{
	int left = expr && expr->a ? depth_of(expr->a) : 0,
	    right = expr && expr->b ? depth_of(expr->b) : 0;

	return 1 + MAX(left, right);
}

TEST(a_long_expression_is_cut_into_shallow_ones)
{
	struct buf source = { 0 };

	buf_puts(&source, "int f(int n) { return n");
	for (int i = 0; i < 1000; i++)
		buf_puts(&source, " + n");
	buf_puts(&source, "; }");

	const struct ir_block *block =
		ir_body(code_function(CODE("a.c", buf_finish(&source, &test_arena)), "f"))->blocks;
	assert_in_range(block->stmt_count, 5, 20);
	for (uint32_t i = 0; i < block->stmt_count; i++)
		assert_in_range(depth_of(block->stmts[i].value), 1, 200);
}

TEST(people_see_the_source_and_not_the_temporaries)
{
	const struct ir_body *body = ir_body(code_function(
		CODE("a.c", "long g(char *); void f(char c) { char a[4]; a[(g(a) + c) * 2] = 1; }"),
		"f"));
	struct buf text = { 0 };

	ir_print_stmt(&text, body, &body->blocks[0].stmts[2]);
	assert_string_equal(buf_finish(&text, &test_arena), "a[(g(a) + c) * 2] = 1");
}

TEST(words_of_a_missing_header_around_a_function_do_not_lose_it)
{
	const struct code *code = CODE(
		"a.c",
		"#include <absent.h>\n"
		"GLUE_EXPORT gint GLUECALL f(Env *env, gint n) { return work((*env)->Text(env, n)); }\n"
		"GLUE_EXPORT void GLUECALL g(Env *env) { more(); }\n"
		"BOOL WINAPI h(BOOL b) { return last(b); }\n");

	assert_contains(code_ir(code, "f"), "work(");
	assert_contains(code_ir(code, "g"), "more()");
	assert_contains(code_ir(code, "h"), "last(");
}

TEST(lines_are_right_however_the_file_was_saved)
{
	static const char *const ends[] = { "\n", "\r\n", "\r" };

	for (size_t i = 0; i < COUNT(ends); i++) {
		strings lines = strings_split(
			&test_arena,
			"\xef\xbb\xbf#include \\|<a.h>|/* \xe9 */|int f(void)|{|#if 0|g();|#endif|return A;|}",
			"|");
		const struct code *code = CODE("a.c", strings_join(&test_arena, &lines, ends[i]),
					       "include/a.h", "#define A 1");

		assert_contains(code_ir(code, "f"), "return 1");
		assert_int_equal(ir_body(code_function(code, "f"))->blocks->position.line, 9);
		assert_int_equal(code->index->units.at[0]->holes.at->first_line, 7);
	}
}

RUN_TESTS(CASE(lines_are_right_however_the_file_was_saved),
	  CASE(words_of_a_missing_header_around_a_function_do_not_lose_it),
	  CASE(side_effects_become_statements_in_order), CASE(conditions_become_branches),
	  CASE(constant_conditions_leave_no_branch),
	  CASE(a_call_is_made_though_the_result_is_constant),
	  CASE(each_slot_of_a_for_is_told_apart), CASE(switches_keep_ranges_and_fall_through),
	  CASE(gotos_make_loops_and_computed_ones_reach_their_labels),
	  CASE(arrays_decay_but_array_parameters_are_pointers), CASE(records_have_their_layout),
	  CASE(members_of_a_record_that_nothing_defines_have_places_of_their_own),
	  CASE(initialisers_follow_designators_and_left_out_braces), CASE(extensions_and_built_ins),
	  CASE(calls_that_do_not_return_halt), CASE(strings_are_joined_and_decoded),
	  CASE(code_from_a_macro_is_placed_at_its_use), CASE(functions_are_described),
	  CASE(unknown_names_lose_no_call_and_no_guard),
	  CASE(a_dropped_statement_is_opaque_and_a_hole),
	  CASE(a_long_expression_is_cut_into_shallow_ones),
	  CASE(people_see_the_source_and_not_the_temporaries))
