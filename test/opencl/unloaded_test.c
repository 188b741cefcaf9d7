/* With no GPU in the machine, `auto` leaves the OpenCL drivers unloaded. */
#include <gpcl/gpcl.h>

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum { SKIPPED = 77 };

int main(void) {
  gpcl_context *context =
      gpcl_context_create(&(gpcl_context_options){.backend = GPCL_BACKEND_AUTO});
  const bool warmed = gpcl_warm_up(context) == GPCL_OK;
  const bool has_no_gpu = strstr(gpcl_last_fallback(context), "no GPU for OpenCL") != NULL;
  gpcl_context_destroy(context);
  if (warmed && !has_no_gpu) {
    puts("skipped: the machine may have a GPU");
    return SKIPPED;
  }
  return !warmed || dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_NOLOAD) != NULL;
}
