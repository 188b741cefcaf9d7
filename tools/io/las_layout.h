/* Decides where in a LAS point each of a cloud's fields goes. */
#ifndef GPCL_IO_LAS_LAYOUT_H
#define GPCL_IO_LAS_LAYOUT_H

#include "las_fields.h"

/* One value's way from a cloud's point to LASzip's. */
typedef struct io_las_transfer {
  const gpcl_field *field;
  size_t from; /* in the cloud's point */
  gpcl_type type;
  bool is_extra;
  size_t to; /* in the io_las_point, or in its extra bytes */
  gpcl_type stored;
  int first_bit; /* as in io_las_dimension */
  int bits;
  double scale; /* what is stored is (value - offset) / scale */
  double offset;
  bool may_round;   /* without a warning */
  bool was_changed; /* a value did not fit */
} io_las_transfer;

typedef struct io_las_layout {
  io_las_transfer *transfers;
  size_t transfer_count;
  io_las_extra *extras;
  size_t extra_count;
  size_t extra_size;
  bool has_returns;
} io_las_layout;

/* Sets the header's version, point format and size, and its record of extra bytes. If it
 * `is_restored` from an earlier LAS file, it keeps what it has as far as the fields allow. Free the
 * layout, which starts as zeros, even if this fails. */
bool io_plan_las_layout(const gpcl_cloud *cloud, bool is_restored, io_laszip *laszip,
                        io_las_layout *layout, gpcl_io_report *report);
void io_free_las_layout(io_las_layout *layout);

#endif
