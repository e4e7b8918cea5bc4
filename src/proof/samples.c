/*
 * The repository's sample files, as inputs. Small inputs fuzz fastest, so a long text gives its
 * paragraphs, and other long files give their beginning as well.
 */
#include <string.h>

#include "internal.h"
#include "spoor/lex.h"

enum { FILE_LIMIT = 1 << 20, SAMPLE_LIMIT = 32 << 10, HEAD = 1024, SAMPLES_MAX = 600 };
enum { PARAGRAPH_MIN = 100, ALL_LIMIT = 64 << 20 };

struct sample {
	struct bytes bytes;
	const char *kind;
	size_t place; /* among those of its kind, by size */
};

struct sampler {
	struct arena *arena;
	VEC(struct sample) all;
	size_t size;
};

static void add_sample(struct sampler *sampler, const char *kind, const char *at, size_t len)
{
	if ((sampler->size += len) < ALL_LIMIT)
		vec_add(sampler->arena, &sampler->all,
			(struct sample){ { arena_copy(sampler->arena, at, len), len },
					 .kind = kind });
}

static const char *kind_of(struct sampler *sampler, const char *path, const char *part)
{
	const char *ending = strrchr(path_base(path), '.');

	return arena_printf(sampler->arena, "%s%s", ending ? ending : "", part);
}

static int add_file(void *context, const char *path, const struct buf *bytes)
{
	struct sampler *sampler = context;

	add_sample(sampler, kind_of(sampler, path, ""), buf_text(bytes),
		   MIN(bytes->len, SAMPLE_LIMIT));
	if (bytes->len > 2 * HEAD)
		add_sample(sampler, kind_of(sampler, path, " head"), bytes->at, HEAD);
	return 0;
}

static void add_paragraphs(struct sampler *sampler, const char *path, const struct buf *text)
{
	const char *kind = kind_of(sampler, path, " paragraph");

	for (size_t at = 0; text->len > HEAD && at + PARAGRAPH_MIN < text->len;) {
		const char *rest = text->at + at + PARAGRAPH_MIN;
		const char *end = memmem(rest, text->len - at - PARAGRAPH_MIN, "\n\n", 2);

		if (!end)
			return;
		size_t len = (size_t)(end - text->at) - at;
		add_sample(sampler, kind, text->at + at, MIN(len, HEAD));
		at += len + 2;
	}
}

static int by_place(const void *left, const void *right)
{
	const struct sample *a = left, *b = right;

	if (a->place != b->place)
		return a->place < b->place ? -1 : 1;
	if (a->bytes.len != b->bytes.len)
		return a->bytes.len < b->bytes.len ? -1 : 1;
	return memcmp(a->bytes.at, b->bytes.at, a->bytes.len);
}

static bool is_sample_text(const struct snapshot_file *file)
{
	const char *ending = strrchr(file->path, '.'), *name = path_base(file->path);

	if (file->skipped || !file->size || file->size > FILE_LIMIT || language_of(file->path) ||
	    *name == '.' || has_word(name, "makefile cmake license copying") ||
	    (ending && lex_among(ending, ".sh .am .in .m4 .ac")))
		return false;
	return code_role(file->path) != ROLE_PRODUCT ||
	       has_word(file->path, "sample corpus seed data input") || starts_with(name, "README");
}

static void add_snapshot(struct sampler *sampler, const struct snapshot *snapshot)
{
	struct buf text = { 0 };

	snapshot_each_binary(snapshot, FILE_LIMIT, add_file, sampler);
	vec_each(file, &snapshot->files) {
		buf_truncate(&text, 0);
		if (sampler->size >= ALL_LIMIT || !is_sample_text(file) ||
		    snapshot_read(&text, snapshot, file->path))
			continue;
		add_file(sampler, file->path, &text);
		add_paragraphs(sampler, file->path, &text);
	}
	buf_free(&text);
}

/* The smallest of each kind come first, then the next smallest of each. */
static void load_samples(struct lab *lab)
{
	struct arena arena = { 0 };
	struct sampler sampler = { .arena = &arena };
	struct map last = { 0 };

	vec_each(index, &lab->graph->indexes)
		add_snapshot(&sampler, (*index)->snapshot);
	vec_sort(&sampler.all, by_place);
	vec_each(sample, &sampler.all) {
		const struct sample *smaller = map_get(&last, sample->kind);

		sample->place = smaller ? smaller->place + 1 : 0;
		map_put(&last, sample->kind, sample);
	}
	vec_sort(&sampler.all, by_place);
	for (size_t i = 0; i < MIN(sampler.all.len, SAMPLES_MAX); i++) {
		struct bytes bytes = sampler.all.at[i].bytes;

		bytes.at = arena_copy(&lab->arena, bytes.at, bytes.len);
		vec_add(&lab->arena, &lab->samples, bytes);
	}
	map_free(&last);
	arena_free(&arena);
}

inputs lab_samples(struct lab *lab)
{
	pthread_mutex_lock(&lab->lock);
	if (!lab->has_samples)
		load_samples(lab);
	lab->has_samples = true;
	pthread_mutex_unlock(&lab->lock);
	return lab->samples;
}
