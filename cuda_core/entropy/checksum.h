#ifndef GPCL_ENTROPY_CHECKSUM_H
#define GPCL_ENTROPY_CHECKSUM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* CRC-32C. With `portable`, without the processor's instruction for it. */
uint32_t gpcl_checksum(const uint8_t *bytes, size_t size, bool portable);

#endif
