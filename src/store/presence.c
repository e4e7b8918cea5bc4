/*
 * Which findings are gone. Not finding a flaw again says something only if the engine that found
 * it has read the code that it is in, and the code that leads to it.
 */
#include <string.h>

#include "private.h"

struct unseen {
	const char *id, *area;
	int64_t run; /* the last to see it */
	struct claim claim;
};

static void read_unseen(void *item, struct row *row)
{
	struct unseen *unseen = item;

	unseen->id = row_text(row);
	unseen->area = row_text(row);
	unseen->run = row_int(row);
	decode_claim(&unseen->claim, row);
}

struct sweep {
	struct store *store;
	const char *repo;
	const struct map *files;
	int64_t run;
	struct map hunted; /* by run and attack class: cells */
};

static int cells_of(const cells **out, struct sweep *sweep, int64_t run, const char *attack_class)
{
	struct arena *arena = &sweep->store->scratch;
	const char *key = arena_printf(arena, "%jd %s", run, attack_class);

	if ((*out = map_get(&sweep->hunted, key)))
		return 0;

	cells *list = arena_new(arena, cells);
	map_put(&sweep->hunted, key, *out = list);
	return store_cells_hunted(list, arena, sweep->store, run, sweep->repo, NULL, attack_class);
}

static bool is_in_gap(const struct step *place, const cells *hunted)
{
	vec_each(cell, hunted)
		vec_each(gap, &cell->gaps)
			if (same(gap->file, place->file) &&
			    (!gap->function || same(gap->function, place->function)))
				return true;
	return false;
}

/* A gap that was there when the flaw was last found cannot be what hides it now. */
static bool passes_new_gap(const steps *path, const cells *now, const cells *then)
{
	vec_each(step, path)
		if (is_in_gap(step, now) && !is_in_gap(step, then))
			return true;
	return false;
}

static bool was_read(const struct sweep *sweep, const struct unseen *finding, const cells *hunted)
{
	const char *file = finding->claim.sink.file;
	bool same_engine = same(finding->claim.engine, ENGINE_BUILT_IN);
	bool read = !sweep->files || !file || !map_get(sweep->files, file);

	vec_each(cell, hunted) {
		if (same(cell->area, finding->area) &&
		    (cell->state == CELL_NOT_COVERED || cell->state == CELL_SHALLOW))
			return false;
		same_engine |= same(cell->engine, finding->claim.engine);
		read |= strings_have(&cell->files_read, file);
	}
	return same_engine && read;
}

/* Recon looks for every import again. An outside hunter has looked if the run has its task. */
static int was_sought_outside(bool *out, struct sweep *sweep, const struct claim *claim)
{
	int64_t ran = 1;

	if (starts_with(claim->engine, ENGINE_HUNTER) &&
	    db_int(&ran, sweep->store,
		   "SELECT 1 FROM tasks WHERE repo = %s AND run = %jd AND area IS NULL"
		   " AND attack_class = %s",
		   sweep->repo, sweep->run, claim->engine + strlen(ENGINE_HUNTER)))
		return -1;
	*out = ran;
	return 0;
}

static int was_looked_for(bool *out, struct sweep *sweep, const struct unseen *finding)
{
	const struct claim *claim = &finding->claim;
	const cells *now, *then;

	if (cells_of(&now, sweep, sweep->run, claim->attack_class) ||
	    cells_of(&then, sweep, finding->run, claim->attack_class))
		return -1;
	if (engine_is_outside(claim->engine)) {
		*out = false;
		return is_in_gap(&claim->sink, now) && !is_in_gap(&claim->sink, then)
			       ? 0
			       : was_sought_outside(out, sweep, claim);
	}
	*out = was_read(sweep, finding, now) && !is_in_gap(&claim->sink, now) &&
	       !passes_new_gap(&claim->sites, now, then) &&
	       !passes_new_gap(&claim->path, now, then);
	return 0;
}

static int remove_unseen(struct sweep *sweep)
{
	struct store *store = sweep->store;
	VEC(struct unseen) unseen;
	strings gone = { 0 };

	/* A model that misses its finding in the very same code has not seen it fixed. */
	if (db_rows(INTO(&unseen, &store->scratch, read_unseen), store,
		    "SELECT id, area, run, (SELECT claim FROM finding_details WHERE finding = id)"
		    " FROM findings WHERE repo = %s AND presence = 'present' AND (engine = %s OR"
		    "  (SELECT snapshot FROM run_repos WHERE run = findings.run AND name = repo) <>"
		    "  (SELECT snapshot FROM repos WHERE name = repo))"
		    " AND NOT EXISTS (SELECT 1 FROM sightings s JOIN tasks t ON t.id = s.task"
		    "  WHERE s.finding = findings.id AND t.run = %jd) ORDER BY id",
		    sweep->repo, ENGINE_BUILT_IN, sweep->run))
		return -1;
	vec_each(finding, &unseen) {
		struct event event = { .kind = EVENT_PRESENCE,
				       .finding = finding->id,
				       .value = "gone",
				       .who = finding->claim.engine,
				       .why = "a complete run did not find it again" };
		bool looked;

		if (was_looked_for(&looked, sweep, finding) ||
		    (looked && event_apply(store, &event)))
			return -1;
		if (looked)
			vec_add(&store->scratch, &gone, finding->id);
	}
	vec_each(id, &gone)
		if (group_dissolve(store, *id, true))
			return -1;
	return 0;
}

static int sweep_if_complete(struct sweep *sweep)
{
	struct store *store = sweep->store;
	int64_t complete;

	if (run_resolve(&sweep->run, store, sweep->repo) ||
	    db_int(&complete, store,
		   "SELECT CASE sum(pending + failed + cancelled) WHEN 0 THEN 1 END FROM task_counts"
		   " WHERE repo = %s AND run = %jd AND stage IN ('recon', 'hunt', 'gapfill')",
		   sweep->repo, sweep->run))
		return -1;
	return complete && (wishes_sweep(store, sweep->run, sweep->repo) || remove_unseen(sweep));
}

int store_sweep(struct store *store, int64_t run, const char *repo, const struct map *files)
{
	struct sweep sweep = { .store = store, .repo = repo, .files = files, .run = run };
	int status = WRITING(store, 0, sweep_if_complete(&sweep));

	map_free(&sweep.hunted);
	return status;
}
