#include "input.h"

#include "text_precision.h"
#include "value.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Enough for the largest point as text. It also stops a file with no line ends from being read
 * whole. */
#define LONGEST_LINE (GPCL_MAX_STRIDE * IO_VALUE_TEXT_SIZE)

enum { END_OF_DOS_TEXT = 0x1a };

static const char blanks[] = " \t\v\f";
static const char pcd_title[] = "# .PCD v"; /* looks like a comment, and every writer adds it */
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
  free(input->decoded);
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

static int peek(io_input *input) {
  return input->bytes_left > 0 ? ungetc(getc_unlocked(input->stream), input->stream) : EOF;
}

static bool take(io_input *input, int wanted) {
  if (peek(input) != wanted)
    return false;
  getc_unlocked(input->stream);
  input->bytes_left--;
  return true;
}

static bool convert_utf16(char *text, size_t size, char *decoded, size_t *room) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if ((intptr_t)converter == -1)
    return false;
  const bool done = iconv(converter, &text, &size, &decoded, room) != (size_t)-1;
  iconv_close(converter);
  return done;
}

/* Spreadsheets and PowerShell save text so. The input then reads a copy in memory. */
static bool decode_utf16(io_input *input) {
  const size_t size = input->bytes_left, capacity = 2 * size;
  size_t room = capacity;
  char *text = malloc(size);
  input->decoded = malloc(capacity);
  const bool done = ((text && input->decoded) || IO_FAIL(input->report, "out of memory")) &&
                    io_read_bytes(input, text, size) &&
                    (convert_utf16(text, size, input->decoded, &room) ||
                     IO_FAIL(input->report, "is damaged UTF-16 text; save it as UTF-8"));
  free(text);
  IO_TRY(done);
  fclose(input->stream);
  input->stream = fmemopen(input->decoded, capacity, "rb");
  input->bytes_left = capacity - room;
  return input->stream || IO_FAIL(input->report, "out of memory");
}

static bool read_byte_order_mark(io_input *input) {
  if (input->has_started_text)
    return true;
  input->has_started_text = true;
  char mark[sizeof utf8_mark] = "";
  if (pread(fileno(input->stream), mark, strlen(utf8_mark), 0) < 0)
    return IO_FAIL(input->report, "cannot read: %s", strerror(errno));
  if (strcmp(mark, utf8_mark) == 0)
    return io_read_bytes(input, mark, strlen(utf8_mark));
  const bool is_utf16 = !strncmp(mark, "\xff\xfe", 2) || !strncmp(mark, "\xfe\xff", 2);
  return !is_utf16 || decode_utf16(input);
}

/* Binary data may follow a header and start with the byte of an LF. So an LF belongs to the CR
 * before it only if the first line did not end in a lone CR. */
static void finish_line_end(io_input *input) {
  if (input->ends_lines_in_cr)
    return;
  while (take(input, '\r')) {
  }
  if (!take(input, '\n') && input->line_number == 1)
    input->ends_lines_in_cr = true;
}

static bool read_line(io_input *input) {
  FILE *stream = input->stream;
  char *line = input->line;
  const size_t split_from = input->splits_long_lines ? LONGEST_LINE / 2 : SIZE_MAX;
  const size_t most = input->bytes_left;
  size_t length = 0;
  int byte = EOF;
  input->line_number++;
  for (; length < most; line[length++] = (char)byte) {
    byte = getc_unlocked(stream);
    if (byte > ' ' && length < LONGEST_LINE)
      continue;
    if (byte == EOF)
      return fail_to_read(input);
    if (byte == '\n' || byte == '\r' || (length >= split_from && isblank(byte)))
      break;
    if (byte == '\0')
      return IO_FAIL_LINE(input, "binary data where text was expected");
    if (length == LONGEST_LINE)
      return IO_FAIL_LINE(input, "longer than the limit of %zu bytes", LONGEST_LINE);
  }
  line[length] = '\0';
  input->bytes_left -= length + (length < most);
  if (byte == '\r')
    finish_line_end(input);
  return true;
}

void io_keep_comment(io_input *input, const char *text) {
  if (input->comments)
    fprintf(input->comments, "%s\n", text);
}

bool io_next_line(io_input *input) {
  IO_TRY(read_byte_order_mark(input));
  while (input->bytes_left > 0) {
    IO_TRY(read_line(input));
    char *text = input->rest_of_line = input->line + strspn(input->line, blanks);
    if (*text == '#' && !input->gives_comments) {
      if (strncmp(text, pcd_title, strlen(pcd_title)) != 0)
        io_keep_comment(input, text + 1 + (text[1] == ' '));
    } else if (*text != '\0' && *text != END_OF_DOS_TEXT) {
      return true;
    }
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

bool io_has_word(const io_input *input) {
  return input->rest_of_line && *input->rest_of_line != '\0';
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

/* Many programs declare floats, and then write the digits of doubles. */
static void check_position(io_input *input, const char *name, const char *word, const void *value) {
  float rounded;
  memcpy(&rounded, value, sizeof rounded);
  if (input->has_rounded_position || !*name || name[1] || !strchr("xyzXYZ", *name) ||
      !io_float_drops_millimetre(word, rounded))
    return;
  input->has_rounded_position = true;
  io_warn_of_part(input->report,
                  "line %zu: %s is %.40s, which the header's float32 rounds to %.3f; to keep such "
                  "digits, change the header to declare x, y and z as doubles",
                  input->line_number, name, word, rounded);
}

bool io_read_value(io_input *input, const char *what, gpcl_type type, void *value) {
  const char *word;
  IO_TRY(io_read_word(input, what, &word));
  if (io_parse_value(word, type, value)) {
    if (type == GPCL_FLOAT32)
      check_position(input, what, word, value);
    return true;
  }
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

static bool seek_by(io_input *input, int64_t bytes) {
  input->bytes_left -= bytes;
  return fseeko(input->stream, bytes, SEEK_CUR) == 0 ||
         IO_FAIL(input->report, "cannot read: %s", strerror(errno));
}

bool io_skip_bytes(io_input *input, uint64_t size) {
  return size <= input->bytes_left ? seek_by(input, (int64_t)size) : fail_to_read(input);
}

bool io_mark_input(io_input *input, io_input_mark *mark) {
  IO_TRY(read_byte_order_mark(input));
  *mark = (io_input_mark){input->bytes_left, input->line_number};
  return true;
}

bool io_return_to_mark(io_input *input, const io_input_mark *mark) {
  input->line_number = mark->line_number;
  return seek_by(input, -(int64_t)(mark->bytes_left - input->bytes_left));
}

bool io_check_file_holds(io_input *input, uint64_t count, size_t least_bytes, bool is_text) {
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
  return byte == 0 || byte == '\n' || (is_text && (isspace(byte) || byte == END_OF_DOS_TEXT));
}

static uint64_t count_after_filler(io_input *input, bool is_text) {
  const off_t position = ftello(input->stream);
  uint64_t left = input->bytes_left;
  while (left > 0 && is_filler(getc_unlocked(input->stream), is_text))
    left--;
  fseeko(input->stream, position, SEEK_SET);
  return left;
}

bool io_has_only_filler(io_input *input, bool is_text) {
  return is_text ? !io_has_word(input) && count_after_filler(input, true) == 0
                 : input->bytes_left == 0;
}

void io_warn_of_surplus(io_input *input, size_t count, bool is_text) {
  const uint64_t surplus = count_after_filler(input, is_text);
  if (surplus > 0)
    io_warn_of_part(input->report, "header says %zu points; left out %" PRIu64 " bytes after them",
                    count, surplus);
}
