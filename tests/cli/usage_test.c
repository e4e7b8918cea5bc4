/* The command line itself: help, options, mistakes, and where the output goes. */
#include <unistd.h>

#include "cli/cli.h"
#include "spoor/text.h"
#include "support/command.h"

static struct ran shell(const char *script)
{
	return test_run(NULL, (const char *[]){ "sh", "-c", script, test_spoor(), NULL });
}

TEST(version_and_help_go_to_standard_output)
{
	assert_string_equal(spoor_says("--version"), "spoor " SPOOR_VERSION "\n");
	assert_string_equal(spoor_says("-h"), spoor_says("help"));
	assert_string_equal(spoor_says("--help", "overrule"), spoor_says("help", "overrule"));
	assert_contains(spoor_says("overrule", "abc", "--help"),
			"usage: spoor overrule ID... VERDICT --reason TEXT");
	assert_contains(spoor_says("help", "filters"), "sev>=");
	assert_contains(spoor_says("scan", "--help"), "--since");
}

TEST(options_go_anywhere_and_in_either_form)
{
	struct ran ran =
		run_spoor("--json", "findings", "--limit=3", "-status:rejected", "--sort", "id");

	assert_int_equal(ran.status, 0);
	assert_string_equal(ran.output, "[]\n");
	assert_contains(ran.errors, "Nothing has been scanned");
	assert_contains(spoor_refuses("scan", "-j2", "--", "--json"), "--json");
}

TEST(mistakes_are_named_and_exit_with_2)
{
	assert_contains(spoor_refuses("fidnings"), "did you mean `spoor findings`?");
	assert_contains(spoor_refuses("help", "sacn"), "did you mean scan?");
	assert_contains(spoor_refuses("findings", "--jsno"), "did you mean --json?");
	assert_contains(spoor_refuses("findings", "-x"), "unknown option -x");
	assert_contains(spoor_refuses("findings", "--json=yes"), "--json takes no value");
	assert_contains(spoor_refuses("findings", "--jobs", "2"), "findings does not take --jobs");
	assert_contains(spoor_refuses("findings", "--sort", "size"), "use one of risk, severity");
	assert_contains(spoor_refuses("show"), "usage: spoor show ID");
	assert_contains(spoor_refuses("status", "now"), "does not expect \"now\"");
	assert_contains(spoor_refuses("overrule", "abc", "reject"), "needs --reason TEXT");
	assert_contains(spoor_refuses("overrule", "abc", "reject", "--reason", "--json"),
			"needs a value");
	assert_contains(spoor_refuses("overrule", "abc", "maybe", "--reason", "r"),
			"use one of confirm");
	assert_contains(spoor_refuses("scan", ".", "--jobs", "0"),
			"--jobs must be a number from 1");
	assert_contains(spoor_refuses("scan", ".", "-j1", "-j2"), "--jobs is given twice");
	assert_contains(spoor_refuses("scan", ".", "--budget", "nan"),
			"--budget must be an amount");
	assert_contains(spoor_refuses("export", "--format", "xml"), "use one of json, sarif");
	assert_contains(spoor_refuses("trace"), "--function NAME");
}

TEST(a_bad_filter_gets_a_caret)
{
	struct ran ran = run_spoor("findings", "repo:a", "sev>=huge");

	assert_int_equal(ran.status, 2);
	assert_contains(ran.errors, "  | repo:a sev>=huge\n  |             ^\n");
}

TEST(with_no_terminal_the_workstation_points_to_scan)
{
	const char *store = command_new_store();

	assert_contains(spoor_refuses("docs/example/libparcel"), "`spoor scan REPO...`");
	assert_int_equal(access(store, F_OK), -1);
}

TEST(a_mistyped_setting_stops_the_run_before_any_work)
{
	const char *folder = test_folder("config"), *store = command_new_store();
	const char *key = test_write(folder, "key", "[scan]\njbos = 2\n");
	const char *class = test_write(folder, "class", "[scan]\nclasses = dos, oob-wirte\n");

	assert_contains(spoor_refuses("scan", "docs/example/sorter", "--config", key),
			"key:2: unknown key \"jbos\"");
	assert_contains(spoor_refuses("scan", "docs/example/sorter", "--config", class),
			"oob-wirte");
	assert_int_equal(access(store, F_OK), -1);

	const cJSON *checks =
		command_parse(spoor_exits(1, "doctor", "--config", key, "--json").output);
	assert_member(item_with(checks, "name", "config"), "state", "failed");
	assert_member(item_with(checks, "name", "libclang"), "state", "ok");
}

TEST(doctor_passes_on_a_working_machine)
{
	command_new_store();
	assert_contains(spoor_says("doctor"), "will be made by the first scan");
}

TEST(lost_output_is_an_error_but_a_closed_pipe_is_not)
{
	struct ran full = shell("\"$0\" --help >/dev/full");
	const char *fifo = path_join(&test_arena, test_folder("pipe"), "fifo");
	struct ran closed = shell(arena_printf(
		&test_arena, "f=%s; mkfifo $f; exec 3<>$f 4>$f 3<&-; \"$0\" --help >&4", fifo));

	assert_int_equal(full.status, 3);
	assert_contains(full.errors, "cannot write the output: No space left");
	assert_int_equal(closed.status, 0);
	assert_string_equal(closed.errors, "");
}

/* Without the backslashes of roff and Markdown. */
static const char *plain_text(const char *path)
{
	struct buf out = { 0 };
	char *text;

	assert_ok(text_read(&text, &test_arena, path, 1 << 20));
	for (; *text; text++)
		if (*text != '\\')
			buf_putc(&out, *text);
	return buf_finish(&out, &test_arena);
}

static void assert_names(const char *path, const char *before, const char *name)
{
	const char *text = plain_text(path);
	const char *wanted = arena_printf(&test_arena, "%s%s", before, name);

	for (const char *at = text; (at = strstr(at, wanted)); at++)
		if (strchr(" `\n", at[strlen(wanted)]))
			return;
	fail_test("%s does not name \"%s\"", path, wanted);
}

TEST(the_manuals_name_every_command_and_option)
{
	for (const struct cli_group *group = cli_groups; group->title; group++) {
		for (const struct cli_command *command = group->commands; command->name;
		     command++) {
			if (!*command->name)
				continue;
			assert_names("man/spoor.1", ".It Cm ", command->name);
			assert_names("docs/commands.md", "| `", command->name);
		}
	}
	for (int id = 0; id < OPTION_COUNT; id++) {
		if (!cli_options[id].help)
			continue;
		assert_names("man/spoor.1", "Fl -", cli_options[id].name);
		assert_names("docs/commands.md", "--", cli_options[id].name);
	}
}

TEST(the_manual_names_every_setting)
{
	for (const struct setting_key *const *table = cli_settings; *table; table++)
		for (const struct setting_key *key = *table; key->section; key++)
			if (!same(key->name, "*")) {
				assert_names("docs/configuration.md", "`", key->name);
				if (!ends_with(key->name, "_fallback"))
					assert_names("man/spoor-config.5", " ", key->name);
			}
}

RUN_TESTS(CASE(version_and_help_go_to_standard_output),
	  CASE(options_go_anywhere_and_in_either_form), CASE(mistakes_are_named_and_exit_with_2),
	  CASE(a_bad_filter_gets_a_caret), CASE(with_no_terminal_the_workstation_points_to_scan),
	  CASE(a_mistyped_setting_stops_the_run_before_any_work),
	  CASE(doctor_passes_on_a_working_machine),
	  CASE(lost_output_is_an_error_but_a_closed_pipe_is_not),
	  CASE(the_manuals_name_every_command_and_option), CASE(the_manual_names_every_setting))
