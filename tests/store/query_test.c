/* Filters and orders, as the store applies them. */
#include "support/store.h"

static struct store *sample(void)
{
	struct store *store = test_store();
	struct task http = test_hunt(store, "http", "oob-write"),
		    zip = test_hunt(store, "zip", "path");
	struct claim chunk = test_claim("chunk", "src/http/chunk.c", 88, SEVERITY_CRITICAL);
	struct claim entry = test_claim("entry", "src/zip/my_entry.c", 12, SEVERITY_HIGH);
	struct claim count = test_claim("count", "src/http/head.c", 5, SEVERITY_MEDIUM);

	chunk.title = "Chunk length wraps 100%";
	chunk.attacker = ATTACKER_NETWORK;
	entry.title = "Entry name escapes *";
	entry.attack_class = "path";
	entry.cwe = 22;
	entry.attacker = ATTACKER_FILE;
	count.engine = "openai/m";

	const char *id = test_finding(store, &http, chunk, STATUS_CONFIRMED);
	test_trace(store, id, "app", REACH_REACHABLE);
	test_trace(store, id, "tool", REACH_UNREACHABLE);
	test_trace(store, test_finding(store, &zip, entry, STATUS_CONFIRMED), "app",
		   REACH_UNREACHABLE);
	test_finding(store, &zip, test_claim("flate", "inflate.c", 1, SEVERITY_CRITICAL),
		     STATUS_REJECTED);
	id = test_finding(store, &http, count, STATUS_CANDIDATE);
	assert_ok(store_validation_put(
		store, id, &(struct validation){ STATUS_AMBIGUOUS, .missing_subject = "len()" }));
	test_trace(store, id, "tool", REACH_UNCERTAIN);
	return store;
}

TEST(each_key_narrows_findings)
{
	static const char *const cases[][2] = {
		{ "", "chunk entry count flate" },
		{ "sev>=high -status:rejected", "chunk entry" },
		{ "sev<high", "count" },
		{ "sev:>crit", "" },
		{ "severity=med,high", "entry count" },
		{ "area:http,tls", "chunk count" },
		{ "area:h*p -area:htt", "chunk count" },
		{ "class:oob-* class:WR", "chunk count flate" },
		{ "cwe:CWE-22", "entry" },
		{ "file:chunk.c", "chunk" },
		{ "file:hunk.c", "" },
		{ "file:./src/http/", "chunk count" },
		{ "file:zip", "entry" },
		{ "file:*flate.c", "flate" },
		{ "function:c*", "chunk count" },
		{ "reach:app", "chunk" },
		{ "-reach:*", "entry count flate" },
		{ "unreach:app,tool", "chunk entry" },
		{ "uncertain:tool", "count" },
		{ "consumer:tool", "chunk count" },
		{ "reason:guarded", "chunk entry" },
		{ "is:unreachable", "entry" },
		{ "is:split,inbox", "chunk count" },
		{ "attacker>=file", "chunk entry" },
		{ "engine:openai/*", "count" },
		{ "missing:len()", "count" },
		{ "-missing:len() -assignee:x is:open", "chunk entry" },
		{ "\"chunk len\"", "chunk" },
		{ "LENGTH", "" },
		{ "Length", "count flate" },
		{ "length -wraps", "count flate" },
		{ "wraps,escapes", "chunk entry" },
		{ "entry*escapes", "entry" },
		{ "\"*\"", "entry" },
		{ "%", "chunk" },
		{ "_", "entry" },
		{ "\\", "" },
		{ "\"'; DROP TABLE findings; --\"", "" },
	};
	struct store *store = sample();
	const char *id = finding_id(&test_arena, "lib", "entry");
	strings window;

	for (size_t i = 0; i < COUNT(cases); i++)
		if (!same(test_keys(store, cases[i][0]), cases[i][1]))
			fail_test("%s gives \"%s\"", cases[i][0], test_keys(store, cases[i][0]));
	assert_string_equal(test_keys(store, arena_printf(&test_arena, "id:%.5s", id)), "entry");
	assert_string_equal(test_keys(store, id), "entry");
	assert_ok(store_finding_ids(
		&window, &test_arena, store,
		&(struct query){ test_filter(FILTER_FINDINGS, "area:tls,zip"), .limit = 1 }));
	require(window.len == 1 && same(window.at[0], id));
	store_close(store);
}

TEST(risk_goes_by_severity_then_certainty_then_reach)
{
	struct store *store = test_store();
	struct task hunt = test_hunt(store, "a", "dos");
	const char *safe =
		test_finding(store, &hunt, test_claim("safe", "a.c", 1, 0), STATUS_CONFIRMED);
	const char *own =
		test_finding(store, &hunt, test_claim("own", "a.c", 2, 0), STATUS_CONFIRMED);
	const char *shared =
		test_finding(store, &hunt, test_claim("shared", "a.c", 3, 0), STATUS_CONFIRMED);
	struct finding_row row;

	test_finding(store, &hunt, test_claim("unsure", "a.c", 0, 0), STATUS_AMBIGUOUS);
	test_finding(store, &hunt, test_claim("severe", "a.c", 4, SEVERITY_HIGH), STATUS_AMBIGUOUS);
	test_trace(store, safe, "app", REACH_UNREACHABLE);
	test_trace(store, own, "lib", REACH_REACHABLE);
	test_trace(store, shared, "app", REACH_REACHABLE);
	test_trace(store, shared, "tool", REACH_UNREACHABLE);
	assert_string_equal(test_keys(store, ""), "severe shared own safe unsure");
	assert_ok(store_finding_row(&row, &test_arena, store, shared));
	assert_string_equal(row.marks.at[1].reason_code, REASON_GUARDED);
	store_close(store);
}

static size_t count(struct store *store, enum filter_subject subject, const char *text)
{
	size_t n;

	assert_ok(store_count(&n, store, subject, test_filter(subject, text)));
	return n;
}

TEST(every_example_in_the_help_runs_and_its_opposite_takes_the_rest)
{
	struct store *store = sample();
	struct wish wish = { .repo = "lib", .kind = WISH_HEADER, .subject = "x.h", .need = "x.h" };

	assert_ok(store_wish_add(store, &wish, NULL));
	for (enum filter_subject subject = 0; subject <= FILTER_CELLS; subject++) {
		filter_helps help = filter_help(&test_arena, subject);
		strings terms = { 0 };

		vec_each(line, &help)
			if (!strstr(line->example, "  "))
				vec_add(&test_arena, &terms, line->example);
		struct completion flags = filter_complete(&test_arena, subject, "is:", 3);
		vec_each(flag, &flags.choices)
			vec_add(&test_arena, &terms, arena_printf(&test_arena, "is:%s", *flag));
		vec_each(term, &terms)
			assert_int_equal(count(store, subject, *term) +
						 count(store, subject,
						       arena_printf(&test_arena, "-%s", *term)),
					 count(store, subject, ""));
	}
	assert_int_equal(count(store, FILTER_WISHES, "kind:header count:1 state:open X.h"), 0);
	assert_int_equal(count(store, FILTER_WISHES, "kind:header count:1 state:open x.h"), 1);
	assert_int_equal(count(store, FILTER_CELLS, "state:running zip"), 1);
	assert_string_equal(test_stages(store, "state:running class:path zip"), "hunt");
	store_close(store);
}

TEST(windows_and_positions_agree_in_every_order)
{
	struct store *store = test_store();
	struct task hunt = test_hunt(store, "a", "dos");
	uint64_t seed = 7;

	for (int i = 0; i < 40; i++) {
		struct claim claim = test_claim(arena_printf(&test_arena, "f%d", i),
						test_random(&seed, 2) ? "a.c" : "b.c",
						(int)test_random(&seed, 3), test_random(&seed, 4));

		store_set_clock(store, 1 + test_random(&seed, 5));
		test_trace(store, test_finding(store, &hunt, claim, test_random(&seed, 4)), "app",
			   test_random(&seed, 3));
	}
	for (int i = 0; i < 2 * (ORDER_REVIEW + 1); i++) {
		struct query query = { test_filter(FILTER_FINDINGS, "-sev:low"), i / 2,
				       .reverse = i % 2 };
		finding_rows window;
		int64_t position;
		strings all, low;

		assert_ok(store_finding_ids(&all, &test_arena, store, &query));
		require(all.len > 20);
		for (query.limit = 2; query.offset < all.len; query.offset++) {
			assert_ok(store_finding_rows(&window, &test_arena, store, &query));
			assert_int_equal(window.len, MIN(2, all.len - query.offset));
			assert_string_equal(window.at[0].id, all.at[query.offset]);
			assert_ok(
				store_finding_position(&position, store, &query, window.at[0].id));
			assert_int_equal(position, query.offset);
		}
		assert_ok(store_finding_ids(
			&low, &test_arena, store,
			&(struct query){ .filter = test_filter(FILTER_FINDINGS, "sev:low") }));
		assert_ok(store_finding_position(&position, store, &query, low.at[0]));
		assert_int_equal(position, -1);
	}
	store_close(store);
}

TEST(a_search_finds_what_a_finding_says_now)
{
	struct store *store = sample();
	struct task deeper =
		test_start(store, (struct task){ .stage = STAGE_HUNT, .repo = "lib", .depth = 1 });
	struct claim moved = test_claim("chunk", "src/wire/frame.c", 88, SEVERITY_CRITICAL);

	moved.title = "Gr\xc3\xb6\xc3\x9f"
		      "e overflows";
	test_finding(store, &deeper, moved, STATUS_CONFIRMED);
	assert_string_equal(test_keys(store, "wraps"), "");
	assert_string_equal(test_keys(store, "file:http"), "count");
	assert_string_equal(test_keys(store, "file:wire overflows"), "chunk");
	assert_string_equal(test_keys(store, "\"gr\xc3\xb6\xc3\x9f"
					     "e over\""),
			    "chunk");
	store_close(store);
}

static const char *groups_of(struct store *store, const char *filter)
{
	struct query query = { .filter = test_filter(FILTER_FINDINGS, filter) };
	struct buf text = { 0 };
	fact_groups groups;
	int64_t number;

	assert_ok(store_fact_groups(&groups, &test_arena, store, &query));
	vec_each(group, &groups) {
		buf_printf(&text, "%s %d %d, ", group->subject ? group->subject : "-",
			   group->findings, group->severity);
		assert_ok(store_fact_position(&number, store, group->repo, group->subject));
		assert_int_equal(number, group - groups.at);
	}
	assert_ok(store_fact_count(&number, store));
	assert_int_equal(number, groups.len);
	return buf_finish(&text, &test_arena);
}

/* A filter that all pass makes the store count the findings themselves. */
TEST(totals_agree_with_the_findings_whatever_happens)
{
	static const char *const facts[] = { NULL, "len()", "size" };
	static const char *const classes[] = { "dos", "path" };
	struct store *store = test_store();
	uint64_t seed = 3;

	for (int step = 0; step < 40; step++) {
		struct task hunt = test_hunt(store, "a", classes[test_random(&seed, 2)]);
		struct claim claim =
			test_claim(arena_printf(&test_arena, "f%u", test_random(&seed, 8)), "a.c",
				   1, test_random(&seed, SEVERITY_COUNT));
		struct validation doubt = { STATUS_AMBIGUOUS,
					    .missing_subject = facts[test_random(&seed, 3)] };
		heats fleet, own;

		claim.attack_class = hunt.attack_class;
		const char *id = test_finding(store, &hunt, claim, test_random(&seed, 4));
		assert_ok((step % 3 && store_validation_put(store, id, &doubt)) ||
			  store_task_finish(store, &hunt));
		assert_string_equal(groups_of(store, ""), groups_of(store, "repo:lib"));
		assert_ok(store_heat(&fleet, &test_arena, store, NULL) ||
			  store_heat(&own, &test_arena, store, "lib"));
		assert_int_equal(fleet.len, own.len);
		for (size_t i = 0; i < own.len; i++)
			assert_int_equal(fleet.at[i].findings, own.at[i].findings);
	}
	assert_string_not_equal(groups_of(store, ""), "");
	store_close(store);
}

TEST(tasks_are_listed_as_they_need_attention)
{
	struct store *store = test_store();
	struct task done = test_start(store, (struct task){ .stage = STAGE_RECON, .repo = "lib" });
	struct task failed =
		test_start(store, (struct task){ .stage = STAGE_REPORT, .repo = "lib" });
	struct task running = test_hunt(store, "a", "dos");
	int64_t position;

	assert_ok(store_enqueue(store, &(struct task){ .stage = STAGE_DEDUPE, .repo = "lib" }));
	assert_ok(store_enqueue(
		store, &(struct task){ .stage = STAGE_VALIDATE, .repo = "lib", .priority = 1 }));
	assert_ok(store_task_finish(store, &done) ||
		  store_task_fail(store, &failed, "x", NO_RETRY));
	assert_string_equal(test_stages(store, ""), "hunt report validate dedupe recon");
	assert_ok(store_task_position(&position, store, &(struct query){ .reverse = true },
				      running.id));
	assert_int_equal(position, 4);
	store_close(store);
}

RUN_TESTS(CASE(each_key_narrows_findings), CASE(risk_goes_by_severity_then_certainty_then_reach),
	  CASE(every_example_in_the_help_runs_and_its_opposite_takes_the_rest),
	  CASE(windows_and_positions_agree_in_every_order),
	  CASE(a_search_finds_what_a_finding_says_now),
	  CASE(totals_agree_with_the_findings_whatever_happens),
	  CASE(tasks_are_listed_as_they_need_attention))
