/* The files that a map is made of, in the order of their poses. */
#ifndef GPCL_MAP_SCAN_LIST_H
#define GPCL_MAP_SCAN_LIST_H

#include "io/report.h"
#include "types.h"

#include <limits.h>

typedef struct map_scan {
  char *path;
  uint64_t bytes;
} map_scan;

typedef struct map_scan_list {
  map_scan *list;
  size_t count;
  uint64_t bytes;
  size_t skipped; /* other files in the folder, but for the poses and the calibration */
  char first_skipped[NAME_MAX + 1];
} map_scan_list;

/* Fails if there is no scan, or the map would replace an input. Free the list even so. */
bool map_list_scans(const gpcl_map_options *options, map_scan_list *scans, gpcl_io_report *report);
void map_free_scans(map_scan_list *scans);

#endif
