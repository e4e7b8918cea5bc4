/* An access that no limit covers: was a check forgotten, or is it we who have lost count? */
#include "cursor.h"

/* Further down than this, the code has checks of its own that the root knows nothing of. */
enum { HELPER_DEPTH = 3 };

/* A value in the address or size that we cannot account for. */
static const struct symbol *unknown_in(const struct term *term, const struct symbol *base)
{
	term_each(part, term) {
		const struct symbol *symbol = part->symbol;

		if (symbol != base && !symbol->chosen && symbol->kind != SYMBOL_PARAM &&
		    symbol->kind != SYMBOL_COUNTER && symbol->kind != SYMBOL_MERGE &&
		    symbol->kind != SYMBOL_DERIVED)
			return symbol;
	}
	return NULL;
}

static const char *words_shortage(struct run *run, const struct site *site,
				  const struct access *access, const char *end)
{
	struct arena *arena = &run->terms.arena;
	const struct ir_expr *expr = access->expr;
	const struct context *context = site->context;

	/* In a helper, the pointer is best known by the argument that the root passed. */
	for (; context->parent; context = context->parent) {
		expr = NULL;
		for (uint32_t i = 0; i < context->call->arg_count; i++) {
			const struct ir_type *type = context->call->args[i]->type;

			if (type->kind == IR_TYPE_POINTER &&
			    (!expr || (type_is_bytes(type) && !type_is_bytes(expr->type))))
				expr = context->call->args[i];
		}
	}
	if (!expr)
		return arena_printf(arena, "the bytes lie beyond `%s`", end);
	if (expr->type->kind != IR_TYPE_POINTER)
		return arena_printf(arena, "`%s` lies beyond `%s`",
				    words_expr(arena, context->body, expr), end);
	return arena_printf(arena, "the bytes at `%s` run beyond `%s`",
			    words_expr(arena, context->body, expr), end);
}

static bool has_merged(const struct term *term)
{
	term_each(part, term) {
		const struct symbol *symbol = part->symbol;

		if (symbol->kind == SYMBOL_MERGE || symbol->kind == SYMBOL_COUNTER ||
		    (symbol->kind == SYMBOL_DERIVED && !symbol->chosen))
			return true;
	}
	return false;
}

static bool has_wild(const struct access *access)
{
	for (int side = 0; side < 2; side++)
		term_each(part, side ? access->size : access->pointer.term)
			if (term_is_wild(part->symbol->term))
				return true;
	return false;
}

static bool is_read_only(const struct symbol *base)
{
	return base->type && base->type->target && base->type->target->is_const;
}

static bool points_to_text(const struct symbol *base)
{
	return type_is_bytes(base->type) && base->type->target->is_signed;
}

/* A program's own buffers are kept in order by invariants that no one function shows. */
static bool is_parsed(const struct pending *pending, const struct limit *limit)
{
	const struct symbol *base = pending->access.pointer.base;

	if (has_wild(&pending->access))
		return true;
	if (base->written)
		return false;
	if (!limit->is_pointer && base->kind == SYMBOL_LOAD &&
	    pending->access.pointer.term->count == 1 && !pending->access.size->count)
		return true;
	return pending->content->chosen ||
	       (is_read_only(base) && limit->is_pointer && symbol_is_end(term_base(limit->end)));
}

/* After a test such as `len % 4`, a check for one byte may be good for four. */
static bool is_rounded(const struct limit *limit)
{
	term_each(part, limit->end)
		if (part->symbol->rounded)
			return true;
	return false;
}

/* A loop in steps of four stays within a length that was tested with `% 4`. */
static bool steps_in_phase(const facts *known, const struct access *access,
			   const struct term *excess, wide shortfall)
{
	if (access->size->count || shortfall >= access->size->constant)
		return false;
	vec_each(fact, known)
		term_each(part, (*fact)->form)
			if (part->symbol->rounded && (*fact)->relates & excess->mask &&
			    !term_factor(excess, part->symbol))
				return true;
	return false;
}

/* Whether room was checked for an amount that we know too little of, and that may be enough. */
static bool has_vague_check(const facts *known, const struct term *excess,
			    const struct limit *limit)
{
	const struct symbol *end = limit->is_pointer ? term_base(limit->end) : NULL;

	vec_each(fact, known) {
		const struct term *form = (*fact)->form;

		if (!end || !term_factor(form, end) || form->count != excess->count + 1)
			continue;
		term_each(part, form)
			if (part->symbol->kind == SYMBOL_RESULT && !part->symbol->chosen &&
			    !term_factor(excess, part->symbol))
				return true;
	}
	return false;
}

/* Of what is read through a pointer, or of what a pointer that a library gets points to. */
static int64_t item_size(const struct ir_expr *expr)
{
	if (!expr || expr->op == IR_DEREF)
		return expr ? expr->type->size : 0;
	expr = ir_uncast(expr);
	return expr->type->kind == IR_TYPE_POINTER && expr->type->target ? expr->type->target->size
									 : 0;
}

/* A count of pixels or of words is not one of bytes: each step of the loop then takes several. */
static bool counts_items(const struct pending *pending, const struct limit *limit)
{
	const struct access *access = &pending->access;
	if (limit->is_firm || limit->end->count != 2)
		return false;

	const struct symbol *length =
		limit->end->parts[limit->end->parts[0].symbol->is_address].symbol;
	if (!symbol_counts_bytes(length) && item_size(access->expr) > 1)
		return true;
	term_each(step, access->pointer.term) {
		if (step->symbol->kind != SYMBOL_COUNTER || step->factor < 2)
			continue;
		vec_each(fact, &pending->known) {
			int64_t factor = term_factor((*fact)->form, length);

			if (factor && factor == -term_factor((*fact)->form, step->symbol))
				return true;
		}
	}
	return false;
}

/* The length beside a string may be that of a buffer which is written, or go unused. */
static bool ends_at_terminator(const struct run *run, const struct symbol *base,
			       const struct limit *limit)
{
	return base->is_text && limit->length &&
	       (!limit->length->tested || (points_to_text(base) && run->summary->writes));
}

/* Text may have a terminator after its length, and a helper may count on one byte at least. */
static bool is_conventional(const struct run *run, const struct access *access,
			    const struct limit *limit)
{
	const struct symbol *base = access->pointer.base;

	bool is_first =
		access->pointer.term == base->term && term_is(access->size, 1) && !run_entry(run);

	if (limit->is_firm)
		return is_first && limit->is_pointer && points_to_text(base) &&
		       term_base(limit->end)->kind == SYMBOL_PARAM;
	return base->is_text || is_first;
}

/* A length below zero says that the text runs to its terminator. */
static bool has_no_length(const facts *known, const struct limit *limit)
{
	struct range range = limit->length ? facts_symbol_range(known, limit->length) : ANY_NUMBER;

	return range.low < 0 && range.high <= 0;
}

/* `end[-1 - trim]` is within the buffer, unless the caller makes `trim` negative. */
static bool takes_length_below_zero(const struct pending *pending, const struct term *excess,
				    const struct term *reach)
{
	struct sum rest = sum_of(excess);

	term_each(part, reach)
		if (part->factor < 0 && part->symbol->kind == SYMBOL_PARAM &&
		    !part->symbol->chosen && !part->symbol->is_address)
			sum_add(&rest, part->symbol->term, -(wide)part->factor);
	return rest.count < excess->count &&
	       facts_high(&pending->known, &rest, 0, EFFORT_FULL) <= 0;
}

/* A helper's range of text is most often part of a string, which goes on after it. */
static bool peeks_past_text(const struct run *run, const struct access *access)
{
	return points_to_text(access->pointer.base) && !run_entry(run) && !has_wild(access) &&
	       (access->size->count || access->size->constant == 1);
}

/* `row[-1]` is the caller's to provide, and no end has a bearing on it. */
static bool looks_back(const struct access *access)
{
	return term_parallel(access->pointer.term, access->pointer.base->term) &&
	       !access->size->count && access->pointer.term->constant + access->size->constant <= 0;
}

/* A size that the program keeps, and that covers the access. It may well lie within the end. */
static const struct symbol *kept_cover(struct run *run, const struct pending *pending)
{
	const struct symbol *base = pending->access.pointer.base;

	for (const struct limit *limit = base->limits; limit; limit = limit->next)
		term_each(part, limit->end)
			if (part->symbol->kind == SYMBOL_LOAD && !part->symbol->is_address &&
			    !part->symbol->chosen &&
			    limit_covers(run, &pending->known, &pending->access, limit))
				return part->symbol;
	return NULL;
}

static enum attacker attacker_of(const struct sighting *sighting, const struct limit *limit)
{
	const struct pending *pending = sighting->pending;
	const struct symbol *base = pending->access.pointer.base;

	if (pending->access.writes)
		return term_attacker(sighting->measure);
	/* Code that checks constant bytes against their end admits that they come from outside. */
	if (!pending->content->attacker && limit->is_pointer && base->kind == SYMBOL_PARAM &&
	    is_read_only(base) && symbol_is_end(term_base(limit->end)))
		return ATTACKER_CALLER;
	return pending->content->attacker;
}

void cursor_accuse(struct sighting *sighting, struct run *run, const struct limit *limit)
{
	const struct pending *pending = sighting->pending;
	const struct access *access = &pending->access;
	const struct symbol *base = access->pointer.base;
	const struct term *reach = term_add(&run->terms, access->pointer.term, access->size, 1);

	sighting->attacker = attacker_of(sighting, limit);
	if (!sighting->attacker || !reach || looks_back(access) ||
	    takes_length_below_zero(pending, sighting->measure, reach) ||
	    !is_parsed(pending, limit) || has_no_length(&pending->known, limit) ||
	    (limit->is_pointer && same(words_symbol(run, base), words_term(run, limit->end))))
		return;

	struct sum excess = sum_of(sighting->measure);
	wide shortfall = facts_high(&pending->known, &excess, 0, EFFORT_FULL);
	const struct symbol *unknown = unknown_in(reach, base);

	/* Far from any check, and where paths have met, it may be we who have lost count. */
	if (shortfall > RECORD_MAX && (unknown || has_merged(reach)))
		return;
	/* A cursor that is kept in a field may have been checked by any earlier function. */
	if (shortfall > RECORD_MAX && base->kind != SYMBOL_PARAM && !has_wild(access))
		return;
	if (is_rounded(limit) && (shortfall <= FIELD_MAX || has_merged(reach)))
		return;
	if (shortfall <= FIELD_MAX &&
	    (steps_in_phase(&pending->known, access, sighting->measure, shortfall) ||
	     has_vague_check(&pending->known, sighting->measure, limit)))
		return;
	/* Some size that an offset was compared with need not be that of this buffer. */
	if (!unknown && !limit->is_firm && !limit->length && !limit->is_given && !has_wild(access))
		unknown = base;
	if (!unknown)
		unknown = kept_cover(run, pending);
	sighting->minor = pending->handed == HANDED_RECORD || counts_items(pending, limit) ||
			  ends_at_terminator(run, base, limit) ||
			  sighting->site.context->depth > HELPER_DEPTH;
	sighting->minor |=
		access->pointer.term == limit->end && term_is(access->size, 1) && !limit->is_firm;
	if (!unknown && (sighting->minor || is_conventional(run, access, limit) ||
			 peeks_past_text(run, access) || (pending->handed && !limit->is_firm) ||
			 base->kind != SYMBOL_PARAM || access->writes || !is_read_only(base) ||
			 (shortfall > FIELD_MAX && has_merged(reach) && !has_wild(access))))
		unknown = base;
	sighting->outcome = unknown ? OUTCOME_DOUBT : OUTCOME_BAD;
	sighting->is_firm = limit->is_firm;
	sighting->culprit = base;
	sighting->unknown = unknown;
	if (!unknown &&
	    !witness_exists(&pending->known, sighting->measure, (struct range){ 1, ENDLESS }))
		sighting_refute(sighting);
	sighting->object = words_symbol(run, base);
	sighting->extent = words_term(run, limit->end);
	sighting->condition = words_shortage(run, &sighting->site, access, sighting->extent);
}
