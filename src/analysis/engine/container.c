/*
 * Standard containers and smart pointers. Each is taken to be a pointer to its elements followed by
 * their count. Stored in memory like any two fields, these are copied, merged and forgotten by the
 * machinery that is already there, and a container that the run did not make needs no special case.
 */
#include <string.h>

#include "run.h"

static const struct ir_type element_type = { .kind = IR_TYPE_UNKNOWN, .size = -1 };
const struct ir_type container_pointer = { .kind = IR_TYPE_POINTER,
					   .size = 8,
					   .target = &element_type };
static const struct ir_type count_type = { .kind = IR_TYPE_INT, .size = 8 };

static struct place elements_of(struct value container)
{
	return (struct place){ container, &container_pointer, NULL, ALIAS_CONTAINER };
}

static struct place count_of(struct run *run, struct value container)
{
	return (struct place){ value_at(run, container, run_constant(run, 8)), &count_type, NULL,
			       ALIAS_CONTAINER };
}

static const struct term *load_count(struct run *run, struct state *state, struct value container,
				     const struct ir_expr *spelled)
{
	struct place place = count_of(run, container);
	const struct term *count = memory_load(run, state, &place).term;
	struct symbol *symbol = term_symbol(count);

	if (symbol && symbol->kind == SYMBOL_LOAD && symbol->type == &count_type) {
		if (spelled->op == IR_ADDRESS)
			spelled = spelled->a;
		symbol->kind = SYMBOL_LENGTH;
		symbol->range.high = (wide)1 << 40;
		symbol->pieced = memory_content_at(run, state, container)->pieced;
		symbol->name = arena_printf(
			&run->terms.arena, "%s.size()",
			words_expr(&run->terms.arena, run->site.context->body, spelled));
	}
	return count;
}

static void drop(struct run *run, struct state *state, struct value container,
		 const struct ir_expr *spelled)
{
	struct place place = elements_of(container);
	struct value elements = memory_load(run, state, &place);

	if (elements.base && !memory_life(state, elements.base, LIFE_RELEASED))
		check_release(run, state, elements, spelled);
}

static void resize(struct run *run, struct state *state, struct value container,
		   const struct term *count, const struct symbol *content)
{
	struct place elements = elements_of(container), place = count_of(run, container);
	struct symbol *storage = run_object(run, STORAGE_HEAP, NULL, FILL_UNKNOWN);

	if (content) {
		storage->content = content_blend(run, content, NULL);
		memory_overwrite(run, state, container,
				 run_constant(run, 2 * container_pointer.size),
				 content_blend(run, content, NULL));
	} else {
		storage->content->foreign = true;
	}
	memory_store(run, state, &elements, value_of(storage->term));
	memory_store(run, state, &place, (struct value){ .term = count });
}

static void guard_index(struct run *run, struct state *state, const struct rule *rule,
			const struct term *index, const struct term *count)
{
	const struct term *excess = term_add(&run->terms, index, count, -1);

	if (excess && rule_clause(rule, VERB_GUARDS))
		state->dead |= !facts_assume(&run->terms, &state->known, index,
					     (struct range){ 0, ENDLESS }) ||
			       !facts_assume(&run->terms, &state->known, excess,
					     (struct range){ -ENDLESS, -1 });
}

static struct value element(struct run *run, struct state *state, const struct invocation *call,
			    const struct term *index, const struct rule *rule)
{
	struct place place = elements_of(call->args[0]);
	const struct ir_expr *spelled = call->stmt->args[0];
	const struct term *count = load_count(run, state, call->args[0], spelled);
	struct value elements = memory_load(run, state, &place);
	const struct ir_type *type = call->stmt->target->type->target;

	const struct clause *from_end = rule_clause(rule, VERB_FROM_END);
	bool terminated = rule_clause(rule, VERB_TERMINATES);

	if (!type || type->size <= 0 || !elements.base)
		return (struct value){ 0 };
	guard_index(run, state, rule, index, count);
	if (from_end)
		index = term_shift(&run->terms, count, -from_end->operands[1].number);
	if (!elements.base->extent) {
		elements.base->extent = term_scale(
			&run->terms, term_shift(&run->terms, count, terminated), type->size);
		elements.base->name = words_expr(&run->terms.arena, run->site.context->body,
						 spelled->op == IR_ADDRESS ? spelled->a : spelled);
	}
	return index ? value_at(run, elements, term_scale(&run->terms, index, type->size))
		     : elements;
}

/* Overloads share a rule, so a clause applies only if the argument is of the kind that it needs. */
static bool second_is(const struct invocation *call, enum ir_type_kind kind)
{
	const struct ir_type *type = call->count > 1 ? call->stmt->args[1]->type : NULL;

	return type && type->kind == kind && !type_points_to(type, "std::") &&
	       type->size == count_type.size;
}

static bool third_is(const struct invocation *call, enum ir_type_kind kind)
{
	return call->count > 2 && call->stmt->args[2]->type->kind == kind &&
	       !type_points_to(call->stmt->args[2]->type, "std::");
}

/* How many elements a range, a counted buffer or a C string has; NULL for other arguments. */
static const struct term *read_range(struct run *run, struct state *state,
				     const struct invocation *call)
{
	const struct ir_expr *from = call->stmt->args[1];
	int64_t unit = from->type->target ? from->type->target->size : 0;
	struct access access = { call->args[1], NULL, false, from };

	if (!second_is(call, IR_TYPE_POINTER) || unit <= 0)
		return NULL;
	if (third_is(call, IR_TYPE_INT))
		access.size = term_scale(&run->terms, call->args[2].term, unit);
	else if (third_is(call, IR_TYPE_POINTER))
		access.size = term_add(&run->terms, call->args[2].term, call->args[1].term, -1);
	else if (type_is_bytes(from->type) && unit == 1)
		return string_length(run, state, call->args[1], 1);
	if (!access.size)
		return NULL;
	if (!term_is(access.size, 0))
		check_access(run, state, &access);
	return arithmetic_quotient(run, state, access.size, unit, &count_type);
}

static bool second_is_alike(const struct invocation *call)
{
	const struct ir_type *own = call->stmt->args[0]->type->target;

	return own && call->count > 1 && call->args[1].base &&
	       type_points_to(call->stmt->args[1]->type, own->name) && !third_is(call, IR_TYPE_INT);
}

/* False if the arguments are not ones whose count we can tell. */
static bool fill(struct run *run, struct state *state, const struct invocation *call)
{
	const struct term *count = run_constant(run, 0);
	const struct symbol *content = NULL;
	struct place old_count = count_of(run, call->args[0]);

	if (second_is(call, IR_TYPE_INT)) {
		check_allocation(run, state, call->args[1], false, call->stmt->args[1]);
		count = call->args[1].term;
		if (!call->args[0].base->roomy &&
		    facts_at_most(&state->known, memory_peek(run, state, &old_count).term, 1,
				  count))
			drop(run, state, call->args[0], call->stmt->args[0]);
	} else if (call->count > 1) {
		count = second_is_alike(call)
				? load_count(run, state, call->args[1], call->stmt->args[1])
				: read_range(run, state, call);
		content = call->args[1].base ? memory_content_at(run, state, call->args[1]) : NULL;
	}
	if (count)
		resize(run, state, call->args[0], count, content);
	return count;
}

static struct value give_up(struct run *run, struct state *state, struct value owner)
{
	struct place place = elements_of(owner);
	struct value held = memory_load(run, state, &place);

	memory_store(run, state, &place,
		     (struct value){ .term = run_constant(run, 0),
				     .origin = run_origin(run, state, NULL) });
	return held;
}

static bool is_plain_pointer(const struct ir_type *type)
{
	return type->kind == IR_TYPE_POINTER &&
	       !(type_points_to(type, "std::") && strstr(type->target->name, "_ptr<") &&
		 strstr(type->target->name, "_ptr<") + strlen("_ptr") ==
			 strchr(type->target->name, '<'));
}

/* Returns as container_change() does. A unique_ptr takes what it is given from another. */
static uint32_t hold(struct run *run, struct state *state, const struct invocation *call)
{
	struct place place = elements_of(call->args[0]);
	bool moves = second_is_alike(call) &&
		     type_points_to(call->stmt->args[1]->type, "std::unique_ptr<");

	if (call->count > 1 && !moves && !is_plain_pointer(call->stmt->args[1]->type))
		return 0;
	if (call->count == 1) {
		give_up(run, state, call->args[0]);
		return 1;
	}

	struct value held = moves ? give_up(run, state, call->args[1]) : call->args[1];

	memory_store(run, state, &place, held);
	if (memory_life(state, held.base, LIFE_OWNED))
		memory_escape(run, state, held);
	return 1 + moves;
}

uint32_t container_change(struct run *run, struct state *state, const struct invocation *call,
			  const struct rule *rule)
{
	static const enum verb looking[] = { VERB_COUNTS,   VERB_IS_EMPTY, VERB_ELEMENT,
					     VERB_FROM_END, VERB_UNWRAPS,  VERB_GIVES_UP,
					     VERB_RESERVES };
	struct value container = call->args[0];

	container.base->roomy |= rule_clause(rule, VERB_RESERVES) != NULL;
	if (rule_clause(rule, VERB_DROPS) &&
	    !(container.base->roomy && rule_clause(rule, VERB_GROWS)))
		drop(run, state, container, call->stmt->args[0]);
	if (rule_clause(rule, VERB_HOLDS))
		return hold(run, state, call);
	if (rule_clause(rule, VERB_SIZES))
		return fill(run, state, call);
	if (rule_clause(rule, VERB_GROWS)) {
		resize(run, state, container,
		       term_shift(&run->terms,
				  load_count(run, state, container, call->stmt->args[0]), 1),
		       NULL);
		return 1;
	}
	if (rule_clause(rule, VERB_GUARDS) && !call->stmt->target && second_is(call, IR_TYPE_INT))
		guard_index(run, state, rule, call->args[1].term,
			    load_count(run, state, container, call->stmt->args[0]));
	if (rule_clause(rule, VERB_GIVES_UP) && !call->stmt->target)
		give_up(run, state, container);
	for (size_t i = 0; i < COUNT(looking); i++)
		if (rule_clause(rule, looking[i]))
			return 1;
	return 0;
}

void container_limit(struct run *run, struct state *state, const struct invocation *call,
		     struct value container, const struct term *most)
{
	struct place place = count_of(run, container);
	const struct term *count = load_count(run, state, container, call->stmt->target);

	facts_state(&run->terms, &state->known, term_add(&run->terms, count, most, -1),
		    (struct range){ -ENDLESS, 0 });
	memory_store(run, state, &place, value_of(count));
}

bool container_fits(const struct invocation *call, const struct rule *rule)
{
	const struct clause *ranged = rule_clause(rule, VERB_RANGED);
	int64_t unit = 0;

	for (size_t i = 0; ranged && i < rule->clauses.len; i++) {
		const struct clause *clause = &rule->clauses.at[i];

		if (clause != ranged && clause->verb != VERB_READS && clause->verb != VERB_WRITES)
			continue;
		for (int n = 0; n <= (clause != ranged); n++)
			if (clause->operands[n].kind != OPERAND_PARAM ||
			    clause->operands[n].number >= call->count)
				return false;

		const struct ir_type *element =
			call->stmt->args[clause->operands[0].number]->type->target;

		if (!element || element->size <= 0 || (unit && element->size != unit) ||
		    element->kind == IR_TYPE_RECORD)
			return false;
		unit = element->size;
	}
	return true;
}

/* A std::array holds its elements itself, and their count is the last part of its type's name. */
static struct value array_result(struct run *run, struct state *state,
				 const struct invocation *call, const struct rule *rule,
				 const struct ir_type *array)
{
	const struct ir_type *element = call->stmt->target->type->target;
	const char *count = strrchr(array->name, ',');

	if (rule_clause(rule, VERB_COUNTS) && count)
		return value_of(run_constant(run, strtol(count + 1, NULL, 10)));
	if (rule_clause(rule, VERB_FROM_END))
		return value_at(run, call->args[0], run_constant(run, array->size));
	if (!rule_clause(rule, VERB_ELEMENT) || !element || element->size <= 0)
		return (struct value){ 0 };
	if (call->count > 1)
		guard_index(run, state, rule, call->args[1].term,
			    run_constant(run, array->size / element->size));
	return call->count == 1
		       ? call->args[0]
		       : value_at(run, call->args[0],
				  term_scale(&run->terms, call->args[1].term, element->size));
}

struct value container_result(struct run *run, struct state *state, const struct invocation *call,
			      const struct rule *rule)
{
	const struct clause *indexes = rule_clause(rule, VERB_ELEMENT);
	struct place elements = elements_of(call->args[0]);
	const struct ir_type *own = call->stmt->args[0]->type->target;

	if (own && own->name && starts_with(rule->name, "std::array::"))
		return array_result(run, state, call, rule, own);
	if (indexes) {
		bool indexed = indexes->operands[1].kind != OPERAND_NONE;

		if (indexed && !second_is(call, IR_TYPE_INT))
			return (struct value){ 0 };
		return element(run, state, call, indexed ? call->args[1].term : NULL, rule);
	}
	if (rule_clause(rule, VERB_FROM_END))
		return element(run, state, call, NULL, rule);
	if (rule_clause(rule, VERB_GIVES_UP))
		return give_up(run, state, call->args[0]);
	if (rule_clause(rule, VERB_UNWRAPS))
		return memory_load(run, state, &elements);
	if (!rule_clause(rule, VERB_COUNTS) && !rule_clause(rule, VERB_IS_EMPTY))
		return (struct value){ 0 };

	const struct term *count = load_count(run, state, call->args[0], call->stmt->args[0]);

	return (struct value){ .term = rule_clause(rule, VERB_COUNTS)
					       ? count
					       : arithmetic_is_zero(run, count, &count_type) };
}
