/* One input, in the forms that functions take. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <sanitizer/asan_interface.h>

#include "harness.h"

enum { PIECES_MAX = 16, HELD_MAX = 256, ROOM = 1 << 20, ROOMS = 64 };
enum { DESCRIPTORS_SWEPT = 8 };

static struct {
	const unsigned char *at;
	size_t size;
} pieces[PIECES_MAX];
static int piece_count;
static unsigned char tail_bytes[SPOOR_TAIL_MAX];

static void *held[HELD_MAX];
static FILE *files[PIECES_MAX];
static int held_count, file_count, rooms_used, first_descriptor;
static int opens_files;

int spoor_alive(const void *handle)
{
	return handle && !__asan_address_is_poisoned(handle);
}

/* The code under test may have freed or closed what it was given. */
static void release(void)
{
	while (held_count)
		if (spoor_alive(held[--held_count]))
			free(held[held_count]);
	while (file_count)
		if (spoor_alive(files[--file_count]))
			fclose(files[file_count]);
	for (int i = 0; opens_files && spoor_fuzzing && i < DESCRIPTORS_SWEPT; i++)
		close(first_descriptor + i);
	rooms_used = opens_files = 0;
}

int spoor_end(void)
{
	spoor_check_leaks();
	release();
	return 0;
}

void spoor_begin(const unsigned char *data, size_t size, size_t tail)
{
	size_t taken = tail < size ? tail : size;
	const unsigned char *end = data + size - taken;

	release(); /* the last input may have been left half way */
	memset(tail_bytes, 0, sizeof(tail_bytes));
	memcpy(tail_bytes, end, taken < SPOOR_TAIL_MAX ? taken : SPOOR_TAIL_MAX);
	for (piece_count = 0; piece_count < PIECES_MAX;) {
		const unsigned char *stop = data;

		while ((stop = memchr(stop, '\n', end - stop)) &&
		       (end - stop < 4 || stop[1] != '-' || stop[2] != '-' || stop[3] != '\n'))
			stop++;
		if (piece_count == PIECES_MAX - 1)
			stop = NULL;
		pieces[piece_count].at = data;
		pieces[piece_count++].size = (stop ? stop : end) - data;
		if (!stop)
			break;
		data = stop + strlen(SPOOR_BREAK);
	}
}

int spoor_piece_count(void)
{
	return piece_count;
}

static int existing(int piece)
{
	return piece < piece_count ? piece : piece_count - 1;
}

const unsigned char *spoor_piece(int piece, size_t *size)
{
	*size = spoor_size(piece);
	return pieces[existing(piece)].at;
}

size_t spoor_size(int piece)
{
	return pieces[existing(piece)].size;
}

static void *hold(void *memory)
{
	if (held_count < HELD_MAX)
		held[held_count++] = memory;
	return memory;
}

void *spoor_output(size_t size)
{
	return hold(calloc(1, size));
}

void *spoor_bytes(int piece)
{
	size_t size;
	const unsigned char *at = spoor_piece(piece, &size);

	return memcpy(hold(malloc(size)), at, size);
}

char *spoor_string(int piece)
{
	size_t size;
	const char *at = (const char *)spoor_piece(piece, &size);

	return hold(strndup(at, size));
}

const char *spoor_path(int piece)
{
	static char names[PIECES_MAX][16];
	char *name = names[existing(piece)];
	size_t size;
	const unsigned char *at = spoor_piece(piece, &size);

	snprintf(name, sizeof(names[0]), "input%.0d", existing(piece));
	int fd = open(name, O_WRONLY | O_CREAT, 0600);
	if (fd < 0 || write(fd, at, size) != (ssize_t)size || ftruncate(fd, size))
		spoor_leave();
	close(fd);
	if (!opens_files++)
		first_descriptor = fd;
	return name;
}

void *spoor_file(int piece)
{
	FILE *file = fopen(spoor_path(piece), "rb");

	if (!file || file_count == PIECES_MAX)
		spoor_leave();
	return files[file_count++] = file;
}

int spoor_descriptor(int piece)
{
	return open(spoor_path(piece), O_RDONLY);
}

unsigned long long spoor_number(size_t at, size_t size)
{
	unsigned long long number = 0;

	while (size--)
		number = number << 8 | tail_bytes[(at + size) % SPOOR_TAIL_MAX];
	return number;
}

/* Rooms are used again and again, as allocating one would cost more than most calls do. */
void *spoor_room(void)
{
	enum { CLEARED = 8192 };
	static void *rooms[ROOMS];
	void **room = &rooms[rooms_used++ % ROOMS];

	if (!spoor_alive(*room))
		*room = calloc(1, ROOM);
	return memset(*room, 0, CLEARED);
}

void *spoor_room_with(int piece)
{
	size_t size;
	const unsigned char *at = spoor_piece(piece, &size);

	return memcpy(spoor_room(), at, size < ROOM / 2 ? size : ROOM / 2);
}
