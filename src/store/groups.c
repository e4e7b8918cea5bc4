/*
 * Merging. A group is one head and the findings merged straight into it; there are no chains.
 * What an analyst has done to a group is read from the history, so undoing it also gives the
 * group back to Dedupe.
 */
#include "private.h"

#define DEDUPE "dedupe"
#define ANALYST_MERGED(id)                                                 \
	"EXISTS (SELECT 1 FROM events e JOIN actions a ON a.id = e.action" \
	" WHERE e.finding = " id " AND e.kind = 'merge' AND a.state IN ('done', 'kept'))"

static int group_head(const char **out, struct store *store, const char *id)
{
	if (db_text(out, &store->scratch, store,
		    "SELECT coalesce(merged_into, id) FROM findings WHERE id = %s", id))
		return -1;
	return *out ? 0 : fail_input("there is no finding %s", id);
}

static int members_of(strings *out, struct store *store, const char *head)
{
	return db_rows(INTO(out, &store->scratch, row_as_text), store,
		       "SELECT id FROM findings WHERE merged_into = %s ORDER BY id", head);
}

/* It must hold up when an undo names a head that has since been merged in its turn. */
int group_write(struct store *store, const char *id, const char *into)
{
	const char *before;

	if (group_head(&before, store, id) || (into && group_head(&into, store, into)))
		return -1;
	if (same(into, id))
		into = NULL;
	return db_run(store, "UPDATE findings SET merged_into = %s WHERE id = %s", into, id) ||
	       finding_refresh(store, before) ||
	       (into &&
		(db_run(store, "UPDATE findings SET merged_into = %s WHERE merged_into = %s", into,
			id) ||
		 finding_refresh(store, into)));
}

static int move_one(struct store *store, const char *id, const char *into, const char *why)
{
	struct event event = {
		.kind = EVENT_MERGE, .finding = id, .value = into, .who = DEDUPE, .why = why
	};

	return event_apply(store, &event);
}

int group_move(struct store *store, const char *id, const char *into, const char *why)
{
	strings members;

	if (!into)
		return move_one(store, id, NULL, why);
	if (group_head(&into, store, into) || members_of(&members, store, id))
		return -1;
	if (same(into, id))
		return 0;
	vec_each(member, &members)
		if (move_one(store, *member, into, why))
			return -1;
	return move_one(store, id, into, why);
}

static int merge(struct store *store, const char *id, const char *into)
{
	int64_t fixed, split_off = 0;
	const char *head;

	if (finding_require(store, id) ||
	    db_int(&fixed, store,
		   "SELECT 1 FROM findings f LEFT JOIN findings head ON head.id = f.merged_into"
		   " WHERE f.id = %s AND (f.decision IS NOT NULL OR head.decision IS NOT NULL"
		   " OR " ANALYST_MERGED("f.id") ")",
		   id) ||
	    (into &&
	     db_int(&split_off, store,
		    "SELECT 1 FROM findings f WHERE id = %s AND " ANALYST_MERGED("f.id"), into)))
		return -1;
	if (fixed || split_off)
		return 0;
	if (group_move(store, id, into, into ? "the same cause" : NULL) ||
	    group_head(&head, store, id))
		return -1;
	/* It may have stood alone for a moment, and what came of that must not depend on timing. */
	return !same(head, id) && (traces_forget(store, id) || routing_forget(store, id));
}

int store_merge(struct store *store, const char *id, const char *into)
{
	return WRITING(store, 0, merge(store, id, into));
}

/* Lets the variants of a head that no longer holds stand again, so that they are not hidden. */
int group_dissolve(struct store *store, const char *head, bool gone)
{
	const char *repo;
	strings members;

	if (db_rows(INTO(&members, &store->scratch, row_as_text), store,
		    "SELECT f.id FROM findings f JOIN findings head ON head.id = f.merged_into"
		    " WHERE f.merged_into = %s AND f.presence = 'present'"
		    " AND (head.decision IS NULL OR (%d = 1 AND head.decision = 'confirmed'))"
		    " ORDER BY f.id",
		    head, gone))
		return -1;
	vec_each(id, &members) {
		if (move_one(store, *id, NULL,
			     gone ? "the finding that stood for it is gone"
				  : "the finding that stood for it was rejected") ||
		    db_text(&repo, &store->scratch, store,
			    "SELECT repo FROM findings WHERE id = %s", *id))
			return -1;

		struct task task = { .stage = STAGE_DEDUPE,
				     .repo = repo,
				     .finding = *id,
				     .priority = stage_priority(STAGE_DEDUPE) };
		if (store_requeue(store, &task))
			return -1;
	}
	return 0;
}
