/* Numbers in a string of bits, lowest bit first, for a frame's header and index. */
#ifndef GPCL_CODEC_BIT_STRING_H
#define GPCL_CODEC_BIT_STRING_H

#include "common/bits.h"

/* With no `bytes` it only counts, so one function both sizes a thing and writes it. */
typedef struct gpcl_bit_writer {
  uint8_t *bytes;
  size_t bits;
} gpcl_bit_writer;

static inline void gpcl_write_bits(gpcl_bit_writer *writer, uint64_t value, uint32_t count) {
  for (uint32_t done = 0; writer->bytes && done < count;) {
    const size_t at = writer->bits + done;
    const uint32_t used = at % 8, piece = GPCL_MIN(8 - used, count - done);
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): `piece` is at most 8. */
    const uint32_t bits = (uint32_t)(value >> done) & ((1u << piece) - 1);
    writer->bytes[at / 8] = (uint8_t)((used ? writer->bytes[at / 8] : 0) | bits << used);
    done += piece;
  }
  writer->bits += count;
}

/* Past the end it gives zeros, so a caller checks once, when it has finished. */
typedef struct gpcl_bit_reader {
  const uint8_t *bytes;
  size_t size;
  size_t bits;
} gpcl_bit_reader;

static inline uint64_t gpcl_read_bits(gpcl_bit_reader *reader, uint32_t count) {
  uint64_t value = 0;
  for (uint32_t done = 0; done < count;) {
    const size_t at = reader->bits + done;
    const uint32_t used = at % 8, piece = GPCL_MIN(8 - used, count - done);
    const uint32_t byte = at / 8 < reader->size ? reader->bytes[at / 8] : 0;
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): `piece` is at most 8. */
    value |= (uint64_t)(byte >> used & ((1u << piece) - 1)) << done;
    done += piece;
  }
  reader->bits += count;
  return value;
}

/* Elias's gamma code, of `gap` + 1. */
static inline void gpcl_write_gap(gpcl_bit_writer *writer, uint32_t gap) {
  const uint32_t rest = gpcl_bit_length((gap + 1) / 2);
  gpcl_write_bits(writer, (uint64_t)1 << rest, rest + 1);
  gpcl_write_bits(writer, gap + 1, rest);
}

static inline uint32_t gpcl_read_gap(gpcl_bit_reader *reader) {
  enum { MOST_ZEROS = 16 };
  uint32_t rest = 0;
  while (rest < MOST_ZEROS && !gpcl_read_bits(reader, 1))
    rest++;
  return (1u << rest) + (uint32_t)gpcl_read_bits(reader, rest) - 1;
}

static inline size_t gpcl_whole_bytes(size_t bits) {
  return GPCL_DIVIDE_UP(bits, 8);
}

#endif
