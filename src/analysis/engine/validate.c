/*
 * Validate: tries to disprove one claim. It runs the function again with more paths kept apart,
 * and where the outcome rests on the arguments, runs each caller into it, and then theirs. The
 * claim falls if every way in is safe, and stands if one brings values that can really do harm.
 */
#include <stdlib.h>

#include "claim.h"

enum { RERUN_COST_MAX = 800, REMOTE_STORES = 2 };
enum { CLIMB_MAX = 5, STUDIES_MAX = 16, MINOR_STUDIES_MAX = 4, SAFE_VIEWS_SHOWN = 3 };

/* What the ways into a function come to. A later one overrides an earlier. */
enum finding_so_far { ALL_SAFE, NOT_SETTLED, UNCHALLENGED, SHOWN_BAD };

struct inquiry {
	struct analysis *analysis;
	struct arena *arena;
	struct progress *progress;
	const struct function *root;
	const struct observation *claimed;
	int depth, studies;
	surveys own;
	long spent;	    /* by the studies that it needed, whoever ran them */
	bool is_ours;	    /* the claim is from a hunt, so studies follow the calls that it did */
	bool bad_in_root;   /* as the careful run of its own function has it */
	bool bad_in_caller; /* the same, of the direct caller that is being asked */
	bool by_needs;	    /* it is too large to run again for each caller */
	bool stopped;
	VEC(const struct observation *) safe; /* the views in which it is proved safe */
	const struct observation *decisive;   /* the one that shows it bad, or leaves it open */
	const struct function *decisive_root;
	int ways_safe;
	const char *obstacle; /* why some way in could not be judged */
};

static bool is_cursor(const struct observation *seen)
{
	return seen->fault == FAULT_CURSOR_READ || seen->fault == FAULT_CURSOR_WRITE;
}

static const struct survey *study(struct inquiry *inquiry, struct chain chain)
{
	const struct function *top = chain.len ? chain.at[0].caller : inquiry->root;

	inquiry->studies++;
	inquiry->stopped |= analysis_prepare(inquiry->analysis, &top, 1, inquiry->progress) != 0;
	if (inquiry->stopped)
		return NULL;
	const struct survey *survey =
		analysis_study(&inquiry->own, inquiry->analysis, inquiry->root, chain,
			       inquiry->depth, inquiry->by_needs && chain.len);

	inquiry->spent += survey->steps;
	return survey;
}

/*
 * The operation as it is when reached by `chain`, of which the first `above` calls lead down to
 * the root. With no view, `*sure` says whether that proves that it cannot go wrong.
 */
static const struct observation *view_through(bool *sure, struct inquiry *inquiry,
					      struct chain chain, size_t above)
{
	const struct survey *survey = study(inquiry, (struct chain){ chain.at, above });
	const struct observation *view =
		survey ? survey_find(survey, inquiry->claimed, chain) : NULL;

	if (survey && !view && above < chain.len && !inquiry->is_ours &&
	    (survey = study(inquiry, chain)))
		view = survey_find(survey, inquiry->claimed, chain);
	*sure = survey && !survey->exhausted && !survey->unsettled &&
		!survey->function->ir->damage &&
		(view || !survey->crowded ||
		 fault_kinds[inquiry->claimed->fault].attack_class <= CLASS_INTEGER);
	if (survey && !*sure)
		inquiry->obstacle = arena_printf(
			inquiry->arena,
			survey->function->ir->damage
				? "part of %s() did not parse"
				: "%s() has more paths than the analysis can keep apart",
			survey->function->name);
	return view;
}

static enum finding_so_far decided(struct inquiry *inquiry, const struct function *top,
				   const struct observation *view, enum finding_so_far finding)
{
	if (!inquiry->decisive || finding == SHOWN_BAD ||
	    (view->outcome == OUTCOME_DOUBT && inquiry->decisive->outcome != OUTCOME_DOUBT)) {
		inquiry->decisive = view;
		inquiry->decisive_root = top;
	}
	return finding;
}

/* A library's callers name files on their own authority, so only our own can show such a flaw. */
static bool takes_outside_arguments(const struct inquiry *inquiry, const struct function *function)
{
	enum entry_kind entry = taint_entry(analysis_inputs(inquiry->analysis)->taint, function);
	enum fault fault = inquiry->claimed->fault;

	return entry && (entry != ENTRY_EXPORT || (fault != FAULT_PATH && fault != FAULT_LIBRARY));
}

/* Callers seldom settle what a field of their argument holds, so they are not asked about that. */
static bool is_about_arguments(const struct observation *view)
{
	return view->source_param >= 0 && (!view->from_content || is_cursor(view));
}

static bool is_in(struct chain chain, const struct function *function)
{
	for (size_t i = 0; i < chain.len; i++)
		if (chain.at[i].callee == function || chain.at[i].caller == function)
			return true;
	return false;
}

static enum finding_so_far examine(struct inquiry *inquiry, const struct function *top,
				   struct chain chain, size_t above);

/* A mere doubt can only be dispelled. A caller that turns it into a flaw has its own claim. */
static bool is_enough(const struct inquiry *inquiry, enum finding_so_far finding)
{
	return finding >= (inquiry->claimed->outcome == OUTCOME_DOUBT ? NOT_SETTLED : UNCHALLENGED);
}

static bool may_climb(const struct inquiry *inquiry, size_t above)
{
	const struct observation *claimed = inquiry->claimed;
	bool slight = claimed->minor || !claimed->attacker ||
		      fault_kinds[claimed->fault].worst == SEVERITY_LOW;
	long allowance = analysis_plan(0, false).budget / (slight ? 8 : 1);
	/* A function that checks its cursor does not count on more than its own caller. */
	size_t height = !is_cursor(claimed) ? CLIMB_MAX : claimed->guards.len ? 2 : 3;

	return above < height && inquiry->spent < allowance &&
	       inquiry->studies < (slight ? MINOR_STUDIES_MAX : STUDIES_MAX);
}

/* What the callers of `top` make of it. `alone` is the answer where there are none to ask. */
static enum finding_so_far ask_callers(struct inquiry *inquiry, const struct function *top,
				       struct chain chain, size_t above, enum finding_so_far alone)
{
	enum finding_so_far all = ALL_SAFE;
	bool asked = false;

	for (size_t i = 0; i < top->callers.len && !is_enough(inquiry, all); i++) {
		const struct call *call = &top->callers.at[i];
		struct link link = { call->caller, top, call->stmt };
		enum finding_so_far one = alone;

		if (call->caller == top || is_in(chain, call->caller) ||
		    (call->caller->role != ROLE_PRODUCT && top->role == ROLE_PRODUCT))
			continue;
		if (call->kind != CALL_CALLBACK && may_climb(inquiry, above))
			one = examine(inquiry, call->caller,
				      chain_extend(inquiry->arena, link, chain), above + 1);
		all = MAX(all, one);
		asked = true;
	}
	return asked ? all : alone;
}

/*
 * Whether the claim holds unless some caller is seen to make up for it. That is so of a number
 * that the function reads from input itself, and of a cursor that has moved; a pointer that is
 * only handed down may have been checked long before.
 */
static bool stands_alone(const struct inquiry *inquiry, const struct observation *view,
			 size_t above)
{
	const struct observation *claimed = inquiry->claimed;

	if (claimed->outcome != OUTCOME_BAD || view->damaged || inquiry->root->ir->damage)
		return false;
	if (!is_cursor(claimed))
		return claimed->is_fresh && inquiry->bad_in_root &&
		       claimed->fault != FAULT_ASSERTION;
	if (!inquiry->bad_in_root || !is_cursor(view))
		return false;
	/* A mere length may have been worked out to fit, in ways that we cannot follow. */
	if (!claimed->is_firm && above && !inquiry->bad_in_caller)
		return false;
	return claimed->offset == OFFSET_VARIES ||
	       (view->offset != OFFSET_NONE &&
		view->offset != (above && inquiry->by_needs ? 0 : claimed->offset));
}

static enum finding_so_far examine(struct inquiry *inquiry, const struct function *top,
				   struct chain chain, size_t above)
{
	bool sure;
	const struct observation *view = view_through(&sure, inquiry, chain, above);

	if (!view || view->outcome == OUTCOME_SAFE) {
		if (view)
			vec_add(inquiry->arena, &inquiry->safe, view);
		inquiry->ways_safe += above > 0;
		return sure && !(view && view->damaged) ? ALL_SAFE : NOT_SETTLED;
	}

	/* In a loop that did not settle, the check that covers a moving cursor may have been lost.
	 */
	bool bad = view->outcome == OUTCOME_BAD && !view->damaged && !top->ir->damage &&
		   (sure || !is_cursor(view) || (view->need && need_can_be_met(view->need)));
	/* That a call may fail is no surer for our having lost where its NULL came from. */
	bad &= inquiry->claimed->fault != FAULT_UNCHECKED || view->fault == FAULT_UNCHECKED;
	/* A need does not say on which paths it arises, so it cannot make more of a doubt. */
	bad &= !above || !inquiry->by_needs || inquiry->bad_in_root;

	bool outside = takes_outside_arguments(inquiry, top);

	if (!above) {
		inquiry->bad_in_root = bad;
		inquiry->by_needs = inquiry->is_ours && view->need &&
				    view->outcome >= OUTCOME_DOUBT &&
				    analysis_summary(inquiry->analysis, top)->cost > RERUN_COST_MAX;
	}
	if (above == 1)
		inquiry->bad_in_caller = view->outcome == OUTCOME_BAD;

	bool stands = stands_alone(inquiry, view, above);
	bool is_final = outside || !(view->inputs & ~INPUT_GLOBALS) ||
			(view->need && !need_can_be_met(view->need));

	if (bad && is_final)
		return decided(inquiry, top, view, SHOWN_BAD);
	if (is_final || (stands && fault_kinds[view->fault].worst == SEVERITY_LOW) ||
	    (view->minor && !is_about_arguments(view)))
		return decided(inquiry, top, view, stands ? UNCHALLENGED : NOT_SETTLED);

	enum finding_so_far finding =
		ask_callers(inquiry, top, chain, above, stands ? UNCHALLENGED : NOT_SETTLED);

	return finding == SHOWN_BAD || finding == ALL_SAFE ? finding
							   : decided(inquiry, top, view, finding);
}

static void add_gate(struct validation *out, struct arena *arena, const char *name,
		     enum gate_result result, const char *detail)
{
	vec_add(arena, &out->gates, (struct gate){ name, result, detail });
}

static void reject(struct validation *out, struct inquiry *inquiry)
{
	struct arena *arena = inquiry->arena;
	const char *condition = inquiry->claimed->condition;

	for (size_t i = 0; i < MIN(inquiry->safe.len, (size_t)SAFE_VIEWS_SHOWN); i++) {
		const struct observation *view = inquiry->safe.at[i];

		claim_add_guards(&out->guards, arena, view, "which helps to rule the flaw out");
		if (inquiry->ways_safe && !view->guards.len && view->chain.len) {
			struct step call = claim_call_step(arena, &view->chain.at[0]);

			call.note = arena_printf(arena, "%s, with values that are safe", call.note);
			vec_add(arena, &out->guards, call);
		}
	}
	out->verdict = STATUS_REJECTED;
	if (inquiry->ways_safe)
		out->reason = arena_printf(
			arena, "%s() does not check this itself, but %s.", inquiry->root->name,
			inquiry->ways_safe == 1
				? "its only caller rules it out"
				: arena_printf(arena, "each of the %d ways into it rules it out",
					       inquiry->ways_safe));
	else if (inquiry->safe.len)
		out->reason =
			arena_printf(arena, "The operation is safe on every path through %s().",
				     inquiry->root->name);
	else
		out->reason = arena_printf(
			arena, "No path through %s() on which it goes wrong can be taken.",
			inquiry->root->name);
	if (condition)
		out->reason =
			arena_printf(arena, "%s It cannot be that %s.", out->reason, condition);
	add_gate(out, arena,
		 inquiry->ways_safe  ? "callers"
		 : inquiry->safe.len ? "guards"
				     : "path",
		 GATE_FAILED, out->reason);
}

static void confirm(struct validation *out, struct inquiry *inquiry, enum finding_so_far finding)
{
	struct arena *arena = inquiry->arena;
	const struct observation *view = inquiry->decisive;
	const char *condition = view->condition && !inquiry->by_needs ? view->condition
								      : inquiry->claimed->condition;

	claim_add_guards(&out->guards, arena, view, "which is not enough");
	if (inquiry->by_needs)
		claim_add_guards(&out->guards, arena, inquiry->claimed, "which is not enough");
	out->verdict = STATUS_CONFIRMED;
	out->reason = arena_printf(arena, "Nothing on the way from %s() rules out that %s.",
				   inquiry->decisive_root->name, condition);
	add_gate(out, arena, "path", GATE_PASSED,
		 "a path to the operation agrees with every test on it");
	add_gate(out, arena, "guards", GATE_PASSED,
		 out->guards.len ? "the checks on the way leave room for it"
				 : "nothing on the way checks the values involved");
	if (finding == UNCHALLENGED)
		add_gate(out, arena, "callers", GATE_PASSED,
			 "some caller that was examined makes no check that covers it");
	else if (inquiry->decisive_root != inquiry->root)
		add_gate(out, arena, "callers", GATE_PASSED,
			 arena_printf(arena, "%s() passes values that bring it about",
				      inquiry->decisive_root->name));
}

/* With no `question`, it asks for the fact that the decisive view lacks. */
static void leave_open(struct validation *out, struct inquiry *inquiry, const char *question)
{
	struct arena *arena = inquiry->arena;
	const struct observation *view = inquiry->decisive ? inquiry->decisive : inquiry->claimed;
	const struct observation *asks = view->subject ? view : inquiry->claimed;
	const char *name = inquiry->root->name;

	claim_add_guards(&out->guards, arena, view, "which may not be enough");
	out->verdict = STATUS_AMBIGUOUS;
	out->missing_subject = arena_printf(arena, "%s()", name);
	if (question) {
		out->missing_question = question;
	} else if (view->damaged || inquiry->root->ir->damage) {
		inquiry->obstacle = "some of the code on the way did not parse";
		out->missing_question = arena_printf(
			arena, "Does the part of %s() that did not parse prevent it?", name);
	} else if (asks->subject && asks->outcome == OUTCOME_DOUBT) {
		out->missing_subject = arena_strdup(arena, asks->subject);
		out->missing_question = arena_strdup(arena, asks->question);
	} else {
		out->missing_question =
			arena_printf(arena,
				     view->inputs ? "Do all callers of %s() pass safe values?"
						  : "Are the values in %s() always safe?",
				     name);
	}
	out->reason = arena_printf(
		arena, "It is neither ruled out nor shown to happen: %s.",
		inquiry->obstacle ? inquiry->obstacle
				  : "it rests on a fact that the code examined does not give");
	add_gate(out, arena, view->inputs ? "callers" : "guards", GATE_UNDECIDED,
		 out->missing_question);
}

/* The observation from which one of our own claims was made. */
static const struct observation *claimed_by_key(struct inquiry *inquiry, const struct claim *claim,
						const struct function *sink)
{
	if (!claim->key || !same(claim->engine, ENGINE_BUILT_IN))
		return NULL;

	const struct survey *survey =
		analysis_survey(inquiry->analysis, inquiry->root, inquiry->depth);

	vec_each(seen, &survey->observations)
		if (claim_matches(claim, sink, seen) && seen->chain.len == claim->sites.len &&
		    (!seen->chain.len ||
		     (int)seen->chain.at[0].stmt->position.line == claim->sites.at[0].line) &&
		    same(claim_key(inquiry->arena, inquiry->root, seen), claim->key))
			return seen;
	return NULL;
}

/* Of a claim from elsewhere we know only the line, which may also be that of a call of a helper. */
static bool is_on_line(const struct claim *claim, const struct function *sink,
		       const struct observation *seen)
{
	if (!seen->chain.len)
		return claim_matches(claim, sink, seen);
	return (int)seen->chain.at[0].stmt->position.line == claim->sink.line &&
	       same(attack_classes[fault_kinds[seen->fault].attack_class].name,
		    claim->attack_class);
}

static bool calls_unknown_on_line(const struct inquiry *inquiry, int line)
{
	const struct analysis_inputs *in = analysis_inputs(inquiry->analysis);
	const struct ir_body *body = ir_body(inquiry->root->ir);

	for (uint32_t b = 0; b < body->block_count; b++) {
		for (uint32_t s = 0; s < body->blocks[b].stmt_count; s++) {
			const struct ir_stmt *stmt = &body->blocks[b].stmts[s];

			if (stmt->kind == IR_CALL && (int)stmt->position.line == line &&
			    !(ir_callee(stmt) && rules_find(in->rules, ir_callee(stmt)->name)))
				return true;
		}
	}
	return false;
}

/* Judges every operation of the claim's class on its line, and keeps the worst. */
static enum finding_so_far examine_line(struct inquiry *inquiry, const struct claim *claim)
{
	const struct survey *survey = study(inquiry, (struct chain){ 0 });
	enum finding_so_far worst = ALL_SAFE;
	struct inquiry kept = *inquiry;

	for (size_t i = 0; survey && i < survey->observations.len; i++) {
		const struct observation *seen = &survey->observations.at[i];

		if (!is_on_line(claim, inquiry->root, seen))
			continue;
		inquiry->claimed = seen;
		inquiry->decisive = NULL;
		inquiry->studies = 0;
		inquiry->spent = 0;

		enum finding_so_far one = examine(inquiry, inquiry->root, seen->chain, 0);

		/* Only a bound can be proved; that no use after free was seen proves nothing. */
		if (one == ALL_SAFE && !inquiry->safe.len)
			one = NOT_SETTLED;
		if (!kept.claimed || one > worst) {
			kept = *inquiry;
			worst = one;
		}
	}
	inquiry->claimed = kept.claimed;
	inquiry->decisive = kept.decisive;
	inquiry->decisive_root = kept.decisive_root;
	return worst == ALL_SAFE && calls_unknown_on_line(inquiry, claim->sink.line) ? NOT_SETTLED
										     : worst;
}

static void decline(struct validation *out, struct arena *arena, const struct claim *claim,
		    const char *reason)
{
	out->verdict = STATUS_AMBIGUOUS;
	out->reason = reason;
	out->missing_subject = claim->sink.function
				       ? arena_printf(arena, "%s()", claim->sink.function)
				       : arena_strdup(arena, claim->sink.file);
	out->missing_question = "Is the code here safe?";
	add_gate(out, arena, "operation", GATE_UNDECIDED, reason);
}

bool claim_is_remote(const struct claim *claim)
{
	int stores = 0;

	vec_each(step, &claim->path)
		stores += step->hop == HOP_DATA;
	return stores >= REMOTE_STORES;
}

/*
 * Taint says that input had a hand in a value, but not what became of it. Far from its source, the
 * value is more often a table's or a decoder's. That does not keep a divisor from being zero.
 */
static bool rests_on_remote_input(const struct inquiry *inquiry, const struct claim *claim)
{
	const struct observation *view = inquiry->decisive;

	return inquiry->is_ours && claim_is_remote(claim) && view->fault != FAULT_DIVISION &&
	       !(view->is_fresh && !view->inputs);
}

static void doubt_source(struct validation *out, struct inquiry *inquiry)
{
	inquiry->obstacle = "the input is stored and read back several times on its way here";
	leave_open(out, inquiry,
		   arena_printf(inquiry->arena, "Can input still choose what %s() works on?",
				inquiry->root->name));
}

static void judge(struct validation *out, struct inquiry *inquiry, const struct claim *claim,
		  const struct function *sink)
{
	struct arena *arena = inquiry->arena;
	enum finding_so_far finding;

	if ((inquiry->claimed = claimed_by_key(inquiry, claim, sink))) {
		inquiry->is_ours = true;
		finding = examine(inquiry, inquiry->root, inquiry->claimed->chain, 0);
	} else {
		inquiry->root = sink;
		finding = examine_line(inquiry, claim);
	}
	if (!inquiry->claimed) {
		decline(out, arena, claim,
			"The built-in engine can judge no operation of this class on that line.");
		return;
	}
	add_gate(out, arena, "operation", GATE_PASSED,
		 arena_printf(arena, "`%s` is there, and is of this class",
			      claim_quote(arena, &inquiry->claimed->spot)));
	if (finding == ALL_SAFE)
		reject(out, inquiry);
	else if (finding == NOT_SETTLED)
		leave_open(out, inquiry, NULL);
	else if (rests_on_remote_input(inquiry, claim))
		doubt_source(out, inquiry);
	else
		confirm(out, inquiry, finding);
}

int analysis_validate(struct validation *out, struct arena *arena, struct analysis *analysis,
		      const struct claim *claim, int depth, struct progress *progress)
{
	const struct graph *graph = analysis_inputs(analysis)->graph;
	const struct function *sink = claim_function(graph, &claim->sink);
	const struct function *site =
		claim->sites.len ? claim_function(graph, &claim->sites.at[0]) : NULL;
	struct inquiry inquiry = { .analysis = analysis,
				   .arena = arena,
				   .progress = progress,
				   .root = site ? site : sink,
				   .depth = depth };

	*out = (struct validation){ .engine = ENGINE_BUILT_IN };
	if (!sink) {
		decline(out, arena, claim, "That line is in no C or C++ function that was parsed.");
		return 0;
	}
	if (analysis_prepare(analysis, &inquiry.root, 1, progress))
		return -1;
	judge(out, &inquiry, claim, sink);
	vec_each(survey, &inquiry.own)
		survey_free(*survey);
	vec_free(&inquiry.own);
	return inquiry.stopped ? -1 : 0;
}
