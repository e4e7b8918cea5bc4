/*
 * What a trial makes of the operations on its claim's line. Nothing outside is trusted, so where
 * the bound is known, failing to prove it is enough. Rulings are kept in sightings, as those of a
 * round of a loop that was only a guess are thrown away.
 */
#include "trial.h"

enum { HELPER_DEPTH = 2 };

static enum class_id class_on_trial(const struct trial *trial)
{
	return (enum class_id)(class_of_cwe(trial->claim->cwe) - attack_classes);
}

static bool is_about_bounds(const struct trial *trial)
{
	return class_on_trial(trial) == CLASS_OOB_READ || class_on_trial(trial) == CLASS_OOB_WRITE;
}

/* On the line at the end of the claim's calls, or in a helper that is called there. */
static bool is_on_line(const struct run *run, struct site site)
{
	const struct chain *calls = &run->plan->follow;

	if (site.context->depth < calls->len || site.context->depth > calls->len + HELPER_DEPTH)
		return false;
	for (; site.context->depth > calls->len; site.context = site.context->parent)
		site.position = site.context->call->position;
	for (const struct context *at = site.context; at->parent; at = at->parent)
		if (at->call != calls->at[at->depth - 1].stmt)
			return false;
	return site.position.line == run->plan->line;
}

static const struct context *root_of(const struct run *run)
{
	const struct context *context = run->site.context;

	while (context->parent)
		context = context->parent;
	return context;
}

/* Looks at a value without the program having done so. */
static struct value peek(struct run *run, const struct state *state, const struct context *context,
			 const struct ir_expr *expr)
{
	struct state *copy = state_copy(run, state);
	struct site site = run->site;
	size_t seen = run->sightings.len;

	run->plan->trial->is_peeking = true;
	run->site = (struct site){ .context = context, .position = site.position };

	struct value value = eval(run, copy, expr);

	run->site = site;
	run->plan->trial->is_peeking = false;
	run->sightings.len = seen;
	state_drop(run, copy);
	return value;
}

static void rule(struct sighting *sighting, struct run *run, bool is_safe, const char *subject,
		 const char *if_safe, const char *if_not)
{
	sighting->ruling = is_safe ? RULING_SAFE : RULING_POSSIBLE;
	sighting->outcome = is_safe ? OUTCOME_SAFE : OUTCOME_OPEN;
	sighting->pending = NULL;
	sighting->condition =
		arena_printf(&run->terms.arena, "%s %s", subject, is_safe ? if_safe : if_not);
}

/* Bounds */

struct stretch {
	struct run *run;
	const struct state *state;
	const struct access *access;
	const struct term *excess; /* over the last end that it was held against */
	bool is_near;		   /* the tests keep it within a few bytes of one */
};

static bool stays_before(struct stretch *stretch, const struct term *end)
{
	struct terms *terms = &stretch->run->terms;
	const struct access *access = stretch->access;

	stretch->excess =
		term_add(terms, term_add(terms, access->pointer.term, access->size, 1), end, -1);
	if (!stretch->excess)
		return false;

	wide most = facts_range(&stretch->state->known, stretch->excess, EFFORT_FULL).high;

	stretch->is_near |= most <= NEAR_MISS && stretch->excess->count;
	return most <= 0;
}

static bool stays_within(struct stretch *stretch, const struct term *start,
			 const struct ir_type *type, const struct term *count)
{
	const struct ir_type *element = type ? type->target : NULL;

	return stays_before(
		stretch,
		term_add(&stretch->run->terms, start, count,
			 element && element->kind != IR_TYPE_RECORD ? MAX(element->size, 1) : 1));
}

/* A count is of the whole buffer. One that the function counts down is of what a cursor has left.
 */
static bool count_covers(struct stretch *stretch, const struct named *limit,
			 const struct term *count)
{
	const struct context *root = root_of(stretch->run);
	const struct symbol *base = stretch->access->pointer.base;

	for (uint32_t i = 0; limit->is_assigned && i < root->body->variable_count; i++) {
		const struct ir_variable *cursor = &root->body->variables[i];
		const struct slot *slot = state_get(stretch->state, variable_key(root, i));

		if (slot && cursor->name && slot->value.base == base &&
		    facts_at_most(&stretch->state->known, slot->value.term, 0,
				  stretch->access->pointer.term) &&
		    stays_within(stretch, slot->value.term, cursor->type, count))
			return true;
	}
	return stays_within(stretch, base->term, base->type, count) ||
	       (limit->pinned.term &&
		stays_within(stretch, base->term, base->type, limit->pinned.term));
}

static const struct named *limit_covering(struct stretch *stretch)
{
	vec_each(limit, &stretch->run->plan->trial->limits) {
		struct value value =
			peek(stretch->run, stretch->state, root_of(stretch->run), limit->place);

		if (limit->place->type->kind == IR_TYPE_POINTER
			    ? stays_before(stretch, value.term)
			    : count_covers(stretch, limit, value.term))
			return limit;
	}
	return NULL;
}

/* A field of the record that its pointer's own type describes, unless that lies over input. */
static bool is_member(const struct access *access)
{
	const struct symbol *base = access->pointer.base;
	const struct ir_type *record = base->type ? base->type->target : NULL;

	return record && !type_is_bytes(base->type) && !access->size->count &&
	       !(record->is_const && base->limits) &&
	       term_parallel(access->pointer.term, base->term) &&
	       access->pointer.term->constant >= 0 &&
	       access->pointer.term->constant + access->size->constant <= record->size;
}

static bool is_claimed(const struct run *run, const struct access *access)
{
	const struct trial *trial = run->plan->trial;
	const struct symbol *base = access->pointer.base;
	bool in_helper = run->site.context->depth > run->plan->follow.len;

	if (trial->is_peeking || !is_about_bounds(trial) || !base || !access->size ||
	    !is_on_line(run, run_site(run, access->expr)) || is_member(access))
		return false;
	if (in_helper && (base->storage == STORAGE_GLOBAL || base->storage == STORAGE_LITERAL))
		return false;
	return trial->claim->cwe == 119 ||
	       access->writes == (class_on_trial(trial) == CLASS_OOB_WRITE);
}

void trial_access(struct run *run, const struct state *state, const struct access *access,
		  bool is_sized)
{
	if (!is_claimed(run, access))
		return;

	const struct trial *trial = run->plan->trial;
	struct stretch stretch = { run, state, access, NULL, false };
	const struct symbol *base = access->pointer.base;
	const char *what = access->writes ? "the write" : "the read";
	const struct named *limit = limit_covering(&stretch);
	struct sighting *sighting = vec_last(&run->sightings); /* which peeking may have moved */

	if (trial->claim->cwe == 124 || trial->claim->cwe == 127) {
		rule(sighting, run,
		     facts_at_most(&state->known, base->term, 0, access->pointer.term), what,
		     "is not before the start", "is before the start");
	} else if (is_sized && (sighting->outcome == OUTCOME_SAFE || !limit)) {
		rule(sighting, run, sighting->outcome == OUTCOME_SAFE, what,
		     "stays within its buffer", "goes outside its buffer");
	} else if (limit || stretch.is_near ||
		   (trial->limits.len &&
		    trial->limits.at[0].place->type->kind == IR_TYPE_POINTER)) {
		const char *name = (limit ? limit : trial->limits.at)->name;

		rule(sighting, run, limit, what,
		     arena_printf(&run->terms.arena, "stays within `%s`", name),
		     arena_printf(&run->terms.arena, "goes beyond `%s`", name));
		sighting->measure = stretch.excess;
	} else {
		/* A count may be of anything, so one that has no bearing on the access shows
		 * nothing. */
		sighting->ruling = RULING_BLIND;
		sighting->measure = stretch.excess;
	}
}

/* Null pointers and arithmetic, which are judged before their statement is run. */

struct visit {
	struct run *run;
	const struct state *state;
};

static struct sighting *open_ruling(const struct visit *visit, const struct ir_expr *expr)
{
	vec_push(&visit->run->sightings, sighting_at(visit->run, visit->state, FAULT_NULL, expr));
	return vec_last(&visit->run->sightings);
}

static void rule_on_pointer(const struct visit *visit, const struct ir_expr *expr)
{
	struct run *run = visit->run;
	struct value pointer = peek(run, visit->state, run->site.context, expr);

	vec_each(hostile, &run->plan->trial->hostile) {
		if (hostile->place->type->kind != IR_TYPE_POINTER ||
		    peek(run, visit->state, root_of(run), hostile->place).base != pointer.base)
			continue;
		rule(open_ruling(visit, expr), run,
		     pointer.base &&
			     !facts_allow(&run->terms, &visit->state->known, pointer.base->term, 0),
		     arena_printf(&run->terms.arena, "`%s`", hostile->name), "is not NULL",
		     "is NULL");
	}
}

/* As if integers had no end; NULL if that cannot be said. */
static const struct term *exact_result(const struct visit *visit, const struct ir_expr *expr)
{
	struct run *run = visit->run;
	const struct term *a = peek(run, visit->state, run->site.context, expr->a).term;

	if (expr->op == IR_CAST)
		return a;

	const struct term *b = peek(run, visit->state, run->site.context, expr->b).term;

	if (expr->op == IR_MUL)
		return arithmetic_product(run, a, b);
	if (expr->op != IR_SHL)
		return term_add(&run->terms, a, b, expr->op == IR_ADD ? 1 : -1);
	return !b->count && b->constant >= 0 && b->constant < 63
		       ? term_scale(&run->terms, a, (wide)1 << b->constant)
		       : NULL;
}

static void rule_on_result(const struct visit *visit, const struct ir_expr *expr)
{
	struct run *run = visit->run;
	const facts *known = &visit->state->known;
	const struct term *exact = exact_result(visit, expr);
	struct sighting *sighting = open_ruling(visit, expr);

	/* A test that rules an overflow out is seldom linear, so a failed proof shows nothing. */
	if (exact &&
	    range_within(facts_range(known, exact, EFFORT_FULL), range_of_type(expr->type)))
		rule(sighting, run, true, "the result", "fits its type", NULL);
	else
		sighting->ruling = RULING_BLIND;
}

static void visit_expr(void *context, const struct ir_expr *expr)
{
	const struct visit *visit = context;
	enum class_id class = class_on_trial(visit->run->plan->trial);
	bool computes = expr->op == IR_ADD || expr->op == IR_SUB || expr->op == IR_MUL ||
			expr->op == IR_SHL ||
			(expr->op == IR_CAST && expr->a->type->kind == IR_TYPE_INT &&
			 expr->type->size < expr->a->type->size);

	if (!is_on_line(visit->run, run_site(visit->run, expr)))
		return;
	if (class == CLASS_NULL && expr->op == IR_DEREF)
		rule_on_pointer(visit, expr->a);
	if (class == CLASS_INTEGER && computes && expr->type->kind == IR_TYPE_INT)
		rule_on_result(visit, expr);
}

/* A call that is not followed may be thought to have moved a limit, which then covers nothing. */
static void pin_limits(struct run *run, struct state *state)
{
	vec_each(limit, &run->plan->trial->limits) {
		bool is_local = limit->place->op == IR_LOCAL;

		if (is_local ? limit->place->variable >= run->site.context->body->param_count
			     : limit->place->type->kind != IR_TYPE_POINTER)
			continue;

		struct value now = peek(run, state, run->site.context, limit->place);
		const struct symbol *symbol = term_symbol(now.term);
		size_t seen = run->sightings.len;

		if (!limit->pinned.term)
			limit->pinned = now;
		if (is_local || now.term == limit->pinned.term || !symbol ||
		    symbol->kind != SYMBOL_LOAD)
			continue;
		run->plan->trial->is_peeking = true;
		eval_assign(run, state, limit->place, limit->pinned);
		run->plan->trial->is_peeking = false;
		run->sightings.len = seen;
	}
}

void trial_step(struct run *run, struct state *state)
{
	const struct ir_stmt *stmt = run->site.stmt;
	struct trial *trial = run->plan->trial;
	struct visit visit = { run, state };

	if (!run->site.context->parent)
		pin_limits(run, state);
	if (!call_chain_is_complete(run))
		return;
	trial->arrived |= is_on_line(run, run->site);
	if (!stmt) {
		if (run->site.expr)
			graph_walk_expr(run->site.expr, visit_expr, &visit);
		return;
	}
	graph_walk_stmt(stmt, visit_expr, &visit);
	for (uint32_t i = 0; stmt->kind == IR_CALL && i < stmt->arg_count; i++)
		if (class_on_trial(trial) == CLASS_NULL && is_on_line(run, run->site) &&
		    stmt->args[i]->type->kind == IR_TYPE_POINTER)
			rule_on_pointer(&visit, stmt->args[i]);
}

/* A test of what a divisor is made from may rule 0 out in a way that facts cannot hold. */
static void rule_on_divisor(struct sighting *sighting, struct run *run)
{
	const struct symbol *divisor = term_symbol(sighting->measure);
	bool is_safe = sighting->outcome == OUTCOME_SAFE;

	if (!is_safe && divisor && divisor->kind == SYMBOL_DERIVED)
		sighting->ruling = RULING_BLIND;
	else
		rule(sighting, run, is_safe, "the divisor", "is not 0", "is 0");
}

/* The engine's own sightings serve for the other faults. */
static void adopt(struct sighting *sighting, struct run *run)
{
	const struct trial *trial = run->plan->trial;
	const struct fault_kind *kind = &fault_kinds[sighting->fault];
	bool is_safe = sighting->outcome == OUTCOME_SAFE;

	if (sighting->ruling == RULING_BLIND && is_about_bounds(trial) && !trial->limits.len &&
	    sighting->outcome != OUTCOME_OPEN)
		rule(sighting, run, is_safe, "the access", "stays within the code's own limit",
		     "goes beyond the code's own limit");
	if (sighting->ruling || !is_on_line(run, sighting->site))
		return;
	if (kind->attack_class == CLASS_LIFETIME && class_on_trial(trial) == CLASS_LIFETIME)
		rule(sighting, run, false, "the memory", NULL, "has been freed");
	else if (kind->cwe == trial->claim->cwe && sighting->fault == FAULT_DIVISION)
		rule_on_divisor(sighting, run);
	else if (kind->cwe == trial->claim->cwe && sighting->outcome >= OUTCOME_DOUBT)
		sighting->ruling = RULING_POSSIBLE;
	else if (kind->cwe == trial->claim->cwe && sighting->fault == FAULT_ASSERTION)
		rule(sighting, run, false, "the assertion", NULL, "is false");
}

void trial_finish(struct run *run)
{
	struct trial *trial = run->plan->trial;

	if (trial->arrived && trial->claim->cwe == fault_kinds[FAULT_ASSERTION].cwe) {
		trial->worst = RULING_SAFE;
		trial->why = "the assertion holds";
	}
	vec_each(sighting, &run->sightings) {
		adopt(sighting, run);
		if (sighting->ruling <= trial->worst)
			continue;
		trial->worst = sighting->ruling;
		trial->why = arena_strdup(trial->arena, sighting->condition);
	}
	run->sightings.len = 0;
}
