/*
 * Names to definitions. We have no link lines, so where a name has several definitions we take the
 * one that a build would most plausibly pair with its user: not a test's stand-in, declared by the
 * same header, in the same repository, outside any other program, and in the nearest folder.
 */
#include <stdlib.h>
#include <string.h>

#include "link.h"
#include "spoor/os.h"

static void key_add(struct link_key *key, const char *string)
{
	size_t len = strlen(string) + 1;
	struct digest digest;

	if (len > LINK_KEY_MAX / 3) {
		digest = digest_of(string, len);
		string = digest.hex;
		len = sizeof(digest.hex);
	}
	memcpy(key->bytes + key->len, string, len);
	key->len += len;
}

void link_key(struct link_key *key, uint64_t number, const char *first, const char *second)
{
	memcpy(key->bytes, &number, sizeof(number));
	key->len = sizeof(number);
	key_add(key, first ? first : "");
	key_add(key, second ? second : "");
}

struct linked_unit *link_unit(const struct graph *graph, const struct ir_unit *unit)
{
	return map_get_bytes(&graph->tables->unit_of, &unit, sizeof(unit));
}

/* The vector under a key, which is made if new. */
static void *list_for(struct arena *arena, struct map *map, const void *key, size_t len)
{
	struct map_entry *entry = map_enter(map, key, len);

	if (!entry->value)
		entry->value = arena_new(arena, functions);
	return entry->value;
}

static void define(struct arena *arena, struct names *names, struct definition definition)
{
	const char *name = definition.symbol->link_name;
	definitions *list = list_for(arena, &names->everywhere, name, strlen(name));
	struct link_key key;

	vec_add(arena, list, definition);
	link_key(&key, definition.unit->index_number, definition.unit->folder, name);
	list = list_for(arena, &names->by_folder, key.bytes, key.len);
	vec_add(arena, list, definition);
}

/* A header's function that calls one of its includer's statics differs from unit to unit. */
static bool depends_on_includer(const struct linked_unit *unit, const struct ir_function *ir)
{
	for (uint32_t i = 0; i < ir->mention_count && !same(ir->file, unit->ir->file); i++) {
		const struct function *used = map_get(&unit->functions, ir->mentions[i]->link_name);

		if (used && ir->mentions[i]->internal && same(used->file, unit->ir->file))
			return true;
	}
	return false;
}

/* `seen` has what earlier units defined, by file, line and name: a header's are kept once. */
static void add_function(struct graph *graph, struct map *seen, struct linked_unit *unit,
			 const struct ir_function *ir)
{
	struct graph_tables *tables = graph->tables;
	struct link_key key;

	link_key(&key, (uint64_t)unit->index_number << 32 | ir->first_line, ir->file,
		 ir->symbol->link_name);
	struct map_entry *entry = map_enter(seen, key.bytes, key.len);
	struct function *function = entry->value;

	if (function && same(function->ir->token_hash, ir->token_hash) &&
	    !depends_on_includer(unit, ir)) {
		vec_add(&tables->arena, &unit->needs, link_unit(graph, function->unit));
	} else {
		function = arena_new(&tables->arena, struct function);
		*function = (struct function){
			.id = (uint32_t)graph->functions.len,
			.name = ir->symbol->name,
			.repo = unit->index->snapshot->name,
			.file = ir->file,
			.ir = ir,
			.unit = unit->ir,
			.index = unit->index,
			.role = code_role(ir->file),
		};
		vec_add(&tables->arena, &graph->functions, function);
		entry->value = function;
		if (ir->symbol->internal && language_of(ir->file) == LANGUAGE_HEADER) {
			const char *name = ir->symbol->link_name;
			functions *list =
				list_for(&tables->arena, &tables->in_headers, name, strlen(name));

			vec_add(&tables->arena, list, function);
		}
	}
	map_put(&unit->functions, ir->symbol->link_name, function);
	if (!ir->symbol->internal)
		define(&tables->arena, &tables->functions,
		       (struct definition){ unit, ir->symbol, function });
	unit->has_main |= same(function->name, "main");
}

static void add_global(struct graph *graph, struct map *seen, struct linked_unit *unit,
		       const struct ir_global *ir)
{
	struct graph_tables *tables = graph->tables;
	struct link_key key;

	link_key(&key, (uint64_t)unit->index_number << 32 | ir->line, ir->file,
		 ir->symbol->link_name);
	struct map_entry *entry = map_enter(seen, key.bytes, key.len);

	if (!entry->value) {
		struct global *global = arena_new(&tables->arena, struct global);

		*global = (struct global){ .id = (uint32_t)graph->globals.len,
					   .name = ir->symbol->name,
					   .ir = ir,
					   .unit = unit->ir };
		vec_add(&tables->arena, &graph->globals, global);
		entry->value = global;
	}
	map_put(&unit->globals, ir->symbol->link_name, entry->value);
	if (!ir->symbol->internal)
		define(&tables->arena, &tables->globals,
		       (struct definition){ unit, ir->symbol, entry->value });
}

static int by_place(const void *left, const void *right)
{
	const struct function *a = *(const struct function *const *)left;
	const struct function *b = *(const struct function *const *)right;
	int order = strcmp(a->file, b->file);

	if (order)
		return order;
	if (a->ir->first_line != b->ir->first_line)
		return a->ir->first_line < b->ir->first_line ? -1 : 1;
	return a->id < b->id ? -1 : 1;
}

static void add_index(struct graph *graph, const struct index *index)
{
	struct graph_tables *tables = graph->tables;
	struct map seen_functions = { 0 }, seen_globals = { 0 };
	size_t first = graph->functions.len;

	vec_each(ir, &index->units) {
		struct linked_unit *unit = arena_new(&tables->arena, struct linked_unit);

		unit->ir = *ir;
		unit->index = index;
		unit->index_number = (uint32_t)graph->indexes.len;
		unit->folder = path_folder(&tables->arena, (*ir)->file);
		unit->role = code_role((*ir)->file);
		vec_add(&tables->arena, &tables->units, unit);
		map_enter(&tables->unit_of, ir, sizeof(*ir))->value = unit;
	}
	/* A test may include the product's source under macros of its own, so its copy comes
	 * second. */
	for (int aside = 0; aside <= 1; aside++) {
		vec_each(ir, &index->units) {
			struct linked_unit *unit = link_unit(graph, *ir);

			if ((unit->role != ROLE_PRODUCT) != aside)
				continue;
			vec_each(function, &(*ir)->functions)
				add_function(graph, &seen_functions, unit, function);
			vec_each(global, &(*ir)->globals)
				add_global(graph, &seen_globals, unit, global);
		}
	}
	if (graph->functions.len > first)
		vec_sort_items(graph->functions.at + first, graph->functions.len - first,
			       sizeof(*graph->functions.at), by_place);
	vec_add(&tables->arena, &graph->indexes, index);
	map_free(&seen_functions);
	map_free(&seen_globals);
}

static void list_functions(struct graph *graph)
{
	struct graph_tables *tables = graph->tables;

	for (uint32_t id = 0; id < graph->functions.len; id++) {
		struct function *function = (struct function *)graph->functions.at[id];
		struct link_key key;

		function->id = id;
		functions *list = list_for(&tables->arena, &tables->named, function->name,
					   strlen(function->name));
		vec_add(&tables->arena, list, function);
		link_key(&key, 0, function->repo, function->file);
		list = list_for(&tables->arena, &tables->in_file, key.bytes, key.len);
		vec_add(&tables->arena, list, function);
	}
}

struct graph *graph_link(const struct index *const *indexes, size_t count)
{
	struct graph *graph = xcalloc(1, sizeof(*graph));

	graph->tables = xcalloc(1, sizeof(*graph->tables));
	for (size_t i = 0; i < count; i++)
		add_index(graph, indexes[i]);
	list_functions(graph);
	link_uses(graph);
	link_direct_calls(graph);
	link_pointer_calls(graph);
	link_components(graph);
	return graph;
}

void graph_free(struct graph *graph)
{
	if (!graph)
		return;
	struct graph_tables *tables = graph->tables;

	vec_each(unit, &tables->units) {
		map_free(&(*unit)->functions);
		map_free(&(*unit)->globals);
	}
	map_free(&tables->unit_of);
	map_free(&tables->functions.everywhere);
	map_free(&tables->functions.by_folder);
	map_free(&tables->globals.everywhere);
	map_free(&tables->globals.by_folder);
	map_free(&tables->in_headers);
	map_free(&tables->outside_globals);
	map_free(&tables->named);
	map_free(&tables->in_file);
	map_free(&tables->fields);
	vec_free(&tables->calls);
	arena_free(&tables->arena);
	free(tables);
	free(graph);
}

static int shared_folders(const char *a, const char *b)
{
	int count = 0;

	for (; *a && *a == *b; a++, b++)
		count += *a == '/';
	return count;
}

/* How well a definition suits a user; 0 if it cannot be the one. */
static uint64_t suitability(const struct linked_unit *user, const struct ir_symbol *symbol,
			    const struct definition *definition)
{
	const struct linked_unit *unit = definition->unit;
	const char *header = definition->symbol->header;
	bool at_home = unit->index == user->index;
	bool deployed = unit->role == ROLE_PRODUCT || (at_home && user->role != ROLE_PRODUCT);
	bool same_header =
		symbol->header && header && same(path_base(symbol->header), path_base(header));

	if (!deployed && (symbol->system || !at_home))
		return 0;
	if (unit->has_main && !at_home && unit->index_number > user->index_number && !same_header)
		return 0;
	if (unit->has_main && user->has_main && symbol->system)
		return 0;
	int nearness = at_home ? MIN(shared_folders(user->ir->file, unit->ir->file), 100) : 0;

	return (uint64_t)1 << 48 | (uint64_t)deployed << 47 |
	       (uint64_t)!(unit->has_main && user->has_main) << 46 | (uint64_t)same_header << 45 |
	       (uint64_t)at_home << 44 | (uint64_t)(UINT32_MAX - unit->index_number) << 8 |
	       (uint64_t)nearness << 1 | (at_home && same(unit->folder, user->folder));
}

static uint64_t best_of(const struct definition **best, const definitions *list,
			const struct linked_unit *user, const struct ir_symbol *symbol)
{
	uint64_t most = 0;

	*best = NULL;
	for (size_t i = 0; list && i < list->len; i++) {
		uint64_t score = suitability(user, symbol, &list->at[i]);

		if (score > most) {
			most = score;
			*best = &list->at[i];
		}
	}
	return most;
}

/* Where hundreds of programs define a name, the user's own folder settles it without a search. */
static const definitions *contenders(const struct names *names, const struct linked_unit *user,
				     const struct ir_symbol *symbol)
{
	enum { FEW = 4 };
	const definitions *all = map_get(&names->everywhere, symbol->link_name);
	const struct definition *best;
	struct link_key key;

	if (!all || all->len <= FEW)
		return all;
	link_key(&key, user->index_number, user->folder, symbol->link_name);
	const definitions *near = map_get_bytes(&names->by_folder, key.bytes, key.len);

	best_of(&best, near, user, symbol);
	return best && !(best->unit->has_main && user->has_main) ? near : all;
}

static void *resolve(const struct names *names, const struct map *own,
		     const struct linked_unit *user, const struct ir_symbol *symbol)
{
	void *item = map_get(own, symbol->link_name);
	const struct definition *best;

	if (item || symbol->internal)
		return item;
	best_of(&best, contenders(names, user, symbol), user, symbol);
	return best ? best->item : NULL;
}

/* A unit lacks the static functions of another repository's header, but that repository has them.
 */
static const struct function *from_header(const struct graph *graph, const struct ir_symbol *symbol)
{
	const functions *list = map_get(&graph->tables->in_headers, symbol->link_name);

	for (size_t i = 0; list && symbol->header && i < list->len; i++)
		if (same(path_base(list->at[i]->file), path_base(symbol->header)))
			return list->at[i];
	return NULL;
}

const struct function *graph_function(const struct graph *graph, const struct ir_unit *unit,
				      const struct ir_symbol *symbol)
{
	const struct linked_unit *user = link_unit(graph, unit);
	const struct function *function =
		resolve(&graph->tables->functions, &user->functions, user, symbol);

	return function || !symbol->internal ? function : from_header(graph, symbol);
}

void link_candidates(functions *out, const struct graph *graph, const struct ir_unit *unit,
		     const struct ir_symbol *symbol)
{
	const struct linked_unit *user = link_unit(graph, unit);
	const struct function *own = map_get(&user->functions, symbol->link_name);
	const struct definition *best;

	if (!own && symbol->internal)
		own = from_header(graph, symbol);
	if (own)
		vec_push(out, own);
	if (own || symbol->internal)
		return;
	const definitions *list = contenders(&graph->tables->functions, user, symbol);
	uint64_t most = best_of(&best, list, user, symbol);

	if (!most)
		return;
	vec_push(out, best->item);
	vec_each(other, list)
		if (other > best && other->item != *vec_last(out) &&
		    suitability(user, symbol, other) == most)
			vec_push(out, other->item);
}

const struct global *graph_global(const struct graph *graph, const struct ir_unit *unit,
				  const struct ir_symbol *symbol)
{
	const struct linked_unit *user = link_unit(graph, unit);
	const struct global *global =
		resolve(&graph->tables->globals, &user->globals, user, symbol);

	return global ? global : map_get(&graph->tables->outside_globals, symbol->link_name);
}

functions graph_named(const struct graph *graph, const char *name)
{
	const functions *list = map_get(&graph->tables->named, name);

	return list ? *list : (functions){ 0 };
}

functions graph_in_file(const struct graph *graph, const char *repo, const char *file)
{
	struct link_key key;

	if (!repo && graph->indexes.len)
		repo = graph->indexes.at[0]->snapshot->name;
	link_key(&key, 0, repo, file);
	const functions *list = map_get_bytes(&graph->tables->in_file, key.bytes, key.len);

	return list ? *list : (functions){ 0 };
}

/* The last to begin is the innermost, as a lambda is inside its function. */
const struct function *graph_at(const struct graph *graph, const char *repo, const char *file,
				int line)
{
	functions list = graph_in_file(graph, repo, file);
	const struct function *found = NULL;

	vec_each(function, &list) {
		const struct ir_function *ir = (*function)->ir;

		if ((int)ir->first_line <= line && line <= (int)ir->last_line &&
		    (!found || found->ir->first_line < ir->first_line))
			found = *function;
	}
	return found;
}
