#include "primitives/prefix_sum.h"

#include "common/bits.h"
#include "primitives/prefix_sum_group_kernels.h"

/* Enough to fill a large GPU, and few enough that each can add up the totals of all before it. */
#define MOST_GROUPS 2048u

/* One thread does it, in one pass: sharing it would take two. */
GPCL_RULE void sum_on_cpu(gpcl_addends addends, uint32_t size, uint32_t *sums) {
  uint32_t sum = 0;
  for (uint32_t i = 0; i < addends.count; i++) {
    const size_t at = addends.order ? addends.order[i] : i;
    const uint32_t addend = (uint32_t)gpcl_load((const uint8_t *)addends.values + at * size, size);
    sums[i] = sum;
    sum += addend;
  }
  sums[addends.count] = sum;
}

gpcl_status gpcl_prefix_sum(gpcl_engine *engine, gpcl_addends addends, uint32_t *sums) {
  if (gpcl_runs_on_host(engine)) {
    if (addends.size == 1)
      sum_on_cpu(addends, 1, sums);
    else
      sum_on_cpu(addends, 4, sums);
    return GPCL_OK;
  }
  const gpcl_spans spans = gpcl_cut_into_spans(addends.count + 1, MOST_GROUPS);
  gpcl_prefix_sum_args args = {.values = addends.values,
                               .order = addends.order,
                               .sums = sums,
                               .size = addends.size,
                               .count = addends.count + 1,
                               .span = spans.size};
  const gpcl_pool_mark mark = gpcl_mark_scratch(engine);
  GPCL_TRY(GPCL_SCRATCH(engine, MOST_GROUPS, &args.of_group));
  GPCL_TRY(gpcl_launch_groups(engine, &gpcl_sum_within_span_kernel, spans.groups, &args));
  if (spans.groups > 1)
    GPCL_TRY(gpcl_launch_groups(engine, &gpcl_add_earlier_spans_kernel, spans.groups, &args));
  gpcl_release_scratch(engine, mark);
  return GPCL_OK;
}
