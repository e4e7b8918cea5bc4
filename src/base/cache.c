/*
 * Evicting from the cache. A file was last used when it was read or written, and a folder when it
 * was written; cache_touch counts as either. It leaves a file's time of change alone, as the parser
 * would take that for a change.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "spoor/os.h"
#include "spoor/prune.h"

#define EVICTED ".evicted"

enum { DEPTH_MAX = 256 };

/* Each folder of the cache, and how far below it its entries are. */
static const struct shelf {
	const char *name;
	int depth;
} shelves[] = {
	{ "units", 2 },	 { "results", 1 }, { "proofs", 2 }, { "snapshots", 1 },
	{ "clones", 1 }, { "vault", 2 },   { "texts", 2 },  { "scanned", 1 },
};

void cache_touch(const char *path)
{
	struct timespec times[] = { { .tv_nsec = UTIME_NOW }, { .tv_nsec = UTIME_OMIT } };
	struct stat info;

	if (!stat(path, &info))
		utimensat(AT_FDCWD, path, S_ISDIR(info.st_mode) ? NULL : times, 0);
}

static int64_t milliseconds(struct timespec time)
{
	return (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static bool is_unused(const char *path, int64_t since)
{
	struct stat info;

	return !lstat(path, &info) && milliseconds(info.st_mtim) < since &&
	       (S_ISDIR(info.st_mode) || milliseconds(info.st_atim) < since);
}

/* What removing it frees. A scanned program may have locked its folders, so they are opened. */
static int64_t unlock_and_weigh(const char *path, int depth)
{
	struct arena arena = { 0 };
	struct stat info;
	int64_t bytes = 0;

	if (lstat(path, &info))
		return 0;
	if (!S_ISDIR(info.st_mode))
		return info.st_nlink == 1 ? info.st_size : 0;
	chmod(path, S_IRWXU);

	strings paths = depth < DEPTH_MAX ? folder_list(&arena, path) : (strings){ 0 };
	vec_each(inner, &paths)
		bytes += unlock_and_weigh(*inner, depth + 1);
	arena_free(&arena);
	return bytes;
}

/* Whoever touches it before it is set aside gets it back, and anyone later finds it gone. */
static int evict_by_way_of(struct removed *total, const char *path, const char *aside,
			   int64_t since)
{
	if (folder_remove(aside))
		return -1;
	if (rename(path, aside))
		return errno == ENOENT ? 0 : fail_errno("cannot remove %s", path);
	if (!is_unused(aside, since) && !rename(aside, path))
		return 0;
	total->count++;
	total->bytes += unlock_and_weigh(aside, 0);
	return folder_remove(aside);
}

int cache_evict(struct removed *total, const char *path, int64_t since)
{
	struct buf aside = { 0 };

	if (!is_unused(path, since))
		return 0;
	buf_printf(&aside, "%s" EVICTED, path);

	int status = evict_by_way_of(total, path, aside.at, since);
	buf_free(&aside);
	return status;
}

struct sweep {
	struct removed *total;
	int64_t unused, left;
	struct progress *progress;
};

static bool is_leftover(const char *path)
{
	return starts_with(path_base(path), ".draft-") || ends_with(path, ".draft") ||
	       ends_with(path, ".drafts") || ends_with(path, EVICTED);
}

/* A lock is empty, and removing it would let two processes hold it. */
static int sweep_folder(const struct sweep *sweep, const char *folder, int depth)
{
	struct arena arena = { 0 };
	strings paths = folder_list(&arena, folder);
	int status = progress_say(sweep->progress, "pruning %s", folder);

	vec_each(path, &paths) {
		if (status || ends_with(*path, ".lock"))
			continue;
		status = depth > 1 ? sweep_folder(sweep, *path, depth - 1)
				   : cache_evict(sweep->total, *path,
						 is_leftover(*path) ? sweep->left : sweep->unused);
	}
	arena_free(&arena);
	return status;
}

int cache_prune(struct removed *out, int64_t unused, int64_t left, struct progress *progress)
{
	struct sweep kept = { out, unused, left, progress },
		     scratch = { out, left, left, progress };
	struct arena arena = { 0 };
	const char *cache = home_folder(&arena, HOME_CACHE);
	strings top = folder_list(&arena, cache);

	*out = (struct removed){ 0 };

	int status = sweep_folder(&scratch, path_join(&arena, cache, "scratch"), 1);
	for (size_t i = 0; i < COUNT(shelves) && !status; i++)
		status = sweep_folder(&kept, path_join(&arena, cache, shelves[i].name),
				      shelves[i].depth);
	vec_each(path, &top)
		if (!status && starts_with(path_base(*path), "inspect-"))
			status = cache_evict(out, *path, left);
	arena_free(&arena);
	return status;
}
