/* Shows an octree: its levels as a picture, or its leaves as a mesh of boxes. */
#ifndef GPCL_COMMAND_OCTREE_FILE_H
#define GPCL_COMMAND_OCTREE_FILE_H

#include "io/cloud_file.h"

/* Writes a PNG if the path ends so, and otherwise a PLY. The file appears whole or not at all. */
bool write_octree_file(const char *path, gpcl_context *context, gpcl_octree *octree,
                       gpcl_io_report *report);

#endif
