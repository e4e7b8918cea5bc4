/* What many agents share: caps, the server's backoff, and being stopped. */
#include <poll.h>
#include <pthread.h>

#include "rig.h"

enum { CROWD = 50 };

#define PRICED "[model $P/scripted]\ninput-price = 10\noutput-price = 100\nmax-output = 100\n"

struct crowd {
	struct errand errands[CROWD];
	pthread_t threads[CROWD];
};

static struct crowd *crowd_start(const struct rig *rig, enum stage stage)
{
	struct crowd *crowd = arena_new(&test_arena, struct crowd);

	for (int i = 0; i < CROWD; i++) {
		crowd->errands[i].models = rig->models;
		crowd->errands[i].books = rig->books;
		crowd->errands[i].stage = stage;
		require(!pthread_create(&crowd->threads[i], NULL, errand_run, &crowd->errands[i]));
	}
	return crowd;
}

/* How many ended that way; a failure is no ending. */
static int crowd_join(struct crowd *crowd, enum agent_ending ending)
{
	int count = 0;

	for (int i = 0; i < CROWD; i++) {
		pthread_join(crowd->threads[i], NULL);
		count += !crowd->errands[i].status && crowd->errands[i].result.ending == ending;
	}
	for (int i = 0; i < CROWD; i++)
		errand_keep(&crowd->errands[i]);
	return count;
}

/* Never finishes, and uses all the output that it is allowed. */
static void spendthrift(struct said *said, const struct heard *heard, void *context UNUSED)
{
	say_call(said, "count", "{'to':%d}", heard->turn);
	said->tokens_out = json_integer(heard->body, "max_tokens", 0);
	said->delay = 20;
}

static void finish(struct said *said, const struct heard *heard UNUSED, void *context UNUSED)
{
	say_call(said, "done", "{}");
}

static double billed(const struct rig *rig)
{
	struct server_counts counts = server_counts(rig->server);

	return (counts.tokens_in * 10.0 + counts.tokens_out * 100.0) / 1e6;
}

TEST(a_cap_on_money_holds_and_keeps_a_reserve)
{
	for (int anthropic = 0; anthropic < 2; anthropic++) {
		struct rig rig =
			rig_open(anthropic, PRICED "[budget]\nmoney = 1.2", spendthrift, NULL);

		assert_int_equal(crowd_join(crowd_start(&rig, STAGE_HUNT), AGENT_OUT_OF_BUDGET),
				 CROWD);
		require(billed(&rig) > 0.85 && billed(&rig) <= 0.9);
		assert_int_equal(crowd_join(crowd_start(&rig, STAGE_VALIDATE), AGENT_OUT_OF_BUDGET),
				 CROWD);
		require(billed(&rig) > 1.15 && billed(&rig) <= 1.2);
		assert_contains(rig_run(&rig, STAGE_REPORT, NULL)->result.why,
				"the run's budget of $1.2 has no room");
		rig_close(&rig);
	}
}

TEST(a_cap_on_money_holds_when_the_price_is_not_known)
{
	struct rig rig = rig_open(false, "[budget]\nmoney = 2", spendthrift, NULL);
	strings notices = models_notices(&test_arena, rig.models);

	assert_int_equal(crowd_join(crowd_start(&rig, STAGE_TRACE), AGENT_OUT_OF_BUDGET), CROWD);
	assert_contains(strings_join(&test_arena, &notices, "\n"), "assumes $15 in and $75 out");
	struct server_counts counts = rig_close(&rig);
	double assumed = (counts.tokens_in * 15.0 + counts.tokens_out * 75.0) / 1e6;
	/* The last replies are shorter, so that little of the budget goes unused. */
	require(assumed > 1.9 && assumed <= 2);
}

static void overcharge(struct said *said, const struct heard *heard UNUSED, void *context UNUSED)
{
	say_call(said, "done", "{}");
	said->tokens_in = 5000;
	said->tokens_out = 500;
	said->delay = 20;
}

TEST(a_cap_allows_for_a_server_that_bills_more_than_it_should)
{
	struct rig rig = rig_open(false, PRICED "[budget]\nmoney = 1.05", overcharge, NULL);

	rig_run(&rig, STAGE_RECON, NULL);
	assert_int_equal(crowd_join(crowd_start(&rig, STAGE_TRACE), AGENT_FINISHED), 9);
	rig_close(&rig);
}

TEST(each_repository_has_its_own_cap_on_tokens)
{
	struct rig rig = rig_open(false, PRICED "[budget]\nrepo_tokens = 20000", spendthrift, NULL);

	assert_int_equal(crowd_join(crowd_start(&rig, STAGE_TRACE), AGENT_OUT_OF_BUDGET), CROWD);

	struct server_counts counts = server_counts(rig.server);
	assert_in_range(counts.tokens_in + counts.tokens_out, 19000, 20000);
	assert_int_equal(rig_run(&rig, STAGE_TRACE, "other")->result.ending, AGENT_OUT_OF_TURNS);
	rig_close(&rig);
}

static struct spending spent_before;

static int open_books(struct share others[ACCOUNT_COUNT], double *money UNUSED,
		      void *context UNUSED)
{
	others[ACCOUNT_RUN] = others[ACCOUNT_REPO] = (struct share){ .spent = spent_before };
	return 0;
}

static int close_books(void *context UNUSED, const struct share own[ACCOUNT_COUNT] UNUSED)
{
	return 0;
}

static void resume(struct rig *rig, struct spending spent)
{
	static const struct books books = { open_books, close_books };

	spent_before = spent;
	rig->books = &books;
}

TEST(a_cap_on_tasks_counts_those_before_a_resume)
{
	struct rig rig = rig_open(false, "[budget]\ntasks = 20", finish, NULL);

	resume(&rig, (struct spending){ .tasks = 5 });
	assert_int_equal(crowd_join(crowd_start(&rig, STAGE_HUNT), AGENT_FINISHED), 10);
	assert_int_equal(crowd_join(crowd_start(&rig, STAGE_REPORT), AGENT_FINISHED), 5);
	assert_int_equal(rig_close(&rig).requests, 15);
}

static void stay_silent(struct said *said, const struct heard *heard UNUSED, void *context UNUSED)
{
	said->mishap = MISHAP_SILENCE;
}

TEST(a_cap_on_time_ends_requests_in_flight)
{
	struct rig rig = rig_open(false, "[budget]\nrepo_minutes = 10", stay_silent, NULL);

	resume(&rig, (struct spending){ .time = 10 * 60000 - 200 });
	assert_int_equal(crowd_join(crowd_start(&rig, STAGE_TRACE), AGENT_OUT_OF_BUDGET), CROWD);
	assert_contains(rig_run(&rig, STAGE_TRACE, NULL)->result.why, "10 minutes");
	rig_close(&rig);
}

TEST(a_silent_server_times_out)
{
	struct rig rig =
		rig_open(true, "[models]\ntimeout_seconds = 0.1\nretries = 0", stay_silent, NULL);

	assert_contains(rig_run(&rig, STAGE_HUNT, NULL)->error, "silent for 0.1 s");
	rig_close(&rig);
}

TEST(stopping_ends_every_request_and_counts_it)
{
	struct rig rig = rig_open(false, PRICED, stay_silent, NULL);
	struct crowd *crowd = crowd_start(&rig, STAGE_HUNT);

	while (server_counts(rig.server).in_flight < CROWD)
		poll(NULL, 0, 10);
	for (int i = 0; i < CROWD; i++)
		crowd->errands[i].stop = true;
	crowd_join(crowd, AGENT_FINISHED);
	for (int i = 0; i < CROWD; i++) {
		assert_string_equal(crowd->errands[i].error, "stopped");
		require(crowd->errands[i].usage.cost > 0);
	}
	assert_int_equal(rig_close(&rig).requests, CROWD);
}

struct limiter {
	int64_t limited_at;
	int early;
};

static void limit_once(struct said *said, const struct heard *heard, void *context)
{
	struct limiter *limiter = context;

	if (heard->number) {
		limiter->early += clock_steady() - limiter->limited_at < 500;
		say_call(said, "done", "{}");
	} else {
		limiter->limited_at = clock_steady();
		said->status = 429;
		said->headers = "Retry-After: 0.5\r\n";
	}
}

TEST(one_workers_retry_after_holds_them_all)
{
	struct limiter limiter = { 0 };
	struct rig rig = rig_open(true, "[models]\nretries = 0", limit_once, &limiter);

	assert_contains(rig_run(&rig, STAGE_HUNT, NULL)->error, "429");
	assert_int_equal(crowd_join(crowd_start(&rig, STAGE_VALIDATE), AGENT_FINISHED), CROWD);
	rig_close(&rig);
	assert_int_equal(limiter.early, 0);
}

static void be_down(struct said *said, const struct heard *heard UNUSED, void *context UNUSED)
{
	said->status = 503;
	said->headers = "Retry-After: 0\r\n";
}

TEST(a_server_that_is_down_is_not_retried_for_every_task)
{
	struct rig rig = rig_open(false, "", be_down, NULL);

	for (int i = 0; i < 10; i++)
		assert_contains(rig_run(&rig, STAGE_HUNT, NULL)->error, "503");
	assert_int_equal(rig_close(&rig).requests, 3 * 6 + 7);
}

RUN_TESTS(CASE(a_cap_on_money_holds_and_keeps_a_reserve),
	  CASE(a_cap_on_money_holds_when_the_price_is_not_known),
	  CASE(each_repository_has_its_own_cap_on_tokens),
	  CASE(a_cap_on_tasks_counts_those_before_a_resume),
	  CASE(a_cap_on_time_ends_requests_in_flight), CASE(a_silent_server_times_out),
	  CASE(stopping_ends_every_request_and_counts_it),
	  CASE(one_workers_retry_after_holds_them_all),
	  CASE(a_server_that_is_down_is_not_retried_for_every_task),
	  CASE(a_cap_allows_for_a_server_that_bills_more_than_it_should))
