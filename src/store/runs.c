/* Runs, their repositories, and what Recon learns about each. */
#include "private.h"

#define RUN_TASKS(count) \
	"(SELECT sum(" count ") FROM task_counts WHERE repo = '' AND run = runs.id)"
#define RUN_COLUMNS                                                                                                                               \
	"id, nullif(options, ''), started, ended, paused, baseline, rescan, done, undone, reused, workers, budget, cost, tokens_in, tokens_out, " \
	"spent, " RUN_TASKS("pending") ", " RUN_TASKS("failed")
#define REPO_COLUMNS "r.run, r.name, argument, r.snapshot, commit_id, dirty, drifted, cost"

static void read_run(void *item, struct row *row)
{
	struct run *run = item;

	run->id = row_int(row);
	run->options = row_text(row);
	run->started = row_int(row);
	run->ended = row_int(row);
	run->paused = row_int(row);
	run->baseline = row_int(row);
	run->rescan = row_int(row);
	run->done = (int)row_int(row);
	run->undone = (int)row_int(row);
	run->reused = (int)row_int(row);
	run->workers = (int)row_int(row);
	run->budget = row_real(row);
	run->cost = row_real(row);
	run->tokens_in = row_int(row);
	run->tokens_out = row_int(row);
	run->spent = row_int(row);
	run->pending = (int)row_int(row);
	run->failed = (int)row_int(row);
}

int store_run_add(struct store *store, struct run *run)
{
	run->started = store_now(store);
	return WRITING(store, TOPIC_RUNS,
		       db_int(&run->id, store,
			      "INSERT INTO runs (options, started, workers, budget, baseline)"
			      " VALUES (%s, %jd, %d, %f, %d) RETURNING id",
			      run->options, run->started, run->workers, run->budget,
			      run->baseline));
}

int store_run(struct run *out, struct arena *arena, struct store *store, int64_t id)
{
	if (db_rows(INTO_ONE(out, arena, read_run), store,
		    "SELECT " RUN_COLUMNS " FROM runs WHERE id <= %jd ORDER BY id DESC LIMIT 1",
		    id ? id : INT64_MAX))
		return -1;
	return id && out->id != id ? fail_input("there is no run %jd", id) : 0;
}

int store_runs(runs *out, struct arena *arena, struct store *store)
{
	return db_rows(INTO(out, arena, read_run), store,
		       "SELECT " RUN_COLUMNS " FROM runs ORDER BY id DESC");
}

/* For 0, this is every run that is some repository's latest, and the latest of all. */
#define WHERE_RUN \
	" WHERE id = %jd OR (%jd = 0 AND id IN (SELECT run FROM repos UNION SELECT max(id) FROM runs))"

static int run_was_found(struct store *store, int64_t run)
{
	if (db_changes(store))
		return 0;
	return run ? fail_input("there is no run %jd", run)
		   : fail_input("nothing has been scanned");
}

#define RUN_SET(store, run, assignment, value)                                             \
	WRITING(store, TOPIC_RUNS | TOPIC_TASKS,                                           \
		db_run(store, "UPDATE runs SET " assignment WHERE_RUN, value, run, run) || \
			run_was_found(store, run))

int store_run_end(struct store *store, int64_t run)
{
	return RUN_SET(store, run,
		       "ended = %jd, (done, undone, reused) = (SELECT"
		       " count(*) FILTER (WHERE t.state = 'done'),"
		       " count(*) FILTER (WHERE t.state = 'failed'), coalesce(sum(t.reused), 0)"
		       " FROM tasks t WHERE t.run = runs.id)",
		       store_now(store));
}

int store_run_set_paused(struct store *store, int64_t run, bool paused)
{
	return RUN_SET(store, run, "paused = %d", paused);
}

int store_run_set_workers(struct store *store, int64_t run, int workers)
{
	return RUN_SET(store, run, "workers = %d", workers);
}

int store_run_set_budget(struct store *store, int64_t run, double budget)
{
	return RUN_SET(store, run, "budget = %f", budget);
}

int store_counter_add(struct store *store, int64_t run, const char *name, int64_t amount)
{
	return WRITING(store, TOPIC_OTHER,
		       db_run(store,
			      "INSERT INTO counters VALUES (%jd, %s, %jd) ON CONFLICT (run, name)"
			      " DO UPDATE SET amount = counters.amount + excluded.amount",
			      run, name, amount));
}

int store_counter(int64_t *out, struct store *store, int64_t run, const char *name)
{
	if (run)
		return db_int(out, store,
			      "SELECT amount FROM counters WHERE run = %jd AND name = %s", run,
			      name);
	return db_int(
		out, store,
		"SELECT sum(amount) FROM counters WHERE name = %s AND run IN (SELECT run FROM repos)",
		name);
}

static int fail_unknown_repo(struct store *store, const char *name)
{
	struct arena arena = { 0 };
	strings names;

	if (!db_rows(INTO(&names, &arena, row_as_text), store,
		     "SELECT name FROM repos ORDER BY name"))
		error_set(ERROR_INPUT, "unknown repository \"%s\"; %s%s", name,
			  names.len ? "use one of " : "nothing has been scanned",
			  strings_join(&arena, &names, ", "));
	arena_free(&arena);
	return -1;
}

int run_resolve(int64_t *run, struct store *store, const char *repo)
{
	if (!*run && db_int(run, store, "SELECT run FROM repos WHERE name = %s", repo))
		return -1;
	return *run ? 0 : fail_unknown_repo(store, repo);
}

static int list_repo(struct store *store, int64_t run, const char *name, const char *argument)
{
	return db_run(store, "INSERT INTO run_repos (run, name, argument) VALUES (%jd, %s, %s)",
		      run, name, argument);
}

static int add_repo(struct store *store, int64_t run, const char *name, const char *argument,
		    bool as_guest)
{
	const char *known;
	struct run record;
	int64_t latest;

	if (store_run(&record, &store->scratch, store, run) ||
	    db_text(&known, &store->scratch, store,
		    "SELECT argument FROM run_repos WHERE run = %jd AND name = %s", record.id,
		    name) ||
	    db_int(&latest, store, "SELECT run FROM repos WHERE name = %s", name))
		return -1;
	if (!record.id)
		return fail_input("there is no run to add %s to; start a scan", name);
	if (known && !same(known, argument))
		return fail_input("two repositories are named \"%s\": %s and %s", name, known,
				  argument);
	if (known)
		return 0;
	if (latest && as_guest)
		return list_repo(store, record.id, name, argument);
	if (latest > record.id)
		return fail_input("%s is part of a later run", name);
	return (latest && db_run(store, "UPDATE runs SET rescan = 1 WHERE id = %jd", record.id)) ||
	       queue_retire(store, name, record.id) || cells_count(store, latest, name, NULL, -1) ||
	       list_repo(store, record.id, name, argument) ||
	       db_run(store,
		      "INSERT INTO repos (name, run) VALUES (%s, %jd)"
		      " ON CONFLICT (name) DO UPDATE SET run = excluded.run",
		      name, record.id);
}

int store_repo_add(struct store *store, int64_t run, const char *name, const char *argument)
{
	if (!*name)
		return fail_input("%s needs a name", argument);
	return WRITING(store, TOPIC_RUNS | TOPIC_CELLS | TOPIC_TASKS | TOPIC_SETUP,
		       add_repo(store, run, name, argument, false));
}

int store_repo_invite(struct store *store, int64_t run, const char *name, const char *argument)
{
	return WRITING(store, TOPIC_RUNS | TOPIC_CELLS | TOPIC_TASKS | TOPIC_SETUP,
		       add_repo(store, run, name, argument, true));
}

static void read_repo(void *item, struct row *row)
{
	struct repository *repo = item;

	repo->run = row_int(row);
	repo->name = row_text(row);
	repo->argument = row_text(row);
	repo->snapshot_id = row_text(row);
	repo->commit = row_text(row);
	repo->dirty = row_int(row);
	repo->drifted = row_int(row);
	repo->cost = row_real(row);
}

int store_repo(struct repository *out, struct arena *arena, struct store *store, int64_t run,
	       const char *name)
{
	if (run_resolve(&run, store, name) ||
	    db_rows(INTO_ONE(out, arena, read_repo), store,
		    "SELECT " REPO_COLUMNS " FROM run_repos r WHERE run = %jd AND name = %s", run,
		    name))
		return -1;
	return out->name ? 0 : fail_input("run %jd has no repository \"%s\"", run, name);
}

int store_repos(repositories *out, struct arena *arena, struct store *store, int64_t run)
{
	if (run)
		return db_rows(INTO(out, arena, read_repo), store,
			       "SELECT " REPO_COLUMNS
			       " FROM run_repos r WHERE run = %jd ORDER BY name",
			       run);
	return db_rows(INTO(out, arena, read_repo), store,
		       "SELECT " REPO_COLUMNS " FROM repos JOIN run_repos r"
		       " ON r.run = repos.run AND r.name = repos.name ORDER BY repos.name");
}

/* A repository, and all that use it, directly or through others. */
#define USERS_OF                                                                             \
	"WITH RECURSIVE users (name) AS (SELECT name FROM repos WHERE name = %s"             \
	" UNION SELECT d.consumer FROM dependencies d JOIN users ON d.library = users.name)" \
	" SELECT name FROM users"

static int make_traces_stale(struct store *store, const char *repo)
{
#define RESTING_ON_REPO                            \
	" WHERE verdict IS NOT NULL AND stale = 0" \
	" AND (consumer IN (" USERS_OF             \
	") OR finding IN (SELECT id FROM findings WHERE repo = %s))"
	strings ids;

	if (db_rows(INTO(&ids, &store->scratch, row_as_text), store,
		    "SELECT DISTINCT finding FROM traces" RESTING_ON_REPO, repo, repo) ||
	    db_run(store, "UPDATE traces SET stale = 1" RESTING_ON_REPO, repo, repo))
		return -1;
	vec_each(id, &ids)
		if (finding_refresh(store, *id))
			return -1;
	return 0;
}

static int set_snapshot(struct store *store, const struct repository *repo, const char *saved)
{
	int64_t run = repo->run;
	const char *last;

	if (run_resolve(&run, store, repo->name) ||
	    db_text(&last, &store->scratch, store, "SELECT snapshot FROM repos WHERE name = %s",
		    repo->name))
		return -1;
	if (last && !same(last, repo->snapshot_id) && make_traces_stale(store, repo->name))
		return -1;
	return db_run(store,
		      "INSERT INTO snapshots VALUES (%s, %s, 0, %s)"
		      " ON CONFLICT (repo, id) DO UPDATE SET offered = 0, saved = excluded.saved",
		      repo->name, repo->snapshot_id, saved) ||
	       db_run(store,
		      "UPDATE run_repos SET snapshot = %s, commit_id = %s, dirty = %d, drifted = 0"
		      " WHERE run = %jd AND name = %s",
		      repo->snapshot_id, repo->commit, repo->dirty, run, repo->name) ||
	       db_run(store, "UPDATE repos SET snapshot = %s WHERE name = %s AND run = %jd",
		      repo->snapshot_id, repo->name, run);
}

int store_repo_set_snapshot(struct store *store, const struct repository *repo, const char *saved)
{
	return WRITING(store, TOPIC_RUNS, set_snapshot(store, repo, saved));
}

int store_repo_set_drifted(struct store *store, int64_t run, const char *repo, bool drifted)
{
	return WRITING(
		store, TOPIC_RUNS,
		run_resolve(&run, store, repo) ||
			db_run(store,
			       "UPDATE run_repos SET drifted = %d WHERE run = %jd AND name = %s",
			       drifted, run, repo));
}

static int find_snapshot(const char **out, struct arena *arena, struct store *store, int64_t run,
			 const char *repo)
{
	if (run)
		return db_text(out, arena, store,
			       "SELECT saved FROM run_repos r JOIN snapshots s ON s.repo = r.name"
			       " AND s.id = r.snapshot WHERE run = %jd AND name = %s",
			       run, repo);
	if (run_resolve(&run, store, repo))
		return -1;
	return db_text(out, arena, store,
		       "SELECT saved FROM repos r JOIN snapshots s ON s.repo = r.name"
		       " AND s.id = r.snapshot WHERE name = %s",
		       repo);
}

int store_snapshot(const char **out, struct arena *arena, struct store *store, int64_t run,
		   const char *repo)
{
	if (find_snapshot(out, arena, store, run, repo))
		return -1;
	return *out ? vault_fetch(store, *out) : 0;
}

int store_parse_settings_put(struct store *store, int64_t run, const char *repo,
			     const struct overrides *settings)
{
	return WRITING(
		store, TOPIC_RUNS,
		run_resolve(&run, store, repo) ||
			db_run(store,
			       "UPDATE run_repos SET settings = %s WHERE run = %jd AND name = %s",
			       encode_overrides(&store->scratch, settings), run, repo));
}

static void read_settings(void *item, struct row *row)
{
	decode_overrides(item, row);
}

int store_parse_settings(struct overrides *out, struct arena *arena, struct store *store,
			 int64_t run, const char *repo)
{
	if (run_resolve(&run, store, repo))
		return -1;
	return db_rows(INTO_ONE(out, arena, read_settings), store,
		       "SELECT settings FROM run_repos WHERE run = %jd AND name = %s", run, repo);
}

int store_architecture_put(struct store *store, int64_t run, const char *repo, const char *area,
			   const char *text)
{
	return WRITING(store, TOPIC_RUNS,
		       run_resolve(&run, store, repo) ||
			       db_run(store,
				      "INSERT INTO sections VALUES (%jd, %s, %s, %s) ON CONFLICT"
				      " (run, repo, area) DO UPDATE SET body = excluded.body",
				      run, repo, area ? area : "", text ? text : ""));
}

int store_architecture(const char **out, struct arena *arena, struct store *store, int64_t run,
		       const char *repo, const char *area)
{
	struct buf text = { 0 };
	strings sections;

	if (run_resolve(&run, store, repo) ||
	    db_rows(INTO(&sections, arena, row_as_text), store,
		    "SELECT body FROM sections WHERE run = %jd AND repo = %s AND body <> ''"
		    " AND area IN ('', coalesce(%s, area)) ORDER BY area",
		    run, repo, area))
		return -1;
	vec_each(section, &sections) {
		while (text.len && !ends_with(text.at, "\n\n"))
			buf_putc(&text, '\n');
		buf_puts(&text, *section);
	}
	*out = buf_finish(&text, arena);
	return 0;
}
