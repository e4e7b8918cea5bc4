/*
 * Checks a value against one of our JSON Schemas. Debian has no validator for C, so this knows just
 * the keywords that our schemas use. It refuses any other, lest a user's own schema seem to hold.
 */
#include <math.h>
#include <pthread.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "spoor/exchange.h"
#include "spoor/os.h"

enum { DEPTH_MAX = 64 };

struct checker {
	const cJSON *root; /* of the schema file */
	struct buf *place; /* of the value: "traces.0.verdict" */
	int depth;
};

static int check(const struct checker *checker, const cJSON *schema, const cJSON *value);

/* Records are checked while the store is held, so each schema and pattern is parsed only once. */
static const void *parsed(struct map *known, const char *text, void *(*parse)(const char *text))
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

	pthread_mutex_lock(&lock);
	void *value = map_get(known, text);
	if (!value && (value = parse(text)))
		map_put(known, text, value);
	pthread_mutex_unlock(&lock);
	return value;
}

static void *parse_schema(const char *text)
{
	cJSON *root;

	return json_parse(&root, text, strlen(text)) ? NULL : root;
}

static void *parse_pattern(const char *text)
{
	regex_t *pattern = xcalloc(1, sizeof(*pattern));

	if (!regcomp(pattern, text, REG_EXTENDED | REG_NOSUB))
		return pattern;
	free(pattern);
	return NULL;
}

static PRINTF(2, 3) int refuse(const struct checker *checker, const char *format, ...)
{
	struct buf cause = { 0 };
	va_list args;

	va_start(args, format);
	buf_vprintf(&cause, format, args);
	va_end(args);
	error_set(ERROR_INPUT, "%s: %s",
		  checker->place->len ? checker->place->at + 1 : "the record", buf_text(&cause));
	buf_free(&cause);
	return -1;
}

static int refuse_unlike(const struct checker *checker, const cJSON *rule)
{
	struct buf wanted = { 0 };

	json_append(&wanted, rule);
	refuse(checker, "it does not fit the %s %s", rule->string, buf_text(&wanted));
	buf_free(&wanted);
	return -1;
}

static bool has_type(const cJSON *value, const char *type)
{
	if (same(type, "integer"))
		return cJSON_IsNumber(value) && value->valuedouble == floor(value->valuedouble);
	return same(type, cJSON_IsString(value)	  ? "string"
			  : cJSON_IsNumber(value) ? "number"
			  : cJSON_IsBool(value)	  ? "boolean"
			  : cJSON_IsArray(value)  ? "array"
			  : cJSON_IsObject(value) ? "object"
						  : "null");
}

static int check_type(const struct checker *checker, const cJSON *rule, const cJSON *value)
{
	const cJSON *type;

	cJSON_ArrayForEach(type, rule)
		if (has_type(value, type->valuestring))
			return 0;
	return has_type(value, rule->valuestring) ? 0 : refuse_unlike(checker, rule);
}

static int check_enum(const struct checker *checker, const cJSON *rule, const cJSON *value)
{
	const cJSON *choice;

	cJSON_ArrayForEach(choice, rule)
		if (cJSON_Compare(choice, value, true))
			return 0;
	return refuse_unlike(checker, rule);
}

static int check_minimum(const struct checker *checker, const cJSON *rule, const cJSON *value)
{
	bool below = cJSON_IsNumber(value) && value->valuedouble < rule->valuedouble;

	return below ? refuse_unlike(checker, rule) : 0;
}

static int check_pattern(const struct checker *checker, const cJSON *rule, const cJSON *value)
{
	static struct map known;

	if (!cJSON_IsString(value))
		return 0;

	const regex_t *pattern =
		rule->valuestring ? parsed(&known, rule->valuestring, parse_pattern) : NULL;
	if (!pattern)
		return refuse(checker, "the schema's pattern is not a regular expression");
	return regexec(pattern, value->valuestring, 0, NULL, 0) ? refuse_unlike(checker, rule) : 0;
}

static int check_required(const struct checker *checker, const cJSON *rule, const cJSON *value)
{
	const cJSON *name;

	if (!cJSON_IsObject(value))
		return 0;
	cJSON_ArrayForEach(name, rule)
		if (name->valuestring &&
		    !cJSON_GetObjectItemCaseSensitive(value, name->valuestring))
			return refuse(checker, "it has no \"%s\"", name->valuestring);
	return 0;
}

static int check_properties(const struct checker *checker, const cJSON *rule, const cJSON *value)
{
	size_t len = checker->place->len;
	const cJSON *schema, *member;

	cJSON_ArrayForEach(schema, rule) {
		if (!(member = cJSON_GetObjectItemCaseSensitive(value, schema->string)))
			continue;
		buf_printf(checker->place, ".%s", schema->string);
		if (check(checker, schema, member))
			return -1;
		buf_truncate(checker->place, len);
	}
	return 0;
}

static int check_items(const struct checker *checker, const cJSON *rule, const cJSON *value)
{
	size_t len = checker->place->len, index = 0;
	const cJSON *item;

	if (!cJSON_IsArray(value))
		return 0;
	cJSON_ArrayForEach(item, value) {
		buf_printf(checker->place, ".%zu", index++);
		if (check(checker, rule, item))
			return -1;
		buf_truncate(checker->place, len);
	}
	return 0;
}

static int check_by_file(struct checker checker, const char *name, const cJSON *value)
{
	static struct map known;
	struct arena arena = { 0 };
	struct data_file file;
	int status = data_read(&file, &arena, name);

	if (!status) {
		checker.root = parsed(&known, file.text, parse_schema);
		status = checker.root ? check(&checker, checker.root, value)
				      : fail_within("%s", file.origin);
	}
	arena_free(&arena);
	return status;
}

/* A reference is to a definition in the same file, or to the whole of a file beside it. */
static int check_reference(const struct checker *checker, const cJSON *rule, const cJSON *value)
{
	const char *target = rule->valuestring ? rule->valuestring : "", *local = "#/$defs/";
	struct arena arena = { 0 };

	if (starts_with(target, local)) {
		const cJSON *schema =
			json_get(json_get(checker->root, "$defs"), target + strlen(local));

		return schema ? check(checker, schema, value)
			      : refuse(checker, "the schema has no %s", target);
	}
	int status = check_by_file(*checker, path_join(&arena, "schemas", target), value);
	arena_free(&arena);
	return status;
}

static const struct keyword {
	const char *name;
	int (*check)(const struct checker *checker, const cJSON *rule, const cJSON *value);
} keywords[] = {
	{ "type", check_type },
	{ "enum", check_enum },
	{ "minimum", check_minimum },
	{ "pattern", check_pattern },
	{ "required", check_required },
	{ "properties", check_properties },
	{ "items", check_items },
	{ "$ref", check_reference },
	{ "$schema", NULL },
	{ "$defs", NULL },
	{ "title", NULL },
	{ "description", NULL },
};

static int check(const struct checker *checker, const cJSON *schema, const cJSON *value)
{
	struct checker inner = { checker->root, checker->place, checker->depth + 1 };
	const cJSON *rule;

	if (inner.depth > DEPTH_MAX || !cJSON_IsObject(schema))
		return refuse(checker, "its schema is not an object, or refers to itself");
	cJSON_ArrayForEach(rule, schema) {
		const struct keyword *keyword = keywords;

		while (!same(keyword->name, rule->string))
			if (++keyword == keywords + COUNT(keywords))
				return refuse(checker, "spoor cannot check the schema's \"%s\"",
					      rule->string);
		if (keyword->check && keyword->check(&inner, rule, value))
			return -1;
	}
	return 0;
}

int exchange_check(const cJSON *value, const char *schema)
{
	struct buf place = { 0 };
	int status = check_by_file((struct checker){ .place = &place }, schema, value);

	buf_free(&place);
	return status;
}
