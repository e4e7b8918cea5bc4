/*
 * The agent loop: ask, run the tools that the reply calls, and ask again with their results.
 *
 * Nothing in a reply is trusted, not even its form. One that cannot be used is answered with what
 * was wrong, a few times, and then the agent fails. Results are cut into pages that fit in what is
 * left of the conversation's share of the window.
 */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "replay.h"
#include "spoor/os.h"
#include "spoor/text.h"

enum {
	MOST_REPAIRS = 2,
	MOST_REPEATS = 2,
	LARGEST_PAGE = 16 << 10,
	SMALLEST_PAGE = 600,
	CLOSING_TOKENS = 600, /* kept free, so that a full conversation can still be wound up */
};

struct loop {
	const struct agent *agent;
	struct agent_result *result;
	struct exchange exchange;
	struct conversation conversation;
	struct replay replay;
	const struct tool *final;
	struct buf unread; /* the rest of the last result that was cut */
	int turns_left, repairs, repeats;
	bool unrecorded; /* this reply had something to record, and that call failed */
	bool detained;	 /* it has once been kept from ending, to mend such a call */
	bool reminded, over;
	struct digest last_calls;
	struct arena arena;
};

static const struct tool more_tool = {
	.name = "more",
	.description = "The next page of the last result that was cut.",
	/* Gemini refuses a tool with no parameters, so there must be one. */
	.parameters =
		(const struct parameter[]){
			{ "skip", PARAMETER_INTEGER, .description = "Bytes to pass over" }, { 0 } },
	.reads = true,
};

static int end(struct loop *loop, enum agent_ending ending, const char *why)
{
	loop->over = true;
	loop->result->ending = ending;
	loop->result->why = arena_strdup(&loop->arena, why);
	return why ? exchange_transcribe(&loop->exchange, "log", why) : 0;
}

/* Takes what fits from the front of `text`, up to a line end if there is one near. */
static const char *take_page(struct loop *loop, struct buf *text, size_t room)
{
	size_t len = text->len;

	if (len <= room)
		return len ? buf_finish(text, &loop->arena) : "(nothing)";

	const char *line_end = memrchr(text->at, '\n', room);
	len = line_end && line_end > text->at + room / 2 ? (size_t)(line_end - text->at) + 1 : room;
	len = MAX(1, utf8_prefix(text->at, len));

	struct buf rest = { 0 };
	buf_add(&rest, text->at + len, text->len - len);
	const char *page = arena_printf(&loop->arena, "%.*s\n[%zu more bytes: call `more`]",
					(int)len, text->at, rest.len);
	buf_free(text);
	buf_free(&loop->unread);
	loop->unread = rest;
	return page;
}

static const struct tool *find_tool(const struct loop *loop, const char *name)
{
	vec_each(tool, &loop->conversation.tools)
		if (same((*tool)->name, name))
			return *tool;
	return NULL;
}

static size_t page_room(const struct loop *loop)
{
	int64_t tokens = exchange_room(&loop->exchange, &loop->conversation) - CLOSING_TOKENS;

	/* Tabs, quotes and line ends double in size on their way. */
	return (size_t)MAX(0, MIN(tokens * BYTES_PER_TOKEN * 3 / 4, LARGEST_PAGE));
}

static void turn_page(struct loop *loop, struct tool_call *call)
{
	const char *rest = buf_text(&loop->unread);

	buf_puts(call->out,
		 rest + utf8_prefix(rest, (size_t)MAX(0, json_integer(call->args, "skip", 0))));
	buf_free(&loop->unread);
}

static int use_tool(struct loop *loop, struct invocation *invocation, const struct tool *tool,
		    const cJSON *args)
{
	struct buf out = { 0 };
	struct tool_call call = { loop->agent->context, args, &out, page_room(loop) };

	if (tool->reads && call.room < SMALLEST_PAGE) {
		loop->result->crowded = true;
		return fail_input("the conversation is full; record what you have, and call `%s`",
				  loop->final->name);
	}
	if (tool->final && loop->unrecorded && !loop->detained && loop->turns_left > 1) {
		loop->detained = true;
		invocation->result =
			"Not yet: another call in that reply failed. Correct it if you can, and then end.";
		return 0;
	}
	call.room = MAX(call.room, SMALLEST_PAGE);
	if (tool == &more_tool) {
		turn_page(loop, &call);
	} else if (tool->run(&call)) {
		buf_free(&out);
		return -1;
	}
	invocation->result = take_page(loop, &out, call.room);
	loop->over |= tool->final;
	buf_free(&out);
	return 0;
}

/* Leaves in the invocation only what any server will take back. */
static int understand(cJSON **args, struct loop *loop, struct invocation *invocation,
		      const struct tool *tool, const struct block *block)
{
	const char *text = block->text.len ? block->text.at : "{}";

	if (!tool)
		return fail_input("there is no tool named \"%.64s\"", buf_text(&block->name));
	if (json_parse(args, text, strlen(text)))
		return fail_input("the arguments are %s", error_text());
	if (!cJSON_IsObject(*args))
		return fail_input("the arguments are not a JSON object");

	struct buf printed = { 0 };
	json_append(&printed, *args);
	invocation->arguments = buf_finish(&printed, &loop->arena);
	return tool_check_arguments(tool, *args);
}

static const char *usable_id(struct loop *loop, const struct block *block)
{
	static const char allowed[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
	const char *id = buf_text(&block->id);
	bool usable = *id && !id[strspn(id, allowed)];

	vec_each(turn, &loop->conversation.turns)
		vec_each(earlier, &turn->invocations)
			usable &= !same(earlier->id, id);
	return usable ? arena_strdup(&loop->arena, id)
		      : arena_printf(&loop->arena, "spoor%04d", loop->result->calls);
}

/* Sets `understood` if the call was well formed, even though the tool may have turned it down. */
static int invoke(struct loop *loop, const struct block *block, bool *understood)
{
	const struct agent_watcher *watcher = loop->agent->watcher;
	const struct tool *tool = find_tool(loop, buf_text(&block->name));
	struct turn *turn = vec_last(&loop->conversation.turns);
	struct invocation fresh = { .id = usable_id(loop, block),
				    .name = tool ? tool->name : "unknown",
				    .arguments = "{}",
				    .opaque = arena_strdup(&loop->arena, block->extra.at),
				    .result = "" };
	const char *shown =
		arena_printf(&loop->arena, "%s %s", buf_text(&block->name), buf_text(&block->text));
	cJSON *args = NULL;

	vec_add(&loop->arena, &turn->invocations, fresh);
	loop->result->calls++;
	if (exchange_transcribe(&loop->exchange, "call", shown) ||
	    progress_say(loop->agent->progress, "%s", shown))
		return -1;

	struct invocation *invocation = vec_last(&turn->invocations);
	int status = understand(&args, loop, invocation, tool, block);
	if (!status) {
		*understood = true;
		status = use_tool(loop, invocation, tool, args);
	}
	cJSON_Delete(args);
	if (!status)
		return exchange_transcribe(&loop->exchange, "tool", invocation->result);
	if (error_kind() != ERROR_INPUT)
		return -1;
	invocation->failed = true;
	invocation->result = arena_printf(&loop->arena, "Error: %s", error_text());
	loop->result->failed_calls++;
	loop->unrecorded |= tool && !tool->reads;
	if (tool && watcher && watcher->set_aside)
		watcher->set_aside(loop->agent->context, tool, error_text());
	return exchange_transcribe(&loop->exchange, "error", invocation->result);
}

static int repair(struct loop *loop, const char *fault)
{
	if (loop->repairs++ < MOST_REPAIRS)
		return 0;
	loop->repairs = 0;
	error_set(ERROR_INPUT, "no usable reply after %d repairs: %s", MOST_REPAIRS, fault);
	return exchange_give_up(&loop->exchange);
}

static int remark(struct loop *loop, const char *text)
{
	vec_last(&loop->conversation.turns)->remark = text;
	return exchange_transcribe(&loop->exchange, "prompt", text);
}

static bool repeats_itself(struct loop *loop, const struct turn *turn)
{
	struct buf calls = { 0 };

	vec_each(call, &turn->invocations)
		buf_printf(&calls, "%s %s %s\n", call->name, call->arguments, call->result);
	struct digest digest = digest_of(calls.at, calls.len);
	buf_free(&calls);
	loop->repeats = same(digest.hex, loop->last_calls.hex) ? loop->repeats + 1 : 0;
	loop->last_calls = digest;
	return loop->repeats >= MOST_REPEATS;
}

static int answer_calls(struct loop *loop, const struct reply *reply)
{
	const struct turn *turn = vec_last(&loop->conversation.turns);
	bool understood = false;

	loop->unrecorded = false;
	/* A final call goes last, wherever it stood. */
	for (int last = 0; last < 2; last++) {
		vec_each(block, &reply->blocks) {
			const struct tool *tool = find_tool(loop, buf_text(&block->name));

			if (block->kind == BLOCK_CALL && (tool && tool->final) == last &&
			    !loop->over && invoke(loop, block, &understood))
				return -1;
		}
	}
	if (loop->over)
		return end(loop, AGENT_FINISHED, NULL);
	if (reply->truncated && remark(loop, "Your reply was cut at its length limit. Be brief."))
		return -1;
	if (!understood)
		return repair(loop, vec_last(&turn->invocations)->result + strlen("Error: "));
	loop->repairs = 0;
	if (repeats_itself(loop, turn))
		return end(loop, AGENT_OUT_OF_TURNS, "the model kept making the same calls");
	return 0;
}

/* A refusal that the server did not mark as one. */
static bool declines(const char *text)
{
	static const char *const denials[] = { "I can't ",     "I can\u2019t ", "I cannot ",
					       "I won't ",     "I won\u2019t ", " unable to ",
					       " not able to " };
	static const char *const deeds[] = { "help", "assist", "comply" };
	char opening[120];

	snprintf(opening, sizeof(opening), "%.*s", (int)sizeof(opening) - 1, text);
	for (size_t i = 0; i < COUNT(denials); i++) {
		const char *denial = strcasestr(opening, denials[i]);

		for (size_t j = 0; denial && j < COUNT(deeds); j++)
			if (starts_with(denial + strlen(denials[i]), deeds[j]))
				return true;
	}
	return false;
}

static const char *flaw_in_prose(const struct reply *reply, const char *text)
{
	if (reply->truncated)
		return "the reply was cut at its length limit";
	if (!*text)
		return "the reply was empty";
	if (strchr("{[", *text) || strstr(text, "<tool_call>") || strstr(text, "```json"))
		return "the reply was text in place of a tool call";
	return NULL;
}

static int answer_prose(struct loop *loop, const struct reply *reply, const char *text)
{
	struct arena *arena = &loop->arena;
	const char *flaw = flaw_in_prose(reply, text), *final = loop->final->name;

	if (declines(text))
		return end(loop, AGENT_REFUSED, arena_printf(arena, "refused: %.200s", text));
	if (flaw) {
		if (repair(loop, flaw))
			return -1;
		return remark(loop,
			      arena_printf(arena, "Error: %s. Make one short tool call.", flaw));
	}
	if (loop->reminded)
		return end(loop, AGENT_SILENT,
			   arena_printf(arena, "the model stopped without calling `%s`", final));
	loop->reminded = true;
	return remark(loop, arena_printf(arena,
					 "Only tool calls are recorded. Go on with the tools, and "
					 "end with `%s`.",
					 final));
}

static int answer(struct loop *loop, const struct reply *reply)
{
	const struct agent_watcher *watcher = loop->agent->watcher;
	const char *text = text_trim(&loop->arena, buf_text(&reply->text));
	struct turn turn = { .model = loop->exchange.model, .text = text };
	struct buf opaque = { 0 };
	bool calls = false;

	vec_each(block, &reply->blocks)
		calls |= block->kind == BLOCK_CALL;
	if (!calls && !*text)
		turn.text = "(nothing)";
	reply->dialect->write_opaque(&opaque, reply);
	if (opaque.len)
		turn.opaque = buf_finish(&opaque, &loop->arena);
	vec_add(&loop->arena, &loop->conversation.turns, turn);

	if (watcher && watcher->delivered)
		watcher->delivered(loop->agent->context);
	if (*text && exchange_transcribe(&loop->exchange, "model", text))
		return -1;
	return calls ? answer_calls(loop, reply) : answer_prose(loop, reply, text);
}

static int take_turn(struct loop *loop)
{
	struct reply reply = { 0 };
	enum answer kind;
	int status = replay_ask(&kind, &reply, &loop->replay, &loop->exchange, &loop->conversation);
	const char *why = buf_text(&reply.complaint);

	if (!status && kind == ANSWER_GIVEN)
		status = answer(loop, &reply);
	else if (!status && kind == ANSWER_REFUSED)
		status = end(loop, AGENT_REFUSED,
			     arena_printf(&loop->arena, "refused: %.200s", why));
	else if (!status)
		status = end(loop, kind == ANSWER_TOO_LONG ? AGENT_OUTGROWN : AGENT_OUT_OF_BUDGET,
			     why);
	reply_free(&reply);
	return status;
}

static int converse(struct loop *loop)
{
	const struct agent *agent = loop->agent;

	if (exchange_transcribe(&loop->exchange, "prompt", agent->request))
		return -1;
	for (loop->turns_left = agent->max_turns; !loop->over; loop->turns_left--) {
		struct conversation *conversation = &loop->conversation;

		if (!loop->turns_left)
			return end(loop, AGENT_OUT_OF_TURNS, "the model used all of its turns");
		if (loop->turns_left == 1 && conversation->turns.len &&
		    !vec_last(&conversation->turns)->remark &&
		    remark(loop, arena_printf(&loop->arena, "This is your last turn: call `%s`.",
					      loop->final->name)))
			return -1;
		if (take_turn(loop))
			return -1;
	}
	return 0;
}

static void prepare(struct loop *loop, const struct models *models, const struct agent *agent)
{
	bool pages = false;

	loop->agent = agent;
	loop->exchange = (struct exchange){ .models = models,
					    .agent = agent,
					    .model = models->primary[agent->stage],
					    .max_output = INT64_MAX,
					    .arena = &loop->arena };
	loop->conversation.instructions = agent->instructions;
	loop->conversation.request = agent->request ? agent->request : "";
	for (const struct tool *const *tool = agent->tools; *tool; tool++) {
		vec_add(&loop->arena, &loop->conversation.tools, *tool);
		pages |= (*tool)->reads;
		if ((*tool)->final)
			loop->final = *tool;
	}
	if (!loop->final)
		die("an agent of the %s stage has no final tool", stage_name(agent->stage));
	if (pages)
		vec_add(&loop->arena, &loop->conversation.tools, &more_tool);
}

int agent_run(struct agent_result *out, struct arena *arena, struct models *models,
	      const struct agent *agent)
{
	struct loop loop = { .result = out };
	struct purse *purse = &loop.exchange.purse;
	int status;

	*out = (struct agent_result){ 0 };
	prepare(&loop, models, agent);

	int opened = purse_open(purse, models->budget, agent);
	if (opened > 0) {
		status = converse(&loop) || replay_keep(&loop.replay, agent) ? -1 : 0;
		out->replayed = !loop.replay.live;
		purse_close(purse);
	} else {
		status = opened ? -1 : end(&loop, AGENT_OUT_OF_BUDGET, purse->denial);
	}
	out->engine = loop.exchange.model->facts.engine;
	out->why = arena_strdup(arena, out->why);
	buf_free(&loop.exchange.raw);
	buf_free(&loop.unread);
	arena_free(&loop.arena);
	return status;
}

size_t agent_request_room(const struct models *models, const struct agent *agent)
{
	struct loop loop = { 0 };

	prepare(&loop, models, agent);
	loop.conversation.request = "";

	int64_t tokens = exchange_room(&loop.exchange, &loop.conversation) - CLOSING_TOKENS;
	arena_free(&loop.arena);
	return (size_t)MAX(0, tokens * BYTES_PER_TOKEN / 3);
}
