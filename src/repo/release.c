/*
 * Past releases. A wrong release can clear a consumer that is exposed, so a version is found only
 * by a tag or a commit id that says the same thing, and never by a branch or by the nearest tag.
 */
#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "snapshot.h"
#include "spoor/manifest.h"

#define DIGITS "0123456789"

/* Numbers and words, without what separates them: "1_2rc1" gives 1, 2, rc, 1. */
static strings version_parts(struct arena *arena, const char *version)
{
	strings parts = { 0 };

	for (const char *at = version; *at && *at != '+';) {
		bool number = isdigit((unsigned char)*at);
		size_t len = 0;

		while (number && *at == '0' && isdigit((unsigned char)at[1]))
			at++;
		while (number ? isdigit((unsigned char)at[len]) : isalpha((unsigned char)at[len]))
			len++;
		if (len && (number || parts.len))
			vec_add(arena, &parts, arena_strndup(arena, at, len));
		at += MAX(len, 1);
	}
	return parts;
}

/* Words such as rc come before the release itself, but OpenSSL's 1.1.1a comes after 1.1.1. */
static int rank_of(const char *part)
{
	if (!part || same(part, "0"))
		return 0;
	if (isdigit((unsigned char)*part))
		return 2;
	return fnmatch("@(alpha|beta|rc|pre|dev|snapshot)*", part, FNM_EXTMATCH | FNM_CASEFOLD)
		       ? 1
		       : -1;
}

int version_compare(const char *a, const char *b)
{
	struct arena arena = { 0 };
	strings x = version_parts(&arena, a), y = version_parts(&arena, b);
	int order = 0;

	for (size_t i = 0; !order && i < MAX(x.len, y.len); i++) {
		const char *p = i < x.len ? x.at[i] : NULL, *q = i < y.len ? y.at[i] : NULL;

		order = rank_of(p) - rank_of(q);
		if (!order && p && q)
			order = rank_of(p) == 2 ? strverscmp(p, q) : strcasecmp(p, q);
	}
	arena_free(&arena);
	return (order > 0) - (order < 0);
}

/* Splits a tag before its version, and says whether what comes first stands for the library. */
static const char *tag_version(bool *own, struct arena *arena, const char *tag, const char *library)
{
	const char *first = strpbrk(tag, DIGITS);

	*own = false;
	if (!first)
		return NULL;

	/* The name itself may hold a digit, as in pcre2-10.40. */
	size_t name_len = strcspn(tag, "-/@");
	const char *later = strpbrk(tag + name_len, DIGITS);
	const char *name = arena_strndup(arena, tag, name_len);

	if (later && !strchr(name, '.') && package_names_match(name, library)) {
		*own = true;
		return later;
	}
	name = arena_strndup(arena, tag, (size_t)(first - tag));
	*own = package_names_match(name, library) ||
	       !fnmatch("?(r|rel|release?(s)|ver|version|tag)?([-_./])?(v?([-_.]))", name,
			FNM_EXTMATCH | FNM_CASEFOLD);
	return first;
}

/* 1.3.0 is the tag v1.3, but 1.3 could be any of v1.3.0 and v1.3.1. */
static bool tag_is_version(struct arena *arena, const char *tagged, const char *version)
{
	return !version_compare(tagged, version) &&
	       version_parts(arena, tagged).len <= version_parts(arena, version).len;
}

static const char *tag_commit(struct git *git, const char *tag)
{
	const char *commit = NULL;

	git->reader->resolve(&commit, git, arena_printf(&git->arena, "refs/tags/%s", tag));
	return commit;
}

/* Tags under another name count only where there are none under the library's own. */
static const char *commit_by_version(struct git *git, const strings *tags, const char *library,
				     const char *version)
{
	strings commits[2] = { 0 };
	bool any_own = false;

	vec_each(tag, tags) {
		bool own;
		const char *tagged = tag_version(&own, &git->arena, *tag, library), *commit;

		any_own |= own;
		if (tagged && tag_is_version(&git->arena, tagged, version) &&
		    (commit = tag_commit(git, *tag)))
			strings_add_once(&git->arena, &commits[own], commit);
	}
	return commits[any_own].len == 1 ? commits[any_own].at[0] : NULL;
}

static bool is_commit_id(const char *text)
{
	return strlen(text) >= 7 && !text[strspn(text, DIGITS "abcdef")];
}

static const char *find_release(struct git *git, const char *library, const char *version)
{
	const char *commit = NULL;
	strings tags = { 0 };

	if (git->reader->tags(&tags, git))
		return NULL;
	if (strings_have(&tags, version))
		return tag_commit(git, version);
	if (is_commit_id(version) && !git->reader->resolve(&commit, git, version) && commit &&
	    starts_with(commit, version))
		return commit;
	if (fnmatch("?(v)[0-9]*([[:alnum:]._-])", version, FNM_EXTMATCH) != 0)
		return NULL;
	return commit_by_version(git, &tags, library, version);
}

const char *release_commit(struct arena *arena, const struct snapshot *library, const char *version)
{
	const char *commit = NULL;
	struct git *git = NULL;

	if (version && strlen(version) < 256 && library->commit &&
	    !snapshot_open_git(&git, library) && git)
		commit = arena_strdup(arena, find_release(git, library->name, version));
	git_close(git);
	return commit;
}

struct release {
	struct git *git; /* NULL if there is no history */
	const char *library, *version, *commit;
};

/* How a release lies to one end of a range: -1 before it, 0 at it, 1 after it, else UNORDERED. */
enum { UNORDERED = 2 };

static int order_to(const struct release *release, const char *end, bool by_commit)
{
	struct git *git = release->git;

	if (!end)
		return UNORDERED;
	if (!by_commit && !is_commit_id(end) && !is_commit_id(release->version))
		return strpbrk(end, DIGITS) && strpbrk(release->version, DIGITS)
			       ? version_compare(release->version, end)
			       : UNORDERED;
	const char *other =
		git && release->commit ? find_release(git, release->library, end) : NULL;

	if (!other)
		return UNORDERED;
	if (same(other, release->commit))
		return 0;
	if (git->reader->descends(git, release->commit, other))
		return 1;
	return git->reader->descends(git, other, release->commit) ? -1 : UNORDERED;
}

static bool lies_outside(const struct release *release, const struct affected_range *range)
{
	int to_fix = order_to(release, range->fixed, range->by_commit);

	return to_fix == 0 || to_fix == 1 ||
	       order_to(release, range->last, range->by_commit) == 1 ||
	       order_to(release, range->introduced, range->by_commit) == -1;
}

bool release_is_spared(const struct snapshot *library, const struct affected *affected,
		       const char *version, const char *commit)
{
	struct release release = { NULL, library->name, version, commit };
	/* A list of versions says nothing of the commits between them. */
	bool spared = affected->ranges.len || (affected->versions.len && !is_commit_id(version));

	if (spared && commit && snapshot_open_git(&release.git, library))
		return false;
	vec_each(listed, &affected->versions)
		spared = spared && order_to(&release, *listed, false) != 0;
	vec_each(range, &affected->ranges)
		spared = spared && lies_outside(&release, range);
	git_close(release.git);
	return spared;
}

int release_snapshot(struct snapshot **out, const struct snapshot *library, const char *commit,
		     struct progress *progress)
{
	struct repo_spec spec = { library->name, library->location, commit };

	return snapshot_take(out, &spec, library->source->vault, progress);
}
