/* Safe code that looks like a flaw, mostly beside the flaw that it looks like. */
#include "support/engine.h"

TEST(fields_stay_apart_where_a_header_is_missing)
{
	EXPECT_C(
		"#include <no_such_library.h>\n"
		"struct session { CIPHER_CTX cipher; char *packet, *reply; };\n"
		"void fixed(struct session *s) { s->packet = NULL; *s->reply = 1; }\n"
		"void flawed(struct session *s) { s->reply = NULL; s->packet = \"a\"; *s->reply = 1; } // confirmed 476\n");
}

TEST(a_test_of_types_calls_nothing)
{
	EXPECT_C(
		"static int first(const char *text) { return *text; }\n"
		"int fixed(void) { return __builtin_types_compatible_p(__typeof__(first), __typeof__(NULL)); }\n"
		"int flawed(void) { int n = 1; return 8 / __builtin_types_compatible_p(__typeof__(n), long); } // confirmed 369\n");
}

TEST(a_word_keeps_its_test_after_its_bytes_were_swapped)
{
	EXPECT_C(
		"static int read_word(FILE *f, unsigned *word) {\n"
		"  unsigned char *b = (unsigned char *)word, t;\n"
		"  if (fread(word, 1, 4, f) != 4) return 0;\n"
		"  t = b[3]; b[3] = b[0]; b[0] = t;\n"
		"  return 1;\n"
		"}\n"
		"unsigned fixed(FILE *f) { unsigned n; return read_word(f, &n) && n ? 640 % n : 0; }\n"
		"unsigned flawed(FILE *f) { unsigned n; return read_word(f, &n) ? 640 % n : 0; } // confirmed 369\n");
}

TEST(an_item_that_unlinks_itself_is_not_found_again)
{
	EXPECT_C("struct item { struct item *next, **previous; };\n"
		 "struct list { struct item *first; };\n"
		 "void fixed(struct list *list) {\n"
		 "  struct item *item = list->first;\n"
		 "  *item->previous = item->next;\n"
		 "  free(item);\n"
		 "  if (list->first) list->first->next = NULL;\n"
		 "}\n"
		 "void flawed(struct list *list) {\n"
		 "  free(list->first);\n"
		 "  list->first->next = NULL; // confirmed 416\n"
		 "}\n");
}

TEST(a_token_is_no_longer_than_its_string)
{
	EXPECT_C(
		"void fixed(FILE *f) { char line[64], word[64], *t; if (fgets(line, 64, f) && (t = strtok(line, \".\"))) strcpy(word, t); }\n"
		"void flawed(FILE *f) { char line[64], word[63], *t; if (fgets(line, 64, f) && (t = strtok(line, \".\"))) strcpy(word, t); } // confirmed 787\n");
}

TEST(nothing_is_found_among_no_bytes)
{
	EXPECT_C(
		"int fixed(const char *text) { const char *end = memchr(text, 10, 0); return end ? *(int *)0 : 0; }\n"
		"int flawed(const char *text) { const char *end = memchr(text, 10, 1); return end ? *(int *)0 : 0; } // confirmed 476\n");
}

TEST(a_byte_with_bits_set_is_no_terminator)
{
	EXPECT_C(
		"static int fixed(const char *p) { unsigned char lead = p[0]; return lead < 0xe0 || (p[1] & 0xc0) != 0x80 ? 0 : p[2]; }\n"
		"static int flawed(const char *p) { unsigned char lead = p[0]; return lead < 0xe0 ? 0 : p[2]; }\n"
		"int both(const char *name) {\n"
		"  size_t len = strlen(name); char *copy = malloc(len + 1);\n"
		"  if (!copy) return 0;\n"
		"  memcpy(copy, name, len); copy[len] = 0;\n"
		"  int sum = fixed(copy);\n"
		"  sum ^= flawed(copy); // confirmed 125\n"
		"  free(copy);\n"
		"  return sum;\n"
		"}\n");
}

TEST(a_narrow_mask_rounds_a_wide_size)
{
	EXPECT_C(
		"void fixed(char *out, const unsigned char *data, size_t len) {\n"
		"  if (len < 8) return;\n"
		"  size_t size = *(const unsigned *)data;\n"
		"  if (size < 0xfffffff0 && 8 + ((size + 1) & ~1U) <= len) memcpy(out, data + 8, size);\n"
		"}\n"
		"void flawed(char *out, const unsigned char *data, size_t len) {\n"
		"  if (len < 8) return;\n"
		"  size_t size = *(const unsigned *)data;\n"
		"  if (size < 0xfffffff0 && 8 + (size & ~1U) <= len) memcpy(out, data + 8, size); // confirmed 125\n"
		"}\n");
}

TEST(half_of_a_length_is_within_it)
{
	EXPECT_C(
		"int fixed(const unsigned char *in, size_t len) { return len ? in[len >> 1] : 0; }\n"
		"int flawed(const unsigned char *in, size_t len) { return len < 9 ? in[len >> 1] : 0; } // confirmed 125\n");
}

TEST(the_rounds_of_a_hash_do_not_crowd_out_a_check)
{
	EXPECT_C("#define STEP a = (a << 5 | a >> 27) ^ b; b ^= (a >> 3) + (a >> 7);\n"
		 "#define STEPS STEP STEP STEP STEP STEP STEP STEP STEP\n"
		 "int fixed(unsigned *state, const unsigned char *in, size_t len, size_t at) {\n"
		 "  unsigned a = state[0], b = state[1];\n"
		 "  if (at >= len) return 0;\n"
		 "  STEPS STEPS STEPS STEPS STEPS\n"
		 "  if (state[2]) state[3] = 0;\n"
		 "  state[0] = a; state[1] = b;\n"
		 "  return in[at];\n"
		 "}\n");
}

TEST(what_lies_before_a_cursor_is_not_past_its_end)
{
	EXPECT_C(
		"int fixed(const unsigned char *row, int size) { int sum = row[-1]; for (int i = 0; i < size; i++) sum ^= row[i]; return sum; }\n"
		"int flawed(const unsigned char *row, int size) { int sum = row[1]; for (int i = 0; i < size; i++) sum ^= row[i]; return sum; } // confirmed 125\n");
}

TEST(a_caller_may_pass_a_length_that_is_enough)
{
	EXPECT_C(
		"struct packet { const unsigned char *bytes; size_t room; };\n"
		"static int fixed(const unsigned char *p, size_t len) { const unsigned char *q = p + 2; int sum = *q; for (size_t i = 3; i < len; i++) sum ^= p[i]; return sum; } // rejected 125\n"
		"static int flawed(const unsigned char *p, size_t len) { const unsigned char *q = p + 2; int sum = *q; for (size_t i = 3; i < len; i++) sum ^= p[i]; return sum; } // confirmed 125\n"
		"int parse(const unsigned char *p, size_t len) { return (len < 3 ? 0 : fixed(p, len)) ^ (len < 2 ? 0 : flawed(p, len)); }\n");
}

TEST(a_test_of_the_program_s_state_is_not_the_attacker_s_choice)
{
	EXPECT_C("struct stack { size_t size; char *items, first[64]; };\n"
		 "void fixed(struct stack *s) {\n"
		 "  size_t size = s->size + 4;\n"
		 "  char *items = malloc(size);\n"
		 "  if (items && !s->size) memcpy(items, s->first, 64); // ambiguous 787\n"
		 "  s->items = items;\n"
		 "}\n");
}

TEST(an_allocator_of_handles_may_take_a_flag)
{
	EXPECT_C(
		"struct hooks { void *(*alloc)(unsigned flags); } hooks;\n"
		"struct port { void *lock, *block; };\n"
		"void open_port(struct port *p) { p->lock = hooks.alloc(1); p->block = hooks.alloc(16); }\n"
		"int fixed(struct port *p) { return ((int *)p->lock)[4]; }\n"
		"int flawed(struct port *p) { return ((int *)p->block)[4]; } // confirmed 125\n");
}

TEST(a_size_that_the_program_keeps_may_stand_for_the_end)
{
	EXPECT_C(
		"struct capture { const unsigned char *end; unsigned length; };\n"
		"static int kind(const struct capture *c, const unsigned char *p) { return p + 9 > c->end ? 0 : p[8]; }\n"
		"int fixed(const struct capture *c, const unsigned char *p) {\n"
		"  if (p + c->length < p + 4) return 0;\n"
		"  int first = p[3]; // ambiguous 125\n"
		"  return first ^ kind(c, p);\n"
		"}\n"
		"int flawed(const struct capture *c, const unsigned char *p) {\n"
		"  if (p + c->length < p + 3) return 0;\n"
		"  int first = p[3]; // confirmed 125\n"
		"  return first ^ kind(c, p);\n"
		"}\n");
}

TEST(a_helper_s_text_may_go_on_after_its_length)
{
	EXPECT_C("struct options { const char *text; size_t size; } options;\n"
		 "static int escapes(const char *s, size_t len) {\n"
		 "  int n = 0;\n"
		 "  for (size_t i = 0; i < len; i++)\n"
		 "    if (s[i] == '%')\n"
		 "      n ^= s[i + 1]; // ambiguous 125\n"
		 "  return n;\n"
		 "}\n"
		 "void set(const char *s, size_t len) { options.text = s; options.size = len; }\n"
		 "int count(void) { return escapes(options.text, options.size); }\n");
}

TEST(a_group_of_four_takes_as_many_bytes)
{
	EXPECT_C("char *fixed(const unsigned char *in, size_t len) {\n"
		 "  char *out = malloc(len - len / 4 + 1), *to = out;\n"
		 "  if (!out) return NULL;\n"
		 "  while (len > 0) {\n"
		 "    int group = 0;\n"
		 "    while (group < 4 && len > 0) { len--; if (*in++ > 32) group++; }\n"
		 "    switch (group) { case 4: to[2] = 0; break; default: break; }\n"
		 "    to += group * 3 / 4;\n"
		 "  }\n"
		 "  return out;\n"
		 "}\n");
}

TEST(a_size_of_64_bits_from_elsewhere_is_no_proof)
{
	EXPECT_C(
		"struct clip { size_t size; unsigned count; } clip;\n"
		"void load(FILE *f) { struct clip c; if (fread(&c, sizeof(c), 1, f) == 1) clip = c; }\n"
		"void *fixed(void) { return malloc(4 * ((clip.size + 2) / 3) + 1); } // ambiguous 680\n"
		"void *flawed(void) { return malloc(64 * clip.count); } // confirmed 680\n");
}

TEST(a_handler_of_fatal_errors_does_not_return)
{
	EXPECT_C(
		"struct errors { void (*fatal)(int), (*warn)(int); } errors;\n"
		"static void leave(int code) { exit(code); }\n"
		"static void note(int code) { printf(\"%d\", code); }\n"
		"void set_up(void) { errors.fatal = leave; errors.warn = note; }\n"
		"static int table[4];\n"
		"int fixed(FILE *f) { unsigned n = getc(f) & 15; if (n > 3) errors.fatal(1); return table[n]; }\n"
		"int flawed(FILE *f) { unsigned n = getc(f) & 15; if (n > 3) errors.warn(1); return table[n]; } // confirmed 125\n");
}

TEST(a_machine_pops_only_what_it_has_pushed)
{
	EXPECT_C(
		"extern int action(int state), next(void);\n"
		"long fixed(void) {\n"
		"  long stack[8] = { 0 }, *top = stack;\n"
		"  for (int state = 0; next();) {\n"
		"    state = action(state);\n"
		"    if (state == 1 && top < stack + 7) *++top = 1;\n"
		"    if (state == 2) return top[-1];\n"
		"  }\n"
		"  return 0;\n"
		"}\n"
		"long flawed(void) { long stack[8] = { 0 }, *top = stack; return top[-1]; } // confirmed 127\n");
}

TEST(a_method_that_frees_parts_leaves_the_object)
{
	EXPECT_C(
		"struct job { void (*free_parts)(void *), (*free)(void *); int id; };\n"
		"int fixed(struct job *job) { job->free_parts(job); return job->id; }\n"
		"int flawed(struct job *job) { job->free(job); return job->id; } // confirmed 416\n");
}

TEST(a_blank_or_a_digit_is_nothing_between)
{
	EXPECT_C("static const char tens[10] = \"\";\n"
		 "int fixed(const char *s, size_t len) {\n"
		 "  if (!len || (s[0] != 32 && (s[0] < 48 || s[0] > 57))) return 0;\n"
		 "  return s[0] == 32 ? 0 : tens[s[0] - 48]; // rejected 127\n"
		 "}\n");
}

TEST(further_arguments_may_fill_an_array)
{
	EXPECT_C(
		"#include <stdarg.h>\n"
		"static void take(const char *format, ...) { va_list args; va_start(args, format); for (; *format; format++) fread(va_arg(args, void *), 1, 12, stdin); va_end(args); }\n"
		"unsigned fixed(const char *format) { unsigned words[3]; take(format, &words); return words[0] == 1; }\n"
		"unsigned flawed(void) { unsigned words[3]; return words[0] == 1; } // confirmed 457\n");
}

TEST(the_same_question_gets_the_same_answer)
{
	EXPECT_C("static unsigned size_of(int kind) { return kind == 1 ? 2 : 0; }\n"
		 "unsigned fixed(const int *kinds, const int *same) {\n"
		 "  return size_of(*kinds) &&\n"
		 "    64 / size_of(*same); // ambiguous 369\n"
		 "}\n");
}

TEST(the_tail_of_a_string_is_shorter)
{
	EXPECT_C(
		"void fixed(void) { char b[16], *s = getenv(\"A\"); if (s && *s && strlen(s) <= 16) strcpy(b, s + 1); }\n"
		"void flawed(void) { char b[16], *s = getenv(\"A\"); if (s && *s && strlen(s) <= 17) strcpy(b, s + 1); } // confirmed 787\n");
}

TEST(a_size_beside_a_buffer_need_not_be_its_own)
{
	EXPECT_C(
		"int pixels(const unsigned char *row, int mode, size_t width, size_t pixel_size) {\n"
		"  int sum = mode;\n"
		"  for (size_t i = 0; i < width; i++) {\n"
		"    if (i < pixel_size) sum ^= row[i];\n"
		"    else sum ^= row[i - pixel_size]; // ambiguous 125\n"
		"  }\n"
		"  return sum;\n"
		"}\n");
}

TEST(a_helper_s_byte_may_have_been_made_fit_for_its_table)
{
	EXPECT_C(
		"static const int weights[10] = { 1 };\n"
		"static unsigned char digits[8];\n"
		"static int weigh(const unsigned char *digit) { return weights[*digit]; } // ambiguous 125\n"
		"void parse(const unsigned char *text) { if (*text < 10) digits[0] = *text; }\n"
		"int total(void) { return weigh(digits); }\n");
}

TEST(a_loop_that_copies_a_string_stops_at_its_length)
{
	EXPECT_C(
		"static void copy(char *to, const char *from) { while ((*to++ = *from++)) continue; }\n"
		"char *fixed(void) {\n"
		"  char *path = getenv(\"PATH\"), *own = path ? malloc(strlen(path) + 1) : NULL;\n"
		"  if (own) copy(own, path);\n"
		"  return own;\n"
		"}\n");
}

TEST(a_library_s_caller_may_name_any_file)
{
	EXPECT_C(
		"struct request { char *path; } request;\n"
		"void take(int fd) { char *p = calloc(1, 64); if (p && recv(fd, p, 63, 0) > 0) request.path = p; else free(p); }\n"
		"int discard(const char *path) { return remove(path); } // ambiguous 22\n"
		"int serve(void) { return discard(request.path); }\n");
}

TEST(an_end_may_be_made_of_three_pointers)
{
	EXPECT_C(
		"struct scan { const char *text, *mark; };\n"
		"int compare(const struct scan *s, const char *p, const char *start, const char *stop) {\n"
		"  if (p >= s->text + (stop - start)) return 0;\n"
		"  if (p < s->mark) return 0;\n"
		"  return *p ^ p[1];\n"
		"}\n");
}

TEST(a_reader_s_count_is_within_the_size_that_it_was_given)
{
	EXPECT_C(
		"extern int ready(int fd);\n"
		"#define WAIT if (ready(fd) == 1) ready(0);\n"
		"#define WAITS WAIT WAIT WAIT WAIT WAIT WAIT WAIT WAIT WAIT WAIT WAIT WAIT WAIT WAIT WAIT WAIT\n"
		"#define LONG WAITS WAITS WAITS WAITS WAITS WAITS WAITS WAITS WAITS WAITS WAITS WAITS\n"
		"static int receive(int fd, char *to, int size) { LONG LONG return recv(fd, to, size, 0); }\n"
		"void fixed(int fd, char *out) { char b[64]; int n = receive(fd, b, 64); if (n > 0) memcpy(out, b, n); }\n");
}

TEST(a_cautious_macro_does_not_make_a_pointer_null)
{
	EXPECT_C(
		"struct link { struct link *udp; int id; };\n"
		"#define STATE(c) ((c)->udp ? (c)->udp->udp : NULL)\n"
		"int fixed(struct link *c) { struct link *s = STATE(c); return s->id; } // ambiguous 476\n"
		"int flawed(struct link *c) { struct link *s = c->udp ? c->udp->udp : NULL; return s->id; } // confirmed 476\n");
}

TEST(an_address_is_of_the_family_that_its_socket_has)
{
	EXPECT_C(
		"#include <netinet/in.h>\n"
		"static int last(const struct sockaddr *a) { return a->sa_family == AF_INET6 ? ((const struct sockaddr_in6 *)a)->sin6_scope_id : 0; }\n"
		"int fixed(int fd) {\n"
		"  struct sockaddr_in from; socklen_t size = sizeof(from); char b[8];\n"
		"  return recvfrom(fd, b, 8, 0, (struct sockaddr *)&from, &size) > 0 ? last((struct sockaddr *)&from) : 0; // ambiguous 125\n"
		"}\n");
}

TEST(a_number_that_was_passed_from_field_to_field_is_in_doubt)
{
	EXPECT_C("struct head { unsigned kind; } head;\n"
		 "struct plan { unsigned kind; } plan;\n"
		 "struct step { unsigned kind; } step;\n"
		 "static const int sizes[4] = { 1 };\n"
		 "void load(FILE *f) { unsigned n; if (fread(&n, 4, 1, f) == 1) head.kind = n; }\n"
		 "void prepare(void) { plan.kind = head.kind; }\n"
		 "void begin(void) { step.kind = plan.kind; }\n"
		 "int near(void) { return sizes[head.kind]; } // confirmed 125\n"
		 "int far(void) { return sizes[step.kind]; } // ambiguous 125\n");
}

TEST(a_pointer_may_choose_the_function_that_fits)
{
	EXPECT_C(
		"struct image { unsigned colour; int indexed, red[256]; };\n"
		"void load(struct image *i, FILE *f) { unsigned n; if (fread(&n, 4, 1, f) == 1) i->colour = n; }\n"
		"static unsigned whole(struct image *i) { return i->colour; }\n"
		"static unsigned entry(struct image *i) { return i->colour & 255; }\n"
		"unsigned (*pixel)(struct image *);\n"
		"void choose(struct image *i) { pixel = i->indexed ? entry : whole; }\n"
		"int fixed(struct image *i) { return i->indexed ? i->red[pixel(i)] : 0; } // ambiguous 125\n"
		"int flawed(struct image *i) { return i->red[whole(i)]; } // confirmed 125\n");
}

TEST(a_union_may_hold_either_record)
{
	EXPECT_C(
		"struct small { int n; };\n"
		"struct large { int n[8], last; };\n"
		"struct node { int kind; union { struct small *small; struct large *large; } as; };\n"
		"void make(struct node *n) { n->as.small = malloc(sizeof(struct small)); }\n"
		"int fixed(struct node *n) { return n->as.small && n->kind ? n->as.large->last : 0; }\n");
}

TEST(an_allocator_may_take_one_byte_for_none)
{
	EXPECT_C("struct plan { size_t count; int colour; long *weights; };\n"
		 "static void *take(size_t size) { return size ? malloc(size) : malloc(1); }\n"
		 "void fixed(struct plan *p) {\n"
		 "  long *weights = take(p->count);\n"
		 "  if (weights && p->colour) weights[2] = 1; // ambiguous 787\n"
		 "  p->weights = weights;\n"
		 "}\n");
}

TEST(an_address_in_a_field_may_be_of_any_family)
{
	EXPECT_C(
		"#include <netinet/in.h>\n"
		"struct peer { int family; struct sockaddr *address; };\n"
		"void make(struct peer *p) { p->address = malloc(sizeof(struct sockaddr_in)); }\n"
		"void fixed(struct peer *p, struct sockaddr_in6 *to) { if (p->family == AF_INET6) memcpy(to, p->address, sizeof(*to)); }\n");
}

TEST(strings_of_one_type_are_not_all_input)
{
	EXPECT_C(
		"struct string { const unsigned char *s; };\n"
		"struct server { struct string *token, *saved; };\n"
		"void take(struct server *server, int fd) { unsigned char *p = calloc(1, 9); if (p && recv(fd, p, 8, 0) > 0) server->token->s = p; else free(p); }\n"
		"int fixed(struct server *server) { return remove((const char *)server->saved->s); } // ambiguous 22\n");
}

TEST(new_checks_its_own_product)
{
	EXPECT_CXX(
		"int *fixed(FILE *f) { size_t n; return fread(&n, 8, 1, f) == 1 ? new int[n] : 0; } // confirmed 789\n"
		"char *flawed(FILE *f) { size_t n; return fread(&n, 8, 1, f) == 1 ? new char[4 * n] : 0; } // confirmed 680, confirmed 190\n");
}

TEST(what_is_meant_or_needs_no_input_ranks_low)
{
	const struct code *code = audit_code(
		"code.c",
		"struct keys { char name[16], key[32]; int uses; } keys;\n"
		"void both(int fd) { recv(fd, keys.name, 48, 0); }\n"
		"void more(int fd) { recv(fd, keys.name, 52, 0); }\n"
		"static char widths[8]; static void set(int at) { widths[at] = 1; }\n"
		"void ours(int fd, const int *mode) { char c; if (recv(fd, &c, 1, 0) > 0 && *mode) set(8); }\n"
		"void editor(void) { char *e = getenv(\"E\"); if (e) execlp(e, e, NULL); }\n"
		"void shell(void) { char *e = getenv(\"E\"); if (e) system(e); }\n");
	struct audit audit = audit_graph(CODE_GRAPH(code), 0);

	assert_int_equal(audit_finding(&audit, "both", 787)->claim.severity, SEVERITY_LOW);
	assert_int_equal(audit_finding(&audit, "more", 787)->claim.severity, SEVERITY_CRITICAL);
	assert_int_equal(audit_finding(&audit, "set", 787)->claim.severity, SEVERITY_LOW);
	assert_int_equal(audit_finding(&audit, "editor", 78)->claim.severity, SEVERITY_LOW);
	assert_int_equal(audit_finding(&audit, "shell", 78)->claim.severity, SEVERITY_MEDIUM);
}

RUN_TESTS(CASE(fields_stay_apart_where_a_header_is_missing), CASE(a_test_of_types_calls_nothing),
	  CASE(a_word_keeps_its_test_after_its_bytes_were_swapped),
	  CASE(an_item_that_unlinks_itself_is_not_found_again),
	  CASE(a_token_is_no_longer_than_its_string), CASE(nothing_is_found_among_no_bytes),
	  CASE(a_byte_with_bits_set_is_no_terminator), CASE(a_narrow_mask_rounds_a_wide_size),
	  CASE(half_of_a_length_is_within_it), CASE(the_rounds_of_a_hash_do_not_crowd_out_a_check),
	  CASE(what_lies_before_a_cursor_is_not_past_its_end),
	  CASE(a_caller_may_pass_a_length_that_is_enough),
	  CASE(a_test_of_the_program_s_state_is_not_the_attacker_s_choice),
	  CASE(an_allocator_of_handles_may_take_a_flag),
	  CASE(a_size_that_the_program_keeps_may_stand_for_the_end),
	  CASE(a_helper_s_text_may_go_on_after_its_length),
	  CASE(a_group_of_four_takes_as_many_bytes),
	  CASE(a_size_of_64_bits_from_elsewhere_is_no_proof),
	  CASE(a_handler_of_fatal_errors_does_not_return),
	  CASE(a_machine_pops_only_what_it_has_pushed),
	  CASE(a_method_that_frees_parts_leaves_the_object),
	  CASE(a_blank_or_a_digit_is_nothing_between), CASE(further_arguments_may_fill_an_array),
	  CASE(the_same_question_gets_the_same_answer), CASE(the_tail_of_a_string_is_shorter),
	  CASE(a_size_beside_a_buffer_need_not_be_its_own),
	  CASE(a_helper_s_byte_may_have_been_made_fit_for_its_table),
	  CASE(a_loop_that_copies_a_string_stops_at_its_length),
	  CASE(a_library_s_caller_may_name_any_file), CASE(an_end_may_be_made_of_three_pointers),
	  CASE(a_reader_s_count_is_within_the_size_that_it_was_given),
	  CASE(a_cautious_macro_does_not_make_a_pointer_null),
	  CASE(an_address_is_of_the_family_that_its_socket_has),
	  CASE(a_number_that_was_passed_from_field_to_field_is_in_doubt),
	  CASE(a_pointer_may_choose_the_function_that_fits), CASE(a_union_may_hold_either_record),
	  CASE(an_allocator_may_take_one_byte_for_none),
	  CASE(an_address_in_a_field_may_be_of_any_family),
	  CASE(strings_of_one_type_are_not_all_input), CASE(new_checks_its_own_product),
	  CASE(what_is_meant_or_needs_no_input_ranks_low))
