/* Builds the cloud that a reader returns: its fields first, then its points. */
#ifndef GPCL_IO_BUILDER_H
#define GPCL_IO_BUILDER_H

#include "report.h"

/* Appends a field to the packed point, with a copy of `name`. */
bool io_add_field(gpcl_cloud *cloud, const char *name, gpcl_type type, size_t count,
                  gpcl_io_report *report);

/* Refuses a count that no call of the library would take. */
bool io_check_point_count(uint64_t count, gpcl_io_report *report);

/* Gives the cloud `count` zeroed points; NULL on failure. Check first that the file is long enough
 * for them, so that a bad header cannot exhaust memory. */
unsigned char *io_allocate_points(gpcl_cloud *cloud, size_t count, gpcl_io_report *report);

/* Frees the fields, points and comments, and zeroes the file. */
void io_free_file(gpcl_cloud_file *file);

/* Grows an array of `count` elements by one. NULL on failure; `array` is then still valid. */
void *io_grow(void *array, size_t count, size_t element_size, gpcl_io_report *report);

#endif
