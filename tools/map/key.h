#ifndef GPCL_MAP_KEY_H
#define GPCL_MAP_KEY_H

#include <stdint.h>

/* A cell or a tile, by its x, y and z. The last part is the most significant, so that cells sort in
 * the voxel filter's order. */
typedef struct map_key {
  int64_t parts[3];
} map_key;

#endif
