/*
 * A function as the search sees it: points, which are its statements and the exits of its blocks,
 * each with the variables that it reads and writes and the ways in which it can go wrong.
 */
#ifndef LOCATE_ROUTINE_H
#define LOCATE_ROUTINE_H

#include "scope.h"
#include "spoor/flow.h"

/*
 * Variables go by name, so that they are the same in both revisions, and equal ones are one
 * object. A field is one variable in every object of its record, which covers all of its aliases.
 */
struct variable {
	enum {
		VARIABLE_LOCAL,
		VARIABLE_TEMPORARY,
		VARIABLE_FIELD,
		VARIABLE_GLOBAL,
		VARIABLE_CONTENT,
		VARIABLE_RESULT,
	} kind;
	const char *name;
	const char *record;		/* of a field */
	const struct variable *pointer; /* to a content */
};

struct mention {
	const struct variable *variable;
	const struct ir_expr *expr;
	double weight; /* 1 if the value is made from it; less if it only leads to what is loaded */
};

typedef VEC(struct mention) mentions;

struct sink {
	enum weakness weakness;
	int cwe;
	struct ir_position position;
	const struct ir_expr *expr; /* NULL for the whole point */
	mentions operands;	    /* those that decide whether it goes wrong */
	const char *record;	    /* outside code is given one of these, and may use any field */
	double danger;		    /* from 0 to 1: how often such an operation is at fault */
	bool first_element; /* it touches one element, at no fixed distance from its pointer */
};

struct loop {
	uint32_t head;
	bool *blocks;
	uint32_t size;
	struct ir_position position; /* of its condition, or else of its keyword */
	const struct point *test;    /* what stands for it */
};

struct point {
	uint32_t index, block;
	const struct ir_stmt *stmt;  /* NULL for an exit */
	const struct ir_block *exit; /* NULL for a statement */
	struct ir_position position;
	const char *macro;
	mentions reads;
	mentions *arguments;
	const struct variable *writes;
	VEC(struct sink) sinks;
	bool is_primitive;	 /* a call that is a sink itself, and is not to be followed */
	const struct loop *loop; /* the innermost that this branch can leave */
	const char *text;	 /* kept by point_text */
};

struct routine {
	struct scope *scope;
	const struct ir_function *ir;
	const struct ir_body *body;
	const struct flow *flow;
	struct point *points;
	uint32_t point_count;
	uint32_t *block_start;
	VEC(struct loop) loops; /* inner ones first */
};

typedef VEC(const struct point *) points;

/* variables.c */
const struct variable *variable_local(const struct routine *routine, uint32_t index);
const struct variable *variable_content(struct scope *scope, const struct variable *pointer);
const struct variable *variable_result(struct scope *scope);
/* The variable that a place is. For any other expression, the one that it is an offset from. */
const struct variable *variable_of(const struct routine *routine, const struct ir_expr *expr);
mentions mentions_in(const struct routine *routine, const struct ir_expr *expr);
mentions mentions_of_address(const struct routine *routine, const struct ir_expr *place);
void mentions_add(struct arena *arena, mentions *out, const mentions *more, double weight);
double mentions_weight(const mentions *all, const struct variable *variable); /* 0 if absent */

/* routine.c */
struct routine *routine_of(struct scope *scope, const struct ir_function *ir);
const struct point *routine_exit(const struct routine *routine, uint32_t block);
bool routine_has(const struct routine *routine, const struct variable *variable);
/* Where control can go next. The count is that of the block's edges, or 1. */
uint32_t point_next_count(const struct point *point);
const struct point *point_next(const struct routine *routine, const struct point *point,
			       uint32_t i);
bool point_is_call(const struct point *point);
bool point_is_test(const struct point *point);
bool point_returns(const struct point *point);
bool point_dominates(const struct routine *routine, const struct point *first,
		     const struct point *then);
const struct point *point_before(const struct routine *routine,
				 const struct point *at); /* in its block, or NULL */
/* What a test is about. One of a call's result is about that call's arguments. */
mentions test_subjects(const struct routine *routine, const struct point *test);
#define NO_BLOCK UINT32_MAX
bool *blocks_leading_to(const struct routine *routine, uint32_t goal, uint32_t avoiding);
/* As C, and the same wherever it stands in its file. "" for a mere jump. */
const char *point_text(const struct routine *routine, const struct point *point);
const char *expr_text(const struct routine *routine, const struct ir_expr *expr);

/* sinks.c */
void sinks_find(struct routine *routine);
const char *call_name(const struct ir_stmt *call); /* of its function or its pointer; or "" */
bool call_releases(const struct routine *routine, const struct point *point);
bool call_allocates(const struct routine *routine, const struct point *point);
bool points_to_record(const struct ir_expr *expr);

#endif
