/*
 * A snapshot as real files, which are hard links into the vault where the file system allows. Each
 * is checked before the folder's first use, and put back if it is missing or damaged.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "snapshot.h"
#include "spoor/prune.h"

enum { LOCK_POLL_US = 20000, PATIENCE_MS = 10000 };

int cache_lock(const char *folder, struct progress *progress)
{
	struct arena arena = { 0 };
	const char *path = arena_printf(&arena, "%s.lock", folder);
	int fd = -1;

	if (!folder_make(path_folder(&arena, path)) &&
	    (fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)) < 0)
		error_set_errno("cannot write %s", path);
	while (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB)) {
		if (errno == EWOULDBLOCK ? progress_check(progress)
					 : fail_errno("cannot lock %s", path)) {
			close(fd);
			fd = -1;
		}
		usleep(LOCK_POLL_US);
	}
	arena_free(&arena);
	return fd;
}

static int link_making_folders(struct arena *arena, const char *from, const char *to)
{
	if (!link(from, to))
		return 0;
	return errno == ENOENT && !folder_make(path_folder(arena, to)) ? link(from, to) : -1;
}

static bool is_one_file(const char *a, const char *b)
{
	struct stat x, y;

	return !lstat(a, &x) && !lstat(b, &y) && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

/* The vault's copy was checked when the snapshot was taken. */
static bool is_sound(const char *path, const char *in_vault, const struct snapshot_file *file)
{
	struct buf bytes = { 0 };
	bool sound =
		is_one_file(path, in_vault) || (!file_read(&bytes, path, file->size) &&
						vault_hash_fits(file->hash, bytes.at, bytes.len));

	buf_free(&bytes);
	return sound;
}

static int place_file(const char *folder, const struct snapshot *snapshot,
		      const struct snapshot_file *file, bool share)
{
	struct arena arena = { 0 };
	const char *from = vault_path(&arena, snapshot->source->vault, file->hash);
	const char *to = path_join(&arena, folder, file->path);
	struct buf bytes = { 0 };
	int status = 0;

	if (!is_sound(to, from, file) && (!share || link_making_folders(&arena, from, to)))
		status = vault_read(&bytes, snapshot, file) ||
			 file_write(to, buf_text(&bytes), bytes.len);
	buf_free(&bytes);
	arena_free(&arena);
	return -status;
}

/* An alias that clashes with a real file or folder is left out. */
static int place_alias(const char *folder, const char *alias, const char *target)
{
	struct arena arena = { 0 };
	const char *from = path_join(&arena, folder, target),
		   *to = path_join(&arena, folder, alias);
	int status = 0;

	if (!is_one_file(from, to)) {
		unlink(to);
		if (link_making_folders(&arena, from, to) &&
		    (errno == ENOSPC || errno == EDQUOT || errno == EIO))
			status = fail_errno("cannot write %s", to);
	}
	arena_free(&arena);
	return status;
}

static int fill(const char *folder, const struct snapshot *snapshot)
{
	struct map placed = { 0 };
	int status = folder_make(folder);

	/* Compilers take two names of one inode for one file, so equal files must be copies. */
	vec_each(file, &snapshot->files) {
		if (status || file->skipped || !path_is_safe(file->path))
			continue;
		status = place_file(folder, snapshot, file, !map_get(&placed, file->hash));
		map_put(&placed, file->hash, file);
	}
	map_each(alias, &snapshot->source->aliases) {
		const struct snapshot_file *file = snapshot_find(snapshot, alias->key);

		if (!status && file && !file->skipped && !same(file->path, alias->key) &&
		    path_is_safe(alias->key) && path_is_safe(file->path))
			status = place_alias(folder, alias->key, file->path);
	}
	map_free(&placed);
	return status;
}

struct waiter {
	struct progress progress;
	int64_t deadline;
};

static int check_patience(struct progress *progress, const char *action UNUSED)
{
	return clock_steady() > ((struct waiter *)progress)->deadline ? fail("out of patience") : 0;
}

int snapshot_folder(const char **out, const struct snapshot *snapshot)
{
	const char *folder = *out = snapshot->source->folder;
	struct waiter waiter = { { check_patience }, clock_steady() + PATIENCE_MS };

	cache_touch(folder);
	if (snapshot->source->filled && !access(folder, F_OK))
		return 0;

	/* The lock only saves doing the work twice, and whoever holds it may be frozen. */
	int lock = cache_lock(folder, &waiter.progress);
	int status = fill(folder, snapshot);
	snapshot->source->filled = !status;
	if (lock >= 0)
		close(lock);
	return status;
}
