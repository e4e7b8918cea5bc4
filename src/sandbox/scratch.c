/*
 * Scratch folders. Untrusted commands have written in them, so they are walked by descriptor, and
 * no link in them is followed.
 *
 * A folder's name begins with its maker's pid, and that process locks the byte of that number in
 * scratch.lock for as long as it lives. So the next to come can remove what a killed one has left.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "confine.h"
#include "spoor/os.h"

enum { DEPTH_MAX = 64, ENTRY_BYTES = 4096 };
#define FOLDER_FLAGS (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
#define TOO_MUCH (SIZE_MAX / 4)

static size_t disk_use(int parent, const char *name, int depth)
{
	struct stat info;

	if (fstatat(parent, name, &info, AT_SYMLINK_NOFOLLOW))
		return 0;
	size_t total = MAX((size_t)info.st_blocks * 512, (size_t)ENTRY_BYTES);
	if (!S_ISDIR(info.st_mode))
		return total;
	if (depth > DEPTH_MAX)
		return TOO_MUCH;
	if ((info.st_mode & S_IRWXU) != S_IRWXU)
		fchmodat(parent, name, S_IRWXU, AT_SYMLINK_NOFOLLOW);
	int fd = openat(parent, name, FOLDER_FLAGS);
	if (fd < 0)
		return total;
	DIR *folder = fdopendir(fd);
	if (!folder) {
		close(fd);
		return total;
	}
	for (struct dirent *entry; total < TOO_MUCH && (entry = readdir(folder));)
		if (!same(entry->d_name, ".") && !same(entry->d_name, ".."))
			total += disk_use(fd, entry->d_name, depth + 1);
	closedir(folder);
	return total;
}

size_t sandbox_disk_use(const char *scratch)
{
	return disk_use(AT_FDCWD, scratch, 0);
}

static void remove_orphans(struct arena *arena, const char *parent, int lock, int own)
{
	strings paths = folder_list(arena, parent);

	vec_each(path, &paths) {
		char *end;
		struct flock byte = { .l_type = F_WRLCK,
				      .l_start = strtol(path_base(*path), &end, 10),
				      .l_len = 1 };

		if (*end == '-' && byte.l_start != own && !fcntl(lock, F_OFD_GETLK, &byte) &&
		    byte.l_type == F_UNLCK)
			sandbox_scratch_remove(*path);
	}
}

/* Gives the start of our folders' names, which is "" where locks do not work. */
static const char *move_in(struct arena *arena, const char *parent)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	static int lock = -1, own;
	const char *path = arena_printf(arena, "%s.lock", parent);
	struct stat held, named;

	pthread_mutex_lock(&mutex);
	/* The cache may have been deleted since. */
	if (lock < 0 || fstat(lock, &held) || stat(path, &named) || held.st_ino != named.st_ino) {
		struct flock byte = { .l_type = F_RDLCK, .l_start = getpid(), .l_len = 1 };

		if (lock >= 0)
			close(lock);
		lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
		own = lock < 0 || fcntl(lock, F_OFD_SETLK, &byte) ? 0 : getpid();
		if (own)
			remove_orphans(arena, parent, lock, own);
	}
	const char *start = own ? arena_printf(arena, "%d-", own) : "";
	pthread_mutex_unlock(&mutex);
	return start;
}

int sandbox_scratch_make(const char **out, struct arena *arena)
{
	const char *parent = path_join(arena, home_folder(arena, HOME_CACHE), "scratch");

	if (folder_make(parent))
		return -1;

	char *path = arena_printf(arena, "%s/%sXXXXXX", parent, move_in(arena, parent));
	if (!mkdtemp(path))
		return fail_errno("cannot make a scratch folder in %s", parent);
	*out = path;
	return 0;
}

/* Opens the folder that holds `name`, and gives the name's last part. */
static int open_parent(const char **last, struct arena *arena, const char *scratch,
		       const char *name, bool make)
{
	const char *clean = *name == '/' ? NULL : path_clean(arena, name);
	strings parts = strings_split(arena, clean ? clean : "", "/");

	if (!parts.len)
		return fail_input("%s is not a name inside the scratch folder", name);
	int fd = open(scratch, FOLDER_FLAGS);
	for (size_t i = 0; fd >= 0 && i + 1 < parts.len; i++) {
		int parent = fd;

		if (make)
			mkdirat(parent, parts.at[i], 0700);
		fd = openat(parent, parts.at[i], FOLDER_FLAGS);
		close(parent);
	}
	*last = *vec_last(&parts);
	return fd < 0 ? fail_errno("cannot %s %s", make ? "write" : "read", name) : fd;
}

/* With O_CREAT, whatever had the name is removed first. */
static int open_inside(const char *scratch, const char *name, int flags)
{
	struct arena arena = { 0 };
	const char *last;
	int fd = -1, parent = open_parent(&last, &arena, scratch, name, flags & O_CREAT);

	if (parent >= 0) {
		if (flags & O_CREAT)
			unlinkat(parent, last, 0);
		if ((fd = openat(parent, last, flags | O_NOFOLLOW | O_CLOEXEC, 0700)) < 0)
			error_set_errno("cannot %s %s", flags & O_CREAT ? "write" : "read", name);
		close(parent);
	}
	arena_free(&arena);
	return fd;
}

int sandbox_scratch_write(const char *scratch, const char *name, const void *bytes, size_t len)
{
	int fd = open_inside(scratch, name, O_WRONLY | O_CREAT | O_EXCL);

	if (fd < 0)
		return -1;
	int status = write_all(fd, bytes, len) ? fail_errno("cannot write %s", name) : 0;
	close(fd);
	return status;
}

int sandbox_scratch_read(struct buf *out, const char *scratch, const char *name, size_t limit)
{
	int fd = open_inside(scratch, name, O_RDONLY | O_NONBLOCK), status = 0;
	char block[16384];
	struct stat info;

	if (fd < 0)
		return -1;
	if (fstat(fd, &info) || !S_ISREG(info.st_mode) || (size_t)info.st_size > limit)
		status = fail_input("%s is not a plain file of at most %zu bytes", name, limit);
	for (ssize_t got; !status && (got = read(fd, block, sizeof(block))) > 0;)
		buf_add(out, block, (size_t)got);
	close(fd);
	return status;
}

strings sandbox_scratch_list(struct arena *arena, const char *scratch, const char *folder)
{
	int fd = open_inside(scratch, folder, FOLDER_FLAGS);
	DIR *entries = fd < 0 ? NULL : fdopendir(fd);
	strings paths = { 0 };

	if (!entries) {
		if (fd >= 0)
			close(fd);
		return paths;
	}
	for (struct dirent *entry; (entry = readdir(entries));)
		if (!same(entry->d_name, ".") && !same(entry->d_name, ".."))
			vec_add(arena, &paths, path_join(arena, folder, entry->d_name));
	closedir(entries);
	strings_sort(&paths);
	return paths;
}

void sandbox_scratch_remove(const char *scratch)
{
	if (!scratch)
		return;
	sandbox_disk_use(scratch); /* unlocks its folders */
	folder_remove(scratch);
}
