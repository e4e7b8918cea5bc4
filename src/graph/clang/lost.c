/*
 * Code that clang could not understand, or that we cannot. It becomes an opaque statement over the
 * places that it names, as it may have checked or changed any of them.
 */
#include "lower.h"
#include "spoor/hash.h"

enum { INVENTED_OFFSETS = 4096 };

static void add_local_named(struct builder *b, exprs *places, struct token name)
{
	for (size_t i = b->locals.entries.len; i--;) {
		const struct ir_expr *place =
			((struct local *)b->locals.entries.at[i].value)->place;
		const char *own =
			place->op == IR_LOCAL ? b->variables.at[place->variable].name : NULL;

		if (!own || !token_is(name, own))
			continue;
		vec_each(known, places)
			if ((*known)->variable == place->variable)
				return;
		vec_add(b->arena, places, make_here(b, place));
		return;
	}
}

/* What uses a faulty declaration is dropped with no error of its own, and must still be a hole. */
static void note_loss(struct builder *b, struct span span)
{
	vec_each(fault, &b->origin->faults)
		if (fault->offset >= span.start && fault->offset < span.end)
			return;
	vec_add(b->arena, &b->origin->faults,
		(struct fault){ span.start, b->site.position.line,
				"it uses a declaration that has an error" });
}

/* An undeclared name takes the whole expression around it along, and leaves only its text. */
static exprs locals_in_text(struct builder *b, CXCursor cursor)
{
	struct span span = function_extent(b, cursor).span;
	struct lexer lexer = lex_over(b->origin->text + span.start, span.end - span.start);
	exprs places = { 0 };

	note_loss(b, span);
	for (struct token token; (token = lex_next(&lexer)).kind;)
		if (token.kind == TOKEN_NAME)
			add_local_named(b, &places, token);
	return places;
}

const struct ir_expr *lower_lost(struct builder *b, CXCursor cursor)
{
	cursors operands = api_operands(b->scratch, cursor);
	exprs places = { 0 };

	if (!operands.len && b->lowering->parse->survey.faulty &&
	    cursor.kind == CXCursor_UnexposedExpr &&
	    clang.getCursorType(cursor).kind == CXType_Dependent)
		places = locals_in_text(b, cursor);
	vec_each(operand, &operands) {
		const struct ir_expr *value = ir_uncast(lower_value(b, *operand));

		if (value->op == IR_ADDRESS)
			value = value->a;
		if (ir_is_place(value) && value->op != IR_STRING)
			vec_add(b->arena, &places, value);
	}
	if (places.len)
		cfg_opaque(b, places);
	return make_leaf(b, IR_UNKNOWN, lower_type(b, cursor));
}

/*
 * A field of unknown type, alone in a record that has the name of the real one. Its offset comes
 * from its name, so that it differs from the others' and is the same in every unit.
 */
static const struct ir_field *invent_field(struct builder *b, const struct ir_type *record,
					   struct token name)
{
	const char *key = arena_printf(b->scratch, "%s.%.*s", record->name, (int)name.len, name.at);
	struct ir_type *type = map_get(&b->lowering->making->records, key);

	if (!type) {
		type = arena_new(b->arena, struct ir_type);

		struct ir_field field = { token_text(b->arena, name), &type_unknown, type, 0, 0 };

		field.offset = (int64_t)(hash_text(0, field.name) % INVENTED_OFFSETS);
		*type = (struct ir_type){ IR_TYPE_RECORD,
					  .size = -1,
					  .count = -1,
					  .name = record->name,
					  .fields = arena_copy(b->arena, &field, sizeof(field)),
					  .field_count = 1 };
		map_put(&b->lowering->making->records, key, type);
	}
	return type->fields;
}

/* `p->n`, where the header that defines *p is missing, is still one place wherever it is written.
 */
const struct ir_expr *lower_lost_member(struct builder *b, CXCursor whole, CXCursor operand,
					const struct ir_expr *value)
{
	size_t start = function_extent(b, operand).span.end,
	       end = function_extent(b, whole).span.end;

	if (start >= end || value->op == IR_UNKNOWN)
		return NULL;

	struct lexer lexer = { b->origin->text + start, b->origin->text + end, true };
	struct token mark = lex_next(&lexer);
	bool arrow = token_is(mark, "-") && token_is(lex_next(&lexer), ">");
	struct token name = lex_next(&lexer);
	if ((!arrow && !token_is(mark, ".")) || name.kind != TOKEN_NAME || lex_next(&lexer).kind)
		return NULL;
	if (arrow)
		value = make_deref(b, value);
	return make_field(b, value, invent_field(b, value->type, name));
}

/*
 * clang drops a statement that it cannot understand. Then the source between its neighbours holds
 * more than the semicolon of the one before.
 */
void lower_dropped(struct builder *b, CXSourceLocation from, CXSourceLocation to)
{
	struct location start = parse_locate_use(b->lowering->parse, from);
	struct location end = parse_locate_use(b->lowering->parse, to);
	bool named = false, ended = false;
	exprs places = { 0 };

	if (start.origin != b->origin || end.origin != b->origin || start.offset >= end.offset ||
	    api_in_macro(from))
		return;

	const char *text = b->origin->text;
	struct lexer lexer = { text + start.offset, text + end.offset, true };
	struct site outer = b->site;
	for (struct token token; (token = lex_next(&lexer)).kind;) {
		if (survey_skips(b->origin, (size_t)(token.at - text)))
			continue;
		ended |= named && (token_is(token, ";") || token_is(token, "}"));
		if (token.kind != TOKEN_NAME)
			continue;
		if (!named) {
			b->site = cfg_site(b, from);
			b->site.offset = (size_t)(token.at - text);
			for (const char *at = text + start.offset; at < token.at; at++)
				b->site.position.line += *at == '\n';
		}
		named = true;
		add_local_named(b, &places, token);
	}
	if (ended) {
		note_loss(b, (struct span){ b->site.offset, end.offset });
		cfg_opaque(b, places);
	}
	b->site = outer;
}
