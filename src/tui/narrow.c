/* The actions that choose among rows: filters, orders, marks and saved views. */
#include <string.h>

#include "act.h"
#include "panes/panes.h"

static int set_order(struct pane *pane, struct arena *arena, const char *text)
{
	strings words = strings_split(arena, text, " "),
		names = order_names(arena, pane->ops->subject);
	bool reverse = words.len && same(*vec_last(&words), "reverse");
	const char *name =
		words.len > reverse ? words.at[0] : order_name(pane->order, pane->ops->subject);

	if (words.len > 1U + reverse || order_parse(&pane->order, pane->ops->subject, name))
		return fail_input("'%s' is not an order: use %s, and then perhaps reverse", text,
				  strings_join(arena, &names, ", "));
	pane->reverse = reverse;
	pane_ask_again(pane);
	return 0;
}

static const char *order_text(struct arena *arena, const struct pane *pane)
{
	return arena_printf(arena, "%s%s", order_name(pane->order, pane->ops->subject),
			    pane->reverse ? " reverse" : "");
}

void action_sort(struct ui *ui, const char *argument)
{
	struct pane *pane = ui_focus(ui);
	struct arena *arena = &ui->act->errand.arena;
	strings names = order_names(arena, pane->ops->subject);

	for (size_t i = 0; !argument && i < names.len; i++)
		if (same(names.at[i], order_name(pane->order, pane->ops->subject)))
			argument = names.at[(i + 1) % names.len];
	if (!pane->ops->sorts)
		ui_say(ui, "This pane has only one order.");
	else if (set_order(pane, arena, argument))
		ui_complain(ui, "%s", error_text());
	else
		ui_say(ui, "Sorted by %s.", order_text(arena, pane));
}

static void change_filter(struct ui *ui, const char *text)
{
	pane_set_filter(ui_focus(ui), text);
}

static int accept_filter(struct ui *ui, const char *text UNUSED)
{
	const struct pane *pane = ui_focus(ui);

	return pane->fault == NO_FAULT ? 0 : fail_input("%s", pane->error);
}

static void restore_filter(struct ui *ui)
{
	change_filter(ui, buf_text(&ui->filter_before));
}

static const char *filter_examples(struct arena *arena, const struct pane_ops *ops)
{
	if (ops->filtering != FILTERS_IN_STORE)
		return "Keeps the lines that have all these words.";
	filter_helps helps = filter_help(arena, ops->subject);
	struct buf text = { 0 };

	buf_puts(&text, "Tab completes. Try:");
	vec_each(help, &helps)
		if (text.len + strlen(help->example) + 4 < (size_t)canvas_size().width)
			buf_printf(&text, "  %s", help->example);
	return buf_finish(&text, arena);
}

void action_filter(struct ui *ui, const char *argument)
{
	struct pane *pane = ui_focus(ui);

	if (argument) {
		pane_set_filter(pane, argument);
		return;
	}
	buf_truncate(&ui->filter_before, 0);
	buf_puts(&ui->filter_before, pane_filter(pane));
	prompt_open(&ui->prompt,
		    &(struct asking){ .label = "/",
				      .note = filter_examples(&ui->act->errand.arena, pane->ops),
				      .text = pane_filter(pane),
				      .history = &ui->filters,
				      .accept = accept_filter,
				      .change = change_filter,
				      .complete = complete_filter,
				      .cancel = restore_filter });
}

void action_toggle_filter(struct ui *ui, const char *argument UNUSED)
{
	struct pane *pane = ui_focus(ui);

	if (!pane->filter.len) {
		ui_say(ui, "This pane has no filter.");
		return;
	}
	pane->filter_off = !pane->filter_off;
	pane_unmark_all(pane);
	pane_ask_again(pane);
}

void action_mark(struct ui *ui, const char *argument UNUSED)
{
	struct pane *pane = ui_focus(ui);
	const struct item *item = pane_selection(pane);

	if (!item || item->kind == ITEM_PLACE) {
		action_page_down(ui, NULL); /* as in any pager */
		return;
	}
	pane_mark(pane, item, !pane_is_marked(pane, item));
	if (!pane_cell(pane))
		pane_step(pane, 1);
}

void action_mark_all(struct ui *ui, const char *argument UNUSED)
{
	struct pane *pane = ui_focus(ui);

	if (pane->ops->sorts)
		pane_mark_all(pane, ui);
	else
		ui_say(ui, "Only findings, tasks and wishes can be marked all at once.");
}

static int find_view(struct act *act, struct triage *triage)
{
	saved_views views;

	if (store_views(&views, &act->errand.arena, triage->store))
		return -1;
	vec_each(view, &views) {
		if (same(view->name, act->text)) {
			act->text = view->filter;
			act->scope = view->sort;
			return 0;
		}
	}
	return fail_input("no view is saved as '%s'", act->text);
}

static void show_view(struct act *act, struct ui *ui)
{
	ui_go_to_tab(ui, SCREEN_WATCH);
	screen_focus(ui->screen, WATCH_LIST);
	pane_set_filter(ui_focus(ui), act->text);
	if (set_order(ui_focus(ui), &act->errand.arena, act->scope ? act->scope : "risk"))
		ui_complain(ui, "%s", error_text());
}

void action_view(struct ui *ui, const char *argument)
{
	ui->act->text = arena_strdup(&ui->act->errand.arena, argument);
	if (argument)
		act_look_up(ui, LANE_DETAILS, find_view, show_view);
	else
		ui_push(ui, screen_new(&views_pane, NULL, false));
}

static int perform_save_view(struct act *act, struct triage *triage)
{
	return triage_view_save(triage, act->text, act->selected.label, act->scope);
}

void action_save_view(struct ui *ui, const char *argument)
{
	const struct pane *pane = navigate_list(ui);
	struct act *act = ui->act;

	if (!pane->ops->sorts || pane->ops->subject != FILTER_FINDINGS) {
		ui_complain(ui, "To save a view, first go to a list of findings.");
		return;
	}
	act->final = true;
	act->selected.label =
		arena_printf(&act->errand.arena, "%s%s%s", pane->ops->base ? pane->ops->base : "",
			     pane->ops->base ? " " : "", pane_filter(pane));
	act->scope = order_text(&act->errand.arena, pane);
	act_ask(ui, perform_save_view, argument,
		(struct act_question){ "Save the view", "name", act->selected.label,
				       .needed = true });
}

static int perform_forget_view(struct act *act, struct triage *triage)
{
	return triage_view_remove(triage, act->selected.name);
}

static int forget_view(struct ui *ui, const char *key UNUSED)
{
	act_send(ui, perform_forget_view, NULL);
	return 0;
}

void action_forget_view(struct ui *ui, const char *argument UNUSED)
{
	ui->act->final = true;
	act_confirm(ui, forget_view, "Remove the view %s, for everyone?", ui->act->selected.name);
}
