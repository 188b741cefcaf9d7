#include "merge_choices.h"

#include "merges.h"
#include "view.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *io_add_vote(io_merge_choices *choices, const char *field) {
  if (choices->vote_count == IO_MOST_VOTES)
    return "is one vote too many";
  choices->votes[choices->vote_count++] = field;
  return NULL;
}

bool io_require_field(const gpcl_cloud *cloud, const char *name, const gpcl_field **field,
                      gpcl_io_report *report) {
  *field = io_find_field(cloud, name);
  if (*field)
    return true;
  io_set_error(report, "no field '%s'; it has", name);
  for (size_t i = 0; i < cloud->field_count; i++) {
    const size_t used = strlen(report->error);
    snprintf(report->error + used, sizeof report->error - used, " %s", cloud->fields[i].name);
  }
  return false;
}

static bool vote_on(const char *name, const gpcl_cloud *cloud, gpcl_field *fields,
                    gpcl_io_report *report) {
  const gpcl_field *label;
  IO_TRY(io_require_field(cloud, name, &label, report));
  const io_type_info *type = io_describe_type(label->type);
  if (type->kind == 'F' || type->size > sizeof(uint32_t) || io_element_count(label) > 1)
    return IO_FAIL(report, "--vote needs one integer of up to 4 bytes; '%s' is %zu of %s",
                   label->name, io_element_count(label), type->name);
  fields[label - cloud->fields].merge = GPCL_MERGE_LABEL;
  return true;
}

/* The library merges a normal as one field of three floats, so one is added that spans the three
 * components. They stay in the list, so that --limits can still name them. */
static bool add_normal(gpcl_cloud *cloud, gpcl_field *fields, gpcl_io_report *report) {
  const gpcl_field *parts[3];
  for (int axis = 0; axis < 3; axis++) {
    IO_TRY(io_require_field(cloud, io_normal_field_names[axis], &parts[axis], report));
    if (parts[axis]->type != GPCL_FLOAT32 ||
        parts[axis]->offset != parts[0]->offset + axis * sizeof(float))
      return IO_FAIL(report, "--normalize-normals needs normal_x, normal_y and normal_z as "
                             "adjacent float32 fields");
    fields[parts[axis] - cloud->fields].merge = GPCL_MERGE_NONE;
  }
  fields[cloud->field_count++] =
      (gpcl_field){"normal", parts[0]->offset, GPCL_FLOAT32, 3, GPCL_MERGE_NORMAL};
  return true;
}

bool io_merge_fields(const io_merge_choices *choices, const gpcl_cloud *cloud, gpcl_cloud *merged,
                     gpcl_io_report *report) {
  /* One more, for a normal. */
  gpcl_field *fields = calloc(IO_MOST_MERGES_PER_FIELD * cloud->field_count + 1, sizeof *fields);
  *merged = *cloud;
  merged->fields = fields;
  if (!fields)
    return IO_FAIL(report, "out of memory");
  merged->field_count = io_choose_merges(cloud, fields);
  for (size_t i = 0; i < choices->vote_count; i++)
    IO_TRY(vote_on(choices->votes[i], merged, fields, report));
  return !choices->normalize_normals || add_normal(merged, fields, report);
}

void io_warn_of_averaged_bytes(const gpcl_cloud *cloud, const char *remedy,
                               gpcl_io_report *report) {
  if (io_find_field(cloud, "extra_bytes"))
    io_warn(report,
            "averaged 'extra_bytes' byte by byte, as the file does not say what they hold; %s",
            remedy);
}
