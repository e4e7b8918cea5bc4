/*
 * Trace: whether outside input gets to one flaw in one consumer. A fleet keeps a summary of each
 * member, from which it works out who uses what. Code is loaded and linked only for a question, and
 * is kept in a stock.
 * "Unreachable" needs evidence; where there is none the verdict is "uncertain", with a wish.
 * Any number of threads may use one fleet.
 */
#ifndef SPOOR_TRACER_H
#define SPOOR_TRACER_H

#include "spoor/affected.h"
#include "spoor/domain.h"
#include "spoor/index_stock.h"
#include "spoor/rules.h"

/* The reason codes of an uncertain verdict. */
#define OBSTACLE_DYNAMIC_LOOKUP "dynamic_lookup"
#define OBSTACLE_UNRESOLVED_POINTER "unresolved_pointer"
#define OBSTACLE_UNPARSED_CODE "unparsed_code"
#define OBSTACLE_RIVAL_DEFINITION "rival_definition"
#define OBSTACLE_NO_INPUT "no_input_recognised"
#define OBSTACLE_MISSING_REPOSITORY "missing_repository"
#define OBSTACLE_UNKNOWN_SOURCE "unknown_source"
#define OBSTACLE_INDIRECT_INPUT "indirect_input"

/* One repository of the fleet. All but the first two may be left out. */
struct member {
	const char *name;
	const struct snapshot *snapshot;
	const struct index_options *options;
	const struct index *index; /* as built with those; if NULL, it is built when needed */
	const void *owner;	   /* the stock's value that keeps the snapshot and the options */
	/* From the config file: */
	strings uses;	     /* libraries, each NAME or NAME@VERSION */
	const char *version; /* of the member itself */
	const char
		*release_of; /* it is one release of this repository, and goes by that name too */
	strings inputs;	     /* functions that receive, or give, outside input */
	enum exposure exposure;
};

struct fleet_options {
	const struct member *members;
	size_t member_count;
	const struct rules *rules;
	/*
	 * For parsing a consumer's other preprocessor branches, and the version of a library that
	 * it pins. With no parser, a verdict that needs either is uncertain.
	 */
	struct parser *parser;
	struct stock *stock; /* NULL for one of its own, with no budget */
	const void *owner;   /* the value there that keeps the fleet */
};

/* Copies the array of members, and borrows all that they point to. Opening is cheap. */
struct fleet;
struct fleet *fleet_open(const struct fleet_options *options);
void fleet_close(struct fleet *fleet);

/* Who uses whom directly, with a record for each piece of evidence. */
int fleet_dependencies(dependencies *out, struct arena *arena, struct fleet *fleet,
		       struct progress *progress);

/*
 * The members worth tracing for a library's flaws: those that use it, directly, through others or
 * as a vendored copy, and the library itself if it has programs of its own or nobody else uses it.
 */
int fleet_consumers(strings *out, struct arena *arena, struct fleet *fleet, const char *library,
		    struct progress *progress);

/*
 * Adds those that have, or link, a copy of one of these functions of the library. For any other
 * member, fleet_trace() answers not_linked at once, without linking anything.
 */
int fleet_add_copiers(strings *consumers, struct arena *arena, struct fleet *fleet,
		      const char *library, const strings *flawed, struct progress *progress);

/* Claims, or else function names. The flaw is reached if any one of them is. */
struct flaw {
	const char *library;	  /* a member's name; NULL to look in the consumer alone */
	VEC(struct claim) claims; /* a finding's own first, then those of its variants */
	strings functions;	  /* the question is whether outside input arrives in one */
	struct affected affected; /* as an advisory has it */
};

struct source_file {
	const char *repo, *path, *hash;
};

struct trace_result {
	struct trace trace;
	wishes wishes;			  /* what would settle an uncertain verdict */
	VEC(struct source_file) rests_on; /* the verdict is stale once one of these changes */
	strings exposed; /* for Feedback: the consumer's functions along a reachable path */
};

/*
 * A function that neither the library nor the consumer knows is an input error. Lack of evidence
 * is no failure, but an uncertain verdict. The result may borrow from the fleet and from `flaw`.
 */
int fleet_trace(struct trace_result *out, struct arena *arena, struct fleet *fleet,
		const struct flaw *flaw, const char *consumer, struct progress *progress);

/* With its own copy of every text that the tracer wrote. */
struct trace trace_copy(struct arena *arena, const struct trace *from);

#endif
