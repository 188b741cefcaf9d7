/* Runs: blocks of records that start with a key, and are sorted by it. */
#ifndef GPCL_MAP_RUNS_H
#define GPCL_MAP_RUNS_H

#include "key.h"
#include "spill.h"

/* Sorts pointers to records by their keys. */
void map_sort_records(const unsigned char **records, size_t count);

/* Shows `visit` the records of all runs in the spills, in the order of their keys. */
bool map_merge_runs(map_job *job, const map_spill *spills, size_t spill_count, map_visitor *visit,
                    void *state);

#endif
