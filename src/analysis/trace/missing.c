/*
 * Libraries that a repository calls and the fleet lacks, any of which might call the flaw. Portable
 * code names many headers that only some systems have, or that it includes under a condition, and
 * those do not count: they are somebody else's, and do not use the fleet.
 */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "fleet.h"
#include "spoor/branch.h"
#include "spoor/os.h"

static bool is_another_systems(struct arena *arena, const char *header)
{
	return lex_among(arena_strndup(arena, header, strcspn(header, "/.")),
			 "sys net netinet linux asm machine mach arpa windows winsock2");
}

/* Such a folder is named as that system's macro is: OS400, win32. */
static bool is_in_a_port(struct arena *arena, const char *file)
{
	char *path = arena_strdup(arena, path_folder(arena, file));

	for (char *c = path; *c; c++)
		*c = (char)toupper((unsigned char)*c);
	strings folders = strings_split(arena, path, "/");

	vec_each(folder, &folders)
		if (isalpha((unsigned char)**folder) && !branch_is_switch(*folder))
			return true;
	return false;
}

struct looking {
	const struct repo *repo;
	const struct index *index;
	const struct text *text;
	struct arena arena;
};

static bool comes_with_system(struct looking *at, const char *header)
{
	const char *stem = arena_strndup(&at->arena, header, strcspn(header, "/."));
	const struct repo *repo = at->repo;

	vec_each(include, &at->text->includes)
		if (include->test && same(include->name, header))
			return true;
	vec_each(use, &repo->manifests.uses)
		if (!same(use->system, "Make") && !same(use->system, "CMake") && !use->url &&
		    package_names_match(use->name, stem))
			return true;
	return false;
}

/* As scanner.h is from scanner.l. */
static bool is_generated(const struct repo *repo, const char *header)
{
	const char *name = path_base(header);

	vec_each(file, &repo->member.snapshot->files)
		if (!strncmp(path_base(file->path), name, strcspn(name, ".") + 1) &&
		    file_becomes_c(file->path))
			return true;
	return false;
}

/* The header that would have declared a function, unless its file is for another system. */
static const char *missing_header(struct looking *at, const struct want *want)
{
	const struct repo *repo = at->repo;
	const char *found = NULL;

	vec_each(missing, &at->index->missing) {
		if (!strings_have(&missing->files, want->file))
			continue;
		if (is_another_systems(&at->arena, missing->name))
			return NULL;
		if (!found && !missing->stood_in && !strstr(missing->name, "config") &&
		    map_get(&repo->included, missing->name) &&
		    !comes_with_system(at, missing->name) && !is_generated(repo, missing->name))
			found = missing->name;
	}
	return found;
}

/* The library that the build asks for, and after which a function is named. */
static const char *namesake(const struct repo *repo, const struct want *want)
{
	vec_each(use, &repo->manifests.uses) {
		const char *stem = use->name + (starts_with(use->name, "lib") ? 3 : 0);

		if (strlen(stem) > 2 && !strncasecmp(want->name, stem, strlen(stem)))
			return use->name;
	}
	return NULL;
}

void lacking_find(struct repo *repo, const struct index *index, const struct text *text)
{
	struct looking at = { .repo = repo, .index = index, .text = text };

	map_each(entry, &repo->wanted) {
		const struct want *want = entry->value;
		const char *source = NULL;

		if (!want->certain || want->symbol->system || map_get(&repo->exports, want->name) ||
		    rules_find(repo->fleet->options.rules, want->name) ||
		    is_in_a_port(&at.arena, want->file))
			continue;
		if (!want->symbol->header)
			source = missing_header(&at, want);
		else if (same(want->symbol->header, want->file))
			source = namesake(repo, want);
		if (source)
			map_put(&repo->lacking, want->name, repo_keep(repo, source));
	}
	arena_free(&at.arena);
}

void missing_find(const struct fleet *fleet, struct repo *repo)
{
	map_each(entry, &repo->lacking)
		if (!catalog_find(&fleet->catalog.exports, entry->key).len)
			map_put(&repo->missing, entry->key, entry->value);
}

/* Where deployed code of a repository calls what is missing; `source` is what lacks. */
static bool find_call(struct step *out, const char **source, struct inquiry *inquiry,
		      const struct repo *repo)
{
	const struct scene *scene = inquiry->scene;

	vec_each(each, &scene->graph->functions) {
		const struct function *function = *each;

		if (!same(function->repo, repo->member.name) ||
		    !taint_is_deployed(scene->taint, function))
			continue;
		for (uint32_t i = 0; i < function->ir->mention_count; i++) {
			const struct ir_symbol *symbol = function->ir->mentions[i];

			if (!(*source = map_get(&repo->missing, symbol->link_name)))
				continue;
			*out = inquiry_step(inquiry, function, 0,
					    "calls %s(), which no member defines", symbol->name);
			return true;
		}
	}
	return false;
}

static bool lacks_library(struct inquiry *inquiry, const struct repo *repo)
{
	const char *missing = repo->absent.len ? repo->absent.at[0] : NULL;
	struct trace *trace = &inquiry->result->trace;
	struct arena *arena = inquiry->arena;
	struct step call;

	if (!missing) {
		if (!repo->missing.entries.len || !find_call(&call, &missing, inquiry, repo))
			return false;
		trace->blockers = (steps){ 0 };
		vec_add(arena, &trace->blockers, call);
	}
	inquiry_uncertain(
		inquiry, OBSTACLE_MISSING_REPOSITORY,
		arena_printf(arena, "%s uses %s, which is not in the fleet and may itself call %s",
			     repo->member.name, missing, inquiry_subject(inquiry)),
		(struct wish){ .repo = repo->member.name,
			       .kind = WISH_SOURCE,
			       .subject = missing,
			       .need = arena_printf(
				       arena, "the repository that has %s, added to the fleet",
				       missing) });
	return true;
}

int obstacle_in_fleet(struct inquiry *inquiry)
{
	vec_each(each, &inquiry->repos) {
		const struct repo *repo = *each;

		if (inquiry->library == inquiry->consumer || inquiry_is_library(inquiry, repo))
			continue;
		if (!repo->absent.len && repo->missing.entries.len && !inquiry->scene &&
		    judge_usual_scene(inquiry))
			return -1;
		if (lacks_library(inquiry, repo))
			break;
	}
	return 0;
}
