/* One function's assignments, calls and tests, as strands and checks of the web. */
#include <string.h>

#include "../taint/net.h"
#include "web.h"

/* What taint says of an expression. The last three are only for input that surely gets there. */
enum { SOME_INPUT = 1, IS_INPUT = 2, READS_INPUT = 4, TAKES_INPUT = 8 };

struct spinning {
	struct raw *raw;
	const struct function *function;
	const struct flow *flow;
	uint32_t *versions; /* their knots */
	struct map tainted; /* by expression */
	uint32_t block;
	const struct ir_stmt *stmt; /* NULL at the block's exit */
};

static int colour_at(const struct mark *marks, uint32_t node)
{
	return MAX(marks[node].colour[JOURNEY_CALLED], marks[node].colour[JOURNEY_FREE]);
}

static void read_taint(struct spinning *at, struct arena *scratch)
{
	const struct net *net = at->raw->taint->net;
	const struct mark *marks = net_marks(at->raw->taint, at->function);

	for (const struct instance *each = net->functions[at->function->id].instances; each;
	     each = each->next) {
		vec_each(use, &each->uses) {
			const uint32_t *parts = net->nodes.at[use->node].parts;
			int own = colour_at(marks, use->node);
			uint8_t bits =
				(own > COLOUR_GUESSED) * SOME_INPUT |
				(own > COLOUR_FIRM) * IS_INPUT |
				(colour_at(marks, parts[PART_READ]) > COLOUR_FIRM) * READS_INPUT |
				(colour_at(marks, parts[PART_WRITTEN]) > COLOUR_FIRM) * TAKES_INPUT;

			if (bits)
				map_enter(&at->tainted, (const void *)&use->expr, sizeof(use->expr))
					->value = arena_copy(scratch, &bits, 1);
		}
	}
}

static bool has(const struct spinning *at, const struct ir_expr *expr, int bit)
{
	const uint8_t *bits = map_get_bytes(&at->tainted, (const void *)&expr, sizeof(expr));

	return bits && *bits & bit;
}

static bool is_number(const struct ir_type *type)
{
	return type && type->kind == IR_TYPE_INT;
}

static uint32_t any_of_type(struct spinning *at, enum grade grade, const struct ir_type *type)
{
	int64_t low, high;

	web_limits(&low, &high, type);
	return web_source(at->raw, grade, low, MIN(high, UINT32_MAX));
}

static uint32_t computed(struct spinning *at, const struct ir_expr *expr)
{
	return has(at, expr, SOME_INPUT) ? web_source(at->raw, GRADE_COMPUTED, 0, 0) : 0;
}

static uint32_t version_knot(struct spinning *at, uint32_t version)
{
	if (!at->versions[version])
		at->versions[version] = web_knot(at->raw);
	return at->versions[version];
}

/* The knot for what a parameter points to, if the expression is one as it was passed. */
static uint32_t pointee_knot(const struct spinning *at, const struct ir_expr *pointer)
{
	if (pointer->op != IR_LOCAL || pointer->variable >= at->function->ir->param_count ||
	    !is_number(pointer->type->target) ||
	    flow_before(at->flow, pointer->variable, at->block, at->stmt) !=
		    at->flow->entry[pointer->variable])
		return 0;
	return at->raw->ports[at->function->id].params + 2 * pointer->variable + 1;
}

static uint32_t shared_knot(const struct spinning *at, const struct ir_expr *place)
{
	const struct raw *raw = at->raw;

	while (place->op == IR_INDEX)
		place = place->a;
	if (place->op == IR_DEREF)
		return pointee_knot(at, place->a);
	if (place->op == IR_FIELD)
		return raw->fields + graph_field(raw->graph, at->function->unit, place->field);

	const struct global *global =
		place->op == IR_GLOBAL ? graph_global(raw->graph, at->function->unit, place->symbol)
				       : NULL;

	return global ? raw->globals + global->id : 0;
}

static uint32_t store_knot(struct spinning *at, const struct ir_expr *place)
{
	if (!is_number(place->type))
		return 0;
	if (place->op == IR_LOCAL)
		return version_knot(at, flow_after(at->flow, place->variable, at->block, at->stmt));

	uint32_t shared = shared_knot(at, place);

	return shared ? web_door(at->raw, at->function, shared)->store : 0;
}

static bool is_input_byte(const struct spinning *at, const struct ir_expr *place)
{
	if (place->type->size != 1)
		return false;
	return place->op == IR_DEREF ? has(at, place->a, READS_INPUT)
				     : place->op == IR_INDEX && has(at, place->a, IS_INPUT);
}

static uint32_t load_knot(struct spinning *at, const struct ir_expr *place)
{
	if (is_input_byte(at, place))
		return any_of_type(at, GRADE_UNCHECKED, place->type);

	uint32_t shared = shared_knot(at, place);

	if (!shared)
		return computed(at, place);

	uint32_t load = web_door(at->raw, at->function, shared)->load;

	if (place->op == IR_DEREF)
		web_copy(at->raw, computed(at, place), load, NULL);
	return load;
}

static uint32_t mentioned(struct spinning *at, const struct ir_expr *expr, uint32_t knot)
{
	if (knot && has(at, expr, SOME_INPUT))
		vec_push(&at->raw->mentions, (struct mention){ expr, knot });
	return knot;
}

/* A record that is read as bytes, or laid over them, has each of its numbers from the input. */
static void fill_record(struct spinning *at, const struct ir_type *record)
{
	struct raw *raw = at->raw;

	for (uint32_t i = 0; i < record->field_count; i++)
		if (net_element(record->fields[i].type)->kind == IR_TYPE_POINTER)
			return;
	for (uint32_t i = 0; i < record->field_count; i++) {
		const struct ir_field *field = &record->fields[i];
		const struct ir_type *type = net_element(field->type);
		uint32_t number = graph_field(raw->graph, at->function->unit, field);

		if (type->kind == IR_TYPE_RECORD)
			fill_record(at, type);
		else if (is_number(type) && number && !field->bits && !record->is_union)
			web_copy(raw, any_of_type(at, GRADE_UNCHECKED, type),
				 web_door(raw, at->function, raw->fields + number)->store, type);
	}
}

static void note_pointer_cast(struct spinning *at, const struct ir_expr *cast)
{
	const struct ir_type *to = cast->type->target, *from = cast->a->type->target;
	uint32_t pointee = pointee_knot(at, cast->a);

	if (!to || !from)
		return;
	if (to->kind == IR_TYPE_RECORD && from->size == 1 && is_number(from) &&
	    has(at, cast->a, READS_INPUT))
		fill_record(at, to);
	/* How many of its bytes are filled is not known. */
	if (pointee && net_is_bytes(cast->type) && has(at, cast, TAKES_INPUT))
		web_copy(at->raw, web_source(at->raw, GRADE_UNCHECKED, 0, UINT8_MAX), pointee,
			 NULL);
}

static uint32_t value_of(struct spinning *at, const struct ir_expr *expr);

static uint32_t operation(struct spinning *at, const struct ir_expr *expr)
{
	uint32_t a = value_of(at, expr->a), b = value_of(at, expr->b);

	if (expr->op == IR_CAST && expr->type->kind == IR_TYPE_POINTER)
		note_pointer_cast(at, expr);
	if (!is_number(expr->type) || expr->op >= IR_EQ || expr->op == IR_NOT)
		return 0;
	if (!is_number(expr->a->type) || expr->op == IR_NEGATE || expr->op == IR_COMPLEMENT)
		return computed(at, expr);
	if (expr->op == IR_CAST &&
	    (expr->type->size > expr->a->type->size || !a || at->raw->knots.at[a].is_constant))
		return a;

	uint32_t result = web_knot(at->raw);

	vec_push(&at->raw->strands, (struct strand){ result, a, b, expr->op, expr->type });
	return result;
}

static uint32_t value_of(struct spinning *at, const struct ir_expr *expr)
{
	uint32_t knot;

	if (!expr)
		return 0;
	if (expr->op == IR_INT) {
		knot = web_source(at->raw, GRADE_CLEAN, expr->value, expr->value);
		at->raw->knots.at[knot].is_constant = true;
		return knot;
	}
	if (!ir_is_place(expr))
		return expr->a ? operation(at, expr) : 0;
	value_of(at, expr->a);
	value_of(at, expr->b);
	if (!is_number(expr->type))
		return 0;
	if (expr->op != IR_LOCAL)
		return mentioned(at, expr, load_knot(at, expr));
	knot = version_knot(at, flow_before(at->flow, expr->variable, at->block, at->stmt));
	return flow_tracks(at->flow->body, expr->variable) ? knot : mentioned(at, expr, knot);
}

static void check(struct spinning *at, uint32_t knot, unsigned checks)
{
	if (knot)
		at->raw->knots.at[knot].checks |= checks;
}

/* The knot that a callee's stores through this argument go to. */
static uint32_t filled_by(struct spinning *at, const struct ir_expr *arg)
{
	uint32_t pointee = pointee_knot(at, arg = ir_uncast(arg));

	if (pointee)
		return web_door(at->raw, at->function, pointee)->store;
	return arg->op == IR_ADDRESS ? store_knot(at, arg->a) : 0;
}

static bool passes_size(const struct ir_stmt *call, const struct ir_type *type)
{
	for (uint32_t i = 0; i < call->arg_count; i++)
		if (ir_uncast(call->args[i])->op == IR_INT &&
		    ir_uncast(call->args[i])->value == type->size)
			return true;
	return false;
}

/* Whether this very call puts input behind an argument. */
static bool fills(const struct spinning *at, uint32_t number, struct calls targets)
{
	const struct net *net = at->raw->taint->net;
	const struct ir_symbol *callee = ir_callee(at->stmt);
	const struct rule *rule =
		callee && !targets.len ? rules_find(net->rules, callee->name) : NULL;

	if (!has(at, at->stmt->args[number], TAKES_INPUT))
		return false;
	vec_each(call, &targets) {
		const struct instance *instance = net->functions[call->callee->id].instances;
		uint32_t param = !instance				  ? 0
				 : number < call->callee->ir->param_count ? instance->params[number]
									  : instance->rest;

		if (colour_at(net_marks(at->raw->taint, call->callee),
			      net->nodes.at[param].parts[PART_WRITTEN]) > COLOUR_FIRM)
			return true;
	}
	const struct clause *reads = rule_clause(rule, VERB_READS);

	return rule_clause(rule, VERB_INPUT) || rule_clause(rule, VERB_SCANS) ||
	       (reads && reads->operands[0].number != number &&
		reads->operands[0].number < at->stmt->arg_count &&
		ir_uncast(at->stmt->args[reads->operands[0].number])->type->target !=
			ir_uncast(at->stmt->args[number])->type->target &&
		has(at, at->stmt->args[reads->operands[0].number], READS_INPUT));
}

/* Input that a callee writes as bytes, or by ways that the web does not follow. */
static void fill_blindly(struct spinning *at, uint32_t number, struct calls targets)
{
	const struct ir_expr *arg = at->stmt->args[number], *pointer = ir_uncast(arg);
	bool is_library = !targets.len;
	const struct ir_type *target = pointer->type->target;
	bool filled = target && fills(at, number, targets);
	bool whole = filled && net_is_bytes(arg->type) && passes_size(at->stmt, target);

	if (whole && target->kind == IR_TYPE_RECORD)
		fill_record(at, target);
	if (!is_number(target) || !(filled || (pointer->op == IR_ADDRESS &&
					       has(at, pointer->a, SOME_INPUT) && !is_library)))
		return;
	web_copy(at->raw,
		 any_of_type(at, whole || is_library ? GRADE_UNCHECKED : GRADE_ELSEWHERE, target),
		 filled_by(at, arg), target);
}

static void pass_argument(struct spinning *at, uint32_t number, struct calls targets)
{
	const struct ir_expr *arg = at->stmt->args[number];
	uint32_t value = value_of(at, arg);
	bool points = is_number(arg->type->target) && arg->type->target->size > 1;
	bool followed = false;

	vec_each(call, &targets) {
		uint32_t param = at->raw->ports[call->callee->id].params + 2 * number;

		if (call->kind == CALL_CALLBACK || number >= call->callee->ir->param_count)
			continue;
		web_copy(at->raw, value, param, NULL);
		if (is_number(arg->type->target))
			web_copy(at->raw, param + 1, filled_by(at, arg), arg->type->target);
		followed = points;
	}
	if (!followed)
		fill_blindly(at, number, targets);
	if (ir_callee(at->stmt) && strcasestr(ir_callee(at->stmt)->name, "alloc"))
		check(at, value, CHECK(HAZARD_INDEX));
}

static uint32_t library_result(struct spinning *at, const struct ir_expr *target)
{
	const struct ir_symbol *callee = ir_callee(at->stmt);
	const struct rule *rule =
		callee ? rules_find(at->raw->taint->net->rules, callee->name) : NULL;
	const struct clause *returns = rule_clause(rule, VERB_RETURNS);

	if (!rule_clause(rule, VERB_ARBITRARY) || !has(at, target, IS_INPUT))
		return computed(at, target);
	if (returns)
		return web_source(at->raw, GRADE_UNCHECKED, 0, returns->operands[1].number);
	if (at->stmt->arg_count == 1 && is_number(at->stmt->args[0]->type))
		return value_of(at, at->stmt->args[0]);
	return any_of_type(at, GRADE_UNCHECKED, target->type);
}

/* Which of several functions a pointer leads to may be the very test that their result needs. */
static uint32_t one_of_several(struct spinning *at, uint32_t any)
{
	uint32_t one = web_knot(at->raw);

	at->raw->knots.at[any].elsewhere = CHECK_ALL;
	web_copy(at->raw, any, one, NULL);
	return one;
}

static void spin_call(struct spinning *at, const struct ir_stmt *stmt)
{
	struct calls targets = graph_targets(at->function, stmt);

	for (uint32_t i = 0; i < stmt->arg_count; i++)
		pass_argument(at, i, targets);
	if (!stmt->target || !is_number(stmt->target->type))
		return;

	uint32_t result = targets.len ? web_knot(at->raw) : library_result(at, stmt->target);

	vec_each(call, &targets)
		if (call->kind != CALL_CALLBACK && has(at, stmt->target, SOME_INPUT))
			web_copy(at->raw, at->raw->ports[call->callee->id].result, result, NULL);
	if (targets.len > 1 && !ir_callee(stmt))
		result = one_of_several(at, result);
	web_copy(at->raw, mentioned(at, stmt->target, result), store_knot(at, stmt->target),
		 stmt->target->type);
}

static bool adds_to_itself(const struct ir_stmt *stmt)
{
	const struct ir_expr *sum = ir_uncast(stmt->value);

	return stmt->target->op == IR_FIELD && (sum->op == IR_ADD || sum->op == IR_SUB) &&
	       ir_uncast(sum->a)->op == IR_FIELD &&
	       ir_uncast(sum->a)->field == stmt->target->field && ir_uncast(sum->b)->op != IR_INT;
}

static void spin_statement(struct spinning *at, const struct ir_stmt *stmt)
{
	at->stmt = stmt;
	if (stmt->kind == IR_CALL) {
		spin_call(at, stmt);
	} else if (stmt->kind == IR_ASSIGN) {
		if (adds_to_itself(stmt))
			at->raw->knots.at[shared_knot(at, stmt->target)].is_tally = true;
		value_of(at, stmt->target->a);
		value_of(at, stmt->target->b);
		web_copy(at->raw, value_of(at, stmt->value), store_knot(at, stmt->target),
			 stmt->target->type);
	}
	for (uint32_t i = 0; stmt->kind == IR_OPAQUE && i < stmt->arg_count; i++)
		check(at, value_of(at, stmt->args[i]), CHECK_ALL);
}

/* What comparing a value with `other` may rule out. `below` is for `value < other`. */
static unsigned checks_of(enum ir_op op, const struct ir_expr *other, bool below)
{
	const unsigned large = CHECK(HAZARD_LARGE) | CHECK(HAZARD_INDEX) | CHECK_SIGN;

	if ((other = ir_uncast(other))->op != IR_INT)
		return op <= IR_NE ? CHECK_ALL : large;
	if (other->value < 0)
		return CHECK_SIGN;
	if (op <= IR_NE)
		return other->value ? CHECK_ALL : CHECK(HAZARD_ZERO);
	if (other->value > 1)
		return below ? CHECK_ALL : large;
	if (!other->value && (op == IR_LT || op == IR_GE))
		return CHECK_SIGN;
	return CHECK(HAZARD_ZERO) | CHECK_SIGN | (other->value && !below ? large : 0);
}

static void spin_test(struct spinning *at, const struct ir_block *block, const struct ir_expr *test)
{
	while (test->op == IR_NOT || (test->op == IR_CAST && test->a->op >= IR_EQ))
		test = test->a;
	if (test->op < IR_EQ) {
		check(at, value_of(at, test), CHECK(HAZARD_ZERO));
		return;
	}

	bool rising = test->op <= IR_LE;
	unsigned left = checks_of(test->op, test->b, rising);
	unsigned right = checks_of(test->op, test->a, !rising);

	/* The count of a loop is not limited by it, but there is likely a buffer of that size. */
	if (block->loop_head && test->op > IR_NE && ir_uncast(test->b)->op != IR_INT)
		*(rising ? &right : &left) = CHECK(HAZARD_INDEX);
	check(at, value_of(at, test->a), left);
	check(at, value_of(at, test->b), right);
}

static void spin_exit(struct spinning *at, const struct ir_block *block)
{
	const struct ir_expr *value = block->value;

	at->stmt = NULL;
	if (!value)
		return;
	if (block->exit == IR_SWITCH)
		check(at, value_of(at, value), CHECK_ALL);
	else if (block->macro && strcasestr(block->macro, "assert"))
		value_of(at, value);
	else if (block->exit == IR_BRANCH || value->op >= IR_EQ)
		spin_test(at, block, value);
	else
		web_copy(at->raw, value_of(at, value), at->raw->ports[at->function->id].result,
			 NULL);
}

static void spin_merges(struct spinning *at)
{
	const struct flow *flow = at->flow;

	for (uint32_t v = 0; v < flow->versions.len; v++) {
		const struct flow_version *merge = &flow->versions.at[v];

		if (!merge->merge || !is_number(flow->body->variables[merge->variable].type))
			continue;
		vec_each(from, &flow->blocks[merge->block].before)
			web_copy(at->raw,
				 version_knot(at, flow_before(flow, merge->variable, *from, NULL)),
				 version_knot(at, v), NULL);
	}
}

static void spin_parameters(struct spinning *at)
{
	const struct taint *taint = at->raw->taint;
	const struct ir_body *body = at->flow->body;

	for (uint32_t p = 0; p < MIN(body->param_count, at->function->ir->param_count); p++) {
		uint32_t param = at->raw->ports[at->function->id].params + 2 * p;

		at->versions[at->flow->entry[p]] = param;
		if (taint_entry(taint, at->function) && is_number(body->variables[p].type) &&
		    !at->function->callers.len &&
		    taint_of_param(taint, at->function, p, TAINT_VALUE))
			web_copy(at->raw, web_source(at->raw, GRADE_COMPUTED, 0, 0), param, NULL);
	}
}

void web_add_function(struct raw *raw, const struct function *function)
{
	const struct ir_body *body = ir_body(function->ir);
	struct spinning at = { .raw = raw, .function = function };
	struct ports *ports = &raw->ports[function->id];
	struct arena scratch = { 0 };

	read_taint(&at, &scratch);
	if (body->block_count && at.tainted.entries.len) {
		at.flow = flow_build(&scratch, body);
		at.versions = arena_alloc(&scratch, at.flow->versions.len, sizeof(*at.versions));
		ports->first_mention = (uint32_t)raw->mentions.len;
		spin_parameters(&at);
		for (at.block = 0; at.block < body->block_count; at.block++) {
			for (uint32_t s = 0; s < body->blocks[at.block].stmt_count; s++)
				spin_statement(&at, &body->blocks[at.block].stmts[s]);
			spin_exit(&at, &body->blocks[at.block]);
		}
		spin_merges(&at);
		ports->mention_count = (uint32_t)raw->mentions.len - ports->first_mention;
	}
	map_free(&at.tainted);
	arena_free(&scratch);
}
