/* A reader and a writer for each format. A writer gets a checked cloud whose height is at least 1
 * and divides its count, and whose viewpoint is filled in. */
#ifndef GPCL_IO_FORMATS_H
#define GPCL_IO_FORMATS_H

#include "input.h"
#include "output.h"

bool io_read_pcd(io_input *input, gpcl_cloud_file *file);
bool io_read_ply(io_input *input, gpcl_cloud_file *file);
bool io_read_kitti(io_input *input, gpcl_cloud_file *file);

bool io_write_pcd(io_output *output, const gpcl_cloud_file *file);
bool io_write_ply(io_output *output, const gpcl_cloud_file *file);
bool io_write_kitti(io_output *output, const gpcl_cloud_file *file);

#endif
