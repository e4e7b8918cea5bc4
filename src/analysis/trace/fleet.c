/*
 * The fleet is surveyed once, when first asked anything: what each member defines and wants, whose
 * functions are copies of whose, and so who uses whom. That needs no function's body to be loaded.
 */
#include <stdlib.h>

#include "fleet.h"

static struct repo *repo_new(const struct member *member)
{
	struct repo *repo = xcalloc(1, sizeof(*repo));

	repo->member = *member;
	pthread_mutex_init(&repo->lock, NULL);
	return repo;
}

static void repo_free(struct repo *repo)
{
	if (!repo)
		return;
	map_free(&repo->exports);
	map_free(&repo->headers);
	map_free(&repo->defined);
	map_free(&repo->wanted);
	map_free(&repo->included);
	map_free(&repo->unseen);
	map_free(&repo->missing);
	map_free(&repo->adopted);
	map_free(&repo->programs);
	map_free(&repo->spoken);
	names_free(repo->names);
	map_each(entry, &repo->widened)
		index_free(entry->value);
	map_free(&repo->widened);
	index_free(repo->own_index);
	snapshot_free(repo->own_snapshot);
	pthread_mutex_destroy(&repo->lock);
	arena_free(&repo->arena);
	free(repo);
}

struct fleet *fleet_open(const struct fleet_options *options)
{
	struct fleet *fleet = xcalloc(1, sizeof(*fleet));

	fleet->options = *options;
	fleet->options.members = NULL;
	for (size_t i = 0; i < options->member_count; i++) {
		vec_add(&fleet->arena, &fleet->repos, repo_new(&options->members[i]));
		map_put(&fleet->by_name, options->members[i].name, *vec_last(&fleet->repos));
	}
	pthread_mutex_init(&fleet->survey_lock, NULL);
	pthread_mutex_init(&fleet->release_lock, NULL);
	pthread_mutex_init(&fleet->scene_lock, NULL);
	return fleet;
}

void fleet_close(struct fleet *fleet)
{
	if (!fleet)
		return;
	vec_each(scene, &fleet->scenes)
		fleet_scene_free(*scene);
	map_each(release, &fleet->releases)
		repo_free(release->value);
	vec_each(repo, &fleet->repos)
		repo_free(*repo);
	vec_free(&fleet->scenes);
	map_free(&fleet->releases);
	map_free(&fleet->by_name);
	pthread_mutex_destroy(&fleet->survey_lock);
	pthread_mutex_destroy(&fleet->release_lock);
	pthread_mutex_destroy(&fleet->scene_lock);
	arena_free(&fleet->arena);
	free(fleet);
}

static int survey(struct fleet *fleet, struct progress *progress)
{
	if (progress_say(progress, "finding out who uses whom"))
		return -1;
	vec_each(repo, &fleet->repos)
		if (foreign_read(*repo, progress))
			return -1;
	vec_each(repo, &fleet->repos) {
		facts_read(*repo);
		if (fleet->repos.len > 1)
			prints_take(*repo);
	}
	copies_find(fleet);
	vec_each(repo, &fleet->repos) {
		links_find(fleet, *repo);
		missing_find(fleet, *repo);
	}
	fleet->surveyed = true;
	return 0;
}

int fleet_survey(struct fleet *fleet, struct progress *progress)
{
	pthread_mutex_lock(&fleet->survey_lock);
	int status = fleet->surveyed ? 0 : survey(fleet, progress);

	pthread_mutex_unlock(&fleet->survey_lock);
	return status;
}

int fleet_dependencies(dependencies *out, struct arena *arena, struct fleet *fleet,
		       struct progress *progress)
{
	*out = (dependencies){ 0 };
	if (fleet_survey(fleet, progress))
		return -1;
	vec_each(known, &fleet->dependencies) {
		struct dependency copy = *known;
		const char **texts[] = { &copy.consumer, &copy.library, &copy.version, &copy.file,
					 &copy.detail };

		for (size_t i = 0; i < COUNT(texts); i++)
			*texts[i] = arena_strdup(arena, *texts[i]);
		vec_add(arena, out, copy);
	}
	return 0;
}

bool repos_have(const repos *list, const struct repo *repo)
{
	vec_each(each, list)
		if (*each == repo)
			return true;
	return false;
}

repos fleet_closure(struct arena *arena, struct repo *consumer)
{
	repos all = { 0 };

	vec_add(arena, &all, consumer);
	for (size_t i = 0; i < all.len; i++) {
		const struct repo *user = all.at[i];

		vec_each(link, &user->links)
			if (link->linked && !repos_have(&all, link->library))
				vec_add(arena, &all, link->library);
	}
	return all;
}

bool fleet_connects(struct repo *consumer, const struct repo *library)
{
	struct arena arena = { 0 };
	repos all = fleet_closure(&arena, consumer);
	bool connects = false;

	vec_each(repo, &all)
		connects |= *repo == library || copies_count(NULL, *repo, library);
	arena_free(&arena);
	return connects;
}

/* A program that holds most of a library has taken it, and so has given nothing to its users. */
static repos taken_by(struct arena *arena, const struct repo *program)
{
	repos taken = { 0 };

	vec_each(link, &program->links)
		if (link->vendored && program->has_main && !link->library->has_main &&
		    copies_count(NULL, program, link->library) * 4 >= link->library->prints.len * 3)
			vec_add(arena, &taken, link->library);
	return taken;
}

static bool uses(struct repo *consumer, const struct repo *library, const repos *taken)
{
	struct arena arena = { 0 };
	repos all = fleet_closure(&arena, consumer);
	bool connects = repos_have(&all, library), passed_on = false;

	vec_each(source, taken)
		passed_on |= !connects && fleet_connects(consumer, *source);
	arena_free(&arena);
	return consumer != library && !passed_on && fleet_connects(consumer, library);
}

int fleet_consumers(strings *out, struct arena *arena, struct fleet *fleet, const char *library,
		    struct progress *progress)
{
	struct repo *used = map_get(&fleet->by_name, library);
	bool has_users = false;

	*out = (strings){ 0 };
	if (!used)
		return fail_input("%s is not in the fleet", library);
	if (fleet_survey(fleet, progress))
		return -1;

	repos taken = taken_by(arena, used);
	vec_each(repo, &fleet->repos)
		has_users = has_users || uses(*repo, used, &taken);
	vec_each(repo, &fleet->repos) {
		bool may_use = (*repo)->absent.len ||
			       ((has_users || !used->has_main) &&
				((*repo)->loads_code || (*repo)->missing.entries.len));

		if (*repo != used && (may_use || uses(*repo, used, &taken)))
			vec_add(arena, out, arena_strdup(arena, (*repo)->member.name));
	}
	if (used->has_main || !has_users)
		vec_add(arena, out, arena_strdup(arena, library));
	return 0;
}

static struct index_options options_of(const struct repo *repo)
{
	return repo->member.options ? *repo->member.options : (struct index_options){ 0 };
}

static int load_release(struct repo **out, struct fleet *fleet, const struct repo *library,
			const char *commit, struct progress *progress)
{
	struct index_options options = options_of(library);
	struct repo *release = repo_new(&library->member);

	if (release_snapshot(&release->own_snapshot, library->member.snapshot, commit, progress) ||
	    index_build(&release->own_index, fleet->options.parser, release->own_snapshot, &options,
			progress)) {
		repo_free(release);
		return -1;
	}
	release->member.snapshot = release->own_snapshot;
	release->member.index = release->own_index;
	facts_read(release);
	prints_take(release);
	*out = release;
	return 0;
}

int fleet_release(struct repo **out, struct fleet *fleet, const struct repo *library,
		  const char *commit, struct progress *progress)
{
	struct buf key = { 0 };
	int status = 0;

	buf_printf(&key, "%s %s", library->member.name, commit);
	pthread_mutex_lock(&fleet->release_lock);
	*out = map_get(&fleet->releases, key.at);
	if (!*out && !(status = load_release(out, fleet, library, commit, progress)))
		map_put(&fleet->releases, key.at, *out);
	pthread_mutex_unlock(&fleet->release_lock);
	buf_free(&key);
	return status;
}

static strings joined(struct arena *arena, const strings *few, const strings *many)
{
	strings all = { 0 };

	vec_each(each, many)
		vec_add(arena, &all, *each);
	vec_each(each, few)
		strings_add_once(arena, &all, *each);
	return all;
}

int fleet_widen(const struct index **out, struct fleet *fleet, struct repo *repo,
		struct widening how, struct progress *progress)
{
	struct index_options options = options_of(repo);
	struct arena arena = { 0 };
	int status = 0;

	*out = repo->member.index;
	how.branches &= !options.other_branches;
	if (!(how.branches || how.defines.len) || !fleet->options.parser)
		return 0;
	/* With more defines, every file would be parsed anew. */
	if (how.files.len && !how.defines.len)
		how.files = joined(&arena, &how.files, &repo->member.branch_files);
	strings_sort(&how.files);
	const char *key = arena_printf(&arena, "%d %s\n%s", how.branches,
				       strings_join(&arena, &how.defines, " "),
				       strings_join(&arena, &how.files, "\n"));
	strings defines = { 0 };

	vec_each(define, &options.defines)
		vec_add(&arena, &defines, *define);
	vec_each(define, &how.defines)
		vec_add(&arena, &defines, *define);
	options.defines = defines;
	options.other_branches |= how.branches;
	options.branch_files = how.files;

	pthread_mutex_lock(&repo->lock);
	struct index *index = map_get(&repo->widened, key);

	if (!index && !(status = index_build(&index, fleet->options.parser, repo->member.snapshot,
					     &options, progress)))
		map_put(&repo->widened, key, index);
	pthread_mutex_unlock(&repo->lock);
	arena_free(&arena);
	*out = index;
	return status;
}
