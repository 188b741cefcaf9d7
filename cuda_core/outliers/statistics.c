/* The sums must have the bits of PCL's, which adds the mean distances in input order. Doing that on
 * the host takes as long as a GPU takes to find them. But floats added in a double seldom round at
 * all, and an exact sum is the same in any order. So a GPU adds them in parallel, and the host
 * repeats the sum in order only if it cannot be proved exact. */
#include "outliers/statistics.h"

#include "outliers/kernels.h"
#include "primitives/reduce.h"

/* The threads that each make a partial sum. */
#define GPU_PARTS 2048u

/* A sum below this multiple of its smallest term is exact. Every term is a multiple of the smallest
 * one's ulp, which is more than 2^-24 of that term, and a double holds 2^53 such units. */
#define EXACT_RANGE 0x1p29

static gpcl_status sum_on_gpu(gpcl_engine *engine, const float *means, uint32_t count,
                              gpcl_outlier_sums *total, bool *is_exact) {
  const uint32_t items = GPCL_MIN(count, GPU_PARTS);
  gpcl_outlier_sums *parts;
  GPCL_TRY(GPCL_SCRATCH(engine, items, &parts));
  GPCL_TRY(GPCL_LAUNCH(engine, sum_outlier_means, gpcl_exactly(items), .means = means,
                       .sums = parts, .count = count, .items = items));
  enum { SUM, LEAST = SUM + 2, COUNTED = LEAST + 2, COLUMNS };
  const gpcl_table table = {
      .rows = parts,
      .row_count = items,
      .stride = sizeof *parts,
      .column_count = COLUMNS,
      .columns = {{offsetof(gpcl_outlier_sums, sum[0]), 8, GPCL_SUM_OF_DOUBLES},
                  {offsetof(gpcl_outlier_sums, sum[1]), 8, GPCL_SUM_OF_DOUBLES},
                  {offsetof(gpcl_outlier_sums, least[0]), 4, GPCL_MINIMUM},
                  {offsetof(gpcl_outlier_sums, least[1]), 4, GPCL_MINIMUM},
                  {offsetof(gpcl_outlier_sums, counted), 8, GPCL_SUM_OF_INTEGERS}}};
  uint64_t results[COLUMNS];
  GPCL_TRY(gpcl_reduce_to_host(engine, &table, results));
  total->counted = results[COUNTED];
  *is_exact = true;
  for (int power = 0; power < 2; power++) {
    total->sum[power] = results[SUM + power];
    *is_exact &=
        gpcl_as_double(total->sum[power]) < gpcl_as_float(results[LEAST + power]) * EXACT_RANGE;
  }
  return GPCL_OK;
}

static gpcl_status sum_in_order(gpcl_call *call, const float *means, uint32_t count,
                                gpcl_outlier_sums *total) {
  if (call->engine != call->host) {
    float *copy;
    GPCL_TRY(gpcl_take(call->engine, GPCL_POOL_STAGING, count * sizeof *copy, &copy));
    GPCL_TRY(gpcl_read_back(call->engine, copy, means, count * sizeof *copy));
    means = copy;
  }
  gpcl_sum_outlier_means(0, &(gpcl_sum_outlier_means_args){means, total, count, 1});
  return GPCL_OK;
}

gpcl_status gpcl_find_statistics(gpcl_call *call, const float *means, uint32_t count,
                                 double multiplier, gpcl_outlier_statistics *statistics) {
  gpcl_outlier_sums total;
  bool is_exact = false;
  if (call->engine != call->host)
    GPCL_TRY(sum_on_gpu(call->engine, means, count, &total, &is_exact));
  if (!is_exact)
    GPCL_TRY(sum_in_order(call, means, count, &total));
  const double sum = gpcl_as_double(total.sum[0]), squares = gpcl_as_double(total.sum[1]);
  const double counted = (double)total.counted, mean = counted > 0 ? sum / counted : NAN;
  const double variance = counted > 1 ? (squares - sum * sum / counted) / (counted - 1) : NAN;
  const double deviation = variance >= 0 ? sqrt(variance) : NAN;
  *statistics = (gpcl_outlier_statistics){mean, deviation, mean + multiplier * deviation};
  return GPCL_OK;
}
