/*
 * Targets for what spoor wrote itself. A checksum turns nearly all damage away, so these go behind
 * it, or make it right.
 */
#include "analysis/reuse/memo.h"
#include "fuzz.h"
#include "graph/index/job.h"
#include "spoor/hash.h"
#include "spoor/store.h"
#include "support/code.h"

enum { ENGINE = 7, WORD = sizeof(uint64_t) };

static void sow_units(seeds *out)
{
	const struct code *code = CODE(
		"a.c",
		"#include \"absent.h\"\nstruct s { int n : 3; char a[4]; struct s *next; };\n"
		"static const char *names[] = { \"a\" };\n#ifdef OTHER\nint g(void);\n#endif\n"
		"int f(struct s *s, ...) { while (s->n--) switch (s->a[1]) { case 1 ... 3: s = s->next; }"
		" return f(s, 1.5, names) ? -1 : 2; }\n");
	struct buf unit = { 0 }, result = { 0 };

	ir_write_unit(&unit, code->index->units.at[0]);
	job_result_write(&result, &(struct job_result){ .unit = wire_over(unit.at, unit.len) });
	seed_add(out, "", result.at, result.len);
	buf_free(&unit);
	buf_free(&result);
}

static jmp_buf refusal;

static void refuse(void)
{
	longjmp(refusal, 1);
}

/* A body is decoded on first use, when all that is left to do about a bad one is to die. */
static bool read_bodies(const struct ir_unit *unit)
{
	die_set_hook(refuse);
	if (setjmp(refusal))
		return false;
	vec_each(function, &unit->functions)
		require(ir_body(function)->block_count);
	return true;
}

static bool read_unit(const struct specimen *in)
{
	struct job_result result;
	struct ir_unit *unit;

	if (job_result_read(&result, in->arena, wire_over(in->text, in->len)) ||
	    ir_read_unit(&unit, result.unit))
		return false;

	bool understood = read_bodies(unit);
	die_set_hook(NULL);
	ir_free_unit(unit);
	return understood;
}

static const char *memo_path(void)
{
	return arena_printf(&test_arena, "%s/results/%.32s", home_folder(&test_arena, HOME_CACHE),
			    digest_of("", 0).hex);
}

static void sow_results(seeds *out)
{
	static const struct premise premises[] = { { 1, 2 }, { 3, 4 } };
	struct memo *memo = memo_open("", ENGINE, true);
	struct buf file = { 0 };

	for (size_t i = 0; i < 3; i++)
		memo_add(memo, i / 2, premises, i, "12\n{\"title\":\"a\"}", 8 * i);
	memo_close(memo);
	assert_ok(file_read(&file, memo_path(), SIZE_MAX));
	seed_add(out, "", file.at, file.len - WORD);
	buf_free(&file);
	specimen_link(memo_path());
}

static bool read_results(const struct specimen *in)
{
	size_t len = in->len / WORD * WORD;
	char *file = memcpy(arena_alloc(in->arena, len + WORD, 1), in->text, len);
	uint64_t sum = hash_bytes(ENGINE, file, len);

	memcpy(file + len, &sum, WORD);
	specimen_file(file, len + WORD);

	struct memo *memo = memo_open("", ENGINE, false);
	const struct memo_entry *first = memo_find(memo, 0);
	for (const struct memo_entry *entry = first; entry; entry = entry->next) {
		arena_copy(in->arena, entry->grounds->at,
			   entry->grounds->len * sizeof(struct premise));
		require(!entry->answer[entry->len]);
	}
	memo_close(memo);
	return first;
}

/* The JSON of the store's columns, and of the answers in the results cache. */
static bool read_record(const struct specimen *in)
{
	struct claim claim = { 0 }, again = { 0 };
	struct validation validation = { 0 };
	struct cell cell = { 0 };

	parse_claim(&claim, in->arena, in->text);
	parse_validation(&validation, in->arena, in->text);
	parse_cell(&cell, in->arena, in->text);
	require(claim.severity < SEVERITY_COUNT && validation.verdict < STATUS_COUNT);
	encode_validation(in->arena, &validation);

	const char *text = encode_claim(in->arena, &claim);
	parse_claim(&again, in->arena, text);
	assert_string_equal(encode_claim(in->arena, &again), text);
	return claim.title || validation.reason || cell.gaps.len;
}

static bool read_snapshot(const struct specimen *in)
{
	struct snapshot *snapshot;
	struct buf saved = { 0 };

	if (snapshot_restore(&snapshot, in->text, NULL))
		return false;
	snapshot_find(snapshot, in->label);
	snapshot_save(&saved, snapshot);
	snapshot_free(snapshot);
	assert_ok(snapshot_restore(&snapshot, saved.at, NULL));
	snapshot_free(snapshot);
	buf_free(&saved);
	return true;
}

const struct target cache_targets[] = {
	{ "unit", read_unit, sow_units },
	{ "results", read_results, sow_results },
	{ "record", read_record, NULL },
	{ "snapshot", read_snapshot, NULL },
	{ 0 },
};
