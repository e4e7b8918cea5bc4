/* Tests spread back to what the tested value was made from, and then input spreads forward. */
#include <string.h>

#include "../engine/facts.h"
#include "web.h"

/* A sum that grows in a loop never settles. */
enum { ROUNDS_MAX = 16 };

static bool add_checks(struct knot *knot, uint8_t checks)
{
	if (knot->is_shared || !(checks & ~knot->checks))
		return false;
	knot->checks |= checks;
	return true;
}

static bool spread_checks(struct raw *raw)
{
	struct knot *knots = raw->knots.at;
	bool changed = false;

	for (size_t i = raw->strands.len; i--;) {
		const struct strand *strand = &raw->strands.at[i];
		uint8_t checks = knots[strand->to].is_shared ? 0 : knots[strand->to].checks;

		changed |= add_checks(&knots[strand->a], checks);
		changed |= add_checks(&knots[strand->b], checks);
	}
	map_each(entry, &raw->doors) {
		const struct door *door = entry->value;

		changed |= add_checks(&knots[door->store], knots[door->load].checks);
	}
	return changed;
}

static uint8_t checks_in(const struct raw *raw, const struct function *function, uint32_t shared)
{
	const uint32_t key[] = { function->id, shared };
	const struct door *door = map_get_bytes(&raw->doors, key, sizeof(key));

	return door ? raw->knots.at[door->load].checks : 0;
}

/* What a function stores is often tested by its caller, or by a helper. */
static void add_nearby_checks(struct raw *raw, const struct door *door)
{
	struct knot *store = &raw->knots.at[door->store];
	uint8_t possible = raw->knots.at[door->shared].elsewhere;
	struct calls callers = door->function->callers, callees = door->function->callees;

	for (size_t i = 0; i < callers.len && possible & ~store->checks; i++)
		store->checks |= checks_in(raw, callers.at[i].caller, door->shared);
	for (size_t i = 0; i < callees.len && possible & ~store->checks; i++)
		store->checks |= checks_in(raw, callees.at[i].callee, door->shared);
}

static void share_checks(struct raw *raw)
{
	struct knot *knots = raw->knots.at;

	map_each(entry, &raw->doors) {
		const struct door *door = entry->value;

		knots[door->shared].elsewhere |= knots[door->load].checks;
	}
	vec_each(strand, &raw->strands)
		knots[strand->to].is_filled = true;
	map_each(entry, &raw->doors) {
		const struct door *door = entry->value;

		if (knots[door->store].is_filled)
			add_nearby_checks(raw, door);
	}
}

static void lower_grade(struct rawness *rawness, enum hazard hazard, enum grade most)
{
	rawness->grades[hazard] = MIN(rawness->grades[hazard], most);
}

static void lower_grades(struct rawness *rawness, enum grade most)
{
	for (int hazard = 0; hazard < HAZARD_COUNT; hazard++)
		lower_grade(rawness, hazard, most);
}

static struct rawness output_of(const struct knot *knot)
{
	struct rawness out = knot->held;

	if (knot->is_tally)
		lower_grades(&out, GRADE_COMPUTED);
	for (int hazard = 0; hazard < HAZARD_COUNT; hazard++) {
		if (knot->checks & CHECK(hazard))
			lower_grade(&out, hazard, GRADE_CHECKED);
		else if (knot->elsewhere & CHECK(hazard))
			lower_grade(&out, hazard,
				    hazard == HAZARD_INDEX ? GRADE_COMPUTED : GRADE_ELSEWHERE);
	}
	if ((knot->checks | knot->elsewhere) & CHECK_SIGN)
		out.low = MAX(out.low, 0);
	return out;
}

static bool has_range(const struct rawness *rawness)
{
	return rawness->grades[HAZARD_ZERO] >= GRADE_ELSEWHERE ||
	       rawness->grades[HAZARD_LARGE] >= GRADE_ELSEWHERE;
}

/* What does not fit in the type wraps around, and so can be any of its values. */
static void set_range(struct rawness *rawness, struct range range, const struct ir_type *type)
{
	web_limits(&rawness->low, &rawness->high, type);
	if (range.high <= rawness->high) {
		rawness->low = (int64_t)MAX(range.low, rawness->low);
		rawness->high = (int64_t)MAX(range.high, rawness->low);
	}
}

static struct range range_of(const struct rawness *rawness)
{
	return (struct range){ rawness->low, rawness->high };
}

static struct rawness with_constant(struct rawness value, const struct strand *strand,
				    wide constant)
{
	struct range range = range_of(&value);
	enum ir_op op = strand->op;
	bool adds = op == IR_ADD || op == IR_OR;

	if (op != IR_ADD && op != IR_SUB)
		range.low = MAX(range.low, 0);
	range = range_of_operation(op, range, (struct range){ constant, constant });
	if (range.high >= ENDLESS)
		lower_grades(&value, GRADE_COMPUTED);
	set_range(&value, range, strand->type);
	if (adds && constant > 0 && !(has_range(&value) && value.low <= 0))
		lower_grade(&value, HAZARD_ZERO, GRADE_CHECKED);
	else if (!adds && op != IR_MUL && op != IR_SHL)
		value.grades[HAZARD_ZERO] = MAX(value.grades[HAZARD_ZERO], GRADE_COMPUTED);
	return value;
}

static struct rawness combined(struct rawness a, struct rawness b, const struct strand *strand)
{
	enum ir_op op = strand->op;
	bool grows = op == IR_ADD || op == IR_OR || op == IR_MUL;
	struct rawness out = { 0 };

	for (int hazard = 0; hazard < HAZARD_COUNT; hazard++) {
		uint8_t worse = MAX(a.grades[hazard], b.grades[hazard]);
		uint8_t better = MIN(a.grades[hazard], b.grades[hazard]);

		out.grades[hazard] = MAX(grows ? better : 0, MIN(worse, GRADE_COMPUTED));
	}
	if (op == IR_MUL)
		out.grades[HAZARD_ZERO] = MAX(a.grades[HAZARD_ZERO], b.grades[HAZARD_ZERO]);
	else if (!grows)
		out.grades[HAZARD_ZERO] = GRADE_COMPUTED;
	else if (a.grades[HAZARD_ZERO] == GRADE_CHECKED || b.grades[HAZARD_ZERO] == GRADE_CHECKED)
		out.grades[HAZARD_ZERO] = GRADE_CHECKED;
	a.low = MAX(a.low, 0);
	b.low = MAX(b.low, 0);
	if (grows && has_range(&a) && has_range(&b))
		set_range(&out, range_of_operation(op, range_of(&a), range_of(&b)), strand->type);
	return out;
}

static struct rawness result_of(const struct raw *raw, const struct strand *strand)
{
	const struct knot *a = &raw->knots.at[strand->a], *b = &raw->knots.at[strand->b];
	struct rawness left = output_of(a), right = output_of(b);
	enum ir_op op = strand->op;

	if (!left.grades[HAZARD_LARGE] && !right.grades[HAZARD_LARGE])
		return (struct rawness){ 0 };
	if (op == IR_CAST) {
		if (strand->type)
			set_range(&left, range_of(&left), strand->type);
		return left;
	}
	if (b->is_constant)
		return with_constant(left, strand, b->held.low);
	if (a->is_constant && (op == IR_ADD || op == IR_MUL || op == IR_AND || op == IR_OR))
		return with_constant(right, strand, a->held.low);
	left = combined(left, right, strand);
	if (a->is_constant && op == IR_SHL)
		lower_grade(&left, HAZARD_ZERO, GRADE_CHECKED);
	return left;
}

static bool absorb(struct rawness *held, struct rawness more)
{
	struct rawness old = *held;

	if (has_range(&more)) {
		held->low = has_range(&old) ? MIN(old.low, more.low) : more.low;
		held->high = has_range(&old) ? MAX(old.high, more.high) : more.high;
	}
	for (int hazard = 0; hazard < HAZARD_COUNT; hazard++)
		held->grades[hazard] = MAX(old.grades[hazard], more.grades[hazard]);
	return held->low != old.low || held->high != old.high ||
	       memcmp(held->grades, old.grades, sizeof(old.grades)) != 0;
}

static bool spread_input(struct raw *raw)
{
	bool changed = false;

	vec_each(strand, &raw->strands)
		changed |= absorb(&raw->knots.at[strand->to].held, result_of(raw, strand));
	return changed;
}

/* Which of its numbers a field holds where it is read, we cannot tell. */
static void doubt_mixed_fields(struct raw *raw)
{
	struct knot *knots = raw->knots.at;

	map_each(entry, &raw->doors) {
		const struct door *door = entry->value;

		if (knots[door->store].is_filled && !has_range(&knots[door->store].held))
			knots[door->shared].is_mixed = true;
	}
	map_each(entry, &raw->doors) {
		const struct door *door = entry->value;

		if (knots[door->shared].is_mixed)
			lower_grades(&knots[door->load].held, GRADE_ELSEWHERE);
	}
}

void web_solve(struct raw *raw)
{
	for (int round = 0; round < ROUNDS_MAX && spread_checks(raw); round++)
		continue;
	share_checks(raw);
	for (int round = 0; round < ROUNDS_MAX && spread_input(raw); round++)
		continue;
	doubt_mixed_fields(raw);
}
