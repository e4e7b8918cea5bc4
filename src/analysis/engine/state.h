/*
 * What holds on one path, or on several that were merged: the values of variables and of memory,
 * and the facts about their symbols.
 *
 * Only memory that the path wrote takes a slot. Reading any other gives a symbol that is named by
 * the address and by the version of the content, so reading it twice gives the same value.
 */
#ifndef ENGINE_STATE_H
#define ENGINE_STATE_H

#include "facts.h"

struct run;

/* An array inside a larger object. A pointer into it should stay in it. */
struct window {
	const struct term *start;
	int64_t size;
	const struct ir_expr *array;
};

/* Where a value was set, or a resource made or released. */
struct origin {
	struct site site;
	uint32_t guesses; /* on the path until then */
	bool returned;	  /* it is one of several results of a call */
	bool on_demand;	  /* input can bring that failure about */
	bool repeated;	  /* by a function with no effects, which has just been asked already */
	bool failure;	  /* it is the NULL by which a call says that it failed */
	/* If the value is the result of arithmetic that may have overflowed, the exact result: */
	const struct term *exact;
};

struct value {
	const struct term *term;
	struct symbol *base; /* of a pointer: the address that it was derived from */
	const struct window *window;
	const struct origin *origin;
};

/* Stores through unknown pointers may change any memory of the same field, global or type. */
enum { ALIAS_CONTAINER = 31, ALIAS_COUNT = 1024 };

struct aliases {
	uint64_t bits[ALIAS_COUNT / 64];
};

struct place {
	struct value pointer;
	const struct ir_type *type;
	const struct ir_expr *expr; /* NULL if the source does not spell it */
	uint16_t alias;
};

enum slot_kind {
	SLOT_VARIABLE,
	SLOT_MEMORY,
	SLOT_CONTENT, /* the current version of an object's bytes */
	SLOT_LENGTH,  /* of the string at an address, in bytes */
	SLOT_FILLED,  /* so many bytes were written there, and no terminator */
	SLOT_LIFE,    /* none means that somebody else may own it */
};

enum tenure { LIFE_OWNED, LIFE_RELEASED };

/* Slots never change, so states share them. */
struct slot {
	uint64_t key;
	enum slot_kind kind;
	/* Of memory: the path wrote it. Of filled bytes: none of them is zero. */
	bool certain;
	struct place place;
	struct value value;
};

/* A branch that the path took, where it could have taken another. */
struct turn {
	const struct turn *previous;
	struct site site;
	const struct term *tested;
	bool taken;
	uint32_t length;
	uint32_t guesses; /* turns so far that rest on values which we neither know nor choose */
};

/* Where paths that set a flag differently have met. Testing the flag tells them apart again. */
struct junction {
	const struct turn *trails[2], *common;
	const struct term *values[2];
};

struct state {
	VEC(const struct slot *) slots; /* by key */
	facts known;
	struct aliases dirty; /* written since the root began */
	const struct turn *trail;
	bool dead;	     /* it cannot happen, or goes no further */
	bool damaged;	     /* it went through code that the parser lost */
	bool other_build;    /* it is in a build other than the usual one */
	struct value result; /* of the function that it is returning from */
};

typedef VEC(struct state *) states;

/* state.c. The run owns all states, and recycles those that are dropped. */

struct state *state_new(struct run *run);
struct state *state_copy(struct run *run, const struct state *state);
void state_drop(struct run *run, struct state *state);
void states_drop(struct run *run, states *list); /* and frees the list */
uint32_t state_guesses(const struct state *state);

uint64_t slot_key(enum slot_kind kind, const struct symbol *base, const struct term *address);
uint64_t variable_key(const struct context *context, uint32_t variable);
const struct slot *state_get(const struct state *state, uint64_t key);
void state_put(struct run *run, struct state *state, const struct slot *slot);
void state_remove(struct state *state, size_t index);
void state_unset(struct state *state, uint64_t key);
/* The slots of one kind for one object are those from the result, while slot_is_of() holds. */
size_t state_first(const struct state *state, enum slot_kind kind, const struct symbol *base);
bool slot_is_of(const struct state *state, size_t index, enum slot_kind kind,
		const struct symbol *base);
bool state_points_to(const struct state *state, const struct symbol *object);
/* Forgets what nothing can refer to any more. */
void state_tidy(struct run *run, struct state *state);

uint16_t alias_of(const struct ir_expr *place);
uint16_t alias_of_type(const struct ir_type *type);
void aliases_add(struct aliases *set, uint16_t alias);
bool aliases_have(const struct aliases *set, uint16_t alias);
bool aliases_merge(struct aliases *set, const struct aliases *more); /* whether it grew */

/* content.c */

struct symbol *memory_content(struct run *run, const struct state *state, struct symbol *base);
struct symbol *content_new(struct run *run, enum fill fill);
/* A version that may hold anything from either. `b` may be NULL. */
struct symbol *content_blend(struct run *run, const struct symbol *a, const struct symbol *b);
/* The same for two versions of one object, which keeps input within the field that it is in. */
struct symbol *content_merge(struct run *run, const struct symbol *a, const struct symbol *b);

/* memory.c */

struct value value_of(const struct term *term);
struct value value_at(struct run *run, struct value pointer, const struct term *offset);
bool memory_is_shared(const struct symbol *base);
/* The content of just the field or array that the pointer is in. */
struct symbol *memory_content_at(struct run *run, const struct state *state, struct value pointer);
void memory_set_content(struct run *run, struct state *state, struct symbol *base,
			struct symbol *content);
struct value memory_peek(struct run *run, const struct state *state, const struct place *place);
struct value memory_load(struct run *run, struct state *state, const struct place *place);
void memory_store(struct run *run, struct state *state, const struct place *place,
		  struct value value);
/* Replaces `size` bytes, or with NULL any number, by `content`. */
void memory_overwrite(struct run *run, struct state *state, struct value pointer,
		      const struct term *size, struct symbol *content);
void memory_copy(struct run *run, struct state *state, struct value to, struct value from,
		 const struct term *size);
/* Code that we do not see may have changed the object, or anything of these aliases. */
void memory_clobber(struct run *run, struct state *state, struct value pointer);
void memory_invalidate(struct run *run, struct state *state, const struct aliases *written);
/* Code that we do not see may keep the pointer, and release what it points to. */
void memory_escape(struct run *run, struct state *state, struct value pointer);
void memory_forget(struct state *state, const struct symbol *base);
void memory_set_life(struct run *run, struct state *state, struct symbol *base, enum tenure life);
/* The slot that says so, or NULL. */
const struct slot *memory_life(const struct state *state, const struct symbol *base,
			       enum tenure life);
/* The bytes from the pointer to the end of its array or object; NULL if not known. */
const struct term *memory_room(struct run *run, struct value pointer);

/* strings.c. Lengths are in bytes, and `unit` is the size of a character. */

const struct term *string_known_length(struct run *run, const struct state *state,
				       struct value pointer, int unit);
const struct term *string_length(struct run *run, struct state *state, struct value pointer,
				 int unit);
/* Any length up to `most`, which may be NULL; chosen if `content` is. */
const struct term *string_any_length(struct run *run, struct state *state,
				     const struct symbol *content, const struct term *most,
				     int unit);
/* These change the object's content too. `size` is how many bytes may be written. */
void string_write(struct run *run, struct state *state, struct value pointer,
		  const struct term *length, int unit, struct symbol *content);
void string_write_open(struct run *run, struct state *state, struct value pointer,
		       const struct term *size, int unit, struct symbol *content, bool no_zeros);
const struct slot *string_unterminated(const struct state *state, struct value pointer);
/* Called by memory.c before it changes any bytes. `value` is NULL for a block. */
void string_note_store(struct run *run, struct state *state, const struct place *place,
		       const struct term *size, const struct term *value);
/* A character that is not zero lies before the end of its string. */
void string_note_nonzero(struct run *run, struct state *state, const struct symbol *character);

/* join.c, paths.c and invariant.c */

/* A symbol that stands for one term on one path, and for another on the other. */
struct merge {
	struct symbol *symbol;
	const struct term *sides[2];
	uint64_t key;		   /* of the first slot to use it, whose value is... */
	const struct term *common; /* ...this, plus the symbol... */
	wide stride;		   /* ...times this */
};

/* A guess at what holds at the head of a loop on every round. */
struct invariant {
	struct state *head;
	VEC(struct merge) merges;
	uint32_t first_symbol; /* any from this one on belongs to a single round */
	int attempt;	       /* later attempts keep less */
};

enum { INVARIANT_ATTEMPTS = 5 };

/* Both take over `a` and `b`. */
struct state *state_join(struct run *run, struct state *a, struct state *b);
/* Adds a state to a list of at most `limit`, merging the two that are most alike if need be. */
void states_add(struct run *run, states *list, struct state *state, size_t limit);
bool states_share_objects(const struct state *a, const struct state *b);

void invariant_guess(struct run *run, struct invariant *invariant, struct state *entry,
		     struct state *back);
/* Whether the head covers `back`, which came from it. Notes each merge's next value. */
bool invariant_holds(struct run *run, struct invariant *invariant, struct state *back);
/* Once it holds: more that is true at the head, as `back` shows. */
facts invariant_narrow(struct run *run, const struct invariant *invariant,
		       const struct state *entry, const struct state *back);

#endif
