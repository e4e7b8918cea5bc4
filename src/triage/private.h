/* What the files of triage share. */
#ifndef TRIAGE_PRIVATE_H
#define TRIAGE_PRIVATE_H

#include "spoor/markdown.h"
#include "spoor/repo.h"
#include "spoor/triage.h"

struct triage_private {
	char *who;
	struct arena act; /* lives from the start of one act to the start of the next */
	/* The snapshot last read from. */
	struct snapshot *snapshot;
	struct browser *browser; /* the code graph last browsed */
};

#define SCRATCH(triage) (&(triage)->private->act)

/*
 * An act that can be undone goes between these two. The format says what was done; act_end adds
 * how many tasks were queued, and returns 0 or -1 as `status` and the commit went.
 */
int act_begin(struct triage *triage);
int act_end(struct triage *triage, int status, const char *format, ...) PRINTF(3, 4);
/* And between these two, one that cannot. */
void act_clear(struct triage *triage);
int act_say(struct triage *triage, int status, const char *format, ...) PRINTF(3, 4);
/* Queues a task afresh, ahead of the others of its stage. */
int act_queue(struct triage *triage, struct task task);
int act_retry(struct triage *triage, const struct task *task);
bool act_is_open(enum status status);
/* Trimmed, and NULL if that leaves nothing. */
const char *act_words(struct triage *triage, const char *text);
/* Adds to a filter a term with one value, which is matched as it is. */
void act_narrow(struct filter *filter, struct arena *arena, enum filter_key key, const char *value);
int act_check_class(struct triage *triage, struct arena *arena, const char *name);

/* steering.c, answers.c */
int steer_add_repo(const char **name, struct triage *triage, int64_t run, const char *argument);

/* conflict.c: within the act that would give a finding, or with a consumer its trace, this value */
int conflict_check(struct triage *triage, const char *id, const char *consumer, const char *value);

/* reliance.c: within the act that rejects the finding */
int reliance_record(struct triage *triage, const char *id, const char *reason);

/* source.c, browse.c */
int source_restore(struct snapshot **out, struct store *store, const char *repo);
void browser_free(struct browser *browser);
int source_snapshot(const struct snapshot **out, struct triage *triage, const char *repo);

#endif
