/* How a run stands: `status`, and the summary at the end of a scan. */
#include <inttypes.h>

#include "cli.h"
#include "print.h"

enum { NAMED_MAX = 10 }; /* failed tasks or gaps in a summary */

struct standing {
	struct run run;
	struct tally tally;
	const struct report *report;
};

static int read_standing(struct standing *out, struct cli *cli, const struct report *report,
			 int64_t run)
{
	*out = (struct standing){ .report = report };
	if (store_run(&out->run, cli->arena, cli->store, run))
		return -1;
	return store_tally(&out->tally, cli->store, run);
}

static const char *run_state(const struct standing *standing)
{
	if (!standing->run.id)
		return "empty";
	if (!standing->report->pending)
		return standing->report->failed.len ? "incomplete" : "done";
	return standing->run.paused ? "paused" : standing->tally.processes ? "running" : "stopped";
}

static const char *rates_text(struct arena *arena, const struct rates *rates)
{
	struct buf text = { 0 };

	if (rates->candidates)
		buf_printf(&text, "%.0f%% of candidates rejected",
			   100 * rate_of(rates->rejected, rates->candidates));
	if (rates->model_candidates)
		buf_printf(&text, " (%.0f%% of the model's)",
			   100 * rate_of(rates->model_rejected, rates->model_candidates));
	if (rates->hunts)
		buf_printf(&text, "%s%.0f%% of the model's hunts shallow; %.2f forks a hunt",
			   text.len ? "; " : "", 100 * rate_of(rates->shallow, rates->hunts),
			   rate_of(rates->forks, rates->hunts));
	return buf_finish(&text, arena);
}

static const char *tasks_text(struct arena *arena, const struct tally *tally)
{
	strings parts = { 0 };

	for (int state = 0; state < TASK_STATE_COUNT; state++)
		if (tally->by_state[state] || state == TASK_DONE)
			vec_add(arena, &parts,
				arena_printf(arena, "%d %s", tally->by_state[state],
					     task_state_name((enum task_state)state)));
	return strings_join(arena, &parts, ", ");
}

static void print_funnel(struct arena *arena, const struct tally *tally)
{
	const char *waiting =
		tally->unvalidated ? arena_printf(arena, ", %d not validated", tally->unvalidated)
				   : "";

	print_field(2, "candidates",
		    arena_printf(arena, "%d: %d confirmed, %d ambiguous, %d rejected%s",
				 tally->candidates, tally->confirmed, tally->ambiguous,
				 tally->rejected, waiting));
	print_field(2, "findings",
		    arena_printf(arena, "%d after Dedupe: %d reachable, %d in the inbox",
				 tally->deduplicated, tally->reachable, tally->inbox));
	print_field(2, "tasks", tasks_text(arena, tally));
	if (tally->open_wishes)
		print_field(2, "wishes", arena_printf(arena, "%d open", tally->open_wishes));
}

static void print_rest(size_t count, size_t shown, const char *command)
{
	if (count > shown)
		println(INK_FAINT, "  and %zu more: `spoor %s` lists all", count - shown, command);
}

/* One for each file, so that a file that hardly parses does not crowd out the others. */
static void print_gaps(struct arena *arena, const struct report *report)
{
	strings files = { 0 };

	if (report->gaps.len)
		print_heading(counted((int64_t)report->gaps.len, "gap"));
	for (size_t i = 0; i < report->gaps.len && files.len < NAMED_MAX; i++) {
		const struct gap *gap = &report->gaps.at[i].gap;
		const char *file = place_text(report->gaps.at[i].repo, gap->file, 0);

		if (strings_have(&files, file))
			continue;
		vec_add(arena, &files, arena_strdup(arena, file));
		print_gap(report->gaps.at[i].repo, gap);
	}
	print_rest(report->gaps.len, files.len, "coverage --gaps");
}

static void print_shortfalls(struct arena *arena, const struct report *report)
{
	if (report->failed.len)
		print_heading(counted((int64_t)report->failed.len, "failed task"));
	for (size_t i = 0; i < MIN(report->failed.len, NAMED_MAX); i++) {
		const struct task *task = &report->failed.at[i];

		print(INK_ALARM, "  %" PRId64 "  ", task->id);
		print_wrapped(INK_PLAIN, "%s %s: %s", stage_name(task->stage),
			      cli_task_scope(arena, task),
			      task->error ? task->error : "no cause was recorded");
	}
	print_rest(report->failed.len, NAMED_MAX, "tasks state:failed");
	print_gaps(arena, report);
}

static void print_run(struct arena *arena, const struct standing *standing)
{
	const struct report *report = standing->report;
	const struct run *run = &standing->run;

	print(INK_STRONG, "Run %" PRId64 " is ", run->id);
	print(report_is_complete(report) ? INK_STRONG : INK_WARN, "%s", run_state(standing));
	print(INK_PLAIN, ": %s", counted((int64_t)report->origins.len, "repository"));
	if (run->ended && !report->pending)
		println(INK_PLAIN, " in %s", duration_text(run->ended - run->started));
	else
		println(INK_PLAIN, ", since %s", time_text(run->started));
	print_funnel(arena, &standing->tally);
	print_field(2, "rates", rates_text(arena, &report->rates));
	print_field(2, "spent", cli_spending(arena, run->cost, run->tokens_in, run->tokens_out));
	print_field(2, "budget",
		    run->budget > 0 ? arena_printf(arena, "$%.2f", run->budget) : NULL);
	vec_each(origin, &report->origins)
		if (origin->drifted)
			print_field(2, "drift",
				    arena_printf(arena, "%s has changed since it was read",
						 origin->repo));
}

int print_run_summary(struct cli *cli, const struct report *report, int64_t run)
{
	struct standing standing;
	repositories all;

	if (read_standing(&standing, cli, report, run) ||
	    store_repos(&all, cli->arena, cli->store, 0))
		return -1;
	print_run(cli->arena, &standing);
	if (all.len > report->origins.len)
		print_field(
			2, "note",
			arena_printf(
				cli->arena,
				"candidates and findings are counted over all %zu repositories in the store",
				all.len));
	print_shortfalls(cli->arena, report);
	return 0;
}

static void print_stages(const struct tally *tally)
{
	struct table table = table_of("STAGE|>QUEUED|>RUNNING|>DONE|>FAILED|>CANCELLED");

	table.indent = 2;
	for (int stage = 0; stage < STAGE_COUNT; stage++) {
		table_add(&table, INK_PLAIN, "%s", stage_name((enum stage)stage));
		for (int state = 0; state < TASK_STATE_COUNT; state++) {
			int count = tally->tasks[stage][state];

			table_add(&table,
				  !count		 ? INK_FAINT
				  : state == TASK_FAILED ? INK_ALARM
							 : INK_PLAIN,
				  "%d", count);
		}
	}
	print_newline();
	table_print(&table);
}

static void print_repos(const repositories *repos)
{
	struct table table = table_of("REPOSITORY|COMMIT|FROM");

	table.indent = 2;
	vec_each(repo, repos) {
		table_add(&table, INK_PLAIN, "%s", repo->name);
		table_add(&table, INK_PLAIN, "%.12s%s", repo->commit ? repo->commit : "-",
			  repo->commit && repo->dirty ? " with changes" : "");
		table_add(&table, INK_FAINT, "%s", repo->argument);
	}
	print_newline();
	table_print(&table);
}

static void put_task_counts(struct json_writer *out, const char *name, const int *counts)
{
	json_put_object(out, name);
	for (int state = 0; state < TASK_STATE_COUNT; state++)
		json_put_integer(out, task_state_name((enum task_state)state), counts[state]);
	json_put_end(out);
}

static void put_tally(struct json_writer *out, const struct tally *tally)
{
	json_put_object(out, "funnel");
	json_put_integer(out, "candidates", tally->candidates);
	json_put_integer(out, "unvalidated", tally->unvalidated);
	json_put_integer(out, "confirmed", tally->confirmed);
	json_put_integer(out, "ambiguous", tally->ambiguous);
	json_put_integer(out, "rejected", tally->rejected);
	json_put_integer(out, "deduplicated", tally->deduplicated);
	json_put_integer(out, "reachable", tally->reachable);
	json_put_integer(out, "inbox", tally->inbox);
	json_put_end(out);
	put_task_counts(out, "tasks", tally->by_state);
	json_put_object(out, "stages");
	for (int stage = 0; stage < STAGE_COUNT; stage++)
		put_task_counts(out, stage_name((enum stage)stage), tally->tasks[stage]);
	json_put_end(out);
	json_put_integer(out, "open_wishes", tally->open_wishes);
}

static void put_status(const struct standing *standing)
{
	const struct report *report = standing->report;
	const struct run *run = &standing->run;
	struct json_writer *out = print_json();

	json_put_object(out, NULL);
	json_put_integer(out, "run", run->id);
	json_put_text(out, "state", run_state(standing));
	json_put_flag(out, "complete", run->id && report_is_complete(report));
	json_put_flag(out, "paused", run->paused);
	json_put_integer(out, "workers", run->workers);
	json_put_time(out, "started", run->started);
	json_put_time(out, "ended", run->ended);
	json_put_decimal(out, "budget", run->budget);
	json_put_decimal(out, "cost", run->cost);
	json_put_integer(out, "tokens_in", run->tokens_in);
	json_put_integer(out, "tokens_out", run->tokens_out);
	put_tally(out, &standing->tally);
	exchange_rates(out, &report->rates);
	json_put_integer(out, "gaps", (int64_t)report->gaps.len);
	exchange_repos(out, report);
	json_put_end(out);
}

static int show_status(struct cli *cli)
{
	struct standing standing;
	struct report report;
	repositories repos;

	if (cli_report(&report, cli, 0) || read_standing(&standing, cli, &report, 0) ||
	    store_repos(&repos, cli->arena, cli->store, 0))
		return -1;
	if (cli_option(cli, OPTION_JSON)) {
		put_status(&standing);
	} else if (!standing.run.id) {
		println(INK_PLAIN, "Nothing has been scanned yet. Start with `spoor scan REPO`.");
	} else {
		print_run(cli->arena, &standing);
		print_stages(&standing.tally);
		print_repos(&repos);
		print_shortfalls(cli->arena, &report);
	}
	return 0;
}

int command_status(struct cli *cli)
{
	if (cli_open(cli) || store_begin_reading(cli->store))
		return -1;
	return store_end(cli->store, show_status(cli));
}
