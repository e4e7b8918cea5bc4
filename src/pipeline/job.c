/* Takes one job through its stage, and stores what came of it. */
#include "agents/agents.h"
#include "proofs/proofs.h"
#include "scheduler.h"

enum { FIRST_RETRY_MS = 500, CORE_WAIT_MS = 1000 };

static const struct stage_ops *const stages[STAGE_COUNT] = {
	[STAGE_RECON] = &recon_stage,	    [STAGE_HUNT] = &hunt_stage,
	[STAGE_VALIDATE] = &validate_stage, [STAGE_GAPFILL] = &gapfill_stage,
	[STAGE_DEDUPE] = &dedupe_stage,	    [STAGE_TRACE] = &trace_stage,
	[STAGE_FEEDBACK] = &feedback_stage, [STAGE_REPORT] = &report_stage,
};

static const struct stage_ops *stage_of(const struct job *job)
{
	return task_is_proof(&job->task) ? &proof_stage : stages[job->task.stage];
}

void job_begin(struct job *job, struct pipeline *pipeline, struct stock *stock)
{
	job->pipeline = pipeline;
	job->basket = (struct basket){ .stock = stock, .progress = &job->progress };
	job->options = &pipeline->options;
	job->rules = pipeline->rules;
	job->agents = pipeline->agents;
}

struct store *job_lock(struct job *job)
{
	pthread_mutex_lock(&job->pipeline->lock);
	return job->pipeline->store;
}

int job_unlock(struct job *job, int status)
{
	pthread_mutex_unlock(&job->pipeline->lock);
	return status;
}

/* A line that cannot be stored is no reason to fail the task, whose next write will tell. */
void job_log(struct job *job, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	const char *text = arena_vprintf(&job->arena, format, args);
	va_end(args);
	WITH_STORE(job, store_task_log(store, job->task.id, "log", text));
}

static struct task child_of(const struct job *job, struct task task)
{
	task.run = job->task.run;
	task.parent = job->task.id;
	task.repo = task.repo ? task.repo : job->task.repo;
	task.priority = task.priority ? task.priority : stage_priority(task.stage);
	return task;
}

void job_follow(struct job *job, struct task task)
{
	vec_add(&job->arena, &job->next, (struct follow_up){ child_of(job, task), false });
}

void job_follow_again(struct job *job, struct task task)
{
	vec_add(&job->arena, &job->next, (struct follow_up){ child_of(job, task), true });
}

bool finding_stands(const struct finding *finding)
{
	enum status status = finding_status(finding);

	return finding->present && !finding->merged_into &&
	       (status == STATUS_CONFIRMED || status == STATUS_AMBIGUOUS);
}

static int put_claims(struct job *job, struct store *store)
{
	for (size_t i = job->claims_saved; i < job->claims.len; i++) {
		const struct claim *claim = &job->claims.at[i];
		struct task validate = child_of(job, (struct task){ .stage = STAGE_VALIDATE });
		enum sighting sighting;

		if (store_finding_of(&validate.finding, &job->arena, store, job->task.repo,
				     claim->key) ||
		    store_claim_put(&sighting, store, &job->task, claim) ||
		    (sighting != SIGHTING_KNOWN && store_requeue(store, &validate)))
			return -1;
	}
	return 0;
}

int job_save_claims(struct job *job)
{
	if (WITH_STORE(job, store_begin_task(store, &job->task)
				    ? -1
				    : store_end(store, put_claims(job, store))))
		return -1;
	job->claims_saved = job->claims.len;
	return 0;
}

static int put_follow_ups(struct job *job, struct store *store)
{
	tasks batch = { 0 };

	vec_each(next, &job->next) {
		if (job->options->baseline && next->task.stage == STAGE_REPORT)
			continue;
		if (!next->again)
			vec_add(&job->arena, &batch, next->task);
		else if (store_enqueue_all(store, &batch) || store_requeue(store, &next->task))
			return -1;
		else
			batch.len = 0;
	}
	return store_enqueue_all(store, &batch);
}

static int put_results(struct job *job, struct store *store)
{
	int (*put)(struct job *, struct store *) =
		job->commit ? job->commit : stage_of(job)->commit;

	if (put_claims(job, store) || (put && put(job, store)) || proofs_follow(job, store))
		return -1;
	vec_each(wish, &job->wishes) {
		wish->repo = wish->repo ? wish->repo : job->task.repo;
		if (store_wish_add(store, wish, &job->task))
			return -1;
	}
	return put_follow_ups(job, store);
}

struct failure {
	const char *text; /* NULL for none */
	enum error_kind kind;
};

static struct failure last_failure(struct job *job)
{
	return (struct failure){ arena_strdup(&job->arena, error_text()), error_kind() };
}

static int put_failure(struct job *job, struct store *store, struct failure failure)
{
	const struct task *task = &job->task;
	bool again = failure.kind == ERROR_SYSTEM && task->attempts < job->pipeline->max_attempts;

	return store_task_fail(store, task, failure.text,
			       again ? FIRST_RETRY_MS << MIN(task->attempts - 1, 8) : NO_RETRY);
}

/* A task that runs twice in a run may find its own work the second time, which is no reuse. */
static int put_reuse(struct job *job, struct store *store)
{
	struct task task = job->task;

	task.reused = job->reused && (task.fence == 1 || task.reused);
	return task.reused != job->task.reused && store_task_set_reused(store, &task);
}

int job_put_results(struct job *job, struct store *store)
{
	job->task.engine = !job->agents || job->twin ? ENGINE_BUILT_IN : NULL;
	return (!same(job->gap, job->task.gap) &&
		store_task_set_gap(store, &job->task, job->gap)) ||
	       put_reuse(job, store) || put_results(job, store);
}

/* What the built-in engine found is stored even though the agent has failed. */
static int commit_failed(struct job *job, struct store *store, struct failure failure)
{
	if (store_begin(store))
		return -1;
	return store_end(store, job_put_results(job, store) || put_failure(job, store, failure));
}

/* Waiting in line is not stalling, so the job keeps saying so. */
int job_take_core(struct job *job)
{
	for (;;) {
		struct timespec deadline = clock_deadline(CORE_WAIT_MS);

		if (!sem_clockwait(&job->pipeline->cores, CLOCK_MONOTONIC, &deadline))
			return 0;
		if (progress_say(&job->progress, "waiting for a core"))
			return -1;
	}
}

void job_give_core(struct job *job)
{
	sem_post(&job->pipeline->cores);
}

static int run_built_in(struct job *job)
{
	const struct task *task = &job->task;
	bool heavy = !task_is_proof(task) &&
		     (task->stage == STAGE_HUNT || task->stage == STAGE_VALIDATE ||
		      task->stage == STAGE_TRACE);

	if (task->finding &&
	    WITH_STORE(job, store_finding(&job->finding, &job->arena, store, task->finding)))
		return -1;
	if ((task->stage != STAGE_RECON && job_catch_up(job)) || (heavy && job_take_core(job)))
		return -1;
	int status = progress_check(&job->progress) ? -1 : stage_of(job)->run(job);
	if (heavy)
		job_give_core(job);
	return status;
}

int job_perform(struct flight *flight)
{
	struct job *job = &flight->job;
	struct failure failure = { 0 };
	int status = run_built_in(job);

	if (!status && job->agents && !job->twin && agents_refine(job)) {
		failure = last_failure(job);
		status = failure.kind == ERROR_CANCELLED ? -1 : 0;
	}
	if (!status && !failure.text && !flight_land(flight))
		return 0;
	if (!status && failure.text &&
	    !WITH_STORE(job, TWICE_IF_INTERRUPTED(store, commit_failed(job, store, failure))))
		return 0;
	/* A cancelled task is no longer ours, or is given back when the pipeline stops. */
	failure = last_failure(job);
	if (failure.kind == ERROR_CANCELLED ||
	    !WITH_STORE(job, put_failure(job, store, failure) && !store_was_interrupted(store)))
		return 0;
	return error_kind() == ERROR_CANCELLED ? 0 : -1;
}
