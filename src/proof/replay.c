/*
 * Replaying: one input, a new process, an empty scratch folder. Only this makes evidence. The
 * report is read from the sanitizer's own log, so nothing that the program prints can pass for one.
 */
#include <string.h>

#include "internal.h"

enum {
	REPLAY_TIME = 30000,
	OVERTIME = 2000,
	LOG_LIMIT = 4 << 20,
	OUTPUT_LIMIT = 16 << 20,
	TIMES = 3
};

static int run_input(const char **log, struct trial *trial, struct program *program,
		     struct bytes input, int64_t time)
{
	struct sandbox_job job = {
		.argv = (const char *[]){ "env", "-C", "work", PROGRAM_PLACE "/replay", "../proof",
					  NULL },
		.limits = { .time = time, .output = OUTPUT_LIMIT },
	};
	struct sandbox_result result;
	struct buf text = { 0 };
	int status = sandbox_scratch_make(&job.scratch, trial->arena) ||
		     scratch_furnish(job.scratch) ||
		     sandbox_scratch_write(job.scratch, "proof", input.at, input.len) ||
		     program_run(&result, trial, program, BINARY_REPLAY, job);

	if (!status) {
		strings logs = sandbox_scratch_list(trial->arena, job.scratch, REPORTS);

		vec_each(name, &logs)
			sandbox_scratch_read(&text, job.scratch, *name, LOG_LIMIT);
		if (result.stopped)
			status = fail_input("the sandbox stopped it at the limit on %s",
					    result.stopped);
	}
	*log = buf_finish(&text, trial->arena);
	sandbox_scratch_remove(job.scratch);
	return status ? -1 : 0;
}

int scratch_furnish(const char *scratch)
{
	static const char *const files[] = { "work/.empty", REPORTS "/.empty", "spoor-marker" };

	for (size_t i = 0; i < COUNT(files); i++)
		if (sandbox_scratch_write(scratch, files[i], "", 0))
			return -1;
	return 0;
}

static void wish_for_function(struct trial *trial, const struct fault *fault)
{
	const char *name =
		strstr(fault->report, "missing-function: ") + strlen("missing-function: ");

	trial->lacking = arena_strndup(trial->arena, name, strcspn(name, "\n"));
	trial_wish(trial, fault->depth ? fault->frames.at[0].repo : NULL, WISH_SOURCE,
		   trial->lacking,
		   "nothing that compiles here defines this function; proofs need its library");
}

static faults read_log(struct trial *trial, const struct program *program, const char *log,
		       struct bytes input)
{
	faults list = report_parse(trial->arena, log, &program->driver);

	vec_each(fault, &list) {
		fault->input = input;
		if (same(fault->kind, "missing-function") &&
		    strstr(fault->report, "missing-function: "))
			wish_for_function(trial, fault);
	}
	return list;
}

int replay_once(faults *out, struct trial *trial, struct program *program, struct bytes input)
{
	const char *log;

	if (run_input(&log, trial, program, input, REPLAY_TIME))
		return -1;
	*out = read_log(trial, program, log, input);
	return 0;
}

int replay_recalled(faults *out, struct trial *trial, struct program *program, struct bytes input)
{
	const char *key = arena_printf(trial->arena, "%s %s %s", program->basis,
				       program_options(trial->arena, program),
				       digest_of(input.at, input.len).hex);
	const char *log = lab_recall(trial->lab, key);

	if (!log) {
		if (program_link(trial, program, BINARY_REPLAY))
			return -1;
		if (!run_input(&log, trial, program, input,
			       MIN(trial_left(trial) + OVERTIME, REPLAY_TIME)))
			lab_remember(trial->lab, key, log);
		else if (error_kind() != ERROR_INPUT)
			return -1;
	}
	*out = read_log(trial, program, log, input);
	return 0;
}

const struct fault *faults_find(const faults *list, const struct fault *like)
{
	vec_each(fault, list)
		if (fault_repeats(fault, like))
			return fault;
	return NULL;
}

int replay_blames_driver(bool *out, struct trial *trial, struct program *program,
			 const struct fault *fault)
{
	enum { PLAIN_LEN = 16 };
	size_t tail = MIN(program->driver.tail, fault->input.len);
	char *bytes = memset(arena_alloc(trial->arena, PLAIN_LEN + program->driver.tail, 1), 'A',
			     PLAIN_LEN);
	struct bytes plain = { bytes, PLAIN_LEN + program->driver.tail };
	faults got;

	*out = false;
	if (!program->driver.guesses)
		return 0;
	memcpy(bytes + PLAIN_LEN, fault->input.at + fault->input.len - tail, tail);
	if (replay_recalled(&got, trial, program, plain))
		return -1;
	*out = faults_find(&got, fault);
	return 0;
}

static struct proof proof_of(struct trial *trial, const struct program *program, struct bytes input)
{
	struct proof proof = { .snapshot = trial->lab->snapshot->id,
			       .basis = program->basis,
			       .entry = step_of(program->driver.entry),
			       .driver = program->driver.source,
			       .input = proof_hex(trial->arena, input.at, input.len),
			       .engine = ENGINE_FUZZER };

	vec_each(call, &program->driver.calls)
		vec_add(trial->arena, &proof.calls, step_of(*call));
	return proof;
}

int replay_settle(struct proof *out, struct trial *trial, struct program *program,
		  const struct fault *fault, struct bytes input)
{
	const struct fault *again = NULL;
	faults got = { 0 };

	*out = proof_of(trial, program, input);
	for (int times = 0; times < TIMES; times++) {
		if (progress_say(trial->progress, "replaying %s",
				 fault_words(trial->arena, fault)) ||
		    replay_once(&got, trial, program, input))
			return -1;
		if (!(again = faults_find(&got, fault))) {
			out->summary =
				times ? arena_printf(trial->arena, "%s came only %d of %d times",
						     fault_words(trial->arena, fault), times, TIMES)
				      : "the input no longer gives the fault";
			return 0;
		}
	}
	out->reproduced = true;
	out->kind = again->kind;
	out->report = again->report;
	out->frames = again->frames;
	out->summary =
		arena_printf(trial->arena, "%s, %d times out of %d, from %zu byte%s given to %s()",
			     fault_words(trial->arena, again), TIMES, TIMES, input.len,
			     input.len == 1 ? "" : "s", program->driver.entry->name);
	return 0;
}

int proof_input(struct bytes *out, struct arena *arena, const struct proof *proof)
{
	struct buf bytes = { 0 };
	int status = proof->input ? proof_unhex(&bytes, proof->input)
				  : fail_input("the proof has no input");

	out->len = bytes.len;
	out->at = buf_finish(&bytes, arena);
	return status;
}

int replay_open(struct replay *out, struct trial *trial, const struct proof *proof)
{
	struct driver driver;

	*out = (struct replay){ 0 };
	if (driver_restore(&driver, trial, proof))
		return -1;
	faults recorded = report_parse(trial->arena, proof->report ? proof->report : "", &driver);
	if (!recorded.len || recorded.at[0].excuse)
		return fail_input("the proof has no report");
	out->fault = recorded.at[0];
	out->claim = (struct claim){ .sink = out->fault.frames.at[0],
				     .attack_class = attack_classes[out->fault.attack_class].name,
				     .cwe = out->fault.cwe };
	return proof_input(&out->fault.input, trial->arena, proof) ||
			       program_open(&out->program, trial, &driver, &out->claim)
		       ? -1
		       : 0;
}

int proof_replay(struct proof *out, struct trial *trial, const struct proof *proof)
{
	struct replay replay;
	int status = replay_open(&replay, trial, proof) ||
		     replay_settle(out, trial, &replay.program, &replay.fault, replay.fault.input);

	program_close(&replay.program);
	if (!status) {
		out->consumer = proof->consumer;
		out->engine = proof->engine;
	}
	return status ? -1 : 0;
}
