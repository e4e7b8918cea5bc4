/*
 * A verdict short of "reachable" is put to the test. The preprocessor branches that matter are
 * parsed and judged too, then the builds that would change what was parsed, and whatever is still
 * unseen is named.
 */
#include "fleet.h"

enum { BLOCKERS_SHOWN = 8, SWITCHES_TRIED_ALONE = 3 };

/* A header's condition can bear on every file. */
static struct widening widening_for(struct arena *arena, const struct repo *repo,
				    const unseens *holes, const switches *build)
{
	struct widening how = { 0 };
	bool all = false;

	vec_each(hole, holes) {
		if (!hole->condition || hole->repo != repo)
			continue;
		how.branches = true;
		strings_add_once(arena, &how.files, hole->step.file);
		all |= language_of(hole->step.file) == LANGUAGE_HEADER;
	}
	vec_each(file, &repo->member.snapshot->files)
		if (all && language_of(file->path) && repo_ships(repo, file->path))
			vec_add(arena, &how.files, file->path);
	vec_each(each, build)
		if (each->repo == repo)
			vec_add(arena, &how.defines, each->macro);
	return how;
}

static int take_scene(struct scene **out, struct basket *basket, struct inquiry *inquiry,
		      const unseens *holes, const switches *build)
{
	struct scene_request request = { .purpose = SCENE_TRACE, .repos = inquiry->repos };

	vec_each(repo, &inquiry->repos) {
		struct widening how = widening_for(inquiry->arena, *repo, holes, build);
		const struct index *index;

		if (index_take_wider(&index, basket, &(*repo)->source, &how))
			return -1;
		vec_add(inquiry->arena, &request.indexes, index);
	}
	if (progress_say(inquiry->progress, "following input through %s",
			 inquiry->consumer->member.name))
		return -1;
	return scene_take(out, basket, &request);
}

static bool has_same_code(const struct scene *a, const struct scene *b)
{
	for (size_t i = 0; i < a->indexes.len; i++)
		if (a->indexes.at[i]->digest != b->indexes.at[i]->digest)
			return false;
	return true;
}

/* The scene in hand stays if the new one would have the same code; else `changed` is set. */
static int set_scene(bool *changed, struct inquiry *inquiry, const unseens *holes,
		     const switches *build)
{
	struct basket next = basket_beside(&inquiry->basket), last = inquiry->stage;
	struct scene *scene;
	int status = take_scene(&scene, &next, inquiry, holes, build);

	*changed = !status && !(inquiry->scene && has_same_code(scene, inquiry->scene));
	if (*changed) {
		inquiry->stage = next;
		inquiry->scene = scene;
	}
	basket_empty(*changed ? &last : &next);
	return status;
}

int judge_usual_scene(struct inquiry *inquiry)
{
	return set_scene(&(bool){ false }, inquiry, &(unseens){ 0 }, &(switches){ 0 });
}

static void judge_scene(struct inquiry *inquiry)
{
	struct trace_result *result = inquiry->result;

	*result = (struct trace_result){ .trace.consumer = result->trace.consumer };
	verdict_reach(inquiry);
	if (!inquiry->suspects.len)
		verdict_outside(inquiry);
}

static bool obstacle_in_holes(struct inquiry *inquiry, const unseens *holes)
{
	struct trace *trace = &inquiry->result->trace;
	struct arena *arena = inquiry->arena;
	const struct unseen *first = NULL;
	steps blockers = { 0 };

	vec_each(hole, holes) {
		if (hole->is_remote || blockers.len == BLOCKERS_SHOWN)
			continue;
		first = first ? first : hole;
		vec_add(arena, &blockers, hole->step);
	}
	if (!first)
		return false;
	const struct step *step = &first->step;

	trace->blockers = blockers;
	trace->build_condition = first->condition;
	inquiry_uncertain(
		inquiry, OBSTACLE_UNPARSED_CODE,
		arena_printf(arena, "%s:%d %s", step->file, step->line, step->note),
		(struct wish){
			.repo = step->repo,
			.kind = first->is_text ? WISH_OTHER : WISH_COMPILE_DB,
			.subject = step->file,
			.need = arena_printf(
				arena,
				first->is_text
					? "a review of what %s calls"
					: "the include paths and defines with which %s compiles",
				step->file) });
	return true;
}

/* Judges with those macros defined, and with the other branches that any build has needed. */
static int judge_build(struct inquiry *inquiry, const switches *build, unseens *all_holes)
{
	const struct trace *trace = &inquiry->result->trace;
	unseens holes = { 0 };

	for (bool first = true, changed;; first = false) {
		if (set_scene(&changed, inquiry, all_holes, build))
			return -1;
		if (!changed && !first)
			break;
		judge_scene(inquiry);
		if (progress_check(inquiry->progress))
			return -1;
		if (trace->verdict == REACH_REACHABLE)
			break;
		holes = holes_that_matter(inquiry);
		vec_each(hole, &holes)
			vec_add(inquiry->arena, all_holes, *hole);
	}
	if (trace->verdict == REACH_UNREACHABLE && !obstacle_in_holes(inquiry, &holes))
		obstacle_in_calls(inquiry);
	inquiry_keep_result(inquiry);
	return 0;
}

static void name_build(struct inquiry *inquiry, const switches *build)
{
	struct trace *trace = &inquiry->result->trace;
	struct arena *arena = inquiry->arena;
	strings tests = { 0 };

	vec_each(each, build)
		vec_add(arena, &tests, arena_printf(arena, "defined(%s)", each->macro));
	const char *condition = strings_join(arena, &tests, " && ");

	trace->reason = arena_printf(arena, "%s, %s %s", trace->reason,
				     trace->build_condition ? "and" : "in builds where", condition);
	trace->build_condition = trace->build_condition ? arena_printf(arena, "%s && %s", condition,
								       trace->build_condition)
							: condition;
}

/* Each build is a parse of its own, so only the first few switches are tried one by one. */
int judge_code(struct inquiry *inquiry)
{
	struct trace_result *result = inquiry->result;
	unseens holes = { 0 };

	vec_each(repo, &inquiry->repos) {
		vec_add(inquiry->arena, &inquiry->texts, NULL);
		if (repo_text(vec_last(&inquiry->texts), &inquiry->basket, *repo))
			return -1;
	}
	if (judge_build(inquiry, &(switches){ 0 }, &holes))
		return -1;
	if (result->trace.verdict == REACH_REACHABLE)
		return 0;
	switches all = switches_that_matter(inquiry);
	struct trace_result gravest = *result;

	for (size_t i = 0; i < all.len && i <= SWITCHES_TRIED_ALONE; i++) {
		switches build = { &all.at[i], i < SWITCHES_TRIED_ALONE ? 1 : all.len - i, 0 };

		if (judge_build(inquiry, &build, &holes))
			return -1;
		if (trace_gravity(&result->trace) <= trace_gravity(&gravest.trace))
			continue;
		name_build(inquiry, &build);
		gravest = *result;
		if (result->trace.verdict == REACH_REACHABLE)
			break;
	}
	*result = gravest;
	return 0;
}
