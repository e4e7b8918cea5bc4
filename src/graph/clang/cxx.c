/* C++'s own expressions and statements: new, delete, exceptions, and `for` over a range. */
#include <string.h>

#include "lower.h"

/* Over what follows the keyword, which may come after "::". */
static struct lexer after_keyword(struct builder *b, CXCursor expression)
{
	struct lexer lexer =
		parse_spelling(b->lowering->parse, clang.getCursorLocation(expression));

	while (token_is(lex_next(&lexer), ":"))
		continue;
	return lexer;
}

/* From just inside an opening bracket; gives the token after the one that closes it. */
static struct token skip_brackets(struct lexer *lexer, const char *open, const char *close)
{
	struct token token;

	for (int depth = 1; depth && (token = lex_next(lexer)).kind;)
		depth += token_is(token, open) - token_is(token, close);
	return lex_next(lexer);
}

struct new_form {
	bool placed, array, initialised;
};

/* libclang does not say which of its optional parts a `new` has, but its tokens do. */
static struct new_form read_new(struct builder *b, CXCursor expression)
{
	struct lexer lexer = after_keyword(b, expression);
	struct token token = lex_next(&lexer);
	struct new_form form = { 0 };

	if (token_is(token, "(")) {
		token = skip_brackets(&lexer, "(", ")");
		form.placed = token.kind == TOKEN_NAME || token_is(token, ":");
	}
	while (token.kind == TOKEN_NAME || (token.kind == TOKEN_MARK && strchr(":*<", *token.at)))
		token = token_is(token, "<") ? skip_brackets(&lexer, "<", ">") : lex_next(&lexer);
	for (; token_is(token, "["); token = skip_brackets(&lexer, "[", "]"))
		form.array = true;
	form.initialised = token_is(token, "(") || token_is(token, "{");
	return form;
}

static const struct ir_expr *size_of(struct builder *b, const struct ir_type *type,
				     const struct ir_expr *count)
{
	const struct ir_expr *size = type->size < 0 ? make_leaf(b, IR_UNKNOWN, &type_size)
						    : make_int(b, &type_size, type->size);

	if (!count)
		return size;
	count = make_cast(b, &type_size, count, true);
	return type->size == 1 ? count : make_op(b, IR_MUL, &type_size, count, size);
}

/* A placed object lies where it is told to; `new (std::nothrow)` allocates as any other does. */
static const struct ir_expr *allocate(struct builder *b, const struct ir_type *type, bool array,
				      const struct ir_expr *size, const struct ir_expr *placement)
{
	const char *name = array ? "operator new[]" : "operator new";

	if (!placement)
		return CALL(b, name, type, size);
	if (placement->type->kind == IR_TYPE_POINTER)
		return make_saved(b, make_cast(b, type, placement, true));
	return CALL(b, name, type, size, make_address(b, placement));
}

const struct ir_expr *cxx_new(struct builder *b, CXCursor expression)
{
	const struct ir_type *type = lower_type(b, expression);
	cursors parts = api_operands(b->scratch, expression);
	struct new_form form = read_new(b, expression);
	CXCursor value = clang.getNullCursor();

	if (type->kind != IR_TYPE_POINTER)
		return lower_lost(b, expression);
	if (parts.len > (size_t)form.placed + form.array &&
	    (form.initialised ||
	     clang.getCursorReferenced(*vec_last(&parts)).kind == CXCursor_Constructor))
		value = parts.at[--parts.len];

	const struct ir_expr *placement =
		form.placed && parts.len ? lower_value(b, parts.at[0]) : NULL;
	const struct ir_expr *count =
		form.array && parts.len ? lower_value(b, *vec_last(&parts)) : NULL;
	const struct ir_expr *size = size_of(b, type->target, count);
	const struct ir_expr *pointer = allocate(b, type, form.array, size, placement);
	bool constructed = clang.getCursorReferenced(value).kind == CXCursor_Constructor;
	if (form.array && form.initialised && !constructed)
		CALL(b, "memset", NULL, pointer, make_int(b, &type_int, 0), size);
	if (form.array && !api_is_null(value) &&
	    (constructed || value.kind == CXCursor_InitListExpr))
		lower_effect(b, value);
	else if (!form.array && !api_is_null(value))
		lower_initialiser(b, make_deref(b, pointer), clang.getCursorType(value), value);
	return pointer;
}

const struct ir_expr *cxx_delete(struct builder *b, CXCursor expression)
{
	cursors parts = api_operands(b->scratch, expression);
	struct lexer lexer = after_keyword(b, expression);
	bool array = token_is(lex_next(&lexer), "[");

	if (!parts.len)
		return lower_lost(b, expression);

	const struct ir_expr *pointer = lower_value(b, parts.at[0]);
	CXType object =
		clang.getPointeeType(clang.getCanonicalType(clang.getCursorType(parts.at[0])));
	if (!array && class_needs_destroying(b, object)) {
		uint32_t there = cfg_block(b), after = cfg_block(b);

		cfg_branch(b, pointer, there, after);
		b->current = there;
		class_destroy(b, make_deref(b, pointer), object, true);
		cfg_enter(b, after);
	}
	CALL(b, array ? "operator delete[]" : "operator delete", NULL, pointer);
	return make_leaf(b, IR_UNKNOWN, &type_void);
}

const struct ir_expr *cxx_throw(struct builder *b, CXCursor expression)
{
	cursors parts = api_operands(b->scratch, expression);

	vec_each(part, &parts)
		lower_effect(b, *part);
	lower_cleanups(b, b->throw_to ? b->throw_to->cleanups : 0);
	if (b->throw_to) {
		cfg_jump(b, b->throw_to->block);
	} else {
		call_emit(b, make_library_function(b, "throw"), (exprs){ 0 }, NULL);
		cfg_exit(b, IR_HALT, NULL);
	}
	return make_leaf(b, IR_UNKNOWN, &type_void);
}

static void lower_handler(struct builder *b, CXCursor handler)
{
	cursors parts = api_children(b->scratch, handler);

	vec_each(part, &parts) {
		if (part->kind == CXCursor_VarDecl) {
			const struct ir_expr *caught = lower_bare_local(b, *part);

			cfg_assign(b, caught, make_leaf(b, IR_UNKNOWN, caught->type));
		}
		lower_statement(b, *part);
	}
}

/* Handlers are entered from each `throw`, and from the start, for whatever a callee may throw. */
void cxx_try(struct builder *b, CXCursor statement)
{
	cursors parts = api_children(b->scratch, statement);
	struct target handlers = { cfg_block(b), b->cleanups.len }, *outer = b->throw_to;
	uint32_t body = cfg_block(b), after = cfg_block(b);

	if (!parts.len)
		return;
	cfg_branch(b, make_leaf(b, IR_UNKNOWN, &type_int), body, handlers.block);
	b->current = body;
	b->throw_to = &handlers;
	lower_statement(b, parts.at[0]);
	b->throw_to = outer;
	cfg_enter(b, after);
	for (size_t i = 1; i < parts.len; i++) {
		b->current = cfg_block(b);
		cfg_edge(b, handlers.block, (struct ir_edge){ .block = b->current });
		lower_handler(b, parts.at[i]);
		cfg_enter(b, after);
	}
}

static void bind_element(struct builder *b, CXCursor variable, const struct ir_expr *element)
{
	if (variable.kind != CXCursor_VarDecl) {
		cxx_bind(b, variable, element);
		return;
	}

	const struct ir_expr *place = lower_bare_local(b, variable);
	bool reference = api_is_reference(clang.getCursorType(variable));
	cfg_assign(b, place,
		   reference ? make_address(b, element) : make_cast(b, place->type, element, true));
}

/* An array is counted through. Of any other range, each round takes what std::begin points to. */
void cxx_range_for(struct builder *b, CXCursor statement)
{
	cursors parts = api_children(b->scratch, statement);

	if (parts.len < 3)
		return;

	CXCursor variable = parts.at[parts.len - 3];
	const struct ir_expr *range = lower_value(b, parts.at[parts.len - 2]), *index = NULL,
			     *element;
	uint32_t head = cfg_block(b), body = cfg_block(b), step = cfg_block(b),
		 after = cfg_block(b);
	if (range->type->kind == IR_TYPE_ARRAY && ir_is_place(range)) {
		index = make_variable(b, NULL, &type_long);
		cfg_assign(b, index, make_int(b, &type_long, 0));
	}
	cfg_enter(b, head);
	cfg_branch(b,
		   index ? make_op(b, IR_LT, &type_int, index,
				   make_int(b, &type_long, range->type->count))
			 : make_leaf(b, IR_UNKNOWN, &type_int),
		   body, after);
	b->current = body;
	if (index) {
		element = make_op(b, IR_INDEX, range->type->target, range, index);
	} else {
		const struct ir_type *type = type_of(
			b->lowering, clang.getNonReferenceType(clang.getCursorType(variable)));

		element = make_deref(b, CALL(b, "std::begin", type_pointer(b->lowering, type),
					     make_address(b, range)));
	}
	bind_element(b, variable, element);
	lower_loop_body(b, *vec_last(&parts), step, after);
	if (index)
		cfg_assign(b, index,
			   make_op(b, IR_ADD, &type_long, index, make_int(b, &type_long, 1)));
	cfg_jump(b, head);
	b->current = after;
}

/* `auto [a, b] = whole;` names the fields in their order. */
void cxx_bind(struct builder *b, CXCursor declaration, const struct ir_expr *whole)
{
	cursors children = api_children(b->scratch, declaration);
	uint32_t next = 0;

	if (!whole && (!children.len || !api_is_expression(*vec_last(&children))))
		return;
	if (!whole)
		whole = lower_value(b, *vec_last(&children));
	vec_each(name, &children) {
		if (name->kind != CXCursor_UnexposedDecl || next >= whole->type->field_count)
			continue;

		struct local *local = arena_new(b->scratch, struct local);
		*local = (struct local){ make_field(b, whole, &whole->type->fields[next++]),
					 .captured = true };
		api_remember(&b->locals, *name, local);
	}
}
