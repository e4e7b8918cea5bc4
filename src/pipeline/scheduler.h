/* What the pipeline's own files share. Stages and agents need only stage.h. */
#ifndef PIPELINE_SCHEDULER_H
#define PIPELINE_SCHEDULER_H

#include <pthread.h>
#include <semaphore.h>

#include "stage.h"

/* A run whose tasks this process is taking. */
struct served {
	int64_t run;
	struct stock *stock;
	bool open; /* it has tasks to do, or is still to be concluded */
	bool owned;
	int64_t kept; /* when we last said so to the store */
	int workers, active;
	int pending;
};

/* A job in flight, as the supervisor sees it. */
struct flight {
	struct job job;
	struct served *served;
	/* The pipeline's lock guards these two. */
	struct job *next; /* of the same worker, if it has a task; with that, its arena and setup */
	bool landed;
	pthread_mutex_t lock; /* guards the rest */
	char action[256];
	bool spoke;	     /* since the supervisor last looked */
	int64_t quiet;	     /* for how many milliseconds it has not */
	const char *stopped; /* why it should stop */
};

struct pipeline {
	struct arena arena;
	struct scan_options options;
	struct rules *rules;
	uint64_t engine; /* from engine_digest */
	struct parser *parser;
	struct agents *agents;
	struct postman *postman;
	int64_t run;
	const char *run_options;
	strings notices;
	int max_attempts;
	bool begun;   /* by this process, which has had its lock from the start */
	bool viewing; /* the run needs a model that we cannot use, so we take no task */
	int wake_fd;
	sem_t cores;
	_Atomic bool working;

	/* The flights that wait for the lock, to store their results. */
	pthread_mutex_t approach;
	VEC(struct flight *) approaching;

	pthread_mutex_t lock; /* guards the store and all below */
	struct store *store;
	pthread_cond_t work, settled;
	VEC(struct served *) served;
	VEC(struct flight *) flights;
	VEC(pthread_t) workers;
	pthread_t supervisor;
	int interruptions; /* of the store, that have been made up for */
	bool strays;	   /* a job that saw one has ended since */
	bool supervised, stopping, idle;
	const char *failure; /* of the store; nothing more is started */
};

/* pipeline.c: all but the store and the threads. */
int pipeline_make(struct pipeline **out, const struct scan_options *options);

/* plan.c and run.c */
struct planned_repo {
	const char *name, *argument;
};

typedef VEC(struct planned_repo) plan;

int run_plan(plan *out, struct arena *arena, const struct settings *settings,
	     const strings *arguments);
bool run_has_drifted(struct store *store, int64_t run, const char *repo);
const char *run_options_text(struct arena *arena, const struct scan_options *options);
int run_begin(struct pipeline *pipeline, const plan *repos);
int run_open(struct pipeline *pipeline, const plan *repos); /* resumes, or else begins */
int run_conclude(struct pipeline *pipeline, int64_t run);   /* the lock is held */

/* pin.c */
struct pinned {
	struct repository repo;
	const char *saved;
};

int pinned_take(struct pinned *out, struct arena *arena, const struct planned_repo *repo,
		const char *vault, struct progress *progress);
/* If another process has pinned a snapshot for the run meanwhile, that one stays. */
int pinned_put(struct store *store, int64_t run, const struct pinned *pinned);
/* revisions.c: for options.since */
int run_rewind(struct pipeline *pipeline, plan *repos);

/* scheduler.c */
int scheduler_start(struct pipeline *pipeline);
void scheduler_stop(struct pipeline *pipeline);
/* How many of the workers that are leaving jobs of this run would look there for their next. */
int scheduler_room(const struct pipeline *pipeline, const struct served *served, int leaving);
int scheduler_claim(struct pipeline *pipeline, const struct served *served, struct job **jobs,
		    size_t count);

/* If a commit went through after all, the second try finds that the lease has ended. */
#define TWICE_IF_INTERRUPTED(store, call) ((call) && (!store_was_interrupted(store) || (call)))

/* landing.c */
/* Stores the results of a job that went well, and its end. The lock is not held. */
int flight_land(struct flight *flight);

/* job.c */
void job_begin(struct job *job, struct pipeline *pipeline, struct stock *stock);
int job_perform(struct flight *flight); /* fails only if not even the failure could be stored */
int job_put_results(struct job *job, struct store *store); /* the task's end checks the lease */

/* config.c */
struct index_options config_index_options(struct arena *arena, const struct settings *settings,
					  const char *repo, const struct overrides *answers);
struct member config_member(struct arena *arena, const struct settings *settings,
			    const struct snapshot *snapshot);
const char *config_repo_path(struct arena *arena, const struct settings *settings,
			     const char *name);

#endif
