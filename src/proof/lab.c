/* The lab, and the small things that every step of a trial needs. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"
#include "spoor/text.h"
#include "spoor/prune.h"

int proof_check(void)
{
	static const char *const needs[][2] = {
		{ LLVM_BIN "clang", "clang-19" },
		{ LLVM_BIN "ld.lld", "lld-19" },
		{ LLVM_BIN "llvm-symbolizer", "llvm-19" },
		{ LLVM_RUNTIME "libclang_rt.fuzzer_no_main-*.a", "libclang-rt-19-dev" },
	};

	for (size_t i = 0; i < COUNT(needs); i++) {
		glob_t found;

		if (glob(needs[i][0], 0, NULL, &found))
			return fail_input("%s is not installed", needs[i][1]);
		globfree(&found);
	}
	return sandbox_check();
}

void add_words(struct arena *arena, strings *list, const char *const *words)
{
	while (*words)
		vec_add(arena, list, *words++);
}

bool has_word(const char *name, const char *words)
{
	for (size_t len; name && (len = strcspn(words, " ")); words += len + (words[len] == ' '))
		for (const char *at = name; *at; at++)
			if (!strncasecmp(at, words, len))
				return true;
	return false;
}

/* A library that comes with a program may not count as one, but its header bears its name. */
static bool is_in_own_header(const struct function *function)
{
	const char *header = function->ir->symbol->header, *repo = function->repo;
	size_t len = strcspn(repo, "@");

	return header && function->role == ROLE_PRODUCT &&
	       !strncasecmp(path_base(header), repo, len) && same(path_base(header) + len, ".h") &&
	       has_word(function->name, "parse decode");
}

/* A library may declare its functions twice: for itself, and for its users in an include folder. */
static bool is_declared_for_users(const struct function *function)
{
	vec_each(call, &function->callers) {
		const struct ir_symbol *named =
			call->kind == CALL_DIRECT ? ir_callee(call->stmt) : NULL;

		if (named && named->header && starts_with(named->header, "include/") &&
		    !same(named->header, function->ir->symbol->header))
			return function->role == ROLE_PRODUCT;
	}
	return false;
}

static void list_entry(struct lab *lab, const struct function *function)
{
	const struct ir_symbol *symbol = function->ir->symbol;
	enum entry_kind kind = taint_entry(lab->taint, function);

	if (function->index != lab->graph->indexes.at[0])
		return;
	if (same(function->name, "LLVMFuzzerTestOneInput"))
		vec_add(&lab->arena, &lab->fuzz_targets, function);
	else if (same(function->name, "main") && function->role == ROLE_PRODUCT)
		vec_add(&lab->arena, &lab->programs, function);
	else if ((kind == ENTRY_EXPORT || is_in_own_header(function) ||
		  is_declared_for_users(function)) &&
		 !symbol->internal && same(symbol->name, symbol->link_name))
		vec_add(&lab->arena, &lab->exports, function);
}

struct lab *lab_open(const struct graph *graph, const struct taint *taint)
{
	struct lab *lab = xcalloc(1, sizeof(*lab));

	*lab = (struct lab){ graph, taint, graph->indexes.at[0]->snapshot,
			     .lock = PTHREAD_MUTEX_INITIALIZER };
	vec_each(each, &graph->indexes) {
		const struct index *index = *each;

		for (size_t i = 0; i < index->units.len; i++) {
			struct part part = { index, &index->recipes.at[i] };

			map_enter(&lab->parts, &index->units.at[i], sizeof(void *))->value =
				arena_copy(&lab->arena, &part, sizeof(part));
		}
	}
	vec_each(function, &graph->functions)
		list_entry(lab, *function);
	return lab;
}

void lab_close(struct lab *lab)
{
	if (!lab)
		return;
	map_free(&lab->parts);
	map_free(&lab->memos);
	arena_free(&lab->arena);
	free(lab);
}

const struct part *lab_part(const struct lab *lab, const struct ir_unit *unit)
{
	return map_get_bytes(&lab->parts, &unit, sizeof(void *));
}

/* By name, as lines move between snapshots; and in another file, if only one has that name. */
const struct function *lab_function(const struct lab *lab, const struct step *step)
{
	functions named =
		step->function ? graph_named(lab->graph, step->function) : (functions){ 0 };

	vec_each(function, &named)
		if (same((*function)->file, step->file) &&
		    (!step->repo || same((*function)->repo, step->repo)))
			return *function;
	return named.len == 1 ? named.at[0] : NULL;
}

struct step step_of(const struct function *function)
{
	return (struct step){ function->repo, function->file, function->name,
			      .line = (int)function->ir->first_line };
}

const char *lab_line(struct trial *trial, const struct step *step)
{
	const char *line = NULL;
	struct buf text = { 0 };

	vec_each(index, &trial->lab->graph->indexes)
		if (!line && (!step->repo || same((*index)->snapshot->name, step->repo)) &&
		    !snapshot_read(&text, (*index)->snapshot, step->file))
			line = text_line(trial->arena, buf_text(&text), text.len, step->line);
	buf_free(&text);
	return line ? text_trim(trial->arena, line) : "";
}

const char *lab_recall(struct lab *lab, const char *key)
{
	pthread_mutex_lock(&lab->lock);
	const char *text = map_get(&lab->memos, key);
	pthread_mutex_unlock(&lab->lock);
	return text;
}

void lab_remember(struct lab *lab, const char *key, const char *text)
{
	pthread_mutex_lock(&lab->lock);
	map_put(&lab->memos, key, arena_strdup(&lab->arena, text));
	pthread_mutex_unlock(&lab->lock);
}

int64_t trial_left(const struct trial *trial)
{
	return MAX(trial->deadline - clock_steady(), 0);
}

int trial_fail_for_time(struct trial *trial)
{
	trial->out_of_time = true;
	return fail_input("the time for proofs ran out before the code was built");
}

int trial_run(struct sandbox_result *out, struct trial *trial, struct sandbox_job job)
{
	bool to_deadline = !job.limits.time;

	if (to_deadline && !(job.limits.time = trial_left(trial)))
		return trial_fail_for_time(trial);
	job.progress = trial->progress;
	job.background = true;
	if (sandbox_run(out, trial->arena, &job))
		return -1;
	return to_deadline && same(out->stopped, "time") ? trial_fail_for_time(trial) : 0;
}

void trial_wish(struct trial *trial, const char *repo, enum wish_kind kind, const char *subject,
		const char *why)
{
	struct arena *arena = trial->arena;

	vec_each(wish, &trial->wishes)
		if (wish->kind == kind && same(wish->subject, subject))
			return;
	vec_add(arena, &trial->wishes,
		(struct wish){ .repo = arena_strdup(arena, repo),
			       .kind = kind,
			       .subject = arena_strdup(arena, subject),
			       .need = arena_printf(arena, "%s: %s", subject, why) });
}

/* The word that ends where `mark` begins. */
static const char *word_before(struct arena *arena, const char *line, const char *mark)
{
	const char *end = strstr(line, mark), *start = end;

	while (start && start > line && !strchr(" '", start[-1]))
		start--;
	return start < end ? arena_strndup(arena, start, (size_t)(end - start)) : NULL;
}

const char *trial_wish_from(struct trial *trial, const char *repo, const char *output)
{
	struct arena *arena = trial->arena;
	strings lines = strings_split(arena, output, "\n");
	const char *name, *first_error = NULL;

	vec_each(line, &lines) {
		if ((name = word_before(arena, *line, "' file not found"))) {
			trial_wish(trial, repo, WISH_HEADER, name,
				   "missing; proofs need it to build");
			return arena_printf(arena, "the header %s is missing", name);
		}
		if ((name = word_before(arena, *line, ": not found")) ||
		    (name = word_before(arena, *line, ": command not found"))) {
			trial_wish(trial, repo, WISH_TOOL, name,
				   "not installed; the build needs it");
			return arena_printf(arena, "%s is not installed", name);
		}
		if (!first_error && strcasestr(*line, "error"))
			first_error = *line;
	}
	first_error = first_error ? first_error
		      : lines.len ? *vec_last(&lines)
				  : "it gave no reason";
	first_error += starts_with(first_error, RECIPE_REPO) ? strlen(RECIPE_REPO) : 0;
	trial_wish(trial, repo, WISH_COMPILE_DB, "a build for proofs",
		   arena_printf(arena, "%.300s", first_error));
	return arena_printf(arena, "%.300s", first_error);
}

const char *cache_path(struct arena *arena, const char *folder, const char *name)
{
	const char *path = arena_printf(arena, "%s/proofs/%s/%s", home_folder(arena, HOME_CACHE),
					folder, name);

	cache_touch(path);
	return path;
}

const char *proof_hex(struct arena *arena, const void *bytes, size_t len)
{
	char *hex = arena_alloc(arena, 2 * len + 1, 1);

	for (size_t i = 0; i < 2 * len; i++)
		hex[i] =
			"0123456789abcdef"[((const uint8_t *)bytes)[i / 2] >> (i % 2 ? 0 : 4) & 15];
	return hex;
}

int proof_unhex(struct buf *out, const char *hex)
{
	for (hex += strspn(hex, " \n"); *hex; hex += 2, hex += strspn(hex, " \n")) {
		char pair[] = { hex[0], hex[1], '\0' };

		if (strspn(pair, "0123456789abcdefABCDEF") != 2)
			return fail_input("\"%.8s\" is not pairs of hexadecimal digits", hex);
		buf_putc(out, (char)strtol(pair, NULL, 16));
	}
	return 0;
}
