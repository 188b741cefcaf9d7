/* LZF, the compression of binary_compressed PCD. A stream is a sequence of:
 *
 *   000LLLLL <L + 1 bytes>        bytes as they are
 *   LLLddddd dddddddd             L + 2 bytes from d + 1 bytes back, for L in 1..6
 *   111ddddd LLLLLLLL dddddddd    L + 9 bytes from d + 1 bytes back */
#ifndef GPCL_IO_LZF_H
#define GPCL_IO_LZF_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The longest match, of 264 bytes, takes 3 bytes to store. */
enum { IO_LZF_BEST_RATIO = 88 };

size_t io_lzf_bound(size_t size);

/* Returns the packed size. `packed` must hold io_lzf_bound(size) bytes, and `size` be below 2^32.
 */
size_t io_lzf_compress(const unsigned char *plain, size_t size, unsigned char *packed);

/* False unless the stream is sound and gives exactly `size` bytes. */
bool io_lzf_decompress(const unsigned char *packed, size_t packed_size, unsigned char *plain,
                       size_t size);

#ifdef __cplusplus
}
#endif

#endif
