/* gpcl octree: a table of the levels, and a picture of them or their boxes. */
#include "console.h"
#include "context_options.h"
#include "jobs.h"
#include "octree_file.h"

#include <math.h>
#include <stdio.h>

typedef struct octree_run {
  gpcl_octree_options options;
  const char *out;
  gpcl_context *context;
  gpcl_octree *octree;
} octree_run;

static const char *set_depth(void *target, const char *text) {
  int *depth = &((octree_run *)target)->options.depth;
  const bool fits =
      parse_whole_number(text, depth) && *depth >= 1 && *depth <= GPCL_MAX_OCTREE_DEPTH;
  return fits ? NULL : "needs a number from 1 to 21";
}

static const char *set_leaf_points(void *target, const char *text) {
  int points;
  if (!parse_whole_number(text, &points))
    return "needs a whole number";
  ((octree_run *)target)->options.max_leaf_points = (uint32_t)points;
  return NULL;
}

static const char *set_out(void *target, const char *path) {
  ((octree_run *)target)->out = path;
  return gpcl_has_ending(path, "png") || gpcl_has_ending(path, "ply") ? NULL
                                                                      : "must end in .png or .ply";
}

static const option octree_options[] = {
    {"--depth", "D", "the last level, from 1 to 21; 5 by default", set_depth},
    {"--max-leaf-points", "N", "do not split a node with at most N points", set_leaf_points},
    {"--out", "FILE", "a .png of every level, or a .ply of the leaves' boxes", set_out},
    {0}};

static void print_levels(const gpcl_octree *octree) {
  const gpcl_octree_info info = gpcl_describe_octree(octree);
  printf("%zu points in %zu leaves; a cube of %g from %g, %g, %g\n", info.count, info.leaves,
         info.edge, info.origin[0], info.origin[1], info.origin[2]);
  printf("%5s %12s %10s %10s %12s\n", "level", "edge", "nodes", "non-empty", "bytes");
  for (int level = 0; level <= info.depth; level++)
    printf("%5d %12g %10zu %10zu %12zu\n", level, ldexp(info.edge, -level), info.nodes[level],
           info.non_empty[level], info.nodes[level] * GPCL_OCTREE_NODE_BYTES);
  printf("%zu bytes in all, with the points and their k-d trees\n", info.bytes);
}

static bool build_from(const char *path, octree_run *run) {
  gpcl_io_report report;
  gpcl_cloud_file file;
  if (!show_report(gpcl_read_cloud(path, &file, &report), &report))
    return false;
  const gpcl_status status =
      gpcl_octree_build(run->context, &file.cloud, &run->options, &run->octree);
  gpcl_free_cloud(&file);
  if (status != GPCL_OK)
    complain("%s: %s", path, gpcl_last_error(run->context));
  return status == GPCL_OK;
}

static exit_code run_octree(const command *self, char **arguments) {
  octree_run run = {0};
  gpcl_context_options settings = {0};
  const option_group groups[] = {{octree_options, &run}, {context_options, &settings}, {0}};
  exit_code code;
  if (!parse_options(self, groups, arguments, &code))
    return code;
  if (run.out && is_same_file(run.out, arguments[0]))
    return misused(self, "--out would replace the cloud; give it another name");
  run.context = open_context(settings, STAY_COLD);
  gpcl_io_report report;
  const bool done =
      run.context && build_from(arguments[0], &run) &&
      (!run.out ||
       show_report(write_octree_file(run.out, run.context, run.octree, &report), &report));
  if (done)
    print_levels(run.octree);
  gpcl_octree_destroy(run.octree);
  gpcl_context_destroy(run.context);
  return done ? EXIT_DONE : EXIT_FAILED;
}

const command octree_command = {
    .name = "octree",
    .summary = "Builds an octree, and prints its nodes and memory for each level",
    .usage = "IN [--depth D] [--out FILE]",
    .details =
        "The picture shows the levels from above, four to a row, with non-empty nodes dark.\n",
    .least_operands = 1,
    .most_operands = 1,
    .run = run_octree};
