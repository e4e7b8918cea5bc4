/* What the parts of the tracer share. */
#ifndef TRACE_FLEET_H
#define TRACE_FLEET_H

#include <pthread.h>

#include "spoor/lex.h"
#include "rehearsal/rehearsal.h"
#include "spoor/analysis.h"
#include "spoor/flow.h"
#include "spoor/manifest.h"
#include "spoor/names.h"
#include "spoor/tracer.h"

/* A function's tokens, without its own choice of names. */
struct print {
	const struct repo *repo;
	const struct ir_function *ir;
	const char *name, *file;
	uint64_t shape;	  /* of all of them, in order */
	uint32_t length;  /* in tokens */
	numbers shingles; /* of each few in a row; sorted */
};

/* A function that was taken from another repository. */
struct copy {
	const struct print *own, *original;
	int likeness; /* in percent */
};

/* Why a repository's code may need another's. */
struct want {
	const char *name; /* a function, as the linker names it, or a header */
	const struct ir_symbol *symbol;
	const char *file, *how;
	int line;
	bool certain; /* by a call in code that every build has */
};

/* A #define or an #include. */
struct directive {
	const char *name, *body; /* of a macro, all that follows its name */
	const char *test;	 /* that decides whether a build has it, or NULL */
	const char *file;
	int line;
};

struct link {
	struct repo *library;
	const char *version;
	bool linked;   /* and not only copied */
	bool declared; /* the config or a manifest says so */
	bool vendored; /* much of it is copied */
};

/* A member, or a past release of one. All but `widened` is fixed once the fleet is surveyed. */
struct repo {
	struct member member;
	struct arena arena;
	struct manifests manifests;
	struct map exports;  /* link name: ir_function */
	struct map headers;  /* base name: path, of those that declare the exports */
	struct map defined;  /* name: ir_function, of every function */
	struct map wanted;   /* link name: want */
	struct map included; /* header, as spelled: want */
	struct map unseen;   /* name: want, where no front end would see that it is a function's */
	struct map adopted;  /* the files that look like tests, but that the rest needs */
	struct map missing;  /* link name: the header or library that the fleet lacks */
	struct map programs; /* the files that have a main() */
	VEC(struct directive) macros, includes;
	VEC(struct directive) gates; /* each name in capitals that an if statement tests */
	bool has_main;
	bool loads_code; /* it looks functions up by name */
	VEC(struct print) prints;
	VEC(struct copy) copies;
	VEC(struct link) links;
	strings absent; /* what the config says that it uses, and the fleet lacks */
	enum exposure exposure;
	struct names *names; /* if it has code in the other languages */
	struct map spoken;   /* each name that this code uses: want */

	pthread_mutex_t lock;
	struct map widened; /* by files and macros: the index with those other builds */
	struct snapshot *own_snapshot;
	struct index *own_index;
};

typedef VEC(struct repo *) repos;

/* A consumer, linked with its libraries. */
struct scene {
	const char *key;
	repos repos;
	VEC(const struct index *) indexes; /* one for each */
	struct graph *graph;
	struct taint *taint;
	struct analysis *analysis;
	struct arena arena;
	pthread_mutex_t lock; /* held while it is built */
	int users;
	size_t size;
	uint64_t last_used;
};

struct fleet {
	struct fleet_options options;
	repos repos;
	struct map by_name;
	struct arena arena;
	dependencies dependencies;
	bool surveyed;
	pthread_mutex_t survey_lock, release_lock, scene_lock;
	struct map releases; /* "name commit": repo */
	VEC(struct scene *) scenes;
	uint64_t uses;
};

/* fleet.c */

int fleet_survey(struct fleet *fleet, struct progress *progress);
/* All that a consumer links or copies, itself first and then the nearest. */
repos fleet_closure(struct arena *arena, struct repo *consumer);
bool repos_have(const repos *list, const struct repo *repo);
/* Whether the consumer has the library's code in it, or may load it. */
bool fleet_connects(struct repo *consumer, const struct repo *library);
int fleet_release(struct repo **out, struct fleet *fleet, const struct repo *library,
		  const char *commit, struct progress *progress);

/* How a repository is parsed beyond its own configuration. */
struct widening {
	bool branches; /* skipped code is parsed too */
	strings files; /* only in these, if any are given */
	strings defines;
};

int fleet_widen(const struct index **out, struct fleet *fleet, struct repo *repo,
		struct widening how, struct progress *progress);

/* text.c */

void text_survey(struct repo *repo);
const char *text_of_lines(struct arena *arena, const struct snapshot *snapshot, const char *file,
			  uint32_t first, uint32_t last);
bool file_becomes_c(const char *path); /* as a grammar or a template does */
/* Not a common word, such as `compress`, which is no sign that a C function is meant. */
bool name_is_distinctive(const char *name, size_t len);

/* facts.c, links.c, missing.c and copies.c: the survey */

void facts_read(struct repo *repo);
bool repo_ships(const struct repo *repo, const char *path); /* it is part of what is deployed */
void links_find(struct fleet *fleet, struct repo *consumer);
void missing_find(const struct fleet *fleet, struct repo *repo);
void prints_take(struct repo *repo);
void copies_find(struct fleet *fleet);
/* How many of its functions are copies of the source's. `first` may be NULL. */
size_t copies_count(const struct copy **first, const struct repo *repo, const struct repo *source);
struct inquiry;
/* mended.c. The copy is of the function that `commit` fixes, in the library of the inquiry. */
int copy_is_mended(bool *out, struct inquiry *inquiry, const struct copy *copy, const char *commit);
bool copy_keeps_name(const struct copy *copy); /* but for a prefix */
const struct print *print_of(const struct repo *repo, const char *file, const char *name);
/* The function of `repo` that is most like `original`, or NULL. */
const struct print *print_counterpart(const struct repo *repo, const struct print *original);
/* The line of `copy` that a line of `original` has become; 0 if none is like it. */
int print_line(const struct print *copy, const struct print *original, int line);

/* scene.c */

enum scene_purpose {
	SCENE_TRACE,
	SCENE_HUNT, /* the first repository alone, with `inputs` as further entry points */
};

struct scene_request {
	enum scene_purpose purpose;
	repos repos;
	VEC(const struct index *) indexes;
	strings inputs;
};

struct scene *fleet_scene_take(struct fleet *fleet, const struct scene_request *request);
void fleet_scene_return(struct fleet *fleet, struct scene *scene);
void fleet_scene_free(struct scene *scene);
const struct function *scene_function(const struct scene *scene, const char *repo, const char *file,
				      const char *name, int line);

/* One place that has the flaw, in the library or in a copy. */
struct suspect {
	const struct repo *repo;
	const char *file, *name;
	const struct claim *claim; /* as it reads there; NULL if only the function was given */
	bool is_copy;
};

/* One question, while it is being answered. */
struct inquiry {
	struct fleet *fleet;
	struct arena *arena;
	struct progress *progress;
	const struct flaw *flaw;
	struct repo *consumer, *library; /* there may be no library */
	repos repos;			 /* to link, with the library as it is pinned */
	VEC(struct suspect) suspects;
	steps fixed; /* the places that would have had the flaw */
	const char *version, *version_note;
	struct trace_result *result;

	/* For the scene in hand: */
	struct scene *scene;
	bool *leads; /* by function id: calls lead from it to a suspect */
	functions leading;
};

/* suspects.c */

int suspects_find(struct inquiry *inquiry);

/* verdict.c and evidence.c */

void verdict_reach(struct inquiry *inquiry);
/* For functions of a library that is not in the fleet, where only direct calls can be seen. */
void verdict_outside(struct inquiry *inquiry);
struct step inquiry_step(struct inquiry *inquiry, const struct function *function, int line,
			 const char *format, ...) PRINTF(4, 5);
void inquiry_unreachable(struct inquiry *inquiry, const char *code, const char *reason,
			 const char *flips_if);
void inquiry_uncertain(struct inquiry *inquiry, const char *code, const char *reason,
		       struct wish wish);
int trace_gravity(const struct trace *trace); /* greatest for reachable */
/* The flawed library, at any release. */
bool inquiry_is_library(const struct inquiry *inquiry, const struct repo *repo);
const char *inquiry_subject(struct inquiry *inquiry); /* "label_store()" */

/* foreign.c */

int foreign_read(struct repo *repo, struct progress *progress);
/* Where code in another language names the library, or one of its functions; else NULL. */
const struct want *foreign_mention(const struct repo *consumer, const struct repo *library);
/* Whether such code loads a C library, and does not say which. */
bool foreign_loads_any(const struct repo *repo);
bool foreign_holds_flaw(const struct inquiry *inquiry);
void foreign_trace(struct inquiry *inquiry);

/* operands.c */

struct operands {
	struct arrival decisive; /* in what the flaw's condition depends on */
	struct arrival other;	 /* in the rest of the operation */
};

/* Only what a rehearsal saw too counts, if there was one. */
struct operands operands_of(const struct taint *taint, const struct rehearsal *rehearsal,
			    const struct rules *rules, const struct function *function,
			    const struct claim *claim);
/* Whether the flaw is in a value, and not in the mere order of what is done. */
bool block_has_line(const struct ir_block *block, int line);
bool claim_needs_value(const struct claim *claim);
/* In the branches that decide whether a line runs. */
struct arrival operands_deciding(const struct taint *taint, const struct function *function,
				 int line);

/* obstacles.c, missing.c and holes.c. Each that finds one makes the verdict uncertain and returns
 * true. */

bool obstacle_in_calls(struct inquiry *inquiry);
bool obstacle_in_fleet(struct inquiry *inquiry);

struct unseen {
	struct repo *repo;
	struct step step;
	const char *condition; /* NULL if the code did not parse */
	bool is_text;	       /* no build settings would get it parsed */
	bool is_remote;	       /* it is worth parsing, but no obstacle if it cannot be */
};

typedef VEC(struct unseen) unseens;

/* Code that is not in the scene's graph and might change the verdict. */
unseens holes_that_matter(struct inquiry *inquiry);

/* switches.c */

struct build_switch {
	struct repo *repo;
	const char *macro;
};

typedef VEC(struct build_switch) switches;

switches switches_that_matter(struct inquiry *inquiry);

/* judge.c */

/* The verdict on the C and C++ of `inquiry->repos`, in every build that bears on it. */
int judge_code(struct inquiry *inquiry);

#endif
