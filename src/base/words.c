/* Figures, times and names in words. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "spoor/words.h"

const char *words_duration(struct arena *arena, int64_t milliseconds)
{
	int64_t seconds = MAX(milliseconds, 0) / 1000, minutes = seconds / 60, hours = minutes / 60;

	if (!minutes)
		return arena_printf(arena, "%" PRId64 "s", seconds);
	if (!hours)
		return arena_printf(arena, "%" PRId64 "m", minutes);
	if (hours < 48)
		return arena_printf(arena, "%" PRId64 "h%02" PRId64, hours, minutes % 60);
	return arena_printf(arena, "%" PRId64 "d", hours / 24);
}

const char *words_elapsed(struct arena *arena, int64_t milliseconds)
{
	return milliseconds < 1000 ? arena_printf(arena, "%" PRId64 "ms", MAX(milliseconds, 0))
				   : words_duration(arena, milliseconds);
}

const char *words_time(struct arena *arena, int64_t when)
{
	time_t then = (time_t)(when / 1000), now = (time_t)(clock_now() / 1000);
	struct tm that, today;
	char text[32];

	if (!localtime_r(&then, &that) || !localtime_r(&now, &today))
		return "";
	if (that.tm_year == today.tm_year && that.tm_yday == today.tm_yday)
		strftime(text, sizeof(text), "%H:%M", &that);
	else
		strftime(text, sizeof(text), "%Y-%m-%d %H:%M", &that);
	return arena_strdup(arena, text);
}

const char *words_count(struct arena *arena, size_t count, const char *noun)
{
	if (count == 1)
		return arena_printf(arena, "1 %s", noun);
	if (ends_with(noun, "ry") || ends_with(noun, "ly"))
		return arena_printf(arena, "%zu %.*sies", count, (int)strlen(noun) - 1, noun);
	return arena_printf(arena, "%zu %s%s", count, noun, ends_with(noun, "sh") ? "es" : "s");
}

const char *words_amount(struct arena *arena, int64_t amount)
{
	if (amount < 1000)
		return arena_printf(arena, "%" PRId64, amount);
	return amount < 1000000 ? arena_printf(arena, "%.1fk", (double)amount / 1e3)
				: arena_printf(arena, "%.1fM", (double)amount / 1e6);
}

const char *words_spaced(struct arena *arena, const char *word)
{
	char *spaced = arena_strdup(arena, word ? word : "");

	for (char *at = spaced; (at = strchr(at, '_'));)
		*at = ' ';
	return spaced;
}

const char *words_path(struct arena *arena, const char *typed)
{
	const char *home = getenv("HOME");

	if (!home || (!same(typed, "~") && !starts_with(typed, "~/")))
		return typed;
	return arena_printf(arena, "%s%s", home, typed + 1);
}
