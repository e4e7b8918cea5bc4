/* Report: routes a finding, and stores its record, checked against the schema. */
#include "../routing/routing.h"
#include "spoor/exchange.h"

/* Report runs again after each trace, and only the last has all the facts. */
bool report_is_due(const struct finding *finding)
{
	vec_each(trace, &finding->traces)
		if (trace->pending)
			return false;
	return finding_stands(finding);
}

static int report_run(struct job *job)
{
	if (!report_is_due(&job->finding))
		return 0;
	job->finding.routing = (struct routing){ .engine = ENGINE_BUILT_IN };
	route_severity(job);
	return route_judgement(job) || route_owner(job) ? -1 : 0;
}

static int report_commit(struct job *job, struct store *store)
{
	const char *id = job->finding.id, *record;
	struct repository repo;
	struct finding_row now;
	struct finding routed;

	if (store_finding_row(&now, &job->arena, store, id))
		return -1;
	if (job->finding.merged_into || now.merged_into)
		return 0;
	if ((report_is_due(&job->finding) && store_routing_put(store, id, &job->finding.routing)) ||
	    store_finding(&routed, &job->arena, store, id) ||
	    store_repo(&repo, &job->arena, store, job->task.run, job->task.repo))
		return -1;

	struct origin origin = { repo.name, repo.commit, repo.snapshot_id, repo.dirty,
				 repo.drifted };
	return exchange_record(&record, &job->arena, &routed, &origin, job->write_up) ||
	       store_report_put(store, id, record);
}

const struct stage_ops report_stage = { report_run, report_commit };
