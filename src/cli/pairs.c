/* `pairs` writes matched flawed and fixed slices, and `eval` scores a validator on them. */
#include "locate.h"
#include "print.h"
#include "spoor/located_json.h"

static int write_pair(bool *written, struct cli *cli, const char *fix, struct meter *meter)
{
	struct located located;
	struct buf line = { 0 };

	if (locate_ask(&located, cli, (struct fix_question){ .fix = fix, .pair = true }, meter))
		return -1;
	if (!(*written = located.pair)) {
		print_aside("spoor: no pair for %s: %s", fix,
			    located.abstention ? located.abstention : located.unpaired);
		return 0;
	}
	exchange_pair(&line, located.pair);
	print_verbatim(&line);
	print_flush();
	buf_free(&line);
	return 0;
}

/* One bad commit in a long list must not cost the others. */
int command_pairs(struct cli *cli)
{
	int64_t fixes = (int64_t)cli->arguments.len - 1, made = 0, refused = 0;
	struct meter meter;

	meter_start(&meter, cli_option(cli, OPTION_QUIET));
	for (size_t i = 1; i < cli->arguments.len; i++) {
		bool written = false;

		if (write_pair(&written, cli, cli->arguments.at[i], &meter)) {
			if (fixes == 1 || error_kind() != ERROR_INPUT)
				return -1;
			print_aside("spoor: %s", error_text());
			refused++;
		}
		made += written;
	}
	if (!meter.quiet)
		print_aside("%s from %s", counted(made, "pair"), counted(fixes, "commit"));
	return refused ? EXIT_USAGE : EXIT_DONE;
}

struct tallies {
	int flawed[STATUS_COUNT], fixed[STATUS_COUNT];
	int both;     /* pairs in which both sides are right */
	int unproved; /* true negatives that a gate of their own leaves in doubt */
	int total;
};

static struct tallies tally_verdicts(const pair_verdicts *all)
{
	struct tallies tallies = { .total = (int)all->len };

	vec_each(pair, all) {
		tallies.flawed[pair->flawed.verdict]++;
		tallies.fixed[pair->fixed.verdict]++;
		tallies.both += pair->flawed.verdict == STATUS_CONFIRMED &&
				pair->fixed.verdict == STATUS_REJECTED;
		vec_each(gate, &pair->fixed.gates)
			tallies.unproved += gate->result == GATE_UNDECIDED;
	}
	return tallies;
}

static void put_side(struct json_writer *out, const char *name, const struct validation *validation)
{
	json_put_object(out, name);
	json_put_text(out, "verdict", status_name(validation->verdict));
	json_put_text(out, "reason", validation->reason);
	json_put_end(out);
}

static void put_scores(struct json_writer *out, const pairs *all, const pair_verdicts *verdicts)
{
	struct tallies tallies = tally_verdicts(verdicts);

	json_put_object(out, NULL);
	json_put_text(out, "engine", verdicts->at[0].flawed.engine);
	json_put_integer(out, "pairs", tallies.total);
	json_put_decimal(out, "true_positive_rate",
			 (double)tallies.flawed[STATUS_CONFIRMED] / tallies.total);
	json_put_decimal(out, "true_negative_rate",
			 (double)tallies.fixed[STATUS_REJECTED] / tallies.total);
	json_put_integer(out, "both_right", tallies.both);
	json_put_integer(out, "unproved_true_negatives", tallies.unproved);
	json_put_list(out, "verdicts");
	for (size_t i = 0; i < all->len; i++) {
		json_put_object(out, NULL);
		json_put_text(out, "repo", all->at[i].repo);
		json_put_text(out, "commit", all->at[i].fixed.revision);
		put_side(out, "flawed", &verdicts->at[i].flawed);
		put_side(out, "fixed", &verdicts->at[i].fixed);
		json_put_end(out);
	}
	json_put_end(out);
	json_put_end(out);
}

static void add_row(struct table *table, const char *side, const int *counts)
{
	table_add(table, INK_PLAIN, "%s", side);
	for (enum status verdict = STATUS_CONFIRMED; verdict <= STATUS_REJECTED; verdict++)
		table_add(table, INK_PLAIN, "%d", counts[verdict]);
}

static void print_rate(const char *name, int part, int whole)
{
	print(INK_PLAIN, "%s", name);
	print_to_column(20);
	println(INK_STRONG, "%d/%d (%.0f%%)", part, whole, 100.0 * part / whole);
}

static void print_scores(const pair_verdicts *verdicts)
{
	struct tallies tallies = tally_verdicts(verdicts);
	struct table table = table_of("SIDE|>CONFIRMED|>AMBIGUOUS|>REJECTED");

	println(INK_STRONG, "%s, on %s", verdicts->at[0].flawed.engine,
		counted(tallies.total, "pair"));
	add_row(&table, "flawed", tallies.flawed);
	add_row(&table, "fixed", tallies.fixed);
	table_print(&table);
	print_newline();
	print_rate("true positives", tallies.flawed[STATUS_CONFIRMED], tallies.total);
	print_rate("true negatives", tallies.fixed[STATUS_REJECTED], tallies.total);
	if (tallies.unproved)
		print_rate("  with no proof", tallies.unproved, tallies.total);
	print_rate("both sides right", tallies.both, tallies.total);
}

int eval_pairs(struct cli *cli)
{
	struct scan_options options;
	pair_verdicts verdicts;
	struct meter meter;
	pairs all;

	if (cli_scan_options(&options, cli) ||
	    exchange_read_pairs(&all, cli->arena, cli_argument(cli, 0)))
		return -1;
	if (cli_argument(cli, 1))
		options.model = cli_argument(cli, 1);
	meter_start(&meter, cli_option(cli, OPTION_QUIET));

	int status = pipeline_judge_pairs(&verdicts, cli->arena, &options, &all, &meter.progress);
	meter_clear(&meter);
	if (status)
		return -1;
	if (cli_option(cli, OPTION_JSON))
		put_scores(print_json(), &all, &verdicts);
	else
		print_scores(&verdicts);
	return EXIT_DONE;
}
