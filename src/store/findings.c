/* What the pipeline does to findings: claims, verdicts and reports. */
#include <string.h>

#include "private.h"

int finding_require(struct store *store, const char *id)
{
	int64_t found;

	if (db_int(&found, store, "SELECT 1 FROM findings WHERE id = %s", id))
		return -1;
	return found ? 0 : fail_input("there is no finding %s", id);
}

/* The claim that a finding has now, and where it came from. */
struct standing {
	const char *claim, *area;
	int64_t run, task, round;
	int depth;
	enum severity severity;
	bool imported;
};

static void read_standing(void *item, struct row *row)
{
	struct standing *standing = item;

	standing->claim = row_text(row);
	standing->area = row_text(row);
	standing->run = row_int(row);
	standing->task = row_int(row);
	standing->round = row_int(row);
	standing->depth = (int)row_int(row);
	standing->severity = row_word(row, severity);
	standing->imported = engine_is_outside(row_peek(row));
}

/* Between two tasks this is a total order on what they claim, so the order they end in is moot. */
static bool replaces(const struct standing *new, const struct standing *old)
{
	if (new->run != old->run)
		return new->run > old->run;
	if (new->task == old->task &&new->round != old->round)
		return true;
	if (new->imported != old->imported)
		return old->imported;
	if (new->depth != old->depth)
		return new->depth > old->depth;
	if (new->severity != old->severity)
		return new->severity > old->severity;
	int order = strcmp(new->claim, old->claim);
	return (order ? order : strcmp(new->area ? new->area : "", old->area ? old->area : "")) < 0;
}

static int put_place(struct store *store, const char *id, int number, const struct step *step,
		     const char *note)
{
	return db_run(store, "INSERT INTO places VALUES (%s, %d, %s, %s, %s, %d, %s)", id, number,
		      step->repo, step->file ? step->file : "", step->function, step->line, note);
}

static int put_places(struct store *store, const char *id, const struct claim *claim)
{
	if (db_run(store, "DELETE FROM places WHERE finding = %s", id) ||
	    put_place(store, id, 0, &claim->sink, claim->title))
		return -1;
	for (size_t i = 0; i < claim->sites.len; i++)
		if (put_place(store, id, (int)i + 1, &claim->sites.at[i], claim->sites.at[i].note))
			return -1;
	return 0;
}

int finding_write_claim(struct store *store, const char *id, const struct claim *claim,
			const char *encoded)
{
	const char *file = claim->sink.file ? claim->sink.file : "";
	const char *tool = claim->provenance.tool, *reference = claim->provenance.reference;
	const char *origin = tool && reference
				     ? arena_printf(&store->scratch, "%s %s", tool, reference)
			     : tool ? tool
				    : reference;
	const char *words =
		arena_printf(&store->scratch, "%s %s %s", claim->title ? claim->title : "", file,
			     claim->sink.function ? claim->sink.function : "");

	store->touched |= TOPIC_CELLS;
	return db_run(store,
		      "INSERT INTO finding_texts SELECT id, lower(%s) FROM findings"
		      " WHERE id = %s AND coalesce(words, '') <> lower(%s)",
		      words, id, words) ||
	       RECOUNTING(
		       store, id,
		       db_run(store,
			      "UPDATE findings SET file = %s, function = %s, line = %d, attack_class = %s,"
			      " cwe = %d, title = %s, claimed_severity = %s, attacker = %s, cause = %s,"
			      " engine = %s, words = lower(%s), origin = %s, routed_severity ="
			      " CASE claimed_severity WHEN %s THEN routed_severity END WHERE id = %s",
			      file, claim->sink.function, claim->sink.line,
			      claim->attack_class ? claim->attack_class : "", claim->cwe,
			      claim->title, severity_name(claim->severity),
			      attacker_name(claim->attacker), claim->cause, claim->engine, words,
			      origin, severity_name(claim->severity), id)) ||
	       db_run(store,
		      "INSERT INTO finding_details (finding, claim) VALUES (%s, %s)"
		      " ON CONFLICT (finding) DO UPDATE SET claim = excluded.claim",
		      id, encoded) ||
	       put_places(store, id, claim) || finding_refresh(store, id);
}

static int write_standing(struct store *store, const char *id, const struct standing *from)
{
	return db_run(
		store,
		"UPDATE findings SET area = %s, run = %jd, task = %jd, round = %jd, depth = %d"
		" WHERE id = %s",
		from->area, from->run, from->task, from->round, from->depth, id);
}

static int insert_finding(struct store *store, const char *id, const char *repo,
			  const struct claim *claim)
{
	struct event event = { .kind = EVENT_FOUND, .finding = id, .who = claim->engine };

	return db_run(store,
		      "INSERT INTO findings (id, repo, key_digest, found, changed)"
		      " VALUES (%s, %s, %s, %jd, 0)",
		      id, repo, finding_id(&store->scratch, repo, claim->key), store_now(store)) ||
	       event_add(store, &event);
}

static int put_claim(enum sighting *out, struct store *store, const struct task *task,
		     const struct claim *claim)
{
	const char *id;
	struct standing old, new = { .claim = encode_claim(&store->scratch, claim),
				     .area = task->area,
				     .run = task->run,
				     .task = task->id,
				     .round = task->queued,
				     .depth = task->depth,
				     .severity = claim->severity,
				     .imported = engine_is_outside(claim->engine) };

	if (run_resolve(&new.run, store, task->repo) ||
	    store_finding_of(&id, &store->scratch, store, task->repo, claim->key) ||
	    db_rows(INTO_ONE(&old, &store->scratch, read_standing), store,
		    "SELECT claim, area, run, task, round, depth, claimed_severity, engine"
		    " FROM findings JOIN finding_details ON finding = id WHERE id = %s",
		    id) ||
	    db_run(store,
		   "INSERT INTO sightings VALUES (%jd, %s, %jd)"
		   " ON CONFLICT (task, finding) DO UPDATE SET round = excluded.round",
		   task->id, id, task->queued))
		return -1;
	*out = !old.claim ? SIGHTING_NEW : replaces(&new, &old) ? SIGHTING_FRESH : SIGHTING_KNOWN;
	if (*out == SIGHTING_NEW && insert_finding(store, id, task->repo, claim))
		return -1;
	if (*out != SIGHTING_KNOWN &&
	    (write_standing(store, id, &new) ||
	     (!same(old.claim, new.claim) && finding_write_claim(store, id, claim, new.claim))))
		return -1;
	return event_apply(store, &(struct event){ .kind = EVENT_PRESENCE,
						   .finding = id,
						   .value = "present",
						   .who = claim->engine });
}

int store_claim_put(enum sighting *out, struct store *store, const struct task *task,
		    const struct claim *claim)
{
	if (!claim->key)
		return fail_input("a claim needs a key");
	return WRITING(store, 0, put_claim(out, store, task, claim));
}

static int put_validation(struct store *store, const char *id, const struct validation *validation)
{
	struct event event = { .kind = EVENT_VERDICT,
			       .finding = id,
			       .value = status_name(validation->verdict),
			       .who = validation->engine,
			       .why = validation->reason };

	if (finding_require(store, id) ||
	    db_run(store,
		   "UPDATE finding_details SET validation = %s, checks = %s WHERE finding = %s",
		   encode_validation(&store->scratch, validation),
		   encode_reliance(&store->scratch, &validation->checks), id) ||
	    RECOUNTING(
		    store, id,
		    db_run(store,
			   "UPDATE findings SET missing_subject = %s, missing_question = %s WHERE id = %s",
			   validation->missing_subject, validation->missing_question, id)) ||
	    db_run(store,
		   "INSERT INTO facts SELECT repo, missing_subject, id FROM findings"
		   " WHERE id = %s AND missing_subject IS NOT NULL ON CONFLICT DO NOTHING",
		   id) ||
	    event_apply(store, &event))
		return -1;
	if (validation->verdict != STATUS_REJECTED)
		return 0;
	return store_merge(store, id, NULL) || group_dissolve(store, id, false);
}

int store_validation_put(struct store *store, const char *id, const struct validation *validation)
{
	return WRITING(store, TOPIC_FINDINGS, put_validation(store, id, validation));
}

int store_finding_depth(int *out, struct store *store, const char *id)
{
	int64_t depth;

	if (finding_require(store, id) ||
	    db_int(&depth, store, "SELECT depth FROM findings WHERE id = %s", id))
		return -1;
	*out = (int)depth;
	return 0;
}

int store_report_put(struct store *store, const char *finding, const char *record)
{
	return WRITING(
		store, TOPIC_OTHER,
		finding_require(store, finding) ||
			db_run(store,
			       "INSERT INTO reports VALUES (%s, %s)"
			       " ON CONFLICT (finding) DO UPDATE SET record = excluded.record",
			       finding, record));
}

int store_report(const char **out, struct arena *arena, struct store *store, const char *finding)
{
	return db_text(out, arena, store, "SELECT record FROM reports WHERE finding = %s", finding);
}
