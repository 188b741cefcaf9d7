/* A status travels by return value; its message waits here for gpcl_last_error(). */
#ifndef GPCL_COMMON_ERROR_H
#define GPCL_COMMON_ERROR_H

#include <gpcl/gpcl.h>

#define GPCL_MESSAGE_SIZE 256

typedef struct gpcl_error {
  char message[GPCL_MESSAGE_SIZE];
  long calls_until_fault; /* see testing.h; 0 outside tests */
} gpcl_error;

#define GPCL_TRY(step)                                                                             \
  do {                                                                                             \
    const gpcl_status step_status = (step);                                                        \
    if (step_status != GPCL_OK)                                                                    \
      return step_status;                                                                          \
  } while (0)

void gpcl_explain(gpcl_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Records the message and has the value `status`. */
#define GPCL_FAIL(error, status, ...) (gpcl_explain(error, __VA_ARGS__), status)

/* Asked before each driver call: true if a test wants this one to fail. */
static inline bool gpcl_fault_fires(gpcl_error *error) {
  return error->calls_until_fault > 0 && --error->calls_until_fault == 0;
}

#endif
