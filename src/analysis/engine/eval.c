/* Expressions, places and the statements that are not calls. */
#include <string.h>

#include "run.h"

struct site run_site(const struct run *run, const struct ir_expr *expr)
{
	struct site site = run->site;

	if (expr) {
		site.expr = expr;
		if (expr->position.line)
			site.position = expr->position;
	}
	return site;
}

const struct origin *run_origin(struct run *run, const struct state *state,
				const struct ir_expr *expr)
{
	struct origin origin = { .site = run_site(run, expr), .guesses = state_guesses(state) };

	return arena_copy(&run->terms.arena, &origin, sizeof(origin));
}

const struct origin *run_outer_origin(struct run *run, const struct state *state)
{
	struct origin origin = { .site = run->site,
				 .guesses = run->site.context->parent ? run->guesses_at_call
								      : state_guesses(state) };

	return arena_copy(&run->terms.arena, &origin, sizeof(origin));
}

const struct term *run_constant(struct run *run, wide value)
{
	return term_constant(&run->terms, value);
}

struct symbol *run_symbol(struct run *run, enum symbol_kind kind, const struct ir_type *type,
			  const struct ir_expr *expr)
{
	struct symbol *symbol = symbol_new(&run->terms, kind, range_of_type(type));

	symbol->type = type;
	symbol->is_address = type->kind == IR_TYPE_POINTER || type->kind == IR_TYPE_RECORD;
	symbol->site = run_site(run, expr);
	return symbol;
}

static void make_object(struct run *run, struct symbol *object, enum storage storage,
			const struct term *extent, enum fill fill)
{
	object->range = (struct range){ 4096, ANY_ADDRESS.high };
	object->is_address = true;
	object->storage = storage;
	object->extent = extent;
	object->site = run->site;
	object->content = content_new(run, fill);
	object->content->age = object->age;
}

struct symbol *run_object(struct run *run, enum storage storage, const struct term *extent,
			  enum fill fill)
{
	struct symbol *object = symbol_new(&run->terms, SYMBOL_OBJECT, ANY_ADDRESS);

	make_object(run, object, storage, extent, fill);
	return object;
}

enum entry_kind run_entry(const struct run *run)
{
	return taint_entry(analysis_inputs(run->analysis)->taint, run->root);
}

enum attacker run_taint(struct run *run, const struct site *site, enum taint_level level)
{
	if (!site->expr || !site->context)
		return ATTACKER_NONE;

	const uintptr_t key[] = { (uintptr_t)site->expr, level };
	struct map_entry *entry = map_enter(&run->taints, key, sizeof(key));

	if (!entry->value) {
		enum attacker attacker = taint_of(analysis_inputs(run->analysis)->taint,
						  site->context->function, site->expr, level);

		entry->value = arena_copy(&run->terms.arena, &attacker, sizeof(attacker));
	}
	return *(enum attacker *)entry->value;
}

bool type_is_bytes(const struct ir_type *type)
{
	return type && type->kind == IR_TYPE_POINTER && type->target &&
	       (type->target->kind == IR_TYPE_VOID ||
		(type->target->kind == IR_TYPE_INT &&
		 (type->target->size == 1 || same(type->target->name, "wchar_t"))));
}

bool type_points_to(const struct ir_type *type, const char *prefix)
{
	return type->target && type->target->name && starts_with(type->target->name, prefix);
}

int64_t type_code(const struct ir_type *type)
{
	return (type->size & 255) << 8 | type->kind << 1 | type->is_signed;
}

bool type_is_scalar(const struct ir_type *type)
{
	return type->kind != IR_TYPE_ARRAY && type->kind != IR_TYPE_RECORD &&
	       type->kind != IR_TYPE_FUNCTION;
}

bool variable_in_memory(const struct ir_variable *variable)
{
	return variable->address_taken || !type_is_scalar(variable->type);
}

static const struct term *extent_of(struct run *run, const struct ir_type *type)
{
	return type->size > 0 ? run_constant(run, type->size) : NULL;
}

static struct symbol *local_object(struct run *run, uint32_t number)
{
	const struct context *context = run->site.context;
	const struct ir_variable *variable = &context->body->variables[number];
	struct symbol *object = context->objects[number];

	if (object)
		return object;
	object = run_object(run, STORAGE_STACK, extent_of(run, variable->type),
			    variable->name ? FILL_UNSET : FILL_UNKNOWN);
	object->age = object->content->age = 0;
	object->name = variable->name;
	object->variable = variable;
	return context->objects[number] = object;
}

static struct symbol *global_object(struct run *run, const struct ir_expr *expr)
{
	const struct global *global = graph_global(analysis_inputs(run->analysis)->graph,
						   run->site.context->function->unit, expr->symbol);
	bool made;
	struct symbol *object =
		symbol_intern(&made, &run->terms, SYMBOL_OBJECT,
			      global ? (const void *)global : expr->symbol, NULL, 0);

	if (made) {
		const struct ir_type *type = global && global->ir ? global->ir->type : expr->type;
		const char *dot = strrchr(expr->symbol->name, '.');

		make_object(run, object, STORAGE_GLOBAL, extent_of(run, type), FILL_UNKNOWN);
		object->global = global;
		object->type = type;
		object->name = dot ? dot + 1 : expr->symbol->name;
		object->content->foreign = true;
		object->content->site = run_site(run, expr);
		if (type->kind == IR_TYPE_ARRAY)
			object->content->attacker =
				run_taint(run, &object->content->site, TAINT_CONTENT);
		if (same(expr->symbol->name, "std::cin")) {
			object->content->attacker = ATTACKER_FILE;
			object->content->chosen = true;
		} else if (!global || global->written) {
			object->inputs = object->content->inputs = INPUT_GLOBALS;
		}
	}
	return object;
}

/* A literal, or a function. */
static struct symbol *fixed_object(struct run *run, const struct ir_expr *expr)
{
	bool is_code = expr->op == IR_FUNCTION, made;
	struct symbol *object = symbol_intern(&made, &run->terms, SYMBOL_OBJECT,
					      is_code ? (const void *)expr->symbol : expr, NULL, 0);

	if (made && is_code) {
		make_object(run, object, STORAGE_CODE, NULL, FILL_UNKNOWN);
		object->code = graph_function(analysis_inputs(run->analysis)->graph,
					      run->site.context->function->unit, expr->symbol);
		object->name = expr->symbol->name;
	} else if (made) {
		make_object(run, object, STORAGE_LITERAL, extent_of(run, expr->type), FILL_UNKNOWN);
		object->literal = expr->string;
		object->type = expr->type;
		object->site = run_site(run, expr);
	}
	return object;
}

static struct value pointer_to(struct symbol *object)
{
	return (struct value){ .term = object->term, .base = object };
}

/* An array in a record has bounds of its own, unless it is the open end of the record. */
static void add_window(struct run *run, struct value *pointer, const struct ir_expr *array)
{
	if (array->type->kind != IR_TYPE_ARRAY || array->op != IR_FIELD || array->type->size <= 0 ||
	    array->field->record->is_union)
		return;

	const struct ir_type *record = array->field->record;
	bool last = record->field_count &&
		    record->fields[record->field_count - 1].offset == array->field->offset;
	struct window window = { pointer->term, array->type->size, array };

	pointer->window = last && array->type->count <= 1
				  ? NULL
				  : arena_copy(&run->terms.arena, &window, sizeof(window));
}

static struct value address_of(struct run *run, struct state *state, const struct ir_expr *expr)
{
	struct value pointer, index;

	switch (expr->op) {
	case IR_LOCAL:
		return pointer_to(local_object(run, expr->variable));
	case IR_GLOBAL:
		return pointer_to(global_object(run, expr));
	case IR_STRING:
	case IR_FUNCTION:
		return pointer_to(fixed_object(run, expr));
	case IR_DEREF:
		return eval(run, state, expr->a);
	case IR_FIELD:
		pointer = value_at(run, address_of(run, state, expr->a),
				   run_constant(run, expr->field->offset));
		add_window(run, &pointer, expr);
		return pointer;
	case IR_INDEX:
		pointer = address_of(run, state, expr->a);
		index = eval(run, state, expr->b);
		pointer = value_at(run, pointer,
				   term_scale(&run->terms, index.term, MAX(expr->type->size, 1)));
		if (pointer.base)
			pointer.origin = index.origin;
		return pointer;
	case IR_CAST:
		return address_of(run, state, expr->a);
	default:
		pointer = pointer_to(run_symbol(run, SYMBOL_LOST, expr->type, expr));
		pointer.base->is_address = true;
		return pointer;
	}
}

struct place eval_place(struct run *run, struct state *state, const struct ir_expr *expr)
{
	return (struct place){ address_of(run, state, expr), expr->type, expr, alias_of(expr) };
}

/* A place that is read or written, so that its address must be good. */
static struct place use_place(struct run *run, struct state *state, const struct ir_expr *expr,
			      bool writes)
{
	struct place place = eval_place(run, state, expr);
	const struct ir_expr *root = expr;

	while (root->op == IR_FIELD)
		root = root->a;
	if (root->op == IR_DEREF || root->op == IR_INDEX) {
		bool is_bits = expr->op == IR_FIELD && expr->field->bits;
		struct access access = { place.pointer,
					 is_bits ? run_constant(run, 1)
						 : extent_of(run, expr->type),
					 writes, expr };

		check_access(run, state, &access);
	}
	return place;
}

static bool in_register(const struct run *run, const struct ir_expr *expr)
{
	return expr->op == IR_LOCAL &&
	       !variable_in_memory(&run->site.context->body->variables[expr->variable]);
}

static struct value read_variable(struct run *run, struct state *state, const struct ir_expr *expr)
{
	const struct slot *slot = state_get(state, variable_key(run->site.context, expr->variable));

	if (slot)
		return slot->value;

	struct value value = value_of(run_symbol(run, SYMBOL_MERGE, expr->type, expr)->term);

	eval_set_variable(run, state, expr->variable, value);
	return value;
}

static struct value read_place(struct run *run, struct state *state, const struct ir_expr *expr)
{
	struct value value;

	if (in_register(run, expr)) {
		value = read_variable(run, state, expr);
	} else if (expr->type->kind == IR_TYPE_ARRAY || expr->type->kind == IR_TYPE_FUNCTION) {
		return address_of(run, state, expr);
	} else {
		struct place place = use_place(run, state, expr, false);

		if (expr->type->kind == IR_TYPE_RECORD)
			return place.pointer;
		value = memory_load(run, state, &place);
	}
	check_set(run, state, value.term, expr);
	return value;
}

static wide constant_of(const struct ir_expr *expr)
{
	if (expr->type->kind != IR_TYPE_INT || expr->type->is_signed || expr->value >= 0)
		return expr->value;
	return (wide)(uint64_t)expr->value & range_of_type(expr->type).high;
}

/* A fraction is known only as lying between two integers. */
static const struct term *real_constant(struct run *run, const struct ir_expr *expr)
{
	bool modest = expr->real > -1e9 && expr->real < 1e9;
	int whole = modest ? (int)expr->real : 0;

	if (expr->real == whole)
		return run_constant(run, whole);

	struct symbol *fraction = run_symbol(run, SYMBOL_MERGE, expr->type, expr);

	if (modest)
		fraction->range =
			(struct range){ whole - (expr->real < 0), whole + (expr->real > 0) };
	return fraction->term;
}

struct value eval(struct run *run, struct state *state, const struct ir_expr *expr)
{
	struct value a, b = { 0 };

	switch (expr->op) {
	case IR_UNKNOWN:
		run->damaged = true;
		return value_of(run_symbol(run, SYMBOL_LOST, expr->type, expr)->term);
	case IR_INT:
		return (struct value){ .term = run_constant(run, constant_of(expr)) };
	case IR_FLOAT:
		return value_of(real_constant(run, expr));
	case IR_FUNCTION:
		return address_of(run, state, expr);
	case IR_STRING:
	case IR_LOCAL:
	case IR_GLOBAL:
	case IR_DEREF:
	case IR_FIELD:
	case IR_INDEX:
		return read_place(run, state, expr);
	case IR_ADDRESS:
		return address_of(run, state, expr->a);
	case IR_CAST:
		return arithmetic_convert(run, state, eval(run, state, expr->a), expr);
	default:
		a = eval(run, state, expr->a);
		if (expr->b)
			b = eval(run, state, expr->b);
		return arithmetic(run, state, expr, a, b);
	}
}

/* By the outermost function that holds it, and by none that is only given it. */
static void name_value(struct value value, const char *name, uint32_t depth)
{
	struct symbol *symbol = term_symbol(value.term);

	if (!symbol || !name || symbol->literal ||
	    (symbol->site.context && depth > symbol->site.context->depth) ||
	    (symbol->name && symbol->named_at <= depth))
		return;
	symbol->name = name;
	symbol->named_at = (uint8_t)depth;
}

static void store(struct run *run, struct state *state, const struct place *place,
		  struct value value)
{
	const struct term *size = extent_of(run, place->type);
	const struct symbol *source = value.base;

	if (type_is_scalar(place->type)) {
		memory_store(run, state, place, value);
	} else if (source && source->literal && place->type->target) {
		int unit = (int)place->type->target->size;
		const struct term *length = string_known_length(run, state, value, unit);

		memory_overwrite(run, state, place->pointer, size,
				 content_new(run, source->literal[0] ? FILL_UNKNOWN : FILL_ZERO));
		if (source->literal[0] && length && length->constant < place->type->size)
			string_write(run, state, place->pointer, length, unit,
				     content_new(run, FILL_UNKNOWN));
	} else {
		memory_copy(run, state, place->pointer, value, size);
	}
}

void eval_set_variable(struct run *run, struct state *state, uint32_t variable, struct value value)
{
	const struct context *context = run->site.context;
	const struct ir_variable *declared = &context->body->variables[variable];

	name_value(value, declared->name, context->depth);
	if (variable_in_memory(declared)) {
		struct place place = { pointer_to(local_object(run, variable)), declared->type,
				       NULL, alias_of_type(declared->type) };

		store(run, state, &place, value);
	} else {
		struct slot slot = { .key = variable_key(context, variable), .value = value };

		state_put(run, state, &slot);
	}
}

void eval_assign(struct run *run, struct state *state, const struct ir_expr *target,
		 struct value value)
{
	const struct symbol *symbol = term_symbol(value.term);

	/* It has been reported where it was read. */
	if (symbol && symbol->kind == SYMBOL_UNSET)
		value = value_of(run_symbol(run, SYMBOL_MERGE, target->type, target)->term);
	if (!value.term->count && !value.origin)
		value.origin = run_outer_origin(run, state);
	if (target->op == IR_LOCAL) {
		eval_set_variable(run, state, target->variable, value);
	} else {
		struct place place = use_place(run, state, target, true);

		store(run, state, &place, value);
	}
}

static void declare(struct run *run, struct state *state, const struct ir_stmt *stmt)
{
	const struct context *context = run->site.context;
	uint32_t number = stmt->target->variable;
	const struct ir_type *type = context->body->variables[number].type;

	if (in_register(run, stmt->target)) {
		struct symbol *unset = run_symbol(run, SYMBOL_UNSET, type, stmt->target);

		eval_set_variable(run, state, number, value_of(unset->term));
		return;
	}
	if (context->objects[number])
		memory_forget(state, context->objects[number]);
	if (stmt->value && type->target) {
		struct value size = eval(run, state, stmt->value);

		size.term = term_scale(&run->terms, size.term, MAX(type->target->size, 1));
		context->objects[number] = NULL;
		if (size.term)
			check_allocation(run, state, size, true, stmt->value);
		local_object(run, number)->extent = type->target->size > 0 ? size.term : NULL;
	}
}

static void zero(struct run *run, struct state *state, const struct ir_expr *target)
{
	if (type_is_scalar(target->type))
		eval_assign(run, state, target, (struct value){ .term = run_constant(run, 0) });
	else
		memory_overwrite(run, state, use_place(run, state, target, true).pointer,
				 extent_of(run, target->type), content_new(run, FILL_ZERO));
}

/* Lost code may have checked, changed or released anything that it names. */
static void pass_opaque(struct run *run, struct state *state, const struct ir_stmt *stmt)
{
	state->damaged = run->damaged = true;
	for (uint32_t i = 0; i < stmt->arg_count; i++) {
		const struct ir_expr *place = stmt->args[i];

		if (!ir_is_place(place))
			continue;
		if (!in_register(run, place)) {
			memory_clobber(run, state, address_of(run, state, place));
			continue;
		}

		struct value old = read_variable(run, state, place);

		memory_escape(run, state, old);
		memory_clobber(run, state, old);
		eval_set_variable(run, state, place->variable,
				  value_of(run_symbol(run, SYMBOL_LOST, place->type, place)->term));
	}
}

void eval_statement(struct run *run, struct state *state, const struct ir_stmt *stmt)
{
	switch (stmt->kind) {
	case IR_DECLARE:
		if (stmt->target->op == IR_LOCAL)
			declare(run, state, stmt);
		break;
	case IR_ZERO:
		zero(run, state, stmt->target);
		break;
	case IR_ASSIGN:
		eval_assign(run, state, stmt->target, eval(run, state, stmt->value));
		break;
	case IR_EVALUATE:
		/* `(void)unused` reads nothing. */
		if (ir_uncast(stmt->value)->op != IR_LOCAL)
			eval(run, state, stmt->value);
		break;
	case IR_OPAQUE:
		pass_opaque(run, state, stmt);
		break;
	case IR_CALL:
		break;
	}
}
