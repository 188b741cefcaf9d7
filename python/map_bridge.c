/* What gpcl.dask needs of tools/map. gpcl/_binding/library.py declares it. */
#include "map/map.h"

GPCL_API bool gpcl_python_run_map_task(gpcl_context *context, const gpcl_map_options *options,
                                       const gpcl_map_observer *observer, gpcl_map_task *task,
                                       gpcl_io_report *report) {
  return gpcl_run_map_task(context, options, observer, task, report);
}
