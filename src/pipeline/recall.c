/*
 * Hunts, validations and traces that need not be done again. A hunt is kept for each function, so
 * one changed function costs its cell no more than that. An answer is a line for each record, as
 * the store encodes it.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "reuse.h"
#include "scheduler.h"
#include "spoor/os.h"
#include "spoor/reuse.h"

static const char *encode_hunt(struct arena *arena, const struct hunt_result *result)
{
	struct buf text = { 0 };

	buf_printf(&text, "%d\n", result->operations);
	if (result->gaps.len || result->claims.len)
		buf_printf(&text, "%s\n",
			   encode_cell(arena, &(struct cell){ .gaps = result->gaps }));
	vec_each(claim, &result->claims)
		buf_printf(&text, "%s\n", encode_claim(arena, claim));
	return buf_finish(&text, arena);
}

static void decode_hunt(struct hunt_result *out, struct arena *arena, const char *answer)
{
	char *rest;
	struct cell cell = { 0 };

	out->operations = (int)strtol(answer, &rest, 10);

	strings lines = strings_split(arena, rest, "\n");
	if (lines.len)
		parse_cell(&cell, arena, lines.at[0]);
	out->gaps = cell.gaps;
	for (size_t i = 1; i < lines.len; i++) {
		vec_add(arena, &out->claims, (struct claim){ 0 });
		parse_claim(vec_last(&out->claims), arena, lines.at[i]);
	}
}

/* The way from the input is the taint's work, and runs through functions that were not entered. */
static void read_paths(const struct graph *graph, const struct hunt_result *result)
{
	vec_each(claim, &result->claims) {
		vec_each(step, &claim->path) {
			const struct function *function =
				step->file ? graph_at(graph, step->repo, step->file, step->line)
					   : NULL;

			if (function)
				reading_add(function);
		}
	}
}

static int hunt_function(struct hunt_result *out, struct job *job, const struct hunt_scope *whole,
			 const struct function *function)
{
	struct analysis *analysis = job->code->analysis;
	struct hunt_scope scope = *whole;
	const char *question = arena_printf(&job->arena, "hunt %d %d %" PRIx64, scope.attack_class,
					    scope.depth, analysis_name(analysis, function));
	struct reading reading;
	const char *answer;

	if (analysis_recall(&answer, analysis, question, &job->progress))
		return -1;
	if (answer) {
		decode_hunt(out, &job->arena, answer);
		return 0;
	}
	job->reused = false;
	scope.functions = (functions){ &function, 1, 1 };
	reading_begin(&reading);

	int status = analysis_hunt(out, &job->arena, analysis, &scope, &job->progress);
	read_paths(job->code->graph, out);
	reading_end(&reading, analysis, question, status ? NULL : encode_hunt(&job->arena, out));
	return status;
}

static bool has_key(const struct hunt_result *result, const char *key)
{
	vec_each(claim, &result->claims)
		if (same(claim->key, key))
			return true;
	return false;
}

int recall_hunt(struct hunt_result *out, struct job *job, const struct hunt_scope *scope)
{
	*out = (struct hunt_result){ 0 };
	job->reused = scope->functions.len;
	vec_each(function, &scope->functions) {
		struct hunt_result one = { 0 };

		if (hunt_function(&one, job, scope, *function))
			return -1;
		out->operations += one.operations;
		vec_each(gap, &one.gaps)
			vec_add(&job->arena, &out->gaps, *gap);
		vec_each(claim, &one.claims)
			if (!has_key(out, claim->key))
				vec_add(&job->arena, &out->claims, *claim);
	}
	return 0;
}

/* Of a claim of its own, the engine reads little but which operation it is about. */
static const char *validation_question(struct arena *arena, const struct claim *claim, int depth)
{
	struct claim asked = { .sink = claim->sink,
			       .column = claim->column,
			       .attack_class = claim->attack_class,
			       .cwe = claim->cwe,
			       .sites = claim->sites,
			       .key = claim->key };

	return arena_printf(arena, "validate %d %d %s", depth, claim_is_remote(claim),
			    encode_claim(arena, &asked));
}

int recall_validation(struct validation *out, struct job *job, struct analysis *analysis,
		      const struct claim *claim, int depth)
{
	const char *question = validation_question(&job->arena, claim, depth), *answer;
	struct reading reading;

	if (analysis_recall(&answer, analysis, question, &job->progress))
		return -1;
	if ((job->reused = answer)) {
		*out = (struct validation){ 0 };
		parse_validation(out, &job->arena, answer);
		return 0;
	}
	reading_begin(&reading);

	int status = analysis_validate(out, &job->arena, analysis, claim, depth, &job->progress);
	/* With nothing read, it found no function to judge, and that may change. */
	bool judged = !status && reading.marks.len;
	reading_end(&reading, analysis, question,
		    judged ? encode_validation(&job->arena, out) : NULL);
	return status;
}

static int add_repository(struct buf *text, strings *repos, struct job *job, const char *repo)
{
	const struct snapshot *snapshot;
	dependencies edges;
	uint64_t digest;

	if (WITH_STORE(job, store_dependencies(&edges, &job->arena, store, repo, NULL)))
		return -1;
	vec_each(edge, &edges) {
		buf_printf(text, "%s %s %s\n", edge->library, edge->kind,
			   edge->version ? edge->version : "");
		strings_add_once(&job->arena, repos, edge->library);
	}
	if (job_snapshot(&snapshot, job, repo) || job_index_digest(&digest, job, repo))
		return error_kind() == ERROR_INPUT ? 0 : -1; /* it is not in the fleet */
	buf_printf(text, "%s %s %" PRIx64 "\n", repo, snapshot->id, digest);
	return 0;
}

static int digest_trace_inputs(struct job *job, const struct flaw *flaw)
{
	struct buf text = { 0 };
	strings repos = { 0 };
	int status = 0;

	buf_printf(&text, "%" PRIx64 " %" PRIx64 "\n", job->pipeline->engine,
		   settings_digest(job->options->settings));
	vec_each(claim, &flaw->claims)
		buf_puts(&text, encode_claim(&job->arena, claim));
	buf_puts(&text, strings_join(&job->arena, &flaw->functions, " "));
	strings_add_once(&job->arena, &repos, job->task.consumer);
	strings_add_once(&job->arena, &repos, job->task.repo);
	for (size_t i = 0; i < repos.len && !status; i++)
		status = add_repository(&text, &repos, job, repos.at[i]);
	job->trace_inputs = arena_strdup(&job->arena, digest_of(text.at, text.len).hex);
	buf_free(&text);
	return status;
}

int recall_trace(struct job *job, const struct flaw *flaw)
{
	if (digest_trace_inputs(job, flaw))
		return -1;
	if (job->options->fresh)
		return 0;
	return WITH_STORE(job, store_trace_renew(&job->reused, store, job->finding.id,
						 job->task.consumer, job->trace_inputs));
}
