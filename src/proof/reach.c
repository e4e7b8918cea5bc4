/*
 * What a program needs: the functions that its entry names, those that they name, and so on, also
 * through the initialisers of globals. Only the files that hold these are compiled, and the linker
 * drops the rest of each file with all that it would have needed.
 */
#include <stdlib.h>

#include "internal.h"

struct reacher {
	struct trial *trial;
	struct reach_set set;
	const struct ir_unit *unit; /* whose code is being read */
	struct map seen;	    /* parts and globals */
};

static bool is_new(struct reacher *reacher, const void *thing)
{
	struct map_entry *entry = map_enter(&reacher->seen, &thing, sizeof(thing));
	bool first = !entry->value;

	entry->value = reacher;
	return first;
}

static void add_unit(struct reacher *reacher, const struct ir_unit *unit)
{
	const struct part *part = lab_part(reacher->trial->lab, unit);

	if (part && is_new(reacher, part))
		vec_add(reacher->trial->arena, &reacher->set.parts, part);
}

static void add_function(struct reacher *reacher, const struct function *function)
{
	if (!function || reacher->set.has[function->id])
		return;
	reacher->set.has[function->id] = true;
	vec_add(reacher->trial->arena, &reacher->set.functions, function);
	/* What a header defines is compiled with its user. */
	if (!function->ir->symbol->internal &&
	    (same(function->file, function->unit->file) ||
	     same(function->name, function->ir->symbol->link_name)))
		add_unit(reacher, function->unit);
}

static void visit(void *context, const struct ir_expr *expr)
{
	struct reacher *reacher = context;
	const struct graph *graph = reacher->trial->lab->graph;

	if (expr->op == IR_FUNCTION)
		add_function(reacher, graph_function(graph, reacher->unit, expr->symbol));
	if (expr->op != IR_GLOBAL)
		return;
	const struct global *global = graph_global(graph, reacher->unit, expr->symbol);
	if (!global || !global->ir || !is_new(reacher, global))
		return;
	vec_add(reacher->trial->arena, &reacher->set.globals, global);
	if (!global->ir->symbol->internal)
		add_unit(reacher, global->unit);
}

static void read_function(struct reacher *reacher, const struct function *function)
{
	const struct ir_function *ir = function->ir;

	reacher->unit = function->unit;
	for (uint32_t i = 0; i < ir->mention_count; i++)
		add_function(reacher, graph_function(reacher->trial->lab->graph, function->unit,
						     ir->mentions[i]));
	vec_each(call, &function->callees)
		if (call->stmt && call->stmt->is_virtual)
			add_function(reacher, call->callee);
	graph_walk(ir_body(ir), visit, reacher);
}

static void read_global(struct reacher *reacher, const struct global *global)
{
	reacher->unit = global->unit;
	for (uint32_t i = 0; i < global->ir->init_count; i++)
		graph_walk_stmt(&global->ir->init[i], visit, reacher);
}

struct reach_set reach_from(struct trial *trial, const functions *roots)
{
	struct reacher reacher = { .trial = trial };
	size_t next_function = 0, next_global = 0;

	reacher.set.has =
		arena_alloc(trial->arena, trial->lab->graph->functions.len + 1, sizeof(bool));
	vec_each(root, roots)
		add_function(&reacher, *root);
	for (;;) {
		if (next_function < reacher.set.functions.len)
			read_function(&reacher, reacher.set.functions.at[next_function++]);
		else if (next_global < reacher.set.globals.len)
			read_global(&reacher, reacher.set.globals.at[next_global++]);
		else
			break;
	}
	map_free(&reacher.seen);
	return reacher.set;
}

static functions follow_calls(struct trial *trial, const functions *roots, bool back)
{
	bool *has = xcalloc(trial->lab->graph->functions.len + 1, sizeof(bool));
	functions found = { 0 };

	vec_each(root, roots) {
		if (!has[(*root)->id])
			vec_add(trial->arena, &found, *root);
		has[(*root)->id] = true;
	}
	for (size_t i = 0; i < found.len; i++) {
		struct calls calls = back ? found.at[i]->callers : found.at[i]->callees;

		vec_each(call, &calls) {
			const struct function *next = back ? call->caller : call->callee;

			if (!has[next->id])
				vec_add(trial->arena, &found, next);
			has[next->id] = true;
		}
	}
	free(has);
	return found;
}

functions reach_back(struct trial *trial, const functions *targets)
{
	return follow_calls(trial, targets, true);
}

functions reach_called(struct trial *trial, const struct function *function)
{
	return follow_calls(trial, &(functions){ &function, 1, 1 }, false);
}

bool is_listed(const functions *list, const struct function *function)
{
	vec_each(known, list)
		if (*known == function)
			return true;
	return false;
}
