/*
 * A program is a driver, the harness, and the files that the driver's calls need. A function that
 * nothing defines becomes a stub and a wish, so that the rest can still be run.
 */
#include <glob.h>
#include <string.h>
#include <sys/utsname.h>

#include "harness/harness.h"
#include "internal.h"

enum { LINK_ROUNDS = 6, LINK_TIME = 60000 };

const char wrapped_always[] =
	"-Wl,--wrap=main,--wrap=exit,--wrap=system,--wrap=popen,--wrap=fopen,"
	"--wrap=fopen64,--wrap=open,--wrap=open64,--wrap=bind,--wrap=listen,"
	"--wrap=connect,--wrap=execv,--wrap=execvp,--wrap=execve,--wrap=execvpe,"
	"--wrap=execl,--wrap=execlp,--wrap=execle,--wrap=posix_spawn,--wrap=posix_spawnp,"
	"--wrap=sqlite3_exec,--wrap=sqlite3_prepare,--wrap=sqlite3_prepare_v2,--wrap=sqlite3_prepare_v3,"
	"--wrap=PQexec,--wrap=PQsendQuery,--wrap=mysql_query,--wrap=mysql_real_query,"
	"--gc-sections,--allow-multiple-definition";

static const char wrapped_for_fuzzing[] =
	"-Wl,--wrap=__sanitizer_cov_trace_cmp4,--wrap=__sanitizer_cov_trace_cmp8,"
	"--wrap=__asan_memcpy,--wrap=" SPOOR_FAILED_CHECK;

static const char *const binary_names[] = { [BINARY_FUZZ] = "fuzz", [BINARY_REPLAY] = "replay" };

static void add_library(struct program *program, struct arena *arena, const char *name)
{
	glob_t found;

	if (glob(arena_printf(arena, "/usr/{lib,lib/*,local/lib}/lib%s.so", name), GLOB_BRACE, NULL,
		 &found))
		return;
	globfree(&found);
	strings_add_once(arena, &program->libraries, arena_printf(arena, "-l%s", name));
}

/* A library is usually named after its header, or after its header's folder. */
static void add_libraries(struct program *program, struct arena *arena, const struct ir_unit *unit)
{
	static const char *const odd[][2] = { { "zlib", "z" },	       { "bzlib", "bz2" },
					      { "jpeglib", "jpeg" },   { "openssl", "ssl" },
					      { "openssl", "crypto" }, { "libxml", "xml2" },
					      { "event2", "event" },   { "tiffio", "tiff" },
					      { "curses", "ncurses" }, { "libpq-fe", "pq" },
					      { "postgresql", "pq" },  { "mysql", "mysqlclient" } };

	vec_each(header, &unit->outside_headers) {
		const char *stem = arena_strndup(arena, *header, strcspn(*header, "/."));

		if (stem[strspn(stem, "abcdefghijklmnopqrstuvwxyz0123456789_-")])
			continue;
		for (size_t i = 0; i < COUNT(odd); i++)
			if (same(stem, odd[i][0]))
				add_library(program, arena, odd[i][1]);
		add_library(program, arena, stem + (starts_with(stem, "lib") ? 3 : 0));
	}
}

static int add_own(objects *list, struct arena *arena, const char *name, const char *text)
{
	if (!text && harness_text(&text, arena, name))
		return -1;
	vec_add(arena, list, (struct object){ .name = name, .text = text });
	return 0;
}

static bool has_part(const struct program *program, const struct part *part)
{
	vec_each(object, &program->objects)
		if (object->part == part)
			return true;
	return false;
}

/* Unsigned arithmetic may wrap and a conversion may cut, so they are checked only where claimed. */
static const char *extra_flag(const struct lab *lab, const struct claim *claim,
			      const struct part *part)
{
	const struct function *sink = claim ? lab_function(lab, &claim->sink) : NULL;

	if (!sink || lab_part(lab, sink->unit) != part ||
	    !same(claim->attack_class, attack_classes[CLASS_INTEGER].name))
		return NULL;
	return "-fsanitize=unsigned-integer-overflow,implicit-conversion";
}

static int compile_parts(struct trial *trial, struct program *program)
{
	const struct part *entry = lab_part(trial->lab, program->driver.entry->unit);
	struct buf basis = { 0 };

	if (compile_all(trial, &program->objects))
		return -1;
	vec_each(object, &program->objects) {
		const struct part *part = object->part;

		if (!object->failure)
			continue;
		if (!part)
			return fail_input("%s does not compile: %.300s", object->name,
					  object->failure);
		const char *why =
			trial_wish_from(trial, part->index->snapshot->name, object->failure);
		if (part == entry || part == program->vital)
			return fail_input("%s does not compile: %s",
					  part->recipe->file + strlen(RECIPE_REPO), why);
	}
	vec_each(object, &program->objects)
		buf_puts(&basis, object->key);
	program->basis = arena_strndup(trial->arena, digest_of(basis.at, basis.len).hex, 32);
	buf_free(&basis);
	return 0;
}

const char *stubs_text(struct arena *arena, const strings *missing)
{
	struct buf text = { 0 };

	buf_puts(&text, "/* Functions that nothing here defines. */\n#include \"harness.h\"\n");
	for (size_t i = 0; i < missing->len; i++)
		buf_printf(
			&text,
			"\nvoid missing%zu(void) __asm__(\"%s\") __attribute__((weak));\n"
			"void missing%zu(void)\n{\n\tspoor_report(\"missing-function\", \"%s\");\n}\n",
			i, missing->at[i], i, missing->at[i]);
	return buf_finish(&text, arena);
}

/* The one without a main(), which would take the place of a program's. */
static const char *fuzzer_library(struct arena *arena)
{
	struct utsname host;

	return arena_printf(arena, LLVM_RUNTIME "libclang_rt.fuzzer_no_main-%s.a",
			    uname(&host) ? "" : host.machine);
}

static int run_linker(struct sandbox_result *out, struct trial *trial, struct program *program,
		      enum binary binary)
{
	struct arena *arena = trial->arena;
	struct sandbox_job job = { .scratch = program->folder, .limits.time = LINK_TIME };
	strings argv = { 0 };
	objects own = { 0 };

	if (add_own(&own, arena, binary == BINARY_FUZZ ? "fuzz.c" : "replay.c", NULL) ||
	    (binary == BINARY_FUZZ && add_own(&own, arena, "mutate.c", NULL)) ||
	    (program->missing.len &&
	     add_own(&own, arena, "missing.c", stubs_text(arena, &program->missing))) ||
	    compile_all(trial, &own))
		return -1;
	ADD_WORDS(arena, &argv, LLVM_BIN "clang++", "--ld-path=" LLVM_BIN "ld.lld", "-no-pie",
		  SANITIZE, wrapped_always, "-Wl,--no-demangle,--error-limit=0,--threads=1", "-o",
		  binary_names[binary]);
	if (binary == BINARY_FUZZ)
		ADD_WORDS(arena, &argv, fuzzer_library(arena), wrapped_for_fuzzing);
	const objects *lists[] = { &program->objects, &own };
	for (size_t i = 0; i < COUNT(lists); i++)
		vec_each(object, lists[i])
			if (!object->failure)
				vec_add(arena, &argv,
					arena_printf(arena, "/objects/%s.o", object->key));
	vec_add(arena, &argv, "-Wl,--as-needed");
	vec_each(library, &program->libraries)
		vec_add(arena, &argv, *library);
	vec_add(arena, &argv, NULL);
	vec_add(arena, &job.mounts,
		(struct sandbox_mount){ cache_path(arena, "objects", ""), "/objects" });
	job.argv = argv.at;
	return trial_run(out, trial, job);
}

/* The parser may have lost the code that names a function, and then only the linker knows. */
static int supply(struct trial *trial, struct program *program, const char *name)
{
	const struct graph *graph = trial->lab->graph;
	functions named = graph_named(graph, name);
	const struct part *part = NULL;
	bool is_data = starts_with(name, "_ZT");

	vec_each(function, &named)
		if (!part && !(*function)->ir->symbol->internal &&
		    code_role((*function)->unit->file) == ROLE_PRODUCT)
			part = lab_part(trial->lab, (*function)->unit);
	vec_each(global, &graph->globals) {
		if (!same((*global)->name, name))
			continue;
		is_data = true;
		part = part || !(*global)->ir ? part : lab_part(trial->lab, (*global)->unit);
	}
	if (part && !has_part(program, part)) {
		vec_add(trial->arena, &program->objects, (struct object){ .part = part });
	} else if (part && !vec_last(&program->objects)->key) {
		return 0; /* it may be among the files that have just been added */
	} else if (is_data) {
		trial_wish(
			trial, NULL, WISH_SOURCE, name,
			"nothing that compiles here defines this variable; proofs need its library");
		return fail_input("nothing that compiles here defines the variable %s", name);
	} else {
		strings_add_once(trial->arena, &program->missing, name);
	}
	return 0;
}

static int link_binary(struct trial *trial, struct program *program, enum binary binary)
{
	static const char mark[] = "undefined symbol: ";
	struct sandbox_result result;

	for (int round = 0; round < LINK_ROUNDS; round++) {
		if (compile_parts(trial, program) || run_linker(&result, trial, program, binary))
			return -1;
		if (!result.status || !strstr(result.errors, mark))
			break;
		for (const char *at = result.errors; (at = strstr(at, mark));) {
			at += strlen(mark);
			if (supply(trial, program,
				   arena_strndup(trial->arena, at, strcspn(at, "\n\"\\"))))
				return -1;
		}
	}
	if (result.status)
		return fail_input("it does not link: %s",
				  trial_wish_from(trial, NULL, result.errors));
	program->linked[binary] = true;
	return 0;
}

/* If the entry point's own file does not compile, the rest need not be tried. */
static int try_entry(struct trial *trial, const struct driver *driver, const struct claim *claim)
{
	const struct part *part = lab_part(trial->lab, driver->entry->unit);
	struct program alone = { .driver = *driver };

	vec_add(trial->arena, &alone.objects,
		(struct object){ part, .extra_flag = extra_flag(trial->lab, claim, part) });
	return compile_parts(trial, &alone);
}

int program_open(struct program *out, struct trial *trial, const struct driver *driver,
		 const struct claim *claim)
{
	const struct function *sink = claim ? lab_function(trial->lab, &claim->sink) : NULL;
	struct arena *arena = trial->arena;
	struct map units = { 0 };

	*out = (struct program){ .driver = *driver,
				 .reach = reach_from(trial, &driver->calls),
				 .vital = sink ? lab_part(trial->lab, sink->unit) : NULL,
				 .allocations_fail = !claim || claim->cwe != 789,
				 .seeks_leaks = claim && claim->cwe == 401 };
	if (try_entry(trial, driver, claim))
		return -1;
	vec_each(part, &out->reach.parts)
		vec_add(arena, &out->objects,
			(struct object){ *part,
					 .extra_flag = extra_flag(trial->lab, claim, *part) });
	vec_each(function, &out->reach.functions)
		map_enter(&units, &(*function)->unit, sizeof(void *))->value =
			(void *)(*function)->unit;
	map_each(unit, &units)
		add_libraries(out, arena, unit->value);
	map_free(&units);
	for (const char *const *name = harness_files; *name; name++)
		if (add_own(&out->objects, arena, *name, NULL))
			return -1;
	if ((driver->source && add_own(&out->objects, arena, "driver.c", driver->source)) ||
	    compile_parts(trial, out))
		return -1;
	return sandbox_scratch_make(&out->folder, arena);
}

void program_close(struct program *program)
{
	sandbox_scratch_remove(program->folder);
	program->folder = NULL;
}

int program_link(struct trial *trial, struct program *program, enum binary binary)
{
	return program->linked[binary] ? 0 : link_binary(trial, program, binary);
}

const char *program_options(struct arena *arena, const struct program *program)
{
	return arena_printf(
		arena,
		"detect_leaks=%d:detect_odr_violation=0:handle_abort=1:max_allocation_size_mb=128:"
		"allocator_may_return_null=%d",
		program->seeks_leaks, program->allocations_fail);
}

int program_run(struct sandbox_result *out, struct trial *trial, struct program *program,
		enum binary binary, struct sandbox_job job)
{
	struct arena *arena = trial->arena;
	const char *own = binary == BINARY_FUZZ
				  ? "symbolize=0:malloc_context_size=2:quarantine_size_mb=8"
				  : "external_symbolizer_path=" LLVM_BIN
				    "llvm-symbolizer:print_legend=0:"
				    "log_path=" SANDBOX_SCRATCH "/" REPORTS "/report";

	if (program_link(trial, program, binary))
		return -1;
	ADD_WORDS(arena, &job.environment,
		  arena_printf(arena, "ASAN_OPTIONS=%s:%s", program_options(arena, program), own),
		  "LLVM_SYMBOLIZER_OPTS=--debug-file-directory=/none", /* the C library's is slow to
									  load */
		  binary == BINARY_FUZZ ? "UBSAN_OPTIONS=" : "UBSAN_OPTIONS=print_stacktrace=1");
	vec_add(arena, &job.mounts, (struct sandbox_mount){ program->folder, PROGRAM_PLACE });
	return trial_run(out, trial, job);
}
