/* What proofs do to a scan's verdicts. */
#include "agents/scene.h"
#include "support/scan.h"

/* Only the class `path` is hunted, so no analysis predicts the overflow. */
static const char config[] = "[scan]\nclasses = path\nproof_seconds = 1000\n";

#define SERVER_C(check)                                                       \
	"#include <netinet/in.h>\n#include <string.h>\n#include <unistd.h>\n" \
	"static int keep(const char *bytes, long len) {\n"                    \
	"	char name[16] = \"\";\n"                                            \
	"	if (len > 0 " check ") memcpy(name, bytes, len);\n"           \
	"	return name[0];\n}\n"                                               \
	"static int rare(const char *bytes) { return *bytes; }\n"             \
	"int main(void) {\n"                                                  \
	"	struct sockaddr_in address = { AF_INET, 80 };\n"                    \
	"	int server = socket(AF_INET, SOCK_STREAM, 0);\n"                    \
	"	char bytes[256];\n"                                                 \
	"	bind(server, (void *)&address, sizeof(address));\n"                 \
	"	if (listen(server, 1) && read(0, bytes, 1)) return rare(bytes);\n"  \
	"	return keep(bytes, recv(accept(server, 0, 0), bytes, sizeof(bytes), 0));\n}\n"

static void overturn(struct scan *scan, const char *id)
{
	struct trace wrong = { .consumer = "server",
			       .verdict = REACH_UNREACHABLE,
			       .reason_code = REASON_GUARDED,
			       .engine = ENGINE_BUILT_IN };
	struct task again = { .stage = STAGE_TRACE,
			      .repo = "server",
			      .attack_class = TASK_PROOF,
			      .finding = id,
			      .consumer = "server" };

	assert_ok(store_trace_put(scan->store, id, &wrong, NULL) ||
		  store_requeue(scan->store, &again));
	scan_settle(scan);

	const struct trace *trace = scan_trace(scan_finding(scan, "keep"), "server");
	require(trace->verdict == REACH_REACHABLE && trace->demonstrated);
	assert_contains(trace->reason, "overturned the verdict \"unreachable\" (guarded)");
}

static const char *second_hunts_targets(struct scan *scan)
{
	tasks all;

	assert_ok(store_tasks(&all, &test_arena, scan->store, NULL));
	vec_each(task, &all)
		if (task_is_proof(task) && task->stage == STAGE_HUNT && task->depth)
			return task->functions;
	return "";
}

TEST(a_fault_that_nothing_predicted_is_found_demonstrated_and_seen_to_go)
{
	const char *repo = REPO("server", "server.c", SERVER_C(""));
	struct scan *scan = SCAN(config, repo);
	const struct finding *found = scan_finding(scan, "keep");

	require(found && finding_status(found) == STATUS_CONFIRMED && found->claim.sink.line == 6);
	assert_string_equal(found->claim.engine, ENGINE_FUZZER);
	assert_string_equal(found->claim.attack_class, "oob-write");
	require(scan_trace(found, "server")->demonstrated);
	assert_contains(second_hunts_targets(scan), "rare");
	assert_null(strstr(second_hunts_targets(scan), "keep"));
	overturn(scan, found->id);

	test_write(repo, "server.c", SERVER_C("&& len < 16"));
	pipeline_stop(scan->pipeline);
	assert_ok(pipeline_start(&scan->pipeline, &scan->options));
	scan_settle(scan);
	found = scan_finding(scan, "keep");
	require(!found->present && finding_status(found) != STATUS_RESOLVED);
	scan_close(scan);
}

/* No fuzzer guesses a sum that is checked all at once. */
static const char sealed_c[] =
	"#include <string.h>\n"
	"int sealed(const char *bytes, size_t len) {\n"
	"	unsigned long sum = 0;\n"
	"	char name[4] = \"\", spare[8] = \"\";\n"
	"	for (size_t i = 0; i < len; i++) sum = sum * 1000003 ^ bytes[i];\n"
	"	if (sum != SUM) return -1;\n"
	"	memcpy(spare, bytes, len < 8 ? len : 8);\n"
	"	__builtin_memmove((char *)((unsigned long)name ^ (sum - SUM)), bytes, len);\n"
	"	return name[0] + spare[0];\n}\n"
	"\n";

static void offer_inputs(struct said *said, const struct heard *heard, void *context)
{
	if (!is_first_hunt(heard) || heard->turn) {
		actor_play(said, heard, context);
		return;
	}
	for (int line = 8; line <= 9; line++)
		say_call(
			said, "report",
			"{'title':'line%d','file':'wire.c','line':%d,'quote':'%s','path':['wire.c:3 the input'],'attacker':'caller',"
			"'boundary':'the API','condition':'the sum fits','argument':'ASan says so.','severity':'high','input':'736573616d65'}",
			line, line, line == 8 ? "memcpy(spare, bytes" : "(sum - SUM)), bytes, len");
}

TEST(a_hunters_input_counts_only_for_what_it_really_does)
{
	struct scene scene = scene_open(false, "", offer_inputs, NULL);
	unsigned long sum = 0;

	for (const char *at = "sesame"; *at; at++)
		sum = sum * 1000003 ^ (unsigned long)*at;
	test_write(scene.repo, "wire.c",
		   arena_printf(&test_arena, "#define SUM %luUL\n%s", sum, sealed_c));
	test_write(scene.repo, "wire.h", "int sealed(const char *bytes, unsigned long len);\n");
	scene_scan(0, &scene, "--proof-time=1000");
	scene_close(&scene);

	const cJSON *real =
		item_with(spoor_json("findings", "status:confirmed"), "function", "sealed");
	assert_member(real, "proof.input", "736573616d65");
	assert_int_equal(json_integer(real, "line", 0), 9);
	assert_contains(member_text(finding_titled("line8"), "proof.summary"), "not reproduced");
}

RUN_TESTS(CASE(a_fault_that_nothing_predicted_is_found_demonstrated_and_seen_to_go),
	  CASE(a_hunters_input_counts_only_for_what_it_really_does))
