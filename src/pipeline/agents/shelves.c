/* The repositories that an agent may read, and the way from its paths to their files. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "../shared.h"
#include "desk.h"
#include "spoor/os.h"
#include "spoor/text.h"

enum { LONGEST_PATH = 30 };

static int make_names(void *value, struct arena *arena UNUSED, struct job *job, const char *repo)
{
	const struct snapshot *snapshot;

	if (job_snapshot(&snapshot, job, repo))
		return -1;
	return names_apply(snapshot) ? names_build(value, snapshot, &job->progress) : 0;
}

static void free_names(void *value)
{
	names_free(*(struct names **)value);
}

int ground_of(struct ground *out, struct job *job, const struct codebase *code,
	      const struct snapshot *snapshot)
{
	static const struct shared_kind kind = { "names", sizeof(struct names *), make_names,
						 free_names, SHARED_PERISHES };
	struct names **names = shared_get(job, &kind, snapshot->name);

	if (!names)
		return -1;
	*out = (struct ground){ snapshot,	code->graph, code->taint,
				code->analysis, *names,	     job->rules };
	return 0;
}

static const struct shelf *shelf_named(const struct desk *desk, const char *name, size_t len)
{
	vec_each(shelf, &desk->shelves) {
		const char *known = shelf->ground.snapshot->name;

		if (!strncmp(known, name, len) && !known[len])
			return shelf;
	}
	return NULL;
}

int desk_shelve(struct desk *desk, const struct codebase *code, bool linked)
{
	for (size_t i = 0; i < (linked ? code->graph->indexes.len : 1); i++) {
		const struct snapshot *snapshot = code->graph->indexes.at[i]->snapshot;
		const struct codebase *own = code;
		struct shelf shelf;

		if (shelf_named(desk, snapshot->name, strlen(snapshot->name)))
			continue;
		if ((i && job_codebase(&own, desk->job, snapshot->name, DEPTH_ALONE)) ||
		    ground_of(&shelf.ground, desk->job, code, snapshot))
			return -1;
		shelf.options = own->options;
		vec_add(&desk->job->arena, &desk->shelves, shelf);
	}
	return 0;
}

static bool meets(const struct snapshot *snapshot, const struct wish *wish)
{
	if (wish->kind == WISH_HEADER)
		vec_each(file, &snapshot->files)
			if (same(path_base(file->path), path_base(wish->subject)))
				return true;
	return wish->kind == WISH_SOURCE && same(wish->subject, snapshot->name);
}

int desk_shelve_wished(struct desk *desk)
{
	struct job *job = desk->job;
	repositories fleet = { 0 };
	wishes healed;

	if (job_wishes(&healed, job, WISH_HEALED) ||
	    (healed.len && WITH_STORE(job, store_repos(&fleet, &job->arena, store, job->task.run))))
		return -1;
	vec_each(repo, &fleet) {
		const struct snapshot *snapshot;
		const struct codebase *code;

		if (!repo->snapshot_id)
			continue;
		if (job_snapshot(&snapshot, job, repo->name))
			return -1;
		vec_each(wish, &healed)
			if (meets(snapshot, wish) &&
			    (job_codebase(&code, job, repo->name, DEPTH_ALONE) ||
			     desk_shelve(desk, code, false)))
				return -1;
	}
	return 0;
}

const char *desk_path(const struct desk *desk, const char *repo, const char *file)
{
	if (!repo || same(repo, desk->shelves.at[0].ground.snapshot->name))
		return file;
	return arena_printf(&desk->job->arena, "../%s/%s", repo, file);
}

/* Every read goes by name through a snapshot's list, so no path can lead outside one. */
int desk_locate(const struct shelf **shelf, const char **file, const struct desk *desk,
		const char *path)
{
	const char *rest = path, *slash;

	*shelf = desk->shelves.at;
	if (starts_with(path, "../") && (slash = strchr(path + 3, '/'))) {
		*shelf = shelf_named(desk, path + 3, (size_t)(slash - path - 3));
		rest = slash + 1;
	}
	if (!*shelf || *rest == '/' || !(*file = path_clean(&desk->job->arena, rest)))
		return fail_input("%s is outside the repository; give a path from its root", path);

	const struct snapshot_file *found = snapshot_find((*shelf)->ground.snapshot, *file);
	if (index_excludes((*shelf)->options, found ? found->path : *file))
		return fail_input("%s is excluded from this audit", path);
	return 0;
}

int desk_locate_own(const char **file, const struct desk *desk, const char *path)
{
	const struct shelf *shelf;

	if (desk_locate(&shelf, file, desk, path))
		return -1;
	return shelf == desk->shelves.at
		       ? 0
		       : fail_input("%s is in another repository, which has its own hunts", path);
}

int desk_place(struct place *out, struct arena *arena, const struct desk *desk, const char *path,
	       int line)
{
	const struct shelf *shelf;
	const char *file;

	if (desk_locate(&shelf, &file, desk, path))
		return -1;
	return place_find(out, arena, &shelf->ground, file, line);
}

/* Reads "FILE:LINE what happens". */
static int parse_step(struct step *out, const struct desk *desk, const char *text)
{
	struct arena *arena = &desk->job->arena;
	const char *colon = text;
	const struct shelf *shelf;
	char *rest;

	while ((colon = strchr(colon, ':')) && !isdigit((unsigned char)colon[1]))
		colon++;
	long line = colon ? strtol(colon + 1, &rest, 10) : 0;
	if (line < 1 || line > INT32_MAX)
		return fail_input("the step \"%.80s\" is not FILE:LINE and then what happens",
				  text);
	rest += strspn(rest, ":- \t");
	*out = (struct step){ .line = (int)line };
	if (*rest)
		out->note = arena_strndup(arena, rest, utf8_prefix(rest, SHORT_TEXT));
	if (desk_locate(&shelf, &out->file, desk,
			text_trim(arena, arena_strndup(arena, text, (size_t)(colon - text)))))
		return -1;
	out->repo = shelf->ground.snapshot->name;
	return 0;
}

int call_path(steps *out, const struct tool_call *call)
{
	const struct desk *desk = call->context;
	const cJSON *item;

	*out = (steps){ 0 };
	cJSON_ArrayForEach(item, json_get(call->args, "path")) {
		struct step step;

		if (out->len == LONGEST_PATH)
			return fail_input("`path` has over %d steps", LONGEST_PATH);
		if (parse_step(&step, desk, item->valuestring))
			return -1;
		vec_add(&desk->job->arena, out, step);
	}
	return 0;
}
