#include "save.h"

#include "points.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum { FILE_MODE = 0666 };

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

static bool write_cloud(FILE *file, const gpcl_verify_cloud *cloud) {
  const gpcl_cloud *points = &cloud->points;
  bool has_rows = !points->indices && cloud->height > 0 && points->count % cloud->height == 0;
  write_header(file, points, has_rows ? cloud->height : 1);
  for (size_t index = 0; index < point_count(points); index++)
    for (size_t i = 0; i < points->field_count; i++) {
      const gpcl_field *field = &points->fields[i];
      fwrite(point_bytes(points, index) + field->offset, gpcl_type_size(field->type),
             stored_elements(field), file);
    }
  /* Without the sync, a power cut could leave the final name on missing data. */
  return fflush(file) == 0 && !ferror(file) && fdatasync(fileno(file)) == 0;
}

/* A file with no name, in the folder of `path`. It vanishes however the process ends. -1 if the
 * file system has no such files, or /proc is not there to give one a name. */
static int create_unnamed(const char *path) {
  char folder[PATH_MAX];
  snprintf(folder, sizeof folder, "%s", path);
  if (access("/proc/self/fd", F_OK) != 0)
    return -1;
  return open(dirname(folder), O_TMPFILE | O_WRONLY | O_CLOEXEC, FILE_MODE);
}

static bool give_name(int unnamed, const char *path) {
  char link[PATH_MAX];
  snprintf(link, sizeof link, "/proc/self/fd/%d", unnamed);
  return linkat(AT_FDCWD, link, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

bool save_cloud(const char *path, const gpcl_verify_cloud *cloud) {
  errno = EINVAL;
  if (!has_storable_names(&cloud->points))
    return false;
  char temporary[PATH_MAX + sizeof ".tmp"];
  snprintf(temporary, sizeof temporary, "%s.tmp", path);
  unlink(temporary); /* from a killed process that had the same ID */
  int unnamed = create_unnamed(path);
  FILE *file = unnamed < 0 ? fopen(temporary, "wxe") : fdopen(unnamed, "w");
  bool saved = file && write_cloud(file, cloud) && (unnamed < 0 || give_name(unnamed, temporary)) &&
               rename(temporary, path) == 0;
  int cause = errno;
  if (file)
    fclose(file);
  else if (unnamed >= 0)
    close(unnamed);
  if (!saved)
    unlink(temporary);
  errno = cause;
  return saved;
}
