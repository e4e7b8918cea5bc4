/*
 * Storing the results of jobs. The first to get the store's lock does so for all that are waiting
 * for it, in one transaction, which also claims the next task of each of their workers. Nobody
 * waits for company, but the busier the store is, the less each task costs it.
 */
#include "scheduler.h"

/* Flights of one run. */
struct group {
	struct flight *at[BATCH_MAX];
	size_t len;
};

/* The leader, and those that have waited longest. */
static struct group gather(struct pipeline *pipeline, struct flight *leader)
{
	struct group group = { { leader }, 1 };
	size_t left = 0;

	pthread_mutex_lock(&pipeline->approach);
	vec_each(flight, &pipeline->approaching) {
		if (*flight == leader)
			continue;
		if ((*flight)->served == leader->served && group.len < BATCH_MAX)
			group.at[group.len++] = *flight;
		else
			pipeline->approaching.at[left++] = *flight;
	}
	pipeline->approaching.len = left;
	pthread_mutex_unlock(&pipeline->approach);
	return group;
}

static int put_group(struct pipeline *pipeline, const struct group *group)
{
	const struct served *served = group->at[0]->served;
	struct task ended[BATCH_MAX];
	struct job *next[BATCH_MAX];

	for (size_t i = 0; i < group->len; i++) {
		if (job_put_results(&group->at[i]->job, pipeline->store))
			return -1;
		ended[i] = group->at[i]->job.task;
		next[i] = group->at[i]->next;
	}
	return store_finish_all(pipeline->store, ended, group->len) ||
	       scheduler_claim(pipeline, served, next,
			       (size_t)scheduler_room(pipeline, served, (int)group->len));
}

static int land(struct pipeline *pipeline, const struct group *group)
{
	int status = store_begin(pipeline->store) ||
		     store_end(pipeline->store, put_group(pipeline, group));

	for (size_t i = 0; i < group->len; i++) {
		group->at[i]->landed = !status;
		if (status)
			group->at[i]->next->task.id = 0;
	}
	return status;
}

int flight_land(struct flight *flight)
{
	struct pipeline *pipeline = flight->job.pipeline;
	struct group alone = { { flight }, 1 };

	pthread_mutex_lock(&pipeline->approach);
	vec_push(&pipeline->approaching, flight);
	pthread_mutex_unlock(&pipeline->approach);

	struct store *store = job_lock(&flight->job);
	if (!flight->landed) {
		struct group group = gather(pipeline, flight);

		if (group.len > 1)
			land(pipeline, &group);
	}
	/* If its group has failed, each tries alone, so an error comes to the one that caused it.
	 */
	bool failed = !flight->landed && TWICE_IF_INTERRUPTED(store, land(pipeline, &alone));
	return job_unlock(&flight->job, failed ? -1 : 0);
}
