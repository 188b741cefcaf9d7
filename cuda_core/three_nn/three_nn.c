/* The three nearest points of each centre. The CPU searches a tree for each cloud. So does a GPU if
 * the clouds are large and the host knows their sizes; otherwise it scans them in one launch. */
#include "three_nn/three_nn.h"

#include "context/result.h"
#include "neighbours/batch.h"
#include "three_nn/cuda_kernels.h"

static bool takes_trees(const gpcl_engine *engine, const gpcl_batch_source *source) {
  return !source->bad_sizes && (gpcl_runs_on_host(engine) || !gpcl_scan_beats_trees(source));
}

static gpcl_status scan(gpcl_engine *engine, const gpcl_three_args *args) {
  const uint32_t centres = args->shape.rows[GPCL_CENTRE_SIDE];
  if (!gpcl_runs_tuned(engine, GPCL_BACKEND_CUDA))
    return gpcl_launch(engine, &gpcl_three_scan_kernel, gpcl_exactly(centres), args);
  const gpcl_launch_shape shape = {.blocks = GPCL_DIVIDE_UP(centres, GPCL_THREE_CENTRES_PER_BLOCK),
                                   .threads = GPCL_THREE_THREADS};
  return gpcl_launch_blocks(engine, &gpcl_three_scan_in_lanes_kernel, shape, args);
}

gpcl_status gpcl_run_three_nn(gpcl_call *call, const void *argument) {
  const gpcl_three_nn_job *job = argument;
  gpcl_engine *engine = call->engine;
  gpcl_batch_source source;
  GPCL_TRY(gpcl_stage_batch(call, &job->input, &source));
  const uint32_t slots = GPCL_THREE * source.shape.rows[GPCL_CENTRE_SIDE];
  gpcl_three_args args = {.points = source.data[GPCL_POINT_SIDE],
                          .centres = source.data[GPCL_CENTRE_SIDE],
                          .starts = source.starts,
                          .shape = source.shape,
                          .index_whole_batch = job->index_whole_batch};
  GPCL_TRY(gpcl_add_exact_words(call, job->distances, "distances", slots, &args.distances));
  GPCL_TRY(gpcl_add_exact_words(call, job->indices, "indices", slots, &args.indices));
  if (takes_trees(engine, &source)) {
    const gpcl_cloud_search search = {
        .k = GPCL_THREE, .indices = args.indices, .distances = (uint8_t *)args.distances};
    GPCL_TRY(gpcl_search_each_cloud(engine, &source, &search));
    GPCL_TRY(gpcl_launch(engine, &gpcl_three_convert_kernel, gpcl_exactly(slots), &args));
  } else {
    GPCL_TRY(scan(engine, &args));
  }
  /* The bits of -1 are also those of a NaN. */
  return gpcl_deliver_batch(call, &source, GPCL_NONE);
}

size_t gpcl_three_nn_workspace(size_t clouds, size_t points) {
  return gpcl_batch_workspace(clouds) + gpcl_search_workspace(points);
}
