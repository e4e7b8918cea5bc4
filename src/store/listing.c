/* Reading findings: whole, and as rows for a list. */
#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "private.h"

#define ROW_COLUMNS                                                                          \
	"id, repo, area, file, function, line, attack_class, title, cwe, severity, status, " \
	"flags, merged_into, assignee, escalation, missing_subject, found, changed, " LIFE_SHOWN
#define WHOLE_COLUMNS                                                                         \
	"id, repo, area, decision, decision_reason, severity, flags, merged_into, assignee, " \
	"escalation, found, changed, lapse, accepted_until, " LIFE_SHOWN ","                  \
	" CASE WHEN " RISK_IS_ACCEPTED " THEN accepted_reason ELSE life_reason END,"          \
	" (SELECT claim FROM finding_details WHERE finding = id),"                            \
	" (SELECT validation FROM finding_details WHERE finding = id)"

/* The places of a finding and its variants, but for its own sink. Those that are gone drop out. */
#define VARIANT_PLACES                                                                     \
	" FROM findings head JOIN findings f ON f.id = head.id OR f.merged_into = head.id" \
	" JOIN places p ON p.finding = f.id WHERE head.id = %s"                            \
	" AND (f.presence = 'present' OR head.presence = 'gone')"                          \
	" AND NOT (p.file = head.file AND p.line = head.line AND f.repo = head.repo)"      \
	" GROUP BY coalesce(p.repo, f.repo), p.file, p.line"

static void read_whole(void *item, struct row *row)
{
	struct finding *finding = item;

	finding->id = row_text(row);
	finding->repo = row_text(row);
	finding->area = row_text(row);
	finding->decision = row_word(row, status);
	finding->decision_reason = row_text(row);
	finding->severity = row_word(row, severity);
	finding->present = row_int(row) & FLAG_PRESENT;
	finding->merged_into = row_text(row);
	finding->assignee = row_text(row);
	finding->escalation = row_text(row);
	finding->found = row_int(row);
	finding->changed = row_int(row);
	finding->lapse = row_text(row);
	finding->accepted_until = row_text(row);
	finding->life = row_word(row, life);
	finding->life_reason = row_text(row);
	decode_claim(&finding->claim, row);
	decode_validation(&finding->validation, row);
}

static void read_variant(void *item, struct row *row)
{
	struct step *step = item;

	step->repo = row_text(row);
	step->file = row_text(row);
	step->line = (int)row_int(row);
	step->function = row_text(row);
	step->note = row_text(row);
}

static int complete(struct finding *finding, struct arena *arena, struct store *store)
{
	return traces_load(finding, arena, store) || proofs_load(finding, arena, store) ||
	       routing_load(finding, arena, store) ||
	       db_rows(INTO(&finding->variants, arena, read_variant), store,
		       "SELECT coalesce(p.repo, f.repo), p.file, p.line, min(p.function),"
		       " min(p.note)" VARIANT_PLACES " ORDER BY 1, 2, 3",
		       finding->id);
}

static int complete_all(findings *list, struct arena *arena, struct store *store)
{
	vec_each(finding, list)
		if (complete(finding, arena, store))
			return -1;
	return 0;
}

int store_finding(struct finding *out, struct arena *arena, struct store *store, const char *id)
{
	return READING(store,
		       finding_require(store, id) ||
			       db_rows(INTO_ONE(out, arena, read_whole), store,
				       "SELECT " WHOLE_COLUMNS " FROM findings WHERE id = %s",
				       id) ||
			       complete(out, arena, store));
}

int store_findings(findings *out, struct arena *arena, struct store *store,
		   const struct query *query)
{
	return READING(store, query_rows(INTO(out, arena, read_whole), store, FILTER_FINDINGS,
					 WHOLE_COLUMNS, query) ||
				      complete_all(out, arena, store));
}

int store_findings_with_cause(findings *out, struct arena *arena, struct store *store,
			      const char *repo, const char *cause)
{
	return READING(store,
		       db_rows(INTO(out, arena, read_whole), store,
			       "SELECT " WHOLE_COLUMNS " FROM findings WHERE repo = %s"
			       " AND cause = %s AND presence = 'present'"
			       " AND run >= (SELECT run FROM repos WHERE name = %s) ORDER BY id",
			       repo, cause, repo) ||
			       complete_all(out, arena, store));
}

int store_findings_merged(findings *out, struct arena *arena, struct store *store, const char *into)
{
	return READING(store,
		       db_rows(INTO(out, arena, read_whole), store,
			       "SELECT " WHOLE_COLUMNS " FROM findings WHERE merged_into = %s"
			       " ORDER BY file, line, id",
			       into) ||
			       complete_all(out, arena, store));
}

int store_findings_imported(findings *out, struct arena *arena, struct store *store,
			    const char *repo)
{
	return db_rows(INTO(out, arena, read_whole), store,
		       "SELECT " WHOLE_COLUMNS " FROM findings WHERE repo = %s"
		       " AND origin IS NOT NULL AND engine LIKE %s ORDER BY id",
		       repo, ENGINE_IMPORT "%");
}

int store_findings_at(findings *out, struct arena *arena, struct store *store, const char *repo,
		      const struct step *place)
{
	/* The || keeps SQLite from going through all of the repository's findings. */
	return db_rows(INTO(out, arena, read_whole), store,
		       "SELECT " WHOLE_COLUMNS
		       " FROM findings WHERE repo || '' = %s AND presence = 'present'"
		       " AND id IN (SELECT finding FROM places WHERE file = %s AND line = %d)"
		       " ORDER BY id",
		       repo, place->file, place->line);
}

int store_finding_id(const char **out, struct arena *arena, struct store *store, const char *prefix)
{
	enum { SHOWN = 5 };
	char *low = arena_strdup(arena, prefix);
	strings ids;

	for (char *c = low; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	if (!*low)
		return fail_input("a finding's id is needed");
	if (db_rows(INTO(&ids, arena, row_as_text), store,
		    "SELECT id FROM findings WHERE id >= %s AND id < %s ORDER BY id LIMIT %d", low,
		    arena_printf(arena, "%sz", low), SHOWN))
		return -1;
	if (!ids.len || !starts_with(ids.at[0], low))
		return fail_input("there is no finding %s", prefix);
	if (ids.len > 1)
		return fail_input("more than one finding starts with %s: %s%s", prefix,
				  strings_join(arena, &ids, ", "), ids.len == SHOWN ? "..." : "");
	*out = ids.at[0];
	return 0;
}

static void read_row(void *item, struct row *row)
{
	struct finding_row *finding = item;

	finding->id = row_text(row);
	finding->repo = row_text(row);
	finding->area = row_text(row);
	finding->file = row_text(row);
	finding->function = row_text(row);
	finding->line = (int)row_int(row);
	finding->attack_class = row_text(row);
	finding->title = row_text(row);
	finding->cwe = (int)row_int(row);
	finding->severity = row_word(row, severity);
	finding->status = row_word(row, status);
	int64_t flags = row_int(row);
	finding->decided = flags & FLAG_DECIDED;
	finding->overruled = flags & FLAG_OVERRULED;
	finding->returned = flags & FLAG_RETURNED;
	finding->present = flags & FLAG_PRESENT;
	finding->variants = !!(flags & FLAG_VARIANTS); /* complete_row counts them */
	finding->merged_into = row_text(row);
	finding->assignee = row_text(row);
	finding->escalation = row_text(row);
	finding->missing_subject = row_text(row);
	finding->found = row_int(row);
	finding->changed = row_int(row);
	finding->life = row_word(row, life);
}

static int complete_row(struct finding_row *row, struct arena *arena, struct store *store)
{
	int64_t variants = 0;

	if (row->variants &&
	    db_int(&variants, store, "SELECT count(*) FROM (SELECT 1" VARIANT_PLACES ") AS v",
		   row->id))
		return -1;
	row->variants = (int)variants;
	return traces_mark(row, arena, store);
}

static int complete_rows(finding_rows *rows, struct arena *arena, struct store *store)
{
	vec_each(row, rows)
		if (complete_row(row, arena, store))
			return -1;
	return 0;
}

int store_finding_rows(finding_rows *out, struct arena *arena, struct store *store,
		       const struct query *query)
{
	return READING(store, query_rows(INTO(out, arena, read_row), store, FILTER_FINDINGS,
					 ROW_COLUMNS, query) ||
				      complete_rows(out, arena, store));
}

int store_finding_ids(strings *out, struct arena *arena, struct store *store,
		      const struct query *query)
{
	return query_rows(INTO(out, arena, row_as_text), store, FILTER_FINDINGS, "id", query);
}

int store_finding_row(struct finding_row *out, struct arena *arena, struct store *store,
		      const char *id)
{
	return READING(store,
		       finding_require(store, id) ||
			       db_rows(INTO_ONE(out, arena, read_row), store,
				       "SELECT " ROW_COLUMNS " FROM findings WHERE id = %s", id) ||
			       complete_row(out, arena, store));
}

static int list_hanging(finding_rows *out, struct arena *arena, struct store *store,
			const struct assertion *assertion)
{
	size_t kept = 0;

	if (db_rows(INTO(out, arena, read_row), store,
		    "SELECT " ROW_COLUMNS " FROM findings WHERE decision IS NULL"
		    " AND presence = 'present'"
		    " AND id IN (SELECT finding FROM facts WHERE repo = %s AND subject = %s)"
		    " ORDER BY rank, file, line, id",
		    assertion->repo, assertion->subject))
		return -1;
	vec_each(row, out)
		if (!assertion->scope || !fnmatch(assertion->scope, row->file, 0))
			out->at[kept++] = *row;
	out->len = kept;
	return complete_rows(out, arena, store);
}

int store_findings_hanging(finding_rows *out, struct arena *arena, struct store *store,
			   const struct assertion *assertion)
{
	return READING(store, list_hanging(out, arena, store, assertion));
}
