/* Adding tasks. Those that come together are stored together, in a few statements for them all. */
#include "private.h"
#include "spoor/os.h"

enum { IDENTITY_LEN = 24 };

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

struct newcomer {
	struct task *task;
	const char *identity;
	bool added; /* or its run had it already */
};

/* No two in it are the same task. */
struct batch {
	struct newcomer at[BATCH_MAX];
	size_t len;
};

static struct newcomer *find(struct batch *batch, int64_t run, const char *identity)
{
	vec_each(newcomer, batch)
		if (newcomer->task->run == run && same(newcomer->identity, identity))
			return newcomer;
	return NULL;
}

static void take_id(struct row *row, void *data)
{
	struct batch *batch = data;
	int64_t id = row_int(row), run = row_int(row);
	struct newcomer *newcomer = find(batch, run, row_peek(row));

	newcomer->added = true;
	newcomer->task->id = id;
}

/* Ids rise in the order of the batch, and none is wasted, so both databases give the same. */
static int insert(struct store *store, struct batch *batch)
{
	int64_t now = store_now(store);
	struct sql sql = { 0 };

	sql_add(&sql,
		"INSERT INTO tasks (run, identity, tier, parent, stage, repo, area, attack_class,"
		" finding, consumer, functions, hint, depth, priority, place, lane, state, queued)"
		" SELECT column2, column3, column4, column5, column6, column7, column8, column9,"
		" column10, column11, column12, column13, column14, column15, -column15, %d,"
		" 'queued', %jd FROM (VALUES",
		LANE_READY, now);
	for (size_t i = 0; i < batch->len; i++) {
		struct task *task = batch->at[i].task;

		task->state = TASK_QUEUED;
		task->queued = now;
		sql_raw(&sql, i ? "," : "");
		sql_add(&sql, " (%d, %jd, %s, %d, %jd, %s, %s, %s, %s, %s, %s, %s, %s, %d, %d)",
			(int)i, task->run, batch->at[i].identity, queue_tier(task), task->parent,
			stage_name(task->stage), task->repo, task->area, task->attack_class,
			task->finding, task->consumer, task->functions, task->hint, task->depth,
			task->priority);
	}
	sql_raw(&sql,
		") AS given WHERE (SELECT id FROM tasks WHERE run = column2"
		" AND identity = column3) IS NULL ORDER BY column1 RETURNING id, run, identity");
	return sql_each(store, &sql, take_id, batch);
}

static int join_known(struct store *store, const struct newcomer *newcomer, bool again)
{
	struct task *task = newcomer->task;
	struct entry entry;

	if (db_rows(INTO_ONE(&entry, &store->scratch, row_as_entry), store,
		    "SELECT " ENTRY_COLUMNS " FROM tasks WHERE run = %jd AND identity = %s",
		    task->run, newcomer->identity))
		return -1;
	if (again && !entry.past) {
		if (!is_pending(entry.task.state) || task->priority > entry.task.priority)
			entry.task.priority = task->priority;
		if (queue_run_again(store, &entry))
			return -1;
	}
	task->id = entry.task.id;
	task->state = entry.task.state;
	task->queued = entry.task.queued;
	return 0;
}

/* Stores the batch, and empties it. */
static int flush(struct store *store, struct batch *batch, bool again)
{
	struct moved moved = { .added = true };

	if (batch->len && insert(store, batch))
		return -1;
	vec_each(newcomer, batch)
		if (newcomer->added)
			moved.at[moved.len++] = newcomer->task;
	if (queue_follow(store, &moved))
		return -1;
	vec_each(newcomer, batch)
		if (newcomer->added ? action_add_task(store, newcomer->task->id, NULL)
				    : join_known(store, newcomer, again))
			return -1;
	*batch = (struct batch){ 0 };
	return 0;
}

static int add(struct store *store, struct task *list, size_t count, bool again)
{
	struct batch batch = { 0 };

	for (struct task *task = list; task < list + count; task++) {
		const char *identity = identity_of(&store->scratch, task);

		if (!task->repo || !*task->repo)
			return fail_input("a %s task needs a repository", stage_name(task->stage));
		if (same(task->repo, REPO_UNMATCHED))
			continue;
		if (run_resolve(&task->run, store, task->repo) ||
		    ((batch.len == BATCH_MAX || find(&batch, task->run, identity)) &&
		     flush(store, &batch, again)))
			return -1;
		batch.at[batch.len++] = (struct newcomer){ .task = task, .identity = identity };
	}
	return flush(store, &batch, again);
}

int store_enqueue(struct store *store, struct task *task)
{
	return WRITING(store, 0, add(store, task, 1, false));
}

int store_enqueue_all(struct store *store, const tasks *list)
{
	return list->len ? WRITING(store, 0, add(store, list->at, list->len, false)) : 0;
}

int store_requeue(struct store *store, struct task *task)
{
	return WRITING(store, 0, add(store, task, 1, true));
}
