/* The large parts of a repository. They are loaded when a question needs them, and may be dropped.
 */
#include <stdio.h>

#include "fleet.h"

static void *take(struct basket *basket, struct stock_order order, const struct repo *repo)
{
	char key[32];

	snprintf(key, sizeof(key), "%p", (const void *)repo);
	order.kind = order.name;
	order.key = key;
	order.of = repo->member.name;
	order.context = (void *)repo;
	order.perishable = true;
	return stock_take(basket, &order);
}

static int make_text(void *value, struct arena *arena, struct basket *basket,
		     const struct stock_order *order)
{
	const struct repo *repo = order->context;
	struct basket loan = basket_beside(basket);
	const struct index *index;
	int status = index_take(&index, &loan, &repo->source);

	stock_hold(basket, repo->fleet->options.owner);
	if (!status)
		text_survey(value, arena, repo, index);
	basket_empty(&loan);
	return status;
}

static void free_text(void *value)
{
	map_free(&((struct text *)value)->unseen);
}

int repo_text(const struct text **out, struct basket *basket, const struct repo *repo)
{
	static const struct stock_order order = {
		.name = "macros", .size = sizeof(**out), .make = make_text, .free = free_text
	};

	return (*out = take(basket, order, repo)) ? 0 : -1;
}

static int make_names(void *value, struct arena *arena UNUSED, struct basket *basket,
		      const struct stock_order *order)
{
	const struct repo *repo = order->context;

	stock_hold(basket, repo->fleet->options.owner);
	return names_build(value, repo->member.snapshot, basket->progress);
}

static void free_names(void *value)
{
	names_free(*(struct names **)value);
}

int repo_names(const struct names **out, struct basket *basket, const struct repo *repo)
{
	static const struct stock_order order = {
		.name = "names", .size = sizeof(*out), .make = make_names, .free = free_names
	};
	struct names **names = repo->has_names ? take(basket, order, repo) : NULL;

	*out = names ? *names : NULL;
	return repo->has_names && !names ? -1 : 0;
}
