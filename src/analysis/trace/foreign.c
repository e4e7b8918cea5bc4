/*
 * Consumers and flaws in the other languages, which are traced by name. For a C library, the way in
 * is any exported function that leads to the flaw. A mixed consumer gets the graver of two
 * verdicts.
 */
#include <string.h>

#include "fleet.h"
#include "spoor/slice.h"

enum { NATIVE_PATHS_MAX = 200 };

static void note_spoken(struct repo *repo, const char *word, const char *file, int line)
{
	if (!word || (file && code_role(file) != ROLE_PRODUCT) || map_get(&repo->spoken, word))
		return;
	struct map_entry *entry = map_enter(&repo->spoken, word, strlen(word));
	struct want want = {
		.name = entry->key, .file = repo_keep(repo, file), .how = "names", .line = line
	};

	entry->value = arena_copy(&repo->arena, &want, sizeof(want));
}

bool foreign_applies(const struct snapshot *snapshot)
{
	vec_each(file, &snapshot->files)
		if (names_cover(file->path) && code_role(file->path) == ROLE_PRODUCT)
			return true;
	return false;
}

static bool loads_any(const struct repo *repo, const struct names *names)
{
	vec_each(use, &repo->manifests.uses)
		if (same(use->system, "source"))
			return false;
	return !repo->has_main && names_load_native(names);
}

void foreign_read(struct repo *repo, const struct names *names)
{
	strings aliased = names_aliased(&repo->arena, names);

	vec_each(definition, &names->definitions) {
		vec_each(use, &(*definition)->uses) {
			note_spoken(repo, use->name, (*definition)->file, use->line);
			note_spoken(repo, use->qualifier, (*definition)->file, use->line);
		}
	}
	vec_each(name, &aliased)
		note_spoken(repo, *name, NULL, 0);
	repo->loads_any = loads_any(repo, names);
	repo->loads_code |= repo->loads_any;
}

const struct want *foreign_mention(const struct repo *consumer, const struct repo *library)
{
	const struct want *want = NULL;

	if (!consumer->has_names)
		return NULL;
	if (library->has_names && !library->exports.entries.len) {
		want = map_get(&consumer->spoken, library->member.name);
		vec_each(provision, &library->manifests.provides)
			want = want ? want : map_get(&consumer->spoken, provision->name);
	}
	map_each(entry, &library->exports) {
		const struct export *export = entry->value;

		if (!want && !export->symbol.system && !export->bundled && !library->has_main &&
		    name_is_distinctive(entry->key, entry->key_len))
			want = map_get(&consumer->spoken, entry->key);
	}
	return want;
}

bool foreign_holds_flaw(const struct inquiry *inquiry)
{
	const struct repo *home = inquiry_home(inquiry);
	bool found = false;

	if (inquiry->flaw->claims.len)
		return inquiry->home_names && names_cover(inquiry->flaw->claims.at[0].sink.file);
	vec_each(name, &inquiry->flaw->functions) {
		if (map_get(&home->defined, *name))
			return false;
		found |= inquiry->home_names &&
			 names_find(inquiry->arena, inquiry->home_names, *name).len;
	}
	return found;
}

static steps native_path(struct inquiry *inquiry, const struct function *from)
{
	const struct function *flawed = inquiry->leading.at[0];
	const struct claim *claim = inquiry->suspects.at[0].claim;
	enum hop hop = HOP_DIRECT;
	steps path = { 0 };
	call_chain chain;

	if (!slice_call_chain(&chain, inquiry->arena, inquiry->scene->graph, from, flawed))
		return path;
	vec_each(call, &chain) {
		vec_add(inquiry->arena, &path,
			inquiry_step(inquiry, (*call)->caller, (int)(*call)->stmt->position.line,
				     "calls %s()", (*call)->callee->name));
		vec_last(&path)->hop = hop;
		hop = (*call)->kind == CALL_DIRECT ? HOP_DIRECT : HOP_POINTER;
	}
	vec_add(inquiry->arena, &path,
		inquiry_step(inquiry, flawed, claim ? claim->sink.line : 0, "%s",
			     claim && claim->title ? claim->title : "receives it"));
	vec_last(&path)->hop = hop;
	return path;
}

/* False if nothing suggests that the consumer's other languages call C at all. */
static bool list_native(struct names_question *question, struct inquiry *inquiry)
{
	const struct repo *consumer = inquiry->consumer;
	bool relevant = !consumer->defined.entries.len;

	vec_each(each, &inquiry->leading) {
		const struct function *function = *each;
		struct native_entry entry = { arena_strdup(inquiry->arena, function->name), { 0 } };

		if (function->role != ROLE_PRODUCT || same(entry.name, "main") ||
		    function->ir->symbol->internal)
			continue;
		if (question->native.len < NATIVE_PATHS_MAX)
			entry.path = native_path(inquiry, function);
		vec_add(inquiry->arena, &question->native, entry);
		relevant |= starts_with(entry.name, "Java_") ||
			    (name_is_distinctive(entry.name, strlen(entry.name)) &&
			     map_get(&consumer->spoken, entry.name));
	}
	vec_each(repo, &inquiry->repos)
		relevant |= *repo != consumer && foreign_mention(consumer, *repo);
	return relevant || !(consumer->has_main || consumer->headers.entries.len);
}

static void list_functions(struct names_question *question, struct inquiry *inquiry)
{
	question->library_names = inquiry->home_names;
	vec_each(name, &inquiry->flaw->functions)
		vec_add(inquiry->arena, &question->functions, *name);
	vec_each(claim, &inquiry->flaw->claims) {
		const struct definition *found =
			names_at(inquiry->home_names, claim->sink.file, claim->sink.line);
		const char *name = found ? found->name : claim->sink.function;

		strings_add_once(inquiry->arena, &question->functions,
				 name ? name : NAME_TOP_LEVEL);
	}
}

static void adopt(struct inquiry *inquiry, struct trace trace)
{
	struct trace_result *result = inquiry->result;
	struct arena *arena = inquiry->arena;
	bool lacks_tool = same(trace.reason_code, "missing_tool");

	trace.consumer = result->trace.consumer;
	*result = (struct trace_result){ .trace = trace };
	vec_each(step, &trace.path)
		if (trace.verdict == REACH_REACHABLE && same(step->repo, trace.consumer))
			strings_add_once(arena, &result->exposed, step->function);
	if (trace.verdict != REACH_UNCERTAIN)
		return;
	vec_add(arena, &result->wishes,
		(struct wish){
			.repo = trace.consumer,
			.kind = lacks_tool ? WISH_TOOL : WISH_OTHER,
			.subject = lacks_tool ? "universal-ctags" : trace.reason_code,
			.need = lacks_tool
					? "universal-ctags, to trace other languages than C and C++"
					: arena_printf(
						  arena,
						  "a review of %s, which is traced by name; it is settled if %s",
						  trace.consumer, trace.flips_if) });
}

int foreign_trace(struct inquiry *inquiry)
{
	const struct repo *consumer = inquiry->consumer;
	const struct trace *in_c = &inquiry->result->trace;
	struct names_question question = { .inputs = consumer->member.inputs };
	bool is_foreign = foreign_holds_flaw(inquiry);

	question.library = inquiry_home(inquiry)->member.name;
	if (!consumer->has_names) {
		if (is_foreign)
			inquiry_uncertain(
				inquiry, OBSTACLE_DYNAMIC_LOOKUP,
				"The flaw is not in C or C++, and calls from those into other languages are not followed",
				(struct wish){ .subject = question.library,
					       .need = arena_printf(inquiry->arena,
								    "a review of how %s calls %s",
								    consumer->member.name,
								    question.library) });
		return 0;
	}
	if (is_foreign)
		list_functions(&question, inquiry);
	else if (!list_native(&question, inquiry))
		return 0;
	vec_each(repo, &inquiry->repos) {
		const struct names *names;

		if (*repo == consumer || (is_foreign && *repo == inquiry->library))
			continue;
		if (repo_names(&names, &inquiry->basket, *repo))
			return -1;
		if (names)
			vec_add(inquiry->arena, &question.wrappers, names);
	}
	struct trace by_name = names_trace(inquiry->arena, inquiry->consumer_names, &question);

	if (is_foreign || trace_gravity(&by_name) > trace_gravity(in_c) ||
	    (trace_gravity(&by_name) == trace_gravity(in_c) && !consumer->has_main))
		adopt(inquiry, by_name);
	return 0;
}
