/*
 * What is known of the symbols on one path: bounds on sums of them. A question is answered by
 * cancelling its symbols against a few facts and taking intervals for the rest, which is cheap,
 * sound, and enough for the checks that people write.
 */
#ifndef ENGINE_FACTS_H
#define ENGINE_FACTS_H

#include "term.h"

/* The form has no constant, its first factor is positive, and its factors share no divisor. */
struct fact {
	struct range range;
	wide hole; /* a value inside the range that it does not have, or ENDLESS */
	const struct term *form;
	/* Copied from the form, to save a step in every search: */
	uint32_t id;
	uint64_t relates; /* its mask, if it has more than one symbol */
	uint64_t caps[2]; /* the part of that which it bounds from above; and from below */
};

typedef VEC(const struct fact *) facts; /* by the form's id; the facts are shared */

/* How many facts a proof may chain. */
enum effort { EFFORT_GLANCE, EFFORT_QUICK, EFFORT_FAIR, EFFORT_FULL };

/* For many questions about facts that do not change meanwhile. It remembers what they share. */
struct prover {
	const facts *known;
	int work;
	bool has_lead;	 /* some fact bears on the question, so a longer proof may do better */
	uint64_t cached; /* by symbol_bit(): the places in `symbols` that are filled */
	const struct symbol *symbols[64];
	struct range ranges[64];
	bool listed;
	size_t relation_count;
	uint64_t caps[2]; /* those of all the relations */
	const struct fact *relations[128];
};

void prover_open(struct prover *proof, const facts *known);
wide prover_high(struct prover *proof, const struct sum *sum, wide goal, enum effort effort);

struct range facts_symbol_range(const facts *known, const struct symbol *symbol);
struct range facts_range(const facts *known, const struct term *term, enum effort effort);
/* An upper bound. The search ends as soon as it has one that is at most `goal`. */
wide facts_high(const facts *known, const struct sum *sum, wide goal, enum effort effort);
wide facts_low(const facts *known, const struct sum *sum, wide goal, enum effort effort);
/* Whether a + slack <= b. Either may be NULL, for no. */
bool facts_at_most(const facts *known, const struct term *a, wide slack, const struct term *b);
bool facts_allow(const struct terms *terms, const facts *known, const struct term *term,
		 wide value);
const struct fact *facts_find(const facts *known, const struct term *form);
/* The same for the facts of another path, taken in their order. `*from` starts as 0. */
const struct fact *facts_next(const facts *known, size_t *from, const struct fact *like);

/* These add what they are told, and return false if it cannot be so. */
bool facts_assume(struct terms *terms, facts *known, const struct term *term, struct range range);
bool facts_exclude(struct terms *terms, facts *known, const struct term *term, wide value);
/* Adds a bound that is known to hold, without looking for a contradiction. */
void facts_state(struct terms *terms, facts *known, const struct term *term, struct range range);
/* A derived symbol's range is worked out from only so many levels of operands. This saves it. */
void facts_keep_range(struct terms *terms, facts *known, const struct symbol *symbol);
void facts_put(facts *known, const struct fact *fact);

#endif
