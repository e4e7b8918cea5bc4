/*
 * From libclang's cursors to the IR. Lowering an expression emits its side effects into the current
 * block and gives the tree that remains. What cannot be understood becomes unknown or opaque.
 */
#ifndef CLANG_LOWER_H
#define CLANG_LOWER_H

#include "parse.h"

/* The making of a unit, which may take several parses. */
struct making {
	struct arena *arena;
	const struct job *job;
	struct ir_unit unit;
	struct map symbols, records; /* by name, so that the parses agree on what is the same */
	VEC(struct region) regions;
	int build;		/* which parse this is, from 0 */
	bool missed_definition; /* one was sought by name, and a preamble's are not listed */
};

/* The lowering of one parse. */
struct lowering {
	struct arena *arena;
	struct making *making;
	struct parse *parse;
	struct ir_unit *unit;
	struct map types;     /* by clang's canonical type */
	struct map symbols;   /* struct entity, by canonical declaration */
	struct map derived;   /* pointer types that the source never spelled, by their target */
	struct map functions; /* declarations, by link name */
	struct map wanted;    /* the definitions that have been queued */
	struct map members;   /* cursors, by class */
	struct map closures;  /* what each lambda captures, by its class */
	cursors queue;
	size_t lowered; /* how much of the queue */
};

struct entity {
	const struct ir_symbol *symbol;
	bool noreturn;
};

/* Where the code being lowered stands. */
struct site {
	struct ir_position position;
	size_t offset;
	CXSourceLocation location;
	bool in_macro;
};

struct block {
	struct ir_block ir;
	VEC(struct ir_stmt) stmts;
	VEC(struct ir_edge) edges;
};

/* Where break or continue goes, and how many cleanups are left standing there. */
struct target {
	uint32_t block;
	size_t cleanups;
};

/* What ends an object's life: the function that its cleanup attribute names, or its destructor. */
struct cleanup {
	const struct ir_expr *place, *function;
	CXType type;
};

struct extent {
	struct span span;
	uint32_t first_line, last_line;
};

struct local {
	const struct ir_expr *place;
	const struct ir_expr *length; /* of a variable-length array */
	bool captured; /* `place` is the thing itself, even if that was declared as a reference */
};

/* The making of one function's body, or of one global's initialiser. */
struct builder {
	struct lowering *lowering;
	struct arena *arena;   /* for the result */
	struct arena *scratch; /* for cursors */
	struct origin *origin;
	const struct ir_symbol *owner;
	bool global; /* there are no locals, so temporaries are globals */
	bool cut;    /* a long table was left out */
	struct site site;
	VEC(struct ir_variable) variables;
	VEC(struct block *) blocks;
	uint32_t current;
	struct map locals;  /* struct local, by declaration */
	struct map labels;  /* struct label, by statement */
	struct map statics; /* how many have had each name */
	VEC(uint32_t) label_addresses, computed_gotos;
	struct target *break_to, *continue_to;
	struct choice *choice; /* the switch that we are in */
	VEC(struct cleanup) cleanups;
	const struct ir_type *result;
	bool returns_reference;
	/* C++ */
	const struct ir_expr *self;
	struct target *throw_to;
};

typedef VEC(const struct ir_expr *) exprs;

/* unit.c */
void unit_translate(struct buf *reply, struct arena *arena, const struct job *job);
void unit_want(struct lowering *lowering, CXCursor declaration); /* if the repository defines it */
void unit_lower(struct making *making, struct parse *parse);

/* function.c */
void function_lower(struct lowering *lowering, CXCursor definition, const struct ir_symbol *symbol,
		    bool has_self);
void function_begin(struct builder *b, struct arena *scratch, struct lowering *lowering,
		    CXCursor definition, const struct ir_symbol *owner);
struct ir_function function_describe(struct builder *b, CXCursor definition, CXCursor body);
void function_end(struct ir_function *function, struct builder *b);
void function_set_body(struct ir_function *function, struct arena *arena,
		       const struct ir_body *body);
struct extent function_extent(struct builder *b, CXCursor cursor);

/* global.c. `outer` is the function that a static local is in, or NULL. */
void global_lower(struct lowering *lowering, struct builder *outer, const struct ir_symbol *symbol,
		  CXCursor variable);
bool global_is_plain_value(const struct ir_stmt *stmt);

/* builds.c. In a unit's first parse, all is wanted, is simply added, and has no condition. */
void builds_explore(struct making *making, struct parse *first, const struct preamble *preamble);
const char *builds_condition(const struct builder *b); /* of the current site */
bool builds_wants(struct builder *b, CXCursor definition);
void builds_reserve_variables(struct builder *b, const struct ir_function *function);
void builds_add_function(struct builder *b, struct ir_function *function);
void builds_add_global(struct builder *b, const struct ir_global *global);

/* type.c */
extern const struct ir_type type_unknown, type_void, type_int, type_long, type_size;
const struct ir_type *type_of(struct lowering *lowering, CXType from);
const struct ir_type *type_of_record(struct lowering *lowering,
				     CXCursor record); /* or a template */
const struct ir_type *type_declared(struct lowering *lowering, CXCursor declaration);
const struct ir_type *type_pointer(struct lowering *lowering, const struct ir_type *target);
const struct ir_type *type_decayed(struct lowering *lowering, const struct ir_type *type);
const struct ir_field *type_field(struct lowering *lowering, CXCursor field);
bool type_is_made_up(const struct ir_type *type);
bool type_is_bool(const struct ir_type *type);
bool type_is_plain(const struct ir_type *type); /* a number or a pointer */

/* symbol.c */
const struct entity *symbol_of(struct lowering *lowering, CXCursor declaration);
const struct ir_symbol *symbol_named(struct lowering *lowering, struct ir_symbol symbol);
bool symbol_has_attribute(struct lowering *lowering, CXCursor declaration, const char *spellings);
const char *symbol_qualified(struct lowering *lowering, CXCursor declaration);
const struct ir_symbol *symbol_static(struct builder *b, const char *name);

/* make.c: expressions, at the current site, folded where they are constant. */
struct ir_expr *make_leaf(struct builder *b, enum ir_op op, const struct ir_type *type);
const struct ir_expr *make_int(struct builder *b, const struct ir_type *type, int64_t value);
const struct ir_expr *make_op(struct builder *b, enum ir_op op, const struct ir_type *type,
			      const struct ir_expr *left, const struct ir_expr *right);
const struct ir_expr *make_here(struct builder *b, const struct ir_expr *expr);
const struct ir_expr *make_variable(struct builder *b, const char *name,
				    const struct ir_type *type);
const struct ir_expr *make_saved(struct builder *b,
				 const struct ir_expr *value); /* in a temporary */
const struct ir_expr *make_address(struct builder *b, const struct ir_expr *value);
const struct ir_expr *make_deref(struct builder *b, const struct ir_expr *pointer);
const struct ir_expr *make_field(struct builder *b, const struct ir_expr *record,
				 const struct ir_field *field);
const struct ir_expr *make_decayed(struct builder *b, const struct ir_expr *value);
const struct ir_expr *make_cast(struct builder *b, const struct ir_type *type,
				const struct ir_expr *value, bool implicit);
const struct ir_expr *make_function(struct builder *b, CXCursor declaration);
const struct ir_expr *make_library_function(struct builder *b, const char *name);

/* cfg.c. After an exit, the current block is one that nothing leads to. */
struct site cfg_site(struct builder *b, CXSourceLocation location);
uint32_t cfg_block(struct builder *b);
void cfg_enter(struct builder *b, uint32_t block); /* the current block falls into it */
void cfg_emit(struct builder *b, struct ir_stmt stmt);
void cfg_assign(struct builder *b, const struct ir_expr *target, const struct ir_expr *value);
void cfg_opaque(struct builder *b, exprs places);
void cfg_edge(struct builder *b, uint32_t from, struct ir_edge edge);
void cfg_exit(struct builder *b, enum ir_exit exit, const struct ir_expr *value);
void cfg_jump(struct builder *b, uint32_t block);
void cfg_branch(struct builder *b, const struct ir_expr *value, uint32_t yes, uint32_t no);
const struct ir_body *cfg_finish(struct builder *b, uint32_t param_count);
void cfg_free(struct builder *b);

/* expr.c */
const struct ir_type *lower_type(struct builder *b, CXCursor expression);
CXCursor lower_strip(struct builder *b, CXCursor expression); /* of brackets and implicit steps */
const struct ir_expr *lower_value(struct builder *b, CXCursor expression); /* may be a place */

const struct ir_expr *lower_variable(struct builder *b, CXCursor declaration);
const struct ir_expr *lower_member(struct builder *b, const struct ir_expr *record,
				   CXCursor member);
void lower_effect(struct builder *b, CXCursor expression);
void lower_into(struct builder *b, const struct ir_expr *target, CXCursor expression);

/* operator.c. `used` is false if nobody wants the value. */
const struct ir_expr *lower_unary(struct builder *b, CXCursor expression, bool used);
const struct ir_expr *lower_binary(struct builder *b, CXCursor expression, bool used);
const struct ir_expr *lower_choice(struct builder *b, CXCursor expression, bool used);
void lower_condition(struct builder *b, CXCursor expression, uint32_t yes, uint32_t no);

/* literal.c */
const struct ir_expr *lower_constant(struct builder *b, CXCursor expression); /* or NULL */
const struct ir_expr *lower_string(struct builder *b, CXCursor literal);

/* call.c. The result goes to `target` if that is of its type, and is given either way. */
const struct ir_expr *lower_call(struct builder *b, CXCursor cursor, const struct ir_expr *target,
				 bool used);
const struct ir_expr *call_emit(struct builder *b, const struct ir_expr *function, exprs args,
				const struct ir_type *result); /* NULL for no result */

const struct ir_expr *call_library(struct builder *b, const char *name,
				   const struct ir_type *result, const struct ir_expr *const *list);
#define CALL(b, name, result, ...) \
	call_library(b, name, result, (const struct ir_expr *[]){ __VA_ARGS__, NULL })

/* standard.c */
bool standard_is_iterator(const char *record);
/* Of a call of the library's function `name`, or NULL. A method's object is its first value. */
const struct ir_expr *standard_lower(struct builder *b, CXCursor call, const char *name,
				     exprs values);

/* init.c */
void lower_initialiser(struct builder *b, const struct ir_expr *target, CXType type,
		       CXCursor value);
void lower_list(struct builder *b, const struct ir_expr *target, CXCursor list);
void lower_declaration(struct builder *b, CXCursor variable);
const struct ir_expr *lower_bare_local(struct builder *b, CXCursor variable); /* with no value */

/* stmt.c */
void lower_statement(struct builder *b, CXCursor statement);
const struct ir_expr *lower_block(struct builder *b, CXCursor block, bool value_wanted);
void lower_loop_body(struct builder *b, CXCursor body, uint32_t next, uint32_t after);
void lower_cleanups(struct builder *b, size_t down_to);
void lower_label_address(struct builder *b, CXCursor expression);
void lower_computed_gotos(struct builder *b);

/* lost.c */
const struct ir_expr *lower_lost(struct builder *b, CXCursor cursor);
const struct ir_expr *lower_lost_member(struct builder *b, CXCursor whole, CXCursor operand,
					const struct ir_expr *value); /* or NULL */
void lower_dropped(struct builder *b, CXSourceLocation from, CXSourceLocation to);

/* class.c */
bool class_has_self(CXCursor function);
void class_declare_self(struct builder *b, CXCursor method);
void class_begin_method(struct builder *b, CXCursor method, const cursors *children);
void class_want_methods(struct builder *b, CXCursor record); /* of one inside a function */
bool class_is_default_copy(CXCursor method);
bool class_copies_bits(struct builder *b, CXCursor method); /* it is no more than an assignment */
bool class_needs_destroying(struct builder *b, CXType type);
void class_destroy(struct builder *b, const struct ir_expr *object, CXType type, bool dynamic);
CXCursor class_call_operator(struct builder *b, CXType type); /* of the repository's; or null */

/* lambda.c */
const struct ir_expr *lambda_lower(struct builder *b, CXCursor expression);
void lambda_bind_captures(struct builder *b, CXCursor record);
const struct ir_expr *lambda_as_pointer(struct builder *b, CXCursor record); /* NULL if no lambda */

/* cxx.c */
const struct ir_expr *cxx_new(struct builder *b, CXCursor expression);
const struct ir_expr *cxx_delete(struct builder *b, CXCursor expression);
const struct ir_expr *cxx_throw(struct builder *b, CXCursor expression);
void cxx_try(struct builder *b, CXCursor statement);
void cxx_range_for(struct builder *b, CXCursor statement);
void cxx_bind(struct builder *b, CXCursor declaration, const struct ir_expr *whole); /* or NULL */

#endif
