/*
 * Whether a copy has taken over a known fix. The function that the fix changed is compared with the
 * library's own, before and after: the copy must be the fixed one, or have what the fix added.
 */
#include "fleet.h"

enum { ADDED_LEAST = 4, ADDED_PERCENT = 90, REWORDED_PERCENT = 33 };

static bool has_shingle(const struct print *print, uint32_t shingle)
{
	vec_each(own, &print->shingles)
		if (*own == shingle)
			return true;
	return false;
}

/* The runs of tokens that are in one revision and not in the other, and how many the copy has. */
struct share {
	int all, copied;
};

static struct share share_of(const struct print *copy, const struct print *one,
			     const struct print *other)
{
	struct share share = { 0 };

	vec_each(shingle, &one->shingles) {
		if (has_shingle(other, *shingle))
			continue;
		share.all++;
		share.copied += has_shingle(copy, *shingle);
	}
	return share;
}

/* A fix is often reworded afterwards, and then less of it is left, but none of what it replaced. */
static bool has_additions(const struct print *own, const struct print *flawed,
			  const struct print *fixed)
{
	struct share added = share_of(own, fixed, flawed), removed = share_of(own, flawed, fixed);
	int percent = removed.all && !removed.copied ? REWORDED_PERCENT : ADDED_PERCENT;

	return added.copied >= ADDED_LEAST && added.copied * 100 >= added.all * percent;
}

int copy_is_mended(bool *out, struct inquiry *inquiry, const struct copy *copy, const char *commit)
{
	const struct print *own = copy->own, *flawed = copy->original, *fixed;
	struct repo *release;

	*out = false;
	if (!inquiry->fleet->options.parser || same(own->ir->token_hash, flawed->ir->token_hash))
		return 0;
	if (fleet_release(&release, inquiry->fleet, inquiry->library, commit, inquiry->progress))
		return -1;
	if ((fixed = print_counterpart(release, flawed)))
		*out = same(own->ir->token_hash, fixed->ir->token_hash) ||
		       (own->shape == fixed->shape && own->shape != flawed->shape) ||
		       has_additions(own, flawed, fixed);
	return 0;
}
