/*
 * A whole program under test. It gets the input in every way at once: on standard input, in a
 * file that its arguments name, and on any socket that it listens on or connects.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "harness.h"

enum { ARGUMENTS_MAX = 16, OPTIONS_AT_ONCE = 2 };
enum { SHAPE_FILE, SHAPE_FILE_AND_OUTPUT, SHAPE_NOTHING, SHAPE_TEXT };

static int running;

/* How long a server may be silent before it is taken to have dealt with what it was sent. */
static int patience(void)
{
	return spoor_fuzzing ? 1 : 200;
}

/* Each piece is what one read gives. */
static int packets(void)
{
	int ends[2];
	size_t size;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends))
		spoor_leave();
	for (int i = 0; i < spoor_piece_count(); i++) {
		const unsigned char *at = spoor_piece(i, &size);

		send(ends[1], at, size, MSG_DONTWAIT);
	}
	shutdown(ends[1], SHUT_WR);
	return ends[0];
}

static int server_is_busy(void)
{
	char stat[512] = "";
	int fd = open("/proc/self/stat", O_RDONLY);
	const char *name_end = read(fd, stat, sizeof(stat) - 1) > 0 ? strrchr(stat, ')') : NULL;

	close(fd);
	return name_end && name_end[2] == 'R';
}

static int hear(int peer)
{
	char reply[4096];

	while (poll(&(struct pollfd){ peer, POLLIN, 0 }, 1, patience()) <= 0)
		if (!server_is_busy())
			return 0;
	return recv(peer, reply, sizeof(reply), 0) > 0;
}

static void *converse(void *data)
{
	int peer = (int)(long)data;
	size_t size;

	for (int i = 0; i < spoor_piece_count(); i++) {
		const unsigned char *at = spoor_piece(i, &size);

		if (i)
			hear(peer);
		send(peer, at, size, MSG_NOSIGNAL);
	}
	shutdown(peer, SHUT_WR);
	while (hear(peer))
		continue;
	spoor_check_leaks();
	spoor_leave();
}

/* The peer connects to the address that the program itself has just bound, and to no other. */
static void visit(int server, int type)
{
	struct sockaddr_storage address = { 0 };
	socklen_t len = sizeof(address);
	pthread_t thread;

	if (!running || getsockname(server, (struct sockaddr *)&address, &len))
		return;
	int peer = socket(address.ss_family, type, 0);
	setsockopt(peer, SOL_SOCKET, SO_LINGER, &(struct linger){ 1, 0 }, sizeof(struct linger));
	setsockopt(peer, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
	if (!syscall(SYS_connect, peer, &address, len))
		pthread_create(&thread, NULL, converse, (void *)(long)peer);
}

static int type_of(int fd)
{
	int type = 0;

	getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){ sizeof(type) });
	return type;
}

/* Whatever address a program asks for, it gets a free port on the loopback interface. */
int __wrap_bind(int fd, const struct sockaddr *asked, socklen_t len)
{
	struct sockaddr_in four = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } };
	struct sockaddr_in6 six = { .sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT };
	int status = asked->sa_family == AF_INET    ? syscall(SYS_bind, fd, &four, sizeof(four))
		     : asked->sa_family == AF_INET6 ? syscall(SYS_bind, fd, &six, sizeof(six))
						    : syscall(SYS_bind, fd, asked, len);

	if (!status && type_of(fd) == SOCK_DGRAM)
		visit(fd, SOCK_DGRAM);
	return status;
}

int __wrap_listen(int fd, int backlog)
{
	int status = syscall(SYS_listen, fd, backlog);

	if (!status)
		visit(fd, type_of(fd));
	return status;
}

/* A client reaches no server. What it reads is the input. */
int __wrap_connect(int fd, const struct sockaddr *address, socklen_t len)
{
	int end = packets(), status = dup2(end, fd) < 0 ? -1 : 0;

	close(end);
	return status;
}

static int add_option(char **argv, const char *option, unsigned value)
{
	size_t len = strlen(option);

	argv[0] = strndup(option, len - (option[len - 1] == ':'));
	if (option[len - 1] != ':')
		return 1;
	if (value % 4 == 0)
		argv[1] = strdup(spoor_path(0));
	else if (value % 4 == 1)
		argv[1] = spoor_string(1);
	else if (asprintf(&argv[1], "%u", value / 4) < 0)
		spoor_leave();
	return 2;
}

void spoor_program(int (*main)(int, char **, char **), const char *const *options, int count)
{
	static char *argv[ARGUMENTS_MAX];
	int argc = 0, shape = spoor_number(0, 1) % SPOOR_PROGRAM_SHAPES;

	dup2(spoor_piece_count() > 1 ? packets() : spoor_descriptor(0), STDIN_FILENO);
	argv[argc++] = strdup("program");
	for (int i = 0; count && i < OPTIONS_AT_ONCE; i++) {
		int chosen = spoor_number(1 + 2 * i, 1) % (count + 1);

		if (chosen)
			argc += add_option(argv + argc, options[chosen - 1],
					   spoor_number(2 + 2 * i, 1));
	}
	if (shape == SHAPE_TEXT)
		argv[argc++] = spoor_string(0);
	else if (shape != SHAPE_NOTHING)
		argv[argc++] = strdup(spoor_path(0));
	if (shape == SHAPE_FILE_AND_OUTPUT) {
		unlink("output");
		argv[argc++] = strdup("output");
	}
	running = 1;
	main(argc, argv, environ);
	spoor_leave();
}
