/*
 * The command line. commands.c lists every command and option, and parsing, help and errors are all
 * made from those two tables. A command's function returns its exit status, or -1 with the error
 * set. Like every face, this one holds no rules: it asks triage, the pipeline and exchange.
 */
#ifndef CLI_H
#define CLI_H

#include "spoor/exchange.h"
#include "spoor/pipeline.h"
#include "spoor/ticket.h"
#include "spoor/triage.h"

enum { EXIT_DONE, EXIT_MATCHED, EXIT_USAGE, EXIT_INCOMPLETE };
enum { JOBS_MAX = 1024 };

enum option_id {
	OPTION_JOBS,
	OPTION_FAIL_ON,
	OPTION_MODEL,
	OPTION_BASE_URL,
	OPTION_BUDGET,
	OPTION_DRY_RUN,
	OPTION_NO_PROOFS,
	OPTION_PROOF_TIME,
	OPTION_SAVE,
	OPTION_REV,
	OPTION_PATCH,
	OPTION_SINCE,
	OPTION_EXAMPLE,
	OPTION_UNTIL_IDLE,
	OPTION_WATCH,
	OPTION_FRESH,
	OPTION_QUIET,
	OPTION_THEME,
	OPTION_ASCII,
	OPTION_MOUSE,
	OPTION_SORT,
	OPTION_LIMIT,
	OPTION_GAPS,
	OPTION_FORMAT,
	OPTION_LIBRARY,
	OPTION_FUNCTION,
	OPTION_CWE,
	OPTION_ID,
	OPTION_TRACE,
	OPTION_DEPTH,
	OPTION_DIRECTION,
	OPTION_CONSUMER,
	OPTION_INTO,
	OPTION_SCOPE,
	OPTION_REASON,
	OPTION_FORCE,
	OPTION_UNTIL,
	OPTION_AREA,
	OPTION_CLASS,
	OPTION_HINT,
	OPTION_REMOVE,
	OPTION_REPO,
	OPTION_ALLOW_WRITES,
	OPTION_KEEP,
	OPTION_DAYS,
	OPTION_JSON,
	OPTION_DB,
	OPTION_CONFIG,
	OPTION_HELP,
	OPTION_VERSION,
	OPTION_COUNT,
};

#define OPTION(name) (UINT64_C(1) << OPTION_##name)
#define COMMON_OPTIONS (OPTION(DB) | OPTION(CONFIG) | OPTION(HELP) | OPTION(VERSION))

struct cli_option {
	const char *name;
	const char *value; /* what it takes, as help shows it; NULL for a flag */
	const char *help;
	char letter;
	bool repeats;
};

struct cli;

struct cli_command {
	const char *name; /* "" for the workstation */
	int (*run)(struct cli *cli);
	/* Also the rule for how many it takes: [optional], and repeated... */
	const char *arguments;
	const char *summary;
	uint64_t options, required;
	const char *details;
};

struct cli_group {
	const char *title;		    /* NULL for a group that help leaves out */
	const struct cli_command *commands; /* ends with a zeroed one */
};

extern const struct cli_option cli_options[OPTION_COUNT];
extern const struct cli_group cli_groups[]; /* ends with a zeroed one */
extern const struct setting_key *const cli_settings[];

/* One run of the program. */
struct cli {
	const struct cli_command *command;
	strings arguments;
	strings values[OPTION_COUNT]; /* a flag that is given has one */
	struct arena *arena;
	struct settings *settings;
	trackers trackers;
	struct triage *triage; /* these two are NULL until cli_open */
	struct store *store;
	strings advice; /* lines to follow the error */
};

int cli_main(int argc, char **argv);

/* parse.c */

int cli_parse(struct cli *cli, int argc, char **argv);
int cli_check_usage(struct cli *cli);
const struct cli_command *cli_find_command(const char *name); /* NULL if there is none */
const char *cli_nearest_command(struct cli *cli, const char *name);
const char *cli_option(const struct cli *cli, enum option_id option); /* NULL if not given */
const char *cli_argument(const struct cli *cli, size_t index);	      /* likewise */
const char *cli_words(struct cli *cli, size_t first); /* the arguments from there on, as one */
int cli_integer(int64_t *out, const char *what, const char *text, int64_t least, int64_t most);
/* The place of `word` among `choices`, which have spaces between them; or -1. */
int cli_choose(struct cli *cli, const char *what, const char *word, const char *choices);

/* help.c */

const char *cli_usage(struct arena *arena, const struct cli_command *command);
void cli_print_help(struct cli *cli, const struct cli_command *command);

/* cli.c */

int cli_open(struct cli *cli);
int cli_open_as(struct cli *cli, enum store_mode mode);
/* Opens the store if need be. A mistake gets a caret. */
int cli_filter(struct filter *out, struct cli *cli, enum filter_subject subject, const char *text);
/* The same, from the command's arguments and its --sort and --limit. */
int cli_query(struct query *out, struct cli *cli, enum filter_subject subject);
/* A repository in the store, given by its name or its path. */
int cli_repo(struct repository *out, struct cli *cli, const char *argument);
/* For commands that can do without a store: a --db that does not exist yet holds none. */
bool cli_store_is_absent(const struct cli *cli);
int cli_stored_repos(repositories *out, struct cli *cli);
/* A REPO argument as it is, unless it is no path and names one of `stored`. */
const char *cli_locate(struct cli *cli, const repositories *stored, const char *argument);
const char *cli_program(struct cli *cli);

/* example.c */

int cli_add_example(struct cli *cli); /* to the arguments */

/* report.c */

/* All of a report but its findings. A `run` of 0 is each repository's latest. */
int cli_report(struct report *out, struct cli *cli, int64_t run);
int cli_origins(struct report *out, struct cli *cli, int64_t run); /* only those */
/* These add to a report. The second keeps to the report's repositories, unless it has a filter. */
int cli_report_finding(struct report *report, struct cli *cli, const struct finding *finding);
int cli_report_findings(struct report *report, struct cli *cli, const struct query *query);
int cli_warn_if_incomplete(struct cli *cli);

/* scan.c and dry_run.c */

int cli_scan_options(struct scan_options *out, struct cli *cli);
int cli_dry_run(struct cli *cli, const struct scan_options *options);
struct meter;
/* Scans these REPOs, or with none does what the store has pending. It prints no summary. */
int cli_work(struct cli *cli, struct meter *meter, strings repos);

/* deliver.c */

/* Brings the config's trackers up to date, with a line on standard error. Gives an exit status. */
int cli_deliver(struct cli *cli, struct meter *meter);

struct meter;
int cli_run_pipeline(int64_t *run, struct cli *cli, const struct scan_options *options,
		     struct meter *meter);
int cli_scan_once(struct cli *cli, const struct scan_options *given, struct meter *meter);

/* rescan.c and runs.c */

/* With --since, scans that revision and takes its cost off the budget. Gives an exit status. */
int cli_scan_base(struct scan_options *options, struct cli *cli, struct meter *meter);
/* The findings that a run has added or made worse; a variant goes by the one that stands for it. */
int cli_introduced(struct map *out, struct cli *cli, int64_t run);
int cli_watch(struct cli *cli, const struct scan_options *options, struct meter *meter);
int print_run_changes(struct cli *cli, int64_t id); /* nothing for a first scan */
void print_changes(struct arena *arena, const change_list *changes, size_t limit); /* 0 for all */

/* What several commands print. */

const char *cli_task_scope(struct arena *arena, const struct task *task); /* "zlib contrib dos" */
const char *cli_spending(struct arena *arena, double cost, int64_t in, int64_t out); /* or NULL */
void print_finding_rows(const finding_rows *rows); /* a line each */
void print_gap(const char *repo, const struct gap *gap);
int print_run_summary(struct cli *cli, const struct report *report, int64_t run);
void print_proof(struct cli *cli, const struct proof *proof, bool in_full);
/* With a triage, the source of each step is quoted. */
void print_trace(struct triage *triage, struct arena *arena, int indent, const struct trace *trace);

/* The commands. */

int command_workstation(struct cli *cli);
int command_scan(struct cli *cli);
int command_worker(struct cli *cli);
int command_db(struct cli *cli);
int command_status(struct cli *cli);
int command_runs(struct cli *cli);
int command_diff(struct cli *cli);
int command_tasks(struct cli *cli);
int command_task(struct cli *cli);
int command_coverage(struct cli *cli);
int command_wishlist(struct cli *cli);
int command_architecture(struct cli *cli);
int command_findings(struct cli *cli);
int command_show(struct cli *cli);
int command_proof(struct cli *cli);
int command_verify(struct cli *cli);
int command_fix(struct cli *cli);
int command_inbox(struct cli *cli);
int command_trace(struct cli *cli);
int command_consumers(struct cli *cli);
int command_graph(struct cli *cli);
int command_locate(struct cli *cli);
int command_variants(struct cli *cli);
int command_pairs(struct cli *cli);
int command_overrule(struct cli *cli);
int command_accept(struct cli *cli);
int command_fixing(struct cli *cli);
int command_severity(struct cli *cli);
int command_note(struct cli *cli);
int command_assign(struct cli *cli);
int command_merge(struct cli *cli);
int command_split(struct cli *cli);
int command_assert(struct cli *cli);
int command_assertions(struct cli *cli);
int command_retract(struct cli *cli);
int command_revalidate(struct cli *cli);
int command_retrace(struct cli *cli);
int command_escalate(struct cli *cli);
int command_hold(struct cli *cli);
int command_release(struct cli *cli);
int command_undo(struct cli *cli);
int command_redo(struct cli *cli);
int command_requeue(struct cli *cli);
int command_answer(struct cli *cli);
int command_dismiss(struct cli *cli);
int command_add(struct cli *cli);
int command_pause(struct cli *cli);
int command_resume(struct cli *cli);
int command_cancel(struct cli *cli);
int command_retry(struct cli *cli);
int command_priority(struct cli *cli);
int command_workers(struct cli *cli);
int command_export(struct cli *cli);
int command_import(struct cli *cli);
int command_mcp(struct cli *cli);
int command_deliver(struct cli *cli);
int command_outbox(struct cli *cli);
int command_case(struct cli *cli);
int command_handover(struct cli *cli);
int command_view(struct cli *cli);
int command_views(struct cli *cli);
int command_eval(struct cli *cli);
int command_doctor(struct cli *cli);
int command_completions(struct cli *cli);
int command_help(struct cli *cli);

#endif
