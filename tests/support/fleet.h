/* Scans of the example fleet by other processes, to be interrupted and compared. */
#ifndef TEST_FLEET_H
#define TEST_FLEET_H

#include "spoor/store.h"
#include "test.h"

#define FLEET                                                                    \
	"docs/example/libparcel", "docs/example/gateway", "docs/example/sorter", \
		"docs/example/parcelsum"

const char *fleet_outcome(struct store *store); /* all that a scan concluded, without the times */
const char *fleet_unbroken(void);		/* that, for one undisturbed worker on SQLite */

int fleet_done(struct store *store);
void fleet_await(struct store *store, int tasks_done);
/* Starts a scan, and freezes it once it has done so many tasks. */
struct process fleet_frozen_scan(struct store *store, int tasks_done);

struct process test_launch(const char *const *argv);
#define launch_spoor(...) test_launch((const char *[]){ test_spoor(), __VA_ARGS__, NULL })
struct ran test_finish(struct process *child); /* waits for it to end; its output is not kept */
void test_join(struct process *child);	       /* likewise, and fails unless that was with 0 */

#endif
