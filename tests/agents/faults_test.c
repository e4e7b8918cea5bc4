/* A scan that meets a failing server, a spent budget or a signal says so, and loses nothing. */
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scene.h"
#include "support/fleet.h"
#include "spoor/sandbox.h"

struct fault {
	const char *role, *only_for; /* a text in the request; NULL for any */
	struct said said;
	_Atomic bool mended;
	_Atomic int met, others;
};

static void faulty(struct said *said, const struct heard *heard, void *context)
{
	struct fault *fault = context;
	bool chosen = actor_is(heard, fault->role) &&
		      (!fault->only_for || actor_asked(heard, fault->only_for));

	fault->met += chosen;
	fault->others += !chosen;
	if (chosen && !fault->mended) {
		*said = fault->said;
		said->arena = heard->arena;
	} else if (is_first_hunt(heard) && heard->turn == 1 &&
		   (actor_asked(heard, "class oob-write") ||
		    fault->said.mishap == MISHAP_REFUSAL)) {
		say_report(said, "overflow", "wire.c", 3, 5, "board_copy(name");
	} else {
		actor_play(said, heard, NULL);
	}
}

static const char two_classes[] = "classes = null\n[models]\nretries = 1\n";
/* The scope of a hunt of the whole cell. Feedback's hunts have less. */
#define NULL_HUNT "class null.\n\n## Your scope: read all of it\n> wire.c lines 3 to 14"

TEST(each_fault_fails_its_task_and_keeps_the_raw_reply)
{
	static const struct {
		struct said said;
		const char *error, *raw;
	} cases[] = {
		{ { .text = "Half of it", .mishap = MISHAP_CUT }, "cut", "Half of it" },
		{ { .mishap = MISHAP_ERROR_INSIDE, .code = "invalid_request_error" },
		  "inside the reply",
		  "invalid_request" },
		{ { .text = "{\"findings\": [{\"fi" }, "after 2 repairs", "findings" },
	};

	for (size_t i = 0; i < 2 * COUNT(cases); i++) {
		struct fault fault = { "Hunt", NULL_HUNT, .said = cases[i / 2].said };
		struct scene scene = scene_open(i % 2, two_classes, faulty, &fault);
		const cJSON *report = command_parse(scene_scan(3, &scene, "--json").output);

		assert_int_equal(cJSON_GetArraySize(json_get(report, "failed_tasks")), 1);
		assert_contains(member_text(report, "failed_tasks.0.error"), cases[i / 2].error);
		assert_member(report, "findings.0.status", "confirmed");
		assert_contains(strstr(log_of("state:failed"), "\"kind\":\"raw\""),
				cases[i / 2].raw);
		assert_int_equal(count_of("coverage", "state:failed"), 1);
		scene_close(&scene);
	}
}

TEST(a_resume_retries_only_what_quota_failed)
{
	static const struct {
		const char *role, *only_for;
		int requests;
	} cases[] = { { "Hunt", NULL_HUNT, 4 }, { "Recon", NULL, 1 } };

	for (size_t i = 0; i < COUNT(cases); i++) {
		struct fault fault = { cases[i].role, cases[i].only_for,
				       .said = { .status = 429, .code = "insufficient_quota" } };
		struct scene scene = scene_open(i, two_classes, faulty, &fault);

		assert_contains(scene_scan(3, &scene).errors, "insufficient_quota");
		fault.mended = true;
		fault.met = fault.others = 0;
		scene_scan(0, &scene);
		assert_int_equal(fault.met, cases[i].requests);
		assert_int_equal(fault.others, 0);
		assert_int_equal(count_of("coverage", "state:done"), 2);
		scene_close(&scene);
	}
}

TEST(a_refusal_is_a_gap_and_is_not_argued_with)
{
	for (int anthropic = 0; anthropic < 2; anthropic++) {
		struct fault fault = { "Hunt", "class oob-write",
				       .said = { .text = "No.", .mishap = MISHAP_REFUSAL } };
		struct scene scene = scene_open(anthropic, two_classes, faulty, &fault);
		const cJSON *report =
			command_parse(scene_scan(0, &scene, "--json", "--jobs", "1").output);

		assert_int_equal(fault.met, 1);
		assert_contains(member_text(report, "gaps.0.reason"), "refused");
		assert_member(report, "findings.0.status", "confirmed");
		assert_int_equal(count_of("coverage", "state:done"), 1);
		scene_close(&scene);
	}
}

TEST(a_refusal_in_another_stage_is_a_gap_too)
{
	static const char *const cases[][3] = { { "Recon", ".", "confirmed" },
						{ "Validate", "wire.c", "ambiguous" },
						{ "Report", "wire.c", "confirmed" } };

	for (size_t i = 0; i < COUNT(cases); i++) {
		struct fault fault = { cases[i][0],
				       .said = { .text = "No.", .mishap = MISHAP_REFUSAL } };
		struct scene scene = scene_open(i % 2, "", faulty, &fault);
		const cJSON *report = command_parse(scene_scan(0, &scene, "--json").output);

		assert_int_equal(cJSON_GetArraySize(json_get(report, "gaps")), 1);
		assert_contains(member_text(report, "gaps.0.reason"), "refused");
		assert_member(report, "gaps.0.file", cases[i][1]);
		assert_member(report, "findings.0.status", cases[i][2]);
		assert_contains(spoor_says("coverage", "--gaps"), "refused");
		scene_close(&scene);
	}
}

TEST(a_failed_report_is_rebuilt_with_no_model)
{
	struct fault fault = { "Report", .said.status = 400 };
	struct scene scene = scene_open(false, "", faulty, &fault);

	scene_scan(3, &scene);
	scene_close(&scene);
	assert_member(command_parse(spoor_says("export")), "findings.0.status", "confirmed");
}

TEST(nothing_is_stored_or_spent_when_the_checks_fail)
{
	struct scene scene = scene_open(false, "", actor_play, NULL);

	server_stop(scene.server);
	scene.server =
		server_start(&(struct server_options){ .script = actor_play, .key = "another" });
	assert_contains(scene_scan(2, &scene).errors, "OPENAI_API_KEY");
	assert_int_equal(count_of("tasks", ""), 0);
	assert_int_equal(scene_close(&scene).requests, 0);
}

#define PRICED "[model openai/scripted]\ninput_price = 10\noutput_price = 50\nmax_output = 200\n"

static double billed(const struct scene *scene)
{
	struct server_counts counts = server_counts(scene->server);

	return (counts.tokens_in * 10.0 + counts.tokens_out * 50.0) / 1e6;
}

static double number_at(const cJSON *value, const char *path)
{
	require(cJSON_IsNumber(json_get(value, path)));
	return json_get(value, path)->valuedouble;
}

TEST(a_dry_run_asks_no_model_and_its_range_holds_the_real_cost)
{
	struct scene scene = scene_open(false, PRICED, actor_play, NULL);
	const cJSON *forecast = command_parse(scene_scan(0, &scene, "--dry-run", "--json").output);

	assert_int_equal(server_counts(scene.server).requests, 0);
	scene_scan(0, &scene);
	require(billed(&scene) < number_at(forecast, "most.cost"));
	require(billed(&scene) > number_at(forecast, "least.cost"));
	scene_close(&scene);
}

TEST(a_dry_run_assumes_a_price_and_weighs_the_budget)
{
	struct scene scene = scene_open(false, "", actor_play, NULL);
	const char *told = scene_scan(0, &scene, "--dry-run", "--budget", "0.04").output;

	assert_contains(told, "assuming $15 in");
	assert_contains(told, "$0.03 before its reserve, which is too little");
	assert_int_equal(scene_close(&scene).requests, 0);
}

/* The first hunt to ask finds the flaw, and all the others read for as long as they are let. */
static void spend(struct said *said, const struct heard *heard, void *context)
{
	if (!actor_is(heard, "Hunt"))
		actor_play(said, heard, NULL);
	else if (actor_asked(heard, "class oob-write") && !heard->turn)
		say_report(said, "overflow", "wire.c", 3, 5, "board_copy(name");
	else
		say_call(said, "search", "{'text':'%d'}", ++*(int *)context);
}

TEST(a_capped_run_of_fifty_workers_validates_what_it_found_and_the_cap_outlives_it)
{
	int searches = 0;
	struct scene scene = scene_open(false, "", spend, &searches);

	scene.config = test_write(test_folder("config"), "config", PRICED);
	for (int round = 0; round < 2; round++) {
		const cJSON *report = command_parse(
			scene_scan(3, &scene, "--jobs", "50", "--budget", "3", "--json").output);

		require(billed(&scene) > 2 && billed(&scene) <= 3);
		assert_contains(member_text(report, "failed_tasks.0.error"),
				"budget of $3 has no room");
		assert_member(report, "findings.0.status", "confirmed");
		assert_member(report, "findings.0.write_up.fix", "Check the length.");
	}
	assert_float_equal(number_at(spoor_json("status"), "cost"), billed(&scene), 0.001);
	scene_close(&scene);
}

struct team {
	int searches;
	_Atomic bool assembled;
};

static void spend_together(struct said *said, const struct heard *heard, void *context)
{
	struct team *team = context;

	spend(said, heard, &team->searches);
	said->until = actor_is(heard, "Hunt") ? &team->assembled : NULL;
}

TEST(a_cap_holds_across_processes)
{
	struct team team = { 0 };
	struct scene scene = scene_open(false, "", spend_together, &team);
	struct process workers[2];

	scene.config = test_write(test_folder("config"), "config", PRICED);

	struct process scan = launch_spoor("scan", "-q", "--db", scene.store, "--jobs", "1",
					   "--budget", "3", SCENE_OPTIONS(&scene), scene.repo);
	while (server_counts(scene.server).requests < 2)
		poll(NULL, 0, 10);
	for (size_t i = 0; i < COUNT(workers); i++)
		workers[i] = launch_spoor("worker", "--until-idle", "--db", scene.store, "--jobs",
					  "2", SCENE_OPTIONS(&scene));
	while (server_counts(scene.server).in_flight < 5)
		poll(NULL, 0, 10);
	team.assembled = true;
	for (size_t i = 0; i < COUNT(workers); i++)
		test_join(&workers[i]);
	process_stop(&scan);
	require(billed(&scene) > 2 && billed(&scene) <= 3);
	scene_close(&scene);
}

/* Commits other code while the Recon agent is at work. */
static void meddle(struct said *said, const struct heard *heard, void *context)
{
	const char *argv[] = { "sh", "-c", "echo 'int other;' > wire.c && git commit -qam later",
			       NULL };
	struct process_result result = { 0 };

	if (!heard->number)
		process_run(&result,
			    &(struct command){ .argv = argv, .folder = *(const char **)context });
	process_result_free(&result);
	faulty(said, heard, &(struct fault){ .role = "Nobody" });
}

TEST(agents_read_the_revision_scanned_and_the_report_flags_the_drift)
{
	const char *repo;
	struct scene scene = scene_open(false, "", meddle, &repo);

	repo = scene.repo;
	run_git(repo, "init", "-q");
	run_git(repo, "add", ".");
	run_git(repo, "commit", "-qm", "first");

	const char *commit = run_git(repo, "rev-parse", "HEAD");
	const cJSON *report = command_parse(scene_scan(0, &scene, "--json").output);
	assert_member(report, "findings.0.status", "confirmed");
	assert_member(report, "repos.0.commit", commit);
	require(json_flag(report, "repos.0.drifted"));
	scene_close(&scene);
}

static struct process start_scan(const struct scene *scene)
{
	const char *argv[] = { test_spoor(), "--db", scene->store,	   "scan",	"-q",
			       "--jobs",     "1",    SCENE_OPTIONS(scene), scene->repo, NULL };
	struct process process;

	assert_ok(process_start(&process, &(struct command){ .argv = argv }));
	return process;
}

static void interrupt(struct process *process, int signal)
{
	siginfo_t ended;

	kill(process->pid, signal);
	require(!waitid(P_PID, (id_t)process->pid, &ended, WEXITED | WNOWAIT));
	assert_int_equal(process_stop(process), signal == SIGKILL ? 128 + SIGKILL : 3);
}

#define await(condition)                                                \
	for (int waited = 0; !(condition); waited++, poll(NULL, 0, 20)) \
	require(waited < 10000)

TEST(a_stopped_scan_hangs_up_and_its_resume_repeats_no_finished_call)
{
	static const int signals[] = { SIGINT, SIGKILL };

	for (size_t i = 0; i < COUNT(signals); i++) {
		struct fault fault = { "Gapfill", .said.mishap = MISHAP_SILENCE };
		struct scene scene = scene_open(i, "", faulty, &fault);
		struct process scan = start_scan(&scene);

		await(fault.met);
		interrupt(&scan, signals[i]);
		assert_int_equal(fault.met, 1);
		fault.mended = true;
		fault.others = 0;
		scene_scan(0, &scene);
		assert_int_equal(fault.met, 2);
		assert_int_equal(fault.others, 0);
		assert_member(finding_titled("overflow"), "status", "confirmed");
		scene_close(&scene);
	}
}

static void run_for_ever(struct said *said, const struct heard *heard, void *context UNUSED)
{
	if (actor_is(heard, "Hunt"))
		say_call(said, "run", "{'command':'flock held sleep 900'}");
	else
		actor_play(said, heard, NULL);
}

/* The command keeps a lock on a file in its scratch folder for as long as any of it lives. */
static bool is_held(int *file)
{
	glob_t found;

	if (*file < 0 &&
	    !glob(path_join(&test_arena, home_folder(&test_arena, HOME_CACHE), "scratch/*/held"), 0,
		  NULL, &found)) {
		*file = open(found.gl_pathv[0], O_RDONLY | O_CLOEXEC);
		globfree(&found);
	}
	if (*file < 0)
		return false;
	if (flock(*file, LOCK_SH | LOCK_NB))
		return true;
	flock(*file, LOCK_UN);
	return false;
}

TEST(a_stopped_scan_leaves_no_command_running)
{
	static const int signals[] = { SIGINT, SIGKILL };

	if (sandbox_check())
		skip();
	for (size_t i = 0; i < COUNT(signals); i++) {
		struct scene scene = scene_open(false, "", run_for_ever, NULL);
		struct process scan = start_scan(&scene);
		int file = -1;

		await(is_held(&file));

		int requests = server_counts(scene.server).requests;
		interrupt(&scan, signals[i]);
		await(!is_held(&file));
		close(file);
		assert_int_equal(scene_close(&scene).requests, requests);
	}
}

TEST(an_agent_that_gets_only_pings_is_timed_out)
{
	struct fault fault = { "Gapfill", .said.mishap = MISHAP_PINGS };
	struct scene scene = scene_open(true, "stall_seconds = 5\nattempts = 1\n", faulty, &fault);

	assert_contains(scene_scan(3, &scene).errors, "no progress");
	scene_close(&scene);
}

RUN_TESTS(CASE(a_cap_holds_across_processes),
	  CASE(each_fault_fails_its_task_and_keeps_the_raw_reply),
	  CASE(a_resume_retries_only_what_quota_failed),
	  CASE(a_refusal_is_a_gap_and_is_not_argued_with),
	  CASE(a_failed_report_is_rebuilt_with_no_model),
	  CASE(nothing_is_stored_or_spent_when_the_checks_fail),
	  CASE(a_dry_run_asks_no_model_and_its_range_holds_the_real_cost),
	  CASE(a_capped_run_of_fifty_workers_validates_what_it_found_and_the_cap_outlives_it),
	  CASE(a_stopped_scan_hangs_up_and_its_resume_repeats_no_finished_call),
	  CASE(agents_read_the_revision_scanned_and_the_report_flags_the_drift),
	  CASE(an_agent_that_gets_only_pings_is_timed_out),
	  CASE(a_refusal_in_another_stage_is_a_gap_too),
	  CASE(a_stopped_scan_leaves_no_command_running),
	  CASE(a_dry_run_assumes_a_price_and_weighs_the_budget))
