/*
 * Trying a fix. The proof must fault before it and not after, and fuzzing from the proof's input
 * must find no other way to the same fault, nor a fault that the fix brought in.
 */
#include <limits.h>
#include <stdlib.h>

#include "internal.h"

enum { SEEK_TIME_MIN = 3000 };

struct assay {
	struct trial *before, *after;
	struct replay flawed, fixed;
	const char *line; /* the source text at the proof's fault */
	int others;	  /* faults that the fix has nothing to do with */
};

static bool is_a_flaw(const struct fault *fault, const struct fault *proved)
{
	return !fault->excuse && (!fault->needs_claim || same(fault->kind, proved->kind));
}

/* The same line, in the code before the fix. False if the fix wrote it. */
static bool place_before(struct step *out, struct assay *assay, const struct step *now)
{
	const struct function *was = lab_function(assay->before->lab, now);
	const struct function *is = lab_function(assay->after->lab, now);
	const char *text = lab_line(assay->after, now);
	int nearest = INT_MAX;

	for (struct step line = was && is ? step_of(was) : *now;
	     was && is && line.line <= (int)was->ir->last_line; line.line++) {
		int moved = abs(line.line - (int)was->ir->first_line -
				(now->line - (int)is->ir->first_line));

		if (moved < nearest && same(lab_line(assay->before, &line), text)) {
			nearest = moved;
			*out = line;
		}
	}
	return nearest != INT_MAX;
}

static bool passes_through(const struct fault *fault, const struct step *place)
{
	for (size_t i = 0; i < fault->depth; i++)
		if (same(fault->frames.at[i].function, place->function))
			return true;
	return false;
}

/* Lines have moved, so it is the same operation if it reads the same, or if the fix rewrote it. */
static bool is_the_flaw(struct assay *assay, const struct fault *fault)
{
	const struct fault *proved = &assay->flawed.fault;
	const struct step *was = proved->frames.at, *now = fault->frames.at;
	bool bounds =
		fault->attack_class <= CLASS_OOB_READ && proved->attack_class <= CLASS_OOB_READ;

	if (!is_a_flaw(fault, proved) || (!bounds && fault->cwe != proved->cwe))
		return false;
	if (fault->cwe == 674 || fault->cwe == 835)
		return passes_through(fault, was) ||
		       (proved->depth > 1 && passes_through(fault, was + 1));
	const char *text = lab_line(assay->after, now);
	if (!same(was->function, now->function))
		return same(text, assay->line) && !lab_function(assay->before->lab, now);
	if (proved->depth > 1 && is_shared_helper(assay->before->lab, was) &&
	    !passes_through(fault, was + 1))
		return false;
	return same(text, assay->line) || !place_before(&(struct step){ 0 }, assay, now);
}

static const struct fault *first_flaw(const faults *list, const struct fault *proved)
{
	vec_each(fault, list)
		if (is_a_flaw(fault, proved))
			return fault;
	return NULL;
}

static struct gate verdict(const char *name, bool passed, const char *detail)
{
	return (struct gate){ name, passed ? GATE_PASSED : GATE_FAILED, detail };
}

/*
 * A fix can let the proof's input go on to another flaw. That one is no fault of the fix if some
 * input gives it on the old code too, with no fault before it.
 */
static int was_there_before(bool *out, struct assay *assay, const struct proof *proof,
			    const struct fault *fault, int64_t time)
{
	struct claim claim = { .attack_class = attack_classes[fault->attack_class].name,
			       .cwe = fault->cwe };
	struct aim aim = { .claims = { &claim, 1, 1 }, .time = MAX(time, SEEK_TIME_MIN) };
	struct proof other = { 0 };

	vec_add(assay->before->arena, &aim.hints, *proof);
	int status =
		is_the_flaw(assay, fault) || !place_before(&claim.sink, assay, fault->frames.at)
			? 0
			: proof_seek(&other, assay->before, &aim);
	*out = other.reproduced;
	return status;
}

static int judge_replay(struct gate *out, struct assay *assay, const struct proof *proof,
			const faults *got, int64_t time)
{
	struct arena *arena = assay->after->arena;
	const char *after = same(assay->fixed.program.driver.source, proof->driver)
				    ? "no fault after it"
				    : "no fault after it, through a driver for the new signature";
	bool is_old;

	vec_each(fault, got) {
		if (!is_a_flaw(fault, &assay->flawed.fault))
			continue;
		if (was_there_before(&is_old, assay, proof, fault, time))
			return -1;
		if (!is_old) {
			*out = verdict("proof", false,
				       arena_printf(arena, "its input still gives %s",
						    fault_words(arena, fault)));
			return 0;
		}
		after = arena_printf(arena, "after it only another flaw that was already there: %s",
				     fault_words(arena, fault));
	}
	*out = verdict("proof", true,
		       arena_printf(arena, "its input gives %s before the fix, and %s",
				    fault_words(arena, &assay->flawed.fault), after));
	return 0;
}

static int check_replay(struct gate *out, struct assay *assay, const struct proof *proof,
			int64_t time)
{
	struct replay *flawed = &assay->flawed;
	struct proof again;
	faults got;

	if (replay_open(flawed, assay->before, proof) ||
	    replay_settle(&again, assay->before, &flawed->program, &flawed->fault,
			  flawed->fault.input))
		return fail_within("before the fix");
	if (!again.reproduced)
		return fail_input("before the fix: %s", again.summary);
	assay->line = lab_line(assay->before, flawed->fault.frames.at);
	if (replay_open(&assay->fixed, assay->after, proof) ||
	    replay_once(&got, assay->after, &assay->fixed.program, flawed->fault.input))
		return fail_within("after the fix");
	vec_each(fault, &got)
		if (same(fault->kind, "missing-function"))
			return fail_input(
				"after the fix: it calls %s(), which nothing that compiles defines",
				assay->after->lacking);
	return judge_replay(out, assay, proof, &got, time);
}

static bool is_in_the_fix(struct assay *assay, const struct fault *fault)
{
	struct step before;

	return fault->depth && lab_function(assay->after->lab, fault->frames.at) &&
	       !place_before(&before, assay, fault->frames.at);
}

/* A fault in older code counts against the fix only if the same input was harmless before. */
static int judge(struct gate *out, struct assay *assay, struct session *session,
		 const struct fault *fault)
{
	struct arena *arena = assay->after->arena;
	bool bypass = is_the_flaw(assay, fault);
	struct proof proof;
	faults before;

	if (!is_a_flaw(fault, &assay->flawed.fault))
		return 0;
	if (!bypass &&
	    replay_recalled(&before, assay->before, &assay->flawed.program, fault->input))
		return -1;
	if (!bypass && !is_in_the_fix(assay, fault) && first_flaw(&before, &assay->flawed.fault)) {
		assay->others++;
		return 0;
	}
	if (session_settle(&proof, session, fault))
		return -1;
	if (proof.reproduced)
		*out = verdict("fuzzing", false,
			       arena_printf(arena, "%s: %s; in hex, %.128s",
					    bypass ? "another input gets past the fix"
						   : "the fix brings a new fault",
					    proof.summary, proof.input));
	return 0;
}

static int check_bypass(struct gate *out, struct assay *assay, struct session *session,
			int64_t time)
{
	struct trial *trial = assay->after;
	struct steering steering = { .claim = &assay->fixed.claim };
	struct bytes input = assay->flawed.fault.input;
	const struct function *function = lab_function(trial->lab, &assay->fixed.claim.sink);
	faults got;
	int more = 0;

	vec_add(trial->arena, &steering.whole, input);
	input.len -= MIN(input.len, assay->fixed.program.driver.tail);
	vec_add(trial->arena, &steering.hints, input);
	if (function)
		steering.route = reach_back(trial, &(functions){ &function, 1, 1 });
	if (session_open(session, trial, &assay->fixed.program.driver, &steering))
		return -1;
	while (session->spent < time && out->result != GATE_FAILED) {
		if (session_fuzz(session, time - session->spent))
			return -1;
		if (session->stopped)
			return fail_input("the sandbox stopped it at the limit on %s",
					  session->stopped);
		while (out->result != GATE_FAILED && (more = session_next(&got, session)) > 0)
			vec_each(fault, &got)
				if (out->result != GATE_FAILED && judge(out, assay, session, fault))
					return -1;
		if (more < 0)
			return -1;
	}
	if (out->result != GATE_FAILED)
		*out = verdict(
			"fuzzing", true,
			arena_printf(trial->arena,
				     "%.1f s from the proof's input found no way past the fix%s",
				     (double)session->spent / 1000,
				     assay->others
					     ? ", but did find other faults that were there before"
					     : ""));
	return 0;
}

/* A check that cannot be made has not been passed. */
static int fail_gate(struct gate *gate, struct arena *arena)
{
	*gate = verdict(gate->name, false, arena_strdup(arena, error_text()));
	return error_kind() == ERROR_INPUT ? 0 : -1;
}

int proof_check_fix(struct gate *replay, struct gate *bypass, struct trial *before,
		    struct trial *after, const struct proof *proof, int64_t time)
{
	struct assay assay = { .before = before, .after = after };
	struct session session = { .trial = after };
	int status = 0;

	*replay = (struct gate){ .name = "proof" };
	*bypass =
		(struct gate){ "fuzzing", GATE_UNDECIDED, "not run, as the proof's check failed" };
	if (check_replay(replay, &assay, proof, time))
		status = fail_gate(replay, after->arena);
	if (replay->result == GATE_PASSED && check_bypass(bypass, &assay, &session, time))
		status = fail_gate(bypass, after->arena);
	session_close(&session);
	program_close(&assay.flawed.program);
	program_close(&assay.fixed.program);
	return status;
}
