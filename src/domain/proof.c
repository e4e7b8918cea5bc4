/* A finding's proofs, and their input as people read it. */
#include <stdlib.h>
#include <string.h>

#include "spoor/domain.h"

const struct proof *finding_proof(const struct finding *finding, const char *consumer)
{
	vec_each(proof, &finding->proofs)
		if (same(proof->consumer, consumer))
			return proof;
	return NULL;
}

const struct proof *finding_best_proof(const struct finding *finding)
{
	const struct proof *own = finding_proof(finding, NULL);

	vec_each(proof, &finding->proofs)
		if (proof->reproduced && !(own && own->reproduced))
			return proof;
	return own;
}

static const char *dump_row(struct arena *arena, const char *hex, size_t first, size_t len,
			    size_t width)
{
	char *shown = arena_alloc(arena, width + 1, 1);
	struct buf row = { 0 };

	buf_printf(&row, "%04zx ", first);
	for (size_t i = 0; i < width; i++) {
		if (first + i >= len) {
			buf_puts(&row, "   ");
			continue;
		}
		const char *pair = hex + 2 * (first + i);
		long byte = strtol((char[]){ pair[0], pair[1], '\0' }, NULL, 16);

		buf_printf(&row, " %.2s", pair);
		shown[i] = (char)(byte >= ' ' && byte <= '~' ? byte : '.');
	}
	buf_printf(&row, "  %s", shown);
	return buf_finish(&row, arena);
}

strings proof_dump(struct arena *arena, const struct proof *proof, size_t width, size_t most)
{
	size_t len = proof->input ? strlen(proof->input) / 2 : 0, at = 0;
	strings rows = { 0 };

	for (; at < len && rows.len < most; at += width) {
		const char *hex = proof->input + 2 * at;

		if (!at || at + width >= len || strncmp(hex, hex - 2 * width, 2 * width) != 0)
			vec_add(arena, &rows, dump_row(arena, proof->input, at, len, width));
		else if (!same(*vec_last(&rows), "*"))
			vec_add(arena, &rows, "*"); /* as in hexdump, for rows that repeat */
	}
	if (at < len)
		vec_add(arena, &rows, arena_printf(arena, "and %zu more bytes", len - at));
	if (!len)
		vec_add(arena, &rows, "empty");
	return rows;
}
