/* A verdict in words, with its path and the places that block it. */
#include "verdict.h"

enum { BLOCKERS_MAX = 8 };

struct step inquiry_step(struct inquiry *inquiry, const struct function *function, int line,
			 const char *format, ...)
{
	struct arena *arena = inquiry->arena;
	va_list args;

	va_start(args, format);
	struct step step = { arena_strdup(arena, function->repo),
			     arena_strdup(arena, function->file),
			     arena_strdup(arena, function->name),
			     line ? line : (int)function->ir->first_line,
			     HOP_DIRECT,
			     arena_vprintf(arena, format, args) };
	va_end(args);
	return step;
}

struct step step_copy(struct arena *arena, const struct step *step)
{
	return (struct step){ arena_strdup(arena, step->repo),
			      arena_strdup(arena, step->file),
			      arena_strdup(arena, step->function),
			      step->line,
			      step->hop,
			      arena_strdup(arena, step->note) };
}

static steps steps_copy(struct arena *arena, const steps *from)
{
	steps copy = { 0 };

	vec_each(step, from)
		vec_add(arena, &copy, step_copy(arena, step));
	return copy;
}

struct trace trace_copy(struct arena *arena, const struct trace *from)
{
	struct trace copy = *from;
	const char **texts[] = { &copy.consumer,	&copy.reason_code,     &copy.reason,
				 &copy.build_condition, &copy.library_version, &copy.searched,
				 &copy.not_searched,	&copy.flips_if };

	for (size_t i = 0; i < COUNT(texts); i++)
		*texts[i] = arena_strdup(arena, *texts[i]);
	copy.path = steps_copy(arena, &from->path);
	copy.blockers = steps_copy(arena, &from->blockers);
	return copy;
}

void inquiry_keep_result(struct inquiry *inquiry)
{
	struct trace_result *result = inquiry->result;
	struct arena *arena = inquiry->arena;

	result->trace = trace_copy(arena, &result->trace);
	vec_each(name, &result->exposed)
		*name = arena_strdup(arena, *name);
	vec_each(wish, &result->wishes) {
		wish->repo = arena_strdup(arena, wish->repo);
		wish->subject = arena_strdup(arena, wish->subject);
	}
}

int trace_gravity(const struct trace *trace)
{
	return trace->verdict == REACH_REACHABLE ? 3 : trace->verdict == REACH_UNCERTAIN ? 2 : 1;
}

const struct repo *inquiry_home(const struct inquiry *inquiry)
{
	return inquiry->library ? inquiry->library : inquiry->consumer;
}

bool inquiry_is_library(const struct inquiry *inquiry, const struct repo *repo)
{
	return inquiry->library && same(repo->member.name, inquiry->library->member.name);
}

const char *inquiry_subject(struct inquiry *inquiry)
{
	const struct flaw *flaw = inquiry->flaw;

	if (flaw->claims.len && flaw->claims.at[0].sink.function)
		return arena_printf(inquiry->arena, "%s()", flaw->claims.at[0].sink.function);
	if (flaw->claims.len)
		return flaw->claims.at[0].sink.file;
	return arena_printf(inquiry->arena, "%s()",
			    strings_join(inquiry->arena, &flaw->functions, "() or "));
}

void inquiry_unreachable(struct inquiry *inquiry, const char *code, const char *reason,
			 const char *flips_if)
{
	struct trace *trace = &inquiry->result->trace;

	trace->verdict = REACH_UNREACHABLE;
	trace->reason_code = code;
	trace->reason = reason;
	trace->flips_if = flips_if;
}

void inquiry_uncertain(struct inquiry *inquiry, const char *code, const char *reason,
		       struct wish wish)
{
	struct trace *trace = &inquiry->result->trace;

	trace->verdict = REACH_UNCERTAIN;
	trace->reason_code = code;
	trace->reason = reason;
	trace->flips_if = wish.need;
	wish.repo = wish.repo ? wish.repo : trace->consumer;
	vec_add(inquiry->arena, &inquiry->result->wishes, wish);
}

/* The deployed calls from one function down to the target, by a shortest way. */
static void add_calls_down(steps *path, struct inquiry *inquiry, const struct function *from,
			   const struct target *target)
{
	functions callers = verdict_callers(inquiry, target->function);
	enum hop hop = HOP_DIRECT;

	while (from != target->function) {
		const struct call *next = NULL;

		for (size_t i = 0; !next && i < callers.len; i++)
			vec_each(call, &from->callees)
				if (!next && call->callee == callers.at[i] &&
				    taint_call_is_deployed(inquiry->scene->taint, call))
					next = call;
		if (!next)
			return;
		struct step step = inquiry_step(inquiry, from, (int)next->stmt->position.line,
						"calls %s()", next->callee->name);

		step.hop = hop;
		vec_add(inquiry->arena, path, step);
		hop = next->kind == CALL_DIRECT ? HOP_DIRECT : HOP_POINTER;
		from = next->callee;
	}
	vec_add(inquiry->arena, path, inquiry_step(inquiry, from, 0, "runs"));
	vec_last(path)->hop = hop;
}

steps evidence_path(struct inquiry *inquiry, const struct target *target, const struct taint *taint,
		    struct arrival arrival)
{
	const struct claim *claim = target->suspect->claim;
	steps path = taint_arrival_path(inquiry->arena, taint, target->arrives_in, arrival);

	if (target->arrives_in != target->function)
		add_calls_down(&path, inquiry, target->arrives_in, target);
	if (!claim || !claim->sink.line || !path.len)
		return path;
	struct step sink = inquiry_step(inquiry, target->function, claim->sink.line, "%s",
					claim->title ? claim->title : "the flaw");
	struct step *last = vec_last(&path);

	if (same(last->function, sink.function) && path.len > 1 &&
	    (last->line == sink.line || last->line == (int)target->function->ir->first_line)) {
		sink.hop = last->hop;
		path.len--;
	}
	vec_add(inquiry->arena, &path, sink);
	return path;
}

static const char *condition_at(const struct function *function, int line)
{
	const struct ir_body *body = ir_body(function->ir);
	const char *condition = NULL;

	for (uint32_t b = 0; b < body->block_count; b++) {
		for (uint32_t s = 0; s < body->blocks[b].stmt_count; s++) {
			const struct ir_stmt *stmt = &body->blocks[b].stmts[s];

			if ((int)stmt->position.line == line &&
			    !(condition = stmt->build_condition))
				return function->ir->build_condition;
		}
	}
	return condition ? condition : function->ir->build_condition;
}

static void note_conditions(struct inquiry *inquiry)
{
	struct trace *trace = &inquiry->result->trace;
	strings conditions = { 0 };

	vec_each(step, &trace->path) {
		const struct function *function = scene_function(
			inquiry->scene, step->repo, step->file, step->function, step->line);
		const char *condition = function ? condition_at(function, step->line) : NULL;

		if (condition)
			strings_add_once(inquiry->arena, &conditions, condition);
		if (same(step->repo, trace->consumer))
			strings_add_once(inquiry->arena, &inquiry->result->exposed, step->function);
	}
	if (!conditions.len)
		return;
	trace->build_condition = strings_join(inquiry->arena, &conditions, " && ");
	trace->reason = arena_printf(inquiry->arena, "%s, in builds where %s", trace->reason,
				     trace->build_condition);
}

void evidence_reachable(struct inquiry *inquiry, const struct target *target,
			const struct taint *taint)
{
	static const char *const inputs[ATTACKER_COUNT] = {
		[ATTACKER_NONE] = "Input",
		[ATTACKER_LOCAL] = "A local user's input",
		[ATTACKER_CALLER] = "Input from a caller of its API",
		[ATTACKER_FILE] = "Input from a file",
		[ATTACKER_NETWORK] = "Input from the network",
	};
	struct trace *trace = &inquiry->result->trace;
	struct arrival arrival = target->operands.decisive;

	trace->verdict = REACH_REACHABLE;
	trace->reason_code = REASON_INPUT_REACHES;
	trace->attacker = arrival.attacker;
	trace->path = evidence_path(inquiry, target, taint, arrival);
	trace->reason = arena_printf(
		inquiry->arena, "%s comes in at %s() and %s %s()%s", inputs[arrival.attacker],
		trace->path.at[0].function,
		target->arrives_in == target->function ? "gets to"
						       : "decides the calls that lead to",
		target->function->name,
		target->suspect->is_copy
			? arena_printf(inquiry->arena, " in its copy, %s", target->function->file)
			: "");
	note_conditions(inquiry);
}

void evidence_doubtful(struct inquiry *inquiry, const struct target *target,
		       const struct taint *taint)
{
	struct trace *trace = &inquiry->result->trace;
	struct arrival arrival = target->operands.decisive;
	struct arena *arena = inquiry->arena;
	struct wish wish = { .kind = WISH_OTHER,
			     .subject = arena_strdup(arena, target->function->name) };
	const char *name = wish.subject;

	trace->path = evidence_path(inquiry, target, taint,
				    arrival.influence ? arrival : target->operands.other);
	const struct step *start = &trace->path.at[0];

	if (arrival.influence == INFLUENCE_UNKNOWN) {
		vec_add(arena, &trace->blockers, *start);
		wish.kind = WISH_SOURCE;
		wish.subject = arena_printf(arena, "input to %s()", start->function);
		wish.need = arena_printf(
			arena,
			"whether %s() takes in outside input: %s. Add the source or a rule, or name the function among the config's inputs",
			start->function, start->note);
		inquiry_uncertain(inquiry, OBSTACLE_UNKNOWN_SOURCE,
				  arena_printf(arena,
					       "%s() gets a value that may be outside input: %s",
					       name, start->note),
				  wish);
	} else {
		wish.need = arena_printf(
			arena,
			"a review of whether the program's own values can trigger the flaw in %s()",
			name);
		inquiry_uncertain(
			inquiry, OBSTACLE_INDIRECT_INPUT,
			arena_printf(
				arena,
				arrival.influence
					? "Input does not get to %s(), but it chooses which of the program's own values does"
					: "Input gets to the operation in %s(), though not to the value that the flaw depends on, and that value was not shown to be safe",
				name),
			wish);
	}
}

void evidence_blocker(struct inquiry *inquiry, struct step step)
{
	steps *blockers = &inquiry->result->trace.blockers;

	vec_each(known, blockers)
		if (known->line == step.line && same(known->file, step.file) &&
		    same(known->repo, step.repo))
			return;
	if (blockers->len < BLOCKERS_MAX)
		vec_add(inquiry->arena, blockers, step);
}

void evidence_arguments(struct inquiry *inquiry, const struct call *call)
{
	struct buf text = { 0 };

	ir_print_stmt(&text, ir_body(call->caller->ir), call->stmt);
	evidence_blocker(inquiry,
			 inquiry_step(inquiry, call->caller, (int)call->stmt->position.line,
				      "no input is in what matters here: %s", buf_text(&text)));
	buf_free(&text);
}

static void say_not_called(struct inquiry *inquiry)
{
	const char *subject = inquiry_subject(inquiry), *consumer = inquiry->consumer->member.name;
	struct arena *arena = inquiry->arena;
	strings doors = { 0 };
	size_t idle = 0;

	vec_each(each, &inquiry->leading) {
		const struct function *function = *each;
		bool is_suspect = false;

		vec_each(suspect, &inquiry->suspects)
			is_suspect |= same(suspect->name, function->name);
		if (function->index == inquiry->scene->indexes.at[0] && !is_suspect &&
		    !taint_is_deployed(inquiry->scene->taint, function) && !function->callers.len) {
			evidence_blocker(
				inquiry,
				inquiry_step(inquiry, function, 0,
					     function->role == ROLE_PRODUCT
						     ? "leads there, but no deployed code calls it"
						     : "leads there, but is not deployed"));
			idle++;
		}
		if (!function->ir->symbol->internal && function->role == ROLE_PRODUCT &&
		    doors.len < 6 && !same(function->name, "main"))
			strings_add_once(arena, &doors,
					 arena_printf(arena, "%s()", function->name));
	}
	inquiry_unreachable(
		inquiry, REASON_NOT_CALLED,
		arena_printf(
			arena,
			idle ? "Only tests, examples or dead code in %s lead to %s"
			     : "Nothing that runs in %s calls %s, directly or through a pointer",
			consumer, subject),
		arena_printf(arena, "deployed code comes to call %s",
			     doors.len ? strings_join(arena, &doors, " or ") : subject));
}

void evidence_unreachable(struct inquiry *inquiry, enum standing standing)
{
	const struct flaw *flaw = inquiry->flaw;
	const char *subject = inquiry_subject(inquiry);
	const char *condition = flaw->claims.len ? flaw->claims.at[0].condition : NULL;
	struct arena *arena = inquiry->arena;

	if (standing == STANDING_NOT_CALLED)
		say_not_called(inquiry);
	else if (standing == STANDING_NO_INPUT)
		inquiry_unreachable(
			inquiry, REASON_NOT_ATTACKER_CONTROLLED,
			arena_printf(
				arena, "%s is called, but no outside input gets to %s", subject,
				flaw->claims.len ? "the value that the flaw depends on" : "it"),
			"one of these calls comes to pass outside input, or the config declares a new input");
	else
		inquiry_unreachable(
			inquiry, REASON_GUARDED,
			arena_printf(arena,
				     "Input gets to %s, but checks on every path rule out %s",
				     subject,
				     condition ? arena_printf(arena, "`%s`", condition)
					       : "the flaw's condition"),
			"a check is removed or loosened, or a call is added that lacks it");
}
