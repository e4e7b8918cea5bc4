/* A fleet made from source text, and a small library with one flaw for it to use. */
#ifndef TRACE_RIG_H
#define TRACE_RIG_H

#include "spoor/analysis.h"
#include "spoor/tracer.h"
#include "support/code.h"

#define WIRE_H                                             \
	"#include <stddef.h>\n"                            \
	"int wire_parse(const char *data, size_t size);\n" \
	"int wire_version(void);\n"

/* `check` goes before the copy, and every name that it defines begins with `prefix`. */
#define WIRE_CODE(prefix, check) WIRE_CODE_WITH(prefix, check, "memcpy")
#define WIRE_CODE_WITH(prefix, check, copy)                                \
	"#include <string.h>\n"                                            \
	"static int " prefix "wire_store(const char *data, size_t size)\n" \
	"{\n"                                                              \
	"	char name[16];\n"                                                \
	"	int sum = 0;\n" check "\n"                                 \
	"	" copy "(name, data, size);\n"                             \
	"	for (size_t i = 0; i < 4; i++)\n"                                \
	"		sum = sum * 31 + name[i];\n"                                    \
	"	return sum;\n"                                                   \
	"}\n"                                                              \
	"int " prefix "wire_parse(const char *data, size_t size)\n"        \
	"{\n"                                                              \
	"	if (size < 4 || data[0] != '!')\n"                               \
	"		return -1;\n"                                                   \
	"	return " prefix "wire_store(data, size);\n"                \
	"}\n"                                                              \
	"int " prefix "wire_version(void)\n"                               \
	"{\n"                                                              \
	"	return 3;\n"                                                     \
	"}\n"
#define WIRE_FIX "if (size > sizeof(name)) return -1;"

#define APP_HEADERS                                                     \
	"#include <dlfcn.h>\n#include <stdio.h>\n#include <stdlib.h>\n" \
	"#include <string.h>\n#include <sys/socket.h>\n#include <unistd.h>\n"
/* Opens main(), with `got` bytes from a socket in `in`. */
#define SERVE "int main(void) {\nchar in[256]; size_t got = recv(3, in, sizeof(in), 0);\n"

static struct {
	VEC(struct member) members;
	struct index_options options;
	struct rules *rules;
	struct fleet *fleet;
	struct trace_result result;
} rig;

/* Later members find this one's headers. */
static inline struct member *rig_add(const struct code *code)
{
	struct member member = { .name = code->snapshot->name,
				 .snapshot = code->snapshot,
				 .index = code->index };

	member.options = arena_copy(&test_arena, &rig.options, sizeof(rig.options));
	vec_add(&test_arena, &rig.members, member);
	vec_add(&test_arena, &rig.options.neighbours, code->snapshot);
	fleet_close(rig.fleet);
	rig.fleet = NULL;
	return vec_last(&rig.members);
}

#define add_repo(name, ...) rig_add(CODE_REPO(name, &rig.options, __VA_ARGS__))

static inline void rig_clear(void)
{
	rig.members.len = 0;
	rig.options = (struct index_options){ 0 };
	if (!rig.rules)
		assert_ok(rules_load(&rig.rules));
}

/* Begins a new fleet, of the library alone. */
static inline void rig_begin(void)
{
	static struct code *wire;

	rig_clear();
	if (!wire)
		wire = CODE_REPO("wire", NULL, "include/wire.h", WIRE_H, "src/wire.c",
				 "#include \"wire.h\"\n" WIRE_CODE("", ""));
	rig_add(wire);
}

static inline struct fleet *rig_fleet(void)
{
	if (!rig.fleet)
		rig.fleet = fleet_open(&(struct fleet_options){ .members = rig.members.at,
								.member_count = rig.members.len,
								.rules = rig.rules,
								.parser = code_parser() });
	return rig.fleet;
}

/* The overflow, as the engine finds it in the first member. Its analysis is kept for its strings.
 */
static inline struct flaw rig_finding(void)
{
	static VEC(void *) kept;
	struct graph *graph = graph_link(&rig.members.at[0].index, 1);
	struct taint *taint = taint_build(graph, rig.rules);
	struct analysis *analysis = analysis_open(graph, rig.rules, taint);
	struct hunt_scope scope = { graph->functions, CLASS_OOB_WRITE, 0 };
	struct flaw flaw = { .library = rig.members.at[0].name };
	struct hunt_result found;

	vec_push(&kept, graph);
	vec_push(&kept, taint);
	vec_push(&kept, analysis);
	assert_ok(analysis_hunt(&found, &test_arena, analysis, &scope, NULL));
	require(found.claims.len == 1);
	vec_add(&test_arena, &flaw.claims, found.claims.at[0]);
	return flaw;
}

static inline struct flaw rig_function(const char *library, const char *name)
{
	struct flaw flaw = { .library = library };

	vec_add(&test_arena, &flaw.functions, name);
	return flaw;
}

static inline const struct trace *rig_expect(const char *file, int line, struct flaw flaw,
					     const char *consumer, const char *code)
{
	const struct trace *trace = &rig.result.trace;

	assert_ok(fleet_trace(&rig.result, &test_arena, rig_fleet(), &flaw, consumer, NULL));
	if (!same(trace->reason_code, code))
		fail_test_at(file, line, "%s is %s, not %s: %s", consumer, trace->reason_code, code,
			     trace->reason);
	if (trace->verdict == REACH_REACHABLE)
		require(trace->path.len && trace->attacker);
	else
		require(trace->searched && trace->not_searched && trace->flips_if);
	require((trace->verdict == REACH_UNCERTAIN) == (rig.result.wishes.len > 0));
	return trace;
}

/* Traces, and checks the reason code and that the verdict has all that its kind should. */
#define expect(flaw, consumer, code) rig_expect(__FILE__, __LINE__, flaw, consumer, code)

/* "main > relay ~> wire_parse", where ~> is a hop through a pointer and => one through data. */
static inline const char *rig_path(const struct trace *trace)
{
	static const char *const arrows[HOP_COUNT] = { " > ", " ~> ", " => ", " .> " };
	struct buf text = { 0 };

	vec_each(step, &trace->path)
		if (step == trace->path.at || !same(step[-1].function, step->function))
			buf_printf(&text, "%s%s", text.len ? arrows[step->hop] : "",
				   step->function);
	return buf_finish(&text, &test_arena);
}

#endif
