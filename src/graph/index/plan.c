/*
 * A plan follows a file's includes through the tree. Each name that the compiler would not find by
 * itself gets a one-line text in JOB_FOUND, which includes the file that was chosen for it.
 */
#include <string.h>

#include <xxhash.h>

#include "spoor/branch.h"
#include "cache.h"
#include "plan.h"
#include "system.h"

enum {
	DEFAULT_SECONDS = 60,
	DEFAULT_MEGABYTES = 2048,
	CONFIGURED_FINDINGS =
		10, /* a header that defines so many HAVE_ macros is a real config.h */
	C_HEADER_WEIGHT = 20 << 10,
	CXX_HEADER_WEIGHT = 400 << 10,
};

struct planner {
	struct plan *plan;
	struct tree *tree;
	struct arena scratch;
	struct map seen, names;
	size_t followed;   /* how much of the closure has had its includes followed */
	struct prefix sum; /* of all that has been decided so far */
	bool uses_cxx20;
	bool uses_packages; /* it includes system headers beyond the standard ones */
};

static void mix(struct prefix *sum, const char *text)
{
	XXH128_hash_t hash = XXH3_128bits_withSeed(text, strlen(text) + 1, sum->key[0]);

	sum->key[0] = hash.low64;
	sum->key[1] ^= hash.high64;
}

static void add_text(struct planner *p, const char *path, const char *text)
{
	vec_add(&p->tree->arena, &p->plan->job.texts, (struct job_pair){ path, text });
}

static void reach(struct planner *p, struct source *source)
{
	if (map_get(&p->seen, source->path))
		return;
	map_put(&p->seen, source->path, source);
	vec_add(&p->tree->arena, &p->plan->closure, source);
	tree_scan(p->tree, source);
	mix(&p->sum, source->path);
	mix(&p->sum, source->stamp);
	p->sum.weight += source->size;
	if (source->text)
		add_text(p, source->path, source->text);
}

static void leave_to_system(struct planner *p, const char *name)
{
	if (!tree_in_system(p->tree, name, p->plan->outlook->cxx))
		return;
	p->uses_cxx20 |= lex_among(
		name, "bit compare concepts coroutine format numbers ranges source_location span");
	p->uses_packages |= !system_header_is_standard(name);
	p->sum.weight += strchr(name, '.') ? C_HEADER_WEIGHT : CXX_HEADER_WEIGHT;
}

static void follow(struct planner *p, const char *folder, const struct include *include)
{
	struct arena *arena = &p->tree->arena;
	struct source *found = NULL;

	if (include->computed) {
		const includes *meanings = map_get(&p->tree->header_macros, include->name);

		for (size_t i = 0; meanings && i < meanings->len; i++)
			follow(p, folder, &meanings->at[i]);
		return;
	}

	const char *name = include->name;
	const char *beside = *name == '/' ? name : path_join(&p->scratch, folder, name);
	const char *clean = strstr(beside, "./") || strstr(beside, "//")
				    ? path_clean(&p->scratch, beside)
				    : beside;
	if (!include->angled)
		found = tree_at(p->tree, clean);
	/* The worker has no links, and finds a text only by its exact name. */
	if (found && (same(found->path, found->text ? beside : clean))) {
		reach(p, found);
		return;
	}
	if (*name == '/' || map_get(&p->names, name))
		return;
	map_put(&p->names, name, p);
	if (!found && !(found = tree_choose(p->tree, p->plan->outlook, include))) {
		leave_to_system(p, name);
		return;
	}
	mix(&p->sum, name);
	mix(&p->sum, found->path);
	add_text(p, arena_printf(arena, JOB_FOUND "%s", name),
		 arena_printf(arena, "#include \"%s\"\n", found->path));
	reach(p, found);
}

/* Follows some of a file's includes, and all that they lead to. */
static void follow_range(struct planner *p, const struct source *source, size_t first, size_t end)
{
	const char *folder = path_folder(&p->scratch, source->path);

	for (size_t i = first; i < end; i++)
		follow(p, folder, &source->includes.at[i]);
	while (p->followed < p->plan->closure.len) {
		source = p->plan->closure.at[p->followed++];
		folder = path_folder(&p->scratch, source->path);
		vec_each(include, &source->includes)
			follow(p, folder, include);
	}
}

static void follow_all(struct planner *p)
{
	struct plan *plan = p->plan;
	const struct source *source = plan->source;
	size_t done = 0;

	reach(p, plan->source);
	p->followed = 1;
	p->sum = (struct prefix){ 0 };
	for (size_t i = 0; plan->command && i < plan->command->forced.len; i++)
		follow(p, "/", &(struct include){ .name = plan->command->forced.at[i] });
	vec_each(name, &plan->late)
		follow(p, "/", &(struct include){ .name = *name });
	vec_each(opening, &source->openings) {
		mix(&p->sum, opening->text);
		follow_range(p, source, done, opening->includes);
		done = opening->includes;
		p->sum.openings++;
		if (opening->settled &&
		    (!plan->prefixes.len || p->sum.weight > vec_last(&plan->prefixes)->weight))
			vec_add(&p->tree->arena, &plan->prefixes, p->sum);
	}
	follow_range(p, source, done, source->includes.len);
}

/* A define that nothing in the unit can see is left out, so that adding it parses nothing. */
static bool sees_define(const struct planner *p, const char *define)
{
	if (*define == '_' || starts_with(define, "NDEBUG") || p->uses_packages)
		return true;
	vec_each(source, &p->plan->closure)
		if (strings_have(&(*source)->defines_named, define))
			return true;
	return false;
}

/* Guesses are for a unit that no build has configured, or one that lacks a generated header. */
static bool needs_guesses(const struct plan *plan)
{
	bool configured = plan->command;

	vec_each(source, &plan->closure) {
		if (!(*source)->root)
			return true;
		configured |= (*source)->findings >= CONFIGURED_FINDINGS &&
			      stand_in_is_config(path_base((*source)->path));
	}
	return !configured;
}

static void add_flag(struct planner *p, const char *flag, const char *value)
{
	vec_add(&p->tree->arena, &p->plan->job.flags,
		*value ? arena_printf(&p->tree->arena, "%s%s", flag, value) : flag);
}

/* A library that is one header has its code behind a switch, by custom. */
static void turn_on_implementation(struct planner *p)
{
	if (language_of(p->plan->source->path) != LANGUAGE_HEADER)
		return;
	vec_each(name, &p->plan->source->tested)
		if (ends_with(*name, "IMPLEMENTATION") || ends_with(*name, "_IMPL"))
			add_flag(p, "-D", *name);
}

/* libclang crashes if the file of an -include is missing, but not if that of an #include is. */
static void force_include(struct planner *p, const char *name)
{
	struct arena *arena = &p->tree->arena;
	const char *path = name;

	if (*name != '/') {
		path = arena_printf(arena, JOB_FOUND ".forced-%.16s",
				    digest_of(name, strlen(name)).hex);
		add_text(p, path, arena_printf(arena, "#include \"%s\"\n", name));
	}
	add_flag(p, "--include=", path);
}

static void choose_flags(struct planner *p)
{
	const struct compile_command *command = p->plan->command;
	bool cxx = p->plan->outlook->cxx;

	add_flag(p, cxx ? "-xc++" : "-xc", "");
	add_flag(p, !cxx ? "-std=gnu17" : p->uses_cxx20 ? "-std=gnu++20" : "-std=gnu++17", "");
	add_flag(p, "-I" JOB_FOUND, "");
	vec_each(folder, &p->tree->system[cxx])
		add_flag(p, "-isystem", *folder);
	for (size_t i = 0; command && i < command->flags.len; i++)
		add_flag(p, command->flags.at[i], "");
	vec_each(define, &p->tree->options->defines)
		if (**define && sees_define(p, *define))
			add_flag(p, "-D", *define);
	turn_on_implementation(p);
	if (needs_guesses(p->plan)) {
		reach(p, guess_header(p->tree));
		add_flag(p, "--include=" JOB_GUESSES, "");
	} else if (!command) {
		add_flag(p, "-DHAVE_CONFIG_H", "");
	}
	for (size_t i = 0; command && i < command->forced.len; i++)
		force_include(p, command->forced.at[i]);
}

/* A file with nothing to turn on is the same either way, and is cached once. */
static bool has_switches(const struct plan *plan, const strings *only)
{
	vec_each(source, &plan->closure) {
		const char *path = tree_repo_path(*source);

		if (path && job_owns(&plan->job, path) && (!only->len || strings_have(only, path)))
			vec_each(name, &(*source)->tested)
				if (branch_is_switch(*name))
					return true;
	}
	return false;
}

static void make_keys(struct planner *p)
{
	struct plan *plan = p->plan;
	struct buf text = { 0 };

	wire_put_strings(&text, &plan->job.flags);
	wire_put_string(&text, p->tree->guesses ? p->tree->guesses->stamp : "");

	uint64_t flags = XXH3_64bits(text.at, text.len);
	vec_each(prefix, &plan->prefixes)
		prefix->key[1] ^= flags;

	buf_truncate(&text, 0);
	buf_puts(&text, CACHE_FORMAT);
	wire_put_strings(&text, &plan->job.flags);
	wire_put_strings(&text, &plan->job.keep);
	wire_put(&text, plan->job.other_branches);
	wire_put_string(&text, plan->source->path);
	wire_put_string(&text, plan->source->stamp);
	buf_add(&text, p->sum.key, sizeof(p->sum.key));
	plan->key = digest_of(text.at, text.len);
	buf_free(&text);
}

void plan_make(struct plan *plan, struct tree *tree)
{
	const struct index_options *options = tree->options;
	struct planner p = { .plan = plan, .tree = tree };

	plan->closure.len = plan->prefixes.len = 0;
	plan->job = (struct job){
		.file = plan->source->path,
		.keep = plan->keep,
		.limit_seconds =
			options->limit_seconds > 0 ? options->limit_seconds : DEFAULT_SECONDS,
		.limit_megabytes =
			options->limit_megabytes > 0 ? options->limit_megabytes : DEFAULT_MEGABYTES,
	};
	follow_all(&p);
	choose_flags(&p);
	plan->job.other_branches =
		options->other_branches && has_switches(plan, &options->branch_files);
	make_keys(&p);
	map_free(&p.seen);
	map_free(&p.names);
	arena_free(&p.scratch);
}

static bool is_answered(const struct plan *plan, const char *name)
{
	vec_each(text, &plan->job.texts)
		if (starts_with(text->path, JOB_FOUND) &&
		    same(text->path + strlen(JOB_FOUND), name))
			return true;
	return strings_have(&plan->late, name);
}

bool plan_learn(struct plan *plan, struct tree *tree, const strings *missing)
{
	size_t known = plan->late.len;

	vec_each(name, missing)
		if (**name != '/' && !is_answered(plan, *name) &&
		    tree_choose(tree, plan->outlook, &(struct include){ .name = *name }))
			vec_add(&tree->arena, &plan->late, arena_strdup(&tree->arena, *name));
	return plan->late.len > known;
}

static bool needs_root(const struct plan *plan, const struct root *root)
{
	vec_each(source, &plan->closure)
		if ((*source)->root == root)
			return !root->untrusted;
	return false;
}

int plan_mount(struct plan *plan, struct tree *tree)
{
	vec_each(mount, &tree->system_mounts)
		vec_add(&tree->arena, &plan->job.mounts, *mount);
	vec_each(item, &tree->roots) {
		struct root *root = *item;

		if (!needs_root(plan, root))
			continue;
		if (!root->folder && snapshot_folder(&root->folder, root->snapshot))
			return -1;
		vec_add(&tree->arena, &plan->job.mounts,
			(struct job_pair){ root->mount, root->folder });
	}
	return 0;
}
