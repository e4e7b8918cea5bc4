/* A rescan does only new work, and finds just what a cold scan does. */
#include "support/actor.h"
#include "support/relay.h"

static int reused_tasks(const char *filter)
{
	const cJSON *task;
	int count = 0;

	cJSON_ArrayForEach(task, spoor_json("tasks", filter))
		count += json_flag(task, "reused");
	return count;
}

static int all_tasks(const char *filter)
{
	return cJSON_GetArraySize(spoor_json("tasks", filter));
}

/* All that the pipeline says of the findings that are present. */
static const char *results(void)
{
	static const char *const members[] = { "id",	     "file",	 "line",
					       "severity",   "status",	 "evidence",
					       "validation", "variants", "traces" };
	struct buf text = { 0 };
	const cJSON *finding;

	cJSON_ArrayForEach(finding, spoor_json("findings", "is:present", "--sort", "id"))
		for (size_t i = 0; i < COUNT(members); i++)
			json_append(&text, json_get(finding, members[i]));
	return buf_finish(&text, &test_arena);
}

static void assert_as_if_cold(const char *repo)
{
	const char *warm = results();

	relay_scan(0, repo, "--fresh");
	assert_int_equal(reused_tasks(""), 0);
	assert_string_equal(warm, results());
}

TEST(an_unchanged_rescan_takes_the_last_run_over)
{
	const char *repo = relay_make();

	relay_edit(repo, "tag.c", "#include", "#include \"absent.h\"\n#include");
	relay_scan(0, repo);

	const char *before = results(), *coverage = spoor_says("coverage", "--json");
	const char *wishes = spoor_says("wishlist", "--json");
	int count = all_tasks("");
	for (int again = 0; again < 2; again++) {
		relay_scan(0, repo);
		assert_int_equal(reused_tasks("state:done"), count);
		assert_string_equal(results(), before);
		assert_string_equal(spoor_says("coverage", "--json"), coverage);
		assert_string_equal(spoor_says("wishlist", "--json"), wishes);
	}
	assert_int_equal(json_integer(spoor_json("runs"), "0.tasks_reused", 0), count);
	spoor_says("requeue", "relay", "--class", "oob-write");
	spoor_says("scan");
	assert_string_equal(results(), before);
}

TEST(a_change_reaches_the_results_that_rest_on_it_and_no_others)
{
	const char *repo = relay_make();

	relay_scan(0, repo);
	relay_edit(repo, "Makefile", "relay", "# A comment\nrelay");
	relay_scan(0, repo);
	assert_int_equal(reused_tasks("stage:validate"), all_tasks("stage:validate"));
	assert_int_not_equal(reused_tasks("stage:hunt"), 0);

	/* A guard in a caller, then where the input comes from: neither is in the flawed file. */
	relay_edit(repo, "session.c", RELAY_TAG_GUARD, "");
	relay_scan(1, repo, "--fail-on", "function:tag_store status:confirmed");
	assert_as_if_cold(repo);
	relay_edit(repo, "main.c", "recv(0, bytes, sizeof(bytes), 0)", "4");
	relay_scan(0, repo, "--fail-on", "status:confirmed sev>=high");
	assert_as_if_cold(repo);
}

TEST(a_header_outside_the_repository_and_a_damaged_cache_are_noticed)
{
	const char *repo = relay_make(), *outside = test_folder("outside");
	const char *config =
		test_write(test_folder("config"), "config",
			   arena_printf(&test_arena, "[scan]\ninclude = %s\n", outside));
	const char *cache = path_join(&test_arena, home_folder(&test_arena, HOME_CACHE), "results");

	test_write(outside, "limit.h", "#define LIMIT 8\n");
	relay_edit(repo, "session.c", "len > 8", "len > LIMIT");
	relay_edit(repo, "session.c", "int name_store", "#include \"limit.h\"\nint name_store");
	relay_scan(0, repo, "--config", config, "--fail-on", "function:tag_store");
	test_write(outside, "limit.h", "#define LIMIT 128\n");
	relay_scan(1, repo, "--config", config, "--fail-on", "function:tag_store");

	const char *before = results();
	test_run(cache, (const char *[]){ "sh", "-c", "truncate -s -24 *", NULL });
	relay_commit(repo, "Nothing");
	relay_scan(0, repo, "--config", config);
	assert_int_equal(reused_tasks("stage:validate"), 0);
	assert_string_equal(results(), before);
}

TEST(a_change_to_one_repository_leaves_the_traces_of_another)
{
	const char *repo = relay_make();

	relay_scan(0, repo, "docs/example/libparcel", "docs/example/gateway");
	relay_edit(repo, "name.c", "#include", "\n#include");
	relay_scan(0, repo, "docs/example/libparcel", "docs/example/gateway");
	assert_int_not_equal(reused_tasks("stage:trace consumer:gateway"), 0);
	assert_int_equal(reused_tasks("stage:trace consumer:relay"), 0);
	assert_int_equal(cJSON_GetArraySize(spoor_json("findings", "is:stale")), 0);
}

struct asked {
	int hunts, all;
};

static void play(struct said *said, const struct heard *heard, void *context)
{
	struct asked *asked = context;

	asked->all++;
	asked->hunts += actor_is(heard, "Hunt");
	actor_play(said, heard, NULL);
}

static void scan_with(struct server *server, const char *repo, struct asked *asked)
{
	const char *config =
		test_write(test_folder("config"), "config", "[scan]\nclasses = oob-write\n");

	*asked = (struct asked){ 0 };
	relay_scan(0, repo, "--config", config, "--model", "anthropic/scripted", "--base-url",
		   server_url(server, true), "--jobs", "1");
	assert_int_equal(server_counts(server).malformed, 0);
}

TEST(a_model_is_asked_only_about_what_has_changed)
{
	struct asked asked, first;
	struct server *server =
		server_start(&(struct server_options){ .script = play, .context = &asked });
	const char *repo = relay_make();

	scan_with(server, repo, &asked);
	first = asked;
	assert_int_not_equal(first.hunts, 0);
	scan_with(server, repo, &asked);
	assert_int_equal(asked.all, 0);

	test_write(repo, "NEWS", "Nothing yet.\n");
	relay_commit(repo, "Add news");
	scan_with(server, repo, &asked);
	assert_int_equal(asked.hunts, 0);
	assert_int_equal(reused_tasks("stage:hunt,validate,report"),
			 all_tasks("stage:hunt,validate,report"));

	/* The model takes over in mid-conversation, at the first result that differs. */
	relay_edit(repo, "tag.c", "tag[0]", "tag[1]");
	scan_with(server, repo, &asked);
	assert_in_range(asked.hunts, 1, first.hunts - 1);
	assert_int_not_equal(reused_tasks("stage:validate"), 0);

	spoor_says("revalidate", member_text(shown_in("name_store"), "id"));
	scan_with(server, repo, &asked);
	assert_int_not_equal(asked.all, 0);
	server_stop(server);
}

/* Reports the call that it is told to, and else does as a diligent model would. */
static void report_copy(struct said *said, const struct heard *heard, void *context)
{
	if (actor_is(heard, "Hunt") && heard->turn == 1)
		say_call(
			said, "report",
			"{'title':'overflow','file':'name.c','line':5,'quote':'%s',"
			"'attacker':'network','boundary':'the socket','severity':'high',"
			"'path':['name.c:2 the input'],'condition':'len > 16','argument':'Nothing checks it.'}",
			*(const char **)context);
	else
		actor_play(said, heard, NULL);
}

TEST(a_models_finding_keeps_its_id_when_its_line_is_split)
{
	const char *repo = relay_make(), *quote = "board_copy(name, bytes, len);", *id;
	struct server *server =
		server_start(&(struct server_options){ .script = report_copy, .context = &quote });
	struct asked unused;

	relay_edit(repo, "name.c", "memcpy", "board_copy");
	scan_with(server, repo, &unused);
	id = member_text(shown_in("name_store"), "id");
	relay_edit(repo, "name.c", "board_copy(name, ", "board_copy(name,\n\t\t   ");
	quote = "board_copy(name,";
	scan_with(server, repo, &unused);
	assert_member(shown_in("name_store"), "id", id);
	assert_member(shown_in("name_store"), "evidence.quote", quote);
	server_stop(server);
}

RUN_TESTS(CASE(an_unchanged_rescan_takes_the_last_run_over),
	  CASE(a_change_reaches_the_results_that_rest_on_it_and_no_others),
	  CASE(a_header_outside_the_repository_and_a_damaged_cache_are_noticed),
	  CASE(a_change_to_one_repository_leaves_the_traces_of_another),
	  CASE(a_model_is_asked_only_about_what_has_changed),
	  CASE(a_models_finding_keeps_its_id_when_its_line_is_split))
