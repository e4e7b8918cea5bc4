/* Reads and writes of buffers whose size is known: each flaw beside its fix. */
#include "support/engine.h"

TEST(a_length_from_a_socket_needs_an_upper_bound)
{
	EXPECT_C("void flawed(int fd, const char *from) {\n"
		 "  char to[64]; uint16_t n;\n"
		 "  recv(fd, &n, 2, 0);\n"
		 "  memcpy(to, from, n); // confirmed 787\n"
		 "}\n"
		 "void fixed(int fd, const char *from) {\n"
		 "  char to[64]; uint16_t n;\n"
		 "  recv(fd, &n, 2, 0);\n"
		 "  if (n > sizeof(to)) return;\n"
		 "  memcpy(to, from, n);\n"
		 "}\n");
}

TEST(a_signed_value_needs_a_lower_bound_too)
{
	EXPECT_C("static int table[10];\n"
		 "void index_it(void) {\n"
		 "  int i = getchar();\n"
		 "  if (i < 10) table[i] = 1; // confirmed 124\n"
		 "  if (i >= 0 && i < 10) table[i] = 1;\n"
		 "  if ((unsigned)i < 10) table[i] = 1;\n"
		 "}\n"
		 "void size_it(const char *from) {\n"
		 "  char to[64]; int n = getchar();\n"
		 "  if (n < 64) memcpy(to, from, n); // confirmed 787\n"
		 "  if (n < sizeof(to)) memcpy(to, from, n);\n"
		 "}\n");
}

TEST(a_loop_up_to_a_callers_length_needs_an_upper_bound)
{
	EXPECT_C("void indexed(const char *bytes, size_t len) {\n"
		 "  char to[16];\n"
		 "  for (size_t i = 0; i < len; i++) to[i] = bytes[i]; // confirmed 787\n"
		 "}\n"
		 "void counted_down(const char *bytes, size_t len) {\n"
		 "  char to[16], *at = to;\n"
		 "  while (len--) *at++ = *bytes++; // confirmed 787\n"
		 "}\n"
		 "void fixed(const char *bytes, size_t len) {\n"
		 "  char to[16];\n"
		 "  for (size_t i = 0; i < len && i < sizeof(to); i++) to[i] = bytes[i];\n"
		 "}\n");
}

TEST(loops_keep_their_counters_within_bounds)
{
	EXPECT_C("void loops(void) {\n"
		 "  int a[8], i, *p;\n"
		 "  for (i = 0; i <= 8; i++) a[i] = 0; // confirmed 787\n"
		 "  for (i = 0; i < 8; i++) a[i] = 0;\n"
		 "  for (i = 0; i != 8; i++) a[i] = 0;\n"
		 "  for (i = 7; i >= 0; i--) a[i] = 0;\n"
		 "  for (p = a; p < a + 8; p++) *p = 0;\n"
		 "  i = 0;\n"
		 "  do a[i] = 0; while (++i < 8);\n"
		 "  for (i = 0; i < 4; i++)\n"
		 "    for (int j = 0; j < 2; j++) a[2 * i + j] = 0;\n"
		 "}\n");
}

TEST(the_heap_has_the_size_that_was_asked_for)
{
	EXPECT_C("char *flawed(const char *s) {\n"
		 "  char *copy = malloc(strlen(s));\n"
		 "  if (copy) strcpy(copy, s); // confirmed 787\n"
		 "  return copy;\n"
		 "}\n"
		 "char *fixed(const char *s) {\n"
		 "  char *copy = malloc(strlen(s) + 1);\n"
		 "  if (copy) strcpy(copy, s);\n"
		 "  return copy;\n"
		 "}\n");
}

TEST(an_array_in_a_record_has_bounds_of_its_own)
{
	EXPECT_C("struct user { char name[8]; int admin; };\n"
		 "void set(struct user *u, const struct user *from) {\n"
		 "  memcpy(u->name, from, sizeof(*u)); // confirmed 787\n"
		 "  memcpy(u->name, from, sizeof(u->name));\n"
		 "  memcpy(u, from, sizeof(*u));\n"
		 "}\n");
}

TEST(input_in_one_field_does_not_taint_the_others)
{
	EXPECT_C("struct state { char line[16]; int kind; };\n"
		 "static const char names[4];\n"
		 "int next(int fd) {\n"
		 "  struct state s = { .kind = 2 };\n"
		 "  read(fd, s.line, sizeof(s.line));\n"
		 "  return names[s.kind] + names[s.line[0] & 7]; // confirmed 125\n"
		 "}\n");
}

TEST(strings_are_measured)
{
	EXPECT_C("void strings(void) {\n"
		 "  char small[8], large[64], *home = getenv(\"HOME\");\n"
		 "  if (!home) return;\n"
		 "  strcpy(small, home); // confirmed 787\n"
		 "  sprintf(large, \"%s/.rc\", home); // confirmed 787\n"
		 "  snprintf(large, sizeof(large), \"%s/.rc\", home);\n"
		 "  if (strlen(home) > 59) return;\n"
		 "  sprintf(large, \"%s/.rc\", home);\n"
		 "  strcat(large, \"x\"); // confirmed 787\n"
		 "}\n"
		 "void scan(void) {\n"
		 "  char word[8];\n"
		 "  scanf(\"%s\", word); // confirmed 787\n"
		 "  scanf(\"%7s\", word);\n"
		 "}\n");
}

TEST(a_copy_that_stops_at_the_terminator_is_bounded_by_it)
{
	EXPECT_C("void walk(void) {\n"
		 "  char line[32], same[32], less[8]; int i;\n"
		 "  if (!fgets(line, sizeof(line), stdin)) return;\n"
		 "  for (i = 0; line[i]; i++) same[i] = line[i];\n"
		 "  for (i = 0; line[i]; i++) less[i] = line[i]; // confirmed 787\n"
		 "}\n");
}

TEST(a_full_buffer_has_no_terminator)
{
	EXPECT_C("void flawed(int fd) {\n"
		 "  char text[16];\n"
		 "  if (read(fd, text, sizeof(text)) > 0) puts(text); // confirmed 170\n"
		 "}\n"
		 "void fixed(int fd) {\n"
		 "  char text[16];\n"
		 "  ssize_t got = read(fd, text, sizeof(text) - 1);\n"
		 "  if (got < 0) return;\n"
		 "  text[got] = 0;\n"
		 "  puts(text);\n"
		 "}\n");
}

TEST(the_caller_of_a_shared_helper_is_blamed)
{
	EXPECT_C("static void fill(char *to, size_t n) { memset(to, 1, n); }\n"
		 "static void *grab(size_t n) { void *p = malloc(n); if (!p) abort(); return p; }\n"
		 "char *callers(void) {\n"
		 "  char a[8], *b = grab(4);\n"
		 "  fill(a, 8);\n"
		 "  fill(a, 9); // confirmed 787\n"
		 "  fill(b, 5); // confirmed 787\n"
		 "  return b;\n"
		 "}\n");
}

TEST(a_check_in_every_caller_is_a_disproof)
{
	EXPECT_C("static char slots[16];\n"
		 "static void put(unsigned i) { slots[i] = 1; } // rejected 787\n"
		 "static int small(unsigned i) { return i < 16; }\n"
		 "void one(void) { unsigned i = getchar(); if (small(i)) put(i); }\n"
		 "void two(void) { put(getchar() & 15); }\n");
}

TEST(flags_keep_paths_apart)
{
	EXPECT_C("void paths(void) {\n"
		 "  char a[4]; int i = getchar(), ok = 0;\n"
		 "  if (i >= 0 && i < 4) ok = 1;\n"
		 "  puts(\"between\");\n"
		 "  if (ok) a[i] = 0;\n"
		 "}\n");
}

TEST(values_flow_through_globals_pointers_and_unions)
{
	EXPECT_C("static int shared; static char a[4];\n"
		 "static void use(void) { a[shared] = 0; }\n"
		 "static void put(int i) { a[i] = 0; }\n"
		 "void through(void) {\n"
		 "  void (*call)(int) = put;\n"
		 "  union { int one, other; } u;\n"
		 "  shared = 4;\n"
		 "  use(); // confirmed 787\n"
		 "  call(5); // confirmed 787\n"
		 "  u.one = 6;\n"
		 "  a[u.other] = 0; // confirmed 787\n"
		 "}\n");
}

TEST(an_unknown_function_is_a_missing_fact)
{
	EXPECT_C("size_t tag_size(int kind);\n"
		 "void tag(const char *from) {\n"
		 "  char to[48];\n"
		 "  memcpy(to, from, tag_size(1)); // ambiguous 787\n"
		 "}\n");
}

TEST(a_check_may_fall_short)
{
	EXPECT_C(
		"struct table { int *items; size_t count; };\n"
		"static size_t wanted;\n"
		"void choose(void) { scanf(\"%zu\", &wanted); }\n"
		"int flawed(struct table *t) { return wanted > t->count ? 0 : t->items[wanted]; } // ambiguous 125\n"
		"int fixed(struct table *t) { return wanted >= t->count ? 0 : t->items[wanted]; }\n"
		"int next(struct table *t) { return wanted >= t->count ? 0 : t->items[wanted + 1]; }\n"
		"static int slots[8];\n"
		"int loose(void) { return wanted > 8 ? 0 : slots[wanted]; } // ambiguous 125\n");
}

TEST(a_value_made_of_itself_many_times_over_is_reported)
{
	struct buf text = { 0 };

	buf_puts(&text,
		 "void mix(int flag) {\n  char t[8]; unsigned a = getchar(), b = getchar();\n"
		 "  if (flag) return;\n");
	for (int i = 0; i < 64; i++)
		buf_puts(&text, "  { unsigned c = (a + b) & 255; a = b; b = c; }");
	buf_puts(&text, "\n  t[b] = 0; // confirmed 787\n}\n");
	EXPECT_C(buf_finish(&text, &test_arena));
}

RUN_TESTS(CASE(a_value_made_of_itself_many_times_over_is_reported), CASE(a_check_may_fall_short),
	  CASE(a_length_from_a_socket_needs_an_upper_bound),
	  CASE(a_signed_value_needs_a_lower_bound_too),
	  CASE(a_loop_up_to_a_callers_length_needs_an_upper_bound),
	  CASE(loops_keep_their_counters_within_bounds),
	  CASE(the_heap_has_the_size_that_was_asked_for),
	  CASE(an_array_in_a_record_has_bounds_of_its_own),
	  CASE(input_in_one_field_does_not_taint_the_others), CASE(strings_are_measured),
	  CASE(a_copy_that_stops_at_the_terminator_is_bounded_by_it),
	  CASE(a_full_buffer_has_no_terminator), CASE(the_caller_of_a_shared_helper_is_blamed),
	  CASE(a_check_in_every_caller_is_a_disproof), CASE(flags_keep_paths_apart),
	  CASE(values_flow_through_globals_pointers_and_unions),
	  CASE(an_unknown_function_is_a_missing_fact))
