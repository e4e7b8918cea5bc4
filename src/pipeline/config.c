/* The pipeline's keys in the config file. docs/configuration.md says what each means. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "scheduler.h"
#include "spoor/os.h"

static int check_class(const char *value)
{
	enum class_id class;

	return class_parse(&class, value);
}

static int check_exposure(const char *value)
{
	enum exposure exposure;

	return exposure_parse(&exposure, value);
}

const struct setting_key pipeline_settings[] = {
	{ "scan", "jobs", SETTING_NUMBER, NULL },
	{ "scan", "attempts", SETTING_NUMBER, NULL }, /* for each task; 3 */
	{ "scan", "stall_seconds", SETTING_NUMBER,
	  NULL }, /* without progress, then it fails; 600 */
	{ "scan", "proof_seconds", SETTING_NUMBER,
	  NULL }, /* for each repository; 0 for no proofs */
	{ "scan", "memory_megabytes", SETTING_NUMBER, NULL },
	{ "scan", "watch_seconds", SETTING_NUMBER, NULL },
	{ "scan", "parse_seconds", SETTING_NUMBER, NULL }, /* these two are for each file */
	{ "scan", "parse_megabytes", SETTING_NUMBER, NULL },
	{ "scan", "classes", SETTING_LIST, check_class },
	{ "scan", "include", SETTING_LIST, NULL }, /* these three hold for every repository */
	{ "scan", "define", SETTING_LIST, NULL },
	{ "scan", "exclude", SETTING_LIST, NULL },
	{ "repo *", "path", SETTING_TEXT, NULL }, /* any REPO; relative to the config file */
	{ "repo *", "include", SETTING_LIST, NULL },
	{ "repo *", "define", SETTING_LIST, NULL },
	{ "repo *", "exclude", SETTING_LIST, NULL },
	{ "repo *", "build", SETTING_PATH, NULL },
	{ "repo *", "uses", SETTING_LIST, NULL }, /* these five are as in struct member */
	{ "repo *", "version", SETTING_TEXT, NULL },
	{ "repo *", "release_of", SETTING_TEXT, NULL },
	{ "repo *", "inputs", SETTING_LIST, NULL },
	{ "repo *", "exposure", SETTING_TEXT, check_exposure },
	{ "hunter *", "command", SETTING_TEXT, NULL },
	{ "hunter *", "repos", SETTING_LIST, NULL },
	{ "hunter *", "sandbox", SETTING_FLAG, NULL },
	{ "hunter *", "environment", SETTING_LIST, NULL },
	{ "hunter *", "timeout_seconds", SETTING_NUMBER, NULL },
	{ "hunter *", "memory_megabytes", SETTING_NUMBER, NULL },
	{ "team *", "repos", SETTING_LIST, NULL },
	{ "team *", "paths", SETTING_LIST, NULL },
	{ "team *", "members", SETTING_LIST, NULL },
	{ 0 },
};

static const char *section_of(struct arena *arena, const char *repo)
{
	return arena_printf(arena, "repo %s", repo);
}

static strings gather(struct arena *arena, const struct settings *settings, const char *section,
		      const char *key, const strings *answers)
{
	strings all = settings_list(arena, settings, "scan", key);
	strings own = settings_list(arena, settings, section, key);

	vec_each(item, &own)
		strings_add_once(arena, &all, *item);
	vec_each(item, answers)
		strings_add_once(arena, &all, *item);
	return all;
}

static int parse_limit(const struct settings *settings, const char *key)
{
	return (int)ceil(MIN(settings_number(settings, "scan", key, 0), INT32_MAX));
}

struct index_options config_index_options(struct arena *arena, const struct settings *settings,
					  const char *repo, const struct overrides *answers)
{
	const char *section = section_of(arena, repo);

	return (struct index_options){
		.includes = gather(arena, settings, section, "include", &answers->includes),
		.defines = gather(arena, settings, section, "define", &answers->defines),
		.excludes = gather(arena, settings, section, "exclude", &answers->excludes),
		.build_folder = answers->build ? answers->build
					       : settings_text(settings, section, "build", NULL),
		.limit_seconds = parse_limit(settings, "parse_seconds"),
		.limit_megabytes = parse_limit(settings, "parse_megabytes"),
	};
}

struct member config_member(struct arena *arena, const struct settings *settings,
			    const struct snapshot *snapshot)
{
	const char *section = section_of(arena, snapshot->name);
	const char *exposure = settings_text(settings, section, "exposure", NULL);
	const char *at = strchr(snapshot->name, '@');
	struct member member = {
		.name = snapshot->name,
		.snapshot = snapshot,
		.uses = settings_list(arena, settings, section, "uses"),
		.version = settings_text(settings, section, "version", NULL),
		.release_of = settings_text(settings, section, "release_of", NULL),
		.inputs = settings_list(arena, settings, section, "inputs"),
	};

	if (!member.release_of && at)
		member.release_of = arena_strndup(arena, snapshot->name, at - snapshot->name);
	if (exposure)
		exposure_parse(&member.exposure, exposure);
	return member;
}

const char *config_repo_path(struct arena *arena, const struct settings *settings, const char *name)
{
	setting_list lines = settings_section(arena, settings, section_of(arena, name));
	const char *path = NULL;

	vec_each(line, &lines) {
		const char *value = line->value;

		if (!same(line->name, "path"))
			continue;
		if (starts_with(value, "~/") && getenv("HOME"))
			path = path_join(arena, getenv("HOME"), value + 2);
		else if (*value == '/' || value[strcspn(value, ":/")] == ':')
			path = value;
		else
			path = path_join(arena, path_folder(arena, line->file), value);
	}
	return path;
}

strings config_classes(struct arena *arena, const struct settings *settings)
{
	strings asked = settings_list(arena, settings, "scan", "classes");
	strings classes = { 0 };

	for (enum class_id id = 0; id < CLASS_COUNT; id++) {
		bool wanted = !asked.len;

		vec_each(name, &asked)
			wanted |= !strcasecmp(*name, attack_classes[id].name);
		if (wanted)
			vec_add(arena, &classes, attack_classes[id].name);
	}
	return classes;
}
