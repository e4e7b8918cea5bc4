/* The further arguments of a call that is being followed. A va_list holds how many it has given. */
#include "run.h"

static const struct ir_type count_type = { .kind = IR_TYPE_INT, .size = 4 };

bool variadic_call(states *out, struct run *run, struct state *state, const struct invocation *call,
		   const char *name)
{
	struct value list = call->count ? call->args[0] : (struct value){ 0 };
	const struct context *owner =
		list.base && list.base->variable ? list.base->site.context : NULL;
	struct place place = { list, &count_type, NULL, alias_of_type(&count_type) };

	if (!owner || !owner->given || run->plan->strict)
		return false;
	if (same(name, "va_start")) {
		memory_store(run, state, &place,
			     value_of(run_constant(run, owner->body->param_count)));
		call_finish(out, run, state, call->stmt, (struct value){ 0 });
		return true;
	}

	const struct term *next = same(name, "va_arg") && call->stmt->target
					  ? memory_load(run, state, &place).term
					  : NULL;

	if (!next || next->count || next->constant < 0 || next->constant >= owner->call->arg_count)
		return false;

	const struct ir_type *given = owner->call->args[next->constant]->type,
			     *wanted = call->stmt->target->type;

	memory_store(run, state, &place, value_of(term_shift(&run->terms, next, 1)));
	call_finish(out, run, state, call->stmt,
		    type_code(given) == type_code(wanted) ? owner->given[next->constant]
							  : (struct value){ 0 });
	return true;
}
