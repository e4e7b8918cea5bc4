/*
 * Telling whether two names are one package's. For "is it used?" the match is generous, as an edge
 * too many costs only a trace. For "which version?" it is strict, as a wrong one hides a flaw.
 */
#include <ctype.h>
#include <string.h>

#include "reading.h"
#include "spoor/os.h"

static void cut_ending(char *name, const char *ending)
{
	if (strlen(name) > strlen(ending) && ends_with(name, ending))
		name[strlen(name) - strlen(ending)] = '\0';
}

/* Of "github.com/acme/wire/v2", "org.acme:wire" or "ZLIB::ZLIB", the part that is a name. */
static char *last_part(struct arena *arena, const char *name)
{
	const char *scope = strstr(name, "::");
	strings parts = strings_split(
		arena, scope ? arena_strndup(arena, name, (size_t)(scope - name)) : name, "/:");

	if (parts.len > 1 && text_matches(*vec_last(&parts), "v+([0-9])"))
		parts.len--;
	return arena_strdup(arena, parts.len ? *vec_last(&parts) : "");
}

const char *package_stem(struct arena *arena, const char *name)
{
	static const char *const endings[] = { ".git", ".a",	 ".la",	    ".dll",   ".dylib",
					       "-dev", "-devel", "-sys",    "_sys",   "-rs",
					       "-ffi", "static", "-shared", "_shared" };
	static const char *const aliases[][2] = {
		{ "zlib", "z" },	 { "zlib1g", "z" },	    { "bzip2", "bz2" },
		{ "xz", "lzma" },	 { "ssl", "openssl" },	    { "crypto", "openssl" },
		{ "jpegturbo", "jpeg" }, { "openjp2", "openjpeg" }, { "magic", "file" },
	};
	char *stem = last_part(arena, name), *to = stem, *shared;

	for (char *c = stem; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	if ((shared = strstr(stem, ".so")) && strchr(".", shared[3]))
		*shared = '\0';
	for (size_t i = 0; i < COUNT(endings); i++)
		cut_ending(stem, endings[i]);
	for (const char *c = stem; *c; c++)
		if (isalnum((unsigned char)*c) || *c == '+' || (*c & 0x80))
			*to++ = *c;
	*to = '\0';
	if (starts_with(stem, "lib") && stem[3])
		stem += 3;
	for (size_t i = 0; i < COUNT(aliases); i++)
		if (same(stem, aliases[i][0]))
			return aliases[i][1];
	return stem;
}

/* As png16 is png's. */
static bool is_numbered(const char *stem, const char *plain)
{
	size_t len = strlen(plain);

	return len >= 3 && starts_with(stem, plain) && !isdigit((unsigned char)plain[len - 1]) &&
	       text_matches(stem + len, "+([0-9])");
}

static bool stems_match(const char *a, const char *b, bool strict)
{
	struct arena arena = { 0 };
	const char *x = package_stem(&arena, a), *y = package_stem(&arena, b);
	bool match = *x && (same(x, y) || (!strict && (is_numbered(x, y) || is_numbered(y, x))));

	arena_free(&arena);
	return match;
}

bool package_names_match(const char *a, const char *b)
{
	return stems_match(a, b, false);
}

/* Registries make nothing of letter case, or of - against _. A Go module may end in /v2. */
static bool same_in_registry(const char *a, const char *b)
{
	while (*a && *b &&
	       (tolower((unsigned char)*a) == tolower((unsigned char)*b) ||
		(strchr("-_.", *a) && strchr("-_.", *b)))) {
		a++;
		b++;
	}
	return (!*a || text_matches(a, "/v+([0-9])")) && (!*b || text_matches(b, "/v+([0-9])"));
}

/* The project that a URL is of: what comes before /archive/ or /releases/, or an archive's name. */
static const char *project_in_url(struct arena *arena, const char *url)
{
	strings parts = strings_split(arena, arena_strndup(arena, url, strcspn(url, "?#")), "/:");

	for (size_t i = 1; i < parts.len; i++)
		if (text_matches(parts.at[i], "@(-|archive|releases|tarball)") && i > 2)
			return parts.at[i - 1];

	char *last = arena_strdup(arena, parts.len ? *vec_last(&parts) : "");
	for (char *dash = last; (dash = strchr(dash, '-')); dash++)
		if (text_matches(dash + 1, "?(v)[0-9]*.*"))
			return arena_strndup(arena, last, (size_t)(dash - last));
	return last;
}

static void add_key(strings *keys, struct arena *arena, const char *name)
{
	const char *stem = package_stem(arena, name);
	size_t len = strlen(stem);

	while (len > 1 && isdigit((unsigned char)stem[len - 1]))
		len--;
	strings_add_once(arena, keys, arena_strndup(arena, stem, len));
}

strings package_keys(struct arena *arena, const char *name, const char *url)
{
	char *dashed = arena_strdup(arena, name);
	strings keys = { 0 };

	for (char *c = dashed; (c = strpbrk(c, "_.")); c++)
		*c = '-';
	add_key(&keys, arena, name);
	add_key(&keys, arena, dashed);
	if (url)
		add_key(&keys, arena, project_in_url(arena, url));
	return keys;
}

static bool provides(const struct manifests *library, const struct use *use, bool strict)
{
	struct arena arena = { 0 };
	const char *project = use->url ? project_in_url(&arena, use->url) : NULL;
	bool registered = false, exact = false, by_name = false, by_url = false;

	vec_each(provision, &library->provides) {
		if (use->registry && same(provision->registry, use->registry)) {
			registered = true;
			exact |= same_in_registry(provision->name, use->name);
		} else if (!provision->registry) {
			by_name |= stems_match(provision->name, use->name, strict);
			by_url |= project && stems_match(provision->name, project, strict);
		}
	}
	arena_free(&arena);
	if (registered || (use->registry && strict))
		return exact || (by_url && !strict);
	return by_name || by_url;
}

bool manifests_provide(const struct manifests *library, const struct use *use)
{
	return provides(library, use, false);
}

/* One build system may download a release while another takes whatever is installed. */
static bool is_only_a_fallback(const struct use *pin, const struct manifests *consumer,
			       const struct manifests *library)
{
	if (pin->kind == USE_MANIFEST && pin->url && !pin->registry)
		vec_each(use, &consumer->uses)
			if (!use->version && !same(use->system, pin->system) &&
			    !same(use->system, "pkg-config") && provides(library, use, true))
				return true;
	return false;
}

const struct use *manifests_pin(const struct manifests *consumer, const struct manifests *library)
{
	const struct use *best = NULL;
	bool disputed = false;

	vec_each(use, &consumer->uses) {
		if (!use->version || (best && use->kind < best->kind) ||
		    !provides(library, use, true))
			continue;
		if (!best || use->kind > best->kind) {
			best = use;
			disputed = false;
		}
		disputed |= !same(use->version + (*use->version == 'v'),
				  best->version + (*best->version == 'v'));
	}
	return !best || disputed || is_only_a_fallback(best, consumer, library) ? NULL : best;
}
