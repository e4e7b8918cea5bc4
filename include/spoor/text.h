/* Text from outside: decoding what users save, and showing what cannot be trusted. */
#ifndef SPOOR_TEXT_H
#define SPOOR_TEXT_H

#include "spoor/base.h"

/* Reads one character and returns its length in bytes, or 0 if the bytes are not UTF-8. */
size_t utf8_decode(uint32_t *out, const char *bytes, size_t len);
void utf8_encode(struct buf *out, uint32_t code);
/* The length of the longest start of a text that has at most `limit` bytes and splits nothing. */
size_t utf8_prefix(const char *text, size_t limit);

/* A control or bidirectional character: one that can change how its neighbours look. */
bool char_is_unsafe(uint32_t code);

/* Appends text with unsafe characters and stray bytes spelled out, as \x1b, \n or \u202e. */
void text_escape(struct buf *out, const char *text, size_t len);
char *text_escaped(struct arena *arena, const char *text);
/* The same, but line feeds and tabs stay. */
char *text_escaped_lines(struct arena *arena, const char *text);
/* For JSON: stray bytes become U+FFFD and all else stays. */
char *text_as_utf8(struct arena *arena, const char *text);

/*
 * A saved file as UTF-8 with \n line ends, whether it was UTF-16 or had a byte-order mark, CRLF
 * or CR. Fails on binary data.
 */
int text_decode(char **out, struct arena *arena, const char *bytes, size_t len);
int text_read(char **out, struct arena *arena, const char *path, size_t limit);

/* Line `number` (from 1) without its line end, or NULL. */
char *text_line(struct arena *arena, const char *text, size_t len, int number);
/* The first place at or after `from` where the text has that whole identifier, or NULL. */
const char *text_find_word(const char *text, const char *from, const char *word);
char *text_trim(struct arena *arena, const char *text);
/* Text copied from a web page has no-break spaces that its reader cannot see. */
void text_plain_spaces(char *text);
char *text_lowered(struct arena *arena, const char *text);
char *text_percent_decoded(struct arena *arena, const char *uri); /* once; %00 and + stay */
/* If it is longer than `limit` bytes, its start and "...", cut between characters. */
const char *text_clipped(struct arena *arena, const char *text, size_t limit);

#endif
