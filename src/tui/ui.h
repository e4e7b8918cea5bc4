/* The workstation's state. It belongs to the screen's thread. */
#ifndef TUI_UI_H
#define TUI_UI_H

#include "actions.h"
#include "prompt.h"
#include "screen.h"

/* What the header shows. */
struct pulse {
	struct revision revision;
	struct tally tally;
	struct run run; /* without its options */
	size_t repo_count;
	char fleet[96]; /* "libwire@4f2a9c1", or "4 repositories" */
	int64_t taken;
};

struct ui {
	const struct tui_options *options;
	struct couriers *couriers;
	struct keymap keymap;

	struct screen *tabs[TAB_COUNT]; /* each is made on its first visit */
	struct screen *screen;		/* a tab, or the topmost of those opened over one */
	struct prompt prompt;
	struct act *act; /* the one being put together */
	struct buf message;
	enum role message_role;
	struct buf filter_before;		   /* to go back to if the prompt is cancelled */
	strings reasons, filters, commands, names; /* the prompts' histories */

	struct pulse pulse;
	bool has_pulse, taking_pulse;
	int64_t next_pulse, pulse_interval, last_tick;

	int awaited; /* errands that the next key should wait for */
	int saving;  /* acts on their way */
	bool dirty, frozen, mouse, done;
};

/* ui.c */

struct pane *ui_focus(const struct ui *ui);
void ui_say(struct ui *ui, const char *format, ...) PRINTF(2, 3);
void ui_complain(struct ui *ui, const char *format, ...) PRINTF(2, 3);
const char *ui_key(struct arena *arena, const struct ui *ui, const char *action); /* or ":action" */
void ui_go_to_tab(struct ui *ui, enum screen_kind kind);
void ui_push(struct ui *ui, struct screen *screen);
void ui_pop(struct ui *ui);
void ui_outdate(struct ui *ui, unsigned watches);
int ui_check_theme(const char *name);
int ui_set_theme(struct ui *ui, const char *name);

/* pulse.c: noticing changes. */

void pulse_take(struct ui *ui);		 /* if it is time */
void pulse_hurry(struct ui *ui);	 /* it is time */
bool pulse_is_ours(const struct ui *ui); /* this process is the one that works on the run */
bool pulse_is_live(const struct ui *ui); /* tasks are pending, and some process takes them */

/* frame.c: the header, the footer and all between. */

void frame_arrange(struct ui *ui);
void frame_draw(struct ui *ui);
void frame_click(struct ui *ui, const struct input *input);

/* navigate.c */

bool navigate_can_go_back(const struct ui *ui);
struct pane *navigate_list(const struct ui *ui); /* the one being worked through */
/* To its next item of these kinds; false if there is none. */
bool navigate_on(struct ui *ui, int direction, unsigned kinds);

/* narrow.c */

/* complete.c: what Tab offers in each kind of prompt. */

void complete_command(struct ui *ui);
void complete_filter(struct ui *ui);
void complete_path(struct ui *ui); /* of the last word */

#endif
