/* Opening a store, transactions, and the revisions by which a reader learns of changes. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "private.h"
#include "spoor/os.h"

static int open_server(struct store *store, const char *url, bool create)
{
	/* A URL may hold a password, so it is not repeated. */
	if (!starts_with(url, "postgres://") && !starts_with(url, "postgresql://"))
		return fail_input("the store must be a file or a postgres:// URL");
	if (postgres_open(&store->driver, url, create, schema_format))
		return -1;
	store->on_server = true;
	store->path = store->driver->name;
	store->vault = path_join(&store->arena, home_folder(&store->arena, HOME_CACHE), "vault");
	return 0;
}

static int open_file(struct store *store, const char *path, bool create)
{
	struct arena *arena = &store->arena;

	if (!*path)
		return fail_input("the store's path is empty");
	if (*path != '/') {
		char *folder = realpath(".", NULL);

		if (!folder)
			return fail_errno("cannot find the current folder");
		path = path_join(arena, folder, path);
		free(folder);
	}
	if (sqlite_open(&store->driver, path, create, schema_format))
		return -1;

	/* Every name for the store must lead to the same vault, and SQLite keeps its log here too.
	 */
	char *real = realpath(path, NULL);
	store->path = arena_strdup(arena, real ? real : path);
	store->vault = arena_printf(arena, "%s.vault", store->path);
	free(real);
	return 0;
}

int store_open(struct store **out, const char *path, enum store_mode mode)
{
	struct store *store = xcalloc(1, sizeof(*store));
	bool create = mode == STORE_CREATE || !path;

	*out = NULL;
	if (!path)
		path = path_join(&store->arena, home_folder(&store->arena, HOME_STATE), "store.db");
	if ((strstr(path, "://") ? open_server : open_file)(store, path, create) ||
	    schema_upgrade(store) || OPTIONAL(store, share, 0)) {
		store_close(store);
		return -1;
	}
	*out = store;
	return 0;
}

void store_close(struct store *store)
{
	if (!store)
		return;
	while (store->depth)
		store_end(store, -1);
	leases_close(store);
	if (store->driver)
		store->driver->ops->close(store->driver);
	map_each(turn, &store->turns)
		free(turn->value);
	map_free(&store->turns);
	arena_free(&store->arena);
	free(store);
}

const char *store_path(const struct store *store)
{
	return store->path;
}

const char *store_vault(const struct store *store)
{
	return store->vault;
}

int store_set_cache(struct store *store, size_t bytes)
{
	return OPTIONAL(store, set_cache, 0, bytes);
}

bool store_on_server(const struct store *store)
{
	return store->on_server;
}

bool store_was_interrupted(const struct store *store)
{
	return store->driver->interrupted;
}

int store_interruptions(const struct store *store)
{
	return store->driver->interruptions;
}

int store_listen(struct store *store)
{
	return OPTIONAL(store, listen, -1);
}

bool store_heard(struct store *store)
{
	return OPTIONAL(store, heard, false);
}

void store_set_clock(struct store *store, int64_t when)
{
	store->clock = when;
}

int64_t store_now(const struct store *store)
{
	return store->clock ? store->clock : clock_now();
}

static int begin_outermost(struct store *store, enum transaction kind)
{
	writers_add(store->writes = kind != TRANSACTION_READ);
	if (!store->driver->ops->begin(store->driver, kind))
		return 0;
	writers_add(-store->writes);
	return -1;
}

static int begin(struct store *store, enum transaction kind)
{
	if (store->depth ? db_run(store, "SAVEPOINT inner_step") : begin_outermost(store, kind))
		return -1;
	store->depth++;
	return 0;
}

int store_begin(struct store *store)
{
	return begin(store, TRANSACTION_WRITE);
}

int store_begin_durable(struct store *store)
{
	return begin(store, TRANSACTION_DURABLE);
}

int store_begin_reading(struct store *store)
{
	return begin(store, TRANSACTION_READ);
}

int store_begin_task(struct store *store, const struct task *task)
{
	if (store_begin(store))
		return -1;
	return store_task_check(store, task) ? store_end(store, -1) : 0;
}

static int commit(struct store *store)
{
	unsigned touched = store->touched;

	if (store->spoilt)
		return fail("the store %s gave up a transaction after an error", store->path);
	if (store->action && store->depth == store->action_depth && action_close(store))
		return -1;
	if (store->depth > 1)
		return db_run(store, "RELEASE inner_step");
	if (touched && db_run(store,
			      "UPDATE revisions SET total = total + 1, runs = runs + %d,"
			      " tasks = tasks + %d, cells = cells + %d, findings = findings + %d,"
			      " wishes = wishes + %d, setup = setup + %d",
			      !!(touched & TOPIC_RUNS), !!(touched & TOPIC_TASKS),
			      !!(touched & TOPIC_CELLS), !!(touched & TOPIC_FINDINGS),
			      !!(touched & TOPIC_WISHES), !!(touched & TOPIC_SETUP)))
		return -1;
	if (!store->driver->ops->in_transaction(store->driver))
		return db_run(store, "COMMIT"); /* which says why not */
	return store->driver->ops->commit(store->driver, touched & TOPIC_WORK);
}

/* Leaves the error that was its cause in place. */
static void roll_back(struct store *store)
{
	const char *cause = arena_strdup(&store->scratch, error_text());
	enum error_kind kind = error_kind();

	if (store->depth == 1 || db_run(store, "ROLLBACK TO inner_step") ||
	    db_run(store, "RELEASE inner_step"))
		db_run(store, "ROLLBACK");
	error_set(kind, "%s", cause);
}

int store_end(struct store *store, int status)
{
	status = status || commit(store) ? -1 : 0;
	if (status)
		roll_back(store);
	if (store->depth == store->spoilt)
		store->spoilt = 0;
	if (store->depth == store->action_depth) {
		store->action = store->action_depth = 0;
		store->who = NULL;
	}
	if (!--store->depth) {
		writers_add(-store->writes);
		store->touched = 0;
		arena_free(&store->scratch);
	}
	return status;
}

int step_end(struct store *store, struct step_mark mark, int status)
{
	if (mark.outermost)
		return store_end(store, status);
	if (status && store->written != mark.written && !store->spoilt)
		store->spoilt = store->depth;
	return status ? -1 : 0;
}

static void read_revision(void *item, struct row *row)
{
	struct revision *revision = item;

	revision->any = row_int(row);
	revision->runs = row_int(row);
	revision->tasks = row_int(row);
	revision->cells = row_int(row);
	revision->findings = row_int(row);
	revision->wishes = row_int(row);
}

int store_revision(struct revision *out, struct store *store)
{
	return db_rows(INTO_ONE(out, NULL, read_revision), store,
		       "SELECT total, runs, tasks, cells, findings, wishes FROM revisions");
}
