#include "spoor/hygiene.h"
#include "support/code.h"

#define HEADERS                                                                              \
	"#include <fcntl.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n" \
	"#include <unistd.h>\n"

/* Each claim of a class in some code, as "function CWE verdict;". */
static const char *judged(enum class_id class, const char *source)
{
	const struct graph *graph = CODE_GRAPH(CODE("a.c", source));
	struct hunt_scope scope = { graph->functions, class, 0 };
	struct hunt_result result = { 0 };
	struct buf text = { 0 };
	struct rules *rules;

	assert_ok(rules_load(&rules));
	struct taint *taint = taint_build(graph, rules);
	struct hygiene hygiene = { graph, rules, taint };
	hygiene_hunt(&result, &test_arena, &hygiene, &scope);
	vec_each(claim, &result.claims) {
		struct validation validation;

		require(hygiene_made(claim));
		hygiene_validate(&validation, &test_arena, &hygiene, claim);
		buf_printf(&text, "%s %d %s;", claim->sink.function, claim->cwe,
			   status_name(validation.verdict));
	}
	taint_free(taint);
	rules_free(rules);
	return buf_finish(&text, &test_arena);
}

TEST(a_literal_secret_is_told_from_one_that_is_read)
{
	const char *source = HEADERS
		"int AES_set_encrypt_key(const char *key, int bits, void *out);\n"
		"static const char KEY[] = \"0123456789abcdef\";\n"
		"void fixed(void *out) { const char *k = KEY; AES_set_encrypt_key(k, 128, out); }\n"
		"void loaded(void *out) { AES_set_encrypt_key(getenv(\"K\"), 128, out); }\n"
		"int door(char *password) { return !strcmp(password, \"open sesame\"); }\n"
		"int empty(char *password) { return !strcmp(password, \"\"); }\n"
		"int scheme(char *password) { return !strncmp(password, \"$6$\", 3) || !strncmp(password, \"{SHA}\", 5); }\n"
		"int verb(char *command) { return !strcmp(command, \"restart\"); }\n";

	assert_string_equal(judged(CLASS_HYGIENE, source),
			    "fixed 798 confirmed;door 798 confirmed;empty 798 rejected;");
}

TEST(weak_primitives_depend_on_mode_and_purpose)
{
	const char *source =
		HEADERS "void SSL_set_verify(void *, int, void *); void *EVP_rc4(void);\n"
			"void off(void *s) { SSL_set_verify(s, 0, 0); }\n"
			"void on(void *s) { SSL_set_verify(s, 1, 0); }\n"
			"void *cipher(void) { return EVP_rc4(); }\n"
			"int login(void) { int nonce = rand() % 999; return nonce; }\n"
			"int dice(void) { return rand() % 6; }\n";

	assert_string_equal(judged(CLASS_HYGIENE, source),
			    "off 295 ambiguous;cipher 327 confirmed;login 338 ambiguous;");
}

TEST(dropping_privileges_must_be_checked)
{
	const char *source =
		HEADERS "void blind(int u) { setuid(u); }\n"
			"void cast(int u) { (void)setuid(u); }\n"
			"void tested(int u) { if (setuid(u)) abort(); }\n"
			"void read_back(int u) { setuid(u); if (getuid() != u) abort(); }\n";

	assert_string_equal(judged(CLASS_HYGIENE, source),
			    "blind 252 confirmed;cast 252 confirmed;read_back 252 rejected;");
}

TEST(a_path_used_after_its_check_is_a_race)
{
	const char *source = HEADERS
		"int racy(char *p) { return access(p, W_OK) ? -1 : open(p, O_WRONLY); }\n"
		"int other(char *p, char *q) { return access(p, W_OK) ? -1 : open(q, O_WRONLY); }\n"
		"int sole(char *p) { return access(p, F_OK) ? open(p, O_CREAT | O_EXCL, 0) : -1; }\n"
		"FILE *temp(void) { return fopen(tmpnam(0), \"w\"); }\n";

	assert_string_equal(judged(CLASS_PATH, source),
			    "temp 377 confirmed;racy 367 ambiguous;sole 367 rejected;");
}

TEST(a_depth_counter_disproves_deep_recursion)
{
	const char *source = HEADERS
		"static int deep(const char *s) { return *s == '(' ? deep(s + 1) + 1 : 0; }\n"
		"static int capped(const char *s, int depth) {\n"
		"	if (depth > 50) return -1;\n"
		"	return *s == '(' ? capped(s + 1, depth + 1) : 0; }\n"
		"static int own(const char *s) { return *s ? own(s + 1) : 0; }\n"
		"int main(int n, char **v) { return deep(v[1]) + capped(v[1], 0) + own(\"x\"); }\n";

	assert_string_equal(judged(CLASS_DOS, source), "deep 674 ambiguous;capped 674 rejected;");
}

RUN_TESTS(CASE(a_literal_secret_is_told_from_one_that_is_read),
	  CASE(weak_primitives_depend_on_mode_and_purpose),
	  CASE(dropping_privileges_must_be_checked), CASE(a_path_used_after_its_check_is_a_race),
	  CASE(a_depth_counter_disproves_deep_recursion))
