/* `spoor graph`, on the example's library. */
#include "support/command.h"

#define LIBRARY "docs/example/libparcel"

TEST(callers_form_a_tree)
{
	assert_string_equal(spoor_says("graph", "callers", LIBRARY, "label_store", "--depth", "5"),
			    "Callers of label_store  src/label.c:15\n"
			    "  label_parse         src/label.c:32\n"
			    "    parcel_set_label  src/parcel.c:38\n");
	assert_int_equal(
		cJSON_GetArraySize(spoor_json("graph", "callers", LIBRARY, "src/label.c:18")), 1);
}

TEST(functions_defined_elsewhere_have_callers_too)
{
	const cJSON *callers = spoor_json("graph", "callers", LIBRARY, "memcpy");
	const cJSON *callees =
		spoor_json("graph", "callees", LIBRARY, "src/parcel.c:parcel_set_sender");

	assert_int_equal(cJSON_GetArraySize(callers), 4);
	assert_int_equal(json_integer(item_with(callers, "caller", "label_store"), "line", 0), 18);
	assert_member(item_with(callees, "callee", "fits"), "callee_file", "src/parcel.c");
	assert_null(json_get(item_with(callees, "callee", "memcpy"), "callee_file"));
}

TEST(a_slice_has_the_guard_and_a_flow_the_copy)
{
	const cJSON *flow = spoor_json("graph", "flow", LIBRARY, "parcel_set_label", "len");
	const char *slice = spoor_says("graph", "slice", LIBRARY, "src/parcel.c:50");

	assert_member(
		item_with(json_get(flow, "lines"), "source", "memcpy(label->text, bytes, len);"),
		"function", "label_store");
	assert_contains(slice, "50  start    memcpy(");
	assert_contains(slice, "control  if (!fits(len");
	assert_contains(
		spoor_exits(0, "graph", "slice", LIBRARY, "src/label.c:18", "--limit=2").errors,
		"lines may be missing");
}

TEST(a_slice_has_the_guards_of_callers)
{
	assert_contains(spoor_says("graph", "slice", LIBRARY, "src/label.c:18"), "if (len == 0)");
}

TEST(graphviz_labels_are_quoted)
{
	const char *repo = test_folder("quoted");

	test_write(repo, "a\"b.c",
		   "void put(const char *s);\nvoid f(void)\n{\n\tput(\"\\n\");\n}\n");
	assert_contains(spoor_says("graph", "callees", repo, "f", "--format", "dot"),
			"\"f\\na\\\"b.c\" -> \"put\\n(outside)\";");
	assert_contains(spoor_says("graph", "slice", repo, "a\"b.c:4", "--format", "dot"),
			"put(\\\"\\\\n\\\");\", style=bold]");
}

TEST(a_wrong_place_is_named)
{
	assert_contains(spoor_refuses("graph", "callers", LIBRARY, "label_stroe"),
			"did you mean label_store?");
	assert_contains(spoor_refuses("graph", "slice", LIBRARY, "label.c:18"), "no file label.c");
	assert_contains(spoor_refuses("graph", "slice", LIBRARY, "src/label.c:1"),
			"in no function");
	assert_contains(spoor_refuses("graph", "flow", LIBRARY, "label_store", "size"), "size");
	assert_contains(spoor_refuses("graph", "tree", LIBRARY, "f"), "use one of symbol, callers");
}

TEST(a_method_is_found_without_its_class)
{
	const char *folder = test_folder("shapes");

	test_write(
		folder, "box.cc",
		"struct Box { int area() { return 1; } };\nint main() { return Box().area(); }\n");
	assert_contains(spoor_says("graph", "callers", folder, "area"), "main");
}

RUN_TESTS(CASE(a_method_is_found_without_its_class), CASE(callers_form_a_tree),
	  CASE(functions_defined_elsewhere_have_callers_too),
	  CASE(a_slice_has_the_guard_and_a_flow_the_copy), CASE(a_slice_has_the_guards_of_callers),
	  CASE(graphviz_labels_are_quoted), CASE(a_wrong_place_is_named))
