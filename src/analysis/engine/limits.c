/* Collects what the code takes for the end of each cursor, from its tests and its parameters. */
#include "cursor.h"

enum { LIMITS_MAX = 8, NEIGHBOUR_BYTES = 24 };

static struct limit *add_limit(struct run *run, struct symbol *base, const struct term *end,
			       bool is_pointer)
{
	struct limit **at = &base->limits;

	for (int count = 0; *at; at = &(*at)->next)
		if ((*at)->end == end || ++count >= LIMITS_MAX)
			break;
	if (*at && (*at)->end == end)
		return *at;
	/* When the list is full, the newest gives way. */
	*at = arena_new(&run->terms.arena, struct limit);
	**at = (struct limit){ .end = end, .is_pointer = is_pointer, .is_firm = is_pointer };
	return *at;
}

/* An end is an address plus the lengths that the function was given. */
static const struct term *end_in(struct run *run, const struct term *term,
				 const struct symbol *base)
{
	struct sum end = { 0 };

	term_each(part, term) {
		const struct symbol *symbol = part->symbol;

		if (symbol == base ||
		    (part->factor > 0 && (symbol->kind == SYMBOL_PARAM ||
					  (symbol->kind == SYMBOL_LOAD && !symbol->chosen))))
			end.parts[end.count++] = *part;
	}
	return term_intern(&run->terms, &end);
}

/* Where strtol() and its like have stopped. */
static bool is_handed_back(const struct symbol *pointer)
{
	const struct symbol *holder = pointer->kind == SYMBOL_LOAD ? term_base(pointer->a) : NULL;

	return holder && holder->variable && type_is_scalar(holder->variable->type);
}

static void note_end(struct run *run, struct symbol *cursor, const struct term *other, bool ordered)
{
	struct symbol *base = term_base(other);

	if (!cursor || !base || cursor->storage || base->storage || symbol_is_end(cursor) ||
	    is_handed_back(base))
		return;

	const struct term *end = end_in(run, other, base);

	/* `text + (stop - start)` is where no one pointer ends. */
	if (term_base(end) != base)
		return;
	if (base == cursor && end != base->term && end->count == 2)
		add_limit(run, cursor, end, false);
	if (base == cursor)
		return;
	if (symbol_is_end(base))
		add_limit(run, cursor, base->term, true)->believed = true;
	else if (ordered)
		add_limit(run, cursor, end, true);
}

/* Once a cursor's end is known, the other pointers in the parser's state mark its start. */
static bool is_start_of(const struct symbol *other, const struct symbol *cursor)
{
	if (other->kind != SYMBOL_LOAD || symbol_is_end(other))
		return false;
	for (const struct limit *limit = cursor->limits; limit; limit = limit->next) {
		const struct symbol *end = term_base(limit->end);

		if (limit->believed && limit->is_pointer && end != other &&
		    end->kind == SYMBOL_LOAD && term_base(end->a) == term_base(other->a) &&
		    symbol_is_end(end))
			return true;
	}
	return false;
}

bool cursor_note_comparison(struct run *run, const struct term *a, const struct term *b,
			    bool ordered)
{
	if (term_base(a) && term_base(b)) {
		if (!run->plan->strict && (is_start_of(term_base(a), term_base(b)) ||
					   is_start_of(term_base(b), term_base(a))))
			return false;
		note_end(run, term_base(a), b, ordered);
		note_end(run, term_base(b), a, ordered);
		return true;
	}
	/* end - cursor < 4 */
	for (int side = 0; side < 2; side++) {
		const struct term *distance = side ? b : a;

		term_each(part, distance)
			if (part->symbol->is_address && part->factor == -1)
				note_end(run, part->symbol,
					 term_add(&run->terms, distance, part->symbol->term, 1),
					 ordered);
	}
	return true;
}

bool cursor_is_before_end(const struct term *a, const struct term *b)
{
	const struct symbol *cursor = term_symbol(a), *end = term_symbol(b);

	return cursor && end && cursor->is_address && end->is_address && !cursor->storage &&
	       symbol_is_end(end) && !symbol_is_end(cursor);
}

void cursor_note_supply(struct run *run, const struct invocation *call,
			const struct ir_body *callee)
{
	const struct value *buffer = NULL;

	for (uint32_t i = 0; i < MIN(call->count, callee->param_count); i++) {
		const struct ir_variable *param = &callee->variables[i];
		const struct term *end =
			buffer ? term_add(&run->terms, buffer->term, call->args[i].term, 1) : NULL;

		if (param->type->kind == IR_TYPE_POINTER)
			buffer = type_is_bytes(param->type) && call->args[i].base ? &call->args[i]
										  : NULL;
		else if (end && !buffer->base->storage && name_is_supply(param->name))
			add_limit(run, buffer->base, end, false)->is_firm = true;
	}
}

void cursor_note_lengths_given(struct run *run, const struct invocation *call,
			       const struct ir_body *callee)
{
	for (uint32_t i = 0; i + 1 < MIN(call->count, callee->param_count); i++) {
		struct symbol *base = call->args[i].base;
		const struct term *end =
			term_add(&run->terms, call->args[i].term, call->args[i + 1].term, 1);

		if (base && !base->storage && end &&
		    parameter_measures(&callee->variables[i + 1], &callee->variables[i]))
			add_limit(run, base, end, false)->is_given = true;
	}
}

void cursor_pair_parameters(struct run *run, struct symbol *const *params)
{
	const struct ir_body *body = run->site.context->body;
	struct state none = { 0 };

	for (uint32_t i = 0; i + 1 < body->param_count; i++) {
		struct symbol *buffer = params[i], *length = params[i + 1];

		if (!parameter_measures(&body->variables[i + 1], &body->variables[i]))
			continue;

		const struct term *end = term_add(&run->terms, buffer->term, length->term,
						  MAX(buffer->type->target->size, 1));

		add_limit(run, buffer, end, false)->length = length;
		for (uint32_t n = i + 1; n < body->param_count && !params[n]->is_address; n++)
			if (name_is_supply(params[n]->name))
				add_limit(run, buffer,
					  term_add(&run->terms, buffer->term, params[n]->term, 1),
					  false)
					->is_firm = true;
		/* Whoever chooses the bytes chooses how many there are. */
		if (memory_content(run, &none, buffer)->chosen && length->attacker)
			length->chosen = true;
	}
}

static bool are_neighbours(const struct symbol *field, const struct symbol *other)
{
	wide distance = field->a->constant - other->a->constant;

	return term_base(field->a) == term_base(other->a) && distance >= -NEIGHBOUR_BYTES &&
	       distance <= NEIGHBOUR_BYTES;
}

/* `buflen` is the length of `buf`, though another cursor may move in step with that one. */
static bool measures_another(const struct run *run, const struct symbol *length,
			     const struct symbol *base)
{
	for (uint32_t i = 0; length->kind == SYMBOL_PARAM && length->name &&
			     i < ir_body(run->root->ir)->param_count;
	     i++) {
		const struct symbol *other = run->params[i];

		if (other != base && type_is_bytes(other->type) && other->name && other->name[1] &&
		    starts_with(length->name, other->name))
			return true;
	}
	return false;
}

/* A length that the offset has been compared with. */
void limits_note_lengths(struct run *run, const struct state *state, const struct access *access)
{
	struct symbol *base = access->pointer.base;
	const struct term *address = access->pointer.term;

	vec_each(fact, &state->known) {
		const struct term *form = (*fact)->form;

		bool relevant = address->count > 1 ? (*fact)->relates & address->mask
						   : form->count == 1 && base->kind == SYMBOL_LOAD;

		if (!relevant || term_has_address(form))
			continue;
		term_each(part, form) {
			const struct symbol *symbol = part->symbol;

			if (symbol->kind == base->kind && !term_factor(address, symbol) &&
			    symbol_is_length(symbol) && !measures_another(run, symbol, base) &&
			    (symbol->kind == SYMBOL_PARAM ||
			     (symbol->kind == SYMBOL_LOAD && are_neighbours(symbol, base))))
				add_limit(run, base,
					  term_add(&run->terms, base->term, symbol->term, 1),
					  false);
		}
	}
}

const struct term *limit_excess(struct run *run, const struct access *access,
				const struct limit *limit)
{
	return term_add(&run->terms, term_add(&run->terms, access->pointer.term, access->size, 1),
			limit->end, -1);
}

bool limit_covers(struct run *run, const facts *known, const struct access *access,
		  const struct limit *limit)
{
	const struct term *excess = limit_excess(run, access, limit);

	return excess && facts_at_most(known, excess, 0, run_constant(run, 0));
}

bool limit_was_reloaded(struct run *run, const facts *known, const struct access *access)
{
	vec_each(fact, known) {
		if (!term_factor((*fact)->form, access->pointer.base))
			continue;
		term_each(part, (*fact)->form)
			if (part->symbol->is_address && part->symbol != access->pointer.base &&
			    (symbol_is_end(part->symbol) || part->symbol->kind == SYMBOL_MERGE) &&
			    limit_covers(run, known, access,
					 &(struct limit){ .end = part->symbol->term }))
				return true;
	}
	return false;
}

bool cursor_has(struct run *run, const struct state *state, struct value pointer,
		const struct term *bytes)
{
	struct access access = { pointer, bytes, false, NULL };

	for (const struct limit *limit = pointer.base->limits; limit; limit = limit->next)
		if (limit->is_firm && limit_covers(run, &state->known, &access, limit))
			return true;
	return facts_at_most(&state->known, bytes, 0, memory_room(run, pointer));
}

bool cursor_is_limit(const struct symbol *cursor, const struct symbol *end)
{
	for (const struct limit *limit = cursor->limits; limit; limit = limit->next)
		if (limit->end == end->term)
			return true;
	return false;
}
