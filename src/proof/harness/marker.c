/*
 * Injection and traversal corrupt no memory, so no sanitizer sees them. A marker shows them: the
 * input makes a shell create one empty file, leads a path to one in the scratch folder, or puts a
 * comment in a query. No other command or program is run.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness.h"

#define MARKED_FILE "/scratch/" SPOOR_MARKER
#define SAME_AS(name, other) \
	extern typeof(__wrap_##name) __wrap_##other __attribute__((alias("__wrap_" #name)));

enum { ARGUMENTS_MAX = 16 };

int __real_system(const char *command);
FILE *__real_popen(const char *command, const char *mode);
FILE *__real_fopen(const char *path, const char *mode);
int __real_open(const char *path, int flags, ...);

/* A command without the marker in it is never run. */
static void check_command(const char *command)
{
	if (!command || !strstr(command, ">" SPOOR_MARKER))
		return;
	unlink(SPOOR_MARKER);
	__real_system(command);
	if (!unlink(SPOOR_MARKER))
		spoor_report("command-injection", "the input made the shell create " SPOOR_MARKER);
}

int __wrap_system(const char *command)
{
	check_command(command);
	return 0;
}

FILE *__wrap_popen(const char *command, const char *mode)
{
	check_command(command);
	return __real_popen("true", mode);
}

/* By the path's text alone, as the folders that the program expects are not in the sandbox. */
static int is_marked_file(const char *path)
{
	char parts[PATH_MAX], resolved[PATH_MAX + 1] = "", *rest = parts;

	if (!path || !strstr(path, SPOOR_MARKER) ||
	    snprintf(parts, sizeof(parts), "%s/%s", *path == '/' ? "" : "/scratch/work", path) >=
		    PATH_MAX)
		return 0;
	for (char *part; (part = strsep(&rest, "/"));) {
		char *last = strrchr(resolved, '/');

		if (!strcmp(part, ".."))
			*(last ? last : resolved) = '\0';
		else if (*part && strcmp(part, ".") != 0)
			strcat(strcat(resolved, "/"), part);
	}
	return !strcmp(resolved, MARKED_FILE);
}

static void check_path(const char *path)
{
	if (is_marked_file(path))
		spoor_report("path-traversal", "the input led the path to " MARKED_FILE);
}

FILE *__wrap_fopen(const char *path, const char *mode)
{
	check_path(path);
	return __real_fopen(path, mode);
}

int __wrap_open(const char *path, int flags, ...)
{
	va_list args;

	va_start(args, flags);
	int mode = flags & O_CREAT ? va_arg(args, int) : 0;
	va_end(args);
	check_path(path);
	return __real_open(path, flags, mode);
}

SAME_AS(fopen, fopen64)
SAME_AS(open, open64)

static void check_program(const char *path, char *const *argv)
{
	const char *slash = path ? strrchr(path, '/') : NULL, *name = slash ? slash + 1 : path;

	if (is_marked_file(path))
		spoor_report("command-injection", "the input chose " MARKED_FILE " as the program");
	if (!name || strlen(name) < 2 || strlen(name) > 4 ||
	    strcmp(name + strlen(name) - 2, "sh") != 0 || !strcmp(name, "ssh"))
		return;
	for (; argv && *argv; argv++)
		if (!strcmp(*argv, "-c"))
			check_command(argv[1]);
}

/* It ends as if the new program had. */
int __wrap_execv(const char *path, char *const *argv)
{
	check_program(path, argv);
	spoor_leave();
}

int __wrap_execl(const char *path, char *first, ...)
{
	char *argv[ARGUMENTS_MAX + 1] = { first };
	va_list args;

	va_start(args, first);
	for (int i = 1; i < ARGUMENTS_MAX && argv[i - 1]; i++)
		argv[i] = va_arg(args, char *);
	va_end(args);
	return __wrap_execv(path, argv);
}

int __wrap_posix_spawn(pid_t *pid, const char *path, const void *actions, const void *attributes,
		       char *const *argv)
{
	check_program(path, argv);
	return ENOENT;
}

SAME_AS(execv, execvp)
SAME_AS(execv, execve)
SAME_AS(execv, execvpe)
SAME_AS(execl, execlp)
SAME_AS(execl, execle)
SAME_AS(posix_spawn, posix_spawnp)

/* Inside quotes or another comment, the marker is only data. */
static void check_query(const char *query, long len, int has_escapes)
{
	const char *end = !query ? NULL : query + (len < 0 ? strlen(query) : strnlen(query, len));
	size_t marker_len = strlen(SPOOR_QUERY_MARKER);
	char closing = 0;

	for (const char *at = query; at < end; at++) {
		if (closing && has_escapes && *at == '\\')
			at++;
		else if (closing)
			closing = *at == closing ? 0 : closing;
		else if (strchr("'\"`", *at))
			closing = *at;
		else if (end - at > 1 && at[0] == '-' && at[1] == '-')
			closing = '\n';
		else if (end - at >= marker_len && !memcmp(at, SPOOR_QUERY_MARKER, marker_len))
			spoor_report("query-injection", "the input put " SPOOR_QUERY_MARKER
							" in the query, outside any quotes");
	}
}

/* Each takes a connection, the query, and at most four more words. */
#define QUERY(name, length, has_escapes)                                                        \
	long __real_##name(void *, const char *, long, long, long, long);                       \
	long __wrap_##name(void *connection, const char *query, long a, long b, long c, long d) \
	{                                                                                       \
		check_query(query, length, has_escapes);                                        \
		return __real_##name(connection, query, a, b, c, d);                            \
	}
QUERY(sqlite3_exec, -1, 0)
QUERY(sqlite3_prepare, (int)a, 0)
QUERY(sqlite3_prepare_v2, (int)a, 0)
QUERY(sqlite3_prepare_v3, (int)a, 0)
QUERY(PQexec, -1, 0)
QUERY(PQsendQuery, -1, 0)
QUERY(mysql_query, -1, 1)
QUERY(mysql_real_query, a, 1)

void __wrap_exit(int status)
{
	spoor_check_leaks();
	spoor_leave();
}
