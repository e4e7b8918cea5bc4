/* Answers with the premises that they rest on, in one file of the cache. Any thread may use it. */
#ifndef REUSE_MEMO_H
#define REUSE_MEMO_H

#include "spoor/base.h"

struct premise {
	uint64_t subject, digest;
};

/* Answers that rest on the same premises share these, so that they are checked once. */
struct grounds {
	const struct premise *at;
	size_t len;
	_Atomic enum { GROUNDS_UNCHECKED, GROUNDS_HOLD, GROUNDS_FAIL } state;
	uint64_t number; /* in the file being written, from 1 */
};

struct memo_entry {
	uint64_t question;
	struct grounds *grounds;
	const char *answer; /* followed by a NUL */
	size_t len;
	_Atomic uint64_t age;	 /* in writings of the file; whoever uses it sets it to 0 */
	struct memo_entry *next; /* for the same question, on other grounds */
};

/* A file that is missing, damaged or from another engine gives an empty memo. */
struct memo;
struct memo *memo_open(const char *name, uint64_t engine, bool fresh);
void memo_close(struct memo *memo); /* writes the file, if anything was added */

struct memo_entry *memo_find(const struct memo *memo, uint64_t question); /* as it was opened */
struct memo_entry *memo_find_added(struct memo *memo, uint64_t question); /* since then */
void memo_add(struct memo *memo, uint64_t question, const struct premise *premises, size_t count,
	      const void *answer, size_t len);

#endif
