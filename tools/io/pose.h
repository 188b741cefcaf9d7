/* A sensor's pose: PCD's viewpoint, or PLY's camera (a position, then a rotation row by row). */
#ifndef GPCL_IO_POSE_H
#define GPCL_IO_POSE_H

#include <stdbool.h>

enum { IO_VIEWPOINT_SIZE = 7, IO_CAMERA_SIZE = 12 };

extern const char *const io_camera_names[IO_CAMERA_SIZE];

/* Turns a quaternion of zeros into the identity. */
void io_complete_viewpoint(double viewpoint[IO_VIEWPOINT_SIZE]);
bool io_is_identity(const double viewpoint[IO_VIEWPOINT_SIZE]);

void io_viewpoint_to_camera(const double viewpoint[IO_VIEWPOINT_SIZE],
                            double camera[IO_CAMERA_SIZE]);
void io_camera_to_viewpoint(const double camera[IO_CAMERA_SIZE],
                            double viewpoint[IO_VIEWPOINT_SIZE]);

#endif
