/* What an analyst hands on: a finding's case for its owners, and the summary for the next shift. */
#include <stdlib.h>
#include <string.h>

#include "private.h"

enum { CONTEXT_LINES = 4, LISTED_MAX = 30 };

const enum reach triage_outcomes[] = { REACH_REACHABLE, REACH_UNCERTAIN, REACH_UNREACHABLE };

struct page {
	struct buf text;
	struct arena *arena;
	struct triage *triage;
};

#define TEXT(text) markdown_text(page->arena, text)
#define CODE(text) markdown_code(page->arena, text)
#define say(...) buf_printf(&page->text, __VA_ARGS__)

static char *change_text(struct arena *arena, const struct event *event)
{
	const char *value = event->value;

	switch (event->kind) {
	case EVENT_VERDICT:
		return arena_printf(arena, "validated: %s", value);
	case EVENT_PRESENCE:
		return arena_strdup(arena,
				    same(value, "gone") ? "no longer present" : "present again");
	case EVENT_TRACE:
		return arena_printf(arena, "%s in %s", value, event->consumer);
	case EVENT_DECISION:
		return arena_strdup(arena, value ? value : "decision withdrawn");
	case EVENT_SEVERITY:
		return arena_printf(arena, "severity %s", value ? value : "as claimed");
	case EVENT_NOTE:
		return arena_printf(arena, "note: %s", value ? value : event->before);
	case EVENT_ASSIGNEE:
		return arena_printf(arena, "assigned to %s", value ? value : "nobody");
	case EVENT_ESCALATION:
		return arena_strdup(arena, value ? value : "neither escalated nor held");
	case EVENT_MERGE:
		return arena_printf(arena, "%s %s", value ? "merged into" : "split from",
				    value	    ? value
				    : event->before ? event->before
						    : "its group");
	case EVENT_OVERRULE:
		return value ? arena_printf(arena, "overruled: %s in %s", value, event->consumer)
			     : arena_printf(arena, "overrule in %s withdrawn", event->consumer);
	case EVENT_LIFE:
		return arena_strdup(arena, same(value, "fix_pending") ? "fix pending" : value);
	case EVENT_ACCEPTANCE:
		return value ? arena_printf(arena, "risk accepted until %s", value)
			     : arena_strdup(arena, "risk no longer accepted");
	case EVENT_LAPSE:
		return value ? arena_printf(arena, "back in the inbox: %s", value)
			     : arena_strdup(arena, "no longer back in the inbox");
	case EVENT_MOVE:
		return arena_printf(arena, "moved from %s to %s", event->before, value);
	case EVENT_ROUTING:
		return arena_printf(arena, "judged %s", value);
	case EVENT_TICKET:
		return arena_strdup(arena, value);
	case EVENT_WISH:
		return arena_printf(arena, "wish %jd %s", event->item, value);
	case EVENT_ASSERTION:
		return arena_printf(arena, "assertion %jd: %s", event->item,
				    value ? value : "retracted");
	case EVENT_PROOF:
		return event->consumer
			       ? arena_printf(arena, "%s in %s", event->value, event->consumer)
			       : arena_strdup(arena, value);
	case EVENT_VERIFICATION:
		return arena_printf(arena, "the fix %s", value);
	case EVENT_OVERRIDE:
		return arena_printf(arena, "%s setting %s", value ? value : event->before,
				    value ? "added" : "removed");
	default:
		return arena_strdup(arena, event_kind_name(event->kind));
	}
}

char *triage_event_text(struct arena *arena, const struct event *event)
{
	struct event undone = *event;

	if (!event->undo)
		return change_text(arena, event);
	undone.value = event->before;
	undone.before = event->value;
	return arena_printf(arena, "undone (%s)", change_text(arena, &undone));
}

static void fact(struct page *page, const char *label, const char *text)
{
	if (text && *text)
		say("- **%s:** %s\n", label, TEXT(text));
}

static void end_block(struct page *page)
{
	if (!ends_with(buf_text(&page->text), "\n\n"))
		say("\n");
}

static void paragraph(struct page *page, const char *text)
{
	if (text && *text)
		say("%s\n\n", TEXT(text));
}

static const char *place(struct page *page, const struct step *step, const char *home)
{
	bool abroad = step->repo && !same(step->repo, home);
	const char *at = arena_printf(page->arena, "%s%s%s:%d", abroad ? step->repo : "",
				      abroad ? "/" : "", step->file ? step->file : "?", step->line);

	return step->function
		       ? arena_printf(page->arena, "%s in %s", CODE(at), CODE(step->function))
		       : CODE(at);
}

static void list_steps(struct page *page, const char *heading, const steps *list, const char *home)
{
	if (!list->len)
		return;
	say("%s\n\n", heading);
	vec_each(step, list) {
		say("%zu. %s", (size_t)(step - list->at) + 1, place(page, step, home));
		if (step->hop == HOP_POINTER || step->hop == HOP_BY_NAME)
			say(" (%s)",
			    step->hop == HOP_POINTER ? "through a table or callback" : "by name");
		say("%s%s\n", step->note ? ": " : "", TEXT(step->note));
	}
	end_block(page);
}

/* The lines of a finding that is gone are those of an older snapshot, so it gets only its quote. */
static void excerpt(struct page *page, const struct finding *finding)
{
	const struct step *sink = &finding->claim.sink;
	struct buf text = { 0 };
	strings lines;

	if (finding->present && sink->file &&
	    !triage_source(&lines, page->arena, page->triage, finding->repo, sink->file))
		for (int n = MAX(sink->line - CONTEXT_LINES, 1);
		     n <= sink->line + CONTEXT_LINES && (size_t)n <= lines.len; n++)
			buf_printf(&text, "%c%5d  %s\n", n == sink->line ? '>' : ' ', n,
				   lines.at[n - 1]);
	if (text.len || finding->claim.quote)
		markdown_block(&page->text, text.len ? text.at : finding->claim.quote);
	buf_free(&text);
}

static void summarise(struct page *page, const struct finding *finding,
		      const struct repository *repo)
{
	const struct claim *claim = &finding->claim;

	say("# %s\n\n- **Finding:** %s\n", TEXT(claim->title), finding->id);
	say("- **Where:** %s, %s\n", TEXT(finding->repo), place(page, &claim->sink, finding->repo));
	if (repo->commit && finding->present)
		say("- **Revision:** %s%s\n", CODE(repo->commit),
		    repo->dirty ? ", with changes that were not committed" : "");
	say("- **Severity:** %s\n- **Class:** %s", severity_name(finding->severity),
	    TEXT(claim->attack_class));
	if (claim->cwe)
		say(", CWE-%d", claim->cwe);
	say("\n- **Status:** %s%s%s\n", status_name(finding_status(finding)),
	    finding->decision != STATUS_CANDIDATE ? ", by an analyst" : "",
	    finding->present ? "" : "; not found in the latest scan");
	fact(page, "Analyst's reason", finding->decision_reason);
	for (int outcome = 0; outcome < REACH_COUNT; outcome++) {
		static const char *const labels[] = { [REACH_UNCERTAIN] = "Uncertain in",
						      [REACH_REACHABLE] = "Reachable in",
						      [REACH_UNREACHABLE] = "Unreachable in" };
		strings names = { 0 };

		vec_each(trace, &finding->traces)
			if ((int)trace_outcome(trace) == outcome)
				vec_add(page->arena, &names, trace->consumer);
		fact(page, labels[outcome], strings_join(page->arena, &names, ", "));
	}
	fact(page, "Variant of", finding->merged_into);
	fact(page, "Assignee", finding->assignee);
	fact(page, "Escalation", finding->escalation);
	end_block(page);
}

static void describe_flaw(struct page *page, const struct finding *finding)
{
	const struct claim *claim = &finding->claim;

	say("## The flaw\n\n");
	paragraph(page, claim->argument);
	excerpt(page, finding);
	if (claim->condition)
		say("- **Goes wrong when:** %s\n", CODE(claim->condition));
	fact(page, "Attacker", attacker_name(claim->attacker));
	fact(page, "Boundary", claim->boundary);
	fact(page, "Found by", claim->engine);
	end_block(page);
	list_steps(page, "How the value gets there:", &claim->path, finding->repo);
	list_steps(page, "The same fix must cover:", &finding->variants, finding->repo);
}

static void describe_validation(struct page *page, const struct finding *finding)
{
	const struct validation *validation = &finding->validation;

	if (validation->verdict == STATUS_CANDIDATE) {
		say("## Validation\n\nIt has not been validated.\n\n");
		return;
	}
	say("## Validation: %s\n\n", status_name(validation->verdict));
	paragraph(page, validation->reason);
	vec_each(gate, &validation->gates)
		say("- Gate %s: %s%s%s\n", TEXT(gate->name), gate_result_name(gate->result),
		    gate->detail ? ". " : "", TEXT(gate->detail));
	fact(page, "Open question", validation->missing_question);
	fact(page, "Validated by", validation->engine);
	end_block(page);
	list_steps(page, "Guards examined:", &validation->guards, finding->repo);
}

static void describe_routing(struct page *page, const struct finding *finding)
{
	const struct routing *routing = &finding->routing;

	if (!routing->engine)
		return;
	say("## Routing: %s\n\n", TEXT(judgement_name(routing->judgement)));
	paragraph(page, routing->judgement_reason);
	fact(page, "Why this severity", strings_join(page->arena, &routing->reasons, " "));
	if (routing->vector)
		say("- **CVSS:** %d.%d, %s\n", routing->score / 10, routing->score % 10,
		    CODE(routing->vector));
	fact(page, "Owner", finding_owner(finding));
	fact(page, "Why this owner", finding->assignee ? NULL : routing->owner_reason);
	fact(page, "Open question", finding_doubt(finding));
	vec_each(ticket, &finding->tickets)
		fact(page, "Ticket", ticket->url ? ticket->url : ticket->key);
	fact(page, "Routed by", routing->engine);
	end_block(page);
}

static void describe_trace(struct page *page, const struct trace *trace)
{
	say("## %s: %s\n\n", TEXT(trace->consumer), reach_name(trace_outcome(trace)));
	if (trace->overruled)
		say("An analyst decided this: %s\n\nThe tracer said %s%s.\n\n",
		    TEXT(trace->decision_reason), reach_name(trace->verdict),
		    trace->review ? ", and its evidence has changed since the decision" : "");
	if (trace->stale)
		say("**Stale:** the code has changed since it was traced.\n\n");
	paragraph(page, trace->reason);
	fact(page, "Reason code", trace->reason_code);
	if (trace->verdict == REACH_REACHABLE) {
		fact(page, "Attacker", attacker_name(trace->attacker));
		fact(page, "Exposure", exposure_name(trace->exposure));
	}
	fact(page, "Only when built with", trace->build_condition);
	fact(page, "Library version", trace->library_version);
	fact(page, "Searched", trace->searched);
	fact(page, "Not searched", trace->not_searched);
	fact(page, "Would change if", trace->flips_if);
	fact(page, "Traced by", trace->engine);
	end_block(page);
	list_steps(page, "Path:", &trace->path, trace->consumer);
	list_steps(page, "In the way:", &trace->blockers, trace->consumer);
}

static void list_event(struct page *page, const struct event *event, bool with_id)
{
	say("- %s, %s: ", markdown_time(page->arena, event->when),
	    TEXT(event->who ? event->who : "spoor"));
	if (with_id && event->finding)
		say("%s ", event->finding);
	say("%s", TEXT(triage_event_text(page->arena, event)));
	if (event->why && event->action)
		say(" (%s)", TEXT(event->why));
	say("\n");
}

static int write_case(struct page *page, const char *id)
{
	struct store *store = page->triage->store;
	struct repository repo;
	struct finding finding;
	events history;

	if (triage_finding(&finding, page->arena, page->triage, id) ||
	    store_repo(&repo, page->arena, store, 0, finding.repo) ||
	    store_events(&history, page->arena, store, finding.id))
		return -1;
	summarise(page, &finding, &repo);
	describe_flaw(page, &finding);
	describe_validation(page, &finding);
	for (size_t i = 0; i < REACH_COUNT; i++)
		vec_each(trace, &finding.traces)
			if (trace_outcome(trace) == triage_outcomes[i])
				describe_trace(page, trace);
	describe_routing(page, &finding);
	say("## History\n\n");
	vec_each(event, &history)
		list_event(page, event, false);
	return 0;
}

static void begin_section(struct page *page, const char *heading, size_t total)
{
	end_block(page);
	say("## %s: %zu\n\n", heading, total);
}

static void end_section(struct page *page, size_t total, size_t listed)
{
	if (total > listed)
		say("- and %zu more\n", total - listed);
}

static int count_matches(size_t *out, struct filter *filter, struct page *page,
			 enum filter_subject subject, const char *text)
{
	return triage_filter(filter, page->arena, page->triage, subject, text) ||
	       store_count(out, page->triage->store, subject, filter);
}

/* Who held or escalated a finding, and why. */
static int explain_escalation(struct page *page, const struct finding_row *row)
{
	const struct event *last = NULL;
	events history;

	if (store_events(&history, page->arena, page->triage->store, row->id))
		return -1;
	vec_each(event, &history)
		if (event->kind == EVENT_ESCALATION && same(event->value, row->escalation) &&
		    !event->undo)
			last = event;
	if (last)
		say("; %s by %s%s%s", row->escalation, TEXT(last->who), last->why ? ": " : "",
		    TEXT(last->why));
	return 0;
}

static int list_findings(struct page *page, const char *heading, const char *text)
{
	struct filter filter;
	finding_rows rows;
	size_t total;

	if (count_matches(&total, &filter, page, FILTER_FINDINGS, text) ||
	    store_finding_rows(&rows, page->arena, page->triage->store,
			       &(struct query){ .filter = &filter, .limit = LISTED_MAX }))
		return -1;
	begin_section(page, heading, total);
	vec_each(row, &rows) {
		struct step sink = { .repo = row->repo, .file = row->file, .line = row->line };

		say("- %s %s, %s: %s at %s", row->id, severity_name(row->severity),
		    row->present ? status_name(row->status) : "gone", TEXT(row->title),
		    place(page, &sink, NULL));
		if (row->assignee)
			say("; assigned to %s", TEXT(row->assignee));
		if (row->escalation && explain_escalation(page, row))
			return -1;
		say("\n");
	}
	end_section(page, total, rows.len);
	return 0;
}

static int list_wishes(struct page *page)
{
	struct filter filter;
	size_t total;
	wishes list;

	if (count_matches(&total, &filter, page, FILTER_WISHES, "state:open") ||
	    store_wishes(&list, page->arena, page->triage->store,
			 &(struct query){ .filter = &filter, .limit = LISTED_MAX }))
		return -1;
	begin_section(page, "Open wishes", total);
	vec_each(wish, &list)
		say("- Wish %jd%s%s: %s\n", wish->id, wish->repo ? ", " : "", TEXT(wish->repo),
		    TEXT(wish->need));
	end_section(page, total, list.len);
	return 0;
}

static int list_notes(struct page *page)
{
	events all, notes = { 0 };

	if (store_analyst_events(&all, page->arena, page->triage->store, 0, 0))
		return -1;
	vec_each(event, &all)
		if (event->kind == EVENT_NOTE)
			vec_add(page->arena, &notes, *event);
	begin_section(page, "Notes", notes.len);
	for (size_t i = 0; i < MIN(notes.len, LISTED_MAX); i++)
		list_event(page, &notes.at[notes.len - 1 - i], true);
	end_section(page, notes.len, LISTED_MAX);
	return 0;
}

static int list_changes(struct page *page)
{
	int64_t since = page->triage->last_visit;
	events done;

	if (!since)
		return 0;
	if (store_analyst_events(&done, page->arena, page->triage->store, since, 0) ||
	    list_findings(page, "New since your last visit", "is:new is:open") ||
	    list_findings(page, "Changed since your last visit", "is:changed -is:new"))
		return -1;
	begin_section(page, "Done by analysts since your last visit", done.len);
	for (size_t i = 0; i < MIN(done.len, LISTED_MAX); i++)
		list_event(page, &done.at[done.len - 1 - i], true);
	end_section(page, done.len, LISTED_MAX);
	return 0;
}

static int write_handover(struct page *page, const char *id UNUSED)
{
	struct triage *triage = page->triage;
	struct tally tally;

	if (store_tally(&tally, triage->store, 0))
		return -1;
	say("# Hand-over\n\n");
	say("- **Findings:** %d open, of which %d reachable and %d in the inbox\n",
	    tally.deduplicated, tally.reachable, tally.inbox);
	say("- **Tasks:** %d pending, %d failed\n",
	    tally.by_state[TASK_QUEUED] + tally.by_state[TASK_RUNNING],
	    tally.by_state[TASK_FAILED]);
	if (triage->last_visit)
		say("- **Last visit by %s:** %s\n", TEXT(triage->who),
		    markdown_time(page->arena, triage->last_visit));
	return list_findings(page, "Held", "is:held") ||
	       list_findings(page, "Escalated", "is:escalated") ||
	       list_findings(page, "Overrules to review", "is:review") || list_wishes(page) ||
	       list_notes(page) || list_changes(page);
}

static int compose(const char **out, struct arena *arena, struct triage *triage,
		   int (*write)(struct page *page, const char *id), const char *id)
{
	struct arena scratch = { 0 };
	struct page page = { .arena = &scratch, .triage = triage };
	int status = store_begin_reading(triage->store)
			     ? -1
			     : store_end(triage->store, write(&page, id));

	if (ends_with(buf_text(&page.text), "\n\n"))
		buf_truncate(&page.text, page.text.len - 1);
	*out = buf_finish(&page.text, arena);
	arena_free(&scratch);
	return status;
}

int triage_case(const char **out, struct arena *arena, struct triage *triage, const char *id)
{
	return compose(out, arena, triage, write_case, id);
}

int triage_handover(const char **out, struct arena *arena, struct triage *triage)
{
	return compose(out, arena, triage, write_handover, NULL);
}
