/*
 * What the tasks of one run share in memory: snapshots, graphs and the fleet. Each is made by the
 * first task that needs it while the others wait, so a resumed run loads only what is left to do.
 * What a job is given stays valid until the job ends; after that, code may be dropped.
 */
#ifndef PIPELINE_WORKSPACE_H
#define PIPELINE_WORKSPACE_H

#include "shared.h"
#include "spoor/analysis.h"
#include "spoor/tracer.h"

/* One repository, ready to be analysed. */
struct codebase {
	const struct snapshot *snapshot;
	const struct index_options *options;
	const struct index *index;
	const struct graph *graph;
	struct taint *taint;
	struct analysis *analysis;
};

/* A deeper hunt sees more code, and its claims are validated against the same. */
enum {
	DEPTH_ALONE,	/* the repository as it is configured */
	DEPTH_LINKED,	/* with the fleet's libraries that it uses */
	DEPTH_BRANCHES, /* and with the preprocessor branches that other builds turn on */
};

int job_snapshot(const struct snapshot **out, struct job *job, const char *repo);
int job_options(struct index_options *out, struct arena *arena, struct job *job, const char *repo);
int job_index_digest(uint64_t *out, struct job *job, const char *repo);
int job_codebase(const struct codebase **out, struct job *job, const char *repo, int depth);
int job_fleet(struct fleet **out, struct job *job);
int job_consumers(strings *out, struct job *job, const char *repo); /* as fleet_consumers */

/* For Recon: forgets the repository's code if its settings, or the fleet, have changed since. */
int job_refresh(struct job *job, const char *repo);
/* For other stages: likewise, as that Recon may have run in another process. */
int job_catch_up(struct job *job);

#endif
