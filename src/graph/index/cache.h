/* Results of jobs, on disk. The cache is only ever a saving: any fault in it means parsing again.
 */
#ifndef INDEX_CACHE_H
#define INDEX_CACHE_H

#include "job.h"
#include "spoor/os.h"

/* Change it whenever the same job would give a different result. */
#define CACHE_FORMAT "spoor unit 9"

/* `stamps` goes with the result's `read`, one for one. */
void cache_put(const struct digest *key, const strings *stamps, const struct buf *result);
bool cache_get(struct job_result *result, strings *stamps, struct arena *arena,
	       const struct digest *key);

#endif
