/*
 * Calls. In C++, libclang shows functions, methods, operators and constructors all as one kind of
 * cursor; each becomes a plain call, with the object's address first and references as pointers.
 */
#include <string.h>

#include "lower.h"

struct call {
	CXCursor cursor, declaration; /* the second is null for a call through a pointer */
	CXType type;		      /* of the function */
	const struct ir_expr *function;
	exprs args;
	cursors rest; /* the arguments that are still to be lowered */
	bool is_virtual;
};

const struct ir_expr *call_emit(struct builder *b, const struct ir_expr *function, exprs args,
				const struct ir_type *result)
{
	const struct ir_expr *target = result ? make_variable(b, NULL, result) : NULL;

	cfg_emit(b, (struct ir_stmt){ .kind = IR_CALL,
				      .target = target,
				      .value = function,
				      .args = args.at,
				      .arg_count = (uint32_t)args.len });
	return target;
}

const struct ir_expr *call_library(struct builder *b, const char *name,
				   const struct ir_type *result, const struct ir_expr *const *list)
{
	exprs args = { 0 };

	for (; *list; list++)
		vec_add(b->arena, &args, *list);
	return call_emit(b, make_library_function(b, name), args, result);
}

static bool never_returns(struct builder *b, const struct call *call)
{
	const struct ir_type *type = call->function->type->target;

	if (type && type->kind == IR_TYPE_FUNCTION &&
	    strstr(type->name, ") __attribute__((noreturn))") &&
	    (ends_with(type->name, "((noreturn))") || ends_with(type->name, "noexcept") ||
	     ends_with(type->name, "throw()")))
		return true;
	return !api_is_null(call->declaration) &&
	       symbol_of(b->lowering, call->declaration)->noreturn;
}

/* Gives NULL unless the call is to something that makes no call. */
static const struct ir_expr *lower_builtin(struct builder *b, const struct call *call)
{
	const struct ir_symbol *symbol =
		call->function->op == IR_FUNCTION ? call->function->symbol : NULL;

	if (!symbol || !symbol->system || (symbol->header && !b->lowering->parse->cxx))
		return NULL;
	if (call->rest.len == 1 && lex_among(symbol->name, "std::move std::forward std::as_const"))
		return lower_value(b, call->rest.at[0]);
	if (call->rest.len == 1 && same(symbol->name, "std::addressof"))
		return make_address(b, lower_value(b, call->rest.at[0]));
	if (call->rest.len &&
	    lex_among(symbol->name, "expect expect_with_probability assume_aligned"))
		return lower_value(b, call->rest.at[0]);
	if (!starts_with(symbol->name, "std::numeric_limits::") &&
	    !lex_among(
		    symbol->name,
		    "constant_p object_size dynamic_object_size classify_type huge_val huge_valf inf inff"))
		return NULL;

	const struct ir_expr *constant = lower_constant(b, call->cursor);
	return constant ? constant : make_leaf(b, IR_UNKNOWN, lower_type(b, call->cursor));
}

static void call_declared(struct call *call, struct builder *b, CXCursor declaration)
{
	call->declaration = declaration;
	call->type = clang.getCanonicalType(clang.getCursorType(declaration));
	call->function = make_function(b, declaration);
}

static void call_through(struct call *call, struct builder *b, CXCursor callee)
{
	call->type = clang.getCanonicalType(clang.getCursorType(callee));
	if (call->type.kind == CXType_Pointer)
		call->type = clang.getPointeeType(call->type);
	call->function = lower_value(b, callee);
	if (ir_uncast(call->function)->op == IR_FUNCTION)
		call->function = ir_uncast(call->function);
}

static void add_object(struct call *call, struct builder *b, const struct ir_expr *object)
{
	if (object->type->kind != IR_TYPE_POINTER)
		object = make_address(b, object);
	vec_add(b->arena, &call->args, object);
	call->is_virtual = clang.Cursor_isDynamicCall(call->cursor);
}

/* In a template, a name may still stand for several functions. The first that fits will do. */
static CXCursor named_function(CXCursor callee, size_t arg_count)
{
	bool is_name = callee.kind == CXCursor_DeclRefExpr || callee.kind == CXCursor_MemberRefExpr;
	CXCursor named = is_name ? clang.getCursorReferenced(callee) : clang.getNullCursor();
	unsigned count =
		named.kind == CXCursor_OverloadedDeclRef ? clang.getNumOverloadedDecls(named) : 0;

	for (unsigned i = 0; i < count; i++) {
		CXCursor candidate = clang.getOverloadedDecl(named, i);

		if (api_is_function(candidate) &&
		    (count == 1 ||
		     clang.getNumArgTypes(clang.getCursorType(candidate)) == (int)arg_count))
			return candidate;
	}
	return api_is_function(named) ? named : clang.getNullCursor();
}

static cursors arguments_of(struct builder *b, CXCursor call)
{
	cursors list = { 0 };

	for (int i = 0; i < clang.Cursor_getNumArguments(call); i++)
		vec_add(b->scratch, &list, clang.Cursor_getArgument(call, (unsigned)i));
	return list;
}

/* `a + b` has its operands as its arguments, and the operator second among its children. */
static bool resolve_operator(struct call *call, struct builder *b, const cursors *operands)
{
	cursors args = arguments_of(b, call->cursor);

	if (!args.len || operands->len < 2 || args.at[0].data[1] != operands->at[0].data[1])
		return false;

	CXCursor declaration = named_function(lower_strip(b, operands->at[1]), args.len);
	if (api_is_null(declaration))
		call_through(call, b, operands->at[1]);
	else
		call_declared(call, b, declaration);
	call->rest = args;
	if (class_has_self(declaration)) {
		add_object(call, b, lower_value(b, args.at[0]));
		call->rest = (cursors){ args.at + 1, args.len - 1, 0 };
	}
	return true;
}

static void resolve(struct call *call, struct builder *b, const cursors *operands)
{
	if (b->lowering->parse->cxx && resolve_operator(call, b, operands))
		return;

	CXCursor callee = lower_strip(b, operands->at[0]);
	CXCursor declaration = named_function(callee, operands->len - 1);
	call->rest = (cursors){ operands->at + 1, operands->len - 1, 0 };
	/* Default arguments are not among the children. */
	if (b->lowering->parse->cxx && call->cursor.kind == CXCursor_CallExpr)
		call->rest = arguments_of(b, call->cursor);
	if (api_is_null(declaration)) {
		call_through(call, b, operands->at[0]);
		return;
	}
	call_declared(call, b, declaration);
	if (callee.kind != CXCursor_MemberRefExpr)
		return;

	cursors object = api_operands(b->scratch, callee);
	const struct ir_expr *value = object.len ? lower_value(b, object.at[0]) : b->self;
	if (class_has_self(declaration))
		add_object(call, b, value ? value : make_leaf(b, IR_UNKNOWN, &type_unknown));
}

/* Outside code that is given a lambda will call it, so its function is named after the arguments.
 */
static void add_callbacks(struct call *call, struct builder *b)
{
	if (call->function->op != IR_FUNCTION || !call->function->symbol->system)
		return;
	vec_each(arg, &call->rest) {
		CXCursor method = class_call_operator(b, clang.getCursorType(*arg));

		if (!api_is_null(method))
			vec_add(b->arena, &call->args, make_function(b, method));
	}
}

static void lower_arguments(struct call *call, struct builder *b)
{
	vec_each(arg, &call->rest)
		vec_add(b->arena, &call->args, lower_value(b, *arg));
}

static void pass_arguments(struct call *call, struct builder *b)
{
	bool cxx = b->lowering->parse->cxx;

	for (size_t i = 0; i < call->rest.len; i++) {
		const struct ir_expr **arg = &call->args.at[call->args.len - call->rest.len + i];
		bool by_reference =
			cxx && api_is_reference(clang.getArgType(call->type, (unsigned)i));

		*arg = by_reference ? make_address(b, *arg) : make_decayed(b, *arg);
	}
	if (cxx)
		add_callbacks(call, b);
}

static void emit(struct builder *b, const struct call *call, const struct ir_expr *target)
{
	cfg_emit(b, (struct ir_stmt){ .kind = IR_CALL,
				      .target = target,
				      .value = call->function,
				      .args = call->args.at,
				      .arg_count = (uint32_t)call->args.len,
				      .is_virtual = call->is_virtual });
	if (never_returns(b, call))
		cfg_exit(b, IR_HALT, NULL);
}

static bool ends_in_bracket(struct builder *b, CXCursor cursor)
{
	size_t end = function_extent(b, cursor).span.end;

	return end && strchr(")}", b->origin->text[end - 1]);
}

static const struct ir_expr *lower_construction(struct builder *b, struct call *call,
						CXCursor constructor, const struct ir_expr *target)
{
	CXType type = clang.getCursorType(call->cursor);

	call->rest = arguments_of(b, call->cursor);
	if (type_is_plain(lower_type(b, call->cursor)))
		return call->rest.len ? lower_value(b, call->rest.at[0])
				      : make_int(b, lower_type(b, call->cursor), 0);
	if (call->rest.len == 1 && class_copies_bits(b, constructor))
		return lower_value(b, call->rest.at[0]);
	if (!target || !same(target->type->name, type_of(b->lowering, type)->name))
		target = make_variable(b, NULL, type_of(b->lowering, type));
	if (!call->rest.len && clang.isPODType(type)) {
		if (ends_in_bracket(b, call->cursor) && !b->global)
			cfg_emit(b, (struct ir_stmt){ .kind = IR_ZERO, .target = target });
		return target;
	}
	call_declared(call, b, constructor);
	vec_add(b->arena, &call->args,
		target->type->kind == IR_TYPE_ARRAY ? make_decayed(b, target)
						    : make_address(b, target));
	lower_arguments(call, b);
	pass_arguments(call, b);
	emit(b, call, NULL);
	return target;
}

/* Gives NULL unless the call only copies an object or turns a lambda into a function pointer. */
static const struct ir_expr *lower_made_up_method(struct builder *b, const struct call *call)
{
	if (call->declaration.kind == CXCursor_ConversionFunction)
		return lambda_as_pointer(b, clang.getCursorSemanticParent(call->declaration));
	if (call->args.len != 1 || call->rest.len != 1 || !class_copies_bits(b, call->declaration))
		return NULL;

	const struct ir_expr *place = type_is_plain(lower_type(b, call->cursor))
					      ? call->args.at[0]
					      : make_deref(b, call->args.at[0]);
	lower_into(b, place, call->rest.at[0]);
	return place;
}

const struct ir_expr *lower_call(struct builder *b, CXCursor cursor, const struct ir_expr *target,
				 bool used)
{
	struct call call = { .cursor = cursor, .declaration = clang.getNullCursor() };
	const struct ir_type *result = lower_type(b, cursor);
	cursors operands = api_operands(b->scratch, cursor);
	bool cxx = b->lowering->parse->cxx;
	const struct ir_expr *value;

	if (cxx && cursor.kind == CXCursor_CallExpr) {
		CXCursor referenced = clang.getCursorReferenced(cursor);

		if (referenced.kind == CXCursor_Constructor)
			return lower_construction(b, &call, referenced, target);
		/* A copy that the compiler may leave out, or a template's T(x). */
		if (api_is_null(referenced) && operands.len == 1 &&
		    clang.Cursor_getNumArguments(cursor))
			return lower_value(b, operands.at[0]);
	}
	if (!operands.len)
		return lower_lost(b, cursor);
	resolve(&call, b, &operands);
	if ((value = lower_builtin(b, &call)) || (cxx && (value = lower_made_up_method(b, &call))))
		return used ? value : make_leaf(b, IR_UNKNOWN, &type_void);
	lower_arguments(&call, b);
	if (cxx && call.function->op == IR_FUNCTION && call.function->symbol->system &&
	    !b->global &&
	    (value = standard_lower(b, cursor, call.function->symbol->name, call.args)))
		return value;
	pass_arguments(&call, b);

	bool by_reference = cxx && api_is_reference(clang.getResultType(call.type));
	if (!used || result->kind == IR_TYPE_VOID)
		target = NULL;
	else if (by_reference)
		target = make_variable(b, NULL,
				       type_of(b->lowering, clang.getResultType(call.type)));
	else if (!target || !(same(target->type->name, result->name) || !result->kind))
		target = make_variable(b, NULL, result);
	emit(b, &call, target);
	if (!target)
		return make_leaf(b, IR_UNKNOWN, &type_void);
	return by_reference ? make_deref(b, target) : target;
}
