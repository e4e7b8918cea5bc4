/*
 * The Markdown report, for a reader who decides what gets done and will not open the code. It leads
 * with what is exploitable and whose it is, and ends with how far the scan can be relied on.
 */
#include "paper.h"
#include "spoor/markdown.h"

enum { DESCRIBED_MAX = 50, LISTED_MAX = 25 };

enum group {
	EXPLOITABLE,
	AWAITING,
	ELSEWHERE,
	LATENT,
	OPEN_GROUPS,
	ACCEPTED = OPEN_GROUPS,
	FIX_PENDING,
	RESOLVED,
	REJECTED,
	GONE,
	GROUP_COUNT
};

static const struct {
	const char *title, *meaning;
} groups[GROUP_COUNT] = {
	[EXPLOITABLE] = { "Exploitable now",
			  "These are confirmed, and an attacker can get to them. Fix them first." },
	[AWAITING] = { "Not yet settled",
		       "An analyst has to decide whether these are real, or can be reached." },
	[ELSEWHERE] = { "In other components",
			"These are in code from elsewhere. Update it, or report them there." },
	[LATENT] = { "Latent",
		     "These are confirmed, but no attacker can get to them today. A change of code could let one." },
	[ACCEPTED] = { "Accepted risks", "These are left as they are, each until a date." },
	[FIX_PENDING] = { "Fix not yet verified",
			  "The scan no longer finds these, but nobody has checked the fix." },
	[RESOLVED] = { "Resolved", "These are fixed." },
	[REJECTED] = { "Rejected as not real", NULL },
	[GONE] = { "Gone from the code", NULL },
};

typedef VEC(const struct finding *) members;

struct summary {
	struct buf *out;
	struct arena *arena;
	const struct report *report;
	members groups[GROUP_COUNT];
	size_t open;
};

#define say(...) buf_printf(summary->out, __VA_ARGS__)
#define TEXT(text) markdown_text(summary->arena, text)

static enum group group_of(const struct finding *finding)
{
	enum status status = finding_status(finding);

	if (status == STATUS_RESOLVED || status == STATUS_REJECTED)
		return status == STATUS_RESOLVED	   ? RESOLVED
		       : finding->life == LIFE_FIX_PENDING ? FIX_PENDING
							   : REJECTED;
	if (finding->life == LIFE_RISK_ACCEPTED || finding->life == LIFE_FIX_PENDING)
		return finding->life == LIFE_RISK_ACCEPTED ? ACCEPTED : FIX_PENDING;
	if (!finding->present)
		return GONE;
	if (finding->routing.judgement == JUDGEMENT_ELSEWHERE)
		return ELSEWHERE;
	if (status != STATUS_CONFIRMED || finding->routing.judgement == JUDGEMENT_UNDECIDED)
		return AWAITING;
	return finding->routing.judgement == JUDGEMENT_EXPLOITABLE ? EXPLOITABLE : LATENT;
}

/* In a table, a bar ends the cell even within code. */
static const char *cell(const struct summary *summary, const char *text)
{
	struct buf out = { 0 };
	bool escaped = false;

	for (const char *at = TEXT(text); *at; escaped = *at++ == '\\' && !escaped)
		buf_printf(&out, *at == '|' && !escaped ? "\\%c" : "%c", *at);
	return buf_finish(&out, summary->arena);
}

static const char *plural(size_t count, const char *one, const char *many)
{
	return count == 1 ? one : many;
}

static const char *owner_of(const struct finding *finding)
{
	return finding_owner(finding) ? finding_owner(finding) : "nobody yet";
}

static void say_headline(const struct summary *summary)
{
	const members *now = &summary->groups[EXPLOITABLE];
	size_t awaiting = summary->groups[AWAITING].len;
	strings exposed = { 0 };

	vec_each(finding, now) {
		strings names = phrase_consumers(summary->arena, *finding, REACH_REACHABLE);

		vec_each(name, &names)
			strings_add_once(summary->arena, &exposed, *name);
	}
	strings_sort(&exposed);
	if (!report_is_complete(summary->report))
		say("**The scan is incomplete, so there may be more than this report shows.**\n\n");
	if (!summary->report->origins.len)
		say("Nothing has been scanned. ");
	say("%s %zu open %s. ", plural(summary->open, "There is", "There are"), summary->open,
	    plural(summary->open, "finding", "findings"));
	if (now->len)
		say("**%zu can be exploited now**%s%s. ", now->len, exposed.len ? ", in " : "",
		    TEXT(strings_join(summary->arena, &exposed, ", ")));
	else if (summary->open)
		say("None is known to be exploitable now. ");
	if (awaiting)
		say("%zu %s for an analyst. ", awaiting, plural(awaiting, "waits", "wait"));
	buf_truncate(summary->out, summary->out->len - 1);
	say("\n\n");
}

/* A row of counts: of those with this severity, or if `owner` is set, with that owner. */
static void say_counts(const struct summary *summary, enum severity severity, const char *owner)
{
	say("| %s |", owner ? cell(summary, owner) : severity_name(severity));
	for (enum group group = 0; group < OPEN_GROUPS; group++) {
		int count = 0;

		vec_each(finding, &summary->groups[group])
			count += owner ? same(owner_of(*finding), owner)
				       : (*finding)->severity == severity;
		say(" %d |", count);
	}
	say("\n");
}

static void say_table_head(const struct summary *summary, const char *first)
{
	say("| %s |", first);
	for (enum group group = 0; group < OPEN_GROUPS; group++)
		say(" %s |", groups[group].title);
	say("\n|---|--:|--:|--:|--:|\n");
}

static void say_tables(const struct summary *summary)
{
	strings owners = { 0 };

	say_table_head(summary, "Severity");
	for (int severity = SEVERITY_COUNT; severity--;)
		say_counts(summary, (enum severity)severity, NULL);
	say("\n");
	for (enum group group = 0; group < OPEN_GROUPS; group++)
		vec_each(finding, &summary->groups[group])
			strings_add_once(summary->arena, &owners, owner_of(*finding));
	if (owners.len == 1 && same(owners.at[0], owner_of(&(struct finding){ 0 })))
		return;
	say_table_head(summary, "Owner");
	vec_each(owner, &owners)
		say_counts(summary, SEVERITY_COUNT, *owner);
	say("\n");
}

static void describe(const struct summary *summary, const struct finding *finding)
{
	struct paper paper = { .arena = summary->arena };

	paper_heading(&paper, 3, PAPER_TEXT(&paper, "%s: %s", finding->repo, finding->claim.title));
	paper_fact(&paper, "Severity", phrase_severity(paper.arena, finding));
	paper_fact(&paper, "Why", strings_join(paper.arena, &finding->routing.reasons, " "));
	paper_fact(&paper, "Exposure", finding->routing.judgement_reason);
	paper_fact(&paper, "Owner", owner_of(finding));
	paper_fact(&paper, "Status", phrase_standing(paper.arena, finding));
	vec_each(write_up, &summary->report->write_ups)
		if (same(write_up->finding, finding->id))
			paper_fact(
				&paper, PAPER_TEXT(&paper, "In the words of %s", write_up->engine),
				PAPER_TEXT(&paper, "%s %s", write_up->summary, write_up->impact));
	vec_each(ticket, &finding->tickets)
		paper_fact(&paper, "Ticket", ticket->url);
	paper_item(&paper, "For the engineer",
		   paper_place(&paper, &finding->claim.sink, finding->repo),
		   PAPER_TEXT(&paper, "is finding %s, first seen on %s", finding->id,
			      day_of(finding->found).text));
	paper_as_markdown(summary->out, &paper);
}

static const char *remark_on(const struct summary *summary, const struct finding *finding)
{
	if (finding->life == LIFE_RISK_ACCEPTED)
		return arena_printf(summary->arena, " (until %s)",
				    cell(summary, finding->accepted_until));
	if (group_of(finding) == ELSEWHERE && finding->routing.component)
		return arena_printf(summary->arena, " (in %s)",
				    cell(summary, finding->routing.component));
	return "";
}

static void list(const struct summary *summary, const members *group, size_t first)
{
	size_t end = MIN(group->len, first + LISTED_MAX);

	if (first < end)
		say("| Severity | Repository | Finding | Owner | Id |\n|---|---|---|---|---|\n");
	for (size_t i = first; i < end; i++) {
		const struct finding *finding = group->at[i];

		say("| %s | %s | %s%s | %s | %s |\n", severity_name(finding->severity),
		    cell(summary, finding->repo), cell(summary, finding->claim.title),
		    remark_on(summary, finding), cell(summary, owner_of(finding)), finding->id);
	}
	say("%s", first < end ? "\n" : "");
	if (end < group->len)
		say("There are %zu more, of no higher risk. The CSV export has them all.\n\n",
		    group->len - end);
}

static void say_group(const struct summary *summary, enum group group)
{
	const members *all = &summary->groups[group];
	size_t described = group == EXPLOITABLE ? MIN(all->len, DESCRIBED_MAX) : 0;

	if (!all->len || !groups[group].meaning)
		return;
	say("## %s\n\n%s\n\n", groups[group].title, groups[group].meaning);
	for (size_t i = 0; i < described; i++)
		describe(summary, all->at[i]);
	list(summary, all, described);
}

static void say_scope(const struct summary *summary)
{
	const struct report *report = summary->report;

	say("## What was examined\n\n");
	if (report->origins.len)
		say("| Repository | Revision | Places not fully examined |\n|---|---|--:|\n");
	vec_each(origin, &report->origins) {
		int gaps_there = 0;

		vec_each(gap, &report->gaps)
			gaps_there += same(gap->repo, origin->repo);
		say("| %s | %.12s%s%s | %s |\n", cell(summary, origin->repo),
		    origin->commit ? origin->commit : "not in git",
		    origin->dirty ? ", with changes" : "",
		    origin->drifted ? "; it has changed since" : "",
		    strings_have(&report->unhunted, origin->repo)
			    ? "all but what was imported"
			    : arena_printf(summary->arena, "%d", gaps_there));
	}
	say("%s", report->origins.len ? "\n" : "");
	if (report->filter && *report->filter)
		say("- Only the findings that match %s are here.\n",
		    markdown_code(summary->arena, report->filter));
	for (enum group group = 0; group < GROUP_COUNT; group++)
		if (!groups[group].meaning && summary->groups[group].len)
			say("- %s, and not listed: %zu.\n", groups[group].title,
			    summary->groups[group].len);
	if (!report_is_complete(report))
		say("- Of the scan's tasks, %d had not run and %zu failed.\n", report->pending,
		    report->failed.len);
	say("- A scan can miss flaws. What is not listed is not thereby shown to be safe.\n");
}

void exchange_markdown(struct buf *text, const struct report *report)
{
	struct arena arena = { 0 };
	struct summary whole = { text, &arena, .report = report }, *summary = &whole;

	vec_each(finding, &report->findings) {
		vec_add(&arena, &summary->groups[group_of(finding)], finding);
		summary->open += group_of(finding) < OPEN_GROUPS;
	}
	say("# Security report, %s\n\n", day_of(report->time).text);
	say_headline(summary);
	if (summary->open)
		say_tables(summary);
	for (enum group group = 0; group < GROUP_COUNT; group++)
		say_group(summary, group);
	say_scope(summary);
	arena_free(&arena);
}
