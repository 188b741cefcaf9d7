/* The histogram of symbols on the CPU. Each thread makes its own, and these are added up. */
#ifndef GPCL_ENTROPY_COUNT_CPU_H
#define GPCL_ENTROPY_COUNT_CPU_H

#include "backend/engine.h"
#include "entropy/streams.h"

/* Gives GPCL_RANS_SYMBOLS counts for each context, in scratch. */
gpcl_status gpcl_cpu_count_symbols(gpcl_engine *engine, const gpcl_streams *streams,
                                   uint32_t **counts);

#endif
