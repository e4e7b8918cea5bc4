/*
 * Fingerprints of functions. They are taken from the tokens and not from the IR, which changes with
 * the build's macros. A copy may have renamed whatever it defines, so every name counts as the same
 * token, except for keywords, fields and the functions of the system that it calls.
 */
#include <stdlib.h>
#include <string.h>

#include <xxhash.h>

#include "fleet.h"

enum { SHINGLE = 4 };

struct source {
	const char *path;
	struct buf text;
	VEC(size_t) lines; /* where each begins, and then the end */
};

static void source_read(struct source *source, const struct snapshot *snapshot, const char *path)
{
	source->path = path;
	source->lines.len = 0;
	buf_truncate(&source->text, 0);
	if (snapshot_read(&source->text, snapshot, path))
		buf_truncate(&source->text, 0);
	vec_push(&source->lines, 0);
	for (size_t i = 0; i < source->text.len; i++)
		if (source->text.at[i] == '\n')
			vec_push(&source->lines, i + 1);
	vec_push(&source->lines, source->text.len);
}

static void source_free(struct source *source)
{
	buf_free(&source->text);
	vec_free(&source->lines);
}

static struct lexer source_lines(const struct source *source, size_t first, size_t last)
{
	size_t end = source->lines.at[MIN(last, source->lines.len - 1)];
	size_t start =
		MIN(source->lines.at[MIN(first ? first - 1 : 0, source->lines.len - 1)], end);

	return lex_over(buf_text(&source->text) + start, end - start);
}

static bool keeps_name(struct token token, struct token before, const struct print *print)
{
	static const char *const keywords[] = { "if",	  "else",    "for",	"while",  "do",
						"switch", "case",    "break",	"return", "goto",
						"sizeof", "default", "continue" };

	if (before.kind == TOKEN_MARK &&
	    (*before.at == '.' || (*before.at == '>' && before.at[-1] == '-')))
		return true;
	for (size_t i = 0; i < COUNT(keywords); i++)
		if (*keywords[i] == *token.at && token_is(token, keywords[i]))
			return true;
	vec_each(name, &print->system_calls)
		if (**name == *token.at && token_is(token, *name))
			return true;
	return false;
}

/* With `from_brace`, the signature is left out: its macros differ from copy to copy. */
static void read_tokens(numbers *out, struct lexer lexer, const struct print *print,
			bool from_brace)
{
	struct token token, before = { 0 };

	out->len = 0;
	for (; (token = lex_next(&lexer)).kind != TOKEN_END; before = token) {
		from_brace &= !token_is(token, "{");
		if (from_brace || token.kind == TOKEN_DIRECTIVE)
			continue;
		bool kept = token.kind != TOKEN_NAME || keeps_name(token, before, print);

		vec_push(out, kept ? (uint32_t)XXH3_64bits(token.at, token.len) : 0);
	}
}

static int by_number(const void *a, const void *b)
{
	return (*(const uint32_t *)a > *(const uint32_t *)b) -
	       (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* Overwrites the tokens. */
static numbers shingles_of(struct arena *arena, numbers *tokens)
{
	size_t kept = 0;

	tokens->len = tokens->len >= SHINGLE ? tokens->len - SHINGLE + 1 : 0;
	vec_each(token, tokens)
		*token = (uint32_t)XXH3_64bits(token, SHINGLE * sizeof(*token));
	vec_sort(tokens, by_number);
	vec_each(shingle, tokens)
		if (!kept || tokens->at[kept - 1] != *shingle)
			tokens->at[kept++] = *shingle;
	return (numbers){ arena_copy(arena, tokens->at, kept * sizeof(*tokens->at)), kept, kept };
}

static int by_place(const void *left, const void *right)
{
	const struct print *a = left, *b = right;
	int order = strcmp(a->file, b->file);

	if (!order)
		order = (a->first_line > b->first_line) - (a->first_line < b->first_line);
	return order ? order : strcmp(a->link_name, b->link_name);
}

static struct print print_begin(struct repo *repo, const struct ir_function *ir)
{
	const struct export *export = map_get(&repo->exports, ir->symbol->link_name);
	struct print print = { .repo = repo,
			       .name = repo_keep(repo, ir->symbol->name),
			       .link_name = repo_keep(repo, ir->symbol->link_name),
			       .file = repo_keep(repo, ir->file),
			       .token_hash = arena_strdup(&repo->arena, ir->token_hash),
			       .first_line = ir->first_line,
			       .last_line = ir->last_line };

	print.is_public = export && same(export->file, ir->file) && export->symbol.header &&
			  language_of(export->symbol.header) == LANGUAGE_HEADER &&
			  !export->is_private && !export->bundled;
	for (uint32_t i = 0; i < ir->mention_count; i++)
		if (ir->mentions[i]->system)
			vec_add(&repo->arena, &print.system_calls,
				repo_keep(repo, ir->mentions[i]->name));
	return print;
}

static void mark_repeated(struct repo *repo)
{
	struct map shapes = { 0 };

	vec_each(print, &repo->prints) {
		struct map_entry *entry = map_enter(&shapes, &print->shape, sizeof(print->shape));
		struct print *first = entry->value;

		if (!first)
			entry->value = print;
		else if (!same(first->name, print->name))
			first->is_repeated = print->is_repeated = true;
	}
	map_free(&shapes);
}

void prints_take(struct repo *repo, const struct index *index)
{
	struct source source = { 0 };
	numbers tokens = { 0 };
	struct map seen = { 0 };

	vec_each(unit, &index->units) {
		vec_each(ir, &(*unit)->functions) {
			const char *key = arena_printf(&seen.keys, "%s %u %s", ir->file,
						       ir->first_line, ir->symbol->link_name);

			if (!map_get(&seen, key) && code_role(ir->file) == ROLE_PRODUCT &&
			    !same(ir->symbol->name, "main"))
				vec_push(&repo->prints, print_begin(repo, ir));
			map_put(&seen, key, ir);
		}
	}
	vec_sort(&repo->prints, by_place);
	vec_each(print, &repo->prints) {
		if (!same(source.path, print->file))
			source_read(&source, repo->member.snapshot, print->file);
		read_tokens(&tokens, source_lines(&source, print->first_line, print->last_line),
			    print, true);
		print->length = (uint32_t)tokens.len;
		print->shape = XXH3_64bits(tokens.at, tokens.len * sizeof(*tokens.at));
		print->shingles = shingles_of(&repo->arena, &tokens);
	}
	mark_repeated(repo);
	source_free(&source);
	vec_free(&tokens);
	map_free(&seen);
}

const struct print *print_of(const struct repo *repo, const char *file, const char *name)
{
	vec_each(print, &repo->prints)
		if (same(print->name, name) && same(print->file, file))
			return print;
	return NULL;
}

/* The lines of a function whose tokens are those given. */
static numbers lines_like(const struct print *print, const struct source *source,
			  const numbers *wanted)
{
	numbers found = { 0 }, tokens = { 0 };

	for (uint32_t line = print->first_line; wanted->len && line <= print->last_line; line++) {
		read_tokens(&tokens, source_lines(source, line, line), print, false);
		if (tokens.len == wanted->len &&
		    !memcmp(tokens.at, wanted->at, tokens.len * sizeof(*tokens.at)))
			vec_push(&found, line);
	}
	vec_free(&tokens);
	return found;
}

/* Among lines that look alike, the third stays the third. */
int print_line(const struct print *copy, const struct print *original, int line)
{
	struct source source = { 0 };
	numbers wanted = { 0 };
	size_t rank = 0;

	source_read(&source, original->repo->member.snapshot, original->file);
	read_tokens(&wanted, source_lines(&source, (size_t)line, (size_t)line), original, false);
	numbers before = lines_like(original, &source, &wanted);

	source_read(&source, copy->repo->member.snapshot, copy->file);
	numbers after = lines_like(copy, &source, &wanted);

	while (rank < before.len && before.at[rank] < (uint32_t)line)
		rank++;
	line = after.len && after.len == before.len && rank < after.len ? (int)after.at[rank] : 0;
	source_free(&source);
	vec_free(&wanted);
	vec_free(&before);
	vec_free(&after);
	return line;
}
