/* Reading sanitizer reports: what kind of fault, where, and whether the driver is to blame. */
#include <stdlib.h>
#include <string.h>

#include "internal.h"

enum { REPORT_LIMIT = 8000, FRAMES_MAX = 24, FAULTS_MAX = 32 };
enum { EITHER_WAY = 1, NEEDS_CLAIM = 2 };

/* The first row whose mark is in a report's first line, or in its summary, names its kind. */
static const struct kind {
	const char *mark, *name;
	enum class_id attack_class; /* CLASS_OOB_READ stands for both ways */
	int cwe, flags;
} kinds[] = {
	{ "heap-buffer-overflow", NULL, CLASS_OOB_READ, 0, 0 },
	{ "stack-buffer-overflow", NULL, CLASS_OOB_READ, 0, 0 },
	{ "stack-buffer-underflow", NULL, CLASS_OOB_READ, 0, 0 },
	{ "global-buffer-overflow", NULL, CLASS_OOB_READ, 0, 0 },
	{ "container-overflow", NULL, CLASS_OOB_READ, 0, 0 },
	{ "unknown-crash", NULL, CLASS_OOB_READ, 0, 0 },
	{ "SEGV", NULL, CLASS_OOB_READ, 0, 0 },
	{ "negative-size-param", NULL, CLASS_OOB_WRITE, 787, EITHER_WAY },
	{ "param-overlap", NULL, CLASS_OOB_WRITE, 787, EITHER_WAY | NEEDS_CLAIM },
	{ "out of bounds for type", "index-out-of-bounds", CLASS_OOB_READ, 125, EITHER_WAY },
	{ "heap-use-after-free", NULL, CLASS_LIFETIME, 416, 0 },
	{ "double-free", NULL, CLASS_LIFETIME, 415, 0 },
	{ "bad-free", NULL, CLASS_LIFETIME, 590, 0 },
	{ "stack-use-after-scope", NULL, CLASS_LIFETIME, 562, 0 },
	{ "unsigned integer overflow", "unsigned-integer-overflow", CLASS_INTEGER, 190,
	  NEEDS_CLAIM },
	{ "signed integer overflow", "signed-integer-overflow", CLASS_INTEGER, 190, NEEDS_CLAIM },
	{ "implicit conversion", "implicit-conversion", CLASS_INTEGER, 197, NEEDS_CLAIM },
	{ "division by zero", "division-by-zero", CLASS_DOS, 369, 0 },
	{ "stack-overflow", NULL, CLASS_DOS, 674, 0 },
	{ "allocation-size-too-big", NULL, CLASS_DOS, 789, NEEDS_CLAIM },
	{ "calloc-overflow", NULL, CLASS_DOS, 789, NEEDS_CLAIM },
	{ "endless-loop", NULL, CLASS_DOS, 835, NEEDS_CLAIM },
	{ "Direct leak of", "memory-leak", CLASS_DOS, 401, NEEDS_CLAIM },
	{ "ABRT", "failed-assertion", CLASS_DOS, 617, 0 },
	{ "command-injection", NULL, CLASS_INJECTION, 78, 0 },
	{ "query-injection", NULL, CLASS_INJECTION, 89, NEEDS_CLAIM },
	{ "path-traversal", NULL, CLASS_PATH, 22, NEEDS_CLAIM },
	{ "missing-function", NULL, CLASS_COUNT, 0, 0 },
};

bool proof_can_show(const struct claim *claim)
{
	static const int cwes[] = {
		476, 690, 134, 77, 78, 88, 89, 22, 369, 401, 617, 674, 789, 835
	};
	enum class_id class;

	if (!claim->sink.function || class_parse(&class, claim->attack_class))
		return false;
	for (size_t i = 0; i < COUNT(cwes); i++)
		if (claim->cwe == cwes[i])
			return true;
	return class <= CLASS_LIFETIME;
}

/* Each leak is a report of its own. */
static bool begins_report(const char *line)
{
	if (strstr(line, "==ERROR: "))
		return !strstr(line, "LeakSanitizer");
	return strstr(line, ": runtime error: ") || strstr(line, "irect leak of ");
}

bool place_parse(struct step *out, struct arena *arena, const char *text)
{
	char *path = arena_strdup(arena, text), *colon;
	int line = 0;

	while ((colon = strrchr(path, ':')) && colon[1] &&
	       !colon[1 + strspn(colon + 1, "0123456789")]) {
		line = (int)MIN(strtol(colon + 1, NULL, 10), INT32_MAX);
		*colon = '\0';
	}
	path = path_clean(arena, path);
	char *slash = path && starts_with(path, FLEET_PLACE)
			      ? strchr(path + strlen(FLEET_PLACE), '/')
			      : NULL;
	if (!slash)
		return false;
	*slash = '\0';
	*out = (struct step){ .repo = path + strlen(FLEET_PLACE), .file = slash + 1, .line = line };
	return true;
}

/* "    #1 0x4f2a in parse /fleet/lib/src/a.c:12:3". Frames elsewhere give false. */
static bool read_frame(struct step *out, struct arena *arena, const char *line)
{
	const char *name = strstr(line, " in "), *place = strstr(line, " " FLEET_PLACE);

	if (!name || !place || place < name + strlen(" in ") || !place_parse(out, arena, place + 1))
		return false;
	name += strlen(" in ");
	out->function = arena_strndup(arena, name, MIN((size_t)(place - name), strcspn(name, "(")));
	return true;
}

/* One report, as its lines come. */
struct reader {
	struct fault fault;
	struct buf text;
	const char *first, *summary, *heading;
	int stacks;
	size_t in_stack;    /* frames of scanned code in the current stack */
	bool driver_on_top; /* the fault is in our code, or the repository's fuzz target */
	bool freed_by_scanned_code, freeing;
};

static void read_line(struct reader *reader, struct arena *arena, const char *line)
{
	const char *start = line + strspn(line, " ");
	struct step frame;

	if (reader->text.len < REPORT_LIMIT && !reader->summary)
		buf_printf(&reader->text, "%.500s\n", line);
	if (starts_with(line, "SUMMARY: "))
		reader->summary = line;
	if (*start != '#') {
		reader->heading = line;
		return;
	}
	if (starts_with(start, "#0 ")) {
		reader->stacks++;
		reader->in_stack = 0;
		reader->freeing = starts_with(reader->heading, "freed by");
	}
	bool on_top = reader->stacks == 1 && !reader->in_stack;
	if (!read_frame(&frame, arena, line)) {
		reader->driver_on_top |= on_top && (strstr(line, "/harness/driver.c") ||
						    strstr(line, "/harness/input.c"));
		return;
	}
	reader->driver_on_top |= on_top && code_role(frame.file) == ROLE_FUZZER;
	reader->freed_by_scanned_code |= reader->freeing && code_role(frame.file) != ROLE_FUZZER;
	if (reader->in_stack++ >= FRAMES_MAX)
		return;
	if (reader->in_stack == 1 && reader->stacks > 1)
		frame.note = starts_with(reader->heading, "freed") ? "freed here"
			     : strstr(reader->heading, "allocated by")
				     ? "allocated here"
				     : "the object is in this frame";
	reader->fault.depth += reader->stacks == 1;
	vec_add(arena, &reader->fault.frames, frame);
}

static void classify(struct fault *fault, const struct reader *reader)
{
	const struct kind *kind = kinds;

	while (kind < kinds + COUNT(kinds) && !strstr(reader->first, kind->mark) &&
	       !(reader->summary && strstr(reader->summary, kind->mark)))
		kind++;
	fault->kind = "an unknown fault";
	fault->attack_class = CLASS_COUNT;
	if (kind == kinds + COUNT(kinds) ||
	    (kind->cwe == 617 && !strstr(fault->report, "__assert_fail")))
		return;
	fault->kind = kind->name ? kind->name : kind->mark;
	fault->attack_class = kind->attack_class;
	fault->cwe = kind->cwe;
	fault->either_way = kind->flags & EITHER_WAY;
	fault->needs_claim = kind->flags & NEEDS_CLAIM;
	if (kind->attack_class != CLASS_OOB_READ || kind->cwe)
		return;
	if (strstr(fault->report, "points to the zero page")) {
		fault->kind = "null-dereference";
		fault->attack_class = CLASS_NULL;
	} else if (strstr(fault->report, "WRITE of size") || strstr(fault->report, "by a WRITE")) {
		fault->attack_class = CLASS_OOB_WRITE;
	}
	fault->either_way = strstr(fault->report, "high value address");
	fault->cwe = attack_classes[fault->attack_class].cwes[0];
}

static const char *excuse_of(const struct reader *reader, const struct driver *driver)
{
	const struct fault *fault = &reader->fault;

	if (fault->attack_class == CLASS_COUNT)
		return "it is no flaw that spoor knows";
	if (!fault->depth || reader->driver_on_top)
		return "the fault is in the driver";
	if (strstr(fault->report, " in spoor_room"))
		return "the driver guessed at the size of a buffer";
	if (strstr(fault->report, "\nfreed by") && !reader->freed_by_scanned_code)
		return "the driver freed the memory";
	if (!driver->source || driver->is_program)
		return NULL;
	if (strstr(fault->report, "pc points to the zero page"))
		return "the driver left a callback unset";
	return fault->cwe == 590 && fault->depth == fault->frames.len
		       ? "the driver passed memory that may not be freed"
		       : NULL;
}

static void end_report(faults *list, struct arena *arena, struct reader *reader,
		       const struct driver *driver)
{
	struct fault *fault = &reader->fault;

	if (!reader->first)
		return;
	fault->report = buf_finish(&reader->text, arena);
	fault->number = (int)list->len;
	classify(fault, reader);
	fault->excuse = excuse_of(reader, driver);
	if (fault->depth)
		fault->frames.at[0].note = fault->kind;
	vec_add(arena, list, *fault);
}

faults report_parse(struct arena *arena, const char *text, const struct driver *driver)
{
	strings lines = strings_split(arena, text, "\n");
	struct reader reader = { 0 };
	faults list = { 0 };

	vec_each(line, &lines) {
		if (begins_report(*line) && list.len < FAULTS_MAX) {
			end_report(&list, arena, &reader, driver);
			reader = (struct reader){ .first = *line, .heading = *line };
		}
		if (reader.first)
			read_line(&reader, arena, *line);
	}
	end_report(&list, arena, &reader, driver);
	return list;
}
