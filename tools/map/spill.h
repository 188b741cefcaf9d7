/* A spill: records of one size, dealt into bins.
 *
 * Each bin has a buffer, which goes to the storage as a block whenever it is full. The bin's blocks
 * are listed in index pages, each of which points to the one before. So a spill takes one file and
 * a fixed amount of memory, however large it grows. The storage ends with a table of the bins, and
 * the totals. */
#ifndef GPCL_MAP_SPILL_H
#define GPCL_MAP_SPILL_H

#include "storage.h"

/* What the steps so far have counted, apart from the records. */
typedef struct map_totals {
  uint64_t points_in;
  uint64_t spilled_bytes;
  uint64_t backends;
  /* Of the positions in a spill of runs. The sum is of whole numbers, so that it is exact. */
  gpcl_io_bounds bounds;
  __int128 sum[3];
} map_totals;

void map_add_totals(map_totals *totals, const map_totals *more);

typedef struct map_bin {
  uint64_t last_page; /* its offset */
  uint64_t count;     /* of records in all of its blocks */
} map_bin;

enum { MAP_BLOCKS_IN_PAGE = 31 }; /* which makes a page 512 bytes */

typedef struct map_index_page {
  uint64_t page_before;
  uint64_t block_count;
  struct {
    uint64_t offset;
    uint64_t count;
  } blocks[MAP_BLOCKS_IN_PAGE];
} map_index_page;

typedef struct map_spill {
  map_storage storage;
  size_t bin_count;
  size_t record_size;
  map_totals totals;

  /* While it is written. */
  map_bin *bins;
  map_index_page *pages; /* the one being filled, for each bin */
  unsigned char *buffers;
  size_t buffer_size;
  size_t *filled; /* bytes in each buffer */
  bool has_runs;
} map_spill;

/* `path` may be NULL. Close a spill even if creating or opening it fails, or it is all zero. */
bool map_create_spill(map_spill *spill, map_job *job, const char *path, size_t bin_count,
                      size_t record_size);
bool map_open_spill(map_spill *spill, map_job *job, const char *path, bool stays_open);
void map_close_spill(map_spill *spill);

bool map_flush_bin(map_spill *spill, size_t bin);

/* Gives the place for one more record of the bin; NULL on failure. */
static inline unsigned char *map_add_record(map_spill *spill, size_t bin) {
  if (spill->filled[bin] == spill->buffer_size && !map_flush_bin(spill, bin))
    return NULL;
  unsigned char *record = spill->buffers + bin * spill->buffer_size + spill->filled[bin];
  spill->filled[bin] += spill->record_size;
  return record;
}

/* In a spill of one bin, makes the next `count` records one block, however many they are. */
bool map_begin_run(map_spill *spill, uint64_t count);

/* Ends the writing. The spill can then be read, in this process or, if it has a path, any other. */
bool map_finish_spill(map_spill *spill);

/* ---- Reading ---- */

/* Consecutive records in one spill. */
typedef struct map_block {
  const map_spill *spill;
  uint64_t offset;
  uint64_t count;
} map_block;

/* Reads up to `most` records from the front of the block, and takes them off it. */
bool map_read_block(map_block *block, void *records, size_t most, size_t *count);

/* Goes through one bin of several spills, in no particular order. A copy reads on by itself. */
typedef struct map_reader {
  const map_spill *spills; /* those that it has not begun */
  size_t spill_count;
  size_t bin;
  uint64_t count; /* of the bin's records in all of the spills */
  map_bin rest;   /* of the spill at hand: the next page to read, and the records not yet begun */
  map_index_page page; /* those of its blocks that are not yet begun */
  map_block block;
} map_reader;

bool map_open_bin(map_reader *reader, const map_spill *spills, size_t spill_count, size_t bin);

/* Has the disk start on about the first `most` records of the bin, whose blocks lie far apart. */
bool map_prefetch_bin(map_reader bin, uint64_t most);

/* Moves `reader->block` on. It is empty after the last one. */
bool map_next_block(map_reader *reader);

/* `*count` is less than `most` only at the end. It also lets the caller stop the job. */
bool map_read_records(map_reader *reader, void *records, size_t most, size_t *count);

typedef bool map_visitor(void *state, const unsigned char *records, size_t count);

/* Shows `visit` every record of the bin, a batch at a time. */
bool map_visit_bin(map_job *job, map_reader bin, map_visitor *visit, void *state);

#endif
