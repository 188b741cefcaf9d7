/* What a group kernel is written with. It is `gpcl_name(args, words)`, run by every thread of each
 * group, where `words` is the group's local memory, aligned to 8 bytes. */
#ifndef GPCL_BACKEND_GPU_GROUP_H
#define GPCL_BACKEND_GPU_GROUP_H

#include "common/portable.h"

#define GPCL_GROUP_SIZE 256u
#define GPCL_LOCAL_WORDS 4096u /* half of what OpenCL 1.2 guarantees */

#ifndef GPCL_ON_HOST

#ifdef __OPENCL_VERSION__
#define GPCL_LOCAL __local
#define GPCL_THREAD ((uint32_t)get_local_id(0))
#define GPCL_GROUP ((uint32_t)get_group_id(0))
#define gpcl_barrier() barrier(CLK_LOCAL_MEM_FENCE)
#define gpcl_atomic_or(word, bits) atomic_or(word, bits)
#define gpcl_count_bits(word) popcount(word)
#else
#define GPCL_LOCAL
#define GPCL_THREAD threadIdx.x
#define GPCL_GROUP blockIdx.x
#define gpcl_barrier() __syncthreads()
#define gpcl_atomic_or(word, bits) atomicOr(word, bits)
#define gpcl_count_bits(word) __popc(word)
#endif

/* The sum of `value` over the threads before this one. `*total` is the sum over all. */
GPCL_RULE uint32_t gpcl_sum_before(uint32_t value, GPCL_LOCAL uint32_t *words, uint32_t *total) {
  const uint32_t thread = GPCL_THREAD, row_size = 16, row = thread / row_size;
  GPCL_LOCAL uint32_t *of_row = words + GPCL_GROUP_SIZE;
  gpcl_barrier();
  words[thread] = value;
  gpcl_barrier();
  uint32_t before = 0, all = 0;
  for (uint32_t other = row * row_size; other < thread; other++)
    before += words[other];
  if (thread % row_size == row_size - 1)
    of_row[row] = before + value;
  gpcl_barrier();
  for (uint32_t other = 0; other < GPCL_GROUP_SIZE / row_size; other++) {
    before += other < row ? of_row[other] : 0;
    all += of_row[other];
  }
  gpcl_barrier();
  *total = all;
  return before;
}

GPCL_RULE uint64_t gpcl_group_min(uint64_t value, GPCL_LOCAL uint32_t *words) {
  GPCL_LOCAL uint64_t *values = (GPCL_LOCAL uint64_t *)words;
  const uint32_t thread = GPCL_THREAD;
  gpcl_barrier();
  values[thread] = value;
  for (uint32_t half_size = GPCL_GROUP_SIZE / 2; half_size > 0; half_size /= 2) {
    gpcl_barrier();
    if (thread < half_size)
      values[thread] = GPCL_MIN(values[thread], values[thread + half_size]);
  }
  gpcl_barrier();
  return values[0];
}

#endif

#endif
