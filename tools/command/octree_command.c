/* gpcl octree: a table of the levels, and a picture of them or their boxes. */
#include "console.h"
#include "context_options.h"
#include "io/destination.h"
#include "jobs.h"
#include "octree_file.h"
#include "reading.h"
#include "task_options.h"

#include <math.h>
#include <stdio.h>

typedef struct octree_run {
  gpcl_octree_options options;
  gpcl_read_options reading;
  const char *out;
  gpcl_context *context;
  gpcl_octree *octree;
} octree_run;

static const char *set_out(void *target, const char *path) {
  ((octree_run *)target)->out = path;
  return gpcl_has_ending(path, "png") || gpcl_has_ending(path, "ply") ? NULL
                                                                      : "must end in .png or .ply";
}

static const option octree_options[] = {
    {"--out", "FILE", "a .png of every level, or a .ply of the leaves' boxes", set_out}, {0}};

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
  const gpcl_read_options options = for_library(run->reading);
  gpcl_cloud_file file;
  if (!read_input(path, &options, NULL, &file))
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
  task_reader reader = open_reader(gpcl_find_operation("octree_build"));
  option_list from_table = {0};
  add_parameters(&from_table, reader.task.operation, 0, NULL);
  const option_group groups[] = {{from_table.options, &reader, read_task_option},
                                 {octree_options, &run, NULL},
                                 {read_options, &run.reading, NULL},
                                 {context_options, &settings, NULL},
                                 {0}};
  exit_code code;
  const bool parsed = parse_options(self, groups, arguments, &code);
  run.options = *(const gpcl_octree_options *)reader.task.options;
  close_reader(&reader);
  if (!parsed)
    return code;
  if (run.out && is_same_file(run.out, arguments[0]))
    return misused(self, "--out would replace the cloud; give it another name");
  run.context = open_context(settings, STAY_COLD);
  gpcl_io_report report;
  const bool done =
      run.context && build_from(arguments[0], &run) &&
      (!run.out ||
       show_report(write_octree_file(run.out, run.context, run.octree, &report), &report));
  if (done && !(run.out && io_is_standard_output(run.out)))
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
