#include "batches.h"

#define WORD sizeof(uint32_t)
#define WORKSPACE_ALIGNMENT 256
#define POSITION_WIDTH 3

gpcl_status gpcl_check_product(gpcl_error *error, size_t rows, size_t width, const char *name) {
  if (rows > GPCL_MAX_POINTS || width > GPCL_MAX_POINTS || rows * width > GPCL_MAX_POINTS)
    return GPCL_FAIL(error, GPCL_ERROR_LIMIT,
                     "%zu x %zu elements of the %s are past the limit of %zu in one call", rows,
                     width, name, GPCL_MAX_POINTS);
  return GPCL_OK;
}

gpcl_status gpcl_add_words_input(gpcl_error *error, const void *data, size_t count,
                                 gpcl_memory memory, const char *name, int place,
                                 gpcl_request *request) {
  if (count > 0 && !data)
    return GPCL_REFUSE(error, "the data of the %s is NULL", name);
  if ((uintptr_t)data % WORD != 0)
    return GPCL_REFUSE(error, "the %s are not aligned to %zu bytes", name, WORD);
  request->inputs[place] = (gpcl_span){data, count * WORD, memory, name};
  return GPCL_OK;
}

gpcl_status gpcl_add_batch_shape(gpcl_error *error, const gpcl_batch *batch, const char *name,
                                 int side, gpcl_batch_input *input, gpcl_request *request) {
  GPCL_TRY(gpcl_check_given(error, batch, name));
  GPCL_TRY(gpcl_check_memory_kind(error, batch->memory, name));
  GPCL_TRY(gpcl_check_product(error, batch->count, 1, name));
  GPCL_TRY(gpcl_check_product(error, batch->clouds, 1, "batch"));
  input->sides[side] = *batch;
  input->sides[side].data = NULL;
  input->names[side] = name;
  if (batch->clouds != input->sides[GPCL_POINT_SIDE].clouds)
    return GPCL_REFUSE(error, "there are %zu clouds of %s, but %zu of %s", batch->clouds, name,
                       input->sides[GPCL_POINT_SIDE].clouds, input->names[GPCL_POINT_SIDE]);
  if (batch->clouds == 0 ? batch->count > 0 : !batch->sizes && batch->count % batch->clouds != 0)
    return GPCL_REFUSE(error, "%zu rows of %s do not make %zu clouds of one size", batch->count,
                       name, batch->clouds);
  return gpcl_add_words_input(error, batch->sizes, batch->sizes ? batch->clouds : 0, batch->memory,
                              "sizes", GPCL_SIDES + side, request);
}

gpcl_status gpcl_add_batch_data(gpcl_error *error, const gpcl_batch *batch, int side,
                                gpcl_batch_input *input, gpcl_request *request) {
  input->sides[side].data = batch->data;
  return gpcl_add_words_input(error, batch->data, batch->count * batch->width, batch->memory,
                              input->names[side], side, request);
}

gpcl_status gpcl_add_positions(gpcl_error *error, const gpcl_batch *batch, const char *name,
                               int side, gpcl_batch_input *input, gpcl_request *request) {
  GPCL_TRY(gpcl_add_batch_shape(error, batch, name, side, input, request));
  if (batch->width < POSITION_WIDTH || batch->width > GPCL_MAX_STRIDE / WORD)
    return GPCL_REFUSE(error, "the %s have a width of %zu floats; it must be from %d to %zu", name,
                       batch->width, POSITION_WIDTH, GPCL_MAX_STRIDE / WORD);
  request->points = GPCL_MAX(request->points, batch->count);
  return gpcl_add_batch_data(error, batch, side, input, request);
}

gpcl_status gpcl_add_words_output(gpcl_error *error, gpcl_array *array, size_t rows, size_t width,
                                  const char *name, int place, gpcl_request *request) {
  GPCL_TRY(gpcl_check_given(error, array, name));
  GPCL_TRY(gpcl_check_product(error, rows, width, name));
  GPCL_TRY(gpcl_check_capacity(error, array, rows * width, name));
  request->outputs[place] = (struct gpcl_output){array, WORD, WORD, name};
  return GPCL_OK;
}

static bool is_wholly_on_device(const gpcl_request *request) {
  bool wholly = true;
  for (int side = 0; side < GPCL_SIDES; side++)
    wholly &= request->inputs[GPCL_SIDES + side].memory == GPCL_MEMORY_DEVICE;
  for (int i = 0; i < GPCL_MOST_RESULTS; i++)
    wholly &= !request->outputs[i].array || request->outputs[i].array->memory == GPCL_MEMORY_DEVICE;
  return wholly;
}

gpcl_status gpcl_submit_batch(gpcl_context *context, gpcl_request *request,
                              gpcl_workspace workspace, size_t needed) {
  gpcl_error *error = &context->error;
  GPCL_TRY(gpcl_check_output_arrays(error, request));
  if ((uintptr_t)workspace.data % WORKSPACE_ALIGNMENT != 0)
    return GPCL_REFUSE(error, "the workspace is not aligned to %d bytes", WORKSPACE_ALIGNMENT);
  if (workspace.data && workspace.bytes < needed)
    return GPCL_REFUSE(error, "the workspace has %zu bytes, but this %s needs %zu", workspace.bytes,
                       request->name, needed);
  request->only_queues = is_wholly_on_device(request);
  if (workspace.data)
    request->workspace = (gpcl_arena){workspace.data, needed};
  return gpcl_dispatch(context, request);
}
