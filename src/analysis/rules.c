/*
 * Loads the rule files. A rule is `names(parameters): clause; clause`, and goes on over any
 * indented lines that follow. The table of verbs in rules.h says what operands each clause takes.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "spoor/lex.h"
#include "spoor/os.h"
#include "spoor/rules.h"
#include "spoor/text.h"

struct rules {
	struct arena arena;
	struct map by_name;
};

#define AS_SYNTAX(constant, word, operands) { word, operands },
static const struct {
	const char *word, *operands;
} verbs[] = { VERBS(AS_SYNTAX) };

static int parse_value(struct operand *out, const char *word, const strings *params)
{
	char *end;

	vec_each(param, params) {
		if (same(*param, word)) {
			out->kind = same(word, "...") ? OPERAND_REST : OPERAND_PARAM;
			out->number = param - params->at;
			return 0;
		}
	}
	if (same(word, "return")) {
		out->kind = OPERAND_RESULT;
		return 0;
	}
	errno = 0;
	out->kind = OPERAND_NUMBER;
	out->number = strtoll(word, &end, 0);
	if (*end || errno)
		return fail_input("\"%s\" is not a parameter, a number or \"return\"", word);
	return 0;
}

/* The words that a verb's first operand may be; NULL for any. */
static const char *words_for(enum verb verb)
{
	return verb == VERB_SINK      ? "command program query library path"
	       : verb == VERB_CHECKED ? "add subtract multiply"
	       : verb == VERB_WEAK    ? "hash cipher random certificate temporary"
				      : NULL;
}

static int parse_word(struct clause *clause, const char *word)
{
	const char *allowed = words_for(clause->verb);
	enum class_id class;

	if (clause->verb == VERB_INPUT || clause->verb == VERB_CALLBACK)
		return attacker_parse(&clause->attacker, word);
	if (clause->verb == VERB_CLEANS)
		return class_parse(&class, word);
	if (allowed && !lex_among(word, allowed))
		return fail_input("\"%s\" takes one of these, not \"%s\": %s",
				  verbs[clause->verb].word, word, allowed);
	return 0;
}

static int parse_clause(struct clause *out, const strings *words, const strings *params)
{
	*out = (struct clause){ 0 };
	while (out->verb < VERB_COUNT && !same(verbs[out->verb].word, words->at[0]))
		out->verb++;
	if (out->verb == VERB_COUNT)
		return fail_input("unknown verb \"%s\"", words->at[0]);

	const char *shape = verbs[out->verb].operands;
	size_t given = words->len - 1, least = strspn(shape, "vw");
	if (given != least && least == strlen(shape))
		return fail_input("\"%s\" takes %zu operand%s, not %zu", words->at[0], least,
				  least == 1 ? "" : "s", given);
	if (given < least || given > strlen(shape))
		return fail_input("\"%s\" takes %zu to %zu operands, not %zu", words->at[0], least,
				  strlen(shape), given);
	for (size_t i = 0; i < given; i++) {
		const char *word = words->at[i + 1];

		out->operands[i].word = word;
		if (shape[i] == 'v' || shape[i] == 'V') {
			if (parse_value(&out->operands[i], word, params))
				return -1;
			continue;
		}
		out->operands[i].kind = OPERAND_WORD;
		if (parse_word(out, word))
			return -1;
	}
	if (out->verb == VERB_FROM_END && out->operands[1].kind != OPERAND_NUMBER)
		return fail_input("\"from-end\" takes a number, not \"%s\"", words->at[2]);
	return 0;
}

static int parse_rule(struct rules *rules, const char *text)
{
	struct arena *arena = &rules->arena;
	const char *open = strchr(text, '('), *close = open ? strchr(open, ')') : NULL;
	const char *colon = close ? close + 1 + strspn(close + 1, " \t") : "";

	if (*colon != ':')
		return fail_input("expected \"name(parameters): clauses\"");
	strings names = strings_split(arena, arena_strndup(arena, text, open - text), ",");
	strings params = strings_split(arena, arena_strndup(arena, open, close - open), "(, \t");
	strings clauses = strings_split(arena, colon + 1, ";");
	struct rule rule = { 0 };

	vec_each(source, &clauses) {
		strings words = strings_split(arena, *source, " \t");
		struct clause clause;

		if (!words.len)
			continue;
		if (parse_clause(&clause, &words, &params))
			return -1;
		vec_add(arena, &rule.clauses, clause);
	}
	if (!names.len)
		return fail_input("the rule names no function");
	vec_each(name, &names) {
		rule.name = text_trim(arena, *name);
		map_put(&rules->by_name, rule.name, arena_copy(arena, &rule, sizeof(rule)));
	}
	return 0;
}

int rules_add(struct rules *rules, const char *origin, const char *text)
{
	struct buf rule = { 0 };
	int status = 0, first_line = 0;

	for (int line = 1; !status; line++) {
		size_t len = strcspn(text, "#\n");
		bool blank = strspn(text, " \t") >= len;

		if (rule.len && (!*text || (!blank && *text != ' ' && *text != '\t'))) {
			if (parse_rule(rules, rule.at))
				status = fail_within("%s:%d", origin, first_line);
			buf_truncate(&rule, 0);
		}
		if (!*text)
			break;
		if (!blank) {
			first_line = rule.len ? first_line : line;
			buf_add(&rule, text, len);
		}
		text += strcspn(text, "\n");
		text += *text == '\n';
	}
	buf_free(&rule);
	return status;
}

int rules_load(struct rules **out)
{
	struct rules *rules = xcalloc(1, sizeof(*rules));
	strings names = data_list(&rules->arena, "rules");

	/* The user's files go in the second pass, so that their rules replace ours. */
	for (int pass = 0; pass < 2; pass++) {
		vec_each(name, &names) {
			struct data_file file;

			if (!ends_with(*name, ".rules"))
				continue;
			if (data_read(&file, &rules->arena, *name) ||
			    (same(file.origin, *name) == !pass &&
			     rules_add(rules, file.origin, file.text))) {
				rules_free(rules);
				return -1;
			}
		}
	}
	*out = rules;
	return 0;
}

void rules_free(struct rules *rules)
{
	if (!rules)
		return;
	map_free(&rules->by_name);
	arena_free(&rules->arena);
	free(rules);
}

const struct rule *rules_find(const struct rules *rules, const char *function)
{
	return map_get(&rules->by_name, function);
}

const struct clause *rule_clause(const struct rule *rule, enum verb verb)
{
	if (rule)
		vec_each(clause, &rule->clauses)
			if (clause->verb == verb)
				return clause;
	return NULL;
}

bool rule_says_what_moves(const struct rule *rule)
{
	for (size_t i = 0; rule && i < rule->clauses.len; i++) {
		enum verb verb = rule->clauses.at[i].verb;

		if (verb != VERB_WEAK && verb != VERB_SECRET && verb != VERB_MUST_CHECK &&
		    verb != VERB_SINK && verb != VERB_CHECKS && verb != VERB_NULLABLE)
			return true;
	}
	return false;
}
