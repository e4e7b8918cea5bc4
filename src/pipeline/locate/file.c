/*
 * Filing what a fix has shown. The findings are in a past revision, so they go under NAME@COMMIT,
 * in a run of their own that hunts nothing. What scans have stored is left as it is.
 */
#include "../agents/agents.h"
#include "../scheduler.h"
#include "ask.h"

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

static int filing_open(struct filing *filing, struct arena *arena,
		       const struct scan_options *options, const struct located *located,
		       const char *revision)
{
	*filing = (struct filing){ .name = arena_printf(arena, "%s@%.12s", located->repo, revision),
				   .argument = arena_printf(arena, "%s@%s", located->location,
							    revision) };

	int status = pipeline_make(&filing->pipeline, options);
	job_begin(&filing->job, filing->pipeline, workspace_open());
	filing->job.progress.report = carry_on;
	filing->job.task.repo = filing->name;
	return status ? -1 : store_open(&filing->pipeline->store, options->store, STORE_CREATE);
}

static void filing_close(struct filing *filing)
{
	shared_release(&filing->job);
	workspace_close(filing->job.workspace);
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

/* Its snapshot is kept, so that the evidence can be shown. */
static int add_repository(struct filing *filing, const char *name, const char *argument)
{
	const struct snapshot *snapshot;

	return store_repo_add(filing->pipeline->store, filing->job.task.run, name, argument) ||
			       job_snapshot(&snapshot, &filing->job, name)
		       ? -1
		       : 0;
}

static int choose_run(struct filing *filing)
{
	struct run run = { .options = run_options_text(&filing->job.arena, filing->job.options),
			   .budget = filing->job.options->budget };
	struct store *store = filing->pipeline->store;

	/* It begins as ended, since a workstation takes up what is added to such a run. */
	if (run_of(&run.id, filing, filing->name) ||
	    (!run.id && (store_run_add(store, &run) || store_run_end(store, run.id))))
		return -1;
	filing->job.task.run = run.id;
	return add_repository(filing, filing->name, filing->argument);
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
		     struct claim claim, enum stage next)
{
	struct store *store = filing->pipeline->store;
	struct task task = filing->job.task;
	enum sighting sighting;

	claim.path = renamed(filing, &claim.path, claim.sink.repo);
	claim.sites = renamed(filing, &claim.sites, claim.sink.repo);
	claim.sink.repo = filing->name;
	if (store_claim_put(&sighting, store, &task, &claim) ||
	    store_finding_of(id, arena, store, filing->name, claim.key))
		return -1;
	task.stage = next;
	task.finding = *id;
	task.priority = stage_priority(next);
	return store_requeue(store, &task);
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
		       const struct located *located, const traces *list)
{
	struct store *store = filing->pipeline->store;
	struct validation validation = validation_of(arena, located);

	if (store_begin(store))
		return -1;

	int status = put_claim(id, arena, filing, located->claim, STAGE_REPORT) ||
		     store_validation_put(store, *id, &validation);
	vec_each(each, list) {
		struct trace trace = *each;

		trace.path = renamed(filing, &trace.path, located->repo);
		trace.blockers = renamed(filing, &trace.blockers, located->repo);
		status = status || store_trace_put(store, *id, &trace, NULL);
	}
	return store_end(store, status);
}

static int add_consumers(struct filing *filing, const struct scan_options *options)
{
	plan consumers;

	if (run_plan(&consumers, &filing->job.arena, options->settings, &options->repos))
		return -1;
	vec_each(consumer, &consumers) {
		int64_t run;

		if (run_of(&run, filing, consumer->name) ||
		    (!run && add_repository(filing, consumer->name, consumer->argument)))
			return -1;
	}
	return 0;
}

int pipeline_trace_located(traces *out, struct arena *arena, const struct scan_options *options,
			   const struct located *located, struct progress *progress)
{
	struct finding finding = { .repo = located->repo, .claim = located->claim };
	struct trace_question question = { .finding = &finding, .affected = located->affected };

	if (located->abstention)
		return fail_input("there is no trigger to trace: %s", located->abstention);
	if (!located->parent)
		return fail_input(
			"the flawed code is in no commit, so it cannot be traced; name the "
			"revision that the patch is for, as REPO@REV");
	if (located->commit && !question.affected.versions.len && !question.affected.ranges.len)
		vec_add(arena, &question.affected.ranges,
			(struct affected_range){ .fixed = located->commit, .by_commit = true });
	question.library = arena_printf(arena, "%s@%s", located->location, located->parent);
	return pipeline_trace(out, arena, options, &question, progress);
}

int pipeline_file_trigger(const char **id, struct arena *arena, const struct scan_options *options,
			  const struct located *located, const traces *list)
{
	struct filing filing;
	int status = filing_open(&filing, arena, options, located, located->parent) ||
		     choose_run(&filing) || add_consumers(&filing, options) ||
		     put_trigger(id, arena, &filing, located, list);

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

		status = status || put_claim(&id, arena, filing, relative->claim, STAGE_VALIDATE);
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
		     choose_run(&filing) || put_relatives(ids, arena, &filing, located);
	filing_close(&filing);
	return -status;
}
