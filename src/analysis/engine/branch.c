/* Branches and switches: what each way out teaches, and which ways cannot be taken. */
#include "run.h"

enum { VET_DEPTH = 4 };

struct test {
	enum ir_op op;
	const struct term *a, *b;
	const struct ir_type *type; /* of the operands */
};

void branch_note(struct run *run, struct state *state, const struct term *tested, bool taken,
		 bool guess)
{
	struct turn turn = { state->trail,
			     run->site,
			     tested,
			     taken,
			     state->trail ? state->trail->length + 1 : 1,
			     state_guesses(state) + guess };

	state->trail = arena_copy(&run->terms.arena, &turn, sizeof(turn));
}

static void vet_operands(struct run *run, const struct symbol *symbol, const struct site *check,
			 int depth);

static void vet_term(struct run *run, const struct term *term, const struct site *check, int depth)
{
	if (!term || !depth)
		return;
	term_each(part, term) {
		if ((part->symbol->chosen || part->symbol->raw) &&
		    part->symbol->kind != SYMBOL_COUNTER)
			part->symbol->vetted = arena_copy(&run->terms.arena, check, sizeof(*check));
		vet_operands(run, part->symbol, check, depth - 1);
	}
}

static void vet_junction(struct run *run, const struct junction *junction, const struct site *check,
			 int depth)
{
	for (int side = 0; side < 2; side++) {
		for (const struct turn *turn = junction->trails[side]; turn != junction->common;
		     turn = turn->previous)
			vet_term(run, turn->tested, check, 2);
		term_each(part, junction->values[side])
			if (depth)
				vet_junction(run, part->symbol->junction, check, depth - 1);
	}
}

/* Testing f(x), x & mask or table[x] says something about x that no fact records. */
static void vet_operands(struct run *run, const struct symbol *symbol, const struct site *check,
			 int depth)
{
	if (symbol->kind == SYMBOL_RESULT || symbol->kind == SYMBOL_DERIVED) {
		vet_term(run, symbol->a, check, depth);
		vet_term(run, symbol->b, check, depth);
	} else if (symbol->kind == SYMBOL_MERGE) {
		vet_term(run, symbol->b, check, depth);
	} else if (symbol->kind == SYMBOL_LOAD && symbol->chosen) {
		if (depth < VET_DEPTH)
			vet_term(run, symbol->b, check, 1);
	} else if (symbol->kind == SYMBOL_LOAD) {
		vet_term(run, symbol->a, check, depth);
	}
}

void branch_vet(struct run *run, const struct term *term, const struct ir_expr *check)
{
	struct site site = run_site(run, check);

	vet_term(run, term, &site, VET_DEPTH);
}

static bool ends_text(const struct term *character)
{
	return term_is(character, 0) || term_is(character, '\n') || term_is(character, '\r');
}

/* `a > MAX / b` and `a * b / b != a` ask whether the product fits. */
static void note_weighed(const struct term *term, const struct term *against)
{
	const struct symbol *quotient = term->count == 1 ? term->parts[0].symbol : NULL;

	if (!quotient || quotient->kind != SYMBOL_DERIVED || quotient->op != IR_DIV ||
	    !against->count)
		return;
	term_each(part, against)
		part->symbol->weighed = true;
	term_each(part, quotient->b)
		part->symbol->weighed = true;
}

/* A header may be checked byte by byte, and only then be copied to where its fields are read. */
static void note_sifted(struct run *run, const struct term *term)
{
	const struct symbol *byte = term_symbol(term);
	struct symbol *buffer = byte && byte->kind == SYMBOL_LOAD ? term_base(byte->a) : NULL;

	if (buffer && byte->chosen && byte->type->size == 1)
		buffer->sifted = arena_copy(&run->terms.arena, &run->site, sizeof(run->site));
}

static void note_tested(struct run *run, const struct term *term, const struct term *against)
{
	note_weighed(term, against);
	term_each(part, term) {
		struct symbol *symbol = part->symbol;

		symbol->tested = true;
		if (symbol->twin)
			vet_term(run, symbol->twin->term, &run->site, 1);
		run->summary->tests |= symbol->inputs;
		vet_operands(run, symbol, &run->site, VET_DEPTH);
		if (symbol->junction)
			vet_junction(run, symbol->junction, &run->site, VET_DEPTH);
		if (symbol->kind == SYMBOL_LOAD && symbol->type->size == 1 && term_is(against, 0) &&
		    term_base(symbol->a))
			term_base(symbol->a)->is_text = true;
		/* Looking at a string's characters may be a way to validate it. */
		if (symbol->kind == SYMBOL_LOAD && symbol->chosen && symbol->type->size == 1 &&
		    !against->count && !ends_text(against) && symbol->a->count > 1)
			vet_term(run, symbol->b, &run->site, 1);
	}
}

static enum ir_op opposite(enum ir_op op)
{
	static const enum ir_op opposites[] = { IR_NE, IR_EQ, IR_GE, IR_GT, IR_LE, IR_LT };

	return opposites[op - IR_EQ];
}

/* Sees through a comparison that was stored, or returned, before it was branched on. */
static struct test unwrapped(struct test test)
{
	while ((test.op == IR_NE || test.op == IR_EQ) &&
	       (term_is(test.b, 0) || term_is(test.b, 1))) {
		const struct symbol *inner = term_symbol(test.a);

		if (!inner || inner->kind != SYMBOL_DERIVED || inner->op < IR_EQ)
			break;
		test = (struct test){ (test.op == IR_NE) == term_is(test.b, 0)
					      ? inner->op
					      : opposite(inner->op),
				      inner->a, inner->b, inner->type };
	}
	return test;
}

static struct test test_of(struct run *run, struct state *state, const struct ir_expr *expr)
{
	struct test test = { IR_NE, NULL, run_constant(run, 0), expr->type };

	if (expr->op == IR_NOT) {
		test = test_of(run, state, expr->a);
		test.op = opposite(test.op);
		return test;
	}
	if (expr->op < IR_EQ) {
		test.a = eval(run, state, expr).term;
		return unwrapped(test);
	}
	test.op = expr->op;
	test.a = eval(run, state, expr->a).term;
	test.b = eval(run, state, expr->b).term;
	test.type = expr->a->type;
	if (!test.a->count && test.op <= IR_NE)
		test = (struct test){ test.op, test.b, test.a, test.type };
	return unwrapped(test);
}

static bool may_be_negative(const struct state *state, const struct term *term)
{
	struct sum sum = sum_of(term);

	return !term_has_address(term) && facts_low(&state->known, &sum, 0, EFFORT_FAIR) < 0;
}

static bool assume_within(struct run *run, struct state *state, const struct term *term, wide low,
			  wide high)
{
	return !term || facts_assume(&run->terms, &state->known, term, (struct range){ low, high });
}

/* A counter is the program's own, and so is a field that it keeps count in. */
static bool is_from_input(const struct term *term)
{
	term_each(part, term) {
		const struct symbol *symbol = part->symbol;

		if (symbol->attacker && symbol->kind != SYMBOL_COUNTER &&
		    (symbol->kind != SYMBOL_LOAD || !symbol->raw ||
		     symbol->raw->grades[HAZARD_LARGE] > GRADE_COMPUTED))
			return true;
	}
	return false;
}

/* small + gap <= big, where a negative unsigned value is huge. */
static bool assume_order(struct run *run, struct state *state, const struct term *small, int gap,
			 const struct term *big, const struct ir_type *type)
{
	if (type->kind == IR_TYPE_INT && !type->is_signed && type->size >= 4) {
		if (may_be_negative(state, big)) {
			if (is_from_input(big) || !assume_within(run, state, big, 0, ENDLESS))
				return true;
		}
		if (may_be_negative(state, small)) {
			if (!big->count && big->constant > range_of_type(type).high / 2)
				return true;
			if (!assume_within(run, state, small, 0, ENDLESS))
				return false;
		}
	}
	return assume_within(run, state, term_add(&run->terms, small, big, -1), -ENDLESS, -gap);
}

/* A counter that steps by one towards its goal meets it before it can pass it. */
static bool assume_short_of(struct run *run, struct state *state, const struct term *difference)
{
	term_each(part, difference) {
		if (part->symbol->kind != SYMBOL_COUNTER || run->plan->strict)
			continue;

		bool even = true;

		term_each(other, difference)
			even &= other->factor % part->factor == 0 || other->symbol->is_address;
		if (even && difference->constant % part->factor == 0 &&
		    (part->factor == 1 || part->factor == -1 || !term_has_address(difference)))
			return part->factor > 0
				       ? assume_within(run, state, difference, -ENDLESS, -1)
				       : assume_within(run, state, difference, 1, ENDLESS);
	}
	return false;
}

static bool assume_equality(struct run *run, struct state *state, struct test test)
{
	struct symbol *base = term_is(test.b, 0) ? term_base(test.a) : NULL;
	wide top = range_of_type(test.type).high;

	if (base && test.type->kind == IR_TYPE_POINTER)
		test.a = base->term;
	if (test.type->kind == IR_TYPE_INT && !test.type->is_signed && test.type->size >= 4 &&
	    !test.b->count && test.b->constant > top / 2 && test.a->count &&
	    may_be_negative(state, test.a))
		test.b = run_constant(run, test.b->constant - top - 1);

	const struct term *difference = term_add(&run->terms, test.a, test.b, -1);

	if (!difference)
		return true;
	if (test.op == IR_NE && !run->plan->strict && cursor_is_before_end(test.a, test.b))
		return assume_within(run, state, difference, -ENDLESS, -1);
	if (test.op == IR_NE && !run->plan->strict && term_is(test.b, 0) &&
	    cursor_is_kept_length(test.a) &&
	    facts_range(&state->known, test.a, EFFORT_GLANCE).high > 0)
		return assume_within(run, state, difference, 1, ENDLESS);
	if (test.op == IR_NE)
		return assume_short_of(run, state, difference) ||
		       facts_exclude(&run->terms, &state->known, difference, 0);

	const struct symbol *left = term_base(test.a), *right = term_base(test.b);

	if (left && right && left != right && left->storage && right->storage && !left->may_fail)
		return false;
	/* What failed to be allocated need not be released. */
	if (base && memory_life(state, base, LIFE_OWNED))
		state_unset(state, slot_key(SLOT_LIFE, base, NULL));
	return facts_allow(&run->terms, &state->known, difference, 0) &&
	       assume_within(run, state, difference, 0, 0);
}

static bool is_current(const struct state *state, const struct symbol *load)
{
	if (load->age != load->id)
		return true;

	const struct slot *slot =
		state_get(state, slot_key(SLOT_MEMORY, term_base(load->a), load->a));

	return slot && slot->value.term == load->term;
}

static void note_character(struct run *run, struct state *state, const struct term *tested)
{
	const struct symbol *symbol = term_symbol(tested);

	if (symbol && symbol->kind == SYMBOL_LOAD && symbol->type->kind == IR_TYPE_INT &&
	    (symbol->type->size == 1 || symbol->type->size == 4) && term_base(symbol->a) &&
	    is_current(state, symbol) &&
	    (term_base(symbol->a)->storage ||
	     state_get(state, slot_key(SLOT_LENGTH, term_base(symbol->a), symbol->a))) &&
	    !facts_allow(&run->terms, &state->known, tested, 0))
		string_note_nonzero(run, state, symbol);
}

/* A character is not zero if some of its bits are set, as those of a continuation byte are. */
static bool assume_bits_set(struct run *run, struct state *state, const struct term *tested)
{
	const struct symbol *byte = term_symbol(tested);

	while (byte && byte->kind == SYMBOL_DERIVED &&
	       (byte->op == IR_CAST || (byte->op == IR_AND && !byte->b->count)))
		byte = term_symbol(byte->a);
	if (!byte || byte->term == tested || byte->kind != SYMBOL_LOAD || byte->type->size != 1 ||
	    facts_allow(&run->terms, &state->known, tested, 0))
		return true;
	if (!facts_exclude(&run->terms, &state->known, byte->term, 0))
		return false;
	note_character(run, state, byte->term);
	return true;
}

/* Facts are about integers, so an order of fractions teaches nothing; but it may be impossible. */
static bool reals_allow(const struct state *state, struct test test)
{
	bool rising = test.op <= IR_LE, strictly = test.op == IR_LT || test.op == IR_GT;
	struct range small = facts_range(&state->known, rising ? test.a : test.b, EFFORT_GLANCE);
	struct range big = facts_range(&state->known, rising ? test.b : test.a, EFFORT_GLANCE);

	return small.low + strictly <= big.high;
}

static bool assume(struct run *run, struct state *state, struct test test)
{
	bool possible;

	if (test.type->kind == IR_TYPE_FLOAT && test.op > IR_NE)
		return reals_allow(state, test);
	if (test.op <= IR_NE)
		possible = assume_equality(run, state, test);
	else if (test.op <= IR_LE)
		possible = assume_order(run, state, test.a, test.op == IR_LT, test.b, test.type);
	else
		possible = assume_order(run, state, test.b, test.op == IR_GT, test.a, test.type);
	if (possible)
		note_character(run, state, test.a);
	return possible && assume_bits_set(run, state, test.a) && !state->dead;
}

/* Either way can be made to happen if we choose all that is tested, or a call may just fail. */
static bool is_guess(const struct term *tested)
{
	term_each(part, tested)
		if (!part->symbol->chosen && !part->symbol->may_fail &&
		    part->symbol->kind != SYMBOL_COUNTER)
			return true;
	return false;
}

/* A loop that runs as often as the input said, in some earlier function. */
static bool counts_input(const struct run *run, const struct ir_block *block,
			 const struct term *tested)
{
	return block->loop_head &&
	       trust_grade(tested, HAZARD_LARGE) >=
		       (run->site.context->parent ? GRADE_UNCHECKED : GRADE_ELSEWHERE);
}

static bool is_lost(const struct term *tested)
{
	term_each(part, tested)
		if (part->symbol->kind == SYMBOL_LOST)
			return true;
	return false;
}

static void split_branch(struct state **out, struct run *run, struct state *state,
			 const struct ir_block *block)
{
	struct test test = test_of(run, state, block->value), contrary = test;
	const struct term *tested = term_add(&run->terms, test.a, test.b, -1);

	if (state->dead) {
		state_drop(run, state);
		return;
	}
	if (!tested)
		tested = test.a;
	note_tested(run, test.a, test.b);
	note_tested(run, test.b, test.a);
	if (test.op > IR_NE && !test.b->count)
		note_sifted(run, test.a);
	if (test.type->kind == IR_TYPE_FLOAT && test.op > IR_NE)
		branch_vet(run, tested, block->value);
	bool useful = (test.type->kind == IR_TYPE_POINTER && !type_is_bytes(test.type)) ||
		      cursor_note_comparison(run, test.a, test.b, test.op > IR_NE);
	state->damaged |= is_lost(tested);
	contrary.op = opposite(test.op);
	out[0] = state;
	out[1] = state_copy(run, state);
	out[0]->dead = useful && !assume(run, out[0], test);
	out[1]->dead = useful && !assume(run, out[1], contrary);
	for (int way = 0; way < 2; way++)
		if (!out[way]->dead && (!out[!way]->dead || (run->plan->careful && tested->count)))
			branch_note(run, out[way], tested, !way,
				    !out[!way]->dead && is_guess(tested) &&
					    !counts_input(run, block, tested));
}

/* What no case takes: the cases at either end of the value's range can be cut off. */
static bool assume_default(struct run *run, struct state *state, const struct term *value,
			   const struct ir_block *block)
{
	struct range range = facts_range(&state->known, value, EFFORT_GLANCE);
	bool has_zero = false;

	for (bool changed = true; changed && range.low <= range.high;) {
		changed = false;
		for (uint32_t e = 0; e + 1 < block->edge_count; e++) {
			struct range cases = { block->edges[e].low, block->edges[e].high };

			has_zero |= range_has(cases, 0);
			if (range.low <= range.high && range_has(cases, range.low)) {
				range.low = cases.high + 1;
				changed = true;
			} else if (range.low <= range.high && range_has(cases, range.high)) {
				range.high = cases.low - 1;
				changed = true;
			}
		}
	}
	return range.low <= range.high && assume_within(run, state, value, range.low, range.high) &&
	       (!has_zero || facts_exclude(&run->terms, &state->known, value, 0));
}

static void split_switch(struct state **out, struct run *run, struct state *state,
			 const struct ir_block *block)
{
	const struct term *value = eval(run, state, block->value).term;
	uint32_t last = block->edge_count - 1;
	struct range range = facts_range(&state->known, value, EFFORT_GLANCE);
	bool is_signed = block->value->type->is_signed;

	note_tested(run, value, run_constant(run, 1));
	state->damaged |= is_lost(value);
	for (uint32_t e = 0; e < last && !state->dead; e++) {
		const struct ir_edge *edge = &block->edges[e];
		bool huge = !is_signed && edge->low < 0;

		if (!huge && (edge->high < range.low || edge->low > range.high))
			continue;
		out[e] = state_copy(run, state);
		if (!huge)
			out[e]->dead = !assume_within(run, out[e], value, edge->low, edge->high);
		note_character(run, out[e], value);
	}
	out[last] = state;
	state->dead = state->dead || !assume_default(run, state, value, block);
	if (!state->dead)
		note_character(run, state, value);
	for (uint32_t e = 0; e <= last && range.low != range.high; e++)
		if (out[e])
			branch_note(run, out[e], value, e != last, is_guess(value));
}

static bool chooses_build(const struct run *run, const struct ir_block *block)
{
	return block->exit == IR_JUMP && block->edge_count == 2 && !block->stmt_count &&
	       block->position.line == run->site.context->function->ir->first_line &&
	       block->position.column == 1;
}

/* Records differ in size between builds, so a callee is taken from the same one as its caller. */
static void split_builds(struct state **out, struct run *run, struct state *state)
{
	if (!run->plan->strict && !call_is_on_planned_chain(run)) {
		out[state->other_build] = state;
		return;
	}
	out[0] = state;
	out[1] = state_copy(run, state);
	out[1]->other_build = true;
}

void branch_split(struct state **out, struct run *run, struct state *state,
		  const struct ir_block *block)
{
	if (block->exit == IR_BRANCH && block->edge_count == 2) {
		split_branch(out, run, state, block);
	} else if (block->exit == IR_SWITCH) {
		split_switch(out, run, state, block);
	} else if (chooses_build(run, block)) {
		split_builds(out, run, state);
	} else {
		if (block->edge_count > 1)
			branch_note(run, state, run_constant(run, 0), true, true);
		for (uint32_t e = 1; e < block->edge_count; e++)
			out[e] = state_copy(run, state);
		out[0] = state;
	}
}
