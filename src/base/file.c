/* Files, folders and paths. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <nettle/base16.h>
#include <nettle/sha2.h>

#include "spoor/os.h"

int file_read(struct buf *out, const char *path, size_t limit)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char block[65536];
	size_t total = 0;
	int status = 0;

	if (fd < 0)
		return fail_errno("cannot read %s", path);
	for (ssize_t got; !status && (got = read(fd, block, sizeof(block))) != 0;) {
		if (got < 0)
			status = errno == EINTR ? 0 : fail_errno("cannot read %s", path);
		else if ((total += (size_t)got) > limit)
			status =
				fail_input("%s is larger than the limit of %zu bytes", path, limit);
		else
			buf_add(out, block, (size_t)got);
	}
	close(fd);
	return status;
}

int write_all(int fd, const void *bytes, size_t len)
{
	for (size_t done = 0; done < len;) {
		ssize_t wrote = write(fd, (const char *)bytes + done, len - done);

		if (wrote >= 0)
			done += (size_t)wrote;
		else if (errno != EINTR)
			return fail_errno("cannot write");
	}
	return 0;
}

int file_write(const char *path, const void *bytes, size_t len)
{
	struct arena arena = { 0 };
	const char *folder = path_folder(&arena, path);
	char *draft = path_join(&arena, folder, ".draft-XXXXXX");
	int status = folder_make(folder);

	if (status)
		goto done;
	int fd = mkostemp(draft, O_CLOEXEC);
	if (fd < 0) {
		status = fail_errno("cannot write %s", path);
		goto done;
	}
	bool failed = write_all(fd, bytes, len) < 0;
	if (close(fd) || failed || rename(draft, path)) {
		status = fail_errno("cannot write %s", path);
		unlink(draft);
	}
done:
	arena_free(&arena);
	return status;
}

int folder_make(const char *path)
{
	if (!*path || !mkdir(path, 0700) || errno == EEXIST)
		return 0;
	if (errno != ENOENT)
		return fail_errno("cannot make the folder %s", path);

	struct arena arena = { 0 };
	int status = folder_make(path_folder(&arena, path));
	arena_free(&arena);
	if (!status && mkdir(path, 0700) && errno != EEXIST)
		return fail_errno("cannot make the folder %s", path);
	return status;
}

strings folder_list(struct arena *arena, const char *folder)
{
	DIR *entries = opendir(folder);
	strings paths = { 0 };

	if (!entries)
		return paths;
	for (struct dirent *entry; (entry = readdir(entries));)
		if (!same(entry->d_name, ".") && !same(entry->d_name, ".."))
			vec_add(arena, &paths, path_join(arena, folder, entry->d_name));
	closedir(entries);
	return paths;
}

static int remove_entry(const char *path, const struct stat *info UNUSED, int type UNUSED,
			struct FTW *where UNUSED)
{
	return remove(path);
}

int folder_remove(const char *path)
{
	if (nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) && errno != ENOENT)
		return fail_errno("cannot remove %s", path);
	return 0;
}

const char *path_base(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

bool path_ends_in(const char *path, const char *tail)
{
	size_t extra = strlen(path) - strlen(tail);

	return ends_with(path, tail) && (!extra || path[extra - 1] == '/');
}

char *path_folder(struct arena *arena, const char *path)
{
	size_t len = (size_t)(path_base(path) - path);

	return arena_strndup(arena, path, len > 1 ? len - 1 : len);
}

char *path_join(struct arena *arena, const char *folder, const char *name)
{
	bool bare = !*folder || !*name || ends_with(folder, "/");

	return arena_printf(arena, "%s%s%s", folder, bare ? "" : "/", name);
}

char *path_clean(struct arena *arena, const char *path)
{
	strings parts = strings_split(arena, path, "/"), kept = { 0 };
	bool absolute = *path == '/';

	vec_each(part, &parts) {
		if (same(*part, "..")) {
			if (kept.len)
				kept.len--;
			else if (!absolute)
				return NULL;
		} else if (!same(*part, ".")) {
			vec_add(arena, &kept, *part);
		}
	}
	return arena_printf(arena, "%s%s", absolute ? "/" : "", strings_join(arena, &kept, "/"));
}

char *home_folder(struct arena *arena, enum home home)
{
	static const struct {
		const char *variable, *fallback;
	} homes[] = {
		[HOME_CONFIG] = { "XDG_CONFIG_HOME", ".config" },
		[HOME_STATE] = { "XDG_STATE_HOME", ".local/state" },
		[HOME_CACHE] = { "XDG_CACHE_HOME", ".cache" },
	};
	const char *chosen = getenv(homes[home].variable), *user = getenv("HOME");

	if (chosen && *chosen == '/')
		return path_join(arena, chosen, "spoor");
	if (user && *user == '/')
		return arena_printf(arena, "%s/%s/spoor", user, homes[home].fallback);
	return arena_printf(arena, "/tmp/spoor-%u/%s", (unsigned)getuid(), homes[home].fallback);
}

struct digest digest_of(const void *bytes, size_t len)
{
	struct digest digest = { 0 };
	uint8_t raw[SHA256_DIGEST_SIZE];
	struct sha256_ctx context;

	sha256_init(&context);
	sha256_update(&context, len, len ? bytes : "");
	sha256_digest(&context, sizeof(raw), raw);
	base16_encode_update(digest.hex, sizeof(raw), raw);
	return digest;
}
