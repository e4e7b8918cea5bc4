/*
 * Expressions. libclang shows implicit casts, designators, va_arg and whatever clang made of an
 * error all as "unexposed", so those are told apart by their types and their children.
 */
#include <string.h>

#include "lower.h"

/* libclang gives a parameter that was declared as an array that type, and so what is made of it. */
const struct ir_type *lower_type(struct builder *b, CXCursor expression)
{
	return type_decayed(b->lowering, type_of(b->lowering, clang.getCursorType(expression)));
}

CXCursor lower_strip(struct builder *b, CXCursor expression)
{
	while (expression.kind == CXCursor_ParenExpr || expression.kind == CXCursor_UnexposedExpr) {
		cursors children = api_children(b->scratch, expression);

		if (children.len != 1 || !api_is_expression(children.at[0]))
			break;
		expression = children.at[0];
	}
	return expression;
}

/* Gives NULL for what is not ours to reach: a constant that a lambda need not capture, say. */
const struct ir_expr *lower_variable(struct builder *b, CXCursor declaration)
{
	const struct local *local = api_recall(&b->locals, declaration);
	const struct ir_expr *place;

	if (local) {
		place = make_here(b, local->place);
	} else if (clang.Cursor_hasVarDeclGlobalStorage(declaration) == 1) {
		struct ir_expr *global =
			make_leaf(b, IR_GLOBAL, type_declared(b->lowering, declaration));

		global->symbol = symbol_of(b->lowering, declaration)->symbol;
		place = global;
	} else {
		return NULL;
	}
	if (b->lowering->parse->cxx && !(local && local->captured) &&
	    api_is_reference(clang.getCursorType(declaration)))
		return make_deref(b, place);
	return place;
}

static const struct ir_expr *lower_name(struct builder *b, CXCursor expression)
{
	CXCursor declaration = clang.getCursorReferenced(expression);
	const struct ir_expr *value;
	if (api_is_function(declaration))
		return make_function(b, declaration);
	if (declaration.kind == CXCursor_EnumConstantDecl)
		return make_int(b, lower_type(b, expression),
				clang.getEnumConstantDeclValue(declaration));
	if ((value = lower_variable(b, declaration)) || (value = lower_constant(b, expression)))
		return value;
	return make_leaf(b, IR_UNKNOWN, lower_type(b, expression));
}

/* libclang leaves out the steps through members that have no name. */
static const struct ir_expr *reach(struct builder *b, const struct ir_expr *record,
				   const struct ir_type *owner)
{
	if (record->type->fields == owner->fields)
		return record;
	for (uint32_t i = 0; i < record->type->field_count; i++) {
		const struct ir_field *field = &record->type->fields[i];
		const struct ir_expr *inner = NULL;

		if (*field->name == '#' && field->type && field->type->kind == IR_TYPE_RECORD)
			inner = reach(b, make_field(b, record, field), owner);
		if (inner)
			return inner;
	}
	return NULL;
}

const struct ir_expr *lower_member(struct builder *b, const struct ir_expr *record, CXCursor member)
{
	const struct ir_field *field = type_field(b->lowering, member);

	if (!field)
		return make_leaf(b, IR_UNKNOWN, type_declared(b->lowering, member));

	const struct ir_expr *owner = reach(b, record, field->record);
	return make_field(b, owner ? owner : record, field);
}

static const struct ir_expr *lower_access(struct builder *b, CXCursor expression)
{
	CXCursor member = clang.getCursorReferenced(expression);
	cursors operands = api_operands(b->scratch, expression);
	const struct ir_expr *record = operands.len ? lower_value(b, operands.at[0]) : b->self;

	if (member.kind == CXCursor_VarDecl || member.kind == CXCursor_EnumConstantDecl ||
	    api_is_function(member))
		return lower_name(b, expression);
	if (member.kind != CXCursor_FieldDecl || !record) {
		record = operands.len ? lower_lost_member(b, expression, operands.at[0], record)
				      : NULL;
		return record ? record : make_leaf(b, IR_UNKNOWN, lower_type(b, expression));
	}
	if (record->type->kind != IR_TYPE_RECORD)
		record = make_deref(b, record);

	const struct ir_expr *place = lower_member(b, record, member);
	if (b->lowering->parse->cxx && api_is_reference(clang.getCursorType(member)))
		return make_deref(b, place);
	return place;
}

static const struct ir_expr *lower_subscript(struct builder *b, CXCursor expression)
{
	cursors operands = api_operands(b->scratch, expression);

	if (operands.len != 2)
		return lower_lost(b, expression);

	/* An array is looked at before it decays, so that indexing does not take its address. */
	CXCursor bare = lower_strip(b, operands.at[0]);
	bool array = type_of(b->lowering, clang.getCursorType(bare))->kind == IR_TYPE_ARRAY;
	const struct ir_expr *base = lower_value(b, array ? bare : operands.at[0]);
	const struct ir_expr *index = lower_value(b, operands.at[1]);
	if (base->type->kind == IR_TYPE_ARRAY && ir_is_place(base))
		return make_op(b, IR_INDEX, base->type->target, base, index);
	if (index->type->kind == IR_TYPE_POINTER)
		return make_deref(b, make_op(b, IR_ADD, index->type, index, base));
	if (base->type->kind != IR_TYPE_POINTER && base->type->kind != IR_TYPE_UNKNOWN)
		return make_leaf(b, IR_UNKNOWN, lower_type(b, expression));
	return make_deref(b, make_op(b, IR_ADD, base->type, base, index));
}

static bool measures_made_up_type(struct builder *b, CXCursor expression)
{
	cursors children = { 0 };

	if (b->lowering->parse->survey.faulty)
		children = api_children(b->scratch, expression);
	return children.len &&
	       type_is_made_up(type_of(b->lowering, clang.getCursorType(children.at[0])));
}

static const struct ir_expr *lower_size(struct builder *b, CXCursor expression)
{
	const struct ir_expr *constant = lower_constant(b, expression);

	if (constant && !measures_made_up_type(b, expression))
		return constant;

	cursors operands = api_operands(b->scratch, expression);
	CXCursor operand = operands.len ? lower_strip(b, operands.at[0]) : expression;
	const struct local *local = NULL;
	if (operand.kind == CXCursor_DeclRefExpr)
		local = api_recall(&b->locals, clang.getCursorReferenced(operand));
	if (!local || !local->length || local->place->type->target->size < 0)
		return make_leaf(b, IR_UNKNOWN, &type_size);
	return make_op(b, IR_MUL, &type_size, make_cast(b, &type_size, local->length, true),
		       make_int(b, &type_size, local->place->type->target->size));
}

static bool is_spelled(struct builder *b, CXCursor expression, const char *word)
{
	struct lexer lexer =
		parse_spelling(b->lowering->parse, clang.getCursorLocation(expression));

	return token_is(lex_next(&lexer), word);
}

static const struct ir_expr *lower_va_arg(struct builder *b, CXCursor expression, CXCursor list)
{
	const struct ir_expr *value = lower_value(b, list);
	exprs args = { 0 };

	vec_add(b->arena, &args,
		value->type->kind == IR_TYPE_POINTER ? value : make_address(b, value));
	return call_emit(b, make_library_function(b, "va_arg"), args, lower_type(b, expression));
}

static bool is_va_arg(struct builder *b, CXCursor expression, CXCursor operand)
{
	const char *from = lower_type(b, operand)->name;

	return strstr(from, "__va_list") && !same(from, lower_type(b, expression)->name) &&
	       is_spelled(b, expression, "__builtin_va_arg");
}

/* A constant that a header declares, such as std::string::npos, is defined in no unit. */
static const struct ir_expr *read_constant(struct builder *b, CXCursor expression,
					   const struct ir_expr *value)
{
	const struct ir_expr *constant = NULL;

	if (value->op == IR_GLOBAL && value->type->is_const && value->type->kind == IR_TYPE_INT &&
	    !lower_type(b, expression)->is_const)
		constant = lower_constant(b, expression);
	return constant ? constant : value;
}

static const struct ir_expr *lower_implicit(struct builder *b, CXCursor expression,
					    CXCursor operand)
{
	const struct ir_type *type = type_of(b->lowering, clang.getCursorType(expression));
	const struct ir_expr *value = read_constant(b, expression, lower_value(b, operand));

	if (type->kind == IR_TYPE_ARRAY && value->type->kind == IR_TYPE_ARRAY)
		return value;
	if (type->kind != IR_TYPE_UNKNOWN ||
	    clang.getCanonicalType(clang.getCursorType(expression)).kind == CXType_Enum)
		return make_cast(b, type_decayed(b->lowering, type), value, true);
	/* An error. Only the name of something whose declaration was at fault still means that. */
	const struct ir_expr *member = lower_lost_member(b, expression, operand, value);
	if (member)
		return member;
	if (value->op == IR_FUNCTION || value->type->kind == IR_TYPE_UNKNOWN)
		return value;
	return make_leaf(b, IR_UNKNOWN, type);
}

static const struct ir_expr *lower_unexposed(struct builder *b, CXCursor expression, bool used)
{
	cursors operands = api_operands(b->scratch, expression);
	const struct ir_expr *constant;
	int64_t chosen;

	if (operands.len == 1 && is_va_arg(b, expression, operands.at[0]))
		return lower_va_arg(b, expression, operands.at[0]);
	/* An implicit step has the location of its operand, as a rule. */
	if (operands.len == 1 &&
	    clang.getCursorLocation(operands.at[0]).int_data == b->site.location.int_data)
		return lower_implicit(b, expression, operands.at[0]);

	bool is_offset = is_spelled(b, expression, "__builtin_offsetof");

	/* These ask about types, and their operands are not evaluated. */
	if ((is_offset || is_spelled(b, expression, "__builtin_types_compatible_p")) &&
	    (constant = lower_constant(b, expression)))
		return constant;
	if (operands.len == 1 && !is_offset)
		return lower_implicit(b, expression, operands.at[0]);
	if (operands.len == 3 && is_spelled(b, expression, "__builtin_choose_expr") &&
	    api_integer(&chosen, operands.at[0]))
		return lower_value(b, operands.at[chosen ? 1 : 2]);
	if (operands.len == 4 && clang.getCursorLocation(operands.at[0]).int_data ==
					 clang.getCursorLocation(operands.at[2]).int_data)
		return lower_choice(b, expression, used);
	/* A call that clang refused, for the number or the types of its arguments. */
	if (operands.len > 1 &&
	    api_is_function(clang.getCursorReferenced(lower_strip(b, operands.at[0]))) &&
	    lower_strip(b, operands.at[0]).kind != CXCursor_CallExpr)
		return lower_call(b, expression, NULL, used);
	constant = lower_constant(b, expression);
	return constant ? constant : lower_lost(b, expression);
}

static const struct ir_expr *lower_cast(struct builder *b, CXCursor expression)
{
	cursors operands = api_operands(b->scratch, expression);
	const struct ir_type *type = lower_type(b, expression);

	if (!operands.len)
		return make_leaf(b, IR_UNKNOWN, type);
	if (type->kind != IR_TYPE_VOID)
		return make_cast(b, type, lower_value(b, *vec_last(&operands)), false);
	lower_effect(b, *vec_last(&operands));
	return make_leaf(b, IR_UNKNOWN, type);
}

/* libclang does not say which arm was chosen, but the whole has that arm's type. */
static const struct ir_expr *lower_generic(struct builder *b, CXCursor expression)
{
	cursors operands = api_operands(b->scratch, expression);
	const struct ir_expr *constant = lower_constant(b, expression);
	const struct ir_type *type = lower_type(b, expression);

	for (size_t i = 1; i < operands.len && !constant; i++)
		if (lower_type(b, operands.at[i]) == type)
			return lower_value(b, operands.at[i]);
	return constant ? constant : make_leaf(b, IR_UNKNOWN, type);
}

static const struct ir_expr *lower_literal(struct builder *b, CXCursor expression, CXCursor list)
{
	CXType type = clang.getCursorType(expression);
	const struct ir_expr *place = make_variable(b, NULL, type_of(b->lowering, type));

	if (!b->global)
		cfg_emit(b, (struct ir_stmt){ .kind = IR_DECLARE, .target = place });
	lower_initialiser(b, place, type, list);
	return place;
}

static const struct ir_expr *lower_wrapper(struct builder *b, CXCursor expression, bool used);

static const struct ir_expr *dispatch(struct builder *b, CXCursor expression, bool used)
{
	const struct ir_expr *constant;

	switch (expression.kind) {
	case CXCursor_UnexposedExpr:
		return lower_unexposed(b, expression, used);
	case CXCursor_DeclRefExpr:
		return lower_name(b, expression);
	case CXCursor_MemberRefExpr:
		return lower_access(b, expression);
	case CXCursor_ArraySubscriptExpr:
		return lower_subscript(b, expression);
	case CXCursor_CallExpr:
		return lower_call(b, expression, NULL, used);
	case CXCursor_StringLiteral:
		return lower_string(b, expression);
	case CXCursor_UnaryOperator:
		return lower_unary(b, expression, used);
	case CXCursor_BinaryOperator:
	case CXCursor_CompoundAssignOperator:
		return lower_binary(b, expression, used);
	case CXCursor_ConditionalOperator:
		return lower_choice(b, expression, used);
	case CXCursor_UnaryExpr:
		return lower_size(b, expression);
	case CXCursor_CStyleCastExpr:
	case CXCursor_CXXStaticCastExpr ... CXCursor_CXXFunctionalCastExpr:
	case CXCursor_BuiltinBitCastExpr:
		return lower_cast(b, expression);
	case CXCursor_GenericSelectionExpr:
		return lower_generic(b, expression);
	case CXCursor_InitListExpr:
		return lower_literal(b, expression, expression);
	case CXCursor_ParenExpr:
	case CXCursor_StmtExpr:
	case CXCursor_CompoundLiteralExpr:
		return lower_wrapper(b, expression, used);
	case CXCursor_AddrLabelExpr:
		lower_label_address(b, expression);
		return make_leaf(b, IR_UNKNOWN, lower_type(b, expression));
	case CXCursor_CXXThisExpr:
		return b->self ? make_here(b, b->self) : lower_lost(b, expression);
	case CXCursor_CXXNewExpr:
		return cxx_new(b, expression);
	case CXCursor_CXXDeleteExpr:
		return cxx_delete(b, expression);
	case CXCursor_CXXThrowExpr:
		return cxx_throw(b, expression);
	case CXCursor_LambdaExpr:
		return lambda_lower(b, expression);
	case CXCursor_GNUNullExpr:
	case CXCursor_CXXNullPtrLiteralExpr:
		return make_int(b, lower_type(b, expression), 0);
	default:
		constant = lower_constant(b, expression);
		return constant ? constant : lower_lost(b, expression);
	}
}

static const struct ir_expr *lower(struct builder *b, CXCursor expression, bool used)
{
	struct site outer = b->site;

	b->site = cfg_site(b, clang.getCursorLocation(expression));

	const struct ir_expr *value = dispatch(b, expression, used);
	b->site = outer;
	return value;
}

static const struct ir_expr *lower_wrapper(struct builder *b, CXCursor expression, bool used)
{
	cursors children = api_children(b->scratch, expression);

	if (!children.len)
		return make_leaf(b, IR_UNKNOWN, lower_type(b, expression));
	if (expression.kind == CXCursor_StmtExpr)
		return lower_block(b, *vec_last(&children), used);
	if (expression.kind == CXCursor_CompoundLiteralExpr)
		return lower_literal(b, expression, *vec_last(&children));
	return lower(b, *vec_last(&children), used);
}

const struct ir_expr *lower_value(struct builder *b, CXCursor expression)
{
	return lower(b, expression, true);
}

/* Whether computing it could go wrong: through memory, or in arithmetic. */
static bool is_worth_evaluating(const struct ir_expr *value)
{
	return value && (value->op == IR_DEREF || value->op == IR_INDEX ||
			 (value->op >= IR_ADD && value->op <= IR_SHR) ||
			 is_worth_evaluating(value->a) || is_worth_evaluating(value->b));
}

void lower_effect(struct builder *b, CXCursor expression)
{
	struct site outer = b->site;

	b->site = cfg_site(b, clang.getCursorLocation(expression));

	const struct ir_expr *value = dispatch(b, expression, false);
	if (is_worth_evaluating(value))
		cfg_emit(b, (struct ir_stmt){ .kind = IR_EVALUATE, .value = value });
	b->site = outer;
}

/* An object is built where it is to live, and not in a temporary first. */
static CXCursor strip_temporary(struct builder *b, CXCursor expression)
{
	CXCursor bare = lower_strip(b, expression);
	cursors operands = { 0 };

	if (bare.kind == CXCursor_CXXFunctionalCastExpr)
		operands = api_operands(b->scratch, bare);
	if (operands.len)
		bare = lower_strip(b, *vec_last(&operands));
	return bare.kind == CXCursor_CallExpr ? bare : expression;
}

void lower_into(struct builder *b, const struct ir_expr *target, CXCursor expression)
{
	const struct ir_expr *value;

	if (b->lowering->parse->cxx && target->type->kind == IR_TYPE_RECORD)
		expression = strip_temporary(b, expression);
	if (expression.kind == CXCursor_CallExpr && ir_is_place(target)) {
		struct site outer = b->site;

		b->site = cfg_site(b, clang.getCursorLocation(expression));
		value = lower_call(b, expression, target, true);
		b->site = outer;
	} else {
		value = lower_value(b, expression);
	}
	if (value != target)
		cfg_assign(b, target, make_cast(b, target->type, value, true));
}
