#include "ply_header.h"

#include "builder.h"
#include "value.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool is(const char *word, const char *keyword) {
  return word && strcasecmp(word, keyword) == 0;
}

static bool starts_with(const char *text, const char *start) {
  return strncasecmp(text, start, strlen(start)) == 0;
}

static bool read_format(io_input *input, io_ply_header *header) {
  const char *word;
  IO_TRY(io_read_word(input, "format", &word));
  header->is_text = is(word, "ascii");
  header->is_big_endian = is(word, "binary_big_endian");
  return header->is_text || header->is_big_endian || is(word, "binary_little_endian") ||
         IO_FAIL_LINE(input, "'%.40s' is no PLY format", word);
}

static bool read_name(io_input *input, char **name) {
  const char *word;
  IO_TRY(io_read_word(input, "the name", &word));
  *name = strdup(word);
  return *name || IO_FAIL(input->report, "out of memory");
}

static bool read_element(io_input *input, io_ply_header *header) {
  io_ply_element *elements =
      io_grow(header->elements, header->element_count, sizeof *elements, input->report);
  IO_TRY(elements);
  header->elements = elements;
  io_ply_element *element = &elements[header->element_count++];
  *element = (io_ply_element){0};
  return read_name(input, &element->name) && io_read_count(input, element->name, &element->count);
}

static bool parse_type(io_input *input, const char *word, gpcl_type *type) {
  for (*type = GPCL_INT8; io_describe_type(*type); ++*type) {
    const io_type_info *info = io_describe_type(*type);
    if (is(word, info->name) || is(info->ply_name, word))
      return true;
  }
  return IO_FAIL_LINE(input, "'%.40s' is no PLY type", word);
}

static bool read_property(io_input *input, io_ply_header *header) {
  if (header->element_count == 0)
    return IO_FAIL_LINE(input, "a property needs an element before it");
  io_ply_element *element = &header->elements[header->element_count - 1];
  io_ply_property *properties =
      io_grow(element->properties, element->property_count, sizeof *properties, input->report);
  IO_TRY(properties);
  element->properties = properties;
  io_ply_property *property = &properties[element->property_count++];
  *property = (io_ply_property){0};

  const char *word;
  IO_TRY(io_read_word(input, "the type", &word));
  property->is_list = is(word, "list");
  if (property->is_list)
    IO_TRY(io_read_word(input, "the type", &word) &&
           parse_type(input, word, &property->length_type) &&
           io_read_word(input, "the type", &word));
  IO_TRY(parse_type(input, word, &property->type) && read_name(input, &property->name));
  return true;
}

/* An obj_info line is free text, except for two keys that PCL uses for a cloud's width and height.
 */
static bool read_object_info(io_input *input, io_ply_header *header) {
  const char *text = input->rest_of_line;
  uint64_t *size = starts_with(text, "num_cols ")   ? &header->width
                   : starts_with(text, "num_rows ") ? &header->height
                                                    : NULL;
  if (!size) {
    fputs(IO_PLY_OBJECT_INFO, input->comments);
    io_keep_comment(input, text);
    return true;
  }
  io_next_word(input);
  const char *number = io_next_word(input);
  if (!number || !io_parse_value(number, GPCL_UINT64, size))
    *size = 0;
  return true;
}

static bool read_entry(io_input *input, const char *word, io_ply_header *header) {
  if (is(word, "format"))
    return read_format(input, header);
  if (is(word, "element"))
    return read_element(input, header);
  if (is(word, "property"))
    return read_property(input, header);
  if (is(word, "obj_info"))
    return read_object_info(input, header);
  /* Some writers leave the keyword off a comment's second line. Among the elements, such a line
   * could be a misspelt property, without which the data would be misread. */
  if (!starts_with(word, "comment") && header->element_count > 0)
    return IO_FAIL_LINE(input, "'%.40s' does not belong in a PLY header", word);
  if (!is(word, "comment"))
    fprintf(input->comments, "%s%s", word, io_has_word(input) ? " " : "");
  io_keep_comment(input, input->rest_of_line);
  return true;
}

bool io_read_ply_header(io_input *input, io_ply_header *header) {
  *header = (io_ply_header){0};
  if (input->bytes_left == 0)
    return IO_FAIL(input->report, "the file is empty");
  IO_TRY(io_next_line(input));
  if (!is(io_next_word(input), "ply"))
    return IO_FAIL(input->report, "is no PLY file: it does not start with 'ply'");
  for (bool has_format = false;;) {
    IO_TRY(io_next_line(input));
    const char *word = io_next_word(input);
    if (!word)
      return IO_FAIL(input->report, "the header ends before its end_header line");
    if (is(word, "end_header"))
      return has_format || IO_FAIL(input->report, "the header has no format line");
    has_format |= is(word, "format");
    IO_TRY(read_entry(input, word, header));
  }
}

void io_free_ply_header(io_ply_header *header) {
  for (size_t i = 0; i < header->element_count; i++) {
    io_ply_element *element = &header->elements[i];
    for (size_t j = 0; j < element->property_count; j++)
      free(element->properties[j].name);
    free(element->properties);
    free(element->name);
  }
  free(header->elements);
}
