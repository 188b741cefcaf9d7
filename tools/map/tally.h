/* Counts how often each value occurs, in fixed memory. If there are too many different values, it
 * counts the smallest ones. */
#ifndef GPCL_MAP_TALLY_H
#define GPCL_MAP_TALLY_H

#include <stddef.h>
#include <stdint.h>

typedef struct map_tally_entry {
  int64_t value;
  uint64_t count;
} map_tally_entry;

/* Start with `entries`, a `capacity` of at least 2, and a `limit` of INT64_MAX. */
typedef struct map_tally {
  map_tally_entry *entries;
  size_t capacity;
  int64_t limit; /* larger values are not counted */
  size_t count;
} map_tally;

void map_count_value(map_tally *tally, int64_t value);

/* Leaves one entry for each value, in ascending order, and at most half of the capacity. */
void map_settle_tally(map_tally *tally);

#endif
