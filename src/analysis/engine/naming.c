/* What the names of values say that they are for: ends, lengths and counts. */
#include <string.h>

#include "cursor.h"

static bool name_has(const char *name, const char *const *words)
{
	for (; name && *words; words++)
		if (strcasestr(name, *words))
			return true;
	return false;
}

static const char *declared_name(const struct symbol *symbol)
{
	const struct ir_expr *expr = symbol->site.expr;

	return symbol->kind == SYMBOL_LOAD && expr && expr->op == IR_FIELD ? expr->field->name
									   : symbol->name;
}

static bool name_is_length(const char *name)
{
	static const char *const words[] = { "len",  "size",   "count", "bytes", "avail",
					     "left", "remain", "sz",	NULL };

	return name_has(name, words) || same(name, "n") || same(name, "l");
}

bool symbol_is_length(const struct symbol *symbol)
{
	return name_is_length(declared_name(symbol));
}

bool cursor_is_kept_length(const struct term *term)
{
	const struct symbol *symbol = term_symbol(term);

	return symbol && symbol->kind == SYMBOL_LOAD && !symbol->chosen && !symbol->is_address &&
	       declared_name(symbol) && strcasestr(declared_name(symbol), "len");
}

bool symbol_counts_bytes(const struct symbol *symbol)
{
	static const char *const words[] = { "len", "size", "bytes", "sz", "avail", NULL };

	return name_has(declared_name(symbol), words);
}

bool name_is_supply(const char *name)
{
	static const char *const words[] = { "caplen", "captured", "avail", NULL };

	return name_has(name, words);
}

bool symbol_is_count(const struct symbol *symbol)
{
	static const char *const words[] = { "num", "cnt", NULL };
	const char *name = declared_name(symbol);

	return symbol_is_length(symbol) || name_has(name, words) ||
	       (name && starts_with(name, "n_"));
}

/* `len` and `text_len` measure `text`; `block_size` need not. */
bool parameter_measures(const struct ir_variable *length, const struct ir_variable *buffer)
{
	const char *cut = length->name ? strchr(length->name, '_') : NULL;

	if (!type_is_bytes(buffer->type) || length->type->kind != IR_TYPE_INT ||
	    length->type->size < 2)
		return false;
	if (!length->name || !name_is_length(length->name) || !buffer->name ||
	    strcasestr(length->name, "per"))
		return false;
	/* What a `void *` points to is counted in units that we do not know. */
	if (buffer->type->target->kind == IR_TYPE_VOID && strcasestr(length->name, "count"))
		return false;
	return !cut || !buffer->type->target->is_signed ||
	       !strncmp(length->name, buffer->name,
			MIN((size_t)(cut - length->name), strlen(buffer->name)));
}

bool cursor_names_end(const char *name)
{
	return name && (ends_with(name, "end") || ends_with(name, "End") || same(name, "ep") ||
			starts_with(name, "end") || ends_with(name, "limit"));
}

bool symbol_is_end(const struct symbol *symbol)
{
	return cursor_names_end(declared_name(symbol));
}
