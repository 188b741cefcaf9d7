#include "comments.h"

#include <string.h>

/* A CR ends a line too, as it would in the file. */
bool io_next_comment(const char **comments, io_comment *comment) {
  const char *text = *comments;
  if (!text || !*text)
    return false;
  const size_t length = strcspn(text, "\r\n");
  *comment = (io_comment){text, (int)length};
  *comments = text + length + (text[length] != '\0');
  return true;
}

bool io_take_prefix(io_comment *comment, const char *prefix) {
  const int length = (int)strlen(prefix);
  if (comment->length < length || memcmp(comment->text, prefix, length) != 0)
    return false;
  *comment = (io_comment){comment->text + length, comment->length - length};
  return true;
}
