/* Lidar odometry over a folder of scans, in C and with no PCL.
 *
 *   odometry SCANS POSES.txt PATH.png [gicp|icp|point-to-plane|ndt]
 *
 * It thins each scan and aligns it to the one before, with the last step as the guess. The thinned
 * scans are in buffers, so on a GPU they stay there. Each line of POSES.txt is a 3 x 4 matrix, as
 * in KITTI's files, that moves a scan into the first one's frame.
 * The settings suit a car's lidar. It names any scan that it cannot align, and then exits with 1.
 */
#include "io/cloud_file.h"
#include "path_picture.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const gpcl_voxel_options thinning = {.grid.leaf = {0.2, 0.2, 0.2}};

static const struct {
  const char *name;
  gpcl_align_method method;
  double transformation_epsilon;
} methods[] = {{"gicp", GPCL_ALIGN_GICP, 5e-4},
               {"icp", GPCL_ALIGN_ICP, 1e-8},
               {"point-to-plane", GPCL_ALIGN_POINT_TO_PLANE, 1e-8},
               {"ndt", GPCL_ALIGN_NDT, 1e-6}};

typedef struct scan {
  gpcl_cloud_file file;
  gpcl_buffer *buffer;
  gpcl_cloud thinned; /* its points are in the buffer, and its fields in the file */
} scan;

typedef struct odometry {
  gpcl_context *context;
  gpcl_align_options options;
  scan latest, reference;
  double step[12]; /* from one scan to the next */
  double pose[12];
  int unaligned;
} odometry;

/* Sets `product` to a * b. It may be either of them. */
static void compose(const double a[12], const double b[12], double product[12]) {
  double result[12];
  for (int row = 0; row < 12; row += 4)
    for (int column = 0; column < 4; column++)
      result[row + column] = a[row] * b[column] + a[row + 1] * b[4 + column] +
                             a[row + 2] * b[8 + column] + (column == 3 ? a[row + 3] : 0);
  memcpy(product, result, sizeof result);
}

static bool succeeded(const odometry *state, gpcl_status status, const char *path) {
  if (status != GPCL_OK)
    fprintf(stderr, "%s: %s\n", path, gpcl_last_error(state->context));
  return status == GPCL_OK;
}

/* Makes that file the latest scan, and the one before it the reference. */
static bool load(odometry *state, const char *path) {
  scan next = state->reference;
  state->reference = state->latest;
  gpcl_free_cloud(&next.file);
  gpcl_io_report report;
  gpcl_array points = {.data = next.buffer, .memory = GPCL_MEMORY_BUFFER};
  const bool is_read = gpcl_read_cloud(path, &next.file, &report);
  if (!is_read || report.warning[0])
    fprintf(stderr, "%s\n", is_read ? report.warning : report.error);
  const bool done =
      is_read && succeeded(state,
                           gpcl_voxel_grid(state->context, &next.file.cloud, &thinning,
                                           &(gpcl_outputs){.points = &points}),
                           path);
  next.thinned = gpcl_result_cloud(&next.file.cloud, &points);
  state->latest = next;
  return done;
}

/* If the scan cannot be aligned, the car is taken to have moved as it did before. */
static bool advance(odometry *state, const char *path) {
  gpcl_alignment found;
  state->options.guess = state->step;
  if (!succeeded(state,
                 gpcl_align(state->context, &state->latest.thinned, &state->reference.thinned, NULL,
                            &state->options, &found),
                 path))
    return false;
  if (found.converged) {
    memcpy(state->step, found.pose, sizeof state->step);
  } else {
    fprintf(stderr, "%s: not aligned: %s\n", path, gpcl_describe_outcome(found.outcome));
    state->unaligned++;
  }
  compose(state->pose, state->step, state->pose);
  return true;
}

static int is_scan(const struct dirent *entry) {
  return entry->d_name[0] != '.' && gpcl_is_surely_cloud(entry->d_name);
}

/* Takes the scans in the order of their names, with 9.pcd before 10.pcd. */
static bool follow(odometry *state, const char *folder, FILE *poses, path_picture *picture) {
  struct dirent **names = NULL;
  const int count = scandir(folder, &names, is_scan, versionsort);
  bool done = count > 0;
  if (!done)
    fprintf(stderr, "%s: found no .pcd, .ply or .bin file there\n", folder);
  for (int i = 0; i < count && done; i++) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, names[i]->d_name);
    done = load(state, path) && (i == 0 || advance(state, path)) &&
           add_to_picture(picture, &state->latest.file.cloud, state->pose);
    for (int j = 0; j < 12 && done; j++)
      fprintf(poses, "%.9e%c", state->pose[j], j < 11 ? ' ' : '\n');
  }
  if (done)
    printf("%d scans, %d not aligned; the last is at %.2f, %.2f, %.2f\n", count, state->unaligned,
           state->pose[3], state->pose[7], state->pose[11]);
  for (int i = 0; i < count; i++)
    free(names[i]);
  free(names);
  return done;
}

static bool write_results(odometry *state, const char *folder, const char *poses_path,
                          const char *picture_path) {
  FILE *poses = fopen(poses_path, "w");
  path_picture picture = {0};
  bool done =
      poses && follow(state, folder, poses, &picture) && save_picture(&picture, picture_path);
  if (!poses || fclose(poses) != 0) {
    perror(poses_path);
    done = false;
  }
  free_picture(&picture);
  return done;
}

static bool choose_method(const char *name, gpcl_align_options *options) {
  for (size_t i = 0; i < sizeof methods / sizeof *methods; i++)
    if (strcmp(name, methods[i].name) == 0) {
      options->method = methods[i].method;
      options->transformation_epsilon = methods[i].transformation_epsilon;
      return true;
    }
  return false;
}

int main(int argc, char **argv) {
  odometry state = {
      .options = {.max_iterations = 50, .max_distance = 1, .report = GPCL_REPORT_POSE},
      .step = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0},
      .pose = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}};
  if (argc < 4 || argc > 5 || !choose_method(argc == 5 ? argv[4] : "gicp", &state.options)) {
    fputs("usage: odometry SCANS POSES.txt PATH.png [gicp|icp|point-to-plane|ndt]\n", stderr);
    return 2;
  }
  state.context = gpcl_context_create(NULL);
  state.latest.buffer = gpcl_buffer_create(state.context);
  state.reference.buffer = gpcl_buffer_create(state.context);
  const bool has_memory = state.latest.buffer && state.reference.buffer;
  if (!has_memory)
    fputs("out of memory\n", stderr);
  const bool done = has_memory && write_results(&state, argv[1], argv[2], argv[3]);
  gpcl_free_cloud(&state.latest.file);
  gpcl_free_cloud(&state.reference.file);
  gpcl_buffer_destroy(state.latest.buffer);
  gpcl_buffer_destroy(state.reference.buffer);
  gpcl_context_destroy(state.context);
  return done && state.unaligned == 0 ? 0 : 1;
}
