/* Scenes are kept in the stock, for the next question about the same code. */
#include <inttypes.h>

#include "fleet.h"

/* A copy brings its whole file with it, as that may have functions which the library has lost. */
static bool *find_foreign(struct arena *arena, const struct scene *scene)
{
	const struct repo *consumer = scene->repos.at[0];
	bool *foreign = arena_alloc(arena, scene->graph->functions.len, sizeof(*foreign));
	size_t count = 0;

	vec_each(copy, &consumer->copies) {
		const struct function *function = scene_function(
			scene, consumer->member.name, copy->own->file, copy->own->name, 0);

		vec_each(link, &consumer->links) {
			if (function && link->vendored && link->library == copy->original->repo &&
			    copy_keeps_name(copy)) {
				count += !foreign[function->id];
				foreign[function->id] = true;
			}
		}
	}
	if (!count || count == consumer->prints.len)
		return NULL;
	for (size_t i = 0; i < scene->graph->functions.len;) {
		const struct function *first = scene->graph->functions.at[i];
		functions file = graph_in_file(scene->graph, first->repo, first->file);

		count = 0;
		vec_each(function, &file)
			count += foreign[(*function)->id];
		vec_each(function, &file)
			foreign[(*function)->id] |= count >= 8 && count * 4 >= file.len * 3;
		i += MAX(file.len, 1);
	}
	return foreign;
}

static int make_scene(void *value, struct arena *arena, struct basket *basket,
		      const struct stock_order *order)
{
	const struct scene_request *request = order->context;
	const struct repo *first = request->repos.at[0];
	const struct fleet_options *fleet = &first->fleet->options;
	struct taint_options options = { .tracing = request->purpose == SCENE_TRACE };
	struct scene *scene = value;

	stock_hold(basket, fleet->owner);
	for (size_t i = 0; i < request->repos.len; i++) {
		vec_add(arena, &scene->repos, request->repos.at[i]);
		vec_add(arena, &scene->indexes, request->indexes.at[i]);
		vec_each(input, &request->repos.at[i]->member.inputs)
			vec_add(arena, &options.inputs, *input);
	}
	vec_each(input, &request->inputs)
		vec_add(arena, &options.inputs, arena_strdup(arena, *input));
	if (graph_take(&scene->graph, basket, scene->indexes.at, scene->indexes.len))
		return -1;
	options.is_library = !options.tracing || first->is_declared;
	options.foreign = options.tracing ? find_foreign(arena, scene) : NULL;
	scene->taint = taint_build_with(scene->graph, fleet->rules, &options);
	scene->analysis = analysis_open(scene->graph, fleet->rules, scene->taint);
	return 0;
}

static void free_scene(void *value)
{
	struct scene *scene = value;

	analysis_close(scene->analysis);
	taint_free(scene->taint);
}

/* Builds that differ in nothing that was parsed have one scene. */
static const char *key_of(struct buf *key, const struct scene_request *request)
{
	buf_printf(key, "%d", request->purpose);
	for (size_t i = 0; i < request->repos.len; i++)
		buf_printf(key, " %p %" PRIx64, (const void *)request->repos.at[i],
			   request->indexes.at[i]->digest);
	vec_each(input, &request->inputs)
		buf_printf(key, " %s", *input);
	return key->at;
}

int scene_take(struct scene **out, struct basket *basket, const struct scene_request *request)
{
	static const char kind[] = "linked program";
	struct buf key = { 0 };

	*out = stock_take(basket, &(struct stock_order){ .kind = kind,
							 .key = key_of(&key, request),
							 .name = kind,
							 .of = request->repos.at[0]->member.name,
							 .size = sizeof(**out),
							 .make = make_scene,
							 .free = free_scene,
							 .context = (void *)request,
							 .perishable = true });
	buf_free(&key);
	return *out ? 0 : -1;
}

/* The line tells overloads apart, and finds a function whose name is not given. */
const struct function *scene_function(const struct scene *scene, const char *repo, const char *file,
				      const char *name, int line)
{
	const struct function *found = graph_at(scene->graph, repo, file, line);
	functions all = graph_in_file(scene->graph, repo, file);

	if (found && (!name || same(found->name, name)))
		return found;
	vec_each(function, &all)
		if (same((*function)->name, name))
			return *function;
	return found;
}
