/*
 * The queue: adding tasks and changing their state. Every change goes through queue_move, so
 * counts, cells and traces cannot come to disagree with the tasks.
 *
 * A task that must wait for others is parked when a claim first comes upon it, and made ready
 * again when the last of those others ends. So a claim never walks past the same task twice.
 */
#include <string.h>

#include "private.h"
#include "spoor/os.h"
#include "spoor/past.h"

enum { IDENTITY_LEN = 24 };

static bool is_pending(enum task_state state)
{
	return state == TASK_QUEUED || state == TASK_RUNNING;
}

static const char *identity_of(struct arena *arena, const struct task *task)
{
	const char *parts[] = { stage_name(task->stage), task->repo,	task->area,
				task->attack_class,	 task->finding, task->consumer,
				task->functions,	 task->hint };
	struct buf text = { 0 };

	for (size_t i = 0; i < COUNT(parts); i++) {
		buf_puts(&text, parts[i] ? parts[i] : "");
		buf_putc(&text, '\0');
	}
	buf_printf(&text, "%d", task->depth);
	struct digest digest = digest_of(text.at, text.len);
	buf_free(&text);
	return arena_strndup(arena, digest.hex, IDENTITY_LEN);
}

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

#define ADD_COUNTS \
	" ON CONFLICT (repo, run, stage, state) DO UPDATE SET n = task_counts.n + excluded.n"

static int count_new(struct store *store, const struct task *task)
{
	const char *stage = stage_name(task->stage);

	return db_run(store,
		      "INSERT INTO task_counts VALUES (%s, %jd, %s, 'queued', 1),"
		      " ('', %jd, %s, 'queued', 1)" ADD_COUNTS,
		      task->repo, task->run, stage, task->run, stage);
}

static int count_moved(struct store *store, const struct task *task, enum task_state before)
{
	const char *stage = stage_name(task->stage), *repo = task->repo;
	const char *from = task_state_name(before), *to = task_state_name(task->state);

	return db_run(store,
		      "INSERT INTO task_counts VALUES (%s, %jd, %s, %s, -1), ('', %jd, %s, %s, -1),"
		      " (%s, %jd, %s, %s, 1), ('', %jd, %s, %s, 1)" ADD_COUNTS,
		      repo, task->run, stage, from, task->run, stage, from, repo, task->run, stage,
		      to, task->run, stage, to);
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
		   "SELECT sum(n) FROM task_counts WHERE repo = %s AND run = %jd"
		   " AND stage IN ('recon', %s) AND state IN ('queued', 'running')",
		   gapfill ? task->repo : "", task->run, gapfill ? "hunt" : "recon"))
		return -1;
	*out = pending > 0;
	return 0;
}

/* Makes ready the tasks of `stage` for which `ended` was the last thing to wait for. */
static int unpark(struct store *store, const struct task *ended, enum stage stage)
{
#define UNPARK                                                           \
	"UPDATE tasks SET lane = " SQL(LANE_READY) " WHERE lane = " SQL( \
		LANE_PARKED) " AND not_before = 0 AND run = %jd AND stage = %s"
	struct task waiting = { .run = ended->run, .stage = stage, .repo = ended->repo };
	bool blocked;

	if (queue_is_blocked(&blocked, store, &waiting))
		return -1;
	if (blocked)
		return 0;
	store->touched |= TOPIC_WORK;
	if (stage == STAGE_GAPFILL)
		return db_run(store, UNPARK " AND repo = %s", ended->run, stage_name(stage),
			      ended->repo);
	return db_run(store, UNPARK, ended->run, stage_name(stage));
}

static int follow(struct store *store, const struct task *task, enum task_state before)
{
	bool ended = !is_pending(task->state);

	store->touched |= TOPIC_TASKS | (task->state == TASK_QUEUED ? TOPIC_WORK : 0);
	switch (task->stage) {
	case STAGE_RECON:
		return ended &&
		       (unpark(store, task, STAGE_GAPFILL) || unpark(store, task, STAGE_TRACE));
	case STAGE_HUNT:
		return cell_follow(store, task, before) ||
		       (ended && unpark(store, task, STAGE_GAPFILL));
	case STAGE_TRACE:
		return trace_follow(store, task);
	default:
		return 0;
	}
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
	return state != before && (count_moved(store, task, before) || follow(store, task, before));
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

static int run_again(struct store *store, struct entry *entry)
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

/* Gives an id of 0 if the run has the task already. */
static int insert(struct store *store, struct task *task, const char *identity)
{
	task->state = TASK_QUEUED;
	task->queued = store_now(store);
	if (db_int(&task->id, store,
		   "INSERT INTO tasks (run, identity, lane, place, tier, parent, stage, repo, area,"
		   " attack_class, finding, consumer, functions, hint, depth, priority, state, queued)"
		   " SELECT %jd, %s, %d, %jd, %d, %jd, %s, %s, %s, %s, %s, %s, %s, %s, %d, %d, 'queued',"
		   " %jd WHERE NOT EXISTS (SELECT 1 FROM tasks WHERE run = %jd AND identity = %s)"
		   " RETURNING id",
		   task->run, identity, LANE_READY, -(int64_t)task->priority, queue_tier(task),
		   task->parent, stage_name(task->stage), task->repo, task->area,
		   task->attack_class, task->finding, task->consumer, task->functions, task->hint,
		   task->depth, task->priority, task->queued, task->run, identity))
		return -1;
	return task->id && (action_add_task(store, task->id, NULL) || count_new(store, task) ||
			    follow(store, task, TASK_QUEUED));
}

static int add(struct store *store, struct task *task, bool again)
{
	const char *identity = identity_of(&store->scratch, task);
	struct entry entry;

	if (!task->repo || !*task->repo)
		return fail_input("a %s task needs a repository", stage_name(task->stage));
	if (same(task->repo, REPO_UNMATCHED))
		return 0;
	if (run_resolve(&task->run, store, task->repo) || insert(store, task, identity))
		return -1;
	if (task->id)
		return 0;
	if (db_rows(INTO_ONE(&entry, &store->scratch, row_as_entry), store,
		    "SELECT " ENTRY_COLUMNS " FROM tasks WHERE run = %jd AND identity = %s",
		    task->run, identity))
		return -1;
	if (again && !entry.past) {
		if (!is_pending(entry.task.state) || task->priority > entry.task.priority)
			entry.task.priority = task->priority;
		if (run_again(store, &entry))
			return -1;
	}
	task->id = entry.task.id;
	task->state = entry.task.state;
	task->queued = entry.task.queued;
	return 0;
}

int store_enqueue(struct store *store, struct task *task)
{
	return WRITING(store, 0, add(store, task, false));
}

int store_requeue(struct store *store, struct task *task)
{
	return WRITING(store, 0, add(store, task, true));
}

int store_task_retry(struct store *store, int64_t task)
{
	struct entry entry;

	return WRITING(store, 0, queue_load(&entry, store, task) || run_again(store, &entry));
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
		      "UPDATE task_counts SET n = n - coalesce((SELECT own.n FROM task_counts own"
		      " WHERE own.repo = %s AND own.run = task_counts.run"
		      " AND own.stage = task_counts.stage AND own.state = task_counts.state), 0)"
		      " WHERE repo = '' AND run < %jd",
		      repo, new_run) ||
	       db_run(store, "DELETE FROM task_counts" EARLIER, repo, new_run) ||
	       db_run(store, "DELETE FROM task_counts WHERE repo = '' AND n = 0");
}
