/*
 * What an analyst can ask and do. The faces parse and draw; the rules are here: what a decision
 * needs, which tasks follow from it, and how it is taken back. Plain lists come straight from
 * store.h, through triage->store.
 *
 * Each act is one transaction, and leaves a line for the user in triage->said. Those that change a
 * finding, a wish or an assertion, or queue tasks, can be undone, also from another process. An id
 * may be any unique prefix. Acts made within store_begin_action are undone as one. A triage is for
 * one thread at a time.
 */
#ifndef SPOOR_TRIAGE_H
#define SPOOR_TRIAGE_H

#include "spoor/store.h"

struct triage {
	struct store *store;
	const char *who;
	int64_t last_visit;  /* as it was when this was opened; 0 for never */
	const char *said;    /* "3f2a9c01b7e4 confirmed; 1 task queued"; not escaped */
	int queued;	     /* how many tasks the last act queued */
	const char *program; /* the spoor binary; set it before browsing the code */
	/*
	 * A decision or overrule that goes against another analyst's fails, and sets `contested`,
	 * unless `insists` is set.
	 */
	bool insists, contested;
	struct triage_private *private;
};

/* With a NULL `who`: $SPOOR_ANALYST, or else the user's login name. */
int triage_open(struct triage **out, const char *path, enum store_mode mode, const char *who);
void triage_close(struct triage *triage);
/* Records that the analyst has seen all up to now. The workstation calls it as it ends. */
int triage_leave(struct triage *triage);

/* Filters. */

#define FILTER_FOR_INBOX "is:inbox"	      /* ORDER_USUAL puts it in order of risk */
#define FILTER_FOR_REVIEW "is:open is:traced" /* the escalation matrix, with ORDER_REVIEW */
#define FILTER_FOR_CHANGES "is:changed"	      /* since the last visit, with ORDER_NEWEST */

/* filter_parse for this analyst. In a filter of findings, `view:NAME` stands for a saved view. */
int triage_filter(struct filter *out, struct arena *arena, struct triage *triage,
		  enum filter_subject subject, const char *text);
/* filter_complete, with the names that the store knows. */
int triage_complete(struct completion *out, struct arena *arena, struct triage *triage,
		    enum filter_subject subject, const char *text, size_t cursor);
/* The filter for one group of the inbox, from store_fact_groups. */
char *triage_group_filter(struct arena *arena, const struct fact_group *group);
int triage_view_save(struct triage *triage, const char *name, const char *filter, const char *sort);
int triage_view_remove(struct triage *triage, const char *name);

/* Findings. Each of these acts on all of `ids` or on none. */

#define ONE_ID(id) (&(const strings){ (const char *[]){ id }, 1, 1 })

/*
 * Confirms, rejects or resolves, with a reason that must not be blank; STATUS_CANDIDATE withdraws
 * the decision. What is confirmed goes on to Dedupe, and from there to Trace.
 */
int triage_decide(struct triage *triage, const strings *ids, enum status decision,
		  const char *reason);
/* `until` is the last day (2027-03-31) or a number of days (90d); NULL ends the acceptance. */
int triage_accept(struct triage *triage, const strings *ids, const char *until, const char *reason);
int triage_expect_fix(struct triage *triage, const strings *ids, const char *reason); /* or NULL */
/* In these four the reason may be NULL. */
int triage_set_severity(struct triage *triage, const strings *ids, enum severity severity,
			const char *reason);
/* `assignee` may be "me", or NULL or "" for nobody. */
int triage_assign(struct triage *triage, const strings *ids, const char *assignee);
int triage_merge(struct triage *triage, const strings *ids, const char *into, const char *reason);
/* A variant comes to stand alone; a finding that has variants lets them all go. */
int triage_split(struct triage *triage, const strings *ids, const char *reason);
int triage_note(struct triage *triage, const strings *ids, const char *text);

enum escalation { ESCALATION_NONE, ESCALATION_ESCALATED, ESCALATION_HELD };
int triage_escalate(struct triage *triage, const strings *ids, enum escalation escalation,
		    const char *reason); /* it may be NULL */

/*
 * Overrules one trace, with a reason; reachable starts Feedback. `consumer` may be NULL if the
 * finding has only one.
 */
int triage_overrule(struct triage *triage, const char *id, const char *consumer, enum reach verdict,
		    const char *reason);
int triage_retrace(struct triage *triage, const char *id, const char *consumer); /* NULL: all */
int triage_revalidate(struct triage *triage, const strings *ids);

int triage_undo(struct triage *triage);
int triage_redo(struct triage *triage);

/*
 * Assertions. Fill in the repo, subject, scope, safe and reason. The preview gives the findings
 * that triage_assert would send back to Validate.
 */
int triage_assert_preview(finding_rows *out, struct arena *arena, struct triage *triage,
			  const struct assertion *assertion);
int triage_assert(struct triage *triage, const struct assertion *assertion);
int triage_retract(struct triage *triage, int64_t assertion);

/* The run. */

/* A cell, or with NULL for the area, the class or both, all that fit. No repo means every one. */
struct requeue {
	const char *repo, *area, *attack_class;
	const char *hint; /* may be NULL */
};

/* Hunts the cells again. The error for an unknown name lists the choices. */
int triage_requeue(struct triage *triage, const struct requeue *what);
/* How many cells that would be, for asking first. */
int triage_requeue_preview(size_t *out, struct triage *triage, const struct requeue *what);
int triage_pause(struct triage *triage, bool paused);
int triage_set_workers(struct triage *triage, int workers);
int triage_cancel(struct triage *triage, const int64_t *task_ids, size_t count);
int triage_retry(struct triage *triage, const int64_t *task_ids, size_t count);
int triage_prioritise(struct triage *triage, const int64_t *task_ids, size_t count, int priority);
/* Adds a REPO to the latest run, and queues its Recon. */
int triage_add_repo(struct triage *triage, const char *argument);

/*
 * An answer is `include DIR`, `define NAME[=VALUE]`, `exclude GLOB`, `build DIR` or `repo REPO`,
 * or several with ; between; or a bare path, taken as the wish's kind suggests; or else free text.
 * It queues what the wish blocked, and the repository's Recon if its settings have changed.
 */
int triage_answer(struct triage *triage, int64_t wish, const char *answer);
int triage_dismiss(struct triage *triage, const int64_t *wish_ids, size_t count,
		   const char *reason); /* it may be NULL */
/* What an answer to this kind of wish looks like, for a prompt. */
const char *triage_answer_hint(enum wish_kind kind);

/* Reading. Text from the store and from source is not escaped, except in Markdown. */

/* The order in which a finding's verdicts are listed: the exposed first. */
extern const enum reach triage_outcomes[REACH_COUNT];

/* The finding whose id starts with `prefix`. */
int triage_finding(struct finding *out, struct arena *arena, struct triage *triage,
		   const char *prefix);
/* An event in words, without who, when and why: "confirmed", "reachable in gateway". */
char *triage_event_text(struct arena *arena, const struct event *event);
const char *triage_life_text(struct arena *arena, const struct finding *finding); /* with why */
char *triage_run_scope(struct arena *arena, const repositories *repos); /* "zlib at 1a2b3c4d" */
const char *triage_run_state(const struct run *run);			/* "complete" */
/* What its kind leaves unsaid: "reachable in gateway, was unreachable". */
char *triage_change_text(struct arena *arena, const struct change *change);
char *triage_changes_text(struct arena *arena, const change_list *changes); /* "2 new, 1 fixed" */
/* Markdown: a finding's case, for the team that owns the code. */
int triage_case(const char **out, struct arena *arena, struct triage *triage, const char *id);
/* Markdown: the holds, escalations, open wishes, notes, and what changed since the last visit. */
int triage_handover(const char **out, struct arena *arena, struct triage *triage);

/* A file as it was scanned. The lines have no line ends, and line 1 is lines.at[0]. */
int triage_source(strings *out, struct arena *arena, struct triage *triage, const char *repo,
		  const char *file);
/*
 * A path at which an editor can open that file: the one in the work tree while it is as scanned,
 * or else a read-only copy of what was scanned.
 */
int triage_source_path(const char **out, struct arena *arena, struct triage *triage,
		       const char *repo, const char *file);

/*
 * Browsing from a place (repo, file and line) in the scanned code. The first call for a repository
 * loads its graph, which takes long, so use a triage on a thread of its own; `progress` stops it.
 */

/* The calls of the function that holds the place, by file and line. */
int triage_callers(steps *out, struct arena *arena, struct triage *triage, const struct step *place,
		   struct progress *progress);
/*
 * The lines that the place depends on, the nearest first. If some may be missing, the first step's
 * note says why.
 */
int triage_slice(steps *out, struct arena *arena, struct triage *triage, const struct step *place,
		 struct progress *progress);

#endif
