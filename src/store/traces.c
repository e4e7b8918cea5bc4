/* Traces: one for each finding and consumer, from the moment that a task is queued to make it. */
#include "private.h"

#define THE_TRACE " WHERE finding = %s AND consumer = %s"
#define TRACE_COLUMNS "consumer, verdict, decision, pending, stale, review, reason_code"

static void read_mark(void *item, struct row *row)
{
	struct reach_mark *mark = item;

	mark->consumer = row_text(row);
	const char *verdict = row_peek(row), *decision = row_peek(row);
	mark->traced = verdict;
	mark->overruled = decision;
	if (decision || verdict)
		row->damaged |= reach_parse(&mark->outcome, decision ? decision : verdict) != 0;
	mark->pending = row_int(row);
	mark->stale = row_int(row);
	mark->review = row_int(row) && decision;
	mark->reason_code = row_text(row);
}

int traces_mark(struct finding_row *row, struct arena *arena, struct store *store)
{
	return db_rows(INTO(&row->marks, arena, read_mark), store,
		       "SELECT " TRACE_COLUMNS " FROM traces WHERE finding = %s ORDER BY consumer",
		       row->id);
}

static void read_trace(void *item, struct row *row)
{
	struct trace *trace = item;
	struct reach_mark mark = { 0 };

	read_mark(&mark, row);
	trace->consumer = mark.consumer;
	trace->pending = mark.pending;
	trace->stale = mark.stale;
	trace->review = mark.review;
	trace->overruled = mark.overruled;
	trace->decision = mark.overruled ? mark.outcome : REACH_UNCERTAIN;
	trace->verdict = row_word(row, reach);
	trace->reason_code = mark.reason_code;
	trace->decision_reason = row_text(row);
	decode_trace(trace, row);
	if (!mark.traced) {
		trace->reason_code = "not_traced";
		trace->reason = mark.pending ? "It is waiting to be traced."
					     : "Its trace task failed or was cancelled.";
	}
}

int traces_load(struct finding *finding, struct arena *arena, struct store *store)
{
	return db_rows(INTO(&finding->traces, arena, read_trace), store,
		       "SELECT " TRACE_COLUMNS ", verdict, decision_reason, detail"
		       " FROM traces LEFT JOIN trace_details USING (finding, consumer)"
		       " WHERE finding = %s ORDER BY consumer",
		       finding->id);
}

static int ensure(struct store *store, const char *finding, const char *consumer)
{
	return db_run(
		store,
		"INSERT INTO traces (finding, consumer) VALUES (%s, %s) ON CONFLICT DO NOTHING",
		finding, consumer);
}

/*
 * A task that fails or is cancelled leaves its trace without a verdict, so that the consumer
 * shows as uncertain. One that is done without a verdict has found nothing to ask.
 */
int trace_follow(struct store *store, const struct task *task)
{
	bool pending = is_pending(task->state);

	if (!task->finding || !task->consumer || task_is_proof(task))
		return 0;
	return finding_require(store, task->finding) ||
	       (pending && ensure(store, task->finding, task->consumer)) ||
	       db_run(store, "UPDATE traces SET pending = %d" THE_TRACE, pending, task->finding,
		      task->consumer) ||
	       (task->state == TASK_DONE &&
		db_run(store,
		       "DELETE FROM traces" THE_TRACE " AND verdict IS NULL AND decision IS NULL",
		       task->finding, task->consumer)) ||
	       finding_refresh(store, task->finding);
}

static int put_trace(struct store *store, const char *finding, const struct trace *trace,
		     const char *digest)
{
	const char *consumer = trace->consumer, *old_digest;
	struct event event = { .kind = EVENT_TRACE,
			       .finding = finding,
			       .consumer = consumer,
			       .value = reach_name(trace->verdict),
			       .who = trace->engine,
			       .why = trace->reason };

	if (finding_require(store, finding) || ensure(store, finding, consumer) ||
	    store_trace_digest(&old_digest, &store->scratch, store, finding, consumer))
		return -1;
	bool code_changed = old_digest && digest && !same(old_digest, digest);
	return db_run(store,
		      "UPDATE traces SET reason_code = %s, stale = 0, review = CASE"
		      " WHEN decision IS NOT NULL AND (verdict <> %s OR %d = 1) THEN 1"
		      " ELSE review END" THE_TRACE,
		      trace->reason_code, event.value, code_changed, finding, consumer) ||
	       db_run(store,
		      "INSERT INTO trace_details VALUES (%s, %s, %s, %s, NULL) ON CONFLICT (finding, consumer)"
		      " DO UPDATE SET digest = excluded.digest, detail = excluded.detail, inputs = NULL",
		      finding, consumer, digest, encode_trace(&store->scratch, trace)) ||
	       event_apply(store, &event) || finding_refresh(store, finding);
}

int store_trace_put(struct store *store, const char *finding, const struct trace *trace,
		    const char *digest)
{
	return WRITING(store, 0, put_trace(store, finding, trace, digest));
}

int store_trace_digest(const char **out, struct arena *arena, struct store *store,
		       const char *finding, const char *consumer)
{
	return db_text(out, arena, store, "SELECT digest FROM trace_details" THE_TRACE, finding,
		       consumer);
}

int store_trace_set_inputs(struct store *store, const char *finding, const char *consumer,
			   const char *inputs)
{
	return WRITING(store, 0,
		       db_run(store, "UPDATE trace_details SET inputs = %s" THE_TRACE, inputs,
			      finding, consumer));
}

static int renew(bool *out, struct store *store, const char *finding, const char *consumer,
		 const char *inputs)
{
	int64_t stands;

	if (db_int(&stands, store, "SELECT 1 FROM trace_details" THE_TRACE " AND inputs = %s",
		   finding, consumer, inputs))
		return -1;
	*out = stands;
	return stands &&
	       (db_run(store, "UPDATE traces SET stale = 0" THE_TRACE, finding, consumer) ||
		finding_refresh(store, finding));
}

int store_trace_renew(bool *out, struct store *store, const char *finding, const char *consumer,
		      const char *inputs)
{
	return WRITING(store, 0, renew(out, store, finding, consumer, inputs));
}

static int remove_trace(struct store *store, const char *finding, const char *consumer)
{
	if (finding_require(store, finding) ||
	    db_run(store, "DELETE FROM traces" THE_TRACE " AND decision IS NULL", finding,
		   consumer))
		return -1;
	if (db_changes(store)
		    ? db_run(store, "DELETE FROM trace_details" THE_TRACE, finding, consumer)
		    : db_run(store, "UPDATE traces SET review = 1" THE_TRACE, finding, consumer))
		return -1;
	return finding_refresh(store, finding);
}

int store_trace_remove(struct store *store, const char *finding, const char *consumer)
{
	return WRITING(store, 0, remove_trace(store, finding, consumer));
}

int traces_forget(struct store *store, const char *finding)
{
	return db_run(store, "DELETE FROM traces WHERE finding = %s AND decision IS NULL",
		      finding) ||
	       db_run(store,
		      "DELETE FROM trace_details WHERE finding = %s"
		      " AND consumer NOT IN (SELECT consumer FROM traces WHERE finding = %s)",
		      finding, finding) ||
	       finding_refresh(store, finding);
}
