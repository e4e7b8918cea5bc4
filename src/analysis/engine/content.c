/* Versions of an object's bytes: who has a say in them, at first and as they are mixed. */
#include "run.h"

struct symbol *content_new(struct run *run, enum fill fill)
{
	struct symbol *content = symbol_new(&run->terms, SYMBOL_CONTENT, ANY_NUMBER);

	content->fill = fill;
	content->site = run->site;
	return content;
}

/* The classes for which it does no harm. Only what a file or a peer surely says spoils a path. */
static uint16_t harmless_for(const struct symbol *content)
{
	if (!content->attacker)
		return UINT16_MAX;
	return content->cleaned | (content->attacker < ATTACKER_FILE || !content->chosen)
					  << CLASS_PATH;
}

struct symbol *content_blend(struct run *run, const struct symbol *a, const struct symbol *b)
{
	struct symbol *blend = content_new(run, FILL_UNKNOWN);

	if (!b)
		b = a;

	const struct symbol *worse =
		b->chosen > a->chosen || (b->chosen == a->chosen && b->attacker > a->attacker) ? b
											       : a;
	const struct symbol *other = worse == a ? b : a;

	blend->chosen = worse->chosen;
	blend->attacker = worse->attacker;
	blend->source = worse->source ? worse->source : worse;
	blend->vetted = worse->vetted;
	blend->sifted = worse->sifted;
	blend->cleaned = worse->cleaned & harmless_for(other);
	blend->pieced = a->pieced || b->pieced;
	blend->foreign = a->foreign || b->foreign;
	blend->inputs = a->inputs | b->inputs;
	return blend;
}

struct symbol *content_merge(struct run *run, const struct symbol *a, const struct symbol *b)
{
	const struct symbol *sides[] = { a, b ? b : a }, *part = NULL;

	for (int side = 0; side < 2; side++)
		for (const struct symbol *at = sides[side]; at; at = at->outer)
			if (at->chosen && (!part || !at->outer))
				part = at;

	struct symbol *merged = content_blend(run, part ? part : a, b);

	for (int side = 0; side < 2; side++)
		for (const struct symbol *at = sides[side]; at; at = at->outer)
			merged->foreign |= at->foreign;
	if (part && part->outer) {
		merged->span = part->span;
		merged->outer = content_new(run, FILL_UNKNOWN);
		merged->outer->foreign = true;
	}
	return merged;
}

static bool is_text_object(const struct ir_type *type)
{
	return type && type->target && type->target->is_const &&
	       (type_points_to(type, "std::basic_string") ||
		type_points_to(type, "std::vector<char") ||
		type_points_to(type, "std::vector<unsigned char"));
}

/* A library may describe what it has read in a record, as libuv does. */
static bool is_handed_record(const struct run *run, const struct symbol *record)
{
	return record && record->kind == SYMBOL_PARAM && record->type->target &&
	       record->type->target->is_const && run_entry(run) == ENTRY_HANDLER;
}

/* Bytes that a caller or a library hands over for parsing, as opposed to a program's own tables. */
static bool holds_raw_input(const struct run *run, const struct symbol *base)
{
	const struct ir_type *type = base->type;

	if (!type || type->kind != IR_TYPE_POINTER)
		return false;
	if (base->kind == SYMBOL_LOAD && type_is_bytes(type) &&
	    is_handed_record(run, term_base(base->a)))
		return true;
	if (base->kind != SYMBOL_PARAM)
		return base->kind == SYMBOL_LOAD && type_is_bytes(type) && type->target->is_const &&
		       !type->target->is_signed && !run->plan->strict && base->site.expr &&
		       taint_arrival(analysis_inputs(run->analysis)->taint,
				     base->site.context->function, base->site.expr, TAINT_CONTENT)
			       .firm;
	/* A plain `void *` is more often a callback's own state. */
	if (type->target && type->target->kind == IR_TYPE_VOID)
		return type->target->is_const || run_is_only_a_handler(run);
	return type_is_bytes(type) || is_text_object(type) ||
	       (type_is_bytes(type->target) && run_entry(run) == ENTRY_MAIN);
}

static struct symbol *first_content(struct run *run, struct symbol *base)
{
	struct symbol *content = content_new(run, FILL_UNKNOWN);

	content->age = base->age;
	content->site = base->site;
	content->inputs = base->inputs;
	content->name = base->name;
	content->foreign = base->storage != STORAGE_LITERAL;
	content->source = base;
	if (base->kind == SYMBOL_PARAM)
		content->attacker =
			taint_of_param(analysis_inputs(run->analysis)->taint, run->root,
				       (uint32_t)__builtin_ctz(base->inputs), TAINT_CONTENT);
	else if (content->foreign)
		content->attacker = run_taint(run, &base->site, TAINT_CONTENT);
	content->chosen = content->attacker && holds_raw_input(run, base);
	content->pieced = content->chosen && is_text_object(base->type) && !run_entry(run);
	return content;
}

struct symbol *memory_content(struct run *run, const struct state *state, struct symbol *base)
{
	const struct slot *slot = state_get(state, slot_key(SLOT_CONTENT, base, NULL));

	if (slot)
		return term_symbol(slot->value.term);
	if (!base->content)
		base->content = first_content(run, base);
	return base->content;
}
