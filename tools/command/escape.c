#include "escape.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* The length of the UTF-8 character at `text`, or 0 if it is not one. */
static size_t decode(const unsigned char *text, uint32_t *code) {
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  *code = text[0];
  if (*code < 0x80)
    return 1;
  size_t length = *code >= 0xf8 ? 0 : *code >= 0xf0 ? 4 : *code >= 0xe0 ? 3 : *code >= 0xc0 ? 2 : 0;
  *code &= 0x7fu >> length;
  for (size_t i = 1; i < length; i++) {
    if ((text[i] & 0xc0) != 0x80)
      return 0;
    *code = *code << 6 | (text[i] & 0x3f);
  }
  bool is_surrogate = *code >= 0xd800 && *code <= 0xdfff;
  return *code >= least[length] && *code <= 0x10ffff && !is_surrogate ? length : 0;
}

static bool is_printable(uint32_t code) {
  return code >= ' ' && (code < 0x7f || code >= 0xa0) && code != 0xfffe && code != 0xffff;
}

void write_text(FILE *stream, const char *text, text_form form) {
  for (const unsigned char *next = (const unsigned char *)text; *next;) {
    uint32_t code;
    size_t length = decode(next, &code);
    if (length && form == AS_JSON && (code == '"' || code == '\\'))
      fprintf(stream, "\\%c", *next);
    else if (length && form == AS_JSON && !is_printable(code))
      fprintf(stream, "\\u%04x", code);
    else if (length && form == AS_MARKUP && strchr("&<>\"'\t\n", *next))
      fprintf(stream, "&#%u;", code);
    else if (length && is_printable(code))
      fwrite(next, 1, length, stream);
    else {
      fprintf(stream, form == AS_JSON ? "\\\\x%02x" : "\\x%02x", *next);
      length = 1;
    }
    next += length;
  }
}
