/*
 * Snapshots. A snapshot is a sorted list of paths and content hashes that never changes, whatever
 * happens to the repository afterwards: the text of its files is kept in the vault, a folder
 * beside the store that holds each content once. Any thread may use a snapshot.
 */
#ifndef SPOOR_REPO_H
#define SPOOR_REPO_H

#include "spoor/base.h"

enum language {
	LANGUAGE_NONE,
	LANGUAGE_C,
	LANGUAGE_CXX,
	LANGUAGE_HEADER, /* of C or C++ */
	LANGUAGE_RUST,
	LANGUAGE_GO,
	LANGUAGE_PYTHON,
	LANGUAGE_JAVASCRIPT, /* and TypeScript */
	LANGUAGE_JAVA,
	LANGUAGE_OTHER, /* source code that spoor has no front end for */
};

enum language language_of(const char *path);
const char *language_name(enum language language);

/* A REPO argument, understood. */
struct repo_spec {
	const char *name;
	const char *location; /* an absolute path, or a URL */
	const char *revision; /* NULL for a work tree as it stands, or else for HEAD */
};

/* Fails, naming the cause, if a local path cannot be a repository. Touches no network. */
int repo_spec_parse(struct repo_spec *out, struct arena *arena, const char *argument);

/* Paths are raw bytes: escape them before showing them. */
struct snapshot_file {
	const char *path;
	const char *hash; /* the id that git gives these bytes; "" if skipped */
	size_t size;
	/* Why its bytes cannot be read ("binary", "a link to outside the repository"), or NULL. */
	const char *skipped;
};

struct snapshot {
	const char *name, *location;
	const char *id;	    /* a digest of the list of files */
	const char *commit; /* NULL outside git */
	bool dirty;	    /* the files differ from the commit's */
	VEC(struct snapshot_file) files;
	struct snapshot_source *source; /* private */
};

int snapshot_take(struct snapshot **out, const struct repo_spec *spec, const char *vault,
		  struct progress *progress);
/* For the store: all that snapshot_restore needs to give the same snapshot again. */
void snapshot_save(struct buf *out, const struct snapshot *snapshot);
int snapshot_restore(struct snapshot **out, const char *saved, const char *vault);
void snapshot_free(struct snapshot *snapshot);
char *vault_path(struct arena *arena, const char *vault, const char *hash); /* of that content */
bool vault_hash_fits(const char *hash, const void *bytes, size_t len);

/*
 * Whether taking the snapshot now would give other files. It reads only files that were touched
 * since, and no network: a URL is compared with the last fetch. Fails if the repository is gone.
 */
int snapshot_drifted(bool *out, const struct snapshot *snapshot);

/* A symbolic link within the repository is not among the files, but finds the one it leads to. */
const struct snapshot_file *snapshot_find(const struct snapshot *snapshot, const char *path);
int snapshot_read(struct buf *out, const struct snapshot *snapshot, const char *path); /* appends */
/* The same through text_decode, for files that we parse ourselves. */
int snapshot_text(char **out, struct arena *arena, const struct snapshot *snapshot,
		  const char *path);

/*
 * Binary files are listed in a snapshot but not kept. This reads those of at most `limit` bytes
 * from the repository as it is now, and passes over any that has gone or changed its size.
 */
typedef int binary_visitor(void *context, const char *path, const struct buf *bytes);
int snapshot_each_binary(const struct snapshot *snapshot, size_t limit, binary_visitor *visit,
			 void *context);

/*
 * A folder in the cache that holds the snapshot's files and no symbolic links, for programs that
 * need real paths. It is made once, must not be written to, and the name lives with the snapshot.
 */
int snapshot_folder(const char **out, const struct snapshot *snapshot);

#endif
