/* Gathers the stores to each field and global, and answers from those that agree. */
#include <stdlib.h>

#include "../taint/net.h"
#include "sizes.h"
#include "spoor/flow.h"
#include "spoor/hash.h"

/* A field or a global. */
struct holder {
	functions writers; /* that store anything but zero in it */
	struct sizing sizing;
	uint32_t count; /* the holder that the sizing names */
	bool is_sized, is_spoilt;
};

struct sizes {
	const struct graph *graph;
	const struct rules *rules;
	struct holder *holders; /* fields by number, and then globals by id; 0 is for neither */
	struct map answers;	/* by expression */
	uint64_t *digests;	/* by function id */
	struct arena arena;
};

struct visit {
	struct sizes *sizes;
	const struct ir_unit *unit;
	const struct function *function; /* NULL in a global's initialiser */
};

static struct holder *holder_of(const struct visit *at, const struct ir_expr *place)
{
	const struct graph *graph = at->sizes->graph;
	const struct global *global =
		place->op == IR_GLOBAL ? graph_global(graph, at->unit, place->symbol) : NULL;

	return &at->sizes
			->holders[place->op == IR_FIELD ? graph_field(graph, at->unit, place->field)
				  : global		? graph->field_count + global->id
							: 0];
}

static bool writes(const struct holder *holder, const struct function *function)
{
	vec_each(writer, &holder->writers)
		if (*writer == function)
			return true;
	return false;
}

static void note_writer(const struct visit *at, struct holder *holder)
{
	if (!holder->writers.len || *vec_last(&holder->writers) != at->function)
		vec_add(&at->sizes->arena, &holder->writers, at->function);
}

/* Anything may be stored through an address. */
static void note_address(void *context, const struct ir_expr *expr)
{
	if (expr->op == IR_ADDRESS) {
		holder_of(context, expr->a)->is_spoilt = true;
		note_writer(context, holder_of(context, expr->a));
	}
}

static uint32_t sibling(const struct visit *at, const struct ir_expr *place, const char *name)
{
	const struct ir_field *field = ir_field_named(place->field->record, name);

	return field ? graph_field(at->sizes->graph, at->unit, field) : 0;
}

/* Of several fixed sizes, only the largest proves anything. */
static void note_size(const struct visit *at, struct holder *holder, struct store store)
{
	struct sizing new, *old = &holder->sizing;

	if (!measure_store(&new, store) ||
	    (holder->is_sized && (!same(new.count, old->count) || new.factor != old->factor))) {
		holder->is_spoilt = true;
		return;
	}
	if (!holder->is_sized || new.constant > old->constant)
		*old = new;
	holder->count = new.count ? sibling(at, store.stmt->target, new.count) : 0;
	holder->is_sized = true;
}

/* The holder that a statement stores something in, other than zero. */
static struct holder *written_by(const struct visit *at, const struct ir_stmt *stmt)
{
	const struct ir_expr *value = stmt->kind == IR_ASSIGN ? ir_uncast(stmt->value) : NULL;

	if (!stmt->target || (stmt->kind != IR_CALL && !value) ||
	    (value && value->op == IR_INT && !value->value))
		return at->sizes->holders;
	note_writer(at, holder_of(at, stmt->target));
	return holder_of(at, stmt->target);
}

static void read_function(struct sizes *sizes, const struct function *function)
{
	const struct ir_body *body = ir_body(function->ir);
	struct visit at = { sizes, function->unit, function };
	struct store store = { .rules = sizes->rules, .function = function };
	struct arena scratch = { 0 };

	graph_walk(body, note_address, &at);
	for (; store.block < body->block_count; store.block++) {
		for (uint32_t s = 0; s < body->blocks[store.block].stmt_count; s++) {
			store.stmt = &body->blocks[store.block].stmts[s];

			struct holder *holder = written_by(&at, store.stmt);

			if (holder->is_spoilt ||
			    store.stmt->target->type->kind != IR_TYPE_POINTER) {
				holder->is_spoilt = true;
				continue;
			}
			store.flow = store.flow ? store.flow : flow_build(&scratch, body);
			note_size(&at, holder, store);
		}
	}
	arena_free(&scratch);
}

static void read_global(struct sizes *sizes, const struct global *global)
{
	struct visit at = { sizes, global->unit, NULL };

	for (uint32_t i = 0; global->ir && i < global->ir->init_count; i++) {
		written_by(&at, &global->ir->init[i])->is_spoilt = true;
		graph_walk_stmt(&global->ir->init[i], note_address, &at);
	}
}

/* A count says how large the buffer is only if nothing changes it behind the buffer's back. */
static bool keeps_step(const struct sizes *sizes, const struct holder *holder)
{
	const struct holder *count = &sizes->holders[holder->count];

	if (!holder->sizing.count || count->writers.len == 1)
		return true;
	vec_each(writer, &count->writers)
		if (!writes(holder, *writer))
			return false;
	return true;
}

static void answer(void *context, const struct ir_expr *expr)
{
	const struct visit *at = context;
	struct holder *holder = expr->type->kind == IR_TYPE_POINTER ? holder_of(at, expr) : NULL;
	uint64_t *digest = &at->sizes->digests[at->function->id];

	if (!holder || holder->is_spoilt || !holder->is_sized || writes(holder, at->function))
		return;

	struct sizing *sizing = &holder->sizing;

	map_enter(&at->sizes->answers, (const void *)&expr, sizeof(expr))->value = sizing;
	*digest = hash_text(*digest, expr->op == IR_FIELD ? expr->field->name : expr->symbol->name);
	*digest = hash_number(hash_number(*digest, (uint64_t)sizing->constant),
			      (uint64_t)sizing->factor);
	*digest = hash_text(*digest, sizing->count ? sizing->count : "");
}

struct sizes *sizes_build(const struct graph *graph, const struct rules *rules)
{
	struct sizes *sizes = xcalloc(1, sizeof(*sizes));
	size_t count = graph->field_count + graph->globals.len + 1;

	sizes->graph = graph;
	sizes->rules = rules;
	sizes->holders = arena_alloc(&sizes->arena, count, sizeof(*sizes->holders));
	sizes->digests = arena_alloc(&sizes->arena, graph->functions.len, sizeof(*sizes->digests));
	sizes->holders[0].is_spoilt = true;
	vec_each(global, &graph->globals)
		read_global(sizes, *global);
	vec_each(function, &graph->functions)
		if ((*function)->role == ROLE_PRODUCT)
			read_function(sizes, *function);
	for (struct holder *holder = sizes->holders; holder < sizes->holders + count; holder++)
		holder->is_spoilt |= !keeps_step(sizes, holder);
	vec_each(function, &graph->functions)
		if ((*function)->role == ROLE_PRODUCT)
			graph_walk(ir_body((*function)->ir), answer,
				   &(struct visit){ sizes, (*function)->unit, *function });
	return sizes;
}

void sizes_free(struct sizes *sizes)
{
	if (!sizes)
		return;
	map_free(&sizes->answers);
	arena_free(&sizes->arena);
	free(sizes);
}

const struct sizing *sizes_of(const struct taint *taint, const struct ir_expr *place)
{
	return taint->sizes
		       ? map_get_bytes(&taint->sizes->answers, (const void *)&place, sizeof(place))
		       : NULL;
}

uint64_t sizes_digest(const struct sizes *sizes, const struct function *function)
{
	return sizes ? sizes->digests[function->id] : 0;
}
