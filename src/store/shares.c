/* Budgets across processes: each handle keeps its own share of an account, and reads the rest. */
#include "private.h"

/* Clocks of different hosts do not compare, so times are stored by the database's. */
static int64_t clock_offset(const struct store *store)
{
	return lease_clock(store) - clock_steady();
}

static void add_share(void *item, struct row *row)
{
	struct share *sum = item;
	bool alive = row_int(row);

	sum->spent.tokens += row_int(row);
	sum->spent.cost += row_real(row);
	sum->spent.time += row_int(row);
	sum->spent.tasks += (int)row_int(row);

	/* The requests that a dead process had in flight may all have been billed. */
	struct spending *held = alive ? &sum->held : &sum->spent;
	held->tokens += row_int(row);
	held->cost += row_real(row);

	int64_t agents = row_int(row), counted = row_int(row);
	sum->agents += alive ? (int)agents : 0;
	sum->counted = MAX(sum->counted, counted);
}

int store_other_shares(struct share *out, struct store *store, int64_t run, const char *repo)
{
	if (db_rows(INTO_ONE(out, NULL, add_share), store,
		    "SELECT (SELECT count(*) FROM owners WHERE id = owner AND expires > %jd), tokens,"
		    " cost, worked, tasks, held_tokens, held_cost, agents, counted FROM shares"
		    " WHERE run = %jd AND repo = %s AND owner <> %s",
		    lease_clock(store), run, repo ? repo : "", leases_name(store)))
		return -1;
	out->counted -= clock_offset(store);
	return 0;
}

int store_share_put(struct store *store, int64_t run, const char *repo, const struct share *own)
{
	const struct spending *spent = &own->spent;

	return WRITING(
		store, 0,
		db_run(store,
		       "INSERT INTO shares VALUES (%jd, %s, %s, %jd, %f, %jd, %d, %jd, %f, %d, %jd)"
		       " ON CONFLICT (run, repo, owner) DO UPDATE SET tokens = excluded.tokens,"
		       " cost = excluded.cost, worked = excluded.worked, tasks = excluded.tasks,"
		       " held_tokens = excluded.held_tokens, held_cost = excluded.held_cost,"
		       " agents = excluded.agents, counted = excluded.counted",
		       run, repo ? repo : "", leases_name(store), spent->tokens, spent->cost,
		       spent->time, spent->tasks, own->held.tokens, own->held.cost, own->agents,
		       own->counted + clock_offset(store)));
}

static void read_real(void *item, struct row *row)
{
	*(double *)item = row_real(row);
}

int store_run_budget(double *out, struct store *store, int64_t run)
{
	return db_rows(INTO_ONE(out, NULL, read_real), store,
		       "SELECT budget FROM runs WHERE id = %jd", run);
}
