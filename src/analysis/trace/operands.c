/*
 * The values that a flaw depends on. Hostile bytes in a copy of a fixed length overflow nothing, so
 * Trace asks about the length; but a read past the end depends on the very buffer that is too
 * short.
 */
#include <string.h>

#include "fleet.h"
#include "spoor/text.h"

struct picking {
	const struct taint *taint;
	const struct rehearsal *rehearsal;
	const struct function *function;
	const struct claim *claim;
	enum class_id class;
	struct operands found;
	bool picked;
};

static void raise_to(struct arrival *best, struct arrival arrival)
{
	if (arrival_exceeds(arrival, *best))
		*best = arrival;
}

static struct arrival arrival_in(const struct picking *at, const struct ir_expr *expr,
				 enum taint_level level)
{
	if (at->rehearsal && !rehearsal_taints(at->rehearsal, expr, level))
		return (struct arrival){ 0 };
	return taint_arrival(at->taint, at->function, expr, level);
}

static void pick(struct picking *at, const struct ir_expr *expr, enum taint_level level)
{
	raise_to(&at->found.decisive, arrival_in(at, expr, level));
	at->picked = true;
}

static void pick_operand(struct picking *at, const struct ir_stmt *stmt, struct operand operand,
			 enum taint_level level)
{
	for (uint32_t i = 0; i < stmt->arg_count; i++)
		if ((operand.kind == OPERAND_PARAM && i == operand.number) ||
		    (operand.kind == OPERAND_REST && i >= operand.number))
			pick(at, stmt->args[i], level);
}

static void pick_by_clause(struct picking *at, const struct ir_stmt *stmt,
			   const struct clause *clause)
{
	const struct operand *operands = clause->operands;
	struct operand rest = { OPERAND_REST, operands[0].number, NULL };
	bool bounds = at->class == CLASS_OOB_WRITE || at->class == CLASS_OOB_READ;

	if (bounds && (clause->verb == VERB_READS || clause->verb == VERB_WRITES)) {
		for (size_t i = 0; i < COUNT(clause->operands); i++)
			pick_operand(at, stmt, operands[i], TAINT_VALUE);
		if (at->class == CLASS_OOB_READ && clause->verb == VERB_READS)
			pick_operand(at, stmt, operands[0], TAINT_CONTENT);
	} else if (bounds && (clause->verb == VERB_COPIES || clause->verb == VERB_APPENDS)) {
		pick_operand(at, stmt, operands[0], TAINT_VALUE);
		pick_operand(at, stmt, operands[1], TAINT_CONTENT);
		if (clause->verb == VERB_APPENDS)
			pick_operand(at, stmt, operands[0], TAINT_CONTENT);
	} else if (bounds && (clause->verb == VERB_PRINTS || clause->verb == VERB_SCANS)) {
		rest.number = 0;
		pick_operand(at, stmt, rest, TAINT_CONTENT);
		pick_operand(at, stmt, rest, TAINT_VALUE);
	} else if ((at->class == CLASS_OOB_READ && clause->verb == VERB_STRING) ||
		   (at->class == CLASS_FORMAT &&
		    (clause->verb == VERB_PRINTS || clause->verb == VERB_SCANS))) {
		pick_operand(at, stmt, operands[0], TAINT_CONTENT);
	} else if (bounds && clause->verb == VERB_INPUT) {
		/* A rehearsal sees the buffer before the call has filled it. */
		const struct rehearsal *rehearsal = at->rehearsal;

		at->rehearsal = NULL;
		pick_operand(at, stmt, operands[1], TAINT_CONTENT);
		at->rehearsal = rehearsal;
	} else if (clause->verb == VERB_SINK &&
		   (at->class == CLASS_INJECTION || at->class == CLASS_PATH)) {
		pick_operand(at, stmt, operands[1], TAINT_CONTENT);
	}
}

static bool condition_names(const char *condition, const char *name)
{
	return condition && name && text_find_word(condition, condition, name);
}

static void pick_in_expr(void *context, const struct ir_expr *expr)
{
	struct picking *at = context;
	bool bounds = at->class == CLASS_OOB_WRITE || at->class == CLASS_OOB_READ;

	for (int level = TAINT_VALUE; level <= TAINT_CONTENT; level++)
		raise_to(&at->found.other, arrival_in(at, expr, level));
	if (bounds && (expr->op == IR_DEREF || expr->op == IR_INDEX)) {
		pick(at, expr->op == IR_DEREF ? expr->a : expr->b, TAINT_VALUE);
		if (at->class == CLASS_OOB_READ && expr->op == IR_DEREF)
			pick(at, expr->a, TAINT_CONTENT);
	} else if ((at->class == CLASS_INTEGER || at->class == CLASS_DOS) &&
		   expr->type->kind == IR_TYPE_INT) {
		pick(at, expr, TAINT_VALUE);
	}
}

/* The condition may speak of numbers that the operation does not: how long a buffer is, say. */
static void pick_named(void *context, const struct ir_expr *expr)
{
	struct picking *at = context;
	const struct ir_body *body = ir_body(at->function->ir);
	const char *name = expr->op == IR_LOCAL	   ? body->variables[expr->variable].name
			   : expr->op == IR_FIELD  ? expr->field->name
			   : expr->op == IR_GLOBAL ? expr->symbol->name
						   : NULL;

	if (expr->type->kind == IR_TYPE_INT && condition_names(at->claim->condition, name))
		raise_to(&at->found.decisive, arrival_in(at, expr, TAINT_VALUE));
}

static void pick_in_stmt(struct picking *at, const struct rules *rules, const struct ir_stmt *stmt)
{
	const struct ir_symbol *callee = stmt->kind == IR_CALL ? ir_callee(stmt) : NULL;
	const struct rule *rule = callee ? rules_find(rules, callee->name) : NULL;

	graph_walk_stmt(stmt, pick_in_expr, at);
	for (size_t i = 0; rule && i < rule->clauses.len; i++)
		pick_by_clause(at, stmt, &rule->clauses.at[i]);
	for (uint32_t i = 0; stmt->kind == IR_CALL && !rule && i < stmt->arg_count; i++) {
		pick(at, stmt->args[i], TAINT_VALUE);
		pick(at, stmt->args[i], TAINT_CONTENT);
	}
}

bool claim_needs_value(const struct claim *claim)
{
	enum class_id class;

	if (!claim->attacker || class_parse(&class, claim->attack_class))
		return false;
	if (class == CLASS_DOS)
		return claim->cwe == 789 || claim->cwe == 369;
	return class != CLASS_LIFETIME && class != CLASS_NULL && class != CLASS_HYGIENE &&
	       claim->cwe != 367;
}

struct operands operands_of(const struct taint *taint, const struct rehearsal *rehearsal,
			    const struct rules *rules, const struct function *function,
			    const struct claim *claim)
{
	const struct ir_body *body = ir_body(function->ir);
	struct picking at = {
		.taint = taint, .rehearsal = rehearsal, .function = function, .claim = claim
	};

	if (claim && claim_needs_value(claim) && !class_parse(&at.class, claim->attack_class)) {
		for (uint32_t b = 0; b < body->block_count; b++) {
			const struct ir_block *block = &body->blocks[b];

			for (uint32_t s = 0; s < block->stmt_count; s++)
				if ((int)block->stmts[s].position.line == claim->sink.line)
					pick_in_stmt(&at, rules, &block->stmts[s]);
			if ((int)block->position.line == claim->sink.line)
				graph_walk_expr(block->value, pick_in_expr, &at);
		}
		graph_walk(body, pick_named, &at);
	}
	if (!at.picked && (!rehearsal || rehearsal->sees_input))
		at.found.decisive = taint_arrival_in(taint, function);
	return at.found;
}

bool block_has_line(const struct ir_block *block, int line)
{
	for (uint32_t s = 0; s < block->stmt_count; s++)
		if ((int)block->stmts[s].position.line == line)
			return true;
	return (int)block->position.line == line;
}

struct arrival operands_deciding(const struct taint *taint, const struct function *function,
				 int line)
{
	const struct ir_body *body = ir_body(function->ir);
	struct arena arena = { 0 };
	const struct flow *flow = flow_build(&arena, body);
	bool *seen = arena_alloc(&arena, body->block_count, sizeof(*seen));
	struct arrival best = { 0 };
	numbers pending = { 0 };

	for (uint32_t b = 0; b < body->block_count; b++)
		if (block_has_line(&body->blocks[b], line))
			vec_add(&arena, &pending, b);
	for (size_t i = 0; i < pending.len; i++) {
		const struct flow_block *block = &flow->blocks[pending.at[i]];

		vec_each(branch, &block->controllers) {
			if (seen[*branch] || !body->blocks[*branch].value)
				continue;
			seen[*branch] = true;
			vec_add(&arena, &pending, *branch);
			raise_to(&best, taint_arrival(taint, function, body->blocks[*branch].value,
						      TAINT_VALUE));
		}
	}
	arena_free(&arena);
	return best;
}
