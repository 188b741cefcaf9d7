/* What the preload library hands to its module. For PCL's symbol S, the module defines gpclS. */
#ifndef GPCL_PRELOAD_CALL_H
#define GPCL_PRELOAD_CALL_H

#include <stdbool.h>

/* A member function of one parameter, as the C++ ABI calls it. */
typedef void pcl_member(void *filter, void *output);

typedef struct preload_call {
  void *filter;
  void *output;
  pcl_member *original;
  char outcome[256]; /* the back end that ran, or why none did; empty if not worth a word */
} preload_call;

/* On false the output is untouched, and the call is PCL's to make. */
typedef bool preload_handler(preload_call *call);

#endif
