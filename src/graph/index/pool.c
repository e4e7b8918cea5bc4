/*
 * The pool of workers. Each has one socket, on which it first says whether libclang loaded, and
 * then answers one job at a time. It watches its own time and memory, and ends when the socket
 * does.
 */
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "pool.h"
#include "spoor/os.h"

enum {
	POLL_MS = 50,
	JOBS_PER_WORKER = 1000,		/* then it is replaced, with whatever it has leaked */
	SILENCE_LIMIT = 10 * 60 * 1000, /* for a worker that is stuck, yet uses no processor */
	REPLY_LIMIT = 1 << 30,
	WORDS_LIMIT = 400,
};

struct worker {
	struct parser *parser;
	struct process process;
	struct buf version;
	int jobs;
	bool taken;
};

struct parser {
	char *program;
	pthread_mutex_t lock; /* guards `taken` and `waiting` */
	pthread_cond_t freed;
	int count, waiting;
	struct worker *workers;
};

struct parser *parser_open(const char *program, int workers)
{
	struct parser *parser = xcalloc(1, sizeof(*parser));

	parser->program = xstrdup(program);
	parser->count = MAX(workers, 1);
	parser->workers = xcalloc((size_t)parser->count, sizeof(*parser->workers));
	for (int i = 0; i < parser->count; i++)
		parser->workers[i].parser = parser;
	pthread_mutex_init(&parser->lock, NULL);
	pthread_cond_init(&parser->freed, NULL);
	return parser;
}

void parser_close(struct parser *parser)
{
	if (!parser)
		return;
	for (int i = 0; i < parser->count; i++) {
		process_stop(&parser->workers[i].process);
		buf_free(&parser->workers[i].version);
	}
	pthread_mutex_destroy(&parser->lock);
	pthread_cond_destroy(&parser->freed);
	free(parser->workers);
	free(parser->program);
	free(parser);
}

int pool_size(const struct parser *parser)
{
	return parser->count;
}

/* The lock is held. Taking the first keeps as few processes running as will do. */
static struct worker *take_free(struct parser *parser)
{
	for (int i = 0; i < parser->count; i++) {
		if (!parser->workers[i].taken) {
			parser->workers[i].taken = true;
			return &parser->workers[i];
		}
	}
	return NULL;
}

int pool_take(struct worker **out, struct parser *parser, struct progress *progress)
{
	for (*out = NULL; !*out;) {
		struct timespec wake = clock_deadline(POLL_MS);

		if (progress_check(progress))
			return -1;
		pthread_mutex_lock(&parser->lock);
		/* Those who were waiting go first, or a large repository would hold up all the
		 * rest. */
		if (parser->waiting || !(*out = take_free(parser))) {
			parser->waiting++;
			pthread_cond_clockwait(&parser->freed, &parser->lock, CLOCK_MONOTONIC,
					       &wake);
			parser->waiting--;
			*out = take_free(parser);
		}
		pthread_mutex_unlock(&parser->lock);
	}
	return 0;
}

void pool_give_back(struct worker *worker)
{
	if (!worker)
		return;
	pthread_mutex_lock(&worker->parser->lock);
	worker->taken = false;
	pthread_cond_signal(&worker->parser->freed);
	pthread_mutex_unlock(&worker->parser->lock);
}

/* Fails with ERROR_INPUT if the worker has gone. */
static int receive_bytes(struct buf *out, int socket, size_t len, struct progress *progress)
{
	int64_t deadline = clock_steady() + SILENCE_LIMIT;
	char block[65536];

	for (buf_truncate(out, 0); out->len < len;) {
		if (poll(&(struct pollfd){ socket, POLLIN, 0 }, 1, POLL_MS) <= 0) {
			if (progress_check(progress))
				return -1;
			if (clock_steady() > deadline)
				return fail_input("the parser stopped answering");
			continue;
		}

		ssize_t got = read(socket, block, MIN(sizeof(block), len - out->len));
		if (got > 0)
			buf_add(out, block, (size_t)got);
		else if (!got || errno != EINTR)
			return fail_input("the parser ended");
	}
	return 0;
}

static int receive(struct buf *out, struct worker *worker, struct progress *progress)
{
	uint32_t len;

	if (receive_bytes(out, worker->process.input, sizeof(len), progress))
		return -1;
	memcpy(&len, buf_text(out), sizeof(len));
	if (len > REPLY_LIMIT)
		return fail_input("the parser's reply is too large");
	return receive_bytes(out, worker->process.input, len, progress);
}

/* A worker's first message is "+" and libclang's version, or "-" and what went wrong. */
static int start(struct worker *worker, struct progress *progress)
{
	const char *program = worker->parser->program;
	const char *argv[] = { program, PARSER_COMMAND, NULL };
	char temporary[PATH_MAX];

	snprintf(temporary, sizeof(temporary), "TMPDIR=%s",
		 getenv("TMPDIR") ? getenv("TMPDIR") : P_tmpdir);

	/* None of our environment: it holds keys, and CPATH would change what is parsed. */
	const char *environment[] = { "LIBCLANG_NOTHREADS=1",
				      "LIBCLANG_DISABLE_CRASH_RECOVERY=1",
				      "SOURCE_DATE_EPOCH=0",
				      "ASAN_OPTIONS=handle_segv=0",
				      temporary,
				      NULL };
	struct command command = { .argv = argv, .environment = environment, .ours = true };
	int status = 0;

	worker->jobs = 0;
	if (process_start(&worker->process, &command))
		return -1;
	if (receive(&worker->version, worker, progress))
		status = error_kind() == ERROR_CANCELLED
				 ? -1
				 : fail("%s %s did not start", program, PARSER_COMMAND);
	else if (*buf_text(&worker->version) != '+')
		status = fail("%s", buf_text(&worker->version) + !!worker->version.len);
	if (status)
		process_stop(&worker->process);
	return status;
}

static int make_ready(struct worker *worker, struct progress *progress)
{
	/* An idle worker has nothing to say, so a readable socket means that it has died. */
	if (worker->process.pid &&
	    (worker->jobs >= JOBS_PER_WORKER ||
	     poll(&(struct pollfd){ worker->process.input, POLLIN, 0 }, 1, 0)))
		process_stop(&worker->process);
	return worker->process.pid ? 0 : start(worker, progress);
}

/* The first line that says something, of what a worker printed. */
static void last_words(char *out, size_t size, const struct worker *worker)
{
	struct pollfd errors = { worker->process.errors, POLLIN, 0 };
	ssize_t got = poll(&errors, 1, 0) > 0 ? read(errors.fd, out, size - 1) : 0;

	out[MAX(got, 0)] = '\0';

	const char *line = out + strspn(out, "=\n");
	size_t len = strcspn(line, "\n");
	memmove(out, line, len);
	out[len] = '\0';
}

static void explain_end(int status, const struct job *job, const char *words)
{
	if (status == JOB_EXIT_TIME)
		error_set(ERROR_INPUT, "parsing took more than %d s", job->limit_seconds);
	else if (status == JOB_EXIT_MEMORY)
		error_set(ERROR_INPUT, "parsing took more than %d MiB", job->limit_megabytes);
	else if (status == 128 + SIGKILL)
		error_set(ERROR_INPUT, "the parser was killed, or stopped answering");
	else if (*words || status > 128)
		error_set(ERROR_INPUT, "the parser crashed (%s)",
			  *words ? words : sigdescr_np(status - 128));
	else
		error_set(ERROR_INPUT, "the parser crashed (exit status %d)", status);
}

/* Gives 1, with the error set, if the worker ended for no reason that it gave itself. */
static int try_job(struct buf *out, struct worker *worker, const struct job *job,
		   struct progress *progress)
{
	struct buf message = { 0 };

	if (make_ready(worker, progress))
		return -1;
	worker->jobs++;
	job_write(&message, job);

	int status = job_send(worker->process.input, &message);
	buf_free(&message);
	if (!status && !receive(out, worker, progress))
		return 0;

	bool cancelled = error_kind() == ERROR_CANCELLED;
	char words[WORDS_LIMIT];
	last_words(words, sizeof(words), worker);
	status = process_stop(&worker->process);
	if (cancelled)
		return -1;
	explain_end(status, job, words);
	return status == JOB_EXIT_TIME || status == JOB_EXIT_MEMORY ? -1 : 1;
}

/* A crash may be no fault of the file's: the kernel, or an earlier job, can be to blame. */
int pool_run(struct buf *out, struct worker *worker, const struct job *job,
	     struct progress *progress)
{
	int status = try_job(out, worker, job, progress);

	return (status > 0 ? try_job(out, worker, job, progress) : status) ? -1 : 0;
}

int parser_probe(const char **version, struct arena *arena, struct parser *parser)
{
	struct worker *worker;

	if (pool_take(&worker, parser, NULL))
		return -1;

	int status = make_ready(worker, NULL);
	if (!status)
		*version = arena_strdup(arena, buf_text(&worker->version) + 1);
	pool_give_back(worker);
	return status;
}
