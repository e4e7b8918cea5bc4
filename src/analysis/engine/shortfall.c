/*
 * Checks that fall short. Where the size of a buffer is not known, a test of the offset against a
 * count shows what the code takes it to be. If the test lets the access begin at that count, or
 * begin before it and run on, then it is off by one or has forgotten the length.
 */
#include "cursor.h"

enum { TURNS_SEARCHED = 12 };

static bool is_size(const struct symbol *symbol)
{
	if (symbol->kind != SYMBOL_DERIVED)
		return !symbol->is_address && !symbol->chosen && symbol_is_count(symbol);
	for (int side = 0; side < 2 && symbol->op == IR_MUL; side++)
		term_each(part, side ? symbol->b : symbol->a)
			if (part->symbol->kind != SYMBOL_DERIVED && is_size(part->symbol))
				return true;
	return false;
}

/* The size, in bytes, that a test compares the offset with; or NULL. */
static const struct term *size_tested(struct run *run, const struct term *offset,
				      const struct term *tested)
{
	const struct part *first = &offset->parts[0];
	int64_t factor = term_factor(tested, first->symbol);

	if (!factor || first->factor % factor)
		return NULL;

	const struct term *size = term_add(&run->terms, offset, tested, -(first->factor / factor));

	if (!size || size->count != 1 || size->parts[0].factor < 0 ||
	    term_factor(offset, size->parts[0].symbol) || !is_size(size->parts[0].symbol))
		return NULL;
	return size;
}

/* A loop may well run to the count itself, and a terminator may well be put there. */
static bool is_suspect(const struct access *access, const struct term *offset)
{
	term_each(part, offset)
		if (part->symbol->kind == SYMBOL_COUNTER || part->symbol->kind == SYMBOL_MERGE ||
		    part->factor < 0)
			return false;
	return term_attacker(offset) && !term_has_address(offset) && !term_is(access->size, 1);
}

/* That it equals another number, as an assertion may say, puts no limit on it. */
static bool tests_size(const struct state *state, const struct turn *turn, const struct term *size)
{
	if (!size->count || turn->tested->count < 2 ||
	    !term_factor(turn->tested, size->parts[0].symbol))
		return false;

	struct range gap = facts_range(&state->known, turn->tested, EFFORT_QUICK);

	return gap.low != gap.high;
}

void check_shortfall(struct run *run, const struct state *state, const struct access *access)
{
	struct terms *terms = &run->terms;
	const struct term *offset =
		term_add(terms, access->pointer.term, access->pointer.base->term, -1);
	const struct term *end = term_add(terms, offset, access->size, 1), *limit = NULL;
	const struct turn *turn = state->trail, *check = NULL;

	if (!end || !offset->count || !is_suspect(access, offset))
		return;
	for (int n = 0; turn && n < TURNS_SEARCHED; turn = turn->previous, n++) {
		const struct term *size = size_tested(run, offset, turn->tested);
		/* A table of offsets has one more entry than it has items, and is read at `i + 1`.
		 */
		bool is_direct = size && !size->constant;

		size = size ? term_shift(terms, size, -size->constant) : NULL;

		if (tests_size(state, turn, access->size) ||
		    facts_at_most(&state->known, end, 0, size))
			return;
		if (!check && is_direct && facts_at_most(&state->known, offset, 0, size)) {
			check = turn;
			limit = size;
		}
	}
	if (!check)
		return;

	struct sighting sighting =
		sighting_at(run, state, access->writes ? FAULT_WRITE : FAULT_READ, access->expr);

	if (!(sighting.measure = term_add(terms, end, limit, -1)))
		return;
	sighting.outcome = OUTCOME_DOUBT;
	sighting.culprit = offset->parts[0].symbol;
	sighting.attacker = term_attacker(offset);
	sighting.inputs = term_inputs(sighting.measure);
	sighting.check = &check->site;
	sighting.object = words_symbol(run, access->pointer.base);
	sighting.condition = words_positive(run, sighting.measure);
	sighting_add(run, &sighting);
}

void check_last_character(struct run *run, const struct state *state, const struct access *access)
{
	const struct symbol *base = access->pointer.base;
	const struct term *before = term_add(&run->terms, base->term, access->pointer.term, -1);
	const struct symbol *length = before && before->count == 1 ? before->parts[0].symbol : NULL;

	if (!length || length->kind != SYMBOL_LENGTH || !length->chosen || length->inputs ||
	    before->parts[0].factor > 0 || before->constant <= 0 ||
	    string_known_length(run, state, value_of(base->term), 1) != length->term)
		return;

	struct sighting sighting = sighting_at(
		run, state, access->writes ? FAULT_UNDERWRITE : FAULT_UNDERREAD, access->expr);

	judge_excess(&sighting, run, &state->known, before);
	if (sighting.outcome != OUTCOME_BAD)
		return;
	sighting.object = words_symbol(run, base);
	sighting.condition = words_positive(run, before);
	sighting_add(run, &sighting);
}
