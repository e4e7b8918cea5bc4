/* A function's statements as edges of the net. Blocks behind a constant condition are left out. */
#include <stdlib.h>
#include <string.h>

#include "net.h"

struct lowering {
	struct net *net;
	const struct ir_unit *unit;
	/* The rest is absent in a global's initialiser. */
	struct instance *instance;
	const struct flow *flow;
	uint32_t *versions;   /* their nodes */
	uint32_t *conditions; /* by block */
	uint32_t *controls;   /* by block: all that decides whether it runs; 0 until needed */
	bool jumps_back;      /* it calls setjmp(), so its statements run in any order */
	bool *runs;	      /* likewise */
	uint32_t block;
	const struct ir_stmt *stmt; /* NULL at the block's exit */
};

static uint32_t version_node(struct lowering *at, uint32_t version)
{
	if (at->jumps_back)
		version = at->flow->entry[at->flow->versions.at[version].variable];
	if (!at->versions[version])
		at->versions[version] = net_node(at->net, false);
	return at->versions[version];
}

static uint32_t value_of(struct lowering *at, const struct ir_expr *expr);

/* A value that is `node`, and also depends on the address or the index that it was found by. */
static uint32_t found_by(struct lowering *at, uint32_t node, const struct ir_type *type,
			 uint32_t address)
{
	bool is_record = net_element(type)->kind == IR_TYPE_RECORD;

	if (!address || (is_record && !at->net->options.tracing))
		return node;
	node = net_alias(at->net, node, type);
	net_link(at->net, address, node, EDGE_FLOW, is_record ? STRENGTH_STEERS : STRENGTH_FIRM);
	return node;
}

static bool has_pointers(const struct ir_type *record)
{
	enum { FEW = 4 }; /* as in a buffer with its length */

	for (uint32_t i = 0; record->field_count > FEW && i < record->field_count; i++)
		if (record->fields[i].type->kind == IR_TYPE_POINTER)
			return true;
	return false;
}

static uint32_t read_field(struct lowering *at, const struct ir_expr *expr)
{
	struct net *net = at->net;
	const struct ir_type *record = expr->field->record;
	uint32_t bytes = value_of(at, expr->a), field = net_field(net, at->unit, expr->field);
	uint32_t value = net_node(net, false);

	net_copy(net, field, value, expr->type, EDGE_FLOW);
	/* A large record that holds pointers is seldom read as bytes from outside. */
	net->guessing = has_pointers(record);
	net_edge(net, bytes, value);
	net_scatter(net, bytes, value, expr->type);
	net->guessing = false;
	if (record->is_union && net_element(expr->type)->kind != IR_TYPE_RECORD &&
	    !net_pointee(expr->type))
		net_edge(net, net_record(net, at->unit, record), value);
	return value;
}

static uint32_t global_node(struct lowering *at, const struct ir_expr *expr)
{
	return net_global(at->net, graph_global(at->net->graph, at->unit, expr->symbol),
			  expr->type);
}

/* The node that an assignment to a place fills. */
static uint32_t place_of(struct lowering *at, const struct ir_expr *place)
{
	switch (place->op) {
	case IR_LOCAL:
		if (!at->instance)
			return 0;
		return version_node(
			at, at->stmt ? flow_after(at->flow, place->variable, at->block, at->stmt)
				     : at->flow->entry[place->variable]);
	case IR_GLOBAL:
		return global_node(at, place);
	case IR_DEREF:
		return net_part(at->net, value_of(at, place->a), PART_WRITTEN);
	case IR_INDEX:
		value_of(at, place->b);
		return place_of(at, place->a);
	case IR_FIELD:
		place_of(at, place->a);
		return net_field(at->net, at->unit, place->field);
	default:
		return 0;
	}
}

static uint32_t address_of(struct lowering *at, const struct ir_expr *expr)
{
	const struct ir_expr *place = expr->a;
	struct net *net = at->net;

	if (place->op == IR_DEREF)
		return value_of(at, place->a);
	if (place->op == IR_STRING)
		return 0;
	uint32_t pointer = net_node(net, false);
	uint32_t read = value_of(at, place), written = place_of(at, place);

	net->nodes.at[pointer].parts[PART_READ] = read;
	net_copy(net, net_part(net, pointer, PART_WRITTEN), written, place->type, EDGE_FLOW);
	for (; place->op == IR_INDEX; place = place->a)
		net_edge(net, value_of(at, place->b), pointer);
	return pointer;
}

static uint32_t lost_value(struct lowering *at, const struct ir_type *type, const char *why)
{
	uint32_t lost = net_source(at->net, COLOUR_UNKNOWN, why)->node;
	uint32_t value = net_node(at->net, false);

	net_fill(at->net, lost, value, type);
	net_close(at->net, value, type);
	return value;
}

/* The pointer that an integer was made from, as when an address is rounded up. */
static const struct ir_expr *pointer_within(const struct ir_expr *expr)
{
	while (expr && expr->type->kind == IR_TYPE_INT && !ir_is_place(expr))
		expr = expr->a;
	return expr && expr->type->kind == IR_TYPE_POINTER ? expr : NULL;
}

static uint32_t cast_of(struct lowering *at, const struct ir_expr *expr)
{
	const struct ir_expr *inner = expr->a;
	uint32_t value;

	if (expr->type->kind == IR_TYPE_POINTER && ir_uncast(inner)->op == IR_INT &&
	    ir_uncast(inner)->value > 0xfff)
		return lost_value(at, expr->type, "this address is a device's");
	if (expr->type->kind == IR_TYPE_POINTER && pointer_within(inner))
		inner = pointer_within(inner);
	value = net_convert(at->net, at->unit, value_of(at, inner), inner->type, expr->type);
	if (inner != expr->a) {
		value = net_alias(at->net, value, expr->type);
		net_edge(at->net, value_of(at, expr->a), value);
	}
	return value;
}

static uint32_t combine(struct lowering *at, const struct ir_expr *expr)
{
	uint32_t a = value_of(at, expr->a), b = value_of(at, expr->b);

	if (!b || (!a && expr->type->kind != IR_TYPE_POINTER))
		return a ? a : b;
	a = net_alias(at->net, a, expr->type);
	net_edge(at->net, b, a);
	return a;
}

static uint32_t evaluate(struct lowering *at, const struct ir_expr *expr)
{
	uint32_t inner;

	switch (expr->op) {
	case IR_UNKNOWN:
		return lost_value(at, expr->type, "this value is not understood");
	case IR_INT:
	case IR_FLOAT:
	case IR_STRING:
		return 0;
	case IR_FUNCTION:
		net_take(at->net, graph_function(at->net->graph, at->unit, expr->symbol));
		return 0;
	case IR_LOCAL:
		if (!at->instance)
			return 0;
		return version_node(at, flow_before(at->flow, expr->variable, at->block, at->stmt));
	case IR_GLOBAL:
		return global_node(at, expr);
	case IR_DEREF:
		inner = value_of(at, expr->a);
		return found_by(at, net_part(at->net, inner, PART_READ), expr->type, inner);
	case IR_INDEX:
		inner = value_of(at, expr->a);
		return found_by(at, inner, expr->type, value_of(at, expr->b));
	case IR_FIELD:
		return read_field(at, expr);
	case IR_ADDRESS:
		return address_of(at, expr);
	case IR_CAST:
		return cast_of(at, expr);
	default:
		return combine(at, expr);
	}
}

static uint32_t value_of(struct lowering *at, const struct ir_expr *expr)
{
	uint32_t node = expr ? evaluate(at, expr) : 0;

	if (node && at->instance)
		vec_push(&at->instance->uses, (struct use){ expr, node });
	return node;
}

static void store(struct lowering *at, uint32_t value, const struct ir_type *type,
		  const struct ir_expr *place)
{
	value = net_convert(at->net, at->unit, value, type, place->type);
	net_copy(at->net, value, place_of(at, place), place->type, EDGE_FLOW);
}

static uint32_t control_of(struct lowering *at, uint32_t block)
{
	if (!at->controls[block] && at->net->options.tracing)
		at->controls[block] = net_node(at->net, false);
	return at->controls[block];
}

static bool is_same_place(const struct ir_expr *a, const struct ir_expr *b)
{
	if (a->op != b->op)
		return false;
	return a->op == IR_FIELD    ? a->field == b->field
	       : a->op == IR_GLOBAL ? a->symbol == b->symbol
				    : a->op != IR_LOCAL || a->variable == b->variable;
}

/* Whether an assignment adds to its own target, perhaps by way of a temporary. */
static bool is_step(const struct lowering *at, const struct ir_stmt *stmt)
{
	const struct ir_expr *value = ir_uncast(stmt->value);

	if (value->op < IR_ADD || value->op > IR_XOR)
		return false;
	value = ir_uncast(value->a);
	return is_same_place(value, stmt->target) ||
	       (value->op == IR_LOCAL && !at->flow->body->variables[value->variable].name);
}

/* A number in memory has no merges. What decides an assignment to it chooses it, or counts. */
static void steer_store(struct lowering *at, const struct ir_stmt *stmt)
{
	const struct ir_expr *place = stmt->target;

	if (!at->instance || !at->net->options.tracing || place->type->kind != IR_TYPE_INT ||
	    (place->op == IR_LOCAL && flow_tracks(at->flow->body, place->variable)) ||
	    (ir_uncast(stmt->value)->op != IR_INT && !is_step(at, stmt)))
		return;
	uint32_t node = place_of(at, place);

	net_steer(at->net, control_of(at, at->block), node);
	vec_each(branch, &at->flow->blocks[at->block].controllers)
		if (is_step(at, stmt) && at->flow->body->blocks[*branch].loop_head)
			net_edge(at->net, at->conditions[*branch], node);
}

/* The one function that an expression can be, where this instance knows it. */
static const struct function *named_function(struct lowering *at, const struct ir_expr *expr,
					     uint32_t block, const struct ir_stmt *stmt)
{
	for (int copies = 0; copies < 8; copies++) {
		expr = ir_uncast(expr);
		if (expr->op == IR_FUNCTION)
			return graph_function(at->net->graph, at->unit, expr->symbol);
		if (expr->op != IR_LOCAL || at->jumps_back ||
		    !flow_tracks(at->flow->body, expr->variable))
			break;
		const struct flow_version *version =
			&at->flow->versions.at[flow_before(at->flow, expr->variable, block, stmt)];

		if (!version->stmt && !version->merge && at->instance->bound &&
		    expr->variable < at->flow->body->param_count)
			return at->instance->bound[expr->variable];
		if (!version->stmt || version->stmt->kind != IR_ASSIGN)
			break;
		block = version->block;
		stmt = version->stmt;
		expr = stmt->value;
	}
	return NULL;
}

static void lower_call(struct lowering *at, const struct ir_stmt *stmt)
{
	struct net *net = at->net;
	struct invocation *call = arena_new(&net->arena, struct invocation);
	const struct function *only = NULL;

	call->caller = at->instance;
	call->stmt = stmt;
	call->args = arena_alloc(&net->arena, stmt->arg_count, sizeof(*call->args));
	for (uint32_t i = 0; i < stmt->arg_count; i++) {
		const struct function *named = named_function(at, stmt->args[i], at->block, stmt);

		call->args[i] = value_of(at, stmt->args[i]);
		if (named && !call->named)
			call->named = arena_alloc(&net->arena, stmt->arg_count, sizeof(named));
		if (named)
			call->named[i] = named;
	}
	call->control = control_of(at, at->block);
	if (!ir_callee(stmt)) {
		call->control = net_node(net, false);
		net_steer(net, control_of(at, at->block), call->control);
		net_steer(net, value_of(at, stmt->value), call->control);
		only = named_function(at, stmt->value, at->block, stmt);
	}
	if (stmt->target && stmt->target->op == IR_LOCAL &&
	    flow_tracks(at->flow->body, stmt->target->variable)) {
		call->result = place_of(at, stmt->target);
	} else if (stmt->target) {
		call->result = net_node(net, false);
		store(at, call->result, stmt->target->type, stmt->target);
	}
	if (call->result)
		vec_push(&at->instance->uses, (struct use){ stmt->target, call->result });
	net_call(net, call, only);
}

static void lower_opaque(struct lowering *at, const struct ir_stmt *stmt)
{
	uint32_t mixed =
		net_source(at->net, COLOUR_UNKNOWN, "this code is assembly, or did not parse")
			->node;

	for (uint32_t i = 0; i < stmt->arg_count; i++) {
		const struct ir_expr *arg = stmt->args[i];
		uint32_t value = value_of(at, arg);

		net_edge(at->net, value, mixed);
		net_gather(at->net, value, arg->type, mixed);
		if (net_is_bytes(arg->type))
			net_spill(at->net, mixed, value, arg->type);
		else if (!net_pointee(arg->type))
			net_edge(at->net, mixed, place_of(at, arg));
	}
}

static void lower_stmt(struct lowering *at, const struct ir_stmt *stmt)
{
	at->stmt = stmt;
	net_origin(at->net,
		   (struct origin){ at->instance, stmt, stmt->position.line, false, NULL });
	if (stmt->kind == IR_ASSIGN) {
		store(at, value_of(at, stmt->value), stmt->value->type, stmt->target);
		steer_store(at, stmt);
	} else if (stmt->kind == IR_CALL && at->instance) {
		lower_call(at, stmt);
	} else if (stmt->kind == IR_OPAQUE) {
		lower_opaque(at, stmt);
	} else {
		value_of(at, stmt->value);
	}
	for (uint32_t i = 0; stmt->kind == IR_CALL && !at->instance && i < stmt->arg_count; i++)
		value_of(at, stmt->args[i]);
}

/* A library's user, or code that we did not parse, may set a global that nothing here does. */
static bool global_constant(int64_t *out, struct lowering *at, const struct ir_expr *place)
{
	const struct net *net = at->net;
	expressions values = { 0 };
	const struct global *global = graph_initial(&values, net->graph, at->unit, place);
	bool known = global && place->op == IR_GLOBAL && values.len <= 1 &&
		     (global->ir->type->is_const ||
		      ((global->ir->symbol->internal || !net->is_library) &&
		       !strchr(global->name, '.') && !map_get(&net->hidden_names, global->name)));

	*out = 0;
	if (known && values.len) {
		known = ir_uncast(values.at[0])->op == IR_INT;
		*out = ir_uncast(values.at[0])->value;
	}
	vec_free(&values);
	return known;
}

/* Only small, non-negative numbers count, as no conversion changes those. */
static bool constant(int64_t *out, struct lowering *at, const struct ir_expr *expr, uint32_t block,
		     const struct ir_stmt *stmt, int depth)
{
	const struct flow_version *version;
	int64_t a, b;

	expr = ir_uncast(expr);
	if (expr->op == IR_INT)
		return (*out = expr->value) >= 0 && *out <= INT8_MAX;
	if (expr->op == IR_GLOBAL && expr->type->kind == IR_TYPE_INT)
		return global_constant(out, at, expr) && *out >= 0 && *out <= INT8_MAX;
	if (!depth)
		return false;
	if (expr->op == IR_LOCAL) {
		const char *name = at->flow->body->variables[expr->variable].name;

		version =
			&at->flow->versions.at[flow_before(at->flow, expr->variable, block, stmt)];
		return version->stmt && version->stmt->kind == IR_ASSIGN &&
		       !at->instance->function->ir->damage && !at->jumps_back &&
		       !(name && map_get(&at->net->hidden_names, name)) &&
		       constant(out, at, version->stmt->value, version->block, version->stmt,
				depth - 1);
	}
	if ((expr->op != IR_NOT && expr->op < IR_EQ) ||
	    !constant(&a, at, expr->a, block, stmt, depth - 1))
		return false;
	if (expr->op == IR_NOT)
		b = 0;
	else if (!constant(&b, at, expr->b, block, stmt, depth - 1))
		return false;
	*out = expr->op == IR_NE   ? a != b
	       : expr->op == IR_LT ? a < b
	       : expr->op == IR_LE ? a <= b
	       : expr->op == IR_GT ? a > b
	       : expr->op == IR_GE ? a >= b
				   : a == b;
	return true;
}

static void follow_edges(struct lowering *at, const struct ir_block *block)
{
	int64_t value;
	bool known = (block->exit == IR_BRANCH || block->exit == IR_SWITCH) &&
		     constant(&value, at, block->value, at->block, NULL, 6);

	for (uint32_t e = 0; e < block->edge_count; e++) {
		const struct ir_edge *edge = &block->edges[e];

		if (known && e + 1 < block->edge_count &&
		    !(block->exit == IR_BRANCH ? value : edge->low <= value && value <= edge->high))
			continue;
		at->runs[edge->block] = true;
		if (known)
			break;
	}
}

static void lower_block(struct lowering *at, const struct ir_block *block)
{
	struct instance *instance = at->instance;
	const struct ir_type *result = instance->function->ir->result;

	for (uint32_t s = 0; s < block->stmt_count; s++)
		lower_stmt(at, &block->stmts[s]);
	at->stmt = NULL;
	if (!block->value || (block->exit == IR_BRANCH && block->value->op == IR_UNKNOWN))
		return;
	net_origin(at->net, (struct origin){ instance, NULL, block->position.line, false, NULL });
	uint32_t value = value_of(at, block->value);

	if (block->exit == IR_RETURN) {
		value = net_convert(at->net, at->unit, value, block->value->type, result);
		net_copy(at->net, value, instance->result, result, EDGE_FLOW);
	} else {
		at->conditions[at->block] = value;
	}
}

/* Whether a variable is stepped, so that how often that happens gives its value. */
static bool is_counter(const struct lowering *at, uint32_t variable)
{
	for (uint32_t v = at->flow->entry[variable]; v < at->flow->entry[variable + 1]; v++) {
		const struct ir_stmt *stmt = at->flow->versions.at[v].stmt;

		if (stmt && stmt->kind == IR_ASSIGN && is_step(at, stmt))
			return true;
	}
	return false;
}

static uint32_t decision_at(struct lowering *at, struct arena *scratch, uint32_t *decisions,
			    uint32_t block)
{
	if (!decisions[block]) {
		numbers branches = flow_deciders(scratch, at->flow, block);

		decisions[block] = net_node(at->net, false);
		vec_each(branch, &branches)
			net_edge(at->net, at->conditions[*branch], decisions[block]);
	}
	return decisions[block];
}

/* Only the merges that something reads are joined up, and each may ask for earlier ones. */
static void lower_merges(struct lowering *at, struct arena *scratch)
{
	const struct flow *flow = at->flow;
	uint32_t *decisions = arena_alloc(scratch, flow->body->block_count, sizeof(*decisions));
	numbers pending = { 0 };

	for (uint32_t v = 0; v < flow->versions.len; v++)
		if (flow->versions.at[v].merge && at->versions[v])
			vec_add(scratch, &pending, v);
	while (pending.len) {
		uint32_t number = pending.at[--pending.len], node = at->versions[number];
		const struct flow_version *merge = &flow->versions.at[number];
		const struct ir_type *type = flow->body->variables[merge->variable].type;

		vec_each(from, &flow->blocks[merge->block].before) {
			uint32_t earlier = flow_before(flow, merge->variable, *from, NULL);

			if (!at->runs[*from])
				continue;
			if (flow->versions.at[earlier].merge && !at->versions[earlier])
				vec_add(scratch, &pending, earlier);
			net_copy(at->net, version_node(at, earlier), node, type, EDGE_FLOW);
		}
		if (!merge->block)
			net_copy(at->net, at->versions[flow->entry[merge->variable]], node, type,
				 EDGE_FLOW);
		if (is_counter(at, merge->variable))
			net_edge(at->net, decision_at(at, scratch, decisions, merge->block), node);
		else if (at->net->options.tracing)
			net_steer(at->net, decision_at(at, scratch, decisions, merge->block), node);
	}
}

static void join_controls(struct lowering *at)
{
	for (uint32_t b = 0; at->instance->control && b < at->flow->body->block_count; b++) {
		const numbers *branches = &at->flow->blocks[b].controllers;

		net_steer(at->net, at->instance->control, at->controls[b]);
		vec_each(branch, branches) {
			net_steer(at->net, at->conditions[*branch], control_of(at, b));
			net_steer(at->net, control_of(at, *branch), control_of(at, b));
		}
	}
}

/* A function with several returns chooses its result by its branches. */
static void steer_result(struct lowering *at)
{
	const struct ir_body *body = at->flow->body;
	uint32_t returns = 0;

	for (uint32_t b = 0; b < body->block_count; b++)
		returns +=
			at->runs[b] && body->blocks[b].exit == IR_RETURN && body->blocks[b].value;
	for (uint32_t b = 0; returns > 1 && b < body->block_count; b++)
		net_steer(at->net, at->conditions[b], at->instance->result);
}

/* An edge back to an earlier block can be the only way into it, so this goes round until none is.
 */
static void find_running_blocks(struct lowering *at)
{
	const struct ir_body *body = at->flow->body;
	bool *followed = xcalloc(body->block_count, sizeof(*followed));

	at->runs[0] = true;
	for (bool more = true; more;) {
		more = false;
		for (at->block = 0; at->block < body->block_count; at->block++) {
			if (!at->runs[at->block] || followed[at->block])
				continue;
			more = followed[at->block] = true;
			follow_edges(at, &body->blocks[at->block]);
		}
	}
	free(followed);
}

static int by_expr(const void *left, const void *right)
{
	const struct use *a = *(const struct use *const *)left,
			 *b = *(const struct use *const *)right;
	uintptr_t x = (uintptr_t)a->expr, y = (uintptr_t)b->expr;

	return x != y ? (x > y) - (x < y) : (a > b) - (a < b);
}

static void index_uses(struct instance *instance)
{
	size_t count = instance->uses.len;

	instance->by_expr = xcalloc(count, sizeof(*instance->by_expr));
	for (size_t i = 0; i < count; i++)
		instance->by_expr[i] = &instance->uses.at[i];
	vec_sort_items(instance->by_expr, count, sizeof(*instance->by_expr), by_expr);
}

void net_lower(struct net *net, struct instance *instance)
{
	const struct ir_body *body = ir_body(instance->function->ir);
	struct lowering at = { .net = net, .unit = instance->function->unit, .instance = instance };
	struct arena scratch = { 0 };

	if (!body->block_count)
		return;
	at.jumps_back = graph_calls_setjmp(instance->function);
	at.flow = flow_build(&scratch, body);
	at.versions = arena_alloc(&scratch, at.flow->versions.len, sizeof(*at.versions));
	at.conditions = arena_alloc(&scratch, body->block_count, sizeof(*at.conditions));
	at.controls = arena_alloc(&scratch, body->block_count, sizeof(*at.controls));
	at.runs = arena_alloc(&scratch, body->block_count, sizeof(*at.runs));
	find_running_blocks(&at);

	uint32_t whole = net_origin(net, (struct origin){ .instance = instance });

	/* A parameter that can change is a copy, so that the caller's argument stays as it was. */
	for (uint32_t p = 0; p < body->param_count; p++) {
		if (flow_tracks(body, p))
			at.versions[at.flow->entry[p]] = instance->params[p];
		else
			net_copy(net, instance->params[p], version_node(&at, at.flow->entry[p]),
				 body->variables[p].type, EDGE_FLOW);
	}
	for (at.block = 0; at.block < body->block_count; at.block++)
		if (at.runs[at.block])
			lower_block(&at, &body->blocks[at.block]);
	net->origin = whole;
	lower_merges(&at, &scratch);
	join_controls(&at);
	steer_result(&at);
	index_uses(instance);
	arena_free(&scratch);
}

void net_lower_global(struct net *net, const struct global *global)
{
	struct lowering at = { .net = net, .unit = global->unit };

	for (uint32_t i = 0; i < global->ir->init_count; i++) {
		const struct ir_stmt *stmt = &global->ir->init[i];
		const struct ir_expr *value = stmt->value ? ir_uncast(stmt->value) : NULL;

		if (value && value->op != IR_INT &&
		    graph_root(value->a ? value->a : value)->op != IR_STRING)
			lower_stmt(&at, stmt);
	}
}
