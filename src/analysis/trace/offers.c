/*
 * What a repository offers to others. It may hold more than that: headers for its own use, and
 * somebody else's library, for builds that do not find the real one.
 */
#include <string.h>

#include "../taint/api.h"
#include "fleet.h"
#include "spoor/os.h"

struct offering {
	struct repo *repo;
	struct api api;
};

/* As zlib.h is, in a repository that also asks for zlib. */
static bool is_a_fallback(const struct repo *repo, const char *header)
{
	struct arena arena = { 0 };
	const char *name = path_base(header),
		   *stem = arena_strndup(&arena, name, strcspn(name, "."));
	bool asks = false;

	vec_each(use, &repo->manifests.uses)
		asks = asks || (!use->registry && package_names_match(use->name, stem));
	arena_free(&arena);
	return asks;
}

static const struct header *note_header(struct offering *at, const char *path)
{
	struct repo *repo = at->repo;
	struct header *header = map_get(&repo->headers, path_base(path));
	bool is_public = map_get(&at->api.headers, path);

	if (header && same(header->path, path))
		return header;
	struct header *other = header;

	header = arena_new(&repo->arena, struct header);
	header->path = repo_keep(repo, path);
	header->is_private = at->api.listed && !is_public;
	header->bundled = (!is_public && path_is_vendored(path)) ||
			  (!(at->api.listed && is_public) && is_a_fallback(repo, path));
	if (!other || other->is_private || other->bundled)
		map_put(&repo->headers, path_base(path), header);
	return header;
}

static void note_export(struct offering *at, const struct ir_function *function)
{
	const struct ir_symbol *symbol = function->symbol;
	bool in_header = language_of(function->file) == LANGUAGE_HEADER;
	const char *path = in_header ? function->file : symbol->header;
	const struct header *header =
		path && !symbol->system && language_of(path) == LANGUAGE_HEADER
			? note_header(at, path)
			: NULL;
	struct repo *repo = at->repo;

	if (symbol->internal && !in_header)
		return;
	struct export *export = map_get(&repo->exports, symbol->link_name);
	bool bundled = header && header->bundled;

	if (!export)
		map_put(&repo->exports, symbol->link_name,
			export = arena_new(&repo->arena, struct export));
	else if (bundled && !export->bundled)
		return;
	*export = (struct export){ .symbol = symbol_keep(repo, symbol),
				   .file = repo_keep(repo, function->file),
				   .is_private = header && header->is_private,
				   .bundled = bundled };
}

static void note_definitions(struct offering *at, const struct ir_unit *unit)
{
	bool product = code_role(unit->file) == ROLE_PRODUCT;
	struct repo *repo = at->repo;

	vec_each(function, &unit->functions) {
		const char *name = function->symbol->name;

		if (product || !map_get(&repo->defined, name))
			map_put(&repo->defined, name, repo_keep(repo, function->file));
		if (same(name, "main")) {
			map_put(&repo->programs, unit->file, repo);
			repo->has_main |= product;
		} else if (product) {
			note_export(at, function);
		}
	}
}

void offers_read(struct repo *repo, const struct index *index)
{
	struct offering at = { .repo = repo };

	api_read(&at.api, repo->member.snapshot);
	vec_each(unit, &index->units)
		note_definitions(&at, *unit);
	api_free(&at.api);
}
