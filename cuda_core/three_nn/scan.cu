/* With a thread for each centre, a batch of the usual size leaves most of a GPU idle, and the
 * latency of loads bounds the scan. So several lanes share a centre's points, and then merge their
 * lists. */
#include "backend/cuda/entry.cuh"
#include "three_nn/cuda_kernels.h"

GPCL_ENTRY(GPCL_THREE_THREADS) three_scan_in_lanes(const gpcl_three_args args) {
  const uint32_t centres = args.shape.rows[GPCL_CENTRE_SIDE], lane = threadIdx.x % GPCL_THREE_LANES;
  const uint32_t own = blockIdx.x * GPCL_THREE_CENTRES_PER_BLOCK + threadIdx.x / GPCL_THREE_LANES;
  const uint32_t centre = min(own, centres - 1); /* the shuffles need every lane */
  const gpcl_batch_range rows = gpcl_three_rows(&args, centre);
  gpcl_three_best best = gpcl_three_scan_part(&args, centre, rows, lane, GPCL_THREE_LANES);
  GPCL_UNROLL
  for (uint32_t slot = 0; slot < GPCL_THREE; slot++) {
    const unsigned long long head = (unsigned long long)best.squares[0] << 32 | best.indices[0];
    unsigned long long least = head;
    GPCL_UNROLL
    for (uint32_t distance = GPCL_THREE_LANES / 2; distance > 0; distance /= 2)
      least = min(least, __shfl_xor_sync(GPCL_WHOLE_WARP, least, distance));
    if (lane == slot && own < centres)
      gpcl_three_write(&args, GPCL_THREE * centre + slot, rows, (uint32_t)least,
                       (uint32_t)(least >> 32));
    /* The lane that had the nearest point moves on to its next. */
    GPCL_UNROLL
    for (uint32_t later = 1; later < GPCL_THREE && head == least; later++) {
      best.squares[later - 1] = best.squares[later];
      best.indices[later - 1] = best.indices[later];
    }
  }
}
