#include "context/request_buffers.h"

#include "context/buffer.h"

static bool is_buffer(const gpcl_array *array) {
  return array && array->memory == GPCL_MEMORY_BUFFER;
}

gpcl_status gpcl_check_buffers(gpcl_context *context, const gpcl_request *request,
                               gpcl_backend *holder) {
  gpcl_error *error = &context->error;
  *holder = GPCL_BACKEND_CPU;
  for (int i = 0; i < GPCL_MOST_INPUTS; i++) {
    const gpcl_span *input = &request->inputs[i];
    if (input->memory != GPCL_MEMORY_BUFFER || !input->data)
      continue;
    GPCL_TRY(gpcl_check_buffer(error, context->buffers, input->data, input->bytes, input->name));
    if (*holder == GPCL_BACKEND_CPU)
      *holder = gpcl_buffer_backend(input->data);
  }
  for (int i = 0; i < GPCL_MOST_RESULTS; i++) {
    const struct gpcl_output *output = &request->outputs[i];
    if (!is_buffer(output->array))
      continue;
    GPCL_TRY(gpcl_check_buffer(error, context->buffers, output->array->data, 0, output->name));
    for (const struct gpcl_output *other = request->outputs; other < output; other++)
      if (is_buffer(other->array) && other->array->data == output->array->data)
        return GPCL_FAIL(error, GPCL_ERROR_ARGUMENT, "%s and %s have the same buffer", other->name,
                         output->name);
  }
  return GPCL_OK;
}

void gpcl_settle_buffers(const gpcl_request *request, bool keep) {
  for (int i = 0; i < GPCL_MOST_RESULTS; i++)
    if (is_buffer(request->outputs[i].array))
      gpcl_settle_buffer(request->outputs[i].array->data, keep);
}
