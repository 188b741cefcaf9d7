#include "new_fields.h"

#include "io/builder.h"
#include "io/view.h"

#include <string.h>
#include <strings.h>

static bool is_replaced(const gpcl_field *field, const new_fields *added) {
  for (size_t i = 0; i < added->count; i++)
    if (strcasecmp(field->name, added->names[i]) == 0)
      return true;
  return false;
}

static void copy_column(const void *from, size_t from_stride, size_t size, unsigned char *to,
                        const gpcl_cloud *output) {
  for (size_t i = 0; i < output->count; i++)
    memcpy(to + i * output->stride, (const char *)from + i * from_stride, size);
}

bool add_new_fields(const gpcl_cloud_file *input, const new_fields *added, gpcl_cloud_file *output,
                    gpcl_io_report *report) {
  const gpcl_cloud *old = &input->cloud;
  const gpcl_field *const end = old->fields + old->field_count;
  *output = *input;
  output->cloud = (gpcl_cloud){0};
  if (input->comments && !(output->comments = strdup(input->comments)))
    return IO_FAIL(report, "out of memory");
  for (const gpcl_field *field = old->fields; field < end; field++)
    if (!is_replaced(field, added))
      IO_TRY(io_add_field(&output->cloud, field->name, field->type, field->count, report));
  for (size_t i = 0; i < added->count; i++)
    IO_TRY(io_add_field(&output->cloud, added->names[i], added->type, 1, report));

  unsigned char *column = io_allocate_points(&output->cloud, old->count, report);
  IO_TRY(column);
  for (const gpcl_field *field = old->fields; field < end; field++) {
    if (is_replaced(field, added))
      continue;
    copy_column((const char *)old->data + field->offset, old->stride, io_field_size(field), column,
                &output->cloud);
    column += io_field_size(field);
  }
  const size_t size = added->count * io_type_size(added->type);
  copy_column(added->values, size, size, column, &output->cloud);
  return true;
}
