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
  const char *handler_symbol; /* NULL if the hook only watches */
  const char *label;
  pcl_member *replacement;
  bool is_inline;
  struct known_class *known; /* under lock_preload() */
} hook;

/* Every hook that has a handler; ends with NULL. */
extern hook *const filter_hooks[];

binding bind_hook(hook *self, const void *object);

#endif
