/*
 * Taint is reachability in a net of values. Every value is a node, and a pointer's node has two
 * more beneath it: what can be read through the pointer, and what is written through it. Copying a
 * pointer sends the first forwards and the second backwards, and the two meet where the memory
 * itself is. That follows aliases without naming any object, and keeps a constant buffer clean
 * when a helper is also given a hostile one.
 *
 * Edges into and out of a function carry their call site, so that a return goes back only to the
 * call that it came from. Node 0 stands for a value that no input can influence.
 */
#ifndef TAINT_NET_H
#define TAINT_NET_H

#include "spoor/flow.h"
#include "spoor/taint.h"

enum part {
	PART_READ,
	PART_WRITTEN,
	PART_FIELDS, /* of the record that a void pointer leads to */
	PART_COUNT,
};

struct node {
	uint32_t parts[PART_COUNT];
	uint32_t edges; /* the first of a list */
	bool shared;	/* a global or a field, which belongs to no call */
	uint8_t port;	/* from 1, if a caller can pass something in by it */
};

enum edge_kind { EDGE_FLOW, EDGE_CALL, EDGE_RETURN, EDGE_SUMMARY };

enum strength {
	STRENGTH_FIRM,
	STRENGTH_GUESSED, /* it may be so, in code that we cannot see or by a pun on types */
	STRENGTH_STEERS,  /* the source only decides between values */
};

struct edge {
	uint32_t from, to, next;
	uint32_t origin;
	uint8_t kind, strength;
};

/* Where an edge or a source comes from. Origin 0 is no place, and is always deployed. */
struct origin {
	struct instance *instance;
	const struct ir_stmt *stmt;
	uint32_t line;
	bool deployed;
	struct site *site;
};

/* A node keeps only its greatest colour. Each of the last two is followed by one for each attacker.
 */
enum colour {
	COLOUR_NONE,
	COLOUR_STEERED,
	COLOUR_UNKNOWN,
	COLOUR_GUESSED = COLOUR_UNKNOWN,
	COLOUR_FIRM = COLOUR_GUESSED + ATTACKER_COUNT,
};

#define COLOUR_OF(attacker) ((attacker) ? COLOUR_FIRM + (attacker) : COLOUR_NONE)

struct source {
	uint32_t node, origin;
	int colour;
	bool incoming;	     /* an entry point's parameter: it does not return to other callers */
	uint32_t descriptor; /* if a socket can get here, the input is from the network */
	const char *what, *what_if_socket;
};

struct use {
	const struct ir_expr *expr;
	uint32_t node;
};

/* A function has one instance, and one more for each set of callbacks that it is given by name. */
struct instance {
	const struct function *function;
	const struct function **bound; /* by parameter; NULL in the general instance */
	uint32_t *params, result, rest;
	uint32_t control; /* what decides whether it is called; only when tracing */
	uint32_t port_count;
	VEC(struct use) uses;
	const struct use **by_expr; /* the same, sorted for look-up */
	const struct site *reached_by;
	bool deployed;
	struct instance *next;
};

struct site {
	const struct call *call;
	struct instance *caller, *callee;
	numbers inputs; /* its call edges */
};

/* A call that has been lowered, for connecting to each of its targets. */
struct invocation {
	struct instance *caller;
	const struct ir_stmt *stmt;
	const struct function **named; /* for each argument, the one function that it is, or NULL */
	uint32_t *args, result, control;
};

struct waiting_call {
	const struct invocation *invocation;
	const struct call *call;
};

struct function_state {
	struct instance *instances;
	uint32_t instance_count;
	enum entry_kind entry;
	bool live, deployed;
	bool taken, taken_when_deployed;
	VEC(struct waiting_call) waiting; /* calls through pointers, until its address is taken */
};

/* What the C library keeps from one call for another. */
enum stash { STASH_TOKENS, STASH_SPECIFIC, STASH_TABLE, STASH_RESULT, STASH_JUMP, STASH_COUNT };

enum phase { PHASE_DEPLOYED, PHASE_LIVE, PHASE_DEAD };

struct net {
	const struct graph *graph;
	const struct rules *rules;
	struct taint_options options;
	struct arena arena;
	VEC(struct node) nodes;
	VEC(struct edge) edges;
	VEC(struct origin) origins;
	VEC(struct source) sources;
	numbers sockets;
	uint32_t stashes[STASH_COUNT];
	struct function_state *functions;
	uint32_t *globals, *fields; /* their nodes; 0 until used */
	struct map records;	    /* by type: a node for all of its fields */
	struct map
		wrappers; /* by the name of a std::function type: a node for what its calls pass */
	struct map deployed_calls;
	struct map hidden_names; /* in code that was skipped or lost */
	boundaries boundaries;
	blind_calls blind_calls;
	bool is_library;

	/* While it is built: */
	enum phase phase;
	uint32_t origin; /* of the edges being added */
	bool guessing;	 /* likewise */
	VEC(struct instance *) instances;
	VEC(const struct global *) used_globals;
	size_t instances_done, globals_done;
	uint32_t spare_statements; /* for further instances */
};

/* What has arrived at a node, and by which edge or source. */
enum journey {
	JOURNEY_CALLED, /* it came down a call, so it may leave only through that call's summary */
	JOURNEY_FREE,
	JOURNEY_COUNT,
};

struct mark {
	uint32_t by[JOURNEY_COUNT]; /* an edge, or MARK_SOURCE and a source */
	uint8_t colour[JOURNEY_COUNT];
	uint8_t jumps[JOURNEY_COUNT]; /* through fields and globals, on the way here */
	uint8_t from[JOURNEY_COUNT];  /* the journey at the start of that edge */
};

#define MARK_SOURCE 0x80000000U

struct taint {
	struct net *net;
	bool owns_net;
	struct mark *deployed, *all;
	struct raw *raw;     /* NULL when tracing */
	struct sizes *sizes; /* likewise */
};

/* net.c. A type says how deep to go; all of these accept node 0. */

uint32_t net_node(struct net *net, bool shared);
uint32_t net_part(struct net *net, uint32_t node, enum part part);
uint32_t net_origin(struct net *net, struct origin origin); /* and makes it the current one */
uint32_t net_link(struct net *net, uint32_t from, uint32_t to, enum edge_kind kind,
		  enum strength strength);
void net_edge(struct net *net, uint32_t from, uint32_t to);
void net_steer(struct net *net, uint32_t from, uint32_t to);
void net_copy(struct net *net, uint32_t from, uint32_t to, const struct ir_type *type,
	      enum edge_kind kind);
/* A new value that points where `node` does. */
uint32_t net_alias(struct net *net, uint32_t node, const struct ir_type *type);
uint32_t net_convert(struct net *net, const struct ir_unit *unit, uint32_t node,
		     const struct ir_type *from, const struct ir_type *to);
/* The memory that it points to is its own: what is written there can be read back. */
void net_close(struct net *net, uint32_t node, const struct ir_type *type);
/* From all that can be read through a pointer; to the same; to all that can be written through. */
void net_gather(struct net *net, uint32_t pointer, const struct ir_type *type, uint32_t to);
void net_scatter(struct net *net, uint32_t from, uint32_t pointer, const struct ir_type *type);
void net_spill(struct net *net, uint32_t from, uint32_t pointer, const struct ir_type *type);
/* To a value, or if it is a pointer, to what it leads to. */
void net_fill(struct net *net, uint32_t from, uint32_t node, const struct ir_type *type);
/* To all that the pointers in a record lead to. */
void net_spill_fields(struct net *net, const struct ir_unit *unit, uint32_t from,
		      const struct ir_type *record);
uint32_t net_field(struct net *net, const struct ir_unit *unit, const struct ir_field *field);
uint32_t net_record(struct net *net, const struct ir_unit *unit, const struct ir_type *record);
/* A node that input fills, at the current origin. */
struct source *net_source(struct net *net, int colour, const char *what);

/* Arrays are their elements. NULL unless the type points to data. */
const struct ir_type *net_element(const struct ir_type *type);
const struct ir_type *net_pointee(const struct ir_type *type);
bool net_is_bytes(const struct ir_type *type); /* a pointer to characters or to void */
extern const struct ir_type net_bytes_type;

/* calls.c */

struct instance *net_instance(struct net *net, const struct function *function);
void net_take(struct net *net, const struct function *function);
uint32_t net_global(struct net *net, const struct global *global, const struct ir_type *type);
/* For a table that code gets at without naming it. */
void net_use_globals(struct net *net, const char *name, const struct ir_type *record);
/* `only` is the target, where the instance has been told which. */
void net_call(struct net *net, const struct invocation *invocation, const struct function *only);
void net_lower_pending(struct net *net);

/* lower.c */

void net_lower(struct net *net, struct instance *instance);
void net_lower_global(struct net *net, const struct global *global);

/* outside.c */

void net_outside_call(struct net *net, const struct invocation *invocation, bool defined);
void net_callback(struct net *net, const struct invocation *invocation, struct instance *callee);
void net_outside_global(struct net *net, const struct global *global, const struct ir_type *type);

/* entries.c */

void net_enter_all(struct net *net);
/* Marks a parameter, with all that it leads to, as filled from outside. */
void net_fill_param(struct net *net, struct instance *instance, uint32_t param, int colour,
		    const char *what);
/* Marks the parameters of a function that code we cannot see calls. */
void net_fill_handler(struct net *net, struct instance *instance);

/* solve.c */

void net_summarise(struct net *net);
/* `blocked` is by origin, or NULL. */
struct mark *net_solve(const struct net *net, bool deployed_only, const bool *blocked);
void net_find_sockets(struct net *net);

/* taint.c and path.c */

const struct mark *net_marks(const struct taint *taint, const struct function *function);
steps net_path(struct arena *arena, const struct taint *taint, const struct function *function,
	       uint32_t node, bool with_calls);

#endif
