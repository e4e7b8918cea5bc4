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

/* The next column, which is in base64. */
static const uint8_t *row_bytes(size_t *size, struct arena *arena, struct row *row)
{
	const char *text = row_peek(row);
	size_t len = strlen(text);
	uint8_t *bytes = arena_alloc(arena, BASE64_DECODE_LENGTH(len) + 1, 1);
	struct base64_decode_ctx base64;

	base64_decode_init(&base64);
	row->damaged |= !base64_decode_update(&base64, size, bytes, len, text);
	return row->damaged ? NULL : bytes;
}

static int each_content(struct store *store, const strings *hashes,
			void (*each)(struct row *row, void *data), void *data)
{
	struct arena arena = { 0 };
	struct sql sql = { 0 };

	if (!hashes->len)
		return 0;
	sql_add(&sql,
		"SELECT hash, encode(bytes, 'base64') FROM vault"
		" WHERE hash = ANY (string_to_array(%s, ' '))",
		strings_join(&arena, hashes, " "));

	int status = sql_each(store, &sql, each, data);
	arena_free(&arena);
	return status;
}

struct delivery {
	const char *vault;
	int status;
};

static void keep_content(struct row *row, void *data)
{
	struct delivery *delivery = data;
	struct arena arena = { 0 };
	const char *path = vault_path(&arena, delivery->vault, row_peek(row));
	size_t size;
	const uint8_t *bytes = row_bytes(&size, &arena, row);

	if (bytes && !delivery->status)
		delivery->status = file_write(path, bytes, size);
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
	strings missing = { 0 };

	if (!store->on_server)
		return 0;
	if (snapshot_restore(&snapshot, saved, store->vault))
		return -1;
	vec_each(file, &snapshot->files)
		if (!file->skipped &&
		    !is_here(vault_path(&arena, store->vault, file->hash), file->size))
			vec_add(&arena, &missing, file->hash);

	int status = each_content(store, &missing, keep_content, &delivery) || delivery.status;
	snapshot_free(snapshot);
	arena_free(&arena);
	return status ? -1 : 0;
}

static void verify_row(struct row *row, void *sound)
{
	struct arena arena = { 0 };
	const char *hash = row_peek(row);
	size_t size;
	const uint8_t *bytes = row_bytes(&size, &arena, row);

	if (bytes && vault_hash_fits(hash, bytes, size))
		map_put(sound, hash, sound);
	arena_free(&arena);
}

int vault_verify(struct map *sound, struct store *store, const strings *hashes)
{
	if (store->on_server)
		return each_content(store, hashes, verify_row, sound);
	vec_each(hash, hashes) {
		struct arena arena = { 0 };
		struct buf bytes = { 0 };

		if (!file_read(&bytes, vault_path(&arena, store->vault, *hash), CONTENT_LIMIT) &&
		    vault_hash_fits(*hash, buf_text(&bytes), bytes.len))
			map_put(sound, *hash, sound);
		buf_free(&bytes);
		arena_free(&arena);
	}
	return 0;
}

int vault_snapshots(snapshot_names *out, struct arena *arena, struct store *store)
{
	return db_rows(
		INTO(out, arena, row_as_snapshot_name), store,
		"SELECT repo, id FROM snapshots s WHERE offered = 0 OR EXISTS (SELECT 1"
		" FROM run_repos r WHERE r.name = s.repo AND r.snapshot = s.id) ORDER BY 1, 2");
}

int vault_snapshot(const char **out, struct arena *arena, struct store *store,
		   const struct snapshot_name *named)
{
	return db_text(out, arena, store, "SELECT saved FROM snapshots WHERE repo = %s AND id = %s",
		       named->repo, named->id);
}
