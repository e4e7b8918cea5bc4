/* The inbox, grouped by the fact that each finding hangs on. */
#include "private.h"

#define IN_INBOX "(flags & " SQL(FLAG_INBOX) ") <> 0"
#define IS(word) "CASE severity WHEN '" word "' THEN 1 ELSE 0 END"
#define CRITICAL IS("critical")
#define HIGH IS("high")
#define MEDIUM IS("medium")
/* These two are spelled as in their index. */
#define WORST \
	"(CASE WHEN critical > 0 THEN 0 WHEN high > 0 THEN 1 WHEN medium > 0 THEN 2 ELSE 3 END)"
#define ORDER WORST ", (-n), repo, (CASE subject WHEN '' THEN 1 ELSE 0 END), subject"
#define QUESTION "SELECT min(missing_question) FROM findings f WHERE f.repo = g.repo AND " IN_INBOX

int facts_count(struct store *store, const char *id, int sign)
{
	if (db_run(store,
		   "INSERT INTO fact_counts SELECT repo, coalesce(missing_subject, ''), %d,"
		   " %d * " CRITICAL ", %d * " HIGH ", %d * " MEDIUM
		   " FROM findings WHERE id = %s AND " IN_INBOX
		   " ON CONFLICT (repo, subject) DO UPDATE SET n = fact_counts.n + excluded.n,"
		   " critical = fact_counts.critical + excluded.critical,"
		   " high = fact_counts.high + excluded.high,"
		   " medium = fact_counts.medium + excluded.medium",
		   sign, sign, sign, sign, id))
		return -1;
	if (sign > 0)
		return 0;
	return db_run(store,
		      "DELETE FROM fact_counts WHERE n = 0 AND (repo, subject) ="
		      " (SELECT repo, coalesce(missing_subject, '') FROM findings WHERE id = %s)",
		      id);
}

static void read_group(void *item, struct row *row)
{
	struct fact_group *group = item;

	group->repo = row_text(row);
	group->subject = row_text(row);
	group->question = row_text(row);
	group->findings = (int)row_int(row);
	group->severity = (enum severity)(SEVERITY_CRITICAL - row_int(row));
}

/* Only a filter makes it go to the findings. */
int store_fact_groups(fact_groups *out, struct arena *arena, struct store *store,
		      const struct query *query)
{
	static const struct query everything;
	struct sql sql = { 0 };

	query = query ? query : &everything;
	if (query->filter && query->filter->terms.len) {
		sql_raw(&sql, "SELECT repo, nullif(subject, ''), question, n, " WORST
			      " FROM (SELECT repo, coalesce(missing_subject, '') AS subject,"
			      " min(missing_question) AS question, count(*) AS n,"
			      " sum(" CRITICAL ") AS critical, sum(" HIGH ") AS high,"
			      " sum(" MEDIUM ") AS medium FROM findings WHERE " IN_INBOX);
		query_terms(&sql, arena, FILTER_FINDINGS, query->filter);
		sql_raw(&sql, " GROUP BY 1, 2) AS g");
	} else {
		sql_raw(&sql, "SELECT repo, nullif(subject, ''), CASE subject"
			      " WHEN '' THEN (" QUESTION " AND missing_subject IS NULL)"
			      " ELSE (" QUESTION " AND missing_subject = subject) END,"
			      " n, " WORST " FROM fact_counts g");
	}
	sql_add(&sql, " ORDER BY " ORDER " LIMIT %jd OFFSET %jd",
		query->limit ? (int64_t)query->limit : INT64_MAX, (int64_t)query->offset);
	return sql_rows(INTO(out, arena, read_group), store, &sql);
}

int store_fact_count(int64_t *out, struct store *store)
{
	return db_int(out, store, "SELECT count(*) FROM fact_counts");
}

int store_fact_position(int64_t *out, struct store *store, const char *repo, const char *subject)
{
#define THE_GROUP " FROM fact_counts WHERE repo = %s AND subject = coalesce(%s, '')"
	return db_int(out, store,
		      "SELECT count(*) - 1 FROM fact_counts WHERE (" ORDER
		      ") <= (SELECT " ORDER THE_GROUP ")",
		      repo, subject);
}
