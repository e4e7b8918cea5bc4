/* Words for an observation: its title, its argument, its path, and the key that names it. */
#include <string.h>

#include "claim.h"
#include "run.h"

static const char *whole_text(struct arena *arena, const struct ir_body *body,
			      const struct ir_stmt *stmt, const struct ir_expr *expr)
{
	return stmt   ? words_stmt(arena, body, stmt)
	       : expr ? words_expr(arena, body, expr)
		      : "return";
}

const char *claim_quote(struct arena *arena, const struct spot *spot)
{
	const struct ir_body *body = ir_body(spot->function->ir);

	/* A pointer that is handed to a library is shown with the call that uses it. */
	for (uint32_t i = 0; spot->stmt && ir_callee(spot->stmt) && i < spot->stmt->arg_count; i++)
		if (spot->stmt->args[i] == spot->expr && spot->expr->type->kind == IR_TYPE_POINTER)
			return words_stmt(arena, body, spot->stmt);
	return spot->expr ? words_expr(arena, body, spot->expr)
			  : whole_text(arena, body, spot->stmt, NULL);
}

static bool is_before(struct ir_position a, struct ir_position b)
{
	return a.line < b.line || (a.line == b.line && a.column < b.column);
}

static bool may_read_alike(const struct ir_stmt *a, const struct ir_stmt *b)
{
	return a->kind == b->kind && a->arg_count == b->arg_count && ir_callee(a) == ir_callee(b) &&
	       (a->kind != IR_ASSIGN ||
		(a->target->op == b->target->op && a->value->op == b->value->op));
}

/*
 * Names a statement by its text, and by how many that read the same come before it. A macro, or
 * another build, may have put copies in the same place.
 */
static void put_identity(struct buf *out, const struct spot *spot, bool count_copies)
{
	struct arena scratch = { 0 };
	const struct ir_body *body = ir_body(spot->function->ir);
	const struct ir_stmt *stmt = spot->stmt;
	const char *text = whole_text(&scratch, body, stmt, spot->expr);
	int earlier = 0;

	for (uint32_t b = 0; b < body->block_count; b++) {
		const struct ir_block *block = &body->blocks[b];

		for (const struct ir_stmt *at = block->stmts;
		     stmt && at < block->stmts + block->stmt_count; at++)
			earlier += (is_before(at->position, stmt->position) ||
				    (count_copies && !is_before(stmt->position, at->position) &&
				     at->number < stmt->number)) &&
				   may_read_alike(at, stmt) &&
				   same(words_stmt(&scratch, body, at), text);
		if (!stmt && block->value && block->position.line < spot->position.line)
			earlier += strstr(words_expr(&scratch, body, block->value), text) != NULL;
	}
	buf_printf(out, "|%s|%s|%d", spot->function->name, text, earlier);
	arena_free(&scratch);
}

static struct spot spot_of_link(const struct link *link)
{
	return (struct spot){ link->caller, link->stmt->position, link->stmt, NULL };
}

const char *claim_key(struct arena *arena, const struct function *root,
		      const struct observation *seen)
{
	struct buf key = { 0 };

	buf_printf(&key, "%s|%s", root->file, fault_kinds[fault_family(seen->fault)].name);
	for (size_t i = 0; i < seen->chain.len; i++) {
		struct spot call = spot_of_link(&seen->chain.at[i]);

		put_identity(&key, &call, true);
	}
	put_identity(&key, &seen->spot, true);
	if (seen->spot.stmt && seen->spot.expr)
		buf_printf(&key, "|%s",
			   words_expr(arena, ir_body(seen->spot.function->ir), seen->spot.expr));
	return buf_finish(&key, arena);
}

static const struct ir_field *field_at(const struct spot *spot)
{
	return spot->expr && spot->expr->op == IR_FIELD ? spot->expr->field : NULL;
}

/* Loops that overrun such a buffer disagree with its allocation, and that is where the fix is. */
static bool has_computed_size(const struct observation *seen)
{
	return seen->extent && seen->extent[strspn(seen->extent, "0123456789")];
}

/* One fix closes all that comes of the same unchecked value, or of the same earlier event. */
const char *claim_cause(struct arena *arena, const struct function *root,
			const struct observation *seen)
{
	enum class_id class = fault_kinds[seen->fault].attack_class;
	bool is_cursor = seen->fault == FAULT_CURSOR_READ || seen->fault == FAULT_CURSOR_WRITE;
	const struct spot *event = is_cursor ? (seen->guards.len ? &seen->guards.at[0].spot : NULL)
				   : seen->value	? &seen->made
				   : class != CLASS_DOS ? &seen->earlier
							: NULL;
	struct buf cause = { 0 };

	const char *kind =
		class <= CLASS_OOB_READ ? "bounds" : fault_kinds[fault_family(seen->fault)].name;
	const struct ir_field *field = is_cursor || !seen->value ? NULL : field_at(&seen->made);
	struct spot call;

	/* A field is read again and again, and is best checked once, where it is set. */
	if (field && seen->outcome == OUTCOME_BAD)
		return arena_printf(arena, "%s|%s|%s|%s", root->file, root->name, kind,
				    seen->value);
	if (field)
		return arena_printf(arena, "%s|%s.%s", kind, field->record->name, field->name);
	/* So does one buffer that several helpers walk off, and one call that fails in several. */
	if (seen->is_count && (seen->made.function != root || has_computed_size(seen)))
		return arena_printf(arena, "%s|%s|%s|%s", root->file, root->name, kind,
				    seen->object);
	/* A helper is best mended itself if it is given NULL, or trusts a value of its own making.
	 */
	if (seen->chain.len &&
	    (seen->fault == FAULT_NULL ||
	     (seen->value && !is_cursor && seen->made.function == seen->spot.function)))
		return arena_printf(arena, "%s|%s|%s|%s", seen->spot.function->file,
				    seen->spot.function->name, kind, seen->object);
	if (!seen->value && seen->chain.len && class != CLASS_DOS &&
	    (class <= CLASS_OOB_READ || !event || !event->function)) {
		call = spot_of_link(&seen->chain.at[0]);
		event = &call;
	}
	if (!seen->value && (!event || !event->function))
		return claim_key(arena, root, seen);
	buf_printf(&cause, "%s|%s|%s|%s", root->file, root->name, kind,
		   seen->value ? seen->value : "");
	if (event && event->function && (event->stmt || event->expr))
		put_identity(&cause, event, false);
	return buf_finish(&cause, arena);
}

struct step claim_step(struct arena *arena, const struct spot *spot, const char *note)
{
	const struct function *function = spot->function;

	return (struct step){ .repo = arena_strdup(arena, function->repo),
			      .file = arena_strdup(arena, function->file),
			      .function = arena_strdup(arena, function->name),
			      .line = (int)spot->position.line,
			      .note = note };
}

struct step claim_call_step(struct arena *arena, const struct link *link)
{
	struct spot spot = spot_of_link(link);
	struct step step = claim_step(arena, &spot,
				      arena_printf(arena, "calls `%s`", claim_quote(arena, &spot)));

	step.hop = ir_callee(link->stmt) && !link->stmt->is_virtual ? HOP_DIRECT : HOP_POINTER;
	return step;
}

/* The macro that a test came from says more than its expansion. */
static const char *macro_at(const struct spot *spot)
{
	const struct ir_body *body = ir_body(spot->function->ir);

	for (uint32_t b = 0; !spot->stmt && b < body->block_count; b++)
		if (body->blocks[b].value == spot->expr)
			return body->blocks[b].macro;
	return spot->stmt ? spot->stmt->macro : NULL;
}

void claim_add_guards(steps *out, struct arena *arena, const struct observation *seen,
		      const char *verdict)
{
	for (size_t i = seen->guards.len; i--;) {
		const struct guard *guard = &seen->guards.at[i];
		const char *macro = macro_at(&guard->spot);
		const char *text = macro ? macro : claim_quote(arena, &guard->spot);
		const char *how = macro || guard->spot.stmt ? "is checked"
				  : guard->taken	    ? "is true"
							    : "is false";
		struct step step =
			claim_step(arena, &guard->spot,
				   arena_printf(arena, "`%s` %s, %s", text, how, verdict));
		bool known = false;

		vec_each(other, out)
			known |= other->line == step.line && same(other->file, step.file);
		if (!known)
			vec_add(arena, out, step);
	}
}

static steps path_to_source(struct arena *arena, const struct analysis *analysis,
			    const struct function *root, const struct observation *seen)
{
	const struct taint *taint = analysis_inputs(analysis)->taint;
	enum taint_level level = seen->from_content ? TAINT_CONTENT : TAINT_VALUE;
	const struct spot *source = &seen->source;
	steps path = { 0 };

	if (!source->function)
		return path;
	if (seen->attacker && seen->source_param >= 0)
		path = taint_path_to_param(arena, taint, root, (uint32_t)seen->source_param, level);
	else if (seen->attacker && source->expr &&
		 !(source->stmt && source->stmt->target == source->expr &&
		   ir_callee(source->stmt) && ir_callee(source->stmt)->system))
		path = taint_path(arena, taint, source->function, source->expr, level);
	if (!path.len && (source->stmt || source->expr)) {
		struct step step =
			claim_step(arena, source,
				   arena_printf(arena,
						seen->attacker ? "`%s` lets input in"
							       : "the value comes from `%s`",
						claim_quote(arena, source)));

		vec_add(arena, &path, step);
	}
	return path;
}

static const char *earlier_note(struct arena *arena, const struct observation *seen)
{
	const char *quote = claim_quote(arena, &seen->earlier);

	switch (seen->fault) {
	case FAULT_USE_AFTER_FREE:
	case FAULT_DOUBLE_FREE:
		return arena_printf(arena, "`%s` frees it", quote);
	case FAULT_UNCHECKED:
		return arena_printf(arena, "`%s` can give NULL", quote);
	case FAULT_UNSET:
		return arena_printf(arena, "`%s` starts with no value", seen->object);
	case FAULT_UNTERMINATED:
		return arena_printf(arena, "`%s` writes no terminator", quote);
	case FAULT_SIZE_OVERFLOW:
		return arena_printf(arena, "`%s` allocates that size", quote);
	case FAULT_LEAK:
	case FAULT_HANDLE_LEAK:
		return "the function returns, and nothing refers to it any more";
	default:
		return arena_printf(arena, "`%s` sets the value", quote);
	}
}

static void add_step(struct arena *arena, steps *path, struct step step)
{
	if (path->len && vec_last(path)->line == step.line &&
	    same(vec_last(path)->file, step.file) && path->len > 1)
		path->len--;
	vec_add(arena, path, step);
}

static void add_path(struct claim *claim, struct arena *arena, const struct analysis *analysis,
		     const struct function *root, const struct observation *seen)
{
	bool comes_after = seen->fault == FAULT_SIZE_OVERFLOW || seen->fault >= FAULT_LEAK;

	claim->path = path_to_source(arena, analysis, root, seen);
	if (claim->path.len && seen->attacker)
		claim->boundary = claim->path.at[0].note;
	if (seen->earlier.function && !comes_after)
		add_step(arena, &claim->path,
			 claim_step(arena, &seen->earlier, earlier_note(arena, seen)));
	for (size_t i = 0; i < seen->chain.len; i++) {
		struct step step = claim_call_step(arena, &seen->chain.at[i]);

		vec_add(arena, &claim->sites, step);
		add_step(arena, &claim->path, step);
	}
	add_step(arena, &claim->path, claim->sink);
	if (seen->earlier.function && comes_after)
		claim->argument =
			arena_printf(arena, "%s At line %u of %s, %s.", claim->argument,
				     seen->earlier.position.line, seen->earlier.function->file,
				     earlier_note(arena, seen));
}

static enum severity severity_of(const struct function *root, const struct observation *seen)
{
	enum severity severity = fault_kinds[seen->fault].worst;

	if (!seen->attacker || seen->minor || root->role != ROLE_PRODUCT)
		return SEVERITY_LOW;
	if (seen->attacker == ATTACKER_LOCAL || seen->outcome != OUTCOME_BAD)
		return MIN(severity, SEVERITY_MEDIUM);
	if (seen->attacker != ATTACKER_NETWORK && severity > SEVERITY_MEDIUM)
		return severity - 1;
	return severity;
}

/* The preprocessor condition without which the operation, or a call of it, is not compiled. */
static const char *build_condition(const struct observation *seen)
{
	for (size_t i = 0; i <= seen->chain.len; i++) {
		struct spot spot =
			i < seen->chain.len ? spot_of_link(&seen->chain.at[i]) : seen->spot;

		if (spot.stmt && spot.stmt->build_condition)
			return spot.stmt->build_condition;
		if (spot.function->ir->build_condition)
			return spot.function->ir->build_condition;
	}
	return NULL;
}

static const char *argument_of(struct arena *arena, const struct function *root,
			       const struct observation *seen, const char *quote)
{
	static const char *const attackers[ATTACKER_COUNT] = {
		[ATTACKER_LOCAL] = "a local user",
		[ATTACKER_CALLER] = "what the library's caller passes",
		[ATTACKER_FILE] = "the content of a file or stream",
		[ATTACKER_NETWORK] = "input from the network",
	};
	bool is_cursor = seen->fault == FAULT_CURSOR_READ || seen->fault == FAULT_CURSOR_WRITE;
	struct buf text = { 0 };

	buf_printf(&text, "`%s` in %s()", quote, seen->spot.function->name);
	if (seen->chain.len)
		buf_printf(&text, ", as called from %s(),", root->name);
	buf_printf(&text, " goes wrong when %s.", seen->condition);
	if (is_cursor)
		buf_printf(
			&text,
			" Elsewhere the code keeps `%s` within `%s`, but no check on the way here covers these bytes.",
			seen->object, seen->extent);
	else if (seen->extent)
		buf_printf(&text, " `%s` holds %s bytes.", seen->object, seen->extent);
	if (seen->attacker && seen->value)
		buf_printf(&text, " `%s` depends on %s.", seen->value, attackers[seen->attacker]);
	else if (seen->attacker)
		buf_printf(&text, " Whether this path is taken depends on %s.",
			   attackers[seen->attacker]);
	else
		buf_puts(&text, " No attacker is known to have a hand in it.");
	if (build_condition(seen))
		buf_printf(&text, " It is only in builds where `%s`.", build_condition(seen));
	return buf_finish(&text, arena);
}

struct claim claim_make(struct arena *arena, const struct analysis *analysis,
			const struct function *root, const struct observation *seen)
{
	const struct fault_kind *kind = &fault_kinds[seen->fault];
	struct claim claim = {
		.column = (int)seen->spot.position.column,
		.attack_class = attack_classes[kind->attack_class].name,
		.cwe = kind->cwe,
		.severity = severity_of(root, seen),
		.title = arena_printf(arena, "%s `%s`", kind->title, seen->object),
		.condition = arena_strdup(arena, seen->condition),
		.quote = claim_quote(arena, &seen->spot),
		.attacker = seen->attacker,
		.key = claim_key(arena, root, seen),
		.cause = claim_cause(arena, root, seen),
		.engine = ENGINE_BUILT_IN,
	};

	if (seen->chain.len)
		claim.title = arena_printf(arena, "%s, from %s()", claim.title, root->name);
	claim.sink = claim_step(
		arena, &seen->spot,
		arena_printf(arena, "`%s` goes wrong when %s", claim.quote, seen->condition));
	claim.argument = argument_of(arena, root, seen, claim.quote);
	add_path(&claim, arena, analysis, root, seen);
	return claim;
}

const struct function *claim_function(const struct graph *graph, const struct step *step)
{
	const struct function *found = NULL;
	functions named = step->function ? graph_named(graph, step->function) : (functions){ 0 };

	if (!step->file)
		return NULL;
	vec_each(at, &named) {
		const struct function *function = *at;

		if (same(function->file, step->file) &&
		    step->line >= (int)function->ir->first_line &&
		    step->line <= (int)function->ir->last_line &&
		    (!found || same(function->repo, step->repo)))
			found = function;
	}
	return found ? found : graph_at(graph, step->repo, step->file, step->line);
}

bool claim_matches(const struct claim *claim, const struct function *sink,
		   const struct observation *seen)
{
	return seen->spot.function == sink && (int)seen->spot.position.line == claim->sink.line &&
	       same(attack_classes[fault_kinds[seen->fault].attack_class].name,
		    claim->attack_class);
}
