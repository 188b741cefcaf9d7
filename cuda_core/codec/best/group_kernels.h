/* Coding one level of the context tree. The level is cut into tiles, and each tile adds to one
 * stream. Within a tile, node i belongs to pass i mod 16, and is predicted from the neighbours of
 * earlier passes. So the threads of a group predict a whole pass at once, and only reading its
 * symbols is serial. The CPU runs the same rules as a group of one thread. */
#ifndef GPCL_CODEC_BEST_GROUP_KERNELS_H
#define GPCL_CODEC_BEST_GROUP_KERNELS_H

#include "backend/gpu/group.h"
#include "backend/kernel.h"
#include "codec/best/lane.h"
#include "codec/best/node.h"

#define GPCL_CODEC_BEST_GROUP_KERNELS(X)                                                           \
  X(gpc_put_tile, 7)                                                                               \
  X(gpc_get_tile, 8)
GPCL_CODEC_BEST_GROUP_KERNELS(GPCL_DECLARE_KERNEL)

#ifdef GPCL_ON_HOST
#define GPCL_LOCAL
#define gpcl_barrier()
#endif

/* On a KITTI scan at 5 cm, 4 passes take 2% more bytes than 16, and 64 passes take 1% fewer. */
#define GPCL_GPC_PASSES 16u

typedef struct gpcl_gpc_level {
  uint64_t bit; /* of a cell, that the level splits on */
  uint32_t nodes;
  uint32_t tile_size;
  uint32_t first_lane; /* tiles take the lanes in turn, from one level to the next */
  uint32_t lanes;
} gpcl_gpc_level;

/* One thread's view of the work. */
typedef struct gpcl_gpc_worker {
  uint32_t tile;
  uint32_t thread;
  uint32_t threads;
} gpcl_gpc_worker;

typedef struct gpcl_gpc_tile {
  uint32_t first;
  uint32_t size;
  uint32_t lane;
} gpcl_gpc_tile;

/* All that the one thread which reads a node's symbols needs. The other threads look it up. */
typedef struct __attribute__((aligned(8))) gpcl_gpc_odds {
  uint16_t one_half; /* frequencies */
  uint16_t likely_side;
  uint32_t likely_half;
} gpcl_gpc_odds;

typedef struct gpcl_gpc_tile_memory {
  uint64_t first_token; /* when encoding */
  gpcl_gpc_odds odds[GPCL_GPC_LARGEST_TILE / GPCL_GPC_PASSES];
  uint8_t halves[GPCL_GPC_LARGEST_TILE + 1]; /* 0 until known, and beyond the tile's end */
} gpcl_gpc_tile_memory;

GPCL_RULE gpcl_gpc_tile gpcl_gpc_tile_of(const gpcl_gpc_level *level, uint32_t number) {
  const uint32_t first = number * level->tile_size;
  gpcl_gpc_tile tile = {first, GPCL_MIN(level->tile_size, level->nodes - first),
                        (level->first_lane + number) % level->lanes};
  return tile;
}

/* For the tile's node `i`. If `knows_all`, the halves of later passes are there, and are hidden. */
GPCL_RULE gpcl_gpc_forecast gpcl_gpc_predict_halves(GPCL_GLOBAL const gpcl_gpc_node *nodes,
                                                    GPCL_GLOBAL const gpcl_gpc_network *network,
                                                    gpcl_gpc_tile tile, uint32_t i,
                                                    GPCL_LOCAL const uint8_t *halves,
                                                    bool knows_all) {
  GPCL_GLOBAL const gpcl_gpc_node *node = &nodes[tile.first + i];
  gpcl_gpc_row sums = node->sums;
  GPCL_GLOBAL const uint32_t *next = node->links;
  do {
    GPCL_UNROLL
    for (uint32_t turn = 0; turn < GPCL_GPC_LINK_BATCH; turn++) {
      const uint32_t link = *next++;
      const uint32_t other = GPCL_MIN((link >> GPCL_GPC_OFFSET_BITS) - tile.first, tile.size);
      const uint32_t is_earlier = other % GPCL_GPC_PASSES < i % GPCL_GPC_PASSES;
      const uint32_t known = halves[other] & (knows_all ? 0 - is_earlier : ~0u);
      gpcl_gpc_add_row(&sums, &network->beside[gpcl_gpc_offset_of(link) + known]);
    }
  } while (next < node->links + node->neighbours);
  return gpcl_gpc_make_forecast(&sums, network);
}

typedef struct gpcl_gpc_put_tile_args {
  GPCL_GLOBAL const gpcl_gpc_node *nodes;
  GPCL_GLOBAL const gpcl_gpc_network *network;
  GPCL_GLOBAL const uint64_t *sorted_cells;
  GPCL_GLOBAL uint8_t *halves;
  GPCL_GLOBAL uint32_t *child_counts;
  GPCL_GLOBAL uint16_t *tokens;
  GPCL_GLOBAL gpcl_stream_range *ranges;
  gpcl_gpc_level level;
} gpcl_gpc_put_tile_args;

/* The encoder knows every node's halves, so it does all the passes at once. Each node gets two
 * tokens, the second of which may be empty, so each thread knows where its own go. */
GPCL_RULE void gpcl_gpc_put_nodes(const gpcl_gpc_put_tile_args *args, gpcl_gpc_worker worker,
                                  GPCL_LOCAL gpcl_gpc_tile_memory *memory) {
  const gpcl_gpc_tile tile = gpcl_gpc_tile_of(&args->level, worker.tile);
  /* One thread alone touches the lane's range, since a barrier orders only local memory. */
  if (worker.thread == 0) {
    const gpcl_stream_range range = args->ranges[tile.lane];
    args->ranges[tile.lane].size = range.size + 2 * tile.size;
    memory->first_token = range.begin + range.size;
    memory->halves[tile.size] = 0;
  }
  for (uint32_t i = worker.thread; i < tile.size; i += worker.threads) {
    gpcl_gpc_fetch_ahead(&args->nodes[tile.first + i]);
    const uint64_t place = args->nodes[tile.first + i].place;
    const uint32_t has_low = (args->sorted_cells[(uint32_t)place] & args->level.bit) == 0;
    const uint32_t has_high = (args->sorted_cells[(place >> 32) - 1] & args->level.bit) != 0;
    const uint32_t halves = GPCL_GPC_LOW_HALF * has_low + GPCL_GPC_HIGH_HALF * has_high;
    args->halves[tile.first + i] = memory->halves[i] = (uint8_t)halves;
    args->child_counts[tile.first + i] = gpcl_gpc_count_children(halves);
  }
  gpcl_barrier();
  GPCL_GLOBAL uint16_t *tokens = args->tokens + memory->first_token;
  for (uint32_t i = worker.thread; i < tile.size; i += worker.threads) {
    const gpcl_gpc_forecast forecast =
        gpcl_gpc_predict_halves(args->nodes, args->network, tile, i, memory->halves, true);
    const uint32_t pass = i % GPCL_GPC_PASSES, halves = memory->halves[i];
    const uint32_t turn = pass * (tile.size / GPCL_GPC_PASSES) +
                          GPCL_MIN(pass, tile.size % GPCL_GPC_PASSES) + i / GPCL_GPC_PASSES;
    gpcl_token_writer writer = {tokens + (uint64_t)2 * turn};
    gpcl_put_symbol(&writer, forecast.both_context, halves == GPCL_GPC_BOTH_HALVES);
    gpcl_put_symbol_if(&writer, halves != GPCL_GPC_BOTH_HALVES, forecast.side_context,
                       halves != forecast.likely_half);
  }
}

typedef struct gpcl_gpc_get_tile_args {
  GPCL_GLOBAL const gpcl_gpc_node *nodes;
  GPCL_GLOBAL const gpcl_gpc_network *network;
  GPCL_GLOBAL const uint8_t *frame;
  GPCL_GLOBAL const uint32_t *cdf;
  GPCL_GLOBAL const uint32_t *first_bad;
  GPCL_GLOBAL gpcl_gpc_lane *lanes;
  GPCL_GLOBAL uint8_t *halves;
  GPCL_GLOBAL uint32_t *child_counts;
  gpcl_gpc_level level;
} gpcl_gpc_get_tile_args;

GPCL_RULE gpcl_gpc_odds gpcl_gpc_find_odds(GPCL_GLOBAL const uint32_t *cdf,
                                           gpcl_gpc_forecast forecast) {
  const gpcl_gpc_odds odds = {(uint16_t)gpcl_frequency_of_zero(cdf, forecast.both_context),
                              (uint16_t)gpcl_frequency_of_zero(cdf, forecast.side_context),
                              forecast.likely_half};
  return odds;
}

GPCL_RULE uint32_t gpcl_gpc_get_halves(gpcl_stream_reader *reader, gpcl_gpc_odds odds) {
  if (gpcl_get_bit(reader, odds.one_half))
    return GPCL_GPC_BOTH_HALVES;
  return odds.likely_half ^ GPCL_GPC_BOTH_HALVES * gpcl_get_bit(reader, odds.likely_side);
}

GPCL_RULE void gpcl_gpc_get_nodes(const gpcl_gpc_get_tile_args *args, gpcl_gpc_worker worker,
                                  GPCL_LOCAL gpcl_gpc_tile_memory *memory) {
  gpcl_gpc_tile tile = gpcl_gpc_tile_of(&args->level, worker.tile);
  /* After a bad level, the nodes were not made. */
  tile.size = *args->first_bad == GPCL_NONE ? tile.size : 0;
  gpcl_stream_reader reader = gpcl_gpc_resume_lane(&args->lanes[tile.lane], args->frame, args->cdf);
  for (uint32_t i = worker.thread; i <= tile.size; i += worker.threads) {
    gpcl_gpc_fetch_ahead(&args->nodes[tile.first + i]);
    memory->halves[i] = 0;
  }
  gpcl_barrier();
  for (uint32_t pass = 0; pass < GPCL_MIN(GPCL_GPC_PASSES, tile.size); pass++) {
    for (uint32_t i = pass + GPCL_GPC_PASSES * worker.thread; i < tile.size;
         i += GPCL_GPC_PASSES * worker.threads)
      memory->odds[i / GPCL_GPC_PASSES] =
          gpcl_gpc_find_odds(args->cdf, gpcl_gpc_predict_halves(args->nodes, args->network, tile, i,
                                                                memory->halves, false));
    gpcl_barrier();
    for (uint32_t i = pass; worker.thread == 0 && i < tile.size; i += GPCL_GPC_PASSES)
      memory->halves[i] = (uint8_t)gpcl_gpc_get_halves(&reader, memory->odds[i / GPCL_GPC_PASSES]);
    gpcl_barrier();
  }
  for (uint32_t i = worker.thread; i < tile.size; i += worker.threads) {
    args->halves[tile.first + i] = memory->halves[i];
    args->child_counts[tile.first + i] = gpcl_gpc_count_children(memory->halves[i]);
  }
  if (worker.thread == 0)
    gpcl_gpc_pause_lane(&args->lanes[tile.lane], &reader);
}

#ifndef GPCL_ON_HOST

GPCL_RULE void gpcl_gpc_put_tile(const gpcl_gpc_put_tile_args *args, GPCL_LOCAL uint32_t *words) {
  const gpcl_gpc_worker worker = {GPCL_GROUP, GPCL_THREAD, GPCL_GROUP_SIZE};
  gpcl_gpc_put_nodes(args, worker, (GPCL_LOCAL gpcl_gpc_tile_memory *)words);
}

GPCL_RULE void gpcl_gpc_get_tile(const gpcl_gpc_get_tile_args *args, GPCL_LOCAL uint32_t *words) {
  const gpcl_gpc_worker worker = {GPCL_GROUP, GPCL_THREAD, GPCL_GROUP_SIZE};
  gpcl_gpc_get_nodes(args, worker, (GPCL_LOCAL gpcl_gpc_tile_memory *)words);
}

#endif

#endif
