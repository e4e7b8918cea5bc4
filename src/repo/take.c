/*
 * Taking a snapshot. Text goes into the vault under the id that git gives it, so a file that some
 * earlier snapshot had is never written again, and a commit's files need not even be unpacked.
 */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "snapshot.h"
#include "spoor/prune.h"

/* A stray NUL must not hide a source file, so those count as binary only if they are noise. */
bool bytes_are_binary(const char *path, const char *bytes, size_t len)
{
	size_t controls = 0;

	len = MIN(len, SNIFF_LEN);
	if (len < 2 || !memchr(bytes, 0, len))
		return false;
	if (language_of(path) == LANGUAGE_NONE)
		return memcmp(bytes, "\xff\xfe", 2) != 0 && memcmp(bytes, "\xfe\xff", 2) != 0;
	for (size_t i = 0; i < len; i++)
		controls += (unsigned char)bytes[i] < ' ' && (bytes[i] < '\t' || bytes[i] > '\r');
	return controls > 2 && controls * 20 > len;
}

void taking_keep(struct taking *taking, struct snapshot_file file)
{
	struct arena *arena = &taking->snapshot->source->arena;

	file.path = arena_strdup(arena, file.path);
	file.hash = arena_strdup(arena, file.hash);
	file.skipped = arena_strdup(arena, file.skipped);
	vec_add(arena, &taking->snapshot->files, file);
}

void taking_skip(struct taking *taking, const char *path, size_t size, const char *why)
{
	taking_keep(taking, (struct snapshot_file){ path, "", size, why });
}

void taking_link(struct taking *taking, const char *path, const char *target)
{
	map_put(&taking->links, path, arena_strdup(&taking->snapshot->source->arena, target));
}

void taking_submodule(struct taking *taking, const char *path, const char *commit)
{
	struct snapshot_source *source = taking->snapshot->source;

	map_put(&source->submodules, path, arena_strdup(&source->arena, commit));
}

/* Reads what the vault holds under a hash. It may be damaged, so the caller must check it. */
static bool read_held(struct buf *out, const struct taking *taking, const char *hash)
{
	const char *vault = taking->snapshot->source->vault;
	struct arena arena = { 0 };
	const char *path = vault ? vault_path(&arena, vault, hash) : NULL;

	if (path)
		cache_touch(path);

	bool held = path && !file_read(out, path, FILE_LIMIT);
	arena_free(&arena);
	return held;
}

static bool is_held(const struct taking *taking, const char *hash, const char *bytes, size_t len)
{
	struct buf held = { 0 };
	bool equal = read_held(&held, taking, hash) && held.len == len &&
		     !memcmp(buf_text(&held), bytes, len);

	buf_free(&held);
	return equal;
}

static bool keep_if_held(struct taking *taking, const char *path, const char *hash)
{
	struct buf held = { 0 };
	bool sound = read_held(&held, taking, hash) && vault_hash_fits(hash, held.at, held.len);

	if (sound)
		taking_keep(taking, (struct snapshot_file){ path, hash, held.len, NULL });
	buf_free(&held);
	return sound;
}

int taking_add(struct taking *taking, const char *path, const char *bytes, size_t len)
{
	const char *vault = taking->snapshot->source->vault;
	struct arena arena = { 0 };
	int status = 0;

	if (bytes_are_binary(path, bytes, len)) {
		taking_skip(taking, path, len, "binary");
		return 0;
	}
	struct digest hash = git_blob_hash(bytes, len);
	if (vault && !is_held(taking, hash.hex, bytes, len))
		status = file_write(vault_path(&arena, vault, hash.hex), bytes, len);
	taking_keep(taking, (struct snapshot_file){ path, hash.hex, len, NULL });
	arena_free(&arena);
	return status;
}

/* Git's own tools refuse such names, but a tree can be written by hand. */
bool path_is_safe(const char *path)
{
	for (const char *part = path;; part++) {
		size_t len = strcspn(part, "/");

		if (len > NAME_MAX || (len <= 2 && !strncmp(part, "..", len)) ||
		    (len == 4 && !strncasecmp(part, ".git", len)))
			return false;
		part += len;
		if (!*part)
			return part - path <= PATH_LIMIT;
	}
}

static int take_submodule(struct taking *taking, struct git *git, const struct git_entry *entry,
			  const char *path)
{
	struct arena *arena = &git->arena;
	const char *place =
		git->root ? path_join(arena, git->root, entry->path)
			  : arena_printf(arena, "%s/modules/%s", git->folder, entry->path);
	const char *commit = NULL;
	struct git *inner = NULL;
	int status = 0;

	taking_submodule(taking, path, entry->id);
	if (git_open(&inner, place, false) || !inner || git_commit_of(&commit, inner, entry->id))
		taking_skip(taking, path, 0, "a submodule whose commit is not here");
	else
		status = take_commit(taking, inner, commit, arena_printf(arena, "%s/", path));
	git_close(inner);
	return status;
}

static int take_blob(struct taking *taking, struct git *git, const struct git_entry *entry,
		     const char *path)
{
	struct buf bytes = { 0 };
	size_t size;
	int status = 0;

	if (entry->kind == TREE_FILE && keep_if_held(taking, path, entry->id))
		return 0;
	if (git->reader->blob(&bytes, &size, git, entry->id, FILE_LIMIT))
		taking_skip(taking, path, 0, error_text());
	else if (size > FILE_LIMIT)
		taking_skip(taking, path, size, TOO_LARGE);
	else if (entry->kind == TREE_LINK)
		taking_link(taking, path, buf_text(&bytes));
	else
		status = taking_add(taking, path, buf_text(&bytes), bytes.len);
	buf_free(&bytes);
	return status;
}

int take_commit(struct taking *taking, struct git *git, const char *commit, const char *into)
{
	git_entries entries = { 0 };
	int status = git->reader->tree(&entries, git, commit);

	for (size_t i = 0; !status && i < entries.len; i++) {
		const struct git_entry *entry = &entries.at[i];
		struct arena arena = { 0 };

		if (!starts_with(entry->path, git->prefix))
			continue;
		const char *path =
			arena_printf(&arena, "%s%s", into, entry->path + strlen(git->prefix));
		if (progress_check(taking->progress))
			status = -1;
		else if (!path_is_safe(path))
			taking_skip(taking, path, 0, "a name that git would refuse to check out");
		else if (entry->kind == TREE_SUBMODULE)
			status = take_submodule(taking, git, entry, path);
		else
			status = take_blob(taking, git, entry, path);
		arena_free(&arena);
	}
	return status;
}

static int by_path(const void *a, const void *b)
{
	const struct snapshot_file *x = a, *y = b;
	int order = strcmp(x->path, y->path);

	return order ? order : strcmp(y->hash, x->hash);
}

/* A hand-made tree can use a name twice, also once for a file and once for a folder. */
static void sort_files(struct snapshot *snapshot)
{
	struct buf folder = { 0 };
	size_t kept = 0;

	vec_sort(&snapshot->files, by_path);
	vec_each(file, &snapshot->files)
		if (!kept || !same(file->path, snapshot->files.at[kept - 1].path))
			snapshot->files.at[kept++] = *file;
	snapshot->files.len = kept;
	vec_each(file, &snapshot->files) {
		buf_truncate(&folder, 0);
		buf_printf(&folder, "%s/", file->path);

		size_t next = snapshot_seek(snapshot, folder.at);
		if (next < kept && starts_with(snapshot->files.at[next].path, folder.at))
			*file = (struct snapshot_file){ file->path, "", file->size,
							"a folder has the same name" };
	}
	buf_free(&folder);
}

void taking_finish(struct taking *taking)
{
	struct snapshot *snapshot = taking->snapshot;
	struct buf list = { 0 };

	sort_files(snapshot);
	links_resolve(taking);
	sort_files(snapshot);
	vec_each(file, &snapshot->files) {
		const char *commit = map_get(&snapshot->source->submodules, file->path);

		buf_printf(&list, "%s %s%c", commit ? commit : file->hash, file->path, 0);
	}
	map_each(alias, &snapshot->source->aliases)
		buf_printf(&list, "> %s%c%s%c", alias->key, 0, (const char *)alias->value, 0);
	snapshot_set_id(snapshot, digest_of(list.at, list.len).hex);
	buf_free(&list);
}

static int take_revision(struct taking *taking, struct git *git, const char *revision)
{
	struct snapshot *snapshot = taking->snapshot;
	const char *commit;

	if (!git)
		return fail_input("it is not in a git repository, so it has no revision '%s'",
				  revision ? revision : "HEAD");
	if (git_commit_of(&commit, git, revision))
		return -1;
	snapshot->commit = arena_strdup(&snapshot->source->arena, commit);
	snapshot->source->revision =
		arena_strdup(&snapshot->source->arena, revision ? revision : "HEAD");
	return take_commit(taking, git, commit, "");
}

int snapshot_open_git(struct git **out, const struct snapshot *snapshot)
{
	struct arena arena = { 0 };
	bool remote = *snapshot->location != '/';
	int status = git_open(
		out, remote ? remote_folder(&arena, snapshot->location) : snapshot->location,
		!remote);

	arena_free(&arena);
	return status;
}

int taking_run(struct taking *taking, const char *revision)
{
	struct snapshot *snapshot = taking->snapshot;
	struct git *git;

	if (snapshot_open_git(&git, snapshot))
		return -1;

	int status = revision || (git && !git->root) ? take_revision(taking, git, revision)
						     : take_disk(taking, git);
	if (!status)
		taking_finish(taking);
	map_free(&taking->links);
	git_close(git);
	return status;
}

int snapshot_take(struct snapshot **out, const struct repo_spec *spec, const char *vault,
		  struct progress *progress)
{
	struct snapshot *snapshot = snapshot_new(spec->name, spec->location, vault);
	struct taking taking = { .snapshot = snapshot, .progress = progress };
	int status = *spec->location == '/' ? 0 : remote_update(spec, progress);

	if (!status)
		status = taking_run(&taking, spec->revision);
	if (!status && !snapshot->files.len)
		status =
			snapshot->commit && !spec->revision
				? fail_input(
					  "the work tree is empty: check it out, or add @HEAD to its path")
				: fail_input("the repository is empty: it has no files");
	if (status)
		snapshot_free(snapshot);
	*out = status ? NULL : snapshot;
	return status ? fail_within("%s", spec->location) : 0;
}

static int revision_moved(bool *out, const struct snapshot *snapshot)
{
	const char *commit = NULL;
	struct git *git;

	if (snapshot_open_git(&git, snapshot))
		return -1;

	int status = git ? git_commit_of(&commit, git, snapshot->source->revision)
			 : fail_input("the repository is no longer there");
	*out = !same(commit, snapshot->commit);
	git_close(git);
	return status;
}

int snapshot_drifted(bool *out, const struct snapshot *snapshot)
{
	struct snapshot *now = snapshot_new(snapshot->name, snapshot->location, NULL);
	struct taking taking = { .snapshot = now, .earlier = snapshot };
	const char *revision = snapshot->source->revision;
	int status = revision ? revision_moved(out, snapshot) : taking_run(&taking, NULL);

	if (!revision)
		*out = !same(now->id, snapshot->id);
	snapshot_free(now);
	return status ? fail_within("%s", snapshot->location) : 0;
}
