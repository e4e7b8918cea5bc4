/* Calls that leave the language for C: extern "C", cgo, ctypes, cffi, Node's FFIs, JNI and JNA. */
#include <fnmatch.h>
#include <string.h>

#include "search.h"
#include "spoor/manifest.h"
#include "spoor/text.h"

/* What any of the repositories has made of a name. */
struct standing {
	bool foreign, handle, alias;
};

static struct standing standing_of(const struct search *search, const char *name)
{
	struct standing standing = { 0 };

	vec_each(names, &search->all) {
		const struct name_tables *tables = (*names)->tables;

		standing.foreign |= map_get(&tables->foreign, name) != NULL;
		standing.handle |= map_get(&tables->handles, name) != NULL;
		standing.alias |= map_get(&tables->aliases, name) != NULL;
	}
	return standing;
}

/* JNI spells an underscore _1, and adds two more and a signature to a name that is overloaded. */
static bool is_jni_name_of(struct arena *arena, const char *symbol, const char *class,
			   const char *method)
{
	struct buf mangled = { 0 };

	for (const char *c = arena_printf(arena, ".%s.%s", class, method); *c; c++)
		buf_printf(&mangled, *c == '_' ? "%c1" : "%c", *c == '.' ? '_' : *c);

	const char *ending = buf_finish(&mangled, arena),
		   *nested = arena_printf(arena, "_00024%s", ending + 1);
	const char *signature = strstr(symbol, "__");

	if (signature && signature[2] != '1')
		symbol = arena_strndup(arena, symbol, (size_t)(signature - symbol));
	return starts_with(symbol, "Java_") &&
	       (ends_with(symbol, ending) || ends_with(symbol, nested));
}

static bool is_java_call(struct search *search, const struct edge *edge, const char *symbol)
{
	const char *name = edge->use->name;

	vec_each(names, &search->all) {
		const strings *classes = map_get(&(*names)->tables->foreign, name);

		for (size_t i = 0; classes && i < classes->len; i++)
			if (same(symbol, name) ||
			    is_jni_name_of(&search->arena, symbol, classes->at[i], name))
				return true;
	}
	return same(symbol, name) && !edge->callees.len &&
	       edge->from->file->names->tables->loads_native;
}

/* A function is C's if an extern block declares it, or if it is from the library's -sys crate. */
static bool is_rust_call(struct search *search, const struct edge *edge, const strings *aliases)
{
	const struct name_file *file = edge->from->file;
	const struct token *token = &file->tokens.at[edge->site.token];
	const char *first = file->tokens.at[chain_start(file, edge->site.token)].text;
	const struct import *import = import_of(file, first);
	const char *module = import ? import->module : first, *library = search->question->library;
	bool declared = false;

	if (token_is(token - 1, ".") || token_is(token + 1, "::"))
		return false;
	vec_each(name, aliases)
		declared |= standing_of(search, *name).foreign;
	if (edge->sure)
		return declared && (edge->use->qualifier || import);
	if (declared || (!import && !edge->use->qualifier))
		return declared || edge->site.bracket;

	/* Generated bindings declare nothing here, so all but a plain word is taken for C's. */
	const char *crate = arena_strndup(&search->arena, module, strcspn(module, "/"));
	return (library && package_names_match(crate, library)) ||
	       !fnmatch("@(crate|super|self|*sys|*ffi|bindings|raw|c)", crate, FNM_EXTMATCH) ||
	       (!names_is_standard(crate) && strpbrk(token->text, "_ABCDEFGHIJKLMNOPQRSTUVWXYZ"));
}

static bool is_handle_call(struct search *search, const struct edge *edge, bool by_alias)
{
	const char *qualifier = edge->use->qualifier;
	const struct import *import = qualifier ? import_of(edge->from->file, qualifier) : NULL;

	if (qualifier && standing_of(search, qualifier).handle)
		return true;
	if (!qualifier)
		return (by_alias || !edge->callees.len) &&
		       standing_of(search, edge->use->name).alias &&
		       edge->from->file->names->tables->loads_native;
	if (edge->callees.len)
		return false;
	/* cffi's compiled modules give `lib`. Any other module's function is its own. */
	if (import)
		return same(import->original, "lib") || *import->module == '_' ||
		       ends_with(import->module, ".node");
	return edge->from->file->names->tables->loads_native;
}

/* Whether the C function called is defined in the cgo preamble, with a body that names `symbol`. */
static bool preamble_wraps(const struct edge *edge, const char *symbol)
{
	const char *text = edge->from->file->preamble,
		   *at = text ? text_find_word(text, text, edge->use->name) : NULL;
	const char *body = at ? at + strcspn(at, "{;") : "",
		   *mention = *body == '{' ? text_find_word(text, body, symbol) : NULL;

	for (int depth = 0; mention && body < mention; body++)
		if (!(depth += (*body == '{') - (*body == '}')))
			return false;
	return mention;
}

static bool is_native_call(struct search *search, const struct edge *edge, const strings *aliases,
			   const char *symbol)
{
	if (edge->from->file->language == LANGUAGE_JAVA)
		return is_java_call(search, edge, symbol);
	if (edge->from->file->language == LANGUAGE_GO)
		return same(edge->use->qualifier, "C") &&
		       (same(edge->use->name, symbol) || preamble_wraps(edge, symbol));
	if (!strings_have(aliases, symbol))
		return false;
	if (edge->from->file->language == LANGUAGE_RUST)
		return is_rust_call(search, edge, aliases);
	return is_handle_call(search, edge, !same(edge->use->name, symbol));
}

/* `lib.parse.argtypes = ...` and `parse = lib.parse` prepare for a call, but are not one. */
static bool only_prepares(const struct edge *edge)
{
	const struct name_file *file = edge->from->file;
	const struct token *token = &file->tokens.at[edge->site.token];
	bool scripted = file->language == LANGUAGE_PYTHON || file->language == LANGUAGE_JAVASCRIPT;

	return scripted && !edge->site.bracket &&
	       (token_among(token + 1, " . = ") ||
		token_is(&file->tokens.at[chain_start(file, edge->site.token) - 1], "="));
}

/* Only JNI and a cgo preamble call a C function by anything but its own name or an alias. */
static bool may_rename(const struct search *search, const struct edge *edge)
{
	const struct name_file *file = edge->from->file;

	vec_each(names, &search->all)
		if (file->language == LANGUAGE_JAVA &&
		    map_get(&(*names)->tables->foreign, edge->use->name))
			return true;
	return file->language == LANGUAGE_GO && same(edge->use->qualifier, "C");
}

static bool names_an_entry(const struct search *search, const strings *aliases, const char *name)
{
	vec_each(alias, aliases)
		if (*alias && map_get(&search->native, *alias))
			return true;
	return map_get(&search->native, name);
}

const struct native_entry *search_native(struct search *search, const struct edge *edge)
{
	const char *name = edge->use->name;
	strings aliases = { &name, 1, 1 };

	if (!search->question->native.len || only_prepares(edge))
		return NULL;
	if (standing_of(search, name).alias)
		aliases = names_aliases(&search->arena, &search->all, edge->from, edge->use);
	if (!may_rename(search, edge) && !names_an_entry(search, &aliases, name))
		return NULL;
	vec_each(entry, &search->question->native)
		if (is_native_call(search, edge, &aliases, entry->name))
			return entry;
	return NULL;
}
