/*
 * Values that many jobs share. Each is made once, by the first job to ask, and counts its users.
 * Whatever is asked for while a value is being made is a part of that value: it lives at least as
 * long, and when the part is forgotten, so is the whole.
 */
#ifndef PIPELINE_SHARED_H
#define PIPELINE_SHARED_H

#include "spoor/base.h"

struct job;
typedef VEC(struct shared *) shared_list;

struct shared_kind {
	const char *name;
	size_t size;
	/* Fills a zeroed value. The arena lives as long as the value does. */
	int (*make)(void *value, struct arena *arena, struct job *job, const char *repo);
	void (*free)(void *value); /* also of one that `make` left half done; may be NULL */
	bool keep_failure;	   /* do not try again until it is forgotten */
};

struct workspace;
struct workspace *workspace_open(void);
void workspace_close(struct workspace *workspace);

/* NULL on failure. */
void *shared_get(struct job *job, const struct shared_kind *kind, const char *repo);
bool shared_is_made(struct job *job, const struct shared_kind *kind, const char *repo);
/* Makes a value for whoever will need it, unless another job has begun to. */
void shared_prepare(struct job *job, const struct shared_kind *kind, const char *repo);
/* Forgets a value if it failed or `outdated` says so. Those who hold it keep it. */
void shared_forget(struct job *job, const struct shared_kind *kind, const char *repo,
		   bool (*outdated)(const void *value, const void *data), const void *data);
void shared_release(struct job *job); /* all that the job holds */

#endif
