/*
 * Which files of a snapshot become units, and the index that is made of them. Sources go first.
 * Then come the files that no unit turned out to read, and last the functions in headers that no
 * unit turned out to use, so that every function is somewhere and few are in many places.
 */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "build.h"
#include "spoor/graph.h"
#include "spoor/hash.h"
#include "system.h"

static bool excludes(const char *pattern, const char *path)
{
	struct arena arena = { 0 };
	const char *glob = path_clean(&arena, pattern + (*pattern == '/'));
	bool found = glob && *glob && !fnmatch(glob, path, FNM_LEADING_DIR);

	/* As in .gitignore, a name with no folder in it matches at any depth. */
	if (glob && *glob &&
	    (starts_with(glob, "**/") || (!strchr(glob, '/') && *pattern != '/'))) {
		glob += starts_with(glob, "**/") ? 3 : 0;
		for (const char *at = path; at && !found; at = strchr(at, '/'))
			found = !fnmatch(glob, at += *at == '/', FNM_LEADING_DIR);
	}
	arena_free(&arena);
	return found;
}

bool index_excludes(const struct index_options *options, const char *path)
{
	for (size_t i = 0; options && i < options->excludes.len; i++)
		if (excludes(options->excludes.at[i], path))
			return true;
	return false;
}

static const struct outlook *share_outlook(struct build *build, struct outlook outlook)
{
	struct arena *arena = &build->tree.arena;
	const char *key = arena_printf(arena, "%d%s\n%s", outlook.cxx, outlook.folder,
				       strings_join(arena, &outlook.search, "\n"));

	if (!map_get(&build->outlooks, key))
		map_put(&build->outlooks, key, arena_copy(arena, &outlook, sizeof(outlook)));
	return map_get(&build->outlooks, key);
}

static struct item *make_item(struct build *build, struct source *source)
{
	struct arena *arena = &build->tree.arena;
	const struct compile_command *command =
		map_get(&build->commands.by_file, tree_repo_path(source));
	enum language language = language_of(source->path);
	struct item *item = arena_new(arena, struct item);
	struct outlook outlook = { .folder = path_folder(arena, source->path) };

	outlook.cxx = language == LANGUAGE_HEADER
			      ? source->has_cxx || !ends_with(source->path, ".h")
			      : language == LANGUAGE_CXX;
	if (command) {
		outlook.search = command->search;
		outlook.cxx = command->cxx;
	}
	item->plan = (struct plan){ .source = source,
				    .outlook = share_outlook(build, outlook),
				    .command = command };
	plan_make(&item->plan, &build->tree);
	return item;
}

static void add_unread(struct index *index, const char *path, const char *reason)
{
	vec_add(&index->arena, &index->unread,
		(struct unread_file){ arena_strdup(&index->arena, path),
				      arena_strdup(&index->arena, reason) });
}

/* Gives the sources and the headers with code. Excluded files are scanned, as they may be included.
 */
static int list_files(sources *out, struct build *build, struct index *index)
{
	struct tree *tree = &build->tree;

	vec_each(file, &index->snapshot->files) {
		enum language language = language_of(file->path);

		if (language != LANGUAGE_C && language != LANGUAGE_CXX &&
		    language != LANGUAGE_HEADER)
			continue;
		if (progress_check(build->progress))
			return -1;

		struct source *source =
			tree_at(tree, path_join(&tree->arena, JOB_REPO, file->path));
		if (source)
			tree_scan(tree, source);
		if (index_excludes(tree->options, file->path))
			continue;
		if (!source)
			add_unread(index, file->path, file->skipped);
		else if (language != LANGUAGE_HEADER || source->has_code)
			vec_add(&tree->arena, out, source);
	}
	return 0;
}

static bool lies_aside(struct arena *arena, const char *path)
{
	strings folders = strings_split(arena, path_folder(arena, path), "/");

	vec_each(folder, &folders)
		if (tree_is_aside(*folder))
			return true;
	return starts_with(path_base(path), "test");
}

/* A test that includes a source file, to reach its statics, is not how that file is built. */
static bool may_stand_for(struct arena *arena, const char *includer, const char *path)
{
	return language_of(path) == LANGUAGE_HEADER || !lies_aside(arena, includer) ||
	       lies_aside(arena, path);
}

/* Takes out of `pending` those that no other of them may include; or all, if that leaves none. */
static items take_outermost(struct build *build, items *pending)
{
	struct arena *arena = &build->tree.arena;
	struct map included = { 0 };
	items taken = { 0 }, left = { 0 };

	vec_each(item, pending) {
		const struct plan *plan = &(*item)->plan;

		for (size_t i = 1; i < plan->closure.len; i++)
			if (!map_get(&included, plan->closure.at[i]->path) &&
			    may_stand_for(arena, plan->source->path, plan->closure.at[i]->path))
				map_put(&included, plan->closure.at[i]->path, plan);
	}
	vec_each(item, pending) {
		items *list =
			map_get(&included, (*item)->plan.source->path) && !(*item)->plan.command
				? &left
				: &taken;

		vec_add(arena, list, *item);
	}
	map_free(&included);
	*pending = taken.len ? left : taken;
	return taken.len ? taken : left;
}

static void note_read(struct map *read, struct build *build, const struct item *item)
{
	for (size_t i = 0; item->unit && i < item->unit->includes.len; i++) {
		const char *path = item->unit->includes.at[i];

		if (!map_get(read, path) &&
		    may_stand_for(&build->tree.arena, item->unit->file, path))
			map_put(read, path, item);
	}
}

/* Of the headers, or else of the sources: makes units until each file has been read by one. */
static int cover(struct build *build, const sources *files, struct map *read, bool headers)
{
	struct arena *arena = &build->tree.arena;
	items pending = { 0 };

	vec_each(file, files) {
		if ((language_of((*file)->path) == LANGUAGE_HEADER) != headers ||
		    map_get(read, tree_repo_path(*file)))
			continue;
		if (progress_check(build->progress))
			return -1;

		struct item *item = make_item(build, *file);
		vec_add(arena, &pending, item);
	}
	while (pending.len) {
		items round = take_outermost(build, &pending), left = { 0 };

		vec_each(item, &round)
			vec_add(arena, &build->items, *item);
		if (build_run(build, round))
			return -1;
		vec_each(item, &round)
			note_read(read, build, *item);
		vec_each(item, &pending)
			if (!map_get(read, tree_repo_path((*item)->plan.source)))
				vec_add(arena, &left, *item);
		pending = left;
	}
	return 0;
}

/* A unit that was sound must not be lost to a function that nothing uses. */
static int undo_failed(struct build *build, items remade)
{
	items failed = { 0 };

	vec_each(item, &remade) {
		if ((*item)->unit)
			continue;
		(*item)->plan.keep.len = 0;
		plan_make(&(*item)->plan, &build->tree);
		vec_add(&build->tree.arena, &failed, *item);
	}
	return build_run(build, failed);
}

/* The first unit that left out some of a header's functions is made again, with all of them. */
static int keep_unused(struct build *build)
{
	struct arena *arena = &build->tree.arena;
	struct map kept = { 0 };
	items again = { 0 };

	vec_each(entry, &build->items) {
		struct item *item = *entry;

		vec_each(header, &item->unused) {
			if (map_get(&kept, *header) || index_excludes(build->tree.options, *header))
				continue;
			map_put(&kept, *header, item);
			vec_add(arena, &item->plan.keep, *header);
		}
		if (!item->plan.keep.len)
			continue;
		plan_make(&item->plan, &build->tree);
		vec_add(arena, &again, item);
	}
	map_free(&kept);
	return build_run(build, again) || undo_failed(build, again) ? -1 : 0;
}

static void add_missing(struct index *index, const char *name, const char *file, bool stood_in)
{
	struct missing_header *missing = NULL;

	vec_each(known, &index->missing)
		if (same(known->name, name))
			missing = known;
	if (!missing) {
		vec_add(&index->arena, &index->missing,
			(struct missing_header){ .name = arena_strdup(&index->arena, name) });
		missing = vec_last(&index->missing);
	}
	missing->stood_in |= stood_in;
	strings_add_once(&index->arena, &missing->files, file);
}

/* A file that wants another platform's header is not meant for this one, nor are its other wants.
 */
static void list_missing(struct index *index, const struct item *item)
{
	const struct ir_unit *unit = item->unit;

	vec_each(name, &item->stand_ins)
		add_missing(index, *name, unit->file, true);
	vec_each(name, &unit->missing_headers)
		if (system_header_is_foreign(*name))
			return;
	vec_each(name, &unit->missing_headers)
		add_missing(index, *name, unit->file, false);
}

static int by_path(const void *left, const void *right)
{
	return strcmp((*(struct item *const *)left)->plan.source->path,
		      (*(struct item *const *)right)->plan.source->path);
}

/* Tests and examples are not worth another parse. */
static void list_branch_files(struct index *index)
{
	struct map seen = { 0 };

	vec_each(unit, &index->units) {
		vec_each(hole, &(*unit)->holes) {
			if (!hole->condition || map_get(&seen, hole->file) ||
			    code_role((*unit)->file) != ROLE_PRODUCT)
				continue;
			map_put(&seen, hole->file, hole);
			vec_add(&index->arena, &index->branch_files, hole->file);
		}
	}
	map_free(&seen);
}

/* The digest takes in the file's name, so no two of an index's units have the same. */
static const struct ir_unit *take_unit(struct index *index, struct item *item,
				       const struct index *elder)
{
	struct ir_unit *unit =
		elder ? map_get_bytes(&elder->own, &item->digest, sizeof(item->digest)) : NULL;

	if (unit)
		return unit;
	unit = map_enter(&index->own, &item->digest, sizeof(item->digest))->value = item->unit;
	item->unit = NULL;
	return unit;
}

static void gather(struct index *index, struct build *build)
{
	struct map copies = { 0 };

	vec_sort(&build->items, by_path);
	vec_each(entry, &build->items) {
		struct item *item = *entry;

		if (!item->unit) {
			add_unread(index, tree_repo_path(item->plan.source), item->failure);
			continue;
		}
		*(item->parsed ? &index->parsed : &index->cached) += 1;
		vec_add(&index->arena, &index->recipes,
			plan_recipe(&index->arena, &copies, &item->plan));
		index->digest = hash_number(index->digest, item->digest);
		list_missing(index, item);
		vec_add(&index->arena, &index->units,
			take_unit(index, item, build->tree.options->elder));
	}
	map_free(&copies);
	list_branch_files(index);
	index->has_compile_db = build->commands.by_file.entries.len;
	if (build->commands.error)
		add_unread(index, build->commands.path, build->commands.error);
}

int index_build(struct index **out, struct parser *parser, const struct snapshot *snapshot,
		const struct index_options *options, struct progress *progress)
{
	static const struct index_options defaults;
	struct build build = { .parser = parser,
			       .progress = progress,
			       .lock = PTHREAD_MUTEX_INITIALIZER };
	struct index *index = xcalloc(1, sizeof(*index));
	struct map read = { 0 };
	sources files = { 0 };

	index->snapshot = snapshot;
	tree_open(&build.tree, snapshot, options ? options : &defaults);
	commands_load(&build.commands, &build.tree);

	bool failed = list_files(&files, &build, index) || cover(&build, &files, &read, false) ||
		      cover(&build, &files, &read, true) || keep_unused(&build);
	if (failed) {
		index_free(index);
	} else {
		gather(index, &build);
		*out = index;
	}
	vec_each(item, &build.items)
		ir_free_unit((*item)->unit);
	map_free(&read);
	map_free(&build.outlooks);
	map_free(&build.commands.by_file);
	tree_close(&build.tree);
	return failed ? -1 : 0;
}

void index_free(struct index *index)
{
	if (!index)
		return;
	map_each(unit, &index->own)
		ir_free_unit(unit->value);
	map_free(&index->own);
	arena_free(&index->arena);
	free(index);
}
