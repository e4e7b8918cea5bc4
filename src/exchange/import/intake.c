/* From a file's bytes to its format's reader, and from what that found to complete leads. */
#include <ctype.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "reader.h"
#include "spoor/cvss.h"
#include "spoor/os.h"
#include "spoor/text.h"

enum { NESTING_MAX = 500, VALUES_MAX = 20000000 };
enum { TITLE_LIMIT = 160, NAME_LIMIT = 200, ARGUMENT_LIMIT = 20000, PATH_LIMIT = 4096 };

struct lead *reader_add(const struct reader *reader, enum lead_kind kind, const char *noun,
			size_t number)
{
	struct intake *intake = reader->intake;

	if (intake->leads.len == INTAKE_LEADS_MAX) {
		error_set(ERROR_INPUT, "it has more than %d results", INTAKE_LEADS_MAX);
		return NULL;
	}
	vec_add(reader->arena, &intake->leads,
		(struct lead){ kind, arena_printf(reader->arena, "%s %zu", noun, number),
			       .claim.severity = SEVERITY_UNSTATED });
	return vec_last(&intake->leads);
}

const char *reader_text(const struct reader *reader, const char *text)
{
	text = text ? text_trim(reader->arena, text) : "";
	return *text ? text : NULL;
}

const char *reader_member(const struct reader *reader, const cJSON *value, const char *path)
{
	return reader_text(reader, json_text(value, path));
}

static bool is_utf8(const char *text)
{
	uint32_t code;

	for (size_t len = 1; *text; text += len)
		if (!(len = *text & 0x80 ? utf8_decode(&code, text, strnlen(text, 4)) : 1))
			return false;
	return true;
}

/* What is not UTF-8 or UTF-16 was most likely saved by a spreadsheet on Windows. */
static char *from_windows(struct arena *arena, char *text)
{
	size_t left = strlen(text), room = 3 * left;
	char *converted = arena_alloc(arena, room + 1, 1), *to = converted, *from = text;
	iconv_t converter = iconv_open("UTF-8", "CP1252");

	if ((intptr_t)converter == -1)
		return text_as_utf8(arena, text);
	iconv(converter, &from, &left, &to, &room);
	iconv_close(converter);
	return left ? text_as_utf8(arena, text) : converted;
}

static unsigned escape_at(const char *at)
{
	if (at[0] != '\\' || at[1] != 'u' || strspn(at + 2, DIGITS "abcdefABCDEF") < 4)
		return 1;
	return (unsigned)strtoul((char[]){ at[2], at[3], at[4], at[5], '\0' }, NULL, 16);
}

/* Gives the escape's length. cJSON cuts a string at \u0000, and gives up at half of a pair. */
static size_t mend_escape(char *at)
{
	unsigned code = escape_at(at);

	if (code >> 10 == 0x36 && escape_at(at + 6) >> 10 == 0x37)
		return 12;
	if (!code || code >> 11 == 0x1b)
		memset(at + 2, 'f', 3), at[5] = 'd';
	return at[1] ? 2 : 1;
}

/* Refuses, before any memory is spent on it, what is nested too deeply or has too many values. */
static int prepare_json(char *text)
{
	int depth = 0, values = 0;
	bool quoted = false;

	for (char *at = text; *at; at += *at == '\\' ? mend_escape(at) : 1) {
		quoted ^= *at == '"';
		if (quoted)
			continue;
		depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
		values += *at == ',' || *at == '{' || *at == '[';
		if (depth > NESTING_MAX)
			return fail_input("it is nested more than %d deep", NESTING_MAX);
		if (values > VALUES_MAX)
			return fail_input("it has more than %d values", VALUES_MAX);
	}
	return 0;
}

static const char *format_of_json(const cJSON *root)
{
	const cJSON *first = cJSON_IsArray(root) ? root->child : root;

	if (cJSON_HasObjectItem(root, "runs"))
		return "sarif";
	if (same(json_text(root, "tool"), "spoor") || json_get(first, "attack_class") || !first)
		return "json";
	if (json_get(root, "vulns") || json_get(root, "results.0.packages") ||
	    (json_get(first, "id") && (json_get(first, "modified") || json_get(first, "affected"))))
		return "osv";
	return NULL;
}

static int read_json(const struct reader *reader, char *text)
{
	const char **format = &reader->intake->format;
	cJSON *root;

	if (prepare_json(text) || json_parse(&root, text, strlen(text)))
		return -1;
	/* Users say json of any JSON. */
	if (same(*format, "json") || !*format)
		*format = format_of_json(root);

	int status = same(*format, "sarif") ? read_sarif(reader, root)
		     : same(*format, "osv") ? read_advisories(reader, root)
		     : same(*format, "json")
			     ? read_own_json(reader, root)
			     : fail_input("it is JSON, but not SARIF, OSV or spoor's "
					  "own; ask the tool for SARIF");
	cJSON_Delete(root);
	return status;
}

static bool has_extension(const char *name, const char *extension)
{
	const char *dot = strrchr(name, '.');

	return dot && !strcasecmp(dot + 1, extension);
}

static bool looks_like_json(const char *name, const char *text)
{
	const char *start = text + strspn(text, " \t\n");

	return has_extension(name, "json") || has_extension(name, "sarif") || *start == '{' ||
	       (*start == '[' && strchr("{[]", start[1 + strspn(start + 1, " \t\n")]));
}

static int read_text(const struct reader *reader, const char *name, char *text)
{
	const char **format = &reader->intake->format, *start = text + strspn(text, " \t\n");

	if (!*start)
		return fail_input("it is empty");
	if (*format ? !same(*format, "csv") && !same(*format, "text") : looks_like_json(name, text))
		return read_json(reader, text);
	if (!*format && (starts_with(start, "<?xml") || !strncasecmp(start, "<!doctype", 9)))
		return fail_input("it is XML or HTML; ask the tool for SARIF, or save it as text");
	if (!*format)
		*format = has_extension(name, "csv") || has_extension(name, "tsv") ||
					  (!has_extension(name, "md") && looks_like_csv(text))
				  ? "csv"
				  : "text";
	text_plain_spaces(text);
	return same(*format, "csv") ? read_csv(reader, text) : read_letter(reader, text);
}

static void clip(struct arena *arena, const char **text, size_t limit)
{
	if (*text)
		*text = text_clipped(arena, *text, limit);
}

static void complete_weakness(struct claim *claim)
{
	const char *const texts[] = { claim->title, claim->provenance.rule, claim->argument };

	for (size_t i = 0; !claim->cwe && i < COUNT(texts); i++)
		claim->cwe = clue_cwe(texts[i]);
	for (size_t i = 0; !claim->cwe && i < COUNT(texts); i++)
		claim->cwe = clue_weakness(texts[i]);
	if (!claim->cwe)
		claim->cwe = CWE_OF_UNKNOWN;

	/* Tools give these three for a bound that is broken either way. */
	bool bound = claim->cwe == 786 || claim->cwe == 788 || claim->cwe == 805;
	const struct attack_class *class = class_of_cwe(bound ? 119 : claim->cwe);
	if (!claim->attack_class)
		claim->attack_class = class ? class->name : "other";
}

/* The first line that is not blank, of the first text that has one. */
static const char *title_of(struct arena *arena, const struct claim *claim)
{
	const char *const texts[] = { claim->title, claim->argument, claim->provenance.rule };

	for (size_t i = 0; i < COUNT(texts); i++) {
		const char *said = text_trim(arena, texts[i] ? texts[i] : "");

		if (*said)
			return text_trim(arena, arena_strndup(arena, said, strcspn(said, "\n")));
	}
	return claim->cwe ? arena_printf(arena, "CWE-%d", claim->cwe) : "An untitled result";
}

static void complete(struct arena *arena, struct lead *lead, const char *name)
{
	struct claim *claim = &lead->claim;
	struct provenance *from = &claim->provenance;
	struct cvss cvss;

	claim->title = title_of(arena, claim);
	complete_weakness(claim);
	if (claim->severity == SEVERITY_UNSTATED)
		claim->severity = from->vector && !cvss_parse(&cvss, from->vector)
					  ? cvss_severity(cvss_score(&cvss))
					  : SEVERITY_MEDIUM;
	from->document = arena_strdup(arena, name);
	clip(arena, &claim->title, TITLE_LIMIT);
	clip(arena, &claim->argument, ARGUMENT_LIMIT);
	clip(arena, &claim->sink.file, PATH_LIMIT);
	clip(arena, &claim->sink.function, NAME_LIMIT);
	clip(arena, &claim->attack_class, NAME_LIMIT);
	clip(arena, &from->tool, NAME_LIMIT);
	clip(arena, &from->rule, NAME_LIMIT);
	clip(arena, &from->reference, NAME_LIMIT);
}

static int refuse_binary(const char *bytes)
{
	if (starts_with(bytes, "PK\3\4"))
		return fail_input("it is a zip archive or an office file; save it as CSV or text");
	if (starts_with(bytes, "\x1f\x8b"))
		return fail_input("it is compressed; run gunzip on it first");
	return starts_with(bytes, "%PDF-") ? fail_input("it is a PDF; save it as text") : 0;
}

int intake_parse(struct intake *out, struct arena *arena, const char *name, const char *bytes,
		 size_t len, const char *format)
{
	struct reader reader = { out, arena };
	struct arena scratch = { 0 };
	char *text;

	*out = (struct intake){ .format = format };
	int status = refuse_binary(bytes) || text_decode(&text, &scratch, bytes, len) ||
		     read_text(&reader, name, is_utf8(text) ? text : from_windows(&scratch, text));
	arena_free(&scratch);
	vec_each(lead, &out->leads)
		complete(arena, lead, name);
	return status ? -1 : 0;
}

int intake_read(struct intake *out, struct arena *arena, const char *path, const char *format)
{
	struct buf bytes = { 0 };
	struct stat info;

	if (!stat(path, &info) && info.st_size > INTAKE_BYTES_MAX)
		return fail_input("%s is larger than the limit of %d MiB", path,
				  INTAKE_BYTES_MAX >> 20);

	int status = file_read(&bytes, path, INTAKE_BYTES_MAX);
	if (status)
		status = fail_input("%s", arena_strdup(arena, error_text()));
	else if (intake_parse(out, arena, path_base(path), buf_text(&bytes), bytes.len, format))
		status = fail_within("%s", path);
	buf_free(&bytes);
	return status;
}
