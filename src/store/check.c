/*
 * Looking for damage: in the database, and in the kept copy of each scanned file. No transaction is
 * held meanwhile, so a snapshot may be pruned under us. Its row goes before its files do.
 */
#include "private.h"
#include "spoor/repo.h"
#include "spoor/text.h"

struct audit {
	struct store *store;
	struct arena arena;
	struct map sound, lost; /* hashes */
	const char *example;	/* of a file that is lost */
};

static int audit_files(struct audit *audit, struct arena *arena, const struct snapshot *snapshot,
		       const struct snapshot_name *named)
{
	strings unseen = { 0 };
	const char *still;

	vec_each(file, &snapshot->files)
		if (!file->skipped && !map_get(&audit->sound, file->hash))
			vec_add(arena, &unseen, file->hash);
	if (vault_verify(&audit->sound, audit->store, &unseen) ||
	    vault_snapshot(&still, arena, audit->store, named))
		return -1;
	vec_each(file, &snapshot->files) {
		if (!still || file->skipped || map_get(&audit->sound, file->hash))
			continue;
		map_put(&audit->lost, file->hash, audit);
		if (!audit->example)
			audit->example = arena_printf(&audit->arena, "%s of %s",
						      text_escaped(arena, file->path), named->repo);
	}
	return 0;
}

static int audit_snapshot(struct audit *audit, const struct snapshot_name *named)
{
	struct arena arena = { 0 };
	struct snapshot *snapshot = NULL;
	const char *saved;
	int status = vault_snapshot(&saved, &arena, audit->store, named);

	if (!status && saved)
		status = snapshot_restore(&snapshot, saved, NULL)
				 ? fail_within("%s", named->repo)
				 : audit_files(audit, &arena, snapshot, named);
	snapshot_free(snapshot);
	arena_free(&arena);
	return status;
}

static int audit_vault(struct audit *audit, struct progress *progress)
{
	snapshot_names all;

	if (vault_snapshots(&all, &audit->arena, audit->store))
		return -1;
	vec_each(named, &all)
		if (progress_say(progress, "checking the source of %s", named->repo) ||
		    audit_snapshot(audit, named))
			return -1;
	if (!audit->example)
		return 0;
	return fail_input(
		"the store %s is damaged: its vault has lost %zu of %zu scanned files, such as %s",
		audit->store->path, (size_t)audit->lost.entries.len,
		(size_t)(audit->lost.entries.len + audit->sound.entries.len), audit->example);
}

int store_check(struct store *store, struct progress *progress)
{
	struct audit audit = { .store = store };
	int status = progress_say(progress, "checking the database") ||
		     store->driver->ops->check(store->driver) || audit_vault(&audit, progress);

	map_free(&audit.sound);
	map_free(&audit.lost);
	arena_free(&audit.arena);
	return status ? -1 : 0;
}
