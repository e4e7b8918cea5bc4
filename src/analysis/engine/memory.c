/*
 * Loads and stores. An object that the run made, and has not let out of its sight, changes only
 * through its own address. Any other is shared: a store to the same field, global or type through
 * another pointer may change it too.
 */
#include <string.h>

#include "run.h"
#include "spoor/lex.h"

/* A header that is copied out of the input holds the same values as the input does. */
struct copy {
	const struct term *to, *from;
	wide size;
	struct symbol *source;
};

struct value value_of(const struct term *term)
{
	return (struct value){ .term = term, .base = term_base(term) };
}

struct value value_at(struct run *run, struct value pointer, const struct term *offset)
{
	const struct term *address = term_add(&run->terms, pointer.term, offset, 1);

	if (!address && pointer.base) {
		struct symbol *lost = symbol_new(&run->terms, SYMBOL_MERGE, ANY_NUMBER);

		lost->site = run->site;
		address = term_add(&run->terms, pointer.base->term, lost->term, 1);
	}
	pointer.term = address ? address : symbol_new(&run->terms, SYMBOL_MERGE, ANY_ADDRESS)->term;
	return pointer;
}

bool memory_is_shared(const struct symbol *base)
{
	return base->escaped || base->storage == STORAGE_UNKNOWN || base->storage == STORAGE_GLOBAL;
}

/* The offsets that a pointer can have in its object, as far as it shows by itself. */
static struct range span_of(struct value pointer, const struct term *size)
{
	const struct window *window = pointer.window;

	if (window && term_parallel(window->start, pointer.base->term))
		return (struct range){ window->start->constant,
				       window->start->constant + window->size - 1 };
	if (size && !size->count && term_parallel(pointer.term, pointer.base->term))
		return (struct range){ pointer.term->constant,
				       pointer.term->constant + size->constant - 1 };
	return ANY_NUMBER;
}

struct symbol *memory_content_at(struct run *run, const struct state *state, struct value pointer)
{
	struct symbol *content = memory_content(run, state, pointer.base);
	struct range span = content->outer ? span_of(pointer, run_constant(run, 1)) : ANY_NUMBER;

	while (content->outer && (span.high < content->span.low || span.low > content->span.high))
		content = content->outer;
	return content;
}

static bool holds_record(const struct symbol *base)
{
	const struct ir_type *type = base->variable ? base->variable->type
				     : base->global ? base->type
				     : base->type   ? base->type->target
						    : NULL;

	return type && type->kind == IR_TYPE_RECORD;
}

static void put_about(struct run *run, struct state *state, enum slot_kind kind,
		      struct symbol *base, struct value value)
{
	struct slot slot = { .key = slot_key(kind, base, NULL), .kind = kind, .value = value };

	slot.place.pointer = (struct value){ .term = base->term, .base = base };
	state_put(run, state, &slot);
}

void memory_set_content(struct run *run, struct state *state, struct symbol *base,
			struct symbol *content)
{
	put_about(run, state, SLOT_CONTENT, base, (struct value){ .term = content->term });
}

void memory_set_life(struct run *run, struct state *state, struct symbol *base, enum tenure life)
{
	put_about(run, state, SLOT_LIFE, base,
		  (struct value){ .term = run_constant(run, life),
				  .origin = run_outer_origin(run, state) });
}

const struct slot *memory_life(const struct state *state, const struct symbol *base,
			       enum tenure life)
{
	const struct slot *slot = base ? state_get(state, slot_key(SLOT_LIFE, base, NULL)) : NULL;

	return slot && term_is(slot->value.term, life) ? slot : NULL;
}

const struct term *memory_room(struct run *run, struct value pointer)
{
	struct terms *terms = &run->terms;
	const struct term *end = NULL;

	if (pointer.window)
		end = term_shift(terms, pointer.window->start, pointer.window->size);
	else if (pointer.base)
		end = term_add(terms, pointer.base->term, pointer.base->extent, 1);
	return term_add(terms, end, pointer.term, -1);
}

/* Whether a slot lies outside the `size` bytes at `pointer`. With no size, they have no end. */
static bool lies_apart(const struct state *state, const struct slot *slot, struct value pointer,
		       const struct term *size)
{
	const struct term *address = slot->place.pointer.term;
	const struct window *window = pointer.window ? pointer.window : slot->place.pointer.window;
	const struct term *other = pointer.window ? address : pointer.term;
	struct sum gap = sum_of(address);

	if (window && term_parallel(window->start, other) &&
	    (other->constant >= window->start->constant + window->size ||
	     (pointer.window && other->constant < window->start->constant)))
		return true;
	if (!sum_add(&gap, pointer.term, -1))
		return false;
	if (facts_high(&state->known, &gap, 0, EFFORT_GLANCE) <= -slot->place.type->size)
		return true;
	return size && sum_add(&gap, size, -1) &&
	       facts_low(&state->known, &gap, 0, EFFORT_GLANCE) >= 0;
}

static bool is_overlapped(struct run *run, const struct state *state, const struct place *place)
{
	const struct symbol *base = place->pointer.base;

	for (size_t i = state_first(state, SLOT_MEMORY, base);
	     slot_is_of(state, i, SLOT_MEMORY, base); i++)
		if (state->slots.at[i]->certain &&
		    !lies_apart(state, state->slots.at[i], place->pointer,
				run_constant(run, place->type->size)))
			return true;
	return false;
}

static const struct term *constant_load(struct run *run, const struct place *place)
{
	const struct symbol *base = place->pointer.base;
	wide offset = place->pointer.term->constant;

	if (base->literal && place->type->size == 1 &&
	    term_parallel(place->pointer.term, base->term) && offset >= 0 &&
	    offset <= (wide)strlen(base->literal) && base->literal[offset] >= 0)
		return run_constant(run, base->literal[offset]);
	if (!base->global || !term_parallel(place->pointer.term, base->term))
		return NULL;

	struct range range = globals_range(run, place);

	return range.low == range.high ? run_constant(run, range.low) : NULL;
}

/*
 * Where paths meet, a record gets a new version and its fields new symbols. What was tested of a
 * field in an earlier version of the same input may still hold.
 */
static void recall_tests(struct run *run, struct symbol *load)
{
	bool made;
	struct symbol *first = symbol_intern(&made, &run->terms, SYMBOL_CONTENT, load->a,
					     load->source, type_code(load->type));

	load->twin = first->twin;
	if (load->twin && (load->twin->tested || load->twin->vetted))
		load->vetted = &load->twin->site;
	else
		first->twin = load;
}

/* What lies before a buffer that was handed to us is its allocator's header. */
static bool is_before_input(const struct place *place)
{
	const struct symbol *base = place->pointer.base;

	return (base->kind == SYMBOL_PARAM || (!base->storage && place->type->size > 1)) &&
	       term_parallel(place->pointer.term, base->term) &&
	       place->pointer.term->constant < 0 && !base->limits;
}

/* These come through a descriptor as input does, but the kernel sees to it that they add up. */
static bool is_from_kernel(const struct ir_expr *expr)
{
	return expr && expr->op == IR_FIELD &&
	       lex_among(
		       expr->field->record->name + strcspn(expr->field->record->name, " ") + 1,
		       "inotify_event fanotify_event_metadata signalfd_siginfo nlmsghdr nlattr rtattr "
		       "nfattr cmsghdr sockaddr sockaddr_storage");
}

/* Input has no pointers in it, so a record with one is not made of input as a whole. */
static bool is_own_state(const struct ir_expr *expr, const struct symbol *content)
{
	const struct ir_type *record = expr && expr->op == IR_FIELD ? expr->field->record : NULL;

	for (uint32_t i = 0;
	     record && !content->outer && !record->is_union && i < record->field_count; i++)
		if (record->fields[i].type->kind == IR_TYPE_POINTER)
			return true;
	return false;
}

static void describe_load(struct run *run, struct symbol *symbol, const struct place *place,
			  struct symbol *content)
{
	const struct ir_expr *expr = place->expr;

	symbol->range = globals_range(run, place);
	if (expr && expr->op == IR_FIELD && expr->field->bits && !place->type->is_signed)
		symbol->range.high = ((wide)1 << expr->field->bits) - 1;
	symbol->type = place->type;
	symbol->is_address = place->type->kind == IR_TYPE_POINTER;
	symbol->site = run_site(run, expr);
	symbol->a = place->pointer.term;
	symbol->b = content->chosen ? content->term : NULL;
	symbol->inputs = content->inputs;
	symbol->attacker = content->attacker;
	if (content->chosen) {
		symbol->chosen = !symbol->is_address && !is_before_input(place) &&
				 !is_from_kernel(expr) && !is_own_state(expr, content);
		symbol->vetted = place->type->size > 1 ? content->sifted : NULL;
		/* A loop may test the next byte at its end. Its first round has been judged
		 * exactly. */
		if (place->type->size == 1 && term_counter(place->pointer.term))
			symbol->vetted = place->pointer.base->sifted;
		symbol->source = content->source ? content->source : content;
		if (symbol->chosen && expr && expr->op == IR_FIELD && place->pointer.base->storage)
			recall_tests(run, symbol);
		/* A parameter that is cast to a record with pointers is somebody's state, not
		 * input. */
		if (symbol->is_address &&
		    !(expr && expr->op == IR_FIELD &&
		      (!type_is_bytes(place->type) || symbol->source->kind == SYMBOL_PARAM)))
			symbol->content = content_blend(run, content, NULL);
	} else if (content->foreign) {
		symbol->attacker = run_taint(run, &symbol->site, TAINT_VALUE);
		trust_note(run, symbol, expr);
	}
	if (place->alias == ALIAS_CONTAINER && symbol->is_address)
		symbol->content = content_blend(run, content, NULL);
}

static bool is_input_end(const struct place *place)
{
	return place->expr && place->expr->op == IR_FIELD && type_is_bytes(place->type) &&
	       place->type->target->is_const && cursor_names_end(place->expr->field->name);
}

/* A value that is named by its address and by the version of the content. */
static struct value read_lasting(struct run *run, struct place place, struct symbol *content)
{
	const struct copy *copy = content->copy;
	bool made;

	if (copy && term_parallel(place.pointer.term, copy->to)) {
		wide offset = place.pointer.term->constant - copy->to->constant;

		if (offset >= 0 && offset + place.type->size <= copy->size) {
			place.pointer = value_of(term_shift(&run->terms, copy->from, offset));
			content = copy->source;
		}
	}

	struct symbol *symbol = symbol_intern(&made, &run->terms, SYMBOL_LOAD, place.pointer.term,
					      content, type_code(place.type));

	if (made) {
		describe_load(run, symbol, &place, content);
		symbol->age = MAX(content->age, term_age(place.pointer.term));
	}
	return value_of(symbol->term);
}

/* In `parser->input->end`, it stays the same though `parser->input` has to be read again. */
static struct value read_held_end(struct run *run, const struct place *place,
				  struct symbol *content)
{
	const struct symbol *holder = place->pointer.base;
	bool made;
	struct symbol *end = symbol_intern(&made, &run->terms, SYMBOL_LOAD, holder->a, NULL,
					   (int64_t)place->pointer.term->constant);

	if (made) {
		describe_load(run, end, place, content);
		end->age = term_age(holder->a);
	}
	return value_of(end->term);
}

/* A header that was read into a local changes only by calls that are given its address. */
static bool is_local_input(struct run *run, const struct state *state, struct symbol *base)
{
	return base->storage == STORAGE_STACK && !run->plan->strict && holds_record(base) &&
	       memory_content(run, state, base)->chosen;
}

/* That an index falls on an element which was never set may take a path that cannot happen. */
static struct value zero_in(struct run *run, const struct place *place,
			    const struct symbol *content)
{
	struct origin origin = { .site = content->site, .returned = true };
	bool varies = !term_parallel(place->pointer.term, place->pointer.base->term);

	return (struct value){
		.term = run_constant(run, 0),
		.origin = varies ? arena_copy(&run->terms.arena, &origin, sizeof(origin)) : NULL
	};
}

/* `*lasting` says whether the next load would give the same, with no slot to remember it. */
static struct value read_unwritten(bool *lasting, struct run *run, const struct state *state,
				   const struct place *place)
{
	struct symbol *base = place->pointer.base, *symbol;
	struct symbol *content = memory_content_at(run, state, place->pointer);
	bool stale = memory_is_shared(base) && aliases_have(&state->dirty, place->alias) &&
		     !(place->type->is_const && content->chosen) &&
		     (base->muddled || !is_local_input(run, state, base));

	/* The end of the input does not move under a parser, though helpers may set and restore it.
	 */
	if (is_input_end(place) && !base->storage && !run->plan->strict) {
		if (base->kind == SYMBOL_LOAD && base->a && !is_overlapped(run, state, place))
			return read_held_end(run, place, content);
		stale = false;
		content = base->content ? base->content : content;
	}
	*lasting = !stale && !is_overlapped(run, state, place);
	/* What has no known type may be an array, whose value is its address. */
	if (place->type->kind == IR_TYPE_UNKNOWN && *lasting)
		return read_lasting(run, *place, content);
	if (*lasting && content->fill == FILL_ZERO)
		return zero_in(run, place, content);
	if (*lasting && content->fill == FILL_UNSET && !base->escaped &&
	    term_parallel(place->pointer.term, base->term))
		return value_of(run_symbol(run, SYMBOL_UNSET, place->type, place->expr)->term);
	if (!*lasting) {
		symbol = symbol_new(&run->terms, SYMBOL_LOAD, ANY_NUMBER);
		describe_load(run, symbol, place, content);
		if (!content->chosen)
			symbol->inputs = 0;
		return value_of(symbol->term);
	}
	return read_lasting(run, *place, content);
}

static struct value read_place(bool *lasting, struct run *run, const struct state *state,
			       const struct place *place)
{
	*lasting = true;
	if (!place->pointer.base ||
	    (place->expr && place->expr->op == IR_FIELD && place->expr->field->bits)) {
		struct symbol *symbol = symbol_new(&run->terms, SYMBOL_LOAD, ANY_NUMBER);

		describe_load(run, symbol, place, content_new(run, FILL_UNKNOWN));
		return value_of(symbol->term);
	}

	const struct slot *slot =
		state_get(state, slot_key(SLOT_MEMORY, place->pointer.base, place->pointer.term));
	const struct term *constant;

	if (slot && slot->place.type->size == place->type->size &&
	    slot->place.type->kind == place->type->kind &&
	    (slot->place.type->is_signed == place->type->is_signed ||
	     range_within(facts_range(&state->known, slot->value.term, EFFORT_GLANCE),
			  range_of_type(place->type))))
		return slot->value;
	if ((constant = constant_load(run, place)))
		return (struct value){ .term = constant };

	struct value value = read_unwritten(lasting, run, state, place);

	/* A word that was put together from bytes takes the place of its first. */
	*lasting |= slot && (slot->place.type->size >= place->type->size || slot->value.base);
	return value;
}

struct value memory_peek(struct run *run, const struct state *state, const struct place *place)
{
	bool lasting;

	return read_place(&lasting, run, state, place);
}

static void put_memory(struct run *run, struct state *state, const struct place *place,
		       struct value value, bool written)
{
	struct slot slot = { slot_key(SLOT_MEMORY, place->pointer.base, place->pointer.term),
			     SLOT_MEMORY, written, *place, value };

	state_put(run, state, &slot);
}

struct value memory_load(struct run *run, struct state *state, const struct place *place)
{
	bool lasting;
	struct value value = read_place(&lasting, run, state, place);

	if (lasting)
		return value;

	const struct slot *old =
		state_get(state, slot_key(SLOT_MEMORY, place->pointer.base, place->pointer.term));

	put_memory(run, state, place, value, old && old->certain);
	return value;
}

/* The pointer that a slot held may still be there, where we can no longer see it. */
static void lose_slot(struct run *run, struct state *state, size_t index)
{
	struct value held = state->slots.at[index]->value;

	state_remove(state, index);
	memory_escape(run, state, held);
}

/* Returns whether any slot that the path wrote was lost. */
static bool lose_overlapping(struct run *run, struct state *state, struct value pointer,
			     const struct term *size)
{
	bool lost = false;

	for (size_t i = state_first(state, SLOT_MEMORY, pointer.base);
	     slot_is_of(state, i, SLOT_MEMORY, pointer.base);) {
		if (lies_apart(state, state->slots.at[i], pointer, size)) {
			i++;
			continue;
		}
		lost |= state->slots.at[i]->certain;
		lose_slot(run, state, i);
	}
	return lost;
}

static void lose_aliases(struct run *run, struct state *state, const struct aliases *written,
			 const struct symbol *except)
{
	aliases_merge(&state->dirty, written);
	for (size_t i = 0; i < state->slots.len;) {
		const struct slot *slot = state->slots.at[i];
		struct symbol *base = slot->place.pointer.base;

		/* Two objects that the run made are never the same one. */
		if (slot->kind == SLOT_MEMORY && base != except && memory_is_shared(base) &&
		    aliases_have(written, slot->place.alias) &&
		    !(except && except->storage && base->storage) &&
		    !is_local_input(run, state, base))
			lose_slot(run, state, i);
		else
			i++;
	}
}

void memory_invalidate(struct run *run, struct state *state, const struct aliases *written)
{
	lose_aliases(run, state, written, NULL);
}

static void note_write(struct run *run, const struct symbol *base)
{
	run->summary->writes |= base->inputs;
	run->effects_seen += memory_is_shared(base);
}

/* The content of an object after `value` has been put somewhere in it. */
static struct symbol *content_with(struct run *run, const struct symbol *old,
				   const struct term *value)
{
	struct symbol *content = content_merge(run, old, NULL);

	if (term_attacker(value) > content->attacker) {
		content->source = NULL;
		content->attacker = ATTACKER_NONE;
		symbol_inherit(content, value);
	}
	return content;
}

/* `*item->previous = next` may change the link by which the item was found. */
static void add_back_link(struct aliases *written, const struct place *place)
{
	const struct symbol *link = term_symbol(place->pointer.term);
	const struct symbol *item = link && link->kind == SYMBOL_LOAD ? term_base(link->a) : NULL;

	if (item && item->kind == SYMBOL_LOAD && item->site.expr && place->type->target &&
	    item->type->target && place->type->target->kind == IR_TYPE_RECORD &&
	    same(place->type->target->name, item->type->target->name))
		aliases_add(written, alias_of(item->site.expr));
}

void memory_store(struct run *run, struct state *state, const struct place *place,
		  struct value value)
{
	struct symbol *base = place->pointer.base;
	const struct term *size = run_constant(run, MAX(place->type->size, 1));
	struct aliases alias = { 0 };

	aliases_add(&alias, place->alias);
	if (!base || memory_is_shared(base)) {
		add_back_link(&alias, place);
		memory_escape(run, state, value);
		lose_aliases(run, state, &alias, base);
	}
	if (!base)
		return;
	note_write(run, base);
	string_note_store(run, state, place, size, value.term);

	uint64_t key = slot_key(SLOT_MEMORY, base, place->pointer.term);
	const struct slot *old = state_get(state, key);
	bool fixed = term_parallel(place->pointer.term, base->term);

	if (old && old->place.type->size == place->type->size)
		state_unset(state, key);

	bool lost = lose_overlapping(run, state, place->pointer, size);

	if (base->storage != STORAGE_UNKNOWN ||
	    (place->type->size == 1 && !place->pointer.window)) {
		const struct symbol *content = memory_content(run, state, base);

		if (lost || !fixed ||
		    (place->type->size == 1 && term_attacker(value.term) > content->attacker))
			memory_set_content(run, state, base,
					   content_with(run, content, value.term));
	}
	if (!place->expr || place->expr->op != IR_FIELD || !place->expr->field->bits)
		put_memory(run, state, place, value, true);
	else if (base->storage != STORAGE_UNKNOWN)
		memory_set_content(run, state, base,
				   content_merge(run, memory_content(run, state, base), NULL));
}

void memory_overwrite(struct run *run, struct state *state, struct value pointer,
		      const struct term *size, struct symbol *content)
{
	struct symbol *base = pointer.base;
	struct place place = { .pointer = pointer };

	if (!base)
		return;
	note_write(run, base);
	string_note_store(run, state, &place, size, NULL);
	lose_overlapping(run, state, pointer, size);
	if (pointer.window && memory_is_shared(base))
		aliases_add(&state->dirty, alias_of(pointer.window->array));
	if (base->kind == SYMBOL_PARAM && !pointer.window)
		run->summary->overwrites |= base->inputs;

	struct symbol *old = memory_content(run, state, base);
	struct range span = span_of(pointer, size);

	/* One part of a record: the other fields keep their values. */
	if (span.high < ENDLESS && (pointer.window || holds_record(base)) &&
	    !(base->extent && term_is(base->extent, span.high + 1 - span.low))) {
		bool appends = pointer.window && pointer.term != pointer.window->start;

		content = content_blend(run, content,
					appends ? memory_content_at(run, state, pointer) : NULL);
		content->span = span;
		content->outer = old->outer && range_within(old->span, span) ? old->outer : old;
		memory_set_content(run, state, base, content);
		return;
	}
	if (pointer.window && base->storage == STORAGE_UNKNOWN)
		return;
	bool from_start = pointer.term == base->term && !pointer.window;
	bool whole =
		from_start && (base->extent ? facts_at_most(&state->known, base->extent, 0, size)
					    : content->fill == FILL_UNKNOWN);

	/* What is written from the start is what will be read, though old bytes lie behind it. */
	if (!whole && !(content->fill == FILL_ZERO && old->fill == FILL_ZERO))
		content = content_blend(run, content, from_start ? NULL : old);
	/* We cannot say which of the object's bytes are this array's, and the rest are no input. */
	content->chosen &= !pointer.window || old->chosen;
	memory_set_content(run, state, base, content);
}

static void note_copy(struct run *run, const struct state *state, struct value to,
		      struct value from, const struct term *size)
{
	if (!to.base || to.base->storage != STORAGE_STACK || !from.base || from.base == to.base ||
	    !size || size->count)
		return;

	struct copy copy = { to.term, from.term, size->constant,
			     memory_content_at(run, state, from) };

	if (copy.source->chosen && !copy.source->outer && !(from.base->sifted && from.base->extent))
		memory_content_at(run, state, to)->copy =
			arena_copy(&run->terms.arena, &copy, sizeof(copy));
}

void memory_copy(struct run *run, struct state *state, struct value to, struct value from,
		 const struct term *size)
{
	VEC(const struct slot *) copied = { 0 };
	struct symbol *content = content_new(run, FILL_UNKNOWN);

	if (from.base) {
		const struct symbol *source = memory_content_at(run, state, from);

		content = content_blend(run, source, NULL);
		content->chosen &=
			!source->outer || range_within(span_of(from, size), source->span);
		if (from.base->sifted && size && size == from.base->extent)
			content->sifted = from.base->sifted;
		for (size_t i = state_first(state, SLOT_MEMORY, from.base);
		     slot_is_of(state, i, SLOT_MEMORY, from.base); i++)
			vec_add(&run->terms.arena, &copied, state->slots.at[i]);
	}
	memory_overwrite(run, state, to, size, content);
	if (!copied.len)
		note_copy(run, state, to, from, size);
	vec_each(slot, &copied) {
		struct place place = (*slot)->place;
		wide offset = place.pointer.term->constant - from.term->constant;

		if (!to.base || !size || size->count || offset < 0 ||
		    !term_parallel(place.pointer.term, from.term) ||
		    offset + place.type->size > size->constant) {
			memory_escape(run, state, (*slot)->value);
			continue;
		}
		place.pointer = value_at(run, to, run_constant(run, offset));
		if (memory_is_shared(to.base))
			memory_escape(run, state, (*slot)->value);
		put_memory(run, state, &place, (*slot)->value, true);
	}
}

void memory_clobber(struct run *run, struct state *state, struct value pointer)
{
	struct symbol *base = pointer.base;

	if (!base || base->storage == STORAGE_LITERAL || base->storage == STORAGE_CODE)
		return;

	struct symbol *content = content_new(run, FILL_UNKNOWN);

	content->foreign = true;
	content->attacker = memory_content(run, state, base)->attacker;
	if (pointer.window)
		pointer.term = pointer.window->start;
	else if (base->storage != STORAGE_UNKNOWN)
		pointer.term = base->term;
	memory_overwrite(run, state, pointer, NULL, content);
}

void memory_escape(struct run *run, struct state *state, struct value pointer)
{
	struct symbol *base = pointer.base;
	VEC(struct symbol *) work = { 0 };
	uint32_t mark = ++run->terms.marks;

	for (; base; base = work.len ? work.at[--work.len] : NULL) {
		if (base->kind == SYMBOL_PARAM)
			run->summary->keeps |= base->inputs;
		if (base->mark == mark || base->storage == STORAGE_UNKNOWN)
			continue;
		base->mark = mark;
		base->escaped = true;
		if (memory_life(state, base, LIFE_OWNED))
			state_unset(state, slot_key(SLOT_LIFE, base, NULL));
		for (size_t i = state_first(state, SLOT_MEMORY, base);
		     slot_is_of(state, i, SLOT_MEMORY, base); i++)
			if (state->slots.at[i]->value.base)
				vec_add(&run->terms.arena, &work, state->slots.at[i]->value.base);
	}
}

void memory_forget(struct state *state, const struct symbol *base)
{
	for (enum slot_kind kind = SLOT_MEMORY; kind < SLOT_LIFE; kind++)
		for (size_t i = state_first(state, kind, base); slot_is_of(state, i, kind, base);)
			state_remove(state, i);
}
