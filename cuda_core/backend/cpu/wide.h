/* Plain loops that the compiler turns into vector instructions. On x86-64 each is compiled a second
 * time for AVX2, which has twice the lanes and gives the same bits. Sanitized builds leave that one
 * out, so that one machine tests both. */
#ifndef GPCL_BACKEND_CPU_WIDE_H
#define GPCL_BACKEND_CPU_WIDE_H

#include "backend/cpu/cpu.h"

/* Defines `static void name parameters`, which does `call`: that of a GPCL_RULE. `arguments` are
 * the parameters' names. */
#if defined(__x86_64__) && !defined(GPCL_SANITIZED)
#define GPCL_DEFINE_WIDE(name, parameters, arguments, call)                                        \
  __attribute__((target("avx2,bmi2"))) static void name##_in_avx2 parameters {                     \
    call;                                                                                          \
  }                                                                                                \
  __attribute__((noinline)) static void name##_in_sse2 parameters {                                \
    call;                                                                                          \
  }                                                                                                \
  static void name parameters {                                                                    \
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))                          \
      name##_in_avx2 arguments;                                                                    \
    else                                                                                           \
      name##_in_sse2 arguments;                                                                    \
  }
#else
#define GPCL_DEFINE_WIDE(name, parameters, arguments, call)                                        \
  static void name parameters {                                                                    \
    call;                                                                                          \
  }
#endif

/* The same for a gpcl_work. */
#define GPCL_DEFINE_WIDE_WORK(name, call)                                                          \
  GPCL_DEFINE_WIDE(name, (void *job, size_t part, size_t begin, size_t end),                       \
                   (job, part, begin, end), ((void)part, call))

/* A loop that goes on to here needs no remainder. */
GPCL_RULE size_t gpcl_whole_vectors(size_t count) {
  const size_t lanes = 8;
  return GPCL_DIVIDE_UP(count, lanes) * lanes;
}

/* For a value within the range of int32. Unlike floorf(), SSE2 can do this in lanes. */
GPCL_RULE int32_t gpcl_floor_near(float value) {
  const int32_t truncated = (int32_t)value;
  return truncated - ((float)truncated > value);
}

#endif
