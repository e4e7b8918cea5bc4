/* What an analyst does, what follows from it, and taking it back. */
#include <unistd.h>

#include "spoor/repo.h"
#include "spoor/text.h"
#include "spoor/triage.h"
#include "support/store.h"

static struct store *store; /* the pipeline's side */
static struct triage *triage;
static struct task hunt;
static const char *folder; /* where "lib" is */

static int begin(void **state UNUSED)
{
	struct repository lib = { .name = "lib" };
	struct snapshot *snapshot;
	struct buf saved = { 0 };
	struct repo_spec spec;
	areas list = { 0 };

	folder = test_folder("lib");
	test_write(folder, "a.c", "one\r\ntwo ```\r\n\r\nfour");
	test_write(folder, "inc/x.h", "\n");
	store = test_store();
	assert_ok(repo_spec_parse(&spec, &test_arena, folder));
	assert_ok(snapshot_take(&snapshot, &spec, store_vault(store), NULL));
	snapshot_save(&saved, snapshot);
	lib.snapshot_id = snapshot->id;
	assert_ok(store_repo_set_snapshot(store, &lib, saved.at));
	buf_free(&saved);
	snapshot_free(snapshot);
	vec_add(&test_arena, &list, (struct area){ .name = "http" });
	vec_add(&test_arena, &list, (struct area){ .name = "tls" });
	assert_ok(store_areas_put(store, 0, "lib", &list));
	hunt = test_hunt(store, "http", "oob-write");
	assert_ok(store_task_finish(store, &hunt));
	return triage_open(&triage, store_path(store), STORE_EXISTING, "first");
}

static int end(void **state UNUSED)
{
	triage_close(triage);
	store_close(store);
	return 0;
}

static const char *add(const char *key, enum status verdict)
{
	return test_finding(store, &hunt, test_claim(key, "a.c", 2, SEVERITY_HIGH), verdict);
}

static const char *queued(void)
{
	return test_stages(store, "state:queued,running");
}

static struct triage *analyst(const char *who)
{
	struct triage *other;

	assert_ok(triage_open(&other, store_path(store), STORE_EXISTING, who));
	return other;
}

static size_t matching(struct triage *viewer, const char *text)
{
	struct filter filter;
	size_t count;

	assert_ok(triage_filter(&filter, &test_arena, viewer, FILTER_FINDINGS, text));
	assert_ok(store_count(&count, store, FILTER_FINDINGS, &filter));
	return count;
}

TEST(confirming_sends_a_finding_on_and_undo_calls_it_back)
{
	const char *id = add("f", STATUS_REJECTED), *start = arena_strndup(&test_arena, id, 4);

	assert_fails(triage_decide(triage, ONE_ID(id), STATUS_CONFIRMED, " \n"), "needs a reason");
	assert_ok(triage_decide(triage, ONE_ID(start), STATUS_CONFIRMED, "the guard is dead"));
	assert_contains(triage->said, " confirmed; 1 task queued");
	assert_string_equal(queued(), "dedupe");

	struct triage *later = analyst("first");
	assert_ok(triage_undo(later));
	assert_string_equal(queued(), "");
	assert_string_equal(test_keys(store, "status:rejected -is:decided"), "f");
	assert_fails(triage_undo(later), "nothing to undo");
	assert_ok(triage_redo(later));
	assert_string_equal(queued(), "dedupe");
	assert_string_equal(test_load(store, id).decision_reason, "the guard is dead");
	triage_close(later);

	test_drain(store);
	assert_ok(store_enqueue(store, &(struct task){ .stage = STAGE_TRACE,
						       .repo = "lib",
						       .finding = id,
						       .consumer = "app" }));
	assert_ok(triage_undo(triage));
	assert_lacks(queued(), "trace");
	assert_int_equal(test_load(store, id).traces.len, 0);

	events history;
	assert_ok(store_events(&history, &test_arena, store, id));
	assert_int_equal(history.len, 6);
	assert_string_equal(vec_last(&history)->who, "first");
	assert_string_equal(triage_event_text(&test_arena, vec_last(&history)),
			    "undone (confirmed)");
}

TEST(an_undone_rejection_catches_up_with_the_pipeline)
{
	const char *id = add("f", STATUS_AMBIGUOUS);

	assert_ok(triage_decide(triage, ONE_ID(id), STATUS_REJECTED, "safe") ||
		  triage_undo(triage));
	assert_string_equal(queued(), "");
	assert_ok(triage_redo(triage));
	assert_ok(store_enqueue(
		store, &(struct task){ .stage = STAGE_DEDUPE, .repo = "lib", .finding = id }));
	test_drain(store);
	assert_ok(triage_undo(triage));
	assert_string_equal(queued(), "dedupe");
}

TEST(a_bulk_act_is_all_or_nothing_and_one_step)
{
	strings ids = { 0 }, reasons;

	vec_add(&test_arena, &ids, add("a", STATUS_AMBIGUOUS));
	vec_add(&test_arena, &ids, add("b", STATUS_AMBIGUOUS));
	vec_add(&test_arena, &ids, "nope");
	assert_fails(triage_decide(triage, &ids, STATUS_REJECTED, "safe"), "no finding nope");
	assert_int_equal(matching(triage, FILTER_FOR_INBOX), 2);
	ids.at[2] = ids.at[0];
	assert_ok(triage_decide(triage, &ids, STATUS_REJECTED, "safe"));
	assert_string_equal(triage->said, "2 findings rejected");
	assert_ok(triage_decide(triage, &ids, STATUS_REJECTED, "safe")); /* no step: no change */
	assert_ok(triage_decide(triage, ONE_ID(ids.at[0]), STATUS_REJECTED, "safer"));
	assert_ok(store_reasons(&reasons, &test_arena, store, "first", 5));
	assert_string_equal(strings_join(&test_arena, &reasons, ","), "safer,safe");
	assert_ok(triage_undo(triage));
	assert_string_equal(test_load(store, ids.at[0]).decision_reason, "safe");
	assert_ok(triage_undo(triage));
	assert_int_equal(matching(triage, FILTER_FOR_INBOX), 2);

	assert_ok(store_begin_action(triage->store, triage->who));
	assert_ok(triage_assign(triage, &ids, "me") || triage_note(triage, &ids, "mine"));
	assert_ok(store_end(triage->store, 0));
	assert_fails(triage_redo(triage), "nothing to redo");
	assert_int_equal(matching(triage, "assignee:me is:noted"), 2);
	assert_ok(triage_undo(triage));
	assert_int_equal(matching(triage, "is:assigned,noted"), 0);
}

TEST(undo_never_takes_back_what_another_analyst_did)
{
	struct triage *second = analyst("second");
	const char *id = add("f", STATUS_AMBIGUOUS);

	assert_ok(triage_set_severity(triage, ONE_ID(id), SEVERITY_LOW, NULL));
	assert_ok(triage_decide(triage, ONE_ID(id), STATUS_REJECTED, "safe"));
	assert_fails(triage_decide(second, ONE_ID(id), STATUS_CONFIRMED, "not safe"),
		     "first has rejected");
	require(second->contested && test_load(second->store, id).decision == STATUS_REJECTED);
	second->insists = true;
	assert_ok(triage_decide(second, ONE_ID(id), STATUS_CONFIRMED, "not safe"));
	assert_fails(triage_undo(triage), "second has changed that since");
	assert_ok(triage_undo(triage));
	assert_string_equal(test_keys(store, "status:confirmed sev:high"), "f");
	triage_close(second);
}

TEST(merging_and_splitting_hide_nothing_open)
{
	const char *a = add("a", STATUS_CONFIRMED), *b = add("b", STATUS_CONFIRMED);
	const char *c = add("c", STATUS_CONFIRMED), *no = add("no", STATUS_REJECTED);

	assert_fails(triage_merge(triage, ONE_ID(a), no, NULL), "would hide");
	assert_fails(triage_merge(triage, ONE_ID(a), a, NULL), "into itself");
	assert_fails(triage_split(triage, ONE_ID(a), NULL), "not merged");
	assert_ok(store_merge(store, c, b));
	assert_ok(triage_merge(triage, ONE_ID(b), a, "one fix"));
	assert_string_equal(test_keys(store, "is:open"), "a");
	assert_ok(triage_undo(triage));
	require(same(test_load(store, c).merged_into, b) && !test_load(store, b).merged_into);
	assert_ok(triage_redo(triage));
	assert_ok(triage_decide(triage, ONE_ID(c), STATUS_REJECTED, "this one is guarded"));
	require(!test_load(store, c).merged_into);
	assert_ok(triage_split(triage, ONE_ID(a), NULL));
	assert_int_equal(matching(triage, "is:merged"), 0);
}

TEST(an_overrule_to_reachable_starts_feedback)
{
	const char *id = add("f", STATUS_CONFIRMED);

	assert_fails(triage_overrule(triage, id, NULL, REACH_REACHABLE, "x"), "not been traced");
	test_trace(store, id, "app", REACH_UNREACHABLE);
	test_trace(store, id, "tool", REACH_UNCERTAIN);
	assert_fails(triage_overrule(triage, id, NULL, REACH_REACHABLE, "x"),
		     "name one of app, tool");
	assert_fails(triage_overrule(triage, id, "ap", REACH_REACHABLE, "x"),
		     "use one of app, tool");
	assert_fails(triage_overrule(triage, id, "app", REACH_REACHABLE, ""), "needs a reason");
	assert_ok(triage_overrule(triage, id, "tool", REACH_UNREACHABLE, "no plugins"));
	assert_string_equal(queued(), "");
	assert_ok(store_report_put(store, id, "{}"));
	assert_ok(triage_overrule(triage, id, "app", REACH_REACHABLE, "the proxy lets it by"));
	assert_string_equal(queued(), "feedback report");
	assert_ok(triage_undo(triage));
	assert_string_equal(test_keys(store, "is:unreachable"), "f");
	assert_ok(triage_retrace(triage, id, NULL));
	assert_string_equal(queued(), "trace trace");
}

static void add_hanging(const char *key, const char *file, const char *subject,
			enum severity severity)
{
	const char *id = test_finding(store, &hunt, test_claim(key, file, 1, severity), 0);

	assert_ok(store_validation_put(
		store, id, &(struct validation){ STATUS_AMBIGUOUS, .missing_subject = subject }));
}

TEST(one_assertion_revalidates_all_that_hang_on_it)
{
	struct assertion assertion = {
		.repo = "lib", .subject = "struct c.len", .scope = "net/*", .safe = true
	};
	fact_groups groups;
	finding_rows rows;
	assertions kept;

	add_hanging("a", "net/a.c", assertion.subject, SEVERITY_LOW);
	add_hanging("b", "net/deep/b.c", assertion.subject, SEVERITY_MEDIUM);
	add_hanging("c", "c.c", assertion.subject, SEVERITY_LOW);
	add_hanging("d", "net/d.c", NULL, SEVERITY_HIGH);
	assert_ok(store_fact_groups(&groups, &test_arena, store, NULL));
	require(groups.len == 2 && !groups.at[0].subject &&
		groups.at[1].severity == SEVERITY_MEDIUM);
	vec_each(group, &groups)
		assert_int_equal(matching(triage, triage_group_filter(&test_arena, group)),
				 group->findings);

	assert_ok(triage_assert_preview(&rows, &test_arena, triage, &assertion));
	assert_int_equal(rows.len, 2);
	assert_fails(triage_assert(triage, &assertion), "needs a reason");
	assertion.reason = "set only by the parser";
	assert_ok(triage_assert(triage, &assertion));
	assert_string_equal(queued(), "validate validate");
	assert_ok(store_assertions(&kept, &test_arena, store, "lib"));
	require(kept.len == 1 && same(kept.at[0].who, "first"));

	test_drain(store);
	test_finding(store, &hunt, test_claim("a", "net/a.c", 1, SEVERITY_LOW), STATUS_REJECTED);
	assert_ok(triage_undo(triage));
	assert_string_equal(queued(), "validate validate");
	assert_ok(store_assertions(&kept, &test_arena, store, "lib"));
	assert_int_equal(kept.len, 0);
	test_drain(store);
	assert_ok(triage_redo(triage));
	test_drain(store);
	assert_ok(triage_retract(triage, 1));
	assert_string_equal(queued(), "validate validate");
	assertion.subject = "typo";
	assert_fails(triage_assert(triage, &assertion), "hangs on typo");
}

TEST(requeue_takes_cells_rows_and_columns)
{
	struct cell done = { "lib", "http", "oob-write", .state = CELL_DONE };
	struct cell skipped = { "lib", "http", "format", .state = CELL_NOT_APPLICABLE };
	struct task narrow = test_start(store, (struct task){ .stage = STAGE_HUNT,
							      .repo = "lib",
							      .area = "tls",
							      .attack_class = "dos",
							      .functions = "f" });
	size_t count;

	assert_ok(store_cell_put(store, 0, &done) || store_cell_put(store, 0, &skipped));
	assert_ok(store_task_fail(store, &narrow, "broke", NO_RETRY));
	assert_fails(triage_requeue(triage, &(struct requeue){ .repo = "lob" }), "app, lib, tool");
	assert_fails(triage_requeue(triage, &(struct requeue){ "lib", .area = "htp" }),
		     "http, tls");
	assert_fails(triage_requeue(triage, &(struct requeue){ "lib", .attack_class = "oob" }),
		     "oob-read");
	assert_ok(triage_requeue_preview(&count, triage, &(struct requeue){ .repo = "lib" }));
	assert_int_equal(count, 2);

	assert_ok(triage_requeue(triage, &(struct requeue){ "lib", .area = "http" }));
	assert_string_equal(queued(), "hunt");
	assert_ok(triage_undo(triage));
	assert_string_equal(test_stages(store, "area:http state:done"), "hunt");
	assert_ok(triage_requeue(triage, &(struct requeue){ "lib", "tls", "DOS", "see the loop" }));
	assert_string_equal(test_stages(store, "state:queued loop"), "hunt");
	assert_int_equal(test_drain(store), 3);
	assert_string_equal(test_stages(store, "state:failed"), "");
	assert_ok(triage_requeue(triage, &(struct requeue){ .repo = "app" }));
	assert_string_equal(queued(), "recon");
}

TEST(the_run_can_be_steered)
{
	const char *extra = test_folder("extra");
	struct task running = test_hunt(store, "tls", "dos");
	int64_t ids[] = { hunt.id, running.id };
	struct run run;

	assert_ok(triage_pause(triage, true) || triage_set_workers(triage, 7));
	assert_fails(triage_set_workers(triage, 0), "from 1 to");
	assert_ok(store_run(&run, &test_arena, store, 0));
	require(run.paused && run.workers == 7);
	assert_fails(triage_cancel(triage, ids, 1), "already done");
	assert_ok(triage_prioritise(triage, ids, 2, 99) || triage_cancel(triage, ids, 2));
	assert_fails(store_task_check(store, &running), "cancelled");
	assert_ok(triage_retry(triage, ids, 2));
	assert_int_equal(triage->queued, 2);

	assert_fails(triage_add_repo(triage, "/no/such/place"), "/no/such/place");
	assert_fails(triage_add_repo(triage, folder), "two repositories are named");
	test_write(extra, "a.c", "\n");
	assert_ok(triage_add_repo(triage, extra));
	assert_string_equal(test_stages(store, "repo:extra state:queued"), "recon");
	assert_fails(triage_add_repo(triage, extra), "already");
	assert_ok(triage_undo(triage));
	assert_string_equal(test_stages(store, "repo:extra state:cancelled"), "recon");
	assert_ok(triage_add_repo(triage, extra));
}

TEST(an_answer_becomes_a_setting_and_requeues_what_was_blocked)
{
	struct wish wish = { .repo = "lib", .kind = WISH_HEADER, .subject = "x.h", .need = "x.h" };
	const char *outside = test_folder("with space");
	struct overrides got;

	assert_ok(store_wish_add(store, &wish, &hunt));
	assert_fails(triage_answer(triage, wish.id, " "), "empty");
	assert_fails(triage_answer(triage, wish.id, "define A; include nowhere"), "not a folder");
	assert_fails(triage_answer(triage, wish.id, "define 1=2"), "NAME=VALUE");
	assert_fails(triage_answer(triage, wish.id, "define A; incldue inc"), "must start with");
	assert_fails(triage_answer(triage, 9, "x"), "no wish 9");
	assert_string_equal(queued(), "");

	assert_ok(triage_answer(triage, wish.id, "./inc/x.h"));
	assert_string_equal(queued(), "hunt recon");
	assert_ok(triage_answer(
		triage, wish.id,
		arena_printf(&test_arena, "-DA=1; Exclude *.inc; build '%s'", outside)));
	assert_ok(store_overrides(&got, &test_arena, store, "lib"));
	require(got.includes.len == 1 && same(got.includes.at[0], "inc") &&
		same(got.build, outside));
	require(strings_have(&got.defines, "A=1") && strings_have(&got.excludes, "*.inc"));

	assert_ok(triage_undo(triage) || triage_undo(triage));
	assert_ok(store_overrides(&got, &test_arena, store, "lib"));
	assert_ok(store_wish(&wish, &test_arena, store, wish.id));
	require(!got.includes.len && !got.build && wish.state == WISH_OPEN && !wish.answer);
	assert_string_equal(queued(), "");
	assert_ok(triage_answer(triage, wish.id, "it is made by configure"));
	assert_string_equal(queued(), "hunt");
	assert_ok(triage_dismiss(triage, &wish.id, 1, NULL));
	assert_ok(store_wish(&wish, &test_arena, store, wish.id));
	assert_int_equal(wish.state, WISH_DISMISSED);
}

TEST(views_visits_and_completion)
{
	struct completion completion;
	struct filter filter;

	store_set_clock(store, 5);
	const char *old = add("old", STATUS_CONFIRMED);
	add("idle", STATUS_CONFIRMED);
	assert_ok(store_visit_put(store, "second", 10));
	store_set_clock(store, 20);
	add("new", STATUS_AMBIGUOUS);
	assert_ok(triage_escalate(triage, ONE_ID(old), ESCALATION_HELD, "waiting for the owner"));
	assert_ok(triage_note(triage, ONE_ID(old), "asked twice"));

	struct triage *second = analyst("second");
	const char *summary;
	require(matching(second, "is:new") == 1 && matching(second, FILTER_FOR_CHANGES) == 2);
	assert_ok(triage_handover(&summary, &test_arena, second));
	assert_contains(summary, "held by first: waiting for the owner");
	assert_contains(summary, "note: asked twice");
	assert_contains(summary, "## New since your last visit: 1");

	assert_ok(triage_view_save(triage, "open", "is:open", NULL));
	assert_ok(triage_view_save(triage, "open", "view:open -is:held", NULL));
	assert_int_equal(matching(second, "view:open status:confirmed"), 1);
	assert_fails(triage_filter(&filter, &test_arena, second, FILTER_FINDINGS, "a view:x"),
		     "one of open");
	assert_int_equal(filter.fault, 7);
	assert_fails(triage_filter(&filter, &test_arena, second, FILTER_FINDINGS, "class:oob"),
		     "unknown");
	assert_ok(triage_complete(&completion, &test_arena, second, FILTER_FINDINGS, "repo:app,l",
				  10));
	require(completion.start == 9 && completion.choices.len == 1);
	assert_ok(triage_view_remove(triage, "open"));
	assert_fails(triage_view_remove(triage, "open"), "no view");
	triage_close(second);
}

TEST(source_is_shown_as_it_was_scanned)
{
	const char *path;
	strings lines;
	char *text;

	assert_ok(triage_source_path(&path, &test_arena, triage, "lib", "a.c"));
	assert_contains(path, folder);
	test_write(folder, "a.c", "changed\n");
	assert_ok(triage_source(&lines, &test_arena, triage, "lib", "a.c"));
	assert_string_equal(strings_join(&test_arena, &lines, "|"), "one|two ```||four");
	assert_ok(triage_source_path(&path, &test_arena, triage, "lib", "a.c"));
	assert_ok(text_read(&text, &test_arena, path, 100));
	assert_contains(text, "four");
	assert_fails(triage_source(&lines, &test_arena, triage, "lib", "../a.c"), "a.c");
	assert_fails(triage_source(&lines, &test_arena, triage, "app", "a.c"), "not been read");
}

TEST(the_case_keeps_outside_text_as_text)
{
	struct claim claim = test_claim("read_chunk", "a.c", 2, SEVERITY_HIGH);
	const char *page;

	claim.title = "<img> [x](y) in `a<b` read_len\x1b[2J";
	claim.argument = "# one\n\n- two ``<b>`";
	const char *id = test_finding(store, &hunt, claim, STATUS_CONFIRMED);
	test_trace(store, id, "app", REACH_UNREACHABLE);
	test_trace(store, id, "tool", REACH_REACHABLE);
	assert_ok(
		triage_overrule(triage, id, "app", REACH_UNCERTAIN, "the guard is off in staging"));
	assert_ok(triage_case(&page, &test_arena, triage, id));
	assert_contains(page, "# \\<img> \\[x\\](y) in `a<b` read_len\\\\x1b\\[2J\n");
	assert_contains(page, "\n\\# one - two \\`\\`\\<b>\\`\n");
	assert_contains(page, "````\n     1  one\n>    2  two ```\n");
	assert_contains(page, "- **Reachable in:** tool\n");
	assert_contains(page, "first: overruled: uncertain in app (the guard is off in staging)");
	require(strstr(page, "## tool: reachable") < strstr(page, "## app: uncertain"));
}

#define FRESH(name) cmocka_unit_test_setup_teardown(name, begin, end)
RUN_TESTS(FRESH(confirming_sends_a_finding_on_and_undo_calls_it_back),
	  FRESH(an_undone_rejection_catches_up_with_the_pipeline),
	  FRESH(a_bulk_act_is_all_or_nothing_and_one_step),
	  FRESH(undo_never_takes_back_what_another_analyst_did),
	  FRESH(merging_and_splitting_hide_nothing_open),
	  FRESH(an_overrule_to_reachable_starts_feedback),
	  FRESH(one_assertion_revalidates_all_that_hang_on_it),
	  FRESH(requeue_takes_cells_rows_and_columns), FRESH(the_run_can_be_steered),
	  FRESH(an_answer_becomes_a_setting_and_requeues_what_was_blocked),
	  FRESH(views_visits_and_completion), FRESH(source_is_shown_as_it_was_scanned),
	  FRESH(the_case_keeps_outside_text_as_text))
