#include "known.h"

#define KNOWN_TEXT(name, text) [KNOWN_##name] = (text),

const char *describe_known(known_difference known) {
  static const char *const texts[KNOWN_COUNT] = {
      [KNOWN_NONE] = "", REASONS_NOT_TO_COMPARE(KNOWN_TEXT) EXCUSED_DIFFERENCES(KNOWN_TEXT)};
  return texts[known];
}
