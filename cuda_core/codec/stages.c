#include "codec/stages.h"

#include "backend/engine.h"

#include <time.h>

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

void gpcl_begin_stages(gpcl_stages *stages) {
  if (stages)
    *stages = (gpcl_stages){.clock = now()};
}

gpcl_status gpcl_end_stage(gpcl_engine *engine, gpcl_stages *stages, const char *name) {
  if (!stages || stages->count == GPCL_MOST_STAGES)
    return GPCL_OK;
  GPCL_TRY(gpcl_wait(engine));
  const double start = stages->clock;
  stages->clock = now();
  stages->names[stages->count] = name;
  stages->seconds[stages->count++] = stages->clock - start;
  return GPCL_OK;
}
