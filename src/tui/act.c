/* Putting an act together, sending it, and telling the analyst how it went. */
#include <stdlib.h>

#include "act.h"
#include "spoor/words.h"

struct act *act_draft(struct ui *ui)
{
	errand_free((struct errand *)ui->act);
	return ui->act = errand_new(struct act);
}

static int run_act(struct errand *errand, struct triage *triage)
{
	struct act *act = (struct act *)errand;

	triage->insists = act->insists;
	triage->contested = false;
	if (act->perform(act, triage)) {
		act->contested = triage->contested;
		return -1;
	}
	if (!act->said)
		act->said = arena_strdup(&errand->arena, triage->said);
	return 0;
}

static int insist(struct ui *ui, const char *key UNUSED)
{
	ui->act->insists = true;
	act_send(ui, ui->act->perform, ui->act->text);
	return 0;
}

/* The act becomes the draft again, with its arena. The list has already moved on. */
static void ask_to_insist(struct ui *ui, struct act *act)
{
	const char *theirs = act->errand.error;
	struct act *again = act_draft(ui);

	*again = *act;
	again->errand = (struct errand){ .arena = act->errand.arena };
	again->takes_marks = again->decides = again->contested = false;
	again->said = NULL;
	act->errand.arena = (struct arena){ 0 };
	prompt_open(&ui->prompt, &(struct asking){ .label = "Replace their decision? (y/N) ",
						   .note = theirs,
						   .keys = "yY",
						   .accept = insist });
}

static void finish_act(struct errand *errand, struct ui *ui)
{
	struct act *act = (struct act *)errand;

	if (!ui)
		return;
	ui->saving--;
	if (act->contested && !ui->prompt.open)
		ask_to_insist(ui, act);
	else if (act->contested)
		ui_complain(ui, "Not saved, as %s", errand->error);
	else if (errand->error)
		ui_complain(ui, "%s", errand->error);
	else if (act->final)
		ui_say(ui, "%s.", act->said);
	else
		ui_say(ui, "%s. %s undoes.", act->said, ui_key(&errand->arena, ui, "undo"));
	if (ui->options->pipeline)
		pipeline_wake(ui->options->pipeline);
	/* One's own acts show at once, even on a frozen display. */
	for (int i = 0; i < ui->screen->count; i++)
		if (ui->screen->panes[i]->ops->lane != LANE_SLOW)
			pane_reload(ui->screen->panes[i]);
	pulse_hurry(ui);
}

/* At once, and not when the act is saved, so that the next key cannot fall on the same item. */
static void move_on(struct ui *ui, const struct item *decided)
{
	const struct pane *list = navigate_list(ui);

	if (!list->ops->moves_on || !item_same(pane_selection(list), decided))
		return;
	if (!navigate_on(ui, 1, decided->kind) && !navigate_on(ui, -1, decided->kind) &&
	    ui->screen->origin)
		ui_pop(ui);
}

void act_send(struct ui *ui, performer *perform, const char *text)
{
	struct act *act = ui->act;
	struct pane *list = navigate_list(ui);

	kept_set(&list->acted_on, &list->selected.item);
	act->errand.run = run_act;
	act->errand.done = finish_act;
	act->perform = perform;
	act->text = text && *text ? arena_strdup(&act->errand.arena, text) : NULL;
	if (act->takes_marks)
		pane_unmark_all(ui_focus(ui));
	else if (act->decides)
		move_on(ui, &act->selected);
	ui->act = NULL;
	ui->saving++;
	couriers_send(ui->couriers, LANE_ACTS, &act->errand);
}

static int send_confirmed(struct ui *ui, const char *key UNUSED)
{
	act_send(ui, ui->act->perform, NULL);
	return 0;
}

void act_send_work(struct ui *ui, performer *perform, const char *verb)
{
	ui->act->perform = perform;
	if (ui->act->targets.len > 1)
		act_confirm(ui, send_confirmed, "%s %s?", verb, act_targets_name(ui->act));
	else
		act_send(ui, perform, NULL);
}

static void finish_slow_look_up(struct errand *errand, struct ui *ui)
{
	struct act *act = (struct act *)errand;

	if (!ui)
		return;
	ui->dirty = true;
	if (errand->error)
		ui_complain(ui, "%s", errand->error);
	else if (act->then)
		act->then(act, ui);
	else
		ui_say(ui, "%s.", act->said);
}

static void finish_look_up(struct errand *errand, struct ui *ui)
{
	if (ui)
		ui->awaited--;
	finish_slow_look_up(errand, ui);
}

void act_look_up(struct ui *ui, enum lane lane, performer *perform,
		 void (*then)(struct act *act, struct ui *ui))
{
	struct act *act = ui->act;

	act->errand.run = run_act;
	act->errand.done = lane == LANE_SLOW ? finish_slow_look_up : finish_look_up;
	act->perform = perform;
	act->then = then;
	ui->act = NULL;
	ui->awaited += lane != LANE_SLOW;
	couriers_send(ui->couriers, lane, &act->errand);
}

static int accept_text(struct ui *ui, const char *text)
{
	if (!*text && ui->act->needs_text)
		return fail_input("This cannot be left blank. Type it, or press Esc to cancel.");
	act_send(ui, ui->act->perform, text);
	return 0;
}

void act_ask(struct ui *ui, performer *perform, const char *argument, struct act_question question)
{
	struct act *act = ui->act;
	struct arena *arena = &act->errand.arena;
	const char *targets = act->targets.len ? act_targets_name(act) : NULL;

	if (argument) {
		if (question.history)
			history_add(question.history, argument);
		act_send(ui, perform, argument);
		return;
	}
	act->perform = perform;
	act->needs_text = question.needed;
	prompt_open(
		&ui->prompt,
		&(struct asking){
			.label = arena_printf(arena, "%s%s%s, %s%s: ", question.verb,
					      targets ? " " : "", targets ? targets : "",
					      question.what, question.needed ? "" : " (optional)"),
			.note = question.note		? question.note
				: act->targets.len == 1 ? act->targets.at->label
							: NULL,
			.history = question.history,
			.offers = question.history != NULL,
			.accept = accept_text,
			.complete = question.complete,
		});
}

void act_confirm(struct ui *ui, int (*yes)(struct ui *ui, const char *key), const char *format, ...)
{
	struct buf label = { 0 };
	va_list args;

	va_start(args, format);
	buf_vprintf(&label, format, args);
	va_end(args);
	buf_puts(&label, " (y/N) ");
	prompt_open(&ui->prompt,
		    &(struct asking){ .label = buf_text(&label), .keys = "yY", .accept = yes });
	buf_free(&label);
}

const char *act_targets_name(struct act *act)
{
	enum item_kind kind = act->targets.at->kind;

	if (act->targets.len == 1)
		return item_name(&act->errand.arena, act->targets.at);
	return words_count(&act->errand.arena, act->targets.len,
			   kind == ITEM_FINDING ? "finding"
			   : kind == ITEM_TRACE ? "trace"
			   : kind == ITEM_TASK	? "task"
			   : kind == ITEM_WISH	? "wish"
						: "item");
}

strings act_findings(struct act *act)
{
	struct map seen = { 0 };
	strings ids = { 0 };

	vec_each(target, &act->targets) {
		if (!map_get(&seen, target->finding))
			vec_add(&act->errand.arena, &ids, target->finding);
		map_put(&seen, target->finding, target);
	}
	map_free(&seen);
	return ids;
}

int act_on_each(struct act *act, struct triage *triage,
		int (*each)(struct act *act, struct triage *triage, const struct item *target))
{
	int status = 0, queued = 0;

	if (act->targets.len == 1)
		return each(act, triage, act->targets.at);
	if (store_begin_action(triage->store, triage->who))
		return -1;
	for (size_t i = 0; !status && i < act->targets.len; i++) {
		status = each(act, triage, &act->targets.at[i]);
		queued += triage->queued;
	}
	act->said = arena_printf(&act->errand.arena, "%s changed; %s queued", act_targets_name(act),
				 words_count(&act->errand.arena, (size_t)queued, "task"));
	return store_end(triage->store, status || store_action_describe(triage->store, act->said));
}
