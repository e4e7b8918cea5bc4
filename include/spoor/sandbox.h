/*
 * Runs untrusted code under bubblewrap. It sees the system's programs, the source at /src and a
 * scratch folder at /scratch, the only place where it can write. It has no network, none of our
 * environment, and no way to outlive the call. If it cannot be confined it is not run.
 * Any thread may call these.
 */
#ifndef SPOOR_SANDBOX_H
#define SPOOR_SANDBOX_H

#include "spoor/base.h"

#define SANDBOX_SOURCE "/src"
#define SANDBOX_SCRATCH "/scratch"

/* A zero takes the default. */
struct sandbox_limits {
	int64_t time;  /* milliseconds; 30 s */
	size_t memory; /* resident, over all its processes; 1 GiB */
	size_t disk;   /* in the scratch folder; 256 MiB */
	size_t output; /* on each stream; 1 MiB */
	int processes; /* and threads; 64 */
};

/* One more folder of ours that the command may read. */
struct sandbox_mount {
	const char *folder, *place;
};

typedef VEC(struct sandbox_mount) sandbox_mounts;

struct sandbox_job {
	const char *const *argv;
	const char *source;  /* a folder, from snapshot_folder; may be NULL */
	const char *scratch; /* a folder of ours, in which the command starts */
	sandbox_mounts mounts;
	strings environment; /* more variables, each NAME=VALUE */
	bool background;     /* it yields the processor to other work */
	const char *input;
	size_t input_len;
	struct sandbox_limits limits;
	struct progress *progress;
};

struct sandbox_result {
	int status;	     /* the exit status, or 128 + the signal */
	const char *stopped; /* "time", "memory", "disk", "output" or "processes"; NULL if none */
	const char *output, *errors;
};

/* Fails, saying what to do, where the sandbox cannot start. It tries only once. */
int sandbox_check(void);
int sandbox_run(struct sandbox_result *out, struct arena *arena, const struct sandbox_job *job);

/* A new, empty scratch folder in the cache. Remove it with sandbox_scratch_remove. */
int sandbox_scratch_make(const char **out, struct arena *arena);
/* Writes a file there. Links that earlier commands left behind are never followed. */
int sandbox_scratch_write(const char *scratch, const char *name, const void *bytes, size_t len);
/* Appends a plain file of at most `limit` bytes, following no link either. */
int sandbox_scratch_read(struct buf *out, const char *scratch, const char *name, size_t limit);
/* The paths, from the scratch folder, of what is in one of its folders; sorted. */
strings sandbox_scratch_list(struct arena *arena, const char *scratch, const char *folder);
void sandbox_scratch_remove(const char *scratch);

#endif
