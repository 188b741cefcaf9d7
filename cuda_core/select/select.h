/* The steps that move or drop single points. Each updates the source's points or markers. */
#ifndef GPCL_SELECT_SELECT_H
#define GPCL_SELECT_SELECT_H

#include "context/source.h"
#include "select/kernels.h"

gpcl_status gpcl_apply_transform(gpcl_engine *engine, gpcl_source *source, const double *matrix);
gpcl_status gpcl_apply_box(gpcl_engine *engine, gpcl_source *source, const gpcl_box *box);
gpcl_status gpcl_apply_range(gpcl_engine *engine, gpcl_source *source, const gpcl_range *range);
gpcl_status gpcl_apply_limits(gpcl_engine *engine, gpcl_source *source, const gpcl_limits *limits);

/* NULL if the limits test no field. */
static inline const gpcl_field *gpcl_limited_field(const gpcl_cloud *cloud,
                                                   const gpcl_limits *limits) {
  return limits->field && *limits->field ? gpcl_find_field(cloud, limits->field) : NULL;
}

/* Starts a test's arguments, and gives the points markers if they have none. */
gpcl_status gpcl_prepare_test(gpcl_engine *engine, gpcl_points *points, bool negative,
                              uint32_t non_finite_marker, gpcl_test *test);

#endif
