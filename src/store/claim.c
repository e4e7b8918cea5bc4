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

static int lease(struct store *store, struct next *next)
{
	struct task *task = &next->entry.task;

	if (next->expires < lease_clock(store) + LEASE_MS / 2 &&
	    store_leases_renew(store, LEASE_MS))
		return -1;
	store->setup = next->setup;
	pass_turn(store, task->repo);
	next->entry.owner = store->owner;
	task->attempts++;
	task->fence++;
	task->started = task->acted = store_now(store);
	task->action = NULL;
	return queue_move(store, &next->entry, TASK_RUNNING);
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

static int claim(struct next *next, struct arena *arena, struct store *store, int64_t run)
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
			return lease(store, next);
		if (queue_move(store, entry, TASK_QUEUED))
			return -1;
	}
}

int store_claim(struct task *out, struct arena *arena, struct store *store, int64_t run)
{
	struct next next = { 0 };
	int status = WRITING(store, 0, claim(&next, arena, store, run));

	*out = status ? (struct task){ 0 } : next.entry.task;
	return status;
}

void store_stay(struct store *store, bool stays)
{
	store->stays = stays;
}

int64_t store_setup(const struct store *store)
{
	return store->setup;
}
