/* Finding a repository, and reading it through libgit2. */
#include <ctype.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <git2.h>

#include "git.h"
#include "spoor/text.h"

enum { TREE_DEPTH_LIMIT = 200 };

static void start_once(void)
{
	git_libgit2_init();
	/* The owner check guards against a stranger's hooks and filters; libgit2 runs none. */
	git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
}

void git_library_start(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, start_once);
}

const char *git_library_error(void)
{
	const git_error *error = git_error_last();

	return error ? error->message : "unknown error";
}

struct digest git_blob_hash(const void *bytes, size_t len)
{
	struct digest digest = { 0 };
	git_oid id;

	git_library_start();
	/* libgit2 refuses bytes crafted to collide in SHA-1. */
	if (git_odb_hash(&id, len ? bytes : "", len, GIT_OBJECT_BLOB))
		return digest_of(bytes, len);
	git_oid_fmt(digest.hex, &id);
	return digest;
}

static const char *id_text(struct git *git, const git_oid *id)
{
	return arena_strdup(&git->arena, git_oid_tostr_s(id));
}

/* TAG-COUNT-gID, as `git describe` prints. */
static bool is_description(const char *name)
{
	const char *id = strrchr(name, '-'), *count = id;

	if (!id || id[1] != 'g' || !isxdigit((unsigned char)id[2]))
		return false;
	while (count > name && isdigit((unsigned char)count[-1]))
		count--;
	return count < id && count - name > 1 && count[-1] == '-';
}

/*
 * Asked first, as libgit2 1.5 leaks memory on a name that is no ref, id or `git describe`, and on
 * each commit that a search of their messages passes.
 */
static bool may_resolve(struct git *git, const char *revision)
{
	const char *log = strstr(revision, "@{");
	size_t len = MIN(strcspn(revision, "^~:"), log ? (size_t)(log - revision) : SIZE_MAX);
	const char *name = arena_strndup(&git->arena, revision, len);
	git_reference *reference = NULL;
	git_object *object = NULL;
	git_oid id;

	if (strstr(revision, ":/") || strstr(revision, "^{/"))
		return false;

	bool may = !len || same(name, "@") || is_description(name) ||
		   !git_reference_dwim(&reference, git->library, name) ||
		   (!git_oid_fromstrp(&id, name) &&
		    !git_object_lookup_prefix(&object, git->library, &id, len, GIT_OBJECT_ANY));

	git_reference_free(reference);
	git_object_free(object);
	return may;
}

static int resolve(const char **out, struct git *git, const char *revision)
{
	git_object *object = NULL, *commit = NULL;

	*out = NULL;
	if (may_resolve(git, revision) && !git_revparse_single(&object, git->library, revision) &&
	    !git_object_peel(&commit, object, GIT_OBJECT_COMMIT))
		*out = id_text(git, git_object_id(commit));
	git_object_free(commit);
	git_object_free(object);
	return 0;
}

struct tree_walk {
	struct git *git;
	git_entries *entries;
	size_t seen;
};

static int walk_tree(struct tree_walk *walk, const git_oid *id, const char *folder, int depth)
{
	struct arena *arena = &walk->git->arena;
	git_tree *tree;
	int status = 0;

	if (depth > TREE_DEPTH_LIMIT)
		return fail_input("its folders are nested more than %d deep", TREE_DEPTH_LIMIT);
	if (git_tree_lookup(&tree, walk->git->library, id))
		return fail_input("%s", git_library_error());
	for (size_t i = 0; !status && i < git_tree_entrycount(tree); i++) {
		const git_tree_entry *entry = git_tree_entry_byindex(tree, i);
		const char *path = arena_printf(arena, "%s%s%s", folder, depth ? "/" : "",
						git_tree_entry_name(entry));
		git_filemode_t mode = git_tree_entry_filemode(entry);
		enum tree_kind kind = mode == GIT_FILEMODE_LINK	    ? TREE_LINK
				      : mode == GIT_FILEMODE_COMMIT ? TREE_SUBMODULE
								    : TREE_FILE;

		if (++walk->seen > TREE_LIMIT)
			status = fail_input("it has more than %d files", TREE_LIMIT);
		else if (mode == GIT_FILEMODE_TREE)
			status = walk_tree(walk, git_tree_entry_id(entry), path, depth + 1);
		else
			vec_add(arena, walk->entries,
				(struct git_entry){
					path, id_text(walk->git, git_tree_entry_id(entry)), kind });
	}
	git_tree_free(tree);
	return status;
}

static int list_tree(git_entries *out, struct git *git, const char *commit_id)
{
	struct tree_walk walk = { git, out, 0 };
	git_commit *commit;
	git_oid id;

	if (git_oid_fromstr(&id, commit_id) || git_commit_lookup(&commit, git->library, &id))
		return fail_input("%s", git_library_error());
	int status = walk_tree(&walk, git_commit_tree_id(commit), "", 0);
	git_commit_free(commit);
	return status;
}

static int read_blob(struct buf *out, size_t *size, struct git *git, const char *blob, size_t limit)
{
	git_odb_object *object = NULL;
	git_odb *objects = NULL;
	git_object_t type;
	git_oid id;
	int status = 0;

	if (git_oid_fromstr(&id, blob) || git_repository_odb(&objects, git->library) ||
	    git_odb_read_header(size, &type, objects, &id) ||
	    (*size <= limit && git_odb_read(&object, objects, &id)))
		status = fail_input("%s", git_library_error());
	else if (object)
		buf_add(out, git_odb_object_data(object), git_odb_object_size(object));
	git_odb_object_free(object);
	git_odb_free(objects);
	return status;
}

static int list_tags(strings *out, struct git *git)
{
	git_strarray tags;

	if (git_tag_list(&tags, git->library))
		return fail("cannot list the tags: %s", git_library_error());
	for (size_t i = 0; i < tags.count; i++)
		vec_add(&git->arena, out, arena_strdup(&git->arena, tags.strings[i]));
	git_strarray_dispose(&tags);
	return 0;
}

static int list_ignored(struct map *out, struct git *git)
{
	git_diff_options options = { .version = GIT_DIFF_OPTIONS_VERSION };
	char *prefix = arena_strdup(&git->arena, git->prefix);
	git_diff *diff;

	options.flags = GIT_DIFF_INCLUDE_IGNORED | GIT_DIFF_INCLUDE_UNTRACKED |
			GIT_DIFF_RECURSE_UNTRACKED_DIRS | GIT_DIFF_DISABLE_PATHSPEC_MATCH;
	options.pathspec = (git_strarray){ &prefix, *prefix != '\0' };
	options.ignore_submodules = GIT_SUBMODULE_IGNORE_ALL;
	if (git_diff_index_to_workdir(&diff, git->library, NULL, &options))
		return git_program_reader.ignored(out, git);
	for (size_t i = 0; i < git_diff_num_deltas(diff); i++) {
		const git_diff_delta *delta = git_diff_get_delta(diff, i);
		const char *path = delta->new_file.path;

		if (delta->status == GIT_DELTA_IGNORED)
			map_enter(out, path, strlen(path) - ends_with(path, "/"))->value = out;
	}
	git_diff_free(diff);
	return 0;
}

static int tree_of(git_object **out, struct git *git, const char *commit)
{
	return git_revparse_single(out, git->library,
				   arena_printf(&git->arena, "%s^{tree}", commit));
}

enum { FOLDERS_DEEP = 256 };

static int compare_trees(strings *out, struct git *git, const char *folder, const git_tree *old,
			 const git_tree *new, int depth);

/* Either may be NULL. They are both folders, or neither is. */
static int compare_entries(strings *out, struct git *git, const char *folder,
			   const git_tree_entry *const *pair, int depth)
{
	const git_tree_entry *either = pair[0] ? pair[0] : pair[1];
	git_tree *trees[2] = { 0 };
	int status = 0;

	if (pair[0] && pair[1] &&
	    git_oid_equal(git_tree_entry_id(pair[0]), git_tree_entry_id(pair[1])) &&
	    git_tree_entry_filemode(pair[0]) == git_tree_entry_filemode(pair[1]))
		return 0;

	const char *path = path_join(&git->arena, folder, git_tree_entry_name(either));
	if (git_tree_entry_type(either) != GIT_OBJECT_TREE || depth > FOLDERS_DEEP) {
		vec_add(&git->arena, out, path);
		return 0;
	}
	for (int side = 0; side < 2 && !status; side++)
		if (pair[side] &&
		    git_tree_lookup(&trees[side], git->library, git_tree_entry_id(pair[side])))
			status = fail_input("%s", git_library_error());
	status = status || compare_trees(out, git, path, trees[0], trees[1], depth + 1) ? -1 : 0;
	git_tree_free(trees[0]);
	git_tree_free(trees[1]);
	return status;
}

/* libgit2's own diff lists every file of both trees, where this skips the folders that are equal.
 */
static int compare_trees(strings *out, struct git *git, const char *folder, const git_tree *old,
			 const git_tree *new, int depth)
{
	for (size_t i = 0, j = 0;;) {
		const git_tree_entry *pair[] = { old ? git_tree_entry_byindex(old, i) : NULL,
						 new ? git_tree_entry_byindex(new, j) : NULL };
		int order = pair[0] && pair[1] ? git_tree_entry_cmp(pair[0], pair[1]) : 0;

		if (!pair[0] && !pair[1])
			return 0;
		if (order)
			pair[order < 0] = NULL;
		i += pair[0] != NULL;
		j += pair[1] != NULL;
		if (compare_entries(out, git, folder, pair, depth))
			return -1;
	}
}

static int list_changes(strings *out, struct git *git, const char *from, const char *to)
{
	git_object *old = NULL, *new = NULL;
	int status = tree_of(&old, git, from) || tree_of(&new, git, to)
			     ? fail_input("%s", git_library_error())
			     : compare_trees(out, git, "", (git_tree *)old, (git_tree *)new, 0);

	git_object_free(old);
	git_object_free(new);
	return status;
}

static bool descends(struct git *git, const char *commit, const char *ancestor)
{
	git_oid later, earlier;

	return !git_oid_fromstr(&later, commit) && !git_oid_fromstr(&earlier, ancestor) &&
	       git_graph_descendant_of(git->library, &later, &earlier) == 1;
}

const struct git_reader git_library_reader = { resolve,	     list_tree,	   read_blob, list_tags,
					       list_ignored, list_changes, descends };

static bool holds(struct arena *arena, const char *folder, const char *name)
{
	return !access(path_join(arena, folder, name), F_OK);
}

static bool is_git_folder(struct arena *arena, const char *folder)
{
	return holds(arena, folder, "HEAD") &&
	       (holds(arena, folder, "commondir") ||
		(holds(arena, folder, "objects") && holds(arena, folder, "refs")));
}

/* In a linked work tree or a submodule, .git is a file that says where the folder is. */
static const char *git_folder_of(struct arena *arena, const char *root)
{
	static const char label[] = "gitdir: ";
	const char *folder = path_join(arena, root, ".git");
	struct stat info;
	char *text;

	if (stat(folder, &info))
		return NULL;
	if (S_ISREG(info.st_mode) && !text_read(&text, arena, folder, 8192) &&
	    starts_with(text, label)) {
		folder = text_trim(arena, text + strlen(label));
		if (*folder != '/')
			folder = path_join(arena, root, folder);
	}
	return is_git_folder(arena, folder) ? folder : NULL;
}

static bool locate(struct git *git, const char *place, bool climb)
{
	struct arena *arena = &git->arena;
	const char *root = arena_strdup(arena, place);

	git->prefix = "";
	if (!git_folder_of(arena, root) && is_git_folder(arena, root)) {
		git->folder = root;
		return true;
	}
	while (!(git->folder = git_folder_of(arena, root))) {
		if (!climb || !*path_base(root))
			return false;
		git->prefix = arena_printf(arena, "%s/%s", path_base(root), git->prefix);
		root = path_folder(arena, root);
	}
	git->root = root;
	return true;
}

/* Format 1 means extensions. libgit2 1.5 knows hardly any, and leaks memory in looking at them. */
static bool has_extensions(struct git *git)
{
	const char *common = git->folder;
	git_config *config = NULL;
	int32_t format = 0;
	char *link;

	if (!text_read(&link, &git->arena, path_join(&git->arena, common, "commondir"), 8192))
		common = path_join(&git->arena, *link == '/' ? "" : common,
				   text_trim(&git->arena, link));
	if (!git_config_open_ondisk(&config, path_join(&git->arena, common, "config")))
		git_config_get_int32(&format, config, "core.repositoryformatversion");
	git_config_free(config);
	return format > 0;
}

int git_open(struct git **out, const char *place, bool climb)
{
	unsigned flags = GIT_REPOSITORY_OPEN_NO_SEARCH | GIT_REPOSITORY_OPEN_NO_DOTGIT |
			 GIT_REPOSITORY_OPEN_BARE;
	struct git *git = xcalloc(1, sizeof(*git));

	*out = NULL;
	if (!locate(git, place, climb)) {
		git_close(git);
		return 0;
	}
	git_library_start();

	bool has_git = program_find(&git->arena, "git");
	/* Opened as bare, so that the repository's own core.worktree cannot send us elsewhere. */
	if (!(has_git && has_extensions(git)) &&
	    !git_repository_open_ext(&git->library, git->folder, flags, NULL) &&
	    (!git->root || !git_repository_set_workdir(git->library, git->root, 0))) {
		git->reader = &git_library_reader;
	} else if (has_git) {
		git->reader = &git_program_reader;
	} else {
		error_set(ERROR_INPUT, "cannot open %s without the git program: %s", place,
			  git_library_error());
		git_close(git);
		return -1;
	}
	*out = git;
	return 0;
}

void git_close(struct git *git)
{
	if (!git)
		return;
	process_stop(&git->objects);
	git_repository_free(git->library);
	arena_free(&git->arena);
	free(git);
}

int git_commit_of(const char **out, struct git *git, const char *revision)
{
	if (git->reader->resolve(out, git, revision ? revision : "HEAD"))
		return -1;
	if (*out)
		return 0;
	if (!revision)
		return fail_input("the repository is empty: HEAD names no commit");
	return fail_input("unknown revision '%s'%s", revision,
			  holds(&git->arena, git->folder, "shallow")
				  ? " (this is a shallow clone; try `git fetch --unshallow`)"
				  : "");
}
