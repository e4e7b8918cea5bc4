/* What follows from the links: all that a consumer has in it, and all who have a library. */
#include "fleet.h"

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
		connects |= *repo == library || link_of(*repo, library);
	arena_free(&arena);
	return connects;
}

/* Adds all who link one of the set, directly or through others. */
static void add_linkers(struct map *set)
{
	for (size_t i = 0; i < set->entries.len; i++) {
		const struct repo *used = set->entries.at[i].value;

		vec_each(user, &used->users)
			if (link_of(*user, used)->linked)
				repo_set_add(set, *user);
	}
}

/* The library, and all who link it or link a member that vendors it. */
static void add_users(struct map *set, struct repo *library)
{
	repo_set_add(set, library);
	vec_each(user, &library->users)
		repo_set_add(set, *user);
	add_linkers(set);
}

/* A program that holds most of a library has taken it, and so has given nothing to its users. */
static bool has_it_from_source(struct repo *holder, const struct repo *program)
{
	vec_each(link, &program->links)
		if (link->vendored && program->has_main && !link->library->has_main &&
		    copies_from(program, link->library).count * 4 >=
			    link->library->prints.len * 3 &&
		    fleet_connects(holder, link->library))
			return true;
	return false;
}

static int find_library(struct repo **out, struct fleet *fleet, const char *name,
			struct progress *progress)
{
	if (!(*out = map_get(&fleet->by_name, name)))
		return fail_input("%s is not in the fleet", name);
	return fleet_survey(fleet, progress);
}

int fleet_consumers(strings *out, struct arena *arena, struct fleet *fleet, const char *library,
		    struct progress *progress)
{
	struct map found = { 0 };
	struct repo *used;

	*out = (strings){ 0 };
	if (find_library(&used, fleet, library, progress))
		return -1;
	add_users(&found, used);

	bool has_users = found.entries.len > 1;
	vec_each(repo, &fleet->open_ended)
		if ((*repo)->absent.len || has_users || !used->has_main)
			repo_set_add(&found, *repo);

	repos all = repo_set_finish(arena, &found);
	vec_each(repo, &all)
		if (*repo != used)
			vec_add(arena, out, arena_strdup(arena, (*repo)->member.name));
	if (used->has_main || !has_users)
		vec_add(arena, out, arena_strdup(arena, library));
	return 0;
}

int fleet_add_copiers(strings *consumers, struct arena *arena, struct fleet *fleet,
		      const char *library, const strings *flawed, struct progress *progress)
{
	struct map found = { 0 };
	struct repo *used;

	if (find_library(&used, fleet, library, progress))
		return -1;
	vec_each(copy, &used->taken)
		vec_each(name, flawed)
			if (name_means((*copy)->original->name, *name))
				repo_set_add(&found, (*copy)->own->repo);
	add_linkers(&found);

	repos all = repo_set_finish(arena, &found);
	vec_each(repo, &all)
		if (*repo != used && !has_it_from_source(*repo, used))
			strings_add_once(arena, consumers,
					 arena_strdup(arena, (*repo)->member.name));
	return 0;
}
