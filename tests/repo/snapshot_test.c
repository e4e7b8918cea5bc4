/* Snapshots of folders: awkward files, links, saving, the folder in the cache, and drift. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/sample.h"

static void make_link(const char *folder, const char *name, const char *target)
{
	assert_int_equal(symlink(target, path_join(&test_arena, folder, name)), 0);
}

static struct stat stat_in(const struct snapshot *snapshot, const char *path)
{
	const char *folder;
	struct stat info;

	assert_ok(snapshot_folder(&folder, snapshot));
	assert_int_equal(lstat(path_join(&test_arena, folder, path), &info), 0);
	return info;
}

TEST(a_snapshot_outlives_its_repository)
{
	const struct snapshot *snapshot =
		SAMPLE("lib", "b/c.c", "int c;", "a.c", "int a;", "empty", "");
	struct buf out = { 0 };

	assert_ok(folder_remove(snapshot->location));
	assert_string_equal(snapshot->name, "lib");
	assert_null(snapshot->commit);
	assert_string_equal(sample_listing(snapshot), "a.c, b/c.c, empty");
	assert_string_equal(sample_text(snapshot, "b/c.c"), "int c;");
	assert_int_equal(stat_in(snapshot, "b/c.c").st_size, 6);
	assert_fails(snapshot_read(&out, snapshot, "../a.c"), "lib has no file ../a.c");
}

TEST(the_id_depends_only_on_the_files)
{
	assert_string_equal(SAMPLE("a", "x.c", "1")->id, SAMPLE("b", "x.c", "1")->id);
	assert_string_not_equal(SAMPLE("a", "x.c", "1")->id, SAMPLE("a", "x.c", "2")->id);
	assert_string_not_equal(SAMPLE("a", "x.c", "1")->id, SAMPLE("a", "y.c", "1")->id);
}

TEST(bad_arguments_name_their_cause)
{
	const char *folder = test_folder("empty"), *file = test_write(test_folder("f"), "a.c", "");
	struct snapshot *snapshot;
	struct repo_spec spec;

	assert_fails(repo_spec_parse(&spec, &test_arena, TEXT("%s/gone", folder)),
		     "gone: No such file");
	assert_int_equal(error_kind(), ERROR_INPUT);
	assert_fails(repo_spec_parse(&spec, &test_arena, file), "a.c is a file, not a repository");
	assert_fails(repo_spec_parse(&spec, &test_arena, ""), "cannot be empty");
	assert_fails(repo_spec_parse(&spec, &test_arena, TEXT("%s@v1", folder)),
		     "not in a git repository");
	assert_fails(repo_spec_parse(&spec, &test_arena, "ext::true"), "No such file");
	assert_ok(repo_spec_parse(&spec, &test_arena, folder));
	assert_fails(snapshot_take(&snapshot, &spec, sample_vault(), NULL),
		     "the repository is empty");
}

TEST(what_cannot_be_read_is_listed_with_the_reason)
{
	const char *folder = test_folder("odd");
	struct buf out = { 0 };

	assert_int_equal(mkfifo(TEXT("%s/pipe.c", folder), 0600), 0);
	assert_int_equal(truncate(test_write(folder, "huge.c", "int x;"), 100 << 20), 0);
	assert_ok(file_write(TEXT("%s/capture.pcap", folder), "abc\0def", 7));
	assert_ok(file_write(TEXT("%s/noise.c", folder), "\1\0\2\3\4\0", 6));
	assert_ok(file_write(TEXT("%s/sly.c", folder), "/* \0 */ int x;", 14));
	assert_ok(file_write(TEXT("%s/wide.txt", folder),
			     "\xff\xfe"
			     "a\0",
			     4));

	const struct snapshot *snapshot = sample_take(folder);
	assert_string_equal(sample_listing(snapshot),
			    "capture.pcap (binary), huge.c (larger than 32 MiB), noise.c (binary), "
			    "pipe.c (a pipe, socket or device), sly.c, wide.txt");
	assert_fails(snapshot_read(&out, snapshot, "huge.c"), "larger than 32 MiB");
}

TEST(links_stay_inside_and_loops_end)
{
	const char *folder = test_folder("linked"),
		   *secret = test_write(test_folder("private"), "key.h", "secret");

	test_write(folder, "src/a.h", "inside");
	make_link(folder, "absolute.h", TEXT("%s/src/a.h", folder));
	make_link(folder, "include", "src");
	make_link(folder, "src/self", "..");
	make_link(folder, "through.h", "include/self/include/a.h");
	make_link(folder, "out.h", secret);
	make_link(folder, "up", "src/self/..");
	make_link(folder, "x", "y");
	make_link(folder, "y", "x");
	make_link(folder, "z", "nothing");

	const struct snapshot *snapshot = sample_take(folder);
	assert_string_equal(
		sample_listing(snapshot),
		"out.h (a link to outside the repository), src/a.h, "
		"up (a link to outside the repository), x (a link in a loop), "
		"y (a link in a loop), z (a link to something that is missing or ignored)");
	assert_string_equal(sample_text(snapshot, "absolute.h"), "inside");
	assert_string_equal(snapshot_find(snapshot, "through.h")->path, "src/a.h");
	require(S_ISREG(stat_in(snapshot, "include/a.h").st_mode));
	require(S_ISDIR(stat_in(snapshot, "include").st_mode));
}

TEST(blobs_are_shared_but_equal_files_stay_apart)
{
	const struct snapshot *first = SAMPLE("a", "a/x.h", "shared", "b/x.h", "shared");
	const struct snapshot *second = SAMPLE("a", "a/x.h", "shared", "new.c", "");

	assert_int_equal(stat_in(first, "a/x.h").st_ino, stat_in(second, "a/x.h").st_ino);
	assert_int_not_equal(stat_in(first, "a/x.h").st_ino, stat_in(first, "b/x.h").st_ino);
}

TEST(a_half_made_folder_is_made_again)
{
	const struct snapshot *snapshot = SAMPLE("a", "killed.c", "whole");
	const char *folder;

	assert_ok(snapshot_folder(&folder, snapshot));
	test_write(folder, "killed.c", "wh");
	assert_int_equal(stat_in(sample_take(snapshot->location), "killed.c").st_size, 5);
	assert_ok(folder_remove(folder));
	assert_int_equal(stat_in(snapshot, "killed.c").st_size, 5);
}

TEST(a_damaged_copy_is_refused_and_then_replaced)
{
	const struct snapshot *snapshot = SAMPLE("a", "a.c", "to be damaged");
	const char *hash = snapshot->files.at[0].hash;
	struct buf out = { 0 };

	assert_int_equal(truncate(TEXT("%s/%.2s/%s", sample_vault(), hash, hash + 2), 0), 0);
	assert_fails(snapshot_read(&out, snapshot, "a.c"), "is damaged");
	sample_take(snapshot->location);
	assert_string_equal(sample_text(snapshot, "a.c"), "to be damaged");
}

TEST(saving_keeps_any_name_and_damage_is_refused)
{
	const char *folder = test_folder("a b%"), *name = "- \n\x1b\xff%41.c";
	struct snapshot *restored;
	struct buf saved = { 0 }, again = { 0 };
	uint64_t seed = 1;

	test_write(folder, name, "odd");
	make_link(folder, "-", name);
	make_link(folder, "out", "/");
	snapshot_save(&saved, sample_take(folder));
	for (size_t i = 0; i < saved.len; i++)
		require(saved.at[i] == '\n' || (saved.at[i] >= ' ' && saved.at[i] <= '~'));
	assert_ok(snapshot_restore(&restored, saved.at, sample_vault()));
	assert_string_equal(restored->name, "a b%");
	assert_string_equal(restored->files.at[0].path, name);
	assert_string_equal(sample_text(restored, "-"), "odd");
	snapshot_save(&again, restored);
	assert_string_equal(buf_finish(&again, &test_arena), saved.at);
	snapshot_free(restored);
	for (int round = 0; round < 2000; round++)
		if (!snapshot_restore(&restored, sample_mangle(&seed, saved.at), sample_vault()))
			snapshot_free(restored);
	buf_truncate(&saved, saved.len - strlen("end\n"));
	assert_fails(snapshot_restore(&restored, buf_finish(&saved, &test_arena), sample_vault()),
		     "damaged");
}

static bool drifted(const struct snapshot *snapshot)
{
	bool moved = false;

	assert_ok(snapshot_drifted(&moved, snapshot));
	return moved;
}

TEST(drift_is_a_change_of_content)
{
	const struct snapshot *snapshot = SAMPLE("a", "a.c", "one");
	bool moved;

	test_write(snapshot->location, "a.c", "one");
	require(!drifted(snapshot));
	test_write(snapshot->location, "a.c", "two");
	require(drifted(snapshot));
	test_write(snapshot->location, "a.c", "one");
	test_write(snapshot->location, "b.c", "");
	require(drifted(snapshot));
	assert_ok(folder_remove(snapshot->location));
	assert_fails(snapshot_drifted(&moved, snapshot), "No such file");
}

static int refuse(struct progress *progress UNUSED, const char *action UNUSED)
{
	return fail_cancelled("stopped");
}

TEST(taking_can_be_stopped)
{
	struct repo_spec spec = { "a", SAMPLE("a", "a.c", "")->location, NULL };
	struct snapshot *snapshot;

	assert_fails(snapshot_take(&snapshot, &spec, sample_vault(), &(struct progress){ refuse }),
		     "stopped");
	assert_int_equal(error_kind(), ERROR_CANCELLED);
}

TEST(languages_go_by_the_whole_extension)
{
	assert_int_equal(language_of("a/b.c"), LANGUAGE_C);
	assert_int_equal(language_of("b.C"), LANGUAGE_CXX);
	assert_int_equal(language_of("b.tsx"), LANGUAGE_JAVASCRIPT);
	assert_int_equal(language_of("b.pp"), LANGUAGE_NONE);
	assert_int_equal(language_of("a.c/b"), LANGUAGE_NONE);
}

RUN_TESTS(CASE(a_snapshot_outlives_its_repository), CASE(the_id_depends_only_on_the_files),
	  CASE(bad_arguments_name_their_cause), CASE(what_cannot_be_read_is_listed_with_the_reason),
	  CASE(links_stay_inside_and_loops_end), CASE(blobs_are_shared_but_equal_files_stay_apart),
	  CASE(a_half_made_folder_is_made_again), CASE(a_damaged_copy_is_refused_and_then_replaced),
	  CASE(saving_keeps_any_name_and_damage_is_refused), CASE(drift_is_a_change_of_content),
	  CASE(taking_can_be_stopped), CASE(languages_go_by_the_whole_extension))
