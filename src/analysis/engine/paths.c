/* Which paths are kept apart, and which are alike enough to be merged. */
#include "join.h"

/* What a value is, as far as keeping paths apart goes: the object that it points to, if known. */
static const void *object_of(const struct slot *slot)
{
	const struct symbol *symbol = term_symbol(slot->value.term);

	if (slot->kind == SLOT_LIFE)
		return slot->value.term;
	if (slot->kind == SLOT_CONTENT)
		return symbol->chosen && slot->place.pointer.base->storage
			       ? slot->place.pointer.base
			       : NULL;
	if (slot->kind == SLOT_LENGTH)
		return slot->value.term->count ? NULL : slot->value.term;
	if (slot->value.base && slot->value.base->storage != STORAGE_LITERAL)
		return slot->value.base->storage ? slot->value.base : NULL;
	return symbol && symbol->kind == SYMBOL_UNSET ? symbol : NULL;
}

enum { UNLIKE_FACTS = 1, UNLIKE_VALUE = 16, UNLIKE_CONSTANT = 256, UNLIKE_OBJECT = 65536 };

static long value_distance(struct value a, struct value b)
{
	if (a.term == b.term)
		return 0;
	if (a.base != b.base || !a.term->count || !b.term->count)
		return UNLIKE_CONSTANT;
	/* A pointer before its object's start must not vanish in a range. */
	return a.base && a.base->storage && (a.term->constant < 0) != (b.term->constant < 0)
		       ? UNLIKE_OBJECT
		       : UNLIKE_VALUE;
}

/* How much would be lost by merging two states. */
static long distance(const struct state *a, const struct state *b)
{
	long total =
		a->result.term && b->result.term ? 8 * value_distance(a->result, b->result) : 0;

	for (struct pairing pair = { 0 }; states_pair(&pair, a, b);) {
		const struct slot *left = pair.left, *right = pair.right;

		if (left == right)
			continue;
		if ((left ? object_of(left) : NULL) != (right ? object_of(right) : NULL))
			total += UNLIKE_OBJECT;
		else if (left && right && left->kind <= SLOT_MEMORY)
			total += value_distance(left->value, right->value);
		else
			total += UNLIKE_FACTS;
	}
	return total;
}

bool states_share_objects(const struct state *a, const struct state *b)
{
	return distance(a, b) < UNLIKE_OBJECT;
}

/* How two pointers or lengths compare, or which of a few modes an argument asks for. */
static bool is_telling(const struct fact *fact)
{
	return fact->relates || (fact->range.low == fact->range.high && fact->range.low &&
				 fact->form->parts[0].symbol->kind == SYMBOL_PARAM);
}

/* Merging `c == ' '` with `c is a digit` would let input choose all that lies between. */
static bool leave_gap(const struct fact *a, const struct fact *b)
{
	return b && a->form->parts[0].symbol->chosen && a->range.high + 1 < b->range.low;
}

static bool differ_in_facts(const struct state *a, const struct state *b)
{
	for (int side = 0; side < 2; side++) {
		size_t from = 0;

		vec_each(fact, &(side ? b : a)->known) {
			const struct fact *twin = facts_next(&(side ? a : b)->known, &from, *fact);

			if (twin != *fact && (is_telling(*fact) || leave_gap(*fact, twin)))
				return true;
		}
	}
	return false;
}

/* How much two states must differ to be kept apart. The longer a run goes on, the more. */
static long worth_a_path(const struct run *run, size_t paths)
{
	int strain = (run->steps > run->plan->budget / 32) +
		     (paths > 1 && run->steps > run->plan->budget / 8);

	if (run->plan->careful && strain < 2)
		return strain && paths > 2 ? UNLIKE_CONSTANT : UNLIKE_VALUE;
	return strain && (paths > 1 || !run->plan->careful) ? 8 * UNLIKE_CONSTANT : UNLIKE_CONSTANT;
}

void states_add(struct run *run, states *list, struct state *state, size_t limit)
{
	size_t nearest = 0;
	long least = -1;

	for (size_t i = 0; i < list->len; i++) {
		long apart = distance(list->at[i], state);

		if (run->plan->careful && differ_in_facts(list->at[i], state))
			apart += UNLIKE_VALUE;
		if (least < 0 || apart <= least) {
			least = apart;
			nearest = i;
		}
	}
	if (least < 0 || (list->len < limit && least >= worth_a_path(run, list->len))) {
		vec_push(list, state);
		return;
	}
	run->crowded |= least >= UNLIKE_OBJECT;
	list->at[nearest] = state_join(run, list->at[nearest], state);
}
