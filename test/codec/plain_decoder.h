// A decoder that follows docs/gpc-format.md line by line and uses nothing of the library's.
#pragma once

#include <cstdint>
#include <vector>

namespace plain {

// The points, packed. Throws if the frame is damaged, but checks no more than decoding needs.
std::vector<uint8_t> decode(const std::vector<uint8_t> &frame);

// Sets both checksums to what the frame's other bytes need, as far as it is long enough to have
// them.
void seal(std::vector<uint8_t> &frame);

} // namespace plain
