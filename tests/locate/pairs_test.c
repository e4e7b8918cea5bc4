/* The built-in validator on pairs: it must work each side out, and not recognise the fix. */
#include "rig.h"

static const struct pair *pair_of(const char *message, const char *text)
{
	struct located located = rig_locate((struct locate_request){ .pair = true }, false,
					    REPO(message, "a.c", text));

	if (!located.pair)
		fail_test("no pair: %s",
			  located.abstention ? located.abstention : located.unpaired);
	return located.pair;
}

static struct validation judged(const struct pair *pair, const struct specimen *side)
{
	struct validation validation;
	struct rig rig;

	rig_open(&rig, pair->location);
	assert_ok(specimen_validate(&validation, &test_arena, &rig.workshop, rig.history, side));
	rig_close(&rig);
	return validation;
}

static const char *verdicts(const struct pair *pair)
{
	return arena_printf(&test_arena, "%s %s", status_name(judged(pair, &pair->flawed).verdict),
			    status_name(judged(pair, &pair->fixed).verdict));
}

#define assert_told_apart(pair) assert_string_equal(verdicts(pair), "confirmed rejected")

#define PARSER(guard)                                                           \
	"struct state { const char *end; void (*log)(struct state *); };\n"     \
	"static int word(const char *at) {\nreturn at[2] << 8 | at[3];\n}\n"    \
	"int f(struct state *s, const char *p) {\n[[|" guard "\n]]s->log(s);\n" \
	"return word(p);\n}\n"

TEST(a_read_is_held_against_the_limit_that_the_claim_names)
{
	const struct pair *pair = pair_of("Fix", PARSER("if (s->end - p < 4) return 0;"));

	assert_string_equal(strings_join(&test_arena, &pair->flawed.givens.limits, " "), "s->end");
	assert_told_apart(pair);
}

TEST(a_fix_that_falls_short_is_not_believed)
{
	assert_string_equal(verdicts(pair_of("Fix", PARSER("if (s->end - p < 2) return 0;"))),
			    "confirmed confirmed");
}

TEST(a_count_that_is_one_short_is_told_from_one_that_is_enough)
{
	assert_told_apart(pair_of("Fix",
				  "int f(const char *p, int left) {\n"
				  "if ([[left > 0|left >= 2]]) {\nint a = *p++;\n"
				  "int b = *p++;\nleft -= 2;\nreturn a + b;\n}\nreturn 0;\n}"));
}

TEST(each_kind_has_its_own_question)
{
	assert_told_apart(pair_of("Fix", "struct n { int v; };\nint f(struct n *a, struct n *b) {\n"
					 "[[|if (!a) return 0;\n]]return a->v + b->v;\n}"));
	assert_told_apart(pair_of(
		"Fix", "int f(int a, int b) {\n[[|if (b < 1) return 0;\n]]return a / b;\n}"));
	assert_told_apart(pair_of("Fix", "#include <assert.h>\nvoid f(int n) {\n"
					 "[[|if (n > 8) return;\n]]assert(n < 9);\n}"));
	assert_told_apart(pair_of("Fix",
				  LIBC "int f(int bad) {\nchar *p = malloc(4);\nif (bad) {\n"
				       "[[|free(p);]]\nreturn -1;\n}\nfree(p);\nreturn 0;\n}"));
}

TEST(a_rejection_without_proof_says_so_and_no_name_gives_the_side_away)
{
	const struct pair *pair = pair_of(
		"Fix", "struct s { char *cells; [[|int top;]] };\nvoid f(struct s *s, int i) {\n"
		       "[[|if (i >= s->top) return;\n]]s->cells[i] = 1;\n}");

	assert_int_equal(pair->fixed.givens.limits.len, 0);
	assert_string_equal(strings_join(&test_arena, &pair->fixed.givens.hostile, " "), "i");
	assert_int_equal(judged(pair, &pair->flawed).verdict, STATUS_CONFIRMED);
	assert_contains(judged(pair, &pair->fixed).reason, "not proved");
}

RUN_TESTS(CASE(a_read_is_held_against_the_limit_that_the_claim_names),
	  CASE(a_fix_that_falls_short_is_not_believed),
	  CASE(a_count_that_is_one_short_is_told_from_one_that_is_enough),
	  CASE(each_kind_has_its_own_question),
	  CASE(a_rejection_without_proof_says_so_and_no_name_gives_the_side_away))
