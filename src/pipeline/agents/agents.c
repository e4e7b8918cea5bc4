/* Getting the model engine ready, and handing each job to its stage's agent. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "desk.h"
#include "spoor/agents.h"
#include "spoor/hash.h"
#include "spoor/os.h"
#include "spoor/sandbox.h"
#include "spoor/text.h"

enum { PROMPT_LIMIT = 1 << 20 };

static int load_prompt(struct agents *agents, const char *folder, const char *name)
{
	struct arena *arena = &agents->arena;
	const char *key = name + strlen("prompts/");
	const char *own = folder ? path_join(arena, folder, key) : NULL;
	struct data_file file;
	char *text;

	if (!ends_with(name, ".md"))
		return 0;
	if (own && !access(own, F_OK)) {
		if (text_read(&text, arena, own, PROMPT_LIMIT))
			return -1;
		file.text = text;
	} else if (data_read(&file, arena, name)) {
		return -1;
	}
	map_put(&agents->prompts, arena_strndup(arena, key, strlen(key) - strlen(".md")),
		file.text);
	return 0;
}

/* A mistyped name would otherwise leave the built-in prompt in use, and nobody the wiser. */
static int check_folder(struct agents *agents, const char *folder, const char *inner)
{
	const char *path = path_join(&agents->arena, folder, inner);
	DIR *entries = opendir(path);
	int status = entries || *inner ? 0 : fail_errno("cannot read the prompts in %s", folder);

	for (struct dirent *entry; entries && !status && (entry = readdir(entries));) {
		const char *name = entry->d_name;

		if (*name != '.' && ends_with(name, ".md") &&
		    !map_get(&agents->prompts,
			     arena_printf(&agents->arena, "%s%.*s", inner,
					  (int)(strlen(name) - strlen(".md")), name)))
			status = fail_input("%s in %s is not the name of a prompt", name, path);
	}
	if (entries)
		closedir(entries);
	return status;
}

static int load_prompts(struct agents *agents, const struct scan_options *options)
{
	const char *folder = options->prompts
				     ? options->prompts
				     : settings_text(options->settings, "models", "prompts", NULL);
	strings roles = data_list(&agents->arena, "prompts");
	strings classes = data_list(&agents->arena, "prompts/classes");

	vec_each(name, &classes)
		strings_add_once(&agents->arena, &roles, *name);
	vec_each(name, &roles)
		if (load_prompt(agents, folder, *name))
			return -1;
	if (folder &&
	    (check_folder(agents, folder, "") || check_folder(agents, folder, "classes/")))
		return -1;
	return 0;
}

int agents_load(struct agents **out, const struct scan_options *options)
{
	struct agents *agents = xcalloc(1, sizeof(*agents));
	int status = models_open(&agents->models,
				 &(struct model_options){ options->settings, options->model,
							  options->base_url, options->budget });

	pthread_mutex_init(&agents->checking, NULL);
	if (!status && agents->models)
		status = load_prompts(agents, options);
	if (status || !agents->models) {
		agents_close(agents);
		agents = NULL;
	}
	*out = agents;
	return status;
}

static void check_sandbox(struct agents *agents)
{
	if (!models_for(agents->models, STAGE_HUNT) || !sandbox_check())
		return;
	agents->sandbox_fault = arena_strdup(&agents->arena, error_text());
}

static int check_once(struct agents *agents, struct progress *progress)
{
	pthread_mutex_lock(&agents->checking);

	int status = agents->checked ? 0 : models_check(agents->models, progress);
	agents->checked = !status;
	pthread_mutex_unlock(&agents->checking);
	return status;
}

/* A workstation that is opened on old results waits for no server, until it has work for one. */
int agents_open(struct agents **out, const struct scan_options *options)
{
	bool scanning = options->headless || options->repos.len;
	struct agents *agents;

	*out = NULL;
	if (agents_load(&agents, options))
		return -1;
	if (!agents)
		return 0;
	check_sandbox(agents);
	if (scanning ? check_once(agents, NULL) : models_check_keys(agents->models)) {
		agents_close(agents);
		return -1;
	}
	agents->notices = models_notices(&agents->arena, agents->models);
	if (agents->sandbox_fault)
		vec_add(&agents->arena, &agents->notices,
			arena_printf(&agents->arena, "hunters will run no code: %s",
				     agents->sandbox_fault));
	*out = agents;
	return 0;
}

void agents_close(struct agents *agents)
{
	if (!agents)
		return;
	models_close(agents->models);
	pthread_mutex_destroy(&agents->checking);
	map_free(&agents->prompts);
	arena_free(&agents->arena);
	free(agents);
}

strings agents_notices(const struct agents *agents)
{
	return agents->notices;
}

uint64_t agents_digest(const struct agents *agents)
{
	uint64_t sum = hash_text(0, agents->sandbox_fault);

	map_each(prompt, &agents->prompts)
		sum = hash_text(hash_text(sum, prompt->key), prompt->value);
	for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
		const struct model_facts *model = models_for(agents->models, stage);

		sum = hash_text(sum, model ? model->engine : NULL);
	}
	return sum;
}

strings agents_engines(struct arena *arena, const struct agents *agents)
{
	strings engines = { 0 };

	for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
		const struct model_facts *model = models_for(agents->models, stage);

		if (model)
			strings_add_once(arena, &engines, arena_strdup(arena, model->engine));
	}
	return engines;
}

int agents_check(strings *out, struct arena *arena, const struct scan_options *options)
{
	struct scan_options scanning = *options;
	struct agents *agents;

	*out = (strings){ 0 };
	scanning.headless = true;
	if (agents_open(&agents, &scanning))
		return -1;
	if (!agents)
		return 0;
	strings engines = agents_engines(arena, agents);
	vec_each(engine, &engines)
		vec_add(arena, out, arena_printf(arena, "%s is known to its server", *engine));
	vec_each(notice, &agents->notices)
		vec_add(arena, out, arena_strdup(arena, *notice));
	agents_close(agents);
	return 0;
}

int agents_refine(struct job *job)
{
	static int (*const refiners[STAGE_COUNT])(struct job *) = {
		[STAGE_RECON] = refine_recon,	    [STAGE_HUNT] = refine_hunt,
		[STAGE_VALIDATE] = refine_validate, [STAGE_GAPFILL] = refine_gapfill,
		[STAGE_DEDUPE] = refine_dedupe,	    [STAGE_TRACE] = refine_trace,
		[STAGE_FEEDBACK] = refine_feedback, [STAGE_REPORT] = refine_report,
	};
	enum stage stage = job->task.stage;

	/* An agent that is really asked records its own engine in place of this. */
	if (WITH_STORE(job, store_task_set_engine(store, &job->task, ENGINE_BUILT_IN, NULL)))
		return -1;
	/* What was seen to happen needs no opinion. */
	if (task_is_proof(&job->task) ||
	    (stage == STAGE_VALIDATE && same(job->finding.claim.engine, ENGINE_FUZZER)))
		return 0;
	/* Gapfill's work is to send hunters out, so it is their model that it needs. */
	if (!models_for(job->agents->models, stage == STAGE_GAPFILL ? STAGE_HUNT : stage))
		return 0;
	return check_once(job->agents, &job->progress) ? -1 : refiners[stage](job);
}
