/* Warnings for the writer of a format that cannot hold all of a cloud. */
#ifndef GPCL_IO_LOSSES_H
#define GPCL_IO_LOSSES_H

#include "report.h"

/* For a format that holds one value of each field in `kept`, where some may be NULL. */
void io_warn_of_other_fields(const gpcl_cloud *cloud, const gpcl_field *const *kept, size_t count,
                             gpcl_io_report *report);

void io_warn_of_rows_and_viewpoint(const gpcl_cloud_file *file, gpcl_io_report *report);

#endif
