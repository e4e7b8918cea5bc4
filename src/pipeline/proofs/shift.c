/* A task's turn in a repository's lab, and the time that it may take there. */
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "proofs.h"
#include "spoor/os.h"

enum { WAIT_MS = 200 };

struct purse {
	_Atomic int64_t spent;
};

static const char *counter_of(struct job *job, const char *repo)
{
	return arena_printf(&job->arena, "proof time %s", repo);
}

static int make_purse(void *value, struct arena *arena UNUSED, struct job *job, const char *repo)
{
	const char *counter = counter_of(job, repo);
	int64_t spent;

	if (WITH_STORE(job, store_counter(&spent, store, job->task.run, counter)))
		return -1;
	((struct purse *)value)->spent = spent;
	return 0;
}

static void free_purse(void *value UNUSED)
{
}

struct loaded_lab {
	const struct codebase *code;
	struct lab *lab;
};

static int make_lab(void *value, struct arena *arena UNUSED, struct job *job, const char *repo)
{
	struct loaded_lab *loaded = value;

	if (job_codebase(&loaded->code, job, repo, DEPTH_LINKED))
		return -1;
	loaded->lab = lab_open(loaded->code->graph, loaded->code->taint);
	return 0;
}

static void free_lab(void *value)
{
	lab_close(((struct loaded_lab *)value)->lab);
}

static const struct shared_kind purse_kind = { "time for proofs", sizeof(struct purse), make_purse,
					       free_purse, SHARED_LASTS };
static const struct shared_kind lab_kind = { "lab", sizeof(struct loaded_lab), make_lab, free_lab,
					     SHARED_PERISHES };

/* Proofs have places of their own, one for each core, so that no analysis waits for one. */
static sem_t places;

static void count_places(void)
{
	sem_init(&places, 0, (unsigned)core_count());
}

static int take_place(struct job *job)
{
	static pthread_once_t counted = PTHREAD_ONCE_INIT;

	pthread_once(&counted, count_places);
	for (;;) {
		struct timespec deadline = clock_deadline(WAIT_MS);

		if (!sem_clockwait(&places, CLOCK_MONOTONIC, &deadline))
			return 0;
		if (progress_say(&job->progress, "waiting for other proofs"))
			return -1;
	}
}

static void charge(struct shift *shift)
{
	int64_t now = clock_steady(), passed = now - shift->last;

	shift->last = now;
	shift->spent += passed;
	shift->trial.deadline = now + shift->limit - (shift->purse->spent += passed);
}

static int report(struct progress *progress, const char *action)
{
	struct shift *shift = (struct shift *)progress;

	charge(shift);
	return shift->job->progress.report(&shift->job->progress, action);
}

static void wish_for_time(struct shift *shift, const char *repo)
{
	struct job *job = shift->job;

	vec_add(&job->arena, &job->wishes,
		(struct wish){
			.repo = repo,
			.kind = WISH_OTHER,
			.subject = "time for proofs",
			.need = arena_printf(
				&job->arena,
				"time for proofs: %g s did not cover all of %s; raise --proof-time",
				(double)shift->allowance / 1000, repo) });
}

int shift_begin(struct shift *out, struct job *job, const char *repo, int percent)
{
	const struct loaded_lab *loaded;

	*out = (struct shift){ .progress.report = report, .job = job };
	if (WITH_STORE(job, proofs_allowance(&out->allowance, store, job->task.run)) ||
	    !(out->purse = shared_get(job, &purse_kind, repo)))
		return -1;
	out->limit = out->allowance * percent / 100;
	if (out->purse->spent >= out->limit || proof_check()) {
		if (out->allowance && job->task.stage == STAGE_VALIDATE)
			wish_for_time(out, repo);
		job_log(job, "not run: its share of the time for proofs has gone");
		return 1;
	}
	if (!(loaded = shared_get(job, &lab_kind, repo)) || take_place(job))
		return -1;
	out->code = loaded->code;
	out->trial = (struct trial){ .lab = loaded->lab,
				     .arena = &job->arena,
				     .progress = &out->progress };
	out->last = clock_steady();
	charge(out);
	return 0;
}

static int put_shift(struct shift *shift, struct store *store, const char *repo)
{
	struct job *job = shift->job;
	struct map area_of = { 0 };
	areas all;

	if (store_areas(&all, &job->arena, store, job->task.run, repo))
		return -1;
	vec_each(area, &all)
		vec_each(file, &area->files)
			map_put(&area_of, *file, area->name);
	vec_each(ran, &shift->trial.executed)
		ran->area = map_get(&area_of, ran->file);
	map_free(&area_of);
	return store_counter_add(store, job->task.run, counter_of(job, repo), shift->spent) ||
	       store_executions_add(store, job->task.run, repo, &shift->trial.executed);
}

int shift_end(struct shift *shift, int status)
{
	struct job *job = shift->job;
	const char *repo = shift->code->snapshot->name;

	charge(shift);
	sem_post(&places);
	if (status)
		return -1;
	vec_each(wish, &shift->trial.wishes)
		vec_add(&job->arena, &job->wishes, *wish);
	if (shift->trial.out_of_time)
		wish_for_time(shift, repo);
	return WITH_STORE(job, store_begin_task(store, &job->task)
				       ? -1
				       : store_end(store, put_shift(shift, store, repo)));
}
