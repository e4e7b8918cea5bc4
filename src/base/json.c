/* What cJSON leaves to its caller. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "spoor/json.h"
#include "spoor/text.h"

static const double LARGEST_EXACT = 9007199254740992.0;

int json_parse(cJSON **out, const char *text, size_t len)
{
	const char *end = text;
	int line = 1;

	*out = cJSON_ParseWithLengthOpts(text, len, &end, false);
	while (*out && end < text + len && isspace((unsigned char)*end))
		end++;
	if (*out && end == text + len)
		return 0;
	cJSON_Delete(*out);
	*out = NULL;

	const char *line_start = text;
	for (const char *c = text; c < end; c++) {
		if (*c == '\n') {
			line++;
			line_start = c + 1;
		}
	}
	return fail_input("not valid JSON at line %d, column %td", line, end - line_start + 1);
}

static const cJSON *child(const cJSON *value, const char *name, size_t len)
{
	const cJSON *member;

	if (cJSON_IsArray(value) && isdigit((unsigned char)*name))
		return cJSON_GetArrayItem(value, (int)strtol(name, NULL, 10));
	if (!cJSON_IsObject(value))
		return NULL;
	cJSON_ArrayForEach(member, value)
		if (!strncmp(member->string, name, len) && !member->string[len])
			return member;
	return NULL;
}

const cJSON *json_get(const cJSON *value, const char *path)
{
	while (value && *path) {
		size_t len = strcspn(path, ".");

		value = child(value, path, len);
		path += len + (path[len] == '.');
	}
	return cJSON_IsNull(value) ? NULL : value;
}

const char *json_text(const cJSON *value, const char *path)
{
	return cJSON_GetStringValue(json_get(value, path));
}

int64_t json_integer(const cJSON *value, const char *path, int64_t fallback)
{
	const cJSON *number = json_get(value, path);

	if (!number || !cJSON_IsNumber(number) || number->valuedouble > LARGEST_EXACT ||
	    number->valuedouble < -LARGEST_EXACT)
		return fallback;
	return (int64_t)number->valuedouble;
}

bool json_flag(const cJSON *value, const char *path)
{
	return cJSON_IsTrue(json_get(value, path));
}

static void quote_character(struct buf *out, uint32_t code)
{
	if (code == '"' || code == '\\')
		buf_add(out, (char[]){ '\\', (char)code }, 2);
	else if (code == '\n')
		buf_puts(out, "\\n");
	else if (code == '\t')
		buf_puts(out, "\\t");
	else if (code <= 0xffff && char_is_unsafe(code))
		buf_printf(out, "\\u%04x", code);
	else
		utf8_encode(out, code);
}

static bool is_plain(char c)
{
	return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

void json_quote(struct buf *out, const char *text)
{
	if (!text) {
		buf_puts(out, "null");
		return;
	}
	buf_putc(out, '"');
	for (const char *end = text + strlen(text); text < end;) {
		uint32_t code;
		size_t len = 0;

		while (is_plain(text[len]))
			len++;
		if (len)
			buf_add(out, text, len);
		else if ((len = utf8_decode(&code, text, (size_t)(end - text))))
			quote_character(out, code);
		else
			utf8_encode(out, 0xfffd);
		text += MAX(len, 1);
	}
	buf_putc(out, '"');
}

void json_append(struct buf *out, const cJSON *value)
{
	struct arena arena = { 0 };
	char *text = value ? cJSON_PrintUnformatted(value) : NULL;

	buf_puts(out, text ? text_as_utf8(&arena, text) : "null");
	cJSON_free(text);
	arena_free(&arena);
}
