/* Which of a LAS point's values is which field of a cloud. The names are laspy's. */
#ifndef GPCL_IO_LAS_FIELDS_H
#define GPCL_IO_LAS_FIELDS_H

#include "laszip.h"

/* A point format is a set of these. */
enum {
  IO_LAS_BASIC = 1,
  IO_LAS_LEGACY = 2,   /* formats 0 to 5 */
  IO_LAS_EXTENDED = 4, /* formats 6 to 10 */
  IO_LAS_TIME = 8,
  IO_LAS_COLOR = 16,
  IO_LAS_INFRARED = 32,
  IO_LAS_WAVE = 64
};

typedef struct io_las_format {
  unsigned parts;
  uint16_t size;         /* in the file, without extra bytes */
  uint8_t least_version; /* the minor one */
} io_las_format;

enum { IO_LAS_FORMATS = 11 };
extern const io_las_format io_las_formats[IO_LAS_FORMATS];

/* A value that the standard defines, apart from the position. */
typedef struct io_las_dimension {
  const char *name;
  gpcl_type type;
  unsigned parts; /* a format has it if it has one of these */
  size_t offset;  /* in an io_las_point */
  int first_bit;  /* these two are 0 unless it is only a part of a byte */
  int bits;
} io_las_dimension;

/* The last has no name. */
extern const io_las_dimension io_las_dimensions[];

/* ---- Extra bytes ---- */

/* An entry of the record that describes them, as the file has it. */
typedef struct io_las_extra {
  uint8_t reserved[2];
  uint8_t type_code; /* 0 for bytes of no stated type, whose count is then in `options` */
  uint8_t options;
  char name[IO_LAS_TEXT_SIZE];
  uint8_t unused[4];
  uint8_t no_data_min_and_max[3][3][8];
  double scale[3];
  double offset[3];
  char description[IO_LAS_TEXT_SIZE];
} io_las_extra;

#define IO_LAS_STANDARD_USER "LASF_Spec"
enum { IO_LAS_TEXT_RECORD = 3, IO_LAS_EXTRAS_RECORD = 4 };

/* What an entry says. A value with a scale or an offset is a float64 in the cloud. */
typedef struct io_las_attribute {
  char name[sizeof "extra_" + IO_LAS_TEXT_SIZE]; /* of its field */
  gpcl_type stored;
  gpcl_type type; /* of its field */
  size_t count;
  bool is_scaled;
  double scale[3];
  double offset[3];
} io_las_attribute;

/* False if its type is unknown. */
bool io_read_las_extra(const io_las_extra *extra, io_las_attribute *attribute);

/* An entry for one plain value. */
io_las_extra io_make_las_extra(const char *name, gpcl_type type);

#endif
