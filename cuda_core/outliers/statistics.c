/* PCL adds the means up in input order, which takes the host as long as a GPU takes to find them.
 * But floats summed in a double seldom round at all, and then any order gives PCL's bits. */
#include "outliers/statistics.h"

#define GPU_PARTS 2048u

/* Every term is a multiple of the least one's last place, which is more than 2^-24 of it. A double
 * holds 2^53 such places. */
#define EXACT_RANGE 0x1p29

static gpcl_status sum_on_gpu(gpcl_engine *engine, const float *means, uint32_t count,
                              gpcl_outlier_sums *total, bool *is_exact) {
  const uint32_t items = GPCL_MIN(count, GPU_PARTS);
  gpcl_outlier_sums *sums, *parts;
  GPCL_TRY(GPCL_SCRATCH(engine, items, &sums));
  GPCL_TRY(gpcl_take(engine, GPCL_POOL_STAGING, items * sizeof *parts, &parts));
  GPCL_TRY(GPCL_LAUNCH(engine, sum_outlier_means, gpcl_exactly(items), .means = means, .sums = sums,
                       .count = count, .items = items));
  GPCL_TRY(gpcl_read_back(engine, parts, sums, items * sizeof *parts));
  double sum[2] = {0, 0};
  float least[2] = {INFINITY, INFINITY};
  total->counted = 0;
  for (uint32_t i = 0; i < items; i++) {
    for (int power = 0; power < 2; power++) {
      sum[power] += gpcl_as_double(parts[i].sum[power]);
      least[power] = GPCL_MIN(least[power], parts[i].least[power]);
    }
    total->counted += parts[i].counted;
  }
  total->sum[0] = gpcl_double_bits(sum[0]);
  total->sum[1] = gpcl_double_bits(sum[1]);
  *is_exact = sum[0] < least[0] * EXACT_RANGE && sum[1] < least[1] * EXACT_RANGE;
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
