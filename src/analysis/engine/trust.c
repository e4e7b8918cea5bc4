/*
 * Numbers that a function takes on trust: fields, results and parameters that hold what the input
 * said elsewhere. raw/raw.h knows how well each was checked on its way here.
 */
#include "cursor.h"

enum { OPERAND_DEPTH = 6 };

void trust_note(struct run *run, struct symbol *symbol, const struct ir_expr *expr)
{
	if (expr && symbol->attacker && !symbol->chosen && !symbol->is_address &&
	    !run->plan->strict)
		symbol->raw = raw_of(analysis_inputs(run->analysis)->taint, expr);
}

static bool is_element(const struct symbol *symbol)
{
	const struct ir_expr *expr = symbol->site.expr;

	return symbol->kind == SYMBOL_LOAD && expr &&
	       (expr->op == IR_DEREF || expr->op == IR_INDEX);
}

static enum grade grade_of_term(const struct term *term, enum hazard hazard, int depth);

static enum grade grade_of_derived(const struct symbol *symbol, enum hazard hazard, int depth)
{
	enum grade a = grade_of_term(symbol->a, hazard, depth);
	enum grade b = symbol->b ? grade_of_term(symbol->b, hazard, depth) : a;

	if (hazard != HAZARD_ZERO)
		return symbol->op == IR_FLOAT ? MIN(MIN(a, b), GRADE_COMPUTED) : MIN(a, b);
	if (symbol->op == IR_MUL)
		return MAX(a, b);
	if (symbol->op == IR_CAST || symbol->op == IR_OR ||
	    (symbol->op == IR_SHL && symbol->b && !symbol->b->count))
		return MIN(a, b);
	return symbol->attacker ? MAX(MIN(a, b), GRADE_COMPUTED) : GRADE_CLEAN;
}

static enum grade grade_of(const struct symbol *symbol, enum hazard hazard, int depth)
{
	if (symbol->kind == SYMBOL_COUNTER && symbol->chosen && symbol->a)
		symbol = term_symbol(symbol->a);
	if (symbol->chosen)
		return GRADE_UNCHECKED;
	if (symbol->vetted)
		return GRADE_CHECKED;
	if (symbol->kind == SYMBOL_DERIVED)
		return depth ? grade_of_derived(symbol, hazard, depth - 1) : GRADE_COMPUTED;
	if (!symbol->raw)
		return GRADE_CLEAN;
	/* Callers are asked about a parameter. Only bytes that a helper gives are surely fresh.
	 */
	if (symbol->kind == SYMBOL_PARAM ||
	    (is_element(symbol) &&
	     !(symbol->type->size == 1 && symbol->site.context->has_returned)))
		return MIN(symbol->raw->grades[hazard], GRADE_ELSEWHERE);
	return symbol->raw->grades[hazard];
}

static enum grade grade_of_term(const struct term *term, enum hazard hazard, int depth)
{
	enum grade grade = GRADE_UNCHECKED;

	term_each(part, term)
		grade = MIN(grade, grade_of(part->symbol, hazard, depth));
	return grade;
}

enum grade trust_grade(const struct term *term, enum hazard hazard)
{
	return grade_of_term(term, hazard, OPERAND_DEPTH);
}

/* A number that is compared with another can be no freer than that one. */
static enum grade grade_with_limits(const facts *known, const struct term *term, enum hazard hazard)
{
	enum grade grade = trust_grade(term, hazard);

	vec_each(fact, known) {
		const struct term *form = (*fact)->form;

		if (grade < GRADE_ELSEWHERE || !((*fact)->relates & term->mask) ||
		    term_has_address(form))
			continue;
		term_each(part, term)
			if (term_factor(form, part->symbol))
				grade = MIN(grade, trust_grade(form, HAZARD_LARGE));
	}
	return grade;
}

/* Tables are looked up by bytes that some earlier pass has made fit for them. */
static bool is_one_byte(const struct term *term)
{
	const struct symbol *symbol = term->count == 1 ? term->parts[0].symbol : NULL;

	while (symbol && symbol->kind == SYMBOL_DERIVED && symbol->a->count == 1 &&
	       !(symbol->b && symbol->b->count))
		symbol = symbol->a->parts[0].symbol;
	return symbol && is_element(symbol) && symbol->type->size == 1;
}

/* Two numbers from elsewhere, such as a size and a count, are more often related than not. */
static bool is_difference(const struct term *term)
{
	term_each(part, term)
		if ((part->factor < 0) != (term->parts[0].factor < 0))
			return true;
	return false;
}

void trust_judge(struct sighting *sighting, const facts *known, const struct term *term,
		 enum hazard hazard)
{
	struct range goal =
		hazard == HAZARD_ZERO ? (struct range){ 0, 0 } : (struct range){ 1, ENDLESS };

	if (sighting->outcome == OUTCOME_BAD && !witness_exists(known, term, goal))
		sighting_refute(sighting);
	if (sighting->outcome == OUTCOME_BAD || sighting->is_refuted || !sighting->attacker ||
	    sighting->check || !sighting->unknown || is_one_byte(term) || is_difference(term))
		return;

	enum grade grade = grade_with_limits(known, term, hazard);

	if (grade < GRADE_ELSEWHERE || sighting->unknown->chosen ||
	    !witness_exists(known, term, goal))
		return;
	sighting->outcome = grade == GRADE_UNCHECKED ? OUTCOME_BAD : OUTCOME_DOUBT;
	sighting->minor = false;
	sighting->is_raw = true;
	if (grade == GRADE_UNCHECKED)
		sighting->inputs = 0;
}

static bool is_looked_at(const struct symbol *symbol, int depth)
{
	for (int side = 0; symbol->kind == SYMBOL_DERIVED && side < 1 + !!symbol->b; side++)
		term_each(part, side ? symbol->b : symbol->a)
			if (!depth || is_looked_at(part->symbol, depth - 1))
				return true;
	return symbol->tested || symbol->vetted || (symbol->rounded && depth < OPERAND_DEPTH - 1) ||
	       symbol->measures || symbol->is_address || symbol->kind == SYMBOL_MERGE ||
	       (symbol->chosen && !term_is_wild(symbol->term));
}

static bool is_related(const facts *known, const struct symbol *symbol)
{
	vec_each(fact, known)
		if ((*fact)->relates && symbol->kind == SYMBOL_RESULT &&
		    term_factor((*fact)->form, symbol))
			return true;
	return false;
}

/* A part of an offset or a size that input gives, and that nothing has looked at. */
static const struct symbol *blind_part(const struct state *state, const struct term *term,
				       wide least)
{
	term_each(part, term) {
		const struct symbol *symbol = part->symbol;

		if (part->factor < 0 || !symbol->attacker || is_element(symbol) ||
		    is_related(&state->known, symbol) ||
		    grade_of(symbol, HAZARD_INDEX, OPERAND_DEPTH) < GRADE_UNCHECKED ||
		    is_looked_at(symbol, OPERAND_DEPTH))
			continue;
		if (witness_exists(&state->known, symbol->term, (struct range){ least, ENDLESS }))
			return symbol;
	}
	return NULL;
}

void trust_check_blind(struct run *run, const struct state *state, const struct access *access)
{
	struct symbol *base = access->pointer.base;
	const struct ir_expr *holder = base->site.expr;
	const struct term *offset = term_add(&run->terms, access->pointer.term, base->term, -1);

	if (!offset || base->kind != SYMBOL_LOAD || !holder || holder->op != IR_FIELD ||
	    !base->type->target)
		return;

	/* A table of plain values often has an entry for every byte or pair of bytes. */
	const struct symbol *culprit =
		blind_part(state, offset,
			   base->type->target->kind == IR_TYPE_RECORD ? UINT8_MAX : UINT16_MAX + 1);

	if (!culprit && access->writes)
		culprit = blind_part(state, access->size, UINT8_MAX + 1);
	if (!culprit)
		return;

	struct sighting sighting =
		sighting_at(run, state, access->writes ? FAULT_WRITE : FAULT_READ, access->expr);

	sighting.outcome = OUTCOME_DOUBT;
	sighting.measure = culprit->term;
	sighting.culprit = culprit;
	sighting.unknown = base;
	sighting.attacker = culprit->attacker;
	sighting.object = words_symbol(run, base);
	sighting.condition =
		arena_printf(&run->terms.arena, "`%s`, which nothing checks, is too large",
			     words_symbol(run, culprit));
	sighting_add(run, &sighting);
}
