/*
 * The fleet is surveyed once, when first asked anything. Each member's index is loaded in turn and
 * summed up: what it defines and wants, and its functions' prints. The summaries then show whose
 * functions are copies of whose, and who uses whom.
 */
#include <stdlib.h>
#include <string.h>

#include "fleet.h"

static struct repo *repo_new(struct fleet *fleet, const struct member *member)
{
	struct repo *repo = xcalloc(1, sizeof(*repo));

	repo->member = *member;
	repo->fleet = fleet;
	repo->source = (struct index_source){ fleet->options.parser, member->snapshot,
					      member->options, member->index, member->owner };
	return repo;
}

static void repo_free(struct repo *repo)
{
	if (!repo)
		return;
	struct map *maps[] = { &repo->kept,    &repo->exports,	&repo->headers, &repo->defined,
			       &repo->wanted,  &repo->included, &repo->adopted, &repo->lacking,
			       &repo->missing, &repo->programs, &repo->spoken };

	for (size_t i = 0; i < COUNT(maps); i++)
		map_free(maps[i]);
	vec_free(&repo->prints);
	snapshot_free(repo->own_snapshot);
	arena_free(&repo->arena);
	free(repo);
}

const char *repo_keep(struct repo *repo, const char *string)
{
	return string ? map_enter(&repo->kept, string, strlen(string))->key : NULL;
}

struct ir_symbol symbol_keep(struct repo *repo, const struct ir_symbol *symbol)
{
	struct ir_symbol kept = *symbol;

	kept.name = repo_keep(repo, symbol->name);
	kept.link_name = repo_keep(repo, symbol->link_name);
	kept.header = repo_keep(repo, symbol->header);
	return kept;
}

struct fleet *fleet_open(const struct fleet_options *options)
{
	struct fleet *fleet = xcalloc(1, sizeof(*fleet));

	fleet->options = *options;
	fleet->options.members = NULL;
	if (!options->stock)
		fleet->options.stock = fleet->own_stock = stock_open(0);
	for (size_t i = 0; i < options->member_count; i++) {
		struct repo *repo = repo_new(fleet, &options->members[i]);

		repo->number = i;
		repo->has_names = foreign_applies(repo->member.snapshot);
		vec_add(&fleet->arena, &fleet->repos, repo);
		map_put(&fleet->by_name, repo->member.name, repo);
	}
	pthread_mutex_init(&fleet->survey_lock, NULL);
	pthread_mutex_init(&fleet->release_lock, NULL);
	return fleet;
}

void fleet_close(struct fleet *fleet)
{
	if (!fleet)
		return;
	stock_close(fleet->own_stock);
	map_each(release, &fleet->releases)
		repo_free(release->value);
	vec_each(repo, &fleet->repos)
		repo_free(*repo);
	catalog_free(&fleet->catalog);
	map_free(&fleet->releases);
	map_free(&fleet->by_name);
	pthread_mutex_destroy(&fleet->survey_lock);
	pthread_mutex_destroy(&fleet->release_lock);
	arena_free(&fleet->arena);
	free(fleet);
}

static int summarise(struct repo *repo, bool with_prints, struct progress *progress)
{
	struct basket basket = { .stock = repo->fleet->options.stock, .progress = progress };
	const struct index *index;

	if (repo->is_read)
		return 0;
	repo->is_read = !progress_say(progress, "summing up %s", repo->member.name) &&
			!index_take(&index, &basket, &repo->source) &&
			!facts_read(repo, &basket, index);
	if (repo->is_read && with_prints)
		prints_take(repo, index);
	basket_empty(&basket);
	return repo->is_read ? 0 : -1;
}

static int survey(struct fleet *fleet, struct progress *progress)
{
	vec_each(repo, &fleet->repos)
		if (summarise(*repo, fleet->repos.len > 1, progress))
			return -1;
	if (progress_say(progress, "finding out who uses whom"))
		return -1;
	vec_each(repo, &fleet->repos)
		catalog_add(&fleet->catalog, *repo);
	copies_find(fleet);
	links_find(fleet);
	vec_each(each, &fleet->repos) {
		struct repo *repo = *each;

		missing_find(fleet, repo);
		if (repo->absent.len || repo->loads_code || repo->missing.entries.len)
			vec_add(&fleet->arena, &fleet->open_ended, repo);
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

static int open_release(struct repo **out, const struct repo *library, const char *commit,
			struct progress *progress)
{
	struct member member = library->member;
	struct snapshot *snapshot;

	if (release_snapshot(&snapshot, member.snapshot, commit, progress))
		return -1;
	member.snapshot = snapshot;
	member.index = NULL;
	member.owner = library->fleet->options.owner;
	*out = repo_new(library->fleet, &member);
	(*out)->own_snapshot = snapshot;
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
	if (!*out && !(status = open_release(out, library, commit, progress)))
		map_put(&fleet->releases, key.at, *out);
	if (!status)
		status = summarise(*out, true, progress);
	pthread_mutex_unlock(&fleet->release_lock);
	buf_free(&key);
	return status;
}
