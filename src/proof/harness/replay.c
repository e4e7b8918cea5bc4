/* Runs the driver once, on the file that is named. Any fault is the sanitizers' to report. */
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

#include <sanitizer/common_interface_defs.h>
#include <sanitizer/lsan_interface.h>

#include "harness.h"

enum { ENDLESS_SECONDS = 3 };

int LLVMFuzzerInitialize(int *argc, char ***argv) __attribute__((weak));

const int spoor_fuzzing = 0;
static volatile int faulted, reporting;

void __asan_on_error(void)
{
	faulted = 1;
}

/* The code goes on after one of UBSan's reports, which ends with its summary. */
void __ubsan_on_report(void)
{
	reporting = 1;
}

void __sanitizer_on_print(const char *text)
{
	if (text[0] == 'S' && text[1] == 'U' && text[2] == 'M')
		reporting = 0;
}

void spoor_leave(void)
{
	while (faulted || reporting) /* another thread is writing a report */
		usleep(1000);
	_exit(0);
}

void spoor_check_leaks(void)
{
	if (__lsan_do_recoverable_leak_check())
		_exit(1);
}

void spoor_report(const char *kind, const char *detail)
{
	char text[512];

	faulted = 1;
	snprintf(text, sizeof(text), "==%d==ERROR: spoor: %s: %s", getpid(), kind, detail);
	__sanitizer_report_error_summary(text);
	__sanitizer_print_stack_trace();
	_exit(1);
}

static void on_overtime(int signal)
{
	spoor_report("endless-loop", "it was still running after 3 seconds of processor time");
}

int __wrap_main(int argc, char **argv)
{
	FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
	long len = file && !fseek(file, 0, SEEK_END) ? ftell(file) : -1;

	if (len < 0 || fseek(file, 0, SEEK_SET)) {
		fprintf(stderr, "usage: %s INPUT\n", argv[0]);
		_exit(2);
	}
	unsigned char *data = malloc(len);
	size_t size = fread(data, 1, len, file);

	fclose(file);
	if (LLVMFuzzerInitialize)
		LLVMFuzzerInitialize(&argc, &argv);
	signal(SIGVTALRM, on_overtime);
	setitimer(ITIMER_VIRTUAL, &(struct itimerval){ .it_value.tv_sec = ENDLESS_SECONDS }, NULL);
	LLVMFuzzerTestOneInput(data, size);
	if (!&spoor_tail)
		spoor_check_leaks();
	spoor_leave();
}
