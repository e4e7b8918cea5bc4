/* Keys and passwords written into the code, weak primitives, and results that must be checked. */
#include <string.h>

#include "check.h"

static bool names_a_secret(const char *text)
{
	static const char *const words[] = { "password",   "passwd",	 "passphrase",
					     "secret",	   "api_key",	 "apikey",
					     "nonce",	   "session_id", "session_key",
					     "auth_token", "salt" };

	for (size_t i = 0; i < COUNT(words); i++)
		if (strcasestr(text, words[i]))
			return true;
	return false;
}

static bool is_constant(const struct ir_type *type)
{
	return type->is_const || (type->kind == IR_TYPE_ARRAY && type->target->is_const);
}

/* The only value that a local is ever given, or NULL. */
static const struct ir_expr *only_value(const struct site *site, const struct ir_expr *local)
{
	const struct ir_expr *value = NULL;

	if (local->variable < site->body->param_count ||
	    (site->body->variables[local->variable].address_taken && !is_constant(local->type)))
		return NULL;
	each_stmt(stmt, block, site->body) {
		if (!stmt->target || stmt->target->op != IR_LOCAL ||
		    stmt->target->variable != local->variable || stmt->kind == IR_DECLARE ||
		    stmt->kind == IR_ZERO)
			continue;
		if (value || stmt->kind != IR_ASSIGN)
			return NULL;
		value = stmt->value;
	}
	return value;
}

/* The literal that an argument always is, directly or through variables; or NULL. */
static const char *literal_of(const struct site *site, const struct ir_expr *expr)
{
	for (int hops = 0; expr && hops < 8; hops++) {
		expr = ir_uncast(expr);
		if (expr->op == IR_STRING)
			return expr->string;
		if (expr->op == IR_ADDRESS) {
			expr = expr->a;
		} else if (expr->op == IR_LOCAL) {
			expr = only_value(site, expr);
		} else if (expr->op == IR_GLOBAL) {
			const struct global *global = graph_global(
				site->hygiene->graph, site->function->unit, expr->symbol);

			if (!global || !global->ir || global->ir->init_count != 1 ||
			    (global->written && !is_constant(expr->type)))
				return NULL;
			expr = global->ir->init[0].value;
		} else {
			return NULL;
		}
	}
	return NULL;
}

/* The literal given as a key, or compared with something that is named as a password. */
static const char *secret_of(const struct site *site, bool *examined)
{
	const struct clause *clause = rule_clause(site->rule, VERB_SECRET);

	if (clause) {
		*examined = true;
		return literal_of(site, site_argument(site, clause->operands[0]));
	}
	if (!site->rule || !ends_with(site->callee, "cmp") || site->stmt->arg_count < 2)
		return NULL;
	for (int side = 0; side < 2; side++) {
		const struct ir_expr *other = site->stmt->args[!side];
		const char *literal = literal_of(site, site->stmt->args[side]);

		/* A stored hash begins with `$name$` or `{NAME}`, which says how it was made. */
		if (literal && ((*literal == '$' && ends_with(literal, "$")) ||
				(*literal == '{' && ends_with(literal, "}"))))
			continue;
		if (literal && !literal_of(site, other) && names_a_secret(site_text(site, other))) {
			*examined = true;
			return literal;
		}
	}
	return NULL;
}

static enum look hunt_secret(struct claim *claim, const struct site *site)
{
	bool examined = false;

	if (!secret_of(site, &examined))
		return examined ? LOOK_CLEAN : LOOK_NONE;
	claim->cwe = 798;
	claim->severity = SEVERITY_MEDIUM;
	claim->title =
		arena_printf(site->arena, "Hard-coded secret in a call of %s()", site->callee);
	claim->argument = "The key or password is a literal, so anyone with the source or the "
			  "binary has it, and it cannot be changed without a release.";
	return LOOK_SUSPECT;
}

static void validate_secret(struct validation *out, const struct site *site)
{
	bool examined;
	const char *literal = secret_of(site, &examined);

	if (!literal || strlen(literal) < 4)
		site_judge(out, site, STATUS_REJECTED, "secret",
			   "The literal is empty or a short marker.");
	else if (!rule_clause(site->rule, VERB_SECRET) &&
		 (names_a_secret(literal) || *literal == '-'))
		site_judge(out, site, STATUS_REJECTED, "secret",
			   "The literal names a field or an option.");
	else
		site_judge(out, site, STATUS_CONFIRMED, "secret",
			   "On every path the secret is this literal.");
}

const struct check check_secret = { "secret", CLASS_HYGIENE, hunt_secret, validate_secret };

static const struct weakness {
	const char *word, *title, *argument;
	int cwe;
	enum severity severity;
	const char *question; /* when only the purpose decides, which the code does not show */
} weaknesses[] = {
	{ "hash", "Broken hash", "Collisions can be made for this hash.", 328, SEVERITY_LOW,
	  "Does anything rely on this hash against an attacker?" },
	{ "cipher", "Weak cipher", "This cipher or mode does not keep data confidential.", 327,
	  SEVERITY_MEDIUM, NULL },
	{ "certificate", "Certificate check turned off", "Any peer's certificate is accepted.", 295,
	  SEVERITY_MEDIUM, "Is the peer verified in another way, or does only a server run this?" },
	{ "random", "Predictable secret",
	  "A predictable generator makes a value named as a secret.", 338, SEVERITY_MEDIUM,
	  "Must this value be unguessable?" },
};

static bool feeds_a_secret(const struct site *site)
{
	const struct ir_block *block = &site->body->blocks[site->block];

	for (const struct ir_stmt *stmt = block->stmts; stmt < block->stmts + block->stmt_count;
	     stmt++)
		if (stmt->target && stmt->position.line == site->stmt->position.line &&
		    names_a_secret(site_text(site, stmt->target)))
			return true;
	return names_a_secret(site->function->name);
}

static const struct weakness *weakness_of(const struct site *site)
{
	const struct clause *clause = rule_clause(site->rule, VERB_WEAK);

	for (size_t i = 0; clause && i < COUNT(weaknesses); i++)
		if (same(weaknesses[i].word, clause->operands[0].word))
			return &weaknesses[i];
	return NULL;
}

static enum look hunt_weak(struct claim *claim, const struct site *site)
{
	const struct weakness *weakness = weakness_of(site);

	if (!weakness)
		return LOOK_NONE;
	const struct operand *operands = rule_clause(site->rule, VERB_WEAK)->operands;
	const struct ir_expr *mode = site_argument(site, operands[1]);
	if (mode && (mode->op != IR_INT || mode->value != operands[2].number))
		return LOOK_CLEAN;
	if (same(weakness->word, "random") && !feeds_a_secret(site))
		return LOOK_CLEAN;
	claim->cwe = weakness->cwe;
	claim->severity = weakness->severity;
	claim->title = arena_printf(site->arena, "%s: %s()", weakness->title, site->callee);
	claim->argument = weakness->argument;
	claim->cause = arena_printf(site->arena, "weak:%s:%s:%s", weakness->word,
				    site->function->file, site->function->name);
	return LOOK_SUSPECT;
}

static void validate_weak(struct validation *out, const struct site *site)
{
	const struct weakness *weakness = weakness_of(site);

	if (!weakness->question) {
		site_judge(out, site, STATUS_CONFIRMED, "purpose",
			   "No use of this primitive is safe.");
		return;
	}
	site_judge(out, site, STATUS_AMBIGUOUS, "purpose",
		   "The code does not show what this protects.");
	out->missing_subject = arena_printf(site->arena, "%s()", site->callee);
	out->missing_question = weakness->question;
}

const struct check check_weak = { "weak", CLASS_HYGIENE, hunt_weak, validate_weak };

static enum look hunt_ignored(struct claim *claim, const struct site *site)
{
	if (!rule_clause(site->rule, VERB_MUST_CHECK))
		return LOOK_NONE;
	if (site_result_is_used(site))
		return LOOK_CLEAN;
	claim->cwe = 252;
	claim->severity = SEVERITY_MEDIUM;
	claim->title = arena_printf(site->arena, "Result of %s() is not checked", site->callee);
	claim->argument = "If the call fails, the program goes on as though it had worked.";
	claim->condition = arena_printf(site->arena, "%s() fails", site->callee);
	return LOOK_SUSPECT;
}

/* setuid() followed by a test of getuid() is checked after all. */
static void validate_ignored(struct validation *out, const struct site *site)
{
	each_stmt(stmt, block, site->body) {
		struct site later = site_at(site, block, stmt);

		if (later.callee && starts_with(site->callee, "set") &&
		    starts_with(later.callee, "get") &&
		    ends_with(later.callee, site->callee + MAX(strlen(site->callee), 3) - 3) &&
		    site_precedes(site, &later) && site_result_is_used(&later)) {
			vec_add(site->arena, &out->guards,
				site_step(&later, "reads the setting back"));
			site_judge(out, site, STATUS_REJECTED, "guard",
				   "The effect is read back afterwards.");
			return;
		}
	}
	site_judge(out, site, STATUS_CONFIRMED, "guard",
		   "Nothing afterwards looks at the result or the effect.");
}

const struct check check_ignored = { "ignored", CLASS_HYGIENE, hunt_ignored, validate_ignored };
