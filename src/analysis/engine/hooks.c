/*
 * Libraries let their users replace the allocator, and so call it through a pointer. Whatever that
 * leads to must behave as the C library's does, and its name says as which function. The same goes
 * for a strlen() of their own, whose loop would say less than the rule does.
 */
#include <string.h>

#include "run.h"

static const char *hook_name(const struct ir_expr *pointer)
{
	while ((pointer = ir_uncast(pointer))->op == IR_DEREF)
		pointer = pointer->a;
	if (pointer->op == IR_FIELD)
		return pointer->field->name;
	return pointer->op == IR_GLOBAL ? pointer->symbol->name : NULL;
}

static bool is_bare_pointer(const struct ir_type *type)
{
	return type->kind == IR_TYPE_POINTER && type->target && type->target->kind == IR_TYPE_VOID;
}

/* The library's function that a hook stands for, and how many of its last arguments that takes. */
static const char *stands_for(uint32_t *count, const struct ir_stmt *stmt, const char *name)
{
	const struct ir_expr *const *end = stmt->args + stmt->arg_count;
	uint32_t numbers = 0;

	while (numbers < stmt->arg_count && end[-1 - (int)numbers]->type->kind == IR_TYPE_INT)
		numbers++;
	*count = 1;
	if (strcasestr(name, "free") || strcasestr(name, "dealloc"))
		return !stmt->target && is_bare_pointer(end[-1]->type) && stmt->arg_count == 1
			       ? "free"
			       : NULL;
	if (!strcasestr(name, "alloc") || !stmt->target || !is_bare_pointer(stmt->target->type))
		return NULL;
	if (!strcasestr(name, "realloc"))
		return numbers == 1 ? "malloc" : NULL;
	*count = 2;
	return numbers == 1 && stmt->arg_count > 1 && is_bare_pointer(end[-2]->type) ? "realloc"
										     : NULL;
}

/* `object->free_parts(object)` is a method, and need not free the object. */
static bool is_method(const struct ir_stmt *stmt, const char *name)
{
	const struct ir_expr *hook = ir_uncast(stmt->value);
	const struct ir_type *given = ir_uncast(stmt->args[0])->type->target;

	return hook->op == IR_FIELD && given && same(given->name, hook->field->record->name) &&
	       !same(name, "free");
}

bool hook_call(states *out, struct run *run, struct state *state, const struct invocation *call)
{
	const char *name = call->count && !run->plan->strict ? hook_name(call->stmt->value) : NULL;
	struct ir_stmt stmt = *call->stmt;
	const char *function = name ? stands_for(&stmt.arg_count, call->stmt, name) : NULL;
	const struct rule *rule =
		function ? rules_find(analysis_inputs(run->analysis)->rules, function) : NULL;

	if (!rule || (same(function, "free") && is_method(call->stmt, name)))
		return false;

	uint32_t skipped = call->count - stmt.arg_count;

	stmt.args += skipped;
	library_call(out, run, state,
		     &(struct invocation){ &stmt, call->args + skipped, stmt.arg_count }, rule);
	return true;
}

/* These often accept NULL, so one that may be given that is followed instead. */
bool hook_is_strlen(const struct state *state, const struct invocation *call, const char *name)
{
	size_t len = strlen(name), tail = strlen("strlen");

	return call->count == 1 && len > tail && !strcasecmp(name + len - tail, "strlen") &&
	       !strcasestr(name, "utf") && type_is_bytes(call->stmt->args[0]->type) &&
	       call->args[0].base && !call->args[0].base->may_fail &&
	       facts_symbol_range(&state->known, call->args[0].base).high;
}
