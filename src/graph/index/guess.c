/*
 * What a configure script would have found out here, told from the names of its macros alone. Only
 * the C library counts as present, so the answers do not depend on which packages are installed.
 */
#include <ctype.h>
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <string.h>

#include "spoor/lex.h"
#include "spoor/os.h"
#include "system.h"
#include "tree.h"

static const char known_true[] =
	"BOOL BOOL_T _BOOL CONFIG_H C99_SNPRINTF CLOCK_GETTIME_MONOTONIC FCNTL_O_NONBLOCK INTMAX_T "
	"INTPTR_T INT8_T INT16_T INT32_T INT64_T LONGLONG LONG_LONG LONG_LONG_INT MBSTATE_T MODE_T "
	"MSG_NOSIGNAL OFF_T PID_T PTRDIFF_T SA_FAMILY_T SIG_ATOMIC_T SIG_T SIZE_T SOCKADDR_STORAGE "
	"SOCKADDR_IN6_SIN6_SCOPE_ID SOCKLEN_T SSIZE_T STRUCT_ADDRINFO STRUCT_ETHER_ADDR STRUCT_OPTION "
	"AF_INET6 PF_INET6 IN_ADDR_T STRUCT_IN6_ADDR STRUCT_IOVEC STRUCT_POLLFD STRUCT_SOCKADDR_IN6 "
	"STRUCT_SOCKADDR_STORAGE STRUCT_STAT_ST_BLKSIZE STRUCT_STAT_ST_MTIM_TV_NSEC "
	"STRUCT_STAT_ST_RDEV STRUCT_TIMESPEC STRUCT_TIMEVAL STRUCT_TM_TM_GMTOFF STRUCT_TM_TM_ZONE "
	"SUSECONDS_T UINTMAX_T UINTPTR_T UINT8_T UINT16_T UINT32_T UINT64_T UNSIGNED_LONG_LONG "
	"UNSIGNED_LONG_LONG_INT U_INT8_T U_INT16_T U_INT32_T U_INT64_T VA_COPY WCHAR_T WINT_T "
	"__ATTRIBUTE__ EILSEQ ATEXIT ALLOCA IEEEFP SIGSETJMP PTHREAD "
	"INT32_MAX INT32_MIN INT64_MAX INT64_MIN INTMAX_MAX INTMAX_MIN SIZE_MAX SSIZE_MAX "
	"UINT32_MAX UINT64_MAX UINTMAX_MAX";

/* By how the macro's name ends. */
static const struct {
	const char *ending, *value;
} endings[] = {
	{ "_UINT8_T", "unsigned char" },
	{ "_UINT16_T", "unsigned short" },
	{ "_UINT32_T", "unsigned int" },
	{ "_UINT64_T", "unsigned long" },
	{ "_INT8_T", "signed char" },
	{ "_INT16_T", "short" },
	{ "_INT32_T", "int" },
	{ "_INT64_T", "long" },
	{ "_SSIZE_T", "long" },
	{ "_SIZE_T", "unsigned long" },
	{ "_PTRDIFF_T", "long" },
	{ "INT32_FORMAT", "\"%d\"" },
	{ "_FORMAT", "\"%ld\"" },
	{ "RETSIGTYPE", "void" },
	{ "STDC_HEADERS", "1" },
	{ "TIME_WITH_SYS_TIME", "1" },
	{ "VERSION", "\"1\"" },
	{ "PACKAGE", "\"package\"" },
	{ "PACKAGE_NAME", "\"package\"" },
	{ "PACKAGE_STRING", "\"package\"" },
	{ "PACKAGE_BUGREPORT", "\"\"" },
	{ "PACKAGE_URL", "\"\"" },
};

static char *lower_case(struct arena *arena, const char *text)
{
	char *copy = arena_strdup(arena, text);

	for (char *at = copy; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return copy;
}

/* In SYS_TIME_H or NETINET_IN_SYSTM_H, the first underscore may stand for a slash. */
static bool has_header(struct tree *tree, const char *name)
{
	char *path = lower_case(&tree->arena, name), *first = strchr(path, '_');

	path[strlen(path) - 2] = '.';
	if (system_header_is_standard(path) && tree_in_system(tree, path, false))
		return true;
	if (*first == '_')
		*first = '/';
	return system_header_is_standard(path) && tree_in_system(tree, path, false);
}

static bool has_function(struct tree *tree, const char *name)
{
	static const char *const libraries[] = { LIBC_SO, LIBM_SO };
	const char *symbol = lower_case(&tree->arena, name);
	bool found = false;

	/* The C library has these only to say that it has not. */
	if (lex_among(symbol, "chflags fchflags getmsg lchmod revoke setlogin stty gtty"))
		return false;
	for (size_t i = 0; i < COUNT(libraries) && !found; i++) {
		void *library = dlopen(libraries[i], RTLD_LAZY);

		found = library && dlsym(library, symbol);
		if (library)
			dlclose(library);
	}
	return found;
}

static bool has(struct tree *tree, const char *name)
{
	if (lex_among(name, known_true) || ends_with(name, "_CONFIG_H"))
		return true;
	return ends_with(name, "_H") ? has_header(tree, name) : has_function(tree, name);
}

static const char *size_of(const char *type)
{
	if (ends_with(type, "_P") || ends_with(type, "VOIDP") || strstr(type, "LONG"))
		return sizeof(long) == 8 ? "8" : strstr(type, "LONG_LONG") ? "8" : "4";
	if (ends_with(type, "INT") || ends_with(type, "UNSIGNED") || strstr(type, "WCHAR") ||
	    strstr(type, "SOCKET") || strstr(type, "32") || same(type, "FLOAT"))
		return "4";
	return ends_with(type, "SHORT") ? "2" : ends_with(type, "CHAR") ? "1" : "8";
}

static bool is_from_package(struct tree *tree, const struct include *include)
{
	const char *name = path_base(include->name);

	if (include->computed || system_header_is_standard(include->name))
		return false;
	tree_ask_neighbours(tree, name);
	return !map_get(&tree->by_name, name) && !map_get(&tree->templates, name);
}

/* Each name that is tested maps to itself; or to the tree, if an outside package's header hangs on
 * it. */
static void list_tested(struct tree *tree)
{
	if (tree->tested.entries.len)
		return;
	vec_each(source, &tree->scanned) {
		vec_each(name, &(*source)->tested)
			if (!map_get(&tree->tested, *name))
				map_put(&tree->tested, *name, *name);
		vec_each(include, &(*source)->includes)
			if (include->condition && is_from_package(tree, include))
				vec_each(name, &include->condition->names)
					map_put(&tree->tested, *name, tree);
	}
}

/* An optional part that needs nothing from outside is taken to be built. */
static bool is_own_feature(struct tree *tree, const char *macro)
{
	static const char *const unwanted[] = { "DEBUG",   "TRACE", "TEST", "FUZZ",
						"DISABLE", "NO_",   "WIN" };

	for (size_t i = 0; i < COUNT(unwanted); i++)
		if (strstr(macro, unwanted[i]))
			return false;
	list_tested(tree);
	return (ends_with(macro, "_SUPPORT") || ends_with(macro, "_ENABLED") ||
		starts_with(macro, "ENABLE_") || starts_with(macro, "WITH_")) &&
	       map_get(&tree->tested, macro) != tree;
}

/* Some configure scripts find out the prototypes of recv() and send(), one type at a time. */
static const char *socket_type(const char *macro)
{
	static const char *const types[][2] = {
		{ "TYPE_ARG1", "int" }, { "TYPE_ARG2", "void *" },  { "TYPE_ARG3", "size_t" },
		{ "TYPE_ARG4", "int" }, { "TYPE_RETV", "ssize_t" }, { "QUAL_ARG2", "const" }
	};

	for (size_t i = 0; i < COUNT(types); i++)
		if ((starts_with(macro, "RECV_") || starts_with(macro, "SEND_")) &&
		    same(macro + strlen("RECV_"), types[i][0]))
			return types[i][1];
	return NULL;
}

static const char *guess_fact(struct tree *tree, const char *macro)
{
	const char *have = strstr(macro, "HAVE_"), *size = strstr(macro, "SIZEOF_");

	if (have && starts_with(have, "HAVE_DECL_"))
		return has(tree, have + strlen("HAVE_DECL_")) ? "1" : NULL;
	if (have)
		return has(tree, have + strlen("HAVE_")) ? "1" : NULL;
	return size ? size_of(size + strlen("SIZEOF_")) : socket_type(macro);
}

const char *guess_value(struct tree *tree, const char *macro)
{
	if (*macro == '_' && !strstr(macro, "HAVE_"))
		return same(macro, "_GNU_SOURCE") ? "1" : NULL;
	if (strstr(macro, "HAVE_") || strstr(macro, "SIZEOF_") || socket_type(macro))
		return guess_fact(tree, macro);
	for (size_t i = 0; i < COUNT(endings); i++)
		if (ends_with(macro, endings[i].ending))
			return endings[i].value;
	return is_own_feature(tree, macro) ? "1" : NULL;
}

/* A macro that no condition tests is there for its value, so it needs one. */
const char *guess_needed_value(struct tree *tree, const char *macro)
{
	const char *value = guess_value(tree, macro), *last = strrchr(macro, '_');

	list_tested(tree);
	if (value || !isupper((unsigned char)*macro) || strstr(macro, "HAVE_") ||
	    same(macro, "NDEBUG"))
		return value;
	last = last ? last + 1 : macro;
	if (lex_among(last, "CAST CONST"))
		return "";
	if (map_get(&tree->tested, macro))
		return NULL;
	if (lex_among(last, "DIR DIRECTORY FILE NAME PATH PREFIX STRING SUFFIX OS") ||
	    ends_with(macro, "DIR"))
		return "\"x\"";
	return strstr(macro, "TYPE") ? "int" : strstr(macro, "ENDIAN") ? "0" : "1";
}

/* The user's own defines come first, and win. */
void guess_put(struct buf *out, const char *macro, const char *value)
{
	if (value)
		buf_printf(out, "#ifndef %s\n#define %s %s\n#endif\n", macro, macro, value);
}

/* The switch by which a library's headers know that the library itself is being built. */
static bool is_build_switch(const char *macro)
{
	return (starts_with(macro, "BUILDING_") || ends_with(macro, "_BUILD_LIBRARY")) &&
	       !strstr(macro, "DLL");
}

/*
 * Without the header that declares it, a struct that is first named in a prototype is local to that
 * prototype, and then the function's definition conflicts with it.
 */
static void declare_foreign_structs(struct buf *text, const struct tree *tree)
{
	buf_puts(text, "#ifndef __cplusplus\n");
	map_each(tag, &tree->tags)
		if (!tag->value && !starts_with(tag->key, "__"))
			buf_printf(text, "struct %s;\n", tag->key);
	buf_puts(text, "#else\n#define restrict __restrict\n#endif\n");
}

struct source *guess_header(struct tree *tree)
{
	struct buf text = { 0 };
	strings names = { 0 };

	if (tree->guesses)
		return tree->guesses;
	list_tested(tree);
	map_each(entry, &tree->tested)
		vec_add(&tree->arena, &names, entry->key);
	strings_sort(&names);
	vec_each(name, &names) {
		const char *value = **name == '_' ? NULL : guess_fact(tree, *name);

		if (value || is_build_switch(*name) ||
		    lex_among(*name, "STDC_HEADERS TIME_WITH_SYS_TIME"))
			guess_put(&text, *name, value ? value : "1");
	}
	map_each(decoration, &tree->decorations)
		if (!decoration->value && !starts_with(decoration->key, "__"))
			guess_put(&text, decoration->key, "");
	guess_put(&text, "PACKAGE_VERSION", guess_value(tree, "PACKAGE_VERSION"));
	declare_foreign_structs(&text, tree);
	tree->guesses = tree_invent(tree, path_base(JOB_GUESSES), buf_finish(&text, &tree->arena));
	return tree->guesses;
}
