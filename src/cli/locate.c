/* `locate`: from a fix to the statement that triggers the flaw. */
#include "locate.h"
#include "print.h"
#include "spoor/located_json.h"

int locate_ask(struct located *out, struct cli *cli, struct fix_question question,
	       struct meter *meter)
{
	struct scan_options options;
	repositories stored;

	if (cli_scan_options(&options, cli) || cli_stored_repos(&stored, cli))
		return -1;
	question.repo = cli_locate(cli, &stored, cli_argument(cli, 0));
	question.cwe = cli_option(cli, OPTION_CWE);
	question.id = cli_option(cli, OPTION_ID);

	int status = pipeline_locate(out, cli->arena, &options, &question, &meter->progress);
	meter_clear(meter);
	return status;
}

void print_waypoint(int indent, const struct waypoint *point)
{
	print_to_column(indent);
	print(INK_PLAIN, "%s in %s", place_text(NULL, point->step.file, point->step.line),
	      point->step.function);
	if (point->step.hop != HOP_DIRECT)
		print(INK_WARN, "  (%s)", spoken(hop_name(point->step.hop)));
	print_newline();
	print_to_column(indent + 2);
	println(INK_FAINT, "%s", point->source);
}

static void print_trigger(const struct trigger *trigger, struct arena *arena)
{
	print_field(2, "chain", trigger->route);
	if (trigger->macro)
		print_field(
			2, "operation",
			arena_printf(arena, "%s, within %s", trigger->operation, trigger->macro));
	vec_each(point, &trigger->path) {
		print_to_column(2);
		print(INK_FAINT, "%td", point - trigger->path.at + 1);
		print_waypoint(5, point);
		print_to_column(7);
		print_wrapped(INK_PLAIN, "%s", point->step.note);
	}
	for (const struct gate *gate = trigger->checks; gate < trigger->checks + CHECK_COUNT;
	     gate++) {
		print(INK_FAINT, "  %s %s",
		      gate < trigger->checks + CHECK_GUARDS ? "gate" : "signal", gate->name);
		print_to_column(20);
		print(gate->result == GATE_PASSED ? INK_CALM : INK_WARN, "%s",
		      gate_result_name(gate->result));
		print_to_column(31);
		print_wrapped(INK_PLAIN, "%s", gate->detail);
	}
	print_field(2, "model", trigger->opinion);
}

static void print_runners_up(const struct located *located)
{
	struct table table = table_of(">SCORE|KIND|PLACE|FUNCTION|SOURCE");

	table.indent = 2;
	for (size_t i = 1; i < located->triggers.len; i++) {
		const struct trigger *trigger = &located->triggers.at[i];
		const struct step *step = &trigger->at.step;

		table_add(&table, INK_PLAIN, "%.2f", trigger->score);
		table_add(&table, INK_PLAIN, "%s", weakness_name(trigger->weakness));
		table_add(&table, INK_PLAIN, "%s", place_text(NULL, step->file, step->line));
		table_add(&table, INK_PLAIN, "%s", step->function);
		table_add(&table, INK_FAINT, "%.60s", trigger->at.source);
	}
	print_heading("Less likely, and through both gates too");
	table_print(&table);
}

static void print_list(struct arena *arena, const char *label, const strings *list)
{
	print_field(2, label, list->len ? strings_join(arena, list, ", ") : NULL);
}

void print_fix(const struct located *located, struct arena *arena)
{
	println(INK_STRONG, "%s %.12s %s", located->repo,
		located->commit ? located->commit : "patch", located->subject);
	print_list(arena, "patched", &located->patched_functions);
	print_list(arena, "critical", &located->critical_variables);
	print_list(arena, "parsed", &located->parsed);
	print_list(arena, "ignored", &located->ignored);
	print_field(2, "engine", located->engine);
	vec_each(note, &located->notes)
		print_field(2, "note", *note);
	if (!located->abstention)
		return;
	print_newline();
	print_wrapped(INK_WARN, "No trigger: %s.", located->abstention);
}

static void print_located(const struct located *located, struct arena *arena)
{
	const struct trigger *best = located->triggers.at;

	print_fix(located, arena);
	if (located->abstention)
		return;
	print_heading(arena_printf(arena, "%s at %s in %s (CWE-%d, score %.2f)", best->at.step.note,
				   place_text(NULL, best->at.step.file, best->at.step.line),
				   best->at.step.function, best->cwe, best->score));
	print_field(2, "lines of",
		    located->parent ? arena_strndup(arena, located->parent, 12)
				    : "the code without the patch");
	print_trigger(best, arena);
	if (located->triggers.len > 1)
		print_runners_up(located);
}

struct exposure_report {
	const char *id; /* of the finding; NULL if none was filed */
	traces traces;
	bool is_incomplete;
};

/* The finding may have traces from before, in consumers that were not named this time. */
static int read_traces(struct exposure_report *out, struct cli *cli)
{
	struct finding finding;

	if (cli_open(cli) || store_finding(&finding, cli->arena, cli->store, out->id))
		return -1;
	out->traces = finding.traces;

	struct repository repo;
	struct run run;
	if (store_repo(&repo, cli->arena, cli->store, 0, finding.repo) ||
	    store_run(&run, cli->arena, cli->store, repo.run))
		return -1;
	out->is_incomplete = run.failed;
	return 0;
}

static int file_and_trace(struct exposure_report *out, struct cli *cli,
			  const struct located *located, struct meter *meter)
{
	strings given = { cli->arguments.at + 2, cli->arguments.len - 2, 0 };
	struct scan_options options;
	int status = cli_scan_options(&options, cli) ||
		     cli_consumers(&options.repos, cli, &given, located->location) ||
		     pipeline_file_trigger(&out->id, cli->arena, &options, located) ||
		     pipeline_finish_filing(&options, out->id, &meter->progress);

	meter_clear(meter);
	return status ? -1 : read_traces(out, cli);
}

static void put_located(struct json_writer *out, const struct located *located,
			const struct exposure_report *report)
{
	json_put_object(out, NULL);
	exchange_located(out, located);
	if (report->id) {
		json_put_text(out, "finding", report->id);
		put_traces(out, "traces", &report->traces);
	}
	json_put_end(out);
}

int command_locate(struct cli *cli)
{
	bool tracing = cli_option(cli, OPTION_TRACE);
	struct exposure_report report = { 0 };
	struct located located;
	struct meter meter;

	if (cli->arguments.len > 2 && !tracing)
		return fail_input("locate takes one FIX; to trace it in %s, add --trace",
				  cli->arguments.at[2]);
	meter_start(&meter, cli_option(cli, OPTION_QUIET));
	if (locate_ask(&located, cli, (struct fix_question){ .fix = cli_argument(cli, 1) },
		       &meter) ||
	    (tracing && !located.abstention && file_and_trace(&report, cli, &located, &meter)))
		return -1;
	if (cli_option(cli, OPTION_JSON)) {
		put_located(print_json(), &located, &report);
	} else {
		print_located(&located, cli->arena);
		if (report.id) {
			print_heading(arena_printf(cli->arena, "Filed as %s", report.id));
			print_traces(cli, &report.traces);
		}
	}
	if (!tracing || (report.id && !report.is_incomplete))
		return EXIT_DONE;
	print_aside(report.id
			    ? "spoor: not all tasks were done; `spoor tasks state:failed` says why"
			    : "spoor: with no trigger, nothing was filed or traced");
	return EXIT_INCOMPLETE;
}
