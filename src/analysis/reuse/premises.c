/*
 * From what was read to premises, and back. A summary is a premise by its value, not by the code
 * that it came from, so a change spreads up through the callers only as far as it alters theirs.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "../engine/survey.h"
#include "memo.h"
#include "premises.h"
#include "spoor/digests.h"
#include "spoor/hash.h"

#define MARK(function, aspect) ((function)->id * ASPECT_COUNT + (aspect))

struct recollection {
	struct analysis *analysis;
	const struct graph *graph;
	struct memo *memo;
	struct memo *elder;	   /* another analysis's, to borrow summaries from; or NULL */
	struct map subjects;	   /* to the place in `values` */
	_Atomic uint64_t *values;  /* by mark; 0 until needed */
	struct summary *summaries; /* by function id: those recalled */
	bool *recalled;
	pthread_mutex_t lock; /* guards the two above as they are filled, and the digests */
	struct digests *digests;
};

/* Readings. */

static _Thread_local struct reading *current;

void reading_begin(struct reading *reading)
{
	*reading = (struct reading){ .outer = current };
	current = reading;
}

void reading_mark(const struct function *function, enum aspect aspect)
{
	if (current)
		vec_push(&current->marks, MARK(function, aspect));
}

void reading_add(const struct function *function)
{
	reading_mark(function, READ_BODY);
}

void reading_borrow(const struct survey *survey)
{
	for (size_t i = 0; current && i < survey->read_count; i++)
		vec_push(&current->marks, survey->read[i]);
}

static int rising(const void *a, const void *b)
{
	uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;

	return (x > y) - (x < y);
}

static void reading_stop(struct reading *reading)
{
	size_t kept = 0;

	current = reading->outer;
	vec_sort(&reading->marks, rising);
	vec_each(mark, &reading->marks)
		if (!kept || *mark != reading->marks.at[kept - 1])
			reading->marks.at[kept++] = *mark;
	reading->marks.len = kept;
}

void reading_leave(struct reading *reading, struct survey *survey)
{
	reading_stop(reading);
	survey->read_count = reading->marks.len;
	survey->read = arena_copy(&survey->arena, reading->marks.at,
				  reading->marks.len * sizeof(uint32_t));
	vec_free(&reading->marks);
}

/* Summaries as bytes. */

static void summary_write(struct buf *out, const struct summary *summary)
{
	const char *owned = summary->result_owned;

	buf_add(out, summary, sizeof(*summary));
	memset(out->at + offsetof(struct summary, result_owned), 0, sizeof(owned));
	buf_puts(out, owned ? owned : "");
}

static void summary_read(struct summary *out, const struct memo_entry *entry)
{
	memcpy(out, entry->answer, sizeof(*out));
	out->result_owned = entry->len > sizeof(*out) ? entry->answer + sizeof(*out) : NULL;
}

/* Premises. */

static const struct function *function_of(const struct recollection *r, uint32_t mark)
{
	return r->graph->functions.at[mark / ASPECT_COUNT];
}

static uint64_t subject_of(const struct recollection *r, uint32_t mark)
{
	return hash_number(digests_name(r->digests, function_of(r, mark)), mark % ASPECT_COUNT);
}

static uint64_t digest_summary(struct recollection *r, const struct function *function)
{
	struct reading aside;
	struct buf bytes = { 0 };

	reading_begin(&aside);
	summary_write(&bytes, analysis_summary(r->analysis, function));
	reading_end(&aside, NULL, NULL, NULL);

	uint64_t digest = hash_bytes(0, bytes.at, bytes.len);
	buf_free(&bytes);
	return digest;
}

static uint64_t digest_body(struct recollection *r, const struct function *function)
{
	pthread_mutex_lock(&r->lock);

	uint64_t digest = digests_body(r->digests, function);
	pthread_mutex_unlock(&r->lock);
	return hash_number(digest, taint_digest(analysis_inputs(r->analysis)->taint, function));
}

static uint64_t digest_of_mark(struct recollection *r, uint32_t mark)
{
	const struct function *function = function_of(r, mark);
	enum aspect aspect = mark % ASPECT_COUNT;

	if (!r->values[mark])
		r->values[mark] = aspect == READ_BODY	   ? digest_body(r, function)
				  : aspect == READ_SUMMARY ? digest_summary(r, function)
							   : digests_callers(r->digests, function);
	return r->values[mark];
}

static void keep(struct recollection *r, uint64_t question, const uint32_t *marks, size_t count,
		 const char *answer, size_t len)
{
	struct premise *premises = xcalloc(count + 1, sizeof(*premises));

	for (size_t i = 0; i < count; i++)
		premises[i] =
			(struct premise){ subject_of(r, marks[i]), digest_of_mark(r, marks[i]) };
	memo_add(r->memo, question, premises, count, answer, len);
	free(premises);
}

static bool find_mark(uint32_t *out, const struct recollection *r, const struct premise *premise)
{
	const _Atomic uint64_t *value =
		map_get_bytes(&r->subjects, &premise->subject, sizeof(premise->subject));

	*out = value ? (uint32_t)(value - r->values) : 0;
	return value;
}

/* Those about summaries, or all the others. */
static bool premises_hold(struct recollection *r, const struct grounds *grounds, bool summaries)
{
	uint32_t mark;

	vec_each(premise, grounds)
		if (!find_mark(&mark, r, premise) ||
		    ((mark % ASPECT_COUNT == READ_SUMMARY) == summaries &&
		     digest_of_mark(r, mark) != premise->digest))
			return false;
	return true;
}

static int prepare_summaries(struct recollection *r, const struct grounds *grounds,
			     struct progress *progress)
{
	functions needed = { 0 };
	uint32_t mark;

	vec_each(premise, grounds)
		if (find_mark(&mark, r, premise) && mark % ASPECT_COUNT == READ_SUMMARY &&
		    !r->values[mark])
			vec_push(&needed, function_of(r, mark));

	int status =
		needed.len ? analysis_prepare(r->analysis, needed.at, needed.len, progress) : 0;
	vec_free(&needed);
	return status;
}

/*
 * Summaries come last, as they may have to be made. Once the bodies are known to be the same, they
 * are also known to be those that making the answer would ask for, so no two threads can deadlock.
 */
static int recall(const struct memo_entry **out, struct recollection *r, uint64_t question,
		  bool prepared, struct progress *progress)
{
	*out = NULL;
	for (struct memo_entry *entry = memo_find(r->memo, question); entry; entry = entry->next) {
		struct grounds *grounds = entry->grounds;

		if (grounds->state == GROUNDS_UNCHECKED) {
			bool hold = premises_hold(r, grounds, false);

			if (hold && !prepared && prepare_summaries(r, grounds, progress))
				return -1;
			hold = hold && premises_hold(r, grounds, true);
			grounds->state = hold ? GROUNDS_HOLD : GROUNDS_FAIL;
		}
		if (grounds->state == GROUNDS_HOLD) {
			entry->age = 0;
			*out = entry;
			break;
		}
	}
	return 0;
}

uint64_t analysis_name(const struct analysis *analysis, const struct function *function)
{
	const struct recollection *r = analysis_recollection(analysis);

	return r ? digests_name(r->digests, function) : 0;
}

int analysis_recall(const char **out, struct analysis *analysis, const char *question,
		    struct progress *progress)
{
	struct recollection *r = analysis_recollection(analysis);
	const struct memo_entry *entry = NULL;

	if (r && recall(&entry, r, hash_text(0, question), false, progress))
		return -1;
	*out = entry ? entry->answer : NULL;
	return 0;
}

void reading_end(struct reading *reading, struct analysis *analysis, const char *question,
		 const char *answer)
{
	struct recollection *r = answer ? analysis_recollection(analysis) : NULL;

	reading_stop(reading);
	if (r)
		keep(r, hash_text(0, question), reading->marks.at, reading->marks.len, answer,
		     strlen(answer));
	vec_free(&reading->marks);
}

/* The state of its grounds is for its own graph, so they are checked here and left unmarked. */
static const struct memo_entry *first_that_holds(struct recollection *r, struct memo_entry *entry)
{
	for (; entry; entry = entry->next) {
		if (premises_hold(r, entry->grounds, false) &&
		    premises_hold(r, entry->grounds, true)) {
			entry->age = 0;
			break;
		}
	}
	return entry;
}

const struct summary *recollection_summary(struct recollection *r, const struct function *function)
{
	uint64_t question = r ? subject_of(r, MARK(function, READ_SUMMARY)) : 0;
	const struct memo_entry *entry;

	if (!r || recall(&entry, r, question, true, NULL))
		return NULL;
	if (!entry && r->elder &&
	    !(entry = first_that_holds(r, memo_find_added(r->elder, question))))
		entry = first_that_holds(r, memo_find(r->elder, question));
	if (!entry || entry->len < sizeof(struct summary))
		return NULL;

	struct summary *summary = &r->summaries[function->id];
	pthread_mutex_lock(&r->lock);
	if (!r->recalled[function->id])
		summary_read(summary, entry);
	r->recalled[function->id] = true;
	pthread_mutex_unlock(&r->lock);
	return summary;
}

void recollection_keep(struct recollection *r, const struct survey *survey)
{
	struct buf bytes = { 0 };

	if (!r)
		return;
	summary_write(&bytes, &survey->summary);
	keep(r, subject_of(r, MARK(survey->function, READ_SUMMARY)), survey->read,
	     survey->read_count, bytes.at, bytes.len);
	buf_free(&bytes);
}

struct recollection *recollection_open(struct analysis *analysis, const char *name, uint64_t engine,
				       bool fresh)
{
	struct recollection *r = xcalloc(1, sizeof(*r));

	r->analysis = analysis;
	r->graph = analysis_inputs(analysis)->graph;
	r->memo = memo_open(name, engine, fresh);
	r->digests = digests_open(r->graph);

	size_t count = r->graph->functions.len;
	r->values = xcalloc(count * ASPECT_COUNT, sizeof(*r->values));
	r->summaries = xcalloc(count, sizeof(*r->summaries));
	r->recalled = xcalloc(count, sizeof(*r->recalled));
	for (uint32_t mark = 0; mark < count * ASPECT_COUNT; mark++) {
		uint64_t subject = subject_of(r, mark);

		map_enter(&r->subjects, &subject, sizeof(subject))->value =
			(void *)&r->values[mark];
	}
	pthread_mutex_init(&r->lock, NULL);
	return r;
}

void analysis_borrow(struct analysis *analysis, const struct analysis *elder)
{
	analysis_recollection(analysis)->elder = analysis_recollection(elder)->memo;
}

void recollection_close(struct recollection *r)
{
	if (!r)
		return;
	memo_close(r->memo);
	digests_close(r->digests);
	map_free(&r->subjects);
	pthread_mutex_destroy(&r->lock);
	free((void *)r->values);
	free(r->summaries);
	free(r->recalled);
	free(r);
}
