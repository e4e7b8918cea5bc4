/* What the files that merge paths share. join.c has the idea. */
#ifndef ENGINE_JOIN_H
#define ENGINE_JOIN_H

#include "run.h"

enum { SMALL = 1 << 20, GUESSES_MAX = 32 };

/* What one join has worked out so far. */
struct workings {
	const struct term *tried[GUESSES_MAX]; /* relations */
	size_t tried_count;
	struct prover provers[2];
};

struct joining {
	struct run *run;
	const struct state *sides[2];
	struct invariant *invariant; /* holds the merges; its first_symbol is 0 outside a loop */
	struct state *out;
	struct workings *workings;
	VEC(struct value) lost; /* pointers that the result no longer shows */
};

static inline struct workings *workings_open(struct workings *workings, const struct state *a,
					     const struct state *b)
{
	workings->tried_count = 0;
	prover_open(&workings->provers[0], &a->known);
	prover_open(&workings->provers[1], &b->known);
	return workings;
}

static inline bool is_loop(const struct invariant *invariant)
{
	return invariant->first_symbol;
}

static inline bool outlives_round(const struct invariant *invariant, const struct term *term)
{
	return !is_loop(invariant) || term_age(term) < invariant->first_symbol;
}

/* The slots of two states that have one key. Either may be missing. */
struct pairing {
	const struct slot *left, *right;
	size_t i, j;
};

/* Moves on to the next key; false at the end. */
static inline bool states_pair(struct pairing *pair, const struct state *a, const struct state *b)
{
	const struct slot *left = pair->i < a->slots.len ? a->slots.at[pair->i] : NULL;
	const struct slot *right = pair->j < b->slots.len ? b->slots.at[pair->j] : NULL;

	pair->left = left && (!right || left->key <= right->key) ? left : NULL;
	pair->right = right && (!left || right->key <= left->key) ? right : NULL;
	pair->i += pair->left != NULL;
	pair->j += pair->right != NULL;
	return left || right;
}

/* join.c */

struct state *join_states(struct run *run, struct invariant *invariant, const struct state *a,
			  const struct state *b);
/* What a state has where another has `slot`. */
bool join_counterpart(struct value *out, struct run *run, const struct state *state,
		      const struct slot *slot);

/* restate.c */

/* A term over the merged symbols, as it is on one side. */
bool restate(struct sum *out, const struct invariant *invariant, const struct term *term, int side);
void restate_old_facts(struct joining *joining);
void restate_new_facts(const struct joining *joining, facts *out);

#endif
