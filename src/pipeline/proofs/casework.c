/* Opening a finding's case: its code as it was scanned, and any other snapshot of it. */
#include <stdlib.h>

#include "../scheduler.h"
#include "casework.h"

enum { BUILD_TIME = 30 * 60 * 1000 };

static int pass_on(struct progress *progress, const char *action)
{
	struct progress *outer = ((struct casework *)progress)->progress;

	return outer ? outer->report(outer, action) : 0;
}

static int load(struct casework *casework, struct store *store, const char *prefix)
{
	struct job *job = &casework->job;
	struct repository repo;
	findings variants;
	const char *id;

	if (store_finding_id(&id, &job->arena, store, prefix) ||
	    store_finding(&job->finding, &job->arena, store, id) ||
	    store_findings_merged(&variants, &job->arena, store, id) ||
	    store_finding_depth(&casework->depth, store, id) ||
	    store_repo(&repo, &job->arena, store, 0, job->finding.repo))
		return -1;
	if (!repo.snapshot_id)
		return fail_input("%s has not been scanned, so there is no code to work on",
				  repo.name);
	job->task = (struct task){ .run = repo.run, .repo = repo.name, .finding = id };
	vec_add(&job->arena, &casework->claims, job->finding.claim);
	vec_each(variant, &variants)
		vec_add(&job->arena, &casework->claims, variant->claim);
	return 0;
}

int casework_open(struct casework **out, const struct scan_options *options, const char *id,
		  struct progress *progress)
{
	struct casework *casework = xcalloc(1, sizeof(*casework));
	struct pipeline *pipeline;
	int status = pipeline_make(&pipeline, options);

	job_begin(&casework->job, pipeline, shared_open(options->settings));
	casework->job.progress.report = pass_on;
	casework->progress = progress;
	if (status || store_open(&pipeline->store, options->store, STORE_EXISTING) ||
	    load(casework, pipeline->store, id)) {
		casework_close(casework);
		return -1;
	}
	*out = casework;
	return 0;
}

void casework_close(struct casework *casework)
{
	if (!casework)
		return;
	shared_close(&casework->job);
	pipeline_stop(casework->job.pipeline);
	arena_free(&casework->job.arena);
	free(casework);
}

const struct proof *casework_proof(const struct casework *casework)
{
	const struct proof *proof = finding_best_proof(&casework->job.finding);

	return proof && proof->reproduced ? proof : NULL;
}

int casework_flawed(struct snapshot **out, struct casework *casework, const struct proof *proof)
{
	struct job *job = &casework->job;
	struct store *store = job->pipeline->store;
	const char *saved = NULL;

	if (proof && (!proof->consumer || same(proof->consumer, job->task.repo)) &&
	    store_snapshot_named(&saved, &job->arena, store, job->task.repo, proof->snapshot))
		return -1;
	if (!saved && store_finding_snapshot(&saved, &job->arena, store, job->finding.id))
		return -1;
	if (!saved)
		return fail_input("the snapshot in which %s was found is no longer kept",
				  job->finding.id);
	return snapshot_restore(out, saved, store_vault(store));
}

int scene_open(struct scene *out, struct casework *casework, struct snapshot *snapshot,
	       const char *consumer)
{
	struct job *job = &casework->job;
	VEC(const struct index *) indexes = { 0 };
	const struct codebase *own, *linked;

	*out = (struct scene){ .snapshot = snapshot };
	if (job_codebase(&own, job, job->task.repo, DEPTH_ALONE) ||
	    job_codebase(&linked, job, consumer ? consumer : job->task.repo, DEPTH_LINKED))
		return -1;
	out->options = *own->options;
	out->options.other_branches = casework->depth >= DEPTH_BRANCHES &&
				      !casework_proof(casework) &&
				      same(job->finding.claim.engine, ENGINE_BUILT_IN);
	if (index_build(&out->index, job->pipeline->parser, snapshot, &out->options,
			&job->progress) ||
	    progress_say(&job->progress, "linking %s", snapshot->name))
		return -1;
	vec_each(index, &linked->graph->indexes)
		vec_add(&job->arena, &indexes,
			same((*index)->snapshot->name, snapshot->name) ? out->index : *index);

	struct codebase *code = &out->code;
	*code = (struct codebase){ .snapshot = snapshot,
				   .options = &out->options,
				   .index = out->index };
	code->graph = out->graph = graph_link(indexes.at, indexes.len);
	code->taint = taint_build(code->graph, job->rules);
	code->analysis = analysis_open(code->graph, job->rules, code->taint);
	out->trial = (struct trial){ .lab = lab_open(code->graph, code->taint),
				     .arena = &job->arena,
				     .progress = &job->progress,
				     .deadline = clock_steady() + BUILD_TIME };
	return 0;
}

void scene_close(struct scene *scene)
{
	lab_close(scene->trial.lab);
	analysis_close(scene->code.analysis);
	taint_free(scene->code.taint);
	graph_free(scene->graph);
	index_free(scene->index);
	snapshot_free(scene->snapshot);
	*scene = (struct scene){ 0 };
}

int casework_replay(struct proof *out, struct casework *casework, const struct proof *proof,
		    const char *folder)
{
	struct snapshot *snapshot;
	struct scene scene = { 0 };
	struct proof again;
	int status = proof_check() || casework_flawed(&snapshot, casework, proof) ||
		     scene_open(&scene, casework, snapshot, proof->consumer) ||
		     proof_replay(&again, &scene.trial, proof) ||
		     (folder && again.reproduced && proof_save(&scene.trial, &again, folder));

	/* The rest of what the replay says borrows from the scene. */
	if (!status) {
		*out = *proof;
		out->reproduced = again.reproduced;
		out->summary = again.summary;
		out->report = again.report;
		out->frames = again.frames;
	}
	scene_close(&scene);
	return status ? -1 : 0;
}
