/* Calls the verifier's module as a program built on release 0.1's headers does. For each filter it
 * makes one call on which the two results agree, and one on which gpcl's lacks a point. */
#include <gpcl/verify/call.h>
#include <gpcl/verify/load.h>

/* From that release's gpcl/verify/call.h. */
typedef struct released_result {
  gpcl_cloud points;
  size_t height;
  bool is_dense;
  gpcl_verify_list indices, removed, leaf_layout;
  int32_t grid[4][3];
  double seconds;
} released_result;

typedef struct released_call {
  enum { VOXEL_GRID, UNIFORM, CROP_BOX, PASS_THROUGH, RADIUS, STATISTICAL, FILTERS } filter;
  const char *point_type;
  int pcl_version;
  bool is_blob, has_stale_fields, gives_indices;
  gpcl_verify_cloud input;
  gpcl_voxel_options voxel;
  gpcl_box box;
  gpcl_limits limits;
  gpcl_range range;
  gpcl_radius_outlier_options radius_outliers;
  gpcl_statistical_outlier_options statistical_outliers;
  const double *transform;
  bool negative, has_negative_minimum, keeps_organized, merges_all_fields, extracts_removed;
  gpcl_backend backend;
  released_result ours, theirs;
} released_call;

/* As compiled from that release's headers. It must not follow today's structs if they grow. */
#if UINTPTR_MAX == UINT64_MAX
#define PIN(member, offset)                                                                        \
  _Static_assert(offsetof(released_call, member) == (offset), #member " has moved")
PIN(input, 24);
PIN(voxel, 120);
PIN(box, 224);
PIN(limits, 344);
PIN(range, 376);
PIN(radius_outliers, 400);
PIN(statistical_outliers, 416);
PIN(transform, 448);
PIN(backend, 464);
PIN(ours, 472);
PIN(theirs, 672);
_Static_assert(sizeof(released_call) == 872, "the result has grown");
#endif

typedef struct released_module {
  bool (*is_running_pcl)(void);
  bool (*is_due)(unsigned filter, const char *point_type);
  bool (*enter_pcl)(const released_call *call);
  void (*leave_pcl)(const released_call *call, bool finished);
} released_module;

int main(void) {
  const released_module *module = gpcl_load_module("libgpcl_verify.so", "gpcl_verify_module_2");
  if (!module)
    return 1;
  static const float points[] = {0, 0, 0, 4, 0, 0, 8, 0, 0};
  const gpcl_cloud cloud = gpcl_float_cloud(points, 3, 3);
  released_call call = {.point_type = "N3pcl8PointXYZE",
                        .pcl_version = 101300,
                        .input = {cloud, 1, true},
                        .voxel.grid.leaf = {2, 2, 2},
                        .box.max = {9, 8, 7},
                        .limits = {.field = "x", .max = 9},
                        .radius_outliers = {.radius = 5, .min_neighbours = 1},
                        .statistical_outliers = {.k = 2, .multiplier = 3},
                        .backend = GPCL_BACKEND_CPU,
                        .ours = {.points = cloud, .height = 1, .seconds = 0.001},
                        .theirs = {.points = cloud, .height = 1, .seconds = 0.004}};
  for (call.filter = VOXEL_GRID; call.filter < FILTERS; call.filter++)
    for (call.ours.points.count = 3; call.ours.points.count >= 2; call.ours.points.count--) {
      call.voxel.policy = call.filter == UNIFORM ? GPCL_POLICY_UNIFORM : GPCL_POLICY_CENTROID;
      if (!module->is_due(call.filter, call.point_type) || !module->enter_pcl(&call) ||
          !module->is_running_pcl())
        return 1;
      module->leave_pcl(&call, true);
    }
  return 0;
}
