/* What a stock keeps, drops and forgets. Each value is a name; "whole" is made of "part". */
#include "spoor/stock.h"
#include "support/test.h"

static int alive, made;

static const char **take(struct basket *basket, const char *name);

static int make_name(void *value, struct arena *arena UNUSED, struct basket *basket,
		     const struct stock_order *order)
{
	alive++;
	made++;
	*(const char **)value = order->key;
	return same(order->key, "whole") && !take(basket, "part") ? -1 : 0;
}

static void free_name(void *value UNUSED)
{
	alive--;
}

static struct stock_order order_of(const char *name)
{
	return (struct stock_order){ .key = name,
				     .size = sizeof(name),
				     .make = make_name,
				     .free = free_name,
				     .perishable = !same(name, "lasting") };
}

static const char **take(struct basket *basket, const char *name)
{
	struct stock_order order = order_of(name);

	return stock_take(basket, &order);
}

static bool has(struct stock *stock, const char *name)
{
	struct stock_order order = order_of(name);

	return stock_has(stock, &order);
}

static void await_drop(struct stock *stock, const char *name)
{
	struct basket busy = { .stock = stock };

	for (int64_t limit = clock_steady() + 60000; has(stock, name); basket_empty(&busy))
		require(take(&busy, "lasting") && clock_steady() < limit);
}

TEST(over_budget_it_drops_only_what_nobody_needs)
{
	struct stock *stock = stock_open(1);
	struct basket basket = { .stock = stock }, brief = basket_beside(&basket);

	take(&basket, "whole");
	take(&brief, "other");
	basket_empty(&brief);
	await_drop(stock, "other");
	require(stock_is_short(stock) && has(stock, "whole") && has(stock, "part"));
	basket_empty(&basket);
	await_drop(stock, "part");
	require(!has(stock, "whole") && has(stock, "lasting") && alive == 1);
	assert_string_equal(*take(&basket, "whole"), "whole");
	basket_empty(&basket);
	stock_close(stock);
	assert_int_equal(alive, 0);
}

static bool always(const void *value UNUSED, const void *data UNUSED)
{
	return true;
}

TEST(a_whole_is_made_once_and_forgotten_with_its_part)
{
	struct stock *stock = stock_open(0);
	struct basket basket = { .stock = stock };
	struct stock_order part = order_of("part");

	made = 0;
	const char **whole = take(&basket, "whole");

	require(take(&basket, "whole") == whole && made == 2 && !stock_is_short(stock));
	stock_forget(&basket, &part, always, NULL);
	require(!has(stock, "whole") && alive == 2);
	basket_empty(&basket);
	assert_int_equal(alive, 0);
	stock_close(stock);
}

RUN_TESTS(CASE(over_budget_it_drops_only_what_nobody_needs),
	  CASE(a_whole_is_made_once_and_forgotten_with_its_part))
