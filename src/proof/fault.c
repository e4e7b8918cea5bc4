/* Faults and claims: whether one shows the other, and the claim for a fault that none predicted. */
#include <ctype.h>
#include <string.h>

#include "internal.h"

enum { HELPER_LINES = 12 };

static bool is_of_kind(const struct fault *fault, const struct claim *claim)
{
	enum class_id class;

	if (fault->excuse || class_parse(&class, claim->attack_class))
		return false;
	if (class <= CLASS_OOB_READ && fault->either_way)
		return fault->attack_class <= CLASS_OOB_READ;
	if (class == CLASS_FORMAT)
		return strstr(fault->report, "printf") && fault->attack_class != CLASS_DOS;
	if (class == CLASS_INJECTION && (claim->cwe == 89) != (fault->cwe == 89))
		return false;
	return class == fault->attack_class && (class != CLASS_DOS || claim->cwe == fault->cwe);
}

struct span {
	uint32_t first, last;
};

static void widen(void *context, const struct ir_expr *expr)
{
	struct span *span = context;

	if (expr->position.line)
		*span = (struct span){ MIN(span->first, expr->position.line),
				       MAX(span->last, expr->position.line) };
}

static bool spans_both(struct span span, int a, int b)
{
	return span.first <= (uint32_t)MIN(a, b) && (uint32_t)MAX(a, b) <= span.last;
}

/* The compiler and the parser may name different lines of one statement. */
static bool is_same_place(const struct lab *lab, const struct step *frame, const struct step *place)
{
	if (!same(frame->file, place->file) || (place->repo && !same(frame->repo, place->repo)))
		return false;
	const struct function *function =
		graph_at(lab->graph, frame->repo, frame->file, frame->line);
	if (frame->line == place->line || !function)
		return frame->line == place->line;
	const struct ir_body *body = ir_body(function->ir);
	for (const struct ir_block *block = body->blocks; block < body->blocks + body->block_count;
	     block++) {
		for (uint32_t i = 0; i < block->stmt_count; i++) {
			const struct ir_stmt *stmt = &block->stmts[i];
			struct span span = { stmt->position.line, stmt->position.line };

			if (stmt->kind == IR_CALL)
				graph_walk_stmt(stmt, widen, &span);
			if (spans_both(span, frame->line, place->line))
				return true;
		}
	}
	return false;
}

static bool is_on_stack(const struct lab *lab, const struct fault *fault, const struct step *place,
			bool exactly)
{
	for (size_t i = 0; i < fault->depth; i++) {
		const struct step *frame = &fault->frames.at[i];

		if (exactly ? is_same_place(lab, frame, place)
			    : same(frame->file, place->file) &&
				      same(frame->function, place->function))
			return true;
	}
	return false;
}

/* Recursion and loops are stopped at no line in particular. */
static bool wanders(int cwe)
{
	return cwe == 674 || cwe == 835;
}

bool fault_shows(const struct lab *lab, const struct fault *fault, const struct claim *claim)
{
	if (!is_of_kind(fault, claim))
		return false;
	if (wanders(fault->cwe))
		return is_on_stack(lab, fault, &claim->sink, false);
	if (fault->cwe == 401) /* the allocator may be wrapped */
		return is_on_stack(lab, fault, &claim->sink, true);
	if (!is_same_place(lab, &fault->frames.at[0], &claim->sink))
		return false;
	vec_each(site, &claim->sites)
		if (is_on_stack(lab, fault, site, true))
			return true;
	return !claim->sites.len;
}

/* For a recursion, the first by name of the calls that repeat, which chance does not change. */
static const struct step *place_of(const struct fault *fault)
{
	const struct step *frames = fault->frames.at, *best = frames;
	size_t most = 0;

	for (size_t i = 0; fault->cwe == 674 && i < fault->depth; i++) {
		size_t count = 0;

		for (size_t j = 0; j < fault->depth; j++)
			count += frames[j].line == frames[i].line &&
				 same(frames[j].file, frames[i].file);
		if (count > 1 && (!most || strcmp(frames[i].function, best->function) < 0)) {
			best = &frames[i];
			most = count;
		}
	}
	return best;
}

bool fault_repeats(const struct fault *a, const struct fault *b)
{
	if (a->excuse || b->excuse || a->attack_class != b->attack_class || a->cwe != b->cwe)
		return false;
	const struct step *x = place_of(a), *y = place_of(b);
	if (a->cwe == 401 && a->depth > 1 && b->depth > 1 && x[1].line != y[1].line)
		return false;
	return a->cwe == 835 || (same(x->file, y->file) && x->line == y->line);
}

const char *fault_words(struct arena *arena, const struct fault *fault)
{
	const struct step *place = fault->depth ? place_of(fault) : NULL;

	return place ? arena_printf(arena, "%s in %s() at %s:%d", fault->kind, place->function,
				    place->file, place->line)
		     : fault->kind;
}

/* A line's text, and how many lines before it in its function read the same. */
static void add_identity(struct buf *key, struct trial *trial, const struct step *place)
{
	const struct function *function =
		graph_at(trial->lab->graph, place->repo, place->file, place->line);
	const char *text = lab_line(trial, place);
	struct step other = *place;
	int earlier = 0;

	buf_printf(key, "|%s|", place->function);
	for (const char *at = text; *at; at++)
		if (!isspace((unsigned char)*at))
			buf_putc(key, *at);
	for (other.line = function ? (int)function->ir->first_line : place->line;
	     other.line < place->line; other.line++)
		earlier += same(lab_line(trial, &other), text);
	buf_printf(key, "|%d", earlier);
}

bool is_shared_helper(const struct lab *lab, const struct step *place)
{
	const struct function *function =
		graph_at(lab->graph, place->repo, place->file, place->line);

	return function && function->callers.len > 2 &&
	       function->ir->last_line - function->ir->first_line <= HELPER_LINES;
}

static bool assigns_element(const struct lab *lab, const struct step *place)
{
	const struct function *function =
		graph_at(lab->graph, place->repo, place->file, place->line);
	const struct ir_body *body = function ? ir_body(function->ir) : NULL;

	for (uint32_t b = 0; body && b < body->block_count; b++)
		for (const struct ir_stmt *stmt = body->blocks[b].stmts;
		     stmt < body->blocks[b].stmts + body->blocks[b].stmt_count; stmt++)
			if (stmt->kind == IR_ASSIGN && stmt->target->op == IR_INDEX &&
			    (int)stmt->position.line == place->line)
				return true;
	return false;
}

static enum severity severity_of(enum class_id class, const struct step *sink)
{
	if (code_role(sink->file) != ROLE_PRODUCT)
		return SEVERITY_LOW;
	return class == CLASS_OOB_WRITE || class == CLASS_LIFETIME || class == CLASS_INJECTION
		       ? SEVERITY_HIGH
		       : SEVERITY_MEDIUM;
}

struct claim fault_claim(struct trial *trial, const struct driver *driver,
			 const struct fault *fault)
{
	struct arena *arena = trial->arena;
	const struct step *sink = place_of(fault);
	bool written = fault->either_way && fault->cwe == 125 && assigns_element(trial->lab, sink);
	enum class_id class = written ? CLASS_OOB_WRITE : fault->attack_class;
	struct buf key = { 0 };
	struct claim claim = {
		.sink = { sink->repo, sink->file, sink->function, .line = sink->line },
		.attack_class = attack_classes[class].name,
		.cwe = written ? 787 : fault->cwe,
		.severity = severity_of(class, sink),
		.title = arena_printf(arena, "%s%s in %s()", fault->kind,
				      class == CLASS_OOB_WRITE	? " on a write"
				      : class == CLASS_OOB_READ ? " on a read"
								: "",
				      sink->function),
		.argument = arena_printf(
			arena,
			"Fuzzing %s() in %s gave this fault, which no analysis had predicted.",
			driver->entry->name, driver->entry->file),
		.quote = lab_line(trial, sink),
		.attacker = driver->source && !driver->is_program ? ATTACKER_CALLER : ATTACKER_FILE,
		.boundary = arena_printf(arena, "the input of %s()", driver->entry->name),
		.engine = ENGINE_FUZZER,
	};

	for (size_t i = wanders(fault->cwe) ? 0 : fault->depth; i-- > 1;)
		vec_add(arena, &claim.path, fault->frames.at[i]);
	vec_add(arena, &claim.path, claim.sink);
	vec_last(&claim.path)->note = fault->kind;
	buf_printf(&key, "%s|fuzzer|%d", sink->file, claim.cwe);
	add_identity(&key, trial, sink);
	if (!wanders(fault->cwe) && fault->depth > 1 && is_shared_helper(trial->lab, sink)) {
		vec_add(arena, &claim.sites, fault->frames.at[1]);
		add_identity(&key, trial, &fault->frames.at[1]);
	}
	claim.key = claim.cause = buf_finish(&key, arena);
	return claim;
}
