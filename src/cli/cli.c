/* One run of the program, from argv to the exit status, and what most commands begin with. */
#include <limits.h>
#include <locale.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"
#include "print.h"
#include "spoor/repo.h"

int cli_open_as(struct cli *cli, enum store_mode mode)
{
	if (!cli->triage && triage_open(&cli->triage, cli_option(cli, OPTION_DB), mode, NULL))
		return -1;
	cli->store = cli->triage->store;
	return 0;
}

int cli_open(struct cli *cli)
{
	return cli_open_as(cli, STORE_EXISTING);
}

int cli_filter(struct filter *out, struct cli *cli, enum filter_subject subject, const char *text)
{
	*out = (struct filter){ 0 };
	if (cli_open(cli))
		return -1;
	if (!triage_filter(out, cli->arena, cli->triage, subject, text))
		return 0;

	int column = print_width_of(arena_strndup(cli->arena, text, MIN(out->fault, strlen(text))));
	vec_add(cli->arena, &cli->advice, arena_printf(cli->arena, "  | %s", text));
	vec_add(cli->arena, &cli->advice, arena_printf(cli->arena, "  | %*s^", column, ""));
	return -1;
}

int cli_query(struct query *out, struct cli *cli, enum filter_subject subject)
{
	const char *sort = cli_option(cli, OPTION_SORT), *limit = cli_option(cli, OPTION_LIMIT);
	struct filter *filter = arena_new(cli->arena, struct filter);
	strings orders = order_names(cli->arena, subject);
	enum order order = ORDER_USUAL;
	int64_t most = 0;

	if (sort && (cli_choose(cli, "order", sort, strings_join(cli->arena, &orders, " ")) < 0 ||
		     order_parse(&order, subject, sort)))
		return -1;
	if (limit && cli_integer(&most, "--limit", limit, 1, INT64_MAX))
		return -1;
	*out = (struct query){ .filter = filter, .order = order, .limit = (size_t)most };
	return cli_filter(filter, cli, subject, cli_words(cli, 0));
}

int cli_repo(struct repository *out, struct cli *cli, const char *argument)
{
	struct repo_spec spec;
	repositories known;

	if (cli_open(cli) || store_repos(&known, cli->arena, cli->store, 0))
		return -1;
	bool is_path = !repo_spec_parse(&spec, cli->arena, argument);
	const char *name = is_path ? spec.name : argument;

	vec_each(repo, &known) {
		if (same(repo->name, argument)) {
			name = argument;
			break;
		}
		if (is_path && same(repo->argument, spec.location))
			name = repo->name;
	}
	return store_repo(out, cli->arena, cli->store, 0, name);
}

bool cli_store_is_absent(const struct cli *cli)
{
	const char *path = cli_option(cli, OPTION_DB);

	return path && !strstr(path, "://") && access(path, F_OK);
}

int cli_stored_repos(repositories *out, struct cli *cli)
{
	*out = (repositories){ 0 };
	if (cli_store_is_absent(cli))
		return 0;
	return cli_open(cli) ? -1 : store_repos(out, cli->arena, cli->store, 0);
}

const char *cli_locate(struct cli *cli, const repositories *stored, const char *argument)
{
	struct repo_spec spec;

	if (!repo_spec_parse(&spec, cli->arena, argument))
		return argument;
	vec_each(repo, stored)
		if (same(repo->name, argument))
			return repo->argument;
	return argument;
}

const char *cli_program(struct cli *cli)
{
	char path[PATH_MAX];
	ssize_t len = readlink("/proc/self/exe", path, sizeof(path));

	return len > 0 ? arena_strndup(cli->arena, path, (size_t)len) : "spoor";
}

static int run_command(struct cli *cli)
{
	if (cli_option(cli, OPTION_HELP)) {
		cli_print_help(cli, cli->command);
		return EXIT_DONE;
	}
	if (cli_option(cli, OPTION_VERSION)) {
		println(INK_PLAIN, "spoor %s", SPOOR_VERSION);
		return EXIT_DONE;
	}
	if (cli_check_usage(cli))
		return -1;
	if (cli_option(cli, OPTION_EXAMPLE) && cli_add_example(cli))
		return -1;
	/* These two must work when the settings are broken. */
	bool needs_settings =
		cli->command->run != command_doctor && cli->command->run != command_help;
	if (needs_settings &&
	    settings_load(&cli->settings, cli_option(cli, OPTION_CONFIG), cli_settings))
		return -1;
	if (trackers_read(&cli->trackers, cli->arena, cli->settings))
		return -1;
	return cli->command->run(cli);
}

static int report_error(const struct cli *cli)
{
	int status = error_kind() == ERROR_INPUT ? EXIT_USAGE : EXIT_INCOMPLETE;

	print_aside("spoor: %s", error_text());
	vec_each(line, &cli->advice)
		print_aside("%s", *line);
	return status;
}

int cli_main(int argc, char **argv)
{
	struct arena arena = { 0 };
	struct cli cli = { .arena = &arena };

	setlocale(LC_CTYPE, "");
	signal(SIGPIPE, SIG_IGN);

	int status = cli_parse(&cli, argc, argv) ? -1 : run_command(&cli);
	if (status < 0)
		status = report_error(&cli);
	if (print_finish())
		status = report_error(&cli);
	triage_close(cli.triage);
	settings_free(cli.settings);
	arena_free(&arena);
	return status;
}
