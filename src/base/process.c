/* Subprocesses. posix_spawn, as fork is slow and unsafe in a large threaded program. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spoor/os.h"

enum { POLL_MS = 100 };

static void close_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

static int spawn(pid_t *pid, const struct command *command, const int streams[3])
{
	const char *const *environment = command->environment;
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t signals;

	posix_spawn_file_actions_init(&actions);
	for (int fd = 0; fd < 3; fd++)
		posix_spawn_file_actions_adddup2(&actions, streams[fd], fd);
	if (command->extra_fd)
		posix_spawn_file_actions_adddup2(&actions, command->extra_fd, 3);
	posix_spawn_file_actions_addclosefrom_np(&actions, command->extra_fd ? 4 : 3);
	if (command->folder)
		posix_spawn_file_actions_addchdir_np(&actions, command->folder);
	posix_spawnattr_init(&attributes);
	sigemptyset(&signals);
	posix_spawnattr_setsigmask(&attributes, &signals);
	sigfillset(&signals);
	posix_spawnattr_setsigdefault(&attributes, &signals);
	/*
	 * Either keeps the child away from Ctrl-C. A session also keeps it off our terminal, but
	 * gets its own share of the processor where the kernel groups by session, however nice we
	 * are.
	 */
	short apart = command->ours ? POSIX_SPAWN_SETPGROUP : POSIX_SPAWN_SETSID;
	posix_spawnattr_setflags(&attributes,
				 apart | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
	int error = posix_spawnp(pid, command->argv[0], &actions, &attributes,
				 (char *const *)command->argv,
				 environment ? (char *const *)environment : environ);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	errno = error;
	return error ? -1 : 0;
}

int process_start(struct process *out, const struct command *command)
{
	int input[2] = { -1, -1 }, output[2] = { -1, -1 }, errors[2] = { -1, -1 };
	pid_t pid = 0;
	int status = 0;

	/* The input is a socket, which can be written without the risk of SIGPIPE. */
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, input) || pipe2(output, O_CLOEXEC) ||
	    pipe2(errors, O_CLOEXEC) ||
	    spawn(&pid, command, (int[]){ input[0], output[1], errors[1] })) {
		status = fail_errno("cannot run %s", command->argv[0]);
		close_fd(&input[1]);
		close_fd(&output[0]);
		close_fd(&errors[0]);
		pid = 0;
	}
	close_fd(&input[0]);
	close_fd(&output[1]);
	close_fd(&errors[1]);
	*out = (struct process){ pid, input[1], output[0], errors[0] };
	return status;
}

int process_stop(struct process *process)
{
	int status = 0;

	if (!process->pid)
		return 0;
	kill(-process->pid, SIGKILL);
	while (waitpid(process->pid, &status, 0) < 0 && errno == EINTR)
		continue;
	close_fd(&process->input);
	close_fd(&process->output);
	close_fd(&process->errors);
	process->pid = 0;
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

/* Leaves the child unreaped, so that its id still names its group for process_stop. */
static bool has_exited(const struct process *process)
{
	siginfo_t info = { 0 };

	return waitid(P_PID, (id_t)process->pid, &info, WEXITED | WNOHANG | WNOWAIT) || info.si_pid;
}

/* Returns true once the stream has passed its limit. */
static bool drain(struct buf *out, int *fd, size_t limit)
{
	char block[16384];
	ssize_t got = read(*fd, block, sizeof(block));

	if (got > 0)
		buf_add(out, block, (size_t)got);
	else if (!got || errno != EINTR)
		close_fd(fd);
	if (!limit || out->len <= limit)
		return false;
	buf_truncate(out, limit);
	return true;
}

int process_run(struct process_result *out, const struct command *command)
{
	int64_t deadline = command->timeout ? clock_steady() + command->timeout : INT64_MAX;
	struct process child;
	size_t sent = 0;
	int status = 0;

	*out = (struct process_result){ 0 };
	if (process_start(&child, command))
		return -1;
	while (!out->flooded && !out->timed_out && !(status = progress_check(command->progress))) {
		if (sent >= command->input_len)
			close_fd(&child.input);
		struct pollfd fds[] = { { child.input, POLLOUT, 0 },
					{ child.output, POLLIN, 0 },
					{ child.errors, POLLIN, 0 } };
		bool exited = has_exited(&child), silent = child.output < 0 && child.errors < 0;

		if (!poll(fds, COUNT(fds), exited ? 0 : silent ? 1 : POLL_MS) && exited)
			break;
		if (fds[0].revents) {
			ssize_t wrote =
				send(child.input, command->input + sent, command->input_len - sent,
				     MSG_NOSIGNAL | MSG_DONTWAIT);
			if (wrote >= 0)
				sent += (size_t)wrote;
			else if (errno != EAGAIN && errno != EINTR)
				sent = command->input_len;
		}
		if (fds[1].revents)
			out->flooded |= drain(&out->output, &child.output, command->output_limit);
		if (fds[2].revents)
			out->flooded |= drain(&out->errors, &child.errors, command->output_limit);
		out->timed_out = clock_steady() > deadline;
		if (command->watch && command->watch(child.pid, command->watch_data))
			break;
	}
	out->status = process_stop(&child);
	return status;
}

void process_result_free(struct process_result *result)
{
	buf_free(&result->output);
	buf_free(&result->errors);
}

char *program_find(struct arena *arena, const char *name)
{
	const char *path = getenv("PATH");
	strings folders = strings_split(arena, path ? path : "/usr/bin:/bin", ":");

	vec_each(folder, &folders) {
		char *program = path_join(arena, *folder, name);

		if (!access(program, X_OK))
			return program;
	}
	return NULL;
}

size_t resident_bytes(void)
{
	struct buf text = { 0 };
	const char *second =
		file_read(&text, "/proc/self/statm", 1024) ? NULL : strchr(buf_text(&text), ' ');
	size_t pages = second ? strtoul(second, NULL, 10) : 0;

	buf_free(&text);
	return pages * (size_t)sysconf(_SC_PAGESIZE);
}

int core_count(void)
{
	cpu_set_t cores;

	return sched_getaffinity(0, sizeof(cores), &cores) ? 1 : CPU_COUNT(&cores);
}
