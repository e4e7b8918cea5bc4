/* A candidate's way from the patched function to its sink, and the same way in the fixed code. */
#include "locate.h"

static void add_stations(struct way *way, struct arena *arena, const struct frame *frame,
			 struct station station)
{
	if (frame->from) {
		const struct point *point = frame->is_caller ? NULL : frame->call;

		add_stations(way, arena, frame->from,
			     (struct station){ frame->from->routine, point,
					       point ? (int)point->position.line : 0, point,
					       NULL });
	}
	vec_add(arena, &way->stations, station);
}

static void state_claim(struct way *way, struct inquest *inquest, int cwe)
{
	const struct station *last = vec_last(&way->stations);

	way->claim = (struct claim){ waypoint_at(inquest, last->routine, last->line, NULL).step,
				     .attack_class = class_of_cwe(cwe)->name, .cwe = cwe };
	vec_each(station, &way->stations) {
		if (station->calls_next)
			vec_add(inquest->results, &way->claim.sites,
				waypoint_at(inquest, station->routine, station->line, NULL).step);
	}
}

struct way way_of(struct inquest *inquest, const struct candidate *candidate)
{
	const struct fact *fact = &candidate->fact;
	struct way way = { 0 };

	add_stations(&way, &inquest->arena, fact->frame,
		     (struct station){ fact->frame->routine, fact->point,
				       (int)candidate->sink->position.line, false, NULL });
	state_claim(&way, inquest, candidate_cwe(candidate));
	return way;
}

static bool does_likewise(const struct point *old, const struct point *new, enum weakness weakness)
{
	if (point_is_call(old) || point_is_call(new))
		return point_is_call(old) && point_is_call(new) &&
		       same(call_name(old->stmt), call_name(new->stmt));
	vec_each(sink, &new->sinks)
		if (sink->weakness == weakness && !old->stmt == !new->stmt)
			return true;
	return false;
}

/* A point that the fix rewrote is now among those that took its place. */
static const struct point *successor(const struct routine *before, const struct routine *after,
				     const struct point *old, enum weakness weakness)
{
	edits all = { 0 };
	const struct comparison *function = compare_routines(before, after, &all);

	if (function->in_after[old->index])
		return function->in_after[old->index];
	for (uint32_t i = 0; i < after->point_count; i++)
		if (!function->in_before[i] && same(after->points[i].text, old->text))
			return &after->points[i];
	vec_each(edit, &all)
		vec_each(removed, &(*edit)->removed)
			for (size_t i = (*edit)->added.len; *removed == old && i--;)
				if (does_likewise(old, (*edit)->added.at[i], weakness))
					return (*edit)->added.at[i];
	return NULL;
}

static int load_way(struct scope *after, const struct frame *frame)
{
	for (; frame; frame = frame->from) {
		const struct function *function = frame->function;

		if (!scope_function(after, function->file, function->name) &&
		    edition_find(after->edition, function->unit->file) &&
		    scope_load(after, function->unit->file))
			return -1;
	}
	return 0;
}

int way_in_fix(struct way *out, struct inquest *inquest, const struct candidate *candidate,
	       const struct way *flawed)
{
	struct way way = { 0 };

	*out = way;
	if (load_way(&inquest->after, candidate->fact.frame))
		return -1;
	vec_each(old, &flawed->stations) {
		const struct ir_function *ir = old->routine->ir;
		const struct function *now =
			scope_function(&inquest->after, ir->file, ir->symbol->name);
		struct station new = { .calls_next = old->calls_next };

		if (!now)
			return 0;
		new.routine = routine_of(&inquest->after, now->ir);
		if (old->point && !(new.point = successor(old->routine, new.routine, old->point,
							  candidate->sink->weakness)))
			return 0;
		if (new.point)
			new.line = (int)new.point->position.line + old->line -
				   (int)old->point->position.line;
		vec_add(&inquest->arena, &way.stations, new);
	}
	state_claim(&way, inquest, flawed->claim.cwe);
	*out = way;
	return 0;
}
