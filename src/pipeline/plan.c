/* Naming the repositories of a run: from arguments, the config file and folders of clones. */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "scheduler.h"
#include "spoor/os.h"

static const char *spec_argument(struct arena *arena, const struct repo_spec *spec)
{
	return spec->revision ? arena_printf(arena, "%s@%s", spec->location, spec->revision)
			      : spec->location;
}

typedef VEC(struct repo_spec) specs;

static bool has_entry(struct arena *arena, const char *folder, const char *name)
{
	return !access(path_join(arena, folder, name), F_OK);
}

static bool is_clone(struct arena *arena, const char *folder)
{
	return has_entry(arena, folder, ".git") ||
	       (has_entry(arena, folder, "HEAD") && has_entry(arena, folder, "objects"));
}

/* The folders in a folder of clones: one with no C of its own, where most are clones. */
static strings members_of(struct arena *arena, const struct repo_spec *spec)
{
	strings paths, members = { 0 };
	size_t clones = 0;
	struct stat info;

	if (spec->revision || *spec->location != '/' || is_clone(arena, spec->location))
		return members;
	paths = folder_list(arena, spec->location);
	strings_sort(&paths);
	vec_each(path, &paths) {
		enum language language = language_of(*path);

		if (*path_base(*path) == '.' || stat(*path, &info))
			continue;
		if (!S_ISDIR(info.st_mode) && language >= LANGUAGE_C && language <= LANGUAGE_HEADER)
			return (strings){ 0 };
		if (S_ISDIR(info.st_mode))
			vec_add(arena, &members, *path);
		clones += is_clone(arena, *path);
	}
	return 2 * clones > members.len ? members : (strings){ 0 };
}

/* A mistyped URL is taken for a path, and may hold a password. */
static const char *without_login(struct arena *arena, const char *path)
{
	const char *rest = strstr(path, "://");

	return rest ? arena_printf(arena, "%.*s://...", (int)(rest - path), path) : path;
}

/* One that cannot be opened fails in its own Recon, as one that cannot be fetched does. */
static specs configured_specs(struct arena *arena, const struct settings *settings)
{
	strings names = settings_names(arena, settings, "repo");
	specs all = { 0 };

	vec_each(name, &names) {
		const char *path = config_repo_path(arena, settings, *name);
		struct repo_spec spec;

		if (!path)
			continue;
		if (repo_spec_parse(&spec, arena, path) && !spec.location)
			spec = (struct repo_spec){ .location = without_login(arena, path) };
		spec.name = *name;
		vec_add(arena, &all, spec);
	}
	return all;
}

static int parse_argument(struct repo_spec *out, struct arena *arena, const specs *configured,
			  const char *argument)
{
	int status = repo_spec_parse(out, arena, argument);

	vec_each(named, configured) {
		if (status ? same(named->name, argument)
			   : same(named->location, out->location) &&
				     same(named->revision, out->revision)) {
			*out = *named;
			return 0;
		}
	}
	return status;
}

/* A member that cannot be opened fails in its own Recon. */
static specs with_members(struct arena *arena, const specs *given, const specs *configured)
{
	specs all = { 0 };

	vec_each(spec, given) {
		strings members = members_of(arena, spec);

		if (!members.len)
			vec_add(arena, &all, *spec);
		vec_each(path, &members) {
			struct repo_spec member;

			if (parse_argument(&member, arena, configured, *path))
				member = (struct repo_spec){ path_base(*path), *path, NULL };
			vec_add(arena, &all, member);
		}
	}
	return all;
}

/* Several revisions of one repository go by NAME@REV. Any other clash is the user's to settle. */
static int add_to_plan(plan *out, struct arena *arena, const struct repo_spec *spec,
		       const specs *all)
{
	struct planned_repo repo = { spec->name, spec_argument(arena, spec) };

	vec_each(other, all) {
		if (!same(other->name, spec->name))
			continue;
		if (!same(other->location, spec->location))
			return fail_input(
				"%s and %s are both named \"%s\"; name one in the config file, with [repo NAME] and path = ...",
				spec->location, other->location, spec->name);
		if (spec->revision && !same(other->revision, spec->revision))
			repo.name = arena_printf(arena, "%s@%s", spec->name, spec->revision);
	}
	vec_each(planned, out)
		if (same(planned->name, repo.name))
			return 0;
	vec_add(arena, out, repo);
	return 0;
}

/* With no arguments, the plan is the config's fleet. */
int run_plan(plan *out, struct arena *arena, const struct settings *settings,
	     const strings *arguments)
{
	specs configured = configured_specs(arena, settings), given = { 0 };

	*out = (plan){ 0 };
	vec_each(argument, arguments) {
		struct repo_spec spec;

		if (parse_argument(&spec, arena, &configured, *argument))
			return -1;
		vec_add(arena, &given, spec);
	}

	specs all = with_members(arena, arguments->len ? &given : &configured, &configured);
	vec_each(spec, &all)
		if (add_to_plan(out, arena, spec, &all))
			return -1;
	return 0;
}
