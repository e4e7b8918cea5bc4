/*
 * Which file an #include means, when nobody has said where to look. Each name is settled by itself,
 * to the file nearest the unit, so that no folder is put on a search path where it could shadow
 * a system header or another program's.
 */
#include <limits.h>
#include <string.h>

#include "spoor/lex.h"
#include "spoor/os.h"
#include "system.h"
#include "tree.h"

/* What it costs to go into a folder, to climb out of one, and to go into one that is aside. */
enum { STEP_INCLUDE = 2, STEP_DOWN = 6, STEP_UP = 200, STEP_ASIDE = 20000 };

struct choice {
	struct source *source;
	int cost;
};

bool tree_is_aside(const char *folder)
{
	return lex_among(folder,
			 "aix amiga android beos dos emx mac macos mingw msdos msvc netware "
			 "os2 os400 plan9 symbian vms VMS vxworks VxWorks win win32 Win32 "
			 "win64 wince windows Windows "
			 "contrib devel example examples fuzz fuzzing test tests");
}

static int distance(const char *from, const char *to, size_t to_len)
{
	struct arena arena = { 0 };
	strings here = strings_split(&arena, from, "/");
	strings there = strings_split(&arena, arena_strndup(&arena, to, to_len), "/");
	size_t shared = 0;

	while (shared < here.len && shared < there.len && same(here.at[shared], there.at[shared]))
		shared++;

	int cost = STEP_UP * (int)(here.len - shared);
	for (size_t i = shared; i < there.len; i++)
		cost += tree_is_aside(there.at[i])     ? STEP_ASIDE
			: same(there.at[i], "include") ? STEP_INCLUDE
						       : STEP_DOWN;
	arena_free(&arena);
	return cost;
}

static void consider(struct choice *best, struct source *source, int cost)
{
	if (cost < best->cost ||
	    (cost == best->cost && strcmp(source->path, best->source->path) < 0))
		*best = (struct choice){ source, cost };
}

static struct choice nearest_file(struct tree *tree, const char *from, const char *name, bool own)
{
	const sources *namesakes = map_get(&tree->by_name, path_base(name));
	struct choice best = { NULL, INT_MAX };

	for (size_t i = 0; namesakes && i < namesakes->len; i++) {
		struct source *source = namesakes->at[i];
		size_t stem = strlen(source->path) - strlen(name);

		if ((source->root == tree->roots.at[0]) == own && stem &&
		    path_ends_in(source->path, name))
			consider(&best, source, distance(from, source->path, stem));
	}
	return best;
}

/* Of two in one folder, a copy that is ready-made beats one with blanks to fill. */
static struct choice nearest_template(struct tree *tree, const char *from, const char *name,
				      bool own)
{
	const sources *templates = map_get(&tree->templates, path_base(name));
	struct choice best = { NULL, INT_MAX };

	for (size_t i = 0; templates && i < templates->len; i++) {
		struct source *source = templates->at[i];
		const char *path = source->path;

		if ((source->root == tree->roots.at[0]) == own)
			consider(&best, source,
				 distance(from, path, (size_t)(path_base(path) - path)) +
					 (strstr(path_base(path), "cmake") ||
					  ends_with(path, "in")));
	}
	return best;
}

static struct source *search(struct tree *tree, const strings *folders, const char *name)
{
	struct source *found = NULL;
	struct arena arena = { 0 };

	vec_each(folder, folders)
		if (!found)
			found = tree_at(tree, path_clean(&arena, path_join(&arena, *folder, name)));
	arena_free(&arena);
	return found;
}

/* A header that is only aside is a poor answer, and is given only if `desperate`. */
static struct source *nearest(struct tree *tree, const char *from, const char *name, bool own,
			      bool desperate)
{
	struct choice file = nearest_file(tree, from, name, own);
	struct choice template = nearest_template(tree, from, name, own);

	if (MIN(file.cost, template.cost) >= (desperate ? INT_MAX : STEP_ASIDE))
		return NULL;
	/* A template is often kept a few folders away from where its header goes. */
	if (file.source && file.cost / STEP_UP <= template.cost / STEP_UP)
		return file.source;
	return stand_in_from(tree, template.source, name);
}

static struct source *choose(struct tree *tree, const struct outlook *outlook,
			     const struct include *include)
{
	const char *name = include->name;
	struct source *found = search(tree, &tree->search, name);

	if (found || (found = search(tree, &outlook->search, name)))
		return found;
	while (starts_with(name, "./") || starts_with(name, "../"))
		name = strchr(name, '/') + 1;

	bool in_system = tree_in_system(tree, name, outlook->cxx),
	     config = stand_in_is_config(name);
	if (in_system &&
	    (include->angled ? system_header_is_standard(name) : system_header_is_iso(name)))
		return NULL;
	if ((found = nearest(tree, outlook->folder, name, true, !in_system && !config)))
		return found;
	if (in_system && (include->angled || system_header_is_standard(name)))
		return NULL;
	tree_ask_neighbours(tree, path_base(name));
	/* A neighbour's config.h is not ours, though its zconf.h is the one that its zlib.h wants.
	 */
	if (!same(name, "config.h") && (found = nearest(tree, JOB_FLEET, name, false, false)))
		return found;
	return config && !in_system && !(include->angled && strchr(name, '/'))
		       ? stand_in_blank(tree, name)
		       : NULL;
}

struct source *tree_choose(struct tree *tree, const struct outlook *outlook,
			   const struct include *include)
{
	static struct source none;
	struct buf key = { 0 };

	buf_printf(&key, "%p%d%s", (const void *)outlook, include->angled, include->name);

	struct source *chosen = map_get(&tree->choices, key.at);
	if (!chosen) {
		chosen = choose(tree, outlook, include);
		map_put(&tree->choices, key.at, chosen ? chosen : &none);
	}
	buf_free(&key);
	return chosen == &none ? NULL : chosen;
}
