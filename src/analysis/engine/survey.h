/*
 * What a run of the interpreter leaves behind: a summary of its root for callers to use, and what
 * it observed at the operations that could go wrong. Hunt and Validate read only this.
 */
#ifndef ENGINE_SURVEY_H
#define ENGINE_SURVEY_H

#include "spoor/analysis.h"
#include "state.h"

/* Constant, name in keys, class, CWE, severity at worst, and the start of a title. */
/* clang-format off */
#define FAULTS(X) \
	X(FAULT_WRITE, "write", CLASS_OOB_WRITE, 787, SEVERITY_CRITICAL, "Write past the end of") \
	X(FAULT_UNDERWRITE, "underwrite", CLASS_OOB_WRITE, 124, SEVERITY_CRITICAL, "Write before the start of") \
	X(FAULT_CURSOR_WRITE, "cursor-write", CLASS_OOB_WRITE, 787, SEVERITY_HIGH, "Unchecked write through") \
	X(FAULT_READ, "read", CLASS_OOB_READ, 125, SEVERITY_HIGH, "Read past the end of") \
	X(FAULT_UNDERREAD, "underread", CLASS_OOB_READ, 127, SEVERITY_HIGH, "Read before the start of") \
	X(FAULT_CURSOR_READ, "cursor-read", CLASS_OOB_READ, 125, SEVERITY_HIGH, "Unchecked read through") \
	X(FAULT_UNTERMINATED, "unterminated", CLASS_OOB_READ, 170, SEVERITY_MEDIUM, "Missing terminator in") \
	X(FAULT_OVERFLOW, "overflow", CLASS_INTEGER, 190, SEVERITY_LOW, "Integer overflow in") \
	X(FAULT_UNDERFLOW, "underflow", CLASS_INTEGER, 191, SEVERITY_LOW, "Integer underflow in") \
	X(FAULT_SIZE_OVERFLOW, "size-overflow", CLASS_INTEGER, 680, SEVERITY_HIGH, "Overflow in the allocation size") \
	X(FAULT_USE_AFTER_FREE, "use-after-free", CLASS_LIFETIME, 416, SEVERITY_HIGH, "Use after free of") \
	X(FAULT_DOUBLE_FREE, "double-free", CLASS_LIFETIME, 415, SEVERITY_HIGH, "Double free of") \
	X(FAULT_BAD_FREE, "bad-free", CLASS_LIFETIME, 590, SEVERITY_HIGH, "Free of memory not on the heap:") \
	X(FAULT_DANGLING, "dangling", CLASS_LIFETIME, 562, SEVERITY_MEDIUM, "Returned address of the local") \
	X(FAULT_NULL, "null", CLASS_NULL, 476, SEVERITY_MEDIUM, "Null dereference of") \
	X(FAULT_UNCHECKED, "unchecked", CLASS_NULL, 690, SEVERITY_MEDIUM, "No check for NULL on") \
	X(FAULT_UNSET, "unset", CLASS_NULL, 457, SEVERITY_MEDIUM, "Uninitialised use of") \
	X(FAULT_FORMAT, "format", CLASS_FORMAT, 134, SEVERITY_CRITICAL, "Input used as the format") \
	X(FAULT_COMMAND, "command", CLASS_INJECTION, 78, SEVERITY_CRITICAL, "Command injection through") \
	X(FAULT_QUERY, "query", CLASS_INJECTION, 89, SEVERITY_CRITICAL, "Query injection through") \
	X(FAULT_LIBRARY, "library", CLASS_INJECTION, 114, SEVERITY_HIGH, "Input names the library") \
	X(FAULT_PATH, "path", CLASS_PATH, 22, SEVERITY_HIGH, "Path traversal through") \
	X(FAULT_ALLOCATION, "allocation", CLASS_DOS, 789, SEVERITY_MEDIUM, "Unbounded allocation of") \
	X(FAULT_DIVISION, "division", CLASS_DOS, 369, SEVERITY_MEDIUM, "Division by zero in") \
	X(FAULT_LOOP, "loop", CLASS_DOS, 835, SEVERITY_MEDIUM, "Endless loop on") \
	X(FAULT_ASSERTION, "assertion", CLASS_DOS, 617, SEVERITY_MEDIUM, "Input can fail the assertion") \
	X(FAULT_LEAK, "leak", CLASS_DOS, 401, SEVERITY_LOW, "Leak of the memory from") \
	X(FAULT_HANDLE_LEAK, "handle-leak", CLASS_DOS, 772, SEVERITY_LOW, "Leak of the handle from")
#define AS_FAULT(constant, ...) constant,
enum fault { FAULTS(AS_FAULT) FAULT_COUNT };
/* clang-format on */

struct fault_kind {
	const char *name;
	enum class_id attack_class;
	int cwe;
	enum severity worst;
	const char *title;
};

extern const struct fault_kind fault_kinds[FAULT_COUNT];
/* One operation may show as different faults to different callers. This is the same for all. */
enum fault fault_family(enum fault fault);

/* In rising order of concern. */
enum outcome {
	OUTCOME_SAFE,  /* proved */
	OUTCOME_OPEN,  /* not proved, but nothing suggests a flaw */
	OUTCOME_DOUBT, /* an attacker has a hand in it, and some fact is missing */
	OUTCOME_BAD,   /* there are values for which it goes wrong */
};

/* A call on the way from a run's root to an operation. */
struct link {
	const struct function *caller, *callee;
	const struct ir_stmt *stmt;
};

struct chain {
	const struct link *at;
	size_t len;
};

/* A place in the code, apart from any run. */
struct spot {
	const struct function *function;
	struct ir_position position;
	const struct ir_stmt *stmt;
	const struct ir_expr *expr;
};

struct guard {
	struct spot spot;
	bool taken;
};

enum { NEED_PARAMS = 12, NEED_UNMET = INT32_MAX };

/* How many bytes an access needs behind one of the root's parameters. Any of these is enough. */
struct need {
	int buffer;
	int32_t bytes;
	int32_t slack[NEED_PARAMS]; /* so many more than that parameter, a length or an end, gives
				     */
};

bool need_can_be_met(const struct need *need);

enum { OFFSET_VARIES = -1, OFFSET_NONE = -2 };

/* The worst that a run saw of one fault at one operation, reached by one chain of calls. */
struct observation {
	enum fault fault;
	enum outcome outcome;
	struct spot spot;
	struct chain chain;
	inputs inputs; /* if any, the root's callers have a say */
	enum attacker attacker;
	bool damaged, minor;
	bool is_firm;	/* the end of its cursor is one that shows where the bytes really stop */
	int64_t offset; /* of an access from its cursor; or OFFSET_VARIES, or OFFSET_NONE */
	const struct need *need; /* of an access through a parameter that is not proved safe */
	VEC(struct guard) guards;
	/* For a doubt or worse: */
	const char *object, *extent, *condition;
	const char *value;		/* the one to blame, in words */
	struct spot made;		/* where that value first appears */
	struct spot source;		/* where the input that it depends on does */
	bool from_content;		/* it is, or was read from, what `source` points to */
	bool is_fresh;			/* it is a number that the root itself reads from input */
	bool is_count;			/* it is a loop's counter */
	int source_param;		/* of the root; -1 if it is not one */
	struct spot earlier;		/* where it was freed, set to NULL, or overflowed */
	struct spot check;		/* one that the facts do not capture */
	const char *subject, *question; /* the missing fact */
};

enum { REACH_PARAMS = 6, REACH_VARIES = INT32_MAX };

/*
 * What callers need to know of a function that they do not follow. It is cached as bytes, so
 * reuse/premises.c must know of each pointer in it.
 */
struct summary {
	long cost; /* of following it, in steps */
	bool returns;
	bool jumps_out; /* some path leaves by longjmp() or an exception */
	struct range result;
	enum attacker result_attacker;
	bool result_chosen;
	bool result_may_fail;	  /* some path returns NULL, and some does not */
	const char *result_owned; /* the kind of resource that it hands over */
	bool eventful;		  /* it reads input, allocates or releases */
	inputs open;		  /* operations in it are safe only for some values of these */
	uint16_t open_classes;	  /* the classes of those operations */
	inputs open_cursors;	  /* it reads or writes through these without a check of its own */
	int32_t reach[REACH_PARAMS]; /* how many bytes that takes, or REACH_VARIES */
	inputs checks;		     /* it compares these with their end */
	inputs variadic;	     /* its further arguments */
	inputs tests;		     /* it branches on these */
	inputs used;		     /* dereferenced */
	inputs writes, overwrites;   /* through these at all; and directly, as a block */
	inputs keeps, releases;	     /* may hold on to or free; frees on every path */
	struct aliases dirty;
};

struct survey {
	const struct function *function;
	struct summary summary;
	VEC(struct observation) observations;
	int operations[CLASS_COUNT];
	bool exhausted, unsettled, crowded, damaged, arrived; /* as in struct run */
	uint16_t passed_over;
	long steps;
	const uint32_t *read; /* what was read in making it; see reuse/premises.h */
	size_t read_count;
	int depth; /* whose limits it had */
	struct arena arena;
};

typedef VEC(struct survey *) surveys;

/* How to run. */
struct plan {
	int depth;
	long budget;	     /* in steps */
	long callee_cost;    /* the most that a call which looks worth following may cost */
	size_t paths;	     /* kept apart at one block */
	bool careful;	     /* keep paths apart while there is room, and note what is safe too */
	bool strict;	     /* assume nothing that is merely usual, such as sums not wrapping */
	bool summarising;    /* so it must not ask about functions in the root's own cycle */
	struct chain follow; /* calls to follow whatever they cost */
	const struct survey *needs; /* if set, its needs are played in place of the last of them */
	const struct map *leads;    /* more such calls, wherever they are: a set of statements */
	uint32_t line; /* if set, note whether this line is reached at the end of them */
	const struct ir_stmt *only; /* if set, skip the root's blocks that cannot lead to it */
	struct trial *trial;	    /* if set, the claim that the run is to try */
};

/* run.c */
struct survey *survey_run(struct analysis *analysis, const struct function *root,
			  const struct plan *plan);
void survey_free(struct survey *survey);
bool chain_equals(struct chain a, struct chain b);
struct chain chain_extend(struct arena *arena, struct link first, struct chain rest);
/* The survey's observation of the same thing as `like`, but reached by `chain`; or NULL. */
const struct observation *survey_find(const struct survey *survey, const struct observation *like,
				      struct chain chain);

/* analysis.c: shared results, each computed once. */

struct analysis_inputs {
	const struct graph *graph;
	const struct rules *rules;
	const struct taint *taint;
};

const struct analysis_inputs *analysis_inputs(const struct analysis *analysis);
struct plan analysis_plan(int depth, bool careful);
/* Surveys these and all that they call. It fails only when `progress` says to stop. */
int analysis_prepare(struct analysis *analysis, const struct function *const *roots, size_t count,
		     struct progress *progress);
/* Both need the function to be prepared. The summary is the one from depth 0. */
const struct survey *analysis_survey(struct analysis *analysis, const struct function *function,
				     int depth);
const struct summary *analysis_summary(struct analysis *analysis, const struct function *function);
/*
 * A careful run about `function`, from the first caller in `chain` if there is one. With `by_needs`
 * the function is not entered, and only its needs are judged. A study that the analysis does not
 * keep is added to `own`, for the caller to free.
 */
const struct survey *analysis_study(surveys *own, struct analysis *analysis,
				    const struct function *function, struct chain chain, int depth,
				    bool by_needs);

/* layout.c: what is worked out once about a function's blocks. */

enum { NO_LOOP = UINT32_MAX };

struct layout {
	const uint32_t *loop;  /* for each block, the head of its innermost loop */
	const uint32_t *outer; /* for a head, the head of the loop around it */
	const uint32_t *last;  /* for a head, the last block of its loop */
	const uint64_t *live;  /* for each block, the variables that may be read after its start */
	size_t live_words;
};

const struct layout *analysis_layout(struct analysis *analysis, const struct function *function);
const struct layout *layout_make(struct arena *arena, const struct ir_body *body);
bool layout_is_live(const struct layout *layout, uint32_t block, uint32_t variable);
bool layout_in_loop(const struct layout *layout, uint32_t block, uint32_t head);
bool *layout_leading_to(struct arena *arena, const struct ir_body *body,
			const struct ir_stmt *stmt);

#endif
