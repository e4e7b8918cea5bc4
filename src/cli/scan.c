/* Running the pipeline: under the workstation, or headless with a summary at the end. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"
#include "meter.h"
#include "print.h"
#include "spoor/tui.h"

enum { POLL_MS = 100, MATCHES_NAMED = 20 };

static int read_budget(double *out, const char *text)
{
	const char *amount = text + (*text == '$');
	char *end;

	*out = strtod(amount, &end);
	if (*end || amount[strspn(amount, "0123456789.")] || !(*out > 0 && *out < 1e9))
		return fail_input(
			"--budget must be an amount above 0, such as 5 or 0.50, not \"%s\"", text);
	return 0;
}

int cli_scan_options(struct scan_options *out, struct cli *cli)
{
	const char *jobs = cli_option(cli, OPTION_JOBS), *budget = cli_option(cli, OPTION_BUDGET);
	const char *proof_time = cli_option(cli, OPTION_PROOF_TIME);
	int64_t count = 0, seconds = 0;

	if ((jobs && cli_integer(&count, "--jobs", jobs, 1, JOBS_MAX)) ||
	    (proof_time && cli_integer(&seconds, "--proof-time", proof_time, 0, PROOF_SECONDS_MAX)))
		return -1;
	*out = (struct scan_options){ .store = cli_option(cli, OPTION_DB),
				      .program = cli_program(cli),
				      .settings = cli->settings,
				      .repos = cli->arguments,
				      .jobs = (int)count,
				      .no_proofs = cli_option(cli, OPTION_NO_PROOFS) ||
						   (proof_time && !seconds),
				      .proof_seconds = (double)seconds,
				      .fresh = cli_option(cli, OPTION_FRESH),
				      .model = cli_option(cli, OPTION_MODEL),
				      .base_url = cli_option(cli, OPTION_BASE_URL) };
	return budget ? read_budget(&out->budget, budget) : 0;
}

/* A build should not fail for what was rejected or has gone, unless the filter asks for that. */
static int read_fail_on(struct filter *out, struct cli *cli)
{
	const char *text = cli_option(cli, OPTION_FAIL_ON), *implied = "is:open";

	if (!text)
		return 0;
	if (cli_open_as(cli, STORE_CREATE) || cli_filter(out, cli, FILTER_FINDINGS, text))
		return fail_within("--fail-on");
	vec_each(term, &out->terms)
		if (!term->negated && (term->key == FILTER_STATUS || term->key == FILTER_VERDICT))
			implied = "is:present";
	return cli_filter(out, cli, FILTER_FINDINGS,
			  arena_printf(cli->arena, "%s %s", implied, text));
}

/* With --since, only what the change has introduced counts. */
static int narrow(finding_rows *rows, struct cli *cli, int64_t run)
{
	struct map introduced = { 0 };
	size_t kept = 0;

	if (!cli_option(cli, OPTION_SINCE))
		return 0;
	if (cli_introduced(&introduced, cli, run))
		return -1;
	vec_each(row, rows)
		if (map_get(&introduced, row->id))
			rows->at[kept++] = *row;
	rows->len = kept;
	map_free(&introduced);
	return 0;
}

static int count_matches(size_t *out, struct cli *cli, const struct filter *fail_on,
			 const struct report *report, int64_t run)
{
	finding_rows rows;

	*out = 0;
	if (!cli_option(cli, OPTION_FAIL_ON))
		return 0;
	if (store_finding_rows(&rows, cli->arena, cli->store,
			       &(struct query){ .filter = fail_on }) ||
	    narrow(&rows, cli, run))
		return -1;
	vec_each(row, &rows)
		if (report_origin(report, row->repo) && ++*out <= MATCHES_NAMED)
			print_aside("spoor: --fail-on matches %s, %s %s at %s", row->id,
				    severity_name(row->severity), row->attack_class,
				    place_text(row->repo, row->file, row->line));
	if (*out > MATCHES_NAMED)
		print_aside("spoor: --fail-on matches %zu more", *out - MATCHES_NAMED);
	return 0;
}

/* Not knowing outranks knowing of a match: whoever fixes the match must not think all is well. */
static int exit_status(struct cli *cli, const struct filter *fail_on, const struct report *report,
		       int64_t run)
{
	size_t matches;

	if (count_matches(&matches, cli, fail_on, report, run))
		return -1;
	if (!report_is_complete(report))
		return EXIT_INCOMPLETE;
	return matches ? EXIT_MATCHED : EXIT_DONE;
}

static int show_progress(struct cli *cli, struct meter *meter, int64_t id)
{
	struct arena arena = { 0 };
	struct tally tally;
	struct run run;
	struct buf text = { 0 };
	int status = store_tally(&tally, cli->store, id) || store_run(&run, &arena, cli->store, id);

	arena_free(&arena);
	if (status)
		return store_was_interrupted(cli->store) ? 0 : -1;
	int ended = tally.by_state[TASK_DONE] + tally.by_state[TASK_FAILED];
	int total = ended + tally.by_state[TASK_QUEUED] + tally.by_state[TASK_RUNNING];

	buf_printf(&text, "%d/%d tasks", ended, total);
	if (tally.by_state[TASK_FAILED])
		buf_printf(&text, " (%d failed)", tally.by_state[TASK_FAILED]);
	buf_printf(&text, ", %d confirmed, %d ambiguous", tally.confirmed, tally.ambiguous);
	if (run.cost > 0)
		buf_printf(&text, ", $%.2f", run.cost);
	for (int stage = 0, shown = 0; stage < STAGE_COUNT; stage++)
		if (tally.tasks[stage][TASK_RUNNING])
			buf_printf(&text, "%s %s", shown++ ? "," : "; in",
				   stage_name((enum stage)stage));
	if (run.paused)
		buf_puts(&text, "; paused until `spoor resume`");
	meter_show(meter, ended, total, buf_text(&text));
	buf_free(&text);
	return 0;
}

static int follow(struct cli *cli, struct pipeline *pipeline, struct meter *meter)
{
	strings notices = pipeline_notices(pipeline);
	int state = 0;

	vec_each(notice, &notices)
		print_aside("spoor: %s", *notice);
	if (cli_open(cli))
		return -1;
	if (!pipeline_run(pipeline))
		return fail_input(
			"scan needs a REPO: the store holds no run to resume, and the config "
			"file names no repository");
	while (!meter_interrupted() && !(state = pipeline_wait(pipeline, POLL_MS)))
		if (!meter->quiet && (state = show_progress(cli, meter, pipeline_run(pipeline))))
			break;
	meter_clear(meter);
	return state < 0 ? -1 : 0;
}

int cli_work(struct cli *cli, struct meter *meter, strings repos)
{
	struct scan_options options;
	struct pipeline *pipeline;
	struct run run;

	if (cli_scan_options(&options, cli))
		return -1;
	options.repos = repos;
	if (pipeline_start(&pipeline, &options))
		return -1;

	int status = store_run(&run, cli->arena, cli->store, pipeline_run(pipeline));
	if (pipeline_is_viewing(pipeline))
		print_aside("spoor: no task was run. %s", pipeline_notices(pipeline).at[0]);
	else if (!status && run.paused)
		print_aside("spoor: no task was run, as the scan is paused");
	else if (!status && run.id)
		status = follow(cli, pipeline, meter);
	pipeline_stop(pipeline);
	return status;
}

static int add_introduced(struct report *report, struct cli *cli, int64_t run)
{
	finding_rows rows;

	if (store_finding_rows(&rows, cli->arena, cli->store, NULL) || narrow(&rows, cli, run))
		return -1;
	vec_each(row, &rows) {
		struct finding finding;

		if (store_finding(&finding, cli->arena, cli->store, row->id) ||
		    cli_report_finding(report, cli, &finding))
			return -1;
	}
	return 0;
}

static int print_report(struct cli *cli, struct report *report, int64_t run)
{
	struct buf text = { 0 };

	if (cli_option(cli, OPTION_SINCE) ? add_introduced(report, cli, run)
					  : cli_report_findings(report, cli, NULL))
		return -1;
	exchange_json(&text, report);
	print_verbatim(&text);
	buf_free(&text);
	return 0;
}

static int conclude(struct cli *cli, const struct filter *fail_on, int64_t run)
{
	bool json = cli_option(cli, OPTION_JSON);
	struct report report;

	if (cli_report(&report, cli, run) ||
	    (json ? print_report(cli, &report, run)
		  : print_run_summary(cli, &report, run) || print_run_changes(cli, run)))
		return -1;
	if (report.pending)
		print_aside("spoor: stopped with %s to do; the same command resumes the scan",
			    counted(report.pending, "task"));
	if (report.failed.len)
		print_aside("spoor: the scan is incomplete: %s failed, the first because: %s",
			    counted((int64_t)report.failed.len, "task"),
			    report.failed.at[0].error ? report.failed.at[0].error : "unknown");
	return exit_status(cli, fail_on, &report, run);
}

int cli_run_pipeline(int64_t *run, struct cli *cli, const struct scan_options *options,
		     struct meter *meter)
{
	struct pipeline *pipeline;

	if (pipeline_start(&pipeline, options))
		return -1;

	int status = follow(cli, pipeline, meter);
	*run = pipeline_run(pipeline);
	pipeline_stop(pipeline);
	return status;
}

int cli_scan_once(struct cli *cli, const struct scan_options *given, struct meter *meter)
{
	struct scan_options options = *given;
	struct filter fail_on = { 0 };
	int64_t run;
	int status = read_fail_on(&fail_on, cli) ? -1 : cli_scan_base(&options, cli, meter);

	if (status)
		return status;
	if (cli_run_pipeline(&run, cli, &options, meter))
		return -1;

	int delivered = cli_deliver(cli, meter);
	status = delivered < 0 ? -1 : conclude(cli, &fail_on, run);
	return status < 0 ? -1 : MAX(status, delivered);
}

int command_scan(struct cli *cli)
{
	struct scan_options options;
	struct meter meter;

	if (cli_scan_options(&options, cli))
		return -1;
	if (cli_option(cli, OPTION_DRY_RUN))
		return cli_dry_run(cli, &options);
	options.headless = options.delivers = true;
	meter_start(&meter, cli_option(cli, OPTION_QUIET));
	return (cli_option(cli, OPTION_WATCH) ? cli_watch : cli_scan_once)(cli, &options, &meter);
}

/* Any word that is not a command is taken for a REPO, so this is where a mistyped one ends up. */
static int check_first_word(struct cli *cli)
{
	const char *word = cli_argument(cli, 0), *nearest;
	strings configured = settings_names(cli->arena, cli->settings, "repo");

	if (!word || strpbrk(word, "/:@") || !access(word, F_OK) || strings_have(&configured, word))
		return 0;
	if ((nearest = cli_nearest_command(cli, word)))
		return fail_input("there is no command or folder \"%s\"; did you mean `spoor %s`?",
				  word, nearest);
	return fail_input("there is no command or folder \"%s\"; `spoor --help` lists the commands",
			  word);
}

static bool has_terminal(void)
{
	return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
}

static int scan_and_list(struct cli *cli)
{
	int status = command_scan(cli);

	if (status < 0)
		return -1;
	cli->arguments.len = 0;
	print_newline();
	return command_findings(cli) < 0 ? -1 : status;
}

static int check_terminal(const struct tui_options *screen)
{
	if (!has_terminal())
		return fail_input("the workstation needs a terminal; with none, use "
				  "`spoor scan REPO...` and then `spoor findings`");
	return tui_check(screen) ? fail_input("%s", error_text()) : 0;
}

static int scan_base_first(struct scan_options *options, struct cli *cli)
{
	struct meter meter;

	if (!cli_option(cli, OPTION_SINCE))
		return 0;
	meter_start(&meter, false);
	return cli_scan_base(options, cli, &meter);
}

int command_workstation(struct cli *cli)
{
	struct filter fail_on = { 0 };
	struct scan_options options;
	struct report report;

	if (check_first_word(cli) || cli_scan_options(&options, cli))
		return -1;
	if (cli_option(cli, OPTION_DRY_RUN))
		return cli_dry_run(cli, &options);
	if (cli_option(cli, OPTION_EXAMPLE) && !has_terminal())
		return scan_and_list(cli);

	struct tui_options screen = { .store = options.store,
				      .program = options.program,
				      .settings = options.settings,
				      .model = options.model,
				      .base_url = options.base_url,
				      .theme = cli_option(cli, OPTION_THEME),
				      .ascii = cli_option(cli, OPTION_ASCII),
				      .mouse = cli_option(cli, OPTION_MOUSE) };
	options.delivers = true;
	if (check_terminal(&screen) || read_fail_on(&fail_on, cli))
		return -1;

	int status = scan_base_first(&options, cli);
	if (status || (status = pipeline_start(&screen.pipeline, &options)))
		return status;
	status = tui_run(&screen);
	int64_t run = pipeline_run(screen.pipeline);
	pipeline_stop(screen.pipeline);
	if (status || !cli_option(cli, OPTION_FAIL_ON))
		return status;
	return cli_report(&report, cli, run) ? -1 : exit_status(cli, &fail_on, &report, run);
}
