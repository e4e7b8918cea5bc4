/*
 * The states of cells, and their totals. A cell's `outcome` is what hunts have left. Its `state` is
 * that, or 'queued' while a hunt of it is pending, or else 'failed' if one has failed. That a
 * queued cell is running is seen only when it is read, so a claim changes no cell.
 */
#include "private.h"

#define ADDED " ON CONFLICT (attack_class, state) DO UPDATE SET n = cell_counts.n + excluded.n"
/*
 * Ends a change of state, which must leave the one before in `was`: '' for a new cell. Without the
 * cast, SQLite reads every repository for each row that it returns.
 */
#define CHANGES                                \
	" RETURNING attack_class, was, state," \
	" run = (SELECT run FROM repos WHERE name = CAST(repo AS TEXT))"

int cells_count(struct store *store, int64_t run, const char *repo, const char *area, int sign)
{
	return db_run(store,
		      "INSERT INTO cell_counts SELECT attack_class, state, %d * count(*) FROM cells"
		      " WHERE run = %jd AND repo = %s AND area = coalesce(%s, area)"
		      " AND run = (SELECT run FROM repos WHERE name = repo) GROUP BY 1, 2" ADDED,
		      sign, run, repo, area);
}

/* What some changes of state do to the totals. */
struct shifts {
	struct arena *arena;
	struct shift {
		const char *attack_class;
		enum cell_state state;
		int n;
	} at[2 * BATCH_MAX];
	size_t len;
};

static void shift(struct shifts *shifts, const char *attack_class, enum cell_state state, int n)
{
	vec_each(known, shifts) {
		if (known->state == state && same(known->attack_class, attack_class)) {
			known->n += n;
			return;
		}
	}
	shifts->at[shifts->len++] =
		(struct shift){ arena_strdup(shifts->arena, attack_class), state, n };
}

static void take_change(struct row *row, void *data)
{
	const char *attack_class = row_peek(row), *before = row_peek(row);
	enum cell_state was, state = row_word(row, cell_state);

	if (!row_int(row) || same(before, cell_state_name(state)))
		return;
	if (*before && !cell_state_parse(&was, before))
		shift(data, attack_class, was, -1);
	shift(data, attack_class, state, 1);
}

static int change_states(struct store *store, struct sql *sql)
{
	struct shifts shifts = { .arena = &store->scratch };

	store->touched |= TOPIC_CELLS;
	sql_raw(sql, CHANGES);
	if (sql_each(store, sql, take_change, &shifts))
		return -1;
	if (!shifts.len)
		return 0;
	vec_each(one, &shifts) {
		sql_raw(sql, one == shifts.at ? "INSERT INTO cell_counts VALUES" : ",");
		sql_add(sql, " (%s, %s, %d)", one->attack_class, cell_state_name(one->state),
			one->n);
	}
	sql_raw(sql, ADDED);
	return sql_rows(NULL, store, sql);
}

int cell_put_outcome(struct store *store, int64_t run, const struct cell *cell)
{
	const char *outcome = cell_state_name(cell->state);
	struct sql sql = { 0 };

	sql_add(&sql,
		"INSERT INTO cells VALUES (%jd, %s, %s, %s, %s, %s, '', %d, %d, %d, %s)"
		" ON CONFLICT (run, repo, area, attack_class) DO UPDATE SET was = cells.state,"
		" state = CASE cells.state WHEN cells.outcome THEN excluded.state ELSE cells.state END,"
		" outcome = excluded.outcome, functions_read = excluded.functions_read,"
		" functions_total = excluded.functions_total, depth = excluded.depth,"
		" engine = excluded.engine",
		run, cell->repo, cell->area, cell->attack_class, outcome, outcome,
		cell->functions_read, cell->functions_total, cell->depth, cell->engine);
	return change_states(store, &sql);
}

static bool is_first_of_its_cell(const struct moved *moved, size_t index)
{
	const struct task *hunt = moved->at[index];

	for (size_t i = 0; i < index; i++) {
		const struct task *other = moved->at[i];

		if (other->stage == STAGE_HUNT && other->run == hunt->run &&
		    same(other->repo, hunt->repo) && same(other->area, hunt->area) &&
		    same(other->attack_class, hunt->attack_class))
			return false;
	}
	return hunt->stage == STAGE_HUNT && hunt->area && hunt->attack_class;
}

/* Only a hunt that is pending can find no cell, and a new cell is queued. */
int cells_follow(struct store *store, const struct moved *moved)
{
	struct sql sql = { 0 };

	for (size_t i = 0; i < moved->len; i++) {
		const struct task *hunt = moved->at[i];

		if (!is_first_of_its_cell(moved, i))
			continue;
		sql_raw(&sql, sql.text.len
				      ? ","
				      : "INSERT INTO cells (run, repo, area, attack_class) VALUES");
		sql_add(&sql, " (%jd, %s, %s, %s)", hunt->run, hunt->repo, hunt->area,
			hunt->attack_class);
	}
	if (!sql.text.len)
		return 0;
	sql_raw(&sql,
		" ON CONFLICT (run, repo, area, attack_class) DO UPDATE SET was = cells.state,"
		" state = coalesce((SELECT max(CASE t.state WHEN 'failed' THEN 'failed'"
		" ELSE 'queued' END)" HUNTS_OF_CELL
		" AND t.state IN ('queued', 'running', 'failed')), cells.outcome)");
	return change_states(store, &sql);
}

/* A class is done only if every area that it applies to is. */
static enum cell_state most_pressing(const int counts[CELL_STATE_COUNT])
{
	static const enum cell_state order[] = { CELL_RUNNING, CELL_FAILED, CELL_QUEUED,
						 CELL_SHALLOW, CELL_THIN,   CELL_NOT_COVERED,
						 CELL_DONE };

	if (counts[CELL_NOT_COVERED] && counts[CELL_DONE] &&
	    !(counts[CELL_RUNNING] + counts[CELL_FAILED] + counts[CELL_QUEUED] +
	      counts[CELL_SHALLOW]))
		return CELL_THIN;
	for (size_t i = 0; i < COUNT(order); i++)
		if (counts[order[i]])
			return order[i];
	return CELL_NOT_APPLICABLE;
}

static void add_heat(void *item, struct row *row)
{
	heats *list = item;
	const char *attack_class = row_peek(row);

	if (!list->len || !same(vec_last(list)->attack_class, attack_class))
		vec_add(row->arena, list,
			(struct heat){ .attack_class = arena_strdup(row->arena, attack_class) });

	struct heat *heat = vec_last(list);
	enum cell_state state = row_word(row, cell_state);
	heat->cells[state] = (int)row_int(row);
	heat->findings = (int)row_int(row);
	heat->state = most_pressing(heat->cells);
}

/* Running hunts are few, so their cells are moved from the queued as the totals are read. */
static int fleet_heat(heats *out, struct arena *arena, struct store *store)
{
	return db_rows(
		INTO_ONE(out, arena, add_heat), store,
		"SELECT attack_class, state, sum(n), (SELECT n FROM class_counts c"
		"  WHERE c.attack_class = counts.attack_class)"
		" FROM (SELECT attack_class, state, n FROM cell_counts UNION ALL"
		"  SELECT attack_class, column1, column2 FROM (SELECT DISTINCT run + 0, repo || '',"
		"   area, attack_class FROM tasks WHERE " IS_RUNNING " AND stage = 'hunt'"
		"   AND area || attack_class IS NOT NULL"
		"   AND run + 0 = (SELECT run FROM repos WHERE name = repo)) AS hunted"
		"  CROSS JOIN (VALUES ('running', 1), ('queued', -1)) AS moves) AS counts"
		" GROUP BY attack_class, state HAVING sum(n) > 0 ORDER BY attack_class");
}

int store_heat(heats *out, struct arena *arena, struct store *store, const char *repo)
{
	if (!repo)
		return fleet_heat(out, arena, store);
	return db_rows(
		INTO_ONE(out, arena, add_heat), store,
		"SELECT attack_class, " CELL_SHOWN ", count(*), (SELECT count(*) FROM findings f"
		"  WHERE f.repo = %s AND f.attack_class = cells.attack_class"
		"  AND " IS_COUNTED ")"
		" FROM cells WHERE repo = %s AND run = (SELECT run FROM repos WHERE name = %s)"
		" GROUP BY 1, 2 ORDER BY 1",
		repo, repo, repo);
}
