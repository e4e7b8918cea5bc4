/* What the rest of spoor relies on: keys, causes, evidence, gaps, and claims from elsewhere. */
#include "support/engine.h"

static struct audit audit_c(const char *text, int depth)
{
	return audit_graph(CODE_GRAPH(audit_code("code.c", text)), depth);
}

static const char two_flaws[] = "void serve(int fd, const char *from) {\n"
				"  char a[8], b[8]; uint8_t n, m;\n"
				"  recv(fd, &n, 1, 0);\n"
				"  recv(fd, &m, 1, 0);\n"
				"  if (n > 32) return;\n"
				"  memcpy(a, from, n);\n"
				"  memcpy(b, from, n);\n"
				"  memcpy(a, from, m);\n"
				"  memcpy(a, from, n);\n"
				"}\n";

TEST(a_finding_states_its_source_condition_and_guards)
{
	struct audit audit = audit_c(two_flaws, 0);
	const struct judged *first = audit_finding(&audit, "serve", 787);

	assert_string_equal(first->claim.title, "Write past the end of `a`");
	assert_string_equal(first->claim.condition, "n > 8");
	assert_string_equal(first->claim.quote, "memcpy(a, from, n)");
	assert_int_equal(first->claim.attacker, ATTACKER_NETWORK);
	assert_int_equal(first->claim.severity, SEVERITY_CRITICAL);
	assert_contains(first->claim.path.at[0].note, "recv(");
	assert_int_equal(vec_last(&first->claim.path)->line, first->claim.sink.line);
	assert_int_equal(first->validation.guards.len, 1);
	assert_contains(first->validation.guards.at[0].note,
			"`n > 32` is false, which is not enough");
}

TEST(a_cause_joins_the_sinks_behind_one_missing_check)
{
	struct audit audit = audit_c(two_flaws, 0);

	require(audit.findings.len == 4);
	assert_string_equal(audit.findings.at[0].claim.cause, audit.findings.at[1].claim.cause);
	assert_string_not_equal(audit.findings.at[0].claim.cause, audit.findings.at[2].claim.cause);
	assert_string_not_equal(audit.findings.at[0].claim.key, audit.findings.at[3].claim.key);
}

TEST(keys_and_causes_do_not_change_when_lines_move)
{
	struct audit before = audit_c(two_flaws, 0);
	struct audit after = audit_c(arena_printf(&test_arena, "\n\nint other;\n%s", two_flaws), 0);

	require(before.findings.len == after.findings.len);
	for (size_t i = 0; i < before.findings.len; i++) {
		assert_string_equal(before.findings.at[i].claim.key,
				    after.findings.at[i].claim.key);
		assert_string_equal(before.findings.at[i].claim.cause,
				    after.findings.at[i].claim.cause);
	}
}

TEST(flaws_with_no_attacker_or_in_tests_rank_low)
{
	struct audit alone = audit_c("int f(void) { return 10 / (rand() % 2); }", 0);
	struct audit test = audit_graph(
		CODE_GRAPH(CODE(
			"tests/check.c",
			"#include <stdio.h>\nint main(void) { char a[4]; scanf(\"%s\", a); }")),
		0);

	assert_int_equal(audit_finding(&alone, "f", 369)->validation.verdict, STATUS_CONFIRMED);
	assert_int_equal(audit_finding(&alone, "f", 369)->claim.severity, SEVERITY_LOW);
	assert_int_equal(audit_finding(&test, "main", 787)->claim.severity, SEVERITY_LOW);
}

TEST(findings_that_hang_on_one_fact_share_a_subject)
{
	struct audit audit =
		audit_c("size_t size_of(int kind);\n"
			"void f(const char *s) { char a[4]; memcpy(a, s, size_of(1)); }\n"
			"void g(const char *s) { char a[9]; memcpy(a, s, size_of(2)); }\n",
			0);

	assert_string_equal(audit_finding(&audit, "f", 787)->validation.missing_subject,
			    "size_of()");
	assert_string_equal(audit_finding(&audit, "g", 787)->validation.missing_subject,
			    "size_of()");
}

TEST(damage_is_a_gap_and_confirms_nothing)
{
	struct audit audit = audit_c("void f(void) {\n"
				     "  char a[4]; unsigned char i = getchar();\n"
				     "  if (undeclared > 2) return;\n"
				     "  a[i] = 0;\n"
				     "}\n",
				     0);

	require(audit.gaps.len);
	assert_contains(audit.gaps.at[0].reason, "did not parse");
	assert_int_equal(audit_finding(&audit, "f", 787)->validation.verdict, STATUS_AMBIGUOUS);
}

static const char *repeated(const char *before, const char *piece, int times, const char *after)
{
	struct buf text = { 0 };

	buf_puts(&text, before);
	while (times--)
		buf_puts(&text, piece);
	buf_puts(&text, after);
	return buf_finish(&text, &test_arena);
}

static bool confirms(const struct audit *audit)
{
	vec_each(judged, &audit->findings)
		if (judged->validation.verdict == STATUS_CONFIRMED)
			return true;
	return false;
}

TEST(a_deeper_hunt_follows_a_larger_callee)
{
	const char *text =
		repeated("static void put(char *to, int at) {\n", "puts(\"busy\");\n", 700,
			 "to[at] = 0; }\n"
			 "void f(void) { char a[4]; put(a, getchar() & 15); }\n");
	struct audit shallow = audit_c(text, 0), deep = audit_c(text, 1);

	require(!confirms(&shallow) && shallow.gaps.len);
	assert_string_equal(shallow.gaps.at[0].function, "f");
	require(confirms(&deep) && !deep.gaps.len);
}

TEST(a_spent_budget_is_a_gap)
{
	const char *text =
		repeated("static void few(void) { puts(\"\"); puts(\"\"); puts(\"\"); }\n"
			 "static void many(void) { few(); few(); few(); few(); few(); few(); }\n"
			 "void f(void) {\n",
			 "many();", 1500, "char a[4]; a[4] = 0; }\n");
	struct audit shallow = audit_c(text, 0), deep = audit_c(text, 1);

	require(!confirms(&shallow) && shallow.gaps.len);
	assert_contains(shallow.gaps.at[0].reason, "ran out of steps");
	require(confirms(&deep) && !deep.gaps.len);
}

static enum status verdict_on(const struct audit *audit, int line, const char *class)
{
	struct claim claim = { .sink = { .file = "code.c", .function = "f", .line = line + 1 },
			       .attack_class = class,
			       .engine = "openai/any" };
	struct validation validation;

	assert_ok(analysis_validate(&validation, &test_arena, audit->analysis, &claim, 0, NULL));
	require(validation.reason &&
		(validation.verdict != STATUS_AMBIGUOUS || validation.missing_subject));
	return validation.verdict;
}

TEST(a_claim_from_elsewhere_is_rejected_only_with_a_proof)
{
	struct audit audit = audit_open(
		CODE_GRAPH(audit_code("code.c", "void mystery(char *to, int n);\n"
						"void f(char *out) {\n"
						"  char a[4]; unsigned char i = getchar();\n"
						"  a[i] = 0;\n"
						"  if (i < 4) a[i] = 0;\n"
						"  out[i] = 0;\n"
						"  a[0] = 0; mystery(a, i);\n"
						"}\n")));

	assert_int_equal(verdict_on(&audit, 4, "oob-write"), STATUS_CONFIRMED);
	assert_int_equal(verdict_on(&audit, 5, "oob-write"), STATUS_REJECTED);
	assert_int_equal(verdict_on(&audit, 6, "oob-write"), STATUS_AMBIGUOUS);
	assert_int_equal(verdict_on(&audit, 7, "oob-write"), STATUS_AMBIGUOUS);
	assert_int_equal(verdict_on(&audit, 5, "lifetime"), STATUS_AMBIGUOUS);
	assert_int_equal(verdict_on(&audit, 99, "oob-write"), STATUS_AMBIGUOUS);
}

/* Whether a consumer whose main() has this body guards against the library's flaw. */
static bool guards(const char *body)
{
	static const struct code *library;
	static struct claim claim;

	if (!library) {
		library = CODE_REPO(
			"library", NULL, "label.c",
			"#include <string.h>\n"
			"static char label[64];\n"
			"static void keep(const char *s, size_t len) { memcpy(label, s, len); }\n"
			"void set_label(const char *s, size_t len) { if (len) keep(s, len); }\n");

		struct audit alone = audit_graph(CODE_GRAPH(library), 0);

		claim = audit_finding(&alone, "keep", 787)->claim;
	}

	const char *text = arena_printf(&test_arena,
					"#include <unistd.h>\n"
					"void set_label(const char *s, size_t len);\n"
					"static char s[256];\n"
					"static void pass(long n) { set_label(s, n); }\n"
					"int main(void) { long n = read(0, s, sizeof(s)); %s }\n",
					body);
	struct audit audit = audit_open(CODE_GRAPH(CODE("main.c", text), library));
	steps shown = { 0 };
	bool ruled_out = analysis_rules_out(
		&shown, &test_arena, audit.analysis, &claim,
		&graph_named(audit.graph, "set_label").at[0]->callers.at[0], NULL);

	require(ruled_out == (shown.len > 0));
	return ruled_out;
}

TEST(a_consumers_guard_counts_only_if_it_holds_on_every_path)
{
	require(guards("if (n >= 0 && n <= 64) pass(n);"));
	require(guards("pass(8); pass(0);"));
	require(!guards("if (n >= 0 && n <= 65) pass(n);"));
	require(!guards("if (n <= 64) pass(n);"));
	require(!guards("if (n >= 0 && n <= 64) pass(n); else pass(100);"));
	require(!guards("if (n >= 0 && (unsigned char)(n + 192) >= 192) pass(n);"));
	require(!guards("if (n >= 0 && n <= 64) for (; s[n]; n++) pass(n);"));
}

TEST(whoever_gives_the_bytes_has_a_hand_in_a_fixed_overflow)
{
	struct audit audit = audit_graph(
		CODE_GRAPH(audit_code(
			"code.c", "void fixed_size(int fd) { char b[64]; recv(fd, b, 128, 0); }\n"
				  "void own_bytes(void) { char b[64]; memset(b, 0, 128); }\n")),
		0);

	assert_int_equal(audit_finding(&audit, "fixed_size", 787)->claim.severity,
			 SEVERITY_CRITICAL);
	assert_int_equal(audit_finding(&audit, "own_bytes", 787)->claim.severity, SEVERITY_LOW);
}

RUN_TESTS(CASE(a_finding_states_its_source_condition_and_guards),
	  CASE(a_cause_joins_the_sinks_behind_one_missing_check),
	  CASE(keys_and_causes_do_not_change_when_lines_move),
	  CASE(flaws_with_no_attacker_or_in_tests_rank_low),
	  CASE(findings_that_hang_on_one_fact_share_a_subject),
	  CASE(damage_is_a_gap_and_confirms_nothing), CASE(a_deeper_hunt_follows_a_larger_callee),
	  CASE(a_spent_budget_is_a_gap), CASE(a_claim_from_elsewhere_is_rejected_only_with_a_proof),
	  CASE(a_consumers_guard_counts_only_if_it_holds_on_every_path),
	  CASE(whoever_gives_the_bytes_has_a_hand_in_a_fixed_overflow))
