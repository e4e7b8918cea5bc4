/* What a fix is found to have fixed: plain records, which live in the arena of whoever asked. */
#ifndef SPOOR_LOCATED_H
#define SPOOR_LOCATED_H

#include "spoor/affected.h"
#include "spoor/domain.h"
#include "spoor/trial.h"

/* clang-format off */
#define WEAKNESSES(X) \
	X(WEAKNESS_BOUNDS, "bounds") X(WEAKNESS_INTEGER, "integer") X(WEAKNESS_NULL, "null") \
	X(WEAKNESS_LIFETIME, "lifetime") X(WEAKNESS_LEAK, "leak") X(WEAKNESS_DIVISION, "division") \
	X(WEAKNESS_ASSERTION, "assertion") X(WEAKNESS_LOOP, "loop") X(WEAKNESS_PATH, "path") \
	X(WEAKNESS_INJECTION, "injection")
enum weakness { WEAKNESSES(AS_CONSTANT) WEAKNESS_COUNT };
/* clang-format on */

const char *weakness_name(enum weakness weakness);
/* Takes "CWE-125", "125" or a weakness's name. */
int weakness_parse(enum weakness *out, const char *text);

/* The provenance of the claims that are made here. */
#define LOCATE_TOOL "spoor locate"
#define LOCATE_VARIANTS_TOOL "spoor variants"

/* A step with its line of source. */
struct waypoint {
	struct step step;
	const char *source;
};

typedef VEC(struct waypoint) waypoints;

enum trigger_check { CHECK_FLOW, CHECK_CHAIN, CHECK_GUARDS, CHECK_BLOCKED, CHECK_COUNT };

/* A statement at which the flaw may show. Its lines are those of the code before the fix. */
struct trigger {
	struct waypoint at;
	int column;
	enum weakness weakness;
	int cwe;
	const char *operation; /* as the compiler sees it, with macros expanded */
	const char *macro;     /* that it came from, or NULL */
	const char *variable;  /* the critical one that leads here */
	int depth;	       /* in calls from the patched function */
	strings chain;	       /* of functions, from the patched one */
	const char *route;     /* the same with directions: "parse < load > release" */
	waypoints path;	       /* from the patch; it ends at the trigger */
	/* The first two are hard gates, and have passed. The others are soft signals. */
	struct gate checks[CHECK_COUNT];
	double score;
	const char *opinion; /* a model's reason for the score, or NULL */
};

/* Code that does what the flawed code did, and lacks what the fix added. */
struct relative {
	struct waypoint at;
	bool same_sink; /* another way to the trigger itself, and not a sibling of it */
	const char *reason;
	int likeness; /* in percent */
	struct claim claim;
};

/* One side of a pair: a claim, and the lines that bear on it in one revision. */
struct specimen {
	const char *revision;
	struct claim claim;
	struct givens givens; /* the same on both sides */
	waypoints slice;
};

struct pair {
	const char *repo, *location, *reference;
	struct specimen flawed, fixed;
};

typedef VEC(struct pair) pairs;

struct located {
	const char *repo, *location;
	const char *commit; /* the fix; NULL for a patch that is not in the history */
	const char *parent; /* the flawed revision; NULL if it is in no commit */
	const char *subject;
	const char *reference;	  /* an advisory's id, if one was given or the message has one */
	struct affected affected; /* the versions, as far as they are known */
	const char *engine;
	strings patched_functions, critical_variables;
	strings ignored;	      /* changed files that are not the product's C or C++ */
	strings parsed;		      /* all that was */
	strings notes;		      /* what limited the search */
	const char *abstention;	      /* why there is no trigger; else NULL */
	VEC(struct trigger) triggers; /* the best first */
	struct claim claim;	      /* the first of them, as a finding would have it */
	/* If they were asked for: */
	const char *searched; /* the revision that the relatives are in */
	VEC(struct relative) relatives;
	const struct pair *pair;
	const char *unpaired; /* why there is no pair */
};

#endif
