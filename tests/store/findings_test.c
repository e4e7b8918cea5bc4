/* Findings and wishes through rescans: what is kept, what is replaced, and what heals. */
#include "support/store.h"

static enum sighting put(struct store *store, const struct task *hunt, struct claim claim)
{
	enum sighting sighting;

	assert_ok(store_claim_put(&sighting, store, hunt, &claim));
	return sighting;
}

static void analyst_sets(struct store *store, enum event_kind kind, const char *id,
			 const char *consumer, const char *value)
{
	assert_ok(store_begin_action(store, "analyst"));
	assert_ok(store_end(store, store_change(store, kind, id, consumer, value, "I read it")));
}

static const char *history(struct store *store, const char *id)
{
	strings kinds = { 0 };
	events list;

	assert_ok(store_events(&list, &test_arena, store, id));
	vec_each(event, &list)
		vec_add(&test_arena, &kinds, event_kind_name(event->kind));
	return strings_join(&test_arena, &kinds, " ");
}

static void take_snapshot(struct store *store, const char *repo, const char *id)
{
	assert_ok(store_repo_set_snapshot(
		store, &(struct repository){ .name = repo, .snapshot_id = id },
		arena_printf(&test_arena, "snapshot-1 0 0 %s /code %s - -\nend\n", repo,
			     digest_of(id, strlen(id)).hex)));
}

TEST(a_finding_comes_back_as_it_went_in)
{
	struct store *store = test_store();
	struct task hunt = test_hunt(store, "a", "oob-write");
	const char *odd = "caf\xe9 \"\\\x1b\n\xe2\x80\xae.c";
	struct claim claim = test_claim("f", odd, 7, SEVERITY_HIGH);
	struct validation validation = { STATUS_AMBIGUOUS, "unknown bound",
					 .missing_subject = "len()" };
	const char *id = finding_id(&test_arena, "lib", "f");

	claim.attacker = ATTACKER_NETWORK;
	claim.condition = "n > 64";
	vec_add(&test_arena, &claim.path, (struct step){ "lib", odd, "g", 3, HOP_POINTER, "read" });
	vec_add(&test_arena, &claim.path, claim.sink);
	vec_add(&test_arena, &claim.sites, (struct step){ "lib", "b.c", "h", .line = 9 });
	vec_add(&test_arena, &validation.gates, (struct gate){ "flow", GATE_FAILED, "none" });
	assert_int_equal(put(store, &hunt, claim), SIGHTING_NEW);
	assert_int_equal(finding_status(&(struct finding){ 0 }),
			 test_load(store, id).validation.verdict);
	assert_ok(store_validation_put(store, id, &validation));

	struct finding back = test_load(store, id);
	assert_string_equal(back.claim.sink.file, odd);
	assert_string_equal(back.claim.path.at[0].file, odd);
	assert_string_equal(back.claim.condition, "n > 64");
	require(back.claim.path.len == 2 && back.claim.path.at[0].hop == HOP_POINTER);
	require(back.claim.attacker == ATTACKER_NETWORK && !back.claim.quote && back.present);
	require(back.validation.gates.len == 1 &&
		back.validation.gates.at[0].result == GATE_FAILED);
	require(back.variants.len == 1 && same(back.variants.at[0].function, "h"));
	assert_string_equal(back.area, "a");
	store_close(store);
}

TEST(the_order_of_tasks_does_not_choose_the_claim)
{
	static const int orders[][3] = { { 0, 1, 2 }, { 0, 2, 1 }, { 1, 0, 2 },
					 { 1, 2, 0 }, { 2, 0, 1 }, { 2, 1, 0 } };
	static const char *const names[] = { "x", "y", "z" };

	for (size_t i = 0; i < COUNT(orders); i++) {
		struct store *store = test_store();

		for (int j = 0; j < 3; j++) {
			int n = orders[i][j];
			struct task hunt = test_hunt(store, names[n], "oob-write");

			put(store, &hunt,
			    test_claim("f", "a.c", n + 1, n ? SEVERITY_HIGH : SEVERITY_LOW));
		}

		struct finding kept = test_load(store, finding_id(&test_arena, "lib", "f"));
		assert_int_equal(kept.claim.sink.line, 2);
		assert_string_equal(kept.area, "y");
		store_close(store);
	}
}

TEST(a_deeper_hunt_or_a_later_round_replaces_the_claim)
{
	struct store *store = test_store();
	struct task hunt = test_hunt(store, "a", "dos"), deeper = hunt;
	struct claim claim = test_claim("f", "a.c", 1, SEVERITY_HIGH);
	int depth;

	put(store, &hunt, claim);
	assert_ok(store_task_release(store, &hunt));
	assert_ok(store_claim(&hunt, &test_arena, store, 0));
	assert_int_equal(put(store, &hunt, claim), SIGHTING_KNOWN);
	assert_ok(store_task_finish(store, &hunt));
	hunt = test_hunt(store, "a", "dos");
	assert_int_equal(put(store, &hunt, claim), SIGHTING_FRESH);

	deeper.depth = 1;
	deeper = test_start(store, deeper);
	assert_int_equal(put(store, &deeper, test_claim("f", "a.c", 1, SEVERITY_LOW)),
			 SIGHTING_FRESH);
	assert_int_equal(put(store, &hunt, claim), SIGHTING_KNOWN);
	assert_ok(store_finding_depth(&depth, store, finding_id(&test_arena, "lib", "f")));
	assert_int_equal(depth, 1);
	store_close(store);
}

TEST(a_rescan_keeps_what_the_analyst_did)
{
	struct store *store = test_store();
	struct task hunt = test_hunt(store, "a", "dos");
	const char *id = test_finding(store, &hunt, test_claim("f", "a.c", 1, 0), STATUS_CONFIRMED);

	analyst_sets(store, EVENT_DECISION, id, NULL, "rejected");
	analyst_sets(store, EVENT_SEVERITY, id, NULL, "critical");
	test_run_add(store);
	hunt = test_hunt(store, "a", "dos");
	test_finding(store, &hunt, test_claim("f", "b.c", 51, 0), STATUS_CONFIRMED);

	struct finding finding = test_load(store, id);
	require(finding.claim.sink.line == 51 && finding.severity == SEVERITY_CRITICAL);
	assert_string_equal(finding.decision_reason, "I read it");
	assert_string_equal(test_keys(store, "status:rejected verdict:confirmed is:overruled"),
			    "f");
	assert_string_equal(history(store, id), "found verdict decision severity");
	store_close(store);
}

TEST(only_a_complete_look_makes_a_finding_gone)
{
	struct store *store = test_store();
	struct task hunt = test_hunt(store, "a", "oob-write");
	struct cell cell = { "lib", "a", "oob-write", CELL_THIN, .engine = "openai/m" };
	struct claim by_model = test_claim("model", "d.c", 1, 0);

	by_model.engine = cell.engine;
	take_snapshot(store, "lib", "one");
	test_finding(store, &hunt, test_claim("fixed", "a.c", 1, 0), STATUS_CONFIRMED);
	test_finding(store, &hunt, test_claim("still", "b.c", 1, 0), STATUS_CONFIRMED);
	test_finding(store, &hunt, test_claim("unread", "c.c", 1, 0), STATUS_CONFIRMED);
	test_finding(store, &hunt, by_model, STATUS_CONFIRMED);

	test_run_add(store);
	take_snapshot(store, "lib", "one");
	hunt = test_hunt(store, "a", "oob-write");
	put(store, &hunt, test_claim("still", "b.c", 1, 0));
	vec_add(&test_arena, &cell.gaps, (struct gap){ .file = "c.c", .reason = "does not parse" });
	assert_ok(store_cell_put(store, 0, &cell));
	assert_ok(store_task_finish(store, &hunt));
	struct task other = test_hunt(store, "b", "oob-write");
	assert_ok(store_task_fail(store, &other, "broke", NO_RETRY));
	assert_ok(store_sweep(store, 0, "lib", NULL));
	assert_string_equal(test_keys(store, "is:gone"), "");

	assert_ok(store_retry_failed(store, 0));
	test_drain(store);
	assert_ok(store_sweep(store, 0, "lib", NULL));
	assert_string_equal(test_keys(store, "is:gone"), "fixed");
	take_snapshot(store, "lib", "two");
	assert_ok(store_sweep(store, 0, "lib", NULL));
	assert_string_equal(test_keys(store, ""), "still unread fixed model");

	hunt = test_hunt(store, "a", "oob-write");
	put(store, &hunt, test_claim("fixed", "a.c", 1, 0));
	assert_ok(store_task_finish(store, &hunt));
	assert_ok(store_sweep(store, 0, "lib", NULL));
	assert_string_equal(test_keys(store, "is:present"), "fixed unread");
	store_close(store);
}

TEST(groups_have_no_chains_and_list_their_variants)
{
	struct store *store = test_store();
	struct task hunt = test_hunt(store, "a", "oob-write");
	const char *a = test_finding(store, &hunt, test_claim("a", "a.c", 1, 0), STATUS_CONFIRMED);
	const char *b = test_finding(store, &hunt, test_claim("b", "b.c", 1, 0), STATUS_CONFIRMED);
	const char *c = test_finding(store, &hunt, test_claim("c", "c.c", 1, 0), STATUS_AMBIGUOUS);
	struct finding_row row;
	struct tally tally;
	struct cell cell;

	assert_ok(store_merge(store, c, b));
	assert_ok(store_merge(store, b, a));
	assert_ok(store_merge(store, a, c));
	assert_string_equal(test_load(store, c).merged_into, a);
	assert_string_equal(test_keys(store, ""), "a");
	assert_string_equal(test_keys(store, "is:merged"), "b c");
	assert_int_equal(test_load(store, a).variants.len, 2);
	assert_ok(store_finding_row(&row, &test_arena, store, a));
	assert_int_equal(row.variants, 2);
	assert_ok(store_tally(&tally, store, 0));
	require(tally.candidates == 3 && tally.confirmed == 2 && tally.deduplicated == 1 &&
		!tally.inbox);
	assert_ok(store_cell(&cell, &test_arena, store, 0, "lib", "a", "oob-write"));
	assert_int_equal(cell.findings, 1);

	test_finding(store, &hunt, test_claim("a", "a.c", 1, 0), STATUS_REJECTED);
	assert_string_equal(test_keys(store, "is:open"), "b c");
	assert_string_equal(test_stages(store, "state:queued"), "dedupe dedupe");
	store_close(store);
}

TEST(a_variant_keeps_only_the_traces_that_an_analyst_decided)
{
	struct store *store = test_store();
	struct task hunt = test_hunt(store, "a", "dos");
	const char *a = test_finding(store, &hunt, test_claim("a", "a.c", 1, 0), STATUS_CONFIRMED);
	const char *b = test_finding(store, &hunt, test_claim("b", "b.c", 1, 0), STATUS_CONFIRMED);

	test_trace(store, a, "app", REACH_REACHABLE);
	test_trace(store, b, "app", REACH_REACHABLE);
	test_trace(store, b, "tool", REACH_UNREACHABLE);
	analyst_sets(store, EVENT_OVERRULE, b, "tool", "reachable");
	assert_ok(store_merge(store, b, a));
	assert_ok(store_merge(store, a, b));
	assert_int_equal(test_load(store, a).traces.len, 1);
	assert_int_equal(test_load(store, b).traces.len, 1);
	assert_string_equal(test_load(store, b).traces.at[0].consumer, "tool");
	store_close(store);
}

TEST(dedupe_leaves_what_an_analyst_has_arranged)
{
	struct store *store = test_store();
	struct task hunt = test_hunt(store, "a", "dos");
	const char *a = test_finding(store, &hunt, test_claim("a", "a.c", 1, 0), STATUS_CONFIRMED);
	const char *b = test_finding(store, &hunt, test_claim("b", "b.c", 1, 0), STATUS_CONFIRMED);
	struct action action;

	assert_ok(store_merge(store, b, a));
	analyst_sets(store, EVENT_MERGE, b, NULL, NULL);
	assert_ok(store_merge(store, b, a));
	assert_ok(store_merge(store, a, b));
	assert_string_equal(test_keys(store, ""), "a b");
	assert_ok(store_undo(&action, &test_arena, store, "analyst"));
	assert_string_equal(test_keys(store, ""), "a");
	assert_ok(store_merge(store, b, NULL));

	analyst_sets(store, EVENT_MERGE, a, NULL, b);
	assert_ok(store_merge(store, a, NULL));
	test_finding(store, &hunt, test_claim("a", "a.c", 1, 0), STATUS_REJECTED);
	assert_string_equal(test_keys(store, ""), "b");
	store_close(store);
}

TEST(an_overrule_is_flagged_and_never_dropped)
{
	struct store *store = test_store();
	struct task hunt = test_hunt(store, "a", "dos");
	const char *id = test_finding(store, &hunt, test_claim("f", "a.c", 1, 0), STATUS_CONFIRMED);

	take_snapshot(store, "app", "one");
	test_trace(store, id, "app", REACH_UNCERTAIN);
	test_trace(store, id, "tool", REACH_UNREACHABLE);
	analyst_sets(store, EVENT_OVERRULE, id, "app", "reachable");
	assert_string_equal(test_keys(store, "reach:app is:split -is:uncertain"), "f");
	take_snapshot(store, "app", "two");
	require(test_load(store, id).traces.at[0].stale &&
		!test_load(store, id).traces.at[1].stale);
	test_trace(store, id, "app", REACH_UNCERTAIN);
	assert_string_equal(test_keys(store, "is:stale,review"), "");

	test_trace(store, id, "app", REACH_UNREACHABLE);
	struct trace trace = test_load(store, id).traces.at[0];
	require(trace.review && trace.verdict == REACH_UNREACHABLE);
	assert_int_equal(trace_outcome(&trace), REACH_REACHABLE);
	analyst_sets(store, EVENT_OVERRULE, id, "app", "reachable");
	assert_string_equal(test_keys(store, "is:review"), "");
	assert_ok(store_trace_remove(store, id, "app"));
	assert_string_equal(test_keys(store, "is:review reach:app"), "f");
	store_close(store);
}

TEST(a_prefix_must_name_one_finding)
{
	struct store *store = test_store();
	struct task hunt = test_hunt(store, "a", "dos");
	const char *id = NULL, *found;
	int ambiguous = 0;

	for (int i = 0; i < 17; i++)
		id = test_finding(store, &hunt,
				  test_claim(arena_printf(&test_arena, "f%d", i), "a.c", i, 0), 0);
	for (const char *digit = "0123456789ABCDEF"; *digit; digit++)
		ambiguous += store_finding_id(&found, &test_arena, store, (char[]){ *digit, 0 }) &&
			     strstr(error_text(), "more than one");
	require(ambiguous > 0);
	assert_ok(store_finding_id(&found, &test_arena, store, arena_strndup(&test_arena, id, 6)));
	assert_string_equal(found, id);
	assert_fails(store_finding_id(&found, &test_arena, store, "zz"), "no finding zz");
	assert_fails(store_finding_id(&found, &test_arena, store, "%"), "no finding");
	assert_fails(store_finding_id(&found, &test_arena, store, ""), "needed");
	store_close(store);
}

static struct wish ask(struct store *store, const struct task *task)
{
	struct wish wish = { .repo = "lib", .kind = WISH_HEADER, .subject = "x.h", .need = "x.h" };

	assert_ok(store_wish_add(store, &wish, task));
	return wish;
}

static enum wish_state wish_state(struct store *store)
{
	struct tally tally;
	struct wish wish;

	assert_ok(store_wish(&wish, &test_arena, store, 1));
	assert_ok(store_tally(&tally, store, 0));
	assert_int_equal(tally.open_wishes, wish.state == WISH_OPEN);
	return wish.state;
}

TEST(a_wish_counts_its_askers_and_heals_when_they_stop_asking)
{
	struct store *store = test_store();
	struct task a = test_hunt(store, "a", "dos"), b = test_hunt(store, "b", "dos");
	tasks blocked;

	ask(store, &a);
	assert_int_equal(ask(store, &a).count, 1);
	assert_int_equal(ask(store, &b).count, 2);
	assert_ok(store_task_finish(store, &a));
	assert_ok(store_wish_blocks(&blocked, &test_arena, store, 1));
	assert_int_equal(blocked.len, 2);

	test_run_add(store);
	a = test_hunt(store, "a", "dos");
	assert_int_equal(ask(store, &a).count, 2);
	assert_ok(store_task_finish(store, &a));
	assert_ok(store_sweep(store, 0, "lib", NULL));
	assert_int_equal(wish_state(store), WISH_OPEN);
	assert_ok(store_task_retry(store, a.id));
	test_drain(store);
	assert_int_equal(wish_state(store), WISH_HEALED);
	a = test_hunt(store, "a", "dos");
	assert_int_equal(ask(store, &a).state, WISH_OPEN);
	store_close(store);
}

TEST(an_answer_that_did_not_help_opens_the_wish_again)
{
	struct store *store = test_store();

	store_set_clock(store, 1);
	struct task before = test_hunt(store, "a", "dos");
	store_set_clock(store, 2);
	assert_ok(store_wish_set(store, ask(store, &before).id, WISH_ANSWERED, "include x"));
	assert_int_equal(ask(store, &before).state, WISH_ANSWERED);
	store_set_clock(store, 3);
	struct task after = test_hunt(store, "b", "dos");
	assert_int_equal(ask(store, &after).state, WISH_OPEN);
	assert_ok(store_wish_set(store, 1, WISH_DISMISSED, NULL));
	store_set_clock(store, 4);
	after = test_hunt(store, "c", "dos");
	ask(store, &after);
	assert_int_equal(wish_state(store), WISH_DISMISSED);
	store_close(store);
}

RUN_TESTS(CASE(a_finding_comes_back_as_it_went_in),
	  CASE(the_order_of_tasks_does_not_choose_the_claim),
	  CASE(a_deeper_hunt_or_a_later_round_replaces_the_claim),
	  CASE(a_rescan_keeps_what_the_analyst_did),
	  CASE(only_a_complete_look_makes_a_finding_gone),
	  CASE(groups_have_no_chains_and_list_their_variants),
	  CASE(a_variant_keeps_only_the_traces_that_an_analyst_decided),
	  CASE(dedupe_leaves_what_an_analyst_has_arranged),
	  CASE(an_overrule_is_flagged_and_never_dropped), CASE(a_prefix_must_name_one_finding),
	  CASE(a_wish_counts_its_askers_and_heals_when_they_stop_asking),
	  CASE(an_answer_that_did_not_help_opens_the_wish_again))
