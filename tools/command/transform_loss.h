/* Whether moving float32 positions costs them a millimetre. */
#ifndef GPCL_COMMAND_TRANSFORM_LOSS_H
#define GPCL_COMMAND_TRANSFORM_LOSS_H

#include "io/report.h"

/* Adds a warning that names --doubles if the 3 x 4 matrices, applied in turn, would. */
void warn_of_transform_loss(const gpcl_cloud *cloud, const double *const *matrices, size_t count,
                            gpcl_io_report *report);

#endif
