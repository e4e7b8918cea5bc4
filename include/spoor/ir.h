/*
 * The intermediate representation: what every front end lowers to and every analysis reads.
 *
 * A function is a control-flow graph of blocks. Expressions are trees without side effects: calls,
 * assignments, ++, &&, || and ?: have become statements and branches, with temporaries to carry
 * their values. Every conversion is an explicit cast, and constants (sizeof, enums) are folded.
 *
 * A place (variable, dereference, field, element) used as an operand means the value stored there,
 * except under IR_ADDRESS. An array decays through IR_ADDRESS, so `buf` as an argument is
 * ADDRESS(buf) with a pointer type. C++ is lowered to the same few forms: `this` is parameter 0,
 * references are pointers, and a lambda is a function whose parameter 0 points to its captures.
 *
 * All of it is immutable once loaded, and any thread may read it.
 */
#ifndef SPOOR_IR_H
#define SPOOR_IR_H

#include "spoor/base.h"

enum ir_type_kind {
	IR_TYPE_UNKNOWN,
	IR_TYPE_VOID,
	IR_TYPE_INT, /* also bool, char and enum */
	IR_TYPE_FLOAT,
	IR_TYPE_POINTER,
	IR_TYPE_ARRAY,
	IR_TYPE_RECORD,
	IR_TYPE_FUNCTION,
};

/* Types belong to their unit. Across units, compare records and fields by name. */
struct ir_type {
	enum ir_type_kind kind;
	bool is_signed, is_const, is_union;
	int64_t size;		      /* in bytes; -1 if not known */
	int64_t count;		      /* of an array's elements; -1 if not known */
	const struct ir_type *target; /* what is pointed to, the element, or the result */
	/* Without typedefs or qualifiers: "unsigned char", "struct conn". An unnamed record takes
	 * its typedef's name, or else one made from its place. */
	const char *name;
	const struct ir_field *fields;
	uint32_t field_count;
};

struct ir_field {
	const char *name;
	const struct ir_type *type, *record;
	int64_t offset; /* in bytes; a guess, if the record's size is not known */
	uint8_t bits;	/* of a bit-field, else 0 */
};

/* In the function's file. Code from a macro has the position at which the macro is used. */
struct ir_position {
	uint32_t line, column;
};

struct ir_variable {
	const char *name; /* NULL for a temporary */
	const struct ir_type *type;
	struct ir_position position;
	bool address_taken;
};

/* A function or a global, as its user names it. A static local is an internal global. */
struct ir_symbol {
	const char *name; /* "inflate"; in C++ "ns::Reader::next"; "parse.buffer" for a static */
	const char *link_name; /* the same in C; in C++ it tells overloads apart */
	bool internal;	       /* to its unit */
	bool system;	       /* declared in a system header */
	const char *header;    /* where it was first declared; NULL if it never was */
};

enum ir_op {
	IR_UNKNOWN,  /* a value that the front end lost; it neither confirms nor disproves */
	IR_INT,	     /* value; with a pointer type, 0 is the null pointer */
	IR_FLOAT,    /* real */
	IR_FUNCTION, /* symbol: a function's address */
	/* Places */
	IR_STRING, /* string: a literal, as an array with its terminator counted in the type */
	IR_LOCAL,  /* variable */
	IR_GLOBAL, /* symbol */
	IR_DEREF,  /* *a, so p[i] is DEREF(ADD(p, i)) */
	IR_FIELD,  /* a.field, so p->f is FIELD(DEREF(p)) */
	IR_INDEX,  /* a[b], where a is a place of array type */
	/* Of a */
	IR_ADDRESS,
	IR_CAST,
	IR_NEGATE,
	IR_COMPLEMENT,
	IR_NOT,
	/* Of a and b. Pointer arithmetic counts elements, as in C, and has the pointer in a. */
	IR_ADD,
	IR_SUB,
	IR_MUL,
	IR_DIV,
	IR_MOD,
	IR_SHL,
	IR_SHR,
	IR_AND,
	IR_OR,
	IR_XOR,
	IR_EQ,
	IR_NE,
	IR_LT,
	IR_LE,
	IR_GT,
	IR_GE,
};

struct ir_expr {
	enum ir_op op;
	bool implicit; /* a cast that the source does not spell */
	struct ir_position position;
	const struct ir_type *type; /* never NULL */
	const struct ir_expr *a, *b;
	union {
		int64_t value; /* the bits; the type says whether they are signed */
		double real;
		const char *string; /* UTF-8, up to its first NUL */
		uint32_t variable;  /* an index into the body's variables */
		const struct ir_symbol *symbol;
		const struct ir_field *field;
	};
};

enum ir_stmt_kind {
	IR_DECLARE,  /* the local `target` begins life, unset; `value` is a VLA's element count */
	IR_ZERO,     /* `target` is filled with zeros; an initialiser list follows as assignments */
	IR_ASSIGN,   /* target = value */
	IR_CALL,     /* target = value(args); there is no target if the result is ignored */
	IR_EVALUATE, /* value is computed and dropped */
	IR_OPAQUE,   /* lost code or assembly, which may read, check or change the places in args */
};

/*
 * A direct call's value is IR_FUNCTION. Compiler built-ins go by their library names (alloca,
 * memcpy, va_start, va_arg); new and delete are calls of "operator new", "operator delete[]"...
 */
struct ir_stmt {
	enum ir_stmt_kind kind;
	uint32_t number; /* within the body, from 0 */
	struct ir_position position;
	const struct ir_expr *target, *value;
	const struct ir_expr *const *args;
	uint32_t arg_count;
	bool is_virtual;   /* a call that may go to any override of the method named */
	const char *macro; /* the outermost macro that it came from, or NULL */
	/* The preprocessor condition that had to be turned on to see it, or NULL. */
	const char *build_condition;
};

enum ir_exit {
	IR_JUMP,   /* to any edge; several for a computed goto, a throw or a choice of builds */
	IR_BRANCH, /* to edge 0 if value is not zero, else to edge 1 */
	IR_SWITCH, /* to the edge whose range holds value, else to the last */
	IR_RETURN, /* with value, which may be NULL */
	IR_HALT,   /* after a call that does not return */
};

struct ir_edge {
	uint32_t block;
	int64_t low, high;
};

struct ir_block {
	const struct ir_stmt *stmts;
	uint32_t stmt_count;
	enum ir_exit exit;
	const struct ir_expr *value;
	struct ir_position position; /* of the exit */
	const char *macro;	     /* likewise */
	const struct ir_edge *edges;
	uint32_t edge_count;
	bool loop_head;
};

/*
 * Blocks are in reverse postorder from the entry, block 0, so an edge that does not go to a
 * higher number closes a loop. Blocks that nothing leads to are left out.
 */
struct ir_body {
	const struct ir_variable *variables; /* the parameters come first */
	uint32_t variable_count, param_count;
	const struct ir_block *blocks;
	uint32_t block_count, stmt_count;
};

struct ir_function {
	const struct ir_symbol *symbol;
	const char *file;
	uint32_t first_line, last_line;
	const struct ir_type *result;
	uint32_t param_count;
	bool variadic;
	bool hidden;		      /* by its visibility attribute */
	bool runs_at_start;	      /* or at exit: the C library calls it */
	const char *damage;	      /* the first parse error inside it, or NULL */
	const char *build_condition;  /* if it was parsed only by turning this condition on */
	const char *token_hash;	      /* of its body's tokens, without comments or layout */
	const char *const *overrides; /* link names of the virtual methods that it overrides */
	uint32_t override_count;
	/* Every function that it calls or takes the address of, known without loading the body. */
	const struct ir_symbol *const *mentions;
	uint32_t mention_count;
	struct ir_stored *stored; /* private */
};

/* A global that the unit defines. It starts as zeros, changed by the initialiser's assignments. */
struct ir_global {
	const struct ir_symbol *symbol;
	const struct ir_type *type;
	const char *file;
	uint32_t line;
	const struct ir_stmt *init;
	uint32_t init_count;
	bool init_cut; /* a long table of plain numbers is left out, so its contents are unknown */
};

/* Source that is not in the IR: skipped by the preprocessor, or lost to a parse error. */
struct ir_hole {
	const char *file;
	uint32_t first_line, last_line;
	const char *condition; /* for skipped code, what would turn it on; NULL for an error */
	const char *error;
	strings names; /* the identifiers among its tokens */
};

/*
 * One source file with its headers. It holds the functions defined in the repository's own files;
 * those in a header are in every unit that uses them, and the graph keeps one.
 */
struct ir_unit {
	const char *file;
	VEC(struct ir_function) functions;
	VEC(struct ir_global) globals;
	VEC(struct ir_hole) holes;
	strings includes;	    /* the repository's files that it read */
	strings outside_headers;    /* found elsewhere, as spelled: "zlib.h", "sys/socket.h" */
	strings missing_headers;    /* not found, as spelled */
	struct ir_storage *storage; /* private */
};

/* Loads the body on first use. It lives as long as its unit. */
const struct ir_body *ir_body(const struct ir_function *function);

bool ir_is_place(const struct ir_expr *expr);
const struct ir_expr *ir_uncast(const struct ir_expr *expr);
const struct ir_field *ir_field_named(const struct ir_type *record, const char *name); /* or NULL */
const struct ir_symbol *ir_callee(const struct ir_stmt *stmt); /* NULL unless a direct call */

/* As C, for people. A temporary that holds a call's result is shown as that call. */
void ir_print_expr(struct buf *out, const struct ir_body *body, const struct ir_expr *expr);
void ir_print_stmt(struct buf *out, const struct ir_body *body, const struct ir_stmt *stmt);
void ir_print_function(struct buf *out, const struct ir_function *function);

#endif
