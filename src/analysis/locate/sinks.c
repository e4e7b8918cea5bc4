/*
 * The ways in which each point can go wrong. A danger says only what kind of operation it is: a
 * copy or a read through a cursor is often out of bounds, and a field of a plain object seldom.
 */
#include <ctype.h>
#include <string.h>

#include "routine.h"

#define DANGER_COPY 1.0
#define DANGER_ELEMENT 0.95
#define DANGER_OVERLAY 0.85 /* a field of a record that lies in a buffer */
#define DANGER_OUTSIDE 0.6  /* a pointer is given to a library that has no rule */
#define DANGER_ALLOCATION 0.44
#define DANGER_SINGLE 0.35 /* through a pointer to one number, or into a call that is not seen */
#define DANGER_MEMBER 0.12

struct finder {
	struct routine *routine;
	struct arena *arena;
	struct point *point;
	bool *roams; /* by local: a pointer that is computed, and so lies within something larger */
};

static struct sink *add_sink(struct finder *f, enum weakness weakness, int cwe,
			     const struct ir_expr *expr, mentions operands, double danger)
{
	vec_add(f->arena, &f->point->sinks,
		(struct sink){ .weakness = weakness,
			       .cwe = cwe,
			       .position = expr ? expr->position : f->point->position,
			       .expr = expr,
			       .operands = operands,
			       .danger = danger });
	return vec_last(&f->point->sinks);
}

bool points_to_record(const struct ir_expr *expr)
{
	return expr->type->kind == IR_TYPE_POINTER && expr->type->target &&
	       expr->type->target->kind == IR_TYPE_RECORD;
}

static bool is_constant(const struct ir_expr *expr)
{
	return ir_uncast(expr)->op == IR_INT;
}

static bool points_to_bytes(const struct ir_expr *expr)
{
	return expr->type->kind == IR_TYPE_POINTER && expr->type->target &&
	       expr->type->target->size == 1 && expr->type->target->kind == IR_TYPE_INT;
}

static bool roams(const struct finder *f, const struct ir_expr *pointer)
{
	if (pointer->op == IR_CAST)
		return points_to_bytes(pointer->a) || roams(f, pointer->a);
	if (pointer->op == IR_ADDRESS) {
		const struct ir_expr *place = pointer->a;

		while (place->op == IR_FIELD)
			place = place->a;
		return place->op == IR_INDEX || (place->op == IR_DEREF && roams(f, place->a));
	}
	return pointer->op == IR_LOCAL ? f->roams[pointer->variable]
				       : pointer->op == IR_ADD || pointer->op == IR_SUB;
}

static void find_roamers(struct finder *f)
{
	const struct routine *routine = f->routine;

	f->roams = arena_alloc(f->arena, routine->body->variable_count + 1, sizeof(bool));
	for (int pass = 0; pass < 2; pass++) {
		for (uint32_t i = 0; i < routine->point_count; i++) {
			const struct ir_stmt *stmt = routine->points[i].stmt;

			if (stmt && stmt->kind == IR_ASSIGN && stmt->target->op == IR_LOCAL)
				f->roams[stmt->target->variable] |= roams(f, stmt->value);
		}
	}
}

/* Using a pointer at all is what goes wrong when it is null, or dangles. */
static void add_use(struct finder *f, const struct ir_expr *at, const struct ir_expr *pointer,
		    double danger)
{
	const struct variable *base = variable_of(f->routine, pointer);
	mentions operands = { 0 };

	if (ir_uncast(pointer)->op == IR_ADDRESS) {
		const struct ir_expr *root = graph_root(ir_uncast(pointer)->a);

		base = root->op == IR_DEREF ? variable_of(f->routine, root->a) : NULL;
	}
	if (!base)
		return;
	vec_add(f->arena, &operands, (struct mention){ base, pointer, 1 });
	add_sink(f, WEAKNESS_NULL, 476, at, operands, danger);
	add_sink(f, WEAKNESS_LIFETIME, 416, at, operands, danger);
}

static double access_danger(const struct finder *f, const struct ir_expr *place)
{
	const struct ir_expr *root = graph_root(place);

	for (const struct ir_expr *part = place; part != root; part = part->a)
		if (part->op == IR_INDEX && !is_constant(part->b))
			return DANGER_ELEMENT;
	if (root->op != IR_DEREF)
		return 0;
	if (root->type->kind != IR_TYPE_RECORD)
		return roams(f, root->a) || points_to_bytes(root->a) ? DANGER_ELEMENT
								     : DANGER_SINGLE;
	if (ir_uncast(root->a)->op == IR_ADD)
		return DANGER_ELEMENT;
	return roams(f, root->a) ? DANGER_OVERLAY : DANGER_MEMBER;
}

static void add_access(struct finder *f, const struct ir_expr *place, bool writes)
{
	const struct ir_expr *root = graph_root(place);
	double danger = access_danger(f, place);
	/* Which field is read does not take the access out of bounds, unless it lies in a buffer.
	 */
	const struct ir_expr *address = danger == DANGER_MEMBER ? root : place;

	if (danger) {
		struct sink *sink = add_sink(f, WEAKNESS_BOUNDS, writes ? 787 : 125, place,
					     mentions_of_address(f->routine, address), danger);

		sink->first_element = place->op == IR_DEREF &&
				      (place->a->op != IR_ADD || (is_constant(place->a->b) &&
								  !ir_uncast(place->a->b)->value));
	}
	if (root->op == IR_DEREF)
		add_use(f, place, root->a, 1);
}

static void add_arithmetic(struct finder *f, const struct ir_expr *expr)
{
	bool scales = expr->op == IR_MUL || expr->op == IR_SHL;

	if ((expr->op == IR_DIV || expr->op == IR_MOD) && !is_constant(expr->b))
		add_sink(f, WEAKNESS_DIVISION, 369, expr, mentions_in(f->routine, expr->b),
			 expr->type->kind == IR_TYPE_FLOAT ? 0.8 : 1);
	else if (expr->type->kind == IR_TYPE_INT &&
		 (scales || expr->op == IR_ADD || expr->op == IR_SUB))
		add_sink(f, WEAKNESS_INTEGER, expr->op == IR_SUB ? 191 : 190, expr,
			 mentions_in(f->routine, expr),
			 scales			? 0.85
			 : is_constant(expr->b) ? 0.4
						: 0.7);
	else if (expr->op == IR_ADD && expr->type->kind == IR_TYPE_POINTER && !is_constant(expr->b))
		add_sink(f, WEAKNESS_INTEGER, 190, expr, mentions_in(f->routine, expr), 0.25);
	else if (expr->op == IR_CAST && !expr->implicit && expr->type->kind == IR_TYPE_INT &&
		 expr->a->type->kind == IR_TYPE_INT && expr->type->size < expr->a->type->size)
		add_sink(f, WEAKNESS_INTEGER, 190, expr, mentions_in(f->routine, expr), 0.5);
}

static void visit(struct finder *f, const struct ir_expr *expr, bool writes);

static void visit_address(struct finder *f, const struct ir_expr *place)
{
	for (; place->op == IR_FIELD || place->op == IR_INDEX; place = place->a)
		visit(f, place->b, false);
	if (place->op == IR_DEREF)
		visit(f, place->a, false);
}

static void visit(struct finder *f, const struct ir_expr *expr, bool writes)
{
	if (!expr)
		return;
	if (expr->op == IR_ADDRESS) {
		visit_address(f, expr->a);
	} else if (ir_is_place(expr)) {
		visit_address(f, expr);
		add_access(f, expr, writes);
	} else {
		visit(f, expr->a, false);
		visit(f, expr->b, false);
		add_arithmetic(f, expr);
	}
}

const char *call_name(const struct ir_stmt *call)
{
	const struct ir_expr *target = ir_uncast(call->value);

	while (target->op == IR_DEREF)
		target = ir_uncast(target->a);
	if (target->op == IR_FUNCTION || target->op == IR_GLOBAL)
		return target->symbol->name;
	return target->op == IR_FIELD ? target->field->name : "";
}

static bool has_any(const char *name, const char *const *words)
{
	for (; name && *words; words++)
		if (strcasestr(name, *words))
			return true;
	return false;
}

#define HAS_ANY(name, ...) has_any(name, (const char *const[]){ __VA_ARGS__, NULL })

static const struct rule *rule_of(const struct routine *routine, const struct point *point)
{
	const struct ir_symbol *callee = ir_callee(point->stmt);

	return callee ? rules_find(routine->scope->workshop->rules, callee->name) : NULL;
}

/* A project's own allocator and its kin are known by their names, as their bodies are far away. */
bool call_releases(const struct routine *routine, const struct point *point)
{
	if (!point_is_call(point) || !point->stmt->arg_count)
		return false;
	if (rule_of(routine, point))
		return rule_clause(rule_of(routine, point), VERB_RELEASES) &&
		       !rule_clause(rule_of(routine, point), VERB_ALLOCATES);
	return HAS_ANY(call_name(point->stmt), "free", "destroy", "release", "relinquish", "unref",
		       "delete", "dispose", "close", "cleanup", "_put", "_done");
}

bool call_allocates(const struct routine *routine, const struct point *point)
{
	if (!point_is_call(point))
		return false;
	if (rule_of(routine, point))
		return rule_clause(rule_of(routine, point), VERB_ALLOCATES);

	const char *name = call_name(point->stmt);
	return HAS_ANY(name, "alloc") ||
	       (HAS_ANY(name, "memory") && HAS_ANY(name, "acquire", "resize", "new"));
}

static bool wraps_copy(const char *name)
{
	return HAS_ANY(name, "memcpy", "memmove", "memset", "memcmp", "strcpy", "strncpy",
		       "strlcpy", "strcat", "strncat") ||
	       (HAS_ANY(name, "memory") && HAS_ANY(name, "copy", "reset", "zero", "move")) ||
	       (ends_with(name, "String") && HAS_ANY(name, "copy", "concat"));
}

/* Such a function stands in for a macro, and like one it is reported where it is used. */
static bool is_spelled_as_macro(const char *name)
{
	for (const char *at = name; *at; at++)
		if (islower((unsigned char)*at))
			return false;
	return *name;
}

static void add_operand(mentions *out, struct finder *f, const struct operand *operand)
{
	const struct point *point = f->point;
	uint32_t end = operand->kind == OPERAND_REST ? UINT32_MAX : (uint32_t)operand->number + 1;

	if (operand->kind != OPERAND_PARAM && operand->kind != OPERAND_REST)
		return;
	for (uint32_t i = (uint32_t)operand->number; i < MIN(end, point->stmt->arg_count); i++)
		mentions_add(f->arena, out, &point->arguments[i], 1);
}

static void add_clause(struct finder *f, const struct clause *clause)
{
	const struct operand *first = &clause->operands[0];
	const struct ir_stmt *stmt = f->point->stmt;
	const struct ir_expr *subject =
		first->kind == OPERAND_PARAM && first->number < stmt->arg_count
			? stmt->args[first->number]
			: NULL;
	mentions operands = { 0 };

	for (size_t i = 0; i < COUNT(clause->operands); i++)
		add_operand(&operands, f, &clause->operands[i]);
	switch (clause->verb) {
	case VERB_READS:
	case VERB_STRING:
	case VERB_WRITES:
	case VERB_COPIES:
	case VERB_APPENDS:
	case VERB_ELEMENT:
		add_sink(f, WEAKNESS_BOUNDS,
			 clause->verb == VERB_READS || clause->verb == VERB_STRING ? 125 : 787,
			 NULL, operands, DANGER_COPY);
		if (clause->verb == VERB_COPIES || clause->verb == VERB_APPENDS)
			add_sink(f, WEAKNESS_BOUNDS, 125, NULL, operands, DANGER_COPY);
		/* fall through */
	case VERB_USES:
		if (subject)
			add_use(f, NULL, subject, 1);
		break;
	case VERB_PRINTS:
		add_sink(f, WEAKNESS_BOUNDS, clause->operands[1].kind ? 787 : 125, NULL,
			 f->point->reads,
			 clause->operands[1].kind ? DANGER_OVERLAY : DANGER_SINGLE);
		if (subject && ir_uncast(subject)->op != IR_ADDRESS)
			add_sink(f, WEAKNESS_INJECTION, 134, NULL, operands, 1);
		break;
	case VERB_SINK:
		if (same(first->word, "path"))
			add_sink(f, WEAKNESS_PATH, 22, NULL, operands, 1);
		else
			add_sink(f, WEAKNESS_INJECTION, same(first->word, "query") ? 89 : 78, NULL,
				 operands, 1);
		break;
	default:
		break;
	}
}

/* What may be done with the pointers that a call is given, when its body will not be seen. */
static void add_handover(struct finder *f, double danger, int cwe)
{
	const struct ir_stmt *stmt = f->point->stmt;

	for (uint32_t i = 0; i < stmt->arg_count; i++) {
		const struct ir_expr *argument = stmt->args[i], *bare = ir_uncast(argument);

		if (argument->type->kind != IR_TYPE_POINTER || bare->op == IR_INT ||
		    (bare->op == IR_ADDRESS && bare->a->op == IR_STRING))
			continue;
		add_use(f, NULL, argument, danger);
		if (!points_to_record(argument))
			add_sink(f, WEAKNESS_BOUNDS, cwe, NULL, f->point->reads, danger);
		else if (danger >= DANGER_OUTSIDE)
			add_sink(f, WEAKNESS_BOUNDS, cwe, NULL, f->point->arguments[i],
				 DANGER_OUTSIDE)
				->record = argument->type->target->name;
	}
}

static void add_call(struct finder *f)
{
	struct point *point = f->point;
	const struct ir_symbol *callee = ir_callee(point->stmt);
	const struct rule *rule = rule_of(f->routine, point);
	const char *name = call_name(point->stmt);

	point->is_primitive = true;
	if (call_releases(f->routine, point)) {
		add_sink(f, WEAKNESS_LIFETIME, 415, NULL, point->reads, 1);
		point->is_primitive = rule || ends_with(name, "free") || ends_with(name, "Free") ||
				      strcasestr(name, "memory");
	}
	if (call_allocates(f->routine, point)) {
		add_sink(f, WEAKNESS_INTEGER, 190, NULL, point->reads, 1);
		add_sink(f, WEAKNESS_BOUNDS, 789, NULL, point->reads, DANGER_ALLOCATION);
	} else if (!rule && wraps_copy(name)) {
		add_handover(f, DANGER_COPY, 787);
		add_handover(f, DANGER_COPY, 125);
	} else if (!rule && callee && is_spelled_as_macro(name)) {
		add_handover(f, DANGER_ELEMENT, 125);
	} else if (!rule && callee && (callee->system || !callee->header)) {
		add_handover(f, callee->system ? DANGER_OUTSIDE : DANGER_SINGLE, 119);
		point->is_primitive = callee->system;
	} else if (!rule && !call_releases(f->routine, point)) {
		add_handover(f, DANGER_SINGLE, 119);
		point->is_primitive = false;
	}
	for (size_t i = 0; rule && i < rule->clauses.len; i++)
		add_clause(f, &rule->clauses.at[i]);
	if (same(name, f->routine->ir->symbol->name))
		add_sink(f, WEAKNESS_LOOP, 674, NULL, point->reads, 1);
	if (!rule && HAS_ANY(name, "assert"))
		add_sink(f, WEAKNESS_ASSERTION, 617, NULL, point->reads, 1);
}

static bool is_assertion(const struct finder *f)
{
	const struct point *test = f->point;

	for (uint32_t i = 0; i < point_next_count(test); i++) {
		const struct point *next = point_next(f->routine, test, i);

		if (point_is_call(next) && (rule_clause(rule_of(f->routine, next), VERB_ASSERTS) ||
					    same(call_name(next->stmt), "abort")))
			return true;
	}
	return HAS_ANY(test->macro, "assert", "BUG_ON");
}

static void add_exit(struct finder *f)
{
	const struct point *point = f->point;

	visit(f, point->exit->value, false);
	if (point_returns(point))
		add_sink(f, WEAKNESS_LEAK, 401, NULL, (mentions){ 0 }, 1);
	else if (point_is_test(point) && is_assertion(f))
		add_sink(f, WEAKNESS_ASSERTION, 617, NULL, point->reads, 1);
	else if (point->loop)
		add_sink(f, WEAKNESS_LOOP, 835, NULL, point->reads,
			 point->position.line == point->loop->position.line ? 1 : 0.7)
			->position = point->loop->position;
}

void sinks_find(struct routine *routine)
{
	struct finder f = { .routine = routine, .arena = routine->scope->arena };

	find_roamers(&f);
	for (uint32_t i = 0; i < routine->point_count; i++) {
		const struct ir_stmt *stmt = (f.point = &routine->points[i])->stmt;

		if (!stmt) {
			add_exit(&f);
			continue;
		}
		visit(&f, stmt->value, false);
		for (uint32_t a = 0; a < stmt->arg_count; a++)
			visit(&f, stmt->args[a], false);
		if (stmt->kind == IR_CALL)
			add_call(&f);
		if (stmt->kind != IR_DECLARE)
			visit(&f, stmt->target, true);
	}
}
