/* What an analyst does: each command reads its arguments and makes one call to triage. */
#include <inttypes.h>

#include "cli.h"
#include "print.h"

enum { PRIORITY_MAX = 1000000 };

typedef VEC(int64_t) numbers;

/* Ends a command whose act gave `status`, by telling what triage said. */
static int told(struct cli *cli, int status)
{
	struct tally tally;

	if (status && cli->triage && cli->triage->contested)
		vec_add(cli->arena, &cli->advice,
			"Nothing was changed. --force replaces their decision.");
	if (status)
		return -1;
	if (cli_option(cli, OPTION_JSON)) {
		struct json_writer *out = print_json();

		json_put_object(out, NULL);
		json_put_text(out, "message", cli->triage->said);
		json_put_integer(out, "queued", cli->triage->queued);
		json_put_end(out);
		return EXIT_DONE;
	}
	println(INK_PLAIN, "%s", cli->triage->said);
	if (cli->triage->queued && !store_tally(&tally, cli->store, 0) && !tally.processes)
		print_aside("No scan is running. `spoor scan` will do what is queued.");
	return EXIT_DONE;
}

static const char *reason(const struct cli *cli)
{
	return cli_option(cli, OPTION_REASON);
}

/* Takes the last argument off, which leaves the ids. */
static const char *take_last(struct cli *cli)
{
	return cli->arguments.at[--cli->arguments.len];
}

static int read_numbers(numbers *out, struct cli *cli, const char *what)
{
	*out = (numbers){ 0 };
	vec_each(word, &cli->arguments) {
		int64_t number;

		if (cli_integer(&number, what, *word, 1, INT64_MAX))
			return -1;
		vec_add(cli->arena, out, number);
	}
	return 0;
}

/* Findings. */

int command_overrule(struct cli *cli)
{
	static const enum status decisions[] = { STATUS_CONFIRMED, STATUS_REJECTED, STATUS_RESOLVED,
						 STATUS_CANDIDATE };
	const char *verdict = take_last(cli), *consumer = cli_option(cli, OPTION_CONSUMER);
	int choice = cli_choose(cli, "verdict", verdict,
				"confirm reject resolve withdraw reachable unreachable uncertain");
	enum reach reach;

	if (choice < 0 || cli_open(cli))
		return -1;
	cli->triage->insists = cli_option(cli, OPTION_FORCE);
	if (choice < (int)COUNT(decisions)) {
		if (consumer)
			return fail_input(
				"--consumer goes with reachable, unreachable or uncertain; "
				"%s is for the whole finding",
				verdict);
		return told(cli, triage_decide(cli->triage, &cli->arguments, decisions[choice],
					       reason(cli)));
	}
	if (cli->arguments.len > 1)
		return fail_input("a trace is overruled for one finding at a time");
	return told(cli, reach_parse(&reach, verdict) ||
				 triage_overrule(cli->triage, cli->arguments.at[0], consumer, reach,
						 reason(cli)));
}

int command_accept(struct cli *cli)
{
	const char *until = cli_option(cli, OPTION_UNTIL);

	if (!until == !cli_option(cli, OPTION_REMOVE))
		return fail_input("accept takes either --until DATE or --remove");
	return told(cli, cli_open(cli) ||
				 triage_accept(cli->triage, &cli->arguments, until, reason(cli)));
}

int command_fixing(struct cli *cli)
{
	return told(cli,
		    cli_open(cli) || triage_expect_fix(cli->triage, &cli->arguments, reason(cli)));
}

int command_severity(struct cli *cli)
{
	enum severity severity;

	return told(cli, severity_parse(&severity, take_last(cli)) || cli_open(cli) ||
				 triage_set_severity(cli->triage, &cli->arguments, severity,
						     reason(cli)));
}

int command_note(struct cli *cli)
{
	return told(cli, cli_open(cli) || triage_note(cli->triage, ONE_ID(cli->arguments.at[0]),
						      cli_words(cli, 1)));
}

int command_assign(struct cli *cli)
{
	const char *name = take_last(cli);

	return told(cli, cli_open(cli) || triage_assign(cli->triage, &cli->arguments,
							same(name, "nobody") ? NULL : name));
}

int command_merge(struct cli *cli)
{
	return told(cli, cli_open(cli) || triage_merge(cli->triage, &cli->arguments,
						       cli_option(cli, OPTION_INTO), reason(cli)));
}

int command_split(struct cli *cli)
{
	return told(cli, cli_open(cli) || triage_split(cli->triage, &cli->arguments, reason(cli)));
}

static int escalate(struct cli *cli, enum escalation escalation)
{
	return told(cli, cli_open(cli) || triage_escalate(cli->triage, &cli->arguments, escalation,
							  reason(cli)));
}

int command_escalate(struct cli *cli)
{
	return escalate(cli, ESCALATION_ESCALATED);
}

int command_hold(struct cli *cli)
{
	return escalate(cli, ESCALATION_HELD);
}

int command_release(struct cli *cli)
{
	return escalate(cli, ESCALATION_NONE);
}

int command_undo(struct cli *cli)
{
	return told(cli, cli_open(cli) || triage_undo(cli->triage));
}

int command_redo(struct cli *cli)
{
	return told(cli, cli_open(cli) || triage_redo(cli->triage));
}

/* Assertions. */

static int preview(struct cli *cli, const struct assertion *assertion)
{
	finding_rows rows;

	if (triage_assert_preview(&rows, cli->arena, cli->triage, assertion))
		return -1;
	if (cli_option(cli, OPTION_JSON)) {
		json_put_list(print_json(), NULL);
		vec_each(row, &rows)
			json_put_text(print_json(), NULL, row->id);
		json_put_end(print_json());
		return EXIT_DONE;
	}
	println(INK_STRONG, "%s would be validated again", counted((int64_t)rows.len, "finding"));
	print_finding_rows(&rows);
	return EXIT_DONE;
}

int command_assert(struct cli *cli)
{
	int choice = cli_choose(cli, "answer", cli->arguments.at[2], "safe unsafe");
	struct repository repo;

	if (choice < 0 || cli_repo(&repo, cli, cli->arguments.at[0]))
		return -1;

	struct assertion assertion = { .repo = repo.name,
				       .subject = cli->arguments.at[1],
				       .scope = cli_option(cli, OPTION_SCOPE),
				       .safe = choice == 0,
				       .reason = reason(cli) };
	if (cli_option(cli, OPTION_DRY_RUN))
		return preview(cli, &assertion);
	if (!assertion.reason)
		return fail_input("assert needs --reason TEXT");
	return told(cli, triage_assert(cli->triage, &assertion));
}

static void put_assertions(struct json_writer *out, const assertions *list)
{
	json_put_list(out, NULL);
	vec_each(assertion, list) {
		json_put_object(out, NULL);
		json_put_integer(out, "id", assertion->id);
		json_put_text(out, "repo", assertion->repo);
		json_put_text(out, "subject", assertion->subject);
		json_put_text(out, "scope", assertion->scope);
		json_put_flag(out, "safe", assertion->safe);
		json_put_text(out, "reason", assertion->reason);
		json_put_text(out, "who", assertion->who);
		json_put_time(out, "when", assertion->when);
		json_put_end(out);
	}
	json_put_end(out);
}

static void print_assertions(const assertions *list)
{
	struct table table = table_of(">ASSERTION|WHERE|SUBJECT|IS|WHO|REASON");

	vec_each(assertion, list) {
		table_add(&table, INK_FAINT, "%" PRId64, assertion->id);
		table_add(&table, INK_PLAIN, "%s",
			  place_text(assertion->repo, assertion->scope, 0));
		table_add(&table, INK_STRONG, "%s", assertion->subject);
		table_add(&table, INK_PLAIN, "%s", assertion->safe ? "safe" : "unsafe");
		table_add(&table, INK_PLAIN, "%s", assertion->who);
		table_add(&table, INK_PLAIN, "%s", assertion->reason);
	}
	table_print(&table);
}

int command_assertions(struct cli *cli)
{
	struct repository repo = { 0 };
	assertions list;

	if (cli_open(cli) || (cli->arguments.len && cli_repo(&repo, cli, cli->arguments.at[0])) ||
	    store_assertions(&list, cli->arena, cli->store, repo.name))
		return -1;
	if (cli_option(cli, OPTION_JSON))
		put_assertions(print_json(), &list);
	else if (list.len)
		print_assertions(&list);
	else
		print_aside("There are no assertions.");
	return EXIT_DONE;
}

int command_retract(struct cli *cli)
{
	int64_t id;

	return told(cli, cli_integer(&id, "ASSERTION", cli->arguments.at[0], 1, INT64_MAX) ||
				 cli_open(cli) || triage_retract(cli->triage, id));
}

/* The run. */

int command_requeue(struct cli *cli)
{
	struct repository repo;

	if (cli_repo(&repo, cli, cli->arguments.at[0]))
		return -1;
	struct requeue what = { repo.name, cli_option(cli, OPTION_AREA),
				cli_option(cli, OPTION_CLASS), cli_option(cli, OPTION_HINT) };
	return told(cli, triage_requeue(cli->triage, &what));
}

int command_revalidate(struct cli *cli)
{
	return told(cli, cli_open(cli) || triage_revalidate(cli->triage, &cli->arguments));
}

int command_retrace(struct cli *cli)
{
	return told(cli, cli_open(cli) || triage_retrace(cli->triage, cli->arguments.at[0],
							 cli_option(cli, OPTION_CONSUMER)));
}

int command_answer(struct cli *cli)
{
	int64_t wish;

	return told(cli, cli_integer(&wish, "WISH", cli->arguments.at[0], 1, INT64_MAX) ||
				 cli_open(cli) ||
				 triage_answer(cli->triage, wish, cli_words(cli, 1)));
}

int command_dismiss(struct cli *cli)
{
	numbers ids;

	return told(cli, read_numbers(&ids, cli, "WISH") || cli_open(cli) ||
				 triage_dismiss(cli->triage, ids.at, ids.len, reason(cli)));
}

int command_add(struct cli *cli)
{
	return told(cli, cli_open(cli) || triage_add_repo(cli->triage, cli->arguments.at[0]));
}

int command_pause(struct cli *cli)
{
	return told(cli, cli_open(cli) || triage_pause(cli->triage, true));
}

int command_resume(struct cli *cli)
{
	return told(cli, cli_open(cli) || triage_pause(cli->triage, false));
}

int command_cancel(struct cli *cli)
{
	numbers ids;

	return told(cli, read_numbers(&ids, cli, "TASK") || cli_open(cli) ||
				 triage_cancel(cli->triage, ids.at, ids.len));
}

int command_retry(struct cli *cli)
{
	numbers ids;

	return told(cli, read_numbers(&ids, cli, "TASK") || cli_open(cli) ||
				 triage_retry(cli->triage, ids.at, ids.len));
}

int command_priority(struct cli *cli)
{
	int64_t priority;
	numbers ids;

	return told(cli, cli_integer(&priority, "the priority", take_last(cli), -PRIORITY_MAX,
				     PRIORITY_MAX) ||
				 read_numbers(&ids, cli, "TASK") || cli_open(cli) ||
				 triage_prioritise(cli->triage, ids.at, ids.len, (int)priority));
}

int command_workers(struct cli *cli)
{
	int64_t count;

	return told(cli, cli_integer(&count, "the number of workers", cli->arguments.at[0], 1,
				     JOBS_MAX) ||
				 cli_open(cli) || triage_set_workers(cli->triage, (int)count));
}

/* Saved views. */

int command_view(struct cli *cli)
{
	const char *name = cli->arguments.at[0];
	bool removing = cli_option(cli, OPTION_REMOVE);
	struct filter filter;

	if (removing == (cli->arguments.len > 1))
		return fail_input("view needs either a FILTER or --remove; "
				  "`spoor findings view:%s` lists what a view holds",
				  name);
	if (removing)
		return told(cli, cli_open(cli) || triage_view_remove(cli->triage, name));
	return told(cli, cli_filter(&filter, cli, FILTER_FINDINGS, cli_words(cli, 1)) ||
				 triage_view_save(cli->triage, name, cli_words(cli, 1), NULL));
}

static void put_views(struct json_writer *out, const saved_views *views)
{
	json_put_list(out, NULL);
	vec_each(view, views) {
		json_put_object(out, NULL);
		json_put_text(out, "name", view->name);
		json_put_text(out, "filter", view->filter);
		json_put_text(out, "who", view->who);
		json_put_end(out);
	}
	json_put_end(out);
}

int command_views(struct cli *cli)
{
	struct table table = table_of("VIEW|WHO|FILTER");
	saved_views views;

	if (cli_open(cli) || store_views(&views, cli->arena, cli->store))
		return -1;
	vec_each(view, &views) {
		table_add(&table, INK_STRONG, "%s", view->name);
		table_add(&table, INK_PLAIN, "%s", view->who ? view->who : "");
		table_add(&table, INK_PLAIN, "%s", view->filter);
	}
	if (cli_option(cli, OPTION_JSON))
		put_views(print_json(), &views);
	else if (views.len)
		table_print(&table);
	else
		print_aside("There are no views. Save one with `spoor view NAME FILTER`.");
	return EXIT_DONE;
}
