/* The agent behind `spoor fix`. Its patch gets the same checks as anyone's, and only on a copy. */
#include "../agents/desk.h"
#include "../scheduler.h"
#include "casework.h"
#include "spoor/json.h"

enum { MOST_DRAFTS = 4 };

struct drafter {
	struct desk desk;
	struct casework *casework;
	struct verification verification; /* of the last draft that applied */
	const char *patch, *objection;
	int drafts;
};

static int run_patch(struct tool_call *call)
{
	struct drafter *drafter = call->context;
	struct arena *arena = &drafter->desk.job->arena;
	const char *diff = json_text(call->args, "diff");
	struct remedy fix = {
		.patch = arena_printf(arena, "%s%s", diff, ends_with(diff, "\n") ? "" : "\n"),
		.name = arena_printf(arena, "the patch by %s", drafter->desk.engine)
	};
	struct verification verification;

	if (!check_fix(&verification, drafter->casework, &fix)) {
		drafter->verification = verification;
		drafter->patch = fix.patch;
		drafter->objection = verification.holds ? NULL : verification.summary;
	} else if (error_kind() == ERROR_INPUT) {
		drafter->objection = arena_strdup(arena, error_text());
	} else {
		return -1;
	}
	return drafter->objection && ++drafter->drafts < MOST_DRAFTS
		       ? fail_input("%s", drafter->objection)
		       : 0;
}

static const struct tool tool_patch = {
	"patch", "Give the whole patch, and end if it holds.", run_patch,
	PARAMETERS({ "diff", .required = true, .description = "A unified diff" }), .final = true
};

static const struct role drafter_role = {
	"fix", (const struct tool *const[]){ READING_TOOLS, &tool_patch, NULL }, .max_turns = 24
};

static int consult(struct drafter *drafter, const struct codebase *code, const struct proof *proof)
{
	struct desk *desk = &drafter->desk;
	const struct finding *finding = &desk->job->finding;
	struct agent_result result;
	struct buf text = { 0 };

	if (desk_shelve(desk, code, false))
		return -1;
	buf_puts(&desk->request, "Fix this finding.\n");
	desk_write_claim(&text, desk, &finding->claim);
	if (finding->variants.len)
		buf_puts(&text, "variants:\n");
	desk_write_steps(&text, desk, &finding->variants, false);
	desk_quote(desk, "The finding", &text, 40);
	desk_quote_text(desk, "The sanitizer's report", proof ? proof->report : NULL, 40);
	if (desk_consult(&result, desk))
		return -1;
	if (!drafter->patch)
		drafter->verification.summary =
			arena_printf(&desk->job->arena, "the model gave no patch that applies: %s",
				     drafter->objection ? drafter->objection : result.why);
	return 0;
}

static int open_agents(struct job *job)
{
	struct pipeline *pipeline = job->pipeline;

	pipeline->options.headless = true;
	if (agents_open(&pipeline->agents, &pipeline->options))
		return -1;
	job->agents = pipeline->agents;
	job->task.stage = STAGE_REPORT;
	if (!job->agents || !models_for(job->agents->models, job->task.stage))
		return fail_input(
			"fix needs a model: give --model, or name one for Report in the config file");
	return 0;
}

int casework_draft(const char **patch, struct verification *out, struct casework *casework)
{
	struct job *job = &casework->job;
	const struct proof *proof = casework_proof(casework);
	struct drafter drafter = { .casework = casework };
	struct snapshot *flawed;
	struct scene scene = { 0 };
	int status = open_agents(job) || (proof && proof_check()) ||
		     casework_flawed(&flawed, casework, proof) ||
		     scene_open(&scene, casework, flawed, NULL);

	if (!status) {
		desk_open(&drafter.desk, job, &drafter_role, NULL);
		status = consult(&drafter, &scene.code, proof);
		desk_close(&drafter.desk);
	}
	scene_close(&scene);
	*patch = drafter.patch ? drafter.patch : "";
	*out = drafter.verification;
	return status ? -1 : 0;
}
