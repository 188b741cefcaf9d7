/* Bytes that outlive a call, such as an index or a buffer's contents. They are made on one back
 * end, and copied to another the first time that a call needs them there. Free them before their
 * context. */
#ifndef GPCL_CONTEXT_RESIDENT_H
#define GPCL_CONTEXT_RESIDENT_H

#include "backend/backends.h"
#include "context/call.h"

/* Zero is empty. */
typedef struct gpcl_resident {
  size_t bytes;
  gpcl_pool pools[GPCL_BACKEND_SLOTS];
  const uint8_t *copies[GPCL_BACKEND_SLOTS]; /* NULL where there is none */
} gpcl_resident;

/* Forgets every copy, and gives memory for new contents on the call's engine. */
gpcl_status gpcl_renew_resident(gpcl_call *call, gpcl_resident *resident, size_t bytes,
                                uint8_t **data);

/* Marks `data` as the valid copy. Call it after waiting for the kernels that wrote it. */
void gpcl_commit_resident(const gpcl_call *call, gpcl_resident *resident, const uint8_t *data);

/* Forgets every copy, and keeps their memory for later contents. */
void gpcl_forget_resident(gpcl_resident *resident);

bool gpcl_has_contents(const gpcl_resident *resident);

/* The contents, which there must be, in the memory of the call's engine. */
gpcl_status gpcl_find_resident(gpcl_call *call, gpcl_resident *resident, const uint8_t **data);

size_t gpcl_resident_use(const gpcl_resident *resident);

void gpcl_free_resident(gpcl_resident *resident);

#endif
