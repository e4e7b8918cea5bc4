/* Types. Each of clang's canonical types is converted once, and a record with all its fields. */
#include <string.h>

#include "lower.h"

#define INTEGER(spelling, bytes, sign) \
	{ .kind = IR_TYPE_INT,         \
	  .is_signed = (sign),         \
	  .size = (bytes),             \
	  .count = -1,                 \
	  .name = (spelling) }

const struct ir_type type_unknown = { .size = -1, .count = -1, .name = "?" };
const struct ir_type type_void = { .kind = IR_TYPE_VOID, .size = -1, .count = -1, .name = "void" };
const struct ir_type type_int = INTEGER("int", sizeof(int), true);
const struct ir_type type_long = INTEGER("long", sizeof(long), true);
const struct ir_type type_size = INTEGER("unsigned long", sizeof(long), false);

static const char *pointer_name(struct lowering *lowering, const struct ir_type *target)
{
	return arena_printf(lowering->arena, "%s%s*", target->name,
			    ends_with(target->name, "*") ? "" : " ");
}

const struct ir_type *type_pointer(struct lowering *lowering, const struct ir_type *target)
{
	struct map_entry *entry = map_enter(&lowering->derived, &target, sizeof(target));

	if (!entry->value) {
		struct ir_type pointer = { .kind = IR_TYPE_POINTER,
					   .size = sizeof(void *),
					   .count = -1,
					   .target = target,
					   .name = pointer_name(lowering, target) };

		entry->value = arena_copy(lowering->arena, &pointer, sizeof(pointer));
	}
	return entry->value;
}

const struct ir_type *type_decayed(struct lowering *lowering, const struct ir_type *type)
{
	if (type->kind == IR_TYPE_ARRAY)
		return type_pointer(lowering, type->target);
	return type->kind == IR_TYPE_FUNCTION ? type_pointer(lowering, type) : type;
}

bool type_is_bool(const struct ir_type *type)
{
	return type->size == 1 && (same(type->name, "_Bool") || same(type->name, "bool"));
}

bool type_is_plain(const struct ir_type *type)
{
	return type->kind == IR_TYPE_INT || type->kind == IR_TYPE_POINTER ||
	       type->kind == IR_TYPE_FLOAT;
}

/* Its size, if clang gives one, rests on a type that was only declared to repair an error. */
bool type_is_made_up(const struct ir_type *type)
{
	while (type->kind == IR_TYPE_ARRAY)
		type = type->target;
	return type->kind == IR_TYPE_UNKNOWN || (type->kind == IR_TYPE_RECORD && type->size < 0);
}

static const char *tag_name(struct lowering *lowering, CXType type)
{
	CXCursor declaration = clang.getTypeDeclaration(type);
	const char *name = api_string(lowering->arena, clang.getTypeSpelling(type));
	const char *keyword = declaration.kind == CXCursor_EnumDecl    ? "enum "
			      : declaration.kind == CXCursor_UnionDecl ? "union "
								       : "struct ";

	if (clang.Cursor_isAnonymous(declaration) || starts_with(name, "(lambda")) {
		struct location at =
			parse_locate(lowering->parse, clang.getCursorLocation(declaration));
		const char *file = !at.origin		  ? ""
				   : at.origin->repo_path ? at.origin->repo_path
							  : at.origin->path;
		const char *slash = strrchr(file, '/');

		return arena_printf(lowering->arena, "%s(%s:%u:%u)", keyword,
				    slash ? slash + 1 : file, at.position.line, at.position.column);
	}
	/* C and C++ must agree on the name of a record that they share. */
	if (starts_with(name, keyword) || strpbrk(name, ":<"))
		return name;
	return arena_printf(lowering->arena, "%s%s", keyword, name);
}

static void remember(struct lowering *lowering, CXType key, const struct ir_type *type)
{
	map_enter(&lowering->types, &key.data[0], sizeof(key.data[0]))->value = (void *)type;
}

static int64_t least_size(const struct ir_type *type)
{
	int64_t size = 1;

	if (!type || type->size > 0)
		return type ? type->size : size;
	if (type->kind == IR_TYPE_ARRAY)
		return least_size(type->target) * MAX(MIN(type->count, UINT16_MAX), 1);
	for (uint32_t i = type->is_union ? 0 : MAX(type->field_count, 1) - 1; i < type->field_count;
	     i++)
		size = MAX(size, type->fields[i].offset + least_size(type->fields[i].type));
	return MIN(size, INT32_MAX);
}

/* Fields must not share a place merely because a header is missing. */
static int64_t least_offset(const struct ir_field *field)
{
	if (field == field->record->fields || field->record->is_union)
		return 0;
	return field[-1].offset + least_size(field[-1].type);
}

static void fill_field(struct ir_field *field, struct lowering *lowering, CXCursor cursor)
{
	int64_t offset = field->record->size < 0 ? -1 : clang.Cursor_getOffsetOfField(cursor);
	int bits = clang.getFieldDeclBitWidth(cursor);

	field->offset = offset < 0 ? least_offset(field) : offset / 8;
	field->bits = (uint8_t)MAX(bits, 0);
	field->type = type_declared(lowering, cursor);
}

/* Members without a name are called "#0", "#1" and so on, by their place. */
static const char *field_name(struct lowering *lowering, CXCursor cursor, size_t place)
{
	const char *name = api_string(lowering->arena, clang.getCursorSpelling(cursor));

	return *name && !strchr(name, '(') ? name : arena_printf(lowering->arena, "#%zu", place);
}

/* The record is known by now, so a field may lead back to it. */
static void fill_fields(struct ir_type *type, struct lowering *lowering, const cursors *list)
{
	struct ir_field *fields =
		arena_alloc(lowering->arena, MAX(list->len, (size_t)1), sizeof(*fields));

	type->fields = fields;
	type->field_count = (uint32_t)list->len;
	for (size_t i = 0; i < list->len; i++) {
		fields[i].record = type;
		fields[i].name = field_name(lowering, list->at[i], i);
		api_remember(&lowering->types, list->at[i], &fields[i]);
	}
	for (size_t i = 0; i < list->len; i++) {
		fill_field(&fields[i], lowering, list->at[i]);
		if (type_is_made_up(fields[i].type))
			type->size = -1;
	}
}

/* A record that another build of the unit has too, with the same fields, stays one type. */
static const struct ir_type *earlier_record(struct lowering *lowering, const struct ir_type *type,
					    const cursors *list)
{
	const struct ir_type *earlier = map_get(&lowering->making->records, type->name);

	if (!lowering->making->build || !earlier || earlier->size != type->size ||
	    earlier->field_count != list->len)
		return NULL;
	for (size_t i = 0; i < list->len; i++)
		if (!same(earlier->fields[i].name, field_name(lowering, list->at[i], i)))
			return NULL;
	for (size_t i = 0; i < list->len; i++)
		api_remember(&lowering->types, list->at[i], &earlier->fields[i]);
	return earlier;
}

static const struct ir_type *convert_record(struct lowering *lowering, struct ir_type *type,
					    CXType from)
{
	cursors list = api_fields(lowering->arena, from);

	type->kind = IR_TYPE_RECORD;
	type->is_union = clang.getTypeDeclaration(from).kind == CXCursor_UnionDecl;
	type->name = tag_name(lowering, from);
	if (list.len == 1 && standard_is_iterator(type->name))
		return type_declared(lowering, list.at[0]);

	const struct ir_type *earlier = earlier_record(lowering, type, &list);
	if (earlier)
		return earlier;
	if (!map_get(&lowering->making->records, type->name))
		map_put(&lowering->making->records, type->name, type);
	remember(lowering, from, type);
	fill_fields(type, lowering, &list);
	return type;
}

/* A class template has no type and no layout, but it has fields. */
const struct ir_type *type_of_record(struct lowering *lowering, CXCursor record)
{
	struct ir_type *type = api_recall(&lowering->types, record);
	cursors fields = { 0 };

	if (type || (record.kind != CXCursor_ClassTemplate &&
		     record.kind != CXCursor_ClassTemplatePartialSpecialization))
		return type ? type : type_of(lowering, clang.getCursorType(record));
	type = arena_copy(lowering->arena, &type_unknown, sizeof(*type));
	type->kind = IR_TYPE_RECORD;
	type->name = symbol_qualified(lowering, record);
	api_remember(&lowering->types, record, type);

	cursors children = api_children(lowering->arena, record);
	vec_each(child, &children)
		if (child->kind == CXCursor_FieldDecl)
			vec_add(lowering->arena, &fields, *child);
	fill_fields(type, lowering, &fields);
	return type;
}

static const struct ir_type *convert_array(struct lowering *lowering, struct ir_type *type,
					   CXType from)
{
	type->kind = IR_TYPE_ARRAY;
	type->target = type_of(lowering, clang.getElementType(from));
	type->count = MAX(clang.getNumElements(from), -1);
	if (type_is_made_up(type))
		type->size = -1;

	/* The new bound goes before those of the element. */
	const char *name = type->target->name;
	const char *bounds = type->target->kind == IR_TYPE_ARRAY ? strchr(name, '[') : NULL;
	int stem = (int)(bounds ? (size_t)(bounds - name) : strlen(name));
	const char *count = type->count < 0
				    ? ""
				    : arena_printf(lowering->arena, "%lld", (long long)type->count);
	type->name = arena_printf(lowering->arena, "%.*s[%s]%s", stem, name, count, name + stem);
	return type;
}

static bool is_signed(CXType type)
{
	if (type.kind == CXType_Enum)
		type = clang.getCanonicalType(
			clang.getEnumDeclIntegerType(clang.getTypeDeclaration(type)));
	return type.kind >= CXType_Char_S && type.kind <= CXType_Int128;
}

static const struct ir_type *convert_plain(struct lowering *lowering, struct ir_type *type,
					   CXType from, enum ir_type_kind kind)
{
	type->kind = kind;
	type->is_signed = kind == IR_TYPE_FLOAT || is_signed(from);
	type->name = from.kind == CXType_Enum
			     ? tag_name(lowering, from)
			     : api_string(lowering->arena, clang.getTypeSpelling(from));
	return type;
}

static const struct ir_type *convert_sized(struct lowering *lowering, CXType from)
{
	struct ir_type *type = arena_new(lowering->arena, struct ir_type);

	type->count = -1;
	type->size = clang.Type_getSizeOf(from);
	type->size = MAX(type->size, -1);
	switch (from.kind) {
	case CXType_Record:
		/* The size that clang gives for a record with errors in it is made up. */
		if (clang.isInvalidDeclaration(clang.getTypeDeclaration(from)))
			type->size = -1;
		return convert_record(lowering, type, from);
	case CXType_ConstantArray:
	case CXType_IncompleteArray:
	case CXType_VariableArray:
	case CXType_DependentSizedArray:
		return convert_array(lowering, type, from);
	case CXType_FunctionProto:
	case CXType_FunctionNoProto:
		type->size = -1;
		type->target = type_of(lowering, clang.getResultType(from));
		return convert_plain(lowering, type, from, IR_TYPE_FUNCTION);
	case CXType_Bool ... CXType_Int128:
	case CXType_Enum:
		convert_plain(lowering, type, from, IR_TYPE_INT);
		return ends_with(type->name, UNKNOWN_TAG) ? &type_unknown : type;
	default:
		return convert_plain(lowering, type, from, IR_TYPE_FLOAT);
	}
}

static const struct ir_type *convert(struct lowering *lowering, CXType from)
{
	switch (from.kind) {
	case CXType_Void:
		return &type_void;
	case CXType_Int:
		return &type_int;
	case CXType_Long:
		return &type_long;
	case CXType_ULong:
		return &type_size;
	case CXType_NullPtr:
		return type_pointer(lowering, &type_void);
	case CXType_Pointer:
	case CXType_LValueReference:
	case CXType_RValueReference:
	case CXType_MemberPointer:
		return type_pointer(lowering, type_of(lowering, clang.getPointeeType(from)));
	case CXType_Atomic:
		return type_of(lowering, clang.Type_getValueType(from));
	case CXType_Bool ... CXType_UInt:
	case CXType_ULongLong ... CXType_Short:
	case CXType_LongLong ... CXType_LongDouble:
	case CXType_Float128:
	case CXType_Complex:
	case CXType_Record:
	case CXType_Enum:
	case CXType_FunctionProto:
	case CXType_FunctionNoProto:
	case CXType_ConstantArray:
	case CXType_IncompleteArray:
	case CXType_VariableArray:
	case CXType_DependentSizedArray:
		return convert_sized(lowering, from);
	default:
		return &type_unknown;
	}
}

const struct ir_type *type_of(struct lowering *lowering, CXType from)
{
	from = clang.getCanonicalType(from);

	const struct ir_type *type =
		map_get_bytes(&lowering->types, &from.data[0], sizeof(from.data[0]));
	if (type || from.kind == CXType_Invalid)
		return type ? type : &type_unknown;

	CXType plain = clang.getUnqualifiedType(from);
	type = plain.data[0] == from.data[0] ? convert(lowering, from) : type_of(lowering, plain);
	if (clang.isConstQualifiedType(from)) {
		struct ir_type *constant = arena_copy(lowering->arena, type, sizeof(*type));

		constant->is_const = true;
		type = constant;
	}
	remember(lowering, from, type);
	return type;
}

const struct ir_type *type_declared(struct lowering *lowering, CXCursor declaration)
{
	/* clang puts int in the place of a type that it does not know. */
	if (clang.isInvalidDeclaration(declaration))
		return &type_unknown;

	const struct ir_type *type = type_of(lowering, clang.getCursorType(declaration));
	return declaration.kind == CXCursor_ParmDecl ? type_decayed(lowering, type) : type;
}

/* Fields share the map of types: both are keyed by the address of a node. */
const struct ir_field *type_field(struct lowering *lowering, CXCursor field)
{
	type_of_record(lowering, clang.getCursorSemanticParent(field));
	return api_recall(&lowering->types, field);
}
