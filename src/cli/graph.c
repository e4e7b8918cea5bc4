/* `graph`: parses one repository, finds the place asked about, and passes the question on. */
#include <stdlib.h>
#include <string.h>

#include "graph.h"
#include "meter.h"
#include "print.h"
#include "spoor/os.h"
#include "spoor/spelling.h"
#include "spoor/text.h"

enum question_kind { SYMBOL, CALLERS, CALLEES, FLOW, SLICE };

const char *graph_dot_label(struct arena *arena, const char *first, const char *second)
{
	const char *text = arena_printf(arena, "%s\n%s", text_escaped(arena, first),
					text_escaped(arena, second));
	struct buf label = { 0 };

	buf_putc(&label, '"');
	for (; *text; text++) {
		if (strchr("\"\\\n", *text))
			buf_putc(&label, '\\');
		buf_putc(&label, *text == '\n' ? 'n' : *text);
	}
	buf_putc(&label, '"');
	return buf_finish(&label, arena);
}

bool graph_mentions(const struct function *function, const char *name)
{
	for (uint32_t i = 0; i < function->ir->mention_count; i++)
		if (same(function->ir->mentions[i]->name, name))
			return true;
	return false;
}

static int unknown_function(const struct graph_question *question)
{
	strings known = { 0 };

	vec_each(function, &question->graph->functions)
		vec_add(question->arena, &known, (*function)->name);

	const char *nearest = spelling_nearest(&known, question->name);
	if (nearest)
		return fail_input("%s defines no function %s; did you mean %s?",
				  question->snapshot->name, question->name, nearest);
	return fail_input("%s defines no function %s in the C and C++ that could be parsed",
			  question->snapshot->name, question->name);
}

static int find_in_file(struct graph_question *question, const char *typed, const char *rest)
{
	const char *file = path_clean(question->arena, typed);

	if (!file || !snapshot_find(question->snapshot, file))
		return fail_input("%s has no file %s; give the path from its root",
				  question->snapshot->name, typed);
	if (*rest && !rest[strspn(rest, "0123456789")]) {
		question->line = (int)MIN(strtol(rest, NULL, 10), INT32_MAX);

		const struct function *function =
			graph_at(question->graph, NULL, file, question->line);
		if (!function)
			return fail_input("%s:%s is in no function that could be parsed", file,
					  rest);
		question->name = function->name;
		vec_add(question->arena, &question->functions, function);
		return 0;
	}
	functions named = graph_named(question->graph, question->name = rest);
	vec_each(function, &named)
		if (same((*function)->file, file))
			vec_add(question->arena, &question->functions, *function);
	return question->functions.len ? 0 : fail_input("%s defines no function %s", file, rest);
}

/* A place is FUNCTION, FILE:FUNCTION or FILE:LINE, and a function may be ns::name or its end. */
static int find_place(struct graph_question *question, const char *place, bool may_be_outside)
{
	const char *colon = strchr(place, ':');

	if (colon && colon[1] != ':')
		return find_in_file(question,
				    arena_strndup(question->arena, place, (size_t)(colon - place)),
				    colon + 1);
	question->name = place;
	question->functions = graph_named(question->graph, place);
	if (question->functions.len)
		return 0;
	vec_each(function, &question->graph->functions)
		if (may_be_outside && graph_mentions(*function, place))
			return 0;

	const char *tail = arena_printf(question->arena, "::%s", place);

	vec_each(function, &question->graph->functions)
		if (ends_with((*function)->name, tail))
			vec_add(question->arena, &question->functions, *function);
	return question->functions.len ? 0 : unknown_function(question);
}

static int read_format(enum graph_format *out, struct cli *cli)
{
	const char *name = cli_option(cli, OPTION_FORMAT);
	int choice = cli_option(cli, OPTION_JSON) ? GRAPH_JSON : GRAPH_TEXT;

	if (name)
		choice = cli_choose(cli, "format", same(name, "graphviz") ? "dot" : name,
				    "text json dot");
	*out = (enum graph_format)MAX(choice, 0);
	return choice < 0 ? -1 : 0;
}

static int check_fit(const struct cli *cli, enum question_kind kind)
{
	if ((kind >= FLOW || kind == SYMBOL) && cli_option(cli, OPTION_DEPTH))
		return fail_input("--depth is for callers and callees");
	if (kind < FLOW && (cli_argument(cli, 3) || cli_option(cli, OPTION_DIRECTION) ||
			    cli_option(cli, OPTION_LIMIT)))
		return fail_input("a VARIABLE, --direction and --limit are for flow and slice");
	return 0;
}

static int open_repo(struct inspection **out, struct survey *survey, struct cli *cli,
		     struct meter *meter)
{
	struct scan_options options;
	repositories stored;

	if (cli_scan_options(&options, cli) || cli_stored_repos(&stored, cli))
		return -1;
	options.repos = (strings){ 0 };
	vec_add(cli->arena, &options.repos, cli_locate(cli, &stored, cli->arguments.at[1]));
	meter_start(meter, cli_option(cli, OPTION_QUIET));

	int status = inspection_open(out, &options, &meter->progress) ||
		     inspection_survey(survey, *out, inspection_repos(*out).at[0]);
	meter_clear(meter);
	if (!status && survey->index->unread.len)
		print_aside(
			"spoor: %s could not be parsed, so the answer may be incomplete. %s: %s",
			counted((int64_t)survey->index->unread.len, "file"),
			survey->index->unread.at[0].path, survey->index->unread.at[0].reason);
	return status ? -1 : 0;
}

int command_graph(struct cli *cli)
{
	int kind = cli_choose(cli, "question", cli->arguments.at[0],
			      "symbol callers callees flow slice");
	const char *depth_text = cli_option(cli, OPTION_DEPTH);
	struct graph_question question = { .arena = cli->arena };
	struct inspection *inspection = NULL;
	struct survey survey;
	struct meter meter;
	int64_t depth = 1;

	if (kind < 0 || check_fit(cli, (enum question_kind)kind) ||
	    read_format(&question.format, cli) ||
	    (depth_text && cli_integer(&depth, "--depth", depth_text, 1, 1000)))
		return -1;

	int status = open_repo(&inspection, &survey, cli, &meter);
	if (!status) {
		question.graph = survey.graph;
		question.snapshot = survey.index->snapshot;
		status = find_place(&question, cli->arguments.at[2], kind == CALLERS);
	}
	if (!status)
		status = kind == SYMBOL ? graph_print_symbol(&question)
			 : kind >= FLOW ? graph_print_slice(&question, cli, kind == FLOW)
					: graph_print_calls(&question, kind == CALLERS, (int)depth);
	inspection_close(inspection);
	return status;
}
