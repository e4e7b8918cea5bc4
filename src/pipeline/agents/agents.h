/*
 * The model engine: an agent for each stage. Each starts from what the built-in engine left in the
 * job, and nothing that it says is believed until plain code has checked it.
 */
#ifndef PIPELINE_AGENTS_H
#define PIPELINE_AGENTS_H

#include "../stage.h"

/* A gap that is a model's doing, and not the built-in engine's, says so first. */
#define GAP_MODEL "model: "

/* Checks the prompts, keys, models and sandbox. Gives NULL, and succeeds, if no stage has a model.
 */
int agents_open(struct agents **out, const struct scan_options *options);
void agents_close(struct agents *agents);
uint64_t agents_digest(const struct agents *agents); /* of the prompts and the models */
strings agents_notices(const struct agents *agents); /* for the user, before the run starts */

/* Records the task's engine, whether or not a model is asked. */
int agents_refine(struct job *job);

/* Validate's built-in step for a model's claim. It needs job->code, but no model. */
int agents_gate(struct job *job);

#endif
