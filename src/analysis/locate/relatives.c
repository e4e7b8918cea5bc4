/*
 * Incomplete fixes. The flawed operation is a model: the call by which the patched function went
 * towards the trigger, or else the trigger itself. Any other such call is another way to the same
 * sink, and an operation of the same shape in like surroundings is a sibling. Either is reported
 * unless a test like the fix's own stands before it.
 */
#include <string.h>

#include "locate.h"
#include "shape.h"
#include "spoor/os.h"

enum {
	FILES_SEARCHED = 12,
	RELATIVES_TRIED = 60,
	RELATIVES_KEPT = 25,
	SIBLING_LIKENESS = 40,
	OWN_FUNCTION_BONUS = 15
};

struct model {
	struct inquest *inquest;
	struct scope *scope; /* that is searched */
	const struct candidate *candidate;
	const struct edit *edit;
	const struct routine *routine;
	const struct point *point;
	const char *callee; /* through which it gets to the sink; NULL if it is the sink */
	const char *shape;
	bool guard_tests_operand;
	bool moves_after_guard; /* in the fix itself, the operand changes on the way from the guard
				 */
};

static const char *sink_shape(const struct routine *routine, const struct point *point,
			      const struct sink *sink)
{
	const char *text = sink->expr ? expr_text(routine, sink->expr) : point_text(routine, point);

	return shape_of(routine,
			!sink->expr && strstr(text, " = ") ? strstr(text, " = ") + 3 : text);
}

static const struct sink *matching_sink(const struct model *model, const struct routine *routine,
					const struct point *point)
{
	vec_each(sink, &point->sinks)
		if (sink->weakness == model->candidate->sink->weakness &&
		    same(sink_shape(routine, point, sink), model->shape))
			return sink;
	return NULL;
}

static const char *checker_of(const struct routine *routine, const struct point *test)
{
	for (const struct point *at = test; (at = point_before(routine, at));)
		if (point_is_call(at))
			return at->writes && mentions_weight(&test->reads, at->writes)
				       ? call_name(at->stmt)
				       : NULL;
	return NULL;
}

static bool is_changed_between(const struct routine *routine, const struct variable *variable,
			       const struct point *test, const struct point *use)
{
	for (const struct point *at = test; at < use; at++)
		if (at->writes == variable && at->position.line != use->position.line &&
		    at->position.line > test->position.line + 1 &&
		    point_dominates(routine, at, use))
			return true;
	return false;
}

static bool tests_operand(const struct model *model, const struct routine *routine,
			  const struct point *test, const struct point *use,
			  const mentions *operands)
{
	mentions subjects = test_subjects(routine, test);

	vec_each(subject, &subjects)
		if (subject->weight == 1 && mentions_weight(operands, subject->variable) &&
		    (model->moves_after_guard ||
		     !is_changed_between(routine, subject->variable, test, use)))
			return true;
	return false;
}

static bool has_shape_among(const char *shape, const struct routine *routine, const points *tests)
{
	vec_each(test, tests)
		if (point_is_test(*test) && same(shape_of(routine, (*test)->text), shape))
			return true;
	return false;
}

/* It calls the same checker, or compares with the same limit; a guard of locals has neither. */
static bool resembles(const struct model *model, const struct point *guard,
		      const struct routine *routine, const struct point *test)
{
	const struct routine *after = model->edit->function->after;
	bool has_limit = false;

	if (checker_of(after, guard))
		return same(checker_of(after, guard), checker_of(routine, test));
	vec_each(mention, &guard->reads) {
		if (mention->variable->kind != VARIABLE_FIELD &&
		    mention->variable->kind != VARIABLE_GLOBAL)
			continue;
		has_limit = true;
		if (mentions_weight(&test->reads, mention->variable))
			return true;
	}
	return !has_limit && model->guard_tests_operand;
}

enum cover { COVER_NONE, COVER_OLD_TEST, COVER_GUARD };

static enum cover cover_of(const struct model *model, const struct routine *routine,
			   const struct point *use, const mentions *operands)
{
	const struct edit *edit = model->edit;
	enum cover cover = COVER_NONE;

	for (uint32_t block = use->block; block;) {
		const struct point *test =
			routine_exit(routine, block = routine->flow->blocks[block].dominator);

		if (!point_is_test(test))
			continue;

		const char *shape = shape_of(routine, point_text(routine, test));
		if (model->guard_tests_operand &&
		    !tests_operand(model, routine, test, use, operands))
			continue;
		if (has_shape_among(shape, edit->function->after, &edit->guards))
			return COVER_GUARD;
		if (has_shape_among(shape, edit->function->before, &edit->removed)) {
			cover = COVER_OLD_TEST;
			continue;
		}
		vec_each(guard, &edit->guards)
			if (!cover && resembles(model, *guard, routine, test))
				cover = COVER_GUARD;
	}
	return cover;
}

static struct claim relative_claim(const struct model *model, const struct relative *relative,
				   const char *operation)
{
	struct inquest *inquest = model->inquest;
	const struct located *out = inquest->out;
	struct arena *arena = inquest->results;
	const struct step *at = &relative->at.step;
	struct claim claim = out->claim;
	int earlier = 0;

	vec_each(other, &out->relatives)
		earlier += same(other->at.step.function, at->function) &&
			   same(other->at.source, relative->at.source);
	claim.sink = *at;
	claim.column = 0;
	claim.quote = relative->at.source;
	claim.title = arena_printf(
		arena, "%s in %s(), which the fix of %s left out", out->triggers.at[0].at.step.note,
		at->function, out->reference ? out->reference : out->triggers.at[0].chain.at[0]);
	claim.argument =
		arena_printf(arena, "This %s. The fix is \"%s\".", relative->reason, out->subject);
	claim.key = claim.cause = arena_printf(arena, "%s|relative|%s|%s|%d", at->file,
					       at->function, operation, earlier);
	claim.path = claim.sites = (steps){ 0 };
	vec_add(arena, &claim.path, *at);
	claim.provenance.tool = LOCATE_VARIANTS_TOOL;
	claim.provenance.reference = NULL;
	return claim;
}

static void add_relative(const struct model *model, const struct routine *routine,
			 const struct point *point, struct relative relative)
{
	struct located *out = model->inquest->out;

	relative.at =
		waypoint_at(model->inquest, routine, (int)point->position.line, relative.reason);
	vec_each(known, &out->relatives)
		if (known->at.step.line == relative.at.step.line &&
		    same(known->at.step.file, relative.at.step.file))
			return;
	relative.claim = relative_claim(model, &relative, point_text(routine, point));
	vec_add(model->inquest->results, &out->relatives, relative);
}

static const char *reason_for(const struct model *model, enum cover cover)
{
	struct inquest *inquest = model->inquest;
	const struct edit *edit = model->edit;
	const char *does = model->callee
				   ? arena_printf(&inquest->arena, "calls %s()", model->callee)
				   : "does the same";

	if (!edit->guards.len)
		return arena_printf(inquest->results, "%s as the flawed code did", does);
	return arena_printf(inquest->results, "%s %s `%s`", does,
			    cover == COVER_OLD_TEST ? "after the old test, which the fix changed to"
						    : "with no test like",
			    waypoint_at(inquest, edit->function->after,
					(int)edit->guards.at[0]->position.line, NULL)
				    .source);
}

static bool is_patched(const struct model *model, const struct routine *routine)
{
	return same(routine->ir->symbol->name, model->routine->ir->symbol->name) &&
	       same(routine->ir->file, model->routine->ir->file);
}

/* The values that the flaw hangs on, if this point is like the model. */
static bool is_like(mentions *operands, const struct model *model, const struct routine *routine,
		    const struct point *point)
{
	const struct sink *sink = model->callee ? NULL : matching_sink(model, routine, point);

	*operands = sink ? sink->operands : point->reads;
	if (!model->callee)
		return sink;
	if (!point_is_call(point) || !same(call_name(point->stmt), model->callee))
		return false;
	if (model->guard_tests_operand && !point->reads.len)
		return false;
	return model->edit->guards.len ||
	       same(sink_shape(routine, point, &(struct sink){ 0 }), model->shape);
}

/* What the fix wrote itself, the operation that it was for, and all that its guards govern. */
static bool is_mended(const struct model *model, const struct routine *routine,
		      const struct point *point)
{
	vec_each(each, &model->inquest->edits) {
		const struct edit *edit = *each;
		const struct point *old;

		if (edit->function->after != routine)
			continue;
		old = edit->function->in_before[point->index];
		if (!old || old == model->point ||
		    (edit->governed && edit->governed[old->index] && !model->guard_tests_operand))
			return true;
	}
	return false;
}

static void examine(const struct model *model, const struct routine *routine)
{
	for (const struct point *point = routine->points;
	     point < routine->points + routine->point_count; point++) {
		mentions operands;

		if (!is_like(&operands, model, routine, point) || is_mended(model, routine, point))
			continue;

		enum cover cover = cover_of(model, routine, point, &operands);
		int likeness = shape_likeness(model->routine, model->point, routine, point);
		if (cover == COVER_GUARD ||
		    (!model->callee && cover != COVER_OLD_TEST &&
		     likeness + (is_patched(model, routine) ? OWN_FUNCTION_BONUS : 0) <
			     SIBLING_LIKENESS))
			continue;
		add_relative(model, routine, point,
			     (struct relative){ .same_sink = model->callee,
						.reason = reason_for(model, cover),
						.likeness = likeness });
	}
}

/* The edge by which a test of the pointer itself goes on with it set, or -1 for any other test. */
static int edge_if_held(const struct routine *routine, const struct point *test,
			const struct variable *pointer)
{
	const struct ir_expr *value = ir_uncast(test->exit->value);
	bool equates = value->op == IR_EQ || value->op == IR_NE;

	if (test->exit->exit != IR_BRANCH ||
	    variable_of(routine, equates ? value->a : value) != pointer ||
	    (equates && ir_uncast(value->b)->op != IR_INT))
		return -1;
	return value->op == IR_EQ;
}

static bool gives_away(const struct routine *routine, const struct point *point,
		       const struct variable *pointer)
{
	if (mentions_weight(&point->reads, pointer) < 1)
		return false;
	return call_releases(routine, point) || point_returns(point) ||
	       (point->writes && !point_is_call(point) && point->writes->kind >= VARIABLE_FIELD);
}

/* A leak's relatives are the function's other ways out with the same thing in hand. */
static void examine_exits(const struct model *model, const struct routine *routine)
{
	const struct seed *seed = model->candidate->fact.seed;
	bool *holds = arena_alloc(&model->inquest->arena, routine->point_count, sizeof(bool));

	for (uint32_t i = 0; i < routine->point_count; i++) {
		const struct point *point = &routine->points[i];
		bool given = gives_away(routine, point, seed->variable);
		bool held = !given && (point->writes == seed->variable
					       ? point->reads.len || point_is_call(point)
					       : holds[i]);
		int only = point_is_test(point) ? edge_if_held(routine, point, seed->variable) : -1;

		for (uint32_t n = 0; held && n < point_next_count(point); n++)
			holds[point_next(routine, point, n)->index] |= only < 0 || only == (int)n;
		if (held && point_returns(point))
			add_relative(
				model, routine, point,
				(struct relative){
					.reason = arena_printf(model->inquest->results,
							       "returns without releasing `%s`",
							       seed->spelling),
					.likeness = shape_likeness(model->routine, model->point,
								   routine, point) });
	}
}

static const char *telling_name(const struct model *model)
{
	if (point_is_call(model->point) && (model->callee || !model->point->is_primitive))
		return call_name(model->point->stmt);
	vec_each(operand, &model->candidate->sink->operands)
		if (operand->variable->kind == VARIABLE_FIELD ||
		    operand->variable->kind == VARIABLE_GLOBAL)
			return operand->variable->name;
	return NULL;
}

static int load_neighbours(const struct model *model)
{
	struct inquest *inquest = model->inquest;
	const struct function *patched = scope_function(&inquest->before, model->routine->ir->file,
							model->routine->ir->symbol->name);
	struct want want = { WANT_USERS, telling_name(model), .near = patched->unit->file };
	const struct ir_symbol *callee = model->callee ? ir_callee(model->point->stmt) : NULL;
	strings files = { 0 };

	if (want.name && !(callee && callee->internal && !callee->header) &&
	    scope_find(&files, model->scope, &want, FILES_SEARCHED + 1))
		return -1;
	if (files.len > FILES_SEARCHED)
		inquest_note(inquest,
			     arena_printf(inquest->results,
					  "only the nearest %zu files that use %s were searched",
					  --files.len, want.name));
	vec_add(&inquest->arena, &files, want.near);
	vec_each(path, &files)
		if (edition_find(model->scope->edition, *path) && scope_load(model->scope, *path))
			return -1;
	return 0;
}

static struct model model_of(struct inquest *inquest, struct scope *scope)
{
	const struct candidate *candidate = inquest->chosen.at[0];
	const struct frame *frame = candidate->fact.frame;
	struct model model = { inquest,	       scope,
			       candidate,      candidate->fact.edit,
			       frame->routine, .point = candidate->fact.point };
	const mentions *operands = &candidate->sink->operands;

	while (frame->depth > 1)
		frame = frame->from;
	if (frame->from && !frame->is_caller) {
		model.routine = frame->from->routine;
		model.point = frame->call;
		model.callee = call_name(frame->call->stmt);
		operands = &frame->call->reads;
	}
	model.shape = sink_shape(model.routine, model.point,
				 model.callee ? &(struct sink){ 0 } : candidate->sink);
	vec_each(guard, &model.edit->guards) {
		mentions subjects = test_subjects(model.edit->function->after, *guard);

		vec_each(subject, &subjects)
			model.guard_tests_operand |=
				subject->weight == 1 &&
				mentions_weight(operands, subject->variable) == 1;
	}
	const struct point *now = model.routine == model.edit->function->before
					  ? model.edit->function->in_after[model.point->index]
					  : NULL;
	bool holds = !now;
	for (size_t i = 0; now && i < model.edit->guards.len; i++)
		holds |= tests_operand(&model, model.edit->function->after,
				       model.edit->guards.at[i], now, operands);
	model.moves_after_guard = !holds;
	return model;
}

static int by_likeness(const void *left, const void *right)
{
	const struct relative *a = left, *b = right;
	int order = strcmp(a->at.step.file, b->at.step.file);

	if (a->likeness != b->likeness)
		return b->likeness - a->likeness;
	return order ? order : a->at.step.line - b->at.step.line;
}

/* Keeps the likest that the engine cannot prove safe, by the limit that the fix goes by. */
static int winnow(const struct model *model)
{
	struct inquest *inquest = model->inquest;
	struct located *out = inquest->out;
	struct givens givens = givens_of(&inquest->arena, model->candidate);
	size_t kept = 0, tried = 0;

	for (; tried < MIN(out->relatives.len, (size_t)RELATIVES_TRIED) && kept < RELATIVES_KEPT;
	     tried++) {
		const struct relative *relative = &out->relatives.at[tried];
		struct validation trial;

		givens.function = relative->at.step.function;
		if (scope_try(&trial, &inquest->arena, model->scope, &relative->claim, &givens, 0))
			return -1;
		if (trial.verdict != STATUS_REJECTED)
			out->relatives.at[kept++] = *relative;
	}
	if (kept < tried)
		inquest_note(inquest,
			     arena_printf(inquest->results,
					  "like places that are proved safe are left out: %zu",
					  tried - kept));
	if (tried < out->relatives.len)
		inquest_note(inquest, arena_printf(inquest->results,
						   "%zu places that are less alike are left out",
						   out->relatives.len - tried));
	out->relatives.len = kept;
	return 0;
}

static int sweep(const struct model *model)
{
	struct inquest *inquest = model->inquest;
	struct located *out = inquest->out;
	bool leaks = model->candidate->sink->weakness == WEAKNESS_LEAK;

	if (load_neighbours(model))
		return -1;
	vec_each(function, &model->scope->graph->functions) {
		const struct routine *routine = routine_of(model->scope, (*function)->ir);

		if (progress_check(model->scope->workshop->progress))
			return -1;
		if (!leaks)
			examine(model, routine);
		else if (is_patched(model, routine))
			examine_exits(model, routine);
	}
	vec_sort(&out->relatives, by_likeness);
	return winnow(model);
}

int relatives_find(struct inquest *inquest)
{
	const struct edition *edition = inquest->request->sweep;
	struct scope later;

	inquest->out->searched =
		edition->patched ? NULL : arena_strdup(inquest->results, edition->commit);
	scope_open(&later, &inquest->arena, inquest->after.workshop, edition, &inquest->variables);

	struct model model =
		model_of(inquest, edition == inquest->after.edition ? &inquest->after : &later);
	int status = sweep(&model);
	scope_close(&later);
	return status;
}
