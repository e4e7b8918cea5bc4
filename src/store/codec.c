/*
 * Records as JSON. One description of each record serves in both directions: a codec either adds
 * the fields that it is shown to an object, or fills them from one. A member that is absent
 * decodes as zero, so a later version can add fields without a migration. Bytes that are not UTF-8
 * pass through unchanged, as a path must come back exactly as it went in.
 */
#include "private.h"
#include "spoor/json.h"

struct codec {
	cJSON *object;
	struct arena *arena; /* NULL when encoding */
};

typedef void describer(struct codec *codec, void *record);

static cJSON *member(const struct codec *codec, const char *name)
{
	return cJSON_GetObjectItemCaseSensitive(codec->object, name);
}

static cJSON *attach(cJSON *parent, const char *name, cJSON *value)
{
	if (!(name ? cJSON_AddItemToObjectCS(parent, name, value)
		   : cJSON_AddItemToArray(parent, value)))
		die("out of memory");
	return value;
}

static void text(struct codec *codec, const char *name, const char **field)
{
	if (codec->arena)
		*field = arena_strdup(codec->arena, cJSON_GetStringValue(member(codec, name)));
	else if (*field)
		attach(codec->object, name, cJSON_CreateStringReference(*field));
}

static void number(struct codec *codec, const char *name, int *field)
{
	if (codec->arena)
		*field = (int)json_integer(codec->object, name, 0);
	else if (*field)
		attach(codec->object, name, cJSON_CreateNumber(*field));
}

#define word(codec, name, tag, field)                                \
	do {                                                         \
		const char *word_ = tag##_name(*(field));            \
		if (!(codec)->arena)                                 \
			text(codec, name, &word_);                   \
		else if ((word_ = json_text((codec)->object, name))) \
			tag##_parse(field, word_);                   \
	} while (0)

/* One member, or with a NULL name the next item of an array, that is a record in its turn. */
static struct codec inner(struct codec *codec, const char *name)
{
	return (struct codec){ codec->arena ? member(codec, name)
					    : attach(codec->object, name, cJSON_CreateObject()),
			       codec->arena };
}

static void items(struct codec *codec, const char *name, char *at, size_t len, size_t size,
		  describer *describe)
{
	if (codec->arena) {
		const cJSON *array = member(codec, name);
		cJSON *item;

		cJSON_ArrayForEach(item, array) {
			describe(&(struct codec){ item, codec->arena }, at);
			at += size;
		}
	} else if (len) {
		struct codec array = { attach(codec->object, name, cJSON_CreateArray()), NULL };

		for (size_t i = 0; i < len; i++) {
			struct codec item = inner(&array, NULL);

			describe(&item, at + i * size);
		}
	}
}

#define list(codec, name, v, describe)                                                         \
	do {                                                                                   \
		if ((codec)->arena) {                                                          \
			(v)->len = (v)->cap = (size_t)cJSON_GetArraySize(member(codec, name)); \
			(v)->at = arena_alloc((codec)->arena, (v)->len, sizeof(*(v)->at));     \
		}                                                                              \
		items(codec, name, (char *)(v)->at, (v)->len, sizeof(*(v)->at), describe);     \
	} while (0)

static void texts(struct codec *codec, const char *name, strings *field)
{
	cJSON *array, *item;

	if (codec->arena) {
		array = member(codec, name);
		cJSON_ArrayForEach(item, array)
			if (cJSON_IsString(item))
				vec_add(codec->arena, field,
					arena_strdup(codec->arena, item->valuestring));
		return;
	}
	array = attach(codec->object, name, cJSON_CreateArray());
	vec_each(string, field)
		attach(array, NULL, cJSON_CreateStringReference(*string));
}

static void describe_step(struct codec *codec, void *record)
{
	struct step *step = record;

	text(codec, "repo", &step->repo);
	text(codec, "file", &step->file);
	number(codec, "line", &step->line);
	text(codec, "function", &step->function);
	word(codec, "hop", hop, &step->hop);
	text(codec, "note", &step->note);
}

static void describe_provenance(struct codec *codec, void *record)
{
	struct provenance *provenance = record;

	text(codec, "tool", &provenance->tool);
	text(codec, "rule", &provenance->rule);
	text(codec, "reference", &provenance->reference);
	text(codec, "document", &provenance->document);
	text(codec, "vector", &provenance->vector);
	text(codec, "introduced", &provenance->introduced);
	text(codec, "fixed", &provenance->fixed);
	text(codec, "functions", &provenance->functions);
	text(codec, "unplaced", &provenance->unplaced);
}

static void describe_claim(struct codec *codec, void *record)
{
	struct claim *claim = record;
	struct codec sink = inner(codec, "sink");

	describe_step(&sink, &claim->sink);
	describe_provenance(codec, &claim->provenance);
	number(codec, "column", &claim->column);
	text(codec, "attack_class", &claim->attack_class);
	number(codec, "cwe", &claim->cwe);
	word(codec, "severity", severity, &claim->severity);
	text(codec, "title", &claim->title);
	text(codec, "argument", &claim->argument);
	text(codec, "condition", &claim->condition);
	text(codec, "quote", &claim->quote);
	word(codec, "attacker", attacker, &claim->attacker);
	text(codec, "boundary", &claim->boundary);
	list(codec, "path", &claim->path, describe_step);
	list(codec, "sites", &claim->sites, describe_step);
	text(codec, "key", &claim->key);
	text(codec, "cause", &claim->cause);
	text(codec, "engine", &claim->engine);
}

static void describe_gate(struct codec *codec, void *record)
{
	struct gate *gate = record;

	text(codec, "name", &gate->name);
	word(codec, "result", gate_result, &gate->result);
	text(codec, "detail", &gate->detail);
}

static void describe_validation(struct codec *codec, void *record)
{
	struct validation *validation = record;

	word(codec, "verdict", status, &validation->verdict);
	text(codec, "reason", &validation->reason);
	list(codec, "gates", &validation->gates, describe_gate);
	list(codec, "guards", &validation->guards, describe_step);
	text(codec, "missing_subject", &validation->missing_subject);
	text(codec, "missing_question", &validation->missing_question);
	text(codec, "engine", &validation->engine);
}

static void describe_trace(struct codec *codec, void *record)
{
	struct trace *trace = record;

	text(codec, "reason", &trace->reason);
	list(codec, "path", &trace->path, describe_step);
	list(codec, "blockers", &trace->blockers, describe_step);
	word(codec, "attacker", attacker, &trace->attacker);
	word(codec, "exposure", exposure, &trace->exposure);
	text(codec, "build_condition", &trace->build_condition);
	text(codec, "library_version", &trace->library_version);
	text(codec, "searched", &trace->searched);
	text(codec, "not_searched", &trace->not_searched);
	text(codec, "flips_if", &trace->flips_if);
	text(codec, "engine", &trace->engine);
}

static void describe_proof(struct codec *codec, void *record)
{
	struct proof *proof = record;
	struct codec entry = inner(codec, "entry");

	describe_step(&entry, &proof->entry);
	text(codec, "summary", &proof->summary);
	text(codec, "snapshot", &proof->snapshot);
	text(codec, "basis", &proof->basis);
	text(codec, "driver", &proof->driver);
	list(codec, "calls", &proof->calls, describe_step);
	text(codec, "input", &proof->input);
	text(codec, "kind", &proof->kind);
	text(codec, "report", &proof->report);
	list(codec, "frames", &proof->frames, describe_step);
	text(codec, "engine", &proof->engine);
}

static void describe_gap(struct codec *codec, void *record)
{
	struct gap *gap = record;

	text(codec, "file", &gap->file);
	text(codec, "function", &gap->function);
	number(codec, "line", &gap->line);
	text(codec, "reason", &gap->reason);
}

static void describe_routing(struct codec *codec, void *record)
{
	struct routing *routing = record;
	int owner_doubted = routing->owner_doubted;

	word(codec, "severity", severity, &routing->severity);
	text(codec, "vector", &routing->vector);
	number(codec, "score", &routing->score);
	texts(codec, "reasons", &routing->reasons);
	word(codec, "judgement", judgement, &routing->judgement);
	text(codec, "judgement_reason", &routing->judgement_reason);
	text(codec, "component", &routing->component);
	text(codec, "owner", &routing->owner);
	text(codec, "owner_reason", &routing->owner_reason);
	text(codec, "doubt", &routing->doubt);
	number(codec, "owner_doubted", &owner_doubted);
	if (codec->arena)
		routing->owner_doubted = owner_doubted;
	text(codec, "engine", &routing->engine);
}

static void describe_cell(struct codec *codec, void *record)
{
	struct cell *cell = record;

	texts(codec, "files_read", &cell->files_read);
	list(codec, "gaps", &cell->gaps, describe_gap);
}

static void describe_area(struct codec *codec, void *record)
{
	texts(codec, "files", &((struct area *)record)->files);
}

static void describe_overrides(struct codec *codec, void *record)
{
	struct overrides *overrides = record;

	texts(codec, "includes", &overrides->includes);
	texts(codec, "defines", &overrides->defines);
	texts(codec, "excludes", &overrides->excludes);
	text(codec, "build", &overrides->build);
}

static void describe_reliance(struct codec *codec, void *record)
{
	list(codec, "checks", (steps *)record, describe_step);
}

static char *encode(struct arena *arena, const void *record, describer *describe)
{
	struct codec codec = { cJSON_CreateObject(), NULL };

	describe(&codec, (void *)record); /* encoding only reads it */
	char *printed = cJSON_PrintUnformatted(codec.object);
	if (!printed)
		die("out of memory");
	char *json = arena_strdup(arena, printed);
	cJSON_free(printed);
	cJSON_Delete(codec.object);
	return json;
}

static bool parse(void *record, struct arena *arena, const char *json, describer *describe)
{
	struct codec codec = { json ? cJSON_Parse(json) : NULL, arena };

	describe(&codec, record);
	cJSON_Delete(codec.object);
	return !json || codec.object;
}

static void decode(void *record, struct row *row, describer *describe)
{
	row->damaged |= !parse(record, row->arena, row_peek(row), describe);
}

#define DEFINE_PARSER(tag)                                                       \
	void parse_##tag(struct tag *out, struct arena *arena, const char *json) \
	{                                                                        \
		parse(out, arena, json, describe_##tag);                         \
	}
DEFINE_PARSER(claim)
DEFINE_PARSER(validation)
DEFINE_PARSER(cell)

#define DEFINE_CODEC(tag)                                                 \
	char *encode_##tag(struct arena *arena, const struct tag *record) \
	{                                                                 \
		return encode(arena, record, describe_##tag);             \
	}                                                                 \
	void decode_##tag(struct tag *out, struct row *row)               \
	{                                                                 \
		decode(out, row, describe_##tag);                         \
	}
DEFINE_CODEC(claim)
DEFINE_CODEC(validation)
DEFINE_CODEC(trace)
DEFINE_CODEC(proof)
DEFINE_CODEC(provenance)
DEFINE_CODEC(routing)
DEFINE_CODEC(cell)
DEFINE_CODEC(area)
DEFINE_CODEC(overrides)

char *encode_reliance(struct arena *arena, const steps *record)
{
	return encode(arena, record, describe_reliance);
}

void decode_reliance(steps *out, struct row *row)
{
	decode(out, row, describe_reliance);
}
