/* What the two halves of pruning share: records in prune.c, and source in prune_source.c. */
#ifndef STORE_PRUNE_H
#define STORE_PRUNE_H

#include "private.h"
#include "spoor/prune.h"

struct pruning {
	struct store *store;
	struct pruned *out;
	struct progress *progress;
	struct arena arena;
};

void prune_breathe(void); /* between transactions */
int prune_source(struct pruning *pruning);

#endif
