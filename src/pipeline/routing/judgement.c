/* Whether a finding can be exploited now, is latent, or is another component's to fix. */
#include <string.h>
#include <strings.h>

#include "routing.h"
#include "spoor/intake.h"
#include "spoor/os.h"

static PRINTF(3, 4) void judge(struct job *job, enum judgement judgement, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	job->finding.routing.judgement = judgement;
	job->finding.routing.judgement_reason = arena_vprintf(&job->arena, format, args);
	va_end(args);
}

/* What comes after a folder such as third_party in the path. */
static const char *component_by_folder(struct arena *arena, const char *path)
{
	static const char *const folders[] = { "third_party", "third-party", "thirdparty",
					       "3rdparty",    "vendor",	     "vendored",
					       "external",    "extern",	     "deps",
					       "subprojects", "node_modules" };
	strings parts = strings_split(arena, path, "/");

	for (size_t part = 0; part + 1 < parts.len; part++)
		for (size_t i = 0; i < COUNT(folders); i++)
			if (!strcasecmp(parts.at[part], folders[i]))
				return parts.at[part + 1];
	return NULL;
}

static bool is_beside(struct arena *arena, const char *file, const char *copied)
{
	const char *folder = path_folder(arena, copied);

	return same(file, copied) ||
	       (*folder && !same(folder, "src") && same(folder, path_folder(arena, file)));
}

/* A mistake that our own code makes in calling a vendored helper is still ours. */
static int find_component(const char **out, struct job *job)
{
	const struct claim *claim = &job->finding.claim;
	const char *file = claim->sites.len ? claim->sites.at[0].file : claim->sink.file;
	dependencies uses;

	if (WITH_STORE(job, store_dependencies(&uses, &job->arena, store, job->finding.repo, NULL)))
		return -1;
	*out = component_by_folder(&job->arena, file);
	if (claim->cwe == CWE_OF_DEPENDENCY)
		*out = "a package that it uses";
	vec_each(use, &uses)
		if (same(use->kind, "vendored") && use->file &&
		    is_beside(&job->arena, file, use->file))
			*out = use->library;
	return 0;
}

/* A library that only offers a way in says nothing of its consumers, if it has any. */
static const char *consumers_with(struct job *job, enum reach outcome)
{
	const struct finding *finding = &job->finding;
	strings names = { 0 };

	vec_each(trace, &finding->traces)
		if (trace_outcome(trace) == outcome &&
		    !(outcome == REACH_REACHABLE && !trace->overruled && finding->traces.len > 1 &&
		      trace->attacker == ATTACKER_CALLER && same(trace->consumer, finding->repo)))
			vec_add(&job->arena, &names, trace->consumer);
	return names.len ? strings_join(&job->arena, &names, ", ") : NULL;
}

/* A secret in the source or a privileged container is there for the taking. */
static bool needs_no_input(const struct finding *finding)
{
	vec_each(trace, &finding->traces)
		if (trace->overruled || same(trace->reason_code, REASON_NOT_CALLED))
			return false;
	return same(finding->claim.attack_class, attack_classes[CLASS_HYGIENE].name) &&
	       finding->claim.severity > SEVERITY_LOW;
}

/* Such as a leak when an allocation fails: input gets to the code, but has no say in the fault. */
static bool is_out_of_reach(const struct finding *finding)
{
	const struct proof *proof = finding_best_proof(finding);

	vec_each(trace, &finding->traces)
		if (trace->overruled)
			return false;
	return same(finding->claim.engine, ENGINE_BUILT_IN) &&
	       finding->claim.attacker == ATTACKER_NONE &&
	       finding->claim.severity == SEVERITY_LOW && finding->decision == STATUS_CANDIDATE &&
	       !(proof && proof->reproduced);
}

static void judge_by_traces(struct job *job)
{
	struct finding *finding = &job->finding;
	const char *reached = consumers_with(job, REACH_REACHABLE);
	const char *unsure = consumers_with(job, REACH_UNCERTAIN);
	const char *safe = consumers_with(job, REACH_UNREACHABLE);

	if (finding_status(finding) != STATUS_CONFIRMED) {
		judge(job, JUDGEMENT_UNDECIDED, "It is not settled that this is a flaw.");
	} else if (reached && is_out_of_reach(finding)) {
		judge(job, JUDGEMENT_LATENT,
		      "Its code runs in %s, but no input is known to bring it about.", reached);
	} else if (reached) {
		judge(job, JUDGEMENT_EXPLOITABLE, "Outside input gets to it in %s.", reached);
	} else if (!finding->traces.len) {
		judge(job, JUDGEMENT_UNDECIDED, "It is at no line of code that could be traced.");
	} else if (code_role(finding->claim.sink.file) != ROLE_PRODUCT) {
		judge(job, JUDGEMENT_LATENT, "Tests, examples and fuzzers are not deployed.");
	} else if (needs_no_input(finding)) {
		judge(job, JUDGEMENT_EXPLOITABLE, "It is open to use as it stands, with no input.");
	} else if (unsure) {
		judge(job, JUDGEMENT_UNDECIDED, "Trace could not settle it for %s.", unsure);
		finding->routing.doubt =
			arena_printf(&job->arena, "Does outside input get to it in %s?", unsure);
	} else {
		judge(job, JUDGEMENT_LATENT, "Outside input does not get to it in %s.", safe);
	}
}

int route_judgement(struct job *job)
{
	struct routing *routing = &job->finding.routing;

	if (find_component(&routing->component, job))
		return -1;
	judge_by_traces(job);
	if (!routing->component)
		return 0;
	judge(job, JUDGEMENT_ELSEWHERE, "It is in %s, so the fix belongs there. %s",
	      routing->component, routing->judgement_reason);
	routing->doubt = NULL;
	return 0;
}
