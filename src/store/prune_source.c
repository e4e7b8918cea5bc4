/*
 * Pruning snapshots, and the kept files that only they had. A scan may be taking a snapshot that
 * has the same files. On a server it puts the snapshot on record before it looks for them, and in a
 * folder it touches them.
 */
#include <string.h>

#include "prune.h"
#include "spoor/os.h"
#include "spoor/repo.h"

enum { DAY_MS = 24 * 60 * 60 * 1000, FILES_AT_ONCE = 1000 };

struct census {
	struct store *store;
	struct map snapshots; /* that have been read */
	struct map needed;    /* hashes */
	struct map freed;     /* likewise, of the snapshots that have just gone */
};

static int add_hashes(struct map *hashes, const char *saved)
{
	struct snapshot *snapshot;

	if (!saved)
		return 0;
	if (snapshot_restore(&snapshot, saved, NULL))
		return -1;
	vec_each(file, &snapshot->files)
		if (!file->skipped)
			map_put(hashes, file->hash, hashes);
	snapshot_free(snapshot);
	return 0;
}

/* It stays for a run that is left, for the last claim of a finding, and for a proof. */
static int remove_snapshot(struct pruning *pruning, struct census *census,
			   const struct snapshot_name *named)
{
	struct store *store = pruning->store;
	const char *saved;

	if (db_text(&saved, &store->scratch, store,
		    "DELETE FROM snapshots WHERE repo = %s AND id = %s AND offered < %jd"
		    " AND NOT EXISTS (SELECT 1 FROM repos WHERE name = repo AND snapshot = snapshots.id)"
		    " AND NOT EXISTS (SELECT 1 FROM run_repos r WHERE r.name = snapshots.repo"
		    "  AND r.snapshot = snapshots.id AND (r.run IN (SELECT id FROM runs) OR EXISTS"
		    "  (SELECT 1 FROM findings f WHERE f.repo = r.name AND f.run = r.run)))"
		    " AND NOT EXISTS (SELECT 1 FROM proofs WHERE detail LIKE %s) RETURNING saved",
		    named->repo, named->id, lease_clock(store) - DAY_MS,
		    arena_printf(&store->scratch, "%%%s%%", named->id)))
		return -1;
	pruning->out->snapshots += saved != NULL;
	return add_hashes(&census->freed, saved);
}

static int remove_snapshots(struct pruning *pruning, struct census *census)
{
	struct store *store = pruning->store;
	snapshot_names unused;

	if (db_rows(INTO(&unused, &pruning->arena, row_as_snapshot_name), store,
		    "SELECT repo, id FROM snapshots s WHERE NOT EXISTS (SELECT 1 FROM run_repos r"
		    " JOIN runs ON runs.id = r.run WHERE r.name = s.repo AND r.snapshot = s.id)"))
		return -1;
	vec_each(named, &unused) {
		if (progress_say(pruning->progress, "pruning the snapshots of %s", named->repo) ||
		    WRITING(store, 0, remove_snapshot(pruning, census, named)))
			return -1;
		prune_breathe();
	}
	return 0;
}

static int count_snapshot(struct census *census, const struct snapshot_name *named)
{
	struct arena arena = { 0 };
	const char *key = arena_printf(&arena, "%s %s", named->id, named->repo), *saved = NULL;
	int status = !map_get(&census->snapshots, key) &&
		     (vault_snapshot(&saved, &arena, census->store, named) ||
		      add_hashes(&census->needed, saved));

	if (saved)
		map_put(&census->snapshots, key, census);
	arena_free(&arena);
	return status;
}

/* Reads the snapshots that are new since the last call. */
static int take_census(struct census *census)
{
	struct arena arena = { 0 };
	snapshot_names all;
	int status = db_rows(INTO(&all, &arena, row_as_snapshot_name), census->store,
			     "SELECT repo, id FROM snapshots");

	vec_each(named, &all)
		status = status || count_snapshot(census, named);
	arena_free(&arena);
	return status;
}

static int remove_rows(struct removed *total, struct census *census, const strings *hashes)
{
	struct store *store = census->store;
	strings unneeded = { 0 };
	numbers sizes;

	if (take_census(census))
		return -1;
	vec_each(hash, hashes)
		if (!map_get(&census->needed, *hash))
			vec_add(&store->scratch, &unneeded, *hash);
	if (db_rows(INTO(&sizes, &store->scratch, row_as_int), store,
		    "DELETE FROM vault WHERE hash = ANY (string_to_array(%s, ' ')) RETURNING length(bytes)",
		    strings_join(&store->scratch, &unneeded, " ")))
		return -1;
	vec_each(size, &sizes)
		*total = (struct removed){ total->count + 1, total->bytes + *size };
	return 0;
}

static int prune_table(struct pruning *pruning, struct census *census)
{
	struct store *store = pruning->store;
	strings all, spare = { 0 };

	if (db_rows(INTO(&all, &pruning->arena, row_as_text), store, "SELECT hash FROM vault"))
		return -1;
	vec_each(hash, &all)
		if (!map_get(&census->needed, *hash))
			vec_add(&pruning->arena, &spare, *hash);
	for (size_t at = 0; at < spare.len; at += FILES_AT_ONCE) {
		strings some = { spare.at + at, MIN(spare.len - at, FILES_AT_ONCE), 0 };

		if (progress_say(pruning->progress, "pruning the source") ||
		    WRITING(store, 0, remove_rows(&pruning->out->source, census, &some)))
			return -1;
	}
	return 0;
}

/* A file that no snapshot on record ever had may be in use by a command that stores none. */
static int prune_folder(struct pruning *pruning, const struct census *census, const char *folder,
			int64_t busy_since)
{
	struct arena arena = { 0 };
	strings paths = folder_list(&arena, folder);
	int status = progress_say(pruning->progress, "pruning the source");

	vec_each(path, &paths) {
		const char *hash =
			arena_printf(&arena, "%s%s", path_base(folder), path_base(*path));

		if (!status && !map_get(&census->needed, hash))
			status = cache_evict(&pruning->out->source, *path,
					     busy_since -
						     (map_get(&census->freed, hash) ? 0 : DAY_MS));
	}
	arena_free(&arena);
	return status;
}

static int prune_folders(struct pruning *pruning, const struct census *census, int64_t busy_since)
{
	strings folders = folder_list(&pruning->arena, pruning->store->vault);

	vec_each(folder, &folders)
		if (strlen(path_base(*folder)) == 2 &&
		    prune_folder(pruning, census, *folder, busy_since))
			return -1;
	return 0;
}

int prune_source(struct pruning *pruning)
{
	struct census census = { .store = pruning->store };
	int64_t busy_since;
	int status = store_busy_since(&busy_since, pruning->store) ||
		     remove_snapshots(pruning, &census) || take_census(&census) ||
		     (pruning->store->on_server ? prune_table(pruning, &census)
						: prune_folders(pruning, &census, busy_since));

	map_free(&census.snapshots);
	map_free(&census.needed);
	map_free(&census.freed);
	return status;
}
