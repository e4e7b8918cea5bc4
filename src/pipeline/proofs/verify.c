/* Checking a fix, given as a revision or as a patch. A patch is applied to a copy of the snapshot.
 */
#include <string.h>

#include "../scheduler.h"
#include "casework.h"
#include "spoor/os.h"
#include "spoor/sandbox.h"
#include "spoor/text.h"

enum { BYPASS_TIME = 10000, TESTS_TIME = 600000, PATCH_TIME = 60000, DATA_LIMIT = 32 << 20 };

static int copy_file(void *folder, const char *path, const struct buf *bytes)
{
	return sandbox_scratch_write(folder, path, buf_text(bytes), bytes->len);
}

static int copy_snapshot(const char *folder, const struct snapshot *snapshot)
{
	struct buf bytes = { 0 };
	int status = 0;

	vec_each(file, &snapshot->files) {
		buf_truncate(&bytes, 0);
		status = status ||
			 (!file->skipped && (snapshot_read(&bytes, snapshot, file->path) ||
					     copy_file((void *)folder, file->path, &bytes)));
	}
	buf_free(&bytes);
	return status ? -1 : snapshot_each_binary(snapshot, DATA_LIMIT, copy_file, (void *)folder);
}

/* git refuses paths that lead out of the folder. The counts in a hunk's header need not be right.
 */
static int apply_patch(struct job *job, const char *folder, const struct remedy *fix)
{
	static const char *const ways[][2] = {
		{ "-p1", "-q" }, { "-p0", "-q" }, { "-p0", "--recount" }, { "-p1", "--recount" }
	};
	const char *const environment[] = { "PATH=/usr/local/bin:/usr/bin:/bin",
					    "GIT_CONFIG_NOSYSTEM=1",
					    arena_printf(&job->arena, "GIT_CEILING_DIRECTORIES=%s",
							 path_folder(&job->arena, folder)),
					    NULL };
	const char *complaint = "";

	for (size_t i = 0; i < COUNT(ways); i++) {
		struct command command = {
			.argv = (const char *[]){ "git", "apply", "--ignore-whitespace",
						  "--whitespace=nowarn", ways[i][0], ways[i][1],
						  NULL },
			.environment = environment,
			.folder = folder,
			.input = fix->patch,
			.input_len = strlen(fix->patch),
			.timeout = PATCH_TIME,
			.progress = &job->progress,
		};
		struct process_result result;
		int status = process_run(&result, &command);

		complaint = text_trim(&job->arena, buf_text(&result.errors));
		process_result_free(&result);
		if (status || !result.status)
			return status;
	}
	strings lines = strings_split(&job->arena, complaint, "\n");
	return fail_input("%s does not apply to the code as it was scanned: %s", fix->name,
			  lines.len ? lines.at[0] : "git gave no reason");
}

static int take_fixed(struct snapshot **out, const char **folder, struct job *job,
		      const struct snapshot *flawed, const struct remedy *fix)
{
	struct repo_spec spec = { flawed->name, flawed->location, fix->revision };

	if (fix->patch) {
		if (sandbox_scratch_make(folder, &job->arena) || copy_snapshot(*folder, flawed) ||
		    apply_patch(job, *folder, fix))
			return -1;
		spec.location = *folder;
	}
	return snapshot_take(out, &spec, store_vault(job->pipeline->store), &job->progress);
}

static bool any_failed(const struct verification *verification)
{
	vec_each(check, &verification->checks)
		if (check->result == GATE_FAILED)
			return true;
	return false;
}

static int check_by_proof(struct verification *out, struct casework *casework, struct scene *before,
			  struct scene *after, const struct proof *proof)
{
	struct job *job = &casework->job;
	double seconds = job->options->proof_seconds;
	struct gate replay = { "proof", GATE_UNDECIDED, "the finding has no proof" },
		    bypass = replay;

	bypass.name = "fuzzing";
	if (proof && proof_check_fix(&replay, &bypass, &before->trial, &after->trial, proof,
				     seconds ? (int64_t)(seconds * 1000) : BYPASS_TIME))
		return -1;
	vec_add(&job->arena, &out->checks, replay);
	vec_add(&job->arena, &out->checks, bypass);
	return 0;
}

static int check_tests(struct verification *out, struct casework *casework, struct scene *before,
		       struct scene *after)
{
	struct job *job = &casework->job;
	struct gate tests = { "tests", GATE_UNDECIDED, "not run, as another check failed" };

	after->trial.deadline = clock_steady() + TESTS_TIME;
	if (proof_check())
		tests.detail = arena_printf(&job->arena, "not run: %s", error_text());
	else if (!any_failed(out) && proof_check_tests(&tests, &before->trial, before->snapshot,
						       &after->trial, after->snapshot))
		return -1;
	vec_add(&job->arena, &out->checks, tests);
	return 0;
}

static void conclude(struct verification *out, struct arena *arena, const char *name, bool analysed)
{
	const char *reason = NULL;

	vec_each(check, &out->checks)
		if (!reason && check->result == GATE_FAILED)
			reason = arena_printf(arena, "%s: %s", check->name, check->detail);
	if (!reason && !out->by_proof && !analysed)
		reason =
			"there is no proof, and the analysis does not find the flaw, so only an analyst can resolve it";
	out->holds = !reason;
	out->summary =
		reason ? arena_printf(arena, "%s is not verified; %s", name, reason)
		: out->by_proof
			? arena_printf(arena, "%s is verified by the proof", name)
			: arena_printf(arena,
				       "%s is verified by analysis alone, as there is no proof",
				       name);
}

static int check_scenes(struct verification *out, struct casework *casework, struct scene *before,
			struct scene *after, const struct remedy *fix, const struct proof *proof)
{
	struct arena *arena = &casework->job.arena;
	struct gate analysis;

	if (check_by_proof(out, casework, before, after, proof) ||
	    check_analysis(&analysis, casework, before, after, proof))
		return -1;
	vec_add(arena, &out->checks, analysis);
	if (check_tests(out, casework, before, after))
		return -1;
	conclude(out, arena,
		 fix->patch ? fix->name
			    : arena_printf(arena, "commit %.12s", after->snapshot->commit),
		 analysis.result == GATE_PASSED);
	return 0;
}

int check_fix(struct verification *out, struct casework *casework, const struct remedy *fix)
{
	struct job *job = &casework->job;
	const struct proof *proof = casework_proof(casework);
	struct scene before = { 0 }, after = { 0 };
	struct snapshot *flawed, *fixed;
	const char *folder = NULL;

	*out = (struct verification){ .by_proof = proof };
	const char *consumer = proof ? proof->consumer : NULL;
	int status = (proof && proof_check()) || casework_flawed(&flawed, casework, proof) ||
		     scene_open(&before, casework, flawed, consumer) ||
		     take_fixed(&fixed, &folder, job, flawed, fix) ||
		     scene_open(&after, casework, fixed, consumer) ||
		     check_scenes(out, casework, &before, &after, fix, proof);

	scene_close(&before);
	scene_close(&after);
	sandbox_scratch_remove(folder);
	return status ? -1 : 0;
}

static int put_verification(struct job *job, struct store *store,
			    const struct verification *verification)
{
	const char *id = job->finding.id,
		   *who = verification->by_proof ? ENGINE_FUZZER : ENGINE_BUILT_IN;

	return store_verification_add(store, id, verification->holds, who, verification->summary) ||
	       (verification->holds &&
		store_life_set(store, id, LIFE_RESOLVED, who, verification->summary));
}

int casework_verify(struct verification *out, struct casework *casework, const struct remedy *fix)
{
	struct job *job = &casework->job;

	if (check_fix(out, casework, fix))
		return -1;
	return WITH_STORE(
		job, store_begin(store) ? -1 : store_end(store, put_verification(job, store, out)));
}
