/* The fleet's inverted tables: from a name to the members that it may mean. */
#include <stdlib.h>
#include <string.h>

#include "fleet.h"
#include "spoor/os.h"

static void file_under(struct catalog *catalog, struct map *table, const char *key,
		       struct repo *repo)
{
	struct map_entry *entry = map_enter(table, key, strlen(key));
	repos *list = entry->value;

	if (!list)
		list = entry->value = arena_new(&catalog->arena, repos);
	if (!list->len || *vec_last(list) != repo)
		vec_add(&catalog->arena, list, repo);
}

static void file_package(struct catalog *catalog, const char *name, struct repo *repo)
{
	struct arena arena = { 0 };
	strings keys = package_keys(&arena, name, NULL);

	vec_each(key, &keys)
		file_under(catalog, &catalog->packages, *key, repo);
	arena_free(&arena);
}

void catalog_add(struct catalog *catalog, struct repo *repo)
{
	file_under(catalog, &catalog->names, repo->member.name, repo);
	if (repo->member.release_of)
		file_under(catalog, &catalog->names, repo->member.release_of, repo);
	file_package(catalog, repo->member.name, repo);
	vec_each(provision, &repo->manifests.provides)
		file_package(catalog, provision->name, repo);
	map_each(entry, &repo->exports)
		if (!((const struct export *)entry->value)->bundled)
			file_under(catalog, &catalog->exports, entry->key, repo);
	map_each(entry, &repo->headers)
		file_under(catalog, &catalog->headers, entry->key, repo);
}

void catalog_free(struct catalog *catalog)
{
	map_free(&catalog->names);
	map_free(&catalog->packages);
	map_free(&catalog->exports);
	map_free(&catalog->headers);
	arena_free(&catalog->arena);
}

repos catalog_find(const struct map *table, const char *key)
{
	const repos *list = map_get(table, key);

	return list ? *list : (repos){ 0 };
}

static void gather(struct map *found, repos list)
{
	vec_each(repo, &list)
		repo_set_add(found, *repo);
}

static void gather_package(struct map *found, const struct catalog *catalog, const char *name,
			   const char *url)
{
	struct arena arena = { 0 };
	strings keys = package_keys(&arena, name, url);

	vec_each(key, &keys)
		gather(found, catalog_find(&catalog->packages, *key));
	arena_free(&arena);
}

repos catalog_candidates(struct arena *arena, const struct catalog *catalog,
			 const struct repo *consumer)
{
	struct map found = { 0 };

	vec_each(use, &consumer->manifests.uses)
		gather_package(&found, catalog, use->name, use->url);
	map_each(entry, &consumer->wanted) {
		const char *file = want_library_file(arena, entry->value);

		gather(&found, catalog_find(&catalog->exports, entry->key));
		if (file)
			gather_package(&found, catalog, file, NULL);
	}
	map_each(word, &consumer->spoken) {
		gather(&found, catalog_find(&catalog->exports, word->key));
		gather_package(&found, catalog, word->key, NULL);
	}
	map_each(header, &consumer->included)
		gather(&found, catalog_find(&catalog->headers, path_base(header->key)));
	return repo_set_finish(arena, &found);
}

void repo_set_add(struct map *set, struct repo *repo)
{
	map_enter(set, &repo->number, sizeof(repo->number))->value = repo;
}

static int by_number(const void *left, const void *right)
{
	size_t a = (*(struct repo *const *)left)->number,
	       b = (*(struct repo *const *)right)->number;

	return (a > b) - (a < b);
}

repos repo_set_finish(struct arena *arena, struct map *set)
{
	repos list = { 0 };

	map_each(entry, set)
		vec_add(arena, &list, entry->value);
	map_free(set);
	vec_sort(&list, by_number);
	return list;
}
