#include "stage.h"

enum { DEFAULT_MEGABYTES = 2048, MEGABYTES_MAX = 1 << 30 };

struct stock *shared_open(const struct settings *settings)
{
	double megabytes = settings_number(settings, "scan", "memory_megabytes", DEFAULT_MEGABYTES);

	return stock_open((size_t)(MAX(MIN(megabytes, MEGABYTES_MAX), 0) * (1 << 20)));
}

void shared_close(struct job *job)
{
	basket_empty(&job->basket);
	stock_close(job->basket.stock);
}

static int make(void *value, struct arena *arena, struct basket *basket UNUSED,
		const struct stock_order *order)
{
	const struct shared_kind *kind = order->kind;

	return kind->make(value, arena, order->context, arena_strdup(arena, order->key));
}

static struct stock_order order_of(struct job *job, const struct shared_kind *kind,
				   const char *repo)
{
	return (struct stock_order){ .kind = kind,
				     .key = repo,
				     .name = kind->name,
				     .of = repo,
				     .size = kind->size,
				     .make = make,
				     .free = kind->free,
				     .context = job,
				     .keep_failure = kind->life == SHARED_KEEPS_FAILURE,
				     .perishable = kind->life == SHARED_PERISHES };
}

void *shared_get(struct job *job, const struct shared_kind *kind, const char *repo)
{
	struct stock_order order = order_of(job, kind, repo);

	return stock_take(&job->basket, &order);
}

bool shared_is_made(struct job *job, const struct shared_kind *kind, const char *repo)
{
	struct stock_order order = order_of(job, kind, repo);

	return stock_has(job->basket.stock, &order);
}

void shared_prepare(struct job *job, const struct shared_kind *kind, const char *repo)
{
	struct stock_order order = order_of(job, kind, repo);

	stock_prepare(&job->basket, &order);
}

void shared_forget(struct job *job, const struct shared_kind *kind, const char *repo,
		   bool (*outdated)(const void *value, const void *data), const void *data)
{
	struct stock_order order = order_of(job, kind, repo);

	stock_forget(&job->basket, &order, outdated, data);
}
