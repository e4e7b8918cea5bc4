/* The driver for SQLite: one file in WAL mode, shared between handles by its own locks. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sqlite3.h>

#include "driver.h"
#include "spoor/os.h"

enum {
	APPLICATION_ID = 0x53504f52, /* "SPOR" */
	HEADER_SIZE = 100,
	HEADER_FORMAT_AT = 60,
	HEADER_APPLICATION_AT = 68,
	BUSY_TRIES = 60000, /* of a millisecond each */
	STATEMENTS_MAX = 300,
};

struct sqlite {
	struct driver driver;
	sqlite3 *db;
	int lock_fd;
	bool durable;	       /* how `synchronous` is set now */
	struct map statements; /* prepared, by their text */
};

static int fail_sqlite(const struct sqlite *sqlite)
{
	const char *cause = sqlite3_errmsg(sqlite->db);

	switch (sqlite3_errcode(sqlite->db)) {
	case SQLITE_CORRUPT:
	case SQLITE_NOTADB:
		return fail_input("the store %s is damaged: %s", sqlite->driver.name, cause);
	case SQLITE_READONLY:
		return fail_input("the store %s or its folder is read-only", sqlite->driver.name);
	case SQLITE_CANTOPEN:
		/* Having failed to make a file, SQLite tries to read it, and reports only that. */
		if ((errno = sqlite3_system_errno(sqlite->db)) == ENOENT)
			return fail("cannot make a file beside the store %s; is the disk full?",
				    sqlite->driver.name);
		return fail_errno("cannot open the store %s", sqlite->driver.name);
	case SQLITE_BUSY:
		return fail("another process has kept the store %s locked for a minute",
			    sqlite->driver.name);
	default:
		return fail("the store %s: %s", sqlite->driver.name, cause);
	}
}

static int run_script(struct sqlite *sqlite, const char *script)
{
	return sqlite3_exec(sqlite->db, script, NULL, NULL, NULL) ? fail_sqlite(sqlite) : 0;
}

/* SQLite's own handler backs off to 100 ms, and so rarely wins against a busy writer. */
static int wait_briefly(void *data UNUSED, int tries)
{
	usleep(1000);
	return tries < BUSY_TRIES;
}

static int make_file(const char *path)
{
	struct arena arena = { 0 };
	int status = folder_make(path_folder(&arena, path));

	arena_free(&arena);
	if (status)
		return -1;
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		return errno == EEXIST ? 0 : fail_errno("cannot make the store %s", path);
	close(fd);
	return 0;
}

static int find_file(const char *path, bool create)
{
	struct stat info;

	if (stat(path, &info)) {
		if (errno != ENOENT)
			return fail_errno("cannot open the store %s", path);
		return create ? make_file(path)
			      : fail_input("there is no store at %s; a scan makes one", path);
	}
	if (!S_ISREG(info.st_mode))
		return fail_input("%s is not a spoor store: it is %s", path,
				  S_ISDIR(info.st_mode) ? "a folder" : "not a plain file");
	if (!info.st_size && !create)
		return fail_input("%s is not a spoor store: it is empty", path);
	if (!info.st_size && info.st_uid == geteuid() && chmod(path, 0600))
		return fail_errno("cannot make the store %s private", path);
	return 0;
}

static int64_t big_endian(const unsigned char *bytes)
{
	return (int64_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

/*
 * Reads the header as plain bytes, as a query would recover the journal of someone else's
 * database. It borrows SQLite's descriptor: closing one of our own would drop the locks that the
 * other handles in this process hold on the file.
 */
static int recognise(const struct sqlite *sqlite)
{
	unsigned char header[HEADER_SIZE] = { 0 };
	sqlite3_file *file = NULL;
	sqlite3_int64 size = 0;

	sqlite3_file_control(sqlite->db, "main", SQLITE_FCNTL_FILE_POINTER, &file);
	if (!file || !file->pMethods || file->pMethods->xFileSize(file, &size))
		return fail("cannot read the store %s", sqlite->driver.name);
	/* SQLite calls a file of one byte empty. */
	struct stat info;
	if (!size && !stat(sqlite->driver.name, &info) && info.st_size != 1)
		return 0;
	if (file->pMethods->xRead(file, header, sizeof(header), 0) ||
	    memcmp(header, "SQLite format 3", sizeof("SQLite format 3")) != 0)
		return fail_input("%s is not a spoor store: it is not a database",
				  sqlite->driver.name);
	if (big_endian(header + HEADER_APPLICATION_AT) != APPLICATION_ID)
		return fail_input("%s is not a spoor store: it is another program's database",
				  sqlite->driver.name);
	return driver_refuse_newer(&sqlite->driver, big_endian(header + HEADER_FORMAT_AT));
}

/*
 * SQLite's count of its memory costs a lock for every allocation, and it would give twenty pages to
 * each little table that a statement makes for itself.
 */
static void configure(void)
{
	sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
	sqlite3_config(SQLITE_CONFIG_PAGECACHE, NULL, 0, 0);
}

static int connect_to(struct sqlite *sqlite)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, configure);
	if (sqlite3_open_v2(sqlite->driver.name, &sqlite->db,
			    SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL))
		return fail_sqlite(sqlite);
	if (recognise(sqlite))
		return -1;
	sqlite3_busy_handler(sqlite->db, wait_briefly, NULL);
	/* Until it is shared, this may be a store that we must leave as it is. */
	sqlite3_db_config(sqlite->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
	return run_script(sqlite, "PRAGMA case_sensitive_like = ON;" /* as in PostgreSQL */
				  "PRAGMA trusted_schema = OFF;"
				  "PRAGMA secure_delete = OFF;"
				  "PRAGMA temp_store = MEMORY;"
				  "PRAGMA cache_size = -8000;"
				  "PRAGMA synchronous = NORMAL;"
				  "PRAGMA wal_autocheckpoint = 8000;"
				  "PRAGMA journal_size_limit = 33554432;");
}

static void forget_statements(struct sqlite *sqlite)
{
	map_each(entry, &sqlite->statements)
		sqlite3_finalize(entry->value);
	map_free(&sqlite->statements);
}

/* A new store turns to WAL only now, so that its application id is in the file and not the log. */
static int share(struct driver *driver)
{
	struct sqlite *sqlite = (struct sqlite *)driver;
	int result, tries = 0;

	sqlite3_db_config(sqlite->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
	do
		result = sqlite3_exec(sqlite->db, "PRAGMA journal_mode = WAL", NULL, NULL, NULL);
	while (result == SQLITE_BUSY && wait_briefly(NULL, tries++));
	return result ? fail_sqlite(sqlite) : 0;
}

static int prepare(sqlite3_stmt **out, struct sqlite *sqlite, const char *sql)
{
	if ((*out = map_get(&sqlite->statements, sql)))
		return 0;
	/* Filters make new statements without end. */
	if (sqlite->statements.entries.len >= STATEMENTS_MAX)
		forget_statements(sqlite);
	if (sqlite3_prepare_v3(sqlite->db, sql, -1, SQLITE_PREPARE_PERSISTENT, out, NULL))
		return fail_sqlite(sqlite);
	map_put(&sqlite->statements, sql, *out);
	return 0;
}

static int bind_one(sqlite3_stmt *statement, int place, const struct parameter *parameter)
{
	if (parameter->type == PARAMETER_INTEGER)
		return sqlite3_bind_int64(statement, place, parameter->integer);
	if (parameter->type == PARAMETER_REAL)
		return sqlite3_bind_double(statement, place, parameter->real);
	return sqlite3_bind_text(statement, place, parameter->text, -1, SQLITE_STATIC);
}

static int run(struct driver *driver, const struct statement *statement)
{
	struct sqlite *sqlite = (struct sqlite *)driver;
	sqlite3_stmt *prepared;
	int result = SQLITE_OK;

	if (prepare(&prepared, sqlite, statement->sql))
		return -1;
	for (size_t i = 0; i < statement->count && !result; i++)
		result = bind_one(prepared, (int)i + 1, &statement->parameters[i]);
	struct row row = { .driver = driver, .statement = prepared };
	if (!result)
		for (; (result = sqlite3_step(prepared)) == SQLITE_ROW; row.column = 0)
			if (statement->each)
				statement->each(&row, statement->data);
	int status = result == SQLITE_DONE ? 0 : fail_sqlite(sqlite);
	sqlite3_reset(prepared);
	sqlite3_clear_bindings(prepared);
	return !status && row.damaged ? driver_fail_damaged(driver) : status;
}

static int64_t changes(struct driver *driver)
{
	return sqlite3_changes(((struct sqlite *)driver)->db);
}

static int64_t column_int(struct row *row)
{
	return sqlite3_column_int64(row->statement, row->column);
}

static double column_real(struct row *row)
{
	return sqlite3_column_double(row->statement, row->column);
}

static const char *column_text(struct row *row)
{
	return (const char *)sqlite3_column_text(row->statement, row->column);
}

static int begin(struct driver *driver, enum transaction kind)
{
	struct sqlite *sqlite = (struct sqlite *)driver;
	bool durable = kind == TRANSACTION_DURABLE;

	if (kind == TRANSACTION_READ)
		return driver_ask(NULL, driver, "BEGIN");
	if (durable != sqlite->durable &&
	    run_script(sqlite,
		       durable ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL"))
		return -1;
	sqlite->durable = durable;
	/* A transaction that reads first and asks for the lock later fails without waiting. */
	return driver_ask(NULL, driver, "BEGIN IMMEDIATE");
}

static int commit(struct driver *driver, bool announce UNUSED)
{
	return driver_ask(NULL, driver, "COMMIT");
}

static bool in_transaction(const struct driver *driver)
{
	return !sqlite3_get_autocommit(((const struct sqlite *)driver)->db);
}

static int read_format(int *out, struct driver *driver)
{
	int64_t format = 0;
	int status = driver_ask(&format, driver, "PRAGMA user_version");

	*out = (int)format;
	return status ? -1 : driver_refuse_newer(driver, format);
}

#define TEXTS(name)                                                              \
	"CREATE VIRTUAL TABLE " name "_texts USING fts5 (item UNINDEXED, words," \
	" tokenize = 'trigram', detail = none, columnsize = 0);"

static int migrate(struct driver *driver, const char *script, int format)
{
	static const char *const words[] = { "@key",	   "INTEGER PRIMARY KEY",
					     "@clustered", "WITHOUT ROWID",
					     "@texts",	   (TEXTS("finding") TEXTS("wish")),
					     NULL };
	struct buf text = { 0 };

	driver_translate(&text, script, words);
	buf_printf(&text, "PRAGMA application_id = %d; PRAGMA user_version = %d;", APPLICATION_ID,
		   format);
	int status = run_script((struct sqlite *)driver, text.at);
	buf_free(&text);
	return status;
}

static void take_text(struct row *row, void *data)
{
	buf_puts(data, row_peek(row));
}

static int check(struct driver *driver)
{
	struct buf result = { 0 };
	int status = run(driver, &(struct statement){ .sql = "PRAGMA integrity_check(1)",
						      .each = take_text,
						      .data = &result });

	if (!status && !same(result.at, "ok"))
		status = fail_input("the store %s is damaged: %s", driver->name, buf_text(&result));
	buf_free(&result);
	return status;
}

static int set_cache(struct driver *driver, size_t bytes)
{
	char pragma[64];

	snprintf(pragma, sizeof(pragma), "PRAGMA cache_size = -%zu", bytes / 1024);
	return run_script((struct sqlite *)driver, pragma);
}

/* The file is written anew, so that is worth it only for a good part of it. */
static int shrink(struct driver *driver)
{
	int64_t pages = 0, spare = 0;

	if (driver_ask(&pages, driver, "PRAGMA page_count") ||
	    driver_ask(&spare, driver, "PRAGMA freelist_count"))
		return -1;
	if (spare < pages / 5)
		return 0;
	return run_script((struct sqlite *)driver,
			  "PRAGMA temp_store = FILE; VACUUM; PRAGMA temp_store = MEMORY");
}

/* One byte of a file beside the store. Where locks do not work, everyone has them. */
static bool lock(struct driver *driver, int64_t number, bool take)
{
	struct sqlite *sqlite = (struct sqlite *)driver;
	struct flock byte = { .l_type = take ? F_WRLCK : F_UNLCK, .l_start = number, .l_len = 1 };

	if (sqlite->lock_fd < 0) {
		struct buf path = { 0 };

		buf_printf(&path, "%s-lock", sqlite3_db_filename(sqlite->db, "main"));
		sqlite->lock_fd = open(path.at, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
		buf_free(&path);
	}
	return sqlite->lock_fd < 0 || !fcntl(sqlite->lock_fd, F_OFD_SETLK, &byte) ||
	       (errno != EAGAIN && errno != EACCES);
}

static void close_all(struct driver *driver)
{
	struct sqlite *sqlite = (struct sqlite *)driver;

	forget_statements(sqlite);
	sqlite3_close(sqlite->db);
	if (sqlite->lock_fd >= 0)
		close(sqlite->lock_fd);
	free(driver->name);
	free(sqlite);
}

static const struct driver_ops ops = {
	.skip_locked = "",
	.among = { " IN (", ")" },
	.columns =
		"SELECT t.name, c.name, c.type LIKE 'DOUBLE%'"
		" FROM pragma_table_list t, pragma_table_info(t.name) c"
		" WHERE t.type IN ('table', 'virtual') AND t.name NOT LIKE 'sqlite%' ORDER BY t.name, c.cid",
	.close = close_all,
	.format = read_format,
	.migrate = migrate,
	.check = check,
	.run = run,
	.changes = changes,
	.column_int = column_int,
	.column_real = column_real,
	.column_text = column_text,
	.begin = begin,
	.commit = commit,
	.in_transaction = in_transaction,
	.lock = lock,
	.share = share,
	.set_cache = set_cache,
	.shrink = shrink,
};

int sqlite_open(struct driver **out, const char *path, bool create, int format)
{
	*out = NULL;
	if (find_file(path, create))
		return -1;

	struct sqlite *sqlite = xcalloc(1, sizeof(*sqlite));
	sqlite->driver = (struct driver){ .ops = &ops, .name = xstrdup(path), .format = format };
	sqlite->lock_fd = -1;
	if (connect_to(sqlite)) {
		close_all(&sqlite->driver);
		return -1;
	}
	*out = &sqlite->driver;
	return 0;
}
