/*
 * The repository's own build, run in the sandbox on a copy of the snapshot. It serves twice: its
 * generated headers and its flags compile what the parser's guesses could not, and its tests say
 * whether a fix broke something.
 */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"
#include "spoor/recon.h"

#define TREE SANDBOX_SCRATCH "/tree"

enum { LOG_LIMIT = 64 << 20, DATA_LIMIT = 32 << 20, DEPTH_MAX = 8 };
static const struct sandbox_limits roomy = {
	.memory = 2047 << 20, .disk = 2047 << 20, .output = 16 << 20, .processes = 128
};

/* It stands in for the compiler, and writes down the folder and the arguments of each call. */
static const char recorder[] =
	"#!/bin/sh\n"
	"(IFS='\t'; printf '%%s\\t%%s\\n' \"$PWD\" \"$*\") >>" SANDBOX_SCRATCH "/commands\n"
	"exec " LLVM_BIN "%s \"$@\" -O0 -g0 -fcommon -Wno-everything -Wno-error\n";

static int copy_binary(void *scratch, const char *path, const struct buf *bytes)
{
	struct arena arena = { 0 };
	int status = sandbox_scratch_write(scratch, path_join(&arena, "tree", path), bytes->at,
					   bytes->len);

	arena_free(&arena);
	return status;
}

static int furnish(struct trial *trial, const char *scratch, const struct snapshot *snapshot)
{
	static const char *const names[][2] = { { "bin/cc", "clang" },
						{ "bin/gcc", "clang" },
						{ "bin/c++", "clang++" },
						{ "bin/g++", "clang++" } };

	for (size_t i = 0; i < COUNT(names); i++) {
		const char *script = arena_printf(trial->arena, recorder, names[i][1]);

		if (sandbox_scratch_write(scratch, names[i][0], script, strlen(script)))
			return -1;
	}
	return snapshot_each_binary(snapshot, DATA_LIMIT, copy_binary, (void *)scratch);
}

static int run_in_tree(struct sandbox_result *out, struct trial *trial, const char *scratch,
		       const struct snapshot *snapshot, const struct build_commands *build,
		       bool tests)
{
	/* A snapshot keeps no modes or times, so all files are made executable, and of one age. */
	const char *copying =
		"mkdir -p tree && cp -R " SANDBOX_SOURCE "/. tree && chmod -R u+rwx tree && "
		"find tree -exec touch -t 200001010000 {} + && ";
	const char *script =
		arena_printf(trial->arena, "exec 2>&1; %scd \"tree/$1\" && %s",
			     tests ? "" : copying, tests ? build->tests : build->commands);
	struct sandbox_job job = { .argv = (const char *[]){ "sh", "-c", script, "sh",
							     build->folder, NULL },
				   .scratch = scratch,
				   .limits = roomy };

	ADD_WORDS(trial->arena, &job.environment,
		  "PATH=" SANDBOX_SCRATCH "/bin:/usr/local/bin:/usr/bin:/bin", "CC=cc", "CXX=c++",
		  "MAKEFLAGS=-k");
	if (progress_say(trial->progress, "running `%s` in %s",
			 tests ? build->tests : build->commands, snapshot->name) ||
	    snapshot_folder(&job.source, snapshot))
		return -1;
	return trial_run(out, trial, job);
}

/* The scratch folder is the caller's to remove, even on failure. */
static int build(struct sandbox_result *out, const char **scratch, struct trial *trial,
		 const struct snapshot *snapshot, const struct build_commands *commands)
{
	sandbox_scratch_remove(*scratch);
	*scratch = NULL;
	return sandbox_scratch_make(scratch, trial->arena) || furnish(trial, *scratch, snapshot) ||
			       run_in_tree(out, trial, *scratch, snapshot, commands, false)
		       ? -1
		       : 0;
}

/* From the tree's top, if it is in the tree. */
static const char *in_tree(struct arena *arena, const char *folder, const char *path)
{
	const char *whole = path_clean(arena, *path == '/' ? path : path_join(arena, folder, path));

	if (same(whole, TREE))
		return "";
	return whole && starts_with(whole, TREE "/") ? whole + strlen(TREE "/") : NULL;
}

static const char *moved(struct arena *arena, const char *folder, const char *path)
{
	const char *inner = in_tree(arena, folder, path);

	return inner ? path_join(arena, NATIVE_PLACE, inner) : path;
}

/* Only the flags that decide what the source means are kept. */
static void read_command(struct native *native, struct arena *arena, const char *line)
{
	strings words = strings_split(arena, line, "\t"), *flags = arena_new(arena, strings);

	for (size_t i = 1; i < words.len; i++) {
		const char *word = words.at[i], *file = in_tree(arena, words.at[0], word);
		bool apart = (same(word, "-I") || same(word, "-isystem") || same(word, "-iquote") ||
			      same(word, "-include")) &&
			     i + 1 < words.len;

		if (apart)
			ADD_WORDS(arena, flags, word, moved(arena, words.at[0], words.at[++i]));
		else if (starts_with(word, "-I"))
			ADD_WORDS(arena, flags, "-I", moved(arena, words.at[0], word + 2));
		else if ((same(word, "-D") || same(word, "-U")) && i + 1 < words.len)
			ADD_WORDS(arena, flags, word, words.at[++i]);
		else if (starts_with(word, "-D") || starts_with(word, "-U") ||
			 starts_with(word, "-std="))
			vec_add(arena, flags, word);
		else if (*word != '-' && file && !map_get(&native->flags, file))
			map_put(&native->flags, file, flags);
	}
}

static bool compiled_some(struct native *native, struct arena *arena, const char *folder,
			  const struct snapshot *snapshot)
{
	struct buf log = { 0 };

	map_free(&native->flags);
	sandbox_scratch_read(&log, folder, "commands", LOG_LIMIT); /* no log is no command */
	strings lines = strings_split(arena, buf_text(&log), "\n");
	buf_free(&log);
	vec_each(line, &lines)
		read_command(native, arena, *line);
	map_each(file, &native->flags)
		if (snapshot_find(snapshot, file->key))
			return true;
	return false;
}

/* The build may have put a link in the tree's place, and a link must not be mounted. */
static bool has_tree(struct arena *arena, const char *folder)
{
	return sandbox_scratch_list(arena, folder, "tree").len;
}

static int build_and_keep(struct native *out, struct trial *trial, const struct snapshot *snapshot,
			  const char *kept)
{
	build_list ways = recon_builds(trial->arena, snapshot);
	const char *scratch = NULL;
	struct sandbox_result result;
	int status = fail_input("%s has no build that compiles it here", snapshot->name);

	vec_each(way, &ways) {
		if (build(&result, &scratch, trial, snapshot, way))
			break;
		if (compiled_some(out, trial->arena, scratch, snapshot) &&
		    has_tree(trial->arena, scratch)) {
			status = folder_make(path_folder(trial->arena, kept));
			if (!status && rename(scratch, kept) && access(kept, F_OK))
				status = fail_errno("cannot keep the build in %s", kept);
			break;
		}
		error_set(ERROR_INPUT, "%s", trial_wish_from(trial, snapshot->name, result.output));
	}
	sandbox_scratch_remove(scratch);
	return status;
}

int native_open(struct native *out, struct trial *trial, const struct snapshot *snapshot)
{
	const char *kept = cache_path(trial->arena, "builds", snapshot->id);
	const char *failure = lab_recall(trial->lab, kept);

	out->folder = path_join(trial->arena, kept, "tree");
	if (failure)
		return fail_input("%s", failure);
	if (has_tree(trial->arena, kept) && compiled_some(out, trial->arena, kept, snapshot))
		return 0;
	if (!build_and_keep(out, trial, snapshot, kept))
		return 0;
	if (error_kind() == ERROR_INPUT && !trial->out_of_time)
		lab_remember(trial->lab, kept, error_text());
	return -1;
}

static void add_made(strings *made, struct arena *arena, const char *kept,
		     const struct snapshot *snapshot, const char *folder, int depth)
{
	strings entries = sandbox_scratch_list(arena, kept, folder);

	vec_each(entry, &entries) {
		const char *path = *entry + strlen("tree/");

		if (language_of(path) == LANGUAGE_HEADER || ends_with(path, ".inc") ||
		    ends_with(path, ".def")) {
			if (!snapshot_find(snapshot, path))
				vec_add(arena, made, path);
		} else if (depth < DEPTH_MAX) {
			add_made(made, arena, kept, snapshot, *entry, depth + 1);
		}
	}
}

int native_save_headers(struct arena *arena, const struct snapshot *snapshot, const char *folder)
{
	const char *kept = cache_path(arena, "builds", snapshot->id);
	struct buf text = { 0 };
	strings made = { 0 };
	int status = 0;

	add_made(&made, arena, kept, snapshot, "tree", 0);
	vec_each(path, &made) {
		buf_truncate(&text, 0);
		if (!status &&
		    !sandbox_scratch_read(&text, kept, path_join(arena, "tree", *path), DATA_LIMIT))
			status = file_write(path_join(arena, folder, *path), buf_text(&text),
					    text.len);
	}
	buf_free(&text);
	return status;
}

struct outcome {
	enum { NOT_BUILT, NOT_RUN, FAILED, PASSED } state;
	strings failures; /* the lines that name a failed test, without their figures */
};

static strings failed_tests(struct arena *arena, const char *output)
{
	strings lines = strings_split(arena, output, "\n"), failures = { 0 };

	vec_each(line, &lines) {
		strings words = strings_split(arena, *line, " \t0123456789.:#/");

		if (strstr(*line, "FAIL") || strstr(*line, "***") || starts_with(*line, "not ok"))
			vec_add(arena, &failures, strings_join(arena, &words, " "));
	}
	return failures;
}

static int run_tests(struct outcome *out, struct trial *trial, const struct snapshot *snapshot,
		     const struct build_commands *way)
{
	struct sandbox_result result;
	const char *scratch = NULL;
	int status = build(&result, &scratch, trial, snapshot, way);

	*out = (struct outcome){ .state = NOT_BUILT };
	if (!status && !result.status && !result.stopped) {
		status = run_in_tree(&result, trial, scratch, snapshot, way, true);
		if (status && trial->out_of_time) {
			*out = (struct outcome){ .state = FAILED };
			vec_add(trial->arena, &out->failures, "they did not end in time");
		} else if (!status && (result.status == RECON_NO_TESTS ||
				       strstr(result.output, "No tests were found"))) {
			out->state = NOT_RUN;
		} else if (!status) {
			*out = (struct outcome){ result.status || result.stopped ? FAILED : PASSED,
						 failed_tests(trial->arena, result.output) };
		}
	}
	sandbox_scratch_remove(scratch);
	return status && !trial->out_of_time ? -1 : 0;
}

static const char *new_failure(const struct outcome *before, const struct outcome *after)
{
	vec_each(line, &after->failures)
		if (!strings_have(&before->failures, *line))
			return *line;
	return after->failures.len > before->failures.len ? *vec_last(&after->failures) : NULL;
}

/* The tests run on the flawed code only when they do not all pass on the fixed code. */
int proof_check_tests(struct gate *out, struct trial *before, const struct snapshot *flawed,
		      struct trial *after, const struct snapshot *fixed)
{
	struct arena *arena = after->arena;
	build_list ways = recon_builds(arena, flawed);
	int64_t allowed = trial_left(after);
	struct outcome was, now;

	*out = (struct gate){ "tests", GATE_UNDECIDED,
			      "the repository has no tests that run here" };
	vec_each(way, &ways) {
		after->deadline = clock_steady() + allowed;
		after->out_of_time = before->out_of_time = false;
		if (run_tests(&now, after, fixed, way))
			return -1;
		if (now.state == PASSED) {
			*out = (struct gate){ "tests", GATE_PASSED,
					      arena_printf(arena, "%s's tests pass", way->name) };
			break;
		}
		before->deadline = clock_steady() + allowed;
		if (now.state == NOT_RUN)
			continue;
		if (run_tests(&was, before, flawed, way))
			return -1;
		const char *worse =
			now.state == NOT_BUILT ? "the build fails" : new_failure(&was, &now);
		if (was.state == NOT_BUILT || before->out_of_time)
			continue;
		if (worse || was.state == PASSED)
			*out = (struct gate){
				"tests", GATE_FAILED,
				arena_printf(arena, "with %s, only after the fix: %.200s",
					     way->name, worse ? worse : "the tests fail")
			};
		else
			*out = (struct gate){
				"tests", GATE_PASSED,
				arena_printf(arena, "%s's tests fail as they did before", way->name)
			};
		break;
	}
	return 0;
}
