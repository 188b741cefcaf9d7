#include "laszip.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define HOW_TO_GET_IT                                                                              \
  "install it with 'conda install -c conda-forge laszip' or from laszip.org, and add its folder "  \
  "to LD_LIBRARY_PATH if the loader does not search there"

enum { KNOWN_RELEASE = 3 };

#define FUNCTION(name)                                                                             \
  { "laszip_" #name, offsetof(io_laszip_functions, name) }

static const struct {
  const char *name;
  size_t offset;
} symbols[] = {FUNCTION(get_version),
               FUNCTION(create),
               FUNCTION(destroy),
               FUNCTION(get_error),
               FUNCTION(get_header_pointer),
               FUNCTION(get_point_pointer),
               FUNCTION(open_reader),
               FUNCTION(read_point),
               FUNCTION(seek_point),
               FUNCTION(close_reader),
               FUNCTION(add_vlr),
               FUNCTION(remove_vlr),
               FUNCTION(preserve_generating_software),
               FUNCTION(request_native_extension),
               FUNCTION(open_writer),
               FUNCTION(write_point),
               FUNCTION(update_inventory),
               FUNCTION(close_writer)};

static io_laszip_functions functions;
static gpcl_io_report loading; /* has an error if the functions are not usable */

static bool find_functions(void) {
  void *library = dlopen("liblaszip.so.8", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    library = dlopen("liblaszip.so", RTLD_NOW | RTLD_LOCAL);
  IO_TRY(library);
  for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++) {
    void *function = dlsym(library, symbols[i].name);
    IO_TRY(function);
    memcpy((char *)&functions + symbols[i].offset, &function, sizeof function);
  }
  return true;
}

static void load(void) {
  uint8_t major = 0, minor = 0;
  uint16_t revision;
  uint32_t build;
  if (!find_functions())
    io_set_error(&loading, "LAS and LAZ need the library LASzip (%s); " HOW_TO_GET_IT, dlerror());
  else if (functions.get_version(&major, &minor, &revision, &build) || major != KNOWN_RELEASE)
    io_set_error(&loading, "LAS and LAZ need release %d of LASzip, and not %d.%d; " HOW_TO_GET_IT,
                 KNOWN_RELEASE, major, minor);
}

bool io_start_laszip(io_laszip *laszip, gpcl_io_report *report) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load);
  if (loading.error[0])
    return IO_FAIL(report, "%s", loading.error);
  *laszip = (io_laszip){.call = &functions};
  return (functions.create(&laszip->handle) == 0 &&
          functions.get_header_pointer(laszip->handle, &laszip->header) == 0 &&
          functions.get_point_pointer(laszip->handle, &laszip->point) == 0) ||
         IO_FAIL(report, "out of memory");
}

/* LASzip frees nothing while a file is open. Closing what is not open merely fails. */
void io_stop_laszip(io_laszip *laszip) {
  if (!laszip->handle)
    return;
  functions.close_reader(laszip->handle);
  functions.close_writer(laszip->handle);
  functions.destroy(laszip->handle);
}

bool io_fail_in_laszip(const io_laszip *laszip, const char *what, gpcl_io_report *report) {
  char *message = NULL;
  functions.get_error(laszip->handle, &message);
  return IO_FAIL(report, "%s (LASzip: %s)", what, message ? message : "");
}
