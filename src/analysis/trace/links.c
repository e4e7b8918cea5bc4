/* Who uses whom, and the evidence: the config, manifests, includes, symbols and copies. */
#include <string.h>

#include "fleet.h"
#include "spoor/os.h"

struct linking {
	struct fleet *fleet;
	struct repo *consumer;
};

static struct link *link_of(const struct repo *consumer, const struct repo *library)
{
	vec_each(link, &consumer->links)
		if (link->library == library)
			return link;
	return NULL;
}

static struct link *link_to(struct repo *consumer, struct repo *library)
{
	struct link *link = link_of(consumer, library);

	if (link)
		return link;
	vec_add(&consumer->arena, &consumer->links, (struct link){ .library = library });
	return vec_last(&consumer->links);
}

static struct link *record(struct linking *at, struct repo *library, struct dependency evidence)
{
	struct link *link = link_to(at->consumer, library);

	evidence.consumer = at->consumer->member.name;
	evidence.library = library->member.name;
	vec_add(&at->fleet->arena, &at->fleet->dependencies, evidence);
	link->linked |= !same(evidence.kind, "vendored");
	return link;
}

static bool goes_by(const struct repo *repo, const char *name)
{
	return same(repo->member.name, name) || same(repo->member.release_of, name);
}

/* Releases of one repository do not use each other. */
static bool is_kin(const struct repo *a, const struct repo *b)
{
	return a == b || goes_by(a, b->member.release_of ? b->member.release_of : b->member.name) ||
	       (a->member.release_of && goes_by(b, a->member.release_of));
}

static bool is_release(const struct repo *repo, const char *version)
{
	return version && repo->member.version && !version_compare(repo->member.version, version);
}

/* Of several releases in the fleet, one with the very version is the only one meant. */
static bool is_passed_over(const struct fleet *fleet, const struct repo *repo, const char *version)
{
	if (!version || is_release(repo, version))
		return false;
	vec_each(other, &fleet->repos)
		if (is_kin(*other, repo) && is_release(*other, version))
			return true;
	return false;
}

static void link_declared(struct linking *at, const char *use)
{
	struct arena *arena = &at->consumer->arena;
	const char *mark = strrchr(use, '@'), *version = mark && mark > use ? mark + 1 : NULL;
	const char *name = version ? arena_strndup(arena, use, (size_t)(mark - use)) : use;
	bool found = false;

	vec_each(library, &at->fleet->repos) {
		if (!goes_by(*library, name) || *library == at->consumer ||
		    is_passed_over(at->fleet, *library, version))
			continue;
		struct link *link = record(at, *library,
					   (struct dependency){ .kind = "config",
								.version = version,
								.detail = "the config says so" });

		link->declared = found = true;
		link->version = version;
	}
	if (!found)
		vec_add(arena, &at->consumer->absent, name);
}

static void link_by_manifests(struct linking *at, struct repo *library)
{
	const struct manifests *manifests = &at->consumer->manifests;
	const struct use *pin = manifests_pin(manifests, &library->manifests);
	const char *file = NULL;

	if (pin && is_passed_over(at->fleet, library, pin->version))
		return;
	vec_each(use, &manifests->uses) {
		if (same(use->file, file) || !manifests_provide(&library->manifests, use))
			continue;
		struct dependency evidence = {
			.kind = use->kind == USE_SBOM ? "sbom" : "manifest",
			.version = use->version,
			.file = file = use->file,
			.line = use->line,
			.detail = arena_printf(&at->fleet->arena, "%s asks for %s", use->system,
					       use->name),
		};
		struct link *link = record(at, library, evidence);

		link->declared = true;
		if (!link->version && pin)
			link->version = pin->version;
	}
}

/* Where the consumer names a library, another that has the same functions is not the one. */
static bool is_provided(const struct repo *consumer, const struct repo *library, const char *name,
			bool is_header)
{
	bool provided = false;

	vec_each(link, &consumer->links) {
		if (link->declared && link->library == library)
			return false;
		provided |= link->declared &&
			    map_get(is_header ? &link->library->headers : &link->library->exports,
				    name);
	}
	return provided;
}

/* The one with less besides is the original. */
static bool vendors(const struct repo *consumer, const struct repo *library, size_t copies)
{
	if (consumer->has_main != library->has_main && library->has_main &&
	    copies * 2 < library->prints.len)
		return false;
	return (copies >= 3 || copies * 4 >= library->prints.len) &&
	       (library->prints.len < consumer->prints.len ||
		(consumer->has_main && !library->has_main));
}

/* What a repository has only as a copy, it does not offer to others. */
static bool is_copied(const struct repo *repo, const struct ir_function *function)
{
	vec_each(copy, &repo->copies)
		if (copy->own->ir == function && !copy->original->repo->has_main &&
		    repo->has_main &&
		    vendors(repo, copy->original->repo,
			    copies_count(NULL, repo, copy->original->repo)))
			return true;
	return false;
}

static bool satisfies(const struct repo *library, const struct want *want)
{
	const struct ir_function *found = map_get(&library->exports, want->name);

	if (!found || found->symbol->system || is_copied(library, found))
		return false;
	const char *header = found->symbol->header;
	bool declared = header && language_of(header) == LANGUAGE_HEADER;

	/* A repository's stand-in for strlcpy() is no reason to think that others link it. */
	if (found->symbol->internal && !want->symbol)
		return false;
	if (want->symbol && (want->symbol->system || found->symbol->internal))
		return declared && want->symbol->header &&
		       same(path_base(header), path_base(want->symbol->header));
	return want->symbol || !library->has_main ||
	       (declared &&
		(name_is_distinctive(want->name, strlen(want->name)) || strlen(want->name) > 6));
}

static void link_by_symbols(struct linking *at, struct repo *library)
{
	const struct want *first = foreign_mention(at->consumer, library);
	size_t count = first != NULL;

	map_each(entry, &at->consumer->wanted) {
		const struct want *want = entry->value;
		bool names_file =
			strstr(want->name, ".so") && !want->symbol &&
			package_names_match(arena_strndup(&at->fleet->arena, path_base(want->name),
							  strcspn(path_base(want->name), ".")),
					    library->member.name);

		if (!names_file && (!satisfies(library, want) ||
				    is_provided(at->consumer, library, want->name, false)))
			continue;
		if (!first || (want->symbol && !first->symbol))
			first = want;
		count++;
	}
	if (!first)
		return;
	const char *name = first->symbol ? first->symbol->name : first->name;
	const char *more =
		count > 1 ? arena_printf(&at->fleet->arena, " and %zu more", count - 1) : "";

	record(at, library,
	       (struct dependency){ .kind = "symbol",
				    .file = first->file,
				    .line = first->line,
				    .detail = arena_printf(&at->fleet->arena, "%s %s%s", first->how,
							   name, more) });
}

static void link_by_includes(struct linking *at, struct repo *library)
{
	const struct link *link = link_of(at->consumer, library);
	bool uses_symbols = link && link->linked;

	map_each(entry, &at->consumer->included) {
		const struct want *want = entry->value;
		const char *path = map_get(&library->headers, path_base(want->name));

		if (!path || !ends_with(path, want->name) ||
		    is_provided(at->consumer, library, path_base(want->name), true))
			continue;
		/* Any program may have a util.h, or a time.h, of its own. */
		if (library->has_main && !uses_symbols &&
		    !package_names_match(
			    arena_strndup(&at->fleet->arena, want->name, strcspn(want->name, "./")),
			    library->member.name))
			continue;
		record(at, library,
		       (struct dependency){ .kind = "include",
					    .file = want->file,
					    .line = want->line,
					    .detail = arena_printf(&at->fleet->arena, "includes %s",
								   want->name) });
		return;
	}
}

static void link_by_copies(struct linking *at, struct repo *library)
{
	const struct copy *first = NULL;
	size_t count = copies_count(&first, at->consumer, library);

	if (!count || !vendors(at->consumer, library, count))
		return;
	const char *detail = arena_printf(&at->fleet->arena,
					  "has copies of %zu of its %zu functions, such as %s",
					  count, library->prints.len, first->own->name);

	record(at, library,
	       (struct dependency){ .kind = "vendored",
				    .file = first->own->file,
				    .line = (int)first->own->ir->first_line,
				    .detail = detail })
		->vendored = true;
}

void links_find(struct fleet *fleet, struct repo *consumer)
{
	struct linking at = { fleet, consumer };

	vec_each(use, &consumer->member.uses)
		link_declared(&at, *use);
	vec_each(library, &fleet->repos)
		if (!is_kin(consumer, *library))
			link_by_manifests(&at, *library);
	vec_each(library, &fleet->repos) {
		if (is_kin(consumer, *library))
			continue;
		link_by_symbols(&at, *library);
		link_by_includes(&at, *library);
		link_by_copies(&at, *library);
	}
}
