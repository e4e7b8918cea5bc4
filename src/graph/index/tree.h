/*
 * The files that an index may read, and which of them an #include means. Paths here are the
 * worker's: "/repo/src/a.h". One thread at a time.
 */
#ifndef INDEX_TREE_H
#define INDEX_TREE_H

#include "job.h"
#include "spoor/index.h"

/* An #if that is open. */
struct condition {
	strings names;
	const struct condition *outer;
};

struct include {
	const char *name; /* or the macro that holds it */
	bool angled, computed;
	const struct condition *condition;
};

typedef VEC(struct include) includes;

/* One of the directives with which a file opens. */
struct opening {
	const char *text; /* after the # */
	size_t end;
	size_t includes; /* how many there have been by its end */
	bool settled;	 /* no #if is open after it */
};

struct source {
	const char *path;
	const char *stamp;	 /* changes when the content does */
	const struct root *root; /* NULL for a stand-in */
	const char *text;	 /* of a stand-in, or of a file in a root that is not mounted */
	/* After tree_scan: */
	bool scanned;
	bool has_code, has_cxx;
	size_t size;
	size_t findings; /* how many HAVE_ macros it defines, as a configure script's output does */
	includes includes;
	VEC(struct opening) openings;
	strings tested;	       /* the names in its conditions */
	strings defines_named; /* those of the options' defines that it mentions */
};

typedef VEC(struct source *) sources;

/* The repository, a neighbour, or a folder on this machine. */
struct root {
	const char *mount; /* ends in a slash */
	const struct snapshot *snapshot;
	const char *folder; /* for a snapshot, NULL until it is needed */
	/* Nobody vouches for its links, so the worker is sent those files that lie within it. */
	bool untrusted;
};

/* neighbours.c */
struct fleet_file {
	const struct snapshot *snapshot;
	const struct snapshot_file *file;
	bool is_template; /* for a header of the name that it is filed under */
};

typedef VEC(struct fleet_file) fleet_files;

struct header_table {
	struct map snapshots; /* by name */
	struct map files;     /* fleet_files, by their last part */
	struct arena arena;
};

struct tree {
	struct arena arena;
	const struct index_options *options;
	const struct header_table *headers;
	struct header_table *own_headers;
	struct map met;		  /* the names for which the neighbours have been asked */
	struct map neighbours;	  /* the roots of those that had any, by name */
	VEC(struct root *) roots; /* the repository is the first */
	strings search;		  /* the folders that the options name */
	strings system[2];	  /* for C and for C++ */
	job_pairs system_mounts;
	sources scanned;      /* of the repository */
	struct map sources;   /* by path */
	struct map by_name;   /* sources, by their last part */
	struct map templates; /* sources, by the name of the header that they make */
	struct map
		header_macros; /* includes, by the macro that is somewhere defined as their name */
	struct map stamps;     /* of files outside snapshots, by their real path */
	struct map choices;    /* what tree_choose has answered */
	struct map tested;     /* what the repository's conditions test; see guess.c */
	struct map
		tags; /* the structs that headers name; those that some file defines have a value */
	struct map decorations; /* likewise for macros such as FOO_EXPORT */
	struct source *guesses;
};

void tree_open(struct tree *tree, const struct snapshot *snapshot,
	       const struct index_options *options);
void tree_close(struct tree *tree);
/* Takes a real folder, and gives the worker's name for it. */
const char *tree_mount(struct tree *tree, const char *folder, bool untrusted);
bool tree_holds_folder(const struct tree *tree, const char *repo_path);
/* Adds to `by_name` and `templates` what the neighbours have under this last part of a path. */
void tree_ask_neighbours(struct tree *tree, const char *name);
struct source *tree_at(struct tree *tree, const char *path); /* NULL if there is none */
struct source *tree_invent(struct tree *tree, const char *name, const char *text); /* in JOB_MADE */
const char *tree_stamp(struct tree *tree, const char *path); /* also of a system header; or NULL */
int tree_read(struct buf *out, const struct source *source);
bool tree_in_system(struct tree *tree, const char *name, bool cxx);
const char *tree_repo_path(const struct source *source); /* NULL outside the repository */

/* scan.c */
void tree_scan(struct tree *tree, struct source *source);

/* How a unit looks for headers. Units that share one get the same answers. */
struct outlook {
	const char *folder; /* the unit's */
	strings search;	    /* from its compile command */
	bool cxx;
};

/* choose.c: what a name means when it is not beside its includer. NULL leaves it to the system. */
struct source *tree_choose(struct tree *tree, const struct outlook *outlook,
			   const struct include *include);
bool tree_is_aside(const char *folder); /* it is for tests, examples or another platform */

/* guess.c. These need all of the repository to have been scanned. */
const char *guess_value(struct tree *tree, const char *macro); /* NULL to leave it undefined */
const char *guess_needed_value(struct tree *tree, const char *macro);  /* for a template's macro */
void guess_put(struct buf *out, const char *macro, const char *value); /* nothing for NULL */
struct source *guess_header(struct tree *tree); /* defines what the repository's conditions test */

/* stand_in.c */
const char *stand_in_made_by(struct arena *arena, const char *template_name); /* or NULL */
bool stand_in_is_config(const char *name);
struct source *stand_in_from(struct tree *tree, const struct source *template, const char *name);
struct source *stand_in_blank(struct tree *tree, const char *name);

#endif
