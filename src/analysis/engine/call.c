/*
 * Calls of the project's own functions. A small callee is followed, which is how wrappers and
 * bounds-check helpers are understood. A larger one is followed when its summary says that it
 * depends on an argument about which this caller knows something. Otherwise the summary stands in.
 */
#include <string.h>

#include "run.h"

enum {
	TINY_COST = 48,
	TINY_STATEMENTS = 8,
	DEPTH_MAX = 8,
	FEW_TARGETS = 4,
	TARGETS_MAX = 24,
	TURNS_SEARCHED = 6
};

/* Whether the same function was called on this line, or on so many before it. */
static bool repeats_call(const struct ir_body *body, const struct ir_stmt *call, uint32_t lines)
{
	for (const struct ir_block *block = body->blocks; block < body->blocks + body->block_count;
	     block++)
		for (uint32_t s = 0; s < block->stmt_count; s++)
			if (block->stmts[s].number < call->number &&
			    block->stmts[s].position.line + lines >= call->position.line &&
			    block->stmts[s].position.line <= call->position.line &&
			    ir_callee(&block->stmts[s]) == ir_callee(call))
				return true;
	return false;
}

/* In `get(p) < max ? get(p) : max`, the test of one result is most likely good for the other. */
static void vet_repeated(struct run *run, const struct state *state, const struct ir_stmt *stmt,
			 const struct term *result)
{
	const struct turn *turn = state->trail;

	if (!ir_callee(stmt) || ir_callee(stmt)->system || !term_attacker(result))
		return;
	for (int n = 0; turn && n < TURNS_SEARCHED; turn = turn->previous, n++)
		if (turn->site.context == run->site.context &&
		    turn->site.position.line == stmt->position.line &&
		    term_attacker(turn->tested)) {
			if (repeats_call(run->site.context->body, stmt, 0))
				branch_vet(run, result, NULL);
			return;
		}
}

void call_finish(states *out, struct run *run, struct state *state, const struct ir_stmt *stmt,
		 struct value result)
{
	if (stmt->target && !state->dead) {
		if (!result.term)
			result = call_unknown_result(run, &(struct invocation){ .stmt = stmt });
		vet_repeated(run, state, stmt, result.term);
		eval_assign(run, state, stmt->target, result);
	}
	if (state->dead)
		state_drop(run, state);
	else
		vec_push(out, state);
}

struct value call_unknown_result(struct run *run, const struct invocation *call)
{
	const struct ir_expr *target = call->stmt->target;

	if (!target)
		return (struct value){ 0 };

	struct symbol *result = run_symbol(run, SYMBOL_RESULT, target->type, target);

	result->attacker = run_taint(run, &result->site, TAINT_VALUE);
	trust_note(run, result, target);
	return value_of(result->term);
}

/* A verdict may be about the input that the callee was given: branching on it vets that input. */
static void link_verdict(struct run *run, const struct state *state, const struct invocation *call,
			 struct symbol *result, inputs tested)
{
	for (uint32_t i = 0; i < call->count && !result->is_address; i++) {
		struct value arg = call->args[i];

		if (!(tested & INPUT_PARAM(i)))
			continue;
		if (arg.base && memory_content_at(run, state, arg)->chosen && !result->b)
			result->b = memory_content_at(run, state, arg)->term;
		else if (!arg.base && arg.term->count && term_is_chosen(arg.term) && !result->a)
			result->a = arg.term;
	}
}

static bool may_write_through(const struct ir_expr *arg)
{
	return arg->type->kind == IR_TYPE_POINTER &&
	       !(arg->type->target && arg->type->target->is_const);
}

/* Of a variadic call: an address, but not of text, which is more often there to be printed. */
static bool is_out_argument(const struct ir_expr *arg)
{
	const struct ir_expr *address = ir_uncast(arg);

	if (address->op != IR_ADDRESS || !may_write_through(arg))
		return false;

	const struct ir_type *type = address->a->type;

	return type_is_scalar(type) ||
	       (type->kind == IR_TYPE_ARRAY && type->target->size > 1 && !type_is_bytes(arg->type));
}

static void pass_unknown(states *out, struct run *run, struct state *state,
			 const struct invocation *call)
{
	const struct ir_symbol *symbol = ir_callee(call->stmt);
	struct value result = call_unknown_result(run, call);

	if (result.term) {
		link_verdict(run, state, call, term_symbol(result.term), UINT32_MAX);
		term_symbol(result.term)->foreign = symbol && !symbol->system;
	}
	for (uint32_t i = 0; i < call->count; i++) {
		if (!symbol || !symbol->system || may_write_through(call->stmt->args[i]))
			memory_escape(run, state, call->args[i]);
		if (may_write_through(call->stmt->args[i]))
			memory_clobber(run, state, call->args[i]);
	}
	run->effects_seen++;
	call_finish(out, run, state, call->stmt, result);
}

static void write_through(struct run *run, struct state *state, struct value pointer,
			  const struct ir_expr *arg, bool as_block)
{
	const struct ir_type *target = ir_uncast(arg)->type->target;

	if (as_block || pointer.base->storage || type_is_bytes(arg->type) || !target) {
		memory_clobber(run, state, pointer);
	} else if (type_is_scalar(target)) {
		const struct ir_expr *spelled =
			ir_uncast(arg)->op == IR_ADDRESS ? ir_uncast(arg)->a : NULL;
		struct place place = { pointer, target, spelled,
				       spelled ? alias_of(spelled) : alias_of_type(target) };
		struct symbol *value = run_symbol(run, SYMBOL_LOAD, target, spelled);

		value->a = pointer.term;

		value->attacker = run_taint(run, &value->site, TAINT_VALUE);
		trust_note(run, value, spelled);
		memory_store(run, state, &place, value_of(value->term));
	} else {
		run->summary->writes |= pointer.base->inputs;
	}
}

static void apply_to_arguments(struct run *run, struct state *state, const struct invocation *call,
			       const struct summary *summary)
{
	for (uint32_t i = 0; i < call->count; i++) {
		struct value arg = call->args[i];
		const struct ir_expr *expr = call->stmt->args[i];
		inputs bit = INPUT_PARAM(i);

		for (int p = 0; !arg.base && summary->tests & bit && p < arg.term->count; p++)
			arg.term->parts[p].symbol->measures = true;
		if (!arg.base)
			continue;
		if (summary->checks & bit && (call->stmt->target || summary->jumps_out))
			cursor_hand_over(run, arg);
		if (summary->used & bit && memory_life(state, arg.base, LIFE_RELEASED))
			check_pointer(run, state, arg, expr);
		if (summary->releases & bit && arg.term == arg.base->term)
			check_release(run, state, arg, expr);
		else if (summary->keeps & bit)
			memory_escape(run, state, arg);
		if ((summary->writes & bit && may_write_through(expr)) ||
		    (summary->variadic & bit && is_out_argument(expr)))
			write_through(run, state, arg, expr, summary->overwrites & bit);
		/* The callee can reach whatever the object points to. */
		for (size_t s = state_first(state, SLOT_MEMORY, arg.base);
		     slot_is_of(state, s, SLOT_MEMORY, arg.base); s++)
			memory_escape(run, state, state->slots.at[s]->value);
	}
}

static struct value summarised_result(struct run *run, struct state *state,
				      const struct invocation *call, const struct summary *summary)
{
	struct value result = call_unknown_result(run, call);
	struct symbol *symbol = result.term ? term_symbol(result.term) : NULL;

	if (!symbol)
		return result;
	if (!symbol->is_address && summary->result.low == summary->result.high)
		return (struct value){ .term = run_constant(run, summary->result.low) };
	if (range_within(summary->result, symbol->range))
		symbol->range = summary->result;
	if (summary->result_attacker)
		symbol->attacker = summary->result_attacker;
	symbol->chosen = summary->result_chosen && !symbol->is_address;
	link_verdict(run, state, call, symbol, summary->tests);
	if (summary->result_owned && symbol->is_address) {
		symbol->storage = STORAGE_HEAP;
		symbol->resource = summary->result_owned;
		symbol->may_fail = summary->result_may_fail;
		memory_set_life(run, state, symbol, LIFE_OWNED);
	}
	return result;
}

static void apply_summary(states *out, struct run *run, struct state *state,
			  const struct invocation *call, const struct summary *summary)
{
	run->summary->jumps_out |= summary->jumps_out;
	if (!summary->returns) {
		state_drop(run, state);
		return;
	}

	struct value result = summarised_result(run, state, call, summary);

	for (uint32_t i = 0; i < call->count; i++) {
		struct value arg = call->args[i];
		inputs mine = arg.base ? arg.base->inputs : term_inputs(arg.term);

		run->summary->open |= summary->open & INPUT_PARAM(i) ? mine : 0;
		run->summary->used |= summary->used & INPUT_PARAM(i) ? mine : 0;
	}
	run->summary->open |= summary->open & INPUT_GLOBALS;
	run->summary->eventful |= summary->eventful;
	run->effects_seen += summary->eventful || summary->writes;
	apply_to_arguments(run, state, call, summary);
	memory_invalidate(run, state, &summary->dirty);
	call_finish(out, run, state, call->stmt, result);
}

const struct summary *call_summary(const struct run *run, const struct function *callee)
{
	if (run->plan->summarising && callee->component >= run->root->component)
		return NULL;
	return analysis_summary(run->analysis, callee);
}

static void bind_parameters(struct run *run, struct state *state, const struct invocation *call)
{
	const struct ir_body *body = run->site.context->body;

	for (uint32_t i = 0; i < MIN(call->count, body->param_count); i++) {
		const struct ir_type *wanted = body->variables[i].type;
		const struct ir_type *given = call->stmt->args[i]->type;

		/* Without a prototype, or through a cast, the two sides may disagree. */
		if (wanted->kind == given->kind || !call->args[i].term->count ||
		    (wanted->kind == IR_TYPE_POINTER && call->args[i].base))
			eval_set_variable(run, state, i, call->args[i]);
	}
}

static bool is_made_in(const struct symbol *object, const struct context *context)
{
	const struct context *at = object->site.context;

	while (at && at != context)
		at = at->parent;
	return at;
}

/*
 * What a callee made and lost by itself is its own leak, and not that of each of its callers. Nor
 * does a pointer into the middle of an object hand that over.
 */
static void forgive_leaks(struct state *state, const struct context *callee, struct value result)
{
	for (size_t i = state->slots.len; i--;) {
		const struct slot *slot = state->slots.at[i];
		const struct symbol *object = slot->place.pointer.base;

		if (slot->kind != SLOT_LIFE || !term_is(slot->value.term, LIFE_OWNED) ||
		    !is_made_in(object, callee))
			continue;
		if (object == result.base ? result.term != object->term
					  : !state_points_to(state, object))
			state_remove(state, i);
	}
}

static void follow(states *out, struct run *run, struct state *state, const struct invocation *call,
		   const struct function *callee)
{
	struct site site = run->site;
	struct origin origin = { .site = site, .guesses = state_guesses(state) };
	const struct summary *summary = call_summary(run, callee);
	const struct ir_block *block = run->block;
	struct context *context = run_context(run, callee);

	context->has_returned = false;
	context->given = callee->ir->variadic ? call->args : NULL;
	/* We may lose count of what va_arg() takes out, so it may write through any of these. */
	for (uint32_t i = context->body->param_count; i < call->count; i++)
		if (is_out_argument(call->stmt->args[i]))
			memory_clobber(run, state, call->args[i]);
	run->site = (struct site){ .context = context, .position = { callee->ir->first_line, 1 } };
	if (!site.context->parent)
		run->guesses_at_call = origin.guesses;
	bind_parameters(run, state, call);
	cursor_note_supply(run, call, context->body);
	if (call_chain_is_complete(run) && !run->plan->strict && !run->plan->trial)
		cursor_note_lengths_given(run, call, context->body);

	states returns = run_body(run, state);

	context->has_returned = true;
	run->site = site;
	run->block = block;
	vec_each(returned, &returns) {
		struct value result = (*returned)->result;
		size_t before = out->len;

		(*returned)->result = (struct value){ 0 };
		if (result.term && term_symbol(result.term) &&
		    term_symbol(result.term)->kind == SYMBOL_MERGE)
			trust_note(run, term_symbol(result.term), call->stmt->target);
		if (result.term && !result.term->count && returns.len > 1) {
			origin.returned = true;
			origin.on_demand =
				summary && !summary->eventful && !type_is_bytes(callee->ir->result);
			origin.failure = callee->ir->result->kind == IR_TYPE_POINTER;
			origin.repeated = origin.on_demand && !summary->writes &&
					  repeats_call(site.context->body, call->stmt, 1);
			result.origin = arena_copy(&run->terms.arena, &origin, sizeof(origin));
		}
		call_finish(out, run, *returned, call->stmt, result);
		for (uint32_t v = 0; out->len > before && v < context->body->variable_count; v++)
			if (context->objects[v])
				memory_forget(*returned, context->objects[v]);
		if (out->len > before)
			forgive_leaks(*returned, context, result);
	}
	vec_free(&returns);
}

static bool knows_globals(const struct state *state)
{
	vec_each(slot, &state->slots)
		if ((*slot)->kind == SLOT_MEMORY && (*slot)->certain &&
		    (*slot)->place.pointer.base->storage == STORAGE_GLOBAL)
			return true;
	return false;
}

/* How many bytes the callee reads through a parameter, if that is a constant; else 0. */
static int32_t fixed_reach(const struct summary *summary, inputs bit)
{
	int param = __builtin_ctz(bit);

	return param < REACH_PARAMS && summary->reach[param] != REACH_VARIES ? summary->reach[param]
									     : 0;
}

/* Whether the caller knows something about an argument that the callee's summary did not. */
static bool is_telling(struct run *run, const struct state *state, struct value arg,
		       const struct summary *summary, inputs bit)
{
	const struct symbol *base = arg.base;

	if (!base) {
		if (!arg.term->count)
			return (summary->open | summary->used) & bit;
		return (summary->open | summary->tests) & bit && term_is_wild(arg.term);
	}
	if (base->storage == STORAGE_CODE)
		return true;
	if (base->storage == STORAGE_LITERAL ||
	    (base->global && (!base->global->written || base->type->is_const ||
			      (base->type->target && base->type->target->is_const))))
		return false;
	if (base->storage || arg.window || memory_life(state, base, LIFE_RELEASED))
		return (summary->open | summary->used | summary->keeps | summary->writes) & bit;
	if (summary->keeps & bit && summary->eventful)
		return true;
	if (!(summary->open_cursors & bit) ||
	    !(base->limits || memory_content_at(run, state, arg)->chosen))
		return false;
	return run->plan->careful || !fixed_reach(summary, bit) ||
	       !cursor_has(run, state, arg, run_constant(run, fixed_reach(summary, bit)));
}

/* Whether fresh input, or a buffer that holds some, goes where the callee takes it on trust. */
static bool passes_input(struct run *run, const struct state *state, const struct invocation *call,
			 const struct summary *summary)
{
	for (uint32_t i = 0; i < call->count; i++) {
		struct value arg = call->args[i];

		if (summary->open & INPUT_PARAM(i) &&
		    (arg.base ? arg.base->storage && memory_content_at(run, state, arg)->chosen
			      : term_attacker(arg.term) && term_is_wild(arg.term) &&
					!term_inputs(arg.term)))
			return true;
	}
	return false;
}

static bool is_worth_following(struct run *run, const struct state *state,
			       const struct invocation *call, const struct function *callee)
{
	const struct summary *summary = call_summary(run, callee);
	const struct context *context = run->site.context;

	if (context->depth >= DEPTH_MAX)
		return false;
	for (; context; context = context->parent)
		if (context->function == callee)
			return false;
	if (run->plan->leads &&
	    map_get_bytes(run->plan->leads, (const void *)&call->stmt, sizeof(call->stmt)))
		return true;
	if (!summary)
		return ir_body(callee->ir)->stmt_count <= TINY_STATEMENTS && !run_is_thrifty(run) &&
		       run->site.context->depth < 2;
	if (summary->cost <= TINY_COST)
		return true;

	bool telling = (summary->eventful && (call->stmt->target || summary->writes) &&
			run->steps < run->plan->budget / 16) ||
		       ((summary->open | summary->used | summary->tests | summary->keeps) &
				INPUT_GLOBALS &&
			knows_globals(state));

	long affordable = run->plan->callee_cost;

	/* A deeper run is for the calls that the first one passed over. */
	if (run->plan->depth && summary->cost > analysis_plan(0, false).callee_cost &&
	    !run->plan->strict && !run->plan->trial && !passes_input(run, state, call, summary))
		affordable = analysis_plan(0, false).callee_cost;
	for (uint32_t i = 0; i < call->count; i++) {
		if (!is_telling(run, state, call->args[i], summary, INPUT_PARAM(i)))
			continue;
		telling = true;
		/* It reads a fixed number of bytes, which this caller is not seen to have. */
		if (call->args[i].base && call->args[i].base->limits &&
		    fixed_reach(summary, INPUT_PARAM(i)) && !run->plan->careful)
			affordable = 4 * run->plan->callee_cost;
	}
	if (!telling)
		return false;
	if (summary->cost > affordable || run->steps > run->plan->budget / 4) {
		if (summary->cost <= analysis_plan(HUNT_DEPTH_MAX, false).callee_cost &&
		    passes_input(run, state, call, summary))
			run->passed_over |= summary->open_classes;
		return false;
	}
	return true;
}

bool call_is_on_planned_chain(const struct run *run)
{
	for (const struct context *at = run->site.context; at->parent; at = at->parent)
		if (at->depth > run->plan->follow.len ||
		    at->call != run->plan->follow.at[at->depth - 1].stmt)
			return false;
	return true;
}

bool call_chain_is_complete(const struct run *run)
{
	return run->site.context->depth == run->plan->follow.len && call_is_on_planned_chain(run);
}

/* The callee that the plan wants followed here, if any. */
static const struct function *planned(const struct run *run, const struct ir_stmt *stmt)
{
	const struct context *context = run->site.context;

	if (context->depth >= run->plan->follow.len || !call_is_on_planned_chain(run))
		return NULL;
	return run->plan->follow.at[context->depth].stmt == stmt
		       ? run->plan->follow.at[context->depth].callee
		       : NULL;
}

/* What any of several functions may do. False if there are none, or too many to be believed. */
static bool combine_targets(struct summary *out, const struct run *run, struct calls targets)
{
	size_t count = 0;

	*out = (struct summary){ .result = { ENDLESS, -ENDLESS } };
	for (size_t i = 0; i < targets.len && targets.len <= TARGETS_MAX; i++) {
		if (targets.at[i].kind == CALL_CALLBACK)
			continue;

		const struct summary *one = call_summary(run, targets.at[i].callee);

		summary_widen(out, one ? one : &summary_unknown);
		count++;
	}
	/*
	 * The pointer may also lead to a function that is not in the graph. But if none of ours
	 * returns, it is a handler of fatal errors, and no other may return either.
	 */
	out->returns |= run->plan->strict;
	out->result = ANY_NUMBER;
	return count;
}

static void call_function(states *out, struct run *run, struct state *state,
			  const struct invocation *call, const struct function *callee)
{
	if (is_worth_following(run, state, call, callee)) {
		follow(out, run, state, call, callee);
		return;
	}

	const struct summary *summary = call_summary(run, callee);

	apply_summary(out, run, state, call, summary ? summary : &summary_unknown);
}

static void call_directly(states *out, struct run *run, struct state *state,
			  const struct invocation *call, const struct ir_symbol *symbol)
{
	const struct analysis_inputs *in = analysis_inputs(run->analysis);
	const struct function *callee =
		graph_function(in->graph, run->site.context->function->unit, symbol);
	const struct rule *rule =
		callee && !symbol->system ? NULL : rules_find(in->rules, symbol->name);
	struct invocation inner = *call;

	targets_note_call(call, symbol->name);
	run->summary->jumps_out |=
		ends_with(symbol->name, "longjmp") || same(symbol->name, "throw");
	if (!rule && !run->plan->strict && hook_is_strlen(state, call, symbol->name))
		rule = rules_find(in->rules, "strlen");
	if (starts_with(symbol->name, "va_") && variadic_call(out, run, state, call, symbol->name))
		return;
	if (rule && container_fits(call, rule))
		library_call(out, run, state, call, rule);
	else if (callee || (callee = closure_unwrap(run, state, &inner, symbol->name)))
		call_function(out, run, state, &inner, callee);
	else if (closure_wrap(run, state, call, symbol->name))
		call_finish(out, run, state, call->stmt, call->args[0]);
	else if (same(symbol->name, CLOSURE_CALL))
		apply_summary(out, run, state, call, &summary_unknown);
	else
		pass_unknown(out, run, state, call);
}

/* Fresh input is followed into each of a few targets, as it would be into a single one. */
static bool call_each(states *out, struct run *run, struct state *state,
		      const struct invocation *call, struct calls targets)
{
	bool has_input = false;

	for (uint32_t i = 0; i < call->count; i++)
		has_input |= !call->args[i].base && term_attacker(call->args[i].term) &&
			     term_is_wild(call->args[i].term);
	for (size_t i = 0; i < targets.len; i++)
		has_input &= targets.at[i].kind != CALL_CALLBACK;
	if (!has_input || !targets_are_open(call) || targets.len < 2 || targets.len > FEW_TARGETS ||
	    run->plan->strict)
		return false;
	branch_note(run, state, run_constant(run, 0), true, true);
	for (size_t i = 0; i < targets.len; i++)
		call_function(out, run, i + 1 < targets.len ? state_copy(run, state) : state, call,
			      targets.at[i].callee);
	return true;
}

static void call_indirectly(states *out, struct run *run, struct state *state,
			    const struct invocation *call)
{
	const struct ir_stmt *stmt = call->stmt;
	struct calls targets = graph_targets(run->site.context->function, stmt);
	const struct symbol *pointer = stmt->is_virtual ? NULL : eval(run, state, stmt->value).base;
	const struct function *known = targets_choose(run, call, pointer, targets);
	struct summary any;

	if (pointer && pointer->kind == SYMBOL_PARAM)
		run->summary->used |= pointer->inputs;
	if (known) {
		call_function(out, run, state, call, known);
		return;
	}
	if (call_each(out, run, state, call, targets) || hook_call(out, run, state, call))
		return;
	if (combine_targets(&any, run, targets))
		apply_summary(out, run, state, call, &any);
	else
		pass_unknown(out, run, state, call);
}

/*
 * A call on the way to what is being studied. A large callee is run only as far as that, or not at
 * all if its needs are known, and its summary takes the caller on.
 */
static void call_planned(states *out, struct run *run, struct state *state,
			 const struct invocation *call, const struct function *callee)
{
	const struct summary *summary = call_summary(run, callee);
	bool is_last = run->site.context->depth + 1 == run->plan->follow.len;
	states returns = { 0 };

	if (is_last && run->plan->needs) {
		vec_each(seen, &run->plan->needs->observations)
			if (seen->need)
				need_play(run, state, call, callee, seen);
	} else if (is_last || run->plan->strict || !run->plan->only) {
		follow(out, run, state, call, callee);
		return;
	} else {
		follow(&returns, run, state_copy(run, state), call, callee);
		states_drop(run, &returns);
	}
	apply_summary(out, run, state, call, summary);
}

const struct ir_stmt *call_goal(const struct run *run)
{
	uint32_t depth = run->site.context->depth;

	if (!depth || !run->plan->only)
		return run->plan->only;
	return !run->plan->strict && depth < run->plan->follow.len && call_is_on_planned_chain(run)
		       ? run->plan->follow.at[depth].stmt
		       : NULL;
}

void call_run(states *out, struct run *run, struct state *state, const struct ir_stmt *stmt)
{
	struct value *args = arena_alloc(&run->terms.arena, stmt->arg_count, sizeof(*args));
	struct invocation call = { stmt, args, stmt->arg_count };
	const struct ir_symbol *symbol = ir_callee(stmt);
	const struct function *wanted = planned(run, stmt);

	for (uint32_t i = 0; i < stmt->arg_count; i++)
		args[i] = eval(run, state, stmt->args[i]);
	if (state->dead)
		state_drop(run, state);
	else if (wanted)
		call_planned(out, run, state, &call, wanted);
	else if (symbol && !stmt->is_virtual)
		call_directly(out, run, state, &call, symbol);
	else
		call_indirectly(out, run, state, &call);
}
