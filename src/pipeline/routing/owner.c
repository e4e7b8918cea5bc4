/* Whose finding it is: CODEOWNERS says first, then the config's [team] sections, then history. */
#include <fnmatch.h>
#include <string.h>

#include "routing.h"
#include "spoor/owners.h"

enum { RECENT_CHANGES = 20 };

struct search {
	struct job *job;
	struct arena *arena;
	struct routing *routing;
	const char *file;
	strings teams;
};

static int make_codeowners(void *value, struct arena *arena, struct job *job, const char *repo)
{
	const struct snapshot *snapshot;

	if (job_snapshot(&snapshot, job, repo))
		return -1;
	*(struct codeowners *)value = codeowners_read(arena, snapshot);
	return 0;
}

static void free_nothing(void *value UNUSED)
{
}

/* A history that cannot be read, as when the repository has been moved, names nobody. */
static int make_history(void *value, struct arena *arena, struct job *job, const char *repo)
{
	const struct snapshot *snapshot;

	if (job_snapshot(&snapshot, job, repo))
		return -1;
	if (history_authors(value, arena, snapshot))
		job_log(job, "the history cannot be read: %s", error_text());
	return 0;
}

static void free_history(void *value)
{
	map_free(value);
}

static const struct shared_kind codeowners_kind = { "CODEOWNERS", sizeof(struct codeowners),
						    make_codeowners, free_nothing, SHARED_LASTS };
static const struct shared_kind history_kind = { "history", sizeof(struct map), make_history,
						 free_history, SHARED_LASTS };

static void by_codeowners(struct search *search, const struct codeowners *codeowners)
{
	const struct owner_rule *rule = codeowners_find(codeowners, search->file);

	if (!rule || !rule->owners.len)
		return;
	search->routing->owner = rule->owners.at[0];
	search->routing->owner_reason =
		arena_printf(search->arena, "%s:%d gives %s to %s.", codeowners->file, rule->line,
			     rule->pattern, strings_join(search->arena, &rule->owners, " and "));
}

static strings team_list(const struct search *search, const char *team, const char *key)
{
	return settings_list(search->arena, search->job->options->settings,
			     arena_printf(search->arena, "team %s", team), key);
}

static bool any_glob(const strings *globs, const char *name)
{
	vec_each(glob, globs)
		if (!fnmatch(*glob, name, FNM_CASEFOLD))
			return true;
	return false;
}

/* How closely a team's rules fit: 0 for not at all. The longer pattern is the closer. */
static size_t team_fit(const struct search *search, const char *team)
{
	strings repos = team_list(search, team, "repos"), paths = team_list(search, team, "paths");
	size_t fit = repos.len && !paths.len;

	if (repos.len && !any_glob(&repos, search->job->finding.repo))
		return 0;
	vec_each(path, &paths)
		if (owner_pattern_matches(*path, search->file))
			fit = MAX(fit, 2 * strlen(*path) + !!repos.len);
	return fit;
}

static void doubt(struct search *search, const char *reason)
{
	struct routing *routing = search->routing;

	routing->owner_reason = reason;
	if (routing->doubt)
		return;
	routing->doubt = arena_printf(search->arena, "Who owns %s? %s", search->file, reason);
	routing->owner_doubted = true;
}

static void by_config(struct search *search)
{
	strings best = { 0 };
	size_t closest = 1;

	vec_each(team, &search->teams) {
		size_t fit = team_fit(search, *team);

		if (fit > closest)
			best.len = 0;
		if (fit >= closest)
			vec_add(search->arena, &best, *team);
		closest = MAX(closest, fit);
	}
	if (best.len > 1) {
		doubt(search, arena_printf(search->arena, "The config gives it equally to %s.",
					   strings_join(search->arena, &best, " and ")));
	} else if (best.len) {
		search->routing->owner = best.at[0];
		search->routing->owner_reason =
			arena_printf(search->arena, "[team %s] in the config has it.", best.at[0]);
	}
}

static const char *team_of(const struct search *search, const char *author)
{
	vec_each(team, &search->teams) {
		strings members = team_list(search, *team, "members");

		if (any_glob(&members, author))
			return *team;
	}
	return author;
}

static size_t times_in(const strings *list, const char *name)
{
	size_t times = 0;

	vec_each(item, list)
		times += same(*item, name);
	return times;
}

/* History names an owner only if they made most of the changes. */
static void by_history(struct search *search, const strings *authors)
{
	const char *first = NULL;
	strings recent = { 0 };

	vec_each(author, authors)
		if (recent.len < RECENT_CHANGES && !strstr(*author, "[bot]"))
			vec_add(search->arena, &recent, team_of(search, *author));
	vec_each(name, &recent)
		if (times_in(&recent, *name) > times_in(&recent, first))
			first = *name;
	if (!first)
		return;

	size_t times = times_in(&recent, first);
	const char *share =
		recent.len == 1
			? arena_printf(search->arena, "%s made its only recent change", first)
			: arena_printf(search->arena, "%s made %zu of its last %zu changes", first,
				       times, recent.len);
	if (2 * times <= recent.len) {
		doubt(search,
		      arena_printf(search->arena, "Nobody leads in its history: %s.", share));
		return;
	}
	search->routing->owner = first;
	search->routing->owner_reason = arena_printf(search->arena, "%s.", share);
}

int route_owner(struct job *job)
{
	const struct claim *claim = &job->finding.claim;
	const struct codeowners *codeowners = shared_get(job, &codeowners_kind, job->finding.repo);
	/* Where the sink is in a shared helper, the fix goes where it is called. */
	struct search search = { job, &job->arena, &job->finding.routing,
				 claim->sites.len ? claim->sites.at[0].file : claim->sink.file,
				 settings_names(&job->arena, job->options->settings, "team") };
	struct routing *routing = search.routing;

	if (!codeowners)
		return -1;
	by_codeowners(&search, codeowners);
	if (!routing->owner_reason)
		by_config(&search);
	if (routing->owner_reason)
		return 0;

	const struct map *history = shared_get(job, &history_kind, job->finding.repo);
	if (!history)
		return -1;
	if (map_get(history, search.file))
		by_history(&search, map_get(history, search.file));
	/* Where nothing has an owner, one more without is no question for an analyst. */
	if (!routing->owner_reason && (codeowners->file || search.teams.len))
		doubt(&search, "No rule covers it, and its history names nobody.");
	else if (!routing->owner_reason)
		routing->owner_reason = "There is no CODEOWNERS file, team or recent history.";
	return 0;
}

int route_known_owners(strings *out, struct job *job)
{
	const struct codeowners *codeowners = shared_get(job, &codeowners_kind, job->finding.repo);

	if (!codeowners)
		return -1;
	*out = settings_names(&job->arena, job->options->settings, "team");
	vec_each(rule, &codeowners->rules)
		vec_each(owner, &rule->owners)
			strings_add_once(&job->arena, out, *owner);
	return 0;
}
