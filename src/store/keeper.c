/*
 * Who owns a run. The owner holds a lock that ends with its process, so a dead one is replaced at
 * once. A frozen one keeps its lock, so the owner must also keep renewing its name in the run's
 * row. When that lapses, another takes the run without the lock.
 */
#include "private.h"

static int sign(bool *out, struct store *store, int64_t run, bool locked)
{
	int64_t now = lease_clock(store);

	if (db_run(store,
		   "UPDATE runs SET keeper = %s, kept_until = %jd WHERE id = %jd AND kept_until < %jd",
		   leases_name(store), now + LEASE_MS, run, locked ? INT64_MAX : now))
		return -1;
	*out = db_changes(store);
	return 0;
}

int store_run_take(bool *out, struct store *store, int64_t run)
{
	bool locked = store->driver->ops->lock(store->driver, run, true);
	int64_t until = 0;

	*out = false;
	if (!locked && db_int(&until, store, "SELECT kept_until FROM runs WHERE id = %jd", run))
		return -1;
	if (until >= lease_clock(store) || !WRITING(store, 0, sign(out, store, run, locked)))
		return 0;
	*out = false;
	return -1;
}

static int renew(bool *out, struct store *store, int64_t run, int64_t duration)
{
	if (db_run(store, "UPDATE runs SET kept_until = %jd WHERE id = %jd AND keeper = %s",
		   lease_clock(store) + duration, run, leases_name(store)))
		return -1;
	*out = db_changes(store);
	return 0;
}

int store_run_keep(bool *out, struct store *store, int64_t run, int64_t duration)
{
	bool kept = false;

	if (WRITING(store, 0, renew(&kept, store, run, duration)))
		return -1;
	if (!(*out = kept))
		store_run_leave(store, run);
	return 0;
}

void store_run_leave(struct store *store, int64_t run)
{
	store->driver->ops->lock(store->driver, run, false);
}
