/*
 * Operators and conversions. Sums are taken not to wrap unless input can really make them, since
 * doubting every `i + 1` would leave nothing provable. An unsigned value that goes below zero stays
 * negative, standing for the huge number that it is; comparisons and sizes allow for that.
 */
#include "run.h"

bool term_is_wild(const struct term *term)
{
	term_each(part, term) {
		enum symbol_kind kind = part->symbol->kind;

		if (!part->symbol->chosen || kind == SYMBOL_PARAM || kind == SYMBOL_LENGTH ||
		    kind == SYMBOL_COUNTER)
			return false;
	}
	return true;
}

static wide wrapped(wide value, const struct ir_type *type)
{
	struct range range = range_of_type(type);
	wide count = range.high - range.low + 1;

	if (type->kind != IR_TYPE_INT || range.high >= ENDLESS)
		return value;
	return ((value - range.low) % count + count) % count + range.low;
}

static void describe_derived(struct run *run, struct symbol *symbol, enum ir_op op,
			     const struct term *a, const struct term *b, const struct ir_type *type)
{
	symbol->op = op;
	symbol->a = a;
	symbol->b = b;
	symbol->type = type;
	symbol->site = run->site;
	symbol->range = op >= IR_EQ ? (struct range){ 0, 1 } : range_of_type(type);
	/* `1 << n` is above zero for any n for which it is defined. */
	if (op == IR_SHL && term_is(a, 1) && !run->plan->strict)
		symbol->range.low = 1;
	symbol->chosen =
		(a->count || (b && b->count)) && term_is_wild(a) && (!b || term_is_wild(b));
	symbol_inherit(symbol, a);
	if (b)
		symbol_inherit(symbol, b);
	for (int side = 0; side < 1 + !!b; side++)
		term_each(part, side ? b : a) {
			symbol->nesting = MAX(symbol->nesting, part->symbol->nesting);
			symbol->vetted = symbol->vetted ? symbol->vetted : part->symbol->vetted;
		}
	symbol->nesting += symbol->nesting < UINT8_MAX;
}

static const struct term *derive(struct run *run, enum ir_op op, const struct term *a,
				 const struct term *b, const struct ir_type *type)
{
	bool made;
	struct symbol *symbol =
		symbol_intern(&made, &run->terms, SYMBOL_DERIVED, a, b, type_code(type) << 8 | op);

	if (made)
		describe_derived(run, symbol, op, a, b, type);
	return symbol->term;
}

const struct term *arithmetic_is_zero(struct run *run, const struct term *a,
				      const struct ir_type *type)
{
	return a->count ? derive(run, IR_EQ, a, run_constant(run, 0), type)
			: run_constant(run, !a->constant);
}

static bool fits(const struct state *state, const struct term *term, struct range range)
{
	struct sum sum = sum_of(term);

	return facts_high(&state->known, &sum, range.high, EFFORT_FAIR) <= range.high &&
	       facts_low(&state->known, &sum, range.low, EFFORT_FAIR) >= range.low;
}

/* The value of `expr`, whose result would be `exact` if its type had room. */
static struct value fit(struct run *run, struct state *state, const struct term *exact,
			const struct ir_expr *expr, const struct origin *origin)
{
	struct range range = range_of_type(expr->type);
	struct range now = facts_range(&state->known, exact, EFFORT_GLANCE);
	struct value value = { exact, term_base(exact), NULL, origin };

	if (range_within(now, range) || term_has_address(exact))
		return value;

	bool wraps = check_overflow(run, state, exact, expr);

	if (!exact->count)
		return (struct value){ .term = run_constant(run,
							    wrapped(exact->constant, expr->type)) };
	if (run->plan->strict ? !fits(state, exact, range) : wraps && !expr->type->is_signed)
		value.term = derive(run, IR_CAST, exact, NULL, expr->type);
	if (now.high > range.high && term_attacker(exact) && !(origin && origin->exact)) {
		struct origin overflow = *run_origin(run, state, expr);

		overflow.exact = exact;
		value.origin = arena_copy(&run->terms.arena, &overflow, sizeof(overflow));
	}
	return value;
}

static const struct ir_type exact_type = { .kind = IR_TYPE_INT, .is_signed = true, .size = 16 };

const struct term *arithmetic_product(struct run *run, const struct term *a, const struct term *b)
{
	const struct term *product = NULL;

	if (!a->count || !b->count)
		product = a->count ? term_scale(&run->terms, a, b->constant)
				   : term_scale(&run->terms, b, a->constant);
	if (product)
		return product;
	/* In a fixed order, so that w * h is h * w. */
	return derive(run, IR_MUL, a->id < b->id ? a : b, a->id < b->id ? b : a, &exact_type);
}

static bool is_natural(const struct state *state, const struct term *term)
{
	return fits(state, term, (struct range){ 0, ENDLESS });
}

/* `by` is above zero. */
static const struct term *quotient(struct run *run, struct state *state, const struct term *a,
				   wide by, enum ir_op op, const struct term *b,
				   const struct ir_type *type)
{
	const struct term *result = term_divide(&run->terms, a, by);

	if (result)
		return result;
	result = derive(run, op, a, b, type);
	if (is_natural(state, a) || (!run->plan->strict && !term_is_wild(a)))
		facts_state(&run->terms, &state->known, term_add(&run->terms, a, result, -by),
			    (struct range){ 0, by - 1 });
	return result;
}

const struct term *arithmetic_quotient(struct run *run, struct state *state, const struct term *a,
				       int64_t by, const struct ir_type *type)
{
	return quotient(run, state, a, by, IR_DIV, run_constant(run, by), type);
}

static bool fold(wide *out, enum ir_op op, wide a, wide b)
{
	switch (op) {
	case IR_DIV:
	case IR_MOD:
		*out = !b ? 0 : op == IR_DIV ? a / b : a % b;
		return b;
	case IR_SHL:
	case IR_SHR:
		if (b < 0 || b > 63)
			return false;
		*out = op == IR_SHL ? (wide)((uint64_t)a << b) : a >> b;
		return true;
	case IR_AND:
		*out = a & b;
		return true;
	case IR_OR:
		*out = a | b;
		return true;
	case IR_XOR:
		*out = a ^ b;
		return true;
	default:
		*out = op == IR_EQ   ? a == b
		       : op == IR_NE ? a != b
		       : op == IR_LT ? a < b
		       : op == IR_LE ? a <= b
		       : op == IR_GT ? a > b
				     : a >= b;
		return op >= IR_EQ;
	}
}

bool arithmetic_fold(wide *out, const struct symbol *symbol, wide a, wide b)
{
	enum ir_op op = symbol->op;

	if (op == IR_CAST)
		*out = a;
	else if (op == IR_NEGATE || op == IR_COMPLEMENT)
		*out = -a - (op == IR_COMPLEMENT);
	else if (op == IR_MUL)
		*out = wide_times(a, b);
	else if (op == IR_ADD || op == IR_SUB)
		*out = op == IR_ADD ? a + b : a - b;
	else if (!fold(out, op, wrapped(a, symbol->type), wrapped(b, symbol->type)))
		return false;
	*out = wrapped(*out, symbol->type);
	return true;
}

static const struct term *masked(struct run *run, struct state *state, const struct term *a,
				 const struct term *b, const struct ir_type *type)
{
	const struct term *value = a->count ? a : b, *mask = a->count ? b : a;
	wide top = range_of_type(type).high;

	/* `size & ~1U` also clears the upper half, where there may be nothing to clear. */
	if (!mask->count && top > UINT32_MAX && mask->constant > INT32_MAX &&
	    mask->constant <= UINT32_MAX && fits(state, value, (struct range){ 0, UINT32_MAX }))
		top = UINT32_MAX;

	wide cleared = top & ~mask->constant;

	if (!mask->count && !(mask->constant & (mask->constant + 1)) &&
	    fits(state, value, (struct range){ 0, mask->constant }))
		return value;

	const struct term *result = derive(run, IR_AND, value, mask, type);

	/* The bits that are left over from whole bytes or words. */
	if (!mask->count && (mask->constant == 7 || mask->constant == 3) &&
	    is_natural(state, value))
		facts_state(&run->terms, &state->known, term_add(&run->terms, result, value, -1),
			    (struct range){ -ENDLESS, 0 });
	/* Clearing the low bits rounds down. */
	if (!mask->count && cleared < 4096 && !(cleared & (cleared + 1)) &&
	    !term_has_address(value) &&
	    fits(state, value,
		 (struct range){ 0, run->plan->strict ? range_of_type(type).high : ENDLESS }))
		facts_state(&run->terms, &state->known, term_add(&run->terms, value, result, -1),
			    (struct range){ 0, cleared });
	return result;
}

static const struct term *nonlinear(struct run *run, struct state *state,
				    const struct ir_expr *expr, const struct term *a,
				    const struct term *b)
{
	const struct ir_type *type = expr->op >= IR_EQ ? expr->a->type : expr->type;
	const struct term *result;
	wide folded;

	if (!a->count && !b->count && fold(&folded, expr->op, a->constant, b->constant))
		return run_constant(run, wrapped(folded, expr->type));
	if (expr->op == IR_DIV && !b->count && b->constant > 0)
		return quotient(run, state, a, b->constant, IR_DIV, b, type);
	if (expr->op == IR_SHR && !b->count && b->constant >= 0 && b->constant < 31)
		return quotient(run, state, a, (wide)1 << b->constant, IR_SHR, b, type);
	if ((expr->op == IR_AND || expr->op == IR_MOD) && !b->count)
		term_each(part, a)
			part->symbol->rounded = true;
	if (expr->op == IR_AND)
		return masked(run, state, a, b, type);
	if (expr->op == IR_SHL && !b->count && b->constant >= 0 && b->constant < 32) {
		result = term_scale(&run->terms, a, (wide)1 << b->constant);
		if (result && (fits(state, result, range_of_type(type)) ||
			       (!run->plan->strict && !term_is_wild(a) && b->constant < 4)))
			return result;
	}
	if ((expr->op == IR_OR || expr->op == IR_XOR) && (term_is(a, 0) || term_is(b, 0)))
		return a->count ? a : b;
	result = derive(run, expr->op, a, b, type);
	if (expr->op == IR_OR)
		facts_keep_range(&run->terms, &state->known, term_symbol(result));
	if (expr->op == IR_MOD && !b->count && is_natural(state, a))
		facts_state(&run->terms, &state->known, term_add(&run->terms, result, a, -1),
			    (struct range){ -ENDLESS, 0 });
	if (expr->op == IR_MOD && b->count && (!type->is_signed || is_natural(state, b)))
		facts_state(&run->terms, &state->known, term_add(&run->terms, result, b, -1),
			    (struct range){ -ENDLESS, -1 });
	return result;
}

static struct value pointer_arithmetic(struct run *run, struct state *state,
				       const struct ir_expr *expr, struct value a, struct value b)
{
	const struct ir_type *element = expr->a->type->target;
	int64_t size = element ? MAX(element->size, 1) : 1;

	if (expr->b->type->kind == IR_TYPE_POINTER) {
		const struct term *bytes = term_add(&run->terms, a.term, b.term, -1);

		if (!bytes)
			return value_of(run_symbol(run, SYMBOL_MERGE, expr->type, expr)->term);
		return (struct value){ .term = arithmetic_quotient(run, state, bytes, size,
								   expr->type) };
	}
	if (!b.term->count && b.term->constant > INT64_MAX)
		b.term = run_constant(run, (int64_t)b.term->constant);
	if (b.origin && a.base)
		a.origin = b.origin;
	return value_at(run, a, term_scale(&run->terms, b.term, expr->op == IR_SUB ? -size : size));
}

static struct value sum_or_product(struct run *run, struct state *state, const struct ir_expr *expr,
				   struct value a, struct value b)
{
	const struct term *exact;
	struct range range = range_of_type(expr->type);

	/* Adding a huge unsigned constant is a way to subtract. */
	if (expr->op == IR_ADD && expr->b->op != IR_LOCAL && !expr->type->is_signed &&
	    !b.term->count && b.term->constant > range.high - 65536 && a.term->count)
		b.term = run_constant(run, b.term->constant - range.high - 1);
	if (expr->op == IR_MUL)
		exact = arithmetic_product(run, a.term, b.term);
	else
		exact = term_add(&run->terms, a.term, b.term, expr->op == IR_ADD ? 1 : -1);
	if (!exact)
		return (struct value){ .term = derive(run, expr->op, a.term, b.term, expr->type) };
	return fit(run, state, exact, expr,
		   a.origin && (a.origin->exact || !b.origin) ? a.origin : b.origin);
}

struct value arithmetic(struct run *run, struct state *state, const struct ir_expr *expr,
			struct value a, struct value b)
{
	const struct term *result;

	if (expr->op == IR_DIV || expr->op == IR_MOD)
		check_divisor(run, state, b, expr);
	if (expr->op == IR_NOT) {
		result = arithmetic_is_zero(run, a.term, expr->a->type);
	} else if (expr->type->kind == IR_TYPE_FLOAT) {
		result = derive(run, IR_FLOAT, a.term, b.term, expr->type);
		term_symbol(result)->chosen = false;
	} else if (expr->op == IR_NEGATE || expr->op == IR_COMPLEMENT) {
		result = term_add(&run->terms, run_constant(run, -(expr->op == IR_COMPLEMENT)),
				  a.term, -1);
		if (result && !result->count)
			result = run_constant(run, wrapped(result->constant, expr->type));
		else if (!result || !expr->type->is_signed)
			result = derive(run, expr->op, a.term, NULL, expr->type);
	} else if (expr->op <= IR_SUB && expr->a->type->kind == IR_TYPE_POINTER) {
		return pointer_arithmetic(run, state, expr, a, b);
	} else if (expr->op <= IR_MUL) {
		return sum_or_product(run, state, expr, a, b);
	} else {
		result = nonlinear(run, state, expr, a.term, b.term);
	}
	return (struct value){ .term = result };
}

static struct value convert_integer(struct run *run, struct state *state, struct value value,
				    const struct ir_expr *cast)
{
	const struct ir_type *to = cast->type;
	struct range range = range_of_type(to);
	struct range now = facts_range(&state->known, value.term, EFFORT_GLANCE);
	enum ir_op made_by = cast->a->op;

	if (range_within(now, range) || (to->size >= 4 && term_has_address(value.term)) ||
	    fits(state, value.term, range))
		return value;
	/* Arithmetic on small types is done in int, and overflows only as it is stored. */
	if (cast->implicit && to->size < 4 && made_by >= IR_ADD && made_by <= IR_MUL)
		check_overflow(run, state, value.term, cast);
	if (!value.term->count) {
		value.term = run_constant(run, wrapped(value.term->constant, to));
		return value;
	}
	if (run->plan->strict || to->size < 4 ||
	    (term_is_wild(value.term) && (now.high > range.high || to->is_signed))) {
		value.term = derive(run, IR_CAST, value.term, NULL, to);
		value.base = NULL;
	}
	return value;
}

struct value arithmetic_convert(struct run *run, struct state *state, struct value value,
				const struct ir_expr *cast)
{
	const struct ir_type *to = cast->type, *from = cast->a->type;

	if (to->kind == IR_TYPE_POINTER) {
		if (!value.base && value.term->count && !(value.base = term_base(value.term)))
			return value_of(run_symbol(run, SYMBOL_MERGE, to, cast)->term);
		/* What is cast to a record is no longer just the array that it starts with. */
		if (to->target && to->target->kind == IR_TYPE_RECORD && value.window &&
		    value.window->size < to->target->size)
			value.window = NULL;
		return value;
	}
	if (to->kind != IR_TYPE_INT)
		return value;
	if (same(to->name, "_Bool") || same(to->name, "bool")) {
		if (fits(state, value.term, (struct range){ 0, 1 }))
			return value;
		return (struct value){ .term = value.term->count
						       ? derive(run, IR_NE, value.term,
								run_constant(run, 0), from)
						       : run_constant(run, 1) };
	}
	if (from->kind == IR_TYPE_FLOAT && value.term->count)
		return (struct value){ .term = derive(run, IR_CAST, value.term, NULL, to) };
	return convert_integer(run, state, value, cast);
}
