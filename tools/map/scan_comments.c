#include "scan_comments.h"

#include "io/comments.h"

#include <stdio.h>
#include <string.h>

typedef enum topic { COORDINATE_SYSTEM, SCALE, GLOBAL_ENCODING, OTHER } topic;

static const char *const topic_names[OTHER] = {"coordinate system", "scale", "global encoding"};

typedef struct comment_reader {
  const char *rest;
  io_comment line;
  topic topic; /* of that line */
} comment_reader;

static bool starts_with(io_comment line, const char *prefix) {
  return io_take_prefix(&line, prefix);
}

/* A record's line has its number, and then its user. libLAS repeats the system under its own name.
 */
static bool begins_coordinate_system(io_comment line) {
  if (!io_take_prefix(&line, IO_LAS_COMMENT "record "))
    return false;
  static const char user[] = " LASF_Projection ";
  return memmem(line.text, line.length, user, strlen(user)) || starts_with(line, "2112 liblas ");
}

static bool next_line(comment_reader *reader) {
  if (!io_next_comment(&reader->rest, &reader->line))
    return false;
  const io_comment line = reader->line;
  if (!starts_with(line, IO_LAS_COMMENT "data ")) /* which goes on with the record before it */
    reader->topic = begins_coordinate_system(line)                         ? COORDINATE_SYSTEM
                    : starts_with(line, IO_LAS_COMMENT "scale ")           ? SCALE
                    : starts_with(line, IO_LAS_COMMENT "global_encoding ") ? GLOBAL_ENCODING
                                                                           : OTHER;
  return true;
}

static bool next_line_on(comment_reader *reader, topic wanted) {
  while (next_line(reader))
    if (reader->topic == wanted)
      return true;
  return false;
}

static bool agree_on(const char *comments, const char *others, topic wanted) {
  comment_reader a = {.rest = comments, .topic = OTHER}, b = {.rest = others, .topic = OTHER};
  while (next_line_on(&a, wanted))
    if (!next_line_on(&b, wanted) || a.line.length != b.line.length ||
        memcmp(a.line.text, b.line.text, a.line.length) != 0)
      return false;
  return !next_line_on(&b, wanted);
}

const char *map_find_las_difference(const char *comments, const char *others) {
  for (topic each = COORDINATE_SYSTEM; each < OTHER; each++)
    if (!agree_on(comments, others, each))
      return topic_names[each];
  return NULL;
}

bool map_copy_without_coordinate_system(const char *comments, char *copy) {
  bool had_one = false;
  *copy = '\0';
  for (comment_reader reader = {.rest = comments, .topic = OTHER}; next_line(&reader);) {
    if (reader.topic == COORDINATE_SYSTEM)
      had_one = true;
    else
      copy += sprintf(copy, "%.*s\n", reader.line.length, reader.line.text);
  }
  return had_one;
}
