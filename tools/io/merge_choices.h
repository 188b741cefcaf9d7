/* The fields of a file's cloud: finding one by name, and choosing how a voxel merges each. */
#ifndef GPCL_IO_MERGE_CHOICES_H
#define GPCL_IO_MERGE_CHOICES_H

#include "names.h"
#include "report.h"

#include <gpcl/gpcl.h>

enum { IO_MOST_VOTES = 8 };

typedef struct io_merge_choices {
  const char *votes[IO_MOST_VOTES]; /* label fields */
  size_t vote_count;
  bool normalize_normals;
} io_merge_choices;

/* Returns NULL, or why it cannot. */
const char *io_add_vote(io_merge_choices *choices, const char *field);

/* Finds the field in either case. The error lists those that the cloud has. */
bool io_require_field(const gpcl_cloud *cloud, const char *name, const gpcl_field **field,
                      gpcl_io_report *report);

/* Makes `merged` a copy of `cloud` with each field's merge rule set. Free its `fields`, even after
 * a failure. */
bool io_merge_fields(const io_merge_choices *choices, const gpcl_cloud *cloud, gpcl_cloud *merged,
                     gpcl_io_report *report);

/* For a cloud whose means are taken: warns if it has LAS extra bytes of unknown meaning. */
void io_warn_of_averaged_bytes(const gpcl_cloud *cloud, const char *remedy, gpcl_io_report *report);

#endif
