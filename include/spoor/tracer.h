/*
 * Trace: whether outside input gets to one flaw in one consumer. A fleet works out who uses what,
 * links each consumer with its libraries when it is first asked about, and keeps the result.
 * "Unreachable" needs evidence; where there is none the verdict is "uncertain", with a wish.
 * Any number of threads may use one fleet.
 */
#ifndef SPOOR_TRACER_H
#define SPOOR_TRACER_H

#include "spoor/affected.h"
#include "spoor/domain.h"
#include "spoor/index.h"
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

/* One repository of the fleet. All but the first three may be left out. */
struct member {
	const char *name;
	const struct snapshot *snapshot;
	const struct index *index;
	const struct index_options *options; /* those that the index was built with */
	/* Files whose other branches are parsed anyway, so one view of them serves every trace. */
	strings branch_files;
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
	const char *vault;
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
 * as a copy, and the library itself if it has programs of its own or nobody else uses it. For any
 * other member, fleet_trace() answers not_linked at once, without linking anything.
 */
int fleet_consumers(strings *out, struct arena *arena, struct fleet *fleet, const char *library,
		    struct progress *progress);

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

#endif
