/* How a file stores its points. */
#ifndef GPCL_IO_ENCODING_H
#define GPCL_IO_ENCODING_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum gpcl_encoding {
  GPCL_ENCODING_BINARY = 0,
  GPCL_ENCODING_ASCII,     /* PCD and PLY; numbers read back with the same bits, in any locale */
  GPCL_ENCODING_COMPRESSED /* PCD only */
} gpcl_encoding;

/* "binary", "ascii" or "binary_compressed", and back. */
const char *gpcl_encoding_name(gpcl_encoding encoding);
bool gpcl_parse_encoding(const char *name, gpcl_encoding *encoding);

#ifdef __cplusplus
}
#endif

#endif
