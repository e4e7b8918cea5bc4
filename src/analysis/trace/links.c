/* Who uses whom, and the evidence: the config, manifests, includes, symbols and copies. */
#include <string.h>

#include "fleet.h"
#include "spoor/os.h"

struct linking {
	struct fleet *fleet;
	struct repo *consumer;
	struct arena *scratch;
};

struct link *link_of(const struct repo *consumer, const struct repo *library)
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
	vec_add(&library->arena, &library->users, consumer);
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
	const char *names[] = { repo->member.name, repo->member.release_of };

	for (size_t i = 0; i < COUNT(names) && names[i]; i++) {
		repos namesakes = catalog_find(&fleet->catalog.names, names[i]);

		vec_each(other, &namesakes)
			if (is_kin(*other, repo) && is_release(*other, version))
				return true;
	}
	return false;
}

static void link_declared(struct linking *at, const char *use)
{
	struct arena *arena = &at->consumer->arena;
	const char *mark = strrchr(use, '@'), *version = mark && mark > use ? mark + 1 : NULL;
	const char *name = version ? arena_strndup(arena, use, (size_t)(mark - use)) : use;
	repos namesakes = catalog_find(&at->fleet->catalog.names, name);
	bool found = false;

	vec_each(library, &namesakes) {
		if (*library == at->consumer || is_passed_over(at->fleet, *library, version))
			continue;
		struct link *link = record(at, *library,
					   (struct dependency){ .kind = "config",
								.version = version,
								.detail = "the config says so" });

		(*library)->is_declared = link->declared = found = true;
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

		library->is_declared = link->declared = true;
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

/*
 * The one with less besides is the original. A few functions are a copy of it only if they take in
 * some of its interface: two programs may each have the same MD5, from a third.
 */
static bool vendors(const struct repo *consumer, const struct copying *copying)
{
	const struct repo *library = copying->source;

	if (!consumer->has_main && library->has_main && copying->count * 2 < library->prints.len)
		return false;
	return ((copying->telling >= 3 && copying->has_public) ||
		copying->count * 4 >= library->prints.len) &&
	       (library->prints.len < consumer->prints.len ||
		(consumer->has_main && !library->has_main));
}

/* What a program has only as a copy, it does not offer to others. */
static void mark_copied(struct repo *repo)
{
	vec_each(copy, &repo->copies) {
		struct export *export = map_get(&repo->exports, copy->own->link_name);
		struct copying copying = copies_from(repo, copy->original->repo);

		if (export && same(export->file, copy->own->file) && repo->has_main &&
		    !copy->original->repo->has_main && vendors(repo, &copying))
			export->copied = true;
	}
}

static bool includes(const struct repo *consumer, const char *path)
{
	for (const char *at = path; at; at = strchr(at, '/'))
		if (map_get(&consumer->included, at += *at == '/'))
			return true;
	return false;
}

static bool satisfies(const struct repo *consumer, const struct repo *library,
		      const struct want *want)
{
	const struct export *found = map_get(&library->exports, want->name);

	if (!found || found->symbol.system || found->copied || found->bundled)
		return false;
	const char *header = found->symbol.header;
	bool declared = header && language_of(header) == LANGUAGE_HEADER;

	/* A repository's stand-in for strlcpy() is no reason to think that others link it. */
	if (found->symbol.internal && !want->symbol)
		return false;
	if (want->symbol && (want->symbol->system || found->symbol.internal))
		return declared && want->symbol->header &&
		       same(path_base(header), path_base(want->symbol->header));
	if (want->symbol || want->looked_up || !library->has_main)
		return true;
	/* There is only a word to go by, and a program's own MD5_Init() is not the one meant. */
	return declared && (!found->is_private || includes(consumer, header)) &&
	       (name_is_distinctive(want->name, strlen(want->name)) || strlen(want->name) > 6);
}

static void link_by_symbols(struct linking *at, struct repo *library)
{
	const struct want *first = foreign_mention(at->consumer, library);
	size_t count = first != NULL;

	map_each(entry, &at->consumer->wanted) {
		const struct want *want = entry->value;
		const char *file = want_library_file(at->scratch, want);
		bool names_file = file && package_names_match(file, library->member.name);

		if (!names_file && (!satisfies(at->consumer, library, want) ||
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
		const struct header *header = map_get(&library->headers, path_base(want->name));

		if (!header || header->is_private || header->bundled ||
		    !path_ends_in(header->path, want->name) ||
		    (system_header_is_standard(want->name) && strchr(want->name, '.')) ||
		    is_provided(at->consumer, library, path_base(want->name), true))
			continue;
		/* Any program may have a util.h, or a time.h, of its own. */
		if (library->has_main && !uses_symbols &&
		    !package_names_match(
			    arena_strndup(at->scratch, want->name, strcspn(want->name, "./")),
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

static void link_by_copies(struct linking *at, const struct copying *copying)
{
	const struct print *example = copying->first->own;
	struct repo *library = copying->source;

	if (is_kin(at->consumer, library) || !vendors(at->consumer, copying))
		return;
	const char *detail = arena_printf(&at->fleet->arena,
					  "has copies of %zu of its %zu functions, such as %s",
					  copying->count, library->prints.len, example->name);

	record(at, library,
	       (struct dependency){ .kind = "vendored",
				    .file = example->file,
				    .line = (int)example->first_line,
				    .detail = detail })
		->vendored = true;
}

static void link_consumer(struct fleet *fleet, struct repo *consumer)
{
	struct arena scratch = { 0 };
	struct linking at = { fleet, consumer, &scratch };
	repos candidates = catalog_candidates(&scratch, &fleet->catalog, consumer);

	vec_each(use, &consumer->member.uses)
		link_declared(&at, *use);
	vec_each(library, &candidates)
		if (!is_kin(consumer, *library))
			link_by_manifests(&at, *library);
	vec_each(library, &candidates) {
		if (is_kin(consumer, *library))
			continue;
		link_by_symbols(&at, *library);
		link_by_includes(&at, *library);
	}
	vec_each(copying, &consumer->copyings)
		link_by_copies(&at, copying);
	arena_free(&scratch);
}

void links_find(struct fleet *fleet)
{
	vec_each(repo, &fleet->repos)
		mark_copied(*repo);
	vec_each(repo, &fleet->repos)
		link_consumer(fleet, *repo);
}
