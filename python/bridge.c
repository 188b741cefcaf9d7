/* What the Python package needs of C besides gpcl.h. gpcl/_binding/library.py declares these. */
#include "io/cloud_file.h"
#include "io/merges.h"

#include <stdlib.h>

GPCL_API bool gpcl_python_read(const char *path, const gpcl_read_options *options,
                               gpcl_cloud_file *file, gpcl_io_report *report) {
  return gpcl_read_cloud_with(path, options, file, report);
}

GPCL_API void gpcl_python_close(gpcl_cloud_file *file) {
  gpcl_free_cloud(file);
}

GPCL_API bool gpcl_python_write(const char *path, const gpcl_cloud_file *file,
                                gpcl_encoding encoding, gpcl_io_report *report) {
  return gpcl_write_cloud(path, file, encoding, report);
}

GPCL_API size_t gpcl_python_choose_merges(const gpcl_cloud *cloud, gpcl_field *fields) {
  return io_choose_merges(cloud, fields);
}

/* The memory of an output, which a NumPy array adopts once the call has filled it. */
typedef struct gpcl_python_buffer {
  size_t element_size;
  void *data;
} gpcl_python_buffer;

/* A gpcl_array's `provide`. It is C because a Python callback would need the GIL in the middle of a
 * call, and would swallow the KeyboardInterrupt of a Ctrl-C. */
GPCL_API void *gpcl_python_provide(void *owner, size_t count) {
  gpcl_python_buffer *buffer = owner;
  free(buffer->data);
  buffer->data = count > 0 ? malloc(count * buffer->element_size) : NULL;
  return buffer->data;
}

GPCL_API void gpcl_python_release(gpcl_python_buffer *buffer) {
  free(buffer->data);
  buffer->data = NULL;
}
