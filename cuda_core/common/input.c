#include "common/input.h"

static bool is_named(const gpcl_field *field, const char *name, bool either_case) {
  if (!field->name)
    return false;
  const char lower = (char)(name[0] | ('a' - 'A'));
  if (either_case && lower >= 'x' && lower <= 'z' && !name[1])
    return (field->name[0] | ('a' - 'A')) == lower && !field->name[1];
  return field->name[0] == name[0] && strcmp(field->name, name) == 0;
}

const gpcl_field *gpcl_find_field(const gpcl_cloud *cloud, const char *name) {
  for (int either_case = 0; either_case < 2; either_case++)
    for (size_t i = 0; i < cloud->field_count; i++)
      if (is_named(&cloud->fields[i], name, either_case))
        return &cloud->fields[i];
  return NULL;
}

size_t gpcl_type_size(gpcl_type type) {
  static const uint8_t sizes[] = {
      [GPCL_INT8] = 1,  [GPCL_UINT8] = 1,  [GPCL_INT16] = 2,   [GPCL_UINT16] = 2,
      [GPCL_INT32] = 4, [GPCL_UINT32] = 4, [GPCL_FLOAT32] = 4, [GPCL_FLOAT64] = 8,
      [GPCL_INT64] = 8, [GPCL_UINT64] = 8};
  return (size_t)type < sizeof sizes ? sizes[type] : 0;
}

gpcl_element gpcl_element_of(const gpcl_field *field) {
  const gpcl_type type = field->type;
  const bool is_real = type == GPCL_FLOAT32 || type == GPCL_FLOAT64;
  const bool is_signed =
      type == GPCL_INT8 || type == GPCL_INT16 || type == GPCL_INT32 || type == GPCL_INT64;
  return (gpcl_element){.offset = (uint32_t)field->offset,
                        .size = (uint16_t)gpcl_type_size(type),
                        .kind = is_real     ? GPCL_REAL
                                : is_signed ? GPCL_SIGNED
                                            : GPCL_UNSIGNED};
}
