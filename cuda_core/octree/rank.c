#include "octree/rank.h"

#include "backend/gpu/gpu.h"

/* Enough to fill a large GPU; each group reads the counts of all before it. */
#define MOST_GROUPS 2048u

gpcl_status gpcl_rank_markers(gpcl_engine *engine, const uint8_t *markers, const uint32_t *through,
                              uint32_t count, uint32_t *ranks) {
  if (gpcl_runs_on_host(engine)) {
    uint32_t rank = 0;
    for (uint32_t i = 0; i < count; i++) {
      ranks[i] = rank;
      rank += markers[through ? through[i] : i];
    }
    ranks[count] = rank;
    return GPCL_OK;
  }
  const uint32_t round = GPCL_GROUP_SIZE * GPCL_OCTREE_RUN;
  gpcl_octree_rank_span_args args = {.markers = markers,
                                     .through = through,
                                     .ranks = ranks,
                                     .count = count,
                                     .span =
                                         GPCL_DIVIDE_UP(count + 1, round * MOST_GROUPS) * round};
  const uint32_t groups = GPCL_DIVIDE_UP(count + 1, args.span);
  GPCL_TRY(GPCL_SCRATCH(engine, MOST_GROUPS, &args.of_group));
  GPCL_TRY(gpcl_gpu_launch_groups(engine, GPCL_KERNEL_octree_count_span, groups, &args));
  return gpcl_gpu_launch_groups(engine, GPCL_KERNEL_octree_rank_span, groups, &args);
}
