/* The types that map.h shares with the steps below it. */
#ifndef GPCL_MAP_TYPES_H
#define GPCL_MAP_TYPES_H

#include "io/types.h"

/* The least `memory`. Below it, the buffers would be too small to write to a disk. */
#define GPCL_MAP_LEAST_MEMORY ((uint64_t)1 << 20)

/* docs/map.md describes these. Zero means that an option is not given. */
typedef struct gpcl_map_options {
  const char *scans; /* a folder, or one file */
  const char *out;
  const char *poses;
  const char *calibration;
  const char *columns; /* of files with no header, with commas between */
  const char *fields;  /* to keep, with commas between */
  const char *const *votes;
  size_t vote_count;
  const gpcl_task *crops; /* filters that drop points of each scan, before its pose is applied */
  size_t crop_count;
  double leaf[3];
  uint32_t min_points;
  uint32_t min_neighbours;
  double radius;
  const double *tile_origin;
  uint32_t tile;
  bool doubles;
  bool normalize_normals;
  gpcl_encoding encoding;

  /* These change how the work is done, and never its result. */
  uint32_t least_bins;
  uint64_t memory; /* bytes */
  const char *spill_folder;
} gpcl_map_options;

/* What is wrong with the options, whatever the files hold; or NULL. */
const char *gpcl_find_map_misuse(const gpcl_map_options *options);

/* How a step talks to its caller, on the caller's thread. */
typedef struct gpcl_map_observer {
  /* `stage` is a word such as "reading", and `done` runs from 0 to 1 in each stage. Returning false
   * makes the step fail, and so remove what it has begun. */
  bool (*goes_on)(void *owner, const char *stage, double done);
  void (*warn)(void *owner, const char *text);
  void *owner;
} gpcl_map_observer;

typedef struct gpcl_map_summary {
  uint64_t scans;
  uint64_t skipped_files;
  uint64_t points_in;
  uint64_t points_out;
  uint64_t spilled_bytes;
  uint64_t tiles;
  double origin[3]; /* that was subtracted from the positions in tiles */
  bool is_double;
  uint32_t backends; /* a bit for each gpcl_backend that has thinned a bin */
} gpcl_map_summary;

#endif
