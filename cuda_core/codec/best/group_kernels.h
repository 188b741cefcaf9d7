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
  X(gpc_put_tile, 6)                                                                               \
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
  uint32_t first_context;
  uint32_t unused;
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

typedef struct gpcl_gpc_tile_memory {
  gpcl_gpc_guess guesses[GPCL_GPC_LARGEST_TILE / GPCL_GPC_PASSES];
  uint8_t halves[GPCL_GPC_LARGEST_TILE + 1]; /* the last is 0, for a neighbour that is not known */
} gpcl_gpc_tile_memory;

GPCL_RULE gpcl_gpc_tile gpcl_gpc_tile_of(const gpcl_gpc_level *level, uint32_t number) {
  const uint32_t first = number * level->tile_size;
  gpcl_gpc_tile tile = {first, GPCL_MIN(level->tile_size, level->nodes - first),
                        (level->first_lane + number) % level->lanes};
  return tile;
}

/* For the tile's node `i`. */
GPCL_RULE gpcl_gpc_guess gpcl_gpc_guess_halves(GPCL_GLOBAL const gpcl_gpc_node *nodes,
                                               GPCL_GLOBAL const gpcl_gpc_network *network,
                                               const gpcl_gpc_level *level, gpcl_gpc_tile tile,
                                               uint32_t i, GPCL_LOCAL const uint8_t *halves) {
  GPCL_GLOBAL const gpcl_gpc_node *node = &nodes[tile.first + i];
  gpcl_gpc_row sums = node->sums;
  for (uint32_t link = 0; link < node->neighbours; link++) {
    const uint32_t other = (node->links[link] >> GPCL_GPC_OFFSET_BITS) - tile.first;
    const uint32_t offset = node->links[link] & gpcl_low_mask(GPCL_GPC_OFFSET_BITS);
    const uint32_t is_known =
        0 - (uint32_t)((other < tile.size) & (other % GPCL_GPC_PASSES < i % GPCL_GPC_PASSES));
    const uint32_t at = (other & is_known) | (GPCL_GPC_LARGEST_TILE & ~is_known);
    gpcl_gpc_add_row(&sums, &network->beside[offset][halves[at]]);
  }
  return gpcl_gpc_make_guess(&sums, network, level->first_context);
}

typedef struct gpcl_gpc_put_tile_args {
  GPCL_GLOBAL const gpcl_gpc_node *nodes;
  GPCL_GLOBAL const gpcl_gpc_network *network;
  GPCL_GLOBAL const uint64_t *sorted_cells;
  GPCL_GLOBAL uint32_t *families;
  GPCL_GLOBAL uint16_t *tokens;
  GPCL_GLOBAL gpcl_stream_range *ranges;
  gpcl_gpc_level level;
} gpcl_gpc_put_tile_args;

/* The encoder knows every node's halves, so it does all the passes at once. Each node gets two
 * tokens, the second of which may be empty, so each thread knows where its own go. */
GPCL_RULE void gpcl_gpc_put_nodes(const gpcl_gpc_put_tile_args *args, gpcl_gpc_worker worker,
                                  GPCL_LOCAL gpcl_gpc_tile_memory *memory) {
  const gpcl_gpc_tile tile = gpcl_gpc_tile_of(&args->level, worker.tile);
  const gpcl_stream_range range = args->ranges[tile.lane];
  for (uint32_t i = worker.thread; i < tile.size; i += worker.threads) {
    const uint64_t place = args->nodes[tile.first + i].place;
    const uint32_t halves =
        (args->sorted_cells[(uint32_t)place] & args->level.bit ? 0 : GPCL_GPC_LOW_HALF) |
        (args->sorted_cells[(place >> 32) - 1] & args->level.bit ? GPCL_GPC_HIGH_HALF : 0);
    memory->halves[i] = (uint8_t)halves;
    args->families[tile.first + i] = gpcl_gpc_family(halves);
  }
  if (worker.thread == 0)
    memory->halves[GPCL_GPC_LARGEST_TILE] = 0;
  gpcl_barrier();
  for (uint32_t i = worker.thread; i < tile.size; i += worker.threads) {
    const gpcl_gpc_guess guess =
        gpcl_gpc_guess_halves(args->nodes, args->network, &args->level, tile, i, memory->halves);
    const uint32_t pass = i % GPCL_GPC_PASSES, halves = memory->halves[i];
    const uint32_t turn = pass * (tile.size / GPCL_GPC_PASSES) +
                          GPCL_MIN(pass, tile.size % GPCL_GPC_PASSES) + i / GPCL_GPC_PASSES;
    gpcl_token_writer writer = {args->tokens + range.begin + range.size + (uint64_t)2 * turn};
    gpcl_put_symbol(&writer, guess.both_context, halves == GPCL_GPC_BOTH_HALVES);
    gpcl_put_symbol_if(&writer, halves != GPCL_GPC_BOTH_HALVES, guess.side_context,
                       halves != guess.likely_half);
  }
  if (worker.thread == 0)
    args->ranges[tile.lane].size = range.size + 2 * tile.size;
}

typedef struct gpcl_gpc_get_tile_args {
  GPCL_GLOBAL const gpcl_gpc_node *nodes;
  GPCL_GLOBAL const gpcl_gpc_network *network;
  GPCL_GLOBAL const uint8_t *frame;
  GPCL_GLOBAL const uint32_t *offsets;
  GPCL_GLOBAL const uint32_t *cdf;
  GPCL_GLOBAL const uint32_t *first_bad;
  GPCL_GLOBAL gpcl_gpc_lane *lanes;
  GPCL_GLOBAL uint32_t *families;
  gpcl_gpc_level level;
} gpcl_gpc_get_tile_args;

GPCL_RULE uint32_t gpcl_gpc_get_halves(gpcl_stream_reader *reader, gpcl_gpc_guess guess) {
  if (gpcl_get_symbol(reader, guess.both_context, 2))
    return GPCL_GPC_BOTH_HALVES;
  return guess.likely_half ^ GPCL_GPC_BOTH_HALVES * gpcl_get_symbol(reader, guess.side_context, 2);
}

GPCL_RULE void gpcl_gpc_get_nodes(const gpcl_gpc_get_tile_args *args, gpcl_gpc_worker worker,
                                  GPCL_LOCAL gpcl_gpc_tile_memory *memory) {
  gpcl_gpc_tile tile = gpcl_gpc_tile_of(&args->level, worker.tile);
  /* After a bad level, the nodes were not made. */
  tile.size = *args->first_bad == GPCL_NONE ? tile.size : 0;
  gpcl_stream_reader reader =
      gpcl_gpc_resume_lane(args->lanes, tile.lane, args->frame, args->offsets, args->cdf);
  if (worker.thread == 0)
    memory->halves[GPCL_GPC_LARGEST_TILE] = 0;
  gpcl_barrier();
  for (uint32_t pass = 0; pass < GPCL_MIN(GPCL_GPC_PASSES, tile.size); pass++) {
    for (uint32_t i = pass + GPCL_GPC_PASSES * worker.thread; i < tile.size;
         i += GPCL_GPC_PASSES * worker.threads)
      memory->guesses[i / GPCL_GPC_PASSES] =
          gpcl_gpc_guess_halves(args->nodes, args->network, &args->level, tile, i, memory->halves);
    gpcl_barrier();
    for (uint32_t i = pass; worker.thread == 0 && i < tile.size; i += GPCL_GPC_PASSES)
      memory->halves[i] =
          (uint8_t)gpcl_gpc_get_halves(&reader, memory->guesses[i / GPCL_GPC_PASSES]);
    gpcl_barrier();
  }
  for (uint32_t i = worker.thread; i < tile.size; i += worker.threads)
    args->families[tile.first + i] = gpcl_gpc_family(memory->halves[i]);
  if (worker.thread == 0)
    gpcl_gpc_pause_lane(args->lanes, tile.lane, &reader);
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
