/* Terms: arithmetic on sums of symbols, and the tables that intern them. */
#include <stdlib.h>
#include <string.h>

#include "term.h"

void terms_free(struct terms *terms)
{
	free(terms->slots);
	map_free(&terms->named);
	arena_free(&terms->arena);
}

static const struct term *term_make(struct terms *terms, const struct sum *sum)
{
	struct term *term =
		arena_alloc(&terms->arena, 1, sizeof(*term) + sum->count * sizeof(struct part));

	term->id = ++terms->term_count;
	term->constant = sum->constant;
	term->count = sum->count;
	for (int i = 0; i < sum->count; i++) {
		term->parts[i] = sum->parts[i];
		term->mask |= symbol_bit(sum->parts[i].symbol);
	}
	return term;
}

struct symbol *symbol_new(struct terms *terms, enum symbol_kind kind, struct range range)
{
	struct symbol *symbol = arena_new(&terms->arena, struct symbol);
	struct sum alone = { .count = 1, .parts = { { symbol, 1 } } };

	symbol->id = symbol->age = ++terms->symbol_count;
	symbol->kind = kind;
	symbol->range = range;
	symbol->term = term_make(terms, &alone);
	return symbol;
}

struct symbol *symbol_intern(bool *made, struct terms *terms, enum symbol_kind kind, const void *a,
			     const void *b, int64_t detail)
{
	const uint64_t key[] = { (uintptr_t)a, (uintptr_t)b, (uint64_t)detail << 8 | kind };
	struct map_entry *entry = map_enter(&terms->named, key, sizeof(key));

	*made = !entry->value;
	if (*made) {
		struct symbol *symbol = symbol_new(terms, kind, ANY_NUMBER);

		symbol->age = 0;
		entry->value = symbol;
	}
	return entry->value;
}

void symbol_inherit(struct symbol *symbol, const struct term *from)
{
	term_each(part, from) {
		const struct symbol *other = part->symbol;

		symbol->age = MAX(symbol->age, other->age);
		symbol->inputs |= other->inputs;
		if (other->attacker > symbol->attacker || (!symbol->source && other->chosen))
			symbol->source = other->source ? other->source : other;
		symbol->attacker = MAX(symbol->attacker, other->attacker);
	}
}

bool sum_add(struct sum *sum, const struct term *term, wide factor)
{
	struct sum total;

	if (!sum_combine(&total, sum, term, factor))
		return false;
	*sum = total;
	return true;
}

bool sum_scale(struct sum *sum, wide factor)
{
	if (factor == -1) {
		for (int i = 0; i < sum->count; i++)
			sum->parts[i].factor = -sum->parts[i].factor;
		sum->constant = -sum->constant;
		return sum->constant > -ENDLESS / 2 && sum->constant < ENDLESS / 2;
	}
	for (int i = 0; i < sum->count; i++) {
		wide total = wide_times(factor, sum->parts[i].factor);

		if (total > FACTOR_MAX || total < -FACTOR_MAX)
			return false;
		sum->parts[i].factor = (int64_t)total;
	}
	if (!factor)
		sum->count = 0;
	sum->constant = wide_times(factor, sum->constant);
	return sum->constant > -ENDLESS / 2 && sum->constant < ENDLESS / 2;
}

static bool same_parts(const struct part *a, const struct part *b, int count)
{
	for (int i = 0; i < count; i++)
		if (a[i].symbol != b[i].symbol || a[i].factor != b[i].factor)
			return false;
	return true;
}

/* The hash is kept beside the term, so that neither a miss nor growing has to touch any term. */
struct term_slot {
	const struct term *term;
	uint32_t hash;
};

static uint32_t hash_of(const struct sum *sum)
{
	const uint64_t mix = 0x9e3779b97f4a7c15;
	uint64_t hash = (uint64_t)sum->constant * mix;

	for (int i = 0; i < sum->count; i++)
		hash = ((hash >> 29 ^ hash) + ((uint64_t)sum->parts[i].factor << 24) +
			sum->parts[i].symbol->id) *
		       mix;
	return (uint32_t)((hash ^ hash >> 31) * mix >> 32);
}

/* Where this sum is in the table, or where it would go. */
static struct term_slot *slot_of(const struct terms *terms, const struct sum *sum, uint32_t hash)
{
	for (size_t at = hash;; at++) {
		struct term_slot *slot = &terms->slots[at & (terms->slot_count - 1)];
		const struct term *term = slot->term;

		if (!term ||
		    (slot->hash == hash && term->constant == sum->constant &&
		     term->count == sum->count && same_parts(term->parts, sum->parts, sum->count)))
			return slot;
	}
}

static void grow(struct terms *terms)
{
	struct term_slot *old = terms->slots;
	size_t old_count = terms->slot_count;

	terms->slot_count = old_count ? old_count * 4 : 256;
	terms->slots = xcalloc(terms->slot_count, sizeof(*terms->slots));
	for (size_t i = 0; i < old_count; i++) {
		size_t at = old[i].hash, mask = terms->slot_count - 1;

		while (old[i].term && terms->slots[at & mask].term)
			at++;
		if (old[i].term)
			terms->slots[at & mask] = old[i];
	}
	free(old);
}

/* Most terms are just one symbol, which holds its own and so keeps the table small. */
static bool is_lone_symbol(const struct sum *sum)
{
	return sum->count == 1 && sum->parts[0].factor == 1 && !sum->constant;
}

const struct term *term_find(const struct terms *terms, const struct sum *sum)
{
	if (is_lone_symbol(sum))
		return sum->parts[0].symbol->term;
	return terms->slot_count ? slot_of(terms, sum, hash_of(sum))->term : NULL;
}

const struct term *term_intern(struct terms *terms, const struct sum *sum)
{
	if (is_lone_symbol(sum))
		return sum->parts[0].symbol->term;
	if ((terms->term_count - terms->symbol_count) * (size_t)2 >= terms->slot_count)
		grow(terms);

	uint32_t hash = hash_of(sum);
	struct term_slot *slot = slot_of(terms, sum, hash);

	if (!slot->term)
		*slot = (struct term_slot){ term_make(terms, sum), hash };
	return slot->term;
}

const struct term *term_constant(struct terms *terms, wide value)
{
	const struct term **recent = &terms->constants[(size_t)value % COUNT(terms->constants)];
	struct sum sum;

	sum.constant = value;
	sum.count = 0;
	if (!*recent || (*recent)->constant != value)
		*recent = term_intern(terms, &sum);
	return *recent;
}

const struct term *term_shift(struct terms *terms, const struct term *term, wide by)
{
	if (!term || !by)
		return term;

	struct sum sum = sum_of(term);

	sum.constant += by;
	return term_intern(terms, &sum);
}

const struct term *term_add(struct terms *terms, const struct term *a, const struct term *b,
			    wide factor)
{
	if (!a || !b)
		return NULL;

	struct sum sum = sum_of(a);

	return sum_add(&sum, b, factor) ? term_intern(terms, &sum) : NULL;
}

const struct term *term_scale(struct terms *terms, const struct term *term, wide factor)
{
	if (!term || factor == 1)
		return term;

	struct sum sum = sum_of(term);

	return sum_scale(&sum, factor) ? term_intern(terms, &sum) : NULL;
}

const struct term *term_divide(struct terms *terms, const struct term *term, wide by)
{
	if (!term || by == 1)
		return term;

	struct sum sum = sum_of(term);

	for (int i = 0; i < sum.count; i++) {
		if (sum.parts[i].factor % by)
			return NULL;
		sum.parts[i].factor = (int64_t)(sum.parts[i].factor / by);
	}
	if (sum.constant % by)
		return NULL;
	sum.constant /= by;
	return term_intern(terms, &sum);
}

bool term_is(const struct term *term, wide constant)
{
	return !term->count && term->constant == constant;
}

bool term_parallel(const struct term *a, const struct term *b)
{
	return a->count == b->count && same_parts(a->parts, b->parts, a->count);
}

struct symbol *term_symbol(const struct term *term)
{
	return term->count == 1 && term->parts[0].symbol->term == term ? term->parts[0].symbol
								       : NULL;
}

struct symbol *term_base(const struct term *term)
{
	struct symbol *base = NULL;
	int64_t balance = 0;

	term_each(part, term) {
		if (!part->symbol->is_address)
			continue;
		balance += part->factor;
		if (part->factor == 1 && (!base || part->symbol->extent))
			base = part->symbol;
	}
	return balance == 1 ? base : NULL;
}

bool term_has_address(const struct term *term)
{
	term_each(part, term)
		if (part->symbol->is_address)
			return true;
	return false;
}

bool term_is_chosen(const struct term *term)
{
	term_each(part, term)
		if (!part->symbol->chosen)
			return false;
	return true;
}

enum attacker term_attacker(const struct term *term)
{
	enum attacker attacker = ATTACKER_NONE;

	term_each(part, term)
		attacker = MAX(attacker, part->symbol->attacker);
	return attacker;
}

inputs term_inputs(const struct term *term)
{
	inputs all = 0;

	term_each(part, term)
		all |= part->symbol->inputs;
	return all;
}

uint32_t term_age(const struct term *term)
{
	uint32_t age = 0;

	term_each(part, term)
		age = MAX(age, part->symbol->age);
	return age;
}
