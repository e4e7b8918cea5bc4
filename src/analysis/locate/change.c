#include <stdlib.h>
#include <string.h>

#include "change.h"
#include "source.h"

enum { INCLUDERS_TAKEN = 3, NAMES_FOLLOWED = 4, NEAR_LINES = 4 };

static int by_position(const void *left, const void *right)
{
	const struct point *a = *(const struct point *const *)left,
			   *b = *(const struct point *const *)right;

	if (a->position.line != b->position.line)
		return a->position.line < b->position.line ? -1 : 1;
	if (a->position.column != b->position.column)
		return a->position.column < b->position.column ? -1 : 1;
	return a->index < b->index ? -1 : 1;
}

/* The points that do something, as the source has them. */
static points in_order(strings *texts, const struct routine *routine)
{
	struct arena *arena = routine->scope->arena;
	points all = { 0 };

	for (uint32_t i = 0; i < routine->point_count; i++)
		if (*point_text(routine, &routine->points[i]))
			vec_add(arena, &all, &routine->points[i]);
	vec_sort(&all, by_position);
	*texts = (strings){ 0 };
	vec_each(point, &all)
		vec_add(arena, texts, (*point)->text);
	return all;
}

static void add_edit(edits *out, struct edit edit)
{
	struct arena *arena = edit.function->before->scope->arena;

	if (out && (edit.removed.len || edit.added.len))
		vec_add(arena, out, arena_copy(arena, &edit, sizeof(edit)));
}

static const struct point *past_jumps(const struct routine *routine, const struct point *point)
{
	for (uint32_t i = 0;
	     i < routine->point_count && !*point_text(routine, point) && point_next_count(point);
	     i++)
		point = point_next(routine, point, 0);
	return point;
}

/* A break, a goto or a brace can change where a point leads and leave every point as it was. */
static void add_reroutings(edits *out, const struct comparison *function)
{
	const struct routine *before = function->before, *after = function->after;

	for (uint32_t i = 0; i < before->point_count; i++) {
		const struct point *old = &before->points[i], *new = function->in_after[i];
		struct edit edit = { .function = function, .line = (int)old->position.line };

		for (uint32_t n = 0; new && n < MIN(point_next_count(old), point_next_count(new));
		     n++) {
			const struct point *went = past_jumps(before, point_next(before, old, n));

			if (edit.removed.len ||
			    function->in_after[went->index] ==
				    past_jumps(after, point_next(after, new, n)) ||
			    !*went->text)
				continue;
			vec_add(before->scope->arena, &edit.removed, old);
			vec_add(before->scope->arena, &edit.added, new);
		}
		add_edit(out, edit);
	}
}

struct comparison *compare_routines(const struct routine *before, const struct routine *after,
				    edits *out)
{
	struct arena *arena = before->scope->arena;
	struct comparison *function = arena_new(arena, struct comparison);
	strings old_texts, new_texts;
	points old = in_order(&old_texts, before), new = in_order(&new_texts, after);
	const int *places = lines_align(arena, &old_texts, &new_texts);
	size_t known = out ? out->len : 0;

	*function = (struct comparison){ before, after,
					 arena_alloc(arena, before->point_count, sizeof(void *)),
					 arena_alloc(arena, after->point_count, sizeof(void *)) };
	for (size_t i = 0, j = 0; i < old.len || j < new.len; i++, j++) {
		struct edit edit = { .function = function };

		edit.line = (int)(i < old.len ? old.at[i]->position.line : before->ir->last_line);
		while (i < old.len && places[i] < 0)
			vec_add(arena, &edit.removed, old.at[i++]);
		while (j < (i < old.len ? (size_t)places[i] : new.len))
			vec_add(arena, &edit.added, new.at[j++]);
		add_edit(out, edit);
		if (i < old.len) {
			function->in_after[old.at[i]->index] = new.at[j];
			function->in_before[new.at[j]->index] = old.at[i];
		}
	}
	if (out && out->len == known)
		add_reroutings(out, function);
	return function;
}

static const char *source_of(const struct routine *routine, const struct point *point)
{
	return scope_line(routine->scope, routine->ir->file, (int)point->position.line);
}

/* Arithmetic in another type is other arithmetic, though the new text may hold the old. */
static bool still_does(const struct comparison *function, const struct point *old,
		       const struct sink *sink, const char *text, const struct point *new)
{
	const char *source = source_of(function->before, old);

	if (sink->weakness != WEAKNESS_INTEGER || !sink->expr)
		return strstr(new->text, text) || (!old->macro && strchr(source, ';') &&
						   same(source_of(function->after, new), source));
	vec_each(other, &new->sinks)
		if (other->expr && same(other->expr->type->name, sink->expr->type->name) &&
		    same(expr_text(function->after, other->expr), text))
			return true;
	return false;
}

bool edit_rewrites(const struct edit *edit, const struct point *point, const struct sink *sink)
{
	const struct comparison *function = edit->function;
	bool removed = false;

	vec_each(gone, &edit->removed)
		removed |= *gone == point;
	if (!removed)
		return false;

	const char *text = sink->expr ? expr_text(function->before, sink->expr) : point->text;
	if (!sink->expr && point_is_call(point) && strstr(text, " = "))
		text = strstr(text, " = ") + strlen(" = ");
	vec_each(added, &edit->added)
		if (still_does(function, point, sink, text, *added))
			return false;
	/* An operation that the code around it goes on doing has only been moved. */
	for (uint32_t i = 0; sink->expr && i < function->before->point_count; i++) {
		const struct point *near = &function->before->points[i];

		if (function->in_after[i] &&
		    abs((int)near->position.line - (int)point->position.line) <= NEAR_LINES &&
		    strstr(near->text, text))
			return false;
	}
	return true;
}

/* A parameter has no point that declares it, so a change of its type is an edit of its own. */
static void compare_parameters(edits *out, const struct comparison *function)
{
	const struct routine *before = function->before;
	const struct ir_body *old = before->body, *new = function->after->body;

	for (uint32_t i = 0; i < MIN(old->param_count, new->param_count); i++) {
		const struct ir_variable *was = &old->variables[i], *now = &new->variables[i];

		if (!was->name || !same(was->name, now->name) || was->type->kind != IR_TYPE_INT ||
		    same(was->type->name, now->type->name))
			continue;

		struct edit *edit = arena_new(before->scope->arena, struct edit);
		*edit = (struct edit){ .function = function, .line = (int)was->position.line };
		vec_add(before->scope->arena, &edit->seeds,
			(struct seed){ variable_local(before, i), was->name, before->points, 0.8,
				       false });
		vec_add(before->scope->arena, out, edit);
	}
}

static const struct function *namesake(const struct scope *scope, const struct function *function)
{
	functions named = graph_named(scope->graph, function->name);

	vec_each(other, &named)
		if (same((*other)->file, function->file) &&
		    same((*other)->ir->symbol->link_name, function->ir->symbol->link_name))
			return *other;
	return scope_function(scope, function->file, function->name);
}

/* Of those in one file, or with NULL of all: those whose tokens differ, or else all the rest. */
static void compare_functions(edits *out, struct scope *before, struct scope *after,
			      const char *file, bool retyped)
{
	vec_each(each, &before->graph->functions) {
		const struct function *old = *each, *new = namesake(after, old);

		if (!new || (file && !same(old->file, file)) ||
		    same(old->ir->token_hash, new->ir->token_hash) == retyped)
			continue;
		compare_parameters(out, compare_routines(routine_of(before, old->ir),
							 routine_of(after, new->ir), out));
	}
}

static strings token_lines(struct arena *arena, const char *text)
{
	strings lines = lines_split(arena, source_without_comments(arena, text));

	vec_each(line, &lines) {
		struct lexer lexer = lex_over(*line, strlen(*line));

		*line = lex_rest(arena, &lexer);
	}
	return lines;
}

/* The lines of one text that the other lacks. */
static numbers lines_only_in(struct arena *arena, const char *text, const char *other)
{
	strings own = token_lines(arena, text), others = token_lines(arena, other);
	const int *places = lines_align(arena, &own, &others);
	numbers found = { 0 };

	for (uint32_t i = 0; i < own.len; i++)
		if (places[i] < 0 && *own.at[i])
			vec_add(arena, &found, i + 1);
	return found;
}

static const char *last_name(struct arena *arena, const char *line)
{
	struct lexer lexer = lex_over(line, strcspn(line, "[=(:"));
	const char *name = NULL;

	for (struct token token; (token = lex_next(&lexer)).kind;)
		if (token.kind == TOKEN_NAME)
			name = token_text(arena, token);
	return name;
}

/* The functions, macros and fields that a file changes. Gives the first changed line in a span. */
static int changed_names(strings *out, struct scope *own, struct scope *other, const char *path)
{
	const char *text = edition_text(own->edition, path);
	numbers lines = lines_only_in(own->arena, text, edition_text(other->edition, path));
	spans all = source_spans(own->arena, text);
	int first = 0;

	vec_each(line, &lines) {
		const struct span *span = source_span_at(&all, (int)*line);
		const char *source = scope_line(own, path, (int)*line);
		const char *name = span			 ? span->name
				   : strchr(source, ';') ? last_name(own->arena, source)
							 : NULL;

		if (name)
			strings_add_once(own->arena, out, name);
		if (span && !first && source[strspn(source, " \t")] != '#')
			first = (int)*line;
	}
	return first;
}

static int load_both(struct scope *before, struct scope *after, const char *path)
{
	if (!edition_find(after->edition, path))
		return 0;
	return scope_load(before, path) || scope_load(after, path) ? -1 : 0;
}

/* A header's code, and that of a source that is only ever included, is seen through its users. */
static int load_users(struct scope *before, struct scope *after, const char *path)
{
	strings names = { 0 };

	changed_names(&names, before, after, path);
	changed_names(&names, after, before, path);
	for (size_t i = 0; i < MIN(names.len, (size_t)NAMES_FOLLOWED); i++) {
		struct want want = { WANT_USERS, names.at[i], .near = path };
		strings users;

		if (scope_find(&users, before, &want, INCLUDERS_TAKEN))
			return -1;
		vec_each(user, &users)
			if (load_both(before, after, *user))
				return -1;
	}
	return 0;
}

/* The change may be in code for another platform or build. Both sides then get that branch. */
static int turn_on(bool *changed, struct scope *before, struct scope *after, const char *path)
{
	strings old = lines_split(before->arena, edition_text(before->edition, path));
	strings new = lines_split(after->arena, edition_text(after->edition, path));
	const int *places = lines_align(before->arena, &old, &new);
	strings names = { 0 };
	int old_line = changed_names(&names, before, after, path);
	int new_line = changed_names(&names, after, before, path);

	/* The nearest line before the change that both sides have is in the same branch. */
	for (int i = 0; i < (int)old.len; i++) {
		if (places[i] < 0 || (old_line ? i + 1 >= old_line : places[i] + 1 >= new_line))
			continue;
		if (old_line)
			new_line = places[i] + 2;
		else if (i + 1 == (int)old.len || places[i + 1] < 0 || places[i + 1] + 1 > new_line)
			old_line = i + 2;
	}
	if (!old_line || !new_line)
		return 0;
	if (scope_turn_on(changed, before, path, old_line))
		return -1;

	/* The fix may bring its own #if, and others with that test must then go alike on both
	 * sides. */
	const char *alike =
		*changed ? NULL
			 : source_turn_on(before->arena, edition_text(before->edition, path),
					  edition_text(after->edition, path), new_line);
	if (alike && scope_load_as(before, path, alike))
		return -1;
	return scope_turn_on(changed, after, path, new_line);
}

static bool loses_assertion(struct scope *before, struct scope *after, const char *path)
{
	numbers lines = lines_only_in(before->arena, edition_text(before->edition, path),
				      edition_text(after->edition, path));

	vec_each(line, &lines)
		if (strcasestr(scope_line(before, path, (int)*line), "assert"))
			return true;
	return false;
}

/* A project's own assertions are often compiled out, and would leave no trace. */
static int load_with_assertions(struct scope *scope, const char *path)
{
	const char *text = source_with_assertions(scope->arena, edition_text(scope->edition, path));

	return text && !scope_has(scope, path) ? scope_load_as(scope, path, text) : 0;
}

static int load_file(struct scope *before, struct scope *after, const char *path, bool asserts)
{
	edits found = { 0 };
	bool changed = false;

	if (!edition_text(before->edition, path) || !edition_text(after->edition, path))
		return -1;
	if (language_of(path) == LANGUAGE_HEADER)
		return 0;
	if ((asserts || loses_assertion(before, after, path)) &&
	    (load_with_assertions(before, path) || load_with_assertions(after, path)))
		return -1;
	if (load_both(before, after, path))
		return -1;
	compare_functions(&found, before, after, path, true);
	return found.len ? 0 : turn_on(&changed, before, after, path);
}

static int load_header(struct scope *before, struct scope *after, const char *path)
{
	edits found = { 0 };

	compare_functions(&found, before, after, NULL, true);
	if (found.len || language_of(path) != LANGUAGE_HEADER)
		return 0;
	if (load_users(before, after, path))
		return -1;
	return before->files.len ? 0 : load_both(before, after, path);
}

int changes_find(edits *out, struct scope *before, struct scope *after, const struct fix *fix,
		 bool asserts)
{
	*out = (edits){ 0 };
	vec_each(path, &fix->files)
		if (load_file(before, after, *path, asserts))
			return -1;
	vec_each(path, &fix->files)
		if (load_header(before, after, *path))
			return -1;
	compare_functions(out, before, after, NULL, true);
	if (!out->len)
		compare_functions(out, before, after, NULL, false);
	vec_each(edit, out) {
		edit_sow(*edit);
		edit_classify(*edit);
	}
	return 0;
}
