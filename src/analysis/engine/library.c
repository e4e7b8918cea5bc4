/* Calls of outside functions, played out from their rules. */
#include "run.h"

struct model {
	struct run *run;
	struct state *state;
	const struct invocation *call;
	const struct rule *rule;
	int unit;		    /* the size of a character */
	const struct term *printed; /* how long the text is that it prints */
};

static const struct clause *clause_of(const struct model *model, enum verb verb)
{
	return rule_clause(model->rule, verb);
}

static bool is_argument(const struct model *model, const struct operand *operand)
{
	return operand->kind == OPERAND_PARAM && operand->number < model->call->count;
}

static bool names(const struct operand *operand, int64_t number)
{
	if (number < 0)
		return operand->kind == OPERAND_RESULT;
	return (operand->kind == OPERAND_PARAM && operand->number == number) ||
	       (operand->kind == OPERAND_REST && operand->number <= number);
}

/* The clause whose operand in that position is this argument, or with -1 the result. */
static const struct clause *clause_on(const struct model *model, enum verb verb, int position,
				      int64_t number)
{
	vec_each(clause, &model->rule->clauses)
		if (clause->verb == verb && names(&clause->operands[position], number))
			return clause;
	return NULL;
}

static struct value operand_value(const struct model *model, const struct operand *operand)
{
	if (is_argument(model, operand))
		return model->call->args[operand->number];
	if (operand->kind == OPERAND_NUMBER)
		return (struct value){ .term = run_constant(model->run, operand->number) };
	return (struct value){ 0 };
}

static const struct ir_expr *operand_expr(const struct model *model, const struct operand *operand)
{
	return is_argument(model, operand) ? model->call->stmt->args[operand->number] : NULL;
}

/* The product of a clause's second and third operands, in bytes. */
static const struct term *size_of(const struct model *model, const struct clause *clause)
{
	const struct term *size = operand_value(model, &clause->operands[1]).term;
	const struct term *times = operand_value(model, &clause->operands[2]).term;

	const struct clause *ranged = clause_of(model, VERB_RANGED);

	if (ranged && is_argument(model, &clause->operands[1]) &&
	    operand_expr(model, &clause->operands[1])->type->kind == IR_TYPE_POINTER)
		return term_add(&model->run->terms, size,
				operand_value(model, &ranged->operands[0]).term, -1);
	if (ranged)
		times = run_constant(model->run,
				     operand_expr(model, &ranged->operands[0])->type->target->size);
	if (size && times)
		size = arithmetic_product(model->run, size, times);
	return term_scale(&model->run->terms, size, model->unit);
}

static struct symbol *content_for(struct model *model, int64_t number);

static void access_bytes(struct model *model, const struct operand *operand, struct value pointer,
			 const struct term *size, bool writes)
{
	struct access access = { pointer, size, writes, operand_expr(model, operand) };

	size_t first = model->run->sightings.len;

	if (!access.expr || (size && term_is(size, 0)))
		return;
	check_access(model->run, model->state, &access);
	/* An overflow of a fixed size is still in the hands of whoever gives the bytes. */
	for (size_t i = first; writes && i < model->run->sightings.len; i++) {
		struct sighting *sighting = &model->run->sightings.at[i];

		if (sighting->outcome == OUTCOME_BAD && sighting->fault == FAULT_WRITE &&
		    !sighting->attacker)
			sighting->attacker = content_for(model, operand->number)->attacker;
	}
}

static void check_limited_string(struct model *model, const struct clause *clause)
{
	struct value pointer = operand_value(model, &clause->operands[0]);
	const struct term *limit = size_of(model, clause);
	const struct term *first = run_constant(model->run, model->unit);

	if (!limit || !facts_allow(&model->run->terms, &model->state->known, limit, 0))
		access_bytes(model, &clause->operands[0], pointer, first, false);
	/* Characters that compare equal are there. */
	if (pointer.base && model->call->stmt->target && !clause_of(model, VERB_FLOWS))
		cursor_hand_over(model->run, pointer);
}

static enum fault sink_fault(const char *word)
{
	return same(word, "path")      ? FAULT_PATH
	       : same(word, "query")   ? FAULT_QUERY
	       : same(word, "library") ? FAULT_LIBRARY
				       : FAULT_COMMAND;
}

/* A program's arguments are commands only to a shell. */
static bool asks_shell(const struct invocation *call)
{
	for (uint32_t i = 0; i < call->count; i++)
		if (call->args[i].base && same(call->args[i].base->literal, "-c"))
			return true;
	return false;
}

static void check_sink(struct model *model, const struct clause *clause)
{
	const struct invocation *call = model->call;
	size_t first = model->run->sightings.len;

	for (uint32_t i = 0; i < call->count; i++)
		if (names(&clause->operands[1], i) &&
		    (clause->operands[1].kind != OPERAND_REST || asks_shell(call)))
			check_text(model->run, model->state, sink_fault(clause->operands[0].word),
				   call->args[i], call->stmt->args[i]);
	/* Users may run what they like, unless the program has rights that they lack. */
	for (size_t i = first; i < model->run->sightings.len; i++)
		model->run->sightings.at[i].minor |=
			same(clause->operands[0].word, "program") &&
			model->run->sightings.at[i].attacker == ATTACKER_LOCAL;
}

static void check_clause(struct model *model, const struct clause *clause)
{
	const struct operand *first = &clause->operands[0];
	struct value value = operand_value(model, first);
	const struct origin *sized = operand_value(model, &clause->operands[1]).origin;

	/* By a size that is out of the question, a helper may say that it has failed. */
	if (sized && sized->returned && value.base && !value.origin)
		value.origin = sized;
	if (clause->verb == VERB_SINK)
		check_sink(model, clause);
	if (!is_argument(model, first))
		return;
	if (clause->verb == VERB_USES)
		check_pointer(model->run, model->state, value, operand_expr(model, first));
	else if (clause->verb == VERB_READS || clause->verb == VERB_WRITES)
		access_bytes(model, first, value, size_of(model, clause),
			     clause->verb == VERB_WRITES);
	else if (clause->verb == VERB_STRING && clause->operands[1].kind != OPERAND_NONE)
		check_limited_string(model, clause);
	else if (clause->verb == VERB_STRING)
		check_string(model->run, model->state, value, model->unit,
			     operand_expr(model, first));
	else if (clause->verb == VERB_KEEPS)
		memory_escape(model->run, model->state, value);
}

/* What the call puts in a buffer: an argument, or with -1 the one that it returns. */
static struct symbol *content_for(struct model *model, int64_t number)
{
	struct run *run = model->run;
	const struct clause *input = clause_on(model, VERB_INPUT, 1, number);
	const struct clause *cleans = clause_on(model, VERB_CLEANS, 0, number);
	struct symbol *content = content_new(run, FILL_UNKNOWN);
	enum class_id cleaned;

	if (input) {
		content->attacker = input->attacker;
		content->chosen = true;
		run->summary->eventful = true;
		run->effects_seen++;
	}
	vec_each(clause, &model->rule->clauses) {
		if (clause->verb != VERB_FLOWS || !names(&clause->operands[1], number))
			continue;
		for (uint32_t i = 0; i < model->call->count; i++) {
			if (!names(&clause->operands[0], i) || !model->call->args[i].base)
				continue;
			content = content_blend(
				run, content,
				memory_content_at(run, model->state, model->call->args[i]));
			content->pieced |= type_points_to(model->call->stmt->args[i]->type,
							  "std::basic_string");
		}
	}
	if (cleans)
		content->cleaned |=
			cleans->operands[1].word && !class_parse(&cleaned, cleans->operands[1].word)
				? 1 << cleaned
				: UINT16_MAX;
	return content;
}

static const struct term *length_of(struct model *model, const struct operand *operand)
{
	return is_argument(model, operand)
		       ? string_length(model->run, model->state, operand_value(model, operand),
				       model->unit)
		       : NULL;
}

static const struct term *shorter(struct model *model, const struct term *length,
				  const struct term *limit, const struct symbol *content)
{
	const facts *known = &model->state->known;

	if (!limit || facts_at_most(known, length, 0, limit))
		return length;
	if (facts_at_most(known, limit, 0, length))
		return limit;

	const struct term *least =
		string_any_length(model->run, model->state, content, limit, model->unit);

	facts_state(&model->run->terms, &model->state->known,
		    term_add(&model->run->terms, least, length, -1), (struct range){ -ENDLESS, 0 });
	return least;
}

static void put_string(struct model *model, const struct operand *operand, struct value to,
		       const struct term *length, struct symbol *content)
{
	access_bytes(model, operand, to, term_shift(&model->run->terms, length, model->unit), true);
	string_write(model->run, model->state, to, length, model->unit, content);
}

static void copy_string(struct model *model, const struct clause *clause, struct symbol *content)
{
	struct run *run = model->run;
	struct value to = operand_value(model, &clause->operands[0]);
	const struct term *length = length_of(model, &clause->operands[1]);
	const struct term *limit = term_scale(
		&run->terms, operand_value(model, &clause->operands[2]).term, model->unit);

	if (clause->verb == VERB_APPENDS) {
		length = shorter(model, length, limit, content);
		to = value_at(run, to, length_of(model, &clause->operands[0]));
		put_string(model, &clause->operands[0], to, length, content);
	} else if (!limit) {
		put_string(model, &clause->operands[0], to, length, content);
	} else if (facts_at_most(&model->state->known, length, model->unit, limit)) {
		string_write(run, model->state, to, length, model->unit, content);
	} else {
		string_write_open(run, model->state, to, limit, model->unit, content,
				  facts_at_most(&model->state->known, limit, 0, length));
	}
}

static void copy_bytes(struct model *model, struct value to, struct value from,
		       const struct term *size, struct symbol *content)
{
	struct run *run = model->run;
	struct state *state = model->state;
	int unit = model->unit;
	const struct term *length = string_known_length(run, state, from, unit);

	if (!length && from.base && from.base->storage &&
	    (length = string_known_length(run, state, from, 4)))
		unit = 4;

	if (!length && size && size->count == 1 && size->parts[0].symbol->kind == SYMBOL_LENGTH &&
	    size->parts[0].symbol->a == from.term && size->parts[0].factor == unit)
		length = term_shift(&run->terms, size, -size->constant);
	if (length && facts_at_most(&state->known, length, unit, size))
		string_write(run, state, to, length, unit, content);
	else if (length && facts_at_most(&state->known, size, 0, length))
		string_write_open(run, state, to, size, unit, content, true);
	else
		memory_copy(run, state, to, from, size);
}

static void write_buffer(struct model *model, const struct clause *writes, struct symbol *content)
{
	struct run *run = model->run;
	struct state *state = model->state;
	struct value to = operand_value(model, &writes->operands[0]);
	const struct term *size = size_of(model, writes);
	const struct clause *fills = clause_of(model, VERB_FILLS);
	const struct clause *reads = clause_of(model, VERB_READS);
	const struct term *filler = fills ? operand_value(model, &fills->operands[1]).term : NULL;

	if (clause_on(model, VERB_TERMINATES, 0, writes->operands[0].number)) {
		const struct term *most = term_shift(&run->terms, size, -model->unit);

		string_write(run, state, to,
			     string_any_length(run, state, content, most, model->unit), model->unit,
			     content);
	} else if (filler && term_is(filler, 0)) {
		memory_overwrite(run, state, to, size, content_new(run, FILL_ZERO));
	} else if (reads && is_argument(model, &reads->operands[0])) {
		copy_bytes(model, to, operand_value(model, &reads->operands[0]), size, content);
	} else {
		string_write_open(run, state, to, size, model->unit, content,
				  filler && !filler->count);
	}
}

static bool is_only_read(const struct model *model, uint32_t number)
{
	static const enum verb reading[] = { VERB_READS, VERB_STRING, VERB_USES,  VERB_WITHIN,
					     VERB_FLOWS, VERB_PRINTS, VERB_SCANS, VERB_LENGTH };
	const struct ir_type *type = model->call->stmt->args[number]->type;
	const struct clause *prints = clause_of(model, VERB_PRINTS);

	if (type->kind != IR_TYPE_POINTER || (type->target && type->target->is_const) ||
	    clause_on(model, VERB_IGNORES, 0, number) ||
	    (prints && prints->operands[0].number < number))
		return true;
	if (clause_on(model, VERB_INPUT, 1, number) || clause_on(model, VERB_FLOWS, 1, number) ||
	    (number && type_points_to(type, "std::unique_ptr<")) ||
	    (type->target && type->target->kind == IR_TYPE_POINTER))
		return false;
	for (size_t i = 0; i < COUNT(reading); i++)
		if (clause_on(model, reading[i], 0, number))
			return true;
	return clause_on(model, VERB_RELEASES, 1, number) || clause_on(model, VERB_SINK, 1, number);
}

/* Of one of the C++ library's objects, which may be a member of a larger one. */
static const struct term *object_size(const struct model *model, uint32_t number)
{
	const struct ir_type *type = model->call->stmt->args[number]->type;

	return type_points_to(type, "std::") && type->target->size > 0
		       ? run_constant(model->run, type->target->size)
		       : NULL;
}

static void change_argument(struct model *model, uint32_t number)
{
	struct run *run = model->run;
	struct value arg = model->call->args[number];
	const struct clause *writes = clause_on(model, VERB_WRITES, 0, number);
	const struct clause *prints = clause_on(model, VERB_PRINTS, 1, number);
	const struct clause *copies = clause_on(model, VERB_COPIES, 0, number);

	if (!copies)
		copies = clause_on(model, VERB_APPENDS, 0, number);
	if (!arg.base || (!writes && !prints && !copies && is_only_read(model, number)))
		return;

	struct symbol *content = content_for(model, number);

	if (copies)
		copy_string(model, copies, content);
	else if (writes)
		write_buffer(model, writes, content);
	else if (prints && model->printed)
		put_string(model, &prints->operands[1], arg, model->printed, content);
	else if (content->attacker || clause_on(model, VERB_FLOWS, 1, number))
		memory_overwrite(run, model->state, arg, object_size(model, number), content);
	else
		memory_clobber(run, model->state, arg);
}

static void change_arguments(struct model *model)
{
	const struct clause *prints = clause_of(model, VERB_PRINTS);
	const struct clause *scans = clause_of(model, VERB_SCANS);
	uint32_t count = model->call->count;

	if (prints && is_argument(model, &prints->operands[0]))
		model->printed = format_print(model->run, model->state, model->call,
					      (uint32_t)prints->operands[0].number, model->unit);
	if (scans && is_argument(model, &scans->operands[0])) {
		count = (uint32_t)scans->operands[0].number;
		format_scan(model->run, model->state, model->call, count, model->unit,
			    content_for(model, count + 1));
	}
	uint32_t settled =
		count && model->call->args[0].base
			? container_change(model->run, model->state, model->call, model->rule)
			: 0;

	for (uint32_t i = settled; i < count; i++) {
		change_argument(model, i);
		if (clause_of(model, VERB_CALLBACK))
			memory_escape(model->run, model->state, model->call->args[i]);
	}
}

static struct value allocate(struct model *model, const struct clause *clause)
{
	struct run *run = model->run;
	const char *kind = clause->operands[0].word;
	const struct clause *copies = clause_on(model, VERB_COPIES, 0, -1);
	const struct term *length = copies ? length_of(model, &copies->operands[1]) : NULL;
	struct value size = operand_value(model, &clause->operands[1]);
	bool on_stack = same(kind, "stack");

	size.term = length ? term_shift(&run->terms, length, model->unit) : size_of(model, clause);
	/* By a size of zero, a helper says that it has failed. What else fails then, we cannot
	 * tell. */
	if (size.term && term_is(size.term, 0) && size.origin && size.origin->returned)
		size.term = NULL;
	if (size.term && !length)
		check_allocation(run, model->state, size, on_stack,
				 operand_expr(model, &clause->operands[1]));

	struct symbol *object =
		run_object(run, on_stack ? STORAGE_STACK : STORAGE_HEAP, size.term,
			   clause_of(model, VERB_ZEROES) ? FILL_ZERO : FILL_UNKNOWN);

	if (clause_on(model, VERB_FLOWS, 1, -1))
		object->content = content_for(model, -1);
	object->content->foreign |= !size.term;
	if (length)
		string_write(run, model->state, value_of(object->term), length, model->unit,
			     object->content);
	if (on_stack)
		return value_of(object->term);
	/* No allocator grants a size that has gone below zero. */
	if (size.term && !run->plan->strict &&
	    facts_range(&model->state->known, size.term, EFFORT_FAIR).high > 0)
		facts_state(&run->terms, &model->state->known, size.term,
			    (struct range){ 0, ENDLESS });
	object->resource = kind;
	if (clause_of(model, VERB_NULLABLE) && !clause_of(model, VERB_RELEASES)) {
		object->may_fail = true;
		object->range.low = 0;
	}
	run->summary->eventful = true;
	memory_set_life(run, model->state, object, LIFE_OWNED);
	return value_of(object->term);
}

static void bound_result(struct model *model, const struct term *result, const struct term *low,
			 const struct term *high)
{
	struct terms *terms = &model->run->terms;

	if (high && facts_at_most(&model->state->known, high, 1, low))
		high = NULL;
	facts_state(terms, &model->state->known, term_add(terms, result, low, -1),
		    (struct range){ 0, ENDLESS });
	facts_state(terms, &model->state->known, term_add(terms, result, high, -1),
		    (struct range){ -ENDLESS, 0 });
}

static struct value found_within(struct model *model, const struct clause *within)
{
	struct run *run = model->run;
	struct value buffer = operand_value(model, &within->operands[0]);

	if (clause_of(model, VERB_RANGED) && clause_of(model, VERB_WRITES))
		return value_at(run, buffer, size_of(model, clause_of(model, VERB_WRITES)));

	const struct clause *sized = clause_on(model, VERB_READS, 0, within->operands[0].number);
	bool is_string = clause_on(model, VERB_STRING, 0, within->operands[0].number);
	const struct term *size = sized	      ? size_of(model, sized)
				  : is_string ? length_of(model, &within->operands[0])
					      : NULL;
	struct symbol *offset =
		symbol_new(&run->terms, SYMBOL_RESULT, (struct range){ 0, ANY_ADDRESS.high });
	const struct term *bytes = term_scale(&run->terms, offset->term, model->unit);
	const struct term *wanted = model->call->count > 1 ? model->call->args[1].term : NULL;
	bool before_end = sized || (wanted && !term_is(wanted, 0));

	offset->site = run->site;
	/* Nothing is found among no bytes. */
	model->state->dead |= sized && size && clause_of(model, VERB_NULLABLE) &&
			      model->call->stmt->target &&
			      !facts_exclude(&run->terms, &model->state->known, size, 0);
	bound_result(model, bytes, run_constant(run, 0),
		     term_shift(&run->terms, size, before_end ? -model->unit : 0));
	/* A search for anything but the end of a line may be a way to validate the text. */
	if (buffer.base && wanted && !term_is(wanted, '\n') && !term_is(wanted, '\r'))
		branch_vet(run, memory_content_at(run, model->state, buffer)->term, NULL);
	return value_at(run, buffer, bytes);
}

/* A function of one number gives the same result for the same argument. */
static struct symbol *result_symbol(struct model *model)
{
	struct run *run = model->run;
	const struct invocation *call = model->call;
	const struct ir_expr *target = call->stmt->target;
	bool made;

	if (call->count != 1 || call->args[0].base || target->type->kind == IR_TYPE_POINTER ||
	    !clause_on(model, VERB_FLOWS, 0, 0))
		return run_symbol(run, SYMBOL_RESULT, target->type, target);

	struct symbol *symbol = symbol_intern(&made, &run->terms, SYMBOL_RESULT, model->rule,
					      call->args[0].term, 0);

	if (made) {
		symbol->range = range_of_type(target->type);
		symbol->type = target->type;
		symbol->site = run_site(run, target);
		symbol->a = call->args[0].term;
		symbol_inherit(symbol, symbol->a);
	}
	return symbol;
}

static void describe_number(struct model *model, struct symbol *result)
{
	struct run *run = model->run;
	const struct invocation *call = model->call;
	const struct symbol *content = content_for(model, -1);
	const struct clause *input = clause_of(model, VERB_INPUT);
	bool arbitrary = clause_of(model, VERB_ARBITRARY);

	if (result->a) {
		result->chosen = arbitrary && result->a->count && term_is_wild(result->a);
		return;
	}
	symbol_inherit(result, content->term);
	result->age = result->id;
	if (input) {
		result->attacker = input->attacker;
		result->source = NULL;
		result->chosen = arbitrary || clause_of(model, VERB_RETURNS);
	} else if (arbitrary) {
		result->chosen = content->chosen || !clause_of(model, VERB_FLOWS);
	} else if (call->count && call->args[0].base && clause_of(model, VERB_STRING) &&
		   !clause_of(model, VERB_SINK)) {
		result->b = memory_content_at(run, model->state, call->args[0])->term;
	}
}

static struct value magnitude(struct model *model, const struct term *number)
{
	struct terms *terms = &model->run->terms;
	struct range range = facts_range(&model->state->known, number, EFFORT_FAIR);

	if (range.low >= 0 || range.high <= 0)
		return (struct value){ .term = term_scale(terms, number, range.low < 0 ? -1 : 1) };

	struct symbol *result = result_symbol(model);

	result->range = range_meet(result->range, (struct range){ 0, ENDLESS });
	for (int sign = -1; sign <= 1; sign += 2)
		facts_state(terms, &model->state->known,
			    term_add(terms, result->term, number, sign),
			    (struct range){ 0, ENDLESS });
	return value_of(result->term);
}

static struct value result_of(struct model *model)
{
	struct run *run = model->run;
	const struct ir_expr *target = model->call->stmt->target;
	const struct clause *returns = clause_of(model, VERB_RETURNS), *clause;

	if ((clause = clause_of(model, VERB_ALLOCATES)) &&
	    (!target || target->type->kind == IR_TYPE_POINTER) &&
	    !same(clause->operands[0].word, "descriptor"))
		return allocate(model, clause);
	if (!target)
		return (struct value){ 0 };
	struct value held = model->call->count && model->call->args[0].base
				    ? container_result(run, model->state, model->call, model->rule)
				    : (struct value){ 0 };

	if (held.term)
		return held;
	if (returns && returns->operands[1].kind == OPERAND_NONE)
		return operand_value(model, &returns->operands[0]);
	if ((clause = clause_of(model, VERB_WITHIN)) && is_argument(model, &clause->operands[0]))
		return found_within(model, clause);
	if ((clause = clause_of(model, VERB_LENGTH)) && is_argument(model, &clause->operands[0])) {
		const struct term *bytes = length_of(model, &clause->operands[0]);

		return (struct value){ .term = arithmetic_quotient(run, model->state, bytes,
								   model->unit, target->type) };
	}

	/* snprintf() says how long the text would have been, had there been room. */
	if (model->printed && model->unit == 1 && clause_of(model, VERB_WRITES) &&
	    term_attacker(model->printed) && term_is_chosen(model->printed))
		return value_of(model->printed);
	if ((clause = clause_of(model, VERB_MAGNITUDE)) && is_argument(model, &clause->operands[0]))
		return magnitude(model, operand_value(model, &clause->operands[0]).term);

	struct symbol *result = result_symbol(model);

	if (result->is_address) {
		result->content = content_for(model, -1);
		result->content->foreign |= !result->content->attacker;
		result->may_fail = clause_of(model, VERB_NULLABLE);
	} else {
		describe_number(model, result);
	}
	if (returns)
		bound_result(model, result->term, operand_value(model, &returns->operands[0]).term,
			     operand_value(model, &returns->operands[1]).term);
	return value_of(result->term);
}

static void store_count(struct model *model, const struct clause *stores, struct value result)
{
	struct run *run = model->run;
	const struct ir_expr *to = operand_expr(model, &stores->operands[0]);
	const struct ir_type *type = to ? to->type->target : NULL;

	if (!type || type->kind != IR_TYPE_INT)
		return;

	struct place place = { operand_value(model, &stores->operands[0]), type, NULL,
			       alias_of_type(type) };

	if (to->op == IR_ADDRESS)
		place = eval_place(run, model->state, to->a);
	if (stores->operands[1].kind != OPERAND_RESULT)
		bound_result(model, memory_load(run, model->state, &place).term,
			     run_constant(run, 0), operand_value(model, &stores->operands[1]).term);
	else if (result.base)
		memory_store(run, model->state, &place,
			     value_of(string_length(run, model->state, result, 1)));
}

static void limit_result(struct model *model, const struct operand *operand, struct value result)
{
	struct run *run = model->run;
	struct value most = operand_value(model, operand);

	if (!is_argument(model, operand) ||
	    operand_expr(model, operand)->type->kind != IR_TYPE_POINTER) {
		container_limit(run, model->state, model->call, result, most.term);
	} else if (most.base) {
		const struct term *whole = length_of(model, operand);
		const struct term *part = string_length(run, model->state, result, model->unit);

		facts_state(&run->terms, &model->state->known,
			    term_add(&run->terms, part, whole, -1), (struct range){ -ENDLESS, 0 });
	}
}

/* Where failure changes more than the result, it is a path of its own. */
static void fork_failure(states *out, struct model *model)
{
	struct run *run = model->run;
	const struct term *null = run_constant(run, 0);

	if (!clause_of(model, VERB_NULLABLE) || !model->call->stmt->target ||
	    !(clause_of(model, VERB_RETURNS) || clause_of(model, VERB_WITHIN) ||
	      clause_of(model, VERB_RELEASES)))
		return;

	struct state *failed = state_copy(run, model->state);
	bool guess = clause_of(model, VERB_WITHIN);

	branch_note(run, failed, null, false, guess);
	branch_note(run, model->state, null, true, guess);

	struct origin origin = *run_origin(run, failed, NULL);

	origin.failure = true;
	origin.on_demand = guess && model->call->args[0].base &&
			   memory_content_at(run, failed, model->call->args[0])->chosen;
	call_finish(
		out, run, failed, model->call->stmt,
		(struct value){ .term = null,
				.origin = arena_copy(&run->terms.arena, &origin, sizeof(origin)) });
}

void library_call(states *out, struct run *run, struct state *state, const struct invocation *call,
		  const struct rule *rule)
{
	struct model model = { run, state, call, rule,
			       .unit = rule_clause(rule, VERB_WIDE) ? 4 : 1 };
	const struct clause *releases = rule_clause(rule, VERB_RELEASES);

	if (checked_call(out, run, state, call, rule_clause(rule, VERB_CHECKED)))
		return;
	vec_each(clause, &rule->clauses)
		check_clause(&model, clause);
	if (rule_clause(rule, VERB_ASSERTS))
		check_assertion(run, state);
	if (rule_clause(rule, VERB_EXITS) || state->dead) {
		if (!state->dead)
			change_arguments(&model);
		state_drop(run, state);
		return;
	}
	if (!clause_of(&model, VERB_PRINTS) && !clause_of(&model, VERB_STRING) &&
	    !clause_of(&model, VERB_FLOWS) && !clause_of(&model, VERB_READS))
		run->effects_seen++;
	fork_failure(out, &model);
	change_arguments(&model);

	struct value result = result_of(&model);

	if (rule_clause(rule, VERB_STORES))
		store_count(&model, rule_clause(rule, VERB_STORES), result);
	if (rule_clause(rule, VERB_CUTS) && result.base)
		limit_result(&model, rule_clause(rule, VERB_CUTS)->operands, result);
	if (releases && is_argument(&model, &releases->operands[1]))
		check_release(run, state, operand_value(&model, &releases->operands[1]),
			      operand_expr(&model, &releases->operands[1]));
	call_finish(out, run, state, call->stmt, result);
}
