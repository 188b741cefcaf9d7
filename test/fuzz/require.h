#ifndef GPCL_FUZZ_REQUIRE_H
#define GPCL_FUZZ_REQUIRE_H

#include <stdio.h>
#include <stdlib.h>

/* Unlike assert(), it holds in every build type. */
#define REQUIRE(condition)                                                                         \
  ((condition) ? (void)0                                                                           \
               : ((void)fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), abort()))

#endif
