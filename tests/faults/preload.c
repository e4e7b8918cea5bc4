/*
 * Preloaded into spoor, this counts its steps: the calls that change something under FAULT_FOLDER.
 * The file FAULT_PLAN, which several processes share, says which step goes wrong and how.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "plan.h"

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

enum { FRAME_HEADER = 24 };

static struct fault_plan *plan;
static const char *folder;

__attribute__((constructor)) static void read_plan(void)
{
	int fd = REAL(open)(getenv("FAULT_PLAN"), O_RDWR);

	folder = getenv("FAULT_FOLDER");
	plan = mmap(NULL, sizeof(*plan), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
}

static bool goes_wrong(const char *call, const char *path, bool is_step)
{
	if (!plan || strncmp(path, folder, strlen(folder)) != 0)
		return false;
	if (is_step && strstr(path, plan->within) && ++plan->steps == plan->strike_at) {
		snprintf(plan->struck, sizeof(plan->struck), "%s %.200s", call,
			 path + strlen(folder));
		if (plan->kind == FAULT_KILL)
			raise(SIGKILL);
		plan->full = plan->kind == FAULT_FULL_DISK;
	} else if (!plan->full) {
		return false;
	}
	errno = plan->full ? ENOSPC : EIO;
	return true;
}

static bool goes_wrong_in(const char *call, int fd, bool is_step)
{
	char link[32], path[PATH_MAX] = "";

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	return readlink(link, path, sizeof(path) - 1) > 0 && goes_wrong(call, path, is_step);
}

static bool cannot_make(const char *call, const char *path)
{
	return access(path, F_OK) && goes_wrong(call, path, true);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

/* Half of it gets there first. */
ssize_t write(int fd, const void *bytes, size_t len)
{
	struct stat info;

	if (len < 2 || fstat(fd, &info) || !S_ISREG(info.st_mode))
		return REAL(write)(fd, bytes, len);
	if (!info.st_size)
		return REAL(write)(fd, bytes, len / 2);
	return goes_wrong_in("write", fd, true) ? -1 : REAL(write)(fd, bytes, len);
}

/*
 * SQLite writes a transaction or a checkpoint in many pieces. The steps among them are the first
 * after a change of file, and the header of the frame that commits, which gives the store's size.
 */
ssize_t pwrite64(int fd, const void *bytes, size_t len, off64_t offset)
{
	static _Atomic int last;
	bool commits = len == FRAME_HEADER && memcmp((const char *)bytes + 4, "\0\0\0", 4) != 0;
	bool is_step = commits || fd != last;

	last = fd;
	return goes_wrong_in("pwrite", fd, is_step) ? -1 : REAL(pwrite64)(fd, bytes, len, offset);
}

int fdatasync(int fd)
{
	return goes_wrong_in("fdatasync", fd, true) ? -1 : REAL(fdatasync)(fd);
}

int ftruncate64(int fd, off64_t len)
{
	return goes_wrong_in("ftruncate", fd, true) ? -1 : REAL(ftruncate64)(fd, len);
}

static int open_with(int (*real)(const char *, int, ...), const char *path, int flags, va_list args)
{
	if (!(flags & O_CREAT))
		return real(path, flags);
	return cannot_make("open", path) ? -1 : real(path, flags, va_arg(args, mode_t));
}

#define DEFINE_OPEN(name)                                          \
	int name(const char *path, int flags, ...)                 \
	{                                                          \
		va_list args;                                      \
                                                                   \
		va_start(args, flags);                             \
		int fd = open_with(REAL(name), path, flags, args); \
		va_end(args);                                      \
		return fd;                                         \
	}
DEFINE_OPEN(open)
DEFINE_OPEN(open64)

int mkostemp(char *path, int flags)
{
	return cannot_make("mkostemp", path) ? -1 : REAL(mkostemp)(path, flags);
}

int mkdir(const char *path, mode_t mode)
{
	return cannot_make("mkdir", path) ? -1 : REAL(mkdir)(path, mode);
}

int link(const char *from, const char *to)
{
	return cannot_make("link", to) ? -1 : REAL(link)(from, to);
}

int rename(const char *from, const char *to)
{
	return goes_wrong("rename", to, true) ? -1 : REAL(rename)(from, to);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
