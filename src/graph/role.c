/* What a file is for, judged by the words in its path. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "spoor/graph.h"
#include "spoor/os.h"

static const struct {
	const char *word;
	enum code_role role;
	bool names_files; /* "sample.c" and "demo.c" are too often the product itself */
} words[] = {
	{ "test", ROLE_TEST, true },	    { "tests", ROLE_TEST, true },
	{ "unittest", ROLE_TEST, true },    { "unittests", ROLE_TEST, true },
	{ "testing", ROLE_TEST, false },    { "testsuite", ROLE_TEST, false },
	{ "testprogs", ROLE_TEST, false },  { "libtests", ROLE_TEST, false },
	{ "regress", ROLE_TEST, false },    { "bench", ROLE_TEST, false },
	{ "benchmark", ROLE_TEST, false },  { "benchmarks", ROLE_TEST, false },
	{ "example", ROLE_EXAMPLE, false }, { "examples", ROLE_EXAMPLE, false },
	{ "samples", ROLE_EXAMPLE, false }, { "demos", ROLE_EXAMPLE, false },
	{ "demo", ROLE_EXAMPLE, false },    { "doc", ROLE_EXAMPLE, false },
	{ "docs", ROLE_EXAMPLE, false },    { "fuzz", ROLE_FUZZER, true },
	{ "fuzzer", ROLE_FUZZER, true },    { "fuzzers", ROLE_FUZZER, false },
	{ "fuzzing", ROLE_FUZZER, false },  { "oss-fuzz", ROLE_FUZZER, false },
	{ "ossfuzz", ROLE_FUZZER, false },  { "test_utils", ROLE_TEST, false },
	{ "runtest", ROLE_TEST, true },	    { "selftest", ROLE_TEST, true },
};

static enum code_role word_role(const char *word, size_t len, bool in_file_name)
{
	for (size_t i = 0; i < COUNT(words); i++)
		if (strlen(words[i].word) == len && !strncasecmp(words[i].word, word, len) &&
		    (words[i].names_files || !in_file_name))
			return words[i].role;
	return ROLE_PRODUCT;
}

/* Only the first and the last word count: testio.c and io_test.c, but not run_test_plan.c. */
static enum code_role file_role(const char *name)
{
	size_t len = strcspn(name, "."), last = len;

	if (starts_with(name, "test") && !starts_with(name, "testcase"))
		return ROLE_TEST;
	while (last && isalnum((unsigned char)name[last - 1]))
		last--;
	return MAX(word_role(name, strcspn(name, "_-."), true),
		   word_role(name + last, len - last, true));
}

enum code_role code_role(const char *path)
{
	const char *name = path_base(path);
	enum code_role role = file_role(name);

	/* The folders below one of these spell a Java package, such as com.example. */
	for (const char *folder = path;
	     folder < name && !starts_with(folder, "com/") && !starts_with(folder, "org/");
	     folder += strcspn(folder, "/") + 1)
		role = MAX(role, word_role(folder, strcspn(folder, "/"), false));
	return role;
}
