/* What the files about cursors share. cursor.c has the idea. */
#ifndef ENGINE_CURSOR_H
#define ENGINE_CURSOR_H

#include "run.h"

/* How far past a check one field, and one record whose length input gives, can reach. */
enum { FIELD_MAX = 16, RECORD_MAX = 1 << 17 };

/* What the code takes for the end of a cursor's bytes. */
struct limit {
	struct limit *next;
	const struct term *end; /* an address */
	/* It is another pointer. That marks the real end; a length may be only what a header says.
	 */
	bool is_pointer;
	bool is_firm;  /* it is that, or a length whose name says that the bytes are there */
	bool is_given; /* by a caller, to the function that is being studied */
	bool believed; /* some access was kept within it, or its name leaves no doubt */
	const struct symbol *length; /* the parameter that follows the buffer, if it is that */
};

/* What a function that checks was asked about: the record that is accessed, or a table of them. */
enum handed { HANDED_NOTHING, HANDED_TABLE, HANDED_RECORD };

/* An access that is judged when the run ends. */
struct pending {
	struct access access;
	facts known;
	const struct symbol *content;
	enum handed handed;
};

/* naming.c */

bool symbol_is_end(const struct symbol *symbol);
bool symbol_is_length(const struct symbol *symbol);
bool symbol_is_count(const struct symbol *symbol); /* or a length */
bool symbol_counts_bytes(const struct symbol *symbol);
bool name_is_supply(const char *name); /* a length of bytes that are really there */
bool parameter_measures(const struct ir_variable *length, const struct ir_variable *buffer);

/* limits.c */

void limits_note_lengths(struct run *run, const struct state *state, const struct access *access);
const struct term *limit_excess(struct run *run, const struct access *access,
				const struct limit *limit);
bool limit_covers(struct run *run, const facts *known, const struct access *access,
		  const struct limit *limit);
/* Whether it is within an end that the list of limits had no room for. */
bool limit_was_reloaded(struct run *run, const facts *known, const struct access *access);

/* accuse.c */

void cursor_accuse(struct sighting *sighting, struct run *run, const struct limit *limit);

#endif
