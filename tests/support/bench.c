#include <dirent.h>
#include <poll.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

enum { LOOK_MS = 20, SAMPLE_MS = 500, GROUP = 4 };

const char *bench_home(const char *folder)
{
	must(folder_make(folder));

	char *real = realpath(folder, NULL);
	const char *home = arena_strdup(&test_arena, real ? real : folder);
	free(real);
	setenv("XDG_CONFIG_HOME", home, 1);
	setenv("XDG_CACHE_HOME", home, 1);
	setenv("SPOOR_PROOF_TIME", "0", 1);
	unsetenv("OPENAI_API_KEY");
	return home;
}

const char *bench_store(const char *home, const char *original)
{
	const char *folder = path_join(&test_arena, home, "store");
	const char *path = path_join(&test_arena, folder, "store.db");

	must(folder_remove(folder) || folder_make(folder));
	if (original && test_run(NULL, (const char *[]){ "cp", original, path, NULL }).status)
		die("cannot copy %s", original);
	return path;
}

/* Names do not tell one function's tokens from another's, so each term has a number. */
static void add_expression(struct buf *text, uint64_t *seed, int terms)
{
	for (int i = 0; i < terms; i++)
		buf_printf(text, "%s(%c & %u)", i ? " ^ " : "", "ab"[i % 2],
			   test_random(seed, 1000000));
}

static void add_clean(struct buf *text, uint64_t *seed, const char *name)
{
	buf_printf(text,
		   "/* Mixes two readings of a sensor. */\nint %s(int a, int b)\n{\n\treturn ",
		   name);
	add_expression(text, seed, 4);
	buf_puts(text, ";\n}\n\n");
}

static void add_role(struct buf *text, uint64_t *seed, int repo)
{
	int library = repo - repo % GROUP;

	buf_printf(text,
		   "#include <string.h>\n#include <unistd.h>\n\n"
		   "int unit%d_keep(const char *bytes, int a)%s\n",
		   library, repo == library ? "" : ";\n");
	buf_printf(
		text,
		repo == library
			? "{\n\tchar name[16];\n\n\tmemcpy(name, bytes, a);\n\tint b = name[0];\n"
			: "int main(void)\n{\n\tchar line[256];\n\tint a = read(0, line, 256);\n"
			  "\tint b = a > 0 ? unit%d_keep(line, a) : 0;\n",
		library);
	buf_puts(text, "\treturn ");
	add_expression(text, seed, 24);
	buf_puts(text, ";\n}\n");
}

static void write_source(struct buf *text, const char *path)
{
	struct buf old = { 0 };

	if (file_read(&old, path, SIZE_MAX) || !same(old.at, text->at))
		must(file_write(path, text->at, text->len));
	buf_free(&old);
	buf_free(text);
}

static void generate_repo(const char *folder, int repo, struct generated size)
{
	uint64_t seed = (uint64_t)repo + 1;
	struct arena arena = { 0 };
	struct buf text = { 0 };

	for (int file = 0; file < size.files; file++) {
		for (int i = 0; i < size.functions; i++)
			add_clean(&text, &seed,
				  arena_printf(&arena, "unit%d_mix%d_%d_of", repo, file, i));
		write_source(&text, arena_printf(&arena, "%s/part%d/mix.c", folder, file));
	}
	if (size.repos > 1) {
		add_role(&text, &seed, repo);
		write_source(&text, path_join(&arena, folder, "part0/unit.c"));
	}
	arena_free(&arena);
}

strings bench_fleet(const char *home, struct generated size)
{
	strings paths = { 0 };

	for (int repo = 0; repo < size.repos; repo++) {
		vec_add(&test_arena, &paths,
			arena_printf(&test_arena, "%s/%d-by-%d%s/unit-%04d", home, size.files,
				     size.functions, size.repos > 1 ? "" : "-alone", repo));
		generate_repo(*vec_last(&paths), repo, size);
	}
	return paths;
}

/* Resident pages of a process, and of the children of any of its threads. */
static long resident(struct arena *arena, const char *pid)
{
	DIR *threads = opendir(arena_printf(arena, "/proc/%s/task", pid));
	struct buf text = { 0 };
	long pages = 0;

	if (!file_read(&text, arena_printf(arena, "/proc/%s/statm", pid), 4096) &&
	    strchr(buf_text(&text), ' '))
		pages = strtol(strchr(text.at, ' '), NULL, 10);
	buf_truncate(&text, 0);
	for (struct dirent *thread; threads && (thread = readdir(threads));)
		file_read(&text,
			  arena_printf(arena, "/proc/%s/task/%s/children", pid, thread->d_name),
			  1 << 16);
	if (threads)
		closedir(threads);

	strings children = strings_split(arena, buf_finish(&text, arena), " \n");
	vec_each(child, &children)
		pages += resident(arena, *child);
	return pages;
}

static double seconds(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static struct cost measure(const char *const *argv)
{
	int64_t start = clock_steady(), sampled = 0;
	struct rusage usage;
	long peak = 0;
	int status = 0;
	pid_t pid = fork();

	if (pid < 0)
		die("cannot fork");
	if (!pid) {
		if (freopen("/dev/null", "w", stdout))
			execv(argv[0], (char *const *)argv);
		_exit(127);
	}
	for (; !wait4(pid, &status, WNOHANG, &usage); poll(NULL, 0, LOOK_MS)) {
		struct arena arena = { 0 };

		if (clock_steady() - sampled < SAMPLE_MS)
			continue;
		sampled = clock_steady();

		long pages = resident(&arena, arena_printf(&arena, "%d", pid));
		peak = MAX(peak, pages);
		arena_free(&arena);
	}
	if (status)
		die("the scan did not end well");
	return (struct cost){ (double)(clock_steady() - start) / 1000,
			      seconds(usage.ru_utime) + seconds(usage.ru_stime),
			      (double)MAX(peak * getpagesize(), usage.ru_maxrss * 1024) /
				      (1 << 20) };
}

struct cost bench_scan(const char *spoor, const char *store, const char *options,
		       const strings *repos)
{
	strings argv = { 0 }, words = strings_split(&test_arena, options, " ");
	const char *start[] = { spoor, "scan", "-q", "--db", store };

	for (size_t i = 0; i < COUNT(start); i++)
		vec_add(&test_arena, &argv, start[i]);
	vec_each(word, &words)
		vec_add(&test_arena, &argv, *word);
	vec_each(repo, repos)
		vec_add(&test_arena, &argv, *repo);
	vec_add(&test_arena, &argv, NULL);
	return measure(argv.at);
}

tasks bench_tasks(struct run *run, const char *path)
{
	struct filter filter;
	struct store *store;
	tasks list = { 0 };

	must(store_open(&store, path, STORE_EXISTING) || store_run(run, &test_arena, store, 0) ||
	     filter_parse(&filter, &test_arena, FILTER_TASKS, "repo:unit-*") ||
	     store_tasks(&list, &test_arena, store, &(struct query){ .filter = &filter }));
	store_close(store);
	return list;
}
