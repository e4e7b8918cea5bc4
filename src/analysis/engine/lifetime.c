/* Pointers that must not be used (null, freed, unset or dangling), and resources that are lost. */
#include "run.h"

/* To see another build, a macro is defined as 1, though it may have been meant for a string. */
enum { NULL_PAGE = 4096, DEFINED_MACRO = 1 };

static const struct ir_expr *pointer_in(const struct ir_expr *expr)
{
	const struct ir_expr *root = graph_root(expr);

	if (!ir_is_place(expr) || root->op != IR_DEREF ||
	    (expr->type->kind == IR_TYPE_POINTER && root == expr))
		return expr;
	for (root = ir_uncast(root->a); root->op == IR_ADD || root->op == IR_SUB;)
		root = ir_uncast(root->a);
	return root;
}

static void report(struct run *run, struct sighting *sighting, const struct ir_expr *named,
		   const char *condition)
{
	sighting->object = words_expr(&run->terms.arena, run->site.context->body, named);
	sighting->condition = condition;
	sighting_add(run, sighting);
}

/* A macro such as `(c->udp ? c->udp->state : NULL)` is cautious on behalf of all its users. */
static bool is_arm_of_macro(const struct origin *origin)
{
	const struct ir_stmt *stmt = origin->site.stmt;

	return stmt && origin->guesses && stmt->kind == IR_ASSIGN && stmt->macro &&
	       !same(stmt->macro, "NULL") && stmt->target->op == IR_LOCAL &&
	       !origin->site.context->body->variables[stmt->target->variable].name;
}

static void report_null(struct run *run, const struct state *state, struct value pointer,
			const struct ir_expr *expr)
{
	bool failure = pointer.origin && pointer.origin->failure;
	struct sighting sighting =
		sighting_at(run, state, failure ? FAULT_UNCHECKED : FAULT_NULL, expr);

	judge_certain(&sighting, pointer.origin);
	if (failure || pointer.base) {
		/* Whether a call can fail here, or a cautious test can succeed, is not ours to say.
		 */
		sighting.outcome = OUTCOME_DOUBT;
		sighting.check = failure ? &pointer.origin->site : NULL;
		sighting.unknown = failure ? NULL : pointer.base;
		/* Running out of memory is rare; a search or a parse fails whenever input wants. */
		sighting.minor = !failure || sighting.minor || !pointer.origin->on_demand;
	}
	/* What another build sets to NULL is most often a call that it lacks, or that has failed.
	 */
	if (pointer.origin && pointer.origin->site.stmt &&
	    pointer.origin->site.stmt->build_condition &&
	    !(run->site.stmt && run->site.stmt->build_condition))
		sighting_refute(&sighting);
	if (pointer.origin && is_arm_of_macro(pointer.origin))
		sighting_refute(&sighting);
	if (pointer.base && pointer.base->may_fail && !state_guesses(state))
		sighting.outcome = OUTCOME_BAD;
	report(run, &sighting, pointer_in(expr), "the pointer is NULL");
}

static bool is_vast(const struct state *state, const struct term *size)
{
	return size && term_attacker(size) > ATTACKER_CALLER &&
	       trust_grade(size, HAZARD_LARGE) == GRADE_UNCHECKED &&
	       !term_is_chosen(size) == !term_is_wild(size) &&
	       witness_exists(&state->known, size, (struct range){ INT32_MAX, ENDLESS });
}

static void report_unchecked(struct run *run, const struct state *state, struct symbol *base,
			     const struct ir_expr *expr)
{
	struct sighting sighting = sighting_at(run, state, FAULT_UNCHECKED, expr);

	sighting.outcome = OUTCOME_DOUBT;
	sighting.culprit = sighting.unknown = base;
	/* Running out of memory is rare, unless input says how much is asked for. */
	sighting.minor = !is_vast(state, base->extent);
	sighting.attacker = sighting.minor ? ATTACKER_NONE : term_attacker(base->extent);
	report(run, &sighting, pointer_in(expr), "the call that gave the pointer has failed");
}

bool check_pointer(struct run *run, struct state *state, struct value pointer,
		   const struct ir_expr *expr)
{
	struct symbol *base = pointer.base;
	const struct slot *released = memory_life(state, base, LIFE_RELEASED);
	struct sighting sighting = sighting_at(run, state, FAULT_USE_AFTER_FREE, expr);

	if (state->dead)
		return false;
	if (!base &&
	    (pointer.term->count || pointer.term->constant < 0 ||
	     pointer.term->constant >= NULL_PAGE || pointer.term->constant == DEFINED_MACRO))
		return true;

	struct range range =
		base ? facts_symbol_range(&state->known, base) : (struct range){ 0, 0 };

	if (!range.high) {
		report_null(run, state, pointer, expr);
		state->dead = true;
		return false;
	}
	if (released) {
		judge_certain(&sighting, released->value.origin);
		report(run, &sighting, pointer_in(expr), "the memory has been freed");
		return false;
	}
	run->summary->used |= base->inputs;
	if (base->may_fail && !range.low) {
		if (!base->tested)
			report_unchecked(run, state, base, expr);
		facts_state(&run->terms, &state->known, base->term, (struct range){ 1, ENDLESS });
	}
	if (base->storage == STORAGE_UNKNOWN || base->storage == STORAGE_HEAP) {
		sighting_count(run, CLASS_LIFETIME);
		sighting_count(run, CLASS_NULL);
	}
	return true;
}

void check_set(struct run *run, const struct state *state, const struct term *value,
	       const struct ir_expr *expr)
{
	const struct symbol *symbol = term_symbol(value);
	const struct ir_stmt *stmt = run->site.stmt;

	if (!symbol || symbol->kind != SYMBOL_UNSET || run->site.context->function->ir->damage ||
	    (expr->op == IR_LOCAL && !run->site.context->body->variables[expr->variable].name) ||
	    (stmt && stmt->kind == IR_ASSIGN && ir_uncast(stmt->value) == expr))
		return;

	struct sighting sighting = sighting_at(run, state, FAULT_UNSET, expr);
	/* A helper that was to set it may fail only for reasons that cannot arise here. */
	const struct ir_expr *first = symbol->site.expr;
	struct origin declared = {
		.site = symbol->site,
		.returned = first && first->op == IR_LOCAL &&
			    symbol->site.context->body->variables[first->variable].address_taken
	};

	judge_certain(&sighting, arena_copy(&run->terms.arena, &declared, sizeof(declared)));
	if (sighting.minor)
		sighting.outcome = OUTCOME_OPEN;
	sighting.minor = sighting.outcome != OUTCOME_BAD;
	report(run, &sighting, expr, "no value has been stored in it");
}

void check_release(struct run *run, struct state *state, struct value pointer,
		   const struct ir_expr *expr)
{
	struct symbol *base = pointer.base;
	const struct slot *released = memory_life(state, base, LIFE_RELEASED);
	struct sighting sighting = sighting_at(run, state, FAULT_DOUBLE_FREE, expr);

	sighting_count(run, CLASS_LIFETIME);
	run->summary->eventful = true;
	if (!base || !facts_symbol_range(&state->known, base).high)
		return;
	run->summary->keeps |= base->inputs;
	if (released) {
		judge_certain(&sighting, released->value.origin);
		report(run, &sighting, expr, "it has been freed already");
	} else if (base->storage != STORAGE_UNKNOWN && base->storage != STORAGE_HEAP) {
		struct origin start = { .site = base->site };

		sighting.fault = FAULT_BAD_FREE;
		judge_certain(&sighting, arena_copy(&run->terms.arena, &start, sizeof(start)));
		report(run, &sighting, expr, "it does not come from an allocator");
	} else if (pointer.term == base->term) {
		memory_set_life(run, state, base, LIFE_RELEASED);
	} else {
		memory_escape(run, state, pointer);
	}
}

void check_return(struct run *run, const struct state *state, const struct ir_expr *expr)
{
	const struct symbol *base = state->result.base;

	if (!base || base->storage != STORAGE_STACK || base->site.context != run->site.context ||
	    expr->type->kind != IR_TYPE_POINTER || (base->variable && !base->name))
		return;

	struct sighting sighting = sighting_at(run, state, FAULT_DANGLING, expr);

	judge_certain(&sighting, NULL);
	sighting.object = words_symbol(run, base);
	sighting.condition = "the caller uses the result";
	sighting_add(run, &sighting);
}

void check_leaks(struct run *run, const struct state *state)
{
	/* What a program still holds when it ends is no loss. */
	if (same(run->root->name, "main"))
		return;
	vec_each(at, &state->slots) {
		const struct slot *slot = *at;
		const struct symbol *base = slot->place.pointer.base;

		if (slot->kind != SLOT_LIFE || !term_is(slot->value.term, LIFE_OWNED))
			continue;

		bool is_memory = same(base->resource, "memory") || same(base->resource, "object");
		struct sighting sighting =
			sighting_at(run, state, is_memory ? FAULT_LEAK : FAULT_HANDLE_LEAK, NULL);

		sighting.site = slot->value.origin->site;
		judge_certain(&sighting, NULL);
		sighting.origin = run_origin(run, state, NULL);
		sighting.object = words_site(run, &sighting.site);
		sighting.condition = arena_printf(
			&run->terms.arena, "%s() returns without releasing it", run->root->name);
		sighting_add(run, &sighting);
	}
}
