/*
 * Walks a body's blocks in order, with a few states at each. A loop is run once as it is entered,
 * then from a guessed invariant, which is weakened until one more round stays within it. Only that
 * last round's exits and sightings count, besides the exact ones of the first.
 */
#include <stdlib.h>

#include "run.h"

enum { FACTS_UNTIDY = 32, PEEL_DEPTH = 2, RUN_BYTES_MAX = 384 << 20 };

struct departure {
	uint32_t block;
	states leaving;
};

/* One pass through a loop's body. */
struct round {
	uint32_t head;
	states back;
	VEC(struct departure) exits;
};

struct walk {
	struct run *run;
	const struct context *context;
	states *pending; /* for each block */
	states returns;
	const bool *wanted;
	struct round *round;
};

bool run_spend(struct run *run, long cost)
{
	run->steps += cost;
	run->exhausted |= run->steps > run->plan->budget || run->terms.arena.size > RUN_BYTES_MAX;
	return !run->exhausted;
}

bool run_is_thrifty(const struct run *run)
{
	return run->steps > run->plan->budget / 2 || run->terms.arena.size > RUN_BYTES_MAX / 2;
}

size_t run_paths(const struct run *run)
{
	return run_is_thrifty(run)   ? 1
	       : run->loop_depth > 1 ? MIN(run->plan->paths, 4)
				     : run->plan->paths;
}

struct context *run_context(struct run *run, const struct function *function)
{
	const void *key[] = { run->site.context, run->site.stmt, function };
	struct map_entry *entry = map_enter(&run->contexts, (const void *)key, sizeof(key));
	struct context *context = entry->value;

	if (context)
		return context;
	entry->value = context = arena_new(&run->terms.arena, struct context);
	context->parent = run->site.context;
	context->call = run->site.stmt;
	context->function = function;
	context->body = ir_body(function->ir);
	context->layout = analysis_layout(run->analysis, function);
	context->depth = context->parent ? context->parent->depth + 1 : 0;
	context->objects = arena_alloc(&run->terms.arena, context->body->variable_count,
				       sizeof(*context->objects));
	return context;
}

static bool slot_is_dead(const struct context *context, const struct state *state,
			 const struct slot *slot, uint32_t block)
{
	const struct symbol *base = slot->place.pointer.base;

	if (slot->kind == SLOT_VARIABLE)
		return slot->key >> 32 == context->depth &&
		       !layout_is_live(context->layout, block, (uint32_t)slot->key);
	return base->variable && base->site.context == context && !base->escaped &&
	       !slot->value.base &&
	       !layout_is_live(context->layout, block,
			       (uint32_t)(base->variable - context->body->variables)) &&
	       !state_points_to(state, base);
}

static void drop_dead_variables(struct walk *walk, struct state *state, uint32_t block)
{
	/* A trial may ask for the value of any of its root's variables. */
	bool keeps_all = walk->run->plan->trial && !walk->context->parent;

	for (size_t i = 0; !keeps_all && i < state->slots.len;) {
		if (slot_is_dead(walk->context, state, state->slots.at[i], block))
			state_remove(state, i);
		else
			i++;
	}
	if (state->known.len > FACTS_UNTIDY)
		state_tidy(walk->run, state);
}

static states *departures_to(struct round *round, uint32_t block)
{
	vec_each(exit, &round->exits)
		if (exit->block == block)
			return &exit->leaving;
	vec_push(&round->exits, (struct departure){ .block = block });
	return &vec_last(&round->exits)->leaving;
}

static void send(struct walk *walk, struct state *state, uint32_t block)
{
	struct run *run = walk->run;
	struct round *round = walk->round;

	if (!state || state->dead || (walk->wanted && !walk->wanted[block])) {
		state_drop(run, state);
		return;
	}
	drop_dead_variables(walk, state, block);
	if (round && block == round->head)
		states_add(run, &round->back, state, 1);
	else if (round && !layout_in_loop(walk->context->layout, block, round->head))
		states_add(run, departures_to(round, block), state, run_paths(run));
	else
		states_add(run, &walk->pending[block], state, run_paths(run));
}

static void leave_function(struct walk *walk, struct state *state, const struct ir_block *block)
{
	struct run *run = walk->run;

	state->result = block->value ? eval(run, state, block->value) : (struct value){ 0 };
	if (state->dead) {
		state_drop(run, state);
		return;
	}
	if (block->value)
		check_return(run, state, block->value);
	for (size_t i = 0; i < state->slots.len;) {
		if (state->slots.at[i]->key >> 32 == walk->context->depth)
			state_remove(state, i);
		else
			i++;
	}
	if (!walk->context->parent) {
		summary_add_return(run, state);
		state_drop(run, state);
		return;
	}
	states_add(run, &walk->returns, state, run_paths(run));
}

static void leave_block(struct walk *walk, struct state *state, const struct ir_block *block)
{
	struct run *run = walk->run;
	struct state *few[2] = { 0 }, **ways;

	if (block->exit == IR_RETURN) {
		leave_function(walk, state, block);
		return;
	}
	if (block->exit == IR_HALT || !block->edge_count) {
		state_drop(run, state);
		return;
	}
	ways = block->edge_count <= 2 ? few : xcalloc(block->edge_count, sizeof(*ways));
	branch_split(ways, run, state, block);
	for (uint32_t e = 0; e < block->edge_count; e++)
		send(walk, ways[e], block->edges[e].block);
	if (ways != few)
		free((void *)ways);
}

static void run_statement(struct walk *walk, states *current, const struct ir_stmt *stmt)
{
	struct run *run = walk->run;
	struct site site = { walk->context, stmt->position, stmt, NULL };
	size_t kept = 0;
	states next = { 0 };

	vec_each(state, current) {
		run->site = site;
		if (run->plan->trial && !(*state)->dead)
			trial_step(run, *state);
		if ((*state)->dead || !run_spend(run, 1)) {
			state_drop(run, *state);
		} else if (stmt->kind == IR_CALL) {
			call_run(&next, run, *state, stmt);
		} else {
			eval_statement(run, *state, stmt);
			current->at[kept++] = *state;
		}
	}
	current->len = kept;
	run->site = site;
	vec_each(state, &next) {
		if (next.len <= run_paths(run))
			vec_push(current, *state);
		else
			states_add(run, current, *state, run_paths(run));
	}
	vec_free(&next);
}

static void find_line(void *context, const struct ir_expr *expr)
{
	uint32_t *line = context;

	if (expr->position.line == *line)
		*line = 0;
}

static bool covers_line(const struct ir_block *block, uint32_t line)
{
	for (uint32_t s = 0; s < block->stmt_count && line; s++) {
		if (block->stmts[s].position.line == line)
			return true;
		graph_walk_stmt(&block->stmts[s], find_line, &line);
	}
	if (block->value && line)
		graph_walk_expr(block->value, find_line, &line);
	return !line || block->position.line == line;
}

static void run_block(struct walk *walk, uint32_t number)
{
	struct run *run = walk->run;
	const struct ir_block *block = &walk->context->body->blocks[number];
	states current = walk->pending[number];

	if (run->plan->line && call_chain_is_complete(run) && covers_line(block, run->plan->line))
		run->arrived = true;
	walk->pending[number] = (states){ 0 };
	for (uint32_t s = 0; s < block->stmt_count && current.len; s++) {
		run->block = block;
		run_statement(walk, &current, &block->stmts[s]);
	}
	run->block = block;
	vec_each(state, &current) {
		run->site = (struct site){ walk->context, block->position, NULL, block->value };
		if (run->plan->trial && !(*state)->dead)
			trial_step(run, *state);
		if ((*state)->dead || !run_spend(run, 1))
			state_drop(run, *state);
		else
			leave_block(walk, *state, block);
	}
	vec_free(&current);
}

static void run_loop(struct walk *walk, uint32_t head);

/* The blocks of one loop, or with NO_LOOP of the whole body. */
static void run_blocks(struct walk *walk, uint32_t loop)
{
	const struct layout *layout = walk->context->layout;
	uint32_t end = loop == NO_LOOP ? walk->context->body->block_count : layout->last[loop] + 1;

	for (uint32_t b = loop == NO_LOOP ? 0 : loop; b < end; b++) {
		if (layout->loop[b] == loop && walk->pending[b].len)
			run_block(walk, b);
		else if (layout->loop[b] == b && layout->outer[b] == loop)
			run_loop(walk, b);
	}
}

static void run_round(struct walk *walk, struct round *round, const struct state *start)
{
	struct run *run = walk->run;
	struct round *outer = walk->round;
	const struct ir_block *head = &walk->context->body->blocks[round->head];

	if (start)
		vec_push(&walk->pending[round->head], state_copy(run, start));
	walk->round = round;
	run->loop_depth++;
	run_blocks(walk, round->head);
	run->loop_depth--;
	walk->round = outer;
	run->site = (struct site){ walk->context, head->position, NULL, head->value };
}

static struct state *take_back(struct round *round)
{
	struct state *back = round->back.len ? round->back.at[0] : NULL;

	vec_free(&round->back);
	return back;
}

static void discard_exits(struct run *run, struct round *round)
{
	vec_each(exit, &round->exits)
		states_drop(run, &exit->leaving);
	vec_free(&round->exits);
}

/* `more` is true at the head of the round that they left. */
static void send_exits(struct walk *walk, struct round *round, const facts *more)
{
	vec_each(exit, &round->exits) {
		vec_each(state, &exit->leaving) {
			vec_each(fact, more)
				(*state)->dead |= !facts_assume(&walk->run->terms, &(*state)->known,
								(*fact)->form, (*fact)->range);
			send(walk, *state, exit->block);
		}
		vec_free(&exit->leaving);
	}
	vec_free(&round->exits);
}

/* A loop that tests at its end shows its counter's bound only once a round has been run. */
static bool deserves_retry(const struct run *run, const struct invariant *invariant,
			   size_t first_sighting)
{
	for (size_t i = first_sighting; !invariant->attempt && i < run->sightings.len; i++) {
		const struct sighting *sighting = &run->sightings.at[i];

		if (sighting->outcome == OUTCOME_SAFE || !sighting->measure)
			continue;
		vec_each(merge, &invariant->merges)
			if (term_factor(sighting->measure, merge->symbol) &&
			    !(run->site.expr && sighting->trail != invariant->head->trail &&
			      sighting->pending))
				return true;
	}
	return false;
}

/* In a loop whose invariant was not found, what we take for a free counter may be none. */
static void doubt_counters(struct run *run, size_t first_sighting)
{
	for (size_t i = first_sighting; i < run->sightings.len; i++) {
		struct sighting *sighting = &run->sightings.at[i];

		if (sighting->outcome == OUTCOME_BAD && sighting->culprit &&
		    sighting->culprit->kind == SYMBOL_COUNTER)
			sighting_refute(sighting);
	}
}

/* Takes over `back`, which is what one round made of `entry`. */
static void generalise(struct walk *walk, struct invariant *invariant, struct round *round,
		       struct state *entry, struct state *back)
{
	struct run *run = walk->run;
	size_t first_sighting = run->sightings.len;
	facts more = { 0 };

	for (invariant->attempt = run_is_thrifty(run) ? 3 : 0;; invariant->attempt++) {
		uint32_t effects = run->effects_seen;

		discard_exits(run, round);
		run->sightings.len = first_sighting;
		invariant_guess(run, invariant, entry, back);
		state_drop(run, back);
		run_round(walk, round, invariant->head);
		if (!(back = take_back(round)))
			break;
		if (invariant_holds(run, invariant, back) &&
		    !deserves_retry(run, invariant, first_sighting)) {
			more = invariant_narrow(run, invariant, entry, back);
			if (effects == run->effects_seen)
				check_progress(run, invariant, back, &run->site);
			break;
		}
		if (invariant->attempt + 1 >= INVARIANT_ATTEMPTS) {
			run->unsettled = true;
			doubt_counters(run, first_sighting);
			break;
		}
	}
	state_drop(run, back);
	state_drop(run, invariant->head);
	send_exits(walk, round, &more);
	vec_free(&more);
}

/* Whether a round has moved a cursor as far as the input said. Does the next one check it? */
static bool leaps(const struct state *back, const struct invariant *invariant)
{
	vec_each(slot, &back->slots) {
		struct value value = (*slot)->value;

		if (!value.base || !value.base->limits)
			continue;
		term_each(part, value.term)
			if (term_is_wild(part->symbol->term) &&
			    (part->symbol->id >= invariant->first_symbol || part->symbol->tested))
				return true;
	}
	return false;
}

/* With no `entry`, the loop is entered in the middle, by states that wait at its blocks. */
static void settle(struct walk *walk, uint32_t head, struct state *entry)
{
	struct run *run = walk->run;
	struct round round = { .head = head };
	const facts none = { 0 };

	for (bool may_peel = run->loop_depth < PEEL_DEPTH && run->steps < run->plan->budget / 16;;
	     may_peel = false) {
		if (entry)
			state_tidy(run, entry);

		struct invariant invariant = { .first_symbol = run->terms.symbol_count + 1 };

		run_round(walk, &round, entry);

		struct state *back = take_back(&round);

		if (back && entry && (!may_peel || (round.exits.len && !leaps(back, &invariant)))) {
			generalise(walk, &invariant, &round, entry, back);
			state_drop(run, entry);
			return;
		}
		/* The second round is worth running from exactly what the first one left. */
		send_exits(walk, &round, &none);
		state_drop(run, entry);
		if (!(entry = back))
			return;
	}
}

static void run_loop(struct walk *walk, uint32_t head)
{
	struct run *run = walk->run;
	const struct layout *layout = walk->context->layout;
	states waiting = walk->pending[head], entries = { 0 };

	walk->pending[head] = (states){ 0 };
	run->site.context = walk->context;
	if (waiting.len && !walk->context->parent)
		check_end_of_input(run, waiting.at[0], head);
	for (uint32_t b = head + 1; b <= layout->last[head]; b++) {
		if (walk->pending[b].len && layout_in_loop(layout, b, head)) {
			settle(walk, head, NULL);
			break;
		}
	}
	/* A loop is costly, so paths enter it as one unless they work on different objects. */
	vec_each(state, &waiting) {
		size_t like = 0;

		while (like < entries.len && !run->loop_depth &&
		       (run->plan->careful ? entries.len < 4
					   : !states_share_objects(entries.at[like], *state)))
			like++;
		if (like < entries.len)
			entries.at[like] = state_join(run, entries.at[like], *state);
		else
			vec_push(&entries, *state);
	}
	vec_each(entry, &entries)
		settle(walk, head, *entry);
	vec_free(&waiting);
	vec_free(&entries);
}

states run_body(struct run *run, struct state *entry)
{
	const struct context *context = run->site.context;
	struct walk walk = { .run = run, .context = context };
	uint32_t count = context->body->block_count;

	if (!count) {
		vec_push(&walk.returns, entry);
		return walk.returns;
	}
	if (call_goal(run))
		walk.wanted = layout_leading_to(&run->terms.arena, context->body, call_goal(run));
	walk.pending = xcalloc(count, sizeof(*walk.pending));
	vec_push(&walk.pending[0], entry);
	run_blocks(&walk, NO_LOOP);
	for (uint32_t b = 0; b < count; b++) {
		run->unsettled |= walk.pending[b].len > 0;
		states_drop(run, &walk.pending[b]);
	}
	free(walk.pending);
	return walk.returns;
}
