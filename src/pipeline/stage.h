/*
 * A job is one attempt at one task. It goes through three steps:
 *
 *   run     the built-in engine fills in the job's results, without touching the store's lock;
 *   refine  if the run has a model, that stage's agent adds to those results or changes them;
 *   commit  the results, the tasks that follow and the task's end are stored in one transaction.
 *
 * If the agent fails, the results are still stored as they then stand, and the task is failed.
 * An ERROR_SYSTEM is retried, an ERROR_INPUT is not, and ERROR_CANCELLED stores nothing more.
 */
#ifndef PIPELINE_STAGE_H
#define PIPELINE_STAGE_H

#include "spoor/pipeline.h"
#include "spoor/store.h"
#include "workspace.h"

struct job {
	struct progress progress; /* say something now and then, or the task is timed out */
	struct task task;
	struct arena arena;
	const struct scan_options *options;
	const struct rules *rules;
	struct agents *agents; /* NULL when the run has no model */

	/* What `run` has loaded. */
	const struct codebase *code; /* recon, hunt, validate and gapfill */
	struct area area;	     /* a hunt's, or a recon subtask's */
	functions scope;	     /* the C and C++ functions that a hunt is for */
	struct finding finding;	     /* if the task names one */

	/* Results of any stage. */
	VEC(struct claim) claims; /* each goes on to Validate */
	wishes wishes;
	VEC(struct follow_up) next; /* added by job_follow */
	const char *gap;	    /* what its agent left undone */
	bool reused;		    /* all of them came from an earlier run */
	bool paid;		    /* a model itself was asked */

	/* Results of one stage. */
	int64_t twin;		      /* recon: the run to carry over, in place of all else */
	const char *document;	      /* recon: the architecture document's opening, or a section */
	areas areas;		      /* recon of a whole repository */
	struct cell cell;	      /* hunt: what this hunt alone covered */
	cells cells;		      /* gapfill: the repository's cells, as hunted so far */
	struct validation validation; /* validate; an analyst's assertion is applied afterwards */
	const char *lapse;	      /* validate: why an analyst's rejection no longer holds */
	const char *duplicate_of; /* dedupe: a finding with another cause that one fix closes too */
	strings consumers;	  /* dedupe: where the finding is to be traced */
	struct trace_result trace;	 /* trace */
	const struct write_up *write_up; /* report: a model's; the routing is in `finding` */
	const char *trace_inputs;

	/* An agent may keep state here, and store the results itself in place of the stage. */
	void *refinement;
	int (*commit)(struct job *job, struct store *store);

	/* Private to the scheduler and the workspace. */
	struct pipeline *pipeline;
	struct basket basket;
	int64_t setup; /* store_setup, when it was claimed */
	size_t claims_saved;
};

struct follow_up {
	struct task task;
	bool again; /* even if the run has already done it */
};

struct stage_ops {
	int (*run)(struct job *job);
	int (*commit)(struct job *job, struct store *store); /* optional; the lock is held */
};

extern const struct stage_ops recon_stage, hunt_stage, validate_stage, gapfill_stage, dedupe_stage,
	trace_stage, feedback_stage, report_stage;

/* Queues a task when this one commits. Its repository and priority have the obvious defaults. */
void job_follow(struct job *job, struct task task);
void job_follow_again(struct job *job, struct task task);

/* Likewise a hunt narrowed to these functions, if there are any. */
void job_follow_hunt(struct job *job, struct task hunt, const functions *scope, bool again);
const char *function_word(struct arena *arena, const struct function *function);
bool hunt_has_analysed(const struct job *job, const struct gap *gap); /* the gap's function */

/* However many jobs are in flight, no more compute at once than there are cores. */
int job_take_core(struct job *job);
void job_give_core(struct job *job);

/* Stores the claims made so far, and queues their validation, without waiting for the end. */
int job_save_claims(struct job *job);

/*
 * The pipeline's one handle on the store. Hold it briefly, and call no other job_ function
 * meanwhile. WITH_STORE(job, store_area(..., store, ...)) locks around one call.
 */
struct store *job_lock(struct job *job);
int job_unlock(struct job *job, int status); /* returns `status` */
#define WITH_STORE(job, call)                        \
	({                                           \
		struct store *store = job_lock(job); \
		job_unlock(job, call);               \
	})

void job_log(struct job *job, const char *format, ...) PRINTF(2, 3);

/* The built-in engine's verdict on one of its own claims. */
int validate_built_in(struct validation *out, struct job *job, const struct codebase *code,
		      const struct claim *claim, int depth);

/* The classes that the config asks to hunt. */
strings config_classes(struct arena *arena, const struct settings *settings);
/* A finding that goes on to Trace and Report: present, confirmed or ambiguous, and not merged. */
bool finding_stands(const struct finding *finding);
bool report_is_due(const struct finding *finding); /* it stands, and no trace of it is pending */

#endif
