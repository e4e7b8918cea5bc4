/*
 * From the settings to the models that serve each stage. spoor ships no table of prices or
 * windows, as any would soon be wrong: they come from the user, or the window from the server.
 */
#include <stdlib.h>
#include <string.h>

#include "internal.h"

enum { DEFAULT_RETRIES = 5, DEFAULT_PATIENCE = 300, DEFAULT_OUTPUT = 8192, DEFAULT_RESERVE = 25 };

/* A conversation may fill one part of the window, and its instructions need about 3,000 tokens. */
enum { WINDOW_PARTS = 4, SMALLEST_WINDOW = 16384 };

const struct prices assumed_prices = { 15, 75, 15, 15 };

static const struct provider providers[] = {
	{ "openai", &dialect_openai, "https://api.openai.com/v1", "OPENAI_BASE_URL",
	  "OPENAI_API_KEY" },
	{ "anthropic", &dialect_anthropic, "https://api.anthropic.com", "ANTHROPIC_BASE_URL",
	  "ANTHROPIC_API_KEY" },
	{ "gemini", &dialect_openai, "https://generativelanguage.googleapis.com/v1beta/openai",
	  "GEMINI_BASE_URL", "GEMINI_API_KEY" },
	{ "openrouter", &dialect_openai, "https://openrouter.ai/api/v1", "OPENROUTER_BASE_URL",
	  "OPENROUTER_API_KEY" },
};

#define ENGINE_FORMS "openai/NAME, anthropic/NAME, gemini/NAME or openrouter/NAME"

static const struct provider *provider_of(const char *engine)
{
	for (size_t i = 0; engine && i < COUNT(providers); i++) {
		size_t len = strlen(providers[i].name);

		if (!strncmp(engine, providers[i].name, len) && engine[len] == '/' &&
		    engine[len + 1])
			return &providers[i];
	}
	return NULL;
}

int models_check_name(const char *engine)
{
	if (provider_of(engine) || same(engine, ENGINE_BUILT_IN))
		return 0;
	return fail_input("the model \"%s\" is not " ENGINE_FORMS "; for another server, give "
			  "openai/NAME and --base-url",
			  engine);
}

/* A run stores its base URL, so that must hold no secret. It is not shown, for the same reason. */
static int base_host(const char **out, struct arena *arena, const char *url)
{
	const char *rest = strstr(url, "://");

	if (rest && (rest[3 + strcspn(rest + 3, "/@")] == '@' || strpbrk(rest, "?#")))
		return fail_input(
			"it may have no password and no query; a key goes in the environment");
	return url_host(out, arena, url);
}

static int check_url(const char *url)
{
	struct arena arena = { 0 };
	const char *host;
	int status = base_host(&host, &arena, url);

	arena_free(&arena);
	return status;
}

/* The value is not shown, as the likely mistake is to give the key itself. */
static int check_variable(const char *name)
{
	if (*name && !name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")])
		return 0;
	return fail_input("give the name of an environment variable, in capitals, and not the key");
}

static int check_output_field(const char *field)
{
	if (same(field, "max_tokens") || same(field, "max_completion_tokens"))
		return 0;
	return fail_input("use max_tokens or max_completion_tokens");
}

#define AS_STAGE_KEYS(constant, word)                        \
	{ "models", word, SETTING_TEXT, models_check_name }, \
		{ "models", word "_fallback", SETTING_TEXT, models_check_name },

/* clang-format off */
const struct setting_key model_settings[] = {
	{ "models", "default", SETTING_TEXT, models_check_name },
	{ "models", "fallback", SETTING_TEXT, models_check_name },
	STAGES(AS_STAGE_KEYS)
	{ "models", "base_url", SETTING_TEXT, check_url },
	{ "models", "prompts", SETTING_PATH, NULL },
	{ "models", "proxy", SETTING_TEXT, NULL },
	{ "models", "ca_file", SETTING_PATH, NULL },
	{ "models", "retries", SETTING_NUMBER, NULL },
	{ "models", "timeout_seconds", SETTING_NUMBER, NULL },
	{ "model *", "base_url", SETTING_TEXT, check_url },
	{ "model *", "key_variable", SETTING_TEXT, check_variable },
	{ "model *", "window", SETTING_NUMBER, NULL },
	{ "model *", "max_output", SETTING_NUMBER, NULL },
	{ "model *", "output_field", SETTING_TEXT, check_output_field },
	{ "model *", "input_price", SETTING_NUMBER, NULL },
	{ "model *", "output_price", SETTING_NUMBER, NULL },
	{ "model *", "cached_price", SETTING_NUMBER, NULL },
	{ "model *", "cache_write_price", SETTING_NUMBER, NULL },
	{ "budget", "money", SETTING_NUMBER, NULL },
	{ "budget", "tokens", SETTING_NUMBER, NULL },
	{ "budget", "minutes", SETTING_NUMBER, NULL },
	{ "budget", "tasks", SETTING_NUMBER, NULL },
	{ "budget", "repo_money", SETTING_NUMBER, NULL },
	{ "budget", "repo_tokens", SETTING_NUMBER, NULL },
	{ "budget", "repo_minutes", SETTING_NUMBER, NULL },
	{ "budget", "repo_tasks", SETTING_NUMBER, NULL },
	{ "budget", "reserve", SETTING_NUMBER, NULL },
	{ 0 },
};
/* clang-format on */

struct reader {
	struct models *models;
	const struct model_options *options;
	const struct settings *settings;
	const char *engine, *base_url; /* the defaults */
	bool caps_money;
};

/* Rounded up, so that a small cap never becomes 0, which is none. */
static int64_t whole(double number, int64_t most)
{
	int64_t floor = number < (double)most ? (int64_t)number : most;

	return floor + (floor < most && (double)floor < number);
}

static const char *environment(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

/* A base URL for the default model also serves the others of its provider, unless they say. */
static int read_address(struct model *model, const struct reader *reader, const char *section)
{
	struct arena *arena = &reader->models->arena;
	const struct provider *provider = model->provider, *usual = provider_of(reader->engine);
	const char *url = settings_text(reader->settings, section, "base_url", NULL);

	if (reader->options->base_url && same(model->facts.engine, reader->engine))
		url = reader->options->base_url;
	if (!url && (!usual || usual == provider))
		url = reader->base_url;
	if (!url && !(url = environment(provider->url_variable)))
		url = provider->base_url;

	size_t len = strlen(url);
	while (len && url[len - 1] == '/')
		len--;
	model->base_url = arena_strndup(arena, url, len);
	if (base_host(&model->host, arena, url))
		return fail_within("the base URL of %s", model->facts.engine);

	vec_each(other, &reader->models->all)
		if (same((*other)->base_url, model->base_url))
			model->backoff = (*other)->backoff;
	if (!model->backoff)
		model->backoff = arena_new(arena, struct backoff);
	return 0;
}

static int read_key(struct model *model, const struct reader *reader, const char *section)
{
	model->key_variable = settings_text(reader->settings, section, "key_variable",
					    model->provider->key_variable);
	model->key = environment(model->key_variable);
	for (const char *c = model->key; c && *c; c++)
		if (*c <= ' ' || *c > '~')
			return fail_input("%s holds a space, a line end or a control character",
					  model->key_variable);
	return 0;
}

static int read_prices(struct model *model, const struct reader *reader, const char *section)
{
	const struct settings *settings = reader->settings;
	double input = settings_number(settings, section, "input_price", -1);
	double output = settings_number(settings, section, "output_price", -1);
	double writing = model->dialect == &dialect_anthropic ? 1.25 : 1;

	if ((input < 0) != (output < 0))
		return fail_input("[%s] needs both input_price and output_price", section);
	model->facts.priced = input >= 0;
	if (model->facts.priced)
		model->facts.prices = (struct prices){
			input, output, settings_number(settings, section, "cached_price", input),
			settings_number(settings, section, "cache_write_price", input * writing)
		};
	else if (reader->caps_money)
		model->facts.prices = assumed_prices;
	return 0;
}

int model_set_window(struct model *model, int64_t window)
{
	if (window < SMALLEST_WINDOW)
		return fail_input("%s has a window of %lld tokens, and agents need %d or more",
				  model->facts.engine, (long long)window, SMALLEST_WINDOW);
	model->facts.window = window;
	model->facts.room = window / WINDOW_PARTS;
	model->facts.max_output = MIN(model->facts.max_output, model->facts.room);
	return 0;
}

static int read_limits(struct model *model, const struct reader *reader, const char *section)
{
	const struct settings *settings = reader->settings;
	double window = settings_number(settings, section, "window", -1);
	double output = settings_number(settings, section, "max_output", DEFAULT_OUTPUT);
	/* OpenAI's reasoning models refuse the old name, and Ollama ignores the new one. */
	bool modern = ends_with(model->host, ".openai.com") || ends_with(model->host, ".azure.com");

	model->output_field = settings_text(settings, section, "output_field",
					    modern ? "max_completion_tokens" : "max_tokens");
	model->facts.max_output = MAX(1, whole(output, INT32_MAX));
	model->window_known = window >= 0;
	return model_set_window(model,
				window < 0 ? model->dialect->window : whole(window, INT32_MAX));
}

static int find_model(struct model **out, const struct reader *reader, const char *engine)
{
	struct models *models = reader->models;

	*out = NULL;
	if (!engine || same(engine, ENGINE_BUILT_IN))
		return 0;
	if (models_check_name(engine))
		return -1;
	vec_each(known, &models->all) {
		if (same((*known)->facts.engine, engine)) {
			*out = *known;
			return 0;
		}
	}

	const char *section = arena_printf(&models->arena, "model %s", engine);
	struct model *model = *out = arena_new(&models->arena, struct model);
	model->facts.engine = arena_strdup(&models->arena, engine);
	model->provider = provider_of(engine);
	model->dialect = model->provider->dialect;
	model->name = strchr(model->facts.engine, '/') + 1;
	if (read_address(model, reader, section) || read_key(model, reader, section) ||
	    read_prices(model, reader, section) || read_limits(model, reader, section))
		return -1;
	vec_add(&models->arena, &models->all, model);
	return 0;
}

static int read_stage(const struct reader *reader, enum stage stage)
{
	struct models *models = reader->models;
	const struct settings *settings = reader->settings;
	const char *name = stage_name(stage);
	const char *fallback =
		settings_text(settings, "models", arena_printf(&models->arena, "%s_fallback", name),
			      settings_text(settings, "models", "fallback", NULL));

	if (find_model(&models->primary[stage], reader,
		       settings_text(settings, "models", name, reader->engine)))
		return -1;
	return models->primary[stage] ? find_model(&models->fallback[stage], reader, fallback) : 0;
}

static struct spending read_caps(const struct reader *reader, const char *prefix)
{
	static const char *const names[] = { "money", "tokens", "minutes", "tasks" };
	double caps[COUNT(names)];

	for (size_t i = 0; i < COUNT(names); i++) {
		const char *name = arena_printf(&reader->models->arena, "%s%s", prefix, names[i]);

		caps[i] = settings_number(reader->settings, "budget", name, 0);
	}
	return (struct spending){ .cost = caps[0],
				  .tokens = whole(caps[1], INT64_MAX / 4),
				  .time = whole(caps[2] * 60000, INT32_MAX),
				  .tasks = (int)whole(caps[3], INT32_MAX) };
}

static int read_budget(struct reader *reader)
{
	struct spending run = read_caps(reader, ""), repo = read_caps(reader, "repo_");
	double reserve = settings_number(reader->settings, "budget", "reserve", DEFAULT_RESERVE);

	if (reserve >= 100)
		return fail_input("reserve in [budget] is a percentage, and must be below 100");
	if (reader->options->budget > 0)
		run.cost = reader->options->budget;
	reader->caps_money = run.cost > 0 || repo.cost > 0;
	reader->models->hunting_money = run.cost * (1 - reserve / 100);
	reader->models->budget = budget_open(&run, &repo, reserve / 100);
	return 0;
}

static int read_models(struct reader *reader)
{
	struct models *models = reader->models;
	const struct settings *settings = reader->settings;
	strings described = settings_names(&models->arena, settings, "model");

	vec_each(engine, &described)
		if (!provider_of(*engine))
			return fail_input("[model %s] is not " ENGINE_FORMS, *engine);
	if (read_budget(reader))
		return -1;
	if (same(reader->options->model, ENGINE_BUILT_IN))
		return 0; /* for every stage, whatever the settings say */
	for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
		if (read_stage(reader, stage))
			return -1;
	if (!models->all.len && reader->options->base_url)
		return fail_input("--base-url needs a model: give --model too");

	double retries = settings_number(settings, "models", "retries", DEFAULT_RETRIES);
	double patience = settings_number(settings, "models", "timeout_seconds", DEFAULT_PATIENCE);
	models->retries = (int)whole(retries, INT32_MAX);
	models->patience = whole(patience * 1000, INT32_MAX);
	return 0;
}

int models_open(struct models **out, const struct model_options *options)
{
	const struct settings *settings = options->settings;
	struct models *models = xcalloc(1, sizeof(*models));
	struct reader reader = {
		models, options, settings, options->model, options->base_url, false
	};

	if (!reader.engine)
		reader.engine = settings_text(settings, "models", "default", NULL);
	if (!reader.base_url)
		reader.base_url = settings_text(settings, "models", "base_url", NULL);

	int status = read_models(&reader);
	if (status || !models->all.len) {
		models_close(models);
		*out = NULL;
		return status;
	}
	models->http = http_open(&(struct http_options){
		.proxy = settings_text(settings, "models", "proxy", NULL),
		.ca_file = settings_text(settings, "models", "ca_file", NULL) });
	*out = models;
	return 0;
}

void models_close(struct models *models)
{
	if (!models)
		return;
	http_close(models->http);
	budget_close(models->budget);
	arena_free(&models->arena);
	free(models);
}

const struct model_facts *models_for(const struct models *models, enum stage stage)
{
	return models && models->primary[stage] ? &models->primary[stage]->facts : NULL;
}

double models_hunting_money(const struct models *models)
{
	return models->hunting_money;
}
