/* Encoding a .gpc frame: the job, and what the encoder's files share. */
#ifndef GPCL_CODEC_ENCODE_H
#define GPCL_CODEC_ENCODE_H

#include "codec/format.h"
#include "context/source.h"

/* One GPU thread codes a block, so its size sets the least time that a frame can take. But halving
 * it makes a lidar scan 1 to 4% larger. So it grows with the cloud, between these sizes. */
#define GPCL_GPC_SMALLEST_BLOCK 128u
#define GPCL_GPC_LARGEST_BLOCK 512u

typedef struct gpcl_encode_job {
  gpcl_input input;                         /* its table of fields is `fields` */
  gpcl_field fields[GPCL_MAX_FRAME_FIELDS]; /* those that are kept, in the caller's points */
  gpcl_gpc_format format;                   /* as far as the options decide it */
  gpcl_voxel_options voxel;
  gpcl_array *frame;
  gpcl_encode_report *report;
} gpcl_encode_job;

gpcl_status gpcl_run_encode(gpcl_call *call, const void *job);

/* The state that passes from one step to the next. Pointers are to engine memory. */
typedef struct gpcl_gpc_encoder {
  gpcl_call *call;
  gpcl_gpc_format format;
  gpcl_points points;
  uint32_t offsets[GPCL_MAX_FRAME_FIELDS]; /* of each field in `points` */
  uint32_t kept;                           /* of the points: finite, and not marked as dropped */
  const gpcl_gpc_tables *tables;
  uint64_t *cells;
  uint64_t *rests;
  uint32_t *order; /* the entries of the frame's points, in the tree's order */
  uint64_t *sorted_cells;
} gpcl_gpc_encoder;

/* Codes all the points as they lie, for a layout that is a sequence. They must have no markers.
 * Makes every choice that depends on them, and sets `kept`. */
gpcl_status gpcl_gpc_code_sequence(gpcl_gpc_encoder *encoder, gpcl_gpc_coded *coded);

/* The first half of coding a tree: surveys, sorts and merges the points. */
gpcl_status gpcl_gpc_arrange(gpcl_gpc_encoder *encoder);

/* The second half. For a context tree, the format's `nodes` must be set in between. */
gpcl_status gpcl_gpc_code_tree(gpcl_gpc_encoder *encoder, gpcl_gpc_coded *coded);

/* Tries the layouts that lose the order, and leaves the encoder as the smallest one did. */
gpcl_status gpcl_gpc_code_smallest(gpcl_gpc_encoder *encoder, gpcl_gpc_coded *coded);

/* Plans the streams for the header's count of points. */
static inline gpcl_status gpcl_gpc_plan_frame(const gpcl_gpc_encoder *encoder,
                                              gpcl_gpc_plan *plan) {
  if (gpcl_gpc_make_plan(&encoder->format, plan))
    return GPCL_OK;
  return GPCL_FAIL(encoder->call->error, GPCL_ERROR_LIMIT,
                   "%zu points of %u numbers are too many for one frame; split the cloud",
                   encoder->format.header.points, plan->channels);
}

/* Counts the points that are finite and not marked as dropped. */
gpcl_status gpcl_gpc_count_kept(gpcl_call *call, const gpcl_points *points, uint32_t *kept);

/* Makes every choice that depends on the points: `kept`, and all of the format but its sizes. */
gpcl_status gpcl_gpc_survey(gpcl_gpc_encoder *encoder);

/* Some of the points, in host memory. */
typedef struct gpcl_gpc_sample {
  const uint8_t *points;
  const gpcl_layout *layout;
  uint32_t count;
} gpcl_gpc_sample;

/* Picks the model for heights, once the axes are laid out. */
void gpcl_gpc_choose_heights(gpcl_gpc_format *format, const gpcl_gpc_sample *sample);

/* Sets `order`. */
gpcl_status gpcl_gpc_sort(gpcl_gpc_encoder *encoder);

/* Keeps in `order` the first point of each position, and lowers the header's count. */
gpcl_status gpcl_gpc_merge(gpcl_gpc_encoder *encoder);

#endif
