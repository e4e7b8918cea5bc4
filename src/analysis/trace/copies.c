/*
 * Vendored copies, found by their bodies. Candidates come from one table over the whole fleet, by
 * name and by min-hash, so nothing compares all pairs. How alike two functions must be depends on
 * what else speaks for them: a related name, and other copies between the same two files. A name
 * alone is never enough.
 */
#include <stdlib.h>
#include <string.h>

#include "fleet.h"

enum {
	BANDS = 6,
	BUCKET_MAX = 512, /* a fuller one holds boilerplate */
	NAME_MIN = 4,
	TELLING_LENGTH = 12,  /* tokens that, with a related name, can show a copy */
	DISTINCT_LENGTH = 40, /* and without one */
	IDIOM_SHINGLES = 60   /* a function with fewer may have been written twice, by chance */
};

typedef VEC(const struct print *) print_list;

/* The share of shingles in common, in percent. An added check counts for less than a change. */
static int likeness(const struct print *a, const struct print *b)
{
	size_t common = 0, fewer = MIN(a->shingles.len, b->shingles.len);
	size_t more = MAX(a->shingles.len, b->shingles.len);

	if (a->shape == b->shape)
		return 100;
	for (size_t i = 0, j = 0; i < a->shingles.len && j < b->shingles.len;) {
		uint32_t x = a->shingles.at[i], y = b->shingles.at[j];

		common += x == y;
		i += x <= y;
		j += y <= x;
	}
	return fewer ? (int)MIN(common * 300 / (2 * fewer + more), 99) : 0;
}

static bool names_are_related(const char *a, const char *b)
{
	if (strlen(a) > strlen(b))
		return names_are_related(b, a);
	return same(a, b) || (strlen(a) >= NAME_MIN && (ends_with(b, a) || starts_with(b, a)));
}

bool copy_keeps_name(const struct copy *copy)
{
	const char *a = copy->own->name, *b = copy->original->name;

	return ends_with(a, b) || ends_with(b, a);
}

/* Among candidates, the same name goes before a related one, and that before a better body. */
static int merit(const struct copy *copy)
{
	const char *a = copy->own->name, *b = copy->original->name;
	int name = same(a, b)				? 30
		   : ends_with(a, b) || ends_with(b, a) ? 20
		   : names_are_related(a, b)		? 5
							: 0;

	return copy->likeness + name;
}

/* Stubs, wrappers and tables of cases look alike in any two programs, but not under one name. */
static bool is_telling(const struct copy *copy)
{
	if (names_are_related(copy->own->name, copy->original->name))
		return true;
	return MIN(copy->own->shingles.len, copy->original->shingles.len) >= IDIOM_SHINGLES;
}

static bool stands_alone(const struct copy *copy)
{
	uint32_t length = MIN(copy->own->length, copy->original->length);

	if (names_are_related(copy->own->name, copy->original->name))
		return length >= TELLING_LENGTH && copy->likeness >= 65;
	/* What one project has written twice, another may well have written once more. */
	if (!is_telling(copy) && (copy->own->is_repeated || copy->original->is_repeated))
		return false;
	return (copy->likeness == 100 && length >= DISTINCT_LENGTH / 2) ||
	       (copy->likeness >= 80 && length >= DISTINCT_LENGTH);
}

static bool stands_in_company(const struct copy *copy)
{
	return copy_keeps_name(copy) || copy->likeness >= 65;
}

static uint64_t band_of(const struct print *print, uint32_t band)
{
	uint32_t least[2] = { UINT32_MAX, UINT32_MAX };

	vec_each(shingle, &print->shingles)
		for (uint32_t i = 0; i < 2; i++)
			least[i] = MIN(least[i],
				       (*shingle ^ (2 * band + i) * 0x9e3779b9U) * 0x85ebca6bU);
	return (uint64_t)least[0] << 32 | least[1];
}

struct table {
	struct arena arena;
	struct map bands, names;
};

static void file_under(struct table *table, struct map *map, const void *key, size_t len,
		       const struct print *print)
{
	struct map_entry *entry = map_enter(map, key, len);

	if (!entry->value)
		entry->value = arena_new(&table->arena, print_list);
	vec_add(&table->arena, (print_list *)entry->value, print);
}

static void table_add(struct table *table, const struct print *print)
{
	file_under(table, &table->names, print->name, strlen(print->name), print);
	for (uint32_t band = 0; band < BANDS && print->length >= TELLING_LENGTH; band++) {
		uint64_t key = band_of(print, band);

		file_under(table, &table->bands, &key, sizeof(key), print);
	}
}

typedef VEC(struct copy) copy_list;

/* Keeps the best candidate from each repository; `first` is where this function's begin. */
static void consider(copy_list *found, size_t first, const struct print *own,
		     const print_list *candidates)
{
	for (size_t i = 0; candidates && candidates->len <= BUCKET_MAX && i < candidates->len;
	     i++) {
		struct copy copy = { own, candidates->at[i], 0 };
		size_t at = first;

		while (at < found->len && found->at[at].original->repo != copy.original->repo)
			at++;
		if (copy.original->repo == own->repo ||
		    (at < found->len && found->at[at].original == copy.original))
			continue;
		copy.likeness = likeness(own, copy.original);
		if (!stands_in_company(&copy))
			continue;
		if (at == found->len)
			vec_push(found, copy);
		else if (merit(&copy) > merit(&found->at[at]))
			found->at[at] = copy;
	}
}

static void find_candidates(copy_list *found, const struct table *table, const struct print *own)
{
	size_t first = found->len, len = strlen(own->name);

	for (size_t cut = 0; !cut || cut + NAME_MIN <= len; cut++)
		consider(found, first, own, map_get(&table->names, own->name + cut));
	for (uint32_t band = 0; band < BANDS && own->length >= TELLING_LENGTH; band++) {
		uint64_t key = band_of(own, band);

		consider(found, first, own, map_get_bytes(&table->bands, &key, sizeof(key)));
	}
}

/* How many functions of a file are copies from one file elsewhere. */
static size_t *company_of(struct map *company, struct arena *arena, const struct copy *copy)
{
	const char *key = arena_printf(arena, "%s\n%s\n%s", copy->own->file,
				       copy->original->repo->member.name, copy->original->file);
	struct map_entry *entry = map_enter(company, key, strlen(key));

	if (!entry->value)
		entry->value = arena_new(arena, size_t);
	return entry->value;
}

static void find_copies(struct repo *repo, const struct table *table)
{
	struct arena arena = { 0 };
	struct map company = { 0 };
	copy_list found = { 0 };

	vec_each(own, &repo->prints)
		find_candidates(&found, table, own);
	vec_each(copy, &found)
		*company_of(&company, &arena, copy) += stands_alone(copy);
	vec_each(copy, &found) {
		size_t others = *company_of(&company, &arena, copy);

		if (stands_alone(copy) || others >= 2 || (others && copy->likeness >= 40))
			vec_add(&repo->arena, &repo->copies, *copy);
	}
	vec_free(&found);
	map_free(&company);
	arena_free(&arena);
}

static struct copying *copying_of(const struct repo *repo, const struct repo *source)
{
	vec_each(copying, &repo->copyings)
		if (copying->source == source)
			return copying;
	return NULL;
}

struct copying copies_from(const struct repo *repo, const struct repo *source)
{
	const struct copying *copying = copying_of(repo, source);

	return copying ? *copying : (struct copying){ 0 };
}

static void count_copies(struct repo *repo)
{
	struct map counted = { 0 };

	vec_each(copy, &repo->copies) {
		struct repo *source = copy->original->repo;
		struct copying *copying = copying_of(repo, source);
		struct map_entry *once = map_enter(&counted, &copy->original, sizeof(void *));

		vec_add(&source->arena, &source->taken, copy);
		if (!copying) {
			vec_add(&repo->arena, &repo->copyings,
				(struct copying){ .source = source, .first = copy });
			copying = vec_last(&repo->copyings);
		}
		if (once->value)
			continue;
		once->value = copying;
		copying->count++;
		if (!is_telling(copy))
			continue;
		if (!copying->telling++)
			copying->first = copy;
		copying->has_public |= copy->original->is_public;
	}
	map_free(&counted);
}

void copies_find(struct fleet *fleet)
{
	struct table table = { 0 };

	vec_each(repo, &fleet->repos)
		vec_each(print, &(*repo)->prints)
			table_add(&table, print);
	vec_each(repo, &fleet->repos) {
		find_copies(*repo, &table);
		count_copies(*repo);
	}
	map_free(&table.bands);
	map_free(&table.names);
	arena_free(&table.arena);
}

const struct print *print_counterpart(const struct repo *repo, const struct print *original)
{
	const struct print *same_place = print_of(repo, original->file, original->name);
	struct copy best = { 0 };

	if (same_place)
		return same_place;
	vec_each(print, &repo->prints) {
		struct copy copy = { print, original, likeness(print, original) };

		if ((same(print->name, original->name) || stands_alone(&copy)) &&
		    (!best.own || merit(&copy) > merit(&best)))
			best = copy;
	}
	return best.own;
}
