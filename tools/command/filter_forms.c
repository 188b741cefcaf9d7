#include "filter_forms.h"

#include "outlier_options.h"
#include "plan_builder.h"
#include "voxel_options.h"

#include <string.h>

static const struct {
  const char *name;
  bool has_one_step;
  step_kind step;
  const option *tables[MOST_FILTER_TABLES + 1];
} forms[] = {
    {"voxel", true, VOXEL, {voxel_options, voxel_detail_options, step_options}},
    {"crop", true, BOX, {crop_options, box_pose_options, step_options}},
    {"outliers", true, OUTLIERS, {outlier_options, outlier_detail_options, step_options}},
    {"chain", .tables = {chain_step_options, outlier_step_options, step_options, box_pose_options,
                         voxel_detail_options, outlier_detail_options}},
};

option_group *begin_filter(const char *name, filter_plan *plan, option_group *groups) {
  for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
    if (strcmp(name, forms[i].name) != 0)
      continue;
    if (forms[i].has_one_step)
      add_step(plan, forms[i].step);
    for (const option *const *table = forms[i].tables; *table; table++)
      *groups++ = (option_group){*table, plan};
    return groups;
  }
  return NULL;
}
