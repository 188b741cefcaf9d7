#include "cells.h"

#include <zstd.h>

#include <stdexcept>

namespace bench {
namespace {

constexpr std::size_t kPlanes = sizeof(std::uint64_t);

std::size_t checked(std::size_t result) {
  if (ZSTD_isError(result))
    throw std::runtime_error(std::string("zstd: ") + ZSTD_getErrorName(result));
  return result;
}

class Zstd : public Codec {
public:
  Zstd(const Positions &points, double step, int level)
      : points_(points), grid_(points, step), level_(level), planes_(kPlanes * points.size()),
        frame_(ZSTD_compressBound(planes_.size())), decoded_(points.size()) {}

  std::size_t encode() override {
    const std::vector<std::uint64_t> codes = sortedCodes(points_, grid_);
    for (std::size_t i = 0; i < codes.size(); ++i)
      for (std::size_t plane = 0; plane < kPlanes; ++plane)
        planes_[plane * codes.size() + i] = (codes[i] - (i ? codes[i - 1] : 0)) >> 8 * plane;
    return bytes_ = checked(
               ZSTD_compress(frame_.data(), frame_.size(), planes_.data(), planes_.size(), level_));
  }

  std::size_t decode() override {
    const std::size_t count =
        checked(ZSTD_decompress(planes_.data(), planes_.size(), frame_.data(), bytes_)) / kPlanes;
    std::uint64_t code = 0;
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t plane = 0; plane < kPlanes; ++plane)
        code += std::uint64_t{planes_[plane * count + i]} << 8 * plane;
      decoded_[i] = grid_.centre(code);
    }
    return count;
  }

  Positions decoded() const override { return decoded_; }

private:
  const Positions &points_;
  Grid grid_;
  int level_;
  std::vector<std::uint8_t> planes_, frame_;
  std::size_t bytes_ = 0;
  Positions decoded_;
};

} // namespace

CodecPtr makeZstd(const Positions &points, double step, int level) {
  return std::make_unique<Zstd>(points, step, level);
}

} // namespace bench
