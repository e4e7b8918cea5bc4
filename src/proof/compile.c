/*
 * Compiling, in the sandbox and from the snapshot. Objects are cached by all that goes into them,
 * so tasks, runs and the two sides of a fix share them.
 */
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "internal.h"

enum { OBJECT_LIMIT = 256 << 20, COMPILER_MEMORY = 2047 << 20, LOCK_POLL_US = 20000 };

/* With no optimisation, no fault is optimised away, and every line number is exact. */
static const char *const instrumenting[] = {
	"-O0",	    "-gline-tables-only",
	SANITIZE,   "-fsanitize=fuzzer-no-link",
	"-fcommon", "-fsanitize-address-use-after-return=never",
	NULL
};

const char *const harness_files[] = { "input.c", "program.c", "marker.c", NULL };

int harness_text(const char **out, struct arena *arena, const char *name)
{
	struct data_file file;

	if (data_read(&file, arena, path_join(arena, "harness", name)))
		return -1;
	*out = file.text;
	return 0;
}

/* One run of the compiler. */
struct compilation {
	strings argv;
	VEC(struct recipe_text) texts;
	VEC(struct recipe_mount) mounts;
	const char *basis;
};

static struct compilation begin(struct arena *arena)
{
	struct compilation run = { 0 };

	ADD_WORDS(arena, &run.argv, LLVM_BIN "clang", "-c", "-o", "object.o", "-Wno-everything",
		  "-fno-pie", "-ffunction-sections", "-fdata-sections", "-fno-omit-frame-pointer");
	return run;
}

static int plan_own(struct compilation *out, struct arena *arena, const struct object *object)
{
	const char *path = path_join(arena, "/harness", object->name), *header;

	if (harness_text(&header, arena, "harness.h"))
		return -1;
	*out = begin(arena);
	ADD_WORDS(arena, &out->argv, same(object->name, "driver.c") ? "-O0" : "-O2",
		  "-fno-optimize-sibling-calls", "-fno-builtin", "-gline-tables-only", path);
	vec_add(arena, &out->texts, (struct recipe_text){ "/harness/harness.h", header });
	vec_add(arena, &out->texts, (struct recipe_text){ path, object->text });
	out->basis = arena_printf(arena, "%s%s", header, object->text);
	return 0;
}

static struct compilation begin_part(struct arena *arena, const struct object *object)
{
	const struct snapshot *snapshot = object->part->index->snapshot;
	struct compilation run = begin(arena);
	const char *const places[] = { RECIPE_REPO, NATIVE_PLACE };

	add_words(arena, &run.argv, instrumenting);
	for (size_t i = 0; i < COUNT(places); i++)
		vec_add(arena, &run.argv,
			arena_printf(arena, "-ffile-prefix-map=%s=" FLEET_PLACE "%s/", places[i],
				     snapshot->name));
	if (object->extra_flag)
		vec_add(arena, &run.argv, object->extra_flag);
	return run;
}

static struct compilation plan_by_recipe(struct arena *arena, const struct object *object)
{
	const struct recipe *recipe = object->part->recipe;
	struct compilation run = begin_part(arena, object);

	vec_each(flag, &recipe->flags)
		vec_add(arena, &run.argv, *flag);
	vec_each(label, &object->labels)
		vec_add(arena, &run.argv, *label);
	/* A wrong guess can hide a prototype, and a pointer cut to an int would look like a flaw.
	 */
	ADD_WORDS(arena, &run.argv, "-Werror=int-conversion", recipe->file);
	vec_each(text, &recipe->texts)
		vec_add(arena, &run.texts, *text);
	vec_each(mount, &recipe->mounts)
		vec_add(arena, &run.mounts, *mount);
	run.basis = recipe->key;
	return run;
}

static struct compilation plan_by_build(struct arena *arena, const struct object *object,
					const struct native *native, const strings *flags)
{
	const struct snapshot *snapshot = object->part->index->snapshot;
	const char *file = object->part->recipe->file;
	struct compilation run = begin_part(arena, object);

	vec_each(flag, flags)
		vec_add(arena, &run.argv, *flag);
	ADD_WORDS(arena, &run.argv, "-iquote",
		  path_join(arena, NATIVE_PLACE, path_folder(arena, file + strlen(RECIPE_REPO))),
		  file);
	vec_add(arena, &run.mounts, (struct recipe_mount){ RECIPE_REPO, .snapshot = snapshot });
	vec_add(arena, &run.mounts,
		(struct recipe_mount){ NATIVE_PLACE, .folder = native->folder });
	run.basis = snapshot->id;
	return run;
}

static const char *key_of(struct arena *arena, const struct compilation *run)
{
	const char *text =
		arena_printf(arena, "%s\n%s", strings_join(arena, &run->argv, "\n"), run->basis);

	return arena_strndup(arena, digest_of(text, strlen(text)).hex, 32);
}

/* The texts are written in the scratch folder, and each top folder of theirs is mounted. */
static int furnish(struct sandbox_job *job, struct arena *arena, const struct compilation *run)
{
	strings tops = { 0 };

	vec_each(mount, &run->mounts) {
		const char *folder = mount->folder;

		if (mount->snapshot && snapshot_folder(&folder, mount->snapshot))
			return -1;
		vec_add(arena, &job->mounts, (struct sandbox_mount){ folder, mount->place });
	}
	vec_each(text, &run->texts) {
		const char *path = path_clean(arena, text->path);

		if (!path || *path != '/' || !strchr(path + 1, '/'))
			continue;
		if (sandbox_scratch_write(job->scratch, path + 1, text->text, strlen(text->text)))
			return -1;
		strings_add_once(arena, &tops,
				 arena_strndup(arena, path, strcspn(path + 1, "/") + 1));
	}
	vec_each(top, &tops) {
		bool taken = false;

		vec_each(mount, &run->mounts)
			taken |= same(path_clean(arena, mount->place), *top);
		if (!taken)
			vec_add(arena, &job->mounts,
				(struct sandbox_mount){ path_join(arena, job->scratch, *top + 1),
							*top });
	}
	return 0;
}

/* A failure to compile is remembered under the key, and is no error. */
static int run_compiler(struct trial *trial, struct compilation *run, const char *key,
			const char *path)
{
	struct sandbox_job job = { .limits.memory = COMPILER_MEMORY };
	struct sandbox_result result;
	struct buf bytes = { 0 };

	vec_add(trial->arena, &run->argv, NULL);
	job.argv = run->argv.at;
	int status = sandbox_scratch_make(&job.scratch, trial->arena) ||
		     furnish(&job, trial->arena, run) || trial_run(&result, trial, job);
	if (!status && (result.status || result.stopped))
		lab_remember(trial->lab, key,
			     result.stopped
				     ? arena_printf(trial->arena,
						    "error: the compiler passed the limit on %s",
						    result.stopped)
				     : result.errors);
	else if (!status)
		status = sandbox_scratch_read(&bytes, job.scratch, "object.o", OBJECT_LIMIT) ||
			 file_write(path, bytes.at, bytes.len);
	buf_free(&bytes);
	sandbox_scratch_remove(job.scratch);
	return status ? -1 : 0;
}

/* Gives 1 if another task is compiling the same. */
static int compile(struct trial *trial, struct object *object, struct compilation *run)
{
	struct arena *arena = trial->arena;
	const char *key = object->key = key_of(arena, run);
	const char *path = cache_path(arena, "objects", arena_printf(arena, "%s.o", key));
	const char *lock_path = arena_printf(arena, "%s.lock", path);

	if ((object->failure = lab_recall(trial->lab, key)) || !access(path, F_OK))
		return 0;
	if (folder_make(path_folder(arena, path)) ||
	    progress_say(trial->progress, "compiling %s",
			 object->part ? object->part->recipe->file + strlen(RECIPE_REPO)
				      : object->name))
		return -1;
	int lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600), status = 1;
	if (lock < 0)
		return fail_errno("cannot write %s", lock_path);
	if (!flock(lock, LOCK_EX | LOCK_NB)) {
		status = access(path, F_OK) ? run_compiler(trial, run, key, path) : 0;
		unlink(lock_path);
	}
	close(lock);
	object->failure = lab_recall(trial->lab, key);
	return status;
}

/* With `native`, only that index's files, and only those that its build compiled. */
static int compile_each(struct trial *trial, objects *list, const struct index *index,
			const struct native *native)
{
	for (bool waiting = true; waiting; usleep(waiting ? LOCK_POLL_US : 0)) {
		waiting = false;
		vec_each(object, list) {
			const struct part *part = object->part;
			const strings *flags =
				native && part && part->index == index
					? map_get(&native->flags,
						  part->recipe->file + strlen(RECIPE_REPO))
					: NULL;
			struct compilation run;

			if (native ? !flags : object->key != NULL)
				continue;
			if (part)
				run = flags ? plan_by_build(trial->arena, object, native, flags)
					    : plan_by_recipe(trial->arena, object);
			else if (plan_own(&run, trial->arena, object))
				return -1;
			object->by_build = flags;
			object->flags = flags ? *flags : (strings){ 0 };
			int status = compile(trial, object, &run);
			if (status < 0)
				return -1;
			object->key = status ? NULL : object->key;
			waiting |= status;
		}
		if (waiting && !trial_left(trial))
			return trial_fail_for_time(trial);
	}
	return 0;
}

/* All of a repository's files then change over, as they must agree on its configuration. */
static int fall_back(struct trial *trial, objects *list, const struct index *index)
{
	struct native native = { 0 };
	int status = native_open(&native, trial, index->snapshot)
			     ? -1
			     : compile_each(trial, list, index, &native);

	map_free(&native.flags);
	return status && (error_kind() != ERROR_INPUT || trial->out_of_time) ? -1 : 0;
}

/* A build defines strings such as VERSION and DATADIR, and any text will do for them. */
static void supply_labels(struct arena *arena, struct object *object)
{
	static const char mark[] = "undeclared identifier '";

	for (const char *at = object->failure; at && (at = strstr(at, mark));) {
		at += strlen(mark);
		const char *name =
			arena_strndup(arena, at, strspn(at, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_"));

		if (at[strlen(name)] != '\'' || has_word(name, "max len size major minor num") ||
		    !(has_word(name, "version package") || ends_with(name, "DIR") ||
		      ends_with(name, "_PATH")))
			continue;
		strings_add_once(arena, &object->labels, arena_printf(arena, "-D%s=\"x\"", name));
		object->key = NULL;
	}
}

int compile_all(struct trial *trial, objects *list)
{
	if (compile_each(trial, list, NULL, NULL))
		return -1;
	vec_each(object, list)
		if (object->part && !object->by_build && !object->labels.len)
			supply_labels(trial->arena, object);
	if (compile_each(trial, list, NULL, NULL))
		return -1;
	vec_each(index, &trial->lab->graph->indexes) {
		bool failed = false;

		vec_each(object, list)
			failed |= object->failure && object->part && object->part->index == *index;
		if (failed && fall_back(trial, list, *index))
			return -1;
	}
	return 0;
}
