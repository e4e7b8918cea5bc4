/* Trace: whether outside input gets to one finding, or any of its variants, in one consumer. */
#include "../proofs/proofs.h"
#include "../reuse.h"
#include "spoor/located.h"
#include "spoor/os.h"

/* An advisory may name only functions, and the question is then whether input arrives in one. */
static void add_claim(struct flaw *flaw, struct arena *arena, const struct claim *claim)
{
	const char *whole = claim->provenance.functions;
	strings names = strings_split(arena, whole ? whole : "", " ");

	vec_each(name, &names)
		strings_add_once(arena, &flaw->functions, *name);
	if (!names.len && !claim->provenance.unplaced)
		vec_add(arena, &flaw->claims, *claim);
	if (same(claim->provenance.tool, LOCATE_TOOL) && claim->provenance.fixed)
		vec_add(arena, &flaw->affected.ranges,
			(struct affected_range){ .fixed = claim->provenance.fixed,
						 .by_commit = true });
}

/* A library stands in for its users while it has none. One may have joined since this was queued.
 */
static int is_superseded(bool *out, struct job *job)
{
	const char *consumer = job->task.consumer;
	strings consumers;

	*out = false;
	if (!same(consumer, job->task.repo))
		return 0;
	vec_each(stored, &job->finding.traces)
		if (same(stored->consumer, consumer) && !same(stored->reason_code, "not_traced"))
			return 0;
	if (job_consumers(&consumers, job, job->task.repo))
		return -1;
	*out = !strings_have(&consumers, consumer);
	return 0;
}

static int trace_run(struct job *job)
{
	struct flaw flaw = { .library = job->task.repo };
	struct fleet *fleet;
	findings variants;
	bool superseded;

	if (!finding_stands(&job->finding))
		return 0; /* merged or rejected since the task was queued */
	if (is_superseded(&superseded, job))
		return -1;
	if (superseded)
		return 0;
	if (WITH_STORE(job,
		       store_findings_merged(&variants, &job->arena, store, job->finding.id)) ||
	    job_fleet(&fleet, job))
		return -1;
	add_claim(&flaw, &job->arena, &job->finding.claim);
	vec_each(variant, &variants)
		if (variant->present)
			add_claim(&flaw, &job->arena, &variant->claim);
	if (recall_trace(job, &flaw))
		return -1;
	vec_each(stored, &job->finding.traces)
		if (job->reused && same(stored->consumer, job->task.consumer))
			job->trace.trace = *stored;
	if (!job->reused &&
	    fleet_trace(&job->trace, &job->arena, fleet, &flaw, job->task.consumer, &job->progress))
		return -1;
	vec_each(wish, &job->trace.wishes)
		vec_add(&job->arena, &job->wishes, *wish);
	return 0;
}

static int trace_commit(struct job *job, struct store *store)
{
	const struct trace *trace = &job->trace.trace;
	const char *id = job->finding.id;
	struct buf basis = { 0 };

	if (!trace->consumer)
		return 0;
	/* It may have been merged or proved since the task began. */
	if (store_finding(&job->finding, &job->arena, store, id))
		return -1;
	if (job->finding.merged_into)
		return 0;
	if (proofs_overturn(job, store))
		return -1;
	vec_each(file, &job->trace.rests_on)
		buf_printf(&basis, "%s\n%s\n%s\n", file->repo, file->path, file->hash);
	struct digest digest = digest_of(basis.at, basis.len);
	buf_free(&basis);
	if (trace->verdict == REACH_REACHABLE)
		job_follow_again(job, (struct task){ .stage = STAGE_FEEDBACK,
						     .finding = id,
						     .consumer = trace->consumer });
	job_follow_again(job, (struct task){ .stage = STAGE_REPORT, .finding = id });
	if (job->reused)
		return 0;
	/* An uncertain verdict hangs on what the fleet lacks, and has wishes to ask for again. */
	bool lasting = trace->verdict != REACH_UNCERTAIN && same(trace->engine, ENGINE_BUILT_IN) &&
		       !job->wishes.len;
	return store_trace_put(store, id, trace, digest.hex) ||
	       (lasting && store_trace_set_inputs(store, id, trace->consumer, job->trace_inputs));
}

const struct stage_ops trace_stage = { trace_run, trace_commit };
