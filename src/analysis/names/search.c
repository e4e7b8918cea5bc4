/* Finding the code that can run, then spreading outside input through it until nothing changes. */
#include <string.h>

#include "search.h"

#define ANY_POSITION UINT32_MAX

static size_t repository_index(const struct search *search, const struct names *names)
{
	size_t index = 0;

	while (search->all.at[index] != names)
		index++;
	return index;
}

struct visit *search_visit(const struct search *search, const struct routine *routine)
{
	return &search->visits[repository_index(search, routine->file->names)][routine->id];
}

static const struct origin **origins_of(const struct search *search, const struct name_file *file)
{
	return search->origins[repository_index(search, file->names)];
}

static void add_repository(struct search *search, const struct names *names)
{
	vec_each(known, &search->all)
		if (*known == names)
			return;
	if (names)
		vec_add(&search->arena, &search->all, names);
}

static void enliven(struct search *search, const struct routine *routine)
{
	struct visit *visit = search_visit(search, routine);

	if (!visit->live)
		vec_add(&search->arena, &search->live, routine);
	visit->live = true;
}

static bool is_declared_input(const struct search *search, const char *name)
{
	return strings_have(&search->question->inputs, name);
}

/* A consumer with no program of its own is a library, and its callers are outside. */
static bool is_public_api(const struct search *search, const struct routine *routine)
{
	const struct names *consumer = search->all.at[0];

	return routine->file->names == consumer && routine->definition.exported &&
	       routine->parent && !routine->parent->parent && !consumer->tables->is_program;
}

/* A repository can hold a library beside its programs, and then others may call that. */
static bool is_importable(const struct routine *routine)
{
	const struct name_file *file = routine->file;

	if (!routine->definition.exported)
		return false;
	if (file->language == LANGUAGE_RUST)
		return file->names->tables->has_crate_library;
	return file->language == LANGUAGE_GO && !strstr(file->path, "internal/");
}

static bool is_root(const struct search *search, const struct routine *routine)
{
	const struct definition *definition = &routine->definition;

	if (routine->file->names != search->all.at[0])
		return !routine->parent || (same(definition->name, "init") && routine->implicit);
	return routine->implicit || definition->entry || is_public_api(search, routine) ||
	       is_importable(routine) || is_declared_input(search, definition->name);
}

/* Once a library's type is in use, the language may call some of its methods by itself. */
static void enliven_methods(struct search *search, const struct map *methods,
			    const struct routine *user, const char *type)
{
	const routines *found = type ? map_get(methods, type) : NULL;

	for (size_t i = 0; found && i < found->len; i++)
		if (found->at[i]->file->language == user->file->language)
			enliven(search, found->at[i]);
}

static void follow_uses(struct search *search, const struct map *methods,
			const struct routine *routine)
{
	enliven_methods(search, methods, routine, routine->definition.scope);
	for (size_t i = 0; i < routine->sites.len; i++) {
		struct edge edge = { routine, &routine->definition.uses.at[i],
				     .site = routine->sites.at[i] };

		/* A library's top level names every type, by declaring it. */
		if (routine->parent || routine->file->names == search->all.at[0] ||
		    edge.site.bracket)
			enliven_methods(search, methods, routine, edge.use->name);
		edge.callees =
			names_resolve(&edge.sure, &search->arena, &search->all, routine, edge.use);
		edge.native = search_native(search, &edge);
		if (!edge.callees.len && !edge.native)
			continue;
		struct edge *kept = arena_copy(&search->arena, &edge, sizeof(edge));

		vec_add(&search->arena, &search_visit(search, routine)->edges, kept);
		vec_each(callee, &edge.callees) {
			vec_add(&search->arena, &search_visit(search, *callee)->callers, kept);
			enliven(search, *callee);
		}
	}
}

static void find_live_code(struct search *search)
{
	bool spoken[LANGUAGE_OTHER] = { false };
	struct map methods = { 0 };

	vec_each(file, &search->all.at[0]->tables->files)
		spoken[(*file)->language] = true;
	vec_each(names, &search->all) {
		vec_each(definition, &(*names)->definitions) {
			struct routine *routine = (struct routine *)*definition;
			const char *scope = (*definition)->scope;

			if (routine->definition.is_test || !spoken[routine->file->language])
				continue;
			if (is_root(search, routine)) {
				search_visit(search, routine)->root = true;
				enliven(search, routine);
			} else if (scope && routine->implicit) {
				if (!map_get(&methods, scope))
					map_put(&methods, scope,
						arena_new(&search->arena, routines));
				vec_add(&search->arena, (routines *)map_get(&methods, scope),
					routine);
			}
		}
	}
	for (size_t i = 0; i < search->live.len; i++)
		follow_uses(search, &methods, search->live.at[i]);
	map_free(&methods);
}

void search_begin(struct search *search, const struct names *consumer,
		  const struct names_question *question)
{
	struct arena *arena = &search->arena;

	*search = (struct search){ .question = question };
	vec_add(arena, &search->all, consumer);
	vec_each(wrapper, &question->wrappers)
		add_repository(search, *wrapper);
	add_repository(search, question->library_names);
	search->visits = arena_alloc(arena, search->all.len, sizeof(*search->visits));
	search->origins = arena_alloc(arena, search->all.len, sizeof(*search->origins));
	for (size_t i = 0; i < search->all.len; i++) {
		const struct names *names = search->all.at[i];

		search->visits[i] =
			arena_alloc(arena, names->definitions.len + 1, sizeof(struct visit));
		search->origins[i] = arena_alloc(arena, names->tables->variable_count + 1,
						 sizeof(struct origin *));
	}
	vec_each(entry, &question->native)
		if (!map_get(&search->native, entry->name))
			map_put(&search->native, entry->name, entry);
	find_live_code(search);
	map_free(&search->native);
}

bool origin_beats(const struct origin *origin, const struct origin *other)
{
	if (!origin || !other)
		return origin;
	if (origin->doubt != other->doubt)
		return origin->doubt < other->doubt;
	if (origin->attacker != other->attacker)
		return origin->attacker > other->attacker;
	return origin->length < other->length;
}

const struct origin *search_origin(const struct search *search, const struct name_file *file,
				   struct span span)
{
	const struct origin **origins = origins_of(search, file), *best = NULL;

	for (uint32_t at = span.from; at < span.to; at++)
		if (!file->tokens.at[at].defines &&
		    origin_beats(origins[file->tokens.at[at].variable], best))
			best = origins[file->tokens.at[at].variable];
	return best;
}

static void taint(struct search *search, const struct name_file *file, uint32_t variable,
		  struct origin origin)
{
	const struct origin **slot = &origins_of(search, file)[variable];

	if (!variable || !origin_beats(&origin, *slot))
		return;
	*slot = arena_copy(&search->arena, &origin, sizeof(origin));
	search->changed = true;
}

static void taint_parameters(struct search *search, const struct routine *routine,
			     uint32_t position, struct origin origin)
{
	vec_each(parameter, &routine->parameters) {
		const struct token *token = &routine->file->tokens.at[parameter->token];
		bool gathers = token_is(token - 1, "*") || token_is(token - 1, "...") ||
			       token_is(token + 1, "...");

		if (position == ANY_POSITION || parameter->position == position ||
		    (gathers && parameter->position < position))
			taint(search, routine->file, token->variable, origin);
	}
}

static void seed(struct search *search, const struct routine *routine)
{
	const struct token *tokens = routine->file->tokens.at;
	enum attacker caller = routine->handles;

	if (is_declared_input(search, routine->definition.name))
		caller = ATTACKER_NETWORK;
	else if (!caller && is_public_api(search, routine))
		caller = ATTACKER_CALLER;

	struct origin called = { .routine = routine,
				 .token = routine->name_at,
				 .attacker = caller,
				 .kind = ORIGIN_PARAMETER };
	if (caller)
		taint_parameters(search, routine, ANY_POSITION, called);
	/* A handler that takes nothing finds the request in its object. */
	if (routine->handles && !routine->parameters.len)
		taint(search, routine->file, routine->receiver, called);
	vec_each(site, &routine->sites) {
		const struct token *token = &tokens[site->token];
		bool declared = site->bracket && is_declared_input(search, token->text);
		enum attacker attacker = declared ? ATTACKER_NETWORK : token->meaning.input;

		if (attacker)
			taint(search, routine->file, token->variable,
			      (struct origin){ .routine = routine,
					       .token = site->token,
					       .attacker = attacker });
	}
}

struct span edge_arguments(const struct edge *edge)
{
	const struct name_file *file = edge->from->file;
	const struct token *tokens = file->tokens.at;
	uint32_t outer = tokens[edge->site.token].outer;

	if (edge->site.bracket)
		return (struct span){ edge->site.bracket + 1, tokens[edge->site.bracket].partner };
	if (outer > 1 && token_is(&tokens[outer], "(") &&
	    token_among(&tokens[edge->site.token + 1], " , ) "))
		return (struct span){ chain_start(file, outer - 1), tokens[outer].partner };
	return (struct span){ 0, 0 };
}

static struct origin crossing(const struct edge *edge, size_t callee, const struct origin *earlier)
{
	const struct token *token = &edge->from->file->tokens.at[edge->site.token];
	bool guess = callee >= edge->sure;
	bool wild = edge->callees.len > 1 || token->meaning.traits ||
		    (edge->from->file->language <= LANGUAGE_GO &&
		     !edge->callees.at[callee]->definition.scope);

	return (struct origin){ .earlier = earlier,
				.routine = edge->from,
				.token = edge->site.token,
				.attacker = earlier->attacker,
				.kind = ORIGIN_CALL,
				.guess = guess,
				.doubt = earlier->doubt + guess * (wild ? DOUBT_WILD : 1),
				.length = earlier->length + 1 };
}

/* Which parameter the argument that begins at a token is for. */
static uint32_t position_for(const struct routine *callee, const struct token *first,
			     uint32_t position)
{
	if (token_is(first, "*") || token_is(first, "..."))
		return ANY_POSITION;
	if (!token_is(first + 1, "="))
		return position;
	vec_each(parameter, &callee->parameters)
		if (same(callee->file->tokens.at[parameter->token].text, first->text))
			return parameter->position;
	return ANY_POSITION;
}

/* A common method has hundreds of callees, so each value is handed over only when it is new. */
static const struct origin *news(struct search *search, struct edge *edge, size_t slot,
				 struct span span)
{
	const struct origin *origin = search_origin(search, edge->from->file, span);

	if (slot == edge->passed.len)
		vec_add(&search->arena, &edge->passed, NULL);
	if (origin == edge->passed.at[slot])
		return NULL;
	return edge->passed.at[slot] = origin;
}

static void pass_values(struct search *search, struct edge *edge)
{
	const struct name_file *file = edge->from->file;
	uint32_t name = edge->site.token, position = 0;
	const struct origin *origin =
		news(search, edge, 0, (struct span){ chain_start(file, name), name });
	struct span all = edge_arguments(edge);

	for (size_t i = 0; origin && edge->site.bracket && i < edge->callees.len; i++)
		taint(search, edge->callees.at[i]->file, edge->callees.at[i]->receiver,
		      crossing(edge, i, origin));
	for (uint32_t at = all.from, end; at < all.to; at = end + 1, position++) {
		end = edge->site.bracket ? argument_end(file, at, all.to) : all.to;
		origin = news(search, edge, position + 1, (struct span){ at, end });
		for (size_t i = 0; origin && i < edge->callees.len; i++) {
			const struct routine *callee = edge->callees.at[i];

			taint_parameters(
				search, callee,
				edge->site.bracket
					? position_for(callee, &file->tokens.at[at], position)
					: ANY_POSITION,
				crossing(edge, i, origin));
		}
	}
}

static void take_results(struct search *search, const struct edge *edge)
{
	const struct name_file *file = edge->from->file;

	for (size_t i = 0; edge->site.bracket && i < edge->callees.len; i++) {
		const struct origin *result = search_visit(search, edge->callees.at[i])->result;

		if (!result)
			continue;
		struct origin returned = crossing(edge, i, result);

		returned.kind = ORIGIN_RESULT;
		taint(search, file, file->tokens.at[edge->site.token].variable, returned);
	}
}

/* What came in by a parameter is not a result: the caller sees it in its own arguments. */
static bool came_from_caller(const struct origin *origin, const struct search *search,
			     const struct routine *routine)
{
	if (origin->kind == ORIGIN_PARAMETER)
		return origin->routine == routine;
	if (origin->kind == ORIGIN_CALL)
		vec_each(edge, &search_visit(search, routine)->callers)
			if ((*edge)->from == origin->routine &&
			    (*edge)->site.token == origin->token)
				return true;
	return false;
}

static void spread_within(struct search *search, const struct routine *routine)
{
	const struct name_file *file = routine->file;
	struct visit *visit = search_visit(search, routine);

	vec_each(flow, &routine->flows) {
		const struct origin *origin = search_origin(search, file, flow->value);
		const struct token *target = &file->tokens.at[flow->target];

		if (origin && (target->defines || qualifier_of(file, flow->target)))
			taint(search, file, target->variable,
			      (struct origin){ origin, routine, flow->target, origin->attacker,
					       ORIGIN_STORE, false, origin->doubt,
					       origin->length + 1 });
		else if (origin)
			taint(search, file, target->variable, *origin);
	}
	vec_each(edge, &visit->edges) {
		pass_values(search, *edge);
		take_results(search, *edge);
	}
	vec_each(span, &routine->results) {
		const struct origin *origin = search_origin(search, file, *span);

		if (origin_beats(origin, visit->result) &&
		    !came_from_caller(origin, search, routine)) {
			visit->result = origin;
			search->changed = true;
		}
	}
}

void search_spread(struct search *search)
{
	vec_each(routine, &search->live)
		seed(search, *routine);
	search->any_input = search->changed;
	while (search->changed) {
		search->changed = false;
		vec_each(routine, &search->live)
			spread_within(search, *routine);
	}
}
