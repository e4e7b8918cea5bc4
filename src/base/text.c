/* UTF-8, escaping, and the encodings in which editors save files. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "spoor/os.h"
#include "spoor/text.h"

enum { REPLACEMENT = 0xfffd };

size_t utf8_decode(uint32_t *out, const char *bytes, size_t len)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *at = (const unsigned char *)bytes;

	if (!len)
		return 0;
	size_t need = *at < 0x80 ? 1 : *at < 0xc0 ? 0 : *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
	if (!need || need > len || *at >= 0xf8)
		return 0;
	uint32_t code = need == 1 ? *at : *at & (0x7fU >> need);
	for (size_t i = 1; i < need; i++) {
		if ((at[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (at[i] & 0x3f);
	}
	if (code < least[need] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
		return 0;
	*out = code;
	return need;
}

void utf8_encode(struct buf *out, uint32_t code)
{
	static const uint8_t lead[] = { 0, 0xc0, 0xe0, 0xf0 };
	int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	buf_putc(out, (char)(lead[more] | code >> 6 * more));
	while (more--)
		buf_putc(out, (char)(0x80 | (code >> 6 * more & 0x3f)));
}

size_t utf8_prefix(const char *text, size_t limit)
{
	size_t len = strnlen(text, limit);

	while (len && (text[len] & 0xc0) == 0x80)
		len--;
	return len;
}

bool char_is_unsafe(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0x61c || code == 0x200e ||
	       code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

static void escape(struct buf *out, const char *text, size_t len, bool keep_lines)
{
	for (const char *end = text + len; text < end;) {
		uint32_t code = 0;
		size_t size = utf8_decode(&code, text, (size_t)(end - text));

		if (!size)
			buf_printf(out, "\\x%02x", (unsigned char)*text);
		else if (!char_is_unsafe(code) || (keep_lines && (code == '\n' || code == '\t')))
			buf_add(out, text, size);
		else if (code == '\n' || code == '\r' || code == '\t')
			buf_puts(out, code == '\n' ? "\\n" : code == '\r' ? "\\r" : "\\t");
		else
			buf_printf(out, code < 0x80 ? "\\x%02x" : "\\u%04x", code);
		text += size ? size : 1;
	}
}

void text_escape(struct buf *out, const char *text, size_t len)
{
	escape(out, text, len, false);
}

static char *escaped(struct arena *arena, const char *text, bool keep_lines)
{
	struct buf out = { 0 };

	if (text)
		escape(&out, text, strlen(text), keep_lines);
	return buf_finish(&out, arena);
}

char *text_escaped(struct arena *arena, const char *text)
{
	return escaped(arena, text, false);
}

char *text_escaped_lines(struct arena *arena, const char *text)
{
	return escaped(arena, text, true);
}

char *text_as_utf8(struct arena *arena, const char *text)
{
	struct buf out = { 0 };

	for (const char *end = text + strlen(text); text < end;) {
		uint32_t code = REPLACEMENT;
		size_t size = utf8_decode(&code, text, (size_t)(end - text));

		utf8_encode(&out, code);
		text += size ? size : 1;
	}
	return buf_finish(&out, arena);
}

static uint32_t utf16_unit(const char *at, bool big_endian)
{
	return (uint32_t)(unsigned char)at[!big_endian] << 8 | (unsigned char)at[big_endian];
}

static void utf16_convert(struct buf *out, const char *bytes, size_t len, bool big_endian)
{
	for (size_t i = 0; i + 1 < len; i += 2) {
		uint32_t code = utf16_unit(bytes + i, big_endian);
		uint32_t next = i + 3 < len ? utf16_unit(bytes + i + 2, big_endian) : 0;

		if (code >> 10 == 0x36 && next >> 10 == 0x37) {
			code = 0x10000 + ((code & 0x3ff) << 10 | (next & 0x3ff));
			i += 2;
		}
		utf8_encode(out, code >> 11 == 0x1b ? REPLACEMENT : code);
	}
}

int text_decode(char **out, struct arena *arena, const char *bytes, size_t len)
{
	struct buf text = { 0 };
	/* Without a mark, UTF-16 shows in the zero half of its first character. */
	bool little = len >= 2 && (!memcmp(bytes, "\xff\xfe", 2) || (bytes[0] && !bytes[1]));
	bool big = len >= 2 && (!memcmp(bytes, "\xfe\xff", 2) || (!bytes[0] && bytes[1]));

	if ((little || big) && len % 2 == 0)
		utf16_convert(&text, bytes, len, big);
	else
		buf_add(&text, bytes, len);
	bool binary = strlen(buf_text(&text)) != text.len;
	char *to = *out = buf_finish(&text, arena);
	if (binary)
		return fail_input("it holds NUL bytes, so it is not text");

	const char *from = starts_with(to, "\xef\xbb\xbf") ? to + 3 : to;
	if (from == to)
		from = to = strchrnul(to, '\r');
	for (; *from; from++)
		if (*from != '\r' || from[1] != '\n')
			*to++ = *from == '\r' ? '\n' : *from;
	*to = '\0';
	return 0;
}

int text_read(char **out, struct arena *arena, const char *path, size_t limit)
{
	struct buf bytes = { 0 };
	int status = file_read(&bytes, path, limit);

	if (!status && text_decode(out, arena, buf_text(&bytes), bytes.len))
		status = fail_within("%s", path);
	buf_free(&bytes);
	return status;
}

char *text_line(struct arena *arena, const char *text, size_t len, int number)
{
	for (const char *end = text + len; text < end && number > 0; number--) {
		const char *feed = memchr(text, '\n', (size_t)(end - text));
		size_t size = (size_t)((feed ? feed : end) - text);

		if (number == 1)
			return arena_strndup(arena, text, size - (size && text[size - 1] == '\r'));
		text = feed ? feed + 1 : end;
	}
	return NULL;
}

static bool is_word_part(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

const char *text_find_word(const char *text, const char *from, const char *word)
{
	size_t len = strlen(word);

	for (const char *at = from; len && (at = strstr(at, word)); at++)
		if ((at == text || !is_word_part(at[-1])) && !is_word_part(at[len]))
			return at;
	return NULL;
}

char *text_trim(struct arena *arena, const char *text)
{
	while (isspace((unsigned char)*text))
		text++;
	size_t len = strlen(text);
	while (len && isspace((unsigned char)text[len - 1]))
		len--;
	return arena_strndup(arena, text, len);
}

const char *text_clipped(struct arena *arena, const char *text, size_t limit)
{
	if (strnlen(text, limit + 1) <= limit)
		return text;
	for (limit -= MIN(limit, strlen("...")); limit && (text[limit] & 0xc0) == 0x80;)
		limit--;
	return arena_printf(arena, "%.*s...", (int)limit, text);
}

char *text_percent_decoded(struct arena *arena, const char *uri)
{
	char *text = arena_strdup(arena, uri), *to = text;

	while (*uri) {
		bool encoded = *uri == '%' && strspn(uri + 1, "0123456789abcdefABCDEF") >= 2;
		long byte = encoded ? strtol((char[]){ uri[1], uri[2], '\0' }, NULL, 16) : 0;

		*to++ = byte ? (char)byte : *uri;
		uri += byte ? 3 : 1;
	}
	*to = '\0';
	return text;
}

char *text_lowered(struct arena *arena, const char *text)
{
	char *low = arena_strdup(arena, text);

	for (char *c = low; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return low;
}

void text_plain_spaces(char *text)
{
	char *to = text;

	for (const char *from = text; *from; from++) {
		bool no_break = starts_with(from, "\xc2\xa0");

		*to++ = no_break ? ' ' : *from;
		from += no_break;
	}
	*to = '\0';
}
