/*
 * What a repository says that it uses, the names that it goes by, and its past releases. Build
 * files are read and never run, so every branch of a condition counts. Any thread may call these.
 */
#ifndef SPOOR_MANIFEST_H
#define SPOOR_MANIFEST_H

#include "spoor/affected.h"
#include "spoor/repo.h"

/* From the weakest evidence of a version to the strongest. */
enum use_kind { USE_MANIFEST, USE_LOCK, USE_SBOM };

struct use {
	const char *name;     /* as written: "ZLIB", "z", "libz-sys", "github.com/acme/wire" */
	const char *url;      /* where it is fetched from, if that is said */
	const char *version;  /* one exact version, tag or commit; NULL for none or a range */
	const char *range;    /* what was asked for if it is not exact: ">= 1.2" */
	const char *system;   /* "CMake", "Cargo", "CycloneDX" */
	const char *registry; /* whose name it is: "cargo", "npm"...; NULL for a native library */
	enum use_kind kind;
	const char *file;
	int line;
};

/* A name under which others can ask for the repository. */
struct provision {
	const char *name;
	const char *registry;
	const char *system, *file; /* both NULL for the repository's own name */
	int line;
};

struct manifest_fault {
	const char *file, *reason;
};

struct manifests {
	VEC(struct use) uses; /* in the order of the files, without what it provides itself */
	VEC(struct provision) provides;
	const char *version;		   /* its own, if it states one */
	VEC(struct manifest_fault) faults; /* manifests that did not parse: they may hide a use */
};

struct manifests manifests_read(struct arena *arena, const struct snapshot *snapshot);

/* Whether two names are the same package's: zlib, ZLIB, z, libz-sys and zlib1g-dev all are. */
bool package_names_match(const char *a, const char *b);
/* For tables: names that match, or a use and what provides it, share a key. `url` may be NULL. */
strings package_keys(struct arena *arena, const char *name, const char *url);
bool path_is_vendored(const char *path); /* it is in a folder such as third_party */
/* Whether a use, by its name or its URL, is of the repository that `library` was read from. */
bool manifests_provide(const struct manifests *library, const struct use *use);
/*
 * The one version of `library` that `consumer` pins: its SBOM's, else its lock file's, else its
 * manifest's. NULL if there is none, or if equally strong pins disagree. A binding's version
 * (libz-sys 1.1.4) is not the library's.
 */
const struct use *manifests_pin(const struct manifests *consumer, const struct manifests *library);

/*
 * The commit that a version ("1.2.3", for a tag such as v1.2.3, name-1.2.3 or R_1_2_3), tag or
 * commit id names in a repository's history. NULL, which is no failure, if the version is
 * inexact, unknown or ambiguous, or there is no history.
 */
const char *release_commit(struct arena *arena, const struct snapshot *library,
			   const char *version);
/*
 * Whether an advisory is sure to leave a release out. `commit` is the release's, or NULL if the
 * history lacks it.
 */
bool release_is_spared(const struct snapshot *library, const struct affected *affected,
		       const char *version, const char *commit);
/* The repository at such a commit, under the same name and in the same vault. */
int release_snapshot(struct snapshot **out, const struct snapshot *library, const char *commit,
		     struct progress *progress);

/* Orders versions by their numbers, with 1.2 = v1.2.0 and 1.2-rc1 before both. */
int version_compare(const char *a, const char *b);

#endif
