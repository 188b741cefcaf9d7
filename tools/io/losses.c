#include "losses.h"

#include "pose.h"
#include "view.h"

void io_warn_of_other_fields(const gpcl_cloud *cloud, const gpcl_field *const *kept, size_t count,
                             gpcl_io_report *report) {
  for (size_t i = 0; i < cloud->field_count; i++) {
    const gpcl_field *field = &cloud->fields[i];
    bool is_kept = false;
    for (size_t column = 0; column < count; column++)
      is_kept |= field == kept[column];
    if (!is_kept && !io_is_padding(field))
      io_warn(report, "left out field '%.40s'", field->name);
    else if (is_kept && io_element_count(field) > 1)
      io_warn(report, "left out all but the first value of field '%.40s'", field->name);
  }
}

void io_warn_of_rows_and_viewpoint(const gpcl_cloud_file *file, gpcl_io_report *report) {
  if (file->height > 1)
    io_warn(report, "left out the organisation in rows");
  if (!io_is_identity(file->viewpoint))
    io_warn(report, "left out the viewpoint");
}
