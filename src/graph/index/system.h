/* This machine's own headers. */
#ifndef INDEX_SYSTEM_H
#define INDEX_SYSTEM_H

#include "job.h"

strings system_folders(struct arena *arena, bool cxx); /* in the order of search */
void system_mounts(job_pairs *out, struct arena *arena);

bool system_header_is_iso(const char *name);
bool system_header_is_foreign(const char *name); /* of a missing one: another platform's */

#endif
