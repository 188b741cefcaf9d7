// The usual PointNet++ kernels, for comparison. All pointers are to device memory, a
// position is three floats, and all work is queued on the default stream.
#pragma once

#include <cstdint>

namespace bench {
namespace usual {

struct Sizes {
  int clouds;
  int points; // in each cloud, as are the centres
  int centres;
  int nsample;
  int channels;
};

// One thread for each centre, which stops once its ball is full.
void ballQuery(Sizes sizes, float radius, const float *points, const float *centres,
               std::int32_t *indices);

// One block for each cloud. `nearest` is scratch, a float for each point.
void sampleFarthest(Sizes sizes, const float *points, float *nearest, std::int32_t *indices);

// One thread for each element of the groups. The gradient adds with float atomics.
void group(Sizes sizes, const float *features, const std::int32_t *indices, float *groups);
void groupGradient(Sizes sizes, const float *of_groups, const std::int32_t *indices,
                   float *of_features);

// Waits for the default stream. Throws if CUDA has failed.
void finish();

} // namespace usual
} // namespace bench
