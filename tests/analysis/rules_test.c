#include "spoor/rules.h"
#include "support/test.h"

TEST(a_clause_names_its_parameters)
{
	struct rules *rules;

	assert_ok(rules_load(&rules));
	assert_ok(rules_add(rules, "team.rules",
			    "# ours\nget, peek(fd, to,\n\tn): input network to; # bytes\n"
			    "\treturns -1 n\n"));
	const struct clause *input = rule_clause(rules_find(rules, "peek"), VERB_INPUT);
	const struct clause *result = rule_clause(rules_find(rules, "get"), VERB_RETURNS);
	require(input && result);
	assert_int_equal(input->attacker, ATTACKER_NETWORK);
	assert_int_equal(input->operands[1].kind, OPERAND_PARAM);
	assert_int_equal(input->operands[1].number, 1);
	assert_int_equal(result->operands[0].number, -1);
	assert_int_equal(result->operands[1].number, 2);
	rules_free(rules);
}

TEST(a_bad_rule_names_its_line_and_cause)
{
	struct rules *rules;

	assert_ok(rules_load(&rules));
	assert_fails(rules_add(rules, "r", "a():\n\nb(x): eats x"), "r:3: unknown verb \"eats\"");
	assert_fails(rules_add(rules, "r", "b(x): string y"), "\"y\" is not a parameter");
	assert_fails(rules_add(rules, "r", "b(x): writes x"), "takes 2 to 3 operands");
	assert_fails(rules_add(rules, "r", "b(x): input radio x"), "unknown attacker");
	assert_fails(rules_add(rules, "r", "b(x): sink comand x"),
		     "command program query library path");
	assert_fails(rules_add(rules, "r", "b(x): checked divide"), "add subtract multiply");
	assert_fails(rules_add(rules, "r", "b(x, y): from-end x y"), "takes a number");
	assert_fails(rules_add(rules, "r", "b(x): flows x"), "takes 2 operands, not 1");
	assert_fails(rules_add(rules, "r", "b x"), "expected");
	rules_free(rules);
}

TEST(the_users_rules_replace_ours)
{
	const char *folder = home_folder(&test_arena, HOME_CONFIG);
	struct rules *rules;

	test_write(folder, "rules/a.rules", "\xef\xbb\xbfgetenv(name): nullable\r\n");
	assert_ok(rules_load(&rules));
	assert_null(rule_clause(rules_find(rules, "getenv"), VERB_INPUT));
	assert_non_null(rule_clause(rules_find(rules, "recv"), VERB_INPUT));
	rules_free(rules);
	assert_ok(folder_remove(folder));
}

TEST(any_text_loads_or_is_refused_with_its_place)
{
	static const char *const pieces[] = { "f",  "(",  ")",	    ":",      ";",   ",", " ",
					      "\n", "\t", "string", "writes", "...", "#", "f(x):" };
	struct rules *rules;
	uint64_t seed = 7;

	assert_ok(rules_load(&rules));
	for (int round = 0; round < 3000; round++) {
		struct buf text = { 0 };

		for (uint32_t n = test_random(&seed, 12); n; n--)
			buf_puts(&text, pieces[test_random(&seed, COUNT(pieces))]);
		if (rules_add(rules, "r", buf_text(&text)))
			require(starts_with(error_text(), "r:"));
		buf_free(&text);
	}
	rules_free(rules);
}

RUN_TESTS(CASE(a_clause_names_its_parameters), CASE(a_bad_rule_names_its_line_and_cause),
	  CASE(the_users_rules_replace_ours), CASE(any_text_loads_or_is_refused_with_its_place))
