/* One question being answered: which code can run, and which values hold outside input. */
#ifndef NAMES_SEARCH_H
#define NAMES_SEARCH_H

#include "source.h"

/* A guess at the only method of a name adds 1 to the doubt. Any wilder guess decides nothing. */
enum { DOUBT_WILD = 1000 };

/* How input came to be in a value. Its steps are the crossings from one function to another. */
struct origin {
	const struct origin *earlier;
	const struct routine *routine;
	uint32_t token;
	enum attacker attacker;
	enum { ORIGIN_INPUT, ORIGIN_PARAMETER, ORIGIN_CALL, ORIGIN_RESULT, ORIGIN_STORE } kind;
	bool guess;		/* this step is through a method's name alone */
	uint32_t doubt, length; /* of all the steps so far */
};

/* A use of a name by code that can run. */
struct edge {
	const struct routine *from;
	const struct name_use *use;
	struct site site;
	routines callees;
	size_t sure; /* how many of them are more than a guess */
	const struct native_entry *native;
	VEC(const struct origin *) passed; /* so far: in the receiver, then in each argument */
};

struct visit {
	bool live, root;
	bool leads; /* to the flaw */
	VEC(struct edge *) edges, callers;
	const struct origin *result;
};

struct search {
	struct arena arena;
	const struct names_question *question;
	repositories all;
	struct visit **visits;		/* by repository, then routine */
	const struct origin ***origins; /* by repository, then variable */
	VEC(const struct routine *) live;
	struct map native; /* the question's entries, by name, while the search begins */
	bool changed, any_input;
};

void search_begin(struct search *search, const struct names *consumer,
		  const struct names_question *question);
struct visit *search_visit(const struct search *search, const struct routine *routine);
void search_spread(struct search *search);
/* The surest way wins, then the most exposed attacker, then the shortest way. Either may be NULL.
 */
bool origin_beats(const struct origin *origin, const struct origin *other);
/* The best of the input in any of the tokens, or NULL. */
const struct origin *search_origin(const struct search *search, const struct name_file *file,
				   struct span span);
struct span
edge_arguments(const struct edge *edge); /* for a callback, all of the call that it is in */

const struct native_entry *search_native(struct search *search, const struct edge *edge);
/* Whether a call is given only constants, on every way to it. When in doubt, no. */
bool search_is_constant(const struct search *search, const struct edge *edge);

#endif
