/*
 * The IR as C. For people, expressions read as the source did: implicit casts and decay are left
 * out, and a temporary is shown as what it holds. A whole function is printed as it is.
 */
#include <inttypes.h>
#include <string.h>

#include "spoor/lex.h"
#include "spoor/text.h"
#include "wire.h"

enum { BINDS_UNARY = 11, BINDS_POSTFIX = 12, TEMPORARY_DEPTH = 3, STRING_SHOWN = 60 };

static const struct {
	const char *text;
	int binds;
} operators[] = {
	[IR_NEGATE] = { "-", BINDS_UNARY },
	[IR_COMPLEMENT] = { "~", BINDS_UNARY },
	[IR_NOT] = { "!", BINDS_UNARY },
	[IR_MUL] = { "*", 10 },
	[IR_DIV] = { "/", 10 },
	[IR_MOD] = { "%", 10 },
	[IR_ADD] = { "+", 9 },
	[IR_SUB] = { "-", 9 },
	[IR_SHL] = { "<<", 8 },
	[IR_SHR] = { ">>", 8 },
	[IR_LT] = { "<", 7 },
	[IR_LE] = { "<=", 7 },
	[IR_GT] = { ">", 7 },
	[IR_GE] = { ">=", 7 },
	[IR_EQ] = { "==", 6 },
	[IR_NE] = { "!=", 6 },
	[IR_AND] = { "&", 5 },
	[IR_XOR] = { "^", 4 },
	[IR_OR] = { "|", 3 },
};

struct printer {
	struct buf *out;
	const struct ir_body *body;
	bool exact; /* show every cast and temporary */
	int depth;  /* of temporaries being shown as their values */
};

static void print(struct printer *p, const struct ir_expr *expr, int binds);

static void print_args(struct printer *p, const struct ir_stmt *stmt, uint32_t first)
{
	buf_putc(p->out, '(');
	for (uint32_t i = first; i < stmt->arg_count; i++) {
		buf_puts(p->out, i > first ? ", " : "");
		print(p, stmt->args[i], 0);
	}
	buf_putc(p->out, ')');
}

/* The name of the C++ library's method that a statement calls, if it reads better as one. */
static const char *method_of(const struct printer *p, const struct ir_stmt *stmt)
{
	const char *name = stmt->kind == IR_CALL && ir_callee(stmt) ? ir_callee(stmt)->name : "";
	const char *own = strrchr(name, ':');

	if (p->exact || !starts_with(name, "std::") || own == name + strlen("std:") ||
	    !stmt->arg_count || strstr(name, own) != own || own[1] == '~')
		return NULL;
	return !starts_with(own + 1, "operator") ||
			       (same(own + 1, "operator[]") && stmt->arg_count == 2)
		       ? own + 1
		       : NULL;
}

static void print_method(struct printer *p, const struct ir_stmt *stmt, const char *method)
{
	const struct ir_expr *object = ir_uncast(stmt->args[0]);

	print(p, object->op == IR_ADDRESS ? object->a : object, BINDS_POSTFIX);
	if (same(method, "operator[]")) {
		buf_putc(p->out, '[');
		print(p, stmt->args[1], 0);
		buf_putc(p->out, ']');
	} else {
		buf_printf(p->out, ".%s", method);
		print_args(p, stmt, 1);
	}
}

static void print_call(struct printer *p, const struct ir_stmt *stmt)
{
	const char *method = method_of(p, stmt);

	if (method) {
		print_method(p, stmt, method);
		return;
	}
	buf_puts(p->out, p->exact && stmt->is_virtual ? "virtual " : "");
	print(p, stmt->value, BINDS_POSTFIX);
	print_args(p, stmt, 0);
}

/* A temporary is set once, or once on each arm of a condition. Gives how often. */
static size_t find_setters(const struct ir_stmt *out[2], const struct ir_body *body,
			   uint32_t variable)
{
	size_t count = 0;

	for (uint32_t i = 0; i < body->block_count; i++) {
		for (uint32_t j = 0; j < body->blocks[i].stmt_count; j++) {
			const struct ir_stmt *stmt = &body->blocks[i].stmts[j];

			if ((stmt->kind == IR_ASSIGN || stmt->kind == IR_CALL) && stmt->target &&
			    stmt->target->op == IR_LOCAL && stmt->target->variable == variable &&
			    count++ < 2)
				out[count - 1] = stmt;
		}
	}
	return count;
}

static void print_setter(struct printer *p, const struct ir_stmt *stmt, int binds)
{
	p->depth++;
	if (stmt->kind == IR_CALL)
		print_call(p, stmt);
	else
		print(p, stmt->value, binds);
	p->depth--;
}

static void print_local(struct printer *p, uint32_t variable, int binds)
{
	const struct ir_stmt *setters[2] = { 0 };
	size_t count = 0;

	if (p->body && p->body->variables[variable].name) {
		buf_puts(p->out, p->body->variables[variable].name);
		return;
	}
	if (p->exact || !p->body) {
		buf_printf(p->out, "t%" PRIu32, variable);
		return;
	}
	if (p->depth < TEMPORARY_DEPTH)
		count = find_setters(setters, p->body, variable);
	if (count == 1) {
		print_setter(p, setters[0], binds);
	} else if (count == 2) {
		buf_puts(p->out, "(... ? ");
		print_setter(p, setters[0], 0);
		buf_puts(p->out, " : ");
		print_setter(p, setters[1], 0);
		buf_putc(p->out, ')');
	} else {
		buf_puts(p->out, "...");
	}
}

static void print_int(struct printer *p, const struct ir_expr *expr)
{
	if (expr->type->kind == IR_TYPE_POINTER && !expr->value)
		buf_puts(p->out, "NULL");
	else if (expr->type->is_signed)
		buf_printf(p->out, "%" PRId64, expr->value);
	else
		buf_printf(p->out, "%" PRIu64, (uint64_t)expr->value);
}

static void print_string(struct printer *p, const char *string)
{
	size_t len = strlen(string), shown = p->exact ? len : MIN(len, (size_t)STRING_SHOWN);

	buf_putc(p->out, '"');
	text_escape(p->out, string, shown);
	buf_puts(p->out, shown < len ? "...\"" : "\"");
}

/* Whether it is the reference that a container gives to an element. */
static bool is_element(const struct printer *p, const struct ir_expr *expr)
{
	const struct ir_stmt *setters[2];

	return expr->op == IR_LOCAL && p->body && !p->body->variables[expr->variable].name &&
	       find_setters(setters, p->body, expr->variable) == 1 && method_of(p, setters[0]) &&
	       lex_among(method_of(p, setters[0]), "operator[] at front back");
}

/* Steps over what the source does not spell. */
static const struct ir_expr *spelled(const struct printer *p, const struct ir_expr *expr)
{
	while (!p->exact && ((expr->op == IR_CAST && expr->implicit) ||
			     (expr->op == IR_DEREF && is_element(p, expr->a)) ||
			     (expr->op == IR_ADDRESS && expr->a->type->kind == IR_TYPE_ARRAY)))
		expr = expr->a;
	return expr;
}

static bool is_subscript(const struct ir_expr *expr)
{
	return expr->op == IR_INDEX || (expr->op == IR_DEREF && expr->a->op == IR_ADD);
}

static void print_field(struct printer *p, const struct ir_expr *expr)
{
	const struct ir_expr *record = expr->a;

	while (!p->exact && record->op == IR_FIELD && *record->field->name == '#')
		record = record->a;

	bool arrow = record->op == IR_DEREF && !is_subscript(record);
	print(p, arrow ? record->a : record, BINDS_POSTFIX);
	buf_printf(p->out, "%s%s", arrow ? "->" : ".", expr->field->name);
}

static int binding(const struct ir_expr *expr)
{
	if (expr->op >= IR_NEGATE)
		return operators[expr->op].binds;
	if (expr->op == IR_ADDRESS || expr->op == IR_CAST ||
	    (expr->op == IR_DEREF && !is_subscript(expr)))
		return BINDS_UNARY;
	return BINDS_POSTFIX;
}

static void print_operation(struct printer *p, const struct ir_expr *expr)
{
	if (is_subscript(expr)) {
		const struct ir_expr *pair = expr->op == IR_INDEX ? expr : expr->a;

		print(p, pair->a, BINDS_POSTFIX);
		buf_putc(p->out, '[');
		print(p, pair->b, 0);
		buf_putc(p->out, ']');
	} else if (expr->op >= IR_ADD) {
		print(p, expr->a, binding(expr));
		buf_printf(p->out, " %s ", operators[expr->op].text);
		print(p, expr->b, binding(expr) + 1);
	} else {
		if (expr->op == IR_CAST)
			buf_printf(p->out, "(%s)", expr->type->name);
		else if (expr->op >= IR_NEGATE)
			buf_puts(p->out, operators[expr->op].text);
		else
			buf_putc(p->out, expr->op == IR_DEREF ? '*' : '&');
		print(p, expr->a, BINDS_UNARY);
	}
}

static void print(struct printer *p, const struct ir_expr *expr, int binds)
{
	expr = spelled(p, expr);

	bool bracket = binding(expr) < binds;
	buf_puts(p->out, bracket ? "(" : "");
	if (expr->op == IR_UNKNOWN)
		buf_putc(p->out, '?');
	else if (expr->op == IR_INT)
		print_int(p, expr);
	else if (expr->op == IR_FLOAT)
		buf_printf(p->out, "%g", expr->real);
	else if (expr->op == IR_FUNCTION || expr->op == IR_GLOBAL)
		buf_puts(p->out, expr->symbol->name);
	else if (expr->op == IR_STRING)
		print_string(p, expr->string);
	else if (expr->op == IR_LOCAL)
		print_local(p, expr->variable, binds);
	else if (expr->op == IR_FIELD)
		print_field(p, expr);
	else
		print_operation(p, expr);
	buf_puts(p->out, bracket ? ")" : "");
}

static void print_declaration(struct printer *p, const struct ir_stmt *stmt)
{
	buf_printf(p->out, "%s ", stmt->target->type->name);
	print(p, stmt->target, 0);
	if (!stmt->value)
		return;
	buf_puts(p->out, " of ");
	print(p, stmt->value, 0);
}

static void print_stmt(struct printer *p, const struct ir_stmt *stmt)
{
	const struct ir_expr *target = stmt->target;

	if (stmt->kind == IR_DECLARE) {
		print_declaration(p, stmt);
		return;
	}
	if (target && (p->exact || !p->body || target->op != IR_LOCAL ||
		       p->body->variables[target->variable].name)) {
		print(p, target, 0);
		buf_puts(p->out, " = ");
	}
	if (stmt->kind == IR_ZERO) {
		buf_puts(p->out, "{ 0 }");
	} else if (stmt->kind == IR_CALL) {
		print_call(p, stmt);
	} else if (stmt->kind == IR_OPAQUE) {
		buf_puts(p->out, "opaque");
		print_args(p, stmt, 0);
	} else {
		print(p, stmt->value, 0);
	}
}

void ir_print_expr(struct buf *out, const struct ir_body *body, const struct ir_expr *expr)
{
	print(&(struct printer){ .out = out, .body = body }, expr, 0);
}

void ir_print_stmt(struct buf *out, const struct ir_body *body, const struct ir_stmt *stmt)
{
	print_stmt(&(struct printer){ .out = out, .body = body }, stmt);
}

static void print_exit(struct printer *p, const struct ir_block *block)
{
	static const char *const words[] = { [IR_JUMP] = "goto",
					     [IR_BRANCH] = "if",
					     [IR_SWITCH] = "switch",
					     [IR_RETURN] = "return",
					     [IR_HALT] = "halt" };

	buf_printf(p->out, "  %s", words[block->exit]);
	if (block->value) {
		buf_putc(p->out, ' ');
		print(p, block->value, 0);
	}
	for (uint32_t i = 0; i < block->edge_count; i++) {
		const struct ir_edge *edge = &block->edges[i];

		if (block->value && i + 1 == block->edge_count)
			buf_puts(p->out, " else");
		else if (block->exit == IR_BRANCH)
			buf_puts(p->out, " then");
		else if (block->exit == IR_SWITCH && edge->low == edge->high)
			buf_printf(p->out, " case %" PRId64, edge->low);
		else if (block->exit == IR_SWITCH)
			buf_printf(p->out, " case %" PRId64 "..%" PRId64, edge->low, edge->high);
		buf_printf(p->out, " b%" PRIu32, edge->block);
	}
	buf_putc(p->out, '\n');
}

void ir_print_function(struct buf *out, const struct ir_function *function)
{
	const struct ir_body *body = ir_body(function);
	struct printer p = { .out = out, .body = body, .exact = true };

	buf_printf(out, "%s(", function->symbol->name);
	for (uint32_t i = 0; i < body->param_count; i++) {
		buf_printf(out, "%s%s ", i ? ", " : "", body->variables[i].type->name);
		print_local(&p, i, 0);
	}
	buf_puts(out, function->variadic ? ", ...)\n" : ")\n");
	for (uint32_t i = 0; i < body->block_count; i++) {
		const struct ir_block *block = &body->blocks[i];

		buf_printf(out, "b%" PRIu32 ":%s\n", i, block->loop_head ? " loop" : "");
		for (uint32_t j = 0; j < block->stmt_count; j++) {
			buf_puts(out, "  ");
			print_stmt(&p, &block->stmts[j]);
			if (block->stmts[j].build_condition)
				buf_printf(out, " #if %s", block->stmts[j].build_condition);
			buf_putc(out, '\n');
		}
		print_exit(&p, block);
	}
}
