/* Making expressions. Constants are folded here, and no tree is allowed to grow too deep. */
#include "lower.h"

enum { DEPTH_WANTED = IR_DEPTH_LIMIT / 2 };

struct node {
	struct ir_expr expr;
	int depth;
};

static int depth_of(const struct ir_expr *expr)
{
	return expr ? ((const struct node *)expr)->depth : 0;
}

static struct ir_expr *make_node(struct builder *b, enum ir_op op, const struct ir_type *type,
				 const struct ir_expr *left, const struct ir_expr *right)
{
	struct node *node = arena_new(b->arena, struct node);

	node->expr = (struct ir_expr){
		.op = op, .position = b->site.position, .type = type, .a = left, .b = right
	};
	node->depth = MAX(depth_of(left), depth_of(right)) + 1;
	return &node->expr;
}

struct ir_expr *make_leaf(struct builder *b, enum ir_op op, const struct ir_type *type)
{
	return make_node(b, op, type, NULL, NULL);
}

static const struct ir_expr *shallow(struct builder *b, const struct ir_expr *expr)
{
	if (depth_of(expr) < DEPTH_WANTED)
		return expr;
	if (!ir_is_place(expr))
		return make_saved(b, expr);
	return make_deref(b, make_saved(b, make_address(b, expr)));
}

const struct ir_expr *make_here(struct builder *b, const struct ir_expr *expr)
{
	struct node *copy = arena_copy(b->arena, expr, sizeof(*copy));

	copy->expr.position = b->site.position;
	return &copy->expr;
}

const struct ir_expr *make_int(struct builder *b, const struct ir_type *type, int64_t value)
{
	struct ir_expr *expr =
		make_leaf(b, IR_INT, type->kind == IR_TYPE_UNKNOWN ? &type_int : type);

	if (type->size > 0 && type->size < 8) {
		uint64_t range = UINT64_C(1) << (type->size * 8), bits = (uint64_t)value % range;

		value = (int64_t)(type->is_signed && bits >= range / 2 ? bits - range : bits);
	}
	expr->value = value;
	return expr;
}

static bool is_number(const struct ir_expr *expr)
{
	return expr->op == IR_INT && expr->type->kind == IR_TYPE_INT && expr->type->size <= 8;
}

static bool fold_division(uint64_t *out, enum ir_op op, const struct ir_expr *left, int64_t y)
{
	int64_t x = left->value;

	if (!y || (x == INT64_MIN && y == -1))
		return false;
	if (left->type->is_signed)
		*out = (uint64_t)(op == IR_DIV ? x / y : x % y);
	else
		*out = op == IR_DIV ? (uint64_t)x / (uint64_t)y : (uint64_t)x % (uint64_t)y;
	return true;
}

static bool fold(uint64_t *out, enum ir_op op, const struct ir_expr *left, int64_t right)
{
	uint64_t x = (uint64_t)left->value, y = (uint64_t)right;
	bool less = left->type->is_signed ? left->value < right : x < y;

	/* clang-format off */
	switch (op) {
	case IR_NEGATE:     *out = -x; return true;
	case IR_COMPLEMENT: *out = ~x; return true;
	case IR_NOT:        *out = !x; return true;
	case IR_ADD:        *out = x + y; return true;
	case IR_SUB:        *out = x - y; return true;
	case IR_MUL:        *out = x * y; return true;
	case IR_AND:        *out = x & y; return true;
	case IR_OR:         *out = x | y; return true;
	case IR_XOR:        *out = x ^ y; return true;
	case IR_EQ:         *out = x == y; return true;
	case IR_NE:         *out = x != y; return true;
	case IR_LT:         *out = less; return true;
	case IR_LE:         *out = less || x == y; return true;
	case IR_GT:         *out = !less && x != y; return true;
	case IR_GE:         *out = !less; return true;
	/* clang-format on */
	case IR_SHL:
		*out = x << (y % 64);
		return y < 64;
	case IR_SHR:
		*out = left->type->is_signed ? (uint64_t)(left->value >> (y % 64)) : x >> (y % 64);
		return y < 64;
	case IR_DIV:
	case IR_MOD:
		return fold_division(out, op, left, right);
	default:
		return false;
	}
}

const struct ir_expr *make_op(struct builder *b, enum ir_op op, const struct ir_type *type,
			      const struct ir_expr *left, const struct ir_expr *right)
{
	uint64_t value;

	if (is_number(left) && (!right || is_number(right)) &&
	    fold(&value, op, left, right ? right->value : 0))
		return make_int(b, type, (int64_t)value);
	left = shallow(b, left);
	return make_node(b, op, type, left, shallow(b, right));
}

const struct ir_expr *make_variable(struct builder *b, const char *name, const struct ir_type *type)
{
	struct ir_expr *place = make_leaf(b, b->global ? IR_GLOBAL : IR_LOCAL, type);

	if (b->global) {
		place->symbol = symbol_static(b, name ? name : "value");
		vec_add(b->arena, &b->lowering->unit->globals,
			(struct ir_global){ .symbol = place->symbol,
					    .type = type,
					    .file = b->origin->repo_path,
					    .line = b->site.position.line });
	} else {
		place->variable = (uint32_t)b->variables.len;
		vec_add(b->arena, &b->variables,
			(struct ir_variable){ name, type, b->site.position, false });
	}
	return place;
}

const struct ir_expr *make_saved(struct builder *b, const struct ir_expr *value)
{
	if (value->op == IR_INT || value->op == IR_UNKNOWN)
		return value;

	const struct ir_expr *temporary = make_variable(b, NULL, value->type);
	cfg_assign(b, temporary, value);
	return temporary;
}

static const struct ir_expr *address_as(struct builder *b, const struct ir_type *type,
					const struct ir_expr *place)
{
	const struct ir_expr *root = place;

	while (root->op == IR_FIELD || root->op == IR_INDEX)
		root = root->a;
	if (root->op == IR_LOCAL)
		b->variables.at[root->variable].address_taken = true;
	return make_node(b, IR_ADDRESS, type, place, NULL);
}

static const struct ir_expr *as_place(struct builder *b, const struct ir_expr *value)
{
	if (ir_is_place(value))
		return value;

	const struct ir_expr *temporary = make_variable(b, NULL, value->type);
	cfg_assign(b, temporary, value);
	return temporary;
}

const struct ir_expr *make_address(struct builder *b, const struct ir_expr *value)
{
	if (value->op == IR_DEREF)
		return value->a;
	if (value->op == IR_FUNCTION)
		return value;
	if (value->op == IR_UNKNOWN)
		return make_leaf(b, IR_UNKNOWN, type_pointer(b->lowering, value->type));
	return address_as(b, type_pointer(b->lowering, value->type), as_place(b, value));
}

const struct ir_expr *make_deref(struct builder *b, const struct ir_expr *pointer)
{
	pointer = make_decayed(b, pointer);

	const struct ir_type *type =
		pointer->type->kind == IR_TYPE_POINTER ? pointer->type->target : &type_unknown;
	if (type->kind == IR_TYPE_FUNCTION)
		return pointer;
	if (pointer->op == IR_ADDRESS && pointer->a->type == type)
		return pointer->a;
	return make_node(b, IR_DEREF, type, shallow(b, pointer), NULL);
}

const struct ir_expr *make_field(struct builder *b, const struct ir_expr *record,
				 const struct ir_field *field)
{
	struct ir_expr *expr =
		make_node(b, IR_FIELD, field->type, shallow(b, as_place(b, record)), NULL);

	expr->field = field;
	return expr;
}

const struct ir_expr *make_decayed(struct builder *b, const struct ir_expr *value)
{
	if (value->type->kind != IR_TYPE_ARRAY)
		return value;
	return address_as(b, type_decayed(b->lowering, value->type), as_place(b, value));
}

const struct ir_expr *make_cast(struct builder *b, const struct ir_type *type,
				const struct ir_expr *value, bool implicit)
{
	if (!type_is_plain(type))
		return value;
	value = make_decayed(b, value);
	if (value->type == type || same(value->type->name, type->name))
		return value;
	if (value->op == IR_UNKNOWN)
		return make_leaf(b, IR_UNKNOWN, type);
	if (type_is_bool(type) && (value->op == IR_NOT || value->op >= IR_EQ))
		return make_node(b, value->op, type, value->a, value->b);
	if (type_is_bool(type) && value->type->kind != IR_TYPE_FLOAT)
		return make_op(b, IR_NE, type, value, make_int(b, value->type, 0));
	if (value->op == IR_INT && type->kind != IR_TYPE_FLOAT && type->size <= 8)
		return make_int(b, type, value->value);
	if (value->op == IR_FLOAT && type->kind == IR_TYPE_FLOAT) {
		struct ir_expr *real = make_leaf(b, IR_FLOAT, type);

		real->real = value->real;
		return real;
	}

	struct ir_expr *cast = make_node(b, IR_CAST, type, shallow(b, value), NULL);
	cast->implicit = implicit;
	return cast;
}

const struct ir_expr *make_function(struct builder *b, CXCursor declaration)
{
	const struct ir_type *type = type_of(b->lowering, clang.getCursorType(declaration));
	struct ir_expr *expr = make_leaf(b, IR_FUNCTION, type_pointer(b->lowering, type));

	expr->symbol = symbol_of(b->lowering, declaration)->symbol;
	if (b->global)
		unit_want(b->lowering, declaration);
	return expr;
}

const struct ir_expr *make_library_function(struct builder *b, const char *name)
{
	struct ir_expr *expr = make_leaf(b, IR_FUNCTION, type_pointer(b->lowering, &type_unknown));

	expr->symbol = symbol_named(
		b->lowering, (struct ir_symbol){ .name = name, .link_name = name, .system = true });
	return expr;
}
