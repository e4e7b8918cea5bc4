/* Pruning the store and the cache. Both are safe beside a scan, and when stopped at any moment. */
#ifndef SPOOR_PRUNE_H
#define SPOOR_PRUNE_H

#include "spoor/base.h"

struct store;

struct removed {
	int64_t count, bytes;
};

struct pruned {
	int64_t runs, tasks, replies, outcomes, snapshots;
	struct removed source; /* kept files */
};

/*
 * Removes each run of which every repository has `keep` later runs that have ended, and what only
 * those runs needed. Findings stay, with their traces, decisions, history and source.
 */
int store_prune(struct pruned *out, struct store *store, int keep, struct progress *progress);
/* When the oldest run that a live process is working on began; or else now. */
int store_busy_since(int64_t *out, struct store *store);

/* Removes what has not been used since `unused`, and leftovers of killed processes from before
 * `left`. */
int cache_prune(struct removed *out, int64_t unused, int64_t left, struct progress *progress);

/* For what reads or links a file of the cache or the vault later: says that it is in use. */
void cache_touch(const char *path);
/* Removes a file or a folder unless it has been used since then. Nobody sees it half gone. */
int cache_evict(struct removed *total, const char *path, int64_t since);

#endif
