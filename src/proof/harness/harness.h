/*
 * What a generated driver uses to turn one input into arguments. These files are not part of
 * spoor's own program: they are compiled in the sandbox, with the code under test.
 *
 * An input ends with a tail of fixed length, from which the driver takes numbers and choices.
 * What comes before is one piece, or several with SPOOR_BREAK between them.
 */
#ifndef SPOOR_HARNESS_H
#define SPOOR_HARNESS_H

#include <stddef.h>

#define SPOOR_BREAK "\n--\n"
#define SPOOR_MARKER "spoor-marker"
#define SPOOR_QUERY_MARKER "/*" SPOOR_MARKER "*/"
#define SPOOR_SLOW "slow" /* the name under which an input that takes too long is saved */

enum { SPOOR_TAIL_MAX = 256 };
extern const size_t spoor_tail __attribute__((weak)); /* a generated driver defines it */

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size);

void spoor_begin(const unsigned char *data, size_t size, size_t tail);
int spoor_end(void); /* frees all that the calls below gave */

/* A piece in one form or another. With fewer pieces than asked for, the last serves again. */
size_t spoor_size(int piece);
void *spoor_bytes(int piece); /* exactly that size, so that one byte too many is seen */
char *spoor_string(int piece);
const char *spoor_path(int piece);
void *spoor_file(int piece);
int spoor_descriptor(int piece);

unsigned long long spoor_number(size_t at, size_t size); /* from the tail */
void *spoor_output(size_t size); /* zeroed, of a size that the API is told */
/* Zeroed, and a guess at what the API needs. A fault beyond it is the driver's. */
void *spoor_room(void);
void *spoor_room_with(int piece);
int spoor_alive(const void *handle); /* it is not null, and no call has freed it */

/* Runs the program's main(). An option that ends in a colon takes a value. */
enum { SPOOR_PROGRAM_TAIL = 5, SPOOR_PROGRAM_SHAPES = 4 };
void spoor_program(int (*main)(int, char **, char **), const char *const *options, int count);

/* The sanitizer's function that every failed check of an access calls. */
#define SPOOR_FAILED_CHECK "_ZN6__asan18ReportGenericErrorEmmmmbmjb"

/* Between the harness's own files. fuzz.c and replay.c each define the last four. */
const unsigned char *spoor_piece(int piece, size_t *size);
int spoor_piece_count(void);
extern const int spoor_fuzzing;
void spoor_check_leaks(void); /* if they are sought; all that the caller holds must be in scope */
void spoor_report(const char *kind, const char *detail) __attribute__((noreturn));
void spoor_leave(void) __attribute__((noreturn)); /* this input is done with */

#endif
