/* What is spent on models. The model module keeps to the caps, and the store keeps the books. */
#ifndef SPOOR_SPENDING_H
#define SPOOR_SPENDING_H

#include "spoor/base.h"

struct spending {
	int64_t tokens;
	double cost;
	int64_t time; /* milliseconds in which at least one agent was at work */
	int tasks;
};

/* The part that one process, or several together, has in a run's or a repository's account. */
struct share {
	struct spending spent;
	struct spending held; /* the most that its requests in flight can cost */
	int agents;	      /* at work */
	int64_t counted;      /* until when its time has been, by clock_steady */
};

#endif
