#include "format_table.h"

#include "cloud_file.h"

typedef struct file_format {
  const char *ending;
  const io_read_steps *reader;
  const io_write_steps *writer;
  gpcl_encoding last_encoding;
} file_format;

static const file_format formats[] = {
    {"pcd", &io_pcd_reader, &io_pcd_writer, GPCL_ENCODING_COMPRESSED},
    {"ply", &io_ply_reader, &io_ply_writer, GPCL_ENCODING_ASCII},
    {"bin", &io_bin_reader, &io_bin_writer, GPCL_ENCODING_BINARY},
    {"las", &io_las_reader, &io_las_writer, GPCL_ENCODING_BINARY},
    {"laz", &io_las_reader, &io_las_writer, GPCL_ENCODING_BINARY},
    {"xyz", &io_text_reader, &io_text_writer, GPCL_ENCODING_ASCII},
    {"csv", &io_text_reader, &io_text_writer, GPCL_ENCODING_ASCII},
    {"txt", &io_text_reader, &io_text_writer, GPCL_ENCODING_ASCII},
    {"pts", &io_text_reader, &io_text_writer, GPCL_ENCODING_ASCII}};

static const file_format *find_format(const char *path) {
  for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
    if (io_has_ending(path, formats[i].ending))
      return &formats[i];
  return NULL;
}

bool gpcl_has_ending(const char *path, const char *ending) {
  return io_has_ending(path, ending);
}

const char *gpcl_cloud_format(const char *path) {
  const file_format *format = find_format(path);
  return format ? format->ending : NULL;
}

bool gpcl_is_surely_cloud(const char *path) {
  return find_format(path) && !io_has_ending(path, "txt") && !io_has_ending(path, "csv");
}

bool io_is_text_table(const char *path) {
  const file_format *format = find_format(path);
  return format && format->reader == &io_text_reader;
}

static bool require_format(const char *path, const file_format **format, gpcl_io_report *report) {
  *format = find_format(path);
  if (io_has_ending(path, "gpc"))
    return IO_FAIL(report, "only 'gpcl decode' reads a .gpc file, and only 'gpcl encode' writes "
                           "one; here the name must end in " GPCL_CLOUD_ENDINGS);
  return *format || IO_FAIL(report, "unknown format: the name must end in " GPCL_CLOUD_ENDINGS);
}

bool io_find_reader(const char *path, const io_read_steps **steps, gpcl_io_report *report) {
  const file_format *format;
  IO_TRY(require_format(path, &format, report));
  *steps = format->reader;
  return true;
}

bool io_find_writer(const char *path, gpcl_encoding encoding, const io_write_steps **steps,
                    gpcl_io_report *report) {
  const file_format *format;
  IO_TRY(require_format(path, &format, report));
  *steps = format->writer;
  return (unsigned)encoding <= format->last_encoding ||
         IO_FAIL(report, "a .%s file cannot be %s; use binary, or a .pcd file", format->ending,
                 gpcl_encoding_name(encoding));
}

bool gpcl_check_output(const char *path, gpcl_encoding encoding, gpcl_io_report *report) {
  const io_write_steps *steps;
  *report = (gpcl_io_report){0};
  const bool possible = io_find_writer(path, encoding, &steps, report);
  io_finish_report(report, path);
  return possible;
}
