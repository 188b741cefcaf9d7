/* The table of operations. Each row is defined in the file of c_api/ that has the operation's C
 * function; outliers.c is a short example. To add one, define its row and list it here. */
#ifndef GPCL_C_API_ROWS_H
#define GPCL_C_API_ROWS_H

#include "chain/chain.h"
#include "context/dispatch.h"

#include <gpcl/c/operations.h>

/* In the order in which the command's help shows them. */
#define GPCL_OPERATIONS(ROW)                                                                       \
  ROW(voxel_grid)                                                                                  \
  ROW(crop_box)                                                                                    \
  ROW(pass_through)                                                                                \
  ROW(range)                                                                                       \
  ROW(transform)                                                                                   \
  ROW(remove_radius_outliers)                                                                      \
  ROW(remove_statistical_outliers)                                                                 \
  ROW(segment_plane)                                                                               \
  ROW(find_grid)                                                                                   \
  ROW(hash_buckets)                                                                                \
  ROW(mark_first_in_bucket)                                                                        \
  ROW(compact)                                                                                     \
  ROW(sample_farthest)                                                                             \
  ROW(ball_query)                                                                                  \
  ROW(group_features)                                                                              \
  ROW(group_gradient)                                                                              \
  ROW(three_nn)                                                                                    \
  ROW(three_interpolate)                                                                           \
  ROW(interpolate_gradient)                                                                        \
  ROW(hard_voxelize)                                                                               \
  ROW(batch_search)                                                                                \
  ROW(index_build)                                                                                 \
  ROW(nearest_search)                                                                              \
  ROW(radius_search)                                                                               \
  ROW(find_clusters)                                                                               \
  ROW(estimate_normals)                                                                            \
  ROW(align)                                                                                       \
  ROW(encode)                                                                                      \
  ROW(decode)                                                                                      \
  ROW(octree_build)                                                                                \
  ROW(octree_get_level)                                                                            \
  ROW(octree_get_leaves)                                                                           \
  ROW(octree_means)                                                                                \
  ROW(octree_locate)                                                                               \
  ROW(octree_nearest_search)                                                                       \
  ROW(octree_radius_search)                                                                        \
  ROW(octree_box_search)                                                                           \
  ROW(octree_copy_to_host)

/* No options struct is larger, so a copy of any fits on the stack. */
typedef union gpcl_any_options {
  max_align_t alignment;
  unsigned char bytes[256];
} gpcl_any_options;

enum { GPCL_MOST_EARLIER_SIZES = 4 };

typedef struct gpcl_row {
  gpcl_operation about;             /* the public part; must come first */
  const gpcl_parameter *parameters; /* up to one with no name; NULL if there is none */
  const char *step_complaint;       /* if a step's value lists too few or too many; may be NULL */
  /* Each size that its options struct had in an earlier release, oldest first; the rest are 0. */
  size_t earlier_sizes[GPCL_MOST_EARLIER_SIZES];
  /* Checks the options; NULL if all are valid. `input` is NULL if there is no cloud yet. */
  gpcl_status (*check)(gpcl_error *error, const void *options, const gpcl_input *input);
  /* For a filter: a pointer in its options that is no parameter, so that it can be held (see
   * context/pools.h). NULL if there is none. */
  const void *(*other_pointer)(const void *options);
  const char *log_name;
  gpcl_workload cost; /* by which `auto` picks a back end */
  /* A filter is run by the chain, through `filter`; any other operation by `run`. */
  gpcl_filter_methods filter;
  gpcl_status (*run)(gpcl_call *call, const void *job);
} gpcl_row;

#define GPCL_DECLARE_ROW(name) extern const gpcl_row gpcl_##name##_row;
GPCL_OPERATIONS(GPCL_DECLARE_ROW)

/* In a row's `about`: the type of its options, and their defaults as an initialiser list. */
#define GPCL_OPTIONS(type, ...)                                                                    \
  .options_size = sizeof(type), .defaults = &(const type) {                                        \
    __VA_ARGS__                                                                                    \
  }

/* The doubles in a 3 x 4 matrix. */
enum { GPCL_MATRIX_SIZE = 12 };

/* In a parameter: its offset, type and count, from the member's declaration. An enumeration counts
 * as uint32_t, an array decays to double *, and a const double * points to a matrix. */
// clang-format off
// NOLINTBEGIN(bugprone-sizeof-expression): the division is used for arrays of doubles only
#define GPCL_MEMBER(options, member)                                                               \
  .offset = offsetof(options, member),                                                             \
  .type = _Generic(((options *)0)->member,                                                         \
                   bool: GPCL_PARAMETER_BOOL,                                                      \
                   int32_t: GPCL_PARAMETER_INT32,                                                  \
                   uint32_t: GPCL_PARAMETER_UINT32,                                                \
                   uint64_t: GPCL_PARAMETER_UINT64,                                                \
                   double: GPCL_PARAMETER_DOUBLE,                                                  \
                   double *: GPCL_PARAMETER_DOUBLE,                                                \
                   const double *: GPCL_PARAMETER_DOUBLE_POINTER,                                  \
                   const char *: GPCL_PARAMETER_FIELD),                                            \
  .count = _Generic(((options *)0)->member,                                                        \
                    double *: sizeof(((options *)0)->member) / (sizeof(double)),                   \
                    const double *: GPCL_MATRIX_SIZE,                                              \
                    default: 1)
// NOLINTEND(bugprone-sizeof-expression)
// clang-format on

/* Parameters that several operations have. */
#define GPCL_NEGATIVE(options, member)                                                             \
  {                                                                                                \
    "negative", "keep the points that it would drop instead", GPCL_MEMBER(options, member),        \
        .option = "--negative"                                                                     \
  }
#define GPCL_ANCHOR(options, member)                                                               \
  {                                                                                                \
    .name = "anchor",                                                                              \
    .help = "a corner of the grid is at zero, the cloud's minimum or the origin given",            \
    .choices = (const char *const[]){"zero", "minimum", "given", NULL},                            \
    GPCL_MEMBER(options, member)                                                                   \
  }
#define GPCL_POLICY(options)                                                                       \
  {                                                                                                \
    "policy", "centroid (the default), first, nearest, uniform or uniform-1.12",                   \
        GPCL_MEMBER(options, policy),                                                              \
        .choices = (const char *const[]){"centroid", "first",        "nearest",                    \
                                         "uniform",  "uniform-1.12", NULL},                        \
        .option = "--policy", .form = "NAME"                                                       \
  }

static inline gpcl_status gpcl_check_options(gpcl_error *error, const gpcl_row *row,
                                             const void *options, const gpcl_input *input) {
  return row->check ? row->check(error, options, input) : GPCL_OK;
}

/* In a gpcl_request: what comes from the operation's row. */
#define GPCL_REQUEST_FROM(row) .name = (row).log_name, .workload = (row).cost, .run = (row).run

#endif
