/*
 * The small change of the C++ library, as the plain operations that it stands for. The iterator of
 * a vector or a string is a pointer, std::min is a branch, and a smart pointer is used through its
 * get(). No analysis then has to know of them.
 */
#include <string.h>

#include "lower.h"

#define ITERATOR "__gnu_cxx::__normal_iterator"

typedef const struct ir_expr *const *operands;

bool standard_is_iterator(const char *record)
{
	return starts_with(record, ITERATOR "<");
}

static bool is_pointer(const struct ir_expr *value)
{
	return value->type->kind == IR_TYPE_POINTER;
}

static enum ir_op binary_op(const char *sign)
{
	static const char *const signs[] = {
		[IR_ADD] = "+", [IR_SUB] = "-", [IR_EQ] = "==", [IR_NE] = "!=",
		[IR_LT] = "<",	[IR_LE] = "<=", [IR_GT] = ">",	[IR_GE] = ">="
	};

	for (enum ir_op op = IR_ADD; op < COUNT(signs); op++)
		if (same(signs[op], sign))
			return op;
	return IR_UNKNOWN;
}

/* `it++` has a second operand, which only tells it from `++it`. */
static const struct ir_expr *step(struct builder *b, const char *sign, operands at, size_t count)
{
	bool by_one = sign[1] == sign[0];
	const struct ir_expr *result = by_one && count > 1 ? make_saved(b, at[0]) : at[0];

	cfg_assign(b, at[0],
		   make_op(b, *sign == '+' ? IR_ADD : IR_SUB, at[0]->type, at[0],
			   by_one ? make_int(b, &type_int, 1) : at[count - 1]));
	return result;
}

static const struct ir_expr *iterate(struct builder *b, const char *sign, operands at, size_t count,
				     const struct ir_type *type)
{
	if (lex_among(sign, "++ -- += -="))
		return ir_is_place(at[0]) ? step(b, sign, at, count) : NULL;
	if (count == 1)
		return same(sign, "*") ? make_deref(b, at[0]) : at[0];
	if (same(sign, "[]"))
		return make_deref(b, make_op(b, IR_ADD, at[0]->type, at[0], at[1]));
	if (!binary_op(sign))
		return NULL;
	return make_op(b, binary_op(sign), type, at[!is_pointer(at[0])], at[is_pointer(at[0])]);
}

/* a op c ? c : a, which is the lesser for IR_GT and the greater for IR_LT. */
static const struct ir_expr *extreme(struct builder *b, enum ir_op op, const struct ir_expr *a,
				     const struct ir_expr *c)
{
	const struct ir_expr *result = make_variable(b, NULL, a->type);
	uint32_t other = cfg_block(b), after = cfg_block(b);

	cfg_assign(b, result, a);
	cfg_branch(b, make_op(b, op, &type_int, a, c), other, after);
	b->current = other;
	cfg_assign(b, result, c);
	cfg_enter(b, after);
	return result;
}

static const struct ir_expr *of_scalars(struct builder *b, const char *name, operands at,
					size_t count)
{
	if (count == 2 && lex_among(name, "std::min std::max"))
		return extreme(b, same(name, "std::min") ? IR_GT : IR_LT, at[0], at[1]);
	if (count == 3 && same(name, "std::clamp"))
		return extreme(b, IR_GT, extreme(b, IR_LT, at[0], at[1]), at[2]);
	if (count == 2 && is_pointer(at[0]) && same(name, "std::advance") && ir_is_place(at[0]))
		return step(b, "+=", at, count);
	if (count == 2 && is_pointer(at[0]) && same(name, "std::distance"))
		return make_op(b, IR_SUB, &type_long, at[1], at[0]);
	if (count != 2 || !same(name, "std::swap") || !ir_is_place(at[0]) || !ir_is_place(at[1]))
		return NULL;

	const struct ir_expr *first = make_saved(b, at[0]);

	cfg_assign(b, at[0], at[1]);
	cfg_assign(b, at[1], first);
	return at[1];
}

static const struct ir_expr *of_array(struct builder *b, const char *name,
				      const struct ir_expr *array)
{
	const struct ir_expr *count = make_int(b, &type_size, array->type->count);
	const struct ir_expr *first = make_decayed(b, array);

	if (same(name, "std::size"))
		return count;
	if (lex_among(name, "std::end std::cend"))
		return make_op(b, IR_ADD, first->type, first, count);
	return lex_among(name, "std::begin std::cbegin std::data") ? first : NULL;
}

/* What a smart pointer at this address points to; NULL if it is none. */
static const struct ir_expr *owned(struct builder *b, const struct ir_expr *owner,
				   const struct ir_type *type)
{
	const char *name = is_pointer(owner) ? owner->type->target->name : "";

	if (starts_with(name, "std::unique_ptr<"))
		return CALL(b, "std::unique_ptr::get", type, owner);
	if (starts_with(name, "std::shared_ptr<") || starts_with(name, "std::__shared_ptr<"))
		return CALL(b, "std::__shared_ptr::get", type, owner);
	return NULL;
}

static const struct ir_expr *test_owner(struct builder *b, enum ir_op op,
					const struct ir_expr *owner, const struct ir_type *type)
{
	const struct ir_expr *pointer = owned(b, owner, type_pointer(b->lowering, &type_void));

	return pointer ? make_op(b, op, type, pointer, make_int(b, pointer->type, 0)) : NULL;
}

static const struct ir_expr *make_owned_array(struct builder *b, const struct ir_expr *count,
					      CXType owner)
{
	const struct ir_type *array =
		type_of(b->lowering, clang.Type_getTemplateArgumentAsType(owner, 0));

	if (array->kind != IR_TYPE_ARRAY || array->target->size <= 0)
		return NULL;

	const struct ir_expr *result = make_variable(b, NULL, type_of(b->lowering, owner));
	const struct ir_expr *size =
		make_op(b, IR_MUL, &type_size, count, make_int(b, &type_size, array->target->size));

	CALL(b, "std::unique_ptr::unique_ptr", NULL, make_address(b, result),
	     CALL(b, "operator new[]", type_decayed(b->lowering, array), size));
	return result;
}

static const struct ir_expr *of_owner(struct builder *b, CXCursor call, const char *name,
				      operands at, size_t count)
{
	const struct ir_type *type = lower_type(b, call);

	if (count == 1 && ends_with(name, "_ptr::operator bool"))
		return test_owner(b, IR_NE, at[0], type);
	if (count == 1 && same(name, "std::make_unique"))
		return make_owned_array(b, at[0],
					clang.getCanonicalType(clang.getCursorType(call)));
	if (count == 2 && lex_among(name, "std::operator== std::operator!=") &&
	    at[1]->op == IR_INT && is_pointer(at[1]))
		return test_owner(b, binary_op(name + strlen("std::operator")),
				  make_address(b, at[0]), type);
	if (count != 2 || !same(name, "std::unique_ptr::operator[]"))
		return NULL;

	const struct ir_expr *first = owned(b, at[0], type_pointer(b->lowering, type));

	return first ? make_deref(b, make_op(b, IR_ADD, first->type, first, at[1])) : NULL;
}

const struct ir_expr *standard_lower(struct builder *b, CXCursor call, const char *name,
				     exprs values)
{
	const char *sign = strstr(name, "::operator");
	operands at = values.at;

	if (!values.len)
		return NULL;
	if (sign && starts_with(name, "__gnu_cxx::") &&
	    (is_pointer(at[0]) || is_pointer(*vec_last(&values))) &&
	    (starts_with(name, ITERATOR) || starts_with(name, "__gnu_cxx::operator")))
		return iterate(b, sign + strlen("::operator"), at, values.len, lower_type(b, call));
	if (values.len == 1 && at[0]->type->kind == IR_TYPE_ARRAY && at[0]->type->count > 0)
		return of_array(b, name, at[0]);

	const struct ir_expr *result =
		type_is_plain(at[0]->type) ? of_scalars(b, name, at, values.len) : NULL;

	return result ? result : of_owner(b, call, name, at, values.len);
}
