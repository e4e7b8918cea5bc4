/* The inside of a snapshot, and the steps of taking one. */
#ifndef REPO_SNAPSHOT_H
#define REPO_SNAPSHOT_H

#include "git.h"
#include "spoor/repo.h"

enum { FILE_LIMIT = 32 << 20, PATH_LIMIT = 3000, SNIFF_LEN = 8000 };
#define TOO_LARGE "larger than 32 MiB"

struct snapshot_source {
	struct arena arena; /* holds the snapshot's strings and vectors */
	const char *vault, *folder;
	const char *revision; /* what was asked for; NULL for files on disk */
	int64_t taken;
	_Atomic bool filled;   /* the folder has been made or checked */
	struct map aliases;    /* from a path that goes through a link, to its file's own path */
	struct map submodules; /* from a path to a commit */
};

struct snapshot *snapshot_new(const char *name, const char *location, const char *vault);
void snapshot_set_id(struct snapshot *snapshot, const char *id);
/* The index of the first file whose path is not before `path`. */
size_t snapshot_seek(const struct snapshot *snapshot, const char *path);
int snapshot_open_git(struct git **out, const struct snapshot *snapshot); /* NULL outside git */
int vault_read(struct buf *out, const struct snapshot *snapshot, const struct snapshot_file *file);
/* Locks a folder of the cache until the descriptor is closed or the process dies. -1 on failure. */
int cache_lock(const char *folder, struct progress *progress);

/* A snapshot in the making. With no vault, files are listed and hashed but not kept. */
struct taking {
	struct snapshot *snapshot;
	struct progress *progress;
	const struct snapshot *earlier; /* trusted for files that have not been touched since */
	struct map links;		/* from a symbolic link's path to its text */
};

int taking_run(struct taking *taking, const char *revision);
void taking_finish(struct taking *taking); /* sorts the files, and gives the snapshot its id */
void taking_keep(struct taking *taking, struct snapshot_file file);
int taking_add(struct taking *taking, const char *path, const char *bytes, size_t len);
void taking_skip(struct taking *taking, const char *path, size_t size, const char *why);
void taking_submodule(struct taking *taking, const char *path, const char *commit);
void taking_link(struct taking *taking, const char *path, const char *target);
bool bytes_are_binary(const char *path, const char *bytes, size_t len);
bool path_is_safe(const char *path);

/* `git` is NULL for a plain folder. `into` goes before each path: "" or "vendor/lib/". */
int take_disk(struct taking *taking, struct git *git);
int take_commit(struct taking *taking, struct git *git, const char *commit, const char *into);
void links_resolve(struct taking *taking);

#endif
