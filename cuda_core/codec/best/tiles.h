/* Codes every tile of one level, on any back end. */
#ifndef GPCL_CODEC_BEST_TILES_H
#define GPCL_CODEC_BEST_TILES_H

#include "backend/engine.h"
#include "codec/best/group_kernels.h"

/* What a node costs the CPU, in points of a simple pass. */
#define GPCL_GPC_NODE_WEIGHT 8

gpcl_status gpcl_gpc_put_tiles(gpcl_engine *engine, gpcl_gpc_put_tile_args *args);
gpcl_status gpcl_gpc_get_tiles(gpcl_engine *engine, gpcl_gpc_get_tile_args *args);

#endif
