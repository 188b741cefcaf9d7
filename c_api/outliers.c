/* The outlier filters. Each is a chain. */
#include "checks.h"

gpcl_status gpcl_check_radius_outliers(gpcl_error *error,
                                       const gpcl_radius_outlier_options *options) {
  if (!(options->radius > 0))
    return GPCL_REFUSE(error, "the outlier radius is %g; it must be positive", options->radius);
  return GPCL_OK;
}

gpcl_status gpcl_check_statistical_outliers(gpcl_error *error,
                                            const gpcl_statistical_outlier_options *options) {
  if (options->k == 0)
    return GPCL_REFUSE(error, "k is 0; a mean distance needs at least one neighbour");
  if (isnan(options->multiplier))
    return GPCL_REFUSE(error, "the multiplier of the deviation is NaN");
  return GPCL_OK;
}

gpcl_status gpcl_remove_radius_outliers(gpcl_context *context, const gpcl_cloud *cloud,
                                        const gpcl_radius_outlier_options *options,
                                        const gpcl_outputs *outputs) {
  GPCL_TRY(gpcl_begin(context));
  GPCL_TRY(gpcl_check_given(&context->error, options, "options"));
  return gpcl_filter(context, "radius outlier removal", cloud,
                     &(gpcl_step){.radius_outliers = options}, 1, outputs);
}

gpcl_status gpcl_remove_statistical_outliers(gpcl_context *context, const gpcl_cloud *cloud,
                                             const gpcl_statistical_outlier_options *options,
                                             const gpcl_outputs *outputs) {
  GPCL_TRY(gpcl_begin(context));
  GPCL_TRY(gpcl_check_given(&context->error, options, "options"));
  return gpcl_filter(context, "statistical outlier removal", cloud,
                     &(gpcl_step){.statistical_outliers = options}, 1, outputs);
}
