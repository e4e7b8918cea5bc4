/*
 * The macros that another build may define, where that would change code which was parsed: it puts
 * the library in the place of a stand-in, raises a limit, or leaves a check out. Skipped code that
 * only adds statements is found in holes.c.
 */
#include <string.h>

#include "fleet.h"
#include "spoor/branch.h"
#include "spoor/os.h"

struct listing {
	struct inquiry *inquiry;
	struct repo *repo;
	const struct text *text; /* its own */
	struct map leading;	 /* by name, the functions that lead to the flaw */
	struct map used;	 /* the names in this repository's deployed ones */
	switches found;
};

static void add_switch(struct listing *at, const char *macro)
{
	vec_each(known, &at->found)
		if (known->repo == at->repo && same(known->macro, macro))
			return;
	vec_add(at->inquiry->arena, &at->found, (struct build_switch){ at->repo, macro });
}

static void add_switches_of(struct listing *at, const char *test)
{
	struct lexer lexer = { test, test + strlen(test), true };

	for (struct token token; (token = lex_next(&lexer)).kind != TOKEN_END;) {
		const char *name = token_text(at->inquiry->arena, token);

		if (token.kind == TOKEN_NAME && branch_is_switch(name))
			add_switch(at, name);
	}
}

static void read_function(struct listing *at, const struct function *function)
{
	struct arena *arena = at->inquiry->arena;
	const char *text = text_of_lines(arena, function->index->snapshot, function->file,
					 function->ir->first_line, function->ir->last_line);
	struct lexer lexer = lex_over(text, strlen(text));
	branches conditions = branches_scan(arena, text, strlen(text));

	for (struct token token; (token = lex_next(&lexer)).kind != TOKEN_END;)
		if (token.kind == TOKEN_NAME)
			map_enter(&at->used, token.at, token.len)->value = at;
	if (!same(at->inquiry->result->trace.reason_code, REASON_GUARDED))
		return;
	vec_each(branch, &conditions)
		if (branch->test)
			add_switches_of(at, branch->test);
	for (uint32_t i = 0; i < function->ir->mention_count; i++)
		if (rule_clause(rules_find(at->inquiry->fleet->options.rules,
					   function->ir->mentions[i]->name),
				VERB_ASSERTS))
			add_switch(at, "NDEBUG");
}

static bool is_number(const char *body)
{
	body += strspn(body, " \t(");
	return *body >= '0' && *body <= '9';
}

static bool names_leading(const struct listing *at, const char *body)
{
	struct lexer lexer = { body, body + strlen(body), true };

	for (struct token token; (token = lex_next(&lexer)).kind != TOKEN_END;)
		if (map_get_bytes(&at->leading, token.at, token.len))
			return true;
	return false;
}

/* Whether the repository has something of its own by the name of a library's function. */
static bool has_stand_in(const struct listing *at, const struct repo *library)
{
	vec_each(macro, &at->text->macros)
		if (map_get(&at->leading, macro->name) && map_get(&library->exports, macro->name))
			return true;
	map_each(name, &at->leading)
		if (map_get(&at->repo->defined, name->key) && map_get(&library->exports, name->key))
			return true;
	return false;
}

/* The front end drops the calls behind `if (FEATURE)` where that macro is 0. */
static void read_gated(struct listing *at)
{
	const struct scene *scene = at->inquiry->scene;
	struct map varying = { 0 };

	vec_each(macro, &at->text->macros)
		if (macro->test && is_number(macro->body))
			map_put(&varying, macro->name, macro);
	vec_each(gate, &at->text->gates) {
		const struct function *function =
			map_get(&varying, gate->name)
				? graph_at(scene->graph, at->repo->member.name, gate->file,
					   gate->line)
				: NULL;

		if (function && taint_is_deployed(scene->taint, function) &&
		    names_leading(at, text_of_lines(at->inquiry->arena, function->index->snapshot,
						    gate->file, (uint32_t)gate->line,
						    function->ir->last_line)))
			map_put(&at->used, gate->name, at);
	}
	map_free(&varying);
}

static void list_in_repo(struct listing *at, const struct index *index)
{
	const struct inquiry *inquiry = at->inquiry;

	vec_each(function, &inquiry->leading)
		if ((*function)->index == index &&
		    taint_is_deployed(inquiry->scene->taint, *function))
			read_function(at, *function);
	read_gated(at);
	vec_each(include, &at->text->includes)
		vec_each(library, &inquiry->repos)
			if (include->test && *library != at->repo &&
			    map_get(&(*library)->headers, path_base(include->name)) &&
			    has_stand_in(at, *library))
				add_switches_of(at, include->test);
	vec_each(macro, &at->text->macros)
		if (macro->test && (is_number(macro->body) ? map_get(&at->used, macro->name) != NULL
							   : names_leading(at, macro->body)))
			add_switches_of(at, macro->test);
	map_free(&at->used);
}

switches switches_that_matter(struct inquiry *inquiry)
{
	const struct scene *scene = inquiry->scene;
	struct listing at = { .inquiry = inquiry };

	vec_each(function, &inquiry->leading)
		if (!(*function)->ir->symbol->internal && (*function)->role == ROLE_PRODUCT &&
		    !same((*function)->name, "main"))
			map_put(&at.leading, (*function)->name, *function);
	for (size_t i = 0; i < scene->repos.len; i++) {
		at.repo = scene->repos.at[i];
		at.text = inquiry->texts.at[i];
		if (!inquiry_is_library(inquiry, at.repo))
			list_in_repo(&at, scene->indexes.at[i]);
	}
	map_free(&at.leading);
	return at.found;
}
