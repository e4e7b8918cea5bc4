/* What can be told from a file's tokens, before it is worth parsing. */
#ifndef LOCATE_SOURCE_H
#define LOCATE_SOURCE_H

#include "spoor/lex.h"

/* A function or a macro. */
struct span {
	const char *name;
	int first, last;
};

typedef VEC(struct span) spans;

spans source_spans(struct arena *arena, const char *text);
const struct span *source_span_at(const spans *all, int line); /* or NULL */

bool source_has_word(const char *text, const char *word); /* in comments too */
bool source_defines(const char *text, const char *function);
/* Whether it may put a function in this field: by its name, or in a table of its record. */
bool source_fills(const char *text, const char *record, const char *field);
/* The last parts of the names that it includes, and of those that its macros stand for. */
strings source_includes(struct arena *arena, const char *text);

const char *source_without_comments(struct arena *arena, const char *text); /* on the same lines */
/* The same lines, with each use of a macro that asserts made a call. NULL if there is none. */
const char *source_with_assertions(struct arena *arena, const char *text);
/*
 * The same lines, with every #if around a line of `model` made to choose that line. The model is
 * the text itself, or another revision of it. NULL if there is no such #if.
 */
const char *source_turn_on(struct arena *arena, const char *text, const char *model, int line);

#endif
