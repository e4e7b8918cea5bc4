/*
 * Finishing tasks. Most have run once and asked for nothing, so they have nothing to take back,
 * and a whole batch of those is finished in one statement.
 */
#include "private.h"

static int finish_in_full(struct store *store, const struct task *task)
{
	struct entry entry;

	if (lease_load(&entry, store, task) || wishes_settle(store, &entry) ||
	    db_run(store, "DELETE FROM sightings WHERE task = %jd AND round <> %jd", task->id,
		   entry.task.queued) ||
	    (task->engine &&
	     db_run(store, "UPDATE tasks SET engine = %s WHERE id = %jd", task->engine, task->id)))
		return -1;
	entry.task.error = NULL;
	return entry.again ? queue_afresh(store, &entry) : queue_move(store, &entry, TASK_DONE);
}

struct ending {
	const struct task *list;
	size_t count;
	bool plain[BATCH_MAX];
	bool waited_for; /* perhaps, as the run has parked tasks */
};

static void take_plain(struct row *row, void *data)
{
	struct ending *ending = data;
	int64_t id = row_int(row);

	for (size_t i = 0; i < ending->count; i++)
		ending->plain[i] |= ending->list[i].id == id && ending->list[i].fence == 1;
	ending->waited_for = row_int(row);
}

static int finish_plain(struct store *store, struct ending *ending)
{
	const struct task *first = ending->list;
	int64_t now = store_now(store);
	struct sql sql = { 0 };

	sql_add(&sql,
		"UPDATE tasks SET state = 'done', lane = %d, place = %jd, ended = %jd, owner = NULL,"
		" engine = coalesce(%s, engine) WHERE id IN",
		LANE_ENDED, -now, now, first->engine);
	for (const struct task *task = first; task < first + ending->count; task++) {
		bool like = task->run == first->run && same(task->engine, first->engine);

		sql_raw(&sql, task == first ? " (" : ",");
		sql_add(&sql, "%jd", like && task->fence == 1 ? task->id : 0);
	}
	sql_add(&sql,
		") AND fence = 1 AND state = 'running' AND again = 0"
		" AND (SELECT 1 FROM asks WHERE asks.identity = tasks.identity LIMIT 1) IS NULL"
		" RETURNING id, (SELECT 1 FROM tasks WHERE " IS_PARKED " AND run = %jd LIMIT 1)",
		first->run);
	return sql_each(store, &sql, take_plain, ending);
}

static int finish(struct store *store, const struct task *list, size_t count)
{
	struct ending ending = { .list = list, .count = count };
	struct moved moved = { .before = TASK_RUNNING };
	struct task done[BATCH_MAX];

	if (finish_plain(store, &ending))
		return -1;
	for (size_t i = 0; i < count; i++) {
		if (!ending.plain[i])
			continue;
		done[i] = list[i];
		done[i].state = TASK_DONE;
		moved.at[moved.len++] = &done[i];
	}
	if (queue_follow(store, &moved))
		return -1;
	for (size_t i = 0; i < count; i++)
		if (ending.plain[i] ? ending.waited_for && queue_unpark(store, &list[i])
				    : finish_in_full(store, &list[i]))
			return -1;
	return 0;
}

int store_finish_all(struct store *store, const struct task *list, size_t count)
{
	if (count > BATCH_MAX)
		die("too many tasks to finish at once");
	return count ? WRITING(store, 0, finish(store, list, count)) : 0;
}

int store_task_finish(struct store *store, const struct task *task)
{
	return store_finish_all(store, task, 1);
}
