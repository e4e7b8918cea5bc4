/* What the store says of a run: how much has been spent, and how its hunters are doing. */
#include "../scheduler.h"
#include "scope.h"
#include "spoor/agents.h"

static int open_books(struct share others[ACCOUNT_COUNT], double *money, void *context)
{
	struct job *job = ((struct desk *)context)->job;
	const struct task *task = &job->task;
	struct store *store = job_lock(job);

	if (store_begin(store))
		return job_unlock(job, -1);
	if (store_run_budget(money, store, task->run) ||
	    store_other_shares(&others[ACCOUNT_RUN], store, task->run, NULL) ||
	    store_other_shares(&others[ACCOUNT_REPO], store, task->run, task->repo))
		return job_unlock(job, store_end(store, -1));
	return 0;
}

static int close_books(void *context, const struct share own[ACCOUNT_COUNT])
{
	struct job *job = ((struct desk *)context)->job;
	const struct task *task = &job->task;
	struct store *store = job->pipeline->store;
	int status = store_share_put(store, task->run, NULL, &own[ACCOUNT_RUN]) ||
		     store_share_put(store, task->run, task->repo, &own[ACCOUNT_REPO]);

	return job_unlock(job, store_end(store, status));
}

const struct books ledger_books = { open_books, close_books };

static void count_hunts(struct rates *out, const tasks *hunts, int64_t run)
{
	struct map seconded = { 0 }, second_hunts = { 0 };

	vec_each(task, hunts)
		if (task_hinted(task, HINT_SECOND))
			map_enter(&second_hunts, &task->id, sizeof(task->id))->value = task;
	vec_each(task, hunts) {
		if (task->run != run)
			continue;
		out->hunts += task->tokens_in > 0 && !task_hinted(task, HINT_SECOND);
		out->forks += task_hinted(task, HINT_FORK);
		/* A second hunt that is split has children with the same hint. */
		if (map_get_bytes(&second_hunts, &task->id, sizeof(task->id)) &&
		    !map_get_bytes(&second_hunts, &task->parent, sizeof(task->parent)))
			map_enter(&seconded, &task->parent, sizeof(task->parent));
	}
	out->shallow += (int)seconded.entries.len;
	map_free(&seconded);
	map_free(&second_hunts);
}

static int count_hunts_of(struct rates *out, struct store *store, const struct repository *repo)
{
	struct arena arena = { 0 };
	struct filter filter;
	tasks hunts = { 0 };
	int status =
		filter_parse(&filter, &arena, FILTER_TASKS,
			     arena_printf(&arena, "repo:%s stage:hunt -engine:" ENGINE_BUILT_IN,
					  filter_quote(&arena, repo->name))) ||
		store_tasks(&hunts, &arena, store, &(struct query){ .filter = &filter });

	count_hunts(out, &hunts, repo->run);
	arena_free(&arena);
	return status;
}

int agents_rates(struct rates *out, struct store *store, int64_t run)
{
	struct arena arena = { 0 };
	repositories repos = { 0 };
	struct tally tally = { 0 };
	struct run record;
	int status = store_run(&record, &arena, store, run) || store_tally(&tally, store, run) ||
		     store_repos(&repos, &arena, store, record.id);

	*out = (struct rates){ .candidates = tally.candidates,
			       .rejected = tally.disproved,
			       .model_candidates = tally.by_model,
			       .model_rejected = tally.by_model_disproved };
	vec_each(repo, &repos)
		status = status || count_hunts_of(out, store, repo);
	arena_free(&arena);
	return status ? -1 : 0;
}
