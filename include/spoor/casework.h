/*
 * Work on one stored finding outside a scan: replaying its proof, and checking or drafting its fix.
 * None of it changes a repository. Results live until the casework is closed.
 */
#ifndef SPOOR_CASEWORK_H
#define SPOOR_CASEWORK_H

#include "spoor/pipeline.h"

struct casework;
int casework_open(struct casework **out, const struct scan_options *options, const char *id,
		  struct progress *progress);
void casework_close(struct casework *casework);

/* On the snapshot that the proof was made on. With a folder, it also saves a regression test. */
int casework_replay(struct proof *out, struct casework *casework, const struct proof *proof,
		    const char *folder);

struct remedy {
	const char *revision; /* of the finding's repository; or else: */
	const char *patch;    /* a unified diff against the scanned snapshot */
	const char *name;     /* of the patch, for the record */
};

struct verification {
	bool holds;
	bool by_proof;		 /* and not by analysis alone */
	VEC(struct gate) checks; /* proof, fuzzing, analysis and tests */
	const char *summary;
};

/* Adds the result to the finding's history, and resolves the finding if the fix holds. */
int casework_verify(struct verification *out, struct casework *casework, const struct remedy *fix);

/* A model drafts a patch, and is told why it fails until one holds. The finding stays open. */
int casework_draft(const char **patch, struct verification *out, struct casework *casework);

#endif
