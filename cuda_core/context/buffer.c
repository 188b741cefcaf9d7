#include "context/buffer.h"

#include <stdlib.h>

gpcl_buffer *gpcl_add_buffer(gpcl_buffer **list) {
  gpcl_buffer *buffer = calloc(1, sizeof *buffer);
  if (!buffer)
    return NULL;
  buffer->later = *list;
  buffer->link = list;
  if (buffer->later)
    buffer->later->link = &buffer->later;
  return *list = buffer;
}

void gpcl_detach_buffer(gpcl_buffer *buffer) {
  gpcl_free_resident(&buffer->contents);
  gpcl_free_resident(&buffer->next);
  if (buffer->link)
    *buffer->link = buffer->later;
  if (buffer->later)
    buffer->later->link = buffer->link;
  buffer->later = NULL;
  buffer->link = NULL;
}

void gpcl_buffer_destroy(gpcl_buffer *buffer) {
  if (buffer)
    gpcl_detach_buffer(buffer);
  free(buffer);
}

size_t gpcl_buffer_size(const gpcl_buffer *buffer) {
  return buffer ? buffer->contents.bytes : 0;
}

size_t gpcl_buffer_memory_use(const gpcl_buffer *buffer) {
  return buffer ? gpcl_resident_use(&buffer->contents) + gpcl_resident_use(&buffer->next) : 0;
}

gpcl_backend gpcl_buffer_backend(const gpcl_buffer *buffer) {
  for (int id = GPCL_BACKEND_CUDA; buffer && id < GPCL_BACKEND_SLOTS; id++)
    if (buffer->contents.copies[id])
      return (gpcl_backend)id;
  return GPCL_BACKEND_CPU;
}

gpcl_status gpcl_check_buffer(gpcl_error *error, const gpcl_buffer *list, const void *data,
                              size_t bytes, const char *name) {
  const gpcl_buffer *buffer = list;
  while (buffer && buffer != data)
    buffer = buffer->later;
  if (!buffer)
    return GPCL_FAIL(error, GPCL_ERROR_ARGUMENT,
                     "%s has GPCL_MEMORY_BUFFER, but is no gpcl_buffer of this context", name);
  if (buffer->contents.bytes < bytes)
    return GPCL_FAIL(error, GPCL_ERROR_ARGUMENT, "%s takes %zu bytes, but its buffer holds %zu",
                     name, bytes, buffer->contents.bytes);
  return GPCL_OK;
}

gpcl_status gpcl_read_buffer(gpcl_call *call, const void *data, const void **contents) {
  gpcl_buffer *buffer = (gpcl_buffer *)data; /* reading may add a copy, but changes no contents */
  const uint8_t *copy = NULL;
  if (gpcl_buffer_size(buffer) > 0)
    GPCL_TRY(gpcl_find_resident(call, &buffer->contents, &copy));
  *contents = copy;
  return GPCL_OK;
}

gpcl_status gpcl_begin_buffer_write(gpcl_call *call, gpcl_buffer *buffer, size_t bytes,
                                    void **memory) {
  uint8_t *next = NULL;
  GPCL_TRY(gpcl_renew_resident(call, &buffer->next, bytes, &next));
  *memory = next;
  return GPCL_OK;
}

void gpcl_end_buffer_write(const gpcl_call *call, gpcl_buffer *buffer, const void *memory) {
  gpcl_commit_resident(call, &buffer->next, memory);
}

void gpcl_settle_buffer(gpcl_buffer *buffer, bool keep) {
  if (keep && gpcl_has_contents(&buffer->next)) {
    const gpcl_resident old = buffer->contents;
    buffer->contents = buffer->next;
    buffer->next = old;
  }
  gpcl_forget_resident(&buffer->next);
}
