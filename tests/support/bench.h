/* For the benchmarks of scale: generated fleets, and what a command costs. Failures are fatal. */
#ifndef TEST_BENCH_H
#define TEST_BENCH_H

#include "spoor/store.h"
#include "support/test.h"

static inline void must(int status)
{
	if (status)
		die("%s", error_text());
}

/* Makes `folder` the home of the config and the cache, for us and the commands that we run. */
const char *bench_home(const char *folder);
/* A new store there: a copy of `original`, or for NULL a path at which there is none yet. */
const char *bench_store(const char *home, const char *original);

/*
 * A folder of repositories, each with so many files of so many functions that have no flaw. In a
 * fleet of more than one, every fourth is a library with one overflow, and the next three are
 * programs that call it. No function is like another, so none is taken for a copy.
 */
struct generated {
	int repos, files, functions;
};

strings bench_fleet(const char *home, struct generated size); /* their paths */

struct cost {
	double wall, cpu; /* seconds */
	double memory;	  /* MiB: the peak of the sum over the process and its children */
};

/* Runs `spoor scan -q`, with the options, which have spaces between them, and the repositories. */
struct cost bench_scan(const char *spoor, const char *store, const char *options,
		       const strings *repos);
tasks bench_tasks(struct run *run, const char *path); /* of the latest run */

#endif
