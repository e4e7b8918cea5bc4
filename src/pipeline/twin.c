/*
 * When nothing at all has changed since a run that did all its tasks, that run is this one's twin,
 * and its work is taken over whole. The basis has all that is known without parsing. Only if that
 * agrees are the units loaded, to see that no header outside the repository has changed either.
 */
#include <inttypes.h>
#include <pthread.h>

#include "agents/agents.h"
#include "proofs/proofs.h"
#include "reuse.h"
#include "scheduler.h"
#include "spoor/hash.h"
#include "spoor/os.h"

enum { PROGRAM_LIMIT = 1 << 30 };

static uint64_t program_digest;

static void digest_program(void)
{
	struct buf bytes = { 0 };

	/* A program that cannot be told from others reuses nothing. */
	program_digest = file_read(&bytes, "/proc/self/exe", PROGRAM_LIMIT)
				 ? hash_number(0, (uint64_t)clock_steady())
				 : hash_bytes(0, bytes.at, bytes.len);
	buf_free(&bytes);
}

static uint64_t add_data(uint64_t sum, const char *folder)
{
	struct arena arena = { 0 };
	strings names = data_list(&arena, folder);
	struct data_file file;

	vec_each(name, &names)
		sum = hash_text(hash_text(sum, *name),
				data_read(&file, &arena, *name) ? NULL : file.text);
	arena_free(&arena);
	return sum;
}

uint64_t engine_digest(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, digest_program);
	return add_data(program_digest, "rules");
}

static const char *as_text(struct arena *arena, uint64_t digest)
{
	return arena_printf(arena, "%016" PRIx64, digest);
}

static uint64_t add_list(uint64_t sum, const strings *list)
{
	vec_each(item, list)
		sum = hash_text(sum, *item);
	return hash_number(sum, list->len);
}

static const char *basis_of(struct job *job, const struct snapshot *snapshot,
			    const struct index_options *options)
{
	const struct pipeline *pipeline = job->pipeline;
	uint64_t sum = hash_number(pipeline->engine, settings_digest(job->options->settings));

	sum = hash_number(sum, job->agents ? agents_digest(job->agents) : 0);
	sum = hash_number(hash_text(sum, pipeline->run_options), job->options->baseline);
	sum = hash_bytes(sum, &job->options->budget, sizeof(job->options->budget));
	int64_t proof_time = proofs_wanted(job->options);
	sum = hash_number(hash_number(sum, (uint64_t)proof_time), proof_time && proof_check());
	sum = hash_text(hash_text(sum, snapshot->id), snapshot->commit);
	sum = add_list(add_list(add_list(sum, &options->includes), &options->defines),
		       &options->excludes);
	return as_text(&job->arena, hash_text(sum, options->build_folder));
}

int job_record_basis(struct job *job, struct store *store)
{
	const struct codebase *code = job->code;
	struct basis basis = { basis_of(job, code->snapshot, code->options),
			       as_text(&job->arena, code->index->digest) };

	return store_basis_put(store, job->task.run, job->task.repo, &basis);
}

/* With `parsed`, it compares the units, and else all the rest. */
static int is_unchanged(bool *out, struct job *job, int64_t run, const char *repo, bool parsed)
{
	const struct snapshot *snapshot;
	struct index_options options;
	struct basis then;
	uint64_t digest;

	if (job_snapshot(&snapshot, job, repo) || job_options(&options, &job->arena, job, repo) ||
	    WITH_STORE(job, store_basis(&then, &job->arena, store, run, repo)))
		return -1;
	*out = same(then.given, basis_of(job, snapshot, &options));
	if (!*out || !parsed)
		return 0;
	if (job_index_digest(&digest, job, repo))
		return -1;
	*out = same(then.parsed, as_text(&job->arena, digest));
	return 0;
}

/* A repository that cannot be read is its own Recon's failure. */
static int make_twin(void *value, struct arena *arena UNUSED, struct job *job,
		     const char *repo UNUSED)
{
	repositories repos = { 0 };
	int64_t last;

	if (WITH_STORE(job, store_forerunner(&last, store, job->task.run) ||
				    store_repos(&repos, &job->arena, store, job->task.run)))
		return -1;

	bool unchanged = last;
	for (int parsed = 0; parsed < 2; parsed++)
		vec_each(each, &repos)
			if (unchanged && is_unchanged(&unchanged, job, last, each->name, parsed))
				return error_kind() == ERROR_CANCELLED ? -1 : 0;
	*(int64_t *)value = unchanged ? last : 0;
	return 0;
}

int job_twin(int64_t *out, struct job *job)
{
	static const struct shared_kind kind = { "comparison with the last run", sizeof(int64_t),
						 make_twin, NULL, SHARED_LASTS };
	const int64_t *twin;
	areas known;

	*out = 0;
	if (WITH_STORE(job, store_areas(&known, &job->arena, store, job->task.run, job->task.repo)))
		return -1;
	/*
	 * A second Recon in one run was asked for because something has changed, and there is no
	 * telling whether another tool's rules have.
	 */
	if (known.len || job->options->fresh ||
	    settings_names(&job->arena, job->options->settings, "hunter").len)
		return 0;
	if (!(twin = shared_get(job, &kind, NULL)))
		return -1;
	*out = *twin;
	return 0;
}
