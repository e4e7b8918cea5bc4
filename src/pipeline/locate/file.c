/*
 * Filing what a fix has shown. The findings are in a past revision, so they go under NAME@COMMIT,
 * in a run of their own that has no Recon. Consumers that a scan holds are guests in that run, so
 * the scan keeps its place as their latest.
 */
#include "../agents/agents.h"
#include "../scheduler.h"
#include "ask.h"
#include "spoor/recon.h"

enum { POLL_MS = 100 };

struct filing {
	struct job job;
	struct pipeline *pipeline;
	const char *name, *argument;
};

static int carry_on(struct progress *progress UNUSED, const char *action UNUSED)
{
	return 0;
}

static struct planned_repo revision_of(struct arena *arena, const struct located *located,
				       const char *revision)
{
	return (struct planned_repo){ arena_printf(arena, "%s@%.12s", located->repo, revision),
				      arena_printf(arena, "%s@%s", located->location, revision) };
}

static int filing_open(struct filing *filing, struct arena *arena,
		       const struct scan_options *options, const struct located *located,
		       const char *revision)
{
	struct planned_repo repo = revision_of(arena, located, revision);

	*filing = (struct filing){ .name = repo.name, .argument = repo.argument };

	int status = pipeline_make(&filing->pipeline, options);
	job_begin(&filing->job, filing->pipeline, shared_open(options->settings));
	filing->job.progress.report = carry_on;
	filing->job.task.repo = filing->name;
	return status ? -1 : store_open(&filing->pipeline->store, options->store, STORE_CREATE);
}

static void filing_close(struct filing *filing)
{
	shared_close(&filing->job);
	pipeline_stop(filing->pipeline);
	arena_free(&filing->job.arena);
}

/* Gives the run in which the store has a repository, or 0. */
static int run_of(int64_t *out, struct filing *filing, const char *name)
{
	struct repository repo = { 0 };
	int status = store_repo(&repo, &filing->job.arena, filing->pipeline->store, 0, name);

	*out = status ? 0 : repo.run;
	return status && error_kind() != ERROR_INPUT ? -1 : 0;
}

/* A run holds one snapshot of each repository, so a consumer that has moved on needs another. */
static bool can_host(struct filing *filing, int64_t run, const plan *consumers)
{
	struct store *store = filing->pipeline->store;

	vec_each(consumer, consumers) {
		struct repository repo;

		if (!store_repo(&repo, &filing->job.arena, store, run, consumer->name) &&
		    (!same(repo.argument, consumer->argument) ||
		     run_has_drifted(store, run, consumer->name)))
			return false;
	}
	return true;
}

/* The snapshot is taken at once, so that the evidence can be shown. */
static int choose_run(struct filing *filing, const plan *consumers)
{
	struct run run = { .options = run_options_text(&filing->job.arena, filing->job.options),
			   .budget = filing->job.options->budget };
	struct store *store = filing->pipeline->store;
	const struct snapshot *snapshot;

	if (run_of(&run.id, filing, filing->name))
		return -1;
	if (run.id && !can_host(filing, run.id, consumers))
		run.id = 0;
	/* It begins as ended, since a workstation takes up what is added to such a run. */
	if (!run.id && (store_run_add(store, &run) || store_run_end(store, run.id)))
		return -1;
	filing->job.task.run = run.id;
	return store_repo_add(store, run.id, filing->name, filing->argument) ||
			       job_snapshot(&snapshot, &filing->job, filing->name)
		       ? -1
		       : 0;
}

static steps renamed(struct filing *filing, const steps *path, const char *library)
{
	steps copy = { 0 };

	vec_each(step, path) {
		vec_add(&filing->job.arena, &copy, *step);
		if (same(step->repo, library))
			vec_last(&copy)->repo = filing->name;
	}
	return copy;
}

static int put_claim(const char **id, struct arena *arena, struct filing *filing,
		     struct claim claim)
{
	struct store *store = filing->pipeline->store;
	enum sighting sighting;

	claim.path = renamed(filing, &claim.path, claim.sink.repo);
	claim.sites = renamed(filing, &claim.sites, claim.sink.repo);
	claim.sink.repo = filing->name;
	return store_claim_put(&sighting, store, &filing->job.task, &claim) ||
			       store_finding_of(id, arena, store, filing->name, claim.key)
		       ? -1
		       : 0;
}

static int queue_for(struct filing *filing, enum stage stage, const char *id, const char *consumer)
{
	struct task task = filing->job.task;

	task.stage = stage;
	task.finding = id;
	task.consumer = consumer;
	task.priority = stage_priority(stage);
	return store_requeue(filing->pipeline->store, &task);
}

/* A headless pipeline that was given repositories serves only its own run. */
static int serve_run_of(struct pipeline *pipeline, const char *id)
{
	struct arena *arena = &pipeline->arena;
	struct repository repo;
	struct finding finding;

	if (store_open(&pipeline->store, pipeline->options.store, STORE_EXISTING) ||
	    store_finding(&finding, arena, pipeline->store, id) ||
	    store_repo(&repo, arena, pipeline->store, 0, finding.repo))
		return -1;
	pipeline->run = repo.run;
	pipeline->options.headless = true;
	pipeline->options.repos = (strings){ 0 };
	vec_add(arena, &pipeline->options.repos, repo.argument);
	if (agents_open(&pipeline->agents, &pipeline->options))
		return -1;
	return scheduler_start(pipeline);
}

int pipeline_finish_filing(const struct scan_options *options, const char *id,
			   struct progress *progress)
{
	struct pipeline *pipeline;
	int state = pipeline_make(&pipeline, options) || serve_run_of(pipeline, id) ? -1 : 0;

	while (!state)
		state = progress_say(progress, "taking the findings through the stages")
				? -1
				: pipeline_wait(pipeline, POLL_MS);
	pipeline_stop(pipeline);
	return state < 0 ? -1 : 0;
}

static struct validation validation_of(struct arena *arena, const struct located *located)
{
	const struct trigger *trigger = &located->triggers.at[0];
	struct validation validation = {
		STATUS_CONFIRMED,
		arena_printf(
			arena,
			"It was fixed in %.12s. Of all that the fix protects, this is the likeliest trigger.",
			located->commit ? located->commit : "a patch"),
		.engine = located->engine,
	};

	for (size_t i = 0; i < CHECK_COUNT; i++)
		vec_add(arena, &validation.gates, trigger->checks[i]);
	return validation;
}

static int put_trigger(const char **id, struct arena *arena, struct filing *filing,
		       const struct located *located, const plan *consumers)
{
	struct store *store = filing->pipeline->store;
	struct validation validation = validation_of(arena, located);

	if (store_begin(store))
		return -1;

	int status = put_claim(id, arena, filing, located->claim) ||
		     store_validation_put(store, *id, &validation);
	vec_each(consumer, consumers)
		status = status || queue_for(filing, STAGE_TRACE, *id, consumer->name);
	return store_end(store, status);
}

/* Feedback hunts by area, and no Recon will make them. */
static int invite(struct filing *filing, const struct planned_repo *consumer)
{
	struct job *job = &filing->job;
	struct store *store = filing->pipeline->store;
	const struct snapshot *snapshot;
	struct index_options options;

	if (store_repo_invite(store, job->task.run, consumer->name, consumer->argument) ||
	    job_snapshot(&snapshot, job, consumer->name) ||
	    job_options(&options, &job->arena, job, consumer->name))
		return -1;

	areas list = recon_areas(&job->arena, snapshot, &options);
	return store_areas_put(store, job->task.run, consumer->name, &list);
}

/* The library itself, as a consumer, is meant in its flawed revision. */
static int plan_consumers(plan *out, struct arena *arena, const struct scan_options *options,
			  const struct located *located)
{
	if (run_plan(out, arena, options->settings, &options->repos))
		return -1;
	vec_each(consumer, out)
		if (same(consumer->name, located->repo))
			*consumer = revision_of(arena, located, located->parent);
	return 0;
}

static int check_traceable(const struct located *located)
{
	if (located->abstention)
		return fail_input("there is no trigger to trace: %s", located->abstention);
	if (!located->parent)
		return fail_input(
			"the flawed code is in no commit, so it cannot be traced; name the "
			"revision that the patch is for, as REPO@REV");
	return 0;
}

int pipeline_trace_located(traces *out, struct arena *arena, const struct scan_options *options,
			   const struct located *located, struct progress *progress)
{
	struct finding finding = { .repo = located->repo, .claim = located->claim };
	struct trace_question question = { .finding = &finding, .affected = located->affected };

	if (check_traceable(located))
		return -1;
	if (located->commit && !question.affected.versions.len && !question.affected.ranges.len)
		vec_add(arena, &question.affected.ranges,
			(struct affected_range){ .fixed = located->commit, .by_commit = true });
	question.library = arena_printf(arena, "%s@%s", located->location, located->parent);
	return pipeline_trace(out, arena, options, &question, progress);
}

int pipeline_file_trigger(const char **id, struct arena *arena, const struct scan_options *options,
			  const struct located *located)
{
	struct filing filing;
	plan consumers;

	if (check_traceable(located) || plan_consumers(&consumers, arena, options, located))
		return -1;

	int status = filing_open(&filing, arena, options, located, located->parent) ||
		     choose_run(&filing, &consumers);
	vec_each(consumer, &consumers)
		status = status || invite(&filing, consumer);
	status = status || put_trigger(id, arena, &filing, located, &consumers);
	filing_close(&filing);
	return -status;
}

static int put_relatives(strings *ids, struct arena *arena, struct filing *filing,
			 const struct located *located)
{
	struct store *store = filing->pipeline->store;
	int status = 0;

	if (store_begin(store))
		return -1;
	vec_each(relative, &located->relatives) {
		const char *id = NULL;

		status = status || put_claim(&id, arena, filing, relative->claim) ||
			 queue_for(filing, STAGE_VALIDATE, id, NULL);
		vec_add(arena, ids, id);
	}
	return store_end(store, status);
}

int pipeline_file_relatives(strings *ids, struct arena *arena, const struct scan_options *options,
			    const struct located *located)
{
	struct filing filing;

	*ids = (strings){ 0 };
	if (!located->relatives.len)
		return 0;
	if (!located->searched)
		return fail_input("the fixed code is in no commit, so nothing in it can be filed; "
				  "commit the patch, or list the variants with --dry-run");

	int status = filing_open(&filing, arena, options, located, located->searched) ||
		     choose_run(&filing, &(plan){ 0 }) ||
		     put_relatives(ids, arena, &filing, located);
	filing_close(&filing);
	return -status;
}
