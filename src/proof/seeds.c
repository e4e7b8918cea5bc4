/*
 * Where fuzzing starts: the repository's sample files and the strings that its tests pass, inputs
 * as long as the numbers in the claim's condition, and a dictionary of the code's own constants.
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "harness/harness.h"
#include "signature.h"

enum { PROGRAM_SAMPLES_MAX = 100, LITERALS_MAX = 60, OPENERS_MAX = 60, OPENED_LEN = 64 };
enum { WORDS_MAX = 600, WORD_LIMIT = 32, LENGTH_MAX = 70000, DEEP = 200000, PREFIXES_MAX = 12 };

/* The code's constants, as the bytes that an input would hold. */
struct wordlist {
	struct arena *arena;
	struct map seen;
	inputs words;
};

static void add_word(struct wordlist *list, const void *bytes, size_t len)
{
	if (!len || len > WORD_LIMIT || list->words.len >= WORDS_MAX ||
	    map_get_bytes(&list->seen, bytes, len))
		return;
	map_enter(&list->seen, bytes, len)->value = list;
	vec_add(list->arena, &list->words,
		(struct bytes){ arena_copy(list->arena, bytes, len), len });
}

static void add_number(struct wordlist *list, int64_t value)
{
	uint8_t little[4], big[4];
	size_t len = value > UINT16_MAX ? 4 : value > UINT8_MAX ? 2 : 1;

	if (value < 0 || value > UINT32_MAX)
		return;
	for (size_t i = 0; i < len; i++)
		little[i] = big[len - 1 - i] = (uint8_t)(value >> 8 * i);
	add_word(list, little, len);
	add_word(list, big, len);
}

/* "%d" is for printf(), but "%PDF" and "%%EOF" are not. */
static bool is_format(const char *text)
{
	for (; (text = strchr(text, '%')); text++)
		if (text[1] && strchr("0123456789.-#*cdfghilsuxXz", text[1]))
			return true;
	return false;
}

static void add_constant(void *context, const struct ir_expr *expr)
{
	if (expr->op == IR_STRING && !is_format(expr->string) &&
	    strchr(expr->string, ' ') == strrchr(expr->string, ' '))
		add_word(context, expr->string, strlen(expr->string));
	else if (expr->op >= IR_EQ && ir_uncast(expr->b)->op == IR_INT)
		add_number(context, ir_uncast(expr->b)->value);
}

static void add_constants(struct wordlist *list, const struct function *function)
{
	const struct ir_body *body = ir_body(function->ir);

	for (const struct ir_block *block = body->blocks; block < body->blocks + body->block_count;
	     block++)
		for (uint32_t i = 0; block->exit == IR_SWITCH && i + 1 < block->edge_count; i++)
			add_number(list, block->edges[i].low);
	graph_walk(body, add_constant, list);
}

static inputs constants_of(struct trial *trial, const struct program *program,
			   const struct steering *steering)
{
	struct wordlist list = { .arena = trial->arena };
	const functions *lists[] = { &steering->route, &program->reach.functions };

	for (size_t i = 0; i < COUNT(lists); i++)
		vec_each(function, lists[i])
			if (program->reach.has[(*function)->id] && list.words.len < WORDS_MAX)
				add_constants(&list, *function);
	vec_each(global, &program->reach.globals) /* tables of keywords */
		for (uint32_t i = 0; i < (*global)->ir->init_count; i++)
			graph_walk_stmt(&(*global)->ir->init[i], add_constant, &list);
	map_free(&list.seen);
	return list.words;
}

const char *seeds_dictionary(struct trial *trial, const struct program *program,
			     const struct steering *steering)
{
	inputs words = constants_of(trial, program, steering);
	struct buf text = { 0 };

	vec_add(trial->arena, &words, (struct bytes){ SPOOR_BREAK, strlen(SPOOR_BREAK) });
	vec_each(word, &words) {
		buf_putc(&text, '"');
		for (size_t i = 0; i < word->len; i++)
			buf_printf(&text, "\\x%02x", (unsigned char)word->at[i]);
		buf_puts(&text, "\"\n");
	}
	return buf_finish(&text, trial->arena);
}

struct sower {
	struct arena *arena;
	const struct driver *driver;
	inputs seeds;
};

static struct bytes text_of(const char *text)
{
	return (struct bytes){ text, strlen(text) };
}

static struct bytes joined(struct arena *arena, struct bytes a, struct bytes b)
{
	char *both = arena_alloc(arena, a.len + b.len + 1, 1);

	memcpy(mempcpy(both, a.at, a.len), b.at, b.len);
	return (struct bytes){ both, a.len + b.len };
}

static struct bytes repeated(struct arena *arena, struct bytes unit, size_t len)
{
	char *all = arena_alloc(arena, len + 1, 1);

	for (size_t i = 0; unit.len && i < len; i++)
		all[i] = unit.at[i % unit.len];
	return (struct bytes){ all, len };
}

/* A program gets each seed in its first `shapes` forms of command line. */
static void sow(struct sower *sower, struct bytes seed, int shapes)
{
	size_t len = sower->driver->tail;

	for (int shape = 0; shape < (sower->driver->is_program ? shapes : 1); shape++) {
		char *tail = arena_alloc(sower->arena, len + 1, 1);

		tail[0] = (char)shape;
		vec_add(sower->arena, &sower->seeds,
			joined(sower->arena, seed, (struct bytes){ tail, len }));
	}
}

static void add_lengths(inputs *out, struct arena *arena, const char *text)
{
	for (const char *at = text; at && *at; at++) {
		if (!isdigit((unsigned char)*at) || (at > text && isalnum((unsigned char)at[-1])))
			continue;
		unsigned long length = strtoul(at, NULL, 0);
		const size_t lengths[] = { length + 1, 2 * length + 16 };

		for (size_t i = 0; length > 1 && length < LENGTH_MAX && i < COUNT(lengths); i++)
			vec_add(arena, out, repeated(arena, text_of("A"), lengths[i]));
	}
}

/* What would make the claimed operation go wrong, if it got that far. */
static inputs triggers_of(struct arena *arena, const struct steering *steering)
{
	static const struct {
		enum class_id class;
		const char *text;
	} markers[] = {
		{ CLASS_INJECTION, "x;:>" SPOOR_MARKER " #" },
		{ CLASS_INJECTION, "x';:>" SPOOR_MARKER " #'" },
		{ CLASS_INJECTION, "$(:>" SPOOR_MARKER ")" },
		{ CLASS_INJECTION, "`:>" SPOOR_MARKER "`" },
		{ CLASS_INJECTION, "x|:>" SPOOR_MARKER " #" },
		{ CLASS_INJECTION, "x\n:>" SPOOR_MARKER " #" },
		{ CLASS_INJECTION, "x\";:>" SPOOR_MARKER " #\"" },
		{ CLASS_INJECTION, "/scratch/" SPOOR_MARKER },
		{ CLASS_INJECTION, "../../../../../../../../scratch/" SPOOR_MARKER },
		{ CLASS_INJECTION, "0" SPOOR_QUERY_MARKER },
		{ CLASS_INJECTION, "x'" SPOOR_QUERY_MARKER "||'" },
		{ CLASS_INJECTION, "x\"" SPOOR_QUERY_MARKER "||\"" },
		{ CLASS_PATH, "../../../../../../../../scratch/" SPOOR_MARKER },
		{ CLASS_PATH, "x/../../../../../../../../../scratch/" SPOOR_MARKER },
		{ CLASS_PATH, "/scratch/" SPOOR_MARKER },
		{ CLASS_FORMAT, "%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s" },
	};
	const struct claim *claim = steering->claim;
	inputs triggers = { 0 };

	vec_each(hint, &steering->hints) {
		vec_add(arena, &triggers, *hint);
		vec_add(arena, &triggers, repeated(arena, *hint, 4 * hint->len + 1024));
		if (hint->len)
			vec_add(arena, &triggers,
				repeated(arena, (struct bytes){ hint->at + hint->len - 1, 1 },
					 1024));
	}
	if (!claim)
		return triggers;
	for (size_t i = 0; i < COUNT(markers); i++)
		if (same(claim->attack_class, attack_classes[markers[i].class].name))
			vec_add(arena, &triggers, text_of(markers[i].text));
	add_lengths(&triggers, arena, claim->condition);
	return triggers;
}

static void sow_triggers(struct sower *sower, const inputs *words, const struct steering *steering)
{
	struct arena *arena = sower->arena;
	inputs triggers = triggers_of(arena, steering);

	vec_each(trigger, &triggers) {
		sow(sower, *trigger, SPOOR_PROGRAM_SHAPES);
		sow(sower, joined(arena, text_of("A" SPOOR_BREAK), *trigger), 1);
	}
	for (size_t i = 0; i < MIN(words->len, PREFIXES_MAX); i++)
		vec_each(trigger, &triggers)
			sow(sower, joined(arena, words->at[i], *trigger), 1);
}

static void sow_files(struct sower *sower, inputs files)
{
	if (sower->driver->is_program)
		files.len = MIN(files.len, PROGRAM_SAMPLES_MAX);
	vec_each(file, &files)
		sow(sower, *file, 2);
}

/* Fuzzing never grows an input far enough to exhaust the stack. */
static void sow_nesting(struct sower *sower, const struct program *program)
{
	static const char *const openers[] = { "[", "(", "{\"a\":", "<a>" };
	bool recursive = false;

	vec_each(function, &program->reach.functions)
		recursive |= (*function)->recursive;
	for (size_t i = 0; recursive && i < COUNT(openers); i++)
		sow(sower, repeated(sower->arena, text_of(openers[i]), DEEP), 1);
}

inputs seeds_make(struct trial *trial, const struct program *program,
		  const struct steering *steering)
{
	static const size_t lengths[] = { 1, 40, 300, 4200 };
	const struct driver *driver = &program->driver;
	struct sower sower = { trial->arena, driver, { 0 } };
	struct signature signature = signature_of(trial->arena, driver->entry);
	inputs words = constants_of(trial, program, steering);

	vec_each(input, &steering->whole)
		vec_add(trial->arena, &sower.seeds, *input);
	sow_triggers(&sower, &words, steering);
	vec_each(argument, &signature.arguments)
		for (size_t i = 0; i < MIN(argument->literals.len, LITERALS_MAX); i++)
			sow(&sower, text_of(argument->literals.at[i]), 1);
	sow_files(&sower, lab_samples(trial->lab));
	sow_files(&sower, steering->borrowed);
	for (size_t i = 0; i < COUNT(lengths); i++)
		sow(&sower, repeated(trial->arena, text_of("A"), lengths[i]), SPOOR_PROGRAM_SHAPES);
	/* A format often begins with one of the code's constants. */
	for (size_t i = 0; i < MIN(words.len, OPENERS_MAX); i++)
		sow(&sower,
		    joined(trial->arena, words.at[i],
			   repeated(trial->arena, (struct bytes){ "", 1 }, OPENED_LEN)),
		    1);
	sow_nesting(&sower, program);
	return sower.seeds;
}
