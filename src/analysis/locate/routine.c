/* Points and loops. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "routine.h"
#include "source.h"

enum { LINE_SLACK = 8, KEYWORD_REACH = 12 };

static void describe_stmt(struct point *point, const struct routine *routine)
{
	struct arena *arena = routine->scope->arena;
	const struct ir_stmt *stmt = point->stmt;

	point->position = stmt->position;
	point->macro = stmt->macro;
	point->reads = mentions_in(routine, stmt->value);
	point->arguments = arena_alloc(arena, stmt->arg_count + 1, sizeof(mentions));
	for (uint32_t i = 0; i < stmt->arg_count; i++) {
		point->arguments[i] = mentions_in(routine, stmt->args[i]);
		mentions_add(arena, &point->reads, &point->arguments[i], 1);
	}
	if (stmt->target && stmt->kind != IR_DECLARE)
		point->writes = variable_of(routine, stmt->target);
}

static void list_points(struct routine *routine)
{
	struct arena *arena = routine->scope->arena;
	const struct ir_body *body = routine->body;
	size_t count = body->block_count;

	for (uint32_t b = 0; b < body->block_count; b++)
		count += body->blocks[b].stmt_count;
	routine->points = arena_alloc(arena, count, sizeof(*routine->points));
	routine->block_start = arena_alloc(arena, body->block_count + 1, sizeof(uint32_t));
	for (uint32_t b = 0; b < body->block_count; b++) {
		const struct ir_block *block = &body->blocks[b];

		for (uint32_t s = 0; s <= block->stmt_count; s++) {
			struct point *point = &routine->points[routine->point_count];

			*point = (struct point){ .index = routine->point_count++, .block = b };
			if (s < block->stmt_count) {
				point->stmt = &block->stmts[s];
				describe_stmt(point, routine);
				continue;
			}
			point->exit = block;
			point->position = block->position;
			point->macro = block->macro;
			point->reads = mentions_in(routine, block->value);
		}
		routine->block_start[b + 1] = routine->point_count;
	}
}

const struct point *routine_exit(const struct routine *routine, uint32_t block)
{
	return &routine->points[routine->block_start[block + 1] - 1];
}

static struct loop loop_from(const struct routine *routine, uint32_t head)
{
	struct loop loop = { .head = head, .size = 1 };
	numbers pending = { 0 };

	loop.blocks = arena_alloc(routine->scope->arena, routine->body->block_count, sizeof(bool));
	loop.blocks[head] = true;
	vec_each(from, &routine->flow->blocks[head].before)
		if (*from >= head)
			vec_push(&pending, *from);
	while (pending.len) {
		uint32_t block = pending.at[--pending.len];

		if (loop.blocks[block] || block < head)
			continue;
		loop.blocks[block] = true;
		loop.size++;
		vec_each(from, &routine->flow->blocks[block].before)
			vec_push(&pending, *from);
	}
	vec_free(&pending);
	return loop;
}

static bool leaves(const struct loop *loop, const struct point *exit)
{
	for (uint32_t i = 0; loop->blocks[exit->block] && i < exit->exit->edge_count; i++)
		if (!loop->blocks[exit->exit->edges[i].block])
			return true;
	return false;
}

static bool has_loop_word(const struct routine *routine, uint32_t line)
{
	const char *text = scope_line(routine->scope, routine->ir->file, (int)line);

	return source_has_word(text, "while") || source_has_word(text, "for");
}

/* The IR has no trace of `for (;;)`, so it is looked for above the first statement. */
static void place_loop(struct loop *loop, struct routine *routine)
{
	const struct point *first = &routine->points[routine->block_start[loop->head]];

	for (uint32_t b = loop->head; b < routine->body->block_count; b++) {
		struct point *exit = (struct point *)routine_exit(routine, b);

		if (!leaves(loop, exit) || exit->loop)
			continue;
		exit->loop = loop;
		if (!loop->test && has_loop_word(routine, exit->position.line))
			loop->test = exit;
	}
	loop->position = loop->test ? loop->test->position : first->position;
	if (loop->test)
		return;
	loop->test = first;
	for (uint32_t up = 0; up < MIN((uint32_t)KEYWORD_REACH, first->position.line); up++) {
		if (has_loop_word(routine, first->position.line - up)) {
			loop->position = (struct ir_position){ first->position.line - up, 1 };
			return;
		}
	}
	/* It is made of a goto. */
	loop->position = routine_exit(routine, *vec_last(&routine->flow->blocks[loop->head].before))
				 ->position;
}

static int by_size(const void *left, const void *right)
{
	const struct loop *a = left, *b = right;

	return a->size != b->size ? (int)a->size - (int)b->size : (int)a->head - (int)b->head;
}

static void find_loops(struct routine *routine)
{
	for (uint32_t b = 0; b < routine->body->block_count; b++)
		if (routine->body->blocks[b].loop_head)
			vec_add(routine->scope->arena, &routine->loops, loop_from(routine, b));
	vec_sort(&routine->loops, by_size);
	vec_each(loop, &routine->loops)
		place_loop(loop, routine);
}

struct routine *routine_of(struct scope *scope, const struct ir_function *ir)
{
	struct routine *routine = map_get_bytes(&scope->routines, &ir, sizeof(ir));

	if (routine)
		return routine;
	routine = arena_new(scope->arena, struct routine);
	*routine = (struct routine){ .scope = scope, .ir = ir, .body = ir_body(ir) };
	routine->flow = flow_build(scope->arena, routine->body);
	list_points(routine);
	find_loops(routine);
	sinks_find(routine);
	map_enter(&scope->routines, &ir, sizeof(ir))->value = routine;
	return routine;
}

bool routine_has(const struct routine *routine, const struct variable *variable)
{
	if (variable->kind == VARIABLE_CONTENT)
		return routine_has(routine, variable->pointer);
	for (uint32_t i = 0; variable->kind == VARIABLE_LOCAL && i < routine->body->variable_count;
	     i++)
		if (same(routine->body->variables[i].name, variable->name))
			return true;
	return variable->kind != VARIABLE_LOCAL && variable->kind != VARIABLE_TEMPORARY;
}

uint32_t point_next_count(const struct point *point)
{
	return point->exit ? point->exit->edge_count : 1;
}

const struct point *point_next(const struct routine *routine, const struct point *point, uint32_t i)
{
	return point->exit ? &routine->points[routine->block_start[point->exit->edges[i].block]]
			   : point + 1;
}

bool point_is_call(const struct point *point)
{
	return point->stmt && point->stmt->kind == IR_CALL;
}

bool point_is_test(const struct point *point)
{
	return point->exit && (point->exit->exit == IR_BRANCH || point->exit->exit == IR_SWITCH);
}

bool point_returns(const struct point *point)
{
	return point->exit && point->exit->exit == IR_RETURN;
}

bool point_dominates(const struct routine *routine, const struct point *first,
		     const struct point *then)
{
	return first->block == then->block
		       ? first->index < then->index
		       : flow_dominates(routine->flow, first->block, then->block);
}

const struct point *point_before(const struct routine *routine, const struct point *at)
{
	return at > routine->points && at[-1].block == at->block ? at - 1 : NULL;
}

mentions test_subjects(const struct routine *routine, const struct point *test)
{
	mentions all = { 0 };

	mentions_add(routine->scope->arena, &all, &test->reads, 1);
	for (const struct point *at = test; (at = point_before(routine, at));)
		if (at->writes && mentions_weight(&all, at->writes) == 1)
			mentions_add(routine->scope->arena, &all, &at->reads, 1);
	return all;
}

bool *blocks_leading_to(const struct routine *routine, uint32_t goal, uint32_t avoiding)
{
	bool *leads = arena_alloc(routine->scope->arena, routine->body->block_count, sizeof(bool));
	numbers pending = { 0 };

	vec_push(&pending, goal);
	while (pending.len) {
		uint32_t block = pending.at[--pending.len];

		if (leads[block] || block == avoiding)
			continue;
		leads[block] = true;
		vec_each(from, &routine->flow->blocks[block].before)
			vec_push(&pending, *from);
	}
	vec_free(&pending);
	return leads;
}

/* An argument that is about the number of its own line, and is not spelled there, is __LINE__. */
static const char *without_line_numbers(const struct routine *routine, const char *text, int line)
{
	const char *source = scope_line(routine->scope, routine->ir->file, line);
	struct arena *arena = routine->scope->arena;
	struct buf out = { 0 };

	for (const char *at = text; *at;) {
		bool opens = at > text && (at[-1] == '(' || (at > text + 1 && at[-2] == ','));
		char *end = NULL;
		long value = opens && isdigit((unsigned char)*at) ? strtol(at, &end, 10) : -1;

		if (end && value >= line && value <= line + LINE_SLACK &&
		    (*end == ',' || *end == ')') &&
		    !strstr(source, arena_strndup(arena, at, (size_t)(end - at)))) {
			buf_puts(&out, "__LINE__");
			at = end;
		} else {
			buf_putc(&out, *at++);
		}
	}
	return buf_finish(&out, arena);
}

const char *point_text(const struct routine *routine, const struct point *point)
{
	static const char *const words[IR_HALT + 1] = {
		[IR_BRANCH] = "if ", [IR_SWITCH] = "switch ", [IR_RETURN] = "return "
	};
	struct buf text = { 0 };

	if (point->text)
		return point->text;
	if (point->stmt) {
		ir_print_stmt(&text, routine->body, point->stmt);
	} else if (words[point->exit->exit]) {
		buf_puts(&text, words[point->exit->exit]);
		if (point->exit->value)
			ir_print_expr(&text, routine->body, point->exit->value);
	}
	routine->points[point->index].text =
		without_line_numbers(routine, buf_text(&text), (int)point->position.line);
	buf_free(&text);
	return point->text;
}

const char *expr_text(const struct routine *routine, const struct ir_expr *expr)
{
	struct buf text = { 0 };

	ir_print_expr(&text, routine->body, expr);

	const char *plain =
		without_line_numbers(routine, buf_text(&text), (int)expr->position.line);
	buf_free(&text);
	return plain;
}
