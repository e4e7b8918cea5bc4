/*
 * The store: all that spoor remembers, and the queue through which all its work is steered. Any
 * number of handles and processes may share one; a handle is for one thread at a time.
 *
 * Every call is atomic, and several become one between store_begin and store_end. Where a call
 * takes a run, 0 means each repository's latest. What does not exist is an input error, unless the
 * call says otherwise. Lists come in an order that depends only on what is stored. The store keeps
 * its records consistent with each other, but what should follow from what is for the pipeline
 * and triage to say. See docs/store.md.
 */
#ifndef SPOOR_STORE_H
#define SPOOR_STORE_H

#include "spoor/filter.h"
#include "spoor/spending.h"

struct store;

enum store_mode {
	STORE_EXISTING, /* a missing store is an error, unless it is the default one */
	STORE_CREATE,
};

/* `path` is as --db gives it; NULL for the default. What is refused is left untouched. */
int store_open(struct store **out, const char *path, enum store_mode mode);
void store_close(struct store *store);
const char *store_path(const struct store *store);  /* absolute, or a URL with no password */
const char *store_vault(const struct store *store); /* the folder for repo.h; not created */
/* Reads all of it and of its vault, looking for damage, which is an ERROR_INPUT. */
int store_check(struct store *store, struct progress *progress);
/* Copies all of one store, as it stands at one moment, into another that has nothing in it. */
int store_copy(struct store *to, struct store *from, struct progress *progress);
/* How much of the store this handle may keep in memory; 8 MB at first. */
int store_set_cache(struct store *store, size_t bytes);
/* Dates all that this handle writes `when`, for reproducible stores; 0 goes back to the clock. */
void store_set_clock(struct store *store, int64_t when);

/*
 * A store on a server can be shared between hosts. When its connection is lost, the call in hand
 * fails, perhaps after its commit, and the next waits up to a minute for the server to come back.
 */
bool store_on_server(const struct store *store);
bool store_was_interrupted(const struct store *store); /* that is why the last call failed */
int store_interruptions(const struct store *store);    /* how often it has happened */
/* A descriptor to poll, or -1. Once it is readable: has another process queued work? */
int store_listen(struct store *store);
bool store_heard(struct store *store);

/*
 * Transactions, which nest. After a begin that succeeded, store_end commits if `status` is 0 and
 * else takes back all since that begin. It returns `status`, or -1 if the commit fails:
 *
 *	if (store_begin_task(store, task))
 *		return -1;
 *	return store_end(store, store_enqueue(store, &next) || store_task_finish(store, task));
 *
 * Any other status than 0 is returned as -1.
 */
int store_begin(struct store *store);
/* Fails with ERROR_CANCELLED if the task was cancelled or its lease (id and fence) is lost. */
int store_begin_task(struct store *store, const struct task *task);
/* For several reads that must agree. It blocks nobody, and nothing may be written in it. */
int store_begin_reading(struct store *store);
int store_end(struct store *store, int status);
/*
 * Waits, briefly, for this process's writes to end, and keeps new ones waiting until it is called
 * with false. A process that is stopped in a transaction would lock out all the others.
 */
void store_hold_writers(bool hold);

/* Counters that rise when any process changes that part of the store. Takes microseconds. */
struct revision {
	int64_t any;
	int64_t runs; /* and their repositories, areas and dependencies */
	int64_t tasks, cells, findings, wishes;
};

int store_revision(struct revision *out, struct store *store);

/* A window on a list. NULL, or a zeroed query, gives all of it in its usual order. */
enum order {
	ORDER_USUAL,	/* findings: by risk; tasks: running, failed, next to run, then the latest
			   ended; wishes: open first, then most asked */
	ORDER_PLACE,	/* by repository; findings then by file and line */
	ORDER_NEWEST,	/* findings: the latest changed; others: the latest made */
	ORDER_ID,	/* for tasks and wishes, the oldest first */
	ORDER_SEVERITY, /* these four are for findings only */
	ORDER_CLASS,
	ORDER_STATUS,
	ORDER_REVIEW, /* undecided first, and among them split, uncertain and stale verdicts */
};

/* The orders that a subject has, by the names that analysts type. */
const char *order_name(enum order order,
		       enum filter_subject subject); /* NULL if it has none such */
strings order_names(struct arena *arena, enum filter_subject subject);
int order_parse(enum order *out, enum filter_subject subject, const char *name);

struct query {
	const struct filter *filter;
	enum order order;
	bool reverse;
	size_t offset, limit; /* a limit of 0 is none */
};

/* How many items of that subject pass the filter, which may be NULL. */
int store_count(size_t *out, struct store *store, enum filter_subject subject,
		const struct filter *filter);
/* An item's place in the whole list, from 0, or -1 if it is not in it. The window is ignored. */
int store_finding_position(int64_t *out, struct store *store, const struct query *query,
			   const char *id);
int store_task_position(int64_t *out, struct store *store, const struct query *query, int64_t id);
int store_wish_position(int64_t *out, struct store *store, const struct query *query, int64_t id);
/* For completion: at most `limit` values of a key that start with `prefix`, sorted. */
int store_values(strings *out, struct arena *arena, struct store *store, enum filter_key key,
		 const char *prefix, size_t limit);

/* Runs and their repositories. */

struct run {
	int64_t id;
	const char *options;	/* the pipeline's own text; never empty, but may be NULL */
	int64_t started, ended; /* `ended` is 0 until store_run_end */
	bool paused;
	bool baseline; /* as in struct scan_options */
	int workers;   /* how many are wanted; 0 for the default */
	double budget; /* in US dollars; 0 for no cap */
	/* Kept by the store: */
	double cost;
	int64_t tokens_in, tokens_out;
	int64_t spent;		  /* when the cost or tokens last rose */
	int pending, failed;	  /* tasks; an ended run can be given more */
	bool rescan;		  /* some repository of it was in an earlier run */
	int done, undone, reused; /* tasks, when it last ended */
};

typedef VEC(struct run) runs;

/* Stores the options, workers, budget and baseline flag, and sets the id and start. */
int store_run_add(struct store *store, struct run *run);
/* With an id of 0: the latest run, or a zeroed one if there is none. */
int store_run(struct run *out, struct arena *arena, struct store *store, int64_t id);
int store_runs(runs *out, struct arena *arena, struct store *store); /* the latest first */
/* Whether this handle becomes the run's owner: there is none, or that one's time has lapsed. */
int store_run_take(bool *out, struct store *store, int64_t run);
/* Makes that last `duration` milliseconds from now, unless another has taken over. */
int store_run_keep(bool *out, struct store *store, int64_t run, int64_t duration);
void store_run_leave(struct store *store, int64_t run);
int store_run_end(struct store *store, int64_t run);
int store_run_set_paused(struct store *store, int64_t run, bool paused);
int store_run_set_workers(struct store *store, int64_t run, int workers);
int store_run_set_budget(struct store *store, int64_t run, double budget);
int store_run_budget(double *out, struct store *store, int64_t run);
/*
 * The account of a repository in a run, or with NULL of the whole run: all other handles' shares
 * of it together, and this one's. What a handle held when it died counts as spent.
 */
int store_other_shares(struct share *out, struct store *store, int64_t run, const char *repo);
int store_share_put(struct store *store, int64_t run, const char *repo, const struct share *own);
/* Named figures, for rates such as shallow hunts or rejected claims. One never added to is 0. */
int store_counter_add(struct store *store, int64_t run, const char *name, int64_t amount);
int store_counter(int64_t *out, struct store *store, int64_t run, const char *name);

struct repository {
	int64_t run;
	const char *name;
	const char *argument;		  /* a REPO that holds from any folder */
	const char *snapshot_id, *commit; /* NULL until the snapshot is taken */
	bool dirty;			  /* the snapshot differs from the commit */
	bool drifted;			  /* the repository has moved on from the snapshot */
	double cost;
};

typedef VEC(struct repository) repositories;

/*
 * Makes `run` the repository's latest, and cancels what an earlier run still had to do for it.
 * Adding it again changes nothing; the same name with another argument is an error.
 */
int store_repo_add(struct store *store, int64_t run, const char *name, const char *argument);
/* The same, but one that has a run already keeps that as its latest, and is only a guest here. */
int store_repo_invite(struct store *store, int64_t run, const char *name, const char *argument);
/* The error for an unknown name lists the known ones. */
int store_repo(struct repository *out, struct arena *arena, struct store *store, int64_t run,
	       const char *name);
int store_repos(repositories *out, struct arena *arena, struct store *store, int64_t run);
/* Stores the snapshot_id, commit and dirty flag of `repo`, with the text from snapshot_save. */
int store_repo_set_snapshot(struct store *store, const struct repository *repo, const char *saved);
/* Before that, and outside any transaction: sends a server the files that it lacks. */
int store_snapshot_send(struct store *store, const struct repository *repo, const char *saved);
int store_repo_set_drifted(struct store *store, int64_t run, const char *repo, bool drifted);
/* Gives NULL if none has been taken. */
int store_snapshot(const char **out, struct arena *arena, struct store *store, int64_t run,
		   const char *repo);

/* Replaces a repository's areas. Those that stay keep their sections and cells. */
int store_areas_put(struct store *store, int64_t run, const char *repo, const areas *list);
int store_areas(areas *out, struct arena *arena, struct store *store, int64_t run,
		const char *repo);
int store_area(struct area *out, struct arena *arena, struct store *store, int64_t run,
	       const char *repo, const char *name);

/* The architecture document: its opening if `area` is NULL, or else that area's section. */
int store_architecture_put(struct store *store, int64_t run, const char *repo, const char *area,
			   const char *text);
/* The opening, then that area's section or for NULL all of them. "" if nothing is written yet. */
int store_architecture(const char **out, struct arena *arena, struct store *store, int64_t run,
		       const char *repo, const char *area);

/* What answers to wishes have added to a repository's settings. They outlive runs. */
struct overrides {
	strings includes, defines, excludes;
	const char *build; /* the folder last given */
};

int store_overrides(struct overrides *out, struct arena *arena, struct store *store,
		    const char *repo);
/* `kind` is "include", "define", "exclude" or "build". */
int store_override_add(struct store *store, const char *repo, const char *kind, const char *value);

/* The settings that a repository was parsed with, so that any process can parse it likewise. */
int store_parse_settings_put(struct store *store, int64_t run, const char *repo,
			     const struct overrides *settings);
int store_parse_settings(struct overrides *out, struct arena *arena, struct store *store,
			 int64_t run, const char *repo);

/* That one repository uses another, and how many pieces of evidence there are. */
struct repo_use {
	const char *consumer, *library;
	size_t evidence;
};

typedef VEC(struct repo_use) repo_uses;

int store_uses(repo_uses *out, struct arena *arena, struct store *store); /* reads only an index */
/* Replaces all that `consumer` is known to use. */
int store_dependencies_put(struct store *store, const char *consumer, const dependencies *list);
/* Either name may be NULL for any. */
int store_dependencies(dependencies *out, struct arena *arena, struct store *store,
		       const char *consumer, const char *library);

/*
 * The queue. Cells and traces follow their tasks: a hunt makes its cell queued, running or failed,
 * and a trace task makes its trace pending.
 */

/*
 * Adds a task unless its run has the same one in any state. Reads the identity, parent and
 * priority; sets the id, the state and, if it was 0, the run.
 */
int store_enqueue(struct store *store, struct task *task);
int store_enqueue_all(struct store *store, const tasks *list); /* far cheaper than one by one */
/* The same, but a task that has ended is queued afresh, and a running one runs again after. */
int store_requeue(struct store *store, struct task *task);

enum { LEASE_MS = 30000 };
/* So many tasks can be claimed or finished together, in hardly more statements than one takes. */
enum { BATCH_MAX = 16 };

/*
 * Leases a ready task of the highest priority to this handle: repositories take turns, each with
 * its oldest. Gives an id of 0 if none is ready or the run is paused. `attempts` includes this one.
 */
int store_claim(struct task *out, struct arena *arena, struct store *store, int64_t run);

struct claimant {
	struct task *out;
	struct arena *arena;
};

int store_claim_all(struct store *store, int64_t run, const struct claimant *list, size_t count);
/* Whether this handle's claims stay with one repository while it has tasks of their priority. */
void store_stay(struct store *store, bool stays);
/* A counter that rises when overrides change or a run gains a repository, as of the last claim. */
int64_t store_setup(const struct store *store);

struct lease {
	int64_t task, fence;
};

typedef VEC(struct lease) leases;
int store_leases(leases *out, struct arena *arena, struct store *store); /* this handle's */
/* Makes all this handle's leases last `duration` milliseconds from now. */
int store_leases_renew(struct store *store, int64_t duration);
/* Gives back all this handle's leases, without spending an attempt. */
int store_leases_release(struct store *store);
int store_leases_keep(struct store *store, const int64_t *kept, size_t count); /* all but these */
/*
 * Takes back the leases of dead processes on this host, without spending an attempt, and those of
 * other handles that have expired: such a task fails if it has had `max_attempts`. It writes
 * nothing when there is nothing to take, so it can be called at every poll.
 */
int store_leases_reclaim(struct store *store, int max_attempts);

/* These fail with ERROR_CANCELLED as store_begin_task does. The first only reads. */
int store_task_check(struct store *store, const struct task *task);
/*
 * For a task as it was claimed. Stores its engine, if it has one, and heals the wishes that only
 * this task had, if it did not ask for them this time.
 */
int store_task_finish(struct store *store, const struct task *task);
int store_finish_all(struct store *store, const struct task *list, size_t count);
enum { NO_RETRY = -1 };
/* Queues it again in `retry_in` milliseconds, or with NO_RETRY fails it for good. */
int store_task_fail(struct store *store, const struct task *task, const char *error,
		    int64_t retry_in);
int store_task_release(struct store *store, const struct task *task); /* spends no attempt */
int store_task_set_gap(struct store *store, const struct task *task, const char *gap);
int store_task_set_engine(struct store *store, const struct task *task, const char *engine,
			  const char *prompt_hash);

/* Does nothing if the lease is lost. */
int store_task_act(struct store *store, const struct task *task, const char *action);

/* These need no lease: money that was spent, and what was said, count whatever came after. */
int store_task_spend(struct store *store, int64_t task, int64_t tokens_in, int64_t tokens_out,
		     double cost);
/* `kind` says who speaks: "log" or "error", or in a transcript "prompt", "model", "tool"... */
int store_task_log(struct store *store, int64_t task, const char *kind, const char *text);

int store_task_cancel(struct store *store, int64_t task); /* a queued or running one */
int store_task_retry(struct store *store, int64_t task);  /* as store_requeue */
int store_task_set_priority(struct store *store, int64_t task, int priority);
/* Queues a run's failed tasks afresh, for resuming it. */
int store_retry_failed(struct store *store, int64_t run);

struct log_line {
	int64_t id, when;
	const char *kind, *text;
};

typedef VEC(struct log_line) log_lines;

int store_task(struct task *out, struct arena *arena, struct store *store, int64_t id);
int store_tasks(tasks *out, struct arena *arena, struct store *store, const struct query *query);
/* The gaps of one repository's tasks, each at its finding if it has one. */
int store_task_gaps(gaps *out, struct arena *arena, struct store *store, int64_t run,
		    const char *repo);
int store_task_children(tasks *out, struct arena *arena, struct store *store, int64_t id);
/* When Validate, Dedupe or Trace last finished with a finding in its latest run; 0 for never. */
int store_task_last_ended(int64_t *out, struct store *store, const char *repo, const char *finding);
/* The lines whose id is above `after`, oldest first. */
int store_task_lines(log_lines *out, struct arena *arena, struct store *store, int64_t task,
		     int64_t after);

/* For the header. It is kept as the records change, and costs the same at any size. */
struct tally {
	int tasks[STAGE_COUNT][TASK_STATE_COUNT];
	int by_state[TASK_STATE_COUNT];
	/* The funnel, of what is present in all repositories. The first five count merged ones. */
	int candidates; /* every claim, whatever became of it */
	int unvalidated, confirmed, ambiguous, rejected;
	int deduplicated; /* confirmed or ambiguous, and not merged into another */
	int reachable;	  /* of those, in some consumer */
	int inbox;	  /* of those, ambiguous with no decision */
	/* Of the candidates: rejected by Validate; a model's; and both. */
	int disproved, by_model, by_model_disproved;
	int open_wishes;
	int processes; /* that are alive and taking tasks */
	double rate;   /* tasks ended in a second, lately; 0 if none has in the last minute */
};

int store_tally(struct tally *out, struct store *store, int64_t run);
/* How many tasks of one run are queued or running, or for 0, of any. */
int store_pending(int *out, struct store *store, int64_t run);

/* Cells. */

typedef VEC(struct cell) cells;

/*
 * Stores what hunts made of a cell, in place of what was there. Its state is not_covered, thin,
 * shallow, done or not_applicable, and shows whenever no hunt of it is pending or failed.
 */
int store_cell_put(struct store *store, int64_t run, const struct cell *cell);
/* As it shows, with the files read and the gaps. */
int store_cell(struct cell *out, struct arena *arena, struct store *store, int64_t run,
	       const char *repo, const char *area, const char *attack_class);
/*
 * As they were last put, whatever their tasks are doing, with files and gaps. `area` and
 * `attack_class` may be NULL for all. A cell never put is not_covered, with no engine.
 */
int store_cells_hunted(cells *out, struct arena *arena, struct store *store, int64_t run,
		       const char *repo, const char *area, const char *attack_class);
/* As they show, by repository, area and class, without files and gaps. `repo` may be NULL. */
int store_cells(cells *out, struct arena *arena, struct store *store, const char *repo,
		const struct query *query);

/* One attack class over a whole repository, or for NULL over the fleet, which costs no more. */
struct heat {
	const char *attack_class;
	enum cell_state state; /* the one that most needs attention */
	int cells[CELL_STATE_COUNT];
	int findings;
};

typedef VEC(struct heat) heats;
int store_heat(heats *out, struct arena *arena, struct store *store, const char *repo);

/* Wishes. */

/*
 * Files a wish, or joins the equal one, and sets its id, count and state. The task that asks is
 * the one that it blocks; NULL for none. A healed wish opens again, and so does an answered one
 * if the task began after the answer. A dismissed one stays so.
 */
int store_wish_add(struct store *store, struct wish *wish, const struct task *task);
int store_wish(struct wish *out, struct arena *arena, struct store *store, int64_t id);
int store_wishes(wishes *out, struct arena *arena, struct store *store, const struct query *query);
int store_wish_blocks(tasks *out, struct arena *arena, struct store *store, int64_t wish);
int store_wish_set(struct store *store, int64_t wish, enum wish_state state, const char *answer);
int store_wish_heal(struct store *store, int64_t wish); /* and requeues what it blocked */

/* Findings. Calls that take an id want all of it. */

enum sighting {
	SIGHTING_NEW,	/* there was no finding with that id */
	SIGHTING_FRESH, /* the first in this run, or it replaced another claim: validate it again */
	SIGHTING_KNOWN, /* this run already has this claim, or one that outranks it */
};

/*
 * Stores a claim made by `task`, which gives the run, repository, area and depth, under
 * the id that store_finding_of gives. The verdict, decision and history stay. Within a run the
 * claim of the deeper hunt wins, then the more severe, in whichever order they come.
 */
int store_claim_put(enum sighting *out, struct store *store, const struct task *task,
		    const struct claim *claim);
/* The id of the finding that has this key now, or else the id that a new one would get. */
int store_finding_of(const char **out, struct arena *arena, struct store *store, const char *repo,
		     const char *key);

/* Changes a place in the last snapshot to where it is now. A line of 0 asks only for the file. */
typedef void place_follower(void *context, const char **file, int *line);
/* For a new snapshot: makes the keys and evidence of a repository's findings follow their code. */
int store_findings_follow(struct store *store, const char *repo, place_follower *follow,
			  void *context);
/* A rejected verdict frees the finding from its group; its variants are queued for Dedupe. */
int store_validation_put(struct store *store, const char *id, const struct validation *validation);
/*
 * Call when a repository's tasks have all ended. If every recon and hunt is done, the findings
 * that none of them saw are no longer present, except in code that was a gap. Their variants that
 * are still there are queued for Dedupe, so look for pending tasks once more. `files` has the
 * snapshot's paths, which tells a deleted file from one that was not read; it may be NULL.
 */
int store_sweep(struct store *store, int64_t run, const char *repo, const struct map *files);

/* The whole id that starts with `prefix`; an error if there is none, or more than one. */
int store_finding_id(const char **out, struct arena *arena, struct store *store,
		     const char *prefix);
int store_finding(struct finding *out, struct arena *arena, struct store *store, const char *id);
int store_finding_depth(int *out, struct store *store, const char *id); /* of the hunt */
/* Merged findings are listed only for a filter with `is:merged` or `id:`. */
int store_findings(findings *out, struct arena *arena, struct store *store,
		   const struct query *query);
/* All that the latest run saw with that cause, merged or not, in any status, by id. */
int store_findings_with_cause(findings *out, struct arena *arena, struct store *store,
			      const char *repo, const char *cause);
int store_findings_merged(findings *out, struct arena *arena, struct store *store,
			  const char *into);
/*
 * For Dedupe: makes `id` and its variants variants of what stands for `into`, or with NULL lets it
 * stand alone. It does nothing to a finding that an analyst has merged, split or decided, or to a
 * variant of a decided one, and merges nothing into one that an analyst has split off. To change
 * which finding stands for a group, free the new one first.
 */
int store_merge(struct store *store, const char *id, const char *into);

/* A finding as a line in a list. */
struct reach_mark {
	const char *consumer;
	enum reach outcome;	 /* the overrule, or else the verdict */
	const char *reason_code; /* the tracer's; NULL until the first verdict */
	bool traced;		 /* false until the first verdict comes */
	bool pending, stale, overruled;
	bool review; /* overruled, and traced differently since */
};

struct finding_row {
	const char *id, *repo, *area, *file, *function;
	int line;
	const char *attack_class, *title;
	int cwe;
	enum severity severity;
	enum status status;
	bool decided;	/* by an analyst */
	bool overruled; /* decided against the pipeline's verdict */
	bool returned;	/* rejected, but that has lapsed */
	bool present;
	enum life life;
	int variants;
	const char *merged_into, *assignee, *escalation, *missing_subject;
	int64_t found, changed;
	VEC(struct reach_mark) marks; /* by consumer */
};

typedef VEC(struct finding_row) finding_rows;

int store_finding_rows(finding_rows *out, struct arena *arena, struct store *store,
		       const struct query *query);
/* Fills only the id: enough to hold the order of a list still while results come in. */
int store_finding_ids(strings *out, struct arena *arena, struct store *store,
		      const struct query *query);
int store_finding_row(struct finding_row *out, struct arena *arena, struct store *store,
		      const char *id);

/* The findings in the inbox that hang on one fact. Those that name none have a NULL subject. */
struct fact_group {
	const char *repo, *subject, *question;
	int findings;
	enum severity severity; /* the highest */
};

typedef VEC(struct fact_group) fact_groups;

/* The riskiest first, whatever the query's order. */
int store_fact_groups(fact_groups *out, struct arena *arena, struct store *store,
		      const struct query *query);
/* Of the groups with no filter: how many there are, and one's place among them, or -1. */
int store_fact_count(int64_t *out, struct store *store);
int store_fact_position(int64_t *out, struct store *store, const char *repo, const char *subject);

/*
 * Stores a verdict, which is then no longer stale. `digest` stands for the code that it rests on,
 * and may be NULL. An overrule stays, and is flagged for review if verdict or digest has changed.
 */
int store_trace_put(struct store *store, const char *finding, const struct trace *trace,
		    const char *digest);
/* Gives NULL if there is no such trace. */
int store_trace_digest(const char **out, struct arena *arena, struct store *store,
		       const char *finding, const char *consumer);
/* Of all that a verdict was worked out from. store_trace_put clears it. */
int store_trace_set_inputs(struct store *store, const char *finding, const char *consumer,
			   const char *inputs);
/* Whether the verdict stands for these inputs; if so, it is no longer stale. */
int store_trace_renew(bool *out, struct store *store, const char *finding, const char *consumer,
		      const char *inputs);
/* An overruled one stays, and is flagged for review. */
int store_trace_remove(struct store *store, const char *finding, const char *consumer);

/* Proofs. A finding has at most one of its own, and one for each consumer. */
int store_proof_put(struct store *store, const char *finding, const struct proof *proof);
/* Records the check of a fix in the history. What follows from it is for store_life_set. */
int store_verification_add(struct store *store, const char *finding, bool holds, const char *who,
			   const char *why);
/* For a finding that only running the code can find: its proof no longer faults. */
int store_finding_set_gone(struct store *store, const char *finding, const char *who);
/* A snapshot that some run took, by its id; NULL if it is no longer kept. */
int store_snapshot_named(const char **out, struct arena *arena, struct store *store,
			 const char *repo, const char *id);
/* Likewise the last in which a finding was claimed. */
int store_finding_snapshot(const char **out, struct arena *arena, struct store *store,
			   const char *id);
/* Adds to what fuzzing has run of a repository in a run. */
int store_executions_add(struct store *store, int64_t run, const char *repo,
			 const executions *list);
int store_executions(executions *out, struct arena *arena, struct store *store, int64_t run,
		     const char *repo);

/* Its severity becomes the finding's, unless an analyst has set one. A doubt puts it in the inbox.
 */
int store_routing_put(struct store *store, const char *finding, const struct routing *routing);

/* Imports. A claim of REPO_UNMATCHED is put with a task of this run. */
enum { RUN_NONE = -1 };
/* A repository's imported findings, whether merged, gone or neither, by id. */
int store_findings_imported(findings *out, struct arena *arena, struct store *store,
			    const char *repo);
/* Those that are present with their sink, or one of their sites, on this line. */
int store_findings_at(findings *out, struct arena *arena, struct store *store, const char *repo,
		      const struct step *place);
/* An unmatched finding has found its repository, and gives way to the one made there. */
int store_supersede(struct store *store, const char *unmatched, const char *finding);

/* The record that Report made. The getter gives NULL if there is none. */
int store_report_put(struct store *store, const char *finding, const char *record);
int store_report(const char **out, struct arena *arena, struct store *store, const char *finding);

/* A finding's life. See docs/rescans.md. */

/*
 * Moves it on. Only a new finding becomes routed, and a resolved one
 * is not made fix_pending. Within an action, `who` may be NULL.
 */
int store_life_set(struct store *store, const char *finding, enum life life, const char *who,
		   const char *why);
/* Within an action. `until` is the last day, as 2027-03-31; NULL ends the acceptance. */
int store_accept(struct store *store, const char *finding, const char *until, const char *why);
int store_acceptances_expire(struct store *store); /* writes nothing unless one is over */

/* Those of its last validation. They can be hundreds, so a finding is read without them. */
int store_checks(steps *out, struct arena *arena, struct store *store, const char *finding);
/* Within the action that rejects a finding: the checks that the rejection relies on. */
int store_reliance_put(struct store *store, const char *finding, const steps *checks);
/* Empty unless the finding is rejected by an analyst. */
int store_reliance(steps *out, struct arena *arena, struct store *store, const char *finding);
/* Returns a rejected finding to the inbox, or with NULL lets its rejection hold again. */
int store_lapse_set(struct store *store, const char *finding, const char *why);

/*
 * Call after store_sweep. Records what the run has made of the repository, for store_diff. Unless
 * it is a baseline, flaws that have left become fix_pending and those that are back are reopened,
 * which may queue tasks.
 */
int store_settle(struct store *store, int64_t run, const char *repo);

/* What changed between runs. */

/* clang-format off */
#define CHANGE_KINDS(X) \
	X(CHANGE_NEW, "new") X(CHANGE_RETURNED, "returned") X(CHANGE_WORSE, "worse") \
	X(CHANGE_REACH, "reachability") X(CHANGE_MILDER, "milder") X(CHANGE_FIXED, "fixed")
enum change_kind { CHANGE_KINDS(AS_CONSTANT) CHANGE_KIND_COUNT };
/* clang-format on */
const char *change_kind_name(enum change_kind kind);

struct change {
	enum change_kind kind;
	struct finding_row finding; /* as it is now */
	const char *consumer;	    /* for a change of reachability */
	const char *before, *after; /* "ambiguous medium", or a trace's verdict; NULL for none */
	bool introduced;	    /* it is for the worse */
};

typedef VEC(struct change) change_list;

/*
 * In the repositories of run `to`, by kind and then by risk. A repository that `from` lacks is
 * taken as it was last scanned before that, so `to - 1` compares each with its previous scan.
 */
int store_diff(change_list *out, struct arena *arena, struct store *store, int64_t from,
	       int64_t to);

/* Reuse. */

/* Digests of all that a repository's tasks read, apart from the store. */
struct basis {
	const char *given;  /* the snapshot, the settings and the program */
	const char *parsed; /* the units */
};

int store_basis_put(struct store *store, int64_t run, const char *repo, const struct basis *basis);
int store_basis(struct basis *out, struct arena *arena, struct store *store, int64_t run,
		const char *repo);
/* The last run of these repositories, if it had just the same ones and did all its tasks; or 0. */
int store_forerunner(int64_t *out, struct store *store, int64_t run);
/* Moves the tasks, areas, cells and documents of a Recon's repository from `twin` to its run. */
int store_carry(struct store *store, int64_t twin, const struct task *recon);
int store_task_set_reused(struct store *store, const struct task *task);
int store_task_was_asked_for(bool *out, struct store *store, int64_t task); /* by an analyst */

/* Records as one line of text each, as the store keeps them. The `out` must be zeroed. */
char *encode_claim(struct arena *arena, const struct claim *record);
char *encode_validation(struct arena *arena, const struct validation *record);
char *encode_cell(struct arena *arena, const struct cell *record); /* only its files and gaps */
void parse_claim(struct claim *out, struct arena *arena, const char *json);
void parse_validation(struct validation *out, struct arena *arena, const char *json);
void parse_cell(struct cell *out, struct arena *arena, const char *json);

/* A model's replies, by a digest of the conversation up to each. */
int store_reply_put(struct store *store, const struct task *task, const char *digest,
		    const char *reply);
/* Gives NULL unless a run before the task's got one. It is then kept for as long as the task. */
int store_reply(const char **out, struct arena *arena, struct store *store, const struct task *task,
		const char *digest);

/* History: every change to a finding, a wish or an assertion is an event, and none is removed. */

/* clang-format off */
#define EVENT_KINDS(X) \
	X(EVENT_FOUND, "found") X(EVENT_VERDICT, "verdict") X(EVENT_PRESENCE, "presence") \
	X(EVENT_TRACE, "trace") X(EVENT_DECISION, "decision") X(EVENT_SEVERITY, "severity") \
	X(EVENT_NOTE, "note") X(EVENT_ASSIGNEE, "assignee") X(EVENT_ESCALATION, "escalation") \
	X(EVENT_MERGE, "merge") X(EVENT_OVERRULE, "overrule") X(EVENT_WISH, "wish") \
	X(EVENT_LIFE, "life") X(EVENT_ACCEPTANCE, "acceptance") X(EVENT_LAPSE, "lapse") \
	X(EVENT_MOVE, "move") X(EVENT_ASSERTION, "assertion") X(EVENT_OVERRIDE, "override") \
	X(EVENT_PROOF, "proof") X(EVENT_VERIFICATION, "verification") \
	X(EVENT_ROUTING, "routing") X(EVENT_TICKET, "ticket")
enum event_kind { EVENT_KINDS(AS_CONSTANT) EVENT_KIND_COUNT };
/* clang-format on */
const char *event_kind_name(enum event_kind kind);

struct event {
	int64_t id, when;
	enum event_kind kind;
	const char *finding, *consumer;
	int64_t item;		    /* or the wish, assertion or override */
	const char *before, *value; /* vocabulary words, an id, a name or a note; NULL for none */
	const char *who, *why;	    /* an analyst, or an engine */
	int64_t action;		    /* 0 for the pipeline's */
	bool undo;		    /* it takes an earlier event back */
};

typedef VEC(struct event) events;

int store_events(events *out, struct arena *arena, struct store *store, const char *finding);
/* What analysts have done since a time and not undone: the latest `limit`, oldest first. */
int store_analyst_events(events *out, struct arena *arena, struct store *store, int64_t since,
			 size_t limit);

/*
 * Actions, for triage. One is a transaction, ended by store_end, in which the events are `who`'s.
 * They, and the tasks queued in it, are undone and redone as one.
 */
int store_begin_action(struct store *store, const char *who);
int store_action_describe(struct store *store, const char *summary);
/*
 * Within an action: sets a finding's decision, severity, assignee, escalation or merge, or the
 * overrule of its trace in `consumer`, to `value`, or with NULL clears it; or adds a note.
 */
int store_change(struct store *store, enum event_kind kind, const char *finding,
		 const char *consumer, const char *value, const char *why);

struct action {
	int64_t id;
	const char *summary;
	events events; /* as first made */
	tasks ran;     /* after an undo, those of its tasks that it was too late to stop */
	const char *rival;
};

/*
 * An analyst's last action, or last undone. If another analyst has changed the same thing since,
 * `rival` names them, and the action stays as it is for good.
 */
int store_undo(struct action *out, struct arena *arena, struct store *store, const char *who);
int store_redo(struct action *out, struct arena *arena, struct store *store, const char *who);

/* Sets the id and time. Where several assertions fit a finding, the last holds. */
int store_assertion_add(struct store *store, struct assertion *assertion);
int store_assertion_retract(struct store *store, int64_t id);
int store_assertion(struct assertion *out, struct arena *arena, struct store *store, int64_t id);
/* Those in force, oldest first. `repo` may be NULL for all. */
int store_assertions(assertions *out, struct arena *arena, struct store *store, const char *repo);
/*
 * The undecided findings, merged ones too, whose validation in any run has named this subject,
 * and whose file the scope matches as fnmatch does with no flags.
 */
int store_findings_hanging(finding_rows *out, struct arena *arena, struct store *store,
			   const struct assertion *assertion);

/* What is kept for each analyst. Saved views are shared. */

struct saved_view {
	const char *name, *filter, *who;
	const char *sort; /* in the workstation's words; may be NULL */
};

typedef VEC(struct saved_view) saved_views;

int store_view_put(struct store *store, const struct saved_view *view); /* no filter removes it */
int store_views(saved_views *out, struct arena *arena, struct store *store);
int store_visit_put(struct store *store, const char *who, int64_t when);
int store_visit(int64_t *out, struct store *store, const char *who); /* 0 for never */
/* The reasons that `who` has given, the latest first, each once. */
int store_reasons(strings *out, struct arena *arena, struct store *store, const char *who,
		  size_t limit);

#endif
