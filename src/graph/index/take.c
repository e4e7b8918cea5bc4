#include "spoor/index_stock.h"

struct request {
	const struct index_source *source;
	struct index_options options;
	bool is_wider;
};

static int make_index(void *value, struct arena *arena UNUSED, struct basket *basket,
		      const struct stock_order *order)
{
	struct request *request = order->context;
	const struct index_source *source = request->source;
	struct index **index = value;

	stock_hold(basket, source->owner);
	if (request->is_wider && index_take(&request->options.elder, basket, source))
		return -1;
	if (index_build(index, source->parser, source->snapshot, &request->options,
			basket->progress))
		return -1;
	(*index)->owner = value;
	return 0;
}

static void free_index(void *value)
{
	index_free(*(struct index **)value);
}

static int take(const struct index **out, struct basket *basket, struct request *request,
		const char *difference)
{
	static const char kind[] = "index";
	const struct index_source *source = request->source;
	struct buf key = { 0 };

	buf_printf(&key, "%p %p %s", (const void *)source->snapshot, (const void *)source->options,
		   difference);

	struct index **index = stock_take(
		basket, &(struct stock_order){ .kind = kind,
					       .key = key.at,
					       .name = request->is_wider ? "other builds" : kind,
					       .of = source->snapshot->name,
					       .size = sizeof(*index),
					       .make = make_index,
					       .free = free_index,
					       .context = request,
					       .perishable = true });
	buf_free(&key);
	*out = index ? *index : NULL;
	return index ? 0 : -1;
}

static struct request usual_request(const struct index_source *source)
{
	struct request request = { .source = source };

	if (source->options)
		request.options = *source->options;
	return request;
}

int index_take(const struct index **out, struct basket *basket, const struct index_source *source)
{
	struct request request = usual_request(source);

	return (*out = source->built) ? 0 : take(out, basket, &request, "");
}

static strings joined(struct arena *arena, const strings *many, const strings *few)
{
	strings all = { 0 };

	vec_each(each, many)
		vec_add(arena, &all, *each);
	vec_each(each, few)
		strings_add_once(arena, &all, *each);
	return all;
}

int index_take_wider(const struct index **out, struct basket *basket,
		     const struct index_source *source, const struct widening *how)
{
	struct request request = usual_request(source);
	struct index_options *options = &request.options;
	bool branches = how->branches && !options->other_branches;
	struct arena arena = { 0 };

	if (index_take(out, basket, source))
		return -1;
	branches &= how->files.len || (*out)->branch_files.len;
	if (!(branches || how->defines.len) || !source->parser)
		return 0;
	request.is_wider = true;
	options->defines = joined(&arena, &options->defines, &how->defines);
	if (branches) {
		options->other_branches = true;
		options->branch_files = joined(&arena, &(*out)->branch_files, &how->files);
		strings_sort(&options->branch_files);
	}

	int status = take(out, basket, &request,
			  arena_printf(&arena, "%s\n%s", strings_join(&arena, &how->defines, " "),
				       strings_join(&arena, &options->branch_files, "\n")));
	arena_free(&arena);
	return status;
}

struct linking {
	const struct index *const *indexes;
	size_t count;
};

static int make_graph(void *value, struct arena *arena UNUSED, struct basket *basket,
		      const struct stock_order *order)
{
	const struct linking *linking = order->context;

	for (size_t i = 0; i < linking->count; i++)
		stock_hold(basket, linking->indexes[i]->owner);
	if (progress_say(basket->progress, "linking %s", order->of))
		return -1;
	*(struct graph **)value = graph_link(linking->indexes, linking->count);
	return 0;
}

static void free_graph(void *value)
{
	graph_free(*(struct graph **)value);
}

int graph_take(const struct graph **out, struct basket *basket, const struct index *const *indexes,
	       size_t count)
{
	static const char kind[] = "links";
	struct buf key = { 0 };

	for (size_t i = 0; i < count; i++)
		buf_printf(&key, "%p ", (const void *)indexes[i]);

	struct graph **graph = stock_take(
		basket, &(struct stock_order){ .kind = kind,
					       .key = key.at,
					       .name = kind,
					       .of = indexes[0]->snapshot->name,
					       .size = sizeof(*graph),
					       .make = make_graph,
					       .free = free_graph,
					       .context = &(struct linking){ indexes, count },
					       .perishable = true });
	buf_free(&key);
	*out = graph ? *graph : NULL;
	return graph ? 0 : -1;
}
