/* From a key or a command to an action, and to the items that it acts on. */
#include <string.h>

#include "act.h"
#include "spoor/spelling.h"
#include "spoor/text.h"

#define AS_ACTION(function, ...) { action_##function, __VA_ARGS__ },
const struct ui_action ui_actions[] = { ACTIONS(AS_ACTION){ 0 } };

static int check_binding(const char *command)
{
	struct arena arena = { 0 };
	struct binding binding;
	int status = same(command, "none") ? 0 : actions_parse(&binding, &arena, command);

	arena_free(&arena);
	return status;
}

const struct setting_key tui_settings[] = {
	{ "ui", "theme", SETTING_TEXT, ui_check_theme },
	{ "ui", "ascii", SETTING_FLAG, NULL },
	{ "ui", "mouse", SETTING_FLAG, NULL },
	{ "keys", "*", SETTING_TEXT, check_binding },
	{ 0 },
};

const struct ui_action *actions_find(const char *name)
{
	for (const struct ui_action *action = ui_actions; action->name; action++)
		if (same(action->name, name))
			return action;
	return NULL;
}

strings actions_names(struct arena *arena)
{
	strings names = { 0 };

	for (const struct ui_action *action = ui_actions; action->name; action++)
		vec_add(arena, &names, action->name);
	strings_sort(&names);
	return names;
}

int actions_parse(struct binding *out, struct arena *arena, const char *command)
{
	size_t len = strcspn(command, " \t");
	const char *name = arena_strndup(arena, command, len);
	const char *argument = text_trim(arena, command + len);

	out->action = actions_find(same(name, "q") ? "quit" : name);
	out->argument = *argument ? argument : NULL;
	if (!out->action) {
		strings names = actions_names(arena);
		const char *meant = spelling_nearest(&names, name);

		return meant ? fail_input("there is no action '%s'; did you mean %s?", name, meant)
			     : fail_input("there is no action '%s'; ? lists them all", name);
	}
	if (out->argument && !*out->action->argument)
		return fail_input("nothing can follow '%s'", name);
	return 0;
}

static void bind_defaults(struct keymap *keymap)
{
	struct arena *arena = &keymap->arena;

	for (const struct ui_action *action = ui_actions; action->name; action++) {
		strings names = strings_split(arena, action->keys, " ");
		struct binding binding = { .action = action };

		vec_each(name, &names)
			if (!tty_key_parse(&binding.key, *name))
				vec_add(arena, &keymap->bindings, binding);
	}
	for (int number = 1; number <= MOST_PANES; number++)
		vec_add(arena, &keymap->bindings,
			(struct binding){ (uint32_t)('0' + number), actions_find("pane"),
					  arena_printf(arena, "%d", number) });
}

int keymap_load(struct keymap *out, const struct settings *settings)
{
	setting_list lines = settings_section(&out->arena, settings, "keys");

	vec_each(line, &lines) {
		struct binding binding = { 0 };

		if (tty_key_parse(&binding.key, line->name) ||
		    (!same(line->value, "none") &&
		     actions_parse(&binding, &out->arena, line->value)))
			return fail_within("%s:%d", line->file, line->line);
		vec_add(&out->arena, &out->bindings, binding);
	}
	bind_defaults(out);
	return 0;
}

static bool is_shadowed(const struct keymap *keymap, const struct binding *binding)
{
	for (const struct binding *other = keymap->bindings.at; other < binding; other++)
		if (other->key == binding->key &&
		    (!other->action || !other->action->kinds ||
		     (binding->action->kinds && !(binding->action->kinds & ~other->action->kinds))))
			return true;
	return false;
}

strings keymap_keys(struct arena *arena, const struct keymap *keymap,
		    const struct ui_action *action)
{
	strings keys = { 0 };

	vec_each(binding, &keymap->bindings)
		if (binding->action == action && !is_shadowed(keymap, binding))
			vec_add(arena, &keys, tty_key_name(arena, binding->key));
	return keys;
}

const struct item *actions_target(struct ui *ui, unsigned kinds)
{
	const struct pane *pane = ui_focus(ui);
	const struct item *item = pane_selection(pane);

	if (item && item->kind & kinds)
		return item;
	/* The source pane speaks for the finding whose evidence it shows. */
	for (; pane && !pane_is_list(pane); pane = pane->leader)
		if (pane_topic(pane)->kind & kinds)
			return pane_topic(pane);
	return NULL;
}

bool actions_can_run(struct ui *ui, const struct ui_action *action)
{
	return !action->kinds || actions_target(ui, action->kinds);
}

static void gather_targets(struct act *act, struct ui *ui, unsigned kinds)
{
	struct arena *arena = &act->errand.arena;
	const struct item *selected = actions_target(ui, kinds ? kinds : ~0U);

	if (selected)
		act->selected = item_copy(arena, selected);
	if (!kinds)
		return;
	map_each(mark, &ui_focus(ui)->marks) {
		const struct item *item = mark->value;

		if (item && item->kind & kinds)
			vec_add(arena, &act->targets, item_copy(arena, item));
	}
	act->takes_marks = act->targets.len;
	if (!act->takes_marks)
		vec_add(arena, &act->targets, act->selected);
}

static const char *kinds_name(unsigned kinds)
{
	return kinds & ITEM_FINDING	? "a finding"
	       : kinds & ITEM_TRACE	? "a consumer's verdict"
	       : kinds & ITEM_TASK	? "a task"
	       : kinds & ITEM_WISH	? "a wish"
	       : kinds & ITEM_CELLS	? "a cell of the heatmap"
	       : kinds & ITEM_ASSERTION ? "an assertion"
					: "a saved view";
}

void actions_run(struct ui *ui, const struct ui_action *action, const char *argument)
{
	if (!actions_can_run(ui, action)) {
		ui_complain(ui, "For \"%s\", first select %s.", action->name,
			    kinds_name(action->kinds));
		return;
	}
	gather_targets(act_draft(ui), ui, action->kinds);
	action->run(ui, argument);
}

void actions_press(struct ui *ui, uint32_t key)
{
	const struct item *selected = pane_selection(ui_focus(ui));
	const struct binding *best = NULL;
	struct arena arena = { 0 };
	int best_fit = -1;

	vec_each(binding, &ui->keymap.bindings) {
		if (binding->key != key)
			continue;
		if (!binding->action)
			break;
		unsigned kinds = binding->action->kinds;
		int fit = !kinds || (selected && selected->kind & kinds)
				  ? 2
				  : actions_can_run(ui, binding->action);
		if (fit > best_fit) {
			best = binding;
			best_fit = fit;
		}
	}
	if (best)
		actions_run(ui, best->action, best->argument);
	else
		ui_say(ui, "%s does nothing; %s shows the keys.", tty_key_name(&arena, key),
		       ui_key(&arena, ui, "help"));
	arena_free(&arena);
}

static void describe_command(struct ui *ui, const char *text)
{
	struct arena *arena = &ui->prompt.arena;
	const struct ui_action *action =
		actions_find(arena_strndup(arena, text, strcspn(text, " ")));

	ui->prompt.asking.note =
		action ? arena_printf(arena, "%s%s%s: %s", action->name,
				      *action->argument ? " " : "", action->argument, action->help)
		       : NULL;
}

static int accept_command(struct ui *ui, const char *text)
{
	struct arena arena = { 0 };
	struct binding command;
	int status = *text ? actions_parse(&command, &arena, text) : 0;

	if (*text && !status)
		actions_run(ui, command.action, command.argument);
	arena_free(&arena);
	return status;
}

void action_command(struct ui *ui, const char *argument UNUSED)
{
	prompt_open(&ui->prompt, &(struct asking){ .label = ":",
						   .note = "Tab completes; Up recalls.",
						   .history = &ui->commands,
						   .accept = accept_command,
						   .change = describe_command,
						   .complete = complete_command });
}
