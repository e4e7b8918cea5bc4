/*
 * The derived columns of a finding. All that a list sorts or filters by is worked out here, when
 * the finding changes, so that showing a list is a walk along one index.
 */
#include "private.h"

struct summary {
	/* As last stored; there is no status at first. */
	bool was_merged;
	int was_flags, was_rank;
	const char *was_status;

	enum status verdict, decision;
	enum severity severity;
	enum attacker attacker;
	enum life life;
	const char *lapse;
	bool present, merged, assigned, variants, by_model;
	bool doubted; /* by Report, and no analyst has answered */
	const char *escalation;
};

static bool is_a_model(const char *engine)
{
	return !same(engine, ENGINE_BUILT_IN) && !same(engine, ENGINE_FUZZER) &&
	       !engine_is_outside(engine);
}

static void read_summary(void *item, struct row *row)
{
	struct summary *summary = item;

	summary->was_merged = row_int(row);
	summary->was_flags = (int)row_int(row);
	summary->was_status = row_text(row);
	summary->was_rank = (int)row_int(row);
	summary->verdict = row_word(row, status);
	summary->decision = row_word(row, status);
	summary->severity = row_word(row, severity);
	summary->attacker = row_word(row, attacker);
	summary->life = row_word(row, life);
	summary->by_model = is_a_model(row_peek(row));
	summary->lapse = row_text(row);
	summary->present = same(row_peek(row), "present");
	summary->merged = row_peek(row);
	summary->assigned = row_peek(row);
	summary->escalation = row_text(row);
	summary->doubted = row_int(row);
	summary->variants = row_int(row);
}

static int trace_flags(const struct finding_row *row)
{
	size_t outcomes[REACH_COUNT] = { 0 };
	int flags = row->marks.len ? FLAG_TRACED : 0;

	vec_each(mark, &row->marks) {
		/* One that is still waiting for its first verdict is not yet a doubt. */
		outcomes[mark->outcome] += mark->traced || mark->overruled || !mark->pending;
		flags |= (mark->stale ? FLAG_STALE : 0) | (mark->review ? FLAG_REVIEW : 0) |
			 (mark->overruled ? FLAG_TRACE_OVERRULED : 0);
	}
	if (outcomes[REACH_REACHABLE])
		flags |= FLAG_REACHABLE | (outcomes[REACH_UNREACHABLE] ? FLAG_SPLIT : 0);
	if (outcomes[REACH_UNCERTAIN])
		flags |= FLAG_UNCERTAIN;
	if (row->marks.len && outcomes[REACH_UNREACHABLE] == row->marks.len)
		flags |= FLAG_UNREACHABLE;
	return flags;
}

static int own_flags(const struct summary *summary, enum status status)
{
	bool open = summary->present && (status == STATUS_CONFIRMED || status == STATUS_AMBIGUOUS);
	bool counted =
		!summary->merged && (open || (summary->present && status == STATUS_CANDIDATE));
	bool decided = summary->decision != STATUS_CANDIDATE && !summary->lapse;
	bool doubtful =
		status == STATUS_AMBIGUOUS || (status == STATUS_CONFIRMED && summary->doubted);
	bool accepted = summary->life == LIFE_RISK_ACCEPTED;

	return (summary->present ? FLAG_PRESENT : 0) | (open && !accepted ? FLAG_OPEN : 0) |
	       (summary->lapse ? FLAG_RETURNED : 0) | (counted ? FLAG_COUNTED : 0) |
	       (counted && !accepted && doubtful ? FLAG_INBOX : 0) | (decided ? FLAG_DECIDED : 0) |
	       (decided && summary->decision != summary->verdict ? FLAG_OVERRULED : 0) |
	       (same(summary->escalation, "escalated") ? FLAG_ESCALATED : 0) |
	       (same(summary->escalation, "held") ? FLAG_HELD : 0) |
	       (summary->verdict == STATUS_REJECTED ? FLAG_DISPROVED : 0) |
	       (summary->by_model ? FLAG_BY_MODEL : 0) | (summary->assigned ? FLAG_ASSIGNED : 0) |
	       (summary->variants ? FLAG_VARIANTS : 0);
}

/* Each decimal digit is one question, the weightiest first, and lower comes earlier. */
static int digits(const int *answers, size_t count)
{
	int rank = 0;

	for (size_t i = 0; i < count; i++)
		rank = rank * 10 + answers[i];
	return rank;
}

static int risk_rank(const struct summary *summary, enum status status, int flags, size_t consumers)
{
	int standing = !summary->present	    ? 4
		       : status == STATUS_RESOLVED  ? 3
		       : status == STATUS_REJECTED  ? 2
		       : status == STATUS_CANDIDATE ? 1
						    : 0;
	int answers[] = {
		standing,
		SEVERITY_CRITICAL - (int)summary->severity,
		status != STATUS_CONFIRMED,
		flags & FLAG_REACHABLE	   ? 0
		: flags & FLAG_UNREACHABLE ? 2
					   : 1,
		9 - (int)MIN(consumers, 9), /* a flaw that many share concerns more teams */
		ATTACKER_NETWORK - (int)summary->attacker,
	};

	return digits(answers, COUNT(answers));
}

static int review_rank(int flags, int risk)
{
	bool doubtful = flags & (FLAG_SPLIT | FLAG_UNCERTAIN | FLAG_STALE);
	int need = flags & FLAG_REVIEW	    ? 0
		   : flags & FLAG_ESCALATED ? 4
		   : flags & FLAG_HELD	    ? 3
		   : doubtful		    ? 1
					    : 2;

	return need * 1000000 + risk;
}

int finding_count(struct store *store, const char *id, int sign)
{
	return db_run(store,
		      "INSERT INTO finding_counts SELECT merged, flags, status, severity, %d"
		      " FROM findings WHERE id = %s AND status IS NOT NULL"
		      " ON CONFLICT (merged, flags, status, severity)"
		      " DO UPDATE SET n = finding_counts.n + excluded.n",
		      sign, id) ||
	       db_run(store,
		      "INSERT INTO class_counts SELECT attack_class, %d FROM findings"
		      " WHERE id = %s AND " IS_COUNTED
		      " ON CONFLICT (attack_class) DO UPDATE SET n = class_counts.n + excluded.n",
		      sign, id) ||
	       facts_count(store, id, sign);
}

int finding_refresh(struct store *store, const char *id)
{
	struct finding_row row = { .id = id };
	struct summary now;

	if (db_rows(INTO_ONE(&now, &store->scratch, read_summary), store,
		    "SELECT merged, flags, status, rank, verdict, decision,"
		    " coalesce(own_severity, routed_severity, claimed_severity), attacker, " LIFE_SHOWN
		    ", engine, lapse, presence, merged_into, assignee, escalation, CASE WHEN decision IS NULL"
		    "  AND escalation IS NULL AND (doubt = 'judgement' OR"
		    "  (doubt = 'owner' AND assignee IS NULL)) THEN 1 ELSE 0 END, CASE WHEN"
		    "  EXISTS (SELECT 1 FROM places WHERE finding = f.id AND number > 0) OR"
		    "  EXISTS (SELECT 1 FROM findings WHERE merged_into = f.id) THEN 1 ELSE 0 END"
		    " FROM findings f WHERE id = %s",
		    id) ||
	    traces_mark(&row, &store->scratch, store))
		return -1;

	enum status status = finding_status(&(struct finding){ .validation.verdict = now.verdict,
							       .decision = now.decision,
							       .lapse = now.lapse,
							       .life = now.life });
	const char *word = status_name(status);
	int flags = own_flags(&now, status) | trace_flags(&row);
	int risk = risk_rank(&now, status, flags, row.marks.len);

	store->touched |=
		TOPIC_FINDINGS | ((flags ^ now.was_flags) & FLAG_COUNTED ? TOPIC_CELLS : 0);
	if (now.merged == now.was_merged && flags == now.was_flags && same(word, now.was_status) &&
	    risk == now.was_rank)
		return 0;
	return RECOUNTING(store, id,
			  db_run(store,
				 "UPDATE findings SET merged = %d, flags = %d, status = %s,"
				 " severity = %s, rank = %d, review_rank = %d WHERE id = %s",
				 now.merged, flags, word, severity_name(now.severity), risk,
				 review_rank(flags, risk), id));
}
