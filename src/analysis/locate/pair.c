/*
 * Pairs: one claim, in the flawed code and in the fixed. Both sides are sliced the same way, back
 * from the sink along its chain, and have no comments, which would give the fixed one away.
 */
#include <stdlib.h>
#include <string.h>

#include "locate.h"
#include "source.h"
#include "spoor/text.h"

enum { POINTS_KEPT = 60, LINES_OF_A_STATEMENT = 6 };

static bool shares_any(const mentions *needed, const mentions *read)
{
	vec_each(mention, read)
		if (mention->weight == 1 && mentions_weight(needed, mention->variable))
			return true;
	return false;
}

/* By point: whether the station hangs on it. With no point, the whole function leads on. */
static bool *slice_back(struct arena *arena, const struct station *station)
{
	const struct routine *routine = station->routine;
	uint32_t last = station->point ? station->point->index : routine->point_count - 1;
	bool *kept = arena_alloc(arena, routine->point_count, sizeof(bool));
	bool *leads = arena_alloc(arena, routine->point_count, sizeof(bool));
	bool *decides = arena_alloc(arena, routine->body->block_count, sizeof(bool));
	mentions needed = { 0 };

	for (uint32_t i = last + 1, count = 0; i-- && count < POINTS_KEPT;) {
		const struct point *point = &routine->points[i];

		leads[i] = i == last || !station->point;
		for (uint32_t n = 0; n < point_next_count(point); n++)
			leads[i] |= leads[point_next(routine, point, n)->index];
		kept[i] = leads[i] && *point_text(routine, point) &&
			  (i == last || !station->point || (point->exit && decides[point->block]) ||
			   (point->writes && mentions_weight(&needed, point->writes)) ||
			   (!point->writes && shares_any(&needed, &point->reads)) ||
			   point->position.line == (uint32_t)station->line ||
			   call_releases(routine, point));
		if (!kept[i])
			continue;
		count++;
		mentions_add(arena, &needed, &point->reads, 1);
		vec_each(sink, &point->sinks)
			mentions_add(arena, &needed, &sink->operands, 1);
		vec_each(block, &routine->flow->blocks[point->block].controllers)
			decides[*block] = true;
	}
	return kept;
}

static void mark_statement(bool *marked, const strings *lines, size_t line, const char *enders)
{
	for (size_t at = line; at && at <= lines->len && at < line + LINES_OF_A_STATEMENT; at++) {
		marked[at] = true;
		if (strpbrk(lines->at[at - 1], enders))
			return;
	}
}

static void add_slice(waypoints *out, struct inquest *inquest, const struct station *station)
{
	const struct routine *routine = station->routine;
	struct arena *arena = &inquest->arena;
	const char *text = edition_text(routine->scope->edition, routine->ir->file);
	strings lines = lines_split(arena, source_without_comments(arena, text ? text : ""));
	bool *marked = arena_alloc(arena, lines.len + 1, sizeof(bool));
	const bool *kept = slice_back(arena, station);

	mark_statement(marked, &lines, routine->ir->first_line, "{");
	mark_statement(marked, &lines, (size_t)station->line, ";");
	for (uint32_t i = 0; i < routine->point_count; i++)
		if (kept[i])
			mark_statement(marked, &lines, routine->points[i].position.line, ";");
	for (size_t i = 0; station->changed && i < station->changed->len; i++)
		mark_statement(marked, &lines, station->changed->at[i]->position.line, ";");
	vec_each(loop, &routine->loops)
		for (uint32_t i = 0;
		     (int)loop->position.line == station->line && i < routine->point_count; i++)
			if (loop->blocks[routine->points[i].block])
				mark_statement(marked, &lines, routine->points[i].position.line,
					       ";");
	for (size_t line = 1; line <= lines.len; line++) {
		if (!marked[line] || !*text_trim(arena, lines.at[line - 1]))
			continue;

		struct waypoint point = waypoint_at(inquest, routine, (int)line, NULL);
		point.source = text_trim(inquest->results, lines.at[line - 1]);
		vec_add(inquest->results, out, point);
	}
}

static struct specimen specimen_of(struct inquest *inquest, const struct way *way,
				   const struct givens *givens, const char *revision)
{
	struct specimen specimen = { revision, way->claim, .givens = *givens };

	specimen.claim.title = inquest->out->triggers.at[0].at.step.note;
	vec_each(station, &way->stations)
		add_slice(&specimen.slice, inquest, station);
	return specimen;
}

static bool read_alike(const waypoints *a, const waypoints *b)
{
	for (size_t i = 0; i < MIN(a->len, b->len); i++)
		if (!same(a->at[i].source, b->at[i].source))
			return false;
	return a->len == b->len;
}

int pair_make(struct inquest *inquest)
{
	const struct candidate *best = inquest->chosen.at[0];
	struct located *out = inquest->out;
	struct way flawed = way_of(inquest, best), fixed;

	if (!out->commit || !out->parent) {
		out->unpaired = "both sides of a pair must be commits";
		return 0;
	}
	if (way_in_fix(&fixed, inquest, best, &flawed))
		return -1;
	if (!fixed.stations.len) {
		out->unpaired =
			"the fix removes the operation, so the two sides have no sink in common";
		return 0;
	}

	flawed.stations.at[0].changed = &best->fact.edit->removed;
	if (fixed.stations.at[0].routine == best->fact.edit->function->after)
		fixed.stations.at[0].changed = &best->fact.edit->added;

	struct givens givens = givens_of(inquest->results, best);
	struct pair pair = { out->repo, out->location, out->reference,
			     specimen_of(inquest, &flawed, &givens, out->parent),
			     specimen_of(inquest, &fixed, &givens, out->commit) };
	if (read_alike(&pair.flawed.slice, &pair.fixed.slice))
		out->unpaired = "the change is not among the lines that lead to the trigger";
	else
		out->pair = arena_copy(inquest->results, &pair, sizeof(pair));
	return 0;
}
