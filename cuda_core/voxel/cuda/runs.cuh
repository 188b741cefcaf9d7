/* Segmented reductions within a warp. Consecutive points of one voxel are added up first, and only
 * their total goes to memory: with large leaves, atomics on a few crowded voxels are the limit. */
#ifndef GPCL_VOXEL_CUDA_RUNS_CUH
#define GPCL_VOXEL_CUDA_RUNS_CUH

#include "voxel/cuda/phases.cuh"

/* A run is a sequence of adjacent lanes with the same bucket. */
typedef struct gpcl_run {
  uint32_t left;    /* lanes from this one to the run's end */
  uint32_t longest; /* of the warp's runs */
  bool leads;       /* the first lane of a run of points that are in a bucket */
} gpcl_run;

GPCL_RULE gpcl_run gpcl_find_run(uint32_t bucket) {
  const uint32_t before = __shfl_up_sync(GPCL_WHOLE_WARP, bucket, 1);
  const bool starts = GPCL_LANE == 0 || bucket != before || bucket == GPCL_NONE;
  const uint32_t later_starts = __ballot_sync(GPCL_WHOLE_WARP, starts) >> GPCL_LANE >> 1;
  const uint32_t left = later_starts ? (uint32_t)__ffs(later_starts) : GPCL_WARP - GPCL_LANE;
  const gpcl_run run = {left, gpcl_warp_max(left), starts && bucket != GPCL_NONE};
  return run;
}

GPCL_RULE void gpcl_add_run(const gpcl_run *run, int64_t addend, int64_t *sum) {
  for (uint32_t distance = 1; distance < run->longest; distance *= 2) {
    const int64_t later = __shfl_down_sync(GPCL_WHOLE_WARP, (long long)addend, distance);
    addend += distance < run->left ? later : 0;
  }
  if (run->leads)
    atomicAdd((unsigned long long *)sum, (unsigned long long)addend);
}

GPCL_RULE void gpcl_max_of_run(const gpcl_run *run, uint32_t magnitude, uint32_t *largest) {
  for (uint32_t distance = 1; distance < run->longest; distance *= 2) {
    const uint32_t later = __shfl_down_sync(GPCL_WHOLE_WARP, magnitude, distance);
    magnitude = distance < run->left ? max(magnitude, later) : magnitude;
  }
  if (run->leads)
    atomicMax(largest, magnitude);
}

#define GPCL_QUAD 4u

/* Adds each run to `sums[GPCL_QUAD * its bucket]`. A quad is four lanes that share four points.
 * Each of its lanes has one of the `addends` of each point, and the `buckets` of all four; `bucket`
 * is that of the lane's own point. */
GPCL_RULE void gpcl_add_quad_runs(uint32_t bucket, const uint32_t *buckets, const int64_t *addends,
                                  int64_t *sums) {
  const uint32_t next = __shfl_down_sync(GPCL_WHOLE_WARP, bucket, 1);
  const uint32_t ends = __ballot_sync(GPCL_WHOLE_WARP, next != bucket) | 1u << (GPCL_WARP - 1);
  const uint32_t first = GPCL_LANE / GPCL_QUAD * GPCL_QUAD, own_ends = ends >> first;
  int64_t open = 0; /* the sum of the run that goes on into the next quad */
  GPCL_UNROLL
  for (uint32_t j = 0; j < GPCL_QUAD; j++)
    open = own_ends >> j & 1 ? 0 : open + addends[j];
  const uint32_t unbroken = min(__clz(ends << (GPCL_WARP - GPCL_QUAD - first)), first);
  GPCL_UNROLL
  for (uint32_t distance = GPCL_QUAD; distance < GPCL_WARP; distance *= 2) {
    const int64_t earlier = __shfl_up_sync(GPCL_WHOLE_WARP, (long long)open, distance);
    open += distance <= unbroken ? earlier : 0;
  }
  /* Start with the sum of a run that began in an earlier quad. The first quad's shuffle wraps
   * around to the last quad, which leaves no run open, and so gets zero.
   */
  int64_t sum = __shfl_sync(GPCL_WHOLE_WARP, (long long)open, GPCL_LANE - GPCL_QUAD);
  GPCL_UNROLL
  for (uint32_t j = 0; j < GPCL_QUAD; j++) {
    sum += addends[j];
    if (own_ends >> j & 1 && buckets[j] != GPCL_NONE)
      atomicAdd((unsigned long long *)sums + (uint64_t)buckets[j] * GPCL_QUAD,
                (unsigned long long)sum);
    sum = own_ends >> j & 1 ? 0 : sum;
  }
}

#endif
