#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fleet.h"

enum { PATIENCE_MS = 300 * 1000, LOOK_US = 1000 };

const char *fleet_outcome(struct store *store)
{
	struct buf text = { 0 };
	findings all;

	assert_ok(store_findings(&all, &test_arena, store, &(struct query){ .order = ORDER_ID }));
	require(all.len);
	vec_each(finding, &all) {
		buf_printf(&text, "%s %s %s:%d %s\n", finding->id,
			   status_name(finding_status(finding)), finding->claim.sink.file,
			   finding->claim.sink.line, finding->validation.reason);
		vec_each(variant, &finding->variants)
			buf_printf(&text, "  also %s:%d\n", variant->file, variant->line);
		vec_each(trace, &finding->traces)
			buf_printf(&text, "  %s %s\n", trace->consumer, trace->reason);
	}
	return buf_finish(&text, &test_arena);
}

const char *fleet_unbroken(void)
{
	static const char *text;

	if (!text) {
		const char *path = path_join(&test_arena, test_folder("unbroken"), "store");
		struct ran ran =
			run_spoor("scan", "--no-proofs", "--jobs", "1", "--db", path, FLEET);
		struct store *store;

		assert_int_equal(ran.status, 0);
		assert_ok(store_open(&store, path, STORE_EXISTING));
		text = fleet_outcome(store);
		store_close(store);
	}
	return text;
}

int fleet_done(struct store *store)
{
	struct tally tally;

	assert_ok(store_tally(&tally, store, 0));
	return tally.by_state[TASK_DONE];
}

void fleet_await(struct store *store, int tasks_done)
{
	int64_t deadline = clock_steady() + PATIENCE_MS;

	while (fleet_done(store) < tasks_done) {
		require(clock_steady() < deadline);
		usleep(LOOK_US);
	}
}

struct process fleet_frozen_scan(struct store *store, int tasks_done)
{
	struct process child = launch_spoor("scan", "--no-proofs", "--jobs", "2", "--db",
					    store_path(store), FLEET);

	fleet_await(store, tasks_done);
	kill(child.pid, SIGSTOP);
	return child;
}

struct process test_launch(const char *const *argv)
{
	struct process child;

	assert_ok(process_start(&child, &(struct command){ .argv = argv }));
	return child;
}

struct ran test_finish(struct process *child)
{
	char errors[16384];
	siginfo_t ended;

	waitid(P_PID, (id_t)child->pid, &ended, WEXITED | WNOWAIT);
	kill(-child->pid, SIGKILL); /* or its parser workers would hold the pipe open */

	ssize_t len = read(child->errors, errors, sizeof(errors));
	return (struct ran){ process_stop(child), "",
			     arena_strndup(&test_arena, errors, MAX(len, 0)) };
}

void test_join(struct process *child)
{
	struct ran ran = test_finish(child);

	if (ran.status)
		fail_test("exit status %d: %s", ran.status, ran.errors);
}
