#include <string.h>

#include "locate.h"
#include "source.h"
#include "spoor/analysis.h"
#include "spoor/os.h"

enum {
	NAMESAKES_TAKEN = 6,	  /* of the files that an #include may mean */
	SEARCH_LIMIT = 160 << 20, /* bytes of source looked through for names */
	USERS_TAKEN = 3,
};

/* A template is filed under the name of the header that it makes, as far as its first dot. */
static const char *stem_of(struct arena *arena, const char *path)
{
	const char *name = path_base(path);

	return arena_strndup(arena, name, strcspn(name, "."));
}

void scope_open(struct scope *scope, struct arena *arena, const struct workshop *workshop,
		const struct edition *edition, struct map *variables)
{
	*scope = (struct scope){
		.workshop = workshop, .arena = arena, .edition = edition, .variables = variables
	};
	vec_each(file, &edition->files) {
		const char *name = path_base(file->path);
		struct map_entry *entry = map_enter(&scope->namesakes, name, strcspn(name, "."));

		if (!entry->value)
			entry->value = arena_new(arena, strings);
		vec_add(arena, (strings *)entry->value, file->path);
	}
	scope->graph = graph_link(NULL, 0);
}

static void drop_graph(struct scope *scope)
{
	if (scope->analysis) {
		analysis_close(scope->analysis);
		taint_free(scope->taint);
	}
	scope->analysis = NULL;
	graph_free(scope->graph);
}

void scope_close(struct scope *scope)
{
	struct map *maps[] = { &scope->namesakes, &scope->includes, &scope->lines, &scope->asked,
			       &scope->routines };

	drop_graph(scope);
	vec_each(file, &scope->files) {
		index_free(file->index);
		snapshot_free(file->snapshot);
	}
	for (size_t i = 0; i < COUNT(maps); i++)
		map_free(maps[i]);
}

struct ranked {
	const char *path;
	int distance;
};

static int by_distance(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;

	return a->distance != b->distance ? a->distance - b->distance : strcmp(a->path, b->path);
}

static int count_folders(const char *path)
{
	int count = 0;

	for (; *path; path++)
		count += *path == '/';
	return count;
}

static int distance(const char *from, const char *to)
{
	size_t shared = 0;

	for (size_t i = 0; from[i] && from[i] == to[i]; i++)
		if (from[i] == '/')
			shared = i + 1;
	return 1 + 4 * count_folders(from + shared) + count_folders(to + shared) +
	       (code_role(to) != ROLE_PRODUCT ? 100 : 0);
}

typedef VEC(struct ranked) ranking;

static void add_namesakes(strings *closure, struct map *seen, struct scope *scope, const char *name)
{
	struct arena *arena = scope->arena;
	const strings *all = map_get(&scope->namesakes, stem_of(arena, name));
	ranking fitting = { 0 };

	for (size_t i = 0; all && i < all->len; i++) {
		const char *own = path_base(all->at[i]);

		if (starts_with(own, name) || (ends_with(name, ".h") && strstr(own, ".in.h")))
			vec_add(arena, &fitting,
				(struct ranked){ all->at[i],
						 distance(closure->at[0], all->at[i]) });
	}
	vec_sort(&fitting, by_distance);
	for (size_t i = 0; i < MIN(fitting.len, (size_t)NAMESAKES_TAKEN); i++) {
		if (!map_get(seen, fitting.at[i].path))
			vec_add(arena, closure, fitting.at[i].path);
		map_put(seen, fitting.at[i].path, seen);
	}
}

static const strings *includes_of(struct scope *scope, const char *path)
{
	strings *names = map_get(&scope->includes, path);

	if (!names) {
		const char *text = edition_text(scope->edition, path);

		names = arena_new(scope->arena, strings);
		*names = source_includes(scope->arena, text ? text : "");
		map_put(&scope->includes, path, names);
	}
	return names;
}

/* The file, and all that it may include. The index chooses among them, as it does in a scan. */
static strings closure_of(struct scope *scope, const char *path)
{
	struct map seen = { 0 }, names = { 0 };
	strings closure = { 0 };

	vec_add(scope->arena, &closure, path);
	map_put(&seen, path, &seen);
	for (size_t i = 0; i < closure.len; i++) {
		const strings *included = includes_of(scope, closure.at[i]);

		vec_each(name, included) {
			if (!map_get(&names, *name))
				add_namesakes(&closure, &seen, scope, *name);
			map_put(&names, *name, &names);
		}
	}
	map_free(&seen);
	map_free(&names);
	return closure;
}

static void relink(struct scope *scope)
{
	const struct index *whole = &scope->whole;

	drop_graph(scope);
	scope->whole = (struct index){ .snapshot = scope->files.at[0].snapshot };
	vec_each(file, &scope->files)
		for (size_t i = 0; file->path && i < file->index->units.len; i++)
			vec_add(scope->arena, &scope->whole.units, file->index->units.at[i]);
	scope->graph = graph_link(&whole, 1);
}

static int parse(struct scope *scope, const struct edition *edition, const char *path)
{
	const struct workshop *workshop = scope->workshop;
	struct index_options options = *workshop->options;
	struct loaded_file file = { .path = path };
	strings closure = closure_of(scope, path);

	options.excludes = (strings){ 0 };
	for (size_t i = 1; i < closure.len; i++)
		vec_add(scope->arena, &options.excludes,
			arena_printf(scope->arena, "/%s", closure.at[i]));
	if (edition_snapshot(&file.snapshot, edition, &closure, workshop->vault) ||
	    index_build(&file.index, workshop->parser, file.snapshot, &options,
			workshop->progress)) {
		snapshot_free(file.snapshot);
		return -1;
	}
	vec_add(scope->arena, &scope->files, file);
	relink(scope);
	return 0;
}

bool scope_has(const struct scope *scope, const char *path)
{
	vec_each(file, &scope->files)
		if (same(file->path, path))
			return true;
	vec_each(unit, &scope->whole.units)
		if (language_of(path) != LANGUAGE_HEADER && strings_have(&(*unit)->includes, path))
			return true;
	return false;
}

int scope_load(struct scope *scope, const char *path)
{
	if (scope_has(scope, path))
		return 0;
	return edition_text(scope->edition, path) ? parse(scope, scope->edition, path) : -1;
}

int scope_load_as(struct scope *scope, const char *path, const char *text)
{
	vec_each(file, &scope->files)
		if (same(file->path, path))
			file->path = NULL;
	return parse(scope, edition_with(scope->edition, path, text), path);
}

int scope_turn_on(bool *changed, struct scope *scope, const char *path, int line)
{
	const char *text = edition_text(scope->edition, path);

	if (!text || !(text = source_turn_on(scope->arena, text, text, line)))
		return 0;
	*changed = true;
	return scope_load_as(scope, path, text);
}

static ranking rank_sources(struct arena *arena, const struct scope *scope, const struct want *want)
{
	const char *stem = want->kind == WANT_DEFINITION && want->owner
				   ? arena_printf(arena, "%s.", stem_of(arena, want->owner))
				   : NULL;
	ranking sources = { 0 };

	vec_each(file, &scope->edition->files) {
		const char *path = file->path;

		if (!is_native(path) || language_of(path) == LANGUAGE_HEADER ||
		    (code_role(path) != ROLE_PRODUCT && code_role(want->near) == ROLE_PRODUCT) ||
		    index_excludes(scope->workshop->options, path))
			continue;
		vec_add(arena, &sources,
			(struct ranked){ path, stem && starts_with(path_base(path), stem)
						       ? 0
						       : distance(want->near, path) });
	}
	vec_sort(&sources, by_distance);
	return sources;
}

static bool may_meet(const char *text, const struct want *want)
{
	const char *own = strrchr(want->name, ':') ? strrchr(want->name, ':') + 1 : want->name;

	if (want->kind == WANT_TARGETS)
		return source_fills(text, want->owner, own);
	return want->kind == WANT_USERS ? source_has_word(text, own) : source_defines(text, own);
}

int scope_find(strings *out, struct scope *scope, const struct want *want, size_t limit)
{
	struct arena scratch = { 0 };
	ranking sources = rank_sources(&scratch, scope, want);
	int status = progress_say(scope->workshop->progress, "looking for %s", want->name);

	*out = (strings){ 0 };
	for (size_t i = 0; !status && i < sources.len && out->len < limit; i++) {
		const struct edition_file *file = edition_find(scope->edition, sources.at[i].path);
		bool fresh = !file->text;

		if (fresh && scope->searched > SEARCH_LIMIT) {
			scope->cut_short = true;
			continue;
		}
		if (edition_text(scope->edition, file->path) && may_meet(file->text, want))
			vec_add(scope->arena, out, file->path);
		scope->searched += fresh ? file->len : 0;
		status = progress_check(scope->workshop->progress);
	}
	arena_free(&scratch);
	return status;
}

static struct map_entry *asked_entry(struct scope *scope, const struct want *want)
{
	struct buf key = { 0 };

	buf_printf(&key, "%d %s %s", want->kind, want->name, want->owner ? want->owner : "");

	struct map_entry *entry = map_enter(&scope->asked, key.at, key.len);
	buf_free(&key);
	return entry;
}

bool scope_was_asked(struct scope *scope, const struct want *want)
{
	return asked_entry(scope, want)->value;
}

int scope_meet(struct scope *scope, const struct want *want)
{
	strings found;

	asked_entry(scope, want)->value = scope;
	if (scope_find(&found, scope, want, want->kind == WANT_DEFINITION ? 1 : USERS_TAKEN))
		return -1;
	vec_each(path, &found)
		if (scope_load(scope, *path))
			return -1;
	return 0;
}

int scope_try(struct validation *out, struct arena *arena, struct scope *scope,
	      const struct claim *claim, const struct givens *givens, int depth)
{
	const struct workshop *workshop = scope->workshop;

	if (!scope->analysis) {
		scope->taint = taint_build(scope->graph, workshop->rules);
		scope->analysis = analysis_open(scope->graph, workshop->rules, scope->taint);
	}
	return analysis_try(out, arena, scope->analysis, claim, givens, depth, workshop->progress);
}

const struct function *scope_function(const struct scope *scope, const char *file, const char *name)
{
	functions named = graph_named(scope->graph, name);

	vec_each(function, &named)
		if (same((*function)->file, file))
			return *function;
	return NULL;
}

const char *scope_line(struct scope *scope, const char *file, int line)
{
	strings *lines = map_get(&scope->lines, file);

	if (!lines) {
		const char *text = edition_text(scope->edition, file);

		lines = arena_new(scope->arena, strings);
		*lines = lines_split(scope->arena, text ? text : "");
		map_put(&scope->lines, file, lines);
	}
	return line >= 1 && (size_t)line <= lines->len ? lines->at[line - 1] : "";
}
