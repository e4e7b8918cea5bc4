/*
 * A fix from a few texts. In a file, [[old|new]] is what the fix changes:
 *
 *	LOCATE("Fix a crash", "a.c", "int f(int n) { [[|if (!n) return 0;]] return 1 / n; }");
 */
#ifndef TEST_LOCATE_RIG_H
#define TEST_LOCATE_RIG_H

#include "spoor/locate.h"
#include "support/code.h"

static inline const char *rig_side(const char *text, bool fixed)
{
	struct buf out = { 0 };

	for (const char *open; (open = strstr(text, "[["));) {
		const char *bar = strchr(open, '|'), *close = strstr(open, "]]");

		while (bar[1] == '|')
			bar = strchr(bar + 2, '|');
		buf_add(&out, text, (size_t)(open - text));
		if (fixed)
			buf_add(&out, bar + 1, (size_t)(close - bar - 1));
		else
			buf_add(&out, open + 2, (size_t)(bar - open - 2));
		text = close + 2;
	}
	buf_puts(&out, text);
	return buf_finish(&out, &test_arena);
}

/* A repository of two commits. `files` is path, text, path, text... NULL. */
static inline const char *rig_repo(const char *message, const char *const *files)
{
	const char *folder = test_folder("lib");

	run_git(folder, "init", "-q");
	for (int fixed = 0; fixed < 2; fixed++) {
		for (const char *const *file = files; *file; file += 2)
			test_write(folder, file[0], rig_side(file[1], fixed));
		run_git(folder, "add", ".");
		run_git(folder, "commit", "-qm", fixed ? message : "Begin");
	}
	return folder;
}

struct rig {
	struct workshop workshop;
	struct index_options options;
	struct history *history;
	struct rules *rules;
};

static inline void rig_open(struct rig *rig, const char *repo)
{
	struct repo_spec spec;

	*rig = (struct rig){ .workshop = {
				     .parser = code_parser(),
				     .options = &rig->options,
				     .vault = path_join(&test_arena, getenv("HOME"), "vault") } };
	assert_ok(rules_load(&rig->rules));
	assert_ok(repo_spec_parse(&spec, &test_arena, repo));
	assert_ok(history_open(&rig->history, &spec, NULL));
	rig->workshop.rules = rig->rules;
}

static inline void rig_close(struct rig *rig)
{
	history_close(rig->history);
	rules_free(rig->rules);
}

static inline struct located rig_locate(struct locate_request request, bool relatives,
					const char *repo)
{
	struct located located = { .repo = "lib", .location = repo };
	struct rig rig;
	struct fix fix;

	rig_open(&rig, repo);
	assert_ok(fix_of_revisions(&fix, &test_arena, rig.history, "HEAD"));
	request.fix = &fix;
	request.sweep = relatives ? fix.after : NULL;
	assert_ok(locate_run(&located, &test_arena, &rig.workshop, &request));
	rig_close(&rig);
	return located;
}

#define LIBC \
	"void *malloc(unsigned long); void free(void *); void *memcpy(void *, const void *, unsigned long);\n"
#define REPO(message, ...) rig_repo(message, (const char *[]){ __VA_ARGS__, NULL })
#define LOCATE(...) rig_locate((struct locate_request){ 0 }, false, REPO(__VA_ARGS__))

#endif
