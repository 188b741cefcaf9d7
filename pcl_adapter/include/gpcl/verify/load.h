/* Loads one of gpcl's modules. In C this needs _GNU_SOURCE. Not a public interface. */
#ifndef GPCL_VERIFY_LOAD_H
#define GPCL_VERIFY_LOAD_H

#include <gpcl/gpcl.h>

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

/* Returns the symbol's address, or NULL with the reason in dlerror(). Modules lie beside libgpcl,
 * whose file is found from the address of its version string. */
__attribute__((cold)) static inline const void *gpcl_load_module(const char *library,
                                                                 const char *symbol) {
  Dl_info core;
  const char *folder = dladdr(gpcl_version(), &core) ? core.dli_fname : "";
  const char *slash = strrchr(folder, '/');
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%.*s%s", slash ? (int)(slash + 1 - folder) : 0, folder, library);
  void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  return handle ? dlsym(handle, symbol) : NULL;
}

#endif
