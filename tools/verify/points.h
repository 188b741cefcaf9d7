/* Positions and values in a view of host memory. */
#ifndef GPCL_VERIFY_POINTS_H
#define GPCL_VERIFY_POINTS_H

#include "io/view.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct position {
  double at[3];
} position;

/* An axis that the cloud lacks is NULL, and reads as NaN. */
typedef struct position_fields {
  const gpcl_field *axes[3];
} position_fields;

position_fields find_position(const gpcl_cloud *cloud);
position position_at(const gpcl_cloud *cloud, const position_fields *xyz, size_t index);
double value_at(const gpcl_cloud *cloud, size_t index, size_t offset, gpcl_type type);

bool is_finite_position(position point);
double length_of(const double vector[3]);
/* 0 for the same values, NaNs included; infinite if only one is finite. */
double distance_between(position a, position b);
/* True for NULL as well. */
bool is_identity(const double *matrix);
position transformed(const double matrix[12], position point);

/* From low to high; none may be NaN. */
void sort_numbers(double *numbers, size_t count);

/* NULL if the limits test nothing. */
const gpcl_field *find_limited_field(const gpcl_cloud *cloud, const gpcl_limits *limits);

/* The field of `cloud` with the name and the form of `field`, or NULL. Padding has none. */
const gpcl_field *find_counterpart(const gpcl_cloud *cloud, const gpcl_field *field);

#ifdef __cplusplus
}
#endif

#endif
