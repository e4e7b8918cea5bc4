/* Snapshots of git repositories. Most cases run twice: libgit2 reads SHA-1, and git SHA-256. */
#include <sys/stat.h>
#include <unistd.h>

#include "spoor/manifest.h"
#include "support/sample.h"

static const char *const hashes[] = { "sha1", "sha256" };

TEST(a_work_tree_is_taken_as_it_stands)
{
	for (size_t kind = 0; kind < COUNT(hashes); kind++) {
		const char *folder = sample_git("tree", hashes[kind]);

		test_write(folder, "kept.o", "tracked, though ignored");
		test_write(folder, "gone.c", "");
		sample_commit(folder, "src/a.c", "old");

		const char *commit = sample_commit(folder, ".gitignore", "*.o\nbuild/\n");
		test_write(folder, "build/x.c", "");
		test_write(folder, "src/a.o", "");

		const struct snapshot *clean = sample_take(folder);
		assert_string_equal(clean->commit, commit);
		require(!clean->dirty);
		assert_string_equal(clean->id, sample_take(TEXT("%s@HEAD", folder))->id);

		test_write(folder, "src/a.c", "new");
		require(sample_take(folder)->dirty);
		test_write(folder, "fresh/b.c", "");
		test_write(folder, "fresh/b.o", "");
		unlink(TEXT("%s/gone.c", folder));
		assert_string_equal(sample_listing(sample_take(folder)),
				    ".gitignore, fresh/b.c, kept.o, src/a.c");
		assert_string_equal(sample_text(sample_take(folder), "src/a.c"), "new");
		assert_string_equal(sample_text(clean, "src/a.c"), "old");

		assert_string_equal(sample_listing(sample_take(TEXT("%s/src", folder))), "a.c");
		assert_string_equal(sample_text(sample_take(TEXT("%s/src@HEAD", folder)), "a.c"),
				    "old");
		assert_string_equal(sample_listing(sample_take(TEXT("%s/build", folder))), "x.c");
		assert_null(sample_take(TEXT("%s/build", folder))->commit);
	}
}

TEST(revisions_bare_clones_and_linked_trees)
{
	for (size_t kind = 0; kind < COUNT(hashes); kind++) {
		const char *folder = sample_git("me@work", hashes[kind]),
			   *place = test_folder("place");
		const char *first = sample_commit(folder, "a.c", "1");
		struct repo_spec spec;
		bool moved;

		run_git(folder, "tag", "-am", "one", "lib@1.0");
		sample_commit(folder, "a.c", "2");
		assert_string_equal(sample_take(folder)->name, "me@work");
		assert_string_equal(sample_take(TEXT("%s@lib@1.0", folder))->commit, first);
		assert_string_equal(sample_text(sample_take(TEXT("%s/@HEAD~1", folder)), "a.c"),
				    "1");
		assert_fails(repo_spec_parse(&spec, &test_arena, TEXT("%s@v9", folder)),
			     "unknown revision 'v9'");
		assert_fails(repo_spec_parse(&spec, &test_arena, TEXT("%s@--all", folder)),
			     "unknown revision");
		assert_fails(repo_spec_parse(&spec, &test_arena, TEXT("%s@", folder)),
			     "lacks a revision");

		run_git(place, "clone", "-q", "--bare", folder, "lib.git");
		run_git(place, "clone", "-q", "--depth=1", TEXT("file://%s", folder), "shallow");
		run_git(folder, "worktree", "add", "-q", TEXT("%s/linked", place), first);
		assert_string_equal(sample_take(TEXT("%s/lib.git", place))->name, "lib");
		assert_string_equal(sample_text(sample_take(TEXT("%s/lib.git", place)), "a.c"),
				    "2");
		assert_string_equal(sample_text(sample_take(TEXT("%s/shallow@HEAD", place)), "a.c"),
				    "2");
		assert_fails(repo_spec_parse(&spec, &test_arena, TEXT("%s/shallow@HEAD~1", place)),
			     "shallow clone");
		assert_string_equal(sample_take(TEXT("%s/linked", place))->commit, first);
		assert_string_equal(sample_listing(sample_take(TEXT("%s/linked", place))), "a.c");

		const struct snapshot *branch = sample_take(TEXT("%s@main", folder));
		require(!snapshot_drifted(&moved, branch) && !moved);
		sample_commit(folder, "a.c", "3");
		require(!snapshot_drifted(&moved, branch) && moved);
	}
}

TEST(a_repository_without_commits)
{
	const char *folder = sample_git("new", "sha1");
	struct snapshot *snapshot;
	struct repo_spec spec;

	assert_ok(repo_spec_parse(&spec, &test_arena, TEXT("%s/.git", folder)));
	assert_string_equal(spec.name, "new");
	assert_fails(snapshot_take(&snapshot, &spec, sample_vault(), NULL),
		     "the repository is empty");
	test_write(folder, "a.c", "");
	assert_string_equal(sample_listing(sample_take(folder)), "a.c");
}

TEST(submodules_are_read_where_they_are_present)
{
	const char *library = sample_git("wire", "sha1"), *app = sample_git("app", "sha1"),
		   *place = test_folder("place");
	const char *pinned = sample_commit(library, ".gitignore", "*.o\n");

	run_git(app, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library,
		"deps/w");
	sample_commit(app, "a.c", "");
	test_write(app, "deps/w/x.o", "");
	assert_string_equal(sample_listing(sample_take(app)),
			    ".gitmodules, a.c, deps/w/.gitignore");
	require(!sample_take(app)->dirty);
	assert_string_equal(sample_take(TEXT("%s@HEAD", app))->id, sample_take(app)->id);

	run_git(place, "clone", "-q", app, "app");

	const struct snapshot *hollow = sample_take(TEXT("%s/app", place));
	struct manifests consumer = manifests_read(&test_arena, hollow);
	struct manifests provider = manifests_read(&test_arena, sample_take(library));
	assert_contains(sample_listing(hollow), "deps/w (a submodule that is not checked out)");
	require(!hollow->dirty);
	assert_string_equal(manifests_pin(&consumer, &provider)->version, pinned);
}

TEST(indexes_that_libgit2_cannot_read)
{
	const char *folder = sample_git("split", "sha1");

	sample_commit(folder, ".gitignore", "*.o\n");
	run_git(folder, "update-index", "--split-index");
	test_write(folder, "a.o", "");
	assert_string_equal(sample_listing(sample_take(folder)), ".gitignore");
}

TEST(nothing_that_a_repository_names_is_run)
{
	for (size_t kind = 0; kind < COUNT(hashes); kind++) {
		const char *folder = sample_git("sly", hashes[kind]),
			   *outside = test_folder("outside");
		const char *command = TEXT("touch %s/ran; cat", outside);

		test_write(outside, "private.c", "");
		sample_commit(folder, ".gitattributes", "* filter=sly\n");
		run_git(folder, "config", "core.fsmonitor", command);
		run_git(folder, "config", "filter.sly.clean", command);
		run_git(folder, "config", "filter.sly.smudge", command);
		run_git(folder, "config", "core.worktree", outside);
		test_write(folder, ".gitattributes", "* filter=sly \n");
		assert_string_equal(sample_listing(sample_take(folder)), ".gitattributes");
		assert_string_equal(sample_listing(sample_take(TEXT("%s@HEAD", folder))),
				    ".gitattributes");
		assert_int_equal(access(TEXT("%s/ran", outside), F_OK), -1);
	}
}

TEST(a_partial_clone_fetches_nothing)
{
	const char *origin = sample_git("origin", "sha1"), *place = test_folder("place");

	sample_commit(origin, "a.c", "only in the origin");
	run_git(origin, "config", "uploadpack.allowFilter", "true");
	run_git(place, "clone", "-q", "--bare", "--filter=blob:none", TEXT("file://%s", origin),
		".");
	assert_contains(sample_listing(sample_take(place)), "a.c (object");
}

static const char *make_tree(const char *folder, const char *entries)
{
	struct command command = { .argv = (const char *[]){ "git", "mktree", NULL },
				   .folder = folder,
				   .input = entries,
				   .input_len = strlen(entries) };
	struct process_result result;

	assert_ok(process_run(&result, &command));
	assert_int_equal(result.status, 0);

	const char *id = arena_strndup(&test_arena, result.output.at, result.output.len - 1);
	process_result_free(&result);
	return id;
}

TEST(a_hand_made_tree_cannot_escape_its_folder)
{
	for (size_t kind = 0; kind < COUNT(hashes); kind++) {
		const char *folder = sample_git("hostile", hashes[kind]), *made;
		const char *blob =
			run_git(folder, "hash-object", "-w", test_write(folder, "x", "x"));
		const char *inner = make_tree(folder, TEXT("100644 blob %s\tescaped\n", blob));
		const char *tree = make_tree(
			folder,
			TEXT("040000 tree %s\t..\n040000 tree %s\t.GIT\n040000 tree %s\ttwice\n"
			     "100644 blob %s\ttwice\n",
			     inner, inner, inner, blob));
		const struct snapshot *snapshot = sample_take(
			TEXT("%s@%s", folder, run_git(folder, "commit-tree", "-m", "x", tree)));

		assert_string_equal(sample_listing(snapshot),
				    "../escaped (a name that git would refuse to check out), "
				    ".GIT/escaped (a name that git would refuse to check out), "
				    "twice (a folder has the same name), twice/escaped");
		assert_ok(snapshot_folder(&made, snapshot));
		assert_int_equal(access(TEXT("%s/../escaped", made), F_OK), -1);
		assert_int_equal(access(TEXT("%s/twice/escaped", made), F_OK), 0);
	}
}

TEST(another_users_repository_is_read)
{
	if (geteuid())
		skip();
	for (size_t kind = 0; kind < COUNT(hashes); kind++) {
		const char *folder = sample_git("theirs", hashes[kind]),
			   *commit = sample_commit(folder, "a.c", "");

		assert_int_equal(
			test_run(NULL, (const char *[]){ "chown", "-R", "65534", folder, NULL })
				.status,
			0);
		assert_string_equal(sample_take(folder)->commit, commit);
	}
}

static const char *tag_release(const char *folder, const char *tag)
{
	const char *commit = sample_commit(folder, "version.c", tag);

	run_git(folder, "tag", "-am", tag, tag);
	return commit;
}

TEST(versions_are_found_by_their_tags)
{
	static const char *const releases[][2] = {
		{ "v1.2.3", "1.2.3" },	      { "R_2_0_1", "2.0.1" },
		{ "wire2-2.1", "2.1.0" },     { "VER-3-0-0", "v3.0.0" },
		{ "v3.1.0-rc1", "3.1.0rc1" }, { "other-4.0", "other-4.0" },
	};
	static const char *const unknown[] = { "1.2",  "1.2.4",	    "^1.2.3",	  "1.2.x",
					       "main", "HEAD~1",    "3.1.0",	  "4.0",
					       "2.3",  "1:1.2.3-2", "1.2.3.dfsg", "deadbeef",
					       "" };

	for (size_t kind = 0; kind < COUNT(hashes); kind++) {
		const char *folder = sample_git("libwire2", hashes[kind]),
			   *commits[COUNT(releases)];
		struct snapshot *old;

		for (size_t i = 0; i < COUNT(releases); i++)
			commits[i] = tag_release(folder, releases[i][0]);

		const struct snapshot *library = sample_take(folder);
		for (size_t i = 0; i < COUNT(releases); i++)
			if (!same(release_commit(&test_arena, library, releases[i][1]), commits[i]))
				fail_test("%s was not found", releases[i][1]);
		for (size_t i = 0; i < COUNT(unknown); i++)
			if (release_commit(&test_arena, library, unknown[i]))
				fail_test("%s was found", unknown[i]);
		assert_string_equal(release_commit(&test_arena, library, TEXT("%.12s", commits[1])),
				    commits[1]);
		assert_ok(release_snapshot(&old, library, commits[0], NULL));
		assert_string_equal(sample_text(old, "version.c"), "v1.2.3");
		snapshot_free(old);
	}
	assert_null(release_commit(&test_arena, SAMPLE("plain", "a.c", ""), "1.0"));
}

TEST(versions_are_ordered_by_their_numbers)
{
	static const char *const rising[] = { "0.9",	 "1.1.1", "1.1.1a", "1.2-beta",
					      "1.2-rc1", "v1.2",  "1.2.9",  "1.10" };

	for (size_t i = 0; i < COUNT(rising); i++)
		for (size_t k = 0; k < COUNT(rising); k++)
			assert_int_equal(version_compare(rising[i], rising[k]), (i > k) - (i < k));
	assert_int_equal(version_compare("1.2", "v1.02.0+build5"), 0);
}

RUN_TESTS(CASE(a_work_tree_is_taken_as_it_stands), CASE(revisions_bare_clones_and_linked_trees),
	  CASE(a_repository_without_commits), CASE(submodules_are_read_where_they_are_present),
	  CASE(indexes_that_libgit2_cannot_read), CASE(nothing_that_a_repository_names_is_run),
	  CASE(a_partial_clone_fetches_nothing), CASE(a_hand_made_tree_cannot_escape_its_folder),
	  CASE(another_users_repository_is_read), CASE(versions_are_found_by_their_tags),
	  CASE(versions_are_ordered_by_their_numbers))
