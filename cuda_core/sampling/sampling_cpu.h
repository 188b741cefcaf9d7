/* Farthest point sampling on the CPU, with one thread for each cloud. */
#ifndef GPCL_SAMPLING_SAMPLING_CPU_H
#define GPCL_SAMPLING_SAMPLING_CPU_H

#include "backend/engine.h"
#include "sampling/kernels.h"

/* The tiles must have been made. */
void gpcl_cpu_take_samples(gpcl_engine *engine, gpcl_sampling_args *args);

#endif
