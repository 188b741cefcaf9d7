/* The buffers among a request's inputs and outputs. */
#ifndef GPCL_CONTEXT_REQUEST_BUFFERS_H
#define GPCL_CONTEXT_REQUEST_BUFFERS_H

#include "context/context.h"
#include "context/request.h"

static inline bool gpcl_uses_buffers(const gpcl_request *request) {
  bool uses = false;
  for (int i = 0; i < GPCL_MOST_INPUTS; i++)
    uses |= request->inputs[i].memory == GPCL_MEMORY_BUFFER;
  for (int i = 0; i < GPCL_MOST_RESULTS; i++)
    uses |= request->outputs[i].array && request->outputs[i].array->memory == GPCL_MEMORY_BUFFER;
  return uses;
}

/* Checks them, and sets `*holder` to a GPU that holds an input, or else to the CPU. */
gpcl_status gpcl_check_buffers(gpcl_context *context, const gpcl_request *request,
                               gpcl_backend *holder);

/* Once the request has run: keeps what it has written to them, or forgets it. */
void gpcl_settle_buffers(const gpcl_request *request, bool keep);

#endif
