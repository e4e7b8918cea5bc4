/*
 * Writing a driver: make the handles that the entry point takes, call it, use what it gives, and
 * destroy it all. Each call is made only while its handles are alive, so the driver itself never
 * passes a null or freed one.
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "harness/harness.h"
#include "signature.h"

enum { OUTPUT_SIZE = 4096, USUAL_COUNT = 64, NESTING_MAX = 3, OPTIONS_MAX = 60 };

#define TAIL "const size_t spoor_tail = "
#define FORKS "const int spoor_forks = 1;\n"

struct handle {
	const char *record, *variable;
	bool hidden; /* another of its kind is wanted */
	bool made;   /* by the library, which must then destroy it */
};

struct writer {
	struct trial *trial;
	struct arena *arena;
	struct driver driver;
	strings lines;
	VEC(struct handle) handles;
	int pieces, nesting;
	const struct claim *claim;
	bool needs_input, has_callback;
};

static bool seeks_leak(const struct writer *writer)
{
	return writer->claim && writer->claim->cwe == 401;
}

/* One call in the making. */
struct draft {
	const struct function *function;
	struct signature signature;
	strings arguments, conditions;
	const char *wanted; /* the record that it is called for */
	const char *made;   /* the variable that gets it */
	const char *bytes;  /* the variable that holds the last buffer */
	int piece;
};

#define LINE(writer, ...) \
	vec_add((writer)->arena, &(writer)->lines, arena_printf((writer)->arena, __VA_ARGS__))

static int write_call(struct writer *writer, const struct function *function, const char *wanted);

static const char *quoted(struct arena *arena, const char *text)
{
	struct buf out = { 0 };

	buf_putc(&out, '"');
	for (; *text; text++)
		buf_printf(&out,
			   isalnum((unsigned char)*text) || strchr(" +-.:_", *text) ? "%c"
										    : "\\%03o",
			   (unsigned char)*text);
	buf_putc(&out, '"');
	return buf_finish(&out, arena);
}

static const char *guess(struct writer *writer, const char *text)
{
	writer->driver.guesses = true;
	return text;
}

static const char *from_tail(struct writer *writer, size_t size)
{
	writer->driver.tail += size;
	return arena_printf(writer->arena, "spoor_number(%zu, %zu)", writer->driver.tail - size,
			    size);
}

static bool is_flags(const char *name, const struct ir_type *type)
{
	return type->kind == IR_TYPE_INT && has_word(name, "flags options opts");
}

/* Flags turn on whole features, which no input could reach otherwise. */
static const char *any_flags(struct writer *writer, const struct ir_type *type)
{
	return guess(writer, from_tail(writer, (size_t)MIN(type->size, 2)));
}

static const char *number(struct writer *writer, const struct draft *draft,
			  const struct argument *argument)
{
	uint32_t index = (uint32_t)(argument - draft->signature.arguments.at);
	bool is_count = has_word(argument->name, "len size count samples num max");
	strings choices = { 0 };

	if (index && (argument[-1].use == USE_SIZE || argument[-1].use == USE_OUTPUT_SIZE) &&
	    is_count)
		return "1"; /* it multiplies the size, as in fread() */
	if (writer->claim && draft->function == writer->driver.entry &&
	    argument->type->kind == IR_TYPE_INT &&
	    taint_of_param(writer->trial->lab->taint, draft->function, index, TAINT_VALUE))
		return from_tail(writer, (size_t)argument->type->size);
	if (is_flags(argument->name, argument->type) && argument->computed)
		return any_flags(writer, argument->type);
	vec_each(value, &argument->numbers)
		if (*value >= 0) /* tests pass negative numbers to see them refused */
			vec_add(writer->arena, &choices,
				arena_printf(writer->arena, "%jd", *value));
	if (!choices.len)
		return is_count ? guess(writer, arena_printf(writer->arena, "%d", USUAL_COUNT))
				: "0";
	if (choices.len == 1)
		return choices.at[0];
	return arena_printf(writer->arena, "(long long[]){ %s }[%s %% %zu]",
			    strings_join(writer->arena, &choices, ", "), from_tail(writer, 1),
			    choices.len);
}

static const char *setting(struct writer *writer, const struct argument *argument)
{
	bool is_mode = has_word(argument->name, "mode");

	vec_each(literal, &argument->literals)
		if (is_mode ? same(*literal, "r") || same(*literal, "rb") : !argument->null)
			return quoted(writer->arena, *literal);
	if (argument->null)
		return "0";
	return guess(writer, is_mode ? "\"r\"" : "\"output\"");
}

static const struct handle *find_handle(const struct writer *writer, const char *record)
{
	vec_each(handle, &writer->handles)
		if (!handle->hidden && same(handle->record, record))
			return handle;
	return NULL;
}

static const char *new_handle(struct writer *writer, const char *record, const char *value,
			      bool made)
{
	const char *variable = arena_printf(writer->arena, "handle%zu", writer->handles.len + 1);

	LINE(writer, "void *%s = %s; /* %s */", variable, value,
	     strpbrk(record, "/*") ? "a record" : record);
	vec_add(writer->arena, &writer->handles, (struct handle){ record, variable, .made = made });
	return variable;
}

static const char *zeroed(struct writer *writer, const struct ir_type *record, bool made)
{
	return new_handle(writer, record->name,
			  arena_printf(writer->arena, "spoor_output(%jd)", record->size), made);
}

static const char *callback(struct writer *writer)
{
	writer->has_callback = true;
	return guess(writer, "do_nothing");
}

static void set_field(struct writer *writer, const char *variable, const struct ir_field *field,
		      const char *value)
{
	LINE(writer, "*(%s%s*)((char *)%s + %jd) = %s; /* %s */", type_in_c(field->type),
	     field->type->kind == IR_TYPE_POINTER ? "" : " ", variable, field->offset, value,
	     field->name);
}

/* A record that nothing makes is the caller's to provide, if it is plain data or some caller does.
 */
static const char *provide(struct writer *writer, const struct argument *argument)
{
	const struct ir_type *record = argument->type->target;
	bool has_pointers = false;

	for (uint32_t i = 0; i < record->field_count; i++)
		has_pointers |= record->fields[i].type->kind == IR_TYPE_POINTER;
	if (record->size <= 0 || (has_pointers && !argument->local))
		return NULL;
	const char *variable = zeroed(writer, record, false);
	for (uint32_t i = 0; i < record->field_count; i++) {
		const struct ir_field *field = &record->fields[i];
		const struct ir_type *type = field->type;

		if (type->kind == IR_TYPE_POINTER && type->target->kind == IR_TYPE_FUNCTION)
			set_field(writer, variable, field, callback(writer));
		else if (record->is_const && !field->bits && is_flags(field->name, type) &&
			 type_in_c(type))
			set_field(writer, variable, field, any_flags(writer, type));
	}
	return has_pointers ? guess(writer, variable) : variable;
}

/* What a failed call has written is taken back. */
static bool try_call(struct writer *writer, const struct function *function, const char *wanted)
{
	struct writer before = *writer;

	writer->nesting++;
	if (writer->nesting > NESTING_MAX || write_call(writer, function, wanted)) {
		*writer = before;
		return false;
	}
	writer->nesting--;
	return true;
}

static const char *handle(struct writer *writer, struct draft *draft,
			  const struct argument *argument)
{
	const char *record = record_of(argument->type);
	bool is_first = argument == draft->signature.arguments.at;

	if (same(record, draft->wanted))
		return draft->made = zeroed(writer, argument->type->target, true);
	vec_each(known, &writer->handles)
		known->hidden |= same(known->record, record) &&
				 strings_have(&draft->arguments, known->variable);
	if (!find_handle(writer, record)) {
		functions makers = usage_makers(writer->trial, record, writer->needs_input);

		if (argument->null && !is_first)
			return "0";
		vec_each(maker, &makers)
			if (!find_handle(writer, record))
				try_call(writer, *maker, record);
	}
	if (!find_handle(writer, record))
		return provide(writer, argument);
	const char *variable = find_handle(writer, record)->variable;

	vec_add(writer->arena, &draft->conditions,
		arena_printf(writer->arena, "spoor_alive(%s)", variable));
	return variable;
}

static const char *size_as(struct writer *writer, const struct draft *draft,
			   const struct argument *argument, const char *size)
{
	const struct ir_type *type = argument->type;

	if (type->kind != IR_TYPE_POINTER)
		return size;
	if (type->target->size <= 1)
		return arena_printf(writer->arena, "%s + %s", draft->bytes, size);
	return arena_printf(writer->arena, "&(%s){ %s }", type_in_c(type->target), size);
}

/* Whether the attacker chooses a file's name, and not what is in it. */
static bool is_about_names(const struct claim *claim)
{
	return claim && (same(claim->attack_class, attack_classes[CLASS_PATH].name) ||
			 same(claim->attack_class, attack_classes[CLASS_INJECTION].name));
}

static const char *piece_as(struct writer *writer, struct draft *draft, const char *form)
{
	draft->piece = writer->pieces++;
	return arena_printf(writer->arena, "spoor_%s(%d)", form, draft->piece);
}

static const char *argument_text(struct writer *writer, struct draft *draft,
				 const struct argument *argument)
{
	struct arena *arena = writer->arena;
	bool size_first =
		argument + 1 < draft->signature.arguments.at + draft->signature.arguments.len &&
		argument[1].use == USE_BYTES &&
		(argument == draft->signature.arguments.at || argument[-1].use != USE_BYTES);

	switch (argument->use) {
	case USE_BYTES:
		draft->bytes = arena_printf(arena, "bytes%d", writer->pieces + 1);
		LINE(writer, "char *%s = %s;", draft->bytes, piece_as(writer, draft, "bytes"));
		return draft->bytes;
	case USE_SIZE:
		return size_as(writer, draft, argument,
			       arena_printf(arena, "spoor_size(%d)",
					    size_first ? writer->pieces : draft->piece));
	case USE_STRING:
		return piece_as(writer, draft, "string");
	case USE_PATH:
		return piece_as(writer, draft, is_about_names(writer->claim) ? "string" : "path");
	case USE_FILE:
		return piece_as(writer, draft, "file");
	case USE_DESCRIPTOR:
		return piece_as(writer, draft, "descriptor");
	case USE_UNSIZED:
		return argument->null ? "0" : guess(writer, piece_as(writer, draft, "room_with"));
	case USE_OUTPUT:
		return arena_printf(arena, "spoor_output(%d)", OUTPUT_SIZE);
	case USE_OUTPUT_SIZE:
		return size_as(writer, draft, argument, arena_printf(arena, "%d", OUTPUT_SIZE));
	case USE_SETTING:
		return setting(writer, argument);
	case USE_NUMBER:
		return number(writer, draft, argument);
	case USE_HANDLE:
		return handle(writer, draft, argument);
	case USE_NEW_HANDLE:
		if (draft->made || find_handle(writer, record_of(argument->type->target)))
			return guess(writer, "spoor_room()");
		draft->made = new_handle(writer, record_of(argument->type->target), "0", true);
		return arena_printf(arena, "&%s", draft->made);
	case USE_CALLBACK:
		return argument->null ? "0" : callback(writer);
	default:
		return argument->null && !argument->local ? "0" : guess(writer, "spoor_room()");
	}
}

/* The calls that a user makes first: all of them, or only the one that gives the handle its input.
 */
static void prepare_handle(struct writer *writer, const struct function *function,
			   const char *record)
{
	functions before = usage_before(writer->trial, function, record);

	vec_each(call, &before) {
		bool feeds = signature_of(writer->arena, *call).takes_input;

		if (is_listed(&writer->driver.calls, *call) ||
		    (feeds && (!writer->needs_input || writer->pieces)))
			continue;
		/* We cannot tell whether such a call succeeded. */
		if (try_call(writer, *call, NULL) && (*call)->ir->result->kind != IR_TYPE_VOID)
			writer->driver.guesses = true;
	}
}

static int write_call(struct writer *writer, const struct function *function, const char *wanted)
{
	struct arena *arena = writer->arena;
	struct draft draft = { function, signature_of(arena, function), .wanted = wanted };
	const char *result = record_of(function->ir->result), *target = "";

	if (!draft.signature.callable)
		return fail_input("%s() has a signature that no driver can call", function->name);
	vec_each(argument, &draft.signature.arguments) {
		const char *text = argument_text(writer, &draft, argument);

		if (!text)
			return fail_input("nothing shows how to make the `%s` that %s() takes",
					  argument->name, function->name);
		vec_add(arena, &draft.arguments, text);
		if (function == writer->driver.entry && argument->use == USE_HANDLE &&
		    draft.arguments.len == 1)
			prepare_handle(writer, function, record_of(argument->type));
	}
	if (result && !find_handle(writer, result) && (wanted || function == writer->driver.entry))
		target = arena_printf(
			arena, "%s = ",
			new_handle(writer, result, "0", !function->ir->result->target->is_const));
	else if (seeks_leak(writer) && function->ir->result->kind == IR_TYPE_POINTER)
		target = arena_printf(
			arena,
			"%s = ", new_handle(writer, "kept, so that it is no leak", "0", false));
	if (draft.conditions.len)
		LINE(writer, "if (%s)", strings_join(arena, &draft.conditions, " && "));
	LINE(writer, "%s%s%s(%s);", draft.conditions.len ? "\t" : "", target, function->name,
	     strings_join(arena, &draft.arguments, ", "));
	if (!is_listed(&writer->driver.calls, function))
		vec_add(arena, &writer->driver.calls, function);
	return 0;
}

static int write_library_calls(struct writer *writer)
{
	const struct function *entry = writer->driver.entry;
	struct signature signature = signature_of(writer->arena, entry);
	size_t taken = 0;

	writer->needs_input = !signature.takes_input;
	if (write_call(writer, entry, NULL))
		return -1;
	writer->needs_input = false;
	vec_each(argument, &signature.arguments)
		taken += argument->use == USE_HANDLE;
	if (writer->handles.len > taken && vec_last(&writer->handles)->made) {
		functions uses =
			usage_after(writer->trial, entry, vec_last(&writer->handles)->record);

		vec_each(use, &uses)
			try_call(writer, *use, NULL);
	}
	/*
	 * Given two handles, the entry point may have made one the other's to destroy. And the
	 * wrong way to destroy one would leak.
	 */
	for (size_t i = taken > 1 || seeks_leak(writer) ? 0 : writer->handles.len; i--;) {
		struct handle made = writer->handles.at[i];
		const struct function *destroyer =
			made.made ? usage_destroyer(writer->trial, made.record) : NULL;

		if (destroyer && destroyer != entry)
			try_call(writer, destroyer, NULL);
	}
	return 0;
}

struct options {
	struct arena *arena;
	strings found;
};

static void add_option(struct options *options, const char *option)
{
	if (options->found.len < OPTIONS_MAX && !has_word(option, "help version"))
		strings_add_once(options->arena, &options->found, quoted(options->arena, option));
}

static void add_option_literal(void *context, const struct ir_expr *expr)
{
	const char *text = expr->op == IR_STRING ? expr->string : "";

	if (text[0] == '-' && isalpha((unsigned char)text[text[1] == '-' ? 2 : 1]) &&
	    !strpbrk(text, " %\n"))
		add_option(context, text);
}

static void add_getopt_letters(struct options *options, const struct ir_stmt *stmt)
{
	const struct ir_symbol *callee = stmt->kind == IR_CALL ? ir_callee(stmt) : NULL;
	const struct ir_expr *letters =
		callee && strstr(callee->name, "getopt") && stmt->arg_count >= 3
			? ir_uncast(stmt->args[2])
			: NULL;

	if (!letters || letters->op != IR_ADDRESS || letters->a->op != IR_STRING)
		return;
	for (const char *at = letters->a->string; *at; at++)
		if (isalnum((unsigned char)*at))
			add_option(options, arena_printf(options->arena, "-%c%s", *at,
							 at[1] == ':' ? ":" : ""));
}

static void write_program_call(struct writer *writer)
{
	const struct function *main = writer->driver.entry;
	functions near = graph_in_file(writer->trial->lab->graph, main->repo, main->file);
	struct options options = { .arena = writer->arena };

	vec_each(function, &near) {
		const struct ir_body *body = ir_body((*function)->ir);

		for (uint32_t b = 0; b < body->block_count; b++)
			for (uint32_t s = 0; s < body->blocks[b].stmt_count; s++)
				add_getopt_letters(&options, &body->blocks[b].stmts[s]);
		graph_walk(body, add_option_literal, &options);
	}
	LINE(writer, "const char *options[] = { %s%s0 };",
	     strings_join(writer->arena, &options.found, ", "), options.found.len ? ", " : "");
	LINE(writer, "spoor_program(__real_main, options, %zu);", options.found.len);
	writer->driver.tail = SPOOR_PROGRAM_TAIL;
	writer->driver.is_program = true;
	vec_add(writer->arena, &writer->driver.calls, main);
}

static const char *source_text(struct writer *writer)
{
	struct buf text = { 0 };

	buf_puts(&text, "#include \"harness.h\"\n\n");
	if (writer->driver.is_program)
		buf_puts(&text, "int __real_main(int, char **, char **);\n" FORKS);
	else
		vec_each(call, &writer->driver.calls)
			buf_puts(&text, signature_declaration(writer->arena, *call));
	if (writer->has_callback)
		buf_puts(&text, "\nstatic long do_nothing(void)\n{\n\treturn 0;\n}\n");
	buf_printf(&text,
		   "\n" TAIL
		   "%zu;\n\nint LLVMFuzzerTestOneInput(const unsigned char *data, size_t size)\n{\n"
		   "\tspoor_begin(data, size, spoor_tail);\n\t%s\n\treturn spoor_end();\n}\n",
		   writer->driver.tail, strings_join(writer->arena, &writer->lines, "\n\t"));
	return buf_finish(&text, writer->arena);
}

int driver_make(struct driver *out, struct trial *trial, const struct function *entry,
		const struct claim *claim)
{
	struct writer writer = { trial, trial->arena, { .entry = entry }, .claim = claim };

	if (is_listed(&trial->lab->fuzz_targets, entry)) {
		vec_add(trial->arena, &writer.driver.calls, entry);
		writer.driver.takes_input = true;
		*out = writer.driver;
		return 0;
	}
	if (same(entry->name, "main"))
		write_program_call(&writer);
	else if (write_library_calls(&writer))
		return -1;
	*out = writer.driver;
	out->source = source_text(&writer);
	out->takes_input = writer.pieces || out->is_program;
	return 0;
}

size_t driver_tail(const char *source)
{
	const char *begin = source ? strstr(source, TAIL) : NULL;

	return begin ? strtoul(begin + strlen(TAIL), NULL, 10) : 0;
}

/* The input means the same to the new driver only if its tail does. */
static int remake(struct driver *driver, struct trial *trial, const struct function *changed)
{
	struct driver fresh;

	if (!driver->entry || driver_make(&fresh, trial, driver->entry, NULL) ||
	    !fresh.takes_input || fresh.tail != driver->tail)
		return fail_input("the driver calls %s(), whose signature has changed",
				  changed->name);
	*driver = fresh;
	return 0;
}

int driver_restore(struct driver *out, struct trial *trial, const struct proof *proof)
{
	const char *source = proof->driver;

	*out = (struct driver){ .entry = lab_function(trial->lab, &proof->entry),
				.source = source,
				.tail = driver_tail(source),
				.is_program = source && strstr(source, FORKS),
				.takes_input = true };
	vec_each(call, &proof->calls) {
		const struct function *function = lab_function(trial->lab, call);

		if (!function)
			return fail_input("the driver calls %s(), which is not in this code",
					  call->function);
		if (source && !out->is_program &&
		    !strstr(source, signature_declaration(trial->arena, function)))
			return remake(out, trial, function);
		vec_add(trial->arena, &out->calls, function);
	}
	return out->entry ? 0 : fail_input("the proof has no driver");
}
