/* The caller's buffers, as in <gpcl/c/buffer.h>. */
#ifndef GPCL_CONTEXT_BUFFER_H
#define GPCL_CONTEXT_BUFFER_H

#include "context/resident.h"

/* A call writes to `next`, and that becomes `contents` only when the whole call has succeeded. */
struct gpcl_buffer {
  gpcl_resident contents;
  gpcl_resident next;
  /* The context's list of buffers. `link` points at the pointer to this one. */
  gpcl_buffer *later;
  gpcl_buffer **link;
};

/* Makes an empty buffer at the head of a list. NULL when out of memory. */
gpcl_buffer *gpcl_add_buffer(gpcl_buffer **list);

/* Frees a buffer's memory and takes it out of its list. */
void gpcl_detach_buffer(gpcl_buffer *buffer);

/* Fails unless `data` is a buffer in the list, with at least `bytes` of contents. It follows no
 * pointer of the caller's, which might be to anything. */
gpcl_status gpcl_check_buffer(gpcl_error *error, const gpcl_buffer *list, const void *data,
                              size_t bytes, const char *name);

/* The buffer's contents in the memory of the call's engine; NULL if it is empty or NULL itself. */
gpcl_status gpcl_read_buffer(gpcl_call *call, const void *data, const void **contents);

/* Step one of a write: gives `bytes` of engine memory to write to. */
gpcl_status gpcl_begin_buffer_write(gpcl_call *call, gpcl_buffer *buffer, size_t bytes,
                                    void **memory);

/* Step two: records that the memory is written. Call it after waiting for the device. */
void gpcl_end_buffer_write(const gpcl_call *call, gpcl_buffer *buffer, const void *memory);

/* Step three: if `keep` is set and a write has ended, makes that the buffer's contents. Otherwise
 * discards the write. */
void gpcl_settle_buffer(gpcl_buffer *buffer, bool keep);

#endif
