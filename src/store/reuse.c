/* What lets a run do only new work: the basis of each scan, carrying one over, and model replies.
 */
#include "private.h"

int store_basis_put(struct store *store, int64_t run, const char *repo, const struct basis *basis)
{
	return WRITING(store, TOPIC_OTHER,
		       db_run(store,
			      "UPDATE run_repos SET basis = %s, parse_basis = %s"
			      " WHERE run = %jd AND name = %s",
			      basis->given, basis->parsed, run, repo));
}

static void read_basis(void *item, struct row *row)
{
	struct basis *basis = item;

	basis->given = row_text(row);
	basis->parsed = row_text(row);
}

int store_basis(struct basis *out, struct arena *arena, struct store *store, int64_t run,
		const char *repo)
{
	return db_rows(INTO_ONE(out, arena, read_basis), store,
		       "SELECT basis, parse_basis FROM run_repos WHERE run = %jd AND name = %s",
		       run, repo);
}

/* A run that lacked a tool is not repeated, as the tool may have been installed since. */
int store_forerunner(int64_t *out, struct store *store, int64_t run)
{
#define NAMES(run) "SELECT name FROM run_repos WHERE run = " run
	return db_int(
		out, store,
		"SELECT id FROM runs WHERE ended > 0 AND id = (SELECT max(run) FROM run_repos"
		"  WHERE run < %jd AND name IN (" NAMES(
			"%jd") "))"
			       " AND NOT EXISTS (" NAMES("runs.id") " EXCEPT " NAMES(
				       "%jd") ")"
					      " AND NOT EXISTS (" NAMES("%jd") " EXCEPT " NAMES(
						      "runs.id") ")"
								 " AND NOT EXISTS (SELECT 1 FROM tasks WHERE run = runs.id AND state <> 'done')"
								 " AND NOT EXISTS (SELECT 1 FROM wishes w JOIN asks ON wish = w.id JOIN tasks t"
								 "  ON t.id = task WHERE w.state = 'open' AND kind = 'tool' AND t.run = runs.id)",
		run, run, run, run);
}

static int move_rows(struct store *store, const char *table, int64_t twin, const struct task *recon)
{
	struct sql sql = { 0 };

	buf_printf(&sql.text, "UPDATE %s", table);
	sql_add(&sql, " SET run = %jd WHERE run = %jd AND repo = %s", recon->run, twin,
		recon->repo);
	return sql_rows(NULL, store, &sql);
}

#define CARRIED \
	"repo = %s AND run = %jd AND identity NOT IN (SELECT identity FROM tasks WHERE run = %jd)"

/* The new Recon stands in for the old, and all other tasks keep their ids and logs. */
static int move_tasks(struct store *store, int64_t twin, const struct task *recon)
{
	int64_t old;

	return db_int(&old, store,
		      "SELECT id FROM tasks WHERE run = %jd"
		      " AND identity = (SELECT identity FROM tasks WHERE id = %jd)",
		      twin, recon->id) ||
	       db_run(store, "UPDATE asks SET task = %jd, round = %jd WHERE task = %jd", recon->id,
		      recon->queued, old) ||
	       db_run(store, "UPDATE sightings SET task = %jd, round = %jd WHERE task = %jd",
		      recon->id, recon->queued, old) ||
	       db_run(store, "UPDATE replies SET task = %jd WHERE task = %jd AND task > 0",
		      recon->id, old) ||
	       db_run(store, "UPDATE tasks SET parent = %jd WHERE parent = %jd", recon->id, old) ||
	       db_run(store,
		      "INSERT INTO task_counts (repo, run, stage, pending, done)"
		      " SELECT owner.name, %jd, stage, 0, count(*)"
		      " FROM tasks, (SELECT '' AS name UNION SELECT %s) AS owner WHERE " CARRIED
		      " GROUP BY owner.name, stage ON CONFLICT (repo, run, stage)"
		      " DO UPDATE SET done = task_counts.done + excluded.done",
		      recon->run, recon->repo, recon->repo, twin, recon->run) ||
	       db_run(store,
		      "UPDATE tasks SET run = %jd, lane = " SQL(
			      LANE_ENDED) ", reused = 1,"
					  " tokens_in = 0, tokens_out = 0, cost = 0 WHERE " CARRIED,
		      recon->run, recon->repo, twin, recon->run);
}

static int carry(struct store *store, int64_t twin, const struct task *recon)
{
	static const char *const tables[] = { "areas",	      "sections",   "cells",
					      "cell_details", "executions", "findings" };

	if (cells_count(store, recon->run, recon->repo, NULL, -1))
		return -1;
	for (size_t i = 0; i < COUNT(tables); i++)
		if (move_rows(store, tables[i], twin, recon))
			return -1;
	return cells_count(store, recon->run, recon->repo, NULL, 1) ||
	       move_tasks(store, twin, recon) ||
	       db_run(store,
		      "UPDATE run_repos SET (settings, basis, parse_basis) = (SELECT settings, basis,"
		      " parse_basis FROM run_repos old WHERE old.run = %jd AND old.name = run_repos.name)"
		      " WHERE run = %jd AND name = %s",
		      twin, recon->run, recon->repo) ||
	       db_run(store,
		      "INSERT INTO counters SELECT %jd, name, amount FROM counters WHERE run = %jd"
		      " ON CONFLICT DO NOTHING",
		      recon->run, twin);
}

int store_carry(struct store *store, int64_t twin, const struct task *recon)
{
	return WRITING(store, TOPIC_RUNS | TOPIC_TASKS | TOPIC_CELLS, carry(store, twin, recon));
}

int store_task_set_reused(struct store *store, const struct task *task)
{
	return WRITING(store, TOPIC_TASKS,
		       db_run(store, "UPDATE tasks SET reused = %d WHERE id = %jd", task->reused,
			      task->id));
}

int store_task_was_asked_for(bool *out, struct store *store, int64_t task)
{
	int64_t asked;
	int status =
		db_int(&asked, store,
		       "SELECT 1 FROM action_tasks JOIN actions a ON a.id = action_tasks.action"
		       " JOIN tasks t ON task IN (t.id, t.parent) JOIN runs ON runs.id = t.run"
		       " WHERE t.id = %jd AND a.made >= runs.started LIMIT 1",
		       task);

	*out = asked;
	return status;
}

int store_reply_put(struct store *store, const struct task *task, const char *digest,
		    const char *reply)
{
	return WRITING(store, 0,
		       db_run(store,
			      "INSERT INTO replies VALUES (%s, %jd, %jd, %s) ON CONFLICT (digest)"
			      " DO UPDATE SET task = excluded.task, body = excluded.body",
			      digest, task->run, task->id, reply));
}

int store_reply(const char **out, struct arena *arena, struct store *store, const struct task *task,
		const char *digest)
{
	if (db_text(out, arena, store, "SELECT body FROM replies WHERE digest = %s AND run < %jd",
		    digest, task->run))
		return -1;
	if (!*out || !task->id)
		return 0;
	return WRITING(
		store, 0,
		db_run(store, "UPDATE replies SET task = %jd WHERE digest = %s", task->id, digest));
}
