/*
 * Scanned source on a server. Each host's vault is then a cache of the table `vault`: what a
 * snapshot holds is sent before the snapshot is stored, and fetched when it is first asked for.
 */
#include <string.h>
#include <sys/stat.h>

#include <nettle/base64.h>

#include "private.h"
#include "spoor/os.h"
#include "spoor/prune.h"
#include "spoor/repo.h"

enum { CONTENT_LIMIT = 256 << 20 };

void row_as_snapshot_name(void *item, struct row *row)
{
	struct snapshot_name *name = item;

	name->repo = row_text(row);
	name->id = row_text(row);
}

static int send_file(struct store *store, const char *hash)
{
	struct arena arena = { 0 };
	struct buf bytes = { 0 };
	int status = file_read(&bytes, vault_path(&arena, store->vault, hash), CONTENT_LIMIT);

	if (!status) {
		char *text = arena_alloc(&arena, BASE64_ENCODE_RAW_LENGTH(bytes.len) + 1, 1);

		base64_encode_raw(text, bytes.len, (const uint8_t *)buf_text(&bytes));
		status = db_run(
			store,
			"INSERT INTO vault VALUES (%s, decode(%s, 'base64')) ON CONFLICT DO NOTHING",
			hash, text);
	}
	buf_free(&bytes);
	arena_free(&arena);
	return status;
}

static int send_missing(struct store *store, struct arena *arena, const strings *hashes)
{
	strings missing;

	if (db_rows(INTO(&missing, arena, row_as_text), store,
		    "SELECT DISTINCT wanted FROM unnest(string_to_array(%s, ' ')) wanted"
		    " WHERE NOT EXISTS (SELECT FROM vault WHERE hash = wanted)",
		    strings_join(arena, hashes, " ")))
		return -1;
	vec_each(hash, &missing)
		if (send_file(store, *hash))
			return -1;
	return 0;
}

int vault_send(struct store *store, const char *saved)
{
	struct arena arena = { 0 };
	struct snapshot *snapshot;
	strings hashes = { 0 };

	if (!store->on_server)
		return 0;
	if (snapshot_restore(&snapshot, saved, store->vault))
		return -1;
	vec_each(file, &snapshot->files)
		if (!file->skipped)
			vec_add(&arena, &hashes, file->hash);

	int status = send_missing(store, &arena, &hashes);
	snapshot_free(snapshot);
	arena_free(&arena);
	return status;
}

/* The snapshot is on record first, so that no pruning takes a file that we found to be there. */
int store_snapshot_send(struct store *store, const struct repository *repo, const char *saved)
{
	if (!store->on_server)
		return 0;
	if (WRITING(store, 0,
		    db_run(store,
			   "INSERT INTO snapshots VALUES (%s, %s, %jd, %s)"
			   " ON CONFLICT (repo, id) DO UPDATE SET offered = excluded.offered",
			   repo->name, repo->snapshot_id, lease_clock(store), saved)))
		return -1;
	return vault_send(store, saved);
}

struct delivery {
	const char *vault;
	int status;
};

static void keep_content(struct row *row, void *data)
{
	struct delivery *delivery = data;
	struct arena arena = { 0 };
	const char *hash = row_peek(row), *text = row_peek(row);
	size_t len = strlen(text), size;
	uint8_t *bytes = arena_alloc(&arena, BASE64_DECODE_LENGTH(len) + 1, 1);
	struct base64_decode_ctx base64;

	base64_decode_init(&base64);
	row->damaged = !base64_decode_update(&base64, &size, bytes, len, text);
	if (!row->damaged && !delivery->status)
		delivery->status =
			file_write(vault_path(&arena, delivery->vault, hash), bytes, size);
	arena_free(&arena);
}

static bool is_here(const char *path, size_t size)
{
	struct stat info;

	cache_touch(path);
	return !stat(path, &info) && (size_t)info.st_size == size;
}

int vault_fetch(struct store *store, const char *saved)
{
	struct delivery delivery = { store->vault, 0 };
	struct arena arena = { 0 };
	struct snapshot *snapshot;
	struct sql sql = { 0 };
	strings missing = { 0 };

	if (!store->on_server)
		return 0;
	if (snapshot_restore(&snapshot, saved, store->vault))
		return -1;
	vec_each(file, &snapshot->files)
		if (!file->skipped &&
		    !is_here(vault_path(&arena, store->vault, file->hash), file->size))
			vec_add(&arena, &missing, file->hash);

	int status = 0;
	if (missing.len) {
		sql_add(&sql,
			"SELECT hash, encode(bytes, 'base64') FROM vault WHERE hash = ANY (string_to_array(%s, ' '))",
			strings_join(&arena, &missing, " "));
		status = sql_each(store, &sql, keep_content, &delivery) || delivery.status;
	}
	snapshot_free(snapshot);
	arena_free(&arena);
	return status ? -1 : 0;
}
