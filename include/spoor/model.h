/*
 * Language models: which one serves each stage, what may be spent on them, and the loop in which
 * one of them works with tools. docs/models.md has the settings. Any thread may use open models.
 */
#ifndef SPOOR_MODEL_H
#define SPOOR_MODEL_H

#include "spoor/domain.h"
#include "spoor/json.h"
#include "spoor/settings.h"
#include "spoor/spending.h"

extern const struct setting_key model_settings[];

struct model_options {
	const struct settings *settings; /* borrowed */
	const char *model, *base_url;	 /* from the command line; they win over the settings */
	double budget;			 /* likewise, in US dollars; 0 for none */
};

int models_check_name(const char *engine); /* PROVIDER/NAME, or built-in */

/* Touches no network. Gives NULL, and succeeds, if no stage has a model. */
struct models;
int models_open(struct models **out, const struct model_options *options);
void models_close(struct models *models);

/* Fails if a provider's own server is to be used, and its key is not set. Touches no network. */
int models_check_keys(const struct models *models);
/* The same, and asks each server whether it knows the key and the model. */
int models_check(struct models *models, struct progress *progress); /* before any agent runs */

/* What the user should know before a run, such as a price that is not known. */
strings models_notices(struct arena *arena, const struct models *models);

/* In US dollars for a million tokens. */
struct prices {
	double input, output, cached, cache_write;
};

/* Few models cost more. They stand in where a cap or an estimate needs a price that is not known.
 */
extern const struct prices assumed_prices;

struct model_facts {
	const char *engine; /* PROVIDER/NAME */
	int64_t window;	    /* in tokens */
	int64_t room;	    /* the part of it that a conversation may fill */
	int64_t max_output;
	bool priced; /* if not, the prices are zero, or under a cap on money, assumed */
	struct prices prices;
};

/* NULL if the stage has only its built-in engine. Accepts NULL models. */
const struct model_facts *models_for(const struct models *models, enum stage stage);

struct usage {
	int64_t tokens_in; /* with those that came from the cache */
	int64_t tokens_out;
	double cost;
};

/* Budgets */

/* The run's cap on money, less its reserve; 0 for none. */
double models_hunting_money(const struct models *models);

/* An agent draws on two accounts. */
enum { ACCOUNT_RUN, ACCOUNT_REPO, ACCOUNT_COUNT };

/* Where the processes that work on one run, or have done, keep its accounts. */
struct books {
	/*
	 * Gives the others' shares, and the run's cap on money if it has one. If it succeeds,
	 * nobody else can write until `close` has entered our own.
	 */
	int (*open)(struct share others[ACCOUNT_COUNT], double *money, void *context);
	int (*close)(void *context, const struct share own[ACCOUNT_COUNT]);
};

/* Agents */

enum parameter_type { PARAMETER_TEXT, PARAMETER_INTEGER, PARAMETER_FLAG, PARAMETER_LIST };

struct parameter {
	const char *name;
	enum parameter_type type; /* a list is of texts */
	bool required;
	const char *description;
	const char *choices; /* for a text, the words allowed, with spaces between */
};

/* The arguments have been checked against the tool's parameters. */
struct tool_call {
	void *context;
	const cJSON *args;
	struct buf *out; /* what goes beyond `room` is kept for the agent to ask for */
	size_t room;	 /* in bytes */
};

struct tool {
	const char *name, *description;
	/* An error of kind ERROR_INPUT is shown to the model. Any other ends the agent. */
	int (*run)(struct tool_call *call);
	const struct parameter *parameters; /* ends with a zeroed one */
	bool final;			    /* the agent is finished when this succeeds */
	bool reads;			    /* it is refused once the conversation is full */
};

/* How an agent's owner follows it. Each may be NULL. The first two stop the agent by failing. */
struct agent_watcher {
	/* `kind` is prompt, model, call, tool, error, log or raw. */
	int (*transcribe)(void *context, const char *kind, const char *text);
	int (*spend)(void *context, const char *engine, const struct usage *usage);
	/* The model has been shown all the tool results so far. */
	void (*delivered)(void *context);
	/* A call of this tool was not carried out. */
	void (*set_aside)(void *context, const struct tool *tool, const char *why);
};

/* Where replies are kept between runs, by a digest of the conversation up to each. */
struct agent_memory {
	int (*recall)(const char **out, void *context,
		      const char *digest); /* gives NULL for none */
	int (*keep)(void *context, const char *digest, const char *reply);
};

struct agent {
	enum stage stage;
	const char *repo;
	const char *instructions; /* the system prompt */
	const char *request;
	const char *question; /* the request less its background, for the memory; NULL for all */
	const struct agent_memory *memory; /* may be NULL */
	const struct books *books;	   /* likewise */
	int64_t run;			   /* each has its own accounts */
	const struct tool *const *tools;   /* ends with NULL */
	int max_turns;
	bool nested;   /* it works for another agent, and so is not counted as a task */
	void *context; /* for the tools and the watcher */
	const struct agent_watcher *watcher;
	struct progress *progress;
};

enum agent_ending {
	AGENT_FINISHED, /* with a final tool */
	AGENT_SILENT,	/* in prose, though reminded of the final tool */
	AGENT_REFUSED,	/* the model or its provider declined */
	AGENT_OUTGROWN, /* the conversation reached a quarter of the window */
	AGENT_OUT_OF_TURNS,
	AGENT_OUT_OF_BUDGET,
};

struct agent_result {
	enum agent_ending ending;
	const char *why;    /* for an ending other than AGENT_FINISHED, in words for the user */
	const char *engine; /* that gave the last reply: it may be the fallback */
	bool crowded;	    /* it was refused a result for lack of room */
	bool replayed;	    /* every reply came from the memory */
	int calls, failed_calls;
};

/*
 * Fails when the server or its replies stay unusable after retries, repairs and the fallback. The
 * last reply has then been transcribed as "raw", and the error is of kind ERROR_INPUT.
 */
int agent_run(struct agent_result *out, struct arena *arena, struct models *models,
	      const struct agent *agent);

/* How many bytes a request may have, and still leave this agent most of its room to work in. */
size_t agent_request_room(const struct models *models, const struct agent *agent);

#endif
