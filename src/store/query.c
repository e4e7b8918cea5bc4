/*
 * From filters and orders to SQL. Every order is a list of keys that all rise and that end in
 * something unique, so reversing a list is turning each key round, and an item's position is the
 * number of rows whose keys, taken as one value, are below its own.
 */
#include <string.h>

#include "private.h"

#define LIKE " LIKE %s ESCAPE '\\'"
#define BY_RISK "rank", "repo", "file", "line", "id"
/* These two are spelled as in their indexes. */
#define WORST_FIRST \
	("CASE severity WHEN 'critical' THEN 0 WHEN 'high' THEN 1 WHEN 'medium' THEN 2 ELSE 3 END")
#define OPEN_FIRST                                                     \
	("CASE status WHEN 'confirmed' THEN 0 WHEN 'ambiguous' THEN 1" \
	 " WHEN 'candidate' THEN 2 WHEN 'rejected' THEN 3 ELSE 4 END")

enum { ORDER_COUNT = ORDER_REVIEW + 1, KEYS_MAX = 7 };

static const struct subject {
	const char *table;
	const char *words, *cased_words;
	const char *orders[ORDER_COUNT][KEYS_MAX];
} subjects[] = {
	[FILTER_FINDINGS] = {
		.table = "findings",
		.words = "words",
		.cased_words = "coalesce(title, '') || ' ' || file || ' ' || coalesce(function, '')",
		.orders = {
			[ORDER_USUAL] = { BY_RISK },
			[ORDER_PLACE] = { "repo", "file", "line", "id" },
			[ORDER_NEWEST] = { "changed", "id" },
			[ORDER_ID] = { "id" },
			[ORDER_SEVERITY] = { WORST_FIRST, BY_RISK },
			[ORDER_CLASS] = { "attack_class", BY_RISK },
			[ORDER_STATUS] = { OPEN_FIRST, BY_RISK },
			[ORDER_REVIEW] = { "review_rank", "repo", "file", "line", "id" },
		},
	},
	[FILTER_TASKS] = {
		.table = "tasks",
		.cased_words = "stage || ' ' || repo || ' ' || coalesce(area, '') || ' ' ||"
			       " coalesce(attack_class, '') || ' ' || coalesce(finding, '') || ' ' ||"
			       " coalesce(consumer, '') || ' ' || coalesce(hint, '') || ' ' ||"
			       " coalesce(action, '') || ' ' || coalesce(error, '')",
		.orders = {
			[ORDER_USUAL] = { "lane", "place", "id" },
			[ORDER_PLACE] = { "repo", "id" },
			[ORDER_NEWEST] = { "id" },
			[ORDER_ID] = { "id" },
		},
	},
	[FILTER_WISHES] = {
		.table = "wishes",
		.words = "words",
		.cased_words = "repo || ' ' || need",
		.orders = {
			[ORDER_USUAL] = { "rank", "repo", "kind", "subject" },
			[ORDER_PLACE] = { "repo", "kind", "subject" },
			[ORDER_NEWEST] = { "id" },
			[ORDER_ID] = { "id" },
		},
	},
	[FILTER_CELLS] = {
		.table = "cells",
		.cased_words = "repo || ' ' || area || ' ' || attack_class",
		.orders = { [ORDER_USUAL] = { "repo", "area", "attack_class" } },
	},
};

static const char *const columns_of[] = {
	[FILTER_SEVERITY] = "severity",
	[FILTER_STATUS] = "status",
	[FILTER_VERDICT] = "verdict",
	[FILTER_LIFE] = (LIFE_SHOWN),
	[FILTER_REPO] = "repo",
	[FILTER_AREA] = "area",
	[FILTER_CLASS] = "attack_class",
	[FILTER_CWE] = "cwe",
	[FILTER_FILE] = "file",
	[FILTER_FUNCTION] = "function",
	[FILTER_ID] = "id",
	[FILTER_REACH] = "consumer",
	[FILTER_UNREACH] = "consumer",
	[FILTER_UNCERTAIN] = "consumer",
	[FILTER_REASON] = "reason_code",
	[FILTER_ATTACKER] = "attacker",
	[FILTER_ASSIGNEE] = "assignee",
	[FILTER_ENGINE] = "engine",
	[FILTER_MISSING] = "missing_subject",
	[FILTER_OWNER] = "coalesce(assignee, owner)",
	[FILTER_JUDGEMENT] = "judgement",
	[FILTER_ORIGIN] = "origin",
	[FILTER_STAGE] = "stage",
	[FILTER_STATE] = "state",
	[FILTER_FINDING] = "finding",
	[FILTER_CONSUMER] = "consumer",
	[FILTER_KIND] = "kind",
	[FILTER_COUNT] = "askers",
	[FILTER_VIEW] = NULL,
};

static const int flag_bits[FILTER_FLAG_COUNT] = {
	[IS_OPEN] = FLAG_OPEN,		 [IS_INBOX] = FLAG_INBOX,
	[IS_DECIDED] = FLAG_DECIDED,	 [IS_OVERRULED] = FLAG_OVERRULED | FLAG_TRACE_OVERRULED,
	[IS_REACHABLE] = FLAG_REACHABLE, [IS_UNREACHABLE] = FLAG_UNREACHABLE,
	[IS_UNCERTAIN] = FLAG_UNCERTAIN, [IS_TRACED] = FLAG_TRACED,
	[IS_STALE] = FLAG_STALE,	 [IS_SPLIT] = FLAG_SPLIT,
	[IS_REVIEW] = FLAG_REVIEW,	 [IS_ESCALATED] = FLAG_ESCALATED,
	[IS_HELD] = FLAG_HELD,		 [IS_ASSIGNED] = FLAG_ASSIGNED,
	[IS_PRESENT] = FLAG_PRESENT,	 [IS_RETURNED] = FLAG_RETURNED,
};

struct compiler {
	struct sql *sql;
	struct arena *arena;
	enum filter_subject subject;
	const struct filter *filter;
};

/* A value as a pattern for LIKE, between two other pieces of pattern. */
static char *pattern(struct arena *arena, const char *before, const struct filter_value *value,
		     const char *after)
{
	struct buf text = { 0 };

	buf_puts(&text, before);
	for (const char *c = value->text; *c; c++) {
		if (strchr("%_\\", *c))
			buf_putc(&text, '\\');
		buf_putc(&text, *c == '*' && value->glob ? '%' : *c);
	}
	buf_puts(&text, after);
	return buf_finish(&text, arena);
}

static void match_name(const struct compiler *c, const char *column,
		       const struct filter_value *value)
{
	sql_raw(c->sql, column);
	if (value->glob)
		sql_add(c->sql, LIKE, pattern(c->arena, "", value, ""));
	else
		sql_add(c->sql, " = %s", value->text);
}

static void match_id(const struct compiler *c, const char *column, const char *prefix)
{
	sql_raw(c->sql, column);
	sql_add(c->sql, " BETWEEN %s AND %s", prefix, arena_printf(c->arena, "%sz", prefix));
}

static void match_text(const struct compiler *c, const struct filter_value *value)
{
	const struct subject *subject = &subjects[c->subject];
	const char *cased = pattern(c->arena, "%", value, "%");
	char *low = arena_strdup(c->arena, cased);

	for (char *letter = low; *letter; letter++)
		if (*letter >= 'A' && *letter <= 'Z')
			*letter += 'a' - 'A';
	if (subject->words)
		sql_raw(c->sql, subject->words);
	else
		buf_printf(&c->sql->text, "lower(%s)", subject->cased_words);
	sql_add(c->sql, LIKE, low);
	if (!same(low, cased)) {
		buf_printf(&c->sql->text, " AND (%s)", subject->cased_words);
		sql_add(c->sql, LIKE, cased);
	}
	if (c->subject == FILTER_FINDINGS && may_be_id(value->text)) {
		sql_raw(c->sql, " OR ");
		match_id(c, "id", value->text);
	}
}

/* Whole parts of the path, at any place in it. */
static void match_file(const struct compiler *c, const struct filter_value *value)
{
	struct filter_value path = *value;

	path.text += starts_with(path.text, "./") ? 2 : 0;
	sql_add(c->sql, "('/' || file || '/')" LIKE,
		pattern(c->arena, *path.text == '/' ? "" : "%/", &path,
			ends_with(path.text, "/") ? "%" : "/%"));
}

/* Spelled out, or SQLite would plan it anew each time, to see if the inbox's index will do. */
static void match_bits(const struct compiler *c, int bits, bool set)
{
	buf_printf(&c->sql->text, "(flags & %d) %s 0", bits, set ? "<>" : "=");
}

static void match_trace(const struct compiler *c, enum filter_key key,
			const struct filter_value *value)
{
	bool anywhere = value->glob && same(value->text, "*");

	if (anywhere && (key == FILTER_REACH || key == FILTER_UNCERTAIN)) {
		match_bits(c, key == FILTER_REACH ? FLAG_REACHABLE : FLAG_UNCERTAIN, true);
		return;
	}
	sql_raw(c->sql, "id IN (SELECT finding FROM traces WHERE ");
	match_name(c, columns_of[key], value);
	if (key == FILTER_REACH || key == FILTER_UNREACH || key == FILTER_UNCERTAIN)
		sql_add(c->sql,
			" AND coalesce(decision, verdict, CASE pending WHEN 0 THEN 'uncertain' END) = %s",
			reach_name(key == FILTER_REACH	   ? REACH_REACHABLE
				   : key == FILTER_UNREACH ? REACH_UNREACHABLE
							   : REACH_UNCERTAIN));
	sql_raw(c->sql, ")");
}

static void match_flag(const struct compiler *c, enum filter_flag flag)
{
	if (flag_bits[flag])
		match_bits(c, flag_bits[flag], true);
	else if (flag == IS_GONE)
		match_bits(c, FLAG_PRESENT, false);
	else if (flag == IS_MERGED)
		sql_add(c->sql, "merged = 1");
	else if (flag == IS_NEW)
		sql_add(c->sql, "changed > %jd AND found > %jd", c->filter->since,
			c->filter->since);
	else if (flag == IS_CHANGED)
		sql_add(c->sql, "changed > %jd", c->filter->since);
	else
		sql_add(c->sql,
			"id IN (SELECT finding FROM events e JOIN actions a ON a.id = e.action"
			" WHERE e.action > 0 AND kind = 'note' AND a.state IN ('done', 'kept'))");
}

/* The flag is in the index and the name is not, so most rows need not be fetched. */
static void match_assignee(const struct compiler *c, const struct filter_value *value)
{
	struct filter_value me = { .text = c->filter->me };

	match_bits(c, FLAG_ASSIGNED, true);
	sql_raw(c->sql, " AND ");
	match_name(c, "assignee", me.text && same(value->text, "me") ? &me : value);
}

/* Any part of the name, in any case. What a variant came from counts for its head. */
static void match_origin(const struct compiler *c, const struct filter_value *value)
{
	sql_add(c->sql,
		"id IN (SELECT coalesce(merged_into, id) FROM findings WHERE origin IS NOT NULL"
		" AND lower(origin) LIKE lower(%s) ESCAPE '\\')",
		pattern(c->arena, "%", value, "%"));
}

static bool passes(int64_t number, enum filter_test test, int64_t limit)
{
	if (number == limit)
		return test == FILTER_EQUAL || test == FILTER_AT_MOST || test == FILTER_AT_LEAST;
	if (number < limit)
		return test == FILTER_BELOW || test == FILTER_AT_MOST;
	return test == FILTER_ABOVE || test == FILTER_AT_LEAST;
}

static void match_ordered_word(const struct compiler *c, const struct filter_term *term,
			       const struct filter_value *value)
{
	bool severity = term->key == FILTER_SEVERITY;

	sql_raw(c->sql, "FALSE");
	for (int word = 0; word < (severity ? SEVERITY_COUNT : ATTACKER_COUNT); word++) {
		if (!passes(word, term->test, value->number))
			continue;
		buf_printf(&c->sql->text, " OR %s", columns_of[term->key]);
		sql_add(c->sql, " = %s", severity ? severity_name(word) : attacker_name(word));
	}
}

static void match_number(const struct compiler *c, const struct filter_term *term,
			 const struct filter_value *value)
{
	static const char *const signs[] = { [FILTER_EQUAL] = "=",
					     [FILTER_BELOW] = "<",
					     [FILTER_AT_MOST] = "<=",
					     [FILTER_ABOVE] = ">",
					     [FILTER_AT_LEAST] = ">=" };

	buf_printf(&c->sql->text, "%s %s", columns_of[term->key], signs[term->test]);
	sql_add(c->sql, " %jd", value->number);
}

static void match(const struct compiler *c, const struct filter_term *term,
		  const struct filter_value *value)
{
	bool of_findings = c->subject == FILTER_FINDINGS;
	enum filter_key key = term->key;

	if (key == FILTER_TEXT)
		match_text(c, value);
	else if (key == FILTER_IS)
		match_flag(c, (enum filter_flag)value->number);
	else if (key == FILTER_FILE)
		match_file(c, value);
	else if (key == FILTER_SEVERITY || key == FILTER_ATTACKER)
		match_ordered_word(c, term, value);
	else if (key == FILTER_FINDING || (key == FILTER_ID && of_findings))
		match_id(c, columns_of[key], value->text);
	else if (key == FILTER_ID || key == FILTER_CWE || key == FILTER_COUNT)
		match_number(c, term, value);
	else if (key == FILTER_ORIGIN)
		match_origin(c, value);
	else if (key == FILTER_ASSIGNEE)
		match_assignee(c, value);
	else if (key == FILTER_STATE && c->subject == FILTER_CELLS)
		match_name(c, CELL_SHOWN, value);
	else if (key == FILTER_VIEW) /* only triage can put its terms in its place */
		sql_raw(c->sql, "FALSE");
	else if (of_findings && (key == FILTER_REASON || same(columns_of[key], "consumer")))
		match_trace(c, key, value);
	else
		match_name(c, columns_of[key], value);
}

void query_terms(struct sql *sql, struct arena *arena, enum filter_subject subject,
		 const struct filter *filter)
{
	struct compiler compiler = { sql, arena, subject, filter };

	if (!filter)
		return;
	vec_each(term, &filter->terms) {
		sql_raw(sql, " AND (");
		vec_each(value, &term->values) {
			sql_raw(sql, value == term->values.at ? "" : " OR ");
			match(&compiler, term, value);
		}
		/* With NOT, a column that is NULL would fail both a term and its opposite. */
		sql_raw(sql, term->negated ? ") IS NOT TRUE" : ")");
	}
}

static bool asks_for_variants(const struct filter *filter)
{
	vec_each(term, &filter->terms) {
		if (term->key == FILTER_ID && !term->negated)
			return true;
		vec_each(value, &term->values)
			if (term->key == FILTER_IS && value->number == IS_MERGED)
				return true;
	}
	return false;
}

static bool is_selective(enum filter_subject subject, const struct filter_term *term)
{
	enum filter_key key = term->key;

	vec_each(value, &term->values)
		if (value->glob)
			return false;
	if (subject == FILTER_TASKS)
		return key == FILTER_ID || key == FILTER_REPO || key == FILTER_FINDING;
	return key == FILTER_ASSIGNEE || key == FILTER_REACH || key == FILTER_UNREACH ||
	       key == FILTER_UNCERTAIN;
}

/*
 * Whether some term has an index that leads to fewer rows than the list's own does. Adding 0 to the
 * first column of that one then keeps the database off it.
 */
static bool is_narrow(enum filter_subject subject, const struct filter *filter)
{
	for (size_t i = 0; filter && i < filter->terms.len; i++)
		if (!filter->terms.at[i].negated && is_selective(subject, &filter->terms.at[i]))
			return true;
	return false;
}

/* The lanes that hold the states asked for, so that a look at live tasks skips the ended ones. */
static void add_lanes(struct sql *sql, const struct filter *filter, enum order order)
{
	static const int last_lanes[] = { [TASK_RUNNING] = LANE_RUNNING,
					  [TASK_FAILED] = LANE_FAILED,
					  [TASK_QUEUED] = LANE_PARKED,
					  [TASK_DONE] = LANE_ENDED,
					  [TASK_CANCELLED] = LANE_ENDED };
	int last = LANE_ENDED;

	vec_each(term, &filter->terms) {
		if (term->key != FILTER_STATE || term->negated)
			continue;
		last = LANE_RUNNING;
		vec_each(value, &term->values)
			last = MAX(last, last_lanes[value->number]);
	}
	if (is_narrow(FILTER_TASKS, filter) || (last == LANE_ENDED && order != ORDER_USUAL))
		sql_raw(sql, "0 + ");
	sql_add(sql, "lane <= %d", last);
}

/* The rows that a query is about, and the way to them. */
struct source {
	enum filter_subject subject;
	const struct filter *filter;
	enum order order;
	const struct filter_term *search;
};

static int find_source(struct source *out, struct store *store, enum filter_subject subject,
		       const struct query *query)
{
	static const struct filter none;

	*out = (struct source){ subject, query->filter ? query->filter : &none, query->order,
				NULL };
	return search_choose(&out->search, store, subject, out->filter, query->limit);
}

/* What earlier runs had is left out, and so are variants unless they are asked for. */
static void add_source(struct sql *sql, struct store *store, const struct source *source)
{
	enum filter_subject subject = source->subject;
	const struct filter *filter = source->filter;

	buf_printf(&sql->text, " FROM %s WHERE ", subjects[subject].table);
	if (subject == FILTER_TASKS)
		add_lanes(sql, filter, source->order);
	else if (subject == FILTER_CELLS)
		sql_raw(sql, "(run, repo) IN (SELECT run, name FROM repos)");
	else if (subject != FILTER_FINDINGS || asks_for_variants(filter))
		sql_raw(sql, "TRUE");
	else if (source->order == ORDER_ID || source->search || is_narrow(subject, filter))
		sql_raw(sql, "0 + merged = 0");
	else
		sql_raw(sql, "merged = 0");
	if (source->search)
		search_add(sql, store, subject, source->search);
	query_terms(sql, &store->scratch, subject, filter);
}

static void add_keys(struct sql *sql, enum filter_subject subject, enum order order,
		     const char *direction)
{
	const char *const *keys = subjects[subject].orders[order];

	if (!*keys)
		keys = subjects[subject].orders[ORDER_USUAL];
	for (size_t i = 0; i < KEYS_MAX && keys[i]; i++)
		buf_printf(&sql->text, "%s%s%s", i ? ", " : "", keys[i], direction);
}

static bool falls(const struct query *query)
{
	return query->reverse != (query->order == ORDER_NEWEST);
}

static void add_order(struct sql *sql, enum filter_subject subject, const struct query *query)
{
	sql_raw(sql, " ORDER BY ");
	if (subject == FILTER_TASKS && query->order == ORDER_USUAL &&
	    is_narrow(subject, query->filter))
		sql_raw(sql, "0 + ");
	add_keys(sql, subject, query->order, falls(query) ? " DESC" : "");
}

static const struct query everything;

static int select_rows(struct rows *rows, struct store *store, enum filter_subject subject,
		       const char *columns, const struct query *query)
{
	struct source source;
	struct sql sql = { 0 };

	if (find_source(&source, store, subject, query))
		return -1;
	/* A window that has to be sorted is found by ids, so only its own rows are read whole. */
	bool by_ids = query->limit && subject == FILTER_FINDINGS;
	const char *const *among = store->driver->ops->among;
	buf_printf(&sql.text, "SELECT %s", columns);
	if (by_ids)
		buf_printf(&sql.text, " FROM findings WHERE id%sSELECT id", among[0]);
	add_source(&sql, store, &source);
	add_order(&sql, subject, query);
	sql_add(&sql, " LIMIT %jd OFFSET %jd", query->limit ? (int64_t)query->limit : INT64_MAX,
		(int64_t)query->offset);
	if (by_ids) {
		sql_raw(&sql, among[1]);
		add_order(&sql, subject, query);
	}
	return sql_rows(rows, store, &sql);
}

int query_rows(struct rows *rows, struct store *store, enum filter_subject subject,
	       const char *columns, const struct query *query)
{
	return READING(store,
		       select_rows(rows, store, subject, columns, query ? query : &everything));
}

/* Whether the table of counts has every column that the term looks at. */
static bool is_counted(enum filter_subject subject, const struct filter_term *term)
{
	if (subject == FILTER_TASKS)
		return term->key == FILTER_STAGE || term->key == FILTER_STATE ||
		       term->key == FILTER_REPO;
	if (subject == FILTER_WISHES)
		return term->key == FILTER_STATE;
	vec_each(value, &term->values)
		if (term->key == FILTER_IS && !flag_bits[value->number])
			return false;
	return term->key == FILTER_IS || term->key == FILTER_STATUS || term->key == FILTER_SEVERITY;
}

static int count_rows(int64_t *out, struct store *store, enum filter_subject subject,
		      const struct filter *filter)
{
	static const char *const counts[] = {
		[FILTER_FINDINGS] = "finding_counts WHERE merged = 0",
		[FILTER_TASKS] = (TASKS_BY_STATE " WHERE repo = ''"),
		[FILTER_WISHES] = "wish_counts WHERE TRUE",
		[FILTER_CELLS] = NULL,
	};
	bool counted = counts[subject], by_repo = false;
	struct source source;
	struct sql sql = { 0 };

	if (filter)
		vec_each(term, &filter->terms) {
			counted = counted && is_counted(subject, term);
			by_repo |= term->key == FILTER_REPO;
		}
	if (counted) {
		buf_printf(&sql.text, "SELECT sum(n) FROM %s",
			   by_repo ? TASKS_BY_STATE " WHERE repo <> ''" : counts[subject]);
		query_terms(&sql, &store->scratch, subject, filter);
	} else if (find_source(&source, store, subject, &(struct query){ .filter = filter })) {
		return -1;
	} else {
		sql_raw(&sql, "SELECT count(*)");
		add_source(&sql, store, &source);
	}
	return sql_rows(INTO_ONE(out, NULL, row_as_int), store, &sql);
}

int store_count(size_t *out, struct store *store, enum filter_subject subject,
		const struct filter *filter)
{
	int64_t count = 0;
	int status = READING(store, count_rows(&count, store, subject, filter));

	*out = (size_t)count;
	return status;
}

static void add_id(struct sql *sql, const char *name, int64_t number)
{
	if (name)
		sql_add(sql, " id = %s", name);
	else
		sql_add(sql, " id = %jd", number);
}

static int find_position(int64_t *out, struct store *store, enum filter_subject subject,
			 const struct query *query, const char *name, int64_t number)
{
	const char *table = subjects[subject].table;
	struct query whole = { .filter = query->filter, .order = query->order };
	struct source source;
	struct sql sql = { 0 };

	if (find_source(&source, store, subject, &whole))
		return -1;
	sql_raw(&sql, "SELECT count(*) - 1");
	add_source(&sql, store, &source);
	sql_raw(&sql, " AND");
	add_id(&sql, name, number);
	if (sql_rows(INTO_ONE(out, NULL, row_as_int), store, &sql))
		return -1;
	if (*out < 0)
		return 0;
	sql_raw(&sql, "SELECT count(*)");
	add_source(&sql, store, &source);
	sql_raw(&sql, " AND (");
	add_keys(&sql, subject, query->order, "");
	sql_raw(&sql, falls(query) ? ") > (SELECT " : ") < (SELECT ");
	add_keys(&sql, subject, query->order, "");
	buf_printf(&sql.text, " FROM %s WHERE", table);
	add_id(&sql, name, number);
	sql_raw(&sql, ")");
	return sql_rows(INTO_ONE(out, NULL, row_as_int), store, &sql);
}

static int position(int64_t *out, struct store *store, enum filter_subject subject,
		    const struct query *query, const char *name, int64_t number)
{
	return READING(store, find_position(out, store, subject, query ? query : &everything, name,
					    number));
}

int store_finding_position(int64_t *out, struct store *store, const struct query *query,
			   const char *id)
{
	return position(out, store, FILTER_FINDINGS, query, id ? id : "", 0);
}

int store_task_position(int64_t *out, struct store *store, const struct query *query, int64_t id)
{
	return position(out, store, FILTER_TASKS, query, NULL, id);
}

int store_wish_position(int64_t *out, struct store *store, const struct query *query, int64_t id)
{
	return position(out, store, FILTER_WISHES, query, NULL, id);
}

int store_values(strings *out, struct arena *arena, struct store *store, enum filter_key key,
		 const char *prefix, size_t limit)
{
	const char *column = columns_of[key], *table = "findings";
	struct sql sql = { 0 };

	if (key == FILTER_REPO || key == FILTER_VIEW) {
		column = "name";
		table = key == FILTER_REPO ? "repos" : "views";
	} else if (key == FILTER_AREA || key == FILTER_CLASS) {
		table = key == FILTER_AREA ? "cells" : "cell_counts";
	} else if (key == FILTER_REASON || same(column, "consumer")) {
		table = "traces";
	} else if (key == FILTER_FINDING) {
		column = "id";
	} else if (!column || key >= FILTER_STAGE) {
		*out = (strings){ 0 };
		return 0;
	}
	buf_printf(&sql.text, "SELECT DISTINCT %s FROM %s WHERE %s", column, table, column);
	sql_add(&sql, LIKE " ORDER BY 1 LIMIT %jd",
		pattern(arena, "", &(struct filter_value){ .text = prefix }, "%"),
		limit ? (int64_t)limit : INT64_MAX);
	return sql_rows(INTO(out, arena, row_as_text), store, &sql);
}
