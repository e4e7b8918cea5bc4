/* Values that many jobs share: a run's stock, in which each kind has one value for a repository. */
#ifndef PIPELINE_SHARED_H
#define PIPELINE_SHARED_H

#include "spoor/settings.h"
#include "spoor/stock.h"

struct job;

/* As in an order. */
struct shared_kind {
	const char *name;
	size_t size;
	int (*make)(void *value, struct arena *arena, struct job *job, const char *repo);
	void (*free)(void *value);
	enum { SHARED_LASTS, SHARED_KEEPS_FAILURE, SHARED_PERISHES } life;
};

struct stock *shared_open(const struct settings *settings);
void shared_close(struct job *job); /* for one that has a stock to itself */

/* As stock_take, stock_has, stock_prepare and stock_forget. */
void *shared_get(struct job *job, const struct shared_kind *kind, const char *repo);
bool shared_is_made(struct job *job, const struct shared_kind *kind, const char *repo);
void shared_prepare(struct job *job, const struct shared_kind *kind, const char *repo);
void shared_forget(struct job *job, const struct shared_kind *kind, const char *repo,
		   bool (*outdated)(const void *value, const void *data), const void *data);

#endif
