/* The C interface in one page: four points in, two voxels out. */
#include <gpcl/gpcl.h>

#include <stdio.h>

int main(void) {
  const float xyz[][3] = {{0.1f, 0, 0}, {0.3f, 0, 0}, {5.2f, 1, 0}, {5.4f, 1, 0}};
  const gpcl_cloud cloud = gpcl_float_cloud(&xyz[0][0], 4, 3);
  const gpcl_voxel_options options = {.grid.leaf = {1, 1, 1}};
  gpcl_array voxels = {0}; /* no capacity, so the context lends its memory */
  const gpcl_outputs outputs = {.points = &voxels};

  gpcl_context *context = gpcl_context_create(NULL);
  if (!context)
    return 1;
  const gpcl_status status = gpcl_voxel_grid(context, &cloud, &options, &outputs);
  if (status == GPCL_OK) {
    const float *centroid = voxels.data;
    for (size_t i = 0; i < voxels.count; ++i, centroid += 3)
      printf("%g %g %g\n", centroid[0], centroid[1], centroid[2]);
  } else {
    fprintf(stderr, "%s\n", gpcl_last_error(context));
  }
  gpcl_context_destroy(context);
  return status == GPCL_OK ? 0 : 1;
}
