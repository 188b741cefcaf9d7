#include "input.h"

#include "builder.h"
#include "value.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Enough for the largest point as text. It also stops a file with no line ends from being read
 * whole. */
#define LONGEST_LINE (GPCL_MAX_STRIDE * IO_VALUE_TEXT_SIZE)

static const char blanks[] = " \t\r";
static const char utf8_mark[] = "\xef\xbb\xbf";

bool io_open_input(io_input *input, const char *path, gpcl_io_report *report) {
  *input = (io_input){.report = report};
  /* Without O_NONBLOCK, opening a pipe would wait for a writer. */
  int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0)
    return IO_FAIL(report, "cannot open: %s", strerror(errno));
  input->stream = fdopen(descriptor, "rb");
  input->line = malloc(LONGEST_LINE + 1);
  if (!input->stream)
    close(descriptor);
  if (!input->stream || !input->line)
    return IO_FAIL(report, "out of memory");
  struct stat status;
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
    return IO_FAIL(report, "is not a regular file");
  input->bytes_left = status.st_size;
  return true;
}

void io_close_input(io_input *input) {
  if (input->stream)
    fclose(input->stream);
  free(input->line);
}

void io_set_line_error(io_input *input, const char *format, ...) {
  char cause[sizeof input->report->error];
  va_list values;
  va_start(values, format);
  vsnprintf(cause, sizeof cause, format, values);
  va_end(values);
  io_set_error(input->report, "line %zu: %s", input->line_number, cause);
}

void io_set_short_data_error(io_input *input, uint64_t claimed, uint64_t found) {
  io_set_error(input->report, "header says %" PRIu64 " points, data ends after %" PRIu64, claimed,
               found);
}

static bool fail_to_read(io_input *input) {
  if (ferror(input->stream))
    return IO_FAIL(input->report, "cannot read: %s", strerror(errno));
  return IO_FAIL(input->report, "the file is cut short");
}

static bool check_text(io_input *input, size_t length) {
  const char *line = input->line;
  if (input->line_number == 1 && (!strncmp(line, "\xff\xfe", 2) || !strncmp(line, "\xfe\xff", 2)))
    return IO_FAIL(input->report, "is UTF-16 text; save it as ASCII or UTF-8");
  if (strlen(line) != length)
    return IO_FAIL_LINE(input, "binary data where text was expected");
  const char *carriage_return = strchr(line, '\r');
  if (carriage_return && carriage_return[strspn(carriage_return, blanks)])
    return IO_FAIL_LINE(input, "lines end in a lone CR; save the file with LF or CRLF");
  return true;
}

static bool read_line(io_input *input) {
  size_t length = 0;
  input->line_number++;
  while (input->bytes_left > 0) {
    int byte = getc_unlocked(input->stream);
    if (byte == EOF)
      return fail_to_read(input);
    input->bytes_left--;
    if (byte == '\n')
      break;
    if (length == LONGEST_LINE)
      return IO_FAIL_LINE(input, "longer than the limit of %zu bytes", LONGEST_LINE);
    input->line[length++] = (char)byte;
  }
  input->line[length] = '\0';
  return check_text(input, length);
}

bool io_next_line(io_input *input) {
  while (input->bytes_left > 0) {
    IO_TRY(read_line(input));
    char *text = input->line;
    if (input->line_number == 1 && strncmp(text, utf8_mark, strlen(utf8_mark)) == 0)
      text += strlen(utf8_mark);
    input->rest_of_line = text + strspn(text, blanks);
    if (*input->rest_of_line != '\0' && *input->rest_of_line != '#')
      return true;
  }
  input->rest_of_line = NULL;
  return true;
}

bool io_at_end(const io_input *input) {
  return !input->rest_of_line;
}

char *io_next_word(io_input *input) {
  char *word = input->rest_of_line;
  if (!word || *word == '\0')
    return NULL;
  char *end = word + strcspn(word, blanks);
  input->rest_of_line = end + strspn(end, blanks);
  *end = '\0';
  return word;
}

size_t io_words_left(const io_input *input) {
  size_t count = 0;
  for (const char *text = input->rest_of_line; text && *text; count++) {
    text += strcspn(text, blanks);
    text += strspn(text, blanks);
  }
  return count;
}

bool io_read_word(io_input *input, const char *what, const char **word) {
  *word = io_next_word(input);
  return *word || IO_FAIL_LINE(input, "no value for %.40s", what);
}

bool io_read_value(io_input *input, const char *what, gpcl_type type, void *value) {
  const char *word;
  IO_TRY(io_read_word(input, what, &word));
  if (io_parse_value(word, type, value))
    return true;
  return IO_FAIL_LINE(
      input, "%.40s is '%.40s', which is no %s%s", what, word, io_describe_type(type)->name,
      strpbrk(word, ",;") ? "; use a decimal point, and blanks between values" : "");
}

bool io_read_count(io_input *input, const char *what, uint64_t *count) {
  const char *word;
  IO_TRY(io_read_word(input, what, &word));
  if (*word >= '0' && *word <= '9' && io_parse_value(word, GPCL_UINT64, count))
    return true;
  return IO_FAIL_LINE(input, "%.40s is '%.40s', which is no count", what, word);
}

bool io_read_bytes(io_input *input, void *bytes, size_t size) {
  if (size > input->bytes_left || fread(bytes, 1, size, input->stream) != size)
    return fail_to_read(input);
  input->bytes_left -= size;
  return true;
}

bool io_check_file_holds(io_input *input, uint64_t count, size_t least_bytes, bool is_text) {
  IO_TRY(io_check_point_count(count, input->report));
  /* The last line of text needs no line end. */
  uint64_t most_points = (input->bytes_left + is_text) / least_bytes;
  if (count <= most_points)
    return true;
  if (!is_text)
    return IO_FAIL_SHORT(input, count, most_points);
  return IO_FAIL(input->report,
                 "header says %" PRIu64 " points, data ends after %" PRIu64 " bytes of text", count,
                 input->bytes_left);
}

/* PCL's binary writer ends a file with zeros, and DOS editors with a Ctrl-Z. */
static bool is_filler(int byte, bool is_text) {
  return byte == 0 || byte == '\n' || (is_text && (isspace(byte) || byte == '\x1a'));
}

void io_warn_of_surplus(io_input *input, size_t count, bool is_text) {
  while (input->bytes_left > 0 && is_filler(getc_unlocked(input->stream), is_text))
    input->bytes_left--;
  if (input->bytes_left > 0)
    io_warn(input->report, "header says %zu points; left out %" PRIu64 " bytes after them", count,
            input->bytes_left);
}
