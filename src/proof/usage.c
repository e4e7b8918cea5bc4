/* How a handle is made, used and destroyed, learnt from the code that uses the library. */
#include <string.h>

#include "signature.h"

enum { BEFORE_MAX = 6, AFTER_MAX = 8 };

#define MAKING "new create open init alloc parse load read make begin"
#define DESTROYING "free destroy close delete release cleanup fini unref dispose discard"
#define CHANGING \
	"write set add put remove detach replace insert flush reset init open new create store update save"

struct ranked {
	const struct function *function;
	int64_t score;
};

typedef VEC(struct ranked) ranking;

static int by_score(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;

	if (a->score != b->score)
		return a->score < b->score ? 1 : -1;
	return a->function->id < b->function->id ? -1 : 1;
}

static functions best_of(struct arena *arena, ranking *all, size_t most)
{
	functions best = { 0 };

	vec_sort(all, by_score);
	for (size_t i = 0; i < MIN(all->len, most); i++)
		vec_add(arena, &best, all->at[i].function);
	return best;
}

/* A test, an example, a consumer, or a file that has a main(). */
bool is_a_user(const struct lab *lab, const struct function *caller, const struct function *of)
{
	vec_each(program, &lab->programs)
		if ((*program)->unit == caller->unit)
			return true;
	return caller->role != ROLE_PRODUCT || caller->index != of->index;
}

static int count_users(const struct lab *lab, const struct function *function)
{
	int count = 0;

	vec_each(call, &function->callers)
		count += is_a_user(lab, call->caller, function);
	return count;
}

static int count_taken(const struct function *function, const char *record)
{
	const struct ir_body *body = ir_body(function->ir);
	int count = 0;

	for (uint32_t i = 0; i < body->param_count; i++)
		count += same(record_of(body->variables[i].type), record);
	return count;
}

static bool takes_first(const struct function *function, const char *record)
{
	return count_taken(function, record) == 1 &&
	       same(record_of(ir_body(function->ir)->variables[0].type), record);
}

static bool makes(const struct function *function, const char *record)
{
	const struct ir_body *body = ir_body(function->ir);

	if (takes_first(function, record))
		return has_word(function->name, "init") &&
		       !has_word(function->name, "deinit uninit reinit") &&
		       body->variables[0].type->target->size > 0;
	if (count_taken(function, record) || !has_word(function->name, MAKING) ||
	    has_word(function->name, DESTROYING))
		return false;
	for (uint32_t i = 0; i < body->param_count; i++)
		if (body->variables[i].type->kind == IR_TYPE_POINTER &&
		    same(record_of(body->variables[i].type->target), record))
			return true;
	return same(record_of(function->ir->result), record);
}

functions usage_makers(struct trial *trial, const char *record, bool with_input)
{
	ranking all = { 0 };

	vec_each(export, &trial->lab->exports) {
		if (!makes(*export, record))
			continue;
		struct signature signature = signature_of(trial->arena, *export);
		int64_t score = !takes_first(*export, record) * 10000 +
				(signature.takes_input == with_input) * 1000 +
				MIN(count_users(trial->lab, *export), 50) * 10 -
				(int64_t)signature.arguments.len;

		if (signature.callable)
			vec_add(trial->arena, &all, (struct ranked){ *export, score });
	}
	return best_of(trial->arena, &all, SIZE_MAX);
}

const struct function *usage_destroyer(struct trial *trial, const char *record)
{
	ranking all = { 0 };

	vec_each(export, &trial->lab->exports)
		if ((*export)->ir->param_count == 1 && takes_first(*export, record) &&
		    has_word((*export)->name, DESTROYING) && type_in_c((*export)->ir->result))
			vec_add(trial->arena, &all,
				(struct ranked){ *export,
						 count_users(trial->lab, *export) * 1000 +
							 (int64_t)(*export)->callers.len * 50 -
							 (int64_t)strlen((*export)->name) });
	functions best = best_of(trial->arena, &all, 1);
	return best.len ? best.at[0] : NULL;
}

static bool works_on(const struct lab *lab, const struct function *function, const char *record)
{
	return takes_first(function, record) && !has_word(function->name, DESTROYING) &&
	       is_listed(&lab->exports, function);
}

static functions calls_before(struct trial *trial, const struct call *last, const char *record)
{
	functions before = { 0 };

	vec_each(call, &last->caller->callees)
		if (call->kind == CALL_DIRECT &&
		    call->stmt->position.line < last->stmt->position.line &&
		    call->callee != last->callee && works_on(trial->lab, call->callee, record) &&
		    !is_listed(&before, call->callee))
			vec_add(trial->arena, &before, call->callee);
	return before;
}

/* The user that needs the fewest calls shows what is required, and not only what is allowed. */
functions usage_before(struct trial *trial, const struct function *function, const char *record)
{
	functions fewest = { 0 };

	vec_each(call, &function->callers) {
		if (call->kind != CALL_DIRECT || !is_a_user(trial->lab, call->caller, function))
			continue;
		functions before = calls_before(trial, call, record);

		if (before.len && before.len <= BEFORE_MAX &&
		    (!fewest.len || before.len < fewest.len))
			fewest = before;
	}
	return fewest;
}

static bool shares_a_user(const struct lab *lab, const struct function *a, const struct function *b)
{
	vec_each(call, &a->callers)
		if (is_a_user(lab, call->caller, a))
			vec_each(other, &b->callers)
				if (other->caller->unit == call->caller->unit)
					return true;
	return false;
}

/* A handle that was made for reading may lack what these need. */
static bool is_for_writing(const struct function *function)
{
	return has_word(function->name, CHANGING) ||
	       (has_word(function->name, "pack encode compress") &&
		!has_word(function->name, "unpack packet decompress uncompress"));
}

/* Those that run the most code come first. */
functions usage_after(struct trial *trial, const struct function *function, const char *record)
{
	ranking all = { 0 };

	vec_each(export, &trial->lab->exports) {
		if (*export == function || !works_on(trial->lab, *export, record) ||
		    is_for_writing(*export) || !shares_a_user(trial->lab, function, *export))
			continue;
		struct signature signature = signature_of(trial->arena, *export);

		if (signature.callable && !signature.takes_input)
			vec_add(trial->arena, &all,
				(struct ranked){ *export,
						 (int64_t)reach_called(trial, *export).len });
	}
	return best_of(trial->arena, &all, AFTER_MAX);
}
