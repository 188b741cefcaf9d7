#include "ball_query/query_cpu.h"

#include "ball_query/grid.h"

#include <stdatomic.h>

/* The fewest centres that are worth handing to another thread. */
#define CPU_GRAIN 64
typedef struct cpu_job {
  const gpcl_ball_args *args;
  uint32_t longest_scan;
  atomic_bool needs_grid;
} cpu_job;

static void scan_part(void *argument, size_t part, size_t begin, size_t end) {
  (void)part;
  cpu_job *job = argument;
  const gpcl_ball_args args = *job->args;
  for (size_t centre = begin; centre < end && !atomic_load(&job->needs_grid); centre++)
    if (!gpcl_ball_scan_first((uint32_t)centre, &args, job->longest_scan))
      atomic_store(&job->needs_grid, true);
}

static void search_part(void *argument, size_t part, size_t begin, size_t end) {
  (void)part;
  const gpcl_ball_args args = *((const cpu_job *)argument)->args;
  for (size_t centre = begin; centre < end; centre++)
    gpcl_ball_search((uint32_t)centre, &args);
}

gpcl_status gpcl_cpu_query_balls(gpcl_engine *engine, gpcl_ball_args *args, uint32_t longest_scan) {
  const uint32_t centres = args->shape.rows[GPCL_CENTRE_SIDE];
  const size_t parts = gpcl_count_parts(engine->workers, centres, CPU_GRAIN);
  cpu_job job = {args, longest_scan, false};
  gpcl_share(engine->workers, centres, parts, scan_part, &job);
  if (!atomic_load(&job.needs_grid))
    return GPCL_OK;
  GPCL_TRY(gpcl_build_ball_grid(engine, args, NULL));
  gpcl_share(engine->workers, centres, parts, search_part, &job);
  return GPCL_OK;
}
