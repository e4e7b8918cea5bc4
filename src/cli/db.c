/* `spoor db`: looking after a store. */
#include <string.h>
#include <unistd.h>

#include "cli.h"
#include "meter.h"
#include "print.h"
#include "spoor/os.h"
#include "spoor/prune.h"

enum { RUNS_KEPT = 5, DAYS_KEPT = 30, COUNT_MAX = 100000, DAY_MS = 24 * 60 * 60 * 1000 };

static int copy(struct cli *cli, const char *source, const char *target)
{
	struct store *from = NULL, *to = NULL;
	struct meter meter;

	meter_start(&meter, cli_option(cli, OPTION_QUIET));
	int status = store_open(&from, source, STORE_EXISTING) ||
		     store_open(&to, target, STORE_CREATE) || store_copy(to, from, &meter.progress);
	meter_clear(&meter);
	if (!status)
		println(INK_PLAIN, "Copied %s to %s", store_path(from), store_path(to));
	store_close(to);
	store_close(from);
	return status ? -1 : EXIT_DONE;
}

static int db_copy(struct cli *cli)
{
	return copy(cli, cli_argument(cli, 1), cli_argument(cli, 2));
}

static int db_backup(struct cli *cli)
{
	const char *file = cli_argument(cli, 1);

	if (strstr(file, "://"))
		return fail_input("a backup is a file; `spoor db copy` also takes a URL");
	if (!access(file, F_OK))
		return fail_input("%s exists already; give a new name", file);
	return copy(cli, cli_option(cli, OPTION_DB), file);
}

static int db_check(struct cli *cli)
{
	struct meter meter;

	if (cli_open(cli))
		return -1;
	meter_start(&meter, cli_option(cli, OPTION_QUIET));
	int status = store_check(cli->store, &meter.progress);
	meter_clear(&meter);
	if (!status) {
		println(INK_PLAIN, "%s is sound", store_path(cli->store));
		return EXIT_DONE;
	}
	if (error_kind() != ERROR_INPUT)
		return -1;
	print_aside("spoor: %s", error_text());
	return EXIT_MATCHED;
}

static const char *size_text(struct cli *cli, struct removed removed, const char *noun)
{
	return arena_printf(cli->arena, "%s (%.1f MiB)", counted(removed.count, noun),
			    (double)removed.bytes / (1 << 20));
}

static void print_pruned(struct cli *cli, const struct pruned *pruned, struct removed cached)
{
	println(INK_PLAIN, "Removed from %s:", store_path(cli->store));
	println(INK_PLAIN, "  %s, %s, %s and %s", counted(pruned->runs, "run"),
		counted(pruned->tasks, "task"), counted(pruned->replies, "model reply"),
		counted(pruned->outcomes, "outcome"));
	println(INK_PLAIN, "  %s and %s", counted(pruned->snapshots, "snapshot"),
		size_text(cli, pruned->source, "source file"));
	println(INK_PLAIN, "Removed from %s:", home_folder(cli->arena, HOME_CACHE));
	println(INK_PLAIN, "  %s", size_text(cli, cached, "entry"));
}

/* Nothing goes that a scan in this store has used. Another store's gets a day's grace, or --days.
 */
static int db_prune(struct cli *cli)
{
	const char *keep = cli_option(cli, OPTION_KEEP), *days = cli_option(cli, OPTION_DAYS);
	int64_t run_count = RUNS_KEPT, day_count = DAYS_KEPT, busy_since;
	struct pruned pruned;
	struct removed cached;
	struct meter meter;

	if ((keep && cli_integer(&run_count, "--keep", keep, 1, COUNT_MAX)) ||
	    (days && cli_integer(&day_count, "--days", days, 0, COUNT_MAX)) || cli_open(cli) ||
	    store_busy_since(&busy_since, cli->store))
		return -1;

	int64_t unused = MIN(clock_now() - day_count * DAY_MS, busy_since);
	int64_t left = MIN(clock_now() - MIN(day_count, 1) * DAY_MS, busy_since);
	meter_start(&meter, cli_option(cli, OPTION_QUIET));
	int status = store_prune(&pruned, cli->store, (int)run_count, &meter.progress) ||
		     cache_prune(&cached, unused, left, &meter.progress);
	meter_clear(&meter);
	if (status)
		return -1;
	print_pruned(cli, &pruned, cached);
	return EXIT_DONE;
}

int command_db(struct cli *cli)
{
	static const struct {
		int (*run)(struct cli *cli);
		size_t arguments;
		const char *usage;
	} jobs[] = { { db_copy, 2, "copy FROM TO" },
		     { db_backup, 1, "backup FILE" },
		     { db_check, 0, "check" },
		     { db_prune, 0, "prune [--keep N] [--days N]" } };
	int job = cli_choose(cli, "job", cli_argument(cli, 0), "copy backup check prune");

	if (job < 0)
		return -1;
	bool prunes = cli_option(cli, OPTION_KEEP) || cli_option(cli, OPTION_DAYS);
	if (cli->arguments.len != jobs[job].arguments + 1 || (prunes && jobs[job].run != db_prune))
		return fail_input("usage: spoor db %s", jobs[job].usage);
	return jobs[job].run(cli);
}
