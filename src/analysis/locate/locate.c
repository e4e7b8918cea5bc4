/*
 * The whole of one inquest. The search runs on what has been parsed and says what it lacks; the
 * most pressing want is met, and it runs again, until no want could beat the best candidate.
 */
#include <string.h>

#include "locate.h"

#define BIAS_SPOKEN 1.5
#define BIAS_UNSPOKEN 0.6
#define BIAS_RULED_OUT 0.1
#define SHOWN_SHARE 0.5	   /* of the best score, for a trigger to be listed */
#define WORTH_PARSING 0.75 /* likewise, for a want to be met */
#define CRITICAL_WEIGHT 0.6
#define LEAST_SCORE 0.05

enum { TRIGGERS_SHOWN = 5, WANTS_MET = 16 };

strings critical_variables(struct arena *arena, const edits *all)
{
	strings names = { 0 };

	vec_each(edit, all)
		vec_each(seed, &(*edit)->seeds)
			if (seed->weight >= CRITICAL_WEIGHT && !seed->is_relative &&
			    seed->variable->kind != VARIABLE_TEMPORARY &&
			    !strings_have(&names, seed->spelling))
				vec_add(arena, &names, arena_strdup(arena, seed->spelling));
	return names;
}

static void set_bias(struct inquest *inquest, unsigned expected, double others)
{
	for (enum weakness kind = 0; kind < WEAKNESS_COUNT; kind++)
		inquest->search.bias[kind] = !expected		    ? 1
					     : expected >> kind & 1 ? BIAS_SPOKEN
								    : others;
}

void inquest_expect(struct inquest *inquest, enum weakness weakness)
{
	set_bias(inquest, 1U << weakness, BIAS_RULED_OUT);
}

void inquest_note(struct inquest *inquest, const char *note)
{
	strings_add_once(inquest->results, &inquest->out->notes, note);
}

/* Sets `changed` if there was a want worth meeting, and room to meet it. */
static int meet_want(bool *changed, struct inquest *inquest, int *met)
{
	const struct search *search = &inquest->search;

	if (!search->wants.len || search->wants.at[0].priority <= search->best * WORTH_PARSING)
		return 0;
	if (*met == WANTS_MET) {
		inquest->unmet = arena_strdup(&inquest->arena, search->wants.at[0].name);
		return 0;
	}
	++*met;
	*changed = true;
	return scope_meet(&inquest->before, &search->wants.at[0]);
}

static int explore(struct inquest *inquest)
{
	int met = 0;

	for (bool changed = true; changed;) {
		changed = false;
		inquest->unmet = NULL;
		if (search_run(&inquest->search) || advice_score(&changed, inquest) ||
		    (!changed && meet_want(&changed, inquest, &met)) ||
		    (!changed && safety_try(&changed, inquest)))
			return -1;
	}
	return 0;
}

static void describe_reading(struct inquest *inquest)
{
	struct arena *arena = inquest->results;

	vec_each(file, &inquest->before.files) {
		if (file->path)
			vec_add(arena, &inquest->out->parsed, arena_strdup(arena, file->path));
		vec_each(unread, &file->index->unread)
			inquest_note(inquest, arena_printf(arena, "%s could not be parsed: %s",
							   unread->path, unread->reason));
	}
	vec_each(edit, &inquest->edits) {
		const struct ir_function *ir = (*edit)->function->before->ir;

		strings_add_once(arena, &inquest->out->patched_functions,
				 arena_strdup(arena, ir->symbol->name));
		if (ir->damage)
			inquest_note(inquest, arena_printf(arena, "part of %s() did not parse: %s",
							   ir->symbol->name, ir->damage));
	}
	if (inquest->unmet)
		inquest_note(inquest,
			     arena_printf(arena, "the search stopped before it had looked at %s()",
					  inquest->unmet));
	if (inquest->search.exhausted)
		inquest_note(inquest, "the search used up its steps");
	if (inquest->before.cut_short)
		inquest_note(inquest,
			     "only the nearer files of the repository were searched for names");
}

static const char *why_none(struct inquest *inquest)
{
	const struct located *out = inquest->out;
	struct arena *arena = inquest->results;

	if (!inquest->edits.len)
		return out->notes.len
			       ? "no function that could be parsed is changed"
			       : "no function that was there before does anything new: the changes are to layout, comments, declarations or data";
	if (!out->critical_variables.len)
		return arena_printf(
			arena, "the changes to %s() touch no variable's bounds, value or lifetime",
			strings_join(arena, &out->patched_functions, "(), "));
	return arena_printf(
		arena,
		"no operation that can go wrong depends on %s, in the patched code or along a chain of calls from it",
		strings_join(arena, &out->critical_variables, ", "));
}

static int choose_triggers(struct inquest *inquest)
{
	struct located *out = inquest->out;
	const struct search *search = &inquest->search;

	vec_each(candidate, &search->candidates) {
		double least = MAX(search->candidates.at[0]->score * SHOWN_SHARE, LEAST_SCORE);

		if (out->triggers.len == TRIGGERS_SHOWN || (*candidate)->score < least)
			break;
		vec_add(&inquest->arena, &inquest->chosen, *candidate);
		vec_add(inquest->results, &out->triggers, trigger_of(inquest, *candidate));
	}
	if (advice_weigh(inquest))
		return -1;
	if (out->triggers.len)
		out->claim = claim_of(inquest, &out->triggers.at[0]);
	else
		out->abstention = why_none(inquest);
	return 0;
}

static void describe_fix(struct located *out, struct arena *arena, const struct fix *fix)
{
	out->commit = fix->after->patched ? NULL : arena_strdup(arena, fix->after->commit);
	out->parent = fix->before->patched ? NULL : arena_strdup(arena, fix->before->commit);
	out->subject = arena_strndup(arena, fix->message, strcspn(fix->message, "\r\n"));
	out->reference = arena_strdup(arena, fix->reference);
	vec_each(path, &fix->ignored)
		vec_add(arena, &out->ignored, arena_strdup(arena, *path));
}

/* The subject says what the flaw is. The rest may go on to what it leads to. */
static unsigned weaknesses_spoken_of(struct inquest *inquest, const char *message)
{
	unsigned in_subject = weaknesses_in(inquest->out->subject);

	return in_subject && !strcasestr(message, "CWE-") ? in_subject : weaknesses_in(message);
}

static int inquire(struct inquest *inquest)
{
	const struct locate_request *request = inquest->request;
	struct located *out = inquest->out;

	if (request->has_hint)
		inquest_expect(inquest, request->hint);
	else
		set_bias(inquest, weaknesses_spoken_of(inquest, request->fix->message),
			 BIAS_UNSPOKEN);
	if (changes_find(&inquest->edits, &inquest->before, &inquest->after, request->fix,
			 inquest->search.bias[WEAKNESS_ASSERTION] > 1) ||
	    advice_choose(inquest) || explore(inquest))
		return -1;
	out->critical_variables = critical_variables(inquest->results, &inquest->edits);
	describe_reading(inquest);
	if (choose_triggers(inquest))
		return -1;
	if (out->abstention)
		return 0;
	return (request->pair && pair_make(inquest)) || (request->sweep && relatives_find(inquest))
		       ? -1
		       : 0;
}

int locate_run(struct located *out, struct arena *arena, const struct workshop *workshop,
	       const struct locate_request *request)
{
	const struct fix *fix = request->fix;
	struct inquest inquest = { .out = out, .results = arena, .request = request };

	describe_fix(out, arena, fix);
	scope_open(&inquest.before, &inquest.arena, workshop, fix->before, &inquest.variables);
	scope_open(&inquest.after, &inquest.arena, workshop, fix->after, &inquest.variables);
	inquest.search = (struct search){ &inquest.before,
					  &inquest.edits,
					  fix->message,
					  speaks_of_reading(fix->message),
					  .opinions = &inquest.opinions,
					  .safeties = &inquest.safeties };

	int status = inquire(&inquest);
	search_clear(&inquest.search);
	scope_close(&inquest.before);
	scope_close(&inquest.after);
	map_free(&inquest.variables);
	map_free(&inquest.opinions);
	map_free(&inquest.safeties);
	arena_free(&inquest.arena);
	return status;
}
