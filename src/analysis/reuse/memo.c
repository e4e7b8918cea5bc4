/*
 * The file is a run of 64-bit words: each list of premises, each entry, and a checksum that
 * takes in the engine.
 * Only the program that wrote it reads it back, so it need not be portable.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "memo.h"
#include "spoor/hash.h"
#include "spoor/os.h"

/* Entries outlive a few scans that do not use them, for going back and forth between branches. */
enum { AGE_MAX = 4, FILE_LIMIT = 1 << 30, WORD = sizeof(uint64_t) };

struct memo {
	const char *path;
	uint64_t engine;
	struct buf file;
	struct map found; /* by question: what the file had */

	pthread_mutex_t lock; /* guards the rest */
	VEC(struct memo_entry *) entries;
	struct map added;   /* by question */
	struct map grounds; /* those added, by their digest */
	struct arena arena;
};

struct reader {
	const char *at, *end;
	bool bad;
};

/* Gives `count` items and passes the padding after them, or NULL. */
static const void *take(struct reader *in, uint64_t count, size_t size)
{
	const char *start = in->at;

	if ((in->bad |= count > (size_t)(in->end - in->at) / size))
		return NULL;
	in->at += (count * size + WORD - 1) / WORD * WORD;
	return start;
}

static uint64_t take_word(struct reader *in)
{
	const uint64_t *word = take(in, 1, WORD);

	return word ? *word : 0;
}

static void file_under(struct map *questions, struct memo_entry *entry)
{
	struct map_entry *slot = map_enter(questions, &entry->question, WORD);

	entry->next = slot->value;
	slot->value = entry;
}

static void read_entry(struct memo *memo, struct reader *in, struct grounds *all, size_t count)
{
	struct memo_entry *entry = arena_new(&memo->arena, struct memo_entry);
	uint64_t number = take_word(in);

	entry->question = take_word(in);
	entry->age = take_word(in) + 1;
	entry->len = take_word(in) - 1;
	entry->answer = take(in, entry->len + 1, 1);
	if (in->bad || number - 1 >= count || entry->len == SIZE_MAX || entry->answer[entry->len])
		return;
	entry->grounds = &all[number - 1];
	file_under(&memo->found, entry);
	vec_add(&memo->arena, &memo->entries, entry);
}

static void read_file(struct memo *memo)
{
	struct buf *file = &memo->file;
	VEC(struct grounds) all = { 0 };

	if (file_read(file, memo->path, FILE_LIMIT) || file->len < WORD || file->len % WORD)
		return;

	struct reader in = { file->at, file->at + file->len - WORD, false };
	struct reader last = { in.end, in.end + WORD, false };
	if (take_word(&last) != hash_bytes(memo->engine, file->at, file->len - WORD))
		return;
	for (uint64_t left = take_word(&in); left && !in.bad; left--) {
		size_t len = take_word(&in);

		vec_add(&memo->arena, &all,
			(struct grounds){ .at = take(&in, len, sizeof(struct premise)),
					  .len = len });
	}
	while (!in.bad && in.at < in.end)
		read_entry(memo, &in, all.at, all.len);
}

struct memo *memo_open(const char *name, uint64_t engine, bool fresh)
{
	struct memo *memo = xcalloc(1, sizeof(*memo));

	pthread_mutex_init(&memo->lock, NULL);
	memo->engine = engine;
	memo->path = arena_printf(&memo->arena, "%s/results/%.32s",
				  home_folder(&memo->arena, HOME_CACHE),
				  digest_of(name, strlen(name)).hex);
	if (!fresh)
		read_file(memo);
	return memo;
}

static void put_word(struct buf *out, uint64_t word)
{
	buf_add(out, &word, WORD);
}

static void put_entry(struct buf *out, const struct memo_entry *entry)
{
	put_word(out, entry->grounds->number);
	put_word(out, entry->question);
	put_word(out, entry->age);
	put_word(out, entry->len + 1);
	buf_add(out, entry->answer, entry->len);
	do
		buf_putc(out, '\0');
	while (out->len % WORD);
}

/* The cache only saves time, so it is no failure if it cannot be written. */
static void write_file(struct memo *memo)
{
	struct buf file = { 0 }, entries = { 0 };
	uint64_t count = 0;

	put_word(&file, count);
	vec_each(each, &memo->entries) {
		struct grounds *grounds = (*each)->grounds;

		if ((*each)->age > AGE_MAX)
			continue;
		if (!grounds->number) {
			grounds->number = ++count;
			put_word(&file, grounds->len);
			buf_add(&file, grounds->at, grounds->len * sizeof(*grounds->at));
		}
		put_entry(&entries, *each);
	}
	memcpy(file.at, &count, WORD);
	buf_add(&file, buf_text(&entries), entries.len);
	put_word(&file, hash_bytes(memo->engine, file.at, file.len));
	(void)file_write(memo->path, file.at, file.len);
	buf_free(&entries);
	buf_free(&file);
}

void memo_close(struct memo *memo)
{
	if (!memo)
		return;
	if (memo->added.entries.len)
		write_file(memo);
	pthread_mutex_destroy(&memo->lock);
	map_free(&memo->found);
	map_free(&memo->added);
	map_free(&memo->grounds);
	buf_free(&memo->file);
	arena_free(&memo->arena);
	free(memo);
}

struct memo_entry *memo_find(const struct memo *memo, uint64_t question)
{
	return map_get_bytes(&memo->found, &question, WORD);
}

struct memo_entry *memo_find_added(struct memo *memo, uint64_t question)
{
	pthread_mutex_lock(&memo->lock);

	struct memo_entry *entry = map_get_bytes(&memo->added, &question, WORD);
	pthread_mutex_unlock(&memo->lock);
	return entry;
}

static struct grounds *share_grounds(struct memo *memo, const struct premise *premises,
				     size_t count)
{
	size_t size = count * sizeof(*premises);
	uint64_t digest = hash_bytes(0, premises, size);
	struct map_entry *slot = map_enter(&memo->grounds, &digest, WORD);

	if (!slot->value) {
		struct grounds *grounds = slot->value = arena_new(&memo->arena, struct grounds);

		grounds->at = arena_copy(&memo->arena, premises, size);
		grounds->len = count;
	}
	return slot->value;
}

void memo_add(struct memo *memo, uint64_t question, const struct premise *premises, size_t count,
	      const void *answer, size_t len)
{
	pthread_mutex_lock(&memo->lock);

	struct memo_entry *entry = arena_new(&memo->arena, struct memo_entry);
	entry->question = question;
	entry->grounds = share_grounds(memo, premises, count);
	entry->answer = memcpy(arena_alloc(&memo->arena, len + 1, 1), answer, len);
	entry->len = len;
	file_under(&memo->added, entry);
	vec_add(&memo->arena, &memo->entries, entry);
	pthread_mutex_unlock(&memo->lock);
}
