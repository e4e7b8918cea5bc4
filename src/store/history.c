/*
 * Events. Each kind stands for one field of one record, and the only way to change that field is
 * to apply an event, which keeps the value that it replaced. Undoing is then applying that value.
 */
#include "private.h"

#define AS_WORD(constant, word) word,
static const char *const kind_words[] = { EVENT_KINDS(AS_WORD) };

static const struct field {
	const char *table, *column;
	const char *reason; /* the column in which the event's `why` is kept with the value */
} fields[EVENT_KIND_COUNT] = {
	[EVENT_VERDICT] = { "findings", "verdict", NULL },
	[EVENT_PRESENCE] = { "findings", "presence", NULL },
	[EVENT_TRACE] = { "traces", "verdict", NULL },
	[EVENT_DECISION] = { "findings", "decision", "decision_reason" },
	[EVENT_SEVERITY] = { "findings", "own_severity", NULL },
	[EVENT_ASSIGNEE] = { "findings", "assignee", NULL },
	[EVENT_ESCALATION] = { "findings", "escalation", NULL },
	[EVENT_MERGE] = { "findings", "merged_into", NULL },
	[EVENT_OVERRULE] = { "traces", "decision", "decision_reason" },
	[EVENT_WISH] = { "wishes", "state", "answer" },
	[EVENT_LIFE] = { "findings", "life", "life_reason" },
	[EVENT_ACCEPTANCE] = { "findings", "accepted_until", "accepted_reason" },
	[EVENT_LAPSE] = { "findings", "lapse", NULL },
	[EVENT_ASSERTION] = { "assertions", "state", NULL },
	[EVENT_OVERRIDE] = { "overrides", "state", NULL },
};

struct setting {
	bool exists;
	const char *value, *reason;
};

const char *event_kind_name(enum event_kind kind)
{
	return kind_words[kind];
}

static void add_where(struct sql *sql, const struct event *event)
{
	if (event->consumer)
		sql_add(sql, " WHERE finding = %s AND consumer = %s", event->finding,
			event->consumer);
	else if (event->finding)
		sql_add(sql, " WHERE id = %s", event->finding);
	else
		sql_add(sql, " WHERE id = %jd", event->item);
}

static void read_setting(void *item, struct row *row)
{
	struct setting *setting = item;

	setting->exists = true;
	setting->value = row_text(row);
	setting->reason = row_text(row);
}

static int get_field(struct setting *out, struct store *store, const struct event *event)
{
	const struct field *field = &fields[event->kind];
	struct sql sql = { 0 };

	*out = (struct setting){ .exists = true };
	if (!field->table)
		return 0;
	buf_printf(&sql.text, "SELECT %s, %s FROM %s", field->column,
		   field->reason ? field->reason : "NULL", field->table);
	add_where(&sql, event);
	return sql_rows(INTO_ONE(out, &store->scratch, read_setting), store, &sql);
}

static int set_field(struct store *store, const struct event *event, const char *reason)
{
	const struct field *field = &fields[event->kind];
	struct sql sql = { 0 };

	if (!field->table)
		return 0;
	if (event->kind == EVENT_MERGE)
		return group_write(store, event->finding, event->value);
	if (event->kind == EVENT_WISH)
		return wish_write(store, event->item, event->value, reason);
	buf_printf(&sql.text, "UPDATE %s SET %s", field->table, field->column);
	sql_add(&sql, " = %s", event->value);
	if (field->reason) {
		buf_printf(&sql.text, ", %s", field->reason);
		sql_add(&sql, " = %s", event->value ? reason : NULL);
	}
	if (event->kind == EVENT_OVERRULE)
		sql_add(&sql, ", review = 0");
	add_where(&sql, event);
	return sql_rows(NULL, store, &sql);
}

static int record(struct store *store, struct event *event, const char *before_why,
		  const char *phase)
{
	event->when = store_now(store);
	if (store->who)
		event->who = store->who;
	if (!event->action)
		event->action = store->action;
	store->touched |= event->finding ? TOPIC_FINDINGS : TOPIC_OTHER;
	if (event->kind == EVENT_OVERRIDE)
		store->touched |= TOPIC_SETUP;
	return db_run(store,
		      "INSERT INTO events (made, kind, finding, consumer, item, old_value, old_why,"
		      " new_value, who, why, action, phase)"
		      " VALUES (%jd, %s, %s, %s, %jd, %s, %s, %s, %s, %s, %jd, %s)",
		      event->when, kind_words[event->kind], event->finding, event->consumer,
		      event->item, event->before, before_why, event->value, event->who, event->why,
		      event->action, phase) ||
	       (event->finding && db_run(store, "UPDATE findings SET changed = %jd WHERE id = %s",
					 event->when, event->finding));
}

int event_add(struct store *store, struct event *event)
{
	return record(store, event, NULL, "first");
}

static int change(struct store *store, struct event *event, const struct setting *old,
		  const char *reason, const char *phase)
{
	if (fields[event->kind].table)
		event->before = old->value;
	return set_field(store, event, reason) || record(store, event, old->reason, phase) ||
	       (event->finding && finding_refresh(store, event->finding));
}

/* Overruling again in the same words is how an analyst answers a flag for review. */
static bool is_no_change(const struct event *event, const struct setting *old)
{
	const struct field *field = &fields[event->kind];

	if (!field->table || !same(old->value, event->value))
		return false;
	if (!event->value || !field->reason)
		return true;
	return event->kind != EVENT_OVERRULE && same(old->reason, event->why);
}

int event_apply(struct store *store, struct event *event)
{
	struct setting old;

	if (get_field(&old, store, event))
		return -1;
	if (!old.exists && event->consumer)
		return fail_input("%s has no trace in %s", event->finding, event->consumer);
	return is_no_change(event, &old) ? 0 : change(store, event, &old, event->why, "first");
}

int event_replay(struct store *store, const struct event *first, bool undo)
{
	struct event event = *first;
	const char *reason = first->why;
	struct setting old;

	if (undo) {
		event.before = first->value;
		event.value = first->before;
		event.why = NULL;
		if (db_text(&reason, &store->scratch, store,
			    "SELECT old_why FROM events WHERE id = %jd", first->id))
			return -1;
	}
	return get_field(&old, store, &event) ||
	       change(store, &event, &old, reason, undo ? "undo" : "redo");
}

int store_change(struct store *store, enum event_kind kind, const char *finding,
		 const char *consumer, const char *value, const char *why)
{
	struct event event = { .kind = kind,
			       .finding = finding,
			       .consumer = kind == EVENT_OVERRULE ? consumer : NULL,
			       .value = value,
			       .why = why };

	if (!store->action || kind < EVENT_DECISION || kind > EVENT_OVERRULE ||
	    (kind == EVENT_OVERRULE && !consumer))
		return fail_input("a change of %s needs an analyst and a target", kind_words[kind]);
	return WRITING(store, 0,
		       finding_require(store, finding) ||
			       (kind == EVENT_MERGE ? group_move(store, finding, value, why)
						    : event_apply(store, &event)) ||
			       (kind == EVENT_DECISION && life_follow_decision(store, &event)));
}

void row_as_event(void *item, struct row *row)
{
	struct event *event = item;

	event->id = row_int(row);
	event->when = row_int(row);
	const char *kind = row_peek(row);
	while (event->kind + 1 < EVENT_KIND_COUNT && !same(kind, kind_words[event->kind]))
		event->kind++;
	row->damaged |= !same(kind, kind_words[event->kind]);
	event->finding = row_text(row);
	event->consumer = row_text(row);
	event->item = row_int(row);
	event->before = row_text(row);
	event->value = row_text(row);
	event->who = row_text(row);
	event->why = row_text(row);
	event->action = row_int(row);
	event->undo = same(row_peek(row), "undo");
}

int store_events(events *out, struct arena *arena, struct store *store, const char *finding)
{
	return db_rows(INTO(out, arena, row_as_event), store,
		       "SELECT " EVENT_COLUMNS " FROM events e WHERE finding = %s ORDER BY id",
		       finding);
}

int store_analyst_events(events *out, struct arena *arena, struct store *store, int64_t since,
			 size_t limit)
{
	return db_rows(INTO(out, arena, row_as_event), store,
		       "SELECT * FROM (SELECT " EVENT_COLUMNS " FROM events e"
		       " JOIN actions a ON a.id = e.action WHERE e.action > 0 AND phase = 'first'"
		       " AND a.state IN ('done', 'kept') AND a.made > %jd"
		       " ORDER BY e.action DESC, e.id DESC LIMIT %jd) AS latest ORDER BY id",
		       since, limit ? (int64_t)limit : INT64_MAX);
}
