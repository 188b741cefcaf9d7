/* A small PNG writer for pictures that are mostly background. */
#ifndef GPCL_IO_PNG_H
#define GPCL_IO_PNG_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct io_png_image {
  uint32_t width;
  uint32_t height;
  const uint8_t *pixels;  /* row by row from the top; each a colour's number */
  const uint8_t *palette; /* red, green and blue for each colour */
  size_t color_count;
} io_png_image;

/* The bytes of the file, for the caller to free; NULL when out of memory. */
uint8_t *io_encode_png(const io_png_image *image, size_t *size);

/* Writes a "data:" address that holds the image. False when out of memory. */
bool io_write_png_address(FILE *stream, const io_png_image *image);

#endif
