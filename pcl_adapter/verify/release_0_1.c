/* The module's interface for programs built on release 0.1's headers, which look it up by name. It
 * translates their calls. Nothing here may change: the layout is compiled into those programs. */
#include "module.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct old_call {
  unsigned filter;        /* an index into `filters` below */
  const char *point_type; /* mangled */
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
  gpcl_verify_result ours, theirs;
} old_call;

/* Release 0.1's layout. If one of the structs above has grown, give old_call a copy of its earlier
 * form, and have translate() convert that. */
#if UINTPTR_MAX == UINT64_MAX
#define PIN(member, offset)                                                                        \
  _Static_assert(offsetof(old_call, member) == (offset), #member " has moved")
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
_Static_assert(sizeof(old_call) == 872, "the result has grown");
#endif

#define OPTIONS(member) offsetof(old_call, member), sizeof((old_call *)NULL)->member
static const struct {
  const char *pcl_class, *operation;
  size_t offset, size;
} filters[] = {
    {"VoxelGrid", "voxel_grid", OPTIONS(voxel)},
    {"UniformSampling", "voxel_grid", OPTIONS(voxel)},
    {"CropBox", "crop_box", OPTIONS(box)},
    {"PassThrough", "pass_through", OPTIONS(limits)},
    {"RadiusOutlierRemoval", "remove_radius_outliers", OPTIONS(radius_outliers)},
    {"StatisticalOutlierRemoval", "remove_statistical_outliers", OPTIONS(statistical_outliers)}};

enum { SUBJECT_SIZE = 256 };

/* A mangled name spells each part after its length, and the type's own name comes last. */
static const char *name_subject(unsigned filter, const char *point_type, char text[SUBJECT_SIZE]) {
  const char *name = point_type;
  size_t length = strlen(name);
  for (const char *next = name + (*name == 'N'); isdigit((unsigned char)*next);
       next = name + length) {
    char *end;
    length = strtoul(next, &end, 10);
    name = end;
    length = strnlen(name, length);
  }
  snprintf(text, SUBJECT_SIZE, "%s<%.*s>", filters[filter].pcl_class, (int)length, name);
  return text;
}

static gpcl_verify_call translate(const old_call *old, char subject[SUBJECT_SIZE]) {
  return (gpcl_verify_call){.size = sizeof(gpcl_verify_call),
                            .subject = name_subject(old->filter, old->point_type, subject),
                            .pcl_version = old->pcl_version,
                            .task = {gpcl_find_operation(filters[old->filter].operation),
                                     (const char *)old + filters[old->filter].offset,
                                     filters[old->filter].size},
                            .input = old->input,
                            .is_blob = old->is_blob,
                            .has_stale_fields = old->has_stale_fields,
                            .gives_indices = old->gives_indices,
                            .negative = old->negative,
                            .has_negative_minimum = old->has_negative_minimum,
                            .keeps_organized = old->keeps_organized,
                            .merges_all_fields = old->merges_all_fields,
                            .extracts_removed = old->extracts_removed,
                            .backend = old->backend,
                            .ours = old->ours,
                            .theirs = old->theirs};
}

static bool old_is_due(unsigned filter, const char *point_type) {
  char subject[SUBJECT_SIZE];
  return is_due(name_subject(filter, point_type, subject));
}

static bool old_enter_pcl(const old_call *old) {
  char subject[SUBJECT_SIZE];
  gpcl_verify_call call = translate(old, subject);
  return enter_pcl(&call);
}

static void old_leave_pcl(const old_call *old, bool finished) {
  char subject[SUBJECT_SIZE];
  gpcl_verify_call call = translate(old, subject);
  leave_pcl(&call, finished);
}

GPCL_API const struct {
  bool (*is_running_pcl)(void);
  bool (*is_due)(unsigned filter, const char *point_type);
  bool (*enter_pcl)(const old_call *call);
  void (*leave_pcl)(const old_call *call, bool finished);
} gpcl_verify_module_2 = {is_running_pcl, old_is_due, old_enter_pcl, old_leave_pcl};
