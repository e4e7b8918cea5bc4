/* The further arguments of a call that is being followed. A va_list holds how many it has given. */
#include "run.h"

static const struct ir_type count_type = { .kind = IR_TYPE_INT, .size = 4 };

inputs further_inputs(const struct ir_body *body)
{
	return ~(INPUT_PARAM(body->param_count) - 1) & ~INPUT_GLOBALS;
}

/* All that the arguments point to, for vsprintf() and its like to take from the list. */
static struct symbol *text_given(struct run *run, const struct state *state,
				 const struct context *owner)
{
	struct symbol *content = content_new(run, FILL_UNKNOWN);

	for (uint32_t i = owner->body->param_count; i < owner->call->arg_count; i++)
		if (owner->given[i].base)
			content = content_blend(run, content,
						memory_content_at(run, state, owner->given[i]));
	return content;
}

bool variadic_call(states *out, struct run *run, struct state *state, const struct invocation *call,
		   const char *name)
{
	struct value list = call->count ? call->args[0] : (struct value){ 0 };
	const struct context *owner =
		list.base && list.base->variable ? list.base->site.context : NULL;
	struct place place = { list, &count_type, NULL, alias_of_type(&count_type) };

	if (!owner || run->plan->strict)
		return false;
	if (same(name, "va_start") && !owner->parent) {
		memory_clobber(run, state, list);
		memory_content(run, state, list.base)->inputs = further_inputs(owner->body);
		call_finish(out, run, state, call->stmt, (struct value){ 0 });
		return true;
	}
	if (!owner->given)
		return false;
	if (same(name, "va_start")) {
		memory_overwrite(run, state, list, NULL, text_given(run, state, owner));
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
