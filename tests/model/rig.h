/* For the tests of the model module: a server, models that point at it, and a small agent. */
#ifndef TEST_RIG_H
#define TEST_RIG_H

#include "spoor/model.h"
#include "support/server.h"
#include "support/test.h"

struct rig {
	struct server *server;
	struct settings *settings;
	struct models *models;
	const struct books *books;
};

/* In the config, $URL stands for the server, and $P for the provider. */
static inline const char *rig_expand(const char *text, const struct rig *rig, bool anthropic)
{
	struct buf out = { 0 };

	for (; *text; text++) {
		if (starts_with(text, "$URL")) {
			buf_puts(&out, server_url(rig->server, anthropic));
			text += 3;
		} else if (starts_with(text, "$P")) {
			buf_puts(&out, anthropic ? "anthropic" : "openai");
			text++;
		} else {
			buf_putc(&out, *text);
		}
	}
	return buf_finish(&out, &test_arena);
}

static inline int rig_try(struct rig *rig, bool anthropic, const char *config,
			  const struct server_options *options)
{
	const struct setting_key *const tables[] = { model_settings, NULL };

	*rig = (struct rig){ .server = server_start(options) };
	config = test_write(test_folder("config"), "config", rig_expand(config, rig, anthropic));
	if (settings_load(&rig->settings, config, tables))
		return -1;
	return models_open(&rig->models, &(struct model_options){
						 .settings = rig->settings,
						 .model = rig_expand("$P/scripted", rig, anthropic),
						 .base_url = server_url(rig->server, anthropic) });
}

static inline struct rig rig_open(bool anthropic, const char *config,
				  void (*script)(struct said *, const struct heard *, void *),
				  void *context)
{
	struct rig rig;

	assert_ok(rig_try(&rig, anthropic, config,
			  &(struct server_options){ .script = script, .context = context }));
	return rig;
}

static inline struct server_counts rig_close(struct rig *rig)
{
	struct server_counts counts = server_counts(rig->server);

	models_close(rig->models);
	settings_free(rig->settings);
	server_stop(rig->server);
	assert_int_equal(counts.malformed, 0);
	return counts;
}

/* One run of an agent that can `count` and say that it is `done`. Any thread may make one. */
struct errand {
	struct progress progress;
	_Atomic bool stop;
	struct models *models;
	const struct books *books;
	enum stage stage;
	const char *repo;
	int status;
	struct agent_result result;
	const char *transcript, *error;
	struct usage usage;
	struct buf lines;
	struct arena arena;
};

static inline int errand_count(struct tool_call *call)
{
	int64_t to = json_integer(call->args, "to", 0);

	if (to < 0)
		return fail_input("cannot count down");
	for (int i = 1; i <= to; i++)
		buf_printf(call->out, "line %d.\n", i);
	return 0;
}

static inline int errand_done(struct tool_call *call UNUSED)
{
	return 0;
}

static inline int errand_transcribe(void *context, const char *kind, const char *text)
{
	buf_printf(&((struct errand *)context)->lines, "%s: %s\n", kind, text);
	return 0;
}

static inline int errand_spend(void *context, const char *engine UNUSED, const struct usage *usage)
{
	struct usage *total = &((struct errand *)context)->usage;

	total->tokens_in += usage->tokens_in;
	total->tokens_out += usage->tokens_out;
	total->cost += usage->cost;
	return 0;
}

static inline int errand_report(struct progress *progress, const char *action UNUSED)
{
	return ((struct errand *)progress)->stop ? fail_cancelled("stopped") : 0;
}

static inline void *errand_run(void *argument)
{
	static const struct parameter counting[] = { { "to", PARAMETER_INTEGER, true, NULL, NULL },
						     { 0 } };
	static const struct parameter ending[] = {
		{ "mood", PARAMETER_TEXT, false, "How it went", "good bad" }, { 0 }
	};
	static const struct tool count = { "count", "Counts.", errand_count, counting,
					   .reads = true };
	static const struct tool done = { "done", "Ends.", errand_done, ending, .final = true };
	static const struct agent_watcher watcher = { .transcribe = errand_transcribe,
						      .spend = errand_spend };
	struct errand *errand = argument;
	struct agent agent = { .stage = errand->stage,
			       .repo = errand->repo ? errand->repo : "repo",
			       .instructions = "Count.",
			       .request = "Go.",
			       .tools = (const struct tool *[]){ &count, &done, NULL },
			       .max_turns = 12,
			       .books = errand->books,
			       .context = errand,
			       .watcher = &watcher,
			       .progress = &errand->progress };

	errand->progress.report = errand_report;
	errand->status = agent_run(&errand->result, &errand->arena, errand->models, &agent);
	errand->error = arena_strdup(&errand->arena, errand->status ? error_text() : "");
	errand->transcript = buf_finish(&errand->lines, &errand->arena);
	return NULL;
}

/* Moves the errand's texts to where they need no freeing. */
static inline void errand_keep(struct errand *errand)
{
	errand->transcript = arena_strdup(&test_arena, errand->transcript);
	errand->error = arena_strdup(&test_arena, errand->error);
	errand->result.why = arena_strdup(&test_arena, errand->result.why);
	errand->result.engine = arena_strdup(&test_arena, errand->result.engine);
	arena_free(&errand->arena);
}

static inline struct errand *rig_run(const struct rig *rig, enum stage stage, const char *repo)
{
	struct errand *errand = arena_new(&test_arena, struct errand);

	errand->models = rig->models;
	errand->books = rig->books;
	errand->stage = stage;
	errand->repo = repo;
	errand_run(errand);
	errand_keep(errand);
	return errand;
}

#endif
