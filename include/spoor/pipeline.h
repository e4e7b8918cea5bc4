/*
 * The pipeline: threads that take tasks from the store and run the eight stages. It is steered
 * only through the store (pause, workers, new tasks), so a face in another process can do all that
 * one in this process can.
 */
#ifndef SPOOR_PIPELINE_H
#define SPOOR_PIPELINE_H

#include "spoor/affected.h"
#include "spoor/recon.h"
#include "spoor/settings.h"

extern const struct setting_key pipeline_settings[];

enum { PROOF_SECONDS_MAX = 1000000 };

struct scan_options {
	const char *store;		 /* as --db gives it; NULL for the default */
	const char *program;		 /* the spoor binary, for parser workers */
	const struct settings *settings; /* borrowed until the pipeline stops */
	strings repos;			 /* REPO arguments; none resumes what the store holds */
	int jobs;			 /* 0 for the default */
	bool headless; /* resuming also retries what failed; no REPO means the config's fleet */
	bool delivers; /* to the config's trackers, as findings settle */
	int64_t helps; /* for `spoor worker`: the run whose tasks it takes */
	const char *model, *base_url;
	const char *prompts; /* a folder of them, in place of the config's */
	double budget;	     /* in US dollars; 0 for no cap */
	bool no_proofs;
	double proof_seconds; /* for each repository; 0 for the default */
	bool baseline;	   /* the run is only for comparing with, so no finding's life moves on */
	bool fresh;	   /* reuse no result of an earlier run */
	const char *since; /* scan each repository as it was where its history left this revision */
};

struct pipeline;
struct store;

/*
 * Checks the options, then begins a run or resumes an unfinished one, and returns at once. With no
 * repositories and nothing pending, it starts no work but takes any tasks that come later.
 */
int pipeline_start(struct pipeline **out, const struct scan_options *options);

/* The oldest run that has tasks to take, and these options' model; or 0. */
int pipeline_find_work(int64_t *out, struct store *store, const struct scan_options *options);

int64_t pipeline_run(const struct pipeline *pipeline);	   /* 0 if the store has none */
strings pipeline_notices(const struct pipeline *pipeline); /* what the user should be told */

/* Whether this process is doing a run's tasks, and not just watching. It never blocks. */
bool pipeline_is_working(const struct pipeline *pipeline);

/* Whether the run needs a model that cannot be used, so that this process will take no task. */
bool pipeline_is_viewing(const struct pipeline *pipeline);

/* Looks at the store now, and not at the next poll. Any thread may call it. */
void pipeline_wake(struct pipeline *pipeline);

/* Waits up to `timeout` milliseconds. 1: no task is pending. 0: some are. -1: the store failed. */
int pipeline_wait(struct pipeline *pipeline, int64_t timeout);

/* Interrupts the tasks in flight and puts them back in the queue. */
void pipeline_stop(struct pipeline *pipeline);

/* The commits that options->repos are at, to notice when that changes. A URL is fetched. */
struct heads {
	const char *commits;
	int64_t interval; /* how often to look, in milliseconds */
};

int pipeline_heads(struct heads *out, struct arena *arena, const struct scan_options *options,
		   struct progress *progress);

/* What `spoor trace` asks, about the consumers in options->repos. Nothing is stored. */
struct trace_question {
	const char *library; /* a REPO; NULL to look for the function in the consumers alone */
	strings functions;   /* the flaw is reached if any of these is */
	struct affected affected;
	const struct finding *finding; /* or one from the store, in place of the functions */
	findings variants;	       /* those merged into it */
};

int pipeline_trace(traces *out, struct arena *arena, const struct scan_options *options,
		   const struct trace_question *question, struct progress *progress);

/* A look at the code of options->repos, parsed as a scan would parse it. Nothing is stored. */
struct inspection;
int inspection_open(struct inspection **out, const struct scan_options *options,
		    struct progress *progress);
void inspection_close(struct inspection *inspection);
strings inspection_repos(const struct inspection *inspection); /* names, in the order given */
int inspection_survey(struct survey *out, struct inspection *inspection, const char *repo);

#endif
