/* What the parts of casework share. */
#ifndef PIPELINE_CASEWORK_H
#define PIPELINE_CASEWORK_H

#include "proofs.h"
#include "spoor/casework.h"

struct casework {
	struct job job; /* on the latest run of the finding's repository */
	struct progress *progress;
	VEC(struct claim) claims; /* the finding's own, then its variants' */
	int depth;		  /* of the hunt that found it */
};

/* A repository's code with one snapshot of the finding's own, ready to be analysed and run. */
struct scene {
	struct snapshot *snapshot;
	struct index_options options;
	struct index *index;
	struct graph *graph;
	struct codebase code;
	struct trial trial;
};

const struct proof *casework_proof(const struct casework *casework); /* NULL unless reproduced */
/* The snapshot that has the flaw: the proof's, or else the last in which the finding was seen. */
int casework_flawed(struct snapshot **out, struct casework *casework, const struct proof *proof);
/* Takes the snapshot, even on failure. With a consumer, that is what is linked first. */
int scene_open(struct scene *out, struct casework *casework, struct snapshot *snapshot,
	       const char *consumer);
void scene_close(struct scene *scene);

int check_analysis(struct gate *out, struct casework *casework, struct scene *before,
		   struct scene *after, bool has_proof);
int check_fix(struct verification *out, struct casework *casework,
	      const struct remedy *fix); /* stores nothing */

#endif
