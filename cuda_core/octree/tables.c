/* What an octree tells of its nodes and leaves. */
#include "neighbours/build.h"
#include "neighbours/heavy.h"
#include "octree/octree.h"

gpcl_status gpcl_add_octree_result(gpcl_call *call, const gpcl_octree_job *job, int output,
                                   uint32_t count, void *pointer) {
  const struct gpcl_output *wanted = &job->request->outputs[output];
  gpcl_array *array = wanted->array;
  if (!array)
    return GPCL_OK;
  if (call->cuda)
    GPCL_TRY(call->cuda->table->check_memory(call->cuda, wanted->name, array->data,
                                             GPCL_MIN(array->capacity, count) * wanted->size,
                                             array->memory));
  return gpcl_add_result(call, array, wanted->name, (uint32_t)wanted->size, gpcl_exactly(count),
                         pointer);
}

static gpcl_status deliver(gpcl_call *call) {
  const gpcl_tally *tally;
  return gpcl_deliver(call, gpcl_exactly(0), &tally);
}

gpcl_status gpcl_run_octree_level(gpcl_call *call, const void *argument) {
  const gpcl_octree_job *job = argument;
  gpcl_octree *octree = job->octree;
  gpcl_engine *engine = call->engine;
  gpcl_octree_describe_node_args args = {.layout = octree->layout,
                                         .first = octree->head[job->level],
                                         .level = job->level,
                                         .depth = octree->cube.depth};
  const uint32_t nodes = octree->head[job->level + 1] - args.first;
  void *const results[] = {&args.keys,     &args.labels, &args.parents,
                           &args.children, &args.leaves, &args.neighbours};
  for (int i = 0; i < (int)(sizeof results / sizeof *results); i++)
    GPCL_TRY(gpcl_add_octree_result(call, job, i, nodes, results[i]));
  GPCL_TRY(gpcl_find_resident(call, &octree->nodes, &args.data));
  GPCL_TRY(
      engine->table->launch(engine, GPCL_KERNEL_octree_describe_node, gpcl_exactly(nodes), &args));
  if (args.neighbours)
    GPCL_TRY(engine->table->launch(engine, GPCL_KERNEL_octree_find_neighbour,
                                   gpcl_exactly(nodes * GPCL_OCTREE_NEIGHBOURS), &args));
  return deliver(call);
}

gpcl_status gpcl_run_octree_leaves(gpcl_call *call, const void *argument) {
  const gpcl_octree_job *job = argument;
  gpcl_octree *octree = job->octree;
  gpcl_octree_describe_leaf_args args = {.layout = octree->layout};
  GPCL_TRY(gpcl_add_octree_result(call, job, 0, octree->leaves, &args.keys));
  GPCL_TRY(gpcl_add_octree_result(call, job, 1, octree->leaves, &args.levels));
  GPCL_TRY(gpcl_add_octree_result(call, job, 2, octree->leaves, &args.counts));
  GPCL_TRY(gpcl_find_resident(call, &octree->nodes, &args.data));
  GPCL_TRY(call->engine->table->launch(call->engine, GPCL_KERNEL_octree_describe_leaf,
                                       gpcl_exactly(octree->head[octree->cube.depth + 1]), &args));
  return deliver(call);
}

static gpcl_status average_element(gpcl_engine *engine, uint32_t leaves,
                                   gpcl_octree_average_args args) {
  const uint32_t pieces = args.shape.count / GPCL_OCTREE_PIECE;
  for (args.pass = GPCL_SCALE_PIECES; args.pass <= GPCL_SUM_LEAVES; args.pass++) {
    const bool of_leaves = args.pass == GPCL_SCALE_LEAVES || args.pass == GPCL_SUM_LEAVES;
    const gpcl_extent items = of_leaves ? gpcl_heavy_items(engine, &leaves, GPCL_FAN)
                                        : gpcl_heavy_items(engine, &pieces, GPCL_OCTREE_PIECE);
    GPCL_TRY(engine->table->launch(engine, GPCL_KERNEL_octree_average, items, &args));
  }
  return GPCL_OK;
}

gpcl_status gpcl_run_octree_means(gpcl_call *call, const void *argument) {
  const gpcl_octree_job *job = argument;
  gpcl_octree *octree = job->octree;
  gpcl_octree_average_args args = {
      .shape = octree->index.shape,
      .element = {0, (uint16_t)gpcl_real_size(octree->cube.wide), GPCL_REAL},
      .mean_stride = (uint32_t)job->request->outputs[0].size};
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
  args.begin = GPCL_OCTREE_PART(const uint32_t, data, octree->layout.begin);
  GPCL_TRY(GPCL_SCRATCH(call->engine, args.shape.count / GPCL_OCTREE_PIECE, &args.largest));
  GPCL_TRY(GPCL_SCRATCH(call->engine, args.shape.count / GPCL_OCTREE_PIECE, &args.sums));
  GPCL_TRY(gpcl_add_octree_result(call, job, 0, octree->leaves, &args.means));
  for (uint32_t done = 0; done < args.mean_stride; done += args.element.size) {
    GPCL_TRY(average_element(call->engine, octree->leaves, args));
    args.element.offset += job->field ? args.element.size : 1;
    args.means += args.element.size;
  }
  return deliver(call);
}
