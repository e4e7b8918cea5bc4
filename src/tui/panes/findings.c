/* The lists of findings. They differ in their base filter, their order and a few columns. */
#include <string.h>

#include "panes.h"
#include "spoor/words.h"

enum { WIDE = 130, MOST_CONSUMERS_IN_A_LIST = 5, VERDICT_WORD_WIDTH = 14 };

struct list {
	struct sheet *sheet;
	const struct pane_ops *ops;
	strings consumers;
	bool to_review; /* an overrule is older than its trace */
	bool spelled;	/* there is room for verdicts in words */
	/* Columns; -1 for those that this list lacks. */
	int id, severity, status, changed, variants, verdicts, summary, decision, title, assignee,
		place;
};

struct item item_of_row(const struct finding_row *row)
{
	return (struct item){ ITEM_FINDING,
			      .finding = row->id,
			      .repo = row->repo,
			      .area = row->area,
			      .name = row->missing_subject,
			      .file = row->file,
			      .function = row->function,
			      .line = row->line,
			      .label = row->title,
			      .status = row->status };
}

static void put_severity(struct sheet *sheet, enum severity severity, bool whole)
{
	static const char *const brief[] = { "low", "med", "high", "crit" };

	sheet_put(sheet, ROLE_LOW + severity, "%s",
		  whole ? severity_name(severity) : brief[severity]);
}

static void put_status(struct sheet *sheet, const struct finding_row *row)
{
	sheet_put(sheet, ROLE_CANDIDATE + row->status, "%s%s", status_name(row->status),
		  row->decided ? "*" : "");
	if (!row->present)
		sheet_put(sheet, ROLE_DIM, " gone");
}

void panes_put_finding(struct sheet *sheet, const struct finding_row *row)
{
	struct item item = item_of_row(row);

	sheet_row(sheet, &item);
	sheet_put(sheet, ROLE_ID, "%.*s ", SHORT_ID_LEN, row->id);
	put_severity(sheet, row->severity, false);
	sheet_pad(sheet, SHORT_ID_LEN + 6);
	put_status(sheet, row);
	sheet_pad(sheet, SHORT_ID_LEN + 16);
	sheet_put(sheet, ROLE_PLACE, " %s:%d ", row->file, row->line);
	sheet_put(sheet, ROLE_TEXT, "%s", row->title ? row->title : "");
}

static const char *brief_reason(const char *code)
{
	static const char *const briefs[][2] = {
		{ REASON_NOT_LINKED, "not linked" },
		{ REASON_VERSION_NOT_AFFECTED, "other version" },
		{ REASON_NOT_CALLED, "not called" },
		{ REASON_NOT_ATTACKER_CONTROLLED, "no input" },
		{ REASON_GUARDED, "guarded" },
	};

	for (size_t i = 0; i < COUNT(briefs); i++)
		if (same(code, briefs[i][0]))
			return briefs[i][1];
	return "unreachable";
}

static void put_mark(const struct list *list, const struct reach_mark *mark)
{
	static const char *const letters[] = { "?", "R", "U" };

	if (list->spelled && mark->traced && !mark->overruled && mark->outcome == REACH_UNREACHABLE)
		sheet_put(list->sheet, ROLE_UNREACHABLE, "U %s", brief_reason(mark->reason_code));
	else if (mark->traced || mark->overruled)
		sheet_put(list->sheet, ROLE_UNCERTAIN + mark->outcome, "%s%s%s",
			  letters[mark->outcome], list->spelled ? " " : "",
			  list->spelled ? reach_name(mark->outcome) : "");
	else if (list->spelled)
		sheet_put(list->sheet, ROLE_DIM, "%s", mark->pending ? "tracing" : "untraced");
	else if (!mark->pending)
		sheet_put(list->sheet, ROLE_DIM, ".");
	sheet_put(list->sheet, ROLE_WARNING, "%s%s%s%s", mark->overruled ? "*" : "",
		  mark->review ? "!" : "", mark->stale ? "~" : "", mark->pending ? ">" : "");
}

static void put_verdicts(const struct list *list, const struct finding_row *row)
{
	size_t next = 0; /* the marks are in the columns' order */

	for (size_t i = 0; i < list->consumers.len; i++) {
		struct item item = item_of_row(row);
		int column = list->verdicts + (int)i;
		const struct reach_mark *mark = next < row->marks.len ? &row->marks.at[next] : NULL;

		if (!mark || !same(mark->consumer, list->consumers.at[i])) {
			if (list->consumers.len <= 4 * MOST_CONSUMERS_IN_A_LIST)
				sheet_cell(list->sheet, column, ROLE_BORDER, "-");
			continue;
		}
		item.kind = ITEM_TRACE;
		item.consumer = mark->consumer;
		item.reach = mark->outcome;
		if (item.reach == REACH_REACHABLE && !list->sheet->start_column &&
		    list->sheet->rows.len == 1)
			list->sheet->start_column = column;
		sheet_field(list->sheet, column, list->ops == &matrix_pane ? &item : NULL);
		put_mark(list, mark);
		next++;
	}
}

static void put_summary(const struct list *list, const struct finding_row *row)
{
	int counts[REACH_COUNT] = { 0 };

	vec_each(mark, &row->marks)
		counts[mark->outcome] += mark->traced || mark->overruled;
	sheet_field(list->sheet, list->summary, NULL);
	for (size_t i = 0; i < REACH_COUNT; i++)
		if (counts[triage_outcomes[i]])
			sheet_put(list->sheet, ROLE_UNCERTAIN + triage_outcomes[i], "%s%d%c",
				  list->sheet->line->width ? " " : "", counts[triage_outcomes[i]],
				  "R?U"[i]);
}

static void put_row(const struct list *list, const struct finding_row *row)
{
	struct sheet *sheet = list->sheet;
	struct item item = item_of_row(row);
	bool closed = row->status == STATUS_REJECTED || row->status == STATUS_RESOLVED;

	sheet_row(sheet, &item);
	sheet_cell(sheet, list->id, ROLE_ID, arena_strndup(&sheet->arena, row->id, SHORT_ID_LEN));
	sheet_field(sheet, list->severity, NULL);
	put_severity(sheet, row->severity, sheet->width >= WIDE);
	if (list->status >= 0) {
		sheet_field(sheet, list->status, NULL);
		put_status(sheet, row);
	}
	if (list->changed >= 0)
		sheet_cell(sheet, list->changed, ROLE_TEXT,
			   words_time(&sheet->arena, row->changed));
	if (list->variants >= 0 && row->variants)
		sheet_cell(sheet, list->variants, ROLE_DIM,
			   arena_printf(&sheet->arena, "+%d", row->variants));
	put_verdicts(list, row);
	if (list->summary >= 0)
		put_summary(list, row);
	if (list->decision >= 0)
		sheet_cell(sheet, list->decision, row->escalation ? ROLE_STRONG : ROLE_DIM,
			   row->escalation ? row->escalation : "pending");
	sheet_cell(sheet, list->title, closed ? ROLE_DIM : ROLE_TEXT, row->title);
	if (list->assignee >= 0)
		sheet_cell(sheet, list->assignee, ROLE_DIM, row->assignee);
	sheet_field(sheet, list->place, NULL);
	sheet_put(sheet, ROLE_DIM, "%s/", row->repo);
	sheet_put(sheet, ROLE_PLACE, "%s:%d", row->file, row->line);
}

static int column_if(struct sheet *sheet, bool wanted, struct column column)
{
	return wanted ? sheet_column(sheet, column) : -1;
}

static void choose_columns(struct list *list, const finding_rows *rows)
{
	struct sheet *sheet = list->sheet;
	bool matrix = list->ops == &matrix_pane, variants = false, assignees = false;

	vec_each(row, rows) {
		variants |= row->variants > 0;
		assignees |= row->assignee != NULL;
		vec_each(mark, &row->marks) {
			list->to_review |= mark->review;
			if (matrix || list->consumers.len <= MOST_CONSUMERS_IN_A_LIST)
				strings_add_once(&sheet->arena, &list->consumers, mark->consumer);
		}
	}
	strings_sort(&list->consumers);
	/* A wide matrix has the sums too, as a row's verdicts may all be scrolled out of view. */
	bool summed = list->consumers.len > MOST_CONSUMERS_IN_A_LIST ||
		      (list->consumers.len && !matrix && list->ops != &findings_pane);
	list->consumers.len = summed && !matrix ? 0 : list->consumers.len;
	list->spelled =
		(int)list->consumers.len * VERDICT_WORD_WIDTH + (matrix ? 60 : 124) <= sheet->width;

	list->id = sheet_column(sheet, (struct column){ .heading = "id" });
	list->severity = sheet_column(sheet, (struct column){ .heading = "sev" });
	list->status = column_if(sheet, !matrix && list->ops != &inbox_pane,
				 (struct column){ .heading = "status" });
	list->changed = column_if(sheet, list->ops == &changes_pane,
				  (struct column){ .heading = "changed" });
	list->variants =
		column_if(sheet, variants, (struct column){ "dup", .right = true, .spare = 2 });
	list->verdicts = (int)sheet->columns.len;
	vec_each(consumer, &list->consumers)
		sheet_column(sheet, (struct column){ *consumer, *consumer,
						     .most = list->spelled || matrix ? 18 : 10 });
	list->summary = column_if(sheet, summed, (struct column){ .heading = "reach" });
	list->decision = column_if(sheet, matrix, (struct column){ .heading = "decision" });
	list->title = sheet_column(sheet, (struct column){ "title", .least = matrix ? 20 : 24,
							   .elastic = true,
							   .spare = matrix && sheet->width < 100 });
	list->assignee =
		column_if(sheet, assignees, (struct column){ "assignee", .most = 12, .spare = 3 });
	list->place = sheet_column(sheet, (struct column){ "place", .most = 44, .luxury = true });
}

static void put_legend(struct sheet *sheet, bool has_verdicts)
{
	static const struct {
		enum role role;
		const char *sign, *meaning;
	} signs[] = {
		{ ROLE_REACHABLE, "R", "reachable" }, { ROLE_UNREACHABLE, "U", "unreachable" },
		{ ROLE_UNCERTAIN, "?", "uncertain" }, { ROLE_WARNING, ">", "tracing" },
		{ ROLE_WARNING, "~", "stale" },	      { ROLE_WARNING, "*", "by an analyst" },
	};

	sheet_legend(sheet);
	for (size_t i = 0; has_verdicts && i < COUNT(signs); i++) {
		sheet_put(sheet, signs[i].role, "%s", signs[i].sign);
		sheet_put(sheet, ROLE_DIM, " %s%s", signs[i].meaning,
			  i + 1 < COUNT(signs) ? "  " : "");
	}
}

static void put_rows(struct sheet *sheet, const struct pane_ops *ops, const finding_rows *rows)
{
	struct list list = { .sheet = sheet, .ops = ops };

	sheet->watches = WATCH_FINDINGS;
	choose_columns(&list, rows);
	vec_each(row, rows)
		put_row(&list, row);
	put_legend(sheet, list.consumers.len || list.summary >= 0);
	if (list.to_review)
		sheet_put(sheet, ROLE_WARNING, "  ! traced anew since");
}

/* The window as if the selected finding, which sorts at `position`, were still in its old row. */
static int rows_around(finding_rows *out, struct arena *arena, struct store *store,
		       struct query window, const struct question *question, size_t position)
{
	size_t row = question->position - window.offset, limit = window.limit;
	struct finding_row selected;
	finding_rows others;

	*out = (finding_rows){ 0 };
	window.offset += position < window.offset;
	if (store_finding_row(&selected, arena, store, question->selected.finding) ||
	    store_finding_rows(&others, arena, store, &window))
		return -1;
	vec_each(other, &others) {
		if (out->len == row)
			vec_add(arena, out, selected);
		if (!same(other->id, selected.id))
			vec_add(arena, out, *other);
	}
	if (out->len == row)
		vec_add(arena, out, selected);
	out->len = MIN(out->len, limit);
	return 0;
}

static int load_list(struct sheet *sheet, struct triage *triage, const struct question *question,
		     const char *base)
{
	const char *selected = question->selected.finding;
	int64_t position = -1;
	struct query query;
	finding_rows rows;
	size_t shown;

	if (pane_query(&query, &shown, sheet, triage, question, base) ||
	    (selected && store_finding_position(&position, triage->store, &query, selected)))
		return -1;
	bool in_place = question->in_place && position >= 0 && question->position < shown;

	pane_window(&query, sheet, question, shown, in_place ? -1 : position);
	if (in_place ? rows_around(&rows, &sheet->arena, triage->store, query, question,
				   (size_t)position)
		     : store_finding_rows(&rows, &sheet->arena, triage->store, &query))
		return -1;
	put_rows(sheet, question->ops, &rows);
	return 0;
}

/* An empty list must not pass for a clean result unless the scan really was one. */
static int explain_absence(struct sheet *sheet, struct store *store)
{
	struct run run;

	if (store_run(&run, &sheet->arena, store, 0))
		return -1;
	sheet->watches |= WATCH_TASKS | WATCH_RUNS;
	sheet->empty =
		!run.id ? "Nothing has been scanned. Start with `spoor REPO...`, or type :add REPO."
		: run.pending ? "None yet. Findings appear here as the hunters report them."
		: run.failed
			? "None, but tasks have failed, so this is not a clean result. The queue has the causes."
			: "The scan found nothing. Coverage shows what it did and did not read.";
	return 0;
}

static int load_findings(struct sheet *sheet, struct triage *triage,
			 const struct question *question)
{
	sheet->hints = "open overrule mark sort";
	if (load_list(sheet, triage, question, ""))
		return -1;
	return sheet->rows.len ? 0 : explain_absence(sheet, triage->store);
}

static int count_findings(const struct tally *tally)
{
	return tally->deduplicated;
}

const struct pane_ops findings_pane = { "Findings", load_findings, count_findings,
					.filtering = FILTERS_IN_STORE, .sorts = true };

static int load_inbox(struct sheet *sheet, struct triage *triage, const struct question *question)
{
	struct fact_group group = { .repo = question->about.repo, .subject = question->about.name };
	bool grouped = question->about.kind == ITEM_FACT && group.repo;

	sheet->hints = "confirm reject assert step open severity note mark";
	sheet->empty =
		"Nothing waits for a decision. Findings that Validate cannot settle come here. "
		"Escalation review is next.";
	return load_list(sheet, triage, question,
			 grouped ? triage_group_filter(&sheet->arena, &group) : FILTER_FOR_INBOX);
}

static int count_inbox(const struct tally *tally)
{
	return tally->inbox;
}

const struct pane_ops inbox_pane = { "Inbox",
				     load_inbox,
				     count_inbox,
				     .filtering = FILTERS_IN_STORE,
				     .base = FILTER_FOR_INBOX,
				     .sorts = true,
				     .moves_on = true };

static int load_matrix(struct sheet *sheet, struct triage *triage, const struct question *question)
{
	sheet->hints = "overrule retrace pin escalate hold write open edit";
	sheet->empty =
		"Nothing to review. A finding comes here once it has been traced in a consumer.";
	return load_list(sheet, triage, question, FILTER_FOR_REVIEW);
}

const struct pane_ops matrix_pane = { "Escalation review",	     load_matrix,
				      .filtering = FILTERS_IN_STORE, .base = FILTER_FOR_REVIEW,
				      .order = ORDER_REVIEW,	     .sorts = true };

static int load_changes(struct sheet *sheet, struct triage *triage, const struct question *question)
{
	sheet->hints = "open assign write view";
	sheet->empty = "No finding has changed since then.";
	sheet_put(sheet, ROLE_DIM, "(%s) ",
		  triage->last_visit ? words_time(&sheet->arena, triage->last_visit) : "never");
	return load_list(sheet, triage, question, FILTER_FOR_CHANGES);
}

const struct pane_ops changes_pane = { "Since your last visit",	      load_changes,
				       .filtering = FILTERS_IN_STORE, .base = FILTER_FOR_CHANGES,
				       .order = ORDER_NEWEST,	      .sorts = true };

/* Its filter is the assertion's scope. */
static int load_hanging(struct sheet *sheet, struct triage *triage, const struct question *question)
{
	struct assertion assertion = { .repo = question->about.repo,
				       .subject = question->about.name,
				       .scope = *question->filter ? question->filter : NULL };
	finding_rows rows;
	size_t variants = 0;

	if (triage_assert_preview(&rows, &sheet->arena, triage, &assertion))
		return -1;
	vec_each(row, &rows)
		variants += row->merged_into != NULL;
	sheet_put(sheet, ROLE_WARNING, "%s", assertion.subject);
	sheet_put(sheet, ROLE_TEXT, " in %s would revalidate %s", assertion.repo,
		  words_count(&sheet->arena, rows.len - variants, "finding"));
	if (variants)
		sheet_put(sheet, ROLE_TEXT, " and %s",
			  words_count(&sheet->arena, variants, "variant"));
	sheet->empty = "No undecided finding hangs on this fact.";
	sheet->total = rows.len;
	rows.len = MIN(rows.len, question->reach + 1);
	put_rows(sheet, question->ops, &rows);
	return 0;
}

const struct pane_ops hanging_pane = { "An assertion on", load_hanging,
				       .filtering = FILTERS_ITSELF };

static void put_assertion(struct sheet *sheet, const struct assertion *assertion)
{
	sheet_row(sheet, &(struct item){ ITEM_ASSERTION, assertion->id, .repo = assertion->repo,
					 .label = assertion->reason });
	sheet_cell(sheet, 1, assertion->safe ? ROLE_GOOD : ROLE_WARNING,
		   assertion->safe ? "safe" : "not");
	sheet_cell(sheet, 2, ROLE_DIM, assertion->subject);
	sheet_cell(sheet, 3, ROLE_DIM, assertion->repo);
}

static int put_any_fact(struct sheet *sheet, struct store *store)
{
	struct tally tally;

	if (store_tally(&tally, store, 0))
		return -1;
	sheet_row(sheet, &(struct item){ .kind = ITEM_FACT });
	sheet_cell(sheet, 0, ROLE_STRONG, words_amount(&sheet->arena, tally.inbox));
	sheet_cell(sheet, 2, ROLE_STRONG, "any fact");
	return 0;
}

static void put_fact(struct sheet *sheet, const struct fact_group *group)
{
	sheet_row(sheet, &(struct item){ ITEM_FACT, .repo = group->repo, .name = group->subject,
					 .label = group->question });
	sheet_cell(sheet, 0, ROLE_TEXT, words_amount(&sheet->arena, group->findings));
	sheet_field(sheet, 1, NULL);
	put_severity(sheet, group->severity, false);
	sheet_cell(sheet, 2, group->subject ? ROLE_TEXT : ROLE_DIM,
		   group->subject ? group->subject : "no one fact");
	sheet_cell(sheet, 3, ROLE_DIM, group->repo);
}

/* One row stands for any fact. The groups follow it, and then the assertions. */
static int put_facts(struct sheet *sheet, struct store *store, const struct query *window,
		     size_t count, const assertions *made)
{
	size_t first = MAX(window->offset, 1), end = window->offset + window->limit;
	fact_groups groups = { 0 };

	if ((!window->offset && put_any_fact(sheet, store)) ||
	    (end > first &&
	     store_fact_groups(&groups, &sheet->arena, store,
			       &(struct query){ .offset = first - 1, .limit = end - first })))
		return -1;
	vec_each(group, &groups)
		put_fact(sheet, group);
	for (size_t row = MAX(first, 1 + count); row < MIN(end, 1 + count + made->len); row++)
		put_assertion(sheet, &made->at[row - 1 - count]);
	return 0;
}

static int load_facts(struct sheet *sheet, struct triage *triage, const struct question *question)
{
	const struct item *selected = &question->selected;
	struct store *store = triage->store;
	int64_t count, position = -1;
	struct query window;
	assertions made;

	if (store_fact_count(&count, store) ||
	    store_assertions(&made, &sheet->arena, store, NULL) ||
	    (selected->kind == ITEM_FACT && selected->repo &&
	     store_fact_position(&position, store, selected->repo, selected->name)))
		return -1;
	pane_window_of_words(&window, sheet, question, 1 + (size_t)count + made.len,
			     position < 0 ? -1 : 1 + position);
	sheet->watches = WATCH_FINDINGS;
	sheet->hints = "assert retract open";
	sheet_put(sheet, ROLE_TEXT, "%jd", count);
	sheet_column(sheet, (struct column){ "", .right = true });
	sheet_column(sheet, (struct column){ .heading = "sev" });
	sheet_column(sheet, (struct column){ "hang on", .least = 12, .elastic = true });
	sheet_column(sheet, (struct column){ "in", .most = 16, .spare = 1 });
	return put_facts(sheet, store, &window, (size_t)count, &made);
}

const struct pane_ops facts_pane = { "Missing facts", load_facts, .lane = LANE_TOTALS,
				     .moves_on = true };
