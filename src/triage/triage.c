/* An analyst at a store: who they are, the frame round each act, undo, and their filters. */
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "private.h"
#include "spoor/text.h"
#include "spoor/words.h"

enum { ANALYST_BONUS = 9, COMPLETIONS_MAX = 200, CACHE_BYTES = 1500 << 10 };

static char *analyst_name(const char *who)
{
	struct passwd entry, *user = NULL;
	char room[4096];

	if (!who || !*who)
		who = getenv("SPOOR_ANALYST");
	if ((!who || !*who) && !getpwuid_r(getuid(), &entry, room, sizeof(room), &user) && user)
		who = user->pw_name;
	if (!who || !*who)
		who = getenv("USER");
	return xstrdup(who && *who ? who : "analyst");
}

int triage_open(struct triage **out, const char *path, enum store_mode mode, const char *who)
{
	struct triage *triage = xcalloc(1, sizeof(*triage));

	*out = NULL;
	triage->private = xcalloc(1, sizeof(*triage->private));
	triage->who = triage->private->who = analyst_name(who);
	triage->said = "";
	/* A workstation has several of these open, and the system caches the file for them all. */
	if (store_open(&triage->store, path, mode) || store_set_cache(triage->store, CACHE_BYTES) ||
	    store_visit(&triage->last_visit, triage->store, triage->who)) {
		triage_close(triage);
		return -1;
	}
	(void)store_acceptances_expire(triage->store); /* a read-only store can still be read */
	*out = triage;
	return 0;
}

void triage_close(struct triage *triage)
{
	if (!triage)
		return;
	store_close(triage->store);
	browser_free(triage->private->browser);
	snapshot_free(triage->private->snapshot);
	arena_free(SCRATCH(triage));
	free(triage->private->who);
	free(triage->private);
	free(triage);
}

int triage_leave(struct triage *triage)
{
	return store_visit_put(triage->store, triage->who, clock_now());
}

void act_clear(struct triage *triage)
{
	arena_free(SCRATCH(triage));
	triage->said = "";
	triage->queued = 0;
	triage->contested = false;
}

int act_begin(struct triage *triage)
{
	act_clear(triage);
	return store_begin_action(triage->store, triage->who);
}

int act_end(struct triage *triage, int status, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	const char *summary = status ? "" : arena_vprintf(SCRATCH(triage), format, args);
	va_end(args);
	return act_say(
		triage,
		store_end(triage->store, status || store_action_describe(triage->store, summary)),
		"%s", summary);
}

int act_say(struct triage *triage, int status, const char *format, ...)
{
	va_list args;

	if (status) {
		triage->queued = 0;
		return -1;
	}
	va_start(args, format);
	triage->said = arena_vprintf(SCRATCH(triage), format, args);
	va_end(args);
	if (triage->queued)
		triage->said = arena_printf(SCRATCH(triage), "%s; %s queued", triage->said,
					    words_count(SCRATCH(triage), triage->queued, "task"));
	return 0;
}

int act_queue(struct triage *triage, struct task task)
{
	task.priority = stage_priority(task.stage) + ANALYST_BONUS;
	triage->queued++;
	return store_requeue(triage->store, &task);
}

int act_retry(struct triage *triage, const struct task *task)
{
	triage->queued++;
	return store_task_retry(triage->store, task->id);
}

bool act_is_open(enum status status)
{
	return status == STATUS_CONFIRMED || status == STATUS_AMBIGUOUS;
}

const char *act_words(struct triage *triage, const char *text)
{
	text = text ? text_trim(SCRATCH(triage), text) : "";
	return *text ? text : NULL;
}

void act_narrow(struct filter *filter, struct arena *arena, enum filter_key key, const char *value)
{
	struct filter_term term = { .key = key };

	vec_add(arena, &term.values, (struct filter_value){ .text = value });
	vec_add(arena, &filter->terms, term);
}

static int stop_tracing(struct triage *triage, const struct finding_row *row,
			const struct reach_mark *mark)
{
	struct arena *arena = SCRATCH(triage);
	struct filter filter;
	tasks list;

	if (filter_parse(&filter, arena, FILTER_TASKS, "stage:trace state:queued,running"))
		return -1;
	act_narrow(&filter, arena, FILTER_REPO, row->repo);
	act_narrow(&filter, arena, FILTER_FINDING, row->id);
	act_narrow(&filter, arena, FILTER_CONSUMER, mark->consumer);
	if (store_tasks(&list, arena, triage->store, &(struct query){ .filter = &filter }))
		return -1;
	vec_each(task, &list)
		if (store_task_cancel(triage->store, task->id))
			return -1;
	return mark->traced ? 0 : store_trace_remove(triage->store, row->id, mark->consumer);
}

/*
 * A finding that is no longer open must not go on being traced. One that is open again has been
 * passed over by whatever the pipeline did meanwhile.
 */
static int follow_undone_decision(struct triage *triage, const struct event *decision)
{
	struct finding_row row;
	int64_t ran;

	if (store_finding_row(&row, SCRATCH(triage), triage->store, decision->finding))
		return -1;
	if (act_is_open(row.status))
		return store_task_last_ended(&ran, triage->store, row.repo, row.id) ||
		       (!same(decision->value, "confirmed") && ran >= decision->when &&
			act_queue(triage, (struct task){ .stage = STAGE_DEDUPE,
							 .repo = row.repo,
							 .finding = row.id }));
	vec_each(mark, &row.marks)
		if (mark->pending && stop_tracing(triage, &row, mark))
			return -1;
	return 0;
}

/*
 * A task that has already run on what is now undone runs once more, to take its result back.
 * One that an act merely asked for again changed no premise, and its result stands.
 */
static int follow_undo(struct triage *triage, const struct action *action)
{
	vec_each(event, &action->events)
		if (event->kind == EVENT_DECISION && follow_undone_decision(triage, event))
			return -1;
	vec_each(task, &action->ran)
		if (action->events.len && task->stage != STAGE_HUNT &&
		    task->stage != STAGE_FEEDBACK && act_retry(triage, task))
			return -1;
	return 0;
}

static int step(struct triage *triage, bool undo)
{
	struct store *store = triage->store;
	struct action action;

	act_clear(triage);
	if (store_begin(store))
		return -1;
	int status = undo ? store_undo(&action, SCRATCH(triage), store, triage->who)
			  : store_redo(&action, SCRATCH(triage), store, triage->who);
	if (store_end(store, status || (undo && !action.rival && follow_undo(triage, &action))))
		return -1;
	if (action.rival)
		return fail_input(
			"cannot %s \"%s\": %s has changed that since, so it is passed over",
			undo ? "undo" : "redo", action.summary, action.rival);
	return act_say(triage, 0, "%s: %s", undo ? "Undone" : "Redone", action.summary);
}

int triage_undo(struct triage *triage)
{
	return step(triage, true);
}

int triage_redo(struct triage *triage)
{
	return step(triage, false);
}

static int expand_view(struct filter *out, struct arena *arena, struct triage *triage,
		       const struct filter_term *term)
{
	const char *name = term->values.at[0].text;
	strings names = { 0 };
	struct filter saved;
	saved_views views;

	out->fault = term->values.at[0].offset;
	if (term->negated || term->values.len > 1)
		return fail_input("a view can only be narrowed; it takes no - and no comma");
	if (store_views(&views, arena, triage->store))
		return -1;
	vec_each(view, &views) {
		vec_add(arena, &names, view->name);
		if (!same(view->name, name))
			continue;
		if (filter_parse(&saved, arena, FILTER_FINDINGS, view->filter))
			return fail_within("the view %s", name);
		vec_each(inner, &saved.terms)
			vec_add(arena, &out->terms, *inner);
		return 0;
	}
	return fail_input("there is no view named \"%s\"%s%s", name,
			  names.len ? "; use one of " : "", strings_join(arena, &names, ", "));
}

/* A mistyped class would match nothing, and so look like a clean result. */
int act_check_class(struct triage *triage, struct arena *arena, const char *name)
{
	enum class_id id;
	strings known;

	if (!class_parse(&id, name))
		return 0;
	if (store_values(&known, arena, triage->store, FILTER_CLASS, name, 1))
		return -1;
	return strings_have(&known, name) ? 0 : class_parse(&id, name);
}

int triage_filter(struct filter *out, struct arena *arena, struct triage *triage,
		  enum filter_subject subject, const char *text)
{
	if (filter_parse(out, arena, subject, text))
		return -1;

	struct filter typed = *out;
	*out = (struct filter){ .subject = subject,
				.me = arena_strdup(arena, triage->who),
				.since = triage->last_visit };
	vec_each(term, &typed.terms) {
		vec_each(value, &term->values) {
			out->fault = value->offset;
			if (term->key == FILTER_CLASS && !value->glob &&
			    !(subject == FILTER_TASKS && same(value->text, TASK_PROOF)) &&
			    act_check_class(triage, arena, value->text))
				return -1;
		}
		if (term->key != FILTER_VIEW)
			vec_add(arena, &out->terms, *term);
		else if (expand_view(out, arena, triage, term))
			return -1;
	}
	return 0;
}

int triage_complete(struct completion *out, struct arena *arena, struct triage *triage,
		    enum filter_subject subject, const char *text, size_t cursor)
{
	strings known;

	*out = filter_complete(arena, subject, text, cursor);
	if (out->wants == FILTER_TEXT)
		return 0;

	const char *typed = arena_strndup(arena, text, MIN(cursor, strlen(text))) + out->start;
	typed += *typed == '"';
	if (store_values(&known, arena, triage->store, out->wants, typed, COMPLETIONS_MAX))
		return -1;
	if (out->wants == FILTER_ASSIGNEE && starts_with("me", typed))
		vec_add(arena, &out->choices, "me");
	vec_each(value, &known)
		strings_add_once(arena, &out->choices, filter_quote(arena, *value));
	return 0;
}

char *triage_group_filter(struct arena *arena, const struct fact_group *group)
{
	return arena_printf(arena, FILTER_FOR_INBOX " repo:%s %smissing:%s",
			    filter_quote(arena, group->repo), group->subject ? "" : "-",
			    group->subject ? filter_quote(arena, group->subject) : "*");
}

int triage_view_save(struct triage *triage, const char *name, const char *filter, const char *sort)
{
	struct saved_view view = { .who = triage->who, .sort = sort };
	struct filter parsed;

	act_clear(triage);
	if (!(view.name = act_words(triage, name)))
		return fail_input("a view needs a name");
	if (triage_filter(&parsed, SCRATCH(triage), triage, FILTER_FINDINGS, filter))
		return -1;
	/* With the views in it spelled out, none can come to depend on itself. */
	view.filter = filter_text(SCRATCH(triage), &parsed);
	return act_say(triage, store_view_put(triage->store, &view), "View %s saved", view.name);
}

int triage_view_remove(struct triage *triage, const char *name)
{
	act_clear(triage);
	return act_say(triage, store_view_put(triage->store, &(struct saved_view){ .name = name }),
		       "View %s removed", name);
}
