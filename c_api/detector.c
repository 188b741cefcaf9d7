/* A detector's voxels. */
#include "detector/detector.h"
#include "batches.h"
#include "rows.h"

#include <float.h>

#define WORD sizeof(uint32_t)

_Static_assert(GPCL_MAX_DETECTOR_CELLS == 1 << GPCL_DETECTOR_AXIS_BITS, "a cell must fit its key");

static gpcl_status make_grid(gpcl_error *error, const gpcl_detector_options *options,
                             gpcl_detector_grid *grid) {
  grid->columns = options->batch_column ? 4 : 3;
  for (int axis = 0; axis < 3; axis++) {
    const double size = options->voxel_size[axis];
    const double low = options->range[axis], high = options->range[3 + axis];
    const char name = "xyz"[axis];
    if (!(size >= GPCL_MIN_LEAF && size <= FLT_MAX))
      return GPCL_REFUSE(error, "the voxel size in %c is %g; it must be from %g to %g", name, size,
                         GPCL_MIN_LEAF, FLT_MAX);
    if (!(-FLT_MAX <= low && low < high && high <= FLT_MAX))
      return GPCL_REFUSE(error,
                         "the range in %c is from %g to %g; it must be finite and rise: give the "
                         "low x, y and z, then the high",
                         name, low, high);
    grid->low[axis] = (float)low;
    grid->size[axis] = (float)size;
    const float cells = roundf(((float)high - (float)low) / (float)size);
    if (cells < 1)
      return GPCL_REFUSE(error, "the range in %c, from %g to %g, is less than half a voxel of %g",
                         name, low, high, size);
    if (cells > (float)GPCL_MAX_DETECTOR_CELLS)
      return GPCL_FAIL(
          error, GPCL_ERROR_LIMIT,
          "%g cells in %c are past the limit of %zu; use larger voxels or a smaller range", cells,
          name, GPCL_MAX_DETECTOR_CELLS);
    grid->cells[axis] = cells;
  }
  return GPCL_OK;
}

static gpcl_status check_grid(gpcl_error *error, const void *options, const gpcl_input *input) {
  (void)input;
  gpcl_detector_grid unused;
  return make_grid(error, options, &unused);
}

static const gpcl_parameter parameters[] = {
    {"voxel_size", "a cell's edges", GPCL_MEMBER(gpcl_detector_options, voxel_size),
     .is_required = true},
    {"range", "the grid's low corner, then its high one", GPCL_MEMBER(gpcl_detector_options, range),
     .is_required = true},
    {"max_points", "the points that a voxel keeps; 0 for all",
     GPCL_MEMBER(gpcl_detector_options, max_points)},
    {"max_voxels", "the voxels that a cloud keeps; 0 for all",
     GPCL_MEMBER(gpcl_detector_options, max_voxels)},
    {"batch_column", "start coordinates with the number of the cloud",
     GPCL_MEMBER(gpcl_detector_options, batch_column)},
    {0}};

/* The defaults are SECOND's for KITTI. From host memory a GPU gains as little as on a simple pass,
 * because the padded voxels must come back. */
const gpcl_row gpcl_hard_voxelize_row = {
    .about = {.name = "hard_voxelize",
              .help = "collect the first points of each cell, as a detector does",
              GPCL_OPTIONS(gpcl_detector_options, .voxel_size = {0.05, 0.05, 0.1},
                           .range = {0, -40, -3, 70.4, 40, 1}, .max_points = 5,
                           .max_voxels = 40000)},
    .parameters = parameters,
    .check = check_grid,
    .log_name = "hard voxelisation",
    .cost = GPCL_ONE_PASS,
    .run = gpcl_run_hard_voxelize};

static gpcl_status set_caps(gpcl_error *error, const gpcl_batch *points,
                            const gpcl_detector_options *options, gpcl_detector_job *job) {
  job->max_points = options->max_points ? options->max_points : GPCL_NONE;
  job->max_voxels = options->max_voxels ? options->max_voxels : GPCL_NONE;
  job->most_voxels = (uint32_t)GPCL_MIN(points->count, (uint64_t)points->clouds * job->max_voxels);
  if (!job->outputs->voxels && !job->outputs->slot_of_point)
    return GPCL_OK;
  if (options->max_points == 0)
    return GPCL_REFUSE(error, "max_points is 0, but voxels and slot_of_point need a cap on points");
  /* One voxel's bytes must fit 32 bits even if there is none. */
  const size_t floats = options->max_points * points->width;
  return gpcl_check_product(error, GPCL_MAX(job->most_voxels, 2u), floats, "padded voxels");
}

gpcl_status gpcl_hard_voxelize(gpcl_context *context, const gpcl_batch *points,
                               const gpcl_detector_options *options,
                               const gpcl_detector_voxels *outputs) {
  GPCL_TRY(gpcl_begin(context));
  GPCL_HOLD(context, points, options, outputs);
  gpcl_error *error = &context->error;
  GPCL_TRY(gpcl_check_given(error, options, "options"));
  GPCL_TRY(gpcl_check_given(error, outputs, "outputs"));
  GPCL_TRY(gpcl_check_given(error, points, "points"));
  gpcl_detector_job job = {.outputs = outputs};
  GPCL_TRY(make_grid(error, options, &job.grid));
  const size_t coordinates = job.grid.columns * WORD;
  gpcl_request request = {
      GPCL_REQUEST_FROM(gpcl_hard_voxelize_row),
      .outputs = {{outputs->voxels, options->max_points * points->width * WORD, WORD, "voxels"},
                  {outputs->coordinates, coordinates, WORD, "coordinates"},
                  GPCL_WORDS_OUTPUT(outputs, counts),
                  {outputs->coordinates_of_point, coordinates, WORD, "coordinates_of_point"},
                  GPCL_WORDS_OUTPUT(outputs, voxel_of_point),
                  GPCL_WORDS_OUTPUT(outputs, slot_of_point)},
      .job = &job};
  GPCL_TRY(gpcl_add_positions(error, points, "points", GPCL_POINT_SIDE, &job.input, &request));
  GPCL_TRY(set_caps(error, points, options, &job));
  GPCL_TRY(gpcl_check_output_arrays(error, &request));
  return gpcl_dispatch(context, &request);
}
