#include "encoding.h"

#include <strings.h>

static const char *const encoding_names[] = {"binary", "ascii", "binary_compressed"};

const char *gpcl_encoding_name(gpcl_encoding encoding) {
  return (unsigned)encoding <= GPCL_ENCODING_COMPRESSED ? encoding_names[encoding] : "unknown";
}

bool gpcl_parse_encoding(const char *name, gpcl_encoding *encoding) {
  for (gpcl_encoding each = GPCL_ENCODING_BINARY; each <= GPCL_ENCODING_COMPRESSED; each++)
    if (strcasecmp(name, encoding_names[each]) == 0) {
      *encoding = each;
      return true;
    }
  return false;
}
