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
	struct repo *repo;
	const char *name, *link_name, *file, *token_hash;
	uint32_t first_line, last_line;
	strings system_calls;
	bool is_public;	  /* a header that its repository offers declares it */
	bool is_repeated; /* another function of its repository has the same shape */
	uint64_t shape;	  /* of all of them, in order */
	uint32_t length;  /* in tokens */
	numbers shingles; /* of each few in a row; sorted */
};

/* A function that was taken from another repository. */
struct copy {
	const struct print *own, *original;
	int likeness; /* in percent */
};

/* How much of one repository is in another. */
struct copying {
	struct repo *source;
	size_t count;		  /* of the source's functions */
	size_t telling;		  /* those that are no mere idiom */
	bool has_public;	  /* one of those is part of the source's interface */
	const struct copy *first; /* a telling one, if there is any */
};

/* A header that declares some of a repository's functions. */
struct header {
	const char *path;
	bool is_private; /* the public ones are known, and it is not among them */
	bool bundled; /* it is another project's, and is kept only for the repository's own use */
};

/* A function that others could link. */
struct export
{
	struct ir_symbol symbol;
	const char *file;
	bool is_private, bundled; /* its header is */
	bool copied;		  /* a program has it from a library of the fleet */
};

/* Why a repository's code may need another's. */
struct want {
	const char *name; /* a function, as the linker names it, or a header */
	const struct ir_symbol *symbol;
	const char *file, *how;
	int line;
	bool certain;	/* by a call in code that every build has */
	bool looked_up; /* by this very name, as the program runs */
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

/* What a repository's text shows and its graph does not. */
struct text {
	VEC(struct directive) macros, includes;
	VEC(struct directive) gates; /* each name in capitals that an if statement tests */
	struct map unseen; /* name: want, where no front end would see that it is a function's */
};

typedef VEC(struct repo *) repos;

/*
 * The summary of a member, or of a past release of one. It borrows nothing from the index, and is
 * fixed once the fleet is surveyed.
 */
struct repo {
	struct member member;
	struct index_source source;
	struct fleet *fleet;
	size_t number; /* of a member: its place in the fleet */
	bool is_read;
	struct arena arena;
	struct map kept; /* the strings that are used many times */
	struct manifests manifests;
	struct map exports;  /* link name: export */
	struct map headers;  /* base name: header */
	struct map defined;  /* name: file, of every function */
	struct map wanted;   /* link name: want */
	struct map included; /* header, as spelled: want */
	struct map adopted;  /* the files that look like tests, but that the rest needs */
	struct map lacking;  /* link name: the header or library that the repository lacks */
	struct map programs; /* the files that have a main() */
	size_t unread;	     /* how many files did not parse */
	bool has_main;
	bool loads_code; /* it looks functions up by names that it computes */
	VEC(struct print) prints;
	enum exposure exposure;
	bool has_names;	   /* it has code in the other languages */
	bool loads_any;	   /* that code loads a C library, and does not say which */
	struct map spoken; /* each name that this code uses: want */
	struct snapshot *own_snapshot;

	/* Its place among the others: */
	VEC(struct copy) copies;
	VEC(struct copying) copyings;
	VEC(const struct copy *) taken; /* the others' copies of its functions */
	VEC(struct link) links;
	repos users;	    /* those that have a link to it */
	bool is_declared;   /* by one of them */
	strings absent;	    /* what the config says that it uses, and the fleet lacks */
	struct map missing; /* of `lacking`, what the fleet lacks too */
};

/* A consumer, linked with its libraries. */
struct scene {
	repos repos;
	VEC(const struct index *) indexes; /* one for each */
	const struct graph *graph;
	struct taint *taint;
	struct analysis *analysis;
};

/* Each table gives repos, in the order of the fleet. */
struct catalog {
	struct map names;    /* by name, or by the name of which they are a release */
	struct map packages; /* by package_keys() of what they provide */
	struct map exports, headers;
	struct arena arena;
};

struct fleet {
	struct fleet_options options;
	struct stock *own_stock;
	repos repos;
	struct map by_name;
	struct catalog catalog;
	repos open_ended; /* those that may use a library of which they show no sign */
	struct arena arena;
	dependencies dependencies;
	bool surveyed;
	pthread_mutex_t survey_lock, release_lock;
	struct map releases; /* "name commit": repo */
};

/* fleet.c */

int fleet_survey(struct fleet *fleet, struct progress *progress);
int fleet_release(struct repo **out, struct fleet *fleet, const struct repo *library,
		  const char *commit, struct progress *progress);
const char *repo_keep(struct repo *repo, const char *string); /* a copy; NULL for NULL */
struct ir_symbol symbol_keep(struct repo *repo, const struct ir_symbol *symbol);

/* loading.c */

int repo_text(const struct text **out, struct basket *basket, const struct repo *repo);
/* Gives NULL if it has no code in the other languages. */
int repo_names(const struct names **out, struct basket *basket, const struct repo *repo);

/* catalog.c */

void catalog_add(struct catalog *catalog, struct repo *repo);
void catalog_free(struct catalog *catalog);
repos catalog_find(const struct map *table, const char *key);
/* Every member that a manifest, a name or an include of the consumer may mean. */
repos catalog_candidates(struct arena *arena, const struct catalog *catalog,
			 const struct repo *consumer);
/* A map as a set of members. Finishing frees it, and lists them in the order of the fleet. */
void repo_set_add(struct map *set, struct repo *repo);
repos repo_set_finish(struct arena *arena, struct map *set);

/* users.c */

/* All that a consumer links, itself first and then the nearest. */
repos fleet_closure(struct arena *arena, struct repo *consumer);
bool repos_have(const repos *list, const struct repo *repo);
/* Whether the consumer, or something that it links, links or vendors the library. */
bool fleet_connects(struct repo *consumer, const struct repo *library);

/* text.c */

void text_survey(struct text *out, struct arena *arena, const struct repo *repo,
		 const struct index *index);
const char *text_of_lines(struct arena *arena, const struct snapshot *snapshot, const char *file,
			  uint32_t first, uint32_t last);
bool file_becomes_c(const char *path); /* as a grammar or a template does */
/* Not a common word, such as `compress`, which is no sign that a C function is meant. */
bool name_is_distinctive(const char *name, size_t len);

/* Whether a function's name is the one asked for, which may leave out its class or namespace. */
bool name_means(const char *name, const char *asked);

/* The summary: facts.c, offers.c, missing.c and prints.c */

int facts_read(struct repo *repo, struct basket *basket, const struct index *index);
bool repo_ships(const struct repo *repo, const char *path); /* it is part of what is deployed */
/* Of a string such as "/usr/lib/libwire.so.1", "libwire"; else NULL. */
const char *want_library_file(struct arena *arena, const struct want *want);
void offers_read(struct repo *repo, const struct index *index);
void lacking_find(struct repo *repo, const struct index *index, const struct text *text);
void prints_take(struct repo *repo, const struct index *index);

/* The survey: copies.c, links.c and missing.c */

void copies_find(struct fleet *fleet);
struct copying copies_from(const struct repo *repo, const struct repo *source);
void links_find(struct fleet *fleet);
struct link *link_of(const struct repo *consumer, const struct repo *library); /* or NULL */
void missing_find(const struct fleet *fleet, struct repo *repo);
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

/* The indexes are held by the caller, in the same stock. */
int scene_take(struct scene **out, struct basket *basket, const struct scene_request *request);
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
	struct basket basket; /* what is needed to the end */
	const struct flaw *flaw;
	struct repo *consumer, *library; /* there may be no library */
	const struct names *consumer_names, *home_names;
	repos repos; /* to link, with the library as it is pinned */
	VEC(struct suspect) suspects;
	steps fixed; /* the places that would have had the flaw */
	const char *version, *version_note;
	struct trace_result *result;

	/* For the scene in hand: */
	struct basket stage; /* holds it */
	struct scene *scene;
	VEC(const struct text *) texts; /* one for each of its repos */
	bool *leads;			/* by function id: calls lead from it to a suspect */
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
struct step step_copy(struct arena *arena, const struct step *step);
/* Makes the result independent of the scene and of the indexes. */
void inquiry_keep_result(struct inquiry *inquiry);
int trace_gravity(const struct trace *trace);			/* greatest for reachable */
const struct repo *inquiry_home(const struct inquiry *inquiry); /* where the flaw is */
/* The flawed library, at any release. */
bool inquiry_is_library(const struct inquiry *inquiry, const struct repo *repo);
const char *inquiry_subject(struct inquiry *inquiry); /* "label_store()" */

/* foreign.c */

void foreign_read(struct repo *repo, const struct names *names);
bool foreign_applies(const struct snapshot *snapshot);
/* Where code in another language names the library, or one of its functions; else NULL. */
const struct want *foreign_mention(const struct repo *consumer, const struct repo *library);
bool foreign_holds_flaw(const struct inquiry *inquiry);
int foreign_trace(struct inquiry *inquiry);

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
int obstacle_in_fleet(struct inquiry *inquiry); /* but this gives a status */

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
/* Only sets up the scene, of the usual build. */
int judge_usual_scene(struct inquiry *inquiry);

#endif
