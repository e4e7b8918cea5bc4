/*
 * Gapfill: once a repository's hunts have ended, it hunts again where they were thin. The first
 * round gives larger limits to functions that exhausted theirs. The second raises them again, and
 * turns on the preprocessor branches that the first hunts did not see. After that the built-in
 * engine has nothing new to try.
 */
#include "../agents/agents.h"

/* The same function in another parse of its file. */
static const struct function *counterpart(const struct graph *graph, const char *file,
					  const char *name)
{
	functions in_file = graph_in_file(graph, NULL, file);

	vec_each(function, &in_file)
		if (same((*function)->name, name))
			return *function;
	return NULL;
}

/* Larger limits cannot help a function that did not parse, or one that a model left. */
static void add_exhausted(functions *scope, struct job *job, const struct cell *cell)
{
	vec_each(gap, &cell->gaps) {
		const struct function *function =
			gap->function ? counterpart(job->code->graph, gap->file, gap->function)
				      : NULL;

		if (function && !function->ir->damage && !starts_with(gap->reason, GAP_MODEL))
			vec_add(&job->arena, scope, function);
	}
}

static functions only_in_branches(struct job *job, const struct codebase *branches,
				  const struct area *area)
{
	functions found = { 0 };

	vec_each(path, &area->files) {
		functions in_file = graph_in_file(branches->graph, NULL, *path);

		vec_each(function, &in_file) {
			const struct function *usual =
				counterpart(job->code->graph, *path, (*function)->name);
			const struct ir_function *ir = (*function)->ir;

			if (!ir->damage &&
			    (!usual || usual->ir->damage ||
			     ir_body(usual->ir)->stmt_count != ir_body(ir)->stmt_count))
				vec_add(&job->arena, &found, *function);
		}
	}
	return found;
}

static int plan_round(struct job *job, int depth)
{
	const struct codebase *branches = NULL;
	strings classes = config_classes(&job->arena, job->options->settings);

	if (depth == DEPTH_BRANCHES && job->code->index->branch_files.len &&
	    job_codebase(&branches, job, job->task.repo, depth))
		return -1;
	vec_each(area, &job->areas) {
		functions fresh =
			branches ? only_in_branches(job, branches, area) : (functions){ 0 };

		vec_each(cell, &job->cells) {
			functions scope = { 0 };

			if (!same(cell->area, area->name) ||
			    !strings_have(&classes, cell->attack_class))
				continue;
			add_exhausted(&scope, job, cell);
			vec_each(function, &fresh)
				vec_add(&job->arena, &scope, *function);
			job_follow_hunt(job,
					(struct task){ .area = area->name,
						       .attack_class = cell->attack_class,
						       .depth = depth },
					&scope, cell->depth < depth);
		}
	}
	return 0;
}

static int gapfill_run(struct job *job)
{
	const struct task *task = &job->task;
	int depth = task->depth + 1;
	struct fleet *fleet;

	/* Loading the fleet also stores who uses whom, even in a run with no finding to trace. */
	if (job_codebase(&job->code, job, task->repo, DEPTH_ALONE) || job_fleet(&fleet, job) ||
	    WITH_STORE(job, store_areas(&job->areas, &job->arena, store, task->run, task->repo) ||
				    store_cells_hunted(&job->cells, &job->arena, store, task->run,
						       task->repo, NULL, NULL)))
		return -1;
	if (depth > DEPTH_BRANCHES)
		return 0;
	if (plan_round(job, depth))
		return -1;
	job_log(job, "round %d: %zu narrower hunts", depth, job->next.len);
	if (depth < DEPTH_BRANCHES && (job->next.len || job->code->index->branch_files.len))
		job_follow_again(job, (struct task){ .stage = STAGE_GAPFILL, .depth = depth });
	return 0;
}

const struct stage_ops gapfill_stage = { gapfill_run, NULL };
