/*
 * The threads. Workers claim tasks and perform them. One supervisor does all that is a matter of
 * time: it notices what other processes change, renews leases, stores what each job is doing,
 * stops jobs that were cancelled or have stalled, and concludes a run when its queue is empty.
 *
 * One process at a time owns a run, and concludes it. `spoor worker` works beside the owner. Any
 * other process only watches, which is how a workstation attaches to a scan, and takes over if the
 * owner goes or freezes.
 */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "scheduler.h"
#include "spoor/os.h"

enum {
	BUSY_TICK_MS = 200,
	IDLE_TICK_MS = 1000,
	DEFAULT_STALL_SECONDS = 600,
	DEFAULT_AGENTS = 8,
	WORKERS_MAX = 1000,
	SIGNAL_STACK = 64 << 10,
	WORKER_STACK = 64 << 20, /* analyses recurse over the scanned code */
};

/* A lost connection is no reason to: the store waits for its server at the next call. */
static void give_up(struct pipeline *pipeline)
{
	if (!pipeline->failure && !store_was_interrupted(pipeline->store))
		pipeline->failure = arena_strdup(&pipeline->arena, error_text());
	pthread_cond_broadcast(&pipeline->settled);
}

static int flight_report(struct progress *progress, const char *action)
{
	struct flight *flight = (struct flight *)progress;

	pthread_mutex_lock(&flight->lock);
	if (action) {
		snprintf(flight->action, sizeof(flight->action), "%s", action);
		flight->spoke = true;
	}
	const char *stopped = flight->stopped;
	pthread_mutex_unlock(&flight->lock);
	return stopped ? fail_cancelled("%s", stopped) : 0;
}

static void flight_stop(struct flight *flight, const char *why)
{
	pthread_mutex_lock(&flight->lock);
	flight->stopped = why;
	pthread_mutex_unlock(&flight->lock);
}

/* The lock is held, and is let go while the job runs. */
static void fly(struct pipeline *pipeline, struct flight *flight)
{
	struct served *served = flight->served;
	int interruptions = store_interruptions(pipeline->store);

	pthread_mutex_init(&flight->lock, NULL);
	job_begin(&flight->job, pipeline, served->stock);
	flight->job.progress.report = flight_report;
	vec_push(&pipeline->flights, flight);
	served->active++;
	pthread_cond_signal(&pipeline->work); /* there may be more */
	pthread_mutex_unlock(&pipeline->lock);

	int status = job_perform(flight);
	basket_empty(&flight->job.basket);

	pthread_mutex_lock(&pipeline->lock);
	if (status)
		give_up(pipeline);
	served->active--;
	pipeline->strays |= store_interruptions(pipeline->store) != interruptions;
	vec_each(other, &pipeline->flights)
		if (*other == flight)
			*other = *vec_last(&pipeline->flights);
	pipeline->flights.len--;
	pthread_mutex_destroy(&flight->lock);
}

/* And not only watching. */
static bool is_working(const struct pipeline *pipeline, const struct served *served)
{
	return served->owned || (pipeline->options.helps && served->open);
}

int scheduler_claim(struct pipeline *pipeline, const struct served *served, struct job **jobs,
		    size_t count)
{
	struct claimant claimants[BATCH_MAX] = { 0 };

	for (size_t i = 0; i < count; i++)
		claimants[i] = (struct claimant){ &jobs[i]->task, &jobs[i]->arena };
	store_stay(pipeline->store, stock_is_short(served->stock));
	if (store_claim_all(pipeline->store, served->run, claimants, count))
		return -1;
	for (size_t i = 0; i < count; i++)
		jobs[i]->setup = store_setup(pipeline->store);
	return 0;
}

int scheduler_room(const struct pipeline *pipeline, const struct served *served, int leaving)
{
	int surplus = MAX(served->active - served->workers, 0);

	if (pipeline->stopping || pipeline->failure)
		return 0;
	vec_each(first, &pipeline->served)
		if (is_working(pipeline, *first))
			return *first == served ? MAX(leaving - surplus, 0) : 0;
	return 0;
}

/* Performs the job, and then each that was claimed as the last one ended. */
static void fly_on(struct pipeline *pipeline, struct served *served, struct job *next)
{
	while (next->task.id && !pipeline->stopping) {
		struct flight flight = { .job = *next, .served = served, .next = next };

		*next = (struct job){ 0 };
		fly(pipeline, &flight);
		arena_free(&flight.job.arena);
	}
}

static bool work_once(struct pipeline *pipeline)
{
	struct job job = { 0 }, *next = &job;
	bool worked = false;

	for (size_t i = 0; i < pipeline->served.len && !worked && !pipeline->failure; i++) {
		struct served *served = pipeline->served.at[i];

		if (!is_working(pipeline, served) || served->active >= served->workers)
			continue;
		if (scheduler_claim(pipeline, served, &next, 1))
			give_up(pipeline);
		worked = next->task.id;
		fly_on(pipeline, served, next);
	}
	arena_free(&job.arena);
	return worked;
}

static void *worker_main(void *data)
{
	struct pipeline *pipeline = data;
	bool worked = false;
	/* Without a stack of its own, no handler could restore the terminal after an overflow. */
	stack_t spare = { xcalloc(1, SIGNAL_STACK), 0, SIGNAL_STACK }, before;

	sigaltstack(&spare, &before);
	pthread_mutex_lock(&pipeline->lock);
	while (!pipeline->stopping) {
		if (work_once(pipeline)) {
			worked = true;
			continue;
		}
		if (worked && !pipeline->flights.len)
			pipeline_wake(pipeline); /* the run may be over */
		worked = false;
		pthread_cond_wait(&pipeline->work, &pipeline->lock);
	}
	pthread_mutex_unlock(&pipeline->lock);
	sigaltstack(&before, NULL);
	free(spare.ss_sp);
	return NULL;
}

/* Our threads take no signals, which leaves them to the face. Faults still reach its handlers. */
static int start_thread(pthread_t *out, void *(*main)(void *), struct pipeline *pipeline)
{
	pthread_attr_t attributes;
	sigset_t blocked, before;

	sigfillset(&blocked);
	sigdelset(&blocked, SIGSEGV);
	sigdelset(&blocked, SIGBUS);
	sigdelset(&blocked, SIGFPE);
	sigdelset(&blocked, SIGILL);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, WORKER_STACK);
	pthread_sigmask(SIG_SETMASK, &blocked, &before);
	int error = pthread_create(out, &attributes, main, pipeline);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	pthread_attr_destroy(&attributes);
	errno = error;
	return error ? fail_errno("cannot start a thread") : 0;
}

static struct served *served_run(struct pipeline *pipeline, int64_t run)
{
	vec_each(served, &pipeline->served)
		if ((*served)->run == run)
			return *served;
	struct served *served = arena_new(&pipeline->arena, struct served);
	*served = (struct served){ .run = run,
				   .stock = shared_open(pipeline->options.settings),
				   .owned = pipeline->begun && run == pipeline->run };
	vec_push(&pipeline->served, served);
	return served;
}

/* A workstation also does what its analyst adds to other runs, if they have the same model. */
static bool should_serve(const struct pipeline *pipeline, const struct run *run)
{
	if (run->id == pipeline->run)
		return true;
	return run->pending && !pipeline->options.helps &&
	       same(run->options, pipeline->run_options) &&
	       (!pipeline->options.repos.len || (run->ended && !pipeline->options.headless));
}

static int default_workers(const struct pipeline *pipeline)
{
	double usual = pipeline->agents ? MAX(DEFAULT_AGENTS, core_count()) : MAX(core_count(), 2);
	double chosen = settings_number(pipeline->options.settings, "scan", "jobs", 0);

	return (int)MIN(chosen >= 1 ? chosen : usual, WORKERS_MAX);
}

static int conclude(struct pipeline *pipeline, struct served *served)
{
	/* Concluding can add tasks, for the variants of a finding that has gone. */
	if (run_conclude(pipeline, served->run) ||
	    store_pending(&served->pending, pipeline->store, served->run))
		return -1;
	if (!served->pending)
		store_run_leave(pipeline->store, served->run);
	served->open = served->owned = served->pending;
	return 0;
}

static int tend_ownership(struct pipeline *pipeline, struct served *served)
{
	if (!served->owned)
		return served->open ? store_run_take(&served->owned, pipeline->store, served->run)
				    : 0;
	if (clock_steady() - served->kept < LEASE_MS / 10)
		return 0;
	served->kept = clock_steady();
	return store_run_keep(&served->owned, pipeline->store, served->run, LEASE_MS);
}

static int tend_run(struct pipeline *pipeline, struct served *served, const struct run *run)
{
	const struct scan_options *options = &pipeline->options;
	int wanted = options->helps ? options->jobs : run->workers;

	served->pending = run->pending;
	served->open = (run->pending || !run->ended) && !pipeline->viewing;
	served->workers = wanted ? MIN(wanted, WORKERS_MAX) : default_workers(pipeline);
	if (tend_ownership(pipeline, served))
		return -1;
	if (served->owned && !run->pending && !served->active)
		return conclude(pipeline, served);
	if (!is_working(pipeline, served))
		return 0;
	while (pipeline->workers.len < (size_t)served->workers) {
		pthread_t worker;

		if (start_thread(&worker, worker_main, pipeline))
			return pipeline->workers.len ? 0 : -1;
		vec_push(&pipeline->workers, worker);
	}
	return 0;
}

static int tend_runs(struct pipeline *pipeline)
{
	struct arena arena = { 0 };
	runs all = { 0 };
	int status = store_runs(&all, &arena, pipeline->store);
	bool idle = true, working = false;

	vec_each(run, &all) {
		bool known = false;

		vec_each(served, &pipeline->served)
			known |= (*served)->run == run->id;
		if (status || (!known && !should_serve(pipeline, run)))
			continue;
		struct served *served = served_run(pipeline, run->id);
		status = tend_run(pipeline, served, run);
		/* A worker does not wait for the owner to conclude, as that one may be frozen. */
		idle &= !served->pending && !served->active &&
			(!served->open || (pipeline->options.helps && !served->owned));
		working |= is_working(pipeline, served);
	}
	arena_free(&arena);
	if (status)
		return -1;
	pipeline->idle = idle;
	pipeline->working = working;
	if (idle)
		pthread_cond_broadcast(&pipeline->settled);
	if (working)
		status = store_leases_reclaim(pipeline->store, pipeline->max_attempts);
	pthread_cond_signal(&pipeline->work);
	return status;
}

static int tend_flight(struct pipeline *pipeline, struct flight *flight, int64_t elapsed)
{
	double limit = settings_number(pipeline->options.settings, "scan", "stall_seconds",
				       DEFAULT_STALL_SECONDS);
	const struct task *task = &flight->job.task;
	struct store *store = pipeline->store;
	char action[sizeof(flight->action)];

	pthread_mutex_lock(&flight->lock);
	bool spoke = flight->spoke;
	memcpy(action, flight->action, sizeof(action));
	flight->spoke = false;
	pthread_mutex_unlock(&flight->lock);

	flight->quiet = spoke ? 0 : flight->quiet + elapsed;
	if (spoke)
		return store_task_act(store, task, action);
	if (!limit || (double)flight->quiet <= limit * 1000)
		return 0;
	snprintf(action, sizeof(action), "timed out: no progress for %g seconds", limit);
	flight_stop(flight, "timed out");
	return store_task_fail(store, task, action,
			       task->attempts < pipeline->max_attempts ? 0 : NO_RETRY);
}

static bool is_leased(const leases *held, const struct task *task)
{
	vec_each(lease, held)
		if (lease->task == task->id && lease->fence == task->fence)
			return true;
	return false;
}

static int tend_flights(struct pipeline *pipeline, int64_t elapsed)
{
	struct arena arena = { 0 };
	leases held = { 0 };

	if (!pipeline->flights.len)
		return 0;
	if (store_begin(pipeline->store))
		return -1;

	int status = store_leases(&held, &arena, pipeline->store);
	vec_each(flight, &pipeline->flights) {
		if (!status && is_leased(&held, &(*flight)->job.task))
			status = tend_flight(pipeline, *flight, elapsed);
		else if (!status)
			flight_stop(*flight, "cancelled");
	}
	arena_free(&arena);
	return store_end(pipeline->store, status || store_leases_renew(pipeline->store, LEASE_MS));
}

/* Whether a claim or a commit went through when the connection broke, only the store knows. */
static int tend_strays(struct pipeline *pipeline)
{
	int interruptions = store_interruptions(pipeline->store);
	VEC(int64_t) flying = { 0 };

	if (pipeline->interruptions == interruptions && !pipeline->strays)
		return 0;
	vec_each(flight, &pipeline->flights) {
		vec_push(&flying, (*flight)->job.task.id);
		vec_push(&flying, (*flight)->next->task.id);
	}

	int status = store_leases_keep(pipeline->store, flying.at, flying.len);
	if (!status) {
		pipeline->interruptions = interruptions;
		pipeline->strays = false;
	}
	vec_free(&flying);
	return status;
}

/* Until the tick, a wake, or work from another process. The lock is let go meanwhile. */
static void rest(struct pipeline *pipeline)
{
	int64_t until = clock_steady() + (pipeline->idle ? IDLE_TICK_MS : BUSY_TICK_MS);

	for (int64_t left; (left = until - clock_steady()) > 0;) {
		struct pollfd fds[] = { { pipeline->wake_fd, POLLIN, 0 },
					{ store_listen(pipeline->store), POLLIN, 0 } };

		pthread_mutex_unlock(&pipeline->lock);
		poll(fds, COUNT(fds), (int)left);
		pthread_mutex_lock(&pipeline->lock);

		bool heard = fds[1].revents && store_heard(pipeline->store);
		if (!eventfd_read(pipeline->wake_fd, &(eventfd_t){ 0 }) ||
		    (heard && pipeline->idle))
			return;
		if (heard)
			pthread_cond_signal(&pipeline->work);
	}
}

static void *supervisor_main(void *data)
{
	struct pipeline *pipeline = data;
	int64_t last = clock_steady();

	pthread_mutex_lock(&pipeline->lock);
	while (!pipeline->stopping) {
		/* Time spent suspended is not held against a job. */
		int64_t now = clock_steady(), elapsed = MIN(now - last, IDLE_TICK_MS);

		last = now;
		if (!pipeline->failure && (tend_flights(pipeline, elapsed) ||
					   tend_strays(pipeline) || tend_runs(pipeline)))
			give_up(pipeline);
		rest(pipeline);
	}
	pthread_mutex_unlock(&pipeline->lock);
	return NULL;
}

int scheduler_start(struct pipeline *pipeline)
{
	pipeline->supervised = !start_thread(&pipeline->supervisor, supervisor_main, pipeline);
	return pipeline->supervised ? 0 : -1;
}

void scheduler_stop(struct pipeline *pipeline)
{
	if (!pipeline->supervised)
		return;
	pthread_mutex_lock(&pipeline->lock);
	pipeline->stopping = true;
	vec_each(flight, &pipeline->flights)
		flight_stop(*flight, "stopped");
	pthread_cond_broadcast(&pipeline->work);
	pthread_mutex_unlock(&pipeline->lock);
	pipeline_wake(pipeline);

	pthread_join(pipeline->supervisor, NULL);
	vec_each(worker, &pipeline->workers)
		pthread_join(*worker, NULL);
	/* If this fails, the next process finds that the leases' owner is dead. */
	if (pipeline->workers.len)
		store_leases_release(pipeline->store);
	vec_each(served, &pipeline->served)
		stock_close((*served)->stock);
	vec_free(&pipeline->served);
	vec_free(&pipeline->flights);
	vec_free(&pipeline->workers);
}

bool pipeline_is_working(const struct pipeline *pipeline)
{
	return pipeline->working;
}

int pipeline_wait(struct pipeline *pipeline, int64_t timeout)
{
	struct timespec deadline = clock_deadline(timeout);

	pthread_mutex_lock(&pipeline->lock);
	/* Tasks may have been added since the supervisor last looked. */
	if (pipeline->idle) {
		pipeline->idle = false;
		if (!pipeline->failure && tend_runs(pipeline))
			give_up(pipeline);
	}
	while (!pipeline->idle && !pipeline->failure &&
	       !pthread_cond_clockwait(&pipeline->settled, &pipeline->lock, CLOCK_MONOTONIC,
				       &deadline))
		continue;
	int state = pipeline->failure ? fail("%s", pipeline->failure) : pipeline->idle;
	pthread_mutex_unlock(&pipeline->lock);
	return state;
}
