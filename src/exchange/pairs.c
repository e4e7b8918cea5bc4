/* Pairs as JSON Lines. */
#include <stdlib.h>
#include <string.h>

#include "spoor/json.h"
#include "spoor/located_json.h"
#include "spoor/text.h"

enum { PAIRS_LIMIT = 256 << 20 };

static void put_step(struct json_writer *out, const struct step *step)
{
	json_put_text(out, "file", step->file);
	json_put_text(out, "function", step->function);
	json_put_integer(out, "line", step->line);
}

static void put_specimen(struct json_writer *out, const char *name, const struct specimen *specimen)
{
	json_put_object(out, name);
	json_put_text(out, "revision", specimen->revision);
	put_step(out, &specimen->claim.sink);
	json_put_list(out, "calls");
	vec_each(site, &specimen->claim.sites) {
		json_put_object(out, NULL);
		put_step(out, site);
		json_put_end(out);
	}
	json_put_end(out);
	json_put_list(out, "slice");
	vec_each(point, &specimen->slice) {
		json_put_object(out, NULL);
		put_step(out, &point->step);
		json_put_text(out, "source", point->source);
		json_put_end(out);
	}
	json_put_end(out);
	json_put_end(out);
}

void exchange_pair(struct buf *line, const struct pair *pair)
{
	struct buf text = { 0 };
	struct json_writer out = { .text = &text };
	cJSON *value;

	json_put_object(&out, NULL);
	json_put_text(&out, "repo", pair->repo);
	json_put_text(&out, "location", pair->location);
	json_put_text(&out, "reference", pair->reference);
	json_put_format(&out, "cwe", "CWE-%d", pair->flawed.claim.cwe);
	json_put_text(&out, "claim", pair->flawed.claim.title);
	json_put_text(&out, "origin", pair->flawed.givens.function);
	json_put_strings(&out, "hostile", &pair->flawed.givens.hostile);
	json_put_strings(&out, "limits", &pair->flawed.givens.limits);
	put_specimen(&out, "flawed", &pair->flawed);
	put_specimen(&out, "fixed", &pair->fixed);
	json_put_end(&out);
	if (json_parse(&value, text.at, text.len))
		die("a pair is not JSON: %s", error_text());
	json_append(line, value);
	buf_putc(line, '\n');
	cJSON_Delete(value);
	buf_free(&text);
}

static int read_text(const char **out, struct arena *arena, const cJSON *object, const char *name)
{
	*out = arena_strdup(arena, json_text(object, name));
	return *out ? 0 : fail_input("\"%s\" is missing, or is not a string", name);
}

static int read_names(strings *out, struct arena *arena, const cJSON *object, const char *name)
{
	const cJSON *list = json_get(object, name), *item;

	if (list && !cJSON_IsArray(list))
		return fail_input("\"%s\" is not a list of names", name);
	cJSON_ArrayForEach(item, list) {
		if (!cJSON_IsString(item))
			return fail_input("\"%s\" is not a list of names", name);
		vec_add(arena, out, arena_strdup(arena, item->valuestring));
	}
	return 0;
}

static int read_step(struct step *out, struct arena *arena, const cJSON *object)
{
	int64_t line = json_integer(object, "line", 0);

	*out = (struct step){ .line = (int)line };
	if (line < 1 || line > INT32_MAX)
		return fail_input("\"line\" is missing, or is not a line's number");
	return read_text(&out->file, arena, object, "file") ||
			       read_text(&out->function, arena, object, "function")
		       ? -1
		       : 0;
}

static int read_specimen(struct specimen *out, struct arena *arena, const cJSON *object)
{
	const cJSON *item;

	if (read_text(&out->revision, arena, object, "revision") ||
	    read_step(&out->claim.sink, arena, object))
		return -1;
	cJSON_ArrayForEach(item, json_get(object, "calls")) {
		struct step site;

		if (read_step(&site, arena, item))
			return fail_within("calls");
		vec_add(arena, &out->claim.sites, site);
	}
	cJSON_ArrayForEach(item, json_get(object, "slice")) {
		struct waypoint point;

		if (read_step(&point.step, arena, item) ||
		    read_text(&point.source, arena, item, "source"))
			return fail_within("slice");
		vec_add(arena, &out->slice, point);
	}
	return out->slice.len ? 0 : fail_input("\"slice\" is missing, or is empty");
}

static int read_pair(struct pair *out, struct arena *arena, const cJSON *root)
{
	struct claim *claim = &out->flawed.claim;
	struct givens *givens = &out->flawed.givens;
	const char *cwe;

	*out = (struct pair){ .reference = arena_strdup(arena, json_text(root, "reference")) };
	if (read_text(&out->repo, arena, root, "repo") ||
	    read_text(&out->location, arena, root, "location") ||
	    read_text(&claim->title, arena, root, "claim") || read_text(&cwe, arena, root, "cwe"))
		return -1;
	claim->cwe = (int)MIN(strtol(cwe + strcspn(cwe, "0123456789"), NULL, 10), INT32_MAX);
	if (!class_of_cwe(claim->cwe))
		return fail_input("%s is in none of the attack classes", cwe);
	claim->attack_class = class_of_cwe(claim->cwe)->name;
	givens->function = arena_strdup(arena, json_text(root, "origin"));
	if (read_names(&givens->hostile, arena, root, "hostile") ||
	    read_names(&givens->limits, arena, root, "limits"))
		return -1;
	if (!givens->function && (givens->hostile.len || givens->limits.len))
		return fail_input("\"origin\" is missing, so the names are in no function");
	out->fixed = out->flawed;
	if (read_specimen(&out->flawed, arena, json_get(root, "flawed")))
		return fail_within("flawed");
	return read_specimen(&out->fixed, arena, json_get(root, "fixed")) ? fail_within("fixed")
									  : 0;
}

int exchange_read_pairs(pairs *out, struct arena *arena, const char *path)
{
	char *text;

	*out = (pairs){ 0 };
	if (text_read(&text, arena, path, PAIRS_LIMIT))
		return -1;
	for (int number = 1; text; number++) {
		const char *line = strsep(&text, "\n");
		struct pair pair;
		cJSON *root;

		if (!line[strspn(line, " \t")])
			continue;

		int status = json_parse(&root, line, strlen(line)) || read_pair(&pair, arena, root);
		cJSON_Delete(root);
		if (status)
			return fail_within("%s:%d is not a pair, as `spoor pairs` writes them",
					   path, number);
		vec_add(arena, out, pair);
	}
	return out->len ? 0 : fail_input("%s holds no pairs", path);
}
