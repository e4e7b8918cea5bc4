/* What the user gave as a fix, made into two editions of the code. */
#include <ctype.h>
#include <string.h>

#include "locate.h"

enum { RANGE_MESSAGES = 50, FILES_NAMED = 3 };

bool is_native(const char *path)
{
	enum language language = language_of(path);

	return language == LANGUAGE_C || language == LANGUAGE_CXX || language == LANGUAGE_HEADER;
}

const char *reference_in(struct arena *arena, const char *message)
{
	for (const char *at = message; (at = strstr(at, "CVE-")); at++) {
		const char *year = at + strlen("CVE-");

		if (strspn(year, "0123456789") == 4 && year[4] == '-' &&
		    isdigit((unsigned char)year[5]))
			return arena_strndup(arena, at,
					     (size_t)(year + 5 - at) +
						     strspn(year + 5, "0123456789"));
	}
	return NULL;
}

static void list_changes(struct fix *fix, struct arena *arena)
{
	strings aside = { 0 };

	vec_each(file, &fix->before->files) {
		const struct edition_file *now = edition_find(fix->after, file->path);

		if (now && same(now->id, file->id))
			continue;
		if (now && is_native(file->path) && code_role(file->path) == ROLE_PRODUCT)
			vec_add(arena, &fix->files, file->path);
		else
			vec_add(arena, &aside, file->path);
	}
	vec_each(file, &fix->after->files)
		if (!edition_find(fix->before, file->path))
			vec_add(arena, &aside, file->path);
	/* An example can have a flaw of its own. */
	bool only_aside = !fix->files.len;
	vec_each(path, &aside) {
		bool taken = only_aside && is_native(*path) && code_role(*path) == ROLE_EXAMPLE &&
			     edition_find(fix->before, *path) && edition_find(fix->after, *path);

		vec_add(arena, taken ? &fix->files : &fix->ignored, *path);
	}
}

static int finish(struct fix *fix, struct arena *arena, const char *name)
{
	list_changes(fix, arena);
	fix->reference = reference_in(arena, fix->message);
	if (fix->files.len)
		return 0;
	if (!fix->ignored.len)
		return fail_input("%s changes no C or C++", name);

	strings named = { fix->ignored.at, MIN(fix->ignored.len, (size_t)FILES_NAMED), 0 };
	bool native = false;
	vec_each(path, &fix->ignored)
		native |= is_native(*path);
	return fail_input("%s changes no C or C++%s, only %s%s", name,
			  native ? " but for tests and files that it adds or removes" : "",
			  strings_join(arena, &named, ", "),
			  named.len < fix->ignored.len ? " and more" : "");
}

static int between(struct fix *fix, struct history *history, const char *from, const char *to)
{
	struct edition *before, *after;

	if (history_edition(&before, history, from) || history_edition(&after, history, to))
		return -1;
	fix->before = before;
	fix->after = after;
	return 0;
}

static int of_commit(struct fix *out, struct arena *arena, struct history *history,
		     const char *revision)
{
	struct commit commit;

	if (history_commit(&commit, history, revision))
		return -1;
	if (!commit.parents.len)
		return fail_input("%.12s is a root commit, so there is no code before it",
				  commit.id);
	if (commit.parents.len > 1)
		return fail_input(
			"%.12s is a merge; name the commit that has the fix, or give all that it brought in as %.12s..%.12s",
			commit.id, commit.parents.at[0], commit.id);
	if (!history_has(history, commit.parents.at[0]))
		return fail_input(
			"the parent of %.12s is not in this shallow clone; try `git fetch --deepen 1`",
			commit.id);
	out->message = commit.message;
	if (between(out, history, commit.parents.at[0], commit.id))
		return -1;
	return finish(out, arena, arena_printf(arena, "%.12s", commit.id));
}

static const char *messages_back_to(struct arena *arena, struct history *history, const char *from,
				    const char *to)
{
	strings messages = { 0 };
	struct commit commit;

	while (to && !same(to, from) && messages.len < RANGE_MESSAGES &&
	       !history_commit(&commit, history, to)) {
		vec_add(arena, &messages, commit.message);
		to = commit.parents.len ? commit.parents.at[0] : NULL;
	}
	return strings_join(arena, &messages, "\n");
}

int fix_of_revisions(struct fix *out, struct arena *arena, struct history *history,
		     const char *commit_or_range)
{
	const char *dots = strstr(commit_or_range, "..");

	*out = (struct fix){ 0 };
	if (!dots)
		return of_commit(out, arena, history, commit_or_range);
	if (dots == commit_or_range || dots[2] == '.')
		return fail_input("write a range as FLAWED..FIXED, not as %s", commit_or_range);
	if (between(out, history,
		    arena_strndup(arena, commit_or_range, (size_t)(dots - commit_or_range)),
		    dots[2] ? dots + 2 : "HEAD"))
		return -1;
	out->message = messages_back_to(arena, history, out->before->commit, out->after->commit);
	return finish(out, arena, commit_or_range);
}

/* What comes before the diff, from the subject on if it is a mail. */
static const char *patch_message(struct arena *arena, const char *patch)
{
	strings lines = lines_split(arena, patch), kept = { 0 };
	bool in_subject = false; /* which a mail folds over several lines */

	vec_each(line, &lines) {
		if (starts_with(*line, "---") || starts_with(*line, "diff ") ||
		    starts_with(*line, "Index: "))
			break;
		if (starts_with(*line, "Subject: ")) {
			const char *subject = *line + strlen("Subject: ");

			if (starts_with(subject, "[PATCH") && strstr(subject, "] "))
				subject = strstr(subject, "] ") + 2;
			kept.len = 0;
			vec_add(arena, &kept, subject);
			in_subject = true;
		} else if (in_subject && (**line == ' ' || **line == '\t')) {
			kept.at[0] = arena_printf(arena, "%s %s", kept.at[0], *line + 1);
		} else {
			in_subject = false;
			vec_add(arena, &kept, *line);
		}
	}
	return strings_join(arena, &kept, "\n");
}

/* `git format-patch` and `git show` both begin by naming the commit. */
static const char *patch_commit(struct arena *arena, struct history *history, const char *patch)
{
	const char *at = starts_with(patch, "From ") || starts_with(patch, "commit ")
				 ? strchr(patch, ' ') + 1
				 : "";
	const char *id = arena_strndup(arena, at, strspn(at, "0123456789abcdef"));

	return strlen(id) >= 40 && !strstr(at, "Subject: [PATCH 1/") && history_has(history, id)
		       ? id
		       : NULL;
}

int fix_of_patch(struct fix *out, struct arena *arena, struct history *history,
		 const char *revision, const char *patch)
{
	const char *commit = revision ? NULL : patch_commit(arena, history, patch);
	struct edition *base, *other;

	*out = (struct fix){ .message = patch_message(arena, patch) };
	if (commit)
		return fix_of_revisions(out, arena, history, commit);
	if (history_edition(&base, history, revision))
		return -1;
	if (!edition_patch(&other, base, patch, false)) {
		out->before = base;
		out->after = other;
		return finish(out, arena, "the patch");
	}

	const char *why = arena_strdup(arena, error_text());
	if (edition_patch(&other, base, patch, true))
		return fail_input("%s%s", why,
				  strstr(why, "fit") || strstr(why, "no file")
					  ? "; name the revision that it is for, as REPO@REV"
					  : "");
	out->before = other;
	out->after = base;
	return finish(out, arena, "the patch");
}
