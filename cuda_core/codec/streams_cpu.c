/* Coding a stream shifts by a variable at almost every step, which BMI2 makes cheaper. So on x86-64
 * these kernels are compiled a second time, for it. A processor without it gets the portable
 * loop. */

#include "codec/cpu_kernels.h"
#include "codec/decode_kernels.h"
#include "codec/encode_kernels.h"

#if defined(__x86_64__)
#define TUNED __attribute__((target("bmi,bmi2")))
#define IS_TUNED_FOR_THIS_CPU (__builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2"))
#else
#define TUNED
#define IS_TUNED_FOR_THIS_CPU true
#endif

#define DEFINE_STREAM_LOOP(name)                                                                   \
  TUNED static void run_##name(const gpcl_##name##_args args, uint32_t begin, uint32_t end) {      \
    for (uint32_t i = begin; i < end; i++)                                                         \
      gpcl_##name(i, &args);                                                                       \
  }                                                                                                \
  uint32_t gpcl_cpu_##name(const void *args, uint32_t begin, uint32_t end) {                       \
    if (!IS_TUNED_FOR_THIS_CPU)                                                                    \
      return begin;                                                                                \
    run_##name(*(const gpcl_##name##_args *)args, begin, end);                                     \
    return end;                                                                                    \
  }

GPCL_CODEC_CPU_KERNELS(DEFINE_STREAM_LOOP)
