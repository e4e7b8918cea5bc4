/* Which repository uses which, and the evidence for it. */
#include "private.h"

static int put_dependencies(struct store *store, const char *consumer, const dependencies *list)
{
	if (db_run(store, "DELETE FROM dependencies WHERE consumer = %s", consumer))
		return -1;
	vec_each(edge, list)
		if (db_run(store, "INSERT INTO dependencies VALUES (%s, %s, %s, %s, %s, %d, %s)",
			   consumer, edge->library, edge->kind, edge->version, edge->file,
			   edge->line, edge->detail))
			return -1;
	return 0;
}

int store_dependencies_put(struct store *store, const char *consumer, const dependencies *list)
{
	return WRITING(store, TOPIC_RUNS, put_dependencies(store, consumer, list));
}

static void read_dependency(void *item, struct row *row)
{
	struct dependency *edge = item;

	edge->consumer = row_text(row);
	edge->library = row_text(row);
	edge->kind = row_text(row);
	edge->version = row_text(row);
	edge->file = row_text(row);
	edge->line = (int)row_int(row);
	edge->detail = row_text(row);
}

int store_dependencies(dependencies *out, struct arena *arena, struct store *store,
		       const char *consumer, const char *library)
{
	struct sql sql = { 0 };

	sql_add(&sql, "SELECT consumer, library, kind, version, file, line, detail"
		      " FROM dependencies WHERE TRUE");
	if (consumer)
		sql_add(&sql, " AND consumer = %s", consumer);
	if (library)
		sql_add(&sql, " AND library = %s", library);
	sql_add(&sql, " ORDER BY consumer, library, kind, file, line, version, detail");
	return sql_rows(INTO(out, arena, read_dependency), store, &sql);
}

static void read_use(void *item, struct row *row)
{
	struct repo_use *use = item;

	use->consumer = row_text(row);
	use->library = row_text(row);
	use->evidence = (size_t)row_int(row);
}

int store_uses(repo_uses *out, struct arena *arena, struct store *store)
{
	return db_rows(INTO(out, arena, read_use), store,
		       "SELECT consumer, library, count(*) FROM dependencies"
		       " GROUP BY library, consumer ORDER BY consumer, library");
}
