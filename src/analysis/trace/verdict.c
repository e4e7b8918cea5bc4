/*
 * The verdict within one scene, by three questions in turn. Does deployed code call the flawed
 * function? Does input arrive in the value that the flaw depends on? Does some call into the
 * library leave the flaw's condition possible?
 */
#include <stdlib.h>
#include <string.h>

#include "verdict.h"

/* A pointer in the product holds a test's function only while that test runs. */
static bool is_only_in_tests(const struct inquiry *inquiry, const struct call *call)
{
	return call->kind != CALL_DIRECT && call->caller->role == ROLE_PRODUCT &&
	       call->callee->role != ROLE_PRODUCT &&
	       !map_get(&inquiry->consumer->adopted, call->callee->file);
}

/* The functions from which calls lead to `function`, itself first, marked in `leads`. */
static void mark_callers(functions *found, bool *leads, const struct inquiry *inquiry,
			 const struct function *function, bool only_deployed)
{
	struct arena *arena = inquiry->arena;
	size_t next = found->len;

	if (!leads[function->id])
		vec_add(arena, found, function);
	leads[function->id] = true;
	for (; next < found->len; next++) {
		struct calls callers = found->at[next]->callers;

		vec_each(call, &callers) {
			if (leads[call->caller->id] ||
			    ((only_deployed || is_only_in_tests(inquiry, call)) &&
			     !taint_call_is_deployed(inquiry->scene->taint, call)))
				continue;
			leads[call->caller->id] = true;
			vec_add(arena, found, call->caller);
		}
	}
}

functions verdict_callers(struct inquiry *inquiry, const struct function *function)
{
	bool *seen = xcalloc(inquiry->scene->graph->functions.len, sizeof(*seen));
	functions found = { 0 };

	mark_callers(&found, seen, inquiry, function, true);
	free(seen);
	return found;
}

static bool is_library_code(const struct inquiry *inquiry, const struct target *target,
			    const struct function *function)
{
	if (function->index != target->function->index)
		return false;
	if (!target->suspect->is_copy)
		return true;
	vec_each(copy, &target->suspect->repo->copies)
		if (copy->original->repo == inquiry->library &&
		    same(copy->own->name, function->name) && same(copy->own->file, function->file))
			return true;
	return function == target->function;
}

/* The deployed calls by which other code enters the library on its way to the target. */
static call_list ways_in(struct inquiry *inquiry, const struct target *target)
{
	const struct taint *taint = inquiry->scene->taint;
	bool *seen = xcalloc(inquiry->scene->graph->functions.len, sizeof(*seen));
	functions inside = { 0 };
	call_list ways = { 0 };

	vec_add(inquiry->arena, &inside, target->function);
	seen[target->function->id] = true;
	for (size_t i = 0; i < inside.len; i++) {
		struct calls callers = inside.at[i]->callers;

		vec_each(call, &callers) {
			if (seen[call->caller->id] || !taint_call_is_deployed(taint, call))
				continue;
			if (!is_library_code(inquiry, target, call->caller)) {
				vec_add(inquiry->arena, &ways, *call);
				continue;
			}
			seen[call->caller->id] = true;
			vec_add(inquiry->arena, &inside, call->caller);
		}
	}
	free(seen);
	return ways;
}

static bool has_entry_inside(struct inquiry *inquiry, const struct target *target)
{
	functions callers = verdict_callers(inquiry, target->function);

	vec_each(function, &callers) {
		enum entry_kind entry = taint_entry(inquiry->scene->taint, *function);

		if (entry && is_library_code(inquiry, target, *function))
			return true;
	}
	return false;
}

static void note_deciding(struct target *target, const struct function *function,
			  struct arrival arrival)
{
	if (arrival_exceeds(arrival, target->operands.decisive)) {
		target->operands.decisive = arrival;
		target->arrives_in = function;
	}
}

/* A flaw of order, such as a double free, needs only that input decides whether it is run. */
static void add_deciding_input(struct inquiry *inquiry, struct target *target,
			       const struct taint *taint)
{
	functions callers = verdict_callers(inquiry, target->function);

	vec_each(function, &callers) {
		if (taint_entry(taint, *function) > ENTRY_MAIN)
			note_deciding(target, *function, taint_arrival_in(taint, *function));
		vec_each(call, &(*function)->callers) {
			if (target->operands.decisive.influence == INFLUENCE_INPUT)
				return;
			if (!taint_call_is_deployed(taint, call))
				continue;
			note_deciding(target, call->caller,
				      operands_deciding(taint, call->caller,
							(int)call->stmt->position.line));
			if (call->kind == CALL_POINTER)
				note_deciding(target, call->caller,
					      taint_arrival(taint, call->caller, call->stmt->value,
							    TAINT_VALUE));
		}
	}
}

static void measure(struct inquiry *inquiry, struct target *target, const struct taint *taint)
{
	const struct claim *claim = target->suspect->claim;

	target->arrives_in = target->function;
	target->operands = operands_of(taint, target->rehearsal, inquiry->fleet->options.rules,
				       target->function, claim);
	if (claim && !claim_needs_value(claim) &&
	    target->operands.decisive.influence != INFLUENCE_INPUT)
		add_deciding_input(inquiry, target, taint);
}

/* Where the mistake is a caller's, one of those callers has to run. */
static bool is_called(struct inquiry *inquiry, const struct target *target)
{
	const struct claim *claim = target->suspect->claim;
	const struct scene *scene = inquiry->scene;

	if (!taint_is_deployed(scene->taint, target->function))
		return false;
	if (!claim || !claim->sites.len)
		return true;
	vec_each(site, &claim->sites) {
		const struct function *caller = scene_function(
			scene, target->function->repo, site->file, site->function, site->line);

		if (!caller || taint_is_deployed(scene->taint, caller))
			return true;
	}
	vec_each(call, &target->function->callers)
		if (taint_call_is_deployed(scene->taint, call) &&
		    !is_library_code(inquiry, target, call->caller))
			return true;
	return false;
}

/* The engine follows neither a jump back, nor input that is scattered through a record. */
static bool runs_in_plain_sight(const struct function *function)
{
	for (uint32_t i = 0; i < function->ir->mention_count; i++) {
		const char *name = function->ir->mentions[i]->name;

		if (same(name, "recvmsg") || same(name, "readv"))
			return false;
	}
	return !graph_calls_setjmp(function);
}

struct watching {
	const struct inquiry *inquiry;
	const struct function *function;
	bool unsteady;
};

static bool writes_global(const struct graph *graph, const struct function *function,
			  const struct global *global)
{
	const struct ir_body *body = ir_body(function->ir);

	for (uint32_t b = 0; b < body->block_count; b++) {
		for (uint32_t s = 0; s < body->blocks[b].stmt_count; s++) {
			const struct ir_expr *target = body->blocks[b].stmts[s].target;

			if (target && (target = graph_root(target))->op == IR_GLOBAL &&
			    graph_global(graph, function->unit, target->symbol) == global)
				return true;
		}
	}
	return false;
}

/* A library's caller, a thread or a signal's handler can change a global after it was checked. */
static void watch_global(void *context, const struct ir_expr *expr)
{
	struct watching *at = context;
	const struct graph *graph = at->inquiry->scene->graph;

	if (expr->op != IR_GLOBAL || expr->type->is_const || expr->type->kind == IR_TYPE_ARRAY)
		return;
	const struct global *global = graph_global(graph, at->function->unit, expr->symbol);

	at->unsteady |= !expr->symbol->internal && !at->inquiry->consumer->has_main;
	vec_each(function, &graph->functions)
		vec_each(call, &(*function)->callers)
			at->unsteady |= call->kind == CALL_CALLBACK && *function != at->function &&
					writes_global(graph, *function, global);
}

static bool passes_steady_values(const struct inquiry *inquiry, const struct call *call)
{
	struct watching at = { inquiry, call->caller, false };

	graph_walk_stmt(call->stmt, watch_global, &at);
	return !at.unsteady;
}

static bool close_way(call_list *closed, steps *guards, struct inquiry *inquiry,
		      const struct target *target, const struct call *call)
{
	steps found = { 0 };

	if (call->kind == CALL_CALLBACK || !runs_in_plain_sight(call->caller) ||
	    !passes_steady_values(inquiry, call) ||
	    progress_say(inquiry->progress, "looking for guards in %s()", call->caller->name) ||
	    !analysis_rules_out(&found, inquiry->arena, inquiry->scene->analysis,
				target->suspect->claim, call, inquiry->progress))
		return false;
	vec_add(inquiry->arena, closed, *call);
	vec_each(guard, &found)
		vec_add(inquiry->arena, guards, step_copy(inquiry->arena, guard));
	return true;
}

static bool path_takes(const steps *path, const struct call *call)
{
	vec_each(step, path)
		if (step->line == (int)call->stmt->position.line &&
		    same(step->file, call->caller->file) && same(step->repo, call->caller->repo))
			return true;
	return false;
}

/*
 * Which of the ways in have the flaw's condition ruled out. Those on the input's path come first:
 * while that path stands and one way is open, the rest can change nothing, and are not tried.
 */
static call_list closed_ways(steps *guards, struct inquiry *inquiry, const struct target *target,
			     const call_list *ways)
{
	struct arrival decisive = target->operands.decisive;
	call_list closed = { 0 };
	bool one_is_open = false;

	if (!target->suspect->claim || !ways->len)
		return closed;
	steps path = evidence_path(inquiry, target, inquiry->scene->taint,
				   decisive.influence ? decisive : target->operands.other);

	vec_each(call, ways)
		if (path_takes(&path, call))
			one_is_open |= !close_way(&closed, guards, inquiry, target, call);

	bool path_stands = !closed.len;
	vec_each(call, ways)
		if (!(path_stands && one_is_open) && !path_takes(&path, call))
			one_is_open |= !close_way(&closed, guards, inquiry, target, call);
	return closed;
}

static enum standing standing_of(const struct target *target)
{
	if (target->operands.decisive.influence == INFLUENCE_INPUT)
		return STANDING_REACHED;
	if (target->operands.decisive.influence ||
	    target->operands.other.influence == INFLUENCE_INPUT)
		return STANDING_DOUBTFUL;
	return STANDING_NO_INPUT;
}

/* Writes the verdict if it is nearer the flaw than `so_far`; the evidence of the rest adds up. */
static enum standing judge(struct inquiry *inquiry, struct target *target, enum standing so_far)
{
	const struct taint *taint = inquiry->scene->taint;
	struct trace *trace = &inquiry->result->trace;
	struct taint *view = NULL;
	steps guards = { 0 };

	measure(inquiry, target, taint);
	enum standing open = standing_of(target), standing = open;
	bool had_input = target->operands.decisive.influence >= INFLUENCE_UNKNOWN;
	call_list ways = ways_in(inquiry, target);
	call_list closed = open == STANDING_NO_INPUT ? (call_list){ 0 }
						     : closed_ways(&guards, inquiry, target, &ways);

	bool in_bounds =
		open != STANDING_NO_INPUT && target->rehearsal && target->rehearsal->in_bounds;

	for (size_t i = 0; in_bounds && i < target->rehearsal->checks.len; i++) {
		const struct check *check = &target->rehearsal->checks.at[i];

		struct step guard =
			inquiry_step(inquiry, check->function, check->line,
				     "bounds it, so that the operation stays within its buffer");

		vec_each(other, &guards)
			if (other->line == guard.line && same(other->file, guard.file))
				guard = *other;
		vec_add(inquiry->arena, &guards, guard);
	}
	if ((closed.len || in_bounds) && had_input && !trace->path.len)
		trace->path = evidence_path(inquiry, target, taint, target->operands.decisive);
	if (in_bounds ||
	    (closed.len && closed.len == ways.len && !has_entry_inside(inquiry, target))) {
		standing = STANDING_NO_INPUT;
	} else if (closed.len) {
		taint = view = taint_without(taint, (struct calls){ closed.at, closed.len });
		measure(inquiry, target, taint);
		standing = standing_of(target);
	}
	if (standing == STANDING_NO_INPUT && had_input)
		standing = STANDING_GUARDED;
	if (standing >= STANDING_DOUBTFUL && standing > so_far) {
		trace->blockers = (steps){ 0 };
		inquiry->result->wishes.len = 0;
		trace->flips_if = NULL;
		(standing == STANDING_REACHED ? evidence_reachable
					      : evidence_doubtful)(inquiry, target, taint);
	}
	if (standing == STANDING_GUARDED && so_far < STANDING_DOUBTFUL)
		for (size_t i = guards.len;
		     i--;) /* the last check is most often the one that decides */
			evidence_blocker(inquiry, guards.at[i]);
	if (standing == STANDING_NO_INPUT && so_far < STANDING_GUARDED)
		vec_each(call, &ways)
			evidence_arguments(inquiry, call);
	taint_free(view);
	return standing;
}

static enum standing rehearse_and_judge(struct inquiry *inquiry, struct target *target,
					enum standing so_far)
{
	const struct scene *scene = inquiry->scene;
	enum standing standing = STANDING_NOT_CALLED;
	bool has_declared_inputs = false;

	vec_each(repo, &scene->repos)
		has_declared_inputs |= (*repo)->member.inputs.len > 0;
	if (!has_declared_inputs)
		target->rehearsal = rehearse(inquiry->arena, scene->graph, scene->taint,
					     inquiry->fleet->options.rules, target->function,
					     target->suspect->claim);
	if (!target->rehearsal || target->rehearsal->runs) {
		standing = judge(inquiry, target, so_far);
	} else if (so_far == STANDING_NOT_CALLED) {
		call_list ways = ways_in(inquiry, target);

		vec_each(call, &ways)
			evidence_blocker(
				inquiry,
				inquiry_step(inquiry, call->caller, (int)call->stmt->position.line,
					     "calls %s(), but on no run does that lead to the flaw",
					     call->callee->name));
	}
	rehearsal_free(target->rehearsal);
	return MAX(standing, so_far);
}

/* Code that names a setter could open the latch, so the setters count as leading to the flaw. */
static enum standing unlatch_and_judge(struct inquiry *inquiry, struct target *target,
				       enum standing so_far)
{
	struct latch latch;

	if (!latch_find(&latch, inquiry, target))
		return rehearse_and_judge(inquiry, target, so_far);
	vec_each(setter, &latch.setters)
		mark_callers(&inquiry->leading, inquiry->leads, inquiry, *setter, false);
	if (so_far >= STANDING_DOUBTFUL)
		return so_far;
	evidence_blocker(inquiry, latch.test);
	vec_each(step, &latch.evidence)
		evidence_blocker(inquiry, *step);
	return STANDING_GUARDED;
}

void verdict_reach(struct inquiry *inquiry)
{
	const struct scene *scene = inquiry->scene;
	enum standing nearest = STANDING_NOT_CALLED;
	const struct suspect *lost = NULL;

	inquiry->leads = arena_alloc(inquiry->arena, scene->graph->functions.len, sizeof(bool));
	inquiry->leading = (functions){ 0 };
	vec_each(suspect, &inquiry->suspects) {
		const char *repo = suspect->repo->member.name;
		const struct function *placed =
			scene_function(scene, repo, suspect->file, suspect->name,
				       suspect->claim ? suspect->claim->sink.line : 0);
		functions all = placed ? graph_named(scene->graph, placed->name) : (functions){ 0 };

		lost = placed ? lost : suspect;
		/* Overloads, and the instances of a template or of a header's function. */
		vec_each(function, &all) {
			struct target target = { .suspect = suspect, .function = *function };

			if ((*function)->index != placed->index ||
			    !same((*function)->file, placed->file) ||
			    (suspect->claim &&
			     (*function)->ir->first_line != placed->ir->first_line))
				continue;
			mark_callers(&inquiry->leading, inquiry->leads, inquiry, *function, false);
			if (nearest < STANDING_REACHED && is_called(inquiry, &target))
				nearest = unlatch_and_judge(inquiry, &target, nearest);
		}
	}
	if (nearest >= STANDING_DOUBTFUL)
		return;
	if (lost)
		inquiry_uncertain(
			inquiry, OBSTACLE_UNPARSED_CODE,
			arena_printf(inquiry->arena,
				     "The flaw is in %s, in code that is not in the graph",
				     lost->file),
			(struct wish){ .repo = lost->repo->member.name,
				       .kind = WISH_OTHER,
				       .subject = lost->file,
				       .need = arena_printf(
					       inquiry->arena,
					       "a review of how input can get to the flaw in %s",
					       lost->file) });
	else
		evidence_unreachable(inquiry, nearest);
}

static void find_outside_call(struct inquiry *inquiry, const struct function *function,
			      struct target *best, const struct ir_stmt **call)
{
	const struct ir_body *body = ir_body(function->ir);

	for (uint32_t b = 0; b < body->block_count; b++) {
		for (uint32_t s = 0; s < body->blocks[b].stmt_count; s++) {
			const struct ir_stmt *stmt = &body->blocks[b].stmts[s];
			const struct ir_symbol *callee =
				stmt->kind == IR_CALL ? ir_callee(stmt) : NULL;

			if (!callee || !strings_have(&inquiry->flaw->functions, callee->name))
				continue;
			for (uint32_t i = 0; i < stmt->arg_count; i++) {
				struct arrival arrival = taint_arrival_by(inquiry->scene->taint,
									  function, stmt->args[i]);

				if (!arrival_exceeds(arrival, best->operands.decisive))
					continue;
				best->function = best->arrives_in = function;
				best->operands.decisive = arrival;
				*call = stmt;
			}
		}
	}
}

void verdict_outside(struct inquiry *inquiry)
{
	const struct taint *taint = inquiry->scene->taint;
	const char *subject = inquiry_subject(inquiry);
	struct trace *trace = &inquiry->result->trace;
	struct target target = { .suspect = &(struct suspect){ 0 } };
	const struct ir_stmt *call = NULL;
	struct arena *arena = inquiry->arena;

	vec_each(function, &inquiry->scene->graph->functions)
		if (taint_is_deployed(taint, *function))
			find_outside_call(inquiry, *function, &target, &call);
	if (!call || target.operands.decisive.influence != INFLUENCE_INPUT) {
		inquiry_uncertain(
			inquiry, OBSTACLE_MISSING_REPOSITORY,
			arena_printf(
				arena,
				"No input is passed straight to %s, but its library is not in the fleet and may call it",
				subject),
			(struct wish){ .kind = WISH_SOURCE,
				       .subject = subject,
				       .need = arena_printf(
					       arena,
					       "the repository that defines %s, added to the fleet",
					       subject) });
		return;
	}
	trace->flips_if = NULL;
	evidence_reachable(inquiry, &target, taint);
	vec_add(arena, &trace->path,
		inquiry_step(inquiry, target.function, (int)call->position.line,
			     "passes it to %s()", ir_callee(call)->name));
	trace->reason = arena_printf(arena, "%s; that passes it to %s()", trace->reason,
				     ir_callee(call)->name);
}
