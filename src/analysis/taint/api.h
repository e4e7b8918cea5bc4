/* Whether a repository offers an interface to other code, and which headers make it up. */
#ifndef TAINT_API_H
#define TAINT_API_H

#include "spoor/graph.h"

struct api {
	bool installs;	    /* its build makes a library for others, or installs headers */
	bool listed;	    /* the public headers are known, and not only guessed */
	struct map headers; /* the paths of the public ones */
	struct map words;   /* the identifiers there that may be those of fields */
	const char *last_file, *last_text; /* functions are asked about file by file */
	struct arena last_arena;
};

void api_read(struct api *out, const struct snapshot *snapshot);
void api_free(struct api *api);
bool api_header_is_private(const char *path);
/* Whether it is there for a program that loads this code to call, as a module's entry point is. */
bool api_is_for_host(struct api *api, const struct function *function);

#endif
