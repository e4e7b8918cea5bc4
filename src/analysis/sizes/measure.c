/* The size of the buffer that one statement stores, in terms of the record that gets it. */
#include <string.h>

#include "sizes.h"
#include "spoor/flow.h"
#include "spoor/rules.h"

enum {
	COPIES_MAX = 6,
	ARGUMENTS_MAX = 8,
	WRAPPER_STATEMENTS = 60,
	WORK_MAX = 24,
	FLAGS_MAX = 8,
	FACTOR_MAX = 1 << 24
};

/* constant + factor * atom, where the atom is a field or one version of a local. */
struct measure {
	int64_t constant, factor;
	const struct ir_expr *atom; /* NULL for a constant */
	uint32_t version;
	const struct ir_stmt *read_at;
};

static bool same_place(const struct ir_expr *a, const struct ir_expr *b)
{
	if (!a || !b)
		return a == b;
	a = ir_uncast(a);
	b = ir_uncast(b);
	if (a->op != b->op || (a->op == IR_LOCAL && a->variable != b->variable) ||
	    (a->op == IR_GLOBAL && a->symbol != b->symbol) ||
	    (a->op == IR_FIELD && a->field != b->field) ||
	    (a->op == IR_INT && a->value != b->value))
		return false;
	return same_place(a->a, b->a) && same_place(a->b, b->b);
}

/* Moves to the statement that gave a local its value. False if there is no one such. */
static bool go_to_definition(struct store *at, const struct ir_expr *local)
{
	if (local->op != IR_LOCAL || !flow_tracks(at->flow->body, local->variable))
		return false;

	const struct flow_version *version =
		&at->flow->versions.at[flow_before(at->flow, local->variable, at->block, at->stmt)];

	if (!version->stmt || version->stmt->kind == IR_DECLARE)
		return false;
	at->block = version->block;
	at->stmt = version->stmt;
	return true;
}

static bool is_modest(int64_t number)
{
	return number > -FACTOR_MAX && number < FACTOR_MAX;
}

static bool combine(struct measure *out, enum ir_op op, struct measure a, struct measure b)
{
	if (op == IR_SHL && !b.atom && b.constant >= 0 && b.constant < 16)
		return combine(out, IR_MUL, a, (struct measure){ .constant = 1 << b.constant });
	if (b.atom)
		return !a.atom && (op == IR_ADD || op == IR_MUL) && combine(out, op, b, a);
	if (op == IR_MUL) {
		a.constant *= b.constant;
		a.factor *= b.constant;
	} else {
		a.constant += op == IR_SUB ? -b.constant : b.constant;
	}
	*out = a;
	return op <= IR_MUL && is_modest(a.constant) && is_modest(a.factor);
}

/* A parameter of a wrapper. One that could not be measured is given as nothing. */
static bool measure_given(struct measure *out, struct store at, const struct ir_expr *expr)
{
	if (expr->op != IR_LOCAL ||
	    expr->variable >= MIN(at.flow->body->param_count, (uint32_t)ARGUMENTS_MAX) ||
	    flow_before(at.flow, expr->variable, at.block, at.stmt) !=
		    at.flow->entry[expr->variable])
		return false;
	*out = at.given[expr->variable];
	return out->atom || out->constant;
}

static bool measure_of(struct measure *out, struct store at, const struct ir_expr *expr, int copies)
{
	struct measure a, b;
	struct store earlier = at;

	expr = ir_uncast(expr);
	if (expr->op == IR_INT) {
		*out = (struct measure){ .constant = expr->value };
		return is_modest(expr->value);
	}
	if (expr->op >= IR_ADD)
		return measure_of(&a, at, expr->a, copies) && measure_of(&b, at, expr->b, copies) &&
		       combine(out, expr->op, a, b);
	if (copies && go_to_definition(&earlier, expr) && earlier.stmt->kind == IR_ASSIGN &&
	    measure_of(out, earlier, earlier.stmt->value, copies - 1))
		return true;
	if (at.given)
		return measure_given(out, at, expr);
	*out = (struct measure){ .factor = 1, .atom = expr, .read_at = at.stmt };
	if (expr->op == IR_LOCAL)
		out->version = flow_before(at.flow, expr->variable, at.block, at.stmt);
	return expr->op == IR_LOCAL || expr->op == IR_FIELD;
}

static bool is_named_allocator(const struct ir_stmt *call)
{
	const struct ir_expr *callee = ir_uncast(call->value);
	const struct ir_type *result = call->target->type->target;

	if (callee->op != IR_FUNCTION && callee->op != IR_GLOBAL && callee->op != IR_FIELD)
		return false;
	return result && result->kind == IR_TYPE_VOID &&
	       strcasestr(callee->op == IR_FIELD ? callee->field->name : callee->symbol->name,
			  "alloc");
}

static bool is_size_argument(const struct clause *allocates, const struct ir_stmt *call, uint32_t i)
{
	const struct ir_expr *arg = ir_uncast(call->args[i]);

	if (!allocates)
		return call->args[i]->type->kind == IR_TYPE_INT &&
		       (arg->op != IR_INT || arg->value);
	for (int n = 1; n <= 2; n++)
		if (allocates->operands[n].kind == OPERAND_PARAM &&
		    allocates->operands[n].number == i)
			return true;
	return false;
}

/* An allocator that we know only by its name is taken to give the product of its numbers. */
static bool measure_allocation(struct measure *out, struct store at)
{
	const struct ir_stmt *call = at.stmt;
	const struct rule *rule =
		ir_callee(call) ? rules_find(at.rules, ir_callee(call)->name) : NULL;
	const struct clause *allocates = rule_clause(rule, VERB_ALLOCATES);
	bool measured = false;
	struct measure one;

	if (rule ? !allocates || rule_clause(rule, VERB_COPIES) : !is_named_allocator(call))
		return false;
	*out = (struct measure){ .constant = 1 };
	for (uint32_t i = 0; i < call->arg_count; i++) {
		if (!is_size_argument(allocates, call, i))
			continue;
		if (!measure_of(&one, at, call->args[i], COPIES_MAX) ||
		    !combine(out, IR_MUL, *out, one))
			return false;
		measured = true;
	}
	return measured;
}

/* What the buffers that get to one place have in common. */
struct agreement {
	struct measure size;
	bool has_size;
	int work;
};

static bool agree(struct agreement *all, struct measure one)
{
	bool agrees = !all->has_size ||
		      (one.constant == all->size.constant && one.factor == all->size.factor &&
		       one.version == all->size.version && same_place(one.atom, all->size.atom));

	all->size = one;
	all->has_size = true;
	return agrees;
}

static bool add_pointer(struct agreement *all, struct store at, const struct ir_expr *pointer);

static bool add_results(struct agreement *all, struct store at, const struct function *wrapper)
{
	const struct ir_body *body = ir_body(wrapper->ir);
	struct measure given[ARGUMENTS_MAX] = { 0 };
	struct arena scratch = { 0 };
	bool agrees = body->block_count && body->stmt_count <= WRAPPER_STATEMENTS;

	for (uint32_t i = 0; i < MIN(at.stmt->arg_count, (uint32_t)ARGUMENTS_MAX); i++)
		if (!measure_of(&given[i], at, at.stmt->args[i], COPIES_MAX))
			given[i] = (struct measure){ 0 };
	at = (struct store){ at.rules, wrapper, given,
			     .flow = agrees ? flow_build(&scratch, body) : NULL };
	for (; agrees && at.block < body->block_count; at.block++)
		if (body->blocks[at.block].exit == IR_RETURN && body->blocks[at.block].value)
			agrees = add_pointer(all, at, body->blocks[at.block].value);
	arena_free(&scratch);
	return agrees;
}

static bool add_statement(struct agreement *all, struct store at)
{
	struct calls targets = at.stmt->kind == IR_CALL && ir_callee(at.stmt)
				       ? graph_targets(at.function, at.stmt)
				       : (struct calls){ 0 };
	struct measure size;

	if (at.stmt->kind != IR_CALL)
		return at.stmt->kind == IR_DECLARE ||
		       (at.stmt->kind == IR_ASSIGN && add_pointer(all, at, at.stmt->value));
	if (!targets.len)
		return measure_allocation(&size, at) && agree(all, size);
	vec_each(target, &targets)
		if (!add_results(all, at, target->callee))
			return false;
	return true;
}

/* Where paths meet, a local is taken to hold anything that is ever put in it. */
static bool add_pointer(struct agreement *all, struct store at, const struct ir_expr *pointer)
{
	const struct flow *flow = at.flow;

	pointer = ir_uncast(pointer);
	if (pointer->op == IR_INT)
		return !pointer->value;
	if (++all->work > WORK_MAX)
		return false;
	if (go_to_definition(&at, pointer))
		return add_statement(all, at);
	if (pointer->op != IR_LOCAL || pointer->variable < flow->body->param_count ||
	    !flow_tracks(flow->body, pointer->variable))
		return false;
	for (uint32_t v = flow->entry[pointer->variable]; v < flow->entry[pointer->variable + 1];
	     v++) {
		at.block = flow->versions.at[v].block;
		at.stmt = flow->versions.at[v].stmt;
		if (at.stmt && !add_statement(all, at))
			return false;
	}
	return true;
}

static bool is_beside(const struct ir_expr *place, const struct ir_expr *pointer)
{
	return place->op == IR_FIELD && pointer->op == IR_FIELD &&
	       place->type->kind == IR_TYPE_INT && !place->field->bits &&
	       same_place(place->a, pointer->a);
}

/* Whether `at` stores a number beside the pointer that the size is a multiple of. */
static bool counts(struct sizing *out, struct store at, const struct ir_expr *pointer,
		   const struct measure *size)
{
	const struct ir_expr *target = at.stmt->target;
	struct measure count;

	if (at.stmt->kind != IR_ASSIGN || !is_beside(target, pointer) ||
	    (same_place(target, size->atom) && at.stmt->number < size->read_at->number) ||
	    !measure_of(&count, at, at.stmt->value, COPIES_MAX) || !count.factor ||
	    !same_place(count.atom, size->atom) || count.version != size->version ||
	    size->factor % count.factor)
		return false;
	out->factor = size->factor / count.factor;
	out->constant = size->constant - out->factor * count.constant;
	out->count = target->field->name;
	return true;
}

static bool express(struct sizing *out, struct store store, const struct measure *size)
{
	const struct ir_body *body = store.flow->body;
	const struct ir_expr *pointer = store.stmt->target;

	*out = (struct sizing){ size->constant, size->factor, NULL };
	if (!size->atom)
		return size->constant > 0;
	for (store.block = 0; store.block < body->block_count; store.block++) {
		for (uint32_t s = 0; s < body->blocks[store.block].stmt_count; s++) {
			store.stmt = &body->blocks[store.block].stmts[s];
			if (counts(out, store, pointer, size))
				return out->factor > 0;
		}
	}
	if (is_beside(size->atom, pointer))
		out->count = size->atom->field->name;
	return out->count && out->factor > 0;
}

bool measure_store(struct sizing *out, struct store store)
{
	const struct ir_type *element = store.stmt->target->type->target;
	struct agreement all = { 0 };

	if (!add_statement(&all, store) || !all.has_size)
		return false;
	/* An allocator that we know only by its name may count items. */
	if (element && element->size > 1 &&
	    (all.size.atom ? all.size.factor : all.size.constant) % element->size)
		return false;
	/* It may also make a handle, and take a flag. */
	if (element && element->kind == IR_TYPE_VOID && !all.size.atom &&
	    all.size.constant < FLAGS_MAX)
		return false;
	return express(out, store, &all.size);
}
