/* Small questions about the IR. */
#include "wire.h"

bool ir_is_place(const struct ir_expr *expr)
{
	return expr->op >= IR_STRING && expr->op <= IR_INDEX;
}

const struct ir_expr *ir_uncast(const struct ir_expr *expr)
{
	while (expr && expr->op == IR_CAST)
		expr = expr->a;
	return expr;
}

const struct ir_field *ir_field_named(const struct ir_type *record, const char *name)
{
	for (uint32_t i = 0; i < record->field_count; i++)
		if (same(record->fields[i].name, name))
			return &record->fields[i];
	return NULL;
}

const struct ir_symbol *ir_callee(const struct ir_stmt *stmt)
{
	return stmt->kind == IR_CALL && stmt->value->op == IR_FUNCTION ? stmt->value->symbol : NULL;
}

int ir_operand_count(enum ir_op op)
{
	if (op < IR_DEREF)
		return 0;
	return op == IR_INDEX || op >= IR_ADD ? 2 : 1;
}
