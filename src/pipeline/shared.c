#include <pthread.h>
#include <stdlib.h>

#include "stage.h"

enum { WAIT_MS = 100 };

struct shared {
	const struct shared_kind *kind;
	const char *repo;
	void *value;
	const char *error;
	enum error_kind error_kind;
	bool ready, forgotten;
	int users; /* the workspace is one, until it forgets */
	shared_list parts;
	struct arena arena;
};

struct workspace {
	pthread_mutex_t lock; /* guards all but the values themselves */
	pthread_cond_t made;
	struct map known; /* by kind and repository; NULL once forgotten */
};

struct workspace *workspace_open(void)
{
	struct workspace *workspace = xcalloc(1, sizeof(*workspace));

	pthread_mutex_init(&workspace->lock, NULL);
	pthread_cond_init(&workspace->made, NULL);
	return workspace;
}

static void release(struct shared *shared)
{
	if (--shared->users)
		return;
	if (shared->kind->free)
		shared->kind->free(shared->value);
	vec_each(part, &shared->parts)
		release(*part);
	vec_free(&shared->parts);
	arena_free(&shared->arena);
	free(shared);
}

void workspace_close(struct workspace *workspace)
{
	if (!workspace)
		return;
	map_each(entry, &workspace->known)
		if (entry->value)
			release(entry->value);
	map_free(&workspace->known);
	pthread_cond_destroy(&workspace->made);
	pthread_mutex_destroy(&workspace->lock);
	free(workspace);
}

static bool is_forgotten(const struct shared *shared)
{
	vec_each(part, &shared->parts)
		if ((*part)->forgotten)
			return true;
	return shared->forgotten;
}

/* Each pass reaches the wholes of what the last one dropped. */
static void drop_forgotten(struct workspace *workspace)
{
	for (bool dropped = true; dropped;) {
		dropped = false;
		map_each(entry, &workspace->known) {
			struct shared *shared = entry->value;

			if (!shared || !is_forgotten(shared))
				continue;
			shared->forgotten = dropped = true;
			entry->value = NULL;
			release(shared);
		}
	}
}

static struct map_entry *entry_of(struct workspace *workspace, const struct shared_kind *kind,
				  const char *repo)
{
	uintptr_t address = (uintptr_t)kind;
	struct buf key = { 0 };

	buf_add(&key, &address, sizeof(address));
	buf_puts(&key, repo ? repo : "");

	struct map_entry *entry = map_enter(&workspace->known, key.at, key.len);
	buf_free(&key);
	return entry;
}

static struct shared *find(struct workspace *workspace, const struct shared_kind *kind,
			   const char *repo)
{
	return entry_of(workspace, kind, repo)->value;
}

/* The caller has the lock, which is let go meanwhile. */
static int await(struct job *job, const struct shared_kind *kind, const char *repo)
{
	struct workspace *workspace = job->workspace;
	struct timespec deadline = clock_deadline(WAIT_MS);

	pthread_cond_clockwait(&workspace->made, &workspace->lock, CLOCK_MONOTONIC, &deadline);
	return progress_say(&job->progress, "waiting for the %s%s%s", kind->name,
			    repo ? " of " : "", repo ? repo : "");
}

/* Likewise. */
static struct shared *make(struct job *job, const struct shared_kind *kind, const char *repo)
{
	struct workspace *workspace = job->workspace;
	struct shared *shared = xcalloc(1, sizeof(*shared)), *whole = job->making;

	shared->kind = kind;
	shared->repo = arena_strdup(&shared->arena, repo);
	shared->value = arena_alloc(&shared->arena, 1, kind->size);
	shared->users = 2;
	entry_of(workspace, kind, repo)->value = shared;

	pthread_mutex_unlock(&workspace->lock);
	job->making = shared;
	int status = kind->make(shared->value, &shared->arena, job, shared->repo);
	job->making = whole;
	pthread_mutex_lock(&workspace->lock);

	if (status) {
		shared->error = arena_strdup(&shared->arena, error_text());
		shared->error_kind = error_kind();
		shared->forgotten |= !kind->keep_failure || error_kind() == ERROR_CANCELLED;
	}
	shared->ready = true;
	if (is_forgotten(shared))
		drop_forgotten(workspace);
	pthread_cond_broadcast(&workspace->made);
	return shared;
}

void *shared_get(struct job *job, const struct shared_kind *kind, const char *repo)
{
	struct workspace *workspace = job->workspace;
	struct shared *shared;
	void *value = NULL;

	pthread_mutex_lock(&workspace->lock);
	while ((shared = find(workspace, kind, repo)) && !shared->ready)
		if (await(job, kind, repo))
			goto done;
	if (shared)
		shared->users++;
	else
		shared = make(job, kind, repo);
	vec_push(job->making ? &job->making->parts : &job->held, shared);
	if (shared->error)
		error_set(shared->error_kind, "%s", shared->error);
	else
		value = shared->value;
done:
	pthread_mutex_unlock(&workspace->lock);
	return value;
}

bool shared_is_made(struct job *job, const struct shared_kind *kind, const char *repo)
{
	pthread_mutex_lock(&job->workspace->lock);

	const struct shared *shared = find(job->workspace, kind, repo);
	bool made = shared && shared->ready;
	pthread_mutex_unlock(&job->workspace->lock);
	return made;
}

void shared_prepare(struct job *job, const struct shared_kind *kind, const char *repo)
{
	pthread_mutex_lock(&job->workspace->lock);
	if (!find(job->workspace, kind, repo))
		release(make(job, kind, repo));
	pthread_mutex_unlock(&job->workspace->lock);
}

void shared_forget(struct job *job, const struct shared_kind *kind, const char *repo,
		   bool (*outdated)(const void *value, const void *data), const void *data)
{
	struct workspace *workspace = job->workspace;
	struct shared *shared;

	pthread_mutex_lock(&workspace->lock);
	while ((shared = find(workspace, kind, repo)) && !shared->ready)
		if (await(job, kind, repo))
			goto done;
	if (shared && (shared->error || (outdated && outdated(shared->value, data)))) {
		shared->forgotten = true;
		drop_forgotten(workspace);
	}
done:
	pthread_mutex_unlock(&workspace->lock);
}

void shared_release(struct job *job)
{
	pthread_mutex_lock(&job->workspace->lock);
	vec_each(shared, &job->held)
		release(*shared);
	pthread_mutex_unlock(&job->workspace->lock);
	vec_free(&job->held);
}
