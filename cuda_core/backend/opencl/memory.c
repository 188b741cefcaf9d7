/* Buffers and copies. Pinned memory is a buffer that the driver places in host memory and that
 * stays mapped: a copy from or to it runs at the speed of the bus, while the host goes on. */
#include "backend/opencl/opencl_engine.h"

#define CALL GPCL_OPENCL_CALL
#define CREATE GPCL_OPENCL_CREATE

typedef struct gpcl_opencl_mapping mapping;

static gpcl_status refuse_slot(const gpcl_opencl_engine *cl) {
  return GPCL_FAIL(cl->engine.error, GPCL_ERROR_MEMORY, "OpenCL: out of buffer slots");
}

static gpcl_status allocate_on_device(gpcl_opencl_engine *cl, size_t bytes, void **block) {
  uintptr_t slot = 1;
  while (slot < GPCL_OPENCL_MOST_SLOTS && cl->slots[slot])
    slot++;
  if (slot == GPCL_OPENCL_MOST_SLOTS)
    return refuse_slot(cl);
  CREATE(cl, cl->slots[slot], clCreateBuffer, cl->device->context, CL_MEM_READ_WRITE, bytes, NULL);
  *block = (void *)(slot << GPCL_OPENCL_OFFSET_BITS);
  return GPCL_OK;
}

static gpcl_status map(gpcl_opencl_engine *cl, mapping *pinned) {
  CREATE(cl, pinned->data, clEnqueueMapBuffer, cl->queue, pinned->buffer, CL_TRUE,
         CL_MAP_READ | CL_MAP_WRITE, 0, pinned->bytes, 0, NULL, NULL);
  return GPCL_OK;
}

static gpcl_status allocate_pinned(gpcl_opencl_engine *cl, size_t bytes, void **block) {
  if (cl->pinned_count == GPCL_OPENCL_MOST_PINNED)
    return refuse_slot(cl);
  mapping pinned = {.bytes = bytes};
  CREATE(cl, pinned.buffer, clCreateBuffer, cl->device->context,
         CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, NULL);
  const gpcl_status status = map(cl, &pinned);
  if (status != GPCL_OK) {
    cl->device->api->clReleaseMemObject(pinned.buffer);
    return status;
  }
  cl->pinned[cl->pinned_count++] = pinned;
  *block = pinned.data;
  return GPCL_OK;
}

gpcl_status gpcl_opencl_allocate(gpcl_engine *engine, gpcl_memory memory, size_t bytes,
                                 void **block) {
  gpcl_opencl_engine *cl = (gpcl_opencl_engine *)engine;
  const uint64_t most = cl->device->abilities.largest_buffer;
  if (bytes > most)
    return GPCL_FAIL(engine->error, GPCL_ERROR_MEMORY,
                     "OpenCL: out of memory for %zu bytes; the device's largest buffer is %zu",
                     bytes, (size_t)most);
  return memory == GPCL_MEMORY_DEVICE ? allocate_on_device(cl, bytes, block)
                                      : allocate_pinned(cl, bytes, block);
}

/* NULL if the address is in pageable memory. */
static mapping *find_mapping(gpcl_opencl_engine *cl, const void *address) {
  for (size_t i = 0; i < cl->pinned_count; i++)
    if ((uintptr_t)address - (uintptr_t)cl->pinned[i].data < cl->pinned[i].bytes)
      return &cl->pinned[i];
  return NULL;
}

void gpcl_opencl_release(gpcl_engine *engine, gpcl_memory memory, void *block) {
  gpcl_opencl_engine *cl = (gpcl_opencl_engine *)engine;
  const gpcl_opencl_api *api = cl->device->api;
  if (memory == GPCL_MEMORY_DEVICE) {
    api->clReleaseMemObject(*gpcl_opencl_buffer_of(cl, block));
    *gpcl_opencl_buffer_of(cl, block) = NULL;
    return;
  }
  mapping *pinned = find_mapping(cl, block);
  api->clEnqueueUnmapMemObject(cl->queue, pinned->buffer, block, 0, NULL, NULL);
  api->clFinish(cl->queue);
  api->clReleaseMemObject(pinned->buffer);
  *pinned = cl->pinned[--cl->pinned_count];
}

gpcl_status gpcl_opencl_copy(gpcl_engine *engine, gpcl_direction direction, void *to,
                             const void *from, size_t bytes) {
  gpcl_opencl_engine *cl = (gpcl_opencl_engine *)engine;
  if (direction == GPCL_WITHIN_ENGINE)
    return CALL(cl, clEnqueueCopyBuffer, cl->queue, *gpcl_opencl_buffer_of(cl, from),
                *gpcl_opencl_buffer_of(cl, to), gpcl_opencl_offset_of(from),
                gpcl_opencl_offset_of(to), bytes, 0, NULL, NULL);
  const cl_bool blocks = !find_mapping(cl, direction == GPCL_TO_HOST ? to : from);
  if (direction == GPCL_TO_HOST)
    return CALL(cl, clEnqueueReadBuffer, cl->queue, *gpcl_opencl_buffer_of(cl, from), blocks,
                gpcl_opencl_offset_of(from), bytes, to, 0, NULL, NULL);
  GPCL_TRY(CALL(cl, clEnqueueWriteBuffer, cl->queue, *gpcl_opencl_buffer_of(cl, to), blocks,
                gpcl_opencl_offset_of(to), bytes, from, 0, NULL, NULL));
  /* A driver may hold work back until a flush, but this copy should run while the host packs more.
   */
  return blocks ? GPCL_OK : CALL(cl, clFlush, cl->queue);
}

/* Some drivers run a thread for each repeat of the pattern, so fill by words where possible. */
gpcl_status gpcl_opencl_fill(gpcl_engine *engine, void *data, uint8_t byte, size_t bytes) {
  gpcl_opencl_engine *cl = (gpcl_opencl_engine *)engine;
  const uint32_t pattern = byte * 0x01010101u;
  const size_t offset = gpcl_opencl_offset_of(data);
  return CALL(cl, clEnqueueFillBuffer, cl->queue, *gpcl_opencl_buffer_of(cl, data), &pattern,
              (offset | bytes) % sizeof pattern ? 1 : sizeof pattern, offset, bytes, 0, NULL, NULL);
}
