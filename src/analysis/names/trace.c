/*
 * The verdict. Input seen to arrive makes it reachable. Unreachable takes more: no call at all in
 * a language that cannot call by a computed name, or only calls with constants. All else is
 * uncertain, as following names loses track of values too easily.
 */
#include <string.h>

#include "search.h"
#include "spoor/text.h"

enum { STEP_LIMIT = 64 };

struct verdict {
	struct arena *arena;
	struct search search;
	struct trace trace;
	definitions targets;
	bool runs;			/* some code that can run leads to the flaw */
	VEC(const struct edge *) doors; /* the consumer's calls that lead to the flaw */
};

static struct step step_at(struct arena *arena, const struct routine *routine, uint32_t token,
			   const char *note)
{
	return (struct step){ .repo = arena_strdup(arena, routine->file->names->snapshot->name),
			      .file = arena_strdup(arena, routine->file->path),
			      .function = arena_strdup(arena, routine->definition.name),
			      .line = (int)routine->file->tokens.at[token].line,
			      .hop = HOP_BY_NAME,
			      .note = note };
}

static struct step step_of_origin(struct arena *arena, const struct origin *origin)
{
	const char *name = token_spelling(arena, origin->routine->file, origin->token);
	const char *attacker = attacker_name(origin->attacker), *note;

	if (origin->kind == ORIGIN_INPUT)
		note = arena_printf(arena, "`%s` gives %s input", name, attacker);
	else if (origin->kind == ORIGIN_PARAMETER)
		note = arena_printf(arena, "`%s` is called with %s input", name, attacker);
	else if (origin->kind == ORIGIN_CALL)
		note = arena_printf(arena, "it is passed to `%s`", name);
	else if (origin->kind == ORIGIN_STORE)
		note = arena_printf(arena, "it is kept in `%s`", name);
	else
		note = arena_printf(arena, "`%s` returns it", name);
	if (origin->guess)
		note = arena_printf(arena, "%s (a guess, from the name alone)", note);
	return step_at(arena, origin->routine, origin->token, note);
}

static void add_path(struct verdict *verdict, const struct origin *last)
{
	steps *path = &verdict->trace.path;

	for (const struct origin *origin = last; origin; origin = origin->earlier)
		vec_add(verdict->arena, path, step_of_origin(verdict->arena, origin));
	for (size_t i = 0; i < path->len / 2; i++) {
		struct step step = path->at[i];

		path->at[i] = path->at[path->len - 1 - i];
		path->at[path->len - 1 - i] = step;
	}
}

static void conclude(struct verdict *verdict, enum reach reach, const char *code,
		     const char *reason, const char *flips_if)
{
	verdict->trace.verdict = reach;
	verdict->trace.reason_code = code;
	verdict->trace.reason = reason;
	verdict->trace.flips_if = flips_if;
}

static const struct origin *input_within(const struct search *search, const struct routine *target)
{
	if (!search_visit(search, target)->live)
		return NULL;
	return search_origin(search, target->file, (struct span){ target->head, target->body.to });
}

static bool find_arrival(struct verdict *verdict)
{
	const struct search *search = &verdict->search;
	const struct origin *best = NULL;
	const struct routine *reached = NULL;
	const struct edge *crossed = NULL;

	vec_each(target, &verdict->targets) {
		const struct origin *origin = input_within(search, (const struct routine *)*target);

		if (origin_beats(origin, best)) {
			best = origin;
			reached = (const struct routine *)*target;
		}
	}
	vec_each(routine, &search->live) {
		vec_each(edge, &search_visit(search, *routine)->edges) {
			const struct origin *origin =
				(*edge)->native ? search_origin(search, (*routine)->file,
								edge_arguments(*edge))
						: NULL;

			if (origin_beats(origin, best)) {
				best = origin;
				crossed = *edge;
			}
		}
	}
	if (!best)
		return false;

	struct arena *arena = verdict->arena;
	const char *name = crossed ? crossed->native->name : reached->definition.name;

	add_path(verdict, best);
	vec_add(arena, &verdict->trace.path,
		crossed ? step_at(arena, crossed->from, crossed->site.token,
				  arena_printf(arena, "it is passed to the C function `%s`", name))
			: step_at(arena, reached, reached->name_at,
				  arena_printf(arena, "it arrives in `%s`", name)));
	for (size_t i = 0; crossed && i < crossed->native->path.len; i++) {
		vec_add(arena, &verdict->trace.path, crossed->native->path.at[i]);
		if (!i)
			vec_last(&verdict->trace.path)->hop = HOP_BY_NAME;
	}
	verdict->trace.attacker = best->attacker;
	if (best->doubt >= DOUBT_WILD)
		conclude(
			verdict, REACH_UNCERTAIN, "by_name",
			"The only way found goes through a call whose name may mean something else.",
			"the guessed calls on the path are confirmed or ruled out");
	else
		conclude(verdict, REACH_REACHABLE, REASON_INPUT_REACHES,
			 arena_printf(arena, "Followed by name, %s input reaches %s().",
				      attacker_name(best->attacker), name),
			 NULL);
	return true;
}

/* Marks all that leads to the flaw, and lists the calls by which the consumer does. */
static void find_doors(struct verdict *verdict)
{
	struct search *search = &verdict->search;
	const struct names *consumer = search->all.at[0];
	VEC(const struct routine *) queue = { 0 };

	vec_each(target, &verdict->targets)
		vec_add(&search->arena, &queue, (const struct routine *)*target);
	vec_each(routine, &search->live) {
		vec_each(edge, &search_visit(search, *routine)->edges) {
			if ((*edge)->native && (*routine)->file->names == consumer)
				vec_add(&search->arena, &verdict->doors, *edge);
			if ((*edge)->native)
				vec_add(&search->arena, &queue, *routine);
		}
	}
	for (size_t i = 0; i < queue.len; i++) {
		struct visit *visit = search_visit(search, queue.at[i]);
		bool outside = queue.at[i]->file->names != consumer || i < verdict->targets.len;

		if (visit->leads)
			continue;
		visit->leads = true;
		verdict->runs |= visit->live;
		vec_each(edge, &visit->callers) {
			if (outside && (*edge)->from->file->names == consumer)
				vec_add(&search->arena, &verdict->doors, *edge);
			vec_add(&search->arena, &queue, (*edge)->from);
		}
	}
}

static void add_blocker(struct verdict *verdict, const struct routine *routine, uint32_t token,
			const char *what)
{
	struct arena *arena = verdict->arena;

	if (verdict->trace.blockers.len < STEP_LIMIT)
		vec_add(arena, &verdict->trace.blockers,
			step_at(arena, routine, token,
				arena_printf(arena, "`%s` %s",
					     token_spelling(arena, routine->file, token), what)));
}

/* A prototype in cgo's C is no call, so only a preamble with code of its own is in doubt. */
static bool preamble_may_call(const struct name_file *file, const struct names_question *question)
{
	if (file->preamble && (strchr(file->preamble, '{') || strstr(file->preamble, "#define")))
		vec_each(entry, &question->native)
			if (text_find_word(file->preamble, file->preamble, entry->name))
				return true;
	return false;
}

/* lib[name](...), where the name is not a literal. */
static bool is_computed_call(const struct name_file *file, uint32_t at)
{
	const struct token *token = &file->tokens.at[at];

	if (!token_is(token + 1, "[") || !token[1].partner || token[2].kind == TOKEN_STRING)
		return false;
	return map_get(&file->names->tables->handles, token->text) ||
	       (file->language == LANGUAGE_JAVASCRIPT && import_of(file, token->text));
}

/* Lists the places in live code that could call the flaw without naming it. */
static bool find_dynamic_calls(struct verdict *verdict)
{
	vec_each(each, &verdict->search.live) {
		const struct routine *routine = *each;
		const struct token *tokens = routine->file->tokens.at;

		if (routine->file->names == verdict->search.question->library_names &&
		    verdict->search.all.len > 1)
			continue;
		vec_each(site, &routine->sites) {
			const struct token *last =
				&tokens[site->bracket ? tokens[site->bracket].partner - 1 : 0];
			bool literal = token_is(&tokens[site->token], "getattr") &&
				       last->kind == TOKEN_STRING && token_is(last - 1, ",");

			if (((tokens[site->token].meaning.traits & TRAIT_DYNAMIC) && !literal) ||
			    is_computed_call(routine->file, site->token))
				add_blocker(verdict, routine, site->token,
					    "can call a function that the source does not name");
		}
		if (!routine->parent && preamble_may_call(routine->file, verdict->search.question))
			vec_add(verdict->arena, &verdict->trace.blockers,
				step_at(verdict->arena, routine, 1,
					"the C code in this file's cgo preamble names it"));
	}
	return verdict->trace.blockers.len;
}

/*
 * A language of the consumer's that could get to the flaw by a computed name. A helper script that
 * loads no C library, beside code in another language, could not.
 */
static const char *dynamic_language(const struct verdict *verdict)
{
	const struct names *consumer = verdict->search.all.at[0];
	bool present[LANGUAGE_OTHER + 1] = { false }, loads = false;

	vec_each(file, &consumer->snapshot->files)
		present[language_of(file->path)] = true;
	vec_each(names, &verdict->search.all)
		loads |= (*names)->tables->loads_native;

	bool compiled = present[LANGUAGE_C] || present[LANGUAGE_CXX] || present[LANGUAGE_RUST] ||
			present[LANGUAGE_GO];
	vec_each(file, &consumer->tables->files) {
		enum language language = (*file)->language;
		bool relevant = !verdict->targets.len && (loads || !compiled);

		vec_each(target, &verdict->targets)
			relevant |= language_of((*target)->file) == language;
		if (relevant && language >= LANGUAGE_PYTHON && !(*file)->is_test)
			return language_name(language);
	}
	return NULL;
}

static const struct gap *first_gap(const struct search *search)
{
	vec_each(names, &search->all)
		if ((*names)->gaps.len)
			return (*names)->gaps.at;
	return NULL;
}

static bool all_doors_constant(struct verdict *verdict)
{
	bool constant = verdict->doors.len;

	vec_each(door, &verdict->doors) {
		if (!search_is_constant(&verdict->search, *door)) {
			add_blocker(verdict, (*door)->from, (*door)->site.token,
				    "leads to the flaw, with values that could not be followed");
			constant = false;
		}
	}
	for (size_t i = 0; constant && i < verdict->doors.len; i++)
		add_blocker(verdict, verdict->doors.at[i]->from, verdict->doors.at[i]->site.token,
			    "is given only constants");
	return constant;
}

static void decide_without_arrival(struct verdict *verdict)
{
	const struct gap *gap = first_gap(&verdict->search);
	const char *language = dynamic_language(verdict);
	struct arena *arena = verdict->arena;

	find_doors(verdict);
	if (find_dynamic_calls(verdict))
		conclude(
			verdict, REACH_UNCERTAIN, "dynamic_call",
			"No input was seen to reach it by name, but there are calls that names do not show.",
			"those calls are shown to go elsewhere");
	else if (verdict->runs && !all_doors_constant(verdict))
		conclude(
			verdict, REACH_UNCERTAIN,
			verdict->search.any_input ? "by_name" : "no_input",
			verdict->search.any_input
				? "It can be called, but where the values come from could not be followed by name."
				: "It can be called, but no outside input was recognised in the consumer.",
			"the config file's `inputs` names the function through which input comes");
	else if (gap)
		conclude(verdict, REACH_UNCERTAIN, "unparsed_code",
			 arena_printf(arena, "%s was not read (%s), and may call it.", gap->file,
				      gap->reason),
			 "that file is read, or excluded");
	else if (verdict->runs)
		conclude(verdict, REACH_UNREACHABLE, REASON_NOT_ATTACKER_CONTROLLED,
			 "Every call that leads to it by name is given only constants.",
			 "one of these calls is given outside input");
	else if (language)
		conclude(verdict, REACH_UNCERTAIN, "dynamic_call",
			 arena_printf(
				 arena,
				 "Nothing names it, but %s can call a function without naming it.",
				 language),
			 "an analyst confirms that it is not called");
	else
		conclude(verdict, REACH_UNREACHABLE, REASON_NOT_CALLED,
			 "No code that can run names it, or anything that leads to it.",
			 "a call to it is added");
}

struct trace names_trace(struct arena *arena, const struct names *consumer,
			 const struct names_question *question)
{
	struct verdict verdict = { .arena = arena };
	struct search *search = &verdict.search;
	bool lacks_ctags = false;

	search_begin(search, consumer, question);
	search_spread(search);
	for (size_t i = 0; question->library_names && i < question->functions.len; i++) {
		definitions found = names_find(&search->arena, question->library_names,
					       question->functions.at[i]);

		vec_each(definition, &found)
			vec_add(&search->arena, &verdict.targets, *definition);
	}
	vec_each(names, &search->all)
		lacks_ctags |= (*names)->lacks_ctags;
	if (lacks_ctags)
		conclude(&verdict, REACH_UNCERTAIN, "missing_tool",
			 "Tracing by name needs universal-ctags, which is not installed.",
			 "universal-ctags is installed");
	else if (!verdict.targets.len && !question->native.len && question->functions.len)
		conclude(&verdict, REACH_UNCERTAIN, "unknown_function",
			 arena_printf(arena, "No definition of %s() was found in the library.",
				      question->functions.at[0]),
			 "the function is named as the library defines it");
	else if (!find_arrival(&verdict))
		decide_without_arrival(&verdict);
	if (verdict.trace.verdict != REACH_REACHABLE) {
		verdict.trace.searched =
			arena_printf(arena, "%zu definition%s that can run, by name and import",
				     search->live.len, search->live.len == 1 ? "" : "s");
		verdict.trace.not_searched =
			"tests, examples, generated code, and packages that are not in the fleet";
	}
	verdict.trace.consumer = arena_strdup(arena, consumer->snapshot->name);
	verdict.trace.engine = ENGINE_BUILT_IN;
	arena_free(&search->arena);
	return verdict.trace;
}
