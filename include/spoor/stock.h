/*
 * Values that many threads share. Each is made once, by the first to ask, and stays valid while it
 * is in somebody's basket. Whatever is taken while a value is being made is a part of that value:
 * it lives at least as long, and when the part is forgotten, so is the whole.
 *
 * While the process has more memory than its budget, the perishable values that nobody holds are
 * dropped, the longest idle first, and are made again when they are next wanted.
 */
#ifndef SPOOR_STOCK_H
#define SPOOR_STOCK_H

#include "spoor/base.h"

struct stock;
struct stock *stock_open(size_t budget); /* in bytes; 0 for none */
void stock_close(struct stock *stock);
bool stock_is_short(const struct stock *stock); /* the budget has been exceeded, at some time */

typedef VEC(struct ware *) wares;

/* What one thread has taken. */
struct basket {
	struct stock *stock;
	struct progress *progress;
	wares held;	     /* private */
	struct ware *making; /* private */
};

/* An empty one beside it, for what is needed only for a while and is to be no part of anything. */
struct basket basket_beside(const struct basket *basket);
void basket_empty(struct basket *basket);

struct stock_order {
	const void *kind; /* with the key, it tells values apart */
	const char *key;
	const char *name, *of; /* for "waiting for the NAME of OF"; the second may be NULL */
	size_t size;
	/* Fills a zeroed value. The arena lives as long as the value does. */
	int (*make)(void *value, struct arena *arena, struct basket *basket,
		    const struct stock_order *order);
	void (*free)(void *value); /* also of one that `make` left half done; may be NULL */
	void *context;
	bool keep_failure; /* do not try again until it is forgotten */
	bool perishable;
};

void *stock_take(struct basket *basket, const struct stock_order *order); /* NULL on failure */
/* Takes once more a value that somebody holds, or is making. Accepts NULL. */
void stock_hold(struct basket *basket, const void *value);
bool stock_has(struct stock *stock, const struct stock_order *order);
/* Makes a value for whoever will need it, unless another thread has begun to. */
void stock_prepare(struct basket *basket, const struct stock_order *order);
/* Forgets a value if it failed or `outdated` says so. Those who hold it keep it. */
void stock_forget(struct basket *basket, const struct stock_order *order,
		  bool (*outdated)(const void *value, const void *data), const void *data);

#endif
