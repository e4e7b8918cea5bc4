/* Files, folders, digests, compiled-in data and subprocesses. Any thread may call these. */
#ifndef SPOOR_OS_H
#define SPOOR_OS_H

#include <sys/types.h>

#include "spoor/base.h"

/* Appends a file to `out`; one larger than `limit` bytes is an input error. */
int file_read(struct buf *out, const char *path, size_t limit);
/* Replaces a file in one step, making its folders. Both are private to the user. */
int file_write(const char *path, const void *bytes, size_t len);
int folder_make(const char *path);
int folder_remove(const char *path); /* with its contents; links are not followed */
strings folder_list(struct arena *arena, const char *folder); /* paths; none if it is unreadable */
int write_all(int fd, const void *bytes, size_t len);

const char *path_base(const char *path);
bool path_ends_in(const char *path, const char *tail);	  /* in whole parts */
char *path_folder(struct arena *arena, const char *path); /* "" for a bare name */
char *path_join(struct arena *arena, const char *folder, const char *name);
/* Resolves "." and ".." by text alone. NULL if a relative path climbs out of its root. */
char *path_clean(struct arena *arena, const char *path);

/* spoor's folder under XDG_CONFIG_HOME, XDG_STATE_HOME or XDG_CACHE_HOME. Not created. */
enum home { HOME_CONFIG, HOME_STATE, HOME_CACHE };
char *home_folder(struct arena *arena, enum home home);

/* SHA-256, in hexadecimal. */
struct digest {
	char hex[65];
};

struct digest digest_of(const void *bytes, size_t len);

/*
 * Data files (rules/, themes/, prompts/, schemas/) are compiled in, under names such as
 * "themes/dark.theme". A file of the same name in the user's config folder takes their place.
 */
struct data_file {
	const char *origin; /* for messages: the name, or the path of the user's file */
	const char *text;   /* UTF-8, with \n line ends */
};

int data_read(struct data_file *out, struct arena *arena, const char *name);
strings data_list(struct arena *arena, const char *folder); /* sorted; the user's files too */

/* A child in its own process group, with pipes to it. It inherits no descriptor unasked. */
struct process {
	pid_t pid;
	int input, output, errors;
};

struct command {
	const char *const *argv;	/* argv[0] is looked up in PATH */
	const char *const *environment; /* NULL for ours */
	const char *folder;		/* NULL for ours */
	int extra_fd;			/* if not 0, the child gets it as descriptor 3 */
	bool ours; /* it leaves our terminal alone, so it can stay in our session */
	/* For process_run: */
	const char *input;
	size_t input_len;
	int64_t timeout;     /* milliseconds; 0 for none */
	size_t output_limit; /* for each stream; 0 for none */
	struct progress *progress;
	bool (*watch)(pid_t child, void *data); /* called often; true kills the child */
	void *watch_data;
};

struct process_result {
	int status; /* the exit status, or 128 + the signal */
	bool timed_out, flooded;
	struct buf output, errors;
};

int process_start(struct process *out, const struct command *command);
int process_stop(struct process *process); /* kills its group and gives its status */
/* Runs to the end. Fails only if the command cannot start or `progress` says to stop. */
int process_run(struct process_result *out, const struct command *command);
void process_result_free(struct process_result *result);

char *program_find(struct arena *arena, const char *name); /* in PATH; NULL if absent */
int core_count(void);
size_t resident_bytes(void); /* of this process; 0 if it cannot be told */

#endif
