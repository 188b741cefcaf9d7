#include "pcd_header.h"

#include "builder.h"
#include "pose.h"
#include "value.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef enum keyword {
  VERSION,
  FIELDS,
  SIZE,
  TYPE,
  COUNT,
  WIDTH,
  HEIGHT,
  VIEWPOINT,
  POINTS,
  DATA,
  KEYWORD_COUNT
} keyword;

static const char *const keywords[KEYWORD_COUNT] = {
    "VERSION", "FIELDS", "SIZE", "TYPE", "COUNT", "WIDTH", "HEIGHT", "VIEWPOINT", "POINTS", "DATA"};

typedef struct column {
  char *name;
  uint64_t size;
  uint64_t count;
  char kind;
} column;

typedef struct pcd_header {
  column *columns;
  size_t column_count;
  bool seen[KEYWORD_COUNT];
  uint64_t number[KEYWORD_COUNT]; /* for WIDTH, HEIGHT and POINTS */
} pcd_header;

static keyword find_keyword(const char *word) {
  if (strcasecmp(word, "COLUMNS") == 0) /* the name before version .6 */
    return FIELDS;
  keyword key = VERSION;
  while (key < KEYWORD_COUNT && strcasecmp(word, keywords[key]) != 0)
    key++;
  return key;
}

static bool read_names(io_input *input, pcd_header *header) {
  size_t count = io_words_left(input);
  if (count == 0 || count > GPCL_MAX_STRIDE)
    return IO_FAIL_LINE(input, "FIELDS needs 1 to %zu names, and has %zu", GPCL_MAX_STRIDE, count);
  header->columns = calloc(count, sizeof *header->columns);
  if (!header->columns)
    return IO_FAIL(input->report, "out of memory");
  header->column_count = count;
  for (size_t i = 0; i < count; i++) {
    /* The defaults are for the oldest files, which have no SIZE, TYPE or COUNT. */
    header->columns[i] = (column){strdup(io_next_word(input)), sizeof(float), 1, 'F'};
    if (!header->columns[i].name)
      return IO_FAIL(input->report, "out of memory");
  }
  return true;
}

static bool read_kind(io_input *input, char *kind) {
  const char *word;
  IO_TRY(io_read_word(input, "TYPE", &word));
  *kind = (char)toupper((unsigned char)word[0]);
  return (strchr("IUF", *kind) && !word[1]) ||
         IO_FAIL_LINE(input, "TYPE is '%.40s', which is not I, U or F", word);
}

static bool read_column_values(io_input *input, pcd_header *header, keyword key) {
  if (!header->seen[FIELDS])
    return IO_FAIL_LINE(input, "%s needs a FIELDS line before it", keywords[key]);
  if (io_words_left(input) != header->column_count)
    return IO_FAIL_LINE(input, "%s has %zu values for %zu FIELDS", keywords[key],
                        io_words_left(input), header->column_count);
  for (size_t i = 0; i < header->column_count; i++) {
    column *each = &header->columns[i];
    IO_TRY(key == TYPE
               ? read_kind(input, &each->kind)
               : io_read_count(input, keywords[key], key == SIZE ? &each->size : &each->count));
  }
  return true;
}

static bool read_viewpoint(io_input *input, double *viewpoint) {
  for (int i = 0; i < IO_VIEWPOINT_SIZE; i++)
    IO_TRY(io_read_value(input, "VIEWPOINT", GPCL_FLOAT64, &viewpoint[i]));
  return true;
}

static bool read_encoding(io_input *input, gpcl_encoding *encoding) {
  const char *word;
  IO_TRY(io_read_word(input, "DATA", &word));
  return gpcl_parse_encoding(word, encoding) ||
         IO_FAIL_LINE(input, "DATA is '%.40s', not ascii, binary or binary_compressed", word);
}

static bool read_entry(io_input *input, pcd_header *header, keyword key, gpcl_cloud_file *file) {
  switch (key) {
  case VERSION:
    return true;
  case FIELDS:
    return read_names(input, header);
  case SIZE:
  case TYPE:
  case COUNT:
    return read_column_values(input, header, key);
  case VIEWPOINT:
    return read_viewpoint(input, file->viewpoint);
  case DATA:
    return read_encoding(input, &file->encoding);
  default:
    return io_read_count(input, keywords[key], &header->number[key]);
  }
}

static bool read_entries(io_input *input, pcd_header *header, gpcl_cloud_file *file) {
  if (input->bytes_left == 0)
    return IO_FAIL(input->report, "the file is empty");
  while (!header->seen[DATA]) {
    IO_TRY(io_next_line(input));
    const char *word = io_next_word(input);
    if (!word)
      return IO_FAIL(input->report, "the header ends before its DATA line");
    keyword key = find_keyword(word);
    if (key == KEYWORD_COUNT)
      return IO_FAIL_LINE(input, "'%.40s' does not belong in a PCD header", word);
    if (header->seen[key])
      return IO_FAIL_LINE(input, "a second %s line", keywords[key]);
    header->seen[key] = true;
    IO_TRY(read_entry(input, header, key, file));
  }
  return header->seen[FIELDS] || IO_FAIL(input->report, "the header has no FIELDS line");
}

static bool add_column(gpcl_cloud *cloud, const column *added, gpcl_io_report *report) {
  for (gpcl_type type = GPCL_INT8; io_describe_type(type); type++)
    if (io_describe_type(type)->kind == added->kind && io_type_size(type) == added->size)
      return io_add_field(cloud, added->name, type, added->count, report);
  return IO_FAIL(report, "field '%.40s' has TYPE %c with SIZE %" PRIu64 ", which is no known type",
                 added->name, added->kind, added->size);
}

/* A COUNT of 0 takes no bytes; PCL drops such a field too. */
static bool add_columns(gpcl_cloud *cloud, const pcd_header *header, gpcl_io_report *report) {
  for (size_t i = 0; i < header->column_count; i++)
    if (header->columns[i].count > 0)
      IO_TRY(add_column(cloud, &header->columns[i], report));
  return cloud->stride > 0 || IO_FAIL(report, "every field has COUNT 0");
}

static bool find_shape(const pcd_header *header, size_t *count, size_t *height,
                       gpcl_io_report *report) {
  if (!header->seen[WIDTH] && !header->seen[POINTS])
    return IO_FAIL(report, "the header has neither WIDTH nor POINTS");
  uint64_t rows = header->seen[HEIGHT] && header->seen[WIDTH] ? header->number[HEIGHT] : 1;
  uint64_t width = header->number[header->seen[WIDTH] ? WIDTH : POINTS];
  if (rows > 0 && width > INT64_MAX / rows)
    return IO_FAIL(report, "WIDTH %" PRIu64 " times HEIGHT %" PRIu64 " is more than any file holds",
                   width, rows);
  if (header->seen[POINTS] && header->number[POINTS] != width * rows)
    return IO_FAIL(report, "WIDTH %" PRIu64 " times HEIGHT %" PRIu64 " is not POINTS %" PRIu64,
                   width, rows, header->number[POINTS]);
  *count = width * rows;
  *height = *count > 0 ? rows : 1;
  return true;
}

bool io_read_pcd_header(io_input *input, gpcl_cloud_file *file) {
  pcd_header header = {0};
  bool done = read_entries(input, &header, file) &&
              add_columns(&file->cloud, &header, input->report) &&
              find_shape(&header, &file->cloud.count, &file->height, input->report);
  for (size_t i = 0; i < header.column_count; i++)
    free(header.columns[i].name);
  free(header.columns);
  return done;
}
