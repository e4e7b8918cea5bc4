/*
 * One trace, from question to record: find where the consumer has the flaw, link it with its
 * libraries, judge, and say what was searched and what the verdict rests on.
 */
#include <string.h>

#include "fleet.h"

static bool knows_in_c(const struct repo *repo, const char *name)
{
	if (map_get(&repo->defined, name) || map_get(&repo->wanted, name))
		return true;
	map_each(entry, &repo->defined)
		if (name_means(entry->key, name))
			return true;
	return false;
}

/* Sets `known` if the repository has or wants one of the flaw's functions. */
static int look_in(bool *known, struct inquiry *inquiry, const struct repo *repo)
{
	struct basket loan = basket_beside(&inquiry->basket);
	const struct names *names = NULL;

	vec_each(name, &inquiry->flaw->functions)
		*known = *known || knows_in_c(repo, *name);

	int status = *known ? 0 : repo_names(&names, &loan, repo);
	vec_each(name, &inquiry->flaw->functions)
		*known = *known || (names && names_find(inquiry->arena, names, *name).len);
	basket_empty(&loan);
	return status;
}

/* Asked about several functions, one that some version of the library has is enough. */
static int check_functions(struct inquiry *inquiry)
{
	const struct repo *home = inquiry_home(inquiry);
	const struct flaw *flaw = inquiry->flaw;
	bool known = false;

	if (flaw->claims.len)
		return 0;
	if (!flaw->functions.len)
		return fail_input("there is no function to trace");
	if (look_in(&known, inquiry, home) || look_in(&known, inquiry, inquiry->consumer))
		return -1;
	vec_each(repo, &inquiry->fleet->repos)
		if (!inquiry->library && !known && look_in(&known, inquiry, *repo))
			return -1;
	return known ? 0
		     : fail_input("%s has no function named %s", home->member.name,
				  strings_join(inquiry->arena, &flaw->functions, " or "));
}

/* Where two of the consumer's libraries define a name, the flawed one is taken to be meant. */
static void choose_repos(struct inquiry *inquiry)
{
	struct repo *library = inquiry->library;
	repos *all = &inquiry->repos;
	bool loads_code = false;

	*all = fleet_closure(inquiry->arena, inquiry->consumer);
	vec_each(repo, all)
		loads_code |= (*repo)->loads_code;
	if (library && loads_code && !repos_have(all, library) &&
	    !fleet_connects(inquiry->consumer, library))
		vec_add(inquiry->arena, all, library);
	for (size_t i = all->len; library && i-- > 2;) {
		if (all->at[i] == library) {
			all->at[i] = all->at[i - 1];
			all->at[i - 1] = library;
		}
	}
}

static void say_absent(struct inquiry *inquiry)
{
	struct arena *arena = inquiry->arena;
	const char *consumer = inquiry->consumer->member.name, *subject = inquiry_subject(inquiry);
	const char *library = inquiry->library ? inquiry->library->member.name : "the library";
	struct trace *trace = &inquiry->result->trace;

	if (inquiry->fixed.len) {
		const struct step *first = &inquiry->fixed.at[0];
		bool is_copy = !same(first->repo, library);

		trace->blockers = (steps){ 0 };
		vec_each(step, &inquiry->fixed)
			if (step->file)
				vec_add(arena, &trace->blockers, *step);
		inquiry_unreachable(
			inquiry, REASON_VERSION_NOT_AFFECTED,
			is_copy ? arena_printf(arena, "The copy of %s in %s differs from %s's: %s",
					       subject, first->file, library, first->note)
				: arena_printf(arena, "%s uses %s %s: %s", consumer, library,
					       inquiry->version, first->note),
			is_copy ? "the copy is replaced by an affected version"
				: "another version is deployed than the one that is pinned");
		return;
	}
	inquiry_unreachable(
		inquiry, REASON_NOT_LINKED,
		inquiry->library && fleet_connects(inquiry->consumer, inquiry->library)
			? arena_printf(arena,
				       "%s has copied from %s, but not %s, and does not link it",
				       consumer, library, subject)
			: arena_printf(arena, "%s neither links %s nor has a copy of %s", consumer,
				       library, subject),
		arena_printf(arena, "%s comes to use %s, directly or through another library",
			     consumer, library));
}

static void describe_search(struct inquiry *inquiry)
{
	struct trace *trace = &inquiry->result->trace;
	const struct scene *scene = inquiry->scene;
	struct arena *arena = inquiry->arena;
	size_t entries = 0, deployed = 0, unread = 0;
	strings names = { 0 }, left = { 0 };

	vec_each(repo, &inquiry->repos) {
		vec_add(arena, &names, (*repo)->member.name);
		unread += (*repo)->unread;
		vec_each(fault, &(*repo)->manifests.faults)
			if (left.len < 3)
				vec_add(arena, &left,
					arena_printf(arena, "%s, which did not parse",
						     fault->file));
	}
	for (size_t i = 0; scene && i < scene->graph->functions.len; i++) {
		entries += taint_entry(scene->taint, scene->graph->functions.at[i]) != ENTRY_NONE;
		deployed += taint_is_deployed(scene->taint, scene->graph->functions.at[i]);
	}
	trace->searched =
		scene ? arena_printf(
				arena,
				"%zu functions of %s that can run, from %zu entry point%s and %zu place%s where input comes in, with calls through pointers",
				deployed, strings_join(arena, &names, ", "), entries,
				entries == 1 ? "" : "s", taint_boundaries(scene->taint)->len,
				taint_boundaries(scene->taint)->len == 1 ? "" : "s")
		      : arena_printf(
				arena,
				"the config, and the manifests, includes, undefined symbols and function bodies of %s",
				strings_join(arena, &names, ", "));
	if (unread)
		vec_add(arena, &left,
			arena_printf(arena, "%zu file%s that could not be parsed, except for names",
				     unread, unread == 1 ? "" : "s"));
	vec_add(arena, &left, "tests, examples and fuzzers");
	vec_add(arena, &left, "libraries and programs that are not in the fleet");
	trace->not_searched = strings_join(arena, &left, "; ");
}

static void rest_on(struct inquiry *inquiry, struct map *seen, const struct repo *repo,
		    const char *path)
{
	const struct snapshot_file *file = path ? snapshot_find(repo->member.snapshot, path) : NULL;
	struct arena *arena = inquiry->arena;

	if (!file || map_get_bytes(seen, &file, sizeof(file)))
		return;
	map_enter(seen, &file, sizeof(file))->value = seen;
	vec_add(arena, &inquiry->result->rests_on,
		(struct source_file){ repo->member.name, file->path, file->hash });
}

/* A path rests on its own files. That there is none rests on all that could have made one. */
static void list_basis(struct inquiry *inquiry)
{
	const struct trace *trace = &inquiry->result->trace;
	struct map seen = { 0 };

	vec_each(each, &inquiry->repos) {
		const struct repo *repo = *each;

		vec_each(step, &trace->path)
			if (same(step->repo, repo->member.name))
				rest_on(inquiry, &seen, repo, step->file);
		vec_each(use, &repo->manifests.uses)
			if (use->version)
				rest_on(inquiry, &seen, repo, use->file);
		if (trace->verdict == REACH_REACHABLE)
			continue;
		vec_each(file, &repo->member.snapshot->files)
			if (language_of(file->path) && repo_ships(repo, file->path))
				rest_on(inquiry, &seen, repo, file->path);
	}
	map_free(&seen);
}

/* A flaw outside any function, such as a built-in key or a Dockerfile's, needs no call. */
static bool judge_standing_flaw(struct inquiry *inquiry)
{
	const struct claim *claim = inquiry->suspects.len ? inquiry->suspects.at[0].claim : NULL;
	struct trace *trace = &inquiry->result->trace;

	if (!claim || claim->sink.function ||
	    !same(claim->attack_class, attack_classes[CLASS_HYGIENE].name))
		return false;
	if (inquiry->library != inquiry->consumer && !language_of(claim->sink.file)) {
		inquiry_unreachable(inquiry, REASON_NOT_LINKED,
				    arena_printf(inquiry->arena,
						 "%s is not code, so it is no part of %s",
						 claim->sink.file, trace->consumer),
				    "the consumer is deployed with that file");
		return true;
	}
	trace->verdict = REACH_REACHABLE;
	trace->reason_code = REASON_INPUT_REACHES;
	trace->reason = arena_printf(
		inquiry->arena, "The flaw in %s needs no call: it is there whenever %s is deployed",
		claim->sink.file, trace->consumer);
	trace->attacker = claim->attacker;
	vec_add(inquiry->arena, &trace->path, claim->sink);
	return true;
}

static bool calls_outside(const struct inquiry *inquiry)
{
	vec_each(name, &inquiry->flaw->functions)
		vec_each(repo, &inquiry->repos)
			if (!inquiry->library && map_get(&(*repo)->wanted, *name))
				return true;
	return false;
}

static int judge(struct inquiry *inquiry, bool connects)
{
	bool is_foreign = foreign_holds_flaw(inquiry);

	if (judge_standing_flaw(inquiry))
		return 0;
	if (is_foreign ? !connects || inquiry->fixed.len
		       : !inquiry->suspects.len && !calls_outside(inquiry)) {
		say_absent(inquiry);
		return 0;
	}
	if (!is_foreign && judge_code(inquiry))
		return -1;
	if (same(inquiry->result->trace.reason_code, REASON_NOT_CALLED) &&
	    (inquiry->fixed.len || !(connects || inquiry->consumer->loads_any))) {
		say_absent(inquiry);
		return 0;
	}
	return foreign_trace(inquiry);
}

static int inquire(struct inquiry *inquiry)
{
	struct trace *trace = &inquiry->result->trace;
	bool connects = !inquiry->library || fleet_connects(inquiry->consumer, inquiry->library);

	choose_repos(inquiry);
	if (repo_names(&inquiry->consumer_names, &inquiry->basket, inquiry->consumer) ||
	    repo_names(&inquiry->home_names, &inquiry->basket, inquiry_home(inquiry)) ||
	    suspects_find(inquiry))
		return -1;
	vec_each(suspect, &inquiry->suspects)
		connects |= suspect->is_copy;
	if (judge(inquiry, connects))
		return -1;
	if (trace->verdict == REACH_UNREACHABLE &&
	    !same(trace->reason_code, REASON_VERSION_NOT_AFFECTED) && obstacle_in_fleet(inquiry))
		return -1;
	if (trace->verdict != REACH_REACHABLE && !trace->searched)
		describe_search(inquiry);
	if (inquiry->version_note)
		trace->reason = arena_printf(inquiry->arena, "%s; %s", trace->reason,
					     inquiry->version_note);
	trace->library_version = connects ? inquiry->version : NULL;
	trace->exposure = inquiry->consumer->exposure;
	trace->engine = ENGINE_BUILT_IN;
	list_basis(inquiry);
	inquiry_keep_result(inquiry);
	return 0;
}

int fleet_trace(struct trace_result *out, struct arena *arena, struct fleet *fleet,
		const struct flaw *flaw, const char *consumer, struct progress *progress)
{
	struct inquiry inquiry = {
		.fleet = fleet,
		.arena = arena,
		.progress = progress,
		.basket = { .stock = fleet->options.stock, .progress = progress },
		.flaw = flaw,
		.consumer = map_get(&fleet->by_name, consumer),
		.library = flaw->library ? map_get(&fleet->by_name, flaw->library) : NULL,
		.result = out,
	};

	*out = (struct trace_result){ .trace.consumer = arena_strdup(arena, consumer) };
	if (!inquiry.consumer || (flaw->library && !inquiry.library))
		return fail_input("%s is not in the fleet",
				  inquiry.consumer ? flaw->library : consumer);
	if (fleet_survey(fleet, progress) || check_functions(&inquiry))
		return -1;
	int status = inquire(&inquiry);

	basket_empty(&inquiry.stage);
	basket_empty(&inquiry.basket);
	return status;
}
