/* The k nearest neighbours in a batch of small clouds, by brute force. A warp serves one query, and
 * measures 32 points at a time. The cloud stays in cache, so instruction issue bounds it. */
#include "batch/point.h"
#include "neighbours/warp_walk.cuh"

/* Loads of 32 points that are in flight together. */
#define GPCL_SCAN_ROUNDS 4u

/* Each lane keeps `rows` candidates, laid out as gpcl_find_keys() in search.cu describes. */
GPCL_RULE void gpcl_warp_scan(const gpcl_scan_args *args, int rows) {
  const gpcl_batch_shape *shape = &args->shape;
  const uint32_t i = gpcl_warp_item(), unused = rows * GPCL_WARP - args->k;
  if (i >= shape->rows[GPCL_CENTRE_SIDE])
    return;
  const gpcl_batch_point query =
      gpcl_read_batch_point(args->queries, shape->width[GPCL_CENTRE_SIDE], i);
  const gpcl_batch_range cloud =
      gpcl_batch_rows(args->starts, shape, GPCL_POINT_SIDE,
                      gpcl_batch_cloud_of(args->starts, shape, GPCL_CENTRE_SIDE, i));
  const uint32_t count = gpcl_batch_is_finite(query) ? cloud.end - cloud.begin : 0;
  uint64_t keys[GPCL_MOST_KEY_ROWS], bound = GPCL_NO_KEY;
  GPCL_UNROLL
  for (int row = 0; row < rows; row++)
    keys[row] = row * GPCL_WARP + GPCL_LANE < unused ? 0 : GPCL_NO_KEY;
  for (uint32_t first = 0; first < count; first += GPCL_SCAN_ROUNDS * GPCL_WARP) {
    uint64_t offered[GPCL_SCAN_ROUNDS];
    GPCL_UNROLL
    for (uint32_t round = 0; round < GPCL_SCAN_ROUNDS; round++) {
      const uint32_t index = first + round * GPCL_WARP + GPCL_LANE;
      const gpcl_batch_point point = gpcl_read_batch_point(
          args->points, shape->width[GPCL_POINT_SIDE], cloud.begin + min(index, count - 1));
      const uint32_t distance = gpcl_float_bits(gpcl_batch_distance(point, query));
      offered[round] = index < count && gpcl_batch_is_finite(point)
                           ? gpcl_make_key(distance, index, true)
                           : GPCL_NO_KEY;
    }
    GPCL_UNROLL
    for (uint32_t round = 0; round < GPCL_SCAN_ROUNDS; round++)
      bound = gpcl_offer_keys(keys, rows, offered[round], bound, true);
  }
  GPCL_UNROLL
  for (int row = 0; row < rows; row++) {
    const uint32_t slot = row * GPCL_WARP + GPCL_LANE - unused;
    if (slot >= args->k)
      continue;
    args->indices[i * args->k + slot] = (uint32_t)keys[row];
    args->distances[i * args->k + slot] = min((uint32_t)(keys[row] >> 32), GPCL_FLOAT_INFINITY);
  }
}

GPCL_ENTRY(GPCL_SEARCH_THREADS) warp_scan_32(const gpcl_scan_args args) {
  gpcl_warp_scan(&args, 1);
}

GPCL_ENTRY(GPCL_SEARCH_THREADS) warp_scan_64(const gpcl_scan_args args) {
  gpcl_warp_scan(&args, 2);
}
