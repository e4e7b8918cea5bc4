/*
 * Finding rows by a piece of their text without reading them all. finding_texts and wish_texts hold
 * every text that an item has had, under an index of trigrams. They only say where to look: the
 * filter is still applied to each row, so nothing is ever removed from them. Findings also have an
 * index of areas, which is used in the same way.
 *
 * Looking a row up costs far more than passing it in a list's own index. So a search that leads to
 * many rows is not used, and the list is walked: its matches are then a good part of what is read.
 */
#include <ctype.h>
#include <string.h>

#include "private.h"

enum { TRIGRAM = 3, FEW_ROWS = 1000, LOOKUP_COST = 16 };

/* A pattern that any text with this value fits, or NULL if it would have no trigram. */
static const char *pattern_of(struct arena *arena, const char *text)
{
	struct buf pattern = { 0 };
	int run = 0, longest = 0;

	buf_putc(&pattern, '%');
	for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
		bool plain = isascii(*c) && isalnum(*c);

		run = plain ? run + 1 : 0;
		longest = MAX(longest, run);
		if (plain || pattern.at[pattern.len - 1] != '%')
			buf_putc(&pattern, plain ? (char)tolower(*c) : '%');
	}
	buf_putc(&pattern, '%');
	text = buf_finish(&pattern, arena);
	return longest >= TRIGRAM ? text : NULL;
}

/* Gives none unless each value of the term has a pattern. */
static strings patterns_of(struct arena *arena, const struct filter_term *term)
{
	strings patterns = { 0 };

	if (term->negated ||
	    (term->key != FILTER_TEXT && term->key != FILTER_FILE && term->key != FILTER_FUNCTION))
		return patterns;
	vec_each(value, &term->values) {
		const char *pattern = pattern_of(arena, value->text);

		if (!pattern)
			return (strings){ 0 };
		vec_add(arena, &patterns, pattern);
	}
	return patterns;
}

static bool names_exactly(const struct filter_term *term, enum filter_key key)
{
	vec_each(value, &term->values)
		if (value->glob)
			return false;
	return term->key == key && !term->negated;
}

static void add_select(struct sql *sql, struct arena *arena, enum filter_subject subject,
		       const struct filter_term *term)
{
	strings patterns = patterns_of(arena, term);
	bool of_findings = subject == FILTER_FINDINGS;

	if (term->key == FILTER_AREA) {
		sql_raw(sql, "SELECT id FROM findings WHERE merged IN (0, 1) AND area IN (NULL");
		vec_each(value, &term->values)
			sql_add(sql, ", %s", value->text);
		sql_raw(sql, ") ORDER BY merged, area"); /* which keeps it to that index */
	}
	for (size_t i = 0; i < patterns.len; i++) {
		const char *text = term->values.at[i].text;

		buf_printf(&sql->text, "%sSELECT item FROM %s_texts", i ? " UNION ALL " : "",
			   of_findings ? "finding" : "wish");
		sql_add(sql, " WHERE words LIKE %s", patterns.at[i]);
		if (of_findings && term->key == FILTER_TEXT && may_be_id(text))
			sql_add(sql,
				" UNION ALL SELECT id FROM findings WHERE id BETWEEN %s AND %s",
				text, arena_printf(arena, "%sz", text));
	}
}

bool may_be_id(const char *text)
{
	size_t len = strlen(text);

	return len >= 4 && strspn(text, "0123456789abcdef") == len;
}

/* A window ends once it is full, so for one the list's own index is soon the cheaper. */
static int most_worth_looking_up(int64_t *out, struct store *store, enum filter_subject subject,
				 bool window)
{
	size_t all = 0;

	if (!window && store_count(&all, store, subject, NULL))
		return -1;
	*out = MAX((int64_t)all / LOOKUP_COST, FEW_ROWS);
	return 0;
}

int search_choose(const struct filter_term **out, struct store *store, enum filter_subject subject,
		  const struct filter *filter, bool window)
{
	int64_t fewest = 0, found;

	*out = NULL;
	if (subject != FILTER_FINDINGS && subject != FILTER_WISHES)
		return 0;
	/* A repository's own rows are few enough. */
	vec_each(term, &filter->terms)
		if (names_exactly(term, FILTER_REPO) && term->values.len == 1)
			return 0;
	vec_each(term, &filter->terms) {
		struct sql sql = { 0 };

		/* The index of areas is enough for a count. */
		if (!patterns_of(&store->scratch, term).len &&
		    !(window && subject == FILTER_FINDINGS && names_exactly(term, FILTER_AREA)))
			continue;
		if (!*out && !fewest && most_worth_looking_up(&fewest, store, subject, window))
			return -1;
		sql_raw(&sql, "SELECT count(*) FROM (");
		add_select(&sql, &store->scratch, subject, term);
		sql_add(&sql, " LIMIT %jd) AS found", fewest);
		if (sql_rows(INTO_ONE(&found, NULL, row_as_int), store, &sql))
			return -1;
		if (found < fewest) {
			fewest = found;
			*out = term;
		}
	}
	return 0;
}

void search_add(struct sql *sql, struct store *store, enum filter_subject subject,
		const struct filter_term *term)
{
	buf_printf(&sql->text, " AND id%s", store->driver->ops->among[0]);
	add_select(sql, &store->scratch, subject, term);
	sql_raw(sql, store->driver->ops->among[1]);
}
