/*
 * store_speed STORE
 *
 * Times the reads behind the workstation's screens, on a store from large_store.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "spoor/triage.h"
#include "support/bench.h"

enum { REPEATS = 9, SCREEN_ROWS = 50, HEATMAP_ROWS = 64, TASKS_SEARCHED = 5000 };

static struct triage *triage;
static struct store *store;
static struct arena arena;

static double processor_ms(void)
{
	return 1e3 * (double)clock() / CLOCKS_PER_SEC;
}

static int ascending(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

/* The median processor time of a call. */
#define TIME(call)                                                \
	({                                                        \
		double times[REPEATS];                            \
		for (int i = 0; i < REPEATS; i++) {               \
			double began = processor_ms();            \
			must(call);                               \
			times[i] = processor_ms() - began;        \
		}                                                 \
		qsort(times, REPEATS, sizeof(*times), ascending); \
		times[REPEATS / 2];                               \
	})

static int window(enum filter_subject subject, const struct query *query)
{
	finding_rows rows;
	wishes asked;
	tasks list;

	if (subject == FILTER_FINDINGS)
		return store_finding_rows(&rows, &arena, store, query);
	return subject == FILTER_TASKS ? store_tasks(&list, &arena, store, query)
				       : store_wishes(&asked, &arena, store, query);
}

static void time_list(const char *label, enum filter_subject subject, const char *text,
		      enum order order)
{
	struct filter filter;
	struct query query = { .filter = &filter, .order = order, .limit = SCREEN_ROWS };
	size_t count;

	must(triage_filter(&filter, &arena, triage, subject, text));
	double counting = TIME(store_count(&count, store, subject, &filter));
	double first = TIME(window(subject, &query));
	query.offset = count / 2;
	printf("%-22s %-30s %7zu %7.2f %7.2f %7.2f\n", label, text, count, counting, first,
	       TIME(window(subject, &query)));
}

/* As the queue's pane searches. */
static const char *among_the_newest(const char *text)
{
	struct query older = { .order = ORDER_NEWEST, .offset = TASKS_SEARCHED, .limit = 1 };
	tasks first;

	must(store_tasks(&first, &arena, store, &older));
	return arena_printf(&arena, "id>%jd %s", first.len ? first.at->id : 0, text);
}

/* As the coverage pane reads it. */
static int heatmap(void)
{
	repositories repos;
	heats heat;

	if (store_repos(&repos, &arena, store, 0) || store_heat(&heat, &arena, store, NULL))
		return -1;
	for (size_t i = 0; i < MIN(repos.len, HEATMAP_ROWS); i++)
		if (store_heat(&heat, &arena, store, repos.at[i].name))
			return -1;
	return 0;
}

static int first_screen(const char *path)
{
	struct query query = { .limit = SCREEN_ROWS };
	struct tally tally;

	if (triage_open(&triage, path, STORE_EXISTING, NULL))
		return -1;
	store = triage->store;
	return store_tally(&tally, store, 0) || window(FILTER_FINDINGS, &query) ||
	       window(FILTER_TASKS, &query) || window(FILTER_WISHES, &query) || heatmap();
}

static void time_reads(void)
{
	static const char *const filters[] = { "",
					       "sev>=high is:open",
					       "chunk",
					       "\"no such text\"",
					       "Chunk",
					       "area:http,tls class:oob-*",
					       "file:token.c",
					       "reach:service-007",
					       "reach:*",
					       "repo:service-100",
					       "assignee:me",
					       "is:changed",
					       "area:nowhere" };
	struct revision revision;
	struct tally tally;
	fact_groups groups;
	int64_t position;
	strings ids;

	printf("%-22s %-30s %7s %7s %7s %7s\n", "list", "filter", "items", "count", "top",
	       "middle");
	for (size_t i = 0; i < COUNT(filters); i++)
		time_list("findings", FILTER_FINDINGS, filters[i], ORDER_USUAL);
	for (enum order order = ORDER_PLACE; order <= ORDER_REVIEW; order++)
		time_list(
			arena_printf(&arena, "findings by %s", order_name(order, FILTER_FINDINGS)),
			FILTER_FINDINGS, order == ORDER_REVIEW ? FILTER_FOR_REVIEW : "", order);
	time_list("wishes", FILTER_WISHES, "", ORDER_USUAL);
	time_list("wishes", FILTER_WISHES, "token", ORDER_USUAL);
	time_list("tasks", FILTER_TASKS, "", ORDER_USUAL);
	time_list("tasks", FILTER_TASKS, "state:failed", ORDER_USUAL);
	time_list("tasks", FILTER_TASKS, "repo:service-100", ORDER_USUAL);
	time_list("tasks by newest", FILTER_TASKS, "", ORDER_NEWEST);
	time_list("tasks", FILTER_TASKS, among_the_newest("tls"), ORDER_USUAL);
	printf("the fleet's heatmap %.2f, ", TIME(heatmap()));
	printf("revision %.3f, tally %.2f, ", TIME(store_revision(&revision, store)),
	       TIME(store_tally(&tally, store, 0)));
	printf("inbox groups %.2f, ",
	       TIME(store_fact_count(&position, store) ||
		    store_fact_groups(&groups, &arena, store,
				      &(struct query){ .limit = SCREEN_ROWS })));
	printf("all ids %.2f, ", TIME(store_finding_ids(&ids, &arena, store, NULL)));
	if (ids.len)
		printf("the last one's position %.2f\n",
		       TIME(store_finding_position(&position, store, NULL, *vec_last(&ids))));
}

int main(int argc, char **argv)
{
	double began = processor_ms();

	if (argc != 2)
		die("usage: store_speed STORE");
	must(first_screen(argv[1]));
	printf("Times are milliseconds of processor time.\nopening, and the first screen's reads: %.1f\n",
	       processor_ms() - began);
	time_reads();
	triage_close(triage);
	arena_free(&arena);
	return 0;
}
