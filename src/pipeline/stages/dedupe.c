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

/* On a rescan a variant may be seen before its head, and should not leave it only to come back. */
static int awaits_its_head(bool *out, struct job *job, struct store *store, const findings *group)
{
	const char *id = job->finding.merged_into;
	struct finding head;

	*out = false;
	vec_each(member, group)
		if (same(member->id, id))
			return 0;
	if (id && store_finding(&head, &job->arena, store, id))
		return -1;
	*out = id && finding_stands(&head) && same(head.claim.cause, job->finding.claim.cause);
	return 0;
}

/*
 * An analyst who rejected a finding, or accepted its risk, judged the variants that it had then.
 * That group is left as it is, so that it cannot take in and hide a later one.
 */
static int drop_closed(findings *group, struct job *job, struct store *store)
{
	struct finding head = { 0 };
	size_t kept = 0;

	vec_each(member, group) {
		const struct finding *judged = member->merged_into ? &head : member;

		if (member->merged_into && !same(head.id, member->merged_into) &&
		    store_finding(&head, &job->arena, store, member->merged_into))
			return -1;
		if (is_open(member) && judged->life != LIFE_RISK_ACCEPTED &&
		    (judged->decision == STATUS_CANDIDATE || is_open(judged)))
			group->at[kept++] = *member;
	}
	group->len = kept;
	return 0;
}

static int regroup(struct job *job, struct store *store)
{
	const struct finding *lead = NULL;
	findings group = { 0 };
	bool waits;

	if (job->finding.claim.cause &&
	    store_findings_with_cause(&group, &job->arena, store, job->task.repo,
				      job->finding.claim.cause))
		return -1;
	if (awaits_its_head(&waits, job, store, &group) || drop_closed(&group, job, store))
		return -1;
	vec_each(member, &group)
		if (!lead || rank(member, lead) < 0)
			lead = member;
	if (!lead || waits)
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
