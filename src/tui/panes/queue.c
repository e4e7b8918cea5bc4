/* The queue, and one task with its family and its log or transcript. */
#include <inttypes.h>
#include <string.h>

#include "panes.h"
#include "spoor/words.h"

enum { TASKS_SEARCHED = 5000 };

enum { STALLED_MS = 2 * 60 * 1000, MOST_CHILDREN = 200, SPEAKER_WIDTH = 8 };
enum { STAGE, SCOPE, STATE, AGE, COST, ACTION };

static const char *scope_of(struct arena *arena, const struct task *task)
{
	struct buf scope = { 0 };

	if (task->finding)
		buf_printf(&scope, "%.*s ", SHORT_ID_LEN, task->finding);
	if (task->consumer)
		buf_printf(&scope, "in %s", task->consumer);
	else
		buf_puts(&scope, task->repo ? task->repo : "");
	if (task->area && !task->finding)
		buf_printf(&scope, "/%s", task->area);
	if (task->attack_class && !task->finding)
		buf_printf(&scope, " %s", task->attack_class);
	return buf_finish(&scope, arena);
}

static struct item item_of_task(struct arena *arena, const struct task *task)
{
	return (struct item){ ITEM_TASK, task->id, .repo = task->repo, .area = task->area,
			      .label = arena_printf(arena, "%s %s", stage_name(task->stage),
						    scope_of(arena, task)) };
}

static int64_t quiet_for(const struct task *task)
{
	return task->state == TASK_RUNNING ? clock_now() - MAX(task->acted, task->started) : 0;
}

static void put_state(struct sheet *sheet, const struct task *task)
{
	static const enum role roles[] = { ROLE_DIM, ROLE_RUNNING, ROLE_DIM, ROLE_ERROR, ROLE_DIM };

	if (quiet_for(task) >= STALLED_MS)
		sheet_put(sheet, ROLE_WARNING, "STALLED");
	else if (task->state == TASK_QUEUED && task->attempts && task->error)
		sheet_put(sheet, ROLE_WARNING, "retry %d", task->attempts);
	else
		sheet_put(sheet, roles[task->state], "%s", task_state_name(task->state));
}

/* How long it has been in its state. */
static const char *age_of(struct arena *arena, const struct task *task)
{
	int64_t since = task->state == TASK_QUEUED    ? task->queued
			: task->state == TASK_RUNNING ? task->started
						      : task->ended;

	return since ? words_duration(arena, clock_now() - since) : NULL;
}

static void put_last_action(struct sheet *sheet, const struct task *task)
{
	if (quiet_for(task) >= STALLED_MS)
		sheet_put(sheet, ROLE_WARNING,
			  "quiet %s: ", words_duration(&sheet->arena, quiet_for(task)));
	if (task->error && task->state != TASK_RUNNING && task->state != TASK_DONE)
		sheet_put(sheet, ROLE_WARNING, "%s", task->error);
	else if (task->gap && task->state == TASK_DONE)
		sheet_put(sheet, ROLE_WARNING, "%s", task->gap);
	else if (task->action && task->state != TASK_QUEUED)
		sheet_put(sheet, task->state == TASK_RUNNING ? ROLE_TEXT : ROLE_DIM, "%s",
			  task->action);
	else if (task->state == TASK_QUEUED)
		sheet_put(sheet, ROLE_DIM, "priority %d", task->priority);
	else if (task->state == TASK_DONE && task->started)
		sheet_put(sheet, ROLE_DIM, "took %s",
			  words_elapsed(&sheet->arena, task->ended - task->started));
}

void panes_put_task(struct sheet *sheet, const struct task *task)
{
	struct item item = item_of_task(&sheet->arena, task);

	sheet_row(sheet, &item);
	put_state(sheet, task);
	sheet_pad(sheet, 10);
	sheet_put(sheet, ROLE_TEXT, "%s  ", item.label);
	put_last_action(sheet, task);
}

static void put_row(struct sheet *sheet, const struct task *task)
{
	struct item item = item_of_task(&sheet->arena, task);
	enum role role = task->state == TASK_RUNNING ? ROLE_STRONG : ROLE_TEXT;

	sheet_row(sheet, &item);
	sheet_cell(sheet, STAGE, role, stage_name(task->stage));
	sheet_cell(sheet, SCOPE, ROLE_PLACE, scope_of(&sheet->arena, task));
	sheet_field(sheet, STATE, NULL);
	put_state(sheet, task);
	sheet_cell(sheet, AGE, ROLE_DIM, age_of(&sheet->arena, task));
	if (task->tokens_in || task->tokens_out) {
		sheet_cell(sheet, COST, ROLE_DIM,
			   words_amount(&sheet->arena, task->tokens_in + task->tokens_out));
		if (task->cost > 0)
			sheet_put(sheet, ROLE_DIM, " $%.2f", task->cost);
	}
	sheet_field(sheet, ACTION, NULL);
	put_last_action(sheet, task);
}

static void put_tally(struct sheet *sheet, const struct tally *tally)
{
	static const enum task_state states[] = { TASK_RUNNING, TASK_QUEUED, TASK_FAILED };

	for (size_t i = 0; i < COUNT(states); i++) {
		if (!tally->by_state[states[i]])
			continue;
		sheet_dot(sheet);
		sheet_put(sheet, states[i] == TASK_FAILED ? ROLE_ERROR : ROLE_TEXT, "%d %s",
			  tally->by_state[states[i]], task_state_name(states[i]));
	}
}

/* Only a text that nothing else narrows has to be looked for in every task. */
static bool reads_all(struct arena *arena, const char *text)
{
	struct filter filter;
	bool searches = false;

	if (filter_parse(&filter, arena, FILTER_TASKS, text))
		return false;
	vec_each(term, &filter.terms) {
		if (term->key != FILTER_TEXT && !term->negated)
			return false;
		searches |= term->key == FILTER_TEXT;
	}
	return searches;
}

/* The list is read again at every change, so such a search keeps to the newest tasks. */
static int find_horizon(const char **out, struct sheet *sheet, struct store *store,
			const char *text)
{
	struct query older = { .order = ORDER_NEWEST, .offset = TASKS_SEARCHED, .limit = 1 };
	tasks first = { 0 };

	if (reads_all(&sheet->arena, text) && store_tasks(&first, &sheet->arena, store, &older))
		return -1;
	*out = first.len ? arena_printf(&sheet->arena, "id>%jd", first.at->id) : "";
	return 0;
}

static int load_queue(struct sheet *sheet, struct triage *triage, const struct question *question)
{
	int64_t selected = question->selected.id, position = -1;
	struct query query;
	struct tally tally;
	const char *horizon;
	size_t shown;
	tasks list;

	if (find_horizon(&horizon, sheet, triage->store, question->filter) ||
	    pane_query(&query, &shown, sheet, triage, question, horizon) ||
	    (selected && store_task_position(&position, triage->store, &query, selected)))
		return -1;
	pane_window(&query, sheet, question, shown, position);
	if (store_tasks(&list, &sheet->arena, triage->store, &query) ||
	    store_tally(&tally, triage->store, 0))
		return -1;
	if (*horizon)
		sheet_put(sheet, ROLE_DIM, " newest");
	put_tally(sheet, &tally);
	sheet->watches = WATCH_TASKS | WATCH_CLOCK;
	sheet->hints = "open retry cancel sooner later pause workers";
	sheet->empty = "No tasks. Type :add REPO to scan a repository.";
	sheet_column(sheet, (struct column){ "stage", .least = 8 });
	sheet_column(sheet, (struct column){ "scope", .least = sheet->width / 3,
					     .most = sheet->width / 3 });
	sheet_column(sheet, (struct column){ "state", .least = 7 });
	sheet_column(sheet, (struct column){ "age", .least = 3, .right = true });
	sheet_column(sheet, (struct column){ "", .right = true, .spare = 1 });
	sheet_column(sheet, (struct column){ "last action", .least = 12, .elastic = true });
	vec_each(task, &list)
		put_row(sheet, task);
	return 0;
}

static int count_pending(const struct tally *tally)
{
	return tally->by_state[TASK_QUEUED] + tally->by_state[TASK_RUNNING];
}

const struct pane_ops queue_pane = { "Queue",
				     load_queue,
				     count_pending,
				     .filtering = FILTERS_IN_STORE,
				     .subject = FILTER_TASKS,
				     .sorts = true };

static void put_facts(struct sheet *sheet, const struct task *task)
{
	struct arena *arena = &sheet->arena;

	sheet_put(sheet, ROLE_ID, "task %" PRId64 " ", task->id);
	sheet_put(sheet, ROLE_STRONG, "%s ", stage_name(task->stage));
	put_state(sheet, task);
	if (task->tokens_in || task->tokens_out) {
		sheet_dot(sheet);
		sheet_put(sheet, ROLE_TEXT, "%s tokens in, %s out",
			  words_amount(arena, task->tokens_in),
			  words_amount(arena, task->tokens_out));
		if (task->cost > 0)
			sheet_put(sheet, ROLE_TEXT, ", $%.4f", task->cost);
	}
	sheet_fact(sheet, "Scope", ROLE_PLACE, scope_of(arena, task));
	sheet_fact(sheet, "Error", ROLE_ERROR, task->error);
	sheet_fact(sheet, "Gap", ROLE_WARNING, task->gap);
	sheet_fact(sheet, "Last action", ROLE_TEXT, task->action);
	sheet_fact(sheet, "Functions", ROLE_CALL, task->functions);
	sheet_fact(sheet, "Hint", ROLE_TEXT, task->hint);
	sheet_fact(sheet, "Queued", ROLE_TEXT,
		   arena_printf(arena, "%s, at priority %d and depth %d; %s",
				words_time(arena, task->queued), task->priority, task->depth,
				words_count(arena, (size_t)task->attempts, "attempt")));
	if (task->started && task->ended >= task->started)
		sheet_fact(sheet, "Took", ROLE_TEXT,
			   words_elapsed(arena, task->ended - task->started));
	sheet_fact(sheet, "Engine", ROLE_TEXT, task->engine);
	sheet_fact(sheet, "Prompt", ROLE_DIM, task->prompt_hash);
}

static int put_family(struct sheet *sheet, struct store *store, const struct task *task)
{
	struct finding_row finding;
	struct task parent;
	tasks children;

	if (task->finding && !store_finding_row(&finding, &sheet->arena, store, task->finding)) {
		sheet_heading(sheet, "Finding");
		panes_put_finding(sheet, &finding);
	}
	if (task->parent) {
		if (store_task(&parent, &sheet->arena, store, task->parent))
			return -1;
		sheet_heading(sheet, "Parent");
		panes_put_task(sheet, &parent);
	}
	if (store_task_children(&children, &sheet->arena, store, task->id))
		return -1;
	if (children.len)
		sheet_heading(sheet, "Children");
	for (size_t i = 0; i < MIN(children.len, MOST_CHILDREN); i++)
		panes_put_task(sheet, &children.at[i]);
	if (children.len > MOST_CHILDREN)
		sheet_fact(sheet, "and", ROLE_DIM,
			   arena_printf(&sheet->arena, "%zu more", children.len - MOST_CHILDREN));
	return 0;
}

static void put_log(struct sheet *sheet, const log_lines *log)
{
	vec_each(line, log) {
		bool is_error = same(line->kind, "error"), is_model = same(line->kind, "model");

		sheet_row(sheet, NULL);
		sheet_put(sheet, ROLE_DIM, "%s ", words_time(&sheet->arena, line->when));
		if (!same(line->kind, "log"))
			sheet_put(sheet,
				  is_error   ? ROLE_ERROR
				  : is_model ? ROLE_HEADING
					     : ROLE_ID,
				  "%-*s ", SPEAKER_WIDTH - 1, line->kind);
		sheet_hang(sheet);
		sheet_flow(sheet,
			   is_error				 ? ROLE_WARNING
			   : is_model || same(line->kind, "log") ? ROLE_TEXT
								 : ROLE_DIM,
			   line->text);
	}
}

int detail_of_task(struct sheet *sheet, struct triage *triage)
{
	struct task task;
	log_lines log;

	if (store_task(&task, &sheet->arena, triage->store, sheet->about.id) ||
	    store_task_lines(&log, &sheet->arena, triage->store, task.id, 0))
		return -1;
	sheet->about = item_of_task(&sheet->arena, &task);
	sheet->watches = task.state == TASK_RUNNING ? WATCH_ANY | WATCH_CLOCK : WATCH_TASKS;
	sheet->tail = task.state == TASK_RUNNING && log.len;
	sheet->hints = "open retry cancel next copy";
	put_facts(sheet, &task);
	if (put_family(sheet, triage->store, &task))
		return -1;
	sheet_heading(sheet, task.prompt_hash ? "Transcript" : "Log");
	if (!log.len)
		sheet_put(sheet, ROLE_DIM, " empty");
	put_log(sheet, &log);
	return 0;
}
