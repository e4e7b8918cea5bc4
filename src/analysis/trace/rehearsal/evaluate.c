/* Expressions, and what is noted of them in the function that is watched. */
#include "machine.h"

bool watch_is_at_claim(const struct machine *machine, const struct frame *frame)
{
	return frame->function == machine->watched && machine->claim &&
	       frame->line == machine->claim->sink.line;
}

static void watch_check(struct machine *machine, struct check check)
{
	vec_each(known, &machine->result->checks)
		if (known->function == check.function && known->line == check.line)
			return;
	if (check.function)
		vec_add(machine->result_arena, &machine->result->checks, check);
}

void watch_access(struct machine *machine, const struct frame *frame, struct datum pointer,
		  struct datum size, bool writes)
{
	if (!watch_is_at_claim(machine, frame) ||
	    !same(machine->claim->attack_class,
		  attack_classes[writes ? CLASS_OOB_WRITE : CLASS_OOB_READ].name))
		return;
	machine->accessed = true;
	machine->strayed |= !pointer.pointee_count || size.range.low < 0;
	for (uint32_t i = 0; i < pointer.pointee_count; i++) {
		const struct pointee *pointee = &pointer.pointees[i];
		struct interval end = interval_apply(IR_ADD, pointee->offset, size.range);

		machine->strayed |= pointee->end == FAR_ABOVE ||
				    pointee->offset.low < pointee->start || end.high > pointee->end;
	}
	watch_check(machine, size.check);
	watch_check(machine, pointer.check);
}

static void watch_value(struct machine *machine, const struct world *world,
			const struct ir_expr *expr, struct datum value)
{
	bool tainted[] = { [TAINT_VALUE] = value.tainted,
			   [TAINT_CONTENT] = world_leads_to_input(machine, world, value) };

	for (uintptr_t level = 0; level < COUNT(tainted); level++) {
		uintptr_t key[] = { (uintptr_t)expr, level };

		if (tainted[level])
			map_enter(&machine->result->tainted, key, sizeof(key))->value =
				machine->result;
		machine->result->sees_input |= tainted[level];
	}
}

bool rehearsal_taints(const struct rehearsal *rehearsal, const struct ir_expr *expr,
		      enum taint_level level)
{
	uintptr_t key[] = { (uintptr_t)expr, level };

	return map_get_bytes(&rehearsal->tainted, key, sizeof(key));
}

static bool is_aggregate(const struct ir_type *type)
{
	return type->kind == IR_TYPE_RECORD || type->kind == IR_TYPE_ARRAY;
}

static struct datum global_address(struct machine *machine, const struct frame *frame,
				   const struct ir_expr *expr)
{
	const struct global *global = graph_global(machine->graph, frame->unit, expr->symbol);
	uint32_t object;

	if (!global || !global->ir) {
		struct datum outside = datum_outside();

		outside.tainted = false;
		return outside;
	}
	if (world_object(&object, machine, 0, global)) {
		struct frame initialiser = { .unit = global->unit };
		struct world world = { 0 };

		machine->objects.at[object].initial = world_filling(
			machine, global->ir->init_cut ? datum_any(false) : datum_number(0, 0));
		for (uint32_t i = 0; i < global->ir->init_count && --machine->steps >= 0; i++)
			evaluate_assignment(machine, &initialiser, &world, &global->ir->init[i]);
		machine->objects.at[object].initial = world_content(machine, &world, object);
	}
	return datum_pointer(machine, object, global->ir->type->size);
}

/* An array at the end of a record may run on past its declared length. */
static struct datum field_address(struct machine *machine, struct datum record,
				  const struct ir_field *field)
{
	struct datum pointer =
		datum_moved(machine, record, (struct interval){ field->offset, field->offset });

	if (field->record->size < 0 || field->bits)
		give_up(machine);
	if (field->type->kind != IR_TYPE_ARRAY || field->type->count < 2 || field->type->size < 0)
		return pointer;
	struct pointee *within = arena_copy(&machine->arena, pointer.pointees,
					    pointer.pointee_count * sizeof(*within));

	for (uint32_t i = 0; i < pointer.pointee_count; i++) {
		if (within[i].offset.low != within[i].offset.high)
			continue;
		within[i].start = within[i].offset.low;
		within[i].end = MIN(within[i].end, within[i].start + field->type->size);
	}
	pointer.pointees = within;
	return pointer;
}

static struct datum stepped(struct machine *machine, struct datum pointer, struct datum count,
			    int64_t size)
{
	size = MAX(size, 1);
	pointer = datum_moved(machine, pointer,
			      interval_apply(IR_MUL, count.range, (struct interval){ size, size }));
	pointer.tainted |= count.tainted;
	pointer.check = count.check.function ? count.check : pointer.check;
	return pointer;
}

struct datum evaluate_address(struct machine *machine, const struct frame *frame,
			      struct world *world, const struct ir_expr *place)
{
	struct datum base;
	uint32_t object;

	switch (place->op) {
	case IR_LOCAL:
		return datum_pointer(machine, ON_STACK | (frame->base + place->variable),
				     place->type->size);
	case IR_GLOBAL:
		return global_address(machine, frame, place);
	case IR_STRING:
		if (world_object(&object, machine, 0, place))
			machine->objects.at[object].initial =
				world_filling(machine, datum_any(false));
		return datum_pointer(machine, object, place->type->size);
	case IR_DEREF:
		return evaluate_value(machine, frame, world, place->a);
	case IR_FIELD:
		return field_address(machine, evaluate_address(machine, frame, world, place->a),
				     place->field);
	case IR_INDEX:
		base = evaluate_address(machine, frame, world, place->a);
		return stepped(machine, base, evaluate_value(machine, frame, world, place->b),
			       place->type->size);
	default:
		give_up(machine);
		return datum_outside();
	}
}

static struct datum load(struct machine *machine, const struct frame *frame, struct world *world,
			 const struct ir_expr *place)
{
	const struct ir_type *type = place->type;
	struct datum pointer = evaluate_address(machine, frame, world, place);
	struct datum value = world_load(machine, world, pointer, type->size,
					is_aggregate(type) ? 0 : type->size);
	struct interval whole = interval_of_type(type);

	watch_access(machine, frame, pointer, datum_number(type->size, type->size), false);
	/* A bound that a loop has widened is the type's. */
	if (value.range.low == FAR_BELOW && (type->is_signed || value.range.high == FAR_ABOVE))
		value.range.low = whole.low;
	if (value.range.high == FAR_ABOVE)
		value.range.high = whole.high;
	if (value.range.low < whole.low || value.range.high > whole.high ||
	    value.range.low > value.range.high)
		value.range = whole;
	if (type->kind == IR_TYPE_INT && type->size < 8)
		value.pointee_count = 0;
	return value;
}

static struct datum function_address(struct machine *machine, const struct frame *frame,
				     const struct ir_symbol *symbol)
{
	struct pointee pointee = { .function =
					   graph_function(machine->graph, frame->unit, symbol) };
	struct datum value = datum_number(1, 1);

	if (!pointee.function ||
	    (!symbol->internal && graph_named(machine->graph, symbol->name).len > 1))
		return datum_outside();
	value.pointees = arena_copy(&machine->arena, &pointee, sizeof(pointee));
	value.pointee_count = 1;
	return value;
}

static struct datum convert(struct datum value, const struct ir_type *from,
			    const struct ir_type *to)
{
	bool address = (from->kind == IR_TYPE_POINTER) != (to->kind == IR_TYPE_POINTER);

	if (from->kind == IR_TYPE_FLOAT || (address && (value.range.low || value.range.high)))
		value.range = interval_of_type(to);
	else
		value.range = interval_fit(value.range, to);
	return value;
}

static bool is_null_test(const struct ir_expr *expr)
{
	return (expr->op == IR_EQ || expr->op == IR_NE) && ir_uncast(expr->b)->op == IR_INT &&
	       !ir_uncast(expr->b)->value;
}

/* The ranges of pointers and of floating-point numbers say too little to compare them by. */
static bool compares_ranges(const struct ir_expr *expr)
{
	return expr->a->type->kind == IR_TYPE_INT ||
	       (expr->a->type->kind == IR_TYPE_POINTER && is_null_test(expr));
}

static struct datum calculate(struct machine *machine, const struct frame *frame,
			      struct world *world, const struct ir_expr *expr)
{
	struct datum a = evaluate_value(machine, frame, world, expr->a);
	struct datum b =
		expr->b ? evaluate_value(machine, frame, world, expr->b) : datum_number(0, 0);
	struct datum result = datum_any(a.tainted || b.tainted);

	if (expr->type->kind == IR_TYPE_POINTER) {
		if (expr->op == IR_SUB)
			b.range = interval_apply(IR_SUB, (struct interval){ 0, 0 }, b.range);
		return stepped(machine, a, b, expr->type->target->size);
	}
	if (expr->op == IR_NOT)
		result.range = interval_apply(IR_EQ, a.range, b.range);
	else if (expr->op == IR_NEGATE)
		result.range = interval_apply(IR_SUB, b.range, a.range);
	else if (compares_ranges(expr))
		result.range = interval_apply(expr->op, a.range, b.range);
	else if (expr->op >= IR_EQ)
		result.range = (struct interval){ 0, 1 };
	result.range = interval_fit(result.range, expr->type);
	result.check = a.check.function ? a.check : b.check;
	/* An integer that was an address may become one again, anywhere in its object. */
	if (expr->op < IR_EQ && expr->a->type->kind == IR_TYPE_INT &&
	    (a.pointee_count || b.pointee_count)) {
		struct datum moved =
			datum_moved(machine, datum_join(machine, a, b, (struct meeting){ 0 }),
				    datum_any(false).range);

		result.pointees = moved.pointees;
		result.pointee_count = moved.pointee_count;
	}
	return result;
}

static struct datum evaluate(struct machine *machine, const struct frame *frame,
			     struct world *world, const struct ir_expr *expr)
{
	switch (expr->op) {
	case IR_UNKNOWN:
		return datum_outside();
	case IR_INT:
		if (expr->type->kind == IR_TYPE_POINTER && expr->value)
			return datum_outside();
		if (expr->value == FAR_ABOVE || (expr->value < 0 && !expr->type->is_signed))
			return expr->type->size == 8
				       ? datum_number(FAR_ABOVE - 1, FAR_ABOVE)
				       : convert(datum_any(false), expr->type, expr->type);
		return datum_number(expr->value, expr->value);
	case IR_FLOAT:
		return datum_any(false);
	case IR_FUNCTION:
		return function_address(machine, frame, expr->symbol);
	case IR_ADDRESS:
		return evaluate_address(machine, frame, world, expr->a);
	case IR_CAST:
		return convert(evaluate_value(machine, frame, world, expr->a), expr->a->type,
			       expr->type);
	default:
		return (ir_is_place(expr) ? load : calculate)(machine, frame, world, expr);
	}
}

struct datum evaluate_value(struct machine *machine, const struct frame *frame, struct world *world,
			    const struct ir_expr *expr)
{
	struct datum value = evaluate(machine, frame, world, expr);

	if (frame->function == machine->watched)
		watch_value(machine, world, expr, value);
	return value;
}

void evaluate_into(struct machine *machine, const struct frame *frame, struct world *world,
		   struct datum pointer, const struct ir_expr *expr)
{
	struct datum value = evaluate_value(machine, frame, world, expr);
	int64_t size = expr->type->size;

	if (is_aggregate(expr->type) && ir_is_place(expr))
		world_copy(machine, world, pointer, evaluate_address(machine, frame, world, expr),
			   size);
	else
		world_store(machine, world, pointer, size, is_aggregate(expr->type) ? 0 : size,
			    value);
}

void evaluate_assignment(struct machine *machine, const struct frame *frame, struct world *world,
			 const struct ir_stmt *stmt)
{
	if (stmt->kind != IR_ASSIGN && stmt->kind != IR_ZERO) {
		give_up(machine);
		return;
	}
	struct datum pointer = evaluate_address(machine, frame, world, stmt->target);
	int64_t size = stmt->target->type->size;

	watch_access(machine, frame, pointer, datum_number(size, size), true);
	if (stmt->kind == IR_ZERO)
		world_store(machine, world, pointer, size, 0, datum_number(0, 0));
	else
		evaluate_into(machine, frame, world, pointer, stmt->value);
}

/* Keeps in a place only the values for which `expr op bound` holds. */
static bool narrow(struct machine *machine, const struct frame *frame, struct world *world,
		   const struct ir_expr *expr, enum ir_op op, struct datum bound)
{
	struct datum value = evaluate(machine, frame, world, expr);
	struct interval range = interval_narrow(op, value.range, bound.range);

	if (range.low > range.high)
		return false;
	if (range.low == value.range.low && range.high == value.range.high)
		return true;
	for (; expr->op == IR_CAST && expr->a->type->kind == expr->type->kind; expr = expr->a) {
		struct interval inner = evaluate(machine, frame, world, expr->a).range;
		bool keeps_value = inner.low == value.range.low && inner.high == value.range.high;

		/* A negative number becomes a huge unsigned one, which an upper bound rules out. */
		if (!keeps_value &&
		    (expr->type->is_signed || expr->type->size < expr->a->type->size ||
		     range.high > INT8_MAX * INT8_MAX))
			return true;
	}
	struct datum pointer = ir_is_place(expr) ? evaluate_address(machine, frame, world, expr)
						 : (struct datum){ 0 };

	if (!world_is_exact(machine, pointer))
		return true;
	if (expr->type->kind == IR_TYPE_INT &&
	    (range.high < value.range.high || !value.check.function))
		value.check = bound.check.function ? bound.check
						   : (struct check){ frame->function, frame->line };
	value.range = range;
	world_store(machine, world, pointer, expr->type->size, expr->type->size, value);
	return true;
}

bool evaluate_assuming(struct machine *machine, const struct frame *frame, struct world *world,
		       const struct ir_expr *condition, bool truth)
{
	if (condition->op == IR_NOT)
		return evaluate_assuming(machine, frame, world, condition->a, !truth);
	if (condition->op < IR_EQ)
		return condition->type->kind == IR_TYPE_FLOAT ||
		       narrow(machine, frame, world, condition, truth ? IR_NE : IR_EQ,
			      datum_number(0, 0));
	enum ir_op op = truth ? condition->op : op_negated(condition->op);

	return !compares_ranges(condition) ||
	       (narrow(machine, frame, world, condition->a, op,
		       evaluate(machine, frame, world, condition->b)) &&
		narrow(machine, frame, world, condition->b, op_mirrored(op),
		       evaluate(machine, frame, world, condition->a)));
}
