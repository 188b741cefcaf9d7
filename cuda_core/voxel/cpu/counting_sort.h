/* The CPU's way from each point's bucket to each bucket's points. */
#ifndef GPCL_VOXEL_CPU_COUNTING_SORT_H
#define GPCL_VOXEL_CPU_COUNTING_SORT_H

#include "voxel/cell_sort.h"

/* Fills a table whose `bucket_count` is already known. */
gpcl_status gpcl_count_into_buckets(gpcl_engine *engine, const uint32_t *bucket_of_point,
                                    uint32_t points, gpcl_bucket_table *table);

#endif
