/* The queue: identity, order, readiness, leases, and what follows the tasks. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/store.h"

static int64_t add(struct store *store, struct task task)
{
	task.repo = task.repo ? task.repo : "lib";
	assert_ok(store_enqueue(store, &task));
	return task.id;
}

#define ADD(store, ...) add(store, (struct task){ __VA_ARGS__ })
#define HUNT(name) .stage = STAGE_HUNT, .area = name, .attack_class = "dos"

static struct task claim(struct store *store)
{
	struct task task;

	assert_ok(store_claim(&task, &test_arena, store, 0));
	return task;
}

static struct task load(struct store *store, int64_t id)
{
	struct task task;

	assert_ok(store_task(&task, &test_arena, store, id));
	return task;
}

static struct store *second_handle(const struct store *store)
{
	struct store *other;

	assert_ok(store_open(&other, store_path(store), STORE_EXISTING));
	return other;
}

static enum cell_state cell_state(struct store *store, const char *area)
{
	struct cell cell;

	assert_ok(store_cell(&cell, &test_arena, store, 0, "lib", area, "dos"));
	return cell.state;
}

TEST(a_task_is_queued_once)
{
	struct store *store = test_store();
	int64_t id = ADD(store, HUNT("a"));

	assert_int_equal(ADD(store, HUNT("a"), .priority = 9, .parent = 4), id);
	assert_int_not_equal(ADD(store, HUNT("a"), .depth = 1), id);
	assert_int_not_equal(ADD(store, HUNT("a"), .hint = "look twice"), id);
	assert_int_not_equal(ADD(store, HUNT("a"), .functions = "look twice"), id);
	assert_int_equal(test_drain(store), 4);
	ADD(store, HUNT("a"));
	assert_int_equal(test_drain(store), 0);
	assert_fails(store_enqueue(store, &(struct task){ .repo = "nope" }), "use one of app, lib");
	store_close(store);
}

TEST(requeue_runs_an_ended_or_running_task_again)
{
	struct store *store = test_store();
	struct task task = test_hunt(store, "a", "dos"), again = task;

	assert_ok(store_requeue(store, &again));
	assert_int_equal(again.state, TASK_RUNNING);
	assert_ok(store_task_finish(store, &task));
	assert_int_equal(test_drain(store), 1);
	assert_ok(store_requeue(store, &again));
	task = claim(store);
	assert_int_equal(task.attempts, 1);

	/* Asking for it again ends the wait. */
	assert_ok(store_task_fail(store, &task, "busy", 500));
	assert_ok(store_requeue(store, &task));
	assert_int_equal(claim(store).id, task.id);
	store_close(store);
}

TEST(claims_go_by_priority_then_age)
{
	struct store *store = test_store();
	int64_t low = ADD(store, HUNT("a")), old = ADD(store, HUNT("b"), .priority = 5);
	int64_t young = ADD(store, HUNT("c"), .priority = 5), raised = ADD(store, HUNT("d"));

	assert_ok(store_task_set_priority(store, raised, 6));
	assert_ok(store_run_set_paused(store, 0, true));
	assert_int_equal(claim(store).id, 0);
	assert_ok(store_run_set_paused(store, 0, false));
	assert_int_equal(claim(store).id, raised);
	assert_int_equal(claim(store).id, old);
	assert_int_equal(claim(store).id, young);
	assert_int_equal(claim(store).id, low);
	assert_int_equal(claim(store).id, 0);
	store_close(store);
}

static void add_hunts(struct store *store, const char *repo, int count, int favour)
{
	for (int i = 0; i < count; i++)
		assert_ok(store_enqueue(
			store,
			&(struct task){ .stage = STAGE_HUNT,
					.repo = repo,
					.depth = i,
					.priority = stage_priority(STAGE_HUNT) + favour * i }));
}

TEST(repositories_take_turns_and_what_is_found_comes_first)
{
	struct store *store = test_store();
	struct buf order = { 0 };
	struct task task;

	add_hunts(store, "app", 4, 2);
	add_hunts(store, "lib", 2, 0);
	add_hunts(store, "tool", 1, 0);
	for (int i = 0; i < 8; i++) {
		assert_ok(store_claim(&task, &test_arena, store, 0) ||
			  store_task_finish(store, &task));
		buf_printf(&order, "%s %s %d, ", stage_name(task.stage), task.repo, task.depth);
		if (!i)
			assert_ok(store_enqueue(store, &(struct task){ .stage = STAGE_VALIDATE,
								       .repo = "tool",
								       .priority = stage_priority(
									       STAGE_VALIDATE) }));
	}
	assert_string_equal(buf_finish(&order, &test_arena),
			    "hunt app 3, validate tool 0, hunt lib 0, hunt tool 0, hunt app 2, "
			    "hunt lib 1, hunt app 1, hunt app 0, ");
	store_close(store);
}

TEST(what_a_dead_process_held_of_a_budget_counts_as_spent)
{
	struct store *store = test_store(), *other;
	struct share own = { .spent = { .cost = 1, .tasks = 2 }, .held.cost = 0.5, .agents = 1 };
	struct share seen;

	assert_ok(store_open(&other, store_path(store), STORE_EXISTING) ||
		  store_leases_renew(other, 10 * LEASE_MS) ||
		  store_share_put(other, 1, "lib", &own));
	assert_ok(store_other_shares(&seen, other, 1, "lib"));
	require(!seen.spent.cost);
	assert_ok(store_other_shares(&seen, store, 1, "lib"));
	require(seen.spent.cost == 1 && seen.held.cost == 0.5 && seen.agents == 1);
	assert_ok(store_leases_renew(other, -LEASE_MS) ||
		  store_other_shares(&seen, store, 1, "lib"));
	require(seen.spent.cost == 1.5 && seen.spent.tasks == 2 && !seen.held.cost && !seen.agents);
	store_close(other);
	store_close(store);
}

TEST(gapfill_waits_for_its_own_repository)
{
	struct store *store = test_store();
	struct task hunt = test_hunt(store, "a", "dos");
	int64_t gapfill = ADD(store, .stage = STAGE_GAPFILL, .priority = 9);
	int64_t elsewhere = ADD(store, .stage = STAGE_GAPFILL, .repo = "app");

	assert_int_equal(claim(store).id, elsewhere);
	assert_int_equal(claim(store).id, 0);
	int64_t sibling = ADD(store, HUNT("b"));
	assert_ok(store_task_fail(store, &hunt, "broke", NO_RETRY));
	assert_int_equal(claim(store).id, sibling);
	assert_int_equal(claim(store).id, 0);
	assert_ok(store_task_cancel(store, sibling));
	assert_int_equal(claim(store).id, gapfill);
	store_close(store);
}

TEST(a_trace_waits_for_every_recon_and_is_pending_meanwhile)
{
	struct store *store = test_store();
	struct task hunt = test_hunt(store, "a", "dos");
	const char *id = test_finding(store, &hunt, test_claim("f", "a.c", 1, 0), STATUS_CONFIRMED);
	struct task recon = test_start(store, (struct task){ .repo = "tool" });

	ADD(store, .stage = STAGE_TRACE, .finding = id, .consumer = "app");
	assert_int_equal(claim(store).id, 0);
	require(test_load(store, id).traces.at[0].pending);
	assert_string_equal(test_keys(store, "uncertain:app"), "");
	assert_ok(store_task_finish(store, &recon));

	struct task trace = claim(store);
	assert_ok(store_task_fail(store, &trace, "broke", NO_RETRY));
	require(!test_load(store, id).traces.at[0].pending);
	assert_string_equal(test_keys(store, "uncertain:app is:uncertain"), "f");
	store_close(store);
}

TEST(a_retry_waits_for_its_time)
{
	struct store *store = test_store();

	store_set_clock(store, 1000);
	struct task task = test_hunt(store, "a", "dos");
	assert_ok(store_task_fail(store, &task, "busy", 500));
	assert_int_equal(claim(store).id, 0);
	store_set_clock(store, 1500);
	task = claim(store);
	assert_int_equal(task.attempts, 2);
	assert_ok(store_task_fail(store, &task, "still busy", NO_RETRY));
	assert_string_equal(load(store, task.id).error, "still busy");

	log_lines lines;
	assert_ok(store_task_lines(&lines, &test_arena, store, task.id, 0));
	assert_int_equal(lines.len, 2);
	assert_ok(store_retry_failed(store, 0));
	assert_int_equal(claim(store).attempts, 1);
	store_close(store);
}

TEST(a_lost_lease_cannot_write)
{
	struct store *frozen = test_store(), *other = second_handle(frozen);
	struct task task = test_hunt(frozen, "a", "dos");

	assert_ok(store_leases_reclaim(other, 2));
	assert_ok(store_task_check(frozen, &task));
	assert_ok(store_leases_renew(frozen, -LEASE_MS));
	assert_ok(store_leases_reclaim(frozen, 2));
	assert_ok(store_task_check(frozen, &task));
	assert_ok(store_leases_reclaim(other, 2));

	struct task taken = claim(other);
	assert_int_equal(taken.attempts, 2);
	assert_fails(store_begin_task(frozen, &task), "lost its lease");
	assert_int_equal(error_kind(), ERROR_CANCELLED);
	assert_fails(store_task_finish(frozen, &task), "lost its lease");
	assert_fails(store_task_set_gap(frozen, &task, "unread"), "lost its lease");

	assert_ok(store_leases_renew(other, -LEASE_MS));
	assert_ok(store_leases_reclaim(frozen, 2));
	assert_int_equal(load(frozen, task.id).state, TASK_FAILED);
	store_close(other);
	store_close(frozen);
}

TEST(a_cancelled_task_learns_of_it)
{
	struct store *store = test_store();
	struct task task = test_hunt(store, "a", "dos");

	assert_ok(store_task_cancel(store, task.id));
	assert_fails(store_task_check(store, &task), "was cancelled");
	assert_fails(store_task_cancel(store, task.id), "it is cancelled");
	assert_fails(store_task_cancel(store, 99), "no task 99");
	assert_ok(store_task_spend(store, task.id, 10, 2, 0.5));

	struct run run;
	assert_ok(store_run(&run, &test_arena, store, 0));
	require(run.cost == 0.5 && run.tokens_in == 10 && !run.pending);
	store_close(store);
}

TEST(a_killed_process_loses_its_leases_at_once_and_spends_no_attempt)
{
	struct store *store = test_store();
	const char *path = arena_strdup(&test_arena, store_path(store));
	int64_t id = ADD(store, HUNT("a"));
	struct tally tally;
	struct task task;

	store_close(store); /* a connection must not cross a fork */
	pid_t child = fork();
	if (!child) {
		if (!store_open(&store, path, STORE_EXISTING) &&
		    !store_claim(&task, &test_arena, store, 0) && !store_begin(store))
			store_task_finish(store, &task);
		raise(SIGKILL);
	}
	assert_int_equal(waitpid(child, NULL, 0), child);
	assert_ok(store_open(&store, path, STORE_EXISTING));
	assert_int_equal(load(store, id).state, TASK_RUNNING);
	assert_ok(store_tally(&tally, store, 0));
	assert_int_equal(tally.processes, 0);
	assert_ok(store_leases_reclaim(store, 1));
	assert_int_equal(claim(store).attempts, 1);

	struct store *other = second_handle(store);
	assert_ok(store_tally(&tally, other, 0));
	assert_int_equal(tally.processes, 1);
	store_close(store);
	assert_int_equal(claim(other).attempts, 1);
	store_close(other);
}

TEST(a_cell_follows_its_hunts)
{
	struct store *store = test_store();
	struct cell thin = { "lib", "a", "dos", CELL_THIN, .functions_read = 3 };
	heats heat;

	ADD(store, HUNT("a"));
	assert_int_equal(cell_state(store, "a"), CELL_QUEUED);
	struct task task = claim(store);
	assert_ok(store_cell_put(store, 0, &thin));
	assert_int_equal(cell_state(store, "a"), CELL_RUNNING);
	assert_ok(store_task_fail(store, &task, "broke", NO_RETRY));
	assert_int_equal(cell_state(store, "a"), CELL_FAILED);
	assert_ok(store_task_retry(store, task.id));
	test_drain(store);
	assert_int_equal(cell_state(store, "a"), CELL_THIN);
	assert_ok(store_task_cancel(store, ADD(store, HUNT("b"))));
	assert_int_equal(cell_state(store, "b"), CELL_NOT_COVERED);

	thin.state = CELL_DONE;
	assert_ok(store_cell_put(store, 0, &thin));
	assert_ok(store_heat(&heat, &test_arena, store, "lib"));
	require(heat.len == 1 && heat.at[0].state == CELL_THIN && heat.at[0].cells[CELL_DONE] == 1);
	thin.state = CELL_RUNNING;
	assert_fails(store_cell_put(store, 0, &thin), "only its tasks");
	store_close(store);
}

TEST(a_new_run_takes_over_only_its_own_repositories)
{
	struct store *store = test_store();
	struct task old = test_hunt(store, "a", "dos");
	struct run run = { 0 };
	struct tally tally;
	cells list;

	ADD(store, .stage = STAGE_RECON, .repo = "app");
	assert_ok(store_run_add(store, &run));
	assert_ok(store_repo_add(store, run.id, "lib", "/code/lib"));
	assert_fails(store_repo_add(store, run.id, "lib", "/other/lib"), "two repositories");
	assert_fails(store_task_finish(store, &old), "was cancelled");
	assert_fails(store_task_retry(store, old.id), "earlier run");
	assert_string_equal(test_stages(store, ""), "recon");
	assert_ok(store_cells(&list, &test_arena, store, NULL, NULL));
	assert_int_equal(list.len, 0);
	assert_ok(store_tally(&tally, store, 0));
	require(tally.by_state[TASK_QUEUED] == 1 && !tally.by_state[TASK_CANCELLED]);
	assert_ok(store_claim(&old, &test_arena, store, run.id));
	assert_int_equal(old.id, 0);
	assert_int_equal(claim(store).run, 1);
	store_close(store);
}

TEST(a_task_that_the_store_has_lost_is_a_lost_lease)
{
	struct store *store = test_store();
	struct task task = test_hunt(store, "a", "dos");

	task.id += 100;
	require(store_task_fail(store, &task, "it broke", NO_RETRY) &&
		error_kind() == ERROR_CANCELLED);
	require(store_task_finish(store, &task) && error_kind() == ERROR_CANCELLED);
	store_close(store);
}

TEST(the_rate_is_of_the_last_minute)
{
	struct store *store = test_store();
	struct tally tally;

	for (int i = 0; i < 10; i++) {
		store_set_clock(store, 100000 + 500 * i);
		ADD(store, HUNT("a"), .depth = i);
		test_drain(store);
	}
	store_set_clock(store, 105000);
	assert_ok(store_tally(&tally, store, 0));
	require(tally.rate == 2);
	store_set_clock(store, 170000);
	assert_ok(store_tally(&tally, store, 0));
	require(tally.rate == 0);
	store_close(store);
}

/* Claims for so many at once, and says who got what. */
static const char *claim_all(struct task *out, struct store *store, size_t count)
{
	struct claimant claimants[BATCH_MAX];
	struct buf order = { 0 };

	for (size_t i = 0; i < count; i++)
		claimants[i] = (struct claimant){ &out[i], &test_arena };
	assert_ok(store_claim_all(store, 1, claimants, count));
	for (size_t i = 0; i < count && out[i].id; i++)
		buf_printf(&order, "%s %d, ", out[i].repo, out[i].depth);
	return buf_finish(&order, &test_arena);
}

TEST(a_batch_takes_the_same_turns_and_ends_whole_or_not_at_all)
{
	struct store *store = test_store();
	struct task held[BATCH_MAX];
	int pending;

	add_hunts(store, "app", 4, 2);
	add_hunts(store, "lib", 2, 0);
	add_hunts(store, "tool", 1, 0);
	ADD(store, .stage = STAGE_GAPFILL, .priority = stage_priority(STAGE_HUNT), .depth = 9);
	assert_string_equal(claim_all(held, store, 8),
			    "app 3, lib 0, tool 0, app 2, lib 1, app 1, app 0, ");
	assert_ok(store_task_cancel(store, held[6].id));
	assert_fails(store_finish_all(store, held, 7), "was cancelled");
	assert_ok(store_pending(&pending, store, 0));
	assert_int_equal(pending, 7);

	struct task again = held[0];
	held[2].engine = ENGINE_BUILT_IN;
	assert_ok(store_requeue(store, &again) || store_finish_all(store, held, 6));
	assert_null(load(store, held[1].id).engine);
	assert_string_equal(load(store, held[2].id).engine, ENGINE_BUILT_IN);
	assert_string_equal(claim_all(held, store, 3), "lib 9, app 3, ");
	store_close(store);
}

TEST(tasks_that_come_together_are_each_queued_once)
{
	struct store *store = test_store();
	int64_t known = ADD(store, HUNT("a"), .depth = 3);
	tasks list = { 0 };

	for (int i = 0; i < 3 * BATCH_MAX; i++)
		vec_add(&test_arena, &list,
			(struct task){ HUNT("a"), .repo = "lib", .depth = i / 2 });
	assert_ok(store_enqueue_all(store, &list));
	for (size_t i = 0; i < list.len; i++)
		assert_int_equal(load(store, list.at[i].id).depth, i / 2);
	assert_int_equal(list.at[6].id, known);
	assert_int_equal(test_drain(store), list.len / 2);
	store_close(store);
}

TEST(a_run_is_taken_from_an_owner_that_has_frozen_or_gone)
{
	struct store *frozen = test_store(), *other = second_handle(frozen);
	bool owns;

	require(!store_run_take(&owns, frozen, 1) && owns);
	require(!store_run_take(&owns, other, 1) && !owns);
	require(!store_run_keep(&owns, frozen, 1, -LEASE_MS) && owns);
	require(!store_run_take(&owns, other, 1) && owns);
	require(!store_run_keep(&owns, frozen, 1, LEASE_MS) && !owns);
	require(!store_run_keep(&owns, other, 1, LEASE_MS) && owns);
	store_close(other);
	require(!store_run_take(&owns, frozen, 1) && owns);
	store_close(frozen);
}

static void check_heat(struct store *store, const cells *shown)
{
	int counts[CELL_STATE_COUNT] = { 0 };
	heats fleet;

	vec_each(cell, shown)
		counts[cell->state]++;
	assert_ok(store_heat(&fleet, &test_arena, store, NULL));
	assert_int_equal(fleet.len, shown->len > 0);
	if (fleet.len)
		assert_memory_equal(counts, fleet.at->cells, sizeof(counts));
}

static void check_against_tasks(struct store *store)
{
	int counts[STAGE_COUNT][TASK_STATE_COUNT] = { 0 };
	struct tally tally;
	cells shown;
	tasks all;

	assert_ok(store_tasks(&all, &test_arena, store, NULL));
	assert_ok(store_tally(&tally, store, 0));
	vec_each(task, &all)
		counts[task->stage][task->state]++;
	assert_memory_equal(counts, tally.tasks, sizeof(counts));
	assert_ok(store_cells(&shown, &test_arena, store, NULL, NULL));
	check_heat(store, &shown);
	vec_each(cell, &shown) {
		bool has[TASK_STATE_COUNT] = { 0 };

		vec_each(task, &all)
			has[task->state] |=
				same(task->repo, cell->repo) && same(task->area, cell->area);
		assert_int_equal(cell->state, has[TASK_RUNNING]	 ? CELL_RUNNING
					      : has[TASK_QUEUED] ? CELL_QUEUED
					      : has[TASK_FAILED] ? CELL_FAILED
								 : CELL_NOT_COVERED);
	}
}

TEST(counts_and_cells_agree_with_the_tasks_whatever_happens)
{
	static const enum stage stages[] = { STAGE_RECON, STAGE_HUNT, STAGE_HUNT, STAGE_GAPFILL };
	struct store *store = test_store();
	struct task held[4] = { 0 };
	uint64_t seed = 1;
	int pending;

	for (int step = 0; step < 1500; step++) {
		struct task *slot = &held[test_random(&seed, COUNT(held))];
		struct task task = { .stage = stages[test_random(&seed, COUNT(stages))],
				     .repo = test_random(&seed, 2) ? "lib" : "app",
				     .depth = (int)test_random(&seed, 2),
				     .priority = (int)test_random(&seed, 3) };
		uint32_t choice = test_random(&seed, 100);
		int status;

		if (task.stage == STAGE_HUNT) {
			task.area = test_random(&seed, 2) ? "a" : "b";
			task.attack_class = "dos";
		}
		if (choice < 20)
			status = store_requeue(store, &task);
		else if (choice < 50)
			status = store_claim(slot, &test_arena, store, 0);
		else if (choice < 75)
			status = store_task_finish(store, slot);
		else if (choice < 85)
			status = store_task_fail(store, slot, "broke", choice % 2 ? 0 : NO_RETRY);
		else if (choice < 92)
			status = store_task_cancel(store, slot->id);
		else if (choice < 99)
			status = store_leases_release(store);
		else
			status = !test_run_add(store);
		if (status && error_kind() == ERROR_SYSTEM)
			fail_test("step %d: %s", step, error_text());
		if (step % 5 == 0)
			check_against_tasks(store);
	}
	assert_ok(store_leases_release(store));
	test_drain(store);
	assert_ok(store_pending(&pending, store, 0));
	assert_int_equal(pending, 0);
	store_close(store);
}

RUN_TESTS(CASE(a_task_is_queued_once), CASE(requeue_runs_an_ended_or_running_task_again),
	  CASE(claims_go_by_priority_then_age),
	  CASE(repositories_take_turns_and_what_is_found_comes_first),
	  CASE(what_a_dead_process_held_of_a_budget_counts_as_spent),
	  CASE(gapfill_waits_for_its_own_repository),
	  CASE(a_trace_waits_for_every_recon_and_is_pending_meanwhile),
	  CASE(a_retry_waits_for_its_time), CASE(a_lost_lease_cannot_write),
	  CASE(a_cancelled_task_learns_of_it),
	  CASE(a_killed_process_loses_its_leases_at_once_and_spends_no_attempt),
	  CASE(a_batch_takes_the_same_turns_and_ends_whole_or_not_at_all),
	  CASE(tasks_that_come_together_are_each_queued_once),
	  CASE(a_run_is_taken_from_an_owner_that_has_frozen_or_gone),
	  CASE(the_rate_is_of_the_last_minute), CASE(a_cell_follows_its_hunts),
	  CASE(a_new_run_takes_over_only_its_own_repositories),
	  CASE(a_task_that_the_store_has_lost_is_a_lost_lease),
	  CASE(counts_and_cells_agree_with_the_tasks_whatever_happens))
