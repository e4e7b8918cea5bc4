/*
 * Dedupe: findings with one cause become one, and the one that stands for them goes on to Trace.
 * Every task regroups all that have its cause by a fixed order, so the order of the tasks does
 * not matter.
 */
#include <string.h>

#include "../stage.h"
#include "spoor/intake.h"

static int dedupe_run(struct job *job)
{
	return job_consumers(&job->consumers, job, job->task.repo);
}

static bool is_open(const struct finding *finding)
{
	return finding_status(finding) == STATUS_CONFIRMED ||
	       finding_status(finding) == STATUS_AMBIGUOUS;
}

/* One that an analyst has decided comes first, then the surest, ours, the worst, the earliest. */
static int rank(const struct finding *a, const struct finding *b)
{
	const struct step *x = &a->claim.sink, *y = &b->claim.sink;
	int order[] = {
		(b->decision != STATUS_CANDIDATE) - (a->decision != STATUS_CANDIDATE),
		(finding_status(b) == STATUS_CONFIRMED) - (finding_status(a) == STATUS_CONFIRMED),
		engine_is_outside(a->claim.engine) - engine_is_outside(b->claim.engine),
		(int)b->claim.severity - (int)a->claim.severity,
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

static int regroup(struct job *job, struct store *store)
{
	const struct finding *lead = NULL;
	findings group = { 0 };
	bool waits;

	if (job->finding.claim.cause &&
	    store_findings_with_cause(&group, &job->arena, store, job->task.repo,
				      job->finding.claim.cause))
		return -1;
	if (awaits_its_head(&waits, job, store, &group))
		return -1;
	vec_each(member, &group)
		if (is_open(member) && (!lead || rank(member, lead) < 0))
			lead = member;
	if (!lead || waits)
		return 0;
	if (lead->merged_into && store_merge(store, lead->id, NULL))
		return -1;
	vec_each(member, &group)
		if (member != lead && is_open(member) && !same(member->merged_into, lead->id) &&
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
