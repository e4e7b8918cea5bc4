/*
 * Looks for actual numbers that make an operation go wrong. The prover only fails to rule a flaw
 * out, and it sees neither through long chains of facts nor through casts and products. So this
 * picks a value for each symbol in turn, among those that the facts still leave, works out what is
 * derived from them, and tries again with other picks if that contradicts a fact.
 */
#include "run.h"

enum { UNKNOWNS_MAX = 20, DEMANDS_MAX = 32, POWERS = 33, ATTEMPTS = 80, OPERAND_DEPTH = 6 };

struct unknown {
	const struct symbol *symbol;
	struct range allowed, now;
	bool follows; /* from its operands, which come before it */
};

struct demand {
	const struct term *term;
	struct range range;
	wide hole;
};

struct search {
	const facts *known;
	struct unknown unknowns[UNKNOWNS_MAX];
	struct demand demands[DEMANDS_MAX];
	int unknown_count, demand_count;
	bool through_casts;
	uint32_t seed;
};

static const struct unknown *unknown_for(const struct search *search, const struct symbol *symbol)
{
	for (int i = 0; i < search->unknown_count; i++)
		if (search->unknowns[i].symbol == symbol)
			return &search->unknowns[i];
	return NULL;
}

/* No pick would hit a given pattern of bits by way of its parts, so that is picked whole. */
static bool is_calculated(const struct search *search, const struct symbol *symbol, int depth)
{
	enum ir_op op = symbol->op;

	return symbol->kind == SYMBOL_DERIVED && depth && op != IR_FLOAT && op != IR_XOR &&
	       op != IR_OR && (op != IR_CAST || !symbol->chosen || search->through_casts);
}

static bool add_unknowns(struct search *search, const struct term *term, int depth)
{
	for (int i = 0; term && i < term->count; i++) {
		const struct symbol *symbol = term->parts[i].symbol;
		struct unknown unknown = { symbol,
					   .follows = is_calculated(search, symbol, depth) };

		if (unknown_for(search, symbol))
			continue;
		if (symbol->is_address ||
		    (unknown.follows && !(add_unknowns(search, symbol->a, depth - 1) &&
					  add_unknowns(search, symbol->b, depth - 1))) ||
		    search->unknown_count == UNKNOWNS_MAX)
			return false;
		unknown.allowed = facts_symbol_range(search->known, symbol);
		/* It counts bytes that the caller really has. */
		if (symbol->chosen && symbol->kind == SYMBOL_PARAM)
			unknown.allowed.low = MAX(unknown.allowed.low, 0);
		if (!symbol->chosen && symbol->raw &&
		    MAX(symbol->raw->grades[HAZARD_ZERO], symbol->raw->grades[HAZARD_LARGE]) >=
			    GRADE_ELSEWHERE)
			unknown.allowed =
				range_meet(unknown.allowed,
					   (struct range){ symbol->raw->low, symbol->raw->high });
		search->unknowns[search->unknown_count++] = unknown;
	}
	return true;
}

static bool concerns(const struct search *search, const struct term *term, int depth)
{
	for (int i = 0; term && i < term->count; i++) {
		const struct symbol *symbol = term->parts[i].symbol;

		if (unknown_for(search, symbol) || (is_calculated(search, symbol, depth) &&
						    (concerns(search, symbol->a, depth - 1) ||
						     concerns(search, symbol->b, depth - 1))))
			return true;
	}
	return false;
}

static bool is_demanded(const struct search *search, const struct term *term)
{
	for (int i = 1; i < search->demand_count; i++)
		if (search->demands[i].term == term)
			return true;
	return false;
}

/* A fact for which there is no room is left out, which errs towards finding a witness. */
static void add_facts(struct search *search)
{
	for (size_t i = search->known->len; i-- && search->demand_count < DEMANDS_MAX;) {
		const struct fact *fact = search->known->at[i];
		int before = search->unknown_count;

		if (is_demanded(search, fact->form) || !concerns(search, fact->form, OPERAND_DEPTH))
			continue;
		if (add_unknowns(search, fact->form, OPERAND_DEPTH))
			search->demands[search->demand_count++] =
				(struct demand){ fact->form, fact->range, fact->hole };
		else
			search->unknown_count = before;
	}
}

/* Without the part for `except`, which may be NULL. */
static struct range range_now(const struct search *search, const struct term *term,
			      const struct symbol *except)
{
	struct range total = { term->constant, term->constant };

	term_each(part, term) {
		if (part->symbol == except)
			continue;

		struct range one = range_times(unknown_for(search, part->symbol)->now,
					       (struct range){ part->factor, part->factor });

		total.low = MAX(total.low + one.low, -ENDLESS);
		total.high = MIN(total.high + one.high, ENDLESS);
	}
	return total;
}

static void narrow(const struct search *search, struct unknown *unknown)
{
	for (int i = 0; i < search->demand_count; i++) {
		const struct demand *demand = &search->demands[i];
		wide factor = term_factor(demand->term, unknown->symbol);

		if (!factor)
			continue;

		struct range rest = range_now(search, demand->term, unknown->symbol);
		struct range own = { demand->range.low - rest.high, demand->range.high - rest.low };

		if (factor < 0)
			own = (struct range){ -own.high, -own.low };
		factor = factor < 0 ? -factor : factor;
		own = (struct range){ -wide_floor(-own.low, factor), wide_floor(own.high, factor) };
		unknown->now = range_meet(unknown->now, own);
	}
}

/* Flaws lie at the ends of ranges, near zero, and at powers of two. */
static wide pick(struct search *search, struct range range, int attempt)
{
	uint32_t dice = (search->seed = search->seed * 1664525 + 1013904223) >> 8;
	const wide picks[] = { range.high,
			       range.low,
			       range.high,
			       0,
			       1,
			       range.high - dice / 8 % 16,
			       (wide)1 << dice / 8 % 33,
			       dice / 16 % 33,
			       dice / 16 % 300,
			       -1 - (wide)(dice / 16 % 3) * (dice / 64 % 50) };
	wide value = attempt < 2	    ? picks[attempt]
		     : attempt < 2 + POWERS ? (wide)1 << (attempt - 2)
					    : picks[dice % COUNT(picks)];

	value = MAX(MIN(value, INT64_MAX), INT64_MIN);
	return MAX(range.low, MIN(value, range.high));
}

static bool settle(struct search *search, struct unknown *unknown, int attempt)
{
	const struct symbol *symbol = unknown->symbol;
	wide value;

	narrow(search, unknown);
	if (!unknown->follows)
		value = pick(search, unknown->now, attempt);
	else if (!arithmetic_fold(&value, symbol, range_now(search, symbol->a, NULL).low,
				  symbol->b ? range_now(search, symbol->b, NULL).low : 0))
		return false;
	if (!range_has(unknown->now, value))
		return false;
	unknown->now = (struct range){ value, value };
	return true;
}

static bool try_picks(struct search *search, int attempt)
{
	for (int i = 0; i < search->unknown_count; i++)
		search->unknowns[i].now = search->unknowns[i].allowed;
	for (int i = 0; i < search->unknown_count; i++)
		if (!settle(search, &search->unknowns[i], attempt))
			return false;
	for (int i = 0; i < search->demand_count; i++)
		if (range_now(search, search->demands[i].term, NULL).low == search->demands[i].hole)
			return false;
	return true;
}

static bool gather(struct search *search, const struct term *term, struct range goal)
{
	search->unknown_count = 0;
	search->demands[0] = (struct demand){ term, goal, ENDLESS };
	search->demand_count = 1;
	if (!add_unknowns(search, term, OPERAND_DEPTH))
		return false;
	add_facts(search);
	add_facts(search);
	return true;
}

/* Whether a number matters both as it is and as it was cast. */
static bool casts_matter(const struct search *search)
{
	for (int i = 0; i < search->unknown_count; i++) {
		const struct symbol *symbol = search->unknowns[i].symbol;

		if (symbol->op == IR_CAST && !search->unknowns[i].follows &&
		    concerns(search, symbol->a, OPERAND_DEPTH))
			return true;
	}
	return false;
}

bool witness_exists(const facts *known, const struct term *term, struct range goal)
{
	struct search search = { .known = known };

	if (!gather(&search, term, goal) ||
	    ((search.through_casts = casts_matter(&search)) && !gather(&search, term, goal)))
		return true;
	for (int round = 0; round < 2; round++) {
		for (int i = 0; i < search.unknown_count; i++)
			search.unknowns[i].now = search.unknowns[i].allowed;
		for (int i = search.unknown_count; i--;) {
			narrow(&search, &search.unknowns[i]);
			search.unknowns[i].allowed = search.unknowns[i].now;
		}
	}
	for (int attempt = 0; attempt < ATTEMPTS; attempt++)
		if (try_picks(&search, attempt))
			return true;
	return false;
}
