/* Each symbol waits for the state that the one before leaves, so the CPU codes two streams at
 * once. */
#include "backend/cpu/vectorize.h"
#include "entropy/cpu_kernels.h"
#include "entropy/tans_kernels.h"

GPCL_RULE void code_pairs(const gpcl_tans_code_stream_args args, uint32_t begin, uint32_t end) {
  for (uint32_t stream = begin; stream < end; stream += 2) {
    gpcl_tans_coder first = gpcl_tans_begin(stream, &args),
                    second = gpcl_tans_begin(stream + 1, &args);
    for (size_t left =
             GPCL_MIN(args.ranges[stream].size, args.ranges[stream + 1].size) / GPCL_TANS_BATCH;
         left > 0; left--) {
      gpcl_tans_code(&first, args.states, GPCL_TANS_BATCH);
      gpcl_tans_code(&second, args.states, GPCL_TANS_BATCH);
    }
    gpcl_tans_finish(first, stream, &args);
    gpcl_tans_finish(second, stream + 1, &args);
  }
}
GPCL_DEFINE_VECTORIZED(code_streams,
                       (const gpcl_tans_code_stream_args *args, uint32_t begin, uint32_t end),
                       (args, begin, end), code_pairs(*args, begin, end))

uint32_t gpcl_cpu_tans_code_stream(const void *args, uint32_t begin, uint32_t end) {
  const uint32_t paired = end - (end - begin) % 2;
  code_streams(args, begin, paired);
  return paired;
}
