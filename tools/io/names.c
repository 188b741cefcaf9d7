#include "names.h"

#include "builder.h"
#include "view.h"

#include <string.h>

const io_channel io_channels[IO_CHANNELS] = {{"red", 2}, {"green", 1}, {"blue", 0}, {"alpha", 3}};

static const char *const normal_properties[] = {"nx", "ny", "nz"};
const char *const io_normal_field_names[] = {"normal_x", "normal_y", "normal_z", "curvature"};

bool io_add_color(gpcl_cloud *cloud, bool has_alpha, gpcl_io_report *report) {
  return has_alpha ? io_add_field(cloud, "rgba", GPCL_UINT32, 1, report)
                   : io_add_field(cloud, "rgb", GPCL_FLOAT32, 1, report);
}

int io_channel_count(const gpcl_cloud *cloud, const gpcl_field *field) {
  return field == io_find_color(cloud) ? (int)strlen(field->name) : 0;
}

static const char *translate(const char *name, const char *const from[3], const char *const to[3]) {
  for (int axis = 0; axis < 3; axis++)
    if (strcmp(name, from[axis]) == 0)
      return to[axis];
  return name;
}

const char *io_field_name(const char *property) {
  return translate(property, normal_properties, io_normal_field_names);
}

const char *io_property_name(const char *field) {
  return translate(field, io_normal_field_names, normal_properties);
}
