/*
 * Dedupe: findings with one cause become one, and the one that stands for them goes on to Trace.
 * Every task regroups all that have its cause by a fixed order, so the order of the tasks does
 * not matter.
 */
#include <string.h>

#include "../stage.h"
#include "spoor/intake.h"

/* A member that uses nothing else of the repository may still have the flawed function. */
static int dedupe_run(struct job *job)
{
	const struct claim *claim = &job->finding.claim;
	const char *advised = claim->provenance.functions;
	strings flawed = strings_split(&job->arena, advised ? advised : "", " ");
	struct fleet *fleet;

	if (claim->sink.function)
		vec_add(&job->arena, &flawed, claim->sink.function);
	if (job_consumers(&job->consumers, job, job->task.repo) || job_fleet(&fleet, job))
		return -1;
	return fleet_add_copiers(&job->consumers, &job->arena, fleet, job->task.repo, &flawed,
				 &job->progress);
}

static bool is_open(const struct finding *finding)
{
	return finding_status(finding) == STATUS_CONFIRMED ||
	       finding_status(finding) == STATUS_AMBIGUOUS;
}

static bool is_in_hand(const struct finding *finding)
{
	return finding->assignee || finding->escalation || finding->tickets.len;
}

/* One that is decided comes first, then the surest, ours, the worst, one in hand, the earliest. */
static int rank(const struct finding *a, const struct finding *b)
{
	const struct step *x = &a->claim.sink, *y = &b->claim.sink;
	int order[] = {
		(b->decision != STATUS_CANDIDATE) - (a->decision != STATUS_CANDIDATE),
		(finding_status(b) == STATUS_CONFIRMED) - (finding_status(a) == STATUS_CONFIRMED),
		engine_is_outside(a->claim.engine) - engine_is_outside(b->claim.engine),
		(int)b->claim.severity - (int)a->claim.severity,
		is_in_hand(b) - is_in_hand(a),
		strcmp(x->file, y->file),
		x->line - y->line,
		a->claim.column - b->claim.column,
	};

	for (size_t i = 0; i < COUNT(order); i++)
		if (order[i])
			return order[i];
	return strcmp(a->id, b->id);
}

/* What stands for the finding: its head, or else itself. The head is often in the group. */
static int find_head(const struct finding **out, struct job *job, struct store *store,
		     const findings *group, const struct finding *finding)
{
	*out = finding;
	if (!finding->merged_into)
		return 0;
	vec_each(member, group)
		if (same(member->id, finding->merged_into))
			*out = member;
	if (*out != finding)
		return 0;

	struct finding *head = arena_new(&job->arena, struct finding);
	*out = head;
	return store_finding(head, &job->arena, store, finding->merged_into);
}

/* On a rescan a variant may be seen before its head, and should not leave it only to come back. */
static bool awaits(const struct finding *finding, const struct finding *head, const findings *group)
{
	vec_each(member, group)
		if (member == head)
			return false;
	return head != finding && finding_stands(head) &&
	       same(head->claim.cause, finding->claim.cause);
}

/*
 * An analyst who rejected a finding, or accepted its risk, judged the variants that it had then.
 * That group is left as it is, so that it cannot take in and hide a later one.
 */
static int drop_closed(findings *group, struct job *job, struct store *store)
{
	findings open = { 0 };

	vec_each(member, group) {
		const struct finding *judged;

		if (find_head(&judged, job, store, group, member))
			return -1;
		if (is_open(member) && judged->life != LIFE_RISK_ACCEPTED &&
		    (judged->decision == STATUS_CANDIDATE || is_open(judged)))
			vec_add(&job->arena, &open, *member);
	}
	*group = open;
	return 0;
}

static int regroup(struct job *job, struct store *store)
{
	const struct finding *lead = NULL, *head;
	findings group = { 0 };

	if (job->finding.claim.cause &&
	    store_findings_with_cause(&group, &job->arena, store, job->task.repo,
				      job->finding.claim.cause))
		return -1;
	if (find_head(&head, job, store, &group, &job->finding))
		return -1;
	if (awaits(&job->finding, head, &group))
		return 0;
	if (drop_closed(&group, job, store))
		return -1;
	vec_each(member, &group)
		if (!lead || rank(member, lead) < 0)
			lead = member;
	if (!lead)
		return 0;
	if (lead->merged_into && store_merge(store, lead->id, NULL))
		return -1;
	vec_each(member, &group)
		if (member != lead && !same(member->merged_into, lead->id) &&
		    store_merge(store, member->id, lead->id))
			return -1;
	return job->duplicate_of ? store_merge(store, lead->id, job->duplicate_of) : 0;
}

/* A consumer that has stopped using the library is traced too, so that its verdict says so. */
static void add_former_consumers(struct job *job, struct store *store, const struct finding *lead)
{
	vec_each(trace, &lead->traces) {
		struct repository repo;

		if (!store_repo(&repo, &job->arena, store, job->task.run, trace->consumer))
			strings_add_once(&job->arena, &job->consumers, trace->consumer);
	}
}

static int dedupe_commit(struct job *job, struct store *store)
{
	struct finding lead;

	if (regroup(job, store) || store_finding(&lead, &job->arena, store, job->finding.id) ||
	    (lead.merged_into && store_finding(&lead, &job->arena, store, lead.merged_into)))
		return -1;
	if (!finding_stands(&lead))
		return 0;
	add_former_consumers(job, store, &lead);
	/* With no line of code, there is nothing to trace to. */
	if (lead.claim.provenance.unplaced || lead.claim.cwe == CWE_OF_DEPENDENCY)
		job->consumers.len = 0;
	vec_each(consumer, &job->consumers)
		job_follow_again(job, (struct task){ .stage = STAGE_TRACE,
						     .finding = lead.id,
						     .consumer = *consumer });
	if (!job->consumers.len)
		job_follow_again(job, (struct task){ .stage = STAGE_REPORT, .finding = lead.id });
	return 0;
}

const struct stage_ops dedupe_stage = { dedupe_run, dedupe_commit };
