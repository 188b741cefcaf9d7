#include "codec/best/tiles.h"

#include "backend/cpu/vectorize.h"
#include "codec/best/cpu_kernels.h"
#include "codec/best/kernels.h"

GPCL_DEFINE_WIDE_LOOP(gpc_make_children)

/* The arguments are copied, so that the compiler knows that no store changes them. */
GPCL_RULE void put_on_cpu(const gpcl_gpc_put_tile_args args, size_t begin, size_t end) {
  gpcl_gpc_tile_memory memory;
  for (size_t tile = begin; tile < end; tile++)
    gpcl_gpc_put_nodes(&args, (gpcl_gpc_worker){(uint32_t)tile, 0, 1}, &memory);
}

GPCL_RULE void get_on_cpu(const gpcl_gpc_get_tile_args args, size_t begin, size_t end) {
  gpcl_gpc_tile_memory memory;
  for (size_t tile = begin; tile < end; tile++)
    gpcl_gpc_get_nodes(&args, (gpcl_gpc_worker){(uint32_t)tile, 0, 1}, &memory);
}

GPCL_DEFINE_VECTORIZED_WORK(put_part, put_on_cpu(*(gpcl_gpc_put_tile_args *)job, begin, end))
GPCL_DEFINE_VECTORIZED_WORK(get_part, get_on_cpu(*(gpcl_gpc_get_tile_args *)job, begin, end))

static gpcl_status code_tiles(gpcl_engine *engine, const gpcl_gpc_level *level,
                              const gpcl_kernel *kernel, gpcl_work *on_cpu, void *args) {
  const uint32_t tiles = GPCL_DIVIDE_UP(level->nodes, level->tile_size);
  if (!gpcl_runs_on_host(engine))
    return gpcl_launch_groups(engine, kernel, tiles, args);
  const size_t work = (size_t)level->nodes * GPCL_GPC_NODE_WEIGHT;
  gpcl_share(engine->workers, tiles, gpcl_count_parts(engine->workers, work, GPCL_CPU_GRAIN),
             on_cpu, args);
  return GPCL_OK;
}

gpcl_status gpcl_gpc_put_tiles(gpcl_engine *engine, gpcl_gpc_put_tile_args *args) {
  return code_tiles(engine, &args->level, &gpcl_gpc_put_tile_kernel, put_part, args);
}

gpcl_status gpcl_gpc_get_tiles(gpcl_engine *engine, gpcl_gpc_get_tile_args *args) {
  return code_tiles(engine, &args->level, &gpcl_gpc_get_tile_kernel, get_part, args);
}
