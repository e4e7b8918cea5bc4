/* `spoor import`: which repository each lead is about, and storing what comes of it. */
#include <string.h>
#include <strings.h>

#include "../scheduler.h"
#include "import.h"
#include "spoor/import.h"

struct importer {
	struct job job;
	struct progress *progress;
	struct import_result *result;
	struct arena *arena;
	const struct intake *intake;
	struct store *store;
	repositories repos;
	const char *given;	 /* the name of the repository that the user gave */
	const char *why_nowhere; /* for the leads that are in none */
	struct claim *strays;	 /* each lead as it is kept while it is in no repository */
};

static int pass_on(struct progress *progress, const char *action)
{
	struct progress *outer = ((struct importer *)progress)->progress;

	return outer ? outer->report(outer, action) : 0;
}

static const struct repository *repo_named(const struct importer *importer, const char *name)
{
	vec_each(repo, &importer->repos)
		if (name && !strcasecmp(repo->name, name))
			return repo;
	return NULL;
}

/* It joins the latest run, where the consumers are, but with no Recon and so with no hunts. */
static int join(struct importer *importer, const struct planned_repo *planned)
{
	struct store *store = importer->store;
	struct run run;

	if (store_begin(store))
		return -1;
	importer->result->joined = arena_strdup(importer->arena, planned->name);
	return store_end(store,
			 store_run(&run, importer->arena, store, 0) ||
				 (!run.id && store_run_add(store, &run)) ||
				 store_repo_add(store, run.id, planned->name, planned->argument) ||
				 store_repos(&importer->repos, importer->arena, store, 0));
}

/* A scan of one repository alone would part it from its consumers. */
static void call_outdated(struct importer *importer, const struct repository *repo,
			  const char *argument)
{
	vec_each(other, &importer->repos)
		if (other->run == repo->run)
			strings_add_once(importer->arena, &importer->result->outdated,
					 other == repo ? argument : other->argument);
}

static int take_given(struct importer *importer, const struct scan_options *options)
{
	plan given;

	if (run_plan(&given, importer->arena, options->settings, &options->repos))
		return -1;

	const struct repository *repo = repo_named(importer, given.at[0].name);
	importer->given = repo ? repo->name : given.at[0].name;
	if (repo && !same(repo->argument, given.at[0].argument))
		call_outdated(importer, repo, given.at[0].argument);
	return repo ? 0 : join(importer, given.at);
}

static int count_in(struct atlas *atlas, const struct lead *lead, const char *name)
{
	int count = lead->claim.sink.file && atlas_find(atlas, lead->claim.sink.file);

	vec_each(step, &lead->places)
		count |= atlas_find(atlas, step->file) != NULL;
	return count + (lead->kind == LEAD_LETTER && strcasestr(lead->claim.title, name));
}

/* How many leads are at files that a repository has. */
static int fit_of(int *out, struct importer *importer, const struct repository *repo)
{
	struct arena arena = { 0 };
	struct snapshot *snapshot = NULL;
	struct atlas atlas;
	const char *saved;
	int status = store_snapshot(&saved, &arena, importer->store, repo->run, repo->name) ||
		     (saved && snapshot_restore(&snapshot, saved, store_vault(importer->store)));

	*out = 0;
	if (!status && snapshot) {
		atlas_open(&atlas, snapshot, importer->intake);
		vec_each(lead, &importer->intake->leads)
			*out += count_in(&atlas, lead, repo->name);
		atlas_close(&atlas);
	}
	snapshot_free(snapshot);
	arena_free(&arena);
	return status;
}

/* The one repository that has the files of at least half the leads, and more than any other. */
static int find_likeliest(const char **out, struct importer *importer)
{
	const char *rival = NULL;
	int best = 0, located = 0;

	*out = NULL;
	vec_each(lead, &importer->intake->leads)
		located += lead->claim.sink.file != NULL;
	vec_each(repo, &importer->repos) {
		int fit;

		if (fit_of(&fit, importer, repo))
			return -1;
		if (fit && fit >= best) {
			rival = fit == best ? *out : NULL;
			*out = repo->name;
			best = fit;
		}
	}
	if (rival)
		importer->why_nowhere =
			arena_printf(importer->arena, "%s and %s fit it equally well", rival, *out);
	if (rival || 2 * best < located)
		*out = NULL;
	return 0;
}

static int choose_repos(struct importer *importer)
{
	const struct intake *intake = importer->intake;
	const char *usual = importer->given;
	bool heed_names = !usual;

	/* An export of a whole fleet stays one, though the user has pointed to a member. */
	vec_each(lead, &intake->leads)
		heed_names |= same(lead->repo, usual);
	if (!usual && find_likeliest(&usual, importer))
		return -1;
	vec_each(lead, &intake->leads) {
		const struct repository *named =
			heed_names ? repo_named(importer, lead->repo) : NULL;
		bool alone = lead->kind == LEAD_LETTER && importer->repos.len == 1;
		bool foreign = heed_names && lead->repo && lead->id;

		vec_add(importer->arena, &importer->result->leads,
			(struct imported){ .outcome = lead->skipped ? IMPORT_SKIPPED : IMPORT_ADDED,
					   .reason = lead->skipped,
					   .repo = named     ? named->name
						   : foreign ? REPO_UNMATCHED
						   : usual   ? usual
						   : alone   ? importer->repos.at[0].name
							     : REPO_UNMATCHED });
	}
	return 0;
}

static bool is_for(const struct importer *importer, size_t index, const char *repo)
{
	const struct imported *lead = &importer->result->leads.at[index];

	return lead->outcome == IMPORT_ADDED && !lead->finding && same(lead->repo, repo);
}

static bool any_for(const struct importer *importer, const char *repo)
{
	for (size_t i = 0; i < importer->result->leads.len; i++)
		if (is_for(importer, i, repo))
			return true;
	return false;
}

/* Gives NULL if the store has no such finding. */
static int known_id(const char **out, struct importer *importer, const char *id)
{
	*out = NULL;
	if (!id || strlen(id) != FINDING_ID_LEN ||
	    !store_finding_id(out, importer->arena, importer->store, id))
		return 0;
	return error_kind() == ERROR_INPUT ? 0 : -1;
}

/* What spoor exported from this very store needs no placing. */
static int recognise_own(struct importer *importer)
{
	for (size_t i = 0; i < importer->result->leads.len; i++) {
		struct imported *lead = &importer->result->leads.at[i];

		if (lead->outcome == IMPORT_ADDED &&
		    known_id(&lead->finding, importer, importer->intake->leads.at[i].id))
			return -1;
		if (lead->finding)
			lead->outcome = IMPORT_DUPLICATE;
	}
	return 0;
}

static const char *engine_of(struct importer *importer, const struct claim *claim)
{
	return arena_printf(importer->arena, ENGINE_IMPORT "%s", claim->provenance.tool);
}

static void make_strays(struct importer *importer)
{
	const struct intake *intake = importer->intake;
	struct keyring keyring = { .arena = importer->arena };

	importer->strays = arena_alloc(importer->arena, intake->leads.len, sizeof(struct claim));
	vec_each(lead, &intake->leads) {
		struct claim *stray = &importer->strays[lead - intake->leads.at];

		*stray = lead->claim;
		claim_unplace(stray, importer->arena,
			      path_from_outside(importer->arena, stray->sink.file),
			      lead->repo ? arena_printf(importer->arena,
							"the store has no repository named %s",
							lead->repo)
					 : importer->why_nowhere);
		keyring_give(&keyring, stray, NULL, engine_of(importer, stray));
	}
	keyring_free(&keyring);
}

/* Nobody can validate it, so a tool's result stays a candidate, and a person's goes to the inbox.
 */
static int put_stray(struct importer *importer, const char *id, size_t index)
{
	const struct claim *claim = &importer->strays[index];
	bool letter = importer->intake->leads.at[index].kind == LEAD_LETTER;
	struct validation validation = outside_unplaced(importer->arena, claim, letter);
	enum sighting sighting;

	return store_claim_put(&sighting, importer->store,
			       &(struct task){ .run = RUN_NONE, .repo = REPO_UNMATCHED }, claim) ||
	       store_validation_put(importer->store, id, &validation);
}

/* Where the engine reached this line from further off than placing looks, the scan still knows. */
static int borrow_cause(struct importer *importer, struct claim *claim, const char *repo)
{
	strings classes = claim_classes(importer->arena, claim);
	findings there;

	if (!starts_with(claim->cause, "outside|") || claim->provenance.functions)
		return 0;
	if (store_findings_at(&there, importer->arena, importer->store, repo, &claim->sink))
		return -1;
	vec_each(other, &there)
		if (!engine_is_outside(other->claim.engine) && other->claim.cause &&
		    strings_have(&classes, other->claim.attack_class))
			claim->cause = other->claim.cause;
	return 0;
}

static int put_placed(struct importer *importer, const char *id, size_t index, struct claim *claim)
{
	const char *repo = importer->result->leads.at[index].repo, *stray;
	struct task task = { .stage = STAGE_VALIDATE,
			     .repo = repo,
			     .finding = id,
			     .priority = stage_priority(STAGE_VALIDATE) };
	struct store *store = importer->store;
	enum sighting sighting;

	return borrow_cause(importer, claim, repo) || store_requeue(store, &task) ||
	       store_claim_put(&sighting, store, &task, claim) ||
	       known_id(&stray, importer,
			finding_id(importer->arena, REPO_UNMATCHED, importer->strays[index].key)) ||
	       (stray && store_supersede(store, stray, id));
}

static int carry_decision(struct importer *importer, const char *id, const struct lead *lead)
{
	struct store *store = importer->store;

	if (lead->decision == STATUS_CANDIDATE || lead->decision == STATUS_AMBIGUOUS)
		return 0;
	if (store_begin_action(store, "import"))
		return -1;
	return store_end(store, store_change(store, EVENT_DECISION, id, NULL,
					     status_name(lead->decision), lead->decision_reason));
}

static int put_lead(struct importer *importer, size_t index, struct claim *claim)
{
	struct imported *imported = &importer->result->leads.at[index];
	const char *known;

	imported->reason = arena_strdup(importer->arena, claim->provenance.unplaced);
	if (store_finding_of(&imported->finding, importer->arena, importer->store, imported->repo,
			     claim->key) ||
	    known_id(&known, importer, imported->finding))
		return -1;
	if (known) {
		imported->outcome = IMPORT_DUPLICATE;
		return 0;
	}
	return (same(imported->repo, REPO_UNMATCHED)
			? put_stray(importer, imported->finding, index)
			: put_placed(importer, imported->finding, index, claim)) ||
	       carry_decision(importer, imported->finding, &importer->intake->leads.at[index]);
}

static int put_leads(struct importer *importer, const char *repo, struct claim *claims)
{
	int status = 0;

	if (store_begin(importer->store))
		return -1;
	for (size_t i = 0; !status && i < importer->result->leads.len; i++)
		if (is_for(importer, i, repo))
			status = progress_check(importer->progress) ||
				 put_lead(importer, i, &claims[i]);
	return store_end(importer->store, status);
}

static int import_into(struct importer *importer, const struct repository *repo)
{
	const struct intake *intake = importer->intake;
	struct job *job = &importer->job;
	struct claim *claims = arena_alloc(&job->arena, intake->leads.len, sizeof(*claims));
	struct keyring keyring = { .arena = &job->arena };
	struct placer placer;

	job->basket.stock = shared_open(job->options->settings);
	job->task = (struct task){ .run = repo->run, .repo = repo->name };

	int status = placer_open(&placer, job, repo->name, intake);
	for (size_t i = 0; !status && i < intake->leads.len; i++)
		if (is_for(importer, i, repo->name) &&
		    !(status = place_lead(&claims[i], &placer, &intake->leads.at[i])))
			keyring_give(&keyring, &claims[i], &placer,
				     engine_of(importer, &claims[i]));
	status = status || put_leads(importer, repo->name, claims);
	keyring_free(&keyring);
	placer_close(&placer);
	shared_close(job);
	return status;
}

static int import_all(struct importer *importer, const struct scan_options *options)
{
	struct import_result *result = importer->result;

	if (store_repos(&importer->repos, importer->arena, importer->store, 0) ||
	    (options->repos.len && take_given(importer, options)) || choose_repos(importer) ||
	    recognise_own(importer))
		return -1;
	vec_each(repo, &importer->repos)
		if (!result->outdated.len && any_for(importer, repo->name) &&
		    run_has_drifted(importer->store, repo->run, repo->name))
			call_outdated(importer, repo, repo->argument);
	if (result->outdated.len)
		return 0;
	make_strays(importer);
	vec_each(repo, &importer->repos)
		if (any_for(importer, repo->name) && import_into(importer, repo))
			return -1;
	if (put_leads(importer, REPO_UNMATCHED, importer->strays))
		return -1;
	vec_each(lead, &result->leads)
		result->counts[lead->outcome]++;
	return 0;
}

int pipeline_import(struct import_result *out, struct arena *arena,
		    const struct scan_options *options, const struct intake *intake,
		    struct progress *progress)
{
	struct importer importer = {
		.progress = progress,
		.result = out,
		.arena = arena,
		.intake = intake,
		.why_nowhere = "no repository in the store has the files that it names"
	};
	struct pipeline *pipeline;
	int status = pipeline_make(&pipeline, options) ||
		     store_open(&pipeline->store, options->store, STORE_CREATE);

	*out = (struct import_result){ 0 };
	job_begin(&importer.job, pipeline, NULL);
	importer.job.progress.report = pass_on;
	importer.store = pipeline->store;
	status = status || import_all(&importer, options);
	pipeline_stop(pipeline);
	arena_free(&importer.job.arena);
	return status ? -1 : 0;
}
