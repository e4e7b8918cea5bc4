/* Every fuzz target, on its seeds and on seeded changes to them. */
#include "fuzz.h"

enum { ROUNDS = 150 };

static void change(struct buf *out, uint64_t *random, const struct seed *seed)
{
	static const char awkward[] = "()[]{}<>\"'`\\#=:;,.@$%/*|-09\n\r \t\x80\xff";
	uint32_t len = test_random(random, 5) ? seed->len : test_random(random, seed->len + 1);

	buf_truncate(out, 0);
	for (uint32_t at = 0; at < len; at++) {
		uint32_t roll = test_random(random, 2 * len + 4);

		if (roll == 0)
			at += test_random(random, 12);
		else if (roll == 1)
			buf_putc(out, awkward[test_random(random, sizeof(awkward))]);
		else if (roll == 2)
			buf_add(out, seed->at + at / 2, MIN(len - at / 2, 16));
		else
			buf_putc(out, (char)(roll == 3 ? test_random(random, 256)
						       : (uint32_t)seed->at[at]));
	}
}

TEST(every_parser_survives_its_seeds_and_changes_to_them)
{
	targets all = targets_all();
	struct buf input = { 0 };

	vec_each(target, &all) {
		seeds sown = target_seeds(*target);
		uint64_t random = 1;
		size_t understood = 0;

		print_message("# %s\n", (*target)->name);
		vec_each(seed, &sown)
			target_run(*target, seed->at, seed->len);
		for (size_t round = 0; round < ROUNDS + 10 * sown.len; round++) {
			change(&input, &random, &sown.at[round % sown.len]);
			understood += target_run(*target, input.at, input.len);
		}
		/* Or else the seeds have gone stale, and reach only the first check. */
		require(understood >= ROUNDS / 20);
	}
	buf_free(&input);
}

RUN_TESTS(CASE(every_parser_survives_its_seeds_and_changes_to_them))
