#include "save.h"

#include "points.h"

#include <errno.h>
#include <stdio.h>

/* A merged normal spans the two fields after it, which are also listed by themselves. */
static size_t stored_elements(const gpcl_field *field) {
  return field->merge == GPCL_MERGE_NORMAL ? 1 : element_count(field);
}

static char type_letter(gpcl_type type) {
  bool is_signed =
      type == GPCL_INT8 || type == GPCL_INT16 || type == GPCL_INT32 || type == GPCL_INT64;
  return is_real_type(type) ? 'F' : is_signed ? 'I' : 'U';
}

static void write_header(FILE *file, const gpcl_cloud *points, size_t height) {
  const gpcl_field *first = points->fields, *end = first + points->field_count;
  fputs("# .PCD v0.7 - Point Cloud Data file format\nVERSION 0.7\nFIELDS", file);
  for (const gpcl_field *field = first; field < end; field++)
    fprintf(file, " %s", field->name);
  fputs("\nSIZE", file);
  for (const gpcl_field *field = first; field < end; field++)
    fprintf(file, " %zu", gpcl_type_size(field->type));
  fputs("\nTYPE", file);
  for (const gpcl_field *field = first; field < end; field++)
    fprintf(file, " %c", type_letter(field->type));
  fputs("\nCOUNT", file);
  for (const gpcl_field *field = first; field < end; field++)
    fprintf(file, " %zu", stored_elements(field));
  size_t count = point_count(points);
  fprintf(file, "\nWIDTH %zu\nHEIGHT %zu\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS %zu\nDATA binary\n",
          count / height, height, count);
}

/* In a PCD header, blanks separate the names. */
static bool has_storable_names(const gpcl_cloud *points) {
  for (size_t i = 0; i < points->field_count; i++)
    if (!points->fields[i].name[0] || strpbrk(points->fields[i].name, " \t\r\n"))
      return false;
  return true;
}

bool save_cloud(const char *path, const gpcl_verify_cloud *cloud) {
  const gpcl_cloud *points = &cloud->points;
  errno = EINVAL;
  FILE *file = has_storable_names(points) ? fopen(path, "we") : NULL;
  if (!file)
    return false;
  bool has_rows = !points->indices && cloud->height > 0 && points->count % cloud->height == 0;
  write_header(file, points, has_rows ? cloud->height : 1);
  for (size_t index = 0; index < point_count(points); index++)
    for (size_t i = 0; i < points->field_count; i++) {
      const gpcl_field *field = &points->fields[i];
      fwrite(point_bytes(points, index) + field->offset, gpcl_type_size(field->type),
             stored_elements(field), file);
    }
  bool written = !ferror(file);
  if (fclose(file) == 0 && written)
    return true;
  int cause = errno;
  remove(path);
  errno = cause;
  return false;
}
