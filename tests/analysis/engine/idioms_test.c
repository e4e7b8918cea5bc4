/* Common ways to write C, which must neither hide a flaw nor pass for one. */
#include "support/engine.h"

TEST(an_allocator_behind_a_pointer_is_still_one)
{
	EXPECT_C("void *(*lib_malloc)(size_t) = malloc;\n"
		 "void (*lib_free)(void *) = free;\n"
		 "void flawed(void) {\n"
		 "  char *p = lib_malloc(8);\n"
		 "  if (!p) return;\n"
		 "  p[8] = 0; // confirmed 787\n"
		 "  lib_free(p);\n"
		 "  lib_free(p); // confirmed 415\n"
		 "}\n");
}

TEST(a_flag_remembers_the_checks_that_set_it)
{
	EXPECT_C(
		"struct head { unsigned a, b, c, d, e, channels; };\n"
		"int fixed(FILE *f) {\n"
		"  struct head h; int good = 1;\n"
		"  if (fread(&h, sizeof(h), 1, f) != 1) return 0;\n"
		"  if (h.a > 9) good = 0; else if (h.b > 9) good = 0; else if (!h.channels) good = 0;\n"
		"  else if (h.c > 9) good = 0; else if (h.d > 9) good = 0;\n"
		"  return good ? 640 / h.channels : 0;\n"
		"}\n");
}

TEST(a_flaw_for_which_no_numbers_exist_is_not_confirmed)
{
	EXPECT_C(
		"static char buffer[50000];\n"
		"void fixed(FILE *f) {\n"
		"  unsigned long length = getc(f) & 255;\n"
		"  length <<= 8; length += getc(f) & 255; length <<= 8; length += getc(f) & 255;\n"
		"  length <<= 8; length += getc(f) & 255;\n"
		"  if (length >= sizeof(buffer) - 12) return;\n"
		"  for (unsigned long i = 8; i < length + 12; i++) buffer[i] = 1; // ambiguous 787\n"
		"}\n");
}

TEST(two_walks_along_one_string_agree)
{
	EXPECT_C(
		"static int length(const char *s) { const char *p = s; while (*p) p++; return p - s; }\n"
		"char *fixed(const char *s) {\n"
		"  char *copy = malloc(length(s) + 1), *to = copy;\n"
		"  if (!copy) return NULL;\n"
		"  while (*s) *to++ = *s++;\n"
		"  *to = 0;\n"
		"  return copy;\n"
		"}\n");
}

TEST(a_length_may_count_items_or_stand_for_none)
{
	EXPECT_C(
		"static int length(const char *s) { int n = 0; while (s[n]) n++; return n; }\n"
		"int measure(const char *text, int len) { return len < 0 ? length(text) : len; }\n");
}

TEST(a_wrapper_of_printf_leaves_the_format_to_its_callers)
{
	EXPECT_C(
		"#include <stdarg.h>\n"
		"static void say(const char *format, ...) {\n"
		"  va_list args; va_start(args, format); vprintf(format, args); va_end(args);\n"
		"}\n"
		"void flawed(FILE *f) { char line[80]; if (fgets(line, 80, f)) say(line); } // confirmed 134\n"
		"void fixed(FILE *f) { char line[80]; if (fgets(line, 80, f)) say(\"%s\", line); }\n");
}

TEST(an_allocation_that_input_can_make_fail)
{
	EXPECT_C("void flawed(FILE *f) {\n"
		 "  uint32_t size;\n"
		 "  if (fread(&size, 4, 1, f) != 1 || size < 1) return;\n"
		 "  char *p = malloc(size); // confirmed 789\n"
		 "  p[0] = 0; // ambiguous 690\n"
		 "  free(p);\n"
		 "}\n");
}

TEST(a_loop_that_reads_on_past_the_end_of_its_input)
{
	EXPECT_C(
		"static int next(FILE *f) { unsigned char c; return fread(&c, 1, 1, f) == 1 ? c : EOF; }\n"
		"void flawed(FILE *f) { int c; do c = getc(f); while (c != '\\n'); } // confirmed 835\n"
		"void wrapped(FILE *f) { while (next(f) != ';') continue; } // confirmed 835\n"
		"void narrow(FILE *f) { unsigned char c; do c = getc(f); while (c != EOF); } // confirmed 835\n"
		"void fixed(FILE *f) { int c; do c = getc(f); while (c != '\\n' && c != EOF); }\n"
		"void asks(FILE *f) { while (getc(f) != ';' && !feof(f)) continue; }\n"
		"void skips(FILE *f) { int c; do c = getc(f); while (c == ' '); }\n");
}

TEST(further_arguments_are_followed)
{
	EXPECT_C("#include <stdarg.h>\n"
		 "static int table[4];\n"
		 "static void set(int first, ...) {\n"
		 "  va_list args; va_start(args, first);\n"
		 "  table[va_arg(args, int)] = 1;\n"
		 "  table[va_arg(args, int)] = 2;\n"
		 "  va_end(args);\n"
		 "}\n"
		 "void flawed(void) { set(0, 3, 4); } // confirmed 787\n");
}

TEST(snprintf_gives_the_length_that_it_wanted)
{
	EXPECT_C(
		"void flawed(const char *s) { char b[16]; int n = snprintf(b, 16, \"%s\", s); b[n] = 0; } // confirmed 787\n"
		"void fixed(const char *s) { char b[16]; int n = snprintf(b, 16, \"%s\", s); if (n < 16) b[n] = 0; }\n");
}

TEST(a_standard_array)
{
	EXPECT_CXX(
		"#include <array>\n"
		"void flawed(FILE *f) { std::array<int, 4> a; a[getc(f) & 7] = 1; } // confirmed 787\n"
		"void fixed(FILE *f) { std::array<int, 4> a; size_t i = getc(f) & 7; if (i < a.size()) a[i] = 1; }\n");
}

TEST(a_callee_answers_for_its_own_leak)
{
	EXPECT_C(
		"struct state { int depth, error; };\n"
		"static int *error_place(void) { struct state *s = calloc(1, sizeof(*s)); return s ? &s->error : 0; }\n"
		"static void lose(void) { if (!malloc(8)) puts(\"no\"); } // confirmed 401\n"
		"void caller(void) { int *e = error_place(); if (e) *e = 0; lose(); }\n");
}

TEST(a_count_that_was_checked_still_limits_after_its_loop)
{
	EXPECT_C("struct error { int column; };\n"
		 "void note(struct error *e, FILE *f) { e->column = (signed char)getc(f) * 4; }\n"
		 "void show(struct error *e) {\n"
		 "  char line[150]; int i;\n"
		 "  if (e->column >= 100) return;\n"
		 "  for (i = 0; i < e->column; i++) line[i] = ' ';\n"
		 "  line[i] = 0;\n"
		 "  puts(line);\n"
		 "}\n");
}

TEST(an_assertion_about_a_length_is_no_check_of_it)
{
	EXPECT_C("struct stream { const char *bytes; size_t size, unit; };\n"
		 "int flawed(struct stream *s, char *to, size_t len, FILE *f) {\n"
		 "  size_t at = getc(f) & 255;\n"
		 "  assert(s->unit == len);\n"
		 "  if (at > s->size) return -1;\n"
		 "  memcpy(to, s->bytes + at, len); // ambiguous 125\n"
		 "  return 0;\n"
		 "}\n");
}

TEST(a_count_that_another_loop_made_is_not_the_attackers)
{
	EXPECT_C(
		"static void clear(short *digits, int count) { for (int i = 0; i < count; i++) digits[i] = 0; }\n"
		"void fixed(const unsigned *limits, FILE *f) {\n"
		"  short digits[4]; int count = 0;\n"
		"  for (unsigned n = limits[getc(f) & 1]; n; n >>= 8) count++;\n"
		"  clear(digits, count);\n"
		"}\n");
}

TEST(a_macro_may_make_the_same_call_twice)
{
	EXPECT_C(
		"#define LEAST(a, b) ((a) < (b) ? (a) : (b))\n"
		"static unsigned field(FILE *f) { unsigned n; rewind(f); if (fread(&n, 4, 1, f) != 1) exit(1); return n; }\n"
		"void fixed(FILE *f) {\n"
		"  char note[64];\n"
		"  size_t len = LEAST(field(f), sizeof(note));\n"
		"  if (fread(note, 1, len, f)) puts(\"read\"); // ambiguous 787\n"
		"}\n");
}

TEST(input_is_followed_into_each_of_a_few_overrides)
{
	EXPECT_CXX(
		"static int table[10];\n"
		"struct Base { virtual void put(int) = 0; };\n"
		"struct Flawed : Base { void put(int i) override { table[i] = 1; } }; // confirmed 787\n"
		"struct Fixed : Base { void put(int i) override { if (i >= 0 && i < 10) table[i] = 1; } };\n"
		"void use(Base *base) { base->put(getchar()); } // confirmed 787\n");
}

TEST(a_header_in_a_local_keeps_its_checks_across_calls)
{
	EXPECT_C("struct header { unsigned width, depth; };\n"
		 "void note(void *); void elsewhere(struct header *h) { h->depth = 0; }\n"
		 "static int table[32];\n"
		 "int fixed(FILE *f, struct header *other) {\n"
		 "  struct header h;\n"
		 "  if (fread(&h, sizeof(h), 1, f) != 1 || h.depth > 31) return 0;\n"
		 "  note(other); elsewhere(other);\n"
		 "  return table[h.depth];\n"
		 "}\n"
		 "int flawed(FILE *f, struct header *other) {\n"
		 "  struct header h;\n"
		 "  if (fread(&h, sizeof(h), 1, f) != 1 || h.depth > 32) return 0;\n"
		 "  note(other); elsewhere(other);\n"
		 "  return table[h.depth]; // confirmed 125\n"
		 "}\n");
}

TEST(a_header_may_be_checked_as_bytes_and_read_as_fields)
{
	EXPECT_C("struct header { unsigned short channels, rate; };\n"
		 "int sifted(FILE *f) {\n"
		 "  unsigned char raw[4]; struct header h;\n"
		 "  if (fread(raw, 1, 4, f) != 4 || raw[0] < 1) return 0;\n"
		 "  memcpy(&h, raw, 4);\n"
		 "  return 1000 / h.channels; // ambiguous 369\n"
		 "}\n"
		 "int flawed(FILE *f) {\n"
		 "  unsigned char raw[4]; struct header h;\n"
		 "  if (fread(raw, 1, 4, f) != 4) return 0;\n"
		 "  memcpy(&h, raw, 4);\n"
		 "  return 1000 / h.channels; // confirmed 369\n"
		 "}\n");
}

TEST(what_lies_before_a_callers_buffer_is_not_input)
{
	EXPECT_C(
		"static int pools[4];\n"
		"int size_of(const unsigned char *block) { return pools[block[-1]]; }\n"
		"int kind_of(const unsigned char *block) { return pools[block[0]]; } // confirmed 125\n");
}

TEST(a_copy_of_a_strings_bytes_keeps_its_length)
{
	EXPECT_C(
		"void fixed(const char *s) {\n"
		"  size_t n = strlen(s); char *copy = malloc(n + 1), *again = malloc(n + 1);\n"
		"  if (copy && again) { memcpy(copy, s, n + 1); strcpy(again, copy); puts(again); }\n"
		"  free(copy); free(again);\n"
		"}\n"
		"void flawed(const char *s) {\n"
		"  size_t n = strlen(s); char *copy = malloc(n + 1), *again = malloc(n);\n"
		"  if (copy && again) { memcpy(copy, s, n + 1); strcpy(again, copy); } // confirmed 787\n"
		"  free(copy); free(again);\n"
		"}\n");
}

TEST(where_strtol_stopped_is_no_end_of_a_buffer)
{
	EXPECT_C("int number(const unsigned char *s) {\n"
		 "  char *end; long n = strtol((const char *)s, &end, 10);\n"
		 "  if ((char *)s >= end) return 0;\n"
		 "  return n > 0 && s[1] == 'x';\n"
		 "}\n");
}

TEST(bytes_that_are_put_together_keep_their_range)
{
	EXPECT_C("static char table[1 << 20];\n"
		 "int fixed(FILE *f) {\n"
		 "  unsigned n = getc(f) & 15;\n"
		 "  n = n << 4 | (getc(f) & 15); n = n << 4 | (getc(f) & 15);\n"
		 "  n = n << 4 | (getc(f) & 15); n = n << 4 | (getc(f) & 15);\n"
		 "  return table[n];\n"
		 "}\n");
}

TEST(checked_arithmetic_says_what_it_gave)
{
	EXPECT_C(
		"void *fixed(FILE *f) {\n"
		"  unsigned n[2], size;\n"
		"  if (fread(n, 4, 2, f) != 2 || __builtin_mul_overflow(n[0], n[1], &size) || size > 4096) return 0;\n"
		"  return malloc(n[0] * n[1]);\n"
		"}\n"
		"int flawed(FILE *f) {\n"
		"  static char table[256]; unsigned char at; int c = getc(f);\n"
		"  return c < 0 || __builtin_add_overflow(c, 1, &at) ? 0 : table[at + 1]; // confirmed 125\n"
		"}\n");
}

TEST(a_mode_and_its_length_stay_together)
{
	EXPECT_C(
		"static void copy(char *to, const void *from, int len, int family) {\n"
		"  if (family != 2 && family != 10) return;\n"
		"  if ((family == 2 && len != 4) || (family == 10 && len != 16)) return;\n"
		"  if (family == 2) memcpy(to, from, 4); else memcpy(to, from, 16);\n"
		"}\n"
		"void fixed(char *to, const void *from, int len, int family) { copy(to, from, len, family); }\n");
}

TEST(the_kernel_s_records_add_up)
{
	EXPECT_C(
		"#include <sys/inotify.h>\n"
		"struct own { int a, b, c; unsigned len; };\n"
		"int events(int fd) {\n"
		"  char buf[4096]; int n = 0, len = read(fd, buf, sizeof(buf));\n"
		"  for (char *p = buf; p < buf + len; p += 16 + ((struct inotify_event *)p)->len) n++;\n"
		"  return n;\n"
		"}\n");
}

TEST(a_second_loop_takes_up_the_count_of_the_first)
{
	EXPECT_C(
		"static long number(const unsigned char *p, size_t count) {\n"
		"  long n = 0; unsigned char c = *p;\n"
		"  while (count > 8) { --count; if (c) return -1; c = *++p; }\n"
		"  while (--count > 0) { n = n << 8 | c; c = *++p; }\n"
		"  return n;\n"
		"}\n"
		"long fixed(FILE *f) { unsigned char b[12]; return fread(b, 1, 12, f) == 12 ? number(b, 12) & 1 : 0; }\n");
}

TEST(an_element_may_be_unset_only_on_a_path_that_cannot_happen)
{
	EXPECT_C(
		"struct item { int id; };\n"
		"struct heap { struct item **at; int room, used; };\n"
		"int fixed(struct heap *h) {\n"
		"  if (h->used >= h->room) {\n"
		"    struct item **more = calloc(1024, sizeof(*more));\n"
		"    if (!more) return -1;\n"
		"    h->at = more;\n"
		"  }\n"
		"  return h->used > 0 && h->used < 99 ? h->at[h->used / 2]->id : 0; // ambiguous 476\n"
		"}\n");
}

TEST(a_record_with_pointers_is_not_made_of_input)
{
	EXPECT_C(
		"struct pipeline { unsigned channels; struct pipeline *next; };\n"
		"struct header { unsigned channels, depth; };\n"
		"void fixed(const void *state, const float *in) { float to[16]; memcpy(to, in, ((const struct pipeline *)state)->channels * 4UL); } // ambiguous 787\n"
		"void flawed(const void *bytes, const float *in) { float to[16]; memcpy(to, in, ((const struct header *)bytes)->channels * 4UL); } // confirmed 787\n");
}

TEST(a_line_that_was_just_read_may_be_empty)
{
	EXPECT_C(
		"int flawed(FILE *f, char *line) { return fgets(line, 80, f) && line[strlen(line) - 1] == '\\n'; } // confirmed 127\n"
		"int fixed(FILE *f, char *line) { size_t n; return fgets(line, 80, f) && (n = strlen(line)) && line[n - 1] == '\\n'; }\n"
		"int fixed_too(FILE *f, char *line) { return fgets(line, 80, f) && *line && line[strlen(line) - 1] == '\\n'; }\n");
}

TEST(further_arguments_get_into_a_command)
{
	EXPECT_C(
		"#include <stdarg.h>\n"
		"static void run(const char *format, ...) {\n"
		"  char command[256]; va_list args;\n"
		"  va_start(args, format); vsnprintf(command, sizeof(command), format, args); va_end(args);\n"
		"  if (system(command)) exit(1);\n"
		"}\n"
		"void flawed(int fd) { char name[32] = \"\"; if (recv(fd, name, 31, 0) > 0) run(\"ls %s\", name); } // confirmed 78\n"
		"void fixed(void) { run(\"ls %s\", \"/\"); }\n");
}

TEST(a_count_that_a_library_stores_is_tied_to_its_buffer)
{
	EXPECT_C(
		"int SSL_read_ex(void *, void *, size_t, size_t *); char *evbuffer_readln(void *, size_t *, int);\n"
		"void fixed(void *s) { char b[256]; size_t n; if (SSL_read_ex(s, b, 255, &n)) b[n] = 0; }\n"
		"void flawed(void *s) { char b[256]; size_t n; if (SSL_read_ex(s, b, 256, &n)) b[n] = 0; } // confirmed 787\n"
		"void line(void *in) { char b[32]; size_t n; char *l = evbuffer_readln(in, &n, 0); if (l && n < 32) strcpy(b, l); }\n");
}

TEST(a_size_of_zero_may_only_say_that_a_helper_failed)
{
	EXPECT_C(
		"static size_t row_size(const int *width) { return *width > 1000 ? 0 : *width; }\n"
		"void fixed(const int *width) { char *row = malloc(row_size(width)); if (row) row[0] = 1; free(row); }\n"
		"void flawed(void) { char *row = malloc(0); if (row) row[0] = 1; free(row); } // confirmed 787\n");
}

TEST(a_loop_may_test_the_next_byte_at_its_end)
{
	EXPECT_C("static int worth[10];\n"
		 "int fixed(const unsigned char *p) {\n"
		 "  int n = 0;\n"
		 "  if (*p > 9) return -1;\n"
		 "  do n ^= worth[*p++]; while (*p <= 9); // ambiguous 125\n"
		 "  return n;\n"
		 "}\n"
		 "int flawed(const unsigned char *p) {\n"
		 "  int n = 0;\n"
		 "  if (*p > 10) return -1;\n"
		 "  do n ^= worth[*p++]; while (*p <= 10); // confirmed 125\n"
		 "  return n;\n"
		 "}\n");
}

RUN_TESTS(CASE(an_allocator_behind_a_pointer_is_still_one),
	  CASE(a_flag_remembers_the_checks_that_set_it),
	  CASE(a_flaw_for_which_no_numbers_exist_is_not_confirmed),
	  CASE(two_walks_along_one_string_agree), CASE(a_length_may_count_items_or_stand_for_none),
	  CASE(a_wrapper_of_printf_leaves_the_format_to_its_callers),
	  CASE(an_allocation_that_input_can_make_fail),
	  CASE(a_loop_that_reads_on_past_the_end_of_its_input),
	  CASE(further_arguments_are_followed), CASE(snprintf_gives_the_length_that_it_wanted),
	  CASE(a_standard_array), CASE(a_callee_answers_for_its_own_leak),
	  CASE(a_count_that_was_checked_still_limits_after_its_loop),
	  CASE(an_assertion_about_a_length_is_no_check_of_it),
	  CASE(a_count_that_another_loop_made_is_not_the_attackers),
	  CASE(a_macro_may_make_the_same_call_twice),
	  CASE(input_is_followed_into_each_of_a_few_overrides),
	  CASE(a_header_in_a_local_keeps_its_checks_across_calls),
	  CASE(a_header_may_be_checked_as_bytes_and_read_as_fields),
	  CASE(what_lies_before_a_callers_buffer_is_not_input),
	  CASE(a_copy_of_a_strings_bytes_keeps_its_length),
	  CASE(where_strtol_stopped_is_no_end_of_a_buffer),
	  CASE(bytes_that_are_put_together_keep_their_range),
	  CASE(checked_arithmetic_says_what_it_gave), CASE(a_mode_and_its_length_stay_together),
	  CASE(the_kernel_s_records_add_up), CASE(a_second_loop_takes_up_the_count_of_the_first),
	  CASE(an_element_may_be_unset_only_on_a_path_that_cannot_happen),
	  CASE(a_record_with_pointers_is_not_made_of_input),
	  CASE(a_line_that_was_just_read_may_be_empty), CASE(further_arguments_get_into_a_command),
	  CASE(a_count_that_a_library_stores_is_tied_to_its_buffer),
	  CASE(a_size_of_zero_may_only_say_that_a_helper_failed),
	  CASE(a_loop_may_test_the_next_byte_at_its_end))
