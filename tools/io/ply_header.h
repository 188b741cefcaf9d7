/* The text at the top of a PLY file. */
#ifndef GPCL_IO_PLY_HEADER_H
#define GPCL_IO_PLY_HEADER_H

#include "input.h"

/* An obj_info line is kept as a comment that starts with this. */
#define IO_PLY_OBJECT_INFO "obj_info "

typedef struct io_ply_property {
  char *name;
  gpcl_type type;
  bool is_list;
  gpcl_type length_type; /* of a list */
  size_t offset;         /* where in a record the reader puts a scalar */
} io_ply_property;

typedef struct io_ply_element {
  char *name;
  uint64_t count;
  io_ply_property *properties;
  size_t property_count;
} io_ply_element;

typedef struct io_ply_header {
  bool is_text;
  bool is_big_endian;
  uint64_t width; /* of an organised cloud; 0 if not given */
  uint64_t height;
  io_ply_element *elements;
  size_t element_count;
} io_ply_header;

/* Reads up to the first byte of data. The input must be collecting comments. Free the header even
 * if this fails. */
bool io_read_ply_header(io_input *input, io_ply_header *header);
void io_free_ply_header(io_ply_header *header);

#endif
