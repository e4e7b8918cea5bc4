/* Building the net, and answering questions from its marks. */
#include <stdlib.h>

#include "../raw/raw.h"
#include "../sizes/sizes.h"
#include "net.h"
#include "spoor/hash.h"

static void note_hidden_names(struct net *net)
{
	vec_each(index, &net->graph->indexes)
		vec_each(unit, &(*index)->units)
			vec_each(hole, &(*unit)->holes)
				vec_each(name, &hole->names)
					map_put(&net->hidden_names, *name, net);
}

static void list_boundaries(struct net *net)
{
	struct map seen = { 0 };

	vec_each(source, &net->sources) {
		const struct origin *origin = &net->origins.at[source->origin];

		if (source->colour <= COLOUR_UNKNOWN || !origin->instance)
			continue;
		struct boundary boundary = { origin->instance->function, (int)origin->line,
					     source->colour - COLOUR_FIRM, source->what };
		const char *key = arena_printf(&seen.keys, "%u %d %s", boundary.function->id,
					       boundary.line, boundary.what);

		if (!map_get(&seen, key))
			vec_add(&net->arena, &net->boundaries, boundary);
		map_put(&seen, key, net);
	}
	map_free(&seen);
}

struct taint *taint_build_with(const struct graph *graph, const struct rules *rules,
			       const struct taint_options *options)
{
	struct taint *taint = xcalloc(1, sizeof(*taint));
	struct net *net = taint->net = xcalloc(1, sizeof(*net));

	taint->owns_net = true;
	net->graph = graph;
	net->rules = rules;
	net->options = *options;
	net->functions = arena_alloc(&net->arena, graph->functions.len, sizeof(*net->functions));
	net->globals = arena_alloc(&net->arena, graph->globals.len, sizeof(*net->globals));
	net->fields = arena_alloc(&net->arena, graph->field_count, sizeof(*net->fields));
	net->spare_statements = 20000 + 10 * (uint32_t)graph->functions.len;
	net_node(net, false);
	vec_push(&net->edges, (struct edge){ 0 });
	net_origin(net, (struct origin){ 0 });
	note_hidden_names(net);

	net_enter_all(net);
	net_summarise(net);
	net_find_sockets(net);
	list_boundaries(net);
	taint->deployed = net_solve(net, true, NULL);
	taint->all = options->tracing ? NULL : net_solve(net, false, NULL);
	taint->raw = options->tracing ? NULL : raw_build(taint);
	taint->sizes = options->tracing ? NULL : sizes_build(graph, rules);
	net->options.foreign = NULL;
	return taint;
}

struct taint *taint_build(const struct graph *graph, const struct rules *rules)
{
	return taint_build_with(graph, rules, &(struct taint_options){ 0 });
}

struct taint *taint_without(const struct taint *taint, struct calls calls)
{
	struct taint *view = xcalloc(1, sizeof(*view));
	const struct net *net = view->net = taint->net;
	bool *blocked = xcalloc(net->origins.len, sizeof(*blocked));

	for (size_t o = 0; o < net->origins.len; o++) {
		const struct site *site = net->origins.at[o].site;

		for (size_t i = 0; site && i < calls.len; i++)
			blocked[o] |= site->call->stmt == calls.at[i].stmt &&
				      site->call->callee == calls.at[i].callee;
	}
	view->deployed = net_solve(net, true, blocked);
	free(blocked);
	return view;
}

static void net_free(struct net *net)
{
	vec_each(instance, &net->instances) {
		vec_free(&(*instance)->uses);
		free((*instance)->by_expr);
	}
	vec_free(&net->instances);
	vec_free(&net->used_globals);
	vec_free(&net->nodes);
	vec_free(&net->edges);
	vec_free(&net->origins);
	vec_free(&net->sources);
	vec_free(&net->sockets);
	map_free(&net->records);
	map_free(&net->wrappers);
	map_free(&net->deployed_calls);
	map_free(&net->hidden_names);
	arena_free(&net->arena);
	free(net);
}

void taint_free(struct taint *taint)
{
	if (!taint)
		return;
	if (taint->owns_net)
		net_free(taint->net);
	raw_free(taint->raw);
	sizes_free(taint->sizes);
	free(taint->deployed);
	free(taint->all);
	free(taint);
}

enum entry_kind taint_entry(const struct taint *taint, const struct function *function)
{
	return taint->net->functions[function->id].entry;
}

bool taint_is_live(const struct taint *taint, const struct function *function)
{
	return taint->net->functions[function->id].live;
}

bool taint_is_deployed(const struct taint *taint, const struct function *function)
{
	return taint->net->functions[function->id].deployed;
}

bool taint_is_taken(const struct taint *taint, const struct function *function)
{
	return taint->net->functions[function->id].taken_when_deployed;
}

bool taint_call_is_deployed(const struct taint *taint, const struct call *call)
{
	const void *key[] = { call->stmt, call->callee };

	return map_get_bytes(&taint->net->deployed_calls, key, sizeof(key));
}

const boundaries *taint_boundaries(const struct taint *taint)
{
	return &taint->net->boundaries;
}

const blind_calls *taint_blind_calls(const struct taint *taint)
{
	return &taint->net->blind_calls;
}

const struct mark *net_marks(const struct taint *taint, const struct function *function)
{
	return taint->all && !taint_is_deployed(taint, function) ? taint->all : taint->deployed;
}

bool arrival_exceeds(struct arrival a, struct arrival b)
{
	if (a.influence != b.influence)
		return a.influence > b.influence;
	if (a.firm != b.firm)
		return a.firm;
	return a.attacker != b.attacker ? a.attacker > b.attacker : a.jumps < b.jumps;
}

struct looking {
	const struct net *net;
	const struct mark *marks;
	struct arrival best;
};

static void look_at(struct looking *at, uint32_t node)
{
	const struct mark *mark = &at->marks[node];
	int colour = MAX(mark->colour[JOURNEY_CALLED], mark->colour[JOURNEY_FREE]);
	bool firm = colour > COLOUR_FIRM;
	struct arrival arrival = { MIN(colour, INFLUENCE_INPUT),
				   MAX(colour - (firm ? COLOUR_FIRM : COLOUR_GUESSED), 0), firm,
				   mark->jumps[mark->colour[JOURNEY_FREE] == colour], node };

	if (arrival_exceeds(arrival, at->best))
		at->best = arrival;
}

static void look(struct looking *at, uint32_t node, const struct ir_type *type,
		 enum taint_level level)
{
	bool holds_content = type->kind == IR_TYPE_ARRAY || type->kind == IR_TYPE_RECORD;

	if (level == TAINT_VALUE || holds_content)
		look_at(at, node);
	while (level == TAINT_CONTENT && node && (type = net_pointee(type))) {
		look_at(at, at->net->nodes.at[node].parts[PART_FIELDS]);
		look_at(at, node = at->net->nodes.at[node].parts[PART_READ]);
	}
}

static struct instance *instances_of(const struct taint *taint, const struct function *function)
{
	return taint->net->functions[function->id].instances;
}

/* Where in by_expr the uses of an expression begin. */
static size_t first_use(const struct instance *instance, const struct ir_expr *expr)
{
	size_t low = 0, high = instance->uses.len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if ((uintptr_t)instance->by_expr[middle]->expr < (uintptr_t)expr)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct arrival taint_arrival(const struct taint *taint, const struct function *function,
			     const struct ir_expr *expr, enum taint_level level)
{
	struct looking at = { taint->net, net_marks(taint, function), { 0 } };
	bool found = false;

	if (expr->op == IR_INT || expr->op == IR_STRING)
		return at.best;
	for (struct instance *each = instances_of(taint, function); each; each = each->next) {
		for (size_t i = first_use(each, expr);
		     i < each->uses.len && each->by_expr[i]->expr == expr; i++) {
			look(&at, each->by_expr[i]->node, expr->type, level);
			found = true;
		}
	}
	/* A variable that is assigned here, and not read, stands for all of its uses. */
	for (struct instance *each = instances_of(taint, function);
	     each && !found && expr->op == IR_LOCAL; each = each->next)
		vec_each(use, &each->uses)
			if (use->expr->op == IR_LOCAL && use->expr->variable == expr->variable)
				look(&at, use->node, expr->type, level);
	return at.best;
}

static void look_at_param(struct looking *at, const struct taint *taint,
			  const struct function *function, uint32_t param, enum taint_level level)
{
	const struct ir_body *body = ir_body(function->ir);

	for (struct instance *each = instances_of(taint, function); each; each = each->next) {
		if (param < body->param_count)
			look(at, each->params[param], body->variables[param].type, level);
		else
			look(at, each->rest, &net_bytes_type, TAINT_CONTENT);
	}
}

static void look_at_fields(struct looking *at, const struct ir_unit *unit,
			   const struct ir_type *type)
{
	type = net_element(type);
	for (uint32_t i = 0; type->kind == IR_TYPE_RECORD && i < type->field_count; i++) {
		const struct ir_field *field = &type->fields[i];
		uint32_t node = at->net->fields[graph_field(at->net->graph, unit, field)];

		look(at, node, field->type, TAINT_CONTENT);
		look_at(at, node);
		look_at_fields(at, unit, field->type);
	}
}

static void look_at_record(struct looking *at, const struct function *function,
			   const struct ir_expr *arg)
{
	const struct ir_type *type = ir_uncast(arg)->type;

	look_at_fields(at, function->unit, net_pointee(type) ? net_pointee(type) : type);
}

struct arrival taint_arrival_by(const struct taint *taint, const struct function *function,
				const struct ir_expr *arg)
{
	struct looking at = { taint->net, net_marks(taint, function),
			      taint_arrival(taint, function, arg, TAINT_CONTENT) };

	look_at(&at, taint_arrival(taint, function, arg, TAINT_VALUE).node);
	look_at_record(&at, function, arg);
	return at.best;
}

struct arrival taint_arrival_in(const struct taint *taint, const struct function *function)
{
	struct looking at = { taint->net, net_marks(taint, function), { 0 } };

	for (int level = TAINT_CONTENT; level >= TAINT_VALUE; level--)
		for (uint32_t p = 0; p <= function->ir->param_count; p++)
			look_at_param(&at, taint, function, p, level);
	for (int level = TAINT_CONTENT; level >= TAINT_VALUE; level--)
		for (struct instance *each = instances_of(taint, function); each; each = each->next)
			vec_each(use, &each->uses)
				look(&at, use->node, use->expr->type, level);
	vec_each(call, &function->callees)
		for (uint32_t i = 0;
		     taint_call_is_deployed(taint, call) && i < call->stmt->arg_count; i++)
			look_at_record(&at, function, call->stmt->args[i]);
	return at.best;
}

static struct arrival param_arrival(const struct taint *taint, const struct function *function,
				    uint32_t param, enum taint_level level)
{
	struct looking at = { taint->net, net_marks(taint, function), { 0 } };

	look_at_param(&at, taint, function, param, level);
	return at.best;
}

enum attacker taint_of(const struct taint *taint, const struct function *function,
		       const struct ir_expr *expr, enum taint_level level)
{
	return taint_arrival(taint, function, expr, level).attacker;
}

enum attacker taint_of_param(const struct taint *taint, const struct function *function,
			     uint32_t param, enum taint_level level)
{
	return param_arrival(taint, function, param, level).attacker;
}

static uint64_t add_arrival(uint64_t sum, struct arrival arrival)
{
	return hash_number(sum, arrival.influence << 8 | arrival.attacker << 1 | arrival.firm);
}

uint64_t taint_digest(const struct taint *taint, const struct function *function)
{
	const struct function_state *state = &taint->net->functions[function->id];
	uint64_t sum = state->entry << 2 | state->live << 1 | state->deployed;

	for (int level = TAINT_VALUE; level <= TAINT_CONTENT; level++) {
		for (uint32_t p = 0; p <= function->ir->param_count; p++)
			sum = add_arrival(sum, param_arrival(taint, function, p, level));
		for (const struct instance *each = state->instances; each; each = each->next) {
			vec_each(use, &each->uses) {
				struct looking at = { taint->net,
						      net_marks(taint, function),
						      { 0 } };

				look(&at, use->node, use->expr->type, level);
				sum = add_arrival(sum, at.best);
			}
		}
	}
	sum = hash_number(sum, sizes_digest(taint->sizes, function));
	return hash_number(sum, raw_digest(taint->raw, function));
}

steps taint_path(struct arena *arena, const struct taint *taint, const struct function *function,
		 const struct ir_expr *expr, enum taint_level level)
{
	struct arrival arrival = taint_arrival(taint, function, expr, level);

	return arrival.attacker ? net_path(arena, taint, function, arrival.node, false)
				: (steps){ 0 };
}

steps taint_path_to_param(struct arena *arena, const struct taint *taint,
			  const struct function *function, uint32_t param, enum taint_level level)
{
	struct arrival arrival = param_arrival(taint, function, param, level);

	return arrival.attacker ? net_path(arena, taint, function, arrival.node, false)
				: (steps){ 0 };
}

steps taint_arrival_path(struct arena *arena, const struct taint *taint,
			 const struct function *function, struct arrival arrival)
{
	return arrival.influence ? net_path(arena, taint, function, arrival.node, true)
				 : (steps){ 0 };
}
