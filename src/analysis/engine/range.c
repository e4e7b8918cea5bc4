/* Intervals of integers, with ENDLESS for a missing bound. */
#include "term.h"

wide wide_floor(wide a, wide b)
{
	if (b == 1 || a >= ENDLESS || a <= -ENDLESS)
		return a;
	return a / b - (a % b < 0);
}

struct range range_of_type(const struct ir_type *type)
{
	if (type->kind == IR_TYPE_POINTER)
		return ANY_ADDRESS;
	if (type->kind != IR_TYPE_INT || type->size < 1 || type->size > 8)
		return ANY_NUMBER;

	wide values = (wide)1 << (8 * type->size);

	if (type->is_signed)
		return (struct range){ -values / 2, values / 2 - 1 };
	return (struct range){ 0, values - 1 };
}

struct range range_hull(struct range a, struct range b)
{
	return (struct range){ MIN(a.low, b.low), MAX(a.high, b.high) };
}

struct range range_times(struct range a, struct range b)
{
	wide p = wide_times(a.low, b.low), q = wide_times(a.low, b.high);
	wide r = wide_times(a.high, b.low), s = wide_times(a.high, b.high);

	return (struct range){ MIN(MIN(p, q), MIN(r, s)), MAX(MAX(p, q), MAX(r, s)) };
}

bool range_within(struct range inner, struct range outer)
{
	return inner.low >= outer.low && inner.high <= outer.high;
}

bool range_has(struct range range, wide value)
{
	return range.low <= value && value <= range.high;
}

static wide all_ones(wide value)
{
	wide ones = 0;

	while (ones < value)
		ones = ones * 2 + 1;
	return ones;
}

static struct range range_of_division(struct range a, struct range b)
{
	if (b.low < 0)
		return ANY_NUMBER;
	b.low = MAX(b.low, 1);
	b.high = MAX(b.high, 1);
	return (struct range){ a.low / (a.low < 0 ? b.low : b.high),
			       a.high / (a.high < 0 ? b.high : b.low) };
}

struct range range_of_operation(enum ir_op op, struct range a, struct range b)
{
	bool natural = a.low >= 0 && b.low >= 0;

	switch (op) {
	case IR_CAST:
		return a;
	case IR_ADD:
		return (struct range){ a.low + b.low, a.high + b.high };
	case IR_SUB:
		return (struct range){ a.low - b.high, a.high - b.low };
	case IR_MUL:
		return range_times(a, b);
	case IR_DIV:
		return range_of_division(a, b);
	case IR_MOD:
		if (b.low < 0)
			return ANY_NUMBER;
		return (struct range){ a.low < 0 ? 1 - b.high : 0,
				       MAX(0, MIN(a.low < 0 ? ENDLESS : a.high, b.high - 1)) };
	case IR_SHL:
		b.low = MAX(b.low, 0);
		if (a.low < 0 || b.high > 63 || b.low > b.high)
			return ANY_NUMBER;
		return range_times(a, (struct range){ (wide)1 << b.low, (wide)1 << b.high });
	case IR_SHR:
		b = range_meet(b, (struct range){ 0, 63 });
		if (b.low > b.high)
			return ANY_NUMBER;
		return (struct range){ a.low >> (a.low < 0 ? b.low : b.high),
				       a.high >> (a.high < 0 ? b.high : b.low) };
	case IR_AND:
		if (a.low < 0 && b.low < 0)
			return ANY_NUMBER;
		return (struct range){ 0, MIN(a.low < 0 ? ENDLESS : a.high,
					      b.low < 0 ? ENDLESS : b.high) };
	case IR_OR:
	case IR_XOR:
		if (!natural)
			return ANY_NUMBER;
		return (struct range){ op == IR_OR ? MAX(a.low, b.low) : 0,
				       MIN(all_ones(MAX(a.high, b.high)), a.high + b.high) };
	default:
		return ANY_NUMBER;
	}
}
