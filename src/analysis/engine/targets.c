/* Which of its possible targets a call through a pointer, a table or a virtual method goes to. */
#include <string.h>

#include "run.h"

/* How much of "ns::Class::method" is "ns::Class::"; 0 if it has no such part. */
static size_t scope_of(const char *name)
{
	const char *colon = strrchr(name, ':');

	return colon ? (size_t)(colon + 1 - name) : 0;
}

void targets_note_call(const struct invocation *call, const char *name)
{
	struct symbol *object = call->count ? term_symbol(call->args[0].term) : NULL;
	size_t scope = object && object->storage && !object->built_by ? scope_of(name) : 0;
	size_t len = strlen(name + scope);

	/* The constructors of its bases come later. */
	if (scope >= len + 2 && !strncmp(name + scope - 2 - len, name + scope, len))
		object->built_by = name;
}

static const char *class_of(const struct invocation *call)
{
	return call->stmt->is_virtual && call->count && call->args[0].base
		       ? call->args[0].base->built_by
		       : NULL;
}

static bool is_fixed_table(const struct run *run, const struct ir_stmt *stmt)
{
	const struct ir_expr *table = graph_root(ir_uncast(stmt->value));
	const struct global *global =
		table->op == IR_GLOBAL
			? graph_global(analysis_inputs(run->analysis)->graph,
				       run->site.context->function->unit, table->symbol)
			: NULL;

	return global && global->ir && !global->written;
}

const struct function *targets_choose(const struct run *run, const struct invocation *call,
				      const struct symbol *pointer, struct calls targets)
{
	const char *class = class_of(call);

	vec_each(target, &targets) {
		const struct function *callee = target->callee;

		if (target->kind == CALL_CALLBACK)
			continue;
		if (pointer && pointer->code ? pointer->code == callee
		    : targets.len == 1 ? call->stmt->is_virtual || is_fixed_table(run, call->stmt)
				       : class && scope_of(class) == scope_of(callee->name) &&
						 !strncmp(class, callee->name, scope_of(class)))
			return callee;
	}
	return NULL;
}

bool targets_are_open(const struct invocation *call)
{
	return !class_of(call);
}
