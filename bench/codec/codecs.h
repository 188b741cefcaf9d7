// The codecs that are compared, behind one interface. They compress positions only.
#pragma once

#include "clouds.h"
#include "context.h"

#include <array>
#include <memory>

namespace bench {

using Position = std::array<float, 3>;
using Positions = std::vector<Position>;

// Holds the points in the codec's own input type, so that converting them is not timed.
class Codec {
public:
  virtual ~Codec() = default;
  virtual std::size_t encode() = 0; // returns bytes
  virtual std::size_t decode() = 0; // returns points
  virtual Positions decoded() const = 0;
};

using CodecPtr = std::unique_ptr<Codec>;

// Each keeps a reference to `points`. The frame and the decoded points are in pageable memory.
CodecPtr makeGpcl(gpcl_context *context, const Positions &points, double step, double leaf = 0);
CodecPtr makeBestGpcl(gpcl_context *context, const Positions &points, double step);

// Draco's k-d tree method, on gpcl's grid. Levels run from 0 to 10, as in draco_encoder's -cl.
CodecPtr makeDraco(const Positions &points, double step, int level);

// PCL's octree, with leaves one step wide. Its other mode, which stores offsets within wider
// leaves, is not comparable: it errs by up to a whole step.
CodecPtr makePclOctree(const Positions &points, double step);

// zstd, on the input that suits it best: the differences between sorted Morton codes, with all
// first bytes together, then all second bytes, and so on.
CodecPtr makeZstd(const Positions &points, double step, int level);

} // namespace bench
