#include "lzf.h"

#include <stdint.h>
#include <string.h>

enum {
  TAG_SHIFT = 5,
  LONG_TAG = 7,
  LONGEST_LITERAL = 1 << TAG_SHIFT,
  LENGTH_BIAS = 2,
  SHORTEST_MATCH = 1 + LENGTH_BIAS,
  LONGEST_MATCH = LONG_TAG + UINT8_MAX + LENGTH_BIAS,
  WINDOW = 1 << 13,
  HASH_BITS = 13 /* a slot for each position in the window */
};

size_t io_lzf_bound(size_t size) {
  return size + size / LONGEST_LITERAL + 1;
}

/* Multiplies by 2^32 over the golden ratio, which spreads any change into the top bits. */
static uint32_t hash_three(const unsigned char *bytes) {
  uint32_t three = bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16;
  return three * 0x9e3779b1u >> (32 - HASH_BITS);
}

static size_t match_length(const unsigned char *earlier, const unsigned char *here, size_t left) {
  size_t most = left < LONGEST_MATCH ? left : LONGEST_MATCH;
  size_t length = 0;
  while (length < most && earlier[length] == here[length])
    length++;
  return length;
}

static unsigned char *put_literals(unsigned char *out, const unsigned char *plain, size_t begin,
                                   size_t end) {
  while (begin < end) {
    size_t run = end - begin < LONGEST_LITERAL ? end - begin : LONGEST_LITERAL;
    *out++ = (unsigned char)(run - 1);
    memcpy(out, plain + begin, run);
    out += run;
    begin += run;
  }
  return out;
}

static unsigned char *put_match(unsigned char *out, size_t distance, size_t length) {
  size_t coded = length - LENGTH_BIAS;
  size_t tag = coded < LONG_TAG ? coded : LONG_TAG;
  *out++ = (unsigned char)(tag << TAG_SHIFT | (distance - 1) >> 8);
  if (tag == LONG_TAG)
    *out++ = (unsigned char)(coded - LONG_TAG);
  *out++ = (unsigned char)(distance - 1);
  return out;
}

size_t io_lzf_compress(const unsigned char *plain, size_t size, unsigned char *packed) {
  uint32_t last_seen[1 << HASH_BITS] = {0};
  unsigned char *out = packed;
  size_t written = 0;
  for (size_t at = 0; at + SHORTEST_MATCH <= size;) {
    uint32_t *slot = &last_seen[hash_three(plain + at)];
    size_t distance = at - *slot;
    *slot = (uint32_t)at;
    bool in_window = distance > 0 && distance <= WINDOW;
    size_t length = in_window ? match_length(plain + at - distance, plain + at, size - at) : 0;
    if (length < SHORTEST_MATCH) {
      at++;
      continue;
    }
    out = put_match(put_literals(out, plain, written, at), distance, length);
    at += length;
    written = at;
  }
  return put_literals(out, plain, written, size) - packed;
}

bool io_lzf_decompress(const unsigned char *packed, size_t packed_size, unsigned char *plain,
                       size_t size) {
  size_t in = 0, out = 0;
  while (in < packed_size) {
    size_t tag = packed[in] >> TAG_SHIFT;
    size_t low_bits = packed[in++] % LONGEST_LITERAL;
    if (tag == 0) {
      size_t run = low_bits + 1;
      if (run > packed_size - in || run > size - out)
        return false;
      memcpy(plain + out, packed + in, run);
      in += run;
      out += run;
      continue;
    }
    if (packed_size - in < (tag == LONG_TAG ? 2u : 1u))
      return false;
    size_t length = tag + LENGTH_BIAS + (tag == LONG_TAG ? packed[in++] : 0);
    size_t distance = (low_bits << 8 | packed[in++]) + 1;
    if (distance > out || length > size - out)
      return false;
    /* Byte by byte, since a match may overlap its own output. */
    for (size_t end = out + length; out < end; out++)
      plain[out] = plain[out - distance];
  }
  return out == size;
}
