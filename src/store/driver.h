/*
 * All that the store needs from a database. The rest of the store writes SQL that SQLite and
 * PostgreSQL both take, with parameters as $1, $2...; what differs between them is behind this.
 * On both, writers take turns and readers wait for nobody.
 */
#ifndef STORE_DRIVER_H
#define STORE_DRIVER_H

#include "spoor/base.h"

struct parameter {
	/* A literal is text that the database reads as whatever its column needs. */
	enum { PARAMETER_TEXT, PARAMETER_INTEGER, PARAMETER_REAL, PARAMETER_LITERAL } type;
	const char *text; /* NULL is SQL's NULL */
	int64_t integer;
	double real;
};

/* The row that a statement is at. Each getter takes the next column; NULL gives 0. */
struct row {
	struct driver *driver;
	void *statement;
	struct arena *arena;
	int column;
	bool damaged; /* set by a reader that cannot make sense of it; the statement then fails */
};

int64_t row_int(struct row *row);
double row_real(struct row *row);
const char *row_text(struct row *row); /* copied into the arena */
const char *row_peek(struct row *row); /* lent until the next row */

struct statement {
	const char *sql;
	const struct parameter *parameters;
	size_t count;
	/* Called for every row, if not NULL. It must not run another statement on this driver. */
	void (*each)(struct row *row, void *data);
	void *data;
};

/* A commit survives a crash of the process; a durable one also survives a loss of power. */
enum transaction { TRANSACTION_READ, TRANSACTION_WRITE, TRANSACTION_DURABLE };

struct driver {
	const struct driver_ops *ops;
	char *name;	   /* for messages: a path, or a URL without its password */
	int format;	   /* the newest that we know */
	int64_t skew;	   /* how far the database's clock is ahead of ours */
	int interruptions; /* how often the connection has been lost */
	bool interrupted;  /* that was the last failure, and the next call connects again */
};

struct driver_ops {
	const char *skip_locked; /* ends a SELECT whose row is about to be taken */
	const char *among[2];	 /* go round a SELECT of keys, each of which is to be looked up */
	const char *columns;	 /* selects each table, column, and whether it is real, in order */

	void (*close)(struct driver *driver);
	int (*format)(int *out, struct driver *driver); /* 0 for a new store */
	int (*migrate)(struct driver *driver, const char *script, int format);
	int (*check)(struct driver *driver);

	/* A write in a transaction may be put off, so its error can come from a later call. */
	int (*run)(struct driver *driver, const struct statement *statement);
	int64_t (*changes)(struct driver *driver); /* rows that the last write changed */
	int64_t (*column_int)(struct row *row);
	double (*column_real)(struct row *row);
	const char *(*column_text)(struct row *row);

	int (*begin)(struct driver *driver, enum transaction kind);
	int (*commit)(struct driver *driver,
		      bool announce); /* tells listeners that there is work */
	/* False also when the database has given up a transaction by itself, as on a full disk. */
	bool (*in_transaction)(const struct driver *driver);

	/* Takes or gives up a lock that ends with the process. False if another has it. */
	bool (*lock)(struct driver *driver, int64_t number, bool take);

	/* These may be NULL. */
	int (*share)(struct driver *driver); /* once migrated: lets readers and a writer overlap */
	int (*set_cache)(struct driver *driver, size_t bytes);
	int (*loaded)(struct driver *driver); /* after rows were put in with keys of their own */
	int (*shrink)(struct driver *driver); /* gives free space back to the file system */
	int (*listen)(struct driver *driver); /* a descriptor to poll, or -1 */
	bool (*heard)(struct driver *driver); /* whether another process has announced work */
};

/* Both refuse what is not a store, or has a format above `format`. */
int sqlite_open(struct driver **out, const char *path, bool create, int format);
int postgres_open(struct driver **out, const char *url, bool create, int format);

/* For drivers. */

int driver_refuse_newer(const struct driver *driver, int64_t format);
int driver_fail_damaged(const struct driver *driver);
/* Runs a statement with no parameters. It puts the last row's first column in `out`, if given. */
int driver_ask(int64_t *out, struct driver *driver, const char *sql);
/*
 * Adds a migration in a database's own words; `words` holds pairs and ends with NULL. In a
 * migration, @key declares a generated primary key, and @clustered asks that a table's rows be kept
 * in the order of theirs. @texts makes the tables of search.c.
 */
void driver_translate(struct buf *out, const char *script, const char *const *words);

#endif
