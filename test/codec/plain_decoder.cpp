#include "plain_decoder.h"

#include "plain_best.h"
#include "plain_fields.h"
#include "plain_ordered.h"
#include "plain_tree.h"

#include <cstring>

namespace plain {
namespace {

struct Header {
  size_t bytes, points, block_size, stride;
  bool has_context_tree;
  Grid grid;
  std::vector<size_t> forks;
  std::vector<int64_t> slopes;
  std::vector<Field> fields;
};

Header read_header(const Bytes &frame) {
  BitString in{frame, 0};
  Header header{};
  require(in.bits(32) == 0x43504789, "no frame");
  const uint64_t version = in.bits(32);
  require(version <= 2, "newer version");
  header.bytes = in.bits(32);
  require(in.bits(64) == frame.size(), "wrong size");
  header.points = in.bits(32);
  in.bits(64);
  header.block_size = in.bits(16);
  require(in.bits(8) == 0, "predicted");
  Grid &grid = header.grid;
  grid.ancestry = in.bits(8) & 2;
  grid.model = in.bits(8);
  const size_t fields = in.bits(8);
  header.has_context_tree = version == 2 && in.bits(8) == 2;
  for (int a = X; a <= Z; ++a) {
    grid.first[a] = in.signed_bits(64);
    grid.last[a] = in.signed_bits(64);
    grid.bits[a] = static_cast<int64_t>(in.bits(8));
    grid.shift[a] = static_cast<int64_t>(in.bits(8));
  }
  for (int a = X; a <= Z && grid.model != LEVEL; ++a)
    grid.sensor[a] = in.signed_bits(32);
  for (size_t rings = grid.model == RINGS ? in.bits(8) + 1 : 0; rings > 0; --rings)
    header.slopes.push_back(in.signed_bits(24));
  if (header.has_context_tree)
    header.forks = read_forks(in, grid);
  for (size_t i = 0; i < fields; ++i) {
    header.fields.push_back(read_field(in, header.stride));
    header.stride += header.fields.back().size * header.fields.back().count;
  }
  return header;
}

struct Section {
  std::vector<Table> tables;
  std::vector<size_t> sizes;
};

// The number of symbols in a context of the geometry's section, or of any other.
size_t tree_symbols(size_t c) {
  return c > 1103 ? 16 : c > 1007 ? 4 : 6;
}

size_t context_tree_symbols(size_t c) {
  return c > 39 ? 16 : 2;
}

size_t field_symbols(size_t /*c*/) {
  return 16;
}

Section read_section(BitString &in, size_t contexts, size_t (*symbols)(size_t), size_t channels,
                     size_t blocks) {
  Section section;
  for (size_t c = 0; c < contexts; ++c)
    section.tables.push_back(make_table(std::vector<uint32_t>(symbols(c), 1)));
  for (size_t c = in.gap(); c < contexts; c += 1 + in.gap()) {
    std::vector<uint32_t> levels(in.bits(4) + 1);
    for (uint32_t &level : levels)
      level = in.bits(4);
    section.tables[c] = make_table(levels);
  }
  read_sizes(in, channels, blocks, section.sizes);
  return section;
}

class Decoder {
public:
  explicit Decoder(const Bytes &frame) : frame_(frame), header_(read_header(frame)) {}

  Bytes decode() {
    if (header_.points == 0)
      return {};
    const size_t blocks = (header_.points + header_.block_size - 1) / header_.block_size;
    const size_t rests = has_rest(X) + has_rest(Y) + has_rest(Z);
    BitString index{frame_, 8 * header_.bytes};
    std::vector<Section> sections = {read_section(
        index, first_rest_context() + 32 * rests,
        header_.has_context_tree ? context_tree_symbols : tree_symbols, 1 + rests, blocks)};
    for (const Field &field : header_.fields)
      if (field.role > Z)
        sections.push_back(read_section(index, field.role == kColor ? 128 : 32, field_symbols,
                                        field.count, blocks));
    next_ = index.at / 8;
    points_.resize(header_.points * header_.stride);
    read_geometry(sections[0]);
    size_t number = 0;
    for (const Field &field : header_.fields)
      if (field.role > Z)
        read_elements(sections[++number], field);
    require(next_ + 4 == frame_.size(), "bytes are left over");
    return points_;
  }

private:
  size_t first_rest_context() const { return header_.has_context_tree ? 72 : 1180; }

  bool has_rest(int a) const {
    const Grid &grid = header_.grid;
    return (static_cast<uint64_t>(grid.last[a]) - grid.first[a]) >> grid.bits[a] != 0 ||
           (a == Z && grid.model == RINGS);
  }

  // The streams of the section's next channel.
  std::vector<Stream> open_channel(Section &section) {
    std::vector<Stream> streams;
    for (size_t first = 0; first < header_.points; first += header_.block_size) {
      const size_t size = section.sizes[streams.size()];
      streams.emplace_back(frame_, next_, size, section.tables);
      next_ += size;
    }
    section.sizes.erase(section.sizes.begin(), section.sizes.begin() + streams.size());
    return streams;
  }

  // Calls read(stream, first point, end) for each block of that channel.
  template <typename Read>
  void read_channel(Section &section, Read read) {
    size_t first = 0;
    for (Stream &stream : open_channel(section)) {
      read(stream, first, std::min(first + header_.block_size, header_.points));
      stream.finish();
      first += header_.block_size;
    }
  }

  void store(size_t point, const Field &field, size_t element, uint64_t bits) {
    std::memcpy(&points_[point * header_.stride + field.offset + element * field.size], &bits,
                field.size);
  }

  uint64_t tick_of(int a, const Cell &cell, uint64_t rest) const {
    const Grid &grid = header_.grid;
    if (a != Z || grid.model != RINGS)
      return grid.first[a] + (rest << grid.bits[a]) + cell[a];
    const int64_t s = header_.slopes[std::min<size_t>(cell[Z], header_.slopes.size() - 1)];
    const int64_t lean = (s * grid.radius(cell) >> 20) % 2 == 0 ? 1 : -1;
    return lean * rest + grid.first[Z] + grid.sensor[Z] + grid.rise(s, cell);
  }

  std::vector<Cell> read_cells(Section &section) {
    std::vector<Cell> cells;
    if (header_.has_context_tree) {
      std::vector<Stream> lanes = open_channel(section);
      cells = read_context_tree(header_.grid, header_.forks, header_.points, lanes);
      for (const Stream &lane : lanes)
        lane.finish();
      return cells;
    }
    read_channel(section, [&](Stream &stream, size_t first, size_t end) {
      for (const Cell &cell : Tree(header_.grid, stream, end - first).block())
        cells.push_back(cell);
    });
    return cells;
  }

  void read_geometry(Section &section) {
    const std::vector<Cell> cells = read_cells(section);
    size_t context = first_rest_context();
    for (int a = X; a <= Z; ++a) {
      std::vector<uint64_t> rests(header_.points);
      const bool adds_up = a != Z || header_.grid.model != RINGS;
      if (has_rest(a)) {
        read_channel(section, [&](Stream &stream, size_t first, size_t end) {
          for (size_t i = first; i < end; ++i)
            rests[i] =
                (adds_up && i > first ? rests[i - 1] : 0) + to_signed(stream.number(context));
        });
        context += 32;
      }
      for (const Field &field : header_.fields)
        for (size_t i = 0; static_cast<int>(field.role) == a && i < header_.points; ++i)
          store(i, field, 0, number_of_tick(tick_of(a, cells[i], rests[i]), field));
    }
  }

  void read_elements(Section &section, const Field &field) {
    for (size_t element = 0; element < field.count; ++element) {
      read_channel(section, [&](Stream &stream, size_t first, size_t end) {
        uint64_t v = 0;
        std::array<uint8_t, 4> turns{};
        for (size_t i = first; i < end; ++i)
          store(i, field, element,
                field.role == kColor
                    ? read_color([&](int turn) { return stream.number(32 * turn); }, turns, field)
                    : element_of(v += to_signed(stream.number(0)), field));
      });
    }
  }

  const Bytes &frame_;
  Header header_;
  size_t next_ = 0;
  Bytes points_;
};

} // namespace

void seal(Bytes &frame) {
  const size_t header = frame.size() < 12 ? 0 : BitString{frame, 64}.bits(32);
  const auto put = [&](size_t begin, size_t end) {
    const uint32_t crc = crc32c(frame, begin, end);
    std::memcpy(&frame[end], &crc, sizeof crc);
  };
  if (header >= 16 && header <= frame.size())
    put(0, header - 4);
  if (header >= 16 && header + 4 <= frame.size())
    put(header, frame.size() - 4);
}

Bytes decode(const Bytes &frame) {
  Bytes sealed = frame;
  seal(sealed);
  require(sealed == frame, "a checksum is wrong");
  const int layout = frame.at(4) == 2 ? frame.at(38) : 0;
  return layout == 1 || layout == 3 ? OrderedDecoder(frame).decode() : Decoder(frame).decode();
}

} // namespace plain
