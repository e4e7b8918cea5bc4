/* Every command and option. man/spoor.1 and docs/commands.md must name each, and a test checks. */
#include "cli.h"
#include "spoor/model.h"
#include "spoor/ticket.h"
#include "spoor/tui.h"

const struct setting_key *const cli_settings[] = { pipeline_settings, model_settings, tui_settings,
						   tracker_settings, NULL };

/* clang-format off */
const struct cli_option cli_options[OPTION_COUNT] = {
	[OPTION_JOBS] = { .name = "jobs", "N", "work on this many tasks at once", .letter = 'j' },
	[OPTION_FAIL_ON] = { .name = "fail-on", "FILTER", "exit with 1 if an open finding matches" },
	[OPTION_MODEL] = { .name = "model", "MODEL", "add agents, on a model such as openai/NAME" },
	[OPTION_BASE_URL] = { .name = "base-url", "URL", "the model's server, if not the provider's own" },
	[OPTION_BUDGET] = { .name = "budget", "USD", "spend at most this much on models" },
	[OPTION_DRY_RUN] = { .name = "dry-run", NULL, "show what would be done, and do nothing" },
	[OPTION_NO_PROOFS] = { .name = "no-proofs", NULL, "build and run none of the scanned code" },
	[OPTION_PROOF_TIME] = { .name = "proof-time", "SECONDS", "how long proofs may take for each repository" },
	[OPTION_SAVE] = { .name = "save", "DIR", "also write a stand-alone regression test there" },
	[OPTION_REV] = { .name = "rev", "REV", "the revision that has the fix" },
	[OPTION_PATCH] = { .name = "patch", "FILE", "the fix, as a diff against the code that was scanned" },
	[OPTION_EXAMPLE] = { .name = "example", NULL, "scan the example fleet that comes with spoor" },
	[OPTION_UNTIL_IDLE] = { .name = "until-idle", NULL, "end when no run has tasks left" },
	[OPTION_SINCE] = { .name = "since", "REV", "report only what has been introduced since REV" },
	[OPTION_WATCH] = { .name = "watch", NULL, "scan again at each new commit" },
	[OPTION_FRESH] = { .name = "fresh", NULL, "reuse no result of an earlier scan" },
	[OPTION_QUIET] = { .name = "quiet", NULL, "show no progress", .letter = 'q' },
	[OPTION_THEME] = { .name = "theme", "NAME", "dark, light, high-contrast, mono, or one of your own" },
	[OPTION_ASCII] = { .name = "ascii", NULL, "draw with ASCII alone" },
	[OPTION_MOUSE] = { .name = "mouse", NULL, "use the mouse" },
	[OPTION_SORT] = { .name = "sort", "ORDER", "such as place or newest; an unknown one lists those that apply" },
	[OPTION_LIMIT] = { .name = "limit", "N", "list only the first N" },
	[OPTION_GAPS] = { .name = "gaps", NULL, "list the code that was not examined" },
	[OPTION_FORMAT] = { .name = "format", "FORMAT", "the form of the output" },
	[OPTION_LIBRARY] = { .name = "library", "REPO", "the repository that has the flaw" },
	[OPTION_FUNCTION] = { .name = "function", "NAME", "a flawed function; may be repeated", .repeats = true },
	[OPTION_CWE] = { .name = "cwe", "CWE", "a hint at the kind of weakness, such as CWE-125 or leak" },
	[OPTION_ID] = { .name = "id", "ID", "the CVE or other id of the flaw, by which its findings are found" },
	[OPTION_TRACE] = { .name = "trace", NULL, "file the trigger as a finding, and trace it in the CONSUMERs" },
	[OPTION_DEPTH] = { .name = "depth", "N", "follow callers or callees this far; the default is 1" },
	[OPTION_DIRECTION] = { .name = "direction", "WAY", "forward (as flow does) or backward (as slice does)" },
	[OPTION_CONSUMER] = { .name = "consumer", "NAME", "the consumer whose trace is meant" },
	[OPTION_INTO] = { .name = "into", "ID", "the finding that will stand for them all" },
	[OPTION_SCOPE] = { .name = "scope", "GLOB", "only in the files that match" },
	[OPTION_REASON] = { .name = "reason", "TEXT", "why, for the history" },
	[OPTION_FORCE] = { .name = "force", NULL, "replace another analyst's decision" },
	[OPTION_UNTIL] = { .name = "until", "DATE", "the last day, as 2027-03-31, or 90d for days from now" },
	[OPTION_AREA] = { .name = "area", "AREA", "only this area" },
	[OPTION_CLASS] = { .name = "class", "CLASS", "only this attack class" },
	[OPTION_HINT] = { .name = "hint", "TEXT", "what the hunter should look at" },
	[OPTION_REMOVE] = { .name = "remove", NULL, "take it away again" },
	[OPTION_REPO] = { .name = "repo", "REPO", "the repository that it is about" },
	[OPTION_ALLOW_WRITES] = { .name = "allow-writes", NULL, "also offer the tools that record decisions" },
	[OPTION_KEEP] = { .name = "keep", "N", "keep this many runs of each repository; the default is 5" },
	[OPTION_DAYS] = { .name = "days", "N", "keep what the cache has used in so many days; the default is 30" },
	[OPTION_JSON] = { .name = "json", NULL, "print JSON" },
	[OPTION_DB] = { .name = "db", "STORE", "a file or a postgres:// URL; the default is under $XDG_STATE_HOME" },
	[OPTION_CONFIG] = { .name = "config", "FILE", "the settings; the default is $XDG_CONFIG_HOME/spoor/config" },
	[OPTION_HELP] = { .name = "help", NULL, "show this help", .letter = 'h' },
	[OPTION_VERSION] = { .name = "version", NULL, "show the version" },
};

#define JSON OPTION(JSON)
#define REASON OPTION(REASON)
#define SCANNING (OPTION(JOBS) | OPTION(FAIL_ON) | OPTION(MODEL) | OPTION(BASE_URL) | \
		  OPTION(BUDGET) | OPTION(DRY_RUN) | OPTION(NO_PROOFS) | OPTION(PROOF_TIME) | \
		  OPTION(SINCE) | OPTION(FRESH) | OPTION(EXAMPLE))
#define ABOUT_REPOS "A REPO is a git work tree, a bare repository, a plain folder or a git URL, " \
		    "and REPO@REV pins a revision."

static const struct cli_command scanning[] = {
	{ "", command_workstation, "[REPO...]", "open the workstation, and scan REPOs",
	  SCANNING | OPTION(THEME) | OPTION(ASCII) | OPTION(MOUSE), 0, ABOUT_REPOS },
	{ "scan", command_scan, "[REPO...]", "scan with no screen",
	  SCANNING | OPTION(WATCH) | OPTION(QUIET) | JSON, 0,
	  ABOUT_REPOS " The same command resumes a scan that was interrupted. With no REPO, it works "
	  "on whatever the store has pending." },
	{ "worker", command_worker, "", "take tasks from a store that others share",
	  OPTION(JOBS) | OPTION(MODEL) | OPTION(BASE_URL) | OPTION(UNTIL_IDLE) | OPTION(QUIET), 0,
	  "It works on each run that was begun with the same --model and --base-url, and then waits for "
	  "more. It needs the same config file as the scan, but none of the repositories." },
	{ "status", command_status, "", "how far the scan has come", JSON, 0, NULL },
	{ "runs", command_runs, "", "list the scans, and what each changed", OPTION(LIMIT) | JSON, 0,
	  NULL },
	{ "diff", command_diff, "[RUN] [RUN]", "what is new, fixed and changed in reachability", JSON, 0,
	  "With one RUN, it is compared with the scan before it. With none, the latest is." },
	{ "tasks", command_tasks, "[FILTER...]", "list the tasks", OPTION(LIMIT) | JSON, 0,
	  "For example: spoor tasks state:failed stage:hunt" },
	{ "task", command_task, "TASK", "one task, with its log and its children", JSON, 0, NULL },
	{ "coverage", command_coverage, "[FILTER...]", "what was hunted, by area and attack class",
	  OPTION(GAPS) | JSON, 0, "For example: spoor coverage repo:zlib state:thin" },
	{ "wishlist", command_wishlist, "[FILTER...]", "what spoor lacks", OPTION(LIMIT) | JSON, 0,
	  NULL },
	{ "architecture", command_architecture, "REPO", "the document that Recon wrote",
	  OPTION(AREA) | JSON, 0, NULL },
	{ 0 },
};

static const struct cli_command reading[] = {
	{ "findings", command_findings, "[FILTER...]", "list the findings",
	  OPTION(SORT) | OPTION(LIMIT) | JSON, 0,
	  "With no filter it lists all, rejected ones too. `spoor help filters` has the language." },
	{ "show", command_show, "ID", "one finding, with its evidence and history", JSON, 0,
	  "Here and everywhere, an ID may be cut short while it stays unique." },
	{ "inbox", command_inbox, "[FILTER...]", "ambiguous findings, by the fact that is missing",
	  JSON, 0, NULL },
	{ "trace", command_trace, "[ID|ADVISORY] [CONSUMER...]", "who is exposed to a flaw",
	  OPTION(LIBRARY) | OPTION(FUNCTION) | OPTION(JOBS) | OPTION(QUIET) | JSON, 0,
	  "Name the flaw by a finding's ID, by an OSV advisory file, or with --function. A CONSUMER "
	  "is a REPO; with none, those in the store are traced. Leave out --library if the consumers "
	  "have their own copies. Nothing is stored.\n"
	  "For example: spoor trace --library zlib --function inflateGetHeader curl nginx" },
	{ "consumers", command_consumers, "[REPO]", "who uses a repository, and how spoor knows", JSON,
	  0, NULL },
	{ "graph", command_graph, "QUESTION REPO PLACE [VARIABLE]", "symbol, callers, callees, flow or slice",
	  OPTION(DEPTH) | OPTION(DIRECTION) | OPTION(LIMIT) | OPTION(FORMAT) | OPTION(QUIET) | JSON, 0,
	  "A PLACE is FUNCTION, FILE:FUNCTION or FILE:LINE. A flow is where the values at the place "
	  "go, and a slice is all that the place depends on; a VARIABLE narrows either. FORMAT is "
	  "text, json, or dot for Graphviz. No scan is needed.\n"
	  "For example: spoor graph slice zlib inflate.c:760 len" },
	{ 0 },
};

static const struct cli_command proving[] = {
	{ "proof", command_proof, "ID", "replay a finding's proof in the sandbox",
	  OPTION(SAVE) | OPTION(CONSUMER) | OPTION(QUIET) | JSON, 0,
	  "It prints the sanitizer's report, the input and the driver, and exits with 1 if the fault "
	  "does not come three times out of three." },
	{ "verify", command_verify, "ID", "check a fix, and resolve the finding if it holds",
	  OPTION(REV) | OPTION(PATCH) | OPTION(PROOF_TIME) | OPTION(QUIET) | JSON, 0,
	  "The proof must fault before the fix and not after, fuzzing must find no way past it, the "
	  "analysis must no longer find the flaw, and the repository's tests must be no worse. It exits "
	  "with 1 if the fix does not hold. Here --proof-time is how long to fuzz; the default is 10." },
	{ "fix", command_fix, "ID", "have a model draft a patch, and check it",
	  OPTION(MODEL) | OPTION(BASE_URL) | OPTION(BUDGET) | OPTION(PROOF_TIME) | OPTION(QUIET) | JSON, 0,
	  "It prints a patch that passes verify's checks, or exits with 1. It changes no file, and the "
	  "finding stays open until you apply the patch and run `spoor verify`." },
	{ 0 },
};

#define FROM_A_FIX (OPTION(CWE) | OPTION(MODEL) | OPTION(BASE_URL) | OPTION(BUDGET) | OPTION(QUIET))
#define ABOUT_FIXES "A FIX is a commit, a range FLAWED..FIXED, a patch file or an OSV record."

static const struct cli_command fixes[] = {
	{ "locate", command_locate, "REPO FIX [CONSUMER...]", "the statement that triggers a fixed flaw",
	  FROM_A_FIX | OPTION(ID) | OPTION(TRACE) | JSON, 0,
	  ABOUT_FIXES " Lines are those of the flawed code. No scan is needed.\n"
	  "For example: spoor locate zlib eff308af --id CVE-2022-37434 --trace curl libpng" },
	{ "variants", command_variants, "REPO FIX", "like code that a fix left out",
	  FROM_A_FIX | OPTION(ID) | OPTION(DRY_RUN) | JSON, 0,
	  ABOUT_FIXES " It looks in the fixed code, or in REPO@REV, and takes what it finds through "
	  "Validate; --dry-run only lists it." },
	{ "pairs", command_pairs, "REPO COMMIT...", "flawed and fixed slices, as JSON Lines",
	  FROM_A_FIX | JSON, 0, "`spoor eval FILE` scores a validator on them." },
	{ 0 },
};

static const struct cli_command deciding[] = {
	{ "overrule", command_overrule, "ID... VERDICT", "decide a finding, or one of its traces",
	  OPTION(CONSUMER) | REASON | OPTION(FORCE) | JSON, REASON,
	  "For a finding, VERDICT is confirm, reject, resolve, or withdraw to take a decision back. "
	  "For its trace in one consumer, it is reachable, unreachable or uncertain." },
	{ "accept", command_accept, "ID...", "accept the risk until a date",
	  OPTION(UNTIL) | REASON | OPTION(REMOVE) | JSON, 0,
	  "Until then the finding is not open: it leaves the inbox and fails no build." },
	{ "fixing", command_fixing, "ID...", "say that a fix is on its way", REASON | JSON, 0, NULL },
	{ "severity", command_severity, "ID... LEVEL", "change the severity", REASON | JSON, 0,
	  "LEVEL is critical, high, medium or low." },
	{ "note", command_note, "ID TEXT...", "add a note", JSON, 0, NULL },
	{ "assign", command_assign, "ID... NAME", "assign to someone, to me or to nobody", JSON, 0,
	  "Your own name is $SPOOR_ANALYST, or else your login." },
	{ "merge", command_merge, "ID...", "make findings variants of another",
	  OPTION(INTO) | REASON | JSON, OPTION(INTO), NULL },
	{ "split", command_split, "ID...", "let variants stand alone", REASON | JSON, 0, NULL },
	{ "assert", command_assert, "REPO SUBJECT safe|unsafe", "supply a missing fact",
	  OPTION(SCOPE) | REASON | OPTION(DRY_RUN) | JSON, 0,
	  "`spoor inbox` lists the subjects. Safe means that the value is bounded or trusted. Every "
	  "finding that hangs on the fact is validated again; --dry-run lists them." },
	{ "assertions", command_assertions, "[REPO]", "list the facts supplied", JSON, 0, NULL },
	{ "retract", command_retract, "ASSERTION", "take a fact back", JSON, 0, NULL },
	{ "escalate", command_escalate, "ID...", "mark for the owning team", REASON | JSON, 0, NULL },
	{ "hold", command_hold, "ID...", "put on hold", REASON | JSON, 0, NULL },
	{ "release", command_release, "ID...", "end a hold or an escalation", REASON | JSON, 0, NULL },
	{ "undo", command_undo, "", "take back your last decision", JSON, 0, NULL },
	{ "redo", command_redo, "", "make it again", JSON, 0, NULL },
	{ 0 },
};

static const struct cli_command steering[] = {
	{ "requeue", command_requeue, "REPO", "hunt again",
	  OPTION(AREA) | OPTION(CLASS) | OPTION(HINT) | JSON, 0, NULL },
	{ "revalidate", command_revalidate, "ID...", "validate again", JSON, 0, NULL },
	{ "retrace", command_retrace, "ID", "trace again", OPTION(CONSUMER) | JSON, 0, NULL },
	{ "answer", command_answer, "WISH ANSWER...", "answer a wish, and requeue what it blocked",
	  JSON, 0,
	  "An ANSWER is `include DIR`, `define NAME[=VALUE]`, `exclude GLOB`, `build DIR`, "
	  "`repo REPO`, or free text." },
	{ "dismiss", command_dismiss, "WISH...", "dismiss wishes", REASON | JSON, 0, NULL },
	{ "add", command_add, "REPO", "add a repository to the scan", JSON, 0, ABOUT_REPOS },
	{ "pause", command_pause, "", "start no more tasks", JSON, 0, NULL },
	{ "resume", command_resume, "", "end a pause", JSON, 0, NULL },
	{ "cancel", command_cancel, "TASK...", "cancel tasks", JSON, 0, NULL },
	{ "retry", command_retry, "TASK...", "queue tasks again", JSON, 0, NULL },
	{ "priority", command_priority, "TASK... N", "set the priority; higher goes first", JSON, 0,
	  NULL },
	{ "workers", command_workers, "N", "change how many tasks run at once", JSON, 0, NULL },
	{ 0 },
};

static const struct cli_command sharing[] = {
	{ "export", command_export, "[FILTER...]", "print the findings for another program or reader",
	  OPTION(FORMAT) | JSON, 0,
	  "FORMAT is json (the default), sarif, openvex, csv, markdown (a report for a manager) or "
	  "reply (a status for an outside reporter)." },
	{ "import", command_import, "FILE...", "take in what other tools and people have found",
	  OPTION(REPO) | OPTION(FORMAT) | OPTION(JOBS) | OPTION(NO_PROOFS) | OPTION(PROOF_TIME) |
	  OPTION(QUIET) | JSON, 0,
	  "A FILE is SARIF, OSV, spoor's own JSON, CSV, or a written report in text or Markdown; - is "
	  "standard input. FORMAT is sarif, osv, json, csv or text, where the content leaves a doubt. "
	  "Without --repo, it looks among the store's repositories." },
	{ "mcp", command_mcp, "", "serve the code graph and the findings to an agent",
	  OPTION(ALLOW_WRITES), 0,
	  "It speaks the Model Context Protocol on standard input and output." },
	{ "deliver", command_deliver, "", "file, update and close tickets",
	  OPTION(DRY_RUN) | OPTION(QUIET) | JSON, 0,
	  "Each [tracker NAME] in the config file gets one ticket for each confirmed finding. A scan "
	  "does this too. --dry-run prints what would be sent, and asks no server." },
	{ "outbox", command_outbox, "", "list the tickets, and what is still to be sent", JSON, 0,
	  NULL },
	{ "case", command_case, "ID", "a finding's case, in Markdown", JSON, 0, NULL },
	{ "handover", command_handover, "", "holds, wishes, notes and what has changed", JSON, 0, NULL },
	{ "view", command_view, "NAME [FILTER...]", "save a filter, to be used as view:NAME",
	  OPTION(REMOVE) | JSON, 0, NULL },
	{ "views", command_views, "", "list the saved views", JSON, 0, NULL },
	{ 0 },
};

static const struct cli_command helping[] = {
	{ "eval", command_eval, "REPO|PAIRS [ANSWERS] [OLD] [NEW]", "compare models or prompts, or score a validator",
	  OPTION(JOBS) | OPTION(MODEL) | OPTION(BASE_URL) | OPTION(BUDGET) | OPTION(QUIET) | JSON, 0,
	  "ANSWERS lists the known flaws, each as FILE:LINE or FILE:FUNCTION. OLD and NEW are each "
	  "built-in, a model, a folder of prompts or a config file. It exits with 1 if NEW covers "
	  "less.\n"
	  "`spoor eval PAIRS [VALIDATOR]` gives the true-positive and true-negative rates of built-in, "
	  "or of a model, on a file from `spoor pairs`." },
	{ "db", command_db, "copy|backup|check|prune [STORE...]", "look after the store",
	  OPTION(KEEP) | OPTION(DAYS) | OPTION(QUIET), 0,
	  "`db copy FROM TO` copies a store whole, between files and PostgreSQL either way. `db backup "
	  "FILE` copies this one to a new file. `db check` reads all of it, looking for damage. `db "
	  "prune` removes old runs and what the cache no longer needs, but no finding, decision or "
	  "history. Each works during a scan." },
	{ "doctor", command_doctor, "", "check this machine, the settings and the store",
	  OPTION(MODEL) | OPTION(BASE_URL) | JSON, 0,
	  "It exits with 1 if something that scans need is broken." },
	{ "completions", command_completions, "bash|zsh|fish", "print a shell's completions", 0, 0, NULL },
	{ "help", command_help, "[COMMAND|filters]", "explain a command, or the filter language", 0, 0,
	  NULL },
	{ 0 },
};

const struct cli_group cli_groups[] = {
	{ "Scan and watch", scanning },
	{ "Read the results", reading },
	{ "Prove and fix", proving },
	{ "Start from a fix", fixes },
	{ "Decide", deciding },
	{ "Steer the scan", steering },
	{ "Hand over", sharing },
	{ "Get help", helping },
	{ 0 },
};
/* clang-format on */
