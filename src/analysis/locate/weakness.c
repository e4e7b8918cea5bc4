/* Which kind of weakness a fix is for, going by the shape of each edit and by the fix's words. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "change.h"
#include "spoor/lex.h"

enum { SMALL_COUNT = 16, HUGE_NUMBER = 0x7fff0000 };

#define AS_WORD(constant, word) word,
static const char *const names[] = { WEAKNESSES(AS_WORD) };

static const struct {
	const char *cwes, *phrases;
} kinds[WEAKNESS_COUNT] = {
	[WEAKNESS_BOUNDS] = { "119 120 121 122 123 124 125 126 127 129 130 131 170 193 786 787 788 805 823",
			      "out of bound|bounds|oob|overread|over read|overrun|overwrite|buffer overflow|heap overflow|"
			      "stack buffer|buffer underflow|off by one|invalid read|invalid write|out of array|past the end" },
	[WEAKNESS_INTEGER] = { "189 190 191 192 194 195 196 197 680 681 682",
			       "integer overflow|int overflow|integer underflow|signed overflow|"
			       "multiplication overflow|arithmetic overflow|unsigned overflow|numeric overflow|"
			       "wraparound|wrap around|shift|ubsan" },
	[WEAKNESS_NULL] = { "476 690 457 824 908",
			    "null p|null deref|null check|null access|for null|is null|be null|nullptr|uninitiali" },
	[WEAKNESS_LIFETIME] = { "415 416 562 590 672 825",
				"after free|double free|uaf|dangling|freed|invalid free" },
	[WEAKNESS_LEAK] = { "401 404 772 775", "leak|memleak" },
	[WEAKNESS_DIVISION] = { "369", "by zero|by 0|divi|fpe|sigfpe|floating point exception" },
	[WEAKNESS_ASSERTION] = { "617", "assert" },
	[WEAKNESS_LOOP] = { "674 834 835",
			    "infinite|endless|forever|hang |hangs|recursion|eternal|cpu exhaust" },
	[WEAKNESS_PATH] = { "22 23 36 59", "traversal|absolute path|absolutepath|symlink" },
	[WEAKNESS_INJECTION] = { "77 78 88 89 134", "injection|format string" },
};

const char *weakness_name(enum weakness weakness)
{
	return names[weakness];
}

int weakness_parse(enum weakness *out, const char *text)
{
	const char *number = text + (strncasecmp(text, "CWE", 3) ? 0 : 3 + (text[3] == '-'));
	struct buf all = { 0 };

	for (*out = 0; *out < WEAKNESS_COUNT; ++*out)
		if (lex_among(number, kinds[*out].cwes) || !strcasecmp(text, names[*out]))
			return 0;
	for (size_t i = 0; i < COUNT(names); i++)
		buf_printf(&all, "%s%s", i ? ", " : "", names[i]);
	error_set(ERROR_INPUT,
		  "\"%s\" is not the CWE of a weakness that can be located; give one of %s", text,
		  all.at);
	buf_free(&all);
	return -1;
}

static const char *words_of(struct arena *arena, const char *message)
{
	char *words = arena_printf(arena, " %s ", message);

	for (char *at = words; *at; at++)
		*at = isalnum((unsigned char)*at) ? (char)tolower((unsigned char)*at) : ' ';
	return words;
}

static bool has_phrase(struct arena *arena, const char *words, const char *choices)
{
	strings phrases = strings_split(arena, choices, "|");

	vec_each(phrase, &phrases)
		if (strstr(words, arena_printf(arena, " %s", *phrase)))
			return true;
	return false;
}

bool speaks_of_reading(const char *message)
{
	struct arena arena = { 0 };
	const char *words = words_of(&arena, message);
	bool reads =
		has_phrase(&arena, words,
			   "overread|over read|oobr|oob read|bounds read|bound read|invalid read|"
			   "read past|reading past|read overflow|read beyond|cwe 125 ") &&
		!has_phrase(&arena, words, "write |writes |overwrit");

	arena_free(&arena);
	return reads;
}

unsigned weaknesses_in(const char *message)
{
	struct arena arena = { 0 };
	const char *words = words_of(&arena, message);
	unsigned found = 0;

	for (enum weakness kind = 0; kind < WEAKNESS_COUNT; kind++)
		if (has_phrase(&arena, words, kinds[kind].phrases))
			found |= 1U << kind;
	for (const char *at = words; (at = strstr(at, " cwe ")); at++) {
		const char *number = at + strlen(" cwe ");
		enum weakness kind;

		if (!weakness_parse(&kind,
				    arena_strndup(&arena, number, strspn(number, "0123456789"))))
			found |= 1U << kind;
	}
	arena_free(&arena);
	return found;
}

enum shape {
	SHAPE_ANY,
	SHAPE_NULL_TEST,
	SHAPE_ZERO_TEST,
	SHAPE_RANGE_TEST,
	SHAPE_OVERFLOW_TEST,
	SHAPE_STATUS_TEST,
	SHAPE_NEW_RELEASE,
	SHAPE_SOME_RELEASE,
	SHAPE_LOST_RELEASE,
	SHAPE_NEW_POINTER,
	SHAPE_NEW_NUMBER,
	SHAPE_WIDENING,
};

/* clang-format off */
static const double affinities[][WEAKNESS_COUNT] = {
	/*                       bounds integer null lifetime leak division assertion loop path injection */
	[SHAPE_ANY]           = { 0.8,  0.3,  0.3,  0.3,  0,   0.6,  0.5,  0.3,  0.4,  0.4 },
	[SHAPE_NULL_TEST]     = { 0.6,  0,    1,    0.5,  0,   0,    0.8,  0.3,  0.4,  0.4 },
	[SHAPE_ZERO_TEST]     = { 0.85, 0.35, 0.3,  0.3,  0,   1,    0.9,  0.5,  0.4,  0.4 },
	[SHAPE_RANGE_TEST]    = { 1,    0.45, 0.2,  0.2,  0,   0.8,  0.9,  0.35, 0.4,  0.4 },
	[SHAPE_OVERFLOW_TEST] = { 0.8,  1,    0,    0,    0,   0.6,  0.6,  0.3,  0,    0   },
	[SHAPE_STATUS_TEST]   = { 1,    0.35, 0.2,  0.25, 0,   0.8,  0.8,  0.4,  0.7,  0.7 },
	[SHAPE_NEW_RELEASE]   = { 0,    0,    0,    0,    1,   0,    0,    0,    0,    0   },
	[SHAPE_SOME_RELEASE]  = { 0,    0,    0,    0,    0.3, 0,    0,    0,    0,    0   },
	[SHAPE_LOST_RELEASE]  = { 0.4,  0,    0.3,  1,    0,   0,    0,    0,    0,    0   },
	[SHAPE_NEW_POINTER]   = { 0.9,  0,    0.7,  0.8,  0,   0,    0.6,  0.3,  0.5,  0.5 },
	[SHAPE_NEW_NUMBER]    = { 1,    0.5,  0.2,  0.2,  0,   0.9,  0.7,  0.4,  0.3,  0.3 },
	[SHAPE_WIDENING]      = { 0.9,  0.8,  0,    0,    0,   0.9,  0.5,  0.5,  0,    0   },
};
/* clang-format on */

static void add_shape(struct edit *edit, enum shape shape)
{
	for (enum weakness kind = 0; kind < WEAKNESS_COUNT; kind++)
		edit->affinity[kind] = MAX(edit->affinity[kind], affinities[shape][kind]);
}

struct traits {
	bool divides, is_huge, is_counted;
};

static void note_traits(void *context, const struct ir_expr *expr)
{
	struct traits *traits = context;

	traits->divides |= expr->op == IR_DIV && ir_uncast(expr->b)->op != IR_INT;
	if (expr->op != IR_INT)
		return;
	traits->is_huge |=
		expr->value >= HUGE_NUMBER || (expr->value < 0 && !expr->type->is_signed);
	traits->is_counted |= expr->value >= 2 && expr->value <= SMALL_COUNT;
}

static struct traits traits_of(const struct point *test)
{
	struct traits traits = { 0 };

	graph_walk_expr(test->exit->value, note_traits, &traits);
	return traits;
}

static bool holds_result(const struct routine *routine, const struct point *test,
			 const struct ir_expr *value)
{
	return value->op == IR_LOCAL && test > routine->points && point_is_call(test - 1) &&
	       test[-1].writes == variable_of(routine, value);
}

static bool checks_arithmetic(const char *function)
{
	return strcasestr(function, "overflow") || strcasestr(function, "_mul") ||
	       strcasestr(function, "safe_");
}

static enum shape test_shape(const struct routine *routine, const struct point *test)
{
	const struct ir_expr *value = ir_uncast(test->exit->value);
	bool compares = value->op >= IR_EQ, equates = value->op == IR_EQ || value->op == IR_NE;
	const struct ir_expr *left = compares ? ir_uncast(value->a) : value;
	const struct ir_expr *right = compares ? ir_uncast(value->b) : NULL;
	struct traits traits = traits_of(test);

	if (right && left->op == IR_INT) {
		left = right;
		right = ir_uncast(value->a);
	}

	bool with_zero = !right || (right->op == IR_INT &&
				    (!right->value || (right->value == 1 && !equates)));
	if (left->type->kind == IR_TYPE_POINTER && with_zero)
		return SHAPE_NULL_TEST;
	if (holds_result(routine, test, left))
		return checks_arithmetic(call_name(test[-1].stmt)) ? SHAPE_OVERFLOW_TEST
								   : SHAPE_STATUS_TEST;
	if (right && (equates ? right->op == IR_INT && right->value == INT32_MAX
			      : traits.divides || traits.is_huge))
		return SHAPE_OVERFLOW_TEST;
	return with_zero || equates ? SHAPE_ZERO_TEST : SHAPE_RANGE_TEST;
}

static bool has_release(const struct routine *routine, const points *all)
{
	vec_each(point, all)
		if (call_releases(routine, *point))
			return true;
	return false;
}

/* A release under a new test is only that test's tidying up, unless it is of what was tested. */
static bool adds_release(const struct edit *edit)
{
	const struct routine *after = edit->function->after;

	if (!has_release(after, &edit->added) ||
	    has_release(edit->function->before, &edit->removed))
		return false;
	vec_each(guard, &edit->guards) {
		bool tests_it = false;

		vec_each(added, &edit->added)
			for (size_t i = 0; call_releases(after, *added) && i < (*guard)->reads.len;
			     i++)
				tests_it |= mentions_weight(&(*added)->reads,
							    (*guard)->reads.at[i].variable) == 1 &&
					    (*guard)->reads.at[i].weight == 1;
		if (!tests_it)
			return false;
	}
	return true;
}

/* As when it becomes a jump to where the function tidies up. */
static bool loses_return(const struct edit *edit)
{
	int balance = 0;

	vec_each(point, &edit->removed)
		balance += point_returns(*point);
	vec_each(point, &edit->added)
		balance -= point_returns(*point);
	return balance > 0;
}

static size_t count_casts(const points *all)
{
	size_t count = 0;

	vec_each(point, all)
		for (const char *at = (*point)->text; (at = strstr(at, "long)")); at++)
			count++;
	return count;
}

static void add_statement_shapes(struct edit *edit, const points *all)
{
	vec_each(each, all) {
		const struct ir_stmt *stmt = (*each)->stmt;

		if (!stmt || !stmt->target)
			continue;
		if (stmt->target->type->kind == IR_TYPE_POINTER)
			add_shape(edit, SHAPE_NEW_POINTER);
		else
			add_shape(edit,
				  stmt->kind == IR_DECLARE && edit->removed.len && edit->added.len
					  ? SHAPE_WIDENING
					  : SHAPE_NEW_NUMBER);
	}
}

static bool shares_variable(const struct point *a, const struct point *b)
{
	vec_each(mention, &a->reads)
		if (mentions_weight(&b->reads, mention->variable) == 1)
			return true;
	return false;
}

static bool asks_for_more(const struct edit *edit, const struct point *guard)
{
	const struct routine *after = edit->function->after;
	points older = { 0 };

	vec_each(removed, &edit->removed)
		if (point_is_test(*removed))
			vec_add(after->scope->arena, &older, *removed);
	vec_each(block, &after->flow->blocks[guard->block].controllers)
		if (edit->function->in_before[routine_exit(after, *block)->index])
			vec_add(after->scope->arena, &older, routine_exit(after, *block));
	vec_each(test, &older)
		if (traits_of(guard).is_counted && !traits_of(*test).is_counted &&
		    shares_variable(guard, *test))
			return true;
	return false;
}

void edit_classify(struct edit *edit)
{
	if (adds_release(edit)) {
		add_shape(edit, SHAPE_NEW_RELEASE);
		return;
	}
	add_shape(edit, SHAPE_ANY);
	if (has_release(edit->function->after, &edit->added) || loses_return(edit))
		add_shape(edit, SHAPE_SOME_RELEASE);
	if (has_release(edit->function->before, &edit->removed))
		add_shape(edit, SHAPE_LOST_RELEASE);
	if (count_casts(&edit->added) > count_casts(&edit->removed) && edit->removed.len)
		add_shape(edit, SHAPE_WIDENING);
	if (!edit->added.len && !edit->removed.len)
		add_shape(edit, SHAPE_WIDENING);
	vec_each(guard, &edit->guards) {
		add_shape(edit, test_shape(edit->function->after, *guard));
		edit->asks_for_more |= asks_for_more(edit, *guard);
	}
	add_statement_shapes(edit, &edit->removed);
	if (!edit->guards.len)
		add_statement_shapes(edit, &edit->added);
}
