/*
 * Entry points, and what in their parameters comes from outside. A library's exported function is
 * judged with sense: bytes and their lengths are there to be parsed, and so are hostile, but a
 * handle, a flag or a pointer to the caller's own data is the caller's business.
 */
#include <string.h>

#include "api.h"
#include "net.h"

static const struct ir_variable *param_of(const struct instance *instance, uint32_t param)
{
	const struct ir_body *body = ir_body(instance->function->ir);

	return param < body->param_count ? &body->variables[param] : NULL;
}

static uint32_t incoming(struct net *net, struct instance *instance, int colour, const char *what)
{
	net_origin(net, (struct origin){ .instance = instance,
					 .line = instance->function->ir->first_line });
	struct source *source = net_source(net, colour, what);

	source->incoming = true;
	return source->node;
}

void net_fill_param(struct net *net, struct instance *instance, uint32_t param, int colour,
		    const char *what)
{
	uint32_t origin = net->origin;

	if (param_of(instance, param))
		net_fill(net, incoming(net, instance, colour, what), instance->params[param],
			 param_of(instance, param)->type);
	net->origin = origin;
}

static bool is_length(const char *name, const struct ir_type *type, const struct ir_type *before)
{
	static const char *const words[] = { "len", "size", "count", "bytes", "avail" };

	if (type->kind != IR_TYPE_INT || type->size < 2)
		return false;
	for (size_t i = 0; name && i < COUNT(words); i++)
		if (strcasestr(name, words[i]))
			return true;
	return before && net_is_bytes(before) &&
	       (type->size == 8 || !type->is_signed || (name && strlen(name) <= 2));
}

static bool param_is_length(const struct instance *instance, uint32_t param)
{
	const struct ir_variable *variable = param_of(instance, param);

	return variable && is_length(variable->name, variable->type,
				     param ? param_of(instance, param - 1)->type : NULL);
}

static bool is_text_class(const struct ir_type *type)
{
	type = net_pointee(type) ? net_pointee(type) : type;
	return type->kind == IR_TYPE_RECORD && strstr(type->name, "std::") &&
	       (strstr(type->name, "string") || strstr(type->name, "vector") ||
		strstr(type->name, "span") || strstr(type->name, "istream"));
}

/* A void pointer with no length is the caller's own context. */
static bool param_is_data(const struct instance *instance, uint32_t param)
{
	const struct ir_type *type = param_of(instance, param)->type, *target = net_pointee(type);

	if (is_text_class(type))
		return true;
	if (!target || target->kind == IR_TYPE_RECORD)
		return false;
	if (target->kind == IR_TYPE_VOID)
		return target->is_const || param_is_length(instance, param + 1);
	if (net_is_bytes(target))
		return target->target->is_const || param_is_length(instance, param + 1) ||
		       (param && param_of(instance, param - 1)->type->kind == IR_TYPE_INT);
	return net_is_bytes(type) || target->is_const;
}

static const char *param_words(struct net *net, const struct instance *instance, uint32_t param,
			       const char *words)
{
	const char *name = param_of(instance, param)->name;

	return arena_printf(&net->arena, "`%s` of %s() %s", name ? name : "a parameter",
			    instance->function->name, words);
}

void net_fill_handler(struct net *net, struct instance *instance)
{
	for (uint32_t p = 0; param_of(instance, p); p++) {
		const struct ir_type *type = param_of(instance, p)->type;
		bool buffer = (net_is_bytes(type) && param_is_length(instance, p + 1)) ||
			      (p && net_is_bytes(param_of(instance, p - 1)->type) &&
			       param_is_length(instance, p));

		if (buffer || !net_is_bytes(type) || param_is_data(instance, p))
			net_fill_param(
				net, instance, p,
				buffer ? COLOUR_OF(ATTACKER_CALLER) : COLOUR_UNKNOWN,
				param_words(net, instance, p, "comes from code outside the fleet"));
		net_close(net, instance->params[p], type);
	}
}

/* The fields that a public header shows are the caller's to set, as a stream's next bytes are. */
static void fill_fields(struct net *net, const struct api *api, struct instance *instance,
			const struct ir_type *record, struct map *filled)
{
	if (record->kind != IR_TYPE_RECORD || !record->field_count || map_get(filled, record->name))
		return;
	map_put(filled, record->name, record);
	for (uint32_t i = 0; i < record->field_count; i++)
		if (!record->fields[i].name ||
		    (*record->fields[i].name && !map_get(&api->words, record->fields[i].name) &&
		     i < 2))
			return;
	for (uint32_t i = 0; i < record->field_count; i++) {
		const struct ir_field *field = &record->fields[i];
		const struct ir_type *type = net_element(field->type);
		const struct ir_type *before = i ? record->fields[i - 1].type : NULL;
		bool data = net_is_bytes(type) &&
			    (type->target->kind != IR_TYPE_VOID || type->target->is_const);
		bool number = net->options.tracing ? type->kind == IR_TYPE_INT
						   : before && net_is_bytes(before) &&
							     is_length(field->name, type, before);

		if (net->options.tracing)
			fill_fields(net, api, instance,
				    net_pointee(type) ? net_pointee(type) : type, filled);
		if (!data && !number)
			continue;
		const char *what =
			arena_printf(&net->arena, "the caller of %s() sets `%s` in %s",
				     instance->function->name, field->name, record->name);
		uint32_t input = incoming(net, instance, COLOUR_OF(ATTACKER_CALLER), what);

		net_fill(net, input, net_field(net, instance->function->unit, field), type);
	}
}

/* Strings that are not const may be results, and a void pointer may be the caller's own context. */
static void fill_in_doubt(struct net *net, struct instance *instance, uint32_t param)
{
	net_fill_param(net, instance, param, COLOUR_UNKNOWN,
		       param_words(net, instance, param, "points to the caller's own memory"));
}

static void fill_export(struct net *net, const struct api *api, struct instance *instance,
			struct map *filled)
{
	const struct ir_type *result = instance->function->ir->result;
	int caller = COLOUR_OF(ATTACKER_CALLER);
	bool sized = false;

	for (uint32_t p = 0; param_of(instance, p); p++) {
		const struct ir_type *type = param_of(instance, p)->type,
				     *target = net_pointee(type);
		bool number = type->kind == IR_TYPE_INT || type->kind == IR_TYPE_FLOAT ||
			      (target && target->kind == IR_TYPE_INT);

		sized |= param_is_length(instance, p);
		if (param_is_data(instance, p) || param_is_length(instance, p) ||
		    (number && net->options.tracing))
			net_fill_param(net, instance, p, caller,
				       param_words(net, instance, p, "is the caller's to choose"));
		else if (net->options.tracing && target && target->kind != IR_TYPE_RECORD)
			fill_in_doubt(net, instance, p);
		else
			fill_fields(net, api, instance, target ? target : type, filled);
	}
	/* A buffer that the library lends for its caller to fill. */
	if (sized && net_is_bytes(result) && result->target->kind == IR_TYPE_VOID)
		net_spill(net,
			  incoming(net, instance, caller,
				   arena_printf(&net->arena,
						"the caller fills the buffer that %s() gives",
						instance->function->name)),
			  instance->result, result);
	if (instance->rest && net->options.tracing)
		net_fill(
			net,
			incoming(net, instance, caller, "the caller chooses the further arguments"),
			instance->rest, &net_bytes_type);
}

static void fill_all(struct net *net, struct instance *instance, enum attacker attacker,
		     const char *words)
{
	for (uint32_t p = 0; param_of(instance, p); p++)
		net_fill_param(net, instance, p, COLOUR_OF(attacker),
			       param_words(net, instance, p, words));
}

struct entering {
	struct net *net;
	struct api api;
	struct map filled; /* the records whose fields are marked */
};

static bool is_ours(const struct net *net, const struct function *function)
{
	return function->index == net->graph->indexes.at[0];
}

static bool is_foreign(const struct net *net, const struct function *function)
{
	return net->options.foreign && net->options.foreign[function->id];
}

static bool is_used_by_product(const struct function *function)
{
	vec_each(call, &function->callers)
		if (call->caller != function && call->caller->role == ROLE_PRODUCT &&
		    call->caller->index == function->index)
			return true;
	return false;
}

/* A header that holds its own code has helpers in it too. Their callers say what they get. */
static bool is_helper_in_header(const struct function *function)
{
	vec_each(call, &function->callers)
		if (call->caller != function && same(call->caller->file, function->file))
			return function->ir->symbol->internal;
	return false;
}

static bool is_export(struct entering *at, const struct function *function)
{
	const struct ir_symbol *symbol = function->ir->symbol;

	if (!at->net->is_library || function->role != ROLE_PRODUCT || function->ir->hidden ||
	    is_foreign(at->net, function))
		return false;
	if (map_get(&at->api.headers, function->file))
		return !is_helper_in_header(function);
	if (symbol->internal)
		return false;
	if (symbol->header && map_get(&at->api.headers, symbol->header))
		return true;
	if (!function->callers.len && api_is_for_host(&at->api, function))
		return true;
	/* With no list to go by, what nothing here calls can only be there for others. */
	return !at->api.listed && !is_used_by_product(function) &&
	       (!symbol->header || language_of(symbol->header) != LANGUAGE_HEADER ||
		!api_header_is_private(symbol->header));
}

static enum entry_kind entry_of(struct entering *at, const struct function *function)
{
	if (!is_ours(at->net, function))
		return ENTRY_NONE;
	if (same(function->name, "main") || same(function->name, "wmain") ||
	    same(function->name, "WinMain"))
		return ENTRY_MAIN;
	if (same(function->name, "LLVMFuzzerTestOneInput"))
		return ENTRY_FUZZER;
	if (strings_have(&at->net->options.inputs, function->name) && !is_used_by_product(function))
		return ENTRY_HANDLER;
	return is_export(at, function) ? ENTRY_EXPORT : ENTRY_NONE;
}

static void enter(struct entering *at, const struct function *function, enum entry_kind kind)
{
	struct net *net = at->net;
	struct instance *instance = net_instance(net, function);

	net->functions[function->id].entry = kind;
	net_origin(net, (struct origin){ .instance = instance });
	for (uint32_t p = 0; param_of(instance, p); p++)
		net_close(net, instance->params[p], param_of(instance, p)->type);
	if (kind == ENTRY_MAIN)
		fill_all(net, instance, ATTACKER_LOCAL, "comes from the command line");
	else if (kind == ENTRY_FUZZER)
		fill_all(net, instance, ATTACKER_FILE, "is the fuzzer's input");
	else if (kind == ENTRY_EXPORT)
		fill_export(net, &at->api, instance, &at->filled);
	else if (!strings_have(&net->options.inputs, function->name))
		net_fill_handler(net, instance);
}

/* Whoever calls a function that the config names, what it is given counts as outside input. */
static void fill_declared(struct net *net)
{
	vec_each(name, &net->options.inputs) {
		functions found = graph_named(net->graph, *name);

		vec_each(function, &found)
			for (struct instance *each = net->functions[(*function)->id].instances;
			     each; each = each->next)
				fill_all(net, each, ATTACKER_NETWORK,
					 "is outside input, the config says");
	}
}

static bool overrides_outside_method(const struct net *net, const struct function *function)
{
	return function->ir->override_count && !function->callers.len &&
	       !strchr(function->name, '~') && is_ours(net, function) &&
	       function->role == ROLE_PRODUCT;
}

/* A library's table of functions that nothing in it calls is there for its host to call. */
static void enter_handlers(struct entering *at)
{
	struct net *net = at->net;

	for (bool more = true; more;) {
		more = false;
		vec_each(each, &net->graph->functions) {
			const struct function *function = *each;
			const struct function_state *state = &net->functions[function->id];
			bool offered = net->is_library && state->taken && !function->callers.len &&
				       is_ours(net, function) && !is_foreign(net, function);

			if (state->instances ||
			    !(offered || overrides_outside_method(net, function)))
				continue;
			enter(at, function, ENTRY_HANDLER);
			more = true;
		}
		net_lower_pending(net);
	}
}

/* The caller may set a number that a public header declares. */
static void fill_global(struct entering *at, const struct global *global, uint32_t node)
{
	const struct ir_symbol *symbol = global->ir->symbol;
	const struct ir_type *type = global->ir->type;
	struct net *net = at->net;

	if (!net->options.tracing || type->kind != IR_TYPE_INT || type->is_const ||
	    !symbol->header || !map_get(&at->api.headers, symbol->header))
		return;
	net_origin(net, (struct origin){ 0 });
	net_edge(net,
		 net_source(net, COLOUR_UNKNOWN,
			    arena_printf(&net->arena, "the library's caller may set `%s`",
					 symbol->name))
			 ->node,
		 node);
}

static void use_exported_globals(struct entering *at)
{
	struct net *net = at->net;
	const struct index *index = net->graph->indexes.at[0];
	struct map own = { 0 };

	vec_each(unit, &index->units)
		if (code_role((*unit)->file) == ROLE_PRODUCT)
			map_enter(&own, unit, sizeof(*unit))->value = net;
	vec_each(each, &net->graph->globals) {
		const struct global *global = *each;

		if (global->ir && !global->ir->symbol->internal &&
		    map_get_bytes(&own, &global->unit, sizeof(global->unit)))
			fill_global(at, global, net_global(net, global, global->ir->type));
	}
	map_free(&own);
}

/* The hooks in a record that the API returns are the caller's to call. */
static void enter_hooks(struct entering *at, const struct ir_type *record)
{
	const struct graph *graph = at->net->graph;

	vec_each(global, &graph->globals) {
		const struct ir_global *ir = (*global)->ir;

		for (uint32_t i = 0; ir && same(ir->type->name, record->name) && i < ir->init_count;
		     i++) {
			const struct ir_stmt *stmt = &ir->init[i];
			const struct function *hook =
				stmt->kind == IR_ASSIGN && stmt->target->op == IR_FIELD &&
						map_get(&at->api.words,
							stmt->target->field->name) &&
						ir_uncast(stmt->value)->op == IR_FUNCTION
					? graph_function(graph, (*global)->unit,
							 ir_uncast(stmt->value)->symbol)
					: NULL;

			if (hook && is_ours(at->net, hook) && !at->net->functions[hook->id].entry)
				enter(at, hook, ENTRY_EXPORT);
		}
	}
}

static bool has_product_main(const struct net *net)
{
	functions mains = graph_named(net->graph, "main");

	vec_each(function, &mains)
		if ((*function)->role == ROLE_PRODUCT && is_ours(net, *function))
			return true;
	return false;
}

static size_t enter_role(struct entering *at, bool product)
{
	size_t count = 0;

	vec_each(function, &at->net->graph->functions) {
		enum entry_kind kind = entry_of(at, *function);

		if (!kind || product != ((*function)->role == ROLE_PRODUCT && kind != ENTRY_FUZZER))
			continue;
		const struct ir_type *result = net_pointee((*function)->ir->result);

		enter(at, *function, kind);
		if (kind == ENTRY_EXPORT && at->net->options.tracing && result &&
		    result->kind == IR_TYPE_RECORD)
			enter_hooks(at, result);
		count++;
	}
	net_lower_pending(at->net);
	return count;
}

void net_enter_all(struct net *net)
{
	struct entering at = { .net = net };

	if (!net->graph->indexes.len)
		return;
	api_read(&at.api, net->graph->indexes.at[0]->snapshot);
	net->is_library = net->options.is_library || at.api.installs || !has_product_main(net);
	if (net->is_library)
		use_exported_globals(&at);
	vec_each(function, &net->graph->functions)
		if ((*function)->ir->runs_at_start && (*function)->role == ROLE_PRODUCT)
			net_instance(net, *function);
	bool has_product = enter_role(&at, true) > 0;

	if (!has_product)
		enter_role(&at, false);
	enter_handlers(&at);
	fill_declared(net);
	if (!net->options.tracing) {
		net->phase = PHASE_LIVE;
		if (has_product)
			enter_role(&at, false);
		net->phase = PHASE_DEAD;
		vec_each(function, &net->graph->functions)
			if (!net->functions[(*function)->id].instances)
				net_instance(net, *function);
		net_lower_pending(net);
	}
	api_free(&at.api);
	map_free(&at.filled);
}
