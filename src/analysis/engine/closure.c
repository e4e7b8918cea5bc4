/* A std::function is taken to hold a pointer to its closure, or NULL, and then one to its code. */
#include "run.h"

static struct place part_of(struct run *run, struct value wrapper, bool code)
{
	return (struct place){ value_at(run, wrapper,
					run_constant(run, code * container_pointer.size)),
			       &container_pointer, NULL, ALIAS_CONTAINER };
}

/* The front end names a lambda's function after the other arguments. */
bool closure_wrap(struct run *run, struct state *state, const struct invocation *call,
		  const char *name)
{
	if (call->count < 2 || !call->args[0].base ||
	    (!same(name, "std::function::function") && !same(name, "std::function::operator=")))
		return false;

	struct value code = call->args[call->count - 1];
	struct place parts[] = { part_of(run, call->args[0], false),
				 part_of(run, call->args[0], true) };

	if (!code.base || !code.base->code)
		return false;
	memory_store(run, state, &parts[0],
		     call->count > 2 ? call->args[1] : value_of(run_constant(run, 0)));
	memory_store(run, state, &parts[1], code);
	/* A copy of it may be called where we do not see which it is. */
	memory_escape(run, state, call->args[1]);
	return true;
}

const struct function *closure_unwrap(struct run *run, struct state *state, struct invocation *call,
				      const char *name)
{
	if (!call->count || !call->args[0].base || !same(name, CLOSURE_CALL))
		return NULL;

	struct place parts[] = { part_of(run, call->args[0], false),
				 part_of(run, call->args[0], true) };
	struct value closure = memory_peek(run, state, &parts[0]);
	const struct symbol *code = memory_peek(run, state, &parts[1]).base;

	run->summary->used |= call->args[0].base->inputs;
	if (!code || !code->code)
		return NULL;

	struct value *args = arena_copy(&run->terms.arena, call->args, call->count * sizeof(*args));

	args[0] = closure;
	call->args = args;
	if (!closure.base) {
		struct ir_stmt *plain = arena_copy(&run->terms.arena, call->stmt, sizeof(*plain));

		plain->args++;
		*call = (struct invocation){ plain, args + 1, --plain->arg_count };
	}
	return code->code;
}
