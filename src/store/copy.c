/* Copying a store, table by table, whatever database is at either end. */
#include <stdlib.h>
#include <sys/stat.h>

#include "private.h"
#include "spoor/os.h"
#include "spoor/repo.h"

struct column {
	const char *table, *name;
	bool real;
};

typedef VEC(struct column) columns;

struct transfer {
	struct store *to;
	const struct column *first;
	size_t count;
	struct buf insert;
	struct parameter *values;
	int status;
};

static void read_column(void *item, struct row *row)
{
	struct column *column = item;

	column->table = row_text(row);
	column->name = row_text(row);
	column->real = row_int(row);
}

/* A real number would lose its last digits as text. */
static void put_row(struct row *row, void *data)
{
	struct transfer *transfer = data;
	struct driver *to = transfer->to->driver;

	if (transfer->status)
		return;
	for (size_t i = 0; i < transfer->count; i++) {
		struct parameter *value = &transfer->values[i];

		*value = (struct parameter){ .type = PARAMETER_LITERAL };
		if (transfer->first[i].real && row->driver->ops->column_text(row))
			*value =
				(struct parameter){ .type = PARAMETER_REAL, .real = row_real(row) };
		else
			value->text = row_peek(row);
	}
	transfer->status = to->ops->run(to, &(struct statement){ .sql = transfer->insert.at,
								 .parameters = transfer->values,
								 .count = transfer->count });
}

static int copy_table(struct store *to, struct store *from, const struct column *first,
		      size_t count)
{
	struct transfer transfer = { to, first, count,
				     .values = xcalloc(count, sizeof(struct parameter)) };
	struct sql clear = { 0 }, select = { 0 };
	struct buf names = { 0 };

	for (size_t i = 0; i < count; i++)
		buf_printf(&names, "%s\"%s\"", i ? ", " : "", first[i].name);
	buf_printf(&transfer.insert, "INSERT INTO \"%s\" (%s) VALUES (", first->table,
		   buf_text(&names));
	for (size_t i = 0; i < count; i++)
		buf_printf(&transfer.insert, "$%zu%s", i + 1, i + 1 < count ? ", " : ")");
	/* A new store has a row or two of its own. */
	buf_printf(&clear.text, "DELETE FROM \"%s\"", first->table);
	int status = sql_rows(NULL, to, &clear);
	if (!status) {
		buf_printf(&select.text, "SELECT %s FROM \"%s\"", buf_text(&names), first->table);
		status = sql_each(from, &select, put_row, &transfer) || transfer.status;
	}
	buf_free(&names);
	buf_free(&transfer.insert);
	free(transfer.values);
	return status ? -1 : 0;
}

static int copy_tables(struct store *to, struct store *from, struct progress *progress)
{
	struct sql sql = { 0 };
	columns all;

	sql_raw(&sql, to->driver->ops->columns);
	if (sql_rows(INTO(&all, &to->scratch, read_column), to, &sql))
		return -1;
	for (size_t first = 0, end; first < all.len; first = end) {
		for (end = first; end < all.len && same(all.at[end].table, all.at[first].table);)
			end++;
		if (progress_say(progress, "copying %s", all.at[first].table) ||
		    copy_table(to, from, &all.at[first], end - first))
			return -1;
	}
	return OPTIONAL(to, loaded, 0);
}

static int copy_content(const char *to, const char *from, const struct snapshot_file *file)
{
	struct arena arena = { 0 };
	const char *path = vault_path(&arena, to, file->hash);
	struct buf bytes = { 0 };
	struct stat info;
	int status = 0;

	if (stat(path, &info) || (size_t)info.st_size != file->size)
		status = file_read(&bytes, vault_path(&arena, from, file->hash), file->size) ||
			 file_write(path, buf_text(&bytes), bytes.len);
	buf_free(&bytes);
	arena_free(&arena);
	return status ? fail_within("the kept copy of a scanned file") : 0;
}

static int copy_snapshot(struct store *to, struct store *from, const char *saved)
{
	struct snapshot *snapshot;
	int status = 0;

	if (vault_fetch(from, saved) || snapshot_restore(&snapshot, saved, from->vault))
		return -1;
	vec_each(file, &snapshot->files)
		if (!status && !file->skipped)
			status = copy_content(to->vault, from->vault, file);
	snapshot_free(snapshot);
	return status ? -1 : vault_send(to, saved);
}

static int copy_vault(struct store *to, struct store *from, struct progress *progress)
{
	snapshot_names all;
	int status = vault_snapshots(&all, &from->scratch, from);

	for (size_t i = 0; i < all.len && !status; i++) {
		struct arena arena = { 0 };
		const char *saved;

		status = progress_say(progress, "copying snapshot %zu of %zu", i + 1, all.len) ||
			 vault_snapshot(&saved, &arena, from, &all.at[i]) ||
			 copy_snapshot(to, from, saved);
		arena_free(&arena);
	}
	return status ? -1 : 0;
}

static int require_empty(struct store *store)
{
	struct revision revision;

	if (store_revision(&revision, store))
		return -1;
	return revision.any ? fail_input("the store %s is in use; copy to a new one", store->path)
			    : 0;
}

static int copy_all(struct store *to, struct store *from, struct progress *progress)
{
	if (require_empty(to) || copy_vault(to, from, progress) || store_begin_durable(to))
		return -1;
	return store_end(to, require_empty(to) || copy_tables(to, from, progress));
}

int store_copy(struct store *to, struct store *from, struct progress *progress)
{
	return READING(from, copy_all(to, from, progress));
}
