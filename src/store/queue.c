/*
 * The queue: changing the state of tasks. Every change but a claim ends in queue_follow, so counts,
 * cells and traces cannot come to disagree with the tasks.
 *
 * A task that must wait for others is parked when a claim first comes upon it, and made ready
 * again when the last of those others ends. So a claim never walks past the same task twice.
 */
#include "private.h"
#include "spoor/past.h"

void row_as_entry(void *item, struct row *row)
{
	struct entry *entry = item;

	row_as_task(&entry->task, row);
	entry->identity = row_text(row);
	entry->owner = row_text(row);
	entry->not_before = row_int(row);
	entry->again = row_int(row);
	int64_t lane = row_int(row);
	entry->parked = lane == LANE_PARKED && !entry->not_before;
	entry->past = lane == LANE_PAST;
}

int queue_load(struct entry *out, struct store *store, int64_t id)
{
	if (db_rows(INTO_ONE(out, &store->scratch, row_as_entry), store,
		    "SELECT " ENTRY_COLUMNS " FROM tasks WHERE id = %jd", id))
		return -1;
	return out->task.id ? 0 : fail_input("there is no task %jd", id);
}

/* A change to one row of task_counts. */
struct count {
	const char *repo;
	int64_t run;
	enum stage stage;
	int change[TASK_STATE_COUNT];
};

struct counts {
	struct count at[2 * BATCH_MAX];
	size_t len;
};

static struct count *count_for(struct counts *counts, const char *repo, const struct task *task)
{
	vec_each(count, counts)
		if (count->run == task->run && count->stage == task->stage &&
		    same(count->repo, repo))
			return count;
	counts->at[counts->len++] =
		(struct count){ .repo = repo, .run = task->run, .stage = task->stage };
	return vec_last(counts);
}

static int count_moved(struct store *store, const struct moved *moved)
{
	struct counts counts = { 0 };
	struct sql sql = { 0 };

	for (size_t i = 0; i < 2 * moved->len; i++) {
		const struct task *task = moved->at[i / 2];
		struct count *count = count_for(&counts, i % 2 ? task->repo : "", task);

		count->change[moved->before] -= !moved->added;
		count->change[task->state]++;
	}
	vec_each(count, &counts) {
		const int *change = count->change;

		sql_raw(&sql, count == counts.at ? "INSERT INTO task_counts VALUES" : ",");
		sql_add(&sql, " (%s, %jd, %s, %d, %d, %d, %d)", count->repo, count->run,
			stage_name(count->stage), change[TASK_QUEUED] + change[TASK_RUNNING],
			change[TASK_DONE], change[TASK_FAILED], change[TASK_CANCELLED]);
	}
	sql_raw(&sql, " ON CONFLICT (repo, run, stage) DO UPDATE SET"
		      " pending = task_counts.pending + excluded.pending,"
		      " done = task_counts.done + excluded.done,"
		      " failed = task_counts.failed + excluded.failed,"
		      " cancelled = task_counts.cancelled + excluded.cancelled");
	return sql_rows(NULL, store, &sql);
}

/* What Recon adds to a hunt's priority puts it ahead only of its own repository's hunts. */
int queue_tier(const struct task *task)
{
	int usual = stage_priority(STAGE_HUNT);
	bool favoured = task->priority > usual && task->priority <= usual + PAST_WEIGHT_MAX;

	return task->stage == STAGE_HUNT && favoured ? -usual : -task->priority;
}

int queue_is_blocked(bool *out, struct store *store, const struct task *task)
{
	bool gapfill = task->stage == STAGE_GAPFILL;
	int64_t pending = 0;

	if ((gapfill || task->stage == STAGE_TRACE) &&
	    db_int(&pending, store,
		   "SELECT sum(pending) FROM task_counts WHERE repo = %s AND run = %jd"
		   " AND stage IN ('recon', %s)",
		   gapfill ? task->repo : "", task->run, gapfill ? "hunt" : "recon"))
		return -1;
	*out = pending > 0;
	return 0;
}

/* Makes ready the tasks of `stage` for which `ended` was the last thing to wait for. */
static int unpark(struct store *store, const struct task *ended, enum stage stage)
{
#define UNPARK                                        \
	"UPDATE tasks SET lane = %d WHERE " IS_PARKED \
	" AND not_before = 0 AND run = %jd AND stage = %s"
	struct task waiting = { .run = ended->run, .stage = stage, .repo = ended->repo };
	bool blocked;

	if (queue_is_blocked(&blocked, store, &waiting))
		return -1;
	if (blocked)
		return 0;
	store->touched |= TOPIC_WORK;
	if (stage == STAGE_GAPFILL)
		return db_run(store, UNPARK " AND repo = %s", LANE_READY, ended->run,
			      stage_name(stage), ended->repo);
	return db_run(store, UNPARK, LANE_READY, ended->run, stage_name(stage));
}

int queue_unpark(struct store *store, const struct task *ended)
{
	bool recon = ended->stage == STAGE_RECON;

	return ((recon || ended->stage == STAGE_HUNT) && unpark(store, ended, STAGE_GAPFILL)) ||
	       (recon && unpark(store, ended, STAGE_TRACE));
}

int queue_follow(struct store *store, const struct moved *moved)
{
	if (!moved->len)
		return 0;
	if (count_moved(store, moved) || cells_follow(store, moved))
		return -1;
	for (size_t i = 0; i < moved->len; i++) {
		const struct task *task = moved->at[i];

		store->touched |= TOPIC_TASKS | (task->state == TASK_QUEUED ? TOPIC_WORK : 0);
		if (task->stage == STAGE_TRACE && trace_follow(store, task))
			return -1;
	}
	return 0;
}

static int lane_of(const struct entry *entry)
{
	switch (entry->task.state) {
	case TASK_RUNNING:
		return LANE_RUNNING;
	case TASK_FAILED:
		return LANE_FAILED;
	case TASK_QUEUED:
		return entry->parked || entry->not_before ? LANE_PARKED : LANE_READY;
	default:
		return LANE_ENDED;
	}
}

int queue_move(struct store *store, struct entry *entry, enum task_state state)
{
	struct task *task = &entry->task;
	enum task_state before = task->state;

	if (entry->past)
		return fail_input("task %jd is from an earlier run of %s", task->id, task->repo);
	task->state = state;
	if (state != TASK_RUNNING) {
		entry->owner = NULL;
		entry->again = false;
	}
	if (state != TASK_QUEUED)
		entry->not_before = 0;
	if (state != before)
		task->ended = is_pending(state) ? 0 : store_now(store);
	int64_t place = is_pending(state) ? -(int64_t)task->priority : -task->ended;
	if (db_run(store,
		   "UPDATE tasks SET state = %s, lane = %d, place = %jd, tier = %d, priority = %d,"
		   " attempts = %d, fence = %jd, owner = %s, not_before = %jd, again = %d,"
		   " queued = %jd, started = %jd, ended = %jd, acted = %jd, action = %s, error = %s,"
		   " reused = %d WHERE id = %jd",
		   task_state_name(state), lane_of(entry), place, queue_tier(task), task->priority,
		   task->attempts, task->fence, entry->owner, entry->not_before, entry->again,
		   task->queued, task->started, task->ended, task->acted, task->action, task->error,
		   task->reused, task->id))
		return -1;
	store->touched |= TOPIC_TASKS;
	return state != before &&
	       (queue_follow(store, &(struct moved){ { task }, 1, .before = before }) ||
		(!is_pending(state) && queue_unpark(store, task)));
}

int queue_afresh(struct store *store, struct entry *entry)
{
	struct task *task = &entry->task;

	/* The time also tells one round of a task from the next, so it must differ. */
	task->queued = MAX(store_now(store), task->queued + 1);
	task->attempts = 0;
	task->started = task->acted = 0;
	task->action = task->error = NULL;
	entry->not_before = 0;
	return queue_move(store, entry, TASK_QUEUED);
}

int queue_run_again(struct store *store, struct entry *entry)
{
	enum task_state state = entry->task.state;

	if (state == TASK_QUEUED || entry->again) {
		entry->not_before = 0;
		return queue_move(store, entry, state);
	}
	if (action_add_task(store, entry->task.id, task_state_name(state)))
		return -1;
	if (state != TASK_RUNNING)
		return queue_afresh(store, entry);
	entry->again = true;
	return queue_move(store, entry, TASK_RUNNING);
}

int store_task_retry(struct store *store, int64_t task)
{
	struct entry entry;

	return WRITING(store, 0, queue_load(&entry, store, task) || queue_run_again(store, &entry));
}

static int retry_failed(struct store *store, int64_t run)
{
	numbers ids;

	if (db_rows(INTO(&ids, &store->scratch, row_as_int), store,
		    "SELECT id FROM tasks WHERE lane = " SQL(LANE_FAILED) " AND %jd IN (0, run)",
		    run))
		return -1;
	vec_each(id, &ids)
		if (store_task_retry(store, *id))
			return -1;
	return 0;
}

int store_retry_failed(struct store *store, int64_t run)
{
	return WRITING(store, 0, retry_failed(store, run));
}

static int load_pending(struct entry *out, struct store *store, int64_t id)
{
	if (queue_load(out, store, id))
		return -1;
	if (is_pending(out->task.state))
		return 0;
	return fail_input("task %jd is not queued or running: it is %s", id,
			  task_state_name(out->task.state));
}

int store_task_cancel(struct store *store, int64_t task)
{
	struct entry entry;

	return WRITING(store, 0,
		       load_pending(&entry, store, task) ||
			       queue_move(store, &entry, TASK_CANCELLED));
}

static int set_priority(struct store *store, int64_t id, int priority)
{
	struct entry entry;

	if (load_pending(&entry, store, id))
		return -1;
	entry.task.priority = priority;
	return queue_move(store, &entry, entry.task.state);
}

int store_task_set_priority(struct store *store, int64_t task, int priority)
{
	return WRITING(store, 0, set_priority(store, task, priority));
}

/* Puts a repository's tasks from before `new_run` in the past. The last run may yet be carried. */
int queue_retire(struct store *store, const char *repo, int64_t new_run)
{
#define EARLIER " WHERE repo = %s AND run < %jd"
	numbers pending;

	if (db_rows(INTO(&pending, &store->scratch, row_as_int), store,
		    "SELECT id FROM tasks" EARLIER " AND state IN ('queued', 'running')", repo,
		    new_run))
		return -1;
	vec_each(id, &pending)
		if (store_task_cancel(store, *id))
			return -1;
	return db_run(store,
		      "DELETE FROM sightings WHERE finding IN (SELECT id FROM findings WHERE repo = %s)"
		      " AND (SELECT lane FROM tasks WHERE id = task) = " SQL(LANE_PAST),
		      repo) ||
	       db_run(store,
		      "UPDATE tasks SET lane = " SQL(LANE_PAST) EARLIER
		      " AND lane <> " SQL(LANE_PAST),
		      repo, new_run) ||
	       db_run(store,
		      "UPDATE task_counts SET done = task_counts.done - own.done,"
		      " failed = task_counts.failed - own.failed,"
		      " cancelled = task_counts.cancelled - own.cancelled FROM task_counts own"
		      " WHERE own.repo = %s AND own.run < %jd AND task_counts.repo = ''"
		      " AND task_counts.run = own.run AND task_counts.stage = own.stage",
		      repo, new_run) ||
	       db_run(store, "DELETE FROM task_counts" EARLIER, repo, new_run) ||
	       db_run(store, "DELETE FROM task_counts WHERE repo = ''"
			     " AND pending + done + failed + cancelled = 0");
}
