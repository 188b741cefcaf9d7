/* Starting a GPU's driver, once in a process and in the background, with a fork or an exit
 * possible at any moment. `id` is the CUDA or the OpenCL back end. */
#ifndef GPCL_BACKEND_GPU_START_H
#define GPCL_BACKEND_GPU_START_H

#include "backend/backend.h"

enum { GPCL_ASLEEP, GPCL_STARTING, GPCL_READY, GPCL_FAILED };

/* One for each device, zero at first. */
typedef struct gpcl_start {
  _Atomic int state;
  gpcl_error why_failed; /* written before the state becomes GPCL_FAILED */
  int device;
  gpcl_status (*prepare)(int device, gpcl_error *error);
} gpcl_start;

/* Runs `prepare` once for the device. Unless `patience` says to wait, it runs on a thread of its
 * own, and this function fails until it has succeeded. */
gpcl_status gpcl_start_device(gpcl_start *start, gpcl_backend id, int device,
                              gpcl_status (*prepare)(int device, gpcl_error *error),
                              gpcl_patience patience, gpcl_error *error);

/* Records that this process uses the drivers. Fails in a child of fork, where their threads are
 * gone. */
gpcl_status gpcl_claim_driver(gpcl_backend id, gpcl_error *error);

/* A driver's exit handlers must not run while it is starting. The last handler added runs first,
 * so call this after each step in which the driver may have added its own. */
void gpcl_hold_up_exit(void);

/* True once exit() is waiting for a start to end. A long `prepare` should then give up. */
bool gpcl_is_exiting(void);

#endif
