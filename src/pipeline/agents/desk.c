/*
 * Setting an agent to work, and keeping its transcript, its bill and a record of what it saw. One
 * that works outside the queue has no task to keep them with.
 */
#include <string.h>

#include "desk.h"
#include "spoor/os.h"
#include "spoor/sandbox.h"
#include "spoor/text.h"

/* A result can be had again from the snapshot, so the transcript keeps only its start. */
enum { RESULT_KEPT = 2000, LINE_KEPT = 128 << 10 };

static int transcribe(void *context, const char *kind, const char *text)
{
	struct job *job = ((struct desk *)context)->job;
	size_t len = utf8_prefix(text, same(kind, "tool") ? RESULT_KEPT : LINE_KEPT);
	struct buf line = { 0 };

	buf_add(&line, text, len);
	if (text[len])
		buf_printf(&line, "\n[and %zu more bytes]", strlen(text + len));

	int status =
		job->task.id && WITH_STORE(job, store_task_log(store, job->task.id, kind, line.at));
	buf_free(&line);
	return -status;
}

static int note_engine(struct desk *desk)
{
	struct job *job = desk->job;

	if (desk->agent.nested || !job->task.id)
		return 0;
	return WITH_STORE(
		job, store_task_set_engine(store, &job->task, desk->engine, desk->prompt_hash));
}

static int spend(void *context, const char *engine, const struct usage *usage)
{
	struct desk *desk = context;
	struct job *job = desk->job;

	if (job->task.id && WITH_STORE(job, store_task_spend(store, job->task.id, usage->tokens_in,
							     usage->tokens_out, usage->cost)))
		return -1;
	if (same(engine, desk->engine))
		return 0;
	desk->engine = engine;
	return note_engine(desk);
}

static void deliver(void *context)
{
	struct desk *desk = context;

	desk->delivered = desk->passages.len;
	desk->turn++;
}

/* An analyst who asks for a task to be done again wants a second opinion. */
static int recall_reply(const char **out, void *context, const char *digest)
{
	struct job *job = ((struct desk *)context)->job;
	bool asked_for;

	*out = NULL;
	if (job->options->fresh)
		return 0;
	return WITH_STORE(job, store_task_was_asked_for(&asked_for, store, job->task.id) ||
				       (!asked_for &&
					store_reply(out, &job->arena, store, &job->task, digest)));
}

static int keep_reply(void *context, const char *digest, const char *reply)
{
	struct job *job = ((struct desk *)context)->job;

	return WITH_STORE(job, store_reply_put(store, &job->task, digest, reply));
}

static const struct agent_memory memory = { recall_reply, keep_reply };

const char *role_instructions(struct arena *arena, const struct agents *agents,
			      const struct role *role, const char *attack_class)
{
	const char *class_prompt = "";

	if (attack_class) {
		class_prompt =
			map_get(&agents->prompts, arena_printf(arena, "classes/%s", attack_class));
		if (!class_prompt)
			class_prompt = map_get(&agents->prompts, "classes/added");
	}
	return arena_printf(arena, "%s\n%s\n%s", (const char *)map_get(&agents->prompts, "common"),
			    (const char *)map_get(&agents->prompts, role->prompt), class_prompt);
}

void desk_open(struct desk *desk, struct job *job, const struct role *role,
	       const char *attack_class)
{
	const char *instructions = role_instructions(&job->arena, job->agents, role, attack_class);

	*desk = (struct desk){
		.job = job,
		.role = role,
		.watcher = { transcribe, spend, deliver, role->set_aside },
		.agent = { .stage = job->task.stage,
			   .repo = job->task.repo,
			   .instructions = instructions,
			   .tools = role->tools,
			   .max_turns = role->max_turns,
			   .nested = role->nested,
			   .context = desk,
			   .watcher = &desk->watcher,
			   .memory = &memory,
			   .books = job->task.id ? &ledger_books : NULL,
			   .run = job->task.run,
			   .progress = &job->progress },
		.engine = models_for(job->agents->models, job->task.stage)->engine,
		.prompt_hash = arena_strdup(&job->arena,
					    digest_of(instructions, strlen(instructions)).hex),
	};
	desk->room = agent_request_room(job->agents->models, &desk->agent);
}

void desk_close(struct desk *desk)
{
	if (desk->scratch)
		sandbox_scratch_remove(desk->scratch);
	if (desk->source)
		sandbox_scratch_remove(desk->source);
	buf_free(&desk->request);
	buf_free(&desk->question);
}

int desk_consult(struct agent_result *out, struct desk *desk)
{
	struct job *job = desk->job;

	*out = (struct agent_result){ 0 };
	for (size_t i = 1; i < desk->shelves.len; i++)
		buf_printf(&desk->request, "%s> ../%s/\n",
			   i == 1 ? "\n## Other repositories that you can read\n" : "",
			   text_escaped(&job->arena, desk->shelves.at[i].ground.snapshot->name));
	desk->agent.request = buf_text(&desk->request);
	desk_set_apart(desk, desk->request.len);
	desk->agent.question = buf_text(&desk->question);
	if (note_engine(desk) || agent_run(out, &job->arena, job->agents->models, &desk->agent))
		return -1;
	job->paid |= !out->replayed;
	job->reused = !job->paid;
	if (out->ending == AGENT_OUT_OF_BUDGET)
		return fail_input("%s", out->why);
	if (desk->role->nested ? out->ending == AGENT_REFUSED : out->why && !desk->role->has_cell)
		job->gap = arena_printf(&job->arena, GAP_MODEL "no answer in %s: %s",
					desk->role->prompt, out->why);
	return 0;
}

bool desk_has_read(const struct desk *desk, const char *file, int first, int last)
{
	const struct snapshot *snapshot = desk->shelves.at[0].ground.snapshot;

	for (bool moved = true; moved && first <= last;) {
		moved = false;
		for (size_t i = 0; i < desk->delivered; i++) {
			const struct passage *passage = &desk->passages.at[i];

			if (passage->snapshot == snapshot && same(passage->file, file) &&
			    passage->first <= first && passage->last >= first) {
				first = passage->last + 1;
				moved = true;
			}
		}
	}
	return first > last;
}

const char *call_text(const struct tool_call *call, const char *name, size_t limit)
{
	struct arena *arena = &((struct desk *)call->context)->job->arena;
	const char *text = json_text(call->args, name);

	if (!text)
		return NULL;
	text = text_trim(arena, text_as_utf8(arena, text));
	return arena_strndup(arena, text, utf8_prefix(text, limit));
}
