/*
 * Code that was skipped or did not parse matters only if it can lead to the flaw. Within a
 * function, that is when the function is deployed and the code names one that leads there, or an
 * input. At a file's top level, it is when a body or an initialiser names one: a prototype calls
 * nothing. Skipped code that only touches what carries a value to the flaw is worth parsing, but is
 * no obstacle.
 */
#include <string.h>

#include "fleet.h"
#include "spoor/os.h"

/* As a name's home: it means that function anywhere but in the consumer. */
static const char in_libraries[] = "(libraries)";

struct searching {
	struct inquiry *inquiry;
	const struct repo *repo; /* that is being searched */
	struct map names;	 /* that lead to the flaw: the file, for a static, else "" */
	struct map called;	 /* the names that deployed code mentions */
	struct map carriers; /* the variables, fields and macros that may carry a call or a value
				there */
	struct map seen;
	bool grew;
	unseens found;
};

static bool leads_to_flaw(const struct searching *at, const char *name, size_t len,
			  const char *file)
{
	const char *home = map_get_bytes(&at->names, name, len);

	if (home == in_libraries)
		return at->repo != at->inquiry->consumer;
	return home && (!*home || same(home, file) || language_of(home) == LANGUAGE_HEADER);
}

static void add_name(struct searching *at, const char *name, const char *home)
{
	at->grew |= !map_get(&at->names, name);
	if (!map_get(&at->names, name) || !*home)
		map_put(&at->names, name, home);
}

/* A library's method `read` is not what its consumer means by that word, unless it has the header.
 */
static const char *home_of(const struct searching *at, const char *name, const char *file,
			   const char *header)
{
	const struct repo *consumer = at->inquiry->consumer;

	if (language_of(file) == LANGUAGE_C || name_is_distinctive(name, strlen(name)))
		return NULL;
	map_each(included, &consumer->included)
		if (same(path_base(included->key), path_base(header ? header : file)))
			return NULL;
	return in_libraries;
}

static void report(struct searching *at, struct repo *repo, const struct ir_hole *hole,
		   const struct function *function, const char *name, bool is_remote)
{
	struct arena *arena = at->inquiry->arena;
	const char *key = arena_printf(arena, "%s %s %u %d", repo->member.name, hole->file,
				       hole->first_line, is_remote);
	struct step step = {
		repo->member.name,
		arena_strdup(arena, hole->file),
		function ? arena_strdup(arena, function->name) : NULL,
		(int)hole->first_line,
		HOP_DIRECT,
		hole->condition
			? arena_printf(arena, "names %s, in code that is built only if %s", name,
				       hole->condition)
			: arena_printf(arena, "names %s, in code that did not parse: %s", name,
				       hole->error ? hole->error : "no reason is known")
	};

	if (!map_get(&at->seen, key))
		vec_add(arena, &at->found,
			(struct unseen){ repo, step, arena_strdup(arena, hole->condition),
					 .is_remote = is_remote });
	map_put(&at->seen, key, at);
}

static bool brings_input(const struct searching *at, const struct function *function,
			 const char *name)
{
	const struct inquiry *inquiry = at->inquiry;

	return !same(inquiry->result->trace.reason_code, REASON_NOT_CALLED) &&
	       inquiry->leads[function->id] && function->index == inquiry->scene->indexes.at[0] &&
	       (same(name, "argv") ||
		rule_clause(rules_find(inquiry->fleet->options.rules, name), VERB_INPUT));
}

/* A local counts only in its own function. Gapfill has already hunted a library's own branches. */
static bool carries(const struct searching *at, const struct repo *repo,
		    const struct function *function, const char *name)
{
	const char *local = arena_printf(at->inquiry->arena, "%u %s", function->id, name);

	return !inquiry_is_library(at->inquiry, repo) &&
	       (map_get(&at->carriers, name) || map_get(&at->carriers, local));
}

static void search_within(struct searching *at, struct repo *repo, const struct ir_hole *hole,
			  const struct function *function)
{
	bool deployed = taint_is_deployed(at->inquiry->scene->taint, function);

	vec_each(name, &hole->names) {
		bool leads = leads_to_flaw(at, *name, strlen(*name), hole->file) &&
			     !same(*name, function->name);

		if (deployed && (leads || brings_input(at, function, *name)))
			report(at, repo, hole, function, *name, false);
		else if (deployed && hole->condition && carries(at, repo, function, *name))
			report(at, repo, hole, function, *name, true);
	}
}

/* The header that came with a vendored copy is the library's, and offers more than is used. */
static bool is_consumers_own(const struct inquiry *inquiry, const struct repo *repo,
			     const char *file)
{
	const struct link *link = link_of(repo, inquiry->library);

	return repo == inquiry->consumer &&
	       !(link && link->vendored && map_get(&link->library->headers, path_base(file)));
}

/* `owner` is the function, table or macro that uses the name. */
static void note_use(struct searching *at, struct repo *repo, const struct ir_hole *hole,
		     struct token owner, struct token name)
{
	struct arena *arena = at->inquiry->arena;

	if (!leads_to_flaw(at, name.at, name.len, hole->file) ||
	    (owner.len == name.len && !memcmp(owner.at, name.at, name.len)))
		return;
	if (is_consumers_own(at->inquiry, repo, hole->file) ||
	    map_get_bytes(&at->called, owner.at, owner.len)) {
		report(at, repo, hole, NULL, token_text(arena, name), false);
	} else if (owner.len && !token_is(owner, "main") &&
		   !map_get_bytes(&at->names, owner.at, owner.len)) {
		const char *word = token_text(arena, owner),
			   *home = home_of(at, word, hole->file, NULL);

		add_name(at, word, home ? home : "");
	}
}

static void search_macro(struct searching *at, struct repo *repo, const struct ir_hole *hole,
			 struct token directive)
{
	struct lexer lexer = lex_directive(directive);

	if (!token_is(lex_next(&lexer), "define"))
		return;
	struct token macro = lex_next(&lexer);

	for (struct token token; (token = lex_next(&lexer)).kind != TOKEN_END;)
		if (token.kind == TOKEN_NAME)
			note_use(at, repo, hole, macro, token);
}

/* Skipped code may begin in the middle of a table, where a name stands alone. */
static bool is_declared(struct lexer after)
{
	struct token next = lex_next(&after);

	return next.kind != TOKEN_END && !token_is(next, ",") && !token_is(next, ")");
}

static void search_definitions(struct searching *at, struct repo *repo, const struct ir_hole *hole,
			       struct lexer lexer)
{
	struct token token, before = { 0 }, owner = { 0 };
	int depth = 0;
	bool assigning = false;

	for (; (token = lex_next(&lexer)).kind != TOKEN_END; before = token) {
		if (token.kind == TOKEN_DIRECTIVE) {
			search_macro(at, repo, hole, token);
		} else if (token.kind == TOKEN_NAME &&
			   (depth || assigning || !is_declared(lexer))) {
			note_use(at, repo, hole, owner, token);
		} else if (token_is(token, "{")) {
			depth += before.kind != TOKEN_STRING; /* extern "C" { */
		} else if (token_is(token, "}")) {
			depth -= depth > 0;
		} else if (token.kind == TOKEN_MARK && !depth) {
			if (!assigning && before.kind == TOKEN_NAME && strchr("([=", *token.at))
				owner = before;
			assigning = *token.at == '=' || (assigning && *token.at != ';');
		}
	}
}

static void search_top_level(struct searching *at, struct repo *repo, const struct ir_hole *hole)
{
	struct arena scratch = { 0 };
	const char *text = text_of_lines(&scratch, repo->member.snapshot, hole->file,
					 hole->first_line, hole->last_line);

	search_definitions(at, repo, hole, lex_over(text, strlen(text)));
	arena_free(&scratch);
}

static void search_hole(struct searching *at, struct repo *repo, const struct ir_hole *hole)
{
	const struct graph *graph = at->inquiry->scene->graph;
	const struct function *function =
		graph_at(graph, repo->member.name, hole->file, (int)hole->first_line);
	bool names_any = false;

	if (!repo_ships(repo, hole->file) || same(hole->condition, "0"))
		return;
	if (function && function->ir->last_line >= hole->last_line) {
		search_within(at, repo, hole, function);
		return;
	}
	vec_each(name, &hole->names)
		names_any |= leads_to_flaw(at, *name, strlen(*name), hole->file);
	if (names_any)
		search_top_level(at, repo, hole);
}

static void search_index(struct searching *at, struct repo *repo, const struct index *index)
{
	vec_each(unit, &index->units)
		vec_each(hole, &(*unit)->holes)
			search_hole(at, repo, hole);
	vec_each(file, &index->unread)
		if (repo_ships(repo, file->path))
			search_top_level(at, repo,
					 &(struct ir_hole){ .file = file->path,
							    .first_line = 1,
							    .last_line = UINT32_MAX,
							    .error = file->reason });
}

/* A macro leads wherever its body does. One that pastes tokens together may name anything. */
static void search_macros(struct searching *at, const struct text *text)
{
	vec_each(macro, &text->macros) {
		struct lexer lexer = { macro->body, macro->body + strlen(macro->body), true };

		for (struct token token; (token = lex_next(&lexer)).kind != TOKEN_END;) {
			if (token.kind != TOKEN_NAME)
				continue;
			if (leads_to_flaw(at, token.at, token.len, macro->file))
				add_name(at, macro->name,
					 map_get_bytes(&at->names, token.at, token.len) ==
							 in_libraries
						 ? in_libraries
						 : macro->file);
			if (!starts_with(lexer.at + strspn(lexer.at, " "), "##"))
				continue;
			map_each(name, &at->names)
				if (token.len > 1 && !strncmp(name->key, token.at, token.len))
					map_put(&at->carriers, macro->name, at);
		}
	}
}

/* A library's grammar counts only if deployed code calls what is made of it. */
static bool calls_generated_code(const struct searching *at, const struct repo *repo)
{
	map_each(name, &at->called) {
		const struct want *want = map_get(&repo->wanted, name->key);

		if (want && want->symbol && !want->symbol->system &&
		    (ends_with(name->key, "parse") || ends_with(name->key, "lex")))
			return true;
	}
	return false;
}

static void search_unseen(struct searching *at, struct repo *repo, const struct text *text)
{
	struct arena *arena = at->inquiry->arena;

	map_each(name, &at->names) {
		const struct want *word = map_get(&text->unseen, name->key);

		if (!word || !leads_to_flaw(at, name->key, name->key_len, word->file))
			continue;
		if (inquiry_is_library(at->inquiry, repo) &&
		    language_of(word->file) != LANGUAGE_C &&
		    !(file_becomes_c(word->file) && calls_generated_code(at, repo)))
			continue;
		struct step step = { repo->member.name,
				     word->file,
				     NULL,
				     word->line,
				     HOP_DIRECT,
				     arena_printf(arena, "names %s, %s", word->name, word->how) };

		vec_add(arena, &at->found, (struct unseen){ repo, step, .is_text = true });
	}
}

struct carrying {
	struct searching *searching;
	const struct function *function;
};

static void note_carrier(void *context, const struct ir_expr *expr)
{
	const struct carrying *at = context;
	struct searching *searching = at->searching;
	const char *name = expr->op == IR_FIELD	   ? expr->field->name
			   : expr->op == IR_GLOBAL ? expr->symbol->name
						   : NULL;

	if (expr->op == IR_LOCAL &&
	    (name = ir_body(at->function->ir)->variables[expr->variable].name))
		name = arena_printf(searching->inquiry->arena, "%u %s", at->function->id, name);
	if (name)
		map_put(&searching->carriers, name, searching);
}

static void note_arguments(struct searching *at, const struct function *callee)
{
	vec_each(call, &callee->callers)
		for (uint32_t i = 0; taint_call_is_deployed(at->inquiry->scene->taint, call) &&
				     i < call->stmt->arg_count;
		     i++)
			graph_walk_expr(call->stmt->args[i], note_carrier,
					&(struct carrying){ at, call->caller });
}

/* The globals and fields that begin with a function which leads to the flaw. */
static void note_tables(struct searching *at)
{
	const struct graph *graph = at->inquiry->scene->graph;

	vec_each(global, &graph->globals) {
		for (uint32_t i = 0; (*global)->ir && i < (*global)->ir->init_count; i++) {
			const struct ir_stmt *stmt = &(*global)->ir->init[i];
			const struct ir_expr *value = stmt->value ? ir_uncast(stmt->value) : NULL;
			const struct function *hook =
				value && value->op == IR_FUNCTION
					? graph_function(graph, (*global)->unit, value->symbol)
					: NULL;

			if (hook && at->inquiry->leads[hook->id] &&
			    graph_root(stmt->target)->op == IR_GLOBAL)
				graph_walk_expr(stmt->target, note_carrier,
						&(struct carrying){ at, hook });
		}
	}
}

static void list_names(struct searching *at)
{
	const struct inquiry *inquiry = at->inquiry;
	const struct scene *scene = inquiry->scene;

	vec_each(each, &inquiry->leading) {
		const struct function *function = *each;
		const struct ir_symbol *symbol = function->ir->symbol;
		const char *last_colon = strrchr(function->name, ':');
		const char *name = last_colon ? last_colon + 1 : function->name;
		const char *home = function->index == scene->indexes.at[0]
					   ? NULL
					   : home_of(at, name, function->file, symbol->header);

		if ((function->role == ROLE_PRODUCT ||
		     map_get(&inquiry->consumer->adopted, function->file)) &&
		    !same(name, "main"))
			add_name(at, name, home ? home : symbol->internal ? function->file : "");
		note_arguments(at, function);
	}
	vec_each(name, &inquiry->flaw->functions)
		if (!inquiry->suspects.len)
			add_name(at, *name, "");
	vec_each(suspect, &inquiry->suspects)
		if (suspect->name && !map_get(&at->names, suspect->name))
			add_name(at, suspect->name, "");
	vec_each(function, &scene->graph->functions)
		for (uint32_t i = 0; taint_is_deployed(scene->taint, *function) &&
				     i < (*function)->ir->mention_count;
		     i++)
			map_put(&at->called, (*function)->ir->mentions[i]->name, at);
	note_tables(at);
}

unseens holes_that_matter(struct inquiry *inquiry)
{
	const struct scene *scene = inquiry->scene;
	struct searching at = { .inquiry = inquiry };

	list_names(&at);
	while (at.grew) {
		at.grew = false;
		for (size_t i = 0; i < scene->repos.len; i++) {
			at.repo = scene->repos.at[i];
			search_macros(&at, inquiry->texts.at[i]);
			search_index(&at, scene->repos.at[i], scene->indexes.at[i]);
		}
	}
	for (size_t i = 0; i < scene->repos.len; i++) {
		at.repo = scene->repos.at[i];
		search_unseen(&at, scene->repos.at[i], inquiry->texts.at[i]);
	}
	map_free(&at.names);
	map_free(&at.called);
	map_free(&at.carriers);
	map_free(&at.seen);
	return at.found;
}
