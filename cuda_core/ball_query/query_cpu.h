/* Ball query on the CPU. */
#ifndef GPCL_BALL_QUERY_QUERY_CPU_H
#define GPCL_BALL_QUERY_QUERY_CPU_H

#include "backend/engine.h"
#include "ball_query/kernels.h"

/* Tries the linear scan, and starts again with the hash grid as soon as one ball is unfinished
 * after `longest_scan` points. */
gpcl_status gpcl_cpu_query_balls(gpcl_engine *engine, gpcl_ball_args *args, uint32_t longest_scan);

#endif
