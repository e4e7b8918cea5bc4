/*
 * What the files of this module share. From the bottom up:
 *
 *   lab, reach        which code an entry point needs, and which entry points lead to a flaw
 *   driver            the C that feeds an input to one entry point
 *   compile, native   objects, by the parser's recipe or else by the repository's own build
 *   program           a driver and its objects, linked and run
 *   report            what the sanitizers wrote, and whose fault it is
 *   samples, seeds    where fuzzing starts
 *   session           fuzzing one program
 *   seek, explore, fix, save    what spoor/proof.h offers
 *
 * Here an ERROR_INPUT means "this cannot be done, and that is why", and ends up in a summary.
 */
#ifndef PROOF_INTERNAL_H
#define PROOF_INTERNAL_H

#include <pthread.h>

#include "spoor/os.h"
#include "spoor/proof.h"
#include "spoor/sandbox.h"

#define LLVM_BIN "/usr/lib/llvm-19/bin/"
#define LLVM_RUNTIME "/usr/lib/llvm-19/lib/clang/19/lib/linux/"
#define FLEET_PLACE "/fleet/" /* in reports, a repository's files are in /fleet/NAME/ */
#define ADD_WORDS(arena, list, ...) add_words(arena, list, (const char *[]){ __VA_ARGS__, NULL })

struct bytes {
	const char *at;
	size_t len;
};

typedef VEC(struct bytes) inputs;
enum { INPUT_LIMIT = 1 << 20 };

/* lab.c */

struct part {
	const struct index *index;
	const struct recipe *recipe;
};

typedef VEC(const struct part *) parts;

struct lab {
	const struct graph *graph;
	const struct taint *taint;
	const struct snapshot *snapshot;
	struct map parts; /* by the address of their unit */
	functions exports, programs, fuzz_targets;

	pthread_mutex_t lock; /* guards the rest */
	struct arena arena;
	struct map memos;
	inputs samples;
	bool has_samples;
};

void add_words(struct arena *arena, strings *list, const char *const *words);
bool has_word(const char *name, const char *words); /* any of them, anywhere, in any case */
const struct part *lab_part(const struct lab *lab, const struct ir_unit *unit);
const struct function *lab_function(const struct lab *lab, const struct step *step);
struct step step_of(const struct function *function);
const char *lab_line(struct trial *trial, const struct step *step); /* trimmed; "" if unknown */
/* What is slow to find out, such as that a file does not compile, is remembered. */
const char *lab_recall(struct lab *lab, const char *key);
void lab_remember(struct lab *lab, const char *key, const char *text);

int64_t trial_left(const struct trial *trial);
int trial_fail_for_time(struct trial *trial);
/* The job's time is cut to what is left, unless it has a limit of its own. */
int trial_run(struct sandbox_result *out, struct trial *trial, struct sandbox_job job);
void trial_wish(struct trial *trial, const char *repo, enum wish_kind kind, const char *subject,
		const char *why);
/* Wishes for what a tool's output says is missing, and gives the line that says so. */
const char *trial_wish_from(struct trial *trial, const char *repo, const char *output);
const char *cache_path(struct arena *arena, const char *folder, const char *name);

/* reach.c */

struct reach_set {
	bool *has; /* by function id */
	functions functions;
	VEC(const struct global *) globals;
	parts parts;
};

struct reach_set reach_from(struct trial *trial, const functions *roots);
/* The functions that lead to any of `targets`, those first, then the nearest. */
functions reach_back(struct trial *trial, const functions *targets);
functions reach_called(struct trial *trial, const struct function *function); /* it too */
bool is_listed(const functions *list, const struct function *function);

/* driver.c */

struct driver {
	const struct function *entry;
	const char *source; /* NULL for the repository's own fuzz target */
	functions calls;
	size_t tail;
	bool is_program, takes_input;
	bool guesses; /* some argument has no example in the repository */
};

/* For a claim, which may be NULL, the numbers that an attacker may choose come from the input too.
 */
int driver_make(struct driver *out, struct trial *trial, const struct function *entry,
		const struct claim *claim);
size_t driver_tail(const char *source); /* accepts NULL */
int driver_restore(struct driver *out, struct trial *trial, const struct proof *proof);

/* compile.c */

#define SANITIZE "-fsanitize=address,array-bounds,signed-integer-overflow,integer-divide-by-zero"

struct object {
	const struct part *part; /* NULL for a file of our own, */
	const char *name, *text; /* which has these */
	const char *extra_flag;
	/* Set by compile_all: */
	const char *key;     /* it is objects/KEY.o in the cache */
	const char *failure; /* or else why not */
	bool by_build; /* with these flags from the repository's build, and not by its recipe */
	strings flags;
	strings labels; /* the defines that its recipe lacked */
};

typedef VEC(struct object) objects;

extern const char *const harness_files[]; /* those that every program has */
int harness_text(const char **out, struct arena *arena, const char *name);
int compile_all(struct trial *trial, objects *list);

/* native.c */

#define NATIVE_PLACE "/built/"

struct native {
	const char *folder; /* the tree after its build, for NATIVE_PLACE */
	struct map flags;   /* strings, by the path of the file that was compiled */
};

int native_open(struct native *out, struct trial *trial, const struct snapshot *snapshot);

/* Copies the headers that the build made. */
int native_save_headers(struct arena *arena, const struct snapshot *snapshot, const char *folder);

/* program.c */

struct program {
	struct driver driver;
	struct reach_set reach;
	objects objects;
	strings libraries, missing;
	const char *basis;
	const char *folder; /* a scratch folder that has the binaries */
	bool linked[2];
	const struct part *vital; /* it has the claim's function, and must compile */
	bool allocations_fail;	  /* one that is too large gives NULL, and no report */
	bool seeks_leaks;
};

#define PROGRAM_PLACE "/program"
#define REPORTS "reports" /* a folder in the scratch folder */
enum binary { BINARY_FUZZ, BINARY_REPLAY };

/* `claim` turns on the checks that only its kind needs, and may be NULL. */
int program_open(struct program *out, struct trial *trial, const struct driver *driver,
		 const struct claim *claim);
void program_close(struct program *program);
int program_link(struct trial *trial, struct program *program, enum binary binary);
const char *program_options(struct arena *arena, const struct program *program); /* ASan's */
/* Runs a job that has the binary in PROGRAM_PLACE. */
int program_run(struct sandbox_result *out, struct trial *trial, struct program *program,
		enum binary binary, struct sandbox_job job);
const char *stubs_text(struct arena *arena, const strings *missing);
extern const char wrapped_always[];

/* report.c */

struct fault {
	const char *kind, *report;
	enum class_id attack_class; /* CLASS_COUNT if it is no flaw of any class */
	int cwe;
	bool either_way;    /* out of bounds, but whether read or written is not known */
	bool needs_claim;   /* it is a flaw only where an analysis says so */
	steps frames;	    /* as in a proof */
	size_t depth;	    /* how many of them are the fault's own stack */
	int number;	    /* among the faults of its run */
	const char *excuse; /* why it proves nothing, or NULL */
	struct bytes input;
};

typedef VEC(struct fault) faults;

bool place_parse(struct step *out, struct arena *arena, const char *text); /* /fleet/R/F:L:C */
faults report_parse(struct arena *arena, const char *text, const struct driver *driver);

/* fault.c */

bool fault_shows(const struct lab *lab, const struct fault *fault, const struct claim *claim);
bool fault_repeats(const struct fault *a, const struct fault *b);
bool is_shared_helper(const struct lab *lab, const struct step *place); /* its caller is at fault */
const char *fault_words(struct arena *arena, const struct fault *fault); /* "KIND in f() at F:L" */
struct claim fault_claim(struct trial *trial, const struct driver *driver,
			 const struct fault *fault);

/* replay.c */

/* An input that the sandbox had to stop is an input error. */
int replay_once(faults *out, struct trial *trial, struct program *program, struct bytes input);
/* The same, but it may be from memory, and an input that is stopped has no faults. */
int replay_recalled(faults *out, struct trial *trial, struct program *program, struct bytes input);
/* Whether a driver that guesses gets this fault from inputs with nothing in them. */
int replay_blames_driver(bool *out, struct trial *trial, struct program *program,
			 const struct fault *fault);
/* Makes a proof if the input gives the fault three times out of three. */
int replay_settle(struct proof *out, struct trial *trial, struct program *program,
		  const struct fault *fault, struct bytes input);
const struct fault *faults_find(const faults *list, const struct fault *like);
int scratch_furnish(const char *scratch); /* with the folders and the marker that a run expects */
int proof_input(struct bytes *out, struct arena *arena, const struct proof *proof);

/* A stored proof, built on the trial's code. Close its program even if opening fails. */
struct replay {
	struct program program;
	struct fault fault; /* as recorded, with the input */
	struct claim claim; /* only its kind and its place */
};

int replay_open(struct replay *out, struct trial *trial, const struct proof *proof);

/* samples.c */

inputs lab_samples(struct lab *lab); /* the best first */

/* seeds.c */

struct steering {
	const struct claim *claim; /* or NULL */
	functions route;	   /* whose constants go first in the dictionary */
	inputs hints;		   /* without a tail */
	inputs whole;		   /* with one */
	inputs borrowed;	   /* from another driver's corpus, without its tail */
};

inputs seeds_make(struct trial *trial, const struct program *program,
		  const struct steering *steering);
const char *seeds_dictionary(struct trial *trial, const struct program *program,
			     const struct steering *steering);

/* session.c */

struct session {
	struct trial *trial;
	struct program program;
	const char *scratch;
	struct map examined; /* the inputs that have been replayed */
	const char *stopped; /* the limit at which the sandbox ended the last round, or NULL */
	size_t blocks;	     /* how many have run */
	int64_t spent, idle; /* milliseconds: in all, and since a new block ran */
	int rounds;
	bool reached; /* after session_close: the claim's function ran */
	const struct claim *claim;
};

int session_open(struct session *out, struct trial *trial, const struct driver *driver,
		 const struct steering *steering);
/* Each round is longer than the last, up to `most` milliseconds. */
int session_fuzz(struct session *session, int64_t most);
/* Whether it has reached nothing new for `patience`, or for less if there is little to reach. */
bool session_is_stale(const struct session *session, int64_t patience);
/* The faults of the next input that fuzzing saved. 1 if there is one, and 0 if not. */
int session_next(faults *out, struct session *session);
inputs session_corpus(const struct session *session); /* without their tails */
int session_settle(struct proof *out, struct session *session, const struct fault *fault);
void session_close(struct session *session); /* keeps its corpus, and counts what it ran */

#endif
