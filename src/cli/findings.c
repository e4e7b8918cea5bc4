/* Lists of findings: `findings` and `inbox`. */
#include "cli.h"
#include "print.h"

enum { DETAIL_COLUMN = FINDING_ID_LEN + 2 };

/* "gateway, sorter (guarded)": the consumers with one outcome. NULL if there are none. */
static const char *consumers_text(struct arena *arena, const struct finding *finding,
				  enum reach outcome)
{
	strings names = { 0 };

	vec_each(trace, &finding->traces) {
		strings notes = { 0 };

		if (trace_outcome(trace) != outcome)
			continue;
		if (trace->overruled)
			vec_add(arena, &notes, "overruled");
		else if (outcome == REACH_REACHABLE && trace->attacker != ATTACKER_NONE)
			vec_add(arena, &notes, attacker_name(trace->attacker));
		else if (trace->reason_code)
			vec_add(arena, &notes, spoken(trace->reason_code));
		if (trace->pending || trace->stale)
			vec_add(arena, &notes, trace->pending ? "being traced" : "stale");
		vec_add(arena, &names,
			notes.len ? arena_printf(arena, "%s (%s)", trace->consumer,
						 strings_join(arena, &notes, ", "))
				  : trace->consumer);
	}
	return names.len ? strings_join(arena, &names, ", ") : NULL;
}

static void print_marks(const struct finding *finding)
{
	if (finding->lapse)
		print(INK_WARN, ", rejected before");
	else if (finding->decision != STATUS_CANDIDATE &&
		 finding->decision != finding->validation.verdict)
		print(INK_FAINT, ", overruled");
	if (finding->life != LIFE_NEW && finding->life != LIFE_RESOLVED)
		print(INK_FAINT, ", %s", spoken(life_name(finding->life)));
	if (!finding->present)
		print(INK_FAINT, ", gone");
	if (finding->variants.len)
		print(INK_FAINT, ", %s", counted((int64_t)finding->variants.len, "variant"));
	if (finding->escalation)
		print(INK_FAINT, ", %s", finding->escalation);
	if (finding->assignee)
		print(INK_FAINT, ", for %s", finding->assignee);
}

static void print_finding_brief(const struct finding *finding)
{
	const struct claim *claim = &finding->claim;
	enum status status = finding_status(finding);
	struct arena arena = { 0 };

	print(INK_FAINT, "%s  ", finding->id);
	print(ink_of_severity(finding->severity), "%s ", severity_name(finding->severity));
	print(ink_of_status(status), "%s  ", status_name(status));
	print(INK_PLAIN, "%s", place_text(finding->repo, claim->sink.file, claim->sink.line));
	if (claim->sink.function)
		print(INK_PLAIN, " in %s", claim->sink.function);
	print_marks(finding);
	print_newline();
	print_to_column(DETAIL_COLUMN);
	print_wrapped(status == STATUS_REJECTED ? INK_FAINT : INK_PLAIN, "%s (CWE-%d)",
		      claim->title, claim->cwe);
	for (size_t i = 0; i < REACH_COUNT; i++) {
		const char *consumers = consumers_text(&arena, finding, triage_outcomes[i]);

		if (!consumers)
			continue;
		print_to_column(DETAIL_COLUMN);
		print(ink_of_reach(triage_outcomes[i]), "%s ", reach_name(triage_outcomes[i]));
		print_wrapped(INK_PLAIN, "in %s", consumers);
	}
	arena_free(&arena);
}

static void put_finding(const struct finding *finding, const struct report *scanned)
{
	struct json_writer *out = print_json();

	json_put_object(out, NULL);
	exchange_finding(out, finding, report_origin(scanned, finding->repo));
	json_put_end(out);
}

/* One finding is in memory at a time. */
static int list_findings(struct cli *cli, const struct query *query)
{
	bool json = cli_option(cli, OPTION_JSON);
	struct report scanned;
	strings ids;

	if (cli_origins(&scanned, cli, 0) || store_finding_ids(&ids, cli->arena, cli->store, query))
		return -1;
	if (json)
		json_put_list(print_json(), NULL);
	vec_each(id, &ids) {
		struct arena arena = { 0 };
		struct finding finding;
		int status = store_finding(&finding, &arena, cli->store, *id);

		if (!status && !json && id > ids.at)
			print_newline();
		if (!status && json)
			put_finding(&finding, &scanned);
		else if (!status)
			print_finding_brief(&finding);
		arena_free(&arena);
		if (status)
			return -1;
	}
	if (json)
		json_put_end(print_json());
	if (!scanned.origins.len)
		print_aside("Nothing has been scanned yet. Start with `spoor scan REPO`.");
	else if (!ids.len && !json)
		print_aside("%s",
			    cli->arguments.len
				    ? "No finding matches."
				    : "No findings. `spoor coverage` shows what was examined.");
	return 0;
}

int command_findings(struct cli *cli)
{
	struct query query;

	if (cli_query(&query, cli, FILTER_FINDINGS) || store_begin_reading(cli->store) ||
	    store_end(cli->store, list_findings(cli, &query)))
		return -1;
	return cli_warn_if_incomplete(cli);
}

static void put_group(const struct fact_group *group, const finding_rows *rows)
{
	struct json_writer *out = print_json();

	json_put_object(out, NULL);
	json_put_text(out, "repo", group->repo);
	json_put_text(out, "subject", group->subject);
	json_put_text(out, "question", group->question);
	json_put_text(out, "severity", severity_name(group->severity));
	json_put_list(out, "findings");
	vec_each(row, rows)
		json_put_text(out, NULL, row->id);
	json_put_end(out);
	json_put_end(out);
}

void print_finding_rows(const finding_rows *rows)
{
	struct table table = table_of("|||");

	table.indent = 2;
	vec_each(row, rows) {
		table_add(&table, INK_FAINT, "%s", row->id);
		table_add(&table, ink_of_severity(row->severity), "%s",
			  severity_name(row->severity));
		table_add(&table, INK_PLAIN, "%s", place_text(NULL, row->file, row->line));
		table_add(&table, INK_PLAIN, "%s", row->title);
	}
	table_print(&table);
}

static void print_group(const struct fact_group *group, const finding_rows *rows)
{
	print(INK_STRONG, "%s: %s", group->repo,
	      group->subject ? group->subject : "no single fact");
	println(INK_FAINT, "  %s", counted(group->findings, "finding"));
	if (group->question)
		print_wrapped(INK_PLAIN, "%s", group->question);
	print_finding_rows(rows);
}

/* A confirmed finding is in the inbox for a doubt about its routing. */
static int print_doubts(struct cli *cli, const finding_rows *rows)
{
	vec_each(row, rows) {
		struct finding finding;

		if (row->status != STATUS_CONFIRMED)
			continue;
		if (store_finding(&finding, cli->arena, cli->store, row->id))
			return -1;
		print_field(2, row->id, finding_doubt(&finding));
	}
	print_newline();
	return 0;
}

static int list_groups(struct cli *cli, const struct filter *filter)
{
	bool json = cli_option(cli, OPTION_JSON);
	fact_groups groups;

	if (store_fact_groups(&groups, cli->arena, cli->store, &(struct query){ .filter = filter }))
		return -1;
	if (json)
		json_put_list(print_json(), NULL);
	vec_each(group, &groups) {
		const char *text =
			arena_printf(cli->arena, "%s %s", triage_group_filter(cli->arena, group),
				     cli_words(cli, 0));
		struct filter members;
		finding_rows rows;

		if (cli_filter(&members, cli, FILTER_FINDINGS, text) ||
		    store_finding_rows(&rows, cli->arena, cli->store,
				       &(struct query){ .filter = &members }))
			return -1;
		if (json)
			put_group(group, &rows);
		else
			print_group(group, &rows);
		if (!json && print_doubts(cli, &rows))
			return -1;
	}
	if (json)
		json_put_end(print_json());
	else if (groups.len)
		print_aside(
			"Settle a group with `spoor assert REPO SUBJECT safe|unsafe --reason TEXT`.");
	else
		print_aside("The inbox is empty.");
	return 0;
}

int command_inbox(struct cli *cli)
{
	struct query query;

	if (cli_query(&query, cli, FILTER_FINDINGS) || store_begin_reading(cli->store) ||
	    store_end(cli->store, list_groups(cli, query.filter)))
		return -1;
	return cli_warn_if_incomplete(cli);
}
