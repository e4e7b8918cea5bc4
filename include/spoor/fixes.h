/* Questions about a fix, for the faces. Only those that file something touch the store. */
#ifndef SPOOR_FIXES_H
#define SPOOR_FIXES_H

#include "spoor/located.h"
#include "spoor/pipeline.h"

struct fix_question {
	const char *repo; /* a REPO */
	const char *fix;  /* a commit, a range, or the path of a patch or of an OSV record */
	const char *cwe;  /* a hint, or NULL */
	const char *id;	  /* of an advisory for the flaw, or NULL */
	bool relatives; /* also look for those: in the REPO's revision, or else in the fixed code */
	bool pair;	/* also make one */
};

/* It uses the options' program, settings and model. Abstaining is no failure. */
int pipeline_locate(struct located *out, struct arena *arena, const struct scan_options *options,
		    const struct fix_question *question, struct progress *progress);

/* Traces the first trigger in the consumers of options->repos, and stores nothing. */
int pipeline_trace_located(traces *out, struct arena *arena, const struct scan_options *options,
			   const struct located *located, struct progress *progress);

/*
 * These store findings under the repository NAME@COMMIT, give their ids, and queue the tasks
 * that follow. The trigger is confirmed, and goes to Trace for each of options->repos; the
 * relatives go to Validate.
 */
int pipeline_file_trigger(const char **id, struct arena *arena, const struct scan_options *options,
			  const struct located *located);
int pipeline_file_relatives(strings *ids, struct arena *arena, const struct scan_options *options,
			    const struct located *located);
/* For a face with no pipeline of its own: works until the run of this finding has no tasks. */
int pipeline_finish_filing(const struct scan_options *options, const char *id,
			   struct progress *progress);

struct pair_verdict {
	struct validation flawed, fixed;
};

typedef VEC(struct pair_verdict) pair_verdicts;

/* By Validate's model if the options give one, and else by the built-in engine. */
int pipeline_judge_pairs(pair_verdicts *out, struct arena *arena,
			 const struct scan_options *options, const pairs *all,
			 struct progress *progress);

#endif
