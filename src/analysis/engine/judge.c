/*
 * How sure we are. Failing to prove an operation safe shows nothing, as the facts may merely be
 * all that we know. It is bad only if the values that decide it are chosen, so that whatever the
 * facts allow can really happen. In between, the value that we know too little of is named.
 */
#include "run.h"

/* A counter that can pass its buffer by more than this has a bound that we did not find. */
enum { COUNTER_EXCESS_MAX = 1 << 20, BUFFER_MAX = 1 << 24, LIMIT_DEPTH = 2 };

struct sighting sighting_at(struct run *run, const struct state *state, enum fault fault,
			    const struct ir_expr *expr)
{
	return (struct sighting){ .fault = fault,
				  .site = run_site(run, expr),
				  .trail = state->trail,
				  .damaged = state->damaged };
}

void sighting_count(struct run *run, enum class_id class)
{
	const struct context *context = run->site.context;
	const struct ir_stmt *stmt = run->site.stmt;

	for (; context->parent; context = context->parent)
		stmt = context->call;
	run->examined[stmt ? stmt->number : context->body->stmt_count] |= 1 << class;
}

void sighting_add(struct run *run, const struct sighting *sighting)
{
	enum class_id class = fault_kinds[sighting->fault].attack_class;

	sighting_count(run, class);
	if (sighting->outcome != OUTCOME_SAFE && sighting->inputs) {
		run->summary->open |= sighting->inputs;
		run->summary->open_classes |= 1 << class;
	}
	if (sighting->outcome >= OUTCOME_DOUBT || sighting->pending || run->plan->careful)
		vec_push(&run->sightings, *sighting);
}

void sighting_refute(struct sighting *sighting)
{
	sighting->outcome = OUTCOME_DOUBT;
	sighting->unknown = sighting->culprit;
	sighting->minor = sighting->is_refuted = true;
}

static enum attacker steering_attacker(const struct turn *turn)
{
	enum attacker attacker = ATTACKER_NONE;

	for (; turn; turn = turn->previous)
		attacker = MAX(attacker, term_attacker(turn->tested));
	return attacker;
}

/* A path that cannot happen takes two guesses that contradict each other. */
void judge_certain(struct sighting *sighting, const struct origin *origin)
{
	const struct turn *turn = sighting->trail;
	uint32_t guesses = turn ? turn->guesses : 0;

	sighting->origin = origin;
	sighting->outcome = OUTCOME_BAD;
	sighting->attacker = MAX(sighting->attacker, steering_attacker(turn));
	/* In `size(kind) && n / size(kind)`, the two results are one. */
	if (origin && origin->repeated && turn) {
		sighting->outcome = OUTCOME_DOUBT;
		sighting->check = &turn->site;
		sighting->minor = true;
		return;
	}
	if (!origin || guesses <= origin->guesses ||
	    (guesses == 1 && !origin->site.context->parent && !origin->returned))
		return;
	while (turn->previous && turn->previous->guesses == guesses)
		turn = turn->previous;
	sighting->outcome = OUTCOME_DOUBT;
	sighting->check = &turn->site;
	sighting->minor = guesses > origin->guesses + 1;
}

static const struct site *vetting_of(const struct symbol *symbol)
{
	const struct site *check = symbol->vetted;

	if (symbol->kind != SYMBOL_DERIVED || (symbol->op != IR_MUL && symbol->tested))
		return check;
	for (int side = 0; side < 1 + !!symbol->b; side++)
		term_each(part, side ? symbol->b : symbol->a)
			check = check ? check : part->symbol->vetted;
	return check;
}

/* What checks have put in the way of a chosen value, and we cannot see through. */
struct hindrance {
	const struct symbol *limiter; /* a value that we neither know nor choose */
	const struct site *check;     /* on a chosen one */
};

static bool is_limiter(const struct symbol *symbol, const struct symbol *limited)
{
	return !symbol->chosen &&
	       (symbol->kind != SYMBOL_COUNTER || limited->kind == SYMBOL_COUNTER) &&
	       (symbol->kind != SYMBOL_MERGE || symbol->op != IR_ADD);
}

/* A pointer that is compared with the one whose offset this is does as a length would. */
static bool may_limit(const struct term *form)
{
	term_each(part, form)
		if (part->symbol->is_address && part->symbol->extent)
			return true;
	return !term_has_address(form);
}

/* A value can go no further than those that limit it, nor those than theirs. */
static void find_hindrance(struct hindrance *out, const facts *known, const struct symbol *symbol,
			   bool upwards, int depth)
{
	for (size_t i = 0; i < known->len && !out->limiter; i++) {
		const struct fact *fact = known->at[i];
		int64_t factor = fact->relates ? term_factor(fact->form, symbol) : 0;

		if (!factor || !may_limit(fact->form) ||
		    ((factor > 0) == upwards ? fact->range.high >= ENDLESS
					     : fact->range.low <= -ENDLESS))
			continue;
		term_each(other, fact->form) {
			const struct symbol *limit = other->symbol;

			if ((other->factor > 0) == (factor > 0) || limit->extent || out->limiter)
				continue;
			if (is_limiter(limit, symbol))
				out->limiter = limit;
			if (limit->chosen && symbol->kind == SYMBOL_COUNTER && vetting_of(limit))
				out->check = vetting_of(limit);
			if (limit->chosen && symbol->kind == SYMBOL_COUNTER && depth)
				find_hindrance(out, known, limit, upwards, depth - 1);
		}
	}
}

static void blame(struct sighting *sighting, const struct symbol *symbol)
{
	const struct symbol *old = sighting->culprit;

	sighting->inputs |= symbol->inputs;
	sighting->attacker = MAX(sighting->attacker, symbol->attacker);
	if (!old || symbol->attacker > old->attacker ||
	    (symbol->attacker == old->attacker && symbol->chosen >= old->chosen))
		sighting->culprit = symbol;
}

/* Whether a value that we do not choose is suspect, and not just beyond the analysis. */
static bool is_suspect(const struct symbol *symbol)
{
	if (symbol->kind == SYMBOL_RESULT && symbol->foreign)
		return true;
	if (symbol->kind == SYMBOL_MERGE || symbol->kind == SYMBOL_COUNTER)
		return false;
	if (symbol->kind == SYMBOL_DERIVED && symbol->source)
		return is_suspect(symbol->source);
	return symbol->attacker;
}

void judge_possible(struct sighting *sighting, const facts *known, const struct term *measure,
		    int direction)
{
	bool suspect = false, any_chosen = false;

	sighting->measure = measure;
	term_each(part, measure) {
		const struct symbol *symbol = part->symbol;
		struct range range = facts_symbol_range(known, symbol);

		if (range.low == range.high)
			continue;
		blame(sighting, symbol);
		sighting->damaged |= symbol->kind == SYMBOL_LOST;
		/* What a product is at the least rests on facts that are not linear. */
		if (!symbol->chosen || ((symbol->op == IR_MUL || symbol->pieced) &&
					part->factor < 0 && direction > 0)) {
			if (!sighting->unknown || is_suspect(symbol))
				sighting->unknown = symbol;
			suspect |= is_suspect(symbol);
			continue;
		}
		any_chosen |= symbol->attacker && symbol->kind != SYMBOL_COUNTER;

		struct hindrance hindrance = { .check = vetting_of(symbol) };

		find_hindrance(&hindrance, known, symbol, part->factor * direction > 0,
			       LIMIT_DEPTH);
		if (hindrance.check)
			sighting->check = hindrance.check;

		const struct symbol *limiter = hindrance.limiter;

		if (!limiter && symbol->kind == SYMBOL_COUNTER && symbol->a &&
		    !term_is_chosen(symbol->a))
			limiter = term_symbol(symbol->a);
		if (limiter) {
			sighting->inputs |= limiter->inputs;
			sighting->unknown = sighting->unknown ? sighting->unknown : limiter;
		}
	}
	if (!sighting->unknown && !sighting->check) {
		sighting->outcome = OUTCOME_BAD;
		return;
	}
	bool blurred = sighting->unknown && !is_suspect(sighting->unknown) &&
		       (sighting->unknown->kind == SYMBOL_MERGE ||
			sighting->unknown->kind == SYMBOL_COUNTER);

	sighting->outcome = suspect || (any_chosen && !blurred) ? OUTCOME_DOUBT : OUTCOME_OPEN;
	sighting->minor = sighting->unknown &&
			  !(sighting->unknown->kind == SYMBOL_RESULT && sighting->unknown->foreign);
}

/* The excess with each value that we do not choose at its most harmless; NULL if it has none. */
static const struct term *chosen_part(struct run *run, const facts *known,
				      const struct term *excess)
{
	struct sum rest = sum_of(excess);

	term_each(part, excess) {
		if (part->symbol->chosen)
			continue;

		struct range range = facts_symbol_range(known, part->symbol);
		wide least = wide_times(part->factor > 0 ? range.low : range.high, part->factor);

		/* A buffer whose size has nothing to do with the input is not taken to be vast. */
		if (part->factor < 0 && !part->symbol->attacker &&
		    part->symbol->kind != SYMBOL_MERGE && part->symbol->kind != SYMBOL_RESULT)
			least = MAX(least, -BUFFER_MAX);
		if (least < -BUFFER_MAX)
			return NULL;
		sum_add(&rest, part->symbol->term, -(wide)part->factor);
		rest.constant += least;
	}
	return rest.count ? term_intern(&run->terms, &rest) : NULL;
}

const struct symbol *term_counter(const struct term *term)
{
	term_each(part, term)
		if (part->symbol->kind == SYMBOL_COUNTER)
			return part->symbol;
	return NULL;
}

bool turn_tests_alone(const struct turn *turn, const struct symbol *counter)
{
	for (; turn; turn = turn->previous)
		if (turn->tested->count == 1 && turn->tested->parts[0].symbol == counter)
			return true;
	return false;
}

/* Its loop compares it with something, yet nothing that we still know limits it. */
static bool has_lost_bound(const facts *known, const struct symbol *counter)
{
	vec_each(at, known) {
		int64_t factor = term_factor((*at)->form, counter);

		if (factor > 0 ? (*at)->range.high < ENDLESS
			       : factor && (*at)->range.low > -ENDLESS)
			return false;
	}
	return counter->tested;
}

/* The last test was of what a loop has made of these very values, in a way that we do not know. */
static bool is_behind_lost_count(const struct sighting *sighting, const struct term *excess)
{
	bool is_lost = false;

	if (!sighting->trail)
		return false;
	term_each(part, sighting->trail->tested) {
		const struct symbol *count = part->symbol;

		if (count->kind != SYMBOL_MERGE || count->chosen || count->is_address)
			return false;
		is_lost |= !count->junction && count->id > term_age(excess);
	}
	return is_lost;
}

/* Nothing in it is free: tests of the program's own state have fixed all that input might move. */
static bool is_pinned_by_state(const facts *known, const struct term *excess)
{
	bool has_state = false;

	term_each(part, excess) {
		const struct symbol *symbol = part->symbol;
		struct range range = facts_symbol_range(known, symbol);

		if (symbol->chosen && range.low != range.high)
			return false;
		has_state |= !symbol->chosen && range.low == range.high &&
			     (symbol->kind == SYMBOL_LOAD || symbol->kind == SYMBOL_MERGE);
	}
	return has_state;
}

/* Nothing ties a counter to that of another loop, or to the length of the string that it walks. */
static bool has_lost_tie(const struct term *excess)
{
	term_each(counter, excess) {
		if (counter->symbol->kind != SYMBOL_COUNTER || counter->factor < 0)
			continue;
		term_each(part, excess) {
			const struct symbol *other = part->symbol;

			if (part->factor < 0 &&
			    (other->kind == SYMBOL_COUNTER ||
			     (other->kind == SYMBOL_LENGTH && other->a && counter->symbol->walked &&
			      term_base(other->a) == counter->symbol->walked)))
				return true;
		}
	}
	return false;
}

void judge_excess(struct sighting *sighting, struct run *run, const facts *known,
		  const struct term *excess)
{
	sighting->outcome = OUTCOME_OPEN;
	sighting->measure = excess;
	if (!excess || term_has_address(excess))
		return;

	struct sum sum = sum_of(excess);
	wide high = facts_high(known, &sum, 0, EFFORT_FULL);

	if (high <= 0) {
		sighting->outcome = OUTCOME_SAFE;
		return;
	}
	if (!excess->count) {
		judge_certain(sighting, sighting->origin);
		/* A helper that serves objects of several sizes tells them apart by what we cannot
		 * follow. */
		if (sighting->site.context->parent && sighting->trail &&
		    sighting->trail->guesses > run->guesses_at_call)
			sighting_refute(sighting);
		return;
	}

	const struct term *chosen = term_is_chosen(excess) ? NULL : chosen_part(run, known, excess);
	const struct symbol *counter = term_counter(excess);
	wide chosen_high = high;

	if (chosen) {
		sum = sum_of(chosen);
		chosen_high = facts_high(known, &sum, 0, EFFORT_FULL);
		if (chosen_high <= 0 ||
		    (chosen->constant < -BUFFER_MAX / 2 && !term_is_wild(chosen)))
			chosen = NULL;
	}
	judge_possible(sighting, known, chosen ? chosen : excess, 1);
	trust_judge(sighting, known, chosen ? chosen : excess, HAZARD_LARGE);
	sighting->measure = excess;
	/* The size that was set aside may be tied to the input after all. */
	if (chosen && sighting->outcome == OUTCOME_BAD &&
	    !witness_exists(known, excess, (struct range){ 1, ENDLESS }))
		sighting_refute(sighting);
	if (counter && sighting->outcome == OUTCOME_BAD && high > COUNTER_EXCESS_MAX &&
	    !sighting->attacker)
		sighting->outcome = OUTCOME_OPEN;
	if (counter && sighting->outcome == OUTCOME_BAD && term_factor(excess, counter) > 0 &&
	    has_lost_bound(known, counter))
		sighting_refute(sighting);
	if (sighting->outcome == OUTCOME_BAD && high > NEAR_MISS && has_lost_tie(excess))
		sighting_refute(sighting);
	if (sighting->outcome == OUTCOME_BAD &&
	    ((chosen_high <= NEAR_MISS && is_behind_lost_count(sighting, excess)) ||
	     (!sighting->is_raw && is_pinned_by_state(known, excess))))
		sighting_refute(sighting);
	/* A search that may end early, but whose own test lets it go a little too far. */
	if (counter && excess->count == 1 && sighting->outcome == OUTCOME_OPEN &&
	    high <= NEAR_MISS && excess->parts[0].factor > 0 &&
	    turn_tests_alone(sighting->trail, counter)) {
		sighting->outcome = OUTCOME_DOUBT;
		sighting->minor = false;
	}
}
