/*
 * A store in mid-scan, the same to the byte each time, for the tests of what is on the screen. The
 * test is the process that runs this scan, so a workstation only attaches to it.
 */
#ifndef MIDSCAN_H
#define MIDSCAN_H

#include "spoor/store.h"
#include "support/terminal.h"

struct midscan {
	struct store *store;
	const char *folder; /* the workstation's working folder, which holds the repositories */
	struct task hunt, agent; /* both running */
	/* Findings of libwire: two confirmed and traced, one rejected, and four ambiguous. */
	const char *chunk, *entry, *window, *name, *value, *comment, *count;
};

struct midscan midscan_make(void);
void midscan_free(struct midscan *scan);
const char *midscan_add_finding(struct midscan *scan, const char *title, enum severity severity);
struct finding midscan_finding(const struct midscan *scan, const char *id);

/* A workstation on that store, once it has drawn. `before` (as in: env A=1) and `after` may be
 * NULL.
 */
struct terminal *midscan_open(const struct midscan *scan, int columns, int rows, const char *before,
			      const char *after);
void midscan_close(struct terminal *terminal); /* quits, and checks that it ended well */

#endif
