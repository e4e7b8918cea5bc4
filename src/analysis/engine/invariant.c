/* Loop invariants: a guess is the merge of the entry with one round, and holds if it covers the
 * next. */
#include "join.h"

void invariant_guess(struct run *run, struct invariant *invariant, struct state *entry,
		     struct state *back)
{
	state_drop(run, invariant->head);
	invariant->merges.len = 0;
	invariant->head = join_states(run, invariant, entry, back);
}

static bool content_covers(const struct invariant *invariant, const struct symbol *head,
			   const struct symbol *back)
{
	return head == back || (head->age >= invariant->first_symbol &&
				back->attacker <= head->attacker && back->chosen <= head->chosen);
}

static bool slot_holds(struct run *run, const struct invariant *invariant, const struct slot *slot,
		       const struct state *back)
{
	struct value value;
	struct sum next;

	if (!join_counterpart(&value, run, back, slot))
		return false;
	if (slot->kind == SLOT_CONTENT)
		return content_covers(invariant, term_symbol(slot->value.term),
				      term_symbol(value.term));
	/* Where the path did not write, each look gives a new symbol, and any will do. */
	vec_each(merge, &invariant->merges)
		if (merge->key == slot->key && slot->value.term == merge->symbol->term)
			return merge->sides[1];
	return restate(&next, invariant, slot->value.term, 1) &&
	       term_intern(&run->terms, &next) == value.term;
}

/* Whether the head already takes a place that a round wrote to be unknown. */
static bool change_is_expected(struct run *run, const struct invariant *invariant,
			       const struct slot *slot)
{
	const struct state *head = invariant->head;
	struct symbol *base = slot->place.pointer.base;

	if (slot->kind == SLOT_VARIABLE || slot->kind > SLOT_CONTENT ||
	    state_get(head, slot->key) || !outlives_round(invariant, base->term))
		return true;

	const struct symbol *content = memory_content(run, head, base);

	if (slot->kind == SLOT_CONTENT)
		return content == term_symbol(slot->value.term);
	return !slot->certain || content->age >= invariant->first_symbol ||
	       (memory_is_shared(base) && aliases_have(&head->dirty, slot->place.alias));
}

static bool fact_holds(const struct invariant *invariant, const struct fact *fact,
		       const struct state *back)
{
	struct sum next;

	if (outlives_round(invariant, fact->form))
		return true;
	if (!restate(&next, invariant, fact->form, 1))
		return false;
	return (fact->range.high >= ENDLESS || facts_high(&back->known, &next, fact->range.high,
							  EFFORT_FULL) <= fact->range.high) &&
	       (fact->range.low <= -ENDLESS ||
		facts_low(&back->known, &next, fact->range.low, EFFORT_FULL) >= fact->range.low);
}

bool invariant_holds(struct run *run, struct invariant *invariant, struct state *back)
{
	struct aliases dirty = invariant->head->dirty;
	bool holds = !aliases_merge(&dirty, &back->dirty);

	vec_each(merge, &invariant->merges) {
		const struct slot *slot = state_get(invariant->head, merge->key);
		struct value value;

		merge->sides[1] = NULL;
		if (slot && join_counterpart(&value, run, back, slot) &&
		    (merge->symbol->is_address || value.base == slot->value.base))
			merge->sides[1] = term_divide(
				&run->terms, term_add(&run->terms, value.term, merge->common, -1),
				merge->stride);
		/* A counter that turns out not to be one must not pass for chosen. */
		holds &= merge->symbol->kind != SYMBOL_COUNTER ||
			 (merge->sides[1] == term_shift(&run->terms, merge->symbol->term, 1) &&
			  (!merge->symbol->chosen ||
			   state_guesses(back) == state_guesses(invariant->head)));
	}
	vec_each(slot, &invariant->head->slots)
		holds = holds && slot_holds(run, invariant, *slot, back);
	vec_each(slot, &back->slots)
		holds = holds && change_is_expected(run, invariant, *slot);
	vec_each(fact, &invariant->head->known)
		holds = holds && fact_holds(invariant, *fact, back);
	return holds;
}

facts invariant_narrow(struct run *run, const struct invariant *invariant,
		       const struct state *entry, const struct state *back)
{
	struct invariant settled = *invariant;
	struct workings workings;
	struct joining joining = {
		run, { entry, back }, &settled, NULL, workings_open(&workings, entry, back), { 0 }
	};
	facts more = { 0 };

	settled.attempt = 0;
	restate_new_facts(&joining, &more);
	return more;
}
