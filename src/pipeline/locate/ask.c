/* From a question in the user's words to one that the search can take. */
#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

#include "../scheduler.h"
#include "ask.h"
#include "spoor/exchange.h"
#include "spoor/os.h"
#include "spoor/text.h"

enum { PATCH_LIMIT = 64 << 20 };

int bench_open(struct bench *bench, const struct scan_options *options, const char *repo,
	       struct progress *progress)
{
	struct arena *arena = &bench->arena;
	plan named;

	*bench = (struct bench){ .parser = parser_open(options->program, 1) };
	if (run_plan(&named, arena, options->settings, &(strings){ &repo, 1, 1 }) ||
	    repo_spec_parse(&bench->spec, arena, named.at[0].argument))
		return -1;
	bench->spec.name = named.at[0].name;
	bench->options = config_index_options(arena, options->settings, bench->spec.name,
					      &(struct overrides){ 0 });
	if (rules_load(&bench->rules) || history_open(&bench->history, &bench->spec, progress))
		return -1;
	bench->workshop =
		(struct workshop){ bench->parser, bench->rules, &bench->options,
				   path_join(arena, home_folder(arena, HOME_CACHE), "texts"),
				   progress };
	return 0;
}

void bench_close(struct bench *bench)
{
	history_close(bench->history);
	rules_free(bench->rules);
	parser_close(bench->parser);
	arena_free(&bench->arena);
}

/* Of an advisory's commits, the first that changes C or C++ here. */
static int fix_of_advisory(struct fix *fix, struct bench *bench, const struct advisory *advisory)
{
	const char *fault = NULL;

	vec_each(commit, &advisory->commits) {
		if (!history_has(bench->history, *commit))
			continue;
		if (!fix_of_revisions(fix, &bench->arena, bench->history, *commit))
			return 0;
		fault = fault ? fault : arena_strdup(&bench->arena, error_text());
	}
	if (fault)
		return fail_input("%s: %s", advisory->id, fault);
	if (!advisory->commits.len)
		return fail_input("%s names no fix commit; give the commit itself", advisory->id);
	return fail_input("%s does not have %.12s, the fix that %s names", bench->spec.name,
			  advisory->commits.at[0], advisory->id);
}

static int read_advisory(struct located *out, struct arena *arena, struct fix *fix,
			 struct bench *bench, const char *path)
{
	struct advisory advisory;

	if (exchange_read_osv(&advisory, arena, path) || fix_of_advisory(fix, bench, &advisory))
		return -1;
	fix->reference = advisory.cve ? advisory.cve : advisory.id;
	fix->message = arena_printf(&bench->arena, "%s\n%s\n%s", fix->message,
				    advisory.summary ? advisory.summary : "",
				    advisory.cwe ? advisory.cwe : "");
	out->affected = advisory.affected;
	if (advisory.withdrawn)
		vec_add(arena, &out->notes,
			arena_printf(arena, "%s has been withdrawn", advisory.id));
	return 0;
}

static int read_fix(struct located *out, struct arena *arena, struct fix *fix, struct bench *bench,
		    const char *argument)
{
	struct stat info;
	char *text;

	if (stat(argument, &info) || S_ISDIR(info.st_mode)) {
		if (!history_has(bench->history, argument) &&
		    (ends_with(argument, ".patch") || ends_with(argument, ".diff") ||
		     ends_with(argument, ".json")))
			return fail_input("there is no file %s", argument);
		return fix_of_revisions(fix, &bench->arena, bench->history, argument);
	}
	if (text_read(&text, &bench->arena, argument, PATCH_LIMIT))
		return -1;
	if (text[strspn(text, " \t\n")] == '{' || ends_with(argument, ".json"))
		return read_advisory(out, arena, fix, bench, argument);
	return fix_of_patch(fix, &bench->arena, bench->history, bench->spec.revision, text)
		       ? fail_within("%s", argument)
		       : 0;
}

static int choose_sweep(struct locate_request *request, struct bench *bench)
{
	const struct fix *fix = request->fix;
	struct edition *later;

	request->sweep = fix->after;
	if (!bench->spec.revision || fix->before->patched || fix->after->patched)
		return 0;
	if (history_edition(&later, bench->history, bench->spec.revision))
		return -1;
	request->sweep = later;
	return 0;
}

static int run(struct located *out, struct arena *arena, struct bench *bench,
	       const struct scan_options *options, struct locate_request request)
{
	struct counsel counsel;
	int status = counsel_open(&counsel, arena, options, STAGE_HUNT, bench->workshop.progress);

	counsel.repo = out->repo = arena_strdup(arena, bench->spec.name);
	out->location = arena_strdup(arena, bench->spec.location);
	request.advisor = counsel.engine ? &counsel.advisor : NULL;
	status = status || locate_run(out, arena, &bench->workshop, &request);
	out->engine = counsel.answered ? counsel.engine : ENGINE_BUILT_IN;
	vec_each(note, &counsel.notes)
		vec_add(arena, &out->notes, *note);
	counsel_close(&counsel);
	return status;
}

static bool is_identifier(const char *id)
{
	for (const char *at = id; *at; at++)
		if (!isalnum((unsigned char)*at) && !strchr("-_.:", *at))
			return false;
	return isalpha((unsigned char)*id);
}

int pipeline_locate(struct located *out, struct arena *arena, const struct scan_options *options,
		    const struct fix_question *question, struct progress *progress)
{
	struct fix fix;
	struct locate_request request = { &fix, question->cwe, .pair = question->pair };
	struct bench bench;

	*out = (struct located){ 0 };
	if (question->cwe && weakness_parse(&request.hint, question->cwe))
		return fail_within("--cwe");
	if (question->id && !is_identifier(question->id))
		return fail_input("--id: \"%s\" is not an id such as CVE-2022-37434", question->id);

	int status = bench_open(&bench, options, question->repo, progress) ||
		     read_fix(out, arena, &fix, &bench, question->fix);
	if (question->id)
		fix.reference = question->id;
	status = status || (question->relatives && choose_sweep(&request, &bench)) ||
		 run(out, arena, &bench, options, request);
	bench_close(&bench);
	return -status;
}
