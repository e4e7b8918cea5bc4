/*
 * A desk is what one agent works at: the repositories that it may read, the request being written
 * for it, and a record of what it has been shown. Each role's own state begins with its desk, so
 * any tool can be given to any role.
 */
#ifndef PIPELINE_DESK_H
#define PIPELINE_DESK_H

#include <pthread.h>

#include "agents.h"
#include "spoor/gates.h"
#include "spoor/model.h"

struct agents {
	struct models *models;
	struct map prompts;	   /* "hunt" or "classes/null" to its text */
	const char *sandbox_fault; /* NULL if code can be run */
	pthread_mutex_t checking;  /* guards the next, and until it is set, the models */
	bool checked;
	strings notices;
	struct arena arena;
};

/* All of agents_open but the network and the sandbox. */
int agents_load(struct agents **out, const struct scan_options *options);
strings agents_engines(struct arena *arena, const struct agents *agents); /* fallbacks aside */
extern const struct books ledger_books; /* in the store; their context is a desk */

struct role {
	const char *prompt;
	const struct tool *const *tools;
	int max_turns;
	bool nested;
	bool has_cell; /* which takes its gaps, in place of the task */
	void (*set_aside)(void *context, const struct tool *tool, const char *why); /* optional */
};

struct shelf {
	struct ground ground;
	const struct index_options *options; /* what they exclude is not shown to a model */
};

struct passage {
	const struct snapshot *snapshot;
	const char *file;
	int first, last;
};

struct desk {
	struct job *job;
	const struct role *role;
	struct agent agent;
	struct agent_watcher watcher;
	VEC(struct shelf) shelves; /* the first is its own; the others' paths begin with ../NAME/ */
	struct buf request;
	struct buf question; /* the request up to `sifted`, less its background */
	size_t sifted;
	size_t room; /* for the request */
	VEC(struct passage) passages;
	size_t delivered; /* how many of them the model has seen */
	int turn;
	const char *engine, *prompt_hash;
	const char *scratch, *source;	 /* folders of its own, once it has run something */
	int explorations, wishes, seeds; /* how many it has asked for */
};

/* `attack_class` adds that class's prompt, and may be NULL. */
void desk_open(struct desk *desk, struct job *job, const struct role *role,
	       const char *attack_class);
void desk_close(struct desk *desk);
const char *role_instructions(struct arena *arena, const struct agents *agents,
			      const struct role *role, const char *attack_class);

/* Lets it read the repository that `code` is of, and with `linked`, the libraries linked to it. */
int desk_shelve(struct desk *desk, const struct codebase *code, bool linked);
int desk_shelve_wished(struct desk *desk); /* those that have joined the fleet and met a wish */
int ground_of(struct ground *out, struct job *job, const struct codebase *code,
	      const struct snapshot *snapshot);

/*
 * Adds a section to the request, unless the text is empty, and frees the text. It is cut to
 * `percent` of the room, and each line is marked as a quotation.
 */
void desk_quote(struct desk *desk, const char *title, struct buf *text, int percent);
void desk_quote_text(struct desk *desk, const char *title, const char *text, int percent);
/* Marks the request from `start` on as background: a change in it is no reason to ask again. */
void desk_set_apart(struct desk *desk, size_t start);
int desk_quote_architecture(struct desk *desk, const char *repo, const char *area, int percent);
/* A claim as it stands, without the hunter's argument. */
void desk_write_claim(struct buf *out, const struct desk *desk, const struct claim *claim);
void desk_write_steps(struct buf *out, const struct desk *desk, const steps *path, bool notes);

/*
 * A spent budget is a failure, so that the run is incomplete and a resume takes the task up. Any
 * other end short of the final tool, such as a refusal, is the task's gap.
 */
int desk_consult(struct agent_result *out, struct desk *desk);
bool desk_has_read(const struct desk *desk, const char *file, int first, int last);

/* Paths as the model sees them. */
const char *desk_path(const struct desk *desk, const char *repo, const char *file);
int desk_locate(const struct shelf **shelf, const char **file, const struct desk *desk,
		const char *path);
int desk_locate_own(const char **file, const struct desk *desk, const char *path);
int desk_place(struct place *out, struct arena *arena, const struct desk *desk, const char *path,
	       int line);
/* The steps in a tool's `path` argument, without looking whether they exist. */
int call_path(steps *out, const struct tool_call *call);

/* A tool's text argument, trimmed and cut to a sane length, in the job's arena; or NULL. */
const char *call_text(const struct tool_call *call, const char *name, size_t limit);
enum { SHORT_TEXT = 200, LONG_TEXT = 4000 };

/* The tools that several roles have. */
extern const struct tool tool_read, tool_search, tool_list;
extern const struct tool tool_callers, tool_callees, tool_flow, tool_slice;
extern const struct tool tool_write_file, tool_run, tool_explore, tool_wish, tool_finish;
#define READING_TOOLS \
	&tool_read, &tool_search, &tool_callers, &tool_callees, &tool_flow, &tool_slice
#define PARAMETERS(...)            \
	(const struct parameter[]) \
	{                          \
		__VA_ARGS__, { 0 } \
	}

/* The present findings of the task's repository that pass a filter. Quote with filter_quote. */
int job_findings(findings *out, struct job *job, size_t limit, const char *format, ...)
	PRINTF(4, 5);
/* Likewise, of that repository. */
int job_wishes(wishes *out, struct job *job, enum wish_state state);
int job_queued_hunts(tasks *out, struct job *job, size_t limit, const char *attack_class);

int refine_recon(struct job *job);
int refine_hunt(struct job *job);
int refine_validate(struct job *job);
int refine_gapfill(struct job *job);
int refine_dedupe(struct job *job);
int refine_trace(struct job *job);
int refine_feedback(struct job *job);
int refine_report(struct job *job);

/* Lines of this kind in a queued hunt's log are what Feedback wants its hunter to know. */
#define LOG_LESSON "lesson"

#endif
