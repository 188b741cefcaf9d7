/* Host points on their way to a device. */
#ifndef GPCL_CONTEXT_UPLOAD_H
#define GPCL_CONTEXT_UPLOAD_H

#include "context/call.h"
#include "context/pack.h"

/* Queues a packed copy of every input point to `packed`, in engine memory. */
gpcl_status gpcl_upload(gpcl_call *call, const gpcl_input *input, gpcl_footprint footprint,
                        uint8_t *packed);

#endif
