/*
 * Caps on money, tokens, time and tasks, for the run and for each repository. Before a request is
 * sent, the most that it can cost is held, so the caps stand however many requests are in flight.
 * The stages that look for flaws stop short of each cap, and leave the rest to those that judge
 * and report what was found. Every change is made with the agent's books open, if it has any, so
 * the caps also stand however many processes there are.
 */
#ifndef MODEL_BUDGET_H
#define MODEL_BUDGET_H

#include "spoor/model.h"

/* A cap of 0 is none. `reserve` is the share that is left, from 0 to 1. */
struct budget *budget_open(const struct spending *run, const struct spending *repo, double reserve);
void budget_close(struct budget *budget);

/* What one agent draws on. */
struct purse {
	struct budget *budget;
	const struct agent *agent;
	struct account *accounts[ACCOUNT_COUNT];
	double share;
	struct usage held;
	char denial[160]; /* which cap was met */
};

/* 1: opened, and to be closed. 0: a cap is met. -1: the books failed. */
int purse_open(struct purse *purse, struct budget *budget, const struct agent *agent);
void purse_close(struct purse *purse);

/* Waits while only what others hold is in the way. 1: held. 0: a cap is met. -1: stopped. */
int purse_hold(struct purse *purse, const struct usage *most, struct progress *progress);
void purse_settle(struct purse *purse, const struct usage *used);
bool purse_can_wait(struct purse *purse, int64_t wait); /* and still have time */
int64_t purse_time_left(struct purse *purse);		/* milliseconds, at least 1; 0 for no cap */

#endif
