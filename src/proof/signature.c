/* Reading a signature: from types and names first, and then from what callers pass. */
#include <string.h>

#include "signature.h"
#include "spoor/lex.h"

enum { EXAMPLES_MAX = 6 };

static const struct ir_type *pointee(const struct ir_type *type)
{
	return type->kind == IR_TYPE_POINTER ? type->target : NULL;
}

const char *record_of(const struct ir_type *type)
{
	const struct ir_type *target = pointee(type);

	return target && target->kind == IR_TYPE_RECORD ? target->name : NULL;
}

static bool is_bytes(const struct ir_type *type)
{
	const struct ir_type *target = pointee(type);

	return target &&
	       (target->kind == IR_TYPE_VOID || (target->kind == IR_TYPE_INT && target->size == 1));
}

static bool is_size(const struct argument *argument)
{
	const struct ir_type *type =
		pointee(argument->type) ? pointee(argument->type) : argument->type;
	const char *name = argument->name;

	if (argument->use || type->kind != IR_TYPE_INT || type->size < 2 ||
	    has_word(name, "max offset flag"))
		return false;
	return has_word(name, "len size count bytes sz") || lex_among(name, "n l cb cc num") ||
	       (type == argument->type && type->size == 8 && !type->is_signed);
}

static bool is_end(const struct argument *argument)
{
	return is_bytes(argument->type) && has_word(argument->name, "end last limit");
}

static void read_examples(struct argument *argument, struct arena *arena,
			  const struct function *function, uint32_t index)
{
	vec_each(call, &function->callers) {
		if (call->kind != CALL_DIRECT || index >= call->stmt->arg_count)
			continue;
		const struct ir_expr *passed = ir_uncast(call->stmt->args[index]);
		bool known = passed->op != IR_INT || argument->numbers.len == EXAMPLES_MAX;

		vec_each(number, &argument->numbers)
			known = known || *number == passed->value;
		if (!known)
			vec_add(arena, &argument->numbers, passed->value);
		argument->computed |= passed->op != IR_INT;
		argument->null |= passed->op == IR_INT && !passed->value;
		if (passed->op == IR_ADDRESS && passed->a->op == IR_STRING)
			strings_add_once(arena, &argument->literals, passed->a->string);
		else if (passed->op == IR_ADDRESS)
			argument->local = true;
	}
}

/* Many parsers leave `const` off their input, or write in it. */
static bool is_parsed(const struct signature *signature, const struct argument *argument)
{
	return signature->parses && !signature->takes_input &&
	       !has_word(argument->name, "out dst dest err result");
}

/* Bytes and the length beside them. After the input, a second buffer is for the output. */
static void pair_buffer(struct signature *signature, size_t at)
{
	struct argument *buffer = &signature->arguments.at[at], *size = NULL;
	struct argument *next = at + 1 < signature->arguments.len ? buffer + 1 : NULL;
	bool is_const = buffer->type->target->is_const;

	if (next && (is_size(next) || is_end(next)))
		size = next;
	else if (at && is_size(buffer - 1) && !pointee(buffer[-1].type))
		size = buffer - 1;
	if (!size || has_word(buffer->name, "path file version"))
		return;
	bool input = is_const || (!pointee(size->type) && is_parsed(signature, buffer)) ||
		     (!signature->takes_input && !pointee(size->type) &&
		      !has_word(buffer->name, "out dst dest err") &&
		      has_word(buffer->name, "in src data msg packet pkt text json"));
	if (!input && is_end(size))
		return;
	buffer->use = input ? USE_BYTES : USE_OUTPUT;
	size->use = input ? USE_SIZE : USE_OUTPUT_SIZE;
	signature->takes_input |= input;
}

static enum use use_of_bytes(const struct signature *signature, const struct argument *argument)
{
	const struct ir_type *target = argument->type->target;
	const char *name = argument->name;
	bool is_text = same(target->name, "char") ||
		       (target->kind == IR_TYPE_INT && argument->literals.len);

	if (target->kind == IR_TYPE_VOID && !target->is_const)
		return argument == signature->arguments.at ? USE_NONE : USE_ROOM;
	if (!is_text)
		return target->is_const ? USE_UNSIZED : USE_ROOM;
	if (has_word(name, "mode ver encoding charset"))
		return USE_SETTING;
	if (has_word(name, "path file fname"))
		return signature->takes_input ? USE_SETTING : USE_PATH;
	if (target->is_const ||
	    (argument == signature->arguments.at && is_parsed(signature, argument)))
		return USE_STRING;
	return signature->arguments.len == 1 && !has_word(name, "buf out dst dest") ? USE_STRING
										    : USE_ROOM;
}

static enum use use_of(const struct signature *signature, const struct argument *argument)
{
	const struct ir_type *type = argument->type, *target = pointee(type);

	if (type->kind == IR_TYPE_INT || type->kind == IR_TYPE_FLOAT)
		return lex_among(argument->name, "fd fildes infd in_fd") ? USE_DESCRIPTOR
									 : USE_NUMBER;
	if (!target || has_word(target->name, "__va_list"))
		return USE_NONE;
	if (is_bytes(type))
		return use_of_bytes(signature, argument);
	if (target->kind == IR_TYPE_FUNCTION)
		return USE_CALLBACK;
	if (target->kind == IR_TYPE_RECORD)
		return same(target->name, "struct _IO_FILE") ? USE_FILE : USE_HANDLE;
	return record_of(target) ? USE_NEW_HANDLE : USE_ROOM;
}

struct signature signature_of(struct arena *arena, const struct function *function)
{
	const struct ir_body *body = ir_body(function->ir);
	struct signature signature = {
		.callable = !function->ir->variadic && type_in_c(function->ir->result),
		.parses = has_word(function->name,
				   "parse decode load deserial from_mem frommem from_buf")
	};

	for (uint32_t i = 0; i < body->param_count; i++) {
		const struct ir_variable *param = &body->variables[i];
		struct argument argument = { .name = param->name ? param->name : "",
					     .type = param->type };

		read_examples(&argument, arena, function, i);
		vec_add(arena, &signature.arguments, argument);
	}
	for (size_t i = 0; i < signature.arguments.len; i++) {
		struct argument *argument = &signature.arguments.at[i];

		if (!argument->use && is_bytes(argument->type))
			pair_buffer(&signature, i);
		/* A length may still be claimed by the buffer after it. */
		if (!argument->use && !is_size(argument))
			argument->use = use_of(&signature, argument);
		signature.takes_input |= argument->use >= USE_BYTES && argument->use < USE_UNSIZED;
	}
	vec_each(argument, &signature.arguments) {
		argument->use = argument->use ? argument->use : use_of(&signature, argument);
		signature.callable &= argument->use != USE_NONE && type_in_c(argument->type);
	}
	return signature;
}

const char *type_in_c(const struct ir_type *type)
{
	static const char *const whole[][2] = { [1] = { "unsigned char", "signed char" },
						[2] = { "unsigned short", "short" },
						[4] = { "unsigned", "int" },
						[8] = { "unsigned long long", "long long" } };

	switch (type->kind) {
	case IR_TYPE_VOID:
		return "void";
	case IR_TYPE_POINTER:
		return "void *";
	case IR_TYPE_INT:
		return type->size > 0 && type->size <= 8 ? whole[type->size][type->is_signed]
							 : NULL;
	case IR_TYPE_FLOAT:
		return type->size == 4 ? "float" : type->size == 8 ? "double" : NULL;
	default:
		return NULL;
	}
}

/* A driver includes none of the repository's headers, so no header can keep it from compiling. */
const char *signature_declaration(struct arena *arena, const struct function *function)
{
	const struct ir_body *body = ir_body(function->ir);
	const char *result = type_in_c(function->ir->result);
	strings params = { 0 };

	for (uint32_t i = 0; i < body->param_count; i++) {
		const char *type = type_in_c(body->variables[i].type);

		vec_add(arena, &params, type ? type : "?");
	}
	result = result ? result : "?";
	return arena_printf(arena, "%s%s%s(%s);\n", result, ends_with(result, "*") ? "" : " ",
			    function->name,
			    params.len ? strings_join(arena, &params, ", ") : "void");
}
