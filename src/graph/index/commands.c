/*
 * A compile database comes with the scanned code, so it is not trusted: only flags that shape the
 * language are kept, and only folders within the repository, its build folder or the system's
 * headers. It may have been written on another machine, so its paths are matched by their endings.
 */
#include <string.h>
#include <strings.h>

#include "commands.h"
#include "spoor/lex.h"
#include "spoor/json.h"
#include "spoor/os.h"
#include "spoor/text.h"

#define DATABASE "compile_commands.json"

static const char plain_flags[] =
	"-ansi -fblocks -fms-extensions -fno-builtin -fno-exceptions -fno-rtti -fshort-enums "
	"-fshort-wchar -fsigned-char -funsigned-char -pthread";
static const char c_standards[] =
	"c89 c90 c99 c11 c17 c18 c2x c23 gnu89 gnu90 gnu99 gnu11 gnu17 gnu18 gnu2x gnu23";
static const char cxx_versions[] = "98 03 0x 11 1y 14 1z 17 2a 20 2b 23";

struct loader {
	struct tree *tree;
	struct arena *arena;
	const char *home; /* the worker's name for the folder that holds the database */
	struct map folders;
	struct map spellings; /* the repository's files and folders, by their paths in lower case */
	/* Of the entry, as they were where it was written: */
	const char *directory, *repo_root;
	bool caseless;
	const char *build_root; /* what all the entries' directories start with */
};

/* As a shell would, but with no expansion. */
static strings split_command(struct arena *arena, const char *at)
{
	strings words = { 0 };

	while (*(at += strspn(at, " \t\r\n"))) {
		struct buf word = { 0 };

		for (char quote = 0; *at && (quote || !strchr(" \t\r\n", *at)); at++) {
			if (quote ? *at == quote : *at == '"' || *at == '\'')
				quote = (char)(quote ? 0 : *at);
			else if (*at == '\\' && quote != '\'' && at[1] && strchr("\\\"' ", at[1]))
				buf_putc(&word, *++at);
			else
				buf_putc(&word, *at);
		}
		vec_add(arena, &words, buf_finish(&word, arena));
	}
	return words;
}

static strings words_of(struct arena *arena, const cJSON *entry)
{
	const cJSON *list = json_get(entry, "arguments"), *word;
	const char *command = json_text(entry, "command");
	strings words = { 0 };

	cJSON_ArrayForEach(word, list)
		if (cJSON_IsString(word))
			vec_add(arena, &words, arena_strdup(arena, word->valuestring));
	return words.len || !command ? words : split_command(arena, command);
}

/* Windows paths and file:// URIs too become /C:/a/b. */
static const char *absolute(struct arena *arena, const char *directory, const char *path)
{
	char *copy = starts_with(path, "file://")
			     ? text_percent_decoded(arena, path + strlen("file://"))
			     : arena_strdup(arena, path);

	for (char *at = copy; (at = strchr(at, '\\'));)
		*at = '/';
	return path_clean(
		arena, path_join(arena, *copy == '/' || (*copy && copy[1] == ':') ? "/" : directory,
				 copy));
}

/* What follows `folder` in `path`, or NULL. */
static const char *beneath(const char *path, const char *folder)
{
	size_t len = strlen(folder);

	if (strncasecmp(path, folder, len) != 0 || (path[len] && path[len] != '/'))
		return NULL;
	return path + len + !!path[len];
}

static void learn_spellings(struct loader *l)
{
	vec_each(file, &l->tree->roots.at[0]->snapshot->files) {
		for (const char *path = file->path; *path; path = path_folder(l->arena, path)) {
			const char *low = text_lowered(l->arena, path);

			if (map_get(&l->spellings, low))
				break;
			map_put(&l->spellings, low, path);
		}
	}
}

/* A path as the repository spells it, since on Windows and macOS any letter case will do. */
static const char *respelled(struct loader *l, const char *path)
{
	if (!path || !l->caseless)
		return path;
	if (!l->spellings.entries.len)
		learn_spellings(l);

	const char *known = map_get(&l->spellings, text_lowered(l->arena, path));
	return known ? known : path;
}

/* Adds each place where a folder of the entry's machine may be now. */
static void translate(strings *out, struct loader *l, const char *folder)
{
	const char *in_repo = respelled(l, beneath(folder, l->repo_root)),
		   *in_build = beneath(folder, l->build_root);
	const char *location = l->tree->roots.at[0]->snapshot->location;

	if (in_repo)
		strings_add_once(l->arena, out, path_join(l->arena, JOB_REPO, in_repo));
	if (in_build && !same(l->build_root, l->repo_root) && *l->build_root)
		strings_add_once(l->arena, out, path_join(l->arena, l->home, in_build));
	/* Generated files that git ignores are on the disk, and not in the snapshot. */
	if (in_repo && *location == '/')
		strings_add_once(l->arena, out,
				 path_join(l->arena, tree_mount(l->tree, location, true), in_repo));
}

/* On this machine, a name in another letter case is another folder. */
static bool is_beneath_exactly(const char *path, const char *folder)
{
	return starts_with(path, folder) && beneath(path, folder);
}

static void add_folder(struct compile_command *command, struct loader *l, const char *path)
{
	const char *folder = absolute(l->arena, l->directory, path);

	if (is_beneath_exactly(folder, "/usr/include") ||
	    is_beneath_exactly(folder, "/usr/local/include")) {
		vec_add(l->arena, &command->flags, arena_printf(l->arena, "-idirafter%s", folder));
		return;
	}

	const char *key = arena_printf(l->arena, "%s\n%s", l->repo_root, folder);
	strings *places = map_get(&l->folders, key);
	if (!places) {
		places = arena_new(l->arena, strings);
		translate(places, l, folder);
		map_put(&l->folders, key, places);
	}
	vec_each(place, places)
		strings_add_once(l->arena, &command->search, *place);
}

static void add_forced(struct compile_command *command, struct loader *l, const char *path)
{
	strings places = { 0 };

	translate(&places, l, absolute(l->arena, l->directory, path));
	vec_each(place, &places) {
		const struct source *source = tree_at(l->tree, *place);

		if (source) {
			vec_add(l->arena, &command->forced, source->path);
			return;
		}
	}
	if (*path && *path != '/' && !strpbrk(path, "\"\r\n"))
		vec_add(l->arena, &command->forced, path);
}

static bool is_standard(const char *name, bool cxx)
{
	const char *plus = strstr(name, "++");

	if (!cxx)
		return lex_among(name, c_standards);
	return (starts_with(name, "c++") || starts_with(name, "gnu++")) &&
	       lex_among(plus + 2, cxx_versions);
}

/* The value of a flag that takes one, joined to it or after it. */
static const char *value_of(const char *flag, const strings *words, size_t *i)
{
	const char *word = words->at[*i];

	if (same(word, flag))
		return *i + 1 < words->len ? words->at[++*i] : NULL;
	return starts_with(word, flag) ? word + strlen(flag) : NULL;
}

static void take_flag(struct compile_command *command, struct loader *l, const strings *words,
		      size_t *i)
{
	const char *word = words->at[*i], *value;

	if ((value = value_of("-D", words, i)) || (value = value_of("-U", words, i))) {
		if (*value && !strpbrk(value, "\r\n"))
			vec_add(l->arena, &command->flags,
				arena_printf(l->arena, "%.2s%s", word, value));
	} else if ((value = value_of("-I", words, i)) || (value = value_of("-isystem", words, i)) ||
		   (value = value_of("-iquote", words, i)) ||
		   (value = value_of("-idirafter", words, i))) {
		add_folder(command, l, value);
	} else if (same(word, "-include") && (value = value_of("-include", words, i))) {
		add_forced(command, l, value);
	} else if (same(word, "-Xclang") || same(word, "-Xpreprocessor")) {
		++*i;
	} else if (lex_among(word, plain_flags) && !strchr(word, ' ')) {
		vec_add(l->arena, &command->flags, word);
	} else if (starts_with(word, "-std=") && !strchr(word, ' ') &&
		   is_standard(word + strlen("-std="), command->cxx)) {
		strings_add_once(l->arena, &command->flags, word);
	}
}

/* The longest ending of a path that is a file of the repository. Sets the root to the rest. */
static const char *match_file(struct loader *l, const char *path)
{
	for (const char *slash = path; slash; slash = strchr(slash + 1, '/')) {
		const struct snapshot_file *file =
			snapshot_find(l->tree->roots.at[0]->snapshot, respelled(l, slash + 1));

		if (file) {
			l->repo_root = arena_strndup(l->arena, path, (size_t)(slash - path));
			return file->path;
		}
	}
	return NULL;
}

static const char *directory_of(struct loader *l, const cJSON *entry)
{
	const char *directory = json_text(entry, "directory");

	return absolute(l->arena, "/", directory ? directory : "");
}

/* Microsoft's compiler writes /D for -D. */
static void translate_msvc(struct arena *arena, strings *words)
{
	const char *compiler = words->len ? path_base(absolute(arena, "/", words->at[0])) : "";

	if (!lex_among(text_lowered(arena, compiler), "cl cl.exe clang-cl clang-cl.exe"))
		return;
	vec_each(word, words)
		if (starts_with(*word, "/D") || starts_with(*word, "/U") ||
		    starts_with(*word, "/I"))
			*word = arena_printf(arena, "-%s", *word + 1);
}

static void take_entry(struct commands *out, struct loader *l, const cJSON *entry)
{
	const char *file = json_text(entry, "file");

	l->directory = directory_of(l, entry);
	if (!file)
		return;

	const char *path = absolute(l->arena, l->directory, file);
	l->caseless = path[1] && path[2] == ':';
	file = match_file(l, path);
	if (!file && !l->caseless) {
		l->caseless = true;
		file = match_file(l, path);
	}
	if (!file || map_get(&out->by_file, file))
		return;

	struct compile_command *command = arena_new(l->arena, struct compile_command);
	strings words = words_of(l->arena, entry);
	command->cxx = language_of(file) == LANGUAGE_CXX || strings_have(&words, "c++") ||
		       strings_have(&words, "-xc++") ||
		       (words.len && strstr(path_base(words.at[0]), "++"));
	translate_msvc(l->arena, &words);
	for (size_t i = 1; i < words.len; i++)
		take_flag(command, l, &words, &i);
	map_put(&out->by_file, file, command);
}

static const char *common_directory(struct loader *l, const cJSON *entries)
{
	const char *common = NULL;
	const cJSON *entry;

	cJSON_ArrayForEach(entry, entries) {
		const char *directory = directory_of(l, entry);

		if (!common)
			common = directory;
		while (!same(common, "/") && !beneath(directory, common))
			common = path_folder(l->arena, common);
	}
	return !common || same(common, "/") ? "" : common;
}

/* The options' folders come first, and then the usual places, in the snapshot and on the disk. */
static const struct source *find_database(struct tree *tree)
{
	const char *location = tree->roots.at[0]->snapshot->location;
	strings folders = { 0 }, roots = { 0 };

	vec_each(folder, &tree->search)
		vec_add(&tree->arena, &folders, *folder);
	vec_add(&tree->arena, &roots, JOB_REPO);
	if (*location == '/')
		vec_add(&tree->arena, &roots, tree_mount(tree, location, true));
	vec_each(root, &roots) {
		vec_add(&tree->arena, &folders, *root);
		vec_add(&tree->arena, &folders, path_join(&tree->arena, *root, "build"));
	}
	vec_each(folder, &folders) {
		const struct source *found =
			tree_at(tree, path_join(&tree->arena, *folder, DATABASE));

		if (found)
			return found;
	}
	return NULL;
}

static int read_database(cJSON **out, const struct source *source)
{
	struct arena arena = { 0 };
	struct buf bytes = { 0 };
	char *text;
	int status = tree_read(&bytes, source) ||
				     text_decode(&text, &arena, buf_text(&bytes), bytes.len) ||
				     json_parse(out, text, strlen(text))
			     ? -1
			     : 0;

	if (!status && !cJSON_IsArray(*out))
		status = fail_input("it is not a list of commands");
	buf_free(&bytes);
	arena_free(&arena);
	return status;
}

static int take_entries(struct commands *out, struct loader *l, const struct source *source,
			const cJSON *entries)
{
	const cJSON *entry;

	l->home = path_folder(l->arena, source->path);
	l->build_root = common_directory(l, entries);
	cJSON_ArrayForEach(entry, entries)
		take_entry(out, l, entry);
	if (!entries->child)
		return fail_input("it lists no command");
	if (!out->by_file.entries.len)
		return fail_input("no entry has a \"file\" that is in the repository");
	return 0;
}

void commands_load(struct commands *out, struct tree *tree)
{
	const struct source *source = find_database(tree);
	struct loader l = { .tree = tree, .arena = &tree->arena };
	cJSON *entries = NULL;

	*out = (struct commands){ 0 };
	if (!source)
		return;
	if (read_database(&entries, source) || take_entries(out, &l, source, entries)) {
		out->path = source->path + strlen(source->root->mount);
		out->error =
			arena_printf(l.arena, "not used, so flags are inferred: %s", error_text());
	}
	cJSON_Delete(entries);
	map_free(&l.folders);
	map_free(&l.spellings);
}
