/* The formats are RFC 2083 (PNG), 1950 (zlib), 1951 (deflate) and 4648 (base64). */
#include "png.h"

#include <stdlib.h>

typedef struct writer {
  uint8_t *bytes; /* zeroed, and large enough */
  size_t bits;
} writer;

static void put_bits(writer *out, uint32_t value, int count) {
  for (int i = 0; i < count; i++, out->bits++)
    out->bytes[out->bits / 8] |= (uint8_t)((value >> i & 1) << out->bits % 8);
}

static void put_bytes(writer *out, const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++)
    put_bits(out, ((const uint8_t *)bytes)[i], 8);
}

static void put_number(writer *out, uint32_t value) {
  for (int shift = 24; shift >= 0; shift -= 8)
    put_bits(out, value >> shift, 8);
}

/* Writes a symbol in deflate's fixed Huffman code. Codes are stored highest bit first. */
static void put_symbol(writer *out, uint32_t symbol) {
  int length = symbol < 144 ? 8 : symbol < 256 ? 9 : symbol < 280 ? 7 : 8;
  uint32_t word = symbol < 144   ? 0x30 + symbol
                  : symbol < 256 ? 0x190 + symbol - 144
                  : symbol < 280 ? symbol - 256
                                 : 0xc0 + symbol - 280;
  while (length-- > 0)
    put_bits(out, word >> length, 1);
}

enum { END_OF_BLOCK = 256, SHORTEST_REPEAT = 3, LONGEST_REPEAT = 257 };

/* Repeats the last byte: a length, then the five zero bits that mean a distance of 1. */
static void put_repeat(writer *out, uint32_t count) {
  uint32_t rest = count - SHORTEST_REPEAT;
  int extra_bits = 0;
  while (rest >> extra_bits >= 8)
    extra_bits++;
  put_symbol(out, END_OF_BLOCK + 1 + 4 * extra_bits + (rest >> extra_bits));
  put_bits(out, rest, extra_bits);
  put_bits(out, 0, 5);
}

static void put_row(writer *out, const uint8_t *row, uint32_t width) {
  put_symbol(out, 0); /* no filter */
  for (uint32_t x = 0; x < width;) {
    uint32_t count = 0;
    while (x > 0 && x + count < width && count < LONGEST_REPEAT && row[x + count] == row[x - 1])
      count++;
    if (count < SHORTEST_REPEAT) {
      put_symbol(out, row[x++]);
    } else {
      put_repeat(out, count);
      x += count;
    }
  }
}

static void put_pixels(writer *out, const io_png_image *image) {
  enum { ADLER_PRIME = 65521, LAST_FIXED_BLOCK = 3 };
  put_bytes(out, "\x78\x01", 2);
  put_bits(out, LAST_FIXED_BLOCK, 3);
  uint32_t sum = 1, sum_of_sums = 0;
  for (uint32_t y = 0; y < image->height; y++) {
    const uint8_t *row = image->pixels + (size_t)y * image->width;
    put_row(out, row, image->width);
    for (uint32_t x = 0; x <= image->width; x++) {
      sum = (sum + (x ? row[x - 1] : 0)) % ADLER_PRIME;
      sum_of_sums = (sum_of_sums + sum) % ADLER_PRIME;
    }
  }
  put_symbol(out, END_OF_BLOCK);
  put_bits(out, 0, (int)(-out->bits % 8));
  put_number(out, sum_of_sums << 16 | sum);
}

/* Returns the place of the chunk's length, which end_chunk() fills in. */
static writer begin_chunk(writer *out, const char *type) {
  writer start = *out;
  put_number(out, 0);
  put_bytes(out, type, 4);
  return start;
}

static void end_chunk(writer *out, writer start) {
  const uint32_t polynomial = 0xedb88320;
  size_t type = start.bits / 8 + 4, end = out->bits / 8;
  put_number(&start, (uint32_t)(end - type - 4));
  uint32_t crc = UINT32_MAX;
  for (size_t i = type; i < end; i++) {
    crc ^= out->bytes[i];
    for (int bit = 0; bit < 8; bit++)
      crc = crc >> 1 ^ (crc & 1 ? polynomial : 0);
  }
  put_number(out, ~crc);
}

static void put_png(writer *out, const io_png_image *image) {
  static const uint8_t eight_bit_palette[] = {8, 3, 0, 0, 0};
  put_bytes(out, "\x89PNG\r\n\x1a\n", 8);
  writer chunk = begin_chunk(out, "IHDR");
  put_number(out, image->width);
  put_number(out, image->height);
  put_bytes(out, eight_bit_palette, sizeof eight_bit_palette);
  end_chunk(out, chunk);
  chunk = begin_chunk(out, "PLTE");
  put_bytes(out, image->palette, 3 * image->color_count);
  end_chunk(out, chunk);
  chunk = begin_chunk(out, "IDAT");
  put_pixels(out, image);
  end_chunk(out, chunk);
  end_chunk(out, begin_chunk(out, "IEND"));
}

/* Reads up to two bytes past the end. */
static void write_base64(FILE *stream, const uint8_t *bytes, size_t size) {
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  for (size_t i = 0; i < size; i += 3) {
    uint32_t group = (uint32_t)bytes[i] << 16 | (uint32_t)bytes[i + 1] << 8 | bytes[i + 2];
    for (size_t digit = 0; digit < 4; digit++)
      fputc(i + digit <= size ? digits[group >> (18 - 6 * digit) & 63] : '=', stream);
  }
}

uint8_t *io_encode_png(const io_png_image *image, size_t *size) {
  enum { MOST_BESIDE_PIXELS = 1024 }; /* the palette, and the headers of four chunks */
  writer out = {calloc(2 * ((size_t)image->width + 1) * image->height + MOST_BESIDE_PIXELS, 1), 0};
  if (out.bytes)
    put_png(&out, image);
  *size = out.bits / 8;
  return out.bytes;
}

bool io_write_png_address(FILE *stream, const io_png_image *image) {
  size_t size;
  uint8_t *bytes = io_encode_png(image, &size);
  if (!bytes)
    return false;
  fputs("data:image/png;base64,", stream);
  write_base64(stream, bytes, size);
  free(bytes);
  return true;
}
