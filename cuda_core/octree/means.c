/* The mean of a field, or of the positions, in each leaf. */
#include "context/deliver.h"
#include "octree/mean_kernels.h"
#include "octree/octree.h"

static gpcl_status average_element(gpcl_engine *engine, uint32_t leaves,
                                   gpcl_octree_average_args args) {
  const uint32_t segments = args.shape.count / GPCL_OCTREE_SEGMENT;
  for (args.pass = GPCL_SCALE_SEGMENTS; args.pass <= GPCL_SUM_LEAVES; args.pass++) {
    const bool of_leaves = args.pass == GPCL_SCALE_LEAVES || args.pass == GPCL_SUM_LEAVES;
    const gpcl_extent items = of_leaves ? gpcl_weighted(leaves, GPCL_FANOUT)
                                        : gpcl_weighted(segments, GPCL_OCTREE_SEGMENT);
    GPCL_TRY(gpcl_launch(engine, &gpcl_octree_average_kernel, items, &args));
  }
  return GPCL_OK;
}

uint32_t gpcl_octree_mean_size(const gpcl_octree_means_job *job) {
  return job->field ? (uint32_t)gpcl_field_bytes(job->field)
                    : 3 * gpcl_real_size(job->octree->cube.is_double);
}

gpcl_status gpcl_run_octree_means(gpcl_call *call, const void *argument) {
  const gpcl_octree_means_job *job = argument;
  gpcl_octree *octree = job->octree;
  gpcl_octree_average_args args = {
      .shape = octree->index.shape,
      .element = {0, (uint16_t)gpcl_real_size(octree->cube.is_double), GPCL_REAL},
      .mean_stride = gpcl_octree_mean_size(job)};
  if (job->field) {
    gpcl_footprint needed = {0};
    gpcl_need_bytes(&needed, job->field->offset, gpcl_field_bytes(job->field));
    gpcl_source source;
    GPCL_TRY(gpcl_stage(call, &job->input, needed, &source));
    args.points = source.points.data;
    args.stride = source.points.layout.stride;
    args.element = gpcl_staged_element(&source, job->field);
  }
  const uint8_t *data;
  GPCL_TRY(gpcl_find_resident(call, &octree->nodes, &data));
  GPCL_TRY(gpcl_find_resident(call, &octree->index.memory, &args.tree));
  args.begin = GPCL_OCTREE_ARRAY(const uint32_t, data, octree->layout.begin);
  GPCL_TRY(GPCL_SCRATCH(call->engine, args.shape.count / GPCL_OCTREE_SEGMENT, &args.largest));
  GPCL_TRY(GPCL_SCRATCH(call->engine, args.shape.count / GPCL_OCTREE_SEGMENT, &args.sums));
  GPCL_TRY(gpcl_add_exact_result(call, job->means, "means", args.mean_stride, octree->leaves,
                                 &args.means));
  for (uint32_t done = 0; done < args.mean_stride; done += args.element.size) {
    GPCL_TRY(average_element(call->engine, octree->leaves, args));
    args.element.offset += job->field ? args.element.size : 1;
    args.means += args.element.size;
  }
  return gpcl_deliver(call);
}
