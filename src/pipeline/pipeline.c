/* Starting and stopping a pipeline. */
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "agents/agents.h"
#include "reuse.h"
#include "scheduler.h"
#include "spoor/delivery.h"
#include "spoor/os.h"

enum { DEFAULT_ATTEMPTS = 3 };

int pipeline_make(struct pipeline **out, const struct scan_options *options)
{
	struct pipeline *pipeline = xcalloc(1, sizeof(*pipeline));
	const struct settings *settings = options->settings;

	*out = pipeline;
	pipeline->options = *options;
	pipeline->max_attempts =
		(int)MIN(settings_number(settings, "scan", "attempts", DEFAULT_ATTEMPTS), 100);
	pipeline->parser = parser_open(options->program, core_count());
	pipeline->engine = engine_digest();
	pthread_mutex_init(&pipeline->lock, NULL);
	pthread_mutex_init(&pipeline->approach, NULL);
	pthread_cond_init(&pipeline->work, NULL);
	pthread_cond_init(&pipeline->settled, NULL);
	sem_init(&pipeline->cores, 0, (unsigned)MAX(core_count(), 2));
	pipeline->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (pipeline->wake_fd < 0)
		return fail_errno("cannot make an event descriptor");
	return rules_load(&pipeline->rules);
}

int pipeline_start(struct pipeline **out, const struct scan_options *options)
{
	struct pipeline *pipeline;
	plan repos = { 0 };

	if (pipeline_make(&pipeline, options) ||
	    (!options->helps &&
	     run_plan(&repos, &pipeline->arena, options->settings, &options->repos)) ||
	    (options->since && run_rewind(pipeline, &repos)) ||
	    store_open(&pipeline->store, options->store,
		       repos.len ? STORE_CREATE : STORE_EXISTING) ||
	    run_open(pipeline, &repos) || scheduler_start(pipeline) ||
	    (options->delivers && !options->baseline &&
	     postman_start(&pipeline->postman, options->store, options->settings))) {
		pipeline_stop(pipeline);
		return -1;
	}
	*out = pipeline;
	return 0;
}

void pipeline_stop(struct pipeline *pipeline)
{
	if (!pipeline)
		return;
	scheduler_stop(pipeline);
	postman_stop(pipeline->postman);
	agents_close(pipeline->agents);
	store_close(pipeline->store);
	parser_close(pipeline->parser);
	rules_free(pipeline->rules);
	close(pipeline->wake_fd);
	sem_destroy(&pipeline->cores);
	pthread_cond_destroy(&pipeline->work);
	pthread_cond_destroy(&pipeline->settled);
	pthread_mutex_destroy(&pipeline->lock);
	pthread_mutex_destroy(&pipeline->approach);
	vec_free(&pipeline->approaching);
	arena_free(&pipeline->arena);
	free(pipeline);
}

int64_t pipeline_run(const struct pipeline *pipeline)
{
	return pipeline->run;
}

strings pipeline_notices(const struct pipeline *pipeline)
{
	return pipeline->notices;
}

bool pipeline_is_viewing(const struct pipeline *pipeline)
{
	return pipeline->viewing;
}

void pipeline_wake(struct pipeline *pipeline)
{
	eventfd_write(pipeline->wake_fd, 1);
}
