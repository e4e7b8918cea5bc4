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

RUN_TESTS(CASE(a_field_from_a_header_is_trusted_in_another_function),
	  CASE(input_gets_there_by_out_parameters_and_copies),
	  CASE(a_count_from_a_header_runs_a_loop), CASE(a_byte_cannot_be_more_than_a_byte),
	  CASE(a_check_that_need_not_run_leaves_a_doubt),
	  CASE(an_index_that_nothing_checks_into_an_array_of_unknown_size),
	  CASE(dimensions_from_a_header_wrap_in_an_allocation), CASE(a_divisor_wraps_to_zero))
