/* The commands that turn IN into OUT. */
#include "batch.h"
#include "context_options.h"
#include "filter_forms.h"

#define FOLDER_HELP "IN and OUT are .pcd, .ply or KITTI .bin files, or folders of them.\n"

static exit_code run_filter(const command *self, char **arguments) {
  batch_settings settings = {0};
  option_group groups[MOST_FILTER_TABLES + 3] = {0};
  option_group *next = begin_filter(self->name, &settings.plan, groups);
  *next++ = (option_group){batch_options, &settings};
  *next = (option_group){context_options, &settings.context};
  exit_code code;
  if (!parse_options(self, groups, arguments, &code))
    return code;
  const char *complaint = check_plan(&settings.plan);
  return complaint ? misused(self, "%s", complaint)
                   : run_batch(self, &settings, arguments[0], arguments[1]);
}

static exit_code run_convert(const command *self, char **arguments) {
  batch_settings settings = {0};
  const option_group groups[] = {{batch_options, &settings}, {0}};
  exit_code code;
  if (!parse_options(self, groups, arguments, &code))
    return code;
  return run_batch(self, &settings, arguments[0], arguments[1]);
}

const command voxel_command = {.name = "voxel",
                               .summary =
                                   "Keeps one point for each cell of a grid, as pcl::VoxelGrid",
                               .usage = "IN OUT --leaf SIZE [OPTIONS]",
                               .details = FOLDER_HELP,
                               .least_operands = 2,
                               .most_operands = 2,
                               .run = run_filter};

const command crop_command = {.name = "crop",
                              .summary = "Keeps the points inside a box, as pcl::CropBox",
                              .usage = "IN OUT --min X,Y,Z --max X,Y,Z [OPTIONS]",
                              .details = FOLDER_HELP,
                              .least_operands = 2,
                              .most_operands = 2,
                              .run = run_filter};

const command outliers_command = {
    .name = "outliers",
    .summary = "Drops stray points, as PCL's radius or statistical outlier removal",
    .usage = "IN OUT (--radius R --min-neighbours N | --mean-k K --std-mul M) [OPTIONS]",
    .details = FOLDER_HELP,
    .least_operands = 2,
    .most_operands = 2,
    .run = run_filter};

const command chain_command = {
    .name = "chain",
    .summary = "Runs several filters with one upload and one download",
    .usage = "IN OUT STEP... [OPTIONS]",
    .details =
        FOLDER_HELP "The steps, listed first, run in the order given. A filter option changes "
                    "the step before it:\n\n"
                    "  gpcl chain in.pcd out.pcd --range 1,60 --box -2,-1,-2,2,1,1 "
                    "--negative --voxel 0.2\n",
    .least_operands = 2,
    .most_operands = 2,
    .run = run_filter};

const command convert_command = {.name = "convert",
                                 .summary = "Changes a file's format, keeping every field",
                                 .usage = "IN OUT [OPTIONS]",
                                 .details = FOLDER_HELP,
                                 .least_operands = 2,
                                 .most_operands = 2,
                                 .run = run_convert};
