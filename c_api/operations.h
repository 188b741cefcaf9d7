/* From the public part of a row to the whole. */
#ifndef GPCL_C_API_OPERATIONS_H
#define GPCL_C_API_OPERATIONS_H

#include "rows.h"

/* NULL unless `operation` points into the table. */
const gpcl_row *gpcl_row_of(const gpcl_operation *operation);

/* Refuses a task that is malformed; its options' values are not looked at. Then points `*options`
 * to the task's own, or to `copy` if they come from an earlier release and lack members. */
gpcl_status gpcl_open_task(gpcl_error *error, const gpcl_task *task, const gpcl_row **row,
                           const void **options, gpcl_any_options *copy);

#endif
