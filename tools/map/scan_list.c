#include "scan_list.h"

#include "io/builder.h"
#include "io/cloud_file.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char digits[] = "0123456789";

/* Compares the numbers that both names start with, and moves past them. A fraction is aligned on
 * the left, and a whole number on the right. */
static int compare_numbers(const char **a, const char **b, bool is_fraction) {
  if (!is_fraction) {
    *a += strspn(*a, "0");
    *b += strspn(*b, "0");
  }
  const size_t a_length = strspn(*a, digits), b_length = strspn(*b, digits);
  const int by_length = (a_length > b_length) - (a_length < b_length),
            by_digits = strncmp(*a, *b, a_length < b_length ? a_length : b_length);
  *a += a_length;
  *b += b_length;
  return by_digits != 0 && (is_fraction || by_length == 0) ? by_digits : by_length;
}

/* Numbers go by their value: 9.pcd before 10.pcd and, unlike in versionsort(), the time 1.25.pcd
 * before 1.5.pcd. */
static int by_name(const struct dirent **left, const struct dirent **right) {
  const char *a = (*left)->d_name, *b = (*right)->d_name, *end_of_number = NULL;
  while (*a && *b) {
    if (isdigit((unsigned char)*a) && isdigit((unsigned char)*b)) {
      const bool is_fraction = end_of_number && a == end_of_number + 1 && *end_of_number == '.';
      const int order = compare_numbers(&a, &b, is_fraction);
      if (order != 0)
        return order;
      end_of_number = a;
    } else if (*a == *b) {
      a++, b++;
    } else {
      break;
    }
  }
  if (end_of_number && a == end_of_number + 1 && *end_of_number == '.' &&
      !isdigit((unsigned char)*a) != !isdigit((unsigned char)*b))
    return isdigit((unsigned char)*a) ? 1 : -1; /* 1.pcd before 1.5.pcd */
  return *a != *b ? strcmp(a, b) : strcmp((*left)->d_name, (*right)->d_name);
}

static bool is_same_file(const struct stat *file, const char *path) {
  struct stat other;
  return path && stat(path, &other) == 0 && file->st_dev == other.st_dev &&
         file->st_ino == other.st_ino;
}

static bool refuse_output(const gpcl_map_options *options, gpcl_io_report *report) {
  return IO_FAIL(report, "%s: is among the inputs, so the map cannot replace it; write elsewhere",
                 options->out);
}

static bool is_pose_file(const char *path, const gpcl_map_options *options) {
  struct stat file;
  return stat(path, &file) == 0 &&
         (is_same_file(&file, options->poses) || is_same_file(&file, options->calibration));
}

static bool add_scan(map_scan_list *scans, const char *path, const gpcl_map_options *options,
                     gpcl_io_report *report) {
  struct stat status;
  if (stat(path, &status) != 0)
    return IO_FAIL(report, "%s: cannot open: %s", path, strerror(errno));
  IO_TRY(!is_same_file(&status, options->out) || refuse_output(options, report));
  map_scan *list = io_grow(scans->list, scans->count, sizeof *list, report);
  IO_TRY(list);
  scans->list = list;
  map_scan *added = &list[scans->count++];
  *added = (map_scan){strdup(path), status.st_size};
  scans->bytes += added->bytes;
  return added->path || IO_FAIL(report, "out of memory");
}

/* Hidden files include the "._scan.pcd" that macOS leaves beside each scan. */
static int is_shown_file(const struct dirent *entry) {
  return entry->d_name[0] != '.' && entry->d_type != DT_DIR;
}

static bool list_folder(const gpcl_map_options *options, struct dirent **entries, size_t count,
                        map_scan_list *scans, gpcl_io_report *report) {
  const char *folder = options->scans, *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
  bool has_sure_cloud = false;
  for (size_t i = 0; i < count; i++)
    has_sure_cloud |= gpcl_is_surely_cloud(entries[i]->d_name);
  for (size_t i = 0; i < count; i++) {
    const char *name = entries[i]->d_name;
    char path[PATH_MAX + NAME_MAX + 1];
    snprintf(path, sizeof path, "%s%s%s", folder, slash, name);
    if (!gpcl_is_surely_cloud(name) && is_pose_file(path, options))
      continue;
    if (has_sure_cloud ? gpcl_is_surely_cloud(name) : gpcl_cloud_format(name) != NULL)
      IO_TRY(add_scan(scans, path, options, report));
    else if (scans->skipped++ == 0)
      snprintf(scans->first_skipped, sizeof scans->first_skipped, "%s", name);
  }
  return true;
}

bool map_list_scans(const gpcl_map_options *options, map_scan_list *scans, gpcl_io_report *report) {
  *scans = (map_scan_list){0};
  if (is_pose_file(options->out, options))
    return refuse_output(options, report);
  struct dirent **entries;
  const int count = scandir(options->scans, &entries, is_shown_file, by_name);
  bool done;
  if (count < 0 && errno != ENOTDIR)
    return IO_FAIL(report, "%s: cannot open: %s", options->scans, strerror(errno));
  if (count < 0) {
    done = add_scan(scans, options->scans, options, report);
  } else {
    done = list_folder(options, entries, count, scans, report);
    for (int i = 0; i < count; i++)
      free(entries[i]);
    free(entries);
  }
  return done && (scans->count > 0 ||
                  IO_FAIL(report, "%s: holds no " GPCL_CLOUD_ENDINGS " file", options->scans));
}

void map_free_scans(map_scan_list *scans) {
  for (size_t i = 0; i < scans->count; i++)
    free(scans->list[i].path);
  free(scans->list);
}
