/*
 * Panes. A kind of pane is little more than a function that answers a question with a sheet.
 * Scrolling, selection, marks, filtering and drawing exist once, here.
 */
#ifndef TUI_PANE_H
#define TUI_PANE_H

#include "courier.h"
#include "sheet.h"
#include "term/canvas.h"

struct keymap;
struct pane_ops;

struct question {
	const struct pane_ops *ops;
	struct item about;
	const char *filter; /* never NULL */
	enum order order;
	bool reverse;
	int width;
	/* A long list gives `reach` rows either side of `selected`, or else of `position`. */
	struct item selected;
	size_t position, reach;
	bool in_place; /* `selected` should stay at `position`, wherever it now sorts */
	const struct keymap *keymap;
	struct progress *progress;
	size_t *fault; /* where a load that fails says the filter went wrong */
};

enum filtering {
	FILTERS_BY_WORDS, /* the pane drops rows from what was loaded */
	FILTERS_ITSELF,
	FILTERS_IN_STORE, /* in the language of filter.h */
};

struct pane_ops {
	const char *name; /* NULL if the sheet's title says it all */
	/* On a courier's thread. All that it needs can live in the sheet's arena. */
	int (*load)(struct sheet *sheet, struct triage *triage, const struct question *question);
	int (*count)(const struct tally *tally); /* for its tab while it is hidden; may be NULL */
	enum lane lane;
	enum filtering filtering;
	enum filter_subject subject;
	const char *base; /* a filter that always holds; may be NULL */
	enum order order;
	bool sorts;
	bool moves_on; /* to the next item, after a decision */
};

/* An item that outlives the sheet it came from. */
struct kept {
	struct arena arena;
	struct item item;
};

void kept_set(struct kept *kept, const struct item *item); /* NULL empties it */

struct slot {
	int x, width; /* of a column, as last drawn; a width of 0 if it is not shown */
};

struct pane {
	const struct pane_ops *ops;
	struct pane *leader; /* whose selection this pane is about */
	struct box box;	     /* with the title; a width of 0 if it is not shown */
	int number;	     /* the key that brings the focus here */

	struct kept about;
	struct buf filter;
	bool filter_off;
	enum order order;
	bool reverse;

	struct sheet *sheet;	  /* NULL until the first answer */
	struct load *load;	  /* on its way */
	unsigned asked, answered; /* each new question has a higher number */
	bool outdated;		  /* the store has changed since the sheet was made */
	bool fresh;		  /* the next sheet is about something else */
	char *error;		  /* why the last load failed */
	size_t fault;		  /* its place in the filter, or NO_FAULT */
	int64_t rested;		  /* no refresh before this time */

	size_t cursor, top;
	int column;	      /* the one wanted; a row may have no cell there */
	int shift;	      /* how far it is scrolled sideways */
	struct kept selected; /* the row's item */
	bool anchored;	      /* the selection has been seen, so it must follow its item */
	struct kept acted_on; /* it keeps its row while selected, so that the place is not lost */
	struct kept pinned;
	struct map marks; /* by item_key; NULL once unmarked */
	struct arena marked;
	size_t mark_count;
	VEC(struct slot) slots;
};

#define NO_FAULT SIZE_MAX

/* pane.c: asking. */

struct pane *pane_new(const struct pane_ops *ops, struct pane *leader);
void pane_free(struct pane *pane);
void pane_set_about(struct pane *pane, const struct item *about);
void pane_set_filter(struct pane *pane, const char *filter);
void pane_reload(struct pane *pane);
void pane_ask_again(struct pane *pane);		  /* also lets every row go to where it sorts */
const char *pane_filter(const struct pane *pane); /* "" while it is switched off */
/* Follows its leader, and sends for a sheet if it needs one. */
void pane_update(struct pane *pane, struct ui *ui);
bool pane_is_settled(const struct pane *pane); /* the sheet answers the latest question */
bool pane_is_list(const struct pane *pane);    /* of items, and not the detail of one */
void pane_mark_all(struct pane *pane, struct ui *ui);

/* For loads: the window on a list of `total`, where the selection is at `position`, or -1. */
void pane_window(struct query *query, struct sheet *sheet, const struct question *question,
		 size_t total, int64_t position);
/* The same for a list that is filtered by words, all of which is needed while there are any. */
void pane_window_of_words(struct query *query, struct sheet *sheet, const struct question *question,
			  size_t total, int64_t position);
/* The question's order, and its filter within `base`. Puts "shown/total" in the title. */
int pane_query(struct query *out, size_t *shown, struct sheet *sheet, struct triage *triage,
	       const struct question *question, const char *base);

/* cursor.c: the selection. */

int pane_height(const struct pane *pane); /* in rows of the sheet */
const struct field *pane_cell(const struct pane *pane);
const struct item *pane_selection(const struct pane *pane); /* the cell's, or the row's, or NULL */
const struct item *pane_topic(const struct pane *pane);	    /* what all of it is about */
void pane_take_sheet(struct pane *pane, struct sheet *sheet);
void pane_reveal(struct pane *pane);
void pane_step(struct pane *pane, int direction);
void pane_leap(struct pane *pane, long rows);
void pane_sidestep(struct pane *pane, int direction);
bool pane_seek(struct pane *pane, int direction, unsigned kinds); /* false if there is none */
void pane_click(struct pane *pane, int x, int y);
bool pane_is_marked(const struct pane *pane, const struct item *item);
void pane_mark(struct pane *pane, const struct item *item, bool marked);
void pane_unmark_all(struct pane *pane);

/* table.c: drawing. */

void pane_put_title(struct sheet *out, const struct pane *pane, bool focused);
void pane_draw(struct pane *pane, bool focused); /* all below the title */
void pen_line(struct pen *pen, const struct line *line);

#endif
