/*
 * A loop that reads characters until it meets a certain one, and forgets that the input may end.
 * Every read then gives EOF, so the loop is played with that value, to see if there is a way out.
 */
#include "run.h"

enum { END_OF_INPUT = -1 };

struct replay {
	struct run *run;
	const struct ir_body *body;
	uint32_t head;
	const struct ir_stmt *read;
	bool *holds_end; /* by variable */
	bool *seen;	 /* by block */
};

static const struct summary *summary_of_call(const struct run *run, const struct ir_stmt *stmt)
{
	const struct function *callee = graph_function(analysis_inputs(run->analysis)->graph,
						       run->root->unit, ir_callee(stmt));

	return callee && callee->component < run->root->component
		       ? analysis_summary(run->analysis, callee)
		       : NULL;
}

static bool reads_character(const struct run *run, const struct ir_stmt *stmt)
{
	if (stmt->kind != IR_CALL || !ir_callee(stmt) || !stmt->target ||
	    stmt->target->op != IR_LOCAL)
		return false;

	const struct summary *summary = summary_of_call(run, stmt);
	const struct rule *rule =
		rules_find(analysis_inputs(run->analysis)->rules, ir_callee(stmt)->name);
	const struct clause *returns = rule_clause(rule, VERB_RETURNS);

	if (summary)
		return summary->result.low == END_OF_INPUT && summary->result.high == UINT8_MAX &&
		       (summary->eventful || summary->writes);
	return rule_clause(rule, VERB_INPUT) && returns &&
	       returns->operands[1].kind == OPERAND_NUMBER &&
	       returns->operands[0].number == END_OF_INPUT;
}

/* Whether it is a constant, or the end of the input as some type has it. */
static bool known_value(wide *out, const struct replay *replay, const struct ir_expr *expr)
{
	struct symbol operation = { .op = expr->op, .type = expr->type };
	wide a, b = 0;

	*out = expr->op == IR_INT ? expr->value : END_OF_INPUT;
	if (expr->op == IR_INT || expr->op == IR_LOCAL) {
		operation.op = IR_CAST;
		return (expr->op == IR_INT || replay->holds_end[expr->variable]) &&
		       arithmetic_fold(out, &operation, *out, 0);
	}
	if (expr->op < IR_CAST || !known_value(&a, replay, expr->a) ||
	    (expr->b && !known_value(&b, replay, expr->b)))
		return false;
	if (expr->op >= IR_EQ)
		operation.type = expr->a->type;
	*out = !a;
	return expr->op == IR_NOT || arithmetic_fold(out, &operation, a, b);
}

static bool ends_block(struct replay *replay, const struct ir_block *block)
{
	for (const struct ir_stmt *stmt = block->stmts; stmt < block->stmts + block->stmt_count;
	     stmt++) {
		const struct summary *summary = stmt->kind == IR_CALL && ir_callee(stmt)
							? summary_of_call(replay->run, stmt)
							: NULL;

		if (stmt->kind == IR_OPAQUE || (summary && !summary->returns))
			return true;
	}
	return block->exit == IR_RETURN || block->exit == IR_HALT;
}

static bool has_way_out(struct replay *replay, uint32_t number)
{
	const struct ir_block *block = &replay->body->blocks[number];
	wide value = 0;

	if (!layout_in_loop(replay->run->site.context->layout, number, replay->head) ||
	    ends_block(replay, block))
		return true;
	if (replay->seen[number])
		return false;
	replay->seen[number] = true;

	bool known = block->exit != IR_JUMP && known_value(&value, replay, block->value);

	for (uint32_t e = 0; e < block->edge_count; e++) {
		const struct ir_edge *edge = &block->edges[e];

		if (known && e + 1 < block->edge_count &&
		    !(block->exit == IR_BRANCH ? value : edge->low <= value && value <= edge->high))
			continue;
		if (has_way_out(replay, edge->block))
			return true;
		if (known)
			break;
	}
	return false;
}

/* A variable holds the end of the input if all that the loop puts in it is a read or a copy of one.
 */
static void note_assignments(struct replay *replay, const struct ir_block *block, bool *spoilt)
{
	for (const struct ir_stmt *stmt = block->stmts; stmt < block->stmts + block->stmt_count;
	     stmt++) {
		if (stmt->kind == IR_DECLARE || !stmt->target || stmt->target->op != IR_LOCAL)
			continue;

		uint32_t variable = stmt->target->variable;
		const struct ir_expr *copied =
			stmt->kind == IR_ASSIGN ? ir_uncast(stmt->value) : NULL;

		if (reads_character(replay->run, stmt))
			replay->read = stmt;
		else if (!copied || copied->op != IR_LOCAL || !replay->holds_end[copied->variable])
			spoilt[variable] = true;
		replay->holds_end[variable] =
			!spoilt[variable] && !replay->body->variables[variable].address_taken;
	}
}

static bool can_be_left(const struct replay *replay, const struct layout *layout)
{
	for (uint32_t b = replay->head; b <= layout->last[replay->head]; b++)
		for (uint32_t e = 0; e < replay->body->blocks[b].edge_count; e++)
			if (layout_in_loop(layout, b, replay->head) &&
			    !layout_in_loop(layout, replay->body->blocks[b].edges[e].block,
					    replay->head))
				return true;
	return false;
}

void check_end_of_input(struct run *run, const struct state *state, uint32_t head)
{
	const struct context *context = run->site.context;
	struct arena *arena = &run->terms.arena;
	struct replay replay = { .run = run, .body = context->body, .head = head };
	bool *spoilt = arena_alloc(arena, context->body->variable_count, sizeof(bool));

	replay.holds_end = arena_alloc(arena, context->body->variable_count, sizeof(bool));
	for (uint32_t b = head; b <= context->layout->last[head]; b++)
		if (layout_in_loop(context->layout, b, head))
			note_assignments(&replay, &context->body->blocks[b], spoilt);
	if (!replay.read || !can_be_left(&replay, context->layout))
		return;
	replay.seen = arena_alloc(arena, context->body->block_count, sizeof(bool));
	if (has_way_out(&replay, head))
		return;

	struct sighting sighting = sighting_at(run, state, FAULT_LOOP, NULL);
	struct site result = { context, replay.read->position, replay.read, replay.read->target };

	sighting.site = (struct site){ context, replay.read->position, replay.read, NULL };
	sighting.outcome = OUTCOME_BAD;
	sighting.attacker = run_taint(run, &result, TAINT_VALUE);
	sighting.object = words_site(run, &sighting.site);
	sighting.condition = "the input ends first";
	sighting_add(run, &sighting);
}
