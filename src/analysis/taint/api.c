/*
 * The public headers are those that the build installs, and those in an include folder. Where there
 * are neither, they are those named after the repository, or else all that do not look private.
 */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "api.h"
#include "spoor/lex.h"
#include "spoor/os.h"
#include "spoor/text.h"

static bool is_build_file(const char *name)
{
	return same(name, "CMakeLists.txt") || starts_with(name, "Makefile") ||
	       same(name, "GNUmakefile") || same(name, "meson.build") || starts_with(name, "BUILD");
}

static bool has_any(const char *text, const char *const *words)
{
	while (*words && !strcasestr(text, *words))
		words++;
	return *words;
}

#define HAS_ANY(text, ...) has_any(text, (const char *const[]){ __VA_ARGS__, NULL })

/* A statement runs to the end of its line, and on past a backslash or inside brackets. */
static size_t statement_length(const char *text)
{
	enum { LENGTH_MAX = 8192 };
	size_t len = 0;

	for (int depth = 0; text[len] && len < LENGTH_MAX; len++) {
		if (text[len] == '\n' &&
		    (*text == '#' || (depth <= 0 && (!len || text[len - 1] != '\\'))))
			return len + 1;
		depth += (text[len] == '(' || text[len] == '[') -
			 (text[len] == ')' || text[len] == ']');
	}
	return len;
}

static void read_statement(struct api *api, struct map *installed, struct arena *arena,
			   const char *text)
{
	if (*text == '#' || HAS_ANY(text, "noinst", "uninstall"))
		return;
	if (HAS_ANY(text, "lib_LTLIBRARIES", "lib_LIBRARIES", " -shared", "shared_library(",
		    "DESTINATION include", "CMAKE_INSTALL_INCLUDEDIR") ||
	    (HAS_ANY(text, "add_library") && (strstr(text, " SHARED") || strstr(text, " MODULE"))))
		api->installs = true;
	if (!HAS_ANY(text, "install", "include_HEADERS", "public_h", "pubhdr", "publichdr",
		     "public_source"))
		return;
	strings words = strings_split(arena, text, " \t\n\\()[]\"',;=");

	vec_each(word, &words)
		if (language_of(*word) == LANGUAGE_HEADER)
			map_put(installed, path_base(*word), api);
}

static void read_build(struct api *api, struct map *installed, const struct snapshot *snapshot)
{
	vec_each(file, &snapshot->files) {
		struct arena arena = { 0 };
		char *text;

		if (code_role(file->path) != ROLE_PRODUCT)
			continue;
		api->installs |= ends_with(file->path, ".pc.in") || ends_with(file->path, ".pc");
		if (is_build_file(path_base(file->path)) &&
		    !snapshot_text(&text, &arena, snapshot, file->path))
			for (size_t len; (len = statement_length(text)); text += len)
				read_statement(api, installed, &arena,
					       arena_strndup(&arena, text, len));
		arena_free(&arena);
	}
	api->installs |= installed->entries.len > 0;
}

bool api_header_is_private(const char *path)
{
	return HAS_ANY(path, "priv", "internal", "impl", "_int.h", "-int.h", "_p.h", "detail/");
}

bool api_is_for_host(struct api *api, const struct function *function)
{
	static const char *const prefixes[] = { "Java_", "JNI_On", "PyInit_", "luaopen_",
						"pam_sm_" };

	for (size_t i = 0; i < COUNT(prefixes); i++)
		if (starts_with(function->name, prefixes[i]))
			return true;
	if (function->ir->symbol->header && !same(function->ir->symbol->header, function->file))
		return false;
	if (!same(api->last_file, function->file)) {
		char *text;

		arena_free(&api->last_arena);
		api->last_file = function->file;
		api->last_text = snapshot_text(&text, &api->last_arena, function->index->snapshot,
					       function->file)
					 ? ""
					 : text;
	}

	const char *line = text_line(&api->last_arena, api->last_text, strlen(api->last_text),
				     (int)function->ir->first_line);

	return line && (strstr(line, "visibility(\"default\")") || strstr(line, "EXPORT"));
}

static bool is_named_after(const char *path, const char *repo)
{
	const char *name = path_base(path);

	repo += starts_with(repo, "lib") && repo[3] ? 3 : 0;
	name += starts_with(name, "lib") ? 3 : 0;
	size_t len = strcspn(repo, "-_.@");

	return len && !strncasecmp(name, repo, len) && !isalpha((unsigned char)name[len]);
}

enum claim_to_be_public { BY_LISTING, BY_NAME, BY_DEFAULT };

static bool is_public(const char *path, const struct map *installed, const char *repo,
		      enum claim_to_be_public by)
{
	if (language_of(path) != LANGUAGE_HEADER || code_role(path) != ROLE_PRODUCT)
		return false;
	if (map_get(installed, path_base(path)))
		return true;
	if (api_header_is_private(path))
		return false;
	if (by == BY_LISTING)
		return starts_with(path, "include/") || strstr(path, "/include/");
	return by == BY_DEFAULT || is_named_after(path, repo);
}

static void read_words(struct api *api, const struct snapshot *snapshot, const char *path)
{
	struct buf text = { 0 };

	if (!snapshot_read(&text, snapshot, path)) {
		struct lexer lexer = lex_over(buf_text(&text), text.len);
		struct token token, before = { 0 };
		int depth = 0;

		for (; (token = lex_next(&lexer)).kind != TOKEN_END; before = token) {
			if (token.kind != TOKEN_MARK)
				continue;
			depth += (*token.at == '{' && before.kind != TOKEN_STRING) -
				 (*token.at == '}' && depth);
			if (before.kind == TOKEN_NAME && strchr(depth ? ";,:[)" : ";", *token.at))
				map_enter(&api->words, before.at, before.len)->value = api;
		}
	}
	buf_free(&text);
}

void api_read(struct api *out, const struct snapshot *snapshot)
{
	struct map installed = { 0 };

	*out = (struct api){ 0 };
	read_build(out, &installed, snapshot);
	for (int by = BY_LISTING; by <= BY_DEFAULT && !out->headers.entries.len; by++) {
		vec_each(file, &snapshot->files)
			if (is_public(file->path, &installed, snapshot->name, by))
				map_put(&out->headers, file->path, out);
		out->listed = by == BY_LISTING;
	}
	map_each(header, &out->headers)
		read_words(out, snapshot, header->key);
	map_free(&installed);
}

void api_free(struct api *api)
{
	map_free(&api->headers);
	map_free(&api->words);
	arena_free(&api->last_arena);
}
