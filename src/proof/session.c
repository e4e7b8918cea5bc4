/*
 * Fuzzing one program, in rounds of processor time, so that the caller can look at each round's
 * faults and share its time out. The corpus is kept in the cache, and the next session on that
 * driver starts from it.
 */
#include <stdlib.h>
#include <string.h>

#include "harness/harness.h"
#include "internal.h"

enum {
	FIRST_ROUND = 250,
	LONGEST_ROUND = 8000,
	GRACE = 10000,
	SHRINK_TIME = 600,
	TIME_FOR_A_LINE = 4,
	TIME_FOR_A_BLOCK = 100
};
enum { PATIENCE = 16 }; /* on a busy machine, how many times its length a round may last */
enum { LENT_MAX = 500, LENT_LIMIT = 8 << 10 };
enum { CORPUS_LIMIT = 4 << 20, TABLE_LIMIT = 64 << 20, FUZZER_MEMORY = 1536 << 20 };

static const char *corpus_path(const struct session *session)
{
	const struct driver *driver = &session->program.driver;
	struct arena *arena = session->trial->arena;
	const char *name = arena_printf(arena, "%s\n%s\n%s", driver->entry->repo,
					driver->entry->file, driver->source ? driver->source : "");

	return cache_path(arena, "corpora", digest_of(name, strlen(name)).hex);
}

/* A corpus is kept as one file, with a line of hexadecimal for each input. */
static void add_kept_corpus(inputs *seeds, const struct session *session)
{
	struct arena *arena = session->trial->arena;
	struct buf text = { 0 };
	struct bytes input;

	file_read(&text, corpus_path(session), 4 * CORPUS_LIMIT); /* there may be none yet */
	strings lines = strings_split(arena, buf_text(&text), "\n");
	buf_free(&text);
	vec_each(line, &lines)
		if (!proof_input(&input, arena, &(struct proof){ .input = *line }))
			vec_add(arena, seeds, input);
}

static int read_input(struct bytes *out, const struct session *session, const char *name,
		      size_t limit)
{
	struct buf bytes = { 0 };
	int status = sandbox_scratch_read(&bytes, session->scratch, name, limit);

	out->len = bytes.len;
	out->at = buf_finish(&bytes, session->trial->arena);
	return status;
}

static void keep_corpus(const struct session *session)
{
	struct arena *arena = session->trial->arena;
	const char *const folders[] = { "faults", "corpus" };
	struct buf text = { 0 };
	struct bytes input;

	for (size_t i = 0; i < COUNT(folders); i++) {
		strings names = sandbox_scratch_list(arena, session->scratch, folders[i]);

		vec_each(name, &names)
			if (text.len < 2 * CORPUS_LIMIT &&
			    !read_input(&input, session, *name, INPUT_LIMIT))
				buf_printf(&text, "%s\n", proof_hex(arena, input.at, input.len));
	}
	file_write(corpus_path(session), buf_text(&text), text.len); /* losing it only costs time */
	buf_free(&text);
}

inputs session_corpus(const struct session *session)
{
	struct arena *arena = session->trial->arena;
	strings names = sandbox_scratch_list(arena, session->scratch, "corpus");
	inputs corpus = { 0 };
	struct bytes input;

	vec_each(name, &names) {
		if (corpus.len == LENT_MAX || read_input(&input, session, *name, LENT_LIMIT))
			continue;
		input.len -= MIN(input.len, session->program.driver.tail);
		vec_add(arena, &corpus, input);
	}
	return corpus;
}

int session_open(struct session *out, struct trial *trial, const struct driver *driver,
		 const struct steering *steering)
{
	*out = (struct session){ .trial = trial, .claim = steering->claim };
	if (program_open(&out->program, trial, driver, steering->claim) ||
	    program_link(trial, &out->program, BINARY_FUZZ) ||
	    sandbox_scratch_make(&out->scratch, trial->arena) || scratch_furnish(out->scratch))
		return -1;
	const char *dictionary = seeds_dictionary(trial, &out->program, steering);
	inputs seeds = seeds_make(trial, &out->program, steering);

	add_kept_corpus(&seeds, out);
	for (size_t i = 0; i < seeds.len; i++)
		if (sandbox_scratch_write(out->scratch,
					  arena_printf(trial->arena, "probes/%06zu", i),
					  seeds.at[i].at, seeds.at[i].len))
			return -1;
	return sandbox_scratch_write(out->scratch, "dictionary", dictionary, strlen(dictionary));
}

/* A fuzzer that the sandbox stops has still saved what it found. */
static int run_fuzzer(struct session *session, const char *mode, int64_t time, int64_t wall,
		      const char *const *words)
{
	struct trial *trial = session->trial;
	struct sandbox_job job = { .scratch = session->scratch,
				   .limits = { .time = wall + GRACE, .memory = FUZZER_MEMORY } };
	struct sandbox_result result;
	strings argv = { 0 };

	ADD_WORDS(trial->arena, &argv, PROGRAM_PLACE "/fuzz", mode,
		  arena_printf(trial->arena, "%jd", time), arena_printf(trial->arena, "%jd", wall));
	add_words(trial->arena, &argv, words);
	vec_add(trial->arena, &argv, NULL);
	job.argv = argv.at;
	if (program_run(&result, trial, &session->program, BINARY_FUZZ, job))
		return -1;
	session->stopped = result.stopped;
	return 0;
}

int session_fuzz(struct session *session, int64_t most)
{
	const struct function *entry = session->program.driver.entry;
	int64_t time = MIN(FIRST_ROUND << MIN(session->rounds, 8), MIN(most, LONGEST_ROUND));
	/* Some time is left over for replaying what the round finds. */
	int64_t wall = MIN(PATIENCE * time, trial_left(session->trial) / 2 + FIRST_ROUND);
	/* Comparisons get past magic numbers and checksums, but they swell the corpus. */
	const char *const flags[] = { session->idle ? "-use_value_profile=1"
						    : "-use_value_profile=0",
				      "../corpus",
				      "-dict=../dictionary",
				      "-timeout=4",
				      "-rss_limit_mb=1024",
				      "-len_control=0",
				      "-entropic_scale_per_exec_time=1",
				      "-reload=0",
				      "-detect_leaks=0",
				      "-verbosity=0",
				      "-print_funcs=0",
				      "-handle_segv=0",
				      "-handle_bus=0",
				      "-handle_abrt=0",
				      "-handle_ill=0",
				      "-handle_fpe=0",
				      "-exact_artifact_path=/dev/null",
				      NULL };
	size_t blocks = 0;
	struct bytes seen, used;

	if (progress_say(session->trial->progress, "fuzzing %s() in %s", entry->name,
			 entry->file) ||
	    run_fuzzer(session, "run", time, wall, flags))
		return -1;
	read_input(&seen, session, "seen", TABLE_LIMIT);
	for (size_t i = 0; i < seen.len; i++)
		blocks += seen.at[i] != 0;
	if (!read_input(&used, session, "used", sizeof(time)) && used.len == sizeof(time))
		memcpy(&time, used.at, sizeof(time));
	time = MIN(MAX(time, wall / PATIENCE + 1), PATIENCE * LONGEST_ROUND);
	session->idle = blocks > session->blocks ? 0 : session->idle + time;
	session->blocks = blocks;
	session->spent += time;
	session->rounds++;
	return 0;
}

bool session_is_stale(const struct session *session, int64_t patience)
{
	int64_t enough = 0;

	vec_each(function, &session->program.reach.functions)
		enough += (int64_t)((*function)->ir->last_line - (*function)->ir->first_line + 1) *
			  TIME_FOR_A_LINE;
	enough = MIN(enough, (int64_t)session->blocks * TIME_FOR_A_BLOCK);
	enough = (enough + FIRST_ROUND) * (session->program.driver.is_program ? 3 : 1);
	return session->stopped || session->idle >= MIN(enough, patience);
}

int session_next(faults *out, struct session *session)
{
	strings names = sandbox_scratch_list(session->trial->arena, session->scratch, "faults");
	struct bytes input;

	vec_each(name, &names) {
		if (map_get(&session->examined, *name))
			continue;
		map_put(&session->examined, *name, session);
		if (read_input(&input, session, *name, INPUT_LIMIT))
			continue;
		/* A slow input takes seconds to replay, and matters only to a claim of a loop. */
		if (same(path_base(*name), SPOOR_SLOW) &&
		    !(session->claim && session->claim->cwe == 835))
			continue;
		return replay_recalled(out, session->trial, &session->program, input) ? -1 : 1;
	}
	return 0;
}

int session_settle(struct proof *out, struct session *session, const struct fault *fault)
{
	struct trial *trial = session->trial;
	const char *const which[] = { arena_printf(trial->arena, "%d", fault->number), NULL };
	struct bytes small = { 0 };

	if (sandbox_scratch_write(session->scratch, "shrink", fault->input.at, fault->input.len) ||
	    run_fuzzer(session, "shrink", SHRINK_TIME,
		       MIN(PATIENCE * SHRINK_TIME, trial_left(trial) + SHRINK_TIME), which))
		return -1;
	if (!read_input(&small, session, "shrink", INPUT_LIMIT) && small.len < fault->input.len) {
		if (replay_settle(out, trial, &session->program, fault, small) &&
		    error_kind() != ERROR_INPUT)
			return -1;
		if (out->reproduced)
			return 0;
	}
	if (!replay_settle(out, trial, &session->program, fault, fault->input))
		return 0;
	out->summary = arena_strdup(trial->arena, error_text());
	return error_kind() == ERROR_INPUT ? 0 : -1;
}

/* The file "blocks" has two words for each block, of which the first is its address. */
static const char *addresses_run(const struct session *session)
{
	struct bytes seen, table;
	struct buf text = { 0 };
	uintptr_t pair[2];

	read_input(&seen, session, "seen", TABLE_LIMIT);
	read_input(&table, session, "blocks", TABLE_LIMIT);
	for (size_t i = 0; i < MIN(seen.len, table.len / sizeof(pair)); i++) {
		memcpy(pair, table.at + i * sizeof(pair), sizeof(pair));
		if (seen.at[i])
			buf_printf(&text, "0x%jx\n", (uintmax_t)pair[0]);
	}
	return buf_finish(&text, session->trial->arena);
}

static void count_lines(struct session *session, const char *places)
{
	struct trial *trial = session->trial;
	const struct graph *graph = trial->lab->graph;
	const struct function *sink =
		session->claim ? lab_function(trial->lab, &session->claim->sink) : NULL;
	int *counts = xcalloc(graph->functions.len + 1, sizeof(int));
	strings lines = strings_split(trial->arena, places, "\n");
	struct map seen = { 0 };
	struct step step;

	vec_each(line, &lines) {
		if (!place_parse(&step, trial->arena, *line))
			continue;
		const struct function *function = graph_at(graph, step.repo, step.file, step.line);
		const char *key = arena_printf(trial->arena, "%s:%d", step.file, step.line);

		if (function && !map_get(&seen, key))
			counts[function->id]++;
		map_put(&seen, key, key);
	}
	session->reached = sink && counts[sink->id];
	vec_each(function, &graph->functions)
		if (counts[(*function)->id] && (*function)->index == graph->indexes.at[0])
			vec_add(trial->arena, &trial->executed,
				(struct execution){ NULL, (*function)->file, (*function)->name,
						    counts[(*function)->id] });
	map_free(&seen);
	free(counts);
}

static void count_executed(struct session *session)
{
	const char *addresses = addresses_run(session);
	struct sandbox_job job = {
		.argv = (const char *[]){ LLVM_BIN "llvm-symbolizer", "--obj=fuzz",
					  "--functions=none", "--no-inlines", NULL },
		.scratch = session->program.folder,
		.input = addresses,
		.input_len = strlen(addresses),
		.limits = { .time = GRACE, .output = TABLE_LIMIT },
	};
	struct sandbox_result result;

	if (!trial_run(&result, session->trial, job))
		count_lines(session, result.output);
}

void session_close(struct session *session)
{
	if (session->rounds && !progress_check(session->trial->progress)) {
		keep_corpus(session);
		count_executed(session);
	}
	program_close(&session->program);
	sandbox_scratch_remove(session->scratch);
	session->scratch = NULL;
	map_free(&session->examined);
}
