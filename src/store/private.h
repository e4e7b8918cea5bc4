/* What the files of the store share. */
#ifndef STORE_PRIVATE_H
#define STORE_PRIVATE_H

#include "spoor/store.h"
#include "sql.h"

/* The parts of the store that have a revision of their own. */
enum topic {
	TOPIC_OTHER = 1 << 0,
	TOPIC_RUNS = 1 << 1,
	TOPIC_TASKS = 1 << 2,
	TOPIC_CELLS = 1 << 3,
	TOPIC_FINDINGS = 1 << 4,
	TOPIC_WISHES = 1 << 5,
	TOPIC_SETUP = 1 << 6, /* see store_setup */
	TOPIC_WORK = 1 << 7,  /* has no revision: a task may have become ready */
};

struct store {
	struct driver *driver;
	const char *path, *vault;
	bool on_server;
	const char *owner; /* names this handle in its leases; NULL until it first asks for one */
	int64_t clock;
	int64_t setup;	  /* as of the last claim */
	int64_t promoted; /* when tasks were last looked at whose time may have come */
	int tier;	  /* of the last claim */
	bool stays;	  /* the turn passes only when a repository has no more */
	struct map turns; /* by tier: the repository that was last served, on the heap */
	struct arena arena;
	/* The open transaction: */
	int depth;
	bool writes;	  /* the outermost transaction does */
	unsigned touched; /* topics */
	uint64_t written; /* statements */
	int spoilt;	  /* the depth at which a call has failed halfway, or 0 */
	struct arena scratch;
	int64_t action;
	int action_depth;
	const char *who;
};

/* A vocabulary's word, from the next column. */
#define row_word(row, tag)                                                  \
	({                                                                  \
		const char *word_ = row_peek(row);                          \
		enum tag value_ = 0;                                        \
		if (word_)                                                  \
			(row)->damaged |= tag##_parse(&value_, word_) != 0; \
		value_;                                                     \
	})

/* store.c */

/*
 * Yields what `call` does, having run it in a transaction that changes `topics`. Within another it
 * sets no savepoint, which would cost as much as most calls do. So if it fails when it has already
 * written, that other transaction cannot be committed.
 */
#define WRITING(store, topics, call) STEP(store, store_begin, ((store)->touched |= (topics), call))
#define READING(store, call) STEP(store, store_begin_reading, call)
#define STEP(store, begin, call)                                                    \
	({                                                                          \
		struct step_mark mark_ = { !(store)->depth, (store)->written };     \
		mark_.outermost &&begin(store) ? -1 : step_end(store, mark_, call); \
	})

struct step_mark {
	bool outermost;
	uint64_t written;
};

int step_end(struct store *store, struct step_mark mark, int status);

/* Calls an operation that the driver may lack. */
#define OPTIONAL(store, op, otherwise, ...)                                                  \
	((store)->driver->ops->op ? (store)->driver->ops->op((store)->driver, ##__VA_ARGS__) \
				  : (otherwise))

int64_t store_now(const struct store *store);
int store_begin_durable(struct store *store);

/* schema.c */

extern const int schema_format;
int schema_upgrade(struct store *store);
/* Runs those of the scripts that the store has not had, all or none. scripts[0] makes format 1. */
int schema_migrate(struct store *store, const char *const *scripts, int newest);

/* vault.c */

struct snapshot_name {
	const char *repo, *id;
};

typedef VEC(struct snapshot_name) snapshot_names;
row_reader row_as_snapshot_name;

/* All but those that have only been offered, and so may not have their files yet. */
int vault_snapshots(snapshot_names *out, struct arena *arena, struct store *store);
int vault_snapshot(const char **out, struct arena *arena, struct store *store,
		   const struct snapshot_name *named); /* as saved; NULL if it has gone */
/* Adds those of the hashes whose content is kept, and is what the hash says. */
int vault_verify(struct map *sound, struct store *store, const strings *hashes);

/* These do nothing for a file. */
int vault_send(struct store *store, const char *saved);
int vault_fetch(struct store *store, const char *saved);

/* runs.c */

/* Puts the repository's latest run in place of 0. */
int run_resolve(int64_t *run, struct store *store, const char *repo);

/* queue.c */

/*
 * A task's lane, and its place within the lane, give the order on the screen. Claims go by tier,
 * within a tier to each repository in turn, and there by place.
 * A partial index is used only if the statement spells out the number: SQL(LANE_READY).
 */
#define LANE_RUNNING 0
#define LANE_FAILED 1
#define LANE_READY 2
#define LANE_PARKED 3 /* queued, but waiting for a time or for other tasks */
#define LANE_ENDED 4
#define LANE_PAST 9 /* its repository has a later run */
#define SQL(constant) SQL_TEXT(constant)
#define SQL_TEXT(number) #number
#define IS_RUNNING "lane = " SQL(LANE_RUNNING)
#define IS_PARKED "lane = " SQL(LANE_PARKED)

/* A task, with what only the queue knows of it. */
struct entry {
	struct task task;
	const char *identity, *owner;
	int64_t not_before;
	bool parked, again, past;
};

#define TASK_COLUMNS                                                                              \
	"id, run, parent, stage, repo, area, attack_class, finding, consumer, functions, hint, "  \
	"depth, priority, state, attempts, fence, queued, started, ended, acted, action, error, " \
	"gap, engine, prompt_hash, tokens_in, tokens_out, cost, reused"

#define ENTRY_COLUMNS TASK_COLUMNS ", identity, owner, not_before, again, lane"

/* A table of repo, run, stage, state and n, whose n are to be added up. */
#define TASKS_BY_STATE                                                                               \
	"(SELECT repo, run, stage, 'queued' AS state, pending AS n FROM task_counts"                 \
	" UNION ALL SELECT repo, run, stage, 'done', done FROM task_counts"                          \
	" UNION ALL SELECT repo, run, stage, 'failed', failed FROM task_counts"                      \
	" UNION ALL SELECT repo, run, stage, 'cancelled', cancelled FROM task_counts"                \
	" UNION ALL SELECT CASE m.column1 WHEN 0 THEN '' ELSE repo || '' END, run + 0, stage,"       \
	"  m.column2, m.column3 FROM tasks CROSS JOIN (VALUES (0, 'running', 1), (0, 'queued', -1)," \
	"  (1, 'running', 1), (1, 'queued', -1)) AS m WHERE " IS_RUNNING ") AS counts"

static inline bool is_pending(enum task_state state)
{
	return state == TASK_QUEUED || state == TASK_RUNNING;
}

row_reader row_as_task, row_as_entry;
int queue_tier(const struct task *task);
int queue_load(struct entry *out, struct store *store, int64_t id);
/* Changes a task's state, and makes all else follow. */
int queue_move(struct store *store, struct entry *entry, enum task_state state);

/* Tasks whose rows have changed from one state to the one that they now have. */
struct moved {
	const struct task *at[BATCH_MAX];
	size_t len;
	enum task_state before;
	bool added; /* in place of that */
};

/* Makes counts, cells and traces follow. None of those tells queued from running. */
int queue_follow(struct store *store, const struct moved *moved);
int queue_unpark(struct store *store, const struct task *ended); /* what waited only for this */
int queue_run_again(struct store *store, struct entry *entry);
int queue_afresh(struct store *store, struct entry *entry);
int queue_is_blocked(bool *out, struct store *store, const struct task *task);
int queue_retire(struct store *store, const char *repo, int64_t new_run);

/* leases.c */

int64_t lease_clock(const struct store *store);
int lease_load(struct entry *out, struct store *store, const struct task *task); /* if it is held */
const char *leases_name(struct store *store); /* of this handle, as an owner */
int leases_count_owners(int *out, struct store *store);
void leases_close(struct store *store);
/* Names this handle in a way by which another on this host can tell that its process has ended. */
const char *leases_signature(struct store *store);
bool leases_signer_is_dead(struct store *store, const char *signature);

/* cell_states.c */

#define HUNTS_OF_CELL                                                                           \
	" FROM tasks t WHERE t.repo = cells.repo AND t.run = cells.run AND t.area = cells.area" \
	" AND t.attack_class = cells.attack_class AND stage = 'hunt'"
#define CELL_SHOWN                                                      \
	"CASE WHEN state = 'queued' AND EXISTS (SELECT 1" HUNTS_OF_CELL \
	" AND t.state = 'running')"                                     \
	" THEN 'running' ELSE state END"

/* Adds to the fleet's totals, or takes from them, the cells of a repository or one area of it. */
int cells_count(struct store *store, int64_t run, const char *repo, const char *area, int sign);
int cell_put_outcome(struct store *store, int64_t run, const struct cell *cell);
int cells_follow(struct store *store, const struct moved *moved);

/* wishes.c, traces.c: what follows a task */

int trace_follow(struct store *store, const struct task *task);
int wishes_settle(struct store *store, const struct entry *finished);
int wishes_sweep(struct store *store, int64_t run, const char *repo);
int wish_write(struct store *store, int64_t wish, const char *state, const char *answer);

/* findings.c, ranking.c */

/* What lists ask about a finding, kept in one column. The numbers are part of the format. */
#define FLAG_PRESENT 1
#define FLAG_OPEN 2    /* present, confirmed or ambiguous, and not an accepted risk */
#define FLAG_COUNTED 4 /* in its cell: present, not merged, neither rejected nor resolved */
#define FLAG_INBOX 8
#define FLAG_DECIDED 16
#define FLAG_OVERRULED 32
#define FLAG_TRACED 64
#define FLAG_REACHABLE 128   /* in some consumer */
#define FLAG_UNREACHABLE 256 /* in all */
#define FLAG_UNCERTAIN 512
#define FLAG_SPLIT 1024
#define FLAG_STALE 2048
#define FLAG_REVIEW 4096
#define FLAG_TRACE_OVERRULED 8192
#define FLAG_ESCALATED 16384
#define FLAG_HELD 32768
#define FLAG_ASSIGNED 65536
#define FLAG_VARIANTS 131072
#define FLAG_RETURNED 262144
#define FLAG_DISPROVED 524288 /* by Validate, whatever an analyst says */
#define FLAG_BY_MODEL 1048576 /* a model's hunter made the claim */

/* A flag that is a parameter makes SQLite plan the statement anew each time. */
#define IS_COUNTED "(flags & " SQL(FLAG_COUNTED) ") <> 0"

int finding_require(struct store *store, const char *id);
/* Works out a finding's status, flags and rank anew, after any change to it or its traces. */
int finding_refresh(struct store *store, const char *id);

/* Goes round any other change to a finding's class or missing fact, to keep the totals true. */
#define RECOUNTING(store, id, call) \
	(finding_count(store, id, -1) || (call) || finding_count(store, id, 1))
int finding_count(struct store *store, const char *id, int sign);
int facts_count(struct store *store, const char *id, int sign); /* facts.c: its part of that */

/* Stores the claim's own columns and places, but not where it came from. */
int finding_write_claim(struct store *store, const char *id, const struct claim *claim,
			const char *encoded);

/* life.c */

#define RISK_IS_ACCEPTED "(accepted_until IS NOT NULL AND life NOT IN ('resolved', 'fix_pending'))"
#define LIFE_SHOWN "CASE WHEN " RISK_IS_ACCEPTED " THEN 'risk_accepted' ELSE life END"
/* The pipeline holds it for a flaw, or an analyst does and the pipeline never has. */
#define IS_FLAWED                                                                          \
	"(presence = 'present' AND (verdict IN ('confirmed', 'ambiguous') OR"              \
	" (coalesce(decision, '') = 'confirmed' AND NOT EXISTS (SELECT 1 FROM events"      \
	" WHERE finding = findings.id AND kind = 'verdict' AND old_value IN ('confirmed'," \
	" 'ambiguous')))))"

/* The action of the latest rejection that is not undone, in a statement about `reliances`. */
#define RELIANCE_IN_FORCE                                                          \
	"(SELECT max(r.action) FROM reliances r JOIN actions a ON a.id = r.action" \
	" WHERE r.finding = reliances.finding AND a.state IN ('done', 'kept'))"

int life_follow_decision(struct store *store, const struct event *decision);
int life_settle(struct store *store, int64_t run, const char *repo);

/* traces.c */

int traces_load(struct finding *finding, struct arena *arena, struct store *store);
int traces_forget(struct store *store, const char *finding); /* but for those overruled */
int traces_mark(struct finding_row *row, struct arena *arena, struct store *store);

/* proofs.c */

int proofs_load(struct finding *finding, struct arena *arena,
		struct store *store); /* after traces */

/* routing.c */

int routing_load(struct finding *finding, struct arena *arena, struct store *store);
int routing_forget(struct store *store, const char *id);

/* groups.c */

/* Moves a finding with its variants, recording an event for each. group_write records none. */
int group_move(struct store *store, const char *id, const char *into, const char *why);
int group_write(struct store *store, const char *id, const char *into);
int group_dissolve(struct store *store, const char *head, bool gone);

/* history.c */

/* Sets the time, and within an action, who and which. */
int event_add(struct store *store, struct event *event);
/* Changes what the event names to its value, and records it unless that is no change. */
int event_apply(struct store *store, struct event *event);
#define EVENT_COLUMNS \
	"e.id, e.made, kind, finding, consumer, item, old_value, new_value, e.who, why, action, phase"
row_reader row_as_event;
/* Makes an event's change again, or takes it back, and records that. */
int event_replay(struct store *store, const struct event *first, bool undo);

/* actions.c */

int action_add_task(struct store *store, int64_t task, const char *state_before);
int action_close(struct store *store);

/* codec.c: the parts of records that no query looks into are kept as JSON */

char *encode_trace(struct arena *arena, const struct trace *record);
char *encode_proof(struct arena *arena, const struct proof *record);
char *encode_provenance(struct arena *arena, const struct provenance *record);
char *encode_routing(struct arena *arena, const struct routing *record);
char *encode_area(struct arena *arena, const struct area *record);
char *encode_overrides(struct arena *arena, const struct overrides *record);
char *encode_reliance(struct arena *arena, const steps *record);
void decode_claim(struct claim *out, struct row *row);
void decode_validation(struct validation *out, struct row *row);
void decode_trace(struct trace *out, struct row *row);
void decode_proof(struct proof *out, struct row *row);
void decode_provenance(struct provenance *out, struct row *row); /* also from a claim */
void decode_routing(struct routing *out, struct row *row);
void decode_cell(struct cell *out, struct row *row);
void decode_area(struct area *out, struct row *row);
void decode_overrides(struct overrides *out, struct row *row);
void decode_reliance(steps *out, struct row *row);

/* query.c */

/* Adds " AND ..." for each term. The statement borrows from the arena and the filter. */
void query_terms(struct sql *sql, struct arena *arena, enum filter_subject subject,
		 const struct filter *filter);
/* Selects those columns of what the query asks for. */
int query_rows(struct rows *rows, struct store *store, enum filter_subject subject,
	       const char *columns, const struct query *query);

/* search.c, within a transaction */

bool may_be_id(const char *text); /* or its start, which someone has pasted */
/* The term that leads to the fewest rows through the index, or NULL if none is worth it. */
int search_choose(const struct filter_term **out, struct store *store, enum filter_subject subject,
		  const struct filter *filter, bool window);
void search_add(struct sql *sql, struct store *store, enum filter_subject subject,
		const struct filter_term *term); /* " AND id IN ..." */

void writers_add(int count); /* a rise waits while store_hold_writers holds */

#endif
