/* Which reader gets which file, and what happens to the names and versions that they report. */
#include <fnmatch.h>
#include <limits.h>
#include <string.h>

#include "../snapshot.h"
#include "reading.h"
#include "spoor/text.h"

/* The last few rows match files that are mostly no manifests, so their failures are no faults. */
enum { LONG_SHOTS = 2 };

static const struct format {
	const char *names, *system, *registry;
	enum use_kind kind;
	manifest_reader *read;
} formats[] = {
	{ "@(CMakeLists.txt|*.cmake)", "CMake", NULL, USE_MANIFEST, manifest_cmake },
	{ "@(?(GNU)[Mm]akefile?(.*)|*.mk|*.mak)", "Make", NULL, USE_MANIFEST, manifest_make },
	{ "configure.@(ac|in)", "autoconf", NULL, USE_MANIFEST, manifest_autoconf },
	{ "*.pc?(.in|.cmakein|.cmake.in)", "pkg-config", NULL, USE_MANIFEST, manifest_pkg_config },
	{ "meson.build", "Meson", NULL, USE_MANIFEST, manifest_meson },
	{ "*.wrap", "Meson", NULL, USE_MANIFEST, manifest_meson_wrap },
	{ "@(WORKSPACE|BUILD|*.bazel|*.bzl)", "Bazel", NULL, USE_MANIFEST, manifest_bazel },
	{ "conanfile.txt", "Conan", NULL, USE_MANIFEST, manifest_conan_text },
	{ "conanfile.py", "Conan", NULL, USE_MANIFEST, manifest_conan_script },
	{ "conan.lock", "Conan", NULL, USE_LOCK, manifest_conan_lock },
	{ "vcpkg.json", "vcpkg", NULL, USE_MANIFEST, manifest_vcpkg },
	{ ".gitmodules", "git submodule", NULL, USE_LOCK, manifest_submodules },
	{ "Cargo.toml", "Cargo", "cargo", USE_MANIFEST, manifest_cargo },
	{ "Cargo.lock", "Cargo", "cargo", USE_LOCK, manifest_package_list },
	{ "go.mod", "Go", "golang", USE_MANIFEST, manifest_go },
	{ "package.json", "npm", "npm", USE_MANIFEST, manifest_npm },
	{ "@(package-lock|npm-shrinkwrap).json", "npm", "npm", USE_LOCK, manifest_npm_lock },
	{ "yarn.lock", "npm", "npm", USE_LOCK, manifest_yarn_lock },
	{ "pnpm-lock.yaml", "npm", "npm", USE_LOCK, manifest_pnpm_lock },
	{ "*requirements*.@(txt|in)", "Python", "pypi", USE_MANIFEST, manifest_requirements },
	{ "pyproject.toml", "Python", "pypi", USE_MANIFEST, manifest_pyproject },
	{ "setup.py", "Python", "pypi", USE_MANIFEST, manifest_setup_script },
	{ "setup.cfg", "Python", "pypi", USE_MANIFEST, manifest_setup_config },
	{ "Pipfile", "Python", "pypi", USE_MANIFEST, manifest_pipfile },
	{ "Pipfile.lock", "Python", "pypi", USE_LOCK, manifest_pipfile_lock },
	{ "@(poetry|uv|pdm).lock", "Python", "pypi", USE_LOCK, manifest_package_list },
	{ "pom.xml", "Maven", "maven", USE_MANIFEST, manifest_maven },
	{ "build.gradle?(.kts)", "Gradle", "maven", USE_MANIFEST, manifest_gradle },
	{ "gradle.lockfile", "Gradle", "maven", USE_LOCK, manifest_gradle },
	{ "*.spdx", "SPDX", NULL, USE_SBOM, manifest_spdx_tags },
	{ "?(*[._-])@(?(s)bom|SBOM|cdx|cyclonedx|spdx)?([._-]*).@(json|xml|y?(a)ml)", "CycloneDX",
	  NULL, USE_SBOM, manifest_sbom },
	{ "@(*.@(rs|go|py|java|js|ts)|binding.gyp)", "source", NULL, USE_MANIFEST,
	  manifest_source },
	{ "*.json", "CycloneDX", NULL, USE_SBOM, manifest_sbom },
};

bool text_matches(const char *text, const char *pattern)
{
	char start[NAME_MAX + 1];

	if (!text)
		return false;
	/* Only so much is looked at, as the C library's extended globs recurse for each character.
	 */
	*(char *)mempcpy(start, text, strnlen(text, NAME_MAX)) = '\0';
	return !fnmatch(pattern, start, FNM_EXTMATCH);
}

static bool is_name(const char *name)
{
	return name && *name && strlen(name) < 256 && !strpbrk(name, "$(){}<>%*\"'` \t\n\\=,;") &&
	       !strchr(name + 1, '@') && !strchr("-.", *name);
}

/* Tags may have a name in front. A branch has no digit, or ends in a wildcard. */
static bool is_exact(const char *version)
{
	return strlen(version) < 128 && strpbrk(version, "0123456789") &&
	       !strpbrk(version, "<>=^~*,|$@[]() !") && !ends_with(version, ".x") &&
	       !ends_with(version, ".+") && !ends_with(version, "-SNAPSHOT");
}

/* The version in the name of an archive: ".../zlib-1.2.11.tar.gz", ".../archive/v1.2.zip". */
static const char *version_in_url(struct arena *arena, const char *url)
{
	static const char *const endings[] = { ".tar", ".tgz", ".zip", ".txz" };
	const char *file = path_base(url);

	for (size_t i = 0; i < COUNT(endings); i++) {
		const char *end = strstr(file, endings[i]);
		const char *stem = end ? arena_strndup(arena, file, (size_t)(end - file)) : NULL;

		for (const char *dash = stem; dash && (dash = strchr(dash, '-')); dash++)
			if (text_matches(dash + 1, "?(v)[0-9]*"))
				return dash + 1;
		if (stem)
			return stem;
	}
	return NULL;
}

/* A URL in a manifest can hold a token, and ours end up in reports. */
static const char *without_login(struct arena *arena, const char *url)
{
	const char *host = url ? strstr(url, "://") : NULL;
	const char *at = host ? memrchr(host + 3, '@', strcspn(host + 3, "/")) : NULL;

	return at ? arena_printf(arena, "%.*s%s", (int)(host + 3 - url), url, at + 1)
		  : arena_strdup(arena, url);
}

void reading_use(struct reading *reading, struct use use)
{
	struct arena *results = reading->results;

	if (!is_name(use.name))
		return;
	if (!use.version && !use.range && use.url)
		use.version = version_in_url(&reading->arena, use.url);
	if (use.version && !is_exact(use.version)) {
		use.range = use.version;
		use.version = NULL;
	}
	vec_add(results, &reading->out->uses,
		(struct use){ .name = arena_strdup(results, use.name),
			      .url = without_login(results, use.url),
			      .version = arena_strdup(results, use.version),
			      .range = use.range && *use.range ? without_login(results, use.range)
							       : NULL,
			      .system = reading->system,
			      .registry = reading->registry,
			      .kind = reading->kind,
			      .file = reading->file,
			      .line = use.line });
}

void reading_library(struct reading *reading, int line, const char *name)
{
	const char *registry = reading->registry;

	/* Parts of the C library and of the compiler are in no fleet. */
	if (text_matches(
		    name,
		    "@(c|m|dl|rt|pthread|Threads|util|nsl|socket|resolv|gcc|stdc++|PkgConfig)"))
		return;
	reading->registry = NULL;
	reading_use(reading, (struct use){ .name = name, .line = line });
	reading->registry = registry;
}

bool path_is_vendored(const char *path)
{
	return !fnmatch("?(*/)@(vendor?(ed)|third?([-_])party|3rd?([-_])party|extern?(al?(s))|"
			"?(_)deps|subprojects|bundled)/*",
			path, FNM_EXTMATCH | FNM_CASEFOLD);
}

/* Whether a file is part of somebody else's project, which is only kept here. */
static bool is_vendored(const struct reading *reading)
{
	map_each(module, &reading->snapshot->source->submodules)
		if (starts_with(reading->file, module->key) &&
		    reading->file[module->key_len] == '/')
			return true;
	return path_is_vendored(reading->file);
}

static const char *own_key(struct arena *arena, const char *registry, const char *name)
{
	return arena_printf(arena, "%s %s", registry ? registry : "",
			    registry ? name : package_stem(arena, name));
}

void reading_provide(struct reading *reading, int line, const char *name)
{
	if (!is_name(name) || is_vendored(reading))
		return;
	const char *key = own_key(&reading->arena, reading->registry, name);
	bool aside = text_matches(reading->file, "?(*/)@(test?(s)|example?(s)|fuzz*|doc?(s))/*");

	if (map_get(&reading->own, key) == reading->out)
		return;
	map_put(&reading->own, key, aside ? (void *)reading : reading->out);
	if (aside)
		return;
	vec_add(reading->results, &reading->out->provides,
		(struct provision){ arena_strdup(reading->results, name), reading->registry,
				    reading->system, reading->file, line });
}

void reading_version(struct reading *reading, const char *version)
{
	if (version && is_exact(version) && !reading->out->version && !strchr(reading->file, '/'))
		reading->out->version = arena_strdup(reading->results, version);
}

strings reading_lines(struct reading *reading)
{
	char *rest = arena_strdup(&reading->arena, reading->text);
	strings lines = { 0 };

	while (rest) {
		char *line = strsep(&rest, "\n"), *hash = line;

		while ((hash = strchr(hash, '#')) && hash > line && !strchr(" \t", hash[-1]))
			hash++;
		if (hash)
			*hash = '\0';
		vec_add(&reading->arena, &lines, line);
	}
	return lines;
}

static void read_file(struct reading *reading, const struct format *format)
{
	char *text;

	reading->system = format->system;
	reading->registry = format->registry;
	reading->kind = format->kind;

	int status = snapshot_text(&text, &reading->arena, reading->snapshot, reading->file);
	if (!status) {
		reading->text = text;
		status = format->read(reading);
	}
	if (status && format < formats + COUNT(formats) - LONG_SHOTS)
		vec_add(reading->results, &reading->out->faults,
			(struct manifest_fault){ reading->file,
						 arena_strdup(reading->results, error_text()) });
	arena_free(&reading->arena);
}

/* Drops uses of the repository's own parts, and repeats within a file. */
static void prune_uses(struct reading *reading)
{
	struct manifests *out = reading->out;
	struct map seen = { 0 };
	size_t kept = 0;

	vec_each(use, &out->uses) {
		const char *own = own_key(&reading->arena, use->registry, use->name);
		const char *key = arena_printf(&reading->arena, "%s %s %s", use->file, own,
					       use->version ? use->version : "");

		if (map_get(&seen, key) || (map_get(&reading->own, own) && !use->url))
			continue;
		map_put(&seen, key, use);
		out->uses.at[kept++] = *use;
	}
	out->uses.len = kept;
	map_free(&seen);
}

struct manifests manifests_read(struct arena *arena, const struct snapshot *snapshot)
{
	struct manifests manifests = { 0 };
	struct reading reading = { .out = &manifests, .results = arena, .snapshot = snapshot };

	vec_add(arena, &manifests.provides,
		(struct provision){ .name = arena_strdup(arena, snapshot->name) });
	vec_each(file, &snapshot->files) {
		const struct format *format = formats;
		enum language language = language_of(file->path);

		if (language >= LANGUAGE_C && language <= LANGUAGE_HEADER)
			continue;
		while (format < formats + COUNT(formats) &&
		       !text_matches(path_base(file->path), format->names))
			format++;
		if (format == formats + COUNT(formats) || strstr(file->path, "node_modules/"))
			continue;
		reading.file = arena_strdup(arena, file->path);
		read_file(&reading, format);
	}
	prune_uses(&reading);
	map_free(&reading.own);
	arena_free(&reading.arena);
	return manifests;
}
