/* Two analysts who decide the same thing: the second is shown what the first has said. */
#include "private.h"
#include "spoor/words.h"

/* The event that gave a field its value. An undo takes back the one before it. */
static const struct event *in_force(struct arena *arena, const events *history,
				    enum event_kind kind, const char *consumer)
{
	VEC(const struct event *) stack = { 0 };

	vec_each(event, history) {
		if (event->kind != kind || !same(event->consumer, consumer))
			continue;
		if (!event->undo)
			vec_add(arena, &stack, event);
		else if (stack.len)
			stack.len--;
	}
	return stack.len ? *vec_last(&stack) : NULL;
}

/* To resolve what another has confirmed is to agree with them. */
static bool goes_against(const char *value, const char *standing)
{
	return standing && !same(value, standing) &&
	       !(same(value, "resolved") && same(standing, "confirmed"));
}

int conflict_check(struct triage *triage, const char *id, const char *consumer, const char *value)
{
	struct arena *arena = SCRATCH(triage);
	events history;

	if (triage->insists)
		return 0;
	if (store_events(&history, arena, triage->store, id))
		return -1;

	const struct event *theirs =
		in_force(arena, &history, consumer ? EVENT_OVERRULE : EVENT_DECISION, consumer);
	if (!theirs || same(theirs->who, triage->who) || !goes_against(value, theirs->value))
		return 0;

	const char *deed =
		consumer ? arena_printf(arena, "made %s %s in %s", id, theirs->value, consumer)
			 : arena_printf(arena, "%s %s", theirs->value, id);
	triage->contested = true;
	return fail_input("%s has %s (%s): %s", theirs->who, deed, words_time(arena, theirs->when),
			  theirs->why ? theirs->why : "no reason was given");
}
