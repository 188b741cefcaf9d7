#include "las_comments.h"

#include "comments.h"
#include "las_fields.h"
#include "value.h"

#include <ctype.h>
#include <stdlib.h>

/* Some readers of PCD and PLY take lines of no more than 255 or 1,023 characters. */
enum { DATA_COLUMNS = 200, LONGEST_LINE = 256 };

#define AT(member) offsetof(io_las_header, member)

static const struct {
  const char *key;
  size_t offset;
  gpcl_type type;
  size_t count;
} numbers[] = {{"version", AT(version), GPCL_UINT8, 2},
               {"point_format", AT(point_format), GPCL_UINT8, 1},
               {"scale", AT(scale), GPCL_FLOAT64, 3},
               {"offset", AT(offset), GPCL_FLOAT64, 3},
               {"source_id", AT(source_id), GPCL_UINT16, 1},
               {"global_encoding", AT(global_encoding), GPCL_UINT16, 1},
               {"project_id", AT(project_id), GPCL_UINT32, 4},
               {"created", AT(created), GPCL_UINT16, 2}};

bool io_is_las_record(const io_las_record *record, const char *user, int number) {
  return strncmp(record->user, user, sizeof record->user) == 0 && record->number == number;
}

const io_las_record *io_find_las_record(const io_las_header *header, const char *user, int number) {
  for (size_t i = 0; i < header->record_count; i++)
    if (io_is_las_record(&header->records[i], user, number))
      return &header->records[i];
  return NULL;
}

/* ---- To comments ---- */

/* Returns the number of characters. */
static int put_byte(unsigned char byte, bool may_be_blank, FILE *comments) {
  const bool is_plain = (byte > ' ' && byte <= '~' && byte != '%') || (byte == ' ' && may_be_blank);
  return fprintf(comments, is_plain ? "%c" : "%%%02X", byte);
}

/* An empty text is written as its terminator, so that it is a word too. */
static void put_word(const char *text, size_t size, FILE *comments) {
  fputc(' ', comments);
  for (size_t i = 0; i < size && (i == 0 || text[i]) && (i == 0 || text[0]); i++)
    put_byte(text[i], false, comments);
}

void io_describe_las_header(const io_las_header *header, FILE *comments) {
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
    fprintf(comments, IO_LAS_COMMENT "%s", numbers[i].key);
    for (size_t j = 0; j < numbers[i].count; j++) {
      char text[IO_VALUE_TEXT_SIZE];
      io_format_value((const char *)header + numbers[i].offset + j * io_type_size(numbers[i].type),
                      numbers[i].type, text);
      fprintf(comments, " %s", text);
    }
    fputc('\n', comments);
  }
  fputs(IO_LAS_COMMENT "system", comments);
  put_word(header->system, sizeof header->system, comments);
  fputc('\n', comments);
}

static void put_text(const io_las_record *record, FILE *comments) {
  const size_t length = strnlen((const char *)record->data, record->size);
  fwrite(record->data, 1, length, comments);
  if (length > 0 && record->data[length - 1] != '\n')
    fputc('\n', comments);
}

void io_describe_las_record(const io_las_record *record, FILE *comments) {
  if (io_is_las_record(record, IO_LAS_STANDARD_USER, IO_LAS_TEXT_RECORD) && record->size > 0) {
    put_text(record, comments);
    return;
  }
  fprintf(comments, IO_LAS_COMMENT "record %u", record->number);
  put_word(record->user, sizeof record->user, comments);
  put_word(record->description, sizeof record->description, comments);
  int column = DATA_COLUMNS;
  for (size_t i = 0; i < record->size; i++) {
    if (column >= DATA_COLUMNS) {
      fputs("\n" IO_LAS_COMMENT "data ", comments);
      column = 0;
    }
    /* Editors and readers trim the blanks at a line's ends. */
    const bool is_inside = column > 0 && column + 1 < DATA_COLUMNS && i + 1 < record->size;
    column += put_byte(record->data[i], is_inside, comments);
  }
  fputc('\n', comments);
}

/* ---- From comments ---- */

typedef struct restoration {
  io_laszip *laszip;
  gpcl_io_report *report;
  /* The record whose data is being gathered. Its texts are terminated. */
  bool has_record;
  uint16_t number;
  char user[IO_LAS_USER_SIZE + 1];
  char description[IO_LAS_TEXT_SIZE + 1];
  size_t size;
  unsigned char data[UINT16_MAX];
} restoration;

/* Adds to the `*size` bytes that are there. False if the text is malformed, or too long. */
static bool unescape(const char *text, void *bytes, size_t *size, size_t capacity) {
  for (; text && *text; text++) {
    unsigned char byte = *text;
    if (byte == '%') {
      IO_TRY(isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2]));
      byte = (unsigned char)strtoul((const char[]){text[1], text[2], '\0'}, NULL, 16);
      text += 2;
    }
    IO_TRY(*size < capacity);
    ((unsigned char *)bytes)[(*size)++] = byte;
  }
  return text != NULL;
}

static bool take_word(char **words, char *text, size_t capacity) {
  memset(text, 0, capacity);
  return unescape(strsep(words, " "), text, &(size_t){0}, capacity);
}

static bool take_number(char **words, gpcl_type type, void *value) {
  const char *word = strsep(words, " ");
  return word && io_parse_value(word, type, value);
}

/* A file may have several records of one user and number, of which LASzip would keep the last. So
 * each is added under a name that no other has, and then given its own. */
static bool append_record(const restoration *state) {
  const io_laszip *laszip = state->laszip;
  IO_TRY(laszip->call->add_vlr(laszip->handle, "gpcl, unnamed", 0, (uint16_t)state->size,
                               state->description, state->data) == 0);
  io_las_record *added = &laszip->header->records[laszip->header->record_count - 1];
  memcpy(added->user, state->user, sizeof added->user);
  added->number = state->number;
  return true;
}

static bool add_record(restoration *state) {
  const bool done = !state->has_record || append_record(state);
  state->has_record = false;
  state->size = 0;
  return done;
}

static bool restore_line(restoration *state, char *words) {
  io_las_header *header = state->laszip->header;
  const char *key = strsep(&words, " ");
  if (strcmp(key, "data") == 0)
    return state->has_record && unescape(words, state->data, &state->size, sizeof state->data);
  IO_TRY(add_record(state));
  if (strcmp(key, "system") == 0)
    return take_word(&words, header->system, sizeof header->system);
  if (strcmp(key, "record") == 0) {
    state->has_record = true;
    return take_number(&words, GPCL_UINT16, &state->number) &&
           take_word(&words, state->user, IO_LAS_USER_SIZE) &&
           take_word(&words, state->description, IO_LAS_TEXT_SIZE);
  }
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
    if (strcmp(key, numbers[i].key) != 0)
      continue;
    for (size_t j = 0; j < numbers[i].count; j++)
      IO_TRY(take_number(&words, numbers[i].type,
                         (char *)header + numbers[i].offset + j * io_type_size(numbers[i].type)));
    return true;
  }
  return false;
}

static bool restore_header(restoration *state, const char *comments) {
  for (io_comment each; io_next_comment(&comments, &each);) {
    if (!io_take_prefix(&each, IO_LAS_COMMENT))
      continue;
    char line[LONGEST_LINE];
    if (snprintf(line, sizeof line, "%.*s", each.length, each.text) >= LONGEST_LINE ||
        !restore_line(state, line))
      return IO_FAIL(state->report, "cannot make a LAS header of the comment '%s%.*s'",
                     IO_LAS_COMMENT, each.length < 60 ? each.length : 60, each.text);
  }
  return add_record(state) || IO_FAIL(state->report, "out of memory");
}

static bool add_plain_comments(restoration *state, const char *comments) {
  for (io_comment each; io_next_comment(&comments, &each);) {
    if (io_take_prefix(&each, IO_LAS_COMMENT))
      continue;
    if (state->size + each.length + sizeof "\n" > sizeof state->data) {
      io_warn(state->report, "left out the comments after the first %zu bytes", state->size);
      break;
    }
    state->size += sprintf((char *)state->data + state->size, "%.*s\n", each.length, each.text);
  }
  state->has_record = state->size > 0;
  state->size++; /* the terminator */
  state->number = IO_LAS_TEXT_RECORD;
  strcpy(state->user, IO_LAS_STANDARD_USER);
  strcpy(state->description, "Text area description");
  return add_record(state) || IO_FAIL(state->report, "out of memory");
}

bool io_restore_las_header(const char *comments, io_laszip *laszip, gpcl_io_report *report) {
  restoration *state = calloc(1, sizeof *state);
  if (!state)
    return IO_FAIL(report, "out of memory");
  state->laszip = laszip;
  state->report = report;
  const bool done = restore_header(state, comments) && add_plain_comments(state, comments);
  free(state);
  return done;
}
