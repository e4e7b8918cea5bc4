/* The names of the orders. query.c has their keys. */
#include "spoor/store.h"

static const struct order_word {
	const char *word;
	enum order order;
	bool findings_only;
} order_words[] = {
	{ "risk", ORDER_USUAL, true },	      { "usual", ORDER_USUAL, false },
	{ "severity", ORDER_SEVERITY, true }, { "status", ORDER_STATUS, true },
	{ "class", ORDER_CLASS, true },	      { "place", ORDER_PLACE, false },
	{ "newest", ORDER_NEWEST, false },    { "id", ORDER_ID, false },
	{ "review", ORDER_REVIEW, true },
};

const char *order_name(enum order order, enum filter_subject subject)
{
	for (const struct order_word *at = order_words; at < order_words + COUNT(order_words); at++)
		if (at->order == order && (!at->findings_only || subject == FILTER_FINDINGS))
			return at->word;
	return NULL;
}

static bool applies(const struct order_word *word, enum filter_subject subject)
{
	return same(order_name(word->order, subject), word->word);
}

strings order_names(struct arena *arena, enum filter_subject subject)
{
	strings names = { 0 };

	for (size_t i = 0; i < COUNT(order_words); i++)
		if (applies(&order_words[i], subject))
			vec_add(arena, &names, order_words[i].word);
	return names;
}

int order_parse(enum order *out, enum filter_subject subject, const char *name)
{
	for (size_t i = 0; i < COUNT(order_words); i++) {
		if (same(order_words[i].word, name) && applies(&order_words[i], subject)) {
			*out = order_words[i].order;
			return 0;
		}
	}
	return fail_input("'%s' is not an order", name);
}
