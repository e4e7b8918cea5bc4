/* Text that is obeyed: formats, commands, queries and paths. */
#include "run.h"

/* Users name files and libraries on their own authority, and so do a library's callers. */
static bool crosses_boundary(enum fault fault, enum attacker attacker)
{
	if (fault == FAULT_PATH || fault == FAULT_LIBRARY)
		return attacker >= ATTACKER_FILE;
	return attacker && (fault != FAULT_FORMAT || attacker != ATTACKER_CALLER);
}

static bool is_typed_in(const struct symbol *content)
{
	const struct ir_stmt *read = content->source ? content->source->site.stmt : NULL;

	for (uint32_t i = 0; read && i < read->arg_count; i++)
		if (read->args[i]->op == IR_GLOBAL && same(read->args[i]->symbol->name, "stdin"))
			return true;
	return false;
}

/* A field is one place in every object, so all strings of one type share their taint. */
static bool is_from_field(const struct symbol *content)
{
	const struct symbol *source = content->source;

	return source && source->kind == SYMBOL_LOAD && source->is_address;
}

static void judge_text(struct sighting *sighting, const struct symbol *content)
{
	bool cleaned = content->cleaned >> fault_kinds[sighting->fault].attack_class & 1;

	sighting->culprit = content;
	sighting->inputs = content->inputs;
	sighting->attacker = content->attacker;
	if (cleaned || (!content->attacker && !content->foreign && !content->inputs)) {
		sighting->outcome = OUTCOME_SAFE;
	} else if (!crosses_boundary(sighting->fault, content->attacker)) {
		sighting->outcome = OUTCOME_OPEN;
	} else if (content->chosen && !content->vetted && !is_from_field(content)) {
		sighting->outcome = OUTCOME_BAD;
	} else {
		sighting->outcome = OUTCOME_DOUBT;
		sighting->check = content->vetted;
		sighting->unknown = content->vetted ? NULL : content;
		sighting->minor = !content->chosen && sighting->fault == FAULT_PATH;
	}
	/* A name that is handed down is nearly always the user's, though a list of them may be a
	 * file. */
	sighting->minor |= sighting->fault == FAULT_PATH && content->attacker < ATTACKER_NETWORK &&
			   (content->inputs || is_typed_in(content));
}

void check_text(struct run *run, struct state *state, enum fault fault, struct value text,
		const struct ir_expr *expr)
{
	static const char *const conditions[FAULT_COUNT] = {
		[FAULT_FORMAT] = "the input holds a conversion such as %n or %s",
		[FAULT_COMMAND] = "the input holds shell syntax or names another program",
		[FAULT_QUERY] = "the input holds a quote or other query syntax",
		[FAULT_LIBRARY] = "the input names a library that the attacker wrote",
		[FAULT_PATH] = "the input holds \"../\" or is an absolute path",
	};
	struct sighting sighting = sighting_at(run, state, fault, expr);

	if (text.base) {
		struct symbol *content = memory_content_at(run, state, text);

		/* Code that we did not follow may have put input there. */
		if (content->foreign && !content->attacker && !content->inputs) {
			content = content_blend(run, content, NULL);
			content->source = NULL;
			content->site = sighting.site;
			content->attacker = run_taint(run, &sighting.site, TAINT_CONTENT);
		}
		judge_text(&sighting, content);
		/* A function like printf() leaves its format to its callers, who are judged by
		 * theirs. */
		if (fault == FAULT_FORMAT && run->root->ir->variadic &&
		    text.base->kind == SYMBOL_PARAM)
			sighting.outcome = MIN(sighting.outcome, OUTCOME_OPEN);
	}
	if (sighting.outcome >= OUTCOME_DOUBT) {
		sighting.object = words_site(run, &sighting.site);
		sighting.condition = conditions[fault];
	}
	sighting_add(run, &sighting);
}
