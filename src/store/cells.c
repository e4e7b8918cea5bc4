/* Areas and cells. */
#include "private.h"

#define THE_AREA " WHERE run = %jd AND repo = %s AND area = %s"
#define THE_CELL THE_AREA " AND attack_class = %s"
#define CELL_COLUMNS                                                                          \
	"repo, area, attack_class, functions_read, functions_total, depth, engine,"           \
	" (SELECT coalesce(sum(lines), 0) FROM executions x WHERE x.run = cells.run"          \
	"  AND x.repo = cells.repo AND x.area = cells.area),"                                 \
	" (SELECT count(*) FROM findings f WHERE f.repo = cells.repo AND f.area = cells.area" \
	"  AND f.attack_class = cells.attack_class AND " IS_COUNTED ")"
#define CELL_DETAIL                                                                          \
	"(SELECT detail FROM cell_details d WHERE d.run = cells.run AND d.repo = cells.repo" \
	" AND d.area = cells.area AND d.attack_class = cells.attack_class)"

static int put_cell(struct store *store, int64_t run, const struct cell *cell)
{
	if (cell->state == CELL_QUEUED || cell->state == CELL_RUNNING || cell->state == CELL_FAILED)
		return fail_input("only its tasks can make a cell %s",
				  cell_state_name(cell->state));
	return run_resolve(&run, store, cell->repo) || cell_put_outcome(store, run, cell) ||
	       db_run(store,
		      "INSERT INTO cell_details VALUES (%jd, %s, %s, %s, %s) ON CONFLICT"
		      " (run, repo, area, attack_class) DO UPDATE SET detail = excluded.detail",
		      run, cell->repo, cell->area, cell->attack_class,
		      encode_cell(&store->scratch, cell));
}

int store_cell_put(struct store *store, int64_t run, const struct cell *cell)
{
	return WRITING(store, 0, put_cell(store, run, cell));
}

static void read_cell(void *item, struct row *row)
{
	struct cell *cell = item;

	cell->state = row_word(row, cell_state);
	cell->repo = row_text(row);
	cell->area = row_text(row);
	cell->attack_class = row_text(row);
	cell->functions_read = (int)row_int(row);
	cell->functions_total = (int)row_int(row);
	cell->depth = (int)row_int(row);
	cell->engine = row_text(row);
	cell->lines_executed = (int)row_int(row);
	cell->findings = (int)row_int(row);
}

static void read_whole_cell(void *item, struct row *row)
{
	read_cell(item, row);
	decode_cell(item, row);
}

int store_cell(struct cell *out, struct arena *arena, struct store *store, int64_t run,
	       const char *repo, const char *area, const char *attack_class)
{
	if (run_resolve(&run, store, repo) ||
	    db_rows(INTO_ONE(out, arena, read_whole_cell), store,
		    "SELECT " CELL_SHOWN ", " CELL_COLUMNS ", " CELL_DETAIL " FROM cells" THE_CELL,
		    run, repo, area, attack_class))
		return -1;
	return out->repo ? 0 : fail_input("%s has no cell for %s in %s", repo, attack_class, area);
}

int store_cells_hunted(cells *out, struct arena *arena, struct store *store, int64_t run,
		       const char *repo, const char *area, const char *attack_class)
{
	struct sql sql = { 0 };

	if (run_resolve(&run, store, repo))
		return -1;
	sql_add(&sql,
		"SELECT outcome, " CELL_COLUMNS ", " CELL_DETAIL
		" FROM cells WHERE run = %jd AND repo = %s",
		run, repo);
	if (area)
		sql_add(&sql, " AND area = %s", area);
	if (attack_class)
		sql_add(&sql, " AND attack_class = %s", attack_class);
	sql_add(&sql, " ORDER BY area, attack_class");
	return sql_rows(INTO(out, arena, read_whole_cell), store, &sql);
}

int store_cells(cells *out, struct arena *arena, struct store *store, const char *repo,
		const struct query *query)
{
	struct query narrowed = query ? *query : (struct query){ 0 };
	struct filter filter = { .subject = FILTER_CELLS };
	struct filter_term in_repo = { .key = FILTER_REPO };

	if (narrowed.filter)
		vec_each(term, &narrowed.filter->terms)
			vec_add(arena, &filter.terms, *term);
	if (repo) {
		vec_add(arena, &in_repo.values, (struct filter_value){ .text = repo });
		vec_add(arena, &filter.terms, in_repo);
	}
	narrowed.filter = &filter;
	return query_rows(INTO(out, arena, read_cell), store, FILTER_CELLS,
			  CELL_SHOWN ", " CELL_COLUMNS, &narrowed);
}

static int remove_area(struct store *store, int64_t run, const char *repo, const char *area)
{
	struct entry entry;
	numbers ids;

	if (db_rows(INTO(&ids, &store->scratch, row_as_int), store,
		    "SELECT id FROM tasks" THE_AREA " AND stage IN ('recon', 'hunt')"
		    " AND lane < " SQL(LANE_ENDED),
		    run, repo, area))
		return -1;
	vec_each(id, &ids)
		if (queue_load(&entry, store, *id) || queue_move(store, &entry, TASK_CANCELLED))
			return -1;
	return db_run(store,
		      "DELETE FROM sightings WHERE task IN (SELECT id FROM tasks" THE_AREA ")", run,
		      repo, area) ||
	       cells_count(store, run, repo, area, -1) ||
	       db_run(store, "DELETE FROM cells" THE_AREA, run, repo, area) ||
	       db_run(store, "DELETE FROM cell_details" THE_AREA, run, repo, area) ||
	       db_run(store, "DELETE FROM sections" THE_AREA, run, repo, area);
}

static int put_areas(struct store *store, int64_t run, const char *repo, const areas *list)
{
	strings old, kept = { 0 };

	if (run_resolve(&run, store, repo) ||
	    db_rows(INTO(&old, &store->scratch, row_as_text), store,
		    "DELETE FROM areas WHERE run = %jd AND repo = %s RETURNING name", run, repo))
		return -1;
	vec_each(area, list) {
		vec_add(&store->scratch, &kept, area->name);
		if (db_run(store, "INSERT INTO areas VALUES (%jd, %s, %s, %d, %s)", run, repo,
			   area->name, area->lines, encode_area(&store->scratch, area)))
			return -1;
	}
	vec_each(name, &old)
		if (!strings_have(&kept, *name) && remove_area(store, run, repo, *name))
			return -1;
	return 0;
}

int store_areas_put(struct store *store, int64_t run, const char *repo, const areas *list)
{
	return WRITING(store, TOPIC_RUNS | TOPIC_CELLS, put_areas(store, run, repo, list));
}

static void read_area(void *item, struct row *row)
{
	struct area *area = item;

	area->name = row_text(row);
	area->lines = (int)row_int(row);
	decode_area(area, row);
}

int store_areas(areas *out, struct arena *arena, struct store *store, int64_t run, const char *repo)
{
	if (run_resolve(&run, store, repo))
		return -1;
	return db_rows(INTO(out, arena, read_area), store,
		       "SELECT name, lines, detail FROM areas WHERE run = %jd AND repo = %s"
		       " ORDER BY name",
		       run, repo);
}

int store_area(struct area *out, struct arena *arena, struct store *store, int64_t run,
	       const char *repo, const char *name)
{
	strings names;

	if (run_resolve(&run, store, repo) ||
	    db_rows(INTO_ONE(out, arena, read_area), store,
		    "SELECT name, lines, detail FROM areas WHERE run = %jd AND repo = %s AND name = %s",
		    run, repo, name))
		return -1;
	if (out->name)
		return 0;
	if (db_rows(INTO(&names, arena, row_as_text), store,
		    "SELECT name FROM areas WHERE run = %jd AND repo = %s ORDER BY name", run,
		    repo))
		return -1;
	return fail_input("%s has no area \"%s\"%s%s", repo, name, names.len ? "; use one of " : "",
			  strings_join(arena, &names, ", "));
}
