/*
 * libFuzzer stops at its first fault, and shallow faults would hide the deep ones. So here a fault
 * only saves its input, under a hash of where it happened, and fuzzing goes on: in the same
 * process where that is possible, and else in a new one. Nothing here is evidence. Every input
 * that is saved is replayed by another program.
 *
 *	fuzz run TIME WALL [FLAG...]    try what is in probes/, then fuzz corpus/
 *	fuzz shrink TIME WALL N         make the file "shrink" smaller, keeping its Nth fault
 *
 * It stops after TIME milliseconds on the processor, or WALL on the clock, and writes the first
 * figure to the file "used". It starts in the scratch folder, and the code under test runs in
 * the folder "work".
 */
#define _GNU_SOURCE
#include <dirent.h>
#include <execinfo.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>

#include "harness.h"

enum { FAULTS_MAX = 256, NOTES_MAX = 32, KEPT_MAX = 64 << 10, STACK_REACH = 64 << 20 };
enum { SHORT = 16 }; /* of an input this short, every run of bytes is tried */
enum { KEY_UNDEFINED = 1, KEY_ACCESS, KEY_STACK, KEY_SLOW, KEY_LEAK };
enum { TICK_US = 100000, TICKS_MAX = 3, FORK_SECONDS = 2, RUNS_UNTIMED = 32 };

int LLVMFuzzerRunDriver(int *argc, char ***argv, int (*run)(const uint8_t *, size_t));
int LLVMFuzzerInitialize(int *argc, char ***argv) __attribute__((weak));
extern uint8_t __start___sancov_cntrs[], __stop___sancov_cntrs[];
extern const uintptr_t __start___sancov_pcs[], __stop___sancov_pcs[];

const int spoor_fuzzing = 1;
extern const int spoor_forks __attribute__((weak)); /* a program's driver defines it */

/* What outlives a process that faults. */
static struct {
	int fault_count, note_count; /* the notes are of the last input alone */
	uint64_t faults[FAULTS_MAX], notes[NOTES_MAX];
	int spoilt;
	int64_t child_used; /* by the process that is fuzzing now */
	uint8_t counters[];
} *shared;

static uint8_t *seen; /* the file "seen": a byte for each block, not 0 once it has run */
static size_t block_count;
static const uint8_t *input;
static size_t input_size;
static sigjmp_buf way_out;
static volatile int inside, ticks;
static int forking, shrinking, seeking_leaks;
static pid_t fuzzer; /* the code under test may fork */
static char *stack_top;
static int64_t deadline, time_allowed;

static int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

/* Of this process and of the children that it has waited for. */
static int64_t time_used(void)
{
	struct rusage children;
	struct timespec own;

	getrusage(RUSAGE_CHILDREN, &children);
	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &own);
	return (own.tv_sec + children.ru_utime.tv_sec + children.ru_stime.tv_sec) * 1000 +
	       (own.tv_nsec / 1000 + children.ru_utime.tv_usec + children.ru_stime.tv_usec) / 1000;
}

static int has_time(void)
{
	return now() < deadline && time_used() + shared->child_used < time_allowed;
}

static void save(const char *path, const void *bytes, size_t size, int flags)
{
	int fd = open(path, O_WRONLY | O_CREAT | flags, 0600);

	if (fd >= 0 && write(fd, bytes, size) >= 0)
		close(fd);
}

static uint8_t *load(const char *path, size_t *size)
{
	int fd = open(path, O_RDONLY);
	struct stat info = { 0 };

	if (fd < 0 || fstat(fd, &info))
		_exit(2);
	uint8_t *bytes = malloc(info.st_size);
	*size = read(fd, bytes, info.st_size) == info.st_size ? info.st_size : 0;
	close(fd);
	return bytes;
}

/* `depth` frames take in the faulting function and its caller. */
static __attribute__((noinline)) void note_fault(int depth, uint64_t key)
{
	void *frames[16];
	char path[64];

	for (int i = depth ? backtrace(frames, depth + 1) : 0; i--;)
		if ((uintptr_t)frames[i] >> 32 == 0) /* shared libraries move from run to run */
			key = (key ^ (uintptr_t)frames[i]) * 0x100000001b3;
	if (shared->note_count < NOTES_MAX)
		shared->notes[shared->note_count++] = key;
	for (int i = 0; i < shared->fault_count; i++)
		if (shared->faults[i] == key)
			return;
	if (shrinking || shared->fault_count == FAULTS_MAX)
		return;
	shared->faults[shared->fault_count++] = key;
	snprintf(path, sizeof(path), "/scratch/faults/%016llx", (unsigned long long)key);
	save(key == KEY_SLOW ? "/scratch/faults/" SPOOR_SLOW : path, input, input_size, O_EXCL);
}

static void add_counters(const uint8_t *restrict counters, uint8_t *restrict to)
{
	for (size_t i = 0; i < block_count; i++)
		to[i] |= counters[i];
}

void spoor_leave(void)
{
	if (inside && !forking && getpid() == fuzzer)
		siglongjmp(way_out, 1);
	add_counters(__start___sancov_cntrs, shared->counters);
	_exit(0);
}

static __attribute__((noinline, noreturn)) void fault(int depth, uint64_t kind)
{
	note_fault(depth + 1, kind);
	shared->spoilt = 1;
	spoor_leave();
}

void spoor_report(const char *kind, const char *detail)
{
	fault(6, *kind);
}

/* The check is slow, so it is made only for an input that has run a new block. */
void spoor_check_leaks(void)
{
	size_t block = 0;

	if (!seeking_leaks)
		return;
	while (!shrinking && block < block_count && (seen[block] || !__start___sancov_cntrs[block]))
		block++;
	if (block < block_count && __lsan_do_recoverable_leak_check())
		note_fault(0, KEY_LEAK + block);
}

void __ubsan_on_report(void)
{
	note_fault(7, KEY_UNDEFINED);
}

/* The sanitizer holds its lock by now, so this process cannot go on. */
void __asan_on_error(void)
{
	inside = 0;
	fault(7, KEY_ACCESS);
}

/*
 * The linker sends a failed check here, where it costs no report. A function of the C library may
 * have made its write already, and then this process cannot be trusted to go on.
 */
void failed_check(uintptr_t pc, uintptr_t bp, uintptr_t sp, uintptr_t at, bool is_write,
		  size_t size, unsigned experiment,
		  bool is_compiled_in) __asm__("__wrap_" SPOOR_FAILED_CHECK);
void failed_check(uintptr_t pc, uintptr_t bp, uintptr_t sp, uintptr_t at, bool is_write,
		  size_t size, unsigned experiment, bool is_compiled_in)
{
	inside = inside && (is_compiled_in || !is_write);
	fault(5, KEY_ACCESS);
}

static void check_range(const void *at, size_t size)
{
	if (size && ((uintptr_t)at + size < size || size >> 32 ||
		     __asan_region_is_poisoned((void *)at, size)))
		fault(5, KEY_ACCESS);
}

void *__wrap___asan_memcpy(void *to, const void *from, size_t size)
{
	check_range(from, size);
	check_range(to, size);
	return memmove(to, from, size);
}

static void on_signal(int signal, siginfo_t *info, void *context)
{
	if (signal == SIGSEGV && (size_t)(stack_top - (char *)info->si_addr) < STACK_REACH)
		fault(-1, KEY_STACK);
	fault(signal == SIGABRT ? 8 : 5, signal);
}

/* Only the first slow input is saved, as where it is stopped is a matter of chance. */
static void on_tick(int signal)
{
	if (inside && ++ticks > TICKS_MAX)
		fault(-1, KEY_SLOW);
}

static void catch_faults(void)
{
	static char spare[1 << 16];
	static const int signals[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT };
	struct sigaction action = { .sa_sigaction = on_signal,
				    .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER };
	struct timeval tick = { 0, TICK_US };

	sigaltstack(&(stack_t){ spare, 0, sizeof(spare) }, NULL);
	for (size_t i = 0; i < sizeof(signals) / sizeof(*signals); i++)
		sigaction(signals[i], &action, NULL);
	sigaction(SIGVTALRM,
		  &(struct sigaction){ .sa_handler = on_tick, .sa_flags = SA_NODEFER | SA_RESTART },
		  NULL);
	setitimer(ITIMER_VIRTUAL, &(struct itimerval){ tick, tick }, NULL);
}

static void give_up(int signal)
{
	spoor_leave();
}

static void run_forked(void)
{
	memset(shared->counters, 0, block_count);
	pid_t child = fork();

	if (!child) {
		setpgid(0, 0);
		catch_faults();
		signal(SIGALRM, give_up);
		alarm(FORK_SECONDS);
		inside = 1;
		LLVMFuzzerTestOneInput(input, input_size);
		if (!&spoor_tail)
			spoor_check_leaks();
		spoor_leave();
	}
	while (child > 0 && waitpid(child, NULL, 0) < 0)
		continue;
	if (child > 0)
		kill(-child, SIGKILL);
	memcpy(__start___sancov_cntrs, shared->counters, block_count);
}

/* An input that faults gives -1, which keeps it out of the corpus. */
static int run_one(const uint8_t *data, size_t size)
{
	static unsigned runs;

	input = data;
	input_size = size;
	shared->note_count = shared->spoilt = ticks = 0;
	if (forking) {
		run_forked();
	} else if (!sigsetjmp(way_out, 0)) {
		inside = 1;
		LLVMFuzzerTestOneInput(data, size);
	}
	inside = 0;
	if (!shrinking && (forking || ticks || ++runs % RUNS_UNTIMED == 0))
		shared->child_used = time_used();
	add_counters(__start___sancov_cntrs, seen);
	return shared->spoilt ? -1 : 0;
}

static size_t count_seen(void)
{
	size_t count = 0;

	for (size_t i = 0; i < block_count; i++)
		count += seen[i] != 0;
	return count;
}

/* A probe is tried once, and joins the corpus if it runs a block that nothing else has. */
static void try_probes(void)
{
	struct dirent **entries;
	int count = scandir("../probes", &entries, NULL, alphasort);

	for (int i = 0; i < count; i++) {
		size_t size, before = count_seen();
		char path[512];

		if (*entries[i]->d_name == '.')
			continue;
		snprintf(path, sizeof(path), "../probes/%s", entries[i]->d_name);
		uint8_t *data = load(path, &size);
		unlink(path);
		snprintf(path, sizeof(path), "../corpus/%s", entries[i]->d_name);
		if (!run_one(data, size) && count_seen() > before && size <= KEPT_MAX)
			save(path, data, size, O_TRUNC);
		free(data);
	}
	for (int i = 0; i < count; i++)
		free(entries[i]);
	free(count < 0 ? NULL : entries);
}

static void fuzz(int argc, char **argv)
{
	if (LLVMFuzzerInitialize && !access("../probes", F_OK))
		LLVMFuzzerInitialize(&argc, &argv);
	fuzzer = getpid();
	if (!forking)
		catch_faults();
	try_probes();
	rmdir("../probes");
	_exit(LLVMFuzzerRunDriver(&argc, &argv, run_one));
}

static void supervise(int argc, char **argv)
{
	while (has_time()) {
		pid_t child = fork();

		if (!child)
			fuzz(argc, argv);
		while (child > 0 && !waitpid(child, NULL, WNOHANG)) {
			if (!has_time())
				kill(child, SIGKILL);
			usleep(10000);
		}
		shared->child_used = 0;
	}
}

static int has_fault(const uint8_t *data, size_t size, uint64_t key)
{
	uint8_t *exact = memcpy(malloc(size), data, size);
	int found = 0;

	run_one(exact, size);
	free(exact);
	for (int i = 0; i < shared->note_count; i++)
		found |= shared->notes[i] == key;
	return found;
}

/* Takes out ever smaller runs of bytes, for as long as the fault stays. */
static void shrink(int which)
{
	size_t size;
	uint8_t *best = load("../shrink", &size);

	has_fault(best, size, 0);
	if (!shared->note_count)
		return;
	uint8_t *trial = malloc(size);
	uint64_t key = shared->notes[which < shared->note_count ? which : shared->note_count - 1];
	for (size_t run = size <= SHORT ? size : size / 2; run;
	     run = size <= SHORT ? run - 1 : run / 2) {
		for (size_t at = 0; at + run <= size && has_time();) {
			memcpy(trial, best, at);
			memcpy(trial + at, best + at + run, size - at - run);
			if (has_fault(trial, size - run, key))
				memcpy(best, trial, size -= run);
			else
				at += size <= SHORT ? 1 : run;
		}
	}
	save("../shrink", best, size, O_TRUNC);
	free(trial);
}

static void *map_shared(size_t size, int fd)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_SHARED | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0);

	if (memory == MAP_FAILED)
		_exit(2);
	return memory;
}

static void prepare(void)
{
	int fd = open("seen", O_RDWR | O_CREAT, 0600), quiet = open("/dev/null", O_RDWR);
	void *frame;

	block_count = __stop___sancov_cntrs - __start___sancov_cntrs;
	save("blocks", __start___sancov_pcs,
	     (__stop___sancov_pcs - __start___sancov_pcs) * sizeof(uintptr_t), O_EXCL);
	mkdir("corpus", 0700);
	mkdir("faults", 0700);
	mkdir("work", 0700);
	if (fd < 0 || quiet < 0 || ftruncate(fd, block_count) || chdir("work"))
		_exit(2);
	seen = map_shared(block_count, fd);
	shared = map_shared(sizeof(*shared) + block_count, -1);
	for (int stream = 0; stream < 3; stream++)
		dup2(quiet, stream);
	signal(SIGPIPE, SIG_IGN);
	backtrace(&frame, 1); /* it loads a library when first called */
}

int __wrap_main(int argc, char **argv)
{
	const char *options = getenv("ASAN_OPTIONS");

	time_allowed = atol(argv[2]);
	deadline = now() + atol(argv[3]);
	stack_top = __builtin_frame_address(0);
	shrinking = !strcmp(argv[1], "shrink");
	seeking_leaks = options && strstr(options, "detect_leaks=1");
	forking = shrinking || seeking_leaks || &spoor_forks;
	prepare();
	if (shrinking && LLVMFuzzerInitialize)
		LLVMFuzzerInitialize(&argc, &argv);
	if (shrinking)
		shrink(atoi(argv[4]));
	else
		supervise(argc - 3, argv + 3);
	int64_t used = time_used();
	save("../used", &used, sizeof(used), O_TRUNC);
	_exit(0);
}
