/* Numbers that go wrong: overflow, division by zero, huge allocations, and loops that stand still.
 */
#include "run.h"

/* An allocation that input can make larger than this is taken to be unbounded. */
#define ALLOCATION_MAX ((wide)1 << 30)
#define STACK_ALLOCATION_MAX ((wide)1 << 23)

enum { SMALL_FACTOR = 8 };

static void describe(struct sighting *sighting, struct run *run, const char *condition)
{
	sighting->object = words_site(run, &sighting->site);
	sighting->condition = condition;
}

static bool is_weighed(const struct term *term)
{
	term_each(part, term) {
		const struct symbol *symbol = part->symbol;

		if (!symbol->weighed && !(symbol->kind == SYMBOL_DERIVED && symbol->op == IR_MUL &&
					  is_weighed(symbol->a) && is_weighed(symbol->b)))
			return false;
	}
	return true;
}

/* A product of 32 bits that input has a hand in may wrap around to zero. */
static bool may_wrap(const struct state *state, struct value divisor)
{
	const struct origin *origin = divisor.origin;
	const struct ir_type *type = origin && origin->exact ? origin->site.expr->type : NULL;

	if (!type || type->size != 4 || type->is_signed || origin->site.expr->op != IR_MUL ||
	    origin->exact->count != 1 || origin->exact->parts[0].symbol->op != IR_MUL ||
	    is_weighed(origin->exact))
		return false;
	return facts_range(&state->known, origin->exact, EFFORT_FAIR).high >
	       range_of_type(type).high;
}

static bool is_setting(const struct symbol *symbol)
{
	return !symbol->foreign && !(symbol->site.expr && symbol->site.expr->op == IR_INDEX &&
				     symbol->kind == SYMBOL_LOAD);
}

static void judge_divisor(struct sighting *sighting, const struct state *state,
			  const struct term *term)
{
	judge_possible(sighting, &state->known, term, -1);
	trust_judge(sighting, &state->known, term, HAZARD_ZERO);
	if (sighting->outcome != OUTCOME_DOUBT || sighting->is_refuted)
		return;
	/* A setting that was tested where it was stored is divided by all over a program. */
	if (sighting->unknown && is_setting(sighting->unknown) && term->count == 1 &&
	    !term->constant && trust_grade(term, HAZARD_ZERO) <= GRADE_CHECKED)
		sighting->outcome = OUTCOME_OPEN;
	sighting->minor = !sighting->is_raw && term->count > 1 && sighting->unknown;
}

void check_divisor(struct run *run, struct state *state, struct value divisor,
		   const struct ir_expr *expr)
{
	const struct term *term = divisor.term;
	struct sighting sighting = sighting_at(run, state, FAULT_DIVISION, expr);

	sighting.measure = term;
	if (!facts_allow(&run->terms, &state->known, term, 0))
		sighting.outcome = OUTCOME_SAFE;

	else if (term->count)
		judge_divisor(&sighting, state, term);
	else
		judge_certain(&sighting, divisor.origin);
	if (sighting.outcome < OUTCOME_DOUBT && !run->plan->strict && may_wrap(state, divisor)) {
		judge_possible(&sighting, &state->known, divisor.origin->exact, 1);
		sighting.origin = divisor.origin;
		sighting.minor = false;
	}
	/* Floating-point division does not trap. */
	if (expr->type->kind == IR_TYPE_FLOAT && sighting.outcome == OUTCOME_DOUBT)
		sighting.outcome = OUTCOME_OPEN;
	if (sighting.outcome >= OUTCOME_DOUBT) {
		const char *spelled =
			words_expr(&run->terms.arena, run->site.context->body, expr->b);

		describe(&sighting, run, arena_printf(&run->terms.arena, "%s == 0", spelled));
		sighting.minor |= expr->type->kind == IR_TYPE_FLOAT;
	}
	sighting_add(run, &sighting);
}

/* In `while (n--)`, what becomes of `n` at the end is of no interest. */
static bool is_countdown(const struct run *run)
{
	const struct ir_stmt *stmt = run->site.stmt;

	if (!stmt || stmt == run->block->stmts || stmt->kind != IR_ASSIGN ||
	    stmt[-1].kind != IR_ASSIGN || stmt[-1].target->op != IR_LOCAL)
		return false;
	return run->block->exit == IR_BRANCH &&
	       stmt == &run->block->stmts[run->block->stmt_count - 1] &&
	       !run->site.context->body->variables[stmt[-1].target->variable].name;
}

/* Unsigned arithmetic on a pattern of bits, such as a hash, is meant to wrap. */
static bool is_modular(const struct term *exact, const struct ir_type *type)
{
	term_each(part, exact) {
		enum ir_op op =
			part->symbol->kind == SYMBOL_DERIVED ? part->symbol->op : IR_UNKNOWN;

		if (op == IR_XOR || op == IR_NEGATE || op == IR_COMPLEMENT)
			return !type->is_signed && !part->symbol->name;
	}
	return false;
}

/* A negative operand of unsigned arithmetic stands for a huge one, so the sum is not as it looks.
 */
static bool has_lost_sign(const struct state *state, const struct term *exact,
			  const struct ir_type *type)
{
	term_each(part, exact)
		if (!type->is_signed && facts_symbol_range(&state->known, part->symbol).low < 0)
			return true;
	return false;
}

/* `new T[n]` throws if its own product does not fit. */
static bool is_checked_product(const struct run *run, const struct ir_expr *product)
{
	const struct ir_stmt *call = run->site.stmt;

	return call && ir_callee(call) && same(ir_callee(call)->name, "operator new[]") &&
	       call->args[0] == product && call->target && call->target->type->target &&
	       call->target->type->target->size > 1;
}

bool check_overflow(struct run *run, const struct state *state, const struct term *exact,
		    const struct ir_expr *expr)
{
	struct range room = range_of_type(expr->type);
	struct sighting sighting = sighting_at(run, state, FAULT_OVERFLOW, expr);

	if (!term_is_wild(exact) || is_countdown(run) || is_checked_product(run, expr) ||
	    has_lost_sign(state, exact, expr->type) || is_modular(exact, expr->type)) {
		sighting.outcome = OUTCOME_OPEN;
		term_each(part, exact)
			sighting.inputs |= part->symbol->inputs;
		sighting_add(run, &sighting);
		return is_modular(exact, expr->type);
	}

	struct sighting under = sighting;

	judge_excess(&sighting, run, &state->known, term_shift(&run->terms, exact, -room.high));
	if (sighting.outcome == OUTCOME_SAFE) {
		sighting = under;
		sighting.fault = FAULT_UNDERFLOW;
		judge_excess(&sighting, run, &state->known,
			     term_add(&run->terms, run_constant(run, room.low), exact, -1));
	}
	/* A check that we cannot follow was most likely put there for this. */
	if (sighting.outcome == OUTCOME_DOUBT)
		sighting.outcome = OUTCOME_OPEN;
	if (sighting.outcome == OUTCOME_BAD)
		describe(&sighting, run,
			 exact->count ? words_positive(run, sighting.measure)
				      : arena_printf(&run->terms.arena, "%s does not fit in `%s`",
						     words_term(run, exact), expr->type->name));
	sighting_add(run, &sighting);
	return sighting.outcome == OUTCOME_BAD && sighting.fault == FAULT_OVERFLOW;
}

static bool is_product(const struct term *term)
{
	term_each(part, term)
		if (part->factor > 1 || part->symbol->op == IR_MUL)
			return true;
	return false;
}

/* One count times a few bytes overflows only for counts that are seldom let through. */
static bool is_slight(const struct term *product)
{
	term_each(part, product)
		if (part->symbol->op == IR_MUL || part->factor > SMALL_FACTOR)
			return false;
	return true;
}

/* The size may have wrapped on its way here, so that less is allocated than will be used. */
static bool check_wrapped_size(struct run *run, const struct state *state,
			       const struct origin *origin)
{
	struct sighting sighting = sighting_at(run, state, FAULT_SIZE_OVERFLOW, NULL);
	const struct ir_type *type = origin->site.expr->type;

	sighting.site = origin->site;
	judge_excess(&sighting, run, &state->known,
		     term_shift(&run->terms, origin->exact, -range_of_type(type).high));
	if (sighting.outcome == OUTCOME_DOUBT &&
	    (!is_product(origin->exact) || is_weighed(origin->exact)))
		sighting.outcome = OUTCOME_OPEN;
	if (sighting.outcome == OUTCOME_BAD && !sighting.is_raw && !term_is_wild(origin->exact))
		sighting.outcome = OUTCOME_OPEN;
	/* A number of 64 bits from elsewhere is most often the size of something in memory. */
	if (sighting.outcome == OUTCOME_BAD && sighting.is_raw && type->size > 4 &&
	    origin->exact->count == 1 && is_slight(origin->exact))
		sighting_refute(&sighting);
	if (sighting.outcome >= OUTCOME_DOUBT) {
		sighting.origin = run_origin(run, state, NULL);
		sighting.minor &= type->size > 4 || is_slight(origin->exact) || sighting.is_refuted;
		describe(&sighting, run, words_positive(run, sighting.measure));
	}
	sighting_add(run, &sighting);
	return sighting.outcome == OUTCOME_BAD;
}

void check_allocation(struct run *run, const struct state *state, struct value size, bool on_stack,
		      const struct ir_expr *expr)
{
	struct sighting sighting = sighting_at(run, state, FAULT_ALLOCATION, expr);

	term_each(part, size.term)
		part->symbol->measures = true;
	if (size.origin && size.origin->exact && !is_checked_product(run, size.origin->site.expr) &&
	    check_wrapped_size(run, state, size.origin))
		return;
	sighting.outcome = OUTCOME_OPEN;
	sighting.inputs = term_inputs(size.term);
	/* A length of bytes that are already in memory is no news. */
	if (term_is_wild(size.term) && term_attacker(size.term) > ATTACKER_LOCAL)
		judge_excess(&sighting, run, &state->known,
			     term_shift(&run->terms, size.term,
					on_stack ? -STACK_ALLOCATION_MAX : -ALLOCATION_MAX));
	/* A large file may ask for a large heap; a peer should not be able to. */
	sighting.minor |= !on_stack && sighting.attacker != ATTACKER_NETWORK;
	if (sighting.outcome >= OUTCOME_DOUBT)
		describe(&sighting, run, words_positive(run, sighting.measure));
	sighting_add(run, &sighting);
}

/* At a place that the program's own state gives, a buffer may hold a mark of the program's. */
static bool is_placed_by_program(const struct symbol *symbol)
{
	for (int i = 0; symbol->kind == SYMBOL_LOAD && i < symbol->a->count; i++) {
		const struct symbol *part = symbol->a->parts[i].symbol;

		if (part->kind == SYMBOL_LOAD && !part->is_address && !part->chosen)
			return true;
	}
	return false;
}

void check_assertion(struct run *run, const struct state *state)
{
	const struct turn *turn = state->trail;

	if (!turn || turn->site.context != run->site.context || !turn->tested->count ||
	    turn->site.position.line != run->site.position.line)
		return;

	struct sighting sighting = sighting_at(run, state, FAULT_ASSERTION, NULL);

	sighting.site = turn->site;
	sighting.outcome = OUTCOME_OPEN;
	sighting.inputs = term_inputs(turn->tested);
	sighting.attacker = term_attacker(turn->tested);
	/* An assertion about a program's own state is there because it holds. */
	if (sighting.attacker && term_is_wild(turn->tested) &&
	    !is_placed_by_program(turn->tested->parts[0].symbol)) {
		sighting.culprit = turn->tested->parts[0].symbol;
		sighting.check = sighting.culprit->vetted;
		sighting.outcome = sighting.check ? OUTCOME_DOUBT : OUTCOME_BAD;
		/* One about a helper's arguments says what its callers have seen to. */
		sighting.minor = sighting.inputs && !run_entry(run);
	}
	if (sighting.outcome >= OUTCOME_DOUBT)
		describe(&sighting, run, "the assertion is false");
	sighting_add(run, &sighting);
}

/* A round that can leave everything as it was will be repeated for ever. */
void check_progress(struct run *run, const struct invariant *invariant, const struct state *back,
		    const struct site *head)
{
	struct sighting sighting = sighting_at(run, back, FAULT_LOOP, NULL);
	const struct term *stride = NULL;
	bool watched = false;

	sighting_count(run, CLASS_DOS);
	vec_each(merge, &invariant->merges) {
		const struct term *step =
			term_add(&run->terms, merge->sides[1], merge->symbol->term, -1);
		bool tested = merge->symbol->tested;

		if (!tested && step && !step->count)
			continue;
		if (!step || !step->count || !term_is_wild(step) || (stride && step != stride) ||
		    !facts_allow(&run->terms, &back->known, step, 0))
			return;
		stride = step;
		watched |= tested;
	}
	if (!watched || !head->expr)
		return;
	judge_possible(&sighting, &back->known, stride, -1);
	if (sighting.outcome == OUTCOME_BAD &&
	    !witness_exists(&back->known, stride, (struct range){ 0, 0 }))
		sighting_refute(&sighting);
	sighting.site = *head;
	if (sighting.outcome >= OUTCOME_DOUBT)
		describe(&sighting, run,
			 arena_printf(&run->terms.arena, "%s == 0", words_term(run, stride)));
	sighting_add(run, &sighting);
}
