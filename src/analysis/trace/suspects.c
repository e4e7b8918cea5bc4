/*
 * Where a consumer has the flaw: in the library as it pins it, and in its copies. Other code than
 * that in which the flaw was found is judged for itself, by hunting there for the same claim. It is
 * cleared only if it differs, and a hunt with no gaps finds nothing where the same hunt finds the
 * flaw in the library.
 */
#include <string.h>

#include "fleet.h"
#include "spoor/located.h"

struct pin {
	const char *version;
	const struct repo *by;
};

static struct pin pin_of(const struct inquiry *inquiry)
{
	struct pin pin = { 0 };
	bool unpinned = false;

	vec_each(repo, &inquiry->repos) {
		vec_each(link, &(*repo)->links) {
			if (link->library != inquiry->library || !link->linked)
				continue;
			unpinned |= !link->version && link->declared;
			if (!link->version)
				continue;
			/* The consumer's own word holds; those of its libraries must agree. */
			if (*repo == inquiry->consumer)
				return (struct pin){ link->version, *repo };
			if (pin.version && !same(pin.version, link->version))
				return (struct pin){ 0 };
			pin = (struct pin){ link->version, *repo };
		}
	}
	return unpinned ? (struct pin){ 0 } : pin;
}

static void add_suspect(struct inquiry *inquiry, struct suspect suspect)
{
	vec_each(known, &inquiry->suspects)
		if (known->repo == suspect.repo && known->claim == suspect.claim &&
		    same(known->file, suspect.file) && same(known->name, suspect.name))
			return;
	vec_add(inquiry->arena, &inquiry->suspects, suspect);
}

static int add_functions(struct inquiry *inquiry, const struct repo *repo, const char *name)
{
	const struct index *index;

	if (index_take(&index, &inquiry->basket, &repo->source))
		return -1;
	vec_each(unit, &index->units)
		vec_each(ir, &(*unit)->functions)
			if (name_means(ir->symbol->name, name))
				add_suspect(inquiry,
					    (struct suspect){ repo, ir->file, ir->symbol->name,
							      NULL, false });
	return 0;
}

/* Code that may hold the flaw in another form: a past release, or a repository with copies. */
struct variant {
	struct repo *repo;
	bool is_copy;
};

static const struct print *counterpart(struct variant variant, const struct print *original)
{
	if (!original || !variant.is_copy)
		return original ? print_counterpart(variant.repo, original) : NULL;
	vec_each(copy, &variant.repo->copies)
		if (copy->original == original)
			return copy->own;
	return NULL;
}

static void move_steps(steps *list, struct inquiry *inquiry, struct variant variant)
{
	steps moved = { 0 };

	vec_each(step, list) {
		const struct print *original =
			print_of(inquiry->library, step->file, step->function);
		const struct print *own = counterpart(variant, original);
		int line = own ? print_line(own, original, step->line) : 0;

		if (own)
			vec_add(inquiry->arena, &moved,
				(struct step){ variant.repo->member.name, own->file, own->name,
					       line ? line : (int)own->first_line, step->hop,
					       step->note });
	}
	*list = moved;
}

/* A line of 0 says that the operation is somewhere in the function. */
static struct claim *move_claim(struct inquiry *inquiry, const struct claim *claim,
				struct variant variant, const struct print *own,
				const struct print *original)
{
	struct claim *moved = arena_copy(inquiry->arena, claim, sizeof(*claim));

	moved->sink.repo = variant.repo->member.name;
	moved->sink.file = own->file;
	moved->sink.function = own->name;
	moved->sink.line = print_line(own, original, claim->sink.line);
	moved->column = 0;
	move_steps(&moved->path, inquiry, variant);
	move_steps(&moved->sites, inquiry, variant);
	return moved;
}

static bool differs(const struct inquiry *inquiry, struct variant variant)
{
	if (!variant.is_copy)
		return true;
	vec_each(copy, &variant.repo->copies)
		if (copy->original->repo == inquiry->library &&
		    (copy->likeness < 100 ||
		     (same(copy->own->name, copy->original->name) &&
		      !same(copy->own->token_hash, copy->original->token_hash))))
			return true;
	return false;
}

static void add_scope(struct hunt_scope *scope, struct inquiry *inquiry, const struct scene *scene,
		      const struct step *step)
{
	const struct function *function =
		scene_function(scene, NULL, step->file, step->function, step->line);

	vec_each(known, &scope->functions)
		if (*known == function)
			return;
	if (function)
		vec_add(inquiry->arena, &scope->functions, function);
}

enum rehunt { REHUNT_UNDECIDED, REHUNT_FOUND, REHUNT_GONE };

/* An operation that is no longer at its line may have moved into a function that is called. */
static bool is_counterpart(const struct claim *other, const struct claim *claim)
{
	if (same(other->sink.function, claim->sink.function))
		return !claim->sink.line || other->sink.line == claim->sink.line;
	vec_each(step, &other->path)
		if (!claim->sink.line && same(step->function, claim->sink.function))
			return true;
	vec_each(step, &other->sites)
		if (!claim->sink.line && same(step->function, claim->sink.function))
			return true;
	return false;
}

/* Or into one that has no source here, where no hunt would find it. */
static bool calls_unknown_code(const struct inquiry *inquiry, const struct scene *scene,
			       const struct step *place)
{
	const struct function *function =
		scene_function(scene, NULL, place->file, place->function, 0);

	for (uint32_t i = 0; function && i < function->ir->mention_count; i++) {
		const struct ir_symbol *symbol = function->ir->mentions[i];

		if (!graph_function(scene->graph, function->unit, symbol) &&
		    !rules_find(inquiry->fleet->options.rules, symbol->name) &&
		    !map_get(&inquiry->library->wanted, symbol->link_name))
			return true;
	}
	return false;
}

static int match_claims(enum rehunt *out, struct claim *claim, struct inquiry *inquiry,
			struct scene *scene, const struct hunt_result *found)
{
	bool is_blind = found->gaps.len ||
			(!claim->sink.line && calls_unknown_code(inquiry, scene, &claim->sink));

	*out = is_blind ? REHUNT_UNDECIDED : REHUNT_GONE;
	vec_each(other, &found->claims) {
		struct validation validation;

		if (!is_counterpart(other, claim))
			continue;
		if (analysis_validate(&validation, inquiry->arena, scene->analysis, other,
				      HUNT_DEPTH_MAX, inquiry->progress))
			return -1;
		if (validation.verdict == STATUS_REJECTED)
			continue;
		claim->sink.file = arena_strdup(inquiry->arena, other->sink.file);
		claim->sink.function = arena_strdup(inquiry->arena, other->sink.function);
		claim->sink.line = other->sink.line;
		claim->column = other->column;
		claim->key = arena_strdup(inquiry->arena, other->key);
		*out = REHUNT_FOUND;
		break;
	}
	return 0;
}

static int hunt_again(enum rehunt *out, struct claim *claim, struct inquiry *inquiry,
		      struct scene *scene, struct hunt_scope scope)
{
	struct hunt_result found = { 0 };

	add_scope(&scope, inquiry, scene, &claim->sink);
	vec_each(step, &claim->path)
		add_scope(&scope, inquiry, scene, step);
	vec_each(step, &claim->sites)
		add_scope(&scope, inquiry, scene, step);
	if (analysis_hunt(&found, inquiry->arena, scene->analysis, &scope, inquiry->progress))
		return -1;
	return match_claims(out, claim, inquiry, scene, &found);
}

/* A copy's callers in the consumer are not to count here, so the path's start is given input. */
static int rehunt(enum rehunt *out, struct claim *claim, struct inquiry *inquiry,
		  struct variant variant)
{
	struct scene_request request = { .purpose = SCENE_HUNT };
	struct hunt_scope scope = { .depth = HUNT_DEPTH_MAX };
	struct basket loan = basket_beside(&inquiry->basket);
	struct scene *scene;

	*out = REHUNT_UNDECIDED;
	if (!same(claim->engine, ENGINE_BUILT_IN) || claim->provenance.tool ||
	    class_parse(&scope.attack_class, claim->attack_class) ||
	    scope.attack_class == CLASS_HYGIENE)
		return 0;
	vec_add(inquiry->arena, &request.repos, variant.repo);
	vec_add(inquiry->arena, &request.indexes, NULL);
	if (variant.is_copy)
		vec_add(inquiry->arena, &request.inputs,
			claim->path.len ? claim->path.at[0].function : claim->sink.function);
	int status = index_take(request.indexes.at, &loan, &variant.repo->source) ||
		     scene_take(&scene, &loan, &request) ||
		     hunt_again(out, claim, inquiry, scene, scope);

	basket_empty(&loan);
	return -status;
}

static void note_fixed(struct inquiry *inquiry, const struct repo *repo, const char *file,
		       const char *function, int line, const char *note)
{
	vec_add(inquiry->arena, &inquiry->fixed,
		(struct step){ repo->member.name, file, function, line, HOP_DIRECT, note });
}

/* A function that a release lacks may still be there as part of another. */
static void add_moved_operation(struct inquiry *inquiry, const struct claim *claim,
				struct variant variant, const struct print *original)
{
	size_t before = inquiry->suspects.len;

	vec_each(print, &variant.repo->prints) {
		if (!claim_needs_value(claim) || !same(print->file, original->file) ||
		    !print_line(print, original, claim->sink.line))
			continue;
		const struct print *now = print_of(inquiry->library, print->file, print->name);

		if (!now || !print_line(now, original, claim->sink.line))
			add_suspect(inquiry,
				    (struct suspect){
					    variant.repo, print->file, print->name,
					    move_claim(inquiry, claim, variant, print, original),
					    false });
	}
	if (before == inquiry->suspects.len)
		note_fixed(inquiry, variant.repo, claim->sink.file, claim->sink.function, 1,
			   "this version has no such function");
}

/* A claim that was located from its fix starts in the patched function. */
static int note_if_mended(bool *mended, struct inquiry *inquiry, const struct claim *claim,
			  struct variant variant)
{
	const char *commit = claim->provenance.fixed;
	struct copy copy = { 0 };

	*mended = false;
	if (!variant.is_copy || !commit || !same(claim->provenance.tool, LOCATE_TOOL))
		return 0;
	copy.original =
		print_of(inquiry->library, claim->path.at[0].file, claim->path.at[0].function);
	if (!(copy.own = counterpart(variant, copy.original)))
		return 0;
	if (copy_is_mended(mended, inquiry, &copy, commit))
		return -1;
	if (*mended)
		note_fixed(inquiry, variant.repo, copy.own->file, copy.own->name,
			   (int)copy.own->first_line,
			   arena_printf(inquiry->arena, "%s() has the fix of %.12s", copy.own->name,
					commit));
	return 0;
}

static int add_variant_claim(struct inquiry *inquiry, const struct claim *claim,
			     struct variant variant)
{
	const struct print *original =
		print_of(inquiry->library, claim->sink.file, claim->sink.function);
	const struct print *own = counterpart(variant, original);
	enum rehunt outcome, control = REHUNT_UNDECIDED;

	if (!own && !variant.is_copy && original)
		add_moved_operation(inquiry, claim, variant, original);
	else if (!own && !variant.is_copy)
		add_suspect(inquiry, (struct suspect){ variant.repo, claim->sink.file,
						       claim->sink.function, claim, false });
	if (!own)
		return 0;
	struct claim *moved = move_claim(inquiry, claim, variant, own, original);

	if (rehunt(&outcome, moved, inquiry, variant))
		return -1;
	/* Finding nothing means nothing, unless the same hunt finds the flaw where it is known to
	 * be. */
	struct claim known = *claim;

	if (outcome == REHUNT_GONE && rehunt(&control, &known, inquiry,
					     (struct variant){ inquiry->library, variant.is_copy }))
		return -1;
	if (control == REHUNT_FOUND && differs(inquiry, variant))
		note_fixed(inquiry, variant.repo, own->file, own->name,
			   moved->sink.line ? moved->sink.line : (int)own->first_line,
			   "the analysis that found the flaw does not find it in this code");
	else
		add_suspect(inquiry,
			    (struct suspect){ variant.repo, moved->sink.file, moved->sink.function,
					      moved, variant.is_copy });
	return 0;
}

static int add_variant_function(struct inquiry *inquiry, const char *name, struct variant variant)
{
	size_t before = inquiry->suspects.len;
	const char *file = map_get(&inquiry->library->defined, name);

	vec_each(original, &inquiry->library->prints) {
		const struct print *own =
			name_means(original->name, name) ? counterpart(variant, original) : NULL;

		if (own)
			add_suspect(inquiry, (struct suspect){ variant.repo, own->file, own->name,
							       NULL, variant.is_copy });
	}
	if (variant.is_copy)
		return 0;
	if (add_functions(inquiry, variant.repo, name))
		return -1;
	if (before == inquiry->suspects.len && file)
		note_fixed(inquiry, variant.repo, file, name, 1,
			   "this version has no such function");
	return 0;
}

static int add_variant(struct inquiry *inquiry, struct variant variant)
{
	vec_each(claim, &inquiry->flaw->claims) {
		bool mended;

		if (note_if_mended(&mended, inquiry, claim, variant) ||
		    (!mended && add_variant_claim(inquiry, claim, variant)))
			return -1;
	}
	vec_each(name, &inquiry->flaw->functions)
		if (add_variant_function(inquiry, *name, variant))
			return -1;
	return 0;
}

static int add_as_found(struct inquiry *inquiry, const struct repo *repo)
{
	vec_each(claim, &inquiry->flaw->claims)
		add_suspect(inquiry, (struct suspect){ repo, claim->sink.file, claim->sink.function,
						       claim, false });
	vec_each(name, &inquiry->flaw->functions)
		if (add_functions(inquiry, repo, *name))
			return -1;
	return 0;
}

static int add_library(struct inquiry *inquiry, struct repo **place)
{
	struct repo *library = inquiry->library;
	const struct snapshot *snapshot = library->member.snapshot;
	struct pin pin = library == inquiry->consumer ? (struct pin){ 0 } : pin_of(inquiry);
	const char *own =
		library->member.version ? library->member.version : library->manifests.version;
	const char *commit =
		pin.version ? release_commit(inquiry->arena, snapshot, pin.version) : NULL;
	bool is_own = pin.version && own && !version_compare(own, pin.version);

	inquiry->version = pin.version ? pin.version : own;
	if ((commit || is_own) &&
	    release_is_spared(snapshot, &inquiry->flaw->affected, pin.version, commit)) {
		note_fixed(inquiry, library, NULL, NULL, 0, "the advisory leaves this version out");
		return 0;
	}
	bool can_parse = inquiry->fleet->options.parser && !foreign_holds_flaw(inquiry);

	if (pin.version && !is_own && (!commit || !can_parse))
		inquiry->version_note =
			arena_printf(inquiry->arena,
				     "%s pins version %s, which %s, so the fleet's own was traced",
				     pin.by->member.name, pin.version,
				     commit ? "was not parsed" : "is not in the library's history");
	if (!commit || !can_parse || (same(commit, snapshot->commit) && !snapshot->dirty))
		return add_as_found(inquiry, library);
	if (fleet_release(place, inquiry->fleet, library, commit, inquiry->progress))
		return -1;
	return add_variant(inquiry, (struct variant){ *place, false });
}

static int add_repo(struct inquiry *inquiry, struct repo **place)
{
	if (!inquiry->library)
		return add_as_found(inquiry, *place);
	return *place == inquiry->library ? add_library(inquiry, place)
					  : add_variant(inquiry, (struct variant){ *place, true });
}

int suspects_find(struct inquiry *inquiry)
{
	vec_each(repo, &inquiry->repos)
		if (add_repo(inquiry, repo))
			return -1;
	return 0;
}
