#include "text_table.h"

#include "names.h"
#include "text_cells.h"
#include "view.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

/* In the order in which they win a tie. A tab beats blanks only where a header shows it. */
static const char row_separators[] = ";|, \t", header_separators[] = ";\t|, ";

static bool starts_with_spreadsheet_error(const char *line) {
  static const char *const errors[] = {"#N/A",  "#DIV/0!", "#VALUE!", "#REF!",
                                       "#NUM!", "#NAME?",  "#NULL!"};
  for (size_t i = 0; i < sizeof errors / sizeof *errors; i++)
    if (strncmp(line, errors[i], strlen(errors[i])) == 0)
      return true;
  return false;
}

/* What follows the line's comment mark; NULL if it has none. */
static char *after_comment_mark(char *line) {
  const size_t mark = strncmp(line, "//", 2) == 0 ? 2 : *line == '#' || *line == '%';
  return mark > 0 && !starts_with_spreadsheet_error(line) ? line + mark + (line[mark] == ' ')
                                                          : NULL;
}

/* Splitting changes a line, so each trial gets a copy. */
static char *copy_line(io_text_table *table, const char *line) {
  free(table->scratch);
  return table->scratch = strdup(line);
}

/* ---- The header ---- */

static const char *const other_names[][9] = {
    {"x", "easting", "east", "e", "longitude", "lon", "pos_x", "position_x", "points_0"},
    {"y", "northing", "north", "n", "latitude", "lat", "pos_y", "position_y", "points_1"},
    {"z", "elevation", "elev", "height", "altitude", "alt", "pos_z", "position_z", "points_2"}};

/* "Scan Angle [deg]" becomes "Scan_Angle". */
static void make_name(const char *cell, char name[IO_COLUMN_NAME_SIZE]) {
  size_t length = 0;
  for (; *cell && !strchr("([", *cell) && length + 1 < IO_COLUMN_NAME_SIZE; cell++) {
    const bool is_letter = isalnum((unsigned char)*cell) || *cell == '_' || *cell & 0x80;
    if (is_letter || (length > 0 && name[length - 1] != '_'))
      name[length++] = (char)(is_letter ? *cell : '_');
  }
  while (length > 1 && name[length - 1] == '_')
    length--;
  name[length] = '\0';
}

/* Renames the column that has the best of the axis's names. False if none has any. */
static bool name_axis(char (*names)[IO_COLUMN_NAME_SIZE], size_t count, int axis) {
  for (size_t rank = 0; rank < sizeof *other_names / sizeof **other_names; rank++)
    for (size_t i = 0; i < count; i++)
      if (io_is_spelling_of(names[i], other_names[axis][rank])) {
        snprintf(names[i], sizeof *names, "%s", other_names[axis][0]);
        return true;
      }
  return false;
}

/* Between blanks, a unit such as "[m]" is a word of its own, but no column. */
static size_t split_names(io_text_table *table, const char *line, char separator,
                          char (*names)[IO_COLUMN_NAME_SIZE]) {
  size_t count = 0;
  char *rest = copy_line(table, line);
  for (const char *cell; (cell = io_next_cell(&rest, separator));) {
    make_name(cell, names[count]);
    count += separator != ' ' || names[count][0];
  }
  while (count > 0 && !names[count - 1][0])
    count--;
  return count;
}

/* If the line names x, y and z, it becomes the header. */
static bool try_header(io_text_table *table, const char *line, bool *is_header) {
  enum { LONGEST_HEADER = 1 << 14 };
  *is_header = false;
  if (strlen(line) > LONGEST_HEADER)
    return true;
  char(*names)[IO_COLUMN_NAME_SIZE] = calloc(strlen(line) + 1, sizeof *names);
  if (!names)
    return IO_FAIL(table->input->report, "out of memory");
  for (const char *each = header_separators; *each; each++) {
    const size_t count = split_names(table, line, *each, names);
    if (name_axis(names, count, 0) && name_axis(names, count, 1) && name_axis(names, count, 2)) {
      free(table->names);
      table->names = names;
      table->width = count;
      table->separator = *each;
      return *is_header = true;
    }
  }
  free(names);
  return true;
}

/* ---- The first row ---- */

typedef struct cell_counts {
  int of_kind[IO_CELL_NUMBER + 1];
  size_t width; /* up to the last cell that has anything in it */
} cell_counts;

static cell_counts count_cells(io_text_table *table, const char *line, char separator) {
  cell_counts counts = {{0}, 0};
  char *rest = copy_line(table, line);
  size_t seen = 0;
  for (const char *text; (text = io_next_cell(&rest, separator));) {
    io_cell cell;
    io_read_cell(text, &cell);
    counts.of_kind[cell.kind]++;
    seen++;
    counts.width = *text ? seen : counts.width;
  }
  return counts;
}

/* The header's, if the line has it; or else the one that gives the most numbers and least else. */
static char choose_separator(io_text_table *table, const char *line) {
  if (table->names && table->separator != ' ' && strchr(line, table->separator))
    return table->separator;
  char best = ' ';
  int best_score = INT_MIN;
  for (const char *each = row_separators; *each; each++) {
    const cell_counts counts = count_cells(table, line, *each);
    const int score = 2 * counts.of_kind[IO_CELL_NUMBER] - counts.of_kind[IO_CELL_TEXT];
    if (score > best_score) {
      best_score = score;
      best = *each;
    }
  }
  return best;
}

static bool is_count(const char *line, uint64_t *count) {
  const size_t length = strspn(line, "0123456789");
  *count = length > 0 && length < sizeof "999999999999" ? strtoull(line, NULL, 10) : 0;
  return length > 0 && !line[length + strspn(line + length, " \t,;")];
}

static bool is_blank_row(const char *line) {
  return !line[strspn(line, " \t,;|\"")];
}

/* pandas heads the columns of a plain array with ",0,1,2" and so on, after that of its index. */
static bool numbers_the_columns(const char *line) {
  return strncmp(line, ",0,1,2", strlen(",0,1,2")) == 0 && !strchr(line, '.');
}

/* Below a header, one number makes a row, so that a bad first row is no title. Among blanks, three
 * numbers and more words are a sentence. */
static bool is_row(io_text_table *table, const char *line) {
  const char separator = choose_separator(table, line);
  const cell_counts counts = count_cells(table, line, separator);
  const int numbers = counts.of_kind[IO_CELL_NUMBER], words = counts.of_kind[IO_CELL_TEXT];
  /* Missing values make a row too, but dashes underline a header. */
  if (words == 0 && counts.width >= 3 && (numbers > 0 || !strchr(line, '-')))
    return table->names || !numbers_the_columns(line);
  if (table->names)
    return numbers > 0;
  return (numbers >= 2 && numbers >= words) || (numbers >= 3 && separator != ' ');
}

/* The line before the first row, which may turn out to be a header. */
typedef struct pending_line {
  char *text;
  size_t number;
  bool is_comment;
} pending_line;

static void keep_pending(io_text_table *table, pending_line *pending) {
  if (pending->text)
    io_keep_comment(table->input, pending->text);
  free(pending->text);
  *pending = (pending_line){0};
}

/* A comment is the header only if it comes last and fits the row, since it may be a sentence. */
static bool take_first_row(io_text_table *table, pending_line *pending, const char *line) {
  const char separator = choose_separator(table, line);
  const size_t width = count_cells(table, line, separator).width;
  if (!table->names && pending->text && pending->is_comment) {
    bool is_header;
    IO_TRY(try_header(table, pending->text, &is_header));
    if (is_header && table->width == width) {
      *pending->text = '\0';
    } else {
      free(table->names);
      table->names = NULL;
    }
  } else if (!table->names && pending->text &&
             count_cells(table, pending->text, separator).width == width) {
    table->unknown_names = pending->number;
    *pending->text = '\0';
  }
  if (pending->text && *pending->text)
    keep_pending(table, pending);
  table->separator = separator;
  table->width = table->names ? table->width : width;
  return true;
}

static bool take_heading(io_text_table *table, pending_line *pending) {
  char *line = table->input->line, *text = table->input->rest_of_line;
  const char *comment = after_comment_mark(text);
  uint64_t count;
  bool is_header = false;
  if (is_count(text, &count)) {
    table->has_counts = true;
    table->announced += count;
    return true;
  }
  if (is_blank_row(line) || strncmp(line + (*line == '"'), "sep=", strlen("sep=")) == 0)
    return true; /* Excel's hint at the separator */
  keep_pending(table, pending);
  IO_TRY(comment || try_header(table, line, &is_header));
  char **kept = is_header ? &table->header : &pending->text;
  if (is_header)
    free(table->header);
  else
    *pending = (pending_line){.number = table->input->line_number, .is_comment = comment != NULL};
  *kept = strdup(comment ? comment : line);
  return *kept || IO_FAIL(table->input->report, "out of memory");
}

static bool find_first_row(io_text_table *table, pending_line *pending) {
  io_input *input = table->input;
  for (;;) {
    IO_TRY(io_mark_input(input, &table->start) && io_next_line(input));
    if (io_at_end(input))
      break;
    char *line = input->line;
    uint64_t count;
    if (!after_comment_mark(input->rest_of_line) && !is_count(input->rest_of_line, &count)) {
      const bool is_first = is_row(table, line);
      if (!table->scratch)
        return IO_FAIL(input->report, "out of memory");
      if (is_first)
        return take_first_row(table, pending, line);
    }
    IO_TRY(take_heading(table, pending));
  }
  if (pending->text && !pending->is_comment && !table->names)
    return IO_FAIL(input->report, "has no row of numbers; line %zu is '%.40s'", pending->number,
                   pending->text);
  bool is_header = false;
  IO_TRY(table->names || !pending->text || try_header(table, pending->text, &is_header));
  if (!is_header)
    keep_pending(table, pending);
  return true;
}

bool io_open_table(io_text_table *table, io_input *input, size_t width) {
  *table = (io_text_table){.input = input, .separator = ' '};
  if (input->bytes_left == 0)
    return IO_FAIL(input->report, "the file is empty");
  input->gives_comments = true;
  pending_line pending = {0};
  const bool is_found = find_first_row(table, &pending);
  free(pending.text);
  IO_TRY(is_found);
  if (table->width > GPCL_MAX_STRIDE / sizeof(double))
    return IO_FAIL_LINE(input, "%zu columns are too many for a point", table->width);
  table->width = width ? width : table->width;
  table->cells = calloc(table->width + 1, sizeof *table->cells);
  return (table->cells || IO_FAIL(input->report, "out of memory")) &&
         io_return_to_mark(input, &table->start);
}

void io_free_table(io_text_table *table) {
  free(table->names);
  free(table->header);
  free(table->cells);
  free(table->scratch);
}

/* ---- The rows ---- */

static bool split_row(io_text_table *table, char *line) {
  size_t count = 0, width = 0;
  for (char *cell; (cell = io_next_cell(&line, table->separator)); count++) {
    if (count < table->width)
      table->cells[count] = cell;
    width = *cell ? count + 1 : width;
  }
  if (count >= table->width && width <= table->width)
    return true;
  return IO_FAIL_LINE(table->input,
                      "the row that starts '%.20s' has %zu values for %zu columns; %s",
                      count > 0 && table->width > 0 ? table->cells[0] : "",
                      count < table->width ? count : width, table->width,
                      table->separator == ',' && width > table->width
                          ? "if commas are decimal marks too, save it with decimal points"
                          : "correct it, or make it a comment with a #");
}

/* Files that were joined end to end repeat their header. */
bool io_next_row(io_text_table *table) {
  io_input *input = table->input;
  for (;;) {
    IO_TRY(io_next_line(input));
    if (io_at_end(input))
      return true;
    const char *comment = after_comment_mark(input->rest_of_line);
    uint64_t count;
    if (comment)
      io_keep_comment(input, comment);
    else if (table->has_counts && is_count(input->rest_of_line, &count))
      table->announced += count;
    else if (!is_blank_row(input->line) && !(table->header && !strcmp(input->line, table->header)))
      return split_row(table, input->line);
  }
}
