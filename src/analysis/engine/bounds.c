/* Reads and writes of memory whose extent is known. cursor.c has the rest. */
#include "run.h"

/* The bytes that an access must stay in. */
struct bounds {
	const struct term *start, *size;
};

static const char *name_buffer(struct run *run, const struct access *access, bool in_window)
{
	const struct symbol *base = access->pointer.base;

	if (in_window)
		return access->pointer.window->array->field->name;
	return words_symbol(run, base);
}

static void describe(struct sighting *sighting, struct run *run, const struct access *access,
		     struct bounds bounds)
{
	struct arena *arena = &run->terms.arena;
	const struct term *offset = term_add(&run->terms, access->pointer.term, bounds.start, -1);
	bool before = sighting->fault == FAULT_UNDERREAD || sighting->fault == FAULT_UNDERWRITE;

	sighting->object = name_buffer(run, access,
				       access->pointer.window &&
					       bounds.start == access->pointer.window->start &&
					       term_is(bounds.size, access->pointer.window->size));
	sighting->extent = words_term(run, bounds.size);
	if (sighting->measure->count)
		sighting->condition = words_positive(run, sighting->measure);
	else if (before)
		sighting->condition =
			arena_printf(arena, "the offset is %s", words_term(run, offset));
	else if (term_is(offset, 0))
		sighting->condition = arena_printf(arena, "%s > %s", words_term(run, access->size),
						   sighting->extent);
	else
		sighting->condition = arena_printf(arena, "%s + %s > %s", words_term(run, offset),
						   words_term(run, access->size), sighting->extent);
}

static void keep_worse(struct sighting *worst, struct run *run, const struct state *state,
		       struct sighting sighting, const struct term *excess)
{
	judge_excess(&sighting, run, &state->known, excess);
	sighting.inputs |= sighting.outcome == worst->outcome ? worst->inputs : 0;
	if (sighting.outcome > worst->outcome || !worst->measure)
		*worst = sighting;
	else if (sighting.outcome == worst->outcome)
		worst->inputs = sighting.inputs;
}

/* Nearly every table is read at some field's value, and sizes made of several are beyond us. */
static bool is_lead(const struct sighting *sighting, const struct access *access,
		    struct bounds bounds)
{
	const struct symbol *culprit = sighting->culprit;

	if (!culprit || term_is_wild(culprit->term))
		return true;
	return sighting->measure->count == 1 && !term_factor(bounds.size, culprit) &&
	       (access->writes || culprit->kind == SYMBOL_PARAM);
}

/* Whether a check has put a bound on the excess, but one that leaves a little too much room. */
static bool is_near_miss(const struct state *state, const struct sighting *sighting,
			 struct bounds bounds)
{
	const facts none = { 0 };
	wide high = facts_range(&state->known, sighting->measure, EFFORT_GLANCE).high;

	return !bounds.size->count && high <= bounds.size->constant &&
	       high < facts_range(&none, sighting->measure, EFFORT_GLANCE).high;
}

/* A copy into a buffer of fixed size, whose length input has a hand in and nothing here limits. */
static bool is_blind_copy(const struct state *state, const struct sighting *sighting,
			  const struct access *access)
{
	return access->writes && term_parallel(access->size, sighting->measure) &&
	       sighting->measure->constant < 0 && sighting->culprit->kind != SYMBOL_LENGTH &&
	       !sighting->culprit->tested &&
	       facts_range(&state->known, access->size, EFFORT_GLANCE).high >= UINT8_MAX;
}

/* Two values that read the same in the source are most likely one, which we loaded twice. */
static bool has_lost_track(struct run *run, const struct term *excess)
{
	term_each(a, excess)
		term_each(b, excess)
			if (a->factor > 0 && a->factor == -b->factor &&
			    a->symbol->kind != SYMBOL_RESULT && b->symbol->kind != SYMBOL_RESULT &&
			    same(words_symbol(run, a->symbol), words_symbol(run, b->symbol)))
				return true;
	return false;
}

/* A caller and its callee may have been parsed for builds in which a type differs in size. */
static bool mixes_builds(const struct run *run, const struct state *state,
			 const struct access *access, const struct term *excess)
{
	const struct ir_stmt *stmt = run->site.stmt;

	const struct symbol *base = access->pointer.base;
	bool made_by_callee = base && base->storage == STORAGE_HEAP && base->site.context->parent &&
			      access->expr && access->expr->op == IR_FIELD;

	return !excess->count && (run->site.context->parent || made_by_callee) &&
	       (state->other_build || run->site.context->function->ir->build_condition ||
		(stmt && stmt->build_condition));
}

/*
 * Each walk along a string has a counter of its own, and nothing ties those to each other or to the
 * terminator. So a walk proves nothing of a read, of the string itself, or of a buffer whose
 * size came from a walk.
 */
static bool rests_on_walks(const struct state *state, const struct sighting *sighting,
			   const struct access *access)
{
	const struct symbol *base = access->pointer.base;
	bool sized_by_count = false, walks = false;

	term_each(part, sighting->measure) {
		const struct symbol *symbol = part->symbol;

		walks |= symbol->walked && (!access->writes || symbol->walked == base) &&
			 !turn_tests_alone(state->trail, symbol);
		sized_by_count |= part->factor < 0 && base && base->extent &&
				  term_factor(base->extent, symbol) &&
				  (symbol->kind == SYMBOL_COUNTER ||
				   (symbol->kind == SYMBOL_MERGE &&
				    (symbol->op == IR_ADD || term_counter(sighting->measure))));
	}
	return sized_by_count || (walks && !string_unterminated(state, access->pointer));
}

/* A place in a string that a walk or a search has found, and that we cannot tie to its length. */
static bool is_within_string(const struct sighting *sighting, const struct access *access)
{
	bool measured = false, found = false;

	term_each(part, sighting->measure) {
		enum symbol_kind kind = part->symbol->kind;

		measured |= kind == SYMBOL_LENGTH && part->factor < 0;
		found |= kind == SYMBOL_COUNTER || kind == SYMBOL_MERGE || kind == SYMBOL_RESULT;
	}
	/* Code that looks out for the terminator is stopped by it, whatever else it counts. */
	if (measured && access->pointer.base && access->pointer.base->is_text &&
	    (!access->writes || access->pointer.base->handovers))
		return term_is(access->size, 1);
	return sighting->outcome == OUTCOME_DOUBT && measured && found && term_is(access->size, 1);
}

/*
 * A machine that is driven by tables takes from its stack only what earlier rounds put there. We
 * cannot tell which of its actions are possible in the first round, when the stack is empty.
 */
static bool pops_empty_stack(const struct run *run, const struct state *state,
			     const struct sighting *sighting, const struct access *access)
{
	const struct symbol *base = access->pointer.base;
	const struct ir_type *stack = base && base->variable ? base->variable->type : NULL;

	return run->loop_depth && state_guesses(state) && !sighting->measure->count &&
	       (sighting->fault == FAULT_UNDERREAD || sighting->fault == FAULT_UNDERWRITE) &&
	       stack && stack->kind == IR_TYPE_ARRAY && stack->target->size > 1;
}

/* One copy that fills an array and the next few, and stops where one of them ends. */
static bool spans_arrays(const struct access *access)
{
	const struct window *window = access->pointer.window;

	if (!window || access->pointer.term != window->start || access->size->count)
		return false;

	const struct ir_field *first = window->array->field;

	for (const struct ir_field *field = first;
	     field < first->record->fields + first->record->field_count &&
	     field->type->kind == IR_TYPE_ARRAY && field->type->target == first->type->target;
	     field++)
		if (field->offset + field->type->size - first->offset == access->size->constant)
			return true;
	return false;
}

/* No value decides such a flaw, so all rests on whether its path can be taken, and by whom. */
static void weigh_fixed_excess(struct sighting *sighting, const struct state *state,
			       const struct access *access, struct bounds bounds)
{
	const struct symbol *base = access->pointer.base;

	if (sighting->site.context->parent && state_guesses(state))
		sighting->attacker = ATTACKER_NONE;
	/* It is off by the same whatever the size, and input says what that is. */
	sighting->attacker = MAX(sighting->attacker, term_attacker(bounds.size));
	/* An allocator that is asked for nothing may take one byte. Then the count is zero, too. */
	if (base && base->storage == STORAGE_HEAP && base->site.context != sighting->site.context &&
	    term_is(bounds.size, 1) && state_guesses(state) > 1)
		sighting_refute(sighting);
}

static struct sighting judge_bounds(struct run *run, const struct state *state,
				    const struct access *access, struct bounds bounds)
{
	struct terms *terms = &run->terms;
	const struct term *offset = term_add(terms, access->pointer.term, bounds.start, -1);
	const struct term *end = term_add(terms, offset, access->size, 1);
	struct sighting over =
		sighting_at(run, state, access->writes ? FAULT_WRITE : FAULT_READ, access->expr);

	over.origin = access->pointer.origin;
	over.is_index = access->size && !access->size->count;

	struct sighting under = over, worst = over;

	under.fault = access->writes ? FAULT_UNDERWRITE : FAULT_UNDERREAD;
	keep_worse(&worst, run, state, over, term_add(terms, end, bounds.size, -1));
	keep_worse(&worst, run, state, under, term_scale(terms, offset, -1));
	/* A size that has gone below zero is a huge one. */
	if (access->size && access->size->count)
		keep_worse(&worst, run, state, over, term_scale(terms, access->size, -1));
	if (worst.outcome >= OUTCOME_DOUBT && access->size &&
	    (mixes_builds(run, state, access, worst.measure) ||
	     pops_empty_stack(run, state, &worst, access) ||
	     rests_on_walks(state, &worst, access) || is_within_string(&worst, access)))
		worst.outcome = OUTCOME_OPEN;
	if (worst.outcome == OUTCOME_BAD && !worst.measure->count)
		weigh_fixed_excess(&worst, state, access, bounds);
	if (worst.outcome == OUTCOME_DOUBT && worst.minor && worst.measure->count == 1 &&
	    worst.culprit && access->size && !worst.is_refuted)
		worst.minor = !is_near_miss(state, &worst, bounds) &&
			      !is_blind_copy(state, &worst, access);
	if (worst.outcome == OUTCOME_DOUBT && worst.minor && !is_lead(&worst, access, bounds))
		worst.outcome = OUTCOME_OPEN;
	worst.minor |= worst.outcome == OUTCOME_BAD && access->size && spans_arrays(access);
	if (worst.outcome >= OUTCOME_DOUBT && offset && access->size &&
	    !has_lost_track(run, worst.measure))
		describe(&worst, run, access, bounds);
	else if (worst.outcome >= OUTCOME_DOUBT)
		worst.outcome = OUTCOME_OPEN;
	return worst;
}

/* A record laid over input describes it loosely, and the input's own end is what counts. */
static bool window_binds(struct run *run, const struct state *state, const struct access *access)
{
	struct symbol *base = access->pointer.base;

	if (!access->pointer.window)
		return false;
	return access->writes || !base || base->storage ||
	       !(base->limits || memory_content(run, state, base)->chosen ||
		 (base->type && base->type->target && base->type->target->is_const &&
		  term_parallel(access->pointer.term, access->pointer.window->start)));
}

/* The pointer may lead to another record: it is in a union, or to an address of any family. */
static bool is_of_other_record(const struct access *access)
{
	const struct symbol *base = access->pointer.base;
	const struct ir_type *held = base && base->type ? base->type->target : NULL;
	const struct ir_expr *root = access->expr ? graph_root(access->expr) : NULL;

	if (held && same(held->name, "struct sockaddr"))
		return true;
	return held && held->kind == IR_TYPE_RECORD && root && root->op == IR_DEREF &&
	       root->type->kind == IR_TYPE_RECORD && !same(root->type->name, held->name);
}

/* Whether the size that the buffer was given elsewhere settles the matter. */
static bool check_kept(struct run *run, struct state *state, const struct access *access)
{
	const struct term *size =
		access->size && !access_is_of_field(access) && !is_of_other_record(access)
			? kept_size(run, state, access->pointer.base)
			: NULL;

	if (!size || size->count)
		return size && kept_check(run, state, access, size);

	struct sighting sighting = judge_bounds(
		run, state, access, (struct bounds){ access->pointer.base->term, size });

	if (sighting.outcome == OUTCOME_OPEN ||
	    (sighting.outcome == OUTCOME_DOUBT &&
	     (sighting.minor || !term_is_chosen(sighting.measure))))
		return false;
	sighting_add(run, &sighting);
	return true;
}

void check_access(struct run *run, struct state *state, const struct access *access)
{
	const struct symbol *base = access->pointer.base;
	const struct window *window = access->pointer.window;
	struct sighting worst = { .outcome = OUTCOME_SAFE };

	if (!check_pointer(run, state, access->pointer, access->expr))
		return;
	if (window_binds(run, state, access))
		worst = judge_bounds(
			run, state, access,
			(struct bounds){ window->start, run_constant(run, window->size) });
	if (base && base->extent && worst.outcome == OUTCOME_SAFE)
		worst = judge_bounds(run, state, access,
				     (struct bounds){ base->term, base->extent });
	if (worst.site.context)
		sighting_add(run, &worst);
	else if (!check_kept(run, state, access))
		cursor_check(run, state, access);
	if (run->plan->trial)
		trial_access(run, state, access, worst.site.context);
}

void check_string(struct run *run, struct state *state, struct value pointer, int unit,
		  const struct ir_expr *expr)
{
	const struct slot *open = string_unterminated(state, pointer);
	struct access first = { pointer, run_constant(run, unit), false, expr };

	if (pointer.base)
		pointer.base->is_text = true;
	if (pointer.base && pointer.base->storage == STORAGE_UNKNOWN && !pointer.window)
		check_pointer(run, state, pointer, expr);
	else
		check_access(run, state, &first);
	if (!open)
		return;

	struct sighting sighting = sighting_at(run, state, FAULT_UNTERMINATED, expr);

	sighting.culprit = memory_content_at(run, state, pointer);
	sighting.attacker = sighting.culprit->attacker;
	sighting.object = name_buffer(run, &first, pointer.window);
	sighting.condition =
		open->certain ? "nothing ends the string" : "the input holds no zero byte";
	judge_certain(&sighting, open->value.origin);
	sighting_add(run, &sighting);
}
