/* Targets for what comes from a scanned repository. The label is a file's path. */
#include "fuzz.h"
#include "graph/index/commands.h"
#include "proof/internal.h"
#include "recon/deployment_examples.h"
#include "repo/manifest_examples.h"
#include "repo/snapshot.h"
#include "spoor/lex.h"
#include "spoor/manifest.h"
#include "spoor/names.h"
#include "spoor/owners.h"
#include "spoor/recon.h"

#define SOW(out, examples)                           \
	for (size_t i = 0; i < COUNT(examples); i++) \
	seed_add(out, (examples)[i].file, (examples)[i].text, strlen((examples)[i].text))

static void sow_manifests(seeds *out)
{
	SOW(out, manifest_examples);
}

static bool read_manifest(const struct specimen *in)
{
	struct snapshot *snapshot = specimen_snapshot(in);
	struct manifests manifests = manifests_read(in->arena, snapshot);

	vec_each(use, &manifests.uses) {
		require(*use->name && use->line > 0 &&
			!(use->version && strchr(use->version, '$')));
		manifests_provide(&manifests, use);
	}
	snapshot_free(snapshot);
	return manifests.uses.len;
}

static void sow_deployments(seeds *out)
{
	SOW(out, deployment_examples);
}

static bool read_deployment(const struct specimen *in)
{
	struct snapshot *snapshot = specimen_snapshot(in);
	struct deployment deployment = deployment_read(in->arena, snapshot);

	if (deployment.claims.len) {
		struct validation validation =
			deployment_validate(in->arena, snapshot, vec_last(&deployment.claims));

		assert_int_equal(validation.gates.at[0].result, GATE_PASSED);
	}
	snapshot_free(snapshot);
	return deployment.claims.len || deployment.exposure;
}

/* Here the label is a path to look up. */
static bool read_owners(const struct specimen *in)
{
	struct snapshot *snapshot = specimen_snapshot(in);

	snapshot->files.at[0].path = "CODEOWNERS";

	struct codeowners codeowners = codeowners_read(in->arena, snapshot);
	const struct owner_rule *rule = codeowners_find(&codeowners, in->label);
	require(!rule || rule->line > 0);
	snapshot_free(snapshot);
	return rule;
}

static bool is_harmless(const char *flag)
{
	static const char *const starts[] = { "-D", "-U", "-std=", "-idirafter/usr/", "-fno-" };

	for (size_t i = 0; i < COUNT(starts); i++)
		if (starts_with(flag, starts[i]))
			return flag[2];
	return lex_among(flag, "-ansi -pthread -fblocks -fms-extensions -fshort-enums "
			       "-fshort-wchar -fsigned-char -funsigned-char");
}

static bool read_commands(const struct specimen *in)
{
	struct snapshot *snapshot = specimen_snapshot(in);
	struct snapshot_file source = { "src/a.c", snapshot->files.at[0].hash, in->len, NULL };
	struct index_options options = { 0 };
	struct commands commands;
	struct tree tree;

	snapshot->files.at[0].path = "compile_commands.json";
	vec_add(&snapshot->source->arena, &snapshot->files, source);
	tree_open(&tree, snapshot, &options);
	commands_load(&commands, &tree);

	const struct compile_command *command = map_get(&commands.by_file, source.path);
	require(commands.by_file.entries.len || commands.error);
	if (command) {
		vec_each(flag, &command->flags)
			require(is_harmless(*flag));
		vec_each(folder, &command->search)
			require(starts_with(*folder, "/repo") && !strstr(*folder, "/../"));
	}
	map_free(&commands.by_file);
	tree_close(&tree);
	snapshot_free(snapshot);
	return command;
}

/* What is read of C before libclang sees it: includes, conditions and templates of headers. */
static bool read_directives(const struct specimen *in)
{
	struct snapshot *snapshot = specimen_snapshot(in);
	struct index_options options = { 0 };
	struct tree tree;

	tree_open(&tree, snapshot, &options);

	struct source *source =
		tree_at(&tree, path_join(in->arena, JOB_REPO, snapshot->files.at[0].path));
	tree_scan(&tree, source);
	vec_each(opening, &source->openings)
		require(opening->end <= in->len);
	guess_header(&tree);

	bool understood = *stand_in_from(&tree, source, "config.h")->text;
	tree_close(&tree);
	snapshot_free(snapshot);
	return understood;
}

/* Without ctags, as a process for each input would take all the time. */
static bool read_language(const struct specimen *in)
{
	struct snapshot *snapshot = specimen_snapshot(in);
	struct names_question question = { .library = "wire" };
	const char *path = arena_strdup(in->arena, getenv("PATH"));
	struct names *names;

	setenv("PATH", "", 1);
	assert_ok(names_build(&names, snapshot, NULL));
	setenv("PATH", path, 1);
	vec_each(definition, &names->definitions)
		require(0 < (*definition)->first_line &&
			(*definition)->first_line <= (*definition)->last_line);
	vec_add(in->arena, &question.native, (struct native_entry){ .name = "wire_parse" });
	require(names_trace(in->arena, names, &question).reason);

	bool understood = names->definitions.len;
	names_free(names);
	snapshot_free(snapshot);
	return understood;
}

/* The label is the driver's source, if it has any. */
static bool read_report(const struct specimen *in)
{
	struct driver driver = { .source = *in->label ? in->label : NULL };
	faults found = report_parse(in->arena, in->text, &driver);

	vec_each(fault, &found)
		require(fault->kind && fault->depth <= fault->frames.len &&
			(fault->excuse || (fault->depth && fault->cwe)));
	return found.len;
}

const struct target repository_targets[] = {
	{ "manifest", read_manifest, sow_manifests },
	{ "deployment", read_deployment, sow_deployments },
	{ "codeowners", read_owners, NULL },
	{ "commands", read_commands, NULL },
	{ "directives", read_directives, NULL },
	{ "languages", read_language, NULL },
	{ "sanitizer", read_report, NULL },
	{ 0 },
};
