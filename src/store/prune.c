/*
 * Pruning. Old runs are first struck from `runs`, and all the rest is the removal of what belongs
 * to no run, a little in each transaction. So a scan is never held up for long, and what a pruning
 * that was stopped has left, the next one finds.
 */
#include <unistd.h>

#include "prune.h"

enum { TASKS_AT_ONCE = 2000, BREATH_US = 2000 };

#define IS_STRUCK(run) "NOT EXISTS (SELECT 1 FROM runs WHERE runs.id = " run ")"

/* A repository's part in a run. */
struct part {
	int64_t run;
	const char *repo;
};

/* SQLite's writers do not queue, so the others get a moment to take the lock. */
void prune_breathe(void)
{
	usleep(BREATH_US);
}

static int counting(int64_t *total, struct store *store, int status)
{
	if (!status)
		*total += db_changes(store);
	return status;
}

/* A run that is under way may yet be carried over from the last one that ended. */
static int strike_runs(struct pruning *pruning, int keep)
{
	return counting(
		&pruning->out->runs, pruning->store,
		db_run(pruning->store,
		       "DELETE FROM runs WHERE id < (SELECT max(id) FROM runs) AND NOT EXISTS"
		       " (SELECT 1 FROM run_repos own WHERE own.run = runs.id AND (SELECT count(*)"
		       "  FROM run_repos later JOIN runs r ON r.id = later.run WHERE later.name = own.name"
		       "  AND later.run > own.run AND r.ended > 0) < %d)",
		       keep));
}

/* A task that asks for a wish is how the wish learns that it has healed. */
#define SOME_TASKS                                                                                 \
	"(SELECT id FROM tasks t WHERE repo = %s AND run = %jd AND NOT EXISTS (SELECT 1 FROM asks" \
	" WHERE asks.identity = t.identity AND asks.task = t.id) ORDER BY area, attack_class, id LIMIT %d)"
#define DELETE_FOR(start) db_run(store, start SOME_TASKS, part->repo, part->run, TASKS_AT_ONCE)

static int remove_some_tasks(int64_t *count, struct pruning *pruning, const struct part *part)
{
	struct store *store = pruning->store;

	*count = 0;
	return DELETE_FOR("DELETE FROM task_lines WHERE task IN ") ||
	       DELETE_FOR("DELETE FROM action_tasks WHERE task IN ") ||
	       DELETE_FOR("DELETE FROM sightings WHERE task IN ") ||
	       counting(&pruning->out->replies, store,
			DELETE_FOR("DELETE FROM replies WHERE task IN ")) ||
	       counting(count, store, DELETE_FOR("DELETE FROM tasks WHERE id IN "));
}

static int remove_records(struct store *store, const struct part *part)
{
	static const char *const tables[] = { "areas", "sections", "cells", "cell_details",
					      "executions" };

	for (size_t i = 0; i < COUNT(tables); i++) {
		struct sql sql = { 0 };

		buf_printf(&sql.text, "DELETE FROM %s", tables[i]);
		sql_add(&sql, " WHERE run = %jd AND repo = %s", part->run, part->repo);
		if (sql_rows(NULL, store, &sql))
			return -1;
	}
	return 0;
}

/* An outcome is needed until it is replaced, and no run that is left can see it otherwise. */
static int remove_outcomes(struct pruning *pruning, const struct part *part)
{
	return counting(
		&pruning->out->outcomes, pruning->store,
		db_run(pruning->store,
		       "DELETE FROM outcomes WHERE repo = %s AND run = %jd AND EXISTS (SELECT 1"
		       " FROM outcomes later WHERE later.finding = outcomes.finding"
		       " AND later.consumer = outcomes.consumer AND later.run > outcomes.run"
		       " AND later.run < (SELECT min(id) FROM runs WHERE id > %jd))",
		       part->repo, part->run, part->run));
}

/* A finding's life is judged by the code of the runs that it names. */
static int forget_part(struct store *store, const struct part *part)
{
	return db_run(
		store,
		"DELETE FROM run_repos WHERE run = %jd AND name = %s AND NOT EXISTS (SELECT 1"
		"  FROM findings f WHERE f.repo = name AND run_repos.run IN (f.run, life_run, flawed_in))"
		" AND NOT EXISTS (SELECT 1 FROM tasks t WHERE t.repo = name AND t.run = run_repos.run)"
		" AND NOT EXISTS (SELECT 1 FROM outcomes o WHERE o.repo = name AND o.run = run_repos.run)",
		part->run, part->repo);
}

static int remove_part(struct pruning *pruning, const struct part *part)
{
	struct store *store = pruning->store;
	int64_t count = TASKS_AT_ONCE;

	for (; count == TASKS_AT_ONCE; prune_breathe()) {
		if (progress_say(pruning->progress, "pruning run %jd of %s", part->run,
				 part->repo) ||
		    WRITING(store, 0, remove_some_tasks(&count, pruning, part)))
			return -1;
		pruning->out->tasks += count;
	}
	return WRITING(store, 0,
		       remove_records(store, part) || remove_outcomes(pruning, part) ||
			       forget_part(store, part));
}

static void read_part(void *item, struct row *row)
{
	struct part *part = item;

	part->run = row_int(row);
	part->repo = row_text(row);
}

static int remove_parts(struct pruning *pruning)
{
	VEC(struct part) parts;

	if (db_rows(INTO(&parts, &pruning->arena, read_part), pruning->store,
		    "SELECT run, name FROM run_repos WHERE " IS_STRUCK(
			    "run") " ORDER BY run, name"))
		return -1;
	vec_each(part, &parts)
		if (remove_part(pruning, part))
			return -1;
	return 0;
}

static int remove_accounts(struct pruning *pruning)
{
	struct store *store = pruning->store;

	return db_run(store, "DELETE FROM counters WHERE " IS_STRUCK("run")) ||
	       db_run(store, "DELETE FROM shares WHERE " IS_STRUCK("run")) ||
	       counting(&pruning->out->replies, store,
			db_run(store,
			       "DELETE FROM replies WHERE task = 0 AND run > 0 AND " IS_STRUCK(
				       "run")));
}

static int find_busy_since(int64_t *out, struct store *store)
{
	int processes;

	if (leases_count_owners(&processes, store) ||
	    db_int(out, store,
		   "SELECT min(started) FROM runs WHERE ended = 0 AND id IN (SELECT run FROM repos)"
		   " OR id IN (SELECT run FROM task_counts WHERE repo = '' AND pending > 0)"))
		return -1;
	if (!processes || !*out)
		*out = clock_now();
	return 0;
}

int store_busy_since(int64_t *out, struct store *store)
{
	return READING(store, find_busy_since(out, store));
}

/* It locks others out for as long as copying the store takes. */
static int shrink_if_idle(struct pruning *pruning)
{
	struct store *store = pruning->store;
	int processes;

	if (READING(store, leases_count_owners(&processes, store)) ||
	    progress_say(pruning->progress, "giving back the space"))
		return -1;
	return processes ? 0 : OPTIONAL(store, shrink, 0);
}

int store_prune(struct pruned *out, struct store *store, int keep, struct progress *progress)
{
	struct pruning pruning = { .store = store, .out = out, .progress = progress };

	*out = (struct pruned){ 0 };

	int status = WRITING(store, TOPIC_RUNS, strike_runs(&pruning, MAX(keep, 1))) ||
		     remove_parts(&pruning) || WRITING(store, 0, remove_accounts(&pruning)) ||
		     prune_source(&pruning) || shrink_if_idle(&pruning);
	arena_free(&pruning.arena);
	return status ? -1 : 0;
}
