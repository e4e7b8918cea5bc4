/*
 * Leases, and all that the holder of one can do. A lease is good while the task is
 * running under the fence that the claim gave. Its time is kept with its owner, a handle, so one
 * write renews all that a process holds. Lease times follow the database's clock, never
 * store_now, so hosts need not agree on the time.
 */
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "private.h"
#include "spoor/os.h"

enum { STAT_START_FIELD = 22, PROC_LIMIT = 4096 };

struct owner {
	const char *id, *host, *boot, *space;
	int pid;
	int64_t started, expires;
};

typedef VEC(struct owner) owners;

static const char *proc_text(struct arena *arena, const char *path)
{
	struct buf text = { 0 };

	file_read(&text, path, PROC_LIMIT); /* what cannot be read is "" */
	return buf_finish(&text, arena);
}

/* When a process began, which tells it from a later one with its pid. -1 if ended, 0 if unknown. */
static int64_t process_started(struct arena *arena, int pid)
{
	const char *stat = proc_text(arena, arena_printf(arena, "/proc/%d/stat", pid));
	const char *name_end = strrchr(stat, ')');
	/* The name is the second field, and may hold spaces. */
	strings fields = strings_split(arena, name_end ? name_end + 1 : "", " ");

	if (fields.len < STAT_START_FIELD - 2)
		return kill(pid, 0) && errno == ESRCH ? -1 : 0;
	return same(fields.at[0], "Z") ? -1 : strtoll(fields.at[STAT_START_FIELD - 3], NULL, 10);
}

static struct owner this_process(struct arena *arena)
{
	char host[256] = "", space[64] = "";

	if (gethostname(host, sizeof(host) - 1))
		host[0] = '\0';
	if (readlink("/proc/self/ns/pid", space, sizeof(space) - 1) < 0)
		space[0] = '\0';
	return (struct owner){ .host = arena_strdup(arena, host),
			       .boot = proc_text(arena, "/proc/sys/kernel/random/boot_id"),
			       .space = arena_strdup(arena, space),
			       .pid = getpid(),
			       .started = process_started(arena, getpid()) };
}

static bool is_dead(struct arena *arena, const struct owner *owner, const struct owner *us)
{
	if (!same(owner->boot, us->boot))
		return same(owner->host, us->host) && *owner->boot && *us->boot;
	if (!same(owner->space, us->space) || !same(owner->host, us->host) || owner->pid <= 0)
		return false;
	int64_t started = process_started(arena, owner->pid);
	return started < 0 || (started && owner->started && started != owner->started);
}

const char *leases_signature(struct store *store)
{
	struct owner us = this_process(&store->scratch);

	return arena_printf(&store->scratch, "%s\t%s\t%s\t%d\t%jd\t%p", us.host, us.boot, us.space,
			    us.pid, us.started, (void *)store);
}

bool leases_signer_is_dead(struct store *store, const char *signature)
{
	strings parts = strings_split(&store->scratch, signature, "\t");
	struct owner us = this_process(&store->scratch);

	return parts.len == 6 &&
	       is_dead(&store->scratch,
		       &(struct owner){ .host = parts.at[0],
					.boot = parts.at[1],
					.space = parts.at[2],
					.pid = (int)strtol(parts.at[3], NULL, 10),
					.started = strtoll(parts.at[4], NULL, 10) },
		       &us);
}

int64_t lease_clock(const struct store *store)
{
	return clock_now() + store->driver->skew;
}

const char *leases_name(struct store *store)
{
	static atomic_uint handles;

	if (!store->owner)
		store->owner = arena_printf(&store->arena, "%s:%d:%jd:%u",
					    this_process(&store->scratch).host, getpid(),
					    clock_now(), handles++);
	return store->owner;
}

static int renew(struct store *store, int64_t duration)
{
	int64_t expires = lease_clock(store) + duration;

	if (db_run(store, "UPDATE owners SET expires = %jd WHERE id = %s", expires, store->owner))
		return -1;
	if (db_changes(store))
		return 0;

	struct owner us = this_process(&store->scratch);
	store->touched |= TOPIC_TASKS;
	return db_run(store, "INSERT INTO owners VALUES (%s, %s, %s, %s, %d, %jd, %jd)",
		      leases_name(store), us.host, us.boot, us.space, us.pid, us.started, expires);
}

int store_leases_renew(struct store *store, int64_t duration)
{
	return WRITING(store, 0, renew(store, duration));
}

static int give_back(struct store *store, struct entry *entry)
{
	if (entry->again)
		return queue_afresh(store, entry);
	entry->task.attempts--;
	entry->task.action = NULL;
	return queue_move(store, entry, TASK_QUEUED);
}

static int fail_entry(struct store *store, struct entry *entry, const char *error, int64_t retry_in)
{
	if (store_task_log(store, entry->task.id, "error", error))
		return -1;
	if (entry->again)
		return queue_afresh(store, entry);
	entry->task.error = error;
	entry->not_before = retry_in > 0 ? store_now(store) + retry_in : 0;
	return queue_move(store, entry, retry_in < 0 ? TASK_FAILED : TASK_QUEUED);
}

static int held_by(numbers *out, struct store *store, const char *owner)
{
	return db_rows(INTO(out, &store->scratch, row_as_int), store,
		       "SELECT id FROM tasks WHERE " IS_RUNNING " AND owner = %s", owner);
}

/* With a `max_attempts` of 0, no attempt is spent. */
static int dismiss(struct store *store, const char *owner, int max_attempts)
{
	struct entry entry;
	numbers ids;

	if (held_by(&ids, store, owner))
		return -1;
	vec_each(id, &ids) {
		if (queue_load(&entry, store, *id))
			return -1;
		if (!max_attempts ? give_back(store, &entry)
				  : fail_entry(store, &entry, "its worker stopped answering",
					       entry.task.attempts < max_attempts ? 0 : NO_RETRY))
			return -1;
	}
	store->touched |= TOPIC_TASKS;
	return db_run(store, "DELETE FROM owners WHERE id = %s", owner);
}

int store_leases_release(struct store *store)
{
	return store->owner ? WRITING(store, 0, dismiss(store, store->owner, 0)) : 0;
}

static int release_others(struct store *store, const int64_t *kept, size_t count)
{
	struct entry entry;
	numbers ids;

	if (held_by(&ids, store, store->owner))
		return -1;
	vec_each(id, &ids) {
		size_t i = 0;

		while (i < count && kept[i] != *id)
			i++;
		if (i == count && (queue_load(&entry, store, *id) || give_back(store, &entry)))
			return -1;
	}
	return 0;
}

int store_leases_keep(struct store *store, const int64_t *kept, size_t count)
{
	return WRITING(store, 0, release_others(store, kept, count));
}

/* Closing may be part of handling an error, which it must not replace. */
void leases_close(struct store *store)
{
	const char *cause = arena_strdup(&store->arena, error_text());
	enum error_kind kind = error_kind();

	store_leases_release(store);
	error_set(kind, "%s", cause);
}

static void read_owner(void *item, struct row *row)
{
	struct owner *owner = item;

	owner->id = row_text(row);
	owner->host = row_text(row);
	owner->boot = row_text(row);
	owner->space = row_text(row);
	owner->pid = (int)row_int(row);
	owner->started = row_int(row);
	owner->expires = row_int(row);
}

struct census {
	strings dead, expired;
	int alive;
};

static int take_census(struct census *out, struct arena *arena, struct store *store)
{
	struct owner us = { 0 };
	owners all;

	*out = (struct census){ 0 };
	if (db_rows(INTO(&all, arena, read_owner), store,
		    "SELECT id, host, boot, space, pid, started, expires FROM owners"))
		return -1;
	vec_each(owner, &all) {
		bool ours = same(owner->id, store->owner);

		if (!ours && !us.pid)
			us = this_process(arena);
		if (!ours && is_dead(arena, owner, &us))
			vec_add(arena, &out->dead, owner->id);
		else if (!ours && owner->expires <= lease_clock(store))
			vec_add(arena, &out->expired, owner->id);
		else
			out->alive++;
	}
	return 0;
}

static int reclaim(struct store *store, int max_attempts)
{
	struct census census;

	if (take_census(&census, &store->scratch, store))
		return -1;
	vec_each(owner, &census.dead)
		if (dismiss(store, *owner, 0))
			return -1;
	vec_each(owner, &census.expired)
		if (dismiss(store, *owner, MAX(max_attempts, 1)))
			return -1;
	return 0;
}

int store_leases_reclaim(struct store *store, int max_attempts)
{
	struct census census;

	if (READING(store, take_census(&census, &store->scratch, store)))
		return -1;
	if (!census.dead.len && !census.expired.len)
		return 0;
	return WRITING(store, 0, reclaim(store, max_attempts));
}

int leases_count_owners(int *out, struct store *store)
{
	struct census census;

	if (take_census(&census, &store->scratch, store))
		return -1;
	*out = census.alive;
	return 0;
}

static int check_lease(const struct task *task, enum task_state state, int64_t fence)
{
	if (state == TASK_RUNNING && fence == task->fence)
		return 0;
	return fail_cancelled("task %jd %s", task->id,
			      state == TASK_CANCELLED ? "was cancelled" : "has lost its lease");
}

static void read_lease(void *item, struct row *row)
{
	struct task *task = item;

	task->state = row_word(row, task_state);
	task->fence = row_int(row);
}

int store_task_check(struct store *store, const struct task *task)
{
	struct task now;

	if (db_rows(INTO_ONE(&now, NULL, read_lease), store,
		    "SELECT state, fence FROM tasks WHERE id = %jd", task->id))
		return -1;
	return check_lease(task, now.state, now.fence);
}

/* A task that went with a crashed server's last commits is as a lease that was lost. */
int lease_load(struct entry *out, struct store *store, const struct task *task)
{
	return db_rows(INTO_ONE(out, &store->scratch, row_as_entry), store,
		       "SELECT " ENTRY_COLUMNS " FROM tasks WHERE id = %jd", task->id) ||
	       check_lease(task, out->task.state, out->task.fence);
}

int store_task_fail(struct store *store, const struct task *task, const char *error,
		    int64_t retry_in)
{
	struct entry entry;

	return WRITING(
		store, 0,
		lease_load(&entry, store, task) ||
			fail_entry(store, &entry, arena_strdup(&store->scratch, error), retry_in));
}

int store_task_release(struct store *store, const struct task *task)
{
	struct entry entry;

	return WRITING(store, 0, lease_load(&entry, store, task) || give_back(store, &entry));
}

static void read_held(void *item, struct row *row)
{
	struct lease *lease = item;

	lease->task = row_int(row);
	lease->fence = row_int(row);
}

int store_leases(leases *out, struct arena *arena, struct store *store)
{
	return db_rows(INTO(out, arena, read_held), store,
		       "SELECT id, fence FROM tasks WHERE " IS_RUNNING " AND owner = %s",
		       store->owner);
}

int store_task_act(struct store *store, const struct task *task, const char *action)
{
	return WRITING(store, TOPIC_TASKS,
		       db_run(store,
			      "UPDATE tasks SET action = %s, acted = %jd"
			      " WHERE id = %jd AND fence = %jd AND state = 'running'",
			      action, store_now(store), task->id, task->fence));
}

int store_task_set_gap(struct store *store, const struct task *task, const char *gap)
{
	return WRITING(
		store, 0,
		store_task_check(store, task) ||
			db_run(store, "UPDATE tasks SET gap = %s WHERE id = %jd", gap, task->id));
}

int store_task_set_engine(struct store *store, const struct task *task, const char *engine,
			  const char *prompt_hash)
{
	return WRITING(
		store, TOPIC_TASKS,
		store_task_check(store, task) ||
			db_run(store,
			       "UPDATE tasks SET engine = %s, prompt_hash = %s WHERE id = %jd",
			       engine, prompt_hash, task->id));
}
