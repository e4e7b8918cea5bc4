/*
 * As much of one edition as has been asked for, parsed and linked. Each file is parsed with only
 * the headers that it names, so the cost does not grow with the repository.
 */
#ifndef LOCATE_SCOPE_H
#define LOCATE_SCOPE_H

#include "spoor/locate.h"

/* Something that the graph lacks. */
struct want {
	enum { WANT_DEFINITION, WANT_USERS, WANT_TARGETS } kind;
	const char *name;  /* of a function, or for targets, of a field */
	const char *owner; /* the header that declares the function, or the field's record */
	const char *near;  /* the file that asks */
	double priority;
};

struct loaded_file {
	const char *path;
	struct snapshot *snapshot;
	struct index *index;
};

struct scope {
	const struct workshop *workshop;
	struct arena *arena;
	const struct edition *edition;
	VEC(struct loaded_file) files;
	struct graph *graph; /* it and its functions last until the next load; their IR stays */
	struct taint *taint; /* these two are made on demand, and last as long */
	struct analysis *analysis;
	struct index whole;
	struct map namesakes, includes, lines, asked;
	struct map routines; /* by their IR */
	struct map *variables;
	size_t searched; /* bytes */
	bool cut_short;	 /* some search gave up before it had read every file */
};

/* Scopes that are to be compared share their `variables`. */
void scope_open(struct scope *scope, struct arena *arena, const struct workshop *workshop,
		const struct edition *edition, struct map *variables);
void scope_close(struct scope *scope);

bool scope_has(const struct scope *scope, const char *path); /* as a unit, or within one */
int scope_load(struct scope *scope, const char *path);	     /* unless it has */
int scope_load_as(struct scope *scope, const char *path, const char *text);
/* Parses a file again with the preprocessor made to choose a line. Sets `changed` if it can be. */
int scope_turn_on(bool *changed, struct scope *scope, const char *path, int line);

/* The sources that may meet a want, nearest first, loaded or not. */
int scope_find(strings *out, struct scope *scope, const struct want *want, size_t limit);
bool scope_was_asked(struct scope *scope, const struct want *want);
int scope_meet(struct scope *scope, const struct want *want);

int scope_try(struct validation *out, struct arena *arena, struct scope *scope,
	      const struct claim *claim, const struct givens *givens, int depth);

const struct function *scope_function(const struct scope *scope, const char *file,
				      const char *name);
const char *scope_line(struct scope *scope, const char *file, int line); /* "" if there is none */

#endif
