/* What an analyst does to findings, and the tasks that follow from it. */
#include <stdlib.h>
#include <string.h>

#include "private.h"
#include "spoor/words.h"

/* One act on one or more findings. */
struct deed {
	int (*apply)(struct triage *triage, const struct deed *deed, const struct finding_row *row);
	enum event_kind kind;
	const char *value, *why;
	const char *said; /* what follows the id */
};

static int load(struct finding_row *out, struct triage *triage, const char *prefix)
{
	const char *id;

	return store_finding_id(&id, SCRATCH(triage), triage->store, prefix) ||
	       store_finding_row(out, SCRATCH(triage), triage->store, id);
}

int triage_finding(struct finding *out, struct arena *arena, struct triage *triage,
		   const char *prefix)
{
	const char *id;

	if (store_finding_id(&id, arena, triage->store, prefix))
		return -1;
	return store_finding(out, arena, triage->store, id);
}

static int queue_for(struct triage *triage, enum stage stage, const struct finding_row *row,
		     const char *consumer)
{
	return act_queue(triage, (struct task){ .stage = stage,
						.repo = row->repo,
						.finding = row->id,
						.consumer = consumer });
}

/* A record that Report has made must not go on saying what an analyst has corrected. */
static int report_again(struct triage *triage, const struct finding_row *row)
{
	const char *record;

	return store_report(&record, SCRATCH(triage), triage->store, row->id) ||
	       (record && queue_for(triage, STAGE_REPORT, row, NULL));
}

static int perform(struct triage *triage, const strings *ids, const struct deed *deed)
{
	struct finding_row row = { 0 };
	struct map seen = { 0 };
	int status = ids->len ? 0 : fail_input("no finding was named");

	vec_each(id, ids) {
		if (status || (status = load(&row, triage, *id)) || map_get(&seen, row.id))
			continue;
		map_put(&seen, row.id, row.id);
		status = deed->apply(triage, deed, &row);
	}
	size_t count = seen.entries.len;
	map_free(&seen);
	return act_end(triage, status, "%s %s",
		       count == 1 ? row.id : words_count(SCRATCH(triage), count, "finding"),
		       deed->said);
}

static int change(struct triage *triage, const struct deed *deed, const struct finding_row *row)
{
	return store_change(triage->store, deed->kind, row->id, NULL, deed->value, deed->why);
}

static int change_and_report(struct triage *triage, const struct deed *deed,
			     const struct finding_row *row)
{
	return change(triage, deed, row) || report_again(triage, row);
}

static int decide(struct triage *triage, const struct deed *deed, const struct finding_row *before)
{
	struct finding_row row, head;
	bool freed = false;

	if ((before->decided && conflict_check(triage, before->id, NULL, deed->value)) ||
	    change(triage, deed, before) || load(&row, triage, before->id) ||
	    (same(deed->value, "rejected") && reliance_record(triage, row.id, deed->why)))
		return -1;
	/* A variant that is judged otherwise than its head would be hidden behind it. */
	if (row.merged_into && row.decided) {
		if (load(&head, triage, row.merged_into))
			return -1;
		freed = head.status != row.status;
		if (freed &&
		    store_change(triage->store, EVENT_MERGE, row.id, NULL, NULL, deed->why))
			return -1;
	}
	if (act_is_open(row.status) && (freed || row.status != before->status || !row.marks.len))
		return queue_for(triage, STAGE_DEDUPE, &row, NULL);
	return report_again(triage, &row);
}

int triage_decide(struct triage *triage, const strings *ids, enum status decision,
		  const char *reason)
{
	bool withdrawn = decision == STATUS_CANDIDATE;
	struct deed deed = { .apply = decide,
			     .kind = EVENT_DECISION,
			     .value = withdrawn ? NULL : status_name(decision),
			     .said = withdrawn ? "left to the pipeline" : status_name(decision) };

	if (decision == STATUS_AMBIGUOUS)
		return fail_input("a decision is to confirm, reject or resolve");
	if (act_begin(triage))
		return -1;
	if (!(deed.why = act_words(triage, reason)) && !withdrawn)
		return store_end(triage->store, fail_input("a decision needs a reason"));
	return perform(triage, ids, &deed);
}

static int accept_risk(struct triage *triage, const struct deed *deed,
		       const struct finding_row *row)
{
	if (deed->value && !act_is_open(row->status))
		return fail_input("%s is %s, so it is no risk to accept", row->id,
				  status_name(row->status));
	if (!deed->value && row->life != LIFE_RISK_ACCEPTED)
		return fail_input("the risk of %s is not accepted", row->id);
	return store_accept(triage->store, row->id, deed->value, deed->why);
}

/* "2027-03-31", or "90d" for so many days from now. */
static int read_last_day(struct day *out, const char *text)
{
	enum { DAY_MS = 24 * 60 * 60 * 1000, DAYS_DIGITS = 4 };
	size_t digits = strspn(text, "0123456789");
	struct tm parts = { 0 };
	const char *rest = strptime(text, "%Y-%m-%d", &parts);

	if (digits && digits <= DAYS_DIGITS && same(text + digits, "d")) {
		*out = day_of(clock_now() + strtoll(text, NULL, 10) * DAY_MS);
		return 0;
	}
	*out = day_of((int64_t)timegm(&parts) * 1000);
	if (!rest || !same(out->text, text))
		return fail_input("\"%s\" is not a date such as 2027-03-31, or days such as 90d",
				  text);
	if (strcmp(text, day_of(clock_now()).text) < 0)
		return fail_input("%s has passed", text);
	return 0;
}

int triage_accept(struct triage *triage, const strings *ids, const char *until, const char *reason)
{
	struct deed deed = { .apply = accept_risk, .said = "no longer an accepted risk" };
	struct day last;

	if ((until && read_last_day(&last, until)) || act_begin(triage))
		return -1;
	if (!(deed.why = act_words(triage, reason)) && until)
		return store_end(triage->store, fail_input("accepting a risk needs a reason"));
	if (until) {
		deed.value = last.text;
		deed.said = arena_printf(SCRATCH(triage), "accepted as a risk until %s", last.text);
	}
	return perform(triage, ids, &deed);
}

static int expect_fix(struct triage *triage, const struct deed *deed, const struct finding_row *row)
{
	if (!act_is_open(row->status))
		return fail_input("%s is %s, so it needs no fix", row->id,
				  status_name(row->status));
	return store_life_set(triage->store, row->id, LIFE_FIX_PENDING, NULL, deed->why);
}

int triage_expect_fix(struct triage *triage, const strings *ids, const char *reason)
{
	if (act_begin(triage))
		return -1;
	return perform(triage, ids,
		       &(struct deed){ expect_fix, .why = act_words(triage, reason),
				       .said = "waiting for its fix" });
}

int triage_set_severity(struct triage *triage, const strings *ids, enum severity severity,
			const char *reason)
{
	const char *word = severity_name(severity);

	if (act_begin(triage))
		return -1;
	return perform(triage, ids,
		       &(struct deed){ change_and_report, EVENT_SEVERITY, word,
				       act_words(triage, reason),
				       arena_printf(SCRATCH(triage), "set to %s", word) });
}

int triage_assign(struct triage *triage, const strings *ids, const char *assignee)
{
	if (act_begin(triage))
		return -1;
	assignee = act_words(triage, assignee);
	if (same(assignee, "me"))
		assignee = triage->who;
	return perform(triage, ids,
		       &(struct deed){ change, EVENT_ASSIGNEE, assignee, NULL,
				       arena_printf(SCRATCH(triage), "assigned to %s",
						    assignee ? assignee : "nobody") });
}

int triage_note(struct triage *triage, const strings *ids, const char *text)
{
	if (act_begin(triage))
		return -1;
	if (!(text = act_words(triage, text)))
		return store_end(triage->store, fail_input("the note is empty"));
	return perform(triage, ids, &(struct deed){ change, EVENT_NOTE, text, NULL, "noted" });
}

int triage_escalate(struct triage *triage, const strings *ids, enum escalation escalation,
		    const char *reason)
{
	const char *word = escalation == ESCALATION_ESCALATED ? "escalated"
			   : escalation == ESCALATION_HELD    ? "held"
							      : NULL;

	if (act_begin(triage))
		return -1;
	return perform(triage, ids,
		       &(struct deed){ change, EVENT_ESCALATION, word, act_words(triage, reason),
				       word ? word : "neither escalated nor held" });
}

static int merge(struct triage *triage, const struct deed *deed, const struct finding_row *row)
{
	if (same(row->id, deed->value))
		return fail_input("%s cannot be merged into itself", row->id);
	return change(triage, deed, row);
}

int triage_merge(struct triage *triage, const strings *ids, const char *into, const char *reason)
{
	struct finding_row head, member;
	strings others = { 0 };

	if (act_begin(triage))
		return -1;
	if (load(&head, triage, into) ||
	    (head.merged_into && load(&head, triage, head.merged_into)))
		return store_end(triage->store, -1);
	/* Marking several and merging them into one of their number is the usual way. */
	vec_each(id, ids) {
		if (load(&member, triage, *id))
			return store_end(triage->store, -1);
		if (act_is_open(member.status) &&
		    (!act_is_open(head.status) || head.present < member.present))
			return store_end(
				triage->store,
				fail_input("%s is %s, and would hide %s, which is %s", head.id,
					   head.present ? status_name(head.status) : "gone",
					   member.id, status_name(member.status)));
		if (!same(member.id, head.id) || ids->len == 1)
			vec_add(SCRATCH(triage), &others, member.id);
	}
	/* Its traces must now cover the new variants. */
	if (act_is_open(head.status) && queue_for(triage, STAGE_DEDUPE, &head, NULL))
		return store_end(triage->store, -1);
	return perform(triage, &others,
		       &(struct deed){ merge, EVENT_MERGE, head.id, act_words(triage, reason),
				       arena_printf(SCRATCH(triage), "merged into %s", head.id) });
}

static int set_free(struct triage *triage, const struct deed *deed, const char *id)
{
	struct finding_row row;

	return load(&row, triage, id) || change(triage, deed, &row) ||
	       (act_is_open(row.status) && queue_for(triage, STAGE_DEDUPE, &row, NULL));
}

static int split(struct triage *triage, const struct deed *deed, const struct finding_row *row)
{
	findings members;

	if (row->merged_into)
		return set_free(triage, deed, row->id);
	if (store_findings_merged(&members, SCRATCH(triage), triage->store, row->id))
		return -1;
	if (!members.len)
		return fail_input("%s is not merged with any other finding", row->id);
	vec_each(member, &members)
		if (set_free(triage, deed, member->id))
			return -1;
	return 0;
}

int triage_split(struct triage *triage, const strings *ids, const char *reason)
{
	if (act_begin(triage))
		return -1;
	return perform(
		triage, ids,
		&(struct deed){ split, EVENT_MERGE, NULL, act_words(triage, reason), "split" });
}

static int revalidate(struct triage *triage, const struct deed *deed UNUSED,
		      const struct finding_row *row)
{
	return queue_for(triage, STAGE_VALIDATE, row, NULL);
}

int triage_revalidate(struct triage *triage, const strings *ids)
{
	if (act_begin(triage))
		return -1;
	return perform(triage, ids, &(struct deed){ revalidate, .said = "sent back to Validate" });
}

static int choose_consumer(const char **consumer, struct triage *triage,
			   const struct finding_row *row)
{
	strings names = { 0 };

	vec_each(mark, &row->marks)
		vec_add(SCRATCH(triage), &names, mark->consumer);
	if (!*consumer && names.len == 1)
		*consumer = names.at[0];
	if (strings_have(&names, *consumer))
		return 0;
	if (!names.len && row->merged_into)
		return fail_input("%s is a variant of %s, which has the traces", row->id,
				  row->merged_into);
	if (!names.len)
		return fail_input("%s has not been traced%s", row->id,
				  act_is_open(row->status) ? " in any consumer"
							   : "; confirm it first");
	const char *choices = strings_join(SCRATCH(triage), &names, ", ");
	return *consumer ? fail_input("%s has no trace in \"%s\"; use one of %s", row->id,
				      *consumer, choices)
			 : fail_input("%s has several consumers; name one of %s", row->id, choices);
}

int triage_overrule(struct triage *triage, const char *id, const char *consumer, enum reach verdict,
		    const char *reason)
{
	struct finding_row row;

	if (act_begin(triage))
		return -1;
	if (!(reason = act_words(triage, reason)))
		return store_end(triage->store, fail_input("an overrule needs a reason"));
	if (load(&row, triage, id) || choose_consumer(&consumer, triage, &row) ||
	    conflict_check(triage, row.id, consumer, reach_name(verdict)))
		return store_end(triage->store, -1);
	int status =
		store_change(triage->store, EVENT_OVERRULE, row.id, consumer, reach_name(verdict),
			     reason) ||
		(verdict == REACH_REACHABLE && queue_for(triage, STAGE_FEEDBACK, &row, consumer)) ||
		report_again(triage, &row);
	return act_end(triage, status, "%s %s in %s", row.id, reach_name(verdict), consumer);
}

int triage_retrace(struct triage *triage, const char *id, const char *consumer)
{
	struct finding_row row;
	int status = 0;

	if (act_begin(triage))
		return -1;
	if (load(&row, triage, id) || (row.merged_into && load(&row, triage, row.merged_into)))
		return store_end(triage->store, -1);
	if (!act_is_open(row.status))
		status = fail_input("%s is %s; confirm it to have it traced", row.id,
				    status_name(row.status));
	else if (consumer)
		status = choose_consumer(&consumer, triage, &row) ||
			 queue_for(triage, STAGE_TRACE, &row, consumer);
	else if (!row.marks.len) /* Dedupe finds out who the consumers are */
		status = queue_for(triage, STAGE_DEDUPE, &row, NULL);
	else
		vec_each(mark, &row.marks)
			status = status || queue_for(triage, STAGE_TRACE, &row, mark->consumer);
	return act_end(triage, status, "%s sent back to Trace", row.id);
}

int triage_assert_preview(finding_rows *out, struct arena *arena, struct triage *triage,
			  const struct assertion *assertion)
{
	struct assertion asked = *assertion;
	struct repository repo;

	if (!asked.repo || !asked.subject || !*asked.subject)
		return fail_input("an assertion needs a repository and a subject");
	if (same(asked.scope, ""))
		asked.scope = NULL;
	if (store_repo(&repo, arena, triage->store, 0, asked.repo))
		return -1;
	return store_findings_hanging(out, arena, triage->store, &asked);
}

static int revalidate_all(struct triage *triage, const finding_rows *rows)
{
	vec_each(row, rows)
		if (queue_for(triage, STAGE_VALIDATE, row, NULL))
			return -1;
	return 0;
}

int triage_assert(struct triage *triage, const struct assertion *assertion)
{
	struct assertion made = *assertion;
	finding_rows rows;

	if (act_begin(triage))
		return -1;
	made.scope = act_words(triage, made.scope);
	if (!(made.reason = act_words(triage, made.reason)))
		return store_end(triage->store, fail_input("an assertion needs a reason"));
	if (triage_assert_preview(&rows, SCRATCH(triage), triage, &made))
		return store_end(triage->store, -1);
	if (!rows.len)
		return store_end(triage->store,
				 fail_input("no undecided finding in %s hangs on %s%s%s", made.repo,
					    made.subject, made.scope ? " within " : "",
					    made.scope ? made.scope : ""));
	int status = store_assertion_add(triage->store, &made) || revalidate_all(triage, &rows);
	return act_end(triage, status, "%s asserted %s for %s", made.subject,
		       made.safe ? "safe" : "unsafe",
		       words_count(SCRATCH(triage), rows.len, "finding"));
}

int triage_retract(struct triage *triage, int64_t assertion)
{
	struct assertion made;
	finding_rows rows;

	if (act_begin(triage))
		return -1;
	int status = store_assertion(&made, SCRATCH(triage), triage->store, assertion) ||
		     store_assertion_retract(triage->store, assertion) ||
		     triage_assert_preview(&rows, SCRATCH(triage), triage, &made) ||
		     revalidate_all(triage, &rows);
	return act_end(triage, status, "Assertion on %s retracted", made.subject);
}
