/* Host points on their way to a device. */
#ifndef GPCL_CLOUD_UPLOAD_H
#define GPCL_CLOUD_UPLOAD_H

#include "cloud/pack.h"
#include "context/call.h"

/* Queues a packed copy of every input point to `packed`, in engine memory. */
gpcl_status gpcl_upload(gpcl_call *call, const gpcl_input *input, gpcl_footprint footprint,
                        uint8_t *packed);

#endif
