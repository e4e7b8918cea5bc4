/*
 * What a rejection relies on: the checks that Validate saw on the way to the flaw and its variants,
 * and any line that the analyst's reason points to, as in "bounded at parse.c:42".
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "private.h"
#include "spoor/text.h"

/* The file with that path, or else the only one whose path ends so. */
static const char *file_meant(struct triage *triage, const struct snapshot *snapshot,
			      const char *name)
{
	const char *end = arena_printf(SCRATCH(triage), "/%s", name), *found = NULL;
	size_t count = 0;

	if (snapshot_find(snapshot, name))
		return name;
	vec_each(file, &snapshot->files)
		if (ends_with(file->path, end) && !count++)
			found = arena_strdup(SCRATCH(triage), file->path);
	return count == 1 ? found : NULL;
}

/* A line that cannot be read is passed over: the rejection is what the analyst asked for. */
static void add_line(steps *checks, struct triage *triage, const char *repo, const char *name,
		     long line)
{
	const struct snapshot *snapshot;
	const char *file;
	strings lines;

	if (source_snapshot(&snapshot, triage, repo) ||
	    !(file = file_meant(triage, snapshot, name)) ||
	    triage_source(&lines, SCRATCH(triage), triage, repo, file) || line < 1 ||
	    (size_t)line > lines.len)
		return;

	const char *code = text_trim(SCRATCH(triage), lines.at[line - 1]);
	if (*code)
		vec_add(SCRATCH(triage), checks,
			(struct step){
				.repo = repo, .file = file, .line = (int)line, .note = code });
}

static void add_mentioned(steps *checks, struct triage *triage, const char *repo,
			  const char *reason)
{
	strings words = strings_split(SCRATCH(triage), reason, " \t\n()[],;`'\"");

	vec_each(word, &words) {
		const char *colon = strchr(*word, ':');

		if (colon && isdigit((unsigned char)colon[1]))
			add_line(checks, triage, repo,
				 arena_strndup(SCRATCH(triage), *word, (size_t)(colon - *word)),
				 strtol(colon + 1, NULL, 10));
	}
}

static bool has_check(const steps *checks, const struct step *check)
{
	vec_each(known, checks)
		if (known->line == check->line && same(known->file, check->file) &&
		    same(known->note, check->note))
			return true;
	return false;
}

/* Code that is not in the graph has no checks but the lines that a validator has pointed to. */
static int add_seen(steps *checks, struct triage *triage, const struct finding *finding)
{
	steps seen;

	if (store_checks(&seen, SCRATCH(triage), triage->store, finding->id))
		return -1;
	vec_each(check, &seen)
		if (!has_check(checks, check))
			vec_add(SCRATCH(triage), checks, *check);
	vec_each(guard, &finding->validation.guards)
		if (!seen.len && guard->file && (!guard->repo || same(guard->repo, finding->repo)))
			add_line(checks, triage, finding->repo, guard->file, guard->line);
	return 0;
}

int reliance_record(struct triage *triage, const char *id, const char *reason)
{
	struct finding finding;
	findings variants;
	steps checks = { 0 };

	if (store_finding(&finding, SCRATCH(triage), triage->store, id) ||
	    store_findings_merged(&variants, SCRATCH(triage), triage->store, id))
		return -1;
	add_mentioned(&checks, triage, finding.repo, reason);
	if (add_seen(&checks, triage, &finding))
		return -1;
	vec_each(variant, &variants)
		if (add_seen(&checks, triage, variant))
			return -1;
	return store_reliance_put(triage->store, id, &checks);
}
