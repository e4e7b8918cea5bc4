/*
 * Recursion over an attacker's bytes, as in a parser of nested data. The disproof is a depth
 * counter: something that the cycle steps by one and compares with a constant.
 */
#include "check.h"

enum { CYCLE_MAX = 64, TANGLE_MAX = 512 };

static bool listed(const functions *list, const struct function *function)
{
	vec_each(member, list)
		if (*member == function)
			return true;
	return false;
}

/* The functions of its component that direct calls lead to from `from`, or back from; and itself.
 */
static functions reached(struct arena *arena, const struct function *from, bool backwards,
			 size_t most)
{
	functions found = { 0 };

	vec_add(arena, &found, from);
	for (size_t i = 0; i < found.len && found.len < most; i++) {
		struct calls calls = backwards ? found.at[i]->callers : found.at[i]->callees;

		vec_each(call, &calls) {
			const struct function *next = backwards ? call->caller : call->callee;

			if (call->kind == CALL_DIRECT && next->component == from->component &&
			    !listed(&found, next))
				vec_add(arena, &found, next);
		}
	}
	return found;
}

/* Cycles that share a function need one depth counter between them, and so go by one name. */
static const char *cycle_name(struct arena *arena, const struct function *head)
{
	functions below = reached(arena, head, false, TANGLE_MAX),
		  above = reached(arena, head, true, TANGLE_MAX);

	vec_each(member, &below)
		if ((*member)->id < head->id && listed(&above, *member))
			head = *member;
	return arena_printf(arena, "recursion:%s:%s", head->file, head->name);
}

/* The callee, if this is the call that closes a cycle. */
static const struct function *cycle_head(const struct site *site)
{
	struct calls targets = graph_targets(site->function, site->stmt);
	const struct function *callee = targets.len ? targets.at[0].callee : NULL;

	if (!callee || !callee->recursive || callee->component != site->function->component ||
	    callee->id > site->function->id)
		return NULL;
	functions cycle = reached(site->arena, callee, false, CYCLE_MAX);

	return listed(&cycle, site->function) ? callee : NULL;
}

static bool points_to_bytes(const struct ir_type *type)
{
	return type->kind == IR_TYPE_POINTER && type->target->kind == IR_TYPE_INT &&
	       type->target->size == 1;
}

static enum look hunt_recursion(struct claim *claim, const struct site *site)
{
	const struct function *head = site->function->recursive ? cycle_head(site) : NULL;
	const struct taint *taint = site->hygiene->taint;

	if (!head)
		return LOOK_NONE;
	for (uint32_t i = 0; i < site->stmt->arg_count; i++) {
		const struct ir_expr *arg = site->stmt->args[i];

		if (!points_to_bytes(arg->type))
			continue;
		claim->attacker = taint_of(taint, site->function, arg, TAINT_CONTENT);
		if (claim->attacker == ATTACKER_NONE)
			continue;
		claim->cwe = 674;
		claim->severity =
			claim->attacker >= ATTACKER_CALLER ? SEVERITY_MEDIUM : SEVERITY_LOW;
		claim->title =
			arena_printf(site->arena, "Input sets how deep %s() recurses", head->name);
		claim->argument = arena_printf(
			site->arena,
			"%s() is entered again on `%s`, which an attacker supplies, so deep nesting may exhaust the stack.",
			head->name, site_text(site, arg));
		claim->condition = "the input nests deeply";
		claim->cause = cycle_name(site->arena, head);
		claim->path = taint_path(site->arena, taint, site->function, arg, TAINT_CONTENT);
		return LOOK_SUSPECT;
	}
	return LOOK_CLEAN;
}

static const char *counter_name(const struct ir_body *body, const struct ir_expr *expr)
{
	expr = ir_uncast(expr);
	if (expr->type->kind != IR_TYPE_INT)
		return NULL;
	if (expr->op == IR_LOCAL && expr->variable < body->param_count)
		return body->variables[expr->variable].name;
	return expr->op == IR_FIELD    ? expr->field->name
	       : expr->op == IR_GLOBAL ? expr->symbol->name
				       : NULL;
}

static void note_step(struct arena *arena, strings *stepped, const struct ir_body *body,
		      const struct ir_expr *value)
{
	value = ir_uncast(value);
	if ((value->op == IR_ADD || value->op == IR_SUB) && ir_uncast(value->b)->op == IR_INT &&
	    ir_uncast(value->b)->value == 1 && counter_name(body, value->a))
		strings_add_once(arena, stepped, counter_name(body, value->a));
}

static strings stepped_in(struct arena *arena, const functions *cycle)
{
	strings stepped = { 0 };

	vec_each(member, cycle) {
		const struct ir_body *body = ir_body((*member)->ir);

		each_stmt(stmt, block, body) {
			if (stmt->kind == IR_ASSIGN)
				note_step(arena, &stepped, body, stmt->value);
			for (uint32_t i = 0; stmt->kind == IR_CALL && i < stmt->arg_count; i++)
				note_step(arena, &stepped, body, stmt->args[i]);
		}
	}
	return stepped;
}

/* The counter that a branch compares with a constant or tests for zero, or NULL. */
static const char *tested_counter(const struct ir_body *body, const struct ir_block *block)
{
	const struct ir_expr *test = block->exit == IR_BRANCH ? ir_uncast(block->value) : NULL;

	if (!test || block->loop_head)
		return NULL;
	if (test->op >= IR_EQ && test->op <= IR_GE)
		return ir_uncast(test->b)->op == IR_INT	  ? counter_name(body, test->a)
		       : ir_uncast(test->a)->op == IR_INT ? counter_name(body, test->b)
							  : NULL;
	return counter_name(body, test->op == IR_NOT ? test->a : test);
}

static void validate_recursion(struct validation *out, const struct site *site)
{
	const struct function *head = cycle_head(site);
	functions cycle = reached(site->arena, head, false, CYCLE_MAX);
	strings stepped = stepped_in(site->arena, &cycle);

	vec_each(member, &cycle) {
		const struct ir_body *body = ir_body((*member)->ir);

		for (uint32_t i = 0; i < body->block_count; i++) {
			const char *counter = tested_counter(body, &body->blocks[i]);

			/* A length that counts down is the attacker's own, and bounds nothing. */
			if (!counter || !strings_have(&stepped, counter) ||
			    taint_of(site->hygiene->taint, *member, body->blocks[i].value,
				     TAINT_VALUE))
				continue;
			const char *note = arena_printf(
				site->arena, "`%s` counts the depth, and is tested.", counter);
			vec_add(site->arena, &out->guards,
				(struct step){ .repo = (*member)->repo,
					       .file = (*member)->file,
					       .function = (*member)->name,
					       .line = (int)body->blocks[i].position.line,
					       .note = note });
			site_judge(out, site, STATUS_REJECTED, "guard", note);
			return;
		}
	}
	site_judge(
		out, site, STATUS_AMBIGUOUS, "guard",
		"The cycle has no depth counter, but the size of the input may keep it shallow.");
	out->missing_subject = arena_printf(site->arena, "%s()", head->name);
	out->missing_question = arena_printf(
		site->arena, "Is the input of %s() too small to exhaust the stack?", head->name);
}

const struct check check_recursion = { "recursion", CLASS_DOS, hunt_recursion, validate_recursion };
