#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"
#include "repo/snapshot.h"
#include "spoor/text.h"

#define ANY_HASH "0123456789012345678901234567890123456789"
#define BETWEEN_SEEDS "\n%%\n"

targets targets_all(void)
{
	const struct target *const tables[] = { outside_targets, repository_targets,
						cache_targets };
	targets all = { 0 };

	for (size_t i = 0; i < COUNT(tables); i++)
		for (const struct target *target = tables[i]; target->name; target++)
			vec_add(&test_arena, &all, target);
	return all;
}

void seed_add(seeds *out, const char *label, const char *bytes, size_t len)
{
	struct buf seed = { 0 };

	buf_printf(&seed, "%s\n", label);
	buf_add(&seed, bytes, len);
	len = seed.len;
	vec_add(&test_arena, out, (struct seed){ buf_finish(&seed, &test_arena), len });
}

seeds target_seeds(const struct target *target)
{
	const char *path = arena_printf(&test_arena, "tests/fuzz/fixtures/%s.txt", target->name);
	seeds all = { 0 };
	char *rest = NULL;

	if (!target->sow || !access(path, F_OK))
		assert_ok(text_read(&rest, &test_arena, path, SIZE_MAX));
	while (rest) {
		char *end = strstr(rest, BETWEEN_SEEDS);

		if (end)
			end[1] = '\0';

		const char *seed = text_percent_decoded(&test_arena, rest);
		vec_add(&test_arena, &all, (struct seed){ seed, strlen(seed) });
		rest = end ? end + strlen(BETWEEN_SEEDS) : NULL;
	}
	if (target->sow)
		target->sow(&all);
	return all;
}

bool target_run(const struct target *target, const char *bytes, size_t len)
{
	const char *end = len ? memchr(bytes, '\n', len) : NULL;
	struct arena arena = { 0 };

	if (!end)
		return false;

	struct specimen specimen = { &arena, arena_strndup(&arena, bytes, end - bytes),
				     .len = bytes + len - (end + 1) };
	/* On the heap, where the sanitizer sees a read that goes one byte too far. */
	char *text = memcpy(xcalloc(specimen.len + 1, 1), end + 1, specimen.len);
	specimen.text = text;

	bool understood = target->read(&specimen);
	free(text);
	arena_free(&arena);
	return understood;
}

static int memory_file(void)
{
	static int fd;

	if (!fd)
		require((fd = memfd_create("specimen", MFD_CLOEXEC)) > 0);
	return fd;
}

static const char *memory_path(void)
{
	static const char *path;

	if (!path)
		path = arena_printf(&test_arena, "/proc/self/fd/%d", memory_file());
	return path;
}

const char *specimen_file(const char *bytes, size_t len)
{
	require(pwrite(memory_file(), bytes, len, 0) == (ssize_t)len);
	require(!ftruncate(memory_file(), (off_t)len));
	return memory_path();
}

void specimen_link(const char *path)
{
	assert_ok(folder_make(path_folder(&test_arena, path)));
	unlink(path);
	require(!symlink(memory_path(), path));
}

struct snapshot *specimen_snapshot(const struct specimen *specimen)
{
	static const char *vault;

	if (!vault)
		specimen_link(vault_path(&test_arena, vault = test_folder("vault"), ANY_HASH));
	specimen_file(specimen->text, specimen->len);

	struct snapshot *snapshot = snapshot_new("app", "file:///app", vault);
	const char *path = path_is_safe(specimen->label) ? specimen->label : "unnamed";
	vec_add(&snapshot->source->arena, &snapshot->files,
		(struct snapshot_file){ path, ANY_HASH, specimen->len, NULL });
	snapshot_set_id(snapshot, ANY_HASH);
	return snapshot;
}
