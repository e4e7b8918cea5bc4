/*
 * Whether a copy has taken over a known fix. The function that the fix changed is compared with the
 * library's own: the copy must be as the fix left it, have what the fix added, or be as it is
 * today.
 */
#include "fleet.h"
#include "spoor/history.h"

enum { ADDED_LEAST = 4, ADDED_PERCENT = 90 };

static bool has_shingle(const struct print *print, uint32_t shingle)
{
	vec_each(own, &print->shingles)
		if (*own == shingle)
			return true;
	return false;
}

static bool has_additions(const struct print *own, const struct print *flawed,
			  const struct print *fixed)
{
	int added = 0, taken = 0;

	vec_each(shingle, &fixed->shingles) {
		if (has_shingle(flawed, *shingle))
			continue;
		added++;
		taken += has_shingle(own, *shingle);
	}
	return added >= ADDED_LEAST && taken * 100 >= added * ADDED_PERCENT;
}

static bool is_same_code(const struct copy *copy, const struct print *fixed)
{
	return same(copy->own->token_hash, fixed->token_hash) ||
	       (copy->own->shape == fixed->shape && fixed->shape != copy->original->shape);
}

/* The library's newest commit, if that is past the fix; else NULL. */
static const char *later_commit(struct inquiry *inquiry, const char *fix)
{
	const struct snapshot *library = inquiry->library->member.snapshot;
	const char *later = NULL;
	struct history *history;
	struct commit head;

	if (history_of(&history, library))
		return NULL;
	if (!history_commit(&head, history, "HEAD") && !same(head.id, fix) &&
	    release_is_spared(library, &inquiry->flaw->affected, head.id, head.id))
		later = arena_strdup(inquiry->arena, head.id);
	history_close(history);
	return later;
}

static int original_at(const struct print **out, struct inquiry *inquiry, const struct copy *copy,
		       const char *commit)
{
	struct repo *release;

	if (fleet_release(&release, inquiry->fleet, inquiry->library, commit, inquiry->progress))
		return -1;
	*out = print_counterpart(release, copy->original);
	return 0;
}

int copy_is_mended(bool *out, struct inquiry *inquiry, const struct copy *copy, const char *commit)
{
	const struct print *fixed;

	*out = false;
	if (!inquiry->fleet->options.parser ||
	    same(copy->own->token_hash, copy->original->token_hash))
		return 0;
	if (original_at(&fixed, inquiry, copy, commit))
		return -1;
	*out = fixed &&
	       (is_same_code(copy, fixed) || has_additions(copy->own, copy->original, fixed));
	if (*out || !(commit = later_commit(inquiry, commit)))
		return 0;
	if (original_at(&fixed, inquiry, copy, commit))
		return -1;
	*out = fixed && is_same_code(copy, fixed);
	return 0;
}
