#include "pose.h"

#include <math.h>
#include <string.h>

const char *const io_camera_names[IO_CAMERA_SIZE] = {"view_px", "view_py", "view_pz", "x_axisx",
                                                     "x_axisy", "x_axisz", "y_axisx", "y_axisy",
                                                     "y_axisz", "z_axisx", "z_axisy", "z_axisz"};

static bool all_zero(const double *values, int count) {
  for (int i = 0; i < count; i++)
    if (values[i] != 0)
      return false;
  return true;
}

void io_complete_viewpoint(double viewpoint[IO_VIEWPOINT_SIZE]) {
  if (all_zero(viewpoint + 3, 4))
    viewpoint[3] = 1;
}

bool io_is_identity(const double viewpoint[IO_VIEWPOINT_SIZE]) {
  return all_zero(viewpoint, 3) && all_zero(viewpoint + 4, 3);
}

void io_viewpoint_to_camera(const double viewpoint[IO_VIEWPOINT_SIZE],
                            double camera[IO_CAMERA_SIZE]) {
  double w = viewpoint[3], x = viewpoint[4], y = viewpoint[5], z = viewpoint[6];
  double s = 2 / (w * w + x * x + y * y + z * z);
  const double rotation[3][3] = {
      {1 - s * (y * y + z * z), s * (x * y - w * z), s * (x * z + w * y)},
      {s * (x * y + w * z), 1 - s * (x * x + z * z), s * (y * z - w * x)},
      {s * (x * z - w * y), s * (y * z + w * x), 1 - s * (x * x + y * y)}};
  memcpy(camera, viewpoint, 3 * sizeof *camera);
  memcpy(camera + 3, rotation, sizeof rotation);
}

void io_camera_to_viewpoint(const double camera[IO_CAMERA_SIZE],
                            double viewpoint[IO_VIEWPOINT_SIZE]) {
  const double *m = camera + 3;
  /* Row i is the quaternion times four times its component i. The row with the largest diagonal
   * entry is the most accurate, so that one is normalised. */
  const double rows[4][4] = {{1 + m[0] + m[4] + m[8], m[7] - m[5], m[2] - m[6], m[3] - m[1]},
                             {m[7] - m[5], 1 + m[0] - m[4] - m[8], m[1] + m[3], m[2] + m[6]},
                             {m[2] - m[6], m[1] + m[3], 1 - m[0] + m[4] - m[8], m[5] + m[7]},
                             {m[3] - m[1], m[2] + m[6], m[5] + m[7], 1 - m[0] - m[4] + m[8]}};
  int best = 0;
  for (int i = 1; i < 4; i++)
    if (rows[i][i] > rows[best][best])
      best = i;
  memcpy(viewpoint, camera, 3 * sizeof *camera);
  for (int i = 0; i < 4; i++)
    viewpoint[3 + i] = rows[best][i] / (2 * sqrt(rows[best][best]));
}
