// docs/gpc-ordered.md, for the plain decoder.
#pragma once

#include "plain_fields.h"
#include "plain_ray.h"
#include "plain_tans.h"

#include <numeric>

namespace plain {

class OrderedDecoder {
public:
  explicit OrderedDecoder(const Bytes &frame) : frame_(frame), in_{frame, 64} {
    const size_t header_bytes = in_.bits(32);
    require(in_.bits(64) == frame.size(), "wrong size");
    count_ = in_.bits(32);
    step_ = same_bits<double>(in_.bits(64));
    block_size_ = in_.bits(16);
    in_.bits(24);
    fields_.resize(in_.bits(8));
    in_.bits(8);
    height_ = in_.bits(32);
    in_.bits(32);
    beam_count_ = in_.bits(8) + 1;
    sensor_ = in_.bits(8);
    for (int64_t &origin : origin_) {
      in_.at += 128;
      origin = in_.signed_bits(64);
    }
    for (Predicted &field : fields_) {
      field.walk = in_.bits(4);
      field.predictor = in_.bits(4);
    }
    for (Predicted &field : fields_) {
      static_cast<Field &>(field) = read_field(in_, stride_);
      stride_ += field.size * field.count;
      if (field.role < 3)
        axes_.at(field.role) = field;
    }
    in_.at = 8 * header_bytes;
  }

  Bytes decode() {
    if (count_ == 0)
      return {};
    const size_t beams = beam_count_ > 1;
    std::vector<std::vector<States>> sections = {
        read_section(beams + 3, beams + (sensor_ ? 1 : 3))};
    for (const Field &field : fields_)
      if (field.role >= 3)
        sections.push_back(read_section(field.role == kColor ? 4 : 1, field.count));
    next_ = in_.at / 8;
    points_.resize(count_ * stride_);
    read_geometry(sections[0].data());
    size_t number = 0;
    for (const Predicted &field : fields_) {
      number += field.role >= 3;
      for (size_t element = 0; field.role >= 3 && element < field.count; ++element)
        read_elements(sections[number].data(), field, element);
    }
    require(next_ + 4 == frame_.size(), "bytes are left over");
    return points_;
  }

private:
  using Block = std::vector<size_t>; // its points

  struct Predicted : Field {
    uint64_t walk, predictor;
  };

  std::vector<States> read_section(size_t sets, size_t channels) {
    std::vector<States> tables(8 * sets);
    for (States &table : tables)
      table = read_states(in_);
    read_sizes(in_, channels, (count_ + block_size_ - 1) / block_size_, sizes_);
    return tables;
  }

  std::vector<size_t> walk(uint64_t kind) const {
    std::vector<size_t> points(count_);
    std::iota(points.begin(), points.end(), 0);
    const auto key = [&](size_t i) {
      return kind == 1 ? beams_.at(i) : kind == 2 ? i % (count_ / height_) : 0;
    };
    std::stable_sort(points.begin(), points.end(),
                     [&](size_t a, size_t b) { return key(a) < key(b); });
    return points;
  }

  // Calls read(stream, block) for each block of the next channel.
  template <typename Read>
  void read_channel(const States *tables, uint64_t kind, Read read) {
    const std::vector<size_t> points = walk(kind);
    for (size_t first = 0; first < count_; first += block_size_) {
      const size_t size = sizes_.at(streams_++);
      TansStream stream(frame_, next_, size, tables);
      next_ += size;
      read(stream,
           Block(points.data() + first, points.data() + std::min(first + block_size_, count_)));
      stream.finish();
    }
  }

  void store(size_t point, const Field &field, size_t element, uint64_t bits) {
    std::memcpy(&points_[point * stride_ + field.offset + element * field.size], &bits, field.size);
  }

  void read_beams(TansStream &stream, size_t points) {
    for (size_t beam = 0; points > 0; --points) {
      beam += stream.item(0).number % 256;
      if (beam >= beam_count_)
        beam = std::min(beam - beam_count_, beam_count_ - 1);
      beams_.push_back(beam);
    }
  }

  void read_rays(TansStream &stream, const Block &block) {
    Ray ray{sensor_ == 1};
    std::array<uint64_t, 3> literal{};
    for (size_t a = 0; a < 3; ++a)
      literal[a] = axes_[a].size == 8 ? 0x7FF8000000000000 : 0x7FC00000;
    for (const size_t point : block) {
      const Item i = stream.item(0);
      if (i.mark != kNoMark || stream.contexts[0] == 6)
        stream.contexts[1] = stream.contexts[2] = 7;
      if (i.mark != kNoMark) {
        for (size_t a = 0; a < 3; ++a) {
          literal[a] = i.mark == kLiteral ? stream.front(8 * axes_[a].size) : literal[a];
          store(point, axes_[a], 0, i.mark == kZero ? 0 : literal[a]);
        }
        ray.bearing = ray.ahead();
        continue;
      }
      const auto error = [](Item item) { return to_signed(item.number % power(32)); };
      const int64_t eb = error(stream.item(1)), ec = error(stream.item(2));
      const std::array<int64_t, 3> ticks = ray.next(error(i), eb, ec);
      for (size_t a = 0; a < 3; ++a) {
        Field axis = axes_[a];
        axis.step = step_;
        store(point, axis, 0, number_of_tick(origin_[a] + ticks[a], axis));
      }
    }
  }

  void read_geometry(const States *tables) {
    if (beam_count_ > 1) {
      read_channel(tables, 0, [&](TansStream &stream, const Block &block) {
        read_beams(stream, block.size());
      });
      tables += 8;
    }
    if (sensor_)
      read_channel(tables, beam_count_ > 1,
                   [&](TansStream &stream, const Block &block) { read_rays(stream, block); });
    for (size_t a = 0; !sensor_ && a < 3; ++a)
      read_elements(tables + 8 * a, axes_[a], 0);
  }

  // The state of a block of numbers. Its sums wrap.
  struct Numbers {
    uint64_t next(TansStream &stream, const Predicted &field) {
      const auto n = static_cast<int>(8 * field.size);
      const Item i = stream.item(0);
      if (i.mark == kLiteral)
        literal = stream.front(n);
      if (i.mark == kLiteral || i.mark == kRepeat)
        return literal;
      const int64_t error = to_signed(i.number << (64 - n) >> (64 - n));
      const int64_t v = i.mark == kZero ? 0 : wrap(guess + error, n);
      if (wrap(guess, n) == 0) {
        guess += error;
      } else if (field.predictor == 3) {
        trend += error;
        guess += error;
      } else {
        guess += static_cast<uint64_t>((__int128{error} + (1 << field.predictor) / 2) >>
                                       field.predictor);
      }
      guess += trend;
      return element_of(v, field);
    }

    uint64_t guess = 0, trend = 0, literal = 0;
  };

  void read_elements(const States *tables, const Predicted &field, size_t element) {
    read_channel(tables, field.walk, [&](TansStream &stream, const Block &block) {
      const bool is_constant = field.role != kColor && stream.front(1);
      std::array<uint8_t, 4> turns{};
      Numbers numbers;
      uint64_t bits = 0;
      for (const size_t point : block) {
        if (field.role == kColor)
          bits = read_color([&](int turn) { return stream.item(turn).number; }, turns, field);
        else if (!is_constant || point == block[0])
          bits = numbers.next(stream, field);
        store(point, field, element, bits);
      }
    });
  }

  const Bytes &frame_;
  BitString in_;
  size_t count_, block_size_, height_, beam_count_, sensor_, stride_ = 0;
  double step_;
  std::array<int64_t, 3> origin_{};
  std::vector<Predicted> fields_;
  std::array<Predicted, 3> axes_{};
  std::vector<size_t> sizes_, beams_;
  size_t streams_ = 0, next_ = 0;
  Bytes points_;
};

} // namespace plain
