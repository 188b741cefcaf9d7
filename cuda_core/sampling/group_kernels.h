/* Farthest point sampling on any GPU: a group for each cloud. */
#ifndef GPCL_SAMPLING_GROUP_KERNELS_H
#define GPCL_SAMPLING_GROUP_KERNELS_H

#include "backend/gpu/group.h"
#include "sampling/kernels.h"

#define GPCL_SAMPLING_GROUP_KERNELS(X) X(sampling_by_group, 7)

typedef gpcl_sampling_args gpcl_sampling_by_group_args;

#ifndef GPCL_ON_HOST

GPCL_RULE void gpcl_sampling_by_group(const gpcl_sampling_args *args, GPCL_LOCAL uint32_t *words) {
  const gpcl_sampling_plan plan = gpcl_sampling_plan_for(args, GPCL_GROUP);
  const gpcl_batch_range mine = {GPCL_THREAD, plan.tiles};
  uint32_t row = args->clouds[GPCL_GROUP].first_finite;
  for (uint32_t sample = plan.samples.begin; sample < plan.samples.end; sample++) {
    if (GPCL_THREAD == 0)
      gpcl_sampling_record(args, &plan, sample, row);
    const uint64_t claim =
        gpcl_sampling_update(args, &plan, gpcl_sampling_site(args, row), mine, GPCL_GROUP_SIZE);
    row = gpcl_sampling_winner(gpcl_group_min(claim, words), row);
  }
}

#endif

#endif
