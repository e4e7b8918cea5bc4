/*
 * Which tests bear on an operation. In each function, start from the variables and fields that the
 * operation or the call on the way to it uses, add those that they are computed from, and keep the
 * earlier tests that name any of them. That errs towards too many, which at worst asks an analyst
 * to look again.
 */
#include <stdlib.h>

#include "spoor/checks.h"

enum { CALLERS_DEEP = 3, CALLERS_MAX = 24, HELPER_BLOCKS_MAX = 40, CHECKS_MAX = 200 };

struct search {
	struct arena *arena;
	const struct graph *graph;
	steps found;
	struct map seen; /* the addresses of the tests found */
	int callers;
};

/* One function, on the way to one of its lines. */
struct way {
	const struct function *function;
	const struct ir_body *body;
	int line;
	bool *before;	  /* by block: it can lead to the line */
	bool *locals;	  /* by variable: it is involved */
	struct map names; /* of the fields and globals that are */
	bool grew, named;
};

/* A field stands for itself, and not for all else that its record holds. */
static void each_name(struct way *way, const struct ir_expr *expr, bool adding)
{
	if (!expr)
		return;

	const char *name = expr->op == IR_FIELD	   ? expr->field->name
			   : expr->op == IR_GLOBAL ? expr->symbol->name
						   : NULL;

	if (!name && expr->op != IR_LOCAL) {
		each_name(way, expr->a, adding);
		each_name(way, expr->b, adding);
	} else if (name ? map_get(&way->names, name) != NULL : way->locals[expr->variable]) {
		way->named = true;
	} else if (adding) {
		if (name)
			map_put(&way->names, name, way);
		else
			way->locals[expr->variable] = true;
		way->grew = true;
	}
}

static struct way way_open(const struct ir_body *body)
{
	return (struct way){ .body = body,
			     .before = xcalloc(body->block_count, sizeof(bool)),
			     .locals = xcalloc(body->variable_count, sizeof(bool)) };
}

static void way_close(struct way *way)
{
	map_free(&way->names);
	free(way->locals);
	free(way->before);
}

static bool names_any(struct way *way, const struct ir_expr *expr)
{
	way->named = false;
	each_name(way, expr, false);
	return way->named;
}

static void involve(struct way *way, const struct ir_stmt *stmt)
{
	each_name(way, stmt->target, true);
	each_name(way, stmt->value, true);
	for (uint32_t i = 0; i < stmt->arg_count; i++)
		each_name(way, stmt->args[i], true);
}

static bool is_given_any(struct way *way, const struct ir_stmt *call)
{
	for (uint32_t i = 0; i < call->arg_count; i++)
		if (names_any(way, call->args[i]))
			return true;
	return false;
}

static void start_from_line(struct way *way)
{
	for (uint32_t b = 0; b < way->body->block_count; b++) {
		const struct ir_block *block = &way->body->blocks[b];

		for (uint32_t s = 0; s < block->stmt_count; s++) {
			if ((int)block->stmts[s].position.line != way->line)
				continue;
			involve(way, &block->stmts[s]);
			way->before[b] = true;
		}
		/* The test of `if (n < max) copy(n);` must not name the values that it is judged
		 * by. */
		if ((int)block->position.line == way->line && block->value && !way->grew) {
			each_name(way, block->value, true);
			way->before[b] = true;
			way->grew = false;
		}
	}
}

static void spread(struct way *way)
{
	do {
		way->grew = false;
		for (uint32_t b = way->body->block_count; b--;) {
			const struct ir_block *block = &way->body->blocks[b];

			for (uint32_t e = 0; e < block->edge_count && !way->before[b]; e++)
				way->grew |= way->before[b] = way->before[block->edges[e].block];
			for (uint32_t s = block->stmt_count; way->before[b] && s--;)
				if (names_any(way, block->stmts[s].target))
					involve(way, &block->stmts[s]);
		}
	} while (way->grew);
}

static char *test_text(struct arena *arena, const struct ir_body *body,
		       const struct ir_block *block)
{
	struct buf text = { 0 };

	ir_print_expr(&text, body, block->value);
	return buf_finish(&text, arena);
}

static char *call_text(struct arena *arena, const struct ir_body *body, const struct ir_stmt *call)
{
	struct buf text = { 0 };

	ir_print_stmt(&text, body, call);
	return buf_finish(&text, arena);
}

static bool is_test(const struct ir_block *block)
{
	return block->exit == IR_BRANCH || block->exit == IR_SWITCH;
}

/* As in `return len <= MAX;` */
static bool is_verdict(const struct ir_block *block)
{
	return block->exit == IR_RETURN && block->value && ir_uncast(block->value)->op >= IR_EQ;
}

static bool is_new(struct search *search, const void *code)
{
	struct map_entry *entry = map_enter(&search->seen, (const void *)&code, sizeof(code));
	bool fresh = !entry->value;

	entry->value = search;
	return fresh;
}

static void add(struct search *search, const struct function *function, struct ir_position position,
		const char *text)
{
	vec_add(search->arena, &search->found,
		(struct step){ .repo = arena_strdup(search->arena, function->repo),
			       .file = arena_strdup(search->arena, function->file),
			       .function = arena_strdup(search->arena, function->name),
			       .line = (int)position.line,
			       .note = text });
}

static void add_test(struct search *search, const struct function *function,
		     const struct ir_block *block)
{
	if (is_test(block) && is_new(search, block))
		add(search, function, block->position,
		    test_text(search->arena, ir_body(function->ir), block));
}

static bool can_halt(const struct function *function)
{
	const struct ir_body *body = ir_body(function->ir);

	for (uint32_t b = 0; b < body->block_count; b++)
		if (body->blocks[b].exit == IR_HALT)
			return true;
	return false;
}

static bool is_tested(const struct way *way, const struct ir_block *block,
		      const struct ir_stmt *call)
{
	if (!is_test(block) || !call->target)
		return false;

	struct way result = way_open(way->body);

	each_name(&result, call->target, true);

	bool tested = names_any(&result, block->value);
	way_close(&result);
	return tested;
}

/* A helper checks if it gives one of the values, is asked about one, or can stop the program. */
static void add_helper(struct search *search, struct way *way, const struct ir_block *block,
		       const struct ir_stmt *call)
{
	const struct function *helper =
		ir_callee(call)
			? graph_function(search->graph, way->function->unit, ir_callee(call))
			: NULL;
	bool given = is_given_any(way, call), asked = given && is_tested(way, block, call);
	bool stops = given && helper && !call->target && can_halt(helper);

	if (asked)
		add_test(search, way->function, block);
	if (stops && is_new(search, call))
		add(search, way->function, call->position,
		    call_text(search->arena, way->body, call));
	if (!helper || !(asked || stops || names_any(way, call->target)))
		return;

	const struct ir_body *body = ir_body(helper->ir);
	for (uint32_t b = 0; body->block_count <= HELPER_BLOCKS_MAX && b < body->block_count; b++) {
		const struct ir_block *inner = &body->blocks[b];

		add_test(search, helper, inner);
		if (is_verdict(inner) && is_new(search, inner))
			add(search, helper, inner->position, test_text(search->arena, body, inner));
	}
}

static bool leads_on(const struct way *way, const struct ir_block *block)
{
	for (uint32_t e = 0; e < block->edge_count; e++)
		if (way->before[block->edges[e].block])
			return true;
	return false;
}

static void collect(struct search *search, struct way *way)
{
	for (uint32_t b = 0; b < way->body->block_count; b++) {
		const struct ir_block *block = &way->body->blocks[b];
		bool passed = leads_on(way, block);

		if (passed && is_test(block) && names_any(way, block->value))
			add_test(search, way->function, block);
		for (uint32_t s = 0; way->before[b] && s < block->stmt_count; s++)
			if (block->stmts[s].kind == IR_CALL &&
			    (passed || (int)block->stmts[s].position.line < way->line))
				add_helper(search, way, block, &block->stmts[s]);
	}
}

static void search_line(struct search *search, const struct function *function, int line)
{
	struct way way = way_open(ir_body(function->ir));

	way.function = function;
	way.line = line;
	start_from_line(&way);
	spread(&way);
	collect(search, &way);
	way_close(&way);
}

static const struct function *search_step(struct search *search, const struct step *step)
{
	const struct function *function =
		step->file ? graph_at(search->graph, step->repo, step->file, step->line) : NULL;

	if (function)
		search_line(search, function, step->line);
	return function;
}

/* The nearest callers first. */
static void search_callers(struct search *search, const struct function *root)
{
	functions level = { 0 };

	vec_add(search->arena, &level, root);
	for (int depth = 0; depth < CALLERS_DEEP; depth++) {
		functions above = { 0 };

		vec_each(function, &level) {
			vec_each(call, &(*function)->callers) {
				if (call->caller->role != root->role ||
				    search->callers++ >= CALLERS_MAX ||
				    search->found.len >= CHECKS_MAX)
					continue;
				search_line(search, call->caller, (int)call->stmt->position.line);
				if (is_new(search, call->caller))
					vec_add(search->arena, &above, call->caller);
			}
		}
		level = above;
	}
}

steps checks_of(struct arena *arena, const struct graph *graph, const struct claim *claim)
{
	struct search search = { .arena = arena, .graph = graph };
	const struct function *root = search_step(&search, &claim->sink);

	for (size_t i = claim->sites.len; i--;)
		root = search_step(&search, &claim->sites.at[i]);
	if (root)
		search_callers(&search, root);
	for (size_t i = claim->path.len; i-- && search.found.len < CHECKS_MAX;)
		search_step(&search, &claim->path.at[i]);
	map_free(&search.seen);
	return search.found;
}

static int count_in_body(const struct function *function, const char *text)
{
	const struct ir_body *body = ir_body(function->ir);
	struct arena arena = { 0 };
	int count = 0;

	for (const struct ir_block *block = body->blocks; block < body->blocks + body->block_count;
	     block++) {
		count += (is_test(block) || is_verdict(block)) &&
			 same(test_text(&arena, body, block), text);
		for (uint32_t s = 0; s < block->stmt_count; s++)
			count += block->stmts[s].kind == IR_CALL && !block->stmts[s].target &&
				 same(call_text(&arena, body, &block->stmts[s]), text);
	}
	arena_free(&arena);
	return count;
}

bool check_is_gone(const struct graph *graph, const struct claim *claim, const steps *now,
		   const struct step *check, int times)
{
	functions named = graph_named(graph, check->function);
	int on_the_way = 0, anywhere = -1;

	vec_each(found, now)
		on_the_way +=
			same(found->function, check->function) && same(found->note, check->note);
	if (on_the_way >= times || same(check->function, claim->sink.function))
		return on_the_way < times;
	/* The search has limits, so one that it did not come to this time may still be there. */
	vec_each(function, &named)
		if (named.len == 1 || same((*function)->file, check->file))
			anywhere = MAX(anywhere, count_in_body(*function, check->note));
	return anywhere >= 0 && anywhere < times;
}
