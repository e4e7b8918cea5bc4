/* However the work is spread, interrupted or shared, the results are the same. */
#include <signal.h>
#include <unistd.h>

#include "support/fleet.h"
#include "support/scan.h"

TEST(many_workers_agree_with_one)
{
	struct scan *scan = SCAN(NULL, FLEET);

	assert_string_equal(fleet_outcome(scan->store), fleet_unbroken());
	scan_close(scan);
}

TEST(code_that_is_dropped_and_loaded_again_gives_the_same)
{
	struct scan *scan = SCAN("[scan]\nmemory_megabytes = 1\n", FLEET);

	assert_string_equal(fleet_outcome(scan->store), fleet_unbroken());
	scan_close(scan);
}

static struct store *new_store(void)
{
	struct store *store;

	assert_ok(store_open(&store, path_join(&test_arena, test_folder("s"), "store"),
			     STORE_CREATE));
	return store;
}

TEST(a_killed_scan_resumes_and_redoes_only_what_was_in_flight)
{
	static const int moments[] = { 1, 8, 25 };
	int resumed = 0;

	for (size_t i = 0; i < COUNT(moments); i++) {
		struct store *store = new_store();
		struct process child = fleet_frozen_scan(store, moments[i]);
		struct run run;
		tasks before;

		process_stop(&child);
		assert_ok(store_run(&run, &test_arena, store, 0));
		assert_ok(store_tasks(&before, &test_arena, store, NULL));
		assert_int_equal(run_spoor("scan", "--db", store_path(store), FLEET).status, 0);
		assert_string_equal(fleet_outcome(store), fleet_unbroken());
		resumed += run.pending > 0;

		vec_each(old, &before) {
			struct task now;

			assert_ok(store_task(&now, &test_arena, store, old->id));
			assert_int_equal(now.state, TASK_DONE);
			assert_int_equal(now.attempts, 1);
			/* Later stages run again when there is more to merge or report. */
			if (old->state == TASK_DONE && old->stage <= STAGE_HUNT)
				assert_int_equal(now.fence, old->fence);
		}
		store_close(store);
	}
	assert_int_not_equal(resumed, 0);
}

TEST(a_stopped_pipeline_gives_its_tasks_back)
{
	struct store *store = new_store();
	const char *fleet[] = { FLEET };
	struct scan_options options = { .store = store_path(store),
					.program = test_spoor(),
					.repos = { fleet, COUNT(fleet), 0 } };
	struct pipeline *pipeline;
	struct tally tally;

	assert_ok(pipeline_start(&pipeline, &options));
	while (!fleet_done(store))
		require(pipeline_wait(pipeline, 1) >= 0);
	pipeline_stop(pipeline);
	assert_ok(store_tally(&tally, store, 0));
	assert_int_equal(tally.by_state[TASK_RUNNING] + tally.by_state[TASK_FAILED], 0);

	/* With no repositories it resumes what the store holds. */
	options.repos.len = 0;
	assert_ok(pipeline_start(&pipeline, &options));
	assert_int_equal(pipeline_wait(pipeline, 300 * 1000), 1);
	pipeline_stop(pipeline);
	assert_string_equal(fleet_outcome(store), fleet_unbroken());

	/* A finished run starts nothing. */
	int done = fleet_done(store);
	assert_ok(pipeline_start(&pipeline, &options));
	assert_int_equal(pipeline_wait(pipeline, 300 * 1000), 1);
	assert_int_equal(pipeline_run(pipeline), 1);
	pipeline_stop(pipeline);
	assert_int_equal(fleet_done(store), done);
	store_close(store);
}

TEST(a_second_process_takes_over_from_one_that_dies)
{
	struct store *store = new_store();
	struct scan_options options = { .store = store_path(store), .program = test_spoor() };
	struct process child = fleet_frozen_scan(store, 1);
	struct pipeline *pipeline;

	assert_ok(pipeline_start(&pipeline, &options));
	process_stop(&child);
	assert_int_equal(pipeline_wait(pipeline, 300 * 1000), 1);
	pipeline_stop(pipeline);
	assert_string_equal(fleet_outcome(store), fleet_unbroken());
	store_close(store);
}

RUN_TESTS(CASE(many_workers_agree_with_one),
	  CASE(code_that_is_dropped_and_loaded_again_gives_the_same),
	  CASE(a_killed_scan_resumes_and_redoes_only_what_was_in_flight),
	  CASE(a_stopped_pipeline_gives_its_tasks_back),
	  CASE(a_second_process_takes_over_from_one_that_dies))
