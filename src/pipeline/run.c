/* A run's life: beginning or resuming it, and closing its books. */
#include <string.h>

#include "agents/agents.h"
#include "proofs/proofs.h"
#include "scheduler.h"
#include "spoor/json.h"

/* What a run keeps of its options. A run with none keeps NULL. */
const char *run_options_text(struct arena *arena, const struct scan_options *options)
{
	struct buf text = { 0 };

	if (!options->model && !options->base_url)
		return NULL;
	buf_puts(&text, "{\"model\":");
	json_quote(&text, options->model);
	buf_puts(&text, ",\"base_url\":");
	json_quote(&text, options->base_url);
	buf_putc(&text, '}');
	return buf_finish(&text, arena);
}

static int adopt_options(struct pipeline *pipeline, const struct run *run)
{
	struct scan_options *options = &pipeline->options;
	cJSON *kept;

	options->baseline = run->baseline;
	if (!options->budget)
		options->budget = run->budget;
	if (!run->options)
		return 0;
	if (json_parse(&kept, run->options, strlen(run->options)))
		return fail_within("the options of run %lld", (long long)run->id);
	if (!options->model)
		options->model = arena_strdup(&pipeline->arena, json_text(kept, "model"));
	if (!options->base_url)
		options->base_url = arena_strdup(&pipeline->arena, json_text(kept, "base_url"));
	cJSON_Delete(kept);
	return 0;
}

static int queue_recon(struct store *store, int64_t run, const char *repo)
{
	return store_enqueue(store, &(struct task){ .run = run,
						    .stage = STAGE_RECON,
						    .repo = repo,
						    .priority = stage_priority(STAGE_RECON) });
}

typedef VEC(struct pinned) pinned_list;

/* Other hosts cannot see our folders. A repository that cannot be read is left to its Recon. */
static int pin_for_other_hosts(pinned_list *out, struct pipeline *pipeline, const plan *repos)
{
	struct store *store = pipeline->store;
	struct pinned pinned;

	if (!store_on_server(store))
		return 0;
	vec_each(repo, repos) {
		if (pinned_take(&pinned, &pipeline->arena, repo, store_vault(store), NULL))
			continue;
		if (store_snapshot_send(store, &pinned.repo, pinned.saved))
			return -1;
		vec_add(&pipeline->arena, out, pinned);
	}
	return 0;
}

int run_begin(struct pipeline *pipeline, const plan *repos)
{
	pinned_list pinned = { 0 };
	struct store *store = pipeline->store;
	struct run run = { .options = pipeline->run_options,
			   .workers = pipeline->options.jobs,
			   .budget = pipeline->options.budget,
			   .baseline = pipeline->options.baseline };

	if (pin_for_other_hosts(&pinned, pipeline, repos) || store_begin(store))
		return -1;
	/* A Recon that is dated later than its run is that of a repository which has joined it. */
	store_set_clock(store, clock_now());

	int status = store_run_add(store, &run) ||
		     proofs_allow(store, run.id, &pipeline->options, false);
	vec_each(repo, repos) {
		status = status || store_repo_add(store, run.id, repo->name, repo->argument) ||
			 queue_recon(store, run.id, repo->name);
	}
	vec_each(snapshot, &pinned)
		status = status || pinned_put(store, run.id, snapshot);
	store_set_clock(store, 0);
	pipeline->run = run.id;
	/* Before any other process can see the run. */
	return store_end(store, status || store_run_take(&pipeline->begun, store, run.id));
}

bool run_has_drifted(struct store *store, int64_t run, const char *repo)
{
	struct arena arena = { 0 };
	struct snapshot *snapshot = NULL;
	const char *saved;
	bool drifted = false;

	/* A repository that has gone has moved on too. */
	if (!store_snapshot(&saved, &arena, store, run, repo) && saved &&
	    (snapshot_restore(&snapshot, saved, store_vault(store)) ||
	     snapshot_drifted(&drifted, snapshot)))
		drifted = true;
	snapshot_free(snapshot);
	arena_free(&arena);
	return drifted;
}

/* The unfinished run that is the latest of all these repositories, as they still are; or 0. */
static int find_unfinished(struct run *out, struct pipeline *pipeline, const plan *repos)
{
	struct arena *arena = &pipeline->arena;
	struct store *store = pipeline->store;
	int64_t id = 0;

	*out = (struct run){ 0 };
	vec_each(planned, repos) {
		struct repository repo;

		if (store_repo(&repo, arena, store, 0, planned->name))
			return error_kind() == ERROR_INPUT ? 0 : -1;
		if (!same(repo.argument, planned->argument) || (id && repo.run != id))
			return 0;
		id = repo.run;
	}
	if (store_run(out, arena, store, id))
		return -1;
	bool fits = (out->pending || out->failed || !out->ended) &&
		    out->baseline == pipeline->options.baseline;
	/* Asking for another model is asking for another scan. */
	if (pipeline->run_options && !same(pipeline->run_options, out->options))
		fits = false;
	vec_each(planned, repos)
		fits = fits && !run_has_drifted(store, id, planned->name);
	if (!fits)
		out->id = 0;
	return 0;
}

/* The latest run with work left, or else the latest. */
static int find_latest(struct run *out, struct pipeline *pipeline)
{
	runs all;

	if (store_runs(&all, &pipeline->arena, pipeline->store))
		return -1;
	*out = all.len ? all.at[0] : (struct run){ 0 };
	vec_each(run, &all)
		if (!out->pending && run->pending)
			*out = *run;
	return 0;
}

static int resume(struct pipeline *pipeline, const struct run *run, bool retry)
{
	const struct scan_options *options = &pipeline->options;
	struct store *store = pipeline->store;

	pipeline->run = run->id;
	if (options->helps)
		return 0;
	if ((retry && run->failed && store_retry_failed(store, run->id)) ||
	    proofs_allow(store, run->id, options, true) ||
	    (options->jobs && store_run_set_workers(store, run->id, options->jobs)) ||
	    (options->budget != run->budget &&
	     store_run_set_budget(store, run->id, options->budget)) ||
	    (options->headless && run->paused && store_run_set_paused(store, run->id, false)))
		return -1;
	if (options->headless && (run->pending || run->failed))
		vec_add(&pipeline->arena, &pipeline->notices,
			arena_printf(&pipeline->arena, "Resuming run %lld.", (long long)run->id));
	return 0;
}

/* Whoever else can write to a shared store must not choose where our key and our code go. */
static int check_endpoint(const struct pipeline *pipeline, const char *given)
{
	const char *kept = pipeline->options.base_url;

	if (!store_on_server(pipeline->store) || same(kept, given))
		return 0;
	return fail_input("the run uses a model at %s; to work on it, give that as --base-url",
			  kept);
}

int pipeline_find_work(int64_t *out, struct store *store, const struct scan_options *options)
{
	struct arena arena = { 0 };
	const char *ours = run_options_text(&arena, options);
	runs all = { 0 };
	int status = store_runs(&all, &arena, store);

	*out = 0;
	vec_each(run, &all)
		if (run->pending && !run->paused && same(run->options, ours))
			*out = run->id;
	arena_free(&arena);
	return status;
}

int run_open(struct pipeline *pipeline, const plan *repos)
{
	struct scan_options *options = &pipeline->options;
	bool asked = options->repos.len || options->headless;
	const char *given_url = options->base_url;
	struct run run;

	pipeline->run_options = run_options_text(&pipeline->arena, options);
	if (options->helps ? store_run(&run, &pipeline->arena, pipeline->store, options->helps)
	    : asked && repos->len ? find_unfinished(&run, pipeline, repos)
				  : find_latest(&run, pipeline))
		return -1;
	if (run.id) {
		if (adopt_options(pipeline, &run))
			return -1;
		pipeline->run_options = run.options;
	}
	if (check_endpoint(pipeline, given_url) || agents_open(&pipeline->agents, options)) {
		if (asked)
			return -1;
		/* Reading a run's results takes no key. */
		vec_add(&pipeline->arena, &pipeline->notices,
			arena_printf(&pipeline->arena, "Viewing only: %s", error_text()));
		pipeline->run = run.id;
		pipeline->viewing = true;
		return 0;
	}
	if (pipeline->agents) {
		strings notices = agents_notices(pipeline->agents);

		vec_each(notice, &notices)
			vec_add(&pipeline->arena, &pipeline->notices, *notice);
	}
	/* A repository that an import brought into the run has had no Recon. */
	vec_each(repo, repos)
		if (run.id && asked && queue_recon(pipeline->store, run.id, repo->name))
			return -1;
	if (run.id)
		return resume(pipeline, &run, asked);
	return repos->len ? run_begin(pipeline, repos) : 0;
}

static int sweep(struct store *store, int64_t run, const char *repo)
{
	struct arena arena = { 0 };
	struct snapshot *snapshot = NULL;
	struct map files = { 0 };
	const char *saved;
	int status = store_snapshot(&saved, &arena, store, run, repo) ||
		     (saved && snapshot_restore(&snapshot, saved, store_vault(store)));

	for (size_t i = 0; snapshot && i < snapshot->files.len; i++)
		map_put(&files, snapshot->files.at[i].path, snapshot);
	status = status || store_sweep(store, run, repo, &files);
	map_free(&files);
	snapshot_free(snapshot);
	arena_free(&arena);
	return status;
}

int run_conclude(struct pipeline *pipeline, int64_t run)
{
	struct store *store = pipeline->store;
	struct arena arena = { 0 };
	repositories repos = { 0 };
	int status = store_acceptances_expire(store) || store_repos(&repos, &arena, store, run);

	vec_each(repo, &repos)
		status = status || sweep(store, run, repo->name) ||
			 store_settle(store, run, repo->name) ||
			 /* A worker's host may never have had the repository. */
			 (!pipeline->options.helps &&
			  store_repo_set_drifted(store, run, repo->name,
						 run_has_drifted(store, run, repo->name)));
	arena_free(&arena);
	return status ? -1 : store_run_end(store, run);
}
