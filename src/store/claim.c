/*
 * Claiming. The ready tasks of the highest tier go first, and among those the repositories take
 * turns, so a large one cannot keep a small one waiting. Each handle goes round by itself.
 */
#include <stdlib.h>

#include "private.h"

enum { PROMOTION_MS = 50 };

/* The next task, and what else a claim has to know, for one round trip to a server. */
struct next {
	struct entry entry;
	int64_t expires; /* this handle's leases */
	int64_t setup;
};

static void read_next(void *item, struct row *row)
{
	struct next *next = item;

	row_as_entry(&next->entry, row);
	next->expires = row_int(row);
	next->setup = row_int(row);
}

#define READY " FROM tasks WHERE lane = " SQL(LANE_READY)

/* A task that someone has locked from outside spoor is passed over. */
static void end_choice(struct sql *sql, const struct store *store)
{
	sql_raw(sql, " ORDER BY tier, repo, place, id LIMIT 1");
	sql_raw(sql, store->driver->ops->skip_locked);
	sql_raw(sql, ")");
}

/* From a higher tier than the last claim's; or else the next in its round; or else the first. */
static int find_next(struct next *out, struct arena *arena, struct store *store, int64_t run)
{
	int tier = store->tier;
	const char *after = map_get_bytes(&store->turns, &tier, sizeof(tier));
	struct sql sql = { 0 };

	sql_add(&sql,
		"SELECT " ENTRY_COLUMNS ", (SELECT expires FROM owners WHERE owners.id = %s),"
		" (SELECT setup FROM revisions) FROM tasks WHERE id",
		store->owner);
	sql_raw(&sql, run ? " = (SELECT coalesce(" : " IN (SELECT coalesce(");
	sql_add(&sql, "(SELECT id" READY " AND run = runs.id AND tier < %d", tier);
	end_choice(&sql, store);
	sql_add(&sql, ", (SELECT id" READY " AND run = runs.id AND tier = %d", tier);
	sql_raw(&sql, store->stays ? " AND repo >=" : " AND repo >");
	sql_add(&sql, " %s", after);
	end_choice(&sql, store);
	sql_add(&sql, ", (SELECT id" READY " AND run = runs.id");
	end_choice(&sql, store);
	sql_raw(&sql, ") FROM runs WHERE paused = 0");
	if (run)
		sql_add(&sql, " AND id = %jd)", run);
	else
		sql_raw(&sql, ") ORDER BY place, id LIMIT 1");
	return sql_rows(INTO_ONE(out, arena, read_next), store, &sql);
}

/* The tier is usually that of the last claim. If it is not, we ask again, with that one's turn. */
static int find_in_turn(struct next *out, struct arena *arena, struct store *store, int64_t run)
{
	if (find_next(out, arena, store, run))
		return -1;
	if (!out->entry.task.id || queue_tier(&out->entry.task) == store->tier)
		return 0;
	store->tier = queue_tier(&out->entry.task);
	return find_next(out, arena, store, run);
}

static void pass_turn(struct store *store, const char *repo)
{
	struct map_entry *turn = map_enter(&store->turns, &store->tier, sizeof(store->tier));

	free(turn->value);
	turn->value = xstrdup(repo);
}

/* Claimants, of whom the first `len` have a task in view. */
struct round {
	const struct claimant *at;
	size_t len, count;
};

static void take_task(struct row *row, void *data)
{
	struct round *round = data;
	const struct claimant *claimant = &round->at[round->len++];

	row->arena = claimant->arena;
	row_as_task(claimant->out, row);
}

/* Finds a task for each of the other claimants, in the repositories that follow the first one's. */
static int go_round(struct store *store, struct round *round)
{
	const struct task *first = round->at->out;
	struct sql sql = { 0 };
	bool blocked = false;
	size_t kept = 1;

	sql_add(&sql,
		"WITH RECURSIVE turns (n, task) AS (SELECT 1, %jd UNION ALL SELECT n + 1, (SELECT id" READY
		" AND run = %jd AND tier = %d AND repo > (SELECT repo FROM tasks WHERE id = task)",
		first->id, first->run, store->tier);
	end_choice(&sql, store);
	sql_add(&sql,
		" FROM turns WHERE n < %d AND task IS NOT NULL) SELECT " TASK_COLUMNS
		" FROM turns CROSS JOIN tasks WHERE id = task + 0 AND n > 1 ORDER BY n",
		(int)round->count);
	if (sql_each(store, &sql, take_task, round))
		return -1;
	for (; kept < round->len && !blocked; kept += !blocked)
		if (queue_is_blocked(&blocked, store, round->at[kept].out))
			return -1;
	round->len = kept;
	return 0;
}

static int lease(struct store *store, const struct round *round)
{
	int64_t now = store_now(store);
	struct sql sql = { 0 };

	sql_add(&sql,
		"UPDATE tasks SET state = 'running', lane = %d, owner = %s, attempts = attempts + 1,"
		" fence = fence + 1, started = %jd, acted = %jd, action = NULL WHERE id IN",
		LANE_RUNNING, store->owner, now, now);
	for (size_t i = 0; i < round->len; i++) {
		struct task *task = round->at[i].out;

		task->state = TASK_RUNNING;
		task->attempts++;
		task->fence++;
		task->started = task->acted = now;
		task->action = NULL;
		store->touched |= TOPIC_TASKS | (task->stage == STAGE_HUNT ? TOPIC_CELLS : 0);
		sql_raw(&sql, i ? "," : " (");
		sql_add(&sql, "%jd", task->id);
	}
	sql_raw(&sql, ")");
	pass_turn(store, vec_last(round)->out->repo);
	return sql_rows(NULL, store, &sql);
}

/* Makes ready the tasks whose time has come. */
static int promote(struct store *store)
{
	store->promoted = clock_steady();
	return db_run(
		store,
		"UPDATE tasks SET not_before = 0, lane = %d WHERE not_before > 0 AND not_before <= %jd",
		LANE_READY, store_now(store));
}

/* While there is other work, a retry can be a moment late. */
static int find_ready(struct next *out, struct arena *arena, struct store *store, int64_t run)
{
	if (clock_steady() - store->promoted < PROMOTION_MS) {
		if (find_in_turn(out, arena, store, run))
			return -1;
		if (out->entry.task.id)
			return 0;
	}
	return promote(store) || find_in_turn(out, arena, store, run);
}

/* Parks the tasks that it comes upon which must wait. */
static int find_unblocked(struct next *next, struct arena *arena, struct store *store, int64_t run)
{
	struct entry *entry = &next->entry;

	for (;;) {
		if (find_ready(next, arena, store, run))
			return -1;
		if (!entry->task.id)
			return 0;
		if (queue_is_blocked(&entry->parked, store, &entry->task))
			return -1;
		if (!entry->parked)
			return 0;
		if (queue_move(store, entry, TASK_QUEUED))
			return -1;
	}
}

static int claim(size_t *served, struct store *store, int64_t run, const struct claimant *list,
		 size_t count)
{
	while (*served < count) {
		struct round round = { list + *served, 1, MIN(count - *served, BATCH_MAX) };
		struct next next;

		if (find_unblocked(&next, round.at->arena, store, run))
			return -1;
		if (!next.entry.task.id)
			return 0;
		*round.at->out = next.entry.task;
		store->setup = next.setup;
		if ((next.expires < lease_clock(store) + LEASE_MS / 2 &&
		     store_leases_renew(store, LEASE_MS)) ||
		    (round.count > 1 && run && !store->stays && go_round(store, &round)) ||
		    lease(store, &round))
			return -1;
		*served += round.len;
	}
	return 0;
}

int store_claim_all(struct store *store, int64_t run, const struct claimant *list, size_t count)
{
	size_t served = 0;
	int status = WRITING(store, 0, claim(&served, store, run, list, count));

	for (size_t i = status ? 0 : served; i < count; i++)
		*list[i].out = (struct task){ 0 };
	return status;
}

int store_claim(struct task *out, struct arena *arena, struct store *store, int64_t run)
{
	return store_claim_all(store, run, &(struct claimant){ out, arena }, 1);
}

void store_stay(struct store *store, bool stays)
{
	store->stays = stays;
}

int64_t store_setup(const struct store *store)
{
	return store->setup;
}
