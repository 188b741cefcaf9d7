/* A folder of tiles, which appears whole or not at all. */
#ifndef GPCL_MAP_TILE_FOLDER_H
#define GPCL_MAP_TILE_FOLDER_H

#include "io/report.h"

#include <limits.h>

#define MAP_TILE_PREFIX "tile_"
#define MAP_METADATA_NAME "pointcloud_map_metadata.yaml"
#define MAP_ORIGIN_NAME "pointcloud_map_origin.yaml"

typedef struct map_tile_folder {
  const char *name;
  char path[PATH_MAX];    /* with links followed */
  char hidden[PATH_MAX];  /* a folder beside it, which holds the two below; "" until it is made */
  char draft[PATH_MAX];   /* where the tiles are written */
  char earlier[PATH_MAX]; /* where the map that they replace goes */
  gpcl_io_report *report;
} map_tile_folder;

/* Fails if the path holds anything but an earlier folder of tiles. Close it even so. Closing
 * without a commit leaves no trace. */
bool map_open_tile_folder(map_tile_folder *folder, const char *path, gpcl_io_report *report);
bool map_commit_tile_folder(map_tile_folder *folder);
void map_close_tile_folder(map_tile_folder *folder);

#endif
