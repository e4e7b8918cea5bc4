/* Stand-ins for the headers that a build would generate: its templates, filled in with guesses. */
#include <string.h>

#include "spoor/lex.h"
#include "spoor/os.h"
#include "spoor/text.h"
#include "system.h"
#include "tree.h"

static const char name_characters[] =
	"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";

const char *stand_in_made_by(struct arena *arena, const char *template_name)
{
	static const char *const endings[] = { ".h.in",	     ".h.cmake", ".h.cmake.in",
					       ".h.cmakein", ".h.meson", ".h.prebuilt",
					       ".h.generic", ".h.dist",	 ".hin",
					       ".h_in",	     ".in.h",	 ".h.in.cmake" };
	static const char *const marks[] = { "cmake_", "cmake-", "_cmake",
					     "-cmake", ".cmake", "cmake" };

	for (size_t i = COUNT(endings); i--;) {
		if (!ends_with(template_name, endings[i]))
			continue;

		int len = (int)(strlen(template_name) - strlen(endings[i]));
		char *name = arena_printf(arena, "%.*s.h", len, template_name), *mark;
		for (size_t j = 0; j < COUNT(marks); j++)
			if ((mark = strstr(name, marks[j])))
				memmove(mark, mark + strlen(marks[j]),
					strlen(mark + strlen(marks[j])) + 1);
		return name;
	}
	return ends_with(template_name, ".hpp.in")
		       ? arena_strndup(arena, template_name, strlen(template_name) - 3)
		       : NULL;
}

bool stand_in_is_config(const char *name)
{
	return ends_with(name, "config.h") && !system_header_is_standard(name);
}

/* What goes in the place of @NAME@. `macro` is what its line defines, if anything. */
static const char *blank_value(struct tree *tree, const char *name, const char *macro, bool quoted)
{
	const char *value = guess_value(tree, name);

	if (!value && macro)
		value = guess_value(tree, macro);
	if (quoted || (value && *value == '"' && !(macro && ends_with(macro, "_FORMAT"))))
		return "1";
	if (value)
		return value;
	if (macro && ends_with(macro, "INLINE"))
		return "inline";
	return macro && !strstr(name, "HAVE_") ? "1" : "0";
}

static void put_filled(struct buf *out, struct tree *tree, const char *text, const char *macro)
{
	bool quoted = false;

	while (*text) {
		size_t open = *text == '@' ? 1 : starts_with(text, "${") ? 2 : 0;
		size_t len = open ? strspn(text + open, name_characters) : 0;

		if (len && text[open + len] == (open == 1 ? '@' : '}')) {
			buf_puts(out,
				 blank_value(tree, arena_strndup(&tree->arena, text + open, len),
					     macro, quoted));
			text += open + len + 1;
		} else {
			quoted ^= *text == '"';
			buf_putc(out, *text++);
		}
	}
	buf_putc(out, '\n');
}

static bool is_blank(const char *text)
{
	return *text == '@' || starts_with(text, "${");
}

/* `rest` is the value that a CMake template has on the line. */
static void put_answer(struct buf *out, struct tree *tree, const char *macro, const char *rest)
{
	const char *value = guess_needed_value(tree, macro);

	if (*rest == '"' && *macro != '_' && !strstr(macro, "HAVE_") && !(value && *value == '"'))
		value = "\"1\"";
	guess_put(out, macro, value);
}

/* In autoconf's templates, an #undef at the start of a line asks a question. */
static void put_line(struct buf *out, struct tree *tree, const char *line, bool asks_by_undef)
{
	struct lexer lexer = { line, line + strlen(line), true };
	bool directive = token_is(lex_next(&lexer), "#");
	struct token word = directive ? lex_next(&lexer) : (struct token){ TOKEN_END, line, 0 };
	const char *macro = token_text(&tree->arena, lex_next(&lexer));
	const char *rest = lexer.at + strspn(lexer.at, " \t");
	bool defines = token_is(word, "define");

	/* Nothing can be guessed for a blank that is a whole line, or that renames `inline`. */
	if ((is_blank(line) && !strpbrk(line, " \t")) ||
	    (defines && is_blank(rest) && (*macro < 'A' || *macro > 'Z')))
		return;
	if (token_is(word, "cmakedefine01"))
		guess_put(out, macro, guess_value(tree, macro) ? "1" : "0");
	else if (token_is(word, "cmakedefine") || token_is(word, "mesondefine") ||
		 (token_is(word, "undef") && asks_by_undef))
		put_answer(out, tree, macro, rest);
	else
		put_filled(out, tree, line, defines ? macro : NULL);
}

struct source *stand_in_from(struct tree *tree, const struct source *template, const char *name)
{
	const char *inner = template->path + (tree_repo_path(template) ? strlen(JOB_REPO) : 1);
	const char *path =
		path_join(&tree->arena, path_folder(&tree->arena, inner), path_base(name));
	struct source *made = tree_at(tree, path_join(&tree->arena, JOB_MADE, path));
	struct buf bytes = { 0 }, out = { 0 };
	char *text;

	if (made)
		return made;
	if (!tree_read(&bytes, template) &&
	    !text_decode(&text, &tree->arena, buf_text(&bytes), bytes.len)) {
		bool asks_by_undef =
			ends_with(template->path, "in") && !strstr(text, "#cmakedefine");
		strings lines = strings_split(&tree->arena, text, "\n");

		vec_each(line, &lines)
			put_line(&out, tree, *line, asks_by_undef);
	}
	buf_free(&bytes);
	return tree_invent(tree, path, buf_finish(&out, &tree->arena));
}

struct source *stand_in_blank(struct tree *tree, const char *name)
{
	static const char *const usual[] = { "_GNU_SOURCE",  "PACKAGE",	       "PACKAGE_BUGREPORT",
					     "PACKAGE_NAME", "PACKAGE_STRING", "PACKAGE_VERSION",
					     "RETSIGTYPE",   "VERSION" };
	const char *path = path_join(&tree->arena, ".blank", name);
	struct source *made = tree_at(tree, path_join(&tree->arena, JOB_MADE, path));
	struct buf out = { 0 };

	if (made)
		return made;
	for (size_t i = 0; i < COUNT(usual); i++)
		guess_put(&out, usual[i], guess_value(tree, usual[i]));
	return tree_invent(tree, path, buf_finish(&out, &tree->arena));
}
