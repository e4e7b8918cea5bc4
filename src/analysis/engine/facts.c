/* The prover: bounds on a sum, from the facts of a path. */
#include <string.h>

#include "facts.h"

enum { DERIVED_DEPTH = 3, PROOF_WORK = 48 };
#define VAST ((wide)1 << 44)

static size_t position_of(const facts *known, const struct term *form)
{
	size_t low = 0, high = known->len;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (known->at[middle]->id < form->id)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct fact *facts_find(const facts *known, const struct term *form)
{
	size_t at = position_of(known, form);

	return at < known->len && known->at[at]->form == form ? known->at[at] : NULL;
}

const struct fact *facts_next(const facts *known, size_t *from, const struct fact *like)
{
	while (*from < known->len && known->at[*from] != like && known->at[*from]->id < like->id)
		++*from;
	return *from < known->len && known->at[*from]->form == like->form ? known->at[*from] : NULL;
}

void facts_put(facts *known, const struct fact *fact)
{
	size_t at = position_of(known, fact->form);

	if (at == known->len || known->at[at]->form != fact->form) {
		vec_push(known, fact);
		memmove(known->at + at + 1, known->at + at,
			(known->len - 1 - at) * sizeof(*known->at));
	}
	known->at[at] = fact;
}

static struct range interval(const facts *known, const struct part *parts, int count, wide constant,
			     int depth);

/* A derived symbol is worked out afresh, as its operands may have been checked since. */
static struct range symbol_range(const facts *known, const struct symbol *symbol, int depth)
{
	const struct fact *fact = symbol->bounded ? facts_find(known, symbol->term) : NULL;
	struct range range = fact ? range_meet(symbol->range, fact->range) : symbol->range;

	if (symbol->kind != SYMBOL_DERIVED || !depth || symbol->op >= IR_EQ)
		return range;

	const struct term *a = symbol->a, *b = symbol->b ? symbol->b : a;
	struct range left = interval(known, a->parts, a->count, a->constant, depth - 1);
	struct range right = b->count ? interval(known, b->parts, b->count, b->constant, depth - 1)
				      : (struct range){ b->constant, b->constant };
	struct range now = range_of_operation(symbol->op, left, right);

	/* An unsigned operand that went below zero stands for a huge one. */
	if (!symbol->type->is_signed && symbol->op != IR_AND && (left.low < 0 || right.low < 0))
		return range;
	return range_within(now, range_of_type(symbol->type)) ? range_meet(range, now) : range;
}

static struct range interval(const facts *known, const struct part *parts, int count, wide constant,
			     int depth)
{
	struct range total = { constant, constant };
	bool no_low = false, no_high = false;

	for (int i = 0; i < count; i++) {
		struct range one = symbol_range(known, parts[i].symbol, depth);
		int64_t factor = parts[i].factor;
		wide low = factor == 1	  ? one.low
			   : factor == -1 ? -one.high
					  : wide_times(factor > 0 ? one.low : one.high, factor);
		wide high = factor == 1	   ? one.high
			    : factor == -1 ? -one.low
					   : wide_times(factor > 0 ? one.high : one.low, factor);

		no_low |= low <= -ENDLESS;
		no_high |= high >= ENDLESS;
		total.low += low;
		total.high += high;
	}
	return (struct range){ no_low ? -ENDLESS : total.low, no_high ? ENDLESS : total.high };
}

struct range facts_symbol_range(const facts *known, const struct symbol *symbol)
{
	return symbol_range(known, symbol, DERIVED_DEPTH);
}

void prover_open(struct prover *proof, const facts *known)
{
	proof->known = known;
	proof->cached = 0;
	proof->listed = false;
}

static void list_relations(struct prover *proof)
{
	const facts *known = proof->known;

	proof->listed = true;
	proof->relation_count = 0;
	proof->caps[0] = proof->caps[1] = 0;
	/* The newest facts first: the check that matters is usually the last one made. */
	for (size_t i = known->len; i-- && proof->relation_count < COUNT(proof->relations);) {
		const struct fact *fact = known->at[i];

		if (!fact->relates)
			continue;
		proof->relations[proof->relation_count++] = fact;
		proof->caps[0] |= fact->caps[0];
		proof->caps[1] |= fact->caps[1];
	}
}

static inline const struct range *cached_range(struct prover *proof, const struct symbol *symbol)
{
	size_t at = symbol->id % COUNT(proof->symbols);

	if (!(proof->cached & symbol_bit(symbol)) || proof->symbols[at] != symbol) {
		proof->cached |= symbol_bit(symbol);
		proof->symbols[at] = symbol;
		proof->ranges[at] = facts_symbol_range(proof->known, symbol);
	}
	return &proof->ranges[at];
}

/* The same as the high end of interval(). */
static wide plain_high(struct prover *proof, const struct sum *sum)
{
	wide total = sum->constant;

	for (int i = 0; i < sum->count; i++) {
		const struct range *one = cached_range(proof, sum->parts[i].symbol);
		int64_t factor = sum->parts[i].factor;
		wide high = factor == 1	   ? one->high
			    : factor == -1 ? -one->low
					   : wide_times(factor > 0 ? one->high : one->low, factor);

		if (high >= ENDLESS)
			return ENDLESS;
		total += high;
	}
	return total;
}

static wide prove_high(struct prover *proof, const struct sum *sum, wide goal, int depth,
		       const struct fact *last);

static bool is_division(const struct term *form)
{
	enum ir_op op = form->parts[form->count - 1].symbol->op;

	return op == IR_DIV || op == IR_SHR;
}

/* Writes scale * sum as times * form + rest, so that one symbol cancels, and bounds the two. */
static wide high_through(struct prover *proof, const struct sum *sum, wide goal, int depth,
			 const struct fact *fact)
{
	wide best = ENDLESS;

	term_each(part, fact->form) {
		int64_t times = sum_factor(sum, part->symbol), scale = 1;

		if (!times)
			continue;
		/* Nearly every factor is 1 or -1, and a division costs more than all the rest. */
		if (part->factor == 1 || part->factor == -1) {
			times *= part->factor;
		} else if (times % part->factor == 0) {
			times /= part->factor;
		} else {
			scale = part->factor < 0 ? -part->factor : part->factor;
			times = part->factor < 0 ? -times : times;
		}

		wide bound =
			times == 1 ? fact->range.high
			: times == -1
				? -fact->range.low
				: wide_times(times > 0 ? fact->range.high : fact->range.low, times);
		struct sum scaled, rest;

		if (bound >= ENDLESS)
			continue;
		if (scale > 1) {
			scaled = *sum;
			if (!sum_scale(&scaled, scale))
				continue;
		}
		if (!sum_combine(&rest, scale > 1 ? &scaled : sum, fact->form, -(wide)times) ||
		    rest.count > sum->count + 1)
			continue;
		proof->work--;

		wide more = !depth ? plain_high(proof, &rest)
				   : prove_high(proof, &rest, wide_times(goal, scale) - bound,
						rest.count > sum->count ? 1 : depth, fact);

		if (more < ENDLESS) {
			wide high = scale == 1 ? bound + more : wide_floor(bound + more, scale);

			best = MIN(best, high);
		}
		/* Cancelling a quotient instead rounds the bound down, which shows n / 2 < n. */
		if (best <= goal || !is_division(fact->form))
			break;
	}
	return best;
}

/* A sum's symbols, by whether it rises or falls with them. */
struct slopes {
	uint64_t all[2];
	uint64_t vast[2]; /* no bound is of use that leaves one of these in */
};

static struct slopes slopes_of(struct prover *proof, const struct sum *sum)
{
	struct slopes slopes = { 0 };

	for (int i = 0; i < sum->count; i++) {
		const struct symbol *symbol = sum->parts[i].symbol;
		const struct range *range = cached_range(proof, symbol);
		bool falls = sum->parts[i].factor < 0;

		slopes.all[falls] |= symbol_bit(symbol);
		if ((falls ? -range->low : range->high) > VAST)
			slopes.vast[falls] |= symbol_bit(symbol);
	}
	return slopes;
}

static wide prove_high(struct prover *proof, const struct sum *sum, wide goal, int depth,
		       const struct fact *last)
{
	wide best = plain_high(proof, sum);

	if (!depth || !sum->count || best <= goal)
		return best;
	if (!proof->listed)
		list_relations(proof);

	struct slopes slopes = slopes_of(proof, sum);

	if (slopes.vast[0] & ~proof->caps[0] || slopes.vast[1] & ~proof->caps[1])
		return best;
	for (size_t i = 0; i < proof->relation_count; i++) {
		const struct fact *fact = proof->relations[i];

		if (!(fact->caps[0] & slopes.all[0] || fact->caps[1] & slopes.all[1]) ||
		    fact == last)
			continue;
		proof->has_lead = true;
		if (depth == 1 && (slopes.vast[0] | slopes.vast[1]) & ~fact->relates)
			continue;
		/* With its work spent, a proof still tries each fact alone. */
		if (last && proof->work <= 0)
			break;

		wide bound = high_through(proof, sum, goal, proof->work > 0 ? depth - 1 : 0, fact);

		best = MIN(best, bound);
		if (best <= goal)
			break;
	}
	return best;
}

wide prover_high(struct prover *proof, const struct sum *sum, wide goal, enum effort effort)
{
	proof->work = PROOF_WORK;
	proof->has_lead = false;

	wide best = prove_high(proof, sum, goal, MIN(effort, EFFORT_QUICK), NULL);

	/* Short proofs first, so that the work is not spent deep in a hopeless one. */
	for (int depth = EFFORT_FAIR; depth <= (int)effort && best > goal && proof->has_lead;
	     depth++) {
		proof->work = PROOF_WORK;

		wide bound = prove_high(proof, sum, goal, depth, NULL);

		best = MIN(best, bound);
	}
	return best;
}

wide facts_high(const facts *known, const struct sum *sum, wide goal, enum effort effort)
{
	struct prover proof;

	prover_open(&proof, known);
	return prover_high(&proof, sum, goal, effort);
}

wide facts_low(const facts *known, const struct sum *sum, wide goal, enum effort effort)
{
	struct sum negated = *sum;

	return sum_scale(&negated, -1) ? -facts_high(known, &negated, -goal, effort) : -ENDLESS;
}

struct range facts_range(const facts *known, const struct term *term, enum effort effort)
{
	if (effort == EFFORT_GLANCE || !term->count)
		return interval(known, term->parts, term->count, term->constant, DERIVED_DEPTH);

	struct sum sum = sum_of(term);

	return (struct range){ facts_low(known, &sum, ENDLESS, effort),
			       facts_high(known, &sum, -ENDLESS, effort) };
}

bool facts_at_most(const facts *known, const struct term *a, wide slack, const struct term *b)
{
	if (!a || !b)
		return false;

	struct sum gap = sum_of(a);

	return sum_add(&gap, b, -1) && facts_high(known, &gap, -slack, EFFORT_FULL) <= -slack;
}

/* Makes `sum` a form, and returns its multiplier: sum was multiplier * form + its constant. */
static int64_t normalise(struct sum *sum)
{
	int64_t divisor = 0;

	for (int i = 0; i < sum->count && divisor != 1; i++) {
		int64_t other =
			sum->parts[i].factor < 0 ? -sum->parts[i].factor : sum->parts[i].factor;

		if (other == 1)
			divisor = 1;
		while (other && divisor != 1) {
			int64_t rest = divisor % other;

			divisor = other;
			other = rest;
		}
	}
	if (!divisor)
		return 1;
	if (sum->parts[0].factor < 0)
		divisor = -divisor;
	for (int i = 0; i < sum->count && divisor != 1; i++)
		sum->parts[i].factor =
			divisor == -1 ? -sum->parts[i].factor : sum->parts[i].factor / divisor;
	sum->constant = 0;
	return divisor;
}

/* Narrows the fact about a term's form by a range of the term, and by a value that it lacks. */
static bool narrow(struct terms *terms, facts *known, const struct term *term, struct range range,
		   wide hole)
{
	struct sum sum = sum_of(term);
	int64_t times = normalise(&sum);
	const struct term *form = term_intern(terms, &sum);
	const struct fact *old = facts_find(known, form);
	struct fact fact = old ? *old
			       : (struct fact){ ANY_NUMBER, ENDLESS, form, form->id,
						.relates = form->count > 1 ? form->mask : 0 };
	wide low = range.low <= -ENDLESS ? -ENDLESS : range.low - term->constant;
	wide high = range.high >= ENDLESS ? ENDLESS : range.high - term->constant;

	if (times > 0)
		range = (struct range){ -wide_floor(-low, times), wide_floor(high, times) };
	else
		range = (struct range){ -wide_floor(high, -times), wide_floor(-low, -times) };
	fact.range = range_meet(fact.range, range);
	if (hole != ENDLESS && (hole - term->constant) % times == 0)
		fact.hole = (hole - term->constant) / times;
	if (fact.hole != ENDLESS) {
		fact.range.low += fact.range.low == fact.hole;
		fact.range.high -= fact.range.high == fact.hole;
		if (!range_has(fact.range, fact.hole))
			fact.hole = ENDLESS;
	}
	for (int i = 0; fact.relates && i < form->count; i++) {
		bool falls = form->parts[i].factor < 0;

		fact.caps[falls] |=
			fact.range.high < ENDLESS ? symbol_bit(form->parts[i].symbol) : 0;
		fact.caps[!falls] |=
			fact.range.low > -ENDLESS ? symbol_bit(form->parts[i].symbol) : 0;
	}
	form->parts[0].symbol->bounded |= form->count == 1;
	facts_put(known, arena_copy(&terms->arena, &fact, sizeof(fact)));
	return fact.range.low <= fact.range.high;
}

void facts_state(struct terms *terms, facts *known, const struct term *term, struct range range)
{
	if (term && term->count && !range_within(facts_range(known, term, EFFORT_GLANCE), range))
		narrow(terms, known, term, range, ENDLESS);
}

void facts_keep_range(struct terms *terms, facts *known, const struct symbol *symbol)
{
	struct range range = facts_symbol_range(known, symbol);

	if (symbol->nesting >= DERIVED_DEPTH && !range_within(symbol->range, range))
		narrow(terms, known, symbol->term, range, ENDLESS);
}

/* A bound on a sum of a few symbols also bounds each of them. */
static bool narrow_parts(struct terms *terms, facts *known, const struct term *term,
			 struct range range)
{
	if (term->count < 2 || term->count > 3 || term_has_address(term))
		return true;
	term_each(part, term) {
		struct sum rest = sum_of(term);

		sum_add(&rest, part->symbol->term, -(wide)part->factor);

		struct range others =
			interval(known, rest.parts, rest.count, rest.constant, DERIVED_DEPTH);
		struct range own = {
			range.low <= -ENDLESS || others.high >= ENDLESS ? -ENDLESS
									: range.low - others.high,
			range.high >= ENDLESS || others.low <= -ENDLESS ? ENDLESS
									: range.high - others.low,
		};
		const struct term *alone = term_scale(terms, part->symbol->term, part->factor);

		/* Bounds that only echo the width of a type are not worth a fact. */
		if (own.low < -(1 << 30) || own.low > 1 << 30)
			own.low = -ENDLESS;
		if (own.high < -(1 << 30) || own.high > 1 << 30)
			own.high = ENDLESS;
		if (!range_within(facts_range(known, alone, EFFORT_GLANCE), own) &&
		    !narrow(terms, known, alone, own, ENDLESS))
			return false;
	}
	return true;
}

bool facts_assume(struct terms *terms, facts *known, const struct term *term, struct range range)
{
	struct range now = facts_range(known, term, EFFORT_GLANCE);
	struct sum sum = sum_of(term);

	if (range_within(now, range))
		return true;
	if (range.low > now.low && facts_high(known, &sum, range.low - 1, EFFORT_FAIR) < range.low)
		return false;
	if (range.high < now.high &&
	    facts_low(known, &sum, range.high + 1, EFFORT_FAIR) > range.high)
		return false;
	return narrow(terms, known, term, range, ENDLESS) &&
	       narrow_parts(terms, known, term, range);
}

bool facts_exclude(struct terms *terms, facts *known, const struct term *term, wide value)
{
	struct range now = facts_range(known, term, EFFORT_FAIR);

	if (!range_has(now, value))
		return true;
	if (now.low == now.high)
		return false;
	if (now.low == value)
		return narrow(terms, known, term, (struct range){ value + 1, ENDLESS }, ENDLESS);
	if (now.high == value)
		return narrow(terms, known, term, (struct range){ -ENDLESS, value - 1 }, ENDLESS);
	return narrow(terms, known, term, ANY_NUMBER, value);
}

bool facts_allow(const struct terms *terms, const facts *known, const struct term *term, wide value)
{
	if (!term->count)
		return term->constant == value;

	struct sum sum = sum_of(term);
	int64_t times = normalise(&sum);
	const struct term *form = term_find(terms, &sum);
	const struct fact *fact = form ? facts_find(known, form) : NULL;

	wide own = value - term->constant;

	if (times != 1 && own % times)
		return false;
	if (fact && fact->hole == (times == 1 ? own : own / times))
		return false;
	sum = sum_of(term);
	return facts_high(known, &sum, value - 1, EFFORT_FAIR) >= value &&
	       facts_low(known, &sum, value + 1, EFFORT_FAIR) <= value;
}
