/*
 * What a repository's text shows and its graph does not: the macros and includes of other builds,
 * functions that are named in strings, and the words of source files that nothing parsed.
 */
#include <ctype.h>
#include <string.h>

#include "fleet.h"
#include "spoor/branch.h"
#include "spoor/os.h"

struct reading {
	const struct repo *repo;
	struct text *found;
	struct arena *arena;
	const char *file;
	struct buf text;
	branches branches;
	const char *counted; /* `line` is that of this place */
	int line;
};

static int line_of(struct reading *at, const char *place)
{
	for (; at->counted < place; at->counted++)
		at->line += *at->counted == '\n';
	return at->line;
}

/* The test that decides whether the text at an offset is compiled, or NULL. */
static const char *test_at(const struct reading *at, size_t offset, bool with_guards)
{
	const struct branch *inner = NULL;

	vec_each(branch, &at->branches)
		if (branch->start <= offset && offset < branch->end &&
		    (!branch->guard || (with_guards && branch->end - branch->start < 200)))
			inner = branch;
	while (inner && !inner->test && inner->previous >= 0)
		inner = &at->branches.at[inner->previous];
	return inner ? inner->test : NULL;
}

static void read_macro(struct reading *at, struct directive macro, struct lexer rest)
{
	struct arena *arena = at->arena;

	macro.name = token_text(arena, lex_next(&rest));
	macro.body = rest.at < rest.end
			     ? arena_strndup(arena, rest.at, (size_t)(rest.end - rest.at))
			     : NULL;
	if (macro.body)
		vec_add(arena, &at->found->macros, macro);
}

static void read_directive(struct reading *at, struct token token)
{
	struct arena *arena = at->arena;
	struct lexer rest = lex_directive(token);
	struct token word = lex_next(&rest);
	bool defines = token_is(word, "define");

	if (!defines && !token_is(word, "include"))
		return;
	const char *test = test_at(at, (size_t)(token.at - at->text.at), defines);
	struct directive found = { .file = at->file,
				   .line = line_of(at, token.at),
				   .test = arena_strdup(arena, test) };

	if (defines) {
		read_macro(at, found, rest);
	} else {
		const char *spelled = lex_rest(arena, &rest);

		found.name = arena_strndup(arena, spelled + !!*spelled,
					   strcspn(spelled + !!*spelled, "\">"));
		vec_add(arena, &at->found->includes, found);
	}
}

static void note_unseen(struct reading *at, const char *word, size_t len, const char *how)
{
	struct arena *arena = at->arena;

	if (map_get_bytes(&at->found->unseen, word, len))
		return;
	struct want want = { .name = arena_strndup(arena, word, len),
			     .file = at->file,
			     .line = line_of(at, word),
			     .how = how };

	map_put(&at->found->unseen, want.name, arena_copy(arena, &want, sizeof(want)));
}

static void note_gate(struct reading *at, struct token name)
{
	struct arena *arena = at->arena;

	vec_add(arena, &at->found->gates,
		(struct directive){ .name = token_text(arena, name),
				    .file = at->file,
				    .line = line_of(at, name.at) });
}

/* After one of these, a string is the name of a function. */
static bool takes_a_name(struct token token)
{
	static const char *const words[] = { "alias",	 "ifunc",	    "weakref",
					     "__asm__",	 "__asm",	    "asm",
					     "uv_dlsym", "g_module_symbol", "SDL_LoadFunction" };

	for (size_t i = 0; i < COUNT(words); i++)
		if (*token.at == *words[i] && token_is(token, words[i]))
			return true;
	return false;
}

static void read_source(struct reading *at)
{
	struct lexer lexer = lex_over(buf_text(&at->text), at->text.len);
	struct arena scratch = { 0 };
	bool naming = false, testing = false;

	at->branches = branches_scan(&scratch, buf_text(&at->text), at->text.len);
	for (struct token token; (token = lex_next(&lexer)).kind != TOKEN_END;) {
		if (token.kind == TOKEN_DIRECTIVE) {
			read_directive(at, token);
		} else if (token.kind == TOKEN_NAME) {
			if (testing && isupper((unsigned char)*token.at))
				note_gate(at, token);
			naming |= takes_a_name(token);
			testing |= token_is(token, "if");
		} else if (token.kind == TOKEN_STRING && naming && token.len > 2) {
			note_unseen(at, token.at + 1, token.len - 2, "in a string");
		} else if (*token.at == ';' || *token.at == '{') {
			naming = testing = false;
		}
	}
	arena_free(&scratch);
}

static void read_words(struct reading *at, bool only_distinctive, const char *how)
{
	for (const char *word = buf_text(&at->text); *word;) {
		size_t len = 0;

		while (isalnum((unsigned char)word[len]) || word[len] == '_')
			len++;
		if (len && (!only_distinctive || name_is_distinctive(word, len)))
			note_unseen(at, word, len, how);
		word += MAX(len, 1);
	}
}

bool name_is_distinctive(const char *name, size_t len)
{
	for (size_t i = 1; i < len; i++)
		if (name[i] == '_' || isupper((unsigned char)name[i]))
			return true;
	return false;
}

bool name_means(const char *name, const char *asked)
{
	size_t extra = strlen(name) - strlen(asked);

	return same(name, asked) ||
	       (ends_with(name, asked) && extra >= 2 && name[extra - 1] == ':');
}

static bool has_ending(const char *path, const char *endings)
{
	const char *dot = strchr(path_base(path), '.');

	while (dot && !lex_among(dot + 1, endings))
		dot = strchr(dot + 1, '.');
	return dot;
}

bool file_becomes_c(const char *path)
{
	return has_ending(path,
			  "y l yy ll ypp lex y.in l.in re rl gperf c.in cc.in cpp.in inc def");
}

static void read_file(struct reading *at, const struct map *included)
{
	enum language language = language_of(at->file);
	bool is_c = language >= LANGUAGE_C && language <= LANGUAGE_HEADER;
	bool holds_c =
		file_becomes_c(at->file) || has_ending(at->file, "m mm cu ino xs pyx s S asm");

	if ((!is_c && !holds_c && language != LANGUAGE_OTHER) ||
	    has_ending(at->file, "sh bash ps1") ||
	    snapshot_read(&at->text, at->repo->member.snapshot, at->file))
		return;
	at->counted = buf_text(&at->text);
	if (index_excludes(at->repo->member.options, at->file) && !map_get(included, at->file)) {
		if (language != LANGUAGE_HEADER)
			read_words(at, !is_c, "in a file that the config excludes");
	} else if (is_c || map_get(included, at->file)) {
		read_source(at);
	} else {
		read_words(at, !holds_c, "in a kind of file that is not parsed");
	}
}

void text_survey(struct text *out, struct arena *arena, const struct repo *repo,
		 const struct index *index)
{
	struct map included = { 0 };

	vec_each(unit, &index->units)
		vec_each(path, &(*unit)->includes)
			map_put(&included, *path, repo);
	vec_each(file, &repo->member.snapshot->files) {
		struct reading at = {
			.repo = repo, .found = out, .arena = arena, .file = file->path, .line = 1
		};

		if (repo_ships(repo, file->path))
			read_file(&at, &included);
		buf_free(&at.text);
	}
	map_free(&included);
}

const char *text_of_lines(struct arena *arena, const struct snapshot *snapshot, const char *file,
			  uint32_t first, uint32_t last)
{
	struct buf text = { 0 };
	size_t start = 0, end = 0;

	if (snapshot_read(&text, snapshot, file))
		buf_truncate(&text, 0);
	for (uint32_t line = 1; end < text.len && line <= last; end++) {
		if (line < first)
			start = end + 1;
		line += text.at[end] == '\n';
	}
	const char *lines = arena_strndup(arena, buf_text(&text) + start, end - start);

	buf_free(&text);
	return lines;
}
