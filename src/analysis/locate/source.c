#include <string.h>

#include "source.h"
#include "spoor/os.h"
#include "spoor/text.h"

/* A lexer that counts lines. */
struct reader {
	struct lexer lexer;
	const char *counted;
	int line;
};

static struct reader reader_over(const char *text)
{
	return (struct reader){ lex_over(text, strlen(text)), text, 1 };
}

static int line_at(struct reader *reader, const char *place)
{
	for (; reader->counted < place; reader->counted++)
		reader->line += *reader->counted == '\n';
	return reader->line;
}

static bool opens_group(struct token word)
{
	return token_is(word, "if") || token_is(word, "ifdef") || token_is(word, "ifndef");
}

static bool is_alternative(struct token word)
{
	return token_is(word, "else") || token_is(word, "elif");
}

struct spanner {
	struct arena *arena;
	struct reader reader;
	spans found;
	struct span open; /* what a brace at the top would open, or has */
	int braces, brackets;
	VEC(int) depths; /* at each open #if: every arm starts from there */
};

static void span_directive(struct spanner *s, struct token directive)
{
	struct lexer line = lex_directive(directive);
	struct token word = lex_next(&line);

	if (opens_group(word)) {
		vec_add(s->arena, &s->depths, s->braces);
	} else if (is_alternative(word) && s->depths.len) {
		s->braces = *vec_last(&s->depths);
	} else if (token_is(word, "endif") && s->depths.len) {
		s->depths.len--;
	} else if (token_is(word, "define") && !s->braces) {
		int first = line_at(&s->reader, directive.at);

		vec_add(s->arena, &s->found,
			(struct span){ token_text(s->arena, lex_next(&line)), first,
				       line_at(&s->reader, directive.at + directive.len) });
	}
}

/* The parameters of an old-style definition end in semicolons. */
static bool may_precede_body(struct token token)
{
	return *token.at == ')' || *token.at == ';' || token_is(token, "const") ||
	       token_is(token, "noexcept") || token_is(token, "override");
}

static void span_top(struct spanner *s, const struct token *recent)
{
	struct token token = recent[0], last = recent[1];

	if (*token.at == '(' && !s->brackets++ && last.kind == TOKEN_NAME &&
	    !starts_with(last.at, "__attr"))
		s->open = (struct span){ token_text(s->arena, last), line_at(&s->reader, last.at),
					 0 };
	else if (*token.at == ')' && s->brackets)
		s->brackets--;
	else if (*token.at == '=' && !s->brackets)
		s->open.name = NULL;
	if (*token.at != '{' || last.kind == TOKEN_STRING || token_is(last, "namespace") ||
	    token_is(recent[2], "namespace"))
		return;
	s->braces = 1;
	s->brackets = 0;
	if (!may_precede_body(last))
		s->open.name = NULL;
}

static void span_inside(struct spanner *s, struct token token)
{
	s->braces += (*token.at == '{') - (*token.at == '}');
	if (s->braces || !s->open.name)
		return;
	s->open.last = line_at(&s->reader, token.at);
	vec_add(s->arena, &s->found, s->open);
	s->open.name = NULL;
}

spans source_spans(struct arena *arena, const char *text)
{
	struct spanner s = { .arena = arena, .reader = reader_over(text) };
	struct token recent[3] = { { .at = "" }, { .at = "" }, { .at = "" } };

	for (struct token token; (token = lex_next(&s.reader.lexer)).kind;) {
		if (token.kind == TOKEN_DIRECTIVE) {
			span_directive(&s, token);
			continue;
		}
		memmove(recent + 1, recent, 2 * sizeof(*recent));
		recent[0] = token;
		if (s.braces)
			span_inside(&s, token);
		else
			span_top(&s, recent);
	}
	return s.found;
}

const struct span *source_span_at(const spans *all, int line)
{
	vec_each(span, all)
		if (span->first <= line && line <= span->last)
			return span;
	return NULL;
}

bool source_has_word(const char *text, const char *word)
{
	return text_find_word(text, text, word);
}

bool source_defines(const char *text, const char *function)
{
	struct arena arena = { 0 };
	spans all = source_has_word(text, function) ? source_spans(&arena, text) : (spans){ 0 };
	bool found = false;

	vec_each(span, &all)
		found |= same(span->name, function);
	arena_free(&arena);
	return found;
}

/* Whether `word` is somewhere followed by so many names at most, and then by an assignment. */
static bool is_assigned(const char *text, const char *word, int names)
{
	const char *end = text + strlen(text);

	for (const char *at = text; (at = text_find_word(text, at, word));) {
		at += strlen(word);

		struct lexer lexer = { at, end, true };
		struct token token = lex_next(&lexer);
		for (int i = 0; i < names && token.kind == TOKEN_NAME; i++)
			token = lex_next(&lexer);
		if ((token_is(token, "=") && token.at[1] != '=') || (names && token_is(token, "[")))
			return true;
	}
	return false;
}

bool source_fills(const char *text, const char *record, const char *field)
{
	struct arena arena = { 0 };
	const char *tag = strrchr(record, ' ') ? strrchr(record, ' ') + 1 : record;
	/* A record is usually known by a typedef, which is its tag without the underscore. */
	const char *bare = arena_strndup(&arena, tag + (*tag == '_'),
					 strlen(tag + (*tag == '_')) -
						 (strlen(tag) > 1 && ends_with(tag, "_")));
	bool fills = is_assigned(text, field, 0) || is_assigned(text, tag, 2) ||
		     is_assigned(text, bare, 2);

	arena_free(&arena);
	return fills;
}

strings source_includes(struct arena *arena, const char *text)
{
	struct lexer lexer = lex_over(text, strlen(text));
	strings names = { 0 };

	for (struct token token; (token = lex_next(&lexer)).kind;) {
		if (token.kind != TOKEN_DIRECTIVE)
			continue;

		struct lexer line = lex_directive(token);
		struct token word = lex_next(&line), first = lex_next(&line);
		bool define = token_is(word, "define");
		if (define)
			first = lex_next(&line);
		else if (!starts_with(word.at, "include") && !token_is(word, "import"))
			continue;
		if (!first.kind || (*first.at != '<' && *first.at != '"'))
			continue;

		const char *name =
			arena_strndup(arena, first.at + 1, strcspn(first.at + 1, ">\"\n"));
		if (!define || strstr(name, ".h"))
			vec_add(arena, &names, path_base(name));
	}
	return names;
}

const char *source_without_comments(struct arena *arena, const char *text)
{
	struct lexer lexer = lex_over(text, strlen(text));
	struct buf out = { 0 };

	for (struct token token; (token = lex_next(&lexer)).kind; text = token.at + token.len) {
		if (text < token.at)
			buf_putc(&out, ' ');
		for (; text < token.at; text++)
			if (*text == '\n')
				buf_putc(&out, '\n');
		buf_add(&out, token.at, token.len);
	}
	return buf_finish(&out, arena);
}

static bool is_assertion_macro(const char *name)
{
	return (strstr(name, "ASSERT") || strstr(name, "_assert")) && !strcasestr(name, "static") &&
	       !strcasestr(name, "compile");
}

const char *source_with_assertions(struct arena *arena, const char *text)
{
	struct reader reader = reader_over(text);
	spans all = source_spans(arena, text);
	struct token last = { .at = "" };
	struct buf out = { 0 };

	for (struct token token; (token = lex_next(&reader.lexer)).kind; last = token) {
		const struct span *span;

		if (*token.at != '(' || last.kind != TOKEN_NAME ||
		    !is_assertion_macro(token_text(arena, last)) ||
		    !(span = source_span_at(&all, line_at(&reader, last.at))) ||
		    token_is(last, span->name))
			continue;
		/* With one more character, it is no macro's name. */
		buf_add(&out, text, (size_t)(last.at + last.len - text));
		buf_putc(&out, '_');
		text = last.at + last.len;
	}
	if (!out.len)
		return NULL;
	buf_puts(&out, text);
	return buf_finish(&out, arena);
}

struct arm {
	struct token directive;
	bool opens;
};

typedef VEC(struct arm) arms;

/* The directives of the groups that are open at a line, up to the arms that hold it. */
static arms arms_before(struct arena *arena, const char *text, int line)
{
	struct reader reader = reader_over(text);
	arms open = { 0 };

	for (struct token token; (token = lex_next(&reader.lexer)).kind;) {
		if (token.kind != TOKEN_DIRECTIVE)
			continue;
		if (line_at(&reader, token.at) >= line)
			break;

		struct lexer rest = lex_directive(token);
		struct token word = lex_next(&rest);
		if (opens_group(word) || is_alternative(word))
			vec_add(arena, &open, (struct arm){ token, opens_group(word) });
		else if (token_is(word, "endif"))
			for (bool closed = false; open.len && !closed; open.len--)
				closed = vec_last(&open)->opens;
	}
	return open;
}

/* Any other group that opens with the same test goes the same way, as it may declare things. */
static const struct arm *arm_like(struct arena *arena, const arms *open, struct token directive)
{
	struct lexer words = lex_directive(directive);
	const char *test = lex_rest(arena, &words);

	vec_each(arm, open) {
		words = lex_directive(arm->directive);
		if (arm->directive.at == directive.at ||
		    (arm->opens && !starts_with(test, "ifndef") &&
		     same(lex_rest(arena, &words), test)))
			return arm;
	}
	return NULL;
}

const char *source_turn_on(struct arena *arena, const char *text, const char *model, int line)
{
	struct lexer lexer = lex_over(text, strlen(text));
	arms open = arms_before(arena, model, line);
	struct buf out = { 0 };

	if (!open.len)
		return NULL;
	for (struct token token; (token = lex_next(&lexer)).kind;) {
		const struct arm *arm =
			token.kind == TOKEN_DIRECTIVE ? arm_like(arena, &open, token) : NULL;

		if (!arm)
			continue;
		buf_add(&out, text, (size_t)(token.at - text));
		buf_printf(&out, "#%s %d", arm->opens ? "if" : "elif",
			   arm == vec_last(&open) || arm[1].opens);
		for (text = token.at; text < token.at + token.len; text++)
			if (*text == '\n')
				buf_putc(&out, '\n');
	}
	buf_puts(&out, text);
	return buf_finish(&out, arena);
}
