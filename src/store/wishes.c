/*
 * Wishes, and the overrides that answers to them leave. A wish remembers its askers by their
 * identity, which is the same in every run. So a rescan does not inflate its count, and when the
 * last asker runs again without asking, the wish has healed.
 */
#include "private.h"

#define WISH_COLUMNS "id, repo, kind, subject, need, askers, state, answer"

static void read_wish(void *item, struct row *row)
{
	struct wish *wish = item;

	wish->id = row_int(row);
	wish->repo = row_text(row);
	wish->kind = row_word(row, wish_kind);
	wish->subject = row_text(row);
	wish->need = row_text(row);
	wish->count = (int)row_int(row);
	wish->state = row_word(row, wish_state);
	wish->answer = row_text(row);
	if (same(wish->repo, ""))
		wish->repo = NULL;
}

int store_wish(struct wish *out, struct arena *arena, struct store *store, int64_t id)
{
	if (db_rows(INTO_ONE(out, arena, read_wish), store,
		    "SELECT " WISH_COLUMNS " FROM wishes WHERE id = %jd", id))
		return -1;
	return out->id ? 0 : fail_input("there is no wish %jd", id);
}

int store_wishes(wishes *out, struct arena *arena, struct store *store, const struct query *query)
{
	return query_rows(INTO(out, arena, read_wish), store, FILTER_WISHES, WISH_COLUMNS, query);
}

static int count_state(struct store *store, int64_t wish, int change)
{
	return db_run(store,
		      "INSERT INTO wish_counts SELECT state, %d FROM wishes WHERE id = %jd"
		      " ON CONFLICT (state) DO UPDATE SET n = wish_counts.n + excluded.n",
		      change, wish);
}

/* A wish keeps a count of at least one, as it was asked for. */
static int recount(struct store *store, int64_t wish)
{
	int64_t askers;

	store->touched |= TOPIC_WISHES;
	if (db_int(&askers, store, "SELECT count(*) FROM asks WHERE wish = %jd", wish))
		return -1;
	askers = MAX(askers, 1);
	return db_run(
		store,
		"UPDATE wishes SET askers = %jd,"
		" rank = CASE state WHEN 'open' THEN 0 ELSE 1000000000 END - %jd WHERE id = %jd",
		askers, askers, wish);
}

int wish_write(struct store *store, int64_t wish, const char *state, const char *answer)
{
	return count_state(store, wish, -1) ||
	       db_run(store,
		      "UPDATE wishes SET state = %s, answer = %s, changed = %jd WHERE id = %jd",
		      state, answer, store_now(store), wish) ||
	       count_state(store, wish, 1) || recount(store, wish);
}

int store_wish_set(struct store *store, int64_t wish, enum wish_state state, const char *answer)
{
	struct event event = {
		.kind = EVENT_WISH, .item = wish, .value = wish_state_name(state), .why = answer
	};
	struct wish known;

	return WRITING(store, 0,
		       store_wish(&known, &store->scratch, store, wish) ||
			       event_apply(store, &event));
}

static int find_or_insert(int64_t *id, struct store *store, const struct wish *wish)
{
	const char *repo = wish->repo ? wish->repo : "", *kind = wish_kind_name(wish->kind);
	const char *subject = wish->subject ? wish->subject : wish->need;
	const char *need = wish->need ? wish->need : subject;
	const char *words = arena_printf(&store->scratch, "%s %s", repo, need ? need : "");

	if (!subject)
		return fail_input("a wish must say what it needs");
	if (db_int(id, store,
		   "SELECT id FROM wishes WHERE repo = %s AND kind = %s AND subject = %s", repo,
		   kind, subject))
		return -1;
	if (!*id &&
	    (db_int(id, store,
		    "INSERT INTO wishes (repo, kind, subject, need, state, changed, askers, rank,"
		    " words) VALUES (%s, %s, %s, '', 'open', %jd, 0, 0, '') RETURNING id",
		    repo, kind, subject, store_now(store)) ||
	     count_state(store, *id, 1)))
		return -1;
	return db_run(store,
		      "INSERT INTO wish_texts SELECT id, lower(%s) FROM wishes"
		      " WHERE id = %jd AND words <> lower(%s)",
		      words, *id, words) ||
	       db_run(store,
		      "UPDATE wishes SET need = %s, words = lower(%s) WHERE id = %jd AND need <> %s",
		      need, words, *id, need);
}

static int add_wish(struct store *store, struct wish *wish, const struct task *task)
{
	struct wish known;
	int64_t answered;

	if (find_or_insert(&wish->id, store, wish) ||
	    (task &&
	     db_run(store,
		    "INSERT INTO asks SELECT %jd, identity, id, queued FROM tasks WHERE id = %jd"
		    " ON CONFLICT (wish, identity)"
		    " DO UPDATE SET task = excluded.task, round = excluded.round",
		    wish->id, task->id)) ||
	    recount(store, wish->id) || store_wish(&known, &store->scratch, store, wish->id) ||
	    db_int(&answered, store, "SELECT changed FROM wishes WHERE id = %jd", wish->id))
		return -1;
	wish->count = known.count;
	wish->state = known.state;
	if (known.state == WISH_HEALED ||
	    (known.state == WISH_ANSWERED && task && task->started > answered)) {
		wish->state = WISH_OPEN;
		return store_wish_set(store, wish->id, WISH_OPEN, known.answer);
	}
	return 0;
}

int store_wish_add(struct store *store, struct wish *wish, const struct task *task)
{
	return WRITING(store, 0, add_wish(store, wish, task));
}

int store_wish_blocks(tasks *out, struct arena *arena, struct store *store, int64_t wish)
{
	return db_rows(
		INTO(out, arena, row_as_task), store,
		"SELECT " TASK_COLUMNS " FROM tasks WHERE lane <> " SQL(
			LANE_PAST) " AND id IN (SELECT task FROM asks WHERE wish = %jd) ORDER BY id",
		wish);
}

static int heal(struct store *store, int64_t wish)
{
	tasks blocked;

	if (store_wish_set(store, wish, WISH_HEALED, NULL) ||
	    store_wish_blocks(&blocked, &store->scratch, store, wish))
		return -1;
	vec_each(task, &blocked)
		if (store_task_retry(store, task->id))
			return -1;
	return 0;
}

int store_wish_heal(struct store *store, int64_t wish)
{
	return WRITING(store, 0, heal(store, wish));
}

/* For wishes that have each lost an asker. */
static int heal_unasked(struct store *store, const numbers *ids)
{
	vec_each(id, ids) {
		int64_t unasked;

		if (recount(store, *id) ||
		    db_int(&unasked, store,
			   "SELECT 1 FROM wishes WHERE id = %jd AND state = 'open'"
			   " AND NOT EXISTS (SELECT 1 FROM asks WHERE wish = wishes.id)",
			   *id) ||
		    (unasked && store_wish_set(store, *id, WISH_HEALED, NULL)))
			return -1;
	}
	return 0;
}

int wishes_settle(struct store *store, const struct entry *finished)
{
	numbers ids;

	return db_rows(INTO(&ids, &store->scratch, row_as_int), store,
		       "DELETE FROM asks WHERE identity = %s AND (task <> %jd OR round <> %jd)"
		       " RETURNING wish",
		       finished->identity, finished->task.id, finished->task.queued) ||
	       heal_unasked(store, &ids);
}

/* Forgets the askers that a complete run had no counterpart of. */
int wishes_sweep(struct store *store, int64_t run, const char *repo)
{
	numbers ids;

	return db_rows(INTO(&ids, &store->scratch, row_as_int), store,
		       "DELETE FROM asks WHERE identity IN"
		       " (SELECT identity FROM tasks WHERE repo = %s AND run < %jd)"
		       " AND NOT EXISTS (SELECT 1 FROM tasks t WHERE t.run = %jd"
		       " AND t.identity = asks.identity) RETURNING wish",
		       repo, run, run) ||
	       heal_unasked(store, &ids);
}

static void add_override(void *item, struct row *row)
{
	struct overrides *overrides = item;
	const char *kind = row_peek(row), *setting = row_text(row);

	if (same(kind, "include"))
		strings_add_once(row->arena, &overrides->includes, setting);
	else if (same(kind, "define"))
		strings_add_once(row->arena, &overrides->defines, setting);
	else if (same(kind, "exclude"))
		strings_add_once(row->arena, &overrides->excludes, setting);
	else if (same(kind, "build"))
		overrides->build = setting;
}

int store_overrides(struct overrides *out, struct arena *arena, struct store *store,
		    const char *repo)
{
	return db_rows(INTO_ONE(out, arena, add_override), store,
		       "SELECT kind, setting FROM overrides WHERE repo = %s AND state IS NOT NULL"
		       " ORDER BY id",
		       repo);
}

int store_override_add(struct store *store, const char *repo, const char *kind, const char *value)
{
	struct event event = { .kind = EVENT_OVERRIDE, .value = kind };

	return WRITING(store, 0,
		       db_int(&event.item, store,
			      "INSERT INTO overrides (repo, kind, setting) VALUES (%s, %s, %s)"
			      " RETURNING id",
			      repo, kind, value) ||
			       event_apply(store, &event));
}
