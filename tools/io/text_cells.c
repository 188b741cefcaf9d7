#include "text_cells.h"

#include "value.h"

#include <math.h>
#include <strings.h>

#define NO_BREAK_SPACE "\xc2\xa0"
#define NARROW_SPACE "\xe2\x80\xaf"
#define MINUS_SIGN "\xe2\x88\x92"

/* The length of `start` if the text starts with it, or 0. */
static size_t match(const char *text, const char *start) {
  return *text == *start && strncmp(text, start, strlen(start)) == 0 ? strlen(start) : 0;
}

/* The length of the blank that the text starts with, or 0. */
static size_t blank_length(const char *text) {
  return *text == ' ' || *text == '\t' ? 1 : match(text, NO_BREAK_SPACE);
}

static char *skip_blanks(char *text, char separator) {
  while (blank_length(text) && (*text != separator || separator == ' '))
    text += blank_length(text);
  return text;
}

/* Moves the quoted text to where its opening quote was, and returns what follows the closing one.
 * Two quotes in a row stand for one. */
static char *unquote(char *cell, char **end) {
  char *from = cell + 1;
  for (*end = cell; *from && (*from != '"' || *++from == '"'); from++)
    *(*end)++ = *from;
  return from;
}

char *io_next_cell(char **line, char separator) {
  if (!*line)
    return NULL;
  char *cell = skip_blanks(*line, separator), *end = cell, *next = cell;
  if (separator == ' ' && !*cell)
    return *line = NULL;
  if (*cell == '"')
    next = unquote(cell, &end);
  for (char *to = end; *next && *next != separator && !(separator == ' ' && *next == '\t');) {
    const size_t blank = blank_length(next);
    for (size_t i = 0; i < (blank ? blank : 1); i++)
      *to++ = *next++;
    end = blank ? end : to;
  }
  *line = *next ? next + 1 : NULL;
  *end = '\0';
  return cell;
}

static bool is_missing(const char *text) {
  static const char *const words[] = {"", "NA", "N/A", "#N/A", "null", "none", "-"};
  for (size_t i = 0; i < sizeof words / sizeof *words; i++)
    if (strcasecmp(text, words[i]) == 0)
      return true;
  return false;
}

static size_t count_digits(const char *text) {
  return strspn(text, "0123456789");
}

/* A comma or point is the decimal mark if it is the last of them, and the only one of its kind. */
static const char *find_decimal_mark(const char *text) {
  const char *comma = strrchr(text, ','), *point = strrchr(text, '.');
  const char *last = !point || (comma && comma > point) ? comma : point;
  return last && strchr(text, *last) == last ? last : NULL;
}

/* The length of a mark that groups thousands, which has a digit before it and three after it. */
static size_t group_mark_length(const char *at, const char *text) {
  const size_t length =
      strchr(",.' ", *at) ? 1 : match(at, NO_BREAK_SPACE) + match(at, NARROW_SPACE);
  return at > text && count_digits(at - 1) > 0 && count_digits(at + length) == 3 ? length : 0;
}

static void rewrite_as_c(const char *text, io_cell *cell) {
  const char *mark = find_decimal_mark(text);
  char *to = cell->rewritten;
  bool has_groups = false;
  for (const char *at = text; *at;) {
    const size_t minus = match(at, MINUS_SIGN);
    const size_t group = !mark || at < mark ? group_mark_length(at, text) : 0;
    has_groups |= group > 0;
    if (!group)
      *to++ = (char)(minus ? '-' : at == mark ? '.' : *at);
    at += minus + group ? minus + group : 1;
  }
  *to = '\0';
  cell->text = cell->rewritten;
  cell->mark = !mark ? IO_MARK_NONE : *mark == '.' ? IO_MARK_POINT : IO_MARK_COMMA;
  const char *digits = cell->rewritten + strspn(cell->rewritten, "+-");
  if (cell->mark == IO_MARK_COMMA && !has_groups && *digits != '0' && count_digits(digits) > 0 &&
      count_digits(digits) <= 3 && count_digits(mark + 1) == 3 && !mark[4])
    cell->mark = IO_MARK_UNCLEAR;
}

void io_read_cell(const char *text, io_cell *cell) {
  cell->kind = IO_CELL_NUMBER;
  cell->text = text;
  if (io_parse_value(text, GPCL_FLOAT64, &cell->value)) {
    cell->mark = strchr(text, '.') ? IO_MARK_POINT : IO_MARK_NONE;
    return;
  }
  if (strlen(text) < sizeof cell->rewritten && text[0] && text[strlen(text) - 1] != ',') {
    rewrite_as_c(text, cell);
    if (io_parse_value(cell->text, GPCL_FLOAT64, &cell->value))
      return;
  }
  cell->kind = is_missing(text) ? IO_CELL_EMPTY : IO_CELL_TEXT;
  cell->mark = IO_MARK_NONE;
  cell->value = NAN;
  cell->text = "nan";
}
