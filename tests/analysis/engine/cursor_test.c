/* Reads through a cursor into bytes whose end only the code's own checks show. */
#include "support/engine.h"

TEST(a_cursor_and_its_end)
{
	EXPECT_C("int flawed(const uint8_t *p, const uint8_t *end) {\n"
		 "  if (end - p < 2) return -1;\n"
		 "  return p[1] + p[2]; // confirmed 125\n"
		 "}\n"
		 "int fixed(const uint8_t *p, const uint8_t *end) {\n"
		 "  if (p + 3 > end) return -1;\n"
		 "  return p[1] + p[2];\n"
		 "}\n");
}

TEST(a_buffer_and_its_length)
{
	EXPECT_C("static int be16(const uint8_t *p) { return p[0] << 8 | p[1]; }\n"
		 "int flawed(const uint8_t *data, size_t len) {\n"
		 "  int sum = 0;\n"
		 "  for (size_t i = 0; i < len; i += 2) sum ^= be16(data + i); // confirmed 125\n"
		 "  return sum;\n"
		 "}\n"
		 "int fixed(const uint8_t *data, size_t len) {\n"
		 "  int sum = 0;\n"
		 "  for (size_t i = 0; i + 2 <= len; i += 2) sum ^= be16(data + i);\n"
		 "  return sum;\n"
		 "}\n");
}

TEST(records_that_give_their_own_length)
{
	EXPECT_C("void flawed(const uint8_t *p, size_t len) {\n"
		 "  while (len >= 2) {\n"
		 "    size_t size = p[1];\n"
		 "    fwrite(p + 2, 1, size, stdout); // confirmed 125\n"
		 "    if (size > len - 2) return;\n"
		 "    p += 2 + size; len -= 2 + size;\n"
		 "  }\n"
		 "}\n"
		 "void fixed(const uint8_t *p, size_t len) {\n"
		 "  while (len >= 2) {\n"
		 "    size_t size = p[1];\n"
		 "    if (size > len - 2) return;\n"
		 "    fwrite(p + 2, 1, size, stdout);\n"
		 "    p += 2 + size; len -= 2 + size;\n"
		 "  }\n"
		 "}\n");
}

TEST(the_second_round_needs_a_check_as_well)
{
	EXPECT_C("int flawed(const uint8_t *p, const uint8_t *end) {\n"
		 "  if (p >= end) return -1;\n"
		 "  while (*p) p += *p + 1; // confirmed 125\n"
		 "  return 0;\n"
		 "}\n"
		 "int fixed(const uint8_t *p, const uint8_t *end) {\n"
		 "  while (p < end && *p) p += *p + 1;\n"
		 "  return 0;\n"
		 "}\n");
}

TEST(a_macro_that_checks_against_the_parsers_state)
{
	EXPECT_C(
		"struct parser { const uint8_t *input_end; };\n"
		"#define NEED(p, n) if ((uintptr_t)(p) > (uintptr_t)s->input_end - (n)) return -1\n"
		"struct header { uint8_t kind, flags, hops, spare; };\n"
		"int header(struct parser *s, const uint8_t *p) {\n"
		"  const struct header *h = (const struct header *)p;\n"
		"  NEED(&h->flags, 1);\n"
		"  printf(\"%d %d\", h->kind, h->flags);\n"
		"  return h->hops; // confirmed 125\n"
		"}\n");
}

TEST(a_caller_may_have_checked)
{
	EXPECT_C(
		"static int body(const uint8_t *p, const uint8_t *end) {\n"
		"  int first = p[0]; // rejected 125\n"
		"  return p + 2 <= end ? p[1] : first;\n"
		"}\n"
		"int parse(const uint8_t *p, const uint8_t *end) { return end - p > 4 ? body(p + 4, end) : 0; }\n");
}

TEST(aligned_lengths_and_unequal_pointers_are_enough)
{
	EXPECT_C("int pairs(const uint8_t *p, size_t len) {\n"
		 "  int sum = 0;\n"
		 "  if (len % 2) return -1;\n"
		 "  for (size_t i = 0; i < len; i += 2) sum ^= p[i] ^ p[i + 1];\n"
		 "  return sum;\n"
		 "}\n"
		 "int all(const char *p, const char *end) {\n"
		 "  int sum = 0;\n"
		 "  for (; p != end; p++) sum ^= *p;\n"
		 "  return sum;\n"
		 "}\n");
}

TEST(a_copied_header_holds_what_was_checked)
{
	EXPECT_C("struct tag { uint8_t kind, size; };\n"
		 "void tags(const uint8_t *p, const uint8_t *end) {\n"
		 "  struct tag tag;\n"
		 "  if (end - p < 2 || end - p < 2 + p[1]) return;\n"
		 "  memcpy(&tag, p, 2);\n"
		 "  fwrite(p + 2, 1, tag.size, stdout);\n"
		 "  fwrite(p + 2, 1, tag.kind, stdout); // confirmed 125\n"
		 "}\n");
}

TEST(a_length_beside_the_pointer_limits_it)
{
	EXPECT_C(
		"struct block { const uint8_t *data; int length; };\n"
		"void load(struct block *b, const uint8_t *bytes) { b->data = bytes; }\n"
		"int flawed(struct block *b) {\n"
		"  return b->length ? b->data[0] + b->data[1] : 0; // ambiguous 125\n"
		"}\n"
		"int fixed(struct block *b) { return b->length >= 2 ? b->data[0] + b->data[1] : 0; }\n");
}

TEST(steps_of_four_fit_a_length_that_four_divides)
{
	EXPECT_C("void words(const uint8_t *p, const uint8_t *end) {\n"
		 "  if (p >= end || p[0] % 4 || end - p <= p[0]) return;\n"
		 "  for (int i = 0; i < p[0]; i += 4) fwrite(p + 1 + i, 1, 4, stdout);\n"
		 "}\n");
}

/* Too large to run again for each caller, so that its callers are judged by what it needs. */
static const char *large_reader(const char *read, const char *caller)
{
	struct buf text = { 0 };

	buf_printf(&text,
		   "static int body(const uint8_t *p, const uint8_t *end, size_t n) {\n"
		   "  int sum = %s\n",
		   read);
	for (int i = 0; i < 600; i++)
		buf_puts(&text, "  sum ^= puts(\"\");");
	buf_printf(&text,
		   "\n  return p + 9 <= end ? p[8] : sum;\n}\n"
		   "int parse(const uint8_t *p, const uint8_t *end) { %s }\n",
		   caller);
	return buf_finish(&text, &test_arena);
}

TEST(a_caller_meets_what_a_large_function_needs)
{
	EXPECT_C(large_reader("p[3]; // rejected 125",
			      "return end - p > 4 ? body(p + 1, end, 0) : 0;"));
	EXPECT_C(large_reader("p[3]; // confirmed 125",
			      "return end - p > 3 ? body(p + 1, end, 0) : 0;"));
	EXPECT_C(large_reader("fwrite(p, 1, n, stdout); // rejected 125",
			      "return p < end && end - p > *p ? body(p + 1, end, *p) : 0;"));
}

TEST(a_callee_is_told_how_much_is_there)
{
	EXPECT_C(
		"static int body(const uint8_t *p, size_t caplen) { return caplen < 8 ? 0 : p[7]; }\n"
		"int parse(const uint8_t *p, const uint8_t *end, int mode, size_t held) {\n"
		"  return p < end ? p[0] + body(p, held) : 0;\n"
		"}\n");
}

TEST(a_length_is_not_taken_below_zero_or_for_another_buffer)
{
	EXPECT_C(
		"static int last(const unsigned char *p, long len, long trim) {\n"
		"  const unsigned char *end = p + len, *at = p;\n"
		"  while (at < end && *at) at++;\n"
		"  return len - trim >= 1 ? end[-1 - trim] : 0;\n"
		"}\n"
		"int trimmed(const unsigned char *p, long len, int *trim) { return last(p, len, *trim); }\n"
		"void copy(const char *text, int *count, char *buf, int buflen) {\n"
		"  char *to = buf, *end = buf + buflen;\n"
		"  if (text[0] == '-') text++;\n"
		"  while (*text && to < end) *to++ = *text++;\n"
		"}\n");
}

TEST(an_end_stays_where_it_is_across_calls)
{
	EXPECT_C(
		"struct input { const unsigned char *limit; };\n"
		"struct parser { struct input *input; };\n"
		"static void swap(struct parser *v, int n) { if (n > 0) { v->input++; swap(v, n - 1); } }\n"
		"int fixed(const unsigned char *p, struct parser *v) {\n"
		"  if (p + 2 > v->input->limit) return 0;\n"
		"  unsigned count = p[1], sum = 0;\n"
		"  if (p[0]) swap(v, p[0]);\n"
		"  if (p + 2 + 6 * count > v->input->limit) return 0;\n"
		"  for (p += 2; count > 0; count--, p += 6) sum ^= p[5];\n"
		"  return sum;\n"
		"}\n");
}

RUN_TESTS(CASE(a_callee_is_told_how_much_is_there),
	  CASE(a_caller_meets_what_a_large_function_needs),
	  CASE(steps_of_four_fit_a_length_that_four_divides),
	  CASE(a_length_beside_the_pointer_limits_it), CASE(a_copied_header_holds_what_was_checked),
	  CASE(a_cursor_and_its_end), CASE(a_buffer_and_its_length),
	  CASE(records_that_give_their_own_length), CASE(the_second_round_needs_a_check_as_well),
	  CASE(a_macro_that_checks_against_the_parsers_state), CASE(a_caller_may_have_checked),
	  CASE(aligned_lengths_and_unequal_pointers_are_enough),
	  CASE(a_length_is_not_taken_below_zero_or_for_another_buffer),
	  CASE(an_end_stays_where_it_is_across_calls))
