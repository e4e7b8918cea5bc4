/*
 * A finding's life. An accepted risk is kept beside the rest, so that the finding is again what it
 * was when the acceptance runs out. Nothing here resolves a finding by itself: a flaw that a scan
 * no longer finds has only a fix that is pending.
 */
#include "private.h"

#define SCAN "scan"

static int life_of(enum life *out, struct store *store, const char *id)
{
	const char *word;

	if (db_text(&word, &store->scratch, store, "SELECT life FROM findings WHERE id = %s", id))
		return -1;
	return word ? life_parse(out, word) : fail_input("there is no finding %s", id);
}

static int move_on(struct store *store, const char *id, enum life life, const char *who,
		   const char *why)
{
	struct event event = {
		.kind = EVENT_LIFE, .finding = id, .value = life_name(life), .who = who, .why = why
	};

	return event_apply(store, &event) ||
	       db_run(store,
		      "UPDATE findings SET life_run ="
		      " coalesce((SELECT run FROM repos WHERE name = repo), 0) WHERE id = %s",
		      id);
}

static int queue_dedupe(struct store *store, const char *id)
{
	struct task task = { .stage = STAGE_DEDUPE,
			     .finding = id,
			     .priority = stage_priority(STAGE_DEDUPE) };

	return db_text(&task.repo, &store->scratch, store,
		       "SELECT repo FROM findings WHERE id = %s", id) ||
	       store_requeue(store, &task);
}

/* It was left out of Dedupe and Trace while it was resolved. */
static int reopen(struct store *store, const char *id, const char *who, const char *why)
{
	struct event withdrawal = { .kind = EVENT_DECISION, .finding = id, .who = who, .why = why };
	int64_t decided;

	return db_int(&decided, store,
		      "SELECT 1 FROM findings WHERE id = %s AND decision = 'resolved'", id) ||
	       (decided && event_apply(store, &withdrawal)) ||
	       move_on(store, id, LIFE_REOPENED, who, why) || queue_dedupe(store, id);
}

static int set_life(struct store *store, const char *id, enum life life, const char *who,
		    const char *why)
{
	enum life before;

	if (life_of(&before, store, id))
		return -1;
	if (life == LIFE_ROUTED)
		return before == LIFE_NEW && move_on(store, id, life, who, why);
	if (life == LIFE_FIX_PENDING && before == LIFE_RESOLVED)
		return 0;
	if (life == LIFE_REOPENED)
		return reopen(store, id, who, why);
	return move_on(store, id, life, who, why);
}

int store_life_set(struct store *store, const char *finding, enum life life, const char *who,
		   const char *why)
{
	if (life == LIFE_RISK_ACCEPTED)
		return fail_input("a risk is accepted until a date");
	return WRITING(store, 0, set_life(store, finding, life, who, why));
}

static int set_lapse(struct store *store, const char *id, const char *why)
{
	return event_apply(store, &(struct event){ .kind = EVENT_LAPSE,
						   .finding = id,
						   .value = why,
						   .who = ENGINE_BUILT_IN });
}

int life_follow_decision(struct store *store, const struct event *decision)
{
	const char *id = decision->finding, *value = decision->value;
	enum life life;

	if (life_of(&life, store, id) || set_lapse(store, id, NULL))
		return -1;
	if (same(value, "resolved"))
		return move_on(store, id, LIFE_RESOLVED, NULL, decision->why);
	if (life != LIFE_RESOLVED || (!value && !same(decision->before, "resolved")))
		return 0;
	return move_on(store, id, same(value, "rejected") ? LIFE_NEW : LIFE_REOPENED, NULL,
		       decision->why);
}

/* Accepted risks. */

static int set_acceptance(struct store *store, const char *id, const char *until, const char *why)
{
	struct event event = {
		.kind = EVENT_ACCEPTANCE, .finding = id, .value = until, .who = "spoor", .why = why
	};

	return finding_require(store, id) || event_apply(store, &event);
}

int store_accept(struct store *store, const char *finding, const char *until, const char *why)
{
	return WRITING(store, 0, set_acceptance(store, finding, until, why));
}

static int list_expired(strings *out, struct store *store)
{
	return db_rows(
		INTO(out, &store->scratch, row_as_text), store,
		"SELECT id FROM findings WHERE accepted_until < %s ORDER BY accepted_until, id",
		day_of(store_now(store)).text);
}

static int expire(struct store *store)
{
	strings ids;

	if (list_expired(&ids, store))
		return -1;
	vec_each(id, &ids)
		if (set_acceptance(store, *id, NULL, "its last day has passed"))
			return -1;
	return 0;
}

int store_acceptances_expire(struct store *store)
{
	strings ids;

	if (READING(store, list_expired(&ids, store)))
		return -1;
	return ids.len ? WRITING(store, 0, expire(store)) : 0;
}

/* Rejections. */

int store_reliance_put(struct store *store, const char *finding, const steps *checks)
{
	return WRITING(
		store, 0,
		db_run(store,
		       "INSERT INTO reliances VALUES (%s, %jd, %s)"
		       " ON CONFLICT (finding, action) DO UPDATE SET detail = excluded.detail",
		       finding, store->action, encode_reliance(&store->scratch, checks)));
}

static void read_reliance(void *item, struct row *row)
{
	decode_reliance(item, row);
}

int store_checks(steps *out, struct arena *arena, struct store *store, const char *finding)
{
	return db_rows(INTO_ONE(out, arena, read_reliance), store,
		       "SELECT checks FROM finding_details WHERE finding = %s", finding);
}

int store_reliance(steps *out, struct arena *arena, struct store *store, const char *finding)
{
	return db_rows(
		INTO_ONE(out, arena, read_reliance), store,
		"SELECT detail FROM reliances JOIN findings ON id = finding WHERE finding = %s"
		" AND decision = 'rejected' AND action = " RELIANCE_IN_FORCE,
		finding);
}

/* The inbox groups by the missing fact, and for these that is whether the rejection still holds. */
static int put_lapse(struct store *store, const char *id, const char *why)
{
	int64_t rejected;

	if (db_int(&rejected, store,
		   "SELECT 1 FROM findings WHERE id = %s AND decision = 'rejected'", id))
		return -1;
	why = rejected ? why : NULL;
	return set_lapse(store, id, why) ||
	       (why &&
		RECOUNTING(
			store, id,
			db_run(store,
			       "UPDATE findings SET missing_subject = 'rejection of ' || id,"
			       " missing_question = CAST(%s AS TEXT) || ' It was rejected because: ' ||"
			       " coalesce(decision_reason, '') WHERE id = %s",
			       why, id)));
}

int store_lapse_set(struct store *store, const char *finding, const char *why)
{
	return WRITING(store, 0, put_lapse(store, finding, why));
}

/* The end of a run. */

/* The code, or at least the commit, of the run in that column is not that of the run `now`. */
#define OTHER_CODE(column)                                                                 \
	"NOT EXISTS (SELECT 1 FROM run_repos r WHERE r.run = " column " AND r.name = repo" \
	" AND r.snapshot = now.snapshot AND coalesce(r.commit_id, '') = coalesce(now.commit_id, ''))"
#define IN_THE_RUN \
	"SELECT id FROM findings JOIN run_repos now ON now.name = repo WHERE now.run = %jd AND repo = %s"

static const char *code_of(struct arena *arena, const struct repository *repo)
{
	if (!repo->commit)
		return arena_printf(arena, "run %jd", repo->run);
	return arena_printf(arena, "%.12s%s", repo->commit, repo->dirty ? " with changes" : "");
}

/*
 * A verified fix is about the code, so any other code that has the flaw reopens it. An analyst may
 * know of a remedy outside the code, so their word falls only if the flaw leaves and comes back.
 */
int life_settle(struct store *store, int64_t run, const char *repo)
{
	struct arena *arena = &store->scratch;
	struct repository scanned;
	strings left, back;

	if (store_repo(&scanned, arena, store, run, repo) ||
	    db_rows(INTO(&left, arena, row_as_text), store,
		    IN_THE_RUN " AND flawed_in > 0 AND life NOT IN ('resolved', 'fix_pending')"
			       " AND coalesce(decision, '') <> 'rejected' AND NOT " IS_FLAWED
			       " AND " OTHER_CODE("flawed_in") " ORDER BY id",
		    run, repo) ||
	    db_rows(INTO(&back, arena, row_as_text), store,
		    IN_THE_RUN " AND life IN ('resolved', 'fix_pending') AND findings.run = now.run"
			       " AND life_run < now.run AND " IS_FLAWED " AND (flawed_in = 0 OR"
			       " (life = 'resolved' AND coalesce(decision, '') <> 'resolved'"
			       " AND " OTHER_CODE("life_run") ")) ORDER BY id",
		    run, repo))
		return -1;

	const char *code = code_of(arena, &scanned);
	vec_each(id, &left)
		if (set_life(store, *id, LIFE_FIX_PENDING, SCAN,
			     arena_printf(arena, "not found in %s; no fix is verified yet", code)))
			return -1;
	vec_each(id, &back)
		if (reopen(store, *id, SCAN, arena_printf(arena, "found again in %s", code)))
			return -1;
	return db_run(store,
		      "UPDATE findings SET flawed_in = CASE WHEN " IS_FLAWED " THEN %jd ELSE 0 END"
		      " WHERE repo = %s AND (flawed_in > 0 OR " IS_FLAWED ")",
		      run, repo);
}
