/* Argument checks for the operations on batches of clouds. */
#ifndef GPCL_C_API_BATCHES_H
#define GPCL_C_API_BATCHES_H

#include "batch/batch.h"
#include "checks.h"

/* Refuses an array of more than GPCL_MAX_POINTS elements. */
gpcl_status gpcl_check_product(gpcl_error *error, size_t rows, size_t width, const char *name);

/* Makes `count` words the request's input number `place`. */
gpcl_status gpcl_add_words_input(gpcl_error *error, const void *data, size_t count,
                                 gpcl_memory memory, const char *name, int place,
                                 gpcl_request *request);

/* Checks the batch's shape but not its data, and records it as one side of `input`. The points'
 * side must be added first. Its sizes become the request's input GPCL_SIDES + `side`. */
gpcl_status gpcl_add_batch_shape(gpcl_error *error, const gpcl_batch *batch, const char *name,
                                 int side, gpcl_batch_input *input, gpcl_request *request);

/* Follows the above. The data becomes the request's input `side`. */
gpcl_status gpcl_add_batch_data(gpcl_error *error, const gpcl_batch *batch, int side,
                                gpcl_batch_input *input, gpcl_request *request);

/* Both of the above, for rows that start with a position. */
gpcl_status gpcl_add_positions(gpcl_error *error, const gpcl_batch *batch, const char *name,
                               int side, gpcl_batch_input *input, gpcl_request *request);

/* Makes `rows` x `width` words the request's output number `place`. */
gpcl_status gpcl_add_words_output(gpcl_error *error, gpcl_array *array, size_t rows, size_t width,
                                  const char *name, int place, gpcl_request *request);

/* Runs a request that only queues its work if everything is on the device. A workspace must have
 * `needed` bytes. */
gpcl_status gpcl_submit_batch(gpcl_context *context, gpcl_request *request,
                              gpcl_workspace workspace, size_t needed);

#endif
