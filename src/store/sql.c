/* From formats to statements with parameters, and from rows to records. */
#include <stdlib.h>
#include <string.h>

#include "private.h"

/* With printf, numbering the parameters takes a tenth of the store's time. */
static void add_digits(struct buf *text, size_t number)
{
	if (number >= 10)
		add_digits(text, number / 10);
	buf_putc(text, (char)('0' + number % 10));
}

static PRINTF(2, 0) void sql_vadd(struct sql *sql, const char *format, va_list args)
{
	for (const char *mark; (mark = strchr(format, '%'));) {
		struct parameter parameter = { .type = PARAMETER_INTEGER };

		buf_add(&sql->text, format, (size_t)(mark - format));
		format = mark + 2;
		if (mark[1] == 's') {
			parameter.type = PARAMETER_TEXT;
			parameter.text = va_arg(args, const char *);
		} else if (mark[1] == 'f') {
			parameter.type = PARAMETER_REAL;
			parameter.real = va_arg(args, double);
		} else if (mark[1] == 'd') {
			parameter.integer = va_arg(args, int);
		} else if (starts_with(mark, "%jd")) {
			parameter.integer = va_arg(args, intmax_t);
			format++;
		} else {
			die("a statement cannot take \"%.3s\"", mark);
		}
		vec_push(&sql->parameters, parameter);
		buf_putc(&sql->text, '$');
		add_digits(&sql->text, sql->parameters.len);
	}
	buf_puts(&sql->text, format);
}

void sql_add(struct sql *sql, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	sql_vadd(sql, format, args);
	va_end(args);
}

void sql_raw(struct sql *sql, const char *text)
{
	buf_puts(&sql->text, text);
}

static void take_row(struct row *row, void *data)
{
	struct rows *rows = data;
	char *items;

	row->arena = rows->arena;
	if (rows->item) {
		rows->read(rows->item, row);
		return;
	}
	memcpy(&items, rows->at, sizeof(items));
	if (*rows->len == *rows->cap) {
		items = vec_grow(rows->arena, items, rows->cap, rows->size);
		memcpy(rows->at, &items, sizeof(items));
	}
	rows->read(items + (*rows->len)++ * rows->size, row);
}

int sql_each(struct store *store, struct sql *sql, void (*each)(struct row *row, void *data),
	     void *data)
{
	struct statement statement = { sql->text.at, sql->parameters.at, sql->parameters.len, each,
				       data };
	struct driver *driver = store->driver;
	int status;

	store->written +=
		!starts_with(statement.sql, "SELECT") && !starts_with(statement.sql, "WITH");
	/* Outside its transaction, this statement would be committed by itself. */
	if (store->depth && !driver->ops->in_transaction(driver))
		status = fail("the store %s gave up a transaction after an error", store->path);
	else
		status = driver->ops->run(driver, &statement);
	buf_free(&sql->text);
	vec_free(&sql->parameters);
	return status;
}

int sql_rows(struct rows *rows, struct store *store, struct sql *sql)
{
	if (rows && rows->item) {
		memset(rows->item, 0, rows->size);
	} else if (rows) {
		memset(rows->at, 0, sizeof(void *));
		*rows->len = *rows->cap = 0;
	}
	return sql_each(store, sql, rows ? take_row : NULL, rows);
}

#define RUN_FORMAT(rows)              \
	struct sql sql = { 0 };       \
	va_list args;                 \
	va_start(args, format);       \
	sql_vadd(&sql, format, args); \
	va_end(args);                 \
	return sql_rows(rows, store, &sql)

int db_run(struct store *store, const char *format, ...)
{
	RUN_FORMAT(NULL);
}

int db_int(int64_t *out, struct store *store, const char *format, ...)
{
	RUN_FORMAT(INTO_ONE(out, NULL, row_as_int));
}

int db_text(const char **out, struct arena *arena, struct store *store, const char *format, ...)
{
	RUN_FORMAT(INTO_ONE(out, arena, row_as_text));
}

int db_rows(struct rows *rows, struct store *store, const char *format, ...)
{
	RUN_FORMAT(rows);
}

int64_t db_changes(struct store *store)
{
	return store->driver->ops->changes(store->driver);
}

void row_as_text(void *item, struct row *row)
{
	*(const char **)item = row_text(row);
}

void row_as_int(void *item, struct row *row)
{
	*(int64_t *)item = row_int(row);
}
