/*
 * Questions that need the code but no scan. They use the same workspace as a scan does, on a
 * store of their own that is thrown away.
 */
#include <stdlib.h>

#include "scheduler.h"
#include "spoor/os.h"

struct inspection {
	struct job job;
	struct progress *progress;
	const char *folder;
	plan repos;
	strings names;
};

static int pass_on(struct progress *progress, const char *action)
{
	struct progress *outer = ((struct inspection *)progress)->progress;

	return outer ? outer->report(outer, action) : 0;
}

static int prepare(struct inspection *inspection, struct pipeline *pipeline)
{
	struct job *job = &inspection->job;
	const char *cache = home_folder(&job->arena, HOME_CACHE);
	char *folder = path_join(&job->arena, cache, "inspect-XXXXXX");

	if (run_plan(&inspection->repos, &job->arena, job->options->settings,
		     &job->options->repos) ||
	    folder_make(cache))
		return -1;
	if (!mkdtemp(folder))
		return fail_errno("cannot make a folder in %s", cache);
	inspection->folder = folder;
	if (store_open(&pipeline->store, path_join(&job->arena, folder, "store"), STORE_CREATE) ||
	    run_begin(pipeline, &inspection->repos))
		return -1;
	job->task.run = pipeline->run;
	vec_each(repo, &inspection->repos) {
		const struct snapshot *snapshot;

		if (job_snapshot(&snapshot, job, repo->name))
			return -1;
		vec_add(&job->arena, &inspection->names, repo->name);
	}
	return 0;
}

int inspection_open(struct inspection **out, const struct scan_options *options,
		    struct progress *progress)
{
	struct inspection *inspection = xcalloc(1, sizeof(*inspection));
	struct pipeline *pipeline;
	int status = pipeline_make(&pipeline, options);

	job_begin(&inspection->job, pipeline, shared_open(options->settings));
	inspection->job.progress.report = pass_on;
	inspection->progress = progress;
	if (status || prepare(inspection, pipeline)) {
		inspection_close(inspection);
		return -1;
	}
	*out = inspection;
	return 0;
}

void inspection_close(struct inspection *inspection)
{
	if (!inspection)
		return;
	shared_close(&inspection->job);
	pipeline_stop(inspection->job.pipeline);
	if (inspection->folder)
		folder_remove(inspection->folder);
	arena_free(&inspection->job.arena);
	free(inspection);
}

strings inspection_repos(const struct inspection *inspection)
{
	return inspection->names;
}

int inspection_survey(struct survey *out, struct inspection *inspection, const char *repo)
{
	struct job *job = &inspection->job;
	const struct codebase *code;

	if (job_codebase(&code, job, repo, DEPTH_ALONE))
		return -1;
	areas *list = arena_new(&job->arena, areas);
	*list = recon_areas(&job->arena, code->snapshot, code->options);
	*out = (struct survey){ code->index, code->graph, code->taint, list };
	return 0;
}

static int trace_all(traces *out, struct arena *arena, struct inspection *inspection,
		     const struct trace_question *question, const strings *consumers)
{
	struct job *job = &inspection->job;
	struct flaw flaw = { .library = question->library ? inspection->names.at[0] : NULL,
			     .functions = question->functions,
			     .affected = question->affected };
	struct fleet *fleet;

	if (question->finding)
		vec_add(&job->arena, &flaw.claims, question->finding->claim);
	vec_each(variant, &question->variants)
		vec_add(&job->arena, &flaw.claims, variant->claim);
	if (job_fleet(&fleet, job))
		return -1;
	vec_each(consumer, consumers) {
		struct trace_result result;

		if (fleet_trace(&result, &job->arena, fleet, &flaw, *consumer, &job->progress))
			return -1;
		/* It may borrow from the fleet, which goes with the inspection. */
		vec_add(arena, out, trace_copy(arena, &result.trace));
	}
	return 0;
}

int pipeline_trace(traces *out, struct arena *arena, const struct scan_options *options,
		   const struct trace_question *question, struct progress *progress)
{
	struct scan_options all = *options;
	struct inspection *inspection;
	strings consumers = { 0 };
	plan asked;

	*out = (traces){ 0 };
	if (run_plan(&asked, arena, options->settings, &options->repos))
		return -1;
	all.repos = (strings){ 0 };
	if (question->library)
		vec_add(arena, &all.repos, question->library);
	vec_each(repo, &asked)
		vec_add(arena, &all.repos, repo->argument);
	if (inspection_open(&inspection, &all, progress))
		return -1;
	vec_each(wanted, &asked)
		vec_each(repo, &inspection->repos)
			if (same(repo->argument, wanted->argument))
				vec_add(arena, &consumers, arena_strdup(arena, repo->name));
	int status = trace_all(out, arena, inspection, question, &consumers);
	inspection_close(inspection);
	return status;
}
