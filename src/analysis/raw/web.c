/* Building the web, and answering from it. */
#include <stdlib.h>

#include "../taint/net.h"
#include "spoor/hash.h"
#include "web.h"

uint32_t web_knot(struct raw *raw)
{
	vec_push(&raw->knots, (struct knot){ 0 });
	return (uint32_t)raw->knots.len - 1;
}

static uint32_t add_knots(struct raw *raw, size_t count, bool shared)
{
	uint32_t first = (uint32_t)raw->knots.len;

	for (size_t i = 0; i < count; i++)
		vec_push(&raw->knots, (struct knot){ .is_shared = shared });
	return first;
}

uint32_t web_source(struct raw *raw, enum grade grade, int64_t low, int64_t high)
{
	vec_push(&raw->knots, (struct knot){ .held = { { grade, grade, grade }, low, high } });
	return (uint32_t)raw->knots.len - 1;
}

void web_copy(struct raw *raw, uint32_t from, uint32_t to, const struct ir_type *type)
{
	if (from && to && !raw->knots.at[from].is_constant)
		vec_push(&raw->strands, (struct strand){ to, from, 0, IR_CAST, type });
}

const struct door *web_door(struct raw *raw, const struct function *function, uint32_t shared)
{
	const uint32_t key[] = { function->id, shared };
	struct map_entry *entry = map_enter(&raw->doors, key, sizeof(key));

	if (!entry->value) {
		struct door door = { function, shared, web_knot(raw), web_knot(raw) };

		entry->value = arena_copy(&raw->arena, &door, sizeof(door));
		web_copy(raw, shared, door.load, NULL);
		web_copy(raw, door.store, shared, NULL);
	}
	return entry->value;
}

void web_limits(int64_t *low, int64_t *high, const struct ir_type *type)
{
	int64_t bits = 8 * type->size - type->is_signed;

	*high = bits < 1 || bits > 62 ? INT64_MAX : ((int64_t)1 << bits) - 1;
	*low = type->is_signed ? -*high - 1 : 0;
}

static void add_ports(struct raw *raw, const struct function *function)
{
	struct ports *ports = &raw->ports[function->id];

	ports->result = add_knots(raw, 1, true);
	ports->params = (uint32_t)raw->knots.len;
	for (uint32_t p = 0; p < function->ir->param_count; p++) {
		add_knots(raw, 1, false);
		add_knots(raw, 1, true);
	}
}

static bool is_clean(const struct rawness *rawness)
{
	return !rawness->grades[HAZARD_LARGE];
}

static uint64_t add_rawness(uint64_t sum, const struct rawness *rawness)
{
	for (int hazard = 0; hazard < HAZARD_COUNT; hazard++)
		sum = hash_number(sum, rawness->grades[hazard]);
	return hash_number(hash_number(sum, (uint64_t)rawness->low), (uint64_t)rawness->high);
}

static void keep_answers(struct raw *raw, const struct function *function)
{
	struct ports *ports = &raw->ports[function->id];

	for (uint32_t p = 0; p < function->ir->param_count; p++)
		ports->digest =
			add_rawness(ports->digest, &raw->knots.at[ports->params + 2 * p].held);
	for (uint32_t i = 0; i < ports->mention_count; i++) {
		const struct mention *mention = &raw->mentions.at[ports->first_mention + i];
		struct rawness *held = &raw->knots.at[mention->knot].held;

		if (is_clean(held))
			continue;
		map_enter(&raw->answers, (const void *)&mention->expr, sizeof(mention->expr))
			->value = held;
		ports->digest = add_rawness(hash_number(ports->digest, i), held);
	}
}

struct raw *raw_build(const struct taint *taint)
{
	struct raw *raw = xcalloc(1, sizeof(*raw));
	const struct graph *graph = raw->graph = taint->net->graph;

	raw->taint = taint;
	raw->ports = arena_alloc(&raw->arena, graph->functions.len, sizeof(*raw->ports));
	web_knot(raw);
	raw->fields = add_knots(raw, graph->field_count, true);
	raw->globals = add_knots(raw, graph->globals.len, true);
	vec_each(function, &graph->functions)
		add_ports(raw, *function);
	vec_each(function, &graph->functions)
		if ((*function)->role == ROLE_PRODUCT)
			web_add_function(raw, *function);
	web_solve(raw);
	vec_each(function, &graph->functions)
		keep_answers(raw, *function);
	vec_free(&raw->strands);
	vec_free(&raw->mentions);
	map_free(&raw->doors);
	return raw;
}

void raw_free(struct raw *raw)
{
	if (!raw)
		return;
	vec_free(&raw->knots);
	map_free(&raw->answers);
	arena_free(&raw->arena);
	free(raw);
}

const struct rawness *raw_of(const struct taint *taint, const struct ir_expr *expr)
{
	return taint->raw ? map_get_bytes(&taint->raw->answers, (const void *)&expr, sizeof(expr))
			  : NULL;
}

const struct rawness *raw_of_param(const struct taint *taint, const struct function *function,
				   uint32_t param)
{
	const struct raw *raw = taint->raw;

	if (!raw || param >= function->ir->param_count)
		return NULL;

	const struct rawness *held =
		&raw->knots.at[raw->ports[function->id].params + 2 * param].held;

	return is_clean(held) ? NULL : held;
}

uint64_t raw_digest(const struct raw *raw, const struct function *function)
{
	return raw ? raw->ports[function->id].digest : 0;
}
