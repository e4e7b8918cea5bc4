/*
 * Using a snapshot, and saving it as text. The text is ASCII: a line for each record, with words
 * that are separated by spaces, "-" for NULL, and %XX for any byte that would get in the way.
 */
#include <stdlib.h>
#include <string.h>

#include "snapshot.h"
#include "spoor/text.h"

#define FORMAT "snapshot-1"

struct snapshot *snapshot_new(const char *name, const char *location, const char *vault)
{
	struct snapshot *snapshot = xcalloc(1, sizeof(*snapshot));
	struct snapshot_source *source = xcalloc(1, sizeof(*source));
	char *real = vault ? realpath(vault, NULL) : NULL;

	snapshot->source = source;
	snapshot->name = arena_strdup(&source->arena, name);
	snapshot->location = arena_strdup(&source->arena, location);
	source->vault = arena_strdup(&source->arena, real ? real : vault);
	source->taken = clock_now();
	free(real);
	return snapshot;
}

void snapshot_set_id(struct snapshot *snapshot, const char *id)
{
	struct arena *arena = &snapshot->source->arena;

	snapshot->id = arena_strdup(arena, id);
	snapshot->source->folder =
		arena_printf(arena, "%s/snapshots/%.32s", home_folder(arena, HOME_CACHE), id);
}

void snapshot_free(struct snapshot *snapshot)
{
	if (!snapshot)
		return;
	map_free(&snapshot->source->aliases);
	map_free(&snapshot->source->submodules);
	arena_free(&snapshot->source->arena);
	free(snapshot->source);
	free(snapshot);
}

size_t snapshot_seek(const struct snapshot *snapshot, const char *path)
{
	size_t low = 0, high = snapshot->files.len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (strcmp(snapshot->files.at[middle].path, path) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static const struct snapshot_file *find_exact(const struct snapshot *snapshot, const char *path)
{
	size_t at = snapshot_seek(snapshot, path);

	if (at < snapshot->files.len && same(snapshot->files.at[at].path, path))
		return &snapshot->files.at[at];
	return NULL;
}

const struct snapshot_file *snapshot_find(const struct snapshot *snapshot, const char *path)
{
	const struct snapshot_file *file = find_exact(snapshot, path);
	const char *target = file ? NULL : map_get(&snapshot->source->aliases, path);

	return target ? find_exact(snapshot, target) : file;
}

char *vault_path(struct arena *arena, const char *vault, const char *hash)
{
	return arena_printf(arena, "%s/%.2s/%s", vault, hash, hash + 2);
}

bool vault_hash_fits(const char *hash, const void *bytes, size_t len)
{
	return same(git_blob_hash(bytes, len).hex, hash);
}

int vault_read(struct buf *out, const struct snapshot *snapshot, const struct snapshot_file *file)
{
	struct arena arena = { 0 };
	const char *path = vault_path(&arena, snapshot->source->vault, file->hash);
	size_t before = out->len;
	int status = file_read(out, path, FILE_LIMIT);

	if (!status && out->len - before != file->size)
		status = fail_input("%s is damaged", path);
	if (status) {
		buf_truncate(out, before);
		error_prefix("the kept copy of %s is lost (a new scan restores it)",
			     text_escaped(&arena, file->path));
	}
	arena_free(&arena);
	return status;
}

int snapshot_read(struct buf *out, const struct snapshot *snapshot, const char *path)
{
	const struct snapshot_file *file = snapshot_find(snapshot, path);
	struct arena arena = { 0 };

	if (file && !file->skipped)
		return vault_read(out, snapshot, file);
	if (file)
		error_set(ERROR_INPUT, "%s was not read: %s", text_escaped(&arena, path),
			  file->skipped);
	else
		error_set(ERROR_INPUT, "%s has no file %s", snapshot->name,
			  text_escaped(&arena, path));
	arena_free(&arena);
	return -1;
}

int snapshot_text(char **out, struct arena *arena, const struct snapshot *snapshot,
		  const char *path)
{
	struct buf bytes = { 0 };
	int status = snapshot_read(&bytes, snapshot, path);

	if (!status)
		status = text_decode(out, arena, buf_text(&bytes), bytes.len);
	buf_free(&bytes);
	return status;
}

static void save_word(struct buf *out, const char *word)
{
	buf_puts(out, word ? " " : " -");
	for (const unsigned char *at = (const unsigned char *)word; at && *at; at++)
		if (*at <= ' ' || *at > '~' || *at == '%' || same(word, "-"))
			buf_printf(out, "%%%02x", *at);
		else
			buf_putc(out, (char)*at);
}

static void save_pairs(struct buf *out, const char *kind, const struct map *pairs)
{
	map_each(pair, pairs) {
		buf_printf(out, "\n%s", kind);
		save_word(out, pair->key);
		save_word(out, pair->value);
	}
}

void snapshot_save(struct buf *out, const struct snapshot *snapshot)
{
	const char *words[] = { snapshot->name, snapshot->location, snapshot->id, snapshot->commit,
				snapshot->source->revision };

	buf_printf(out, FORMAT " %lld %d", (long long)snapshot->source->taken, snapshot->dirty);
	for (size_t i = 0; i < COUNT(words); i++)
		save_word(out, words[i]);
	vec_each(file, &snapshot->files) {
		buf_printf(out, "\n%s %zu", file->skipped ? "skip" : "file", file->size);
		save_word(out, file->skipped ? file->skipped : file->hash);
		save_word(out, file->path);
	}
	save_pairs(out, "link", &snapshot->source->aliases);
	save_pairs(out, "submodule", &snapshot->source->submodules);
	buf_puts(out, "\nend\n");
}

/* Cuts the next word off a line, and decodes it in place. */
static const char *next_word(char **line)
{
	char *word = strsep(line, " "), *to = word;

	if (!word || same(word, "-"))
		return NULL;
	for (const char *at = word; *at; at++) {
		if (*at == '%' && at[1] && at[2]) {
			*to++ = (char)strtol((char[]){ at[1], at[2], 0 }, NULL, 16);
			at += 2;
		} else {
			*to++ = *at;
		}
	}
	*to = '\0';
	return word;
}

static bool is_hash(const char *text)
{
	return text && strlen(text) >= 40 && !text[strspn(text, "0123456789abcdef")];
}

static bool restore_head(struct snapshot *snapshot, char *line)
{
	const char *words[8];

	for (size_t i = 0; i < COUNT(words); i++)
		words[i] = next_word(&line);
	if (!same(words[0], FORMAT) || !words[1] || !words[3] || !words[4] || !is_hash(words[5]))
		return false;
	snapshot->source->taken = strtoll(words[1], NULL, 10);
	snapshot->dirty = same(words[2], "1");
	snapshot->name = words[3];
	snapshot->location = words[4];
	snapshot_set_id(snapshot, words[5]);
	snapshot->commit = words[6];
	snapshot->source->revision = words[7];
	return true;
}

static bool restore_record(struct snapshot *snapshot, char *line)
{
	const char *kind = next_word(&line), *first = next_word(&line), *second = next_word(&line);
	struct snapshot_file file = { .path = next_word(&line), .hash = "" };

	if (!first || !second)
		return false;
	if (same(kind, "link") || same(kind, "submodule")) {
		map_put(same(kind, "link") ? &snapshot->source->aliases
					   : &snapshot->source->submodules,
			first, second);
		return true;
	}
	if (!file.path)
		return false;
	if (same(kind, "skip"))
		file.skipped = second;
	else if (same(kind, "file") && is_hash(second))
		file.hash = second;
	else
		return false;
	file.size = strtoull(first, NULL, 10);
	vec_add(&snapshot->source->arena, &snapshot->files, file);
	return true;
}

int snapshot_restore(struct snapshot **out, const char *saved, const char *vault)
{
	struct snapshot *snapshot = snapshot_new(NULL, NULL, vault);
	char *text = arena_strdup(&snapshot->source->arena, saved), *line = NULL;
	bool good = text && restore_head(snapshot, strsep(&text, "\n"));

	while (good && (line = strsep(&text, "\n")) && !same(line, "end"))
		good = restore_record(snapshot, line);
	if (!good || !line) {
		snapshot_free(snapshot);
		*out = NULL;
		return fail_input("the saved snapshot is damaged, or from a newer spoor");
	}
	*out = snapshot;
	return 0;
}
