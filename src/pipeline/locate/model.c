/*
 * The model engine. Three small agents advise the search, on Hunt's model, and a fourth judges
 * one side of a pair, on Validate's. Each is shown all that it needs, and has no tool to read with.
 */
#include <stdlib.h>
#include <string.h>

#include "../agents/desk.h"
#include "ask.h"

enum { MAX_TURNS = 6, REASON_LIMIT = 600 };

/* One conversation. */
struct consultation {
	struct counsel *counsel;
	struct agent agent;
	struct buf request;
	size_t room;
	const strings *offered;
	struct advice *advice;
	size_t count;
	double *scores; /* for `count` items */
	const char **reasons;
	struct validation *validation;
};

static void begin(struct consultation *c, struct counsel *counsel, const struct role *role)
{
	c->counsel = counsel;
	c->agent = (struct agent){
		.stage = counsel->stage,
		.repo = counsel->repo,
		.instructions = role_instructions(counsel->arena, counsel->agents, role, NULL),
		.tools = role->tools,
		.max_turns = MAX_TURNS,
		.context = c,
		.progress = counsel->progress,
	};
	c->room = agent_request_room(counsel->agents->models, &c->agent);
}

/* Each line is marked as a quotation, and the whole is cut to a share of the room. */
static void quote(struct consultation *c, const char *title, const char *text, size_t percent)
{
	strings lines = lines_split(c->counsel->arena, text);
	size_t end = c->request.len + c->room * percent / 100;

	buf_printf(&c->request, "\n## %s\n", title);
	vec_each(line, &lines) {
		if (c->request.len + strlen(*line) > end) {
			buf_puts(&c->request, "(the rest is cut)\n");
			break;
		}
		buf_printf(&c->request, "> %s\n", *line);
	}
}

/* A model that gives no answer leaves the built-in engine's as it is, and that is said. */
static int consult(struct consultation *c, const char *about)
{
	struct counsel *counsel = c->counsel;
	struct agent_result result;

	c->agent.request = buf_finish(&c->request, counsel->arena);
	if (progress_say(counsel->progress, "asking %s about %s", counsel->engine, about) ||
	    agent_run(&result, counsel->arena, counsel->agents->models, &c->agent))
		return -1;
	counsel->engine =
		result.engine ? arena_strdup(counsel->arena, result.engine) : counsel->engine;
	counsel->answered |= result.ending == AGENT_FINISHED;
	if (result.ending != AGENT_FINISHED)
		strings_add_once(counsel->arena, &counsel->notes,
				 arena_printf(counsel->arena, "the model gave no answer on %s: %s",
					      about, result.why));
	return 0;
}

static int run_choose(struct tool_call *call)
{
	struct consultation *c = call->context;
	const char *weakness = json_text(call->args, "weakness");
	struct advice advice = { .has_weakness = weakness };
	const cJSON *item;

	if (weakness && weakness_parse(&advice.weakness, weakness))
		return -1;
	cJSON_ArrayForEach(item, json_get(call->args, "variables")) {
		if (!strings_have(c->offered, item->valuestring))
			return fail_input("`%s` is not among the variables offered",
					  item->valuestring);
		vec_add(c->counsel->arena, &advice.variables,
			arena_strdup(c->counsel->arena, item->valuestring));
	}
	*c->advice = advice;
	return 0;
}

static const struct tool tool_choose = {
	"choose", "Name the critical variables, and end.", run_choose,
	PARAMETERS(
		{ "variables", .type = PARAMETER_LIST, .required = true },
		{ "weakness",
		  .choices =
			  "bounds integer null lifetime leak division assertion loop path injection" }),
	.final = true
};

static int choose(struct advisor *advisor, struct advice *out, const char *message,
		  const char *diff, const strings *offered, const strings *critical)
{
	struct counsel *counsel = (struct counsel *)advisor;
	struct consultation c = { .offered = offered, .advice = out };

	counsel->fix = arena_printf(counsel->arena, "%s\n%s", message, diff);
	begin(&c, counsel,
	      &(struct role){ "locate-variables",
			      .tools = (const struct tool *const[]){ &tool_choose, NULL } });
	quote(&c, "The fix", counsel->fix, 70);
	quote(&c, "Variables offered", strings_join(counsel->arena, offered, "\n"), 20);
	quote(&c, "Plain code's choice", strings_join(counsel->arena, critical, "\n"), 10);
	return consult(&c, "the critical variables");
}

static const char *reason_in(const struct tool_call *call, struct arena *arena)
{
	const char *reason = json_text(call->args, "reason");

	return reason ? arena_strndup(arena, reason, strnlen(reason, REASON_LIMIT)) : NULL;
}

static int run_score(struct tool_call *call)
{
	struct consultation *c = call->context;
	int64_t number = json_integer(call->args, "number", 0);
	int64_t percent = json_integer(call->args, "percent", -1);

	if (number < 1 || number > (int64_t)c->count)
		return fail_input("`number` must be from 1 to %zu", c->count);
	if (percent < 0 || percent > 100)
		return fail_input("`percent` must be from 0 to 100");
	c->scores[number - 1] = (double)percent / 100;
	c->reasons[number - 1] = reason_in(call, c->counsel->arena);
	buf_puts(call->out, "noted");
	return 0;
}

static int run_done(struct tool_call *call UNUSED)
{
	return 0;
}

static const struct tool tool_score = {
	"score", "Say how likely one of them is.", run_score,
	.parameters = PARAMETERS({ "number", .type = PARAMETER_INTEGER, .required = true },
				 { "percent", .type = PARAMETER_INTEGER, .required = true },
				 { .name = "reason" })
};
static const struct tool tool_done = { "done", "End, once each has a score.", run_done,
				       (const struct parameter[]){ { 0 } }, .final = true };
static const struct tool *const scoring_tools[] = { &tool_score, &tool_done, NULL };

/* An item that is given no score keeps an even chance. */
static void begin_scoring(struct consultation *c, struct counsel *counsel, const char *prompt,
			  size_t count)
{
	*c = (struct consultation){ .count = count,
				    .scores = arena_alloc(counsel->arena, count, sizeof(double)),
				    .reasons = arena_alloc(counsel->arena, count, sizeof(char *)) };
	for (size_t i = 0; i < count; i++)
		c->scores[i] = 0.5;
	begin(c, counsel, &(struct role){ prompt, .tools = scoring_tools });
	quote(c, "The fix", counsel->fix, 30);
}

static int score(struct advisor *advisor, struct lead *leads, size_t count)
{
	struct counsel *counsel = (struct counsel *)advisor;
	struct consultation c;

	begin_scoring(&c, counsel, "locate-frontier", count);
	for (size_t i = 0; i < count; i++)
		quote(&c, arena_printf(counsel->arena, "Number %zu", i + 1),
		      arena_printf(counsel->arena, "%s() in %s, %s; the value is in `%s`\n%s",
				   leads[i].function, leads[i].file, leads[i].route,
				   leads[i].variable, leads[i].source),
		      65 / count);
	if (consult(&c, "where to look"))
		return -1;
	for (size_t i = 0; i < count; i++)
		leads[i].confidence = c.scores[i];
	return 0;
}

static const char *waypoints_text(struct arena *arena, const waypoints *all)
{
	struct buf text = { 0 };

	vec_each(point, all) {
		const struct step *step = &point->step;

		if (point == all->at || !same(step->function, point[-1].step.function))
			buf_printf(&text, "%s() in %s:\n", step->function, step->file);
		buf_printf(&text, "%d %s%s%s\n", step->line, point->source,
			   step->note ? "    <- " : "", step->note ? step->note : "");
	}
	return buf_finish(&text, arena);
}

static int weigh(struct advisor *advisor, struct trigger *triggers, size_t count)
{
	struct counsel *counsel = (struct counsel *)advisor;
	struct consultation c;

	begin_scoring(&c, counsel, "locate-weigh", count);
	for (size_t i = 0; i < count; i++)
		quote(&c, arena_printf(counsel->arena, "Number %zu", i + 1),
		      arena_printf(counsel->arena, "%sGuards: %s.\nAfter the fix: %s.",
				   waypoints_text(counsel->arena, &triggers[i].path),
				   triggers[i].checks[CHECK_GUARDS].detail,
				   triggers[i].checks[CHECK_BLOCKED].detail),
		      65 / count);
	if (consult(&c, "the triggers"))
		return -1;
	for (size_t i = 0; i < count; i++) {
		triggers[i].score *= 0.2 + 1.6 * c.scores[i];
		triggers[i].opinion = c.reasons[i];
	}
	return 0;
}

static int run_verdict(struct tool_call *call)
{
	struct consultation *c = call->context;

	c->validation->reason = reason_in(call, c->counsel->arena);
	return status_parse(&c->validation->verdict, json_text(call->args, "verdict"));
}

static const struct tool tool_verdict = { "verdict", "Give your verdict, and end.", run_verdict,
					  PARAMETERS({ "verdict", .required = true,
						       .choices = "confirmed rejected ambiguous" },
						     { "reason", .required = true }),
					  .final = true };

static const char *givens_text(struct arena *arena, const struct givens *givens)
{
	struct buf text = { 0 };

	if (givens->hostile.len)
		buf_printf(&text, "Hostile in %s(): %s\n", givens->function,
			   strings_join(arena, &givens->hostile, ", "));
	if (givens->limits.len)
		buf_printf(&text, "The end of the buffer is marked by: %s\n",
			   strings_join(arena, &givens->limits, ", "));
	return buf_finish(&text, arena);
}

int counsel_validate(struct validation *out, struct counsel *counsel,
		     const struct specimen *specimen)
{
	const struct claim *claim = &specimen->claim;
	const struct givens *givens = &specimen->givens;
	struct consultation c = { .validation = out };

	*out = (struct validation){ STATUS_AMBIGUOUS, .reason = "The model gave no verdict." };
	begin(&c, counsel,
	      &(struct role){ "pair",
			      .tools = (const struct tool *const[]){ &tool_verdict, NULL } });
	quote(&c, "The claim",
	      arena_printf(counsel->arena, "%s (CWE-%d) at line %d, in %s()", claim->title,
			   claim->cwe, claim->sink.line, claim->sink.function),
	      10);
	if (givens->hostile.len || givens->limits.len)
		quote(&c, "What it takes as given", givens_text(counsel->arena, givens), 5);
	quote(&c, "The lines that lead there", waypoints_text(counsel->arena, &specimen->slice),
	      80);

	int status = consult(&c, claim->sink.function);
	out->engine = counsel->engine;
	return status;
}

int counsel_open(struct counsel *counsel, struct arena *arena, const struct scan_options *options,
		 enum stage stage, struct progress *progress)
{
	*counsel = (struct counsel){
		{ choose, score, weigh }, .arena = arena, .stage = stage, .progress = progress
	};
	if (agents_load(&counsel->agents, options))
		return -1;

	const struct model_facts *model =
		counsel->agents ? models_for(counsel->agents->models, stage) : NULL;
	counsel->engine = model ? arena_strdup(arena, model->engine) : NULL;
	return model ? models_check(counsel->agents->models, progress) : 0;
}

void counsel_close(struct counsel *counsel)
{
	agents_close(counsel->agents);
}
