/*
 * An act is an action on its way to the store. Its targets are fixed when the key is pressed, so
 * whatever streams in while the analyst types a reason, it falls on what the prompt names.
 */
#ifndef TUI_ACT_H
#define TUI_ACT_H

#include "ui.h"

struct act;
typedef int performer(struct act *act, struct triage *triage); /* on a courier's thread */

struct act {
	struct errand errand;
	struct item selected;
	items targets; /* the marked items, or else the selected one */
	bool takes_marks;

	performer *perform;
	int value;
	const char *text, *scope;
	bool needs_text;
	bool decides;		 /* a list that is being worked through moves on */
	bool final;		 /* it cannot be undone */
	bool insists, contested; /* as in struct triage */

	const char *said;			      /* by default, what triage said */
	void (*then)(struct act *act, struct ui *ui); /* after success, in place of saying it */
};

struct act *act_draft(struct ui *ui); /* drops any that was not sent */
void act_send(struct ui *ui, performer *perform, const char *text);
/* For one that queues work: an undo cannot refund that, so for many targets it asks first. */
void act_send_work(struct ui *ui, performer *perform, const char *verb);
/* For one that only reads: the next key waits for it, unless it is in the slow lane. */
void act_look_up(struct ui *ui, enum lane lane, performer *perform,
		 void (*then)(struct act *act, struct ui *ui));

/* Sends it with `argument` as its text, or asks for that. The label is "VERB TARGETS, WHAT: ". */
struct act_question {
	const char *verb, *what, *note;
	strings *history;
	bool needed;
	void (*complete)(struct ui *ui);
};

void act_ask(struct ui *ui, performer *perform, const char *argument, struct act_question question);
/* Goes on with `yes` if the analyst presses y. */
void act_confirm(struct ui *ui, int (*yes)(struct ui *ui, const char *key), const char *format, ...)
	PRINTF(3, 4);

const char *act_targets_name(struct act *act); /* "3f2a9c0", or "12 findings" */
strings act_findings(struct act *act);
/* Performs `each` for every target, as one step to undo. */
int act_on_each(struct act *act, struct triage *triage,
		int (*each)(struct act *act, struct triage *triage, const struct item *target));

#endif
