/* The text at the top of a PCD file. */
#ifndef GPCL_IO_PCD_HEADER_H
#define GPCL_IO_PCD_HEADER_H

#include "input.h"

/* Reads up to the first byte of data, and fills in all of `file` but its points. */
bool io_read_pcd_header(io_input *input, gpcl_cloud_file *file);

#endif
