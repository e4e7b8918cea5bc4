/* `doctor`: tries each thing that spoor relies on, and says what to do about those that fail. */
#include <unistd.h>

#include "cli.h"
#include "print.h"
#include "spoor/agents.h"
#include "spoor/index.h"
#include "spoor/names.h"
#include "spoor/os.h"
#include "spoor/proof.h"
#include "spoor/rules.h"
#include "spoor/sandbox.h"

/* Each check gives what it found, or NULL with the error set. */

static const char *check_config(struct cli *cli)
{
	const char *path = cli_option(cli, OPTION_CONFIG);
	const char *usual = path_join(cli->arena, home_folder(cli->arena, HOME_CONFIG), "config");

	if (settings_load(&cli->settings, path, cli_settings))
		return NULL;
	if (path || !access(usual, F_OK))
		return path ? path : usual;
	return arena_printf(cli->arena, "the defaults, as there is no %s", usual);
}

static const char *check_rules(struct cli *cli UNUSED)
{
	struct rules *rules;

	if (rules_load(&rules))
		return NULL;
	rules_free(rules);
	return "they load";
}

static const char *check_store(struct cli *cli)
{
	const char *path = cli_option(cli, OPTION_DB);

	if (cli_store_is_absent(cli))
		return arena_printf(cli->arena, "%s will be made by the first scan", path);
	if (cli_open(cli) || store_check(cli->store, NULL))
		return NULL;
	return store_path(cli->store);
}

static const char *check_cache(struct cli *cli)
{
	const char *folder = home_folder(cli->arena, HOME_CACHE);
	const char *probe = arena_printf(cli->arena, "%s/probe-%d", folder, (int)getpid());

	if (file_write(probe, "\n", 1))
		return NULL;
	unlink(probe);
	return folder;
}

static const char *check_parser(struct cli *cli)
{
	struct parser *parser = parser_open(cli_program(cli), 1);
	const char *version;
	int status = parser_probe(&version, cli->arena, parser);

	parser_close(parser);
	return status ? NULL : version;
}

static const char *check_git(struct cli *cli)
{
	const char *path = program_find(cli->arena, "git");

	if (!path)
		error_set(ERROR_INPUT,
			  "partial and SHA-256 clones and credential helpers need it; install git");
	return path;
}

static const char *check_ctags(struct cli *cli)
{
	const char *path = names_ctags(cli->arena);

	if (!path)
		error_set(ERROR_INPUT,
			  "languages other than C and C++ need it; install universal-ctags");
	return path;
}

static const char *check_sandbox(struct cli *cli UNUSED)
{
	return sandbox_check() ? NULL : "bubblewrap starts";
}

static const char *check_proofs(struct cli *cli UNUSED)
{
	return proof_check() ? NULL : "clang, its sanitizers and libFuzzer are installed";
}

static const char *check_models(struct cli *cli)
{
	struct scan_options options;
	strings lines = { 0 };

	if (cli_scan_options(&options, cli) || agents_check(&lines, cli->arena, &options))
		return NULL;
	return lines.len ? strings_join(cli->arena, &lines, "; ")
			 : "none is configured, so scans use the built-in engines alone";
}

static const char *check_trackers(struct cli *cli)
{
	strings names = { 0 };
	trackers all;

	if (trackers_read(&all, cli->arena, cli->settings))
		return NULL;
	vec_each(tracker, &all) {
		struct tracker_line *line = tracker_open(tracker, NULL);
		int status = tracker_check(line) ? fail_within("[tracker %s]", tracker->name) : 0;

		tracker_close(line);
		if (status)
			return NULL;
		vec_add(cli->arena, &names,
			arena_printf(cli->arena, "%s (%s)", tracker->name,
				     tracker_kind_name(tracker)));
	}
	return names.len ? strings_join(cli->arena, &names, ", ")
			 : "none is configured, so no ticket is sent";
}

static const struct check {
	const char *name;
	const char *(*run)(struct cli *cli);
	bool optional;
} checks[] = {
	{ "config", check_config, false },     { "rules", check_rules, false },
	{ "store", check_store, false },       { "cache", check_cache, false },
	{ "libclang", check_parser, false },   { "git", check_git, true },
	{ "ctags", check_ctags, true },	       { "sandbox", check_sandbox, true },
	{ "proofs", check_proofs, true },      { "models", check_models, false },
	{ "trackers", check_trackers, false },
};

static void tell(struct cli *cli, const struct check *check, const char *found)
{
	const char *state = found ? "ok" : check->optional ? "missing" : "failed";
	const char *detail = found ? found : error_text();

	if (cli_option(cli, OPTION_JSON)) {
		struct json_writer *out = print_json();

		json_put_object(out, NULL);
		json_put_text(out, "name", check->name);
		json_put_text(out, "state", state);
		json_put_text(out, "detail", detail);
		json_put_end(out);
		return;
	}
	print(found ? INK_CALM : check->optional ? INK_WARN : INK_ALARM, "%-9s", state);
	print(INK_STRONG, "%-10s", check->name);
	print_wrapped(INK_PLAIN, "%s", detail);
	print_flush();
}

int command_doctor(struct cli *cli)
{
	bool json = cli_option(cli, OPTION_JSON), healthy = true;

	if (json)
		json_put_list(print_json(), NULL);
	for (const struct check *check = checks; check < checks + COUNT(checks); check++) {
		const char *found = check->run(cli);

		tell(cli, check, found);
		healthy &= found || check->optional;
	}
	if (json)
		json_put_end(print_json());
	return healthy ? EXIT_DONE : EXIT_MATCHED;
}
