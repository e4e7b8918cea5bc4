/* How each shared value is made: snapshot, then index, then graph; and the fleet from them all. */
#include <string.h>

#include "scheduler.h"
#include "spoor/index_stock.h"
#include "spoor/reuse.h"

static const char *vault_of(struct job *job)
{
	return store_vault(job->pipeline->store);
}

static int pin_snapshot(struct job *job, const char *name)
{
	struct pinned pinned;
	struct repository repo;

	if (WITH_STORE(job, store_repo(&repo, &job->arena, store, job->task.run, name)) ||
	    progress_say(&job->progress, "taking a snapshot of %s", name) ||
	    pinned_take(&pinned, &job->arena, &(struct planned_repo){ name, repo.argument },
			vault_of(job), &job->progress))
		return -1;
	return WITH_STORE(job, store_snapshot_send(store, &pinned.repo, pinned.saved) ||
				       pinned_put(store, job->task.run, &pinned));
}

static int make_snapshot(void *value, struct arena *arena UNUSED, struct job *job, const char *repo)
{
	const char *saved = NULL;

	while (!saved)
		if (WITH_STORE(job,
			       store_snapshot(&saved, &job->arena, store, job->task.run, repo)) ||
		    (!saved && pin_snapshot(job, repo)))
			return -1;
	return snapshot_restore(value, saved, vault_of(job));
}

static void free_snapshot(void *value)
{
	snapshot_free(*(struct snapshot **)value);
}

static const struct shared_kind snapshot_kind = { "snapshot", sizeof(struct snapshot *),
						  make_snapshot, free_snapshot,
						  SHARED_KEEPS_FAILURE };

int job_snapshot(const struct snapshot **out, struct job *job, const char *repo)
{
	struct snapshot **snapshot = shared_get(job, &snapshot_kind, repo);

	*out = snapshot ? *snapshot : NULL;
	return snapshot ? 0 : -1;
}

/* The snapshots of the run. One that cannot be taken fails its own Recon, and no other task. */
struct roster {
	VEC(const struct snapshot *) snapshots;
	size_t listed; /* with those */
	struct header_table *headers;
};

static int make_roster(void *value, struct arena *arena, struct job *job, const char *key UNUSED)
{
	struct roster *roster = value;
	repositories repos;

	if (WITH_STORE(job, store_repos(&repos, &job->arena, store, job->task.run)))
		return -1;
	roster->listed = repos.len;
	vec_each(repo, &repos) {
		const struct snapshot *snapshot;

		if (!job_snapshot(&snapshot, job, repo->name))
			vec_add(arena, &roster->snapshots, snapshot);
		else if (error_kind() == ERROR_CANCELLED)
			return -1;
	}
	roster->headers = header_table_open(roster->snapshots.at, roster->snapshots.len);
	return 0;
}

static void free_roster(void *value)
{
	header_table_close(((struct roster *)value)->headers);
}

/* Every job that needs the roster helps, so that many repositories are fetched at once. */
static int take_snapshots(struct job *job)
{
	repositories repos;

	if (WITH_STORE(job, store_repos(&repos, &job->arena, store, job->task.run)))
		return -1;
	vec_each(repo, &repos) {
		if (progress_check(&job->progress))
			return -1;
		shared_prepare(job, &snapshot_kind, repo->name);
	}
	return 0;
}

/* When a repository joins there is a new roster, and what was made from the old one stays. */
static const struct roster *job_roster(struct job *job)
{
	static const struct shared_kind kind = { "snapshots", sizeof(struct roster), make_roster,
						 free_roster, SHARED_LASTS };
	const char *key = arena_printf(&job->arena, "the fleet, edition %jd", job->setup);

	if (!shared_is_made(job, &kind, key) && take_snapshots(job))
		return NULL;
	return shared_get(job, &kind, key);
}

static int own_options(struct index_options *out, struct arena *arena, struct job *job,
		       const char *repo)
{
	struct overrides answers;

	if (WITH_STORE(job, store_overrides(&answers, arena, store, repo)))
		return -1;
	*out = config_index_options(arena, job->options->settings, repo, &answers);
	return 0;
}

int job_options(struct index_options *out, struct arena *arena, struct job *job, const char *repo)
{
	const struct roster *roster = job_roster(job);

	if (!roster || own_options(out, arena, job, repo))
		return -1;
	out->neighbours.at = roster->snapshots.at;
	out->neighbours.len = roster->snapshots.len;
	out->headers = roster->headers;
	return 0;
}

/* How a repository is parsed. All that is made of its code is forgotten with this. */
struct setup {
	struct index_source source;
	struct index_options options;
};

static int make_setup(void *value, struct arena *arena, struct job *job, const char *repo)
{
	struct setup *setup = value;

	setup->source = (struct index_source){ .parser = job->pipeline->parser,
					       .options = &setup->options,
					       .owner = setup };
	return job_snapshot(&setup->source.snapshot, job, repo)
		       ? -1
		       : job_options(&setup->options, arena, job, repo);
}

static const struct shared_kind setup_kind = { "options", sizeof(struct setup), make_setup, NULL,
					       SHARED_LASTS };

static int make_digest(void *value, struct arena *arena UNUSED, struct job *job, const char *repo)
{
	const struct setup *setup = shared_get(job, &setup_kind, repo);
	struct basket loan = basket_beside(&job->basket);
	const struct index *index;
	int status = setup ? index_take(&index, &loan, &setup->source) : -1;

	if (!status)
		*(uint64_t *)value = index->digest;
	basket_empty(&loan);
	return status;
}

int job_index_digest(uint64_t *out, struct job *job, const char *repo)
{
	static const struct shared_kind kind = { "index", sizeof(*out), make_digest, NULL,
						 SHARED_LASTS };
	const uint64_t *digest = shared_get(job, &kind, repo);

	*out = digest ? *digest : 0;
	return digest ? 0 : -1;
}

struct loaded {
	struct codebase code;
	bool borrowed; /* all of `code` is another's */
};

static void free_loaded(void *value)
{
	struct loaded *loaded = value;

	if (loaded->borrowed)
		return;
	analysis_close(loaded->code.analysis);
	taint_free(loaded->code.taint);
}

static int parse(struct codebase *code, struct job *job, const char *repo, bool branches)
{
	const struct setup *setup = shared_get(job, &setup_kind, repo);

	if (!setup)
		return -1;
	code->snapshot = setup->source.snapshot;
	code->options = &setup->options;
	return index_take_wider(&code->index, &job->basket, &setup->source,
				&(struct widening){ .branches = branches });
}

typedef VEC(const struct index *) indexes;

static int link_code(struct codebase *code, struct job *job, const indexes *libraries, int depth)
{
	indexes all = { 0 };

	vec_add(&job->arena, &all, code->index);
	vec_each(library, libraries)
		vec_add(&job->arena, &all, *library);
	if (graph_take(&code->graph, &job->basket, all.at, all.len) ||
	    progress_say(&job->progress, "following input through %s", code->snapshot->name))
		return -1;
	code->taint = taint_build(code->graph, job->rules);
	code->analysis = analysis_open(code->graph, job->rules, code->taint);
	analysis_remember(code->analysis,
			  arena_printf(&job->arena, "%d %s", depth, code->snapshot->name),
			  job->pipeline->engine, job->options->fresh);
	return 0;
}

static int make_alone(void *value, struct arena *arena UNUSED, struct job *job, const char *repo)
{
	struct loaded *loaded = value;

	return parse(&loaded->code, job, repo, false)
		       ? -1
		       : link_code(&loaded->code, job, &(indexes){ 0 }, DEPTH_ALONE);
}

struct loaded_fleet {
	struct fleet *fleet;
	const struct roster *roster;
	struct map uses; /* by consumer: its dependencies */
};

static const dependencies *uses_of(const struct loaded_fleet *loaded, const char *consumer)
{
	static const dependencies none;
	const dependencies *edges = map_get(&loaded->uses, consumer);

	return edges ? edges : &none;
}

static int find_uses(struct loaded_fleet *loaded, struct arena *arena, struct job *job)
{
	dependencies all;

	if (fleet_dependencies(&all, arena, loaded->fleet, &job->progress))
		return -1;
	vec_each(edge, &all) {
		struct map_entry *own =
			map_enter(&loaded->uses, edge->consumer, strlen(edge->consumer));

		if (!own->value)
			own->value = arena_new(arena, dependencies);
		vec_add(arena, (dependencies *)own->value, *edge);
	}
	return 0;
}

static int store_edges(struct store *store, struct job *job, const struct loaded_fleet *loaded)
{
	int status = store_begin(store);

	if (status)
		return -1;
	vec_each(member, &loaded->roster->snapshots) {
		const char *name = (*member)->name;
		struct repository latest;

		/* A guest's edges are those of its own run, which has the whole of its fleet. */
		status = status || store_repo(&latest, &job->arena, store, 0, name) ||
			 (latest.run == job->task.run &&
			  store_dependencies_put(store, name, uses_of(loaded, name)));
	}
	return store_end(store, status);
}

static int make_fleet(void *value, struct arena *arena, struct job *job, const char *repo UNUSED)
{
	struct loaded_fleet *loaded = value;
	VEC(struct member) members = { 0 };

	if (!(loaded->roster = job_roster(job)))
		return -1;
	vec_each(snapshot, &loaded->roster->snapshots) {
		struct member member = config_member(arena, job->options->settings, *snapshot);
		const struct setup *setup = shared_get(job, &setup_kind, member.name);

		if (!setup)
			return -1;
		member.options = &setup->options;
		member.owner = setup;
		vec_add(arena, &members, member);
	}
	loaded->fleet = fleet_open(&(struct fleet_options){ .members = members.at,
							    .member_count = members.len,
							    .rules = job->rules,
							    .parser = job->pipeline->parser,
							    .stock = job->basket.stock,
							    .owner = loaded });
	return find_uses(loaded, arena, job) ? -1
					     : WITH_STORE(job, store_edges(store, job, loaded));
}

static void free_fleet(void *value)
{
	struct loaded_fleet *loaded = value;

	fleet_close(loaded->fleet);
	map_free(&loaded->uses);
}

static const struct shared_kind fleet_kind = { "fleet's index", sizeof(struct loaded_fleet),
					       make_fleet, free_fleet, SHARED_LASTS };

int job_fleet(struct fleet **out, struct job *job)
{
	struct loaded_fleet *loaded = shared_get(job, &fleet_kind, NULL);

	*out = loaded ? loaded->fleet : NULL;
	return loaded ? 0 : -1;
}

static int make_consumers(void *value, struct arena *arena, struct job *job, const char *repo)
{
	struct fleet *fleet;

	return job_fleet(&fleet, job) ? -1
				      : fleet_consumers(value, arena, fleet, repo, &job->progress);
}

int job_consumers(strings *out, struct job *job, const char *repo)
{
	static const struct shared_kind kind = { "consumers", sizeof(strings), make_consumers, NULL,
						 SHARED_LASTS };
	const strings *names = shared_get(job, &kind, repo);

	*out = (strings){ 0 };
	if (!names)
		return -1;
	vec_each(name, names)
		vec_add(&job->arena, out, *name);
	return 0;
}

/* The members that a repository uses, directly or not. A vendored copy is already its own code. */
static int libraries_of(indexes *out, struct job *job, const char *repo)
{
	const struct loaded_fleet *fleet = shared_get(job, &fleet_kind, NULL);
	strings names = { 0 };

	*out = (indexes){ 0 };
	if (!fleet)
		return -1;
	vec_add(&job->arena, &names, repo);
	for (size_t i = 0; i < names.len; i++) {
		const dependencies *uses = uses_of(fleet, names.at[i]);

		vec_each(edge, uses) {
			struct codebase library;

			if (same(edge->kind, "vendored") || strings_have(&names, edge->library))
				continue;
			if (parse(&library, job, edge->library, false)) {
				if (error_kind() != ERROR_INPUT)
					return -1;
				continue; /* it is not in the fleet */
			}
			vec_add(&job->arena, &names, edge->library);
			vec_add(&job->arena, out, library.index);
		}
	}
	return 0;
}

static int make_deeper(struct loaded *loaded, struct job *job, const char *repo, bool branches)
{
	const struct codebase *alone;
	indexes libraries;

	if (job_codebase(&alone, job, repo, DEPTH_ALONE) || libraries_of(&libraries, job, repo))
		return -1;
	if (!branches && !libraries.len) {
		*loaded = (struct loaded){ .code = *alone, .borrowed = true };
		return 0;
	}
	if (parse(&loaded->code, job, repo, branches) ||
	    link_code(&loaded->code, job, &libraries, branches ? DEPTH_BRANCHES : DEPTH_LINKED))
		return -1;
	analysis_borrow(loaded->code.analysis, alone->analysis);
	return 0;
}

static int make_linked(void *value, struct arena *arena UNUSED, struct job *job, const char *repo)
{
	return make_deeper(value, job, repo, false);
}

static int make_branches(void *value, struct arena *arena UNUSED, struct job *job, const char *repo)
{
	return make_deeper(value, job, repo, true);
}

static const struct shared_kind code_kinds[] = {
	[DEPTH_ALONE] = { "graph", sizeof(struct loaded), make_alone, free_loaded,
			  SHARED_PERISHES },
	[DEPTH_LINKED] = { "libraries", sizeof(struct loaded), make_linked, free_loaded,
			   SHARED_PERISHES },
	[DEPTH_BRANCHES] = { "other branches", sizeof(struct loaded), make_branches, free_loaded,
			     SHARED_PERISHES },
};

int job_codebase(const struct codebase **out, struct job *job, const char *repo, int depth)
{
	struct loaded *loaded = shared_get(job, &code_kinds[MIN(depth, DEPTH_BRANCHES)], repo);

	*out = loaded ? &loaded->code : NULL;
	return loaded ? 0 : -1;
}

static bool same_list(const strings *a, const strings *b)
{
	for (size_t i = 0; i < a->len && i < b->len; i++)
		if (!same(a->at[i], b->at[i]))
			return false;
	return a->len == b->len;
}

static bool settings_differ(const void *value, const void *data)
{
	const struct index_options *old = &((const struct setup *)value)->options, *now = data;

	return !same_list(&old->includes, &now->includes) ||
	       !same_list(&old->defines, &now->defines) ||
	       !same_list(&old->excludes, &now->excludes) ||
	       !same(old->build_folder, now->build_folder);
}

static bool options_differ(const void *value, const void *data)
{
	const struct index_options *old = &((const struct setup *)value)->options, *now = data;

	return settings_differ(value, data) || old->neighbours.len < now->neighbours.len;
}

static bool fleet_has_grown(const void *value, const void *data)
{
	const struct roster *old = ((const struct loaded_fleet *)value)->roster, *now = data;

	return old->listed < now->listed;
}

static int catch_up_with_fleet(struct job *job)
{
	const struct roster *roster = job_roster(job);

	if (!roster)
		return -1;
	shared_forget(job, &fleet_kind, NULL, fleet_has_grown, roster);
	return progress_check(&job->progress);
}

int job_refresh(struct job *job, const char *repo)
{
	const struct snapshot *snapshot;
	struct index_options now;

	/* Another job may just have failed to take it, and then that was this one's first try. */
	if (job->task.fence != 1)
		shared_forget(job, &snapshot_kind, repo, NULL, NULL);
	if (job_snapshot(&snapshot, job, repo) || job_options(&now, &job->arena, job, repo))
		return -1;
	shared_forget(job, &setup_kind, repo, options_differ, &now);
	return catch_up_with_fleet(job);
}

/* The value is the store's setup when the repository's index was last checked against it. */
static int make_checked(void *value, struct arena *arena UNUSED, struct job *job, const char *repo)
{
	struct index_options now;

	if (own_options(&now, &job->arena, job, repo))
		return -1;
	shared_forget(job, &setup_kind, repo, settings_differ, &now);
	*(int64_t *)value = job->setup;
	return progress_check(&job->progress);
}

static bool is_earlier(const void *value, const void *data)
{
	return *(const int64_t *)value < *(const int64_t *)data;
}

static int catch_up_with(struct job *job, const char *repo)
{
	static const struct shared_kind kind = { "settings", sizeof(int64_t), make_checked, NULL,
						 SHARED_LASTS };

	shared_forget(job, &kind, repo, is_earlier, &job->setup);
	return shared_get(job, &kind, repo) ? 0 : -1;
}

int job_catch_up(struct job *job)
{
	const struct task *task = &job->task;

	if (task->stage == STAGE_REPORT)
		return 0;
	if (catch_up_with(job, task->repo) ||
	    (task->consumer && catch_up_with(job, task->consumer)))
		return -1;
	return task->stage == STAGE_TRACE || task->stage == STAGE_DEDUPE ? catch_up_with_fleet(job)
									 : 0;
}
