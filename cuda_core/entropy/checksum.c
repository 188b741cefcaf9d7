/* CRC-32C by slicing-by-8, or with SSE4.2's instruction where the processor has it. */
#include "entropy/checksum.h"

#include <pthread.h>
#include <string.h>

#define POLYNOMIAL 0x82F63B78u /* Castagnoli's, reflected */
#define SLICES 8

/* What a byte adds to the remainder, for each number of bytes that follow it in a word. */
static uint32_t remainders[SLICES][256];

static void fill_remainders(void) {
  for (uint32_t byte = 0; byte < 256; byte++) {
    uint32_t remainder = byte;
    for (int slice = 0; slice < SLICES; slice++) {
      for (int bit = 0; bit < 8; bit++)
        remainder = remainder >> 1 ^ (remainder & 1 ? POLYNOMIAL : 0);
      remainders[slice][byte] = remainder;
    }
  }
}

static uint64_t word_at(const uint8_t *bytes) {
  uint64_t word;
  memcpy(&word, bytes, sizeof word);
  return word;
}

static uint32_t add_words(uint32_t remainder, const uint8_t *bytes, size_t words) {
  for (size_t i = 0; i < words; i++) {
    const uint64_t word = word_at(bytes + SLICES * i) ^ remainder;
    remainder = 0;
    for (int slice = 0; slice < SLICES; slice++)
      remainder ^= remainders[SLICES - 1 - slice][word >> 8 * slice & 0xFF];
  }
  return remainder;
}

#if defined(__x86_64__)
__attribute__((target("sse4.2"))) static uint32_t
add_words_by_instruction(uint32_t remainder, const uint8_t *bytes, size_t words) {
  uint64_t extended = remainder;
  for (size_t i = 0; i < words; i++)
    extended = __builtin_ia32_crc32di(extended, word_at(bytes + SLICES * i));
  return (uint32_t)extended;
}
#define HAS_INSTRUCTION __builtin_cpu_supports("sse4.2")
#else
#define add_words_by_instruction add_words
#define HAS_INSTRUCTION false
#endif

uint32_t gpcl_checksum(const uint8_t *bytes, size_t size, bool portable) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, fill_remainders);
  const size_t words = size / SLICES;
  uint32_t remainder = UINT32_MAX;
  if (!portable && HAS_INSTRUCTION)
    remainder = add_words_by_instruction(remainder, bytes, words);
  else
    remainder = add_words(remainder, bytes, words);
  for (size_t i = words * SLICES; i < size; i++)
    remainder = remainder >> 8 ^ remainders[0][(remainder ^ bytes[i]) & 0xFF];
  return ~remainder;
}
