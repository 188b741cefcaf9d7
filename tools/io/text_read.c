/* .xyz, .csv, .txt and .pts: a row of numbers for each point. They state neither a count nor types,
 * so a first pass over the rows finds those, and any mistake. */
#include "builder.h"
#include "column_names.h"
#include "formats.h"
#include "merges.h"
#include "names.h"
#include "text_cells.h"
#include "text_precision.h"
#include "text_table.h"
#include "view.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

typedef struct text_column {
  char name[IO_COLUMN_NAME_SIZE];
  bool is_axis;
  bool is_unnamed;
  bool is_left_out;
  gpcl_type type; /* 0 until it is stated or chosen */
  size_t offset;  /* in the point */
  /* What the first pass saw. */
  bool has_numbers;
  bool has_non_integers; /* as written; a missing value is one too */
  bool needs_double;
  bool is_unsorted; /* it does not rise from each row to the next */
  double least, greatest, last;
} text_column;

/* Where a kind of decimal mark was first seen. */
typedef struct sighting {
  size_t line;
  char text[IO_VALUE_TEXT_SIZE];
} sighting;

typedef struct text_reader {
  io_text_table table;
  text_column *columns;
  size_t count;
  sighting marks[IO_MARK_UNCLEAR + 1];
} text_reader;

static void set_name(text_column *column, const char *name) {
  snprintf(column->name, sizeof column->name, "%s", name);
}

/* ---- Names ---- */

/* Leica's .pts has an intensity, a colour or both. Elsewhere, only a fourth column has a custom. */
static const char *usual_name(const io_reader *reader, size_t width, size_t column) {
  static const char *const names[] = {"x", "y", "z", "intensity", "red", "green", "blue"};
  const bool is_pts = io_has_ending(reader->path, "pts");
  if (column < 3 || width == 4 || (is_pts && width == 7))
    return names[column];
  return is_pts && width == 6 ? names[column + 1] : "";
}

/* CloudCompare heads a normal with Nx, Ny and Nz. */
static const char *field_name(const char *heading) {
  for (int axis = 0; axis < 3; axis++)
    if (strcasecmp(heading, io_property_name(io_normal_field_names[axis])) == 0)
      return io_normal_field_names[axis];
  return heading;
}

static void name_columns(const io_reader *reader, const gpcl_cloud *given) {
  text_reader *text = reader->state;
  for (size_t i = 0; i < text->count; i++) {
    text_column *column = &text->columns[i];
    set_name(column, given->fields       ? given->fields[i].name
                     : text->table.names ? field_name(text->table.names[i])
                                         : usual_name(reader, text->count, i));
    if (given->fields && io_column_has_type(reader->options.columns, i))
      column->type = given->fields[i].type;
    column->is_unnamed = !column->name[0];
    if (column->is_unnamed)
      snprintf(column->name, sizeof column->name, "column%zu", i);
    column->is_axis = !column->name[1] && strchr("xyzXYZ", column->name[0]);
    column->is_left_out = strcmp(column->name, "_") == 0;
  }
}

static bool find_columns(io_reader *reader, const gpcl_cloud *given) {
  text_reader *text = reader->state;
  io_text_table *table = &text->table;
  gpcl_io_report *report = reader->input.report;
  IO_TRY(io_open_table(table, &reader->input, given->field_count));
  text->count = table->width > 0 ? table->width : 3;
  if (!given->fields && table->unknown_names)
    return IO_FAIL(report,
                   "line %zu seems to name the columns, but not as x, y and z; name them, as in "
                   "--columns x,y,z",
                   table->unknown_names);
  if (!given->fields && text->count < 3)
    return IO_FAIL(report, "line %zu has only %zu values, and a point needs x, y and z",
                   table->start.line_number + 1, text->count);
  if (!(text->columns = calloc(text->count, sizeof *text->columns)))
    return IO_FAIL(report, "out of memory");
  name_columns(reader, given);
  return true;
}

/* ---- The first pass ---- */

static void note_number(text_column *column, const io_cell *cell) {
  const bool is_first = !column->has_numbers;
  column->is_unsorted |= !is_first && !(cell->value > column->last);
  column->last = cell->value;
  column->least = is_first || cell->value < column->least ? cell->value : column->least;
  column->greatest = is_first || cell->value > column->greatest ? cell->value : column->greatest;
  column->has_numbers = true;
  column->has_non_integers =
      column->has_non_integers || cell->value != trunc(cell->value) || isinf(cell->value);
  column->needs_double = column->needs_double || !io_float_keeps_digits(cell->text, cell->value);
}

/* A column that starts with text, such as the names of the points, is left out. */
static bool survey_cell(io_reader *reader, text_column *column, const char *written) {
  text_reader *text = reader->state;
  io_input *input = &reader->input;
  io_cell cell;
  io_read_cell(written, &cell);
  sighting *mark = &text->marks[cell.mark];
  if (!mark->line) {
    mark->line = input->line_number;
    snprintf(mark->text, sizeof mark->text, "%s", written);
  }
  if (cell.kind == IO_CELL_NUMBER) {
    note_number(column, &cell);
  } else if (cell.kind == IO_CELL_EMPTY) {
    column->has_non_integers = true;
  } else if (column->is_axis || column->has_numbers) {
    return IO_FAIL_LINE(input,
                        "%s is '%.40s', which is no number; correct it, or leave its column out "
                        "with a _, as in --columns _,x,y,z",
                        column->name, written);
  } else {
    column->is_left_out = true;
    io_warn_of_part(input->report,
                    "left out the column '%s', which has the text '%.20s' in line %zu",
                    column->name, written, input->line_number);
  }
  return true;
}

static bool survey_rows(io_reader *reader) {
  text_reader *text = reader->state;
  size_t *count = &reader->file.cloud.count;
  for (;; ++*count) {
    IO_TRY(io_next_row(&text->table));
    if (io_at_end(&reader->input))
      break;
    for (size_t i = 0; i < text->count; i++)
      IO_TRY(text->columns[i].is_left_out ||
             survey_cell(reader, &text->columns[i], text->table.cells[i]));
  }
  return *count >= text->table.announced ||
         IO_FAIL_SHORT(&reader->input, text->table.announced, *count);
}

/* Spreadsheets separate with semicolons where the comma is the decimal mark. */
static bool check_decimal_marks(const text_reader *text, gpcl_io_report *report) {
  const sighting *point = &text->marks[IO_MARK_POINT], *comma = &text->marks[IO_MARK_COMMA];
  const sighting *unclear = &text->marks[IO_MARK_UNCLEAR], *any = comma->line ? comma : unclear;
  if (point->line && any->line)
    return IO_FAIL(report,
                   "line %zu has '%s' and line %zu has '%s', so the decimal mark is unclear; save "
                   "it with decimal points, and no marks between thousands",
                   point->line, point->text, any->line, any->text);
  if (unclear->line && !comma->line && text->table.separator != ';')
    return IO_FAIL(report,
                   "line %zu: the comma in '%s' may mark decimals or thousands; save it with "
                   "decimal points, and no marks between thousands",
                   unclear->line, unclear->text);
  return true;
}

/* Surveyors put a point's number first, and leave gaps in the numbers. */
static bool may_start_with_numbers(const text_column *first) {
  const bool others_are_reals = first[1].has_non_integers && first[2].has_non_integers;
  return !first->has_non_integers && first->least >= 0 && first->greatest > first->least &&
         first[3].has_non_integers && (!first->is_unsorted || others_are_reals);
}

static bool check_guessed_names(const io_reader *reader) {
  const text_reader *text = reader->state;
  const text_column *first = text->columns;
  gpcl_io_report *report = reader->input.report;
  if (text->table.names || reader->options.columns || text->count <= 3)
    return true;
  if (may_start_with_numbers(first))
    return IO_FAIL(report,
                   "its first column has whole numbers from %.0f to %.0f, so it may be x or the "
                   "points' numbers; name the columns, as in --columns _,x,y,z",
                   first->least, first->greatest);
  if (first[3].is_unnamed && !first[3].is_left_out)
    io_warn(report, "has no header, so the columns after x, y and z are named column3 and so on; "
                    "name them, as in --columns x,y,z,red,green,blue");
  return true;
}

/* ---- Types ---- */

static bool has_integers_within(const text_column *column, double least, double greatest) {
  return !column->has_non_integers && column->least >= least && column->greatest <= greatest;
}

static bool is_named(const text_column *column, const char *name) {
  return strcasecmp(column->name, name) == 0;
}

/* Fields that PCL has as integers get its types. A measurement is real even if it is written
 * without decimals, so that its mean is. */
static gpcl_type choose_type(const text_column *column) {
  const double exact = 0x1p53; /* past this, doubles skip integers */
  if (is_named(column, "ring") && has_integers_within(column, 0, UINT16_MAX))
    return GPCL_UINT16;
  if (io_is_category(column->name) || is_named(column, "label") || is_named(column, "rgb") ||
      is_named(column, "rgba")) {
    if (has_integers_within(column, 0, UINT32_MAX))
      return GPCL_UINT32;
    if (has_integers_within(column, INT32_MIN, INT32_MAX))
      return GPCL_INT32;
  }
  if (!column->is_axis && column->greatest > exact &&
      has_integers_within(column, 0, nextafter(0x1p64, 0)))
    return GPCL_UINT64;
  return column->needs_double ? GPCL_FLOAT64 : GPCL_FLOAT32;
}

/* "red" or "r", and so on, if it holds bytes. */
static text_column *find_channel(const text_reader *text, const char *name) {
  for (size_t i = 0; i < text->count; i++) {
    text_column *column = &text->columns[i];
    const bool has_name = is_named(column, name) || is_named(column, (const char[]){*name, '\0'});
    if (has_name && !column->is_left_out && (!column->type || column->type == GPCL_UINT8) &&
        has_integers_within(column, 0, UINT8_MAX))
      return column;
  }
  return NULL;
}

static bool add_color(gpcl_cloud *cloud, text_column *const *channels, gpcl_io_report *report) {
  for (int i = 0; i < IO_CHANNELS; i++)
    if (channels[i]) {
      channels[i]->type = GPCL_UINT8;
      channels[i]->offset = cloud->stride + io_channels[i].byte;
    }
  return io_add_color(cloud, channels[IO_ALPHA] != NULL, report);
}

/* Positions share a type, and are parsed straight into doubles if the caller wants those. */
static bool needs_double_positions(const io_reader *reader) {
  const text_reader *text = reader->state;
  bool needs = reader->options.positions == GPCL_POSITIONS_DOUBLES;
  for (size_t i = 0; i < text->count; i++)
    needs |= text->columns[i].is_axis && text->columns[i].needs_double;
  return needs;
}

static bool add_fields(io_reader *reader) {
  const text_reader *text = reader->state;
  gpcl_cloud *cloud = &reader->file.cloud;
  gpcl_io_report *report = reader->input.report;
  text_column *channels[IO_CHANNELS];
  for (int i = 0; i < IO_CHANNELS; i++)
    channels[i] = find_channel(text, io_channels[i].name);
  const bool has_color = channels[0] && channels[1] && channels[2];
  const bool doubles = needs_double_positions(reader);
  for (text_column *column = text->columns; column < text->columns + text->count; column++) {
    column->is_left_out |= column->is_unnamed && !column->has_numbers;
    column->needs_double |= column->is_axis && doubles;
    if (has_color && column == channels[0])
      IO_TRY(add_color(cloud, channels, report));
    bool is_channel = false;
    for (int i = 0; has_color && i < IO_CHANNELS; i++)
      is_channel |= column == channels[i];
    if (is_channel || column->is_left_out)
      continue;
    column->type = column->type ? column->type : choose_type(column);
    column->offset = cloud->stride;
    IO_TRY(io_add_field(cloud, column->name, column->type, 1, report));
  }
  return cloud->stride > 0 || IO_FAIL(report, "every column is left out");
}

/* ---- The file ---- */

static bool open_text(io_reader *reader) {
  text_reader *text = reader->state;
  io_input *input = &reader->input;
  gpcl_cloud_file given = {0};
  const char *columns = reader->options.columns;
  const bool has_columns =
      (!columns || io_parse_column_names(columns, GPCL_FLOAT32, &given.cloud, input->report)) &&
      find_columns(reader, &given.cloud);
  io_free_file(&given);
  reader->file.encoding = GPCL_ENCODING_ASCII;
  return has_columns && survey_rows(reader) && check_decimal_marks(text, input->report) &&
         check_guessed_names(reader) && add_fields(reader) &&
         io_return_to_mark(input, &text->table.start);
}

static bool read_cell(io_input *input, const text_column *column, const char *written,
                      unsigned char *point) {
  if (io_parse_value(written, column->type, point + column->offset))
    return true;
  io_cell cell;
  io_read_cell(written, &cell);
  return (cell.kind != IO_CELL_TEXT &&
          io_parse_value(cell.text, column->type, point + column->offset)) ||
         IO_FAIL_LINE(input, "%s is '%.40s', which is no %s", column->name, written,
                      io_describe_type(column->type)->name);
}

static bool read_rows(io_reader *reader, unsigned char *points, size_t count) {
  text_reader *text = reader->state;
  const gpcl_cloud *cloud = &reader->file.cloud;
  memset(points, 0, count * cloud->stride);
  for (size_t index = 0; index < count; index++, points += cloud->stride) {
    IO_TRY(io_next_row(&text->table));
    if (io_at_end(&reader->input))
      return IO_FAIL(reader->input.report, "the file changed while it was read");
    for (size_t i = 0; i < text->count; i++)
      IO_TRY(text->columns[i].is_left_out ||
             read_cell(&reader->input, &text->columns[i], text->table.cells[i], points));
  }
  return true;
}

static void close_text(io_reader *reader) {
  text_reader *text = reader->state;
  io_free_table(&text->table);
  free(text->columns);
}

const io_read_steps io_text_reader = {
    .state_size = sizeof(text_reader), .open = open_text, .read = read_rows, .close = close_text};
