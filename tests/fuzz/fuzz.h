/*
 * Fuzz targets: one for each parser that we wrote. libFuzzer runs them through libfuzzer.c, and
 * replay_test.c runs their seeds, and seeded changes to those, in every `make test`.
 *
 * An input is a line that says how to read the rest, such as a file's name, and then the rest. A
 * target's seeds are in fixtures/TARGET.txt, with a line of %% between them and %XX for any byte
 * but NUL. An input that once showed a fault stays there.
 */
#ifndef TEST_FUZZ_H
#define TEST_FUZZ_H

#include "spoor/repo.h"
#include "support/test.h"

struct specimen {
	struct arena *arena; /* lasts as long as this input */
	const char *label;
	const char *text; /* a NUL follows it, and more may be within */
	size_t len;
};

typedef VEC(struct seed {
	const char *at;
	size_t len;
}) seeds;

struct target {
	const char *name;
	/* Says whether the parser made something of it. Fails the test if a promise is broken. */
	bool (*read)(const struct specimen *specimen);
	void (*sow)(seeds *out); /* optional: seeds that are not in the file */
};

/* Each ends with a zeroed target. */
extern const struct target outside_targets[], repository_targets[], cache_targets[];

typedef VEC(const struct target *) targets;
targets targets_all(void);
seeds target_seeds(const struct target *target);
bool target_run(const struct target *target, const char *bytes, size_t len);

void seed_add(seeds *out, const char *label, const char *bytes, size_t len);

/* For the parsers that want a file. All of these are one file in memory, which is quick. */
const char *specimen_file(const char *bytes, size_t len);
void specimen_link(const char *path); /* makes `path` a name for it */
/* It has one file, which the label names. The caller frees it. */
struct snapshot *specimen_snapshot(const struct specimen *specimen);

#endif
