/* Arithmetic that says whether it overflowed, as __builtin_mul_overflow(a, b, &result) does. */
#include "run.h"

static const struct term *exact_result(struct run *run, const struct invocation *call,
				       const char *operation)
{
	const struct term *a = call->args[0].term, *b = call->args[1].term;

	if (same(operation, "multiply"))
		return arithmetic_product(run, a, b);
	return term_add(&run->terms, a, b, same(operation, "add") ? 1 : -1);
}

bool checked_call(states *out, struct run *run, struct state *state, const struct invocation *call,
		  const struct clause *checked)
{
	const struct ir_expr *to = checked && call->count == 3 ? call->stmt->args[2] : NULL;

	if (!to || !to->type->target || to->type->target->kind != IR_TYPE_INT ||
	    !call->stmt->target)
		return false;

	const struct term *exact = exact_result(run, call, checked->operands[0].word);
	const struct ir_expr *spelled = to->op == IR_ADDRESS ? to->a : NULL;
	struct place place = { call->args[2], to->type->target, spelled,
			       spelled ? alias_of(spelled) : alias_of_type(to->type->target) };
	struct range room = range_of_type(place.type);

	if (!exact)
		return false;
	if (!range_within(facts_range(&state->known, exact, EFFORT_FAIR), room)) {
		struct state *overflows = state_copy(run, state);

		memory_store(run, overflows, &place,
			     value_of(run_symbol(run, SYMBOL_RESULT, place.type, spelled)->term));
		branch_note(run, overflows, exact, true, !term_is_chosen(exact));
		branch_note(run, state, exact, false, false);
		call_finish(out, run, overflows, call->stmt, value_of(run_constant(run, 1)));
	}
	state->dead |= !facts_assume(&run->terms, &state->known, exact, room);
	memory_store(run, state, &place, (struct value){ .term = exact });
	call_finish(out, run, state, call->stmt, value_of(run_constant(run, 0)));
	return true;
}
