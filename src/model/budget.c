#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "budget.h"

enum { NAP = 100 };

struct account {
	const char *owner;
	struct spending cap;
	struct share own, others; /* the others as the books last had them */
	int holders;
};

struct budget {
	pthread_mutex_t lock; /* over all accounts */
	pthread_cond_t settled;
	struct spending run_cap, repo_cap;
	double reserve;
	struct map accounts; /* by run and repository */
	struct arena arena;
};

struct budget *budget_open(const struct spending *run, const struct spending *repo, double reserve)
{
	struct budget *budget = xcalloc(1, sizeof(*budget));

	pthread_mutex_init(&budget->lock, NULL);
	pthread_cond_init(&budget->settled, NULL);
	budget->run_cap = *run;
	budget->repo_cap = *repo;
	budget->reserve = reserve;
	return budget;
}

void budget_close(struct budget *budget)
{
	if (!budget)
		return;
	pthread_cond_destroy(&budget->settled);
	pthread_mutex_destroy(&budget->lock);
	map_free(&budget->accounts);
	arena_free(&budget->arena);
	free(budget);
}

static struct account *account_of(struct budget *budget, int64_t run, const char *repo)
{
	struct buf key = { 0 };

	buf_printf(&key, "%" PRId64 "%s%s", run, repo ? " " : "", repo ? repo : "");

	struct account *account = map_get(&budget->accounts, key.at);
	if (!account) {
		account = arena_new(&budget->arena, struct account);
		account->owner = repo ? "repository" : "run";
		account->cap = repo ? budget->repo_cap : budget->run_cap;
		account->own.counted = account->others.counted = clock_steady();
		map_put(&budget->accounts, key.at, account);
	}
	buf_free(&key);
	return account;
}

/* The clock runs while any process has an agent at work, and whoever comes next counts it. */
static int64_t time_uncounted(const struct account *account)
{
	if (!account->own.agents && !account->others.agents)
		return 0;
	return MAX(0, clock_steady() - MAX(account->own.counted, account->others.counted));
}

static int64_t time_spent(const struct account *account)
{
	return account->own.spent.time + account->others.spent.time + time_uncounted(account);
}

/*
 * If this fails, the accounts are as they last were, and close_books is not called. The lock is let
 * go while we wait for the books, or every request would wait in that line too.
 */
static int open_books(struct purse *purse)
{
	const struct agent *agent = purse->agent;
	struct share others[ACCOUNT_COUNT];
	double money = 0;

	if (agent->books) {
		pthread_mutex_unlock(&purse->budget->lock);
		int status = agent->books->open(others, &money, agent->context);
		pthread_mutex_lock(&purse->budget->lock);
		if (status)
			return -1;
	}
	if (money)
		purse->accounts[ACCOUNT_RUN]->cap.cost = money;
	for (int i = 0; i < ACCOUNT_COUNT; i++) {
		struct account *account = purse->accounts[i];

		if (agent->books)
			account->others = others[i];
		account->own.spent.time += time_uncounted(account);
		account->own.counted = clock_steady();
	}
	return 0;
}

/* Shares are entered whole, so the next entry makes up for one that is lost. */
static int close_books(struct purse *purse)
{
	const struct agent *agent = purse->agent;
	struct share own[ACCOUNT_COUNT];

	for (int i = 0; i < ACCOUNT_COUNT; i++)
		own[i] = purse->accounts[i]->own;
	return agent->books ? agent->books->close(agent->context, own) : 0;
}

static int64_t tokens(const struct usage *usage)
{
	return usage->tokens_in + usage->tokens_out;
}

static PRINTF(3, 4) bool deny(struct purse *purse, const struct account *account,
			      const char *format, ...)
{
	char cap[96];
	va_list args;

	va_start(args, format);
	vsnprintf(cap, sizeof(cap), format, args);
	va_end(args);
	snprintf(purse->denial, sizeof(purse->denial), "the %s's budget of %s%s", account->owner,
		 cap, purse->share < 1 ? ", with its reserve kept" : "");
	return false;
}

static bool has_time(struct purse *purse, const struct account *account, int64_t wait)
{
	int64_t cap = account->cap.time;

	if (cap && time_spent(account) + MAX(wait, 0) >= cap * purse->share)
		return deny(purse, account, "%g minutes is spent", cap / 60000.0);
	return true;
}

static struct spending together(const struct spending *a, const struct spending *b)
{
	return (struct spending){ .tokens = a->tokens + b->tokens, .cost = a->cost + b->cost };
}

static bool affords(struct purse *purse, const struct account *account, const struct usage *most,
		    bool with_holds)
{
	const struct spending *cap = &account->cap;
	struct spending taken = together(&account->own.spent, &account->others.spent);
	struct spending held = together(&account->own.held, &account->others.held);

	if (with_holds)
		taken = together(&taken, &held);
	if (cap->cost && taken.cost + most->cost > cap->cost * purse->share)
		return deny(purse, account, "$%g has no room for a request that may cost $%.2g",
			    cap->cost, most->cost);
	if (cap->tokens && taken.tokens + tokens(most) > cap->tokens * purse->share)
		return deny(purse, account,
			    "%" PRId64 " tokens has no room for up to %" PRId64 " more",
			    cap->tokens, tokens(most));
	return has_time(purse, account, 0);
}

static bool admits(struct purse *purse, const struct account *account)
{
	int cap = account->cap.tasks,
	    spent = account->own.spent.tasks + account->others.spent.tasks;

	if (cap && spent >= MAX(1, (int)(cap * purse->share + 1e-9)))
		return deny(purse, account, "%d tasks is spent", cap);
	return true;
}

static bool looks_for_flaws(enum stage stage)
{
	return stage == STAGE_RECON || stage == STAGE_HUNT || stage == STAGE_GAPFILL ||
	       stage == STAGE_FEEDBACK;
}

static void add_agents(struct purse *purse, int agents, int counted)
{
	for (int i = 0; i < ACCOUNT_COUNT; i++) {
		purse->accounts[i]->own.agents += agents;
		purse->accounts[i]->own.spent.tasks += counted;
	}
}

static int admit(struct purse *purse, bool is_task)
{
	if (open_books(purse))
		return -1;

	bool admitted = !is_task || (admits(purse, purse->accounts[ACCOUNT_RUN]) &&
				     admits(purse, purse->accounts[ACCOUNT_REPO]));
	add_agents(purse, admitted, admitted && is_task);
	if (!close_books(purse))
		return admitted;
	add_agents(purse, -admitted, -(admitted && is_task));
	return -1;
}

int purse_open(struct purse *purse, struct budget *budget, const struct agent *agent)
{
	pthread_mutex_lock(&budget->lock);
	*purse = (struct purse){ .budget = budget,
				 .agent = agent,
				 .accounts = { account_of(budget, agent->run, NULL),
					       account_of(budget, agent->run,
							  agent->repo ? agent->repo : "") },
				 .share = looks_for_flaws(agent->stage) ? 1 - budget->reserve : 1 };

	int admitted = admit(purse, !agent->nested);
	pthread_mutex_unlock(&budget->lock);
	return admitted;
}

/* No entry need follow this one, so it gets a second try. */
void purse_close(struct purse *purse)
{
	pthread_mutex_lock(&purse->budget->lock);

	int status = open_books(purse);
	add_agents(purse, -1, 0);
	if ((status || close_books(purse)) && !open_books(purse))
		close_books(purse);
	pthread_mutex_unlock(&purse->budget->lock);
}

static void add_hold(struct purse *purse, int sign)
{
	for (int i = 0; i < ACCOUNT_COUNT; i++) {
		struct account *account = purse->accounts[i];

		account->own.held.tokens += sign * tokens(&purse->held);
		account->own.held.cost += sign * purse->held.cost;
		/* Rounding must not leave a crumb that someone would wait on for ever. */
		if (!(account->holders += sign))
			account->own.held.cost = 0;
	}
}

enum outlook { OUTLOOK_FAILED = -1, OUTLOOK_NEVER, OUTLOOK_NOW, OUTLOOK_LATER };

static enum outlook outlook_for(struct purse *purse, const struct usage *most)
{
	for (int with_holds = 0; with_holds < 2; with_holds++)
		for (int i = 0; i < ACCOUNT_COUNT; i++)
			if (!affords(purse, purse->accounts[i], most, with_holds))
				return with_holds ? OUTLOOK_LATER : OUTLOOK_NEVER;
	return OUTLOOK_NOW;
}

static bool is_capped(const struct purse *purse)
{
	for (int i = 0; i < ACCOUNT_COUNT; i++) {
		const struct spending *cap = &purse->accounts[i]->cap;

		if (cap->cost || cap->tokens || cap->time)
			return true;
	}
	return false;
}

static enum outlook try_hold(struct purse *purse, const struct usage *most)
{
	int64_t unread = clock_steady() - purse->accounts[ACCOUNT_REPO]->own.counted;
	bool capped = is_capped(purse);

	/* Those who wait do not all look at the books each time that one of ours settles. */
	if (unread < NAP && outlook_for(purse, most) == OUTLOOK_LATER)
		return OUTLOOK_LATER;
	if (capped && open_books(purse))
		return OUTLOOK_FAILED;

	enum outlook outlook = outlook_for(purse, most);
	purse->held = *most;
	add_hold(purse, outlook == OUTLOOK_NOW);
	if (!capped || !close_books(purse))
		return outlook;
	add_hold(purse, -(outlook == OUTLOOK_NOW));
	return OUTLOOK_FAILED;
}

int purse_hold(struct purse *purse, const struct usage *most, struct progress *progress)
{
	for (;;) {
		struct timespec until = clock_deadline(NAP);

		pthread_mutex_lock(&purse->budget->lock);
		enum outlook outlook = try_hold(purse, most);
		if (outlook == OUTLOOK_LATER)
			pthread_cond_clockwait(&purse->budget->settled, &purse->budget->lock,
					       CLOCK_MONOTONIC, &until);
		pthread_mutex_unlock(&purse->budget->lock);

		if (outlook != OUTLOOK_LATER)
			return outlook;
		if (progress_say(progress, "waiting for room in the budget"))
			return -1;
	}
}

void purse_settle(struct purse *purse, const struct usage *used)
{
	pthread_mutex_lock(&purse->budget->lock);

	int status = open_books(purse);
	add_hold(purse, -1);
	for (int i = 0; i < ACCOUNT_COUNT; i++) {
		purse->accounts[i]->own.spent.tokens += tokens(used);
		purse->accounts[i]->own.spent.cost += used->cost;
	}
	if (!status)
		close_books(purse);
	pthread_cond_broadcast(&purse->budget->settled);
	pthread_mutex_unlock(&purse->budget->lock);
}

bool purse_can_wait(struct purse *purse, int64_t wait)
{
	pthread_mutex_lock(&purse->budget->lock);
	bool can = has_time(purse, purse->accounts[ACCOUNT_RUN], wait) &&
		   has_time(purse, purse->accounts[ACCOUNT_REPO], wait);
	pthread_mutex_unlock(&purse->budget->lock);
	return can;
}

int64_t purse_time_left(struct purse *purse)
{
	int64_t least = 0;

	pthread_mutex_lock(&purse->budget->lock);
	for (size_t i = 0; i < COUNT(purse->accounts); i++) {
		const struct account *account = purse->accounts[i];
		int64_t allowed = (int64_t)(account->cap.time * purse->share);
		/* A little over, so that a request which times out finds the budget spent. */
		int64_t left = MAX(0, allowed - time_spent(account)) + 10;

		if (account->cap.time && (!least || left < least))
			least = left;
	}
	pthread_mutex_unlock(&purse->budget->lock);
	return least;
}
