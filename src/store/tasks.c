/* Looking at tasks: lists, logs, spend, and the tally for the header. */
#include "private.h"

enum { RATE_WINDOW_MS = 60000, RATE_SAMPLE = 200 };

void row_as_task(void *item, struct row *row)
{
	struct task *task = item;

	task->id = row_int(row);
	task->run = row_int(row);
	task->parent = row_int(row);
	task->stage = row_word(row, stage);
	task->repo = row_text(row);
	task->area = row_text(row);
	task->attack_class = row_text(row);
	task->finding = row_text(row);
	task->consumer = row_text(row);
	task->functions = row_text(row);
	task->hint = row_text(row);
	task->depth = (int)row_int(row);
	task->priority = (int)row_int(row);
	task->state = row_word(row, task_state);
	task->attempts = (int)row_int(row);
	task->fence = row_int(row);
	task->queued = row_int(row);
	task->started = row_int(row);
	task->ended = row_int(row);
	task->acted = row_int(row);
	task->action = row_text(row);
	task->error = row_text(row);
	task->gap = row_text(row);
	task->engine = row_text(row);
	task->prompt_hash = row_text(row);
	task->tokens_in = row_int(row);
	task->tokens_out = row_int(row);
	task->cost = row_real(row);
	task->reused = row_int(row);
}

int store_task(struct task *out, struct arena *arena, struct store *store, int64_t id)
{
	if (db_rows(INTO_ONE(out, arena, row_as_task), store,
		    "SELECT " TASK_COLUMNS " FROM tasks WHERE id = %jd", id))
		return -1;
	return out->id ? 0 : fail_input("there is no task %jd", id);
}

int store_tasks(tasks *out, struct arena *arena, struct store *store, const struct query *query)
{
	return query_rows(INTO(out, arena, row_as_task), store, FILTER_TASKS, TASK_COLUMNS, query);
}

int store_task_children(tasks *out, struct arena *arena, struct store *store, int64_t id)
{
	return db_rows(INTO(out, arena, row_as_task), store,
		       "SELECT " TASK_COLUMNS " FROM tasks WHERE parent = %jd ORDER BY id", id);
}

static void read_gap(void *item, struct row *row)
{
	struct gap *gap = item;

	gap->file = row_text(row);
	gap->function = row_text(row);
	gap->line = (int)row_int(row);
	gap->reason = row_text(row);
}

int store_task_gaps(gaps *out, struct arena *arena, struct store *store, int64_t run,
		    const char *repo)
{
	return READING(
		store,
		run_resolve(&run, store, repo) ||
			db_rows(INTO(out, arena, read_gap), store,
				"SELECT DISTINCT coalesce(file, '.'), function, coalesce(line, 0), gap FROM tasks"
				" LEFT JOIN findings ON findings.id = finding"
				" WHERE tasks.repo = %s AND tasks.run = %jd AND gap IS NOT NULL ORDER BY 1, 3, 4",
				repo, run));
}

int store_task_last_ended(int64_t *out, struct store *store, const char *repo, const char *finding)
{
	return db_int(
		out, store,
		"SELECT max(ended) FROM tasks WHERE finding = %s AND repo = %s"
		" AND lane = " SQL(LANE_ENDED) " AND state = 'done'"
					       " AND stage IN ('validate', 'dedupe', 'trace')",
		finding, repo);
}

static int spend(struct store *store, int64_t id, int64_t in, int64_t out, double cost)
{
#define ADD_SPEND "SET tokens_in = tokens_in + %jd, tokens_out = tokens_out + %jd, cost = cost + %f"
	struct task task;

	return store_task(&task, &store->scratch, store, id) ||
	       db_run(store, "UPDATE tasks " ADD_SPEND " WHERE id = %jd", in, out, cost, id) ||
	       db_run(store, "UPDATE runs " ADD_SPEND ", spent = %jd WHERE id = %jd", in, out, cost,
		      store_now(store), task.run) ||
	       db_run(store, "UPDATE run_repos SET cost = cost + %f WHERE run = %jd AND name = %s",
		      cost, task.run, task.repo);
}

int store_task_spend(struct store *store, int64_t task, int64_t tokens_in, int64_t tokens_out,
		     double cost)
{
	return WRITING(store, TOPIC_TASKS, spend(store, task, tokens_in, tokens_out, cost));
}

int store_task_log(struct store *store, int64_t task, const char *kind, const char *text)
{
	return WRITING(
		store, TOPIC_TASKS,
		db_run(store,
		       "INSERT INTO task_lines (task, made, kind, body) VALUES (%jd, %jd, %s, %s)",
		       task, store_now(store), kind, text ? text : ""));
}

static void read_line(void *item, struct row *row)
{
	struct log_line *line = item;

	line->id = row_int(row);
	line->when = row_int(row);
	line->kind = row_text(row);
	line->text = row_text(row);
}

int store_task_lines(log_lines *out, struct arena *arena, struct store *store, int64_t task,
		     int64_t after)
{
	return db_rows(INTO(out, arena, read_line), store,
		       "SELECT id, made, kind, body FROM task_lines WHERE task = %jd AND id > %jd"
		       " ORDER BY id",
		       task, after);
}

int store_pending(int *out, struct store *store, int64_t run)
{
	int64_t pending;

	if (db_int(&pending, store,
		   "SELECT sum(pending) FROM task_counts WHERE repo = '' AND run BETWEEN %jd AND %jd",
		   run, run ? run : INT64_MAX))
		return -1;
	*out = (int)pending;
	return 0;
}

static void add_tasks(void *item, struct row *row)
{
	struct tally *tally = item;
	enum stage stage = row_word(row, stage);
	enum task_state state = row_word(row, task_state);
	int n = (int)row_int(row);

	tally->tasks[stage][state] += n;
	tally->by_state[state] += n;
}

static void add_findings(void *item, struct row *row)
{
	struct tally *tally = item;
	bool merged = row_int(row);
	int64_t flags = row_int(row);
	enum status status = row_word(row, status);
	int n = (int)row_int(row);
	bool stands = !merged && flags & FLAG_OPEN;

	if (!(flags & FLAG_PRESENT))
		return;
	tally->candidates += n;
	tally->unvalidated += status == STATUS_CANDIDATE ? n : 0;
	tally->confirmed += status == STATUS_CONFIRMED ? n : 0;
	tally->ambiguous += status == STATUS_AMBIGUOUS ? n : 0;
	tally->rejected += status == STATUS_REJECTED ? n : 0;
	tally->disproved += flags & FLAG_DISPROVED ? n : 0;
	tally->by_model += flags & FLAG_BY_MODEL ? n : 0;
	tally->by_model_disproved += flags & FLAG_BY_MODEL && flags & FLAG_DISPROVED ? n : 0;
	tally->deduplicated += stands ? n : 0;
	tally->reachable += stands && flags & FLAG_REACHABLE ? n : 0;
	tally->inbox += flags & FLAG_INBOX ? n : 0;
}

static int measure_rate(double *out, struct store *store, int64_t run)
{
	int64_t now = store_now(store);
	numbers ends;

	/* An ended task's place is minus its time. */
	if (db_rows(INTO(&ends, &store->scratch, row_as_int), store,
		    "SELECT ended FROM tasks WHERE lane = " SQL(
			    LANE_ENDED) " AND place < %jd"
					" AND state = 'done' AND %jd IN (0, run) ORDER BY place LIMIT %d",
		    RATE_WINDOW_MS - now, run, RATE_SAMPLE))
		return -1;
	*out = ends.len ? 1000.0 * (double)ends.len / (double)MAX(now - *vec_last(&ends), 1000) : 0;
	return 0;
}

static int take_tally(struct tally *out, struct store *store, int64_t run)
{
	struct rows into_tally = { .read = add_tasks, .item = out }; /* no size: it adds up */
	int64_t open_wishes;

	*out = (struct tally){ 0 };
	if (db_rows(&into_tally, store,
		    "SELECT stage, state, n FROM " TASKS_BY_STATE " WHERE repo = ''"
		    " AND run BETWEEN %jd AND %jd",
		    run, run ? run : INT64_MAX))
		return -1;
	into_tally.read = add_findings;
	if (db_rows(&into_tally, store, "SELECT merged, flags, status, n FROM finding_counts") ||
	    db_int(&open_wishes, store, "SELECT n FROM wish_counts WHERE state = 'open'"))
		return -1;
	out->open_wishes = (int)open_wishes;
	return measure_rate(&out->rate, store, run) || leases_count_owners(&out->processes, store);
}

int store_tally(struct tally *out, struct store *store, int64_t run)
{
	return READING(store, take_tally(out, store, run));
}
