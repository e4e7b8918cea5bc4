/*
 * The worker process. Jobs run on a thread with a deep stack, while the main thread watches
 * their time and memory, and the socket: if that closes, the parent has gone or has given up on us.
 */
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "lower.h"
#include "spoor/index.h"
#include "spoor/os.h"

enum { SOCKET = STDIN_FILENO, STACK_BYTES = 64 << 20, WATCH_MS = 25, HEAP_KEPT = 64 << 20 };

/* Of the job in hand. */
struct limits {
	_Atomic double deadline; /* in seconds of processor time */
	_Atomic int megabytes;	 /* 0 between jobs */
	int begun;		 /* an eventfd, which wakes the watcher */
};

static bool read_exactly(void *bytes, size_t len)
{
	for (size_t done = 0; done < len;) {
		ssize_t got = read(SOCKET, (char *)bytes + done, len - done);

		if (got > 0)
			done += (size_t)got;
		else if (!got || errno != EINTR)
			return false;
	}
	return true;
}

static bool receive_job(struct job *out, struct arena *arena)
{
	uint32_t len;

	if (!read_exactly(&len, sizeof(len)))
		return false;

	char *bytes = arena_alloc(arena, len, 1);
	return read_exactly(bytes, len) && !job_read(out, arena, wire_over(bytes, len));
}

static double processor_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static NORETURN void watch(struct limits *limits)
{
	struct pollfd fds[] = { { SOCKET, POLLRDHUP, 0 }, { limits->begun, POLLIN, 0 } };

	for (;;) {
		if (poll(fds, COUNT(fds), limits->megabytes ? WATCH_MS : -1) < 0)
			continue;
		if (fds[0].revents)
			_exit(EXIT_SUCCESS);
		if (fds[1].revents)
			eventfd_read(limits->begun, &(eventfd_t){ 0 });

		int megabytes = limits->megabytes;
		if (megabytes && processor_seconds() > limits->deadline)
			_exit(JOB_EXIT_TIME);
		if (megabytes && (long)(resident_bytes() >> 20) > megabytes)
			_exit(JOB_EXIT_MEMORY);
	}
}

static void *serve(void *data)
{
	struct limits *limits = data;
	struct arena arena = { 0 };
	struct buf reply = { 0 };
	struct job job;

	while (receive_job(&job, &arena)) {
		limits->deadline = processor_seconds() + job.limit_seconds;
		limits->megabytes = job.limit_megabytes;
		eventfd_write(limits->begun, 1);
		unit_translate(&reply, &arena, &job);
		limits->megabytes = 0;
		if (job_send(SOCKET, &reply))
			break;
		buf_free(&reply);
		arena_free(&arena);
	}
	_exit(EXIT_SUCCESS);
}

static bool greet(void)
{
	struct arena arena = { 0 };
	struct buf greeting = { 0 };
	bool loaded = !api_load();

	buf_putc(&greeting, loaded ? '+' : '-');
	buf_puts(&greeting, loaded ? api_string(&arena, clang.getClangVersion()) : error_text());
	loaded &= !job_send(SOCKET, &greeting);
	buf_free(&greeting);
	arena_free(&arena);
	return loaded;
}

int parser_worker_main(void)
{
	struct stat input;
	pthread_attr_t attributes;

	if (fstat(SOCKET, &input) || !S_ISSOCK(input.st_mode)) {
		fputs("spoor: " PARSER_COMMAND " is started by spoor itself\n", stderr);
		return 2;
	}
	/* What clang prints is read only after a crash, so a full pipe must not put it to sleep. */
	fcntl(STDOUT_FILENO, F_SETFL, O_NONBLOCK);
	fcntl(STDERR_FILENO, F_SETFL, O_NONBLOCK);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	/* Each parse wants the memory that the last one freed. */
	mallopt(M_ARENA_MAX, 1);
	mallopt(M_TRIM_THRESHOLD, HEAP_KEPT);
	mallopt(M_MMAP_THRESHOLD, HEAP_KEPT / 4);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);

	struct limits limits = { .begun = eventfd(0, EFD_CLOEXEC) };
	pthread_t thread;
	if (!greet() || pthread_create(&thread, &attributes, serve, &limits))
		_exit(EXIT_FAILURE);
	watch(&limits);
}
