/* What Report has made of a finding, and its ties to the outside: its origins and its tickets. */
#include "private.h"

static int put_routing(struct store *store, const char *id, const struct routing *routing)
{
	const char *judgement = judgement_name(routing->judgement), *before;
	const char *doubt = !routing->doubt ? NULL : routing->owner_doubted ? "owner" : "judgement";
	struct event event = {
		.kind = EVENT_ROUTING,
		.finding = id,
		.value = arena_printf(
			&store->scratch, "%s, %s%s%s", judgement, severity_name(routing->severity),
			routing->owner ? ", owned by " : "", routing->owner ? routing->owner : ""),
		.who = routing->engine,
		.why = routing->judgement_reason,
	};

	return finding_require(store, id) ||
	       db_text(&before, &store->scratch, store,
		       "SELECT new_value FROM events WHERE finding = %s AND kind = 'routing'"
		       " ORDER BY id DESC LIMIT 1",
		       id) ||
	       db_run(store, "UPDATE finding_details SET routing = %s WHERE finding = %s",
		      encode_routing(&store->scratch, routing), id) ||
	       db_run(store,
		      "UPDATE findings SET routed_severity = %s, judgement = %s, owner = %s,"
		      " doubt = %s WHERE id = %s",
		      severity_name(routing->severity), judgement, routing->owner, doubt, id) ||
	       (!same(before, event.value) && event_add(store, &event)) ||
	       finding_refresh(store, id);
}

int store_routing_put(struct store *store, const char *finding, const struct routing *routing)
{
	return WRITING(store, TOPIC_FINDINGS, put_routing(store, finding, routing));
}

int routing_forget(struct store *store, const char *id)
{
	return db_run(store, "UPDATE finding_details SET routing = NULL WHERE finding = %s", id) ||
	       db_run(store,
		      "UPDATE findings SET routed_severity = NULL, judgement = NULL, owner = NULL,"
		      " doubt = NULL WHERE id = %s",
		      id) ||
	       finding_refresh(store, id);
}

int store_supersede(struct store *store, const char *unmatched, const char *finding)
{
	struct event gone = { .kind = EVENT_PRESENCE,
			      .finding = unmatched,
			      .value = "gone",
			      .who = "import",
			      .why = "it was imported again, with its repository" };

	return WRITING(store, 0,
		       event_apply(store, &gone) ||
			       group_move(store, unmatched, finding, gone.why));
}

static void read_routing(void *item, struct row *row)
{
	decode_routing(item, row);
}

static void read_origin(void *item, struct row *row)
{
	decode_provenance(item, row);
}

static void read_link(void *item, struct row *row)
{
	struct ticket_link *link = item;

	link->tracker = row_text(row);
	link->key = row_text(row);
	link->url = row_text(row);
}

int routing_load(struct finding *finding, struct arena *arena, struct store *store)
{
	const char *id = finding->id;

	return db_rows(INTO_ONE(&finding->routing, arena, read_routing), store,
		       "SELECT routing FROM finding_details WHERE finding = %s", id) ||
	       db_rows(INTO(&finding->origins, arena, read_origin), store,
		       "SELECT claim FROM findings JOIN finding_details ON finding = id"
		       " WHERE (id = %s OR (merged_into = %s AND presence = 'present'))"
		       " AND origin IS NOT NULL ORDER BY merged, origin, id",
		       id, id) ||
	       db_rows(INTO(&finding->tickets, arena, read_link), store,
		       "SELECT tracker, remote, url FROM tickets"
		       " WHERE finding = %s AND remote IS NOT NULL ORDER BY tracker",
		       id);
}
