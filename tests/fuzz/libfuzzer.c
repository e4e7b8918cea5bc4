/* libFuzzer's way in. SPOOR_TARGET names the target, and its seeds go in the last argument. */
#include <stdio.h>

#include "fuzz.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t len);

static const struct target *chosen;

static void clean_up(void)
{
	test_end(NULL);
}

/* With no target, it lists them. */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	const char *corpus = (*argv)[*argc - 1], *name = getenv("SPOOR_TARGET");
	targets all = targets_all();

	vec_each(target, &all) {
		if (!name)
			puts((*target)->name);
		else if (same((*target)->name, name))
			chosen = *target;
	}
	if (!chosen || test_begin(NULL))
		exit(name ? EXIT_FAILURE : EXIT_SUCCESS);
	atexit(clean_up);

	seeds sown = target_seeds(chosen);
	/* Given the file of one input, libFuzzer runs only that, and these cannot be written. */
	vec_each(seed, &sown)
		(void)file_write(arena_printf(&test_arena, "%s/seed-%td", corpus, seed - sown.at),
				 seed->at, seed->len);
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t len)
{
	target_run(chosen, (const char *)bytes, len);
	return 0;
}
