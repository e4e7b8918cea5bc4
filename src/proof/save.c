/*
 * A proof as a regression test that needs only make and clang. It compiles the user's own checkout,
 * with copies of the stand-ins that the parser made, and passes once the fault is gone.
 */
#include <dirent.h>
#include <string.h>

#include "internal.h"

struct saver {
	struct arena *arena;
	const char *folder;
	struct buf rules;
	strings objects, copied;
	VEC(const struct snapshot *) repos;
};

static int put(struct saver *saver, const char *name, const char *text)
{
	return file_write(path_join(saver->arena, saver->folder, name), text, strlen(text));
}

static bool is_plain(const char *text)
{
	return !strpbrk(text, "\n\r'$#");
}

static void quote(struct saver *saver, const char *before, const char *word)
{
	buf_printf(&saver->rules, " '%s", before);
	for (; *word; word++)
		buf_printf(&saver->rules,
			   *word == '\''  ? "'\\''"
			   : *word == '$' ? "$$"
					  : "%c",
			   *word == '\n' ? ' ' : *word);
	buf_putc(&saver->rules, '\'');
}

/* SOURCE is the first repository's checkout, and SOURCE2 the next one's. */
static const char *variable_of(struct saver *saver, const struct snapshot *snapshot)
{
	size_t i = 0;

	while (i < saver->repos.len && saver->repos.at[i] != snapshot)
		i++;
	if (i == saver->repos.len)
		vec_add(saver->arena, &saver->repos, snapshot);
	return i ? arena_printf(saver->arena, "SOURCE%zu", i + 1) : "SOURCE";
}

/* Where one of a recipe's paths is now: the rest of it is under `*root`, a make variable or "". */
static const char *relocate(const char **root, struct saver *saver, const struct recipe *recipe,
			    const char *path)
{
	vec_each(mount, &recipe->mounts) {
		if (!mount->snapshot || !starts_with(path, mount->place))
			continue;
		*root = arena_printf(saver->arena, "$(%s)/", variable_of(saver, mount->snapshot));
		return path + strlen(mount->place);
	}
	*root = "";
	return path;
}

/* A text that leads to a header names it from the root of a checkout, or of the unit's folder. */
static int put_text(struct saver *saver, const struct recipe *recipe, const char *unit,
		    const struct recipe_text *text)
{
	static const char lead[] = "#include \"";
	const char *path = path_clean(saver->arena, text->path), *content = text->text, *root;

	if (!path || *path != '/')
		return 0;
	if (starts_with(path, "/found/") && starts_with(content, lead)) {
		const char *rest = relocate(&root, saver, recipe, content + strlen(lead));

		content = arena_printf(
			saver->arena, "#include <%s/%.*s>\n",
			*root ? arena_strndup(saver->arena, root + 2, strlen(root) - 4) : unit,
			(int)strcspn(rest, "\"") - !*root, rest + !*root);
	}
	return put(saver, arena_printf(saver->arena, "%s%s", unit, path), content);
}

static void add_recipe_flags(struct saver *saver, const struct recipe *recipe, const char *unit)
{
	vec_each(flag, &recipe->flags) {
		if (starts_with(*flag, "-I/found") || starts_with(*flag, "--include=/made"))
			quote(saver,
			      arena_printf(saver->arena, "%.*s%s", (int)strcspn(*flag, "/"), *flag,
					   unit),
			      strchr(*flag, '/'));
		else if (!starts_with(*flag, "-isystem/usr"))
			quote(saver, "", *flag);
	}
}

/* Each folder of the built tree is now two: the checkout's, and a copy of what the build made. */
static int add_build_flags(struct saver *saver, const struct object *object, const char *file)
{
	const struct snapshot *snapshot = object->part->index->snapshot;
	const char *variable = variable_of(saver, snapshot), *before = "";
	const char *source = arena_printf(saver->arena, "$(%s)/", variable);
	const char *made = arena_printf(saver->arena, "made-from-%s/", variable);

	vec_each(flag, &object->flags) {
		const char *path =
			starts_with(*flag, NATIVE_PLACE) ? *flag + strlen(NATIVE_PLACE) : NULL;

		if (path && !same(before, "-include")) {
			quote(saver, source, path);
			quote(saver, "", before);
		}
		quote(saver,
		      !path			      ? ""
		      : snapshot_find(snapshot, path) ? source
						      : made,
		      path ? path : *flag);
		before = *flag;
	}
	quote(saver, "", "-iquote");
	quote(saver, made, path_folder(saver->arena, file));
	if (strings_have(&saver->copied, made))
		return 0;
	vec_add(saver->arena, &saver->copied, made);
	return native_save_headers(saver->arena, snapshot,
				   path_join(saver->arena, saver->folder, made));
}

static int add_part(struct saver *saver, const struct object *object)
{
	const struct recipe *recipe = object->part->recipe;
	const char *unit = arena_printf(saver->arena, "unit%zu", saver->objects.len + 1), *root;
	const char *file = relocate(&root, saver, recipe, recipe->file);

	vec_each(text, &recipe->texts)
		if (!object->by_build && put_text(saver, recipe, unit, text))
			return -1;
	vec_add(saver->arena, &saver->objects, arena_printf(saver->arena, "%s.o", unit));
	buf_printf(&saver->rules, "\n%s.o: FORCE\n\t$(CC) $(CFLAGS)", unit);
	if (object->extra_flag)
		quote(saver, "", object->extra_flag);
	for (size_t i = 0; !object->by_build && i < object->labels.len; i++)
		quote(saver, "", object->labels.at[i]);
	if (!object->by_build)
		add_recipe_flags(saver, recipe, unit);
	else if (add_build_flags(saver, object, file))
		return -1;
	buf_puts(&saver->rules, " -c -o $@");
	quote(saver, root, file);
	buf_putc(&saver->rules, '\n');
	return 0;
}

static int add_own(struct saver *saver, const char *name, const char *text)
{
	if (!text && harness_text(&text, saver->arena, name))
		return -1;
	if (ends_with(name, ".c"))
		vec_add(saver->arena, &saver->objects,
			arena_printf(saver->arena, "%.*so", (int)strlen(name) - 1, name));
	return put(saver, name, text);
}

static int put_makefile(struct saver *saver, const struct program *program,
			const struct proof *proof)
{
	struct arena *arena = saver->arena;
	struct buf text = { 0 }, links = { 0 };

	buf_printf(&text,
		   "# A regression test for %s. `make` fails while the flaw is there.\n"
		   "# It runs the code with no sandbox.\n\n",
		   proof->kind);
	vec_each(repo, &saver->repos) {
		const char *variable = variable_of(saver, *repo);

		buf_printf(&text, "%s = %s\n", variable,
			   is_plain((*repo)->location) ? (*repo)->location : "");
		buf_printf(&links, "\tln -sfn '$(abspath $(%s))' %s\n", variable, variable);
	}
	buf_printf(
		&text,
		"CC = clang-19\nCXX = clang++-19\nSANITIZE = " SANITIZE "\n"
		"CFLAGS = -g -w -Wno-everything -fcommon -ffunction-sections -fdata-sections -I. $(SANITIZE)\n"
		"OBJECTS = %s\n\n"
		"check: regression\n\tmkdir -p work\n"
		"\tcd work && ASAN_OPTIONS=%s \\\n\t\tUBSAN_OPTIONS=print_stacktrace=1:halt_on_error=%d ../regression ../input\n\n"
		"regression: $(OBJECTS)\n\t$(CXX) $(SANITIZE) -o $@ $(OBJECTS) %s \\\n\t\t%s\n\n"
		"%%.o: %%.c\n\t$(CC) -g -w -ffunction-sections -c -o $@ $<\n\nFORCE:\n%s%s",
		strings_join(arena, &saver->objects, " "), program_options(arena, program),
		strstr(proof->report, ": runtime error: ") != NULL,
		strings_join(arena, &program->libraries, " "), wrapped_always,
		buf_finish(&links, arena), buf_text(&saver->rules));
	return put(saver, "Makefile", buf_finish(&text, arena));
}

static int check_empty(const char *folder)
{
	DIR *entries = opendir(folder);
	int count = 0;

	while (entries && readdir(entries))
		count++;
	if (entries)
		closedir(entries);
	return count > 2 ? fail_input("%s is not empty", folder) : 0;
}

static int write_test(struct saver *saver, const struct replay *replay, const struct proof *proof)
{
	const struct program *program = &replay->program;

	vec_each(object, &program->objects)
		if (!object->failure && (object->part ? add_part(saver, object)
						      : add_own(saver, object->name, object->text)))
			return -1;
	return add_own(saver, "harness.h", NULL) || add_own(saver, "replay.c", NULL) ||
			       (program->missing.len &&
				add_own(saver, "missing.c",
					stubs_text(saver->arena, &program->missing))) ||
			       put(saver, "report.txt", proof->report) ||
			       put_makefile(saver, program, proof) ||
			       file_write(path_join(saver->arena, saver->folder, "input"),
					  replay->fault.input.at, replay->fault.input.len)
		       ? -1
		       : 0;
}

int proof_save(struct trial *trial, const struct proof *proof, const char *folder)
{
	struct saver saver = { .arena = trial->arena, .folder = folder };
	struct replay replay = { 0 };

	variable_of(&saver, trial->lab->snapshot);
	int status = check_empty(folder) || replay_open(&replay, trial, proof) ||
		     program_link(trial, &replay.program, BINARY_REPLAY) ||
		     write_test(&saver, &replay, proof);
	program_close(&replay.program);
	buf_free(&saver.rules);
	return status ? -1 : 0;
}
