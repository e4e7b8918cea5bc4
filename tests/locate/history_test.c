/* Commits, patches and the lexical look at a file. */
#include "analysis/locate/source.h"
#include "rig.h"

enum { ROUNDS = 300 };

static struct history *history_at(const char *repo)
{
	struct history *history;
	struct repo_spec spec;

	assert_ok(repo_spec_parse(&spec, &test_arena, repo));
	assert_ok(history_open(&history, &spec, NULL));
	return history;
}

TEST(both_readers_of_git_give_the_same)
{
	const char *repo = REPO("Fix it\n\nWith care.", "a.c", "[[1|2]]", "b.c", "3");

	for (int by_program = 0; by_program < 2; by_program++) {
		run_git(repo, "config", "core.repositoryformatversion", by_program ? "1" : "0");

		struct history *history = history_at(repo);
		struct commit commit, parent;
		struct edition *edition;
		strings changed;

		assert_ok(history_commit(&commit, history, "HEAD"));
		assert_string_equal(commit.subject, "Fix it");
		assert_int_equal(commit.parents.len, 1);
		assert_ok(history_commit(&parent, history, commit.parents.at[0]));
		assert_string_equal(parent.subject, "Begin");
		assert_ok(history_changes(&changed, history, parent.id, commit.id));
		assert_string_equal(strings_join(&test_arena, &changed, " "), "a.c");
		assert_ok(history_edition(&edition, history, parent.id));
		assert_string_equal(edition_text(edition, "a.c"), "1");
		assert_null(edition_text(edition, "c.c"));
		history_close(history);
	}
}

TEST(changes_are_found_in_folders_that_come_go_or_become_files)
{
	const char *repo = REPO("Fix", "same/a.c", "1", "in/deep/b.c", "[[1|2]]", "in/c.c", "3",
				"old/d.c", "4");
	strings changed;

	run_git(repo, "mv", "old", "new");
	run_git(repo, "mv", "in/c.c", "old");
	run_git(repo, "commit", "-qm", "Move");

	struct history *history = history_at(repo);
	assert_ok(history_changes(&changed, history, "HEAD~2", "HEAD"));
	assert_string_equal(strings_join(&test_arena, &changed, " "),
			    "in/c.c in/deep/b.c new/d.c old old/d.c");
	history_close(history);
}

static const char *random_text(uint64_t *seed, const char *const *pieces, uint32_t count)
{
	struct buf text = { 0 };

	for (uint32_t left = 1 + test_random(seed, 40); left; left--)
		buf_puts(&text, pieces[test_random(seed, count)]);
	return buf_finish(&text, &test_arena);
}

TEST(a_diff_applies_both_ways_and_damage_is_survived)
{
	static const char *const lines[] = { "a\n",    "b\n",	 "\n",	 "-- c\n",
					     "++ d\n", "@@ e\n", "\\f\n" };
	struct history *history = history_at(REPO("Fix", "a.c", "[[1|2]]"));
	struct edition *base, *result;
	uint64_t seed = 8;

	assert_ok(history_edition(&base, history, "HEAD"));
	for (int round = 0; round < ROUNDS; round++) {
		const char *old = random_text(&seed, lines, COUNT(lines));
		const char *new = random_text(&seed, lines, COUNT(lines));
		char *diff = arena_strdup(&test_arena, lines_diff(&test_arena, "a.c", old, new));

		if (same(old, new))
			continue;
		assert_ok(edition_patch(&result, edition_with(base, "a.c", old), diff, false));
		assert_string_equal(edition_text(result, "a.c"), new);
		assert_ok(edition_patch(&result, result, diff, true));
		assert_string_equal(edition_text(result, "a.c"), old);
		diff[test_random(&seed, (uint32_t)strlen(diff))] =
			"\0\n9-+@ "[test_random(&seed, 7)];
		if (edition_patch(&result, result, diff, false))
			assert_int_equal(error_kind(), ERROR_INPUT);
	}
	history_close(history);
}

TEST(a_patch_from_elsewhere_fits_a_nearby_version)
{
	struct history *history =
		history_at(REPO("Fix", "src/a.c", "[[|new\n]]one\n\ttwo\nthree\n"));
	struct edition *base, *result;

	assert_ok(history_edition(&base, history, "HEAD"));
	assert_ok(edition_patch(
		&result, base,
		"--- lib-1.0.orig/NEWS\n+++ lib-1.0/NEWS\n@@ -1 +1 @@\n-x\n+y\n"
		"--- lib-1.0.orig/src/a.c\t2020-01-01\r\n+++ lib-1.0/src/a.c\t2020-01-02\r\n"
		"@@ -1,3 +1,3 @@\r\n one\r\n-    two\r\n+2\r\n three\r\n",
		false));
	assert_string_equal(edition_text(result, "src/a.c"), "new\none\n2\nthree\n");
	assert_fails(edition_patch(&result, base, "--- /dev/null\n+++ ../x.c\n@@ -0,0 +1 @@\n+x\n",
				   false),
		     "not a path within");
	history_close(history);
}

TEST(definitions_are_told_from_uses)
{
	const char *text =
		"int used(void);\nextern \"C\" {\nAPI(int) old(a)\nint a;\n{\n#if X\nif (a) {\n"
		"#else\nif (!a) {\n#endif\nused(); }\n}\nstruct s t = { used };\nvoid last(void) {}\n}";

	assert_true(source_defines(text, "old"));
	assert_true(source_defines(text, "last"));
	assert_false(source_defines(text, "used"));
}

TEST(any_text_keeps_its_lines)
{
	static const char *const pieces[] = {
		"\n#if A\n", "\n#else\n", "\n#endif\n", "\n#include <", "\n#define ", "{",  "}",
		"(",	     ")",	  "f",		"/*",		"*/",	      "\"", "\\\n",
		"=",	     "\n"
	};
	uint64_t seed = 9;

	for (int round = 0; round < ROUNDS; round++) {
		const char *text = arena_printf(&test_arena, "%s\nx",
						random_text(&seed, pieces, COUNT(pieces)));
		size_t count = lines_split(&test_arena, text).len;
		const char *on = source_turn_on(&test_arena, text, text,
						1 + (int)test_random(&seed, (uint32_t)count));
		spans all = source_spans(&test_arena, text);

		assert_true(!on || lines_split(&test_arena, on).len == count);
		assert_true(
			lines_split(&test_arena, source_without_comments(&test_arena, text)).len <=
			count);
		vec_each(span, &all)
			assert_true(span->first <= span->last && span->last <= (int)count);
		source_includes(&test_arena, text);
		source_fills(text, "struct f_", "f");
	}
}

RUN_TESTS(CASE(both_readers_of_git_give_the_same),
	  CASE(changes_are_found_in_folders_that_come_go_or_become_files),
	  CASE(a_diff_applies_both_ways_and_damage_is_survived),
	  CASE(a_patch_from_elsewhere_fits_a_nearby_version), CASE(definitions_are_told_from_uses),
	  CASE(any_text_keeps_its_lines))
