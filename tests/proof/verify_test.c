/* From a scan to a verified fix, through the commands. The cases share one store, in order. */
#include <sys/stat.h>
#include <unistd.h>

#include "support/actor.h"
#include "support/command.h"

#define TAG_C(check)                                                        \
	"#include <string.h>\n"                                             \
	"#include \"tag.h\"\n"                                              \
	"int tag_first(const char *bytes, size_t len)\n"                    \
	"{\n"                                                               \
	"	char tag[16] = \"\";\n" check "	memcpy(tag, bytes, len);\n" \
	"	return tag[0];\n"                                                 \
	"}\n"

static const char *repo, *id;

static const char *patch_text(const char *check)
{
	return arena_printf(
		&test_arena,
		"--- a/tag.c\n+++ b/tag.c\n@@ -5,2 +5,3 @@\n \tchar tag[16] = \"\";\n+\tif (%s) return -1;\n"
		" \tmemcpy(tag, bytes, len);\n",
		check);
}

static const char *patch_with(const char *check)
{
	return test_write(test_folder("patch"), "fix.diff", patch_text(check));
}

static const cJSON *verify(int status, const char *how, const char *fix)
{
	return command_parse(
		spoor_exits(status, "verify", id, how, fix, "--proof-time=1", "--json").output);
}

static void assert_check(const cJSON *verification, const char *name, const char *result)
{
	assert_member(item_with(json_get(verification, "checks"), "name", name), "result", result);
}

static void scan_flawed(const char *proofs)
{
	command_new_store();
	spoor_says("scan", proofs, arena_printf(&test_arena, "%s@HEAD^", repo));
	id = json_text(item_with(spoor_json("findings"), "function", "tag_first"), "id");
}

TEST(a_scan_reproduces_the_flaw_with_the_smallest_input)
{
	repo = test_folder("tag");
	test_write(repo, "tag.h",
		   "#include <stddef.h>\nint tag_first(const char *bytes, size_t len);\n");
	test_write(repo, "tag.c", TAG_C(""));
	test_write(
		repo, "tests/tag.c",
		"#include \"../tag.h\"\nint main(void) { return tag_first(\"abcdefgh\", 8) != 'a'; }\n");
	test_write(repo, "Makefile",
		   "use: tag.c tests/tag.c\n\t$(CC) -o $@ $^\ncheck: use\n\t./use\n");
	run_git(repo, "init");
	run_git(repo, "add", ".");
	run_git(repo, "commit", "-m", "flawed");
	test_write(repo, "tag.c", TAG_C("\tif (len > sizeof(tag)) return -1;\n"));
	run_git(repo, "commit", "-am", "fixed");
	scan_flawed("--proof-time=1000");

	const cJSON *proof = json_get(spoor_json("show", id), "proof");
	require(json_flag(proof, "reproduced"));
	assert_member(proof, "kind", "stack-buffer-overflow");
	assert_int_equal(strlen(json_text(proof, "input")), 2 * 17);
	assert_int_equal(cJSON_GetArraySize(spoor_json("findings")), 1);
	assert_member(item_with(spoor_json("tasks", "class:proof"), "stage", "hunt"), "state",
		      "done");
	require(json_integer(
			item_with(spoor_json("coverage", "class:oob-write"), "area", "top-level"),
			"lines_executed", 0) > 0);
}

TEST(a_saved_proof_fails_on_the_flaw_and_passes_on_the_fix)
{
	const char *folder = test_folder("saved"), *flawed = test_folder("flawed");

	assert_contains(spoor_says("proof", id, "--save", folder), "WRITE of size 17");
	assert_contains(spoor_refuses("proof", id, "--save", repo), "is not empty");
	assert_int_equal(test_run(folder, (const char *[]){ "make", NULL }).status, 0);
	run_git(repo, "worktree", "add", "--detach", flawed, "HEAD^");
	/* test_run would take a sanitizer's report on standard error for one of spoor's own. */
	assert_contains(test_run(folder, (const char *[]){ "sh", "-c", "! make SOURCE=\"$0\" 2>&1",
							   flawed, NULL })
				.output,
			"stack-buffer-overflow");
}

TEST(wrong_fixes_are_told_from_the_right_one)
{
	assert_check(verify(1, "--patch", patch_with("len > 64")), "proof", "failed");

	const cJSON *narrow = verify(1, "--patch", patch_with("len == 17"));
	assert_check(narrow, "proof", "passed");
	assert_check(narrow, "fuzzing", "failed");
	assert_check(narrow, "analysis", "failed");

	/* Whatever overflows in the fix's own line did so in the old copy too. */
	const char *leaky = "len > 16 && memcpy((char[17]){ 0 }, bytes, len)";
	assert_check(verify(1, "--patch", patch_with(leaky)), "fuzzing", "failed");

	assert_check(verify(1, "--patch", patch_with("len > 4")), "tests", "failed");
	assert_member(spoor_json("show", id), "status", "confirmed");

	const cJSON *right = verify(0, "--rev", "HEAD");
	assert_member(right, "by", "proof");
	assert_check(right, "tests", "passed");
	assert_member(spoor_json("show", id), "status", "resolved");
	assert_string_equal(run_git(repo, "status", "--porcelain"), "");
}

TEST(a_fix_that_cannot_be_read_is_refused)
{
	assert_contains(spoor_refuses("verify", id), "either --rev REV or --patch FILE");
	assert_contains(spoor_refuses("verify", id, "--rev", "nowhere"), "nowhere");
	assert_contains(spoor_refuses("verify", id, "--patch",
				      test_write(test_folder("patch"), "x", "hello\n")),
			"does not apply");
	assert_contains(spoor_refuses("fix", id), "needs a model");
}

static void draft(struct said *said, const struct heard *heard, void *context)
{
	struct buf arguments = { 0 };

	buf_puts(&arguments, "{\"diff\":");
	json_quote(&arguments,
		   ((const char **)context)[heard->turn && strstr(heard->last, "still finds")]);
	buf_putc(&arguments, '}');
	vec_add(said->arena, &said->calls,
		(struct said_call){ "patch", buf_finish(&arguments, said->arena) });
}

TEST(with_no_proof_analysis_alone_checks_a_models_patch)
{
	const char *drafts[] = { patch_text("len > 17"), patch_text("len > 16") };
	struct server *server =
		server_start(&(struct server_options){ .script = draft, .context = drafts });

	scan_flawed("--no-proofs");
	assert_contains(spoor_refuses("proof", id), "nothing was run");
	const char *patch = spoor_says("fix", id, "--model=openai/scripted", "--base-url",
				       server_url(server, false));
	server_stop(server);
	assert_string_equal(patch, drafts[1]);
	assert_member(spoor_json("show", id), "status", "confirmed");
	assert_member(verify(0, "--patch", test_write(test_folder("patch"), "x", patch)), "by",
		      "analysis");
	assert_contains(spoor_says("show", id), "analysis alone");
}

TEST(with_no_sandbox_a_scan_wishes_for_one)
{
	const char *path = arena_strdup(&test_arena, getenv("PATH")), *tools = test_folder("tools");

	chmod(test_write(tools, "bwrap",
			 "#!/bin/sh\necho 'No permissions to create a namespace' >&2\nexit 1\n"),
	      0700);
	setenv("PATH", arena_printf(&test_arena, "%s:%s", tools, path), 1);
	scan_flawed("--proof-time=1000");
	setenv("PATH", path, 1);
	assert_contains(spoor_says("wishlist"), "proofs: the sandbox cannot start");
	assert_null(json_get(spoor_json("show", id), "proof"));
}

RUN_TESTS(CASE(a_scan_reproduces_the_flaw_with_the_smallest_input),
	  CASE(a_saved_proof_fails_on_the_flaw_and_passes_on_the_fix),
	  CASE(wrong_fixes_are_told_from_the_right_one), CASE(a_fix_that_cannot_be_read_is_refused),
	  CASE(with_no_proof_analysis_alone_checks_a_models_patch),
	  CASE(with_no_sandbox_a_scan_wishes_for_one))
