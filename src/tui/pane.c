/*
 * How a pane comes by its sheet. It has at most one load on its way, so however fast keys or
 * results come, the couriers are only ever asked the latest question.
 */
#include <stdlib.h>
#include <string.h>

#include "ui.h"

enum {
	SPARE_ROWS = 48, /* held beyond a screenful each way */
	MARGINS = 3,	 /* the cursor's gutter, and the scroll bar */
	REST_FACTOR = 8, /* a refresh that took long waits this many times as long for the next */
};

struct load {
	struct errand errand;
	struct pane *pane; /* NULL once it has closed; only the screen's thread looks */
	struct question question;
	unsigned number;
	bool only_refreshes;
	size_t fault;
	struct sheet *sheet;
};

void kept_set(struct kept *kept, const struct item *item)
{
	struct arena old = kept->arena; /* `item` may point into it */

	kept->arena = (struct arena){ 0 };
	kept->item = item ? item_copy(&kept->arena, item) : (struct item){ 0 };
	arena_free(&old);
}

struct pane *pane_new(const struct pane_ops *ops, struct pane *leader)
{
	struct pane *pane = xcalloc(1, sizeof(*pane));

	*pane = (struct pane){ .ops = ops,
			       .leader = leader,
			       .order = ops->order,
			       .asked = 1,
			       .fresh = true,
			       .fault = NO_FAULT };
	return pane;
}

void pane_free(struct pane *pane)
{
	if (!pane)
		return;
	if (pane->load)
		pane->load->pane = NULL;
	pane_unmark_all(pane);
	sheet_free(pane->sheet);
	arena_free(&pane->about.arena);
	arena_free(&pane->selected.arena);
	arena_free(&pane->acted_on.arena);
	arena_free(&pane->pinned.arena);
	buf_free(&pane->filter);
	vec_free(&pane->slots);
	free(pane->error);
	free(pane);
}

void pane_reload(struct pane *pane)
{
	pane->asked++;
}

void pane_ask_again(struct pane *pane)
{
	kept_set(&pane->acted_on, NULL);
	pane_reload(pane);
}

void pane_set_about(struct pane *pane, const struct item *about)
{
	if (item_same(about ? about : &(struct item){ 0 }, &pane->about.item))
		return;
	kept_set(&pane->about, about);
	kept_set(&pane->selected, NULL);
	pane_unmark_all(pane);
	pane->fresh = true;
	pane_ask_again(pane);
}

void pane_set_filter(struct pane *pane, const char *filter)
{
	if (same(filter, pane_filter(pane)) && !pane->filter_off)
		return;
	buf_truncate(&pane->filter, 0);
	buf_puts(&pane->filter, filter);
	pane->filter_off = false;
	pane_unmark_all(pane); /* or an act would fall on what cannot be seen */
	pane_ask_again(pane);
}

const char *pane_filter(const struct pane *pane)
{
	return pane->filter_off ? "" : buf_text(&pane->filter);
}

static int run_load(struct errand *errand, struct triage *triage)
{
	struct load *load = (struct load *)errand;
	struct sheet *sheet = load->sheet = sheet_new(load->question.width);
	struct question question = load->question;

	question.about = sheet->about = item_copy(&sheet->arena, &question.about);
	question.progress = errand->progress;
	/* A count and a list must agree, but a parse is too long to keep a transaction open. */
	if (question.ops->lane == LANE_SLOW) {
		if (question.ops->load(sheet, triage, &question))
			return -1;
	} else if (store_begin_reading(triage->store) ||
		   store_end(triage->store, question.ops->load(sheet, triage, &question))) {
		return -1;
	}
	if (question.ops->filtering == FILTERS_BY_WORDS)
		sheet_narrow(sheet, question.filter);
	sheet_finish(sheet);
	return 0;
}

static void finish_load(struct errand *errand, struct ui *ui)
{
	struct load *load = (struct load *)errand;
	struct pane *pane = load->pane;

	if (pane) {
		pane->load = NULL;
		ui->dirty = true;
	}
	bool held_back = pane && ui->frozen && load->only_refreshes;

	if (held_back)
		pane->outdated = true;
	if (!pane || held_back || !item_same(&load->question.about, &pane->about.item)) {
		sheet_free(load->sheet);
		return;
	}
	pane->answered = load->number;
	pane->rested = clock_steady() + REST_FACTOR * errand->took;
	pane->fault = errand->error ? load->fault : NO_FAULT;
	free(pane->error);
	pane->error = errand->error ? xstrdup(errand->error) : NULL;
	if (!errand->error) {
		pane_take_sheet(pane, load->sheet);
		return;
	}
	sheet_free(load->sheet);
	/* A filter that is half typed keeps the last result in view. */
	if (pane->fault == NO_FAULT || pane->fresh) {
		sheet_free(pane->sheet);
		pane->sheet = NULL;
	}
}

static struct load *prepare_load(struct pane *pane, struct ui *ui)
{
	struct load *load = errand_new(struct load);
	struct arena *arena = &load->errand.arena;
	bool follows_item = pane->anchored && !pane->fresh;

	if (!item_same(&pane->acted_on.item, &pane->selected.item))
		kept_set(&pane->acted_on, NULL);
	*load = (struct load){ { .run = run_load, .done = finish_load },
			       pane,
			       .number = pane->asked,
			       .fault = NO_FAULT };
	load->question = (struct question){
		.ops = pane->ops,
		.about = item_copy(arena, &pane->about.item),
		.filter = arena_strdup(arena, pane_filter(pane)),
		.order = pane->order,
		.reverse = pane->reverse,
		.width = pane->box.width - MARGINS,
		.selected =
			follows_item ? item_copy(arena, &pane->selected.item) : (struct item){ 0 },
		.position = pane->fresh ? SIZE_MAX : pane->cursor,
		.in_place = follows_item && pane->acted_on.item.kind,
		.reach = (size_t)pane->box.height + SPARE_ROWS,
		.keymap = &ui->keymap,
		.fault = &load->fault,
	};
	return load;
}

/* Whether the sheet holds all the rows within `distance` of the cursor. */
static bool holds_rows(const struct pane *pane, size_t distance)
{
	const struct sheet *sheet = pane->sheet;

	if (!sheet || !sheet->rows.len || pane->error)
		return true;
	return sheet_at(sheet, pane->cursor - MIN(pane->cursor, distance)) &&
	       sheet_at(sheet, MIN(pane->cursor + distance, sheet->total - 1));
}

bool pane_is_list(const struct pane *pane)
{
	return pane->ops->lane == LANE_LISTS || pane->ops->lane == LANE_TOTALS;
}

bool pane_is_settled(const struct pane *pane)
{
	return pane->asked == pane->answered && holds_rows(pane, 0);
}

void pane_update(struct pane *pane, struct ui *ui)
{
	if (pane->leader && pane_is_settled(pane->leader))
		pane_set_about(pane, pane_selection(pane->leader));
	bool refresh = pane->outdated && !ui->frozen && clock_steady() >= pane->rested;
	bool reflow = pane->sheet && !pane->error && pane->box.width &&
		      pane->sheet->width != pane->box.width - MARGINS;
	bool needed = pane->asked != pane->answered || reflow ||
		      !holds_rows(pane, (size_t)pane->box.height + SPARE_ROWS / 3);

	if (pane->load || !(needed || refresh))
		return;
	pane->outdated = false;
	pane->load = prepare_load(pane, ui);
	pane->load->only_refreshes = !needed;
	couriers_send(ui->couriers, pane->ops->lane, &pane->load->errand);
}

static void finish_marking(struct errand *errand, struct ui *ui)
{
	struct load *load = (struct load *)errand;

	if (ui) {
		ui->awaited--;
		ui->dirty = true;
		if (errand->error)
			ui_complain(ui, "%s", errand->error);
		else if (load->pane == ui_focus(ui) &&
			 same(load->question.filter, pane_filter(load->pane)))
			vec_each(row, &load->sheet->rows)
				pane_mark(load->pane, row->item, true);
	}
	sheet_free(load->sheet);
}

void pane_mark_all(struct pane *pane, struct ui *ui)
{
	struct load *load = prepare_load(pane, ui);

	load->question.reach = SIZE_MAX / 4;
	load->errand.done = finish_marking;
	ui->awaited++;
	couriers_send(ui->couriers, pane->ops->lane, &load->errand);
}

void pane_window(struct query *query, struct sheet *sheet, const struct question *question,
		 size_t total, int64_t position)
{
	size_t middle = position >= 0			 ? (size_t)position
			: question->position == SIZE_MAX ? sheet->start
							 : question->position;

	middle = MIN(middle, total - !!total);
	sheet->total = total;
	sheet->first = query->offset = middle - MIN(middle, question->reach);
	query->limit = middle - query->offset + question->reach + 1;
}

void pane_window_of_words(struct query *query, struct sheet *sheet, const struct question *question,
			  size_t total, int64_t position)
{
	*query = (struct query){ .limit = total };
	if (!*question->filter)
		pane_window(query, sheet, question, total, position);
}

int pane_query(struct query *out, size_t *shown, struct sheet *sheet, struct triage *triage,
	       const struct question *question, const char *base)
{
	enum filter_subject subject = question->ops->subject;
	struct arena *arena = &sheet->arena;
	struct filter *filter = arena_new(arena, struct filter);
	size_t total;

	*out = (struct query){ filter, question->order, question->reverse, 0, 0 };
	if (triage_filter(filter, arena, triage, subject, question->filter)) {
		*question->fault = filter->fault;
		return -1;
	}
	if (triage_filter(filter, arena, triage, subject, base) ||
	    store_count(&total, triage->store, subject, filter))
		return -1;
	*shown = total;
	if (*question->filter &&
	    (triage_filter(filter, arena, triage, subject,
			   arena_printf(arena, "%s %s", base, question->filter)) ||
	     store_count(shown, triage->store, subject, filter)))
		return -1;
	if (*question->filter)
		sheet_put(sheet, ROLE_TEXT, "%zu/", *shown);
	sheet_put(sheet, ROLE_TEXT, "%zu", total);
	if (question->order != question->ops->order || question->reverse)
		sheet_put(sheet, ROLE_DIM, " by %s%s", order_name(question->order, subject),
			  question->reverse ? ", reversed" : "");
	return 0;
}
