/*
 * Standard containers and smart pointers. Each is taken to be a pointer to its elements followed by
 * their count. Stored in memory like any two fields, these are copied, merged and forgotten by the
 * machinery that is already there, and a container that the run did not make needs no special case.
 */
#include <string.h>

#include "run.h"

static const struct ir_type element_type = { .kind = IR_TYPE_UNKNOWN, .size = -1 };
static const struct ir_type pointer_type = { .kind = IR_TYPE_POINTER,
					     .size = 8,
					     .target = &element_type };
static const struct ir_type count_type = { .kind = IR_TYPE_INT, .size = 8 };

static struct place elements_of(struct value container)
{
	return (struct place){ container, &pointer_type, NULL, ALIAS_CONTAINER };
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
		   const struct term *count)
{
	struct place elements = elements_of(container), place = count_of(run, container);
	struct symbol *storage = run_object(run, STORAGE_HEAP, NULL, FILL_UNKNOWN);

	storage->content->foreign = true;
	memory_store(run, state, &elements, value_of(storage->term));
	memory_store(run, state, &place, (struct value){ .term = count });
}

static struct value element(struct run *run, struct state *state, const struct invocation *call,
			    const struct term *index, bool terminated)
{
	struct place place = elements_of(call->args[0]);
	const struct ir_expr *spelled = call->stmt->args[0];
	const struct term *count = load_count(run, state, call->args[0], spelled);
	struct value elements = memory_load(run, state, &place);
	const struct ir_type *type = call->stmt->target->type->target;

	if (!type || type->size <= 0 || !elements.base)
		return (struct value){ 0 };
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

	return type && type->kind == kind &&
	       !(type->target && type->target->name && starts_with(type->target->name, "std::"));
}

bool container_change(struct run *run, struct state *state, const struct invocation *call,
		      const struct rule *rule)
{
	const struct clause *sizes = rule_clause(rule, VERB_SIZES);
	struct value container = call->args[0];
	struct place elements = elements_of(container);
	bool alone = call->count == 1;

	if (rule_clause(rule, VERB_DROPS))
		drop(run, state, container, call->stmt->args[0]);
	if (rule_clause(rule, VERB_HOLDS) && (alone || second_is(call, IR_TYPE_POINTER))) {
		memory_store(run, state, &elements,
			     alone ? (struct value){ .term = run_constant(run, 0),
						     .origin = run_origin(run, state, NULL) }
				   : call->args[1]);
		if (!alone && memory_life(state, call->args[1].base, LIFE_OWNED))
			memory_escape(run, state, call->args[1]);
	} else if (sizes && (alone || second_is(call, IR_TYPE_INT))) {
		if (!alone)
			check_allocation(run, state, call->args[1], false, call->stmt->args[1]);
		resize(run, state, container, alone ? run_constant(run, 0) : call->args[1].term);
	} else if (rule_clause(rule, VERB_GROWS)) {
		resize(run, state, container,
		       term_shift(&run->terms,
				  load_count(run, state, container, call->stmt->args[0]), 1));
	} else {
		return rule_clause(rule, VERB_COUNTS) || rule_clause(rule, VERB_IS_EMPTY) ||
		       rule_clause(rule, VERB_ELEMENT) || rule_clause(rule, VERB_UNWRAPS);
	}
	return true;
}

/* A std::array holds its elements itself, and their count is the last part of its type's name. */
static struct value array_result(struct run *run, const struct invocation *call,
				 const struct rule *rule, const struct ir_type *array)
{
	const struct ir_type *element = call->stmt->target->type->target;
	const char *count = strrchr(array->name, ',');

	if (rule_clause(rule, VERB_COUNTS) && count)
		return value_of(run_constant(run, strtol(count + 1, NULL, 10)));
	if (!rule_clause(rule, VERB_ELEMENT) || !element || element->size <= 0)
		return (struct value){ 0 };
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
		return array_result(run, call, rule, own);
	if (indexes) {
		bool indexed = indexes->operands[1].kind != OPERAND_NONE;

		if (indexed && !second_is(call, IR_TYPE_INT))
			return (struct value){ 0 };
		return element(run, state, call, indexed ? call->args[1].term : NULL,
			       rule_clause(rule, VERB_TERMINATES));
	}
	if (rule_clause(rule, VERB_UNWRAPS))
		return memory_load(run, state, &elements);
	if (!rule_clause(rule, VERB_COUNTS) && !rule_clause(rule, VERB_IS_EMPTY))
		return (struct value){ 0 };

	const struct term *count = load_count(run, state, call->args[0], call->stmt->args[0]);

	return (struct value){ .term = rule_clause(rule, VERB_COUNTS)
					       ? count
					       : arithmetic_is_zero(run, count, &count_type) };
}
