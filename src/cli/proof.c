/* `proof`, `verify` and `fix`: one finding's proof, and the check of its fix. */
#include <unistd.h>

#include "cli.h"
#include "meter.h"
#include "print.h"
#include "spoor/casework.h"
#include "spoor/os.h"
#include "spoor/text.h"

enum { PATCH_LIMIT = 64 << 20, ROW_BYTES = 16, ROWS_SHOWN = 32 };

void print_proof(struct cli *cli, const struct proof *proof, bool in_full)
{
	strings rows = proof_dump(cli->arena, proof, ROW_BYTES, ROWS_SHOWN);

	print_field(2, "through", proof->consumer);
	print_field(2, proof->reproduced ? "reproduced" : "result", proof->summary);
	if (!proof->reproduced || !in_full)
		return;
	print_heading("Report");
	print_document(proof->report);
	print_heading("Input");
	vec_each(row, &rows)
		println(INK_PLAIN, "  %s", *row);
	if (proof->driver) {
		print_heading("Driver");
		print_document(proof->driver);
	}
}

static int open_case(struct casework **out, struct cli *cli, struct meter *meter)
{
	struct scan_options options;

	*out = NULL;
	if (cli_scan_options(&options, cli))
		return -1;
	options.repos = (strings){ 0 };
	meter_start(meter, cli_option(cli, OPTION_QUIET));
	return casework_open(out, &options, cli_argument(cli, 0), &meter->progress);
}

static int choose_proof(const struct proof **out, struct cli *cli)
{
	const char *consumer = cli_option(cli, OPTION_CONSUMER);
	struct finding finding;

	if (cli_open(cli) ||
	    triage_finding(&finding, cli->arena, cli->triage, cli_argument(cli, 0)))
		return -1;
	*out = consumer ? finding_proof(&finding, consumer) : finding_best_proof(&finding);
	if (*out && (*out)->reproduced)
		return 0;
	return fail_input("%s has no proof%s%s: %s", finding.id, consumer ? " through " : "",
			  consumer ? consumer : "",
			  *out ? (*out)->summary : "nothing was run to reproduce it");
}

static void tell_replay(struct cli *cli, const struct proof *proof, const char *folder)
{
	if (cli_option(cli, OPTION_JSON)) {
		exchange_proof(print_json(), NULL, proof);
		return;
	}
	print_proof(cli, proof, true);
	if (folder && proof->reproduced)
		print_aside("spoor: saved; `make -C %s` fails while the flaw is there", folder);
}

int command_proof(struct cli *cli)
{
	const char *folder = cli_option(cli, OPTION_SAVE);
	const struct proof *proof;
	struct casework *casework;
	struct meter meter;
	struct proof again;

	if (choose_proof(&proof, cli) || open_case(&casework, cli, &meter))
		return -1;
	int status = casework_replay(&again, casework, proof, folder);
	meter_clear(&meter);
	if (!status)
		tell_replay(cli, &again, folder);
	casework_close(casework);
	return status ? -1 : again.reproduced ? EXIT_DONE : EXIT_MATCHED;
}

static void put_verification(const struct verification *verification, const char *patch)
{
	struct json_writer *out = print_json();

	json_put_object(out, NULL);
	json_put_flag(out, "holds", verification->holds);
	json_put_text(out, "by", verification->by_proof ? "proof" : "analysis");
	json_put_text(out, "summary", verification->summary);
	json_put_list(out, "checks");
	vec_each(check, &verification->checks) {
		json_put_object(out, NULL);
		json_put_text(out, "name", check->name);
		json_put_text(out, "result", gate_result_name(check->result));
		json_put_text(out, "detail", check->detail);
		json_put_end(out);
	}
	json_put_end(out);
	if (patch)
		json_put_text(out, "patch", patch);
	json_put_end(out);
}

static void print_verification(const struct verification *verification)
{
	static const enum ink inks[] = {
		[GATE_UNDECIDED] = INK_FAINT, [GATE_PASSED] = INK_CALM, [GATE_FAILED] = INK_ALARM
	};

	vec_each(check, &verification->checks) {
		print(INK_PLAIN, "%-10s", check->name);
		print(inks[check->result], "%-11s", gate_result_name(check->result));
		print_wrapped(INK_PLAIN, "%s", check->detail);
	}
	print_newline();
	if (verification->holds)
		print_wrapped(INK_STRONG, "Resolved: %s.", verification->summary);
	else
		print_wrapped(INK_STRONG, "Nothing changes: %s.", verification->summary);
}

static int read_fix(struct remedy *out, struct cli *cli)
{
	const char *path = cli_option(cli, OPTION_PATCH);
	struct buf bytes = { 0 };
	char *text;

	*out = (struct remedy){ .revision = cli_option(cli, OPTION_REV) };
	if (!path == !out->revision)
		return fail_input("verify needs the fix, as either --rev REV or --patch FILE");
	if (!path)
		return 0;
	int status = file_read(&bytes, same(path, "-") ? "/dev/stdin" : path, PATCH_LIMIT) ||
		     (text_decode(&text, cli->arena, buf_text(&bytes), bytes.len) &&
		      fail_within("%s", path));
	buf_free(&bytes);
	if (status)
		return -1;
	out->patch = ends_with(text, "\n") ? text : arena_printf(cli->arena, "%s\n", text);
	out->name = arena_printf(cli->arena, "the patch %s",
				 same(path, "-") ? "on standard input" : path_base(path));
	return 0;
}

int command_verify(struct cli *cli)
{
	struct verification verification;
	struct casework *casework;
	struct meter meter;
	struct remedy fix;

	if (read_fix(&fix, cli) || open_case(&casework, cli, &meter))
		return -1;
	int status = casework_verify(&verification, casework, &fix);
	meter_clear(&meter);
	if (!status && cli_option(cli, OPTION_JSON))
		put_verification(&verification, NULL);
	else if (!status)
		print_verification(&verification);
	casework_close(casework);
	return status ? -1 : verification.holds ? EXIT_DONE : EXIT_MATCHED;
}

/* Only the patch goes to standard output, so that it can be piped to `git apply`. */
static void print_draft(struct cli *cli, const struct verification *verification, const char *patch)
{
	struct buf text = { 0 };

	buf_puts(&text,
		 terminal_columns(STDOUT_FILENO) ? text_escaped_lines(cli->arena, patch) : patch);
	if (verification->holds)
		print_verbatim(&text);
	buf_free(&text);
	vec_each(check, &verification->checks)
		print_aside("%-10s%-11s%s", check->name, gate_result_name(check->result),
			    check->detail);
	print_aside("spoor: %s", verification->summary);
}

int command_fix(struct cli *cli)
{
	struct verification verification;
	struct casework *casework;
	struct meter meter;
	const char *patch;

	if (open_case(&casework, cli, &meter))
		return -1;
	int status = casework_draft(&patch, &verification, casework);
	meter_clear(&meter);
	if (!status && cli_option(cli, OPTION_JSON))
		put_verification(&verification, patch);
	else if (!status)
		print_draft(cli, &verification, patch);
	casework_close(casework);
	return status ? -1 : verification.holds ? EXIT_DONE : EXIT_MATCHED;
}
