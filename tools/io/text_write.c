/* .csv has a header line. .xyz and .txt have one as a comment, unless the columns are the usual
 * ones. .pts has a count, and fixed columns. */
#include "comments.h"
#include "formats.h"
#include "losses.h"
#include "names.h"
#include "positions.h"
#include "view.h"

/* Adds a column, and its name to the header line if there is one. */
static bool add_column(io_writer *writer, bool has_header, const char *name, size_t offset,
                       gpcl_type type) {
  if (has_header) {
    io_write_bytes(&writer->output, &writer->columns.separator, writer->columns.count > 0);
    io_write_text(&writer->output, strpbrk(name, ",;|") ? "\"%s\"" : "%s", name);
  }
  return io_add_column(&writer->columns, offset, type, type, writer->output.report);
}

static bool add_channels(io_writer *writer, bool has_header, const gpcl_field *color, int count) {
  for (int i = 0; i < count; i++)
    IO_TRY(add_column(writer, has_header, io_channels[i].name, color->offset + io_channels[i].byte,
                      GPCL_UINT8));
  return true;
}

static bool add_field(io_writer *writer, bool has_header, const gpcl_field *field) {
  const size_t count = io_element_count(field);
  const int channels = io_channel_count(&writer->file.cloud, field);
  if (channels > 0)
    return add_channels(writer, has_header, field, channels);
  if (count == 1)
    return add_column(writer, has_header, field->name, field->offset,
                      io_is_color(field) ? GPCL_UINT32 : field->type);
  io_warn(writer->output.report, "split field '%.40s' into %zu numbered columns", field->name,
          count);
  for (size_t i = 0; i < count; i++) {
    char name[80];
    snprintf(name, sizeof name, "%.50s_%zu", field->name, i);
    IO_TRY(add_column(writer, has_header, name, field->offset + i * io_type_size(field->type),
                      field->type));
  }
  return true;
}

/* The lines of a LAS header would only be in a spreadsheet's way. */
static void write_comments(io_writer *writer) {
  const char *comments = writer->file.comments;
  bool has_las = false;
  for (io_comment each; io_next_comment(&comments, &each);)
    if (io_take_prefix(&each, IO_LAS_COMMENT))
      has_las = true;
    else
      io_write_text(&writer->output, "# %.*s\n", each.length, each.text);
  if (has_las)
    io_warn(writer->output.report, "left out the LAS header, with any coordinate system");
}

/* Whether a reader would give the columns these names by itself. */
static bool has_usual_fields(const gpcl_cloud *cloud) {
  static const char *const names[] = {"x", "y", "z"};
  size_t count = 0;
  for (const gpcl_field *field = cloud->fields; field < cloud->fields + cloud->field_count; field++)
    if (!io_is_padding(field) &&
        (count == 3 || io_element_count(field) > 1 || strcmp(field->name, names[count++]) != 0))
      return false;
  return true;
}

static bool open_table(io_writer *writer) {
  const gpcl_cloud *cloud = &writer->file.cloud;
  const bool is_csv = io_has_ending(writer->path, "csv");
  /* Without a header, the last comment might be taken for one, and an empty file for a failure. */
  const bool has_header =
      is_csv || !has_usual_fields(cloud) || writer->file.comments || cloud->count == 0;
  writer->columns.separator = is_csv ? ',' : ' ';
  write_comments(writer);
  io_write_text(&writer->output, "%s", has_header && !is_csv ? "# " : "");
  for (size_t i = 0; i < cloud->field_count; i++)
    IO_TRY(io_is_padding(&cloud->fields[i]) || add_field(writer, has_header, &cloud->fields[i]));
  io_write_bytes(&writer->output, "\n", has_header);
  return true;
}

static bool open_pts(io_writer *writer) {
  enum { INTENSITY = 3, COLOR, KEPT };
  const gpcl_cloud *cloud = &writer->file.cloud;
  gpcl_io_report *report = writer->output.report;
  const gpcl_field *kept[KEPT];
  io_find_axes(cloud, kept);
  kept[INTENSITY] = io_find_spelling(cloud, "intensity");
  kept[COLOR] = io_find_color(cloud);
  for (int i = 0; i < COLOR; i++)
    IO_TRY(!kept[i] || add_column(writer, false, "", kept[i]->offset, kept[i]->type));
  IO_TRY(!kept[COLOR] || add_channels(writer, false, kept[COLOR], IO_ALPHA));
  io_write_text(&writer->output, "%zu\n", cloud->count);
  io_warn_of_other_fields(cloud, kept, KEPT, report);
  if (kept[COLOR] && io_channel_count(cloud, kept[COLOR]) == IO_CHANNELS)
    io_warn(report, "left out the alpha of field '%s'", kept[COLOR]->name);
  if (writer->file.comments)
    io_warn(report, "left out the comments");
  return true;
}

static bool open_text(io_writer *writer) {
  const gpcl_field *axes[3];
  if (!io_find_axes(&writer->file.cloud, axes))
    return IO_FAIL(writer->output.report, "a text file needs the fields x, y and z");
  writer->file.encoding = GPCL_ENCODING_ASCII;
  writer->columns.states_no_types = true;
  IO_TRY(io_has_ending(writer->path, "pts") ? open_pts(writer) : open_table(writer));
  io_warn_of_rows_and_viewpoint(&writer->file, writer->output.report);
  return true;
}

const io_write_steps io_text_writer = {.open = open_text};
