/* One file of a map, written from centroids as they come. */
#ifndef GPCL_MAP_MAP_FILE_H
#define GPCL_MAP_MAP_FILE_H

#include "job.h"

typedef struct map_file {
  map_job *job;
  gpcl_cloud_file header;
  char *comments;
  bool is_double;
  double origin[3]; /* is subtracted from each position */
  unsigned char *batch;
  size_t capacity;
  size_t filled;
  gpcl_cloud_writer *writer;
  double done_per_point; /* of the stage */
} map_file;

/* One map_file can write many files in turn. Close it even if this fails. */
bool map_prepare_file(map_file *file, map_job *job, uint64_t all_points, bool is_double,
                      const double origin[3]);
void map_close_file(map_file *file);

/* `bounds` may be NULL for a .pcd file. */
bool map_begin_file(map_file *file, const char *path, uint64_t count, const gpcl_io_bounds *bounds);

/* A map_visitor of centroids' records, whose state is a map_file. */
bool map_add_to_file(void *state, const unsigned char *records, size_t count);

bool map_commit_file(map_file *file);

#endif
