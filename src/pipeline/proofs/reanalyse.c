/*
 * Whether the analysis still finds a flaw after its fix. The code around the flaw is hunted on both
 * sides, so that a flaw that the fix only reworded is told from others that were there before.
 */
#include "casework.h"
#include "spoor/hygiene.h"

enum { SCOPE_MAX = 300 };

static const struct function *function_named(const struct graph *graph, const struct step *place)
{
	functions named = place->function ? graph_named(graph, place->function) : (functions){ 0 };

	vec_each(function, &named)
		if (same((*function)->file, place->file))
			return *function;
	return named.len == 1 ? named.at[0] : NULL;
}

static void add_once(functions *scope, struct arena *arena, const struct function *function)
{
	vec_each(known, scope)
		if (*known == function)
			return;
	if (function)
		vec_add(arena, scope, function);
}

/* The functions that the claims name, those that the fix added beside them, and their callers. */
static functions scope_in(struct casework *casework, const struct graph *graph,
			  const struct graph *flawed)
{
	struct arena *arena = &casework->job.arena;
	functions scope = { 0 };

	vec_each(claim, &casework->claims) {
		functions beside = graph_in_file(graph, casework->job.task.repo, claim->sink.file);

		add_once(&scope, arena, function_named(graph, &claim->sink));
		vec_each(site, &claim->sites)
			add_once(&scope, arena, function_named(graph, site));
		vec_each(step, &claim->path)
			add_once(&scope, arena, function_named(graph, step));
		vec_each(function, &beside)
			if (!graph_named(flawed, (*function)->name).len)
				add_once(&scope, arena, *function);
	}
	for (size_t i = 0; i < scope.len; i++) {
		struct calls callers = scope.at[i]->callers;

		vec_each(call, &callers)
			if (scope.len < SCOPE_MAX)
				add_once(&scope, arena, call->caller);
	}
	return scope;
}

static int hunt(struct hunt_result *out, struct casework *casework, const struct codebase *code,
		const struct graph *flawed, enum class_id class)
{
	struct job *job = &casework->job;
	struct hunt_scope scope = { scope_in(casework, code->graph, flawed), class,
				    MIN(casework->depth, HUNT_DEPTH_MAX) };

	*out = (struct hunt_result){ 0 };
	if (analysis_hunt(out, &job->arena, code->analysis, &scope, &job->progress))
		return -1;
	hygiene_hunt(out, &job->arena, &(struct hygiene){ code->graph, job->rules, code->taint },
		     &scope);
	if (!deployment_owns(&job->finding.claim))
		return 0;
	struct deployment deployment = deployment_read(&job->arena, code->snapshot);
	vec_each(claim, &deployment.claims)
		vec_add(&job->arena, &out->claims, *claim);
	vec_each(gap, &deployment.gaps)
		vec_add(&job->arena, &out->gaps, *gap);
	return 0;
}

/* One that another engine made is known by its place. */
static bool is_the_claim(const struct casework *casework, const struct claim *found)
{
	vec_each(claim, &casework->claims)
		if (same(claim->engine, ENGINE_BUILT_IN)
			    ? same(claim->key, found->key) || same(claim->cause, found->cause)
			    : same(claim->sink.file, found->sink.file) &&
				      claim->sink.line == found->sink.line)
			return true;
	return false;
}

static const struct claim *with_key(const struct hunt_result *result, const char *key)
{
	vec_each(claim, &result->claims)
		if (same(claim->key, key))
			return claim;
	return NULL;
}

static bool is_at_the_place(const struct casework *casework, const struct graph *flawed,
			    const struct claim *found)
{
	vec_each(claim, &casework->claims)
		if (found->sink.function ? same(claim->sink.function, found->sink.function)
					 : same(claim->sink.file, found->sink.file))
			return true;
	return found->sink.function && !graph_named(flawed, found->sink.function).len;
}

static const char *why_unread(const struct hunt_result *result, const struct codebase *code,
			      const struct step *sink)
{
	const struct function *function = function_named(code->graph, sink);

	vec_each(unread, &code->index->unread)
		if (same(unread->path, sink->file))
			return unread->reason;
	vec_each(gap, &result->gaps)
		if (same(gap->file, sink->file) && same(gap->function, sink->function))
			return gap->reason;
	vec_each(unit, &code->index->units)
		vec_each(hole, &(*unit)->holes)
			if (!function && hole->error && same(hole->file, sink->file))
				return hole->error;
	return function ? function->ir->damage : NULL;
}

/* Whether the analysis was sure of the flaw before the fix. If not, the same doubt tells nothing.
 */
static int was_confirmed(bool *out, struct casework *casework, struct scene *before,
			 const struct hunt_result *was)
{
	struct validation validation;

	*out = false;
	vec_each(claim, &was->claims) {
		if (*out || !is_the_claim(casework, claim))
			continue;
		if (validate_built_in(&validation, &casework->job, &before->code, claim,
				      casework->depth))
			return -1;
		*out = validation.verdict == STATUS_CONFIRMED;
	}
	return 0;
}

int check_analysis(struct gate *out, struct casework *casework, struct scene *before,
		   struct scene *after, bool has_proof)
{
	struct job *job = &casework->job;
	const struct claim *claim = &job->finding.claim;
	const struct graph *flawed = before->code.graph;
	bool found_before = false, was_sure, doubts = false;
	struct hunt_result was, now;
	enum class_id class;

	*out = (struct gate){ "analysis", GATE_UNDECIDED,
			      "the built-in engine does not find this flaw, even before the fix" };
	if (class_parse(&class, claim->attack_class))
		return 0;
	if (hunt(&was, casework, &before->code, flawed, class) ||
	    hunt(&now, casework, &after->code, flawed, class) ||
	    was_confirmed(&was_sure, casework, before, &was))
		return -1;
	vec_each(found, &was.claims)
		found_before |= is_the_claim(casework, found);
	vec_each(found, &now.claims) {
		const struct claim *old = with_key(&was, found->key);

		if (old ? !is_the_claim(casework, old) : !is_at_the_place(casework, flawed, found))
			continue;
		if (validate_built_in(&job->validation, job, &after->code, found, casework->depth))
			return -1;
		bool is_doubt =
			job->validation.verdict == STATUS_AMBIGUOUS && has_proof && !was_sure;

		doubts |= is_doubt;
		if (is_doubt || job->validation.verdict == STATUS_REJECTED)
			continue;
		*out = (struct gate){ "analysis", GATE_FAILED,
				      arena_printf(
					      &job->arena, "it still finds, as %s, at %s:%d: %s",
					      status_name(job->validation.verdict),
					      found->sink.file, found->sink.line, found->title) };
		return 0;
	}
	const char *unread = why_unread(&now, &after->code, &claim->sink);
	if (unread && !why_unread(&was, &before->code, &claim->sink))
		*out = (struct gate){ "analysis", GATE_FAILED,
				      arena_printf(&job->arena, "it cannot read the fixed code: %s",
						   unread) };
	else if (found_before && doubts)
		out->detail =
			"it can neither confirm the flaw nor rule it out, before the fix or after it";
	else if (found_before)
		*out = (struct gate){ "analysis", GATE_PASSED,
				      "it finds the flaw before the fix, and not after it" };
	return 0;
}
