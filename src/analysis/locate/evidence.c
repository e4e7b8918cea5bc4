/* A candidate in words: its path, its gates and signals, and the claim that it makes. */
#include <string.h>

#include "locate.h"
#include "spoor/text.h"

enum { TESTS_NAMED = 3 };

struct waypoint waypoint_at(struct inquest *inquest, const struct routine *routine, int line,
			    const char *note)
{
	struct arena *arena = inquest->results;
	const struct ir_function *ir = routine->ir;

	return (struct waypoint){ { inquest->out->repo, arena_strdup(arena, ir->file),
				    arena_strdup(arena, ir->symbol->name), line, HOP_DIRECT, note },
				  text_trim(arena, scope_line(routine->scope, ir->file, line)) };
}

static const char *callee_of(const struct trail *trail, const struct frame *last)
{
	for (; last->from; last = last->from)
		if (last->from == trail->frame)
			break;
	return last->function->name;
}

static const char *trail_note(struct arena *arena, const struct trail *trail,
			      const struct frame *last)
{
	const char *name = trail->variable ? trail->variable->name : NULL;

	switch (trail->kind) {
	case TRAIL_ASSIGNS:
		return arena_printf(arena, "the value goes into `%s`", name);
	case TRAIL_LOOPS:
		return arena_printf(arena, "`%s` decides how often the loop runs", name);
	case TRAIL_RETURNS:
		return arena_printf(arena, "%s() returns here", trail->frame->from->function->name);
	default:
		return name && trail->variable->kind != VARIABLE_TEMPORARY
			       ? arena_printf(arena, "`%s` goes on into %s()", name,
					      callee_of(trail, last))
			       : arena_printf(arena, "calls %s()", callee_of(trail, last));
	}
}

static void add_trail(waypoints *path, struct inquest *inquest, const struct trail *trail,
		      const struct frame *last)
{
	if (!trail)
		return;
	add_trail(path, inquest, trail->earlier, last);
	if (trail->kind == TRAIL_TESTS)
		return;

	struct waypoint point =
		waypoint_at(inquest, trail->frame->routine, (int)trail->point->position.line,
			    trail_note(inquest->results, trail, last));
	if (trail->kind >= TRAIL_CALLS && !ir_callee(trail->point->stmt))
		point.step.hop = HOP_POINTER;
	vec_add(inquest->results, path, point);
}

static void add_chain(struct trigger *trigger, struct arena *arena, const struct frame *frame)
{
	const char *name = arena_strdup(arena, frame->function->name);

	if (frame->from)
		add_chain(trigger, arena, frame->from);
	vec_add(arena, &trigger->chain, name);
	trigger->route = frame->from ? arena_printf(arena, "%s %c %s", trigger->route,
						    frame->is_caller ? '<' : '>', name)
				     : name;
}

static const char *edit_note(struct inquest *inquest, const struct edit *edit)
{
	const struct point *first = edit->guards.len  ? edit->guards.at[0]
				    : edit->added.len ? edit->added.at[0]
						      : NULL;

	if (!first)
		return edit->removed.len ? "the fix removes this" : "the fix changes a type here";
	return arena_printf(
		inquest->results,
		edit->removed.len ? "the fix has `%s` here" : "the fix adds `%s` before this",
		waypoint_at(inquest, edit->function->after, (int)first->position.line, NULL)
			.source);
}

static const char *flow_detail(struct arena *arena, const struct fact *fact, const char *variable)
{
	if (!fact->seed)
		return "the new guard governs the branch that leads to it";
	return arena_printf(arena,
			    fact->by_control ? "`%s` governs the loop around it"
					     : "data flows to it from `%s`",
			    variable);
}

static struct gate guards_signal(struct arena *arena, const struct candidate *candidate)
{
	const struct fact *fact = &candidate->fact;
	strings tests = { 0 };

	if (candidate->safety && candidate->safety->flawed)
		return (struct gate){ "unguarded", GATE_FAILED,
				      arena_printf(arena,
						   "the engine finds the flawed code safe here. %s",
						   candidate->safety->flawed) };
	for (const struct trail *trail = fact->trail; trail; trail = trail->earlier)
		if (trail->kind == TRAIL_TESTS && tests.len < TESTS_NAMED)
			strings_add_once(arena, &tests,
					 arena_printf(arena, "%s:%u", trail->frame->function->file,
						      trail->point->position.line));
	if (!tests.len)
		return (struct gate){ "unguarded", GATE_PASSED,
				      "nothing on the way from the patch tests the value" };
	return (struct gate){ "unguarded", GATE_UNDECIDED,
			      arena_printf(arena, "the value is tested on the way, at %s",
					   strings_join(arena, &tests, ", ")) };
}

static struct gate blocked_signal(struct arena *arena, const struct candidate *candidate)
{
	const struct edit *edit = candidate->fact.edit;
	const char *detail = "the fix changes the value that gets here";

	if (candidate->safety && candidate->safety->fixed)
		return (struct gate){ "blocked", GATE_PASSED,
				      arena_printf(arena,
						   "the engine proves the fixed code safe here. %s",
						   candidate->safety->fixed) };
	if (!candidate->is_blocked)
		return (struct gate){
			"blocked", GATE_UNDECIDED,
			"the fixed code can come here whichever way the new guard goes"
		};
	if (candidate->is_rewritten)
		detail = "the fix rewrites this operation";
	else if (candidate->sink->weakness == WEAKNESS_LEAK)
		detail = "the fixed code releases it before it comes here";
	else if (edit->governed && edit->governed[candidate->fact.anchor->index])
		detail = "the fixed code comes here only if the new guard lets it";
	return (struct gate){ "blocked", GATE_PASSED, detail };
}

static const char *what_happens(const struct sink *sink)
{
	static const struct {
		int cwe;
		const char *words;
	} titles[] = {
		{ 125, "Out-of-bounds read" },	 { 787, "Out-of-bounds write" },
		{ 119, "Out-of-bounds access" }, { 789, "Allocation of a wrong size" },
		{ 190, "Integer overflow" },	 { 191, "Integer underflow" },
		{ 476, "Null pointer use" },	 { 416, "Use after free" },
		{ 415, "Double free" },		 { 401, "Leak" },
		{ 369, "Division by zero" },	 { 617, "Reachable assertion" },
		{ 835, "Endless loop" },	 { 674, "Endless recursion" },
		{ 22, "Path traversal" },	 { 134, "Format string from outside" },
	};

	for (size_t i = 0; i < COUNT(titles); i++)
		if (titles[i].cwe == sink->cwe)
			return titles[i].words;
	return "Injection";
}

struct trigger trigger_of(struct inquest *inquest, const struct candidate *candidate)
{
	struct arena *arena = inquest->results;
	const struct fact *fact = &candidate->fact;
	const struct sink *sink = candidate->sink;
	const struct routine *routine = fact->frame->routine;
	struct trigger trigger = {
		.at = waypoint_at(inquest, routine, (int)sink->position.line, what_happens(sink)),
		.column = (int)sink->position.column,
		.weakness = sink->weakness,
		.cwe = sink->cwe,
		.operation = arena_strdup(arena, sink->expr ? expr_text(routine, sink->expr)
							    : point_text(routine, fact->point)),
		.macro = arena_strdup(arena, fact->point->macro),
		.variable = fact->seed ? arena_strdup(arena, fact->seed->spelling) : NULL,
		.depth = fact->frame->depth,
		.score = candidate->score,
	};

	if (sink->cwe == 835)
		trigger.operation = trigger.at.source;
	add_chain(&trigger, arena, fact->frame);
	vec_add(arena, &trigger.path,
		waypoint_at(inquest, fact->edit->function->before, fact->edit->line,
			    edit_note(inquest, fact->edit)));
	add_trail(&trigger.path, inquest, fact->trail, fact->frame);
	vec_add(arena, &trigger.path, trigger.at);
	trigger.checks[CHECK_FLOW] =
		(struct gate){ "flow", GATE_PASSED, flow_detail(arena, fact, trigger.variable) };
	trigger.checks[CHECK_CHAIN] =
		(struct gate){ "chain", GATE_PASSED,
			       trigger.depth ? trigger.route : "it is in the patched function" };
	trigger.checks[CHECK_GUARDS] = guards_signal(arena, candidate);
	trigger.checks[CHECK_BLOCKED] = blocked_signal(arena, candidate);
	return trigger;
}

static enum severity severity_of(const struct trigger *trigger)
{
	if (trigger->cwe == 787 || trigger->weakness == WEAKNESS_LIFETIME ||
	    trigger->weakness >= WEAKNESS_PATH)
		return SEVERITY_HIGH;
	return trigger->weakness == WEAKNESS_LEAK ? SEVERITY_LOW : SEVERITY_MEDIUM;
}

struct claim claim_of(struct inquest *inquest, const struct trigger *trigger)
{
	struct arena *arena = inquest->results;
	const struct located *out = inquest->out;
	const struct step *sink = &trigger->at.step;
	struct claim claim = {
		.sink = *sink,
		.column = trigger->column,
		.attack_class = class_of_cwe(trigger->cwe)->name,
		.cwe = trigger->cwe,
		.severity = severity_of(trigger),
		.title = arena_printf(arena, "%s%s%s in %s()", out->reference ? out->reference : "",
				      out->reference ? ": " : "", sink->note, sink->function),
		.argument =
			arena_printf(arena, "The fix \"%s\" changes %s(), and %s.", out->subject,
				     trigger->chain.at[0], trigger->checks[CHECK_FLOW].detail),
		.quote = trigger->at.source,
		.key = arena_printf(arena, "%s|located|%s|%s|%s", sink->file, trigger->route,
				    trigger->operation, trigger->path.at[0].source),
		.engine = ENGINE_BUILT_IN,
		.provenance = { .tool = LOCATE_TOOL,
				.reference = out->reference,
				.fixed = out->commit },
	};

	claim.cause = claim.key;
	vec_each(point, &trigger->path) {
		vec_add(arena, &claim.path, point->step);
		if (point < vec_last(&trigger->path) &&
		    !same(point->step.function, point[1].step.function))
			vec_add(arena, &claim.sites, point->step);
	}
	return claim;
}
