#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "spoor/os.h"
#include "system.h"
#include "tree.h"

enum { OUTSIDE_FILE_LIMIT = 16 << 20 };

static struct source *add_source(struct tree *tree, const struct root *root, const char *path,
				 const char *stamp)
{
	struct source *source = arena_new(&tree->arena, struct source);

	*source = (struct source){ .path = path, .stamp = stamp, .root = root };
	map_put(&tree->sources, path, source);
	return source;
}

static struct root *add_root(struct tree *tree, struct root root)
{
	vec_add(&tree->arena, &tree->roots, arena_copy(&tree->arena, &root, sizeof(root)));
	return *vec_last(&tree->roots);
}

static void file_under(struct tree *tree, struct map *map, const char *name, struct source *source)
{
	struct map_entry *entry = map_enter(map, name, strlen(name));

	if (!entry->value)
		entry->value = arena_new(&tree->arena, sources);
	vec_add(&tree->arena, (sources *)entry->value, source);
}

static void add_repository(struct tree *tree, const struct snapshot *snapshot)
{
	const struct root *root = add_root(tree, (struct root){ JOB_REPO, snapshot, NULL, false });

	vec_each(file, &snapshot->files) {
		const char *made = stand_in_made_by(&tree->arena, path_base(file->path));

		if (file->skipped)
			continue;

		const char *path = path_join(&tree->arena, JOB_REPO, file->path);
		struct source *source = add_source(tree, root, path, file->hash);
		file_under(tree, &tree->by_name, path_base(path), source);
		if (made)
			file_under(tree, &tree->templates, made, source);
	}
}

static const struct root *neighbours_root(struct tree *tree, const struct snapshot *snapshot)
{
	struct map_entry *entry =
		map_enter(&tree->neighbours, snapshot->name, strlen(snapshot->name));

	if (!entry->value)
		entry->value = add_root(
			tree,
			(struct root){ arena_printf(&tree->arena, JOB_FLEET "%s/", snapshot->name),
				       snapshot, NULL, false });
	return entry->value;
}

void tree_ask_neighbours(struct tree *tree, const char *name)
{
	const fleet_files *found = map_get(&tree->headers->files, name);

	if (!found || map_get(&tree->met, name))
		return;
	map_put(&tree->met, name, tree);
	vec_each(each, found) {
		if (same(each->snapshot->name, tree->roots.at[0]->snapshot->name))
			continue;

		const struct root *root = neighbours_root(tree, each->snapshot);
		const char *path = path_join(&tree->arena, root->mount, each->file->path);
		struct source *source = map_get(&tree->sources, path);

		file_under(tree, each->is_template ? &tree->templates : &tree->by_name, name,
			   source ? source : add_source(tree, root, path, each->file->hash));
	}
}

/* `path` begins with the neighbour's name. It may be a link. */
static struct source *find_in_fleet(struct tree *tree, const char *path)
{
	size_t len = strcspn(path, "/");
	const struct snapshot *snapshot = map_get_bytes(&tree->headers->snapshots, path, len);
	const struct snapshot_file *file =
		snapshot && path[len] ? snapshot_find(snapshot, path + len + 1) : NULL;

	if (!file)
		return NULL;
	tree_ask_neighbours(tree, path_base(file->path));
	return map_get(&tree->sources,
		       arena_printf(&tree->arena, JOB_FLEET "%s/%s", snapshot->name, file->path));
}

const char *tree_mount(struct tree *tree, const char *folder, bool untrusted)
{
	struct digest digest = digest_of(folder, strlen(folder));
	const char *mount = arena_printf(&tree->arena, "/given/%.12s/", digest.hex);

	vec_each(root, &tree->roots)
		if (same((*root)->mount, mount))
			return mount;
	add_root(tree, (struct root){ mount, NULL, arena_strdup(&tree->arena, folder), untrusted });
	return mount;
}

bool tree_holds_folder(const struct tree *tree, const char *repo_path)
{
	const struct snapshot *snapshot = tree->roots.at[0]->snapshot;
	size_t len = strlen(repo_path);

	vec_each(file, &snapshot->files)
		if (!len || (!strncmp(file->path, repo_path, len) && file->path[len] == '/'))
			return true;
	return false;
}

/* A relative folder that the snapshot lacks may be one that git ignores, such as build/. */
static void add_search(struct tree *tree, const char *folder)
{
	struct arena *arena = &tree->arena;
	const char *location = tree->roots.at[0]->snapshot->location;
	const char *real =
		path_clean(arena, *folder == '/' ? folder : path_join(arena, location, folder));
	size_t len = strlen(location);
	bool inside = real && starts_with(real, location) && (real[len] == '/' || !real[len]);
	const char *inner = inside ? real + len + !!real[len] : path_clean(arena, folder);

	if (inner && *inner != '/' && tree_holds_folder(tree, inner))
		vec_add(arena, &tree->search, path_join(arena, JOB_REPO, inner));
	if (real && *real == '/')
		vec_add(arena, &tree->search, tree_mount(tree, real, inside));
}

void tree_open(struct tree *tree, const struct snapshot *snapshot,
	       const struct index_options *options)
{
	*tree = (struct tree){ .options = options, .headers = options->headers };
	if (!tree->headers)
		tree->headers = tree->own_headers =
			header_table_open(options->neighbours.at, options->neighbours.len);
	add_repository(tree, snapshot);
	vec_each(folder, &options->includes)
		add_search(tree, *folder);
	if (options->build_folder) {
		add_search(tree, options->build_folder);
		add_search(tree, path_join(&tree->arena, options->build_folder, "include"));
	}
	for (int cxx = 0; cxx < 2; cxx++)
		tree->system[cxx] = system_folders(&tree->arena, cxx);
	system_mounts(&tree->system_mounts, &tree->arena);
}

void tree_close(struct tree *tree)
{
	struct map *maps[] = { &tree->sources,	     &tree->by_name,   &tree->templates,
			       &tree->header_macros, &tree->stamps,    &tree->choices,
			       &tree->tested,	     &tree->tags,      &tree->decorations,
			       &tree->met,	     &tree->neighbours };

	for (size_t i = 0; i < COUNT(maps); i++)
		map_free(maps[i]);
	header_table_close(tree->own_headers);
	arena_free(&tree->arena);
}

static const char *stamp_on_disk(struct tree *tree, const char *path)
{
	struct map_entry *entry = map_enter(&tree->stamps, path, strlen(path));
	struct stat info;

	if (!entry->value && !stat(path, &info) && S_ISREG(info.st_mode))
		entry->value = arena_printf(&tree->arena, "%lld %lld.%ld", (long long)info.st_size,
					    (long long)info.st_mtim.tv_sec, info.st_mtim.tv_nsec);
	else if (!entry->value)
		entry->value = arena_strdup(&tree->arena, "");
	return *(char *)entry->value ? entry->value : NULL;
}

static bool lies_within(const char *path, const char *folder)
{
	char *real = realpath(path, NULL), *base = realpath(folder, NULL);
	bool within = real && base && starts_with(real, base) && real[strlen(base)] == '/';

	free(real);
	free(base);
	return within;
}

static struct source *find_on_disk(struct tree *tree, const struct root *root, const char *path)
{
	const char *real = path_join(&tree->arena, root->folder, path + strlen(root->mount));
	const char *stamp = stamp_on_disk(tree, real);
	struct buf text = { 0 };

	if (stamp && root->untrusted &&
	    (!lies_within(real, tree->roots.at[0]->snapshot->location) ||
	     file_read(&text, real, OUTSIDE_FILE_LIMIT)))
		stamp = NULL;

	struct source *source =
		stamp ? add_source(tree, root, arena_strdup(&tree->arena, path), stamp) : NULL;
	if (source && root->untrusted)
		source->text = buf_finish(&text, &tree->arena);
	buf_free(&text);
	return source;
}

struct source *tree_at(struct tree *tree, const char *path)
{
	struct source *source = map_get(&tree->sources, path);

	if (source)
		return source;
	if (starts_with(path, JOB_FLEET))
		return find_in_fleet(tree, path + strlen(JOB_FLEET));
	vec_each(item, &tree->roots) {
		const struct root *root = *item;

		if (!starts_with(path, root->mount))
			continue;
		if (!root->snapshot)
			return find_on_disk(tree, root, path);

		/* It may be a link, which finds the file that it leads to. */
		const struct snapshot_file *file =
			snapshot_find(root->snapshot, path + strlen(root->mount));
		if (file && !file->skipped)
			return map_get(&tree->sources,
				       path_join(&tree->arena, root->mount, file->path));
	}
	return NULL;
}

struct source *tree_invent(struct tree *tree, const char *name, const char *text)
{
	struct digest digest = digest_of(text, strlen(text));
	struct source *source = add_source(tree, NULL, path_join(&tree->arena, JOB_MADE, name),
					   arena_strdup(&tree->arena, digest.hex));

	source->text = text;
	return source;
}

const char *tree_stamp(struct tree *tree, const char *path)
{
	if (starts_with(path, "/usr/"))
		return stamp_on_disk(tree, path);

	const struct source *source = tree_at(tree, path);
	return source ? source->stamp : NULL;
}

int tree_read(struct buf *out, const struct source *source)
{
	if (source->text) {
		buf_puts(out, source->text);
		return 0;
	}

	const char *inner = source->path + strlen(source->root->mount);
	if (source->root->snapshot)
		return snapshot_read(out, source->root->snapshot, inner);

	struct arena arena = { 0 };
	int status =
		file_read(out, path_join(&arena, source->root->folder, inner), OUTSIDE_FILE_LIMIT);
	arena_free(&arena);
	return status;
}

bool tree_in_system(struct tree *tree, const char *name, bool cxx)
{
	struct arena arena = { 0 };
	const char *clean = path_clean(&arena, name);
	bool found = false;

	vec_each(folder, &tree->system[cxx])
		found = found || (clean && stamp_on_disk(tree, path_join(&arena, *folder, clean)));
	arena_free(&arena);
	return found;
}

const char *tree_repo_path(const struct source *source)
{
	return starts_with(source->path, JOB_REPO) ? source->path + strlen(JOB_REPO) : NULL;
}
