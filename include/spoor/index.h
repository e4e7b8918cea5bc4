/*
 * An index is one snapshot's C and C++, parsed. libclang runs only in worker processes, so a crash
 * costs one file, and each unit is cached by the content of its file and of all that it includes.
 * A finished index never changes, and any thread may read it.
 */
#ifndef SPOOR_INDEX_H
#define SPOOR_INDEX_H

#include "spoor/ir.h"
#include "spoor/repo.h"

/* A pool of worker processes, shared by all threads. Workers start when first needed. */
struct parser;

/* `program` is a spoor binary, which is run as `program PARSER_COMMAND`. */
#define PARSER_COMMAND "parse-worker"
struct parser *parser_open(const char *program, int workers);
void parser_close(struct parser *parser);
int parser_worker_main(void);
/* Starts a worker and gives libclang's version, or fails with the reason why it cannot load. */
int parser_probe(const char **version, struct arena *arena, struct parser *parser);

/* The headers of many snapshots, by name. It borrows the snapshots. */
struct header_table *header_table_open(const struct snapshot *const *snapshots, size_t count);
void header_table_close(struct header_table *table);

struct index_options {
	strings includes;	  /* folders, in the repository or absolute */
	strings defines;	  /* NAME or NAME=VALUE */
	strings excludes;	  /* globs over paths, or folders */
	const char *build_folder; /* has generated headers, and perhaps compile_commands.json */
	/* The rest of the fleet, searched for headers that the repository lacks. */
	VEC(const struct snapshot *) neighbours;
	const struct header_table *headers; /* of just those; if NULL, each index makes its own */
	/* Also turn on the preprocessor conditions that some other build would. */
	bool other_branches;
	strings branch_files; /* if any are given, only in the units that hold these */
	/* Another index of the snapshot, which outlives this one and lends it what is the same. */
	const struct index *elder;
	/* What one file may take of processor time and of memory; 0 for the defaults. */
	int limit_seconds, limit_megabytes;
};

/* A source file that gave no unit. */
struct unread_file {
	const char *path, *reason;
};

struct missing_header {
	const char *name;
	strings files; /* the units that wanted it */
	bool stood_in; /* a stand-in was made, from a template or from nothing */
};

/* A file that only exists in a recipe, such as a stand-in for a generated header. */
struct recipe_text {
	const char *path, *text;
};

/* A snapshot, or else a real folder, and where a recipe's paths have it. */
struct recipe_mount {
	const char *place;
	const struct snapshot *snapshot;
	const char *folder;
};

/* What a compiler needs to read a unit as the parser did. The repository is at RECIPE_REPO. */
#define RECIPE_REPO "/repo/"
struct recipe {
	const char *file;
	strings flags;
	VEC(struct recipe_text) texts;
	VEC(struct recipe_mount) mounts;
	const char *key; /* changes with the flags, and with any file that is read */
};

struct index {
	const struct snapshot *snapshot;   /* borrowed */
	VEC(const struct ir_unit *) units; /* sorted by file */
	VEC(struct recipe) recipes;	   /* one for each unit */
	VEC(struct unread_file) unread;
	VEC(struct missing_header) missing;
	strings branch_files; /* those of the product in which other builds have more code */
	bool has_compile_db;
	uint64_t digest;       /* of all the units */
	size_t parsed, cached; /* how the units were come by */
	const void *owner;     /* the value that keeps it, if it is in a stock */
	struct map own;	       /* private: by digest, the units that are not borrowed */
	struct arena arena;
};

/* Files that do not parse are listed, and are no failure. */
int index_build(struct index **out, struct parser *parser, const struct snapshot *snapshot,
		const struct index_options *options, struct progress *progress);
void index_free(struct index *index);
bool index_excludes(const struct index_options *options, const char *path);

/* One of C, C++, POSIX or the C library, as opposed to one that a package adds. */
bool system_header_is_standard(const char *name);

#endif
