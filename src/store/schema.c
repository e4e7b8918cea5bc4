/*
 * The store's format. A released migration never changes: a new format is one more entry in the
 * list at the end. Vocabularies are stored as their words, times as milliseconds since 1970, and
 * flags as 0 or 1. Columns marked "derived" can be worked out from the others, and are there so
 * that no list or count has to read every row.
 */
#include "private.h"

/* clang-format off */
static const char format_1[] =
	"CREATE TABLE revisions (total BIGINT NOT NULL, runs BIGINT NOT NULL,"
	"  tasks BIGINT NOT NULL, cells BIGINT NOT NULL, findings BIGINT NOT NULL,"
	"  wishes BIGINT NOT NULL, setup BIGINT NOT NULL);"
	"INSERT INTO revisions VALUES (0, 0, 0, 0, 0, 0, 0);"

	/* Runs, and what belongs to one. */

	"CREATE TABLE runs (id @key, options TEXT, started BIGINT NOT NULL,"
	"  ended BIGINT NOT NULL DEFAULT 0, paused INTEGER NOT NULL DEFAULT 0,"
	"  baseline INTEGER NOT NULL DEFAULT 0, done INTEGER NOT NULL DEFAULT 0,"
	"  undone INTEGER NOT NULL DEFAULT 0, reused INTEGER NOT NULL DEFAULT 0,"
	"  rescan INTEGER NOT NULL DEFAULT 0, keeper TEXT, kept_until BIGINT NOT NULL DEFAULT 0,"
	"  workers INTEGER NOT NULL, budget DOUBLE PRECISION NOT NULL,"
	"  cost DOUBLE PRECISION NOT NULL DEFAULT 0, tokens_in BIGINT NOT NULL DEFAULT 0,"
	"  tokens_out BIGINT NOT NULL DEFAULT 0, spent BIGINT NOT NULL DEFAULT 0);"

	"CREATE TABLE counters (run BIGINT, name TEXT, amount BIGINT NOT NULL,"
	"  PRIMARY KEY (run, name)) @clustered;"

	/* What each handle has spent of a budget, and holds. The repository '' is the whole run. */
	"CREATE TABLE shares (run BIGINT, repo TEXT, owner TEXT, tokens BIGINT NOT NULL,"
	"  cost DOUBLE PRECISION NOT NULL, worked BIGINT NOT NULL, tasks INTEGER NOT NULL,"
	"  held_tokens BIGINT NOT NULL, held_cost DOUBLE PRECISION NOT NULL,"
	"  agents INTEGER NOT NULL, counted BIGINT NOT NULL, PRIMARY KEY (run, repo, owner))"
	"  @clustered;"

	/* Each repository's latest run, and its latest snapshot in any. */
	"CREATE TABLE repos (name TEXT PRIMARY KEY, run BIGINT NOT NULL, snapshot TEXT) @clustered;"

	"CREATE TABLE run_repos (run BIGINT, name TEXT, argument TEXT NOT NULL, snapshot TEXT,"
	"  commit_id TEXT, dirty INTEGER NOT NULL DEFAULT 0, drifted INTEGER NOT NULL DEFAULT 0,"
	"  cost DOUBLE PRECISION NOT NULL DEFAULT 0, settings TEXT, basis TEXT,"
	"  parse_basis TEXT, PRIMARY KEY (run, name));"
	"CREATE INDEX run_repos_by_name ON run_repos (name, run);"

	/* Runs over the same code share a snapshot. It is `offered` until a run has taken it. */
	"CREATE TABLE snapshots (repo TEXT, id TEXT, offered BIGINT NOT NULL, saved TEXT NOT NULL,"
	"  PRIMARY KEY (repo, id));"

	"CREATE TABLE areas (run BIGINT, repo TEXT, name TEXT, lines INTEGER NOT NULL,"
	"  detail TEXT NOT NULL, PRIMARY KEY (run, repo, name));"

	/* The architecture document. Its opening has the area ''. */
	"CREATE TABLE sections (run BIGINT, repo TEXT, area TEXT, body TEXT NOT NULL,"
	"  PRIMARY KEY (run, repo, area));"

	/* `outcome` is what hunts made of the cell, and the next two are derived: see cell_states.c. */
	"CREATE TABLE cells (run BIGINT, repo TEXT, area TEXT, attack_class TEXT,"
	"  outcome TEXT NOT NULL DEFAULT 'not_covered', state TEXT NOT NULL DEFAULT 'queued',"
	"  was TEXT NOT NULL DEFAULT '',"
	"  functions_read INTEGER NOT NULL DEFAULT 0, functions_total INTEGER NOT NULL DEFAULT 0,"
	"  depth INTEGER NOT NULL DEFAULT 0, engine TEXT,"
	"  PRIMARY KEY (run, repo, area, attack_class)) @clustered;"

	/* Derived, of each repository's latest run. */
	"CREATE TABLE cell_counts (attack_class TEXT, state TEXT, n INTEGER NOT NULL,"
	"  PRIMARY KEY (attack_class, state)) @clustered;"

	"CREATE TABLE cell_details (run BIGINT, repo TEXT, area TEXT, attack_class TEXT,"
	"  detail TEXT NOT NULL, PRIMARY KEY (run, repo, area, attack_class));"

	/* The queue. `identity` is a digest of what a task works on, the same in every run. */

	"CREATE TABLE tasks (id @key, run BIGINT NOT NULL, identity TEXT NOT NULL,"
	"  lane INTEGER NOT NULL, place BIGINT NOT NULL, tier INTEGER NOT NULL," /* derived */
	"  parent BIGINT NOT NULL, stage TEXT NOT NULL, repo TEXT NOT NULL, area TEXT,"
	"  attack_class TEXT, finding TEXT, consumer TEXT, functions TEXT, hint TEXT,"
	"  depth INTEGER NOT NULL, priority INTEGER NOT NULL, state TEXT NOT NULL,"
	"  attempts INTEGER NOT NULL DEFAULT 0, fence BIGINT NOT NULL DEFAULT 0, owner TEXT,"
	"  not_before BIGINT NOT NULL DEFAULT 0, again INTEGER NOT NULL DEFAULT 0,"
	"  queued BIGINT NOT NULL, started BIGINT NOT NULL DEFAULT 0,"
	"  ended BIGINT NOT NULL DEFAULT 0, acted BIGINT NOT NULL DEFAULT 0, action TEXT,"
	"  error TEXT, gap TEXT, engine TEXT, prompt_hash TEXT, tokens_in BIGINT NOT NULL DEFAULT 0,"
	"  tokens_out BIGINT NOT NULL DEFAULT 0, cost DOUBLE PRECISION NOT NULL DEFAULT 0,"
	"  reused INTEGER NOT NULL DEFAULT 0);"
	"CREATE UNIQUE INDEX tasks_by_identity ON tasks (run, identity);"
	"CREATE INDEX tasks_in_order ON tasks (lane, place, id);"
	"CREATE INDEX tasks_with_gaps ON tasks (repo, run) WHERE gap IS NOT NULL;"
	"CREATE INDEX tasks_ready ON tasks (run, tier, repo, place, id) WHERE lane = 2;"
	"CREATE INDEX tasks_parked ON tasks (run, stage, repo) WHERE lane = 3;"
	"CREATE INDEX tasks_delayed ON tasks (not_before) WHERE not_before > 0;"
	"CREATE INDEX tasks_by_cell ON tasks (repo, run, area, attack_class);"
	"CREATE INDEX tasks_by_finding ON tasks (finding, repo) WHERE finding IS NOT NULL;"
	"CREATE INDEX tasks_by_parent ON tasks (parent);"

	/*
	 * Derived, and without past tasks. The repository '' has each run's totals. Running tasks are
	 * few, and are counted as pending here, so that a claim changes no count.
	 */
	"CREATE TABLE task_counts (repo TEXT, run BIGINT, stage TEXT, pending INTEGER NOT NULL,"
	"  done INTEGER NOT NULL DEFAULT 0, failed INTEGER NOT NULL DEFAULT 0,"
	"  cancelled INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (repo, run, stage)) @clustered;"

	"CREATE TABLE task_lines (id @key, task BIGINT NOT NULL, made BIGINT NOT NULL,"
	"  kind TEXT NOT NULL, body TEXT NOT NULL);"
	"CREATE INDEX task_lines_by_task ON task_lines (task, id);"

	/* Who holds leases, and until when. `boot` and `space` say what the pid is a number in. */
	"CREATE TABLE owners (id TEXT PRIMARY KEY, host TEXT NOT NULL, boot TEXT NOT NULL,"
	"  space TEXT NOT NULL, pid INTEGER NOT NULL, started BIGINT NOT NULL,"
	"  expires BIGINT NOT NULL) @clustered;"

	/* What outlives runs. */

	"CREATE TABLE dependencies (consumer TEXT NOT NULL, library TEXT NOT NULL, kind TEXT,"
	"  version TEXT, file TEXT, line INTEGER NOT NULL, detail TEXT);"
	"CREATE INDEX dependencies_by_consumer ON dependencies (consumer);"
	"CREATE INDEX dependencies_by_library ON dependencies (library, consumer);"

	"CREATE TABLE wishes (id @key, repo TEXT NOT NULL, kind TEXT NOT NULL,"
	"  subject TEXT NOT NULL, need TEXT NOT NULL, state TEXT NOT NULL, answer TEXT,"
	"  changed BIGINT NOT NULL,"
	"  askers INTEGER NOT NULL, rank BIGINT NOT NULL, words TEXT NOT NULL);" /* derived */
	"CREATE UNIQUE INDEX wishes_by_subject ON wishes (repo, kind, subject);"
	"CREATE INDEX wishes_in_order ON wishes (rank, repo, kind, subject, state, words);"
	"CREATE INDEX wishes_by_repo ON wishes (repo, state, rank);"
	"CREATE TABLE wish_counts (state TEXT PRIMARY KEY, n INTEGER NOT NULL) @clustered;"

	/* Which tasks ask for a wish. `round` is when the task was queued for the try that asked. */
	"CREATE TABLE asks (wish BIGINT, identity TEXT, task BIGINT NOT NULL,"
	"  round BIGINT NOT NULL, PRIMARY KEY (wish, identity)) @clustered;"
	"CREATE INDEX asks_by_identity ON asks (identity);"

	/* These two are in force while `state` is not NULL. */
	"CREATE TABLE overrides (id @key, repo TEXT NOT NULL, kind TEXT NOT NULL,"
	"  setting TEXT NOT NULL, state TEXT);"
	"CREATE INDEX overrides_by_repo ON overrides (repo);"

	"CREATE TABLE assertions (id @key, repo TEXT NOT NULL, subject TEXT NOT NULL, scope TEXT,"
	"  safe INTEGER NOT NULL, reason TEXT, who TEXT, made BIGINT NOT NULL, state TEXT);"
	"CREATE INDEX assertions_by_repo ON assertions (repo);"

	/*
	 * `run`, `task`, `round` and `depth` say where the claim came from. `flawed_in` is the last
	 * run that settled it as a flaw, or 0 if a later one did not, and `life_run` is the run that
	 * was the latest when its life last changed.
	 */
	"CREATE TABLE findings (id TEXT PRIMARY KEY,"
	"  merged INTEGER NOT NULL DEFAULT 0, flags INTEGER NOT NULL DEFAULT 0,"     /* derived */
	"  status TEXT, severity TEXT, rank INTEGER, review_rank INTEGER, words TEXT," /* derived */
	"  repo TEXT NOT NULL, area TEXT, file TEXT, function TEXT, line INTEGER,"
	"  attack_class TEXT, cwe INTEGER, title TEXT, claimed_severity TEXT, attacker TEXT,"
	"  cause TEXT, engine TEXT, run BIGINT, task BIGINT, round BIGINT, depth INTEGER,"
	"  verdict TEXT NOT NULL DEFAULT 'candidate', missing_subject TEXT, missing_question TEXT,"
	"  decision TEXT, decision_reason TEXT, own_severity TEXT, assignee TEXT, escalation TEXT,"
	"  key_digest TEXT NOT NULL, lapse TEXT, life TEXT NOT NULL DEFAULT 'new', life_reason TEXT,"
	"  life_run BIGINT NOT NULL DEFAULT 0, flawed_in BIGINT NOT NULL DEFAULT 0,"
	"  accepted_until TEXT, accepted_reason TEXT,"
	"  origin TEXT, routed_severity TEXT, judgement TEXT, owner TEXT, doubt TEXT,"
	"  merged_into TEXT, presence TEXT NOT NULL DEFAULT 'present', found BIGINT NOT NULL,"
	"  changed BIGINT NOT NULL);"
	/* It holds all that the usual filters ask about, so that they never leave it. */
	"CREATE INDEX findings_by_risk ON findings (merged, rank, repo, file, line, id, flags,"
	"  status, severity, area, attack_class, cwe, words);"
	"CREATE INDEX findings_by_words ON findings (merged, words, id);" /* the least to read */
	"CREATE INDEX findings_for_review ON findings (merged, review_rank, repo, file, line, id,"
	"  flags, status, severity);"
	"CREATE INDEX findings_by_place ON findings (merged, repo, file, line, id);"
	"CREATE INDEX findings_by_repo ON findings (merged, repo, rank, file, line, id);"
	"CREATE INDEX findings_by_class ON findings (merged, attack_class, rank, repo, file, line, id);"
	"CREATE INDEX findings_by_area ON findings (merged, area, attack_class);"
	"CREATE INDEX findings_by_severity ON findings (merged, (CASE severity WHEN 'critical' THEN 0"
	"  WHEN 'high' THEN 1 WHEN 'medium' THEN 2 ELSE 3 END), rank, repo, file, line, id);"
	"CREATE INDEX findings_by_status ON findings (merged, (CASE status WHEN 'confirmed' THEN 0"
	"  WHEN 'ambiguous' THEN 1 WHEN 'candidate' THEN 2 WHEN 'rejected' THEN 3 ELSE 4 END),"
	"  rank, repo, file, line, id);"
	"CREATE INDEX findings_by_change ON findings (merged, changed, id);"
	"CREATE INDEX findings_by_cell ON findings (repo, attack_class, area, flags);"
	"CREATE UNIQUE INDEX findings_by_key ON findings (repo, key_digest);"
	"CREATE INDEX findings_accepted ON findings (accepted_until)"
	"  WHERE accepted_until IS NOT NULL;"
	"CREATE INDEX findings_by_cause ON findings (repo, cause);"
	"CREATE INDEX findings_by_head ON findings (merged_into) WHERE merged_into IS NOT NULL;"
	"CREATE INDEX findings_by_assignee ON findings (assignee) WHERE assignee IS NOT NULL;"
	"CREATE INDEX findings_by_origin ON findings (repo, origin) WHERE origin IS NOT NULL;"
	"CREATE INDEX findings_by_fact ON findings (repo, missing_subject, severity,"
	"  missing_question, flags) WHERE (flags & 8) <> 0;"

	"CREATE TABLE finding_details (finding TEXT PRIMARY KEY, claim TEXT NOT NULL,"
	"  validation TEXT, routing TEXT, checks TEXT);"
	"CREATE TABLE reports (finding TEXT PRIMARY KEY, record TEXT NOT NULL);"

	/* What each rejection relied on, so that undoing one brings back the last. */
	"CREATE TABLE reliances (finding TEXT, action BIGINT, detail TEXT NOT NULL,"
	"  PRIMARY KEY (finding, action));"

	/*
	 * What a run made of a finding, or with a consumer of its trace, where that differs from the
	 * run before. The finding's own rows have the consumer ''.
	 */
	"CREATE TABLE outcomes (finding TEXT, consumer TEXT, run BIGINT, repo TEXT NOT NULL,"
	"  outcome TEXT NOT NULL, PRIMARY KEY (finding, consumer, run)) @clustered;"
	"CREATE INDEX outcomes_by_run ON outcomes (repo, run);"

	/*
	 * What a model said, by a digest of the conversation up to there. `run` paid for it, and `task`
	 * was the last to use it.
	 */
	"CREATE TABLE replies (digest TEXT PRIMARY KEY, run BIGINT NOT NULL, task BIGINT NOT NULL,"
	"  body TEXT NOT NULL);"
	"CREATE INDEX replies_by_task ON replies (task);"

	/*
	 * The outbox. A ticket is due while `sent` is below `version`. `began` is set from before a
	 * request that must not be lost track of. One process at a time holds a tracker.
	 */
	"CREATE TABLE tickets (finding TEXT, tracker TEXT, payload TEXT NOT NULL,"
	"  digest TEXT NOT NULL, state TEXT NOT NULL, version INTEGER NOT NULL,"
	"  sent INTEGER NOT NULL DEFAULT 0, sent_state TEXT NOT NULL DEFAULT 'open', remote TEXT,"
	"  url TEXT, began BIGINT NOT NULL DEFAULT 0, attempts INTEGER NOT NULL DEFAULT 0,"
	"  error TEXT, changed BIGINT NOT NULL, PRIMARY KEY (finding, tracker));"
	"CREATE INDEX tickets_due ON tickets (tracker) WHERE sent < version;"
	"CREATE TABLE trackers (name TEXT PRIMARY KEY, holder TEXT, expires BIGINT NOT NULL,"
	"  not_before BIGINT NOT NULL DEFAULT 0);"

	/* Derived: how many findings have each mix of these columns. */
	"CREATE TABLE finding_counts (merged INTEGER, flags INTEGER, status TEXT, severity TEXT,"
	"  n INTEGER NOT NULL, PRIMARY KEY (merged, flags, status, severity)) @clustered;"

	/* Derived: the findings that count in their cells, and those in the inbox ('' is no fact). */
	"CREATE TABLE class_counts (attack_class TEXT PRIMARY KEY, n INTEGER NOT NULL) @clustered;"
	"CREATE TABLE fact_counts (repo TEXT, subject TEXT, n INTEGER NOT NULL,"
	"  critical INTEGER NOT NULL, high INTEGER NOT NULL, medium INTEGER NOT NULL,"
	"  PRIMARY KEY (repo, subject)) @clustered;"
	"CREATE INDEX facts_by_risk ON fact_counts ((CASE WHEN critical > 0 THEN 0 WHEN high > 0 THEN 1"
	"  WHEN medium > 0 THEN 2 ELSE 3 END), (-n), repo, (CASE subject WHEN '' THEN 1 ELSE 0 END),"
	"  subject);"

	/* Derived: finding_texts and wish_texts. See search.c. */
	"@texts"

	/* Derived: a claim's sink (number 0) and its sites. */
	"CREATE TABLE places (finding TEXT, number INTEGER, repo TEXT, file TEXT, function TEXT,"
	"  line INTEGER, note TEXT, PRIMARY KEY (finding, number)) @clustered;"
	"CREATE INDEX places_by_line ON places (line, file);"

	/* Which tasks of a repository's last two runs made the claim. */
	"CREATE TABLE sightings (task BIGINT, finding TEXT, round BIGINT NOT NULL,"
	"  PRIMARY KEY (task, finding)) @clustered;"
	"CREATE INDEX sightings_by_finding ON sightings (finding);"

	/* Every fact that a finding has hung on. Once asserted, its validation may not name it. */
	"CREATE TABLE facts (repo TEXT, subject TEXT, finding TEXT,"
	"  PRIMARY KEY (repo, subject, finding)) @clustered;"

	/* A trace that has only been asked for has no verdict. */
	"CREATE TABLE traces (finding TEXT, consumer TEXT, verdict TEXT, reason_code TEXT,"
	"  pending INTEGER NOT NULL DEFAULT 0, stale INTEGER NOT NULL DEFAULT 0, decision TEXT,"
	"  decision_reason TEXT, review INTEGER NOT NULL DEFAULT 0,"
	"  PRIMARY KEY (finding, consumer)) @clustered;"
	"CREATE INDEX traces_by_consumer ON traces (consumer, decision, verdict);"
	"CREATE TABLE trace_details (finding TEXT, consumer TEXT, digest TEXT, detail TEXT NOT NULL,"
	"  inputs TEXT, PRIMARY KEY (finding, consumer));"

	/* A finding's own proof has the consumer ''. */
	"CREATE TABLE proofs (finding TEXT, consumer TEXT, reproduced INTEGER NOT NULL,"
	"  detail TEXT NOT NULL, PRIMARY KEY (finding, consumer));"
	"CREATE TABLE executions (run BIGINT, repo TEXT, area TEXT, file TEXT, function TEXT,"
	"  lines INTEGER NOT NULL, PRIMARY KEY (run, repo, area, file, function)) @clustered;"

	/* History. An event's `phase` is 'first', 'undo' or 'redo'. */

	"CREATE TABLE events (id @key, made BIGINT NOT NULL, kind TEXT NOT NULL, finding TEXT,"
	"  consumer TEXT, item BIGINT NOT NULL, old_value TEXT, old_why TEXT, new_value TEXT,"
	"  who TEXT, why TEXT, action BIGINT NOT NULL, phase TEXT NOT NULL);"
	"CREATE INDEX events_by_finding ON events (finding, id);"
	"CREATE INDEX events_by_action ON events (action, id) WHERE action > 0;"

	/* 'done' can be undone and 'undone' redone; 'kept' and 'dropped' are the same for good. */
	"CREATE TABLE actions (id @key, who TEXT NOT NULL, made BIGINT NOT NULL, summary TEXT,"
	"  state TEXT NOT NULL);"
	"CREATE INDEX actions_by_analyst ON actions (who, state, id);"
	"CREATE TABLE action_tasks (action BIGINT, task BIGINT, old_state TEXT,"
	"  PRIMARY KEY (action, task)) @clustered;"
	"CREATE INDEX action_tasks_by_task ON action_tasks (task);"

	"CREATE TABLE views (name TEXT PRIMARY KEY, terms TEXT NOT NULL, sort TEXT, who TEXT);"
	"CREATE TABLE visits (who TEXT PRIMARY KEY, made BIGINT NOT NULL);";
/* clang-format on */

static const char *const migrations[] = { format_1 };
const int schema_format = COUNT(migrations);

static int migrate(struct store *store, const char *const *scripts, int newest)
{
	int format;

	/* Another process may have got here first. */
	if (store->driver->ops->format(&format, store->driver))
		return -1;
	for (; format < newest; format++)
		if (store->driver->ops->migrate(store->driver, scripts[format], format + 1))
			return -1;
	return 0;
}

int schema_migrate(struct store *store, const char *const *scripts, int newest)
{
	int format;

	store->driver->format = newest;
	if (store->driver->ops->format(&format, store->driver))
		return -1;
	if (format < 0)
		return fail_input("the store %s is damaged: its format is %d", store->path, format);
	return format == newest ? 0 : WRITING(store, 0, migrate(store, scripts, newest));
}

int schema_upgrade(struct store *store)
{
	return schema_migrate(store, migrations, schema_format);
}
