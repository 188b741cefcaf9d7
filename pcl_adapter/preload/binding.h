/* Decides, at the first call for each class, whether a hook's calls go to gpcl or to PCL. */
#ifndef GPCL_PRELOAD_BINDING_H
#define GPCL_PRELOAD_BINDING_H

#include "call.h"

typedef struct binding {
  void *original;           /* never NULL */
  preload_handler *handler; /* NULL if the calls are left to the original */
} binding;

typedef struct hook {
  const char *symbol;
  const char *handler_symbol; /* NULL for initCompute(), which always runs the original */
  const char *label;          /* the class, for the log */
  const char *library;        /* the file that has the symbol, such as "libpcl_filters.so.1.13.0" */
  pcl_member *replacement;
  bool is_wrapper; /* inline in PCL's header, so a node's own copy is nothing to warn of */
  struct known_class *known; /* under lock_preload() */
} hook;

/* Every hook that has a handler; ends with NULL. */
extern hook *const member_hooks[];

binding bind_hook(hook *self, const void *object);

#endif
