#include <malloc.h>
#include <pthread.h>
#include <stdalign.h>
#include <stdlib.h>

#include "spoor/os.h"
#include "spoor/stock.h"

enum { WAIT_MS = 100, WEIGH_EVERY_MS = 100 };

struct ware {
	void (*free)(void *value);
	const char *error;
	enum error_kind error_kind;
	bool ready, forgotten, perishable;
	int users;	    /* the stock is one, until it forgets */
	int64_t cost, used; /* the processor time to make it, and when it was last let go */
	wares parts;
	struct arena arena;
	alignas(max_align_t) char value[];
};

struct stock {
	pthread_mutex_t lock; /* guards all but the values themselves */
	pthread_cond_t made;
	struct map known; /* by kind and key; NULL once forgotten */
	size_t budget;
	int64_t weighed;
	_Atomic bool is_short;
};

struct stock *stock_open(size_t budget)
{
	struct stock *stock = xcalloc(1, sizeof(*stock));

	pthread_mutex_init(&stock->lock, NULL);
	pthread_cond_init(&stock->made, NULL);
	stock->budget = budget;
	return stock;
}

/* A part was in use for as long as its whole was. */
static void release(struct ware *ware, int64_t used)
{
	ware->used = MAX(ware->used, used);
	if (--ware->users)
		return;
	if (ware->free)
		ware->free(ware->value);
	vec_each(part, &ware->parts)
		release(*part, ware->used);
	vec_free(&ware->parts);
	arena_free(&ware->arena);
	free(ware);
}

static void drop(struct map_entry *entry)
{
	struct ware *ware = entry->value;

	entry->value = NULL;
	ware->forgotten = true;
	release(ware, 0);
}

void stock_close(struct stock *stock)
{
	if (!stock)
		return;
	map_each(entry, &stock->known)
		if (entry->value)
			drop(entry);
	map_free(&stock->known);
	pthread_cond_destroy(&stock->made);
	pthread_mutex_destroy(&stock->lock);
	free(stock);
}

static bool is_forgotten(const struct ware *ware)
{
	vec_each(part, &ware->parts)
		if ((*part)->forgotten)
			return true;
	return ware->forgotten;
}

/* Each pass reaches the wholes of what the last one dropped. */
static void drop_forgotten(struct stock *stock)
{
	for (bool dropped = true; dropped;) {
		dropped = false;
		map_each(entry, &stock->known) {
			if (entry->value && is_forgotten(entry->value)) {
				drop(entry);
				dropped = true;
			}
		}
	}
}

/*
 * A value stays until it has been idle for as long as it took to make. So work that needs more than
 * the budget at one time gets it, and does not spend its time making the same values again.
 */
static struct map_entry *longest_idle(struct stock *stock)
{
	struct map_entry *found = NULL;
	int64_t oldest = INT64_MAX;

	map_each(entry, &stock->known) {
		const struct ware *ware = entry->value;

		if (ware && ware->perishable && ware->users == 1 && ware->used < oldest &&
		    ware->used + ware->cost <= stock->weighed) {
			found = entry;
			oldest = ware->used;
		}
	}
	return found;
}

static void make_room(struct stock *stock)
{
	stock->weighed = clock_steady();
	while (stock->budget && resident_bytes() > stock->budget) {
		struct map_entry *idle = longest_idle(stock);

		stock->is_short = true;
		if (!idle)
			return;
		drop(idle);
		malloc_trim(0);
	}
}

bool stock_is_short(const struct stock *stock)
{
	return stock->is_short;
}

static struct map_entry *entry_of(struct stock *stock, const struct stock_order *order)
{
	uintptr_t address = (uintptr_t)order->kind;
	struct buf key = { 0 };

	buf_add(&key, &address, sizeof(address));
	buf_puts(&key, order->key ? order->key : "");

	struct map_entry *entry = map_enter(&stock->known, key.at, key.len);
	buf_free(&key);
	return entry;
}

/* Waits while the value is being made. The caller has the lock, which is let go meanwhile. */
static int await(struct ware **out, struct basket *basket, const struct stock_order *order)
{
	struct stock *stock = basket->stock;

	while ((*out = entry_of(stock, order)->value) && !(*out)->ready) {
		struct timespec deadline = clock_deadline(WAIT_MS);

		pthread_cond_clockwait(&stock->made, &stock->lock, CLOCK_MONOTONIC, &deadline);
		if (progress_say(basket->progress, "waiting for the %s%s%s", order->name,
				 order->of ? " of " : "", order->of ? order->of : ""))
			return -1;
	}
	return 0;
}

/* Not the clock: an index that waited a minute for its parsers comes back from the cache at once.
 */
static int64_t time_worked(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* The caller has the lock, which is let go meanwhile, and is given one use. */
static struct ware *make(struct basket *basket, const struct stock_order *order)
{
	struct stock *stock = basket->stock;
	struct ware *ware = xcalloc(1, sizeof(*ware) + order->size), *whole = basket->making;

	ware->free = order->free;
	ware->perishable = order->perishable;
	ware->users = 2;
	entry_of(stock, order)->value = ware;
	if (order->perishable)
		make_room(stock);

	int64_t began = time_worked();
	pthread_mutex_unlock(&stock->lock);
	basket->making = ware;
	int status = order->make(ware->value, &ware->arena, basket, order);
	basket->making = whole;
	pthread_mutex_lock(&stock->lock);

	if (status) {
		ware->error = arena_strdup(&ware->arena, error_text());
		ware->error_kind = error_kind();
		ware->forgotten |= !order->keep_failure || error_kind() == ERROR_CANCELLED;
	}
	ware->ready = true;
	ware->cost = time_worked() - began;
	if (is_forgotten(ware))
		drop_forgotten(stock);
	pthread_cond_broadcast(&stock->made);
	return ware;
}

static void put_in(struct basket *basket, struct ware *ware)
{
	vec_push(basket->making ? &basket->making->parts : &basket->held, ware);
}

void *stock_take(struct basket *basket, const struct stock_order *order)
{
	struct ware *ware;
	void *value = NULL;

	pthread_mutex_lock(&basket->stock->lock);
	if (!await(&ware, basket, order)) {
		if (ware)
			ware->users++;
		else
			ware = make(basket, order);
		put_in(basket, ware);
		if (ware->error)
			error_set(ware->error_kind, "%s", ware->error);
		else
			value = ware->value;
	}
	pthread_mutex_unlock(&basket->stock->lock);
	return value;
}

void stock_hold(struct basket *basket, const void *value)
{
	if (!value)
		return;
	struct ware *ware = (struct ware *)((char *)value - offsetof(struct ware, value));

	pthread_mutex_lock(&basket->stock->lock);
	ware->users++;
	put_in(basket, ware);
	pthread_mutex_unlock(&basket->stock->lock);
}

bool stock_has(struct stock *stock, const struct stock_order *order)
{
	pthread_mutex_lock(&stock->lock);

	const struct ware *ware = entry_of(stock, order)->value;
	bool made = ware && ware->ready;
	pthread_mutex_unlock(&stock->lock);
	return made;
}

void stock_prepare(struct basket *basket, const struct stock_order *order)
{
	pthread_mutex_lock(&basket->stock->lock);
	if (!entry_of(basket->stock, order)->value) {
		struct ware *ware = make(basket, order);

		release(ware, clock_steady());
	}
	pthread_mutex_unlock(&basket->stock->lock);
}

void stock_forget(struct basket *basket, const struct stock_order *order,
		  bool (*outdated)(const void *value, const void *data), const void *data)
{
	struct ware *ware;

	pthread_mutex_lock(&basket->stock->lock);
	if (!await(&ware, basket, order) && ware &&
	    (ware->error || (outdated && outdated(ware->value, data)))) {
		ware->forgotten = true;
		drop_forgotten(basket->stock);
	}
	pthread_mutex_unlock(&basket->stock->lock);
}

struct basket basket_beside(const struct basket *basket)
{
	return (struct basket){ .stock = basket->stock, .progress = basket->progress };
}

void basket_empty(struct basket *basket)
{
	struct stock *stock = basket->stock;
	int64_t now = clock_steady();

	if (!basket->held.len)
		return;
	pthread_mutex_lock(&stock->lock);
	vec_each(ware, &basket->held)
		release(*ware, now);
	if (now - stock->weighed >= WEIGH_EVERY_MS)
		make_room(stock);
	pthread_mutex_unlock(&stock->lock);
	vec_free(&basket->held);
}
