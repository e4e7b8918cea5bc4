/* How each shared value is made: snapshot, then index, then graph; and the fleet from them all. */
#include <string.h>

#include "scheduler.h"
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
	return WITH_STORE(job, store_snapshot_send(store, pinned.saved) ||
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
						  make_snapshot, free_snapshot, true };

int job_snapshot(const struct snapshot **out, struct job *job, const char *repo)
{
	struct snapshot **snapshot = shared_get(job, &snapshot_kind, repo);

	*out = snapshot ? *snapshot : NULL;
	return snapshot ? 0 : -1;
}

/* The snapshots of the run. One that cannot be taken fails its own Recon, and no other task. */
typedef VEC(const struct snapshot *) snapshots;

static int all_snapshots(snapshots *out, struct job *job)
{
	repositories repos;

	*out = (snapshots){ 0 };
	if (WITH_STORE(job, store_repos(&repos, &job->arena, store, job->task.run)))
		return -1;
	vec_each(repo, &repos) {
		const struct snapshot *snapshot;

		if (!job_snapshot(&snapshot, job, repo->name))
			vec_add(&job->arena, out, snapshot);
		else if (error_kind() == ERROR_CANCELLED)
			return -1;
	}
	return 0;
}

int job_options(struct index_options *out, struct arena *arena, struct job *job, const char *repo)
{
	struct overrides answers;
	snapshots fleet;

	if (WITH_STORE(job, store_overrides(&answers, arena, store, repo)) ||
	    all_snapshots(&fleet, job))
		return -1;
	*out = config_index_options(arena, job->options->settings, repo, &answers);
	vec_each(snapshot, &fleet)
		if (!same((*snapshot)->name, repo))
			vec_add(arena, &out->neighbours, *snapshot);
	return 0;
}

struct loaded {
	struct codebase code;
	struct index_options options;
	struct index *index; /* if it has one of its own */
	bool borrowed;	     /* all of `code` is another's */
};

static void free_loaded(void *value)
{
	struct loaded *loaded = value;

	if (loaded->borrowed)
		return;
	analysis_close(loaded->code.analysis);
	taint_free(loaded->code.taint);
	graph_free(loaded->code.graph);
	index_free(loaded->index);
}

static int parse(struct loaded *loaded, struct job *job)
{
	if (index_build(&loaded->index, job->pipeline->parser, loaded->code.snapshot,
			&loaded->options, &job->progress))
		return -1;
	loaded->code.options = &loaded->options;
	loaded->code.index = loaded->index;
	return 0;
}

typedef VEC(const struct index *) indexes;

static int link_code(struct codebase *code, struct job *job, const indexes *libraries, int depth)
{
	indexes all = { 0 };

	vec_add(&job->arena, &all, code->index);
	vec_each(library, libraries)
		vec_add(&job->arena, &all, *library);
	if (progress_say(&job->progress, "linking %s", code->snapshot->name))
		return -1;
	code->graph = graph_link(all.at, all.len);
	if (progress_say(&job->progress, "following input through %s", code->snapshot->name))
		return -1;
	code->taint = taint_build(code->graph, job->rules);
	code->analysis = analysis_open(code->graph, job->rules, code->taint);
	analysis_remember(code->analysis,
			  arena_printf(&job->arena, "%d %s", depth, code->snapshot->name),
			  job->pipeline->engine, job->options->fresh);
	return 0;
}

/* The fleet needs each member's index, but links only those that it is asked about. */
static int make_index(void *value, struct arena *arena, struct job *job, const char *repo)
{
	struct loaded *loaded = value;

	if (job_snapshot(&loaded->code.snapshot, job, repo) ||
	    job_options(&loaded->options, arena, job, repo))
		return -1;
	return parse(loaded, job);
}

static const struct shared_kind index_kind = { "index", sizeof(struct loaded), make_index,
					       free_loaded, false };

int job_index(const struct index **out, struct job *job, const char *repo)
{
	const struct loaded *parsed = shared_get(job, &index_kind, repo);

	*out = parsed ? parsed->index : NULL;
	return parsed ? 0 : -1;
}

static int make_alone(void *value, struct arena *arena UNUSED, struct job *job, const char *repo)
{
	const struct loaded *parsed = shared_get(job, &index_kind, repo);
	struct loaded *loaded = value;

	if (!parsed)
		return -1;
	loaded->code = parsed->code;
	return link_code(&loaded->code, job, &(indexes){ 0 }, DEPTH_ALONE);
}

struct loaded_fleet {
	struct fleet *fleet;
	dependencies dependencies;
	size_t size;
	int listed; /* repositories in the run, with those that could not be read */
};

static int store_edges(struct store *store, struct job *job, const snapshots *members,
		       const dependencies *all)
{
	int status = store_begin(store);

	if (status)
		return -1;
	vec_each(member, members) {
		dependencies own = { 0 };

		vec_each(edge, all)
			if (same(edge->consumer, (*member)->name))
				vec_add(&job->arena, &own, *edge);
		status = status || store_dependencies_put(store, (*member)->name, &own);
	}
	return store_end(store, status);
}

static int make_fleet(void *value, struct arena *arena, struct job *job, const char *repo UNUSED)
{
	struct loaded_fleet *loaded = value;
	VEC(struct member) members = { 0 };
	snapshots all;

	if (WITH_STORE(job, store_repo_count(&loaded->listed, store, job->task.run)) ||
	    all_snapshots(&all, job))
		return -1;
	vec_each(snapshot, &all) {
		struct member member = config_member(arena, job->options->settings, *snapshot);
		const struct loaded *parsed = shared_get(job, &index_kind, member.name);

		if (!parsed)
			return -1;
		member.index = parsed->index;
		member.options = &parsed->options;
		member.branch_files = files_with_branches(arena, parsed->index);
		vec_add(arena, &members, member);
	}
	loaded->size = members.len;
	loaded->fleet = fleet_open(&(struct fleet_options){ .members = members.at,
							    .member_count = members.len,
							    .rules = job->rules,
							    .parser = job->pipeline->parser,
							    .vault = vault_of(job) });
	if (fleet_dependencies(&loaded->dependencies, arena, loaded->fleet, &job->progress))
		return -1;
	return WITH_STORE(job, store_edges(store, job, &all, &loaded->dependencies));
}

static void free_fleet(void *value)
{
	fleet_close(((struct loaded_fleet *)value)->fleet);
}

static const struct shared_kind fleet_kind = { "fleet's index", sizeof(struct loaded_fleet),
					       make_fleet, free_fleet, false };

int job_fleet(struct fleet **out, struct job *job)
{
	struct loaded_fleet *loaded = shared_get(job, &fleet_kind, NULL);

	*out = loaded ? loaded->fleet : NULL;
	return loaded ? 0 : -1;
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
		vec_each(edge, &fleet->dependencies) {
			const struct codebase *library;

			if (!same(edge->consumer, names.at[i]) || same(edge->kind, "vendored") ||
			    strings_have(&names, edge->library))
				continue;
			if (job_codebase(&library, job, edge->library, DEPTH_ALONE)) {
				if (error_kind() != ERROR_INPUT)
					return -1;
				continue; /* it is not in the fleet */
			}
			vec_add(&job->arena, &names, edge->library);
			vec_add(&job->arena, out, library->index);
		}
	}
	return 0;
}

strings files_with_branches(struct arena *arena, const struct index *index)
{
	strings files = { 0 };

	vec_each(unit, &index->units)
		vec_each(hole, &(*unit)->holes)
			if (hole->condition && code_role((*unit)->file) == ROLE_PRODUCT)
				strings_add_once(arena, &files, hole->file);
	return files;
}

static int make_deeper(struct loaded *loaded, struct arena *arena, struct job *job,
		       const char *repo, bool branches)
{
	const struct codebase *alone;
	indexes libraries;

	if (job_codebase(&alone, job, repo, DEPTH_ALONE) || libraries_of(&libraries, job, repo))
		return -1;
	if (!branches && !libraries.len) {
		*loaded = (struct loaded){ .code = *alone, .borrowed = true };
		return 0;
	}
	loaded->code = (struct codebase){ .snapshot = alone->snapshot,
					  .options = alone->options,
					  .index = alone->index };
	loaded->options = *alone->options;
	if (branches)
		loaded->options.branch_files = files_with_branches(arena, alone->index);
	loaded->options.other_branches = loaded->options.branch_files.len;
	if ((branches && parse(loaded, job)) ||
	    link_code(&loaded->code, job, &libraries, branches ? DEPTH_BRANCHES : DEPTH_LINKED))
		return -1;
	analysis_borrow(loaded->code.analysis, alone->analysis);
	return 0;
}

static int make_linked(void *value, struct arena *arena, struct job *job, const char *repo)
{
	return make_deeper(value, arena, job, repo, false);
}

static int make_branches(void *value, struct arena *arena, struct job *job, const char *repo)
{
	return make_deeper(value, arena, job, repo, true);
}

static const struct shared_kind code_kinds[] = {
	[DEPTH_ALONE] = { "graph", sizeof(struct loaded), make_alone, free_loaded, false },
	[DEPTH_LINKED] = { "libraries", sizeof(struct loaded), make_linked, free_loaded, false },
	[DEPTH_BRANCHES] = { "other branches", sizeof(struct loaded), make_branches, free_loaded,
			     false },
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
	const struct index_options *old = &((const struct loaded *)value)->options, *now = data;

	return !same_list(&old->includes, &now->includes) ||
	       !same_list(&old->defines, &now->defines) ||
	       !same_list(&old->excludes, &now->excludes) ||
	       !same(old->build_folder, now->build_folder);
}

static bool options_differ(const void *value, const void *data)
{
	const struct index_options *old = &((const struct loaded *)value)->options, *now = data;

	return settings_differ(value, data) || old->neighbours.len != now->neighbours.len;
}

static bool fleet_differs(const void *value, const void *data)
{
	const struct index_options *now = data;

	return ((const struct loaded_fleet *)value)->size != now->neighbours.len + 1;
}

int job_refresh(struct job *job, const char *repo)
{
	const struct snapshot *snapshot;
	struct index_options now;

	shared_forget(job, &snapshot_kind, repo, NULL, NULL);
	if (job_snapshot(&snapshot, job, repo) || job_options(&now, &job->arena, job, repo))
		return -1;
	shared_forget(job, &index_kind, repo, options_differ, &now);
	shared_forget(job, &fleet_kind, NULL, fleet_differs, &now);
	return progress_check(&job->progress);
}

static bool fleet_has_grown(const void *value, const void *data)
{
	return ((const struct loaded_fleet *)value)->listed < *(const int *)data;
}

static int catch_up_with(struct job *job, const char *repo)
{
	struct overrides answers;

	if (WITH_STORE(job, store_overrides(&answers, &job->arena, store, repo)))
		return -1;
	struct index_options now =
		config_index_options(&job->arena, job->options->settings, repo, &answers);
	shared_forget(job, &code_kinds[DEPTH_ALONE], repo, settings_differ, &now);
	return 0;
}

int job_catch_up(struct job *job)
{
	const struct task *task = &job->task;
	int listed;

	if (task->stage == STAGE_REPORT)
		return 0;
	if (catch_up_with(job, task->repo) ||
	    (task->consumer && catch_up_with(job, task->consumer)))
		return -1;
	if (task->stage != STAGE_TRACE)
		return 0;
	if (WITH_STORE(job, store_repo_count(&listed, store, task->run)))
		return -1;
	shared_forget(job, &fleet_kind, NULL, fleet_has_grown, &listed);
	return 0;
}
