/* Numbers that one function reads from input, and another takes on trust. */
#include "support/engine.h"

TEST(a_field_from_a_header_is_trusted_in_another_function)
{
	EXPECT_C(
		"struct head { unsigned step, safe, index; };\n"
		"static unsigned word(FILE *f) { unsigned high = getc(f) & 255; return high << 8 | (getc(f) & 255); }\n"
		"int parse(struct head *h, FILE *f) {\n"
		"  h->step = word(f); h->safe = word(f); h->index = word(f);\n"
		"  return h->safe == 0 ? -1 : 0;\n"
		"}\n"
		"static int table[16];\n"
		"int flawed_step(struct head *h) { return 640 / h->step; } // confirmed 369\n"
		"int fixed_step(struct head *h) { return 640 / h->safe; }\n"
		"void flawed_index(struct head *h) { table[h->index] = 1; } // confirmed 787\n");
}

TEST(input_gets_there_by_out_parameters_and_copies)
{
	EXPECT_C(
		"struct marker { uint8_t across, down; };\n"
		"struct plane { int across, down; };\n"
		"static int get8(FILE *f, uint8_t *out) { int c = getc(f); if (c == EOF) return -1; *out = c; return 0; }\n"
		"int parse(struct marker *m, FILE *f) {\n"
		"  if (get8(f, &m->across) || get8(f, &m->down)) return -1;\n"
		"  return m->down == 0 ? -1 : 0;\n"
		"}\n"
		"void set_up(struct plane *p, const struct marker *m) { p->across = m->across; p->down = m->down; }\n"
		"int columns(const struct plane *p) { return 4096 / p->across; } // confirmed 369\n"
		"int rows(const struct plane *p) { return 4096 / p->down; }\n");
}

TEST(a_count_from_a_header_runs_a_loop)
{
	EXPECT_C(
		"struct info { int channels, tracks; };\n"
		"struct sound { FILE *file; struct info info; };\n"
		"int parse(struct sound *s) {\n"
		"  if (fread(&s->info, sizeof(s->info), 1, s->file) != 1 || s->info.tracks > 8) return -1;\n"
		"  return 0;\n"
		"}\n"
		"static float peaks[8];\n"
		"void flawed(struct sound *s) { for (int i = 0; i < s->info.channels; i++) peaks[i] = 0; } // confirmed 787\n"
		"void fixed(struct sound *s) { for (int i = 0; i < s->info.tracks; i++) peaks[i] = 0; }\n");
}

TEST(a_byte_cannot_be_more_than_a_byte)
{
	EXPECT_C("struct head { unsigned colour; };\n"
		 "void parse(struct head *h, FILE *f) { h->colour = getc(f) & 255; }\n"
		 "static int palette[256], half[128];\n"
		 "int fixed(struct head *h) { return palette[h->colour]; }\n"
		 "int flawed(struct head *h) { return half[h->colour]; } // confirmed 125\n");
}

TEST(a_check_that_need_not_run_leaves_a_doubt)
{
	EXPECT_C("struct head { unsigned rate; };\n"
		 "void parse(struct head *h, FILE *f) { h->rate = getc(f) & 255; }\n"
		 "int careful(struct head *h) { return h->rate ? 100 / h->rate : 0; }\n"
		 "int careless(struct head *h) { return 100 / h->rate; } // ambiguous 369\n");
}

TEST(an_index_that_nothing_checks_into_an_array_of_unknown_size)
{
	EXPECT_C("struct part { int style, depth; };\n"
		 "struct image { struct part *parts; int count; };\n"
		 "void flawed(struct image *image, FILE *f) {\n"
		 "  int number = getc(f) & 255;\n"
		 "  image->parts[number].style = 1; // ambiguous 787\n"
		 "}\n"
		 "void fixed(struct image *image, FILE *f) {\n"
		 "  int number = getc(f) & 255;\n"
		 "  if (number < image->count) image->parts[number].style = 1;\n"
		 "}\n");
}

TEST(dimensions_from_a_header_wrap_in_an_allocation)
{
	EXPECT_C(
		"struct head { uint32_t width, height; };\n"
		"static struct head head;\n"
		"int parse(FILE *f) { return fread(&head, 1, sizeof(head), f) == sizeof(head); }\n"
		"void *pixels(void) { return malloc(head.width * head.height); } // confirmed 680\n");
}

TEST(a_divisor_wraps_to_zero)
{
	EXPECT_C(
		"struct head { uint32_t width; uint8_t channels; };\n"
		"int parse(struct head *h, FILE *f) {\n"
		"  if (fscanf(f, \"%u %hhu\", &h->width, &h->channels) != 2) return 0;\n"
		"  return h->width < 1u << 31 && h->channels < 5;\n"
		"}\n"
		"size_t flawed(struct head *h) { size_t row = h->width * h->channels + 1; return 9000 / row; } // ambiguous 369\n"
		"size_t fixed(struct head *h) { size_t row = (size_t)h->width * h->channels + 1; return 9000 / row; }\n");
}

TEST(a_buffer_keeps_the_size_that_it_was_allocated_with)
{
	EXPECT_C(
		"struct conn { char *line, *other; };\n"
		"static char *name;\n"
		"void conn_open(struct conn *c) { char *line = malloc(64); c->line = line; c->other = malloc(8); }\n"
		"void conn_lend(struct conn *c, char *to) { c->other = to; }\n"
		"void start(void) { name = calloc(10, 8); }\n"
		"void flawed(struct conn *c, int fd) { recv(fd, c->line, 128, 0); } // confirmed 787\n"
		"void fixed(struct conn *c, int fd) { recv(fd, c->line, 64, 0); }\n"
		"void unknown(struct conn *c, int fd) { recv(fd, c->other, 64, 0); }\n"
		"void rename_to(const char *s) { strcpy(name, s); } // confirmed 787\n"
		"void rename_safely(const char *s) { if (strlen(s) < 80) strcpy(name, s); }\n");
}

TEST(a_buffer_may_be_sized_by_the_field_beside_it)
{
	EXPECT_C(
		"struct image { unsigned width, used, colours; unsigned char *row; int *seen, *palette; };\n"
		"void image_open(struct image *m, FILE *f) {\n"
		"  unsigned width = getc(f) & 255;\n"
		"  m->width = width; m->used = getc(f) & 255;\n"
		"  m->row = malloc(width);\n"
		"  m->seen = malloc(m->used * sizeof(int));\n"
		"  m->colours = getc(f) & 15;\n"
		"  m->palette = calloc(m->colours, sizeof(int));\n"
		"}\n"
		"void image_drop(struct image *m) { m->used /= 2; }\n"
		"void one_more(struct image *m) { for (unsigned i = 0; i <= m->width; i++) m->row[i] = 1; } // ambiguous 787\n"
		"void exact(struct image *m) { for (unsigned i = 0; i < m->width; i++) m->row[i] = 1; }\n"
		"int thrice(struct image *m, FILE *f) { return fread(m->row, 3, m->width, f); } // ambiguous 787\n"
		"int first(struct image *m) { return m->row[0]; }\n"
		"int out_of_step(struct image *m) { return m->seen[m->used]; }\n"
		"int colour(struct image *m, FILE *f) { return m->palette[getc(f) & 255]; } // ambiguous 125\n"
		"int known_colour(struct image *m, FILE *f) { unsigned i = getc(f); return i < m->colours ? m->palette[i] : 0; }\n");
}

TEST(the_level_of_a_buffer_is_not_a_number_from_the_input)
{
	EXPECT_C(
		"struct out { char bytes[45]; size_t level; };\n"
		"static void put(struct out *o, const char *from, size_t len) {\n"
		"  size_t n = 45 - o->level;\n"
		"  if (n > len) n = len;\n"
		"  memcpy(o->bytes + o->level, from, n);\n"
		"  o->level += n;\n"
		"}\n"
		"void fixed(struct out *o, FILE *f) { char b[256] = \"\"; put(o, b, getc(f) & 255); }\n");
}

TEST(a_wrapper_is_read_for_the_size_that_it_allocates)
{
	EXPECT_C(
		"struct pages { char *at; };\n"
		"static void *alloc_pages(size_t n) { void *p = NULL; if (n) p = malloc(n * 4096); return p; }\n"
		"void pages_open(struct pages *p) { p->at = alloc_pages(2); }\n"
		"void fixed(struct pages *p, int fd) { recv(fd, p->at, 8192, 0); }\n"
		"void flawed(struct pages *p, int fd) { recv(fd, p->at, 8193, 0); } // confirmed 787\n");
}

RUN_TESTS(CASE(a_field_from_a_header_is_trusted_in_another_function),
	  CASE(input_gets_there_by_out_parameters_and_copies),
	  CASE(a_count_from_a_header_runs_a_loop), CASE(a_byte_cannot_be_more_than_a_byte),
	  CASE(a_check_that_need_not_run_leaves_a_doubt),
	  CASE(an_index_that_nothing_checks_into_an_array_of_unknown_size),
	  CASE(dimensions_from_a_header_wrap_in_an_allocation), CASE(a_divisor_wraps_to_zero),
	  CASE(a_buffer_keeps_the_size_that_it_was_allocated_with),
	  CASE(a_buffer_may_be_sized_by_the_field_beside_it),
	  CASE(the_level_of_a_buffer_is_not_a_number_from_the_input),
	  CASE(a_wrapper_is_read_for_the_size_that_it_allocates))
