/* What a test and the library that it preloads into spoor tell each other. */
#ifndef TEST_PLAN_H
#define TEST_PLAN_H

#include <stdbool.h>

enum fault_kind { FAULT_FAILED_WRITE, FAULT_FULL_DISK, FAULT_KILL };

struct fault_plan {
	enum fault_kind kind;
	int strike_at;	 /* from 1; 0 for never */
	char within[64]; /* only the steps whose paths hold this count */
	_Atomic int steps;
	_Atomic bool full; /* the disk, until the test makes room */
	char struck[256];  /* the call and its file */
};

#endif
