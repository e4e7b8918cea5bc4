/* A repository's summary, and what it wants from others. Tests and examples want nothing. */
#include <string.h>

#include "fleet.h"
#include "spoor/os.h"
#include "spoor/recon.h"
#include "spoor/text.h"

static void want(struct repo *repo, struct map *wants, struct want what)
{
	struct map_entry *entry = map_enter(wants, what.name, strlen(what.name));
	struct want *known = entry->value;

	if (known) {
		what.looked_up = known->looked_up |= what.looked_up;
		if ((!what.symbol || known->symbol) && what.certain <= known->certain)
			return;
	} else {
		known = entry->value = arena_new(&repo->arena, struct want);
	}
	*known = what;
	known->name = entry->key;
	known->file = repo_keep(repo, what.file);
	if (what.symbol) {
		struct ir_symbol symbol = symbol_keep(repo, what.symbol);

		known->symbol = arena_copy(&repo->arena, &symbol, sizeof(symbol));
	}
}

const char *want_library_file(struct arena *arena, const struct want *want)
{
	const char *name = path_base(want->name);

	return !want->symbol && strstr(want->name, ".so")
		       ? arena_strndup(arena, name, strcspn(name, "."))
		       : NULL;
}

static void want_unparsed(struct repo *repo, const char *name, const char *file, int line)
{
	if (!map_get(&repo->defined, name))
		want(repo, &repo->wanted,
		     (struct want){ .name = name,
				    .file = file,
				    .line = line,
				    .how = "names, in code that was not parsed," });
}

/* Its own function of that name does not do if it is another program's, or another repository's
 * header declared it. */
static bool has_own(const struct repo *repo, const struct ir_unit *unit,
		    const struct ir_symbol *symbol)
{
	const struct export *own = map_get(&repo->exports, symbol->link_name);

	if (own && !same(own->file, unit->file) && map_get(&repo->programs, own->file) &&
	    map_get(&repo->programs, unit->file))
		return false;
	return own && (!symbol->header || snapshot_find(repo->member.snapshot, symbol->header) ||
		       (own->symbol.header &&
			same(path_base(own->symbol.header), path_base(symbol->header))));
}

/* Any string in a file that looks functions up may be a function's name, or a library's. */
static void want_strings(struct repo *repo, const char *file)
{
	struct buf text = { 0 };
	int line = 1;

	if (snapshot_read(&text, repo->member.snapshot, file))
		return;
	struct lexer lexer = lex_over(buf_text(&text), text.len);
	const char *counted = text.at;

	for (struct token token; (token = lex_next(&lexer)).kind != TOKEN_END;) {
		if (token.kind != TOKEN_STRING || token.len < 3 || *token.at != '"')
			continue;
		for (; counted < token.at; counted++)
			line += *counted == '\n';
		want(repo, &repo->wanted,
		     (struct want){
			     .name = arena_strndup(&repo->arena, token.at + 1, token.len - 2),
			     .file = file,
			     .line = line,
			     .how = "may look up" });
	}
	buf_free(&text);
}

static size_t times_written(const struct repo *repo, const struct ir_function *function,
			    const char *word)
{
	struct arena arena = { 0 };
	const char *text = text_of_lines(&arena, repo->member.snapshot, function->file,
					 function->first_line, function->last_line);
	size_t count = 0;

	for (const char *at = text; (at = text_find_word(text, at, word)); at++)
		count++;
	arena_free(&arena);
	return count;
}

/* False if it may also look up a name that is not written there, or in code that did not parse. */
static bool want_lookups(struct repo *repo, const struct ir_function *function,
			 const struct ir_symbol *lookup)
{
	const struct ir_body *body = ir_body(function);
	bool computed = false;
	size_t found = 0;

	for (const struct ir_block *block = body->blocks; block < body->blocks + body->block_count;
	     block++) {
		for (uint32_t i = 0; i < block->stmt_count; i++) {
			const struct ir_expr *name = graph_looked_up(&block->stmts[i]);

			if (!name || !same(ir_callee(&block->stmts[i])->name, lookup->name))
				continue;
			name = ir_uncast(name);
			found++;
			if (name->op != IR_ADDRESS || name->a->op != IR_STRING)
				computed = true;
			else
				want(repo, &repo->wanted,
				     (struct want){ .name = name->a->string,
						    .file = function->file,
						    .line = (int)block->stmts[i].position.line,
						    .how = "looks up",
						    .looked_up = true });
		}
	}
	return found && !computed &&
	       (!function->damage || found == times_written(repo, function, lookup->name));
}

static void note_calls(struct repo *repo, const struct ir_unit *unit)
{
	bool looks_up = false;

	vec_each(function, &unit->functions) {
		for (uint32_t i = 0; i < function->mention_count; i++) {
			const struct ir_symbol *symbol = function->mentions[i];

			if (graph_is_lookup(symbol)) {
				looks_up = true;
				repo->loads_code |= !want_lookups(repo, function, symbol);
			}
			if (symbol->internal ? !map_get(&repo->defined, symbol->name)
					     : !has_own(repo, unit, symbol))
				want(repo, &repo->wanted,
				     (struct want){ symbol->link_name, symbol, function->file,
						    "uses", (int)function->first_line,
						    !function->build_condition, false });
		}
	}
	if (looks_up)
		want_strings(repo, unit->file);
}

static void note_wants(struct repo *repo, const struct ir_unit *unit)
{
	note_calls(repo, unit);
	vec_each(hole, &unit->holes)
		vec_each(name, &hole->names)
			want_unparsed(repo, *name, hole->file, (int)hole->first_line);
	vec_each(header, &unit->outside_headers)
		want(repo, &repo->included, (struct want){ .name = *header, .file = unit->file });
	vec_each(header, &unit->missing_headers)
		want(repo, &repo->included, (struct want){ .name = *header, .file = unit->file });
}

static void note_unread(struct repo *repo, const char *file)
{
	struct buf text = { 0 };

	if (!repo_ships(repo, file) || snapshot_read(&text, repo->member.snapshot, file))
		return;
	struct lexer lexer = lex_over(buf_text(&text), text.len);

	for (struct token token; (token = lex_next(&lexer)).kind != TOKEN_END;)
		if (token.kind == TOKEN_NAME && !map_get_bytes(&repo->wanted, token.at, token.len))
			want_unparsed(repo, token_text(&repo->arena, token), file, 0);
	buf_free(&text);
}

static bool has_file_named(const struct repo *repo, const char *name)
{
	vec_each(file, &repo->member.snapshot->files)
		if (path_ends_in(file->path, name))
			return code_role(file->path) == ROLE_PRODUCT;
	return false;
}

static void note_text(struct repo *repo, const struct text *text)
{
	struct map asked = { 0 };

	map_each(entry, &text->unseen) {
		const struct want *word = entry->value;

		if (name_is_distinctive(entry->key, entry->key_len))
			want_unparsed(repo, word->name, word->file, word->line);
	}
	vec_each(include, &text->includes) {
		struct want *known = map_get(&repo->included, include->name);

		if (known && !known->line) {
			known->file = include->file;
			known->line = include->line;
		} else if (include->test && !map_get(&asked, include->name)) {
			map_put(&asked, include->name, repo);
			if (!has_file_named(repo, include->name))
				want(repo, &repo->included,
				     (struct want){ .name = include->name,
						    .file = include->file,
						    .line = include->line });
		}
	}
	map_free(&asked);
}

bool repo_ships(const struct repo *repo, const char *path)
{
	return code_role(path) == ROLE_PRODUCT || map_get(&repo->adopted, path);
}

/* A file such as speed_test.c is deployed if it alone has a function that deployed code calls. */
static void adopt_needed(struct repo *repo, const struct ir_unit *unit, const struct map *spare)
{
	vec_each(function, &unit->functions) {
		for (uint32_t i = 0; i < function->mention_count; i++) {
			const struct ir_symbol *symbol = function->mentions[i];
			const struct ir_unit *other = map_get(spare, symbol->link_name);

			if (!other || symbol->internal || symbol->system ||
			    map_get(&repo->exports, symbol->link_name) ||
			    repo_ships(repo, other->file) ||
			    (symbol->header &&
			     !snapshot_find(repo->member.snapshot, symbol->header)))
				continue;
			map_put(&repo->adopted, other->file, repo);
			adopt_needed(repo, other, spare);
		}
	}
}

/* Where tests and examples are all that there is, they are what is deployed. */
static void adopt_files(struct repo *repo, const struct index *index)
{
	struct map spare = { 0 };
	bool has_product = false;

	vec_each(unit, &index->units) {
		bool product = code_role((*unit)->file) == ROLE_PRODUCT;

		has_product |= product;
		vec_each(function, &(*unit)->functions)
			if (!product && !map_get(&repo->programs, (*unit)->file))
				map_put(&spare, function->symbol->link_name, *unit);
	}
	vec_each(unit, &index->units) {
		if (!has_product)
			map_put(&repo->adopted, (*unit)->file, repo);
		else if (code_role((*unit)->file) == ROLE_PRODUCT)
			adopt_needed(repo, *unit, &spare);
	}
	map_free(&spare);
}

/* It may be tried again after a failure. */
int facts_read(struct repo *repo, struct basket *basket, const struct index *index)
{
	const struct names *names;
	const struct text *text;

	repo->manifests = manifests_read(&repo->arena, repo->member.snapshot);
	repo->exposure = repo->member.exposure;
	if (!repo->exposure)
		repo->exposure = deployment_read(&repo->arena, repo->member.snapshot).exposure;
	repo->unread = index->unread.len;
	offers_read(repo, index);
	adopt_files(repo, index);
	if (repo_text(&text, basket, repo) || repo_names(&names, basket, repo))
		return -1;
	vec_each(unit, &index->units)
		if (repo_ships(repo, (*unit)->file))
			note_wants(repo, *unit);
	vec_each(file, &index->unread)
		note_unread(repo, file->path);
	note_text(repo, text);
	lacking_find(repo, index, text);
	if (names)
		foreign_read(repo, names);
	return 0;
}
