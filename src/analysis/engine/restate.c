/*
 * What is still known where paths meet. The facts of each side are restated over the merged
 * symbols, and kept if the other side agrees.
 */
#include "join.h"

enum { MERGES_RELATED = 12 };

static const struct merge *merge_of(const struct invariant *invariant, const struct symbol *symbol)
{
	/* The merges are in the order in which their symbols were made. */
	if (!invariant->merges.len || symbol->id < invariant->merges.at[0].symbol->id)
		return NULL;
	vec_each(merge, &invariant->merges)
		if (merge->symbol == symbol)
			return merge;
	return NULL;
}

bool restate(struct sum *out, const struct invariant *invariant, const struct term *term, int side)
{
	const struct merge *merged[TERM_PARTS];
	int count = 0;

	out->constant = term->constant;
	out->count = 0;
	term_each(part, term) {
		const struct merge *merge = merge_of(invariant, part->symbol);

		if (merge)
			merged[count++] = merge;
		else
			out->parts[out->count++] = *part;
	}
	for (int i = 0; i < count; i++)
		if (!merged[i]->sides[side] ||
		    !sum_add(out, merged[i]->sides[side], term_factor(term, merged[i]->symbol)))
			return false;
	return true;
}

/*
 * In a loop, a bound that the first round exceeded will go on being exceeded, unless a test in the
 * loop set it. All that is left of it then is the sign.
 */
static wide widened(const struct joining *joining, const struct sum *next, wide first, wide later)
{
	int attempt = joining->invariant->attempt;

	if (!is_loop(joining->invariant) || !joining->out || later <= first)
		return MAX(first, later);
	if (attempt < 2 && (next->count ? later < prover_high(&joining->workings->provers[0], next,
							      later, EFFORT_QUICK)
					: attempt == 1))
		return later;
	return later <= 0 ? 0 : ENDLESS;
}

static wide joint_high(const struct joining *joining, const struct sum *sums, wide useless)
{
	enum effort effort = is_loop(joining->invariant) || joining->run->plan->careful
				     ? EFFORT_FAIR
				     : EFFORT_QUICK;
	wide first = prover_high(&joining->workings->provers[0], &sums[0], -ENDLESS, effort);

	if (first >= useless)
		return ENDLESS;

	wide later = prover_high(&joining->workings->provers[1], &sums[1], first, effort);
	wide high = widened(joining, &sums[1], first, later);

	return high < useless ? high : ENDLESS;
}

/* Adds to `out` the bounds on `term` that hold on both sides. */
static void keep_bounds(const struct joining *joining, facts *out, const struct term *term,
			bool low, bool high)
{
	struct sum sums[2];
	struct range kept = ANY_NUMBER;

	if (!term || !term->count || !restate(&sums[0], joining->invariant, term, 0) ||
	    !restate(&sums[1], joining->invariant, term, 1))
		return;

	struct range plain = facts_range(out, term, EFFORT_GLANCE);

	run_spend(joining->run, term->count > 1 ? 1 + (long)joining->sides[1]->known.len / 12 : 0);

	/* A relation that is out by more than any buffer holds says nothing. */
	if (term->count > 1)
		plain = range_meet(plain, (struct range){ -((wide)1 << 30), (wide)1 << 30 });
	if (high)
		kept.high = joint_high(joining, sums, plain.high);
	if (low && sum_scale(&sums[0], -1) && sum_scale(&sums[1], -1))
		kept.low = -joint_high(joining, sums, -plain.low);
	facts_state(&joining->run->terms, out, term, kept);
}

static void keep_old_fact(struct joining *joining, const struct fact *fact, const struct fact *twin,
			  int side)
{
	struct terms *terms = &joining->run->terms;
	const facts *other = &joining->sides[!side]->known;

	if (!twin || !side)
		keep_bounds(joining, &joining->out->known, fact->form,
			    fact->range.low > -ENDLESS || twin, fact->range.high < ENDLESS || twin);
	if (fact->hole != ENDLESS && !facts_allow(terms, other, fact->form, fact->hole))
		facts_exclude(terms, &joining->out->known, fact->form, fact->hole);
}

static void keep_differing(struct joining *joining, int side, bool relations)
{
	size_t from = 0;

	vec_each(fact, &joining->sides[side]->known) {
		const struct fact *twin = facts_next(&joining->sides[!side]->known, &from, *fact);

		if (twin != *fact && ((*fact)->relates != 0) == relations)
			keep_old_fact(joining, *fact, twin, side);
	}
}

/* Facts about symbols that are older than a loop stay true in it. */
void restate_old_facts(struct joining *joining)
{
	bool in_loop = is_loop(joining->invariant);
	size_t from = 0;

	vec_each(fact, &joining->sides[0]->known)
		if (in_loop || facts_next(&joining->sides[1]->known, &from, *fact) == *fact)
			vec_push(&joining->out->known, *fact);
	for (int pass = 0; !in_loop && pass < 4; pass++)
		keep_differing(joining, pass % 2, pass / 2);
}

/* Whether a guess speaks only of what the joined state can know. */
static bool is_sayable(const struct invariant *invariant, const struct sum *sum)
{
	for (int i = 0; i < sum->count; i++)
		if (!outlives_round(invariant, sum->parts[i].symbol->term) &&
		    !merge_of(invariant, sum->parts[i].symbol))
			return false;
	return sum->count > 1;
}

/* Puts a merged symbol in place of what it stands for on one side. */
static bool substitute(struct sum *sum, const struct merge *merge, int side)
{
	const struct term *old = merge->sides[side];
	struct sum next = *sum;

	if (!old || !old->count || !sum_factor(sum, old->parts[0].symbol))
		return false;

	int64_t times = sum_factor(sum, old->parts[0].symbol) / old->parts[0].factor;

	if (!times || !sum_add(&next, old, -(wide)times) || next.count + old->count != sum->count ||
	    !sum_add(&next, merge->symbol->term, times))
		return false;
	*sum = next;
	return true;
}

static void try_guess(const struct joining *joining, facts *out, struct sum *sum,
		      const struct fact *like)
{
	struct workings *workings = joining->workings;

	sum->constant = 0;
	if (workings->tried_count == COUNT(workings->tried) || !is_sayable(joining->invariant, sum))
		return;

	const struct term *guess = term_intern(&joining->run->terms, sum);

	for (size_t i = 0; i < workings->tried_count; i++)
		if (workings->tried[i] == guess)
			return;
	workings->tried[workings->tried_count++] = guess;
	keep_bounds(joining, out, guess, like->range.low > -ENDLESS, like->range.high < ENDLESS);
}

/* If a bound differs between the sides, it may differ in step with a symbol that is 0 or 1. */
static void guess_in_step(const struct joining *joining, facts *out, const struct fact *fact,
			  const struct merge *merge)
{
	const struct fact *twin = facts_find(&joining->sides[0]->known, fact->form);

	if (twin == fact || (!twin && !is_loop(joining->invariant)) ||
	    !outlives_round(joining->invariant, fact->form))
		return;

	struct range first = facts_range(&joining->sides[0]->known, fact->form, EFFORT_GLANCE);

	if (twin)
		first = range_meet(first, twin->range);

	const wide moves[] = { fact->range.low - first.low, fact->range.high - first.high };

	for (size_t i = 0; i < COUNT(moves); i++) {
		struct sum sum = sum_of(fact->form);

		if (moves[i] && moves[i] > -SMALL && moves[i] < SMALL &&
		    sum_add(&sum, merge->symbol->term, -moves[i]))
			try_guess(joining, out, &sum, fact);
	}
}

static void guess_relations(const struct joining *joining, facts *out, const struct fact *fact,
			    int side)
{
	struct sum all = sum_of(fact->form);
	size_t count = MIN(joining->invariant->merges.len, (size_t)MERGES_RELATED);
	int substituted = 0;

	for (size_t i = 0; i < count; i++) {
		const struct merge *merge = &joining->invariant->merges.at[i];
		if (!merge->sides[1])
			continue;
		if (side && term_is(merge->sides[0], 0) && term_is(merge->sides[1], 1))
			guess_in_step(joining, out, fact, merge);
		if (!(merge->sides[side]->mask & fact->form->mask))
			continue;

		struct sum one = sum_of(fact->form);

		if (substitute(&one, merge, side))
			try_guess(joining, out, &one, fact);
		substituted += substitute(&all, merge, side);
	}
	if (substituted > 1)
		try_guess(joining, out, &all, fact);
}

void restate_new_facts(const struct joining *joining, facts *out)
{
	const struct invariant *invariant = joining->invariant;
	struct terms *terms = &joining->run->terms;

	if (!invariant->merges.len || invariant->attempt >= INVARIANT_ATTEMPTS - 1)
		return;
	vec_each(merge, &invariant->merges) {
		keep_bounds(joining, out, merge->symbol->term, true, true);
		if (merge->sides[1] && !is_loop(invariant) &&
		    !facts_allow(terms, &joining->sides[0]->known, merge->sides[0], 0) &&
		    !facts_allow(terms, &joining->sides[1]->known, merge->sides[1], 0))
			facts_exclude(terms, out, merge->symbol->term, 0);
	}
	if (invariant->attempt >= 3)
		return;
	/* A length that counts down stays above zero, if it did on both sides. */
	vec_each(slot, &(joining->out ? joining->out : invariant->head)->slots) {
		const struct term *term = (*slot)->value.term;

		if (term->count > 1 && !(*slot)->value.base &&
		    term_age(term) >= invariant->merges.at[0].symbol->id)
			keep_bounds(joining, out, term, true, false);
	}
	/* The newest facts first, as not all may be tried. */
	for (int side = 2; side--;)
		for (size_t i = joining->sides[side]->known.len; i--;)
			guess_relations(joining, out, joining->sides[side]->known.at[i], side);
}
