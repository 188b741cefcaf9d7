/* What the Python package needs of C besides gpcl.h. Its declarations are in gpcl/_library.py. */
#include "io/cloud_file.h"

#include <stdlib.h>

GPCL_API bool gpcl_python_read(const char *path, gpcl_cloud_file *file, gpcl_io_report *report) {
  return gpcl_read_cloud(path, file, report);
}

GPCL_API void gpcl_python_close(gpcl_cloud_file *file) {
  gpcl_free_cloud(file);
}

GPCL_API bool gpcl_python_write(const char *path, const gpcl_cloud_file *file,
                                gpcl_encoding encoding, gpcl_io_report *report) {
  return gpcl_write_cloud(path, file, encoding, report);
}

/* The owner of a result that NumPy takes over. */
typedef struct gpcl_python_room {
  size_t element_size;
  void *data;
} gpcl_python_room;

/* A gpcl_array's `provide`. Written in Python, it would need the GIL in the middle of a call, and
 * a Ctrl-C would surface in it, where no exception can get out. */
GPCL_API void *gpcl_python_provide(void *owner, size_t count) {
  gpcl_python_room *room = owner;
  free(room->data);
  room->data = count > 0 ? malloc(count * room->element_size) : NULL;
  return room->data;
}

GPCL_API void gpcl_python_release(gpcl_python_room *room) {
  free(room->data);
  room->data = NULL;
}
