/* Seeded random numbers that do not depend on the C library's generator. */
#ifndef GPCL_SIMULATE_RANDOM_H
#define GPCL_SIMULATE_RANDOM_H

#include <stdint.h>

typedef struct generator {
  uint64_t state;
} generator;

/* A linear congruential step with Knuth's MMIX constants; only its top bits are any good. */
static inline double random_between(generator *random, double low, double high) {
  random->state = random->state * 6364136223846793005u + 1442695040888963407u;
  return low + (high - low) * ((double)(random->state >> 32) * 0x1p-32);
}

/* Twelve uniform numbers sum to nearly a Gaussian of variance 1. */
static inline double random_noise(generator *random, double deviation) {
  double sum = 0;
  for (int i = 0; i < 12; i++)
    sum += random_between(random, -0.5, 0.5);
  return sum * deviation;
}

#endif
