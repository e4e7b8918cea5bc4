/* Indexes and graphs in a stock: each is made when it is wanted, and again if it was dropped. */
#ifndef SPOOR_INDEX_STOCK_H
#define SPOOR_INDEX_STOCK_H

#include "spoor/graph.h"
#include "spoor/index.h"
#include "spoor/stock.h"

struct index_source {
	struct parser *parser;
	const struct snapshot *snapshot;
	const struct index_options *options;
	const struct index *built; /* if there is one already, outside the stock */
	const void *owner; /* the stock's value that keeps these; NULL if they outlive the stock */
};

/* How a snapshot is parsed beyond its own configuration. */
struct widening {
	bool branches; /* skipped code is parsed too: in the index's branch_files, */
	strings files; /* and in these */
	strings defines;
};

int index_take(const struct index **out, struct basket *basket, const struct index_source *source);
/* With nothing to add, or no parser, it is the usual index. */
int index_take_wider(const struct index **out, struct basket *basket,
		     const struct index_source *source, const struct widening *how);
/* As graph_link, of indexes that the caller holds. Whoever links the same ones gets the same graph.
 */
int graph_take(const struct graph **out, struct basket *basket, const struct index *const *indexes,
	       size_t count);

#endif
