/* PCL's side of `gpcl compare`: a module, so that the command itself needs no PCL. */
#ifndef GPCL_COMPARE_PCL_MODULE_H
#define GPCL_COMPARE_PCL_MODULE_H

#include "io/cloud_file.h"

#include <gpcl/verify/call.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pcl_module {
  int version; /* 101300 for 1.13.0 */
  /* Runs a call that screen_call() has passed `repeats` times, and fills in `theirs` with the
   * fastest time. The points are laid out as the input's, list only the fields that PCL gave, and
   * hold until the next run. */
  bool (*run)(gpcl_verify_call *call, int repeats, gpcl_io_report *report);
} pcl_module;

#define PCL_MODULE_SYMBOL "gpcl_compare_pcl_3"
#define PCL_MODULE_LIBRARY "libgpcl_compare_pcl.so"

#ifdef __cplusplus
}
#endif

#endif
