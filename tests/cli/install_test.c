/* What `make install` puts in place works by itself, and `make uninstall` takes all of it away. */
#include "support/test.h"

#define RUN(...) test_run(NULL, (const char *[]){ __VA_ARGS__, NULL })

static void make_in(const char *root, const char *target)
{
	struct ran ran = RUN("env", "-u", "MAKEFLAGS", "make", target, "PREFIX=/opt/x",
			     arena_printf(&test_arena, "DESTDIR=%s", root), "-o", test_spoor(),
			     arena_printf(&test_arena, "PROGRAM=%s", test_spoor()));

	if (ran.status)
		fail_test("make %s: %s", target, ran.errors);
}

TEST(an_installed_spoor_scans_its_own_example)
{
	const char *root = test_folder("root"),
		   *spoor = path_join(&test_arena, root, "opt/x/bin/spoor");

	make_in(root, "install");
	struct ran ran = RUN("env", "-C", "/", spoor, "--no-proofs", "--example");
	assert_int_equal(ran.status, 0);
	assert_contains(ran.output, "reachable in gateway");
	assert_contains(RUN(spoor, "architecture", "libparcel").output, "parcel_set_label");
	make_in(root, "uninstall");
	assert_string_equal(RUN("find", root, "-type", "f").output, "");
}

static const char *script_for(const char *shell)
{
	return test_write(test_folder(shell), "_spoor", run_spoor("completions", shell).output);
}

TEST(completions_offer_commands_and_their_own_options)
{
	const char *bash =
		". \"$0\"; COMP_WORDS=(spoor \"$@\"); COMP_CWORD=$#; _spoor; echo \"${COMPREPLY[@]}\"";
	const char *fish = "source $argv[1]; complete -C 'spoor worker --un'";

	assert_string_equal(RUN("bash", "-c", bash, script_for("bash"), "wishl").output,
			    "wishlist\n");
	assert_string_equal(RUN("bash", "-c", bash, script_for("bash"), "worker", "--un").output,
			    "--until-idle\n");
	assert_contains(RUN("fish", "--no-config", "-c", fish, script_for("fish")).output,
			"--until-idle\t");
	assert_int_equal(RUN("zsh", "-n", script_for("zsh")).status, 0);
	assert_contains(run_spoor("completions", "csh").errors, "bash");
}

RUN_TESTS(CASE(an_installed_spoor_scans_its_own_example),
	  CASE(completions_offer_commands_and_their_own_options))
