/*
 * Fuzzing with no claim in mind. Entry points are chosen by how much code they add to what the
 * others lead to, and time goes to those that have run the most code and are still finding more.
 */
#include <math.h>
#include <string.h>

#include "internal.h"
#include "signature.h"

enum {
	TIME_FOR_EACH = 2500,
	WAYS_FIRST = 2,
	WAYS_MIN = 4,
	WAYS_MAX = 24,
	PATIENCE_MIN = 600,
	PADDING = 512
};

struct way {
	const struct function *entry;
	functions called;
	int weight;
};

struct explorer {
	struct exploration *exploration;
	struct trial *trial;
	VEC(struct way) ways;
	int *claimed; /* by function id: how many chosen ways lead there; -1 if it is no target */
	VEC(struct session) sessions;
	struct map settled; /* by claim key or finding id */
	int64_t patience;
	int64_t opening, fuzzing; /* milliseconds spent on each */
};

static void note(struct explorer *explorer, const struct function *entry, const char *text)
{
	struct arena *arena = explorer->trial->arena;

	vec_add(arena, &explorer->exploration->log,
		arena_printf(arena, "%s() in %s: %s", entry->name, entry->file, text));
}

static const struct finding *predicted_by(const struct explorer *explorer,
					  const struct fault *fault)
{
	const struct finding *best = NULL;

	vec_each(finding, &explorer->exploration->known)
		if (fault_shows(explorer->trial->lab, fault, &finding->claim) &&
		    (!best || finding_status(best) == STATUS_REJECTED))
			best = finding;
	return best;
}

/*
 * ASan does not see a write that stays inside its struct, only the wild pointer that it leaves. If
 * a longer input shows the write itself, that is the flaw.
 */
static int is_an_aftermath(bool *out, struct trial *trial, struct program *program,
			   const struct fault *fault)
{
	struct bytes input = fault->input;
	size_t body = input.len - MIN(input.len, program->driver.tail);
	faults got;

	*out = false;
	if (!body || (!same(fault->kind, "SEGV") && !same(fault->kind, "bad-free")))
		return 0;
	char *longer = arena_alloc(trial->arena, input.len + PADDING, 1);
	memcpy(longer, input.at, body);
	memset(longer + body, input.at[body - 1], PADDING);
	memcpy(longer + body + PADDING, input.at + body, input.len - body);
	if (replay_recalled(&got, trial, program, (struct bytes){ longer, input.len + PADDING }))
		return -1;
	vec_each(other, &got)
		*out |= !other->excuse && other->attack_class == CLASS_OOB_WRITE &&
			!fault_repeats(other, fault);
	return 0;
}

/* With no session, the input is already as small as it gets. */
static int judge(struct explorer *explorer, struct program *program, struct session *session,
		 const struct fault *fault)
{
	struct trial *trial = explorer->trial;
	const struct finding *finding = predicted_by(explorer, fault);
	const struct proof *known = finding ? finding_proof(finding, NULL) : NULL;
	struct proof proof;
	bool blamed = false;

	if (fault->excuse || (!finding && fault->needs_claim) ||
	    !same(fault->frames.at[0].repo, trial->lab->snapshot->name) ||
	    (known && known->reproduced && same(known->snapshot, trial->lab->snapshot->id)))
		return 0;
	struct claim claim = fault_claim(trial, &program->driver, fault);
	const char *key = finding ? finding->id : claim.key;
	if (map_get(&explorer->settled, key))
		return 0;
	if (replay_blames_driver(&blamed, trial, program, fault) ||
	    (!blamed && !finding && is_an_aftermath(&blamed, trial, program, fault)))
		return -1;
	if (blamed)
		return 0;
	if (session ? session_settle(&proof, session, fault)
		    : replay_settle(&proof, trial, program, fault, fault->input))
		return -1;
	if (!proof.reproduced)
		return 0;
	map_put(&explorer->settled, key, key);
	return explorer->exploration->found(explorer->exploration, finding, &claim, &proof);
}

/* UBSan's word on an index comes just before ASan's on the same access, which says more. */
static bool is_said_again(const faults *list, const struct fault *fault)
{
	const struct fault *last = vec_last(list);

	return fault != last && fault->either_way && !fault->excuse && !last->excuse &&
	       last->attack_class <= CLASS_OOB_READ &&
	       fault->frames.at[0].line == last->frames.at[0].line;
}

static int judge_all(struct explorer *explorer, struct program *program, struct session *session,
		     const faults *list)
{
	vec_each(fault, list)
		if (!is_said_again(list, fault) && judge(explorer, program, session, fault))
			return -1;
	return 0;
}

static int replay_earlier(struct explorer *explorer, const struct finding *finding)
{
	const struct proof *proof = finding_proof(finding, NULL);
	struct replay replay;
	faults got;

	if (!proof || !trial_left(explorer->trial))
		return 0;
	int status = replay_open(&replay, explorer->trial, proof) ||
		     replay_once(&got, explorer->trial, &replay.program, replay.fault.input) ||
		     judge_all(explorer, &replay.program, NULL, &got);
	program_close(&replay.program);
	if (!status && !map_get(&explorer->settled, finding->claim.key))
		vec_add(explorer->trial->arena, &explorer->exploration->gone, finding->id);
	return status && error_kind() != ERROR_INPUT ? -1 : 0;
}

/* With no claim to say that it is hostile, only input that is there to be parsed counts. */
static bool is_worth_fuzzing(struct trial *trial, const struct function *export)
{
	struct signature signature = signature_of(trial->arena, export);
	int inputs_taken = 0;

	if (!export->ir->symbol->header ||
	    language_of(export->ir->symbol->header) != LANGUAGE_HEADER || *export->name == '_')
		return false;
	vec_each(argument, &signature.arguments) {
		inputs_taken += argument->use >= USE_BYTES && argument->use < USE_UNSIZED;
		if ((argument->use == USE_UNSIZED && !argument->null) ||
		    (argument->use == USE_STRING && has_word(argument->name, "fmt format")))
			return false;
	}
	return signature.callable &&
	       (inputs_taken || has_word(export->name, "parse read load decode"));
}

static void list_ways(struct explorer *explorer)
{
	struct trial *trial = explorer->trial;
	const struct lab *lab = trial->lab;
	const functions *kinds[] = { &lab->fuzz_targets, &lab->exports, &lab->programs };
	const int weights[] = { 8, 2, 1 }; /* a program is forked for each input, which is slow */

	for (size_t i = 0; i < COUNT(kinds); i++)
		vec_each(entry, kinds[i])
			if (kinds[i] != &lab->exports || is_worth_fuzzing(trial, *entry))
				vec_add(trial->arena, &explorer->ways,
					(struct way){ *entry, reach_called(trial, *entry),
						      weights[i] });
	explorer->claimed = arena_alloc(trial->arena, lab->graph->functions.len + 1, sizeof(int));
	if (!explorer->exploration->targets.len)
		return;
	memset(explorer->claimed, -1, lab->graph->functions.len * sizeof(int));
	vec_each(target, &explorer->exploration->targets)
		explorer->claimed[(*target)->id] = 0;
}

/* Code that a chosen way already leads to counts for little. */
static struct way *best_way(struct explorer *explorer)
{
	struct way *best = NULL;
	double most = 0;

	vec_each(way, &explorer->ways) {
		double gain = 0;

		vec_each(function, &way->called) {
			const struct ir_function *ir = (*function)->ir;
			int claimed = explorer->claimed[(*function)->id];

			if (claimed >= 0)
				gain += (ir->last_line - ir->first_line + 1) /
					pow(16, MIN(claimed, 8));
		}
		if (gain * way->weight > most) {
			most = gain * way->weight;
			best = way;
		}
	}
	return best;
}

static int fuzz_round(struct explorer *explorer, struct session *session)
{
	struct trial *trial = explorer->trial;
	faults got;
	int more = 0;

	if (session_fuzz(session, explorer->patience))
		return -1;
	while (trial_left(trial) && (more = session_next(&got, session)) > 0)
		if (judge_all(explorer, &session->program, session, &got))
			return -1;
	return more < 0 ? -1 : 0;
}

static inputs richest_corpus(const struct explorer *explorer)
{
	const struct session *richest = NULL;

	for (size_t i = 0; i < explorer->sessions.len; i++)
		if (!richest || explorer->sessions.at[i].blocks > richest->blocks)
			richest = &explorer->sessions.at[i];
	return richest ? session_corpus(richest) : (inputs){ 0 };
}

static int open_way(struct explorer *explorer, struct way *way)
{
	struct trial *trial = explorer->trial;
	struct steering steering = { .route = explorer->exploration->targets };
	struct session session = { .trial = trial };
	struct driver driver;

	way->weight = 0;
	if (driver_make(&driver, trial, way->entry, NULL) || !driver.takes_input)
		return 0;
	steering.borrowed = richest_corpus(explorer);
	if (session_open(&session, trial, &driver, &steering)) {
		bool fatal = error_kind() != ERROR_INPUT;

		note(explorer, way->entry, error_text());
		session_close(&session);
		return fatal ? -1 : 0;
	}
	vec_each(function, &way->called)
		explorer->claimed[(*function)->id] += explorer->claimed[(*function)->id] >= 0;
	vec_add(trial->arena, &explorer->sessions, session);
	return fuzz_round(explorer, vec_last(&explorer->sessions));
}

/* Whether `rival` runs mostly the same code, as much of it, and at least as fast. */
static bool is_outdone(const struct session *session, const struct session *rival)
{
	const struct reach_set *reach = &session->program.reach;
	bool is_slow = session->program.driver.is_program;
	size_t shared = 0;

	if (is_slow == rival->program.driver.is_program ? rival >= session : !is_slow)
		return false;
	vec_each(function, &reach->functions)
		shared += rival->program.reach.has[(*function)->id];
	return 4 * shared >= 3 * reach->functions.len && 10 * rival->blocks >= 9 * session->blocks;
}

static struct session *neediest(struct explorer *explorer)
{
	struct session *best = NULL;
	double least = INFINITY;

	vec_each(session, &explorer->sessions) {
		double served = (double)(session->spent + 2 * session->idle) /
				(double)(session->blocks + 1),
		       handicap = 1;

		if (session_is_stale(session, explorer->patience))
			continue;
		vec_each(rival, &explorer->sessions)
			handicap += 3 * is_outdone(session, rival);
		served *= handicap;
		if (served < least) {
			least = served;
			best = session;
		}
	}
	return best;
}

/* Gives false if more patience would change nothing, as there is so little code. */
static bool wait_longer(struct explorer *explorer)
{
	explorer->patience *= 2;
	vec_each(session, &explorer->sessions)
		if (!session_is_stale(session, INT64_MAX))
			return true;
	return false;
}

/*
 * Opening a way costs a build, so beyond the best few it gets no more time than the open ways do,
 * until those stop finding new code. Gives 1 when there is nothing left to do.
 */
static int take_turn(struct explorer *explorer, size_t most)
{
	struct session *session = neediest(explorer);
	size_t open = explorer->sessions.len;
	bool is_due = open < WAYS_FIRST || (open < most && explorer->opening <= explorer->fuzzing);
	struct way *way = is_due || (!session && open < 2 * most) ? best_way(explorer) : NULL;
	int64_t began = clock_steady();

	if (!way && !session)
		return !wait_longer(explorer);
	int status = way ? open_way(explorer, way) : fuzz_round(explorer, session);
	if (open >= WAYS_FIRST)
		*(way ? &explorer->opening : &explorer->fuzzing) += clock_steady() - began;
	return status;
}

static int explore(struct explorer *explorer)
{
	struct trial *trial = explorer->trial;
	int64_t time = trial_left(trial);
	size_t most = (size_t)MIN(MAX(time / TIME_FOR_EACH, WAYS_MIN), WAYS_MAX);
	int status = 0;

	explorer->patience = MAX(time / 20, PATIENCE_MIN);
	vec_each(finding, &explorer->exploration->earlier)
		if (replay_earlier(explorer, finding))
			return -1;
	list_ways(explorer);
	while (!status && trial_left(trial) && !trial->out_of_time)
		status = take_turn(explorer, most);
	return MIN(status, 0);
}

int proof_explore(struct exploration *exploration, struct trial *trial)
{
	struct explorer explorer = { .exploration = exploration, .trial = trial };
	int status = explore(&explorer) && error_kind() != ERROR_INPUT ? -1 : 0;

	vec_each(session, &explorer.sessions) {
		note(&explorer, session->program.driver.entry,
		     arena_printf(trial->arena, "%.1f s, %zu blocks run%s%s",
				  (double)session->spent / 1000, session->blocks,
				  session->stopped ? "; stopped at the limit on " : "",
				  session->stopped ? session->stopped : ""));
		session_close(session);
	}
	map_free(&explorer.settled);
	return status;
}
